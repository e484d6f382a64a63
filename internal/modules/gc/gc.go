// Package gc is the module of that name. Go's collector does the work, and has no generations.
// Disabling the module stops only the search for cycles, as in CPython.
package gc

import (
	"sync/atomic"

	"github.com/taipan-py/taipan/internal/lifetime"
	"github.com/taipan-py/taipan/internal/object"
)

//go:generate go run ../../gen/natives

type (
	// Value is any Python object.
	Value = object.Value
	// Thread is a Python thread.
	Thread = object.Thread
)

const generations = 3

var module = object.DefineModule("gc", "Control and inspect the garbage collector.")

type state struct {
	callbacks              Value // a list
	debug                  atomic.Int32
	thresholds             [generations]atomic.Int32
	collections, collected [generations]atomic.Int64
}

//taipan:exec module
func execModule(t *Thread, m *object.Module) error {
	s := object.State[state](t)
	if s.callbacks.CompareAndSwap(Value{}, object.NewList(t).Value()) {
		s.thresholds[0].Store(2000)
		s.thresholds[1].Store(10)
		s.thresholds[2].Store(10)
	}
	m.Add(t, "callbacks", s.callbacks)
	m.Add(t, "garbage", object.NewList(t).Value())
	for _, flag := range [...]struct {
		name string
		bits int
	}{{"STATS", 1}, {"COLLECTABLE", 2}, {"UNCOLLECTABLE", 4}, {"SAVEALL", 32}, {"LEAK", 38}} {
		m.Add(t, "DEBUG_"+flag.name, object.NewInt(flag.bits))
	}
	return nil
}

// Free what is unreachable, and wait for its finalisers. Return how many objects had one, or a weak reference's callback.
//
//taipan:def module.collect(generation=2)
func collect(t *Thread, generation int32) (int, error) {
	if generation < 0 || generation >= generations {
		return 0, t.Raise(object.ValueError, "invalid generation")
	}
	s := object.State[state](t)
	s.announce(t, "start", int(generation), 0)
	n := lifetime.Collect(t)
	s.collections[generation].Add(1)
	s.collected[generation].Add(int64(n))
	s.announce(t, "stop", int(generation), n)
	return n, nil
}

func summary(t *Thread, first string, n, collected int) Value {
	info := object.NewDict(t)
	info.SetName(t, first, object.NewInt(n))
	info.SetName(t, "collected", object.NewInt(collected))
	info.SetName(t, "uncollectable", object.NewInt(0))
	return info.Value()
}

func (s *state) announce(t *Thread, phase string, generation, collected int) {
	for _, callback := range s.callbacks.List().Snapshot(t).Items() {
		if _, err := t.Call(callback, object.NewStr(phase), summary(t, "generation", generation, collected)); err != nil {
			object.Hooks.Unraisable(t, err, "Exception ignored while calling GC callback "+t.ReprText(callback), Value{})
		}
	}
}

// Return, for each generation, what the calls of collect() have done.
//
//taipan:def module.get_stats()
func stats(t *Thread) *object.List {
	s, all := object.State[state](t), object.NewList(t)
	for i := range generations {
		all.Append(t, summary(t, "collections", int(s.collections[i].Load()), int(s.collected[i].Load())))
	}
	return all
}

// Allow the automatic search for cycles.
//
//taipan:def module.enable()
func enable(t *Thread) { lifetime.SettingsOf(t).Disabled.Store(false) }

// Stop the automatic search for cycles.
//
//taipan:def module.disable()
func disable(t *Thread) { lifetime.SettingsOf(t).Disabled.Store(true) }

// Report whether the automatic search for cycles is allowed.
//
//taipan:def module.isenabled()
func isEnabled(t *Thread) bool { return !lifetime.SettingsOf(t).Disabled.Load() }

// Record debugging flags. They have no effect.
//
//taipan:def module.set_debug(flags, /)
func setDebug(t *Thread, flags int32) { object.State[state](t).debug.Store(flags) }

// Return the flags that set_debug() recorded.
//
//taipan:def module.get_debug()
func getDebug(t *Thread) int32 { return object.State[state](t).debug.Load() }

// Record thresholds. They have no effect: GOGC and GOMEMLIMIT pace the collector.
//
//taipan:def module.set_threshold(*thresholds)
func setThreshold(t *Thread, thresholds []Value) error {
	if len(thresholds) < 1 || len(thresholds) > generations {
		return t.Raise(object.TypeError, "gc.set_threshold requires 1 to 3 arguments")
	}
	for i, v := range thresholds {
		n, err := t.AsInt32(v)
		if err != nil {
			return err
		}
		object.State[state](t).thresholds[i].Store(n)
	}
	return nil
}

// Return the thresholds that set_threshold() recorded.
//
//taipan:def module.get_threshold()
func getThreshold(t *Thread) *object.Tuple {
	result := object.AllocTuple(generations)
	for i := range generations {
		result.Items()[i] = object.NewInt(int(object.State[state](t).thresholds[i].Load()))
	}
	return result
}

// Return how many objects wait in each generation. There are no generations, so none do.
//
//taipan:def module.get_count()
func getCount() *object.Tuple {
	return object.NewTuple(object.NewInt(0), object.NewInt(0), object.NewInt(0))
}

// Do nothing: there is no permanent generation.
//
//taipan:def module.freeze()
//taipan:def module.unfreeze()
func freeze() {}

// Return the size of the permanent generation, which is always empty.
//
//taipan:def module.get_freeze_count()
func freezeCount() int { return 0 }
