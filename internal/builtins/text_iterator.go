package builtins

import (
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/textops"
	"github.com/taipan-py/taipan/internal/wtf8"
)

var (
	strIteratorType       = object.NewType(object.TypeSpec{Name: "str_iterator"})
	strASCIIIteratorType  = object.NewType(object.TypeSpec{Name: "str_ascii_iterator"})
	bytesIteratorType     = object.NewType(object.TypeSpec{Name: "bytes_iterator"})
	byteArrayIteratorType = object.NewType(object.TypeSpec{Name: "bytearray_iterator"})
)

type textIterator struct {
	object.Header
	source Value // zero once exhausted
	offset int   // in bytes
}

//taipan:slot object.StrType.Iter
//taipan:slot object.BytesType.Iter
//taipan:slot ByteArrayType.Iter
func textIter(t *Thread, self Value) Value {
	typ := byteArrayIteratorType
	switch s := self.Str(); {
	case s != nil && s.IsASCII():
		typ = strASCIIIteratorType
	case s != nil:
		typ = strIteratorType
	case self.Bytes() != nil:
		typ = bytesIteratorType
	}
	it := object.New[textIterator](t, typ)
	it.source = self
	return it.Value()
}

//taipan:iterator strIteratorType
//taipan:iterator strASCIIIteratorType
func strIteratorNext(it *textIterator) Value {
	if s, i := object.Cast[object.Str](it.source.Load()), it.offset; s != nil && i < len(s.String()) {
		if c := s.String()[i]; c < 0x80 {
			it.offset = i + 1
			return object.ASCIIChar(c).Value()
		}
		r, size := wtf8.DecodeRune(s.String()[i:])
		it.offset = i + size
		return object.NewChar(r)
	}
	it.source.Store(Value{})
	return Value{}
}

//taipan:iterator bytesIteratorType
//taipan:iterator byteArrayIteratorType
func bytesIteratorNext(t *Thread, it *textIterator) Value {
	if source := it.source.Load(); !source.IsZero() {
		if s, i := textOf(t, source).s, it.offset; i < len(s) {
			it.offset = i + 1
			return object.NewInt(int(s[i]))
		}
	}
	it.source.Store(Value{})
	return Value{}
}

// Estimate how many items are left.
//
//taipan:def strIteratorType.__length_hint__()
//taipan:def strASCIIIteratorType.__length_hint__()
//taipan:def bytesIteratorType.__length_hint__()
//taipan:def byteArrayIteratorType.__length_hint__()
func textIteratorHint(t *Thread, it *textIterator) int {
	source := it.source.Load()
	if source.IsZero() {
		return 0
	}
	v := textOf(t, source)
	return max(v.length()-v.position(it.offset), 0)
}

// Return the state for pickling.
//
//taipan:def strIteratorType.__reduce__()
//taipan:def strASCIIIteratorType.__reduce__()
//taipan:def bytesIteratorType.__reduce__()
//taipan:def byteArrayIteratorType.__reduce__()
func textIteratorReduce(t *Thread, it *textIterator) (Value, error) {
	iter, err := t.BuiltinNamed("iter")
	switch source := it.source.Load(); {
	case err != nil:
		return Value{}, err
	case !source.IsZero():
		return object.Reduction(iter, object.NewInt(textOf(t, source).position(it.offset)), source), nil
	case it.Type() == strIteratorType || it.Type() == strASCIIIteratorType:
		return object.Reduction(iter, Value{}, object.EmptyStr), nil
	}
	return object.Reduction(iter, Value{}, object.EmptyTuple.Value()), nil
}

// Restore the state after unpickling.
//
//taipan:def strIteratorType.__setstate__(state, /)
//taipan:def strASCIIIteratorType.__setstate__(state, /)
//taipan:def bytesIteratorType.__setstate__(state, /)
//taipan:def byteArrayIteratorType.__setstate__(state, /)
func textIteratorSetState(t *Thread, it *textIterator, state Value) error {
	index, err := iteratorStateIndex(t, state)
	if source := it.source.Load(); err == nil && !source.IsZero() {
		v := textOf(t, source)
		if index = min(max(index, 0), v.length()); v.alphabet == textops.Unicode {
			index = v.str().Offset(index)
		}
		it.offset = index
	}
	return err
}
