package textops

import (
	"strings"
	"unicode/utf8"

	"github.com/taipan-py/taipan/internal/ucd"
	"github.com/taipan-py/taipan/internal/wtf8"
)

// HexDigits are the digits of base 16.
const HexDigits = "0123456789abcdef"

// HexValue returns the value of a digit of base 16, or -1.
func HexValue(b byte) int {
	switch {
	case b-'0' < 10:
		return int(b - '0')
	case b|caseBit-'a' < 6:
		return int(b|caseBit-'a') + 10
	}
	return -1
}

// AppendHexEscape appends the shortest of \xhh, \uhhhh and \Uhhhhhhhh that spells r.
func AppendHexEscape(out []byte, r rune) []byte {
	letter, shift := byte('x'), 8
	if r > 0xFFFF {
		letter, shift = 'U', 32
	} else if r > 0xFF {
		letter, shift = 'u', 16
	}
	out = append(out, '\\', letter)
	for shift -= 4; shift >= 0; shift -= 4 {
		out = append(out, HexDigits[r>>shift&15])
	}
	return out
}

// AppendEscaped appends r as a literal would spell it in ASCII, quotes aside.
func AppendEscaped(out []byte, r rune) []byte {
	switch {
	case r == '\\':
		return append(out, `\\`...)
	case ' ' <= r && r <= '~':
		return append(out, byte(r))
	case r == '\t':
		return append(out, `\t`...)
	case r == '\n':
		return append(out, `\n`...)
	case r == '\r':
		return append(out, `\r`...)
	}
	return AppendHexEscape(out, r)
}

// Quote returns the quotation mark that repr puts around s.
func Quote(s string) byte {
	if strings.IndexByte(s, '\'') >= 0 && strings.IndexByte(s, '"') < 0 {
		return '"'
	}
	return '\''
}

// AppendQuoted appends s as repr shows it, but for the b of bytes.
func (a Alphabet) AppendQuoted(out []byte, s string) []byte {
	quote := Quote(s)
	return append(a.AppendLiteral(append(out, quote), s, quote), quote)
}

// AppendLiteral appends s as it is written between the given quotes.
func (a Alphabet) AppendLiteral(out []byte, s string, quote byte) []byte {
	plain := 0 // where the characters that need no escape begin
	for i := 0; i < len(s); {
		b := s[i]
		if ' ' <= b && b <= '~' && b != quote && b != '\\' {
			i++
			continue
		}
		r, size := rune(b), 1
		if b >= utf8.RuneSelf && a != Bytes {
			if r, size = wtf8.DecodeRune(s[i:]); ucd.IsPrintable(r) {
				i += size
				continue
			}
		}
		if out = append(out, s[plain:i]...); b == quote {
			out = append(out, '\\')
		}
		out, i = AppendEscaped(out, r), i+size
		plain = i
	}
	return append(out, s[plain:]...)
}

// AppendASCII appends text with an escape for each character beyond ASCII.
func AppendASCII(out []byte, text string) []byte {
	for _, r := range wtf8.Runes(text) {
		if r < utf8.RuneSelf {
			out = append(out, byte(r))
		} else {
			out = AppendHexEscape(out, r)
		}
	}
	return out
}
