// Package statistics is the _statistics module.
package statistics

import (
	"math"

	"github.com/taipan-py/taipan/internal/libm"
	"github.com/taipan-py/taipan/internal/object"
)

//go:generate go run ../../gen/natives

var module = object.DefineModule("_statistics", "Faster forms of parts of the statistics module.")

// ratio is a pair of polynomials, highest power first.
type ratio [2][8]float64

// The approximations of Wichura's algorithm AS 241 (Applied Statistics 37, 1988).
var (
	centre = ratio{{
		2.5090809287301226727e+3, 3.3430575583588128105e+4, 6.7265770927008700853e+4, 4.5921953931549871457e+4,
		1.3731693765509461125e+4, 1.9715909503065514427e+3, 1.3314166789178437745e+2, 3.3871328727963666080e+0,
	}, {
		5.2264952788528545610e+3, 2.8729085735721942674e+4, 3.9307895800092710610e+4, 2.1213794301586595867e+4,
		5.3941960214247511077e+3, 6.8718700749205790830e+2, 4.2313330701600911252e+1, 1.0,
	}}
	nearTail = ratio{{
		7.74545014278341407640e-4, 2.27238449892691845833e-2, 2.41780725177450611770e-1, 1.27045825245236838258e+0,
		3.64784832476320460504e+0, 5.76949722146069140550e+0, 4.63033784615654529590e+0, 1.42343711074968357734e+0,
	}, {
		1.05075007164441684324e-9, 5.47593808499534494600e-4, 1.51986665636164571966e-2, 1.48103976427480074590e-1,
		6.89767334985100004550e-1, 1.67638483018380384940e+0, 2.05319162663775882187e+0, 1.0,
	}}
	farTail = ratio{{
		2.01033439929228813265e-7, 2.71155556874348757815e-5, 1.24266094738807843860e-3, 2.65321895265761230930e-2,
		2.96560571828504891230e-1, 1.78482653991729133580e+0, 5.46378491116411436990e+0, 6.65790464350110377720e+0,
	}, {
		2.04426310338993978564e-15, 1.42151175831644588870e-7, 1.84631831751005468180e-5, 7.86869131145613259100e-4,
		1.48753612908506148525e-2, 1.36929880922735805310e-1, 5.99832206555887937690e-1, 1.0,
	}}
)

func (r *ratio) at(x float64) (top, bottom float64) {
	for i := range r[0] {
		top, bottom = float64(top*x)+r[0][i], float64(bottom*x)+r[1][i]
	}
	return top, bottom
}

// Return the value below which a normal distribution has the probability p.
//
//taipan:def module._normal_dist_inv_cdf(p, mu, sigma, /)
func inverseCDF(t *object.Thread, p, mean, deviation float64) (float64, error) {
	if p <= 0 || p >= 1 {
		return 0, t.Raise(object.ValueError, "inv_cdf undefined for these parameters")
	}
	var top, bottom float64
	if q := p - 0.5; math.Abs(q) <= 0.425 {
		top, bottom = centre.at(0.180625 - float64(q*q))
		top *= q
	} else {
		if r := math.Sqrt(-libm.Log(min(p, 1-p))); r <= 5 {
			top, bottom = nearTail.at(r - 1.6)
		} else {
			top, bottom = farTail.at(r - 5)
		}
		top = math.Copysign(top, q)
	}
	return mean + float64(top/bottom*deviation), nil
}
