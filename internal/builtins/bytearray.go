package builtins

// What only bytearray has: its storage, and the methods that change it.

import (
	"bytes"
	"slices"

	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/codec"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/textops"
)

// ByteArrayType is the class bytearray.
var ByteArrayType = object.NewType(object.TypeSpec{Name: "bytearray", Flags: object.Subclassable | object.MatchSelf,
	Doc: "bytearray(iterable_of_ints or buffer or size)\nbytearray(string, encoding[, errors])\n\nA mutable sequence of bytes."})

var byteArrayGetStateName = object.Intern("__getstate__")

const byteArrayOutOfRange = "byte must be in range(0, 256)"

// ByteArray is a bytearray. The lock guards the slice, not the bytes, which exported buffers write too.
type ByteArray struct {
	object.Header
	mutex   object.Mutex
	data    []byte
	exports object.Exports
}

// NewByteArray returns a bytearray that takes over data.
func NewByteArray(t *Thread, data []byte) *ByteArray {
	b := object.New[ByteArray](t, ByteArrayType)
	b.mutex.Claim(t)
	b.data = data
	return b
}

// AsByteArray returns v if it is a bytearray, and nil otherwise.
func AsByteArray(v Value) *ByteArray {
	if v.IsPointer() && !v.IsZero() && v.HeapShape().Type.Native == ByteArrayType {
		return object.Cast[ByteArray](v)
	}
	return nil
}

func (b *ByteArray) view(t *Thread) []byte {
	t.Lock(&b.mutex)
	data := b.data
	t.Unlock(&b.mutex)
	return data
}

// byteArrayPin keeps v, if it is a bytearray, from being resized until the result is called.
func byteArrayPin(t *Thread, v Value) func(*Thread) {
	b := AsByteArray(v)
	if b == nil {
		return func(*Thread) {}
	}
	t.Lock(&b.mutex)
	defer t.Unlock(&b.mutex)
	return b.exports.Add()
}

// A byteArrayEdit replaces the bytes from start to end by size others.
type byteArrayEdit struct{ start, end, size int }

// splice makes the edit that plan derives from the contents, and copies fill into the gap. If fill is
// nil the gap is zeros. plan runs under the lock, maybe twice.
func (b *ByteArray) splice(t *Thread, fill []byte, plan func(data []byte) byteArrayEdit) error {
	t.Lock(&b.mutex)
	e := plan(b.data)
	if e.size != e.end-e.start && b.exports.Busy() {
		t.Unlock(&b.mutex)
		if err := b.lockForResize(t); err != nil {
			return err
		}
		e = plan(b.data)
	}
	old := b.data
	kept := len(old) - (e.end - e.start)
	size := kept + e.size
	switch {
	case e.size > min(object.MaxLength, t.Interp.MaxAllocation)-kept:
		t.Unlock(&b.mutex)
		return t.NoMemory()
	case size > cap(old) || size < cap(old)/4 && size < len(old):
		capacity := size
		if size > len(old) && size < 2*len(old)+8 { // growing by steps, so more will come
			capacity += size/2 + 8
		}
		b.data = make([]byte, size, capacity)
		copy(b.data, old[:e.start])
		copy(b.data[e.start+e.size:], old[e.end:])
	case e.start == 0 && size < len(old): // a queue drops its head without moving the rest
		b.data = old[len(old)-size:]
	default:
		if b.data = old[:size]; size != len(old) {
			copy(b.data[e.start+e.size:], old[e.end:])
		}
		if fill == nil {
			clear(b.data[e.start:][:e.size])
		}
	}
	copy(b.data[e.start:][:e.size], fill)
	t.Unlock(&b.mutex)
	return nil
}

// lockForResize takes the lock, unless it fails because a buffer is exported.
func (b *ByteArray) lockForResize(t *Thread) error {
	if t.LockResizable(&b.mutex, &b.exports) {
		return nil
	}
	t.Unlock(&b.mutex)
	return t.Raise(object.BufferError, "Existing exports of data: object cannot be re-sized")
}

func (b *ByteArray) replaceAll(t *Thread, fill []byte) error {
	return b.splice(t, fill, func(data []byte) byteArrayEdit { return byteArrayEdit{0, len(data), len(fill)} })
}

func (b *ByteArray) appendAll(t *Thread, fill []byte) error {
	return b.splice(t, fill, func(data []byte) byteArrayEdit { return byteArrayEdit{len(data), len(data), len(fill)} })
}

//taipan:new ByteArrayType(*args, **kwargs)
func byteArrayNew(t *Thread, cls *object.Type, _ object.Args) Value {
	b := object.New[ByteArray](t, cls)
	b.mutex.Claim(t)
	return b.Value()
}

//taipan:init ByteArrayType(source=?, encoding=?, errors=?)
func byteArrayInit(t *Thread, b *ByteArray, source Value, encoding, errors CodecName) error {
	if err := b.replaceAll(t, nil); err != nil {
		return err
	}
	if encoded, err := bytesFromText(t, source, encoding, errors); err != nil {
		return err
	} else if !encoded.IsZero() {
		source = encoded
	}
	data, err := bytesFromSource(t, source, "bytearray", byteArrayOutOfRange)
	if err != nil || len(data) == 0 {
		return err
	}
	if err := b.lockForResize(t); err != nil {
		return err
	}
	b.data = data
	t.Unlock(&b.mutex)
	return nil
}

//taipan:slot ByteArrayType.Len
func byteArrayLen(t *Thread, b *ByteArray) int { return len(b.view(t)) }

//taipan:slot ByteArrayType.Buffer
func byteArrayBuffer(t *Thread, b *ByteArray, _ int) *object.Buffer {
	t.Lock(&b.mutex)
	defer t.Unlock(&b.mutex)
	return &object.Buffer{Data: slices.Clip(b.data), Owner: b.Value(), OnRelease: b.exports.Add()}
}

//taipan:slot ByteArrayType.Repr
func byteArrayRepr(t *Thread, b *ByteArray) (Value, error) {
	s := string(b.view(t))
	quote := textops.Quote(s)
	out := append([]byte(b.Type().ShortName()), '(', 'b', quote)
	return textOf(t, object.EmptyStr).copyOf(t, append(textops.Bytes.AppendLiteral(out, s, '\''), quote, ')'))
}

//taipan:slot ByteArrayType.Compare
func byteArrayCompare(t *Thread, b *ByteArray, other Value, op bytecode.CompareOp) (Value, error) {
	if other.Type().Buffer != nil {
		if data, err := t.ReadBytes(other); err == nil {
			return textCompare(object.ViewString(b.view(t)), object.ViewString(data), op), nil
		}
	}
	return bytesDecline(t, b.Value(), other, op)
}

//taipan:slot ByteArrayType.InPlaceConcat
func byteArrayInPlaceConcat(t *Thread, b *ByteArray, other Value) (Value, error) {
	if other == b.Value() {
		defer byteArrayPin(t, other)(t) // reading it is an export, as in CPython
	}
	tail, err := bytesAddend(t, b.Value(), other)
	if err == nil {
		err = b.appendAll(t, tail)
	}
	if err != nil {
		return Value{}, err
	}
	return b.Value(), nil
}

//taipan:slot ByteArrayType.InPlaceRepeat
func byteArrayInPlaceRepeat(t *Thread, b *ByteArray, count int) (Value, error) {
	repeated, err := textRepeat(t, b.Value(), count)
	if err == nil {
		err = b.replaceAll(t, AsByteArray(repeated).data)
	}
	if err != nil {
		return Value{}, err
	}
	return b.Value(), nil
}

//taipan:slot ByteArrayType.SetItem
func byteArraySetItem(t *Thread, b *ByteArray, key, value Value) error {
	if slice := key.Slice(); slice != nil {
		return b.setSlice(t, slice, value)
	}
	i, err := sequenceIndex(t, "bytearray", key)
	if err != nil {
		return err
	}
	ok := false
	if value.IsZero() {
		_, ok, err = b.takeOut(t, func(data []byte) (int, bool) { return textItemIndex(i, len(data)) })
	} else if c, failure := byteValue(t, value, byteArrayOutOfRange); failure != nil {
		return failure
	} else {
		t.Lock(&b.mutex)
		if i, ok = textItemIndex(i, len(b.data)); ok {
			b.data[i] = c
		}
		t.Unlock(&b.mutex)
	}
	if !ok {
		return t.Raise(object.IndexError, "bytearray index out of range")
	}
	return err
}

// takeOut deletes the byte that find chooses, if it chooses one.
func (b *ByteArray) takeOut(t *Thread, find func(data []byte) (int, bool)) (c byte, found bool, err error) {
	err = b.splice(t, nil, func(data []byte) byteArrayEdit {
		var i int
		if i, found = find(data); !found {
			return byteArrayEdit{}
		}
		c = data[i]
		return byteArrayEdit{i, i + 1, 0}
	})
	return c, found, err
}

func (b *ByteArray) setSlice(t *Thread, slice *object.Slice, value Value) error {
	bounds, err := slice.Unpack(t)
	var fill []byte
	switch {
	case err != nil || value.IsZero():
	case value.Bytes() != nil:
		fill = value.Bytes().Data()
	case AsByteArray(value) != nil && value != b.Value():
		fill = AsByteArray(value).view(t)
	case value.Str() != nil || value.HasIndex() || value.Type().Int != nil || value.Type().Float != nil:
		err = t.Raise(object.TypeError, "can assign only bytes, buffers, or iterables of ints in range(0, 256)")
	default:
		fill, err = bytesCollect(t, value, "bytearray", byteArrayOutOfRange)
	}
	switch {
	case err != nil:
		return err
	case bounds.Step == 1:
		return b.splice(t, fill, func(data []byte) byteArrayEdit {
			within := bounds
			count := within.Adjust(len(data))
			return byteArrayEdit{within.Start, within.Start + count, len(fill)}
		})
	case len(fill) == 0:
		if err := b.lockForResize(t); err != nil {
			return err
		}
		count := bounds.Adjust(len(b.data))
		b.data = object.DeleteSelected(b.data, bounds, count)
		t.Unlock(&b.mutex)
		return nil
	}
	data := b.view(t)
	if count := bounds.Adjust(len(data)); count != len(fill) {
		return t.Raise(object.ValueError, "attempt to assign bytes of size %d to extended slice of size %d", len(fill), count)
	}
	for i, c := range fill {
		data[bounds.Start+i*bounds.Step] = c
	}
	return nil
}

// Add a byte at the end.
//
//taipan:def ByteArrayType.append(item, /)
func byteArrayAppend(t *Thread, b *ByteArray, item Value) error {
	c, err := byteValue(t, item, byteArrayOutOfRange)
	if err != nil {
		return err
	}
	t.Lock(&b.mutex)
	fits := len(b.data) < min(cap(b.data), object.MaxLength) && !b.exports.Busy()
	if fits {
		b.data = append(b.data, c)
	}
	if t.Unlock(&b.mutex); fits {
		return nil
	}
	return b.appendAll(t, []byte{c})
}

// Add the bytes of a buffer, or of an iterable of ints, at the end.
//
//taipan:def ByteArrayType.extend(iterable_of_ints, /)
func byteArrayExtend(t *Thread, b *ByteArray, source Value) (err error) {
	var tail []byte
	switch s := source.Str(); {
	case isByteString(source):
		tail = object.ViewBytes(textOf(t, source).s)
	case source.Type().Buffer != nil:
		if tail, err = t.ReadBytes(source); err != nil {
			err = t.Raise(object.TypeError, "can't set bytearray slice from %s", source.TypeName())
		}
	case s != nil && s.Len() > 0:
		err = t.Raise(object.TypeError, "expected iterable of integers; got: 'str'")
	case !source.IsIterable():
		err = t.Raise(object.TypeError, "can't extend bytearray with %s", source.TypeName())
	case s == nil:
		if _, err = t.LengthHint(source, 0); err == nil {
			tail, err = bytesCollect(t, source, "bytearray", byteArrayOutOfRange)
		}
	}
	if err != nil {
		return err
	}
	return b.appendAll(t, tail)
}

// Insert a byte before index.
//
//taipan:def ByteArrayType.insert(index, item, /)
func byteArrayInsert(t *Thread, b *ByteArray, index int, item Value) error {
	c, err := byteValue(t, item, byteArrayOutOfRange)
	if err != nil {
		return err
	}
	return b.splice(t, []byte{c}, func(data []byte) byteArrayEdit {
		i := min(sequenceBound(index, len(data)), len(data))
		return byteArrayEdit{i, i, 1}
	})
}

// Remove and return the byte at index.
//
//taipan:def ByteArrayType.pop(index=-1, /)
func byteArrayPop(t *Thread, b *ByteArray, index int) (int, error) {
	c, found, err := b.takeOut(t, func(data []byte) (int, bool) { return textItemIndex(index, len(data)) })
	switch {
	case found:
		return int(c), err
	case len(b.view(t)) == 0:
		return 0, t.Raise(object.IndexError, "pop from empty bytearray")
	}
	return 0, t.Raise(object.IndexError, "pop index out of range")
}

// Remove the first byte that equals value.
//
//taipan:def ByteArrayType.remove(value, /)
func byteArrayRemove(t *Thread, b *ByteArray, value Value) error {
	c, err := byteValue(t, value, byteArrayOutOfRange)
	if err != nil {
		return err
	}
	_, found, err := b.takeOut(t, func(data []byte) (int, bool) {
		i := bytes.IndexByte(data, c)
		return i, i >= 0
	})
	if !found {
		return t.Raise(object.ValueError, "value not found in bytearray")
	}
	return err
}

// Remove all bytes.
//
//taipan:def ByteArrayType.clear()
func byteArrayClear(t *Thread, b *ByteArray) error { return b.replaceAll(t, nil) }

// Cut the contents to size, or pad them to it with zeros.
//
//taipan:def ByteArrayType.resize(size, /)
func byteArrayResize(t *Thread, b *ByteArray, size int) error {
	if size < 0 {
		return t.Raise(object.ValueError, "Can only resize to positive sizes, got %d", size)
	}
	return b.splice(t, nil, func(data []byte) byteArrayEdit {
		return byteArrayEdit{min(size, len(data)), len(data), max(size-len(data), 0)}
	})
}

// Reverse the bytes in place.
//
//taipan:def ByteArrayType.reverse()
func byteArrayReverse(t *Thread, b *ByteArray) {
	t.Lock(&b.mutex)
	slices.Reverse(b.data)
	t.Unlock(&b.mutex)
}

// Return a copy.
//
//taipan:def ByteArrayType.copy()
func byteArrayCopy(t *Thread, b *ByteArray) *ByteArray {
	return NewByteArray(t, slices.Clone(b.view(t)))
}

// Return the number of bytes allocated, counting one for a terminator as CPython does.
//
//taipan:def ByteArrayType.__alloc__()
func byteArrayAlloc(t *Thread, b *ByteArray) int {
	capacity := cap(b.view(t))
	return capacity + min(capacity, 1)
}

// Return the size in memory, in bytes.
//
//taipan:def ByteArrayType.__sizeof__()
func byteArraySizeOf(t *Thread, b *ByteArray) int {
	const header = 56
	return header + byteArrayAlloc(t, b)
}

// Return the state for pickling.
//
//taipan:def ByteArrayType.__reduce__()
func byteArrayReduce(t *Thread, b *ByteArray) (Value, error) { return byteArrayReduceEx(t, b, 2) }

// Return the state for pickling with the given protocol.
//
//taipan:def ByteArrayType.__reduce_ex__(proto=0, /)
func byteArrayReduceEx(t *Thread, b *ByteArray, protocol int32) (Value, error) {
	state, err := t.CallMethod(b.Value(), byteArrayGetStateName)
	switch cls, data := b.Type().Value(), b.view(t); {
	case err != nil:
		return Value{}, err
	case len(data) == 0:
		return object.Reduction(cls, state), nil
	case protocol < 3: // these protocols have no bytes
		return object.Reduction(cls, state, object.NewStrFromBytes(codec.DecodeLatin1(string(data))), object.NewASCII("latin-1")), nil
	default:
		return object.Reduction(cls, state, object.NewBytes(data)), nil
	}
}
