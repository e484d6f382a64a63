package numfmt

import (
	"bytes"
	"math"
	"math/big"
	"slices"
	"strconv"

	"github.com/taipan-py/taipan/internal/arith"
)

func appendRepeated(dst []byte, s string, n int) []byte {
	if n <= 0 {
		return dst
	}
	dst = slices.Grow(dst, n*len(s))
	for range n {
		dst = append(dst, s...)
	}
	return dst
}

// digitRun returns how many decimal digits text starts with.
func digitRun[T string | []byte](text T) int {
	n := 0
	for n < len(text) && isDigit(text[n]) {
		n++
	}
	return n
}

func upperInPlace(text []byte) {
	for i, c := range text {
		if 'a' <= c && c <= 'z' {
			text[i] = c - 'a' + 'A'
		}
	}
}

// AppendNumber lays out a sign, a prefix such as "0x", the digits that can be grouped, and the
// rest: a fraction, an exponent or a word such as "inf".
func (s *Spec) AppendNumber(dst []byte, negative bool, prefix string, digits, rest []byte) []byte {
	sign := ""
	switch {
	case negative:
		sign = "-"
	case s.Sign == '+':
		sign = "+"
	case s.Sign == ' ':
		sign = " "
	}
	if s.FracGrouping != 0 && len(rest) > 0 && rest[0] == '.' {
		rest = groupFraction(rest, s.FracGrouping)
	}
	others := len(sign) + len(prefix) + len(rest)
	if s.Grouping != 0 && len(digits) > 0 {
		digits = s.groupDigits(digits, s.Width-others)
	}
	before, after := s.Padding(others + len(digits))
	if s.Align == '=' {
		dst = s.AppendFill(append(append(dst, sign...), prefix...), before)
	} else {
		dst = append(append(s.AppendFill(dst, before), sign...), prefix...)
	}
	return s.AppendFill(append(append(dst, digits...), rest...), after)
}

// groupDigits inserts separators. Zeros that pad the digits out to width are grouped too.
func (s *Spec) groupDigits(digits []byte, width int) []byte {
	size := 3
	if base, _ := radix(s.Type); base > 0 && base != 10 {
		size = 4
	}
	count := len(digits)
	if s.Fill == "0" && s.Align == '=' {
		count = max(count, width-(width-1)/(size+1))
	}
	out := make([]byte, 0, count+count/size)
	for left := count; left > 0; left-- {
		if left > len(digits) {
			out = append(out, '0')
		} else {
			out = append(out, digits[len(digits)-left])
		}
		if left > 1 && left%size == 1 {
			out = append(out, s.Grouping)
		}
	}
	return out
}

// groupFraction inserts separators in the digits after the point that starts text.
func groupFraction(text []byte, separator byte) []byte {
	end := 1 + digitRun(text[1:])
	out := append(make([]byte, 0, len(text)+end/3), '.')
	for i := 1; i < end; i++ {
		if i > 1 && i%3 == 1 {
			out = append(out, separator)
		}
		out = append(out, text[i])
	}
	return append(out, text[end:]...)
}

// radix returns the base and prefix of an integer presentation type, or 0 for any other type.
func radix(presentation rune) (base int, prefix string) {
	switch presentation {
	case 'd', 'n', 'i', 'u':
		return 10, ""
	case 'b':
		return 2, "0b"
	case 'o':
		return 8, "0o"
	case 'x':
		return 16, "0x"
	case 'X':
		return 16, "0X"
	}
	return 0, ""
}

// IsFloatType reports whether an int is converted to a float for this presentation type.
func (s *Spec) IsFloatType() bool {
	switch s.Type {
	case 'e', 'E', 'f', 'F', 'g', 'G', '%':
		return true
	}
	return false
}

// CheckForInt reports what an int does not accept, given that IsFloatType is false.
func (s *Spec) CheckForInt(typeName string) error {
	switch base, _ := radix(s.Type); {
	case base == 0 && s.Type != 'c' || s.Type == 'i' || s.Type == 'u':
		return s.UnknownType(typeName)
	case s.Precision >= 0:
		return message("Precision not allowed in integer format specifier")
	case s.NoNegZero:
		return message("Negative zero coercion (z) not allowed in integer format specifier")
	case s.Type == 'c' && s.Sign != 0:
		return message("Sign not allowed with integer format specifier 'c'")
	case s.Type == 'c' && s.Alt:
		return message("Alternate form (#) not allowed with integer format specifier 'c'")
	}
	return nil
}

// AppendInt appends n in one of the types "bdnoxX", or "iu" for the % operator.
// A precision, which only that operator allows, is the least number of digits.
func (s *Spec) AppendInt(dst []byte, n int64) []byte {
	base, _ := radix(s.Type)
	var room [64]byte
	return s.appendInteger(dst, n < 0, strconv.AppendUint(room[:0], arith.Abs(n), base))
}

// AppendBig is AppendInt for any size.
func (s *Spec) AppendBig(dst []byte, n *big.Int) []byte {
	base, _ := radix(s.Type)
	return s.appendInteger(dst, n.Sign() < 0, bytes.TrimPrefix(n.Append(nil, base), []byte("-")))
}

func (s *Spec) appendInteger(dst []byte, negative bool, digits []byte) []byte {
	prefix := ""
	if s.Alt {
		_, prefix = radix(s.Type)
	}
	if s.Type == 'X' {
		upperInPlace(digits)
	}
	if s.Precision > len(digits) {
		digits = append(appendRepeated(nil, "0", s.Precision-len(digits)), digits...)
	}
	return s.AppendNumber(dst, negative, prefix, digits, nil)
}

// CheckForFloat reports what a float does not accept.
func (s *Spec) CheckForFloat(typeName string) error {
	switch {
	case s.Type != 0 && s.Type != 'n' && !s.IsFloatType():
		return s.UnknownType(typeName)
	case s.Precision > math.MaxInt32:
		return message("precision too big")
	}
	return nil
}

// AppendFloat appends f, under a specification that CheckForFloat accepts.
func (s *Spec) AppendFloat(dst []byte, f float64) []byte { return s.appendFloat(dst, f, s.Type == 0) }

func (s *Spec) appendFloat(dst []byte, f float64, pointZero bool) []byte {
	style := floatStyle{verb: byte(s.Type), precision: s.Precision, alt: s.Alt, pointZero: pointZero}
	if s.Precision < 0 {
		style.precision = 6
	}
	switch s.Type {
	case 0:
		style.verb = 'g'
		if s.Precision < 0 {
			style.verb = 'r'
		}
	case 'n':
		style.verb = 'g'
	case '%':
		style.verb, f = 'f', f*100
	case 'E', 'F', 'G':
		style.verb, style.upper = style.verb-'A'+'a', true
	}
	var room [48]byte
	text := style.appendMagnitude(room[:0], f)
	negative := isNegative(f)
	if s.NoNegZero && isDigit(text[0]) && !bytes.ContainsAny(text, "123456789") {
		negative = false
	}
	if s.Type == '%' {
		text = append(text, '%')
	}
	whole := digitRun(text)
	return s.AppendNumber(dst, negative, "", text[:whole], text[whole:])
}

// CheckForComplex reports what a complex does not accept.
func (s *Spec) CheckForComplex(typeName string) error {
	switch err := s.CheckForFloat(typeName); {
	case err != nil:
		return err
	case s.Type == '%':
		return s.UnknownType(typeName)
	case s.Fill == "0":
		return message("Zero padding is not allowed in complex format specifier")
	case s.Align == '=':
		return message("'=' alignment flag is not allowed in complex format specifier")
	}
	return nil
}

// AppendComplex appends z, under a specification that CheckForComplex accepts.
func (s *Spec) AppendComplex(dst []byte, z complex128) []byte {
	var room [64]byte
	text := s.appendComplex(room[:0], z)
	before, after := s.Padding(len(text))
	return s.AppendFill(append(s.AppendFill(dst, before), text...), after)
}

func (s *Spec) appendComplex(dst []byte, z complex128) []byte {
	part := *s
	part.Width = 0
	if s.Type == 0 && math.Float64bits(real(z)) == 0 {
		return append(part.appendFloat(dst, imag(z), false), 'j')
	}
	if s.Type == 0 {
		dst = append(dst, '(')
	}
	dst = part.appendFloat(dst, real(z), false)
	part.Sign = '+'
	dst = append(part.appendFloat(dst, imag(z), false), 'j')
	if s.Type == 0 {
		dst = append(dst, ')')
	}
	return dst
}

// PercentFlags are the flag characters of a conversion by the % operator.
type PercentFlags struct{ Left, Plus, Space, Alt, Zero bool }

// PercentSpec returns the specification for a numeric conversion by the % operator, whose type is
// one of "diuoxXeEfFgG". An absent width or precision is -1.
func PercentSpec(flags PercentFlags, width, precision int, conversion rune) (Spec, error) {
	s := Spec{Fill: " ", Align: '>', Width: max(width, 0), Precision: precision, Type: conversion, Alt: flags.Alt}
	if flags.Left {
		s.Align = '<'
	} else if flags.Zero {
		s.Fill, s.Align = "0", '='
	}
	if flags.Plus {
		s.Sign = '+'
	} else if flags.Space {
		s.Sign = ' '
	}
	if max(width, precision) > maxText {
		return s, ErrTooLarge
	}
	return s, nil
}
