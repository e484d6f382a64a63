package object

import "strings"

var (
	nameClass         = Intern("__class__")
	nameBases         = Intern("__bases__")
	nameArgs          = Intern("__args__")
	nameInstanceCheck = Intern("__instancecheck__")
	nameSubclassCheck = Intern("__subclasscheck__")
)

// NamespaceType is types.SimpleNamespace.
var NamespaceType = NewType(TypeSpec{Name: "types.SimpleNamespace", Flags: Subclassable | HasDict, Doc: "An object that holds whatever attributes it is given."})

// NewNamespace returns a SimpleNamespace whose __dict__ is attributes.
func NewNamespace(t *Thread, attributes *Dict) Value {
	namespace := New[Header](t, NamespaceType).Value()
	t.SetInstanceDict(namespace, attributes)
	return namespace
}

// NewClass makes a heap class, as a class statement would. The name includes the module.
func (t *Thread) NewClass(name, doc string, bases ...*Type) (*Type, error) {
	namespace, dot := NewDict(t), strings.LastIndexByte(name, '.')
	namespace.SetStr(t, nameModule, NewStr(name[:max(dot, 0)]))
	if doc != "" {
		namespace.SetName(t, "__doc__", NewStr(doc))
	}
	cls, err := t.Call(TypeType.Value(), NewStr(name[dot+1:]), TypeTuple(bases).Value(), namespace.Value())
	return cls.Class(), err
}

// TypeTuple returns a tuple of classes.
func TypeTuple(classes []*Type) *Tuple {
	tuple := AllocTuple(len(classes))
	for i, cls := range classes {
		tuple.Items()[i] = cls.Value()
	}
	return tuple
}

// IsInstance returns isinstance(v, classes).
func (t *Thread) IsInstance(v, classes Value) (bool, error) {
	switch {
	case v.Type().Value() == classes:
		return true, nil
	case classes.Shape() == &typeType.Root:
		return t.IsRealInstance(v, classes)
	}
	return t.askClasses(v, classes, nameInstanceCheck, (*Thread).IsInstance, (*Thread).IsRealInstance)
}

// IsSubclass returns issubclass(v, classes).
func (t *Thread) IsSubclass(v, classes Value) (bool, error) {
	if classes.Shape() == &typeType.Root {
		return t.IsRealSubclass(v, classes)
	}
	return t.askClasses(v, classes, nameSubclassCheck, (*Thread).IsSubclass, (*Thread).IsRealSubclass)
}

type classTest func(t *Thread, v, classes Value) (bool, error)

func (t *Thread) askClasses(v, classes Value, hook *Str, each, plain classTest) (found bool, err error) {
	if typ := classes.Type(); typ.Static != nil && typ.Name() == "typing.Union" {
		if classes, err = t.GetAttr(classes, nameArgs); err != nil {
			return false, err
		}
	}
	if err := t.Enter(choose(hook == nameInstanceCheck, " in __instancecheck__", " in __subclasscheck__")); err != nil {
		return false, err
	}
	defer t.Leave()
	if tuple := classes.Tuple(); tuple != nil {
		for _, cls := range tuple.Items() {
			if found, err = each(t, v, cls); found || err != nil {
				break
			}
		}
		return found, err
	}
	answer, err := t.CallSpecial(classes, hook, v)
	switch {
	case err != nil:
		return false, err
	case answer.IsZero():
		return plain(t, v, classes)
	}
	return t.Truth(answer)
}

// ApparentClass returns v.__class__, or zero if it has none.
func (t *Thread) ApparentClass(v Value) (Value, error) {
	typ := v.Type()
	if typ.GetAttr == nil && (typ.Static != nil || typ.Lookup(nameClass) == objectType.Lookup(nameClass)) {
		return typ.Value(), nil
	}
	return t.OptionalAttr(v, nameClass)
}

// IsRealInstance is type.__instancecheck__.
func (t *Thread) IsRealInstance(v, classes Value) (bool, error) {
	cls := classes.Class()
	if cls == nil {
		if err := t.checkClass(classes, "isinstance() arg 2 must be a type, a tuple of types, or a union"); err != nil {
			return false, err
		}
	} else if v.IsInstance(cls) {
		return true, nil
	}
	apparent, err := t.ApparentClass(v)
	switch {
	case apparent.IsZero():
		return false, err
	case cls == nil:
		return t.derivesFrom(apparent, classes)
	}
	return apparent != v.Type().Value() && apparent.Class() != nil && apparent.Class().IsSubtype(cls), nil
}

// IsRealSubclass is type.__subclasscheck__.
func (t *Thread) IsRealSubclass(v, base Value) (bool, error) {
	if v.Class() != nil && base.Class() != nil {
		return v.Class().IsSubtype(base.Class()), nil
	}
	if err := t.checkClass(v, "issubclass() arg 1 must be a class"); err != nil {
		return false, err
	}
	if err := t.checkClass(base, "issubclass() arg 2 must be a class, a tuple of classes, or a union"); err != nil {
		return false, err
	}
	return t.derivesFrom(v, base)
}

// checkClass accepts anything whose __bases__ is a tuple.
func (t *Thread) checkClass(v Value, message string) error {
	bases, err := t.OptionalAttr(v, nameBases)
	if err == nil && bases.Tuple() == nil {
		err = t.Raise(TypeError, "%s", message)
	}
	return err
}

func (t *Thread) derivesFrom(v, base Value) (found bool, err error) {
	if v == base {
		return true, nil
	}
	bases, err := t.OptionalAttr(v, nameBases)
	if bases.Tuple() == nil {
		return false, err
	}
	if err := t.Enter(" in __issubclass__"); err != nil {
		return false, err
	}
	defer t.Leave()
	for _, each := range bases.Tuple().Items() {
		if found, err = t.derivesFrom(each, base); found || err != nil {
			break
		}
	}
	return found, err
}

// SuperStart returns the class whose MRO super(cls, self) follows.
func (t *Thread) SuperStart(cls *Type, self Value) (*Type, error) {
	kind, start := "instance of", self.Type()
	if own := self.Class(); own != nil && own.IsSubtype(cls) {
		return own, nil
	} else if start.IsSubtype(cls) {
		return start, nil
	} else if own != nil {
		kind, start = "type", own
	}
	apparent, err := t.ApparentClass(self)
	if proxied := apparent.Class(); err != nil || proxied != nil && proxied.IsSubtype(cls) {
		return proxied, err
	}
	return nil, t.Raise(TypeError, "super(type, obj): obj (%s %s) is not an instance or subtype of type (%s).", kind, start.Name(), cls.Name())
}

// LookupAfter finds a name in the part of the MRO that follows cls, as super does.
func (typ *Type) LookupAfter(cls *Type, name *Str) Value {
	passed := false
	for _, base := range typ.MRO() {
		if !passed {
			passed = base == cls
		} else if v := base.Dict().GetStr(name); !v.IsZero() {
			return v
		}
	}
	return Value{}
}
