package syntax

import (
	"fmt"
	"strings"
)

// place is a position in the source, with what is needed to report an error there.
type place struct {
	pos, lineStart int
	line           int32
}

func (s *scanner) placeOf(pos int) place { return place{pos, s.lineStart, s.line} }

// fstring is the scanner's state within an f-string or a t-string.
type fstring struct {
	start  place
	quote  string // one or three characters
	letter byte   // 'f' or 't'
	raw    bool

	inText   bool // between fields, or in a format specification
	inSpec   bool
	fields   int // how many replacement fields are open
	brackets int // how many brackets are open, the fields' braces included
}

// kind returns the token of this kind of string that corresponds to an f-string's.
func (f *fstring) kind(k kind) kind {
	if f.letter == 't' {
		return k + tTStringStart - tFStringStart
	}
	return k
}

// startFormatSpec reports whether a colon ends a field's expression, and if so returns to text.
func (f *fstring) startFormatSpec() bool {
	if f.fields == 0 || f.brackets != f.fields {
		return false
	}
	f.inText, f.inSpec = true, true
	return true
}

// closeBracket reports whether the string has a bracket to close.
func (f *fstring) closeBracket(c byte) bool {
	if c == '}' && f.brackets == f.fields {
		f.fields--
		f.inText, f.inSpec = true, false
	}
	f.brackets--
	return f.brackets >= 0
}

// scanPrefixedString reads the string that follows word, if word is a string's prefix.
func (s *scanner) scanPrefixedString(t *token, start int, word string) bool {
	const letters = "ubrft"
	seen := 0
	bit := func(c byte) int { return 1 << (strings.IndexByte(letters, c) + 1) }
	for i := range len(word) {
		b := bit(word[i] | 0x20)
		if b == 1 || seen&b != 0 {
			return false
		}
		seen |= b
	}
	if len(word) > 1 {
		for _, pair := range [...]string{"ub", "ur", "uf", "ut", "bf", "bt", "ft"} {
			if seen&bit(pair[0]) != 0 && seen&bit(pair[1]) != 0 {
				s.failBetween(start, s.pos, "'%c' and '%c' prefixes are incompatible", pair[0], pair[1])
			}
		}
	}
	f := fstring{start: s.placeOf(start), letter: 'f', raw: seen&bit('r') != 0, inText: true}
	if seen&bit('t') != 0 {
		f.letter = 't'
	} else if seen&bit('f') == 0 {
		s.scanString(t, start, s.pos)
		return true
	}
	f.quote = s.openQuote(s.pos)
	if len(s.fstrings)+1 >= maxFStrings {
		s.fail("too many nested f-strings or t-strings")
	}
	s.fstrings = append(s.fstrings, f)
	s.finish(t, f.kind(tFStringStart), start)
	return true
}

// openQuote reads and returns the one or three quotes at pos.
func (s *scanner) openQuote(pos int) string {
	s.pos = pos + 1
	if c := s.src[pos]; s.at(pos+1) == c && s.at(pos+2) == c {
		s.pos = pos + 3
	}
	return s.src[pos:s.pos]
}

// finishFrom is finish for a token that may have started on an earlier line.
func (s *scanner) finishFrom(t *token, k kind, start place) {
	s.finish(t, k, start.pos)
	t.Line, t.Col = start.line, int32(start.pos-start.lineStart)
}

func (s *scanner) scanString(t *token, prefixStart, quoteStart int) {
	start := s.placeOf(prefixStart)
	quote := s.openQuote(quoteStart)
	escapedQuote := false
	for {
		line, pos := s.src[:s.lineEnd], s.pos
		for q := quote[0]; pos < len(line); pos++ {
			switch c := line[pos]; {
			case c == q && strings.HasPrefix(line[pos:], quote):
				s.pos = pos + len(quote)
				s.finishFrom(t, tString, start)
				return
			case c == '\\':
				pos++
				escapedQuote = escapedQuote || s.at(pos) == q
				if s.at(pos) == '\r' {
					pos++
				}
			case c == '\n' && len(quote) == 1:
				s.failOpenString(start, quote, escapedQuote, faultReported)
			}
		}
		if s.pos = s.lineEnd; !s.nextLine() {
			s.failOpenString(start, quote, escapedQuote, faultOpenString)
		}
	}
}

func (s *scanner) failOpenString(start place, quote string, escapedQuote bool, f fault) {
	if n := len(s.fstrings); n > 0 && s.fstrings[n-1].quote == quote {
		// This quote was meant to close the f-string.
		s.failAt(start, faultReported, fmt.Sprintf("%c-string: expecting '}'", s.fstrings[n-1].letter))
	}
	message := s.unterminated("string", quote)
	if escapedQuote && len(quote) == 1 {
		message += "; perhaps you escaped the end quote?"
	}
	s.failAt(start, f, message)
}

func (s *scanner) failOpenFString(f *fstring) {
	cause := faultReported
	if len(f.quote) == 3 {
		cause = faultOpenString
	}
	s.failAt(f.start, cause, s.unterminated(string(f.letter)+"-string", f.quote))
}

func (s *scanner) unterminated(what, quote string) string {
	if len(quote) == 3 {
		what = "triple-quoted " + what
	}
	return fmt.Sprintf("unterminated %s literal (detected at line %d)", what, s.line)
}

func (s *scanner) failAt(at place, f fault, message string) {
	s.pos, s.lineStart, s.line = at.pos+1, at.lineStart, at.line
	panic(&failure{f, s.errorHere("%s", message)})
}

// scanFStringText reads a stretch of literal text, or the closing quote. It
// reports false, and reads nothing, if a replacement field starts here.
func (s *scanner) scanFStringText(t *token, f *fstring) bool {
	start := s.placeOf(s.pos)
	if s.at(s.pos) == '{' && s.at(s.pos+1) != '{' {
		s.openField(f)
		return false
	}
	if strings.HasPrefix(s.src[s.pos:s.lineEnd], f.quote) {
		s.pos += len(f.quote)
		s.finish(t, f.kind(tFStringEnd), start.pos)
		s.fstrings = s.fstrings[:len(s.fstrings)-1]
		return true
	}
	doubledBrace := s.skipFStringText(f)
	s.finishFrom(t, f.kind(tFStringMiddle), start)
	if doubledBrace {
		t.end--
	}
	return true
}

func (s *scanner) openField(f *fstring) {
	if f.fields++; f.fields > maxFieldDepth {
		s.fail("%c-string: expressions nested too deeply", f.letter)
	}
	f.inText = false
}

// skipFStringText moves to the end of a stretch of text, and reports whether that ends with a doubled brace.
func (s *scanner) skipFStringText(f *fstring) bool {
	inCharacterName := false
	for {
		if s.pos >= s.lineEnd {
			if s.pos = s.lineEnd; !s.nextLine() {
				s.failOpenFString(f)
			}
		}
		switch c := s.src[s.pos]; c {
		case f.quote[0]:
			if strings.HasPrefix(s.src[s.pos:s.lineEnd], f.quote) {
				return false
			}
		case '\n':
			if len(f.quote) == 3 {
				break
			}
			if f.inSpec {
				s.pos++
				s.fail("%c-string: newlines are not allowed in format specifiers for single quoted %[1]c-strings", f.letter)
			}
			s.failOpenFString(f)
		case '{', '}':
			if c == '}' && inCharacterName {
				s.pos++
				return false
			}
			if s.at(s.pos+1) == c && !f.inSpec && (c == '{' || f.fields == 0) {
				s.pos += 2
				return true
			}
			if c == '{' {
				s.openField(f)
			}
			f.inText, f.inSpec = false, false
			return false
		case '\\':
			if s.pos++; s.at(s.pos) == '\r' {
				s.pos++
			}
			if next := s.at(s.pos); next == '{' || next == '}' {
				if !f.raw {
					s.warnEscapedBrace(next)
				}
				continue
			} else if next == 'N' && !f.raw && s.at(s.pos+1) == '{' {
				inCharacterName = true
				s.pos++
			}
		}
		s.pos++
	}
}

func (s *scanner) warnEscapedBrace(brace byte) {
	warning, message := invalidEscapeMessages(string(brace))
	if s.warningIsError(Warning{Msg: warning, Range: Range{Line: s.line, EndLine: s.line}}) {
		s.pos++
		s.fail("%s", message)
	}
}
