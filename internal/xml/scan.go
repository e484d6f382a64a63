package xml

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// The classes of ASCII characters.
const (
	legal = 1 << iota
	plain // needs no attention in text
	space
	nameStart
	nameRest
)

var classes = func() (table [256]uint8) {
	for c := ' '; c < utf8.RuneSelf; c++ {
		switch table[c] = legal | plain; {
		case c >= 'a' && c <= 'z', c >= 'A' && c <= 'Z', c == '_', c == ':':
			table[c] |= nameStart | nameRest
		case c >= '0' && c <= '9', c == '-', c == '.':
			table[c] |= nameRest
		case c == '<', c == '&', c == ']':
			table[c] = legal
		}
	}
	table[' '], table['\t'], table['\n'], table['\r'] = legal|plain|space, legal|plain|space, legal|space, legal|space
	return table
}()

func isQuote(c byte) bool { return c == '"' || c == '\'' }

func isCharacter(r rune) bool {
	if r < utf8.RuneSelf {
		return classes[r]&legal != 0
	}
	return utf8.ValidRune(r) && r != 0xFFFE && r != 0xFFFF
}

// inName reports whether a character beyond ASCII may start a name or continue one.
func inName(r rune, first bool) bool {
	if r == 0xB7 || r >= 0x300 && r <= 0x36F || r == 0x203F || r == 0x2040 {
		return !first
	}
	return r >= 0xC0 && r <= 0x1FFF && r != 0xD7 && r != 0xF7 && r != 0x37E || r == 0x200C || r == 0x200D ||
		r >= 0x2070 && r <= 0x218F || r >= 0x2C00 && r <= 0x2FEF || r >= 0x3001 && r <= 0xD7FF ||
		r >= 0xF900 && r <= 0xFDCF || r >= 0xFDF0 && r <= 0xEFFFF
}

// byteAt returns a byte that the current token needs.
func (p *Parser) byteAt(i int) byte {
	if i >= len(p.text) {
		p.starve(ErrUnclosedToken)
	}
	return p.text[i]
}

func (p *Parser) is(i int, class uint8) bool { return classes[p.byteAt(i)]&class != 0 }

// expect returns the place after a byte that must be at i.
func (p *Parser) expect(i int, c byte) int {
	if p.byteAt(i) != c {
		p.failAt(i, ErrInvalidToken)
	}
	return i + 1
}

// startsWith waits for more input if it cannot yet tell.
func (p *Parser) startsWith(i int, prefix string) bool {
	if rest := p.text[i:]; !p.final && len(rest) < len(prefix) && strings.HasPrefix(prefix, rest) {
		panic(needsMore{})
	}
	return strings.HasPrefix(p.text[i:], prefix)
}

func (p *Parser) skipSpace(i int) int {
	for i < len(p.text) && classes[p.text[i]]&space != 0 {
		i++
	}
	return i
}

// character returns the legal character at i, and the place after it.
func (p *Parser) character(i int) (rune, int) {
	if p.is(i, legal) {
		return rune(p.text[i]), i + 1
	}
	r, size := utf8.DecodeRuneInString(p.text[i:])
	if !utf8.FullRuneInString(p.text[i:]) {
		p.starve(ErrPartialChar)
	}
	if size == 1 || !isCharacter(r) {
		p.failAt(i, ErrInvalidToken)
	}
	return r, i + size
}

// find returns where a delimiter next is, and checks the characters before it.
func (p *Parser) find(i int, delimiter string) int {
	for p.byteAt(i) != delimiter[0] || !p.startsWith(i, delimiter) {
		_, i = p.character(i)
	}
	return i
}

// word returns the end of a run of name characters.
func (p *Parser) word(i int) int {
	for {
		if c := p.byteAt(i); classes[c]&nameRest != 0 {
			i++
		} else if c < utf8.RuneSelf {
			return i
		} else if r, next := p.character(i); inName(r, false) {
			i = next
		} else {
			return i
		}
	}
}

func isName(word string) bool {
	r, _ := utf8.DecodeRuneInString(word)
	return word != "" && (classes[word[0]]&nameStart != 0 || r >= utf8.RuneSelf && inName(r, true))
}

// name returns the end of the name that must start at i.
func (p *Parser) name(i int) int {
	end := p.word(i)
	name := p.text[i:end]
	if !isName(name) {
		p.failAt(i, ErrInvalidToken)
	}
	if colon := strings.IndexByte(name, ':'); colon >= 0 && p.Namespaces {
		if last := strings.LastIndexByte(name, ':'); colon == 0 || last != colon {
			p.failAt(i+last, ErrInvalidToken)
		} else if !isName(name[colon+1:]) {
			p.failAt(i+colon+1, ErrInvalidToken)
		}
	}
	return end
}

// reference returns the end of the reference that starts at i.
func (p *Parser) reference(i int) int {
	if p.text[i] != '&' || p.byteAt(i+1) != '#' {
		return p.expect(p.name(i+1), ';')
	}
	digits := "0123456789"
	if i += 2; p.byteAt(i) == 'x' {
		digits, i = "0123456789abcdefABCDEF", i+1
	}
	first := i
	for strings.IndexByte(digits, p.byteAt(i)) >= 0 {
		i++
	}
	if i == first {
		p.failAt(i, ErrInvalidToken)
	}
	return p.expect(i, ';')
}

// literal returns what a character reference or a predefined entity stands for, or "" for any other name.
func (p *Parser) literal(name string) string {
	switch name {
	case "lt":
		return "<"
	case "gt":
		return ">"
	case "amp":
		return "&"
	case "quot":
		return `"`
	case "apos":
		return "'"
	}
	if name[0] != '#' {
		return ""
	}
	digits, base := name[1:], 10
	if digits[0] == 'x' {
		digits, base = digits[1:], 16
	}
	n, err := strconv.ParseInt(digits, base, 32)
	if err != nil || !isCharacter(rune(n)) {
		p.fail(ErrBadCharRef)
	}
	return string(rune(n))
}

// within runs body with other text as the source. Errors in it are placed at the current event.
func (p *Parser) within(text string, body func()) {
	if len(p.outer) > maxDepth {
		p.fail(ErrNoMemory)
	}
	p.outer = append(p.outer, p.source)
	p.source = source{text: text, final: true}
	body()
	p.source, p.outer = p.outer[len(p.outer)-1], p.outer[:len(p.outer)-1]
}

func normalizeLines(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

func collapseSpaces(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == ' ' }), " ")
}
