// Package heap allocates small objects several times faster than new does.
//
// Go's allocator spends most of its time on each object's bookkeeping. A pool instead takes every
// free object of a span at once, and hands them out one by one. They are ordinary objects of Go's
// heap: each is collected on its own, and may have a finaliser or a weak pointer. Until it is handed
// out, the pool keeps it alive.
//
// Taking a span needs the layout of the runtime's own records, so it is done only for the Go
// releases on which it has been tested (see claim.go). Elsewhere a pool is a call of new.
package heap

import (
	"sync/atomic"
	"unsafe"
)

// Layout is a kind of object: a size, and which of its words are pointers.
type Layout struct {
	index int
	size  uintptr
	one   func() unsafe.Pointer
}

// Layouts beyond maxLayouts, and sizes outside these, get no pool.
const (
	maxLayouts       = 128
	minSize, maxSize = 16, 512
)

var numLayouts atomic.Int32

// LayoutOf registers T. Call it once for each type.
func LayoutOf[T any]() *Layout {
	return NewLayout(unsafe.Sizeof(*new(T)), func() unsafe.Pointer { return unsafe.Pointer(new(T)) })
}

// NewLayout registers the objects that one allocates.
func NewLayout(size uintptr, one func() unsafe.Pointer) *Layout {
	if size < minSize || size > maxSize || numLayouts.Load() >= maxLayouts {
		return &Layout{maxLayouts, size, one}
	}
	return &Layout{int(numLayouts.Add(1)) - 1, size, one}
}

// Make is make for a slice that may be large.
func Make[T any](n int) []T {
	s := make([]T, n)
	if size := uintptr(n) * unsafe.Sizeof(s[0]); size > spanSize {
		Reach(unsafe.Pointer(unsafe.SliceData(s)), size)
	}
	return s
}

// MaxWords is the largest size that Words has a layout for.
const MaxWords = 24

var scanned = [...]*Layout{
	LayoutOf[[2]*byte](), LayoutOf[[3]*byte](), LayoutOf[[4]*byte](), LayoutOf[[6]*byte](), LayoutOf[[8]*byte](),
	LayoutOf[[10]*byte](), LayoutOf[[12]*byte](), LayoutOf[[14]*byte](), LayoutOf[[16]*byte](), LayoutOf[[18]*byte](),
	LayoutOf[[20]*byte](), LayoutOf[[22]*byte](), LayoutOf[[24]*byte](),
}

// NumSizes counts the layouts that Words chooses among.
const NumSizes = len(scanned)

// SizeOf returns which of those holds n words.
func SizeOf(n int) int {
	if n <= 4 {
		return max(n-2, 0)
	}
	return (n + 1) / 2
}

// Words returns the layout of n words, at most MaxWords, that all may be pointers.
func Words(n int) *Layout { return scanned[SizeOf(n)] }

// Pool holds zeroed objects of one layout, for one user at a time. Call Reset before using it.
type Pool struct {
	// Next is the address of the slot with the next object. That slot is nil if there is none.
	// Machine code takes an object as Take does.
	Next  uintptr
	slots []unsafe.Pointer
	taken int
}

var noObject unsafe.Pointer

// Reset empties the pool.
func (p *Pool) Reset() { *p = Pool{Next: uintptr(unsafe.Pointer(&noObject))} }

// Held returns the slots, some of which are nil.
func (p *Pool) Held() []unsafe.Pointer { return p.slots }

// Take returns an object, or nil if the pool is empty.
func (p *Pool) Take() unsafe.Pointer {
	slot := *(**unsafe.Pointer)(unsafe.Pointer(&p.Next))
	object := *slot
	if object != nil {
		*slot = nil
		p.Next += 8
	}
	return object
}

// A pool that is little used is not worth a span.
const warmUp = 64

// Refill returns an object when Take has none, and fills the pool if it can.
func (p *Pool) Refill(layout *Layout) unsafe.Pointer {
	object := layout.one() // which also lets Go start a collection
	Reach(object, layout.size)
	if canClaim && p.prepare(layout) {
		pin()
		p.claim(layout)
		unpin()
	}
	return object
}

func (p *Pool) prepare(layout *Layout) bool {
	if p.taken++; p.taken > warmUp && p.slots == nil {
		p.slots = make([]unsafe.Pointer, spanSize/layout.size+1)
	}
	return p.slots != nil
}

const spanSize = 8192
