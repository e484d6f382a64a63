package builtins

import (
	"slices"
	"strings"

	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/textops"
	"github.com/taipan-py/taipan/internal/vm"
)

var (
	typeNameMetaclass = object.Intern("metaclass")
	typeDefaultBases  = object.NewTuple(object.ObjectType.Value())
)

// Run a class statement's body and make the class.
//
//taipan:def module.__build_class__(func, name, /, *bases, metaclass=?, **kwds)
func typeBuildClass(t *Thread, args object.Args) (Value, error) {
	body, name := args.At(0).Function(), args.At(1)
	switch {
	case args.Len() < 2:
		return Value{}, t.Raise(object.TypeError, "__build_class__: not enough arguments")
	case body == nil:
		return Value{}, t.Raise(object.TypeError, "__build_class__: func must be a function")
	case name.Str() == nil:
		return Value{}, t.Raise(object.TypeError, "__build_class__: name is not a string")
	}
	written := object.NewTuple(args.From(2)...)
	bases, err := typeResolveBases(t, written)
	if err != nil {
		return Value{}, err
	}
	var meta Value
	var keywords *object.Dict
	if args.HasKeywords() {
		keywords = args.KeywordDict(t)
		meta = keywords.PopStr(t, typeNameMetaclass)
	}
	if meta, err = typeChooseMetaclass(t, meta, bases); err != nil {
		return Value{}, err
	}
	namespace, err := typePrepareNamespace(t, meta, name, bases, keywords)
	if err != nil {
		return Value{}, err
	}
	unit := body.Unit.Load()
	cell, err := vm.RunCode(t, unit.Code, unit.Globals, namespace, body.Closure)
	if err == nil && bases != written {
		err = t.SetItem(namespace, dunder.origBases.Value(), written.Value())
	}
	if err != nil {
		return Value{}, err
	}
	cls, err := t.CallStar(meta, []Value{name, bases.Value(), namespace}, keywords)
	if err != nil || cls.Class() == nil || !cell.IsExactly(object.CellType) {
		return cls, err
	}
	switch held := object.Cast[object.Cell](cell).Contents.Load(); {
	case held.IsZero():
		return Value{}, t.Raise(object.RuntimeError, "__class__ not set defining %s as %s. Was __classcell__ propagated to type.__new__?", t.ReprText(name), t.ReprText(cls))
	case held != cls:
		return Value{}, t.Raise(object.TypeError, "__class__ set to %s defining %s as %s", t.ReprText(held), t.ReprText(name), t.ReprText(cls))
	}
	return cls, nil
}

// typeResolveBases replaces the bases that have __mro_entries__. Without any, it returns written.
func typeResolveBases(t *Thread, written *object.Tuple) (*object.Tuple, error) {
	resolved, changed := make([]Value, 0, 4), false
	for _, base := range written.Items() {
		var resolve Value
		var err error
		if base.Class() == nil {
			resolve, err = t.OptionalAttr(base, dunder.mroEntries)
		}
		if !resolve.IsZero() {
			base, err = t.Call(resolve, written.Value())
		}
		switch {
		case err != nil:
			return nil, err
		case resolve.IsZero():
			resolved = append(resolved, base)
		case base.Tuple() == nil:
			return nil, t.Raise(object.TypeError, "__mro_entries__ must return a tuple")
		default:
			resolved, changed = append(resolved, base.Tuple().Items()...), true
		}
	}
	if changed {
		return object.NewTuple(resolved...), nil
	}
	return written, nil
}

// typeChooseMetaclass returns the most derived of meta, which may be zero, and the bases' classes.
func typeChooseMetaclass(t *Thread, meta Value, bases *object.Tuple) (Value, error) {
	if meta.IsZero() {
		if meta = object.TypeType.Value(); bases.Len() > 0 {
			meta = bases.Items()[0].Type().Value()
		}
	}
	winner := meta.Class()
	if winner == nil {
		return meta, nil
	}
	for _, base := range bases.Items() {
		if other := base.Type(); other.IsSubtype(winner) {
			winner = other
		} else if !winner.IsSubtype(other) {
			return Value{}, t.Raise(object.TypeError, "metaclass conflict: the metaclass of a derived class must be a (non-strict) subclass of the metaclasses of all its bases")
		}
	}
	return winner.Value(), nil
}

func typePrepareNamespace(t *Thread, meta, name Value, bases *object.Tuple, keywords *object.Dict) (Value, error) {
	var prepare Value
	var err error
	if meta != object.TypeType.Value() {
		prepare, err = t.OptionalAttr(meta, dunder.prepare)
	}
	if prepare.IsZero() {
		return object.NewDictSized(t, 16).Value(), err
	}
	namespace, err := t.CallStar(prepare, []Value{name, bases.Value()}, keywords)
	if err == nil && namespace.Type().GetItem == nil {
		metaName := "<metaclass>"
		if meta.Class() != nil {
			metaName = meta.Class().Name()
		}
		err = t.Raise(object.TypeError, "%s.__prepare__() must return a mapping, not %s", metaName, namespace.TypeName())
	}
	return namespace, err
}

//taipan:slot object.TypeType.New
func typeNew(t *Thread, meta *object.Type, args object.Args) (Value, error) {
	if args.Len() != 3 {
		return Value{}, t.Raise(object.TypeError, "type.__new__() takes exactly 3 arguments (%d given)", args.Len())
	}
	for i, want := range [...]*object.Type{object.StrType, object.TupleType, object.DictType} {
		if args.At(i).Kind() != want.Root.Kind {
			return Value{}, t.Raise(object.TypeError, "type.__new__() argument %d must be %s, not %s", i+1, want.Name(), args.At(i).TypeName())
		}
	}
	bases := args.At(1).Tuple()
	for _, base := range bases.Items() {
		if base.Class() != nil {
			continue
		}
		if resolve, err := t.OptionalAttr(base, dunder.mroEntries); err != nil {
			return Value{}, err
		} else if !resolve.IsZero() {
			return Value{}, t.Raise(object.TypeError, "type() doesn't support MRO entry resolution; use types.new_class()")
		}
	}
	winner, err := typeChooseMetaclass(t, meta.Value(), bases)
	if err != nil {
		return Value{}, err
	}
	if chosen := winner.Class(); chosen != meta {
		if meta = chosen; meta.New != nil && !meta.SameSlot(slotIDNew, &object.TypeType.Slots) {
			return meta.New(t, meta, args)
		}
	}
	if bases.Len() == 0 {
		bases = typeDefaultBases
	}
	dict := args.At(2).Dict().Copy(t)
	if !args.At(2).IsExactly(object.DictType) {
		dict = object.NewDict(t)
		if _, err := dict.MergeMapping(t, args.At(2), true); err != nil {
			return Value{}, err
		}
	}
	cls, err := typeMake(t, meta, args.At(0).Str(), bases, dict)
	if err == nil {
		err = typeAnnounce(t, cls, args)
	}
	if err != nil {
		return Value{}, err
	}
	return cls.Value(), nil
}

// typeMake makes a class that takes over dict.
func typeMake(t *Thread, meta *object.Type, name *object.Str, bases *object.Tuple, dict *object.Dict) (*object.Type, error) {
	base, err := typeBestBase(t, bases)
	if err != nil {
		return nil, err
	}
	members, flags, err := typeReadSlots(t, name.String(), base, bases, dict)
	if err == nil {
		err = typeCheckName(t, name)
	}
	if err != nil {
		return nil, err
	}
	cls := object.NewHeapType(t, meta, base, name, dict, flags|object.Subclassable, len(members))
	cls.Heap.Bases = bases.Value()
	// A custom mro() can reach the class, which must by then be safe to use.
	cls.Slots = base.Slots
	cls.Construct, cls.New = nil, nil
	cls.Heap.SlotNames = object.NewTuple(members...).Value()
	if err := typeCompleteDict(t, cls); err != nil {
		return nil, err
	}
	mro, err := typeComputeMRO(t, cls)
	if err != nil {
		return nil, err
	}
	if cls.MRO() == nil { // or else mro() has assigned __bases__
		cls.SetMRO(mro)
		for _, each := range bases.Items() {
			t.Subclasses(each.Class()).Add(cls)
		}
	}
	const matchFlags = object.MatchSequence | object.MatchMapping
	for _, each := range mro[1:] {
		if each.Flags&matchFlags != 0 {
			cls.Flags = cls.Flags&^matchFlags | each.Flags&matchFlags
			break
		}
	}
	if slotsInherit(cls); typeHasCustomMRO(cls) || typeHasCustomMRO(base) {
		slotsFollowAll(cls)
	}
	cls.RetireBindings()
	return cls, nil
}

// typeReadSlots returns the sorted members that __slots__ declares, and the flags that the class adds.
func typeReadSlots(t *Thread, className string, base *object.Type, bases *object.Tuple, dict *object.Dict) ([]Value, object.TypeFlags, error) {
	available := (object.HasDict | object.Weakrefable) &^ base.Flags
	if base.Root.Kind == object.KindType {
		available = 0
	} else if typeItemSize(base) != 0 {
		available &^= object.Weakrefable
	}
	declared := dict.GetStr(dunder.slots)
	if declared.IsZero() {
		return nil, available, nil
	}
	if declared.Str() != nil {
		declared = object.NewTuple(declared).Value()
	}
	names, err := t.ToTuple(declared)
	if err != nil {
		return nil, 0, err
	}
	if names.Len() > 0 && typeItemSize(base) != 0 {
		return nil, 0, t.Raise(object.TypeError, "nonempty __slots__ not supported for subtype of '%s'", base.Name())
	}
	var members []Value
	var flags object.TypeFlags
	for _, item := range names.Items() {
		switch name := item.Str(); {
		case name == nil:
			return nil, 0, t.Raise(object.TypeError, "__slots__ items must be strings, not '%s'", item.TypeName())
		case !textops.IsIdentifier(name.String()):
			return nil, 0, t.Raise(object.TypeError, "__slots__ must be identifiers")
		case name.String() == "__dict__":
			if available&^flags&object.HasDict == 0 {
				return nil, 0, t.Raise(object.TypeError, "__dict__ slot disallowed: we already got one")
			}
			flags |= object.HasDict
		case name.String() == "__weakref__":
			if available&^flags&object.Weakrefable == 0 {
				return nil, 0, t.Raise(object.TypeError, "__weakref__ slot disallowed: we already got one")
			}
			flags |= object.Weakrefable
		default:
			member := object.Intern(typeMangle(className, name.String()))
			if !dict.GetStr(member).IsZero() && member != dunder.qualName && member != dunder.classCell && member != dunder.classDictCell {
				return nil, 0, t.Raise(object.ValueError, "'%s' in __slots__ conflicts with class variable", member)
			}
			members = append(members, member.Value())
		}
	}
	slices.SortFunc(members, func(a, b Value) int { return strings.Compare(a.Str().String(), b.Str().String()) })
	for _, other := range bases.Items() {
		flags |= other.Class().Flags & available
	}
	return members, flags, nil
}

func typeMangle(className, name string) string {
	className = strings.TrimLeft(className, "_")
	if className == "" || !strings.HasPrefix(name, "__") || strings.HasSuffix(name, "__") {
		return name
	}
	return "_" + className + name
}

// typeCompleteDict takes from a new class's namespace what is meant for type.__new__, and adds
// what every class has.
func typeCompleteDict(t *Thread, cls *object.Type) error {
	dict := cls.Dict()
	setDefault := func(name *object.Str, v Value) {
		if !v.IsZero() && dict.GetStr(name).IsZero() {
			dict.SetStr(t, name, v)
		}
	}
	if t.Frame != nil {
		setDefault(dunder.module, t.Frame.Unit.Globals.GetStr(dunder.name))
	}
	if name := dict.PopStr(t, dunder.qualName); name.Str() != nil {
		cls.Heap.QualName = name
	} else if !name.IsZero() {
		return t.Raise(object.TypeError, "type __qualname__ must be a str, not %s", name.TypeName())
	}
	if doc := dict.GetStr(dunder.doc).Str(); doc != nil {
		if err := typeCheckEncodable(t, doc); err != nil {
			return err
		}
	}
	for _, name := range [...]*object.Str{dunder.new, dunder.initSubclass, dunder.classGetItem} {
		if function := dict.GetStr(name); function.Function() != nil && name == dunder.new {
			dict.SetStr(t, name, classMethodWrap(t, object.StaticMethodType, function))
		} else if function.Function() != nil {
			dict.SetStr(t, name, classMethodWrap(t, object.ClassMethodType, function))
		}
	}
	for i, name := range [...]*object.Str{dunder.classCell, dunder.classDictCell} {
		if cell := dict.PopStr(t, name); cell.IsZero() {
			continue
		} else if cell.IsExactly(object.CellType) {
			object.Cast[object.Cell](cell).Contents.Store([...]Value{cls.Value(), dict.Value()}[i])
		} else {
			return t.Raise(object.TypeError, "%s must be a nonlocal cell, not %s", name, t.ReprText(cell.Type().Value()))
		}
	}
	if members := cls.Heap.SlotNames.Tuple(); members != nil {
		for i, name := range members.Items() {
			member := object.New[object.Member](t, object.MemberType)
			member.Class, member.Name, member.Slot = cls, name.Str(), int(cls.Base.NumMembers)+i
			setDefault(member.Name, member.Value())
		}
	}
	added := cls.Flags &^ cls.Base.Flags
	if added&object.HasDict != 0 {
		setDefault(dunder.dict, descriptorOf(t, object.GetSetType, &objectDictDef, cls))
	}
	if added&object.Weakrefable != 0 {
		setDefault(dunder.weakref, descriptorOf(t, object.GetSetType, &objectWeakrefDef, cls))
	}
	setDefault(dunder.doc, object.None)
	if !dict.GetStr(dunder.eq).IsZero() {
		setDefault(dunder.hash, object.None)
	}
	return nil
}

// typeAnnounce calls __set_name__ on the new class's attributes, and __init_subclass__ on its parent.
func typeAnnounce(t *Thread, cls *object.Type, args object.Args) error {
	items, warned := make([]Value, 0, 32), false
	for key, value := range cls.Dict().All {
		if key.Str() == nil && !warned {
			if err := t.Warn(object.RuntimeWarning, 1, "non-string key in the __dict__ of class %s", cls.Name()); err != nil {
				return err
			}
			warned = true
		}
		if value.Function() == nil && value.Str() == nil || value.Type().Heap != nil {
			items = append(items, key, value)
		}
	}
	for i := 0; i < len(items); i += 2 {
		key, value := items[i], items[i+1]
		if _, err := t.CallSpecial(value, dunder.setName, cls.Value(), key); err != nil {
			return ExceptionWithNote(t, err, "Error calling __set_name__ on '"+value.TypeName()+"' instance "+t.ReprText(key)+" in '"+cls.Name()+"'")
		}
	}
	if !slices.Contains(cls.MRO(), cls) {
		return t.Raise(object.TypeError, "super(type, obj): obj (type %s) is not an instance or subtype of type (%[1]s).", cls.Name())
	}
	hook := cls.LookupAfter(cls, dunder.initSubclass)
	if hook.IsZero() || hook.IsExactly(descriptorClassMethodType) && !args.HasKeywords() && object.Cast[object.Descriptor](hook).Class == object.ObjectType {
		return nil
	}
	hook, err := t.Bind(hook, Value{}, cls)
	if err == nil {
		_, values := args.Keywords()
		_, err = t.CallKw(hook, args.Names(), values...)
	}
	return err
}
