package object

import (
	"math/bits"

	"github.com/taipan-py/taipan/internal/arith"
	"github.com/taipan-py/taipan/internal/bytecode"
)

// ReflectedNames are the special methods behind Slots.Reflected.
var ReflectedNames = func() (names [bytecode.NumBinaryOps]*Str) {
	for op, stem := range BinaryStems {
		names[op] = Intern("__r" + stem + "__")
	}
	return names
}()

// BinaryStems name the binary operators' special methods, without prefix or underscores.
var BinaryStems = [bytecode.NumBinaryOps]string{"add", "sub", "mul", "matmul", "truediv", "floordiv", "mod", "pow", "lshift", "rshift", "and", "or", "xor", "divmod"}

// Binary returns a op b. With bytecode.InPlace, it is the augmented assignment.
func (t *Thread) Binary(op bytecode.BinaryOp, a, b Value) (Value, error) {
	left, right := a.Type(), b.Type()
	plain, inPlace := op&^bytecode.InPlace, op&bytecode.InPlace != 0
	if slot := left.InPlace[plain]; inPlace && slot != nil {
		if result, err := slot(t, a, b); result != NotImplemented {
			return result, err
		}
	}
	forward, reflected := left.Binary[plain], right.Reflected[plain]
	if left == right {
		reflected = nil
	} else if reflected != nil && forward != nil && right != &boolType && right.IsSubtype(left) &&
		right.Lookup(ReflectedNames[plain]) != left.Lookup(ReflectedNames[plain]) {
		if result, err := reflected(t, b, a); result != NotImplemented {
			return result, err
		}
		reflected = nil
	}
	if forward != nil {
		if result, err := forward(t, a, b); result != NotImplemented {
			return result, err
		}
	}
	if reflected != nil {
		return t.BinaryDeclined(op, a, b)
	}
	return t.sequenceOperator(op, a, b)
}

// BinaryDeclined finishes Binary after a's own method has returned NotImplemented.
func (t *Thread) BinaryDeclined(op bytecode.BinaryOp, a, b Value) (Value, error) {
	if reflected := b.Type().Reflected[op&^bytecode.InPlace]; reflected != nil && a.Type() != b.Type() {
		if result, err := reflected(t, b, a); result != NotImplemented {
			return result, err
		}
	}
	return t.sequenceOperator(op, a, b)
}

func (t *Thread) sequenceOperator(op bytecode.BinaryOp, a, b Value) (Value, error) {
	left, right := a.Type(), b.Type()
	switch plain, inPlace := op&^bytecode.InPlace, op&bytecode.InPlace != 0; plain {
	case bytecode.Add:
		if concat := left.InPlaceConcat; inPlace && concat != nil {
			return concat(t, a, b)
		}
		if concat := left.Concat; concat != nil {
			return concat(t, a, b)
		}
	case bytecode.Mul:
		if repeat := left.InPlaceRepeat; inPlace && repeat != nil {
			return t.repeat(repeat, a, b)
		}
		if repeat := left.Repeat; repeat != nil {
			return t.repeat(repeat, a, b)
		}
		if repeat := right.Repeat; repeat != nil {
			return t.repeat(repeat, b, a)
		}
	}
	symbol := op.String()
	if op == bytecode.Pow {
		symbol = "** or pow()"
	}
	return Value{}, t.Raise(TypeError, "unsupported operand type(s) for %s: '%s' and '%s'", symbol, left.Name(), right.Name())
}

func (t *Thread) repeat(slot func(*Thread, Value, int) (Value, error), sequence, count Value) (Value, error) {
	if !count.HasIndex() {
		return Value{}, t.Raise(TypeError, "can't multiply sequence by non-int of type '%s'", count.TypeName())
	}
	n, err := t.AsIndex(count, OverflowError)
	if err != nil {
		return Value{}, err
	}
	return slot(t, sequence, n)
}

// Unary returns op v.
func (t *Thread) Unary(op bytecode.UnaryOp, v Value) (Value, error) {
	if slot := v.Type().Unary[op]; slot != nil {
		return slot(t, v)
	}
	if op == bytecode.Abs {
		return Value{}, t.Raise(TypeError, "bad operand type for abs(): '%s'", v.TypeName())
	}
	return Value{}, t.Raise(TypeError, "bad operand type for unary %s: '%s'", op, v.TypeName())
}

// Compare returns a op b.
func (t *Thread) Compare(op bytecode.CompareOp, a, b Value) (Value, error) {
	if err := t.Enter(" in comparison"); err != nil {
		return Value{}, err
	}
	result, err := t.compare(op, a, b)
	t.Leave()
	return result, err
}

func (t *Thread) compare(op bytecode.CompareOp, a, b Value) (Value, error) {
	left, right := a.Type(), b.Type()
	forward, reflected := left.Compare, right.Compare
	if left != right && reflected != nil && right.IsSubtype(left) {
		if result, err := reflected(t, b, a, op.Swapped()); result != NotImplemented {
			return result, err
		}
		reflected = nil
	}
	if forward != nil {
		if result, err := forward(t, a, b, op); result != NotImplemented {
			return result, err
		}
	}
	if reflected != nil {
		return t.CompareDeclined(op, a, b)
	}
	return t.compareByIdentity(op, a, b)
}

// CompareDeclined finishes Compare after a's own method has returned NotImplemented.
func (t *Thread) CompareDeclined(op bytecode.CompareOp, a, b Value) (Value, error) {
	if reflected := b.Type().Compare; reflected != nil {
		if result, err := reflected(t, b, a, op.Swapped()); result != NotImplemented {
			return result, err
		}
	}
	return t.compareByIdentity(op, a, b)
}

func (t *Thread) compareByIdentity(op bytecode.CompareOp, a, b Value) (Value, error) {
	if op == bytecode.Eq || op == bytecode.Ne {
		return NewBool((a == b) == (op == bytecode.Eq)), nil
	}
	return Value{}, t.Raise(TypeError, "'%s' not supported between instances of '%s' and '%s'", op, a.TypeName(), b.TypeName())
}

// CompareBool returns bool(a op b).
func (t *Thread) CompareBool(op bytecode.CompareOp, a, b Value) (bool, error) {
	if a.IsSmallInt() && b.IsSmallInt() {
		return op.Holds(int(a.SmallInt() - b.SmallInt())), nil
	}
	result, err := t.Compare(op, a, b)
	if err != nil {
		return false, err
	}
	return t.Truth(result)
}

// Equal reports whether a is b or a == b, as containers ask it.
func (t *Thread) Equal(a, b Value) (bool, error) {
	if a == b {
		return true, nil
	}
	if shape := a.Shape(); shape == b.Shape() {
		switch {
		case a.IsSmallInt():
			return false, nil
		case shape == &strType.Root:
			return Cast[Str](a).s == Cast[Str](b).s, nil
		case shape == &tupleType.Root:
			return t.equalTuples(Cast[Tuple](a).Items(), Cast[Tuple](b).Items())
		}
	}
	return t.CompareBool(bytecode.Eq, a, b)
}

func (t *Thread) equalTuples(a, b []Value) (equal bool, err error) {
	if err := t.Enter(" in comparison"); err != nil {
		return false, err
	}
	equal = true
	for i := 0; equal && i < len(a) && i < len(b); i++ {
		if a[i] != b[i] {
			equal, err = t.Equal(a[i], b[i])
		}
	}
	t.Leave()
	return equal && len(a) == len(b), err
}

// Truth returns bool(v).
func (t *Thread) Truth(v Value) (bool, error) {
	switch {
	case v == True:
		return true, nil
	case v == False || v == None:
		return false, nil
	case v.IsSmallInt():
		return v.SmallInt() != 0, nil
	}
	typ := v.Type()
	if truth := typ.Bool; truth != nil {
		return truth(t, v)
	}
	if length := typ.Len; length != nil {
		n, err := length(t, v)
		return n != 0, err
	}
	return true, nil
}

// Hash returns hash(v).
func (t *Thread) Hash(v Value) (int64, error) {
	if v.IsSmallInt() {
		return arith.HashInt64(v.SmallInt()), nil
	}
	shape := v.Shape()
	if shape == &strType.Root {
		return int64(Cast[Str](v).Hash()), nil
	}
	if hash := shape.Type.Hash; hash != nil {
		return hash(t, v)
	}
	return 0, t.Raise(TypeError, "unhashable type: '%s'", v.TypeName())
}

// HashKey is Hash, with the error that a container gives. role is "dict key" or "set element".
func (t *Thread) HashKey(v Value, role string) (int64, error) {
	hash, err := t.Hash(v)
	if err != nil {
		if e, ok := err.(*Exception); ok && e.Type() == TypeError {
			return 0, t.Raise(TypeError, "cannot use '%s' as a %s (%s)", t.FullTypeName(v.Type()), role, t.StrText(e.Value()))
		}
	}
	return hash, err
}

// HashIdentity is object.__hash__.
func HashIdentity(v Value) int64 { return int64(bits.RotateLeft64(v.Bits(), -4)) }
