package object

import (
	"sync/atomic"
	"unsafe"

	"github.com/taipan-py/taipan/internal/heap"
)

// List is a list. A reader takes no lock: it reaches the length and the items through one pointer,
// so a racing resize shows it an old view and never a wrong address. Slots beyond the length are
// zero, and a reader that meets one treats its index as out of range.
type List struct {
	Header
	store Shared[listStore] // never nil once Init has run
	Mutex Mutex
	// capacity, under the lock, also has NumbersOnlyBit when the store is memory that the collector
	// does not scan. Storing a pointer first moves the items to memory that it does.
	capacity uint32
}

// listStore is followed by the items.
type listStore struct{ length, _ uint32 }

const (
	// NumbersOnlyBit marks a list whose storage cannot hold pointers.
	NumbersOnlyBit = 1 << 31
	// Smaller stores are always scanned: it costs little, and they never need widening.
	minNumbersOnly = 16
)

// Neither is ever written. A list has the second while its items are out on loan.
var emptyListStore, lentListStore listStore

func (s *listStore) items(n int) []Value { return trailing(unsafe.Pointer(s), 1, n) }

// NewList returns a list of a copy of items.
func NewList(t *Thread, items ...Value) *List {
	l := allocList(t, len(items), len(items) >= minNumbersOnly && allNumbers(items))
	l.fill(items)
	return l
}

// AllocList returns an empty list with room for n items, for which the caller has called CheckSize.
func AllocList(t *Thread, n int) *List { return allocList(t, n, false) }

// smallList is a list and its first store, in one allocation.
type smallList struct {
	List
	store listStore
	items [4]Value
}

var listLayout, smallListLayout = heap.LayoutOf[List](), heap.LayoutOf[smallList]()

func allocList(t *Thread, n int, numbers bool) *List {
	var l *List
	switch {
	case n <= 4:
		small := (*smallList)(smallListLayout.New())
		l = &small.List
		l.store.Store(&small.store)
		l.capacity = 4
	default:
		l = (*List)(listLayout.New())
		l.allocate(n, numbers)
	}
	l.shape = &listType.Root
	l.Mutex.Claim(t)
	return l
}

// listInPlaceOf makes a list of a new tuple that nothing else has seen. Past its header, a tuple is
// laid out as a listStore is.
func listInPlaceOf(t *Thread, tuple *Tuple) *List {
	l := (*List)(listLayout.New())
	l.shape, l.capacity = &listType.Root, uint32(tuple.Len())
	l.store.Store((*listStore)(unsafe.Pointer(&tuple.length)))
	l.Mutex.Claim(t)
	return l
}

// NewListOf returns an empty instance of cls, a subclass of list.
func NewListOf(t *Thread, cls *Type) *List {
	l := New[List](t, cls)
	l.Init(t)
	return l
}

// Init readies a List that is part of another native struct.
func (l *List) Init(t *Thread) {
	l.store.Store(&emptyListStore)
	l.Mutex.Claim(t)
}

func allNumbers(items []Value) bool {
	for _, v := range items {
		if v.IsPointer() {
			return false
		}
	}
	return true
}

// allocate moves the items to a new store with room for at least n.
func (l *List) allocate(n int, numbers bool) {
	n |= 1 // with the length, a multiple of 16 bytes
	var store *listStore
	if numbers = numbers && n >= minNumbersOnly; numbers {
		store = (*listStore)(unsafe.Pointer(unsafe.SliceData(heap.Make[uint64](1 + n))))
		l.capacity = uint32(n) | NumbersOnlyBit
	} else {
		store = (*listStore)(newWords(1 + n))
		l.capacity = uint32(n)
	}
	if old := l.store.Load(); old != nil {
		store.length = old.length
		copyValues(store.items(int(old.length)), old.items(int(old.length)))
	}
	l.store.Store(store)
}

// fill sets the contents of a new list that has room for them.
func (l *List) fill(items []Value) {
	store := l.store.Load()
	copyValues(store.items(len(items)), items)
	store.length = uint32(len(items))
}

// Len returns the number of items.
func (l *List) Len() int { return int(atomic.LoadUint32(&l.store.Load().length)) }

// At returns item i, or zero if i is out of range.
func (l *List) At(i int) Value {
	if store := l.store.Load(); uint(i) < uint(atomic.LoadUint32(&store.length)) {
		return slotAt(unsafe.Pointer(store), 1+i).Load()
	}
	return Value{}
}

// Locked returns the items to a caller that holds the lock, or alone can reach the list. It may
// move them about, and may store what Reserve has allowed.
func (l *List) Locked() []Value {
	store := l.store.Load()
	return store.items(int(store.length))
}

// Reserve, under the lock, makes room for n items in all, of which the new ones are among incoming.
func (l *List) Reserve(n int, incoming ...Value) {
	capacity, numbers := int(l.capacity&^NumbersOnlyBit), l.capacity&NumbersOnlyBit != 0
	switch {
	case n > capacity:
		grown := min(max(n, 2*capacity, 3), max(n+n/2, 1<<20), MaxLength)
		l.allocate(grown, grown >= minNumbersOnly && len(incoming) > 0 && allNumbers(incoming) && (numbers || allNumbers(l.Locked())))
	case numbers && !allNumbers(incoming):
		l.allocate(capacity, false)
	}
}

// SetLen, under the lock, changes the length. The caller has reserved room for new items, and sets
// them before it unlocks.
func (l *List) SetLen(n int) {
	store := l.store.Load()
	old := int(store.length)
	if n == old {
		return
	}
	storeUint32(&store.length, uint32(n))
	if n < old {
		clear(store.items(old)[n:])
		if capacity := int(l.capacity &^ NumbersOnlyBit); capacity > 64 && n < capacity/4 {
			l.allocate(2*n, l.capacity&NumbersOnlyBit != 0)
		}
	}
}

// Append adds an item.
func (l *List) Append(t *Thread, v Value) {
	t.Lock(&l.Mutex)
	store := l.store.Load()
	n := store.length
	if n >= l.capacity&^NumbersOnlyBit || l.capacity&NumbersOnlyBit != 0 && v.IsPointer() {
		l.Reserve(int(n)+1, v)
		store = l.store.Load()
	}
	slotAt(unsafe.Pointer(store), 1+int(n)).Store(v)
	storeUint32(&store.length, n+1)
	t.Unlock(&l.Mutex)
}

// AppendAll adds items.
func (l *List) AppendAll(t *Thread, items []Value) {
	t.Lock(&l.Mutex)
	l.Splice(l.Len(), l.Len(), items...)
	t.Unlock(&l.Mutex)
}

// Splice, under the lock, replaces the items from start up to stop, which are in range.
func (l *List) Splice(start, stop int, items ...Value) {
	old := l.Len()
	n := old - (stop - start) + len(items)
	l.Reserve(n, items...)
	room := l.store.Load().items(max(n, old))
	if n != old && stop < old {
		copy(room[start+len(items):], room[stop:old])
	}
	copyValues(room[start:], items)
	l.SetLen(n)
}

// Repeat, under the lock, makes the list count copies of itself. The caller has checked the size.
func (l *List) Repeat(count int) {
	old := l.Len()
	l.Reserve(old*count, l.Locked()...)
	RepeatPrefix(l.store.Load().items(old*count), old)
	l.SetLen(old * count)
}

// RepeatPrefix fills items with copies of the first n.
func RepeatPrefix(items []Value, n int) {
	for n < len(items) {
		n += copy(items[n:], items[:n])
	}
}

// Pop removes and returns item i, counted from the end if it is negative, or zero if there is none.
func (l *List) Pop(t *Thread, i int) (item Value) {
	t.Lock(&l.Mutex)
	items := l.Locked()
	if i < 0 {
		i += len(items)
	}
	if uint(i) < uint(len(items)) {
		if item = items[i]; i+1 < len(items) {
			copy(items[i:], items[i+1:])
		}
		l.SetLen(len(items) - 1)
	}
	t.Unlock(&l.Mutex)
	return item
}

// Clear removes every item.
func (l *List) Clear(t *Thread) {
	t.Lock(&l.Mutex)
	if l.Len() > 0 {
		l.store.Store(&emptyListStore)
		l.capacity = 0
	}
	t.Unlock(&l.Mutex)
}

// Copy returns an exact list of the items as they are at one moment, with room for more.
func (l *List) Copy(t *Thread, more int) *List {
	t.Lock(&l.Mutex)
	items := l.Locked()
	n := len(items) + more
	result := allocList(t, n, l.capacity&NumbersOnlyBit != 0 || n >= minNumbersOnly && len(items) > 0 && allNumbers(items))
	result.fill(items)
	t.Unlock(&l.Mutex)
	return result
}

// Stride, under the lock, returns an exact list of the count items that adjusted bounds select.
func (l *List) Stride(t *Thread, b Bounds, count int) *List {
	result := allocList(t, count, l.capacity&NumbersOnlyBit != 0)
	store := result.store.Load()
	if b.Step == 1 {
		copyValues(store.items(count), l.Locked()[b.Start:][:count])
	} else {
		Gather(store.items(count), l.Locked(), b)
	}
	store.length = uint32(count)
	return result
}

// View returns the items without the lock. The caller reads each with Load, and takes a zero for the
// end. Once the list has changed, the view may be out of date.
func (l *List) View() []Value {
	store := l.store.Load()
	return store.items(int(atomic.LoadUint32(&store.length)))
}

// AppendTo appends the items, as they are at one moment, to a slice.
func (l *List) AppendTo(t *Thread, items []Value) []Value {
	t.Lock(&l.Mutex)
	items = append(items, l.Locked()...)
	t.Unlock(&l.Mutex)
	return items
}

// Capacity returns how many items the list has room for.
func (l *List) Capacity() int { return int(atomic.LoadUint32(&l.capacity) &^ NumbersOnlyBit) }

// Loan is a list's items while they are being sorted.
type Loan struct {
	store    *listStore
	capacity uint32
}

// Items returns the items, which the borrower may reorder.
func (loan Loan) Items() []Value { return loan.store.items(int(loan.store.length)) }

// Lend, under the lock, takes the items out of the list, which looks empty until Restore.
func (l *List) Lend() Loan {
	loan := Loan{l.store.Load(), l.capacity}
	l.store.Store(&lentListStore)
	l.capacity = 0
	return loan
}

// Restore puts the items back, and reports whether the list was changed meanwhile.
func (l *List) Restore(t *Thread, loan Loan) (changed bool) {
	t.Lock(&l.Mutex)
	changed = l.store.Load() != &lentListStore
	l.store.Store(loan.store)
	l.capacity = loan.capacity
	t.Unlock(&l.Mutex)
	return changed
}

// Set replaces item i, and reports whether i was in range.
func (l *List) Set(t *Thread, i int, v Value) bool {
	t.Lock(&l.Mutex)
	inRange := uint(i) < uint(l.store.Load().length)
	if inRange {
		if l.capacity&NumbersOnlyBit != 0 && v.IsPointer() {
			l.Reserve(0, v)
		}
		slotAt(unsafe.Pointer(l.store.Load()), 1+i).Store(v)
	}
	t.Unlock(&l.Mutex)
	return inRange
}

// Snapshot returns a tuple of the items as they are at one moment.
func (l *List) Snapshot(t *Thread) *Tuple {
	t.Lock(&l.Mutex)
	tuple := NewTuple(l.Locked()...)
	t.Unlock(&l.Mutex)
	return tuple
}
