package builtins

import (
	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/object"
)

type superObject struct {
	object.Header
	class, start object.Shared[object.Type] // start is the class whose MRO it follows
	self         Value                      // zero if it is unbound
}

//taipan:slot object.SuperType.New
func superNew(t *Thread, cls *object.Type, _ object.Args) (Value, error) {
	return object.New[superObject](t, cls).Value(), nil
}

//taipan:slot object.SuperType.Init
func (s *superObject) init(t *Thread, args object.Args) (err error) {
	class, self := args.At(0).Class(), args.At(1)
	switch {
	case args.HasKeywords():
		return t.Raise(object.TypeError, "super() takes no keyword arguments")
	case args.Len() > 2:
		return t.Raise(object.TypeError, "super() expected at most 2 arguments, got %d", args.Len())
	case args.Len() == 0:
		if class, self, err = superArguments(t); err != nil {
			return err
		}
	case class == nil:
		return t.Raise(object.TypeError, "super() argument 1 must be a type, not %s", args.At(0).TypeName())
	}
	var start *object.Type
	if self.IsNone() {
		self = Value{}
	} else if start, err = t.SuperStart(class, self); err != nil {
		return err
	}
	s.class.Store(class)
	s.self.Store(self)
	s.start.Store(start)
	return nil
}

// superArguments finds the arguments of super() in the calling frame.
func superArguments(t *Thread) (*object.Type, Value, error) {
	fail := func(message string) (*object.Type, Value, error) {
		return nil, Value{}, t.Raise(object.RuntimeError, "super(): %s", message)
	}
	f := t.Frame
	if f == nil {
		return fail("no current frame")
	}
	code := f.Unit.Code
	if code.ArgCount == 0 {
		return fail("no arguments")
	}
	self := frameVariable(f, 0).Load()
	if self.IsZero() {
		return fail("arg[0] deleted")
	}
	for i, variable := range code.Variables {
		if variable.Kind&bytecode.Free == 0 || variable.Name != "__class__" {
			continue
		}
		switch class := frameVariable(f, i).Load(); {
		case class.IsZero():
			return fail("empty __class__ cell")
		case class.Class() == nil:
			return fail("__class__ is not a type (" + class.TypeName() + ")")
		default:
			return class.Class(), self, nil
		}
	}
	return fail("__class__ cell not found")
}

//taipan:slot object.SuperType.GetAttr
func (s *superObject) getAttr(t *Thread, name *object.Str) (Value, error) {
	if start := s.start.Load(); start != nil && name.String() != "__class__" {
		if found := start.LookupAfter(s.class.Load(), name); !found.IsZero() {
			self := s.self.Load()
			if self == start.Value() {
				self = Value{}
			}
			return t.Bind(found, self, start)
		}
	}
	return t.GenericGetAttr(s.Value(), name)
}

//taipan:slot object.SuperType.Get
func (s *superObject) bind(t *Thread, instance, _ Value) (Value, error) {
	if instance.IsNone() || !s.self.Load().IsZero() {
		return s.Value(), nil
	}
	return t.Call(s.Type().Value(), object.ValueOf(s.class.Load()).OrNone(), instance)
}

//taipan:slot object.SuperType.Repr
func (s *superObject) repr() string {
	class, self := "NULL", "NULL"
	if cls := s.class.Load(); cls != nil {
		class = cls.Name()
	}
	if start := s.start.Load(); start != nil {
		self = "<" + start.Name() + " object>"
	}
	return "<super: <class '" + class + "'>, " + self + ">"
}

// The class after which the search starts.
//
//taipan:member object.SuperType.__thisclass__
func (s *superObject) thisClass() *object.Type { return s.class.Load() }

// The instance or class that methods are bound to, or None.
//
//taipan:member object.SuperType.__self__
func (s *superObject) boundTo() Value { return s.self.Load() }

// The class whose MRO is searched, or None.
//
//taipan:member object.SuperType.__self_class__
func (s *superObject) selfClass() *object.Type { return s.start.Load() }
