// Package multiprocessing is the modules _multiprocessing and _posixshmem: semaphores and memory that
// processes share by name.
package multiprocessing

import (
	"math"
	"strings"
	"sync/atomic"
	"time"

	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/oscall"
	"golang.org/x/sys/unix"
)

//go:generate go run ../../gen/natives

type (
	// Value is any Python object.
	Value = object.Value
	// Thread is a Python thread.
	Thread = object.Thread
)

var (
	module       = object.DefineModule("_multiprocessing", "Semaphores that processes share.")
	memoryModule = object.DefineModule("_posixshmem", "Memory that processes share.")
	lockType     = object.NewType(object.TypeSpec{Name: "_multiprocessing.SemLock", Flags: object.Subclassable, Doc: "A semaphore, or a recursive lock made of one."})
)

const (
	sharedDirectory = "/dev/shm/"
	recursiveKind   = 0
)

//taipan:exec module
func fill(t *Thread, m *object.Module) error {
	m.AddType(t, lockType)
	m.Add(t, "flags", object.NewDict(t).Value())
	return nil
}

func init() {
	lockType.Static.Fill = func(t *Thread, dict *object.Dict) { dict.SetName(t, "SEM_VALUE_MAX", object.NewInt(math.MaxInt32)) }
}

// sharedPath returns the file behind a name.
func sharedPath(t *Thread, prefix string, name *object.Str, filenames ...Value) (string, error) {
	text, err := oscall.ToName(t, name.Value())
	if text = strings.TrimLeft(text, "/"); err == nil && (text == "" || strings.Contains(text, "/")) {
		err = t.RaiseOS(unix.EINVAL, filenames...)
	}
	return sharedDirectory + prefix + text, err
}

// Open shared memory by its name, and return a descriptor.
//
//taipan:def memoryModule.shm_open(path, flags, mode=511)
func openMemory(t *Thread, name *object.Str, flags, mode int32) (int, error) {
	path, err := sharedPath(t, "", name, name.Value())
	if err != nil {
		return 0, err
	}
	fd, err := oscall.Open(t, unix.AT_FDCWD, path, int(flags)|unix.O_NOFOLLOW, uint32(mode))
	return fd, t.RaiseOS(err, name.Value())
}

// Remove the name of shared memory.
//
//taipan:def memoryModule.shm_unlink(path, /)
func unlinkMemory(t *Thread, name *object.Str) error {
	path, err := sharedPath(t, "", name, name.Value())
	if err != nil {
		return err
	}
	return t.RaiseOS(unix.Unlink(path), name.Value())
}

// Remove the name of a semaphore.
//
//taipan:def module.sem_unlink(name, /)
func unlinkSemaphore(t *Thread, name *object.Str) error {
	path, err := sharedPath(t, "sem.", name)
	if err != nil {
		return err
	}
	return t.RaiseOS(unix.Unlink(path))
}

type lock struct {
	object.Header
	semaphore  *semaphore
	kind, most int
	name       *object.Str // nil once unlinked
	count      atomic.Int64
	lastOwner  atomic.Uint64
}

func makeLock(t *Thread, cls *object.Type, s *semaphore, kind, most int32, name *object.Str) *lock {
	l := object.New[lock](t, cls)
	l.semaphore, l.kind, l.most, l.name = s, int(kind), int(most), name
	return l
}

//taipan:new lockType(kind, value, maxvalue, name, unlink)
func newLock(t *Thread, cls *object.Type, kind, value, most int32, name *object.Str, unlink bool) (*lock, error) {
	if kind != recursiveKind && kind != 1 {
		return nil, t.Raise(object.ValueError, "unrecognized kind")
	}
	if value < 0 {
		return nil, t.RaiseOS(unix.EINVAL)
	}
	path, err := sharedPath(t, "sem.", name)
	if err != nil {
		return nil, err
	}
	s, err := createSemaphore(path, uint32(value))
	if err == nil && unlink {
		name, err = nil, unix.Unlink(path)
	}
	if err != nil {
		return nil, t.RaiseOS(err)
	}
	return makeLock(t, cls, s, kind, most, name), nil
}

// Open another process's semaphore by its name.
//
//taipan:classmethod lockType._rebuild(handle, kind, maxvalue, name, /)
func rebuildLock(t *Thread, cls *object.Type, _ Value, kind, most int32, name *object.Str) (*lock, error) {
	path, err := sharedPath(t, "sem.", name)
	if err != nil {
		return nil, err
	}
	s, err := openSemaphore(path)
	if err != nil {
		return nil, t.RaiseOS(err)
	}
	return makeLock(t, cls, s, kind, most, name), nil
}

// Acquire it, and report whether that could be done in time.
//
//taipan:def lockType.acquire(block=True, timeout=None)
func (l *lock) acquire(t *Thread, block bool, timeout Value) (bool, error) {
	var deadline time.Time
	if !timeout.IsNone() {
		seconds, err := t.AsFloat(timeout)
		if err != nil {
			return false, err
		}
		deadline = time.Now().Add(time.Duration(max(0, min(seconds, math.MaxInt32)) * float64(time.Second)))
	}
	if !(l.kind == recursiveKind && l.isMine(t)) && !l.semaphore.tryWait() {
		if !block {
			return false, nil
		}
		if err := oscall.Do(t, func() error { return l.semaphore.wait(deadline) }); err == unix.ETIMEDOUT {
			return false, nil
		} else if err != nil {
			return false, t.RaiseOS(err)
		}
	}
	l.lastOwner.Store(t.Ident)
	l.count.Add(1)
	return true, nil
}

// Release it.
//
//taipan:def lockType.release()
func (l *lock) release(t *Thread) error {
	if l.kind == recursiveKind && !l.isMine(t) {
		return t.Raise(object.AssertionError, "attempt to release recursive lock not owned by thread")
	}
	if stillHeld := l.count.Add(-1) > 0; stillHeld && l.kind == recursiveKind || l.semaphore.post(l.most) {
		return nil
	}
	l.count.Add(1)
	return t.Raise(object.ValueError, "semaphore or lock released too many times")
}

// Acquire it.
//
//taipan:def lockType.__enter__()
func (l *lock) enter(t *Thread) (bool, error) { return l.acquire(t, true, Value{}) }

// Release it.
//
//taipan:def lockType.__exit__(exc_type=None, exc_value=None, exc_tb=None, /)
func (l *lock) exit(t *Thread, _, _, _ Value) error { return l.release(t) }

// Return how many more times this process has acquired it than released it.
//
//taipan:def lockType._count()
func (l *lock) getCount() int64 { return l.count.Load() }

// Report whether this thread holds it.
//
//taipan:def lockType._is_mine()
func (l *lock) isMine(t *Thread) bool { return l.count.Load() > 0 && l.lastOwner.Load() == t.Ident }

// Return the semaphore's value.
//
//taipan:def lockType._get_value()
func (l *lock) value() int { return l.semaphore.value() }

// Report whether the semaphore's value is zero.
//
//taipan:def lockType._is_zero()
func (l *lock) isZero() bool { return l.semaphore.value() == 0 }

// Forget that this process holds it.
//
//taipan:def lockType._after_fork()
func (l *lock) afterFork() { l.count.Store(0) }

//taipan:member lockType.handle
func (l *lock) handle() uint64 { return uint64(l.semaphore.address()) }

//taipan:member lockType.kind
func (l *lock) getKind() int { return l.kind }

//taipan:member lockType.maxvalue
func (l *lock) maxValue() int { return l.most }

//taipan:member lockType.name
func (l *lock) getName() *object.Str { return l.name }
