package codec

import (
	"github.com/taipan-py/taipan/internal/wtf8"
)

const (
	notASCII  = "ordinal not in range(128)"
	undefined = "character maps to <undefined>"
)

var (
	asciiEncoding = charEncoding{name: "ascii", reason: notASCII, keepsASCII: true, unit: 1,
		appendRune: func(b []byte, r rune) ([]byte, bool, error) { return append(b, byte(r)), r < 0x80, nil }}
	latin1Encoding = charEncoding{name: "latin-1", reason: "ordinal not in range(256)", keepsASCII: true, unit: 1,
		appendRune: func(b []byte, r rune) ([]byte, bool, error) { return append(b, byte(r)), r < 0x100, nil }}
)

// EncodeASCII is the ascii codec.
func EncodeASCII(text string, h Handler) ([]byte, error) {
	return asciiEncoding.encode(make([]byte, 0, len(text)), text, h)
}

// DecodeASCII is the ascii codec.
func DecodeASCII(data string, h Handler) ([]byte, error) {
	d := newDecoder("ascii", data, h)
	for d.copyASCII() {
		if err := d.Fail(d.Pos, d.Pos+1, notASCII); err != nil {
			return nil, err
		}
	}
	return d.Out, nil
}

// EncodeLatin1 is the latin-1 codec.
func EncodeLatin1(text string, h Handler) ([]byte, error) {
	return latin1Encoding.encode(make([]byte, 0, len(text)), text, h)
}

// DecodeLatin1 is the latin-1 codec.
func DecodeLatin1(data string) []byte {
	size := len(data)
	for i := range len(data) {
		size += int(data[i] >> 7)
	}
	out := make([]byte, 0, size)
	for i := range len(data) {
		if b := data[i]; b < 0x80 {
			out = append(out, b)
		} else {
			out = append(out, 0xC0|b>>6, b&0xBF)
		}
	}
	return out
}

// A Mapping appends what a character or a byte maps to, or reports that it is undefined.
type Mapping func(out []byte, r rune) (_ []byte, defined bool, err error)

// EncodeCharmap is the charmap codec.
func EncodeCharmap(text string, mapping Mapping, h Handler) ([]byte, error) {
	e := charEncoding{name: "charmap", reason: undefined, appendRune: mapping, unit: 1}
	return e.encode(make([]byte, 0, len(text)), text, h)
}

// DecodeCharmap is the charmap codec.
func DecodeCharmap(data string, mapping Mapping, h Handler) ([]byte, error) {
	return decodeCharmap(data, mapping, false, h)
}

func decodeCharmap(data string, mapping Mapping, keepsASCII bool, h Handler) ([]byte, error) {
	d := newDecoder("charmap", data, h)
	for d.Pos < len(d.Input) {
		if keepsASCII && d.Input[d.Pos] < 0x80 && !d.copyASCII() {
			break
		}
		out, defined, err := mapping(d.Out, rune(d.Input[d.Pos]))
		if defined {
			d.Out, d.Pos = out, d.Pos+1
		} else if err == nil {
			err = d.Fail(d.Pos, d.Pos+1, undefined)
		}
		if err != nil {
			return nil, err
		}
	}
	return d.Out, nil
}

// Undefined is the character that marks a gap in a decoding table.
const Undefined = 0xFFFE

// DecodeWithTable is the charmap codec, where each byte maps to the character of table at that index.
func DecodeWithTable(data, table string, h Handler) ([]byte, error) {
	keepsASCII := extendsASCII(table)
	var runes [256]rune
	for i := range runes {
		runes[i] = Undefined
		if r, size := wtf8.DecodeRune(table); size > 0 {
			runes[i], table = r, table[size:]
		}
	}
	return decodeCharmap(data, func(out []byte, b rune) ([]byte, bool, error) {
		r := runes[byte(b)]
		return wtf8.AppendRune(out, r), r != Undefined, nil
	}, keepsASCII, h)
}

// extendsASCII reports whether a decoding table maps ASCII, and nothing else, to ASCII.
func extendsASCII(table string) bool {
	for i := range len(table) {
		if i < 0x80 && table[i] != byte(i) || i >= 0x80 && table[i] < 0x80 {
			return false
		}
	}
	return len(table) >= 0x80
}

// An EncodingTable is the inverse of a decoding table.
type EncodingTable struct {
	pages      [256]*[256]uint16 // by high and low byte of a character: its byte plus one
	keepsASCII bool
}

// NewEncodingTable inverts a decoding table, unless that reaches beyond the basic plane.
func NewEncodingTable(table string) (*EncodingTable, bool) {
	e, b := &EncodingTable{keepsASCII: extendsASCII(table)}, uint16(0)
	for _, r := range wtf8.Runes(table[:wtf8.Offset(table, 256)]) {
		if r > 0xFFFF {
			return nil, false
		}
		if b++; r == Undefined {
			continue
		}
		if e.pages[r>>8] == nil {
			e.pages[r>>8] = new([256]uint16)
		}
		e.pages[r>>8][byte(r)] = b
	}
	return e, true
}

// Encode is the charmap codec.
func (e *EncodingTable) Encode(text string, h Handler) ([]byte, error) {
	encoding := charEncoding{name: "charmap", reason: undefined, appendRune: e.appendRune, unit: 1}
	if e.keepsASCII {
		encoding.appendRun = func(b []byte, text string) ([]byte, int) {
			n := wtf8.ASCIIPrefix(text)
			return append(b, text[:n]...), n
		}
	}
	return encoding.encode(make([]byte, 0, len(text)), text, h)
}

func (e *EncodingTable) appendRune(out []byte, r rune) ([]byte, bool, error) {
	if r > 0xFFFF || e.pages[r>>8] == nil {
		return out, false, nil
	}
	entry := e.pages[r>>8][byte(r)]
	return append(out, byte(entry-1)), entry != 0, nil
}

// Size returns the number of bytes that the table takes.
func (e *EncodingTable) Size() int {
	size := 8 * len(e.pages)
	for _, page := range e.pages {
		if page != nil {
			size += 2 * len(page)
		}
	}
	return size
}
