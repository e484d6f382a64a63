package object

import "github.com/taipan-py/taipan/internal/heap"

// The iterators that the interpreter and the JIT step inline. Every field is one word, and every
// step checks its index, so threads that share one may repeat or skip an item but do no harm.
// Package builtins attaches the methods.

// The iterator and view types.
var (
	ListIteratorType         = NewType(TypeSpec{Name: "list_iterator"})
	ReversedListIteratorType = NewType(TypeSpec{Name: "list_reverseiterator"})
	TupleIteratorType        = NewType(TypeSpec{Name: "tuple_iterator"})
	RangeIteratorType        = NewType(TypeSpec{Name: "range_iterator"})
	SetIteratorType          = NewType(TypeSpec{Name: "set_iterator"})
	EnumerateType            = NewType(TypeSpec{Name: "enumerate", Flags: Subclassable, Doc: "Pair each item of an iterable with a count."})
	ZipType                  = NewType(TypeSpec{Name: "zip", Flags: Subclassable, Doc: "Yield tuples that hold one item from each iterable, until any runs out."})

	DictKeysType   = NewType(TypeSpec{Name: "dict_keys"})
	DictValuesType = NewType(TypeSpec{Name: "dict_values"})
	DictItemsType  = NewType(TypeSpec{Name: "dict_items"})

	DictKeyIteratorType   = NewType(TypeSpec{Name: "dict_keyiterator"})
	DictValueIteratorType = NewType(TypeSpec{Name: "dict_valueiterator"})
	DictItemIteratorType  = NewType(TypeSpec{Name: "dict_itemiterator"})
)

var (
	sequenceIteratorLayout = heap.LayoutOf[ListIterator]() // and TupleIterator
	tableIteratorLayout    = heap.LayoutOf[DictIterator]() // and SetIterator
	rangeIteratorLayout    = heap.LayoutOf[RangeIterator]()
)

// ListIterator is a list_iterator or a list_reverseiterator.
type ListIterator struct {
	Header
	List  *List // nil once exhausted
	Index int   // of the next item
}

// NewListIterator returns iter(l).
func NewListIterator(l *List) *ListIterator {
	it := (*ListIterator)(sequenceIteratorLayout.New())
	it.shape, it.List = &ListIteratorType.Root, l
	return it
}

// Step returns the item at Index and moves by step, which is 1 or -1. It returns zero at the end.
func (it *ListIterator) Step(step int) (item Value) {
	if l := it.List; l != nil {
		if item = l.At(it.Index); item.IsZero() {
			it.List = nil
		}
		it.Index += step
	}
	return item
}

// TupleIterator is a tuple_iterator.
type TupleIterator struct {
	Header
	Tuple *Tuple // nil once exhausted
	Index int    // of the next item
}

// NewTupleIterator returns iter(tuple).
func NewTupleIterator(tuple *Tuple) *TupleIterator {
	it := (*TupleIterator)(sequenceIteratorLayout.New())
	it.shape, it.Tuple = &TupleIteratorType.Root, tuple
	return it
}

// Step returns the next item, or zero.
func (it *TupleIterator) Step() Value {
	if tuple, i := it.Tuple, it.Index; tuple != nil && uint(i) < uint(tuple.length) {
		it.Index = i + 1
		return tuple.Items()[i]
	}
	it.Tuple = nil
	return Value{}
}

// RangeIterator is a range_iterator. Its items fit in 64 bits, but not always in a Value's word.
type RangeIterator struct {
	Header
	Next, Stride int64
	Remaining    int64 // it is exhausted at zero or below
}

// NewRangeIterator returns an iterator over count ints.
func NewRangeIterator(start, stride, count int64) *RangeIterator {
	it := (*RangeIterator)(rangeIteratorLayout.New())
	it.shape, it.Next, it.Stride, it.Remaining = &RangeIteratorType.Root, start, stride, count
	return it
}

// Step returns the next item, or zero.
func (it *RangeIterator) Step() Value {
	if it.Remaining <= 0 {
		return Value{}
	}
	n := it.Next
	it.Next, it.Remaining = n+it.Stride, it.Remaining-1
	return NewInt64(n)
}

// Enumerate is an enumerate.
type Enumerate struct {
	Header
	Iterator Value
	Count    Value // the exact int to pair with the next item
}

// Zip is a zip.
type Zip struct {
	Header
	Iterators *Tuple
	Strict    bool
}

// DictView is what a dict's keys(), values() or items() returns.
type DictView struct {
	Header
	Dict *Dict
}

// NewDictView returns a view of class typ.
func NewDictView(typ *Type, d *Dict) Value {
	view := (*DictView)(newWords(2))
	view.shape, view.Dict = &typ.Root, d
	return view.Value()
}

// DictIterator iterates over a dict's keys, values or items.
type DictIterator struct {
	Header
	Dict      *Dict // nil once exhausted
	Position  int   // for Dict.Next
	Size      int   // that the dict had at the start; -1 once it has been seen to differ
	Remaining int
}

// NewDictIterator returns an iterator of class typ.
func NewDictIterator(typ *Type, d *Dict) *DictIterator {
	it, n := (*DictIterator)(tableIteratorLayout.New()), d.Len()
	it.shape, it.Dict, it.Size, it.Remaining = &typ.Root, d, n, n
	return it
}

// Step returns the next item. The key is zero at the end.
func (it *DictIterator) Step(t *Thread) (key, value Value, err error) {
	d := it.Dict
	if d == nil {
		return Value{}, Value{}, nil
	}
	if d.Len() != it.Size {
		it.Size = -1
		return Value{}, Value{}, t.Raise(RuntimeError, "dictionary changed size during iteration")
	}
	if key, value, it.Position = d.Next(it.Position); key.IsZero() {
		it.Dict = nil
	} else if it.Remaining <= 0 {
		it.Dict = nil
		return Value{}, Value{}, t.Raise(RuntimeError, "dictionary keys changed during iteration")
	}
	it.Remaining--
	return key, value, nil
}

// SetIterator is a set_iterator.
type SetIterator struct {
	Header
	Set       *Set // nil once exhausted
	Position  int  // for Set.Next
	Size      int  // that the set had at the start; -1 once it has been seen to differ
	Remaining int
}

// NewSetIterator returns iter(s).
func NewSetIterator(s *Set) *SetIterator {
	it, n := (*SetIterator)(tableIteratorLayout.New()), s.Len()
	it.shape, it.Set, it.Size, it.Remaining = &SetIteratorType.Root, s, n, n
	return it
}

// Step returns the next key, or zero.
func (it *SetIterator) Step(t *Thread) (key Value, err error) {
	s := it.Set
	if s == nil {
		return Value{}, nil
	}
	if s.Len() != it.Size {
		it.Size = -1
		return Value{}, t.Raise(RuntimeError, "Set changed size during iteration")
	}
	if key, _, it.Position = s.Next(it.Position); key.IsZero() {
		it.Set = nil
	}
	it.Remaining--
	return key, nil
}
