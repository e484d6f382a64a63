package builtins

import (
	"syscall"

	"github.com/taipan-py/taipan/internal/object"
)

func exceptionClassOfErrno(errno syscall.Errno) *object.Type {
	switch errno {
	case syscall.EAGAIN, syscall.EALREADY, syscall.EINPROGRESS:
		return object.BlockingIOError
	case syscall.EPIPE, syscall.ESHUTDOWN:
		return object.BrokenPipeError
	case syscall.ECHILD:
		return object.ChildProcessError
	case syscall.ECONNABORTED:
		return object.ConnectionAbortedError
	case syscall.ECONNREFUSED:
		return object.ConnectionRefusedError
	case syscall.ECONNRESET:
		return object.ConnectionResetError
	case syscall.EEXIST:
		return object.FileExistsError
	case syscall.ENOENT:
		return object.FileNotFoundError
	case syscall.EISDIR:
		return object.IsADirectoryError
	case syscall.ENOTDIR:
		return object.NotADirectoryError
	case syscall.EINTR:
		return object.InterruptedError
	case syscall.EACCES, syscall.EPERM:
		return object.PermissionError
	case syscall.ESRCH:
		return object.ProcessLookupError
	case syscall.ETIMEDOUT:
		return object.TimeoutError
	}
	return object.OSError
}

// exceptionOSUsesInit reports whether the arguments are left to __init__: when a subclass overrides
// that alone, the arguments of __new__ may mean something else.
func exceptionOSUsesInit(cls *object.Type) bool {
	return !cls.SameSlot(slotIDInit, &object.OSError.Slots) && cls.SameSlot(slotIDNew, &object.OSError.Slots)
}

//taipan:slot object.OSError.New
func exceptionOSNew(t *Thread, cls *object.Type, args object.Args) (Value, error) {
	if errno, ok := args.At(0).Int64(); ok && cls == object.OSError && args.Len() >= 2 && args.Len() <= 5 {
		cls = exceptionClassOfErrno(syscall.Errno(errno))
	}
	e := object.New[object.Exception](t, cls)
	if e.Args = object.EmptyTuple.Value(); !exceptionOSUsesInit(cls) {
		if err := exceptionOSFill(t, e, args); err != nil {
			return Value{}, err
		}
	}
	return e.Value(), nil
}

//taipan:slot object.OSError.Init
func exceptionOSInit(t *Thread, e *object.Exception, args object.Args) error {
	if !exceptionOSUsesInit(e.Type()) {
		return nil
	}
	return exceptionOSFill(t, e, args)
}

func exceptionOSFill(t *Thread, e *object.Exception, args object.Args) error {
	if args.HasKeywords() || args.Len() < 2 || args.Len() > 5 {
		return exceptionInit(t, e, args)
	}
	e.SetField(object.FieldErrno, args.At(0))
	e.SetField(object.FieldStrerror, args.At(1))
	items := args.Positional()
	switch file := args.At(2); {
	case file.IsNone():
	case e.Type() == object.BlockingIOError && (file.HasIndex() || file.Type().Float != nil):
		if err := exceptionSetWritten(t, e, file); err != nil {
			return err
		}
	default:
		e.SetField(object.FieldFilename, file)
		e.SetField(object.FieldFilename2, propertyOptional(args.At(4)))
		items = items[:2]
	}
	exceptionSetItems(e, items)
	return nil
}

//taipan:get object.OSError.characters_written
func exceptionWritten(t *Thread, e *object.Exception) (Value, error) {
	if n := e.Field(object.FieldWritten); !n.IsZero() && n != object.NewInt(-1) {
		return n, nil
	}
	return Value{}, t.Raise(object.AttributeError, "characters_written")
}

//taipan:set object.OSError.characters_written
func exceptionSetWritten(t *Thread, e *object.Exception, v Value) (err error) {
	n := -1
	if v.IsZero() {
		_, err = exceptionWritten(t, e)
	} else {
		n, err = t.AsIndex(v, object.ValueError)
	}
	if err == nil {
		e.SetField(object.FieldWritten, object.NewInt(n))
	}
	return err
}

//taipan:slot object.OSError.Str
func exceptionOSStr(t *Thread, e *object.Exception) (*object.Str, error) {
	errno, description, file := e.Field(object.FieldErrno), e.Field(object.FieldStrerror), e.Field(object.FieldFilename)
	if file.IsZero() && (errno.IsZero() || description.IsZero()) {
		return exceptionStr(t, e)
	}
	text := ""
	for i, v := range [...]Value{errno.OrNone(), description.OrNone(), file, e.Field(object.FieldFilename2)} {
		if v.IsZero() {
			break
		}
		convert := t.Str
		if i >= 2 {
			convert = t.Repr
		}
		part, err := convert(v)
		if err != nil {
			return nil, err
		}
		text += [...]string{"[Errno ", "] ", ": ", " -> "}[i] + part.String()
	}
	return object.NewStr(text).Str(), nil
}

//taipan:def object.OSError.__reduce__()
func exceptionOSReduce(t *Thread, e *object.Exception) Value {
	items := exceptionItems(e)
	if file := e.Field(object.FieldFilename); len(items) == 2 && !file.IsZero() {
		items = []Value{items[0], items[1], file}
		if second := e.Field(object.FieldFilename2); !second.IsZero() {
			items = append(items, object.None, second)
		}
	}
	return exceptionReduceTo(e, object.NewTuple(items...).Value(), t.InstanceDict(e.Value()))
}
