package decimal

// Decimals to and from other types.

import (
	"fmt"
	"strings"

	"github.com/taipan-py/taipan/internal/builtins"
	"github.com/taipan-py/taipan/internal/decimal"
	"github.com/taipan-py/taipan/internal/numfmt"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/textops"
)

var decimalType = object.NewType(object.TypeSpec{Name: "decimal.Decimal", Flags: object.Subclassable, Doc: "A decimal floating-point number."})

type number struct {
	object.Header
	n decimal.Number
}

func newNumber(t *Thread, cls *object.Type, n decimal.Number) Value {
	d := object.New[number](t, cls)
	d.n = n
	return d.Value()
}

// operand is an argument that is a Decimal or an int.
type operand struct{ n decimal.Number }

func asOperand(v Value) (decimal.Number, bool) {
	if d := object.As[number](v, decimalType); d != nil {
		return d.n, true
	}
	if n, ok := v.Int64(); ok {
		return decimal.FromInt(n), true
	}
	if v.IsInt() {
		return decimal.FromBig(v.BigInt()), true
	}
	return decimal.Number{}, false
}

func unsupported(t *Thread, v Value) error {
	return t.Raise(object.TypeError, "conversion from %s to Decimal is not supported", v.TypeName())
}

func (o *operand) Convert(t *Thread, v Value, _ object.Param) error {
	var ok bool
	if o.n, ok = asOperand(v); !ok {
		return unsupported(t, v)
	}
	return nil
}

// guarded runs work, and raises MemoryError if that needs too many digits.
func guarded(t *Thread, work func() (Value, error)) (result Value, err error) {
	defer decimal.Catch(func() { err = t.NoMemory() })
	return work()
}

// run returns the result of an operation under the context.
func (c *context) run(t *Thread, operation func(work *decimal.Context) decimal.Number) (Value, error) {
	return guarded(t, func() (Value, error) {
		work := c.begin(t)
		n := operation(&work)
		return c.result(t, n, work.Status)
	})
}

func (c *context) result(t *Thread, n decimal.Number, status decimal.Status) (Value, error) {
	if err := c.report(t, status); err != nil {
		return Value{}, err
	}
	return newNumber(t, decimalType, n), nil
}

// tupleText writes (sign, digits, exponent) as text.
func tupleText(t *Thread, v Value) (string, error) {
	refuse := func(reason string) (string, error) { return "", t.Raise(object.ValueError, "%s", reason) }
	tuple, err := t.ToTuple(v)
	if err != nil {
		return "", err
	}
	if tuple.Len() != 3 {
		return refuse("argument must be a sequence of length 3")
	}
	items := tuple.Items()
	sign, ok := items[0].Int64()
	if !ok || sign != 0 && sign != 1 {
		return refuse("sign must be an integer with the value 0 or 1")
	}
	var word, suffix string
	if s := items[2].Str(); s != nil {
		if word = map[string]string{"F": "Inf", "n": "NaN", "N": "sNaN"}[s.String()]; word == "" {
			return refuse("string argument in the third position must be 'F', 'n' or 'N'")
		}
	} else if !items[2].IsInt() {
		return refuse("exponent must be an integer")
	} else if exp, err := t.AsInt(items[2]); err != nil {
		return "", err
	} else {
		word, suffix = "0", fmt.Sprint("E", exp)
	}
	const badDigits = "coefficient must be a tuple of digits"
	if items[1].Tuple() == nil && items[1].List() == nil {
		return refuse(badDigits)
	}
	if tuple, err = t.ToTuple(items[1]); err != nil {
		return "", err
	}
	text := append([]byte{"+-"[sign]}, word...)
	for _, item := range tuple.Items() {
		if n, ok := item.Int64(); !ok || n < 0 || n > 9 {
			return refuse(badDigits)
		} else if word != "Inf" {
			text = append(text, '0'+byte(n))
		}
	}
	return string(text) + suffix, nil
}

// convert returns the exact value of a constructor's argument, and the conditions met so far.
func convert(t *Thread, v Value, lenient bool) (n decimal.Number, status decimal.Status, err error) {
	if n, ok := asOperand(v); ok {
		return n, 0, nil
	}
	if x, ok := v.Float64(); ok {
		return decimal.FromFloat(x), decimal.FloatOperation, nil
	}
	var text string
	if s := v.Str(); s != nil {
		if text = builtins.ASCIIDigits(s); lenient {
			text = strings.ReplaceAll(textops.Unicode.TrimSpace(text, textops.Both), "_", "")
		}
	} else if v.Tuple() == nil && v.List() == nil {
		return n, 0, unsupported(t, v)
	} else if text, err = tupleText(t, v); err != nil {
		return n, 0, err
	}
	n, ok := decimal.Parse(text)
	if !ok {
		return decimal.Number{Kind: decimal.QuietNaN}, decimal.ConversionSyntax, nil
	}
	return n, 0, nil
}

//taipan:new decimalType(value='0', context=None)
func construct(t *Thread, cls *object.Type, v, contextValue Value) (Value, error) {
	return guarded(t, func() (Value, error) {
		n, status, err := convert(t, v, true)
		if err != nil {
			return Value{}, err
		}
		if n.Exp < decimal.MinEtiny || n.Adjusted() > decimal.MaxEmax {
			n, status = decimal.Number{Kind: decimal.QuietNaN}, decimal.InvalidOperation
		}
		if status != 0 || contextValue != object.None {
			var in contextOr
			if err = in.Convert(t, contextValue, object.Param{}); err == nil {
				err = in.c.report(t, status)
			}
		}
		if err != nil || cls == decimalType && v.IsExactly(cls) {
			return v, err
		}
		return newNumber(t, cls, n), nil
	})
}

// Return num as a Decimal, rounded by this context.
//
//taipan:def contextType.create_decimal(num='0', /)
func (c *context) create(t *Thread, v Value) (Value, error) {
	n, status, err := convert(t, v, false)
	if err == nil {
		err = c.report(t, status)
	}
	if err != nil {
		return Value{}, err
	}
	return c.run(t, func(work *decimal.Context) decimal.Number {
		if n.IsNaN() && !work.PayloadFits(n) {
			n, work.Status = decimal.Number{Kind: decimal.QuietNaN}, decimal.ConversionSyntax
		}
		return work.Round(n)
	})
}

// Return x rounded by this context.
//
//taipan:def contextType._apply(x, /)
func (c *context) apply(t *Thread, x operand) (Value, error) {
	return c.unary(t, (*decimal.Context).Round, x.n)
}

func convertReal(t *Thread, v Value) (decimal.Number, error) {
	if _, isFloat := v.Float64(); !isFloat && !v.IsInt() {
		return decimal.Number{}, t.Raise(object.TypeError, "argument must be int or float")
	}
	n, _, err := convert(t, v, false)
	return n, err
}

// Return a float as a Decimal, rounded by this context.
//
//taipan:def contextType.create_decimal_from_float(f, /)
func (c *context) createFromFloat(t *Thread, v Value) (Value, error) {
	n, err := convertReal(t, v)
	if err != nil {
		return Value{}, err
	}
	return c.run(t, func(work *decimal.Context) decimal.Number { return work.Round(n) })
}

// Return the exact value of a float or an int.
//
//taipan:classmethod decimalType.from_float(f, /)
func fromFloat(t *Thread, cls *object.Type, v Value) (Value, error) {
	n, err := convertReal(t, v)
	if err != nil {
		return Value{}, err
	}
	return fromNumber(t, cls, newNumber(t, decimalType, n))
}

// Return the exact value of a float, an int or a Decimal.
//
//taipan:classmethod decimalType.from_number(number, /)
func fromNumber(t *Thread, cls *object.Type, v Value) (Value, error) {
	if _, isFloat := v.Float64(); isFloat || v.IsInt() {
		return fromFloat(t, cls, v)
	}
	if !v.IsInstance(decimalType) {
		return Value{}, unsupported(t, v)
	}
	return t.Call(cls.Value(), v)
}

func (c *context) text(t *Thread, n decimal.Number, engineering bool) string {
	return n.Text("eE"[digit(c.read(t).capitals)], engineering)
}

//taipan:slot decimalType.Str
func (d *number) str(t *Thread) (Value, error) {
	text := d.n.Text('E', false)
	if strings.IndexByte(text, 'E') >= 0 {
		c, err := current(t)
		if err != nil {
			return Value{}, err
		}
		text = c.text(t, d.n, false)
	}
	return object.NewASCII(text), nil
}

//taipan:slot decimalType.Repr
func (d *number) repr(t *Thread) (Value, error) {
	text, err := d.str(t)
	if err != nil {
		return Value{}, err
	}
	return object.NewASCII("Decimal('" + text.Str().String() + "')"), nil
}

//taipan:def decimalType.__reduce__()
func (d *number) reduce() *object.Tuple {
	return object.NewTuple(d.Type().Value(), object.NewTuple(object.NewASCII(d.n.Text('E', false))).Value())
}

// Format the number as format_spec says.
//
//taipan:def decimalType.__format__(format_spec, /)
func (d *number) format(t *Thread, text Value) (Value, error) {
	if text.Str() == nil {
		return Value{}, t.Raise(object.TypeError, "format arg must be str")
	}
	c, err := current(t)
	if err != nil {
		return Value{}, err
	}
	s := c.read(t)
	spec, err := numfmt.ParseSpec(text.Str().String(), "", rune("gG"[digit(s.capitals)]), '>')
	if err != nil || !spec.IsFloatType() && spec.Type != 'n' {
		return Value{}, t.Raise(object.ValueError, "invalid format string")
	}
	if spec.Type == 'n' {
		return d.formatForLocale(t, c, text)
	}
	return guarded(t, func() (Value, error) { return object.NewStrFromBytes(d.n.Format(spec, s.Rounding)), nil })
}

// formatForLocale leaves a locale's separators to the library's pure Python decimals.
func (d *number) formatForLocale(t *Thread, c *context, spec Value) (Value, error) {
	class, err := t.ImportFrom("_pydecimal", "Decimal")
	if err != nil {
		return Value{}, err
	}
	twin, err := t.Call(class, object.NewASCII(d.n.Text('E', false)))
	if err != nil {
		return Value{}, err
	}
	return t.CallMethod(twin, object.Intern("__format__"), spec, c.Value())
}

//taipan:slot decimalType.Float
func (d *number) toFloat(t *Thread) (Value, error) {
	if d.n.Kind == decimal.SignalingNaN {
		return Value{}, t.Raise(object.ValueError, "cannot convert signaling NaN to float")
	}
	return object.NewFloat(d.n.Float()), nil
}

//taipan:def decimalType.__complex__()
func (d *number) toComplex(t *Thread) (Value, error) {
	_, err := d.toFloat(t)
	return object.NewComplex(complex(d.n.Float(), 0)), err
}

// finite runs work unless the number cannot be converted to what is named.
func (d *number) finite(t *Thread, target string, work func() Value) (Value, error) {
	if d.n.IsNaN() {
		return Value{}, t.Raise(object.ValueError, "cannot convert NaN to %s", target)
	}
	if d.n.Kind == decimal.Infinite {
		return Value{}, t.Raise(object.OverflowError, "cannot convert Infinity to %s", target)
	}
	return guarded(t, func() (Value, error) { return work(), nil })
}

func (d *number) toInt(t *Thread, mode decimal.Rounding) (Value, error) {
	return d.finite(t, "integer", func() Value { return object.NewBigInt(d.n.Integer(mode)) })
}

//taipan:slot decimalType.Int
//taipan:def decimalType.__trunc__()
func (d *number) trunc(t *Thread) (Value, error) { return d.toInt(t, decimal.RoundDown) }

//taipan:def decimalType.__floor__()
func (d *number) floor(t *Thread) (Value, error) { return d.toInt(t, decimal.RoundFloor) }

//taipan:def decimalType.__ceil__()
func (d *number) ceil(t *Thread) (Value, error) { return d.toInt(t, decimal.RoundCeiling) }

// Round to an int with ties to even, or to ndigits decimals as the context says.
//
//taipan:def decimalType.__round__(ndigits=?, /)
func (d *number) round(t *Thread, ndigits Value) (Value, error) {
	if ndigits.IsZero() {
		return d.toInt(t, decimal.RoundHalfEven)
	}
	if !ndigits.IsInt() {
		return Value{}, t.Raise(object.TypeError, "optional arg must be an integer")
	}
	places, err := t.AsInt(ndigits)
	if err != nil {
		return Value{}, err
	}
	c, err := current(t)
	if err != nil {
		return Value{}, err
	}
	return c.binary(t, (*decimal.Context).Quantize, d.n, decimal.Number{Exp: -int64(max(places, -1<<62))})
}

// Return the exact value as a numerator and a positive denominator, in lowest terms.
//
//taipan:def decimalType.as_integer_ratio()
func (d *number) ratio(t *Thread) (Value, error) {
	return d.finite(t, "integer ratio", func() Value {
		top, bottom := d.n.Ratio()
		return object.NewTuple(object.NewBigInt(top), object.NewBigInt(bottom)).Value()
	})
}

// Return the named tuple (sign, digits, exponent).
//
//taipan:def decimalType.as_tuple()
func (d *number) asTuple(t *Thread) (Value, error) {
	exp, digits := object.NewInt64(d.n.Exp), d.n.Digits()
	if d.n.Kind != decimal.Finite {
		exp = object.ASCIIChar(" FNn"[d.n.Kind]).Value()
	}
	if d.n.IsNaN() && digits[0] == '0' {
		digits = nil
	}
	tuple := object.AllocTuple(len(digits))
	for i, c := range digits {
		tuple.Items()[i] = object.NewInt(int(c - '0'))
	}
	return t.Call(stateOf(t).decimalTuple, object.NewInt(digit(d.n.Negative)), tuple.Value(), exp)
}
