package decimal

import "cmp"

// The limits of a context.
const (
	MaxPrec  = 999999999999999999
	MaxEmax  = MaxPrec
	MinEmin  = -MaxPrec
	MinEtiny = MinEmin - (MaxPrec - 1)
)

// Rounding is a rounding mode.
type Rounding uint8

// The rounding modes.
const (
	RoundUp Rounding = iota
	RoundDown
	RoundCeiling
	RoundFloor
	RoundHalfUp
	RoundHalfDown
	RoundHalfEven
	Round05Up
)

// Status is a set of conditions.
type Status uint32

// The conditions.
const (
	Clamped Status = 1 << iota
	ConversionSyntax
	DivisionByZero
	DivisionImpossible
	DivisionUndefined
	Inexact
	InvalidContext
	InvalidOperation
	FloatOperation
	Overflow
	Rounded
	Subnormal
	Underflow

	// AnyInvalid is the conditions that signal an invalid operation.
	AnyInvalid = ConversionSyntax | DivisionImpossible | DivisionUndefined | InvalidContext | InvalidOperation
)

// Context holds the parameters of arithmetic, and collects the conditions that it meets.
type Context struct {
	Prec, Emin, Emax int64
	Status           Status
	Rounding         Rounding
	Clamp            bool
}

// Widest returns the context with the largest limits.
func Widest() Context {
	return Context{Prec: MaxPrec, Emin: MinEmin, Emax: MaxEmax, Rounding: RoundHalfEven}
}

// Etiny is the lowest exponent.
func (c *Context) Etiny() int64 { return c.Emin - c.Prec + 1 }

// Etop is the highest exponent of a number with all its digits.
func (c *Context) Etop() int64 { return c.Emax - c.Prec + 1 }

// IsSubnormal reports whether x is not zero, but too small to have every digit.
func (c *Context) IsSubnormal(x Number) bool {
	return x.Kind == Finite && !x.IsZero() && x.Adjusted() < c.Emin
}

// Class names the sort of number that x is.
func (c *Context) Class(x Number) string {
	sign := "+"
	if x.Negative {
		sign = "-"
	}
	switch {
	case x.Kind == SignalingNaN:
		return "sNaN"
	case x.Kind == QuietNaN:
		return "NaN"
	case x.Kind == Infinite:
		return sign + "Infinity"
	case x.IsZero():
		return sign + "Zero"
	case c.IsSubnormal(x):
		return sign + "Subnormal"
	}
	return sign + "Normal"
}

func (c *Context) fail(condition Status) Number {
	c.Status |= condition
	return nan
}

// PayloadFits reports whether the payload of a NaN is short enough to keep.
func (c *Context) PayloadFits(x Number) bool {
	return x.coef.isZero() || x.coef.digits() <= c.payloadDigits()
}

func (c *Context) payloadDigits() int64 {
	if c.Clamp {
		return c.Prec - 1
	}
	return c.Prec
}

// propagate returns the result of an operation on operands, at least one of which is a NaN.
func (c *Context) propagate(operands ...Number) Number {
	var result Number
	for _, x := range operands {
		if x.Kind == SignalingNaN {
			c.Status |= InvalidOperation
			result = x
			break
		}
		if !result.IsNaN() {
			result = x
		}
	}
	result.Kind = QuietNaN
	return c.Round(result)
}

// rescaled returns a finite x with the given exponent, and whether that changed its value.
func (x Number) rescaled(exp int64, mode Rounding) (_ Number, inexact bool) {
	drop := exp - x.Exp
	if x.Exp = exp; drop <= 0 {
		x.coef = x.coef.shifted(-drop)
		return x, false
	}
	var rest natural
	half := -1 // how rest compares with half a unit
	if drop > x.coef.digits() {
		x.coef, rest = natural{}, x.coef
	} else {
		unit := pow10(drop)
		x.coef, rest = x.coef.divMod(unit)
		half = rest.cmp(unit.sub(rest))
	}
	if rest.isZero() {
		return x, false
	}
	var up bool
	switch mode {
	case RoundUp:
		up = true
	case RoundCeiling:
		up = !x.Negative
	case RoundFloor:
		up = x.Negative
	case RoundHalfUp:
		up = half >= 0
	case RoundHalfDown:
		up = half > 0
	case RoundHalfEven:
		up = half > 0 || half == 0 && x.coef.isOdd()
	case Round05Up:
		_, last := x.coef.divMod(nat(5))
		up = last.isZero()
	}
	if up {
		x.coef = x.coef.add(nat(1))
	}
	return x, true
}

// Round fits x to the context.
func (c *Context) Round(x Number) Number {
	if x.Kind != Finite {
		_, x.coef = x.coef.split(c.payloadDigits())
		return x
	}
	highest := c.Emax
	if c.Clamp {
		highest = c.Etop()
	}
	if x.coef.isZero() {
		if exp := min(max(x.Exp, c.Etiny()), highest); exp != x.Exp {
			x.Exp, c.Status = exp, c.Status|Clamped
		}
		return x
	}
	adjusted := x.Adjusted()
	if adjusted > c.Emax {
		return c.overflow(x.Negative)
	}
	var met Status
	if adjusted < c.Emin {
		met = Subnormal
	}
	if lowest := max(adjusted, c.Emin) - c.Prec + 1; x.Exp < lowest {
		var inexact bool
		if x, inexact = x.rescaled(lowest, c.Rounding); inexact && met == Subnormal {
			met |= Underflow
		}
		if met |= Rounded; inexact {
			met |= Inexact
		}
		if x.coef.isZero() {
			met |= Clamped
		} else if x.coef.digits() > c.Prec {
			if x, _ = x.rescaled(x.Exp+1, RoundDown); x.Exp > c.Etop() {
				return c.overflow(x.Negative)
			}
		}
	} else if x.Exp > highest {
		x, _ = x.rescaled(highest, RoundDown)
		met |= Clamped
	}
	c.Status |= met
	return x
}

func (c *Context) largest(negative bool) Number {
	return Number{coef: pow10(c.Prec).sub(nat(1)), Exp: c.Etop(), Negative: negative}
}

func (c *Context) overflow(negative bool) Number {
	c.Status |= Overflow | Inexact | Rounded
	if mode := c.Rounding; mode == RoundDown || mode == Round05Up ||
		mode == RoundCeiling && negative || mode == RoundFloor && !negative {
		return c.largest(negative)
	}
	return infinity(negative)
}

// Plus returns +x.
func (c *Context) Plus(x Number) Number {
	if x.IsNaN() {
		return c.propagate(x)
	}
	if x.IsZero() && c.Rounding != RoundFloor {
		x.Negative = false
	}
	return c.Round(x)
}

// negated returns x with the other sign, unless it is a NaN.
func (x Number) negated() Number { return x.WithSign(x.Negative == x.IsNaN()) }

// Minus returns -x.
func (c *Context) Minus(x Number) Number { return c.Plus(x.negated()) }

// Abs returns |x|.
func (c *Context) Abs(x Number) Number { return c.Plus(x.WithSign(x.Negative && x.IsNaN())) }

// Normalize rounds x and removes its trailing zeros.
func (c *Context) Normalize(x Number) Number {
	if x.IsNaN() {
		return c.propagate(x)
	}
	if x = c.Round(x); x.Kind != Finite {
		return x
	}
	if x = x.reduced(); c.Clamp && x.Exp > c.Etop() && !x.IsZero() {
		x, _ = x.rescaled(c.Etop(), RoundDown)
	}
	return x
}

// Quantize rounds x to the exponent of y.
func (c *Context) Quantize(x, y Number) Number {
	switch {
	case x.IsNaN() || y.IsNaN():
		return c.propagate(x, y)
	case x.Kind == Infinite && y.Kind == Infinite:
		return x
	case x.Kind == Infinite || y.Kind == Infinite || y.Exp > c.Emax || y.Exp < c.Etiny():
		return c.fail(InvalidOperation)
	case x.IsZero():
		return c.Round(Number{Exp: y.Exp, Negative: x.Negative})
	case x.Adjusted()-y.Exp >= c.Prec:
		return c.fail(InvalidOperation)
	}
	result, inexact := x.rescaled(y.Exp, c.Rounding)
	if result.coef.digits() > c.Prec || result.Adjusted() > c.Emax {
		return c.fail(InvalidOperation)
	}
	c.noteRounding(result.Exp > x.Exp, inexact)
	return c.Round(result)
}

func (c *Context) noteRounding(rounded, inexact bool) {
	if rounded {
		c.Status |= Rounded
	}
	if inexact {
		c.Status |= Inexact
	}
}

// ToIntegralExact rounds x to an integer.
func (c *Context) ToIntegralExact(x Number) Number {
	if x.IsNaN() {
		return c.propagate(x)
	}
	result, inexact := x.rescaled(max(x.Exp, 0), c.Rounding)
	c.noteRounding(x.Exp < 0 && !x.IsZero(), inexact)
	return result
}

// ToIntegral is ToIntegralExact that does not report rounding.
func (c *Context) ToIntegral(x Number) Number {
	quiet := *c
	x = quiet.ToIntegralExact(x)
	c.Status |= quiet.Status & InvalidOperation
	return x
}

// Compare returns Cmp(x, y) as a number.
func (c *Context) Compare(x, y Number) Number {
	if x.IsNaN() || y.IsNaN() {
		return c.propagate(x, y)
	}
	return FromInt(int64(Cmp(x, y)))
}

// CompareSignal is Compare for which any NaN is invalid.
func (c *Context) CompareSignal(x, y Number) Number {
	if x.IsNaN() || y.IsNaN() {
		c.Status |= InvalidOperation
	}
	return c.Compare(x, y)
}

// extreme returns the larger operand if direction is 1, and the smaller if it is -1.
func (c *Context) extreme(x, y Number, direction int, byMagnitude bool) Number {
	switch {
	case x.Kind == QuietNaN && !y.IsNaN():
		return c.Round(y)
	case y.Kind == QuietNaN && !x.IsNaN():
		return c.Round(x)
	case x.IsNaN() || y.IsNaN():
		return c.propagate(x, y)
	}
	order := CmpTotal(x, y)
	if byMagnitude {
		order = cmp.Or(Cmp(x.WithSign(false), y.WithSign(false)), order)
	}
	if order*direction < 0 {
		x = y
	}
	return c.Round(x)
}

// Max returns the larger of x and y, ignoring a quiet NaN.
func (c *Context) Max(x, y Number) Number { return c.extreme(x, y, 1, false) }

// Min returns the smaller of x and y, ignoring a quiet NaN.
func (c *Context) Min(x, y Number) Number { return c.extreme(x, y, -1, false) }

// MaxMag is Max by magnitude.
func (c *Context) MaxMag(x, y Number) Number { return c.extreme(x, y, 1, true) }

// MinMag is Min by magnitude.
func (c *Context) MinMag(x, y Number) Number { return c.extreme(x, y, -1, true) }

func (c *Context) next(x Number, down bool) Number {
	switch {
	case x.IsNaN():
		return c.propagate(x)
	case x.Kind == Infinite && x.Negative == down:
		return x
	case x.Kind == Infinite:
		return c.largest(x.Negative)
	}
	quiet := Context{Prec: c.Prec, Emin: c.Emin, Emax: c.Emax, Clamp: c.Clamp, Rounding: RoundCeiling}
	if down {
		quiet.Rounding = RoundFloor
	}
	if rounded := quiet.Round(x); quiet.Status&Inexact != 0 {
		return rounded
	}
	return quiet.Add(x, Number{coef: nat(1), Exp: c.Etiny() - 1, Negative: down})
}

// NextPlus returns the least number above x.
func (c *Context) NextPlus(x Number) Number { return c.next(x, false) }

// NextMinus returns the greatest number below x.
func (c *Context) NextMinus(x Number) Number { return c.next(x, true) }

// NextToward returns the neighbour of x on the side of y.
func (c *Context) NextToward(x, y Number) Number {
	if x.IsNaN() || y.IsNaN() {
		return c.propagate(x, y)
	}
	order := Cmp(x, y)
	if order == 0 {
		return x.WithSign(y.Negative)
	}
	if x = c.next(x, order > 0); x.Kind == Infinite {
		c.Status |= Overflow | Inexact | Rounded
	} else if x.Adjusted() < c.Emin {
		if c.Status |= Underflow | Subnormal | Inexact | Rounded; x.IsZero() {
			c.Status |= Clamped
		}
	}
	return x
}
