// Package collections is the _collections module.
package collections

import (
	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/vm"
)

//go:generate go run ../../gen/natives

type (
	// Value is any Python object.
	Value = object.Value
	// Thread is a Python thread.
	Thread = object.Thread
)

var (
	module = object.DefineModule("_collections", "The native containers of the collections module.")

	tupleGetterType = object.NewType(object.TypeSpec{Name: "collections._tuplegetter"})

	nameGet      = object.Intern("get")
	nameSetItem  = object.Intern("__setitem__")
	nameGetState = object.Intern("__getstate__")
	nameItems    = object.Intern("items")
	nameKeys     = object.Intern("keys")
)

//taipan:exec module
func exec(t *Thread, m *object.Module) error {
	for _, typ := range [...]*object.Type{dequeType, dequeIteratorType, dequeReverseIteratorType, defaultDictType, orderedDictType, tupleGetterType} {
		m.AddType(t, typ)
	}
	return nil
}

// Return a generic alias.
//
//taipan:classmethod dequeType.__class_getitem__(object, /)
//taipan:classmethod defaultDictType.__class_getitem__(object, /)
func classGetItem(t *Thread, cls *object.Type, args Value) (Value, error) {
	return object.Hooks.NewGenericAlias(t, cls.Value(), args)
}

// Add one to mapping[item] for each item.
//
//taipan:def module._count_elements(mapping, iterable, /)
func countElements(t *Thread, mapping, iterable Value) error {
	zero, one := object.NewInt(0), object.NewInt(1)
	increment := func(count Value) (Value, error) {
		if count.IsSmallInt() {
			return object.NewInt64(count.SmallInt() + 1), nil
		}
		return t.Binary(bytecode.Add, count, one)
	}
	inherits := func(name *object.Str) bool { return mapping.Type().Lookup(name) == object.DictType.Lookup(name) }
	if d := mapping.Dict(); d != nil && inherits(nameGet) && inherits(nameSetItem) {
		return t.Each(iterable, func(key Value) error {
			if d.CountPlain(t, key) {
				return nil
			}
			hash, err := t.HashKey(key, "dict key")
			if err != nil {
				return err
			}
			count, err := d.GetHashed(t, key, hash)
			if count.IsZero() {
				count = one
			} else {
				count, err = increment(count)
			}
			if err == nil {
				_, err = d.Put(t, key, hash, count, true)
			}
			return err
		})
	}
	get, err := t.GetAttr(mapping, nameGet)
	if err != nil {
		return err
	}
	return t.Each(iterable, func(key Value) error {
		count, err := t.Call(get, key, zero)
		if err == nil {
			count, err = increment(count)
		}
		if err != nil {
			return err
		}
		return t.SetItem(mapping, key, count)
	})
}

// tupleGetter is the descriptor of a named tuple's field.
type tupleGetter struct {
	object.Header
	index int
	doc   Value
}

func init() {
	vm.TupleFieldIndex = func(descriptor Value) int {
		if !descriptor.IsExactly(tupleGetterType) {
			return -1
		}
		return object.Cast[tupleGetter](descriptor).index
	}
}

//taipan:new tupleGetterType(index, doc, /)
func newTupleGetter(t *Thread, cls *object.Type, index int, doc Value) *tupleGetter {
	g := object.New[tupleGetter](t, cls)
	g.index, g.doc = index, doc
	return g
}

//taipan:slot tupleGetterType.Get
func (g *tupleGetter) get(t *Thread, instance, _ Value) (Value, error) {
	tuple := instance.Tuple()
	switch {
	case instance.IsNone():
		return g.Value(), nil
	case tuple == nil:
		return Value{}, t.Raise(object.TypeError, "descriptor for index '%d' for tuple subclasses doesn't apply to a '%s' object", g.index, instance.TypeName())
	case uint(g.index) >= uint(tuple.Len()):
		return Value{}, t.Raise(object.IndexError, "tuple index out of range")
	}
	return tuple.Items()[g.index], nil
}

//taipan:slot tupleGetterType.Set
func (g *tupleGetter) set(t *Thread, _, value Value) error {
	if value.IsZero() {
		return t.Raise(object.AttributeError, "can't delete attribute")
	}
	return t.Raise(object.AttributeError, "can't set attribute")
}

//taipan:member tupleGetterType.__doc__
func (g *tupleGetter) getDoc() Value { return g.doc.Load().OrNone() }

//taipan:set tupleGetterType.__doc__
func (g *tupleGetter) setDoc(doc Value) { g.doc.Store(doc) }

//taipan:slot tupleGetterType.Repr
func (g *tupleGetter) repr(t *Thread) (Value, error) {
	return t.ReprItems("_tuplegetter(", []Value{object.NewInt(g.index), g.getDoc()}, ")")
}

// Return the state for pickling.
//
//taipan:def tupleGetterType.__reduce__()
func (g *tupleGetter) reduce() Value {
	return object.Reduction(tupleGetterType.Value(), Value{}, object.NewInt(g.index), g.getDoc())
}

// reduceWithItems returns the __reduce__ value of a mapping that is rebuilt item by item.
func reduceWithItems(t *Thread, mapping, state Value, args ...Value) (Value, error) {
	items, err := t.CallMethod(mapping, nameItems)
	if err == nil {
		items, err = t.Iter(items)
	}
	if err != nil {
		return Value{}, err
	}
	return object.NewTuple(mapping.Type().Value(), object.NewTuple(args...).Value(), state, object.None, items).Value(), nil
}
