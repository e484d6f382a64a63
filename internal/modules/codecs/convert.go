package codecs

// Each conversion returns its result and how much of its input it consumed.

import (
	"unicode/utf8"

	"github.com/taipan-py/taipan/internal/builtins"
	"github.com/taipan-py/taipan/internal/codec"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/textops"
)

// policy is the name of an error handler, or None for strict.
type policy struct{ builtins.CodecName }

func (p *policy) Convert(t *Thread, v Value, param object.Param) error {
	if v.IsNone() {
		return nil
	}
	if v.Str() == nil {
		return param.Mismatch(t, "str or None", v)
	}
	return p.CodecName.Convert(t, v, param)
}

func (p policy) name() string { return p.Or("strict") }
func (p policy) decoding(t *Thread) codec.Handler {
	return builtins.NewCodecHandler(t, p.name(), Value{})
}

func (p policy) encoding(t *Thread, s *object.Str) codec.Handler {
	return builtins.NewCodecHandler(t, p.name(), s.Value())
}

// input is the contents of a bytes-like object.
type input string

func (in *input) Convert(t *Thread, v Value, _ object.Param) error {
	data, err := builtins.FrozenBytes(t, v)
	*in = input(data)
	return err
}

// textOrBytes is an input that may also be a str, which stands for its UTF-8.
type textOrBytes input

func (in *textOrBytes) Convert(t *Thread, v Value, p object.Param) (err error) {
	if s := v.Str(); s != nil {
		if v, err = builtins.EncodeUTF8(t, s, "strict"); err != nil {
			return err
		}
	}
	return (*input)(in).Convert(t, v, p)
}

func counted(result Value, consumed int, err error) (Value, error) {
	if err != nil {
		return Value{}, err
	}
	return object.NewPair(result, object.NewInt(consumed)), nil
}

func encoded(t *Thread, data []byte, consumed int, err error) (Value, error) {
	result, err := builtins.EncodedBytes(t, data, err)
	return counted(result, consumed, err)
}

func decoded(t *Thread, text []byte, consumed int, err error) (Value, error) {
	result, err := builtins.DecodedStr(t, text, err)
	return counted(result, consumed, err)
}

// Decode UTF-8.
//
//taipan:def module.utf_8_decode(data, errors=None, final=False, /)
func utf8Decode(t *Thread, data input, errors policy, final bool) (Value, error) {
	complete := string(data)
	if !final {
		complete = codec.CompleteUTF8(complete)
	}
	if utf8.ValidString(complete) && len(complete) <= object.MaxLength {
		return counted(object.NewStr(complete), len(complete), nil)
	}
	text, consumed, err := codec.DecodeUTF8(string(data), errors.decoding(t), final)
	return decoded(t, text, consumed, err)
}

// Decode UTF-7.
//
//taipan:def module.utf_7_decode(data, errors=None, final=False, /)
func utf7Decode(t *Thread, data input, errors policy, final bool) (Value, error) {
	text, consumed, err := codec.DecodeUTF7(string(data), errors.decoding(t), final)
	return decoded(t, text, consumed, err)
}

// Encode as UTF-7.
//
//taipan:def module.utf_7_encode(str, errors=None, /)
func utf7Encode(t *Thread, s *object.Str, _ policy) (Value, error) {
	return encoded(t, codec.EncodeUTF7(s.String()), s.Len(), nil)
}

func wideEncode(t *Thread, form codec.Wide, s *object.Str, errors policy, order codec.ByteOrder) (Value, error) {
	if err := t.CheckSize(s.Len()*int(form), 1); err != nil {
		return Value{}, err
	}
	data, err := form.Encode(s.String(), errors.encoding(t, s), order)
	return encoded(t, data, s.Len(), err)
}

func wideDecode(t *Thread, form codec.Wide, data input, errors policy, order codec.ByteOrder, final bool) (Value, error) {
	text, consumed, _, err := form.Decode(string(data), errors.decoding(t), order, final)
	return decoded(t, text, consumed, err)
}

func wideDecodeWithOrder(t *Thread, form codec.Wide, data input, errors policy, given int32, final bool) (Value, error) {
	text, consumed, order, err := form.Decode(string(data), errors.decoding(t), codec.ByteOrder(given), final)
	result, err := builtins.DecodedStr(t, text, err)
	if err != nil {
		return Value{}, err
	}
	return object.NewTuple(result, object.NewInt(consumed), object.NewInt(int(order))).Value(), nil
}

// Encode as UTF-8.
//
//taipan:def module.utf_8_encode(str, errors=None, /)
func utf8Encode(t *Thread, s *object.Str, errors policy) (Value, error) {
	result, err := builtins.Encode(t, s, "utf-8", errors.name())
	return counted(result, s.Len(), err)
}

// Encode as ASCII.
//
//taipan:def module.ascii_encode(str, errors=None, /)
func asciiEncode(t *Thread, s *object.Str, errors policy) (Value, error) {
	result, err := builtins.Encode(t, s, "ascii", errors.name())
	return counted(result, s.Len(), err)
}

// Decode ASCII.
//
//taipan:def module.ascii_decode(data, errors=None, /)
func asciiDecode(t *Thread, data input, errors policy) (Value, error) {
	result, err := builtins.Decode(t, object.NewBytesFromString(string(data)), "ascii", errors.name())
	return counted(result, len(data), err)
}

// Encode as Latin-1.
//
//taipan:def module.latin_1_encode(str, errors=None, /)
func latin1Encode(t *Thread, s *object.Str, errors policy) (Value, error) {
	result, err := builtins.Encode(t, s, "latin-1", errors.name())
	return counted(result, s.Len(), err)
}

// Decode Latin-1.
//
//taipan:def module.latin_1_decode(data, errors=None, /)
func latin1Decode(t *Thread, data input, errors policy) (Value, error) {
	result, err := builtins.Decode(t, object.NewBytesFromString(string(data)), "latin-1", errors.name())
	return counted(result, len(data), err)
}

// Encode as UTF-16: little-endian if byteorder is negative, big-endian if positive, and with a mark if 0.
//
//taipan:def module.utf_16_encode(str, errors=None, byteorder=0, /)
func utf16Encode(t *Thread, s *object.Str, errors policy, order int32) (Value, error) {
	return wideEncode(t, codec.UTF16, s, errors, codec.ByteOrder(order))
}

// Decode UTF-16, and also return the byte order.
//
//taipan:def module.utf_16_ex_decode(data, errors=None, byteorder=0, final=False, /)
func utf16ExDecode(t *Thread, data input, errors policy, order int32, final bool) (Value, error) {
	return wideDecodeWithOrder(t, codec.UTF16, data, errors, order, final)
}

// Decode UTF-16 in the order that its mark gives.
//
//taipan:def module.utf_16_decode(data, errors=None, final=False, /)
func utf16Decode(t *Thread, data input, errors policy, final bool) (Value, error) {
	return wideDecode(t, codec.UTF16, data, errors, codec.Marked, final)
}

// Encode as little-endian UTF-16.
//
//taipan:def module.utf_16_le_encode(str, errors=None, /)
func utf16LEEncode(t *Thread, s *object.Str, errors policy) (Value, error) {
	return wideEncode(t, codec.UTF16, s, errors, codec.LittleEndian)
}

// Decode little-endian UTF-16.
//
//taipan:def module.utf_16_le_decode(data, errors=None, final=False, /)
func utf16LEDecode(t *Thread, data input, errors policy, final bool) (Value, error) {
	return wideDecode(t, codec.UTF16, data, errors, codec.LittleEndian, final)
}

// Encode as big-endian UTF-16.
//
//taipan:def module.utf_16_be_encode(str, errors=None, /)
func utf16BEEncode(t *Thread, s *object.Str, errors policy) (Value, error) {
	return wideEncode(t, codec.UTF16, s, errors, codec.BigEndian)
}

// Decode big-endian UTF-16.
//
//taipan:def module.utf_16_be_decode(data, errors=None, final=False, /)
func utf16BEDecode(t *Thread, data input, errors policy, final bool) (Value, error) {
	return wideDecode(t, codec.UTF16, data, errors, codec.BigEndian, final)
}

// Encode as UTF-32: little-endian if byteorder is negative, big-endian if positive, and with a mark if 0.
//
//taipan:def module.utf_32_encode(str, errors=None, byteorder=0, /)
func utf32Encode(t *Thread, s *object.Str, errors policy, order int32) (Value, error) {
	return wideEncode(t, codec.UTF32, s, errors, codec.ByteOrder(order))
}

// Decode UTF-32, and also return the byte order.
//
//taipan:def module.utf_32_ex_decode(data, errors=None, byteorder=0, final=False, /)
func utf32ExDecode(t *Thread, data input, errors policy, order int32, final bool) (Value, error) {
	return wideDecodeWithOrder(t, codec.UTF32, data, errors, order, final)
}

// Decode UTF-32 in the order that its mark gives.
//
//taipan:def module.utf_32_decode(data, errors=None, final=False, /)
func utf32Decode(t *Thread, data input, errors policy, final bool) (Value, error) {
	return wideDecode(t, codec.UTF32, data, errors, codec.Marked, final)
}

// Encode as little-endian UTF-32.
//
//taipan:def module.utf_32_le_encode(str, errors=None, /)
func utf32LEEncode(t *Thread, s *object.Str, errors policy) (Value, error) {
	return wideEncode(t, codec.UTF32, s, errors, codec.LittleEndian)
}

// Decode little-endian UTF-32.
//
//taipan:def module.utf_32_le_decode(data, errors=None, final=False, /)
func utf32LEDecode(t *Thread, data input, errors policy, final bool) (Value, error) {
	return wideDecode(t, codec.UTF32, data, errors, codec.LittleEndian, final)
}

// Encode as big-endian UTF-32.
//
//taipan:def module.utf_32_be_encode(str, errors=None, /)
func utf32BEEncode(t *Thread, s *object.Str, errors policy) (Value, error) {
	return wideEncode(t, codec.UTF32, s, errors, codec.BigEndian)
}

// Decode big-endian UTF-32.
//
//taipan:def module.utf_32_be_decode(data, errors=None, final=False, /)
func utf32BEDecode(t *Thread, data input, errors policy, final bool) (Value, error) {
	return wideDecode(t, codec.UTF32, data, errors, codec.BigEndian, final)
}

// Encode as ASCII with the escapes of a string literal.
//
//taipan:def module.unicode_escape_encode(str, errors=None, /)
func unicodeEscapeEncode(t *Thread, s *object.Str, _ policy) (Value, error) {
	return encoded(t, codec.EncodeUnicodeEscape(s.String()), s.Len(), nil)
}

// Encode as Latin-1 with \u and \U escapes.
//
//taipan:def module.raw_unicode_escape_encode(str, errors=None, /)
func rawUnicodeEscapeEncode(t *Thread, s *object.Str, _ policy) (Value, error) {
	return encoded(t, codec.EncodeRawUnicodeEscape(s.String()), s.Len(), nil)
}

func deprecate(t *Thread, warning string, err error) error {
	if err != nil || warning == "" {
		return err
	}
	return t.Warn(object.DeprecationWarning, 1, "%s", warning)
}

// Decode Latin-1 with the escapes of a string literal.
//
//taipan:def module.unicode_escape_decode(data, errors=None, final=True, /)
func unicodeEscapeDecode(t *Thread, data textOrBytes, errors policy, final bool) (Value, error) {
	text, consumed, warning, err := codec.DecodeUnicodeEscape(string(data), errors.decoding(t), false, final)
	return decoded(t, text, consumed, deprecate(t, warning, err))
}

// Decode Latin-1 with \u and \U escapes.
//
//taipan:def module.raw_unicode_escape_decode(data, errors=None, final=True, /)
func rawUnicodeEscapeDecode(t *Thread, data textOrBytes, errors policy, final bool) (Value, error) {
	text, consumed, _, err := codec.DecodeUnicodeEscape(string(data), errors.decoding(t), true, final)
	return decoded(t, text, consumed, err)
}

// Write bytes with the escapes of a bytes literal.
//
//taipan:def module.escape_encode(data, errors=None, /)
func escapeEncode(t *Thread, data *object.Bytes, _ policy) (Value, error) {
	return encoded(t, textops.Bytes.AppendLiteral(nil, data.String(), '\''), data.Len(), nil)
}

// Undo the escapes of a bytes literal.
//
//taipan:def module.escape_decode(data, errors=None, /)
func escapeDecode(t *Thread, data textOrBytes, errors policy) (Value, error) {
	out, warning, err := codec.DecodeBytesEscapes(string(data), errors.name())
	if err != nil {
		return Value{}, t.Raise(object.ValueError, "%v", err)
	}
	return encoded(t, out, len(data), deprecate(t, warning, nil))
}

// Return the contents of a buffer as bytes.
//
//taipan:def module.readbuffer_encode(data, errors=None, /)
func readBufferEncode(data textOrBytes, _ policy) (Value, error) {
	return counted(object.NewBytesFromString(string(data)), len(data), nil)
}
