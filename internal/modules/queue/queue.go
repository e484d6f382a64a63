// Package queue is the _queue module.
package queue

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/oscall"
	"github.com/taipan-py/taipan/internal/wait"
)

//go:generate go run ../../gen/natives

type (
	// Value is any Python object.
	Value = object.Value
	// Thread is a Python thread.
	Thread = object.Thread
)

var (
	module = object.DefineModule("_queue", "The native parts of the queue module.")

	queueType = object.NewType(object.TypeSpec{Name: "_queue.SimpleQueue", Flags: object.Subclassable | object.Weakrefable, Doc: "An unbounded first-in, first-out queue between threads."})
	emptyType = object.NewType(object.TypeSpec{Name: "_queue.Empty", Base: object.ExceptionType, SharesLayout: true, Flags: object.Subclassable | object.Weakrefable, Doc: "A queue has no item to give."})
)

//taipan:exec module
func exec(t *Thread, m *object.Module) error {
	m.AddType(t, queueType)
	m.AddType(t, emptyType)
	return nil
}

// queue has a plain mutex, since one that favours its first thread would only have to be revoked.
type queue struct {
	object.Header
	mutex   sync.Mutex
	items   []Value
	size    atomic.Int64
	getters wait.Queue
}

//taipan:new queueType()
func newQueue(t *Thread, cls *object.Type) *queue { return object.New[queue](t, cls) }

// Add an item. It never waits; block and timeout are there to match Queue.
//
//taipan:def queueType.put(item, block=True, timeout=None)
func (q *queue) put(t *Thread, item Value, _ bool, _ Value) error { return q.putNow(t, item) }

// Add an item.
//
//taipan:def queueType.put_nowait(item)
func (q *queue) putNow(t *Thread, item Value) error {
	if err := t.CheckSize(int(q.size.Load()), 12); err != nil {
		return err
	}
	q.mutex.Lock()
	q.items = append(q.items, item)
	q.size.Add(1)
	q.mutex.Unlock()
	q.getters.WakeOne()
	return nil
}

func (q *queue) take() (item Value) {
	if q.size.Load() == 0 {
		return Value{}
	}
	q.mutex.Lock()
	defer q.mutex.Unlock()
	if len(q.items) > 0 {
		item, q.items[0] = q.items[0], Value{}
		q.items = q.items[1:]
		q.size.Add(-1)
	}
	return item
}

// Remove the oldest item and return it, waiting if block is true, for at most timeout seconds.
// Raise Empty if there is none.
//
//taipan:def queueType.get(block=True, timeout=None)
func (q *queue) get(t *Thread, block bool, seconds Value) (item Value, err error) {
	timeout := wait.Forever
	if !block {
		timeout = 0
	} else if seconds != object.None {
		if timeout, err = oscall.ToDuration(t, seconds, time.Second); err != nil {
			return Value{}, err
		}
		if timeout < 0 {
			return Value{}, t.Raise(object.ValueError, "'timeout' must be a non-negative number")
		}
	}
	found, err := q.getters.Until(t, timeout, func() bool {
		item = q.take()
		return !item.IsZero()
	})
	if !found && err == nil {
		err = t.RaiseValue(emptyType)
	}
	return item, err
}

// Remove the oldest item and return it, or raise Empty.
//
//taipan:def queueType.get_nowait()
func (q *queue) getNow(t *Thread) (Value, error) { return q.get(t, false, object.None) }

// Report whether the queue is empty at this moment.
//
//taipan:def queueType.empty()
func (q *queue) empty() bool { return q.size.Load() == 0 }

// Return the number of items at this moment.
//
//taipan:def queueType.qsize()
func (q *queue) length() int64 { return q.size.Load() }

// Return a generic alias.
//
//taipan:classmethod queueType.__class_getitem__(object, /)
func classGetItem(t *Thread, cls *object.Type, args Value) (Value, error) {
	return object.Hooks.NewGenericAlias(t, cls.Value(), args)
}
