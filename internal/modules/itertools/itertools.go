// Package itertools is the itertools module.
//
// An iterator's state is either single words that are checked at each use, or is under its Mutex, so
// threads that share one do no harm. Only count and the combinatoric iterators are atomic.
package itertools

import (
	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/object"
)

//go:generate go run ../../gen/natives

type (
	// Value is any Python object.
	Value = object.Value
	// Thread is a Python thread.
	Thread = object.Thread
)

var module = object.DefineModule("itertools", "Building blocks for iterators.")

var allTypes []*object.Type

func newType(name, doc string) *object.Type {
	return declare(object.TypeSpec{Name: name, Doc: doc, Flags: object.Subclassable})
}

func declare(spec object.TypeSpec) *object.Type {
	spec.Name = "itertools." + spec.Name
	typ := object.NewType(spec)
	typ.Static.Own.Construct = func(t *Thread, _ Value, args object.Args) (Value, error) {
		if typ.New == nil {
			return Value{}, t.Raise(object.TypeError, "cannot create '%s' instances", spec.Name)
		}
		return typ.New(t, typ, args)
	}
	allTypes = append(allTypes, typ)
	return typ
}

//taipan:exec module
func exec(t *Thread, m *object.Module) error {
	for _, typ := range allTypes {
		m.AddType(t, typ)
	}
	return nil
}

// add returns a + b.
func add(t *Thread, a, b Value) (Value, error) {
	if a.IsSmallInt() && b.IsSmallInt() {
		return object.NewInt64(a.SmallInt() + b.SmallInt()), nil
	}
	return t.Binary(bytecode.Add, a, b)
}

var countType = newType("count", "Yield start, start + step, start + 2*step and so on.")

type count struct {
	object.Header
	current, step Value
}

//taipan:new countType(start=0, step=1)
func newCount(t *Thread, cls *object.Type, start, step Value) (*count, error) {
	for _, v := range [...]Value{start, step} {
		if typ := v.Type(); typ.Index == nil && typ.Int == nil && typ.Float == nil && !typ.IsSubtype(object.ComplexType) {
			return nil, t.Raise(object.TypeError, "a number is required")
		}
	}
	c := object.New[count](t, cls)
	if c.current, c.step = start, step; start.IsInt() && c.hasUnitStep() {
		c.current = start.ExactInt()
	}
	return c, nil
}

func (c *count) hasUnitStep() bool {
	step, _ := c.step.Int64()
	return step == 1
}

//taipan:iterator countType
func (c *count) next(t *Thread) (Value, error) {
	for {
		current := c.current.Load()
		following, err := add(t, current, c.step)
		if err != nil {
			return Value{}, err
		}
		if c.current.CompareAndSwap(current, following) {
			return current, nil
		}
	}
}

//taipan:slot countType.Repr
func (c *count) repr(t *Thread) (Value, error) {
	shown := []Value{c.current.Load(), c.step}
	if c.hasUnitStep() {
		shown = shown[:1]
	}
	return t.ReprItems(c.Type().ShortName()+"(", shown, ")")
}

var repeatType = newType("repeat", "repeat(object [,times]) -> yield the object for ever, or that many times.")

type repeat struct {
	object.Header
	item      Value
	remaining int
	endless   bool
}

//taipan:new repeatType(object, times=?)
func newRepeat(t *Thread, cls *object.Type, item, times Value) (r *repeat, err error) {
	r = object.New[repeat](t, cls)
	if r.item, r.endless = item, times.IsZero(); !r.endless {
		r.remaining, err = t.AsInt(times)
	}
	return r, err
}

//taipan:iterator repeatType
func (r *repeat) next() Value {
	if !r.endless {
		if r.remaining <= 0 {
			return Value{}
		}
		r.remaining--
	}
	return r.item
}

// Return how many items are left.
//
//taipan:def repeatType.__length_hint__()
func (r *repeat) lengthHint(t *Thread) (int, error) {
	if r.endless {
		return 0, t.Raise(object.TypeError, "len() of unsized object")
	}
	return max(r.remaining, 0), nil
}

//taipan:slot repeatType.Repr
func (r *repeat) repr(t *Thread) (Value, error) {
	shown := []Value{r.item, object.NewInt(max(r.remaining, 0))}
	if r.endless {
		shown = shown[:1]
	}
	return t.ReprItems(r.Type().ShortName()+"(", shown, ")")
}

var cycleType = newType("cycle", "Yield an iterable's items, and then the same again, for ever.")

type cycle struct {
	object.Header
	iterator Value // zero once exhausted
	saved    *object.List
	index    int
}

//taipan:new cycleType(iterable, /)
func newCycle(t *Thread, cls *object.Type, iterable Value) (c *cycle, err error) {
	c = object.New[cycle](t, cls)
	c.saved = object.NewList(t)
	c.iterator, err = t.Iter(iterable)
	return c, err
}

//taipan:iterator cycleType
func (c *cycle) next(t *Thread) (Value, error) {
	if iterator := c.iterator.Load(); !iterator.IsZero() {
		item, err := t.PullOrEnd(iterator)
		if err != nil {
			return Value{}, err
		}
		if !item.IsZero() {
			c.saved.Append(t, item)
			return item, t.CheckSize(c.saved.Len(), 12)
		}
		c.iterator.Store(Value{})
	}
	i := c.index
	if i >= c.saved.Len() {
		i = 0
	}
	c.index = i + 1
	return c.saved.At(i), nil
}
