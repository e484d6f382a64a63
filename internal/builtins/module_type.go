package builtins

import (
	"path/filepath"
	"strings"

	"github.com/taipan-py/taipan/internal/object"
)

func init() { object.Hooks.NoModuleAttribute = moduleNoAttribute }

//taipan:slot object.ModuleType.New
func moduleNew(t *Thread, cls *object.Type, _ object.Args) (Value, error) {
	return object.NewModuleOf(t, cls).Value(), nil
}

//taipan:init object.ModuleType(name, doc=None)
func moduleInit(t *Thread, m *object.Module, name *object.Str, doc Value) {
	m.Dict.SetStr(t, dunder.name, name.Value())
	m.Dict.SetStr(t, dunder.doc, doc)
	for _, name := range [...]string{"__package__", "__loader__", "__spec__"} {
		m.Add(t, name, object.None)
	}
}

//taipan:member object.ModuleType.__dict__
func moduleDict(m *object.Module) *object.Dict { return m.Dict }

//taipan:slot object.ModuleType.GetAttr
func moduleGetAttr(t *Thread, m *object.Module, name *object.Str) (Value, error) {
	result, err := t.GenericGetAttr(m.Value(), name)
	if !result.IsZero() || err != nil && !object.IsError(err, object.AttributeError) {
		return result, err
	}
	if fallback := m.Dict.GetStr(dunder.getAttr); !fallback.IsZero() {
		return t.Call(fallback, name.Value())
	}
	return Value{}, nil
}

//taipan:slot object.ModuleType.Repr
func moduleRepr(t *Thread, self Value) (Value, error) {
	describe, err := t.ImportFrom("_frozen_importlib", "_module_repr")
	if err != nil {
		return Value{}, err
	}
	return t.Call(describe, self)
}

func moduleNamespace(t *Thread, self Value) (*object.Dict, error) {
	dict, err := t.GetAttr(self, dunder.dict)
	if err == nil && dict.Dict() == nil {
		err = t.Raise(object.TypeError, "<module>.__dict__ is not a dictionary")
	}
	return dict.Dict(), err
}

// Return the module's names, or what its own __dir__ function gives.
//
//taipan:def object.ModuleType.__dir__()
func moduleDir(t *Thread, self Value) (Value, error) {
	dict, err := moduleNamespace(t, self)
	if err == nil {
		if custom := dict.GetStr(dunder.dir); !custom.IsZero() {
			return t.Call(custom)
		}
	}
	return objectKeyList(t, dict, err)
}

//taipan:get object.ModuleType.__annotate__
func moduleAnnotate(t *Thread, self Value) (Value, error) {
	dict, err := moduleNamespace(t, self)
	if err != nil {
		return Value{}, err
	}
	return dict.SetDefault(t, dunder.annotate.Value(), object.None)
}

//taipan:set object.ModuleType.__annotate__
func moduleSetAnnotate(t *Thread, self, value Value) error {
	dict, err := moduleNamespace(t, self)
	if err == nil {
		err = annotationsCheckFunction(t, value, "cannot delete __annotate__ attribute")
	}
	if err == nil {
		if dict.SetStr(t, dunder.annotate, value); value != object.None {
			dict.PopStr(t, dunder.annotations)
		}
	}
	return err
}

//taipan:get object.ModuleType.__annotations__
func moduleAnnotations(t *Thread, self Value) (Value, error) {
	dict, err := moduleNamespace(t, self)
	if err != nil {
		return Value{}, err
	}
	if annotations := dict.GetStr(dunder.annotations); !annotations.IsZero() {
		return annotations, nil
	}
	initialising, err := ModuleSpecFlag(t, dict.GetStr(dunder.spec), "_initializing")
	if err != nil {
		return Value{}, err
	}
	annotations, err := annotationsEvaluate(t, dict.GetStr(dunder.annotate))
	if err == nil && !initialising {
		dict.SetStr(t, dunder.annotations, annotations)
	}
	return annotations, err
}

//taipan:set object.ModuleType.__annotations__
func moduleSetAnnotations(t *Thread, self, value Value) error {
	dict, err := moduleNamespace(t, self)
	switch {
	case err != nil:
		return err
	case !value.IsZero():
		dict.SetStr(t, dunder.annotations, value)
	case dict.PopStr(t, dunder.annotations).IsZero():
		return t.RaiseValue(object.AttributeError, dunder.annotations.Value())
	}
	dict.PopStr(t, dunder.annotate)
	return nil
}

// ModuleSpecFlag returns the truth of an attribute of a spec, which may be zero.
func ModuleSpecFlag(t *Thread, spec Value, name string) (bool, error) {
	flag, err := t.OptionalAttr(spec.OrNone(), object.Intern(name))
	if flag.IsZero() {
		return false, err
	}
	return t.Truth(flag)
}

// moduleNoAttribute words the error, with a hint if the cause may be a circular import or a script
// that hides a library.
func moduleNoAttribute(t *Thread, m *object.Module, name *object.Str) error {
	fail := func(format string, args ...any) error { return t.Raise(object.AttributeError, format, args...) }
	own, spec := m.Dict.GetStr(dunder.name).Str(), m.Dict.GetStr(dunder.spec)
	if own == nil {
		return fail("module has no attribute '%s'", name)
	}
	origin, err := ModuleOrigin(t, spec)
	if err != nil {
		return err
	}
	shadows, library, err := ModuleMayShadow(t, own, origin)
	if err != nil {
		return err
	}
	if library {
		return fail("module '%s' has no attribute '%s' (consider renaming '%s' since it has the same name as the standard library module named '%[1]s' and prevents importing that standard library module)", own, name, origin)
	}
	switch initialising, err := ModuleSpecFlag(t, spec, "_initializing"); {
	case err != nil:
		return err
	case initialising && shadows:
		return fail("module '%s' has no attribute '%s' (consider renaming '%s' if it has the same name as a library you intended to import)", own, name, origin)
	case initialising && origin != "":
		return fail("partially initialized module '%s' from '%s' has no attribute '%s' (most likely due to a circular import)", own, origin, name)
	case initialising:
		return fail("partially initialized module '%s' has no attribute '%s' (most likely due to a circular import)", own, name)
	}
	pending, err := t.OptionalAttr(spec.OrNone(), object.Intern("_uninitialized_submodules"))
	if !pending.IsZero() {
		var found bool
		if found, err = t.Contains(pending, name.Value()); found {
			return fail("cannot access submodule '%s' of module '%s' (most likely due to a circular import)", name, own)
		}
	}
	if err != nil {
		return err
	}
	return fail("module '%s' has no attribute '%s'", own, name)
}

// ModuleOrigin returns the file that a spec, which may be zero, names, or "".
func ModuleOrigin(t *Thread, spec Value) (string, error) {
	if located, err := ModuleSpecFlag(t, spec, "has_location"); !located {
		return "", err
	}
	origin, err := t.OptionalAttr(spec, object.Intern("origin"))
	if origin.Str() == nil {
		return "", err
	}
	return origin.Str().String(), nil
}

// ModuleMayShadow reports whether a module lies beside the script, and if so whether it has the
// name of one in the standard library.
func ModuleMayShadow(t *Thread, name *object.Str, origin string) (shadows, library bool, err error) {
	script := t.Interp.ScriptDirectory.Load()
	if origin == "" || script == nil {
		return false, false, nil
	}
	directory := *script
	if directory == "" {
		directory, _ = filepath.Abs(".")
	}
	if filepath.Dir(strings.TrimSuffix(origin, "/__init__.py")) != directory {
		return false, false, nil
	}
	if names := t.Interp.Sys.Dict.GetStr(object.Intern("stdlib_module_names")); names.Set() != nil {
		library, err = t.Contains(names, name.Value())
	}
	return true, library, err
}
