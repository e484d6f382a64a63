package builtins

import (
	"fmt"
	"slices"
	"strings"

	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/object"
)

// objectAttributeSlots backs object's wrappers for the slots in which nil means the generic way.
var objectAttributeSlots = object.Slots{GetAttr: (*Thread).GenericGetAttr, SetAttr: (*Thread).GenericSetAttr}

var (
	objectDictDef    = object.Def{Name: "__dict__", Kind: object.DefGetSet, Get: objectDict, Set: objectSetDict, Doc: "dictionary for instance variables"}
	objectWeakrefDef = object.Def{Name: "__weakref__", Kind: object.DefGetSet, Get: objectWeakref, Doc: "list of weak references to the object"}
)

func objectDict(t *Thread, self Value) (Value, error) {
	switch {
	case self.Class() != nil:
		return typeDict(t, self.Class()), nil
	case self.Type().Flags&object.HasDict == 0:
		return Value{}, t.Raise(object.AttributeError, "This object has no __dict__")
	}
	return t.InstanceDict(self).Value(), nil
}

func objectSetDict(t *Thread, self, value Value) error {
	switch typ := self.Type(); {
	case self.Module() != nil:
		return t.Raise(object.AttributeError, "readonly attribute")
	case typ.Flags&object.HasDict == 0:
		return t.Raise(object.AttributeError, "attribute '__dict__' of '%s' objects is not writable", typ.Name())
	case value.IsZero() && typeStaticBase(typ).Flags&object.HasDict != 0:
		return t.Raise(object.TypeError, "cannot delete __dict__")
	case value.IsZero():
		value = object.NewDict(t).Value()
	case value.Dict() == nil:
		return t.Raise(object.TypeError, "__dict__ must be set to a dictionary, not a '%s'", value.TypeName())
	}
	if self.ExistingDict() != value.Dict() {
		t.SetInstanceDict(self, value.Dict())
	}
	return nil
}

func objectWeakref(t *Thread, self Value) (Value, error) {
	if refs := object.Hooks.WeakRefs(t, self); len(refs) > 0 {
		return refs[0], nil
	}
	return object.None, nil
}

func objectHasArguments(args object.Args) bool { return args.Len() > 0 || args.HasKeywords() }

func init() { object.ObjectType.Static.TextSignature = "()" }

//taipan:slot object.ObjectType.New
func objectNew(t *Thread, cls *object.Type, args object.Args) (Value, error) {
	if objectHasArguments(args) {
		if !cls.SameSlot(slotIDNew, &object.ObjectType.Slots) {
			return Value{}, t.Raise(object.TypeError, "object.__new__() takes exactly one argument (the type to instantiate)")
		}
		if cls.SameSlot(slotIDInit, &object.ObjectType.Slots) {
			return Value{}, t.Raise(object.TypeError, "%s() takes no arguments", cls.Name())
		}
	}
	if cls.Flags&object.Abstract != 0 {
		return Value{}, objectRefuseAbstract(t, cls)
	}
	return object.NewInstance(t, cls), nil
}

func objectRefuseAbstract(t *Thread, cls *object.Type) error {
	methods, err := typeAbstractMethods(t, cls)
	if err != nil {
		return err
	}
	var names []string
	if err = t.Each(methods, func(name Value) error { names = append(names, t.StrText(name)); return nil }); err != nil {
		return err
	}
	slices.Sort(names)
	noun := "method"
	if len(names) > 1 {
		noun = "methods"
	}
	return t.Raise(object.TypeError, "Can't instantiate abstract class %s without an implementation for abstract %s '%s'", cls.Name(), noun, strings.Join(names, "', '"))
}

//taipan:slot object.ObjectType.Init
func objectInit(t *Thread, self Value, args object.Args) error {
	switch cls := self.Type(); {
	case !objectHasArguments(args):
	case !cls.SameSlot(slotIDInit, &object.ObjectType.Slots):
		return t.Raise(object.TypeError, "object.__init__() takes exactly one argument (the instance to initialize)")
	case cls.SameSlot(slotIDNew, &object.ObjectType.Slots):
		return t.Raise(object.TypeError, "%s.__init__() takes exactly one argument (the instance to initialize)", cls.Name())
	}
	return nil
}

//taipan:slot object.ObjectType.Repr
func objectRepr(self Value) string {
	return fmt.Sprintf("<%s object at %#x>", typeDisplayName(self.Type()), self.Bits())
}

//taipan:slot object.ObjectType.Str
func objectStr(t *Thread, self Value) (Value, error) { return self.Type().Repr(t, self) }

//taipan:slot object.ObjectType.Hash
func objectHash(self Value) int64 { return object.HashIdentity(self) }

//taipan:slot object.ObjectType.Compare
func objectCompare(t *Thread, self, other Value, op bytecode.CompareOp) (Value, error) {
	if op == bytecode.Eq && self == other {
		return object.True, nil
	}
	compare := self.Type().Compare
	if op != bytecode.Ne || compare == nil {
		return object.NotImplemented, nil
	}
	result, err := compare(t, self, other, bytecode.Eq)
	if err != nil || result == object.NotImplemented {
		return result, err
	}
	equal, err := t.Truth(result)
	return slotResult(object.NewBool, !equal, err)
}

// The object's class.
//
//taipan:get object.ObjectType.__class__
func objectClass(self Value) *object.Type { return self.Type() }

//taipan:set object.ObjectType.__class__
func objectSetClass(t *Thread, self, value Value) error {
	old, cls := self.Type(), value.Class()
	switch {
	case value.IsZero():
		return t.Raise(object.TypeError, "can't delete __class__ attribute")
	case cls == nil:
		return t.Raise(object.TypeError, "__class__ must be set to a class, not '%s' object", value.TypeName())
	}
	if err := object.Hooks.Audit(t, "object.__setattr__", self, dunder.class.Value(), value); err != nil {
		return err
	}
	if (old.Flags|cls.Flags)&object.Immutable != 0 && !(old.IsSubtype(object.ModuleType) && cls.IsSubtype(object.ModuleType)) {
		return t.Raise(object.TypeError, "__class__ assignment only supported for mutable types or ModuleType subclasses")
	}
	if err := typeCheckSameLayout(t, old, cls, "__class__"); err != nil || cls == old {
		return err
	}
	t.SetClass(self, cls)
	if changed := self.Class(); changed != nil {
		changed.RetireBindings()
	}
	return nil
}

// Format the object as its str. The specification must be empty.
//
//taipan:def object.ObjectType.__format__(format_spec, /)
func objectFormat(t *Thread, self Value, spec string) (*object.Str, error) {
	if spec != "" {
		return nil, t.Raise(object.TypeError, "unsupported format string passed to %s.__format__", self.TypeName())
	}
	return t.Str(self)
}

// Return the size of the object's header and slots, in bytes.
//
//taipan:def object.ObjectType.__sizeof__()
func objectSizeOf(self Value) int { return 16 + 8*int(self.Shape().Inline) }

// Return the names of the object's attributes.
//
//taipan:def object.ObjectType.__dir__()
func objectDir(t *Thread, self Value) (Value, error) {
	names := object.NewDict(t)
	own, err := t.OptionalAttr(self, dunder.dict)
	if err != nil {
		return Value{}, err
	}
	if own.Dict() != nil {
		names = own.Dict().Copy(t)
	}
	cls, err := t.OptionalAttr(self, dunder.class)
	if !cls.IsZero() {
		err = objectMergeClassNames(t, names, cls)
	}
	return objectKeyList(t, names, err)
}

func objectKeyList(t *Thread, names *object.Dict, err error) (Value, error) {
	if err != nil {
		return Value{}, err
	}
	list := object.AllocList(t, names.Len())
	for name := range names.All {
		list.Append(t, name)
	}
	return list.Value(), nil
}

// objectMergeClassNames adds the names of a class and its ancestors. Any object may stand for a class.
func objectMergeClassNames(t *Thread, names *object.Dict, cls Value) error {
	if err := t.Enter(" in dir()"); err != nil {
		return err
	}
	defer t.Leave()
	dict, err := t.OptionalAttr(cls, dunder.dict)
	if !dict.IsZero() {
		_, err = names.MergeMapping(t, mappingProxyUnwrap(dict), true)
	}
	if err != nil {
		return err
	}
	bases, err := t.OptionalAttr(cls, dunder.bases)
	if bases.IsZero() {
		return err
	}
	return t.Each(bases, func(base Value) error { return objectMergeClassNames(t, names, base) })
}

// Called when a class is subclassed. It does nothing.
//
//taipan:classmethod object.ObjectType.__init_subclass__()
func objectInitSubclass(t *Thread, cls *object.Type, args object.Args) error {
	switch {
	case args.HasKeywords():
		return t.Raise(object.TypeError, "%s.__init_subclass__() takes no keyword arguments", typeQualName(cls).Str())
	case args.Len() > 0:
		return t.Raise(object.TypeError, "%s.__init_subclass__() takes no arguments (%d given)", typeQualName(cls).Str(), args.Len())
	}
	return nil
}

// Let an abstract class decide issubclass(). NotImplemented leaves it to the usual rules.
//
//taipan:classmethod object.ObjectType.__subclasshook__(object, /)
func objectSubclassHook(_ *object.Type, _ Value) Value { return object.NotImplemented }
