package ast

import (
	"slices"
	"strings"

	"github.com/taipan-py/taipan/internal/object"
)

// This file has the methods of ast.AST. They read _fields and its kin from the
// class each time, because programs define node classes of their own.

// addMethods gives the class its methods, which no directive can declare because it is not static.
func addMethods(t *object.Thread, class *object.Type) error {
	for _, def := range []*object.Def{
		{Name: "__init__", Call: initNode},
		{Name: "__repr__", Call: withoutArguments("__repr__", reprNode)},
		{Name: "__reduce__", Call: withoutArguments("__reduce__", reduceNode)},
		{Name: "__replace__", Call: replaceFields, Doc: "__replace__($self, /, **fields)\n--\n\nReturn a copy with some fields changed."},
	} {
		method := object.New[object.Descriptor](t, object.MethodDescriptorType)
		method.Def, method.Class = def, class
		if err := t.SetAttr(class.Value(), object.Intern(def.Name), method.Value()); err != nil {
			return err
		}
	}
	return nil
}

func withoutArguments(name string, f object.UnaryFunc) object.CallFunc {
	return func(t *object.Thread, self object.Value, args object.Args) (object.Value, error) {
		if args.Len() > 0 || args.HasKeywords() {
			return object.Value{}, t.Raise(object.TypeError, "AST.%s() takes no arguments", name)
		}
		return f(t, self)
	}
}

// namesIn returns the items of _fields or _attributes of a node's class.
func namesIn(t *object.Thread, node object.Value, attribute *object.Str) ([]object.Value, error) {
	sequence, err := t.GetAttr(node.Type().Value(), attribute)
	if err != nil {
		return nil, err
	}
	tuple, err := t.ToTuple(sequence)
	if err != nil {
		return nil, err
	}
	return tuple.Items(), nil
}

// indexOf returns where name is among names, or -1.
func indexOf(t *object.Thread, names []object.Value, name object.Value) (int, error) {
	if i := slices.Index(names, name); i >= 0 {
		return i, nil
	}
	for i, other := range names {
		if equal, err := t.Equal(other, name); equal || err != nil {
			return i, err
		}
	}
	return -1, nil
}

func asName(t *object.Thread, name object.Value) (*object.Str, error) {
	if name.Str() == nil {
		return nil, t.Raise(object.TypeError, "attribute name must be string, not '%s'", name.TypeName())
	}
	return name.Str(), nil
}

func setField(t *object.Thread, node, name, value object.Value) error {
	s, err := asName(t, name)
	if err != nil {
		return err
	}
	return t.SetAttr(node, s, value)
}

func plural(n int) string {
	if n == 1 {
		return ""
	}
	return "s"
}

func initNode(t *object.Thread, self object.Value, args object.Args) (object.Value, error) {
	fields, err := namesIn(t, self, nameFields)
	if err != nil {
		return object.Value{}, err
	}
	if args.Len() > len(fields) {
		return object.Value{}, t.Raise(object.TypeError, "%s constructor takes at most %d positional argument%s",
			self.Type().ShortName(), len(fields), plural(len(fields)))
	}
	given := make([]bool, len(fields))
	for i, value := range args.Positional() {
		given[i] = true
		if err := setField(t, self, fields[i], value); err != nil {
			return object.Value{}, err
		}
	}
	names, values := args.Keywords()
	for i, name := range names {
		if err := checkKeyword(t, self, name, fields, given); err != nil {
			return object.Value{}, err
		}
		if err := setField(t, self, name, values[i]); err != nil {
			return object.Value{}, err
		}
	}
	for i, name := range fields {
		if given[i] {
			continue
		}
		if err := setDefault(t, self, name); err != nil {
			return object.Value{}, err
		}
	}
	return object.None, nil
}

// checkKeyword marks the field that a keyword names as given, and warns of a keyword that names nothing.
func checkKeyword(t *object.Thread, self, name object.Value, fields []object.Value, given []bool) error {
	i, err := indexOf(t, fields, name)
	if err != nil {
		return err
	}
	if i >= 0 {
		if given[i] {
			return t.Raise(object.TypeError, "%s got multiple values for argument %s", self.TypeName(), t.ReprText(name))
		}
		given[i] = true
		return nil
	}
	attributes, err := namesIn(t, self, nameAttributes)
	if err != nil {
		return err
	}
	if i, err := indexOf(t, attributes, name); i >= 0 || err != nil {
		return err
	}
	return t.Warn(object.DeprecationWarning, 1, "%s.__init__ got an unexpected keyword argument %s. "+
		"Support for arbitrary keyword arguments is deprecated and will be removed in Python 3.15.", self.TypeName(), t.ReprText(name))
}

// fieldType returns the annotation of a field, which is zero if there is none. It
// reports whether the class has annotations at all.
func fieldType(t *object.Thread, node, name object.Value) (annotation object.Value, annotated bool, err error) {
	types, err := t.OptionalAttr(node.Type().Value(), nameFieldTypes)
	if types.IsZero() {
		return object.Value{}, false, err
	}
	annotation, err = t.OptionalItem(types, name)
	return annotation, err == nil, err
}

func (c *classes) isOptional(annotation object.Value) bool {
	return !annotation.IsZero() && annotation.IsExactly(c.unionType)
}

// setDefault gives a field that the constructor did not get the value that its type implies.
func setDefault(t *object.Thread, self, name object.Value) error {
	const soon = "This will become an error in Python 3.15."
	c := object.State[state](t).classes.Load()
	switch annotation, annotated, err := fieldType(t, self, name); {
	case !annotated:
		return err
	case annotation.IsZero():
		return t.Warn(object.DeprecationWarning, 1, "Field %s is missing from %s._field_types. "+soon, t.ReprText(name), self.TypeName())
	case c.isOptional(annotation):
		return nil // The class has None for it.
	case annotation.IsExactly(c.aliasType):
		return setField(t, self, name, object.NewList(t).Value())
	case annotation == c.types[typeExprContext].Value():
		return setField(t, self, name, c.operators[classLoad])
	}
	return t.Warn(object.DeprecationWarning, 1, "%s.__init__ missing 1 required positional argument: %s. "+soon,
		self.TypeName(), t.ReprText(name))
}

// reduceNode passes None for each field, so that the constructor does not warn. The state then replaces them.
func reduceNode(t *object.Thread, self object.Value) (object.Value, error) {
	dict, err := t.GetAttr(self, nameDict)
	if err != nil {
		return object.Value{}, err
	}
	fields, err := namesIn(t, self, nameFields)
	if err != nil {
		return object.Value{}, err
	}
	var placeholders []object.Value
	for _, name := range fields {
		if present, err := t.Contains(dict, name); err != nil {
			return object.Value{}, err
		} else if !present {
			break
		}
		placeholders = append(placeholders, object.None)
	}
	return object.NewTuple(self.Type().Value(), object.NewTuple(placeholders...).Value(), dict).Value(), nil
}

func replaceFields(t *object.Thread, self object.Value, args object.Args) (object.Value, error) {
	if args.Len() > 0 {
		return object.Value{}, t.Raise(object.TypeError, "__replace__() takes no positional arguments")
	}
	fields, err := namesIn(t, self, nameFields)
	if err != nil {
		return object.Value{}, err
	}
	attributes, err := namesIn(t, self, nameAttributes)
	if err != nil {
		return object.Value{}, err
	}
	known, keywords := slices.Concat(fields, attributes), object.NewDict(t)
	for _, name := range known {
		s, err := asName(t, name)
		if err != nil {
			return object.Value{}, err
		}
		if value := self.OwnAttribute(s.Intern()); !value.IsZero() {
			keywords.SetStr(t, s.Intern(), value)
		}
	}
	names, values := args.Keywords()
	for i, name := range names {
		if j, err := indexOf(t, known, name); err != nil {
			return object.Value{}, err
		} else if j < 0 {
			return object.Value{}, t.Raise(object.TypeError, "%s.__replace__ got an unexpected keyword argument %s.",
				self.TypeName(), t.ReprText(name))
		}
		if err := keywords.Set(t, name, values[i]); err != nil {
			return object.Value{}, err
		}
	}
	if err := checkComplete(t, self, fields, keywords); err != nil {
		return object.Value{}, err
	}
	return t.CallStar(self.Type().Value(), nil, keywords)
}

// checkComplete raises unless keywords has every field that is not optional.
func checkComplete(t *object.Thread, self object.Value, fields []object.Value, keywords *object.Dict) error {
	c := object.State[state](t).classes.Load()
	var missing []string
	for _, name := range fields {
		annotation, _, err := fieldType(t, self, name)
		if err != nil {
			return err
		}
		if keywords.GetStr(name.Str().Intern()).IsZero() && !c.isOptional(annotation) {
			missing = append(missing, t.ReprText(name))
		}
	}
	if missing == nil {
		return nil
	}
	slices.Sort(missing)
	return t.Raise(object.TypeError, "%s.__replace__ missing %d keyword argument%s: %s.",
		self.TypeName(), len(missing), plural(len(missing)), strings.Join(missing, ", "))
}

// reprDepth is how many levels of a tree repr shows.
const reprDepth = 3

func reprNode(t *object.Thread, self object.Value) (object.Value, error) {
	var out strings.Builder
	if err := writeNode(t, &out, self, reprDepth); err != nil {
		return object.Value{}, err
	}
	return object.NewStr(out.String()), nil
}

func writeNode(t *object.Thread, out *strings.Builder, node object.Value, depth int) error {
	out.WriteString(node.TypeName())
	if depth == 0 || !t.EnterRepr(node) {
		out.WriteString("(...)")
		return nil
	}
	defer t.LeaveRepr()
	fields, err := namesIn(t, node, nameFields)
	if err != nil {
		return err
	}
	out.WriteByte('(')
	for i, field := range fields {
		name, err := asName(t, field)
		if err != nil {
			return err
		}
		value, err := t.GetAttr(node, name)
		if err != nil {
			return err
		}
		if i > 0 {
			out.WriteString(", ")
		}
		out.WriteString(name.String() + "=")
		if value.List() != nil || value.Tuple() != nil {
			err = writeEnds(t, out, value, depth-1)
		} else {
			err = writeValue(t, out, value, depth-1)
		}
		if err != nil {
			return err
		}
	}
	out.WriteByte(')')
	return nil
}

func writeValue(t *object.Thread, out *strings.Builder, v object.Value, depth int) error {
	if IsNode(t, v) {
		return writeNode(t, out, v, depth)
	}
	s, err := t.Repr(v)
	if err == nil {
		out.WriteString(s.String())
	}
	return err
}

// writeEnds shows the first and last items of a list or a tuple.
func writeEnds(t *object.Thread, out *strings.Builder, sequence object.Value, depth int) error {
	tuple, err := t.ToTuple(sequence)
	if err != nil {
		return err
	}
	items, brackets := tuple.Items(), "()"
	if sequence.List() != nil {
		brackets = "[]"
	}
	out.WriteByte(brackets[0])
	if len(items) > 0 {
		err = writeValue(t, out, items[0], depth)
	}
	if len(items) > 2 {
		out.WriteString(", ...")
	}
	if len(items) > 1 && err == nil {
		out.WriteString(", ")
		err = writeValue(t, out, items[len(items)-1], depth)
	}
	out.WriteByte(brackets[1])
	return err
}
