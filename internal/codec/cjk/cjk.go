// Package cjk holds Python's multibyte codecs for Chinese, Japanese and Korean.
//
// Most are nothing but a table of byte sequences. HZ and the ISO 2022 family add a State, which
// says what character set the next bytes are in. Tables are unpacked when a codec is first used.
package cjk

import (
	"strings"
	"sync"

	"github.com/taipan-py/taipan/internal/codec"
	"github.com/taipan-py/taipan/internal/wtf8"
)

// A State is what a conversion remembers between characters. Python programs can read and replace
// it, so its layout is CPython's and any value must be safe.
type State [8]byte

// A scheme is a way of writing the codes of a table.
type scheme interface {
	start(decoding bool) State
	// appendRune encodes the characters that need no table.
	appendRune(out []byte, s *State, r rune) (_ []byte, ok bool)
	appendCode(out []byte, s *State, code uint64) []byte
	// appendReset returns an encoder to where ASCII can follow.
	appendReset(out []byte, s *State) []byte
	resetDecoder(s *State)
	// decode reads from data, which is not empty, the text of a character or of none.
	// It returns the number of bytes read, or incomplete, or minus the number that are illegal.
	decode(t *tables, s *State, data string) (text uint64, size int)
}

const (
	incomplete = 0
	noText     = 1<<64 - 1
)

// A Codec is one encoding.
type Codec struct {
	Name   string
	Region string // the suffix of the module _codecs_REGION that offers it
	scheme scheme
	once   sync.Once
	loaded *tables
}

var codecs = [...]Codec{
	{Name: "gb2312", Region: "cn", scheme: stateless{}},
	{Name: "gbk", Region: "cn", scheme: stateless{}},
	{Name: "gb18030", Region: "cn", scheme: gb18030{}},
	{Name: "hz", Region: "cn", scheme: hz{}},
	{Name: "big5", Region: "tw", scheme: stateless{}},
	{Name: "cp950", Region: "tw", scheme: stateless{}},
	{Name: "big5hkscs", Region: "hk", scheme: stateless{}},
	{Name: "euc_kr", Region: "kr", scheme: stateless{}},
	{Name: "cp949", Region: "kr", scheme: stateless{}},
	{Name: "johab", Region: "kr", scheme: stateless{}},
	{Name: "shift_jis", Region: "jp", scheme: stateless{}},
	{Name: "cp932", Region: "jp", scheme: stateless{}},
	{Name: "shift_jis_2004", Region: "jp", scheme: stateless{}},
	{Name: "shift_jisx0213", Region: "jp", scheme: stateless{}},
	{Name: "euc_jp", Region: "jp", scheme: stateless{}},
	{Name: "euc_jis_2004", Region: "jp", scheme: stateless{}},
	{Name: "euc_jisx0213", Region: "jp", scheme: stateless{}},
	{Name: "iso2022_kr", Region: "iso2022", scheme: &iso2022{shifts: true}},
	{Name: "iso2022_jp", Region: "iso2022", scheme: &iso2022{}},
	{Name: "iso2022_jp_1", Region: "iso2022", scheme: &iso2022{}},
	{Name: "iso2022_jp_2", Region: "iso2022", scheme: &iso2022{singleShifts: true}},
	{Name: "iso2022_jp_ext", Region: "iso2022", scheme: &iso2022{revisions: true}},
	{Name: "iso2022_jp_2004", Region: "iso2022", scheme: &iso2022{revisions: true}},
	{Name: "iso2022_jp_3", Region: "iso2022", scheme: &iso2022{revisions: true}},
}

// Lookup returns the codec with the given name, or nil.
func Lookup(name string) *Codec {
	for i := range codecs {
		if codecs[i].Name == name {
			return &codecs[i]
		}
	}
	return nil
}

func (c *Codec) tables() *tables {
	c.once.Do(func() { c.loaded = loadTables(strings.Replace(c.Name, "hz", "gb2312", 1)) })
	return c.loaded
}

// Start returns the state in which a conversion begins.
func (c *Codec) Start(decoding bool) State { return c.scheme.start(decoding) }

// AppendReset appends what brings an encoder back to plain ASCII.
func (c *Codec) AppendReset(out []byte, s *State) []byte { return c.scheme.appendReset(out, s) }

// ResetDecoder brings a decoder back to plain ASCII.
func (c *Codec) ResetDecoder(s *State) { c.scheme.resetDecoder(s) }

const illegal = "illegal multibyte sequence"

// Encode encodes text. Unless it is final, a last character that could start a pair is left over.
func (c *Codec) Encode(s *State, text string, h codec.Handler, final bool) (out []byte, left string, err error) {
	cursor := wtf8.Cursor{Text: text}
	for pos := 0; ; {
		var failed bool
		if out, left, failed = c.appendText(out, s, text[pos:], final); !failed {
			return out, left, nil
		}
		start := cursor.Index(len(text) - len(left))
		recovery := codec.Recovery{Resume: start + 1}
		var ok bool
		if recovery.Replacement, ok = h.Policy().Substitute(left[:wtf8.Offset(left, 1)]); !ok {
			if recovery, err = h.Encoding(c.unencodable(text, start)); err != nil {
				return nil, "", err
			}
		}
		if pos = cursor.Offset(recovery.Resume); recovery.IsBytes {
			out = append(out, recovery.Replacement...)
		} else if out, left, failed = c.appendText(out, s, recovery.Replacement, true); failed {
			index := wtf8.RuneCount(recovery.Replacement) - wtf8.RuneCount(left)
			return nil, "", h.Unencodable(c.unencodable(recovery.Replacement, index))
		}
	}
}

func (c *Codec) unencodable(text string, index int) codec.Failure {
	return codec.Failure{Encoding: c.Name, Input: text, Start: index, End: index + 1, Reason: illegal}
}

// appendText encodes text up to the first character that it cannot.
func (c *Codec) appendText(out []byte, s *State, text string, final bool) (_ []byte, left string, failed bool) {
	t := c.tables()
	for text != "" {
		r, size := wtf8.DecodeRune(text)
		var ok bool
		if out, ok = c.scheme.appendRune(out, s, r); ok {
			text = text[size:]
			continue
		}
		code, ok := t.encoding.get(uint64(r))
		if _, mayPair := t.startsPair.get(uint64(r)); mayPair {
			second, secondSize := wtf8.DecodeRune(text[size:])
			if secondSize == 0 && !final {
				break
			}
			if pair, isPair := t.encoding.get(uint64(r)<<runeBits | uint64(second)); isPair {
				code, size, ok = pair, size+secondSize, true
			}
		}
		if !ok {
			return out, text, true
		}
		out, text = c.scheme.appendCode(out, s, code), text[size:]
	}
	return out, text, false
}

// Decode decodes data. Unless it is final, an incomplete last sequence is left over.
func (c *Codec) Decode(s *State, data string, h codec.Handler, final bool) (text []byte, left string, err error) {
	t := c.tables()
	d := codec.Decoder{Encoding: c.Name, Input: data, Handler: h, Out: make([]byte, 0, len(data)*3/2)}
	for d.Pos < len(d.Input) && err == nil {
		switch text, size := c.scheme.decode(t, s, d.Input[d.Pos:]); {
		case size < 0:
			err = d.Fail(d.Pos, d.Pos-size, illegal)
		case size == incomplete && !final:
			return d.Out, d.Input[d.Pos:], nil
		case size == incomplete:
			err = d.Fail(d.Pos, len(d.Input), "incomplete multibyte sequence")
		case text == noText:
			d.Pos += size
		default:
			if first := text >> runeBits; first != 0 {
				d.Write(rune(first), 0)
			}
			d.Write(rune(text&(1<<runeBits-1)), size)
		}
	}
	return d.Out, "", err
}
