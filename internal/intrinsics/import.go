package intrinsics

import (
	"fmt"
	"strings"

	"github.com/taipan-py/taipan/internal/builtins"
	"github.com/taipan-py/taipan/internal/object"
)

var (
	nameImport = object.Intern("__import__")
	nameName   = object.Intern("__name__")
	nameSpec   = object.Intern("__spec__")
	nameFile   = object.Intern("__file__")
	nameAll    = object.Intern("__all__")
	nameDict   = object.Intern("__dict__")
	nameKeys   = object.Intern("keys")
)

func importName(t *Thread, args []Value) (Value, error) {
	unit := t.Frame.Unit
	function, err := t.OptionalItem(unit.Builtins, nameImport.Value())
	if err != nil {
		return Value{}, err
	} else if function.IsZero() {
		return Value{}, t.Raise(object.ImportError, "__import__ not found")
	}
	return t.Call(function, args[0], unit.Globals.Value(), namespace(t).OrNone(), args[1], args[2])
}

func importFrom(t *Thread, args []Value) (Value, error) {
	module, name := args[0], args[1].Str().Intern()
	if v, err := t.OptionalAttr(module, name); !v.IsZero() || err != nil {
		return v, err
	}
	// In a circular import, a submodule is in sys.modules before it is an attribute of its package.
	moduleName, err := t.OptionalAttr(module, nameName)
	if err != nil {
		return Value{}, err
	}
	if moduleName.Str() == nil {
		moduleName = Value{}
	} else if v, err := t.Interp.Modules.Get(t, object.NewStr(moduleName.Str().String()+"."+name.String())); !v.IsZero() || err != nil {
		return v, err
	}
	return Value{}, cannotImport(t, module, moduleName, name.Value())
}

func cannotImport(t *Thread, module, moduleName, name Value) error {
	shownName := moduleName
	if shownName.IsZero() {
		shownName = object.NewStr("<unknown module name>")
	}
	spec, err := t.OptionalAttr(module, nameSpec)
	if err != nil {
		return err
	}
	origin, err := builtins.ModuleOrigin(t, spec)
	if err != nil {
		return err
	}
	if m := module.Module(); origin == "" && !spec.IsZero() && m != nil && m.Dict.GetStr(nameFile).Str() != nil {
		origin = m.Dict.GetStr(nameFile).Str().String()
	}
	shadows, shadowsLibrary, err := builtins.ModuleMayShadow(t, shownName.Str(), origin)
	if err != nil {
		return err
	}
	initializing, err := builtins.ModuleSpecFlag(t, spec, "_initializing")
	if err != nil {
		return err
	}

	var path Value
	from, place := t.ReprText(shownName), " (unknown location)"
	if origin != "" {
		path, place = object.NewStr(origin), " ("+origin+")"
	} else if initializing {
		place = ""
	}
	switch {
	case shadowsLibrary:
		from += fmt.Sprintf(" (consider renaming %s since it has the same name as the standard library module named %s"+
			" and prevents importing that standard library module)", t.ReprText(path), from)
	case initializing && shadows:
		from += fmt.Sprintf(" (consider renaming %s if it has the same name as a library you intended to import)", t.ReprText(path))
	case initializing:
		from = "partially initialized module " + from + " (most likely due to a circular import)" + place
	default:
		from += place
	}
	e := t.AsException(t.Raise(object.ImportError, "cannot import name %s from %s", t.ReprText(name), from))
	e.SetField(object.FieldImportName, moduleName)
	e.SetField(object.FieldImportPath, path)
	e.SetField(object.FieldImportNameFrom, name)
	return e
}

func importStar(t *Thread, args []Value) (Value, error) {
	module, names := args[0], namespace(t)
	if names.IsZero() {
		return Value{}, t.Raise(object.SystemError, "no locals found during 'import *'")
	}
	exported, declared, err := exportedNames(t, module)
	for i := 0; err == nil; i++ {
		var name, value Value
		if !exported.IsSequence() {
			return Value{}, t.Raise(object.TypeError, "'%s' object does not support indexing", exported.TypeName())
		}
		if name, err = t.GetItem(exported, object.NewInt(i)); object.IsError(err, object.IndexError) {
			return object.None, nil
		} else if err != nil {
			break
		}
		if name.Str() == nil {
			return Value{}, badExport(t, module, name, declared)
		}
		if !declared && strings.HasPrefix(name.Str().String(), "_") {
			continue
		}
		if value, err = t.GetAttr(module, name.Str()); err == nil {
			err = t.SetItem(names, name, value)
		}
	}
	return Value{}, err
}

// exportedNames returns __all__ or, if the module does not declare that, the keys of its __dict__.
func exportedNames(t *Thread, module Value) (names Value, declared bool, err error) {
	if names, err = t.OptionalAttr(module, nameAll); !names.IsZero() || err != nil {
		return names, true, err
	}
	dict, err := t.OptionalAttr(module, nameDict)
	if err != nil {
		return Value{}, false, err
	} else if dict.IsZero() {
		return Value{}, false, t.Raise(object.ImportError, "from-import-* object has no __dict__ and no __all__")
	}
	if names, err = t.CallMethod(dict, nameKeys); err != nil {
		return Value{}, false, err
	}
	keys, err := t.ToTuple(names)
	return object.ValueOf(keys), false, err
}

func badExport(t *Thread, module, name Value, declared bool) error {
	moduleName, err := t.GetAttr(module, nameName)
	switch {
	case err != nil:
		return err
	case moduleName.Str() == nil:
		return t.Raise(object.TypeError, "module __name__ must be a string, not %s", moduleName.TypeName())
	case declared:
		return t.Raise(object.TypeError, "Item in %s.__all__ must be str, not %s", moduleName.Str(), name.TypeName())
	}
	return t.Raise(object.TypeError, "Key in %s.__dict__ must be str, not %s", moduleName.Str(), name.TypeName())
}
