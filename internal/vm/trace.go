package vm

import (
	"slices"

	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/object"
)

// Tracing costs nothing while it is off. A thread that traces runs no machine code, and a unit that
// it enters gets a Trace at the head of every site's chain, which it loses once no thread traces.

var (
	eventCall      = object.Intern("call")
	eventLine      = object.Intern("line")
	eventOpcode    = object.Intern("opcode")
	eventReturn    = object.Intern("return")
	eventException = object.Intern("exception")

	eventNativeCall   = object.Intern("c_call")
	eventNativeReturn = object.Intern("c_return")
	eventNativeRaise  = object.Intern("c_exception")
)

// SetHooks sets the thread's trace and profile functions, either of which may be zero.
func SetHooks(t *Thread, trace, profile Value) {
	wasTracing := t.Tracing
	t.TraceFunc, t.ProfileFunc = trace, profile
	if t.Tracing = !t.InHook && isWatched(t); !t.Tracing {
		return
	}
	t.Interp.Untraced.Fire()
	for f := t.Frame; f != nil; f = f.Back {
		UnitOf(f.Unit).setTraced(true)
		frame := t.FrameObject(f)
		frame.TracedPC, frame.TracedLine = f.PC(), f.Line()
		if !wasTracing { // a call that was open when tracing last stopped has ended unseen
			frame.NativeCall = [2]Value{}
		}
	}
}

// isWatched reports whether anything wants the thread's events.
func isWatched(t *Thread) bool {
	return !t.TraceFunc.Load().IsZero() || !t.ProfileFunc.Load().IsZero() || t.Interp.Monitored.Load()
}

func (u *Unit) setTraced(on bool) {
	u.lock.Lock()
	defer u.lock.Unlock()
	if u.traced == on {
		return
	}
	u.traced = on
	for pc := 1; pc < len(u.Sites); pc++ {
		s := &u.Sites[pc]
		if on {
			trace := &Cache{Op: bytecode.Trace}
			trace.Next.Store(cacheOf(s))
			setCache(s, trace)
		} else {
			setCache(s, cacheOf(s).Next.Load())
		}
	}
}

// hookState is what a hook that sys.call_tracing nests in another must put back.
type hookState struct {
	frame  *object.FrameObject
	permit uint8
}

func enterHook(t *Thread, frame *object.FrameObject, line, call bool) hookState {
	outer := hookState{t.HookedFrame, t.JumpPermit}
	t.Tracing, t.InHook, t.HookedFrame, t.JumpPermit = false, true, frame, jumpFromOther
	if line {
		t.JumpPermit = jumpFromLine
	} else if call {
		t.JumpPermit = jumpFromCall
	}
	return outer
}

func leaveHook(t *Thread, outer hookState) {
	t.Tracing, t.InHook, t.HookedFrame, t.JumpPermit = isWatched(t), false, outer.frame, outer.permit
}

func isAtYield(f *Frame) bool { return f.Unit.Code.Instrs[f.PC()].Op == bytecode.Yield }

func callHook(t *Thread, hook Value, frame *object.FrameObject, event *object.Str, arg Value) (Value, error) {
	yields := event == eventReturn && !arg.IsZero() && isAtYield(frame.Frame.Load())
	defer leaveHook(t, enterHook(t, frame, event == eventLine || yields, event == eventCall))
	return t.Call(hook, frame.Value(), event.Value(), arg.OrNone())
}

// tellTracer calls the frame's own trace function, or the thread's for a call. One that fails is removed.
func tellTracer(t *Thread, f *Frame, event *object.Str, arg Value) error {
	hook := t.TraceFunc
	if hook.IsZero() {
		return nil
	}
	frame := t.FrameObject(f)
	if event != eventCall {
		if hook = frame.Trace.Load(); hook.IsNone() {
			return nil
		}
	}
	next, err := callHook(t, hook, frame, event, arg)
	if err != nil {
		frame.Trace.Store(Value{})
		SetHooks(t, Value{}, t.ProfileFunc)
	} else if next != object.None {
		frame.Trace.Store(next)
	}
	return err
}

func tellProfiler(t *Thread, f *Frame, event *object.Str, arg Value) error {
	if t.ProfileFunc.IsZero() {
		return nil
	}
	_, err := callHook(t, t.ProfileFunc, t.FrameObject(f), event, arg)
	if err != nil {
		SetHooks(t, t.TraceFunc, Value{})
	}
	return err
}

// traceCall reports that a frame starts or resumes, perhaps with an exception thrown into it.
func traceCall(t *Thread, f *Frame, thrown error) error {
	UnitOf(f.Unit).setTraced(true)
	frame := t.FrameObject(f)
	if frame.TracedPC, frame.TracedLine = f.PC(), f.Line(); f.PC() == 0 {
		frame.TracedLine = -1
	}
	if err := tellTracer(t, f, eventCall, Value{}); err != nil {
		return err
	}
	switch err := tellProfiler(t, f, eventCall, Value{}); {
	case err != nil:
		return err
	case thrown != nil:
		return monitor(t, f, f.PC(), EventThrow, t.AsException(thrown).Value())
	case f.PC() == 0:
		return monitor(t, f, 0, EventStart)
	}
	return monitor(t, f, f.PC(), EventResume)
}

// traceReturn reports a return or a yield.
func traceReturn(t *Thread, f *Frame, result Value) error {
	if f.Unit.Code.Instrs[f.PC()].Op == bytecode.Return {
		return traceExit(t, f, result, EventReturn, result)
	}
	return traceExit(t, f, result, EventYield, result)
}

// traceExit reports that control leaves a frame. The result is zero if an exception ends it.
func traceExit(t *Thread, f *Frame, result Value, event Event, detail Value) error {
	if err := tellTracer(t, f, eventReturn, result); err != nil {
		return err
	}
	if err := tellProfiler(t, f, eventReturn, result); err != nil {
		return err
	}
	return monitor(t, f, f.PC(), event, detail)
}

func tellTracerOfException(t *Thread, f *Frame, e *object.Exception) error {
	info := object.NewTuple(e.Type().Value(), e.Value(), e.Traceback.Load().OrNone())
	return tellTracer(t, f, eventException, info.Value())
}

func traceException(t *Thread, f *Frame, e *object.Exception) error {
	if err := traceNativeEnd(t, f, f.PC(), eventNativeRaise, EventNativeRaise); err != nil {
		return err
	}
	if err := tellTracerOfException(t, f, e); err != nil {
		return err
	}
	if err := monitor(t, f, f.PC(), EventRaise, e.Value()); err != nil {
		return err
	}
	return e
}

// traceInstruction is what Trace does. It moves f.IP if the instruction is not to run, because a hook
// has jumped or because it has run here. It may give ErrYielding.
func traceInstruction(t *Thread, f *Frame, s *Site) (Value, error) {
	if !t.Tracing {
		if !t.InHook && !slices.ContainsFunc(t.Interp.Threads(), isWatched) {
			UnitOf(f.Unit).setTraced(false)
		}
		return Value{}, nil
	}
	pc := f.PC()
	if err := traceArrival(t, f); err != nil || f.PC() != pc {
		return Value{}, err
	}
	switch in := f.Unit.Code.Instrs[pc]; in.Op {
	case bytecode.Reraise:
		return Value{}, monitor(t, f, pc, EventReraise, *register(f, in.A))
	case bytecode.Call, bytecode.CallKw, bytecode.CallMethod, bytecode.CallMethodKw, bytecode.CallStar:
		return Value{}, traceCallee(t, f, in)
	case bytecode.ForNext:
		if *register(f, s.B+1) == object.None {
			return Value{}, traceForNext(t, f, s)
		}
	case bytecode.YieldFrom:
		return traceYieldFrom(t, f, s)
	}
	return Value{}, nil
}

// traceArrival reports how control came to an instruction, and a new line, or the same line again
// after a jump back.
func traceArrival(t *Thread, f *Frame) error {
	frame, pc, line := t.FrameObject(f), f.PC(), f.Line()
	previous, newLine := frame.TracedPC, line != frame.TracedLine
	frame.TracedPC, frame.TracedLine = pc, line
	if err := traceNativeEnd(t, f, previous, eventNativeReturn, EventNativeReturn); err != nil {
		return err
	}
	if err := monitorStep(t, f, previous); err != nil || f.PC() != pc {
		return err
	}
	if (newLine || pc < previous) && line >= 0 && !frame.NoTraceLines {
		if err := tellTracer(t, f, eventLine, Value{}); err != nil || f.PC() != pc {
			return err
		}
	}
	if newLine && line >= 0 {
		if err := monitor(t, f, pc, EventLine); err != nil || f.PC() != pc {
			return err
		}
	}
	if frame.TraceOpcodes {
		if err := tellTracer(t, f, eventOpcode, Value{}); err != nil {
			return err
		}
	}
	return monitor(t, f, pc, EventInstruction)
}
