//go:build (amd64 || arm64) && go1.26 && !go1.27 && !race && !msan && !asan && goexperiment.greenteagc && !goexperiment.runtimefreegc

package heap

// This file does what runtime.mallocgc does, for all the free objects of a span at once. It relies on:
//
//   - the fields of runtime.mspan, which it checks against an object that Go has just allocated;
//   - a goroutine that is pinned to its processor being the only user of that processor's spans, and
//     holding off any change in the collector's phase;
//   - objects needing no mark unless the collector is marking, when it claims nothing.

import (
	"math/bits"
	"unsafe"
)

const canClaim = true

//go:linkname pin runtime.procPin
func pin() int

//go:linkname unpin runtime.procUnpin
func unpin()

//go:linkname findObject runtime.findObject
func findObject(p, refBase, refOffset uintptr) (base uintptr, s *span, index uintptr)

//go:linkname clearMemory runtime.memclrNoHeapPointers
func clearMemory(p unsafe.Pointer, n uintptr)

//go:linkname writeBarrier runtime.writeBarrier
var writeBarrier struct {
	enabled bool
	_       [3]byte
	_       uint64
}

// span is the start of runtime.mspan.
type span struct {
	_                                  [3]uintptr
	start, pages                       uintptr
	_                                  uintptr
	freeIndex, count, freeIndexForScan uint16
	freeCache                          uint64
	allocated                          *[8]uint64
	_                                  [2]uintptr
	_                                  [2]uint32
	allocatedCount                     uint16
	class, _, needsZero                uint8
	_                                  bool
	_                                  uint16
	size                               uintptr
}

// A span ends with a bit for each of its words that is a pointer, and then the collector's marks.
const pointerBitsOffset = spanSize - 128 - spanSize/64

// claim fills the pool. The goroutine is pinned.
func (p *Pool) claim(layout *Layout) {
	if writeBarrier.enabled {
		return
	}
	seed := layout.one() // so that its span is this processor's
	slots := unsafe.Slice((*uintptr)(unsafe.Pointer(&p.slots[0])), len(p.slots))
	slots[0], p.Next = uintptr(seed), uintptr(unsafe.Pointer(&slots[0]))
	_, s, index := findObject(uintptr(seed), 0, 0)
	size, first, count := s.size, uintptr(s.freeIndex), uintptr(s.count)
	if s.pages != 1 || size < layout.size || s.start+index*size != uintptr(seed) || first != index+1 ||
		s.freeIndexForScan != s.freeIndex || count*size > spanSize {
		return
	}
	base, words := unsafe.Add(seed, -int(index*size)), size/8
	var pointers *[spanSize / 8 / 64]uint64
	var pattern uint64
	if s.class&1 == 0 {
		pointers = (*[spanSize / 8 / 64]uint64)(unsafe.Add(base, pointerBitsOffset))
		pattern = readBits(pointers, index*words, words)
	}

	n := 1
	for i := first; i < count; {
		taken := s.allocated[i/64] >> (i % 64)
		if taken&1 != 0 {
			i += uintptr(bits.TrailingZeros64(^taken))
			continue
		}
		run := min(uintptr(bits.TrailingZeros64(taken)), 64-i%64, count-i)
		if s.needsZero != 0 {
			clearMemory(unsafe.Add(base, i*size), run*size)
		}
		switch {
		case pointers == nil:
		case pattern == 1<<words-1:
			for at, end := i*words, (i+run)*words; at < end; at += 64 - at%64 {
				pointers[at/64] |= (1<<min(end-at, 64) - 1) << (at % 64)
			}
		default:
			for j := i; j < i+run; j++ {
				writeBits(pointers, j*words, words, pattern)
			}
		}
		for address := s.start + i*size; run > 0; run, i, n, address = run-1, i+1, n+1, address+size {
			slots[n] = address
		}
	}
	s.freeIndex, s.freeIndexForScan, s.allocatedCount, s.freeCache = s.count, s.count, s.count, 0
}

func readBits(set *[spanSize / 8 / 64]uint64, at, n uintptr) uint64 {
	word := set[at/64] >> (at % 64)
	if at%64+n > 64 {
		word |= set[at/64+1] << (64 - at%64)
	}
	return word & (1<<n - 1)
}

func writeBits(set *[spanSize / 8 / 64]uint64, at, n uintptr, pattern uint64) {
	mask := uint64(1)<<n - 1
	set[at/64] = set[at/64]&^(mask<<(at%64)) | pattern<<(at%64)
	if at%64+n > 64 {
		set[at/64+1] = set[at/64+1]&^(mask>>(64-at%64)) | pattern>>(64-at%64)
	}
}

// Go code allocates from the pools of the processor that it is on. They are made on first use.
var byProcessor [256]*[maxLayouts]Pool

// New returns a zeroed object.
func (layout *Layout) New() (object unsafe.Pointer) {
	if id := pin(); uint(id) < uint(len(byProcessor)) && byProcessor[id] != nil && uint(layout.index) < maxLayouts {
		object = byProcessor[id][layout.index].Take()
	}
	unpin()
	if object == nil {
		return layout.refill()
	}
	return object
}

func (layout *Layout) refill() unsafe.Pointer {
	object := layout.one()
	if Reach(object, layout.size); writeBarrier.enabled || layout.index >= maxLayouts {
		return object
	}
	if id := pin(); id < len(byProcessor) {
		if byProcessor[id] == nil {
			pools := new([maxLayouts]Pool)
			for i := range pools {
				pools[i].Reset()
			}
			byProcessor[id] = pools
		}
		// The goroutine may have moved to a processor whose pool is not empty.
		if pool := &byProcessor[id][layout.index]; pool.Take() == nil && pool.prepare(layout) {
			pool.claim(layout)
		}
	}
	unpin()
	return object
}

// SizeAt returns the size of the allocation that starts at p, or zero if that is not known.
func SizeAt(p unsafe.Pointer) uintptr {
	if base, s, _ := findObject(uintptr(p), 0, 0); base == uintptr(p) {
		return s.size
	}
	return 0
}
