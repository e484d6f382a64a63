package heap

import (
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A page fault costs as much as allocating a hundred objects, and a young heap has one for each
// hundred. Many systems give huge pages only on request, and Go does not ask. So the memory that
// Go has just mapped is advised as allocation reaches it.

const (
	hugePage = 2 << 20
	// mapped is the unit in which Go maps its heap.
	mapped = 4 << 20
)

var (
	advising atomic.Bool
	advised  atomic.Uintptr // the heap grows upward, and is advised up to here
	// A program whose heap stays below firstHeap is too short to gain by faulting pages in early.
	firstHeap uintptr
)

// UseHugePages asks for huge pages for the heap from now on. That is for whoever owns the process to decide.
func UseHugePages() {
	firstHeap = uintptr(scanned[0].one()) + mapped
	advising.Store(true)
}

// Reach is told of memory that has just been allocated, and perhaps not yet touched.
func Reach(p unsafe.Pointer, size uintptr) {
	if end := uintptr(p) + size; end > advised.Load() && advising.Load() {
		advise(uintptr(p), end)
	}
}

func advise(start, end uintptr) {
	from, to := start&^(hugePage-1), (end+mapped-1)&^(mapped-1)
	advised.Store(to)
	// These fail where the system has no huge pages, which costs only speed.
	_, _, _ = unix.RawSyscall(unix.SYS_MADVISE, from, to-from, unix.MADV_HUGEPAGE)
	if to-from == mapped && start-from < hugePage/2 && from > firstHeap {
		go unix.Syscall(unix.SYS_MADVISE, from+hugePage, hugePage, unix.MADV_POPULATE_WRITE) // before it is needed, on another core
	}
	_, _, _ = unix.RawSyscall(unix.SYS_MADVISE, from, hugePage, unix.MADV_COLLAPSE) // it has small pages already
}
