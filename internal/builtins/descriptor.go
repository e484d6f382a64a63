package builtins

import (
	"fmt"

	"github.com/taipan-py/taipan/internal/object"
)

var descriptorClassMethodType = object.NewType(object.TypeSpec{Name: "classmethod_descriptor"})

// descriptorFor returns what a class's dict holds for a declaration.
func descriptorFor(t *Thread, def *object.Def, class *object.Type) Value {
	switch def.Kind {
	case object.DefClassMethod:
		return descriptorOf(t, descriptorClassMethodType, def, class)
	case object.DefStaticMethod:
		return classMethodWrap(t, object.StaticMethodType, object.NewBuiltin(def, Value{}, class).Value())
	case object.DefGetSet:
		return descriptorOf(t, object.GetSetType, def, class)
	case object.DefMember:
		member := object.New[object.Member](t, object.MemberType)
		member.Class, member.Name, member.Def = class, object.Intern(def.Name), def
		return member.Value()
	}
	return descriptorOf(t, object.MethodDescriptorType, def, class)
}

func descriptorOf(t *Thread, kind *object.Type, def *object.Def, class *object.Type) Value {
	d := object.New[object.Descriptor](t, kind)
	d.Def, d.Class = def, class
	return d.Value()
}

// descriptorText returns a docstring or a signature, which is None if it is empty.
func descriptorText(text string) Value {
	if text == "" {
		return object.None
	}
	return object.NewStr(text)
}

func descriptorCheck(t *Thread, name string, class *object.Type, instance Value) error {
	if instance.IsInstance(class) {
		return nil
	}
	return t.Raise(object.TypeError, "descriptor '%s' for '%s' objects doesn't apply to a '%s' object", name, class.Name(), instance.TypeName())
}

//taipan:member object.MethodDescriptorType.__name__
//taipan:member object.GetSetType.__name__
//taipan:member descriptorClassMethodType.__name__
//taipan:member slotWrapperType.__name__
func descriptorName(d *object.Descriptor) string { return d.Def.Name }

//taipan:get object.MethodDescriptorType.__qualname__
//taipan:get object.GetSetType.__qualname__
//taipan:get descriptorClassMethodType.__qualname__
//taipan:get slotWrapperType.__qualname__
func descriptorQualName(d *object.Descriptor) string {
	return typeQualName(d.Class).Str().String() + "." + d.Def.Name
}

//taipan:member object.MethodDescriptorType.__objclass__
//taipan:member object.GetSetType.__objclass__
//taipan:member descriptorClassMethodType.__objclass__
//taipan:member slotWrapperType.__objclass__
func descriptorClass(d *object.Descriptor) *object.Type { return d.Class }

//taipan:get object.MethodDescriptorType.__doc__
//taipan:get object.GetSetType.__doc__
//taipan:get descriptorClassMethodType.__doc__
//taipan:get slotWrapperType.__doc__
func descriptorDoc(d *object.Descriptor) Value { return descriptorText(d.Def.Doc) }

//taipan:get object.MethodDescriptorType.__text_signature__
//taipan:get descriptorClassMethodType.__text_signature__
//taipan:get slotWrapperType.__text_signature__
func descriptorSignature(d *object.Descriptor) Value { return descriptorText(d.Def.TextSignature) }

//taipan:def object.MethodDescriptorType.__reduce__()
//taipan:def slotWrapperType.__reduce__()
func descriptorReduce(t *Thread, d *object.Descriptor) (Value, error) {
	return descriptorReduceToGetAttr(t, d.Class.Value(), object.NewStr(d.Def.Name))
}

func descriptorReduceToGetAttr(t *Thread, owner, name Value) (Value, error) {
	getAttr, err := t.ImportFrom("builtins", "getattr")
	if err != nil {
		return Value{}, err
	}
	return object.NewTuple(getAttr, object.NewTuple(owner, name).Value()).Value(), nil
}

//taipan:slot object.MethodDescriptorType.Repr
//taipan:slot object.GetSetType.Repr
//taipan:slot descriptorClassMethodType.Repr
//taipan:slot slotWrapperType.Repr
func descriptorRepr(d *object.Descriptor) string {
	kind := "method"
	switch d.Type() {
	case object.GetSetType:
		kind = "attribute"
	case slotWrapperType:
		kind = "slot wrapper"
	}
	return fmt.Sprintf("<%s '%s' of '%s' objects>", kind, d.Def.Name, d.Class.Name())
}

//taipan:slot object.MethodDescriptorType.Get
//taipan:slot slotWrapperType.Get
func descriptorBind(t *Thread, d *object.Descriptor, instance, _ Value) (Value, error) {
	if instance.IsZero() {
		return d.Value(), nil
	}
	if err := descriptorCheck(t, d.Def.Name, d.Class, instance); err != nil {
		return Value{}, err
	}
	if d.Type() == slotWrapperType {
		bound := object.New[object.Builtin](t, slotBoundType)
		bound.Def, bound.Self, bound.Class = d.Def, instance, d.Class
		return bound.Value(), nil
	}
	return object.NewBuiltin(d.Def, instance, d.Class).Value(), nil
}

//taipan:slot object.MethodDescriptorType.Call
//taipan:slot slotWrapperType.Call
func descriptorCall(t *Thread, callee Value, args object.Args) (Value, error) {
	d, self := object.Cast[object.Descriptor](callee), args.At(0)
	switch wrapper := d.Type() == slotWrapperType; {
	case !self.IsZero() && self.IsInstance(d.Class):
		return d.Def.Call(t, self, args.Shift())
	case self.IsZero() && wrapper:
		return Value{}, descriptorNeedsArgument(t, d)
	case self.IsZero():
		return Value{}, t.Raise(object.TypeError, "unbound method %s() needs an argument", descriptorQualName(d))
	case wrapper:
		return Value{}, t.Raise(object.TypeError, "descriptor '%s' requires a '%s' object but received a '%s'", d.Def.Name, d.Class.Name(), self.TypeName())
	}
	return Value{}, descriptorCheck(t, d.Def.Name, d.Class, self)
}

func descriptorNeedsArgument(t *Thread, d *object.Descriptor) error {
	return t.Raise(object.TypeError, "descriptor '%s' of '%s' object needs an argument", d.Def.Name, d.Class.Name())
}

//taipan:slot descriptorClassMethodType.Get
func descriptorBindClass(t *Thread, d *object.Descriptor, _, owner Value) (Value, error) {
	switch cls := owner.Class(); {
	case cls == nil:
		return Value{}, t.Raise(object.TypeError, "descriptor '%s' for type '%s' needs a type, not a '%s' as arg 2", d.Def.Name, d.Class.Name(), owner.TypeName())
	case !cls.IsSubtype(d.Class):
		return Value{}, t.Raise(object.TypeError, "descriptor '%s' requires a subtype of '%s' but received '%s'", d.Def.Name, d.Class.Name(), cls.Name())
	}
	return object.NewBuiltin(d.Def, owner, d.Class).Value(), nil
}

//taipan:slot descriptorClassMethodType.Call
func descriptorCallClass(t *Thread, d *object.Descriptor, args object.Args) (Value, error) {
	if args.Len() == 0 {
		return Value{}, descriptorNeedsArgument(t, d)
	}
	if _, err := descriptorBindClass(t, d, Value{}, args.At(0)); err != nil {
		return Value{}, err
	}
	return d.Def.Call(t, args.At(0), args.Shift())
}

//taipan:slot object.GetSetType.Get
func descriptorGet(t *Thread, self, instance, _ Value) (Value, error) {
	d := object.Cast[object.Descriptor](self)
	if instance.IsZero() {
		return self, nil
	}
	if err := descriptorCheck(t, d.Def.Name, d.Class, instance); err != nil {
		return Value{}, err
	}
	return d.Def.Get(t, instance)
}

//taipan:slot object.GetSetType.Set
func descriptorSet(t *Thread, d *object.Descriptor, instance, value Value) error {
	if err := descriptorCheck(t, d.Def.Name, d.Class, instance); err != nil {
		return err
	}
	if d.Def.Set == nil {
		return t.Raise(object.AttributeError, "attribute '%s' of '%s' objects is not writable", d.Def.Name, d.Class.Name())
	}
	return d.Def.Set(t, instance, value)
}

//taipan:slot object.MemberType.Get
func descriptorGetMember(t *Thread, self, instance, _ Value) (Value, error) {
	m := object.Cast[object.Member](self)
	if instance.IsZero() {
		return self, nil
	}
	if err := descriptorCheck(t, m.Name.String(), m.Class, instance); err != nil {
		return Value{}, err
	}
	if m.Def != nil {
		return m.Def.Get(t, instance)
	}
	if v := instance.Slot(m.Slot).Load(); !v.IsZero() {
		return v, nil
	}
	return Value{}, t.Raise(object.AttributeError, "'%s' object has no attribute '%s'", t.FullTypeName(instance.Type()), m.Name)
}

//taipan:slot object.MemberType.Set
func descriptorSetMember(t *Thread, m *object.Member, instance, value Value) error {
	switch err := descriptorCheck(t, m.Name.String(), m.Class, instance); {
	case err != nil:
		return err
	case m.Def != nil && m.Def.Set == nil:
		return t.Raise(object.AttributeError, "readonly attribute")
	case m.Def != nil:
		return m.Def.Set(t, instance, value)
	case value.IsZero() && instance.Slot(m.Slot).Load().IsZero():
		return t.RaiseValue(object.AttributeError, m.Name.Value())
	}
	instance.Slot(m.Slot).Store(value)
	return nil
}

//taipan:slot object.MemberType.Repr
func descriptorMemberRepr(m *object.Member) string {
	return fmt.Sprintf("<member '%s' of '%s' objects>", m.Name, m.Class.Name())
}

//taipan:member object.MemberType.__name__
func descriptorMemberName(m *object.Member) *object.Str { return m.Name }

//taipan:get object.MemberType.__qualname__
func descriptorMemberQualName(m *object.Member) string {
	return typeQualName(m.Class).Str().String() + "." + m.Name.String()
}

//taipan:member object.MemberType.__objclass__
func descriptorMemberClass(m *object.Member) *object.Type { return m.Class }

//taipan:get object.MemberType.__doc__
func descriptorMemberDoc(m *object.Member) Value {
	if m.Def == nil {
		return object.None
	}
	return descriptorText(m.Def.Doc)
}

//taipan:def object.MemberType.__reduce__()
func descriptorMemberReduce(t *Thread, m *object.Member) (Value, error) {
	return descriptorReduceToGetAttr(t, m.Class.Value(), m.Name.Value())
}

// descriptorCheckBool checks a value that is assigned to a native flag.
func descriptorCheckBool(t *Thread, v Value) error {
	switch {
	case v.IsZero():
		return t.Raise(object.TypeError, "can't delete numeric/char attribute")
	case !v.IsExactly(object.BoolType):
		return t.Raise(object.TypeError, "attribute value type must be bool")
	}
	return nil
}
