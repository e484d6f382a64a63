package builtins

import (
	"fmt"

	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/vm"
)

// frameUse gives use the frame, while no other thread can end it. use must not run Python code.
func frameUse(t *Thread, fo *object.FrameObject, use func(f *object.Frame)) {
	if fo.Thread == t || fo.Ended || frameSuspends(fo) {
		use(fo.Frame.Load())
		return
	}
	t.StopTheWorld(func() { use(fo.Frame.Load()) })
}

func frameSuspends(fo *object.FrameObject) bool { return fo.Unit.Code.Flags&bytecode.Suspends != 0 }

// frameVariable returns where a frame keeps the value of variable i: its register, or its cell.
func frameVariable(f *object.Frame, i int) *Value {
	register := f.Register(i)
	if f.Unit.Code.Variables[i].Kind&(bytecode.Cell|bytecode.Free) != 0 {
		if held := register.Load(); !held.IsZero() && held.IsExactly(object.CellType) {
			return &object.Cast[object.Cell](held).Contents
		}
	}
	return register
}

// The frame of the caller, or None.
//
//taipan:get object.FrameType.f_back
func frameBack(t *Thread, fo *object.FrameObject) (back *object.FrameObject) {
	if fo.Ended {
		return fo.Back
	}
	if fo.Thread == t && !frameSuspends(fo) {
		if f := fo.Frame.Load().Back; f != nil {
			back = t.FrameObject(f)
		}
		return back
	}
	t.StopTheWorld(func() {
		back = fo.Back
		for _, runner := range t.Interp.Threads() {
			for f := runner.Frame; f != nil; f = f.Back {
				if f.Object == fo && f.Back != nil {
					back = runner.FrameObject(f.Back)
					return
				}
			}
		}
	})
	return back
}

// The code that the frame runs.
//
//taipan:get object.FrameType.f_code
func frameCode(t *Thread, fo *object.FrameObject) (*object.Code, error) {
	return fo.Unit.Code, object.Hooks.Audit(t, "object.__getattr__", fo.Value(), frameNameCode.Value())
}

var frameNameCode = object.Intern("f_code")

// The global variables.
//
//taipan:get object.FrameType.f_globals
func frameGlobals(fo *object.FrameObject) *object.Dict { return fo.Unit.Globals }

// The built-in variables.
//
//taipan:get object.FrameType.f_builtins
func frameBuiltins(fo *object.FrameObject) Value { return fo.Unit.Builtins }

// Twice the index of the instruction that is running.
//
//taipan:get object.FrameType.f_lasti
func frameLasti(t *Thread, fo *object.FrameObject) (lasti int) {
	frameUse(t, fo, func(f *object.Frame) { lasti = 2 * f.PC() })
	return lasti
}

// The line that is running.
//
//taipan:get object.FrameType.f_lineno
func frameLine(t *Thread, fo *object.FrameObject) Value {
	positions := fo.Unit.Code.Positions
	for pc := frameLasti(t, fo) / 2; pc >= 0; pc-- { // the clean-up after a handler has no line of its own
		if line := positions[pc].Line; line >= 0 {
			return object.NewInt(int(line))
		}
	}
	return object.None
}

//taipan:set object.FrameType.f_lineno
func frameSetLine(t *Thread, fo *object.FrameObject, line Value) error {
	switch {
	case line.IsZero():
		return t.Raise(object.AttributeError, "cannot delete attribute")
	case !line.IsExactly(object.IntType):
		return t.Raise(object.ValueError, "lineno must be an integer")
	}
	n, ok := line.Int64()
	if !ok || n != int64(int32(n)) {
		return t.Raise(object.ValueError, "lineno out of range")
	}
	return vm.JumpToLine(t, fo, int(n))
}

// The frame's trace function, or None.
//
//taipan:get object.FrameType.f_trace
func frameTrace(fo *object.FrameObject) Value { return fo.Trace.Load() }

//taipan:set object.FrameType.f_trace
func frameSetTrace(fo *object.FrameObject, v Value) { fo.Trace.Store(propertyOptional(v)) }

//taipan:member object.FrameType.f_trace_lines
func frameTracesLines(fo *object.FrameObject) bool { return !fo.NoTraceLines }

//taipan:set object.FrameType.f_trace_lines
func frameSetTracesLines(t *Thread, fo *object.FrameObject, v Value) error {
	err := descriptorCheckBool(t, v)
	if err == nil {
		fo.NoTraceLines = v == object.False
	}
	return err
}

//taipan:get object.FrameType.f_trace_opcodes
func frameTracesOpcodes(fo *object.FrameObject) bool { return fo.TraceOpcodes }

//taipan:set object.FrameType.f_trace_opcodes
func frameSetTracesOpcodes(t *Thread, fo *object.FrameObject, v Value) error {
	err := descriptorCheckBool(t, v)
	if err == nil {
		fo.TraceOpcodes = v == object.True
	}
	return err
}

// The generator or coroutine that owns the frame, or None.
//
//taipan:get object.FrameType.f_generator
func frameGenerator(fo *object.FrameObject) *object.Generator {
	if f := fo.Frame.Load(); frameSuspends(fo) && f.Object == fo {
		return vm.GeneratorOf(f)
	}
	return nil
}

// Forget the variables of a frame that has ended.
//
//taipan:def object.FrameType.clear()
func frameClear(t *Thread, fo *object.FrameObject) error {
	if g := frameGenerator(fo); g != nil && generatorSuspended(g) {
		return t.Raise(object.RuntimeError, "cannot clear a suspended frame")
	} else if g != nil && !generatorRunning(g) {
		generatorFinalize(t, g)
		if _, err := vm.Close(t, g); err != nil {
			return err
		}
	}
	if !fo.Ended {
		return t.Raise(object.RuntimeError, "cannot clear an executing frame")
	}
	frameUse(t, fo, func(f *object.Frame) { clear(f.Registers(0, len(f.Unit.Code.Variables))) })
	fo.Trace.Store(Value{})
	fo.Extra.Store(Value{})
	return nil
}

// Return the size of the frame, in bytes.
//
//taipan:def object.FrameType.__sizeof__()
func frameSizeOf(fo *object.FrameObject) int {
	return 8 * (object.FrameWords + fo.Unit.Code.NumRegisters)
}

//taipan:slot object.FrameType.Repr
func frameRepr(t *Thread, fo *object.FrameObject) string {
	code := fo.Unit.Code
	return fmt.Sprintf("<frame at %#x, file %s, line %s, code %s>", fo.Value().Bits(), t.ReprText(object.NewStr(code.Filename)), t.ReprText(frameLine(t, fo)), code.Name)
}
