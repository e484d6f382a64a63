package builtins

import (
	"math/big"

	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/object"
)

//taipan:slot object.SliceType.New
func sliceNew(t *Thread, _ *object.Type, args object.Args) (Value, error) {
	if err := t.CheckPositional("slice", args, 1, 3); err != nil {
		return Value{}, err
	}
	if args.Len() == 1 {
		return object.NewSlice(object.None, args.At(0), object.None).Value(), nil
	}
	return object.NewSlice(args.At(0), args.At(1), args.At(2).OrNone()).Value(), nil
}

//taipan:member object.SliceType.start
func sliceStart(s *object.Slice) Value { return s.Start }

//taipan:member object.SliceType.stop
func sliceStop(s *object.Slice) Value { return s.Stop }

//taipan:member object.SliceType.step
func sliceStep(s *object.Slice) Value { return s.Step }

//taipan:slot object.SliceType.Repr
func sliceRepr(t *Thread, s *object.Slice) (Value, error) {
	return t.ReprItems("slice(", []Value{s.Start, s.Stop, s.Step}, ")")
}

//taipan:slot object.SliceType.Hash
func sliceHash(t *Thread, s *object.Slice) (int64, error) {
	return t.HashSlice(s)
}

//taipan:slot object.SliceType.Compare
func sliceCompare(t *Thread, s *object.Slice, operand Value, op bytecode.CompareOp) (Value, error) {
	other := operand.Slice()
	if other == nil {
		return object.NotImplemented, nil
	}
	return tupleCompare(t, object.NewTuple(s.Start, s.Stop, s.Step), object.NewTuple(other.Start, other.Stop, other.Step).Value(), op)
}

// Return the state for pickling.
//
//taipan:def object.SliceType.__reduce__()
func sliceReduce(s *object.Slice) Value {
	return object.Reduction(object.SliceType.Value(), Value{}, s.Start, s.Stop, s.Step)
}

// Return (start, stop, step) for a sequence of the given length.
//
//taipan:def object.SliceType.indices(object, /)
func sliceIndices(t *Thread, s *object.Slice, length Value) (Value, error) {
	length, err := t.Index(length)
	if err != nil {
		return Value{}, err
	}
	if length.BigInt().Sign() < 0 {
		return Value{}, t.Raise(object.ValueError, "length should not be negative")
	}
	start, stop, step, err := sliceResolveBig(t, s, length.BigInt())
	if err != nil {
		return Value{}, err
	}
	return object.NewTuple(object.NewBigInt(start), object.NewBigInt(stop), object.NewBigInt(step)).Value(), nil
}

// sliceResolveBig is Slice.Resolve without a limit on sizes.
func sliceResolveBig(t *Thread, s *object.Slice, length *big.Int) (start, stop, step *big.Int, err error) {
	convert := func(v Value) (*big.Int, error) {
		if !v.HasIndex() {
			_, err := t.SliceIndex(v, 0)
			return nil, err
		}
		n, err := t.Index(v)
		if err != nil {
			return nil, err
		}
		return n.BigInt(), nil
	}
	if step = big.NewInt(1); s.Step != object.None {
		if step, err = convert(s.Step); err != nil {
			return nil, nil, nil, err
		}
	}
	if step.Sign() == 0 {
		return nil, nil, nil, t.Raise(object.ValueError, "slice step cannot be zero")
	}
	lowest, highest := new(big.Int), length
	bounds := [2]*big.Int{lowest, highest}
	if step.Sign() < 0 {
		lowest = big.NewInt(-1)
		highest = new(big.Int).Add(length, lowest)
		bounds = [2]*big.Int{highest, lowest}
	}
	for i, v := range [2]Value{s.Start, s.Stop} {
		if v == object.None {
			continue
		}
		bound, err := convert(v)
		if err != nil {
			return nil, nil, nil, err
		}
		if bound.Sign() < 0 {
			bound = new(big.Int).Add(bound, length)
		}
		switch bounds[i] = bound; {
		case bound.Cmp(lowest) < 0:
			bounds[i] = lowest
		case bound.Cmp(highest) > 0:
			bounds[i] = highest
		}
	}
	return bounds[0], bounds[1], step, nil
}
