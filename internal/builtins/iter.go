package builtins

import (
	"math"

	"github.com/taipan-py/taipan/internal/object"
)

// iter, next and reversed, and the iterators that they make for objects that have none of their own.

var (
	iterSequenceType = object.NewType(object.TypeSpec{Name: "iterator"})
	iterCallableType = object.NewType(object.TypeSpec{Name: "callable_iterator"})
	reversedType     = object.NewType(object.TypeSpec{Name: "reversed", Flags: object.Subclassable, Doc: "Iterate over a sequence from its last item to its first."})

	reversedName = object.Intern("__reversed__")
)

// iterSequence indexes a sequence, upward or, as a reversed, downward.
type iterSequence struct {
	object.Header
	sequence Value // zero once exhausted
	index    int
}

type iterCallable struct {
	object.Header
	callable, sentinel Value // the first is zero once exhausted
}

func init() {
	object.Hooks.NewSequenceIterator = func(t *Thread, sequence Value) Value {
		it := object.New[iterSequence](t, iterSequenceType)
		it.sequence = sequence
		return it.Value()
	}
}

// Return an iterator over an iterable, or over a callable's results until one equals the sentinel.
//
//taipan:def module.iter(object, sentinel=?, /)
func builtinIter(t *Thread, v, sentinel Value) (Value, error) {
	if sentinel.IsZero() {
		return t.Iter(v)
	}
	if !v.IsCallable() {
		return Value{}, t.Raise(object.TypeError, "iter(v, w): v must be callable")
	}
	it := object.New[iterCallable](t, iterCallableType)
	it.callable, it.sentinel = v, sentinel
	return it.Value(), nil
}

// Return an iterator's next item. At its end, return default or raise StopIteration.
//
//taipan:def module.next(iterator, default=?, /)
func builtinNext(t *Thread, iterator, fallback Value) (Value, error) {
	if fallback.IsZero() && iterator.IsExactly(object.GeneratorType) {
		result, done, err := object.GeneratorType.Send(t, iterator, object.None)
		return GeneratorOutcome(t, result, done, err)
	}
	item, err := t.Pull(iterator)
	switch {
	case !item.IsZero():
		return item, nil
	case !fallback.IsZero() && (err == nil || object.IsError(err, object.StopIteration)):
		return fallback, nil
	case err == nil:
		err = t.RaiseValue(object.StopIteration)
	}
	return Value{}, err
}

// step returns the item at index, and moves by delta.
func (it *iterSequence) step(t *Thread, delta int) (Value, error) {
	sequence := it.sequence.Load()
	if sequence.IsZero() || it.index < 0 {
		it.sequence.Store(Value{})
		return Value{}, nil
	}
	item, err := t.GetItem(sequence, object.NewInt(it.index))
	if err == nil {
		it.index += delta
		return item, nil
	}
	if object.IsError(err, object.IndexError) || object.IsError(err, object.StopIteration) {
		err = nil
	}
	if err == nil || delta < 0 {
		it.sequence.Store(Value{})
	}
	return Value{}, err
}

//taipan:iterator iterSequenceType
func iterSequenceNext(t *Thread, it *iterSequence) (Value, error) {
	if it.index == math.MaxInt {
		return Value{}, t.Raise(object.OverflowError, "iter index too large")
	}
	return it.step(t, 1)
}

// Estimate how many items are left.
//
//taipan:def iterSequenceType.__length_hint__()
func iterSequenceHint(t *Thread, it *iterSequence) (Value, error) {
	sequence := it.sequence.Load()
	if sequence.IsZero() {
		return object.NewInt(0), nil
	}
	if sequence.Type().Len == nil {
		return object.NotImplemented, nil
	}
	n, err := t.Len(sequence)
	return object.NewInt(max(n-it.index, 0)), err
}

// Return the state for pickling.
//
//taipan:def iterSequenceType.__reduce__()
func iterSequenceReduce(t *Thread, it *iterSequence) (Value, error) {
	iter, err := t.BuiltinNamed("iter")
	if err != nil {
		return Value{}, err
	}
	return it.reduction(iter), nil
}

func (it *iterSequence) reduction(maker Value) Value {
	if sequence := it.sequence.Load(); !sequence.IsZero() {
		return object.Reduction(maker, object.NewInt(it.index), sequence)
	}
	return object.Reduction(maker, Value{}, object.EmptyTuple.Value())
}

// Restore the state after unpickling.
//
//taipan:def iterSequenceType.__setstate__(state, /)
func iterSequenceSetState(t *Thread, it *iterSequence, state Value) error {
	index, err := iteratorStateIndex(t, state)
	if err == nil && !it.sequence.Load().IsZero() {
		it.index = max(index, 0)
	}
	return err
}

//taipan:iterator iterCallableType
func iterCallableNext(t *Thread, it *iterCallable) (Value, error) {
	callable := it.callable.Load()
	if callable.IsZero() {
		return Value{}, nil
	}
	item, err := t.Call(callable)
	if err == nil && !it.callable.Load().IsZero() {
		var ended bool
		if ended, err = t.Equal(it.sentinel, item); err != nil {
			return Value{}, err
		} else if !ended {
			return item, nil
		}
	} else if err != nil && !object.IsError(err, object.StopIteration) {
		return Value{}, err
	}
	it.callable.Store(Value{})
	return Value{}, nil
}

// Return the state for pickling.
//
//taipan:def iterCallableType.__reduce__()
func iterCallableReduce(t *Thread, it *iterCallable) (Value, error) {
	iter, err := t.BuiltinNamed("iter")
	if err != nil {
		return Value{}, err
	}
	if callable := it.callable.Load(); !callable.IsZero() {
		return object.Reduction(iter, Value{}, callable, it.sentinel), nil
	}
	return object.Reduction(iter, Value{}, object.EmptyTuple.Value()), nil
}

//taipan:new reversedType(sequence, /)
func reversedNew(t *Thread, cls *object.Type, sequence Value) (Value, error) {
	if sequence.IsExactly(object.ListType) {
		return listReversed(t, sequence.List()), nil
	}
	method, self, err := t.GetSpecial(sequence, reversedName)
	switch {
	case err != nil:
		return Value{}, err
	case method == object.None || method.IsZero() && !sequence.IsSequence():
		return Value{}, t.Raise(object.TypeError, "'%s' object is not reversible", sequence.TypeName())
	case !method.IsZero():
		return t.CallBound(method, self)
	}
	n, err := t.Len(sequence)
	if err != nil {
		return Value{}, err
	}
	it := object.New[iterSequence](t, cls)
	it.sequence, it.index = sequence, n-1
	return it.Value(), nil
}

//taipan:slot reversedType.Construct
func reversedConstruct(t *Thread, _ Value, args object.Args) (Value, error) {
	if err := t.CheckPositional("reversed", args, 1, 1); err != nil {
		return Value{}, err
	}
	return reversedNew(t, reversedType, args.At(0))
}

//taipan:iterator reversedType
func reversedNext(t *Thread, it *iterSequence) (Value, error) { return it.step(t, -1) }

// Estimate how many items are left.
//
//taipan:def reversedType.__length_hint__()
func reversedHint(t *Thread, it *iterSequence) (int, error) {
	sequence := it.sequence.Load()
	if sequence.IsZero() {
		return 0, nil
	}
	if n, err := t.Len(sequence); err != nil || n <= it.index {
		return 0, err
	}
	return it.index + 1, nil
}

// Return the state for pickling.
//
//taipan:def reversedType.__reduce__()
func reversedReduce(it *iterSequence) Value { return it.reduction(it.Type().Value()) }

// Restore the state after unpickling.
//
//taipan:def reversedType.__setstate__(state, /)
func reversedSetState(t *Thread, it *iterSequence, state Value) error {
	index, err := iteratorStateIndex(t, state)
	if sequence := it.sequence.Load(); err == nil && !sequence.IsZero() {
		var n int
		if n, err = t.Len(sequence); err == nil {
			it.index = max(min(index, n-1), -1)
		}
	}
	return err
}
