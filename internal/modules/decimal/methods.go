package decimal

// The operations of the specification, as methods of Decimal and of Context.

import (
	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/decimal"
	"github.com/taipan-py/taipan/internal/object"
)

// Return x + y.
//
//taipan:def contextType.add(x, y, /)
func (c *context) add(t *Thread, x, y operand) (Value, error) {
	return c.arithmetic(t, bytecode.Add, x.n, y.n)
}

// Return x - y.
//
//taipan:def contextType.subtract(x, y, /)
func (c *context) subtract(t *Thread, x, y operand) (Value, error) {
	return c.arithmetic(t, bytecode.Sub, x.n, y.n)
}

// Return x * y.
//
//taipan:def contextType.multiply(x, y, /)
func (c *context) multiply(t *Thread, x, y operand) (Value, error) {
	return c.arithmetic(t, bytecode.Mul, x.n, y.n)
}

// Return x / y.
//
//taipan:def contextType.divide(x, y, /)
func (c *context) divide(t *Thread, x, y operand) (Value, error) {
	return c.arithmetic(t, bytecode.TrueDiv, x.n, y.n)
}

// Return x // y.
//
//taipan:def contextType.divide_int(x, y, /)
func (c *context) divideInt(t *Thread, x, y operand) (Value, error) {
	return c.arithmetic(t, bytecode.FloorDiv, x.n, y.n)
}

// Return x % y.
//
//taipan:def contextType.remainder(x, y, /)
func (c *context) remainder(t *Thread, x, y operand) (Value, error) {
	return c.arithmetic(t, bytecode.Mod, x.n, y.n)
}

// Return (x // y, x % y).
//
//taipan:def contextType.divmod(x, y, /)
func (c *context) divmod(t *Thread, x, y operand) (Value, error) {
	return c.arithmetic(t, bytecode.DivMod, x.n, y.n)
}

// Return the absolute value of x.
//
//taipan:def contextType.abs(x, /)
func (c *context) abs(t *Thread, x operand) (Value, error) {
	return c.unary(t, (*decimal.Context).Abs, x.n)
}

// Return -x.
//
//taipan:def contextType.minus(x, /)
func (c *context) minus(t *Thread, x operand) (Value, error) {
	return c.unary(t, (*decimal.Context).Minus, x.n)
}

// Return +x.
//
//taipan:def contextType.plus(x, /)
func (c *context) plus(t *Thread, x operand) (Value, error) {
	return c.unary(t, (*decimal.Context).Plus, x.n)
}

// Return x rounded to an integer, without signalling that.
//
//taipan:def contextType.to_integral_value(x, /)
//taipan:def contextType.to_integral(x, /)
func (c *context) toIntegralValue(t *Thread, x operand) (Value, error) {
	return c.unary(t, (*decimal.Context).ToIntegral, x.n)
}

// Return the number rounded to an integer, without signalling that.
//
//taipan:def decimalType.to_integral_value(rounding=None, context=None)
//taipan:def decimalType.to_integral(rounding=None, context=None)
func (d *number) toIntegralValue(t *Thread, r rounding, in contextOr) (Value, error) {
	return in.c.run(t, func(work *decimal.Context) decimal.Number { return r.override(work).ToIntegral(d.n) })
}

// Return x rounded to an integer.
//
//taipan:def contextType.to_integral_exact(x, /)
func (c *context) toIntegralExact(t *Thread, x operand) (Value, error) {
	return c.unary(t, (*decimal.Context).ToIntegralExact, x.n)
}

// Return the number rounded to an integer.
//
//taipan:def decimalType.to_integral_exact(rounding=None, context=None)
func (d *number) toIntegralExact(t *Thread, r rounding, in contextOr) (Value, error) {
	return in.c.run(t, func(work *decimal.Context) decimal.Number { return r.override(work).ToIntegralExact(d.n) })
}

// Return e to the power of x.
//
//taipan:def contextType.exp(x, /)
func (c *context) exp(t *Thread, x operand) (Value, error) {
	return c.unary(t, (*decimal.Context).Exp, x.n)
}

// Return e to the power of the number.
//
//taipan:def decimalType.exp(context=None)
func (d *number) exp(t *Thread, in contextOr) (Value, error) {
	return in.c.exp(t, operand{d.n})
}

// Return the natural logarithm of x.
//
//taipan:def contextType.ln(x, /)
func (c *context) ln(t *Thread, x operand) (Value, error) {
	return c.unary(t, (*decimal.Context).Ln, x.n)
}

// Return the natural logarithm of the number.
//
//taipan:def decimalType.ln(context=None)
func (d *number) ln(t *Thread, in contextOr) (Value, error) {
	return in.c.ln(t, operand{d.n})
}

// Return the logarithm of x to base 10.
//
//taipan:def contextType.log10(x, /)
func (c *context) log10(t *Thread, x operand) (Value, error) {
	return c.unary(t, (*decimal.Context).Log10, x.n)
}

// Return the logarithm of the number to base 10.
//
//taipan:def decimalType.log10(context=None)
func (d *number) log10(t *Thread, in contextOr) (Value, error) {
	return in.c.log10(t, operand{d.n})
}

// Return the exponent of the first digit of x.
//
//taipan:def contextType.logb(x, /)
func (c *context) logb(t *Thread, x operand) (Value, error) {
	return c.unary(t, (*decimal.Context).Logb, x.n)
}

// Return the exponent of the first digit of the number.
//
//taipan:def decimalType.logb(context=None)
func (d *number) logb(t *Thread, in contextOr) (Value, error) {
	return in.c.logb(t, operand{d.n})
}

// Return the square root of x.
//
//taipan:def contextType.sqrt(x, /)
func (c *context) sqrt(t *Thread, x operand) (Value, error) {
	return c.unary(t, (*decimal.Context).Sqrt, x.n)
}

// Return the square root of the number.
//
//taipan:def decimalType.sqrt(context=None)
func (d *number) sqrt(t *Thread, in contextOr) (Value, error) {
	return in.c.sqrt(t, operand{d.n})
}

// Return the greatest value below x.
//
//taipan:def contextType.next_minus(x, /)
func (c *context) nextMinus(t *Thread, x operand) (Value, error) {
	return c.unary(t, (*decimal.Context).NextMinus, x.n)
}

// Return the greatest value below the number.
//
//taipan:def decimalType.next_minus(context=None)
func (d *number) nextMinus(t *Thread, in contextOr) (Value, error) {
	return in.c.nextMinus(t, operand{d.n})
}

// Return the least value above x.
//
//taipan:def contextType.next_plus(x, /)
func (c *context) nextPlus(t *Thread, x operand) (Value, error) {
	return c.unary(t, (*decimal.Context).NextPlus, x.n)
}

// Return the least value above the number.
//
//taipan:def decimalType.next_plus(context=None)
func (d *number) nextPlus(t *Thread, in contextOr) (Value, error) {
	return in.c.nextPlus(t, operand{d.n})
}

// Return x rounded and without trailing zeros.
//
//taipan:def contextType.normalize(x, /)
func (c *context) normalize(t *Thread, x operand) (Value, error) {
	return c.unary(t, (*decimal.Context).Normalize, x.n)
}

// Return the number rounded and without trailing zeros.
//
//taipan:def decimalType.normalize(context=None)
func (d *number) normalize(t *Thread, in contextOr) (Value, error) {
	return in.c.normalize(t, operand{d.n})
}

// Return x with its zeros and ones swapped.
//
//taipan:def contextType.logical_invert(x, /)
func (c *context) logicalInvert(t *Thread, x operand) (Value, error) {
	return c.unary(t, (*decimal.Context).Invert, x.n)
}

// Return the number with its zeros and ones swapped.
//
//taipan:def decimalType.logical_invert(context=None)
func (d *number) logicalInvert(t *Thread, in contextOr) (Value, error) {
	return in.c.logicalInvert(t, operand{d.n})
}

// Return -1, 0 or 1 as x is below, at or above y, or a NaN.
//
//taipan:def contextType.compare(x, y, /)
func (c *context) compareValues(t *Thread, x, y operand) (Value, error) {
	return c.binary(t, (*decimal.Context).Compare, x.n, y.n)
}

// Return -1, 0 or 1 as the number is below, at or above other, or a NaN.
//
//taipan:def decimalType.compare(other, context=None)
func (d *number) compareValues(t *Thread, other operand, in contextOr) (Value, error) {
	return in.c.compareValues(t, operand{d.n}, other)
}

// Return what compare() does, but signal for any NaN.
//
//taipan:def contextType.compare_signal(x, y, /)
func (c *context) compareSignal(t *Thread, x, y operand) (Value, error) {
	return c.binary(t, (*decimal.Context).CompareSignal, x.n, y.n)
}

// Return what compare() does, but signal for any NaN.
//
//taipan:def decimalType.compare_signal(other, context=None)
func (d *number) compareSignal(t *Thread, other operand, in contextOr) (Value, error) {
	return in.c.compareSignal(t, operand{d.n}, other)
}

// Return the larger of x and y, ignoring a quiet NaN.
//
//taipan:def contextType.max(x, y, /)
func (c *context) maximum(t *Thread, x, y operand) (Value, error) {
	return c.binary(t, (*decimal.Context).Max, x.n, y.n)
}

// Return the larger of the number and other, ignoring a quiet NaN.
//
//taipan:def decimalType.max(other, context=None)
func (d *number) maximum(t *Thread, other operand, in contextOr) (Value, error) {
	return in.c.maximum(t, operand{d.n}, other)
}

// Return the smaller of x and y, ignoring a quiet NaN.
//
//taipan:def contextType.min(x, y, /)
func (c *context) minimum(t *Thread, x, y operand) (Value, error) {
	return c.binary(t, (*decimal.Context).Min, x.n, y.n)
}

// Return the smaller of the number and other, ignoring a quiet NaN.
//
//taipan:def decimalType.min(other, context=None)
func (d *number) minimum(t *Thread, other operand, in contextOr) (Value, error) {
	return in.c.minimum(t, operand{d.n}, other)
}

// Return whichever of x and y is larger in magnitude.
//
//taipan:def contextType.max_mag(x, y, /)
func (c *context) maxMag(t *Thread, x, y operand) (Value, error) {
	return c.binary(t, (*decimal.Context).MaxMag, x.n, y.n)
}

// Return whichever of the number and other is larger in magnitude.
//
//taipan:def decimalType.max_mag(other, context=None)
func (d *number) maxMag(t *Thread, other operand, in contextOr) (Value, error) {
	return in.c.maxMag(t, operand{d.n}, other)
}

// Return whichever of x and y is smaller in magnitude.
//
//taipan:def contextType.min_mag(x, y, /)
func (c *context) minMag(t *Thread, x, y operand) (Value, error) {
	return c.binary(t, (*decimal.Context).MinMag, x.n, y.n)
}

// Return whichever of the number and other is smaller in magnitude.
//
//taipan:def decimalType.min_mag(other, context=None)
func (d *number) minMag(t *Thread, other operand, in contextOr) (Value, error) {
	return in.c.minMag(t, operand{d.n}, other)
}

// Return the neighbour of x on the side of y.
//
//taipan:def contextType.next_toward(x, y, /)
func (c *context) nextToward(t *Thread, x, y operand) (Value, error) {
	return c.binary(t, (*decimal.Context).NextToward, x.n, y.n)
}

// Return the neighbour of the number on the side of other.
//
//taipan:def decimalType.next_toward(other, context=None)
func (d *number) nextToward(t *Thread, other operand, in contextOr) (Value, error) {
	return in.c.nextToward(t, operand{d.n}, other)
}

// Return x less the nearest multiple of y.
//
//taipan:def contextType.remainder_near(x, y, /)
func (c *context) remainderNear(t *Thread, x, y operand) (Value, error) {
	return c.binary(t, (*decimal.Context).RemNear, x.n, y.n)
}

// Return the number less the nearest multiple of other.
//
//taipan:def decimalType.remainder_near(other, context=None)
func (d *number) remainderNear(t *Thread, other operand, in contextOr) (Value, error) {
	return in.c.remainderNear(t, operand{d.n}, other)
}

// Return the digit-wise 'and' of x and y.
//
//taipan:def contextType.logical_and(x, y, /)
func (c *context) logicalAnd(t *Thread, x, y operand) (Value, error) {
	return c.binary(t, (*decimal.Context).And, x.n, y.n)
}

// Return the digit-wise 'and' of the number and other.
//
//taipan:def decimalType.logical_and(other, context=None)
func (d *number) logicalAnd(t *Thread, other operand, in contextOr) (Value, error) {
	return in.c.logicalAnd(t, operand{d.n}, other)
}

// Return the digit-wise 'or' of x and y.
//
//taipan:def contextType.logical_or(x, y, /)
func (c *context) logicalOr(t *Thread, x, y operand) (Value, error) {
	return c.binary(t, (*decimal.Context).Or, x.n, y.n)
}

// Return the digit-wise 'or' of the number and other.
//
//taipan:def decimalType.logical_or(other, context=None)
func (d *number) logicalOr(t *Thread, other operand, in contextOr) (Value, error) {
	return in.c.logicalOr(t, operand{d.n}, other)
}

// Return the digit-wise 'exclusive or' of x and y.
//
//taipan:def contextType.logical_xor(x, y, /)
func (c *context) logicalXor(t *Thread, x, y operand) (Value, error) {
	return c.binary(t, (*decimal.Context).Xor, x.n, y.n)
}

// Return the digit-wise 'exclusive or' of the number and other.
//
//taipan:def decimalType.logical_xor(other, context=None)
func (d *number) logicalXor(t *Thread, other operand, in contextOr) (Value, error) {
	return in.c.logicalXor(t, operand{d.n}, other)
}

// Return x with its digits turned left by y places.
//
//taipan:def contextType.rotate(x, y, /)
func (c *context) rotate(t *Thread, x, y operand) (Value, error) {
	return c.binary(t, (*decimal.Context).Rotate, x.n, y.n)
}

// Return the number with its digits turned left by other places.
//
//taipan:def decimalType.rotate(other, context=None)
func (d *number) rotate(t *Thread, other operand, in contextOr) (Value, error) {
	return in.c.rotate(t, operand{d.n}, other)
}

// Return x with its digits moved left by y places.
//
//taipan:def contextType.shift(x, y, /)
func (c *context) shift(t *Thread, x, y operand) (Value, error) {
	return c.binary(t, (*decimal.Context).Shift, x.n, y.n)
}

// Return the number with its digits moved left by other places.
//
//taipan:def decimalType.shift(other, context=None)
func (d *number) shift(t *Thread, other operand, in contextOr) (Value, error) {
	return in.c.shift(t, operand{d.n}, other)
}

// Return x with y added to its exponent.
//
//taipan:def contextType.scaleb(x, y, /)
func (c *context) scaleb(t *Thread, x, y operand) (Value, error) {
	return c.binary(t, (*decimal.Context).Scaleb, x.n, y.n)
}

// Return the number with other added to its exponent.
//
//taipan:def decimalType.scaleb(other, context=None)
func (d *number) scaleb(t *Thread, other operand, in contextOr) (Value, error) {
	return in.c.scaleb(t, operand{d.n}, other)
}

// Return x rounded to the exponent of y.
//
//taipan:def contextType.quantize(x, y, /)
func (c *context) quantize(t *Thread, x, y operand) (Value, error) {
	return c.binary(t, (*decimal.Context).Quantize, x.n, y.n)
}

// Return the number rounded to the exponent of exp.
//
//taipan:def decimalType.quantize(exp, rounding=None, context=None)
func (d *number) quantize(t *Thread, exp operand, r rounding, in contextOr) (Value, error) {
	return in.c.run(t, func(work *decimal.Context) decimal.Number { return r.override(work).Quantize(d.n, exp.n) })
}

// Compare x and y in the total order of representations.
//
//taipan:def contextType.compare_total(x, y, /)
func (*context) compareTotal(t *Thread, x, y operand) Value {
	return newNumber(t, decimalType, decimal.FromInt(int64(decimal.CmpTotal(x.n, y.n))))
}

// Compare the number and other in the total order of representations.
//
//taipan:def decimalType.compare_total(other, context=None)
func (d *number) compareTotal(t *Thread, other operand, in contextOr) Value {
	return in.c.compareTotal(t, operand{d.n}, other)
}

// Compare the magnitudes of x and y in the total order of representations.
//
//taipan:def contextType.compare_total_mag(x, y, /)
func (*context) compareTotalMag(t *Thread, x, y operand) Value {
	return newNumber(t, decimalType, decimal.FromInt(int64(decimal.CmpTotal(x.n.WithSign(false), y.n.WithSign(false)))))
}

// Compare the magnitudes of the number and other in the total order of representations.
//
//taipan:def decimalType.compare_total_mag(other, context=None)
func (d *number) compareTotalMag(t *Thread, other operand, in contextOr) Value {
	return in.c.compareTotalMag(t, operand{d.n}, other)
}

// Return x with the sign of y.
//
//taipan:def contextType.copy_sign(x, y, /)
func (*context) copySign(t *Thread, x, y operand) Value {
	return newNumber(t, decimalType, x.n.WithSign(y.n.Negative))
}

// Return the number with the sign of other.
//
//taipan:def decimalType.copy_sign(other, context=None)
func (d *number) copySign(t *Thread, other operand, in contextOr) Value {
	return in.c.copySign(t, operand{d.n}, other)
}

// Tell whether x and y have the same exponent.
//
//taipan:def contextType.same_quantum(x, y, /)
func (*context) sameQuantum(x, y operand) bool { return decimal.SameQuantum(x.n, y.n) }

// Tell whether the number and other have the same exponent.
//
//taipan:def decimalType.same_quantum(other, context=None)
func (d *number) sameQuantum(other operand, _ contextOr) bool {
	return decimal.SameQuantum(d.n, other.n)
}

// Return x*y + z, rounded only once.
//
//taipan:def contextType.fma(x, y, z, /)
func (c *context) fma(t *Thread, x, y, z operand) (Value, error) {
	return c.run(t, func(work *decimal.Context) decimal.Number { return work.FMA(x.n, y.n, z.n) })
}

// Return self*other + third, rounded only once.
//
//taipan:def decimalType.fma(other, third, context=None)
func (d *number) fma(t *Thread, other, third operand, in contextOr) (Value, error) {
	return in.c.fma(t, operand{d.n}, other, third)
}

// Return x without its sign, and without rounding.
//
//taipan:def contextType.copy_abs(x, /)
func (*context) copyAbs(t *Thread, x operand) Value {
	return newNumber(t, decimalType, x.n.WithSign(false))
}

// Return the number without its sign, and without rounding.
//
//taipan:def decimalType.copy_abs()
func (d *number) copyAbs(t *Thread) Value {
	return newNumber(t, decimalType, d.n.WithSign(false))
}

// Return x with the other sign, and without rounding.
//
//taipan:def contextType.copy_negate(x, /)
func (*context) copyNegate(t *Thread, x operand) Value {
	return newNumber(t, decimalType, x.n.WithSign(!x.n.Negative))
}

// Return the number with the other sign, and without rounding.
//
//taipan:def decimalType.copy_negate()
func (d *number) copyNegate(t *Thread) Value {
	return newNumber(t, decimalType, d.n.WithSign(!d.n.Negative))
}

// Return x as a Decimal, without rounding.
//
//taipan:def contextType.copy_decimal(x, /)
func (*context) copyDecimal(t *Thread, x operand) Value {
	return newNumber(t, decimalType, x.n)
}

// Tell whether x is neither an infinity nor a NaN.
//
//taipan:def contextType.is_finite(x, /)
func (*context) isFinite(x operand) bool { return x.n.Kind == decimal.Finite }

// Tell whether the number is neither an infinity nor a NaN.
//
//taipan:def decimalType.is_finite()
func (d *number) isFinite() bool { return d.n.Kind == decimal.Finite }

// Tell whether x is an infinity.
//
//taipan:def contextType.is_infinite(x, /)
func (*context) isInfinite(x operand) bool { return x.n.Kind == decimal.Infinite }

// Tell whether the number is an infinity.
//
//taipan:def decimalType.is_infinite()
func (d *number) isInfinite() bool { return d.n.Kind == decimal.Infinite }

// Tell whether x is either kind of NaN.
//
//taipan:def contextType.is_nan(x, /)
func (*context) isNan(x operand) bool { return x.n.IsNaN() }

// Tell whether the number is either kind of NaN.
//
//taipan:def decimalType.is_nan()
func (d *number) isNan() bool { return d.n.IsNaN() }

// Tell whether x is a quiet NaN.
//
//taipan:def contextType.is_qnan(x, /)
func (*context) isQnan(x operand) bool { return x.n.Kind == decimal.QuietNaN }

// Tell whether the number is a quiet NaN.
//
//taipan:def decimalType.is_qnan()
func (d *number) isQnan() bool { return d.n.Kind == decimal.QuietNaN }

// Tell whether x is a signalling NaN.
//
//taipan:def contextType.is_snan(x, /)
func (*context) isSnan(x operand) bool { return x.n.Kind == decimal.SignalingNaN }

// Tell whether the number is a signalling NaN.
//
//taipan:def decimalType.is_snan()
func (d *number) isSnan() bool { return d.n.Kind == decimal.SignalingNaN }

// Tell whether x is marked as negative.
//
//taipan:def contextType.is_signed(x, /)
func (*context) isSigned(x operand) bool { return x.n.Negative }

// Tell whether the number is marked as negative.
//
//taipan:def decimalType.is_signed()
func (d *number) isSigned() bool { return d.n.Negative }

// Tell whether x is a zero.
//
//taipan:def contextType.is_zero(x, /)
func (*context) isZero(x operand) bool { return x.n.IsZero() }

// Tell whether the number is a zero.
//
//taipan:def decimalType.is_zero()
func (d *number) isZero() bool { return d.n.IsZero() }

// Tell whether x is finite, and neither zero nor subnormal.
//
//taipan:def contextType.is_normal(x, /)
func (c *context) isNormal(t *Thread, x operand) bool {
	return x.n.Kind == decimal.Finite && !x.n.IsZero() && !c.isSubnormal(t, x)
}

// Tell whether the number is finite, and neither zero nor subnormal.
//
//taipan:def decimalType.is_normal(context=None)
func (d *number) isNormal(t *Thread, in contextOr) bool { return in.c.isNormal(t, operand{d.n}) }

// Tell whether x is too small to have every digit, but not zero.
//
//taipan:def contextType.is_subnormal(x, /)
func (c *context) isSubnormal(t *Thread, x operand) bool {
	work := c.begin(t)
	return work.IsSubnormal(x.n)
}

// Tell whether the number is too small to have every digit, but not zero.
//
//taipan:def decimalType.is_subnormal(context=None)
func (d *number) isSubnormal(t *Thread, in contextOr) bool { return in.c.isSubnormal(t, operand{d.n}) }

// Name the sort of value that x is, as in '+Normal'.
//
//taipan:def contextType.number_class(x, /)
func (c *context) numberClass(t *Thread, x operand) string {
	work := c.begin(t)
	return work.Class(x.n)
}

// Name the sort of value that the number is, as in '+Normal'.
//
//taipan:def decimalType.number_class(context=None)
func (d *number) numberClass(t *Thread, in contextOr) string {
	return in.c.numberClass(t, operand{d.n})
}

// Write x with an exponent that is a multiple of 3.
//
//taipan:def contextType.to_eng_string(x, /)
func (c *context) toEngString(t *Thread, x operand) string { return c.text(t, x.n, true) }

// Write the number with an exponent that is a multiple of 3.
//
//taipan:def decimalType.to_eng_string(context=None)
func (d *number) toEngString(t *Thread, in contextOr) string {
	return in.c.toEngString(t, operand{d.n})
}

// Write x as str() does.
//
//taipan:def contextType.to_sci_string(x, /)
func (c *context) toSciString(t *Thread, x operand) string { return c.text(t, x.n, false) }

// Return Decimal(10).
//
//taipan:def contextType.radix()
func (*context) radix(t *Thread) Value {
	return newNumber(t, decimalType, decimal.FromInt(10))
}

// Return Decimal(10).
//
//taipan:def decimalType.radix()
func (*number) radix(t *Thread) Value {
	return newNumber(t, decimalType, decimal.FromInt(10))
}

// Return True: there is only one encoding.
//
//taipan:def decimalType.is_canonical()
func (*number) isCanonical() bool { return true }

// Return True: there is only one encoding.
//
//taipan:def contextType.is_canonical(x, /)
func (c *context) isCanonical(t *Thread, x Value) (bool, error) {
	_, err := c.canonical(t, x)
	return true, err
}

// Return x itself.
//
//taipan:def contextType.canonical(x, /)
func (*context) canonical(t *Thread, x Value) (Value, error) {
	if !x.IsInstance(decimalType) {
		return Value{}, t.Raise(object.TypeError, "argument must be a Decimal")
	}
	return x, nil
}

// Return the number itself.
//
//taipan:def decimalType.canonical()
//taipan:def decimalType.conjugate()
//taipan:def decimalType.__copy__()
//taipan:get decimalType.real
func (d *number) itself() Value { return d.Value() }

//taipan:def decimalType.__deepcopy__(memo, /)
func (d *number) deepCopy(_ Value) Value { return d.Value() }

// The imaginary part, which is 0.
//
//taipan:get decimalType.imag
func (*number) imag(t *Thread) Value { return newNumber(t, decimalType, decimal.Number{}) }

// Return the exponent of the first digit.
//
//taipan:def decimalType.adjusted()
func (d *number) adjusted() int64 {
	if d.n.Kind != decimal.Finite {
		return 0
	}
	return d.n.Adjusted()
}

// override gives work the rounding mode, if there is one.
func (r rounding) override(work *decimal.Context) *decimal.Context {
	if r.given {
		work.Rounding = r.mode
	}
	return work
}
