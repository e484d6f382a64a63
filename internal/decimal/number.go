// Package decimal implements the General Decimal Arithmetic Specification, with the limits and
// the choices of Python's decimal module.
//
// Numbers are immutable values. An operation is a method of a Context, in which it records the
// conditions that it meets; raising exceptions for them is left to the caller.
package decimal

import (
	"cmp"
	"math"
	"math/big"

	"github.com/taipan-py/taipan/internal/arith"
)

// Kind tells finite numbers from the special values, in their total order.
type Kind uint8

// The kinds.
const (
	Finite Kind = iota
	Infinite
	SignalingNaN
	QuietNaN
)

// Number is ±coef * 10**Exp, an infinity, or a NaN whose payload is coef. The zero value is 0.
type Number struct {
	coef     natural
	Exp      int64
	Kind     Kind
	Negative bool
}

var (
	one = Number{coef: natural{lo: 1}}
	nan = Number{Kind: QuietNaN}
)

func infinity(negative bool) Number { return Number{Kind: Infinite, Negative: negative} }

// FromInt returns n exactly.
func FromInt(n int64) Number { return Number{coef: nat(arith.Abs(n)), Negative: n < 0} }

// FromBig returns n exactly.
func FromBig(n *big.Int) Number {
	return Number{coef: fromBig(new(big.Int).Abs(n)), Negative: n.Sign() < 0}
}

// FromFloat returns f exactly.
func FromFloat(f float64) Number {
	if f != f {
		return nan
	}
	if math.IsInf(f, 0) {
		return infinity(f < 0)
	}
	m, exp := arith.Dyadic(math.Abs(f))
	if exp >= 0 {
		return Number{coef: fromBig(arith.FloatToBig(math.Abs(f))), Negative: math.Signbit(f)}
	}
	fives := new(big.Int).Exp(big.NewInt(5), big.NewInt(int64(-exp)), nil)
	return Number{coef: fromBig(fives).mul(nat(uint64(m))), Exp: int64(exp), Negative: f < 0}
}

// IsNaN reports whether x is either kind of NaN.
func (x Number) IsNaN() bool { return x.Kind >= SignalingNaN }

// IsZero reports whether x is a zero of either sign.
func (x Number) IsZero() bool { return x.Kind == Finite && x.coef.isZero() }

// Adjusted returns the exponent of the first digit of a finite x.
func (x Number) Adjusted() int64 { return x.Exp + x.coef.digits() - 1 }

// Digits returns the coefficient or payload in ASCII.
func (x Number) Digits() []byte { return x.coef.appendTo(nil) }

// WithSign returns x with the given sign.
func (x Number) WithSign(negative bool) Number {
	x.Negative = negative
	return x
}

func (x Number) sign() int {
	switch {
	case x.IsZero():
		return 0
	case x.Negative:
		return -1
	}
	return 1
}

func (x Number) signed(n natural) *big.Int {
	if x.Negative {
		return new(big.Int).Neg(n.big())
	}
	return n.big()
}

func (x Number) isInteger() bool {
	if x.Kind != Finite || x.Exp >= 0 {
		return x.Kind == Finite
	}
	_, fraction := x.coef.split(-x.Exp)
	return fraction.isZero()
}

// reduced returns a finite x without trailing zeros.
func (x Number) reduced() Number {
	if x.IsZero() {
		return Number{Negative: x.Negative}
	}
	coef, zeros := x.coef.trimmed(math.MaxInt64)
	return Number{coef: coef, Exp: x.Exp + zeros, Negative: x.Negative}
}

// Integer rounds a finite x to an integer, which the caller must not change.
func (x Number) Integer(mode Rounding) *big.Int {
	x, _ = x.rescaled(0, mode)
	return x.signed(x.coef)
}

// Ratio returns a finite x in lowest terms.
func (x Number) Ratio() (top, bottom *big.Int) {
	x = x.reduced()
	r := new(big.Rat).SetFrac(x.signed(x.coef.shifted(max(x.Exp, 0))), pow10(max(-x.Exp, 0)).big())
	return r.Num(), r.Denom()
}

// Times returns x*n exactly, for a positive n.
func (x Number) Times(n *big.Int) Number {
	x.coef = x.coef.mul(fromBig(n))
	return x
}

// Hash returns Python's hash of x, which must not be a NaN.
func (x Number) Hash() int64 {
	if x.Kind == Infinite {
		return int64(x.sign()) * arith.HashInf
	}
	// By Fermat's little theorem, exponents count modulo one less than the prime.
	scale := arith.PowMod(10, uint64(arith.Mod(x.Exp, arith.HashModulus-1)), arith.HashModulus)
	_, residue := x.coef.divMod(nat(arith.HashModulus))
	return arith.HashInt64(int64(x.sign()) * int64(arith.MulMod(residue.lo, scale, arith.HashModulus)))
}

// Cmp returns -1, 0 or 1 as x is below, at or above y. Neither may be a NaN.
func Cmp(x, y Number) int {
	sign := x.sign()
	if sign != y.sign() || sign == 0 {
		return cmp.Compare(sign, y.sign())
	}
	if x.Kind != Finite || y.Kind != Finite {
		return sign * cmp.Compare(x.Kind, y.Kind)
	}
	if x.Exp != y.Exp && x.Adjusted() != y.Adjusted() {
		return sign * cmp.Compare(x.Adjusted(), y.Adjusted())
	}
	a, b, _ := aligned(x, y)
	return sign * a.cmp(b)
}

// aligned returns the coefficients of x and y at the lower of their exponents.
func aligned(x, y Number) (a, b natural, exp int64) {
	exp = min(x.Exp, y.Exp)
	return x.coef.shifted(x.Exp - exp), y.coef.shifted(y.Exp - exp), exp
}

// CmpTotal is Cmp in the total order of representations, which includes NaNs.
func CmpTotal(x, y Number) int {
	sign := 1
	if x.Negative {
		sign = -1
	}
	switch {
	case x.Negative != y.Negative:
		return sign
	case x.Kind != Finite || y.Kind != Finite:
		return sign * cmp.Or(cmp.Compare(x.Kind, y.Kind), x.coef.cmp(y.coef))
	}
	return cmp.Or(Cmp(x, y), sign*cmp.Compare(x.Exp, y.Exp))
}

// SameQuantum reports whether x and y have the same exponent, or are special in the same way.
func SameQuantum(x, y Number) bool {
	return x.IsNaN() && y.IsNaN() || x.Kind == y.Kind && x.Exp == y.Exp
}
