package builtins

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/timsort"
)

// Return a new list of an iterable's items in ascending order.
//
//taipan:def module.sorted(iterable, /, *, key=None, reverse=False)
func builtinSorted(t *Thread, iterable, key Value, reverse bool) (*object.List, error) {
	l, err := t.ToList(iterable)
	if err != nil {
		return nil, err
	}
	return l, listSort(t, l, key, reverse)
}

// Sort the list in place. Items that are equal keep their order.
//
//taipan:def object.ListType.sort(*, key=None, reverse=False)
func listSort(t *Thread, l *object.List, key Value, reverse bool) error {
	if err := t.CheckSize(l.Len(), 16); err != nil {
		return err
	}
	t.Lock(&l.Mutex)
	// An empty list may be one that another thread is sorting, and must not be lent twice.
	if items := l.Locked(); len(items) == 0 || key.IsNone() && sortKindOf(items, false) != sortObjects {
		err := sortByKeys(t, items, items, reverse) // it runs no Python code, so other threads can wait
		t.Unlock(&l.Mutex)
		return err
	}
	loan := l.Lend()
	t.Unlock(&l.Mutex)
	keys, err := sortKeys(t, loan.Items(), key)
	if err == nil {
		err = sortByKeys(t, loan.Items(), keys, reverse)
	}
	if l.Restore(t, loan) && err == nil {
		err = t.Raise(object.ValueError, "list modified during sort")
	}
	return err
}

func sortKeys(t *Thread, items []Value, key Value) (keys []Value, err error) {
	if key.IsNone() {
		return items, nil
	}
	keys = make([]Value, len(items))
	for i := 0; i < len(items) && err == nil; i++ {
		keys[i], err = t.Call1(key, items[i])
	}
	return keys, err
}

// sortKind says what all the keys are, and so how to rank them.
type sortKind uint8

const (
	sortObjects sortKind = iota
	sortInts
	sortNumbers
	sortStrs
)

// sortKindOf classifies the keys, or the first items of keys that are all tuples.
func sortKindOf(keys []Value, inTuples bool) sortKind {
	var ints, floats, strs int
	for _, key := range keys {
		if inTuples {
			if !key.IsExactly(object.TupleType) || key.Tuple().Len() == 0 {
				return sortObjects
			}
			key = key.Tuple().Items()[0]
		}
		switch {
		case key.IsSmallInt():
			ints++
		case key.IsSmallFloat():
			floats++
		case key.IsExactly(object.StrType):
			strs++
		default:
			return sortObjects
		}
	}
	switch len(keys) {
	case ints:
		return sortInts
	case ints + floats:
		return sortNumbers
	case strs:
		return sortStrs
	}
	return sortObjects
}

// rank returns bits that order as the keys of this kind do. For a str they cover eight bytes.
func (kind sortKind) rank(key Value) uint64 {
	switch {
	case kind == sortInts:
		return key.Bits()
	case kind == sortStrs:
		var prefix [8]byte
		copy(prefix[:], key.Str().String())
		return binary.BigEndian.Uint64(prefix[:])
	}
	x := float64(key.SmallInt())
	if key.IsSmallFloat() {
		x = key.SmallFloat()
	}
	if x < 0 {
		return ^math.Float64bits(x)
	}
	return math.Float64bits(x) | 1<<63 // which also merges the two zeros
}

// sortTies compares whole keys. After an error it answers without asking, so that the sort ends.
type sortTies struct {
	t    *Thread
	keys []Value
	err  error
}

func (ties *sortTies) Less(a, b int) (less bool) {
	if ties.err == nil {
		less, ties.err = ties.t.Less(ties.keys[a], ties.keys[b])
	}
	return less
}

// sortByKeys sorts items by the keys at the same indexes.
func sortByKeys(t *Thread, items, keys []Value, reverse bool) (err error) {
	if len(items) < 2 {
		return nil
	}
	inTuples := keys[0].IsExactly(object.TupleType)
	kind := sortKindOf(keys, inTuples)
	order := slices.Grow(make([]timsort.Item, 0, 32), len(keys))[:len(keys)]
	for i, key := range keys {
		if order[i].Index = i; kind != sortObjects {
			if inTuples {
				key = key.Tuple().Items()[0]
			}
			order[i].Rank = kind.rank(key)
		}
	}
	if reverse { // reversing before and after keeps equal items in order
		slices.Reverse(order)
	}
	if inTuples || kind == sortObjects || kind == sortStrs {
		ties := &sortTies{t: t, keys: keys}
		timsort.Sort(order, ties)
		err = ties.err
	} else {
		timsort.Sort(order, nil)
	}
	if reverse {
		slices.Reverse(order)
	}
	if kind == sortInts && !inTuples && &keys[0] == &items[0] {
		for i, item := range order {
			items[i].Store(object.FromBits(item.Rank))
		}
		return nil
	}
	unsorted := append(make([]Value, 0, 32), items...)
	for i, item := range order {
		items[i].Store(unsorted[item.Index])
	}
	return err
}
