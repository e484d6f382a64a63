// Package array is the array module.
package array

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"unicode"

	"github.com/taipan-py/taipan/internal/builtins"
	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/packing"
	"github.com/taipan-py/taipan/internal/wtf8"
)

//go:generate go run ../../gen/natives

type (
	// Value is any Python object.
	Value = object.Value
	// Thread is a Python thread.
	Thread = object.Thread
)

var module = object.DefineModule("array", "Sequences of numbers or characters, stored as compactly as in C.")

var (
	arrayType = object.NewType(object.TypeSpec{
		Name: "array.array", Flags: object.Subclassable | object.Weakrefable | object.MatchSequence,
		Doc: "array(typecode [, initializer]) -> array\n\nA list whose items all have the C type that typecode names.",
	})
	iteratorType = object.NewType(object.TypeSpec{Name: "array.arrayiterator"})
)

const typeCodes = "bBuwhHiIlLqQfd"

//taipan:exec module
func addTypes(t *Thread, m *object.Module) error {
	m.Add(t, "ArrayType", arrayType.Value())
	m.AddType(t, arrayType)
	m.Add(t, "typecodes", object.NewASCII(typeCodes))
	sequence, err := t.ImportFrom("collections.abc", "MutableSequence")
	if err == nil {
		_, err = t.CallMethod(sequence, object.Intern("register"), arrayType.Value())
	}
	return err
}

// element is the type of an array's items.
type element struct {
	packing.Scalar
	code byte
}

func elementOf(code byte) element {
	if code == 'u' || code == 'w' {
		return element{packing.Native('I'), code}
	}
	return element{packing.Native(code), code}
}

func (e element) isText() bool { return e.code == 'u' || e.code == 'w' }
func (e element) size() int    { return int(e.Size) }

func (e element) decode(t *Thread, word uint64) (Value, error) {
	if !e.isText() {
		return e.Value(word), nil
	}
	if word > unicode.MaxRune {
		return Value{}, t.Raise(object.ValueError, "character U+%x is not in range [U+0000; U+10ffff]", word)
	}
	return object.NewChar(rune(word)), nil
}

func (e element) encode(t *Thread, v Value) (uint64, error) {
	switch {
	case e.Kind == packing.Float:
		x, err := t.AsFloat(v)
		word, _ := e.FloatBits(x)
		return word, err
	case !e.isText():
	case v.Str() == nil:
		return 0, t.Raise(object.TypeError, "array item must be a unicode character, not %s", t.FullTypeName(v.Type()))
	case v.Str().Len() != 1:
		return 0, t.Raise(object.TypeError, "array item must be a unicode character, not a string of length %d", v.Str().Len())
	default:
		r, _ := wtf8.DecodeRune(v.Str().String())
		return uint64(r), nil
	}
	if word, ok := e.IntBits(v); ok {
		return word, nil
	}
	v, err := t.Index(v)
	if err != nil {
		return 0, err
	}
	if word, ok := e.IntBits(v); ok {
		return word, nil
	}
	return 0, t.Raise(object.OverflowError, "%s", e.overflow(v))
}

// overflow words the error for an int that does not fit.
func (e element) overflow(v Value) string {
	_, fits := v.Int64()
	switch negative := v.IntSign() < 0; {
	case e.code == 'Q' && negative:
		return "can't convert negative int to unsigned"
	case e.code == 'Q' || e.code == 'q':
		return "int too big to convert"
	case (e.code == 'I' || e.code == 'L') && negative:
		return "can't convert negative value to unsigned int"
	case (e.code == 'I' || e.code == 'L') && !fits:
		return "Python int too large to convert to C unsigned long"
	case !fits:
		return "Python int too large to convert to C long"
	}
	name := map[byte]string{
		'b': "signed char", 'B': "unsigned byte integer", 'h': "signed short integer",
		'H': "unsigned short", 'i': "signed integer", 'I': "unsigned int",
	}[e.code]
	if v.IntSign() < 0 {
		return name + " is less than minimum"
	}
	return name + " is greater than maximum"
}

type array struct {
	object.Header
	element element
	mutex   object.Mutex
	data    []byte
	exports object.Exports
}

func newArray(t *Thread, cls *object.Type, e element, data []byte) *array {
	a := object.New[array](t, cls)
	a.mutex.Claim(t)
	a.element, a.data = e, data
	return a
}

// contents returns the items as they are now. Python code or another thread may change them.
func (a *array) contents(t *Thread) []byte {
	t.Lock(&a.mutex)
	data := a.data
	t.Unlock(&a.mutex)
	return data
}

// at returns item i, or zero if there is none.
func (a *array) at(t *Thread, i int) (Value, error) {
	data := a.contents(t)
	if uint(i) >= uint(len(data)) || i*a.element.size() >= len(data) {
		return Value{}, nil
	}
	return a.element.decode(t, a.element.Load(data[i*a.element.size():]))
}

// resize replaces the data, under the lock, by what change makes of it. extra bounds its growth.
func (a *array) resize(t *Thread, extra int, change func(data []byte) []byte) error {
	if size := len(a.contents(t)) + extra; size < 0 || size > 1<<16 {
		if err := t.CheckSize(size/a.element.size(), a.element.size()); err != nil || size < 0 {
			return t.NoMemory()
		}
	}
	free := t.LockResizable(&a.mutex, &a.exports)
	if free {
		if a.data = change(a.data); cap(a.data) > 4*len(a.data)+256 {
			a.data = slices.Clone(a.data)
		}
	}
	t.Unlock(&a.mutex)
	if !free {
		return t.Raise(object.BufferError, "cannot resize an array that is exporting buffers")
	}
	return nil
}

func (a *array) appendBytes(t *Thread, more []byte) error {
	if len(more) == 0 {
		return nil
	}
	return a.resize(t, len(more), func(data []byte) []byte { return append(data, more...) })
}

// typeCode is an argument that is a str of one character.
type typeCode rune

func (c *typeCode) Convert(t *Thread, v Value, p object.Param) error {
	if v.Str() == nil {
		return p.Mismatch(t, "a unicode character", v)
	}
	if n := v.Str().Len(); n != 1 {
		return t.Raise(object.TypeError, "%s() argument 1 must be a unicode character, not a string of length %d", p.Function(), n)
	}
	r, _ := wtf8.DecodeRune(v.Str().String())
	*c = typeCode(r)
	return nil
}

//taipan:new arrayType(typecode, initializer=?, /)
func construct(t *Thread, cls *object.Type, code typeCode, initial Value) (*array, error) {
	if code == 'u' {
		if err := t.Warn(object.DeprecationWarning, 1, "The 'u' type code is deprecated and will be removed in Python 3.16"); err != nil {
			return nil, err
		}
	}
	if !strings.ContainsRune(typeCodes, rune(code)) {
		return nil, t.Raise(object.ValueError, "bad typecode (must be b, B, u, w, h, H, i, I, l, L, q, Q, f or d)")
	}
	a := newArray(t, cls, elementOf(byte(code)), nil)
	other := object.As[array](initial, arrayType)
	switch {
	case initial.IsZero():
		return a, nil
	case initial.Str() != nil && a.element.isText():
		return a, a.fromUnicode(t, initial.Str().String())
	case initial.Str() != nil:
		return nil, t.Raise(object.TypeError, "cannot use a str to initialize an array with typecode '%c'", code)
	case other != nil && other.element.isText() && !a.element.isText():
		return nil, t.Raise(object.TypeError, "cannot use a unicode array to initialize an array with typecode '%c'", code)
	case initial.Bytes() != nil || initial.IsInstance(builtins.ByteArrayType):
		return a, a.fromBytes(t, initial)
	case other != nil && other.element == a.element:
		return a, a.appendBytes(t, other.contents(t))
	case initial.List() != nil:
		return a, a.fromList(t, initial)
	}
	return a, t.Each(initial, func(item Value) error { return a.append(t, item) })
}

//taipan:slot arrayType.Len
func (a *array) length(t *Thread) (int, error) { return a.count(t), nil }

func (a *array) count(t *Thread) int { return len(a.contents(t)) / a.element.size() }

// index converts a subscript that is not a slice. The result may be out of range.
func (a *array) index(t *Thread, key Value) (int, error) {
	if key.IsSmallInt() && key.SmallInt() >= 0 {
		return int(key.SmallInt()), nil
	}
	if !key.HasIndex() {
		return 0, t.Raise(object.TypeError, "array indices must be integers")
	}
	i, err := t.AsIndex(key, object.IndexError)
	if i < 0 {
		i += a.count(t)
	}
	return i, err
}

//taipan:slot arrayType.GetItem
func (a *array) getItem(t *Thread, key Value) (Value, error) {
	if s := key.Slice(); s != nil {
		bounds, err := s.Unpack(t)
		if err != nil {
			return Value{}, err
		}
		data, size := a.contents(t), a.element.size()
		part := make([]byte, bounds.Adjust(len(data)/size)*size)
		if bounds.Step == 1 {
			copy(part, data[bounds.Start*size:])
		}
		for i := 0; bounds.Step != 1 && i*size < len(part); i++ {
			copy(part[i*size:][:size], data[(bounds.Start+i*bounds.Step)*size:])
		}
		return newArray(t, arrayType, a.element, part).Value(), nil
	}
	i, err := a.index(t, key)
	if err != nil {
		return Value{}, err
	}
	item, err := a.at(t, i)
	if item.IsZero() && err == nil {
		err = t.Raise(object.IndexError, "array index out of range")
	}
	return item, err
}

//taipan:slot arrayType.SetItem
func (a *array) setItem(t *Thread, key, value Value) error {
	if s := key.Slice(); s != nil {
		return a.assignSlice(t, s, value)
	}
	i, err := a.index(t, key)
	if err != nil {
		return err
	}
	size, stored := a.element.size(), false
	if n := len(a.contents(t)); uint(i) < uint(n) && i*size < n {
		if value.IsZero() {
			return a.deleteAt(t, i)
		}
		word, err := a.element.encode(t, value)
		if err != nil {
			return err
		}
		t.Lock(&a.mutex)
		if stored = i*size < len(a.data); stored {
			a.element.Store(a.data[i*size:], word)
		}
		t.Unlock(&a.mutex)
	}
	if !stored {
		return t.Raise(object.IndexError, "array assignment index out of range")
	}
	return nil
}

// splice replaces the items from start up to stop, as far as they exist.
func (a *array) splice(t *Thread, start, stop int, items []byte) error {
	return a.resize(t, len(items), func(data []byte) []byte {
		return slices.Replace(data, min(start*a.element.size(), len(data)), min(stop*a.element.size(), len(data)), items...)
	})
}

func (a *array) deleteAt(t *Thread, i int) error { return a.splice(t, i, i+1, nil) }

func (a *array) assignSlice(t *Thread, s *object.Slice, value Value) error {
	bounds, err := s.Unpack(t)
	if err != nil {
		return err
	}
	var items []byte
	if !value.IsZero() {
		other := object.As[array](value, arrayType)
		if other == nil {
			return t.Raise(object.TypeError, "can only assign array (not \"%s\") to array slice", value.TypeName())
		}
		if other.element != a.element {
			return t.Raise(object.TypeError, "bad argument type for built-in operation")
		}
		if items = other.contents(t); other == a {
			items = slices.Clone(items)
		}
	}
	data, size := a.contents(t), a.element.size()
	switch count := bounds.Adjust(len(data) / size); {
	case len(items) == count*size && bounds.Step == 1:
		copy(data[bounds.Start*size:], items)
	case len(items) == count*size:
		for i := range count {
			copy(data[(bounds.Start+i*bounds.Step)*size:], items[i*size:][:size])
		}
	case bounds.Step == 1:
		return a.splice(t, bounds.Start, bounds.Start+count, items)
	case len(items) > 0:
		return t.Raise(object.ValueError, "attempt to assign array of size %d to extended slice of size %d", len(items)/size, count)
	default:
		return a.resize(t, 0, func(data []byte) []byte {
			kept := data[:0]
			for i := range len(data) / size {
				if n := (i - bounds.Start) / bounds.Step; n < 0 || n >= count || (i-bounds.Start)%bounds.Step != 0 {
					kept = append(kept, data[i*size:][:size]...)
				}
			}
			return kept
		})
	}
	return nil
}

//taipan:slot arrayType.Concat
func (a *array) concat(t *Thread, v Value) (Value, error) {
	other := object.As[array](v, arrayType)
	if other == nil {
		return Value{}, t.Raise(object.TypeError, "can only append array (not \"%s\") to array", v.TypeName())
	}
	if other.element != a.element {
		return Value{}, t.Raise(object.TypeError, "bad argument type for built-in operation")
	}
	sum := a.clone(t)
	return sum.Value(), sum.appendBytes(t, other.contents(t))
}

//taipan:slot arrayType.InPlaceConcat
func (a *array) concatInPlace(t *Thread, v Value) (Value, error) {
	if !v.IsInstance(arrayType) {
		return Value{}, t.Raise(object.TypeError, "can only extend array with array (not \"%s\")", v.TypeName())
	}
	return a.Value(), a.extend(t, v)
}

func (a *array) repeated(t *Thread, count int) ([]byte, error) {
	data := a.contents(t)
	if count <= 0 || len(data) == 0 {
		return nil, nil
	}
	if err := t.CheckSize(count, len(data)); err != nil {
		return nil, err
	}
	return bytes.Repeat(data, count), nil
}

//taipan:slot arrayType.Repeat
func (a *array) repeat(t *Thread, count int) (Value, error) {
	data, err := a.repeated(t, count)
	return newArray(t, arrayType, a.element, data).Value(), err
}

//taipan:slot arrayType.InPlaceRepeat
func (a *array) repeatInPlace(t *Thread, count int) (Value, error) {
	data, err := a.repeated(t, count)
	if err == nil && len(data) != len(a.contents(t)) {
		err = a.resize(t, 0, func([]byte) []byte { return data })
	}
	return a.Value(), err
}

// find returns the index of the first item in [start, stop) that equals v, or -1.
func (a *array) find(t *Thread, v Value, start, stop int) (int, error) {
	for i := start; i < stop; i++ {
		item, err := a.at(t, i)
		if item.IsZero() {
			return -1, err
		}
		if equal, err := t.Equal(item, v); equal || err != nil {
			return i, err
		}
	}
	return -1, nil
}

//taipan:slot arrayType.Contains
func (a *array) contains(t *Thread, v Value) (bool, error) {
	i, err := a.find(t, v, 0, object.MaxLength)
	return i >= 0 && err == nil, err
}

//taipan:slot arrayType.Compare
func (a *array) compare(t *Thread, v Value, op bytecode.CompareOp) (Value, error) {
	b := object.As[array](v, arrayType)
	if b == nil {
		return object.NotImplemented, nil
	}
	if (op == bytecode.Eq || op == bytecode.Ne) && a.element == b.element && a.element.Kind != packing.Float {
		return object.NewBool(bytes.Equal(a.contents(t), b.contents(t)) == (op == bytecode.Eq)), nil
	}
	for i := 0; ; i++ {
		x, err := a.at(t, i)
		if err != nil {
			return Value{}, err
		}
		y, err := b.at(t, i)
		if err != nil {
			return Value{}, err
		}
		if x.IsZero() || y.IsZero() {
			return object.NewBool(op.Holds(a.count(t) - b.count(t))), nil
		}
		if equal, _ := t.Equal(x, y); !equal {
			return t.Compare(op, x, y)
		}
	}
}

//taipan:slot arrayType.Repr
func (a *array) repr(t *Thread) (Value, error) {
	if a.count(t) == 0 {
		return object.NewStr(fmt.Sprintf("%s('%c')", a.Type().ShortName(), a.element.code)), nil
	}
	convert := a.toList
	if a.element.isText() {
		convert = a.toUnicode
	}
	items, err := convert(t)
	if err != nil {
		return Value{}, err
	}
	text, err := t.Repr(items)
	if err != nil {
		return Value{}, err
	}
	return object.NewStr(fmt.Sprintf("%s('%c', %s)", a.Type().ShortName(), a.element.code, text)), nil
}

//taipan:slot arrayType.Buffer
func (a *array) buffer(t *Thread, _ int) (*object.Buffer, error) {
	b := &object.Buffer{Owner: a.Value(), Format: object.ASCIIChar(a.element.code).String(), ItemSize: a.element.size()}
	if a.element.isText() {
		b.Format = "w"
	}
	t.Lock(&a.mutex)
	b.Data, b.OnRelease = slices.Clip(a.data), a.exports.Add()
	t.Unlock(&a.mutex)
	return b, nil
}

type iterator struct {
	object.Header
	array object.Shared[array] // nil at the end
	next  atomic.Int64
}

//taipan:slot arrayType.Iter
func (a *array) iterate(t *Thread) (Value, error) {
	it := object.New[iterator](t, iteratorType)
	it.array.Store(a)
	return it.Value(), nil
}

//taipan:iterator iteratorType
func (it *iterator) step(t *Thread) (Value, error) {
	a := it.array.Load()
	if a == nil {
		return Value{}, nil
	}
	item, err := a.at(t, int(it.next.Add(1)-1))
	if item.IsZero() && err == nil {
		it.array.Store(nil)
	}
	return item, err
}

// Return what pickle needs to rebuild the iterator.
//
//taipan:def iteratorType.__reduce__()
func (it *iterator) reduce(t *Thread) (*object.Tuple, error) {
	iter, err := t.ImportFrom("builtins", "iter")
	if a := it.array.Load(); a != nil {
		return object.NewTuple(iter, object.NewTuple(a.Value()).Value(), object.NewInt64(it.next.Load())), err
	}
	return object.NewTuple(iter, object.NewTuple(object.EmptyTuple.Value()).Value()), err
}

// Move to the position that __reduce__ recorded.
//
//taipan:def iteratorType.__setstate__(state, /)
func (it *iterator) setState(t *Thread, i int) {
	if a := it.array.Load(); a != nil {
		it.next.Store(int64(min(max(i, 0), a.count(t))))
	}
}
