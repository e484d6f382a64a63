package ast

import (
	"errors"
	"math"

	"github.com/taipan-py/taipan/internal/constant"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/syntax"
)

// FromObject returns the tree that v stands for, which must suit the mode. It
// checks the tree, so that the compiler can take it as it takes the parser's.
func FromObject(t *object.Thread, v object.Value, mode syntax.Mode) (syntax.Root, error) {
	c, err := classesOf(t)
	if err != nil {
		return nil, err
	}
	want := [...]classID{
		syntax.ModeExec: classModule, syntax.ModeEval: classExpression,
		syntax.ModeSingle: classInteractive, syntax.ModeFuncType: classFunctionType,
	}[mode]
	if !v.IsInstance(c.types[want]) {
		return nil, t.Raise(object.TypeError, "expected %s node, got %s", want, v.Type().ShortName())
	}
	d := decoder{classes: c, t: t}
	root := d.mod(v)
	if d.err != nil {
		return nil, d.err
	}
	if invalid, ok := errors.AsType[*syntax.Error](syntax.Validate(root)); ok {
		if invalid.Class == syntax.TypeError {
			return nil, t.Raise(object.TypeError, "%s", invalid.Msg)
		}
		return nil, t.Raise(object.ValueError, "%s", invalid.Msg)
	}
	return root, nil
}

// decoder makes nodes of objects. After an error it reads nothing more, and gives zero values.
type decoder struct {
	*classes
	t   *object.Thread
	err error
}

// source is an object, and the class that it is read as.
type source struct {
	v     object.Value
	class classID
}

func (d *decoder) fail(class *object.Type, format string, args ...any) {
	if d.err == nil {
		d.err = d.t.Raise(class, format, args...)
	}
}

// attribute returns an attribute of v, or zero.
func (d *decoder) attribute(v object.Value, name *object.Str) (value object.Value) {
	if d.err == nil {
		value, d.err = d.t.OptionalAttr(v, name)
	}
	return value
}

// classify finds which subclass of base v is an instance of. On failure the class is classAST.
func (d *decoder) classify(v object.Value, base classID) source {
	for _, typ := range v.Type().MRO() {
		if id := d.ids[typ]; classSpecs[id].base == base {
			return source{v, id}
		}
	}
	d.fail(object.TypeError, "expected some sort of %s, but got %s", base, d.repr(v))
	return source{v, classAST}
}

func (d *decoder) repr(v object.Value) string {
	if d.err != nil {
		return ""
	}
	s, err := d.t.Repr(v)
	if d.err = err; err != nil {
		return ""
	}
	return s.String()
}

// ordinal returns the value of the Go constant that v stands for.
func (d *decoder) ordinal(v object.Value, base classID) uint8 {
	return uint8(d.classify(v, base).class - base - 1)
}

func (d *decoder) span(v object.Value, class classID) syntax.Range {
	var numbers [len(locationNames)]int32
	for i, name := range locationNames {
		switch value := d.attribute(v, name); {
		case i >= 2 && class.hasOptionalEnd() && value.OrNone().IsNone():
			numbers[i] = numbers[i-2]
		case value.IsZero():
			d.fail(object.TypeError, `required field "%s" missing from %s`, name, class)
		default:
			numbers[i] = int32(d.int(value))
		}
	}
	return syntax.Range{Line: numbers[0], Col: numbers[1], EndLine: numbers[2], EndCol: numbers[3]}
}

// descend decodes one child of a node of the given class.
func descend[T any](d *decoder, class classID, v object.Value, decode func(*decoder, object.Value) T) (child T) {
	if d.err != nil {
		return child
	}
	if d.t.Enter("") != nil {
		d.fail(object.RecursionError, "maximum recursion depth exceeded while traversing '%s' node", class)
		return child
	}
	child = decode(d, v)
	d.t.Leave()
	return child
}

func decodeField[T any](d *decoder, in source, i int, decode func(*decoder, object.Value) T) (field T) {
	f := &classSpecs[in.class].fields[i]
	switch value := d.attribute(in.v, d.fieldNames[in.class][i]); {
	case f.optional && value.OrNone().IsNone():
	case value.IsZero():
		d.fail(object.TypeError, `required field "%s" missing from %s`, f.name, in.class)
	case value.IsNone() && f.isNullable():
		d.fail(object.ValueError, "field '%s' is required for %s", f.name, in.class)
	default:
		field = descend(d, in.class, value, decode)
	}
	return field
}

// isNullable reports whether None means an absent value of the field's type, and not a value or a wrong type.
func (f *fieldSpec) isNullable() bool {
	return f.typ == typeIdentifier || f.typ == typeExpr || f.typ == typePattern
}

func decodeList[T any](d *decoder, in source, i int, decode func(*decoder, object.Value) T) []T {
	name := d.fieldNames[in.class][i]
	value := d.attribute(in.v, name)
	if value.IsZero() {
		return nil
	}
	list := value.List()
	if list == nil {
		d.fail(object.TypeError, `%s field "%s" must be a list, not a %s`, in.class, name, value.Type().ShortName())
		return nil
	}
	var items []T
	if n := list.Len(); n > 0 {
		items = make([]T, n)
	}
	for j := 0; j < len(items) && d.err == nil; j++ {
		item := list.At(j)
		if !item.IsZero() {
			items[j] = descend(d, in.class, item, decode)
		}
		if item.IsZero() || list.Len() != len(items) {
			d.fail(object.RuntimeError, `%s field "%s" changed size during iteration`, in.class, name)
		}
	}
	return items
}

func (d *decoder) identifier(v object.Value) string {
	if !v.IsExactly(object.StrType) {
		d.fail(object.TypeError, "AST identifier must be of type str")
		return ""
	}
	return v.Str().String()
}

func (d *decoder) string(v object.Value) string {
	switch {
	case v.IsExactly(object.StrType):
		return v.Str().String()
	case v.IsExactly(object.BytesType):
		return v.Bytes().String()
	}
	d.fail(object.TypeError, "AST string must be of type str")
	return ""
}

func (d *decoder) comment(v object.Value) *string { return new(d.string(v)) }

func (d *decoder) int(v object.Value) int {
	if !v.IsInt() {
		d.fail(object.ValueError, "invalid integer value: %s", d.repr(v))
		return 0
	}
	n, ok := v.Int64()
	if !ok || n < math.MinInt32 || n > math.MaxInt32 {
		d.fail(object.OverflowError, "Python int too large to convert to C int")
	}
	return int(n)
}

func (d *decoder) flag(v object.Value) bool { return d.int(v) != 0 }

func (d *decoder) constant(v object.Value) constant.Value {
	switch v.Type() {
	case object.NoneType:
		return constant.None{}
	case object.Ellipsis.Type():
		return constant.Ellipsis{}
	case object.BoolType:
		return v == object.True
	case object.IntType:
		if n, ok := v.Int64(); ok {
			return n
		}
		return v.BigInt()
	case object.FloatType:
		f, _ := v.Float64()
		return f
	case object.ComplexType:
		return object.Cast[object.Complex](v).C
	case object.StrType:
		return v.Str().String()
	case object.BytesType:
		return constant.Bytes(v.Bytes().String())
	case object.TupleType:
		return constant.Tuple(d.constants(v))
	case object.FrozenSetType:
		return constant.FrozenSet(d.constants(v))
	}
	d.fail(object.TypeError, "got an invalid type in Constant: %s", v.Type().ShortName())
	return nil
}

func (d *decoder) constants(collection object.Value) (items []constant.Value) {
	d.err = d.t.Each(collection, func(item object.Value) error {
		items = append(items, descend(d, classConstant, item, (*decoder).constant))
		return d.err
	})
	return items
}
