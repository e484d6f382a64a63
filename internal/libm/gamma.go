package libm

// The gamma function by Lanczos's approximation, with the 13 terms and the parameter g that
// CPython chose, so that results agree with math.gamma rather than with the C library.

import "math"

const lanczosG = 6.024680040776729583740234375

// The Lanczos sum as a ratio of polynomials, lowest power first.
var (
	lanczosTop = [...]float64{
		23531376880.410759688572007674451636754734846804940,
		42919803642.649098768957899047001988850926355848959,
		35711959237.355668049440185451547166705960488635843,
		17921034426.037209699919755754458931112671403265390,
		6039542586.3520280050642916443072979210699388420708,
		1439720407.3117216736632230727949123939715485786772,
		248874557.86205415651146038641322942321632125127801,
		31426415.585400194380614231628318205362874684987640,
		2876370.6289353724412254090516208496135991145378768,
		186056.26539522349504029498971604569928220784236328,
		8071.6720023658162106380029022722506138218516325024,
		210.82427775157934587250973392071336271166969580291,
		2.5066282746310002701649081771338373386264310793408,
	}
	lanczosBottom = [...]float64{
		0, 39916800, 120543840, 150917976, 105258076, 45995730, 13339535, 2637558, 357423, 32670, 1925, 66, 1,
	}
)

func lanczosSum(x float64) float64 {
	var top, bottom float64
	for i := range lanczosTop {
		if x < 5 {
			j := len(lanczosTop) - 1 - i
			top, bottom = float64(top*x)+lanczosTop[j], float64(bottom*x)+lanczosBottom[j]
		} else { // Powers of 1/x cannot overflow.
			top, bottom = top/x+lanczosTop[i], bottom/x+lanczosBottom[i]
		}
	}
	return top / bottom
}

// sinPi returns sin(pi*x) for a positive, finite x.
func sinPi(x float64) float64 {
	y := Fmod(x, 2)
	switch math.Round(2 * y) {
	case 0:
		return Sin(math.Pi * y)
	case 1:
		return Cos(math.Pi * (y - 0.5))
	case 2:
		return Sin(math.Pi * (1 - y))
	case 3:
		return -Cos(math.Pi * (y - 1.5))
	}
	return Sin(math.Pi * (y - 2))
}

// Gamma returns the gamma function of x: NaN at negative integers, and infinite at zero.
func Gamma(x float64) float64 {
	ax, whole := math.Abs(x), x == math.Floor(x)
	switch {
	case x != x || whole && x < 0:
		return NaN()
	case ax < 1e-20:
		return 1 / x
	case x > 200:
		return math.Inf(1)
	case x < -200:
		return math.Copysign(0, -sinPi(ax))
	case whole && x <= 23:
		factorial := 1.0
		for i := 2.0; i < x; i++ {
			factorial *= i
		}
		return factorial
	}
	y := sum(ax, lanczosG-0.5)
	correction := -y.lo * lanczosG / y.hi
	// The power is applied in two halves where it would overflow alone.
	power, again := Pow(y.hi, ax-0.5), 1.0
	if ax >= 140 {
		power = Pow(y.hi, ax/2-0.25)
		again = power
	}
	if x < 0 {
		r := -math.Pi / sinPi(ax) / ax * Exp(y.hi) / lanczosSum(ax)
		return (float64(r) - float64(correction*r)) / power / again
	}
	r := lanczosSum(ax) / Exp(y.hi)
	return (r + float64(correction*r)) * power * again
}

// Lgamma returns the logarithm of |Gamma(x)|, which is infinite at the poles.
func Lgamma(x float64) float64 {
	ax, whole := math.Abs(x), x == math.Floor(x)
	switch {
	case !IsFinite(x):
		return ax
	case whole && x <= 0:
		return math.Inf(1)
	case whole && x <= 2:
		return 0
	case ax < 1e-20:
		return -Log(ax)
	}
	r := Log(lanczosSum(ax)) - lanczosG
	r += float64((ax - 0.5) * (Log(ax+lanczosG-0.5) - 1))
	if x < 0 {
		const logPi = 1.144729885849400174143427351353058711647
		return logPi - Log(math.Abs(sinPi(ax))) - Log(ax) - r
	}
	return r
}
