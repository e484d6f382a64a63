package typing

import (
	"strings"

	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/object"
)

var (
	aliasType = object.NewType(object.TypeSpec{
		Name: "types.GenericAlias", Flags: object.Subclassable | object.Weakrefable, Doc: "A class with type arguments, such as list[int].",
	})
	aliasIteratorType = object.NewType(object.TypeSpec{Name: "generic_alias_iterator"})

	nameOrigClass = object.Intern("__orig_class__")
)

type alias struct {
	object.Header
	origin Value
	arguments
	starred bool
}

//taipan:new aliasType(origin, args, /)
func newAlias(t *Thread, class *object.Type, origin, args Value) *alias {
	a := object.New[alias](t, class)
	a.origin, a.args = origin, asArgs(args)
	return a
}

//taipan:member aliasType.__origin__
func aliasOrigin(a *alias) Value { return a.origin }

//taipan:member aliasType.__args__
func aliasArgs(a *alias) *object.Tuple { return a.args }

//taipan:member aliasType.__unpacked__
func aliasUnpacked(a *alias) bool { return a.starred }

// The type parameters among the arguments.
//
//taipan:get aliasType.__parameters__
func aliasParameters(t *Thread, a *alias) (*object.Tuple, error) { return a.typeParameters(t) }

//taipan:get aliasType.__typing_unpacked_tuple_args__
func aliasUnpackedTupleArgs(a *alias) *object.Tuple {
	if a.starred && a.origin == object.TupleType.Value() {
		return a.args
	}
	return nil
}

//taipan:slot aliasType.Repr
func aliasRepr(t *Thread, a *alias) (Value, error) {
	origin, err := typeText(t, a.origin)
	if err != nil {
		return Value{}, err
	}
	if a.starred {
		origin = "*" + origin
	}
	if a.args.Len() == 0 {
		return object.NewStr(origin + "[()]"), nil
	}
	args, err := joinTexts(t, a.args.Items(), ", ", func(t *Thread, arg Value) (string, error) {
		if !arg.IsExactly(object.ListType) {
			return typeText(t, arg)
		}
		return listText(t, arg.List())
	})
	return strResult(origin+"["+args+"]", err)
}

// listText writes a list of types, which writing an item may shorten.
func listText(t *Thread, list *object.List) (_ string, err error) {
	texts := make([]string, list.Len())
	for i := range texts {
		item := list.At(i)
		if item.IsZero() {
			return "", t.Raise(object.IndexError, "list index out of range")
		}
		if texts[i], err = typeText(t, item); err != nil {
			return "", err
		}
	}
	return "[" + strings.Join(texts, ", ") + "]", nil
}

//taipan:slot aliasType.Hash
func aliasHash(t *Thread, a *alias) (int64, error) {
	if err := t.Enter(" while hashing"); err != nil {
		return 0, err
	}
	defer t.Leave()
	origin, err := t.Hash(a.origin)
	if err != nil {
		return 0, err
	}
	args, err := t.Hash(a.args.Value())
	return origin ^ args, err
}

//taipan:slot aliasType.Compare
func aliasCompare(t *Thread, a *alias, other Value, op bytecode.CompareOp) (_ Value, err error) {
	b := object.As[alias](other, aliasType)
	if b == nil || !isEquality(op) {
		return object.NotImplemented, nil
	}
	equal := a.starred == b.starred
	if equal {
		equal, err = t.Equal(a.origin, b.origin)
	}
	if equal {
		equal, err = t.Equal(a.args.Value(), b.args.Value())
	}
	return equalityResult(op, equal, err)
}

//taipan:slot aliasType.Call
func aliasCall(t *Thread, a *alias, args object.Args) (Value, error) {
	instance, err := t.CallArgs(a.origin, args)
	if err != nil {
		return Value{}, err
	}
	err = t.SetAttr(instance, nameOrigClass, a.Value())
	if err != nil && !object.IsError(err, object.AttributeError) && !object.IsError(err, object.TypeError) {
		return Value{}, err
	}
	return instance, nil
}

// aliasOwnNames are the attributes that an alias has for itself. It takes most others from its origin.
var aliasOwnNames = [...]string{
	"__class__", "__origin__", "__args__", "__unpacked__", "__parameters__", "__typing_unpacked_tuple_args__",
	"__mro_entries__", "__reduce_ex__", "__reduce__",
}

//taipan:slot aliasType.GetAttr
func aliasGetAttr(t *Thread, a *alias, name *object.Str) (Value, error) {
	own := name.String() == "__bases__" || name.String() == "__copy__" || name.String() == "__deepcopy__"
	for _, each := range aliasOwnNames {
		own = own || each == name.String()
	}
	if own {
		return t.GenericGetAttr(a.Value(), name)
	}
	if err := t.Enter(" while getting an attribute"); err != nil {
		return Value{}, err
	}
	defer t.Leave()
	return t.GetAttr(a.origin, name)
}

//taipan:def aliasType.__dir__()
func aliasDir(t *Thread, a *alias) (*object.List, error) {
	listed, err := callBuiltin(t, "dir", a.origin)
	if err != nil {
		return nil, err
	}
	names, err := t.ToList(listed)
	if err != nil {
		return nil, err
	}
	for _, each := range aliasOwnNames {
		name := object.NewStr(each)
		if present, err := t.Contains(listed, name); err != nil {
			return nil, err
		} else if !present {
			names.Append(t, name)
		}
	}
	return names, nil
}

func callBuiltin(t *Thread, name string, arg Value) (Value, error) {
	function, err := t.BuiltinNamed(name)
	if err != nil {
		return Value{}, err
	}
	return t.Call(function, arg)
}

//taipan:slot aliasType.GetItem
func aliasGetItem(t *Thread, a *alias, key Value) (Value, error) {
	args, err := a.substitute(t, a.Value(), key)
	if err != nil {
		return Value{}, err
	}
	result := newAlias(t, aliasType, a.origin, args.Value())
	result.starred = a.starred
	return result.Value(), nil
}

//taipan:def aliasType.__mro_entries__(bases, /)
func aliasMROEntries(a *alias, _ Value) *object.Tuple { return object.NewTuple(a.origin) }

//taipan:def aliasType.__instancecheck__(instance, /)
func aliasInstanceCheck(t *Thread, _, _ Value) error {
	return t.Raise(object.TypeError, "isinstance() argument 2 cannot be a parameterized generic")
}

//taipan:def aliasType.__subclasscheck__(cls, /)
func aliasSubclassCheck(t *Thread, _, _ Value) error {
	return t.Raise(object.TypeError, "issubclass() argument 2 cannot be a parameterized generic")
}

//taipan:def aliasType.__reduce__()
func aliasReduce(t *Thread, a *alias) (Value, error) {
	if !a.starred {
		return object.NewPair(a.Type().Value(), object.NewPair(a.origin, a.args.Value())), nil
	}
	return reduceToBuiltin(t, "next", aliasIter(t, newAlias(t, aliasType, a.origin, a.args.Value()).Value()))
}

func reduceToBuiltin(t *Thread, name string, arg Value) (Value, error) {
	function, err := t.BuiltinNamed(name)
	if err != nil {
		return Value{}, err
	}
	return object.Reduction(function, Value{}, arg), nil
}

// aliasIterator gives the starred form of its alias, once.
type aliasIterator struct {
	object.Header
	source Value
}

//taipan:slot aliasType.Iter
func aliasIter(t *Thread, self Value) Value {
	it := object.New[aliasIterator](t, aliasIteratorType)
	it.source = self
	return it.Value()
}

//taipan:iterator aliasIteratorType
func aliasIteratorNext(t *Thread, it *aliasIterator) Value {
	source := it.source.Load()
	if source.IsZero() || !it.source.CompareAndSwap(source, Value{}) {
		return Value{}
	}
	a := object.Cast[alias](source)
	starred := newAlias(t, aliasType, a.origin, a.args.Value())
	starred.starred = true
	return starred.Value()
}

//taipan:def aliasIteratorType.__reduce__()
func aliasIteratorReduce(t *Thread, it *aliasIterator) (Value, error) {
	source := it.source.Load()
	if source.IsZero() {
		source = object.EmptyTuple.Value()
	}
	return reduceToBuiltin(t, "iter", source)
}
