package compile

import (
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/taipan-py/taipan/internal/arith"
	"github.com/taipan-py/taipan/internal/compile/scope"
	"github.com/taipan-py/taipan/internal/constant"
	"github.com/taipan-py/taipan/internal/syntax"
	"github.com/taipan-py/taipan/internal/wtf8"
)

// Folding never makes a constant larger than these. What would raise is left to raise at run time.
const (
	maxFoldedBits   = 128
	maxFoldedLength = 4096
	maxFoldedItems  = 256
)

// fold returns the value of e, if it is constant.
func (c *compiler) fold(e syntax.Expr) (constant.Value, bool) { return c.foldAt(e, 0) }

func (c *compiler) foldAt(e syntax.Expr, depth int) (constant.Value, bool) {
	switch n := e.(type) {
	case *syntax.Constant:
		return n.Value, true
	case *syntax.BinOp, *syntax.UnaryOp, *syntax.Tuple, *syntax.Subscript, *syntax.JoinedStr:
	default:
		return nil, false
	}
	// Each level of an expression asks in turn, so deep failures are remembered to keep that linear.
	const forgettable = 8
	if depth > scope.MaxDepth || c.unfoldable[e] {
		return nil, false
	}
	value := c.evaluate(e, depth+1)
	if value == nil && depth >= forgettable {
		if c.unfoldable == nil {
			c.unfoldable = map[syntax.Expr]bool{}
		}
		c.unfoldable[e] = true
	}
	return value, value != nil
}

func (c *compiler) foldAll(list []syntax.Expr, depth int) ([]constant.Value, bool) {
	values := []constant.Value{}
	for i, e := range list {
		value, ok := c.foldAt(e, depth)
		if !ok {
			return nil, false
		}
		if i == 0 {
			values = make([]constant.Value, 0, len(list))
		}
		values = append(values, value)
	}
	return values, true
}

// evaluate returns the value of an operation on constants, or nil, as do the functions below.
func (c *compiler) evaluate(e syntax.Expr, depth int) constant.Value {
	switch n := e.(type) {
	case *syntax.BinOp:
		if left, ok := c.foldAt(n.Left, depth); ok {
			if right, ok := c.foldAt(n.Right, depth); ok {
				return foldBinary(left, n.Op, right)
			}
		}
	case *syntax.UnaryOp:
		if value, ok := c.foldAt(n.Operand, depth); ok {
			return foldUnary(n.Op, value)
		}
	case *syntax.Tuple:
		if items, ok := c.foldAll(n.Elts, depth); ok {
			return constant.Tuple(items)
		}
	case *syntax.Subscript:
		if sequence, ok := c.foldAt(n.Value, depth); ok {
			key, _ := c.foldAt(n.Slice, depth)
			if index, ok := key.(int64); ok {
				return foldIndex(sequence, index)
			}
		}
	case *syntax.JoinedStr:
		if len(n.Values) == 1 {
			value, _ := c.foldAt(n.Values[0], depth)
			return value
		}
	}
	return nil
}

func truth(value constant.Value) bool {
	switch v := value.(type) {
	case constant.None:
		return false
	case bool:
		return v
	case int64:
		return v != 0
	case float64:
		return v != 0
	case complex128:
		return v != 0
	case string:
		return v != ""
	case constant.Bytes:
		return v != ""
	case constant.Tuple:
		return len(v) > 0
	case constant.FrozenSet:
		return len(v) > 0
	}
	return true
}

func asInteger(value constant.Value) (*big.Int, bool) {
	switch v := value.(type) {
	case bool:
		return big.NewInt(int64(flag(v))), true
	case int64:
		return big.NewInt(v), true
	case *big.Int:
		return v, true
	}
	return nil, false
}

func asFloat(value constant.Value) (float64, bool) {
	if n, ok := asInteger(value); ok {
		return arith.BigToFloat(n)
	}
	f, ok := value.(float64)
	return f, ok
}

func normalize(n *big.Int) constant.Value {
	if n.IsInt64() {
		return n.Int64()
	}
	return n
}

func foldUnary(op syntax.UnaryOperator, value constant.Value) constant.Value {
	if op == syntax.Not {
		return !truth(value)
	}
	switch v := value.(type) {
	case int64, *big.Int:
		n, _ := asInteger(v)
		switch op {
		case syntax.USub:
			return normalize(new(big.Int).Neg(n))
		case syntax.Invert:
			return normalize(new(big.Int).Not(n))
		}
	case float64:
		if op == syntax.USub {
			return -v
		}
	case complex128:
		if op == syntax.USub {
			return complex(-real(v), -imag(v))
		}
	default:
		return nil
	}
	if op == syntax.UAdd {
		return value
	}
	return nil
}

func foldBinary(left constant.Value, op syntax.Operator, right constant.Value) constant.Value {
	_, leftBool := left.(bool)
	_, rightBool := right.(bool)
	if leftBool || rightBool {
		return nil
	}
	if a, ok := asInteger(left); ok {
		if b, ok := asInteger(right); ok {
			return foldIntegers(a, op, b)
		}
	}
	if a, ok := asFloat(left); ok {
		if b, ok := asFloat(right); ok {
			return foldFloats(a, op, b)
		}
		// A real operand leaves the imaginary part alone, down to the sign of a zero.
		if z, ok := right.(complex128); ok && op == syntax.Add {
			return complex(a+real(z), imag(z))
		} else if ok && op == syntax.Sub {
			return complex(a-real(z), -imag(z))
		}
	}
	switch op {
	case syntax.Add:
		return foldConcatenation(left, right)
	case syntax.Mult:
		if count, ok := left.(int64); ok {
			return foldRepetition(right, count)
		}
		if count, ok := right.(int64); ok {
			return foldRepetition(left, count)
		}
	}
	return nil
}

func foldIntegers(a *big.Int, op syntax.Operator, b *big.Int) constant.Value {
	small := b.Sign() >= 0 && b.IsInt64() && b.Int64() <= maxFoldedBits
	result := new(big.Int)
	switch {
	case op == syntax.Add:
		result.Add(a, b)
	case op == syntax.Sub:
		result.Sub(a, b)
	case op == syntax.BitAnd:
		result.And(a, b)
	case op == syntax.BitOr:
		result.Or(a, b)
	case op == syntax.BitXor:
		result.Xor(a, b)
	case op == syntax.Mult && a.BitLen()+b.BitLen() <= maxFoldedBits:
		result.Mul(a, b)
	case op == syntax.Pow && small && a.BitLen()*int(b.Int64()) <= maxFoldedBits:
		result.Exp(a, b, nil)
	case op == syntax.LShift && small && a.BitLen()+int(b.Int64()) <= maxFoldedBits:
		result.Lsh(a, uint(b.Int64()))
	case op == syntax.RShift && small:
		result.Rsh(a, uint(b.Int64()))
	case op == syntax.FloorDiv && b.Sign() != 0:
		result = arith.FloorDivBig(a, b)
	case op == syntax.Mod && b.Sign() != 0:
		result = arith.ModBig(a, b)
	case op == syntax.Div && b.Sign() != 0:
		if quotient, ok := arith.TrueDivBig(a, b); ok {
			return quotient
		}
		return nil
	default:
		return nil
	}
	return normalize(result)
}

func foldFloats(a float64, op syntax.Operator, b float64) constant.Value {
	result := math.NaN()
	switch {
	case op == syntax.Add:
		result = a + b
	case op == syntax.Sub:
		result = a - b
	case op == syntax.Mult:
		result = a * b
	case op == syntax.Div && b != 0:
		result = a / b
	case op == syntax.FloorDiv && b != 0:
		result = arith.FloorDivFloat(a, b)
	case op == syntax.Mod && b != 0:
		result = arith.ModFloat(a, b)
	}
	// Equal constants are merged, and two NaNs must stay distinct objects.
	if math.IsNaN(result) {
		return nil
	}
	return result
}

func foldConcatenation(left, right constant.Value) constant.Value {
	switch a := left.(type) {
	case string:
		if b, ok := right.(string); ok && len(a)+len(b) <= maxFoldedLength {
			return a + b
		}
	case constant.Bytes:
		if b, ok := right.(constant.Bytes); ok && len(a)+len(b) <= maxFoldedLength {
			return a + b
		}
	case constant.Tuple:
		if b, ok := right.(constant.Tuple); ok && len(a)+len(b) <= maxFoldedItems {
			return append(slices.Clip(a), b...)
		}
	}
	return nil
}

func foldRepetition(sequence constant.Value, count int64) constant.Value {
	if count < 0 || count > maxFoldedLength {
		return nil
	}
	n := int(count)
	switch s := sequence.(type) {
	case string:
		if len(s)*n <= maxFoldedLength {
			return strings.Repeat(s, n)
		}
	case constant.Bytes:
		if len(s)*n <= maxFoldedLength {
			return constant.Bytes(strings.Repeat(string(s), n))
		}
	case constant.Tuple:
		nested := slices.ContainsFunc(s, func(item constant.Value) bool { return constantType(item) == "tuple" })
		if len(s)*n <= maxFoldedItems && !nested {
			return slices.Repeat(s, n)
		}
	}
	return nil
}

func foldIndex(sequence constant.Value, index int64) constant.Value {
	within := func(length int) bool {
		if index < 0 {
			index += int64(length)
		}
		return 0 <= index && index < int64(length)
	}
	switch s := sequence.(type) {
	case string:
		if wtf8.IsASCII(s) && within(len(s)) {
			return s[index : index+1]
		}
	case constant.Bytes:
		if within(len(s)) {
			return int64(s[index])
		}
	case constant.Tuple:
		if within(len(s)) {
			return s[index]
		}
	}
	return nil
}
