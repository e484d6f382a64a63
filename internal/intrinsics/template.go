package intrinsics

import (
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/taipan-py/taipan/internal/object"
)

// The classes of t-strings. string.templatelib finds them by evaluating one.
var (
	templateType         = object.NewType(object.TypeSpec{Name: "string.templatelib.Template", Doc: "The value of a t-string."})
	interpolationType    = object.NewType(object.TypeSpec{Name: "string.templatelib.Interpolation", Doc: "One field of a t-string."})
	templateIteratorType = object.NewType(object.TypeSpec{Name: "string.templatelib.TemplateIter"})
)

func init() {
	interpolationType.Static.Fill = func(t *Thread, dict *object.Dict) {
		fields := object.NewTuple(object.NewStr("value"), object.NewStr("expression"), object.NewStr("conversion"), object.NewStr("format_spec"))
		dict.SetStr(t, nameMatchArgs, fields.Value())
	}
}

type interpolation struct {
	object.Header
	fields [4]Value // the value, expression, conversion and format specification
}

func buildInterpolation(t *Thread, args []Value) (Value, error) {
	i := object.New[interpolation](t, interpolationType)
	i.fields = [4]Value(args)
	return i.Value(), nil
}

//taipan:new interpolationType(value, expression='', conversion=None, format_spec='')
func interpolationNew(t *Thread, _ *object.Type, value Value, expression *object.Str, conversion Value, spec *object.Str) (Value, error) {
	if s := conversion.Str(); s == nil && !conversion.IsNone() {
		return Value{}, t.Raise(object.TypeError, "Interpolation() argument 'conversion' must be str, not %s", conversion.TypeName())
	} else if s != nil && s.String() != "s" && s.String() != "a" && s.String() != "r" {
		return Value{}, t.Raise(object.ValueError, "Interpolation() argument 'conversion' must be one of 's', 'a' or 'r'")
	}
	return buildInterpolation(t, []Value{value, expression.Value(), conversion, spec.Value()})
}

//taipan:member interpolationType.value
func (i *interpolation) value() Value { return i.fields[0] }

//taipan:member interpolationType.expression
func (i *interpolation) expression() Value { return i.fields[1] }

//taipan:member interpolationType.conversion
func (i *interpolation) conversion() Value { return i.fields[2] }

//taipan:member interpolationType.format_spec
func (i *interpolation) formatSpec() Value { return i.fields[3] }

//taipan:slot interpolationType.Repr
func interpolationRepr(t *Thread, i *interpolation) (Value, error) {
	fields, err := t.Repr(object.NewTuple(i.fields[:]...).Value())
	if err != nil {
		return Value{}, err
	}
	return object.NewStr("Interpolation" + fields.String()), nil
}

//taipan:def interpolationType.__reduce__()
func (i *interpolation) reduce() Value {
	return object.NewPair(interpolationType.Value(), object.NewTuple(i.fields[:]...).Value())
}

//taipan:classmethod templateType.__class_getitem__(item, /)
//taipan:classmethod interpolationType.__class_getitem__(item, /)
func classGetItem(t *Thread, cls *object.Type, item Value) (Value, error) {
	return object.Hooks.NewGenericAlias(t, cls.Value(), item)
}

// template has one more string than it has interpolations.
type template struct {
	object.Header
	strings, interpolations *object.Tuple
}

func buildTemplate(t *Thread, args []Value) (Value, error) {
	result := object.New[template](t, templateType)
	result.strings, result.interpolations = args[0].Tuple(), args[1].Tuple()
	return result.Value(), nil
}

//taipan:new templateType(*args)
func templateNew(t *Thread, _ *object.Type, parts []Value) (Value, error) {
	empty := object.NewStr("")
	strings, interpolations := []Value{empty}, []Value(nil)
	for _, part := range parts {
		var err error
		switch last := &strings[len(interpolations)]; {
		case part.IsExactly(interpolationType):
			strings, interpolations = append(strings, empty), append(interpolations, part)
		case part.Str() == nil:
			err = t.Raise(object.TypeError, "Template.__new__ *args need to be of type 'str' or 'Interpolation', got %s", t.FullTypeName(part.Type()))
		case *last == empty:
			*last = part
		default:
			*last, err = t.ConcatStr(last.Str(), part.Str())
		}
		if err != nil {
			return Value{}, err
		}
	}
	return buildTemplate(t, []Value{object.NewTuple(strings...).Value(), object.NewTuple(interpolations...).Value()})
}

//taipan:member templateType.strings
func templateStrings(self *template) *object.Tuple { return self.strings }

//taipan:member templateType.interpolations
func templateInterpolations(self *template) *object.Tuple { return self.interpolations }

// The values of the interpolations.
//
//taipan:get templateType.values
func templateValues(self *template) *object.Tuple {
	values := object.AllocTuple(self.interpolations.Len())
	for i, field := range self.interpolations.Items() {
		values.Items()[i] = object.Cast[interpolation](field).value()
	}
	return values
}

//taipan:slot templateType.Repr
func templateRepr(t *Thread, self *template) (Value, error) {
	strings, err := t.Repr(self.strings.Value())
	if err != nil {
		return Value{}, err
	}
	interpolations, err := t.Repr(self.interpolations.Value())
	if err != nil {
		return Value{}, err
	}
	return object.NewStr(fmt.Sprintf("Template(strings=%s, interpolations=%s)", strings, interpolations)), nil
}

//taipan:slot templateType.Concat
func templateConcat(t *Thread, self *template, other Value) (Value, error) {
	right := object.As[template](other, templateType)
	if right == nil {
		return Value{}, t.Raise(object.TypeError, `can only concatenate string.templatelib.Template (not "%s") to string.templatelib.Template`,
			t.FullTypeName(other.Type()))
	}
	before, after := self.strings.Items(), right.strings.Items()
	if err := t.CheckSize(len(before)+len(after), 16); err != nil {
		return Value{}, err
	}
	seam, err := t.ConcatStr(before[len(before)-1].Str(), after[0].Str())
	if err != nil {
		return Value{}, err
	}
	return buildTemplate(t, []Value{
		object.NewTuple(slices.Concat(before[:len(before)-1], []Value{seam}, after[1:])...).Value(),
		object.NewTuple(slices.Concat(self.interpolations.Items(), right.interpolations.Items())...).Value(),
	})
}

//taipan:def templateType.__reduce__()
func templateReduce(t *Thread, self *template) (Value, error) {
	rebuild, err := t.ImportFrom("string.templatelib", "_template_unpickle")
	if err != nil {
		return Value{}, err
	}
	return object.NewPair(rebuild, object.NewPair(self.strings.Value(), self.interpolations.Value())), nil
}

type templateIterator struct {
	object.Header
	source *template
	next   atomic.Int64 // even for a string, odd for an interpolation
}

//taipan:slot templateType.Iter
func templateIter(t *Thread, self *template) Value {
	iterator := object.New[templateIterator](t, templateIteratorType)
	iterator.source = self
	return iterator.Value()
}

//taipan:iterator templateIteratorType
func (it *templateIterator) step() Value {
	for {
		i := int(it.next.Add(1) - 1)
		if i > 2*it.source.interpolations.Len() {
			return Value{}
		}
		if i%2 == 1 {
			return it.source.interpolations.Items()[i/2]
		}
		if text := it.source.strings.Items()[i/2]; text.Str().Len() > 0 {
			return text
		}
	}
}
