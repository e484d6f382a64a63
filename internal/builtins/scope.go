package builtins

import "github.com/taipan-py/taipan/internal/object"

// Return the mapping of the caller's variables. In a function it is a snapshot.
//
//taipan:def module.locals()
func builtinLocals(t *Thread) (Value, error) {
	if t.Frame == nil {
		return Value{}, t.Raise(object.SystemError, "frame does not exist")
	}
	return FrameLocals(t, t.Frame)
}

// Return an object's __dict__, or locals() without an argument.
//
//taipan:def module.vars(object=?, /)
func builtinVars(t *Thread, v Value) (Value, error) {
	if v.IsZero() {
		return builtinLocals(t)
	}
	dict, err := t.OptionalAttr(v, dunder.dict)
	if dict.IsZero() && err == nil {
		err = t.Raise(object.TypeError, "vars() argument must have __dict__ attribute")
	}
	return dict, err
}

// Return a sorted list of an object's attribute names, or of the caller's variables.
//
//taipan:def module.dir(object=?, /)
func builtinDir(t *Thread, v Value) (names Value, err error) {
	if !v.IsZero() {
		if names, err = t.CallSpecial(v, object.Intern("__dir__")); names.IsZero() && err == nil {
			err = t.Raise(object.TypeError, "object does not provide __dir__")
		}
	} else if names, err = builtinLocals(t); err == nil {
		names, err = t.CallMethod(names, object.Intern("keys"))
	}
	if err != nil {
		return Value{}, err
	}
	list, err := t.ToList(names)
	if err == nil {
		_, err = t.CallMethod(list.Value(), object.Intern("sort"))
	}
	return object.ValueOf(list), err
}
