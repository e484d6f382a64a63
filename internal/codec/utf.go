package codec

import (
	"encoding/binary"
	"math/bits"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/taipan-py/taipan/internal/wtf8"
)

const (
	noSurrogates  = "surrogates not allowed"
	unexpectedEnd = "unexpected end of data"
	truncated     = "truncated data"
	byteOrderMark = 0xFEFF
)

var utf8Encoding = charEncoding{name: "utf-8", reason: noSurrogates, keepsASCII: true, unit: 1, isUTF: true,
	appendRune: func(b []byte, r rune) ([]byte, bool, error) { return wtf8.AppendRune(b, r), !wtf8.IsSurrogate(r), nil }}

// EncodeUTF8 is the utf-8 codec. Text without surrogates is its own encoding.
func EncodeUTF8(text string, h Handler) ([]byte, error) {
	return utf8Encoding.encode(make([]byte, 0, len(text)), text, h)
}

// CompleteUTF8 returns data without the incomplete character that it may end with.
func CompleteUTF8(data string) string {
	for i := len(data) - 1; i >= 0 && i > len(data)-utf8.UTFMax; i-- {
		if !wtf8.IsContinuation(data[i]) {
			if !utf8.FullRuneInString(data[i:]) {
				return data[:i]
			}
			break
		}
	}
	return data
}

// DecodeUTF8 is the utf-8 codec. Valid UTF-8 is its own decoding.
func DecodeUTF8(data string, h Handler, final bool) (text []byte, consumed int, err error) {
	d := newDecoder("utf-8", data, h)
	for d.copyASCII() {
		rest := d.Input[d.Pos:]
		if r, size := utf8.DecodeRuneInString(rest); size > 1 {
			d.Write(r, size)
			continue
		}
		size, reason := 1, "invalid continuation byte"
		switch {
		case !final && (!utf8.FullRuneInString(rest) || len(rest) == 2 && rest[0] == 0xED && wtf8.IsContinuation(rest[1])):
			return d.Out, d.Pos, nil // the second case is the start of a surrogate, which a handler may want whole
		case !utf8.FullRuneInString(rest):
			size, reason = len(rest), unexpectedEnd
		case rest[0] < 0xC2 || rest[0] > 0xF4:
			reason = "invalid start byte"
		default:
			for !utf8.FullRuneInString(rest[:size+1]) {
				size++
			}
		}
		if err := d.Fail(d.Pos, d.Pos+size, reason); err != nil {
			return nil, 0, err
		}
	}
	return d.Out, d.Pos, nil
}

// A ByteOrder is the order of the bytes in a code unit, numbered as the codecs module does.
type ByteOrder int

// The byte orders. Marked means that a byte order mark leads the data; without one it is little-endian.
const (
	LittleEndian ByteOrder = -1
	Marked       ByteOrder = 0
	BigEndian    ByteOrder = 1
)

func (o ByteOrder) appendUnit(b []byte, r rune, size int) []byte {
	switch {
	case size == 2 && o > 0:
		return append(b, byte(r>>8), byte(r))
	case size == 2:
		return append(b, byte(r), byte(r>>8))
	case o > 0:
		return append(b, 0, byte(r>>16), byte(r>>8), byte(r))
	}
	return append(b, byte(r), byte(r>>8), byte(r>>16), 0)
}

func (o ByteOrder) unit(data string, size int) rune {
	switch {
	case size == 2 && o > 0:
		return rune(data[0])<<8 | rune(data[1])
	case size == 2:
		return rune(data[1])<<8 | rune(data[0])
	case o > 0:
		return rune(data[0])<<24 | rune(data[1])<<16 | rune(data[2])<<8 | rune(data[3])
	}
	return rune(data[3])<<24 | rune(data[2])<<16 | rune(data[1])<<8 | rune(data[0])
}

// A Wide is UTF-16 or UTF-32, by the size of its code unit.
type Wide int

// The wide encodings.
const (
	UTF16 Wide = 2
	UTF32 Wide = 4
)

func (w Wide) name(order ByteOrder) string {
	names := [3]string{"utf-16-le", "utf-16", "utf-16-be"}
	if w == UTF32 {
		names = [3]string{"utf-32-le", "utf-32", "utf-32-be"}
	}
	return names[max(-1, min(order, 1))+1]
}

// Encode is the utf-16 or utf-32 codec.
func (w Wide) Encode(text string, h Handler, order ByteOrder) ([]byte, error) {
	size := int(w)
	e := charEncoding{name: w.name(order), reason: noSurrogates, unit: size, isUTF: true}
	e.appendRune = func(b []byte, r rune) ([]byte, bool, error) {
		if w == UTF16 && r > 0xFFFF {
			high, low := utf16.EncodeRune(r)
			return order.appendUnit(order.appendUnit(b, high, size), low, size), true, nil
		}
		return order.appendUnit(b, r, size), !wtf8.IsSurrogate(r), nil
	}
	if w == UTF16 {
		e.appendRun = order.appendWidened
	}
	out := make([]byte, 0, size*(wtf8.RuneCount(text)+1))
	if order == Marked {
		out = order.appendUnit(out, byteOrderMark, size)
	}
	return e.encode(out, text, h)
}

// appendWidened appends as UTF-16 the ASCII that text starts with, in groups of eight.
func (o ByteOrder) appendWidened(b []byte, text string) (_ []byte, used int) {
	spread := func(w uint64) uint64 {
		w = (w | w<<16) & 0x0000FFFF0000FFFF
		if w = (w | w<<8) & 0x00FF00FF00FF00FF; o > 0 {
			w <<= 8
		}
		return w
	}
	for ; len(text)-used >= 8 && wtf8.Word(text[used:])&0x8080808080808080 == 0; used += 8 {
		w := wtf8.Word(text[used:])
		b = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(b, spread(w&(1<<32-1))), spread(w>>32))
	}
	return b, used
}

// appendNarrowed appends the ASCII that UTF-16 data starts with, in groups of four.
func (o ByteOrder) appendNarrowed(b []byte, data string) (_ []byte, used int) {
	for ; len(data)-used >= 8; used += 8 {
		w := wtf8.Word(data[used:])
		if o > 0 {
			w = bits.RotateLeft64(w, -8)
		}
		if w&^0x007F007F007F007F != 0 {
			break
		}
		w = (w | w>>8) & 0x0000FFFF0000FFFF
		b = binary.LittleEndian.AppendUint32(b, uint32(w|w>>16))
	}
	return b, used
}

// Decode is the utf-16 or utf-32 codec. It also returns the order, which a mark may have settled.
func (w Wide) Decode(data string, h Handler, order ByteOrder, final bool) (text []byte, consumed int, _ ByteOrder, err error) {
	d := newDecoder("", data, h)
	if order == Marked && len(data) >= int(w) {
		for _, o := range []ByteOrder{LittleEndian, BigEndian} {
			if o.unit(data, int(w)) == byteOrderMark {
				order, d.Pos = o, int(w)
			}
		}
	}
	if d.Encoding = w.name(order); order == Marked {
		d.Encoding = w.name(LittleEndian)
	}
	for d.Pos < len(d.Input) {
		if w == UTF16 {
			var used int
			if d.Out, used = order.appendNarrowed(d.Out, d.Input[d.Pos:]); used > 0 {
				d.Pos += used
				continue
			}
		}
		r, size, reason := w.decodeRune(d.Input[d.Pos:], order)
		if reason == "" {
			d.Write(r, size)
		} else if !final && (reason == truncated || reason == unexpectedEnd) {
			break
		} else if err := d.Fail(d.Pos, d.Pos+size, reason); err != nil {
			return nil, 0, 0, err
		}
	}
	return d.Out, d.Pos, order, nil
}

// decodeRune returns the first character of data, or the size of what is wrong with it and why.
func (w Wide) decodeRune(data string, order ByteOrder) (r rune, size int, reason string) {
	if size = int(w); len(data) < size {
		return 0, len(data), truncated
	}
	switch r = order.unit(data, size); {
	case uint32(r) > utf8.MaxRune:
		return 0, size, "code point not in range(0x110000)"
	case !wtf8.IsSurrogate(r):
		return r, size, ""
	case w == UTF32:
		return 0, size, "code point in surrogate code point range(0xd800, 0xe000)"
	case !isHighSurrogate(r):
		return 0, size, "illegal encoding"
	case len(data) < 2*size:
		return 0, len(data), unexpectedEnd
	}
	if r = utf16.DecodeRune(r, order.unit(data[size:], size)); r == utf8.RuneError {
		return 0, size, "illegal UTF-16 surrogate"
	}
	return r, 2 * size, ""
}

func isHighSurrogate(r rune) bool { return r&^0x3FF == 0xD800 }
