package itertools

import (
	"sync/atomic"

	"github.com/taipan-py/taipan/internal/object"
)

var teeType = declare(object.TypeSpec{Name: "_tee", Flags: object.Weakrefable, Doc: "An iterator that can be copied."})

// teeBlock is a stretch of the items. It dies when the last copy of the iterator has passed it.
type teeBlock struct {
	items [31]Value
	next  atomic.Pointer[teeBlock]
}

type teeSource struct {
	iterator Value
	running  atomic.Bool
}

type tee struct {
	object.Header
	source *teeSource
	block  *teeBlock
	index  int
}

//taipan:new teeType(iterable, /)
func newTee(t *Thread, _ *object.Type, iterable Value) (*tee, error) {
	iterator, err := t.Iter(iterable)
	if err != nil {
		return nil, err
	}
	if other := object.As[tee](iterator, teeType); other != nil {
		return other.clone(), nil
	}
	first := object.New[tee](t, teeType)
	first.source, first.block = &teeSource{iterator: iterator}, new(teeBlock)
	return first, nil
}

// Return an independent iterator.
//
//taipan:def teeType.__copy__()
func (it *tee) clone() *tee {
	copied := *it
	return &copied
}

//taipan:iterator teeType
func (it *tee) next(t *Thread) (Value, error) {
	block, i := it.block, it.index
	if i >= len(block.items) {
		if block.next.Load() == nil {
			block.next.CompareAndSwap(nil, new(teeBlock))
		}
		block, i = block.next.Load(), 0
		it.block, it.index = block, 0
	}
	item := block.items[i].Load()
	if item.IsZero() {
		if !it.source.running.CompareAndSwap(false, true) {
			return Value{}, t.Raise(object.RuntimeError, "cannot re-enter the tee iterator")
		}
		var err error
		if item = block.items[i].Load(); item.IsZero() {
			item, err = t.Pull(it.source.iterator)
			block.items[i].Store(item)
		}
		if it.source.running.Store(false); item.IsZero() {
			return Value{}, err
		}
	}
	it.index = i + 1
	return item, nil
}

// Return n independent iterators over one iterable.
//
//taipan:def module.tee(iterable, n=2, /)
func split(t *Thread, iterable Value, n int) (*object.Tuple, error) {
	if n < 0 {
		return nil, t.Raise(object.ValueError, "n must be >= 0")
	}
	if err := t.CheckSize(n, 40); err != nil || n == 0 {
		return object.EmptyTuple, err
	}
	first, err := newTee(t, teeType, iterable)
	if err != nil {
		return nil, err
	}
	copies := object.AllocTuple(n)
	for i := range n {
		copies.Items()[i] = first.clone().Value()
	}
	return copies, nil
}
