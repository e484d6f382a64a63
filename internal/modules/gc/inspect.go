package gc

import (
	"slices"

	"github.com/taipan-py/taipan/internal/lifetime"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/reach"
)

// reachable returns the objects that have references, that the program can reach, and that keep accepts.
func reachable(t *Thread, keep func(w *reach.Walk, v Value) bool) *object.List {
	var all []Value
	t.StopTheWorld(func() {
		w := reach.NewWalk(t)
		w.Reached = func(v Value) { all = append(all, v) }
		w.AddRoots()
		w.Finish()
		all = slices.DeleteFunc(all, func(v Value) bool { return !isTracked(v) || !keep(w, v) })
	})
	return object.NewList(t, all...)
}

// Return the reachable objects that can refer to others. They all count as the oldest generation.
//
//taipan:def module.get_objects(generation=None)
func getObjects(t *Thread, generation Value) (*object.List, error) {
	n, err := -1, error(nil)
	if generation != object.None {
		n, err = t.AsInt(generation)
	}
	if err == nil {
		err = object.Hooks.Audit(t, "gc.get_objects", object.NewInt(n))
	}
	switch {
	case err != nil:
		return nil, err
	case n >= generations:
		return nil, t.Raise(object.ValueError, "generation parameter must be less than the number of available generations (%d)", generations)
	case n < -1:
		return nil, t.Raise(object.ValueError, "generation parameter cannot be negative")
	}
	return reachable(t, func(*reach.Walk, Value) bool { return n == -1 || n == generations-1 }), nil
}

// Return the reachable objects that refer directly to any of objs.
//
//taipan:def module.get_referrers(*objs)
func getReferrers(t *Thread, targets []Value) (*object.List, error) {
	if err := object.Hooks.Audit(t, "gc.get_referrers", object.NewTuple(targets...).Value()); err != nil {
		return nil, err
	}
	return reachable(t, func(w *reach.Walk, v Value) (refers bool) {
		w.Referents(v, func(referent Value) { refers = refers || slices.Contains(targets, referent) })
		return refers
	}), nil
}

// Return the objects that any of objs refers to directly.
//
//taipan:def module.get_referents(*objs)
func getReferents(t *Thread, sources []Value) (*object.List, error) {
	if err := object.Hooks.Audit(t, "gc.get_referents", object.NewTuple(sources...).Value()); err != nil {
		return nil, err
	}
	var all []Value
	t.StopTheWorld(func() {
		w := reach.NewWalk(t)
		for _, v := range sources {
			w.Referents(v, func(referent Value) { all = append(all, referent) })
		}
	})
	return object.NewList(t, all...), nil
}

// Report whether an object is of a kind that can be part of a cycle.
//
//taipan:def module.is_tracked(obj, /)
func isTracked(v Value) bool {
	switch v.Type() {
	case object.CodeType, object.ComplexType, object.RangeType, object.EllipsisType, object.NotImplementedType:
		return false
	}
	return reach.HasReferences(v) && v != object.EmptyTuple.Value()
}

// Report whether an object's finaliser has run.
//
//taipan:def module.is_finalized(obj, /)
func isFinalized(t *Thread, v Value) bool { return lifetime.IsFinalized(t, v) }
