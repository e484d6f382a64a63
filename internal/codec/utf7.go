package codec

import (
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/taipan-py/taipan/internal/wtf8"
)

// UTF-7 (RFC 2152) writes what is not plain ASCII as UTF-16 in base 64, after a plus sign.

const base64Digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

func base64Value(b byte) int { return strings.IndexByte(base64Digits, b) }

func isDirect(r rune) bool {
	return ' ' <= r && r < '~' && r != '+' && r != '\\' || r == '\t' || r == '\n' || r == '\r'
}

// EncodeUTF7 is the utf-7 codec, which can encode anything.
func EncodeUTF7(text string) []byte {
	out := make([]byte, 0, len(text))
	for text != "" {
		switch {
		case text[0] == '+':
			out, text = append(out, "+-"...), text[1:]
		case isDirect(rune(text[0])):
			out, text = append(out, text[0]), text[1:]
		default:
			out, text = appendShifted(append(out, '+'), text)
			if text == "" || text[0] == '-' || base64Value(text[0]) >= 0 {
				out = append(out, '-')
			}
		}
	}
	return out
}

// appendShifted encodes text up to its first direct character.
func appendShifted(out []byte, text string) (_ []byte, rest string) {
	var buffer uint64
	bits := 0
	for text != "" && !isDirect(rune(text[0])) {
		r, size := wtf8.DecodeRune(text)
		if r > 0xFFFF {
			var high rune
			high, r = utf16.EncodeRune(r)
			buffer, bits = buffer<<16|uint64(high), bits+16
		}
		buffer, bits, text = buffer<<16|uint64(r), bits+16, text[size:]
		for ; bits >= 6; bits -= 6 {
			out = append(out, base64Digits[buffer>>(bits-6)&63])
		}
	}
	if bits > 0 {
		out = append(out, base64Digits[buffer<<(6-bits)&63])
	}
	return out, text
}

// DecodeUTF7 is the utf-7 codec.
func DecodeUTF7(data string, h Handler, final bool) (text []byte, consumed int, err error) {
	d := newDecoder("utf7", data, h)
	for d.Pos < len(d.Input) && err == nil {
		start, written := d.Pos, len(d.Out)
		switch rest := d.Input[start:]; {
		case rest[0] >= utf8.RuneSelf:
			err = d.Fail(start, start+1, "unexpected special character")
		case rest[0] != '+':
			d.Write(rune(rest[0]), 1)
		case len(rest) > 1 && rest[1] == '-':
			d.Write('+', 2)
		case len(rest) > 1 && base64Value(rest[1]) < 0:
			err = d.Fail(start, start+2, "ill-formed sequence")
		default:
			reason, ended := decodeShifted(&d)
			if !ended && !final {
				return d.Out[:written], start, nil
			}
			if reason != "" {
				err = d.Fail(start, min(d.Pos+1, len(d.Input)), reason)
			}
		}
	}
	return d.Out, d.Pos, err
}

// decodeShifted reads from a plus sign on. It returns what is wrong with the way that the digits
// end, if anything, and whether they end before the input does.
func decodeShifted(d *Decoder) (reason string, ended bool) {
	var buffer, high rune
	bits := 0
	for d.Pos++; d.Pos < len(d.Input) && base64Value(d.Input[d.Pos]) >= 0; d.Pos++ {
		if buffer, bits = buffer<<6|rune(base64Value(d.Input[d.Pos])), bits+6; bits < 16 {
			continue
		}
		bits -= 16
		unit := buffer >> bits
		buffer &= 1<<bits - 1
		if pair := utf16.DecodeRune(high, unit); pair != utf8.RuneError {
			unit = pair
		} else if high != 0 {
			d.Write(high, 0)
		}
		if high = 0; isHighSurrogate(unit) {
			high = unit
		} else {
			d.Write(unit, 0)
		}
	}
	switch {
	case d.Pos == len(d.Input) && (high != 0 || bits >= 6 || buffer != 0):
		return "unterminated shift sequence", false
	case d.Pos == len(d.Input):
		return "", false
	case bits >= 6:
		return "partial character in shift sequence", true
	case buffer != 0:
		return "non-zero padding bits in shift sequence", true
	}
	if high != 0 && d.Input[d.Pos] < utf8.RuneSelf {
		d.Write(high, 0)
	}
	if d.Input[d.Pos] == '-' {
		d.Pos++
	}
	return "", true
}
