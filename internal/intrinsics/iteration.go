package intrinsics

import (
	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/vm"
)

func asyncIter(t *Thread, args []Value) (Value, error) {
	aiter := args[0].Type().AIter
	if aiter == nil {
		return Value{}, t.Raise(object.TypeError, "'async for' requires an object with __aiter__ method, got %s", args[0].TypeName())
	}
	iterator, err := aiter(t, args[0])
	if err == nil && iterator.Type().ANext == nil {
		return Value{}, t.Raise(object.TypeError,
			"'async for' received an object from __aiter__ that does not implement __anext__: %s", iterator.TypeName())
	}
	return iterator, err
}

func asyncNext(t *Thread, args []Value) (Value, error) {
	anext := args[0].Type().ANext
	if anext == nil {
		return Value{}, t.Raise(object.TypeError, "'async for' requires an iterator with __anext__ method, got %s", args[0].TypeName())
	}
	awaitable, err := anext(t, args[0])
	if err != nil || args[0].IsExactly(object.AsyncGeneratorType) {
		return awaitable, err
	}
	iterator, err := vm.GetAwaitable(t, awaitable)
	if err != nil {
		return Value{}, t.RaiseFrom(err, object.TypeError, "'async for' received an invalid object from __anext__: %s", awaitable.TypeName())
	}
	return iterator, nil
}

func yieldFromIter(t *Thread, args []Value) (Value, error) {
	if !args[0].IsExactly(object.CoroutineType) {
		return t.Iter(args[0])
	}
	if t.Frame.Unit.Code.Flags&(bytecode.Coroutine|bytecode.IterableCoroutine) == 0 {
		return Value{}, t.Raise(object.TypeError, "cannot 'yield from' a coroutine object in a non-coroutine generator")
	}
	return args[0], nil
}

func listToTuple(t *Thread, args []Value) (Value, error) {
	return args[0].List().Snapshot(t).Value(), nil
}

func unpack(t *Thread, args []Value) (Value, error) {
	before, after := int(args[1].SmallInt()), -1
	if !args[2].IsNone() {
		after = int(args[2].SmallInt())
	}
	items, err := t.Unpack(nil, args[0], before, after)
	if err != nil {
		return Value{}, err
	}
	return object.NewTuple(items...).Value(), nil
}
