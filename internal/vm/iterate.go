package vm

import (
	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/wtf8"
)

// A loop's three registers hold one of these, so that most loops make no iterator:
//
//	step      next      stop                   a range; all are small ints
//	sequence  index     a Walk, or a sequence  an exact list, tuple, bytes or str; with a second one, zip
//	dict      position  size*4 + a Walk        an exact dict
//	iterator  None      True if only the loop can reach it, or None
//
// With WalkEnumerate, four times the first count is added to the Walk.
// No iterator is an int, a sequence or a dict, so the first register tells them apart.

// Walk is a way through a sequence or a dict.
type Walk uint8

// The walks over sequences, and over dicts.
const (
	WalkForward Walk = iota
	WalkEnumerate
	WalkReversed
	WalkZip
)

// The walks over dicts.
const (
	WalkKeys Walk = iota
	WalkValues
	WalkItems
)

// Forward is WalkForward as a loop's third register holds it.
var Forward = zero

var zero = object.NewInt(0)

// IsWalkable reports whether a loop steps through v by index.
func IsWalkable(v Value) bool {
	switch v.Shape() {
	case &object.ListType.Root, &object.TupleType.Root, &object.BytesType.Root, &object.StrType.Root:
		return true
	}
	return false
}

func beginLoop(f *Frame, at uint16, a, b, c Value) {
	*register(f, at), *register(f, at+1), *register(f, at+2) = a, b, c
}

// MaxRangeBound keeps a range's next value a small int even after its last step.
const MaxRangeBound = 1 << 48

func isRangeBound(v Value) bool {
	return v.IsSmallInt() && uint64(v.SmallInt()+MaxRangeBound) < 2*MaxRangeBound
}

func beginRange(f *Frame, at uint16, start, stop, step Value) bool {
	ok := isRangeBound(start) && isRangeBound(stop) && isRangeBound(step) && step != zero
	if ok {
		beginLoop(f, at, step, start, stop)
	}
	return ok
}

func beginDict(f *Frame, at uint16, d *object.Dict, walk Walk) {
	beginLoop(f, at, d.Value(), zero, object.NewInt(4*d.Len()+int(walk)))
}

// beginCalledLoop starts the loop of the BeginFor after the call at s, without making the call.
// c.Shape is that of the first argument or self, and nil for range.
func beginCalledLoop(f *Frame, s *Site, c *Cache) bool {
	at, args := advance(s, 1).A, f.Registers(int(s.B)+2, int(s.X))
	if c.HasSelf {
		self := *register(f, s.B+1)
		if self.IsZero() || self.Shape() != c.Shape {
			return false
		}
		beginDict(f, at, self.Dict(), Walk(c.Mask))
		return true
	}
	if c.Method && !register(f, s.B+1).IsZero() {
		return false
	}
	switch walk := Walk(c.Mask); {
	case c.Shape == nil && len(args) == 1:
		return beginRange(f, at, zero, args[0], object.NewInt(1))
	case c.Shape == nil && len(args) == 2:
		return beginRange(f, at, args[0], args[1], object.NewInt(1))
	case c.Shape == nil:
		return beginRange(f, at, args[0], args[1], args[2])
	case args[0].Shape() != c.Shape || !isIndexable(args[0]):
		return false
	case walk == WalkZip:
		if args[1].Shape() != c.Other || !isIndexable(args[1]) {
			return false
		}
		beginLoop(f, at, args[0], zero, args[1])
	case len(args) == 2:
		if !isFirstCount(args[1]) {
			return false
		}
		beginLoop(f, at, args[0], zero, object.NewInt64(4*args[1].SmallInt()+int64(walk)))
	case walk == WalkReversed:
		beginLoop(f, at, args[0], object.NewInt(length(args[0])-1), object.NewInt(int(walk)))
	default:
		beginLoop(f, at, args[0], zero, object.NewInt(int(walk)))
	}
	return true
}

func isFirstCount(v Value) bool { return v.IsSmallInt() && uint64(v.SmallInt()) <= object.MaxLength }

// isIndexable reports whether a walkable sequence's items are at consecutive indexes. A plain
// walk over any other str counts bytes.
func isIndexable(v Value) bool { return v.Str() == nil || v.Str().IsASCII() }

func opBeginFor(t *Thread, f *Frame, s *Site, iterable Value) (Value, error) {
	owned := object.None
	switch shape := iterable.Shape(); {
	case s.X != 0:
		if iterable.Type().Next == nil {
			return Value{}, t.Raise(object.TypeError, "'%s' object is not an iterator", iterable.TypeName())
		}
	case IsWalkable(iterable):
		beginLoop(f, s.A, iterable, zero, Forward)
		return object.None, nil
	case shape == &object.DictType.Root:
		beginDict(f, s.A, iterable.Dict(), WalkKeys)
		return object.None, nil
	case shape == &object.GeneratorType.Root:
		if iterable.Generator().Origin == address(advance(s, -1)) && int(s.B) >= UnitOf(f.Unit).NumVariables {
			owned = object.True
		}
	default:
		if r := object.Cast[object.Range](iterable); shape == &object.RangeType.Root && beginRange(f, s.A, r.Start, r.Stop, r.Step) {
			return object.None, nil
		}
		var err error
		if iterable, err = t.Iter(iterable); err != nil {
			return Value{}, err
		}
	}
	beginLoop(f, s.A, iterable, object.None, owned)
	return object.None, nil
}

func opForNext(t *Thread, f *Frame, s *Site) (Value, error) {
	switch first := *register(f, s.B); {
	case first.IsSmallInt():
		next, stop := *register(f, s.B+1), *register(f, s.B+2)
		if (first.SmallInt() > 0) != (next.SmallInt() < stop.SmallInt()) || next == stop {
			return Value{}, nil
		}
		*register(f, s.B+1) = object.NewInt64(next.SmallInt() + first.SmallInt())
		return next, nil
	case *register(f, s.B+1) == object.None:
		return t.Next(first)
	case first.IsExactly(object.DictType):
		return nextInDict(t, f, s.B)
	}
	return nextInSequence(f, s.B), nil
}

func opLeaveFor(t *Thread, f *Frame, s *Site) (Value, error) {
	if *register(f, s.B+2) == object.True {
		CloseAbandoned(t, register(f, s.B).Generator())
	}
	return object.None, nil
}

// CloseAbandoned closes a generator that nothing can reach any more.
func CloseAbandoned(t *Thread, g *object.Generator) {
	if _, err := Close(t, g); err != nil {
		object.Hooks.Unraisable(t, err, "Exception ignored while closing generator "+t.ReprText(g.Value()), Value{})
	}
}

func (c *Cache) matchesWalk(third Value) bool {
	if Walk(c.Mask) == WalkZip {
		return third.Shape() == c.Other
	}
	return third.IsSmallInt() && c.matchesDictWalk(third)
}

func (c *Cache) matchesDictWalk(third Value) bool { return uint8(third.SmallInt()&3) == c.Mask }

// item returns item i of an indexable sequence, or zero.
func item(sequence Value, i int) Value {
	if l := sequence.List(); l != nil {
		return l.At(i)
	}
	if uint(i) >= uint(length(sequence)) {
		return Value{}
	}
	switch sequence.Kind() {
	case object.KindTuple:
		return sequence.Tuple().Items()[i]
	case object.KindStr:
		return object.ASCIIChar(sequence.Str().String()[i]).Value()
	}
	return object.NewInt(int(sequence.Bytes().String()[i]))
}

func nextInSequence(f *Frame, at uint16) Value {
	sequence, index, third := *register(f, at), register(f, at+1), *register(f, at+2)
	i, step := int(index.SmallInt()), 1
	var next Value
	if text := sequence.Str(); text != nil && !text.IsASCII() {
		if i < len(text.String()) {
			var r rune
			r, step = wtf8.DecodeRune(text.String()[i:])
			next = object.NewChar(r)
		}
	} else {
		next = item(sequence, i)
	}
	switch {
	case next.IsZero() || third == Forward:
	case !third.IsSmallInt():
		second := item(third, i)
		if second.IsZero() {
			return Value{}
		}
		next = object.NewPair(next, second)
	case Walk(third.SmallInt()&3) == WalkEnumerate:
		next = object.NewPair(object.NewInt64(int64(i)+third.SmallInt()>>2), next)
	default:
		step = -1
	}
	*index = object.NewInt(i + step)
	return next
}

func nextInDict(t *Thread, f *Frame, at uint16) (Value, error) {
	d, position, third := register(f, at).Dict(), register(f, at+1), register(f, at+2).SmallInt()
	if d.Len() != int(third>>2) {
		return Value{}, t.Raise(object.RuntimeError, "dictionary changed size during iteration")
	}
	key, value, next := StepDict(d, position.SmallInt())
	if *position = object.NewInt64(next); next < 0 {
		return Value{}, t.Raise(object.RuntimeError, "dictionary keys changed during iteration")
	}
	switch walk := Walk(third & 3); {
	case key.IsZero() || walk == WalkKeys:
		return key, nil
	case walk == WalkValues:
		return value, nil
	}
	return object.NewPair(key, value), nil
}

// The position of a loop over a dict holds the dict's own in its low bits, and above them the count
// of items so far, modulo what fits. A count that passes the size shows that keys were replaced.
const dictPositionBits = 32

// StepDict returns a dict's next item and position. The key is zero at the end, and the position
// negative if the dict has yielded more items than it has.
func StepDict(d *object.Dict, position int64) (key, value Value, next int64) {
	const countMask = 1<<(50-dictPositionBits) - 1
	key, value, at := d.Next(int(uint32(position)))
	count := position >> dictPositionBits
	if !key.IsZero() && count == int64(d.Len()) && count < countMask {
		return Value{}, Value{}, -1
	}
	return key, value, min(count+1, countMask)<<dictPositionBits | int64(at)
}

// length returns the length of a str, bytes, tuple, list, dict or set.
func length(v Value) int {
	switch v.HeapShape().Kind {
	case object.KindList:
		return object.Cast[object.List](v).Len()
	case object.KindTuple:
		return object.Cast[object.Tuple](v).Len()
	case object.KindStr:
		return object.Cast[object.Str](v).Len()
	case object.KindDict:
		return object.Cast[object.Dict](v).Len()
	case object.KindSet:
		return object.Cast[object.Set](v).Len()
	}
	return object.Cast[object.Bytes](v).Len()
}

func spreadList(t *Thread, l *object.List, into []Value) bool {
	t.Lock(&l.Mutex)
	fits := l.Len() == len(into)
	if fits {
		copy(into, l.Locked())
	}
	t.Unlock(&l.Mutex)
	return fits
}

func opUnpack(t *Thread, f *Frame, s *Site, v Value) (Value, error) {
	return unpackInto(t, f.Registers(int(s.A), int(s.C)), v, int(s.C), -1)
}

func opUnpackStar(t *Thread, f *Frame, s *Site, v Value) (Value, error) {
	return unpackInto(t, f.Registers(int(s.A), int(s.X)+int(s.C)+1), v, int(s.X), int(s.C))
}

func unpackInto(t *Thread, targets []Value, v Value, before, after int) (Value, error) {
	if tuple := v.Tuple(); after < 0 && v.IsExactly(object.TupleType) && tuple.Len() == before {
		copy(targets, tuple.Items())
		return object.None, nil
	}
	items, err := t.Unpack(make([]Value, 0, 8), v, before, after)
	copy(targets, items)
	return object.None, err
}

// feedsLoop reports whether the call at pc only provides the iterable of the loop that follows.
func (u *Unit) feedsLoop(pc int) bool {
	call, next := u.Code.Instrs[pc], u.Code.Instrs[pc+1]
	return next.Op == bytecode.BeginFor && next.B == call.A && next.X == 0 && int(call.A) >= u.NumVariables
}
