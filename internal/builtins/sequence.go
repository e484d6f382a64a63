package builtins

import (
	"math"

	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/object"
)

// What list and tuple share.

// Return a generic alias, as in list[int].
//
//taipan:classmethod object.ListType.__class_getitem__(object, /)
//taipan:classmethod object.TupleType.__class_getitem__(object, /)
//taipan:classmethod object.DictType.__class_getitem__(object, /)
//taipan:classmethod object.SetType.__class_getitem__(object, /)
//taipan:classmethod object.FrozenSetType.__class_getitem__(object, /)
//taipan:classmethod object.EnumerateType.__class_getitem__(object, /)
func containerClassGetItem(t *Thread, cls *object.Type, args Value) (Value, error) {
	return object.Hooks.NewGenericAlias(t, cls.Value(), args)
}

func sequenceIndex(t *Thread, typeName string, key Value) (int, error) {
	if key.IsSmallInt() {
		return int(key.SmallInt()), nil
	}
	if !key.HasIndex() {
		return 0, t.Raise(object.TypeError, "%s indices must be integers or slices, not %s", typeName, key.TypeName())
	}
	return t.AsIndex(key, object.IndexError)
}

// sequenceBound counts a negative bound from the end.
func sequenceBound(i, length int) int {
	if i < 0 {
		return max(i+length, 0)
	}
	return i
}

func sequenceCheckRepeat(t *Thread, length, count int) error {
	if length > 0 && count > object.MaxLength/length {
		return t.NoMemory()
	}
	return t.CheckSize(length*count, 8)
}

// sequenceView returns a tuple's items, or a list's View.
func sequenceView(sequence Value) []Value {
	if l := sequence.List(); l != nil {
		return l.View()
	}
	return sequence.Tuple().Items()
}

// sequenceScan passes over the items that are plainly unequal to value. It returns the index of the
// first other item, or the length, and whether that item is known to be equal.
func sequenceScan(items []Value, value Value) (index int, equal bool) {
	switch {
	case value.IsSmallInt():
		for i := range items {
			if item := items[i].Load(); item == value || !item.IsSmallInt() {
				return i, item == value
			}
		}
	case value.IsExactly(object.StrType):
		text := value.Str().String()
		for i := range items {
			item := items[i].Load()
			if item.IsZero() || !item.IsExactly(object.StrType) {
				return i, false
			}
			if object.Cast[object.Str](item).String() == text {
				return i, true
			}
		}
	default:
		for i := range items {
			item := items[i].Load()
			if item == value || item.IsZero() {
				return i, item == value
			}
			if order, ok := object.PlainOrder(item, value); !ok || order == 0 {
				return i, ok
			}
		}
	}
	return len(items), false
}

// sequenceFind returns the first item from start up to stop that equals value, and its index or -1.
func sequenceFind(t *Thread, sequence, value Value, start, stop int) (int, Value, error) {
	for ; ; start++ {
		items := sequenceView(sequence)
		if items = items[:min(len(items), stop)]; start >= len(items) {
			return -1, Value{}, nil
		}
		skipped, equal := sequenceScan(items[start:], value)
		if start += skipped; start == len(items) {
			return -1, Value{}, nil
		}
		item := items[start].Load()
		if !equal && !item.IsZero() {
			var err error
			if equal, err = t.Equal(item, value); err != nil {
				return -1, Value{}, err
			}
		}
		if equal {
			return start, item, nil
		}
	}
}

// Return the index of the first item that equals value, or raise ValueError.
//
//taipan:def object.ListType.index(value, start=0, stop=sys.maxsize, /)
//taipan:def object.TupleType.index(value, start=0, stop=sys.maxsize, /)
func sequenceIndexOf(t *Thread, sequence, value, startArg, stopArg Value) (int, error) {
	var bounds [2]int
	for i, bound := range [2]Value{startArg, stopArg} {
		if !bound.HasIndex() {
			return 0, t.Raise(object.TypeError, "slice indices must be integers or have an __index__ method")
		}
		var err error
		if bounds[i], err = t.AsClampedInt(bound); err != nil {
			return 0, err
		}
	}
	length := len(sequenceView(sequence))
	i, _, err := sequenceFind(t, sequence, value, sequenceBound(bounds[0], length), sequenceBound(bounds[1], length))
	if i < 0 && err == nil {
		err = t.Raise(object.ValueError, "%s.index(x): x not in %[1]s", sequence.Type().Native.Name())
	}
	return i, err
}

// Count the items that equal value.
//
//taipan:def object.ListType.count(value, /)
//taipan:def object.TupleType.count(value, /)
func sequenceCount(t *Thread, sequence, value Value) (count int, err error) {
	for i := 0; ; i, count = i+1, count+1 {
		if i, _, err = sequenceFind(t, sequence, value, i, math.MaxInt); i < 0 {
			return count, err
		}
	}
}

// sequenceCompareUnequal compares two sequences by the first items in which they differ.
func sequenceCompareUnequal(t *Thread, op bytecode.CompareOp, a, b Value) (Value, error) {
	if op == bytecode.Eq || op == bytecode.Ne {
		return object.NewBool(op == bytecode.Ne), nil
	}
	if order, ok := object.PlainOrder(a, b); ok {
		return object.NewBool(op.Holds(order)), nil
	}
	return t.Compare(op, a, b)
}

// iteratorStateIndex converts the argument of an iterator's __setstate__.
func iteratorStateIndex(t *Thread, state Value) (int, error) {
	if !state.IsInt() {
		return 0, t.Raise(object.TypeError, "an integer is required")
	}
	return t.AsInt(state)
}
