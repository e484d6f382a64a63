// Package functools is the _functools module.
package functools

import (
	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/object"
)

//go:generate go run ../../gen/natives

type (
	// Value is any Python object.
	Value = object.Value
	// Thread is a Python thread.
	Thread = object.Thread
)

var (
	module = object.DefineModule("_functools", "The native parts of the functools module.")

	keyType = object.NewType(object.TypeSpec{Name: "functools.KeyWrapper"})
)

//taipan:exec module
func exec(t *Thread, m *object.Module) error {
	m.AddType(t, partialType)
	m.AddType(t, placeholderType)
	m.AddType(t, cacheType)
	m.Add(t, "Placeholder", placeholder())
	return nil
}

// Combine an iterable's items from left to right, starting from initial if it is given.
//
//taipan:def module.reduce(function, iterable, /, initial=?)
func reduce(t *Thread, function, iterable, result Value) (Value, error) {
	cursor, err := t.Cursor(iterable)
	if object.IsError(err, object.TypeError) {
		err = t.Raise(object.TypeError, "reduce() arg 2 must support iteration")
	}
	for err == nil {
		var item Value
		if item, err = cursor.Next(t); item.IsZero() {
			break
		}
		if result.IsZero() {
			result = item
		} else {
			result, err = t.Call(function, result, item)
		}
	}
	if result.IsZero() && err == nil {
		err = t.Raise(object.TypeError, "reduce() of empty iterable with no initial value")
	}
	return result, err
}

// key is both what cmp_to_key returns, which wraps nothing, and what calling that returns.
type key struct {
	object.Header
	compare, wrapped Value
}

var keySignature = object.Signature{Name: "K", Params: []string{"obj"}, Positional: 1, Required: 1}

// Turn a function that compares two objects, as negative, zero or positive, into a key function.
//
//taipan:def module.cmp_to_key(mycmp)
func newKey(t *Thread, compare Value) *key {
	k := object.New[key](t, keyType)
	k.compare = compare
	return k
}

//taipan:slot keyType.Call
func (k *key) call(t *Thread, args object.Args) (Value, error) {
	var wrapped [1]Value
	if _, err := keySignature.Bind(t, args, wrapped[:]); err != nil {
		return Value{}, err
	}
	result := newKey(t, k.compare)
	result.wrapped = wrapped[0]
	return result.Value(), nil
}

//taipan:slot keyType.Compare
func (k *key) compareWith(t *Thread, operand Value, op bytecode.CompareOp) (Value, error) {
	other := object.As[key](operand, keyType)
	if other == nil {
		return Value{}, t.Raise(object.TypeError, "other argument must be K instance")
	}
	a, b := k.wrapped.Load(), other.wrapped.Load()
	if a.IsZero() || b.IsZero() {
		return Value{}, t.Raise(object.AttributeError, "object")
	}
	order, err := t.Call(k.compare, a, b)
	switch {
	case err != nil:
		return Value{}, err
	case order.IsSmallInt():
		return object.NewBool(op.Holds(int(order.SmallInt()))), nil
	}
	return t.Compare(op, order, object.NewInt(0))
}

// The object that the key stands for.
//
//taipan:member keyType.obj
func (k *key) getWrapped() Value { return k.wrapped.Load() }

//taipan:set keyType.obj
func (k *key) setWrapped(v Value) { k.wrapped.Store(v) }

//taipan:get keyType.__text_signature__
func (k *key) signature() string { return "(obj)" }

//taipan:slot partialType.Get
//taipan:slot cacheType.Get
func bind(self, instance, _ Value) Value {
	if instance.IsNone() {
		return self
	}
	return object.NewMethod(self, instance).Value()
}
