package pickle

import (
	"math"
	"slices"
	"strings"

	"github.com/taipan-py/taipan/internal/builtins"
	"github.com/taipan-py/taipan/internal/object"
)

// How classes, functions and instances are written: by name, or by what they reduce to.

func (e *encoder) saveObject(v Value) (err error) {
	t, reduced := e.t, object.NotImplemented
	if !e.override.IsZero() {
		if reduced, err = t.Call(e.override, v); err != nil {
			return err
		}
	}
	if reduced == object.NotImplemented {
		if v.IsExactly(object.TypeType) || v.IsExactly(object.FunctionType) {
			return e.saveClassOrFunction(v)
		}
		if reduced, err = e.reduce(v); err != nil {
			return err
		}
	}
	switch {
	case reduced.IsZero() || reduced.Str() != nil:
		return e.saveGlobal(v, reduced)
	case reduced.Tuple() == nil:
		err = t.Raise(picklingError, "__reduce__ must return a string or tuple, not %s", typeOf(t, reduced))
	default:
		err = e.saveReduced(v, reduced.Tuple().Items())
	}
	return e.note(err, v, "object")
}

// reduce returns zero for a class that nothing is registered for.
func (e *encoder) reduce(v Value) (Value, error) {
	t, table := e.t, e.p.dispatchTable.Load()
	if table.IsZero() {
		table = e.registries.dispatch.Load()
	}
	reducer, err := t.OptionalItem(table, v.Type().Value())
	if !reducer.IsZero() {
		return t.Call(reducer, v)
	}
	if err != nil || v.Class() != nil {
		return Value{}, err
	}
	if reducer, err = t.OptionalAttr(v, nameReduceEx); !reducer.IsZero() {
		return t.Call(reducer, object.NewInt(e.protocol))
	}
	if err == nil {
		if reducer, err = t.OptionalAttr(v, nameReduce); !reducer.IsZero() {
			return t.Call(reducer)
		}
	}
	if err == nil {
		err = t.Raise(picklingError, "Can't pickle %s object", typeOf(t, v))
	}
	return Value{}, err
}

func (e *encoder) saveClassOrFunction(v Value) error {
	for _, singleton := range [...]Value{object.None, object.Ellipsis, object.NotImplemented} {
		if v == singleton.Type().Value() {
			return e.saveCall(v, object.TypeType.Value(), singleton)
		}
	}
	return e.saveGlobal(v, Value{})
}

// saveCall writes v as the result of a call.
func (e *encoder) saveCall(v, callable Value, args ...Value) error {
	return e.saveReduced(v, []Value{callable, object.NewTuple(args...).Value()})
}

func (e *encoder) saveReduced(v Value, reduced []Value) error {
	t := e.t
	if len(reduced) < 2 || len(reduced) > 6 {
		return t.Raise(picklingError, "tuple returned by __reduce__ must contain 2 through 6 elements")
	}
	var parts [6]Value
	copy(parts[:], reduced)
	callable, args, state, items, pairs, setter := parts[0], parts[1].Tuple(), parts[2], parts[3], parts[4], parts[5]
	wrong := func(which, wanted string, part Value) error {
		return t.Raise(picklingError, "%s item of the tuple returned by __reduce__ must be %s, not %s", which, wanted, typeOf(t, part))
	}
	switch {
	case !callable.IsCallable():
		return wrong("first", "callable", callable)
	case args == nil:
		return wrong("second", "a tuple", parts[1])
	case !items.IsNone() && items.Type().Next == nil:
		return wrong("fourth", "an iterator", items)
	case !pairs.IsNone() && pairs.Type().Next == nil:
		return wrong("fifth", "an iterator", pairs)
	case !setter.IsNone() && !setter.IsCallable():
		return wrong("sixth", "callable", setter)
	}
	err := e.saveConstruction(v, callable, args)
	if err != nil {
		return err
	}
	if !e.recall(v, opPop) { // unless its own arguments led back to it
		e.remember(v)
	}
	if !items.IsNone() {
		err = e.saveBatches(v, items, false)
	}
	if err == nil && !pairs.IsNone() {
		err = e.saveBatches(v, pairs, true)
	}
	switch {
	case err != nil || state.IsNone():
		return err
	case setter.IsNone():
		return e.saveParts(v, opBuild, part{state, "state"})
	}
	err = e.saveParts(v, opTuple2, part{setter, "state setter"}, part{v, "object"}, part{state, "state"})
	e.out = append(e.out, opReduce, opPop)
	return err
}

// part is something that an object is rebuilt from, with what a note calls it.
type part struct {
	value Value
	name  string
}

func (e *encoder) saveParts(owner Value, then byte, parts ...part) error {
	for _, p := range parts {
		if err := e.save(p.value); err != nil {
			return e.note(err, owner, p.name)
		}
	}
	e.op(then)
	return nil
}

func (e *encoder) saveConstruction(v, callable Value, args *object.Tuple) error {
	if e.protocol >= 2 {
		name, err := e.t.OptionalAttr(callable, nameName)
		if err != nil {
			return err
		}
		if s := name.Str(); s != nil && s.String() == "__newobj__" {
			return e.saveNew(v, args.Items())
		} else if s != nil && s.String() == "__newobj_ex__" {
			return e.saveNewWithKeywords(v, args.Items())
		}
	}
	return e.saveParts(v, opReduce, part{callable, "reconstructor"}, part{args.Value(), "reconstructor arguments"})
}

func (e *encoder) checkClass(v, class Value, maker string) error {
	t := e.t
	if class.Class() == nil {
		return t.Raise(picklingError, "first argument to %s() must be a class, not %s", maker, typeOf(t, class))
	}
	actual, err := t.OptionalAttr(v, nameClass)
	if actual.IsZero() {
		actual = v.Type().Value()
	}
	if err == nil && actual != class {
		return t.Raise(picklingError, "first argument to %s() must be %s, not %s", maker, t.ReprText(actual), t.ReprText(class))
	}
	return err
}

func (e *encoder) saveNew(v Value, args []Value) error {
	if len(args) == 0 {
		return e.t.Raise(picklingError, "__newobj__ expected at least 1 argument, got 0")
	}
	if err := e.checkClass(v, args[0], "__newobj__"); err != nil {
		return err
	}
	return e.saveParts(v, opNewObj, part{args[0], "class"}, part{object.NewTuple(args[1:]...).Value(), "__new__ arguments"})
}

func (e *encoder) saveNewWithKeywords(v Value, args []Value) error {
	t := e.t
	if len(args) != 3 {
		return t.Raise(picklingError, "__newobj_ex__ expected 3 arguments, got %d", len(args))
	}
	class, positional, keywords := args[0], args[1], args[2]
	switch err := e.checkClass(v, class, "__newobj_ex__"); {
	case err != nil:
		return err
	case positional.Tuple() == nil:
		return t.Raise(picklingError, "second argument to __newobj_ex__() must be a tuple, not %s", typeOf(t, positional))
	case keywords.Dict() == nil:
		return t.Raise(picklingError, "third argument to __newobj_ex__() must be a dict, not %s", typeOf(t, keywords))
	case e.protocol >= 4:
		return e.saveParts(v, opNewObjEx, part{class, "class"}, part{positional, "__new__ arguments"}, part{keywords, "__new__ arguments"})
	}
	partial, err := t.ImportFrom("functools", "partial")
	if err != nil {
		return err
	}
	maker, err := t.GetAttr(class, nameNew)
	if err == nil {
		maker, err = t.CallStar(partial, append([]Value{maker, class}, positional.Tuple().Items()...), keywords.Dict())
	}
	if err != nil {
		return err
	}
	return e.saveParts(v, opReduce, part{maker, "reconstructor"}, part{object.EmptyTuple.Value(), "reconstructor"})
}

// saveGlobal writes an object by its name, which it finds itself if name is zero.
func (e *encoder) saveGlobal(v, name Value) (err error) {
	t := e.t
	if name.IsZero() {
		if name, err = t.OptionalAttr(v, nameQualName); name.IsZero() && err == nil {
			name, err = t.GetAttr(v, nameName)
		}
		if err != nil {
			return err
		}
		if name.Str() == nil {
			return t.Raise(object.TypeError, "must be str, not %s", name.TypeName())
		}
	}
	module, err := findModule(t, v, name.Str())
	if err != nil {
		return err
	}
	if e.protocol >= 2 {
		code, err := t.OptionalItem(e.registries.extensions.Load(), object.NewPair(module, name))
		if err != nil {
			return err
		}
		if !code.IsZero() {
			return e.saveExtension(code)
		}
	}
	if e.protocol >= 4 {
		err = e.saveParts(v, opStackGlobal, part{module, "module"}, part{name, "name"})
	} else {
		err = e.savePath(module, name.Str())
	}
	e.remember(v)
	return err
}

func (e *encoder) saveExtension(code Value) error {
	switch n, err := e.t.AsInt(code); {
	case err != nil:
		return err
	case n <= 0 || n > math.MaxInt32:
		return e.t.Raise(object.RuntimeError, "extension code %d is out of range", n)
	case n < 1<<8:
		e.opWith(opExt1, 1, n)
	case n < 1<<16:
		e.opWith(opExt2, 2, n)
	default:
		e.opWith(opExt4, 4, n)
	}
	return nil
}

// savePath writes a name for the protocols that know only of a module's own attributes.
func (e *encoder) savePath(module Value, path *object.Str) (err error) {
	dot := strings.LastIndexByte(path.String(), '.')
	if dot < 0 {
		return e.saveTopLevel(module, path.Value())
	}
	getattr, err := e.t.ImportFrom("builtins", "getattr")
	if err != nil {
		return err
	}
	if err := e.t.Enter(" while pickling an object"); err != nil {
		return err
	}
	defer e.t.Leave()
	if err := e.save(getattr); err != nil {
		return err
	}
	closer := byte(opTuple2)
	if e.protocol < 2 {
		e.op(opMark)
		closer = opTuple
	}
	if err = e.savePath(module, path.Part(path.String()[:dot])); err == nil {
		err = e.save(object.NewStr(path.String()[dot+1:]))
	}
	e.out = append(e.out, closer, opReduce)
	return err
}

func (e *encoder) saveTopLevel(module, name Value) (err error) {
	t, encoding := e.t, "ascii"
	if e.protocol == 3 {
		encoding = "utf-8"
	}
	if e.p.fixImports {
		if module, name, err = renameGlobal(t, "REVERSE_", module, name); err != nil {
			return err
		}
	}
	e.op(opGlobal)
	for _, p := range [...]part{{module, "module"}, {name, "global"}} {
		if p.value.Str() == nil {
			return t.Raise(object.TypeError, "%s name must be a string", p.name)
		}
		encoded, err := builtins.Encode(t, p.value.Str(), encoding, "strict")
		if err != nil {
			return replaceError(t, err, picklingError, "can't pickle %s identifier %s using pickle protocol %d", p.name, t.ReprText(p.value), e.protocol)
		}
		e.out = append(append(e.out, encoded.Bytes().String()...), '\n')
	}
	return nil
}

// findModule returns the name of the module in which path leads to v.
func findModule(t *Thread, v Value, path *object.Str) (Value, error) {
	name, err := t.OptionalAttr(v, nameModule)
	if err != nil {
		return Value{}, err
	}
	if text := path.String(); strings.Contains(text, "<") && slices.Contains(strings.Split(text, "."), "<locals>") {
		return Value{}, t.Raise(picklingError, "Can't pickle local object %s", t.ReprText(v))
	}
	if name.IsNone() {
		if name, err = searchModules(t, v, path); !name.IsZero() || err != nil {
			return name, err
		}
		name = object.Intern("__main__").Value()
	}
	module, err := importModule(t, name)
	if object.IsError(err, object.ImportError) || object.IsError(err, object.ValueError) {
		err = replaceError(t, err, picklingError, "Can't pickle %s: %s", t.ReprText(v), t.StrText(t.AsException(err).Value()))
	}
	if err != nil {
		return Value{}, err
	}
	switch found, err := followPath(t, module, path); {
	case object.IsError(err, object.AttributeError):
		return Value{}, replaceError(t, err, picklingError, "Can't pickle %s: it's not found as %s.%s", t.ReprText(v), t.StrText(name), path.String())
	case err != nil:
		return Value{}, err
	case found != v:
		return Value{}, t.Raise(picklingError, "Can't pickle %s: it's not the same object as %s.%s", t.ReprText(v), t.StrText(name), path.String())
	}
	return name, nil
}

func searchModules(t *Thread, v Value, path *object.Str) (Value, error) {
	for name, module := range t.Interp.Modules.Copy(t).All {
		if s := name.Str(); module == object.None || s != nil && (s.String() == "__main__" || s.String() == "__mp_main__") {
			continue
		}
		if found, err := followPath(t, module, path); found == v {
			return name, nil
		} else if err != nil && !object.IsError(err, object.AttributeError) {
			return Value{}, err
		}
	}
	return Value{}, nil
}
