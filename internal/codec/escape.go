package codec

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/taipan-py/taipan/internal/textops"
	"github.com/taipan-py/taipan/internal/ucd"
	"github.com/taipan-py/taipan/internal/wtf8"
)

// EncodeUnicodeEscape is the unicode_escape codec.
func EncodeUnicodeEscape(text string) []byte {
	out := make([]byte, 0, len(text))
	for _, r := range wtf8.Runes(text) {
		out = textops.AppendEscaped(out, r)
	}
	return out
}

// EncodeRawUnicodeEscape is the raw_unicode_escape codec.
func EncodeRawUnicodeEscape(text string) []byte {
	out := make([]byte, 0, len(text))
	for _, r := range wtf8.Runes(text) {
		if r < 0x100 {
			out = append(out, byte(r))
		} else {
			out = textops.AppendHexEscape(out, r)
		}
	}
	return out
}

// An escape is what a backslash starts.
type escape struct {
	size   int
	r      rune   // its value, or noRune
	reason string // why it is an error, if it is
	cut    bool   // more input could complete it
	// It is accepted with a warning: a backslash that stands for itself, or too large an octal number.
	dubious bool
}

const noRune = -1

// simpleEscape reads an escape that bytes and text have in common, other than \x.
func simpleEscape(s string) escape {
	const letters, values = `\'"abfnrtv`, "\\'\"\a\b\f\n\r\t\v"
	if i := strings.IndexByte(letters, s[1]); i >= 0 {
		return escape{size: 2, r: rune(values[i])}
	}
	if s[1] == '\n' {
		return escape{size: 2, r: noRune}
	}
	e := escape{size: 1}
	for ; e.size < min(len(s), 4) && '0' <= s[e.size] && s[e.size] <= '7'; e.size++ {
		e.r = e.r<<3 | rune(s[e.size]-'0')
	}
	if e.size == 1 {
		return escape{size: 1, r: '\\', dubious: true}
	}
	e.dubious = e.r > 0xFF
	return e
}

// warning words the warning for a dubious escape at the start of s.
func (e escape) warning(prefix, s string) string {
	if e.size > 1 {
		return fmt.Sprintf(`%s"\%o" is an invalid octal escape sequence. Such sequences will not work in the future. `, prefix, e.r)
	}
	return fmt.Sprintf(`%s"\%c" is an invalid escape sequence. Such sequences will not work in the future. `, prefix, s[1])
}

// hexEscape reads \x, \u or \U and its digits.
func hexEscape(s, outOfRange string) escape {
	digits, reason := 2, `truncated \xXX escape`
	switch s[1] {
	case 'u':
		digits, reason = 4, `truncated \uXXXX escape`
	case 'U':
		digits, reason = 8, `truncated \UXXXXXXXX escape`
	}
	e := escape{size: 2}
	for ; e.size < 2+digits; e.size++ {
		if e.cut = e.size == len(s); e.cut || textops.HexValue(s[e.size]) < 0 {
			e.reason = reason
			return e
		}
		e.r = e.r<<4 | rune(textops.HexValue(s[e.size]))
	}
	if uint32(e.r) > utf8.MaxRune {
		e.reason = outOfRange
	}
	return e
}

func nameEscape(s string) escape {
	const malformed = `malformed \N character escape`
	if len(s) == 2 || s[2] != '{' {
		return escape{size: 2, reason: malformed, cut: len(s) == 2}
	}
	end := strings.IndexByte(s, '}')
	if end < 0 {
		return escape{size: len(s), reason: malformed, cut: true}
	}
	if end == 3 {
		return escape{size: end, reason: malformed}
	}
	text, ok := ucd.Lookup(s[3:end])
	if !ok {
		return escape{size: end + 1, reason: "unknown Unicode character name"}
	}
	r, _ := wtf8.DecodeRune(text)
	return escape{size: end + 1, r: r}
}

func unicodeEscape(s string) escape {
	switch {
	case len(s) == 1:
		return escape{size: 1, reason: `\ at end of string`, cut: true}
	case s[1] == 'x' || s[1] == 'u' || s[1] == 'U':
		return hexEscape(s, "illegal Unicode character")
	case s[1] == 'N':
		return nameEscape(s)
	}
	return simpleEscape(s)
}

// DecodeUnicodeEscape is the unicode_escape codec, or with raw the raw_unicode_escape codec.
// The warning, if there is one, is about the first escape that is deprecated.
func DecodeUnicodeEscape(data string, h Handler, raw, final bool) (text []byte, consumed int, warning string, err error) {
	d := newDecoder("unicodeescape", data, h)
	if raw {
		d.Encoding = "rawunicodeescape"
	}
	for d.Pos < len(d.Input) && err == nil {
		rest := d.Input[d.Pos:]
		e := escape{size: 1, r: rune(rest[0])}
		switch {
		case rest[0] != '\\':
		case !raw:
			e = unicodeEscape(rest)
		case len(rest) == 1:
			e.cut = true
		case rest[1] == 'u' || rest[1] == 'U':
			e = hexEscape(rest, `\Uxxxxxxxx out of range`)
		case rest[1] == '\\': // the second backslash starts no escape
			d.Write('\\', 1)
		}
		switch {
		case e.cut && !final:
			return d.Out, d.Pos, warning, nil
		case e.reason != "":
			err = d.Fail(d.Pos, d.Pos+e.size, e.reason)
		case e.r == noRune:
			d.Pos += e.size
		default:
			if d.Write(e.r, e.size); e.dubious && warning == "" {
				warning = e.warning("", rest)
			}
		}
	}
	return d.Out, d.Pos, warning, err
}

// DecodeBytesEscapes undoes the escapes of a bytes literal. Its errors are messages for a ValueError.
func DecodeBytesEscapes(data, handler string) (out []byte, warning string, err error) {
	out = make([]byte, 0, len(data))
	for pos := 0; pos < len(data); {
		rest := data[pos:]
		e := escape{size: 1, r: rune(rest[0])}
		switch {
		case rest[0] != '\\':
		case len(rest) == 1:
			return nil, "", errTrailingBackslash
		case rest[1] == 'x':
			e = hexEscape(rest, "")
		default:
			e = simpleEscape(rest)
		}
		switch {
		case e.dubious && warning == "":
			warning = e.warning("b", rest)
		case e.reason == "":
		case handler == "replace":
			e.r = '?'
		case handler == "ignore":
			e.r = noRune
		case handler == "strict":
			return nil, "", fmt.Errorf(`invalid \x escape at position %d`, pos)
		default:
			return nil, "", fmt.Errorf("decoding error; unknown error handling code: %s", handler)
		}
		if pos += e.size; e.r != noRune {
			out = append(out, byte(e.r))
		}
	}
	return out, warning, nil
}

//lint:ignore ST1005 the message is Python's
var errTrailingBackslash = errors.New(`Trailing \ in string`)
