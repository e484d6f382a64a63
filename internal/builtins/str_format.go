package builtins

// str.format and the format specifications of str.

import (
	"strconv"

	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/textops"
	"github.com/taipan-py/taipan/internal/wtf8"
)

// Format the text as format_spec says.
//
//taipan:def object.StrType.__format__(format_spec, /)
func strFormatSpec(t *Thread, s *object.Str, text string) (Value, error) {
	if text == "" {
		return numberStr(t, s.Value())
	}
	spec, err := ParseFormatSpec(t, text, s.Value(), 's', '<')
	if err == nil {
		err = NumberError(t, spec.CheckForString(s.Type().Name()))
	}
	if err != nil {
		return Value{}, err
	}
	if spec.Precision >= 0 && spec.Precision < s.Len() {
		s = s.Sub(0, spec.Precision)
	}
	before, after := spec.Padding(s.Len())
	if before+after == 0 {
		return s.Exact().Value(), nil
	}
	size := textSize(len(s.String()), before+after, len(spec.Fill))
	return textOf(t, s.Value()).build(t, size, spec.Width, func(out []byte) {
		spec.AppendFill(append(spec.AppendFill(out, before), s.String()...), after)
	})
}

// A strFormatter fills in the fields of a template.
type strFormatter struct {
	positional    []Value
	names, values []Value // the keyword arguments
	mapping       Value   // in their place, for format_map
	next          int     // the argument of the next {}
	manual        bool    // a field has given its number
}

// Return the text with its {fields} replaced by the arguments, formatted.
//
//taipan:def object.StrType.format(*args, **kwargs)
func strFormat(t *Thread, s *object.Str, args object.Args) (Value, error) {
	f := strFormatter{positional: args.Positional()}
	f.names, f.values = args.Keywords()
	return f.format(t, s)
}

// Format as format does, with the fields' values taken from mapping.
//
//taipan:def object.StrType.format_map(mapping, /)
func strFormatMap(t *Thread, s *object.Str, mapping Value) (Value, error) {
	return (&strFormatter{mapping: mapping}).format(t, s)
}

func (f *strFormatter) format(t *Thread, s *object.Str) (Value, error) {
	var room [2 * textSmall]byte
	out, err := f.expand(t, room[:0], s.String(), false)
	if err != nil {
		return Value{}, err
	}
	return object.NewStrFromBytes(out), nil
}

func (f *strFormatter) expand(t *Thread, out []byte, template string, inSpec bool) (_ []byte, err error) {
	for template != "" {
		var m textops.Markup
		if template, err = m.Parse(template); err != nil {
			return nil, NumberError(t, err)
		}
		if out = append(out, m.Literal...); m.HasField {
			v, err := f.field(t, m.Name)
			if err == nil && m.Conversion != 0 {
				v, err = strConvert(t, v, m.Conversion)
			}
			if err == nil && m.Nested {
				m.Spec, err = f.nestedSpec(t, m.Spec, inSpec)
			}
			if err == nil {
				out, err = strAppendFormatted(t, out, v, m.Spec)
			}
			if err != nil {
				return nil, err
			}
		}
		if len(out) > object.MaxLength {
			return nil, t.NoMemory()
		}
	}
	return out, nil
}

func (f *strFormatter) nestedSpec(t *Thread, template string, inSpec bool) (string, error) {
	if inSpec {
		return "", t.Raise(object.ValueError, "Max string recursion exceeded")
	}
	spec, err := f.expand(t, nil, template, true)
	return string(spec), err
}

func strAppendFormatted(t *Thread, out []byte, v Value, spec string) (_ []byte, err error) {
	switch {
	case spec == "" && v.IsSmallInt():
		return strconv.AppendInt(out, v.SmallInt(), 10), nil
	case v.IsExactly(object.StrType):
		v, err = strFormatSpec(t, v.Str(), spec)
	case v.IsSmallInt():
		v, err = intFormat(t, v, spec)
	case v.IsSmallFloat():
		v, err = floatFormat(t, v, spec)
	default:
		v, err = strResult(t.Format(v, object.NewStr(spec).Str()))
	}
	if err != nil {
		return nil, err
	}
	return append(out, v.Str().String()...), nil
}

func strResult(s *object.Str, err error) (Value, error) {
	if err != nil {
		return Value{}, err
	}
	return s.Value(), nil
}

func strConvert(t *Thread, v Value, conversion rune) (Value, error) {
	switch {
	case conversion == 's':
		return strResult(t.Str(v))
	case conversion == 'r':
		return strResult(t.Repr(v))
	case conversion == 'a':
		s, err := t.Repr(v)
		if err != nil || s.IsASCII() {
			return strResult(s, err)
		}
		return textOf(t, s.Value()).copyOf(t, textops.AppendASCII(nil, s.String()))
	case ' ' < conversion && conversion <= '~':
		return Value{}, t.Raise(object.ValueError, "Unknown conversion specifier %c", conversion)
	}
	return Value{}, t.Raise(object.ValueError, `Unknown conversion specifier \x%x`, conversion)
}

func (f *strFormatter) field(t *Thread, name string) (Value, error) {
	part, rest, err := textops.FirstFieldPart(name)
	if err != nil {
		return Value{}, NumberError(t, err)
	}
	v, err := f.argument(t, part)
	for rest != "" && err == nil {
		switch part, rest, err = textops.NextFieldPart(rest); {
		case err != nil:
			err = NumberError(t, err)
		case part.IsAttribute:
			v, err = t.GetAttr(v, object.MakeStr(part.Name, wtf8.RuneCount(part.Name)))
		default:
			v, err = t.GetItem(v, FieldKey(part))
		}
	}
	return v, err
}

// FieldKey returns a part of a field's name as an int if it is digits, and as a str otherwise.
func FieldKey(part textops.FieldPart) Value {
	if part.Index >= 0 {
		return object.NewInt(part.Index)
	}
	return object.NewStr(part.Name)
}

func (f *strFormatter) argument(t *Thread, part textops.FieldPart) (Value, error) {
	switch {
	case part.Name == "" && f.manual:
		return Value{}, t.Raise(object.ValueError, "cannot switch from manual field specification to automatic field numbering")
	case part.Name == "":
		part.Index, f.next = f.next, f.next+1
	case part.Index >= 0 && f.next > 0:
		return Value{}, t.Raise(object.ValueError, "cannot switch from automatic field numbering to manual field specification")
	case part.Index >= 0:
		f.manual = true
	case !f.mapping.IsZero():
		return t.GetItem(f.mapping, FieldKey(part))
	default:
		for i, name := range f.names {
			if name.Str().String() == part.Name {
				return f.values[i], nil
			}
		}
		return Value{}, t.RaiseValue(object.KeyError, FieldKey(part))
	}
	switch {
	case !f.mapping.IsZero():
		return Value{}, t.Raise(object.ValueError, "Format string contains positional fields")
	case part.Index >= len(f.positional):
		return Value{}, t.Raise(object.IndexError, "Replacement index %d out of range for positional args tuple", part.Index)
	}
	return f.positional[part.Index], nil
}
