package collections

import (
	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/object"
)

var defaultDictType = object.NewType(object.TypeSpec{
	Name: "collections.defaultdict", Base: object.DictType, Flags: object.Subclassable,
	Doc: "defaultdict(default_factory=None, /, [...]) --> a dict that calls default_factory for the value of a missing key.",
})

type defaultDict struct {
	object.Dict
	factory Value // zero for None
}

//taipan:slot defaultDictType.New
func newDefaultDict(t *Thread, cls *object.Type, _ object.Args) (Value, error) {
	d := object.New[defaultDict](t, cls)
	d.Mutex.Claim(t)
	return d.Value(), nil
}

//taipan:slot defaultDictType.Init
func (d *defaultDict) init(t *Thread, args object.Args) error {
	factory := args.At(0)
	if !factory.IsNone() && !factory.IsCallable() {
		return t.Raise(object.TypeError, "first argument must be callable or None")
	}
	if d.factory.Store(factory); args.Len() > 0 {
		args = args.Shift()
	}
	return object.DictType.Init(t, d.Value(), args)
}

// What is called for the value of a missing key.
//
//taipan:member defaultDictType.default_factory
func (d *defaultDict) getFactory() Value { return d.factory.Load().OrNone() }

//taipan:set defaultDictType.default_factory
func (d *defaultDict) setFactory(factory Value) { d.factory.Store(factory) }

// Give a key the value that default_factory makes and return that, or raise KeyError if it is None.
//
//taipan:def defaultDictType.__missing__(object, /)
func (d *defaultDict) missing(t *Thread, key Value) (Value, error) {
	factory := d.getFactory()
	if factory == object.None {
		return Value{}, t.RaiseKeyError(key)
	}
	value, err := t.Call(factory)
	if err != nil {
		return Value{}, err
	}
	if d.Type() == defaultDictType {
		return d.SetDefault(t, key, value) // threads that race all get the one value
	}
	return value, t.SetItem(d.Value(), key, value)
}

// Return a shallow copy.
//
//taipan:def defaultDictType.copy()
//taipan:def defaultDictType.__copy__()
func (d *defaultDict) clone(t *Thread) (Value, error) {
	return t.Call(d.Type().Value(), d.getFactory(), d.Value())
}

// Return the state for pickling.
//
//taipan:def defaultDictType.__reduce__()
func (d *defaultDict) reduce(t *Thread) (Value, error) {
	if factory := d.getFactory(); factory != object.None {
		return reduceWithItems(t, d.Value(), object.None, factory)
	}
	return reduceWithItems(t, d.Value(), object.None)
}

//taipan:slot defaultDictType.Repr
func (d *defaultDict) repr(t *Thread) (Value, error) {
	items, err := object.DictType.Repr(t, d.Value())
	if err != nil {
		return Value{}, err
	}
	before, after := d.Type().ShortName()+"(", ", "+items.Str().String()+")"
	factory := d.getFactory()
	if !t.EnterRepr(factory) {
		return object.NewStr(before + "..." + after), nil
	}
	defer t.LeaveRepr()
	return t.ReprItems(before, []Value{factory}, after)
}

//taipan:slot defaultDictType.Binary[Or]
func (d *defaultDict) or(t *Thread, other Value) (Value, error) { return d.union(t, d.Value(), other) }

//taipan:slot defaultDictType.Reflected[Or]
func (d *defaultDict) reflectedOr(t *Thread, other Value) (Value, error) {
	return d.union(t, other, d.Value())
}

func (d *defaultDict) union(t *Thread, left, right Value) (Value, error) {
	if left.Dict() == nil || right.Dict() == nil {
		return object.NotImplemented, nil
	}
	result, err := t.Call(d.Type().Value(), d.getFactory(), left)
	if err != nil {
		return Value{}, err
	}
	if result.Dict() == nil {
		return Value{}, t.Raise(object.TypeError, "%s() did not return a dict", d.Type().Name())
	}
	return object.DictType.InPlace[bytecode.Or](t, result, right)
}
