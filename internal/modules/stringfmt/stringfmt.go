// Package stringfmt is the module _string, which lends str.format's parser to string.Formatter.
package stringfmt

import (
	"github.com/taipan-py/taipan/internal/builtins"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/textops"
)

//go:generate go run ../../gen/natives

type (
	// Value is any Python object.
	Value = object.Value
	// Thread is a Python thread.
	Thread = object.Thread
)

var (
	module = object.DefineModule("_string", "The parser of format strings.")

	markupIteratorType = object.NewType(object.TypeSpec{Name: "formatteriterator"})
	fieldIteratorType  = object.NewType(object.TypeSpec{Name: "fieldnameiterator"})
)

type iterator struct {
	object.Header
	text string
	left int // how much of text is still to be parsed
}

func newIterator(t *Thread, typ *object.Type, text string) *iterator {
	it := object.New[iterator](t, typ)
	it.text, it.left = text, len(text)
	return it
}

func (it *iterator) rest() string { return it.text[len(it.text)-it.left:] }

type text string

func (s *text) Convert(t *Thread, v Value, _ object.Param) error {
	if v.Str() == nil {
		return t.Raise(object.TypeError, "expected str, got %s", v.TypeName())
	}
	*s = text(v.Str().String())
	return nil
}

// Return an iterator over a format string's (literal, field name, format spec, conversion).
//
//taipan:def module.formatter_parser(object, /)
func formatterParser(t *Thread, template text) *iterator {
	return newIterator(t, markupIteratorType, string(template))
}

//taipan:iterator markupIteratorType
func markupNext(t *Thread, it *iterator) (Value, error) {
	rest := it.rest()
	if rest == "" {
		return Value{}, nil
	}
	var m textops.Markup
	rest, err := m.Parse(rest)
	if it.left = len(rest); err != nil {
		return Value{}, t.Raise(object.ValueError, "%v", err)
	}
	name, spec, conversion := object.None, object.None, object.None
	if m.HasField {
		name, spec = object.NewStr(m.Name), object.NewStr(m.Spec)
	}
	if m.Conversion != 0 {
		conversion = object.NewChar(m.Conversion)
	}
	return object.NewTuple(object.NewStr(m.Literal), name, spec, conversion).Value(), nil
}

// Return a field name's argument, and an iterator over the (is attribute, key) that follow it.
//
//taipan:def module.formatter_field_name_split(object, /)
func fieldNameSplit(t *Thread, name text) (Value, error) {
	first, rest, err := textops.FirstFieldPart(string(name))
	if err != nil {
		return Value{}, t.Raise(object.ValueError, "%v", err)
	}
	return object.NewPair(builtins.FieldKey(first), newIterator(t, fieldIteratorType, rest).Value()), nil
}

//taipan:iterator fieldIteratorType
func fieldNext(t *Thread, it *iterator) (Value, error) {
	rest := it.rest()
	if rest == "" {
		return Value{}, nil
	}
	part, rest, err := textops.NextFieldPart(rest)
	if it.left = len(rest); err != nil {
		return Value{}, t.Raise(object.ValueError, "%v", err)
	}
	return object.NewPair(object.NewBool(part.IsAttribute), builtins.FieldKey(part)), nil
}
