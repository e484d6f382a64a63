// Package typing holds the native part of Python's typing: the _typing module, and the generic aliases
// and unions that subscripts and | make of classes. The rules that a type checker cares about stay in
// typing.py, which these classes call.
package typing

import (
	"strings"

	"github.com/taipan-py/taipan/internal/object"
)

//go:generate go run ../gen/natives

type (
	// Value is a Python value.
	Value = object.Value
	// Thread is a Python thread.
	Thread = object.Thread
)

var module = object.DefineModule("_typing", "The native classes behind the typing module.")

var (
	nameOrigin     = object.Intern("__origin__")
	nameArgs       = object.Intern("__args__")
	nameParameters = object.Intern("__parameters__")
	nameQualName   = object.Intern("__qualname__")
	nameModule     = object.Intern("__module__")
	nameName       = object.Intern("__name__")
)

func init() {
	object.Hooks.NewGenericAlias = func(t *Thread, origin, args Value) (Value, error) {
		return newAlias(t, aliasType, origin, args).Value(), nil
	}
	object.Hooks.NewUnion = unionOfPair

	// An instance finds its __module__ in the class, as it would in a class written in Python.
	for _, class := range [...]*object.Type{typeVarType, paramSpecType, typeVarTupleType, paramSpecArgsType, paramSpecKwargsType, unionType} {
		class.Static.Fill = func(t *Thread, dict *object.Dict) { dict.SetStr(t, nameModule, object.NewStr("typing")) }
	}
}

//taipan:exec module
func fillModule(t *Thread, m *object.Module) error {
	for _, class := range [...]*object.Type{typeVarType, paramSpecType, typeVarTupleType, paramSpecArgsType, paramSpecKwargsType, typeAliasType, unionType} {
		m.AddType(t, class)
	}
	m.Add(t, "NoDefault", noDefault)
	generic, err := genericClass(t)
	if err == nil {
		m.Add(t, "Generic", generic)
	}
	return err
}

// Return the argument.
//
//taipan:def module._idfunc(x, /)
func identity(x Value) Value { return x }

// state is what an interpreter keeps.
type state struct{ generic Value }

// genericClass returns typing.Generic. It is a heap class, so that pickle and multiple inheritance
// treat it as one written in Python.
func genericClass(t *Thread) (Value, error) {
	slot := &object.State[state](t).generic
	if class := slot.Load(); !class.IsZero() {
		return class, nil
	}
	body, nameSlots := object.NewDict(t), object.Intern("__slots__")
	for _, method := range [...][2]string{{"__class_getitem__", "_generic_class_getitem"}, {"__init_subclass__", "_generic_init_subclass"}} {
		wrapped, err := t.Call(object.ClassMethodType.Value(), object.NewNativeFunction(method[0], func(t *Thread, args object.Args) (Value, error) {
			function, err := t.ImportFrom("typing", method[1])
			if err != nil {
				return Value{}, err
			}
			return t.CallArgs(function, args)
		}))
		if err != nil {
			return Value{}, err
		}
		body.SetName(t, method[0], wrapped)
	}
	body.SetName(t, "__doc__", object.NewStr("The base of classes that take type parameters."))
	body.SetStr(t, nameModule, object.NewStr("typing"))
	body.SetStr(t, nameSlots, object.EmptyTuple.Value())
	class, err := t.Call(object.TypeType.Value(), object.NewStr("Generic"), object.EmptyTuple.Value(), body.Value())
	if err == nil {
		err = t.SetAttr(class, nameSlots, Value{})
	}
	if err != nil {
		return Value{}, err
	}
	slot.CompareAndSwap(Value{}, class)
	return slot.Load(), nil
}

// SubscriptGeneric returns the base that a class statement with type parameters adds.
func SubscriptGeneric(t *Thread, params *object.Tuple) (Value, error) {
	generic, err := genericClass(t)
	if err != nil {
		return Value{}, err
	}
	args, err := starTypeVarTuples(t, params)
	if err != nil {
		return Value{}, err
	}
	return callLibrary(t, "_GenericAlias", generic, args)
}

// callLibrary calls a function of typing.py.
func callLibrary(t *Thread, name string, args ...Value) (Value, error) {
	function, err := t.ImportFrom("typing", name)
	if err != nil {
		return Value{}, err
	}
	return t.Call(function, args...)
}

// checkType returns v as a type, with None and forward references converted.
func checkType(t *Thread, v Value, complaint string) (Value, error) {
	if v.IsNone() {
		return object.NoneType.Value(), nil
	}
	return callLibrary(t, "_type_check", v, object.NewStr(complaint))
}

// star returns Unpack[v].
func star(t *Thread, v Value) (Value, error) {
	unpack, err := t.ImportFrom("typing", "Unpack")
	if err != nil {
		return Value{}, err
	}
	return t.GetItem(unpack, v)
}

// Iterating gives Unpack[self], which is what *self means in a subscript.
//
//taipan:slot typeVarTupleType.Iter
//taipan:slot typeAliasType.Iter
func iterateStarred(t *Thread, self Value) (Value, error) {
	starred, err := star(t, self)
	if err != nil {
		return Value{}, err
	}
	return t.Iter(object.NewTuple(starred).Value())
}

func starTypeVarTuples(t *Thread, params *object.Tuple) (_ Value, err error) {
	result := object.NewTuple(params.Items()...)
	for i, param := range params.Items() {
		if param.IsExactly(typeVarTupleType) {
			if result.Items()[i], err = star(t, param); err != nil {
				return Value{}, err
			}
		}
	}
	return result.Value(), nil
}

// callerModule returns the name of the module whose code is running, or None.
func callerModule(t *Thread) Value {
	switch f := t.Frame; {
	case f == nil:
		return object.None
	case f.Func != nil:
		return f.Func.Module.Load().OrNone()
	default:
		return f.Unit.Globals.GetStr(nameName).OrNone()
	}
}

// typeText returns how a type is written inside another.
func typeText(t *Thread, v Value) (string, error) {
	switch v {
	case object.Ellipsis:
		return "...", nil
	case object.NoneType.Value():
		return "None", nil
	}
	var origin, args, name, home Value
	origin, err := t.OptionalAttr(v, nameOrigin)
	if !origin.IsZero() {
		args, err = t.OptionalAttr(v, nameArgs)
	}
	if args.IsZero() && err == nil {
		name, err = t.OptionalAttr(v, nameQualName)
	}
	if !name.IsZero() {
		home, err = t.OptionalAttr(v, nameModule)
	}
	if err != nil {
		return "", err
	}
	if home.IsNone() {
		return text(t.Repr(v))
	}
	qualified, err := text(t.Str(name))
	if err != nil || home.Str() != nil && home.Str().String() == "builtins" {
		return qualified, err
	}
	prefix, err := text(t.Str(home))
	return prefix + "." + qualified, err
}

func text(s *object.Str, err error) (string, error) {
	if err != nil {
		return "", err
	}
	return s.String(), nil
}

func joinTexts(t *Thread, items []Value, separator string, write func(*Thread, Value) (string, error)) (_ string, err error) {
	texts := make([]string, len(items))
	for i, item := range items {
		if texts[i], err = write(t, item); err != nil {
			return "", err
		}
	}
	return strings.Join(texts, separator), nil
}

// strResult turns text into the result of a Repr slot.
func strResult(s string, err error) (Value, error) {
	if err != nil {
		return Value{}, err
	}
	return object.NewStr(s), nil
}
