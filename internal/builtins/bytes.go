package builtins

// bytes, and what bytearray shares with it but not with str.

import (
	"slices"
	"strings"

	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/textops"
	"github.com/taipan-py/taipan/internal/wtf8"
)

var (
	bytesName = object.Intern("__bytes__")

	// bytesIdentity holds each byte at its own index.
	bytesIdentity = func() (table [256]byte) {
		for i := range table {
			table[i] = byte(i)
		}
		return table
	}()
)

func isByteString(v Value) bool { return v.Bytes() != nil || AsByteArray(v) != nil }

func byteValue(t *Thread, v Value, outOfRange string) (byte, error) {
	if v.IsSmallInt() && uint64(v.SmallInt()) < 256 {
		return byte(v.SmallInt()), nil
	}
	n, err := t.AsClampedInt(v)
	if err == nil && uint(n) > 255 {
		err = t.Raise(object.ValueError, "%s", outOfRange)
	}
	return byte(n), err
}

// bytesFromSpecial returns v.__bytes__(), or zero if there is no such method.
func bytesFromSpecial(t *Thread, v Value) (Value, error) {
	b, err := t.CallSpecial(v, bytesName)
	if !b.IsZero() && b.Bytes() == nil {
		return Value{}, t.Raise(object.TypeError, "__bytes__ returned non-bytes (type %s)", b.TypeName())
	}
	return b, err
}

// BytesFromObject converts a buffer or an iterable of ints.
func BytesFromObject(t *Thread, v Value) (Value, error) {
	if v.IsExactly(object.BytesType) {
		return v, nil
	}
	data, err := bytesCollect(t, v, "bytes", "bytes must be in range(0, 256)")
	if err != nil {
		return Value{}, err
	}
	return object.WrapBytes(data), nil
}

// bytesCollect returns a copy of a buffer, or the items of an iterable of ints.
func bytesCollect(t *Thread, v Value, typeName, outOfRange string) (data []byte, err error) {
	if v.Type().Buffer != nil {
		buffer, err := t.GetBuffer(v, object.BufferFullRead)
		if err != nil {
			return nil, err
		}
		defer buffer.Release(t)
		return slices.Clone(ContiguousBytes(buffer)), nil
	}
	if v.Str() != nil || !v.IsIterable() {
		return nil, t.Raise(object.TypeError, "cannot convert '%s' object to %s", v.TypeName(), typeName)
	}
	if v.IsExactly(object.ListType) || v.IsExactly(object.TupleType) {
		data = make([]byte, 0, len(sequenceView(v)))
	}
	items, err := t.Cursor(v)
	for err == nil {
		var item Value
		if item, err = items.Next(t); item.IsZero() {
			break
		}
		var b byte
		if b, err = byteValue(t, item, outOfRange); len(data) == cap(data) && err == nil {
			if err = t.CheckSize(len(data)+1, 2); err == nil {
				data = slices.Grow(data, max(len(data), 16))
			}
		}
		data = append(data, b)
	}
	return data, err
}

// bytesFromText handles the constructors' forms with a str or an encoding, and returns zero for the others.
func bytesFromText(t *Thread, source Value, encoding, errors CodecName) (Value, error) {
	isStr := !source.IsZero() && source.Str() != nil
	switch {
	case isStr && encoding.Given:
		return Encode(t, source.Str(), encoding.Name, errors.Or("strict"))
	case encoding.Given:
		return Value{}, t.Raise(object.TypeError, "encoding without a string argument")
	case errors.Given && isStr:
		return Value{}, t.Raise(object.TypeError, "string argument without an encoding")
	case errors.Given:
		return Value{}, t.Raise(object.TypeError, "errors without a string argument")
	}
	return Value{}, nil
}

// bytesFromSource handles the constructors' other forms: a count of zeros, a buffer or an iterable.
func bytesFromSource(t *Thread, source Value, typeName, outOfRange string) ([]byte, error) {
	if source.IsZero() {
		return nil, nil
	}
	if source.Str() != nil {
		return nil, t.Raise(object.TypeError, "string argument without an encoding")
	}
	if source.HasIndex() {
		n, err := t.AsIndex(source, object.OverflowError)
		switch {
		case err == nil && n < 0:
			return nil, t.Raise(object.ValueError, "negative count")
		case err == nil:
			if err := t.CheckSize(n, 1); err != nil {
				return nil, err
			}
			return make([]byte, n), nil
		case !object.IsError(err, object.TypeError):
			return nil, err
		}
	}
	return bytesCollect(t, source, typeName, outOfRange)
}

//taipan:new object.BytesType(source=?, encoding=?, errors=?)
func bytesNew(t *Thread, cls *object.Type, source Value, encoding, errors CodecName) (Value, error) {
	result, err := bytesFromText(t, source, encoding, errors)
	if err == nil && result.IsZero() && !source.IsZero() {
		result, err = bytesFromSpecial(t, source)
	}
	if err == nil && result.IsZero() {
		var data []byte
		data, err = bytesFromSource(t, source, "bytes", "bytes must be in range(0, 256)")
		result = object.WrapBytes(data)
	}
	switch {
	case err != nil:
		return Value{}, err
	case cls == object.BytesType:
		return result, nil
	}
	return object.NewBytesOf(t, cls, result.Bytes().String()), nil
}

// Return the contents as exactly bytes.
//
//taipan:def object.BytesType.__bytes__()
func bytesBytes(t *Thread, self Value) Value {
	v := textOf(t, self)
	return v.part(t, v.s)
}

//taipan:slot object.BytesType.Repr
func bytesRepr(t *Thread, b *object.Bytes) (Value, error) {
	var room [textSmall]byte
	return textOf(t, object.EmptyStr).copyOf(t, textops.Bytes.AppendQuoted(append(room[:0], 'b'), b.String()))
}

//taipan:slot object.BytesType.Str
//taipan:slot ByteArrayType.Str
func bytesStr(t *Thread, self Value) (Value, error) {
	native := self.Type().Native
	if t.Interp.BytesWarning {
		if err := t.Warn(object.BytesWarning, 1, "str() on a %s instance", native.Name()); err != nil {
			return Value{}, err
		}
	}
	return native.Repr(t, self)
}

//taipan:slot object.BytesType.Hash
func bytesHash(b *object.Bytes) int64 { return int64(b.Hash()) }

//taipan:slot object.BytesType.Len
func bytesLen(b *object.Bytes) int { return b.Len() }

//taipan:slot object.BytesType.Buffer
func bytesBuffer(t *Thread, b *object.Bytes, flags int) (*object.Buffer, error) {
	if flags&object.BufferWritable != 0 {
		return nil, t.Raise(object.BufferError, "Object is not writable.")
	}
	return &object.Buffer{Data: b.Data(), Owner: b.Value(), ReadOnly: true}, nil
}

//taipan:slot object.BytesType.Compare
func bytesCompare(t *Thread, b *object.Bytes, other Value, op bytecode.CompareOp) (Value, error) {
	if o := other.Bytes(); o != nil {
		return textCompare(b.String(), o.String(), op), nil
	}
	return bytesDecline(t, b.Value(), other, op)
}

// bytesDecline returns NotImplemented, after the warning that -b asks for.
func bytesDecline(t *Thread, self, other Value, op bytecode.CompareOp) (_ Value, err error) {
	switch {
	case !t.Interp.BytesWarning || op != bytecode.Eq && op != bytecode.Ne:
	case other.Str() != nil:
		err = t.Warn(object.BytesWarning, 1, "Comparison between %s and string", self.Type().Native.Name())
	case other.IsInt() && self.Bytes() != nil:
		err = t.Warn(object.BytesWarning, 1, "Comparison between bytes and int")
	}
	if err != nil {
		return Value{}, err
	}
	return object.NotImplemented, nil
}

//taipan:slot object.BytesType.Contains
//taipan:slot ByteArrayType.Contains
func bytesContains(t *Thread, self, item Value) (bool, error) {
	if item.HasIndex() {
		if !item.IsSmallInt() {
			defer byteArrayPin(t, self)(t)
		}
		if b, err := byteValue(t, item, "byte must be in range(0, 256)"); err == nil || item.Type().Buffer == nil {
			return strings.IndexByte(textOf(t, self).s, b) >= 0, err
		}
	}
	sub, err := textArgument(t, self, item, "")
	return strings.Contains(textOf(t, self).s, sub), err
}

// bytesAddend returns the contents of the right operand of + or +=.
func bytesAddend(t *Thread, self, other Value) ([]byte, error) {
	data, err := t.ReadBytes(other)
	if err != nil {
		return nil, t.Raise(object.TypeError, "can't concat %s to %s", other.TypeName(), self.TypeName())
	}
	return data, nil
}

//taipan:slot object.BytesType.Concat
//taipan:slot ByteArrayType.Concat
func bytesConcat(t *Thread, self, other Value) (Value, error) {
	tail, err := bytesAddend(t, self, other)
	if err != nil {
		return Value{}, err
	}
	v := textOf(t, self)
	switch {
	case len(tail) == 0:
		return v.part(t, v.s), nil
	case v.s == "" && !v.mutable && other.IsExactly(object.BytesType):
		return other, nil
	}
	size := len(v.s) + len(tail)
	return v.build(t, size, size, func(out []byte) { _ = append(append(out, v.s...), tail...) })
}

//taipan:slot object.BytesType.GetItem
//taipan:slot ByteArrayType.GetItem
func bytesGetItem(t *Thread, self, key Value) (Value, error) {
	if slice := key.Slice(); slice != nil {
		b, err := slice.Unpack(t)
		if err != nil {
			return Value{}, err
		}
		v := textOf(t, self)
		count := b.Adjust(len(v.s))
		if b.Step == 1 {
			return v.part(t, v.s[b.Start:][:count]), nil
		}
		result, data := v.alloc(t, count, count)
		object.Gather(data, object.ViewBytes(v.s), b)
		return result, nil
	}
	typeName, outOfRange := "byte", "index out of range"
	if self.HeapShape().Kind != object.KindBytes {
		typeName, outOfRange = "bytearray", "bytearray index out of range"
	}
	i, err := sequenceIndex(t, typeName, key)
	if err != nil {
		return Value{}, err
	}
	s := textOf(t, self).s
	if i, ok := textItemIndex(i, len(s)); ok {
		return object.NewInt(int(s[i])), nil
	}
	return Value{}, t.Raise(object.IndexError, "%s", outOfRange)
}

// Return the text that the bytes spell in the given encoding.
//
//taipan:def object.BytesType.decode(encoding='utf-8', errors='strict')
//taipan:def ByteArrayType.decode(encoding='utf-8', errors='strict')
func bytesDecode(t *Thread, self Value, encoding, errors CodecName) (Value, error) {
	return Decode(t, self, encoding.Or("utf-8"), errors.Or("strict"))
}

// Return a table for translate that maps each byte of frm to the byte of to at the same index.
//
//taipan:staticmethod object.BytesType.maketrans(frm, to, /)
//taipan:staticmethod ByteArrayType.maketrans(frm, to, /)
func bytesMakeTrans(t *Thread, from, to []byte) (Value, error) {
	if len(from) != len(to) {
		return Value{}, t.Raise(object.ValueError, "maketrans arguments must have same length")
	}
	table := bytesIdentity
	for i, b := range from {
		table[b] = to[i]
	}
	return object.NewBytes(table[:]), nil
}

// Return a copy without the bytes in delete, and with the others mapped through table, if that is not None.
//
//taipan:def object.BytesType.translate(table, /, delete=b'')
//taipan:def ByteArrayType.translate(table, /, delete=b'')
func bytesTranslate(t *Thread, self, tableArg, deleteArg Value) (_ Value, err error) {
	table := bytesIdentity[:]
	if !tableArg.IsNone() {
		if table, err = t.ReadBytes(tableArg); err != nil {
			return Value{}, err
		} else if len(table) != len(bytesIdentity) {
			return Value{}, t.Raise(object.ValueError, "translation table must be 256 characters long")
		}
	}
	deleted, err := t.ReadBytes(deleteArg)
	if err != nil {
		return Value{}, err
	}
	var dropped [256]uint8
	for _, b := range deleted {
		dropped[b] = 1
	}
	v, n := textOf(t, self), 0
	result, data := v.alloc(t, len(v.s), len(v.s))
	for _, b := range object.ViewBytes(v.s) {
		data[n] = table[b]
		n += 1 - int(dropped[b])
	}
	if n < len(data) {
		return v.copyOf(t, data[:n])
	}
	return result, nil
}

// Make an object from pairs of hexadecimal digits, which white space may separate.
//
//taipan:classmethod object.BytesType.fromhex(string, /)
//taipan:classmethod ByteArrayType.fromhex(string, /)
func bytesFromHex(t *Thread, cls *object.Type, source Value) (Value, error) {
	const notHex = "non-hexadecimal number found in fromhex() arg at position %d"
	var text string
	if s := source.Str(); s != nil {
		if text = s.String(); !s.IsASCII() {
			return Value{}, t.Raise(object.ValueError, notHex, wtf8.ASCIIPrefix(text))
		}
	} else if source.Type().Buffer == nil {
		return Value{}, t.Raise(object.TypeError, "fromhex() argument must be str or bytes-like, not %s", t.FullTypeName(source.Type()))
	} else if data, err := t.ReadBytes(source); err != nil {
		return Value{}, err
	} else {
		text = object.ViewString(data)
	}
	data := make([]byte, 0, len(text)/2)
	for i := 0; i < len(text); i++ {
		high := textops.HexValue(text[i])
		switch {
		case text[i] == ' ' || text[i]-'\t' <= '\r'-'\t':
			continue
		case high < 0:
			return Value{}, t.Raise(object.ValueError, notHex, i)
		case i+1 == len(text):
			return Value{}, t.Raise(object.ValueError, "fromhex() arg must contain an even number of hexadecimal digits")
		}
		i++
		low := textops.HexValue(text[i])
		if low < 0 {
			return Value{}, t.Raise(object.ValueError, notHex, i)
		}
		data = append(data, byte(high<<4|low))
	}
	result := object.WrapBytes(data)
	if cls.Native == ByteArrayType {
		result = NewByteArray(t, data).Value()
	}
	if cls == cls.Native {
		return result, nil
	}
	return t.Call(cls.Value(), result)
}

// Return the bytes as hexadecimal digits. sep goes between groups of bytes_per_sep bytes, which are
// counted from the right unless that is negative.
//
//taipan:def object.BytesType.hex(sep=?, bytes_per_sep=1)
//taipan:def ByteArrayType.hex(sep=?, bytes_per_sep=1)
func bytesHex(t *Thread, self, sepArg Value, group int32) (_ Value, err error) {
	var sep byte
	if sepArg.IsZero() {
		group = 0
	} else if sep, err = bytesHexSeparator(t, self, sepArg); err != nil {
		return Value{}, err
	}
	s, every := textOf(t, self).s, max(int(group), -int(group))
	size, untilSep := 2*len(s), len(s)
	if every > 0 && s != "" {
		if size, untilSep = size+(len(s)-1)/every, every; group > 0 {
			untilSep = (len(s)-1)%every + 1
		}
	}
	return textOf(t, object.EmptyStr).build(t, size, size, func(out []byte) {
		for _, b := range object.ViewBytes(s) {
			if untilSep == 0 {
				out, untilSep = append(out, sep), every
			}
			out, untilSep = append(out, textops.HexDigits[b>>4], textops.HexDigits[b&15]), untilSep-1
		}
	})
}

func bytesHexSeparator(t *Thread, self, sep Value) (byte, error) {
	defer byteArrayPin(t, self)(t)
	switch n, err := t.Len(sep); {
	case err != nil:
		return 0, err
	case n != 1:
		return 0, t.Raise(object.ValueError, "sep must be length 1.")
	case sep.Str() == nil && sep.Bytes() == nil:
		return 0, t.Raise(object.TypeError, "sep must be str or bytes.")
	}
	b := (textOf(t, sep).s + "\x00")[0]
	if b >= 0x80 {
		return 0, t.Raise(object.ValueError, "sep must be ASCII.")
	}
	return b, nil
}
