package vm

import (
	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/object"
)

func name(f *Frame, i int) *object.Str { return f.Unit.Code.InternedNames[i] }

func nameError(t *Thread, format string, name *object.Str) error {
	e := t.AsException(t.Raise(object.NameError, format, name))
	e.SetField(object.FieldName, name.Value())
	return e
}

func undefined(t *Thread, name *object.Str) error {
	return nameError(t, "name '%s' is not defined", name)
}

// Unbound raises the error for reading variable i while it has no value.
func Unbound(t *Thread, f *Frame, i int) error {
	code := f.Unit.Code
	if code.Variables[i].Kind&bytecode.Free != 0 {
		return nameError(t, "cannot access free variable '%s' where it is not associated with a value in enclosing scope", code.VariableNames[i])
	}
	return t.Raise(object.UnboundLocalError, "cannot access local variable '%s' where it is not associated with a value", code.VariableNames[i])
}

func opMakeCell(_ *Thread, f *Frame, s *Site) (Value, error) {
	*register(f, s.A) = object.NewCell(*register(f, s.A)).Value()
	return object.None, nil
}

func opDeleteCell(t *Thread, f *Frame, s *Site, cell Value) (Value, error) {
	contents := &object.Cast[object.Cell](cell).Contents
	if contents.Load().IsZero() {
		return Value{}, Unbound(t, f, int(s.B))
	}
	contents.Store(Value{})
	return object.None, nil
}

// lookUp finds a name in a namespace, or gives zero.
func lookUp(t *Thread, namespace Value, name *object.Str) (Value, error) {
	if namespace.IsExactly(object.DictType) {
		return namespace.Dict().GetStr(name), nil
	}
	return t.OptionalItem(namespace, name.Value())
}

func loadBuiltin(t *Thread, f *Frame, name *object.Str) (Value, error) {
	v, err := lookUp(t, f.Unit.Builtins, name)
	if v.IsZero() && err == nil {
		err = undefined(t, name)
	}
	return v, err
}

func loadGlobal(t *Thread, f *Frame, name *object.Str) (Value, error) {
	if v, err := lookUp(t, f.Unit.Globals.Value(), name); !v.IsZero() || err != nil {
		return v, err
	}
	return loadBuiltin(t, f, name)
}

func opLoadGlobal(t *Thread, f *Frame, s *Site) (Value, error) {
	return loadGlobal(t, f, name(f, s.BC()))
}

func opStoreGlobal(t *Thread, f *Frame, s *Site, v Value) (Value, error) {
	f.Unit.Globals.SetStr(t, name(f, s.BC()), v)
	return object.None, nil
}

func opDeleteGlobal(t *Thread, f *Frame, s *Site) (Value, error) {
	if f.Unit.Globals.PopStr(t, name(f, s.BC())).IsZero() {
		return Value{}, undefined(t, name(f, s.BC()))
	}
	return object.None, nil
}

func opLoadLocals(t *Thread, f *Frame, _ *Site) (Value, error) {
	if f.Object == nil || f.Object.Namespace.IsZero() {
		return f.Unit.Globals.Value(), nil // a module's code that was made into a function
	}
	return f.Object.Namespace, nil
}

func opLoadName(t *Thread, f *Frame, s *Site) (Value, error) {
	namespace, err := opLoadLocals(t, f, s)
	if err != nil {
		return Value{}, err
	}
	name := name(f, s.BC())
	if v, err := lookUp(t, namespace, name); !v.IsZero() || err != nil {
		return v, err
	}
	if v := f.Unit.Globals.GetStr(name); !v.IsZero() {
		return v, nil
	}
	return loadBuiltin(t, f, name)
}

func opStoreName(t *Thread, f *Frame, s *Site, v Value) (Value, error) {
	namespace, err := opLoadLocals(t, f, s)
	switch {
	case err != nil:
	case namespace.IsExactly(object.DictType):
		namespace.Dict().SetStr(t, name(f, s.BC()), v)
	default:
		err = t.SetItem(namespace, name(f, s.BC()).Value(), v)
	}
	return object.None, err
}

func opDeleteName(t *Thread, f *Frame, s *Site) (Value, error) {
	namespace, err := opLoadLocals(t, f, s)
	if err == nil && t.SetItem(namespace, name(f, s.BC()).Value(), Value{}) != nil {
		err = undefined(t, name(f, s.BC()))
	}
	return object.None, err
}

func opLoadFromDictOrGlobal(t *Thread, f *Frame, s *Site, namespace Value) (Value, error) {
	if v, err := lookUp(t, namespace, name(f, s.CX())); !v.IsZero() || err != nil {
		return v, err
	}
	return loadGlobal(t, f, name(f, s.CX()))
}

func opLoadFromDictOrCell(t *Thread, f *Frame, s *Site, namespace, cell Value) (Value, error) {
	if v, err := lookUp(t, namespace, f.Unit.Code.VariableNames[s.C]); !v.IsZero() || err != nil {
		return v, err
	}
	if v := object.Cast[object.Cell](cell).Contents.Load(); !v.IsZero() {
		return v, nil
	}
	return Value{}, Unbound(t, f, int(s.C))
}
