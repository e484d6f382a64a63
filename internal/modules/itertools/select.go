package itertools

import (
	"math"

	"github.com/taipan-py/taipan/internal/object"
)

// The iterators that pass on some of another's items.

var (
	dropWhileType   = newType("dropwhile", "Skip items while the predicate is true, and yield the rest.")
	takeWhileType   = newType("takewhile", "Yield items while the predicate is true.")
	filterFalseType = newType("filterfalse", "Yield the items for which the function is false, or that are false if it is None.")
	compressType    = newType("compress", "Yield the data whose selectors are true.")
	isliceType      = newType("islice", "islice(iterable, stop) --> islice object\nislice(iterable, start, stop[, step]) --> islice object\n\nYield the items that a slice selects.")
)

// applier is an iterator that applies a function to another's items.
type applier struct {
	object.Header
	function, iterator Value
	switched           bool // the predicate has been false
}

//taipan:new dropWhileType(predicate, iterable, /)
//taipan:new takeWhileType(predicate, iterable, /)
//taipan:new filterFalseType(function, iterable, /)
//taipan:new starMapType(function, iterable, /)
func newApplier(t *Thread, cls *object.Type, function, iterable Value) (a *applier, err error) {
	a = object.New[applier](t, cls)
	a.function = function
	a.iterator, err = t.Iter(iterable)
	return a, err
}

//taipan:iterator dropWhileType
func (a *applier) nextAfterDropping(t *Thread) (Value, error) {
	for {
		item, err := t.Pull(a.iterator)
		if item.IsZero() || a.switched {
			return item, err
		}
		drop, err := t.Satisfies(a.function, item)
		if err == nil {
			err = t.Poll()
		}
		if err != nil {
			return Value{}, err
		}
		if !drop {
			a.switched = true
			return item, nil
		}
	}
}

//taipan:iterator takeWhileType
func (a *applier) nextWhileTrue(t *Thread) (Value, error) {
	if a.switched {
		return Value{}, nil
	}
	item, err := t.Pull(a.iterator)
	if item.IsZero() {
		return Value{}, err
	}
	if take, err := t.Satisfies(a.function, item); !take {
		a.switched = err == nil
		return Value{}, err
	}
	return item, nil
}

//taipan:iterator filterFalseType
func (a *applier) nextFalse(t *Thread) (Value, error) {
	return t.PullMatching(a.iterator, a.function, false)
}

type compress struct {
	object.Header
	data, selectors Value
}

//taipan:new compressType(data, selectors)
func newCompress(t *Thread, cls *object.Type, data, selectors Value) (c *compress, err error) {
	c = object.New[compress](t, cls)
	if c.data, err = t.Iter(data); err == nil {
		c.selectors, err = t.Iter(selectors)
	}
	return c, err
}

//taipan:iterator compressType
func (c *compress) next(t *Thread) (Value, error) {
	for {
		item, err := t.Pull(c.data)
		if item.IsZero() {
			return Value{}, err
		}
		selector, err := t.Pull(c.selectors)
		if selector.IsZero() {
			return Value{}, err
		}
		selected, err := t.Truth(selector)
		if err == nil && selected {
			return item, nil
		}
		if err == nil {
			err = t.Poll()
		}
		if err != nil {
			return Value{}, err
		}
	}
}

type islice struct {
	object.Header
	iterator                     Value // zero once exhausted
	consumed, wanted, stop, step int
}

//taipan:new isliceType(iterable, first, second=?, step=None, /)
func newIslice(t *Thread, cls *object.Type, iterable, start, stop, step Value) (s *islice, err error) {
	if stop.IsZero() {
		start, stop = object.None, start
	}
	convert := func(v Value, omitted int) int {
		if v == object.None {
			return omitted
		}
		if n, err := t.AsInt(v); err == nil {
			return n
		}
		return -1
	}
	s = object.New[islice](t, cls)
	s.stop, s.wanted, s.step = convert(stop, math.MaxInt), convert(start, 0), convert(step, 1)
	switch {
	case s.stop == -1:
		return nil, t.Raise(object.ValueError, "Stop argument for islice() must be None or an integer: 0 <= x <= sys.maxsize.")
	case s.stop < 0 || s.wanted < 0:
		return nil, t.Raise(object.ValueError, "Indices for islice() must be None or an integer: 0 <= x <= sys.maxsize.")
	case s.step < 1:
		return nil, t.Raise(object.ValueError, "Step for islice() must be a positive integer or None.")
	}
	s.iterator, err = t.Iter(iterable)
	return s, err
}

//taipan:iterator isliceType
func (s *islice) next(t *Thread) (item Value, err error) {
	for iterator := s.iterator.Load(); !iterator.IsZero() && err == nil; err = t.Poll() {
		skipping := s.consumed < s.wanted
		if !skipping && s.consumed >= s.stop {
			break
		}
		if item, err = t.Pull(iterator); item.IsZero() {
			break
		}
		if s.consumed++; !skipping {
			s.wanted += min(s.step, s.stop-s.wanted)
			return item, nil
		}
	}
	s.iterator.Store(Value{})
	return Value{}, err
}
