// Package json is the module _json, the scanner and encoder that the json package prefers to its own.
package json

import (
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/taipan-py/taipan/internal/builtins"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/textops"
	"github.com/taipan-py/taipan/internal/wtf8"
)

//go:generate go run ../../gen/natives

type (
	// Value is any Python object.
	Value = object.Value
	// Thread is a Python thread.
	Thread = object.Thread
)

var module = object.DefineModule("_json", "Fast scanning and encoding of JSON.")

//taipan:exec module
func exec(t *Thread, m *object.Module) error {
	m.Add(t, "make_scanner", scannerType.Value())
	m.Add(t, "make_encoder", encoderType.Value())
	return nil
}

// The short escapes, and the characters that they stand for.
const escapeLetters, escapedChars = `"\/bfnrt`, "\"\\/\b\f\n\r\t"

// special marks the ASCII that a JSON string cannot hold as it is.
var special = func() (table [256]bool) {
	for b := range ' ' {
		table[b] = true
	}
	table['"'], table['\\'] = true, true
	return table
}()

type document struct{ *object.Str }

func (d *document) Convert(t *Thread, v Value, _ object.Param) error {
	if d.Str = v.Str(); d.Str == nil {
		return t.Raise(object.TypeError, "first argument must be a string, not %s", v.TypeName())
	}
	return nil
}

func appendQuoted(out []byte, s string, asciiOnly bool) []byte {
	out = append(out, '"')
	plain := 0
	for i := 0; i < len(s); {
		if b := s[i]; !special[b] && (b < 0x7F || !asciiOnly) {
			i++
			continue
		}
		r, size := wtf8.DecodeRune(s[i:])
		out = append(out, s[plain:i]...)
		switch short := strings.IndexByte(escapedChars, s[i]); {
		case short >= 0:
			out = append(out, '\\', escapeLetters[short])
		case r > 0xFFFF:
			high, low := utf16.EncodeRune(r)
			out = appendUnit(appendUnit(out, high), low)
		default:
			out = appendUnit(out, r)
		}
		i += size
		plain = i
	}
	return append(append(out, s[plain:]...), '"')
}

func appendUnit(out []byte, r rune) []byte {
	const digits = textops.HexDigits
	return append(out, '\\', 'u', digits[r>>12], digits[r>>8&15], digits[r>>4&15], digits[r&15])
}

// Return a string as JSON.
//
//taipan:def module.encode_basestring(s, /)
func encodeString(t *Thread, s document) (Value, error) {
	return builtins.DecodedStr(t, appendQuoted(make([]byte, 0, len(s.String())+2), s.String(), false), nil)
}

// Return a string as JSON in ASCII.
//
//taipan:def module.encode_basestring_ascii(s, /)
func encodeStringASCII(t *Thread, s document) (Value, error) {
	return builtins.DecodedStr(t, appendQuoted(make([]byte, 0, len(s.String())+2), s.String(), true), nil)
}

// Decode the JSON string whose opening quote precedes index end. Return it and the index after it.
//
//taipan:def module.scanstring(string, end, strict=True, /)
func scanString(t *Thread, s document, start int, strict bool) (Value, error) {
	if start < 0 || start > s.Len() {
		return Value{}, t.Raise(object.ValueError, "end is out of bounds")
	}
	p := parser{scanner: &scanner{strict: strict}, t: t, source: s.Str, text: s.String(), pos: s.Offset(start)}
	return p.withEnd(p.string())
}

// plainString returns the contents of the string that starts at pos, if it has no escapes.
func (p *parser) plainString() (text string, ascii, ok bool) {
	rest := p.text[p.pos:]
	var seen byte
	for i := range len(rest) {
		b := rest[i]
		if special[b] {
			return rest[:i], seen < utf8.RuneSelf, b == '"'
		}
		seen |= b
	}
	return rest, false, false
}

// string reads from just after an opening quote.
func (p *parser) string() (Value, error) {
	opening, out := p.pos-1, p.scratch[:0]
	for {
		text, ascii, closed := p.plainString()
		p.pos += len(text) + 1
		switch {
		case closed && len(out) > 0:
			p.scratch = append(out, text...)
			return object.NewStrFromBytes(p.scratch), nil
		case closed && ascii && len(text) >= 2:
			s, data := object.AllocStr(len(text), len(text))
			copy(data, text)
			return s.Value(), nil
		case closed:
			return object.NewStrFromBytes(object.ViewBytes(text)), nil
		case p.pos > len(p.text), p.pos == len(p.text) && p.text[p.pos-1] == '\\':
			return Value{}, p.fail("Unterminated string starting at", opening)
		case p.text[p.pos-1] == '\\':
			r, err := p.escape()
			if err != nil {
				return Value{}, err
			}
			out = wtf8.AppendRune(append(out, text...), r)
		case p.strict:
			return Value{}, p.fail("Invalid control character at", p.pos-1)
		default:
			out = append(append(out, text...), p.text[p.pos-1])
		}
	}
}

// escape reads from just after a backslash.
func (p *parser) escape() (rune, error) {
	if short := strings.IndexByte(escapeLetters, p.text[p.pos]); short >= 0 {
		p.pos++
		return rune(escapedChars[short]), nil
	}
	if p.text[p.pos] != 'u' {
		return 0, p.fail(`Invalid \escape`, p.pos-1)
	}
	r := p.unit(p.pos + 1)
	if r < 0 {
		return 0, p.fail(`Invalid \uXXXX escape`, p.pos)
	}
	if p.pos += len("u0000"); strings.HasPrefix(p.text[p.pos:], `\u`) {
		if pair := utf16.DecodeRune(r, p.unit(p.pos+2)); pair != utf8.RuneError {
			r, p.pos = pair, p.pos+len(`\u0000`)
		}
	}
	return r, nil
}

// unit returns the value of the four hexadecimal digits at pos, or a negative number.
func (p *parser) unit(pos int) (r rune) {
	if pos+4 > len(p.text) {
		return -1
	}
	for _, digit := range []byte(p.text[pos : pos+4]) {
		r = r<<4 | rune(textops.HexValue(digit))
	}
	return r
}
