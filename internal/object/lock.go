package object

import (
	"runtime"
	"sync/atomic"
	"time"
	"unsafe"
)

// Mutex guards the mutation of one object. It costs no atomic instruction while only its owner, the
// first thread to take it, uses it. The owner notes the mutex in Thread.Inside and then checks that
// it still owns it. A second thread marks the mutex shared, fences every core, and waits for the
// owner to leave; from then on it is a spin lock.
//
// A thread holds at most one Mutex, and while it does it neither blocks nor runs Python code.
type Mutex struct{ state uint32 }

// Any other state is the ID of the owner.
const (
	mutexUnclaimed = iota
	mutexShared
	mutexHeld
	firstThreadID
)

// Claim makes t the owner of a mutex that no other thread can reach yet, which saves it an atomic
// instruction later.
func (m *Mutex) Claim(t *Thread) { m.state = t.ID }

// Lock takes the mutex.
func (t *Thread) Lock(m *Mutex) {
	t.Inside = uintptr(unsafe.Pointer(m))
	if !biasedLocks || atomic.LoadUint32(&m.state) != t.ID {
		t.lockSlow(m)
	}
}

// Unlock releases the mutex.
func (t *Thread) Unlock(m *Mutex) {
	if t.Inside != 0 {
		t.Inside = 0
	} else {
		storeUint32(&m.state, mutexShared)
	}
}

func (t *Thread) lockSlow(m *Mutex) {
	t.Inside = 0
	for tries := 0; ; tries++ {
		switch state := atomic.LoadUint32(&m.state); {
		case state == mutexHeld:
			backOff(tries)
		case state == mutexShared || !biasedLocks:
			if atomic.CompareAndSwapUint32(&m.state, state, mutexHeld) {
				return
			}
		case state == mutexUnclaimed:
			t.Inside = uintptr(unsafe.Pointer(m))
			if atomic.CompareAndSwapUint32(&m.state, state, t.ID) {
				return
			}
			t.Inside = 0
		case atomic.CompareAndSwapUint32(&m.state, state, mutexHeld):
			if owner := threadByID(state); owner != nil {
				fenceAllThreads()
				for tries := 0; atomic.LoadUintptr(&owner.Inside) == uintptr(unsafe.Pointer(m)); tries++ {
					backOff(tries)
				}
			}
			return
		}
	}
}

func backOff(tries int) {
	switch {
	case tries > 1000:
		time.Sleep(50 * time.Microsecond)
	case tries > 100:
		runtime.Gosched()
	}
}

// fenceByStoppingTheWorld is the portable way to run a memory barrier on every core.
func fenceByStoppingTheWorld() {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
}
