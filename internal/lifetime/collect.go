package lifetime

import (
	"runtime"
	"runtime/metrics"
	"slices"
	"strings"
	"time"

	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/reach"
	"github.com/taipan-py/taipan/internal/vm"
)

// Collect is gc.collect(). It returns once the finalisers and callbacks of everything unreachable
// have run, and counts the objects that had any.
func Collect(t *Thread) (count int) {
	const maxRounds = 10 // each round's finalisers may drop more objects, or make more
	vm.NoteCollection(t)
	r := registryOf(t)
	if !r.busy.Swap(true) {
		defer r.busy.Store(false)
	}
	for range maxRounds {
		r.emptyNurseries(t)
		r.releaseShared()
		marks := forgetStaleReferences(t)
		t.Blocking(collectGarbage)
		if slices.ContainsFunc(r.survivors(), func(s survivor) bool { return !marks.Marked(s.object) }) {
			r.condemnCycles(t)
		}
		n := r.runCallbacks(t) + r.runFinalizers(t)
		if count += n; n == 0 {
			break
		}
	}
	return count
}

// collectGarbage runs Go's collector, and waits for the finalisers that it queues.
func collectGarbage() {
	const patience = time.Second // a finaliser of the host's may block the queue
	runtime.GC()
	counts := []metrics.Sample{{Name: "/gc/finalizers/queued:finalizers"}, {Name: "/gc/finalizers/executed:finalizers"}}
	metrics.Read(counts)
	for queued, start := counts[0].Value.Uint64(), time.Now(); counts[1].Value.Uint64() < queued && time.Since(start) < patience; {
		time.Sleep(20 * time.Microsecond)
		metrics.Read(counts)
	}
}

// forgetStaleReferences drops what only dead temporaries, outgrown storage and the interpreter's
// caches hold. The walk that it returns keeps nothing alive.
func forgetStaleReferences(t *Thread) *reach.Walk {
	w := reach.NewWalk(t)
	liveness, units := map[*object.Code]*bytecode.LiveSets{}, map[*object.Unit]bool{}
	var codes []*object.Code
	w.Frame = func(f, callee *object.Frame) {
		code := f.Unit.Code
		if liveness[code] == nil {
			liveness[code] = bytecode.Liveness(code.Code)
		}
		vm.ClearDeadTemporaries(f, callee, liveness[code])
	}
	w.Suspended = func(f *object.Frame) { vm.ClearYielded(f, liveness[f.Unit.Code]) }
	w.Unit = func(u *object.Unit) { units[u] = true }
	w.Reached = func(v Value) {
		if v.ClearOutgrown(); v.IsExactly(object.CodeType) {
			codes = append(codes, object.Cast[object.Code](v))
		}
	}
	unreachable := func(v Value) bool {
		return reach.HasReferences(v) && !w.Marked(v) && (v.Kind() != object.KindOther || v.Type().Heap != nil)
	}
	t.StopTheWorld(func() {
		w.AddRoots()
		w.Finish()
		for _, code := range codes {
			if last := code.LastUnit.Load(); last != nil && unreachable(last.Globals.Value()) {
				code.LastUnit.Store(nil)
			} else if last != nil {
				units[last] = true
			}
		}
		for u := range units {
			vm.UnitOf(u).DropCaches(unreachable)
		}
	})
	return w.MarksOnly()
}

// condemnCycles queues the tracked objects that only tracked objects seem to keep alive. Go would
// never finalise a cycle of them, and would take a collection for each link of a chain.
func (r *registry) condemnCycles(t *Thread) {
	t.StopTheWorld(func() {
		alive := reach.NewWalk(t)
		alive.AddRoots()
		alive.Finish()
		suspects := slices.DeleteFunc(r.survivors(), func(s survivor) bool { return alive.Marked(s.object) })
		held := alive.Fork()
		r.lock.Lock()
		dead := slices.Clone(r.dead)
		r.lock.Unlock()
		for _, each := range dead {
			held.AddReferents(each.object)
		}
		for _, each := range suspects {
			held.AddReferents(each.object)
		}
		held.Finish()
		for _, each := range suspects {
			if !held.Marked(each.object) { // something that the walk cannot see keeps it alive
				alive.Add(each.object)
			}
		}
		alive.Finish()
		garbage := slices.DeleteFunc(suspects, func(s survivor) bool { return alive.Marked(s.object) })
		for _, each := range garbage {
			r.clearRefs(each.object, alive.Marked)
		}
		r.condemnAll(garbage)
	})
}

const minCycleThreshold = 10_000

// limitCycles looks for cycles when tracked objects have piled up.
func (r *registry) limitCycles(t *Thread) {
	if r.trackedCount() >= r.cycleThreshold && !SettingsOf(t).Disabled.Load() && onlyPythonIsRunning(t) {
		r.condemnCycles(t)
		r.cycleThreshold = minCycleThreshold + 2*r.trackedCount()
	}
}

func (r *registry) trackedCount() int {
	r.lock.Lock()
	defer r.lock.Unlock()
	return len(r.tracked)
}

// onlyPythonIsRunning reports whether no native function is part-way through its work. One that is,
// such as list(), may hold the only reference to objects, which a walk would take for dead.
func onlyPythonIsRunning(t *Thread) bool {
	if len(t.Interp.Threads()) > 1 {
		return false
	}
	addresses := make([]uintptr, 256)
	n := runtime.Callers(0, addresses)
	for frames, more := runtime.CallersFrames(addresses[:n]), true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		_, name, _ := strings.Cut(frame.Function, "/internal/")
		if strings.HasPrefix(name, "builtins.") || strings.HasPrefix(name, "modules/") || strings.HasSuffix(name, ").Each") {
			return false
		}
	}
	return n < len(addresses)
}
