// Package abc is the module _abc: the registries and caches behind abc.ABCMeta.
package abc

import (
	"maps"
	"slices"
	"sync/atomic"
	"weak"

	"github.com/taipan-py/taipan/internal/builtins"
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
	module   = object.DefineModule("_abc", "The native part of the abc module.")
	dataType = object.NewType(object.TypeSpec{Name: "_abc._abc_data", Doc: "What an abstract base class knows of its subclasses."})

	nameData            = object.Intern("_abc_impl")
	nameDict            = object.Intern("__dict__")
	nameBases           = object.Intern("__bases__")
	nameAbstractMethods = object.Intern("__abstractmethods__")
	nameFlags           = object.Intern("__abc_tpflags__")
	nameSubclassCheck   = object.Intern("__subclasscheck__")
	nameSubclassHook    = object.Intern("__subclasshook__")
	nameSubclasses      = object.Intern("__subclasses__")
)

// state counts the interpreter's registrations, each of which may overturn a negative answer.
type state struct{ token atomic.Uint64 }

type class = weak.Pointer[object.Type]

// data is an abstract class's _abc_impl. It holds classes weakly.
type data struct {
	object.Header
	state    *state
	mutex    object.Mutex
	registry []class
	answers  map[class]bool
	token    uint64 // when the negative answers were last right
	pruneAt  int
}

//taipan:new dataType()
func newData(t *Thread, cls *object.Type) *data {
	d := object.New[data](t, cls)
	d.state = object.State[state](t)
	d.token = d.state.token.Load()
	return d
}

func dataOf(t *Thread, cls Value) (*data, error) {
	v, err := t.GetAttr(cls, nameData)
	if err != nil {
		return nil, err
	}
	if !v.IsExactly(dataType) {
		return nil, t.Raise(object.TypeError, "_abc_impl is set to a wrong type")
	}
	return object.Cast[data](v), nil
}

func (d *data) recall(t *Thread, cls *object.Type) (answer, known bool) {
	key := cls.Weak()
	t.Lock(&d.mutex)
	answer, known = d.answers[key]
	known = known && (answer || d.token == d.state.token.Load())
	t.Unlock(&d.mutex)
	return answer, known
}

// remember records an answer that was worked out from the registrations up to token.
func (d *data) remember(t *Thread, cls *object.Type, answer bool, token uint64) {
	key := cls.Weak()
	t.Lock(&d.mutex)
	defer t.Unlock(&d.mutex)
	if stale := token > d.token; stale || len(d.answers) >= d.pruneAt {
		maps.DeleteFunc(d.answers, func(each class, answer bool) bool { return stale && !answer || each.Value() == nil })
		d.token, d.pruneAt = max(token, d.token), 2*len(d.answers)+32
	}
	if d.answers == nil {
		d.answers = map[class]bool{}
	}
	if answer || token == d.token {
		d.answers[key] = answer
	}
}

// Prepare a new abstract base class.
//
//taipan:def module._abc_init(self, /)
func initClass(t *Thread, self Value) error {
	abstract, err := abstractMethods(t, self)
	if err == nil {
		err = t.SetAttr(self, nameAbstractMethods, abstract)
	}
	if err == nil {
		err = t.SetAttr(self, nameData, newData(t, dataType).Value())
	}
	cls := self.Class()
	if err != nil || cls == nil || cls.Heap == nil {
		return err
	}
	const sequenceBit, mappingBit = 1 << 5, 1 << 6
	bits, _ := cls.Dict().GetStr(nameFlags).Int64()
	builtins.TypeStore(t, cls, nameFlags, Value{})
	switch bits & (sequenceBit | mappingBit) {
	case sequenceBit:
		setCollectionFlag(cls, object.MatchSequence)
	case mappingBit:
		setCollectionFlag(cls, object.MatchMapping)
	case sequenceBit | mappingBit:
		return t.Raise(object.TypeError, "__abc_tpflags__ cannot be both Py_TPFLAGS_SEQUENCE and Py_TPFLAGS_MAPPING")
	}
	return nil
}

func abstractMethods(t *Thread, self Value) (Value, error) {
	var names []Value
	add := func(name, value Value) error {
		abstract, err := builtins.IsAbstractMethod(t, value)
		if abstract {
			names = append(names, name)
		}
		return err
	}
	own := object.NewDict(t)
	if cls := self.Class(); cls != nil {
		own = cls.Dict().Copy(t)
	} else if namespace, err := t.GetAttr(self, nameDict); err != nil {
		return Value{}, err
	} else if _, err = own.MergeMapping(t, namespace, true); err != nil {
		return Value{}, err
	}
	for name, value := range own.All {
		if err := add(name, value); err != nil {
			return Value{}, err
		}
	}
	bases, err := t.GetAttr(self, nameBases)
	if err != nil {
		return Value{}, err
	}
	err = t.Each(bases, func(base Value) error {
		inherited, err := t.OptionalAttr(base, nameAbstractMethods)
		if inherited.IsZero() {
			return err
		}
		return t.Each(inherited, func(name Value) error {
			if name.Str() == nil {
				return t.Raise(object.TypeError, "attribute name must be string, not '%s'", name.TypeName())
			}
			value, err := t.OptionalAttr(self, name.Str())
			if err != nil {
				return err
			}
			return add(name, value)
		})
	})
	if err != nil {
		return Value{}, err
	}
	return t.Call(object.FrozenSetType.Value(), object.NewTuple(names...).Value())
}

const collectionFlags = object.MatchSequence | object.MatchMapping

func setCollectionFlag(cls *object.Type, flag object.TypeFlags) {
	if cls.Flags&object.Immutable != 0 || cls.Flags&collectionFlags == flag {
		return
	}
	cls.Flags = cls.Flags&^collectionFlags | flag
	cls.RetireBindings()
	for _, sub := range cls.Heap.Subclasses.All() {
		setCollectionFlag(sub, flag)
	}
}

// Make a class a virtual subclass, and return it.
//
//taipan:def module._abc_register(self, subclass, /)
func register(t *Thread, self, subclass Value) (Value, error) {
	if subclass.Class() == nil {
		return Value{}, t.Raise(object.TypeError, "Can only register classes")
	}
	if already, err := t.IsSubclass(subclass, self); already || err != nil {
		return subclass, err
	}
	if cycle, err := t.IsSubclass(self, subclass); err != nil {
		return Value{}, err
	} else if cycle {
		return Value{}, t.Raise(object.RuntimeError, "Refusing to create an inheritance cycle")
	}
	d, err := dataOf(t, self)
	if err != nil {
		return Value{}, err
	}
	key := subclass.Class().Weak()
	t.Lock(&d.mutex)
	d.registry = append(slices.DeleteFunc(d.registry, func(each class) bool { return each.Value() == nil }), key)
	t.Unlock(&d.mutex)
	d.state.token.Add(1)
	if cls := self.Class(); cls != nil && cls.Flags&collectionFlags != 0 {
		setCollectionFlag(subclass.Class(), cls.Flags&collectionFlags)
	}
	return subclass, nil
}

// Answer isinstance(instance, self).
//
//taipan:def module._abc_instancecheck(self, instance, /)
func checkInstance(t *Thread, self, instance Value) (Value, error) {
	d, err := dataOf(t, self)
	if err != nil {
		return Value{}, err
	}
	actual := instance.Type().Value()
	apparent, err := t.ApparentClass(instance)
	if err != nil {
		return Value{}, err
	} else if apparent.IsZero() {
		apparent = actual
	}
	if cls := apparent.Class(); cls != nil {
		if answer, known := d.recall(t, cls); answer && known || known && apparent == actual {
			return object.NewBool(answer), nil
		}
	}
	result, err := t.CallMethod(self, nameSubclassCheck, apparent)
	if err != nil || apparent == actual {
		return result, err
	}
	if found, err := t.Truth(result); found || err != nil {
		return result, err
	}
	return t.CallMethod(self, nameSubclassCheck, actual)
}

// Answer issubclass(subclass, self).
//
//taipan:def module._abc_subclasscheck(self, subclass, /)
func checkSubclass(t *Thread, self, subclass Value) (bool, error) {
	cls := subclass.Class()
	if cls == nil {
		return false, t.Raise(object.TypeError, "issubclass() arg 1 must be a class")
	}
	d, err := dataOf(t, self)
	if err != nil {
		return false, err
	}
	if answer, known := d.recall(t, cls); known {
		return answer, nil
	}
	token := d.state.token.Load()
	answer, err := d.decide(t, self, cls)
	if err == nil {
		d.remember(t, cls, answer, token)
	}
	return answer, err
}

func (d *data) decide(t *Thread, self Value, cls *object.Type) (found bool, err error) {
	switch verdict, err := t.CallMethod(self, nameSubclassHook, cls.Value()); {
	case err != nil || verdict == object.True || verdict == object.False:
		return verdict == object.True, err
	case verdict != object.NotImplemented:
		return false, t.Raise(object.AssertionError, "__subclasshook__ must return either False, True, or NotImplemented")
	case self.Class() != nil && cls.IsSubtype(self.Class()):
		return true, nil
	}
	registered := d.registered(t)
	if slices.Contains(registered, cls) {
		return true, nil
	}
	for _, each := range registered {
		if found, err = t.IsSubclass(cls.Value(), each.Value()); found || err != nil {
			return found, err
		}
	}
	subclasses, err := t.CallMethod(self, nameSubclasses)
	if err != nil {
		return false, err
	}
	if subclasses.List() == nil {
		return false, t.Raise(object.TypeError, "__subclasses__() must return a list")
	}
	for _, each := range subclasses.List().Snapshot(t).Items() {
		if found, err = t.IsSubclass(cls.Value(), each); found || err != nil {
			break
		}
	}
	return found, err
}

func (d *data) registered(t *Thread) (classes []*object.Type) {
	t.Lock(&d.mutex)
	defer t.Unlock(&d.mutex)
	for _, each := range d.registry {
		if cls := each.Value(); cls != nil {
			classes = append(classes, cls)
		}
	}
	return classes
}

// Return a number that changes whenever a virtual subclass is registered.
//
//taipan:def module.get_cache_token()
func cacheToken(t *Thread) uint64 { return object.State[state](t).token.Load() }

// Return sets of weak references for the registry and the two caches, and the negative cache's version.
//
//taipan:def module._get_dump(self, /)
func dump(t *Thread, self Value) (*object.Tuple, error) {
	d, err := dataOf(t, self)
	if err != nil {
		return nil, err
	}
	groups := [3][]*object.Type{d.registered(t)}
	t.Lock(&d.mutex)
	for each, answer := range d.answers {
		if cls := each.Value(); cls != nil && answer {
			groups[1] = append(groups[1], cls)
		} else if cls != nil {
			groups[2] = append(groups[2], cls)
		}
	}
	result := [4]Value{3: object.NewUint64(d.token)}
	t.Unlock(&d.mutex)
	for i, group := range groups {
		refs := object.NewSet(t)
		for _, cls := range group {
			ref, err := object.Hooks.NewWeakRef(t, cls.Value(), Value{})
			if err == nil {
				err = refs.Add(t, ref)
			}
			if err != nil {
				return nil, err
			}
		}
		result[i] = refs.Value()
	}
	return object.NewTuple(result[:]...), nil
}

// Forget the virtual subclasses.
//
//taipan:def module._reset_registry(self, /)
func resetRegistry(t *Thread, self Value) error {
	return change(t, self, func(d *data) { d.registry = nil })
}

// Forget the answers given so far.
//
//taipan:def module._reset_caches(self, /)
func resetCaches(t *Thread, self Value) error {
	return change(t, self, func(d *data) { d.answers = nil })
}

func change(t *Thread, self Value, edit func(*data)) error {
	d, err := dataOf(t, self)
	if err == nil {
		t.Lock(&d.mutex)
		edit(d)
		t.Unlock(&d.mutex)
	}
	return err
}
