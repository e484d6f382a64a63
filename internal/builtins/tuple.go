package builtins

import (
	"math"

	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/object"
)

//taipan:new object.TupleType(iterable=(), /)
func tupleNew(t *Thread, cls *object.Type, iterable Value) (Value, error) {
	items, err := t.ToTuple(iterable)
	if err != nil {
		return Value{}, err
	}
	if cls == object.TupleType {
		return items.Value(), nil
	}
	result := object.AllocTupleOf(t, cls, items.Len(), 0)
	copy(result.Items(), items.Items())
	return result.Value(), nil
}

//taipan:slot object.TupleType.Construct
func tupleConstruct(t *Thread, _ Value, args object.Args) (Value, error) {
	if err := t.CheckPositional("tuple", args, 0, 1); err != nil {
		return Value{}, err
	}
	if args.Len() == 0 {
		return object.EmptyTuple.Value(), nil
	}
	return tupleNew(t, object.TupleType, args.At(0))
}

//taipan:slot object.TupleType.Len
func tupleLen(tuple *object.Tuple) int { return tuple.Len() }

//taipan:slot object.TupleType.Repr
func tupleRepr(t *Thread, tuple *object.Tuple) (Value, error) {
	if !t.EnterRepr(tuple.Value()) {
		return object.NewASCII("(...)"), nil
	}
	defer t.LeaveRepr()
	if tuple.Len() == 1 {
		return t.ReprItems("(", tuple.Items(), ",)")
	}
	return t.ReprItems("(", tuple.Items(), ")")
}

//taipan:slot object.TupleType.Hash
func tupleHash(t *Thread, tuple *object.Tuple) (int64, error) { return tuple.Hash(t) }

//taipan:slot object.TupleType.GetItem
func tupleGetItem(t *Thread, tuple *object.Tuple, key Value) (Value, error) {
	items := tuple.Items()
	if slice := key.Slice(); slice != nil {
		bounds, count, err := slice.Resolve(t, len(items))
		if err != nil {
			return Value{}, err
		}
		if count == len(items) && bounds.Step == 1 && tuple.Type() == object.TupleType {
			return tuple.Value(), nil
		}
		part := object.AllocTuple(count)
		object.Gather(part.Items(), items, bounds)
		return part.Value(), nil
	}
	i, err := sequenceIndex(t, "tuple", key)
	if err != nil {
		return Value{}, err
	}
	if i < 0 {
		i += len(items)
	}
	if uint(i) >= uint(len(items)) {
		return Value{}, t.Raise(object.IndexError, "tuple index out of range")
	}
	return items[i], nil
}

//taipan:slot object.TupleType.Contains
func tupleContains(t *Thread, tuple *object.Tuple, value Value) (bool, error) {
	i, _, err := sequenceFind(t, tuple.Value(), value, 0, math.MaxInt)
	return i >= 0, err
}

//taipan:slot object.TupleType.Compare
func tupleCompare(t *Thread, tuple *object.Tuple, operand Value, op bytecode.CompareOp) (Value, error) {
	other := operand.Tuple()
	if other == nil {
		return object.NotImplemented, nil
	}
	left, right := tuple.Items(), other.Items()
	for i := 0; i < len(left) && i < len(right); i++ {
		if left[i] == right[i] {
			continue
		}
		if equal, err := t.Equal(left[i], right[i]); err != nil {
			return Value{}, err
		} else if !equal {
			return sequenceCompareUnequal(t, op, left[i], right[i])
		}
	}
	return object.NewBool(op.Holds(len(left) - len(right))), nil
}

//taipan:slot object.TupleType.Concat
func tupleConcat(t *Thread, tuple *object.Tuple, operand Value) (Value, error) {
	other := operand.Tuple()
	switch {
	case other == nil:
		return Value{}, t.Raise(object.TypeError, "can only concatenate tuple (not \"%s\") to tuple", operand.TypeName())
	case tuple.Len() == 0 && other.Type() == object.TupleType:
		return operand, nil
	case other.Len() == 0 && tuple.Type() == object.TupleType:
		return tuple.Value(), nil
	}
	if err := t.CheckSize(tuple.Len()+other.Len(), 8); err != nil {
		return Value{}, err
	}
	result := object.AllocTuple(tuple.Len() + other.Len())
	copy(result.Items()[copy(result.Items(), tuple.Items()):], other.Items())
	return result.Value(), nil
}

//taipan:slot object.TupleType.Repeat
func tupleRepeat(t *Thread, tuple *object.Tuple, count int) (Value, error) {
	if count = max(count, 0); count == 1 && tuple.Type() == object.TupleType {
		return tuple.Value(), nil
	}
	if err := sequenceCheckRepeat(t, tuple.Len(), count); err != nil {
		return Value{}, err
	}
	result := object.AllocTuple(tuple.Len() * count)
	object.RepeatPrefix(result.Items(), copy(result.Items(), tuple.Items()))
	return result.Value(), nil
}

// Return the arguments that rebuild the tuple.
//
//taipan:def object.TupleType.__getnewargs__()
func tupleGetNewArgs(tuple *object.Tuple) *object.Tuple {
	return object.NewTuple(object.NewTuple(tuple.Items()...).Value())
}

//taipan:slot object.TupleType.Iter
func tupleIter(_ *Thread, tuple *object.Tuple) (Value, error) {
	return object.NewTupleIterator(tuple).Value(), nil
}

//taipan:iterator object.TupleIteratorType
func tupleIteratorNext(it *object.TupleIterator) Value { return it.Step() }

// Return how many items are left.
//
//taipan:def object.TupleIteratorType.__length_hint__()
func tupleIteratorHint(it *object.TupleIterator) int {
	if tuple := it.Tuple; tuple != nil {
		return tuple.Len() - it.Index
	}
	return 0
}

// Return the state for pickling.
//
//taipan:def object.TupleIteratorType.__reduce__()
func tupleIteratorReduce(t *Thread, it *object.TupleIterator) (Value, error) {
	iter, err := t.BuiltinNamed("iter")
	if err != nil {
		return Value{}, err
	}
	if tuple := it.Tuple; tuple != nil {
		return object.Reduction(iter, object.NewInt(it.Index), tuple.Value()), nil
	}
	return object.Reduction(iter, Value{}, object.EmptyTuple.Value()), nil
}

// Restore the state after unpickling.
//
//taipan:def object.TupleIteratorType.__setstate__(state, /)
func tupleIteratorSetState(t *Thread, it *object.TupleIterator, state Value) error {
	index, err := iteratorStateIndex(t, state)
	if tuple := it.Tuple; tuple != nil && err == nil {
		it.Index = min(max(index, 0), tuple.Len())
	}
	return err
}
