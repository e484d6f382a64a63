package libm

// Exponentials, logarithms and powers, by Szabolcs Nagy's table method: 128 intervals and a short
// polynomial, with the logarithm carried to 68 bits so that it can be multiplied by an exponent.

import "math"

// expEntry i gives 2**(i/128) as h*(1+tail), where the bits of h are bits + i<<45.
type expEntry struct {
	bits uint64
	tail float64
}

// logEntry gives, for a point c in one interval, 1/c and log(c) as hi+lo.
type logEntry struct{ inverse, hi, lo float64 }

// roundingShift, added to a small float, leaves the nearest integer in the low bits.
const roundingShift = 0x1.8p52

// Exp returns e**x.
func Exp(x float64) float64 { return expOfSum(x, 0) }

// expOfSum returns e**(x+tail), where tail is far smaller than x.
func expOfSum(x, tail float64) float64 {
	if !(math.Abs(x) < 1024) {
		return expOutOfRange(x)
	}
	n := math.FMA(x, 128/math.Ln2, roundingShift)
	k := math.Float64bits(n)
	n -= roundingShift
	r := math.FMA(n, -0x1.cf79abc9e3b39p-47, math.FMA(n, -0x1.62e42fefap-8, x)) + tail
	entry := &expTable[k%128]
	r2 := r * r
	p := math.FMA(r2, math.FMA(r, 0x1.555555555543cp-3, 0x1.ffffffffffdbdp-2), entry.tail+r)
	p = math.FMA(r2*r2, math.FMA(r, 0x1.1111167a4d017p-7, 0x1.55555cf172b91p-5), p)
	scaleBits := entry.bits + k<<45
	if math.Abs(x) >= 512 {
		return scaleExtreme(scaleBits, p, x > 0)
	}
	scale := math.Float64frombits(scaleBits)
	return math.FMA(scale, p, scale)
}

func expOutOfRange(x float64) float64 {
	if x < 0 {
		return 0
	}
	return x + math.Inf(1)
}

// scaleExtreme returns scale*(1+p), where the exponent field of scale may have wrapped round.
func scaleExtreme(scaleBits uint64, p float64, large bool) float64 {
	if large {
		scale := math.Float64frombits(scaleBits - 1009<<52)
		return math.FMA(scale, p, scale) * 0x1p1009
	}
	scale := math.Float64frombits(scaleBits + 1022<<52)
	y := orderedSum(scale, float64(scale*p))
	if y.hi >= 1 {
		return y.hi * 0x1p-1022
	}
	// Adding 1 rounds once, at the place where the subnormal result ends.
	shifted := orderedSum(1, y.hi)
	return (shifted.hi + (shifted.lo + y.lo) - 1) * 0x1p-1022
}

// Exp2 returns 2**x.
func Exp2(x float64) float64 {
	if !(math.Abs(x) < 1100) {
		return expOutOfRange(x)
	}
	n := x + roundingShift/128
	k := math.Float64bits(n)
	r := x - (n - roundingShift/128)
	entry := &expTable[k%128]
	r2 := r * r
	p := entry.tail + float64(r*0x1.62e42fefa39efp-1)
	p += float64(r2 * (0x1.ebfbdff82c424p-3 + float64(r*0x1.c6b08d70cf4b5p-5)))
	p += float64(r2 * r2 * (0x1.3b2abd24650ccp-7 + float64(r*0x1.5d7e09b4e3a84p-10)))
	scaleBits := entry.bits + k<<45
	if math.Abs(x) > 928 {
		return scaleExtreme(scaleBits, p, x > 0)
	}
	scale := math.Float64frombits(scaleBits)
	return scale + float64(scale*p)
}

// logDouble returns the logarithm of a positive, finite x.
func logDouble(x float64) double {
	b := math.Float64bits(x)
	if b>>52 == 0 {
		b = math.Float64bits(x*0x1p52) - 52<<52
	}
	// x is 2**k * z, with z between about sqrt(1/2) and sqrt(2).
	offset := b - 0x3fe6955500000000
	k := float64(int64(offset) >> 52)
	z := math.Float64frombits(b - offset&^fracMask)
	entry := &logTable[offset>>45%128]
	r := math.FMA(z, entry.inverse, -1)

	head := math.FMA(k, 0x1.62e42fefa38p-1, entry.hi)
	linear := orderedSum(head, r)
	square := product(-0.5*r, r)
	quadratic := orderedSum(linear.hi, square.hi)
	p := math.FMA(r, 0x1.0002b8b263fc3p0, -0x1.2495b9b4845e9p0)
	p = math.FMA(square.hi, p, math.FMA(r, -0x1.555555529a47ap-1, 0x1.999999959554ep-1))
	p = math.FMA(square.hi, p, math.FMA(r, 0x1.0000000000006p-1, -0x1.555555555556p-1))
	lo := math.FMA(k, 0x1.ef35793c7673p-45, entry.lo) + linear.lo + square.lo + quadratic.lo
	return orderedSum(quadratic.hi, math.FMA(r*square.hi, p, lo))
}

func positiveFinite(x float64) bool { return math.Float64bits(x)-1 < infBits-1 }

// logSpecial returns the logarithm, in any base, of what is not positive and finite.
func logSpecial(x float64) float64 {
	switch {
	case x == 0:
		return math.Inf(-1)
	case x < 0:
		return NaN()
	}
	return x
}

// Log returns the natural logarithm of x.
func Log(x float64) float64 {
	if !positiveFinite(x) {
		return logSpecial(x)
	}
	return logDouble(x).hi
}

// Log2 returns the binary logarithm of x.
func Log2(x float64) float64 {
	if !positiveFinite(x) {
		return logSpecial(x)
	}
	return logDouble(x).mul(double{math.Log2E, math.Log2E - 0x1.71547652b82fep0}).round()
}

// Log10 returns the decimal logarithm of x.
func Log10(x float64) float64 {
	if !positiveFinite(x) {
		return logSpecial(x)
	}
	m, e := math.Frexp(x)
	if e > 0 {
		m, e = 2*m, e-1
	}
	k := float64(e)
	return float64(k*3.69423907715893078616e-13) + float64(math.Log10E*Log(m)) + float64(k*3.01029995663611771306e-01)
}

// Pow returns x**y.
func Pow(x, y float64) float64 {
	if r, sure := commonPower(x, y); sure {
		return r
	}
	return generalPower(x, y)
}

func generalPower(x, y float64) float64 {
	if !positiveFinite(x) || !(math.Abs(y) < 0x1p63) {
		return powSpecial(x, y)
	}
	l := logDouble(x)
	e := product(y, l.hi)
	return expOfSum(e.hi, math.FMA(y, l.lo, e.lo))
}

func powSpecial(x, y float64) float64 {
	ax := math.Abs(x)
	var r float64
	switch {
	case y == 0 || x == 1:
		return 1
	case x != x || y != y:
		return x + y
	case positiveFinite(ax) && y != math.Floor(y):
		return NaN()
	case ax == 1:
		r = 1
	case positiveFinite(ax) && math.Abs(y) < 0x1p63:
		r = Pow(ax, y)
	case (ax > 1) == (y > 0):
		r = math.Inf(1)
	}
	if math.Abs(y) < 0x1p53 && y == math.Floor(y) && int64(y)&1 != 0 {
		return math.Copysign(r, x)
	}
	return r
}
