package builtins

import (
	"fmt"

	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/object"
)

var (
	dictNameMissing = object.Intern("__missing__")
	dictNameKeys    = object.Intern("keys")
)

//taipan:slot object.DictType.New
func dictNew(t *Thread, cls *object.Type, _ object.Args) (Value, error) {
	d := object.New[object.Dict](t, cls)
	d.Mutex.Claim(t)
	return d.Value(), nil
}

//taipan:slot object.DictType.Init
func dictInit(t *Thread, d *object.Dict, args object.Args) error {
	return dictUpdateFrom(t, d, "dict", args)
}

//taipan:slot object.DictType.Construct
func dictConstruct(t *Thread, _ Value, args object.Args) (Value, error) {
	if args.Len() == 0 {
		return args.KeywordDict(t).Value(), nil
	}
	d := object.NewDict(t)
	if err := dictUpdateFrom(t, d, "dict", args); err != nil {
		return Value{}, err
	}
	return d.Value(), nil
}

// D.update([E, ]**F) -> None. Add the items of a mapping, or an iterable of pairs, and then the keywords.
//
//taipan:def object.DictType.update(*args, **kwargs)
func dictUpdate(t *Thread, d *object.Dict, args object.Args) error {
	return dictUpdateFrom(t, d, "update", args)
}

func dictUpdateFrom(t *Thread, d *object.Dict, caller string, args object.Args) error {
	err := t.CheckCount(caller, args.Len(), 0, 1)
	if err == nil && args.Len() == 1 {
		err = dictAddAll(t, d, args.At(0))
	}
	names, values := args.Keywords()
	for i := 0; i < len(names) && err == nil; i++ {
		err = d.Set(t, names[i], values[i])
	}
	return err
}

// dictAddAll adds the items of a mapping, or of an iterable of pairs.
func dictAddAll(t *Thread, d *object.Dict, source Value) error {
	if !source.IsExactly(object.DictType) {
		keys, err := t.OptionalAttr(source, dictNameKeys)
		if err != nil {
			return err
		}
		if keys.IsZero() {
			return dictAddPairs(t, d, source)
		}
	}
	_, err := d.MergeMapping(t, source, true)
	return err
}

func dictAddPairs(t *Thread, d *object.Dict, pairs Value) error {
	index := -1
	return t.Each(pairs, func(item Value) (err error) {
		index++
		var pair *object.Tuple
		if item.IsIterable() {
			pair, err = t.ToTuple(item)
		} else {
			err = t.Raise(object.TypeError, "object is not iterable")
		}
		switch {
		case object.IsError(err, object.TypeError):
			return ExceptionWithNote(t, err, fmt.Sprintf("Cannot convert dictionary update sequence element #%d to a sequence", index))
		case err != nil:
			return err
		case pair.Len() != 2:
			return t.Raise(object.ValueError, "dictionary update sequence element #%d has length %d; 2 is required", index, pair.Len())
		}
		return d.Set(t, pair.Items()[0], pair.Items()[1])
	})
}

//taipan:slot object.DictType.Len
func dictLen(d *object.Dict) int { return d.Len() }

//taipan:slot object.DictType.Repr
func dictRepr(t *Thread, d *object.Dict) (_ Value, err error) {
	if !t.EnterRepr(d.Value()) {
		return object.NewASCII("{...}"), nil
	}
	defer t.LeaveRepr()
	text := append(make([]byte, 0, 128), '{')
	for key, value, next := d.Next(0); !key.IsZero(); key, value, next = d.Next(next) {
		if len(text) > 1 {
			text = append(text, ", "...)
		}
		if text, err = t.AppendRepr(text, key); err != nil {
			return Value{}, err
		}
		if text, err = t.AppendRepr(append(text, ": "...), value); err != nil {
			return Value{}, err
		}
	}
	return object.NewStrFromBytes(append(text, '}')), nil
}

// Return self[key].
//
//taipan:def object.DictType.__getitem__(key, /)
//taipan:slot object.DictType.GetItem
func dictGetItem(t *Thread, d *object.Dict, key Value) (Value, error) {
	value, err := d.Get(t, key)
	if value.IsZero() && err == nil && d.Type() != object.DictType {
		value, err = t.CallSpecial(d.Value(), dictNameMissing, key)
	}
	if value.IsZero() && err == nil {
		err = t.RaiseKeyError(key)
	}
	return value, err
}

//taipan:slot object.DictType.SetItem
func dictSetItem(t *Thread, d *object.Dict, key, value Value) error {
	if !value.IsZero() {
		return d.Set(t, key, value)
	}
	old, err := d.Pop(t, key)
	if old.IsZero() && err == nil {
		return t.RaiseKeyError(key)
	}
	return err
}

// Report whether the dict has the key.
//
//taipan:def object.DictType.__contains__(key, /)
//taipan:slot object.DictType.Contains
func dictContains(t *Thread, d *object.Dict, key Value) (bool, error) {
	value, err := d.Get(t, key)
	return !value.IsZero(), err
}

//taipan:slot object.DictType.Compare
func dictCompare(t *Thread, d *object.Dict, operand Value, op bytecode.CompareOp) (Value, error) {
	other := operand.Dict()
	if other == nil || op != bytecode.Eq && op != bytecode.Ne {
		return object.NotImplemented, nil
	}
	equal, err := d.Equal(t, other)
	if err != nil {
		return Value{}, err
	}
	return object.NewBool(equal == (op == bytecode.Eq)), nil
}

//taipan:slot object.DictType.Binary[Or]
func dictOr(t *Thread, left, right Value) (Value, error) {
	if left.Dict() == nil || right.Dict() == nil {
		return object.NotImplemented, nil
	}
	result, err := dictCopy(t, left.Dict())
	if err != nil {
		return Value{}, err
	}
	return dictInPlaceOr(t, result, right)
}

//taipan:slot object.DictType.Reflected[Or]
func dictReflectedOr(t *Thread, right, left Value) (Value, error) { return dictOr(t, left, right) }

//taipan:slot object.DictType.InPlace[Or]
func dictInPlaceOr(t *Thread, d *object.Dict, other Value) (Value, error) {
	if err := dictAddAll(t, d, other); err != nil {
		return Value{}, err
	}
	return d.Value(), nil
}

// Return the value for key, or default if there is none.
//
//taipan:def object.DictType.get(key, default=None, /)
func dictGet(t *Thread, d *object.Dict, key, fallback Value) (Value, error) {
	value, err := d.Get(t, key)
	if value.IsZero() && err == nil {
		return fallback, nil
	}
	return value, err
}

// Return the value for key, first setting it to default if there is none.
//
//taipan:def object.DictType.setdefault(key, default=None, /)
func dictSetDefault(t *Thread, d *object.Dict, key, value Value) (Value, error) {
	return d.SetDefault(t, key, value)
}

// Remove a key and return its value. If there is none, return default or raise KeyError.
//
//taipan:def object.DictType.pop(key, default=?, /)
func dictPop(t *Thread, d *object.Dict, key, fallback Value) (Value, error) {
	if d.Len() > 0 {
		if value, err := d.Pop(t, key); !value.IsZero() || err != nil {
			return value, err
		}
	}
	if fallback.IsZero() {
		return Value{}, t.RaiseKeyError(key)
	}
	return fallback, nil
}

// Remove the last item and return it as a pair, or raise KeyError.
//
//taipan:def object.DictType.popitem()
func dictPopItem(t *Thread, d *object.Dict) (Value, error) {
	key, value := d.PopEnd(t, true)
	if key.IsZero() {
		return Value{}, t.Raise(object.KeyError, "popitem(): dictionary is empty")
	}
	return object.NewPair(key, value.OrNone()), nil
}

// Remove every item.
//
//taipan:def object.DictType.clear()
func dictClear(t *Thread, d *object.Dict) { d.Clear(t) }

// Return a shallow copy.
//
//taipan:def object.DictType.copy()
func dictCopy(t *Thread, d *object.Dict) (*object.Dict, error) {
	if d.Type() == object.DictType || d.Len() == 0 {
		return d.Copy(t), nil
	}
	result := object.NewDict(t)
	_, err := result.MergeMapping(t, d.Value(), true)
	return result, err
}

// Make a dict that maps each of an iterable's items to value.
//
//taipan:classmethod object.DictType.fromkeys(iterable, value=None, /)
func dictFromKeys(t *Thread, cls *object.Type, iterable, value Value) (Value, error) {
	result, err := t.Call(cls.Value())
	if err != nil {
		return Value{}, err
	}
	put := func(key Value, hash int64) error {
		_, err := result.Dict().Put(t, key, hash, value, true)
		return err
	}
	switch exact := result.IsExactly(object.DictType); {
	case exact && iterable.IsExactly(object.DictType):
		err = iterable.Dict().EachHashed(t, put)
	case exact && (iterable.IsExactly(object.SetType) || iterable.IsExactly(object.FrozenSetType)):
		err = iterable.Set().EachHashed(put)
	default:
		err = t.Each(iterable, func(key Value) error { return t.SetItem(result, key, value) })
	}
	return result, err
}

// Return the size in bytes.
//
//taipan:def object.DictType.__sizeof__()
func dictSizeOf(d *object.Dict) int { return 24 + d.Footprint() }
