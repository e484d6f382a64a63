package vm

import (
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
)

// SetHooks sets the thread's trace and profile functions, either of which may be zero.
func SetHooks(t *Thread, trace, profile Value) {
	t.TraceFunc, t.ProfileFunc = trace, profile
	if t.Tracing = !t.InHook && (!trace.IsZero() || !profile.IsZero()); !t.Tracing {
		return
	}
	t.Interp.Untraced.Fire()
	for f := t.Frame; f != nil; f = f.Back {
		UnitOf(f.Unit).setTraced(true)
		if f.Object != nil {
			f.Object.TracedPC, f.Object.TracedLine = f.PC(), f.Line()
		}
	}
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

func anyThreadTraces(in *object.Interpreter) bool {
	for _, t := range in.Threads() {
		if !t.TraceFunc.Load().IsZero() || !t.ProfileFunc.Load().IsZero() {
			return true
		}
	}
	return false
}

func callHook(t *Thread, hook Value, frame *object.FrameObject, event *object.Str, arg Value) (Value, error) {
	t.Tracing, t.InHook = false, true
	result, err := t.Call(hook, frame.Value(), event.Value(), arg.OrNone())
	t.InHook = false
	t.Tracing = !t.TraceFunc.IsZero() || !t.ProfileFunc.IsZero()
	return result, err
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

func traceCall(t *Thread, f *Frame) error {
	UnitOf(f.Unit).setTraced(true)
	frame := t.FrameObject(f)
	if frame.TracedPC, frame.TracedLine = f.PC(), f.Line(); f.PC() == 0 {
		frame.TracedLine = -1
	}
	if err := tellTracer(t, f, eventCall, Value{}); err != nil {
		return err
	}
	return tellProfiler(t, f, eventCall, Value{})
}

// traceReturn reports a return or a yield, or, if result is zero, a frame that an exception ends.
func traceReturn(t *Thread, f *Frame, result Value) error {
	if err := tellTracer(t, f, eventReturn, result); err != nil {
		return err
	}
	return tellProfiler(t, f, eventReturn, result)
}

func traceException(t *Thread, f *Frame, e *object.Exception) error {
	info := object.NewTuple(e.Type().Value(), e.Value(), e.Traceback.Load().OrNone())
	if err := tellTracer(t, f, eventException, info.Value()); err != nil {
		return err
	}
	return e
}

// traceInstruction reports a new line, or the same line again after a jump back.
func traceInstruction(t *Thread, f *Frame, _ *Site) error {
	if !t.Tracing {
		if !t.InHook && !anyThreadTraces(t.Interp) {
			UnitOf(f.Unit).setTraced(false)
		}
		return nil
	}
	frame, pc, line := t.FrameObject(f), f.PC(), f.Line()
	fresh := line != frame.TracedLine || pc < frame.TracedPC
	frame.TracedPC, frame.TracedLine = pc, line
	if fresh && line >= 0 && !frame.NoTraceLines {
		if err := tellTracer(t, f, eventLine, Value{}); err != nil {
			return err
		}
	}
	if frame.TraceOpcodes {
		return tellTracer(t, f, eventOpcode, Value{})
	}
	return nil
}
