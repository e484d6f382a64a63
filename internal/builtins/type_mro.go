package builtins

import (
	"slices"
	"strings"

	"github.com/taipan-py/taipan/internal/object"
)

var typeNameMRO = object.Intern("mro")

//taipan:get object.TypeType.__bases__
func typeBases(cls *object.Type) *object.Tuple {
	switch {
	case cls.Heap != nil:
		return cls.Heap.Bases.Load().Tuple()
	case cls.Static.Spec.Bases != nil:
		return object.TypeTuple(cls.Static.Spec.Bases)
	case cls.Base == nil:
		return object.EmptyTuple
	}
	return object.NewTuple(cls.Base.Value())
}

// Compute the method resolution order.
//
//taipan:def object.TypeType.mro()
func typeMRO(t *Thread, cls *object.Type) (*object.List, error) {
	mro, err := typeLinearise(t, cls)
	return object.NewList(t, object.TypeTuple(mro).Items()...), err
}

// typeLinearise is the C3 algorithm.
func typeLinearise(t *Thread, cls *object.Type) ([]*object.Type, error) {
	var lists [][]*object.Type
	var bases []*object.Type
	for _, each := range typeBases(cls).Items() {
		base := each.Class()
		if base.MRO() == nil {
			return nil, t.Raise(object.TypeError, "Cannot extend an incomplete type '%s'", base.Name())
		}
		if slices.Contains(bases, base) {
			return nil, t.Raise(object.TypeError, "duplicate base class %s", base.ShortName())
		}
		bases, lists = append(bases, base), append(lists, base.MRO())
	}
	mro := []*object.Type{cls}
	if len(bases) == 1 {
		return append(mro, lists[0]...), nil
	}
	for lists = append(lists, bases); ; {
		if lists = slices.DeleteFunc(lists, func(list []*object.Type) bool { return len(list) == 0 }); len(lists) == 0 {
			return mro, nil
		}
		free := slices.IndexFunc(lists, func(candidate []*object.Type) bool {
			return !slices.ContainsFunc(lists, func(list []*object.Type) bool { return slices.Contains(list[1:], candidate[0]) })
		})
		if free < 0 {
			return nil, typeInconsistentMRO(t, lists)
		}
		next := lists[free][0]
		mro = append(mro, next)
		for i, list := range lists {
			if list[0] == next {
				lists[i] = list[1:]
			}
		}
	}
}

func typeInconsistentMRO(t *Thread, lists [][]*object.Type) error {
	var heads []*object.Type
	var names []string
	for _, list := range lists {
		if !slices.Contains(heads, list[0]) {
			heads, names = append(heads, list[0]), append(names, list[0].ShortName())
		}
	}
	return t.Raise(object.TypeError, "Cannot create a consistent method resolution order (MRO) for bases %s", strings.Join(names, ", "))
}

func typeHasCustomMRO(cls *object.Type) bool {
	return cls.Type() != object.TypeType && cls.Type().Lookup(typeNameMRO) != object.TypeType.Lookup(typeNameMRO)
}

// typeComputeMRO asks the metaclass for the MRO, and checks that it suits the class's layout.
func typeComputeMRO(t *Thread, cls *object.Type) ([]*object.Type, error) {
	if !typeHasCustomMRO(cls) {
		return typeLinearise(t, cls)
	}
	result, err := slotInvoke(t, cls.Value(), typeNameMRO)
	if err != nil {
		return nil, err
	}
	var mro []*object.Type
	err = t.Each(result, func(item Value) error {
		base := item.Class()
		if base == nil {
			return t.Raise(object.TypeError, "mro() returned a non-class ('%s')", item.TypeName())
		}
		if !typeExtends(cls, typeSolidBase(base)) {
			return t.Raise(object.TypeError, "mro() returned base with unsuitable layout ('%s')", base.Name())
		}
		mro = append(mro, base)
		return nil
	})
	if err == nil && len(mro) == 0 {
		err = t.Raise(object.TypeError, "type MRO must not be empty")
	}
	return mro, err
}

// typeSolidBase returns the nearest class, this one included, that adds fields to its instances.
func typeSolidBase(cls *object.Type) *object.Type {
	for cls.Heap != nil && cls.NumMembers == cls.Base.NumMembers {
		cls = cls.Base
	}
	if cls.Heap != nil {
		return cls
	}
	return cls.Native
}

// typeExtends reports whether a class takes its layout from base, whatever its MRO says.
func typeExtends(cls, base *object.Type) bool {
	for cls != nil && cls != base {
		cls = cls.Base
	}
	return cls != nil
}

// typeBestBase returns the base whose layout includes all the others'.
func typeBestBase(t *Thread, bases *object.Tuple) (*object.Type, error) {
	var best *object.Type
	for _, each := range bases.Items() {
		switch base := each.Class(); {
		case base == nil:
			return nil, t.Raise(object.TypeError, "bases must be types")
		case base.Flags&object.Subclassable == 0:
			return nil, t.Raise(object.TypeError, "type '%s' is not an acceptable base type", base.Name())
		case best != nil && typeExtends(best, typeSolidBase(base)):
		case best == nil || typeExtends(base, typeSolidBase(best)):
			best = base
		default:
			return nil, t.Raise(object.TypeError, "multiple bases have instance lay-out conflict")
		}
	}
	return best, nil
}

// typeCheckSameLayout raises TypeError unless the instances of two classes are interchangeable.
func typeCheckSameLayout(t *Thread, old, cls *object.Type, attribute string) error {
	const layoutFlags = object.HasDict | object.Weakrefable
	same := old.Native == cls.Native && old.NumMembers == cls.NumMembers && (old.Flags^cls.Flags)&layoutFlags == 0
	if a, b := typeSolidBase(old), typeSolidBase(cls); same && a != b {
		same = typeSolidBase(a.Base) == typeSolidBase(b.Base) && slices.Equal(a.Heap.SlotNames.Tuple().Items(), b.Heap.SlotNames.Tuple().Items())
	}
	if !same {
		return t.Raise(object.TypeError, "%s assignment: '%s' object layout differs from '%s'", attribute, cls.Name(), old.Name())
	}
	return nil
}

//taipan:set object.TypeType.__bases__
func typeSetBases(t *Thread, cls *object.Type, value Value) error {
	base, err := typeCheckNewBases(t, cls, value)
	if err != nil {
		return err
	}
	oldBase, oldBases := cls.Base, typeBases(cls)
	cls.Base = base
	cls.Heap.Bases.Store(value)
	oldMROs := map[*object.Type][]*object.Type{}
	if err = typeRecomputeMROs(t, cls, oldMROs); cls.Heap.Bases.Load() != value {
		return err // a custom mro() has assigned the bases again
	}
	if err != nil {
		cls.Base = oldBase
		cls.Heap.Bases.Store(oldBases.Value())
		for each, mro := range oldMROs {
			each.SetMRO(mro)
		}
		return err
	}
	for _, each := range oldBases.Items() {
		t.Subclasses(each.Class()).Remove(cls)
	}
	for _, each := range value.Tuple().Items() {
		t.Subclasses(each.Class()).Add(cls)
	}
	typeEachDescendant(cls, func(each *object.Type) {
		slotsFollowAll(each)
		each.RetireBindings()
	})
	return nil
}

// typeCheckNewBases returns the class's base, if it may take these bases.
func typeCheckNewBases(t *Thread, cls *object.Type, value Value) (*object.Type, error) {
	if err := typeCheckSpecial(t, cls, dunder.bases, value); err != nil {
		return nil, err
	}
	bases := value.Tuple()
	if bases == nil {
		return nil, t.Raise(object.TypeError, "can only assign tuple to %s.__bases__, not %s", cls.Name(), value.TypeName())
	}
	if bases.Len() == 0 {
		return nil, t.Raise(object.TypeError, "can only assign non-empty tuple to %s.__bases__, not ()", cls.Name())
	}
	for _, each := range bases.Items() {
		if base := each.Class(); base == nil {
			return nil, t.Raise(object.TypeError, "%s.__bases__ must be tuple of classes, not '%s'", cls.Name(), each.TypeName())
		} else if base.IsSubtype(cls) || typeExtends(base, cls) {
			return nil, t.Raise(object.TypeError, "a __bases__ item causes an inheritance cycle")
		}
	}
	base, err := typeBestBase(t, bases)
	if err != nil {
		return nil, err
	}
	if (base == object.ObjectType) != (cls.Base == object.ObjectType) {
		return nil, t.Raise(object.TypeError, "__bases__ assignment: '%s' deallocator differs from '%s'", base.Name(), cls.Base.Name())
	}
	return base, typeCheckSameLayout(t, cls.Base, base, "__bases__")
}

// typeRecomputeMROs updates a class and its descendants, and notes what each had before.
func typeRecomputeMROs(t *Thread, cls *object.Type, old map[*object.Type][]*object.Type) error {
	if err := t.Enter(" while computing an MRO"); err != nil {
		return err
	}
	defer t.Leave()
	bases := cls.Heap.Bases.Load()
	mro, err := typeComputeMRO(t, cls)
	if err != nil || cls.Heap.Bases.Load() != bases {
		return err
	}
	if _, noted := old[cls]; !noted {
		old[cls] = cls.MRO()
	}
	cls.SetMRO(mro)
	for _, sub := range cls.Heap.Subclasses.All() {
		if err := typeRecomputeMROs(t, sub, old); err != nil {
			return err
		}
	}
	return nil
}
