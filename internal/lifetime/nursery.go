package lifetime

import (
	"slices"
	"sync/atomic"

	"github.com/taipan-py/taipan/internal/object"
)

// nursery holds a thread's generators and awaitables that may come to need a finaliser. Nearly all finish first,
// so only those that are still unfinished at the next collection are tracked.
type nursery struct {
	registry *registry
	thread   *Thread
	mutex    object.Mutex
	entries  []young
}

// young is an object that needs no finaliser once its state is object.GeneratorFinished.
type young struct {
	object Value
	state  *uint32
}

func nurseryOf(t *Thread) *nursery {
	if n, ok := t.Nursery.(*nursery); ok {
		return n
	}
	r := object.State[registry](t)
	r.start.Do(func() { r.begin(t.Interp) })
	n := &nursery{registry: r, thread: t}
	r.lock.Lock()
	r.nurseries = append(r.nurseries, n)
	r.lock.Unlock()
	t.Nursery = n
	return n
}

func finished(y young) bool {
	return atomic.LoadUint32(y.state) == object.GeneratorFinished
}

// WatchGenerator has a generator finalised if it is dropped before it finishes.
func WatchGenerator(t *Thread, g *object.Generator) {
	if g.Watched == 0 {
		g.Watched = 1
		Watch(t, g.Value(), &g.State)
	}
}

// Watch has an object finalised if it is dropped before its state is object.GeneratorFinished. Its
// class must be static, and without a dict.
func Watch(t *Thread, v Value, state *uint32) {
	n := nurseryOf(t)
	t.Lock(&n.mutex)
	if len(n.entries) == cap(n.entries) {
		n.entries = slices.DeleteFunc(n.entries, finished)
		n.entries = slices.Grow(n.entries, len(n.entries)+16)
	}
	n.entries = append(n.entries, young{v, state})
	t.Unlock(&n.mutex)
}

func (r *registry) emptyNurseries(t *Thread) {
	r.lock.Lock()
	nurseries, threads := slices.Clone(r.nurseries), t.Interp.Threads()
	r.nurseries = slices.DeleteFunc(r.nurseries, func(n *nursery) bool { return !slices.Contains(threads, n.thread) })
	r.lock.Unlock()
	for _, n := range nurseries {
		t.Lock(&n.mutex)
		entries := n.entries
		n.entries = nil
		t.Unlock(&n.mutex)
		for _, y := range entries {
			if !finished(y) {
				r.track(y.object, y.object.Pointer())
			}
		}
	}
}
