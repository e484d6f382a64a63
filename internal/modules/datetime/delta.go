package datetime

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/taipan-py/taipan/internal/arith"
	"github.com/taipan-py/taipan/internal/builtins"
	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/object"
)

const (
	microsPerSecond = 1_000_000
	secondsPerDay   = 24 * 60 * 60
	microsPerDay    = secondsPerDay * microsPerSecond
	maxDays         = 999_999_999
)

// span is a duration. Once it is normal, micros is less than a day and not negative.
type span struct{ days, micros int64 }

type delta struct {
	object.Header
	span
}

func asDelta(v Value) *delta { return object.As[delta](v, deltaType) }

func (s span) normal() span {
	carry, micros := arith.DivMod(s.micros, microsPerDay)
	return span{s.days + carry, micros}
}

func (s span) plus(other span) span {
	return span{s.days + other.days, s.micros + other.micros}.normal()
}
func (s span) negated() span { return span{-s.days, -s.micros}.normal() }

func (s span) compare(other span) int {
	return cmp.Or(cmp.Compare(s.days, other.days), cmp.Compare(s.micros, other.micros))
}

// object returns a timedelta of a span that is known to be in range.
func (s span) object(t *Thread) Value {
	d := object.New[delta](t, deltaType)
	d.span = s.normal()
	return d.Value()
}

func (s span) checked(t *Thread, cls *object.Type) (Value, error) {
	if s.days < -maxDays || s.days > maxDays {
		return Value{}, t.Raise(object.OverflowError, "days=%d; must have magnitude <= %d", s.days, maxDays)
	}
	d := object.New[delta](t, cls)
	d.span = s
	return d.Value(), nil
}

// total returns the microseconds as an int, which may need more than 64 bits.
func (s span) total(t *Thread) Value {
	whole, _ := builtins.IntMul(t, object.NewInt64(s.days), object.NewInt(microsPerDay)) // too small to fail
	total, _ := builtins.IntAdd(t, whole, object.NewInt64(s.micros))
	return total
}

// deltaOfTotal is the inverse of total.
func deltaOfTotal(t *Thread, cls *object.Type, total Value) (Value, error) {
	if n, fits := total.Int64(); fits {
		return span{micros: n}.normal().checked(t, cls)
	}
	if !total.IsInt() {
		return Value{}, t.Raise(object.TypeError, "'%s' object cannot be interpreted as an integer", total.TypeName())
	}
	perDay := object.NewInt(microsPerDay).BigInt()
	days, err := t.AsInt32(object.NewBigInt(arith.FloorDivBig(total.BigInt(), perDay)))
	if err != nil {
		return Value{}, err
	}
	return span{int64(days), arith.ModBig(total.BigInt(), perDay).Int64()}.checked(t, cls)
}

var deltaUnits = [...]struct {
	name   string
	micros int64
}{
	{"microseconds", 1}, {"milliseconds", 1000}, {"seconds", microsPerSecond}, {"minutes", 60 * microsPerSecond},
	{"hours", 3600 * microsPerSecond}, {"days", microsPerDay}, {"weeks", 7 * microsPerDay},
}

//taipan:new deltaType(days=?, seconds=?, microseconds=?, milliseconds=?, minutes=?, hours=?, weeks=?)
func newDelta(t *Thread, cls *object.Type, days, seconds, micros, millis, minutes, hours, weeks Value) (_ Value, err error) {
	total, fractions := object.NewInt(0), 0.0
	for i, amount := range [...]Value{micros, millis, seconds, minutes, hours, days, weeks} {
		unit := deltaUnits[i]
		if x, isFloat := amount.Float64(); isFloat {
			whole, fraction := math.Modf(x)
			if amount, err = builtins.IntFromFloat(t, whole); err != nil {
				return Value{}, err
			}
			whole, fraction = math.Modf(float64(unit.micros) * fraction)
			total, _ = builtins.IntAdd(t, total, object.NewInt64(int64(whole)))
			fractions += fraction
		} else if amount.IsZero() {
			continue
		} else if !amount.IsInt() {
			return Value{}, t.Raise(object.TypeError, "unsupported type for timedelta %s component: %s", unit.name, amount.TypeName())
		}
		if amount, err = builtins.IntMul(t, amount.ExactInt(), object.NewInt64(unit.micros)); err == nil {
			total, err = builtins.IntAdd(t, total, amount)
		}
		if err != nil {
			return Value{}, err
		}
	}
	if fractions != 0 { // the sum is what rounds to even
		odd := float64(total.BigInt().Bit(0))
		rounded := math.Round(fractions)
		if math.Abs(rounded-fractions) == 0.5 {
			rounded = math.RoundToEven(fractions+odd) - odd
		}
		if total, err = builtins.IntAdd(t, total, object.NewInt(int(rounded))); err != nil {
			return Value{}, err
		}
	}
	return deltaOfTotal(t, cls, total)
}

//taipan:member deltaType.days
func (d *delta) getDays() int64 { return d.days }

//taipan:member deltaType.seconds
func (d *delta) seconds() int64 { return d.micros / microsPerSecond }

//taipan:member deltaType.microseconds
func (d *delta) microseconds() int64 { return d.micros % microsPerSecond }

// Return the duration in seconds.
//
//taipan:def deltaType.total_seconds()
func (d *delta) totalSeconds(t *Thread) (Value, error) {
	return t.Binary(bytecode.TrueDiv, d.total(t), object.NewInt(microsPerSecond))
}

func (d *delta) state() []Value {
	return []Value{object.NewInt64(d.days), object.NewInt64(d.seconds()), object.NewInt64(d.microseconds())}
}

// Return the state for pickling.
//
//taipan:def deltaType.__reduce__()
func (d *delta) reduce() Value { return object.Reduction(d.Type().Value(), Value{}, d.state()...) }

//taipan:slot deltaType.Hash
func (d *delta) hash(t *Thread) (int64, error) { return t.HashTuple(d.state()) }

//taipan:slot deltaType.Bool
func (d *delta) truth() bool { return d.span != span{} }

//taipan:slot deltaType.Compare
func (d *delta) compareWith(operand Value, op bytecode.CompareOp) Value {
	if other := asDelta(operand); other != nil {
		return object.NewBool(op.Holds(d.compare(other.span)))
	}
	return object.NotImplemented
}

//taipan:slot deltaType.Repr
func (d *delta) repr() Value {
	var parts []string
	for i, name := range [...]string{"days", "seconds", "microseconds"} {
		if n := d.state()[i].SmallInt(); n != 0 {
			parts = append(parts, fmt.Sprintf("%s=%d", name, n))
		}
	}
	return object.NewStr(d.Type().Name() + "(" + cmp.Or(strings.Join(parts, ", "), "0") + ")")
}

//taipan:slot deltaType.Str
func (d *delta) text() Value {
	text := fmt.Sprintf("%d:%02d:%02d", d.seconds()/3600, d.seconds()/60%60, d.seconds()%60)
	if d.microseconds() != 0 {
		text += fmt.Sprintf(".%06d", d.microseconds())
	}
	switch d.days {
	case 0:
		return object.NewASCII(text)
	case 1, -1:
		return object.NewASCII(fmt.Sprintf("%d day, %s", d.days, text))
	}
	return object.NewASCII(fmt.Sprintf("%d days, %s", d.days, text))
}

//taipan:slot deltaType.Unary[Neg]
func (d *delta) negative(t *Thread) (Value, error) { return d.negated().checked(t, deltaType) }

//taipan:slot deltaType.Unary[Pos]
func (d *delta) positive(t *Thread) Value { return d.object(t) }

//taipan:slot deltaType.Unary[Abs]
func (d *delta) absolute(t *Thread) (Value, error) {
	if d.days < 0 {
		return d.negative(t)
	}
	return d.object(t), nil
}

func init() {
	for _, op := range [...]bytecode.BinaryOp{bytecode.Add, bytecode.Sub, bytecode.Mul, bytecode.TrueDiv, bytecode.FloorDiv, bytecode.Mod, bytecode.DivMod} {
		deltaType.Static.Own.Binary[op] = func(t *Thread, a, b Value) (Value, error) { return operate(t, op, a, b) }
		deltaType.Static.Own.Reflected[op] = func(t *Thread, b, a Value) (Value, error) { return operate(t, op, a, b) }
	}
}

func operate(t *Thread, op bytecode.BinaryOp, a, b Value) (Value, error) {
	left, right := asDelta(a), asDelta(b)
	switch {
	case left != nil && right != nil:
		return left.withDelta(t, op, right.span)
	case left != nil:
		return left.withNumber(t, op, b)
	case op == bytecode.Mul:
		return right.withNumber(t, op, a)
	}
	return object.NotImplemented, nil
}

func (s span) withDelta(t *Thread, op bytecode.BinaryOp, other span) (Value, error) {
	switch op {
	case bytecode.Add:
		return s.plus(other).checked(t, deltaType)
	case bytecode.Sub:
		return s.plus(other.negated()).checked(t, deltaType)
	case bytecode.Mul:
		return object.NotImplemented, nil
	}
	result, err := t.Binary(op, s.total(t), other.total(t))
	switch {
	case err == nil && op == bytecode.Mod:
		return deltaOfTotal(t, deltaType, result)
	case err == nil && op == bytecode.DivMod:
		rest, err := deltaOfTotal(t, deltaType, result.Tuple().Items()[1])
		return object.NewPair(result.Tuple().Items()[0], rest), err
	}
	return result, err
}

func (s span) withNumber(t *Thread, op bytecode.BinaryOp, number Value) (_ Value, err error) {
	var result Value
	switch scales := op == bytecode.Mul || op == bytecode.TrueDiv; {
	case number.IsInt() && (op == bytecode.Mul || op == bytecode.FloorDiv):
		result, err = t.Binary(op, s.total(t), number.ExactInt())
	case number.IsInt() && scales:
		result, err = divideNearest(t, s.total(t), number.ExactInt())
	case number.Kind() == object.KindFloat && scales:
		result, err = s.scaled(t, number, op == bytecode.TrueDiv)
	default:
		return object.NotImplemented, nil
	}
	if err != nil {
		return Value{}, err
	}
	return deltaOfTotal(t, deltaType, result)
}

// scaled returns the microseconds times or over a float, without rounding until the end.
func (s span) scaled(t *Thread, factor Value, invert bool) (Value, error) {
	ratio, err := t.CallMethod(factor, object.Intern("as_integer_ratio"))
	switch pair := ratio.Tuple(); {
	case err != nil:
		return Value{}, err
	case pair == nil:
		return Value{}, t.Raise(object.TypeError, "unexpected return type from as_integer_ratio(): expected tuple, not '%s'", ratio.TypeName())
	case pair.Len() != 2:
		return Value{}, t.Raise(object.ValueError, "as_integer_ratio() must return a 2-tuple")
	}
	numerator, denominator := ratio.Tuple().Items()[0], ratio.Tuple().Items()[1]
	if invert {
		numerator, denominator = denominator, numerator
	}
	product, err := t.Binary(bytecode.Mul, s.total(t), numerator)
	if err != nil {
		return Value{}, err
	}
	return divideNearest(t, product, denominator)
}

func divideNearest(t *Thread, a, b Value) (Value, error) {
	switch {
	case !a.IsInt() || !b.IsInt():
		return Value{}, t.Raise(object.TypeError, "non-integer arguments in division")
	case b.IntSign() == 0:
		return Value{}, t.Raise(object.ZeroDivisionError, "division by zero")
	case b.IntSign() < 0:
		a, _ = t.Unary(bytecode.Neg, a.ExactInt()) // negating an int cannot fail
		b, _ = t.Unary(bytecode.Neg, b.ExactInt())
	}
	return object.NewBigInt(arith.DivNearest(a.BigInt(), b.BigInt())), nil
}
