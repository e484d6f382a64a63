package builtins

import (
	"math"
	"math/big"
	"syscall"

	"github.com/taipan-py/taipan/internal/arith"
	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/libm"
	"github.com/taipan-py/taipan/internal/numfmt"
	"github.com/taipan-py/taipan/internal/object"
)

func init() {
	SetOperators(object.FloatType, &[bytecode.NumBinaryOps]object.BinaryFunc{
		bytecode.Add:      func(t *Thread, a, b Value) (Value, error) { return floatBinary(t, bytecode.Add, a, b) },
		bytecode.Sub:      func(t *Thread, a, b Value) (Value, error) { return floatBinary(t, bytecode.Sub, a, b) },
		bytecode.Mul:      func(t *Thread, a, b Value) (Value, error) { return floatBinary(t, bytecode.Mul, a, b) },
		bytecode.TrueDiv:  func(t *Thread, a, b Value) (Value, error) { return floatBinary(t, bytecode.TrueDiv, a, b) },
		bytecode.FloorDiv: func(t *Thread, a, b Value) (Value, error) { return floatBinary(t, bytecode.FloorDiv, a, b) },
		bytecode.Mod:      func(t *Thread, a, b Value) (Value, error) { return floatBinary(t, bytecode.Mod, a, b) },
		bytecode.DivMod:   func(t *Thread, a, b Value) (Value, error) { return floatBinary(t, bytecode.DivMod, a, b) },
		bytecode.Pow:      floatPow,
	})
}

// floatValue returns the number of v, which is a float.
func floatValue(v Value) float64 {
	x, _ := v.Float64()
	return x
}

// floatOperand converts a float or an int. It reports false for anything else, and on overflow.
func floatOperand(v Value) (float64, bool) {
	if x, ok := v.Float64(); ok {
		return x, true
	}
	if n, ok := v.Int64(); ok {
		return float64(n), true
	}
	if v.IsInt() {
		return arith.BigToFloat(v.BigInt())
	}
	return 0, false
}

// floatRefuse is the result of an operator for which floatOperand has refused v.
func floatRefuse(t *Thread, v Value) (Value, error) {
	if v.IsInt() {
		return intFloat(t, v)
	}
	return object.NotImplemented, nil
}

func floatBinary(t *Thread, op bytecode.BinaryOp, a, b Value) (Value, error) {
	x, ok := floatOperand(a)
	if !ok {
		return floatRefuse(t, a)
	}
	y, ok := floatOperand(b)
	switch {
	case !ok:
		return floatRefuse(t, b)
	case op == bytecode.Add:
		x += y
	case op == bytecode.Sub:
		x -= y
	case op == bytecode.Mul:
		x *= y
	case op == bytecode.Pow:
		return floatPower(t, x, y)
	case y == 0:
		return numberDivisionByZero(t)
	case op == bytecode.TrueDiv:
		x /= y
	case op == bytecode.FloorDiv:
		x = arith.FloorDivFloat(x, y)
	case op == bytecode.Mod:
		x = arith.ModFloat(x, y)
	default:
		q, r := arith.DivModFloat(x, y)
		return object.NewTuple(object.NewFloat(q), object.NewFloat(r)).Value(), nil
	}
	return object.NewFloat(x), nil
}

func floatPow(t *Thread, a, b Value) (Value, error) { return floatBinary(t, bytecode.Pow, a, b) }

func floatPower(t *Thread, x, y float64) (Value, error) {
	switch r := libm.Pow(x, y); {
	case libm.IsFinite(r) || !libm.IsFinite(x) || !libm.IsFinite(y):
		return object.NewFloat(r), nil
	case r != r:
		return complexPower(t, complex(x, 0), complex(y, 0))
	case x == 0:
		return Value{}, t.Raise(object.ZeroDivisionError, "zero to a negative power")
	}
	return Value{}, t.RaiseValue(object.OverflowError, object.NewInt(int(syscall.ERANGE)), object.NewASCII("Numerical result out of range"))
}

// Return pow(self, value, mod).
//
//taipan:def object.FloatType.__pow__(value, mod=None, /)
func floatPowMod(t *Thread, a, b, m Value) (Value, error) {
	if !m.IsNone() {
		return Value{}, t.Raise(object.TypeError, "pow() 3rd argument not allowed unless all arguments are integers")
	}
	return floatPow(t, a, b)
}

// Return pow(value, self, mod).
//
//taipan:def object.FloatType.__rpow__(value, mod=None, /)
func floatReflectedPowMod(t *Thread, b, a, m Value) (Value, error) { return floatPowMod(t, a, b, m) }

//taipan:slot object.FloatType.Unary[Neg]
func floatNeg(_ *Thread, v Value) (Value, error) { return object.NewFloat(-floatValue(v)), nil }

//taipan:slot object.FloatType.Unary[Abs]
func floatAbs(_ *Thread, v Value) (Value, error) {
	return object.NewFloat(math.Abs(floatValue(v))), nil
}

//taipan:slot object.FloatType.Unary[Pos]
//taipan:slot object.FloatType.Float
func floatExact(_ *Thread, v Value) (Value, error) { return floatItself(v), nil }

// Return the number itself, as a float.
//
//taipan:def object.FloatType.conjugate()
//taipan:get object.FloatType.real
func floatItself(v Value) Value {
	if v.IsExactly(object.FloatType) {
		return v
	}
	return object.NewFloat(floatValue(v))
}

// The imaginary part, which is 0.0.
//
//taipan:get object.FloatType.imag
func floatImag(_ Value) float64 { return 0 }

//taipan:slot object.FloatType.Bool
func floatTruth(_ *Thread, v Value) (bool, error) { return floatValue(v) != 0, nil }

//taipan:slot object.FloatType.Hash
func floatHash(_ *Thread, v Value) (int64, error) {
	if x := floatValue(v); x == x {
		return arith.HashFloat(x), nil
	}
	return object.HashIdentity(v), nil
}

//taipan:slot object.FloatType.Compare
func floatCompare(_ *Thread, a, b Value, op bytecode.CompareOp) (Value, error) {
	return floatCompareTo(floatValue(a), b, op), nil
}

func floatCompareTo(x float64, b Value, op bytecode.CompareOp) Value {
	y, isFloat := b.Float64()
	n, fits := b.Int64()
	order := 0
	switch {
	case !isFloat && !b.IsInt():
		return object.NotImplemented
	case x != x || y != y:
		return object.NewBool(op == bytecode.Ne)
	case fits:
		order = -arith.CompareIntFloat(n, x)
	case !isFloat:
		order = -arith.CompareBigFloat(b.BigInt(), x)
	case x < y:
		order = -1
	case x > y:
		order = 1
	}
	return object.NewBool(op.Holds(order))
}

// FloatOf returns float(v).
func FloatOf(t *Thread, v Value) (float64, error) {
	typ := v.Type()
	if _, isFloat := v.Float64(); isFloat && typ.Heap != nil {
		// Unlike AsFloat, float() lets a subclass of float choose its own value.
		return t.CallFloat(v)
	}
	if typ.Float != nil || typ.Index != nil {
		return t.AsFloat(v)
	}
	text, ok := numberText(t, v)
	if !ok {
		return 0, t.Raise(object.TypeError, "float() argument must be a string or a real number, not '%s'", typ.Name())
	}
	x, ok := numfmt.ParseFloat(text)
	if !ok {
		return 0, t.Raise(object.ValueError, "could not convert string to float: %s", t.ReprText(v))
	}
	return x, nil
}

//taipan:slot object.FloatType.Construct
func floatConstruct(t *Thread, _ Value, args object.Args) (Value, error) {
	if args.Len() == 1 && !args.HasKeywords() {
		return floatNew(t, object.FloatType, args.At(0))
	}
	return object.FloatType.New(t, object.FloatType, args)
}

//taipan:new object.FloatType(x=0, /)
func floatNew(t *Thread, cls *object.Type, v Value) (Value, error) {
	if cls == object.FloatType && v.IsExactly(cls) {
		return v, nil
	}
	x, err := FloatOf(t, v)
	if err != nil {
		return Value{}, err
	}
	if cls == object.FloatType {
		return object.NewFloat(x), nil
	}
	f := object.New[object.Float](t, cls)
	f.F = x
	return f.Value(), nil
}

// Convert a real number, but not a string.
//
//taipan:classmethod object.FloatType.from_number(number, /)
func floatFromNumber(t *Thread, cls *object.Type, v Value) (Value, error) {
	if !v.IsExactly(object.FloatType) {
		x, err := t.AsFloat(v)
		if err != nil {
			return Value{}, err
		}
		v = object.NewFloat(x)
	}
	return numberAsClass(t, cls, v)
}

// Read a float written in hexadecimal, as hex() writes it.
//
//taipan:classmethod object.FloatType.fromhex(string, /)
func floatFromHex(t *Thread, cls *object.Type, text Value) (Value, error) {
	if text.Str() == nil {
		return Value{}, t.Raise(object.TypeError, "bad argument type for built-in operation")
	}
	x, err := numfmt.ParseHex(text.Str().String())
	if err != nil {
		return Value{}, NumberError(t, err)
	}
	return numberAsClass(t, cls, object.NewFloat(x))
}

// Return the exact value in hexadecimal, as in '0x1.8000000000000p+1'.
//
//taipan:def object.FloatType.hex()
func floatHex(v Value) Value { return object.NewStrFromBytes(numfmt.AppendHex(nil, floatValue(v))) }

// Return the nearest integer toward zero.
//
//taipan:def object.FloatType.__trunc__()
//taipan:slot object.FloatType.Int
func floatTrunc(t *Thread, v Value) (Value, error) { return IntFromFloat(t, floatValue(v)) }

// Return the greatest integer that is not above the number.
//
//taipan:def object.FloatType.__floor__()
func floatFloor(t *Thread, v Value) (Value, error) { return IntFromFloat(t, math.Floor(floatValue(v))) }

// Return the least integer that is not below the number.
//
//taipan:def object.FloatType.__ceil__()
func floatCeil(t *Thread, v Value) (Value, error) { return IntFromFloat(t, math.Ceil(floatValue(v))) }

// Round to an int, or to a float with ndigits decimals. Ties go to even.
//
//taipan:def object.FloatType.__round__(ndigits=None, /)
func floatRound(t *Thread, v, ndigits Value) (Value, error) {
	if ndigits.IsNone() {
		return IntFromFloat(t, math.RoundToEven(floatValue(v)))
	}
	digits, err := t.AsClampedInt(ndigits)
	if err != nil {
		return Value{}, err
	}
	x, ok := arith.RoundFloat(floatValue(v), digits)
	if !ok {
		return Value{}, t.Raise(object.OverflowError, "rounded value too large to represent")
	}
	return object.NewFloat(x), nil
}

// Tell whether the number is finite and has no fraction.
//
//taipan:def object.FloatType.is_integer()
func floatIsInteger(v Value) bool {
	x := floatValue(v)
	return x-math.Floor(x) == 0
}

// Return the exact value as a numerator and a positive denominator, in lowest terms.
//
//taipan:def object.FloatType.as_integer_ratio()
func floatRatio(t *Thread, v Value) (*object.Tuple, error) {
	x := floatValue(v)
	if x != x {
		return nil, t.Raise(object.ValueError, "cannot convert NaN to integer ratio")
	}
	if math.IsInf(x, 0) {
		return nil, t.Raise(object.OverflowError, "cannot convert Infinity to integer ratio")
	}
	m, exp := arith.Dyadic(x)
	if exp >= 0 {
		return object.NewTuple(object.NewBigInt(arith.FloatToBig(x)), object.NewInt(1)), nil
	}
	return object.NewTuple(object.NewInt64(m), object.NewBigInt(new(big.Int).Lsh(big.NewInt(1), uint(-exp)))), nil
}

//taipan:def object.FloatType.__getnewargs__()
func floatNewArgs(v Value) *object.Tuple { return object.NewTuple(object.NewFloat(floatValue(v))) }

// Describe how a C 'double' or 'float' is stored.
//
//taipan:classmethod object.FloatType.__getformat__(typestr, /)
func floatGetFormat(t *Thread, _ *object.Type, name string) (string, error) {
	if name != "double" && name != "float" {
		return "", t.Raise(object.ValueError, "__getformat__() argument 1 must be 'double' or 'float'")
	}
	return "IEEE, little-endian", nil
}
