package multiprocessing

import (
	"encoding/binary"
	"os"
	"runtime"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// semaphore is a named POSIX semaphore in a shared page, laid out as the GNU C library has it.
type semaphore struct {
	// state has the value in its low half, which is the futex, and the number of waiters in its high half.
	state *atomic.Uint64
}

const (
	semaphoreSize        = 32
	oneWaiter            = 1 << 32
	futexWait, futexWake = 0, 1
	sharedFutex          = 128 // tells the C library that other processes use it
)

// createSemaphore fills a file first and names it afterwards, so that nobody sees it half made.
func createSemaphore(path string, value uint32) (*semaphore, error) {
	file, err := os.CreateTemp(sharedDirectory, "sem.")
	if err != nil {
		return nil, err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	var image [semaphoreSize]byte
	binary.NativeEndian.PutUint32(image[:], value)
	image[8] = sharedFutex
	if _, err := file.Write(image[:]); err != nil {
		return nil, err
	}
	if err := unix.Link(file.Name(), path); err != nil {
		return nil, err
	}
	return mapSemaphore(int(file.Fd()))
}

func openSemaphore(path string) (*semaphore, error) {
	fd, err := unix.Open(path, unix.O_RDWR|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	defer unix.Close(fd)
	var status unix.Stat_t
	if unix.Fstat(fd, &status) != nil || status.Size < semaphoreSize {
		return nil, unix.EINVAL
	}
	return mapSemaphore(fd)
}

func mapSemaphore(fd int) (*semaphore, error) {
	memory, err := unix.Mmap(fd, 0, semaphoreSize, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		return nil, err
	}
	s := &semaphore{(*atomic.Uint64)(unsafe.Pointer(&memory[0]))}
	runtime.AddCleanup(s, func(memory []byte) { _ = unix.Munmap(memory) }, memory)
	return s, nil
}

func (s *semaphore) address() uintptr { return uintptr(unsafe.Pointer(s.state)) }

func (s *semaphore) value() int {
	defer runtime.KeepAlive(s)
	return int(uint32(s.state.Load()))
}

func (s *semaphore) tryWait() bool {
	defer runtime.KeepAlive(s)
	for state := s.state.Load(); uint32(state) > 0; state = s.state.Load() {
		if s.state.CompareAndSwap(state, state-1) {
			return true
		}
	}
	return false
}

// wait fails with ETIMEDOUT at the deadline, unless that is zero, and with EINTR on a signal.
func (s *semaphore) wait(deadline time.Time) error {
	defer runtime.KeepAlive(s)
	s.state.Add(oneWaiter)
	defer s.state.Add(^uint64(oneWaiter - 1))
	for !s.tryWait() {
		// A wait with a time limit is never restarted after a signal, so there always is one.
		left := time.Hour
		if !deadline.IsZero() {
			if left = time.Until(deadline); left <= 0 {
				return unix.ETIMEDOUT
			}
		}
		limit := unix.NsecToTimespec(int64(left))
		_, _, errno := unix.Syscall6(unix.SYS_FUTEX, s.address(), futexWait, 0, uintptr(unsafe.Pointer(&limit)), 0, 0)
		if errno != 0 && errno != unix.EAGAIN && errno != unix.ETIMEDOUT {
			return errno
		}
	}
	return nil
}

// post adds one to the value, unless it has reached most.
func (s *semaphore) post(most int) bool {
	defer runtime.KeepAlive(s)
	for state := s.state.Load(); int(uint32(state)) < most; state = s.state.Load() {
		if s.state.CompareAndSwap(state, state+1) {
			if state >= oneWaiter {
				_, _, _ = unix.Syscall(unix.SYS_FUTEX, s.address(), futexWake, 1)
			}
			return true
		}
	}
	return false
}
