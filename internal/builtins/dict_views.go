package builtins

import (
	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/object"
)

var (
	dictReversedKeysType   = object.NewType(object.TypeSpec{Name: "dict_reversekeyiterator"})
	dictReversedValuesType = object.NewType(object.TypeSpec{Name: "dict_reversevalueiterator"})
	dictReversedItemsType  = object.NewType(object.TypeSpec{Name: "dict_reverseitemiterator"})
)

// Return a set-like view of the keys.
//
//taipan:def object.DictType.keys()
func dictKeys(d *object.Dict) Value { return object.NewDictView(object.DictKeysType, d) }

// Return a view of the values.
//
//taipan:def object.DictType.values()
func dictValues(d *object.Dict) Value { return object.NewDictView(object.DictValuesType, d) }

// Return a set-like view of the items.
//
//taipan:def object.DictType.items()
func dictItems(d *object.Dict) Value { return object.NewDictView(object.DictItemsType, d) }

//taipan:slot object.DictKeysType.Len
//taipan:slot object.DictValuesType.Len
//taipan:slot object.DictItemsType.Len
func dictViewLen(view *object.DictView) int { return view.Dict.Len() }

//taipan:slot object.DictKeysType.Repr
//taipan:slot object.DictValuesType.Repr
//taipan:slot object.DictItemsType.Repr
func dictViewRepr(t *Thread, view Value) (Value, error) {
	if !t.EnterRepr(view) {
		return object.NewASCII("..."), nil
	}
	defer t.LeaveRepr()
	items, err := t.ToTuple(view)
	if err != nil {
		return Value{}, err
	}
	return t.ReprItems(view.TypeName()+"([", items.Items(), "])")
}

// A read-only proxy of the dict.
//
//taipan:get object.DictKeysType.mapping
//taipan:get object.DictValuesType.mapping
//taipan:get object.DictItemsType.mapping
func dictViewMapping(t *Thread, view *object.DictView) Value {
	return NewMappingProxy(t, view.Dict.Value())
}

//taipan:slot object.DictKeysType.Contains
func dictKeysContains(t *Thread, view *object.DictView, key Value) (bool, error) {
	return dictContains(t, view.Dict, key)
}

//taipan:slot object.DictItemsType.Contains
func dictItemsContains(t *Thread, view *object.DictView, item Value) (bool, error) {
	pair := item.Tuple()
	if pair == nil || pair.Len() != 2 {
		return false, nil
	}
	value, err := view.Dict.Get(t, pair.Items()[0])
	if value.IsZero() {
		return false, err
	}
	return t.Equal(value, pair.Items()[1])
}

func dictViewIsSetLike(v Value) bool {
	return v.IsInstance(object.DictKeysType) || v.IsInstance(object.DictItemsType)
}

// dictViewAll reports whether each of the items is in container, or, if want is false, none is.
func dictViewAll(t *Thread, items, container Value, want bool) (bool, error) {
	cursor, err := t.Cursor(items)
	for found := want; err == nil && found == want; {
		var item Value
		if item, err = cursor.Next(t); item.IsZero() {
			return err == nil, err
		}
		found, err = t.Contains(container, item)
	}
	return false, err
}

//taipan:slot object.DictKeysType.Compare
//taipan:slot object.DictItemsType.Compare
func dictViewCompare(t *Thread, view *object.DictView, other Value, op bytecode.CompareOp) (Value, error) {
	if other.Set() == nil && !dictViewIsSetLike(other) {
		return object.NotImplemented, nil
	}
	n, err := t.Len(other)
	if err != nil {
		return Value{}, err
	}
	part, whole, negated := view.Value(), other, op == bytecode.Ne
	if negated {
		op = bytecode.Eq
	} else if op == bytecode.Gt || op == bytecode.Ge {
		part, whole = whole, part
	}
	holds := op.Holds(view.Dict.Len() - n)
	if holds {
		if holds, err = dictViewAll(t, part, whole, true); err != nil {
			return Value{}, err
		}
	}
	return object.NewBool(holds != negated), nil
}

// Report whether the view and an iterable have no item in common.
//
//taipan:def object.DictKeysType.isdisjoint(other, /)
//taipan:def object.DictItemsType.isdisjoint(other, /)
func dictViewIsDisjoint(t *Thread, view *object.DictView, other Value) (bool, error) {
	if other == view.Value() {
		return view.Dict.Len() == 0, nil
	}
	if setIsExact(other) || dictViewIsSetLike(other) {
		if n, _ := t.Len(other); n > view.Dict.Len() {
			return dictViewAll(t, view.Value(), other, false)
		}
	}
	return dictViewAll(t, other, view.Value(), false)
}

// dictViewCombine returns set(left) after an update with right.
func dictViewCombine(t *Thread, left, right Value, update func(*Thread, *object.Set, Value) error) (Value, error) {
	if left.IsExactly(object.DictKeysType) {
		if d := object.Cast[object.DictView](left).Dict; d.Type() == object.DictType {
			left = d.Value()
		}
	}
	result, err := setFrom(t, object.SetType, left)
	if err == nil {
		err = update(t, result, right)
	}
	return setResult(result, err)
}

//taipan:slot object.DictKeysType.Binary[Sub]
//taipan:slot object.DictItemsType.Binary[Sub]
func dictViewSub(t *Thread, left, right Value) (Value, error) {
	return dictViewCombine(t, left, right, setRemoveAll)
}

//taipan:slot object.DictKeysType.Reflected[Sub]
//taipan:slot object.DictItemsType.Reflected[Sub]
func dictViewReflectedSub(t *Thread, right, left Value) (Value, error) {
	return dictViewSub(t, left, right)
}

//taipan:slot object.DictKeysType.Binary[Or]
//taipan:slot object.DictItemsType.Binary[Or]
func dictViewOr(t *Thread, left, right Value) (Value, error) {
	return dictViewCombine(t, left, right, setAddAll)
}

//taipan:slot object.DictKeysType.Reflected[Or]
//taipan:slot object.DictItemsType.Reflected[Or]
func dictViewReflectedOr(t *Thread, right, left Value) (Value, error) {
	return dictViewOr(t, left, right)
}

//taipan:slot object.DictKeysType.Binary[Xor]
//taipan:slot object.DictItemsType.Binary[Xor]
func dictViewXor(t *Thread, left, right Value) (Value, error) {
	if !left.IsInstance(object.DictItemsType) || !right.IsInstance(object.DictItemsType) {
		return dictViewCombine(t, left, right, setToggleAll)
	}
	// The items that both have need not be hashable.
	result, unmatched := object.NewSet(t), object.Cast[object.DictView](left).Dict.Copy(t)
	for key, value := range object.Cast[object.DictView](right).Dict.All {
		theirs, err := unmatched.Get(t, key)
		equal := false
		if !theirs.IsZero() {
			equal, err = t.Equal(theirs, value)
		}
		if equal {
			_, err = unmatched.Pop(t, key)
		} else if err == nil {
			err = result.Add(t, object.NewPair(key, value))
		}
		if err != nil {
			return Value{}, err
		}
	}
	return setResult(result, result.Update(t, dictItems(unmatched)))
}

//taipan:slot object.DictKeysType.Reflected[Xor]
//taipan:slot object.DictItemsType.Reflected[Xor]
func dictViewReflectedXor(t *Thread, right, left Value) (Value, error) {
	return dictViewXor(t, left, right)
}

//taipan:slot object.DictKeysType.Binary[And]
//taipan:slot object.DictItemsType.Binary[And]
//taipan:slot object.DictKeysType.Reflected[And]
//taipan:slot object.DictItemsType.Reflected[And]
func dictViewAnd(t *Thread, view *object.DictView, other Value) (Value, error) {
	container := view.Value()
	if other.IsExactly(object.SetType) && view.Dict.Len() <= other.Set().Len() {
		return setResult(setCommon(t, other.Set(), container))
	}
	if dictViewIsSetLike(other) && object.Cast[object.DictView](other).Dict.Len() > view.Dict.Len() {
		container, other = other, container
	}
	result := object.NewSet(t)
	return setResult(result, t.Each(other, func(item Value) error {
		found, err := t.Contains(container, item)
		if found {
			return result.Add(t, item)
		}
		return err
	}))
}

//taipan:slot object.DictType.Iter
func dictIter(_ *Thread, d *object.Dict) (Value, error) {
	return object.NewDictIterator(object.DictKeyIteratorType, d).Value(), nil
}

//taipan:slot object.DictKeysType.Iter
func dictKeysIter(t *Thread, view *object.DictView) (Value, error) { return dictIter(t, view.Dict) }

//taipan:slot object.DictValuesType.Iter
func dictValuesIter(_ *Thread, view *object.DictView) (Value, error) {
	return object.NewDictIterator(object.DictValueIteratorType, view.Dict).Value(), nil
}

//taipan:slot object.DictItemsType.Iter
func dictItemsIter(_ *Thread, view *object.DictView) (Value, error) {
	return object.NewDictIterator(object.DictItemIteratorType, view.Dict).Value(), nil
}

//taipan:iterator object.DictKeyIteratorType
func dictNextKey(t *Thread, it *object.DictIterator) (Value, error) {
	key, _, err := it.Step(t)
	return key, err
}

//taipan:iterator object.DictValueIteratorType
func dictNextValue(t *Thread, it *object.DictIterator) (Value, error) {
	_, value, err := it.Step(t)
	return value, err
}

//taipan:iterator object.DictItemIteratorType
func dictNextItem(t *Thread, it *object.DictIterator) (Value, error) {
	key, value, err := it.Step(t)
	if key.IsZero() {
		return Value{}, err
	}
	return object.NewPair(key, value), nil
}

func dictReversedIterator(typ *object.Type, d *object.Dict) Value {
	it := object.NewDictIterator(typ, d)
	it.Position = d.End()
	return it.Value()
}

// Return an iterator over the keys, from the last to the first.
//
//taipan:def object.DictType.__reversed__()
func dictReversed(d *object.Dict) Value { return dictReversedIterator(dictReversedKeysType, d) }

// Return an iterator from the last to the first.
//
//taipan:def object.DictKeysType.__reversed__()
//taipan:def object.DictValuesType.__reversed__()
//taipan:def object.DictItemsType.__reversed__()
func dictViewReversed(view *object.DictView) Value {
	switch {
	case view.Type().IsSubtype(object.DictValuesType):
		return dictReversedIterator(dictReversedValuesType, view.Dict)
	case view.Type().IsSubtype(object.DictItemsType):
		return dictReversedIterator(dictReversedItemsType, view.Dict)
	}
	return dictReversed(view.Dict)
}

//taipan:iterator dictReversedKeysType
//taipan:iterator dictReversedValuesType
//taipan:iterator dictReversedItemsType
func dictReversedNext(t *Thread, it *object.DictIterator) (Value, error) {
	d := it.Dict
	if d == nil {
		return Value{}, nil
	}
	if d.Len() != it.Size {
		it.Size = -1
		return Value{}, t.Raise(object.RuntimeError, "dictionary changed size during iteration")
	}
	key, value, position := d.Previous(it.Position)
	it.Position, it.Remaining = position, it.Remaining-1
	switch {
	case key.IsZero():
		it.Dict = nil
	case it.Type() == dictReversedValuesType:
		return value, nil
	case it.Type() == dictReversedItemsType:
		return object.NewPair(key, value), nil
	}
	return key, nil
}

// Return how many items are left.
//
//taipan:def object.DictKeyIteratorType.__length_hint__()
//taipan:def object.DictValueIteratorType.__length_hint__()
//taipan:def object.DictItemIteratorType.__length_hint__()
//taipan:def dictReversedKeysType.__length_hint__()
//taipan:def dictReversedValuesType.__length_hint__()
//taipan:def dictReversedItemsType.__length_hint__()
func dictIteratorHint(it *object.DictIterator) int {
	if d := it.Dict; d != nil && d.Len() == it.Size {
		return max(it.Remaining, 0)
	}
	return 0
}

// Return the state for pickling.
//
//taipan:def object.DictKeyIteratorType.__reduce__()
//taipan:def object.DictValueIteratorType.__reduce__()
//taipan:def object.DictItemIteratorType.__reduce__()
//taipan:def dictReversedKeysType.__reduce__()
//taipan:def dictReversedValuesType.__reduce__()
//taipan:def dictReversedItemsType.__reduce__()
func dictIteratorReduce(t *Thread, it *object.DictIterator) (Value, error) {
	copied := *it
	return t.ReduceToRest(copied.Value())
}
