package xml

import (
	"encoding/binary"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// decoder turns the input into UTF-8. With neither order nor charset, it is that already.
type decoder struct {
	detected bool
	raw      []byte // too little to decode
	order    binary.ByteOrder
	charset  *[256]rune
}

// undecodable stands for input that is not a character, so that scanning finds it in its place.
const undecodable = 0xFF

// width returns how many bytes of input a byte of UTF-8 accounts for.
func (d *decoder) width(c byte) int {
	switch {
	case d.order == nil && d.charset == nil:
		return 1
	case c&0xC0 == 0x80:
		return 0
	case d.order == nil:
		return 1
	case c >= 0xF0:
		return 4
	}
	return 2
}

func (p *Parser) decode(data []byte, final bool) {
	if len(p.raw) > 0 {
		data, p.raw = append(p.raw, data...), nil
	}
	if !p.detected {
		if len(data) < 2 && !final {
			p.raw = append(p.raw, data...)
			return
		}
		p.detect(data)
	}
	switch {
	case p.charset != nil:
		p.pending = appendCharset(p.pending, data, p.charset)
	case p.order == nil:
		p.pending = append(p.pending, data...)
	default:
		for ; len(data) >= 2; data = data[2:] {
			r := rune(p.order.Uint16(data))
			if utf16.IsSurrogate(r) {
				if len(data) < 4 {
					break
				}
				if r, data = utf16.DecodeRune(r, rune(p.order.Uint16(data[2:]))), data[2:]; r == utf8.RuneError {
					p.pending = append(p.pending, undecodable)
					continue
				}
			}
			p.pending = utf8.AppendRune(p.pending, r)
		}
		if p.raw = append(p.raw, data...); final && len(data) > 0 {
			p.pending = append(p.pending, '<') // a token that never ends
		}
	}
}

func appendCharset(out, data []byte, charset *[256]rune) []byte {
	for _, c := range data {
		if r := charset[c]; r == utf8.RuneError {
			out = append(out, undecodable)
		} else {
			out = utf8.AppendRune(out, r)
		}
	}
	return out
}

func (p *Parser) detect(data []byte) {
	p.detected = true
	switch name := strings.ToUpper(p.Encoding); {
	case name != "" && name != "UTF-8" && !strings.HasPrefix(name, "UTF-16"):
		p.charset = p.findCharset(p.Encoding)
	case len(data) < 2:
	case data[0] == 0xFF && data[1] == 0xFE, name == "UTF-16LE", data[0] != 0 && data[1] == 0:
		p.order = binary.LittleEndian
	case data[0] == 0xFE && data[1] == 0xFF, strings.HasPrefix(name, "UTF-16"), data[0] == 0:
		p.order = binary.BigEndian
	}
}

func (p *Parser) findCharset(name string) *[256]rune {
	charset, err := p.listener.Charset(name)
	p.check(err)
	for c, r := range charset { // markup must be where ASCII has it
		if r != rune(c) && (isMarkup(r) || isMarkup(rune(c))) {
			p.fail(ErrUnknownEncoding)
		}
	}
	return charset
}

func isMarkup(r rune) bool {
	return r < utf8.RuneSelf && classes[r]&legal != 0 && !strings.ContainsRune("$@\\^`{}~\x7f", r)
}

// declaration reads the byte order mark and the XML declaration, if there are any.
func (p *Parser) declaration() {
	const mark = "\uFEFF"
	if p.position.Byte+p.at == 0 && p.startsWith(0, mark) {
		p.at = len(mark)
		return
	}
	if start := p.at + len("<?xml"); p.startsWith(p.at, "<?xml") && (p.is(start, space) || p.text[start] == '?') {
		p.readDeclaration(start, p.find(start, "?>"))
	}
	p.phase = [...]phase{wholeDocument: inProlog, externalContent: inContent, externalSubset: inSubset}[p.role]
}

func (p *Parser) readDeclaration(at, end int) {
	malformed := ErrXMLDecl
	if p.IsChild() {
		malformed = ErrTextDecl
	}
	// field returns the value of the next pseudo-attribute and its place, if it has this name.
	field := func(name string) (any, int) {
		i := p.skipSpace(at)
		if i == at || !strings.HasPrefix(p.text[i:end], name) {
			return nil, i
		}
		if i = p.skipSpace(i + len(name)); p.text[i] != '=' {
			p.failAt(i, malformed)
		}
		i = p.skipSpace(i + 1)
		last := i + 1
		for last < end && p.text[last] != ':' && classes[p.text[last]]&nameRest != 0 {
			last++
		}
		if !isQuote(p.text[i]) || p.text[last] != p.text[i] {
			p.failAt(last, malformed)
		}
		at = last + 1
		return p.text[i+1 : last], i + 1
	}
	version, place := field("version")
	if version == nil && !p.IsChild() {
		p.failAt(place, malformed)
	}
	encoding, encodingPlace := field("encoding")
	if encoding == "" || encoding == nil && p.IsChild() {
		p.failAt(encodingPlace, malformed)
	}
	standalone := -1
	switch answer, place := field("standalone"); {
	case answer == nil:
	case answer == "no" && !p.IsChild():
		standalone = 0
	case answer == "yes" && !p.IsChild():
		if standalone, p.standalone = 1, true; p.Parameters == UnlessStandalone {
			p.Parameters = Never
		}
	default:
		p.failAt(place, malformed)
	}
	if at = p.skipSpace(at); at != end {
		p.failAt(at, malformed)
	}
	p.consume(end+2, p.emit(XMLDecl, version, encoding, standalone))
	if name, declared := encoding.(string); declared && p.Encoding == "" {
		p.mark(encodingPlace)
		switch upper := strings.ToUpper(name); {
		case strings.HasPrefix(upper, "UTF-16") != (p.order != nil):
			p.fail(ErrIncorrectEncoding)
		case p.order == nil && upper != "UTF-8":
			charset := p.findCharset(name)
			p.Position()
			p.charset = charset
			p.text = string(appendCharset([]byte(p.text[:p.at]), []byte(p.text[p.at:]), charset))
		}
	}
}
