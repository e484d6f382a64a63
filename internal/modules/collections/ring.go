package collections

import (
	"github.com/taipan-py/taipan/internal/heap"
	"github.com/taipan-py/taipan/internal/object"
)

// ring is a deque's storage: a circular buffer whose size is zero or a power of two.
type ring struct {
	slots        []Value
	head, length int
	changes      int // counts what invalidates an iterator
}

const minRingSize = 8

func (r *ring) at(i int) *Value { return &r.slots[(r.head+i)&(len(r.slots)-1)] }

// copyTo copies all the items.
func (r *ring) copyTo(items []Value) {
	n := copy(items[:r.length], r.slots[r.head:])
	copy(items[n:r.length], r.slots)
}

func (r *ring) resize(size int) {
	slots := heap.Make[Value](max(size, minRingSize))
	r.copyTo(slots)
	r.slots, r.head = slots, 0
}

func (r *ring) push(item Value, left bool) {
	if r.length == len(r.slots) {
		r.resize(2 * r.length)
	}
	i := r.length
	if left {
		r.head, i = (r.head-1)&(len(r.slots)-1), 0
	}
	*r.at(i) = item
	r.length++
	r.changes++
}

// pop returns zero if the ring is empty.
func (r *ring) pop(left bool) (item Value) {
	if r.length == 0 {
		return Value{}
	}
	r.length--
	slot := r.at(r.length)
	if left {
		slot, r.head = r.at(0), (r.head+1)&(len(r.slots)-1)
	}
	item, *slot = *slot, Value{}
	r.changes++
	if len(r.slots) > 256 && r.length < len(r.slots)/8 {
		r.resize(len(r.slots) / 2)
	}
	return item
}

// rotate moves n items from the right end to the left, by the shorter way round.
func (r *ring) rotate(n int) {
	if r.length < 2 {
		return
	}
	if n %= r.length; n > r.length/2 {
		n -= r.length
	} else if n < -r.length/2 {
		n += r.length
	}
	r.changes++
	for ; n > 0; n-- {
		r.head = (r.head - 1) & (len(r.slots) - 1)
		*r.at(0), *r.at(r.length) = *r.at(r.length), *r.at(0)
	}
	for ; n < 0; n++ {
		*r.at(0), *r.at(r.length) = *r.at(r.length), *r.at(0)
		r.head = (r.head + 1) & (len(r.slots) - 1)
	}
}

// move carries an item from one index to another, and shifts those between.
func (r *ring) move(from, to int) {
	item, step := *r.at(from), 1
	if to < from {
		step = -1
	}
	for i := from; i != to; i += step {
		*r.at(i) = *r.at(i + step)
	}
	*r.at(to) = item
}

func (r *ring) insert(i int, item Value) {
	left := i < r.length/2
	if r.push(item, left); left {
		r.move(0, i)
	} else {
		r.move(r.length-1, i)
	}
}

func (r *ring) remove(i int) {
	left := i < r.length/2
	if left {
		r.move(i, 0)
	} else {
		r.move(i, r.length-1)
	}
	r.pop(left)
}

func (r *ring) snapshot() *object.Tuple {
	tuple := object.AllocTuple(r.length)
	r.copyTo(tuple.Items())
	return tuple
}
