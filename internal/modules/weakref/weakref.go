// Package weakref is the module _weakref. Package lifetime keeps the references and calls their callbacks.
package weakref

import (
	"fmt"

	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/lifetime"
	"github.com/taipan-py/taipan/internal/object"
)

//go:generate go run ../../gen/natives

type (
	// Value is any Python object.
	Value = object.Value
	// Thread is a Python thread.
	Thread = object.Thread
)

var (
	module = object.DefineModule("_weakref", "References that do not keep their objects alive.")

	refType = object.NewType(object.TypeSpec{Name: "weakref.ReferenceType", Flags: object.Subclassable, Doc: "A weak reference. Calling it gives the object, or None."})

	nameName = object.Intern("__name__")
)

func init() {
	object.Hooks.NewWeakRef = func(t *Thread, v, callback Value) (Value, error) {
		ref, err := lifetime.NewRef(t, refType, v, callback)
		return object.ValueOf(ref), err
	}
}

//taipan:exec module
func execModule(t *Thread, m *object.Module) error {
	m.Add(t, "ref", refType.Value())
	for _, typ := range [...]*object.Type{refType, proxyType, callableProxyType} {
		m.AddType(t, typ)
	}
	return nil
}

//taipan:slot refType.New
func refNew(t *Thread, cls *object.Type, args object.Args) (Value, error) {
	if err := t.CheckCount("__new__", args.Len(), 1, 2); err != nil {
		return Value{}, err
	}
	ref, err := lifetime.NewRef(t, cls, args.At(0), args.At(1))
	return object.ValueOf(ref), err
}

//taipan:slot refType.Init
func refInit(t *Thread, _ Value, args object.Args) error {
	if args.HasKeywords() {
		return t.Raise(object.TypeError, "ref() takes no keyword arguments")
	}
	return t.CheckCount("__init__", args.Len(), 1, 2)
}

//taipan:slot refType.Call
func refCall(t *Thread, ref *lifetime.Ref, args object.Args) (Value, error) {
	if err := t.CheckPositional("weakref", args, 0, 0); err != nil {
		return Value{}, err
	}
	return ref.Get().OrNone(), nil
}

//taipan:slot refType.Hash
func refHash(t *Thread, ref *lifetime.Ref) (int64, error) {
	if hash, known := ref.Hash.Load().Int64(); known {
		return hash, nil
	}
	v := ref.Get()
	if v.IsZero() {
		return 0, t.Raise(object.TypeError, "weak object has gone away")
	}
	hash, err := t.Hash(v)
	if err == nil {
		ref.Hash.Store(object.NewInt64(hash))
	}
	return hash, err
}

//taipan:slot refType.Compare
func refCompare(t *Thread, ref *lifetime.Ref, otherValue Value, op bytecode.CompareOp) (Value, error) {
	other := object.As[lifetime.Ref](otherValue, refType)
	if other == nil || op != bytecode.Eq && op != bytecode.Ne {
		return object.NotImplemented, nil
	}
	if a, b := ref.Get(), other.Get(); !a.IsZero() && !b.IsZero() {
		return t.Compare(op, a, b)
	}
	return object.NewBool((ref == other) == (op == bytecode.Eq)), nil
}

//taipan:slot refType.Repr
//taipan:slot proxyType.Repr
//taipan:slot callableProxyType.Repr
func refRepr(t *Thread, ref *lifetime.Ref) (string, error) {
	kind, v := "weakproxy", ref.Get()
	if ref.Type().Native == refType {
		kind = "weakref"
	}
	if v.IsZero() {
		return fmt.Sprintf("<%s at %#x; dead>", kind, ref.Value().Bits()), nil
	}
	suffix := ""
	if name := v.Type().Lookup(nameName); !name.IsZero() && kind == "weakref" {
		name, err := t.Bind(name, v, v.Type())
		if err != nil && !object.IsError(err, object.AttributeError) {
			return "", err
		}
		if name.Str() != nil {
			suffix = " (" + name.Str().String() + ")"
		}
	}
	return fmt.Sprintf("<%s at %#x; to '%s' at %#x%s>", kind, ref.Value().Bits(), t.FullTypeName(v.Type()), v.Bits(), suffix), nil
}

//taipan:member refType.__callback__
func refCallback(ref *lifetime.Ref) Value { return ref.Callback.Load() }

// Return a generic alias of the class.
//
//taipan:classmethod refType.__class_getitem__(object, /)
func refGenericAlias(t *Thread, cls, args Value) (Value, error) {
	return object.Hooks.NewGenericAlias(t, cls, args)
}

// Count the weak references and proxies to an object.
//
//taipan:def module.getweakrefcount(object, /)
func countRefs(t *Thread, v Value) int { return len(lifetime.WeakRefs(t, v)) }

// Return a list of the weak references and proxies to an object.
//
//taipan:def module.getweakrefs(object, /)
func listRefs(t *Thread, v Value) *object.List { return object.NewList(t, lifetime.WeakRefs(t, v)...) }

// Delete dct[key] if it is a dead weak reference, in one step.
//
//taipan:def module._remove_dead_weakref(dct, key, /)
func removeDead(t *Thread, dict *object.Dict, key Value) error {
	hash, err := t.Hash(key)
	if err != nil {
		return err
	}
	value, err := dict.GetHashed(t, key, hash)
	if value.IsZero() {
		return err
	}
	if value.Type().Native != refType && !isProxy(value) {
		return t.Raise(object.TypeError, "not a weakref")
	}
	if object.Cast[lifetime.Ref](value).Get().IsZero() {
		_, err = dict.PopHashed(t, key, hash, value)
	}
	return err
}
