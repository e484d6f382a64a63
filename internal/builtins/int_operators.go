package builtins

// The operators of int. Each tries 64 or 128 bits before math/big, and returns NotImplemented
// unless both operands are ints.

import (
	"math"
	"math/big"

	"github.com/taipan-py/taipan/internal/arith"
	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/object"
)

// SetOperators gives a static type binary operators whose functions take their operands in order,
// and so serve as the reflected ones too.
func SetOperators(typ *object.Type, operators *[bytecode.NumBinaryOps]object.BinaryFunc) {
	for op, operator := range operators {
		if operator != nil {
			typ.Static.Own.Binary[op] = operator
			typ.Static.Own.Reflected[op] = func(t *Thread, self, other Value) (Value, error) { return operator(t, other, self) }
		}
	}
}

func init() {
	SetOperators(object.IntType, &[bytecode.NumBinaryOps]object.BinaryFunc{
		bytecode.Add: IntAdd, bytecode.Sub: IntSub, bytecode.Mul: IntMul, bytecode.TrueDiv: intTrueDiv,
		bytecode.FloorDiv: IntFloorDiv, bytecode.Mod: IntMod, bytecode.DivMod: intDivMod, bytecode.Pow: intPow,
		bytecode.LShift: intLShift, bytecode.RShift: intRShift, bytecode.And: intAnd, bytecode.Or: intOr, bytecode.Xor: intXor,
	})
	SetOperators(object.BoolType, &[bytecode.NumBinaryOps]object.BinaryFunc{
		bytecode.And: boolOperator(intAnd), bytecode.Or: boolOperator(intOr), bytecode.Xor: boolOperator(intXor),
	})
}

func intPair(a, b Value) (x, y int64, ok bool) {
	if x, ok = a.Int64(); ok {
		y, ok = b.Int64()
	}
	return x, y, ok
}

func intWidePair(a, b Value) (x, y arith.Wide, ok bool) {
	if x, ok = a.Wide(); ok {
		y, ok = b.Wide()
	}
	return x, y, ok
}

// intBig is the general case of an operator. Division by zero has been ruled out.
func intBig(t *Thread, op bytecode.BinaryOp, a, b Value) (Value, error) {
	if !a.IsInt() || !b.IsInt() {
		return object.NotImplemented, nil
	}
	var scratch [2]object.IntScratch
	x, y := scratch[0].View(a), scratch[1].View(b)
	xWords, yWords := len(x.Bits()), len(y.Bits())
	words := max(xWords, yWords) + 1
	switch {
	case op == bytecode.Mul:
		words = xWords + yWords
		if err := t.CheckSize(words, 8); err != nil {
			return Value{}, err
		}
	case op == bytecode.And && x.Sign() >= 0 && y.Sign() >= 0:
		words = min(xWords, yWords)
	case op == bytecode.FloorDiv:
		words = xWords - yWords + 2
	case op == bytecode.Mod:
		words = xWords + 1 // The division works in place.
	}
	var z, other big.Int
	room := object.NewIntRoom(&z, words)
	switch op {
	case bytecode.Add:
		z.Add(&x, &y)
	case bytecode.Sub:
		z.Sub(&x, &y)
	case bytecode.Mul:
		z.Mul(&x, &y)
	case bytecode.And:
		z.And(&x, &y)
	case bytecode.Or:
		z.Or(&x, &y)
	case bytecode.Xor:
		z.Xor(&x, &y)
	case bytecode.FloorDiv:
		arith.DivModBig(&z, &other, &x, &y)
	case bytecode.Mod:
		arith.DivModBig(&other, &z, &x, &y)
	}
	return room.Finish(&z), nil
}

// IntAdd returns a + b.
func IntAdd(t *Thread, a, b Value) (Value, error) {
	if x, y, ok := intWidePair(a, b); ok {
		if n, ok := x.Add(y); ok {
			return t.NewWideInt(n), nil
		}
	}
	return intBig(t, bytecode.Add, a, b)
}

// IntSub returns a - b.
func IntSub(t *Thread, a, b Value) (Value, error) {
	if x, y, ok := intWidePair(a, b); ok {
		if n, ok := x.Sub(y); ok {
			return t.NewWideInt(n), nil
		}
	}
	return intBig(t, bytecode.Sub, a, b)
}

// IntMul returns a * b.
func IntMul(t *Thread, a, b Value) (Value, error) {
	if x, y, ok := intWidePair(a, b); ok {
		if n, ok := x.Mul(y); ok {
			return t.NewWideInt(n), nil
		}
	}
	return intBig(t, bytecode.Mul, a, b)
}

func intIsZero(v Value) bool {
	n, ok := v.Int64()
	return ok && n == 0
}

func numberDivisionByZero(t *Thread) (Value, error) {
	return Value{}, t.Raise(object.ZeroDivisionError, "division by zero")
}

// IntFloorDiv returns a // b.
func IntFloorDiv(t *Thread, a, b Value) (Value, error) {
	if x, y, ok := intPair(a, b); ok && y != 0 && x != math.MinInt64 {
		return object.NewInt64(arith.FloorDiv(x, y)), nil
	}
	if x, y, ok := intWidePair(a, b); ok {
		if q, _, ok := x.DivMod(y); ok {
			return t.NewWideInt(q), nil
		}
	}
	if intIsZero(b) && a.IsInt() {
		return numberDivisionByZero(t)
	}
	return intBig(t, bytecode.FloorDiv, a, b)
}

// IntMod returns a % b.
func IntMod(t *Thread, a, b Value) (Value, error) {
	if x, y, ok := intPair(a, b); ok && y != 0 {
		return object.NewInt64(arith.Mod(x, y)), nil
	}
	if x, y, ok := intWidePair(a, b); ok {
		if _, r, ok := x.DivMod(y); ok {
			return t.NewWideInt(r), nil
		}
	}
	if intIsZero(b) && a.IsInt() {
		return numberDivisionByZero(t)
	}
	return intBig(t, bytecode.Mod, a, b)
}

func intDivMod(t *Thread, a, b Value) (Value, error) {
	if x, y, ok := intPair(a, b); ok && y != 0 && x != math.MinInt64 {
		q, r := arith.DivMod(x, y)
		return object.NewTuple(object.NewInt64(q), object.NewInt64(r)).Value(), nil
	}
	if !a.IsInt() || !b.IsInt() {
		return object.NotImplemented, nil
	}
	if intIsZero(b) {
		return numberDivisionByZero(t)
	}
	q, r := new(big.Int), new(big.Int)
	arith.DivModBig(q, r, a.BigInt(), b.BigInt())
	return object.NewTuple(object.NewBigInt(q), object.NewBigInt(r)).Value(), nil
}

func intTrueDiv(t *Thread, a, b Value) (Value, error) {
	if x, y, ok := intPair(a, b); ok && y != 0 {
		return object.NewFloat(arith.TrueDiv(x, y)), nil
	}
	if !a.IsInt() || !b.IsInt() {
		return object.NotImplemented, nil
	}
	if intIsZero(b) {
		return numberDivisionByZero(t)
	}
	q, finite := arith.TrueDivBig(a.BigInt(), b.BigInt())
	if !finite {
		return Value{}, t.Raise(object.OverflowError, "integer division result too large for a float")
	}
	return object.NewFloat(q), nil
}

func intPow(t *Thread, a, b Value) (Value, error) {
	if x, y, ok := intPair(a, b); ok && y >= 0 {
		if n, ok := arith.Pow(x, uint64(y)); ok {
			return object.NewInt64(n), nil
		}
	}
	if !a.IsInt() || !b.IsInt() {
		return object.NotImplemented, nil
	}
	if b.IntSign() < 0 {
		return floatPow(t, a, b)
	}
	base, exponent := a.BigInt(), b.BigInt()
	if base.BitLen() <= 1 {
		if exponent.Bit(0) == 0 {
			return IntMul(t, a, a)
		}
		return a.ExactInt(), nil
	}
	count, _ := arith.BigToFloat(exponent)
	if err := t.CheckSize(int(min(count*float64(base.BitLen())/64, 1<<60)), 8); err != nil {
		return Value{}, err
	}
	// The factors of two are a shift, which makes powers of 2 and of 10 much cheaper.
	twos := base.TrailingZeroBits()
	z := new(big.Int).Exp(new(big.Int).Rsh(base, twos), exponent, nil)
	return object.NewBigInt(z.Lsh(z, twos*uint(count))), nil
}

// Return pow(self, value, mod).
//
//taipan:def object.IntType.__pow__(value, mod=None, /)
func intPowMod(t *Thread, a, b, m Value) (Value, error) {
	switch {
	case m.IsNone():
		return intPow(t, a, b)
	case !a.IsInt() || !b.IsInt() || !m.IsInt():
		return object.NotImplemented, nil
	case intIsZero(m):
		return Value{}, t.Raise(object.ValueError, "pow() 3rd argument cannot be 0")
	}
	if x, y, ok := intPair(a, b); ok && y >= 0 {
		if modulus, ok := m.Int64(); ok && modulus > 0 {
			return object.NewUint64(arith.PowMod(uint64(arith.Mod(x, modulus)), uint64(y), uint64(modulus))), nil
		}
	}
	modulus := new(big.Int).Abs(m.BigInt())
	base := arith.ModBig(a.BigInt(), modulus)
	if b.IntSign() < 0 && modulus.BitLen() > 1 && base.ModInverse(base, modulus) == nil {
		return Value{}, t.Raise(object.ValueError, "base is not invertible for the given modulus")
	}
	return IntMod(t, object.NewBigInt(new(big.Int).Exp(base, new(big.Int).Abs(b.BigInt()), modulus)), m)
}

// Return pow(value, self, mod).
//
//taipan:def object.IntType.__rpow__(value, mod=None, /)
func intReflectedPowMod(t *Thread, b, a, m Value) (Value, error) { return intPowMod(t, a, b, m) }

func intLShift(t *Thread, a, b Value) (Value, error) {
	if x, ok := a.Wide(); ok && b.IsSmallInt() {
		if n, ok := x.Lsh(uint64(b.SmallInt())); ok {
			return t.NewWideInt(n), nil
		}
	}
	return intBigShift(t, a, b, true)
}

func intRShift(t *Thread, a, b Value) (Value, error) {
	if b.IsSmallInt() && b.SmallInt() >= 0 {
		if x, ok := a.Int64(); ok {
			return object.NewInt64(x >> b.SmallInt()), nil
		}
		if x, ok := a.Wide(); ok {
			if n, ok := x.Rsh(uint64(b.SmallInt())); ok {
				return t.NewWideInt(n), nil
			}
		}
	}
	return intBigShift(t, a, b, false)
}

func intBigShift(t *Thread, a, b Value, left bool) (Value, error) {
	switch {
	case !a.IsInt() || !b.IsInt():
		return object.NotImplemented, nil
	case b.IntSign() < 0:
		return Value{}, t.Raise(object.ValueError, "negative shift count")
	}
	count, fits := b.Int64()
	if !fits {
		count = math.MaxInt64
	}
	var scratch object.IntScratch
	var z big.Int
	x := scratch.View(a)
	if !left || intIsZero(a) {
		room := object.NewIntRoom(&z, len(x.Bits())-int(count/64)+1)
		return room.Finish(z.Rsh(&x, uint(count))), nil
	}
	if count > math.MaxInt64-64 {
		return Value{}, t.Raise(object.OverflowError, "too many digits in integer")
	}
	words := len(x.Bits()) + int(count/64) + 1
	if err := t.CheckSize(words, 8); err != nil {
		return Value{}, err
	}
	room := object.NewIntRoom(&z, words)
	return room.Finish(z.Lsh(&x, uint(count))), nil
}

func intBitwise(t *Thread, op bytecode.BinaryOp, a, b Value, both, either uint64) (Value, error) {
	if x, y, ok := intWidePair(a, b); ok {
		if n, ok := x.Bitwise(y, both, either); ok {
			return t.NewWideInt(n), nil
		}
	}
	return intBig(t, op, a, b)
}

func intAnd(t *Thread, a, b Value) (Value, error) {
	return intBitwise(t, bytecode.And, a, b, math.MaxUint64, 0)
}

func intOr(t *Thread, a, b Value) (Value, error) {
	return intBitwise(t, bytecode.Or, a, b, math.MaxUint64, math.MaxUint64)
}

func intXor(t *Thread, a, b Value) (Value, error) {
	return intBitwise(t, bytecode.Xor, a, b, 0, math.MaxUint64)
}

// boolOperator makes a bitwise operator give a bool for two bools.
func boolOperator(operator object.BinaryFunc) object.BinaryFunc {
	return func(t *Thread, a, b Value) (Value, error) {
		result, err := operator(t, a, b)
		if a.IsExactly(object.BoolType) && b.IsExactly(object.BoolType) {
			return object.NewBool(!intIsZero(result)), nil
		}
		return result, err
	}
}

//taipan:slot object.IntType.Unary[Neg]
func intNeg(t *Thread, v Value) (Value, error) { return IntSub(t, object.NewInt(0), v) }

//taipan:slot object.IntType.Unary[Invert]
func intInvert(t *Thread, v Value) (Value, error) { return IntSub(t, object.NewInt(-1), v) }

//taipan:slot object.IntType.Unary[Abs]
func intAbs(t *Thread, v Value) (Value, error) {
	if v.IntSign() < 0 {
		return intNeg(t, v)
	}
	return v.ExactInt(), nil
}

//taipan:slot object.BoolType.Unary[Invert]
func boolInvert(t *Thread, v Value) (Value, error) {
	if err := t.Warn(object.DeprecationWarning, 1, "Bitwise inversion '~' on bool is deprecated and will be removed in "+
		"Python 3.16. This returns the bitwise inversion of the underlying int object and is usually not what you expect "+
		"from negating a bool. Use the 'not' operator for boolean negation or ~int(x) if you really want the bitwise "+
		"inversion of the underlying int."); err != nil {
		return Value{}, err
	}
	return intInvert(t, v)
}

// IntCompare returns -1, 0 or 1 as the int a is below, at or above the int b.
func IntCompare(a, b Value) int {
	x, xFits := a.Wide()
	switch y, yFits := b.Wide(); {
	case xFits && yFits:
		return x.Cmp(y)
	case xFits:
		return -b.IntSign()
	case yFits:
		return a.IntSign()
	}
	return a.BigInt().Cmp(b.BigInt())
}

//taipan:slot object.IntType.Compare
func intRichCompare(_ *Thread, a, b Value, op bytecode.CompareOp) (Value, error) {
	if !b.IsInt() {
		return object.NotImplemented, nil
	}
	return object.NewBool(op.Holds(IntCompare(a, b))), nil
}

//taipan:slot object.IntType.Hash
func intHash(_ *Thread, v Value) (int64, error) {
	if n, ok := v.Int64(); ok {
		return arith.HashInt64(n), nil
	}
	var scratch object.IntScratch
	z := scratch.View(v)
	return arith.HashBig(&z), nil
}

//taipan:slot object.IntType.Bool
func intTruth(_ *Thread, v Value) (bool, error) { return !intIsZero(v), nil }
