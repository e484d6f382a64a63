// Package structseq declares the named tuples of native modules, such as os.stat_result.
package structseq

import (
	"slices"
	"strings"

	"github.com/taipan-py/taipan/internal/object"
)

// Unnamed stands for a field that only its index reaches.
const Unnamed = "_"

// Spec declares a class.
type Spec struct {
	Name, Doc string // the name includes the module
	// Fields names the tuple's items, and Hidden the further attributes. Spaces separate the names.
	Fields, Hidden string
	// Sealed stops Python code from making instances.
	Sealed bool
	// Adjust, if set, completes the items, hidden ones included, that Python code gave the constructor.
	Adjust func(items []object.Value)
}

// Class is a static subclass of tuple.
type Class struct {
	Type    *object.Type
	names   []string // of all the fields
	visible int
	adjust  func(items []object.Value)
}

// Define declares a class. Call it only to initialise a package-level variable.
func Define(spec Spec) *Class {
	typ := object.NewType(object.TypeSpec{Name: spec.Name, Doc: spec.Doc, Base: object.TupleType})
	c := &Class{Type: typ, names: strings.Fields(spec.Fields), adjust: spec.Adjust}
	c.visible = len(c.names)
	c.names = append(c.names, strings.Fields(spec.Hidden)...)
	typ.Static.Own.Repr = c.repr
	typ.Static.Fill = c.fill
	if typ.Static.NoInstances = spec.Sealed; !spec.Sealed {
		typ.Static.Own.New = c.construct
	}
	return c
}

// New returns an instance. Items that are zero or left out are None.
func (c *Class) New(t *object.Thread, items ...object.Value) object.Value {
	tuple := object.AllocTupleOf(t, c.Type, c.visible, len(c.names)-c.visible)
	for i := range c.names {
		item := object.None
		if i < len(items) {
			item = items[i].OrNone()
		}
		*c.field(tuple, i) = item
	}
	return tuple.Value()
}

// Field returns field i of an instance, counting on into the hidden ones.
func (c *Class) Field(instance object.Value, i int) object.Value {
	return *c.field(instance.Tuple(), i)
}

func (c *Class) field(tuple *object.Tuple, i int) *object.Value {
	if i < c.visible {
		return &tuple.Items()[i]
	}
	return &tuple.Hidden(len(c.names) - c.visible)[i-c.visible]
}

func (c *Class) namedFields() []string {
	return slices.DeleteFunc(slices.Clone(c.names), func(name string) bool { return name == Unnamed })
}

func (c *Class) fill(t *object.Thread, dict *object.Dict) {
	defs := []object.Def{
		{Name: "__reduce__", Call: c.reduce, TextSignature: "($self, /)"},
		{Name: "__replace__", Call: c.replace, TextSignature: "($self, /, **changes)", Doc: "Return a copy with some fields changed."},
	}
	var matched []object.Value
	for i, name := range c.names {
		if name == Unnamed {
			continue
		}
		get := func(_ *object.Thread, self object.Value) (object.Value, error) { return c.Field(self, i), nil }
		defs = append(defs, object.Def{Name: name, Kind: object.DefMember, Get: get})
		if i < c.visible {
			matched = append(matched, object.Intern(name).Value())
		}
	}
	c.Type.AddDefs(defs)
	dict.SetName(t, "n_sequence_fields", object.NewInt(c.visible))
	dict.SetName(t, "n_fields", object.NewInt(len(c.names)))
	dict.SetName(t, "n_unnamed_fields", object.NewInt(c.visible-len(matched)))
	dict.SetName(t, "__match_args__", object.NewTuple(matched...).Value())
}

var constructor = object.Signature{Name: "structseq", Params: []string{"sequence", "dict"}, Positional: 2, Required: 1}

func (c *Class) construct(t *object.Thread, _ *object.Type, args object.Args) (object.Value, error) {
	var given [2]object.Value
	if _, err := constructor.Bind(t, args, given[:]); err != nil {
		return object.Value{}, err
	}
	if !given[0].IsIterable() {
		return object.Value{}, t.Raise(object.TypeError, "constructor requires a sequence")
	}
	sequence, err := t.ToTuple(given[0])
	if err != nil {
		return object.Value{}, err
	}
	extra, name, n := given[1].Dict(), c.Type.Name(), sequence.Len()
	switch {
	case extra == nil && !given[1].IsZero():
		return object.Value{}, t.Raise(object.TypeError, "%s() takes a dict as second arg, if any", name)
	case n != c.visible && c.visible == len(c.names):
		return object.Value{}, t.Raise(object.TypeError, "%s() takes a %d-sequence (%d-sequence given)", name, c.visible, n)
	case n < c.visible:
		return object.Value{}, t.Raise(object.TypeError, "%s() takes an at least %d-sequence (%d-sequence given)", name, c.visible, n)
	case n > len(c.names):
		return object.Value{}, t.Raise(object.TypeError, "%s() takes an at most %d-sequence (%d-sequence given)", name, len(c.names), n)
	}
	items, found := slices.Clone(sequence.Items()), 0
	for _, field := range c.names[n:] {
		var item object.Value
		if extra != nil {
			if item = extra.GetStr(object.Intern(field)); !item.IsZero() {
				found++
			}
		}
		items = append(items, item.OrNone())
	}
	if extra != nil && extra.Len() > found {
		return object.Value{}, t.Raise(object.TypeError, "%s() got duplicate or unexpected field name(s)", name)
	}
	if c.adjust != nil {
		c.adjust(items)
	}
	return c.New(t, items...), nil
}

func (c *Class) repr(t *object.Thread, self object.Value) (object.Value, error) {
	names, parts := c.namedFields(), make([]string, c.visible)
	for i, item := range self.Tuple().Items() {
		text, err := t.Repr(item)
		if err != nil {
			return object.Value{}, err
		}
		parts[i] = names[i] + "=" + text.String()
	}
	return object.NewStr(c.Type.Name() + "(" + strings.Join(parts, ", ") + ")"), nil
}

func (c *Class) reduce(t *object.Thread, self object.Value, args object.Args) (object.Value, error) {
	if err := t.CheckPositional("__reduce__", args, 0, 0); err != nil {
		return object.Value{}, err
	}
	hidden := object.NewDict(t)
	for i := c.visible; i < len(c.names); i++ {
		hidden.SetName(t, c.names[i], c.Field(self, i))
	}
	state := object.NewTuple(object.NewTuple(self.Tuple().Items()...).Value(), hidden.Value())
	return object.NewTuple(c.Type.Value(), state.Value()).Value(), nil
}

func (c *Class) replace(t *object.Thread, self object.Value, args object.Args) (object.Value, error) {
	if args.Len() > 0 {
		return object.Value{}, t.Raise(object.TypeError, "__replace__() takes no positional arguments")
	}
	if slices.Contains(c.names, Unnamed) {
		return object.Value{}, t.Raise(object.TypeError, "__replace__() is not supported for %s because it has unnamed field(s)", c.Type.Name())
	}
	items := make([]object.Value, len(c.names))
	for i := range items {
		items[i] = c.Field(self, i)
	}
	unknown := object.NewList(t)
	names, values := args.Keywords()
	for k, name := range names {
		if i := slices.Index(c.names, name.Str().String()); i >= 0 {
			items[i] = values[k]
		} else {
			unknown.Append(t, name)
		}
	}
	if unknown.Len() > 0 {
		return object.Value{}, t.Raise(object.TypeError, "got unexpected field name(s): %s", t.ReprText(unknown.Value()))
	}
	return c.New(t, items...), nil
}
