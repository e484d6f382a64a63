package object

import (
	"reflect"
	"sync"
	"unsafe"

	"github.com/taipan-py/taipan/internal/heap"
)

// An object whose attributes cannot follow its first word, because a native struct is there, keeps
// them in front of it. A Value then points into the middle of the allocation, which Go allows:
//
//	instance of a plain class     [shape] [extra] [slot 0] [slot 1] ...
//	native struct with attributes ... [slot 1] [slot 0] [extra] [shape, fields...]
//
// Variable-sized objects are allocated as []Value. Their other words hold only integers below 2^32,
// which the collector cannot mistake for its own pointers.

// hasPrefix reports whether the class's native instances have an extra word and slots in front.
func (typ *Type) hasPrefix() bool { return typ.Flags&(HeapType|HasDict) != 0 }

// New allocates an instance of cls, whose native layout is T, a struct that starts with a Header.
func New[T any](t *Thread, cls *Type) *T {
	shape, prefix, body := &cls.Root, 0, any((*T)(nil))
	if cls.hasPrefix() {
		shape = cls.InstanceShape()
		prefix = int(shape.Inline) + 1
	}
	made := shape.made.Load()
	if made == nil || made.body != body {
		cls.Native.noteLayout(body)
		made = makerOf[T](prefix)
		shape.made.Store(made)
	}
	return (*T)(finishPrefixed(t, made.layout.New(), made.prefix, shape))
}

// maker allocates a native struct, given as a nil pointer to it, after some words of prefix.
type maker struct {
	body   any
	prefix int
	layout *heap.Layout
}

var makers sync.Map // a maker without its layout, to the whole of it

func makerOf[T any](prefix int) *maker {
	switch { // to one of the sizes that need no reflection, which is slow to start
	case prefix > 1 && prefix <= 4:
		prefix = 4
	case prefix > 4 && prefix <= 10:
		prefix = 10
	}
	key := maker{body: (*T)(nil), prefix: prefix}
	if found, ok := makers.Load(key); ok {
		return found.(*maker)
	}
	made := key
	switch prefix {
	case 0:
		made.layout = heap.LayoutOf[T]()
	case 1:
		made.layout = heap.LayoutOf[prefixed[[1]Value, T]]()
	case 4:
		made.layout = heap.LayoutOf[prefixed[[4]Value, T]]()
	case 10:
		made.layout = heap.LayoutOf[prefixed[[10]Value, T]]()
	default:
		made.layout = prefixedLayout(prefix, reflect.TypeFor[T]())
	}
	makers.Store(key, &made)
	return &made
}

type prefixed[P, B any] struct {
	Prefix P
	Body   B
}

func prefixedLayout(words int, body reflect.Type) *heap.Layout {
	whole := reflect.StructOf([]reflect.StructField{
		{Name: "Prefix", Type: reflect.ArrayOf(words, reflect.TypeFor[Value]())},
		{Name: "Body", Type: body},
	})
	return heap.NewLayout(whole.Size(), func() unsafe.Pointer { return reflect.New(whole).UnsafePointer() })
}

// noteLayout records the Go struct of a static type's instances, given a nil pointer to it.
func (typ *Type) noteLayout(pointer any) {
	word := *(**byte)(unsafe.Pointer(&pointer))
	if old := typ.layout.Load(); old != nil && old != word {
		typ.Static.mixedLayouts.Store(true)
	}
	typ.layout.Store(word)
}

// Layout returns the Go struct that New has allocated for the class's instances. It is nil if New
// has allocated none, or more than one.
func (typ *Type) Layout() reflect.Type {
	var pointer any
	*(**byte)(unsafe.Pointer(&pointer)) = typ.Native.layout.Load()
	if pointer == nil || typ.Native.Static.mixedLayouts.Load() {
		return nil
	}
	return reflect.TypeOf(pointer).Elem()
}

func finishPrefixed(t *Thread, base unsafe.Pointer, words int, shape *Shape) unsafe.Pointer {
	p := unsafe.Add(base, 8*words)
	(*Header)(p).shape = shape
	if shape.Type.Flags&HasFinalizer != 0 {
		Hooks.TrackFinalizer(t, Value{p}, base)
	}
	return p
}

// newWords allocates n zeroed words that the collector scans.
func newWords(n int) unsafe.Pointer {
	if n <= heap.MaxWords {
		return heap.Words(n).New()
	}
	return unsafe.Pointer(unsafe.SliceData(heap.Make[Value](n)))
}

// NewInstance allocates an instance of a class whose only native base is object.
func NewInstance(t *Thread, cls *Type) Value {
	shape := cls.InstanceShape()
	p := newWords(2 + int(shape.Inline))
	(*Header)(p).shape = shape
	if cls.Flags&HasFinalizer != 0 {
		Hooks.TrackFinalizer(t, Value{p}, p)
	}
	return Value{p}
}

// InstanceShape returns the shape that a new instance gets: one with room for every attribute that
// the class's instances have had.
func (typ *Type) InstanceShape() *Shape {
	if shape := typ.shape.Load(); shape != nil {
		return shape
	}
	if typ.Flags&(HeapType|HasDict) != HeapType|HasDict || typ.Root.Kind == KindModule || typ.Root.Kind == KindType {
		return &typ.Root
	}
	expected := typ.expectedAttributes()
	classLock.Lock()
	defer classLock.Unlock()
	if typ.shape.Load() == nil {
		inline := typ.NumMembers + int32(min(max(len(typ.Keys()), expected), maxKeys))
		if typ.Root.Kind == KindInstance {
			inline = max(inline+inline&1, 2) // Go rounds the size up to 16 bytes anyway
		}
		typ.shape.Store(&Shape{Type: typ, Kind: typ.Root.Kind, Keyed: true, Inline: inline})
	}
	return typ.shape.Load()
}

// MaxLength bounds the length of a str, bytes, tuple, list, dict or set.
const MaxLength = 1<<31 - 1

// CheckSize raises MemoryError unless count items of size bytes each can be allocated. Go dies,
// rather than fails, when it cannot get memory, so call it before any allocation that Python sizes.
func (t *Thread) CheckSize(count, size int) error {
	if uint(count) <= 1<<16 && uint(size) <= 1<<8 {
		return nil
	}
	if count < 0 || size < 0 || size != 0 && count > MaxLength || size != 0 && count > t.Interp.MaxAllocation/size {
		return t.NoMemory()
	}
	return nil
}
