package bridge

import (
	"errors"
	"math/bits"
	"runtime"
	"sync"
	"unsafe"
)

// Code is a compiled function. A function that is running keeps its Code alive, and the
// memory is reclaimed when the collector finds the Code unreachable: so whatever holds its
// Entry must hold the Code too.
type Code struct {
	entry     uintptr
	span      span
	size      int
	areaBytes int
	pointers  []unsafe.Pointer
	patches   []int32
	patch     byte
	exits     ExitTable
	handler   Handler
	cleanup   runtime.Cleanup
}

// Image is what a back end has made of a function. Install keeps every slice but Text.
type Image struct {
	Text      []byte
	AreaBytes int
	Pointers  []unsafe.Pointer // kept alive
	Patches   []int32          // offsets at which Invalidate stores Patch
	Patch     byte
	Exits     ExitTable
	Handler   Handler
}

// ErrNoMemory reports that the space for machine code is used up.
var ErrNoMemory = errors.New("jit: out of code memory")

// NewCode reserves room for size bytes, so that their address is known before Install.
func NewCode(size int) (*Code, error) {
	span, err := memory.allocate(size)
	if err != nil {
		return nil, err
	}
	c := &Code{entry: uintptr(unsafe.Pointer(&memory.executable[span.offset])), span: span, size: size}
	c.cleanup = runtime.AddCleanup(c, memory.release, span)
	return c, nil
}

// Install fills in code from NewCode.
func (c *Code) Install(image *Image) {
	copy(memory.writable[c.span.offset:][:c.size], image.Text)
	c.areaBytes, c.pointers, c.exits, c.handler = image.AreaBytes, image.Pointers, image.Exits, image.Handler
	c.patches, c.patch = image.Patches, image.Patch
}

// Entry returns the address for a native call.
func (c *Code) Entry() uintptr { return c.entry }

// AreaBytes returns the distance from Area to AreaEnd.
func (c *Code) AreaBytes() int { return c.areaBytes }

// Text returns a copy of the instructions.
func (c *Code) Text() []byte {
	defer runtime.KeepAlive(c)
	return append([]byte(nil), memory.executable[c.span.offset:][:c.size]...)
}

// Invalidate makes every GuardValid take its exit. Other threads may be running the code;
// they are sure to see the change after a Handshake.
func (c *Code) Invalidate() {
	for _, offset := range c.patches {
		memory.writable[c.span.offset+int(offset)] = c.patch
	}
	runtime.KeepAlive(c)
}

// Free reclaims the memory at once. No thread may be in the code, or enter it later.
func (c *Code) Free() {
	if c.entry != 0 {
		c.cleanup.Stop()
		memory.release(c.span)
		*c = Code{}
	}
}

// codeSpace is small enough for any code to reach any other with a relative branch.
const codeSpace = 256 << 20

// codeMemory is one region that is mapped twice, so that no address is both writable
// and executable. Freed spans are reused by size.
type codeMemory struct {
	sync.Mutex
	writable, executable []byte
	used                 int
	free                 map[int][]int // offsets, by size
}

type span struct{ offset, size int }

var memory codeMemory

// spanSize rounds up to a cache line, and to one of four sizes for each power of two.
func spanSize(size int) int {
	step := max(64, 1<<bits.Len(uint(size))>>3)
	return (size + step - 1) &^ (step - 1)
}

func (m *codeMemory) allocate(size int) (span, error) {
	m.Lock()
	defer m.Unlock()
	if m.writable == nil {
		var err error
		if m.writable, m.executable, err = mapCode(codeSpace); err != nil {
			return span{}, err
		}
		m.free = map[int][]int{}
	}
	size = spanSize(size)
	if list := m.free[size]; len(list) > 0 {
		m.free[size] = list[:len(list)-1]
		return span{list[len(list)-1], size}, nil
	}
	if size > codeSpace-m.used {
		return span{}, ErrNoMemory
	}
	m.used += size
	return span{m.used - size, size}, nil
}

func (m *codeMemory) release(s span) {
	m.Lock()
	defer m.Unlock()
	m.free[s.size] = append(m.free[s.size], s.offset)
}
