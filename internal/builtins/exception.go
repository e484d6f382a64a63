package builtins

import (
	"slices"

	"github.com/taipan-py/taipan/internal/object"
)

//taipan:slot object.BaseException.New
func exceptionNew(t *Thread, cls *object.Type, args object.Args) (Value, error) {
	e := object.New[object.Exception](t, cls)
	e.Args = object.NewTuple(args.Positional()...).Value()
	return e.Value(), nil
}

//taipan:slot object.BaseException.Init
func exceptionInit(t *Thread, e *object.Exception, args object.Args) error {
	if args.HasKeywords() {
		return t.Raise(object.TypeError, "%s() takes no keyword arguments", e.Type().Name())
	}
	exceptionSetItems(e, args.Positional())
	return nil
}

func exceptionItems(e *object.Exception) []Value {
	if args := e.Args.Load().Tuple(); args != nil {
		return args.Items()
	}
	return nil
}

func exceptionSetItems(e *object.Exception, items []Value) {
	if !slices.Equal(exceptionItems(e), items) { // __new__ has usually stored the same
		e.Args.Store(object.NewTuple(items...).Value())
	}
}

//taipan:slot object.BaseException.Str
func exceptionStr(t *Thread, e *object.Exception) (*object.Str, error) {
	switch items := exceptionItems(e); len(items) {
	case 0:
		return object.EmptyStr.Str(), nil
	case 1:
		return t.Str(items[0])
	}
	return t.Str(e.Args.Load())
}

//taipan:slot object.BaseException.Repr
func exceptionRepr(t *Thread, e *object.Exception) (string, error) {
	if items := exceptionItems(e); len(items) == 1 {
		return objectReprAround(t, e.Type().ShortName()+"(", items[0], ")")
	}
	return objectReprAround(t, e.Type().ShortName(), exceptionArgs(e), "")
}

//taipan:get object.BaseException.args
func exceptionArgs(e *object.Exception) Value {
	if args := e.Args.Load(); !args.IsZero() {
		return args
	}
	return object.EmptyTuple.Value()
}

//taipan:set object.BaseException.args
func exceptionSetArgs(t *Thread, e *object.Exception, v Value) error {
	if v.IsZero() {
		return t.Raise(object.TypeError, "args may not be deleted")
	}
	args, err := t.ToTuple(v)
	if err == nil {
		e.Args.Store(args.Value())
	}
	return err
}

//taipan:get object.BaseException.__traceback__
func exceptionTraceback(e *object.Exception) Value { return e.Traceback.Load() }

//taipan:set object.BaseException.__traceback__
func exceptionSetTraceback(t *Thread, e *object.Exception, v Value) error {
	switch {
	case v.IsZero():
		return t.Raise(object.TypeError, "__traceback__ may not be deleted")
	case v != object.None && !v.IsExactly(object.TracebackType):
		return t.Raise(object.TypeError, "__traceback__ must be a traceback or None")
	}
	e.Traceback.Store(propertyOptional(v))
	return nil
}

// Set the traceback and return the exception.
//
//taipan:def object.BaseException.with_traceback(tb, /)
func exceptionWithTraceback(t *Thread, e *object.Exception, traceback Value) (Value, error) {
	return e.Value(), exceptionSetTraceback(t, e, traceback)
}

func exceptionSetLink(t *Thread, link *Value, name string, v Value) error {
	switch {
	case v.IsZero():
		return t.Raise(object.TypeError, "__%s__ may not be deleted", name)
	case v != object.None && v.Exception() == nil:
		return t.Raise(object.TypeError, "exception %s must be None or derive from BaseException", name)
	}
	link.Store(propertyOptional(v))
	return nil
}

// The exception that was being handled when this one was raised.
//
//taipan:get object.BaseException.__context__
func exceptionContext(e *object.Exception) Value { return e.Context.Load() }

//taipan:set object.BaseException.__context__
func exceptionSetContext(t *Thread, e *object.Exception, v Value) error {
	return exceptionSetLink(t, &e.Context, "context", v)
}

// The exception that this one was raised from.
//
//taipan:get object.BaseException.__cause__
func exceptionCause(e *object.Exception) Value { return e.Cause.Load() }

//taipan:set object.BaseException.__cause__
func exceptionSetCause(t *Thread, e *object.Exception, v Value) error {
	err := exceptionSetLink(t, &e.Cause, "cause", v)
	if err == nil {
		e.SuppressContext = true
	}
	return err
}

//taipan:member object.BaseException.__suppress_context__
func exceptionSuppresses(e *object.Exception) bool { return e.SuppressContext }

//taipan:set object.BaseException.__suppress_context__
func exceptionSetSuppresses(t *Thread, e *object.Exception, v Value) error {
	err := descriptorCheckBool(t, v)
	if err == nil {
		e.SuppressContext = v == object.True
	}
	return err
}

// Add a line to show after the exception's message.
//
//taipan:def object.BaseException.add_note(note, /)
func exceptionAddNote(t *Thread, self Value, note *object.Str) error {
	notes, err := t.OptionalAttr(self, dunder.notes)
	switch {
	case err != nil:
		return err
	case notes.IsZero():
		return t.SetAttr(self, dunder.notes, object.NewList(t, note.Value()).Value())
	case notes.List() == nil:
		return t.Raise(object.TypeError, "Cannot add note: __notes__ is not a list")
	}
	notes.List().Append(t, note.Value())
	return nil
}

// ExceptionWithNote adds a note to an error and returns it, or else the failure to add it.
func ExceptionWithNote(t *Thread, err error, note string) error {
	e := t.AsException(err)
	if failure := exceptionAddNote(t, e.Value(), object.NewStr(note).Str()); failure != nil {
		return object.Chain(failure, e.Value())
	}
	return e
}

// Describe the exception for pickle.
//
//taipan:def object.BaseException.__reduce__()
func exceptionReduce(t *Thread, e *object.Exception) Value {
	return exceptionReduceTo(e, exceptionArgs(e), t.InstanceDict(e.Value()))
}

func exceptionReduceTo(e *object.Exception, args Value, state *object.Dict) Value {
	if state.Len() == 0 {
		return object.NewTuple(e.Type().Value(), args).Value()
	}
	return object.NewTuple(e.Type().Value(), args, state.Value()).Value()
}

// Set the attributes that pickle saved.
//
//taipan:def object.BaseException.__setstate__(state, /)
func exceptionSetState(t *Thread, self, state Value) error {
	if state == object.None {
		return nil
	}
	if state.Dict() == nil {
		return t.Raise(object.TypeError, "state is not a dictionary")
	}
	for key, value := range state.Dict().All {
		name, err := slotAttributeName(t, key)
		if err == nil {
			err = t.SetAttr(self, name, value)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
