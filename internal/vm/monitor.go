package vm

import (
	"github.com/taipan-py/taipan/internal/bytecode"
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
	EventStopIteration // never sent: a loop ends a generator without an exception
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
	code, pc := f.Unit.Code, f.PC()
	if err := monitorNativeEnd(t, f, previous, EventNativeReturn); err != nil {
		return err
	}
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

// monitorInstruction reports the instruction that is about to run.
func monitorInstruction(t *Thread, f *Frame, newLine bool) error {
	pc := f.PC()
	if newLine {
		if err := monitor(t, f, pc, EventLine); err != nil || f.PC() != pc {
			return err
		}
	}
	if err := monitor(t, f, pc, EventInstruction); err != nil || f.PC() != pc {
		return err
	}
	var first Value
	in := f.Unit.Code.Instrs[pc]
	switch in.Op {
	case bytecode.Reraise:
		return monitor(t, f, pc, EventReraise, *register(f, in.A))
	case bytecode.CallMethod, bytecode.CallMethodKw:
		first = *register(f, in.B+1)
	case bytecode.Call, bytecode.CallKw:
	case bytecode.CallStar:
		if args := register(f, in.B+1).Tuple(); args != nil && args.Len() > 0 {
			first = args.Items()[0]
		}
	default:
		return nil
	}
	if first.IsZero() && in.X > 0 {
		first = *register(f, in.B+2)
	}
	callee := *register(f, in.B)
	if callee.Function() == nil && !callee.IsExactly(object.MethodType) {
		f.Object.NativeCall = [2]Value{callee, first}
	}
	return monitor(t, f, pc, EventCall, callee, first)
}

// monitorNativeEnd reports the end of the native call that the instruction at pc made, if it made one.
func monitorNativeEnd(t *Thread, f *Frame, pc int, event Event) error {
	frame := t.FrameObject(f)
	call := frame.NativeCall
	if call[0].IsZero() {
		return nil
	}
	frame.NativeCall = [2]Value{}
	return monitor(t, f, pc, event, call[0], call[1])
}
