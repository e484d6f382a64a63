// Package warnings is the _warnings module: it decides which warnings are shown. Once the library's
// warnings module is imported, that module's filters and showwarning apply.
package warnings

import (
	"strings"

	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/wait"
)

//go:generate go run ../../gen/natives

type (
	// Value is any Python object.
	Value = object.Value
	// Thread is a Python thread.
	Thread = object.Thread
)

var (
	module = object.DefineModule("_warnings", "The core of the warnings module.")

	nameWarnings = object.Intern("warnings")
	nameRegistry = object.Intern("__warningregistry__")
	nameName     = object.Intern("__name__")
	nameVersion  = object.Intern("version")
	nameMatch    = object.Intern("match")
	nameContext  = object.Intern("_warnings_context")
)

type moduleState struct {
	lock wait.RecursiveLock
	// These are the last that were seen in the warnings module, or the defaults.
	filters, onceRegistry, defaultAction Value
	filtersVersion                       int
	context                              Value // the ContextVar, or zero until it is asked for
}

func stateOf(t *Thread) *moduleState {
	state := object.State[moduleState](t)
	if !state.defaultAction.Load().IsZero() {
		return state
	}
	filters := object.NewList(t)
	add := func(action string, category *object.Type, module Value) {
		filters.Append(t, object.NewTuple(object.Intern(action).Value(), object.None, category.Value(), module, object.NewInt(0)).Value())
	}
	add("default", object.DeprecationWarning, object.Intern("__main__").Value())
	for _, category := range [...]*object.Type{object.DeprecationWarning, object.PendingDeprecationWarning, object.ImportWarning, object.ResourceWarning} {
		add("ignore", category, object.None)
	}
	state.filters.CompareAndSwap(Value{}, filters.Value())
	state.onceRegistry.CompareAndSwap(Value{}, object.NewDict(t).Value())
	state.defaultAction.Store(object.Intern("default").Value())
	return state
}

func init() {
	object.Hooks.Warn = func(t *Thread, category *object.Type, message string, stackLevel int) error {
		return issueFromStack(t, warning{message: object.NewStr(message), category: category.Value()}, stackLevel, nil)
	}
}

// Resource issues a ResourceWarning about an object.
func Resource(t *Thread, source Value, message string) error {
	return issueFromStack(t, warning{message: object.NewStr(message), category: object.ResourceWarning.Value(), source: source}, 1, nil)
}

// Explicit issues a warning about a line of a file.
func Explicit(t *Thread, category *object.Type, message string, filename *object.Str, line int) error {
	w := warning{message: object.NewStr(message), category: category.Value(), filename: filename, line: line}
	return w.issue(t)
}

//taipan:exec module
func exec(t *Thread, m *object.Module) error {
	state := stateOf(t)
	m.Add(t, "filters", state.filters.Load())
	m.Add(t, "_onceregistry", state.onceRegistry.Load())
	m.Add(t, "_defaultaction", state.defaultAction.Load())
	return nil
}

// Make _warnings_context on first use, so that start-up need not import _contextvars.
//
//taipan:def module.__getattr__(name, /)
func moduleAttribute(t *Thread, name *object.Str) (Value, error) {
	if name.String() != nameContext.String() {
		return Value{}, t.Raise(object.AttributeError, "module '_warnings' has no attribute '%s'", name.String())
	}
	contextVar, err := t.ImportFrom("_contextvars", "ContextVar")
	if err != nil {
		return Value{}, err
	}
	variable, err := t.Call(contextVar, nameContext.Value())
	if err != nil {
		return Value{}, err
	}
	state := stateOf(t)
	state.context.CompareAndSwap(Value{}, variable)
	return state.context.Load(), nil
}

// Take the lock that guards the filters.
//
//taipan:def module._acquire_lock()
func acquireLock(t *Thread) error {
	_, err := stateOf(t).lock.Acquire(t, wait.Forever)
	return err
}

// Release the lock that guards the filters.
//
//taipan:def module._release_lock()
func releaseLock(t *Thread) error {
	if !stateOf(t).lock.Release(t) {
		return t.Raise(object.RuntimeError, "cannot release un-acquired lock")
	}
	return nil
}

// Note that the filters have changed.
//
//taipan:def module._filters_mutated_lock_held()
func filtersMutated(t *Thread) error {
	state := stateOf(t)
	if state.lock.Owner() != t.Ident {
		return t.Raise(object.RuntimeError, "warnings lock is not held")
	}
	state.filtersVersion++
	return nil
}

// Issue a warning. It may be shown, ignored or raised.
//
//taipan:def module.warn(message, category=None, stacklevel=1, source=None, *, skip_file_prefixes=())
func warn(t *Thread, message, category Value, stackLevel int, source Value, skip *object.Tuple) error {
	if message.IsInstance(object.Warning) {
		category = message.Type().Value()
	} else if category == object.None {
		category = object.UserWarning.Value()
	}
	if ok, _ := t.IsSubclass(category, object.Warning.Value()); !ok { // any failure has this one message
		return t.Raise(object.TypeError, "category must be a Warning subclass, not '%s'", category.TypeName())
	}
	for _, prefix := range skip.Items() {
		if stackLevel = max(stackLevel, 2); prefix.Str() == nil {
			return t.Raise(object.TypeError, "Found non-str '%s' in skip_file_prefixes.", prefix.TypeName())
		}
	}
	return issueFromStack(t, warning{message: message, category: category, source: source}, stackLevel, skip.Items())
}

// Issue a warning about a given line of a given file.
//
//taipan:def module.warn_explicit(message, category, filename, lineno, module=?, registry=None, module_globals=None, source=None)
func warnExplicit(t *Thread, message, category Value, filename *object.Str, line int32, module, registry, globals, source Value) (err error) {
	w := warning{message: message, category: category, filename: filename, line: int(line), module: module, registry: registry, source: source}
	if globals != object.None {
		if globals.Dict() == nil {
			return t.Raise(object.TypeError, "module_globals must be a dict, not '%s'", globals.TypeName())
		}
		if w.sourceLine, err = sourceLine(t, globals.Dict(), w.line); err != nil {
			return err
		}
	}
	return w.issue(t)
}

// sourceLine asks a module's loader for a line. It returns zero if the loader has no source.
func sourceLine(t *Thread, globals *object.Dict, line int) (Value, error) {
	findLoader, err := t.ImportFrom("_frozen_importlib_external", "_bless_my_loader")
	if err != nil {
		return Value{}, err
	}
	loader, err := t.Call(findLoader, globals.Value())
	name := globals.GetStr(nameName)
	if err != nil || name.IsZero() {
		return Value{}, err
	}
	getSource, err := t.OptionalAttr(loader, object.Intern("get_source"))
	if getSource.IsZero() {
		return Value{}, err
	}
	source, err := t.Call(getSource, name)
	if source.IsNone() {
		return Value{}, err
	}
	lines, err := t.CallMethod(object.StrType.Value(), object.Intern("splitlines"), source)
	if err != nil {
		return Value{}, err
	}
	if text := lines.List().At(line - 1); !text.IsZero() {
		return text, nil
	}
	return Value{}, t.Raise(object.IndexError, "list index out of range")
}

func isImportMachinery(f *object.Frame) bool {
	filename := f.Unit.Code.Filename
	return strings.Contains(filename, "importlib") && strings.Contains(filename, "_bootstrap")
}

func isSkipped(f *object.Frame, prefixes []Value) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(f.Unit.Code.Filename, prefix.Str().String()) {
			return true
		}
	}
	return isImportMachinery(f)
}

// issueFromStack blames the code that is stackLevel calls out.
func issueFromStack(t *Thread, w warning, stackLevel int, skip []Value) error {
	f := t.Frame
	for skipping := f != nil && !isImportMachinery(f); stackLevel > 1 && f != nil; stackLevel-- {
		for f = f.Back; skipping && f != nil && isSkipped(f, skip); {
			f = f.Back
		}
	}
	globals, filename := t.Interp.Sys.Dict, "<sys>"
	if f != nil {
		globals, filename, w.line = f.Unit.Globals, f.Unit.Code.Filename, f.Line()
	}
	w.filename = object.NewStr(filename).Str()
	if w.registry = globals.GetStr(nameRegistry); w.registry.IsZero() {
		w.registry = object.NewDict(t).Value()
		globals.SetStr(t, nameRegistry, w.registry)
	}
	if w.module = globals.GetStr(nameName); w.module != object.None && w.module.Str() == nil {
		w.module = object.NewStr("<string>")
	}
	return w.issue(t)
}
