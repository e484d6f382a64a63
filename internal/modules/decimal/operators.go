package decimal

import (
	"github.com/taipan-py/taipan/internal/builtins"
	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/decimal"
	"github.com/taipan-py/taipan/internal/object"
)

type (
	unaryFunc  func(*decimal.Context, decimal.Number) decimal.Number
	binaryFunc func(*decimal.Context, decimal.Number, decimal.Number) decimal.Number
)

func (c *context) unary(t *Thread, f unaryFunc, x decimal.Number) (Value, error) {
	return c.run(t, func(work *decimal.Context) decimal.Number { return f(work, x) })
}

func (c *context) binary(t *Thread, f binaryFunc, x, y decimal.Number) (Value, error) {
	return c.run(t, func(work *decimal.Context) decimal.Number { return f(work, x, y) })
}

// arithmetic is an operator. Its calls are direct, so that the working context stays on the stack.
func (c *context) arithmetic(t *Thread, op bytecode.BinaryOp, x, y decimal.Number) (_ Value, err error) {
	defer decimal.Catch(func() { err = t.NoMemory() })
	work := c.begin(t)
	switch op {
	case bytecode.Add:
		x = work.Add(x, y)
	case bytecode.Sub:
		x = work.Sub(x, y)
	case bytecode.Mul:
		x = work.Mul(x, y)
	case bytecode.TrueDiv:
		x = work.Div(x, y)
	case bytecode.FloorDiv:
		x = work.DivInt(x, y)
	case bytecode.Mod:
		x = work.Rem(x, y)
	case bytecode.Pow:
		x = work.Pow(x, y)
	case bytecode.DivMod:
		q, r := work.DivMod(x, y)
		if err := c.report(t, work.Status); err != nil {
			return Value{}, err
		}
		return object.NewTuple(newNumber(t, decimalType, q), newNumber(t, decimalType, r)).Value(), nil
	}
	return c.result(t, x, work.Status)
}

func operator(t *Thread, op bytecode.BinaryOp, a, b Value) (Value, error) {
	x, xOK := asOperand(a)
	y, yOK := asOperand(b)
	if !xOK || !yOK {
		return object.NotImplemented, nil
	}
	c, err := current(t)
	if err != nil {
		return Value{}, err
	}
	return c.arithmetic(t, op, x, y)
}

func init() {
	var operators [bytecode.NumBinaryOps]object.BinaryFunc
	for _, op := range [...]bytecode.BinaryOp{
		bytecode.Add, bytecode.Sub, bytecode.Mul, bytecode.TrueDiv, bytecode.FloorDiv, bytecode.Mod, bytecode.Pow, bytecode.DivMod,
	} {
		operators[op] = func(t *Thread, a, b Value) (Value, error) { return operator(t, op, a, b) }
	}
	builtins.SetOperators(decimalType, &operators)
}

// Return a to the power b, or exactly that modulo a third integer.
//
//taipan:def contextType.power(a, b, modulo=None)
func (c *context) power(t *Thread, a, b operand, modulo Value) (Value, error) {
	if modulo == object.None {
		return c.arithmetic(t, bytecode.Pow, a.n, b.n)
	}
	m, ok := asOperand(modulo)
	if !ok {
		return Value{}, unsupported(t, modulo)
	}
	return c.run(t, func(work *decimal.Context) decimal.Number { return work.PowMod(a.n, b.n, m) })
}

// Return pow(self, value, mod).
//
//taipan:def decimalType.__pow__(value, mod=None, /)
func pow(t *Thread, a, b, modulo Value) (Value, error) {
	x, xOK := asOperand(a)
	y, yOK := asOperand(b)
	if _, ok := asOperand(modulo); !xOK || !yOK || !ok && modulo != object.None {
		return object.NotImplemented, nil
	}
	c, err := current(t)
	if err != nil {
		return Value{}, err
	}
	return c.power(t, operand{x}, operand{y}, modulo)
}

// Return pow(value, self, mod).
//
//taipan:def decimalType.__rpow__(value, mod=None, /)
func reflectedPow(t *Thread, b, a, modulo Value) (Value, error) { return pow(t, a, b, modulo) }

func (d *number) inCurrent(t *Thread, f unaryFunc) (Value, error) {
	c, err := current(t)
	if err != nil {
		return Value{}, err
	}
	return c.unary(t, f, d.n)
}

//taipan:slot decimalType.Unary[Neg]
func (d *number) neg(t *Thread) (Value, error) { return d.inCurrent(t, (*decimal.Context).Minus) }

//taipan:slot decimalType.Unary[Pos]
func (d *number) pos(t *Thread) (Value, error) { return d.inCurrent(t, (*decimal.Context).Plus) }

//taipan:slot decimalType.Unary[Abs]
func (d *number) abs(t *Thread) (Value, error) { return d.inCurrent(t, (*decimal.Context).Abs) }

//taipan:slot decimalType.Bool
func (d *number) truth() bool { return !d.n.IsZero() }

//taipan:slot decimalType.Hash
func (d *number) hash(t *Thread) (int64, error) {
	switch d.n.Kind {
	case decimal.SignalingNaN:
		return 0, t.Raise(object.TypeError, "Cannot hash a signaling NaN value")
	case decimal.QuietNaN:
		return object.HashIdentity(d.Value()), nil
	}
	return d.n.Hash(), nil
}

var nameNumerator, nameDenominator = object.Intern("numerator"), object.Intern("denominator")

// crossMultiply returns two numbers that compare as x and a Rational do. ok is false if v is not one.
func crossMultiply(t *Thread, x decimal.Number, v Value) (left, right decimal.Number, ok bool, err error) {
	if ok, err = t.IsInstance(v, stateOf(t).rational); !ok {
		return x, x, false, err
	}
	var parts [2]Value
	for i, name := range [...]*object.Str{nameNumerator, nameDenominator} {
		if parts[i], err = t.GetAttr(v, name); err == nil {
			parts[i], err = t.Index(parts[i])
		}
		if err != nil {
			return x, x, false, err
		}
	}
	if x.Kind == decimal.Finite {
		x = x.Times(parts[1].BigInt())
	}
	return x, decimal.FromBig(parts[0].BigInt()), parts[1].IntSign() > 0, nil
}

//taipan:slot decimalType.Compare
func (d *number) compare(t *Thread, other Value, op bytecode.CompareOp) (_ Value, err error) {
	defer decimal.Catch(func() { err = t.NoMemory() })
	x, equality := d.n, op == bytecode.Eq || op == bytecode.Ne
	var status decimal.Status
	y, ok := asOperand(other)
	if !ok {
		f, isFloat := other.Float64()
		if z := object.As[object.Complex](other, object.ComplexType); z != nil && equality && imag(z.C) == 0 {
			f, isFloat = real(z.C), true
		}
		if isFloat {
			y, status = decimal.FromFloat(f), decimal.FloatOperation
		} else if x, y, ok, err = crossMultiply(t, x, other); err != nil {
			return Value{}, err
		} else if !ok {
			return object.NotImplemented, nil
		}
	}
	unordered := x.IsNaN() || y.IsNaN()
	if unordered && (!equality || x.Kind == decimal.SignalingNaN || y.Kind == decimal.SignalingNaN) {
		status |= decimal.InvalidOperation
	}
	if status != 0 {
		c, err := current(t)
		if err != nil {
			return Value{}, err
		}
		if equality { // Testing a float for equality is noted, but never trapped.
			c.change(t, func(s *settings) { s.Status |= status })
			status &^= decimal.FloatOperation
		}
		if err := c.report(t, status); err != nil {
			return Value{}, err
		}
	}
	if unordered {
		return object.NewBool(op == bytecode.Ne), nil
	}
	return object.NewBool(op.Holds(decimal.Cmp(x, y))), nil
}
