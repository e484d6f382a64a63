package builtins

import (
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/vm"
)

var (
	anextType = object.NewType(object.TypeSpec{Name: "anext_awaitable"})

	anextNameSend  = object.Intern("send")
	anextNameThrow = object.Intern("throw")
	anextNameClose = object.Intern("close")
)

// anextAwaitable is what anext returns when it has a default, which it puts in place of the end.
type anextAwaitable struct {
	object.Header
	wrapped, fallback Value
}

// Return an asynchronous iterator over an asynchronous iterable.
//
//taipan:def module.aiter(async_iterable, /)
func builtinAIter(t *Thread, iterable Value) (Value, error) {
	aiter := iterable.Type().AIter
	if aiter == nil {
		return Value{}, t.Raise(object.TypeError, "'%s' object is not an async iterable", iterable.TypeName())
	}
	iterator, err := aiter(t, iterable)
	if err == nil && iterator.Type().ANext == nil {
		return Value{}, t.Raise(object.TypeError, "aiter() returned not an async iterator of type '%s'", iterator.TypeName())
	}
	return iterator, err
}

// Return an awaitable for an asynchronous iterator's next item, or for default at its end.
//
//taipan:def module.anext(aiterator, default=?, /)
func builtinANext(t *Thread, iterator, fallback Value) (Value, error) {
	anext := iterator.Type().ANext
	if anext == nil {
		return Value{}, t.Raise(object.TypeError, "'%s' object is not an async iterator", iterator.TypeName())
	}
	awaitable, err := anext(t, iterator)
	if err != nil || fallback.IsZero() {
		return awaitable, err
	}
	a := object.New[anextAwaitable](t, anextType)
	a.wrapped, a.fallback = awaitable, fallback
	return a.Value(), nil
}

//taipan:slot anextType.Await
func anextAwait(self Value) Value { return self }

// forward calls a method of the wrapped awaitable's iterator, or advances it if method is nil.
func (a *anextAwaitable) forward(t *Thread, method *object.Str, args ...Value) (Value, error) {
	iterator, err := vm.GetAwaitable(t, a.wrapped)
	if err == nil && iterator.Type().Next == nil {
		iterator, err = iterator.Type().Await(t, iterator)
	}
	if err != nil {
		return Value{}, err
	}
	var result Value
	if method == nil {
		result, err = builtinNext(t, iterator, Value{})
	} else {
		result, err = t.CallMethod(iterator, method, args...)
	}
	if object.IsError(err, object.StopAsyncIteration) {
		err = t.RaiseValue(object.StopIteration, a.fallback)
	}
	return result, err
}

//taipan:iterator anextType
func anextNext(t *Thread, a *anextAwaitable) (Value, error) { return a.forward(t, nil) }

// Resume the awaitable with a value.
//
//taipan:def anextType.send(arg, /)
func anextSend(t *Thread, a *anextAwaitable, value Value) (Value, error) {
	return a.forward(t, anextNameSend, value)
}

// Raise an exception in the awaitable.
//
//taipan:def anextType.throw(*args)
func anextThrow(t *Thread, a *anextAwaitable, args []Value) (Value, error) {
	return a.forward(t, anextNameThrow, args...)
}

// Close the awaitable.
//
//taipan:def anextType.close()
func anextClose(t *Thread, a *anextAwaitable) (Value, error) { return a.forward(t, anextNameClose) }
