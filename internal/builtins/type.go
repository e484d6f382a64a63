package builtins

import (
	"strings"
	"sync"

	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/wtf8"
)

// typeStaticBase returns the nearest static type among those that give a class its layout.
func typeStaticBase(cls *object.Type) *object.Type {
	for cls.Static == nil {
		cls = cls.Base
	}
	return cls
}

//taipan:slot object.TypeType.Call
func typeCall(t *Thread, self Value, args object.Args) (Value, error) {
	cls := object.Cast[object.Type](self)
	if construct := cls.Construct; construct != nil {
		return construct(t, self, args)
	}
	return typeInstantiate(t, cls, args)
}

func typeInstantiate(t *Thread, cls *object.Type, args object.Args) (Value, error) {
	allocate := cls.New
	if allocate == nil {
		return Value{}, t.Raise(object.TypeError, "cannot create '%s' instances", cls.Name())
	}
	instance, err := allocate(t, cls, args)
	if err != nil {
		return Value{}, err
	}
	made := instance.Type()
	if initialise := made.Init; initialise != nil && made.IsSubtype(cls) {
		if err := initialise(t, instance, args); err != nil {
			return Value{}, err
		}
	}
	return instance, nil
}

//taipan:slot object.TypeType.Construct
func typeConstruct(t *Thread, _ Value, args object.Args) (Value, error) {
	switch {
	case args.Len() == 1 && args.HasKeywords():
		return Value{}, t.Raise(object.TypeError, "type() takes no keyword arguments")
	case args.Len() == 1:
		return args.At(0).Type().Value(), nil
	case args.Len() != 3:
		return Value{}, t.Raise(object.TypeError, "type() takes 1 or 3 arguments")
	}
	return typeInstantiate(t, object.TypeType, args)
}

//taipan:slot object.TypeType.Init
func typeInit(t *Thread, _ Value, args object.Args) error {
	switch {
	case args.Len() == 1 && args.HasKeywords():
		return t.Raise(object.TypeError, "type.__init__() takes no keyword arguments")
	case args.Len() != 1 && args.Len() != 3:
		return t.Raise(object.TypeError, "type.__init__() takes 1 or 3 arguments")
	}
	return nil
}

//taipan:slot object.TypeType.GetAttr
func typeGetAttr(t *Thread, self Value, name *object.Str) (Value, error) {
	cls, meta := object.Cast[object.Type](self), self.Type()
	inMeta := meta.Lookup(name)
	if inMeta.IsZero() || inMeta.Type().Set == nil || inMeta.Type().Get == nil {
		if own := cls.Lookup(name); !own.IsZero() {
			return t.Bind(own, Value{}, cls)
		}
	}
	if inMeta.IsZero() {
		return Value{}, nil
	}
	return t.Bind(inMeta, self, meta)
}

//taipan:slot object.TypeType.SetAttr
func typeSetAttr(t *Thread, cls *object.Type, name *object.Str, value Value) error {
	if cls.Flags&object.Immutable != 0 {
		return typeRefuseChange(t, cls, name.String())
	}
	if inMeta := cls.Type().Lookup(name); !inMeta.IsZero() {
		if set := inMeta.Type().Set; set != nil {
			return set(t, inMeta, cls.Value(), value)
		}
	}
	if !TypeStore(t, cls, name.Exact(), value) {
		return t.NoAttribute(cls.Value(), name)
	}
	return nil
}

func typeRefuseChange(t *Thread, cls *object.Type, name string) error {
	return t.Raise(object.TypeError, "cannot set %s attribute of immutable type '%s'", t.ReprText(object.NewStr(name)), cls.Name())
}

// TypeStore sets a name in a heap type's own namespace, or deletes it if value is zero. It reports
// false if there was nothing to delete.
func TypeStore(t *Thread, cls *object.Type, name *object.Str, value Value) bool {
	if !value.IsZero() {
		cls.Dict().SetStr(t, name, value)
	} else if cls.Dict().PopStr(t, name).IsZero() {
		return false
	}
	cls.Rebind(name)
	if text := name.String(); strings.HasPrefix(text, "__") && slotsKnown().byName[text] != nil {
		typeEachDescendant(cls, func(each *object.Type) {
			if slotsFollowName(each, text) {
				each.RetireBindings()
			}
		})
	}
	return true
}

// typeEachDescendant visits a heap type and then its subclasses, however remote.
func typeEachDescendant(cls *object.Type, visit func(*object.Type)) {
	visit(cls)
	for _, sub := range cls.Heap.Subclasses.All() {
		typeEachDescendant(sub, visit)
	}
}

// typeCheckSpecial checks an assignment to one of the attributes that every class has.
func typeCheckSpecial(t *Thread, cls *object.Type, name *object.Str, value Value) error {
	switch {
	case cls.Flags&object.Immutable != 0:
		return typeRefuseChange(t, cls, name.String())
	case value.IsZero():
		return t.Raise(object.TypeError, "cannot delete '%s' attribute of immutable type '%s'", name, cls.Name())
	}
	return object.Hooks.Audit(t, "object.__setattr__", cls.Value(), name.Value(), value)
}

func typeCheckSpecialStr(t *Thread, cls *object.Type, name *object.Str, value Value) error {
	err := typeCheckSpecial(t, cls, name, value)
	if err == nil && value.Str() == nil {
		err = t.Raise(object.TypeError, "can only assign string to %s.%s, not '%s'", cls.Name(), name, value.TypeName())
	}
	return err
}

//taipan:get object.TypeType.__name__
func typeName(cls *object.Type) Value {
	if cls.Heap != nil {
		return cls.Heap.Name.Load()
	}
	return object.NewStr(cls.ShortName())
}

//taipan:set object.TypeType.__name__
func typeSetName(t *Thread, cls *object.Type, value Value) error {
	if err := typeCheckSpecialStr(t, cls, dunder.name, value); err != nil {
		return err
	}
	if err := typeCheckName(t, value.Str()); err != nil {
		return err
	}
	cls.Heap.Name.Store(value)
	cls.SetName(value.Str().String())
	return nil
}

func typeCheckName(t *Thread, name *object.Str) error {
	if strings.IndexByte(name.String(), 0) >= 0 {
		return t.Raise(object.ValueError, "type name must not contain null characters")
	}
	return typeCheckEncodable(t, name)
}

func typeCheckEncodable(t *Thread, text *object.Str) error {
	if text.IsASCII() {
		return nil
	}
	offset := wtf8.IndexSurrogate(text.String())
	if offset < 0 {
		return nil
	}
	at := text.Position(offset)
	return t.RaiseValue(object.UnicodeEncodeError, object.NewStr("utf-8"), text.Value(), object.NewInt(at), object.NewInt(at+1), object.NewStr("surrogates not allowed"))
}

//taipan:get object.TypeType.__qualname__
func typeQualName(cls *object.Type) Value {
	if cls.Heap != nil {
		return cls.Heap.QualName.Load()
	}
	return typeName(cls)
}

//taipan:set object.TypeType.__qualname__
func typeSetQualName(t *Thread, cls *object.Type, value Value) error {
	err := typeCheckSpecialStr(t, cls, dunder.qualName, value)
	if err == nil {
		cls.Heap.QualName.Store(value)
	}
	return err
}

//taipan:get object.TypeType.__module__
func typeModule(t *Thread, cls *object.Type) (Value, error) {
	if cls.Heap != nil {
		return typeOwnAttribute(t, cls, dunder.module)
	}
	if dot := strings.LastIndexByte(cls.Name(), '.'); dot >= 0 {
		return object.Intern(cls.Name()[:dot]).Value(), nil
	}
	return object.Intern("builtins").Value(), nil
}

func typeOwnAttribute(t *Thread, cls *object.Type, name *object.Str) (Value, error) {
	if v := cls.Dict().GetStr(name); !v.IsZero() && cls != object.TypeType {
		return v, nil
	}
	return Value{}, t.RaiseValue(object.AttributeError, name.Value())
}

//taipan:set object.TypeType.__module__
func typeSetModule(t *Thread, cls *object.Type, value Value) error {
	err := typeCheckSpecial(t, cls, dunder.module, value)
	if err == nil {
		TypeStore(t, cls, dunder.firstLineNo, Value{})
		TypeStore(t, cls, dunder.module, value)
	}
	return err
}

//taipan:get object.TypeType.__doc__
func typeDoc(t *Thread, cls *object.Type) (Value, error) {
	if cls.Static != nil {
		return descriptorText(cls.Static.Spec.Doc), nil
	}
	return t.Bind(cls.Dict().GetStr(dunder.doc).OrNone(), Value{}, cls)
}

//taipan:set object.TypeType.__doc__
func typeSetDoc(t *Thread, cls *object.Type, value Value) error {
	err := typeCheckSpecial(t, cls, dunder.doc, value)
	if err == nil {
		TypeStore(t, cls, dunder.doc, value)
	}
	return err
}

//taipan:get object.TypeType.__text_signature__
func typeTextSignature(cls *object.Type) Value {
	if cls.Static != nil {
		return descriptorText(cls.Static.TextSignature)
	}
	if doc := cls.Dict().GetStr(dunder.doc).Str(); doc != nil {
		rest, named := strings.CutPrefix(doc.String(), cls.Name()+"(")
		if parameters, _, marked := strings.Cut(rest, ")\n--\n\n"); named && marked && !strings.Contains(parameters, "\n\n") {
			return object.NewStr("(" + parameters + ")")
		}
	}
	return object.None
}

//taipan:get object.TypeType.__type_params__
func typeTypeParams(cls *object.Type) Value {
	if params := cls.Dict().GetStr(dunder.typeParams); !params.IsZero() && cls.Heap != nil {
		return params
	}
	return object.EmptyTuple.Value()
}

//taipan:set object.TypeType.__type_params__
func typeSetTypeParams(t *Thread, cls *object.Type, value Value) error {
	err := typeCheckSpecial(t, cls, dunder.typeParams, value)
	if err == nil {
		TypeStore(t, cls, dunder.typeParams, value)
	}
	return err
}

//taipan:get object.TypeType.__abstractmethods__
func typeAbstractMethods(t *Thread, cls *object.Type) (Value, error) {
	return typeOwnAttribute(t, cls, dunder.abstractMethods)
}

//taipan:set object.TypeType.__abstractmethods__
func typeSetAbstractMethods(t *Thread, cls *object.Type, value Value) error {
	if cls.Heap == nil {
		return typeRefuseChange(t, cls, "__abstractmethods__")
	}
	abstract, err := t.Truth(value.OrNone())
	if err != nil {
		return err
	}
	if !TypeStore(t, cls, dunder.abstractMethods, value) {
		return t.RaiseValue(object.AttributeError, dunder.abstractMethods.Value())
	}
	if abstract != (cls.Flags&object.Abstract != 0) {
		cls.Flags ^= object.Abstract
		cls.RetireBindings()
	}
	return nil
}

//taipan:get object.TypeType.__dict__
func typeDict(t *Thread, cls *object.Type) Value {
	if cls.Static == nil {
		return NewMappingProxy(t, cls.Dict().Value())
	}
	// A comparison can reach the dict behind a proxy, and all interpreters share this one.
	copies := &object.State[typeDictCopies](t).byClass
	own, ok := copies.Load(cls)
	if !ok {
		own, _ = copies.LoadOrStore(cls, cls.Dict().Copy(t))
	}
	return NewMappingProxy(t, own.(*object.Dict).Value())
}

type typeDictCopies struct{ byClass sync.Map }

//taipan:member object.TypeType.__base__
func typeBase(cls *object.Type) *object.Type { return cls.Base }

//taipan:get object.TypeType.__mro__
func typeMROTuple(cls *object.Type) *object.Tuple {
	if cls.MRO() == nil {
		return nil
	}
	return object.TypeTuple(cls.MRO())
}

//taipan:member object.TypeType.__basicsize__
func typeBasicSize(cls *object.Type) int { return 16 + 8*int(cls.NumMembers) }

//taipan:member object.TypeType.__itemsize__
func typeItemSize(cls *object.Type) int {
	switch cls.Root.Kind {
	case object.KindBytes:
		return 1
	case object.KindInt, object.KindTuple, object.KindType:
		return 8
	}
	return 0
}

//taipan:member object.TypeType.__dictoffset__
func typeDictOffset(cls *object.Type) int {
	if cls.Flags&object.HasDict == 0 && cls.Root.Kind != object.KindType {
		return 0
	}
	return -1 // what CPython gives for a dict that has no fixed place
}

//taipan:member object.TypeType.__weakrefoffset__
func typeWeakrefOffset(cls *object.Type) int {
	if cls.Flags&object.Weakrefable == 0 {
		return 0
	}
	return -1
}

// The bits of __flags__ for each of our flags and kinds.
var (
	typeFlagBits = [...]struct {
		flag object.TypeFlags
		bit  uint
	}{
		{object.MatchSequence, 5}, {object.MatchMapping, 6}, {object.Immutable, 8}, {object.HeapType, 9}, {object.Subclassable, 10},
		{object.BindsLikeFunction, 17}, {object.Abstract, 20}, {object.MatchSelf, 22},
	}
	typeKindBits = [object.KindGenerator + 1]int{
		object.KindInt: 1 << 24, object.KindList: 1 << 25, object.KindTuple: 1 << 26, object.KindBytes: 1 << 27,
		object.KindStr: 1 << 28, object.KindDict: 1 << 29, object.KindException: 1 << 30, object.KindType: 1 << 31,
	}
)

//taipan:member object.TypeType.__flags__
func typeFlags(cls *object.Type) int {
	const inlineValues, managedDict, noInstances, ready = 1 << 2, 1 << 4, 1 << 7, 1 << 12
	bits := ready
	if int(cls.Root.Kind) < len(typeKindBits) {
		bits |= typeKindBits[cls.Root.Kind]
	}
	for _, each := range typeFlagBits {
		if cls.Flags&each.flag != 0 {
			bits |= 1 << each.bit
		}
	}
	if cls.Flags&^typeStaticBase(cls).Flags&object.HasDict != 0 {
		if bits |= managedDict; typeItemSize(cls) == 0 {
			bits |= inlineValues
		}
	}
	if cls.New == nil {
		bits |= noInstances
	}
	return bits
}

// typeDisplayName returns the name that reprs give a class.
func typeDisplayName(cls *object.Type) string {
	if cls.Heap != nil {
		if name := cls.Dict().GetStr(dunder.module).Str(); name != nil && name.String() != "builtins" {
			return name.String() + "." + typeQualName(cls).Str().String()
		}
	}
	return cls.Name()
}

//taipan:slot object.TypeType.Repr
func typeRepr(cls *object.Type) string { return "<class '" + typeDisplayName(cls) + "'>" }

//taipan:slot object.TypeType.Binary[Or]
func typeOr(t *Thread, self, other Value) (Value, error) {
	return object.Hooks.NewUnion(t, self, other)
}

//taipan:slot object.TypeType.Reflected[Or]
func typeReflectedOr(t *Thread, self, other Value) (Value, error) {
	return object.Hooks.NewUnion(t, other, self)
}

// Return the direct subclasses that are alive.
//
//taipan:def object.TypeType.__subclasses__()
func typeSubclasses(t *Thread, cls *object.Type) *object.List {
	list := object.NewList(t)
	if cls.Static != nil {
		for _, each := range object.StaticTypes() {
			if each.Base == cls || len(each.Static.Spec.Bases) > 1 && each.Static.Spec.Bases[1] == cls {
				list.Append(t, each.Value())
			}
		}
	}
	for _, each := range t.Subclasses(cls).All() {
		list.Append(t, each.Value())
	}
	return list
}

// Return the namespace for a class statement's body.
//
//taipan:classmethod object.TypeType.__prepare__(name, bases, /, **kwds)
func typePrepare(t *Thread, _ *object.Type, _ object.Args) *object.Dict { return object.NewDict(t) }

// Report whether an object is an instance.
//
//taipan:def object.TypeType.__instancecheck__(instance, /)
func typeInstanceCheck(t *Thread, self, instance Value) (bool, error) {
	return t.IsRealInstance(instance, self)
}

// Report whether a class is a subclass.
//
//taipan:def object.TypeType.__subclasscheck__(subclass, /)
func typeSubclassCheck(t *Thread, self, subclass Value) (bool, error) {
	return t.IsRealSubclass(subclass, self)
}

// Return the names that the class and its ancestors define.
//
//taipan:def object.TypeType.__dir__()
func typeDir(t *Thread, self Value) (Value, error) {
	names := object.NewDict(t)
	return objectKeyList(t, names, objectMergeClassNames(t, names, self))
}

// Report whether obj is an instance of a class, or of any in a tuple or union.
//
//taipan:def module.isinstance(obj, class_or_tuple, /)
func typeIsInstance(t *Thread, v, classes Value) (bool, error) { return t.IsInstance(v, classes) }

// Report whether cls derives from a class, or from any in a tuple or union.
//
//taipan:def module.issubclass(cls, class_or_tuple, /)
func typeIsSubclass(t *Thread, v, classes Value) (bool, error) { return t.IsSubclass(v, classes) }
