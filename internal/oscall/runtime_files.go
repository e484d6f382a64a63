package oscall

import (
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

// runtimeDescriptors are those of Go's poller, which kills the process if they are closed.
var runtimeDescriptors []int

// PlaceRuntimeDescriptors starts Go's poller with the last descriptors of the kernel's first table,
// away from the low numbers that programs close and replace. Call it before anything else runs.
func PlaceRuntimeDescriptors() {
	const tableSize, needed = 64, 2
	isOpen := func(fd int) bool {
		_, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0)
		return err == nil
	}
	if isOpen(tableSize-1) || isOpen(tableSize-needed) {
		return
	}
	placeholders := make([]int, 0, tableSize)
	for last := 0; last < tableSize-needed-1; {
		fd, err := unix.Dup(2)
		if err != nil {
			break
		}
		placeholders, last = append(placeholders, fd), fd
	}
	if n := len(placeholders); n > 0 && placeholders[n-1] == tableSize-needed-1 && hasRoom(tableSize) {
		time.AfterFunc(time.Hour, func() {}).Stop() // the first timer starts the poller
		runtimeDescriptors = slices.DeleteFunc([]int{tableSize - needed, tableSize - 1}, func(fd int) bool { return !isOpen(fd) })
	}
	for _, fd := range placeholders {
		unix.Close(fd)
	}
}

func hasRoom(descriptors uint64) bool {
	var limit unix.Rlimit
	return unix.Getrlimit(unix.RLIMIT_NOFILE, &limit) == nil && limit.Cur >= descriptors
}

// IsRuntimeDescriptor reports whether fd belongs to Go's runtime, and so must stay open.
func IsRuntimeDescriptor(fd int) bool { return slices.Contains(runtimeDescriptors, fd) }
