package pickle

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"

	"github.com/taipan-py/taipan/internal/builtins"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/wtf8"
)

// How the built-in types are written.

// batchSize bounds how many items wait on the unpickler's stack.
const batchSize = 1000

func (e *encoder) save(v Value) error {
	if e.persistentID.IsZero() {
		return e.saveByValue(v)
	}
	id, err := e.t.Call(e.persistentID, v)
	switch {
	case err != nil:
		return err
	case id == object.None:
		return e.saveByValue(v)
	case e.binary:
		err = e.saveByValue(id)
		e.op(opBinPersID)
		return err
	}
	text, err := e.t.Str(id)
	if err != nil {
		return err
	}
	if !text.IsASCII() {
		return e.t.Raise(picklingError, "persistent IDs in protocol 0 must be ASCII strings")
	}
	e.line(opPersID, text.String())
	return nil
}

func (e *encoder) saveByValue(v Value) error {
	if err := e.endOfObject(); err != nil {
		return err
	}
	switch typ := v.Type(); {
	case typ == object.IntType:
		return e.saveInt(v)
	case typ == object.FloatType:
		e.saveFloat(v)
	case v == object.None:
		e.op(opNone)
	case typ == object.BoolType:
		e.saveBool(v == object.True)
	case e.recall(v):
	case typ == object.StrType:
		return e.saveStr(v.Str())
	case typ == object.BytesType:
		return e.saveBytes(v, v.Bytes().Data())
	default:
		if err := e.t.Enter(" while pickling an object"); err != nil {
			return err
		}
		err := e.saveComposite(v)
		e.t.Leave()
		return err
	}
	return nil
}

// pathLimit is the depth beyond which a pickler without a memo looks for cycles.
const pathLimit = 50

func (e *encoder) saveComposite(v Value) error {
	if e.p.fast != 0 {
		if len(e.path) > pathLimit && slices.Contains(e.path[pathLimit:], v) {
			return e.t.Raise(object.ValueError, "fast mode: can't pickle cyclic objects including object type %s at %#x", v.TypeName(), v.Bits())
		}
		e.path = append(e.path, v)
		defer func() { e.path = e.path[:len(e.path)-1] }()
	}
	switch v.Type() {
	case object.TupleType:
		return e.saveTuple(v.Tuple())
	case object.ListType:
		return e.saveList(v.List())
	case object.DictType:
		return e.saveDict(v.Dict())
	case object.SetType, object.FrozenSetType:
		return e.saveSet(v.Set())
	case builtins.ByteArrayType:
		return e.saveByteArray(v)
	case bufferType:
		return e.saveBuffer(object.Cast[pickleBuffer](v))
	}
	return e.saveObject(v)
}

// note says which part of owner was being saved when err, which may be nil, was raised.
func (e *encoder) note(err error, owner Value, part string) error {
	// A note for each level of a runaway recursion would take quadratic time to print.
	if err == nil || object.IsError(err, object.RecursionError) && e.t.Nesting() > 1000 {
		return err
	}
	return builtins.ExceptionWithNote(e.t, err, "when serializing "+typeOf(e.t, owner)+" "+part)
}

func (e *encoder) saveItem(owner Value, index int, item Value) error {
	if err := e.save(item); err != nil {
		return e.note(err, owner, "item "+strconv.Itoa(index))
	}
	return nil
}

func (e *encoder) savePair(owner, key, value Value) error {
	if err := e.save(key); err != nil {
		return err
	}
	if err := e.save(value); err != nil {
		return e.note(err, owner, "item "+e.t.ReprText(key))
	}
	return nil
}

func (e *encoder) saveBool(truth bool) {
	switch {
	case e.protocol >= 2 && truth:
		e.op(opNewTrue)
	case e.protocol >= 2:
		e.op(opNewFalse)
	case truth:
		e.line(opInt, "01")
	default:
		e.line(opInt, "00")
	}
}

func (e *encoder) saveInt(v Value) error {
	n, fits := v.Int64()
	switch fits = fits && n == int64(int32(n)); {
	case fits && !e.binary:
		e.line(opInt, strconv.FormatInt(n, 10))
	case fits && uint64(n) < 1<<8:
		e.out = append(e.out, opBinInt1, byte(n))
	case fits && uint64(n) < 1<<16:
		e.opWith(opBinInt2, 2, int(n))
	case fits:
		e.opWith(opBinInt, 4, int(n))
	case e.protocol >= 2:
		data := twosComplement(v.BigInt())
		if len(data) < 256 {
			e.opWith(opLong1, 1, len(data))
		} else {
			e.opWith(opLong4, 4, len(data))
		}
		e.out = append(e.out, data...)
	default:
		text, err := e.t.Repr(v)
		if err != nil {
			return err
		}
		e.line(opLong, text.String()+"L")
	}
	return nil
}

// twosComplement returns the fewest little-endian bytes that hold n and its sign.
func twosComplement(n *big.Int) []byte {
	negative := n.Sign() < 0
	if negative {
		n = new(big.Int).Not(n)
	}
	data := n.FillBytes(make([]byte, n.BitLen()/8+1))
	slices.Reverse(data)
	for i := 0; negative && i < len(data); i++ {
		data[i] = ^data[i]
	}
	return data
}

func (e *encoder) saveFloat(v Value) {
	if x, _ := v.Float64(); e.binary {
		e.out = binary.BigEndian.AppendUint64(append(e.out, opBinFloat), math.Float64bits(x))
	} else {
		e.line(opFloat, e.t.ReprText(v))
	}
}

// saveStr relies on a str's own encoding being UTF-8 with surrogatepass.
func (e *encoder) saveStr(s *object.Str) (err error) {
	switch data := object.ViewBytes(s.String()); {
	case !e.binary:
		e.op(opUnicode)
		for _, r := range wtf8.Runes(s.String()) {
			switch {
			case r > 0xffff:
				e.out = fmt.Appendf(e.out, `\U%08x`, r)
			case r > 0xff || r == '\\' || r == 0 || r == '\n' || r == '\r' || r == 0x1a:
				e.out = fmt.Appendf(e.out, `\u%04x`, r)
			default:
				e.op(byte(r))
			}
		}
		e.op('\n')
	case len(data) < 256 && e.protocol >= 4:
		e.out = append(append(e.out, opShortBinUnicode, byte(len(data))), data...)
	default:
		err = e.payload(opBinUnicode, 4, data, Value{})
	}
	e.remember(s.Value())
	return err
}

func (e *encoder) saveBytes(v Value, data []byte) (err error) {
	switch {
	case e.protocol < 3 && len(data) == 0:
		return e.saveCall(v, object.BytesType.Value())
	case e.protocol < 3:
		encode, err := e.t.ImportFrom("codecs", "encode")
		if err != nil {
			return err
		}
		text, err := builtins.Decode(e.t, v, "latin-1", "strict")
		if err != nil {
			return err
		}
		return e.saveCall(v, encode, text, object.Intern("latin1").Value())
	case len(data) < 256:
		err = e.payload(opShortBinBytes, 1, data, v)
	default:
		err = e.payload(opBinBytes, 4, data, v)
	}
	e.remember(v)
	return err
}

func (e *encoder) saveByteArray(v Value) error {
	data, err := e.t.ReadBytes(v)
	switch {
	case err != nil:
		return err
	case e.protocol < 5 && len(data) == 0:
		return e.saveCall(v, v.Type().Value())
	case e.protocol < 5:
		return e.saveCall(v, v.Type().Value(), object.NewBytes(data))
	}
	err = e.payload(opByteArray8, 8, data, v)
	e.remember(v)
	return err
}

func (e *encoder) saveBuffer(b *pickleBuffer) error {
	if e.protocol < 5 {
		return e.t.Raise(picklingError, "PickleBuffer can only be pickled with protocol >= 5")
	}
	export, err := b.contiguous(e.t)
	if err != nil {
		return err
	}
	if export == nil {
		return e.t.Raise(picklingError, "PickleBuffer can not be pickled when pointing to a non-contiguous buffer")
	}
	defer export.Release(e.t)
	inBand := true
	if callback := e.p.bufferCallback.Load(); !callback.IsZero() {
		if inBand, err = e.t.Satisfies(callback, b.Value()); err != nil {
			return err
		}
	}
	switch {
	case inBand && export.ReadOnly:
		return e.saveBytes(b.Value(), export.Data)
	case inBand:
		err = e.payload(opByteArray8, 8, export.Data, b.Value())
		e.remember(b.Value())
	case export.ReadOnly:
		e.out = append(e.out, opNextBuffer, opReadOnlyBuffer)
	default:
		e.op(opNextBuffer)
	}
	return err
}

func (e *encoder) saveTuple(tuple *object.Tuple) error {
	v, n := tuple.Value(), tuple.Len()
	if n == 0 && e.protocol > 0 {
		e.op(opEmptyTuple)
		return nil
	}
	short := n <= 3 && e.protocol >= 2
	if !short {
		e.op(opMark)
	}
	for i, item := range tuple.Items() {
		if err := e.saveItem(v, i, item); err != nil {
			return err
		}
	}
	// If an item led back to the tuple, it has been built already, and these items are dropped.
	switch again := !e.p.memo.Load().find(v).key.IsZero(); {
	case again && short:
		e.recall(v, bytes.Repeat([]byte{opPop}, n)...)
	case again && e.binary:
		e.recall(v, opPopMark)
	case again:
		e.recall(v, bytes.Repeat([]byte{opPop}, n+1)...)
	case short:
		e.op(opTuple1 + byte(n-1))
		e.remember(v)
	default:
		if e.op(opTuple); n > 0 {
			e.remember(v)
		}
	}
	return nil
}

func (e *encoder) startContainer(v Value, empty, fromMark byte) {
	if e.binary {
		e.op(empty)
	} else {
		e.out = append(e.out, opMark, fromMark)
	}
	e.remember(v)
}

func (e *encoder) saveList(l *object.List) error {
	e.startContainer(l.Value(), opEmptyList, opList)
	if e.protocol == 0 || l.Len() == 1 {
		return e.saveBatches(l.Value(), object.NewListIterator(l).Value(), false)
	}
	for i := 0; i < l.Len(); e.op(opAppends) {
		e.op(opMark)
		for end := i + batchSize; i < end; i++ {
			item := l.At(i)
			if item.IsZero() {
				break
			}
			if err := e.saveItem(l.Value(), i, item); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *encoder) saveDict(d *object.Dict) error {
	e.startContainer(d.Value(), opEmptyDict, opDict)
	size := d.Len()
	if e.protocol == 0 || size <= 1 {
		return e.saveBatches(d.Value(), object.NewDictIterator(object.DictItemIteratorType, d).Value(), true)
	}
	for count, position := batchSize, 0; count == batchSize; e.op(opSetItems) {
		e.op(opMark)
		for count = 0; count < batchSize; count++ {
			var key, value Value
			if key, value, position = d.Next(position); key.IsZero() {
				break
			}
			if err := e.savePair(d.Value(), key, value); err != nil {
				return err
			}
		}
		if d.Len() != size {
			return e.t.Raise(object.RuntimeError, "dictionary changed size during iteration")
		}
	}
	return nil
}

// saveBatches appends an iterator's items to owner, or sets them if they are pairs.
func (e *encoder) saveBatches(owner, iterator Value, pairs bool) error {
	one, many := byte(opAppend), byte(opAppends)
	if pairs {
		one, many = opSetItem, opSetItems
	}
	index := -1
	saveOne := func(item Value) error {
		if index++; !pairs {
			return e.saveItem(owner, index, item)
		}
		if pair := item.Tuple(); pair != nil && pair.Len() == 2 {
			return e.savePair(owner, pair.Items()[0], pair.Items()[1])
		}
		return e.t.Raise(object.TypeError, "dict items iterator must return 2-tuples")
	}
	for {
		item, err := e.t.Next(iterator)
		var following Value
		if !item.IsZero() && e.protocol > 0 {
			following, err = e.t.Next(iterator)
		}
		if item.IsZero() || err != nil {
			return err
		}
		if following.IsZero() {
			err = saveOne(item)
			if e.op(one); err != nil || e.protocol > 0 {
				return err
			}
			continue
		}
		e.op(opMark)
		err = saveOne(item)
		for count := 2; err == nil && !following.IsZero(); count++ {
			if err = saveOne(following); err != nil || count == batchSize {
				break
			}
			following, err = e.t.Next(iterator)
		}
		if e.op(many); err != nil || following.IsZero() {
			return err
		}
	}
}

func (e *encoder) saveSet(s *object.Set) error {
	v, items := s.Value(), s.Snapshot(e.t).Items()
	if e.protocol < 4 {
		return e.saveCall(v, v.Type().Value(), object.NewList(e.t, items...).Value())
	}
	saveMarked := func(items []Value) (err error) {
		e.op(opMark)
		for i := 0; i < len(items) && err == nil; i++ {
			err = e.save(items[i])
		}
		return e.note(err, v, "element")
	}
	if s.IsFrozen() {
		err := saveMarked(items)
		if !e.recall(v, opPopMark) {
			e.op(opFrozenSet)
			e.remember(v)
		}
		return err
	}
	e.op(opEmptySet)
	e.remember(v)
	for batch := range slices.Chunk(items, batchSize) {
		if err := saveMarked(batch); err != nil {
			return err
		}
		if e.op(opAddItems); s.Len() != len(items) {
			return e.t.Raise(object.RuntimeError, "set changed size during iteration")
		}
	}
	return nil
}
