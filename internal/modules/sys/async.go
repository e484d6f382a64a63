package sys

import (
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/structseq"
)

var asyncHooks = structseq.Define(structseq.Spec{Name: "asyncgen_hooks", Doc: "An event loop's hooks for async generators.", Fields: "firstiter finalizer"})

// Return this thread's hooks for async generators.
//
//taipan:def module.get_asyncgen_hooks()
func getAsyncHooks(t *Thread) Value {
	return asyncHooks.New(t, t.AsyncGenFirstIter, t.AsyncGenFinalizer)
}

// Set the functions to call when an async generator is first iterated, and when it is abandoned.
//
//taipan:def module.set_asyncgen_hooks(firstiter=?, finalizer=?)
func setAsyncHooks(t *Thread, firstIter, finalizer Value) error {
	for i, hook := range [...]Value{finalizer, firstIter} {
		if !hook.IsNone() && !hook.IsCallable() {
			return t.Raise(object.TypeError, "callable %s expected, got %s", [...]string{"finalizer", "firstiter"}[i], hook.TypeName())
		}
	}
	if !finalizer.IsZero() {
		t.AsyncGenFinalizer = zeroIfNone(finalizer)
	}
	if !firstIter.IsZero() {
		t.AsyncGenFirstIter = zeroIfNone(firstIter)
	}
	return nil
}

// Return how many frames a new coroutine records in cr_origin.
//
//taipan:def module.get_coroutine_origin_tracking_depth()
func getOriginDepth(t *Thread) int { return t.OriginDepth }

// Set how many frames this thread's new coroutines record in cr_origin.
//
//taipan:def module.set_coroutine_origin_tracking_depth(depth)
func setOriginDepth(t *Thread, depth int32) error {
	if depth < 0 {
		return t.Raise(object.ValueError, "depth must be >= 0")
	}
	t.OriginDepth = int(depth)
	return nil
}
