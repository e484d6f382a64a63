// Package numfmt converts Python's numbers to and from text: repr, the constructors' syntax,
// hexadecimal floats, the format specification mini-language and the % operator's conversions.
//
// Text is UTF-8 that may hold lone surrogates. An error's message is Python's own, and it stands
// for a ValueError unless its declaration says otherwise.
package numfmt

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/taipan-py/taipan/internal/ucd"
	"github.com/taipan-py/taipan/internal/wtf8"
)

// ErrTooLarge stands for a MemoryError: a width or precision asks for more than maxText bytes.
var ErrTooLarge = errors.New("formatted text is too large")

const maxText = math.MaxInt32

// message is an error in Python's wording, which does not follow Go's conventions.
type message string

func (m message) Error() string { return string(m) }

func errorf(layout string, args ...any) error { return message(fmt.Sprintf(layout, args...)) }

// Spec is a parsed format specification.
type Spec struct {
	Fill         string // one character
	Width        int    // 0 if absent
	Precision    int    // -1 if absent
	Type         rune   // the default type if absent
	Align        byte   // one of "<>=^"
	Sign         byte   // one of "+- ", or 0
	Grouping     byte   // ',' or '_' between the digits before the point, or 0
	FracGrouping byte   // the same after the point
	Alt          bool   // '#'
	NoNegZero    bool   // 'z'
}

func isAlign(c byte) bool { return c == '<' || c == '>' || c == '=' || c == '^' }
func isDigit(c byte) bool { return c-'0' < 10 }

// scanner is the text that is still to be read.
type scanner string

// take consumes and returns the next byte if it is in set, and returns 0 otherwise.
func (s *scanner) take(set string) byte {
	if *s == "" {
		return 0
	}
	for i := range len(set) {
		if set[i] == (*s)[0] {
			*s = (*s)[1:]
			return set[i]
		}
	}
	return 0
}

// count consumes a decimal number, and returns -1 if there is none.
func (s *scanner) count() (int, error) {
	n := -1
	for *s != "" {
		digit, size := int((*s)[0]-'0'), 1
		if (*s)[0] >= 0x80 {
			var r rune
			r, size = wtf8.DecodeRune(string(*s))
			digit = ucd.DecimalValue(r)
		}
		if digit < 0 || digit > 9 {
			break
		}
		if n > (math.MaxInt-digit)/10 {
			return 0, message("Too many decimal digits in format string")
		}
		n, *s = max(n, 0)*10+digit, (*s)[size:]
	}
	return n, nil
}

func (s *scanner) grouping() (byte, error) {
	c := s.take(",_")
	if c == ',' && s.take("_") != 0 || c == '_' && s.take(",") != 0 {
		return 0, message("Cannot specify both ',' and '_'.")
	}
	return c, nil
}

// ParseSpec parses text as the format of an object whose type is called typeName.
// The defaults are 's' and '<' for str, 'd' and '>' for int, and 0 and '>' for float and complex.
func ParseSpec(text, typeName string, defaultType rune, defaultAlign byte) (Spec, error) {
	spec := Spec{Precision: -1, Type: defaultType}
	s := scanner(text)
	if _, n := wtf8.DecodeRune(text); n < len(text) && isAlign(text[n]) {
		spec.Fill, s = text[:n], s[n:]
	}
	spec.Align = s.take("<>=^")
	spec.Sign = s.take("+- ")
	spec.NoNegZero = s.take("z") != 0
	spec.Alt = s.take("#") != 0
	if spec.Fill == "" {
		spec.Fill = " "
		if s.take("0") != 0 {
			spec.Fill = "0"
			if spec.Align == 0 && defaultAlign == '>' {
				spec.Align = '='
			}
		}
	}
	if spec.Align == 0 {
		spec.Align = defaultAlign
	}
	width, err := s.count()
	if err != nil {
		return spec, err
	}
	spec.Width = max(width, 0)
	if spec.Grouping, err = s.grouping(); err != nil {
		return spec, err
	}
	if s.take(".") != 0 {
		if spec.Precision, err = s.count(); err != nil {
			return spec, err
		}
		if spec.FracGrouping, err = s.grouping(); err != nil {
			return spec, err
		}
		if spec.Precision < 0 && spec.FracGrouping == 0 {
			return spec, message("Format specifier missing precision")
		}
	}
	if c, n := wtf8.DecodeRune(string(s)); n < len(s) {
		return spec, errorf("Invalid format specifier '%s' for object of type '%s'", text, typeName)
	} else if n > 0 {
		spec.Type = c
	}
	if spec.Width > maxText/len(spec.Fill) {
		return spec, ErrTooLarge
	}
	return spec, spec.checkGrouping()
}

func (s *Spec) checkGrouping() error {
	if s.Grouping != 0 && !strings.ContainsRune("deEfFgG%\x00", s.Type) &&
		(s.Grouping != '_' || !strings.ContainsRune("boxX", s.Type)) {
		return errorf("Cannot specify '%c' with '%s'.", s.Grouping, s.typeCode())
	}
	if s.FracGrouping != 0 && s.Type == 'n' {
		return errorf("Cannot specify '%c' with 'n'.", s.FracGrouping)
	}
	return nil
}

func (s *Spec) typeCode() string {
	if s.Type > ' ' && s.Type < 128 {
		return string(s.Type)
	}
	return fmt.Sprintf(`\x%x`, s.Type)
}

// UnknownType returns the error for a presentation type that typeName does not have.
func (s *Spec) UnknownType(typeName string) error {
	return errorf("Unknown format code '%s' for object of type '%s'", s.typeCode(), typeName)
}

// Padding returns how many fill characters go before and after a text of length characters.
func (s *Spec) Padding(length int) (before, after int) {
	missing := max(s.Width-length, 0)
	switch s.Align {
	case '<':
		return 0, missing
	case '^':
		return missing / 2, missing - missing/2
	}
	return missing, 0
}

// AppendFill appends n fill characters.
func (s *Spec) AppendFill(dst []byte, n int) []byte { return appendRepeated(dst, s.Fill, n) }

// CheckForString reports the options that a str does not accept.
func (s *Spec) CheckForString(typeName string) error {
	switch {
	case s.Type != 's':
		return s.UnknownType(typeName)
	case s.Sign == ' ':
		return message("Space not allowed in string format specifier")
	case s.Sign != 0:
		return message("Sign not allowed in string format specifier")
	case s.NoNegZero:
		return message("Negative zero coercion (z) not allowed in string format specifier")
	case s.Alt:
		return message("Alternate form (#) not allowed in string format specifier")
	case s.Align == '=':
		return message("'=' alignment not allowed in string format specifier")
	}
	return nil
}
