// Package cmath is the cmath module.
package cmath

import (
	"math"

	"github.com/taipan-py/taipan/internal/arith"
	"github.com/taipan-py/taipan/internal/builtins"
	"github.com/taipan-py/taipan/internal/libm"
	mathmodule "github.com/taipan-py/taipan/internal/modules/math"
	"github.com/taipan-py/taipan/internal/object"
)

//go:generate go run ../../gen/natives

type (
	// Value is any Python object.
	Value = object.Value
	// Thread is a Python thread.
	Thread = object.Thread
)

var module = object.DefineModule("cmath", "Mathematical functions of complex numbers.")

//taipan:exec module
func addConstants(t *Thread, m *object.Module) error {
	m.Add(t, "pi", object.NewFloat(math.Pi))
	m.Add(t, "e", object.NewFloat(math.E))
	m.Add(t, "tau", object.NewFloat(2*math.Pi))
	m.Add(t, "inf", object.NewFloat(math.Inf(1)))
	m.Add(t, "infj", object.NewComplex(complex(0, math.Inf(1))))
	m.Add(t, "nan", object.NewFloat(libm.NaN()))
	m.Add(t, "nanj", object.NewComplex(complex(0, libm.NaN())))
	return nil
}

// number is an argument converted to a complex.
type number struct{ c complex128 }

func (z *number) Convert(t *Thread, v Value, _ object.Param) (err error) {
	z.c, err = builtins.AsComplex(t, v)
	return err
}

func domainError(t *Thread) (Value, error) {
	return Value{}, t.Raise(object.ValueError, "math domain error")
}
func rangeError(t *Thread) (Value, error) {
	return Value{}, t.Raise(object.OverflowError, "math range error")
}

// offPole returns w, a function's value at z, unless a finite z gave an infinity.
func offPole(t *Thread, z number, w complex128) (Value, error) {
	if libm.IsFiniteComplex(z.c) && !libm.IsFiniteComplex(w) {
		return domainError(t)
	}
	return object.NewComplex(w), nil
}

// periodic returns w, the value at size + i*angle of a function that repeats along the angle.
// An infinite angle is an error unless the size settles the result alone.
func periodic(t *Thread, size, angle float64, settled bool, w complex128) (Value, error) {
	if math.IsInf(angle, 0) && size == size && !settled {
		return domainError(t)
	}
	if libm.IsFinite(size) && libm.IsFinite(angle) && !libm.IsFiniteComplex(w) {
		return rangeError(t)
	}
	return object.NewComplex(w), nil
}

// Return the square root of z.
//
//taipan:def module.sqrt(z, /)
func sqrt(t *Thread, z number) (Value, error) {
	return offPole(t, z, libm.Csqrt(z.c))
}

// Return the arc cosine of z.
//
//taipan:def module.acos(z, /)
func acos(t *Thread, z number) (Value, error) {
	return offPole(t, z, libm.Cacos(z.c))
}

// Return the arc sine of z.
//
//taipan:def module.asin(z, /)
func asin(t *Thread, z number) (Value, error) {
	return offPole(t, z, libm.Rotated(libm.Casinh, z.c))
}

// Return the arc tangent of z.
//
//taipan:def module.atan(z, /)
func atan(t *Thread, z number) (Value, error) {
	return offPole(t, z, libm.Rotated(libm.Catanh, z.c))
}

// Return the inverse hyperbolic cosine of z.
//
//taipan:def module.acosh(z, /)
func acosh(t *Thread, z number) (Value, error) {
	return offPole(t, z, libm.Cacosh(z.c))
}

// Return the inverse hyperbolic sine of z.
//
//taipan:def module.asinh(z, /)
func asinh(t *Thread, z number) (Value, error) {
	return offPole(t, z, libm.Casinh(z.c))
}

// Return the inverse hyperbolic tangent of z.
//
//taipan:def module.atanh(z, /)
func atanh(t *Thread, z number) (Value, error) {
	return offPole(t, z, libm.Catanh(z.c))
}

// Return e to the power z.
//
//taipan:def module.exp(z, /)
func exp(t *Thread, z number) (Value, error) {
	return periodic(t, real(z.c), imag(z.c), math.IsInf(real(z.c), -1), libm.Cexp(z.c))
}

// Return the hyperbolic cosine of z.
//
//taipan:def module.cosh(z, /)
func cosh(t *Thread, z number) (Value, error) {
	return periodic(t, real(z.c), imag(z.c), false, libm.Ccosh(z.c))
}

// Return the hyperbolic sine of z.
//
//taipan:def module.sinh(z, /)
func sinh(t *Thread, z number) (Value, error) {
	return periodic(t, real(z.c), imag(z.c), false, libm.Csinh(z.c))
}

// Return the hyperbolic tangent of z.
//
//taipan:def module.tanh(z, /)
func tanh(t *Thread, z number) (Value, error) {
	return periodic(t, real(z.c), imag(z.c), math.IsInf(real(z.c), 0), libm.Ctanh(z.c))
}

// Return the cosine of z.
//
//taipan:def module.cos(z, /)
func cos(t *Thread, z number) (Value, error) {
	return periodic(t, imag(z.c), real(z.c), false, libm.Ccosh(complex(-imag(z.c), real(z.c))))
}

// Return the sine of z.
//
//taipan:def module.sin(z, /)
func sin(t *Thread, z number) (Value, error) {
	return periodic(t, imag(z.c), real(z.c), false, libm.Rotated(libm.Csinh, z.c))
}

// Return the tangent of z.
//
//taipan:def module.tan(z, /)
func tan(t *Thread, z number) (Value, error) {
	return periodic(t, imag(z.c), real(z.c), math.IsInf(imag(z.c), 0), libm.Rotated(libm.Ctanh, z.c))
}

// Return the logarithm of z to the given base, or the natural one.
//
//taipan:def module.log(z, base=?, /)
func log(t *Thread, z number, base Value) (Value, error) {
	if base.IsZero() {
		return offPole(t, z, libm.Clog(z.c))
	}
	b, err := builtins.AsComplex(t, base)
	if err != nil {
		return Value{}, err
	}
	if b == 0 || b == 1 {
		return domainError(t)
	}
	return object.NewComplex(arith.DivComplex(libm.Clog(z.c), libm.Clog(b))), nil
}

// Return the logarithm of z to base 10.
//
//taipan:def module.log10(z, /)
func log10(t *Thread, z number) (Value, error) {
	w := libm.Clog(z.c)
	return offPole(t, z, complex(real(w)/math.Ln10, imag(w)/math.Ln10))
}

// Return the angle of z, in radians.
//
//taipan:def module.phase(z, /)
func phase(z number) float64 { return libm.Atan2(imag(z.c), real(z.c)) }

// Return the pair (abs(z), phase(z)).
//
//taipan:def module.polar(z, /)
func polar(t *Thread, z number) (Value, error) {
	r := libm.Hypot(real(z.c), imag(z.c))
	if !libm.IsFinite(r) && libm.IsFiniteComplex(z.c) {
		return rangeError(t)
	}
	return object.NewTuple(object.NewFloat(r), object.NewFloat(phase(z))).Value(), nil
}

// Return the number at distance r from zero and at angle phi.
//
//taipan:def module.rect(r, phi, /)
func rect(t *Thread, r, phi float64) (Value, error) {
	return periodic(t, r, phi, r == 0, libm.Rect(r, phi))
}

// Tell whether neither part of z is an infinity or a NaN.
//
//taipan:def module.isfinite(z, /)
func isfinite(z number) bool { return libm.IsFiniteComplex(z.c) }

// Tell whether either part of z is an infinity.
//
//taipan:def module.isinf(z, /)
func isinf(z number) bool { return math.IsInf(real(z.c), 0) || math.IsInf(imag(z.c), 0) }

// Tell whether either part of z is a NaN.
//
//taipan:def module.isnan(z, /)
func isnan(z number) bool { return math.IsNaN(real(z.c)) || math.IsNaN(imag(z.c)) }

// Tell whether a and b differ by at most abs_tol, or rel_tol times the larger.
//
//taipan:def module.isclose(a, b, *, rel_tol=1e-09, abs_tol=0.0)
func isclose(t *Thread, a, b number, relative, absolute float64) (bool, error) {
	return mathmodule.IsClose(t, a.c, b.c, relative, absolute)
}
