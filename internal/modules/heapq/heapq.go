// Package heapq is the _heapq module. An operation holds the list's lock except while it calls
// Python's __lt__, so on numbers, strs and tuples of those it is atomic.
package heapq

import "github.com/taipan-py/taipan/internal/object"

//go:generate go run ../../gen/natives

type (
	// Value is any Python object.
	Value = object.Value
	// Thread is a Python thread.
	Thread = object.Thread
)

var module = object.DefineModule("_heapq", "Binary heaps in lists: no item is less than its parent, or, in a max-heap, greater.")

// heap is a locked list. After an error it compares nothing more.
type heap struct {
	t     *Thread
	list  *object.List
	items []Value
	isMax bool
	err   error
}

func lock(t *Thread, list *object.List, isMax bool) heap {
	t.Lock(&list.Mutex)
	return heap{t: t, list: list, items: list.Locked(), isMax: isMax}
}

func (h *heap) unlock() error {
	h.t.Unlock(&h.list.Mutex)
	return h.err
}

// above reports whether a belongs nearer the top than b.
func (h *heap) above(a, b Value) bool {
	if h.isMax {
		a, b = b, a
	}
	if a.IsSmallInt() && b.IsSmallInt() {
		return a.SmallInt() < b.SmallInt()
	}
	if order, known := object.PlainOrder(a, b); known {
		return order < 0
	}
	h.t.Unlock(&h.list.Mutex)
	less, err := h.t.Less(a, b)
	if h.t.Lock(&h.list.Mutex); err == nil && h.list.Len() != len(h.items) {
		err = h.t.Raise(object.RuntimeError, "list changed size during iteration")
	}
	h.items, h.err = h.list.Locked(), err
	return less && err == nil
}

func (h *heap) swap(i, j int) {
	a, b := h.items[i], h.items[j]
	h.items[i].Store(b)
	h.items[j].Store(a)
}

// raise moves item i up, as far as top at most.
func (h *heap) raise(i, top int) {
	for i > top && h.above(h.items[i], h.items[(i-1)/2]) {
		h.swap(i, (i-1)/2)
		i = (i - 1) / 2
	}
}

// sink moves item top down. It goes all the way and comes back, which takes fewer comparisons.
func (h *heap) sink(top int) {
	i := top
	for child := 2*i + 1; child < len(h.items); i, child = child, 2*child+1 {
		if child+1 < len(h.items) && !h.above(h.items[child], h.items[child+1]) {
			if child++; h.err != nil {
				return
			}
		}
		h.swap(i, child)
	}
	h.raise(i, top)
}

// replaceTop returns the top, or zero if the heap is empty.
func (h *heap) replaceTop(item Value) (top Value) {
	if len(h.items) > 0 {
		h.list.Reserve(0, item)
		h.items = h.list.Locked()
		top = h.items[0]
		h.items[0].Store(item)
		h.sink(0)
	}
	return top
}

func (h *heap) unlockWith(top Value) (Value, error) {
	if err := h.unlock(); err != nil {
		return Value{}, err
	}
	if top.IsZero() {
		return Value{}, h.t.Raise(object.IndexError, "index out of range")
	}
	return top, nil
}

func push(t *Thread, list *object.List, item Value, isMax bool) error {
	h := lock(t, list, isMax)
	last := len(h.items)
	list.Splice(last, last, item)
	h.items = list.Locked()
	h.raise(last, 0)
	return h.unlock()
}

func pop(t *Thread, list *object.List, isMax bool) (Value, error) {
	h := lock(t, list, isMax)
	var top Value
	if last := len(h.items) - 1; last >= 0 {
		top = h.items[last]
		list.SetLen(last)
		if h.items = list.Locked(); last > 0 {
			top = h.replaceTop(top)
		}
	}
	return h.unlockWith(top)
}

func replace(t *Thread, list *object.List, item Value, isMax bool) (Value, error) {
	h := lock(t, list, isMax)
	return h.unlockWith(h.replaceTop(item))
}

func pushPop(t *Thread, list *object.List, item Value, isMax bool) (Value, error) {
	h := lock(t, list, isMax)
	if len(h.items) > 0 && h.above(h.items[0], item) {
		item = h.replaceTop(item)
	} else if len(h.items) == 0 && h.err != nil {
		item, h.err = Value{}, nil // the comparison emptied it
	}
	return h.unlockWith(item)
}

func arrange(t *Thread, list *object.List, isMax bool) error {
	h := lock(t, list, isMax)
	for i := len(h.items)/2 - 1; i >= 0 && h.err == nil; i-- {
		h.sink(i)
	}
	return h.unlock()
}

// Add an item to a heap.
//
//taipan:def module.heappush(heap, item, /)
func pushMin(t *Thread, list *object.List, item Value) error { return push(t, list, item, false) }

// Remove the smallest item and return it.
//
//taipan:def module.heappop(heap, /)
func popMin(t *Thread, list *object.List) (Value, error) { return pop(t, list, false) }

// Remove the smallest item, add a new one, and return the first.
//
//taipan:def module.heapreplace(heap, item, /)
func replaceMin(t *Thread, list *object.List, item Value) (Value, error) {
	return replace(t, list, item, false)
}

// Add an item, then remove the smallest and return it.
//
//taipan:def module.heappushpop(heap, item, /)
func pushPopMin(t *Thread, list *object.List, item Value) (Value, error) {
	return pushPop(t, list, item, false)
}

// Make a list a heap, in linear time.
//
//taipan:def module.heapify(heap, /)
func arrangeMin(t *Thread, list *object.List) error { return arrange(t, list, false) }

// Add an item to a max-heap.
//
//taipan:def module.heappush_max(heap, item, /)
func pushMax(t *Thread, list *object.List, item Value) error { return push(t, list, item, true) }

// Remove the largest item and return it.
//
//taipan:def module.heappop_max(heap, /)
func popMax(t *Thread, list *object.List) (Value, error) { return pop(t, list, true) }

// Remove the largest item, add a new one, and return the first.
//
//taipan:def module.heapreplace_max(heap, item, /)
func replaceMax(t *Thread, list *object.List, item Value) (Value, error) {
	return replace(t, list, item, true)
}

// Add an item, then remove the largest and return it.
//
//taipan:def module.heappushpop_max(heap, item, /)
func pushPopMax(t *Thread, list *object.List, item Value) (Value, error) {
	return pushPop(t, list, item, true)
}

// Make a list a max-heap, in linear time.
//
//taipan:def module.heapify_max(heap, /)
func arrangeMax(t *Thread, list *object.List) error { return arrange(t, list, true) }
