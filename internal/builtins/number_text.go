package builtins

// Numbers to and from text, on top of package numfmt.

import (
	"math"
	"strconv"
	"unicode"
	"unicode/utf8"

	"github.com/taipan-py/taipan/internal/numfmt"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/ucd"
	"github.com/taipan-py/taipan/internal/wtf8"
)

// NumberError raises the exception for an error from package numfmt, and returns nil for nil.
func NumberError(t *Thread, err error) error {
	switch err {
	case nil:
		return nil
	case numfmt.ErrTooLarge:
		return t.NoMemory()
	case numfmt.ErrHexOverflow:
		return t.Raise(object.OverflowError, "%v", err)
	}
	return t.Raise(object.ValueError, "%v", err)
}

// ASCIIDigits returns s with its digits and spaces in ASCII, and '?' for whatever else is not.
func ASCIIDigits(s *object.Str) string {
	if s.IsASCII() {
		return s.String()
	}
	text := make([]byte, 0, s.Len())
	for _, r := range wtf8.Runes(s.String()) {
		switch {
		case r < utf8.RuneSelf:
		case ucd.IsSpace(r):
			r = ' '
		case ucd.DecimalValue(r) >= 0:
			r = '0' + rune(ucd.DecimalValue(r))
		default:
			r = '?'
		}
		text = append(text, byte(r))
	}
	return object.ViewString(text)
}

// numberText returns the text of a str or a bytes-like object, ready to parse.
func numberText(t *Thread, v Value) (string, bool) {
	if s := v.Str(); s != nil {
		return ASCIIDigits(s), true
	}
	if b := v.Bytes(); b != nil {
		return b.String(), true
	}
	data, err := t.ReadBytes(v)
	return string(data), err == nil
}

func intCheckDigits(t *Thread, v Value) error {
	return NumberError(t, numfmt.CheckDigits(v.BigInt(), int(t.Interp.MaxStrDigits.Load())))
}

// AppendPercentInt appends the int v under a specification that is known to suit it.
func AppendPercentInt(t *Thread, dst []byte, spec *numfmt.Spec, v Value) ([]byte, error) {
	if n, ok := v.Int64(); ok {
		return spec.AppendInt(dst, n), nil
	}
	switch spec.Type {
	case 'd', 'n', 'i', 'u':
		if err := intCheckDigits(t, v); err != nil {
			return nil, err
		}
	default:
		if err := t.CheckSize(v.BigInt().BitLen()/3, 1); err != nil {
			return nil, err
		}
	}
	return spec.AppendBig(dst, v.BigInt()), nil
}

// IntText writes the int v in base 10, or in base 2, 8 or 16 with its prefix.
func IntText(t *Thread, v Value, base int) (string, error) {
	spec := numfmt.Spec{Type: [...]rune{2: 'b', 8: 'o', 10: 'd', 16: 'x'}[base], Alt: true}
	text, err := AppendPercentInt(t, nil, &spec, v)
	return object.ViewString(text), err
}

//taipan:slot object.IntType.Repr
func intRepr(t *Thread, v Value) (Value, error) {
	if n, ok := v.Int64(); ok {
		var room [20]byte
		return object.NewStrFromBytes(strconv.AppendInt(room[:0], n, 10)), nil
	}
	text, err := IntText(t, v, 10)
	if err != nil {
		return Value{}, err
	}
	return object.NewASCII(text), nil
}

//taipan:slot object.FloatType.Repr
func floatRepr(_ *Thread, v Value) (Value, error) {
	var room [32]byte
	return object.NewStrFromBytes(numfmt.AppendRepr(room[:0], floatValue(v))), nil
}

//taipan:slot object.ComplexType.Repr
func complexRepr(_ *Thread, z *object.Complex) (Value, error) {
	return object.NewStrFromBytes(numfmt.AppendComplexRepr(nil, z.C)), nil
}

// ParseFormatSpec parses text as a format for v. See numfmt.ParseSpec for the defaults.
func ParseFormatSpec(t *Thread, text string, v Value, defaultType rune, defaultAlign byte) (numfmt.Spec, error) {
	spec, err := numfmt.ParseSpec(text, v.TypeName(), defaultType, defaultAlign)
	return spec, NumberError(t, err)
}

func numberStr(t *Thread, v Value) (Value, error) {
	s, err := t.Str(v)
	if err != nil {
		return Value{}, err
	}
	return s.Value(), nil
}

// Format the number as format_spec says.
//
//taipan:def object.IntType.__format__(format_spec, /)
func intFormat(t *Thread, v Value, text string) (Value, error) {
	if text == "" {
		return numberStr(t, v)
	}
	spec, err := ParseFormatSpec(t, text, v, 'd', '>')
	if err != nil {
		return Value{}, err
	}
	if spec.IsFloatType() {
		x, err := FloatOf(t, v)
		if err != nil {
			return Value{}, err
		}
		return floatFormatted(t, &spec, v, x)
	}
	if err := spec.CheckForInt(v.TypeName()); err != nil {
		return Value{}, NumberError(t, err)
	}
	if spec.Type == 'c' {
		return intFormatChar(t, &spec, v)
	}
	var room [64]byte
	out, err := AppendPercentInt(t, room[:0], &spec, v)
	if err != nil {
		return Value{}, err
	}
	return object.NewStrFromBytes(out), nil
}

func intFormatChar(t *Thread, spec *numfmt.Spec, v Value) (Value, error) {
	n, ok := v.Int64()
	if !ok {
		return Value{}, t.Raise(object.OverflowError, "Python int too large to convert to C long")
	}
	if n < 0 || n > unicode.MaxRune {
		return Value{}, t.Raise(object.OverflowError, "%s", "%c arg not in range(0x110000)")
	}
	before, after := spec.Padding(1)
	return object.NewStrFromBytes(spec.AppendFill(wtf8.AppendRune(spec.AppendFill(nil, before), rune(n)), after)), nil
}

// Format the number as format_spec says.
//
//taipan:def object.FloatType.__format__(format_spec, /)
func floatFormat(t *Thread, v Value, text string) (Value, error) {
	if text == "" {
		return numberStr(t, v)
	}
	spec, err := ParseFormatSpec(t, text, v, 0, '>')
	if err != nil {
		return Value{}, err
	}
	return floatFormatted(t, &spec, v, floatValue(v))
}

// numberCheckPrecision keeps the text of one or two floats within the length of a str.
func numberCheckPrecision(t *Thread, spec *numfmt.Spec) error {
	if spec.Precision > math.MaxInt32/4 && (spec.Alt || spec.Type != 0 && spec.Type|0x20 != 'g') {
		return t.NoMemory()
	}
	return nil
}

func floatFormatted(t *Thread, spec *numfmt.Spec, v Value, x float64) (Value, error) {
	if err := spec.CheckForFloat(v.TypeName()); err != nil {
		return Value{}, NumberError(t, err)
	}
	if err := numberCheckPrecision(t, spec); err != nil {
		return Value{}, err
	}
	var room [64]byte
	return object.NewStrFromBytes(spec.AppendFloat(room[:0], x)), nil
}

// Format the number as format_spec says.
//
//taipan:def object.ComplexType.__format__(format_spec, /)
func complexFormat(t *Thread, z *object.Complex, text string) (Value, error) {
	if text == "" {
		return numberStr(t, z.Value())
	}
	spec, err := ParseFormatSpec(t, text, z.Value(), 0, '>')
	if err != nil {
		return Value{}, err
	}
	if err := spec.CheckForComplex(z.Type().Name()); err != nil {
		return Value{}, NumberError(t, err)
	}
	if err := numberCheckPrecision(t, &spec); err != nil {
		return Value{}, err
	}
	return object.NewStrFromBytes(spec.AppendComplex(nil, z.C)), nil
}
