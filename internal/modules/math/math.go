// Package math is the math module.
package math

import (
	"math"

	"github.com/taipan-py/taipan/internal/arith"
	"github.com/taipan-py/taipan/internal/builtins"
	"github.com/taipan-py/taipan/internal/libm"
	"github.com/taipan-py/taipan/internal/numfmt"
	"github.com/taipan-py/taipan/internal/object"
)

//go:generate go run ../../gen/natives

type (
	// Value is any Python object.
	Value = object.Value
	// Thread is a Python thread.
	Thread = object.Thread
)

var module = object.DefineModule("math", "Mathematical functions of real numbers.")

//taipan:exec module
func addConstants(t *Thread, m *object.Module) error {
	m.Add(t, "pi", object.NewFloat(math.Pi))
	m.Add(t, "e", object.NewFloat(math.E))
	m.Add(t, "tau", object.NewFloat(2*math.Pi))
	m.Add(t, "inf", object.NewFloat(math.Inf(1)))
	m.Add(t, "nan", object.NewFloat(libm.NaN()))
	return nil
}

func domainError(t *Thread) error { return t.Raise(object.ValueError, "math domain error") }
func rangeError(t *Thread) error  { return t.Raise(object.OverflowError, "math range error") }

// inDomain returns r, a function's value at x, unless it shows that x is not what was expected.
func inDomain(t *Thread, x, r float64, expected string) (float64, error) {
	if libm.IsFinite(r) || x != x || r == r && !libm.IsFinite(x) {
		return r, nil
	}
	return 0, t.Raise(object.ValueError, "expected %s, got %s", expected, numfmt.Repr(x))
}

// inRange returns r, a function's value at x, unless it has overflowed.
func inRange(t *Thread, x, r float64) (float64, error) {
	if libm.IsFinite(r) || !libm.IsFinite(x) {
		return r, nil
	}
	return 0, rangeError(t)
}

// Return the arc cosine of x, in radians.
//
//taipan:def module.acos(x, /)
func acos(t *Thread, x float64) (float64, error) {
	return inDomain(t, x, libm.Acos(x), "a number in range from -1 up to 1")
}

// Return the arc sine of x, in radians.
//
//taipan:def module.asin(x, /)
func asin(t *Thread, x float64) (float64, error) {
	return inDomain(t, x, libm.Asin(x), "a number in range from -1 up to 1")
}

// Return the arc tangent of x, in radians.
//
//taipan:def module.atan(x, /)
func atan(x float64) float64 { return libm.Atan(x) }

// Return the inverse hyperbolic cosine of x.
//
//taipan:def module.acosh(x, /)
func acosh(t *Thread, x float64) (float64, error) {
	return inDomain(t, x, libm.Acosh(x), "argument value not less than 1")
}

// Return the inverse hyperbolic sine of x.
//
//taipan:def module.asinh(x, /)
func asinh(x float64) float64 { return libm.Asinh(x) }

// Return the inverse hyperbolic tangent of x.
//
//taipan:def module.atanh(x, /)
func atanh(t *Thread, x float64) (float64, error) {
	return inDomain(t, x, libm.Atanh(x), "a number between -1 and 1")
}

// Return the cosine of x radians.
//
//taipan:def module.cos(x, /)
func cos(t *Thread, x float64) (float64, error) {
	return inDomain(t, x, libm.Cos(x), "a finite input")
}

// Return the sine of x radians.
//
//taipan:def module.sin(x, /)
func sin(t *Thread, x float64) (float64, error) {
	return inDomain(t, x, libm.Sin(x), "a finite input")
}

// Return the tangent of x radians.
//
//taipan:def module.tan(x, /)
func tan(t *Thread, x float64) (float64, error) {
	return inDomain(t, x, libm.Tan(x), "a finite input")
}

// Return the hyperbolic cosine of x.
//
//taipan:def module.cosh(x, /)
func cosh(t *Thread, x float64) (float64, error) { return inRange(t, x, libm.Cosh(x)) }

// Return the hyperbolic sine of x.
//
//taipan:def module.sinh(x, /)
func sinh(t *Thread, x float64) (float64, error) { return inRange(t, x, libm.Sinh(x)) }

// Return the hyperbolic tangent of x.
//
//taipan:def module.tanh(x, /)
func tanh(x float64) float64 { return libm.Tanh(x) }

// Return the square root of x.
//
//taipan:def module.sqrt(x, /)
func sqrt(t *Thread, x float64) (float64, error) {
	return inDomain(t, x, math.Sqrt(x), "a nonnegative input")
}

// Return the cube root of x.
//
//taipan:def module.cbrt(x, /)
func cbrt(x float64) float64 { return libm.Cbrt(x) }

// Return e to the power x.
//
//taipan:def module.exp(x, /)
func exp(t *Thread, x float64) (float64, error) { return inRange(t, x, libm.Exp(x)) }

// Return 2 to the power x.
//
//taipan:def module.exp2(x, /)
func exp2(t *Thread, x float64) (float64, error) { return inRange(t, x, libm.Exp2(x)) }

// Return exp(x) - 1, accurately even for a small x.
//
//taipan:def module.expm1(x, /)
func expm1(t *Thread, x float64) (float64, error) { return inRange(t, x, math.Expm1(x)) }

// Return log(1 + x), accurately even for a small x.
//
//taipan:def module.log1p(x, /)
func log1p(t *Thread, x float64) (float64, error) {
	return inDomain(t, x, math.Log1p(x), "argument value > -1")
}

// Return the error function at x.
//
//taipan:def module.erf(x, /)
func erf(x float64) float64 { return math.Erf(x) }

// Return 1 - erf(x), accurately even for a large x.
//
//taipan:def module.erfc(x, /)
func erfc(x float64) float64 { return math.Erfc(x) }

// Return the absolute value of x, as a float.
//
//taipan:def module.fabs(x, /)
func fabs(x float64) float64 { return math.Abs(x) }

// Return x radians in degrees.
//
//taipan:def module.degrees(x, /)
func degrees(x float64) float64 { return x * (180 / math.Pi) }

// Return x degrees in radians.
//
//taipan:def module.radians(x, /)
func radians(x float64) float64 { return x * (math.Pi / 180) }

const offThePoles = "a noninteger or positive integer"

func isPole(x float64) bool { return x <= 0 && x == math.Floor(x) }

// Return the gamma function at x.
//
//taipan:def module.gamma(x, /)
func gamma(t *Thread, x float64) (float64, error) {
	if isPole(x) {
		return inDomain(t, x, libm.NaN(), offThePoles)
	}
	return inRange(t, x, libm.Gamma(x))
}

// Return the logarithm of the absolute value of gamma(x).
//
//taipan:def module.lgamma(x, /)
func lgamma(t *Thread, x float64) (float64, error) {
	if isPole(x) {
		return inDomain(t, x, libm.Lgamma(x), offThePoles)
	}
	return inRange(t, x, libm.Lgamma(x))
}

// logarithm applies log to a real number, which may be an int too large for a float.
func logarithm(t *Thread, v Value, log func(float64) float64) (float64, error) {
	if !v.IsInt() {
		x, err := t.AsFloat(v)
		if err != nil {
			return 0, err
		}
		return inDomain(t, x, log(x), "a positive input")
	}
	if v.IntSign() <= 0 {
		return 0, t.Raise(object.ValueError, "expected a positive input")
	}
	if n, ok := v.Int64(); ok {
		return log(float64(n)), nil
	}
	fraction, exp := arith.FrexpBig(v.BigInt())
	if exp <= 1024 {
		return log(math.Ldexp(fraction, exp)), nil
	}
	return log(fraction) + float64(log(2)*float64(exp)), nil
}

// Return the logarithm of x to the given base, or the natural one.
//
//taipan:def module.log(x, base=?, /)
func log(t *Thread, x, base Value) (float64, error) {
	top, err := logarithm(t, x, libm.Log)
	if err != nil || base.IsZero() {
		return top, err
	}
	bottom, err := logarithm(t, base, libm.Log)
	if err == nil && bottom == 0 {
		err = t.Raise(object.ZeroDivisionError, "division by zero")
	}
	return top / bottom, err
}

// Return the logarithm of x to base 2.
//
//taipan:def module.log2(x, /)
func log2(t *Thread, x Value) (float64, error) { return logarithm(t, x, libm.Log2) }

// Return the logarithm of x to base 10.
//
//taipan:def module.log10(x, /)
func log10(t *Thread, x Value) (float64, error) { return logarithm(t, x, libm.Log10) }

// Return x to the power y, as a float.
//
//taipan:def module.pow(x, y, /)
func pow(t *Thread, x, y float64) (float64, error) {
	switch r := libm.Pow(x, y); {
	case libm.IsFinite(r) || !libm.IsFinite(x) || !libm.IsFinite(y):
		return r, nil
	case r != r || x == 0:
		return 0, domainError(t)
	}
	return 0, rangeError(t)
}

// Return the angle of the point (x, y), in radians.
//
//taipan:def module.atan2(y, x, /)
func atan2(y, x float64) float64 { return libm.Atan2(y, x) }

// Return the magnitude of x with the sign of y.
//
//taipan:def module.copysign(x, y, /)
func copysign(x, y float64) float64 { return math.Copysign(x, y) }

// noNewNaN returns r unless it is a NaN that did not come from x or y.
func noNewNaN(t *Thread, x, y, r float64) (float64, error) {
	if r != r && x == x && y == y {
		return 0, domainError(t)
	}
	return r, nil
}

// Return the remainder of x / y that has the sign of x.
//
//taipan:def module.fmod(x, y, /)
func fmod(t *Thread, x, y float64) (float64, error) { return noNewNaN(t, x, y, libm.Fmod(x, y)) }

// Return x less the nearest multiple of y, which is the even one in a tie.
//
//taipan:def module.remainder(x, y, /)
func remainder(t *Thread, x, y float64) (float64, error) {
	size := math.Abs(y)
	r := libm.Fmod(math.Abs(x), size)
	if over := size - r; over < r || over == r && libm.Fmod(0.5*(math.Abs(x)-r), size) != 0 {
		r = -over
	}
	return noNewNaN(t, x, y, math.Copysign(1, x)*r)
}

// Return x*y + z, rounded only once.
//
//taipan:def module.fma(x, y, z, /)
func fma(t *Thread, x, y, z float64) (float64, error) {
	r := math.FMA(x, y, z)
	if r != r && x == x && y == y && z == z {
		return 0, t.Raise(object.ValueError, "invalid operation in fma")
	}
	if !libm.IsFinite(r) && libm.IsFinite(x) && libm.IsFinite(y) && libm.IsFinite(z) {
		return 0, t.Raise(object.OverflowError, "overflow in fma")
	}
	return r, nil
}

// Return (m, e) such that x is m * 2**e, with 0.5 <= abs(m) < 1 unless x is zero.
//
//taipan:def module.frexp(x, /)
func frexp(x float64) *object.Tuple {
	m, e := math.Frexp(x)
	return object.NewTuple(object.NewFloat(m), object.NewInt(e))
}

// Return x * 2**i.
//
//taipan:def module.ldexp(x, i, /)
func ldexp(t *Thread, x float64, i Value) (float64, error) {
	if !i.IsInt() {
		return 0, t.Raise(object.TypeError, "Expected an int as second argument to ldexp.")
	}
	exp, _ := t.AsClampedInt(i)
	return inRange(t, x, math.Ldexp(x, min(max(exp, -1<<16), 1<<16)))
}

// Return the fractional and integer parts of x, both with its sign.
//
//taipan:def module.modf(x, /)
func modf(x float64) *object.Tuple {
	whole, fraction := math.Trunc(x), 0.0
	if whole != x {
		fraction = x - whole
	}
	return object.NewTuple(object.NewFloat(math.Copysign(fraction, x)), object.NewFloat(whole))
}

// Tell whether x is neither an infinity nor a NaN.
//
//taipan:def module.isfinite(x, /)
func isfinite(x float64) bool { return libm.IsFinite(x) }

// Tell whether x is an infinity.
//
//taipan:def module.isinf(x, /)
func isinf(x float64) bool { return math.IsInf(x, 0) }

// Tell whether x is a NaN.
//
//taipan:def module.isnan(x, /)
func isnan(x float64) bool { return x != x }

// Tell whether a and b differ by at most abs_tol, or rel_tol times the larger.
//
//taipan:def module.isclose(a, b, *, rel_tol=1e-09, abs_tol=0.0)
func isclose(t *Thread, a, b, relative, absolute float64) (bool, error) {
	return IsClose(t, complex(a, 0), complex(b, 0), relative, absolute)
}

// IsClose is cmath.isclose.
func IsClose(t *Thread, a, b complex128, relative, absolute float64) (bool, error) {
	if relative < 0 || absolute < 0 {
		return false, t.Raise(object.ValueError, "tolerances must be non-negative")
	}
	if a == b || !libm.IsFiniteComplex(a) || !libm.IsFiniteComplex(b) {
		return a == b, nil
	}
	size := func(z complex128) float64 { return libm.Hypot(real(z), imag(z)) }
	gap := size(a - b)
	return gap <= absolute || gap <= relative*max(size(a), size(b)), nil
}

// Return the float that is the given number of steps, by default one, from x toward y.
//
//taipan:def module.nextafter(x, y, /, *, steps=None)
func nextafter(t *Thread, x, y float64, steps Value) (float64, error) {
	count := arith.Wide{Lo: 1}
	if steps != object.None {
		n, err := t.Index(steps)
		if err != nil {
			return 0, err
		}
		if n.IntSign() < 0 {
			return 0, t.Raise(object.ValueError, "steps must be a non-negative integer")
		}
		var fits bool
		if count, fits = n.Wide(); !fits || count.Hi != 0 {
			count.Lo = math.MaxUint64
		}
	}
	if count.Lo == 0 || x != x {
		return x, nil
	}
	// Floats of one sign are in the order of their bits.
	const sign = 1 << 63
	from, to, n := math.Float64bits(x), math.Float64bits(y), count.Lo
	crosses := (from^to)&sign != 0
	gap := max(from, to) - min(from, to)
	if crosses {
		gap = from&^sign + to&^sign
	}
	switch {
	case y != y || n > gap:
		return y, nil
	case crosses && n > from&^sign:
		return math.Float64frombits(to&sign | (n - from&^sign)), nil
	case crosses || from > to:
		return math.Float64frombits(from - n), nil
	}
	return math.Float64frombits(from + n), nil
}

// Return the value of the last bit of x.
//
//taipan:def module.ulp(x, /)
func ulp(x float64) float64 {
	if !libm.IsFinite(x) {
		return math.Abs(x)
	}
	_, exp := libm.Decompose(x)
	return math.Ldexp(1, exp)
}

var nameCeil, nameFloor, nameTrunc = object.Intern("__ceil__"), object.Intern("__floor__"), object.Intern("__trunc__")

// roundSlowly rounds what is not a number held in the word.
func roundSlowly(t *Thread, v Value, method *object.Str, round func(float64) float64) (Value, error) {
	if result, err := t.CallSpecial(v, method); err != nil || !result.IsZero() {
		return result, err
	}
	if method == nameTrunc {
		return Value{}, t.Raise(object.TypeError, "type %s doesn't define __trunc__ method", v.TypeName())
	}
	x, err := t.AsFloat(v)
	if err != nil {
		return Value{}, err
	}
	return builtins.IntFromFloat(t, round(x))
}

// Return the least integer that is not below x.
//
//taipan:def module.ceil(x, /)
func ceil(t *Thread, x Value) (Value, error) {
	if x.IsSmallFloat() {
		return builtins.IntFromFloat(t, math.Ceil(x.SmallFloat()))
	}
	if x.IsSmallInt() {
		return x, nil
	}
	return roundSlowly(t, x, nameCeil, math.Ceil)
}

// Return the greatest integer that is not above x.
//
//taipan:def module.floor(x, /)
func floor(t *Thread, x Value) (Value, error) {
	if x.IsSmallFloat() {
		return builtins.IntFromFloat(t, math.Floor(x.SmallFloat()))
	}
	if x.IsSmallInt() {
		return x, nil
	}
	return roundSlowly(t, x, nameFloor, math.Floor)
}

// Return the integer nearest to x toward zero.
//
//taipan:def module.trunc(x, /)
func trunc(t *Thread, x Value) (Value, error) {
	if x.IsSmallFloat() {
		return builtins.IntFromFloat(t, math.Trunc(x.SmallFloat()))
	}
	if x.IsSmallInt() {
		return x, nil
	}
	return roundSlowly(t, x, nameTrunc, math.Trunc)
}
