// Package ast is the _ast module: the classes of syntax trees, and the conversions
// that let compile() take and return their instances.
//
// The classes are mutable, as CPython's are, so each interpreter makes its own.
package ast

import (
	"strings"
	"sync/atomic"

	"github.com/taipan-py/taipan/internal/object"
)

//go:generate go run ../../gen/natives

var module = object.DefineModule("_ast", "The classes of syntax trees.")

// classID indexes classSpecs. The operators of one kind follow their base class, in the order of their Go constants.
type classID int16

// The types of fields that hold no node.
const (
	typeIdentifier classID = -1 - iota
	typeString
	typeInt
	typeConstant
)

type classSpec struct {
	name    string
	base    classID
	located bool
	fields  []fieldSpec
}

type fieldSpec struct {
	name           string
	typ            classID
	optional, list bool
}

func (id classID) String() string {
	if id < 0 {
		return [...]string{"identifier", "string", "int", "constant"}[-1-id]
	}
	return classSpecs[id].name
}

// subclasses returns the classes that derive directly from id.
func (id classID) subclasses() (ids []classID) {
	if classSpecs[id].base != classAST {
		return nil
	}
	for other := id + 1; other < numClasses; other++ {
		if classSpecs[other].base == id {
			ids = append(ids, other)
		}
	}
	return ids
}

// signature returns a class's entry in the grammar of the tree, which is its docstring.
func (id classID) signature() string {
	spec := &classSpecs[id]
	var parts []string
	if subclasses := id.subclasses(); subclasses != nil {
		separator := "\n" + strings.Repeat(" ", len(spec.name)) + " | "
		if id.isOperatorBase() {
			separator = " | "
		}
		for _, subclass := range subclasses {
			parts = append(parts, subclass.signature())
		}
		return spec.name + " = " + strings.Join(parts, separator)
	}
	if spec.fields == nil {
		return spec.name
	}
	for _, f := range spec.fields {
		marks := ""
		if f.optional {
			marks += "?"
		}
		if f.list {
			marks += "*"
		}
		parts = append(parts, f.typ.String()+marks+" "+f.name)
	}
	return spec.name + "(" + strings.Join(parts, ", ") + ")"
}

func (id classID) isOperatorBase() bool {
	return id >= typeExprContext && classSpecs[id].base == classAST
}

// hasOptionalEnd reports whether a located class lets end_lineno and end_col_offset be left out.
func (id classID) hasOptionalEnd() bool { return id != typePattern && id != typeTypeParam }

var (
	nameFields     = object.Intern("_fields")
	nameAttributes = object.Intern("_attributes")
	nameFieldTypes = object.Intern("_field_types")
	nameDict       = object.Intern("__dict__")

	locationNames = [...]*object.Str{
		object.Intern("lineno"), object.Intern("col_offset"), object.Intern("end_lineno"), object.Intern("end_col_offset"),
	}
)

// classes are one interpreter's node classes. They are published complete, and the table never changes.
type classes struct {
	types      [numClasses]*object.Type
	fieldNames [numClasses][]*object.Str
	operators  [numClasses]object.Value // the instance that trees share, for each operator and context
	ids        map[*object.Type]classID

	unionType, aliasType *object.Type // of the annotations of optional fields, and of lists
}

type state struct{ classes atomic.Pointer[classes] }

func classesOf(t *object.Thread) (*classes, error) {
	shared := &object.State[state](t).classes
	if shared.Load() == nil {
		c, err := newClasses(t)
		if err != nil {
			return nil, err
		}
		shared.CompareAndSwap(nil, c)
	}
	return shared.Load(), nil
}

//taipan:exec module
func execModule(t *object.Thread, m *object.Module) error {
	c, err := classesOf(t)
	if err != nil {
		return err
	}
	m.Add(t, "PyCF_ALLOW_TOP_LEVEL_AWAIT", object.NewInt(0x2000))
	m.Add(t, "PyCF_ONLY_AST", object.NewInt(0x400))
	m.Add(t, "PyCF_TYPE_COMMENTS", object.NewInt(0x1000))
	m.Add(t, "PyCF_OPTIMIZED_AST", object.NewInt(0x8400))
	for id, typ := range c.types {
		m.Add(t, classSpecs[id].name, typ.Value())
	}
	return nil
}

func newClasses(t *object.Thread) (*classes, error) {
	c := &classes{ids: make(map[*object.Type]classID, numClasses)}
	for id := range numClasses {
		if err := c.define(t, id); err != nil {
			return nil, err
		}
	}
	fieldTypes := map[fieldSpec]object.Value{}
	for id := classAST + 1; id < numClasses; id++ {
		if id.subclasses() != nil {
			continue
		}
		if err := c.annotate(t, id, fieldTypes); err != nil {
			return nil, err
		}
		if classSpecs[id].base.isOperatorBase() {
			c.operators[id] = object.NewInstance(t, c.types[id])
		}
	}
	c.unionType = fieldTypes[fieldSpec{typ: typeExpr, optional: true}].Type()
	c.aliasType = fieldTypes[fieldSpec{typ: typeExpr, list: true}].Type()
	return c, nil
}

func tupleOfNames(names []*object.Str) object.Value {
	tuple := object.AllocTuple(len(names))
	for i, name := range names {
		tuple.Items()[i] = name.Value()
	}
	return tuple.Value()
}

func (c *classes) define(t *object.Thread, id classID) error {
	spec := &classSpecs[id]
	for _, f := range spec.fields {
		c.fieldNames[id] = append(c.fieldNames[id], object.Intern(f.name))
	}
	namespace, fields := object.NewDict(t), tupleOfNames(c.fieldNames[id])
	namespace.SetStr(t, nameFields, fields)
	namespace.SetName(t, "__match_args__", fields)
	namespace.SetName(t, "__module__", object.Intern("ast").Value())

	base := c.types[spec.base]
	if id == classAST {
		base = object.ObjectType
	} else {
		namespace.SetName(t, "__doc__", object.NewStr(id.signature()))
	}
	if spec.base == classAST {
		var attributes []*object.Str
		if spec.located {
			attributes = locationNames[:]
		}
		namespace.SetStr(t, nameAttributes, tupleOfNames(attributes))
		if spec.located && id.hasOptionalEnd() {
			namespace.SetStr(t, locationNames[2], object.None)
			namespace.SetStr(t, locationNames[3], object.None)
		}
	}
	for i, f := range spec.fields {
		if f.optional && !f.list {
			namespace.SetStr(t, c.fieldNames[id][i], object.None)
		}
	}

	class, err := t.Call(object.TypeType.Value(), object.NewStr(spec.name), object.NewTuple(base.Value()).Value(), namespace.Value())
	if err != nil {
		return err
	}
	c.types[id], c.ids[class.Class()] = class.Class(), id
	if id == classAST {
		class.Class().SetName("ast.AST") // Error messages name it as they do a native class.
		return addMethods(t, class.Class())
	}
	return nil
}

// annotate gives a concrete class the types of its fields. made holds the annotations so far.
func (c *classes) annotate(t *object.Thread, id classID, made map[fieldSpec]object.Value) error {
	types := object.NewDict(t)
	for i, f := range classSpecs[id].fields {
		if f.name = ""; made[f].IsZero() {
			var err error
			if made[f], err = c.annotation(t, f); err != nil {
				return err
			}
		}
		types.SetStr(t, c.fieldNames[id][i], made[f])
	}
	if err := t.SetAttr(c.types[id].Value(), nameFieldTypes, types.Value()); err != nil {
		return err
	}
	return t.SetAttr(c.types[id].Value(), object.Intern("__annotations__"), types.Value())
}

func (c *classes) annotation(t *object.Thread, f fieldSpec) (object.Value, error) {
	var typ *object.Type
	switch f.typ {
	case typeIdentifier, typeString:
		typ = object.StrType
	case typeInt:
		typ = object.IntType
	case typeConstant:
		typ = object.ObjectType
	default:
		typ = c.types[f.typ]
	}
	switch {
	case f.list:
		return object.Hooks.NewGenericAlias(t, object.ListType.Value(), typ.Value())
	case f.optional:
		return object.Hooks.NewUnion(t, typ.Value(), object.None)
	}
	return typ.Value(), nil
}

// IsNode reports whether v is an instance of ast.AST.
func IsNode(t *object.Thread, v object.Value) bool {
	c := object.State[state](t).classes.Load()
	return c != nil && v.IsInstance(c.types[classAST])
}
