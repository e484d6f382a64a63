package math

import (
	"math"
	"math/big"
	"math/bits"

	"github.com/taipan-py/taipan/internal/arith"
	"github.com/taipan-py/taipan/internal/builtins"
	"github.com/taipan-py/taipan/internal/object"
)

// integer is an argument converted to an exact int.
type integer struct{ Value }

func (n *integer) Convert(t *Thread, v Value, _ object.Param) (err error) {
	n.Value, err = t.Index(v)
	return err
}

func gcdOfTwo(a, b Value) Value {
	x, xFits := a.Int64()
	if y, yFits := b.Int64(); xFits && yFits {
		return object.NewUint64(arith.GCD(arith.Abs(x), arith.Abs(y)))
	}
	return object.NewBigInt(new(big.Int).GCD(nil, nil, a.BigInt(), b.BigInt()))
}

// Return the greatest common divisor of the arguments.
//
//taipan:def module.gcd(*integers)
func gcd(t *Thread, integers []Value) (Value, error) {
	result := object.NewInt(0)
	for _, v := range integers {
		n, err := t.Index(v)
		if err != nil {
			return Value{}, err
		}
		result = gcdOfTwo(result, n)
	}
	return result, nil
}

// Return the least common multiple of the arguments.
//
//taipan:def module.lcm(*integers)
func lcm(t *Thread, integers []Value) (Value, error) {
	result := object.NewInt(1)
	for _, v := range integers {
		n, err := t.Index(v)
		if err == nil && n.IntSign() != 0 {
			n, err = builtins.IntFloorDiv(t, n, gcdOfTwo(result, n))
		}
		if err == nil {
			result, err = builtins.IntMul(t, result, n)
		}
		if err != nil {
			return Value{}, err
		}
	}
	return builtins.IntMul(t, result, object.NewInt(result.IntSign()))
}

// Return the greatest integer whose square is not above n.
//
//taipan:def module.isqrt(n, /)
func isqrt(t *Thread, n integer) (Value, error) {
	if n.IntSign() < 0 {
		return Value{}, t.Raise(object.ValueError, "isqrt() argument must be nonnegative")
	}
	if square, ok := n.Int64(); ok {
		return object.NewUint64(smallRoot(uint64(square))), nil
	}
	return object.NewBigInt(bigRoot(n.BigInt())), nil
}

// smallRoot is isqrt for n below 2**63, where the float root is at most one too large.
func smallRoot(n uint64) uint64 {
	root := uint64(math.Sqrt(float64(n)))
	if root*root > n {
		root--
	}
	return root
}

// bigRoot takes one Newton step from the root of n's top half. Int.Sqrt takes every step at full size.
func bigRoot(n *big.Int) *big.Int {
	if n.IsInt64() {
		return new(big.Int).SetUint64(smallRoot(n.Uint64()))
	}
	k := uint(n.BitLen()-3) / 4
	root, rest := bigRoot(new(big.Int).Rsh(n, 2*k+2)), new(big.Int).Rsh(n, k+2)
	// One more than the top half's root is an overestimate, so the step lands at or just above the answer.
	root.Add(root, big.NewInt(1))
	rest.Quo(rest, root)
	root.Add(root.Lsh(root, k), rest)
	for rest.Mul(root, root).Cmp(n) > 0 {
		root.Sub(root, big.NewInt(1))
	}
	return root
}

// fallingProduct returns n * (n-1) * ... with count factors, by halves so that sizes stay balanced.
func fallingProduct(t *Thread, n Value, count int64) (Value, error) {
	if top, ok := n.Int64(); ok && count <= 20 {
		product, fits := int64(1), true
		for i := int64(0); fits && i < count; i++ {
			product, fits = arith.Mul(product, top-i)
		}
		if fits {
			return object.NewInt64(product), nil
		}
	}
	if count <= 1 {
		return [...]Value{object.NewInt(1), n}[count], t.Poll()
	}
	if count > 1<<16 {
		if err := t.CheckSize(int(min(float64(count)*float64(n.BigInt().BitLen())/64, 1<<60)), 8); err != nil {
			return Value{}, err
		}
	}
	upper, err := fallingProduct(t, n, count/2)
	if err == nil {
		n, err = builtins.IntSub(t, n, object.NewInt64(count/2))
	}
	if err == nil {
		n, err = fallingProduct(t, n, count-count/2)
	}
	if err == nil {
		err = t.Poll()
	}
	if err != nil {
		return Value{}, err
	}
	return builtins.IntMul(t, upper, n)
}

// Return 1 * 2 * ... * n.
//
//taipan:def module.factorial(n, /)
func factorial(t *Thread, n integer) (Value, error) {
	if n.IntSign() < 0 {
		return Value{}, t.Raise(object.ValueError, "factorial() not defined for negative values")
	}
	count, ok := n.Int64()
	if !ok {
		return Value{}, t.Raise(object.OverflowError, "factorial() argument should not exceed %d", math.MaxInt64)
	}
	return fallingProduct(t, n.Value, count)
}

func checkChoice(t *Thread, n, k Value) error {
	if n.IntSign() < 0 {
		return t.Raise(object.ValueError, "n must be a non-negative integer")
	}
	if k.IntSign() < 0 {
		return t.Raise(object.ValueError, "k must be a non-negative integer")
	}
	return nil
}

// Count the ways to choose k of n items in order. k defaults to n.
//
//taipan:def module.perm(n, k=None, /)
func perm(t *Thread, n integer, k Value) (Value, error) {
	if k == object.None {
		return factorial(t, n)
	}
	k, err := t.Index(k)
	if err == nil {
		err = checkChoice(t, n.Value, k)
	}
	if err != nil || builtins.IntCompare(k, n.Value) > 0 {
		return object.NewInt(0), err
	}
	count, ok := k.Int64()
	if !ok {
		return Value{}, t.Raise(object.OverflowError, "k must not exceed %d", math.MaxInt64)
	}
	return fallingProduct(t, n.Value, count)
}

// Count the ways to choose k of n items in any order.
//
//taipan:def module.comb(n, k, /)
func comb(t *Thread, n, k integer) (Value, error) {
	if err := checkChoice(t, n.Value, k.Value); err != nil {
		return Value{}, err
	}
	fewer, err := builtins.IntSub(t, n.Value, k.Value)
	if err != nil || fewer.IntSign() < 0 {
		return object.NewInt(0), err
	}
	if builtins.IntCompare(k.Value, fewer) < 0 {
		fewer = k.Value
	}
	count, ok := fewer.Int64()
	if !ok {
		return Value{}, t.Raise(object.OverflowError, "min(n - k, k) must not exceed %d", math.MaxInt64)
	}
	if err := t.CheckSize(int(count/64), 8); err != nil {
		return Value{}, err
	}
	return binomial(t, n.Value, count)
}

// binomial uses C(n, k) = C(n, j) * C(n-j, k-j) / C(k, j), which keeps every term near the result's size.
func binomial(t *Thread, n Value, k int64) (Value, error) {
	if top, ok := n.Int64(); ok && k <= 34 {
		ways, i := uint64(1), uint64(0)
		for ; i < uint64(k); i++ {
			hi, lo := bits.Mul64(ways, uint64(top)-i)
			if hi > i {
				break
			}
			ways, _ = bits.Div64(hi, lo, i+1)
		}
		if i == uint64(k) {
			return object.NewUint64(ways), nil
		}
	}
	if k <= 1 {
		return fallingProduct(t, n, k)
	}
	rest, err := builtins.IntSub(t, n, object.NewInt64(k/2))
	var terms [3]Value
	for i, term := range [...]struct {
		n Value
		k int64
	}{{n, k / 2}, {rest, k - k/2}, {object.NewInt64(k), k / 2}} {
		if err == nil {
			terms[i], err = binomial(t, term.n, term.k)
		}
	}
	if err == nil {
		err = t.Poll()
	}
	if err == nil {
		n, err = builtins.IntMul(t, terms[0], terms[1])
	}
	if err != nil {
		return Value{}, err
	}
	return builtins.IntFloorDiv(t, n, terms[2])
}
