package warnings

import (
	"fmt"
	"os"
	"strings"

	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/wait"
)

// warning is one warning on its way through the filters.
type warning struct {
	message, category Value
	text              Value // set by issue, which also makes message an instance
	filename          *object.Str
	line              int
	// These may be zero.
	module, registry, source, sourceLine Value
}

// libraryAttribute returns an attribute of the warnings module, or zero. It imports the module only
// if it is told to.
func libraryAttribute(t *Thread, name string, load bool) (_ Value, err error) {
	library := t.Interp.Modules.GetStr(nameWarnings)
	if load && !t.Interp.Finalizing.Load() {
		if library, err = t.Import("warnings"); object.IsError(err, object.ImportError) {
			return Value{}, nil
		}
	}
	if library.IsZero() {
		return Value{}, err
	}
	return t.OptionalAttr(library, object.Intern(name))
}

// setting returns the warnings module's attribute, which it remembers in last, or else last.
func setting(t *Thread, name string, last *Value, want *object.Type, complaint string) (Value, error) {
	v, err := libraryAttribute(t, name, false)
	if v.IsZero() {
		return last.Load(), err
	}
	if want != nil && !v.IsInstance(want) {
		return Value{}, t.Raise(object.TypeError, "_warnings.%s must be a %s, not '%s'", name, complaint, v.TypeName())
	}
	last.Store(v)
	return v, nil
}

func (w *warning) issue(t *Thread) (err error) {
	if w.module == object.None { // the module is being torn down
		return nil
	}
	if !w.registry.IsNone() && w.registry.Dict() == nil {
		return t.Raise(object.TypeError, "'registry' must be a dict or None")
	}
	if w.module.IsZero() {
		if w.module = object.NewStr(strings.TrimSuffix(w.filename.String(), ".py")); w.filename.Len() == 0 {
			w.module = object.NewStr("<unknown>")
		}
	}
	if w.text = w.message; w.message.IsInstance(object.Warning) {
		var text *object.Str
		text, err = t.Str(w.message)
		w.text, w.category = object.ValueOf(text), w.message.Type().Value()
	} else {
		w.message, err = t.Call(w.category, w.text)
	}
	if err != nil {
		return err
	}
	state := stateOf(t)
	if _, err := state.lock.Acquire(t, wait.Forever); err != nil {
		return err
	}
	show, err := w.decide(t, state)
	if state.lock.Release(t); !show || err != nil {
		return err
	}
	return w.show(t)
}

// decide applies the filters and the registries, and reports whether to show the warning.
func (w *warning) decide(t *Thread, state *moduleState) (bool, error) {
	registry := w.registry.Dict()
	key := object.NewTuple(w.text, w.category, object.NewInt(w.line)).Value()
	if registry != nil {
		if seen, err := state.wasSeen(t, registry, key); seen || err != nil {
			return false, err
		}
	}
	action, filter, err := w.findAction(t, state)
	switch {
	case err != nil || action == "ignore":
		return false, err
	case action == "error" && w.message.Exception() != nil:
		return false, t.Throw(w.message.Exception())
	case action == "error":
		return false, t.Raise(object.TypeError, "exceptions must derive from BaseException")
	case action == "always" || action == "all":
		return true, nil
	}
	if registry != nil {
		if err := registry.Set(t, key, object.True); err != nil {
			return false, err
		}
	}
	switch action {
	case "default":
		return true, nil
	case "once":
		if key = object.NewPair(w.text, w.category); registry == nil {
			once, err := setting(t, "onceregistry", &state.onceRegistry, object.DictType, "dict")
			if err != nil {
				return false, err
			}
			registry = once.Dict()
		}
	case "module":
		if key = object.NewTuple(w.text, w.category, object.NewInt(0)).Value(); registry == nil {
			return true, nil
		}
	default:
		return false, t.Raise(object.RuntimeError, "Unrecognized action (%s) in warnings.filters:\n %s", t.ReprText(object.NewStr(action)), t.ReprText(filter))
	}
	if seen, err := state.wasSeen(t, registry, key); seen || err != nil {
		return false, err
	}
	return true, registry.Set(t, key, object.True)
}

// wasSeen looks a warning up in a registry, which it first empties if the filters have changed.
func (state *moduleState) wasSeen(t *Thread, registry *object.Dict, key Value) (bool, error) {
	if version := object.NewInt(state.filtersVersion); registry.GetStr(nameVersion) != version {
		registry.Clear(t)
		registry.SetStr(t, nameVersion, version)
		return false, nil
	}
	seen, err := registry.Get(t, key)
	if seen.IsZero() {
		return false, err
	}
	return t.Truth(seen)
}

func (state *moduleState) currentFilters(t *Thread) (*object.List, error) {
	if variable := state.context.Load(); !variable.IsZero() {
		context, err := t.CallMethod(variable, object.Intern("get"), object.None)
		if err != nil {
			return nil, err
		}
		if context != object.None {
			filters, err := t.GetAttr(context, object.Intern("_filters"))
			if err == nil && filters.List() == nil {
				err = t.Raise(object.ValueError, "_filters of warnings._warnings_context must be a list")
			}
			return filters.List(), err
		}
	}
	filters, err := setting(t, "filters", &state.filters, nil, "")
	if err == nil && filters.List() == nil {
		err = t.Raise(object.ValueError, "_warnings.filters must be a list")
	}
	return filters.List(), err
}

// findAction returns the action of the first filter that matches, and that filter or None.
func (w *warning) findAction(t *Thread, state *moduleState) (action string, filter Value, err error) {
	filters, err := state.currentFilters(t)
	if err != nil {
		return "", Value{}, err
	}
	for i := 0; ; i++ {
		if filter = filters.At(i); filter.IsZero() {
			break
		}
		if filter.Tuple() == nil || filter.Tuple().Len() != 5 {
			return "", Value{}, t.Raise(object.ValueError, "_warnings.filters item %d isn't a 5-tuple", i)
		}
		fields := filter.Tuple().Items()
		if fields[0].Str() == nil {
			return "", Value{}, t.Raise(object.TypeError, "action must be a string, not '%s'", fields[0].TypeName())
		}
		if matched, err := w.matches(t, fields[1], fields[2], fields[3], fields[4]); matched || err != nil {
			return fields[0].Str().String(), filter, err
		}
	}
	fallback, err := setting(t, "defaultaction", &state.defaultAction, object.StrType, "string")
	if err != nil {
		return "", Value{}, err
	}
	return fallback.Str().String(), object.None, nil
}

func (w *warning) matches(t *Thread, text, category, module, line Value) (bool, error) {
	textMatches, err := patternMatches(t, text, w.text)
	if err != nil {
		return false, err
	}
	moduleMatches, err := patternMatches(t, module, w.module)
	if err != nil {
		return false, err
	}
	categoryMatches, err := t.IsSubclass(w.category, category)
	if err != nil {
		return false, err
	}
	n, err := t.AsInt(line)
	return textMatches && moduleMatches && categoryMatches && (n == 0 || n == w.line), err
}

// patternMatches applies a regular expression, a str that must be equal, or None.
func patternMatches(t *Thread, pattern, text Value) (bool, error) {
	if pattern == object.None {
		return true, nil
	}
	if pattern.IsExactly(object.StrType) {
		return t.Equal(pattern, text)
	}
	match, err := t.CallMethod(pattern, nameMatch, text)
	if err != nil {
		return false, err
	}
	return t.Truth(match)
}

func (w *warning) show(t *Thread) error {
	show, err := libraryAttribute(t, "_showwarnmsg", !w.source.IsNone())
	switch {
	case err != nil:
		return err
	case show.IsZero():
		w.showPlainly(t)
		return nil
	case !show.IsCallable():
		return t.Raise(object.TypeError, "warnings._showwarnmsg() must be set to a callable")
	}
	class, err := libraryAttribute(t, "WarningMessage", false)
	if class.IsZero() {
		if err == nil {
			err = t.Raise(object.RuntimeError, "unable to get warnings.WarningMessage")
		}
		return err
	}
	record, err := t.Call(class, w.message, w.category, w.filename.Value(), object.NewInt(w.line), object.None, object.None, w.source.OrNone())
	if err == nil {
		_, err = t.Call(show, record)
	}
	return err
}

// showPlainly shows a warning without the library's help. It is the last resort, so failures are dropped.
func (w *warning) showPlainly(t *Thread) {
	file := t.Interp.Sys.Dict.GetStr(object.Intern("stderr"))
	name, err := t.GetAttr(w.category, nameName)
	if file.IsNone() || err != nil {
		return
	}
	report := fmt.Sprintf("%s:%d: %s: %s\n", w.filename.String(), w.line, t.StrText(name), t.StrText(w.text))
	if line := w.lineText(); line != "" {
		report += "  " + strings.TrimLeft(line, " \t\f") + "\n"
	}
	_, _ = t.CallMethod(file, object.Intern("write"), object.NewStr(report))
}

func (w *warning) lineText() string {
	if line := w.sourceLine.Str(); line != nil {
		return line.String()
	}
	if info, err := os.Stat(w.filename.String()); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	source, _ := os.ReadFile(w.filename.String()) // without it, no line is shown
	number := 0
	for line := range strings.Lines(string(source)) {
		if number++; number == w.line {
			return strings.ToValidUTF8(strings.TrimRight(line, "\r\n"), "\uFFFD")
		}
	}
	return ""
}
