package vm

import (
	"github.com/taipan-py/taipan/internal/object"
)

// Event is an event of sys.monitoring, as the number of its bit.
type Event uint8

// The events. Those up to EventStopIteration can be asked for in one code object, and disabled.
const (
	EventStart Event = iota
	EventResume
	EventReturn
	EventYield
	EventCall
	EventLine
	EventInstruction
	EventJump
	EventBranchLeft
	EventBranchRight
	EventStopIteration
	EventRaise
	EventExceptionHandled
	EventUnwind
	EventThrow
	EventReraise
	EventNativeReturn
	EventNativeRaise
	NumEvents
)

// Monitor passes an event at an instruction to the tools of sys.monitoring. Their callbacks take the
// code, the offset or line, and args, in which zero stands for MISSING.
var Monitor func(t *Thread, code *object.Code, pc int, event Event, args ...Value) error

// SetMonitored says whether any tool wants events. While one does, every thread traces.
func SetMonitored(t *Thread, on bool) {
	if t.Interp.Monitored.Swap(on) == on {
		return
	}
	refresh := func(t *Thread) error {
		SetHooks(t, t.TraceFunc, t.ProfileFunc)
		return nil
	}
	for _, other := range t.Interp.Threads() {
		if other != t {
			other.Post(refresh)
		}
	}
	_ = refresh(t)
}

func monitor(t *Thread, f *Frame, pc int, event Event, args ...Value) error {
	if !t.Interp.Monitored.Load() {
		return nil
	}
	defer leaveHook(t, enterHook(t, t.FrameObject(f), event == EventLine || event == EventInstruction || event == EventJump, event == EventStart))
	return Monitor(t, f.Unit.Code, pc, event, args...)
}

// monitorStep reports how control came from the instruction at previous to the current one.
func monitorStep(t *Thread, f *Frame, previous int) error {
	if !t.Interp.Monitored.Load() {
		return nil
	}
	code, pc := f.Unit.Code, f.PC()
	from := code.Instrs[previous]
	switch target, jumps := from.Target(previous); {
	case jumps && from.Op.Info().Ends && pc == target:
		return monitor(t, f, previous, EventJump, object.NewInt(2*pc))
	case jumps && pc == previous+1:
		return monitor(t, f, previous, EventBranchLeft, object.NewInt(2*pc))
	case jumps && pc == target:
		return monitor(t, f, previous, EventBranchRight, object.NewInt(2*pc))
	}
	if h := code.HandlerAt(previous); h != nil && int(h.Target) == pc {
		return monitor(t, f, pc, EventExceptionHandled, *register(f, h.Register))
	}
	return nil
}
