package builtins

import "github.com/taipan-py/taipan/internal/object"

var objectNameItems = object.Intern("items")

func objectCallCopyreg(t *Thread, function string, args ...Value) (Value, error) {
	callee, err := t.ImportFrom("copyreg", function)
	if err != nil {
		return Value{}, err
	}
	return t.Call(callee, args...)
}

// Describe the object for pickle.
//
//taipan:def object.ObjectType.__reduce__()
func objectReduce(t *Thread, self Value) (Value, error) {
	return objectCallCopyreg(t, "_reduce_ex", self, object.NewInt(0))
}

// Describe the object for a version of the pickle protocol.
//
//taipan:def object.ObjectType.__reduce_ex__(protocol, /)
func objectReduceEx(t *Thread, self Value, protocol int32) (Value, error) {
	reduce, err := t.OptionalAttr(self, dunder.reduce)
	if !reduce.IsZero() {
		var inClass Value
		if inClass, err = t.GetAttr(self.Type().Value(), dunder.reduce); err == nil && inClass != object.ObjectType.Lookup(dunder.reduce) {
			return t.Call(reduce)
		}
	}
	switch {
	case err != nil:
		return Value{}, err
	case protocol < 2:
		return objectCallCopyreg(t, "_reduce_ex", self, object.NewInt(int(protocol)))
	case self.Type().New == nil:
		return Value{}, objectCannotPickle(t, self)
	}
	return objectReduceToNew(t, self)
}

func objectCannotPickle(t *Thread, self Value) error {
	return t.Raise(object.TypeError, "cannot pickle '%s' object", self.TypeName())
}

func objectReduceToNew(t *Thread, self Value) (Value, error) {
	args, keywords, err := objectNewArguments(t, self)
	if err != nil {
		return Value{}, err
	}
	maker, makerArgs := "__newobj__", []Value{self.Type().Value()}
	if keywords != nil && keywords.Len() > 0 {
		maker, makerArgs = "__newobj_ex__", append(makerArgs, args.Value(), keywords.Value())
	} else if args != nil {
		makerArgs = append(makerArgs, args.Items()...)
	}
	parts := [5]Value{1: object.NewTuple(makerArgs...).Value(), 3: object.None, 4: object.None}
	if parts[0], err = t.ImportFrom("copyreg", maker); err != nil {
		return Value{}, err
	}
	if parts[2], err = objectState(t, self, args == nil && self.List() == nil && self.Dict() == nil); err != nil {
		return Value{}, err
	}
	if self.List() != nil {
		parts[3], err = t.Iter(self)
	} else if self.Dict() != nil {
		if parts[4], err = t.CallMethod(self, objectNameItems); err == nil {
			parts[4], err = t.Iter(parts[4])
		}
	}
	if err != nil {
		return Value{}, err
	}
	return object.NewTuple(parts[:]...).Value(), nil
}

// objectNewArguments returns what the object wants __new__ to be given, or nil if it does not say.
func objectNewArguments(t *Thread, self Value) (*object.Tuple, *object.Dict, error) {
	both, err := t.CallSpecial(self, dunder.getNewArgsEx)
	if err != nil {
		return nil, nil, err
	}
	if both.IsZero() {
		args, err := t.CallSpecial(self, dunder.getNewArgs)
		if !args.IsZero() && args.Tuple() == nil {
			err = t.Raise(object.TypeError, "__getnewargs__ should return a tuple, not '%s'", args.TypeName())
		}
		return args.Tuple(), nil, err
	}
	switch pair := both.Tuple(); {
	case pair == nil:
		err = t.Raise(object.TypeError, "__getnewargs_ex__ should return a tuple, not '%s'", both.TypeName())
	case pair.Len() != 2:
		err = t.Raise(object.ValueError, "__getnewargs_ex__ should return a tuple of len 2, not %d", pair.Len())
	case pair.Items()[0].Tuple() == nil:
		err = t.Raise(object.TypeError, "first item of the tuple returned by __getnewargs_ex__ must be a tuple, not '%s'", pair.Items()[0].TypeName())
	case pair.Items()[1].Dict() == nil:
		err = t.Raise(object.TypeError, "second item of the tuple returned by __getnewargs_ex__ must be a dict, not '%s'", pair.Items()[1].TypeName())
	default:
		return pair.Items()[0].Tuple(), pair.Items()[1].Dict(), nil
	}
	return nil, nil, err
}

// objectState calls __getstate__. If the state must describe the whole object, the default one
// refuses an object with native fields.
func objectState(t *Thread, self Value, whole bool) (Value, error) {
	callee, bound, err := t.GetMethod(self, dunder.getState)
	if err != nil {
		return Value{}, err
	}
	if whole && self.Type().Native != object.ObjectType && self.Type().Lookup(dunder.getState) == object.ObjectType.Lookup(dunder.getState) && self.OwnAttribute(dunder.getState).IsZero() {
		return Value{}, objectCannotPickle(t, self)
	}
	return t.CallBound(callee, bound)
}

// Return the object's attributes for pickle.
//
//taipan:def object.ObjectType.__getstate__()
func objectGetState(t *Thread, self Value) (Value, error) {
	state, cls := object.None, self.Type()
	if cls.Flags&object.HasDict != 0 && t.InstanceDict(self).Len() > 0 {
		state = t.InstanceDict(self).Value()
	}
	if cls.Static != nil {
		return state, nil
	}
	names, err := objectSlotNames(t, cls)
	if names == nil {
		return state, err
	}
	slots := object.NewDict(t)
	for i, n := 0, names.Len(); i < n && err == nil; i++ {
		var name *object.Str
		var value Value
		if name, err = slotAttributeName(t, names.At(i).OrNone()); err == nil {
			value, err = t.OptionalAttr(self, name)
		}
		if !value.IsZero() {
			slots.SetStr(t, name, value)
		}
		if names.Len() != n {
			err = t.Raise(object.RuntimeError, "__slotnames__ changed size during iteration")
		}
	}
	if slots.Len() > 0 {
		state = object.NewTuple(state, slots.Value()).Value()
	}
	return state, err
}

func objectSlotNames(t *Thread, cls *object.Type) (*object.List, error) {
	names := cls.Dict().GetStr(dunder.slotNames)
	if !names.IsZero() {
		if names != object.None && names.List() == nil {
			return nil, t.Raise(object.TypeError, "%s.__slotnames__ should be a list or None, not %s", cls.Name(), names.TypeName())
		}
		return names.List(), nil
	}
	names, err := objectCallCopyreg(t, "_slotnames", cls.Value())
	if err == nil && names != object.None && names.List() == nil {
		err = t.Raise(object.TypeError, "copyreg._slotnames didn't return a list or None")
	}
	return names.List(), err
}
