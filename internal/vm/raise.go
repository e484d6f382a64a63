package vm

import (
	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/object"
)

// Intrinsics is filled by package intrinsics.
var Intrinsics *[bytecode.NumIntrinsics]func(t *Thread, args []Value) (Value, error)

func opIntrinsic(t *Thread, f *Frame, s *Site) (Value, error) {
	return Intrinsics[s.X](t, f.Registers(int(s.B), int(s.C)))
}

func isExceptionClass(v Value) bool {
	return v.Class() != nil && v.Class().IsSubtype(object.BaseException)
}

// instantiate returns an exception, or an instance of an exception class, or else nil.
func instantiate(t *Thread, v Value) (*object.Exception, error) {
	if isExceptionClass(v) {
		return t.NewException(v.Class())
	}
	return v.Exception(), nil
}

func opRaise(t *Thread, _ *Frame, s *Site, v, cause Value) (Value, error) {
	if s.X == 0 {
		if t.Handled.IsZero() {
			return Value{}, t.Raise(object.RuntimeError, "No active exception to reraise")
		}
		return Value{}, reraised{t.Handled.Exception()}
	}
	e, err := instantiate(t, v)
	if err != nil {
		return Value{}, err
	}
	if e == nil {
		return Value{}, t.Raise(object.TypeError, "exceptions must derive from BaseException")
	}
	if s.X == 2 {
		c, err := instantiate(t, cause)
		if err != nil {
			return Value{}, err
		}
		if c == nil && cause != object.None {
			return Value{}, t.Raise(object.TypeError, "exception causes must derive from BaseException")
		}
		e.Cause.Store(object.ValueOf(c))
		e.SuppressContext = true
	}
	return Value{}, t.Throw(e)
}

func opMatchException(t *Thread, _ *Frame, _ *Site, e, pattern Value) (Value, error) {
	classes := []Value{pattern}
	if tuple := pattern.Tuple(); tuple != nil {
		classes = tuple.Items()
	}
	matches := false
	for _, cls := range classes {
		if !isExceptionClass(cls) {
			return Value{}, t.Raise(object.TypeError, "catching classes that do not inherit from BaseException is not allowed")
		}
		matches = matches || e.IsInstance(cls.Class())
	}
	return object.NewBool(matches), nil
}
