// Package atexit is the module of that name: functions to call when the interpreter ends.
package atexit

import (
	"slices"

	"github.com/taipan-py/taipan/internal/object"
)

//go:generate go run ../../gen/natives

var module = object.DefineModule("atexit", "Call functions when the program ends, the last registered first.")

type callback struct {
	function object.Value
	args     []object.Value
	keywords *object.Dict
}

type state struct {
	mutex     object.Mutex
	callbacks []*callback
}

// change replaces the list of callbacks, and returns the new one, whose items never change.
func change(t *object.Thread, edit func([]*callback) []*callback) []*callback {
	s := object.State[state](t)
	t.Lock(&s.mutex)
	defer t.Unlock(&s.mutex)
	s.callbacks = edit(s.callbacks)
	return slices.Clip(s.callbacks)
}

func current(t *object.Thread) []*callback {
	return change(t, func(all []*callback) []*callback { return all })
}

// Have func(*args, **kwargs) called at exit, and return func.
//
//taipan:def module.register(func, /, *args, **kwargs)
func register(t *object.Thread, args object.Args) (object.Value, error) {
	if args.Len() == 0 {
		return object.Value{}, t.Raise(object.TypeError, "register() takes at least 1 argument (0 given)")
	}
	c := &callback{args.At(0), slices.Clone(args.From(1)), args.KeywordDict(t)}
	if !c.function.IsCallable() {
		return object.Value{}, t.Raise(object.TypeError, "the first argument must be callable")
	}
	change(t, func(all []*callback) []*callback { return append(all, c) })
	return c.function, nil
}

// Cancel every registration of func.
//
//taipan:def module.unregister(func, /)
func unregister(t *object.Thread, function object.Value) error {
	for _, c := range slices.Backward(current(t)) {
		if equal, err := t.Equal(function, c.function); err != nil {
			return err
		} else if equal {
			change(t, func(all []*callback) []*callback {
				return slices.DeleteFunc(slices.Clone(all), func(other *callback) bool { return other == c })
			})
		}
	}
	return nil
}

// Run the registered functions, and forget them.
//
//taipan:def module._run_exitfuncs()
func Run(t *object.Thread) {
	for _, c := range slices.Backward(current(t)) {
		if _, err := t.CallStar(c.function, c.args, c.keywords); err != nil {
			object.Hooks.Unraisable(t, err, "Exception ignored in atexit callback "+t.ReprText(c.function), object.Value{})
		}
	}
	forget(t)
}

// Forget the registered functions.
//
//taipan:def module._clear()
func forget(t *object.Thread) { change(t, func([]*callback) []*callback { return nil }) }

// Count the registered functions.
//
//taipan:def module._ncallbacks()
func count(t *object.Thread) int { return len(current(t)) }
