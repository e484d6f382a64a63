package libm

import (
	"math"
	"testing"
)

// The expected values are those of CPython 3.14 on glibc 2.36.
var inf, negZero = math.Inf(1), math.Copysign(0, -1)

func TestOneArgument(t *testing.T) {
	for _, c := range []struct {
		name    string
		f       func(float64) float64
		x, want float64
	}{
		{"exp", Exp, 1.0, 2.718281828459045},
		{"exp", Exp, 709.7, 1.6549840276802644e+308},
		{"exp", Exp, -740.0, 4.2e-322},
		{"exp", Exp, -inf, 0.0},
		{"exp2", Exp2, 0.3, 1.2311444133449163},
		{"exp2", Exp2, -1074.0, 5e-324},
		{"log", Log, 10.0, 2.302585092994046},
		{"log", Log, 5e-324, -744.4400719213812},
		{"log2", Log2, 8.0, 3.0},
		{"log2", Log2, 10.0, 3.321928094887362},
		{"log10", Log10, 1000000000000000.0, 15.0},
		{"log10", Log10, 0.3, -0.5228787452803376},
		{"sin", Sin, negZero, negZero},
		{"sin", Sin, 0.1, 0.09983341664682815},
		{"sin", Sin, 0.7, 0.644217687237691},
		{"sin", Sin, 2.0, 0.9092974268256817},
		{"sin", Sin, 100.0, -0.5063656411097588},
		{"sin", Sin, 1e+22, -0.8522008497671888},
		{"sin", Sin, 1e+308, 0.4533964905016491},
		{"cos", Cos, 0.5, 0.8775825618903728},
		{"cos", Cos, 2.0, -0.4161468365471424},
		{"cos", Cos, -7.0, 0.7539022543433046},
		{"cos", Cos, 1e+22, 0.523214785395139},
		{"tan", Tan, -0.5, -0.5463024898437905},
		{"tan", Tan, 1.5707963267948966, 1.633123935319537e+16},
		{"tan", Tan, 1e+22, -1.6287782256068988},
		{"asin", Asin, 0.3, 0.3046926540153975},
		{"asin", Asin, -1.0, -1.5707963267948966},
		{"acos", Acos, 0.3, 1.2661036727794992},
		{"acos", Acos, -1.0, 3.141592653589793},
		{"atan", Atan, 0.3, 0.2914567944778671},
		{"atan", Atan, -40.0, -1.5458015331759765},
		{"atan", Atan, inf, 1.5707963267948966},
		{"cbrt", Cbrt, -27.0, -3.0000000000000004},
		{"cbrt", Cbrt, 10.0, 2.1544346900318834},
		{"gamma", Gamma, 0.5, 1.7724538509055159},
		{"gamma", Gamma, 10.0, 362880.0},
		{"gamma", Gamma, -2.5, -0.9453087204829417},
		{"gamma", Gamma, 170.5, 5.56209241456e+305},
		{"lgamma", Lgamma, 0.5, 0.5723649429247004},
		{"lgamma", Lgamma, -2.5, -0.05624371649767457},
		{"sinh", Sinh, 0.5, 0.5210953054937474},
		{"sinh", Sinh, 710.0, 1.1169973830808557e+308},
		{"cosh", Cosh, 0.2, 1.020066755619076},
		{"cosh", Cosh, 3.0, 10.067661995777765},
		{"tanh", Tanh, 0.5, 0.46211715726000974},
		{"tanh", Tanh, -2.0, -0.9640275800758169},
		{"asinh", Asinh, 1.0, 0.881373587019543},
		{"asinh", Asinh, -5.0, -2.3124383412727525},
		{"acosh", Acosh, 1.5, 0.9624236501192069},
		{"acosh", Acosh, 9.0, 2.8872709503576206},
		{"atanh", Atanh, 0.25, 0.25541281188299536},
		{"atanh", Atanh, -0.75, -0.9729550745276566},
	} {
		if got := c.f(c.x); math.Float64bits(got) != math.Float64bits(c.want) {
			t.Errorf("%s(%v) = %v, want %v", c.name, c.x, got, c.want)
		}
		if got := c.f(NaN()); !math.IsNaN(got) {
			t.Errorf("%s(nan) = %v", c.name, got)
		}
	}
}

func TestTwoArguments(t *testing.T) {
	for _, c := range []struct {
		name       string
		f          func(x, y float64) float64
		x, y, want float64
	}{
		{"pow", Pow, 10.0, 308.0, 1e+308},
		{"pow", Pow, 1.05, 360.0, 42476396.40868067},
		{"pow", Pow, -2.0, -3.0, -0.125},
		{"pow", Pow, negZero, 3.0, negZero},
		{"pow", Pow, 0.5, 1074.0, 5e-324},
		{"pow", Pow, -1.0, inf, 1.0},
		{"pow", Pow, 7.3, -1.5, 0.050700904808055156},
		{"atan2", Atan2, 1.0, -2.0, 2.677945044588987},
		{"atan2", Atan2, negZero, negZero, -3.141592653589793},
		{"atan2", Atan2, inf, -inf, 2.356194490192345},
		{"atan2", Atan2, 1e-310, 3e-310, 0.3217505543966422},
		{"fmod", Fmod, 1e+308, 3.0, 2.0},
		{"fmod", Fmod, -5.5, 2.0, -1.5},
		{"fmod", Fmod, 1.0, 0.1, 0.09999999999999995},
		{"fmod", Fmod, 1e-300, 5e-324, 0.0},
		{"hypot", Hypot, 3.0, 4.0, 5.0},
		{"hypot", Hypot, 1e+308, 1e+308, 1.4142135623730951e+308},
		{"hypot", Hypot, 0.1, 0.7, 0.7071067811865475},
	} {
		if got := c.f(c.x, c.y); math.Float64bits(got) != math.Float64bits(c.want) {
			t.Errorf("%s(%v, %v) = %v, want %v", c.name, c.x, c.y, got, c.want)
		}
	}
}
