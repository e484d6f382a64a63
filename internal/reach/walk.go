// Package reach follows the references between Python objects. Go's collector does not need it: it
// serves the gc module, and finds the cycles that Go will not finalise.
//
// Native structs are followed by reflection, so they declare nothing. What a Go closure or a Go
// stack holds stays hidden, so an object that a walk does not reach may yet be alive. A walk reads
// without locks: run it inside Thread.StopTheWorld.
package reach

import (
	"maps"
	"reflect"
	"runtime/debug"
	"unsafe"

	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/vm"
)

// Value is any Python object.
type Value = object.Value

// Walk marks what can be reached from the objects that it is given.
type Walk struct {
	// Reached, if set, is told of each object that has references, when it is first reached.
	Reached func(Value)
	// Frame, if set, is told of each running or suspended frame, before its registers are read.
	// callee is the frame that it has called, or nil.
	Frame func(f, callee *object.Frame)
	// Suspended, which is set along with Frame, is then also told of a suspended one.
	Suspended func(f *object.Frame)
	// Unit, if set, is told of each unit that a function or a frame has.
	Unit func(*object.Unit)

	t        *object.Thread
	visit    func(Value)
	objects  addressSet
	structs  map[structKey]bool // the other Go memory that has been followed
	pending  []Value
	deferred []func() // what followOnce has yet to do
	plans    map[reflect.Type]plan
	layouts  map[*object.Type]plan
	classes  map[uintptr]bool // every class, once a word has needed checking
}

// NewWalk returns a walk that has marked nothing.
func NewWalk(t *object.Thread) *Walk {
	w := &Walk{t: t, structs: map[structKey]bool{}, plans: map[reflect.Type]plan{}, layouts: map[*object.Type]plan{}}
	w.visit = w.Add
	return w
}

// HasReferences reports whether v is the kind of object that can refer to others.
func HasReferences(v Value) bool {
	if v.IsZero() || !v.IsPointer() {
		return false
	}
	switch shape := v.HeapShape(); shape.Kind {
	case object.KindType:
		return v.Class().Heap != nil
	case object.KindInt, object.KindFloat, object.KindStr, object.KindBytes, object.KindInstance:
		return shape.Type.Flags&(object.HeapType|object.HasDict) != 0
	default:
		return v != object.None
	}
}

// Add marks an object. Finish follows its references.
func (w *Walk) Add(v Value) {
	if HasReferences(v) && w.objects.add(v.Pointer()) {
		w.pending = append(w.pending, v)
	}
}

// AddReferents marks what an object refers to.
func (w *Walk) AddReferents(v Value) { w.follow(v) }

// Finish marks everything that the marked objects lead to.
func (w *Walk) Finish() {
	for n := len(w.pending); n > 0; n = len(w.pending) {
		v := w.pending[n-1]
		if w.pending = w.pending[:n-1]; w.Reached != nil {
			w.Reached(v)
		}
		w.follow(v)
	}
}

// Marked reports whether an object that has references has been reached.
func (w *Walk) Marked(v Value) bool { return w.objects.has(v.Pointer()) }

// MarksOnly returns a walk that can only answer Marked, and that keeps no object alive.
func (w *Walk) MarksOnly() *Walk { return &Walk{objects: w.objects} }

// Fork returns a walk that starts with this one's marks.
func (w *Walk) Fork() *Walk {
	fork := NewWalk(w.t)
	fork.classes, fork.structs, fork.objects.pages = w.classes, maps.Clone(w.structs), map[uintptr]*page{}
	for number, marks := range w.objects.pages {
		fork.objects.pages[number] = new(*marks)
	}
	return fork
}

// Referents calls visit with each object that v refers to directly.
func (w *Walk) Referents(v Value, visit func(Value)) {
	if !HasReferences(v) {
		return
	}
	structs := w.structs
	w.structs = nil
	w.visit = func(v Value) {
		if !v.IsZero() {
			visit(v)
		}
	}
	w.follow(v)
	w.visit, w.structs = w.Add, structs
}

// AddRoots marks what the interpreter and its threads hold.
func (w *Walk) AddRoots() {
	in := w.t.Interp
	w.visitAll(object.ValueOf(in.Modules), object.ValueOf(in.Sys), object.ValueOf(in.Builtins))
	in.EachState(w.followAny)
	for _, t := range in.Threads() {
		w.visitAll(t.Handled, t.Context, t.TraceFunc, t.ProfileFunc, t.AsyncGenFirstIter, t.AsyncGenFinalizer)
		t.EachState(w.followAny)
		for f, callee := t.Frame, (*object.Frame)(nil); f != nil; f, callee = f.Back, f {
			if w.Frame != nil {
				w.Frame(f, callee)
			}
			w.followFrame(f)
			w.followOwner(f)
		}
		t.ClearAboveTop()
		t.EachStackChunk(w.followWords)
	}
}

func (w *Walk) visitAll(values ...Value) {
	for _, v := range values {
		w.visit(v)
	}
}

func (w *Walk) follow(v Value) {
	typ := v.Type()
	if typ.Heap != nil {
		w.visit(typ.Value())
	}
	v.EachAttribute(w.visit)
	switch v.HeapShape().Kind {
	case object.KindInstance, object.KindInt, object.KindFloat, object.KindStr, object.KindBytes:
	case object.KindTuple:
		w.visitAll(v.Tuple().Items()...)
	case object.KindType:
		cls := v.Class()
		w.visitAll(cls.Dict().Value(), cls.Heap.Bases)
		for _, base := range cls.MRO() {
			w.visit(base.Value())
		}
	case object.KindGenerator:
		g := v.Generator()
		w.visitAll(g.Name, g.QualName, g.Async)
		if w.Frame != nil && g.State == object.GeneratorSuspended {
			w.Frame(&g.Frame, nil)
			w.Suspended(&g.Frame)
		}
		w.followFrame(&g.Frame)
	default:
		w.layoutOf(typ.Native).run(w, v.Pointer())
	}
}

func (w *Walk) followFrame(f *object.Frame) {
	w.visitAll(object.ValueOf(f.Func), object.ValueOf(f.Object))
	w.followUnit(f.Unit)
	w.followWords(f.Registers(0, f.Unit.Code.NumRegisters))
}

// followOwner visits the generator that a frame is part of, if any.
func (w *Walk) followOwner(f *object.Frame) {
	if vm.UnitOf(f.Unit).Suspends {
		w.visit(vm.GeneratorOf(f).Value())
	}
}

func (w *Walk) followUnit(u *object.Unit) {
	if w.visitAll(u.Code.Value(), u.Globals.Value(), u.Builtins); w.Unit != nil {
		w.Unit(u)
	}
}

// followWords follows memory in which not every word is a Value: a frame's header, or a register
// that compiled code has not written.
func (w *Walk) followWords(words []Value) {
	const lowestHeapAddress = 1 << 32
	for i := range words {
		bits := *(*uint64)(unsafe.Pointer(&words[i])) // Go dies of a small integer among its stack's pointers
		if bits >= lowestHeapAddress && bits < object.FloatBias && bits%8 == 0 && w.isObject(words[i]) {
			w.visit(words[i])
		}
	}
}

// isObject reports whether the memory at v starts with the address of a shape.
func (w *Walk) isObject(v Value) (is bool) {
	if w.classes == nil {
		w.classes = map[uintptr]bool{}
		for _, typ := range object.StaticTypes() {
			w.noteClass(typ)
		}
	}
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() { _ = recover() }() // the first word was not an address
	return w.classes[peek(peek(uintptr(v.Pointer())))]
}

// peek reads a word through an address that the collector must not see, as it may be anything.
//
//go:nocheckptr
//go:norace
func peek(address uintptr) uintptr { return **(**uintptr)(unsafe.Pointer(&address)) }

func (w *Walk) noteClass(typ *object.Type) {
	if address := uintptr(unsafe.Pointer(typ)); !w.classes[address] {
		w.classes[address] = true
		for _, sub := range w.t.Subclasses(typ).All() {
			w.noteClass(sub)
		}
	}
}

// addressSet has a bit for each word, in pages that exist where any is set.
type addressSet struct {
	pages  map[uintptr]*page
	last   *page
	number uintptr // of last
}

const pageShift = 16

type page [1 << pageShift / 8 / 64]uint64

func (s *addressSet) locate(p unsafe.Pointer) (word *uint64, bit uint64) {
	if number := uintptr(p) >> pageShift; s.last == nil || number != s.number {
		if s.last, s.number = s.pages[number], number; s.last == nil {
			if s.pages == nil {
				s.pages = map[uintptr]*page{}
			}
			s.last = new(page)
			s.pages[number] = s.last
		}
	}
	i := uintptr(p) % (1 << pageShift) / 8
	return &s.last[i/64], 1 << (i % 64)
}

func (s *addressSet) add(p unsafe.Pointer) bool {
	word, bit := s.locate(p)
	fresh := *word&bit == 0
	*word |= bit
	return fresh
}

func (s *addressSet) has(p unsafe.Pointer) bool {
	word, bit := s.locate(p)
	return *word&bit != 0
}
