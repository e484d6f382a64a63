// Package contextvars is the module _contextvars.
package contextvars

import (
	"sync/atomic"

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

var (
	module = object.DefineModule("_contextvars", "Variables whose values belong to a context.")

	// ContextType is contextvars.Context.
	ContextType = object.NewType(object.TypeSpec{Name: "_contextvars.Context", Flags: object.Weakrefable, Doc: "A mapping from context variables to their values."})
	viewType    = object.NewType(object.TypeSpec{Name: "context_iterator"})
)

// Context is a contextvars.Context.
type Context struct {
	object.Header
	values  object.Shared[node]
	entered atomic.Bool
}

//taipan:exec module
func execModule(t *Thread, m *object.Module) error {
	for _, typ := range [...]*object.Type{ContextType, variableType, tokenType} {
		m.AddType(t, typ)
	}
	return nil
}

func current(t *Thread) *Context {
	if t.Context.IsZero() {
		t.Context = object.New[Context](t, ContextType).Value()
	}
	return object.Cast[Context](t.Context)
}

// Return a copy of the current context.
//
//taipan:def module.copy_context()
func CopyCurrent(t *Thread) *Context { return current(t).copy(t) }

//taipan:new ContextType()
func newContext(t *Thread, cls *object.Type, args object.Args) (*Context, error) {
	if args.Len() > 0 || args.HasKeywords() {
		return nil, t.Raise(object.TypeError, "Context() does not accept any arguments")
	}
	return object.New[Context](t, cls), nil
}

// Return a copy of the context.
//
//taipan:def ContextType.copy()
func (c *Context) copy(t *Thread) *Context {
	result := object.New[Context](t, ContextType)
	result.values.Store(c.values.Load())
	return result
}

// Call a function with this as the current context.
//
//taipan:def ContextType.run(callable, /, *args, **kwargs)
func (c *Context) Run(t *Thread, args object.Args) (Value, error) {
	if args.Len() == 0 {
		return Value{}, t.Raise(object.TypeError, "run() missing 1 required positional argument")
	}
	if !c.entered.CompareAndSwap(false, true) {
		return Value{}, t.Raise(object.RuntimeError, "cannot enter context: %s is already entered", t.ReprText(c.Value()))
	}
	outer := t.Context
	t.Context = c.Value()
	result, err := t.CallArgs(args.At(0), args.Shift())
	t.Context = outer
	c.entered.Store(false)
	return result, err
}

// Return a variable's value, or default.
//
//taipan:def ContextType.get(key, default=None, /)
func (c *Context) get(t *Thread, key, fallback Value) (Value, error) {
	if !key.IsExactly(variableType) {
		return Value{}, t.Raise(object.TypeError, "a ContextVar key was expected, got %s", t.ReprText(key))
	}
	if value := c.values.Load().get(object.Cast[variable](key)); !value.IsZero() {
		return value, nil
	}
	return fallback, nil
}

//taipan:slot ContextType.GetItem
func (c *Context) item(t *Thread, key Value) (Value, error) {
	value, err := c.get(t, key, Value{})
	if value.IsZero() && err == nil {
		err = t.RaiseValue(object.KeyError, key)
	}
	return value, err
}

//taipan:slot ContextType.Contains
func (c *Context) contains(t *Thread, key Value) (bool, error) {
	value, err := c.get(t, key, Value{})
	return !value.IsZero(), err
}

//taipan:slot ContextType.Len
func (c *Context) length() int { return len(c.values.Load().entries(nil)) }

//taipan:slot ContextType.Compare
func (c *Context) compare(t *Thread, other Value, op bytecode.CompareOp) (Value, error) {
	if !other.IsExactly(ContextType) || op != bytecode.Eq && op != bytecode.Ne {
		return object.NotImplemented, nil
	}
	ours, theirs := c.values.Load().entries(nil), object.Cast[Context](other).values.Load()
	equal := len(ours) == len(theirs.entries(nil))
	for i := 0; equal && i < len(ours); i++ {
		value := theirs.get(ours[i].key)
		if equal = !value.IsZero(); equal {
			var err error
			if equal, err = t.Equal(ours[i].value, value); err != nil {
				return Value{}, err
			}
		}
	}
	return object.NewBool(equal == (op == bytecode.Eq)), nil
}

// view iterates over what a context held when it was made.
type view struct {
	object.Header
	items []Value
	taken atomic.Int64
}

func (c *Context) view(t *Thread, item func(*node) Value) *view {
	v := object.New[view](t, viewType)
	for _, entry := range c.values.Load().entries(nil) {
		v.items = append(v.items, item(entry))
	}
	return v
}

// Iterate over the variables.
//
//taipan:def ContextType.keys()
//taipan:slot ContextType.Iter
func (c *Context) keys(t *Thread) *view {
	return c.view(t, func(n *node) Value { return n.key.Value() })
}

// Iterate over the values.
//
//taipan:def ContextType.values()
func (c *Context) valueView(t *Thread) *view {
	return c.view(t, func(n *node) Value { return n.value })
}

// Iterate over the pairs of variable and value.
//
//taipan:def ContextType.items()
func (c *Context) items(t *Thread) *view {
	return c.view(t, func(n *node) Value { return object.NewTuple(n.key.Value(), n.value).Value() })
}

//taipan:iterator viewType
func (v *view) next() Value {
	if i := v.taken.Add(1) - 1; i < int64(len(v.items)) {
		return v.items[i]
	}
	return Value{}
}

//taipan:slot viewType.Len
func (v *view) length() int { return len(v.items) }
