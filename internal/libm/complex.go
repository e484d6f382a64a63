package libm

// Complex functions, by the formulas of Kahan's "Branch Cuts for Complex Elementary Functions".
// Infinite and NaN parts follow C99's Annex G; where that leaves a sign open, it is CPython's.

import "math"

const (
	large     = math.MaxFloat64 / 4
	sqrtLarge = 0x1.fffffffffffffp510
	logLarge  = 1022 * math.Ln2
	minNormal = 0x1p-1022
)

func isInf(x float64) bool { return math.Abs(x) > math.MaxFloat64 }

// IsFiniteComplex reports whether neither part of z is infinite or NaN.
func IsFiniteComplex(z complex128) bool { return IsFinite(real(z)) && IsFinite(imag(z)) }

// nanUnless returns x if known, and NaN otherwise.
func nanUnless(known bool, x float64) float64 {
	if known {
		return x
	}
	return NaN()
}

// logHypotLarge returns log(2 * |x + iy|) without overflow.
func logHypotLarge(x, y float64) float64 { return Log(Hypot(x/2, y/2)) + 2*math.Ln2 }

// Csqrt returns the square root of z.
func Csqrt(z complex128) complex128 {
	x, y := real(z), imag(z)
	ax, ay := math.Abs(x), math.Abs(y)
	var s float64
	switch {
	case isInf(y):
		return complex(ay, y)
	case z == 0:
		return complex(0, y)
	case isInf(x):
		if s = ax; y != y {
			y = NaN()
		}
	case x != x || y != y:
		return complex(NaN(), NaN())
	case ax < minNormal && ay < minNormal:
		s = math.Sqrt(ax*0x1p53+Hypot(ax*0x1p53, ay*0x1p53)) * 0x1p-27
	default:
		s = 2 * math.Sqrt(float64(ax/8)+Hypot(ax/8, ay/8))
	}
	if x >= 0 {
		return complex(s, math.Copysign(ay/(2*s), y))
	}
	return complex(ay/(2*s), math.Copysign(s, y))
}

// Clog returns the natural logarithm of z.
func Clog(z complex128) complex128 {
	ax, ay := math.Abs(real(z)), math.Abs(imag(z))
	var r float64
	switch h := Hypot(ax, ay); {
	case ax > large || ay > large:
		r = Log(Hypot(ax/2, ay/2)) + math.Ln2
	case ax < minNormal && ay < minNormal:
		r = Log(Hypot(ax*0x1p53, ay*0x1p53)) - float64(53*float64(math.Ln2))
	case 0.71 <= h && h <= 1.73:
		ax, ay = max(ax, ay), min(ax, ay)
		r = math.Log1p(float64((ax-1)*(ax+1))+float64(ay*ay)) / 2
	default:
		r = Log(h)
	}
	return complex(r, Atan2(imag(z), real(z)))
}

// Cacos returns the arc cosine of z.
func Cacos(z complex128) complex128 {
	x, y := real(z), imag(z)
	switch {
	case y != y:
		return complex(nanUnless(x == 0, math.Pi/2), nanUnless(isInf(x), math.Inf(1)))
	case !(max(math.Abs(x), math.Abs(y)) <= large):
		return complex(Atan2(math.Abs(y), x), math.Copysign(logHypotLarge(x, y), -y))
	}
	a, b := Csqrt(complex(1-x, -y)), Csqrt(complex(1+x, y))
	return complex(2*Atan2(real(a), real(b)), Asinh(float64(real(b)*imag(a))-float64(imag(b)*real(a))))
}

// Cacosh returns the inverse hyperbolic cosine of z.
func Cacosh(z complex128) complex128 {
	x, y := real(z), imag(z)
	switch {
	case x == 0 && y != y:
		return complex(y, math.Pi/2)
	case !(max(math.Abs(x), math.Abs(y)) <= large):
		return complex(logHypotLarge(x, y), Atan2(y, x))
	}
	a, b := Csqrt(complex(x-1, y)), Csqrt(complex(x+1, y))
	return complex(Asinh(float64(real(a)*real(b))+float64(imag(a)*imag(b))), 2*Atan2(imag(a), real(b)))
}

// Casinh returns the inverse hyperbolic sine of z.
func Casinh(z complex128) complex128 {
	x, y := real(z), imag(z)
	switch {
	case x != x:
		return complex(logHypotLarge(x, y), nanUnless(y == 0, y))
	case !(max(math.Abs(x), math.Abs(y)) <= large):
		return complex(math.Copysign(logHypotLarge(x, y), x), Atan2(y, math.Abs(x)))
	}
	a, b := Csqrt(complex(1+y, -x)), Csqrt(complex(1-y, x))
	return complex(Asinh(float64(real(a)*imag(b))-float64(real(b)*imag(a))),
		Atan2(y, float64(real(a)*real(b))-float64(imag(a)*imag(b))))
}

// Catanh returns the inverse hyperbolic tangent of z.
func Catanh(z complex128) complex128 {
	x, y := real(z), imag(z)
	ay := math.Abs(y)
	switch {
	case !IsFiniteComplex(z):
		if x != x {
			return complex(nanUnless(isInf(y), 0), nanUnless(isInf(y), math.Copysign(math.Pi/2, y)))
		}
		return complex(nanUnless(x == 0 || isInf(x) || isInf(y), math.Copysign(0, x)), nanUnless(y == y, math.Copysign(math.Pi/2, y)))
	case x < 0:
		return -Catanh(-z)
	case x > sqrtLarge || ay > sqrtLarge:
		h := Hypot(x/2, y/2)
		return complex(x/4/h/h, math.Copysign(math.Pi/2, y))
	case x == 1 && ay == 0:
		return complex(math.Inf(1), y)
	case x == 1 && ay < 0x1p-511:
		return complex(-Log(math.Sqrt(ay)/math.Sqrt(Hypot(ay, 2))), math.Copysign(Atan2(2, -ay)/2, y))
	}
	square := float64(ay * ay)
	return complex(math.Log1p(4*x/(float64((1-x)*(1-x))+square))/4, -Atan2(-2*y, float64((1-x)*(1+x))-square)/2)
}

// onEllipse returns a*cos(y) + i*b*sin(y). A factor of zero outweighs an infinity or a NaN.
func onEllipse(a, b, y float64) complex128 {
	if !IsFinite(y) {
		return complex(nanUnless(a == 0 || isInf(a), math.Abs(a)), nanUnless(b == 0, 0))
	}
	if y == 0 && b != b {
		return complex(a, 0)
	}
	if y == 0 {
		return complex(a, math.Copysign(1, b)*y)
	}
	return complex(a*Cos(y), b*Sin(y))
}

// Rect returns the number with modulus r and argument phi.
func Rect(r, phi float64) complex128 { return onEllipse(r, r, phi) }

// growing is onEllipse(f(x), g(x), y) for functions that grow like e**|x|. It holds back a factor
// of e where they would overflow before the result does.
func growing(f, g func(float64) float64, x, y float64) complex128 {
	if !IsFinite(x) || math.Abs(x) <= logLarge || x < 0 && f(x) < 1 && f(x) >= 0 {
		return onEllipse(f(x), g(x), y)
	}
	if !IsFinite(y) {
		return complex(NaN(), NaN())
	}
	x -= math.Copysign(1, x)
	w := onEllipse(f(x), g(x), y)
	return complex(real(w)*math.E, imag(w)*math.E)
}

// Cexp returns e**z.
func Cexp(z complex128) complex128 {
	if real(z) != real(z) && imag(z) == 0 {
		return z
	}
	if IsFinite(real(z)) && !IsFinite(imag(z)) {
		return complex(NaN(), NaN())
	}
	return growing(Exp, Exp, real(z), imag(z))
}

// Ccosh returns the hyperbolic cosine of z.
func Ccosh(z complex128) complex128 { return growing(Cosh, Sinh, real(z), imag(z)) }

// Csinh returns the hyperbolic sine of z.
func Csinh(z complex128) complex128 {
	if real(z) != real(z) && imag(z) == 0 {
		return z
	}
	return growing(Sinh, Cosh, real(z), imag(z))
}

// Ctanh returns the hyperbolic tangent of z.
func Ctanh(z complex128) complex128 {
	x, y := real(z), imag(z)
	switch {
	case x != x:
		return complex(x, nanUnless(y == 0, y))
	case !IsFinite(y):
		return complex(nanUnless(x == 0 || isInf(x), Tanh(x)), nanUnless(isInf(x), 0))
	case math.Abs(x) > logLarge:
		return complex(math.Copysign(1, x), 4*Sin(y)*Cos(y)*Exp(-2*math.Abs(x)))
	}
	tanh, tan, sech := Tanh(x), Tan(y), 1/Cosh(x)
	both := tanh * tan
	bottom := 1 + float64(both*both)
	return complex(tanh*(1+float64(tan*tan))/bottom, tan/bottom*sech*sech)
}

// Rotated returns f(iz)/i, which turns a hyperbolic function into its circular twin.
func Rotated(f func(complex128) complex128, z complex128) complex128 {
	w := f(complex(-imag(z), real(z)))
	return complex(imag(w), -real(w))
}
