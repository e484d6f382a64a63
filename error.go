package taipan

import (
	"errors"
	"fmt"
	"io/fs"
	"reflect"
	"runtime/debug"
	"slices"
	"syscall"

	"github.com/taipan-py/taipan/internal/modules/sys"
	"github.com/taipan-py/taipan/internal/object"
)

// Error is a Python exception. A host function that returns one raises that exception again.
type Error struct {
	// Type names the class: "ValueError", or "json.decoder.JSONDecodeError".
	Type string
	// Message is str(exception).
	Message string
	// Traceback is the report that Python would print, with the exceptions that led to this one.
	Traceback string
	// Value is the exception. It is zero in an error that [Raise] made.
	Value Object

	classes []string // Type and its bases
	cause   error
}

// Error returns the class and the message.
func (e *Error) Error() string {
	if e.Message == "" {
		return e.Type
	}
	return e.Type + ": " + e.Message
}

// Unwrap returns the Go error behind the exception, if any: a host function's, a [*PanicError],
// the context's, or [ErrClosed].
func (e *Error) Unwrap() error { return e.cause }

// IsInstance reports whether the exception's class, or one of its bases, has this name.
func (e *Error) IsInstance(class string) bool {
	return class == e.Type || slices.Contains(e.classes, class)
}

// Raise returns the error with which a host function raises a built-in exception, such as "KeyError".
// Any other error raises OSError if it comes from the operating system, and otherwise RuntimeError.
func Raise(class, format string, args ...any) error {
	cause := fmt.Errorf(format, args...)
	return &Error{Type: class, Message: cause.Error(), cause: cause}
}

// PanicError is a panic in a host function. Python sees it as a RuntimeError.
type PanicError struct {
	Value any    // what was given to panic
	Stack []byte // of the goroutine that panicked
}

// Error describes the panic's value.
func (e *PanicError) Error() string { return fmt.Sprintf("Go panic: %v", e.Value) }

// Unwrap returns the panic's value, if that is an error.
func (e *PanicError) Unwrap() error {
	err, _ := e.Value.(error)
	return err
}

// catchPanic, deferred, turns a panic into an error.
func catchPanic(err *error) {
	switch cause := recover().(type) {
	case nil:
	case *Error: // from a callback that has no error result
		*err = cause
	default:
		*err = &PanicError{cause, debug.Stack()}
	}
}

// nameGoError is the attribute in which an exception carries the Go error that it stands for.
var nameGoError = object.Intern("__go_error__")

func (in *Interpreter) describe(t *thread, raised error) *Error {
	e := t.AsException(raised)
	described := &Error{Type: e.Type().Name(), Value: Object{in, e.Value()}}
	_ = t.Protect(func() error { // if even this fails, the class's name serves
		for _, class := range e.Type().MRO() {
			described.classes = append(described.classes, t.FullTypeName(class))
		}
		described.Type = t.FullTypeName(e.Type())
		described.Message, described.Traceback = t.StrText(e.Value()), sys.Describe(t, e)
		return nil
	})
	const maxChain = 100 // causes may form a cycle
	for i := 0; e != nil && i < maxChain && described.cause == nil; i, e = i+1, e.Cause.Load().Exception() {
		if carried := e.Value().OwnAttribute(nameGoError); !carried.IsZero() && asProxy(carried) != nil {
			described.cause, _ = reflect.TypeAssert[error](asProxy(carried).target().value)
		}
	}
	return described
}

// raise returns the exception for a host's error.
func (in *Interpreter) raise(t *thread, err error) error {
	// An error that comes of cancellation must not be one that "except Exception" catches.
	if w := in.workerOf(t); w != nil {
		if interruption := w.interruptIfDue(t); interruption != nil {
			return interruption
		}
	}
	python, _ := errors.AsType[*Error](err)
	_, isErrno := errors.AsType[syscall.Errno](err)
	var raised error
	switch {
	case python != nil && python.Value.in == in && python.Value.v.Exception() != nil:
		return t.Throw(python.Value.v.Exception())
	case python != nil && in.exceptionClass(python.Type) != nil:
		raised = t.RaiseValue(in.exceptionClass(python.Type), newStr(python.Message))
	case isErrno || errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrExist) || errors.Is(err, fs.ErrPermission):
		var filenames []value
		if failure, ok := errors.AsType[*fs.PathError](err); ok {
			filenames = append(filenames, newStr(failure.Path))
		}
		raised = t.RaiseOS(err, filenames...)
	default:
		raised = t.RaiseValue(object.RuntimeError, newStr(err.Error()))
	}
	t.SetOwnAttribute(t.AsException(raised).Value(), nameGoError, in.newProxy(t, reflect.ValueOf(err)))
	return raised
}

// exceptionClass returns the built-in exception class of this name, or nil.
func (in *Interpreter) exceptionClass(name string) *object.Type {
	if class := in.python.Builtins.Dict.GetStr(newStr(name).Str()).OrNone().Class(); class != nil && class.IsSubtype(object.BaseException) {
		return class
	}
	return nil
}
