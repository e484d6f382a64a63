package builtins

// The constructors and methods of int and bool.

import (
	"encoding/binary"
	"math"
	"math/big"
	"math/bits"
	"slices"

	"github.com/taipan-py/taipan/internal/arith"
	"github.com/taipan-py/taipan/internal/numfmt"
	"github.com/taipan-py/taipan/internal/object"
)

// IntOf returns int(v).
func IntOf(t *Thread, v Value) (Value, error) {
	if v.IsSmallInt() {
		return v, nil
	}
	typ := v.Type()
	if convert := typ.Int; convert != nil {
		n, err := convert(t, v)
		switch {
		case err != nil || n.IsExactly(object.IntType):
			return n, err
		case !n.IsInt():
			return Value{}, t.Raise(object.TypeError, "__int__ returned non-int (type %s)", n.TypeName())
		}
		if err := t.WarnSubclassResult("__int__", n, object.IntType); err != nil {
			return Value{}, err
		}
		return n.ExactInt(), nil
	}
	if typ.Index != nil {
		return t.Index(v)
	}
	text, ok := numberText(t, v)
	if !ok {
		return Value{}, t.Raise(object.TypeError, "int() argument must be a string, a bytes-like object or a real number, not '%s'", typ.Name())
	}
	return intParse(t, v, text, 10)
}

// intParse reads text, which came from source.
func intParse(t *Thread, source Value, text string, base int) (Value, error) {
	small, large, err := numfmt.ParseInt(text, base, int(t.Interp.MaxStrDigits.Load()))
	switch {
	case err == numfmt.ErrSyntax:
		if source.Str() == nil {
			source = object.NewBytesFromString(text[:min(len(text), 200)])
		}
		repr, err := t.Repr(source)
		if err != nil {
			return Value{}, err
		}
		return Value{}, t.Raise(object.ValueError, "invalid literal for int() with base %d: %s", base, repr.Sub(0, min(repr.Len(), 200)))
	case err != nil:
		return Value{}, NumberError(t, err)
	case large != nil:
		return object.NewBigInt(large), nil
	}
	return object.NewInt64(small), nil
}

// IntFromFloat returns int(x).
func IntFromFloat(t *Thread, x float64) (Value, error) {
	switch {
	case math.Abs(x) < 1<<63:
		return object.NewInt64(int64(x)), nil
	case x != x:
		return Value{}, t.Raise(object.ValueError, "cannot convert float NaN to integer")
	case math.IsInf(x, 0):
		return Value{}, t.Raise(object.OverflowError, "cannot convert float infinity to integer")
	}
	return object.NewBigInt(arith.FloatToBig(x)), nil
}

//taipan:slot object.IntType.Construct
func intConstruct(t *Thread, _ Value, args object.Args) (Value, error) {
	if !args.HasKeywords() {
		if args.Len() == 1 {
			return IntOf(t, args.At(0))
		}
		if args.Len() > 2 {
			return Value{}, t.Raise(object.TypeError, "int expected at most 2 arguments, got %d", args.Len())
		}
	}
	return object.IntType.New(t, object.IntType, args)
}

//taipan:new object.IntType(x=?, /, base=?)
func intNew(t *Thread, cls *object.Type, x, base Value) (n Value, err error) {
	switch {
	case x.IsZero() && base.IsZero():
		n = object.NewInt(0)
	case x.IsZero():
		err = t.Raise(object.TypeError, "int() missing string argument")
	case base.IsZero():
		n, err = IntOf(t, x)
	default:
		n, err = intInBase(t, x, base)
	}
	if err != nil {
		return Value{}, err
	}
	return object.NewIntOf(t, cls, n), nil
}

func intInBase(t *Thread, x, baseValue Value) (Value, error) {
	base, err := t.AsClampedInt(baseValue)
	if err != nil {
		return Value{}, err
	}
	if base != 0 && base < 2 || base > 36 {
		return Value{}, t.Raise(object.ValueError, "int() base must be >= 2 and <= 36, or 0")
	}
	if x.Str() == nil && x.Bytes() == nil && !x.IsInstance(ByteArrayType) {
		return Value{}, t.Raise(object.TypeError, "int() can't convert non-string with explicit base")
	}
	text, _ := numberText(t, x)
	return intParse(t, x, text, base)
}

//taipan:slot object.IntType.Index
//taipan:slot object.IntType.Int
//taipan:slot object.IntType.Unary[Pos]
func intExact(_ *Thread, v Value) (Value, error) { return v.ExactInt(), nil }

// Return the number itself, as an int.
//
//taipan:def object.IntType.conjugate()
//taipan:def object.IntType.__trunc__()
//taipan:def object.IntType.__floor__()
//taipan:def object.IntType.__ceil__()
//taipan:get object.IntType.real
//taipan:get object.IntType.numerator
func intItself(v Value) Value { return v.ExactInt() }

// The imaginary part, which is 0.
//
//taipan:get object.IntType.imag
func intImag(_ Value) int { return 0 }

// The denominator in lowest terms, which is 1.
//
//taipan:get object.IntType.denominator
func intDenominator(_ Value) int { return 1 }

// Return True, as float.is_integer would.
//
//taipan:def object.IntType.is_integer()
func intIsInteger(_ Value) bool { return true }

// Return the pair (self, 1).
//
//taipan:def object.IntType.as_integer_ratio()
func intRatio(v Value) *object.Tuple { return object.NewTuple(v.ExactInt(), object.NewInt(1)) }

//taipan:def object.IntType.__getnewargs__()
func intNewArgs(v Value) *object.Tuple { return object.NewTuple(v.ExactInt()) }

// Return the size in memory, in bytes.
//
//taipan:def object.IntType.__sizeof__()
func intSizeOf(v Value) int {
	if _, ok := v.Int64(); ok {
		return 24
	}
	return 56 + 8*len(v.BigInt().Bits())
}

// intToFloat converts an int.
func intToFloat(t *Thread, v Value) (float64, error) {
	if n, ok := v.Int64(); ok {
		return float64(n), nil
	}
	x, finite := arith.BigToFloat(v.BigInt())
	if !finite {
		return 0, t.Raise(object.OverflowError, "int too large to convert to float")
	}
	return x, nil
}

//taipan:slot object.IntType.Float
func intFloat(t *Thread, v Value) (Value, error) {
	x, err := intToFloat(t, v)
	if err != nil {
		return Value{}, err
	}
	return object.NewFloat(x), nil
}

// Round to a multiple of 10 ** -ndigits, with ties to even.
//
//taipan:def object.IntType.__round__(ndigits=None, /)
func intRound(t *Thread, v, ndigits Value) (Value, error) {
	if ndigits.IsNone() {
		return v.ExactInt(), nil
	}
	digits, err := t.AsClampedInt(ndigits)
	if err != nil {
		return Value{}, err
	}
	return object.NewBigInt(arith.RoundBig(v.BigInt(), digits)), nil
}

// Count the binary digits of the absolute value.
//
//taipan:def object.IntType.bit_length()
func intBitLength(v Value) int {
	if n, ok := v.Int64(); ok {
		return bits.Len64(arith.Abs(n))
	}
	return v.BigInt().BitLen()
}

// Count the ones among the binary digits of the absolute value.
//
//taipan:def object.IntType.bit_count()
func intBitCount(v Value) int {
	if n, ok := v.Int64(); ok {
		return bits.OnesCount64(arith.Abs(n))
	}
	count := 0
	for _, word := range v.BigInt().Bits() {
		count += bits.OnesCount(uint(word))
	}
	return count
}

func intIsLittleEndian(t *Thread, order string) (bool, error) {
	if order != "little" && order != "big" {
		return false, t.Raise(object.ValueError, "byteorder must be either 'little' or 'big'")
	}
	return order == "little", nil
}

// Return the number as length bytes, in two's complement if signed.
//
//taipan:def object.IntType.to_bytes(length=1, byteorder='big', *, signed=False)
func intToBytes(t *Thread, v Value, length int, order string, signed bool) (Value, error) {
	little, err := intIsLittleEndian(t, order)
	if err != nil {
		return Value{}, err
	}
	if length < 0 {
		return Value{}, t.Raise(object.ValueError, "length argument must be non-negative")
	}
	if err := t.CheckSize(length, 1); err != nil {
		return Value{}, err
	}
	negative := v.IntSign() < 0
	if negative && !signed {
		return Value{}, t.Raise(object.OverflowError, "can't convert negative int to unsigned")
	}
	needsSign := signed && !intIsZero(v)
	if negative {
		v, _ = intInvert(t, v)
	}
	if size := intBitLength(v); size > 8*length || needsSign && size == 8*length {
		return Value{}, t.Raise(object.OverflowError, "int too big to convert")
	}
	result, data := object.AllocBytes(length)
	if n, ok := v.Int64(); ok {
		for i := length - 1; n != 0; i, n = i-1, n>>8 {
			data[i] = byte(n)
		}
	} else {
		v.BigInt().FillBytes(data)
	}
	for i := 0; negative && i < length; i++ {
		data[i] = ^data[i]
	}
	if little {
		slices.Reverse(data)
	}
	return result, nil
}

// IntFromBytes returns the int that data holds, in two's complement if signed.
func IntFromBytes(data []byte, little, signed bool) Value {
	if len(data) <= 8 {
		var word [8]byte
		var top uint64 // the number, moved up to the top of the word
		if little {
			copy(word[8-len(data):], data)
			top = binary.LittleEndian.Uint64(word[:])
		} else {
			copy(word[:], data)
			top = binary.BigEndian.Uint64(word[:])
		}
		if signed {
			return object.NewInt64(int64(top) >> (64 - 8*len(data)))
		}
		return object.NewUint64(top >> (64 - 8*len(data)))
	}
	if little {
		data = slices.Clone(data)
		slices.Reverse(data)
	}
	z := new(big.Int).SetBytes(data)
	if signed && data[0] >= 0x80 {
		z.Sub(z, new(big.Int).Lsh(big.NewInt(1), 8*uint(len(data))))
	}
	return object.NewBigInt(z)
}

var intNameBytes = object.Intern("__bytes__")

// Return the number that some bytes hold, in two's complement if signed.
//
//taipan:classmethod object.IntType.from_bytes(bytes, byteorder='big', *, signed=False)
func intFromBytesMethod(t *Thread, cls *object.Type, source Value, order string, signed bool) (Value, error) {
	little, err := intIsLittleEndian(t, order)
	if err != nil {
		return Value{}, err
	}
	if !source.IsExactly(object.BytesType) {
		// Unlike bytes(), this takes neither a size nor text.
		if source.Type().Lookup(intNameBytes).IsZero() {
			source, err = BytesFromObject(t, source)
		} else {
			source, err = t.Call(object.BytesType.Value(), source)
		}
		if err != nil {
			return Value{}, err
		}
	}
	return numberAsClass(t, cls, IntFromBytes(source.Bytes().Data(), little, signed))
}

// numberAsClass returns the result of an alternative constructor: cls(n), unless n is one already.
func numberAsClass(t *Thread, cls *object.Type, n Value) (Value, error) {
	if n.IsExactly(cls) {
		return n, nil
	}
	return t.Call(cls.Value(), n)
}

//taipan:new object.BoolType(object=False, /)
func boolNew(_ *object.Type, truth bool) Value { return object.NewBool(truth) }

var boolNameTrue, boolNameFalse = object.Intern("True"), object.Intern("False")

//taipan:slot object.BoolType.Repr
func boolRepr(_ *Thread, v Value) (Value, error) {
	if v == object.True {
		return boolNameTrue.Value(), nil
	}
	return boolNameFalse.Value(), nil
}
