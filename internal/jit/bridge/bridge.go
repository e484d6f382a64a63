// Package bridge joins Go and generated machine code: it owns code memory and native
// stacks, enters code, and receives its calls and exits.
//
// One assembly function with a fixed frame jumps to generated code, which runs on a
// stack of its own and jumps back into that function to call Go. So Go's unwinder sees
// only return addresses that it knows. Go cannot preempt generated code, and the
// collector changes phase only with the world stopped, so it never does in between.
//
// Machine code stores to its thread's frame stack without write barriers. That is sound
// because the frame stack is treated as Go treats a goroutine's. While the collector
// marks, each passage from Go into machine code shades the pointers that it hands over,
// and the first in a cycle shades the whole frame stack. Every other pointer that
// machine code meets it has loaded from the heap, where the barriers protect it.
//
// The package depends on details of the Go runtime, and so is enabled only for the
// releases and platforms on which it has been tested: see Supported.
package bridge

import (
	"runtime"
	"sync/atomic"
	"unsafe"
)

// State is the bridge's part of a thread. It is the first field of the thread's struct,
// and only that thread uses it, but for Interrupt.
type State struct {
	// Interrupt makes every poll take its exit while it is not zero.
	Interrupt atomic.Uint32
	// ShadeFrames must be set before Run. It calls Shade on every word of the thread's
	// frame stack that may be in use, spill slots included.
	ShadeFrames func(*State)

	sp    uintptr        // the native stack pointer, while in Go
	goSP  uintptr        // Go's stack pointer, while in machine code
	limit uintptr        // a function may start only above this native address
	cycle unsafe.Pointer // the canary of the collection in which the frames were last shaded
	stack *nativeStack
	sink  unsafe.Pointer // storing here shades
}

// nativeStack is what a thread needs only once it runs machine code.
type nativeStack struct {
	// pointers holds the Ptr registers of the latest exit. It is written as the frame stack is.
	pointers [NumRegisters / 2]unsafe.Pointer
	memory   []byte
	cleanup  runtime.Cleanup
}

// The layout that generated code relies on.
const (
	InterruptOffset = unsafe.Offsetof(State{}.Interrupt)
	SPOffset        = unsafe.Offsetof(State{}.sp)
	GoSPOffset      = unsafe.Offsetof(State{}.goSP)
	LimitOffset     = unsafe.Offsetof(State{}.limit)
	CycleOffset     = unsafe.Offsetof(State{}.cycle)
	PointersOffset  = unsafe.Offsetof(State{}.stack) // of the pointer to the saved Ptr registers
	EntryOffset     = unsafe.Offsetof(Code{}.entry)

	// NumRegisters counts the integer registers and then as many float registers.
	NumRegisters = 32
	// MaxFrame is the most native stack that one function may use.
	MaxFrame = 64 << 10
)

const (
	stackSize = 16 << 20
	// stackReserve lies below the limit: for a guard page, a function that is called just above
	// the limit, the one that it calls and that finds no room, and the stubs.
	stackReserve = 4 * MaxFrame
)

// Run calls code with an area and two arguments, and returns its three words as a
// pointer and an error. It may be called from a Go function that machine code called.
// Whoever recovers a panic that has passed through it calls Rewind. It reports false, having run nothing, if the thread's
// native stack is full or cannot be mapped.
func Run(s *State, code *Code, area, a, b unsafe.Pointer) (result unsafe.Pointer, err error, ran bool) {
	if s.sp <= s.limit && (s.stack != nil || !s.mapStack()) {
		return nil, nil, false
	}
	sp := s.sp
	result, err = enter(s, code, area, a, b)
	s.sp = sp
	return result, err, true
}

// Mark returns how deep the native stack is, for Rewind.
func (s *State) Mark() uintptr { return s.sp }

// Rewind returns the native stack to a Mark, after a panic.
func (s *State) Rewind(mark uintptr) {
	if s.sp = mark; mark == 0 && s.stack != nil {
		s.sp = uintptr(unsafe.Pointer(&s.stack.memory[0])) + stackSize
	}
}

func (s *State) mapStack() bool {
	memory, err := mapStack(stackSize)
	if err != nil {
		return false
	}
	s.stack = &nativeStack{memory: memory}
	s.stack.cleanup = runtime.AddCleanup(s.stack, unmap, memory)
	s.cycle = unsafe.Pointer(s.stack) // unlike any canary, even a nil one
	base := uintptr(unsafe.Pointer(&memory[0]))
	s.sp, s.limit = base+stackSize, base+stackReserve
	return true
}

// Close gives back the native stack of a thread that is not inside Run. The collector
// would do so later.
func (s *State) Close() {
	if s.stack != nil {
		s.stack.cleanup.Stop()
		unmap(s.stack.memory)
		s.stack, s.sp, s.limit = nil, 0, 0
	}
}

// Shade tells a collection in progress that words are alive. It is for ShadeFrames.
func (s *State) Shade(words []unsafe.Pointer) {
	for _, p := range words {
		if p != nil {
			shade(&s.sink, p)
		}
	}
	s.sink = nil
}

// shade is opaque to the compiler, which so cannot drop the store and its barrier.
//
//go:noinline
func shade(sink *unsafe.Pointer, p unsafe.Pointer) { *sink = p }

// canary is set to nil by the runtime at the start of each collection.
var canary unsafe.Pointer

// settle prepares a thread to go on in machine code, with the pointers a, b and c, while the
// collector marks. It returns them so that they are visible to the last instruction.
// If another cycle has begun by then, the stub sees a new canary and calls again.
func settle(s *State, a, b, c unsafe.Pointer) (_, _, _ unsafe.Pointer) {
	cycle := atomic.LoadPointer(&canary)
	for cycle == nil {
		atomic.CompareAndSwapPointer(&canary, nil, unsafe.Pointer(new(*byte)))
		cycle = atomic.LoadPointer(&canary)
	}
	if cycle != s.cycle {
		s.cycle = cycle
		shade(&s.sink, unsafe.Pointer(s))
		s.Shade(s.stack.pointers[:])
		s.ShadeFrames(s)
	}
	s.Shade([]unsafe.Pointer{a, b, c})
	return a, b, c
}

// Yield does nothing but check its stack, which is where Go preempts a goroutine.
//
//go:noinline
func Yield() { leaf() }

// leaf makes its caller need a frame.
//
//go:noinline
func leaf() {}

// Handshake returns once every thread that was in machine code has been in Go, and so
// has seen what was patched before. It stops the world briefly.
func Handshake() {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
}

// Closure returns the pointer that represents the func value fn.
func Closure(fn any) unsafe.Pointer { return (*[2]unsafe.Pointer)(unsafe.Pointer(&fn))[1] }

// Linkage holds the addresses in Go that a CPU's stubs use.
type Linkage struct {
	CallGo, Return uintptr // in enter: where to jump to call a func value, and to return from Run
	WriteBarrier   uintptr // a 32-bit flag, set while the collector marks
	Canary         uintptr
	// Func values.
	BarrierBuffer uintptr // runtime.gcWriteBarrier2
	Settle        uintptr
	Exited        uintptr
}

// The stubs that enter jumps to: at its start, and when a Go function has returned.
// A CPU sets them once, before any Run, and only assembly reads them.
var EnterStub, ResumeStub uintptr
