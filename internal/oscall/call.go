// Package oscall holds what the modules that make system calls share: calls that signals can
// interrupt, the conversion of paths and descriptors, and the list of writers with unflushed data.
package oscall

import (
	"runtime"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/taipan-py/taipan/internal/object"
)

// Short names for what every signature mentions.
type (
	Value  = object.Value
	Thread = object.Thread
)

// WakeSignal is the real-time signal that taipan keeps for itself. Go's handlers restart system
// calls, and run on any thread, so a blocked thread is sent this one, whose handler does not.
const WakeSignal = syscall.Signal(62)

// wakeDelay spares calls that end by themselves, so that finalisers seldom run in the middle of I/O.
const wakeDelay = 500 * time.Microsecond

var armWakeSignal = sync.OnceFunc(func() {
	action := SwapAction(WakeSignal, nil)
	action.Flags &^= actionRestart
	SwapAction(WakeSignal, &action)
})

// waker interrupts the system call of one Python thread.
type waker struct {
	tid   atomic.Int32 // of the kernel thread that is in the call, or zero
	armed atomic.Bool
	wake  func()
}

func wakerOf(t *Thread) *waker {
	w := object.ThreadState[waker](t)
	if w.wake != nil {
		return w
	}
	// The signal may arrive just before the call starts, so it is sent until the call ends.
	kick := func() {
		w.armed.Store(false)
		if tid := w.tid.Load(); tid != 0 && t.Interrupt.Load() != 0 {
			armWakeSignal()
			_ = unix.Tgkill(unix.Getpid(), int(tid), WakeSignal) // the thread may be gone
			w.wake()
		}
	}
	w.wake = func() {
		if w.armed.CompareAndSwap(false, true) {
			time.AfterFunc(wakeDelay, kick)
		}
	}
	return w
}

// Do makes a system call that may wait. If something is posted to the thread meanwhile, such as a
// signal's handler, Do runs that and calls again. The error is call's own, or an exception.
func Do(t *Thread, call func() error) (err error) {
	w := wakerOf(t)
	for {
		runtime.LockOSThread()
		w.tid.Store(int32(unix.Gettid()))
		t.Wake.Store(&w.wake)
		if t.Interrupt.Load() != 0 {
			w.wake()
		}
		t.Blocking(func() { err = call() })
		t.Wake.Store(nil)
		w.tid.Store(0)
		runtime.UnlockOSThread()
		if err != syscall.EINTR {
			return err
		}
		if err = t.Poll(); err != nil {
			return err
		}
	}
}

// Brief is a cheaper Do, for a call that no signal could cut short, such as one on a regular file.
func Brief(t *Thread, call func() error) (err error) {
	if t.Blocking(func() { err = call() }); err == syscall.EINTR {
		return Do(t, call)
	}
	return err
}

// Get is Do for a call with a result.
func Get[T any](t *Thread, call func() (T, error)) (result T, err error) {
	err = Do(t, func() (err error) {
		result, err = call()
		return err
	})
	return result, err
}

// Acquire is Do for a call that makes descriptors. When there are none left it collects garbage,
// which closes the files that the program has dropped, and tries again.
func Acquire(t *Thread, call func() error) error {
	err := Do(t, call)
	if err != syscall.EMFILE && err != syscall.ENFILE {
		return err
	}
	object.Hooks.Collect(t)
	return Do(t, call)
}

// Open opens a file, and does not let child processes inherit it.
func Open(t *Thread, dirFD int, name string, flags int, mode uint32) (fd int, err error) {
	FlushWriters(t)
	err = Acquire(t, func() (err error) {
		fd, err = unix.Openat(dirFD, name, flags|unix.O_CLOEXEC, mode)
		return err
	})
	return fd, err
}

// Read reads from a descriptor.
func Read(t *Thread, fd int, p []byte) (int, error) {
	return Get(t, func() (int, error) { return unix.Read(fd, p) })
}

// Write writes to a descriptor, perhaps not all of p.
func Write(t *Thread, fd int, p []byte) (int, error) {
	return Get(t, func() (int, error) { return unix.Write(fd, p) })
}

// IsTerminal reports whether fd is a terminal.
func IsTerminal(fd int) bool {
	_, err := unix.IoctlGetTermios(fd, unix.TCGETS)
	return err == nil
}

// BlockSize is the size of a Block, and the default size of a file's buffer.
const BlockSize = 128 << 10

// Block is scratch memory that is too dear to allocate and clear for each use.
type Block [BlockSize]byte

var blocks = sync.Pool{New: func() any { return new(Block) }}

// NewBlock returns a block with stale contents.
func NewBlock() *Block { return blocks.Get().(*Block) }

// Release gives the block up. Nothing may refer to it afterwards.
func (b *Block) Release() { blocks.Put(b) }

// ReadBytes returns a bytes of what read puts in a buffer of the given size, which it must not keep.
func ReadBytes(t *Thread, size int, read func(p []byte) (int, error)) (Value, error) {
	var buffer []byte
	if size > 1024 && size <= BlockSize {
		block := NewBlock()
		defer block.Release()
		buffer = block[:size]
	} else if err := t.CheckSize(size, 1); err != nil {
		return Value{}, err
	} else {
		buffer = make([]byte, size)
	}
	n, err := read(buffer)
	if err != nil {
		return Value{}, err
	}
	if n = min(n, size); size > BlockSize {
		return KeepBytes(buffer[:n]), nil
	}
	return object.NewBytes(buffer[:n]), nil
}

// KeepBytes returns a bytes that takes over data, unless that would waste much of its capacity.
func KeepBytes(data []byte) Value {
	if len(data) < cap(data)-cap(data)/4 {
		return object.NewBytes(data)
	}
	return object.WrapBytes(data)
}

// Constant is a named integer of a module.
type Constant = struct {
	Name  string
	Value int64
}

// AddConstants adds integers to a module.
func AddConstants(t *Thread, m *object.Module, constants []Constant) {
	for _, c := range constants {
		m.Add(t, c.Name, object.NewInt64(c.Value))
	}
}

// Deadline is when a wait ends. The zero Deadline never does.
type Deadline struct{ at time.Time }

// After returns the deadline of a timeout. A negative one means none.
func After(timeout time.Duration) Deadline {
	if timeout < 0 {
		return Deadline{}
	}
	return Deadline{time.Now().Add(timeout)}
}

// Left returns the time that is left, or -1 if there is no deadline.
func (d Deadline) Left() time.Duration {
	if d.at.IsZero() {
		return -1
	}
	return max(time.Until(d.at), 0)
}

// Poll waits for events on descriptors, and returns how many have some.
func Poll(t *Thread, fds []unix.PollFd, deadline Deadline) (int, error) {
	return Get(t, func() (int, error) {
		if left := deadline.Left(); left >= 0 {
			timeout := unix.NsecToTimespec(int64(left))
			return unix.Ppoll(fds, &timeout, nil)
		}
		return unix.Ppoll(fds, nil, nil)
	})
}
