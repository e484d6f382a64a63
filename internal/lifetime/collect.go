package lifetime

import "runtime"

const minCycleThreshold = 10_000

// Collect is gc.collect(). It returns once the finalisers and callbacks of everything unreachable
// have run, and counts the objects that had any.
func Collect(t *Thread) (count int) {
	const maxRounds = 10 // each round's finalisers may drop more objects, or make more
	r := registryOf(t)
	if !r.busy.Swap(true) {
		defer r.busy.Store(false)
	}
	for range maxRounds {
		r.emptyNurseries(t)
		r.releaseShared()
		t.ClearAboveTop()
		collectGarbage(t)
		n := r.runCallbacks(t) + r.runFinalizers(t)
		if count += n; n == 0 {
			break
		}
	}
	return count
}

// collectGarbage runs Go's collector, and waits for the finalisers that it queues.
func collectGarbage(t *Thread) {
	t.Blocking(func() {
		runtime.GC()
		runtime.Gosched()
	})
}

func (r *registry) limitCycles(*Thread) {}
