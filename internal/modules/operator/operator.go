// Package operator is the _operator module.
package operator

import (
	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/modules/hashlib"
	"github.com/taipan-py/taipan/internal/object"
)

//go:generate go run ../../gen/natives

type (
	// Value is any Python object.
	Value = object.Value
	// Thread is a Python thread.
	Thread = object.Thread
)

var module = object.DefineModule("_operator", "Python's operators as functions.")

//taipan:exec module
func exec(t *Thread, m *object.Module) error {
	m.AddType(t, attrGetterType)
	m.AddType(t, itemGetterType)
	m.AddType(t, methodCallerType)
	return nil
}

// Return a + b.
//
//taipan:def module.add(a, b, /)
func add(t *Thread, a, b Value) (Value, error) { return t.Binary(bytecode.Add, a, b) }

// Return a after a += b.
//
//taipan:def module.iadd(a, b, /)
func inPlaceAdd(t *Thread, a, b Value) (Value, error) {
	return t.Binary(bytecode.Add|bytecode.InPlace, a, b)
}

// Return a - b.
//
//taipan:def module.sub(a, b, /)
func sub(t *Thread, a, b Value) (Value, error) { return t.Binary(bytecode.Sub, a, b) }

// Return a after a -= b.
//
//taipan:def module.isub(a, b, /)
func inPlaceSub(t *Thread, a, b Value) (Value, error) {
	return t.Binary(bytecode.Sub|bytecode.InPlace, a, b)
}

// Return a * b.
//
//taipan:def module.mul(a, b, /)
func mul(t *Thread, a, b Value) (Value, error) { return t.Binary(bytecode.Mul, a, b) }

// Return a after a *= b.
//
//taipan:def module.imul(a, b, /)
func inPlaceMul(t *Thread, a, b Value) (Value, error) {
	return t.Binary(bytecode.Mul|bytecode.InPlace, a, b)
}

// Return a @ b.
//
//taipan:def module.matmul(a, b, /)
func matMul(t *Thread, a, b Value) (Value, error) { return t.Binary(bytecode.MatMul, a, b) }

// Return a after a @= b.
//
//taipan:def module.imatmul(a, b, /)
func inPlaceMatMul(t *Thread, a, b Value) (Value, error) {
	return t.Binary(bytecode.MatMul|bytecode.InPlace, a, b)
}

// Return a / b.
//
//taipan:def module.truediv(a, b, /)
func trueDiv(t *Thread, a, b Value) (Value, error) { return t.Binary(bytecode.TrueDiv, a, b) }

// Return a after a /= b.
//
//taipan:def module.itruediv(a, b, /)
func inPlaceTrueDiv(t *Thread, a, b Value) (Value, error) {
	return t.Binary(bytecode.TrueDiv|bytecode.InPlace, a, b)
}

// Return a // b.
//
//taipan:def module.floordiv(a, b, /)
func floorDiv(t *Thread, a, b Value) (Value, error) { return t.Binary(bytecode.FloorDiv, a, b) }

// Return a after a //= b.
//
//taipan:def module.ifloordiv(a, b, /)
func inPlaceFloorDiv(t *Thread, a, b Value) (Value, error) {
	return t.Binary(bytecode.FloorDiv|bytecode.InPlace, a, b)
}

// Return a % b.
//
//taipan:def module.mod(a, b, /)
func mod(t *Thread, a, b Value) (Value, error) { return t.Binary(bytecode.Mod, a, b) }

// Return a after a %= b.
//
//taipan:def module.imod(a, b, /)
func inPlaceMod(t *Thread, a, b Value) (Value, error) {
	return t.Binary(bytecode.Mod|bytecode.InPlace, a, b)
}

// Return a ** b.
//
//taipan:def module.pow(a, b, /)
func pow(t *Thread, a, b Value) (Value, error) { return t.Binary(bytecode.Pow, a, b) }

// Return a after a **= b.
//
//taipan:def module.ipow(a, b, /)
func inPlacePow(t *Thread, a, b Value) (Value, error) {
	return t.Binary(bytecode.Pow|bytecode.InPlace, a, b)
}

// Return a << b.
//
//taipan:def module.lshift(a, b, /)
func lShift(t *Thread, a, b Value) (Value, error) { return t.Binary(bytecode.LShift, a, b) }

// Return a after a <<= b.
//
//taipan:def module.ilshift(a, b, /)
func inPlaceLShift(t *Thread, a, b Value) (Value, error) {
	return t.Binary(bytecode.LShift|bytecode.InPlace, a, b)
}

// Return a >> b.
//
//taipan:def module.rshift(a, b, /)
func rShift(t *Thread, a, b Value) (Value, error) { return t.Binary(bytecode.RShift, a, b) }

// Return a after a >>= b.
//
//taipan:def module.irshift(a, b, /)
func inPlaceRShift(t *Thread, a, b Value) (Value, error) {
	return t.Binary(bytecode.RShift|bytecode.InPlace, a, b)
}

// Return a & b.
//
//taipan:def module.and_(a, b, /)
func and(t *Thread, a, b Value) (Value, error) { return t.Binary(bytecode.And, a, b) }

// Return a after a &= b.
//
//taipan:def module.iand(a, b, /)
func inPlaceAnd(t *Thread, a, b Value) (Value, error) {
	return t.Binary(bytecode.And|bytecode.InPlace, a, b)
}

// Return a | b.
//
//taipan:def module.or_(a, b, /)
func or(t *Thread, a, b Value) (Value, error) { return t.Binary(bytecode.Or, a, b) }

// Return a after a |= b.
//
//taipan:def module.ior(a, b, /)
func inPlaceOr(t *Thread, a, b Value) (Value, error) {
	return t.Binary(bytecode.Or|bytecode.InPlace, a, b)
}

// Return a ^ b.
//
//taipan:def module.xor(a, b, /)
func xor(t *Thread, a, b Value) (Value, error) { return t.Binary(bytecode.Xor, a, b) }

// Return a after a ^= b.
//
//taipan:def module.ixor(a, b, /)
func inPlaceXor(t *Thread, a, b Value) (Value, error) {
	return t.Binary(bytecode.Xor|bytecode.InPlace, a, b)
}

// Return a < b.
//
//taipan:def module.lt(a, b, /)
func lt(t *Thread, a, b Value) (Value, error) { return t.Compare(bytecode.Lt, a, b) }

// Return a <= b.
//
//taipan:def module.le(a, b, /)
func le(t *Thread, a, b Value) (Value, error) { return t.Compare(bytecode.Le, a, b) }

// Return a == b.
//
//taipan:def module.eq(a, b, /)
func eq(t *Thread, a, b Value) (Value, error) { return t.Compare(bytecode.Eq, a, b) }

// Return a != b.
//
//taipan:def module.ne(a, b, /)
func ne(t *Thread, a, b Value) (Value, error) { return t.Compare(bytecode.Ne, a, b) }

// Return a > b.
//
//taipan:def module.gt(a, b, /)
func gt(t *Thread, a, b Value) (Value, error) { return t.Compare(bytecode.Gt, a, b) }

// Return a >= b.
//
//taipan:def module.ge(a, b, /)
func ge(t *Thread, a, b Value) (Value, error) { return t.Compare(bytecode.Ge, a, b) }

// Return -a.
//
//taipan:def module.neg(a, /)
func neg(t *Thread, a Value) (Value, error) { return t.Unary(bytecode.Neg, a) }

// Return +a.
//
//taipan:def module.pos(a, /)
func pos(t *Thread, a Value) (Value, error) { return t.Unary(bytecode.Pos, a) }

// Return abs(a).
//
//taipan:def module.abs(a, /)
func abs(t *Thread, a Value) (Value, error) { return t.Unary(bytecode.Abs, a) }

// Return ~a.
//
//taipan:def module.inv(a, /)
//taipan:def module.invert(a, /)
func invert(t *Thread, a Value) (Value, error) { return t.Unary(bytecode.Invert, a) }

// Return bool(a).
//
//taipan:def module.truth(a, /)
func truth(t *Thread, a Value) (bool, error) { return t.Truth(a) }

// Return not a.
//
//taipan:def module.not_(a, /)
func not(t *Thread, a Value) (bool, error) {
	holds, err := t.Truth(a)
	return !holds, err
}

// Return a is b.
//
//taipan:def module.is_(a, b, /)
func is(a, b Value) bool { return a == b }

// Return a is not b.
//
//taipan:def module.is_not(a, b, /)
func isNot(a, b Value) bool { return a != b }

// Return a is None.
//
//taipan:def module.is_none(a, /)
func isNone(a Value) bool { return a == object.None }

// Return a is not None.
//
//taipan:def module.is_not_none(a, /)
func isNotNone(a Value) bool { return a != object.None }

// Return a as an int, through __index__.
//
//taipan:def module.index(a, /)
func index(t *Thread, a Value) (Value, error) { return t.Index(a) }

// Return b in a.
//
//taipan:def module.contains(a, b, /)
func contains(t *Thread, a, b Value) (bool, error) { return t.Contains(a, b) }

// Count the items of a that are or equal b.
//
//taipan:def module.countOf(a, b, /)
func countOf(t *Thread, a, b Value) (int, error) { return t.CountOf(a, b) }

// Return the index of the first item of a that is or equals b.
//
//taipan:def module.indexOf(a, b, /)
func indexOf(t *Thread, a, b Value) (int, error) {
	i, err := t.IndexOf(a, b)
	if i < 0 && err == nil {
		err = t.Raise(object.ValueError, "sequence.index(x): x not in sequence")
	}
	return i, err
}

// Return a[b].
//
//taipan:def module.getitem(a, b, /)
func getItem(t *Thread, a, b Value) (Value, error) { return t.GetItem(a, b) }

// Do a[b] = c.
//
//taipan:def module.setitem(a, b, c, /)
func setItem(t *Thread, a, b, c Value) error { return t.SetItem(a, b, c) }

// Do del a[b].
//
//taipan:def module.delitem(a, b, /)
func delItem(t *Thread, a, b Value) error { return t.SetItem(a, b, Value{}) }

// Return a + b, for sequences.
//
//taipan:def module.concat(a, b, /)
func concat(t *Thread, a, b Value) (Value, error) { return concatenate(t, bytecode.Add, a, b) }

// Return a after a += b, for sequences.
//
//taipan:def module.iconcat(a, b, /)
func inPlaceConcat(t *Thread, a, b Value) (Value, error) {
	return concatenate(t, bytecode.Add|bytecode.InPlace, a, b)
}

func concatenate(t *Thread, op bytecode.BinaryOp, a, b Value) (Value, error) {
	if a.Type().Concat == nil && (!a.IsSequence() || !b.IsSequence()) {
		return Value{}, t.Raise(object.TypeError, "'%s' object can't be concatenated", a.TypeName())
	}
	return t.Binary(op, a, b)
}

// Return the length of obj, or an estimate of it, or else default.
//
//taipan:def module.length_hint(obj, default=0, /)
func lengthHint(t *Thread, v Value, fallback int) (int, error) { return t.LengthHint(v, fallback) }

// Return obj(*args, **kwargs).
//
//taipan:def module.call(obj, /, *args, **kwargs)
func call(t *Thread, args object.Args) (Value, error) {
	if args.Len() == 0 {
		return Value{}, t.Raise(object.TypeError, "call expected at least 1 argument, got 0")
	}
	return t.CallArgs(args.At(0), args.Shift())
}

// Return a == b, in a time that does not depend on their contents.
//
//taipan:def module._compare_digest(a, b, /)
func compareDigest(t *Thread, a, b Value) (bool, error) { return hashlib.CompareDigest(t, a, b) }
