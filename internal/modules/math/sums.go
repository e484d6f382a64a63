package math

// Sums, products and norms of many numbers.

import (
	"math"

	"github.com/taipan-py/taipan/internal/arith"
	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/libm"
	"github.com/taipan-py/taipan/internal/object"
)

// Return the sum of an iterable of numbers, rounded only once.
//
//taipan:def module.fsum(seq, /)
func fsum(t *Thread, iterable Value) (float64, error) {
	// Shewchuk's method: the exact sum is kept as floats that do not overlap, smallest first.
	partials := make([]float64, 0, 32)
	var special, infinities float64
	err := t.Each(iterable, func(item Value) error {
		x, err := t.AsFloat(item)
		if err != nil {
			return err
		}
		if !libm.IsFinite(x) {
			if special += x; x == x {
				infinities += x
			}
			partials = partials[:0]
			return nil
		}
		kept := partials[:0]
		for _, y := range partials {
			if math.Abs(x) < math.Abs(y) {
				x, y = y, x
			}
			sum := x + y
			if lost := y - (sum - x); lost != 0 {
				kept = append(kept, lost)
			}
			x = sum
		}
		if !libm.IsFinite(x) {
			return t.Raise(object.OverflowError, "intermediate overflow in fsum")
		}
		if partials = kept; x != 0 {
			partials = append(kept, x)
		}
		return nil
	})
	if err == nil && infinities != infinities {
		err = t.Raise(object.ValueError, "-inf + inf in fsum")
	}
	if err != nil || special != 0 {
		return special, err
	}
	total := 0.0
	for i := len(partials) - 1; i >= 0; i-- {
		sum := total + partials[i]
		lost := partials[i] - (sum - total)
		if total = sum; lost != 0 {
			// What looked like a tie is not one if the next partial leans the same way.
			if i > 0 && (lost < 0) == (partials[i-1] < 0) && sum+2*lost-sum == 2*lost {
				total += 2 * lost
			}
			break
		}
	}
	return total, nil
}

// Return start times each item of the iterable.
//
//taipan:def module.prod(iterable, /, *, start=1)
func prod(t *Thread, iterable, product Value) (Value, error) {
	err := t.Each(iterable, func(item Value) (err error) {
		if product.IsSmallFloat() && item.IsSmallFloat() {
			product = object.NewFloat(product.SmallFloat() * item.SmallFloat())
		} else {
			product, err = t.Binary(bytecode.Mul, product, item)
		}
		return err
	})
	return product, err
}

// tripleSum accumulates products in three floats, as Ogita, Rump and Oishi describe.
type tripleSum struct{ hi, lo, tiny float64 }

func (s tripleSum) plusProduct(x, y float64) tripleSum {
	product := float64(x * y)
	hi, carry := libm.TwoSum(s.hi, product)
	lo, lost := libm.TwoSum(s.lo, math.FMA(x, y, -product))
	lo, lostToo := libm.TwoSum(lo, carry)
	return tripleSum{hi, lo, s.tiny + lost + lostToo}
}

func (s tripleSum) round() float64 {
	hi, lo := libm.TwoSum(s.lo, s.hi)
	return s.tiny + lo + hi
}

// floatFactors converts a pair of an exact float and an exact float, int or bool.
func floatFactors(a, b Value) (x, y float64, ok bool) {
	if !a.IsExactly(object.FloatType) {
		a, b = b, a
	}
	if !a.IsExactly(object.FloatType) || b.Type().Heap != nil {
		return 0, 0, false
	}
	x, _ = a.Float64()
	if n, fits := b.Int64(); fits {
		y, ok = float64(n), true
	} else if y, ok = b.Float64(); b.IsInt() {
		y, ok = arith.BigToFloat(b.BigInt())
	}
	return x, y, ok
}

// staysInInt64 reports whether total + a*b can be done with exact ints of 64 bits.
func staysInInt64(total, a, b Value) bool {
	sum, _ := total.Int64()
	x, xFits := a.Int64()
	y, yFits := b.Int64()
	product, productFits := arith.Mul(x, y)
	_, sumFits := arith.Add(sum, product)
	return xFits && yFits && productFits && sumFits && a.IsExactly(object.IntType) && b.IsExactly(object.IntType)
}

// Return the sum of the products of the items of p and q, which are of the same length.
//
//taipan:def module.sumprod(p, q, /)
func sumprod(t *Thread, p, q Value) (Value, error) {
	p, err := t.Iter(p)
	if err == nil {
		q, err = t.Iter(q)
	}
	total := object.NewInt(0)
	// The first run of float products, after any of small ints, is summed with extra precision.
	var run tripleSum
	inRun, runOver := false, false
	for err == nil {
		var a, b Value
		if a, err = t.Next(p); err == nil {
			b, err = t.Next(q)
		}
		if err != nil {
			break
		}
		if a.IsZero() != b.IsZero() {
			return Value{}, t.Raise(object.ValueError, "Inputs are not the same length")
		}
		if !runOver && !a.IsZero() {
			if x, y, ok := floatFactors(a, b); ok {
				if next := run.plusProduct(x, y); libm.IsFinite(next.hi) {
					run, inRun, err = next, true, t.Poll()
					continue
				}
			}
			runOver = inRun || !staysInInt64(total, a, b)
		}
		if inRun {
			total, err = t.Binary(bytecode.Add, total, object.NewFloat(run.round()))
			inRun = false
		}
		if err != nil || a.IsZero() {
			break
		}
		if a, err = t.Binary(bytecode.Mul, a, b); err == nil {
			total, err = t.Binary(bytecode.Add, total, a)
		}
		if err == nil {
			err = t.Poll()
		}
	}
	return total, err
}

// norm returns the length of a vector, almost always correctly rounded. It may change the vector.
func norm(vector []float64) float64 {
	largest, anyNaN := 0.0, false
	for _, x := range vector {
		if anyNaN = anyNaN || x != x; math.Abs(x) > largest {
			largest = math.Abs(x)
		}
	}
	switch {
	case anyNaN && libm.IsFinite(largest):
		return libm.NaN()
	case largest == 0 || !libm.IsFinite(largest):
		return largest
	}
	exp := int(math.Float64bits(largest)>>52) - 1022
	if exp < -1000 || exp > 1000 {
		shift := math.Ldexp(1, exp/2)
		for i := range vector {
			vector[i] /= shift
		}
		return norm(vector) * shift
	}
	// With every square below 1, adding them to 1 loses only what the two small sums keep.
	scale := math.Float64frombits(uint64(1023-exp) << 52)
	sum, lostInProducts, lostInSums := 1.0, 0.0, 0.0
	addProduct := func(x, y float64) {
		product := float64(x * y)
		next := sum + product
		sum, lostInProducts, lostInSums = next, lostInProducts+math.FMA(x, y, -product), lostInSums+(sum-next+product)
	}
	for _, x := range vector {
		addProduct(x*scale, x*scale)
	}
	root := math.Sqrt(sum - 1 + (lostInProducts + lostInSums))
	addProduct(-root, root)
	return (root + (sum-1+(lostInProducts+lostInSums))/(2*root)) / scale
}

// Return the distance from the origin to the point with these coordinates.
//
//taipan:def module.hypot(*coordinates)
func hypot(t *Thread, coordinates []Value) (float64, error) {
	vector := make([]float64, 0, 8)
	for _, v := range coordinates {
		x, err := t.AsFloat(v)
		if err != nil {
			return 0, err
		}
		vector = append(vector, x)
	}
	return norm(vector), nil
}

// Return the distance between two points, each given as its coordinates.
//
//taipan:def module.dist(p, q, /)
func dist(t *Thread, p, q Value) (float64, error) {
	from, err := t.ToTuple(p)
	if err != nil {
		return 0, err
	}
	to, err := t.ToTuple(q)
	if err != nil {
		return 0, err
	}
	if from.Len() != to.Len() {
		return 0, t.Raise(object.ValueError, "both points must have the same number of dimensions")
	}
	vector := make([]float64, 0, 8)
	for i, v := range from.Items() {
		x, err := t.AsFloat(v)
		if err != nil {
			return 0, err
		}
		y, err := t.AsFloat(to.Items()[i])
		if err != nil {
			return 0, err
		}
		vector = append(vector, x-y)
	}
	return norm(vector), nil
}
