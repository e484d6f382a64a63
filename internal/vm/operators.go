package vm

import (
	"math"
	"strings"

	"github.com/taipan-py/taipan/internal/arith"
	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/libm"
	"github.com/taipan-py/taipan/internal/object"
)

func opBinary(t *Thread, _ *Frame, s *Site, a, b Value) (Value, error) {
	return t.Binary(bytecode.BinaryOp(s.X), a, b)
}

func opUnary(t *Thread, _ *Frame, s *Site, v Value) (Value, error) {
	return t.Unary(bytecode.UnaryOp(s.X), v)
}

func opNot(t *Thread, _ *Frame, _ *Site, v Value) (Value, error) {
	truth, err := t.Truth(v)
	return object.NewBool(!truth), err
}

func opCompare(t *Thread, _ *Frame, s *Site, a, b Value) (Value, error) {
	return t.Compare(bytecode.CompareOp(s.X), a, b)
}

func opIn(t *Thread, _ *Frame, s *Site, item, container Value) (Value, error) {
	found, err := t.Contains(container, item)
	return object.NewBool(found == (s.X != 0)), err
}

// jumpIf is the result of a helper that jumps.
func jumpIf(taken bool, err error) (Value, error) {
	if taken {
		return Value{}, err
	}
	return object.None, err
}

func opJumpIf(t *Thread, _ *Frame, s *Site, v Value) (Value, error) {
	truth, err := t.Truth(v)
	return jumpIf(truth == (s.X != 0), err)
}

func opJumpIfCompare(t *Thread, _ *Frame, s *Site, a, b Value) (Value, error) {
	op := bytecode.CompareOp(s.X)
	truth, err := t.CompareBool(op&^bytecode.WhenTrue, a, b)
	return jumpIf(truth == (op&bytecode.WhenTrue != 0), err)
}

func opJumpIfIn(t *Thread, _ *Frame, s *Site, item, container Value) (Value, error) {
	found, err := t.Contains(container, item)
	return jumpIf(found == (s.X != 0), err)
}

func wideInt(v Value) (int64, bool) {
	if v.IsSmallInt() {
		return v.SmallInt(), true
	}
	if !v.IsExactly(object.IntType) {
		return 0, false
	}
	return v.Int64()
}

// HugeInt returns the halves of an exact int from 0 to 2**128 - 1.
func HugeInt(v Value) (lo, hi uint64, fits bool) {
	n, fits := v.Wide()
	return n.Lo, n.Hi, fits && !n.Negative && v.IsExactly(object.IntType)
}

// IntOperator returns a op b, and whether that is an int that fits.
func IntOperator(op bytecode.BinaryOp, a, b int64) (int64, bool) {
	switch op &^ bytecode.InPlace {
	case bytecode.Add:
		return arith.Add(a, b)
	case bytecode.Sub:
		return arith.Sub(a, b)
	case bytecode.Mul:
		return arith.Mul(a, b)
	case bytecode.And:
		return a & b, true
	case bytecode.Or:
		return a | b, true
	case bytecode.Xor:
		return a ^ b, true
	case bytecode.FloorDiv:
		if b != 0 && (b != -1 || a != math.MinInt64) {
			return arith.FloorDiv(a, b), true
		}
	case bytecode.Mod:
		if b != 0 && (b != -1 || a != math.MinInt64) {
			return arith.Mod(a, b), true
		}
	case bytecode.LShift:
		if uint64(b) <= 62 {
			return arith.Lsh(a, uint64(b))
		}
	case bytecode.RShift:
		if b >= 0 {
			return a >> b, true
		}
	case bytecode.Pow:
		if b >= 0 {
			return arith.Pow(a, uint64(b))
		}
	}
	return 0, false
}

// FloatOperator returns a op b, or a NaN where that raises, is not a float, or is a NaN.
func FloatOperator(op bytecode.BinaryOp, a, b float64) float64 {
	switch op &^= bytecode.InPlace; {
	case op == bytecode.Add:
		return a + b
	case op == bytecode.Sub:
		return a - b
	case op == bytecode.Mul:
		return a * b
	case op == bytecode.Pow:
		if r := libm.Pow(a, b); math.Abs(r) <= math.MaxFloat64 && (a >= 0 || b == math.Floor(b)) {
			return r
		}
	case b == 0:
	case op == bytecode.TrueDiv:
		return a / b
	case op == bytecode.FloorDiv:
		return arith.FloorDivFloat(a, b)
	case op == bytecode.Mod:
		return arith.ModFloat(a, b)
	}
	return math.NaN()
}

// orderMask has a bit for each of less, equal and greater that satisfies op.
func orderMask(op bytecode.CompareOp) (mask uint8) {
	for order := -1; order <= 1; order++ {
		if op.Holds(order) {
			mask |= 1 << (order + 1)
		}
	}
	return mask
}

// CompareStrs reports whether the order of two strs is in the mask. UTF-8 sorts as code points do.
func CompareStrs(a, b *object.Str, mask uint8) bool {
	if mask == 2 || mask == 5 {
		return (a.String() == b.String()) == (mask == 2)
	}
	return mask&(1<<(strings.Compare(a.String(), b.String())+1)) != 0
}
