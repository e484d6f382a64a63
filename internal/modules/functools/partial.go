package functools

import (
	"slices"
	"sync"

	"github.com/taipan-py/taipan/internal/object"
)

var (
	partialType = object.NewType(object.TypeSpec{
		Name: "functools.partial", Flags: object.Subclassable | object.HasDict | object.Weakrefable,
		Doc: "A function with some of its arguments already given.",
	})
	placeholderType = object.NewType(object.TypeSpec{Name: "functools._PlaceholderType", Doc: "The type of Placeholder, which keeps a position open in a partial."})

	placeholder = sync.OnceValue(func() Value { return object.New[object.Header](nil, placeholderType).Value() })
)

//taipan:new placeholderType()
func newPlaceholder(_ *object.Type) Value { return placeholder() }

//taipan:slot placeholderType.Repr
func placeholderRepr(_ Value) Value { return object.NewASCII("Placeholder") }

// Return the name, for pickling.
//
//taipan:def placeholderType.__reduce__()
func placeholderReduce(self Value) Value { return placeholderRepr(self) }

type partial struct {
	object.Header
	state object.Shared[partialState] // __setstate__ replaces it whole
	first partialState
}

type partialState struct {
	function     Value
	args         *object.Tuple
	keywords     *object.Dict
	placeholders int
}

func newPartialState(function Value, args *object.Tuple, keywords *object.Dict) partialState {
	state, open := partialState{function: function, args: args, keywords: keywords}, placeholder()
	for _, arg := range args.Items() {
		if arg == open {
			state.placeholders++
		}
	}
	return state
}

func checkLast(t *Thread, args []Value) error {
	if len(args) > 0 && args[len(args)-1] == placeholder() {
		return t.Raise(object.TypeError, "trailing Placeholders are not allowed")
	}
	return nil
}

// appendMerged appends the stored arguments, with more in the open positions and then at the end.
func (state *partialState) appendMerged(merged, more []Value) []Value {
	for _, arg := range state.args.Items() {
		if state.placeholders > 0 && len(more) > 0 && arg == placeholder() {
			arg, more = more[0], more[1:]
		}
		merged = append(merged, arg)
	}
	return append(merged, more...)
}

//taipan:new partialType(func, /, *args, **keywords)
func newPartial(t *Thread, cls *object.Type, args object.Args) (*partial, error) {
	function, positional, keywords := args.At(0), args.From(1), args.KeywordDict(t)
	_, values := args.Keywords()
	switch {
	case function.IsZero():
		return nil, t.Raise(object.TypeError, "type 'partial' takes at least one argument")
	case !function.IsCallable():
		return nil, t.Raise(object.TypeError, "the first argument must be callable")
	case slices.Contains(values, placeholder()):
		return nil, t.Raise(object.TypeError, "Placeholder cannot be passed as a keyword argument")
	}
	if err := checkLast(t, positional); err != nil {
		return nil, err
	}
	if inner := flattenable(t, function); inner != nil {
		own := keywords
		function, positional, keywords = inner.function, inner.appendMerged(nil, positional), inner.keywords.Copy(t)
		if _, err := keywords.Merge(t, own, true); err != nil {
			return nil, err
		}
	}
	p := object.New[partial](t, cls)
	p.first = newPartialState(function, object.NewTuple(positional...), keywords)
	p.state.Store(&p.first)
	return p, nil
}

var nameCall = object.Intern("__call__")

// flattenable returns the state of a partial that has nothing else to it, or nil.
func flattenable(t *Thread, v Value) *partialState {
	inner := object.As[partial](v, partialType)
	if inner == nil || inner.Type().Lookup(nameCall) != partialType.Lookup(nameCall) || t.InstanceDict(v).Len() > 0 {
		return nil
	}
	return inner.state.Load()
}

//taipan:slot partialType.Call
func (p *partial) call(t *Thread, args object.Args) (Value, error) {
	state := p.state.Load()
	if args.Len() < state.placeholders {
		return Value{}, t.Raise(object.TypeError, "missing positional arguments in 'partial' call; expected at least %d, got %d", state.placeholders, args.Len())
	}
	merged := state.appendMerged(make([]Value, 0, 16), args.Positional())
	names, values := args.Keywords()
	if state.keywords.Len() == 0 {
		return t.CallKw(state.function, args.Names(), append(merged, values...)...)
	}
	keywords := state.keywords
	if len(names) > 0 {
		keywords = keywords.Copy(t)
		for i, name := range names {
			keywords.SetStr(t, name.Str(), values[i])
		}
	}
	return t.CallStar(state.function, merged, keywords)
}

// The function that is called.
//
//taipan:member partialType.func
func (p *partial) function() Value { return p.state.Load().function }

// The positional arguments that are already given.
//
//taipan:member partialType.args
func (p *partial) args() *object.Tuple { return p.state.Load().args }

// The keyword arguments that are already given.
//
//taipan:member partialType.keywords
func (p *partial) keywords() *object.Dict { return p.state.Load().keywords }

//taipan:slot partialType.Repr
func (p *partial) repr(t *Thread) (Value, error) {
	if !t.EnterRepr(p.Value()) {
		return object.NewASCII("..."), nil
	}
	defer t.LeaveRepr()
	var name [2]string
	for i, attribute := range [...]string{"__module__", "__qualname__"} {
		part, err := t.GetAttr(p.Type().Value(), object.Intern(attribute))
		if err != nil {
			return Value{}, err
		}
		name[i] = t.StrText(part)
	}
	state := p.state.Load()
	return t.ReprCall(name[0]+"."+name[1], append([]Value{state.function}, state.args.Items()...), state.keywords)
}

// Return the state for pickling.
//
//taipan:def partialType.__reduce__()
func (p *partial) reduce(t *Thread) Value {
	state, attributes := p.state.Load(), object.None
	if dict := t.InstanceDict(p.Value()); dict.Len() > 0 {
		attributes = dict.Value()
	}
	saved := object.NewTuple(state.function, state.args.Value(), state.keywords.Value(), attributes)
	return object.Reduction(p.Type().Value(), saved.Value(), state.function)
}

// Restore the state after unpickling.
//
//taipan:def partialType.__setstate__(object, /)
func (p *partial) setState(t *Thread, saved Value) error {
	var parts []Value
	if saved.Tuple() != nil {
		parts = saved.Tuple().Items()
	}
	isMapping := func(v Value) bool { return v == object.None || v.Dict() != nil }
	if len(parts) != 4 || !parts[0].IsCallable() || parts[1].Tuple() == nil || !isMapping(parts[2]) || !isMapping(parts[3]) {
		return t.Raise(object.TypeError, "invalid partial state")
	}
	args, keywords, attributes := parts[1].Tuple(), parts[2].Dict(), parts[3].Dict()
	if err := checkLast(t, args.Items()); err != nil {
		return err
	}
	if args.Type() != object.TupleType {
		args = object.NewTuple(args.Items()...)
	}
	if keywords == nil {
		keywords = object.NewDict(t)
	} else if keywords.Type() != object.DictType {
		keywords = keywords.Copy(t)
	}
	if attributes == nil {
		attributes = object.NewDict(t)
	}
	state := newPartialState(parts[0], args, keywords)
	p.state.Store(&state)
	t.SetInstanceDict(p.Value(), attributes)
	return nil
}

// Return a generic alias.
//
//taipan:classmethod partialType.__class_getitem__(object, /)
func partialClassGetItem(t *Thread, cls *object.Type, args Value) (Value, error) {
	return object.Hooks.NewGenericAlias(t, cls.Value(), args)
}
