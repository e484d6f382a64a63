package object

import (
	"slices"
	"sync"
	"sync/atomic"
)

// Watch is the one invalidation mechanism. Compiled code that assumes something stays as it is
// depends on that thing's Watch, and whoever changes the thing fires the Watch afterwards.
type Watch struct {
	changes uint32
	watched atomic.Bool
	// Patient means that it never becomes volatile.
	Patient    bool
	dependents *[]Dependent // under watchLock
}

// Dependent is compiled code.
type Dependent interface {
	// Invalidate returns once no thread can act on the code's assumptions.
	Invalidate()
	// Dead reports whether the code is already invalid or gone.
	Dead() bool
}

// VolatileChanges is how often a thing may change before it is no longer worth assuming.
const VolatileChanges = 4

var watchLock sync.Mutex

// Changes counts the changes so far. Read it before the thing itself, and give it to Depend.
func (w *Watch) Changes() uint32 { return atomic.LoadUint32(&w.changes) }

// Volatile reports whether the thing changes too often to depend on. It then stays volatile.
func (w *Watch) Volatile() bool { return w.Changes() >= VolatileChanges && !w.Patient }

// Depend registers d, unless the thing has changed since Changes returned changes.
func (w *Watch) Depend(d Dependent, changes uint32) bool {
	watchLock.Lock()
	defer watchLock.Unlock()
	w.watched.Store(true)
	if w.Changes() != changes || w.Volatile() {
		return false
	}
	if w.dependents == nil {
		w.dependents = new([]Dependent)
	}
	if list := *w.dependents; len(list) == cap(list) {
		*w.dependents = slices.Grow(slices.DeleteFunc(list, Dependent.Dead), len(list)/2)
	}
	*w.dependents = append(*w.dependents, d)
	return true
}

// Fire invalidates the dependents.
func (w *Watch) Fire() {
	if !w.Volatile() {
		w.fire()
	}
}

func (w *Watch) fire() {
	atomic.AddUint32(&w.changes, 1)
	if !w.watched.Load() {
		return
	}
	watchLock.Lock()
	defer watchLock.Unlock()
	if w.dependents != nil {
		for _, d := range *w.dependents {
			d.Invalidate()
		}
		w.dependents = nil
	}
}

// Binding is the lasting home of one name's value: a global, or what a class finds along its MRO.
// Inline caches hold the Binding and read it. Compiled code treats the value as a constant until
// the Watch fires.
type Binding struct {
	Value Value // zero while the name is absent; must come first, as a dict's entry points here
	Watch Watch

	// Name and Slot are set for a class's bindings. Slot is where its instances keep the attribute
	// of this name, or -1.
	Name *Str
	Slot int
	// Frozen means that it belongs to a static type, and so never changes.
	Frozen bool
	// super is retired when any class in the MRO changes this name; see SuperBinding.
	super *Binding
}

// Set changes the value.
func (b *Binding) Set(v Value) {
	if b.Value.Load() != v {
		b.Value.Store(v)
		b.Watch.Fire()
	}
}
