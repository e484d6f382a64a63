// Package libm has the elementary functions that Python's floats need.
//
// Go's math package is up to hundreds of units in the last place away from the C library that
// CPython calls, and programs print those digits. The functions here are either almost correctly
// rounded, where glibc's are, or use the same formulas and order of evaluation as glibc on a CPU
// with fused multiply-add. Special cases follow C99's Annex F; nothing reports errors.
//
// Go may fuse x*y+z on some CPUs. Where the rounding matters, fusion is asked for with math.FMA
// and forbidden with a float64 conversion, so that every CPU gives the same result.
package libm

import (
	"math"
	"math/bits"
)

//go:generate go run ../gen/libmtables

const (
	signBit  = 1 << 63
	fracMask = 1<<52 - 1
	infBits  = 0x7ff << 52
)

// NaN returns the quiet NaN with no payload, which is Python's. Go's math.NaN sets a payload bit.
func NaN() float64 { return math.Float64frombits(0x7ff8 << 48) }

// IsFinite reports whether x is neither infinite nor NaN.
func IsFinite(x float64) bool { return x-x == 0 }

// double is an unevaluated sum that carries about 106 bits.
type double struct{ hi, lo float64 }

// sum returns a+b exactly.
func sum(a, b float64) double {
	s := a + b
	t := s - a
	return double{s, (a - (s - t)) + (b - t)}
}

// orderedSum returns a+b exactly, given that a is zero or |a| >= |b|.
func orderedSum(a, b float64) double {
	s := a + b
	return double{s, a - s + b}
}

// product returns a*b exactly.
func product(a, b float64) double {
	p := float64(a * b)
	return double{p, math.FMA(a, b, -p)}
}

func (a double) neg() double { return double{-a.hi, -a.lo} }

func (a double) add(b double) double {
	s := sum(a.hi, b.hi)
	return orderedSum(s.hi, s.lo+(a.lo+b.lo))
}

func (a double) mul(b double) double {
	p := product(a.hi, b.hi)
	return double{p.hi, math.FMA(a.hi, b.lo, math.FMA(a.lo, b.hi, p.lo))}
}

func (a double) div(b double) double {
	q := a.hi / b.hi
	return double{q, math.FMA(-q, b.lo, math.FMA(-q, b.hi, a.hi)+a.lo) / b.hi}
}

func (a double) sqrt() double {
	r := math.Sqrt(a.hi)
	if r == 0 {
		return double{}
	}
	return double{r, (math.FMA(-r, r, a.hi) + a.lo) / (2 * r)}
}

func (a double) round() float64 { return a.hi + a.lo }

// Decompose returns m and e such that |x| is m * 2**e, with m below 2**53. x must be finite.
func Decompose(x float64) (m uint64, e int) {
	b := math.Float64bits(x) &^ signBit
	if b>>52 == 0 {
		return b, -1074
	}
	return b&fracMask | 1<<52, int(b>>52) - 1075
}

// Fmod returns the exact remainder of x/y, with the sign of x.
func Fmod(x, y float64) float64 {
	ax, ay := math.Abs(x), math.Abs(y)
	if y == 0 || y != y || !IsFinite(x) {
		return NaN()
	}
	if ax < ay {
		return x
	}
	if q := ax / ay; q < 1<<52 {
		// The rounded quotient is at most one too large, and both steps are exact.
		r := math.FMA(-float64(int64(q)), ay, ax)
		if r < 0 {
			r += ay
		}
		return math.Copysign(r, x)
	}
	mx, ex := Decompose(x)
	my, ey := Decompose(y)
	r := mx % my
	for gap := ex - ey; gap > 0; gap -= 63 {
		step := uint(min(gap, 63))
		_, r = bits.Div64(r>>(64-step), r<<step, my)
	}
	return math.Copysign(math.Ldexp(float64(r), ey), x)
}

// Hypot returns sqrt(x*x + y*y) without needless overflow or underflow.
func Hypot(x, y float64) float64 {
	x, y = math.Abs(x), math.Abs(y)
	if x > math.MaxFloat64 || y > math.MaxFloat64 {
		return math.Inf(1)
	}
	if x < y {
		x, y = y, x
	}
	if !(y > x*0x1p-54) {
		return x + y
	}
	scale := 1.0
	if x > 0x1p500 {
		x, y, scale = x*0x1p-600, y*0x1p-600, 0x1p600
	} else if y < 0x1p-450 {
		x, y, scale = x*0x1p600, y*0x1p600, 0x1p-600
	}
	// Borges's correction: excess is h*h - x*x - y*y, arranged so that little cancels.
	h := math.Sqrt(float64(x*x) + float64(y*y))
	var excess float64
	if h <= 2*y {
		d := h - y
		excess = float64(x*(2*d-x)) + float64((d-2*(x-y))*d)
	} else {
		d := h - x
		excess = float64(2*d*(x-2*y)) + (float64((4*d-y)*y) + float64(d*d))
	}
	return (h - excess/(2*h)) * scale
}

// Cbrt returns the cube root of x: a polynomial estimate, then one step of Halley's method.
func Cbrt(x float64) float64 {
	if x == 0 || !IsFinite(x) {
		return x
	}
	m, e := math.Frexp(math.Abs(x))
	u := 0.0
	for _, c := range [...]float64{
		-0.145263899385486377, 0.784932344976639262, -1.83469277483613086, 2.44693122563534430,
		-2.11499494167371287, 1.50819193781584896, 0.354895765043919860,
	} {
		u = float64(u*m) + c
	}
	const root2, root4 float64 = 1.2599210498948731648, 1.5874010519681994748
	factor := [...]float64{1 / root4, 1 / root2, 1, root2, root4}[2+e%3]
	cube := float64(u * u * u)
	return math.Copysign(math.Ldexp(u*(cube+2*m)/(2*cube+m)*factor, e/3), x)
}

// TwoSum returns a+b, and what rounding it lost.
func TwoSum(a, b float64) (rounded, lost float64) {
	s := sum(a, b)
	return s.hi, s.lo
}
