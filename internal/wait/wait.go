// Package wait is how one Python thread waits for another. Every wait here is inside
// Thread.Blocking and wakes for Thread.Post, so that signal handlers run and can end it.
package wait

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/taipan-py/taipan/internal/object"
)

// Forever is the timeout that never runs out. So is any other negative one.
const Forever time.Duration = -1

// parker puts one thread to sleep. A wake-up may be left over from an earlier wait.
type parker struct {
	signal chan struct{}
	wake   func()
	timer  *time.Timer
}

func parkerOf(t *object.Thread) *parker {
	p := object.ThreadState[parker](t)
	if p.signal == nil {
		p.signal, p.timer = make(chan struct{}, 1), time.NewTimer(time.Hour)
		p.timer.Stop()
		p.wake = func() {
			select {
			case p.signal <- struct{}{}:
			default:
			}
		}
	}
	return p
}

// park always sets a timer: Go ends a process in which nothing could ever wake, and Python does not.
func (p *parker) park(t *object.Thread, timeout time.Duration) {
	if timeout < 0 || timeout > time.Hour {
		timeout = time.Hour
	}
	t.Wake.Store(&p.wake)
	if t.Interrupt.Load() == 0 {
		p.timer.Reset(timeout)
		t.Blocking(func() {
			select {
			case <-p.signal:
			case <-p.timer.C:
			}
		})
		p.timer.Stop()
	}
	t.Wake.Store(nil)
}

// Queue is the threads that wait for some condition. Whoever makes it true then wakes them.
type Queue struct {
	mutex   sync.Mutex
	waiters []*parker
	count   atomic.Int32
}

// spins is how often a thread tries again before it sleeps, which costs several microseconds.
const spins = 200

// Until waits until ready reports true, and reports false if the time runs out first. ready must
// not run Python code.
func (q *Queue) Until(t *object.Thread, timeout time.Duration, ready func() bool) (bool, error) {
	if timeout == 0 {
		return ready(), nil
	}
	for range spins {
		if ready() {
			return true, nil
		}
	}
	p, start := parkerOf(t), time.Now()
	for left := timeout; ; {
		q.join(p)
		done := ready()
		if !done {
			p.park(t, left)
		}
		chosen := q.leave(p)
		if done && chosen {
			q.WakeOne() // this thread did not need its turn
		}
		if done || ready() {
			return true, nil
		}
		if err := t.Poll(); err != nil {
			return false, err
		}
		if timeout > 0 {
			if left = timeout - time.Since(start); left <= 0 {
				return ready(), nil
			}
		}
	}
}

func (q *Queue) join(p *parker) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	q.waiters = append(q.waiters, p)
	q.count.Add(1)
}

// leave reports whether p had been woken.
func (q *Queue) leave(p *parker) bool {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	i := slices.Index(q.waiters, p)
	if i >= 0 {
		q.waiters = slices.Delete(q.waiters, i, i+1)
		q.count.Add(-1)
	}
	return i < 0
}

// WakeOne wakes the thread that has waited longest, and reports whether there was one.
func (q *Queue) WakeOne() bool {
	if q.count.Load() == 0 {
		return false
	}
	q.mutex.Lock()
	defer q.mutex.Unlock()
	if len(q.waiters) == 0 {
		return false
	}
	q.waiters[0].wake()
	q.waiters = slices.Delete(q.waiters, 0, 1)
	q.count.Add(-1)
	return true
}

// WakeAll wakes every thread.
func (q *Queue) WakeAll() {
	for q.WakeOne() {
	}
}

// Sleep waits for about as long as it is told. Go's timers may add a millisecond.
func Sleep(t *object.Thread, duration time.Duration) error {
	if duration <= 0 {
		t.Blocking(runtime.Gosched)
		return t.Poll()
	}
	_, err := new(Queue).Until(t, duration, func() bool { return false })
	return err
}

// Lock is a lock that any thread may release.
type Lock struct {
	held    atomic.Bool
	waiting Queue
}

func (l *Lock) try() bool { return !l.held.Load() && l.held.CompareAndSwap(false, true) }

// Acquire takes the lock, and reports false if the time runs out first.
func (l *Lock) Acquire(t *object.Thread, timeout time.Duration) (bool, error) {
	if l.try() {
		return true, nil
	}
	return l.waiting.Until(t, timeout, l.try)
}

// Release reports false if the lock was not held.
func (l *Lock) Release() bool {
	if !l.held.Swap(false) {
		return false
	}
	l.waiting.WakeOne()
	return true
}

// Held reports whether some thread has the lock.
func (l *Lock) Held() bool { return l.held.Load() }

// RecursiveLock is a lock that its owner may take again.
type RecursiveLock struct {
	owner   atomic.Uint64 // a Thread.Ident, or zero
	depth   int           // used only by the owner
	waiting Queue
}

// Acquire takes the lock, and reports false if the time runs out first.
func (l *RecursiveLock) Acquire(t *object.Thread, timeout time.Duration) (acquired bool, err error) {
	try := func() bool { return l.owner.Load() == 0 && l.owner.CompareAndSwap(0, t.Ident) }
	if acquired = l.owner.Load() == t.Ident || try(); !acquired {
		acquired, err = l.waiting.Until(t, timeout, try)
	}
	if acquired {
		l.depth++
	}
	return acquired, err
}

// Release undoes one Acquire, and reports false if t is not the owner.
func (l *RecursiveLock) Release(t *object.Thread) bool {
	if l.owner.Load() != t.Ident {
		return false
	}
	if l.depth--; l.depth <= 0 {
		l.Reset(0, 0)
	}
	return true
}

// State returns the owner's Ident, or zero, and how often it has taken the lock.
func (l *RecursiveLock) State() (owner uint64, depth int) { return l.owner.Load(), l.depth }

// Reset sets what State returns.
func (l *RecursiveLock) Reset(owner uint64, depth int) {
	l.depth = depth
	if l.owner.Store(owner); owner == 0 {
		l.waiting.WakeOne()
	}
}

// Owner returns the Ident of the thread that has the lock, or zero.
func (l *RecursiveLock) Owner() uint64 { return l.owner.Load() }

// pinning records the kernel thread on which a thread's goroutine stays, or zero.
type pinning struct{ kernelID atomic.Int32 }

// Pin gives the thread a kernel thread of its own, so that what the kernel knows of that is its own.
func Pin(t *object.Thread) {
	if KernelID(t) == 0 {
		runtime.LockOSThread()
		object.ThreadState[pinning](t).kernelID.Store(int32(syscall.Gettid()))
	}
}

// KernelID returns the kernel's number for any thread that is pinned, and otherwise zero.
func KernelID(t *object.Thread) int32 { return object.ThreadState[pinning](t).kernelID.Load() }
