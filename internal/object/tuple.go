package object

import (
	"sync/atomic"
	"unsafe"
)

// Tuple is a tuple. Its items follow it in the same allocation, and then, unless it is short, its hash.
type Tuple struct {
	Header
	length int
}

var emptyTuple = Tuple{Header: Header{&tupleType.Root}}

// EmptyTuple is ().
var EmptyTuple = &emptyTuple

// Shorter exact tuples are quick to hash, and another word would take them to a larger size class.
const minHashedTuple = 3

// TupleWords is the size of an exact tuple of n items.
func TupleWords(n int) int {
	if n < minHashedTuple {
		return 2 + n
	}
	return 3 + n
}

// cachedHash returns where the tuple keeps its hash, which is zero until known, or nil.
func (tuple *Tuple) cachedHash() *int64 {
	if tuple.length < minHashedTuple && tuple.shape == &tupleType.Root {
		return nil
	}
	return (*int64)(unsafe.Add(unsafe.Pointer(tuple), 8*(2+tuple.length)))
}

func (tuple *Tuple) knownHash() int64 {
	if cached := tuple.cachedHash(); cached != nil {
		return atomic.LoadInt64(cached)
	}
	return 0
}

func (tuple *Tuple) remember(hash int64) int64 {
	// The collector scans the word, so it must not look like a pointer.
	if cached := tuple.cachedHash(); cached != nil && hash>>48 != 0 && uint32(hash) != PoisonedHalf {
		storeInt64(cached, hash)
	}
	return hash
}

// Hash returns tuple.__hash__(tuple).
func (tuple *Tuple) Hash(t *Thread) (int64, error) {
	if hash := tuple.knownHash(); hash != 0 {
		return hash, nil
	}
	hash, err := t.HashTuple(tuple.Items())
	if err != nil {
		return 0, err
	}
	return tuple.remember(hash), nil
}

// AllocTuple returns a tuple of n items, which the caller sets through Items before anyone sees it.
func AllocTuple(n int) *Tuple {
	if n == 0 {
		return &emptyTuple
	}
	tuple := (*Tuple)(newWords(TupleWords(n)))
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
	pair := (*struct {
		Tuple
		a, b Value
	})(newWords(4))
	pair.shape, pair.length, pair.a, pair.b = &tupleType.Root, 2, a, b
	return pair.Value()
}

// AllocTupleOf is AllocTuple for a subclass. hidden more items lie beyond its length; see Hidden.
func AllocTupleOf(t *Thread, cls *Type, n, hidden int) *Tuple {
	if cls == &tupleType {
		return AllocTuple(n)
	}
	var tuple *Tuple
	if shape := cls.InstanceShape(); cls.hasPrefix() {
		tuple = (*Tuple)(finishPrefixed(t, newWords(int(shape.Inline)+4+n+hidden), int(shape.Inline)+1, shape))
	} else {
		tuple = (*Tuple)(newWords(3 + n + hidden))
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
func (tuple *Tuple) Hidden(n int) []Value { return trailing(unsafe.Pointer(tuple), 3+tuple.length, n) }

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
	for i := range min(len(to), len(from)) {
		to[i] = from[i]
	}
}
