package arith

// Complex arithmetic, with the recovery of infinities that C11's Annex G describes.
// Conversions to float64 stop the compiler from fusing a product with a sum.

import (
	"math"

	"github.com/taipan-py/taipan/internal/libm"
)

func isInf(x float64) bool { return math.Abs(x) > math.MaxFloat64 }

// direction returns 1 for an infinity and 0 otherwise, with the sign of x.
func direction(x float64) float64 {
	if isInf(x) {
		return math.Copysign(1, x)
	}
	return math.Copysign(0, x)
}

func zeroIfNaN(x float64) float64 {
	if x != x {
		return math.Copysign(0, x)
	}
	return x
}

// MulComplex returns z*w.
func MulComplex(z, w complex128) complex128 {
	a, b, c, d := real(z), imag(z), real(w), imag(w)
	re, im := float64(a*c)-float64(b*d), float64(a*d)+float64(b*c)
	if re == re || im == im {
		return complex(re, im)
	}
	zInfinite, wInfinite := isInf(a) || isInf(b), isInf(c) || isInf(d)
	if !zInfinite && !wInfinite && !isInf(a*c) && !isInf(b*d) && !isInf(a*d) && !isInf(b*c) {
		return complex(re, im)
	}
	if zInfinite {
		a, b = direction(a), direction(b)
	}
	if wInfinite {
		c, d = direction(c), direction(d)
	}
	a, b, c, d = zeroIfNaN(a), zeroIfNaN(b), zeroIfNaN(c), zeroIfNaN(d)
	return complex(math.Inf(1)*(a*c-b*d), math.Inf(1)*(a*d+b*c))
}

// DivComplex returns z/w by Smith's method.
func DivComplex(z, w complex128) complex128 {
	a, b, c, d := real(z), imag(z), real(w), imag(w)
	re, im := libm.NaN(), libm.NaN()
	if math.Abs(c) >= math.Abs(d) {
		ratio := d / c
		scale := c + float64(d*ratio)
		re, im = (a+float64(b*ratio))/scale, (b-float64(a*ratio))/scale
	} else if math.Abs(d) > math.Abs(c) {
		ratio := c / d
		scale := float64(c*ratio) + d
		re, im = (float64(a*ratio)+b)/scale, (float64(b*ratio)-a)/scale
	}
	if re == re || im == im {
		return complex(re, im)
	}
	var size float64
	switch {
	case (isInf(a) || isInf(b)) && libm.IsFinite(c) && libm.IsFinite(d):
		a, b, size = direction(a), direction(b), math.Inf(1)
	case (isInf(c) || isInf(d)) && libm.IsFinite(a) && libm.IsFinite(b):
		c, d = direction(c), direction(d)
	default:
		return complex(re, im)
	}
	return complex(size*(a*c+b*d), size*(b*c-a*d))
}

// DivRealComplex returns a/w. Unlike complex(a, 0)/w, it keeps the signs of zeros.
func DivRealComplex(a float64, w complex128) complex128 {
	c, d := real(w), imag(w)
	re, im := libm.NaN(), libm.NaN()
	if math.Abs(c) >= math.Abs(d) {
		ratio := d / c
		scale := c + float64(d*ratio)
		re, im = a/scale, -a*ratio/scale
	} else if math.Abs(d) > math.Abs(c) {
		ratio := c / d
		scale := float64(c*ratio) + d
		re, im = a*ratio/scale, -a/scale
	}
	if re != re && im != im && libm.IsFinite(a) && (isInf(c) || isInf(d)) {
		return complex(math.Copysign(0, a*direction(c)), math.Copysign(0, -a*direction(d)))
	}
	return complex(re, im)
}

// PowComplex returns z**w, and false if that divides by zero. An infinite part means overflow.
func PowComplex(z, w complex128) (complex128, bool) {
	if n := real(w); imag(w) == 0 && n == math.Floor(n) && math.Abs(n) <= 100 {
		result := complex(1, 0)
		for left := int(math.Abs(n)); left > 0; left >>= 1 {
			if left&1 != 0 {
				result = MulComplex(result, z)
			}
			z = MulComplex(z, z)
		}
		if n > 0 {
			return result, true
		}
		return DivComplex(1, result), result != 0
	}
	if z == 0 {
		return 0, imag(w) == 0 && !(real(w) < 0)
	}
	radius, angle := libm.Hypot(real(z), imag(z)), libm.Atan2(imag(z), real(z))
	length, phase := libm.Pow(radius, real(w)), float64(angle*real(w))
	if imag(w) != 0 {
		length *= libm.Exp(-angle * imag(w))
		phase += float64(imag(w) * libm.Log(radius))
	}
	return complex(length*libm.Cos(phase), length*libm.Sin(phase)), !isInf(phase)
}
