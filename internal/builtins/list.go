package builtins

import (
	"math"
	"slices"

	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/object"
)

//taipan:slot object.ListType.New
func listNew(t *Thread, cls *object.Type, _ object.Args) (Value, error) {
	return object.NewListOf(t, cls).Value(), nil
}

//taipan:init object.ListType(iterable=(), /)
func listInit(t *Thread, l *object.List, iterable Value) error {
	l.Clear(t)
	return l.Extend(t, iterable)
}

//taipan:slot object.ListType.Construct
func listConstruct(t *Thread, _ Value, args object.Args) (Value, error) {
	if err := t.CheckPositional("list", args, 0, 1); err != nil {
		return Value{}, err
	}
	if args.Len() == 0 {
		return object.NewList(t).Value(), nil
	}
	l, err := t.ToList(args.At(0))
	if err != nil {
		return Value{}, err
	}
	return l.Value(), nil
}

//taipan:slot object.ListType.Len
func listLen(l *object.List) int { return l.Len() }

//taipan:slot object.ListType.Repr
func listRepr(t *Thread, l *object.List) (_ Value, err error) {
	if l.Len() == 0 {
		return object.NewASCII("[]"), nil
	}
	if !t.EnterRepr(l.Value()) {
		return object.NewASCII("[...]"), nil
	}
	defer t.LeaveRepr()
	text := append(make([]byte, 0, 128), '[')
	for i, item := 0, l.At(0); !item.IsZero(); i, item = i+1, l.At(i+1) {
		if i > 0 {
			text = append(text, ", "...)
		}
		if text, err = t.AppendRepr(text, item); err != nil {
			return Value{}, err
		}
	}
	return object.NewStrFromBytes(append(text, ']')), nil
}

// Return self[index].
//
//taipan:def object.ListType.__getitem__(index, /)
//taipan:slot object.ListType.GetItem
func listGetItem(t *Thread, l *object.List, key Value) (Value, error) {
	if slice := key.Slice(); slice != nil {
		bounds, err := slice.Unpack(t)
		if err != nil {
			return Value{}, err
		}
		t.Lock(&l.Mutex)
		count := bounds.Adjust(l.Len())
		part := l.Stride(t, bounds, count)
		t.Unlock(&l.Mutex)
		return part.Value(), nil
	}
	i, err := sequenceIndex(t, "list", key)
	if err != nil {
		return Value{}, err
	}
	items := l.View()
	if i < 0 {
		i += len(items)
	}
	if uint(i) < uint(len(items)) {
		if item := items[i].Load(); !item.IsZero() {
			return item, nil
		}
	}
	return listItemLocked(t, l, key)
}

// listItemLocked settles whether an index is out of range, or only seemed so during another thread's change.
func listItemLocked(t *Thread, l *object.List, key Value) (item Value, err error) {
	if key.IsSmallInt() {
		t.Lock(&l.Mutex)
		i := int(key.SmallInt())
		if i < 0 {
			i += l.Len()
		}
		item = l.At(i)
		t.Unlock(&l.Mutex)
	}
	if item.IsZero() {
		err = t.Raise(object.IndexError, "list index out of range")
	}
	return item, err
}

//taipan:slot object.ListType.SetItem
func listSetItem(t *Thread, l *object.List, key, value Value) error {
	if slice := key.Slice(); slice != nil {
		return listSetSlice(t, l, slice, value)
	}
	i, err := sequenceIndex(t, "list", key)
	if err != nil {
		return err
	}
	var inRange bool
	if value.IsZero() {
		inRange = !l.Pop(t, i).IsZero()
	} else {
		t.Lock(&l.Mutex)
		if i < 0 {
			i += l.Len()
		}
		if inRange = uint(i) < uint(l.Len()); inRange {
			l.Reserve(0, value)
			l.Locked()[i].Store(value)
		}
		t.Unlock(&l.Mutex)
	}
	if !inRange {
		return t.Raise(object.IndexError, "list assignment index out of range")
	}
	return nil
}

func listSetSlice(t *Thread, l *object.List, slice *object.Slice, value Value) error {
	bounds, err := slice.Unpack(t)
	if err != nil {
		return err
	}
	var items []Value
	switch {
	case value.IsZero():
		t.Lock(&l.Mutex)
		count := bounds.Adjust(l.Len())
		l.SetLen(len(object.DeleteSelected(l.Locked(), bounds, count)))
		t.Unlock(&l.Mutex)
		return nil
	case value.IsExactly(object.ListType) || value == l.Value():
		items = value.List().AppendTo(t, make([]Value, 0, 32))
	case !value.IsIterable():
		return t.Raise(object.TypeError, "must assign iterable to extended slice")
	default:
		tuple, err := t.ToTuple(value)
		if err != nil {
			return err
		}
		items = tuple.Items()
	}
	if err := t.CheckSize(l.Len()+len(items), 8); err != nil {
		return err
	}
	t.Lock(&l.Mutex)
	count := bounds.Adjust(l.Len())
	fits := bounds.Step == 1 || count == len(items)
	if bounds.Step == 1 {
		l.Splice(bounds.Start, bounds.Start+count, items...)
	} else if fits {
		l.Reserve(0, items...)
		own := l.Locked()
		for i, item := range items {
			own[bounds.Start+i*bounds.Step].Store(item)
		}
	}
	t.Unlock(&l.Mutex)
	if !fits {
		return t.Raise(object.ValueError, "attempt to assign sequence of size %d to extended slice of size %d", len(items), count)
	}
	return nil
}

//taipan:slot object.ListType.Contains
func listContains(t *Thread, l *object.List, value Value) (bool, error) {
	i, _, err := sequenceFind(t, l.Value(), value, 0, math.MaxInt)
	return i >= 0, err
}

//taipan:slot object.ListType.Compare
func listCompare(t *Thread, l *object.List, operand Value, op bytecode.CompareOp) (Value, error) {
	other := operand.List()
	if other == nil {
		return object.NotImplemented, nil
	}
	if (op == bytecode.Eq || op == bytecode.Ne) && l.Len() != other.Len() {
		return object.NewBool(op == bytecode.Ne), nil
	}
	for i := 0; ; i++ {
		a, b := l.At(i), other.At(i)
		if a == b && !a.IsZero() {
			continue
		}
		if !a.IsZero() && !b.IsZero() {
			if equal, err := t.Equal(a, b); err != nil {
				return Value{}, err
			} else if equal {
				continue
			}
			a, b = l.At(i), other.At(i) // comparing them may have changed either list
		}
		if a.IsZero() || b.IsZero() {
			return object.NewBool(op.Holds(l.Len() - other.Len())), nil
		}
		return sequenceCompareUnequal(t, op, a, b)
	}
}

//taipan:slot object.ListType.Concat
func listConcat(t *Thread, l *object.List, operand Value) (Value, error) {
	other := operand.List()
	if other == nil {
		return Value{}, t.Raise(object.TypeError, "can only concatenate list (not \"%s\") to list", operand.TypeName())
	}
	if err := t.CheckSize(l.Len()+other.Len(), 8); err != nil {
		return Value{}, err
	}
	result := l.Copy(t, other.Len())
	t.Lock(&other.Mutex)
	result.Splice(result.Len(), result.Len(), other.Locked()...)
	t.Unlock(&other.Mutex)
	return result.Value(), nil
}

//taipan:slot object.ListType.InPlaceConcat
func listInPlaceConcat(t *Thread, l *object.List, iterable Value) (Value, error) {
	if err := l.Extend(t, iterable); err != nil {
		return Value{}, err
	}
	return l.Value(), nil
}

//taipan:slot object.ListType.Repeat
func listRepeat(t *Thread, l *object.List, count int) (Value, error) {
	count = max(count, 0)
	n := l.Len()
	if err := sequenceCheckRepeat(t, n, count); err != nil {
		return Value{}, err
	}
	return listInPlaceRepeat(t, l.Copy(t, n*max(count-1, 0)), count)
}

//taipan:slot object.ListType.InPlaceRepeat
func listInPlaceRepeat(t *Thread, l *object.List, count int) (Value, error) {
	count = max(count, 0)
	for done := false; !done; {
		n := l.Len()
		if err := sequenceCheckRepeat(t, n, count); err != nil {
			return Value{}, err
		}
		t.Lock(&l.Mutex)
		if done = l.Len() == n; done {
			l.Repeat(count)
		}
		t.Unlock(&l.Mutex)
	}
	return l.Value(), nil
}

// Add an object at the end.
//
//taipan:def object.ListType.append(object, /)
func listAppend(t *Thread, l *object.List, item Value) error {
	l.Append(t, item)
	if n := l.Len(); n&0xffff == 0 {
		return t.CheckSize(n+0x10000, 12)
	}
	return nil
}

// Add an iterable's items at the end.
//
//taipan:def object.ListType.extend(iterable, /)
func listExtend(t *Thread, l *object.List, iterable Value) error { return l.Extend(t, iterable) }

// Put an object before index.
//
//taipan:def object.ListType.insert(index, object, /)
func listInsert(t *Thread, l *object.List, i int, item Value) {
	t.Lock(&l.Mutex)
	i = min(sequenceBound(i, l.Len()), l.Len())
	l.Splice(i, i, item)
	t.Unlock(&l.Mutex)
}

// Remove the item at index, by default the last, and return it.
//
//taipan:def object.ListType.pop(index=-1, /)
func listPop(t *Thread, l *object.List, i int) (Value, error) {
	if item := l.Pop(t, i); !item.IsZero() {
		return item, nil
	}
	if i == -1 || l.Len() == 0 {
		return Value{}, t.Raise(object.IndexError, "pop from empty list")
	}
	return Value{}, t.Raise(object.IndexError, "pop index out of range")
}

// Remove the first item that equals value, or raise ValueError.
//
//taipan:def object.ListType.remove(value, /)
func listRemove(t *Thread, l *object.List, value Value) error {
	// Another thread's change can hide the item from a search, so search under the lock while that
	// needs no Python code.
	t.Lock(&l.Mutex)
	i, certain := sequenceScan(l.Locked(), value)
	if certain {
		l.Splice(i, i+1)
	}
	t.Unlock(&l.Mutex)
	if certain {
		return nil
	}
	i, item, err := sequenceFind(t, l.Value(), value, i, math.MaxInt)
	if err != nil {
		return err
	}
	if i < 0 {
		return t.Raise(object.ValueError, "list.remove(x): x not in list")
	}
	t.Lock(&l.Mutex)
	if l.At(i) != item {
		if moved := slices.Index(l.Locked(), item); moved >= 0 {
			i = moved
		}
	}
	if i < l.Len() {
		l.Splice(i, i+1)
	}
	t.Unlock(&l.Mutex)
	return nil
}

// Remove every item.
//
//taipan:def object.ListType.clear()
func listClear(t *Thread, l *object.List) { l.Clear(t) }

// Return a shallow copy.
//
//taipan:def object.ListType.copy()
func listCopy(t *Thread, l *object.List) *object.List { return l.Copy(t, 0) }

// Reverse the list in place.
//
//taipan:def object.ListType.reverse()
func listReverse(t *Thread, l *object.List) {
	t.Lock(&l.Mutex)
	slices.Reverse(l.Locked())
	t.Unlock(&l.Mutex)
}

// Return the size in bytes.
//
//taipan:def object.ListType.__sizeof__()
func listSizeOf(l *object.List) int { return 24 + 8*(1+l.Capacity()) }

//taipan:slot object.ListType.Iter
func listIter(_ *Thread, l *object.List) (Value, error) {
	return object.NewListIterator(l).Value(), nil
}

// Return an iterator from the last item to the first.
//
//taipan:def object.ListType.__reversed__()
func listReversed(t *Thread, l *object.List) Value {
	it := object.New[object.ListIterator](t, object.ReversedListIteratorType)
	it.List, it.Index = l, l.Len()-1
	return it.Value()
}

//taipan:iterator object.ListIteratorType
func listIteratorNext(it *object.ListIterator) Value { return it.Step(1) }

//taipan:iterator object.ReversedListIteratorType
func listReversedNext(it *object.ListIterator) Value { return it.Step(-1) }

// Estimate how many items are left.
//
//taipan:def object.ListIteratorType.__length_hint__()
func listIteratorHint(it *object.ListIterator) int {
	if l := it.List; l != nil && it.Index >= 0 {
		return max(l.Len()-it.Index, 0)
	}
	return 0
}

// Estimate how many items are left.
//
//taipan:def object.ReversedListIteratorType.__length_hint__()
func listReversedHint(it *object.ListIterator) int {
	if l := it.List; l != nil && it.Index < l.Len() {
		return max(it.Index+1, 0)
	}
	return 0
}

// Return the state for pickling.
//
//taipan:def object.ListIteratorType.__reduce__()
//taipan:def object.ReversedListIteratorType.__reduce__()
func listIteratorReduce(t *Thread, it *object.ListIterator) (Value, error) {
	name := "iter"
	if it.Type() == object.ReversedListIteratorType {
		name = "reversed"
	}
	maker, err := t.BuiltinNamed(name)
	if err != nil {
		return Value{}, err
	}
	if l := it.List; l != nil && it.Index >= 0 {
		return object.Reduction(maker, object.NewInt(it.Index), l.Value()), nil
	}
	return object.Reduction(maker, Value{}, object.NewList(t).Value()), nil
}

// Restore the state after unpickling.
//
//taipan:def object.ListIteratorType.__setstate__(state, /)
//taipan:def object.ReversedListIteratorType.__setstate__(state, /)
func listIteratorSetState(t *Thread, it *object.ListIterator, state Value) error {
	index, err := iteratorStateIndex(t, state)
	if l := it.List; l != nil && err == nil {
		last := l.Len()
		if it.Type() == object.ReversedListIteratorType {
			last--
		}
		it.Index = min(max(index, -1), last)
	}
	return err
}
