package vm

import (
	"errors"

	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/object"
)

// Link says what becomes of a frame's result. It is the low part of Frame.Link.
type Link int

// The links. All but the first two finish the instruction that the frame below is running.
const (
	ToGo         Link = iota // run returns it
	ToNative                 // machine code returns it to machine code
	ToRegister               // it is the instruction's output
	ToNowhere                // it is dropped
	ToInstance               // it is __init__'s, and the instance is in register B+1
	ToNew                    // it is __new__'s, and may be of a subclass that has an __init__
	ToOperator               // it may be NotImplemented, or decide a jump
	ToLoop                   // it is a generator's, for ForNext
	ToDelegation             // it is a generator's, for YieldFrom
)

// CalledFromNative reports whether machine code awaits the frame's result.
func CalledFromNative(f *Frame) bool { return linkOf(f) == ToNative }

func linkOf(f *Frame) Link { return Link(f.Link & (object.DepthUnit - 1)) }

// LinkAbove returns the Frame.Link of a frame whose caller is back, which may be nil.
func LinkAbove(back *Frame, kind Link) int {
	if back == nil {
		return object.BottomLink + object.DepthUnit + int(kind)
	}
	return back.Link&^(object.DepthUnit-1) + object.DepthUnit + int(kind)
}

type startMode uint8

const (
	starting   startMode = iota // at the start of a new frame
	resuming                    // a generator
	proceeding                  // from t.Frame's IP
)

// push starts a frame, and unbinds its variables from the first one that the caller will not set.
func push(t *Thread, back *Frame, fn *object.Function, u *Unit, kind Link, bound int) *Frame {
	f := pushFrame(t, u.FrameWords)
	f.Func, f.Unit, f.Back, f.Object, f.Link = fn, &u.Unit, back, nil, LinkAbove(back, kind)
	for i := bound; i < u.NumVariables; i++ {
		*register(f, uint16(i)) = Value{}
	}
	return f
}

// pushExact pushes the frame of a call that has one positional argument for each parameter.
func pushExact(t *Thread, back *Frame, s *Site, fn *object.Function, u *Unit, self Value) *Frame {
	f := push(t, back, fn, u, ToRegister, u.Arity)
	first := uint16(0)
	if !self.IsZero() {
		*register(f, 0), first = self, 1
	}
	for i := range uint16(s.X) {
		*register(f, first+i) = *register(back, s.B+2+i)
	}
	return f
}

// pushSpecial pushes the frame of a cached special method, which takes the arguments that are not zero.
func pushSpecial(t *Thread, back *Frame, c *Cache, kind Link, a, b, d Value) *Frame {
	f := push(t, back, object.Cast[object.Function](c.Result), c.Unit, kind, c.Unit.Arity)
	*register(f, 0) = a
	if !b.IsZero() {
		*register(f, 1) = b
	}
	if !d.IsZero() {
		*register(f, 2) = d
	}
	return f
}

// errOverflow marks a frame that could not start, and so has no place in the traceback.
var errOverflow = errors.New("recursion limit")

func overflows(t *Thread, f *Frame) bool { return f.Link >= t.LinkLimit }

// Prologue is what Enter does.
func Prologue(t *Thread, f *Frame) error {
	if u := UnitOf(f.Unit); u.hasCells && !u.Suspends {
		MakeCells(f)
	}
	if overflows(t, f) {
		return errOverflow
	}
	if t.Tracing {
		if err := traceCall(t, f, nil); err != nil {
			return err
		}
	}
	return t.Poll()
}

// MakeCells gives a new frame its own cells and its closure's.
func MakeCells(f *Frame) {
	free := 0
	for i, variable := range f.Unit.Code.Variables {
		switch r := f.Register(i); {
		case variable.Kind&bytecode.Free != 0:
			*r = f.Func.Closure.Items()[free]
			free++
		case variable.Kind&bytecode.Cell != 0:
			*r = object.NewCell(*r).Value()
		}
	}
}

// leaveSlowly ends a frame that returns, where there is more to do than pop it.
func leaveSlowly(t *Thread, f *Frame, result Value) (Value, error) {
	if t.Tracing {
		if err := traceReturn(t, f, result); err != nil {
			return Value{}, endFrame(t, f, err)
		}
	}
	if endFrame(t, f, nil); UnitOf(f.Unit).Suspends {
		return result, ErrReturned
	}
	return result, nil
}

func leaveRaising(t *Thread, f *Frame, err error) error {
	// Cleanup code has no line of its own, so the frame ends on the instruction that raised.
	if e, ok := err.(*object.Exception); ok && f.Object != nil && f.Line() < 0 {
		if tb := e.Traceback.Load(); !tb.IsZero() {
			if last := object.Cast[object.Traceback](tb); last.Frame == f.Object && uint(last.Lasti/2) < uint(len(f.Unit.Sites)) {
				f.IP = f.Unit.Address(last.Lasti / 2)
			}
		}
	}
	if t.Tracing {
		if replacement := traceExit(t, f, Value{}, EventUnwind, t.AsException(err).Value()); replacement != nil {
			err = replacement
		}
	}
	return endFrame(t, f, err)
}

func endFrame(t *Thread, f *Frame, err error) error {
	if UnitOf(f.Unit).Suspends {
		FinishGenerator(t, f)
		return escaping(t, GeneratorOf(f), err)
	}
	if f.Object != nil {
		t.EndFrame(f)
	}
	t.Pop(frameAddress(f))
	return err
}

// noteRaise adds the frame to the traceback of an exception that is raised in it or passes through it.
func noteRaise(t *Thread, f *Frame, err error) error {
	if err == errOverflow {
		return t.Raise(object.RecursionError, "maximum recursion depth exceeded")
	}
	if again, ok := err.(reraised); ok {
		return again.Exception
	}
	e := t.AsException(err)
	tb := object.New[object.Traceback](t, object.TracebackType)
	tb.Next, tb.Frame, tb.Lasti, tb.Line = e.Traceback.Load(), t.FrameObject(f), 2*f.PC(), -1
	e.Traceback.Store(tb.Value())
	if t.Tracing {
		return traceException(t, f, e)
	}
	return e
}

// Catch is noteRaise for machine code, which knows the handler.
func Catch(t *Thread, f *Frame, err error) *object.Exception {
	t.Frame = f
	return t.AsException(noteRaise(t, f, err))
}

// reraised is an exception from a bare raise, which adds nothing to its traceback.
type reraised struct{ *object.Exception }

// findHandler returns the start of the handler for an exception at f.IP, having given it the exception.
func findHandler(f *Frame, err error) *Site {
	handler := f.Unit.Code.HandlerAt(f.PC())
	if handler == nil {
		return nil
	}
	*register(f, handler.Register) = err.(*object.Exception).Value()
	return &f.Unit.Sites[handler.Target]
}

// Complete finishes the instruction that f is running with the outcome of the frame that it pushed,
// and moves f.IP on. It may give ErrYielding.
func Complete(t *Thread, f *Frame, kind Link, result Value, err error) (Value, error) {
	s, step := siteOf(f), 1
	switch {
	case err == ErrReturned && kind == ToLoop:
		step += s.CX()
	case err == ErrReturned:
		*register(f, s.A) = result
	case err != nil:
		return Value{}, err
	case kind == ToDelegation:
		return result, ErrYielding
	case kind == ToRegister || kind == ToLoop:
		*register(f, s.A) = result
	case kind == ToInstance:
		if result != object.None {
			return Value{}, t.Raise(object.TypeError, "__init__() should return None, not '%s'", result.TypeName())
		}
		*register(f, s.A) = *register(f, s.B+1)
	case kind == ToNew:
		if made := result.Type(); made.Value() != *register(f, s.B) && made.IsSubtype(register(f, s.B).Class()) {
			var names *object.Tuple
			if op := f.Unit.Code.Instrs[f.PC()].Op; op == bytecode.CallKw || op == bytecode.CallMethodKw {
				names = keywordNames(f, s)
			}
			if err := made.Init(t, result, window(f, s, names, true)); err != nil {
				return Value{}, err
			}
		}
		*register(f, s.A) = result
	case kind == ToOperator:
		if step, err = completeOperator(t, f, s, result); err != nil {
			return Value{}, err
		}
	}
	f.IP = address(advance(s, step))
	return Value{}, nil
}

func completeOperator(t *Thread, f *Frame, s *Site, result Value) (step int, err error) {
	op := f.Unit.Code.Instrs[f.PC()].Op
	if result == object.NotImplemented {
		switch op {
		case bytecode.Binary:
			result, err = t.BinaryDeclined(bytecode.BinaryOp(s.X), operand(f, s.B), operand(f, s.C))
		case bytecode.Compare:
			result, err = t.CompareDeclined(bytecode.CompareOp(s.X), operand(f, s.B), operand(f, s.C))
		default:
			result, err = t.CompareDeclined(bytecode.CompareOp(s.X)&^bytecode.WhenTrue, operand(f, s.A), operand(f, s.B))
		}
		if err != nil {
			return 0, err
		}
	}
	if op != bytecode.JumpIfCompare {
		*register(f, s.A) = result
		return 1, nil
	}
	truth, err := t.Truth(result)
	if truth == (bytecode.CompareOp(s.X)&bytecode.WhenTrue != 0) {
		return 1 + int(s.C), err
	}
	return 1, err
}

func operand(f *Frame, field uint16) Value {
	if field < bytecode.ConstBit {
		return *register(f, field)
	}
	return constant(f, field)
}
