// Package binascii is the binascii module.
package binascii

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"hash/crc32"

	"github.com/taipan-py/taipan/internal/object"
)

//go:generate go run ../../gen/natives

type (
	// Value is any Python object.
	Value = object.Value
	// Thread is a Python thread.
	Thread = object.Thread
)

var module = object.DefineModule("binascii", "Convert between binary data and its encodings in ASCII.")

var (
	errorType      = object.NewType(object.TypeSpec{Name: "binascii.Error", Base: object.ValueError, Flags: object.Subclassable, SharesLayout: true})
	incompleteType = object.NewType(object.TypeSpec{Name: "binascii.Incomplete", Base: object.ExceptionType, Flags: object.Subclassable, SharesLayout: true})
)

//taipan:exec module
func addTypes(t *Thread, m *object.Module) error {
	m.AddType(t, errorType)
	m.AddType(t, incompleteType)
	return nil
}

// ascii is an argument that is bytes-like, or a str of ASCII.
type ascii []byte

func (a *ascii) Convert(t *Thread, v Value, _ object.Param) (err error) {
	if s := v.Str(); s == nil {
		if *a, err = t.ReadBytes(v); err != nil {
			return t.Raise(object.TypeError, "argument should be bytes, buffer or ASCII string, not '%s'", v.TypeName())
		}
	} else if *a = object.ViewBytes(s.String()); !s.IsASCII() {
		return t.Raise(object.ValueError, "string argument should contain only ASCII characters")
	}
	return nil
}

// Checksum is an argument of which only the low 32 bits count.
type Checksum uint32

// Convert takes any integer.
func (c *Checksum) Convert(t *Thread, v Value, _ object.Param) error {
	n, err := t.Index(v)
	if err != nil {
		return err
	}
	low, fits := n.Int64()
	if !fits {
		low = int64(n.BigInt().Bits()[0]) * int64(n.IntSign())
	}
	*c = Checksum(low)
	return nil
}

// Continue a CRC-32 over data.
//
//taipan:def module.crc32(data, crc=0, /)
func checksum32(data []byte, crc Checksum) int {
	return int(crc32.Update(uint32(crc), crc32.IEEETable, data))
}

// Continue a CRC-CCITT over data.
//
//taipan:def module.crc_hqx(data, crc, /)
func checksum16(data []byte, start Checksum) int {
	crc := uint16(start)
	for _, c := range data {
		// This divides by x**16 + x**12 + x**5 + 1 a byte at a time.
		x := crc>>8 ^ uint16(c)
		x ^= x >> 4
		crc = crc<<8 ^ x<<12 ^ x<<5 ^ x
	}
	return int(crc)
}

var nameHex = object.Intern("hex")

// Return data as hexadecimal digits, with sep between groups of bytes if it is given.
//
//taipan:def module.b2a_hex(data, sep=?, bytes_per_sep=1)
//taipan:def module.hexlify(data, sep=?, bytes_per_sep=1)
func toHex(t *Thread, data []byte, sep Value, group int32) (Value, error) {
	if err := t.CheckSize(2*len(data), 1); err != nil {
		return Value{}, err
	}
	if sep.IsZero() {
		result, digits := object.AllocBytes(2 * len(data))
		hex.Encode(digits, data)
		return result, nil
	}
	// bytes.hex places the separators. It takes only ASCII ones, where this takes any byte.
	mark := byte(0)
	if s := sep.Str(); s != nil && s.Len() == 1 && s.String()[0]&^1 == 0xc2 {
		mark = s.String()[0]<<6 | s.String()[1]&0x3f
	} else if b := sep.Bytes(); b != nil && b.Len() == 1 {
		mark = b.Data()[0]
	}
	if mark != 0 {
		sep = object.NewASCII(" ")
	}
	text, err := t.CallMethod(object.NewBytes(data), nameHex, sep, object.NewInt(int(group)))
	if err != nil {
		return Value{}, err
	}
	digits := object.ViewBytes(text.Str().String())
	if mark != 0 {
		digits = bytes.ReplaceAll(digits, []byte{' '}, []byte{mark})
	}
	return object.NewBytes(digits), nil
}

// Return the bytes that pairs of hexadecimal digits stand for.
//
//taipan:def module.a2b_hex(hexstr, /)
//taipan:def module.unhexlify(hexstr, /)
func fromHex(t *Thread, digits ascii) (Value, error) {
	if len(digits)%2 != 0 {
		return Value{}, t.Raise(errorType, "Odd-length string")
	}
	result, data := object.AllocBytes(len(digits) / 2)
	if _, err := hex.Decode(data, digits); err != nil {
		return Value{}, t.Raise(errorType, "Non-hexadecimal digit found")
	}
	return result, nil
}

// Return data as one line of base64.
//
//taipan:def module.b2a_base64(data, /, *, newline=True)
func toBase64(t *Thread, data []byte, newline bool) (Value, error) {
	size := base64.StdEncoding.EncodedLen(len(data))
	if newline {
		size++
	}
	if err := t.CheckSize(size, 1); err != nil {
		return Value{}, err
	}
	result, text := object.AllocBytes(size)
	if base64.StdEncoding.Encode(text, data); newline {
		text[size-1] = '\n'
	}
	return result, nil
}

func base64Value(c byte) (byte, bool) {
	switch {
	case c-'A' < 26:
		return c - 'A', true
	case c-'a' < 26:
		return c - 'a' + 26, true
	case c-'0' < 10:
		return c - '0' + 52, true
	}
	return 62 + c>>2&1, c == '+' || c == '/'
}

// Decode base64. Unless strict_mode is set, characters outside its alphabet are skipped.
//
//taipan:def module.a2b_base64(data, /, *, strict_mode=False)
func fromBase64(t *Thread, text ascii, strict bool) (Value, error) {
	// Go's decoder settles well-formed input, but it skips line ends, which strict mode must not.
	data := make([]byte, len(text)/4*3+3)
	if n, err := base64.StdEncoding.Decode(data, text); err == nil && (!strict || base64.StdEncoding.EncodedLen(n) == len(text)) {
		return object.WrapBytes(data[:n]), nil
	}
	data = data[:0]
	var hold uint32
	digits, pads := 0, 0
	for i, c := range text {
		value, isDigit := base64Value(c)
		problem, place := "", digits%4
		switch {
		case c == '=':
			if pads++; place == 0 && i == 0 {
				problem = "Leading padding not allowed"
			} else if place == 0 || place+pads > 4 {
				problem = "Excess padding not allowed"
			}
		case !isDigit:
			problem = "Only base64 data is allowed"
		case strict && pads > 0 && place+pads == 4:
			problem = "Excess data after padding"
		case strict && pads > 0:
			problem = "Discontinuous padding not allowed"
		default:
			if hold, digits, pads = hold<<6|uint32(value), digits+1, 0; place > 0 {
				data = append(data, byte(hold>>(6-2*place)))
			}
		}
		if strict && c == '=' && place == 1 {
			break
		}
		if strict && problem != "" {
			return Value{}, t.Raise(errorType, "%s", problem)
		}
	}
	if digits%4 == 1 {
		return Value{}, t.Raise(errorType, "Invalid base64-encoded string: number of data characters (%d) cannot be 1 more than a multiple of 4", digits)
	}
	if digits%4 != 0 && digits%4+pads < 4 {
		return Value{}, t.Raise(errorType, "Incorrect padding")
	}
	return object.WrapBytes(data), nil
}

// Return at most 45 bytes as one uuencoded line.
//
//taipan:def module.b2a_uu(data, /, *, backtick=False)
func toUU(t *Thread, data []byte, backtick bool) ([]byte, error) {
	if len(data) > 45 {
		return nil, t.Raise(errorType, "At most 45 bytes at once")
	}
	line := []byte{' ' + byte(len(data))}
	for ; len(data) > 0; data = data[min(len(data), 3):] {
		var b [3]byte
		copy(b[:], data)
		line = append(line, ' '+b[0]>>2, ' '+(b[0]<<4|b[1]>>4)&63, ' '+(b[1]<<2|b[2]>>6)&63, ' '+b[2]&63)
	}
	if backtick {
		line = bytes.ReplaceAll(line, []byte(" "), []byte("`"))
	}
	return append(line, '\n'), nil
}

// Decode one uuencoded line.
//
//taipan:def module.a2b_uu(data, /)
func fromUU(t *Thread, line ascii) ([]byte, error) {
	if len(line) == 0 {
		return nil, t.Raise(errorType, "Missing length byte")
	}
	size, line := int((line[0]-' ')&63), line[1:]
	data := make([]byte, 0, size)
	for hold, held := uint32(0), 0; len(data) < size; line = line[min(len(line), 1):] {
		c := byte(' ') // Mail may have eaten the spaces at the end.
		if len(line) > 0 && line[0] != '\n' && line[0] != '\r' {
			c = line[0]
		}
		if c < ' ' || c > '`' {
			return nil, t.Raise(errorType, "Illegal char")
		}
		if hold, held = hold<<6|uint32(c-' ')&63, held+6; held >= 8 {
			held -= 8
			data = append(data, byte(hold>>held))
		}
	}
	if len(bytes.TrimLeft(line, " `\r\n")) > 0 {
		return nil, t.Raise(errorType, "Trailing garbage")
	}
	return data, nil
}

// Decode quoted-printable text. In a header, an underscore is a space.
//
//taipan:def module.a2b_qp(data, header=False)
func fromQuotedPrintable(text ascii, header bool) []byte {
	data := make([]byte, 0, len(text))
	for len(text) > 0 {
		c := text[0]
		switch text = text[1:]; {
		case c == '_' && header:
			c = ' '
		case c != '=':
		case len(text) == 0 || text[0] == '\n' || text[0] == '\r':
			_, text, _ = bytes.Cut(text, []byte("\n"))
			continue
		case text[0] == '=':
			text = text[1:]
		case len(text) >= 2:
			var decoded [1]byte
			if _, err := hex.Decode(decoded[:], text[:2]); err == nil {
				c, text = decoded[0], text[2:]
			}
		}
		data = append(data, c)
	}
	return data
}

// Encode as quoted-printable text. Line ends are quoted unless istext; blanks are if quotetabs.
//
//taipan:def module.b2a_qp(data, quotetabs=False, istext=True, header=False)
func toQuotedPrintable(t *Thread, data []byte, quoteBlanks, isText, header bool) ([]byte, error) {
	const longestLine = 76
	lineEnd := "\n"
	if i := bytes.IndexByte(data, '\n'); i > 0 && data[i-1] == '\r' {
		lineEnd = "\r\n"
	}
	quote := func(text []byte, c byte) []byte {
		return append(text, '=', "0123456789ABCDEF"[c>>4], "0123456789ABCDEF"[c&15])
	}
	text, column := make([]byte, 0, len(data)), 0
	for i := 0; i < len(data); i++ {
		c, last, next := data[i], i == len(data)-1, byte(0)
		if !last {
			next = data[i+1]
		}
		blank, breaks := c == ' ' || c == '\t', c == '\r' || c == '\n'
		quoted := c > '~' || c == '=' || c == '_' && header || breaks && !isText || blank && (last || quoteBlanks) ||
			c < ' ' && !blank && !breaks || c == '.' && column == 0 && (next == 0 || next == '\n' || next == '\r')
		if !quoted && (c == '\n' || c == '\r' && next == '\n') {
			if n := len(text) - 1; n >= 0 && (text[n] == ' ' || text[n] == '\t') {
				text = quote(text[:n], text[n])
			}
			if text, column = append(text, lineEnd...), 0; c == '\r' {
				i++
			}
			continue
		}
		if quoted && column+3 >= longestLine || !last && next != '\n' && column+1 >= longestLine {
			text, column = append(append(text, '='), lineEnd...), 0
		}
		if quoted {
			text, column = quote(text, c), column+3
			continue
		}
		if c == ' ' && header {
			c = '_'
		}
		text, column = append(text, c), column+1
	}
	return text, t.CheckSize(len(text), 1)
}
