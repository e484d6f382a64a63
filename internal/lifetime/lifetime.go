// Package lifetime runs finalisers and weak-reference callbacks. Go's collector decides what is
// dead, and the main thread does the Python work at its next safe point. Go never finalises a cycle
// through an object that has a finaliser, so Collect also traces the heap to find those.
package lifetime

import (
	"cmp"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"
	"weak"

	"github.com/taipan-py/taipan/internal/object"
)

type (
	// Value is any Python object.
	Value = object.Value
	// Thread is a Python thread.
	Thread = object.Thread
)

// registry is what one interpreter knows of its objects' lifetimes.
type registry struct {
	start  sync.Once
	interp *object.Interpreter
	onDead func(*allocation) // Go's finaliser for every tracked object

	lock sync.Mutex
	// tracked is keyed by the address of the allocation. Go cannot free it while it has a finaliser,
	// and the entry goes before the finaliser does, so the address is always that of the object.
	tracked   map[uintptr]tracking
	count     uint64 // of the objects ever tracked
	dead      []doomed
	nurseries []*nursery
	referents map[uintptr]*referent
	bereaved  []*referent // dead referents whose address has been reused

	collected, posted, busy, stopped atomic.Bool
	cycleThreshold                   int // how many tracked objects make it worth looking for cycles
}

// Settings are what the gc module controls.
type Settings struct {
	Disabled atomic.Bool // cycles are sought only by Collect
}

// SettingsOf returns the interpreter's settings.
func SettingsOf(t *Thread) *Settings { return object.State[Settings](t) }

// allocation stands for the start of any object's memory.
type allocation struct{ _ unsafe.Pointer }

type tracking struct {
	offset uintptr // from the allocation to the object
	serial uint64
}

// doomed is an object whose finaliser is due.
type doomed struct {
	object Value
	serial uint64
}

func init() {
	object.Hooks.TrackFinalizer = func(t *Thread, v Value, base unsafe.Pointer) { registryOf(t).track(v, base) }
	object.Hooks.Collect = func(t *Thread) { Collect(t) }
	object.Hooks.WeakRefs = WeakRefs
}

func registryOf(t *Thread) *registry { return nurseryOf(t).registry }

func (r *registry) begin(in *object.Interpreter) {
	r.interp, r.onDead, r.cycleThreshold = in, r.noteDead, minCycleThreshold
	r.tracked, r.referents = map[uintptr]tracking{}, map[uintptr]*referent{}
	afterEachCollection(weak.Make(r))
}

// afterEachCollection wakes a registry whenever Go has collected, for as long as it is in use.
func afterEachCollection(p weak.Pointer[registry]) {
	runtime.AddCleanup(new(allocation), func(p weak.Pointer[registry]) {
		if r := p.Value(); r != nil && !r.stopped.Load() {
			r.wake(true)
			afterEachCollection(p)
		}
	}, p)
}

func (r *registry) track(v Value, base unsafe.Pointer) {
	r.lock.Lock()
	r.count++
	r.tracked[uintptr(base)] = tracking{uintptr(v.Pointer()) - uintptr(base), r.count}
	r.lock.Unlock()
	runtime.SetFinalizer((*allocation)(base), r.onDead)
}

func (r *registry) noteDead(base *allocation) {
	r.lock.Lock()
	r.condemn(unsafe.Pointer(base))
	r.lock.Unlock()
	r.wake(false)
}

// condemn, under the lock, queues an object's finaliser unless it already has been.
func (r *registry) condemn(base unsafe.Pointer) {
	if entry, ok := r.tracked[uintptr(base)]; ok {
		delete(r.tracked, uintptr(base))
		r.dead = append(r.dead, doomed{object.FromPointer(unsafe.Add(base, entry.offset)), entry.serial})
	}
}

// survivor is a tracked object.
type survivor struct {
	base   unsafe.Pointer
	object Value
}

// survivors returns the tracked objects.
func (r *registry) survivors() []survivor {
	r.lock.Lock()
	defer r.lock.Unlock()
	all := make([]survivor, 0, len(r.tracked))
	for address, entry := range r.tracked {
		base := *(*unsafe.Pointer)(unsafe.Pointer(&address))
		all = append(all, survivor{base, object.FromPointer(unsafe.Add(base, entry.offset))})
	}
	return all
}

// condemnAll queues the finalisers of objects that Go has not given up.
func (r *registry) condemnAll(objects []survivor) {
	r.lock.Lock()
	defer r.lock.Unlock()
	for _, each := range objects {
		r.condemn(each.base)
		runtime.SetFinalizer((*allocation)(each.base), nil)
	}
}

// wake has the main thread deal with what has died. After a collection, it also looks for that.
func (r *registry) wake(collected bool) {
	if collected {
		r.collected.Store(true)
	}
	if !r.stopped.Load() && !r.busy.Load() && r.posted.CompareAndSwap(false, true) {
		r.interp.Main.Post(r.attend)
	}
}

func (r *registry) attend(t *Thread) error {
	r.posted.Store(false)
	if r.stopped.Load() || !r.busy.CompareAndSwap(false, true) {
		return nil
	}
	defer r.busy.Store(false)
	if r.collected.Swap(false) {
		r.emptyNurseries(t)
		r.runCallbacks(t)
		r.limitCycles(t)
	}
	r.runFinalizers(t)
	return nil
}

// takeDead returns the queued objects, oldest first, except that native ones go last and newest
// first: Python's finalisers may still write to files, and a wrapper is newer than what it wraps.
func (r *registry) takeDead() []doomed {
	r.lock.Lock()
	dead := r.dead
	r.dead = nil
	r.lock.Unlock()
	rank := func(d doomed) uint64 {
		if typ := d.object.Type(); typ.Native.Finalize != nil && d.object.Generator() == nil {
			return ^d.serial
		}
		return d.serial
	}
	slices.SortFunc(dead, func(a, b doomed) int { return cmp.Compare(rank(a), rank(b)) })
	return dead
}

// runFinalizers finalises the queued objects, and returns how many there were.
func (r *registry) runFinalizers(t *Thread) (count int) {
	for dead := r.takeDead(); len(dead) > 0; dead = r.takeDead() {
		for _, each := range dead {
			finalize(t, each.object)
		}
		count += len(dead)
	}
	return count
}

func finalize(t *Thread, v Value) {
	if slot := v.Type().Finalize; slot != nil {
		if err := slot(t, v); err != nil {
			object.Hooks.Unraisable(t, err, "Exception ignored while finalizing "+t.ReprText(v), Value{})
		}
	}
}

// Shutdown finalises every object that is still tracked, except the standard streams. No finaliser
// or callback runs afterwards.
func Shutdown(t *Thread) {
	const maxRounds = 8 // finalisers may go on making objects that have them
	r := registryOf(t)
	r.stopped.Store(true)
	streams := standardStreams(t)
	for range maxRounds {
		r.emptyNurseries(t)
		r.condemnAll(slices.DeleteFunc(r.survivors(), func(s survivor) bool { return slices.Contains(streams, s.object) }))
		if r.runFinalizers(t) == 0 {
			break
		}
	}
	r.condemnAll(r.survivors()) // Go's finalisers would keep the whole interpreter alive
	r.takeDead()
}

// standardStreams returns the original streams and the layers under them.
func standardStreams(t *Thread) (streams []Value) {
	if t.Interp.Sys == nil {
		return nil
	}
	for _, name := range [...]string{"__stdin__", "__stdout__", "__stderr__", "stdout", "stderr"} {
		layer := t.Interp.Sys.Dict.GetStr(object.Intern(name))
		for _, inner := range [...]string{"buffer", "raw", ""} {
			if layer.IsNone() || layer.Type().Heap != nil {
				break
			}
			streams = append(streams, layer)
			layer, _ = t.OptionalAttr(layer, object.Intern(inner)) // a detached stream has nothing under it
		}
	}
	return streams
}

// IsFinalized reports whether an object was given a finaliser that is no longer waiting to run.
func IsFinalized(t *Thread, v Value) bool {
	waiting := func(s survivor) bool { return s.object == v }
	return v.Type().Flags&object.HasFinalizer != 0 && !slices.ContainsFunc(registryOf(t).survivors(), waiting)
}
