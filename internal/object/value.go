// Package object holds what every other part of the runtime shares: values, types, the layout of
// the core objects, threads and frames, and the protocols (attribute access, calls, operators) that
// dispatch through a type's slots. docs/native-code.md explains how to build on it.
package object

import (
	"math"
	"sync/atomic"
	"unsafe"
)

// Value is any Python object, in one word. Go's collector ignores a word that points outside its
// heap, so numbers live in the word itself:
//
//	0                  no value: unbound, absent, the end of an iterator
//	top 16 bits clear  a pointer to an object, which starts with a Header
//	>= IntMin          an int in [-2^50, 2^50), plus IntBias
//	anything else      a float's bits, plus FloatBias
//
// Nothing else may be put in a Value. Only this file, the interpreter's micro-ops and the JIT know
// the encoding.
type Value struct{ p unsafe.Pointer }

// The encoding.
const (
	FloatBias = 1 << 48
	IntMin    = 0xFFF8 << 48
	IntBias   = 0xFFFC << 48

	MinSmallInt = -1 << 50
	MaxSmallInt = 1<<50 - 1

	// PoisonedHalf is the low half of a word on which the collector kills the process.
	PoisonedHalf = 0xdeaddead
)

// FromBits makes a Value of an encoded number.
func FromBits(bits uint64) Value { return Value{unsafe.Add(nil, bits)} }

// Bits returns the word.
func (v Value) Bits() uint64 { return uint64(uintptr(v.p)) }

// IsZero reports whether v is no value at all.
func (v Value) IsZero() bool { return v.p == nil }

// IsPointer reports whether v is not a number held in the word. It is true of the zero Value.
func (v Value) IsPointer() bool { return uintptr(v.p) < FloatBias }

// IsSmallInt reports whether v is an int held in the word. An exact int is whenever it fits.
func (v Value) IsSmallInt() bool { return uintptr(v.p) >= IntMin }

// SmallInt returns the int of a Value for which IsSmallInt holds.
func (v Value) SmallInt() int64 { return int64(uintptr(v.p) - IntBias) }

// IsSmallFloat reports whether v is a float held in the word.
func (v Value) IsSmallFloat() bool { return uintptr(v.p)-FloatBias < IntMin-FloatBias }

// SmallFloat returns the float of a Value for which IsSmallFloat holds.
func (v Value) SmallFloat() float64 { return math.Float64frombits(uint64(uintptr(v.p) - FloatBias)) }

// NewInt64 returns n as an int.
func NewInt64(n int64) Value {
	if bits := uint64(n) + IntBias; bits >= IntMin {
		return FromBits(bits)
	}
	return newWideInt(n)
}

// NewInt returns n as an int.
func NewInt(n int) Value { return NewInt64(int64(n)) }

// NewFloat returns x as a float. A NaN goes on the heap, so that it has an identity.
func NewFloat(x float64) Value {
	if bits := math.Float64bits(x); x == x && uint32(bits) != PoisonedHalf {
		return FromBits(bits + FloatBias)
	}
	return newHeapFloat(x)
}

// NewBool returns True or False.
func NewBool(b bool) Value {
	if b {
		return True
	}
	return False
}

// Header starts every object.
type Header struct{ shape *Shape }

// Value returns the object as a Value.
func (h *Header) Value() Value { return Value{unsafe.Pointer(h)} }

// Type returns the object's class.
func (h *Header) Type() *Type { return h.shape.Type }

// Cast returns the object behind v, whose layout the caller knows to be T.
func Cast[T any](v Value) *T { return (*T)(v.p) }

// As returns the object behind v if it is an instance of typ, whose layout is T, and otherwise nil.
func As[T any](v Value, typ *Type) *T {
	if v.IsPointer() && v.p != nil && v.HeapShape().Type.IsSubtype(typ) {
		return (*T)(v.p)
	}
	return nil
}

// Pointer returns the word as a pointer. It is the object's address if IsPointer holds.
func (v Value) Pointer() unsafe.Pointer { return v.p }

// FromPointer is the inverse of Pointer.
func FromPointer(p unsafe.Pointer) Value { return Value{p} }

// HeapShape returns the shape of a Value that is a non-zero pointer.
func (v Value) HeapShape() *Shape { return (*Header)(v.p).shape }

// Shape returns the shape of any non-zero Value.
func (v Value) Shape() *Shape {
	if uintptr(v.p) < FloatBias {
		return (*Header)(v.p).shape
	}
	if uintptr(v.p) >= IntMin {
		return &intType.Root
	}
	return &floatType.Root
}

// Type returns v's class.
func (v Value) Type() *Type { return v.Shape().Type }

// TypeName returns the name that error messages give v's class.
func (v Value) TypeName() string { return v.Type().Name() }

// Kind says which core layout v has. Instances of subclasses have their base's kind.
func (v Value) Kind() Kind { return v.Shape().Kind }

// IsExactly reports whether v's class is the static type typ, and not a subclass.
func (v Value) IsExactly(typ *Type) bool { return v.Shape() == &typ.Root }

// IsInstance reports whether v's class is typ or a subclass. It runs no Python code.
func (v Value) IsInstance(typ *Type) bool { return v.Type().IsSubtype(typ) }

// as returns the object behind v if it has the kind, and otherwise nil.
func (v Value) as(kind Kind) unsafe.Pointer {
	if uintptr(v.p)-1 < FloatBias-1 && (*Header)(v.p).shape.Kind == kind {
		return v.p
	}
	return nil
}

// Str returns v if it is a str, subclasses included, and otherwise nil. So do its siblings below.
func (v Value) Str() *Str { return (*Str)(v.as(KindStr)) }

// Bytes returns v if it is a bytes.
func (v Value) Bytes() *Bytes { return (*Bytes)(v.as(KindBytes)) }

// Tuple returns v if it is a tuple.
func (v Value) Tuple() *Tuple { return (*Tuple)(v.as(KindTuple)) }

// List returns v if it is a list.
func (v Value) List() *List { return (*List)(v.as(KindList)) }

// Dict returns v if it is a dict.
func (v Value) Dict() *Dict { return (*Dict)(v.as(KindDict)) }

// Class returns v if it is a class.
func (v Value) Class() *Type { return (*Type)(v.as(KindType)) }

// Exception returns v if it is an exception.
func (v Value) Exception() *Exception { return (*Exception)(v.as(KindException)) }

// Function returns v if it is a Python function.
func (v Value) Function() *Function { return (*Function)(v.as(KindFunction)) }

// Module returns v if it is a module.
func (v Value) Module() *Module { return (*Module)(v.as(KindModule)) }

// Slice returns v if it is a slice.
func (v Value) Slice() *Slice { return (*Slice)(v.as(KindSlice)) }

// OrNone returns v, or None for the zero Value.
func (v Value) OrNone() Value {
	if v.p == nil {
		return None
	}
	return v
}

// IsNone reports whether v is None or no value, as an omitted optional argument is.
func (v Value) IsNone() bool { return v.p == nil || v == None }

// Load reads a slot that other threads may write.
func (v *Value) Load() Value { return Value{atomic.LoadPointer(&v.p)} }

// Store writes a slot that other threads may read.
func (v *Value) Store(x Value) { storePointer(&v.p, x.p) }

// CompareAndSwap replaces the slot's value if it is still old.
func (v *Value) CompareAndSwap(old, x Value) bool {
	return atomic.CompareAndSwapPointer(&v.p, old.p, x.p)
}

// Shared is a pointer that threads read and replace without a lock.
type Shared[T any] struct {
	_ [0]*T // tells package reach what it points to
	p unsafe.Pointer
}

// Load reads the pointer.
func (s *Shared[T]) Load() *T { return (*T)(atomic.LoadPointer(&s.p)) }

// Store publishes p, after everything that was written to *p.
func (s *Shared[T]) Store(p *T) { storePointer(&s.p, unsafe.Pointer(p)) }

// slotAt returns the slot i words from p.
func slotAt(p unsafe.Pointer, i int) *Value { return (*Value)(unsafe.Add(p, i*8)) }
