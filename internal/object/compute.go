package object

import "sync"

// QuickWork is the size in bytes of an input that takes too little time to tell other threads of.
const QuickWork = 2048

// Compute runs work, such as hashing or compressing size bytes, while it holds lock, which may be
// nil. Like a blocking call, work must not touch Python objects.
func (t *Thread) Compute(lock *sync.Mutex, size int, work func()) {
	if lock == nil {
		lock = new(sync.Mutex)
	}
	defer lock.Unlock()
	if size < QuickWork && lock.TryLock() {
		work()
		return
	}
	t.Blocking(func() {
		lock.Lock()
		work()
	})
}
