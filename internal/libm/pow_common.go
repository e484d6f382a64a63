package libm

import "math"

// commonPower returns x**y for the exponents that programs use most, if it is sure to be what the
// general method gives. That method errs by less than 0.03 ulp before it rounds, so the two agree
// unless the true result is nearly half way between two floats.
func commonPower(x, y float64) (r float64, sure bool) {
	if size := math.Abs(x); !(size > 0x1p-200 && size < 0x1p200) {
		return 0, false
	}
	var rest float64 // what r lacks
	switch {
	case y == 2:
		r = x * x
		rest = math.FMA(x, x, -r)
	case y == 3:
		square := float64(x * x)
		cube := float64(square * x)
		low := math.FMA(square, x, -cube) + float64(math.FMA(x, x, -square)*x)
		r = cube + low
		rest = cube - r + low
	case y == 0.5 && x > 0:
		r = math.Sqrt(x)
		rest = math.FMA(-r, r, x) / (2 * r)
	default:
		return 0, false
	}
	const margin = 0.5 / 0.46
	return r, r+float64(rest*margin) == r
}
