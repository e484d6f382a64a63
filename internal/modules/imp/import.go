package imp

import (
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/taipan-py/taipan/internal/config"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/vm"
)

var (
	nameFindAndLoad    = object.Intern("_find_and_load")
	nameHandleFromlist = object.Intern("_handle_fromlist")
	nameInitializing   = object.Intern("_initializing")
	nameName           = object.Intern("__name__")
	namePackage        = object.Intern("__package__")
	namePackagePath    = object.Intern("__path__")
	nameParent         = object.Intern("parent")
	nameSpec           = object.Intern("__spec__")
)

func init() {
	object.Hooks.Import = func(t *Thread, name *object.Str) (Value, error) {
		m, err := load(t, name)
		return m, hideImportlib(t, err)
	}
}

// Bootstrap starts importlib, in an interpreter that has sys and builtins.
func Bootstrap(t *Thread) error {
	self, err := module.New(t)
	if err != nil {
		return err
	}
	name := object.Intern("_frozen_importlib")
	importlib := object.NewModule(t, name)
	importlib.Add(t, "__builtins__", t.Interp.Builtins.Dict.Value())
	importlib.Add(t, "__origname__", object.NewStr(bootstrapNames[name.String()]))
	t.Interp.Modules.SetStr(t, name, importlib.Value())
	t.Interp.Modules.SetName(t, module.Name, self.Value())
	s := object.State[state](t)
	s.importlib, s.importFunction = importlib.Value(), t.Interp.Builtins.Dict.GetStr(object.Intern("__import__"))

	code, err := frozenCode(t, name, Value{})
	if err == nil {
		_, err = vm.RunCode(t, code, importlib.Dict, importlib.Dict.Value(), nil)
	}
	if err == nil {
		_, err = t.CallMethod(s.importlib, object.Intern("_install"), t.Interp.Sys.Value(), self.Value())
	}
	if err == nil {
		_, err = t.CallMethod(s.importlib, object.Intern("_install_external_importers"))
	}
	if err == nil {
		err = installLibraryLoader(t, importlib.Dict.GetStr(object.Intern("_bootstrap_external")))
	}
	if err != nil {
		return err
	}
	zipImporter, err := t.ImportFrom("zipimport", "zipimporter")
	if err == nil {
		_, err = t.CallMethod(t.Interp.Sys.Dict.GetStr(object.Intern("path_hooks")), object.Intern("insert"), object.NewInt(0), zipImporter)
	}
	return err
}

// Import is __import__.
func Import(t *Thread, name, globals, fromlist Value, level int) (Value, error) {
	m, err := importLevel(t, name, globals, fromlist, level)
	return m, hideImportlib(t, err)
}

func importLevel(t *Thread, given, globals, fromlist Value, level int) (Value, error) {
	name, absolute := given.Str(), given.Str()
	switch {
	case name == nil:
		return Value{}, t.Raise(object.TypeError, "module name must be a string")
	case level < 0:
		return Value{}, t.Raise(object.ValueError, "level must be >= 0")
	case level > 0:
		var err error
		if absolute, err = resolve(t, name.String(), globals, level); err != nil {
			return Value{}, err
		}
	case name.Len() == 0:
		return Value{}, t.Raise(object.ValueError, "Empty module name")
	}
	m, err := load(t, absolute)
	if err != nil {
		return Value{}, err
	}
	if !fromlist.IsNone() {
		if wanted, err := t.Truth(fromlist); err != nil {
			return Value{}, err
		} else if wanted {
			return loadFromlist(t, m, fromlist)
		}
	}
	// The statement import a.b binds a.
	dot := strings.IndexByte(name.String(), '.')
	if dot < 0 {
		return m, nil
	}
	full := absolute.String()
	return load(t, absolute.Part(full[:len(full)-len(name.String())+dot]))
}

// load imports a module by its absolute name.
func load(t *Thread, name *object.Str) (Value, error) {
	if m := t.Interp.Modules.GetStr(name); !m.IsNone() {
		if partial, err := isInitializing(t, m); err != nil {
			return Value{}, err
		} else if !partial {
			return m, nil
		}
	} else {
		setting := func(name string) Value { return t.Interp.Sys.Dict.GetStr(object.Intern(name)).OrNone() }
		if err := object.Hooks.Audit(t, "import", name.Value(), object.None, setting("path"), setting("meta_path"), setting("path_hooks")); err != nil {
			return Value{}, err
		}
		if config.Of(t).ImportTime {
			defer object.ThreadState[importTimer](t).start(name)()
		}
	}
	s := object.State[state](t)
	m, err := t.CallMethod(s.importlib, nameFindAndLoad, name.Value(), s.importFunction)
	if awaited := s.awaited.Load(); err == nil && !awaited.IsZero() {
		if items := awaited.Tuple().Items(); items[0].Str().String() == name.String() && s.awaited.CompareAndSwap(awaited, Value{}) {
			_, err = t.Call(items[1], m)
		}
	}
	return m, err
}

// OnImport runs action when the program imports a module, or at once if it has. One action can wait at a time.
func OnImport(t *Thread, name string, action func(t *Thread, m Value) error) error {
	if m := t.Interp.Modules.GetStr(object.Intern(name)); !m.IsNone() {
		return action(t, m)
	}
	object.State[state](t).awaited.Store(object.NewPair(object.NewStr(name), object.NewNativeFunction(name, func(t *Thread, args object.Args) (Value, error) {
		return object.None, action(t, args.At(0))
	})))
	return nil
}

// isInitializing reports whether a module's body is still running, perhaps in another thread.
func isInitializing(t *Thread, m Value) (bool, error) {
	spec, err := t.OptionalAttr(m, nameSpec)
	if spec.IsNone() {
		return false, err
	}
	flag, err := t.OptionalAttr(spec, nameInitializing)
	if flag.IsZero() {
		return false, err
	}
	return t.Truth(flag)
}

// loadFromlist imports the names that are submodules of a package.
func loadFromlist(t *Thread, m, fromlist Value) (Value, error) {
	if path, err := t.OptionalAttr(m, namePackagePath); err != nil {
		return Value{}, err
	} else if path.IsZero() || hasAll(m, fromlist) {
		return m, nil
	}
	s := object.State[state](t)
	return t.CallMethod(s.importlib, nameHandleFromlist, m, fromlist, s.importFunction)
}

func hasAll(m, fromlist Value) bool {
	if !m.IsExactly(object.ModuleType) || fromlist.Tuple() == nil {
		return false
	}
	for _, name := range fromlist.Tuple().Items() {
		if name.Str() == nil || m.Module().Dict.GetStr(name.Str()).IsZero() {
			return false
		}
	}
	return true
}

func resolve(t *Thread, name string, globals Value, level int) (*object.Str, error) {
	base, err := packageOf(t, globals)
	if err != nil {
		return nil, err
	}
	if base == "" {
		return nil, t.Raise(object.ImportError, "attempted relative import with no known parent package")
	}
	for ; level > 1; level-- {
		dot := strings.LastIndexByte(base, '.')
		if dot < 0 {
			return nil, t.Raise(object.ImportError, "attempted relative import beyond top-level package")
		}
		base = base[:dot]
	}
	if name != "" {
		base += "." + name
	}
	return object.NewStr(base).Str(), nil
}

// packageOf returns the package that relative imports start from.
func packageOf(t *Thread, v Value) (string, error) {
	errNoName := func() error { return t.RaiseValue(object.KeyError, object.NewStr("'__name__' not in globals")) }
	globals := v.Dict()
	if v.IsZero() {
		return "", errNoName()
	} else if globals == nil {
		return "", t.Raise(object.TypeError, "globals must be a dict")
	}
	var parent Value
	var err error
	if spec := globals.GetStr(nameSpec); !spec.IsNone() {
		if parent, err = t.GetAttr(spec, nameParent); err != nil {
			return "", err
		}
	}
	switch declared := globals.GetStr(namePackage); {
	case !declared.IsNone() && declared.Str() == nil:
		return "", t.Raise(object.TypeError, "package must be a string")
	case !declared.IsNone():
		if !parent.IsZero() && (parent.Str() == nil || parent.Str().String() != declared.Str().String()) {
			err = t.Warn(object.DeprecationWarning, 1, "__package__ != __spec__.parent")
		}
		return declared.Str().String(), err
	case parent.Str() != nil:
		return parent.Str().String(), nil
	case !parent.IsZero():
		return "", t.Raise(object.TypeError, "__spec__.parent must be a string")
	}
	if err := t.Warn(object.ImportWarning, 1, "can't resolve package from __spec__ or __package__, falling back on __name__ and __path__"); err != nil {
		return "", err
	}
	name := globals.GetStr(nameName)
	if name.IsZero() {
		return "", errNoName()
	} else if name.Str() == nil {
		return "", t.Raise(object.TypeError, "__name__ must be a string")
	}
	text := name.Str().String()
	if globals.GetStr(namePackagePath).IsZero() {
		text = text[:max(strings.LastIndexByte(text, '.'), 0)]
	}
	return text, nil
}

// hideImportlib drops from an exception's traceback the runs of importlib's frames that end by
// calling the program's code, or all such runs if it is an ImportError.
func hideImportlib(t *Thread, err error) error {
	if err == nil || config.Of(t).Verbose > 0 {
		return err
	}
	e := t.AsException(err)
	always := e.Type().IsSubtype(object.ImportError)
	var runStart *Value
	for link := &e.Traceback; ; {
		tb := object.As[object.Traceback](link.Load(), object.TracebackType)
		if tb == nil {
			return e
		}
		code := tb.Frame.Frame.Load().Unit.Code
		if !strings.HasPrefix(code.Filename, "<frozen importlib._bootstrap") {
			runStart = nil
		} else if runStart == nil {
			runStart = link
		}
		if link = &tb.Next; runStart != nil && (always || code.Name == "_call_with_frames_removed") {
			runStart.Store(tb.Next.Load())
			link = runStart
		}
	}
}

// importTimer prints the report of -X importtime.
type importTimer struct {
	headed bool
	depth  int
	nested time.Duration // spent in the imports of the module being timed
}

func (timer *importTimer) start(name *object.Str) (stop func()) {
	if !timer.headed {
		timer.headed = true
		fmt.Fprintln(os.Stderr, "import time: self [us] | cumulative | imported package")
	}
	begin, outer := time.Now(), timer.nested
	timer.depth, timer.nested = timer.depth+1, 0
	return func() {
		total := time.Since(begin)
		timer.depth--
		fmt.Fprintf(os.Stderr, "import time: %9d | %10d | %*s%s\n", (total - timer.nested).Microseconds(), total.Microseconds(), 2*timer.depth, "", name)
		timer.nested = outer + total
	}
}
