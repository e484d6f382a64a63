package jit

import (
	"github.com/taipan-py/taipan/internal/jit/uop"
	"github.com/taipan-py/taipan/internal/object"
)

// reflection builds the natives that ask about classes and attributes, or make a bare instance,
// where the class or name is a constant. It returns nil if it cannot.
func (b *builder) reflection(name string, args []*val) *val {
	switch n := len(args); {
	case name == "builtins.isinstance" && n == 2:
		return b.isInstance(args[0], b.plainClasses(args[1]))
	case name == "builtins.issubclass" && n == 2 && args[0].known.Class() != nil:
		if classes := b.plainClasses(args[1]); classes != nil && b.fixed(args[0].known.Class()) {
			return b.Known(object.NewBool(inherits(args[0].known.Class(), classes)))
		}
	case name == "builtins.hasattr" && n == 2:
		if v := b.plainAttribute(args[0], args[1]); v != nil {
			return b.boolVal(b.g.Compare(uop.Ne, v.boxed, b.g.Int(0)))
		}
	case name == "builtins.getattr" && (n == 2 || n == 3):
		switch v := b.plainAttribute(args[0], args[1]); {
		case v == nil || v.isConst && v.known.Function() != nil && args[0].known.Class() == nil:
		case n == 2 || v.isConst && !v.isUnbound():
			return b.present(v)
		case v.isUnbound():
			return args[2]
		default:
			return boxedVal(b.g.Select(v.boxed, v.boxed, b.box(args[2])))
		}
	case name == "object.__new__" && n == 1:
		if cls := b.creatable(args[0], object.ObjectType); cls != nil {
			shape := cls.InstanceShape()
			return &val{virtual: true, shape: shape, fields: make([]*val, shape.Inline)}
		}
	case name == "tuple.__new__" && n == 2 && args[1].isPending(object.TupleType):
		if cls := b.creatable(args[0], object.TupleType); cls != nil {
			return b.newNamedTuple(cls, args[1].fields)
		}
	}
	return nil
}

var nameClass = object.Intern("__class__")

// fixed reports whether the code can rely on a class's MRO, flags and slots.
func (b *builder) fixed(cls *object.Type) bool {
	cls.Binding(nameClass) // a class that has no bindings does not fire its watch
	return cls.Static != nil || b.assume(&cls.Changed)
}

// plainClasses returns the constant classes in a class or a tuple, if none has a metaclass.
func (b *builder) plainClasses(v *val) (classes []*object.Type) {
	members, isTuple := b.itemsOf(v)
	if !isTuple {
		members = []*val{v}
	}
	for _, member := range members {
		if !member.isConst || member.shape != &object.TypeType.Root {
			return nil
		}
		classes = append(classes, member.known.Class())
	}
	return classes
}

func inherits(cls *object.Type, classes []*object.Type) bool {
	for _, base := range classes {
		if cls.IsSubtype(base) {
			return true
		}
	}
	return false
}

// ownsUp reports whether an instance's __class__ is sure to be its type.
func ownsUp(cls *object.Type) bool {
	return (cls.GetAttr == nil || cls == object.TypeType || cls == object.ModuleType) && cls.Lookup(nameClass) == object.ObjectType.Lookup(nameClass)
}

func isInstanceOf(v object.Value, classes *[]*object.Type) (yes, sure bool) {
	yes = inherits(v.Type(), *classes)
	return yes, yes || ownsUp(v.Type())
}

func (b *builder) isInstance(v *val, classes []*object.Type) *val {
	if classes == nil || b.cautious() {
		return nil
	}
	if v.shape != nil && b.fixed(v.shape.Type) && b.bindingValue(v.shape.Type.Binding(nameClass)).isConst && ownsUp(v.shape.Type) {
		return b.Known(object.NewBool(inherits(v.shape.Type, classes)))
	}
	results := b.g.CallGo(quiet(isInstanceOf), b.box(v), b.pointer(&classes))
	b.guard(results[1])
	return b.boolVal(results[0])
}

// plainAttribute finds an attribute that needs no code to run. It gives zero for one that is absent,
// and a method as its function.
func (b *builder) plainAttribute(v, nameVal *val) *val {
	shape := b.likely(v, 0)
	if !nameVal.isConst || nameVal.shape != &object.StrType.Root || shape == nil || v.virtual {
		return nil
	}
	name, cls := nameVal.known.Str(), shape.Type
	if owner := v.known.Class(); owner != nil && cls == object.TypeType {
		found, inMeta := b.bindingValue(owner.Binding(name)), cls.Lookup(name)
		if found.isConst && (inMeta.IsZero() || !found.isUnbound() && inMeta.Type().Set == nil) && (found.isUnbound() || found.known.Type().Flags&object.BindsLikeFunction != 0) {
			return found
		}
		return nil
	}
	if !b.fixed(cls) || cls.GetAttr != nil || cls.MissingAttr != nil || !shape.Keyed && cls.Flags&object.HasDict != 0 {
		return nil
	}
	binding := cls.Binding(name)
	inClass := b.bindingValue(binding)
	hasSlot := shape.Keyed && binding.Slot >= 0
	if !inClass.isConst || hasSlot && (binding.Slot >= int(shape.Inline) || !inClass.isUnbound()) ||
		!inClass.isUnbound() && (inClass.known.Function() == nil || inClass.known == object.Retired) {
		return nil
	}
	if v = b.Shape(v, shape); v == nil {
		return nil
	}
	if hasSlot {
		return boxedVal(b.g.Load(uop.Ptr, slotOf(v, int32(shape.SlotOffset(binding.Slot)))))
	}
	return inClass
}

// creatable returns the constant class whose instances base's __new__ makes with no more ado.
func (b *builder) creatable(v *val, base *object.Type) *object.Type {
	cls := v.known.Class()
	if cls == nil || cls.Static != nil || !b.fixed(cls) || !b.assume(&cls.Reshaped) || cls.Flags&(object.Abstract|object.HasFinalizer) != 0 {
		return nil
	}
	static := cls
	for static.Static == nil {
		static = static.Base
	}
	if static != base {
		return nil
	}
	return cls
}

func (b *builder) newNamedTuple(cls *object.Type, items []*val) *val {
	g, shape := b.g, cls.InstanceShape()
	words := make([]*uop.Value, len(items))
	for i, item := range items {
		words[i] = b.box(item)
	}
	prefix := int64(shape.Inline) + 1
	p := g.AsPtr(g.Add(b.allocate(int(prefix)+3+len(items)), g.Int(8*prefix))) // as object.AllocTupleOf lays it out
	g.Store(uop.At(p, 0, uop.Immutable), b.pointer(shape))
	g.Store(uop.At(p, object.TupleLengthOffset, uop.Immutable), g.Int(int64(len(items))))
	for i, word := range words {
		g.Store(uop.At(p, fieldOffset(shape, i), uop.Immutable), word)
	}
	return &val{boxed: p, shape: shape}
}
