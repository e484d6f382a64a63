package builtins

import (
	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/object"
)

//taipan:new object.MethodType(function, instance, /)
func methodNew(t *Thread, _ *object.Type, function, self Value) (*object.Method, error) {
	switch {
	case !function.IsCallable():
		return nil, t.Raise(object.TypeError, "first argument must be callable")
	case self == object.None:
		return nil, t.Raise(object.TypeError, "instance must not be None")
	}
	return object.NewMethod(function, self), nil
}

// The function that the method calls.
//
//taipan:member object.MethodType.__func__
func methodFunc(m *object.Method) Value { return m.Func }

// The instance that the method is bound to.
//
//taipan:member object.MethodType.__self__
func methodSelf(m *object.Method) Value { return m.Self }

// methodInnermost looks through methods of methods, which would otherwise nest Go calls without limit.
func methodInnermost(m *object.Method) Value {
	for m.Func.IsExactly(object.MethodType) {
		m = object.Cast[object.Method](m.Func)
	}
	return m.Func
}

//taipan:get object.MethodType.__doc__
func methodDoc(t *Thread, m *object.Method) (Value, error) {
	return t.GetAttr(methodInnermost(m), dunder.doc)
}

//taipan:slot object.MethodType.GetAttr
func methodGetAttr(t *Thread, m *object.Method, name *object.Str) (Value, error) {
	if inClass := object.MethodType.Lookup(name); !inClass.IsZero() {
		return t.Bind(inClass, m.Value(), object.MethodType)
	}
	return t.GetAttr(methodInnermost(m), name)
}

//taipan:slot object.MethodType.Get
func methodGet(self, _, _ Value) Value { return self }

//taipan:slot object.MethodType.Compare
func methodCompare(t *Thread, m *object.Method, other Value, op bytecode.CompareOp) (Value, error) {
	if !other.IsExactly(object.MethodType) || op != bytecode.Eq && op != bytecode.Ne {
		return object.NotImplemented, nil
	}
	equal, err := t.Equal(m.Func, object.Cast[object.Method](other).Func)
	equal = equal && m.Self == object.Cast[object.Method](other).Self
	return slotResult(object.NewBool, equal == (op == bytecode.Eq), err)
}

//taipan:slot object.MethodType.Hash
func methodHash(t *Thread, m *object.Method) (int64, error) {
	hash, err := t.Hash(methodInnermost(m))
	if hash ^= object.HashIdentity(m.Self); hash == -1 {
		hash = -2
	}
	return hash, err
}

//taipan:slot object.MethodType.Repr
func methodRepr(t *Thread, m *object.Method) (string, error) {
	name, err := t.OptionalAttr(m.Func, dunder.qualName)
	if name.IsZero() && err == nil {
		name, err = t.OptionalAttr(m.Func, dunder.name)
	}
	if err != nil {
		return "", err
	}
	text := "?"
	if name.Str() != nil {
		text = name.Str().String()
	}
	return objectReprAround(t, "<bound method "+text+" of ", m.Self, ">")
}

//taipan:def object.MethodType.__reduce__()
func methodReduce(t *Thread, m *object.Method) (Value, error) {
	name, err := t.GetAttr(m.Func, dunder.name)
	if err != nil {
		return Value{}, err
	}
	return descriptorReduceToGetAttr(t, m.Self, name)
}

// classMethodWrap returns a classmethod or a staticmethod, without copying the function's attributes.
func classMethodWrap(t *Thread, kind *object.Type, function Value) Value {
	w := object.New[object.WrappedFunction](t, kind)
	w.Func = function
	return w.Value()
}

//taipan:slot object.ClassMethodType.New
//taipan:slot object.StaticMethodType.New
func classMethodNew(t *Thread, cls *object.Type, _ object.Args) (Value, error) {
	return classMethodWrap(t, cls, object.None), nil
}

//taipan:init object.ClassMethodType(function, /)
//taipan:init object.StaticMethodType(function, /)
func classMethodInit(t *Thread, w *object.WrappedFunction, function Value) error {
	w.Func.Store(function)
	if f := function.Function(); f != nil && w.Type().Static != nil && w.Value().ExistingDict() == nil {
		doc, err := functionDoc(t, f)
		copied := object.NewDictSized(t, 4)
		copied.SetStr(t, dunder.module, f.Module.Load().OrNone())
		copied.SetStr(t, dunder.name, functionName(f))
		copied.SetStr(t, dunder.qualName, functionQualName(f))
		copied.SetStr(t, dunder.doc, doc.OrNone())
		t.SetInstanceDict(w.Value(), copied)
		return err
	}
	for _, name := range [...]*object.Str{dunder.module, dunder.name, dunder.qualName, dunder.doc} {
		value, err := t.OptionalAttr(function, name)
		if !value.IsZero() {
			err = t.SetAttr(w.Value(), name, value)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

//taipan:slot object.ClassMethodType.Get
func classMethodGet(w *object.WrappedFunction, _, owner Value) *object.Method {
	return object.NewMethod(w.Func.Load(), owner)
}

//taipan:slot object.StaticMethodType.Get
func classMethodGetStatic(w *object.WrappedFunction, _, _ Value) Value { return w.Func.Load() }

//taipan:slot object.StaticMethodType.Call
func classMethodCallStatic(t *Thread, w *object.WrappedFunction, args object.Args) (Value, error) {
	return t.CallArgs(w.Func.Load(), args)
}

//taipan:member object.ClassMethodType.__func__
//taipan:member object.ClassMethodType.__wrapped__
//taipan:member object.StaticMethodType.__func__
//taipan:member object.StaticMethodType.__wrapped__
func classMethodFunc(w *object.WrappedFunction) Value { return w.Func.Load() }

//taipan:get object.ClassMethodType.__isabstractmethod__
//taipan:get object.StaticMethodType.__isabstractmethod__
func classMethodIsAbstract(t *Thread, w *object.WrappedFunction) (bool, error) {
	return IsAbstractMethod(t, w.Func.Load())
}

//taipan:slot object.ClassMethodType.Repr
//taipan:slot object.StaticMethodType.Repr
func classMethodRepr(t *Thread, w *object.WrappedFunction) (string, error) {
	return objectReprAround(t, "<"+w.Type().Native.Name()+"(", w.Func.Load(), ")>")
}

//taipan:get object.ClassMethodType.__annotations__
//taipan:get object.StaticMethodType.__annotations__
func classMethodAnnotations(t *Thread, w *object.WrappedFunction) (Value, error) {
	return classMethodBorrow(t, w, dunder.annotations)
}

//taipan:set object.ClassMethodType.__annotations__
//taipan:set object.StaticMethodType.__annotations__
func classMethodSetAnnotations(t *Thread, self, value Value) error {
	return classMethodStore(t, self, dunder.annotations, value)
}

//taipan:get object.ClassMethodType.__annotate__
//taipan:get object.StaticMethodType.__annotate__
func classMethodAnnotate(t *Thread, w *object.WrappedFunction) (Value, error) {
	return classMethodBorrow(t, w, dunder.annotate)
}

//taipan:set object.ClassMethodType.__annotate__
//taipan:set object.StaticMethodType.__annotate__
func classMethodSetAnnotate(t *Thread, self, value Value) error {
	return classMethodStore(t, self, dunder.annotate, value)
}

// classMethodBorrow returns an attribute that is copied from the function when first read.
func classMethodBorrow(t *Thread, w *object.WrappedFunction, name *object.Str) (Value, error) {
	if own := w.Value().OwnAttribute(name); !own.IsZero() {
		return own, nil
	}
	if err := t.Enter(" while getting annotations"); err != nil {
		return Value{}, err
	}
	defer t.Leave()
	value, err := t.GetAttr(w.Func.Load(), name)
	if err == nil {
		t.SetOwnAttribute(w.Value(), name, value)
	}
	return value, err
}

func classMethodStore(t *Thread, self Value, name *object.Str, value Value) error {
	if !value.IsZero() {
		t.SetOwnAttribute(self, name, value)
	} else if t.InstanceDict(self).PopStr(t, name).IsZero() {
		return t.NoAttribute(self, name)
	}
	return nil
}
