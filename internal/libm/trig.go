package libm

// Circular functions and their inverses. Each takes the nearest tabulated point and corrects it
// with a short series, so that only the last addition loses anything.

import (
	"math"
	"math/bits"
)

// sinCosEntry i holds the sine and cosine of i/128, each with its rounding error.
type sinCosEntry struct{ sin, sinLo, cos, cosLo float64 }

const (
	halfPiHi = 0x1.921fb54442d18p0
	halfPiLo = math.Pi/2 - halfPiHi
)

// reduce returns r in about [-pi/4, pi/4] such that x is r + quadrant*pi/2, modulo 2*pi.
// x must be finite and not negative.
func reduce(x float64) (r double, quadrant uint64) {
	if x >= 1<<26 {
		return reduceHuge(x)
	}
	n := math.FMA(x, 2/math.Pi, roundingShift)
	quadrant = math.Float64bits(n)
	n -= roundingShift
	const second = 0x1.1a62633145c07p-54
	p := product(n, second)
	r = sum(math.FMA(-n, halfPiHi, x), -p.hi)
	return orderedSum(r.hi, math.FMA(-n, halfPiLo-second, r.lo-p.lo)), quadrant
}

// reduceHuge is Payne and Hanek's reduction: it multiplies by only the bits of 2/pi that matter.
func reduceHuge(x float64) (r double, quadrant uint64) {
	m, e := Decompose(x)
	word, shift := (e+62)/64, uint(e+62)%64
	window := func(i int) uint64 { return twoOverPi[word+i]<<shift | twoOverPi[word+i+1]>>(64-shift) }
	carry2, low := bits.Mul64(window(2), m)
	carry1, middle := bits.Mul64(window(1), m)
	middle, carry := bits.Add64(middle, carry2, 0)
	high := window(0)*m + carry1 + carry

	// The top two bits count quadrants, and the rest is a signed fraction of one.
	quadrant = (high + 1<<61) >> 62
	high, middle = high<<2|middle>>62, middle<<2|low>>62
	r = sum(float64(int64(high)>>20)*0x1p-44, float64(high<<44>>20|middle>>40)*0x1p-88)
	r = r.add(double{hi: float64(middle<<24|low<<2>>40) * 0x1p-152})
	r = r.mul(double{halfPiHi, halfPiLo})
	return orderedSum(r.hi, r.lo), quadrant
}

// nearestPoint splits a small, positive x into a tabulated point and the distance from it.
func nearestPoint(x float64) (*sinCosEntry, float64) {
	n := x + roundingShift/128
	return &sinCosTable[math.Float64bits(n)%128], x - (n - roundingShift/128)
}

// sinSeries is (sin(d)-d)/d**3 and cosSeries is (1-cos(d))/d**2, given d**2, for |d| <= 1/256.
func sinSeries(d2 float64) float64 {
	return math.FMA(d2, 8.33333214285722277379541354343671e-03, -1.66666666666664880952546298448555e-01)
}

func cosSeries(d2 float64) float64 {
	return math.FMA(d2, math.FMA(d2, 1.38888874007937613028114285595617e-03, -4.16666666666664434524222570944589e-02), 0.5)
}

func sinReduced(r double) float64 {
	x, tail := math.Abs(r.hi), r.lo*math.Copysign(1, r.hi)
	if x < 0.126 {
		x2 := x * x
		p := math.FMA(x2, -0x1.addffc2fcdf59p-26, 0x1.71de27b9a7ed9p-19)
		p = math.FMA(x2, math.FMA(x2, p, -0x1.a01a019db08b8p-13), 0x1.1111111110ecep-7)
		p = math.FMA(x2, p, -1.0/6)
		return math.Copysign(x+math.FMA(math.FMA(p, x, -0.5*tail), x2, tail), r.hi)
	}
	at, d := nearestPoint(x)
	d2 := d * d
	s := d + math.FMA(d*d2, sinSeries(d2), tail)
	c := math.FMA(d, tail, d2*cosSeries(d2))
	return math.Copysign(at.sin+math.FMA(at.cos, s, math.FMA(-at.sin, c, math.FMA(s, at.cosLo, at.sinLo))), r.hi)
}

func cosReduced(r double) float64 {
	at, d := nearestPoint(math.Abs(r.hi))
	d += r.lo * math.Copysign(1, r.hi)
	d2 := d * d
	s := math.FMA(d*d2, sinSeries(d2), d)
	c := d2 * cosSeries(d2)
	return at.cos + math.FMA(-at.sin, s, math.FMA(-at.cos, c, math.FMA(-s, at.sinLo, at.cosLo)))
}

// sinShifted returns sin(x + quadrants*pi/2) for x that is not negative.
func sinShifted(x float64, quadrants uint64) float64 {
	if !IsFinite(x) {
		return NaN()
	}
	r, n := reduce(x)
	n += quadrants
	var y float64
	if n&1 == 0 {
		y = sinReduced(r)
	} else {
		y = cosReduced(r)
	}
	return math.Float64frombits(math.Float64bits(y) ^ n&2<<62)
}

// Below these limits the table reaches x itself, or pi/2 - x.
const (
	directLimit     = 0x1.b6p-1
	complementLimit = 0x1.368fdp1
)

// Sin returns the sine of x.
func Sin(x float64) float64 {
	switch ax := math.Abs(x); {
	case ax < directLimit:
		return sinReduced(double{hi: x})
	case ax < complementLimit:
		return math.Copysign(cosReduced(double{halfPiHi - ax, halfPiLo}), x)
	default:
		return sinShifted(ax, math.Float64bits(x)>>63<<1)
	}
}

// Cos returns the cosine of x.
func Cos(x float64) float64 {
	switch ax := math.Abs(x); {
	case ax < directLimit:
		return cosReduced(double{hi: x})
	case ax < complementLimit:
		return sinReduced(orderedSum(halfPiHi-ax, halfPiLo))
	default:
		return sinShifted(ax, 1)
	}
}

// Tan returns the tangent of x.
func Tan(x float64) float64 {
	if math.Abs(x) < 0x1p-27 {
		return x
	}
	if !IsFinite(x) {
		return NaN()
	}
	r, quadrant := reduce(math.Abs(x))
	sign := math.Copysign(1, x)
	if r.hi < 0 {
		r, sign = r.neg(), -sign
	}
	// With t = tan(d), tan(a+d) is (sin a + t cos a) / (cos a - t sin a).
	at, d := nearestPoint(r.hi)
	d2 := d * d
	t := sum(d, math.FMA(d*d2, math.FMA(d2, math.FMA(d2, 17.0/315, 2.0/15), 1.0/3), math.FMA(r.lo, d2, r.lo)))
	sin, cos := double{at.sin, at.sinLo}, double{at.cos, at.cosLo}
	top, bottom := sin.add(cos.mul(t)), cos.add(sin.mul(t).neg())
	if quadrant&1 != 0 {
		top, bottom = bottom.neg(), top
	}
	return sign * top.div(bottom).round()
}

// angle returns the angle of the point (x, y), or of (-x, y) if mirrored.
// Neither coordinate is negative, and the larger is of moderate size.
func angle(y, x double, mirrored bool) float64 {
	steep := y.hi > x.hi
	if steep {
		x, y = y, x
	}
	// atan(q) is atan(c) + atan((q-c) / (1+qc)).
	q := y.div(x)
	i := int(q.hi*64 + 0.5)
	c := float64(i) / 64
	qc := product(q.hi, c)
	bottom := orderedSum(1, qc.hi)
	bottom.lo += math.FMA(q.lo, c, qc.lo)
	t := sum(q.hi-c, q.lo).div(bottom)
	t2 := t.hi * t.hi
	p := math.FMA(t2, math.FMA(t2, math.FMA(t2, 1.0/9, -1.0/7), 1.0/5), -1.0/3)
	a := atanTable[i].add(double{t.hi, math.FMA(t.hi*t2, p, t.lo)})
	switch {
	case steep && mirrored:
		a = double{halfPiHi, halfPiLo}.add(a)
	case steep:
		a = double{halfPiHi, halfPiLo}.add(a.neg())
	case mirrored:
		a = double{2 * halfPiHi, 2 * halfPiLo}.add(a.neg())
	}
	return a.hi
}

// Atan2 returns the angle of the point (x, y).
func Atan2(y, x float64) float64 {
	ax, ay := math.Abs(x), math.Abs(y)
	switch larger := max(ax, ay); {
	case larger != larger:
		return x + y
	case ay == 0:
		ax = 1
	case x > 0 && ay < ax*0x1p-60:
		return y / x
	case larger > math.MaxFloat64:
		ax, ay = oneIfInfinite(ax), oneIfInfinite(ay)
	case larger > 0x1p500:
		ax, ay = ax*0x1p-600, ay*0x1p-600
	case larger < 0x1p-500:
		ax, ay = ax*0x1p600, ay*0x1p600
	}
	return math.Copysign(angle(double{hi: ay}, double{hi: ax}, math.Signbit(x)), y)
}

func oneIfInfinite(x float64) float64 {
	if x > math.MaxFloat64 {
		return 1
	}
	return 0
}

// Atan returns the arc tangent of x.
func Atan(x float64) float64 { return Atan2(x, 1) }

// otherLeg returns sqrt(1 - x*x).
func otherLeg(x float64) double { return double{hi: 1}.add(product(-x, x)).sqrt() }

// Asin returns the arc sine of x.
func Asin(x float64) float64 {
	if !(math.Abs(x) <= 1) {
		return NaN()
	}
	return math.Copysign(angle(double{hi: math.Abs(x)}, otherLeg(x), false), x)
}

// Acos returns the arc cosine of x.
func Acos(x float64) float64 {
	if !(math.Abs(x) <= 1) {
		return NaN()
	}
	return angle(otherLeg(x), double{hi: math.Abs(x)}, x < 0)
}
