package thread

import (
	"fmt"
	"time"

	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/oscall"
	"github.com/taipan-py/taipan/internal/wait"
)

var (
	lockType          = object.NewType(object.TypeSpec{Name: "_thread.lock", Flags: object.Weakrefable, Doc: "A lock that one thread at a time holds, and that any may release."})
	recursiveLockType = object.NewType(object.TypeSpec{Name: "_thread.RLock", Flags: object.Subclassable | object.Weakrefable, Doc: "A lock that the thread that holds it may take again."})
)

type lock struct {
	object.Header
	lock wait.Lock
}

type recursiveLock struct {
	object.Header
	lock wait.RecursiveLock
}

func acquireTimeout(t *Thread, blocking bool, seconds Value) (timeout time.Duration, err error) {
	const unset = -time.Second
	if timeout = unset; seconds != object.NewInt(-1) {
		timeout, err = oscall.ToDuration(t, seconds, time.Second)
	}
	switch {
	case err != nil:
		return 0, err
	case !blocking && timeout != unset:
		return 0, t.Raise(object.ValueError, "can't specify a timeout for a non-blocking call")
	case timeout < 0 && timeout != unset:
		return 0, t.Raise(object.ValueError, "timeout value must be a non-negative number")
	case !blocking:
		return 0, nil
	}
	return timeout, nil
}

func lockedText(locked bool) string {
	if locked {
		return "locked"
	}
	return "unlocked"
}

// Return a new lock.
//
//taipan:def module.allocate_lock()
//taipan:def module.allocate()
func allocateLock(t *Thread) *lock { return object.New[lock](t, lockType) }

//taipan:new lockType()
func newLock(t *Thread, _ *object.Type) *lock { return allocateLock(t) }

//taipan:slot lockType.Repr
func (l *lock) repr() Value {
	return object.NewStr(fmt.Sprintf("<%s %s object at %#x>", lockedText(l.locked()), lockType.Name(), l.Value().Bits()))
}

// Take the lock, waiting if blocking is true, for at most timeout seconds. Report whether it was taken.
//
//taipan:def lockType.acquire(blocking=True, timeout=-1)
//taipan:def lockType.acquire_lock(blocking=True, timeout=-1)
func (l *lock) acquire(t *Thread, blocking bool, seconds Value) (bool, error) {
	timeout, err := acquireTimeout(t, blocking, seconds)
	if err != nil {
		return false, err
	}
	return l.lock.Acquire(t, timeout)
}

// Take the lock.
//
//taipan:def lockType.__enter__()
func (l *lock) enter(t *Thread) (bool, error) { return l.lock.Acquire(t, wait.Forever) }

// Release the lock.
//
//taipan:def lockType.release()
//taipan:def lockType.release_lock()
func (l *lock) release(t *Thread) error {
	if !l.lock.Release() {
		return t.Raise(object.RuntimeError, "release unlocked lock")
	}
	return nil
}

// Release the lock.
//
//taipan:def lockType.__exit__(*exc_info)
func (l *lock) exit(t *Thread, _ []Value) error { return l.release(t) }

// Report whether the lock is held.
//
//taipan:def lockType.locked()
//taipan:def lockType.locked_lock()
func (l *lock) locked() bool { return l.lock.Held() }

// Make the lock as new.
//
//taipan:def lockType._at_fork_reinit()
func (l *lock) reinit() { l.lock.Release() }

//taipan:slot recursiveLockType.New
func newRecursiveLock(t *Thread, cls *object.Type, _ object.Args) (Value, error) {
	return object.New[recursiveLock](t, cls).Value(), nil
}

//taipan:slot recursiveLockType.Repr
func (l *recursiveLock) repr() Value {
	owner, depth := l.lock.State()
	return object.NewStr(fmt.Sprintf("<%s %s object owner=%d count=%d at %#x>", lockedText(owner != 0), l.Type().Name(), owner, depth, l.Value().Bits()))
}

// Take the lock, waiting if blocking is true, for at most timeout seconds. Report whether it was taken.
//
//taipan:def recursiveLockType.acquire(blocking=True, timeout=-1)
func (l *recursiveLock) acquire(t *Thread, blocking bool, seconds Value) (bool, error) {
	timeout, err := acquireTimeout(t, blocking, seconds)
	if err != nil {
		return false, err
	}
	return l.lock.Acquire(t, timeout)
}

// Take the lock.
//
//taipan:def recursiveLockType.__enter__()
func (l *recursiveLock) enter(t *Thread) (bool, error) { return l.lock.Acquire(t, wait.Forever) }

// Undo one acquire().
//
//taipan:def recursiveLockType.release()
func (l *recursiveLock) release(t *Thread) error {
	if !l.lock.Release(t) {
		return t.Raise(object.RuntimeError, "cannot release un-acquired lock")
	}
	return nil
}

// Undo one acquire().
//
//taipan:def recursiveLockType.__exit__(*exc_info)
func (l *recursiveLock) exit(t *Thread, _ []Value) error { return l.release(t) }

// Report whether any thread holds the lock.
//
//taipan:def recursiveLockType.locked()
func (l *recursiveLock) locked() bool { return l.lock.Owner() != 0 }

// Report whether this thread holds the lock.
//
//taipan:def recursiveLockType._is_owned()
func (l *recursiveLock) isOwned(t *Thread) bool { return l.lock.Owner() == t.Ident }

// Count how often this thread has taken the lock.
//
//taipan:def recursiveLockType._recursion_count()
func (l *recursiveLock) recursionCount(t *Thread) (depth int) {
	if l.isOwned(t) {
		_, depth = l.lock.State()
	}
	return depth
}

// Release the lock fully, and return its state for _acquire_restore().
//
//taipan:def recursiveLockType._release_save()
func (l *recursiveLock) releaseSave(t *Thread) (Value, error) {
	if !l.isOwned(t) {
		return Value{}, l.release(t)
	}
	owner, depth := l.lock.State()
	l.lock.Reset(0, 0)
	return object.NewPair(object.NewInt(depth), object.NewUint64(owner)), nil
}

// Take the lock again, as _release_save() left it.
//
//taipan:def recursiveLockType._acquire_restore(state, /)
func (l *recursiveLock) acquireRestore(t *Thread, state *object.Tuple) error {
	if state.Len() != 2 {
		return t.Raise(object.TypeError, "_acquire_restore() argument 1 must be tuple of length 2, not %d", state.Len())
	}
	depth, err := t.AsInt(state.Items()[0])
	if err != nil {
		return err
	}
	owner, err := t.AsInt(state.Items()[1])
	if err != nil {
		return err
	}
	// Condition.wait relies on having the lock afterwards, so an interruption waits until then.
	for acquired := false; !acquired; {
		var interruption error
		if acquired, interruption = l.lock.Acquire(t, wait.Forever); interruption != nil {
			err = interruption
		}
	}
	l.lock.Reset(uint64(owner), depth)
	return err
}

// Make the lock as new.
//
//taipan:def recursiveLockType._at_fork_reinit()
func (l *recursiveLock) reinit() { l.lock.Reset(0, 0) }
