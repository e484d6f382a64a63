package vm

import (
	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/object"
)

// The events that come from within one instruction: the end of an iterator, and a native call.

// traceForNext steps a loop over an iterator, to report the StopIteration that ends it.
func traceForNext(t *Thread, f *Frame, s *Site) (err error) {
	var item Value
	if iterator := *register(f, s.B); iterator.IsExactly(object.GeneratorType) {
		var done bool
		if item, done, err = Resume(t, iterator.Generator(), object.None); done && err == nil {
			item, err = Value{}, traceStop(t, f, stopIteration(t, item), EventStopIteration)
		}
	} else if item, err = iterator.Type().Next(t, iterator); object.IsError(err, object.StopIteration) {
		err = traceStop(t, f, t.AsException(err), EventRaise)
	}
	switch {
	case err != nil:
	case item.IsZero():
		f.IP = address(advance(s, 1+s.CX()))
	default:
		*register(f, s.A), f.IP = item, address(advance(s, 1))
	}
	return err
}

// traceYieldFrom runs a YieldFrom, to report the StopIteration that stands for its result.
func traceYieldFrom(t *Thread, f *Frame, s *Site) (Value, error) {
	delegate := *register(f, s.B)
	result, err := opYieldFrom(t, f, s)
	switch {
	case err != nil:
	case delegate.Generator() != nil:
		err = traceStop(t, f, stopIteration(t, result), EventStopIteration)
	case s.X != 0 || delegate.Type().Static == nil: // a built-in iterator ends without an exception
		err = traceStop(t, f, stopIteration(t, result), EventRaise)
	}
	if err == nil {
		*register(f, s.A), f.IP = result, address(advance(s, 1))
	}
	return result, err
}

func stopIteration(t *Thread, result Value) *object.Exception {
	if result == object.None {
		return t.AsException(t.RaiseValue(object.StopIteration))
	}
	return t.AsException(t.RaiseValue(object.StopIteration, result))
}

// traceStop reports an exception that the running instruction takes for the end of an iterator.
func traceStop(t *Thread, f *Frame, e *object.Exception, event Event) error {
	if err := tellTracerOfException(t, f, e); err != nil {
		return err
	}
	return monitor(t, f, f.PC(), event, e.Value())
}

// NativeCallee returns the native function that a call runs, bound to the first argument if it is
// a method, or else nil.
func NativeCallee(callee, first Value) *object.Builtin {
	if method := object.As[object.Descriptor](callee, object.MethodDescriptorType); method != nil && !first.IsZero() && first.IsInstance(method.Class) {
		return object.NewBuiltin(method.Def, first, method.Class)
	}
	return object.As[object.Builtin](callee, object.BuiltinType)
}

// traceCallee reports the call that an instruction is about to make.
func traceCallee(t *Thread, f *Frame, in bytecode.Instr) error {
	callee, first := *register(f, in.B), Value{}
	switch in.Op {
	case bytecode.CallMethod, bytecode.CallMethodKw:
		first = *register(f, in.B+1)
	case bytecode.CallStar:
		if args := register(f, in.B+1).Tuple(); args != nil && args.Len() > 0 {
			first = args.Items()[0]
		}
	}
	if method := object.As[object.Method](callee, object.MethodType); method != nil && in.Op != bytecode.CallStar {
		callee, first = method.Func, method.Self
	} else if first.IsZero() && in.X > 0 {
		first = *register(f, in.B+2)
	}
	if err := tellProfilerOfNative(t, f, eventNativeCall, callee, first); err != nil {
		return err
	}
	if err := monitor(t, f, f.PC(), EventCall, callee, first); err != nil {
		return err
	}
	if callee.Function() == nil && !callee.IsExactly(object.MethodType) {
		f.Object.NativeCall = [2]Value{callee, first}
	}
	return nil
}

// traceNativeEnd reports the end of the native call that the instruction at pc made, if it made one.
func traceNativeEnd(t *Thread, f *Frame, pc int, name *object.Str, event Event) error {
	frame := t.FrameObject(f)
	callee, first := frame.NativeCall[0], frame.NativeCall[1]
	if callee.IsZero() {
		return nil
	}
	frame.NativeCall = [2]Value{}
	// The hooks see the frame still at the call.
	defer func(ip uintptr) { f.IP = ip }(f.IP)
	f.IP = f.Unit.Address(pc)
	if err := tellProfilerOfNative(t, f, name, callee, first); err != nil {
		return err
	}
	return monitor(t, f, pc, event, callee, first)
}

func tellProfilerOfNative(t *Thread, f *Frame, event *object.Str, callee, first Value) error {
	if t.ProfileFunc.IsZero() {
		return nil
	}
	if native := NativeCallee(callee, first); native != nil {
		return tellProfiler(t, f, event, native.Value())
	}
	return nil
}
