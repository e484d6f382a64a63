package collections

import (
	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/object"
)

// An OrderedDict is a Dict and nothing more: the table keeps the order, and can move a key to either
// end in amortised constant time.

var (
	orderedDictType = object.NewType(object.TypeSpec{
		Name: "collections.OrderedDict", Base: object.DictType, Flags: object.Subclassable | object.HasDict | object.Weakrefable,
		Doc: "A dict whose order can be changed, and counts in comparisons.",
	})
	orderedKeysType     = object.NewType(object.TypeSpec{Name: "odict_keys", Base: object.DictKeysType, SharesLayout: true})
	orderedValuesType   = object.NewType(object.TypeSpec{Name: "odict_values", Base: object.DictValuesType, SharesLayout: true})
	orderedItemsType    = object.NewType(object.TypeSpec{Name: "odict_items", Base: object.DictItemsType, SharesLayout: true})
	orderedIteratorType = object.NewType(object.TypeSpec{Name: "odict_iterator"})
)

//taipan:slot orderedDictType.Init
func orderedInit(t *Thread, self Value, args object.Args) error {
	if args.Len() > 1 {
		return t.Raise(object.TypeError, "expected at most 1 argument, got %d", args.Len())
	}
	return orderedUpdate(t, self, args)
}

// Add the items of a mapping, or an iterable of pairs, and then the keywords.
//
//taipan:def orderedDictType.update(*args, **kwargs)
func orderedUpdate(t *Thread, self Value, args object.Args) (err error) {
	if args.Len() > 1 {
		return t.Raise(object.TypeError, "update() takes at most 1 positional argument (%d given)", args.Len())
	}
	if args.Len() == 1 {
		err = orderedAddAll(t, self, args.At(0))
	}
	names, values := args.Keywords()
	for i := 0; i < len(names) && err == nil; i++ {
		err = t.SetItem(self, names[i], values[i])
	}
	return err
}

// orderedAddAll differs from dict.update in that it goes through __setitem__.
func orderedAddAll(t *Thread, self, source Value) error {
	if source.IsExactly(object.DictType) {
		return orderedAddPairs(t, self, source.Dict().Snapshot(t, object.DictItems).Value())
	}
	method, err := t.OptionalAttr(source, nameKeys)
	if !method.IsZero() {
		keys, err := t.Call(method)
		if err != nil {
			return err
		}
		return orderedCopyKeys(t, self, source, keys)
	}
	if err == nil {
		method, err = t.OptionalAttr(source, nameItems)
	}
	if !method.IsZero() {
		source, err = t.Call(method)
	}
	if err != nil {
		return err
	}
	return orderedAddPairs(t, self, source)
}

func orderedCopyKeys(t *Thread, self, source, keys Value) error {
	return t.Each(keys, func(key Value) error {
		value, err := t.GetItem(source, key)
		if err != nil {
			return err
		}
		return t.SetItem(self, key, value)
	})
}

func orderedAddPairs(t *Thread, self, pairs Value) error {
	return t.Each(pairs, func(item Value) error {
		cursor, err := t.Cursor(item)
		var parts [3]Value
		for i := 0; i < len(parts) && err == nil; i++ {
			if parts[i], err = cursor.Next(t); parts[i].IsZero() {
				break
			}
		}
		switch {
		case err != nil:
			return err
		case parts[0].IsZero():
			return t.Raise(object.ValueError, "need more than 0 values to unpack")
		case parts[1].IsZero():
			return t.Raise(object.ValueError, "need more than 1 value to unpack")
		case !parts[2].IsZero():
			return t.Raise(object.ValueError, "too many values to unpack (expected 2)")
		}
		return t.SetItem(self, parts[0], parts[1])
	})
}

// Make an ordered dict that maps each of an iterable's items to value.
//
//taipan:classmethod orderedDictType.fromkeys(iterable, value=None)
func orderedFromKeys(t *Thread, cls *object.Type, iterable, value Value) (Value, error) {
	result, err := t.Call(cls.Value())
	if err != nil {
		return Value{}, err
	}
	return result, t.Each(iterable, func(key Value) error { return t.SetItem(result, key, value) })
}

// Return the value for key, first setting it to default if there is none.
//
//taipan:def orderedDictType.setdefault(key, default=None)
func orderedSetDefault(t *Thread, d *object.Dict, key, value Value) (Value, error) {
	if d.Type() == orderedDictType {
		return d.SetDefault(t, key, value)
	}
	present, err := t.Contains(d.Value(), key)
	switch {
	case err != nil:
		return Value{}, err
	case present:
		return t.GetItem(d.Value(), key)
	}
	return value, t.SetItem(d.Value(), key, value)
}

// Remove a key and return its value. If there is none, return default or raise KeyError.
//
//taipan:def orderedDictType.pop(key, default=?)
func orderedPop(t *Thread, d *object.Dict, key, fallback Value) (Value, error) {
	if value, err := d.Pop(t, key); !value.IsZero() || err != nil {
		return value, err
	}
	if fallback.IsZero() {
		return Value{}, t.RaiseKeyError(key)
	}
	return fallback, nil
}

// Remove the last item, or the first, and return it as a pair.
//
//taipan:def orderedDictType.popitem(last=True)
func orderedPopItem(t *Thread, d *object.Dict, last bool) (Value, error) {
	key, value := d.PopEnd(t, last)
	if key.IsZero() {
		return Value{}, t.Raise(object.KeyError, "dictionary is empty")
	}
	return object.NewPair(key, value.OrNone()), nil
}

// Make a key the last, or the first, or raise KeyError.
//
//taipan:def orderedDictType.move_to_end(key, last=True)
func orderedMoveToEnd(t *Thread, d *object.Dict, key Value, last bool) error {
	hash, err := t.Hash(key)
	if err != nil {
		return err
	}
	value, err := d.MoveToEnd(t, key, hash, last)
	if value.IsZero() && err == nil {
		return t.RaiseKeyError(key)
	}
	return err
}

// Return a shallow copy.
//
//taipan:def orderedDictType.copy()
func orderedCopy(t *Thread, d *object.Dict) (Value, error) {
	result, err := t.Call(d.Type().Value())
	switch {
	case err != nil:
		return Value{}, err
	case d.Type() == orderedDictType:
		_, err = result.Dict().Merge(t, d, true)
	default:
		err = orderedCopyKeys(t, result, d.Value(), orderedIter(t, d))
	}
	return result, err
}

// Return the state for pickling.
//
//taipan:def orderedDictType.__reduce__()
func orderedReduce(t *Thread, self Value) (Value, error) {
	state, err := t.CallMethod(self, nameGetState)
	if err != nil {
		return Value{}, err
	}
	return reduceWithItems(t, self, state)
}

//taipan:slot orderedDictType.Repr
func orderedRepr(t *Thread, self Value) (Value, error) {
	name := self.Type().ShortName()
	if n, err := t.Len(self); n == 0 {
		return object.NewStr(name + "()"), err
	}
	if !t.EnterRepr(self) {
		return object.NewASCII("..."), nil
	}
	defer t.LeaveRepr()
	plain := object.NewDict(t)
	if _, err := plain.MergeMapping(t, self, true); err != nil {
		return Value{}, err
	}
	return t.ReprItems(name+"(", []Value{plain.Value()}, ")")
}

//taipan:slot orderedDictType.Compare
func orderedCompare(t *Thread, d *object.Dict, other Value, op bytecode.CompareOp) (Value, error) {
	result, err := object.DictType.Compare(t, d.Value(), other, op)
	if result != object.NewBool(op == bytecode.Eq) || !other.IsInstance(orderedDictType) {
		return result, err
	}
	left, right := newOrderedIterator(t, d, object.DictKeys, false), newOrderedIterator(t, other.Dict(), object.DictKeys, false)
	for equal := true; ; {
		a, err := left.next(t)
		if err != nil {
			return Value{}, err
		}
		b, err := right.next(t)
		if !a.IsZero() && !b.IsZero() {
			equal, err = t.Equal(a, b)
		}
		switch {
		case err != nil:
			return Value{}, err
		case left.isStale() || right.isStale():
			return Value{}, orderedMutated(t)
		case !equal || a.IsZero() || b.IsZero():
			return object.NewBool((a == b) == (op == bytecode.Eq)), nil
		}
	}
}

//taipan:slot orderedDictType.Binary[Or]
func orderedOr(t *Thread, self, other Value) (Value, error) {
	return orderedUnion(t, self.Type(), self, other)
}

//taipan:slot orderedDictType.Reflected[Or]
func orderedReflectedOr(t *Thread, self, other Value) (Value, error) {
	return orderedUnion(t, self.Type(), other, self)
}

func orderedUnion(t *Thread, cls *object.Type, left, right Value) (Value, error) {
	if left.Dict() == nil || right.Dict() == nil {
		return object.NotImplemented, nil
	}
	result, err := t.Call(cls.Value(), left)
	if err != nil {
		return Value{}, err
	}
	return orderedInPlaceOr(t, result, right)
}

//taipan:slot orderedDictType.InPlace[Or]
func orderedInPlaceOr(t *Thread, self, other Value) (Value, error) {
	if err := orderedAddAll(t, self, other); err != nil {
		return Value{}, err
	}
	return self, nil
}

// Return a set-like view of the keys.
//
//taipan:def orderedDictType.keys()
func orderedKeys(d *object.Dict) Value { return object.NewDictView(orderedKeysType, d) }

// Return a view of the values.
//
//taipan:def orderedDictType.values()
func orderedValues(d *object.Dict) Value { return object.NewDictView(orderedValuesType, d) }

// Return a set-like view of the items.
//
//taipan:def orderedDictType.items()
func orderedItems(d *object.Dict) Value { return object.NewDictView(orderedItemsType, d) }

type orderedIterator struct {
	object.Header
	dict                *object.Dict
	version             object.DictVersion
	position, remaining int
	part                object.DictPart
	reversed            bool
}

func newOrderedIterator(t *Thread, d *object.Dict, part object.DictPart, reversed bool) *orderedIterator {
	it := object.New[orderedIterator](t, orderedIteratorType)
	it.dict, it.version, it.remaining, it.part, it.reversed = d, d.Version(), d.Len(), part, reversed
	if reversed {
		it.position = object.MaxLength
	}
	return it
}

func partOf(view *object.DictView) object.DictPart {
	switch view.Type() {
	case orderedValuesType:
		return object.DictValues
	case orderedItemsType:
		return object.DictItems
	}
	return object.DictKeys
}

//taipan:slot orderedDictType.Iter
func orderedIter(t *Thread, d *object.Dict) Value {
	return newOrderedIterator(t, d, object.DictKeys, false).Value()
}

// Return an iterator over the keys, from the last to the first.
//
//taipan:def orderedDictType.__reversed__()
func orderedReversed(t *Thread, d *object.Dict) *orderedIterator {
	return newOrderedIterator(t, d, object.DictKeys, true)
}

//taipan:slot orderedKeysType.Iter
//taipan:slot orderedValuesType.Iter
//taipan:slot orderedItemsType.Iter
func orderedViewIter(t *Thread, view *object.DictView) Value {
	return newOrderedIterator(t, view.Dict, partOf(view), false).Value()
}

// Return an iterator from the last to the first.
//
//taipan:def orderedKeysType.__reversed__()
//taipan:def orderedValuesType.__reversed__()
//taipan:def orderedItemsType.__reversed__()
func orderedViewReversed(t *Thread, view *object.DictView) *orderedIterator {
	return newOrderedIterator(t, view.Dict, partOf(view), true)
}

func (it *orderedIterator) isStale() bool { return it.dict.Version() != it.version }

func orderedMutated(t *Thread) error {
	return t.Raise(object.RuntimeError, "OrderedDict mutated during iteration")
}

//taipan:iterator orderedIteratorType
func (it *orderedIterator) next(t *Thread) (Value, error) {
	if it.remaining <= 0 {
		return Value{}, nil
	}
	if it.remaining--; it.isStale() {
		it.remaining = 0
		return Value{}, orderedMutated(t)
	}
	var key, value Value
	if it.reversed {
		key, value, it.position = it.dict.Previous(it.position)
	} else {
		key, value, it.position = it.dict.Next(it.position)
	}
	if key.IsZero() {
		return Value{}, nil
	}
	return it.part.Of(key, value), nil
}

// Return the state for pickling.
//
//taipan:def orderedIteratorType.__reduce__()
func (it *orderedIterator) reduce(t *Thread) (Value, error) {
	copied := *it
	return t.ReduceToRest(copied.Value())
}
