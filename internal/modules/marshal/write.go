package marshal

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/big"
	"slices"

	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/constant"
	"github.com/taipan-py/taipan/internal/numfmt"
	"github.com/taipan-py/taipan/internal/object"
)

type writer struct {
	t         *Thread
	out       []byte
	version   int
	allowCode bool
	depth     int

	remembered map[Value]int
	unfinished map[Value]bool // values that a reader cannot refer to until it has read all of them
}

func (w *writer) unmarshallable() error { return w.t.Raise(object.ValueError, "unmarshallable object") }

func (w *writer) int32(n int) { w.out = binary.LittleEndian.AppendUint32(w.out, uint32(n)) }

// sized writes a tag and a length.
func (w *writer) sized(tag byte, n int) error {
	if n > math.MaxInt32 {
		return w.unmarshallable()
	}
	w.out = append(w.out, tag)
	w.int32(n)
	return w.t.CheckSize(len(w.out)+n, 1)
}

func (w *writer) blob(tag byte, data string) error {
	err := w.sized(tag, len(data))
	if err == nil {
		w.out = append(w.out, data...)
	}
	return err
}

func (w *writer) value(v Value) error {
	if w.depth++; w.depth > maxDepth {
		return w.t.Raise(object.ValueError, "object too deeply nested to marshal")
	}
	defer func() { w.depth-- }()
	for i, singleton := range [...]Value{object.None, object.False, object.True, object.Ellipsis, object.StopIteration.Value()} {
		if v == singleton {
			w.out = append(w.out, [...]byte{tagNone, tagFalse, tagTrue, tagEllipsis, tagStopIteration}[i])
			return nil
		}
	}
	if w.version < versionReferences {
		return w.body(v)
	}
	if index, seen := w.remembered[v]; seen {
		if w.unfinished[v] {
			return w.t.Raise(object.ValueError, "cannot marshal recursion %s objects", v.TypeName())
		}
		w.out = append(w.out, tagReference)
		w.int32(index)
		return nil
	}
	if w.remembered == nil {
		w.remembered, w.unfinished = map[Value]int{}, map[Value]bool{}
	}
	w.remembered[v] = len(w.remembered)
	if v.Slice() != nil {
		w.unfinished[v] = true
		defer delete(w.unfinished, v)
	}
	start := len(w.out)
	if err := w.body(v); err != nil {
		return err
	}
	w.out[start] |= flagRemembered
	return nil
}

func (w *writer) values(items ...Value) error {
	for _, item := range items {
		if err := w.value(item); err != nil {
			return err
		}
	}
	return w.t.Poll()
}

func (w *writer) sequence(tag byte, items []Value) error {
	if tag == tagTuple && len(items) <= math.MaxUint8 && w.version >= versionShortForms {
		w.out = append(w.out, tagShortTuple, byte(len(items)))
	} else if err := w.sized(tag, len(items)); err != nil {
		return err
	}
	return w.values(items...)
}

func (w *writer) body(v Value) error {
	switch v.Type() {
	case object.IntType:
		return w.integer(v)
	case object.FloatType:
		f, _ := v.Float64()
		w.floats(tagFloat, tagTextFloat, f)
		return nil
	case object.ComplexType:
		z := object.Cast[object.Complex](v).C
		w.floats(tagComplex, tagTextComplex, real(z), imag(z))
		return nil
	case object.StrType:
		return w.str(v.Str())
	case object.TupleType:
		return w.sequence(tagTuple, v.Tuple().Items())
	case object.ListType:
		return w.sequence(tagList, v.List().Snapshot(w.t).Items())
	case object.SetType:
		return w.set(tagSet, v.Set())
	case object.FrozenSetType:
		return w.set(tagFrozenSet, v.Set())
	case object.DictType:
		w.out = append(w.out, tagDict)
		for key, value := range v.Dict().All {
			if err := w.values(key, value); err != nil {
				return err
			}
		}
		w.out = append(w.out, tagNull)
		return nil
	case object.SliceType:
		if w.version < versionSlices {
			return w.unmarshallable()
		}
		w.out = append(w.out, tagSlice)
		return w.values(v.Slice().Start, v.Slice().Stop, v.Slice().Step)
	case object.CodeType:
		return w.code(object.Cast[object.Code](v))
	}
	data, err := w.t.ReadBytes(v)
	if err != nil {
		return w.unmarshallable()
	}
	return w.blob(tagBytes, object.ViewString(data))
}

func (w *writer) integer(v Value) error {
	if n, ok := v.Int64(); ok && n == int64(int32(n)) {
		w.out = append(w.out, tagInt)
		w.int32(int(n))
		return nil
	}
	n := v.BigInt()
	digits := (n.BitLen() + digitBits - 1) / digitBits
	if digits > math.MaxInt32 {
		return w.unmarshallable()
	}
	w.out = append(w.out, tagLong)
	w.int32(n.Sign() * digits)
	magnitude := new(big.Int).Abs(n)
	for i := range digits {
		var digit uint16
		for bit := range digitBits {
			digit |= uint16(magnitude.Bit(i*digitBits+bit)) << bit
		}
		w.out = binary.LittleEndian.AppendUint16(w.out, digit)
	}
	return nil
}

func (w *writer) floats(binaryTag, textTag byte, parts ...float64) {
	if w.version < versionBinaryFloats {
		w.out = append(w.out, textTag)
		for _, f := range parts {
			text := numfmt.Repr(f)
			w.out = append(append(w.out, byte(len(text))), text...)
		}
		return
	}
	w.out = append(w.out, binaryTag)
	for _, f := range parts {
		w.out = binary.LittleEndian.AppendUint64(w.out, math.Float64bits(f))
	}
}

func (w *writer) str(s *object.Str) error {
	pick := func(plain, interned byte) byte {
		if w.version >= versionReferences && s.IsInterned() {
			return interned
		}
		return plain
	}
	switch {
	case !s.IsASCII() || w.version < versionShortForms:
		return w.blob(pick(tagStr, tagInternedStr), s.String())
	case s.Len() > math.MaxUint8:
		return w.blob(pick(tagASCII, tagInternedASCII), s.String())
	}
	w.out = append(append(w.out, pick(tagShortASCII, tagShortInternedASCII), byte(s.Len())), s.String()...)
	return nil
}

// set orders the items by their encodings, so that the output does not depend on their hashes.
func (w *writer) set(tag byte, s *object.Set) error {
	items := slices.Clone(s.Snapshot(w.t).Items())
	encodings := make(map[Value][]byte, len(items))
	for i := 0; i < len(items) && len(items) > 1; i++ {
		alone := writer{t: w.t, version: w.version, allowCode: w.allowCode, depth: w.depth}
		if err := alone.value(items[i]); err != nil {
			return err
		}
		encodings[items[i]] = alone.out
	}
	slices.SortFunc(items, func(a, b Value) int { return bytes.Compare(encodings[a], encodings[b]) })
	return w.sequence(tag, items)
}

func (w *writer) code(code *object.Code) error {
	if !w.allowCode {
		return w.t.Raise(object.ValueError, "marshalling code objects is disallowed")
	}
	plain, err := w.constant(code.Code, w.depth)
	if err != nil {
		return err
	}
	data, err := bytecode.Encode(nil, plain.(*bytecode.Code))
	if err != nil {
		return w.unmarshallable()
	}
	return w.blob(tagCode, object.ViewString(data))
}

// constant returns a constant of some code without the objects that code.replace may have put in it.
func (w *writer) constant(k any, depth int) (_ any, err error) {
	if depth > maxDepth {
		return nil, w.t.Raise(object.ValueError, "object too deeply nested to marshal")
	}
	if code, ok := k.(*bytecode.Code); ok {
		if code, err = code.Clone(); err != nil {
			return nil, w.unmarshallable()
		}
		code.Consts = slices.Clone(code.Consts)
		for i := 0; i < len(code.Consts) && err == nil; i++ {
			code.Consts[i], err = w.constant(code.Consts[i], depth+1)
		}
		return code, err
	}
	v, ok := k.(Value)
	if !ok {
		return k, nil
	}
	items := func(tuple *object.Tuple) []constant.Value {
		result := make([]constant.Value, tuple.Len())
		for i := 0; i < len(result) && err == nil; i++ {
			if item := tuple.Items()[i]; item.IsExactly(object.CodeType) {
				err = w.unmarshallable()
			} else {
				result[i], err = w.constant(item, depth+1)
			}
		}
		return result
	}
	switch v.Type() {
	case object.NoneType:
		k = constant.None{}
	case object.EllipsisType:
		k = constant.Ellipsis{}
	case object.BoolType:
		k = v == object.True
	case object.IntType:
		if k, ok = v.Int64(); !ok {
			k = v.BigInt()
		}
	case object.FloatType:
		k, _ = v.Float64()
	case object.ComplexType:
		k = object.Cast[object.Complex](v).C
	case object.StrType:
		k = v.Str().String()
	case object.BytesType:
		k = constant.Bytes(v.Bytes().String())
	case object.TupleType:
		k = constant.Tuple(items(v.Tuple()))
	case object.FrozenSetType:
		k = constant.FrozenSet(items(v.Set().Snapshot(w.t)))
	case object.CodeType:
		return w.constant(object.Cast[object.Code](v).Code, depth)
	default:
		err = w.unmarshallable()
	}
	return k, err
}
