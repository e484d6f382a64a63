package builtins

import "github.com/taipan-py/taipan/internal/object"

var (
	// A slot wrapper is an object.Descriptor, and a bound one an object.Builtin.
	slotWrapperType = object.NewType(object.TypeSpec{Name: "wrapper_descriptor", Flags: object.BindsLikeFunction})
	slotBoundType   = object.NewType(object.TypeSpec{Name: "method-wrapper"})
)

// slotNewDef is every static type's __new__.
var slotNewDef = object.Def{Name: "__new__", TextSignature: "($type, *args, **kwargs)", Doc: "Make an instance, without initialising it."}

func init() {
	object.Hooks.FillStaticType = slotFillStaticType
	slotNewDef.Call = slotCallNew
}

func slotFillStaticType(t *Thread, typ *object.Type, dict *object.Dict) {
	static := typ.Static
	if static.Fill != nil {
		static.Fill(t, dict)
	}
	if static.Own.New != nil {
		dict.SetStr(t, dunder.new, object.NewBuiltin(&slotNewDef, typ.Value(), nil).Value())
	}
	slotAddWrappers(t, typ, &static.Own, dict)
	if typ == object.ObjectType {
		slotAddWrappers(t, typ, &objectAttributeSlots, dict)
	}
	if static.Own.Buffer != nil && typ != object.BytesType {
		dict.SetStr(t, slotNameReleaseBuffer, descriptorOf(t, slotWrapperType, slotReleaseBuffer.wrap(nil), typ))
	}
	if static.Own.Compare != nil && static.Own.Hash == nil {
		dict.SetStr(t, dunder.hash, object.None)
	}
	if typ.Flags&object.HasDict != 0 && typ.Base.Flags&object.HasDict == 0 {
		dict.SetStr(t, dunder.dict, descriptorOf(t, object.GetSetType, &objectDictDef, typ))
	}
	for _, def := range static.Defs {
		descriptor := descriptorFor(t, def, typ)
		if def.Name == "__pow__" || def.Name == "__rpow__" {
			descriptor = descriptorOf(t, slotWrapperType, slotWrapPower(*def), typ)
		}
		dict.SetName(t, def.Name, descriptor)
	}
	if dict.GetStr(dunder.doc).IsZero() {
		dict.SetStr(t, dunder.doc, descriptorText(static.Spec.Doc))
	}
}

func slotAddWrappers(t *Thread, typ *object.Type, slots *object.Slots, dict *object.Dict) {
	for _, group := range slotsKnown().groups {
		if !slots.HasSlot(group.id) || group.id == slotIDNew {
			continue
		}
		for i := range group.methods {
			if method := &group.methods[i]; dict.GetStr(method.name).IsZero() {
				dict.SetStr(t, method.name, descriptorOf(t, slotWrapperType, method.wrap(slots), typ))
			}
		}
	}
}

// wrap returns the method as a native function that runs one of these slots.
func (method *slotMethod) wrap(slots *object.Slots) *object.Def {
	def := &object.Def{Name: method.name.String(), TextSignature: method.signature, Doc: "A special method of a built-in type."}
	switch method.name {
	case dunder.call:
		def.Call = slots.Call
	case dunder.init:
		def.Doc = "Initialize self.  See help(type(self)) for accurate signature."
		def.Call = func(t *Thread, self Value, args object.Args) (Value, error) {
			return slotNone(slots.Init(t, self, args))
		}
	default:
		def.MinArgs, def.MaxArgs = uint8(method.least), uint8(method.most)
		def.Fast = func(t *Thread, self, a, b, _ Value) (Value, error) { return method.call(t, slots, self, a, b) }
		def.Call = func(t *Thread, self Value, args object.Args) (Value, error) {
			if args.HasKeywords() || args.Len() < method.least || args.Len() > method.most {
				return Value{}, method.misuse(t, args)
			}
			return method.call(t, slots, self, args.At(0), args.At(1))
		}
	}
	return def
}

// slotWrapPower makes a wrapper of __pow__ or __rpow__, which a type declares itself, since the slot has no modulus.
func slotWrapPower(def object.Def) *object.Def {
	call := def.Call
	def.Call = func(t *Thread, self Value, args object.Args) (Value, error) {
		if args.Len() < 1 || args.Len() > 2 {
			return Value{}, t.Raise(object.TypeError, "expected 1 or 2 arguments, got %d", args.Len())
		}
		return call(t, self, args)
	}
	return &def
}

func (method *slotMethod) misuse(t *Thread, args object.Args) error {
	switch {
	case args.HasKeywords():
		return t.Raise(object.TypeError, "wrapper %s() takes no keyword arguments", method.name)
	case method.most == 2:
		return t.CheckCount(method.name.String(), args.Len(), method.least, method.most)
	case method.most == 1:
		return t.Raise(object.TypeError, "expected 1 argument, got %d", args.Len())
	}
	return t.Raise(object.TypeError, "expected 0 arguments, got %d", args.Len())
}

func slotCallNew(t *Thread, self Value, args object.Args) (Value, error) {
	owner := self.Class()
	if args.Len() == 0 {
		return Value{}, t.Raise(object.TypeError, "%s.__new__(): not enough arguments", owner.Name())
	}
	cls := args.At(0).Class()
	switch {
	case cls == nil:
		return Value{}, t.Raise(object.TypeError, "%s.__new__(X): X is not a type object (%s)", owner.Name(), args.At(0).TypeName())
	case !cls.IsSubtype(owner):
		return Value{}, t.Raise(object.TypeError, "%s.__new__(%s): %[2]s is not a subtype of %[1]s", owner.Name(), cls.Name())
	}
	if base := typeStaticBase(cls); base.New == nil {
		return Value{}, t.Raise(object.TypeError, "cannot create '%s' instances", cls.Name())
	} else if !base.SameSlot(slotIDNew, &owner.Slots) {
		for base = cls; base.SameSlot(slotIDNew, &slotDispatchers); {
			base = base.Base
		}
		return Value{}, t.Raise(object.TypeError, "%s.__new__(%s) is not safe, use %s.__new__()", owner.Name(), cls.Name(), base.Name())
	}
	return owner.New(t, cls, args.Shift())
}
