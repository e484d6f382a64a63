package builtins

import (
	"math"

	"github.com/taipan-py/taipan/internal/arith"
	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/object"
)

// The built-in functions that boil an iterable down to one value.

// Report whether every item is true.
//
//taipan:def module.all(iterable, /)
func builtinAll(t *Thread, iterable Value) (bool, error) {
	found, err := reduceFindTruth(t, iterable, false)
	return !found, err
}

// Report whether some item is true.
//
//taipan:def module.any(iterable, /)
func builtinAny(t *Thread, iterable Value) (bool, error) { return reduceFindTruth(t, iterable, true) }

func reduceFindTruth(t *Thread, iterable Value, want bool) (bool, error) {
	cursor, err := t.Cursor(iterable)
	if cursor.Draining(object.DrainTrue); want {
		cursor.Draining(object.DrainFalse)
	}
	for err == nil {
		var item Value
		var truth bool
		if item, err = cursor.Next(t); item.IsZero() {
			break
		}
		if truth, err = t.Truth(item); truth == want && err == nil {
			return true, nil
		}
	}
	return false, err
}

// min(iterable, *[, default=obj, key=func]) -> value
// min(arg1, arg2, *args, *[, key=func]) -> value
//
// Return the smallest of an iterable's items, or of several arguments.
//
//taipan:def module.min(*args, **kwargs)
func builtinMin(t *Thread, args object.Args) (Value, error) {
	return reduceExtreme(t, "min", bytecode.Lt, args)
}

// max(iterable, *[, default=obj, key=func]) -> value
// max(arg1, arg2, *args, *[, key=func]) -> value
//
// Return the largest of an iterable's items, or of several arguments.
//
//taipan:def module.max(*args, **kwargs)
func builtinMax(t *Thread, args object.Args) (Value, error) {
	return reduceExtreme(t, "max", bytecode.Gt, args)
}

func reduceExtreme(t *Thread, name string, better bytecode.CompareOp, args object.Args) (Value, error) {
	if args.Len() == 2 && !args.HasKeywords() {
		replace, err := t.Ordered(better, args.At(1), args.At(0))
		if replace {
			return args.At(1), nil
		}
		return args.At(0), err
	}
	if args.Len() == 0 {
		return Value{}, t.Raise(object.TypeError, "%s expected at least 1 argument, got 0", name)
	}
	var key, fallback Value
	names, values := args.Keywords()
	for i, keyword := range names {
		switch text := keyword.Str().String(); text {
		case "key":
			key = values[i]
		case "default":
			fallback = values[i]
		default:
			return Value{}, t.Raise(object.TypeError, "%s() got an unexpected keyword argument '%s'", name, text)
		}
	}
	cursor, err := object.CursorOver(args.Positional()), error(nil)
	if args.Len() == 1 {
		if cursor, err = t.Cursor(args.At(0)); key.IsNone() {
			cursor.Draining(object.DrainNumbers)
		}
	} else if !fallback.IsZero() {
		err = t.Raise(object.TypeError, "Cannot specify a default for %s() with multiple positional arguments", name)
	}
	if err != nil {
		return Value{}, err
	}
	best, err := reduceBest(t, &cursor, key, better)
	switch {
	case err != nil || !best.IsZero():
		return best, err
	case fallback.IsZero():
		return Value{}, t.Raise(object.ValueError, "%s() iterable argument is empty", name)
	}
	return fallback, nil
}

func reduceBest(t *Thread, cursor *object.Cursor, key Value, better bytecode.CompareOp) (Value, error) {
	var best, bestScore Value
	for {
		item, err := cursor.Next(t)
		score, replace := item, true
		if !item.IsZero() && !key.IsNone() {
			score, err = t.Call1(key, item)
		}
		switch {
		case err != nil:
			return Value{}, err
		case item.IsZero():
			return best, nil
		case score.IsSmallInt() && bestScore.IsSmallInt():
			replace = better.Holds(int(score.SmallInt() - bestScore.SmallInt()))
		case !best.IsZero():
			if replace, err = t.Ordered(better, score, bestScore); err != nil {
				return Value{}, err
			}
		}
		if replace {
			if best, bestScore = item, score; score.IsPointer() {
				cursor.Draining(object.NoDrain) // comparing a number with it may run Python code
			}
		}
		if key.IsNone() && !best.IsPointer() {
			best = reduceBestNumber(cursor, best, better == bytecode.Gt)
			bestScore = best
		}
	}
}

// reduceBestNumber goes on for as long as the items are numbers of the same kind as best.
func reduceBestNumber(cursor *object.Cursor, best Value, largest bool) Value {
	items, n := cursor.Ahead(), 0
	for ; n < len(items); n++ {
		var above, below bool
		item := items[n].Load()
		if item.IsSmallInt() && best.IsSmallInt() {
			above, below = item.Bits() > best.Bits(), item.Bits() < best.Bits()
		} else if item.IsSmallFloat() && best.IsSmallFloat() {
			above, below = item.SmallFloat() > best.SmallFloat(), item.SmallFloat() < best.SmallFloat()
		} else {
			break
		}
		if largest && above || !largest && below {
			best = item
		}
	}
	cursor.Skip(n)
	return best
}

// Return start plus the sum of an iterable's items.
//
//taipan:def module.sum(iterable, /, start=0)
func builtinSum(t *Thread, iterable, total Value) (Value, error) {
	cursor, err := t.Cursor(iterable)
	switch {
	case err != nil:
		return Value{}, err
	case total.Str() != nil:
		return Value{}, t.Raise(object.TypeError, "sum() can't sum strings [use ''.join(seq) instead]")
	case total.Bytes() != nil:
		return Value{}, t.Raise(object.TypeError, "sum() can't sum bytes [use b''.join(seq) instead]")
	case AsByteArray(total) != nil:
		return Value{}, t.Raise(object.TypeError, "sum() can't sum bytearray [use b''.join(seq) instead]")
	}
	// Each stage adds items while they are of its kind, and returns the first that is not.
	for _, stage := range [...]*object.Type{object.IntType, object.FloatType, object.ComplexType, nil} {
		for stage == nil || total.IsExactly(stage) {
			var odd Value
			if cursor.Draining(object.NoDrain); stage != nil {
				cursor.Draining(object.DrainNumbers)
			}
			switch stage {
			case object.IntType:
				total, odd, err = sumInts(t, &cursor, total)
			case nil:
				odd, err = cursor.Next(t)
			default:
				total, odd, err = sumFloats(t, &cursor, total)
			}
			if odd.IsZero() {
				return total, err
			}
			if total, err = t.Binary(bytecode.Add, total, odd); err != nil {
				return Value{}, err
			}
			if stage != nil {
				break
			}
		}
	}
	return total, nil
}

func sumInts(t *Thread, cursor *object.Cursor, start Value) (total, odd Value, err error) {
	sum, fits := start.Int64()
	if !fits {
		odd, err = cursor.Next(t)
		return start, odd, err
	}
	for {
		items, taken := cursor.Ahead(), 0
		for ; taken < len(items) && sum > math.MinInt64/2 && sum < math.MaxInt64/2; taken++ {
			item := items[taken].Load()
			if !item.IsSmallInt() {
				break
			}
			sum += item.SmallInt()
		}
		cursor.Skip(taken)
		item, err := cursor.Next(t)
		n, fits := item.SmallInt(), item.IsSmallInt()
		if !fits && !item.IsZero() && rangeCanLocate(item) {
			n, fits = item.Int64()
		}
		if fits {
			n, fits = arith.Add(sum, n)
		}
		if !fits {
			return object.NewInt64(sum), item, err
		}
		sum = n
	}
}

// sumFloats adds to an exact float or complex, compensating for rounding.
func sumFloats(t *Thread, cursor *object.Cursor, start Value) (total, odd Value, err error) {
	var re, im arith.CompensatedSum
	x, isReal := start.Float64()
	if isReal {
		re.Total = x
	} else {
		z := object.Cast[object.Complex](start).C
		re.Total, im.Total = real(z), imag(z)
	}
	for err == nil && odd.IsZero() {
		items, taken := cursor.Ahead(), 0
		for ; taken < len(items); taken++ {
			item := items[taken].Load()
			if !item.IsSmallFloat() {
				break
			}
			re.Add(item.SmallFloat())
		}
		cursor.Skip(taken)
		var item Value
		if item, err = cursor.Next(t); item.IsZero() {
			break
		}
		switch {
		case item.IsSmallFloat():
			re.Add(item.SmallFloat())
		case item.IsInt():
			x, err = t.AsFloat(item.ExactInt())
			re.Add(x)
		case item.IsExactly(object.FloatType) || !isReal && item.Kind() == object.KindFloat:
			x, _ = item.Float64()
			re.Add(x)
		case !isReal && item.IsExactly(object.ComplexType):
			re.Add(real(object.Cast[object.Complex](item).C))
			im.Add(imag(object.Cast[object.Complex](item).C))
		default:
			odd = item
		}
	}
	if isReal {
		return object.NewFloat(re.Result()), odd, err
	}
	return object.NewComplex(complex(re.Result(), im.Result())), odd, err
}
