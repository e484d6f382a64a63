package lifetime

import (
	"slices"
	"sync/atomic"

	"github.com/taipan-py/taipan/internal/object"
)

// nursery holds a thread's generators that may come to need a finaliser. Nearly all finish first,
// so only those that are still unfinished at the next collection are tracked.
type nursery struct {
	registry   *registry
	thread     *Thread
	mutex      object.Mutex
	generators []*object.Generator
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

func finished(g *object.Generator) bool {
	return atomic.LoadUint32(&g.State) == object.GeneratorFinished
}

// WatchGenerator has a generator finalised if it is dropped before it finishes.
func WatchGenerator(t *Thread, g *object.Generator) {
	if g.Watched != 0 {
		return
	}
	g.Watched = 1
	n := nurseryOf(t)
	t.Lock(&n.mutex)
	if len(n.generators) == cap(n.generators) {
		n.generators = slices.DeleteFunc(n.generators, finished)
		n.generators = slices.Grow(n.generators, len(n.generators)+16)
	}
	n.generators = append(n.generators, g)
	t.Unlock(&n.mutex)
}

func (r *registry) emptyNurseries(t *Thread) {
	r.lock.Lock()
	nurseries, threads := slices.Clone(r.nurseries), t.Interp.Threads()
	r.nurseries = slices.DeleteFunc(r.nurseries, func(n *nursery) bool { return !slices.Contains(threads, n.thread) })
	r.lock.Unlock()
	for _, n := range nurseries {
		t.Lock(&n.mutex)
		generators := n.generators
		n.generators = nil
		t.Unlock(&n.mutex)
		for _, g := range generators {
			if !finished(g) {
				r.track(g.Value(), g.Value().Pointer())
			}
		}
	}
}
