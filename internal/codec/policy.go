package codec

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/taipan-py/taipan/internal/textops"
	"github.com/taipan-py/taipan/internal/ucd"
	"github.com/taipan-py/taipan/internal/wtf8"
)

// A Policy is one of the standard error handlers that need no exception object to do their work.
type Policy uint8

// The policies. Ask stands for any other handler.
const (
	Ask Policy = iota
	Ignore
	Replace
	BackslashReplace
	XMLCharRefReplace
	NameReplace
	SurrogateEscape
)

// escapeBase is the surrogate that SurrogateEscape adds a byte to.
const escapeBase = 0xDC00

// PolicyNamed returns the policy of the error handler with the given name.
func PolicyNamed(name string) Policy {
	switch name {
	case "ignore":
		return Ignore
	case "replace":
		return Replace
	case "backslashreplace":
		return BackslashReplace
	case "xmlcharrefreplace":
		return XMLCharRefReplace
	case "namereplace":
		return NameReplace
	case "surrogateescape":
		return SurrogateEscape
	}
	return Ask
}

// AppendDecoded appends the text that stands in for undecodable bytes, and returns how many of
// them it stands for: none if the policy has no answer.
func (p Policy) AppendDecoded(out []byte, bad string) (_ []byte, used int) {
	switch p {
	case Ignore:
		return out, len(bad)
	case Replace:
		return wtf8.AppendRune(out, utf8.RuneError), len(bad)
	case BackslashReplace:
		for i := range len(bad) {
			out = textops.AppendHexEscape(out, rune(bad[i]))
		}
		return out, len(bad)
	case SurrogateEscape:
		for ; used < min(len(bad), 4) && bad[used] >= utf8.RuneSelf; used++ {
			out = wtf8.AppendRune(out, escapeBase+rune(bad[used]))
		}
	}
	return out, used
}

// Substitute returns the text to encode in place of unencodable text, if the policy gives one.
func (p Policy) Substitute(bad string) (string, bool) {
	switch p {
	case Ask, SurrogateEscape:
		return "", false
	case Ignore:
		return "", true
	case Replace:
		return strings.Repeat("?", wtf8.RuneCount(bad)), true
	}
	var out []byte
	for _, r := range wtf8.Runes(bad) {
		var name string
		if p == NameReplace {
			name = ucd.Current.Name(r)
		}
		switch {
		case p == XMLCharRefReplace:
			out = append(strconv.AppendInt(append(out, "&#"...), int64(r), 10), ';')
		case name != "":
			out = append(out, `\N{`+name+`}`...)
		default:
			out = textops.AppendHexEscape(out, r)
		}
	}
	return string(out), true
}

// AppendUnescaped appends the bytes that SurrogateEscape turned into the surrogates at the start of
// text, and returns the size of those.
func AppendUnescaped(out []byte, text string) (_ []byte, used int) {
	for i, r := range wtf8.Runes(text) {
		if r < escapeBase+0x80 || r > escapeBase+0xFF {
			return out, i
		}
		out = append(out, byte(r))
	}
	return out, len(text)
}

// A UTF is a form in which the surrogatepass handler can spell a surrogate.
type UTF struct {
	Size  int // bytes in a surrogate
	order ByteOrder
}

// UTFNamed returns the form that an encoding's name means, if it means one.
func UTFNamed(encoding string) (UTF, bool) {
	trimSeparator := func(s string) string {
		if s != "" && (s[0] == '-' || s[0] == '_') {
			return s[1:]
		}
		return s
	}
	rest, isUTF := strings.CutPrefix(strings.ToLower(encoding), "utf")
	if rest = trimSeparator(rest); isUTF && rest == "8" || encoding == "cp65001" {
		return UTF{Size: 3}, true
	}
	if !isUTF || !strings.HasPrefix(rest, "16") && !strings.HasPrefix(rest, "32") {
		return UTF{}, false
	}
	form := UTF{Size: 2, order: LittleEndian}
	if rest[0] == '3' {
		form.Size = 4
	}
	suffix := trimSeparator(rest[2:])
	if suffix == "be" {
		form.order = BigEndian
	}
	return form, len(rest) == 2 || suffix == "le" || suffix == "be"
}

// EncodeSurrogates spells text, unless it holds something other than surrogates.
func (f UTF) EncodeSurrogates(text string) (out []byte, ok bool) {
	for _, r := range wtf8.Runes(text) {
		switch {
		case !wtf8.IsSurrogate(r):
			return nil, false
		case f.Size == 3:
			out = wtf8.AppendRune(out, r)
		default:
			out = f.order.appendUnit(out, r, f.Size)
		}
	}
	return out, true
}

// DecodeSurrogate reads the surrogate that data starts with, if it does.
func (f UTF) DecodeSurrogate(data string) (r rune, ok bool) {
	switch {
	case len(data) < f.Size:
	case f.Size == 3:
		r, _ = wtf8.DecodeRune(data)
	default:
		r = f.order.unit(data, f.Size)
	}
	return r, wtf8.IsSurrogate(r)
}
