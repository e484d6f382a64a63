package libm

// Hyperbolic functions and their inverses, from the identities and ranges that C libraries
// descended from fdlibm use. Go's Expm1 and Log1p are of that family already.

import "math"

// expLimit is about the largest argument for which Exp is finite.
const expLimit = 0x1.62e42p9

// halfExp returns e**x / 2 for a large x, even where e**x overflows.
func halfExp(x float64) float64 {
	if x < expLimit {
		return 0.5 * Exp(x)
	}
	root := Exp(0.5 * x)
	return 0.5 * root * root
}

// Sinh returns the hyperbolic sine of x.
func Sinh(x float64) float64 {
	ax := math.Abs(x)
	if ax < 0x1p-28 {
		return x
	}
	if !(ax < 22) {
		return math.Copysign(halfExp(ax), x)
	}
	t := math.Expm1(ax)
	if ax < 1 {
		return math.Copysign(0.5*(2*t-t*t/(t+1)), x)
	}
	return math.Copysign(0.5*(t+t/(t+1)), x)
}

// Cosh returns the hyperbolic cosine of x.
func Cosh(x float64) float64 {
	x = math.Abs(x)
	switch {
	case x < math.Ln2/2:
		t := math.Expm1(x)
		return 1 + t*t/(2*(1+t))
	case x < 22:
		t := Exp(x)
		return 0.5*t + 0.5/t
	}
	return halfExp(x)
}

// Tanh returns the hyperbolic tangent of x.
func Tanh(x float64) float64 {
	switch ax := math.Abs(x); {
	case ax >= 22:
		return math.Copysign(1, x)
	case ax >= 1:
		return math.Copysign(1-2/(math.Expm1(2*ax)+2), x)
	case ax >= 0x1p-55:
		t := math.Expm1(-2 * ax)
		return math.Copysign(t/(t+2), x)
	}
	return x
}

// Asinh returns the inverse hyperbolic sine of x.
func Asinh(x float64) float64 {
	square := float64(x * x)
	switch ax := math.Abs(x); {
	case ax > 0x1p28:
		return math.Copysign(Log(ax)+math.Ln2, x)
	case ax > 2:
		return math.Copysign(Log(2*ax+1/(math.Sqrt(square+1)+ax)), x)
	case ax >= 0x1p-28:
		return math.Copysign(math.Log1p(ax+square/(1+math.Sqrt(1+square))), x)
	}
	return x
}

// Acosh returns the inverse hyperbolic cosine of x.
func Acosh(x float64) float64 {
	switch {
	case x >= 0x1p28:
		return Log(x) + math.Ln2
	case x > 2:
		return Log(2*x - 1/(x+math.Sqrt(float64(x*x)-1)))
	case x >= 1:
		t := x - 1
		return math.Log1p(t + math.Sqrt(2*t+float64(t*t)))
	}
	return NaN()
}

// Atanh returns the inverse hyperbolic tangent of x.
func Atanh(x float64) float64 {
	switch ax := math.Abs(x); {
	case ax < 0x1p-28:
		return x
	case ax < 0.5:
		return math.Copysign(0.5*math.Log1p(2*ax+2*ax*ax/(1-ax)), x)
	case ax <= 1:
		return math.Copysign(0.5*math.Log1p(2*ax/(1-ax)), x)
	}
	return NaN()
}
