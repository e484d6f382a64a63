package io

import (
	"strings"
	"unicode/utf8"

	"github.com/taipan-py/taipan/internal/codec"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/wtf8"
)

// decoder is the protocol of codecs.IncrementalDecoder. Its state is the input that it holds back,
// and flags for everything else.
type decoder interface {
	decode(t *Thread, input string, final bool) (string, error)
	state(t *Thread) (held string, flags uint64, err error)
	setState(t *Thread, held string, flags uint64) error
	reset(t *Thread) error
}

// plainEncoding returns the usual name of an encoding that has no state and agrees with ASCII, and
// otherwise "". Streams in these need not import a codec.
func plainEncoding(name string) string {
	switch strings.ToLower(name) {
	case "utf-8", "utf8", "utf_8":
		return "utf-8"
	case "ascii", "us-ascii":
		return "ascii"
	case "latin-1", "latin1", "latin_1", "iso-8859-1", "iso8859-1":
		return "latin-1"
	}
	return ""
}

// plainDecoder decodes a plainEncoding.
type plainDecoder struct {
	encoding string
	errors   Value
	held     string // the start of a character
}

func (d *plainDecoder) decode(t *Thread, input string, final bool) (string, error) {
	input = d.held + input
	text, isUTF8 := input, d.encoding == "utf-8"
	if isUTF8 && !final {
		text = codec.CompleteUTF8(input)
	}
	held := strings.Clone(input[len(text):])
	if isUTF8 && !utf8.ValidString(text) || !isUTF8 && !wtf8.IsASCII(text) {
		decoded, err := t.CallMethod(object.NewBytesFromString(text), nameDecode, object.NewStr(d.encoding), d.errors)
		if err != nil {
			return "", err
		}
		text = decoded.Str().String()
	}
	d.held = held
	return text, nil
}

func (d *plainDecoder) state(*Thread) (string, uint64, error) { return d.held, 0, nil }

func (d *plainDecoder) setState(_ *Thread, held string, _ uint64) error {
	d.held = held
	return nil
}

func (d *plainDecoder) reset(t *Thread) error { return d.setState(t, "", 0) }

// pythonDecoder is any object with the protocol's methods.
type pythonDecoder struct{ object Value }

func (d pythonDecoder) decode(t *Thread, input string, final bool) (string, error) {
	return d.decodeObject(t, object.NewBytesFromString(input), final)
}

func (d pythonDecoder) decodeObject(t *Thread, input Value, final bool) (string, error) {
	text, err := t.CallMethod(d.object, nameDecode, input, object.NewBool(final))
	if err != nil {
		return "", err
	}
	return decodedText(t, text)
}

func decodedText(t *Thread, text Value) (string, error) {
	if text.Str() == nil {
		return "", t.Raise(object.TypeError, "decoder should return a string result, not '%s'", text.TypeName())
	}
	return text.Str().String(), nil
}

func (d pythonDecoder) state(t *Thread) (string, uint64, error) {
	state, err := t.CallMethod(d.object, nameGetstate)
	if err != nil {
		return "", 0, err
	}
	return unpackDecoderState(t, state)
}

func unpackDecoderState(t *Thread, state Value) (held string, flags uint64, err error) {
	pair := state.Tuple()
	if pair == nil || pair.Len() != 2 || !pair.Items()[1].IsInt() {
		return "", 0, t.Raise(object.TypeError, "illegal decoder state")
	}
	input := pair.Items()[0]
	if input.Bytes() == nil {
		return "", 0, t.Raise(object.TypeError, "illegal decoder state: the first item should be a bytes object, not '%s'", input.TypeName())
	}
	return input.Bytes().String(), pair.Items()[1].BigInt().Uint64(), nil
}

func packDecoderState(held string, flags uint64) Value {
	return object.NewPair(object.NewBytesFromString(held), object.NewUint64(flags))
}

func (d pythonDecoder) setState(t *Thread, held string, flags uint64) error {
	return callVoid(t, d.object, nameSetstate, packDecoderState(held, flags))
}

func (d pythonDecoder) reset(t *Thread) error { return callVoid(t, d.object, nameReset) }

// newlineSet records which line endings a stream has had.
type newlineSet uint8

const (
	seenCR newlineSet = 1 << iota
	seenLF
	seenCRLF
)

// scan notes text's line endings, and makes them all "\n" if translate is set.
func (seen *newlineSet) scan(text string, translate bool) string {
	if strings.IndexByte(text, '\r') < 0 {
		if *seen&seenLF == 0 && strings.IndexByte(text, '\n') >= 0 {
			*seen |= seenLF
		}
		return text
	}
	pairs := strings.Count(text, "\r\n")
	if pairs > 0 {
		*seen |= seenCRLF
	}
	if strings.Count(text, "\r") > pairs {
		*seen |= seenCR
	}
	if strings.Count(text, "\n") > pairs {
		*seen |= seenLF
	}
	if !translate {
		return text
	}
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

// value returns the attribute newlines.
func (seen newlineSet) value() Value {
	var endings []Value
	for i, ending := range [...]string{"\r", "\n", "\r\n"} {
		if seen&(1<<i) != 0 {
			endings = append(endings, object.NewStr(ending))
		}
	}
	switch len(endings) {
	case 0:
		return object.None
	case 1:
		return endings[0]
	}
	return object.NewTuple(endings...).Value()
}

// newlineFilter decodes with universal newlines. It never splits "\r\n" between two results.
type newlineFilter struct {
	inner             decoder // nil if the input is text
	translate, heldCR bool
	seen              newlineSet
}

func (f *newlineFilter) decode(t *Thread, input string, final bool) (string, error) {
	text, err := f.inner.decode(t, input, final)
	if err != nil {
		return "", err
	}
	return f.filter(text, final), nil
}

func (f *newlineFilter) filter(text string, final bool) string {
	if f.heldCR && (final || text != "") {
		text, f.heldCR = "\r"+text, false
	}
	if !final && strings.HasSuffix(text, "\r") {
		text, f.heldCR = text[:len(text)-1], true
	}
	return f.seen.scan(text, f.translate)
}

func (f *newlineFilter) state(t *Thread) (held string, flags uint64, err error) {
	if f.inner != nil {
		held, flags, err = f.inner.state(t)
	}
	if flags <<= 1; f.heldCR {
		flags |= 1
	}
	return held, flags, err
}

func (f *newlineFilter) setState(t *Thread, held string, flags uint64) error {
	if f.heldCR = flags&1 != 0; f.inner == nil {
		return nil
	}
	return f.inner.setState(t, held, flags>>1)
}

func (f *newlineFilter) reset(t *Thread) error {
	if f.seen, f.heldCR = 0, false; f.inner == nil {
		return nil
	}
	return f.inner.reset(t)
}

var newlineDecoderType = object.NewType(object.TypeSpec{
	Name: "_io.IncrementalNewlineDecoder", Flags: object.Subclassable,
	Doc: "A decoder that recognises universal newlines in what another decoder gives.",
})

type newlineDecoder struct {
	object.Header
	filter object.Shared[newlineFilter]
}

//taipan:new newlineDecoderType(*args, **kwargs)
func newNewlineDecoder(t *Thread, cls *object.Type, _ object.Args) *newlineDecoder {
	return object.New[newlineDecoder](t, cls)
}

//taipan:init newlineDecoderType(decoder, translate, errors='strict')
func (d *newlineDecoder) init(inner Value, translate bool, _ Value) {
	filter := &newlineFilter{translate: translate}
	if inner != object.None {
		filter.inner = pythonDecoder{inner}
	}
	d.filter.Store(filter)
}

func (d *newlineDecoder) ready(t *Thread) (*newlineFilter, error) {
	if f := d.filter.Load(); f != nil {
		return f, nil
	}
	return nil, t.Raise(object.ValueError, "IncrementalNewlineDecoder.__init__() not called")
}

// Decode the next piece of input.
//
//taipan:def newlineDecoderType.decode(input, final=False)
func (d *newlineDecoder) decode(t *Thread, input Value, final bool) (text string, err error) {
	f, err := d.ready(t)
	if err != nil {
		return "", err
	}
	if inner, ok := f.inner.(pythonDecoder); ok {
		text, err = inner.decodeObject(t, input, final)
	} else {
		text, err = decodedText(t, input)
	}
	if err != nil {
		return "", err
	}
	return f.filter(text, final), nil
}

// Return the input that is held back, and an int for the rest of the state.
//
//taipan:def newlineDecoderType.getstate()
func (d *newlineDecoder) getstate(t *Thread) (Value, error) {
	f, err := d.ready(t)
	if err != nil {
		return Value{}, err
	}
	held, flags, err := f.state(t)
	return packDecoderState(held, flags), err
}

// Restore what getstate() returned.
//
//taipan:def newlineDecoderType.setstate(state, /)
func (d *newlineDecoder) setstate(t *Thread, state Value) error {
	f, err := d.ready(t)
	if err != nil {
		return err
	}
	held, flags, err := unpackDecoderState(t, state)
	if err != nil {
		return err
	}
	return f.setState(t, held, flags)
}

// Return to the initial state.
//
//taipan:def newlineDecoderType.reset()
func (d *newlineDecoder) reset(t *Thread) error {
	f, err := d.ready(t)
	if err != nil {
		return err
	}
	return f.reset(t)
}

//taipan:get newlineDecoderType.newlines
func (d *newlineDecoder) newlines(t *Thread) (Value, error) {
	f, err := d.ready(t)
	if err != nil {
		return Value{}, err
	}
	return f.seen.value(), nil
}

// newlineMode is the argument newline of a text stream.
type newlineMode uint8

const (
	newlineTranslated newlineMode = iota // None
	newlineAny                           // ""
	newlineLF
	newlineCR
	newlineCRLF
)

var newlineTexts = [...]string{newlineAny: "", newlineLF: "\n", newlineCR: "\r", newlineCRLF: "\r\n"}

// parseNewline takes nil for None.
func parseNewline(text *object.Str) (mode newlineMode, valid bool) {
	if text == nil {
		return newlineTranslated, true
	}
	for mode := newlineAny; mode <= newlineCRLF; mode++ {
		if newlineTexts[mode] == text.String() {
			return mode, true
		}
	}
	return 0, false
}

func (m newlineMode) isUniversal() bool { return m <= newlineAny }

// forWriting gives text's lines the mode's ending.
func (m newlineMode) forWriting(text string) string {
	if m >= newlineCR {
		return strings.ReplaceAll(text, "\n", newlineTexts[m])
	}
	return text
}

// lineEnd returns the offset just after text's first line ending, or -1.
func (m newlineMode) lineEnd(text string) int {
	i, size := -1, 1
	switch m {
	case newlineTranslated, newlineLF:
		i = strings.IndexByte(text, '\n')
	case newlineAny:
		if i = strings.IndexAny(text, "\r\n"); i >= 0 && strings.HasPrefix(text[i:], "\r\n") {
			size = 2
		}
	default:
		i, size = strings.Index(text, newlineTexts[m]), len(newlineTexts[m])
	}
	if i < 0 {
		return -1
	}
	return i + size
}

// prefixSize returns the size of text's first n characters, or of all of it if there are fewer or
// n is negative.
func prefixSize(text string, n int) int {
	if n < 0 || n >= len(text) {
		return len(text)
	}
	size := wtf8.ASCIIPrefix(text[:n])
	for n -= size; n > 0 && size < len(text); n-- {
		_, width := wtf8.DecodeRune(text[size:])
		size += width
	}
	return size
}

// newPart returns a piece of a larger text as a str that does not keep the rest alive.
func newPart(text string) Value { return object.NewStrFromBytes(object.ViewBytes(text)) }
