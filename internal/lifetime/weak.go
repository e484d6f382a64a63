package lifetime

import (
	"cmp"
	"slices"
	"weak"

	"github.com/taipan-py/taipan/internal/object"
)

// Ref is a weak reference or a proxy.
type Ref struct {
	object.Header
	target   weak.Pointer[object.Header]
	Callback Value // zero if there is none, or it has run
	Hash     Value // zero until it is known
	serial   uint64
}

// Get returns the object, or zero if it has died.
func (ref *Ref) Get() Value { return object.ValueOf(ref.target.Value()) }

// referent is an object that has weak references. The table holds those weakly in turn, since a
// callback may lead back to the object, and is not to run if its reference dies first.
type referent struct {
	target weak.Pointer[object.Header]
	// shared are the exact reference and the proxy that have no callback. Those cannot lead back to
	// the object, so they are held strongly until Collect, which saves making weak pointers.
	shared   []*Ref
	released []weak.Pointer[Ref] // shared ones that Collect has let go of
	others   []weak.Pointer[Ref]
}

// find, under the lock, returns the entry of a live object, or nil.
func (r *registry) find(v Value) *referent {
	address := uintptr(v.Pointer())
	entry := r.referents[address]
	if entry != nil && entry.target.Value() == nil {
		delete(r.referents, address)
		r.bereaved = append(r.bereaved, entry)
		return nil
	}
	return entry
}

// NewRef returns a weak reference of class cls. Those of a static class are shared, unless they have a callback.
func NewRef(t *Thread, cls *object.Type, v, callback Value) (*Ref, error) {
	if v.Type().Flags&object.Weakrefable == 0 {
		return nil, t.Raise(object.TypeError, "cannot create weak reference to '%s' object", v.TypeName())
	}
	var ref *Ref
	shareable := callback.IsNone() && cls.Static != nil
	if !shareable {
		if ref = object.New[Ref](t, cls); !callback.IsNone() {
			ref.Callback = callback
		}
	}
	r := registryOf(t)
	r.lock.Lock()
	defer r.lock.Unlock()
	entry := r.find(v)
	if entry == nil {
		entry = &referent{target: weak.Make(object.Cast[object.Header](v))}
		r.referents[uintptr(v.Pointer())] = entry
	}
	if shareable {
		if existing := entry.sharedOf(cls); existing != nil {
			return existing, nil
		}
		ref = object.New[Ref](t, cls)
		entry.shared = append(entry.shared, ref)
	} else {
		entry.others = appendLive(entry.others, weak.Make(ref))
	}
	r.count++
	ref.target, ref.serial = entry.target, r.count
	return ref, nil
}

func appendLive(refs []weak.Pointer[Ref], ref weak.Pointer[Ref]) []weak.Pointer[Ref] {
	if len(refs) == cap(refs) {
		refs = slices.DeleteFunc(refs, func(p weak.Pointer[Ref]) bool { return p.Value() == nil })
		refs = slices.Grow(refs, len(refs))
	}
	return append(refs, ref)
}

func (entry *referent) sharedOf(cls *object.Type) *Ref {
	for _, p := range entry.released {
		if ref := p.Value(); ref != nil {
			entry.shared = append(entry.shared, ref)
		}
	}
	entry.released = nil
	for _, ref := range entry.shared {
		if ref.Type() == cls {
			return ref
		}
	}
	return nil
}

// live returns the references: the shared ones, and then the newest first.
func (entry *referent) live() []*Ref {
	entry.sharedOf(nil)
	refs := slices.Clone(entry.shared)
	slices.SortFunc(refs, func(a, b *Ref) int {
		return cmp.Compare(b.Type().Flags&object.Subclassable, a.Type().Flags&object.Subclassable)
	})
	for _, p := range slices.Backward(entry.others) {
		if ref := p.Value(); ref != nil {
			refs = append(refs, ref)
		}
	}
	return refs
}

// WeakRefs returns the weak references and proxies to an object.
func WeakRefs(t *Thread, v Value) (refs []Value) {
	r := registryOf(t)
	r.lock.Lock()
	defer r.lock.Unlock()
	if entry := r.find(v); entry != nil {
		for _, ref := range entry.live() {
			refs = append(refs, ref.Value())
		}
	}
	return refs
}

// releaseShared lets the shared references die if nothing else holds them.
func (r *registry) releaseShared() {
	r.lock.Lock()
	defer r.lock.Unlock()
	for _, entry := range r.referents {
		for _, ref := range entry.shared {
			entry.released = append(entry.released, weak.Make(ref))
		}
		entry.shared = nil
	}
}

// clearRefs, with the world stopped, treats an object as dead before Go does. References that are
// not alive themselves lose their callbacks.
func (r *registry) clearRefs(v Value, alive func(Value) bool) {
	r.lock.Lock()
	defer r.lock.Unlock()
	entry := r.find(v)
	if entry == nil {
		return
	}
	for _, ref := range entry.live() {
		if ref.target = (weak.Pointer[object.Header]{}); !alive(ref.Value()) {
			ref.Callback = Value{}
		}
	}
	delete(r.referents, uintptr(v.Pointer()))
	r.bereaved = append(r.bereaved, entry)
}

// runCallbacks forgets the dead referents, calls their references' callbacks, and returns how many it called.
func (r *registry) runCallbacks(t *Thread) int {
	r.lock.Lock()
	dead := r.bereaved
	r.bereaved = nil
	for address, entry := range r.referents {
		if entry.target.Value() == nil {
			delete(r.referents, address)
			dead = append(dead, entry)
		}
	}
	r.lock.Unlock()
	var due [][]*Ref
	for _, entry := range dead {
		if len(entry.others) == 0 {
			continue
		}
		if refs := slices.DeleteFunc(entry.live(), func(ref *Ref) bool { return ref.Callback.IsZero() }); len(refs) > 0 {
			due = append(due, refs)
		}
	}
	slices.SortFunc(due, func(a, b []*Ref) int { return cmp.Compare(a[0].serial, b[0].serial) })
	for _, refs := range due {
		for _, ref := range refs {
			callback := ref.Callback.Load()
			ref.Callback.Store(Value{})
			if _, err := t.Call(callback, ref.Value()); err != nil {
				object.Hooks.Unraisable(t, err, "Exception ignored while calling weakref callback "+t.ReprText(callback), Value{})
			}
		}
	}
	return len(due)
}
