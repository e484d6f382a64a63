package textops

import (
	"math"
	"strings"

	"github.com/taipan-py/taipan/internal/ucd"
	"github.com/taipan-py/taipan/internal/wtf8"
)

// A MarkupError is a fault in a template for str.format, worded as Python's ValueError.
type MarkupError string

func (e MarkupError) Error() string { return string(e) }

// Markup is literal text of a template for str.format, and the replacement field that may follow it.
type Markup struct {
	Literal    string
	Name, Spec string
	Conversion rune // 0 if there is none
	HasField   bool
	Nested     bool // Spec has fields of its own
}

// Parse reads m from the start of template, which is not empty, and returns the rest.
func (m *Markup) Parse(template string) (rest string, err error) {
	i := 0
	for i < len(template) && template[i] != '{' && template[i] != '}' {
		i++
	}
	switch *m = (Markup{Literal: template[:i]}); {
	case i == len(template):
		return "", nil
	case i+1 < len(template) && template[i+1] == template[i]:
		m.Literal = template[:i+1]
		return template[i+2:], nil
	case i+1 == len(template) || template[i] == '}':
		return "", MarkupError("Single '" + template[i:i+1] + "' encountered in format string")
	}
	m.HasField = true
	return m.parseField(template[i+1:])
}

func (m *Markup) parseField(s string) (rest string, err error) {
	for i, inBrackets := 0, false; i < len(s); i++ {
		switch c := s[i]; {
		case inBrackets:
			inBrackets = c != ']'
		case c == '[':
			inBrackets = true
		case c == '{':
			return "", MarkupError("unexpected '{' in field name")
		case c == '}':
			m.Name = s[:i]
			return s[i+1:], nil
		case c == ':':
			m.Name = s[:i]
			return m.parseSpec(s[i+1:])
		case c == '!':
			m.Name = s[:i]
			return m.parseConversion(s[i+1:])
		}
	}
	return "", MarkupError("expected '}' before end of string")
}

func (m *Markup) parseConversion(s string) (rest string, err error) {
	if s == "" {
		return "", MarkupError("end of string while looking for conversion specifier")
	}
	r, size := wtf8.DecodeRune(s)
	switch m.Conversion, s = r, s[size:]; {
	case s == "":
		return m.parseSpec(s)
	case s[0] == '}':
		return s[1:], nil
	case s[0] == ':':
		return m.parseSpec(s[1:])
	}
	return "", MarkupError("expected ':' after conversion specifier")
}

func (m *Markup) parseSpec(s string) (rest string, err error) {
	for i, depth := 0, 1; i < len(s); i++ {
		switch s[i] {
		case '{':
			m.Nested, depth = true, depth+1
		case '}':
			if depth--; depth == 0 {
				m.Spec = s[:i]
				return s[i+1:], nil
			}
		}
	}
	return "", MarkupError("unmatched '{' in format spec")
}

// A FieldPart is the argument that a field names, or one attribute or key that it then looks up.
type FieldPart struct {
	Name        string
	Index       int // the value of a Name of digits, or -1
	IsAttribute bool
}

// FirstFieldPart splits the argument from the rest of a field's name.
func FirstFieldPart(name string) (part FieldPart, rest string, err error) {
	part.Name, rest = cutFieldName(name)
	part.Index, err = fieldIndex(part.Name)
	return part, rest, err
}

// NextFieldPart reads the .attribute or [key] at the start of s, which is not empty.
func NextFieldPart(s string) (part FieldPart, rest string, err error) {
	switch s[0] {
	case '.':
		part.IsAttribute, part.Index = true, -1
		part.Name, rest = cutFieldName(s[1:])
	case '[':
		var closed bool
		if part.Name, rest, closed = strings.Cut(s[1:], "]"); !closed {
			return part, "", MarkupError("Missing ']' in format string")
		}
		part.Index, err = fieldIndex(part.Name)
	default:
		return part, "", MarkupError("Only '.' or '[' may follow ']' in format field specifier")
	}
	if part.Name == "" {
		err = MarkupError("Empty attribute in format string")
	}
	return part, rest, err
}

func cutFieldName(s string) (name, rest string) {
	i := 0
	for i < len(s) && s[i] != '.' && s[i] != '[' {
		i++
	}
	return s[:i], s[i:]
}

func fieldIndex(name string) (int, error) {
	n := -1
	for _, r := range wtf8.Runes(name) {
		if !ucd.Is(ucd.Decimal, r) {
			return -1, nil
		}
		digit := ucd.DecimalValue(r)
		if n > (math.MaxInt-digit)/10 {
			return -1, MarkupError("Too many decimal digits in format string")
		}
		n = max(n, 0)*10 + digit
	}
	return n, nil
}
