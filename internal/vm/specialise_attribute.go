package vm

import (
	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/object"
)

// TupleFieldIndex is set by the module that defines named tuples' descriptor. It returns the index
// that a descriptor reads, or -1 if it is of another kind.
var TupleFieldIndex func(descriptor Value) int

var nameGetAttribute = object.Intern("__getattribute__")

// loadAttribute caches LoadAttr or, for a call, LoadMethod.
func (p *specialiser) loadAttribute(v Value, name *object.Str, forCall bool) *Cache {
	c := p.attribute(v, name, forCall)
	if c != nil && forCall && c.Op.Info().Family == bytecode.LoadAttr {
		if c.Op == bytecode.LoadAttrProperty || c.Op == bytecode.LoadAttrField {
			return nil
		}
		c.Op++ // the form for a call follows in the table
	}
	return c
}

func (p *specialiser) attribute(v Value, name *object.Str, forCall bool) *Cache {
	typ := v.Type()
	switch {
	case typ == object.ModuleType && typ.Lookup(name).IsZero():
		if dict := v.Module().Dict; !dict.GetStr(name).IsZero() {
			return &Cache{Op: bytecode.LoadAttrModule, Value: v, Binding: dict.Binding(p.t, name)}
		}
		return nil
	case v.Class() != nil:
		return classAttribute(v.Class(), name, forCall)
	case typ.GetAttr != nil:
		return nil
	}

	c := onClass(v, name)
	inClass := c.Expect
	if !inClass.IsZero() && inClass.Type().Get != nil && inClass.Type().Set != nil {
		return p.dataDescriptor(c, v)
	}
	if slot := c.Binding.Slot; c.Shape.Keyed && slot >= 0 && slot < int(c.Shape.Inline) {
		c.Offset = int32(c.Shape.SlotOffset(slot))
	} else {
		c.InDict = typ.Flags&object.HasDict != 0 && (!c.Shape.Keyed || slot >= 0)
	}
	switch {
	case !v.OwnAttribute(name).IsZero() && c.InDict:
		return c.as(bytecode.LoadAttrDict)
	case !v.OwnAttribute(name).IsZero() && c.Offset != 0:
		return c.as(bytecode.LoadAttrSlot)
	case inClass.IsZero() || inClass == object.Retired:
		return nil
	case IsPlainData(inClass):
		return c.as(bytecode.LoadAttrClass)
	case forCall && bindsLikeFunction(inClass):
		c.Result = inClass
		return c.as(bytecode.LoadMethodFunction)
	case forCall && inClass.IsExactly(object.StaticMethodType):
		c.Result = wrapped(inClass)
		return c.as(bytecode.LoadMethodViaInstance)
	case forCall && inClass.IsExactly(object.ClassMethodType):
		c.Result, c.Value = wrapped(inClass), typ.Value()
		return c.as(bytecode.LoadMethodViaInstance)
	case inClass.Type().Static != nil && inClass.Type().Get != nil && typ.MissingAttr == nil:
		return c.as(bytecode.LoadAttrDescriptor)
	}
	return nil
}

func wrapped(v Value) Value { return object.Cast[object.WrappedFunction](v).Func.Load().OrNone() }

// member returns the offset of a __slots__ member that applies to the cached shape, or zero.
func (c *Cache) member() int32 {
	if m := object.Cast[object.Member](c.Expect); c.Expect.IsExactly(object.MemberType) && m.Def == nil && c.Shape.Type.IsSubtype(m.Class) {
		return int32(c.Shape.SlotOffset(m.Slot))
	}
	return 0
}

func (p *specialiser) dataDescriptor(c *Cache, v Value) *Cache {
	descriptor := c.Expect
	if c.Offset = c.member(); c.Offset != 0 {
		return c.as(bytecode.LoadAttrSlot)
	}
	switch {
	case v.Type().MissingAttr != nil || descriptor.Type().Static == nil:
		return nil // __getattr__ would have to catch AttributeError
	case descriptor.IsExactly(object.PropertyType):
		if getter := object.Cast[object.Property](descriptor).Getter.Load(); getter.Function() != nil {
			return p.invoking(c, bytecode.LoadAttrProperty, getter, 1)
		}
	case descriptor.IsExactly(object.GetSetType):
		if d := object.Cast[object.Descriptor](descriptor); v.IsInstance(d.Class) && d.Def.Get != nil {
			c.Def = d.Def
		}
	case v.Tuple() != nil && TupleFieldIndex != nil:
		if i := TupleFieldIndex(descriptor); i >= 0 && i < 1<<20 {
			c.Offset = int32(i)
			return c.as(bytecode.LoadAttrField)
		}
	}
	return c.as(bytecode.LoadAttrDescriptor)
}

// classAttribute caches an attribute of a class itself that its metaclass has no say in.
func classAttribute(cls *object.Type, name *object.Str, forCall bool) *Cache {
	meta := cls.Type()
	c := &Cache{Value: cls.Value(), Binding: cls.Binding(name), Second: meta.Binding(name)}
	c.Expect, c.ExpectSecond = c.Binding.Value.Load(), c.Second.Value.Load()
	switch found := c.Expect; {
	case meta.Lookup(nameGetAttribute) != object.TypeType.Lookup(nameGetAttribute) || found.IsZero() || found == object.Retired:
	case !c.ExpectSecond.IsZero() && (c.ExpectSecond.Type().Set != nil || c.ExpectSecond.Type().Static == nil):
	case IsPlainData(found):
		return c.as(bytecode.LoadAttrOfClass)
	case bindsLikeFunction(found):
		c.Result = found
		return c.as(bytecode.LoadAttrStatic)
	case found.IsExactly(object.StaticMethodType):
		c.Result = wrapped(found)
		return c.as(bytecode.LoadAttrStatic)
	case forCall && found.IsExactly(object.ClassMethodType):
		c.Result = wrapped(found)
		return c.as(bytecode.LoadMethodViaClass)
	}
	return nil
}

func (p *specialiser) superMethod() *Cache {
	args, name := p.f.Registers(int(p.s.B), 3), name(p.f, int(p.s.C))
	if args[2].IsZero() {
		return nil
	}
	binding := args[2].Type().SuperBinding(name)
	found := findInSuper(args[0], args[1], args[2], name)
	if !bindsLikeFunction(found) {
		return nil
	}
	return &Cache{Op: bytecode.LoadSuperFunction, Value: args[0], ExpectSecond: args[1], Shape: args[2].Shape(),
		Binding: binding, Expect: object.None, Result: found}
}

func (p *specialiser) storeAttribute(v Value, name *object.Str) *Cache {
	typ := v.Type()
	if typ.SetAttr != nil {
		return nil
	}
	if shape := v.Shape(); shape.Keyed && (typ.Lookup(name).IsZero() || typ.Lookup(name).Type().Set == nil) {
		typ.AddKey(name)
	}
	c := onClass(v, name)
	if inClass := c.Expect; !inClass.IsZero() && inClass.Type().Set != nil {
		if c.Offset = c.member(); c.Offset != 0 {
			return c.as(bytecode.StoreAttrSlot)
		}
		if inClass.IsExactly(object.PropertyType) {
			return p.invoking(c, bytecode.StoreAttrProperty, object.Cast[object.Property](inClass).Setter.Load(), 2)
		}
		return nil
	}
	slot := c.Binding.Slot
	if !c.Shape.Keyed || slot < 0 || slot >= int(c.Shape.Inline) {
		return nil
	}
	c.Offset, c.Extra = int32(c.Shape.SlotOffset(slot)), int32(c.Shape.ExtraOffset())
	if slot > int(typ.NumMembers) {
		c.Before = int32(c.Shape.SlotOffset(slot - 1))
	}
	return c.as(bytecode.StoreAttrSlot)
}
