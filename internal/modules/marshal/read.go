package marshal

import (
	"encoding/binary"
	"math"
	"math/big"
	"slices"

	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/numfmt"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/wtf8"
)

// reader takes its bytes from data or, if it has one, from file.
type reader struct {
	t          *Thread
	data       []byte
	file       Value
	allowCode  bool
	depth      int
	remembered []Value // zero for a value that is still being read
}

func (r *reader) bad(what string) error {
	return r.t.Raise(object.ValueError, "bad marshal data (%s)", what)
}

func (r *reader) take(n int) ([]byte, error) {
	if !r.file.IsZero() {
		return r.takeFromFile(n)
	}
	if n > len(r.data) {
		return nil, r.t.Raise(object.EOFError, "marshal data too short")
	}
	taken := r.data[:n]
	r.data = r.data[n:]
	return taken, nil
}

func (r *reader) takeFromFile(n int) ([]byte, error) {
	t := r.t
	byteArray, err := t.ImportFrom("builtins", "bytearray")
	if err != nil {
		return nil, err
	}
	buffer, err := t.Call(byteArray, object.NewInt(n))
	if err != nil {
		return nil, err
	}
	result, err := t.CallMethod(r.file, nameReadInto, buffer)
	if err != nil {
		return nil, err
	}
	got, err := t.AsIndex(result, object.ValueError)
	if err != nil {
		return nil, err
	}
	if got > n {
		return nil, t.Raise(object.ValueError, "read() returned too much data: %d bytes requested, %d returned", n, got)
	}
	data, err := t.ReadBytes(buffer)
	if err == nil && (got < n || len(data) != n) {
		err = t.Raise(object.EOFError, "EOF read where not expected")
	}
	return data, err
}

// number reads a byte, or a signed integer of four or eight.
func (r *reader) number(size int) (int, error) {
	switch b, err := r.take(size); {
	case err != nil:
		return 0, err
	case size == 1:
		return int(b[0]), nil
	case size == 4:
		return int(int32(binary.LittleEndian.Uint32(b))), nil
	default:
		return int(binary.LittleEndian.Uint64(b)), nil
	}
}

// length reads a count of size bytes.
func (r *reader) length(size int, what string) (int, error) {
	n, err := r.number(size)
	if n < 0 {
		return 0, r.bad(what + " size out of range")
	}
	return n, err
}

func (r *reader) blob(size int, what string) ([]byte, error) {
	n, err := r.length(size, what)
	if err != nil {
		return nil, err
	}
	return r.take(n)
}

// required reads a value where the end of a dict makes no sense.
func (r *reader) required(container string) (Value, error) {
	v, err := r.value()
	if v.IsZero() && err == nil {
		err = r.t.Raise(object.TypeError, "NULL object in marshal data for %s", container)
	}
	return v, err
}

func (r *reader) value() (Value, error) {
	tag, err := r.number(1)
	if object.IsError(err, object.EOFError) {
		return Value{}, r.t.Raise(object.EOFError, "EOF read where object expected")
	} else if err != nil {
		return Value{}, err
	}
	if r.depth++; r.depth > maxDepth {
		return Value{}, r.t.Raise(object.ValueError, "recursion limit exceeded")
	}
	defer func() { r.depth-- }()

	switch tag &^ flagRemembered {
	case tagNull:
		return Value{}, nil
	case tagNone:
		return object.None, nil
	case tagFalse:
		return object.False, nil
	case tagTrue:
		return object.True, nil
	case tagEllipsis:
		return object.Ellipsis, nil
	case tagStopIteration:
		return object.StopIteration.Value(), nil
	case tagReference:
		index, err := r.number(4)
		if err != nil {
			return Value{}, err
		} else if index < 0 || index >= len(r.remembered) || r.remembered[index].IsZero() {
			return Value{}, r.bad("invalid reference")
		}
		return r.remembered[index], nil
	}

	// A mutable container is remembered before its items are read, since they may refer to it.
	remember := func(Value) {}
	if index := len(r.remembered); tag&flagRemembered != 0 {
		r.remembered = append(r.remembered, Value{})
		remember = func(v Value) { r.remembered[index] = v }
	}
	v, err := r.body(byte(tag&^flagRemembered), remember)
	if err != nil {
		return Value{}, err
	}
	remember(v)
	return v, nil
}

// body reads what follows a tag. With an error, its value means nothing.
func (r *reader) body(tag byte, remember func(Value)) (Value, error) {
	t := r.t
	switch tag {
	case tagInt:
		n, err := r.number(4)
		return object.NewInt(n), err
	case tagInt64:
		n, err := r.number(8)
		return object.NewInt(n), err
	case tagLong:
		return r.long()
	case tagFloat, tagTextFloat:
		f, err := r.float(tag == tagTextFloat)
		return object.NewFloat(f), err
	case tagComplex, tagTextComplex:
		re, err := r.float(tag == tagTextComplex)
		if err != nil {
			return Value{}, err
		}
		im, err := r.float(tag == tagTextComplex)
		return object.NewComplex(complex(re, im)), err
	case tagBytes:
		data, err := r.blob(4, "bytes object")
		return object.NewBytes(data), err
	case tagStr, tagInternedStr, tagASCII, tagInternedASCII, tagShortASCII, tagShortInternedASCII:
		return r.str(tag)
	case tagTuple, tagShortTuple:
		return r.tuple(tag, remember)
	case tagList:
		list := object.NewList(t)
		remember(list.Value())
		return list.Value(), r.items(4, "list", func(v Value) error { list.Append(t, v); return nil })
	case tagSet, tagFrozenSet:
		set := object.NewFrozenSet(t)
		if tag == tagSet {
			set = object.NewSet(t)
			remember(set.Value())
		}
		return set.Value(), r.items(4, "set", func(v Value) error { return set.Add(t, v) })
	case tagDict:
		dict := object.NewDict(t)
		remember(dict.Value())
		return dict.Value(), r.entries(dict)
	case tagSlice:
		var parts [3]Value
		for i := range parts {
			var err error
			if parts[i], err = r.required("slice"); err != nil {
				return Value{}, err
			}
		}
		return object.NewSlice(parts[0], parts[1], parts[2]).Value(), nil
	case tagCode, tagCPythonCode:
		return r.code(tag)
	}
	return Value{}, r.bad("unknown type code")
}

func (r *reader) items(size int, container string, add func(Value) error) error {
	n, err := r.length(size, container)
	for i := 0; i < n && err == nil; i++ {
		var v Value
		if v, err = r.required(container); err == nil {
			err = add(v)
		}
	}
	return err
}

// tuple makes the tuple first, as a list within it may refer to it. Until they are read, its
// items are None.
func (r *reader) tuple(tag byte, remember func(Value)) (Value, error) {
	size := 4
	if tag == tagShortTuple {
		size = 1
	}
	n, err := r.length(size, "tuple")
	if err != nil {
		return Value{}, err
	}
	if r.file.IsZero() && n > len(r.data) {
		return Value{}, r.t.Raise(object.EOFError, "EOF read where object expected")
	}
	if err := r.t.CheckSize(n, 8); err != nil {
		return Value{}, err
	}
	tuple := object.AllocTuple(n)
	items := tuple.Items()
	for i := range items {
		items[i] = object.None
	}
	remember(tuple.Value())
	for i := range items {
		item, err := r.required("tuple")
		if err != nil {
			return Value{}, err
		}
		items[i] = item
	}
	return tuple.Value(), nil
}

func (r *reader) entries(dict *object.Dict) error {
	for {
		key, err := r.value()
		if key.IsZero() {
			return err
		}
		value, err := r.value()
		if value.IsZero() {
			return err
		}
		if err := dict.Set(r.t, key, value); err != nil {
			return err
		}
	}
}

func (r *reader) long() (Value, error) {
	count, err := r.number(4)
	if err != nil {
		return Value{}, err
	} else if count == math.MinInt32 {
		return Value{}, r.bad("long size out of range")
	}
	data, err := r.take(2 * max(count, -count))
	if err != nil {
		return Value{}, err
	}
	var magnitude []byte
	pending, pendingBits := 0, 0
	for i := 0; i < len(data); i += 2 {
		digit := int(binary.LittleEndian.Uint16(data[i:]))
		if digit>>digitBits != 0 {
			return Value{}, r.bad("digit out of range in long")
		} else if digit == 0 && i == len(data)-2 {
			return Value{}, r.bad("unnormalized long data")
		}
		pending |= digit << pendingBits
		for pendingBits += digitBits; pendingBits >= 8; pendingBits -= 8 {
			magnitude, pending = append(magnitude, byte(pending)), pending>>8
		}
	}
	magnitude = append(magnitude, byte(pending))
	slices.Reverse(magnitude)
	n := new(big.Int).SetBytes(magnitude)
	if count < 0 {
		n.Neg(n)
	}
	return object.NewBigInt(n), nil
}

func (r *reader) float(asText bool) (float64, error) {
	if !asText {
		bits, err := r.number(8)
		return math.Float64frombits(uint64(bits)), err
	}
	text, err := r.blob(1, "float")
	if err != nil {
		return 0, err
	}
	f, ok := numfmt.ParseFloat(string(text))
	if !ok {
		return 0, r.bad("malformed float")
	}
	return f, nil
}

var nameDecode = object.Intern("decode")

func (r *reader) str(tag byte) (Value, error) {
	size := 4
	if tag == tagShortASCII || tag == tagShortInternedASCII {
		size = 1
	}
	data, err := r.blob(size, "string")
	if err != nil {
		return Value{}, err
	}
	var s Value
	switch {
	case wtf8.IsASCII(object.ViewString(data)):
		s = object.NewStrFromBytes(data)
	case tag == tagStr || tag == tagInternedStr:
		s, err = r.t.CallMethod(object.NewBytes(data), nameDecode, object.NewStr("utf-8"), object.NewStr("surrogatepass"))
	default:
		s, err = r.t.CallMethod(object.NewBytes(data), nameDecode, object.NewStr("latin-1"))
	}
	if err == nil && (tag == tagInternedStr || tag == tagInternedASCII || tag == tagShortInternedASCII) {
		s = s.Str().Intern().Value()
	}
	return s, err
}

func (r *reader) code(tag byte) (Value, error) {
	if !r.allowCode {
		return Value{}, r.t.Raise(object.ValueError, "unmarshalling code objects is disallowed")
	}
	if tag == tagCPythonCode {
		return Value{}, r.bad("code compiled by CPython")
	}
	data, err := r.blob(4, "code")
	if err != nil {
		return Value{}, err
	}
	code, err := bytecode.Decode(data)
	if err != nil {
		return Value{}, r.bad(err.Error())
	}
	return object.NewCode(code).Value(), nil
}
