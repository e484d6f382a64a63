package builtins

import (
	"strings"

	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/object"
)

//taipan:slot object.NamespaceType.New
func namespaceNew(t *Thread, cls *object.Type, _ object.Args) (Value, error) {
	return object.New[object.Header](t, cls).Value(), nil
}

//taipan:init object.NamespaceType(mapping_or_iterable=(), /, **kwargs)
func namespaceInit(t *Thread, self, source Value, keywords *object.Dict) (err error) {
	if source != object.EmptyTuple.Value() {
		if source, err = t.Call(object.DictType.Value(), source); err != nil {
			return err
		}
		for key := range source.Dict().All {
			if key.Str() == nil {
				return t.Raise(object.TypeError, "keywords must be strings")
			}
		}
		_, err = t.InstanceDict(self).Merge(t, source.Dict(), true)
	}
	if keywords != nil && err == nil {
		_, err = t.InstanceDict(self).Merge(t, keywords, true)
	}
	return err
}

//taipan:member object.NamespaceType.__dict__
func namespaceDict(t *Thread, self Value) *object.Dict { return t.InstanceDict(self) }

//taipan:slot object.NamespaceType.Repr
func namespaceRepr(t *Thread, self Value) (string, error) {
	name := self.TypeName()
	if self.Type() == object.NamespaceType {
		name = "namespace"
	}
	if !t.EnterRepr(self) {
		return name + "(...)", nil
	}
	defer t.LeaveRepr()
	var parts []string
	for key, value := range t.InstanceDict(self).Copy(t).All {
		if key := key.Str(); key != nil && key.Len() > 0 {
			part, err := objectReprAround(t, key.String()+"=", value, "")
			if err != nil {
				return "", err
			}
			parts = append(parts, part)
		}
	}
	return name + "(" + strings.Join(parts, ", ") + ")", nil
}

//taipan:slot object.NamespaceType.Compare
func namespaceCompare(t *Thread, self, other Value, op bytecode.CompareOp) (Value, error) {
	if !other.IsInstance(object.NamespaceType) || op != bytecode.Eq && op != bytecode.Ne {
		return object.NotImplemented, nil
	}
	return t.Compare(op, t.InstanceDict(self).Value(), t.InstanceDict(other).Value())
}

// Describe the namespace for pickle.
//
//taipan:def object.NamespaceType.__reduce__()
func namespaceReduce(t *Thread, self Value) *object.Tuple {
	return object.NewTuple(self.Type().Value(), object.EmptyTuple.Value(), t.InstanceDict(self).Value())
}

// Return a copy with some attributes changed.
//
//taipan:def object.NamespaceType.__replace__(**changes)
func namespaceReplace(t *Thread, self Value, changes *object.Dict) (Value, error) {
	result, err := t.Call(self.Type().Value())
	if err != nil {
		return Value{}, err
	}
	if !result.IsInstance(object.NamespaceType) {
		return Value{}, t.Raise(object.TypeError, "expect types.SimpleNamespace type, but %s() returned '%s' object", t.FullTypeName(self.Type()), t.FullTypeName(result.Type()))
	}
	if _, err = t.InstanceDict(result).Merge(t, t.InstanceDict(self), true); err == nil && changes != nil {
		_, err = t.InstanceDict(result).Merge(t, changes, true)
	}
	return result, err
}
