package syntax

import (
	"fmt"
	"math/big"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/taipan-py/taipan/internal/constant"
	"github.com/taipan-py/taipan/internal/ucd"
	"github.com/taipan-py/taipan/internal/wtf8"
)

// This file gives numbers and strings their values.

// number parses the current token, a number.
func (p *parser) number() *Constant {
	text := p.text(&p.tokens[p.pos])
	if strings.IndexByte(text, '_') >= 0 {
		if p.opts.FeatureVersion < 6 {
			p.fail("Underscores in numeric literals are only supported in Python 3.6 and greater")
		}
		text = strings.ReplaceAll(text, "_", "")
	}
	return p.literal(p.numberValue(text))
}

func (p *parser) numberValue(text string) constant.Value {
	base := 10
	if len(text) > 2 && text[0] == '0' {
		switch text[1] | 0x20 {
		case 'x':
			base, text = 16, text[2:]
		case 'o':
			base, text = 8, text[2:]
		case 'b':
			base, text = 2, text[2:]
		}
	}
	// The scanner has checked the syntax, and a float that is too large is rightly infinite.
	if last := len(text) - 1; text[last]|0x20 == 'j' {
		f, _ := strconv.ParseFloat(text[:last], 64)
		return complex(0, f)
	}
	if base == 10 && strings.ContainsAny(text, ".eE") {
		f, _ := strconv.ParseFloat(text, 64)
		return f
	}
	if n, err := strconv.ParseInt(text, base, 64); err == nil {
		return n
	}
	if limit := p.opts.MaxIntDigits; base == 10 && limit > 0 && len(text) > limit {
		line := p.tokens[p.pos].Line
		p.failAt(Range{line, noColumn, line, noColumn},
			"Exceeds the limit (%d digits) for integer string conversion: value has %d digits; "+
				"use sys.set_int_max_str_digits() to increase the limit - "+
				"Consider hexadecimal for huge integer literals to avoid decimal conversion limits.", limit, len(text))
	}
	n, _ := new(big.Int).SetString(text, base)
	return n
}

// plainString parses the current token, a string or bytes literal.
func (p *parser) plainString() *Constant {
	t := p.tokens[p.pos]
	text := p.text(&t)
	raw, isBytes, prefix := false, false, 0
	for ; text[prefix] > '\''; prefix++ {
		raw = raw || text[prefix]|0x20 == 'r'
		isBytes = isBytes || text[prefix]|0x20 == 'b'
	}
	quotes := 1
	if len(text)-prefix >= 6 && text[prefix+1] == text[prefix] {
		quotes = 3
	}
	body := text[prefix+quotes : len(text)-quotes]
	if isBytes && !wtf8.IsASCII(body) {
		p.failAt(t.Range, "bytes can only contain ASCII literal characters")
	}
	p.checkEncoding(body)
	if !raw {
		if prefix == 0 {
			t.Col += int32(quotes)
		}
		var problem string
		if body, problem = p.unescape(body, isBytes, &t); problem != "" {
			p.fail("%s", problem)
		}
	}
	if isBytes {
		return p.literal(constant.Bytes(body))
	}
	c := p.literal(body)
	if text[0] == 'u' {
		c.Kind = "u"
	}
	return c
}

// checkEncoding refuses text that is not UTF-8, which only a script can bring this far.
func (p *parser) checkEncoding(text string) {
	if !p.opts.Script || utf8.ValidString(text) {
		return
	}
	if p.opts.Decode != nil {
		if _, err := p.opts.Decode("utf-8", text); err != nil {
			p.fail("(unicode error) %v", err)
		}
	}
	p.fail("(unicode error) 'utf-8' codec can't decode the string")
}

// unescape replaces the escape sequences in body, the text of t, and warns of the first invalid one.
// If one is malformed, it returns an error's message instead.
func (p *parser) unescape(body string, isBytes bool, t *token) (text, problem string) {
	if strings.IndexByte(body, '\\') < 0 {
		return body, ""
	}
	u := unescaper{body: body, isBytes: isBytes, out: make([]byte, 0, len(body))}
	if problem = u.run(); problem != "" {
		return "", problem
	}
	// The scanner has warned of a backslash before a brace in an f-string.
	if u.invalid != "" && t.end > p.warnedUpTo && (t.kind == tString || u.invalid != "{" && u.invalid != "}") {
		p.warnedUpTo = t.end
		p.warnInvalidEscape(u.invalid, body[:u.invalidAt], t)
	}
	return string(u.out), ""
}

func (p *parser) warnInvalidEscape(escape, before string, t *token) {
	if p.memo != nil {
		return
	}
	line, col := t.Line+int32(strings.Count(before, "\n")), t.Col+int32(len(before))
	if i := strings.LastIndexByte(before, '\n'); i >= 0 {
		col = int32(len(before) - i - 1)
	}
	r := Range{line, col, line, col + 2}
	warning, message := invalidEscapeMessages(escape)
	if p.scanner.warningIsError(Warning{Msg: warning, Range: r, Deprecation: p.opts.FeatureVersion < 12}) {
		p.failAt(r, "%s", message)
	}
}

// invalidEscapeMessages words the warning for what follows a backslash, and the error that can replace it.
func invalidEscapeMessages(escape string) (warning, message string) {
	what := "escape"
	if len(escape) == 3 {
		what = "octal escape"
	}
	fact := fmt.Sprintf(`"\%s" is an invalid %s sequence. `, escape, what)
	advice := fmt.Sprintf(`Did you mean "\\%s"? A raw string is also an option.`, escape)
	return fact + "Such sequences will not work in the future. " + advice, fact + advice
}

type unescaper struct {
	body    string
	isBytes bool
	pos     int
	out     []byte

	invalid   string // what follows the backslash of the first invalid escape
	invalidAt int
}

// run decodes the whole body. It returns the message of an error, or "".
func (u *unescaper) run() string {
	for {
		n := strings.IndexByte(u.body[u.pos:], '\\')
		if n < 0 || u.pos+n == len(u.body)-1 {
			u.out = append(u.out, u.body[u.pos:]...)
			return ""
		}
		start := u.pos + n
		u.out = append(u.out, u.body[u.pos:start]...)
		u.pos = start + 2
		reason := u.escape(start)
		if reason != "" && u.isBytes {
			return fmt.Sprintf(`(value error) invalid \x escape at position %d`, start)
		}
		if reason != "" {
			return fmt.Sprintf("(unicode error) 'unicodeescape' codec can't decode bytes in position %d-%d: %s",
				u.codecPosition(start), u.codecPosition(u.pos)-1, reason)
		}
	}
}

// codecPosition converts an offset to the one in CPython's messages, which count
// each character beyond ASCII as a ten-byte escape.
func (u *unescaper) codecPosition(offset int) int {
	position := 0
	for _, r := range u.body[:offset] {
		if position++; r >= utf8.RuneSelf {
			position += 9
		}
	}
	return position
}

// escape decodes the sequence whose backslash is at start. It returns the reason for an error, or "".
func (u *unescaper) escape(start int) string {
	const letters, meanings = `\'"abfnrtv`, "\\'\"\a\b\f\n\r\t\v"
	c := u.body[start+1]
	switch i := strings.IndexByte(letters, c); {
	case i >= 0:
		u.out = append(u.out, meanings[i])
	case c == '\n':
	case c-'0' < 8:
		r := rune(c - '0')
		for ; u.pos < min(start+4, len(u.body)) && u.body[u.pos]-'0' < 8; u.pos++ {
			r = r<<3 | rune(u.body[u.pos]-'0')
		}
		if r > 0o377 {
			u.noteInvalid(start)
		}
		u.emit(r)
	case c == 'x':
		return u.hex(2, `truncated \xXX escape`)
	case c == 'u' && !u.isBytes:
		return u.hex(4, `truncated \uXXXX escape`)
	case c == 'U' && !u.isBytes:
		return u.hex(8, `truncated \UXXXXXXXX escape`)
	case c == 'N' && !u.isBytes:
		return u.named()
	default:
		if c < utf8.RuneSelf {
			u.noteInvalid(start)
		}
		u.out = append(u.out, '\\', c)
	}
	return ""
}

func (u *unescaper) noteInvalid(start int) {
	if u.invalid == "" {
		u.invalid, u.invalidAt = u.body[start+1:u.pos], start
	}
}

func (u *unescaper) emit(r rune) {
	if u.isBytes {
		u.out = append(u.out, byte(r))
	} else {
		u.out = wtf8.AppendRune(u.out, r)
	}
}

func (u *unescaper) hex(digits int, truncated string) string {
	for range digits {
		if u.pos == len(u.body) || !isHexDigit(u.body[u.pos]) {
			return truncated
		}
		u.pos++
	}
	n, _ := strconv.ParseUint(u.body[u.pos-digits:u.pos], 16, 32)
	if n > utf8.MaxRune {
		return "illegal Unicode character"
	}
	u.emit(rune(n))
	return ""
}

func (u *unescaper) named() string {
	const malformed = `malformed \N character escape`
	rest, ok := strings.CutPrefix(u.body[u.pos:], "{")
	if !ok {
		return malformed
	}
	name, _, closed := strings.Cut(rest, "}")
	if u.pos += 1 + len(name); !closed || name == "" {
		return malformed
	}
	u.pos++
	// A named sequence of several characters is not allowed here.
	text, ok := ucd.Lookup(name)
	if !ok || utf8.RuneCountInString(text) != 1 {
		return "unknown Unicode character name"
	}
	u.out = append(u.out, text...)
	return ""
}
