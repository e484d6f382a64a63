package vm

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/textops"
)

func opGetItem(t *Thread, _ *Frame, _ *Site, v, key Value) (Value, error) { return t.GetItem(v, key) }

func opSetItem(t *Thread, _ *Frame, _ *Site, value, v, key Value) (Value, error) {
	return object.None, t.SetItem(v, key, value)
}

func opDeleteItem(t *Thread, _ *Frame, _ *Site, v, key Value) (Value, error) {
	return object.None, t.SetItem(v, key, Value{})
}

// HasPlainKey reports whether a dict or set has a key. It is not sure if Python code would have to run.
func HasPlainKey(table, key Value) (found, sure bool) {
	if d := table.Dict(); d != nil {
		v, sure := d.GetPlain(key)
		return !v.IsZero(), sure
	}
	return table.Set().ContainsPlain(key)
}

func sliceAt(f *Frame, first uint16) Value {
	return object.NewSlice(*register(f, first), *register(f, first+1), *register(f, first+2)).Value()
}

func opBuildSlice(_ *Thread, f *Frame, s *Site) (Value, error) { return sliceAt(f, s.B), nil }

// plainBounds unpacks a slice whose parts are None or small ints, as Slice.Unpack does.
func plainBounds(start, stop, step Value) (b object.Bounds, plain bool) {
	plain = true
	part := func(v Value, omitted int) int {
		if v.IsSmallInt() {
			return int(v.SmallInt())
		}
		plain = plain && v == object.None
		return omitted
	}
	if b.Step = part(step, 1); b.Step > 0 {
		b.Start, b.Stop = part(start, 0), part(stop, math.MaxInt)
	} else {
		b.Start, b.Stop = part(start, math.MaxInt), part(stop, math.MinInt)
	}
	return b, plain && b.Step != 0
}

// PlainSlice slices a built-in sequence, or gives zero if that might need Python code or fail.
func PlainSlice(t *Thread, v, start, stop, step Value) Value {
	b, plain := plainBounds(start, stop, step)
	switch {
	case !plain:
	case v.IsExactly(object.ListType):
		l := object.Cast[object.List](v)
		t.Lock(&l.Mutex)
		count := b.Adjust(l.Len())
		part := l.Stride(t, b, count)
		t.Unlock(&l.Mutex)
		return part.Value()
	case IsWalkable(v) && b.Step == 1:
		whole := length(v)
		switch count, kind := b.Adjust(whole), v.Kind(); {
		case count == whole:
			return v
		case kind == object.KindStr:
			return v.Str().Sub(b.Start, b.Start+count).Value()
		case kind == object.KindTuple:
			return object.NewTuple(v.Tuple().Items()[b.Start:][:count]...).Value()
		default:
			return object.NewBytes(v.Bytes().Data()[b.Start:][:count])
		}
	case IsWalkable(v) || v.IsExactly(object.RangeType):
		part, _ := v.Type().GetItem(t, v, object.NewSlice(start, stop, step).Value())
		return part
	}
	return Value{}
}

func opGetSlice(t *Thread, f *Frame, s *Site, v Value) (Value, error) {
	if part := PlainSlice(t, v, *register(f, s.C), *register(f, s.C+1), *register(f, s.C+2)); !part.IsZero() {
		return part, nil
	}
	return t.GetItem(v, sliceAt(f, s.C))
}

func opSetSlice(t *Thread, f *Frame, s *Site, value, v Value) (Value, error) {
	const few = 32 // so that there is no need to check for memory
	b, plain := plainBounds(*register(f, s.C), *register(f, s.C+1), *register(f, s.C+2))
	if !plain || b.Step != 1 || !v.IsExactly(object.ListType) || !value.IsExactly(object.ListType) || value.List().Len() > few {
		return object.None, t.SetItem(v, sliceAt(f, s.C), value)
	}
	l, top := v.List(), t.Top
	items := value.List().AppendTo(t, (*[few]Value)(t.Push(few))[:0])
	t.Lock(&l.Mutex)
	count := b.Adjust(l.Len())
	l.Splice(b.Start, b.Start+count, items...)
	t.Unlock(&l.Mutex)
	t.Pop(top)
	return object.None, nil
}

func opBuildSet(t *Thread, f *Frame, s *Site) (Value, error) {
	set := object.NewSet(t)
	for _, v := range f.Registers(int(s.B), int(s.C)) {
		if err := set.Add(t, v); err != nil {
			return Value{}, err
		}
	}
	return set.Value(), nil
}

func opBuildDict(t *Thread, f *Frame, s *Site) (Value, error) {
	d := object.NewDictSized(t, int(s.C))
	for items := f.Registers(int(s.B), 2*int(s.C)); len(items) > 0; items = items[2:] {
		if err := d.Set(t, items[0], items[1]); err != nil {
			return Value{}, err
		}
	}
	return d.Value(), nil
}

func opBuildString(t *Thread, f *Frame, s *Site) (Value, error) {
	return join(f.Registers(int(s.B), int(s.C)), func(size int) error { return t.CheckSize(size, 1) })
}

var errTooLong = errors.New("too long")

// JoinShort is BuildString of n strs, or zero if they are long enough to need a check on memory.
func JoinShort(first *Value, n int) Value {
	text, _ := join(object.WindowArgs(first, n, nil, false).Positional(), func(int) error { return errTooLong })
	return text
}

// PlainText is str(v) for an exact str or a small int, and otherwise zero.
func PlainText(v Value) Value {
	switch {
	case v.IsSmallInt():
		var buffer [24]byte
		digits := strconv.AppendInt(buffer[:0], v.SmallInt(), 10)
		if len(digits) == 1 {
			return object.ASCIIChar(digits[0]).Value()
		}
		result, text := object.AllocStr(len(digits), len(digits))
		copy(text, digits)
		return result.Value()
	case v.IsExactly(object.StrType):
		return v
	}
	return Value{}
}

func join(parts []Value, checkLong func(size int) error) (Value, error) {
	var size, count int
	last := object.EmptyStr.Str()
	for _, part := range parts {
		if text := part.Str(); text.Len() > 0 {
			size, count, last = size+len(text.String()), count+text.Len(), text
		}
	}
	if size == len(last.String()) {
		return last.Exact().Value(), nil
	}
	if size > 1<<16 {
		if err := checkLong(size); err != nil {
			return Value{}, err
		}
	}
	result, text := object.AllocStr(size, count)
	for _, part := range parts {
		text = text[copy(text, part.Str().String()):]
	}
	return result.Value(), nil
}

func opFormat(t *Thread, _ *Frame, s *Site, v, spec Value) (Value, error) {
	var text *object.Str
	var err error
	switch s.X {
	case 's':
		text, err = t.Str(v)
	case 'r':
		text, err = t.Repr(v)
	case 'a':
		if text, err = t.Repr(v); err == nil && !text.IsASCII() {
			text = object.NewStrFromBytes(textops.AppendASCII(nil, text.String())).Str()
		}
	}
	if err != nil {
		return Value{}, err
	}
	if text != nil {
		v = text.Value()
	}
	if spec == object.None {
		spec = object.EmptyStr
	}
	text, err = t.Format(v, spec.Str())
	return object.ValueOf(text), err
}

func opListExtend(t *Thread, _ *Frame, _ *Site, list, iterable Value) (Value, error) {
	if !iterable.IsIterable() {
		return Value{}, t.Raise(object.TypeError, "Value after * must be an iterable, not %s", iterable.TypeName())
	}
	return object.None, list.List().Extend(t, iterable)
}

func opSetAdd(t *Thread, _ *Frame, _ *Site, set, v Value) (Value, error) {
	return object.None, set.Set().Add(t, v)
}

func opSetUpdate(t *Thread, _ *Frame, _ *Site, set, iterable Value) (Value, error) {
	return object.None, set.Set().Update(t, iterable)
}

func opDictAdd(t *Thread, _ *Frame, _ *Site, d, key, value Value) (Value, error) {
	return object.None, d.Dict().Set(t, key, value)
}

func lacksKeys(err error) bool {
	return object.IsError(err, object.AttributeError) && strings.HasSuffix(err.Error(), "'keys'")
}

func opDictUpdate(t *Thread, _ *Frame, _ *Site, d, mapping Value) (Value, error) {
	_, err := d.Dict().MergeMapping(t, mapping, true)
	if lacksKeys(err) {
		err = t.Raise(object.TypeError, "'%s' object is not a mapping", mapping.TypeName())
	}
	return object.None, err
}

func opDictMerge(t *Thread, _ *Frame, _ *Site, d, mapping, callee Value) (Value, error) {
	repeated, err := d.Dict().MergeMapping(t, mapping, false)
	if lacksKeys(err) {
		err = t.Raise(object.TypeError, "%s argument after ** must be a mapping, not %s", describeCallee(t, callee), mapping.TypeName())
	} else if !repeated.IsZero() {
		err = t.Raise(object.TypeError, "%s got multiple values for keyword argument '%s'", describeCallee(t, callee), t.StrText(repeated))
	}
	return object.None, err
}
