package builtins

// What str, bytes and bytearray share: a view of any of them as a Go string, and the methods that
// search, test and recase it.

import (
	"math"
	"slices"
	"strings"

	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/textops"
	"github.com/taipan-py/taipan/internal/ucd"
	"github.com/taipan-py/taipan/internal/wtf8"
)

// A textView is the contents of a str, bytes or bytearray. Those of a bytearray stay valid memory but
// may change, so a method takes the view after it has converted its arguments.
type textView struct {
	s        string
	self     Value
	alphabet textops.Alphabet
	mutable  bool
}

func textOf(t *Thread, self Value) textView {
	switch self.HeapShape().Kind {
	case object.KindStr:
		s := object.Cast[object.Str](self)
		if s.IsASCII() {
			return textView{s.String(), self, textops.ASCII, false}
		}
		return textView{s.String(), self, textops.Unicode, false}
	case object.KindBytes:
		return textView{object.Cast[object.Bytes](self).String(), self, textops.Bytes, false}
	}
	return textView{object.ViewString(object.Cast[ByteArray](self).view(t)), self, textops.Bytes, true}
}

func (v textView) isStr() bool      { return v.alphabet != textops.Bytes }
func (v textView) str() *object.Str { return object.Cast[object.Str](v.self) }

func (v textView) length() int {
	if v.alphabet == textops.Unicode {
		return v.str().Len()
	}
	return len(v.s)
}

// position turns a byte offset, or -1, into an index.
func (v textView) position(offset int) int {
	if v.alphabet == textops.Unicode && offset > 0 {
		return v.str().Position(offset)
	}
	return offset
}

// part returns a substring of the view as an object of the same built-in type.
func (v textView) part(t *Thread, s string) Value {
	switch {
	case v.alphabet == textops.ASCII && 1 < len(s) && len(s) < min(len(v.s), textSmall/2):
		result, data := object.AllocStr(len(s), len(s))
		copy(data, s)
		return result.Value()
	case v.isStr():
		return v.str().Part(s).Value()
	case v.mutable:
		return NewByteArray(t, []byte(s)).Value()
	case len(s) == len(v.s) && v.self.IsExactly(object.BytesType):
		return v.self
	case len(s) > textSmall && len(s)^len(v.s) < len(s): // as in Str.Part, sharing wastes less than half
		return object.NewBytesFromString(s)
	}
	return object.NewBytes(object.ViewBytes(s))
}

// textSmall is the size of a buffer that suits most results and is cheap to keep on the stack.
const textSmall = 128

// alloc returns an object of the view's built-in type, and the size bytes in which the caller writes
// its length characters. A str needs two bytes or more: see build.
func (v textView) alloc(t *Thread, size, length int) (Value, []byte) {
	switch {
	case v.isStr():
		s, data := object.AllocStr(size, length)
		return s.Value(), data
	case v.mutable:
		data := make([]byte, size)
		return NewByteArray(t, data).Value(), data
	}
	return object.AllocBytes(size)
}

// build returns an object of the view's built-in type, whose size bytes and length characters fill
// appends to an empty buffer.
func (v textView) build(t *Thread, size, length int, fill func(out []byte)) (Value, error) {
	if err := t.CheckSize(size, 1); err != nil {
		return Value{}, err
	}
	result, data := v.alloc(t, max(size, 2*textFlag(v.isStr())), length)
	if fill(data[:0:size]); size < 2 && v.isStr() {
		return object.NewStrFromBytes(data[:size]), nil
	}
	return result, nil
}

func textFlag(b bool) int {
	if b {
		return 1
	}
	return 0
}

// copyOf returns a copy of b as an object of the view's built-in type.
func (v textView) copyOf(t *Thread, b []byte) (Value, error) {
	switch {
	case len(b) > object.MaxLength:
		return Value{}, t.NoMemory()
	case v.isStr():
		return object.NewStrFromBytes(b), nil
	}
	result, data := v.alloc(t, len(b), len(b))
	copy(data, b)
	return result, nil
}

// textSize returns base + count*each, or a size that CheckSize refuses if that overflows.
func textSize(base, count, each int) int {
	if each > 0 && count > object.MaxLength/each {
		return math.MaxInt
	}
	return base + count*each
}

// textArgument converts an argument that must be a str if self is, and bytes-like otherwise.
// complaint words the error for a str.
func textArgument(t *Thread, self, arg Value, complaint string) (string, error) {
	if self.HeapShape().Kind == object.KindStr {
		if s := arg.Str(); s != nil {
			return s.String(), nil
		}
		if arg == object.None && strings.Contains(complaint, "()") {
			return "", t.Raise(object.TypeError, complaint, "None")
		}
		return "", t.Raise(object.TypeError, complaint, arg.TypeName())
	}
	if b := arg.Bytes(); b != nil {
		return b.String(), nil
	}
	defer byteArrayPin(t, self)(t)
	data, err := t.ReadBytes(arg)
	return object.ViewString(data), err
}

// textWindow returns self[start:end] and its offset. It is -1 if start is beyond end.
func textWindow(t *Thread, self, startArg, endArg Value) (v textView, window string, offset int, err error) {
	if startArg.IsNone() && endArg.IsNone() {
		v = textOf(t, self)
		return v, v.s, 0, nil
	}
	start, err := t.SliceIndex(startArg, 0)
	if err != nil {
		return v, "", -1, err
	}
	end, err := t.SliceIndex(endArg, math.MaxInt)
	v = textOf(t, self)
	start, end = sequenceBound(start, v.length()), min(sequenceBound(end, v.length()), v.length())
	if err != nil || start > end {
		return v, "", -1, err
	}
	if v.alphabet == textops.Unicode {
		start, end = v.str().Offset(start), v.str().Offset(end)
	}
	return v, v.s[start:end], start, nil
}

// textNeedle converts what find and its kin look for, which in bytes may be one byte's value.
func textNeedle(t *Thread, self, sub Value, complaint string) (string, error) {
	if self.HeapShape().Kind == object.KindStr || sub.Type().Buffer != nil {
		return textArgument(t, self, sub, complaint)
	}
	if !sub.HasIndex() {
		return "", t.Raise(object.TypeError, "argument should be integer or bytes-like object, not '%s'", sub.TypeName())
	}
	if !sub.IsSmallInt() {
		defer byteArrayPin(t, self)(t)
	}
	b, err := byteValue(t, sub, "byte must be in range(0, 256)")
	return object.ViewString(bytesIdentity[b:][:1]), err
}

func textSearch(t *Thread, self, sub, start, end Value, complaint string, search func(s, sub string) int) (int, error) {
	if s, needle := self.Str(), sub.Str(); s != nil && needle != nil && s.IsASCII() && start.IsNone() && end.IsNone() {
		return search(s.String(), needle.String()), nil
	}
	needle, err := textNeedle(t, self, sub, complaint)
	if err != nil {
		return 0, err
	}
	v, window, offset, err := textWindow(t, self, start, end)
	if offset < 0 {
		return -1, err
	}
	i := search(window, needle)
	if i < 0 {
		return -1, nil
	}
	return v.position(offset + i), nil
}

func textMustFind(t *Thread, self Value, i int, err error) (int, error) {
	switch {
	case i >= 0 || err != nil:
		return i, err
	case self.Str() != nil:
		return 0, t.Raise(object.ValueError, "substring not found")
	}
	return 0, t.Raise(object.ValueError, "subsection not found")
}

// Return the lowest index of sub within [start:end], or -1.
//
//taipan:def object.StrType.find(sub, start=None, end=None, /)
//taipan:def object.BytesType.find(sub, start=None, end=None, /)
//taipan:def ByteArrayType.find(sub, start=None, end=None, /)
func textFind(t *Thread, self, sub, start, end Value) (int, error) {
	return textSearch(t, self, sub, start, end, "find() argument 1 must be str, not %s", strings.Index)
}

// Return the highest index of sub within [start:end], or -1.
//
//taipan:def object.StrType.rfind(sub, start=None, end=None, /)
//taipan:def object.BytesType.rfind(sub, start=None, end=None, /)
//taipan:def ByteArrayType.rfind(sub, start=None, end=None, /)
func textRFind(t *Thread, self, sub, start, end Value) (int, error) {
	return textSearch(t, self, sub, start, end, "rfind() argument 1 must be str, not %s", textops.LastIndex)
}

// Return the lowest index of sub within [start:end], or raise ValueError.
//
//taipan:def object.StrType.index(sub, start=None, end=None, /)
//taipan:def object.BytesType.index(sub, start=None, end=None, /)
//taipan:def ByteArrayType.index(sub, start=None, end=None, /)
func textIndex(t *Thread, self, sub, start, end Value) (int, error) {
	i, err := textSearch(t, self, sub, start, end, "index() argument 1 must be str, not %s", strings.Index)
	return textMustFind(t, self, i, err)
}

// Return the highest index of sub within [start:end], or raise ValueError.
//
//taipan:def object.StrType.rindex(sub, start=None, end=None, /)
//taipan:def object.BytesType.rindex(sub, start=None, end=None, /)
//taipan:def ByteArrayType.rindex(sub, start=None, end=None, /)
func textRIndex(t *Thread, self, sub, start, end Value) (int, error) {
	i, err := textSearch(t, self, sub, start, end, "rindex() argument 1 must be str, not %s", textops.LastIndex)
	return textMustFind(t, self, i, err)
}

// Count the occurrences of sub within [start:end] that do not overlap.
//
//taipan:def object.StrType.count(sub, start=None, end=None, /)
//taipan:def object.BytesType.count(sub, start=None, end=None, /)
//taipan:def ByteArrayType.count(sub, start=None, end=None, /)
func textCount(t *Thread, self, sub, start, end Value) (int, error) {
	needle, err := textNeedle(t, self, sub, "count() argument 1 must be str, not %s")
	if err != nil {
		return 0, err
	}
	v, window, offset, err := textWindow(t, self, start, end)
	if offset < 0 {
		return 0, err
	}
	return v.alphabet.Count(window, needle), nil
}

func textHasAffix(t *Thread, self, affix, start, end Value, method string, has func(s, affix string) bool) (bool, error) {
	v, window, offset, err := textWindow(t, self, start, end)
	if err != nil {
		return false, err
	}
	if s := affix.Str(); s != nil && v.isStr() {
		return offset >= 0 && has(window, s.String()), nil
	}
	choices := []Value{affix}
	switch tuple := affix.Tuple(); {
	case tuple != nil:
		choices = tuple.Items()
	case v.isStr():
		return false, t.Raise(object.TypeError, "%s first arg must be str or a tuple of str, not %s", method, affix.TypeName())
	case affix.Type().Buffer == nil:
		return false, t.Raise(object.TypeError, "%s first arg must be bytes or a tuple of bytes, not %s", method, affix.TypeName())
	}
	for _, choice := range choices {
		if v.isStr() && choice.Str() == nil {
			return false, t.Raise(object.TypeError, "tuple for %s must only contain str, not %s", method, choice.TypeName())
		}
		if s, err := textArgument(t, self, choice, ""); err != nil || offset >= 0 && has(window, s) {
			return err == nil, err
		}
	}
	return false, nil
}

// Tell whether [start:end] starts with prefix, or with any in a tuple of them.
//
//taipan:def object.StrType.startswith(prefix, start=None, end=None, /)
//taipan:def object.BytesType.startswith(prefix, start=None, end=None, /)
//taipan:def ByteArrayType.startswith(prefix, start=None, end=None, /)
func textStartsWith(t *Thread, self, prefix, start, end Value) (bool, error) {
	if s, p := self.Str(), prefix.Str(); s != nil && p != nil && start.IsNone() && end.IsNone() {
		return strings.HasPrefix(s.String(), p.String()), nil
	}
	return textHasAffix(t, self, prefix, start, end, "startswith", strings.HasPrefix)
}

// Tell whether [start:end] ends with suffix, or with any in a tuple of them.
//
//taipan:def object.StrType.endswith(suffix, start=None, end=None, /)
//taipan:def object.BytesType.endswith(suffix, start=None, end=None, /)
//taipan:def ByteArrayType.endswith(suffix, start=None, end=None, /)
func textEndsWith(t *Thread, self, suffix, start, end Value) (bool, error) {
	if s, p := self.Str(), suffix.Str(); s != nil && p != nil && start.IsNone() && end.IsNone() {
		return strings.HasSuffix(s.String(), p.String()), nil
	}
	return textHasAffix(t, self, suffix, start, end, "endswith", strings.HasSuffix)
}

func textIsAll(t *Thread, self Value, class ucd.Class) bool {
	v := textOf(t, self)
	return v.s != "" && v.alphabet.All(v.s, class)
}

// Tell whether there are characters and all are letters or numerals.
//
//taipan:def object.StrType.isalnum()
//taipan:def object.BytesType.isalnum()
//taipan:def ByteArrayType.isalnum()
func textIsAlnum(t *Thread, self Value) bool { return textIsAll(t, self, ucd.Alnum) }

// Tell whether there are characters and all are letters.
//
//taipan:def object.StrType.isalpha()
//taipan:def object.BytesType.isalpha()
//taipan:def ByteArrayType.isalpha()
func textIsAlpha(t *Thread, self Value) bool { return textIsAll(t, self, ucd.Alpha) }

// Tell whether there are characters and all are digits.
//
//taipan:def object.StrType.isdigit()
//taipan:def object.BytesType.isdigit()
//taipan:def ByteArrayType.isdigit()
func textIsDigit(t *Thread, self Value) bool { return textIsAll(t, self, ucd.Digit) }

// Tell whether there are characters and all are white space.
//
//taipan:def object.StrType.isspace()
//taipan:def object.BytesType.isspace()
//taipan:def ByteArrayType.isspace()
func textIsSpace(t *Thread, self Value) bool { return textIsAll(t, self, ucd.Space) }

// Tell whether all characters are ASCII.
//
//taipan:def object.StrType.isascii()
//taipan:def object.BytesType.isascii()
//taipan:def ByteArrayType.isascii()
func textIsASCII(t *Thread, self Value) bool {
	v := textOf(t, self)
	return v.alphabet == textops.ASCII || !v.isStr() && wtf8.IsASCII(v.s)
}

// Tell whether there are cased characters and all are lower case.
//
//taipan:def object.StrType.islower()
//taipan:def object.BytesType.islower()
//taipan:def ByteArrayType.islower()
func textIsLower(t *Thread, self Value) bool {
	v := textOf(t, self)
	return v.alphabet.IsOnlyCase(v.s, ucd.Lower)
}

// Tell whether there are cased characters and all are upper case.
//
//taipan:def object.StrType.isupper()
//taipan:def object.BytesType.isupper()
//taipan:def ByteArrayType.isupper()
func textIsUpper(t *Thread, self Value) bool {
	v := textOf(t, self)
	return v.alphabet.IsOnlyCase(v.s, ucd.Upper)
}

// Tell whether there are words and each has a capital at its start and nowhere else.
//
//taipan:def object.StrType.istitle()
//taipan:def object.BytesType.istitle()
//taipan:def ByteArrayType.istitle()
func textIsTitle(t *Thread, self Value) bool {
	v := textOf(t, self)
	return v.alphabet.IsTitle(v.s)
}

func textRecase(t *Thread, self Value, casing textops.Casing) (Value, error) {
	v := textOf(t, self)
	if v.alphabet == textops.Unicode || len(v.s) < 2 {
		return v.copyOf(t, v.alphabet.AppendCased(slices.Grow(make([]byte, 0, textSmall), len(v.s)), v.s, casing))
	}
	result, data := v.alloc(t, len(v.s), len(v.s))
	v.alphabet.AppendCased(data[:0], v.s, casing)
	return result, nil
}

// Return a copy in lower case.
//
//taipan:def object.StrType.lower()
//taipan:def object.BytesType.lower()
//taipan:def ByteArrayType.lower()
func textLower(t *Thread, self Value) (Value, error) { return textRecase(t, self, textops.Lower) }

// Return a copy in upper case.
//
//taipan:def object.StrType.upper()
//taipan:def object.BytesType.upper()
//taipan:def ByteArrayType.upper()
func textUpper(t *Thread, self Value) (Value, error) { return textRecase(t, self, textops.Upper) }

// Return a copy whose only capital is its first character.
//
//taipan:def object.StrType.capitalize()
//taipan:def object.BytesType.capitalize()
//taipan:def ByteArrayType.capitalize()
func textCapitalize(t *Thread, self Value) (Value, error) {
	return textRecase(t, self, textops.Capitalize)
}

// Return a copy in which each word has a capital at its start and nowhere else.
//
//taipan:def object.StrType.title()
//taipan:def object.BytesType.title()
//taipan:def ByteArrayType.title()
func textTitle(t *Thread, self Value) (Value, error) { return textRecase(t, self, textops.Title) }

// Return a copy with upper and lower case exchanged.
//
//taipan:def object.StrType.swapcase()
//taipan:def object.BytesType.swapcase()
//taipan:def ByteArrayType.swapcase()
func textSwapCase(t *Thread, self Value) (Value, error) { return textRecase(t, self, textops.SwapCase) }
