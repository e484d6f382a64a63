package builtins

import (
	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/object"
)

//taipan:new object.NoneType()
//taipan:new object.EllipsisType()
//taipan:new object.NotImplementedType()
func singletonNew(t *Thread, cls *object.Type, args object.Args) (Value, error) {
	name, instance := "NoneType", object.None
	switch cls {
	case object.EllipsisType:
		name, instance = "EllipsisType", object.Ellipsis
	case object.NotImplementedType:
		name, instance = "NotImplementedType", object.NotImplemented
	}
	if objectHasArguments(args) {
		return Value{}, t.Raise(object.TypeError, "%s takes no arguments", name)
	}
	return instance, nil
}

//taipan:slot object.NoneType.Repr
//taipan:slot object.EllipsisType.Repr
//taipan:slot object.NotImplementedType.Repr
//taipan:def object.EllipsisType.__reduce__()
//taipan:def object.NotImplementedType.__reduce__()
func singletonName(self Value) string {
	switch self {
	case object.None:
		return "None"
	case object.Ellipsis:
		return "Ellipsis"
	}
	return "NotImplemented"
}

//taipan:slot object.NoneType.Bool
//taipan:slot object.NotImplementedType.Bool
func singletonTruth(t *Thread, self Value) (bool, error) {
	if self == object.NotImplemented {
		return false, t.Raise(object.TypeError, "NotImplemented should not be used in a boolean context")
	}
	return false, nil
}

// The hash is CPython's, so that sets which hold None keep its order.
//
//taipan:slot object.NoneType.Hash
func singletonHash(Value) int64 { return 0xfca86420 }

//taipan:slot object.NoneType.Compare
func singletonCompare(t *Thread, self, other Value, op bytecode.CompareOp) (Value, error) {
	return objectCompare(t, self, other, op)
}
