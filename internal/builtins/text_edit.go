package builtins

// The methods of str, bytes and bytearray that cut, join and pad.

import (
	"slices"
	"strings"

	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/textops"
)

func textStripSides(t *Thread, self, chars Value, method string, sides textops.Sides) (Value, error) {
	if chars.IsNone() {
		v := textOf(t, self)
		return v.part(t, v.alphabet.TrimSpace(v.s, sides)), nil
	}
	if self.Str() != nil && chars.Str() == nil {
		return Value{}, t.Raise(object.TypeError, "%s arg must be None or str", method)
	}
	set, err := textArgument(t, self, chars, "")
	v := textOf(t, self)
	return v.part(t, v.alphabet.Trim(v.s, set, sides)), err
}

// Return a copy without white space, or the given characters, at either end.
//
//taipan:def object.StrType.strip(chars=None, /)
//taipan:def object.BytesType.strip(chars=None, /)
//taipan:def ByteArrayType.strip(chars=None, /)
func textStrip(t *Thread, self, chars Value) (Value, error) {
	return textStripSides(t, self, chars, "strip", textops.Both)
}

// Return a copy without leading white space, or the given characters.
//
//taipan:def object.StrType.lstrip(chars=None, /)
//taipan:def object.BytesType.lstrip(chars=None, /)
//taipan:def ByteArrayType.lstrip(chars=None, /)
func textLStrip(t *Thread, self, chars Value) (Value, error) {
	return textStripSides(t, self, chars, "lstrip", textops.Left)
}

// Return a copy without trailing white space, or the given characters.
//
//taipan:def object.StrType.rstrip(chars=None, /)
//taipan:def object.BytesType.rstrip(chars=None, /)
//taipan:def ByteArrayType.rstrip(chars=None, /)
func textRStrip(t *Thread, self, chars Value) (Value, error) {
	return textStripSides(t, self, chars, "rstrip", textops.Right)
}

// Return a copy without prefix, if it starts with that.
//
//taipan:def object.StrType.removeprefix(prefix, /)
//taipan:def object.BytesType.removeprefix(prefix, /)
//taipan:def ByteArrayType.removeprefix(prefix, /)
func textRemovePrefix(t *Thread, self, prefix Value) (Value, error) {
	s, err := textArgument(t, self, prefix, "removeprefix() argument must be str, not %s")
	v := textOf(t, self)
	return v.part(t, strings.TrimPrefix(v.s, s)), err
}

// Return a copy without suffix, if it ends with that.
//
//taipan:def object.StrType.removesuffix(suffix, /)
//taipan:def object.BytesType.removesuffix(suffix, /)
//taipan:def ByteArrayType.removesuffix(suffix, /)
func textRemoveSuffix(t *Thread, self, suffix Value) (Value, error) {
	s, err := textArgument(t, self, suffix, "removesuffix() argument must be str, not %s")
	v := textOf(t, self)
	return v.part(t, strings.TrimSuffix(v.s, s)), err
}

func textSeparator(t *Thread, self, sep Value, complaint string) (string, error) {
	s, err := textArgument(t, self, sep, complaint)
	if s == "" && err == nil {
		err = t.Raise(object.ValueError, "empty separator")
	}
	return s, err
}

// textPieceCount estimates how many pieces s splits into, at white space if sep is empty.
func textPieceCount(s, sep string) int {
	if sep == "" {
		return min(strings.Count(s, " ")+strings.Count(s, "\n"), len(s)/8) + 1
	}
	return strings.Count(s, sep) + 1
}

func textSplitFrom(t *Thread, self, sep Value, limit int, side textops.Sides) (_ *object.List, err error) {
	var separator string
	if !sep.IsNone() {
		if separator, err = textSeparator(t, self, sep, "must be str or None, not %s"); err != nil {
			return nil, err
		}
	}
	v, pieces := textOf(t, self), make([]Value, 0, 32)
	if len(v.s) > 8*cap(pieces) && limit < 0 { // counting is cheaper than growing
		pieces = slices.Grow(pieces, textPieceCount(v.s, separator))
	}
	emit := func(s string) { pieces = append(pieces, v.part(t, s)) }
	switch {
	case separator == "" && side == textops.Left:
		v.alphabet.Fields(v.s, limit, emit)
	case separator == "":
		v.alphabet.FieldsBackward(v.s, limit, emit)
	case side == textops.Left:
		textops.Split(v.s, separator, limit, emit)
	default:
		textops.SplitBackward(v.s, separator, limit, emit)
	}
	if side == textops.Right {
		slices.Reverse(pieces)
	}
	return object.NewList(t, pieces...), nil
}

// Return the pieces between occurrences of sep, or runs of white space, cutting at most maxsplit times.
//
//taipan:def object.StrType.split(sep=None, maxsplit=-1)
//taipan:def object.BytesType.split(sep=None, maxsplit=-1)
//taipan:def ByteArrayType.split(sep=None, maxsplit=-1)
func textSplit(t *Thread, self, sep Value, limit int) (*object.List, error) {
	return textSplitFrom(t, self, sep, limit, textops.Left)
}

// Split as split does, but count the cuts from the end.
//
//taipan:def object.StrType.rsplit(sep=None, maxsplit=-1)
//taipan:def object.BytesType.rsplit(sep=None, maxsplit=-1)
//taipan:def ByteArrayType.rsplit(sep=None, maxsplit=-1)
func textRSplit(t *Thread, self, sep Value, limit int) (*object.List, error) {
	return textSplitFrom(t, self, sep, limit, textops.Right)
}

// Return the lines, with their line breaks if keepends is true.
//
//taipan:def object.StrType.splitlines(keepends=False)
//taipan:def object.BytesType.splitlines(keepends=False)
//taipan:def ByteArrayType.splitlines(keepends=False)
func textSplitLines(t *Thread, self Value, keepEnds bool) *object.List {
	v, lines := textOf(t, self), make([]Value, 0, 32)
	lines = slices.Grow(lines, textPieceCount(v.s, "\n"))
	v.alphabet.Lines(v.s, keepEnds, func(s string) { lines = append(lines, v.part(t, s)) })
	return object.NewList(t, lines...)
}

func textPartitionFrom(t *Thread, self, sep Value, side textops.Sides) (*object.Tuple, error) {
	separator, err := textSeparator(t, self, sep, "must be str, not %s")
	if err != nil {
		return nil, err
	}
	v := textOf(t, self)
	var start int
	if side == textops.Left {
		start = strings.Index(v.s, separator)
	} else {
		start = textops.LastIndex(v.s, separator)
	}
	end := start + len(separator)
	if start < 0 {
		start = len(v.s) * textFlag(side == textops.Left)
		end = start
	}
	if start == end || v.mutable {
		sep = v.part(t, v.s[start:end])
	}
	return object.NewTuple(v.part(t, v.s[:start]), sep, v.part(t, v.s[end:])), nil
}

// Return what precedes the first sep, sep, and what follows. Without a sep the last two are empty.
//
//taipan:def object.StrType.partition(sep, /)
//taipan:def object.BytesType.partition(sep, /)
//taipan:def ByteArrayType.partition(sep, /)
func textPartition(t *Thread, self, sep Value) (*object.Tuple, error) {
	return textPartitionFrom(t, self, sep, textops.Left)
}

// Return what precedes the last sep, sep, and what follows. Without a sep the first two are empty.
//
//taipan:def object.StrType.rpartition(sep, /)
//taipan:def object.BytesType.rpartition(sep, /)
//taipan:def ByteArrayType.rpartition(sep, /)
func textRPartition(t *Thread, self, sep Value) (*object.Tuple, error) {
	return textPartitionFrom(t, self, sep, textops.Right)
}

// Return a copy with old replaced by new, at most count times unless that is negative.
//
//taipan:def object.StrType.replace(old, new, /, count=-1)
//taipan:def object.BytesType.replace(old, new, count=-1, /)
//taipan:def ByteArrayType.replace(old, new, count=-1, /)
func textReplace(t *Thread, self, oldArg, newArg Value, limit int) (Value, error) {
	old, err := textArgument(t, self, oldArg, "replace() argument 1 must be str, not %s")
	if err != nil {
		return Value{}, err
	}
	replacement, err := textArgument(t, self, newArg, "replace() argument 2 must be str, not %s")
	if err != nil {
		return Value{}, err
	}
	v := textOf(t, self)
	count := v.alphabet.Count(v.s, old)
	if limit >= 0 {
		count = min(count, limit)
	}
	if count == 0 {
		return v.part(t, v.s), nil
	}
	size := textSize(len(v.s), count, len(replacement)-len(old))
	length := size
	if v.isStr() {
		length = v.length() + count*(newArg.Str().Len()-oldArg.Str().Len())
	}
	return v.build(t, size, length, func(out []byte) { v.alphabet.AppendReplaced(out, v.s, old, replacement, count) })
}

// Return a copy in which each tab has become the spaces up to the next multiple of tabsize.
//
//taipan:def object.StrType.expandtabs(tabsize=8)
//taipan:def object.BytesType.expandtabs(tabsize=8)
//taipan:def ByteArrayType.expandtabs(tabsize=8)
func textExpandTabs(t *Thread, self Value, tabSize int32) (Value, error) {
	v, added := textOf(t, self), 0
	tabs := strings.Count(v.s, "\t")
	if tabs == 0 {
		return v.part(t, v.s), nil
	}
	v.alphabet.ExpandTabs(v.s, int(tabSize), func(_ string, spaces int) { added += spaces })
	return v.build(t, len(v.s)+added-tabs, v.length()+added-tabs, func(out []byte) {
		v.alphabet.ExpandTabs(v.s, int(tabSize), func(s string, spaces int) {
			out = textAppendRepeated(append(out, s...), " ", spaces)
		})
	})
}

// textAppendRepeated appends count copies of s, doubling what it has written.
func textAppendRepeated(out []byte, s string, count int) []byte {
	if count <= 0 {
		return out
	}
	start, end := len(out), len(out)+len(s)*count
	out = slices.Grow(out, end-start)[:end]
	for filled := start + copy(out[start:], s); filled < end; {
		filled += copy(out[filled:], out[start:filled])
	}
	return out
}

//taipan:slot object.StrType.Repeat
//taipan:slot object.BytesType.Repeat
//taipan:slot ByteArrayType.Repeat
func textRepeat(t *Thread, self Value, count int) (Value, error) {
	v := textOf(t, self)
	if count == 1 || v.s == "" {
		return v.part(t, v.s), nil
	}
	count = max(count, 0)
	if size := len(v.s) * count; size/len(v.s) != count || size < 0 {
		switch {
		case v.isStr():
			return Value{}, t.Raise(object.OverflowError, "repeated string is too long")
		case !v.mutable:
			return Value{}, t.Raise(object.OverflowError, "repeated bytes are too long")
		}
	}
	return v.build(t, textSize(0, count, len(v.s)), v.length()*count, func(out []byte) { textAppendRepeated(out, v.s, count) })
}

func textFillChar(t *Thread, self, fill Value, method string) (string, error) {
	if self.Str() != nil {
		switch s := fill.Str(); {
		case s == nil:
			return "", t.Raise(object.TypeError, "The fill character must be a unicode character, not %s", fill.TypeName())
		case s.Len() != 1:
			return "", t.Raise(object.TypeError, "The fill character must be exactly one character long")
		}
	} else if !isByteString(fill) {
		return "", t.Raise(object.TypeError, "%s() argument 2 must be a byte string of length 1, not %s", method, fill.TypeName())
	}
	v := textOf(t, fill)
	if v.length() != 1 {
		return "", t.Raise(object.TypeError, "%s(): argument 2 must be a byte string of length 1, not a %s object of length %d",
			method, fill.Type().Native.Name(), len(v.s))
	}
	return v.s, nil
}

func textPad(t *Thread, self Value, width int, fillArg Value, method string, sides textops.Sides) (Value, error) {
	fill, err := textFillChar(t, self, fillArg, method)
	if err != nil {
		return Value{}, err
	}
	v := textOf(t, self)
	if width <= v.length() {
		return v.part(t, v.s), nil
	}
	missing := width - v.length()
	left := missing * textFlag(sides == textops.Left)
	if sides == textops.Both {
		left = missing/2 + missing&width&1
	}
	return v.build(t, textSize(len(v.s), missing, len(fill)), width, func(out []byte) {
		textAppendRepeated(append(textAppendRepeated(out, fill, left), v.s...), fill, missing-left)
	})
}

// Return a copy padded on both sides to width.
//
//taipan:def object.StrType.center(width, fillchar=' ', /)
//taipan:def object.BytesType.center(width, fillchar=b' ', /)
//taipan:def ByteArrayType.center(width, fillchar=b' ', /)
func textCenter(t *Thread, self Value, width int, fill Value) (Value, error) {
	return textPad(t, self, width, fill, "center", textops.Both)
}

// Return a copy padded on the right to width.
//
//taipan:def object.StrType.ljust(width, fillchar=' ', /)
//taipan:def object.BytesType.ljust(width, fillchar=b' ', /)
//taipan:def ByteArrayType.ljust(width, fillchar=b' ', /)
func textLJust(t *Thread, self Value, width int, fill Value) (Value, error) {
	return textPad(t, self, width, fill, "ljust", textops.Right)
}

// Return a copy padded on the left to width.
//
//taipan:def object.StrType.rjust(width, fillchar=' ', /)
//taipan:def object.BytesType.rjust(width, fillchar=b' ', /)
//taipan:def ByteArrayType.rjust(width, fillchar=b' ', /)
func textRJust(t *Thread, self Value, width int, fill Value) (Value, error) {
	return textPad(t, self, width, fill, "rjust", textops.Left)
}

// Return a copy padded to width with zeros, which go after any sign.
//
//taipan:def object.StrType.zfill(width, /)
//taipan:def object.BytesType.zfill(width, /)
//taipan:def ByteArrayType.zfill(width, /)
func textZFill(t *Thread, self Value, width int) (Value, error) {
	v := textOf(t, self)
	if width <= v.length() {
		return v.part(t, v.s), nil
	}
	missing, sign := width-v.length(), textFlag(v.s != "" && (v.s[0] == '+' || v.s[0] == '-'))
	return v.build(t, textSize(len(v.s), missing, 1), width, func(out []byte) {
		_ = append(textAppendRepeated(append(out, v.s[:sign]...), "0", missing), v.s[sign:]...)
	})
}

// Concatenate the items of iterable, with this between them.
//
//taipan:def object.StrType.join(iterable, /)
//taipan:def object.BytesType.join(iterable, /)
//taipan:def ByteArrayType.join(iterable, /)
func textJoin(t *Thread, self, iterable Value) (Value, error) {
	if s, tuple := self.Str(), iterable.Tuple(); s != nil && iterable.IsExactly(object.TupleType) {
		return JoinStrs(t, s, tuple.Items())
	}
	items, err := textJoinItems(t, self, iterable)
	if err != nil {
		return Value{}, err
	}
	if self.Str() != nil {
		return JoinStrs(t, self.Str(), items)
	}
	if len(items) == 1 && self.Bytes() != nil && items[0].Load().IsExactly(object.BytesType) {
		return items[0].Load(), nil
	}
	pieces, size := slices.Grow(make([]string, 0, 16), len(items)), 0
	for i := range items {
		item := items[i].Load().OrNone()
		if item.Type().Buffer == nil {
			return Value{}, t.Raise(object.TypeError, "sequence item %d: expected a bytes-like object, %s found", i, item.TypeName())
		}
		piece, err := textArgument(t, self, item, "")
		if err != nil {
			return Value{}, t.Raise(object.TypeError, "sequence item %d: expected a bytes-like object, %s found", i, item.TypeName())
		}
		if l := iterable.List(); l != nil && iterable.IsExactly(object.ListType) && l.Len() != len(items) {
			return Value{}, t.Raise(object.RuntimeError, "sequence changed size during iteration")
		}
		pieces, size = append(pieces, piece), size+len(piece)
	}
	v := textOf(t, self)
	size = textSize(size, max(len(items)-1, 0), len(v.s))
	return v.build(t, size, size, func(out []byte) {
		for i, piece := range pieces {
			if i > 0 {
				out = append(out, v.s...)
			}
			out = append(out, piece...)
		}
	})
}

// textJoinItems returns the items to join, which another thread may be changing.
func textJoinItems(t *Thread, self, iterable Value) ([]Value, error) {
	if iterable.IsExactly(object.ListType) || iterable.IsExactly(object.TupleType) {
		return sequenceView(iterable), nil
	}
	if !iterable.IsIterable() {
		return nil, t.Raise(object.TypeError, "can only join an iterable")
	}
	defer byteArrayPin(t, self)(t)
	l, err := t.ToList(iterable)
	if err != nil {
		return nil, err
	}
	return l.View(), nil
}

// JoinStrs returns sep.join(items).
func JoinStrs(t *Thread, sep *object.Str, items []Value) (Value, error) {
	between, gaps := sep.String(), max(len(items)-1, 0)
	size, length := gaps*len(between), gaps*sep.Len()
	for i := range items {
		item := items[i].Load().OrNone()
		s := item.Str()
		if s == nil {
			return Value{}, t.Raise(object.TypeError, "sequence item %d: expected str instance, %s found", i, item.TypeName())
		}
		if gaps == 0 {
			return s.Exact().Value(), nil
		}
		size, length = size+len(s.String()), length+s.Len()
	}
	if err := t.CheckSize(size, 1); err != nil {
		return Value{}, err
	}
	result, data := object.AllocStr(max(size, 2), length)
	n := 0
	for i := range items {
		s := items[i].Load().OrNone().Str()
		if s == nil || n+len(s.String())+len(between)*min(i, 1) > size {
			n = -1
			break
		}
		if i > 0 && between != "" {
			n, length = n+textCopy(data[n:], between), length-sep.Len()
		}
		n, length = n+textCopy(data[n:], s.String()), length-s.Len()
	}
	switch {
	case n != size || length != 0: // another thread changed the list between the two passes
		private := make([]Value, len(items))
		for i := range items {
			private[i] = items[i].Load()
		}
		return JoinStrs(t, sep, slices.DeleteFunc(private, Value.IsZero))
	case size < 2:
		return object.NewStrFromBytes(data[:size]), nil
	}
	return result.Value(), nil
}

// textCopy is copy without a call for the single byte that is so often joined.
func textCopy(to []byte, s string) int {
	if len(s) == 1 {
		to[0] = s[0]
		return 1
	}
	return copy(to, s)
}
