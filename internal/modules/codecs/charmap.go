package codecs

import (
	"unicode/utf8"

	"github.com/taipan-py/taipan/internal/builtins"
	"github.com/taipan-py/taipan/internal/codec"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/wtf8"
)

var encodingMapType = object.NewType(object.TypeSpec{Name: "EncodingMap"})

type encodingMap struct {
	object.Header
	table *codec.EncodingTable
}

// Return the size in memory, in bytes.
//
//taipan:def encodingMapType.size()
func encodingMapSize(m *encodingMap) int { return m.table.Size() }

// Invert a decoding table, for charmap_encode.
//
//taipan:def module.charmap_build(map, /)
func charmapBuild(t *Thread, decoding string) (Value, error) {
	if decoding == "" {
		return Value{}, t.Raise(object.TypeError, "bad argument type for built-in operation")
	}
	if table, ok := codec.NewEncodingTable(decoding); ok {
		m := object.New[encodingMap](t, encodingMapType)
		m.table = table
		return m.Value(), nil
	}
	mapping, b := object.NewDict(t), 0
	for _, r := range wtf8.Runes(decoding[:wtf8.Offset(decoding, 256)]) {
		if err := mapping.Set(t, object.NewInt(int(r)), object.NewInt(b)); err != nil {
			return Value{}, err
		}
		b++
	}
	return mapping.Value(), nil
}

// Encode through a mapping from code points to bytes.
//
//taipan:def module.charmap_encode(str, errors=None, mapping=None, /)
func charmapEncode(t *Thread, s *object.Str, errors policy, mapping Value) (Value, error) {
	if mapping.IsNone() {
		return latin1Encode(t, s, errors)
	}
	lookup := func(out []byte, r rune) ([]byte, bool, error) {
		switch v, err := builtins.LookupCharacter(t, mapping, r); {
		case v.IsNone():
			return out, false, err
		case v.Bytes() != nil:
			return append(out, v.Bytes().String()...), true, nil
		case !v.IsInt():
			return nil, false, t.Raise(object.TypeError, "character mapping must return integer, bytes or None, not %s", v.TypeName())
		default:
			if n, ok := v.Int64(); ok && uint64(n) < 256 {
				return append(out, byte(n)), true, nil
			}
			return nil, false, t.Raise(object.TypeError, "character mapping must be in range(256)")
		}
	}
	if m := object.As[encodingMap](mapping, encodingMapType); m != nil {
		data, err := m.table.Encode(s.String(), errors.encoding(t, s))
		return encoded(t, data, s.Len(), err)
	}
	data, err := codec.EncodeCharmap(s.String(), lookup, errors.encoding(t, s))
	return encoded(t, data, s.Len(), err)
}

// Decode through a string, or a mapping from bytes to text.
//
//taipan:def module.charmap_decode(data, errors=None, mapping=None, /)
func charmapDecode(t *Thread, data input, errors policy, mapping Value) (Value, error) {
	if mapping.IsNone() {
		return latin1Decode(t, data, errors)
	}
	lookup := func(out []byte, b rune) ([]byte, bool, error) {
		switch v, err := builtins.LookupCharacter(t, mapping, b); {
		case v.IsNone():
			return out, false, err
		case v.Str() != nil:
			return append(out, v.Str().String()...), v.Str().String() != string(rune(codec.Undefined)), nil
		case !v.IsInt():
			return nil, false, t.Raise(object.TypeError, "character mapping must return integer, None or str")
		default:
			if n, ok := v.Int64(); ok && uint64(n) <= utf8.MaxRune {
				return wtf8.AppendRune(out, rune(n)), n != codec.Undefined, nil
			}
			return nil, false, t.Raise(object.TypeError, "character mapping must be in range(0x110000)")
		}
	}
	if mapping.IsExactly(object.StrType) {
		text, err := codec.DecodeWithTable(string(data), mapping.Str().String(), errors.decoding(t))
		return decoded(t, text, len(data), err)
	}
	text, err := codec.DecodeCharmap(string(data), lookup, errors.decoding(t))
	return decoded(t, text, len(data), err)
}
