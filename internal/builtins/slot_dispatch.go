package builtins

import (
	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/object"
)

func slotSetDispatchers() {
	d := &slotDispatchers
	d.Call, d.New, d.Init, d.Finalize = slotDispatchCall, slotDispatchNew, slotDispatchInit, slotDispatchFinalize
	d.GetAttr, d.MissingAttr, d.SetAttr = slotDispatchGetAttr, slotDispatchMissingAttr, slotDispatchSetAttr
	d.Get, d.Set, d.Buffer = slotDispatchGet, slotDispatchSet, slotDispatchBuffer
	d.Hash, d.Compare, d.Bool, d.Len = slotDispatchHash, slotDispatchCompare, slotDispatchBool, slotDispatchLen
	d.GetItem, d.SetItem, d.Contains, d.Iter = slotDispatchGetItem, slotDispatchSetItem, slotDispatchContains, slotDispatchIter
	d.Repr, d.Str, d.Next = slotDispatchUnary("__repr__"), slotDispatchUnary("__str__"), slotDispatchUnary("__next__")
	d.Await, d.AIter, d.ANext = slotDispatchUnary("__await__"), slotDispatchUnary("__aiter__"), slotDispatchUnary("__anext__")
	d.Index, d.Int, d.Float = slotDispatchUnary("__index__"), slotDispatchUnary("__int__"), slotDispatchUnary("__float__")
	for op, name := range dunderUnary {
		d.Unary[op] = slotDispatchUnary(name)
	}
	for op := range bytecode.NumBinaryOps {
		d.Binary[op] = slotDispatchBinary(dunderBinary(op, ""))
		d.Reflected[op] = slotDispatchBinary(object.ReflectedNames[op])
		d.InPlace[op] = slotDispatchBinary(dunderBinary(op, "i"))
	}
}

// slotFind is GetSpecial for a method that must exist.
func slotFind(t *Thread, v Value, name *object.Str) (callee, self Value, err error) {
	if callee, self, err = t.GetSpecial(v, name); callee.IsZero() && err == nil {
		err = t.RaiseValue(object.AttributeError, name.Value())
	}
	return callee, self, err
}

func slotInvoke(t *Thread, v Value, name *object.Str, args ...Value) (Value, error) {
	callee, self, err := slotFind(t, v, name)
	if err != nil {
		return Value{}, err
	}
	return t.CallBound(callee, self, args...)
}

// slotInvokeUnlessNone is slotInvoke for a method that a class may disable by setting it to None.
func slotInvokeUnlessNone(t *Thread, v Value, name *object.Str, refusal string, args ...Value) (Value, error) {
	callee, self, err := slotFind(t, v, name)
	switch {
	case err != nil:
		return Value{}, err
	case callee == object.None:
		return Value{}, t.Raise(object.TypeError, refusal, v.TypeName())
	}
	return t.CallBound(callee, self, args...)
}

// slotInvokeSetter calls set with the key and the value, or del with the key alone.
func slotInvokeSetter(t *Thread, v Value, set, del *object.Str, key, value Value) (err error) {
	if value.IsZero() {
		_, err = slotInvoke(t, v, del, key)
	} else {
		_, err = slotInvoke(t, v, set, key, value)
	}
	return err
}

func slotDispatchUnary(text string) object.UnaryFunc {
	name := object.Intern(text)
	return func(t *Thread, self Value) (Value, error) { return slotInvoke(t, self, name) }
}

func slotDispatchBinary(name *object.Str) object.BinaryFunc {
	return func(t *Thread, self, other Value) (Value, error) { return slotInvokeOperator(t, self, name, other) }
}

func slotInvokeOperator(t *Thread, self Value, name *object.Str, other Value) (Value, error) {
	result, err := t.CallSpecial(self, name, other)
	if result.IsZero() && err == nil {
		return object.NotImplemented, nil
	}
	return result, err
}

func slotDispatchCompare(t *Thread, self, other Value, op bytecode.CompareOp) (Value, error) {
	return slotInvokeOperator(t, self, dunderCompare[op], other)
}

func slotDispatchCall(t *Thread, v Value, args object.Args) (Value, error) {
	callee, self, err := slotFind(t, v, dunder.call)
	if err != nil {
		return Value{}, err
	}
	return t.CallWithSelf(callee, self, args)
}

func slotDispatchNew(t *Thread, cls *object.Type, args object.Args) (Value, error) {
	callee, err := t.GetAttr(cls.Value(), dunder.new)
	if err != nil {
		return Value{}, err
	}
	return t.CallWithSelf(callee, cls.Value(), args)
}

func slotDispatchInit(t *Thread, v Value, args object.Args) error {
	callee, self, err := slotFind(t, v, dunder.init)
	if err != nil {
		return err
	}
	result, err := t.CallWithSelf(callee, self, args)
	if err == nil && result != object.None {
		err = t.Raise(object.TypeError, "__init__() should return None, not '%s'", result.TypeName())
	}
	return err
}

func slotDispatchFinalize(t *Thread, v Value) error {
	callee, self, err := t.GetSpecial(v, dunder.del)
	if callee.IsZero() {
		return err
	}
	if _, err = t.CallBound(callee, self); err != nil {
		object.Hooks.Unraisable(t, err, "Exception ignored while calling deallocator "+t.ReprText(callee), Value{})
	}
	return nil
}

func slotDispatchGetAttr(t *Thread, self Value, name *object.Str) (Value, error) {
	return slotInvoke(t, self, dunder.getAttribute, name.Value())
}

func slotDispatchMissingAttr(t *Thread, self Value, name *object.Str) (Value, error) {
	return t.CallSpecial(self, dunder.getAttr, name.Value())
}

func slotDispatchSetAttr(t *Thread, self Value, name *object.Str, value Value) error {
	return slotInvokeSetter(t, self, dunder.setAttr, dunder.delAttr, name.Value(), value)
}

func slotDispatchGet(t *Thread, self, instance, owner Value) (Value, error) {
	get := self.Type().Lookup(dunder.get)
	if get.IsZero() {
		return self, nil
	}
	return t.Call(get, self, instance.OrNone(), owner.OrNone())
}

func slotDispatchSet(t *Thread, self, instance, value Value) error {
	return slotInvokeSetter(t, self, dunder.set, dunder.delete, instance, value)
}

func slotDispatchGetItem(t *Thread, self, key Value) (Value, error) {
	return slotInvoke(t, self, dunder.getItem, key)
}

func slotDispatchSetItem(t *Thread, self, key, value Value) error {
	return slotInvokeSetter(t, self, dunder.setItem, dunder.delItem, key, value)
}

func slotDispatchIter(t *Thread, self Value) (Value, error) {
	return slotInvokeUnlessNone(t, self, dunder.iter, "'%s' object is not iterable")
}

func slotDispatchContains(t *Thread, self, item Value) (bool, error) {
	result, err := slotInvokeUnlessNone(t, self, dunder.contains, "'%s' object is not a container", item)
	if err != nil {
		return false, err
	}
	return t.Truth(result)
}

func slotDispatchHash(t *Thread, self Value) (int64, error) {
	result, err := slotInvokeUnlessNone(t, self, dunder.hash, "unhashable type: '%s'")
	if err != nil {
		return 0, err
	}
	if hash, fits := result.Int64(); fits && hash != -1 {
		return hash, nil
	}
	if !result.IsInt() {
		return 0, t.Raise(object.TypeError, "__hash__ method should return an integer")
	}
	return t.Hash(result.ExactInt())
}

func slotDispatchBool(t *Thread, self Value) (bool, error) {
	result, err := slotInvokeUnlessNone(t, self, dunder.bool, "'%s' cannot be interpreted as a boolean")
	if err == nil && result != object.True && result != object.False {
		err = t.Raise(object.TypeError, "__bool__ should return bool, returned %s", result.TypeName())
	}
	return result == object.True, err
}

func slotDispatchLen(t *Thread, self Value) (int, error) {
	result, err := slotInvoke(t, self, dunder.len)
	if err == nil {
		result, err = t.Index(result)
	}
	if err != nil {
		return 0, err
	}
	if result.IntSign() < 0 {
		return 0, t.Raise(object.ValueError, "__len__() should return >= 0")
	}
	return t.AsIndex(result, object.OverflowError)
}
