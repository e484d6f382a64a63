package builtins

// The registry of codecs, and the conversions that str and bytes make through it.

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unicode/utf8"

	"github.com/taipan-py/taipan/internal/codec"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/textops"
	"github.com/taipan-py/taipan/internal/wtf8"
)

var codecIsTextName = object.Intern("_is_text_encoding")

// CodecName is a parameter that names an encoding or an error handler.
type CodecName struct {
	Name  string
	Given bool
}

// Convert accepts a str.
func (c *CodecName) Convert(t *Thread, v Value, p object.Param) error {
	s := v.Str()
	switch {
	case s == nil:
		return p.Mismatch(t, "str", v)
	case s.String() == "utf-8", s.String() == "strict":
	case strings.IndexByte(s.String(), 0) >= 0:
		return t.Raise(object.ValueError, "embedded null character")
	case !s.IsASCII():
		if _, err := EncodeUTF8(t, s, "strict"); err != nil {
			return err
		}
	}
	*c = CodecName{s.String(), true}
	return nil
}

// Or returns the name, or fallback if none was given.
func (c CodecName) Or(fallback string) string {
	if c.Given {
		return c.Name
	}
	return fallback
}

// Codecs is an interpreter's registry of codecs and error handlers.
type Codecs struct {
	imported atomic.Bool // the package encodings, which registers the standard codecs
	found    sync.Map    // normalised name to Value
	handlers sync.Map    // name to Value

	lock     sync.Mutex
	searches []Value // never changed in place
}

// CodecsOf returns the interpreter's registry.
func CodecsOf(t *Thread) *Codecs { return object.State[Codecs](t) }

// Register adds a search function.
func (c *Codecs) Register(search Value) {
	c.lock.Lock()
	defer c.lock.Unlock()
	c.searches = append(slices.Clip(c.searches), search)
}

// Unregister removes a search function, and forgets what it may have found.
func (c *Codecs) Unregister(search Value) {
	c.lock.Lock()
	defer c.lock.Unlock()
	if i := slices.Index(c.searches, search); i >= 0 {
		c.searches = slices.Concat(c.searches[:i], c.searches[i+1:])
		c.found.Clear()
	}
}

// codecNormalize appends name in lower case, with one underscore for each inner run of punctuation.
func codecNormalize(out []byte, name string) []byte {
	gap := false
	for _, c := range object.ViewBytes(name) {
		if c-'A' < 26 {
			c += 'a' - 'A'
		}
		if c-'a' >= 26 && c-'0' >= 10 && c != '.' {
			gap = len(out) > 0
			continue
		}
		if gap {
			out, gap = append(out, '_'), false
		}
		out = append(out, c)
	}
	return out
}

// LookupCodec returns codecs.lookup(encoding), a tuple of four.
func LookupCodec(t *Thread, encoding string) (Value, error) {
	c, name := CodecsOf(t), string(codecNormalize(nil, encoding))
	if info, ok := c.found.Load(name); ok {
		return info.(Value), nil
	}
	if !c.imported.Load() {
		if _, err := t.Import("encodings"); err != nil {
			return Value{}, err
		}
		c.imported.Store(true)
	}
	c.lock.Lock()
	searches := c.searches
	c.lock.Unlock()
	for _, search := range searches {
		switch info, err := t.Call(search, object.NewASCII(name)); {
		case err != nil:
			return Value{}, err
		case info == object.None:
		case info.Tuple() == nil || info.Tuple().Len() != 4:
			return Value{}, t.Raise(object.TypeError, "codec search functions must return 4-tuples")
		default:
			c.found.Store(name, info)
			return info, nil
		}
	}
	if len(searches) == 0 {
		return Value{}, t.Raise(object.LookupError, "no codec search functions registered: can't find encoding")
	}
	return Value{}, t.Raise(object.LookupError, "unknown encoding: %s", encoding)
}

// LookupTextCodec is LookupCodec for a codec between str and bytes. The error for any other
// recommends alternative, such as "codecs.encode()", unless that is empty.
func LookupTextCodec(t *Thread, encoding, alternative string) (Value, error) {
	info, err := LookupCodec(t, encoding)
	if err != nil {
		return Value{}, err
	}
	flag, err := t.OptionalAttr(info, codecIsTextName)
	isText := true
	if !flag.IsZero() {
		isText, err = t.Truth(flag)
	}
	switch {
	case err != nil:
		return Value{}, err
	case isText:
		return info, nil
	case alternative == "":
		return Value{}, t.Raise(object.LookupError, "'%s' is not a text encoding", encoding)
	}
	return Value{}, t.Raise(object.LookupError, "'%s' is not a text encoding; use %s to handle arbitrary codecs", encoding, alternative)
}

// CallCodec runs the encoder or decoder of a codec that was looked up as encoding.
func CallCodec(t *Thread, info Value, decode bool, input Value, encoding string, errors CodecName) (Value, error) {
	args := []Value{input, object.NewStr(errors.Name)}
	result, err := t.Call(info.Tuple().Items()[textFlag(decode)], args[:1+textFlag(errors.Given)]...)
	switch {
	case err != nil:
		return Value{}, ExceptionWithNote(t, err, [...]string{"encoding", "decoding"}[textFlag(decode)]+" with '"+encoding+"' codec failed")
	case result.Tuple() != nil && result.Tuple().Len() == 2:
		return result.Tuple().Items()[0], nil
	case decode:
		return Value{}, t.Raise(object.TypeError, "decoder must return a tuple (object,integer)")
	}
	return Value{}, t.Raise(object.TypeError, "encoder must return a tuple (object, integer)")
}

// A codecShortcut is an encoding that is converted without the registry.
type codecShortcut uint8

const (
	codecOther codecShortcut = iota
	codecUTF8
	codecASCII
	codecLatin1
	codecUTF16
	codecUTF32
)

func codecShortcutFor(t *Thread, encoding, errors string) (codecShortcut, error) {
	if t.Interp.DevMode {
		if _, err := LookupErrorHandler(t, errors); err != nil {
			return 0, err
		}
	}
	if encoding == "utf-8" {
		return codecUTF8, nil
	}
	switch string(codecNormalize(make([]byte, 0, 16), encoding)) {
	case "utf8", "utf_8":
		return codecUTF8, nil
	case "ascii", "us_ascii":
		return codecASCII, nil
	case "latin1", "latin_1", "iso_8859_1", "iso8859_1":
		return codecLatin1, nil
	case "utf16", "utf_16":
		return codecUTF16, nil
	case "utf32", "utf_32":
		return codecUTF32, nil
	}
	return codecOther, nil
}

func (s codecShortcut) wide() codec.Wide {
	if s == codecUTF16 {
		return codec.UTF16
	}
	return codec.UTF32
}

// EncodedBytes wraps the result of an encoder of package codec.
func EncodedBytes(t *Thread, data []byte, err error) (Value, error) {
	if err == nil {
		err = t.CheckSize(len(data), 1)
	}
	if err != nil {
		return Value{}, err
	}
	return object.WrapBytes(data), nil
}

// DecodedStr wraps the result of a decoder of package codec.
func DecodedStr(t *Thread, text []byte, err error) (Value, error) {
	if err == nil {
		err = t.CheckSize(len(text), 1)
	}
	if err != nil {
		return Value{}, err
	}
	return object.NewStr(object.ViewString(text)), nil
}

// EncodeUTF8 returns s.encode("utf-8", errors).
func EncodeUTF8(t *Thread, s *object.Str, errors string) (Value, error) {
	if s.IsASCII() || errors == "surrogatepass" || wtf8.IndexSurrogate(s.String()) < 0 {
		if len(s.String()) < textSmall/2 { // a copy that holds no pointer is cheaper than sharing
			return object.NewBytes(object.ViewBytes(s.String())), nil
		}
		return object.NewBytesFromString(s.String()), nil
	}
	data, err := codec.EncodeUTF8(s.String(), NewCodecHandler(t, errors, s.Value()))
	return EncodedBytes(t, data, err)
}

// Encode returns s.encode(encoding, errors).
func Encode(t *Thread, s *object.Str, encoding, errors string) (Value, error) {
	shortcut, err := codecShortcutFor(t, encoding, errors)
	var data []byte
	switch {
	case err != nil:
	case shortcut == codecOther:
		return codecEncodeByName(t, s, encoding, errors)
	case shortcut == codecUTF8 || s.IsASCII() && shortcut <= codecLatin1:
		return EncodeUTF8(t, s, errors)
	case shortcut == codecASCII:
		data, err = codec.EncodeASCII(s.String(), NewCodecHandler(t, errors, s.Value()))
	case shortcut == codecLatin1:
		data, err = codec.EncodeLatin1(s.String(), NewCodecHandler(t, errors, s.Value()))
	default:
		data, err = shortcut.wide().Encode(s.String(), NewCodecHandler(t, errors, s.Value()), codec.Marked)
	}
	return EncodedBytes(t, data, err)
}

func codecEncodeByName(t *Thread, s *object.Str, encoding, errors string) (Value, error) {
	info, err := LookupTextCodec(t, encoding, "codecs.encode()")
	if err != nil {
		return Value{}, err
	}
	result, err := CallCodec(t, info, false, s.Value(), encoding, CodecName{errors, errors != "strict"})
	switch {
	case err != nil || result.Bytes() != nil:
		return result, err
	case AsByteArray(result) != nil:
		err := t.Warn(object.RuntimeWarning, 1, "encoder %s returned bytearray instead of bytes; use codecs.encode() to encode to arbitrary types", encoding)
		return EncodedBytes(t, slices.Clone(AsByteArray(result).view(t)), err)
	}
	return Value{}, t.Raise(object.TypeError, "'%s' encoder returned '%s' instead of 'bytes'; use codecs.encode() to encode to arbitrary types", encoding, result.TypeName())
}

// FrozenBytes returns the contents of a bytes-like object, copied unless they cannot change.
func FrozenBytes(t *Thread, v Value) (string, error) {
	if b := v.Bytes(); b != nil {
		return b.String(), nil
	}
	data, err := t.ReadBytes(v)
	return string(data), err
}

// DecodeUTF8 returns data.decode("utf-8", errors), which may share data's memory.
func DecodeUTF8(t *Thread, data, errors string) (Value, error) {
	switch ascii := wtf8.ASCIIPrefix(data); {
	case len(data) > object.MaxLength:
		return Value{}, t.NoMemory()
	case ascii == len(data):
		return object.NewASCII(data), nil
	case utf8.ValidString(data[ascii:]):
		return object.MakeStr(data, ascii+textops.Unicode.Len(data[ascii:])).Value(), nil
	}
	text, _, err := codec.DecodeUTF8(data, NewCodecHandler(t, errors, Value{}), true)
	return DecodedStr(t, text, err)
}

// Decode returns str(v, encoding, errors) for a bytes-like v.
func Decode(t *Thread, v Value, encoding, errors string) (Value, error) {
	data, err := FrozenBytes(t, v)
	if err != nil {
		return Value{}, err
	}
	shortcut, err := codecShortcutFor(t, encoding, errors)
	var text []byte
	switch {
	case err != nil:
	case data == "" && !t.Interp.DevMode:
	case shortcut == codecOther:
		return codecDecodeByName(t, data, encoding, errors)
	case shortcut == codecUTF8 || shortcut <= codecLatin1 && wtf8.IsASCII(data):
		return DecodeUTF8(t, data, errors)
	case shortcut == codecASCII:
		text, err = codec.DecodeASCII(data, NewCodecHandler(t, errors, Value{}))
	case shortcut == codecLatin1:
		text = codec.DecodeLatin1(data)
	default:
		text, _, _, err = shortcut.wide().Decode(data, NewCodecHandler(t, errors, Value{}), codec.Marked, true)
	}
	return DecodedStr(t, text, err)
}

func codecDecodeByName(t *Thread, data, encoding, errors string) (Value, error) {
	info, err := LookupTextCodec(t, encoding, "codecs.decode()")
	if err != nil {
		return Value{}, err
	}
	result, err := CallCodec(t, info, true, NewMemoryViewOfBytes(t, object.ViewBytes(data), true), encoding, CodecName{errors, errors != "strict"})
	if err == nil && result.Str() == nil {
		return Value{}, t.Raise(object.TypeError, "'%s' decoder returned '%s' instead of 'str'; use codecs.decode() to decode to arbitrary types", encoding, result.TypeName())
	}
	return result, err
}
