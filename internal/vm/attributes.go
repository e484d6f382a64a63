package vm

import (
	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/object"
)

func opLoadAttr(t *Thread, f *Frame, s *Site, v Value) (Value, error) {
	return t.GetAttr(v, name(f, s.CX()))
}

func opStoreAttr(t *Thread, f *Frame, s *Site, value, v Value) (Value, error) {
	return object.None, t.SetAttr(v, name(f, s.CX()), value)
}

func opDeleteAttr(t *Thread, f *Frame, s *Site, v Value) (Value, error) {
	return object.None, t.SetAttr(v, name(f, s.CX()), Value{})
}

func setMethod(f *Frame, s *Site, callee, self Value, err error) (Value, error) {
	if err == nil {
		*register(f, s.A), *register(f, s.A+1) = callee, self
	}
	return object.None, err
}

func opLoadMethod(t *Thread, f *Frame, s *Site, v Value) (Value, error) {
	callee, self, err := t.GetMethod(v, name(f, s.CX()))
	return setMethod(f, s, callee, self, err)
}

var specialNames = [...]*object.Str{
	bytecode.SpecialEnter:      object.Intern("__enter__"),
	bytecode.SpecialExit:       object.Intern("__exit__"),
	bytecode.SpecialAsyncEnter: object.Intern("__aenter__"),
	bytecode.SpecialAsyncExit:  object.Intern("__aexit__"),
}

func opLoadSpecial(t *Thread, f *Frame, s *Site, v Value) (Value, error) {
	callee, self, err := t.GetSpecial(v, specialNames[s.X])
	if callee.IsZero() && err == nil {
		err = notContextManager(t, v.Type(), int(s.X))
	}
	return setMethod(f, s, callee, self, err)
}

func notContextManager(t *Thread, typ *object.Type, special int) error {
	protocols := [...]string{"context manager", "asynchronous context manager"}
	wanted, other := special/2, 1-special/2
	message := "'" + t.FullTypeName(typ) + "' object does not support the " + protocols[wanted] + " protocol (missed " + specialNames[special].String() + " method)"
	has := func(special int) bool {
		method := typ.Lookup(specialNames[special])
		return !method.IsZero() && method.Type().Get != nil
	}
	if has(2*other) && has(2*other+1) {
		message += " but it supports the " + protocols[other] + " protocol. Did you mean to use '" + [...]string{"with", "async with"}[other] + "'?"
	}
	return t.RaiseValue(object.TypeError, object.NewStr(message))
}

// findInSuper returns what super(cls, self).name finds, unbound, if self is an instance of cls.
func findInSuper(super, cls, self Value, name *object.Str) Value {
	if super != object.SuperType.Value() || self.IsZero() || self.Class() != nil || name == nameClass {
		return Value{}
	}
	passed := false
	for _, base := range self.Type().MRO() {
		if passed {
			if found := base.Dict().GetStr(name); !found.IsZero() {
				return found
			}
		}
		passed = passed || base.Value() == cls
	}
	return Value{}
}

var nameClass = object.Intern("__class__")

func opLoadSuperAttr(t *Thread, f *Frame, s *Site) (Value, error) {
	args, name := f.Registers(int(s.B), 3), name(f, int(s.C))
	if found := findInSuper(args[0], args[1], args[2], name); !found.IsZero() {
		return t.Bind(found, args[2], args[2].Type())
	}
	super, err := t.Call(args[0], args[1:1+2*int(s.X&1)]...)
	if err != nil {
		return Value{}, err
	}
	return t.GetAttr(super, name)
}

func opLoadSuperMethod(t *Thread, f *Frame, s *Site) (Value, error) {
	args := f.Registers(int(s.B), 3)
	if found := findInSuper(args[0], args[1], args[2], name(f, int(s.C))); bindsLikeFunction(found) {
		return setMethod(f, s, found, args[2], nil)
	}
	callee, err := opLoadSuperAttr(t, f, s)
	return setMethod(f, s, callee, Value{}, err)
}

func bindsLikeFunction(v Value) bool {
	return !v.IsZero() && v.Type().Flags&object.BindsLikeFunction != 0
}

// IsPlainData reports whether a class attribute is, and will stay, its own value for every instance.
func IsPlainData(v Value) bool {
	if !v.IsPointer() || v.IsZero() {
		return !v.IsZero()
	}
	typ := v.HeapShape().Type
	return typ.Get == nil && (typ.Static != nil || typ.Set == nil)
}

// OwnInDict returns an attribute from an instance's dict, or zero.
func OwnInDict(v Value, name *object.Str) Value {
	if dict := v.ExistingDict(); dict != nil {
		return dict.GetStr(name)
	}
	return Value{}
}

// HasOwnInDict reports whether OwnInDict finds something.
func HasOwnInDict(v Value, name *object.Str) bool { return !OwnInDict(v, name).IsZero() }

// Describe applies the cached native descriptor to v.
func Describe(t *Thread, c *Cache, v Value) (result Value, err error) {
	if c.Def != nil {
		result, err = c.Def.Get(t, v)
	} else {
		result, err = c.Expect.Type().Get(t, c.Expect, v, c.Shape.Type.Value())
	}
	if err != nil {
		object.NoteMissingAttribute(err, v, c.Binding.Name)
	}
	return result, err
}
