package oscall

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/taipan-py/taipan/internal/object"
)

// Writer holds data that is meant for a regular file. Programs expect open(p, "w").write(x) to reach
// the disk at once, as reference counts make it do, so such data is written out before anything
// could look for it. A Writer must not refer to its Python object, or that would never be collected.
type Writer interface {
	// WriteOut writes the data, unless the writer is in use. An error is left for its next flush.
	WriteOut(t *Thread)
}

// Tracking is part of a Writer. It records the writer's place in the list.
type Tracking struct {
	place atomic.Int32 // counting from one; zero if it is not listed
}

type trackedWriter struct {
	Writer
	tracking *Tracking
}

type writerList struct {
	lock    sync.Mutex
	writers []trackedWriter
}

// Track lists w, whose Tracking this is, until it is next written out.
func (k *Tracking) Track(t *Thread, w Writer) {
	if k.place.Load() != 0 {
		return
	}
	list := object.State[writerList](t)
	list.lock.Lock()
	defer list.lock.Unlock()
	if k.place.Load() == 0 {
		list.writers = append(list.writers, trackedWriter{w, k})
		k.place.Store(int32(len(list.writers)))
	}
}

// Untrack takes the writer off the list.
func (k *Tracking) Untrack(t *Thread) {
	if k.place.Load() == 0 {
		return
	}
	list := object.State[writerList](t)
	list.lock.Lock()
	defer list.lock.Unlock()
	if place, last := k.place.Load(), len(list.writers)-1; place != 0 {
		list.writers[place-1] = list.writers[last]
		list.writers[last].tracking.place.Store(place)
		list.writers = slices.Delete(list.writers, last, last+1)
		k.place.Store(0)
	}
}

// FlushWriters writes out every listed writer. Call it before opening, examining or renaming a
// file, starting a process, or exiting.
func FlushWriters(t *Thread) {
	list := object.State[writerList](t)
	list.lock.Lock()
	writers := list.writers
	list.writers = nil
	for _, w := range writers {
		w.tracking.place.Store(0)
	}
	list.lock.Unlock()
	for _, w := range writers {
		w.WriteOut(t)
	}
}
