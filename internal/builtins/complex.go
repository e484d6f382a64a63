package builtins

import (
	"math"

	"github.com/taipan-py/taipan/internal/arith"
	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/libm"
	"github.com/taipan-py/taipan/internal/numfmt"
	"github.com/taipan-py/taipan/internal/object"
)

func init() {
	SetOperators(object.ComplexType, &[bytecode.NumBinaryOps]object.BinaryFunc{
		bytecode.Add:     func(t *Thread, a, b Value) (Value, error) { return complexBinary(t, bytecode.Add, a, b) },
		bytecode.Sub:     func(t *Thread, a, b Value) (Value, error) { return complexBinary(t, bytecode.Sub, a, b) },
		bytecode.Mul:     func(t *Thread, a, b Value) (Value, error) { return complexBinary(t, bytecode.Mul, a, b) },
		bytecode.TrueDiv: func(t *Thread, a, b Value) (Value, error) { return complexBinary(t, bytecode.TrueDiv, a, b) },
		bytecode.Pow:     func(t *Thread, a, b Value) (Value, error) { return complexBinary(t, bytecode.Pow, a, b) },
	})
}

// complexOperand converts a complex, or what floatOperand does.
func complexOperand(v Value) (z complex128, isReal, ok bool) {
	if z := object.As[object.Complex](v, object.ComplexType); z != nil {
		return z.C, false, true
	}
	x, ok := floatOperand(v)
	return complex(x, 0), true, ok
}

// complexBinary treats a real operand as having no imaginary part, rather than one of zero, which
// would change the signs of zeros and turn infinities into NaNs.
func complexBinary(t *Thread, op bytecode.BinaryOp, a, b Value) (Value, error) {
	z, zReal, ok := complexOperand(a)
	if !ok {
		return floatRefuse(t, a)
	}
	w, wReal, ok := complexOperand(b)
	if !ok {
		return floatRefuse(t, b)
	}
	if zReal && (op == bytecode.Add || op == bytecode.Mul) {
		z, w, wReal = w, z, true
	}
	switch {
	case op == bytecode.Add && wReal:
		z = complex(real(z)+real(w), imag(z))
	case op == bytecode.Add:
		z += w
	case op == bytecode.Sub && zReal:
		z = complex(real(z)-real(w), -imag(w))
	case op == bytecode.Sub:
		z -= w
	case op == bytecode.Mul && wReal:
		z = complex(real(z)*real(w), imag(z)*real(w))
	case op == bytecode.Mul:
		z = arith.MulComplex(z, w)
	case op == bytecode.Pow:
		return complexPower(t, z, w)
	case w == 0:
		return numberDivisionByZero(t)
	case wReal:
		z = complex(real(z)/real(w), imag(z)/real(w))
	case zReal:
		z = arith.DivRealComplex(real(z), w)
	default:
		z = arith.DivComplex(z, w)
	}
	return object.NewComplex(z), nil
}

func complexPower(t *Thread, z, w complex128) (Value, error) {
	r, ok := arith.PowComplex(z, w)
	if !ok {
		return Value{}, t.Raise(object.ZeroDivisionError, "zero to a negative or complex power")
	}
	if math.IsInf(real(r), 0) || math.IsInf(imag(r), 0) {
		return Value{}, t.Raise(object.OverflowError, "complex exponentiation")
	}
	return object.NewComplex(r), nil
}

// Return pow(self, value, mod).
//
//taipan:def object.ComplexType.__pow__(value, mod=None, /)
func complexPowMod(t *Thread, a, b, m Value) (Value, error) {
	_, _, aOK := complexOperand(a)
	if _, _, bOK := complexOperand(b); aOK && bOK && !m.IsNone() {
		return Value{}, t.Raise(object.ValueError, "complex modulo")
	}
	return complexBinary(t, bytecode.Pow, a, b)
}

// Return pow(value, self, mod).
//
//taipan:def object.ComplexType.__rpow__(value, mod=None, /)
func complexReflectedPowMod(t *Thread, b, a, m Value) (Value, error) {
	return complexPowMod(t, a, b, m)
}

//taipan:slot object.ComplexType.Unary[Neg]
func complexNeg(_ *Thread, z *object.Complex) (Value, error) { return object.NewComplex(-z.C), nil }

// Return the number itself, as a complex.
//
//taipan:def object.ComplexType.__complex__()
//taipan:slot object.ComplexType.Unary[Pos]
func complexExact(_ *Thread, z *object.Complex) (Value, error) {
	if z.Type() == object.ComplexType {
		return z.Value(), nil
	}
	return object.NewComplex(z.C), nil
}

//taipan:slot object.ComplexType.Unary[Abs]
func complexAbs(t *Thread, z *object.Complex) (Value, error) {
	r := libm.Hypot(real(z.C), imag(z.C))
	if !libm.IsFinite(r) && libm.IsFiniteComplex(z.C) {
		return Value{}, t.Raise(object.OverflowError, "absolute value too large")
	}
	return object.NewFloat(r), nil
}

//taipan:slot object.ComplexType.Bool
func complexTruth(_ *Thread, z *object.Complex) (bool, error) { return z.C != 0, nil }

//taipan:slot object.ComplexType.Hash
func complexHash(_ *Thread, z *object.Complex) (int64, error) {
	return arith.HashComplex(z.C, object.HashIdentity(z.Value())), nil
}

//taipan:slot object.ComplexType.Compare
func complexCompare(_ *Thread, z *object.Complex, other Value, op bytecode.CompareOp) (Value, error) {
	if op != bytecode.Eq && op != bytecode.Ne {
		return object.NotImplemented, nil
	}
	if w := object.As[object.Complex](other, object.ComplexType); w != nil {
		return object.NewBool((z.C == w.C) == (op == bytecode.Eq)), nil
	}
	if imag(z.C) != 0 {
		return floatCompareTo(libm.NaN(), other, op), nil // equal to no real number
	}
	return floatCompareTo(real(z.C), other, op), nil
}

// The real part.
//
//taipan:member object.ComplexType.real
func complexReal(z *object.Complex) float64 { return real(z.C) }

// The imaginary part.
//
//taipan:member object.ComplexType.imag
func complexImag(z *object.Complex) float64 { return imag(z.C) }

// Return the number with its imaginary part negated.
//
//taipan:def object.ComplexType.conjugate()
func complexConjugate(z *object.Complex) Value {
	return object.NewComplex(complex(real(z.C), -imag(z.C)))
}

//taipan:def object.ComplexType.__getnewargs__()
func complexNewArgs(z *object.Complex) *object.Tuple {
	return object.NewTuple(object.NewFloat(real(z.C)), object.NewFloat(imag(z.C)))
}

var complexNameComplex = object.Intern("__complex__")

// complexSpecial returns what v.__complex__() does, or nil if v has no such method.
func complexSpecial(t *Thread, v Value) (*object.Complex, error) {
	if !v.IsPointer() {
		return nil, nil
	}
	result, err := t.CallSpecial(v, complexNameComplex)
	if result.IsZero() {
		return nil, err
	}
	z := object.As[object.Complex](result, object.ComplexType)
	if z == nil {
		return nil, t.Raise(object.TypeError, "__complex__ returned non-complex (type %s)", result.TypeName())
	}
	if z.Type() != object.ComplexType {
		err = t.WarnSubclassResult("__complex__", result, object.ComplexType)
	}
	return z, err
}

// AsComplex converts a number, through __complex__, __float__ or __index__.
func AsComplex(t *Thread, v Value) (complex128, error) {
	if z := object.As[object.Complex](v, object.ComplexType); z != nil {
		return z.C, nil
	}
	if z, err := complexSpecial(t, v); err != nil {
		return 0, err
	} else if z != nil {
		return z.C, nil
	}
	x, err := t.AsFloat(v)
	return complex(x, 0), err
}

// Convert a number, but not a string.
//
//taipan:classmethod object.ComplexType.from_number(number, /)
func complexFromNumber(t *Thread, cls *object.Type, v Value) (Value, error) {
	if !v.IsExactly(object.ComplexType) {
		z, err := AsComplex(t, v)
		if err != nil {
			return Value{}, err
		}
		v = object.NewComplex(z)
	}
	return numberAsClass(t, cls, v)
}

func complexOfClass(t *Thread, cls *object.Type, c complex128) Value {
	z := object.New[object.Complex](t, cls)
	z.C = c
	return z.Value()
}

func numberIsReal(v Value) bool { return v.Type().Float != nil || v.Type().Index != nil }

// A lone positional argument may be a string or a complex, so it is told apart from real=.
//
//taipan:new object.ComplexType(real=0, imag=0)
func complexNew(t *Thread, cls *object.Type, args object.Args) (Value, error) {
	if args.Len() == 1 && !args.HasKeywords() {
		return complexConvert(t, cls, args.At(0))
	}
	parts := [2]Value{args.At(0), args.At(1)}
	names, values := args.Keywords()
	if args.Len()+len(names) > 2 {
		return Value{}, t.Raise(object.TypeError, "complex() takes at most 2 arguments (%d given)", args.Len()+len(names))
	}
	for i, name := range names {
		switch name := name.Str().String(); {
		case name == "imag":
			parts[1] = values[i]
		case name != "real":
			return Value{}, t.Raise(object.TypeError, "complex() got an unexpected keyword argument '%s'", name)
		case args.Len() > 0:
			return Value{}, t.Raise(object.TypeError, "argument for complex() given by name ('real') and position (1)")
		default:
			parts[0] = values[i]
		}
	}
	re, reIsComplex, err := complexPart(t, parts[0], "real")
	if err != nil {
		return Value{}, err
	}
	im, imIsComplex, err := complexPart(t, parts[1], "imag")
	if err != nil {
		return Value{}, err
	}
	x, y := real(re), real(im)
	if imIsComplex {
		x -= imag(im)
	}
	if parts[1].IsZero() {
		y = imag(re)
	} else if reIsComplex {
		y += imag(re)
	}
	return complexOfClass(t, cls, complex(x, y)), nil
}

// complexPart converts one argument of complex(real, imag), which may be absent.
func complexPart(t *Thread, v Value, name string) (_ complex128, isComplex bool, err error) {
	if v.IsZero() {
		return 0, false, nil
	}
	const complaint = "complex() argument '%s' must be a real number, not %s"
	z := object.As[object.Complex](v, object.ComplexType)
	if name == "real" {
		if z, err = complexSpecial(t, v); err != nil {
			return 0, false, err
		}
	}
	switch {
	case z != nil && name == "real" && numberIsReal(v):
		return z.C, true, nil
	case z != nil:
		return z.C, true, t.Warn(object.DeprecationWarning, 1, complaint, name, t.FullTypeName(v.Type()))
	case !numberIsReal(v):
		return 0, false, t.Raise(object.TypeError, complaint, name, t.FullTypeName(v.Type()))
	}
	x, err := FloatOf(t, v)
	return complex(x, 0), false, err
}

// complexConvert returns cls(v).
func complexConvert(t *Thread, cls *object.Type, v Value) (Value, error) {
	if cls == object.ComplexType && v.IsExactly(cls) {
		return v, nil
	}
	if s := v.Str(); s != nil {
		switch z, err := numfmt.ParseComplex(ASCIIDigits(s)); err {
		case nil:
			return complexOfClass(t, cls, z), nil
		case numfmt.ErrUnderscore:
			return Value{}, t.Raise(object.ValueError, "could not convert string to complex: %s", t.ReprText(v))
		}
		return Value{}, t.Raise(object.ValueError, "complex() arg is a malformed string")
	}
	if z, err := complexSpecial(t, v); err != nil {
		return Value{}, err
	} else if z != nil {
		return complexOfClass(t, cls, z.C), nil
	}
	if !numberIsReal(v) {
		return Value{}, t.Raise(object.TypeError, "complex() argument must be a string or a number, not %s", t.FullTypeName(v.Type()))
	}
	x, err := t.AsFloat(v)
	if err != nil {
		return Value{}, err
	}
	return complexOfClass(t, cls, complex(x, 0)), nil
}
