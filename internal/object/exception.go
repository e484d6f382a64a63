package object

import (
	"fmt"
	"sync/atomic"
)

// Exception is an instance of BaseException. It is also the Go error that carries a raise: every
// error that the runtime passes around is an *Exception.
type Exception struct {
	Header
	Args                      Value // a tuple
	Traceback, Context, Cause Value // zero for None
	fields                    [2]Value
	more                      atomic.Pointer[[8]Value]
	SuppressContext           bool
}

// The fields that the runtime itself uses. A built-in exception has up to ten, and zero means unset.
const (
	FieldValue  = 0 // of StopIteration
	FieldName   = 0 // of AttributeError and NameError
	FieldObject = 1 // of AttributeError
)

// Field returns one of the attributes that a built-in subclass adds.
func (e *Exception) Field(i int) Value {
	if i < len(e.fields) {
		return e.fields[i].Load()
	}
	if more := e.more.Load(); more != nil {
		return more[i-len(e.fields)].Load()
	}
	return Value{}
}

// SetField sets what Field returns.
func (e *Exception) SetField(i int, v Value) {
	if i < len(e.fields) {
		e.fields[i].Store(v)
		return
	}
	if e.more.Load() == nil {
		e.more.CompareAndSwap(nil, new([8]Value))
	}
	e.more.Load()[i-len(e.fields)].Store(v)
}

// Error describes the exception without running Python code.
func (e *Exception) Error() string {
	if args := e.Args.Load().Tuple(); args != nil && args.Len() > 0 && args.Items()[0].Str() != nil {
		return e.Type().Name() + ": " + args.Items()[0].Str().s
	}
	return e.Type().Name()
}

// Traceback is one step of an exception's path, from the outermost frame inward.
type Traceback struct {
	Header
	Next  Value // a traceback, or zero
	Frame *FrameObject
	Lasti int // twice the instruction's index
	Line  int // -1 to take it from Lasti
}

// IsError reports whether err is an exception of class typ or a subclass.
func IsError(err error, typ *Type) bool {
	e, ok := err.(*Exception)
	return ok && e.Type().IsSubtype(typ)
}

// AsException returns err as an exception. Any other Go error is a bug, and becomes a SystemError.
func (t *Thread) AsException(err error) *Exception {
	if e, ok := err.(*Exception); ok {
		return e
	}
	return t.AsException(t.Raise(SystemError, "%v", err))
}

// Raise returns a new exception of class typ, with a formatted message.
func (t *Thread) Raise(typ *Type, format string, args ...any) error {
	if len(args) > 0 {
		format = fmt.Sprintf(format, args...)
	}
	return t.RaiseValue(typ, NewStr(format))
}

// RaiseValue returns the new exception typ(*args).
func (t *Thread) RaiseValue(typ *Type, args ...Value) error {
	e, err := t.NewException(typ, args...)
	if err != nil {
		return err
	}
	e.Context = t.Handled
	return e
}

// NewException returns typ(*args), without raising it.
func (t *Thread) NewException(typ *Type, args ...Value) (*Exception, error) {
	if typ.Static != nil && (typ.Native == BaseException || len(args) == 1 && (typ == AttributeError || typ == NameError)) {
		e := New[Exception](t, typ)
		e.Args = NewTuple(args...).Value()
		return e, nil
	}
	v, err := t.Call(typ.Value(), args...)
	if err != nil {
		return nil, err
	}
	if e := v.Exception(); e != nil {
		return e, nil
	}
	return nil, t.Raise(TypeError, "calling %s should have returned an instance of BaseException, not %s", t.ReprText(typ.Value()), t.ReprText(v.Type().Value()))
}

// Throw raises an existing exception: it gives it the exception being handled as its context.
func (t *Thread) Throw(e *Exception) error { return Chain(e, t.Handled) }

// Chain makes context, if it is not zero, the __context__ of err, and breaks the cycle that might make.
func Chain(err error, context Value) error {
	e, ok := err.(*Exception)
	if !ok || context.IsZero() || context == e.Value() {
		return err
	}
	slow := context.Exception()
	for i, link := 0, slow; link != nil; i++ {
		next := link.Context.Load().Exception()
		if next == e {
			link.Context.Store(Value{})
			break
		}
		if link = next; link == slow {
			break // the chain already had a cycle
		}
		if i&1 == 1 && slow != nil {
			slow = slow.Context.Load().Exception()
		}
	}
	e.Context.Store(context)
	return e
}

// RaiseFrom is Raise, with cause as the new exception's __cause__ and __context__.
func (t *Thread) RaiseFrom(cause error, typ *Type, format string, args ...any) error {
	e, c := t.AsException(t.Raise(typ, format, args...)), t.AsException(cause).Value()
	e.Cause, e.Context, e.SuppressContext = c, c, true
	return e
}

// NoMemory raises MemoryError.
func (t *Thread) NoMemory() error { return t.RaiseValue(MemoryError) }

// Warn issues a warning. stackLevel 1 blames the Python code that is running.
func (t *Thread) Warn(category *Type, stackLevel int, format string, args ...any) error {
	return Hooks.Warn(t, category, fmt.Sprintf(format, args...), stackLevel)
}

func exceptionType(name string, base *Type, doc string) *Type {
	return NewType(TypeSpec{Name: name, Base: base, Flags: Subclassable, SharesLayout: true, Doc: doc})
}

// exceptionTypeWithFields declares a class whose instances use Exception.Field. Two such classes
// cannot both be bases.
func exceptionTypeWithFields(name string, base *Type, doc string) *Type {
	return NewType(TypeSpec{Name: name, Base: base, Flags: Subclassable, Doc: doc})
}

// Raised is the result of a native function that always raises, so that its wrapper need not test it.
type Raised = error
