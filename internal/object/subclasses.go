package object

import (
	"slices"
	"sync"
	"weak"
)

// SubclassList holds a class's direct subclasses, weakly.
type SubclassList struct {
	lock    sync.Mutex
	classes []weak.Pointer[Type]
}

// Add records a subclass.
func (s *SubclassList) Add(typ *Type) {
	s.lock.Lock()
	defer s.lock.Unlock()
	if n := len(s.classes); n == cap(s.classes) {
		s.classes = slices.DeleteFunc(s.classes, func(p weak.Pointer[Type]) bool { return p.Value() == nil })
		s.classes = slices.Grow(s.classes, len(s.classes))
	}
	s.classes = append(s.classes, typ.Weak())
}

// Remove forgets a subclass.
func (s *SubclassList) Remove(typ *Type) {
	s.lock.Lock()
	defer s.lock.Unlock()
	s.classes = slices.DeleteFunc(s.classes, func(p weak.Pointer[Type]) bool { return p == typ.Weak() })
}

// All returns the subclasses that are alive.
func (s *SubclassList) All() []*Type {
	s.lock.Lock()
	defer s.lock.Unlock()
	var alive []*Type
	for _, p := range s.classes {
		if typ := p.Value(); typ != nil {
			alive = append(alive, typ)
		}
	}
	return alive
}

// Subclasses returns the list of typ's heap subclasses. A static type has one in each interpreter.
func (t *Thread) Subclasses(typ *Type) *SubclassList {
	if typ.Heap != nil {
		return &typ.Heap.Subclasses
	}
	list, ok := t.Interp.subclasses.Load(typ)
	if !ok {
		list, _ = t.Interp.subclasses.LoadOrStore(typ, new(SubclassList))
	}
	return list.(*SubclassList)
}

// Weak returns a weak pointer to the class. Equal pointers mean the same class, dead or alive.
func (typ *Type) Weak() weak.Pointer[Type] {
	p := typ.weak.Load()
	if p == nil {
		p = new(weak.Make(typ))
		typ.weak.Store(p)
	}
	return *p
}
