package decimal

// Exponentials, logarithms and powers. They are approximated in binary fixed point, where an
// integer n with p bits stands for n / 2**p, and recomputed until the rounding is certain.

import (
	"math"
	"math/big"
	"math/bits"
	"sync/atomic"

	"github.com/taipan-py/taipan/internal/arith"
	"github.com/taipan-py/taipan/internal/libm"
)

// bitsFor returns enough bits for the given number of digits, and the errors of a computation.
func bitsFor(digits int64) uint {
	checkDigits(digits)
	return uint(digits*10/3 + 32)
}

func fixedOne(p uint) *big.Int { return new(big.Int).Lsh(big.NewInt(1), p) }

// fixed converts a finite x of moderate size.
func (x Number) fixed(p uint) *big.Int {
	n := Number{coef: fromBig(new(big.Int).Lsh(x.coef.big(), p)), Exp: x.Exp, Negative: x.Negative}
	return new(big.Int).Set(n.Integer(RoundDown))
}

// expFixed returns e**x for |x| below 4, by a series for a small fraction of x and then squaring.
func expFixed(x *big.Int, p uint) *big.Int {
	halvings := uint(math.Sqrt(float64(p))) + 2
	q := p + 2*halvings + 16
	small := new(big.Int).Lsh(x, q-p-halvings)
	sum, term := fixedOne(q), fixedOne(q)
	var product, divisor big.Int
	for n := int64(1); term.BitLen() > 1; n++ {
		product.Rsh(product.Mul(term, small), q)
		sum.Add(sum, term.Quo(&product, divisor.SetInt64(n)))
	}
	for range halvings {
		sum.Rsh(product.Mul(sum, sum), q)
	}
	return sum.Rsh(sum, q-p)
}

// logFixed returns the logarithm of an x from 0.1 to 10, by Halley's method on expFixed.
func logFixed(x *big.Int, p uint) *big.Int {
	if p <= 48 {
		return big.NewInt(int64(math.Ldexp(libm.Log(math.Ldexp(float64(x.Int64()), -int(p))), int(p))))
	}
	rough := p/3 + 8
	y := logFixed(new(big.Int).Rsh(x, p-rough), rough)
	power := expFixed(y.Lsh(y, p-rough), p)
	step := new(big.Int).Sub(x, power)
	return y.Add(y, step.Quo(step.Lsh(step, p+1), power.Add(power, x)))
}

// knownLn10 is the most precise logarithm of 10 so far. Its integer part has two bits.
var knownLn10 atomic.Pointer[big.Int]

func ln10(p uint) *big.Int {
	known := knownLn10.Load()
	if known == nil || uint(known.BitLen()-2) < p+8 {
		known = logFixed(new(big.Int).Lsh(big.NewInt(10), p+64), p+64)
		knownLn10.Store(known)
	}
	return new(big.Int).Rsh(known, uint(known.BitLen()-2)-p)
}

// log returns the logarithm of a positive x.
func (x Number) log(p uint) *big.Int {
	tens := x.Adjusted()
	x.Exp -= tens
	y := new(big.Int).Mul(ln10(p+64), big.NewInt(tens))
	return y.Add(y.Rsh(y, 64), logFixed(x.fixed(p), p))
}

// logZeros bounds the zeros after the point in the logarithm of a positive x that is not 1.
func (x Number) logZeros() int64 {
	if x.Adjusted() != 0 && x.Adjusted() != -1 {
		return 0
	}
	exact := Widest()
	return max(2-exact.Sub(x, one).Adjusted(), 0)
}

// fromFixed returns n with the given number of decimals.
func fromFixed(n *big.Int, p uint, decimals int64) Number {
	scaled := new(big.Int).Mul(n, pow10(decimals).big())
	return Number{coef: fromBig(scaled.Rsh(scaled.Abs(scaled), p)), Exp: -decimals, Negative: n.Sign() < 0}
}

// exponential returns e**x with about the given number of digits. |x| is below 10**20.
// It uses 64 more bits of x than the digits need.
func exponential(x *big.Int, p uint, digits int64) Number {
	var tens, rest big.Int
	arith.DivModBig(&tens, &rest, x, ln10(p))
	if tens.BitLen() > 61 { // Beyond the range of every context.
		return Number{coef: pow10(digits).add(pow10(digits - 1)).add(nat(500)), Exp: int64(tens.Sign()) << 61}
	}
	y := fromFixed(expFixed(rest.Rsh(&rest, 64), p-64), p-64, digits)
	y.Exp += tens.Int64()
	return y
}

// converge calls approximate, which is good to a unit in the last of at least as many digits as
// it is asked for, until it is clear how the result rounds. The true value must be irrational.
func (c *Context) converge(approximate func(digits int64) Number) Number {
	for spare := int64(8); ; spare *= 2 {
		y := approximate(c.Prec + spare)
		drop := y.coef.digits() - c.Prec - 1
		low, _ := y.coef.sub(nat(2)).split(drop)
		if high, _ := y.coef.add(nat(2)).split(drop); low.cmp(high) == 0 {
			y.coef, y.Exp = sticky(low), y.Exp+drop
			return c.roundHalfEven(y)
		}
	}
}

// nearOne stands for any number that is above or below 1 by far less than the precision shows.
func (c *Context) nearOne(below bool) Number {
	y := Number{coef: pow10(c.Prec + 2), Exp: -c.Prec - 2}
	if below {
		y.coef = y.coef.sub(nat(1))
	} else {
		y.coef = y.coef.add(nat(1))
	}
	return y
}

// outOfRange stands for any number that overflows, or underflows to nothing.
func outOfRange(tiny bool) Number {
	if tiny {
		return Number{coef: nat(1), Exp: MinEtiny - 2}
	}
	return Number{coef: nat(1), Exp: MaxEmax + 1}
}

// Exp returns e**x.
func (c *Context) Exp(x Number) Number {
	switch {
	case x.IsNaN():
		return c.propagate(x)
	case x.Kind == Infinite && x.Negative:
		return Number{}
	case x.Kind == Infinite:
		return x
	case x.IsZero():
		return one
	case x.Adjusted() >= 19:
		return c.roundHalfEven(outOfRange(x.Negative))
	case x.Adjusted() < -c.Prec-2:
		return c.roundHalfEven(c.nearOne(x.Negative))
	}
	return c.converge(func(digits int64) Number {
		p := bitsFor(digits) + 64
		return exponential(x.fixed(p), p, digits)
	})
}

func (c *Context) logarithm(x Number, decimal bool) Number {
	switch {
	case x.IsNaN():
		return c.propagate(x)
	case x.IsZero():
		return infinity(true)
	case x.Negative:
		return c.fail(InvalidOperation)
	case x.Kind == Infinite:
		return x
	}
	if x = x.reduced(); x.coef == nat(1) && decimal {
		return c.roundHalfEven(FromInt(x.Exp))
	} else if x == one {
		return Number{}
	}
	zeros := x.logZeros()
	return c.converge(func(digits int64) Number {
		p := bitsFor(digits + zeros)
		y := x.log(p)
		if decimal {
			y.Quo(y.Lsh(y, p+64), ln10(p+64))
		}
		return fromFixed(y, p, digits+zeros)
	})
}

// Ln returns the natural logarithm of x.
func (c *Context) Ln(x Number) Number { return c.logarithm(x, false) }

// Log10 returns the decimal logarithm of x.
func (c *Context) Log10(x Number) Number { return c.logarithm(x, true) }

// Pow returns x**y.
func (c *Context) Pow(x, y Number) Number {
	switch {
	case x.IsNaN() || y.IsNaN():
		return c.propagate(x, y)
	case x.IsZero() && y.IsZero() || x.sign() < 0 && !y.isInteger():
		return c.fail(InvalidOperation)
	case y.IsZero():
		return one
	}
	negative := false
	if x.Negative && y.isInteger() {
		whole := y.reduced()
		negative = whole.Exp == 0 && whole.coef.isOdd()
	}
	x.Negative = false
	size := Cmp(x, one)
	grows := size > 0 != y.Negative
	switch {
	case size == 0:
		return c.powerOfOne(x, y).WithSign(negative)
	case x.IsZero() || x.Kind == Infinite || y.Kind == Infinite:
		if grows {
			return infinity(negative)
		}
		return Number{Negative: negative}
	}
	zeros := x.logZeros()
	switch {
	case y.Adjusted()-zeros >= 20:
		return c.Round(outOfRange(!grows).WithSign(negative))
	case y.Adjusted()+20 < -c.Prec-2:
		return c.Round(c.nearOne(!grows))
	case y.isInteger() && y.Adjusted() < 18:
		return c.integerPower(x.WithSign(negative), y.Integer(RoundDown).Int64())
	}
	// A rational result is possible, so unlike converge this settles for a fixed margin.
	digits := c.Prec + 24
	p := bitsFor(digits) + 64
	extra := bitsFor(max(y.Adjusted(), 0) + 20)
	product := x.log(p + extra)
	product.Mul(product, y.fixed(p+extra))
	result := exponential(product.Rsh(product, p+2*extra), p, digits).WithSign(negative)
	result, _ = result.rescaled(result.Exp+2, RoundHalfEven)
	result = c.Round(result)
	if c.Status |= Inexact | Rounded; c.Status&Subnormal != 0 {
		c.Status |= Underflow
	}
	return result
}

// powerOfOne returns x**y, where x is 1 with perhaps some zeros after the point.
func (c *Context) powerOfOne(x, y Number) Number {
	zeros := c.Prec - 1
	switch {
	case !y.isInteger():
		c.Status |= Inexact | Rounded
	case y.Negative || x.Exp == 0:
		zeros = 0
	default:
		if wanted := y.Times(big.NewInt(-x.Exp)); Cmp(wanted, FromInt(zeros)) > 0 {
			c.Status |= Rounded
		} else {
			zeros = wanted.Integer(RoundDown).Int64()
		}
	}
	return Number{coef: pow10(zeros), Exp: -zeros}
}

// integerPower returns |x|**n with the sign of x, by squaring with a few digits to spare.
func (c *Context) integerPower(x Number, n int64) Number {
	count := arith.Abs(n)
	work := Widest()
	work.Prec, work.Emin = c.Prec+nat(count).digits()+2, MinEmin-1000
	base := x.WithSign(false)
	if n < 0 {
		work.Prec++
		base = work.Div(one, base)
	}
	result := base
	for i := bits.Len64(count) - 2; i >= 0; i-- {
		if result = work.Mul(result, result); count>>i&1 != 0 {
			result = work.Mul(result, base)
		}
	}
	if result.Kind == Infinite || result.IsZero() {
		result = outOfRange(result.IsZero())
	}
	result = c.Round(result.WithSign(x.Negative))
	if c.Status |= work.Status & (Inexact | Rounded); c.Status&Subnormal != 0 && c.Status&Inexact != 0 {
		c.Status |= Underflow
	}
	return result
}

// PowMod returns x**y modulo m, for integers.
func (c *Context) PowMod(x, y, m Number) Number {
	switch {
	case x.IsNaN() || y.IsNaN() || m.IsNaN():
		return c.propagate(x, y, m)
	case !x.isInteger() || !y.isInteger() || !m.isInteger() || y.sign() < 0 || m.IsZero() ||
		m.Adjusted() >= c.Prec || x.IsZero() && y.IsZero():
		return c.fail(InvalidOperation)
	}
	x, y = x.reduced(), y.reduced()
	modulus, ten := m.WithSign(false).Integer(RoundDown), big.NewInt(10)
	result := new(big.Int).Exp(ten, big.NewInt(x.Exp), modulus)
	result.Exp(result.Mul(result, x.coef.big()), y.coef.big(), modulus)
	result.Exp(result, pow10(y.Exp).big(), modulus)
	return Number{coef: fromBig(result), Negative: x.Negative && y.Exp == 0 && y.coef.isOdd()}
}
