package builtins

import (
	"fmt"

	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/object"
)

//taipan:slot object.BuiltinType.Call
//taipan:slot slotBoundType.Call
func nativeCall(t *Thread, self Value, args object.Args) (Value, error) {
	b := object.Cast[object.Builtin](self)
	return b.Def.Call(t, b.Self, args)
}

// nativeOwner returns the instance or class of a method, or zero for a module's function.
func nativeOwner(b *object.Builtin) Value {
	if b.Self.IsZero() {
		return object.ValueOf(b.Class)
	}
	if b.Class == nil && b.Self.Module() != nil {
		return Value{}
	}
	return b.Self
}

//taipan:slot object.BuiltinType.Repr
//taipan:slot slotBoundType.Repr
func nativeRepr(b *object.Builtin) string {
	owner := nativeOwner(b)
	switch {
	case owner.IsZero():
		return "<built-in function " + b.Def.Name + ">"
	case b.Type() == slotBoundType:
		return fmt.Sprintf("<method-wrapper '%s' of %s object at %#x>", b.Def.Name, owner.TypeName(), owner.Bits())
	}
	return fmt.Sprintf("<built-in method %s of %s object at %#x>", b.Def.Name, owner.TypeName(), owner.Bits())
}

//taipan:slot object.BuiltinType.Compare
//taipan:slot slotBoundType.Compare
func nativeCompare(b *object.Builtin, other Value, op bytecode.CompareOp) Value {
	if other.Type() != b.Type() || op != bytecode.Eq && op != bytecode.Ne {
		return object.NotImplemented
	}
	c := object.Cast[object.Builtin](other)
	return object.NewBool((b.Def == c.Def && b.Self == c.Self) == (op == bytecode.Eq))
}

//taipan:slot object.BuiltinType.Hash
//taipan:slot slotBoundType.Hash
func nativeHash(b *object.Builtin) int64 {
	return (object.HashIdentity(b.Self) ^ int64(object.HashText(b.Def.Name))) &^ 1
}

//taipan:get object.BuiltinType.__name__
//taipan:get slotBoundType.__name__
func nativeName(b *object.Builtin) string { return b.Def.Name }

//taipan:get object.BuiltinType.__qualname__
//taipan:get slotBoundType.__qualname__
func nativeQualName(t *Thread, b *object.Builtin) (string, error) {
	owner := nativeOwner(b)
	switch {
	case owner.IsZero():
		return b.Def.Name, nil
	case b.Type() == slotBoundType:
		owner = b.Class.Value()
	case owner.Class() == nil:
		owner = owner.Type().Value()
	}
	prefix, err := t.GetAttr(owner, dunder.qualName)
	if err != nil {
		return "", err
	}
	if prefix.Str() == nil {
		return "", t.Raise(object.TypeError, "<method>.__class__.__qualname__ is not a unicode object")
	}
	return prefix.Str().String() + "." + b.Def.Name, nil
}

//taipan:get object.BuiltinType.__self__
//taipan:member slotBoundType.__self__
func nativeSelf(b *object.Builtin) Value { return b.Self }

//taipan:get slotBoundType.__objclass__
func nativeClass(b *object.Builtin) *object.Type { return b.Class }

//taipan:get object.BuiltinType.__doc__
//taipan:get slotBoundType.__doc__
func nativeDoc(b *object.Builtin) Value { return descriptorText(b.Def.Doc) }

//taipan:get object.BuiltinType.__text_signature__
//taipan:get slotBoundType.__text_signature__
func nativeSignature(b *object.Builtin) Value { return descriptorText(b.Def.TextSignature) }

//taipan:member object.BuiltinType.__module__
func nativeModule(b *object.Builtin) Value { return b.Module.Load() }

//taipan:set object.BuiltinType.__module__
func nativeSetModule(t *Thread, b *object.Builtin, v Value) error {
	if b.Def == &slotNewDef || b.Def.Kind == object.DefStaticMethod { // every interpreter shares these
		return t.Raise(object.AttributeError, "readonly attribute")
	}
	b.Module.Store(v)
	return nil
}

//taipan:def object.BuiltinType.__reduce__()
//taipan:def slotBoundType.__reduce__()
func nativeReduce(t *Thread, b *object.Builtin) (Value, error) {
	if owner := nativeOwner(b); !owner.IsZero() {
		return descriptorReduceToGetAttr(t, owner, object.NewStr(b.Def.Name))
	}
	return object.NewStr(b.Def.Name), nil
}
