package object

import (
	"strconv"

	"github.com/taipan-py/taipan/internal/bytecode"
)

// What the containers, and the modules that work on them, share.

// Cursor steps through an iterable. For an exact list or tuple it allocates no iterator.
type Cursor struct {
	list     *List
	items    []Value
	index    int
	iterator Value

	drain   Drain
	buffer  *List
	holding bool
	held    Value
	failure error
}

// Cursor starts on an iterable.
func (t *Thread) Cursor(iterable Value) (c Cursor, err error) {
	switch iterable.Shape() {
	case &listType.Root:
		c.list = Cast[List](iterable)
	case &tupleType.Root:
		c.items = Cast[Tuple](iterable).Items()
	default:
		c.iterator, err = t.Iter(iterable)
	}
	return c, err
}

// CursorOver starts on a slice.
func CursorOver(items []Value) Cursor { return Cursor{items: items} }

// Ahead returns the rest of a list or tuple, as List.View does, for a tight loop that runs no Python
// code and then calls Skip.
func (c *Cursor) Ahead() []Value {
	items := c.items
	if c.list != nil {
		items = c.list.View()
	}
	return items[min(c.index, len(items)):]
}

// Skip passes over n of the items that Ahead returned.
func (c *Cursor) Skip(n int) { c.index += n }

// Next returns the next item, or zero.
func (c *Cursor) Next(t *Thread) (Value, error) {
	i := c.index
	c.index++
	switch {
	case c.list != nil:
		return c.list.At(i), nil
	case i < len(c.items):
		return c.items[i], nil
	case c.iterator.IsZero():
		return Value{}, nil
	}
	if err := t.Poll(); err != nil {
		return Value{}, err
	}
	if c.drain != NoDrain || c.holding {
		return c.nextDrained(t)
	}
	return t.Next(c.iterator)
}

// Pull is Next for an iterator that wraps another. Such wrappers can nest without limit, so it counts
// the depth. It passes a StopIteration on, as a Next slot may.
func (t *Thread) Pull(iterator Value) (Value, error) {
	if iterator.Shape() == &ListIteratorType.Root {
		return Cast[ListIterator](iterator).Step(1), nil
	}
	next := iterator.Type().Next
	if next == nil || t.nesting >= MaxNesting {
		if next != nil {
			return Value{}, t.tooDeep(" while iterating")
		}
		return t.Next(iterator)
	}
	t.nesting++
	item, err := next(t, iterator)
	t.nesting--
	return item, err
}

// PullOrEnd is Pull for a wrapper that goes on when the inner iterator ends.
func (t *Thread) PullOrEnd(iterator Value) (Value, error) {
	item, err := t.Pull(iterator)
	if err != nil && IsError(err, StopIteration) {
		return Value{}, nil
	}
	return item, err
}

// snapshot returns the items of a built-in container as they are at one moment, or nil for any other
// iterable. list(d.items()) is thus safe while another thread changes d.
func (t *Thread) snapshot(iterable Value) *Tuple {
	switch iterable.Shape() {
	case &tupleType.Root:
		return Cast[Tuple](iterable)
	case &listType.Root:
		return Cast[List](iterable).Snapshot(t)
	case &SetType.Root, &FrozenSetType.Root:
		return Cast[Set](iterable).Snapshot(t)
	case &dictType.Root:
		return Cast[Dict](iterable).Snapshot(t, DictKeys)
	case &DictKeysType.Root:
		return Cast[DictView](iterable).Dict.Snapshot(t, DictKeys)
	case &DictValuesType.Root:
		return Cast[DictView](iterable).Dict.Snapshot(t, DictValues)
	case &DictItemsType.Root:
		return Cast[DictView](iterable).Dict.Snapshot(t, DictItems)
	}
	return nil
}

// Extend appends an iterable's items to the list.
func (l *List) Extend(t *Thread, iterable Value) error {
	var items []Value
	if iterable.IsExactly(&listType) || iterable == l.Value() {
		items = Cast[List](iterable).AppendTo(t, make([]Value, 0, 16))
	} else if tuple := t.snapshot(iterable); tuple != nil {
		items = tuple.Items()
	} else {
		return l.extendByIterating(t, iterable)
	}
	if err := t.CheckSize(l.Len()+len(items), 8); err != nil {
		return err
	}
	l.AppendAll(t, items)
	return nil
}

func (l *List) extendByIterating(t *Thread, iterable Value) error {
	iterator, err := t.Iter(iterable)
	if err != nil {
		return err
	}
	hint := 0
	if iterable.Kind() != KindGenerator {
		if hint, err = t.LengthHint(iterable, 0); err != nil {
			return err
		}
	}
	if iterable.IsExactly(RangeType) {
		if err := t.CheckSize(hint, 8); err != nil {
			return err
		}
	} else {
		hint = min(hint, 1<<20) // it may be wrong
	}
	for count := 1; ; count++ {
		item, err := t.Next(iterator)
		if item.IsZero() {
			return err
		}
		if count == 1 && hint > 1 { // the first item says what storage suits the rest
			t.Lock(&l.Mutex)
			l.Reserve(l.Len()+hint, item)
			t.Unlock(&l.Mutex)
		}
		if l.Append(t, item); count == 1 && iterator.IsExactly(RangeIteratorType) {
			l.appendRange(t, Cast[RangeIterator](iterator))
		}
		if count%256 == 0 {
			if err := t.CheckSize(l.Len()+256, 12); err != nil {
				return err
			}
			if err := t.Poll(); err != nil {
				return err
			}
		}
	}
}

// appendRange takes as many of a range's small ints as the list has room for.
func (l *List) appendRange(t *Thread, it *RangeIterator) {
	t.Lock(&l.Mutex)
	n, next, stride := l.Len(), it.Next, it.Stride
	room := l.store.Load().items(n + int(max(min(int64(l.Capacity()-n), it.Remaining), 0)))[n:]
	taken := 0
	for ; taken < len(room) && MinSmallInt <= next && next <= MaxSmallInt; taken, next = taken+1, next+stride {
		room[taken] = FromBits(uint64(next) + IntBias)
	}
	it.Next, it.Remaining = next, it.Remaining-int64(taken)
	l.SetLen(n + taken)
	t.Unlock(&l.Mutex)
}

// ToList returns list(iterable).
func (t *Thread) ToList(iterable Value) (*List, error) {
	if iterable.IsExactly(&listType) {
		return Cast[List](iterable).Copy(t, 0), nil
	}
	if tuple := t.snapshot(iterable); tuple != nil {
		if tuple.Value() != iterable && tuple.Len() > 4 {
			return listInPlaceOf(t, tuple), nil
		}
		return NewList(t, tuple.Items()...), nil
	}
	l, err := NewList(t), error(nil)
	if iterable.IsExactly(GeneratorType) {
		err = t.drainInto(l, Cast[Generator](iterable))
	} else {
		err = l.extendByIterating(t, iterable)
	}
	if err != nil {
		return nil, err
	}
	return l, nil
}

// ToTuple returns tuple(iterable).
func (t *Thread) ToTuple(iterable Value) (*Tuple, error) {
	if tuple := t.snapshot(iterable); tuple != nil {
		return tuple, nil
	}
	l, err := t.ToList(iterable)
	if err != nil {
		return nil, err
	}
	return NewTuple(l.Locked()...), nil
}

// Less returns bool(a < b).
func (t *Thread) Less(a, b Value) (bool, error) { return t.Ordered(bytecode.Lt, a, b) }

// Ordered is CompareBool for <, <=, > and >=, with short cuts for what programs sort most.
func (t *Thread) Ordered(op bytecode.CompareOp, a, b Value) (bool, error) {
	if order, ok := PlainOrder(a, b); ok {
		return op.Holds(order), nil
	}
	return t.CompareBool(op, a, b)
}

// PlainOrder compares two numbers held in the word, two exact strs, or two exact tuples whose order
// is settled by those. It runs no Python code, and reports false for anything else.
func PlainOrder(a, b Value) (order int, ok bool) {
	if !a.IsPointer() || !a.IsExactly(&tupleType) || !b.IsExactly(&tupleType) {
		return scalarOrder(a, b)
	}
	left, right := Cast[Tuple](a).Items(), Cast[Tuple](b).Items()
	for i := 0; i < len(left) && i < len(right); i++ {
		if left[i] != right[i] {
			if order, ok = scalarOrder(left[i], right[i]); order != 0 || !ok {
				return order, ok
			}
		}
	}
	return len(left) - len(right), true
}

func scalarOrder(a, b Value) (order int, ok bool) {
	switch {
	case a.IsSmallInt() && b.IsSmallInt():
		return int(a.SmallInt() - b.SmallInt()), true
	case !a.IsPointer() && !b.IsPointer():
		return threeWay(a.smallNumber(), b.smallNumber()), true
	case a.IsExactly(&strType) && b.IsExactly(&strType):
		return threeWay(Cast[Str](a).s, Cast[Str](b).s), true
	}
	return 0, false
}

// smallNumber returns a number that is held in the word. A float holds any such int exactly.
func (v Value) smallNumber() float64 {
	if v.IsSmallInt() {
		return float64(v.SmallInt())
	}
	return v.SmallFloat()
}

func threeWay[T float64 | string](a, b T) int {
	switch {
	case a < b:
		return -1
	case a == b:
		return 0
	}
	return 1
}

// RaiseKeyError raises KeyError(key).
func (t *Thread) RaiseKeyError(key Value) error { return t.RaiseValue(KeyError, key) }

// AppendRepr appends repr(v).
func (t *Thread) AppendRepr(text []byte, v Value) ([]byte, error) {
	if v.IsSmallInt() {
		return strconv.AppendInt(text, v.SmallInt(), 10), nil
	}
	s, err := t.Repr(v)
	if err != nil {
		return nil, err
	}
	return append(text, s.s...), t.CheckSize(len(text)+len(s.s), 1)
}

// ReprItems returns the reprs of the items between two pieces of text, separated by commas.
func (t *Thread) ReprItems(before string, items []Value, after string) (_ Value, err error) {
	text := append(make([]byte, 0, 128), before...)
	for i, item := range items {
		if i > 0 {
			text = append(text, ", "...)
		}
		if text, err = t.AppendRepr(text, item); err != nil {
			return Value{}, err
		}
	}
	return NewStrFromBytes(append(text, after...)), nil
}

// ReprCall returns the text of a call with these arguments. keywords may be nil.
func (t *Thread) ReprCall(callee string, positional []Value, keywords *Dict) (Value, error) {
	start, err := t.ReprItems(callee+"(", positional, "")
	if err != nil {
		return Value{}, err
	}
	text := []byte(start.Str().s)
	if keywords != nil {
		for _, item := range keywords.Snapshot(t, DictItems).Items() {
			pair := item.Tuple().Items()
			name, err := t.Str(pair[0])
			if err != nil {
				return Value{}, err
			}
			if len(text) > len(callee)+1 {
				text = append(text, ", "...)
			}
			if text, err = t.AppendRepr(append(append(text, name.s...), '='), pair[1]); err != nil {
				return Value{}, err
			}
		}
	}
	return NewStrFromBytes(append(text, ')')), nil
}

// BuiltinNamed returns a built-in as the running code sees it, for an iterator's __reduce__. The
// look-up can run Python code, so it comes before the iterator's state is read.
func (t *Thread) BuiltinNamed(name string) (Value, error) {
	builtins := t.Interp.Builtins.Dict.Value()
	if t.Frame != nil {
		builtins = t.Frame.Unit.Builtins
	}
	key := Intern(name).Value()
	v, err := t.OptionalItem(builtins, key)
	if v.IsZero() && err == nil {
		err = t.RaiseValue(AttributeError, key)
	}
	return v, err
}

// Reduction returns what __reduce__ does for callable(*args), with a state unless that is zero.
func Reduction(callable, state Value, args ...Value) Value {
	if state.IsZero() {
		return NewPair(callable, NewTuple(args...).Value())
	}
	return NewTuple(callable, NewTuple(args...).Value(), state).Value()
}

// ReduceToRest is the __reduce__ of an iterator that is pickled as a list of what it has left. It uses
// up its argument, which is a copy.
func (t *Thread) ReduceToRest(iterator Value) (Value, error) {
	rest, err := t.ToList(iterator)
	if err != nil {
		return Value{}, err
	}
	iter, err := t.BuiltinNamed("iter")
	if err != nil {
		return Value{}, err
	}
	return Reduction(iter, Value{}, rest.Value()), nil
}

// IndexOf returns the position of the first of an iterable's items that equals value, or -1.
func (t *Thread) IndexOf(iterable, value Value) (int, error) {
	cursor, err := t.Cursor(iterable)
	for equal := false; err == nil; {
		var item Value
		if item, err = cursor.Next(t); item.IsZero() {
			break
		}
		if equal, err = t.Equal(item, value); equal {
			return cursor.index - 1, nil
		}
	}
	return -1, err
}

// CountOf counts an iterable's items that equal value.
func (t *Thread) CountOf(iterable, value Value) (count int, err error) {
	err = t.Each(iterable, func(item Value) error {
		equal, err := t.Equal(item, value)
		if equal {
			count++
		}
		return err
	})
	return count, err
}

// IterEach returns a tuple of an iterator over each iterable.
func (t *Thread) IterEach(iterables []Value) (_ *Tuple, err error) {
	iterators := AllocTuple(len(iterables))
	for i, iterable := range iterables {
		if iterators.Items()[i], err = t.Iter(iterable); err != nil {
			return nil, err
		}
	}
	return iterators, nil
}

// Call1 is Call with one argument. It goes straight to a native function that takes just that.
func (t *Thread) Call1(callee, arg Value) (Value, error) {
	if callee.IsExactly(BuiltinType) && t.nesting < MaxNesting {
		if b := Cast[Builtin](callee); b.Def.Fast != nil && b.Def.MinArgs <= 1 && b.Def.MaxArgs >= 1 {
			t.nesting++
			result, err := b.Def.Fast(t, b.Self, arg, Value{}, Value{})
			t.nesting--
			return result, err
		}
	}
	return t.Call(callee, arg)
}

// Satisfies returns bool(predicate(item)).
func (t *Thread) Satisfies(predicate, item Value) (bool, error) {
	verdict, err := t.Call1(predicate, item)
	if err != nil {
		return false, err
	}
	return t.Truth(verdict)
}

// PullMatching pulls items until the predicate's truth for one is want. None tests the item itself.
func (t *Thread) PullMatching(iterator, predicate Value, want bool) (Value, error) {
	for {
		item, err := t.Pull(iterator)
		if item.IsZero() {
			return Value{}, err
		}
		var truth bool
		if predicate == None {
			truth, err = t.Truth(item)
		} else {
			truth, err = t.Satisfies(predicate, item)
		}
		if err == nil && truth == want {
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
