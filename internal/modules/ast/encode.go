package ast

import (
	"github.com/taipan-py/taipan/internal/constant"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/syntax"
)

// ToObject returns a tree as instances of the ast module's classes.
func ToObject(t *object.Thread, root syntax.Root) (object.Value, error) {
	c, err := classesOf(t)
	if err != nil {
		return object.Value{}, err
	}
	e := encoder{classes: c, t: t}
	if v := e.mod(root); e.err == nil {
		return v, nil
	}
	return object.Value{}, e.err
}

// encoder makes objects of nodes. After an error it makes None of everything.
type encoder struct {
	*classes
	t   *object.Thread
	err error
}

func (e *encoder) enter() bool {
	if e.err == nil {
		e.err = e.t.Enter(" during ast construction")
	}
	return e.err == nil
}

// node makes an instance from the values of its fields.
func (e *encoder) node(id classID, r *syntax.Range, fields ...object.Value) object.Value {
	v := object.NewInstance(e.t, e.types[id])
	for i, name := range e.fieldNames[id] {
		e.t.SetOwnAttribute(v, name, fields[i])
	}
	if r != nil {
		for i, n := range [...]int32{r.Line, r.Col, r.EndLine, r.EndCol} {
			e.t.SetOwnAttribute(v, locationNames[i], object.NewInt(int(n)))
		}
	}
	return v
}

func encodeList[T any](e *encoder, items []T, encode func(*encoder, T) object.Value) object.Value {
	list := object.NewList(e.t)
	for _, item := range items {
		list.Append(e.t, encode(e, item))
	}
	return list.Value()
}

func (e *encoder) identifier(name string) object.Value { return object.Intern(name).Value() }

func (e *encoder) optionalName(name string) object.Value {
	if name == "" {
		return object.None
	}
	return e.identifier(name)
}

func (e *encoder) string(text string) object.Value { return object.NewStr(text) }

func (e *encoder) comment(text *string) object.Value {
	if text == nil {
		return object.None
	}
	return object.NewStr(*text)
}

func (e *encoder) int(n int) object.Value { return object.NewInt(n) }

func (e *encoder) flag(set bool) object.Value {
	if set {
		return object.NewInt(1)
	}
	return object.NewInt(0)
}

func (e *encoder) constant(value constant.Value) object.Value { return e.t.ConstantValue(value) }
