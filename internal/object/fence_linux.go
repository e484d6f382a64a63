package object

import (
	"sync"

	"golang.org/x/sys/unix"
)

const (
	membarrierExpedited         = 1 << 3
	membarrierRegisterExpedited = 1 << 4
)

var hasMembarrier = sync.OnceValue(func() bool {
	_, _, errno := unix.Syscall(unix.SYS_MEMBARRIER, membarrierRegisterExpedited, 0, 0)
	return errno == 0
})

// fenceAllThreads runs a memory barrier on every core that runs this process.
func fenceAllThreads() {
	if hasMembarrier() {
		unix.RawSyscall(unix.SYS_MEMBARRIER, membarrierExpedited, 0, 0)
	} else {
		fenceByStoppingTheWorld()
	}
}
