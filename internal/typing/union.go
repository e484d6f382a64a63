package typing

import (
	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/object"
)

var unionType = object.NewType(object.TypeSpec{Name: "typing.Union", Flags: object.Weakrefable | object.NotSequence, Doc: "One of several types, such as int | str."})

// union keeps its members in order for display, and apart from that for comparison.
type union struct {
	object.Header
	arguments
	hashable   *object.Set
	unhashable []Value
}

// isPlainType reports whether | accepts v without asking typing.py.
func isPlainType(v Value) bool {
	return v.IsNone() || v.Class() != nil || v.IsInstance(aliasType) || v.IsExactly(unionType) || v.IsExactly(typeAliasType)
}

// newUnion flattens members and drops repeats. A single member stands for itself.
func newUnion(t *Thread, members ...Value) (_ Value, err error) {
	u := object.New[union](t, unionType)
	u.hashable = object.NewFrozenSet(t)
	var args []Value
	for _, member := range members {
		if member.IsNone() || !isPlainType(member) {
			if member, err = checkType(t, member, "Union[arg, ...]: each arg must be a type."); err != nil {
				return Value{}, err
			}
		}
		flat := []Value{member}
		if inner := object.As[union](member, unionType); inner != nil {
			flat = inner.args.Items()
		}
		for _, each := range flat {
			if added, err := u.add(t, each); err != nil {
				return Value{}, err
			} else if added {
				args = append(args, each)
			}
		}
	}
	switch len(args) {
	case 0:
		return Value{}, t.Raise(object.TypeError, "Cannot take a Union of no types.")
	case 1:
		return args[0], nil
	}
	u.args = object.NewTuple(args...)
	return u.Value(), nil
}

func (u *union) add(t *Thread, member Value) (added bool, err error) {
	if hash, err := t.Hash(member); err == nil {
		before := u.hashable.Len()
		err = u.hashable.AddHashed(t, member, hash)
		return u.hashable.Len() > before, err
	}
	if present, err := containsAll(t, u.unhashable, member); present || err != nil {
		return false, err
	}
	u.unhashable = append(u.unhashable, member)
	return true, nil
}

func containsAll(t *Thread, items []Value, wanted ...Value) (bool, error) {
	for _, v := range wanted {
		if present, err := t.Contains(object.NewTuple(items...).Value(), v); !present {
			return false, err
		}
	}
	return true, nil
}

//taipan:slot aliasType.Binary[Or]
//taipan:slot typeAliasType.Binary[Or]
func unionOfPair(t *Thread, a, b Value) (Value, error) {
	if !isPlainType(a) || !isPlainType(b) {
		return object.NotImplemented, nil
	}
	return newUnion(t, a, b)
}

//taipan:slot aliasType.Reflected[Or]
//taipan:slot typeAliasType.Reflected[Or]
func unionOfPairReflected(t *Thread, self, other Value) (Value, error) {
	return unionOfPair(t, other, self)
}

//taipan:slot unionType.Binary[Or]
//taipan:slot typeVarType.Binary[Or]
//taipan:slot paramSpecType.Binary[Or]
func unionWithAny(t *Thread, self, other Value) (Value, error) { return newUnion(t, self, other) }

//taipan:slot unionType.Reflected[Or]
//taipan:slot typeVarType.Reflected[Or]
//taipan:slot paramSpecType.Reflected[Or]
func unionWithAnyReflected(t *Thread, self, other Value) (Value, error) {
	return newUnion(t, other, self)
}

// Return the union of the types in the subscript.
//
//taipan:classmethod unionType.__class_getitem__(args, /)
func unionClassGetItem(t *Thread, _ *object.Type, args Value) (Value, error) {
	if args.IsExactly(object.TupleType) {
		return newUnion(t, args.Tuple().Items()...)
	}
	return newUnion(t, args)
}

//taipan:slot unionType.GetItem
func unionGetItem(t *Thread, u *union, key Value) (Value, error) {
	args, err := u.substitute(t, u.Value(), key)
	if err != nil {
		return Value{}, err
	}
	return newUnion(t, args.Items()...)
}

//taipan:slot unionType.Repr
func unionRepr(t *Thread, u *union) (Value, error) {
	return strResult(joinTexts(t, u.args.Items(), " | ", typeText))
}

//taipan:slot unionType.Hash
func unionHash(t *Thread, u *union) (int64, error) {
	if len(u.unhashable) == 0 {
		return t.Hash(u.hashable.Value())
	}
	for _, member := range u.unhashable {
		if _, err := t.Hash(member); err != nil {
			return 0, err
		}
	}
	return 0, t.Raise(object.TypeError, "union contains %d unhashable elements", len(u.unhashable))
}

//taipan:slot unionType.Compare
func unionCompare(t *Thread, a *union, other Value, op bytecode.CompareOp) (Value, error) {
	b := object.As[union](other, unionType)
	if b == nil || !isEquality(op) {
		return object.NotImplemented, nil
	}
	equal, err := t.Equal(a.hashable.Value(), b.hashable.Value())
	if equal = equal && len(a.unhashable) == len(b.unhashable); equal {
		equal, err = containsAll(t, b.unhashable, a.unhashable...)
	}
	if equal {
		equal, err = containsAll(t, a.unhashable, b.unhashable...)
	}
	return equalityResult(op, equal, err)
}

//taipan:member unionType.__args__
func unionArgs(u *union) *object.Tuple { return u.args }

// The type parameters among the members.
//
//taipan:get unionType.__parameters__
func unionParameters(t *Thread, u *union) (*object.Tuple, error) { return u.typeParameters(t) }

//taipan:get unionType.__name__
//taipan:get unionType.__qualname__
func unionName(Value) string { return "Union" }

//taipan:get unionType.__origin__
func unionOrigin(Value) *object.Type { return unionType }

//taipan:def unionType.__mro_entries__(bases, /)
func unionMROEntries(t *Thread, self, _ Value) error {
	return t.Raise(object.TypeError, "Cannot subclass %s", t.ReprText(self))
}
