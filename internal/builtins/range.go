package builtins

import (
	"math/big"

	"github.com/taipan-py/taipan/internal/arith"
	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/object"
)

//taipan:slot object.RangeType.New
func rangeNew(t *Thread, cls *object.Type, args object.Args) (Value, error) {
	return rangeConstruct(t, cls.Value(), args)
}

//taipan:slot object.RangeType.Construct
func rangeConstruct(t *Thread, _ Value, args object.Args) (_ Value, err error) {
	if err := t.CheckPositional("range", args, 1, 3); err != nil {
		return Value{}, err
	}
	bounds := [3]Value{object.NewInt(0), {}, object.NewInt(1)}
	given := bounds[:]
	if args.Len() == 1 {
		given = bounds[1:]
	}
	for i, arg := range args.Positional() {
		if given[i] = arg; !arg.IsSmallInt() {
			if given[i], err = t.Index(arg); err != nil {
				return Value{}, err
			}
		}
	}
	if bounds[2] == object.NewInt(0) {
		return Value{}, t.Raise(object.ValueError, "range() arg 3 must not be zero")
	}
	return rangeOf(t, bounds[0], bounds[1], bounds[2]).Value(), nil
}

func rangeOf(t *Thread, start, stop, step Value) *object.Range {
	r := object.New[object.Range](t, object.RangeType)
	r.Start, r.Stop, r.Step = start, stop, step
	if rangeIsSmall(r) {
		span, stride := stop.SmallInt()-start.SmallInt(), step.SmallInt()
		if stride < 0 {
			span, stride = -span, -stride
		}
		if span = max(span, 0); stride != 1 {
			span = (span + stride - 1) / stride
		}
		r.Len = object.NewInt64(span)
		return r
	}
	count := arith.FloorDivBig(new(big.Int).Sub(start.BigInt(), stop.BigInt()), step.BigInt())
	if r.Len = object.NewInt(0); count.Sign() < 0 {
		r.Len = object.NewBigInt(new(big.Int).Neg(count))
	}
	return r
}

// rangeIsSmall reports whether arithmetic on the range's items cannot overflow.
func rangeIsSmall(r *object.Range) bool {
	return r.Start.IsSmallInt() && r.Stop.IsSmallInt() && r.Step.IsSmallInt()
}

// rangeAt returns start + i*step.
func rangeAt(start, step Value, i *big.Int) Value {
	n := new(big.Int).Mul(i, step.BigInt())
	return object.NewBigInt(n.Add(n, start.BigInt()))
}

//taipan:member object.RangeType.start
func rangeStart(r *object.Range) Value { return r.Start }

//taipan:member object.RangeType.stop
func rangeStop(r *object.Range) Value { return r.Stop }

//taipan:member object.RangeType.step
func rangeStep(r *object.Range) Value { return r.Step }

//taipan:slot object.RangeType.Len
func rangeLen(t *Thread, r *object.Range) (int, error) { return t.AsInt(r.Len) }

//taipan:slot object.RangeType.Bool
func rangeBool(r *object.Range) bool { return r.Len != object.NewInt(0) }

//taipan:slot object.RangeType.Repr
func rangeRepr(t *Thread, r *object.Range) (Value, error) {
	bounds := []Value{r.Start, r.Stop, r.Step}
	if r.Step == object.NewInt(1) {
		bounds = bounds[:2]
	}
	return t.ReprItems("range(", bounds, ")")
}

// rangeEssence returns what ranges with the same items have in common.
func rangeEssence(r *object.Range) [3]Value {
	switch r.Len {
	case object.NewInt(0):
		return [3]Value{r.Len, object.None, object.None}
	case object.NewInt(1):
		return [3]Value{r.Len, r.Start, object.None}
	}
	return [3]Value{r.Len, r.Start, r.Step}
}

//taipan:slot object.RangeType.Hash
func rangeHash(t *Thread, r *object.Range) (int64, error) {
	essence := rangeEssence(r)
	return t.HashTuple(essence[:])
}

//taipan:slot object.RangeType.Compare
func rangeCompare(t *Thread, r *object.Range, other Value, op bytecode.CompareOp) (Value, error) {
	if !other.IsExactly(object.RangeType) || op != bytecode.Eq && op != bytecode.Ne {
		return object.NotImplemented, nil
	}
	left, right := rangeEssence(r), rangeEssence(object.Cast[object.Range](other))
	return tupleCompare(t, object.NewTuple(left[:]...), object.NewTuple(right[:]...).Value(), op)
}

//taipan:slot object.RangeType.GetItem
func rangeGetItem(t *Thread, r *object.Range, key Value) (Value, error) {
	if slice := key.Slice(); slice != nil {
		if r.Len.IsSmallInt() && rangeIsSmall(r) && slice.Step == object.None {
			bounds, _, err := slice.Resolve(t, int(r.Len.SmallInt()))
			at := func(i int) Value { return object.NewInt64(r.Start.SmallInt() + int64(i)*r.Step.SmallInt()) }
			if err != nil {
				return Value{}, err
			}
			return rangeOf(t, at(bounds.Start), at(bounds.Stop), r.Step).Value(), nil
		}
		start, stop, step, err := sliceResolveBig(t, slice, r.Len.BigInt())
		if err != nil {
			return Value{}, err
		}
		return rangeOf(t, rangeAt(r.Start, r.Step, start), rangeAt(r.Start, r.Step, stop), rangeAt(object.NewInt(0), r.Step, step)).Value(), nil
	}
	if !key.HasIndex() {
		return Value{}, t.Raise(object.TypeError, "range indices must be integers or slices, not %s", key.TypeName())
	}
	key, err := t.Index(key)
	if err != nil {
		return Value{}, err
	}
	if key.IsSmallInt() && r.Len.IsSmallInt() && rangeIsSmall(r) {
		i, length := key.SmallInt(), r.Len.SmallInt()
		if i < 0 {
			i += length
		}
		if 0 <= i && i < length {
			return object.NewInt64(r.Start.SmallInt() + i*r.Step.SmallInt()), nil
		}
	}
	i := key.BigInt()
	if i.Sign() < 0 {
		i = new(big.Int).Add(i, r.Len.BigInt())
	}
	if i.Sign() < 0 || i.Cmp(r.Len.BigInt()) >= 0 {
		return Value{}, t.Raise(object.IndexError, "range object index out of range")
	}
	return rangeAt(r.Start, r.Step, i), nil
}

// rangeLocate returns the index of an int, or zero if it is absent.
func rangeLocate(r *object.Range, n Value) Value {
	if n.IsSmallInt() && r.Len.IsSmallInt() && rangeIsSmall(r) {
		i, rest := n.SmallInt()-r.Start.SmallInt(), int64(0)
		if step := r.Step.SmallInt(); step != 1 {
			i, rest = i/step, i%step
		}
		if rest != 0 || i < 0 || i >= r.Len.SmallInt() {
			return Value{}
		}
		return object.NewInt64(i)
	}
	i, rest := new(big.Int).QuoRem(new(big.Int).Sub(n.BigInt(), r.Start.BigInt()), r.Step.BigInt(), new(big.Int))
	if rest.Sign() != 0 || i.Sign() < 0 || i.Cmp(r.Len.BigInt()) >= 0 {
		return Value{}
	}
	return object.NewBigInt(i)
}

// rangeCanLocate reports whether v is known to compare as an int does.
func rangeCanLocate(v Value) bool {
	return v.IsExactly(object.IntType) || v.IsExactly(object.BoolType)
}

//taipan:slot object.RangeType.Contains
func rangeContains(t *Thread, r *object.Range, value Value) (bool, error) {
	if rangeCanLocate(value) {
		return !rangeLocate(r, value).IsZero(), nil
	}
	i, err := t.IndexOf(r.Value(), value)
	return i >= 0, err
}

// Count the items that equal value.
//
//taipan:def object.RangeType.count(object, /)
func rangeCount(t *Thread, r *object.Range, value Value) (int, error) {
	if !rangeCanLocate(value) {
		return t.CountOf(r.Value(), value)
	}
	if rangeLocate(r, value).IsZero() {
		return 0, nil
	}
	return 1, nil
}

// Return the index of value, or raise ValueError.
//
//taipan:def object.RangeType.index(object, /)
func rangeIndex(t *Thread, r *object.Range, value Value) (Value, error) {
	if !rangeCanLocate(value) {
		i, err := t.IndexOf(r.Value(), value)
		if i < 0 && err == nil {
			err = t.Raise(object.ValueError, "sequence.index(x): x not in sequence")
		}
		return object.NewInt(i), err
	}
	if i := rangeLocate(r, value); !i.IsZero() {
		return i, nil
	}
	return Value{}, t.Raise(object.ValueError, "range.index(x): x not in range")
}

// Return the state for pickling.
//
//taipan:def object.RangeType.__reduce__()
func rangeReduce(r *object.Range) Value {
	return object.Reduction(object.RangeType.Value(), Value{}, r.Start, r.Stop, r.Step)
}

var rangeLongIteratorType = object.NewType(object.TypeSpec{Name: "longrange_iterator"})

// rangeLongIterator iterates over a range that does not fit in 64 bits.
type rangeLongIterator struct {
	object.Header
	next, step, remaining Value
}

//taipan:slot object.RangeType.Iter
func rangeIter(t *Thread, r *object.Range) (Value, error) {
	start, startFits := r.Start.Int64()
	_, stopFits := r.Stop.Int64()
	step, stepFits := r.Step.Int64()
	if count, fits := r.Len.Int64(); fits && startFits && stopFits && stepFits && (rangeIsSmall(r) || rangeEndFits(start, step, count)) {
		return object.NewRangeIterator(start, step, count).Value(), nil
	}
	it := object.New[rangeLongIterator](t, rangeLongIteratorType)
	it.next, it.step, it.remaining = r.Start, r.Step, r.Len
	return it.Value(), nil
}

// rangeEndFits reports whether the item after the last fits in 64 bits.
func rangeEndFits(start, step, count int64) bool {
	_, fits := rangeAt(object.NewInt64(start), object.NewInt64(step), big.NewInt(count)).Int64()
	return fits
}

// Return an iterator from the last item to the first.
//
//taipan:def object.RangeType.__reversed__()
func rangeReversed(t *Thread, r *object.Range) (Value, error) {
	if count, _ := r.Len.Int64(); rangeIsSmall(r) {
		step := r.Step.SmallInt()
		return object.NewRangeIterator(r.Start.SmallInt()+(count-1)*step, -step, count).Value(), nil
	}
	back := big.NewInt(-1)
	last := rangeAt(r.Start, r.Step, new(big.Int).Add(r.Len.BigInt(), back))
	return rangeIter(t, rangeOf(t, last, rangeAt(r.Start, r.Step, back), rangeAt(object.NewInt(0), r.Step, back)))
}

//taipan:iterator object.RangeIteratorType
func rangeIteratorNext(it *object.RangeIterator) Value { return it.Step() }

// Return how many items are left.
//
//taipan:def object.RangeIteratorType.__length_hint__()
func rangeIteratorHint(it *object.RangeIterator) int64 { return max(it.Remaining, 0) }

// Return the state for pickling.
//
//taipan:def object.RangeIteratorType.__reduce__()
func rangeIteratorReduce(t *Thread, it *object.RangeIterator) (Value, error) {
	return rangeLongReduce(t, &rangeLongIterator{next: object.NewInt64(it.Next), step: object.NewInt64(it.Stride), remaining: object.NewInt64(rangeIteratorHint(it))})
}

// Skip some items, as older pickles ask.
//
//taipan:def object.RangeIteratorType.__setstate__(state, /)
func rangeIteratorSetState(it *object.RangeIterator, skip int64) {
	skip = max(min(skip, it.Remaining), 0)
	it.Next, it.Remaining = it.Next+skip*it.Stride, it.Remaining-skip
}

//taipan:iterator rangeLongIteratorType
func rangeLongNext(_ *Thread, it *rangeLongIterator) (Value, error) {
	if it.remaining.Load().BigInt().Sign() <= 0 {
		return Value{}, nil
	}
	item := it.next.Load()
	it.skip(big.NewInt(1))
	return item, nil
}

func (it *rangeLongIterator) skip(n *big.Int) {
	it.next.Store(rangeAt(it.next.Load(), it.step, n))
	it.remaining.Store(rangeAt(it.remaining.Load(), object.NewInt(-1), n))
}

// Return how many items are left.
//
//taipan:def rangeLongIteratorType.__length_hint__()
func rangeLongHint(it *rangeLongIterator) Value { return it.remaining.Load() }

// Return the state for pickling.
//
//taipan:def rangeLongIteratorType.__reduce__()
func rangeLongReduce(t *Thread, it *rangeLongIterator) (Value, error) {
	iter, err := t.BuiltinNamed("iter")
	if err != nil {
		return Value{}, err
	}
	next := it.next.Load()
	rest := rangeOf(t, next, rangeAt(next, it.step, it.remaining.Load().BigInt()), it.step)
	return object.Reduction(iter, object.None, rest.Value()), nil
}

// Skip some items, as older pickles ask.
//
//taipan:def rangeLongIteratorType.__setstate__(state, /)
func rangeLongSetState(t *Thread, it *rangeLongIterator, state Value) error {
	if !state.IsExactly(object.IntType) {
		return t.Raise(object.TypeError, "state must be an int, not %s", t.FullTypeName(state.Type()))
	}
	if n, remaining := state.BigInt(), it.remaining.Load().BigInt(); n.Cmp(remaining) > 0 {
		it.skip(remaining)
	} else if n.Sign() > 0 {
		it.skip(n)
	}
	return nil
}
