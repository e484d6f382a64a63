package builtins

import (
	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/object"
)

// MappingProxyType is types.MappingProxyType.
var MappingProxyType = object.NewType(object.TypeSpec{Name: "mappingproxy", Flags: object.MatchMapping, Doc: "A read-only view of a mapping."})

type mappingProxy struct {
	object.Header
	mapping Value
}

// NewMappingProxy returns a read-only view of a mapping.
func NewMappingProxy(t *Thread, mapping Value) Value {
	p := object.New[mappingProxy](t, MappingProxyType)
	p.mapping = mapping
	return p.Value()
}

//taipan:new MappingProxyType(mapping)
func mappingProxyNew(t *Thread, _ *object.Type, mapping Value) (Value, error) {
	if mapping.Type().GetItem == nil || mapping.List() != nil || mapping.Tuple() != nil {
		return Value{}, t.Raise(object.TypeError, "mappingproxy() argument must be a mapping, not %s", mapping.TypeName())
	}
	for mapping.IsExactly(MappingProxyType) && object.Cast[mappingProxy](mapping).mapping.IsExactly(MappingProxyType) {
		mapping = object.Cast[mappingProxy](mapping).mapping // the slots recurse, so the nesting must be bounded
	}
	return NewMappingProxy(t, mapping), nil
}

//taipan:slot MappingProxyType.Len
func (p *mappingProxy) length(t *Thread) (int, error) { return t.Len(p.mapping) }

//taipan:slot MappingProxyType.GetItem
func (p *mappingProxy) item(t *Thread, key Value) (Value, error) { return t.GetItem(p.mapping, key) }

//taipan:slot MappingProxyType.Contains
func (p *mappingProxy) contains(t *Thread, key Value) (bool, error) {
	return t.Contains(p.mapping, key)
}

//taipan:slot MappingProxyType.Iter
func (p *mappingProxy) iter(t *Thread) (Value, error) { return t.Iter(p.mapping) }

//taipan:slot MappingProxyType.Hash
func (p *mappingProxy) hash(t *Thread) (int64, error) { return t.Hash(p.mapping) }

//taipan:slot MappingProxyType.Str
func (p *mappingProxy) str(t *Thread) (*object.Str, error) { return t.Str(p.mapping) }

//taipan:slot MappingProxyType.Repr
func (p *mappingProxy) repr(t *Thread) (string, error) {
	return objectReprAround(t, "mappingproxy(", p.mapping, ")")
}

// objectReprAround returns an object's repr between two pieces of text.
func objectReprAround(t *Thread, before string, v Value, after string) (string, error) {
	text, err := t.Repr(v)
	if err != nil {
		return "", err
	}
	return before + text.String() + after, nil
}

//taipan:slot MappingProxyType.Compare
func (p *mappingProxy) compare(t *Thread, other Value, op bytecode.CompareOp) (Value, error) {
	if op != bytecode.Eq && op != bytecode.Ne {
		return object.NotImplemented, nil
	}
	return t.Compare(op, p.mapping, other)
}

func mappingProxyUnwrap(v Value) Value {
	if v.IsExactly(MappingProxyType) {
		return object.Cast[mappingProxy](v).mapping
	}
	return v
}

//taipan:slot MappingProxyType.Binary[Or]
func (p *mappingProxy) or(t *Thread, other Value) (Value, error) {
	return t.Binary(bytecode.Or, p.mapping, mappingProxyUnwrap(other))
}

//taipan:slot MappingProxyType.Reflected[Or]
func (p *mappingProxy) reflectedOr(t *Thread, other Value) (Value, error) {
	return t.Binary(bytecode.Or, mappingProxyUnwrap(other), p.mapping)
}

//taipan:slot MappingProxyType.InPlace[Or]
func (p *mappingProxy) inPlaceOr(t *Thread, _ Value) (Value, error) {
	return Value{}, t.Raise(object.TypeError, "'|=' is not supported by mappingproxy; use '|' instead")
}

var mappingProxyNames = struct{ get, keys, values, copy, reversed *object.Str }{
	object.Intern("get"), object.Intern("keys"), object.Intern("values"), object.Intern("copy"), object.Intern("__reversed__"),
}

// Return the value for key, or default.
//
//taipan:def MappingProxyType.get(key, default=None, /)
func (p *mappingProxy) get(t *Thread, key, fallback Value) (Value, error) {
	return t.CallMethod(p.mapping, mappingProxyNames.get, key, fallback)
}

// Return a view of the keys.
//
//taipan:def MappingProxyType.keys()
func (p *mappingProxy) keys(t *Thread) (Value, error) {
	return t.CallMethod(p.mapping, mappingProxyNames.keys)
}

// Return a view of the values.
//
//taipan:def MappingProxyType.values()
func (p *mappingProxy) values(t *Thread) (Value, error) {
	return t.CallMethod(p.mapping, mappingProxyNames.values)
}

// Return a view of the items.
//
//taipan:def MappingProxyType.items()
func (p *mappingProxy) items(t *Thread) (Value, error) {
	return t.CallMethod(p.mapping, objectNameItems)
}

// Return a shallow copy of the mapping.
//
//taipan:def MappingProxyType.copy()
func (p *mappingProxy) copy(t *Thread) (Value, error) {
	return t.CallMethod(p.mapping, mappingProxyNames.copy)
}

// Iterate over the keys in reverse.
//
//taipan:def MappingProxyType.__reversed__()
func (p *mappingProxy) reversed(t *Thread) (Value, error) {
	return t.CallMethod(p.mapping, mappingProxyNames.reversed)
}

// Return a generic alias of the class.
//
//taipan:classmethod MappingProxyType.__class_getitem__(object, /)
//taipan:classmethod object.ClassMethodType.__class_getitem__(object, /)
//taipan:classmethod object.StaticMethodType.__class_getitem__(object, /)
//taipan:classmethod object.BaseExceptionGroup.__class_getitem__(object, /)
//taipan:classmethod object.GeneratorType.__class_getitem__(object, /)
//taipan:classmethod object.CoroutineType.__class_getitem__(object, /)
//taipan:classmethod object.AsyncGeneratorType.__class_getitem__(object, /)
func typeGenericAlias(t *Thread, cls, args Value) (Value, error) {
	return object.Hooks.NewGenericAlias(t, cls, args)
}
