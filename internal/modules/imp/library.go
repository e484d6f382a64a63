package imp

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/config"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/oscall"
	"github.com/taipan-py/taipan/internal/source"
	"github.com/taipan-py/taipan/internal/stdlib"
	"github.com/taipan-py/taipan/internal/syntax"
)

// cachedCode returns the code of one of the library's files. The library's cache is part of the
// installation, so it is written whatever sys.dont_write_bytecode says.
func cachedCode(t *Thread, key, filename string, stamp uint64, read func() (string, error)) (*object.Code, error) {
	c := config.Of(t)
	key += "." + strconv.Itoa(c.Optimize)
	if data := cached(c.Installation, key, stamp); data != nil {
		if code, err := bytecode.DecodeShared(object.ViewString(data), data); err == nil && code.Filename == filename {
			return object.NewCode(code), nil
		}
	}
	text, err := read()
	if err != nil {
		return nil, t.RaiseOS(err, object.NewStr(filename))
	}
	code, err := source.Compile(t, text, syntax.Options{Filename: filename}, c.Optimize)
	if err != nil {
		return nil, err
	}
	if data, err := bytecode.Encode(nil, code.Code); err == nil {
		cache(c.Installation, key, stamp, data)
	}
	return code, nil
}

// libraryLoaderType is the type of the method get_code that SourceFileLoader is given. It serves
// the library's files from the library's cache, and leaves others to the inherited method.
var libraryLoaderType = object.NewType(object.TypeSpec{Name: "_imp._LibraryLoader", Flags: object.BindsLikeFunction})

type libraryLoader struct {
	object.Header
	class     *object.Type
	inherited Value
}

func installLibraryLoader(t *Thread, external Value) error {
	class, err := t.GetAttr(external, object.Intern("SourceFileLoader"))
	if err != nil {
		return err
	}
	name := object.Intern("get_code")
	loader := object.New[libraryLoader](t, libraryLoaderType)
	loader.class, loader.inherited = class.Class(), class.Class().Lookup(name)
	return t.SetAttr(class, name, loader.Value())
}

//taipan:slot libraryLoaderType.Get
func (l *libraryLoader) bind(instance, _ Value) Value {
	if instance.IsZero() {
		return l.inherited
	}
	if instance.Type() != l.class {
		return object.NewMethod(l.inherited, instance).Value()
	}
	return object.NewMethod(l.Value(), instance).Value()
}

var namePath = object.Intern("path")

//taipan:slot libraryLoaderType.Call
func (l *libraryLoader) call(t *Thread, args object.Args) (Value, error) {
	var filename string
	if args.Len() == 2 && args.At(0).Type() == l.class {
		if path := args.At(0).OwnAttribute(namePath).Str(); path != nil {
			filename = path.String()
		}
	}
	path, inLibrary := strings.CutPrefix(filename, config.Of(t).Installation.LibraryDir()+"/")
	var stat syscall.Stat_t
	if !inLibrary || strings.HasPrefix(path, "site-packages/") || syscall.Stat(filename, &stat) != nil {
		return t.CallArgs(l.inherited, args)
	}
	code, err := cachedCode(t, path, filename, uint64(stat.Mtim.Nano()^stat.Size<<40), func() (string, error) {
		data, err := os.ReadFile(filename)
		return stdlib.Corrected(path, string(data)), err
	})
	return object.ValueOf(code), err
}

// frozenModule is a module that comes from the executable, with no search of sys.path.
type frozenModule struct {
	stdlib.Module
	original string // the name of the library's module, or "" if that has no file
}

var (
	// bootstrapNames maps the modules that importing itself needs to their names in the library.
	bootstrapNames = map[string]string{
		"_frozen_importlib": "importlib._bootstrap", "_frozen_importlib_external": "importlib._bootstrap_external", "zipimport": "zipimport",
	}
	// frozenNames are those that CPython freezes too, which shows in their tracebacks and reprs.
	frozenNames = []string{
		"abc", "codecs", "io", "_collections_abc", "_sitebuiltins", "genericpath", "ntpath", "posixpath", "os", "site", "stat",
		"importlib.util", "importlib.machinery", "runpy",
		"__hello__", "__phello__", "__phello__.ham", "__phello__.ham.eggs", "__phello__.spam",
	}
)

func freezesLibrary(t *Thread) bool {
	override := object.State[state](t).frozenOverride
	return override > 0 || override == 0 && !config.Of(t).NoFrozenModules
}

func lookupFrozen(t *Thread, name string) (frozenModule, bool) {
	if own, found := stdlib.FindOwn(name); found {
		return frozenModule{Module: own}, true
	}
	if original, found := bootstrapNames[name]; found {
		name = original
	} else if config.Of(t).Installation.OnDisk && !(slices.Contains(frozenNames, name) && freezesLibrary(t)) {
		return frozenModule{}, false
	}
	m, found := stdlib.Find(name)
	return frozenModule{m, name}, found
}

func requireFrozen(t *Thread, name *object.Str) (frozenModule, error) {
	m, found := lookupFrozen(t, name.String())
	if !found {
		e := t.AsException(t.Raise(object.ImportError, "No such frozen object named %s", t.ReprText(name.Value())))
		e.SetField(object.FieldImportName, name.Value())
		return m, e
	}
	return m, nil
}

// MarkSiteDone says that start-up has done the work of site.main(). Importing site must then only
// set its own variables, because by that time sys.path is the program's.
func MarkSiteDone(t *Thread) { object.State[state](t).siteDone = true }

// Return a frozen module's code.
//
//taipan:def module.get_frozen_object(name, data=None, /)
func frozenCode(t *Thread, name *object.Str, _ Value) (*object.Code, error) {
	m, err := requireFrozen(t, name)
	if err != nil {
		return nil, err
	}
	label := m.original
	if m.Own {
		label = name.String()
	}
	key, siteDone := "frozen-"+label, label == "site" && object.State[state](t).siteDone
	if siteDone {
		key += "-done"
	}
	return cachedCode(t, key, "<frozen "+label+">", 0, func() (string, error) {
		data, err := m.Source()
		switch {
		case m.Own:
			return string(data), err
		case siteDone:
			return strings.Replace(string(data), "\n    main()\n", "\n    ENABLE_USER_SITE = check_enableusersite(); getusersitepackages()\n", 1), err
		}
		return stdlib.Corrected(m.Path, string(data)), err
	})
}

// Return None, or a frozen module's data, whether it is a package, and its name in the library.
//
//taipan:def module.find_frozen(name, /, *, withdata=False)
func findFrozen(t *Thread, name string, _ bool) *object.Tuple {
	m, found := lookupFrozen(t, name)
	if !found {
		return nil
	}
	original := object.None
	if m.original != "" {
		original = object.NewStr(m.original)
	}
	return object.NewTuple(object.None, object.NewBool(m.IsPackage), original)
}

// Say whether a module is frozen.
//
//taipan:def module.is_frozen(name, /)
func isFrozen(t *Thread, name string) bool {
	_, found := lookupFrozen(t, name)
	return found
}

// Say whether a frozen module is a package.
//
//taipan:def module.is_frozen_package(name, /)
func isFrozenPackage(t *Thread, name *object.Str) (bool, error) {
	m, err := requireFrozen(t, name)
	return m.IsPackage, err
}

// List the library's frozen modules.
//
//taipan:def module._frozen_module_names()
func frozenModuleNames(t *Thread) *object.List {
	names := []string{"_frozen_importlib", "_frozen_importlib_external", "zipimport"}
	if freezesLibrary(t) {
		names = append(names, frozenNames...)
	}
	return oscall.DecodeAll(t, names)
}

// Turn frozen modules on with 1 or off with -1, or leave it to the options with 0.
//
//taipan:def module._override_frozen_modules_for_tests(override, /)
func overrideFrozen(t *Thread, override int32) { object.State[state](t).frozenOverride = override }
