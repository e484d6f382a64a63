package weakref

import (
	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/lifetime"
	"github.com/taipan-py/taipan/internal/object"
)

var (
	proxyType         = object.NewType(object.TypeSpec{Name: "weakref.ProxyType"})
	callableProxyType = object.NewType(object.TypeSpec{Name: "weakref.CallableProxyType"})
)

// Return a stand-in for an object that does not keep it alive.
//
//taipan:def module.proxy(object, callback=None, /)
func newProxy(t *Thread, v, callback Value) (*lifetime.Ref, error) {
	if v.IsCallable() {
		return lifetime.NewRef(t, callableProxyType, v, callback)
	}
	return lifetime.NewRef(t, proxyType, v, callback)
}

func isProxy(v Value) bool { return v.IsExactly(proxyType) || v.IsExactly(callableProxyType) }

// through calls use with the object behind v, if v is a proxy, and otherwise with v.
func through[T any](t *Thread, v Value, use func(Value) (T, error)) (result T, err error) {
	if isProxy(v) {
		if v = object.Cast[lifetime.Ref](v).Get(); v.IsZero() {
			return result, t.Raise(object.ReferenceError, "weakly-referenced object no longer exists")
		}
	}
	return use(v)
}

func throughBoth(t *Thread, a, b Value, use func(a, b Value) (Value, error)) (Value, error) {
	return through(t, a, func(a Value) (Value, error) {
		return through(t, b, func(b Value) (Value, error) { return use(a, b) })
	})
}

func forward(operation func(t *Thread, v Value) (Value, error)) object.UnaryFunc {
	return func(t *Thread, self Value) (Value, error) {
		return through(t, self, func(v Value) (Value, error) { return operation(t, v) })
	}
}

func converter(cls *object.Type) object.UnaryFunc {
	return forward(func(t *Thread, v Value) (Value, error) { return t.Call(cls.Value(), v) })
}

func operator(op bytecode.BinaryOp, reflected bool) object.BinaryFunc {
	return func(t *Thread, a, b Value) (Value, error) {
		if reflected {
			a, b = b, a
		}
		return throughBoth(t, a, b, func(a, b Value) (Value, error) { return t.Binary(op, a, b) })
	}
}

func init() {
	for _, typ := range [...]*object.Type{proxyType, callableProxyType} {
		own := &typ.Static.Own
		for op := range bytecode.NumBinaryOps {
			own.Binary[op], own.Reflected[op] = operator(op, false), operator(op, true)
			if op != bytecode.DivMod {
				own.InPlace[op] = operator(op|bytecode.InPlace, false)
			}
		}
		for op := range bytecode.NumUnaryOps {
			own.Unary[op] = forward(func(t *Thread, v Value) (Value, error) { return t.Unary(op, v) })
		}
		own.Str, own.Int, own.Float = converter(object.StrType), converter(object.IntType), converter(object.FloatType)
		own.Index, own.Iter = forward((*Thread).Index), forward((*Thread).Iter)
	}
}

//taipan:slot proxyType.GetAttr
//taipan:slot callableProxyType.GetAttr
func proxyGetAttr(t *Thread, self Value, name *object.Str) (Value, error) {
	return through(t, self, func(v Value) (Value, error) { return t.GetAttr(v, name) })
}

//taipan:slot proxyType.SetAttr
//taipan:slot callableProxyType.SetAttr
func proxySetAttr(t *Thread, self Value, name *object.Str, value Value) error {
	_, err := through(t, self, func(v Value) (Value, error) { return v, t.SetAttr(v, name, value) })
	return err
}

//taipan:slot callableProxyType.Call
func proxyCall(t *Thread, self Value, args object.Args) (Value, error) {
	return through(t, self, func(v Value) (Value, error) { return t.CallArgs(v, args) })
}

//taipan:slot proxyType.Compare
//taipan:slot callableProxyType.Compare
func proxyCompare(t *Thread, self, other Value, op bytecode.CompareOp) (Value, error) {
	return throughBoth(t, self, other, func(a, b Value) (Value, error) { return t.Compare(op, a, b) })
}

//taipan:slot proxyType.Bool
//taipan:slot callableProxyType.Bool
func proxyTruth(t *Thread, self Value) (bool, error) { return through(t, self, t.Truth) }

//taipan:slot proxyType.Len
//taipan:slot callableProxyType.Len
func proxyLen(t *Thread, self Value) (int, error) { return through(t, self, t.Len) }

//taipan:slot proxyType.Contains
//taipan:slot callableProxyType.Contains
func proxyContains(t *Thread, self, item Value) (bool, error) {
	return through(t, self, func(v Value) (bool, error) { return t.Contains(v, item) })
}

//taipan:slot proxyType.GetItem
//taipan:slot callableProxyType.GetItem
func proxyGetItem(t *Thread, self, key Value) (Value, error) {
	return throughBoth(t, self, key, t.GetItem)
}

//taipan:slot proxyType.SetItem
//taipan:slot callableProxyType.SetItem
func proxySetItem(t *Thread, self, key, value Value) error {
	_, err := through(t, self, func(v Value) (Value, error) { return v, t.SetItem(v, key, value) })
	return err
}

//taipan:slot proxyType.Next
//taipan:slot callableProxyType.Next
func proxyNext(t *Thread, self Value) (Value, error) {
	return through(t, self, func(v Value) (Value, error) {
		if next := v.Type().Next; next != nil {
			return next(t, v)
		}
		return Value{}, t.Raise(object.TypeError, "Weakref proxy referenced a non-iterator '%s' object", v.TypeName())
	})
}

//taipan:def proxyType.__bytes__()
func proxyBytes(t *Thread, self Value) (Value, error) { return proxyCallMethod(t, self, "__bytes__") }

//taipan:def proxyType.__reversed__()
func proxyReversed(t *Thread, self Value) (Value, error) {
	return proxyCallMethod(t, self, "__reversed__")
}

func proxyCallMethod(t *Thread, self Value, name string) (Value, error) {
	return through(t, self, func(v Value) (Value, error) { return t.CallMethod(v, object.Intern(name)) })
}
