// Package codec converts between bytes and text in the encodings that are built into Python.
//
// Both sides are Go strings, text being in the encoding of package wtf8. What cannot be converted
// goes to a Handler, with the range and the reason that CPython gives. A decoder that is not told
// that its input is final leaves an incomplete last character unconsumed.
package codec

import (
	"github.com/taipan-py/taipan/internal/wtf8"
)

// A Failure is a part of the input that a codec cannot convert.
type Failure struct {
	Encoding   string
	Input      string
	Start, End int // in bytes when decoding, in code points when encoding
	Reason     string
}

// A Recovery says how to carry on after a Failure.
type Recovery struct {
	Replacement string
	IsBytes     bool   // when encoding: the replacement goes into the output as it is
	Input       string // when decoding: the input from now on
	Resume      int    // within the input, in the Failure's units
}

// A Handler stands for the errors argument of one conversion.
type Handler interface {
	// Policy returns the rule that the codec may apply without asking.
	Policy() Policy
	// Decoding and Encoding are asked about what the policy does not cover.
	Decoding(Failure) (Recovery, error)
	Encoding(Failure) (Recovery, error)
	// Unencodable returns the error for a Failure whose replacement cannot be encoded either.
	Unencodable(Failure) error
}

// A Decoder is a conversion to text in progress.
type Decoder struct {
	Encoding string
	Input    string
	Pos      int
	Out      []byte
	Handler  Handler
}

func newDecoder(encoding, input string, h Handler) Decoder {
	return Decoder{Encoding: encoding, Input: input, Out: make([]byte, 0, len(input)), Handler: h}
}

// Write appends r to the text and passes the size bytes that spelled it.
func (d *Decoder) Write(r rune, size int) {
	d.Out = wtf8.AppendRune(d.Out, r)
	d.Pos += size
}

// Fail recovers from the bytes between start and end. It may move Pos anywhere and replace Input.
func (d *Decoder) Fail(start, end int, reason string) error {
	if out, used := d.Handler.Policy().AppendDecoded(d.Out, d.Input[start:end]); used > 0 {
		d.Out, d.Pos = out, start+used
		return nil
	}
	r, err := d.Handler.Decoding(Failure{d.Encoding, d.Input, start, end, reason})
	if err != nil {
		return err
	}
	d.Out, d.Input, d.Pos = append(d.Out, r.Replacement...), r.Input, r.Resume
	return nil
}

// copyASCII passes the ASCII at Pos and reports whether any input is left.
func (d *Decoder) copyASCII() bool {
	n := wtf8.ASCIIPrefix(d.Input[d.Pos:])
	d.Out = append(d.Out, d.Input[d.Pos:d.Pos+n]...)
	d.Pos += n
	return d.Pos < len(d.Input)
}

// A charEncoding is an encoding that converts each character by itself.
type charEncoding struct {
	name, reason string
	appendRune   func(b []byte, r rune) (_ []byte, ok bool, err error)
	// appendRun encodes, faster than appendRune, a prefix of text, and returns its size. It may be nil.
	appendRun  func(b []byte, text string) (_ []byte, used int)
	keepsASCII bool
	unit       int  // bytes in a code unit; above 1, each character that fails is reported alone
	isUTF      bool // replacement text must be ASCII
}

func (e *charEncoding) encode(out []byte, text string, h Handler) ([]byte, error) {
	cursor := wtf8.Cursor{Text: text}
	for pos := 0; pos < len(text); {
		if e.keepsASCII && text[pos] < 0x80 {
			end := pos + wtf8.ASCIIPrefix(text[pos:])
			out, pos = append(out, text[pos:end]...), end
			continue
		}
		if e.appendRun != nil && text[pos] < 0x80 {
			var used int
			if out, used = e.appendRun(out, text[pos:]); used > 0 {
				pos += used
				continue
			}
		}
		r, size := wtf8.DecodeRune(text[pos:])
		longer, ok, err := e.appendRune(out, r)
		if ok {
			out, pos = longer, pos+size
			continue
		}
		if err == nil {
			out, pos, err = e.recover(out, &cursor, pos, pos+size, h)
		}
		if err != nil {
			return nil, err
		}
	}
	return out, nil
}

// recover deals with the character between start and end, and those after it that fail too.
func (e *charEncoding) recover(out []byte, cursor *wtf8.Cursor, start, end int, h Handler) (_ []byte, resume int, _ error) {
	text := cursor.Text
	for e.unit == 1 && end < len(text) {
		r, size := wtf8.DecodeRune(text[end:])
		if _, ok, err := e.appendRune(out, r); err != nil {
			return nil, 0, err
		} else if ok {
			break
		}
		end += size
	}
	policy := h.Policy()
	if policy == SurrogateEscape && e.keepsASCII {
		var used int
		out, used = AppendUnescaped(out, text[start:end])
		if start += used; start == end {
			return out, end, nil
		}
	}
	failure := Failure{e.name, text, cursor.Index(start), cursor.Index(end), e.reason}
	recovery := Recovery{Resume: failure.End}
	var ok bool
	if recovery.Replacement, ok = policy.Substitute(text[start:end]); !ok {
		var err error
		if recovery, err = h.Encoding(failure); err != nil {
			return nil, 0, err
		}
	}
	resume = cursor.Offset(recovery.Resume)
	switch {
	case recovery.IsBytes && len(recovery.Replacement)%e.unit == 0:
		return append(out, recovery.Replacement...), resume, nil
	case recovery.IsBytes, e.isUTF && !wtf8.IsASCII(recovery.Replacement):
		return nil, 0, h.Unencodable(failure)
	}
	for _, r := range wtf8.Runes(recovery.Replacement) {
		var err error
		if out, ok, err = e.appendRune(out, r); err != nil {
			return nil, 0, err
		} else if !ok {
			return nil, 0, h.Unencodable(failure)
		}
	}
	return out, resume, nil
}
