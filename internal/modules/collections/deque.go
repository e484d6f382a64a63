package collections

import (
	"math"
	"strconv"

	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/object"
)

var (
	dequeType = object.NewType(object.TypeSpec{
		Name: "collections.deque", Flags: object.Subclassable | object.Weakrefable | object.MatchSequence,
		Doc: "A sequence that grows and shrinks quickly at both ends.",
	})
	dequeIteratorType        = object.NewType(object.TypeSpec{Name: "collections._deque_iterator"})
	dequeReverseIteratorType = object.NewType(object.TypeSpec{Name: "collections._deque_reverse_iterator"})
)

const unbounded = -1

type deque struct {
	object.Header
	mutex  object.Mutex
	ring   ring
	maxLen int
}

//taipan:slot dequeType.New
func newDeque(t *Thread, cls *object.Type, _ object.Args) (Value, error) {
	d := object.New[deque](t, cls)
	d.mutex.Claim(t)
	d.maxLen = unbounded
	return d.Value(), nil
}

//taipan:init dequeType(iterable=?, maxlen=None)
func (d *deque) init(t *Thread, iterable, limit Value) (err error) {
	maxLen := unbounded
	if limit != object.None {
		if !limit.IsInt() {
			return t.Raise(object.TypeError, "an integer is required")
		}
		if maxLen, err = t.AsInt(limit); err != nil {
			return err
		}
		if maxLen < 0 {
			return t.Raise(object.ValueError, "maxlen must be non-negative")
		}
	}
	d.maxLen = maxLen
	if d.clear(t); iterable.IsZero() {
		return nil
	}
	return d.extend(t, iterable)
}

// The most items that the deque keeps, or None.
//
//taipan:get dequeType.maxlen
func (d *deque) getMaxLen() Value {
	if d.maxLen == unbounded {
		return object.None
	}
	return object.NewInt(d.maxLen)
}

//taipan:slot dequeType.Len
func (d *deque) length() int { return d.ring.length }

func (d *deque) push(t *Thread, item Value, left bool) error {
	if n := d.ring.length; n&0xffff == 0xffff {
		if err := t.CheckSize(2*n, 8); err != nil {
			return err
		}
	}
	t.Lock(&d.mutex)
	d.pushLocked(item, left)
	t.Unlock(&d.mutex)
	return nil
}

func (d *deque) pushLocked(item Value, left bool) {
	if d.ring.length == d.maxLen {
		d.ring.pop(!left)
	}
	if d.maxLen != 0 {
		d.ring.push(item, left)
	}
}

// Add an item on the right.
//
//taipan:def dequeType.append(item, /)
func (d *deque) pushRight(t *Thread, item Value) error { return d.push(t, item, false) }

// Add an item on the left.
//
//taipan:def dequeType.appendleft(item, /)
func (d *deque) pushLeft(t *Thread, item Value) error { return d.push(t, item, true) }

func (d *deque) pop(t *Thread, left bool) (Value, error) {
	t.Lock(&d.mutex)
	item := d.ring.pop(left)
	t.Unlock(&d.mutex)
	if item.IsZero() {
		return Value{}, t.Raise(object.IndexError, "pop from an empty deque")
	}
	return item, nil
}

// Remove the rightmost item and return it.
//
//taipan:def dequeType.pop()
func (d *deque) popRight(t *Thread) (Value, error) { return d.pop(t, false) }

// Remove the leftmost item and return it.
//
//taipan:def dequeType.popleft()
func (d *deque) popLeft(t *Thread) (Value, error) { return d.pop(t, true) }

func (d *deque) snapshot(t *Thread) *object.Tuple {
	t.Lock(&d.mutex)
	items := d.ring.snapshot()
	t.Unlock(&d.mutex)
	return items
}

func (d *deque) pushAll(t *Thread, iterable Value, left bool) error {
	if iterable == d.Value() || iterable.IsExactly(dequeType) {
		iterable = object.Cast[deque](iterable).snapshot(t).Value()
	}
	return t.Each(iterable, func(item Value) error { return d.push(t, item, left) })
}

// Add an iterable's items on the right.
//
//taipan:def dequeType.extend(iterable, /)
func (d *deque) extend(t *Thread, iterable Value) error { return d.pushAll(t, iterable, false) }

// Add an iterable's items on the left, one by one.
//
//taipan:def dequeType.extendleft(iterable, /)
func (d *deque) extendLeft(t *Thread, iterable Value) error { return d.pushAll(t, iterable, true) }

// Remove every item.
//
//taipan:def dequeType.clear()
func (d *deque) clear(t *Thread) {
	t.Lock(&d.mutex)
	if d.ring.length > 0 {
		d.ring = ring{changes: d.ring.changes + 1}
	}
	t.Unlock(&d.mutex)
}

// Return a shallow copy.
//
//taipan:def dequeType.copy()
//taipan:def dequeType.__copy__()
func (d *deque) clone(t *Thread) (*deque, error) {
	args := []Value{d.Value(), d.getMaxLen()}
	if d.maxLen == unbounded {
		args = args[:1]
	}
	result, err := t.Call(d.Type().Value(), args...)
	if err == nil && !result.IsInstance(dequeType) {
		err = t.Raise(object.TypeError, "%s() must return a deque, not %s", d.Type().Name(), result.TypeName())
	}
	return object.As[deque](result, dequeType), err
}

// Rotate n steps to the right, or to the left if n is negative.
//
//taipan:def dequeType.rotate(n=1, /)
func (d *deque) rotate(t *Thread, n int) {
	t.Lock(&d.mutex)
	d.ring.rotate(n)
	t.Unlock(&d.mutex)
}

// Reverse the deque in place.
//
//taipan:def dequeType.reverse()
func (d *deque) reverse(t *Thread) {
	t.Lock(&d.mutex)
	r := &d.ring
	for i, j := 0, r.length-1; i < j; i, j = i+1, j-1 {
		*r.at(i), *r.at(j) = *r.at(j), *r.at(i)
	}
	r.changes++
	t.Unlock(&d.mutex)
}

// clipIndex counts a negative index from the end, and keeps the result from 0 to length.
func clipIndex(i, length int) int {
	if i < 0 {
		return max(i+length, 0)
	}
	return min(i, length)
}

// Put a value before index.
//
//taipan:def dequeType.insert(index, value, /)
func (d *deque) insert(t *Thread, i int, item Value) error {
	t.Lock(&d.mutex)
	full := d.ring.length == d.maxLen
	if !full {
		d.ring.insert(clipIndex(i, d.ring.length), item)
	}
	t.Unlock(&d.mutex)
	if full {
		return t.Raise(object.IndexError, "deque already at its maximum size")
	}
	return nil
}

// lockIndex locks the deque, unless it fails, and returns the index that a subscript means.
func (d *deque) lockIndex(t *Thread, key Value) (int, error) {
	if !key.HasIndex() {
		return 0, t.Raise(object.TypeError, "sequence index must be integer, not '%s'", key.TypeName())
	}
	i, err := t.AsIndex(key, object.IndexError)
	if err != nil {
		return 0, err
	}
	t.Lock(&d.mutex)
	if i < 0 {
		i += d.ring.length
	}
	if uint(i) >= uint(d.ring.length) {
		t.Unlock(&d.mutex)
		return 0, t.Raise(object.IndexError, "deque index out of range")
	}
	return i, nil
}

//taipan:slot dequeType.GetItem
func (d *deque) getItem(t *Thread, key Value) (Value, error) {
	i, err := d.lockIndex(t, key)
	if err != nil {
		return Value{}, err
	}
	item := *d.ring.at(i)
	t.Unlock(&d.mutex)
	return item, nil
}

//taipan:slot dequeType.SetItem
func (d *deque) setItem(t *Thread, key, value Value) error {
	i, err := d.lockIndex(t, key)
	if err != nil {
		return err
	}
	if value.IsZero() {
		d.ring.remove(i)
	} else {
		*d.ring.at(i) = value
	}
	t.Unlock(&d.mutex)
	return nil
}

// search calls found, under the lock, with the index of each item from start up to stop that equals
// value, until it returns false. If a comparison changes the deque, search raises mutated.
func (d *deque) search(t *Thread, value Value, start, stop int, mutated *object.Type, found func(i int) bool) (err error) {
	t.Lock(&d.mutex)
	changes := d.ring.changes
	for i, stop := clipIndex(start, d.ring.length), clipIndex(stop, d.ring.length); i < stop; i++ {
		item := *d.ring.at(i)
		order, known := object.PlainOrder(item, value)
		equal := item == value || known && order == 0
		if !equal && !known {
			t.Unlock(&d.mutex)
			if equal, err = t.Equal(item, value); err != nil {
				return err
			}
			if t.Lock(&d.mutex); d.ring.changes != changes {
				t.Unlock(&d.mutex)
				return t.Raise(mutated, "deque mutated during iteration")
			}
		}
		if equal && !found(i) {
			break
		}
	}
	t.Unlock(&d.mutex)
	return nil
}

// Count the items that equal value.
//
//taipan:def dequeType.count(value, /)
func (d *deque) count(t *Thread, value Value) (n int, err error) {
	err = d.search(t, value, 0, math.MaxInt, object.RuntimeError, func(int) bool { n++; return true })
	return n, err
}

//taipan:slot dequeType.Contains
func (d *deque) contains(t *Thread, value Value) (found bool, err error) {
	err = d.search(t, value, 0, math.MaxInt, object.RuntimeError, func(int) bool { found = true; return false })
	return found, err
}

// Return the index of the first item that equals value, or raise ValueError.
//
//taipan:def dequeType.index(value, start=0, stop=sys.maxsize, /)
func (d *deque) index(t *Thread, value Value, start, stop object.ClampedInt) (int, error) {
	index := -1
	err := d.search(t, value, int(start), int(stop), object.RuntimeError, func(i int) bool { index = i; return false })
	if index < 0 && err == nil {
		err = t.Raise(object.ValueError, "deque.index(x): x not in deque")
	}
	return index, err
}

// Remove the first item that equals value, or raise ValueError.
//
//taipan:def dequeType.remove(value, /)
func (d *deque) remove(t *Thread, value Value) error {
	removed := false
	err := d.search(t, value, 0, math.MaxInt, object.IndexError, func(i int) bool {
		d.ring.remove(i)
		removed = true
		return false
	})
	if !removed && err == nil {
		return t.Raise(object.ValueError, "deque.remove(x): x not in deque")
	}
	return err
}

//taipan:slot dequeType.Concat
func (d *deque) concat(t *Thread, other Value) (Value, error) {
	if !other.IsInstance(dequeType) {
		return Value{}, t.Raise(object.TypeError, "can only concatenate deque (not \"%s\") to deque", other.TypeName())
	}
	result, err := d.clone(t)
	if err != nil {
		return Value{}, err
	}
	return result.concatInPlace(t, other)
}

//taipan:slot dequeType.InPlaceConcat
func (d *deque) concatInPlace(t *Thread, iterable Value) (Value, error) {
	if err := d.extend(t, iterable); err != nil {
		return Value{}, err
	}
	return d.Value(), nil
}

//taipan:slot dequeType.Repeat
func (d *deque) repeat(t *Thread, count int) (Value, error) {
	result, err := d.clone(t)
	if err != nil {
		return Value{}, err
	}
	return result.repeatInPlace(t, count)
}

//taipan:slot dequeType.InPlaceRepeat
func (d *deque) repeatInPlace(t *Thread, count int) (Value, error) {
	items := d.snapshot(t).Items()
	if count <= 0 || len(items) == 0 {
		d.clear(t)
		return d.Value(), nil
	}
	if maxLen := d.maxLen; maxLen != unbounded && maxLen/len(items) < count {
		count = maxLen/len(items) + 1 // more would only be pushed out again
	}
	if count > object.MaxLength/len(items) {
		return Value{}, t.NoMemory()
	}
	if err := t.CheckSize(count*len(items), 16); err != nil {
		return Value{}, err
	}
	t.Lock(&d.mutex)
	for range count - 1 {
		for _, item := range items {
			d.pushLocked(item, false)
		}
	}
	t.Unlock(&d.mutex)
	return d.Value(), nil
}

//taipan:slot dequeType.Compare
func (d *deque) compare(t *Thread, operand Value, op bytecode.CompareOp) (Value, error) {
	other := object.As[deque](operand, dequeType)
	if other == nil {
		return object.NotImplemented, nil
	}
	if (op == bytecode.Eq || op == bytecode.Ne) && d.length() != other.length() {
		return object.NewBool(op == bytecode.Ne), nil
	}
	holds, err := t.CompareBool(op, d.snapshot(t).Value(), other.snapshot(t).Value())
	if err != nil {
		return Value{}, err
	}
	return object.NewBool(holds), nil
}

//taipan:slot dequeType.Repr
func (d *deque) repr(t *Thread) (Value, error) {
	if !t.EnterRepr(d.Value()) {
		return object.NewASCII("[...]"), nil
	}
	defer t.LeaveRepr()
	items, err := t.ToTuple(d.Value())
	if err != nil {
		return Value{}, err
	}
	after := "])"
	if d.maxLen != unbounded {
		after = "], maxlen=" + strconv.Itoa(d.maxLen) + ")"
	}
	return t.ReprItems(d.Type().ShortName()+"([", items.Items(), after)
}

// Return the state for pickling.
//
//taipan:def dequeType.__reduce__()
func (d *deque) reduce(t *Thread) (Value, error) {
	state, err := t.CallMethod(d.Value(), nameGetState)
	if err != nil {
		return Value{}, err
	}
	items, err := t.Iter(d.Value())
	if err != nil {
		return Value{}, err
	}
	args := object.EmptyTuple.Value()
	if d.maxLen != unbounded {
		args = object.NewPair(args, d.getMaxLen())
	}
	return object.NewTuple(d.Type().Value(), args, state, items).Value(), nil
}

// Return the size in bytes.
//
//taipan:def dequeType.__sizeof__()
func (d *deque) sizeOf() int { return 72 + 8*len(d.ring.slots) }

// dequeIterator's fields change only under its deque's lock.
type dequeIterator struct {
	object.Header
	deque              *deque
	changes, remaining int
}

func (d *deque) newIterator(t *Thread, cls *object.Type, skip int) *dequeIterator {
	it := object.New[dequeIterator](t, cls)
	t.Lock(&d.mutex)
	it.deque, it.changes, it.remaining = d, d.ring.changes, max(d.ring.length-max(skip, 0), 0)
	t.Unlock(&d.mutex)
	return it
}

//taipan:slot dequeType.Iter
func (d *deque) iter(t *Thread) Value { return d.newIterator(t, dequeIteratorType, 0).Value() }

// Return an iterator from the right to the left.
//
//taipan:def dequeType.__reversed__()
func (d *deque) reversed(t *Thread) *dequeIterator {
	return d.newIterator(t, dequeReverseIteratorType, 0)
}

//taipan:new dequeIteratorType(deque, index=0, /)
//taipan:new dequeReverseIteratorType(deque, index=0, /)
func newDequeIterator(t *Thread, cls *object.Type, over Value, skip int) (*dequeIterator, error) {
	d := object.As[deque](over, dequeType)
	if d == nil {
		return nil, t.Raise(object.TypeError, "argument 1 must be collections.deque, not %s", over.TypeName())
	}
	return d.newIterator(t, cls, skip), nil
}

//taipan:iterator dequeIteratorType
//taipan:iterator dequeReverseIteratorType
func (it *dequeIterator) next(t *Thread) (item Value, err error) {
	d, forward := it.deque, it.Type() == dequeIteratorType
	t.Lock(&d.mutex)
	mutated := d.ring.changes != it.changes && (forward || it.remaining > 0)
	switch {
	case mutated || it.remaining == 0:
		it.remaining = 1
	case forward:
		item = *d.ring.at(d.ring.length - it.remaining)
	default:
		item = *d.ring.at(it.remaining - 1)
	}
	it.remaining--
	t.Unlock(&d.mutex)
	if mutated {
		return Value{}, t.Raise(object.RuntimeError, "deque mutated during iteration")
	}
	return item, nil
}

// Return how many items are left.
//
//taipan:def dequeIteratorType.__length_hint__()
//taipan:def dequeReverseIteratorType.__length_hint__()
func (it *dequeIterator) lengthHint() int { return it.remaining }

// Return the state for pickling.
//
//taipan:def dequeIteratorType.__reduce__()
//taipan:def dequeReverseIteratorType.__reduce__()
func (it *dequeIterator) reduce() Value {
	return object.Reduction(it.Type().Value(), Value{}, it.deque.Value(), object.NewInt(it.deque.length()-it.remaining))
}
