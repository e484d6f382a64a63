package decimal

import (
	"bytes"
	"math/big"
)

// Add returns x+y.
func (c *Context) Add(x, y Number) Number {
	switch {
	case x.IsNaN() || y.IsNaN():
		return c.propagate(x, y)
	case x.Kind == Infinite && y.Kind == Infinite && x.Negative != y.Negative:
		return c.fail(InvalidOperation)
	case x.Kind == Infinite:
		return x
	case y.Kind == Infinite:
		return y
	}
	if x.Exp < y.Exp {
		x, y = y, x
	}
	if x.Exp != y.Exp && !x.IsZero() {
		// All that matters about an operand far below the last digit is its sign.
		if floor := min(x.Exp-1, x.Adjusted()-c.Prec-1); y.Adjusted() < floor {
			if y.Exp = floor; !y.IsZero() {
				y.coef = nat(1)
			}
		}
	}
	a, b, exp := aligned(x, y)
	sum := Number{Exp: exp, Negative: x.Negative}
	switch order := a.cmp(b); {
	case x.Negative == y.Negative:
		sum.coef = a.add(b)
	case order > 0:
		sum.coef = a.sub(b)
	case order < 0:
		sum.coef, sum.Negative = b.sub(a), y.Negative
	default:
		sum.Negative = c.Rounding == RoundFloor
	}
	return c.Round(sum)
}

// Sub returns x-y.
func (c *Context) Sub(x, y Number) Number { return c.Add(x, y.negated()) }

func (c *Context) exactProduct(x, y Number) Number {
	switch {
	case x.Kind == Finite && y.Kind == Finite:
		return Number{coef: x.coef.mul(y.coef), Exp: x.Exp + y.Exp, Negative: x.Negative != y.Negative}
	case x.IsNaN() || y.IsNaN():
		return c.propagate(x, y)
	case x.IsZero() || y.IsZero():
		return c.fail(InvalidOperation)
	}
	return infinity(x.Negative != y.Negative)
}

// Mul returns x*y.
func (c *Context) Mul(x, y Number) Number { return c.Round(c.exactProduct(x, y)) }

// FMA returns x*y + z, rounded once.
func (c *Context) FMA(x, y, z Number) Number {
	product := c.exactProduct(x, y)
	if c.Status&InvalidOperation != 0 && product.IsNaN() {
		return product
	}
	return c.Add(product, z)
}

// unusualQuotient deals with a division that has a special operand or a zero divisor.
func (c *Context) unusualQuotient(x, y Number) (_ Number, unusual bool) {
	negative := x.Negative != y.Negative
	switch {
	case x.IsNaN() || y.IsNaN():
		return c.propagate(x, y), true
	case x.Kind == Infinite && y.Kind == Infinite:
		return c.fail(InvalidOperation), true
	case x.Kind == Infinite:
		return infinity(negative), true
	case y.Kind == Infinite:
		return Number{Negative: negative}, true
	case !y.IsZero():
		return Number{}, false
	case x.IsZero():
		return c.fail(DivisionUndefined), true
	}
	c.Status |= DivisionByZero
	return infinity(negative), true
}

// sticky marks a truncated coefficient, which has a digit to spare, so that it rounds as inexact.
func sticky(n natural) natural {
	if _, last := n.divMod(nat(5)); last.isZero() {
		return n.add(nat(1))
	}
	return n
}

// Div returns x/y.
func (c *Context) Div(x, y Number) Number {
	q, unusual := c.unusualQuotient(x, y)
	if unusual {
		if y.Kind == Infinite && q.IsZero() {
			q.Exp, c.Status = c.Etiny(), c.Status|Clamped
		}
		return q
	}
	q = Number{Exp: x.Exp - y.Exp, Negative: x.Negative != y.Negative}
	if x.IsZero() {
		return c.Round(q)
	}
	shift := max(c.Prec+1+y.coef.digits()-x.coef.digits(), 0)
	// A quotient that ends at all ends within this many more digits, however high the precision.
	if enough := 4 * y.coef.digits(); enough < shift {
		if coef, rest := x.coef.shifted(enough).divMod(y.coef); rest.isZero() {
			return c.roundExact(q, coef, enough)
		}
	}
	coef, rest := x.coef.shifted(shift).divMod(y.coef)
	if rest.isZero() {
		return c.roundExact(q, coef, shift)
	}
	q.coef, q.Exp = sticky(coef), q.Exp-shift
	return c.Round(q)
}

// roundExact gives ideal a coefficient that has extra digits, keeping as few of them as it can.
func (c *Context) roundExact(ideal Number, coef natural, extra int64) Number {
	coef, zeros := coef.trimmed(extra)
	ideal.coef, ideal.Exp = coef, ideal.Exp-extra+zeros
	return c.Round(ideal)
}

// divideWhole divides finite numbers, and fails if the integer quotient has too many digits.
// The results are not rounded.
func (c *Context) divideWhole(x, y Number, nearest bool) (q, r Number) {
	q, r = Number{Negative: x.Negative != y.Negative}, x
	gap := x.Adjusted() - y.Adjusted()
	if x.IsZero() || gap < -1 {
		r, _ = x.rescaled(min(x.Exp, y.Exp), RoundDown)
		return q, r
	}
	if gap > c.Prec {
		return c.fail(DivisionImpossible), nan
	}
	a, b, exp := aligned(x, y)
	q.coef, r.coef = a.divMod(b)
	if r.Exp = exp; nearest {
		if over := b.sub(r.coef); over.cmp(r.coef) < 0 || over.cmp(r.coef) == 0 && q.coef.isOdd() {
			q.coef, r.coef, r.Negative = q.coef.add(nat(1)), over, !r.Negative
		}
	}
	if q.coef.digits() > c.Prec {
		return c.fail(DivisionImpossible), nan
	}
	return q, r
}

// DivInt returns the integer part of x/y.
func (c *Context) DivInt(x, y Number) Number {
	q, unusual := c.unusualQuotient(x, y)
	if unusual {
		return q
	}
	q, _ = c.divideWhole(x, y, false)
	return c.Round(q)
}

func (c *Context) remainder(x, y Number, nearest bool) Number {
	switch {
	case x.IsNaN() || y.IsNaN():
		return c.propagate(x, y)
	case x.IsZero() && y.IsZero():
		return c.fail(DivisionUndefined)
	case x.Kind == Infinite || y.IsZero():
		return c.fail(InvalidOperation)
	case y.Kind == Finite:
		_, x = c.divideWhole(x, y, nearest)
	}
	return c.Round(x)
}

// Rem returns what DivInt leaves, which has the sign of x.
func (c *Context) Rem(x, y Number) Number { return c.remainder(x, y, false) }

// RemNear returns x less the nearest multiple of y.
func (c *Context) RemNear(x, y Number) Number { return c.remainder(x, y, true) }

// DivMod returns DivInt and Rem.
func (c *Context) DivMod(x, y Number) (q, r Number) {
	return c.DivInt(x, y), c.Rem(x, y)
}

// roundHalfEven is Round for the functions that ignore the context's rounding mode.
func (c *Context) roundHalfEven(x Number) Number {
	even := *c
	even.Rounding = RoundHalfEven
	x = even.Round(x)
	c.Status = even.Status
	return x
}

// Sqrt returns the square root of x.
func (c *Context) Sqrt(x Number) Number {
	switch {
	case x.IsNaN():
		return c.propagate(x)
	case x.sign() < 0:
		return c.fail(InvalidOperation)
	case x.Kind == Infinite:
		return x
	}
	square := x.coef.shifted(x.Exp & 1)
	root := Number{coef: fromBig(new(big.Int).Sqrt(square.big())), Exp: x.Exp >> 1, Negative: x.Negative}
	if root.coef.mul(root.coef).cmp(square) != 0 {
		extra := max(c.Prec+1-root.coef.digits(), 0)
		root.coef = sticky(fromBig(new(big.Int).Sqrt(square.shifted(2 * extra).big())))
		root.Exp -= extra
	}
	return c.roundHalfEven(root)
}

// Logb returns the exponent of the first digit of x.
func (c *Context) Logb(x Number) Number {
	switch {
	case x.IsNaN():
		return c.propagate(x)
	case x.Kind == Infinite:
		return infinity(false)
	case x.IsZero():
		c.Status |= DivisionByZero
		return infinity(true)
	}
	return c.Round(FromInt(x.Adjusted()))
}

// count returns x as an integer, if it is written as one of magnitude at most limit.
func (x Number) count(limit int64) (int64, bool) {
	return int64(x.sign()) * int64(x.coef.lo), x.Kind == Finite && x.Exp == 0 && x.coef.cmp(nat(uint64(limit))) <= 0
}

// Scaleb returns x * 10**y.
func (c *Context) Scaleb(x, y Number) Number {
	n, ok := y.count(2 * (c.Emax + c.Prec))
	switch {
	case x.IsNaN() || y.IsNaN():
		return c.propagate(x, y)
	case !ok:
		return c.fail(InvalidOperation)
	case x.Kind == Finite:
		x.Exp += n
	}
	return c.Round(x)
}

func (c *Context) moveDigits(x, y Number, rotate bool) Number {
	n, ok := y.count(c.Prec)
	switch {
	case x.IsNaN() || y.IsNaN():
		return c.propagate(x, y)
	case !ok:
		return c.fail(InvalidOperation)
	}
	_, x.coef = x.coef.split(c.Prec)
	left := n
	if n < 0 {
		left += c.Prec
	}
	high, low := x.coef.split(c.Prec - left)
	switch {
	case rotate:
		x.coef = low.shifted(left).add(high)
	case n < 0:
		x.coef = high
	default:
		x.coef = low.shifted(left)
	}
	return x
}

// Shift moves the digits of x left by y places.
func (c *Context) Shift(x, y Number) Number { return c.moveDigits(x, y, false) }

// Rotate turns the digits of x left by y places.
func (c *Context) Rotate(x, y Number) Number { return c.moveDigits(x, y, true) }

// logical applies a bitwise operation to numbers written with only the digits 0 and 1.
func (c *Context) logical(x, y Number, op func(z, a, b *big.Int) *big.Int) Number {
	var operands [2]big.Int
	for i, n := range [...]Number{x, y} {
		digits := n.Digits()
		if n.Kind != Finite || n.Negative || n.Exp != 0 || bytes.ContainsAny(digits, "23456789") {
			return c.fail(InvalidOperation)
		}
		operands[i].SetString(string(digits[max(int64(len(digits))-c.Prec, 0):]), 2)
	}
	return Number{coef: parseNatural(op(new(big.Int), &operands[0], &operands[1]).Text(2))}
}

// And returns the digit-wise conjunction of x and y.
func (c *Context) And(x, y Number) Number { return c.logical(x, y, (*big.Int).And) }

// Or returns the digit-wise disjunction of x and y.
func (c *Context) Or(x, y Number) Number { return c.logical(x, y, (*big.Int).Or) }

// Xor returns the digit-wise exclusive or of x and y.
func (c *Context) Xor(x, y Number) Number { return c.logical(x, y, (*big.Int).Xor) }

// Invert swaps the zeros and ones of x.
func (c *Context) Invert(x Number) Number {
	ones, _ := pow10(c.Prec).divMod(nat(9))
	return c.Xor(x, Number{coef: ones})
}
