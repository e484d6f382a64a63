package builtins

import (
	"fmt"
	"slices"

	"github.com/taipan-py/taipan/internal/object"
)

// exceptionFieldSequenceRepr holds the repr of the sequence that a group was given, unless that was a list or a tuple.
const exceptionFieldSequenceRepr = 2

var exceptionNameDerive = object.Intern("derive")

//taipan:slot object.BaseExceptionGroup.New
func exceptionGroupNew(t *Thread, cls *object.Type, args object.Args) (Value, error) {
	message, sequence := args.At(0), args.At(1)
	switch {
	case args.Len() != 2:
		return Value{}, t.Raise(object.TypeError, "BaseExceptionGroup.__new__() takes exactly 2 arguments (%d given)", args.Len())
	case message.Str() == nil:
		return Value{}, t.Raise(object.TypeError, "BaseExceptionGroup.__new__() argument 1 must be str, not %s", message.TypeName())
	case !sequence.IsSequence():
		return Value{}, t.Raise(object.TypeError, "second argument (exceptions) must be a sequence")
	}
	var shown *object.Str
	var err error
	if sequence.List() == nil && sequence.Tuple() == nil {
		if shown, err = t.Repr(sequence); err != nil {
			return Value{}, err
		}
	}
	members, err := t.ToTuple(sequence)
	if err != nil {
		return Value{}, err
	}
	if cls, err = exceptionGroupClass(t, cls, members.Items()); err != nil {
		return Value{}, err
	}
	group, _ := exceptionNew(t, cls, args)
	group.Exception().SetField(object.FieldMsg, message)
	group.Exception().SetField(object.FieldExceptions, members.Value())
	if shown != nil {
		group.Exception().SetField(exceptionFieldSequenceRepr, shown.Value())
	}
	return group, nil
}

// exceptionGroupClass returns the class of a group that is asked to be of class cls.
func exceptionGroupClass(t *Thread, cls *object.Type, members []Value) (*object.Type, error) {
	if len(members) == 0 {
		return nil, t.Raise(object.ValueError, "second argument (exceptions) must be a non-empty sequence")
	}
	ordinary := true
	for i, member := range members {
		if member.Exception() == nil {
			return nil, t.Raise(object.ValueError, "Item %d of second argument (exceptions) is not an exception", i)
		}
		ordinary = ordinary && member.IsInstance(object.ExceptionType)
	}
	switch {
	case ordinary && cls == object.BaseExceptionGroup:
		return object.ExceptionGroup, nil
	case !ordinary && cls == object.ExceptionGroup:
		return nil, t.Raise(object.TypeError, "Cannot nest BaseExceptions in an ExceptionGroup")
	case !ordinary && cls.IsSubtype(object.ExceptionType):
		return nil, t.Raise(object.TypeError, "Cannot nest BaseExceptions in '%s'", cls.Name())
	}
	return cls, nil
}

// The message.
//
//taipan:member object.BaseExceptionGroup.message
func exceptionGroupMessage(e *object.Exception) Value { return e.Field(object.FieldMsg) }

// The exceptions in the group.
//
//taipan:member object.BaseExceptionGroup.exceptions
func exceptionGroupMembers(e *object.Exception) *object.Tuple {
	return e.Field(object.FieldExceptions).Tuple()
}

//taipan:slot object.BaseExceptionGroup.Str
func exceptionGroupStr(t *Thread, e *object.Exception) (string, error) {
	message, err := t.Str(exceptionGroupMessage(e))
	if err != nil {
		return "", err
	}
	if n := exceptionGroupMembers(e).Len(); n > 1 {
		return fmt.Sprintf("%s (%d sub-exceptions)", message, n), nil
	}
	return message.String() + " (1 sub-exception)", nil
}

//taipan:slot object.BaseExceptionGroup.Repr
func exceptionGroupRepr(t *Thread, e *object.Exception) (string, error) {
	start, err := objectReprAround(t, e.Type().ShortName()+"(", exceptionGroupMessage(e), ", ")
	if err != nil {
		return "", err
	}
	if shown := e.Field(exceptionFieldSequenceRepr).Str(); shown != nil {
		return start + shown.String() + ")", nil
	}
	members := exceptionGroupMembers(e).Value()
	if args := exceptionItems(e); len(args) == 2 && args[1].List() != nil {
		members = object.NewList(t, members.Tuple().Items()...).Value()
	}
	return objectReprAround(t, start, members, ")")
}

// Return a group with the same message and these exceptions.
//
//taipan:def object.BaseExceptionGroup.derive(excs, /)
func exceptionGroupDerive(t *Thread, e *object.Exception, members Value) (Value, error) {
	return t.Call(object.BaseExceptionGroup.Value(), exceptionGroupMessage(e), members)
}

// Return the part of the group that matches, and the rest. Either may be None.
//
//taipan:def object.BaseExceptionGroup.split(matcher_value, /)
func exceptionGroupSplit(t *Thread, self, condition Value) (*object.Tuple, error) {
	if err := exceptionGroupCheckCondition(t, condition); err != nil {
		return nil, err
	}
	parts, err := exceptionGroupDivide(t, self, condition, 2)
	return object.NewTuple(parts[0].OrNone(), parts[1].OrNone()), err
}

// Return the part of the group that matches, or None.
//
//taipan:def object.BaseExceptionGroup.subgroup(matcher_value, /)
func exceptionGroupSubgroup(t *Thread, self, condition Value) (Value, error) {
	if err := exceptionGroupCheckCondition(t, condition); err != nil {
		return Value{}, err
	}
	parts, err := exceptionGroupDivide(t, self, condition, 1)
	return parts[0], err
}

func exceptionGroupCheckCondition(t *Thread, condition Value) error {
	unsuitable := func(v Value) bool { return v.Class() == nil || !v.Class().IsSubtype(object.BaseException) }
	if condition.IsCallable() && condition.Class() == nil || !unsuitable(condition) ||
		condition.IsExactly(object.TupleType) && !slices.ContainsFunc(condition.Tuple().Items(), unsuitable) {
		return nil
	}
	return t.Raise(object.TypeError, "expected an exception type, a tuple of exception types, or a callable (other than a class)")
}

func exceptionGroupMatches(t *Thread, e, condition Value) (bool, error) {
	switch {
	case condition.Class() != nil:
		return e.IsInstance(condition.Class()), nil
	case condition.IsExactly(object.TupleType):
		return slices.ContainsFunc(condition.Tuple().Items(), func(cls Value) bool { return e.IsInstance(cls.Class()) }), nil
	}
	answer, err := t.Call(condition, e)
	if err != nil {
		return false, err
	}
	return t.Truth(answer)
}

// exceptionGroupDivide returns what matches and, if two parts are wanted, the rest. An empty part is zero.
func exceptionGroupDivide(t *Thread, e, condition Value, wanted int) (parts [2]Value, err error) {
	if matches, err := exceptionGroupMatches(t, e, condition); matches || err != nil {
		return [2]Value{0: e}, err
	}
	if !e.IsInstance(object.BaseExceptionGroup) {
		return [2]Value{1: e}, nil
	}
	if err := t.Enter(" in exceptiongroup_split_recursive"); err != nil {
		return parts, err
	}
	defer t.Leave()
	var members [2][]Value
	for _, member := range exceptionGroupMembers(e.Exception()).Items() {
		inner, err := exceptionGroupDivide(t, member, condition, wanted)
		if err != nil {
			return parts, err
		}
		for i, part := range inner[:wanted] {
			if !part.IsZero() {
				members[i] = append(members[i], part)
			}
		}
	}
	for i := 0; i < wanted && err == nil; i++ {
		if len(members[i]) > 0 {
			parts[i], err = exceptionGroupLike(t, e.Exception(), members[i])
		}
	}
	return parts, err
}

// exceptionGroupLike derives a group, and gives it the original's traceback, links and notes.
func exceptionGroupLike(t *Thread, original *object.Exception, members []Value) (Value, error) {
	derived, err := t.CallMethod(original.Value(), exceptionNameDerive, object.NewList(t, members...).Value())
	if err != nil {
		return Value{}, err
	}
	if !derived.IsInstance(object.BaseExceptionGroup) {
		return Value{}, t.Raise(object.TypeError, "derive must return an instance of BaseExceptionGroup")
	}
	e := derived.Exception()
	if traceback := original.Traceback.Load(); !traceback.IsZero() {
		e.Traceback.Store(traceback)
	}
	e.Context.Store(original.Context.Load())
	e.Cause.Store(original.Cause.Load())
	e.SuppressContext = true
	notes, err := t.OptionalAttr(original.Value(), dunder.notes)
	if !notes.IsZero() && notes.IsSequence() {
		var copied *object.List
		if copied, err = t.ToList(notes); err == nil {
			err = t.SetAttr(derived, dunder.notes, copied.Value())
		}
	}
	return derived, err
}
