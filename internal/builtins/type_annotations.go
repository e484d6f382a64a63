package builtins

import "github.com/taipan-py/taipan/internal/object"

// annotationsEvaluate calls an __annotate__ function for the values. Without one, there are none.
func annotationsEvaluate(t *Thread, annotate Value) (Value, error) {
	if annotate.IsZero() || !annotate.IsCallable() {
		return object.NewDict(t).Value(), nil
	}
	annotations, err := t.Call(annotate, object.NewInt(1))
	if err == nil && annotations.Dict() == nil {
		return Value{}, t.Raise(object.TypeError, "__annotate__ returned non-dict of type '%s'", annotations.TypeName())
	}
	return annotations, err
}

// annotationsCheckFunction checks a value that is assigned to __annotate__.
func annotationsCheckFunction(t *Thread, value Value, deleting string) error {
	switch {
	case value.IsZero():
		return t.Raise(object.TypeError, "%s", deleting)
	case value != object.None && !value.IsCallable():
		return t.Raise(object.TypeError, "__annotate__ must be callable or None")
	}
	return nil
}

// typeEitherAttribute returns the first of two names that a class itself has, or zero.
func typeEitherAttribute(t *Thread, cls *object.Type, public, private *object.Str) (Value, error) {
	if cls.Heap == nil {
		return Value{}, t.NoAttribute(cls.Value(), public)
	}
	v := cls.Dict().GetStr(public)
	if v.IsZero() {
		if v = cls.Dict().GetStr(private); v.IsZero() {
			return Value{}, nil
		}
	}
	return t.Bind(v, Value{}, cls)
}

//taipan:get object.TypeType.__annotate__
func typeAnnotate(t *Thread, cls *object.Type) (Value, error) {
	annotate, err := typeEitherAttribute(t, cls, dunder.annotate, dunder.annotateFunc)
	if annotate.IsZero() && err == nil {
		TypeStore(t, cls, dunder.annotateFunc, object.None)
	}
	return annotate, err
}

//taipan:set object.TypeType.__annotate__
func typeSetAnnotate(t *Thread, cls *object.Type, value Value) error {
	if cls.Flags&object.Immutable != 0 {
		return typeRefuseChange(t, cls, "__annotate__")
	}
	if err := annotationsCheckFunction(t, value, "cannot delete __annotate__ attribute"); err != nil {
		return err
	}
	if TypeStore(t, cls, dunder.annotateFunc, value); value != object.None {
		TypeStore(t, cls, dunder.annotationsCache, Value{})
	}
	return nil
}

//taipan:get object.TypeType.__annotations__
func typeAnnotations(t *Thread, cls *object.Type) (Value, error) {
	annotations, err := typeEitherAttribute(t, cls, dunder.annotations, dunder.annotationsCache)
	if !annotations.IsZero() || err != nil {
		return annotations, err
	}
	annotate, err := t.GetAttr(cls.Value(), dunder.annotate)
	if err == nil {
		annotations, err = annotationsEvaluate(t, annotate)
	}
	if err == nil {
		TypeStore(t, cls, dunder.annotationsCache, annotations)
	}
	return annotations, err
}

//taipan:set object.TypeType.__annotations__
func typeSetAnnotations(t *Thread, cls *object.Type, value Value) error {
	if cls.Flags&object.Immutable != 0 {
		return typeRefuseChange(t, cls, "__annotations__")
	}
	name := dunder.annotationsCache
	if !cls.Dict().GetStr(dunder.annotations).IsZero() {
		name = dunder.annotations
		TypeStore(t, cls, dunder.annotationsCache, Value{})
	}
	if !TypeStore(t, cls, name, value) {
		return t.RaiseValue(object.AttributeError, dunder.annotations.Value())
	}
	TypeStore(t, cls, dunder.annotateFunc, Value{})
	TypeStore(t, cls, dunder.annotate, Value{})
	return nil
}
