package object

import "unsafe"

// Tuple is a tuple. Its items follow it in the same allocation.
type Tuple struct {
	Header
	length int
}

var emptyTuple = Tuple{Header: Header{&tupleType.Root}}

// EmptyTuple is ().
var EmptyTuple = &emptyTuple

// AllocTuple returns a tuple of n items, which the caller sets through Items before anyone sees it.
func AllocTuple(n int) *Tuple {
	if n == 0 {
		return &emptyTuple
	}
	tuple := (*Tuple)(newWords(2 + n))
	tuple.shape, tuple.length = &tupleType.Root, n
	return tuple
}

// NewTuple returns a tuple of a copy of items.
func NewTuple(items ...Value) *Tuple {
	tuple := AllocTuple(len(items))
	copyValues(tuple.Items(), items)
	return tuple
}

// NewPair returns the tuple (a, b).
func NewPair(a, b Value) Value {
	return (&struct {
		Tuple
		a, b Value
	}{Tuple{Header{&tupleType.Root}, 2}, a, b}).Value()
}

// AllocTupleOf is AllocTuple for a subclass. hidden more items lie beyond its length; see Hidden.
func AllocTupleOf(t *Thread, cls *Type, n, hidden int) *Tuple {
	if cls == &tupleType {
		return AllocTuple(n)
	}
	var tuple *Tuple
	if shape := cls.InstanceShape(); cls.hasPrefix() {
		tuple = (*Tuple)(finishPrefixed(t, newWords(int(shape.Inline)+3+n+hidden), int(shape.Inline)+1, shape))
	} else {
		tuple = (*Tuple)(newWords(2 + n + hidden))
		tuple.shape = shape
	}
	tuple.length = n
	return tuple
}

// Len returns the number of items.
func (tuple *Tuple) Len() int { return tuple.length }

// Items returns the items, which the caller must not change.
func (tuple *Tuple) Items() []Value { return trailing(unsafe.Pointer(tuple), 2, tuple.length) }

// Hidden returns the n items that AllocTupleOf put beyond the length.
func (tuple *Tuple) Hidden(n int) []Value { return trailing(unsafe.Pointer(tuple), 2+tuple.length, n) }

// trailing returns n words that start skip words after p. It never points past the allocation.
func trailing(p unsafe.Pointer, skip, n int) []Value {
	if n == 0 {
		return nil
	}
	return (*[MaxLength]Value)(unsafe.Add(p, 8*skip))[:n:n]
}

// copyValues is copy, without the cost of a call for a few items.
func copyValues(to, from []Value) {
	if len(from) > 4 {
		copy(to, from)
		return
	}
	for i, v := range from {
		to[i] = v
	}
}
