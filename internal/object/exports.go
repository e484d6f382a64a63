package object

import (
	"runtime"
	"sync"
	"sync/atomic"
	"weak"
)

// Exports counts the buffers that keep an object from being resized. It is guarded by the object's
// Mutex. Programs drop memoryviews without releasing them, so the count lives in a lease that each
// buffer holds, and before refusing to resize the object checks whether anything still holds it.
type Exports struct {
	lease   *lease
	dropped weak.Pointer[lease] // used while lease is nil
}

type lease struct {
	count   atomic.Int32
	release func(*Thread)
}

func (e *Exports) current() *lease {
	if e.lease != nil || e.dropped == (weak.Pointer[lease]{}) {
		return e.lease
	}
	l := e.dropped.Value()
	if l == nil {
		e.dropped = weak.Pointer[lease]{}
	}
	return l
}

// Add counts one more buffer, and returns its OnRelease. The caller holds the lock.
func (e *Exports) Add() func(*Thread) {
	if e.lease = e.current(); e.lease == nil {
		l := new(lease)
		l.release = func(*Thread) { l.count.Add(-1) }
		e.lease = l
	}
	e.lease.count.Add(1)
	return e.lease.release
}

// Busy reports whether a buffer is unreleased. The caller holds the lock.
func (e *Exports) Busy() bool { return e.Count() > 0 }

// LockUnexported takes m, and reports whether the object may be resized.
func (t *Thread) LockUnexported(m *Mutex, e *Exports) bool {
	t.Lock(m)
	if !e.Busy() {
		return true
	}
	e.dropped, e.lease = weak.Make(e.current()), nil
	t.Unlock(m)
	if Hooks.Collect != nil {
		Hooks.Collect(t)
	} else {
		runtime.GC()
	}
	t.Lock(m)
	return !e.Busy()
}

// LockResizable is LockUnexported for an object in Go's memory, which a stale buffer cannot corrupt.
//
// Code such as "x = bytes(memoryview(b)[:n]); del b[:n]" would collect garbage every time that it ran.
// So once an instruction has several times found only dropped buffers, and never a live one, it is
// believed, and checked again ever more rarely.
func (t *Thread) LockResizable(m *Mutex, e *Exports) bool {
	t.Lock(m)
	if !e.Busy() {
		return true
	}
	t.Unlock(m)
	if t.Frame == nil {
		return t.LockUnexported(m, e)
	}
	record, _ := State[resizeSites](t).LoadOrStore(resizeSite{t.Frame.Unit.Code, t.Frame.PC()}, new(resizeHistory))
	history := record.(*resizeHistory)
	if n := history.attempts.Add(1); n > resizesBeforeTrust && n&(n-1) != 0 && !history.refused.Load() {
		t.Lock(m)
		*e = Exports{}
		return true
	}
	free := t.LockUnexported(m, e)
	if !free {
		history.refused.Store(true)
	}
	return free
}

const resizesBeforeTrust = 4

type (
	resizeSites struct{ sync.Map } // resizeSite to *resizeHistory
	resizeSite  struct {
		code *Code
		pc   int
	}
	resizeHistory struct {
		attempts atomic.Uint64
		refused  atomic.Bool
	}
)

// Count returns how many buffers are unreleased. The caller holds the lock.
func (e *Exports) Count() int {
	if l := e.current(); l != nil {
		return int(l.count.Load())
	}
	return 0
}
