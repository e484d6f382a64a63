package syntax

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/taipan-py/taipan/internal/ucd"
)

// Limits on nesting, which are CPython's.
const (
	maxIndents     = 100
	maxBrackets    = 200
	maxFStrings    = 150
	maxFieldDepth  = 3
	columnsInATab  = 8
	endOfLineOrEOF = 0 // what at returns past the line; sources with null bytes are refused
)

// scanner splits source into tokens. It takes in a line only when it needs a
// character from it, because both the place of some errors and the tokenize
// module's reading of its input show how far it has looked.
//
// It reports a fault by panicking with a failure.
type scanner struct {
	src       string
	pos       int
	line      int32 // the number of the current line
	lineStart int
	lineEnd   int // just past the current line's newline
	// joinedStart is where the current line starts when it is taken together with those
	// that a backslash or a string joins to it.
	joinedStart int

	atLineStart bool
	blankLine   bool // the current line holds at most a comment
	exhausted   bool // an attempt to read past the end has been made

	indents        []indentation
	pendingIndents int // negative for dedents
	brackets       []bracket
	fstrings       []fstring

	filename     string
	warn         WarnFunc
	typeComments bool
	diamond      bool // inequality is spelled <>

	// lossless keeps comments and blank lines, and lets through the faults that the
	// tokenize module tolerates.
	lossless bool
	// refill, if set, appends a line to src and reports whether there was one.
	refill func() bool
}

// indentation is measured twice, with wide and narrow tabs. Blocks must nest alike in both.
type indentation struct{ wide, narrow int }

type bracket struct {
	char      byte
	line, col int32
}

// fault classifies what stopped the scanner. The parser and the tokenize module
// word and place most of them differently.
type fault uint8

const (
	faultNone         fault = iota
	faultReported           // the failure carries its error
	faultOpenString         // likewise, and more input could close the string
	faultEOF                // the source ended within brackets or after a backslash
	faultDedent             // no enclosing block has this indentation
	faultTabs               // the indentation depends on the width of a tab
	faultTooDeep            // more than maxIndents blocks
	faultContinuation       // a backslash is not the last character of its line
)

// describe returns the class and message of a fault in indentation or continuation.
func (f fault) describe() (ErrorClass, string) {
	switch f {
	case faultDedent:
		return IndentationError, "unindent does not match any outer indentation level"
	case faultTabs:
		return TabError, "inconsistent use of tabs and spaces in indentation"
	case faultTooDeep:
		return IndentationError, "too many levels of indentation"
	}
	return SyntaxError, "unexpected character after line continuation character"
}

// failure is the panic that unwinds the scanner and the parser.
type failure struct {
	fault fault // faultNone if the parser failed
	err   error
}

// catch runs f and returns the failure that stopped it, if any.
func catch(f func()) (caught *failure) {
	defer func() {
		if r := recover(); r != nil {
			var ok bool
			if caught, ok = r.(*failure); !ok {
				panic(r)
			}
		}
	}()
	f()
	return nil
}

// at returns the byte at offset i of the source, if that is within the current line.
func (s *scanner) at(i int) byte {
	if i < s.lineEnd {
		return s.src[i]
	}
	return endOfLineOrEOF
}

// nextLine moves on from a line that is used up, and reports whether there is another.
func (s *scanner) nextLine() bool {
	if s.lineEnd == len(s.src) && (s.exhausted || s.refill == nil || !s.refill()) {
		s.exhausted = true
		return false
	}
	s.line++
	s.lineStart = s.lineEnd
	if n := strings.IndexByte(s.src[s.lineStart:], '\n'); n >= 0 {
		s.lineEnd += n + 1
	} else {
		s.lineEnd = len(s.src)
	}
	if s.refill != nil && strings.IndexByte(s.src[s.lineStart:s.lineEnd], 0) >= 0 {
		s.fail("source code cannot contain null bytes")
	}
	return true
}

// finish makes t the token that runs from start, on the current line, to the scanner's position.
func (s *scanner) finish(t *token, k kind, start int) {
	t.kind, t.depth = k, uint8(len(s.brackets))
	t.start, t.end = int32(start), int32(s.pos)
	t.Range = Range{s.line, int32(start - s.lineStart), s.line, int32(s.pos - s.lineStart)}
}

// finishEmpty makes t a token that has no text.
func (s *scanner) finishEmpty(t *token, k kind) {
	s.finish(t, k, s.pos)
	t.Col, t.EndCol = noColumn, noColumn
}

// scan reads the next token into t.
func (s *scanner) scan(t *token) {
	if n := len(s.fstrings); n > 0 && s.fstrings[n-1].inText && s.scanFStringText(t, &s.fstrings[n-1]) {
		return
	}
	for {
		if s.atLineStart {
			s.startLine()
		}
		if s.pendingIndents != 0 {
			if s.pendingIndents > 0 {
				s.pendingIndents--
				s.finishEmpty(t, tIndent)
			} else {
				s.pendingIndents++
				s.finishEmpty(t, tDedent)
			}
			return
		}

		line, start := s.src[:s.lineEnd], s.pos
		for start < len(line) && (line[start] == ' ' || line[start] == '\t' || line[start] == '\f') {
			start++
		}
		if start >= len(line) {
			if s.pos = start; s.nextLine() {
				continue
			}
			if len(s.brackets) > 0 {
				panic(&failure{fault: faultEOF})
			}
			s.finishEmpty(t, tEnd)
			return
		}

		s.pos = start + 1
		switch c := line[start]; c {
		case ',':
			s.finish(t, tComma, start)
		case '(':
			s.open(t, tLParen, c)
		case '[':
			s.open(t, tLBracket, c)
		case '{':
			s.open(t, tLBrace, c)
		case ')':
			s.close(t, tRParen, '(', c)
		case ']':
			s.close(t, tRBracket, '[', c)
		case '}':
			s.close(t, tRBrace, '{', c)
		case '"', '\'':
			s.scanString(t, start, start)
		case '0', '1', '2', '3', '4', '5', '6', '7', '8', '9':
			s.scanNumber(t, start)
		case '.':
			switch next := s.at(s.pos); {
			case isDigit(next):
				s.scanNumber(t, start)
			case next == '.' && s.at(s.pos+1) == '.':
				s.pos += 2
				s.finish(t, tEllipsis, start)
			default:
				s.finish(t, tDot, start)
			}
		case '#':
			if !s.scanComment(t, start) {
				continue
			}
		case '\r':
			// Only the tokenize module sees carriage returns.
			if s.at(s.pos) != '\n' {
				s.scanAfterCarriageReturn(t, start)
				return
			}
			s.pos++
			fallthrough
		case '\n':
			if !s.endLine(t, start) {
				continue
			}
		case '\\':
			s.joinLines()
			continue
		default:
			if isWordByte(c) {
				s.scanWord(t, start)
			} else {
				s.scanOperator(t, c)
			}
		}
		return
	}
}

// scanAfterCarriageReturn makes a lone carriage return part of the token that follows it.
func (s *scanner) scanAfterCarriageReturn(t *token, start int) {
	s.blankLine = false
	switch c := s.at(s.pos); {
	case c < ' ' || c == 0x7f:
		s.pos++
		s.failCharacter(rune(c))
	case c == ' ' || c == '#' || isWordByte(c) && !isDigit(c):
		s.pos++
		s.finish(t, tOperator, start)
	default:
		line := s.line
		if s.scan(t); t.Line == line {
			t.start, t.Col = t.start-1, t.Col-1
		}
	}
}

// startLine reads the indentation of a new line and notes the blocks that it opens or closes.
func (s *scanner) startLine() {
	s.atLineStart = false
	if s.nextLine() {
		s.joinedStart = s.lineStart
	}
	var width indentation
	beforeBackslash := 0
	for {
		line, pos := s.src[:s.lineEnd], s.pos
		for pos < len(line) && line[pos] == ' ' {
			pos++
		}
		width.wide += pos - s.pos
		width.narrow += pos - s.pos
		s.pos = pos + 1
		switch c := s.at(pos); c {
		case '\t':
			width.wide += columnsInATab - width.wide%columnsInATab
			width.narrow++
		case '\f':
			width = indentation{}
		case '\\':
			if beforeBackslash == 0 {
				beforeBackslash = width.wide
			}
			s.joinLines()
			s.joinedStart = s.lineStart
		default:
			s.pos = pos
			if pos == len(s.src) {
				s.exhausted = true
			}
			s.blankLine = c == '#' || c == '\n' || c == '\r'
			if beforeBackslash != 0 {
				width = indentation{beforeBackslash, beforeBackslash}
			}
			if !s.blankLine && len(s.brackets) == 0 {
				s.indentTo(width)
			}
			return
		}
	}
}

func (s *scanner) innermostIndent() indentation {
	if len(s.indents) == 0 {
		return indentation{}
	}
	return s.indents[len(s.indents)-1]
}

func (s *scanner) indentTo(width indentation) {
	if outer := s.innermostIndent(); width.wide > outer.wide {
		if len(s.indents)+1 >= maxIndents {
			s.failIndentation(faultTooDeep)
		}
		if width.narrow <= outer.narrow {
			s.failIndentation(faultTabs)
		}
		s.indents = append(s.indents, width)
		s.pendingIndents++
		return
	}
	for width.wide < s.innermostIndent().wide {
		s.indents = s.indents[:len(s.indents)-1]
		s.pendingIndents--
	}
	if outer := s.innermostIndent(); width.wide != outer.wide {
		s.failIndentation(faultDedent)
	} else if width.narrow != outer.narrow {
		s.failIndentation(faultTabs)
	}
}

func (s *scanner) failIndentation(f fault) {
	s.pos = s.lineEnd
	panic(&failure{fault: f})
}

// joinLines continues on the next line after a backslash.
func (s *scanner) joinLines() {
	if s.at(s.pos) == '\r' {
		s.pos++
	}
	c := s.at(s.pos)
	s.pos = min(s.pos+1, s.lineEnd)
	if c != '\n' {
		panic(&failure{fault: faultContinuation})
	}
	if !s.nextLine() {
		panic(&failure{fault: faultEOF})
	}
}

// endsWithinLine reports whether the last line has code, and a backslash that asks for more.
func (s *scanner) endsWithinLine() bool {
	text, ok := strings.CutSuffix(strings.TrimRight(s.src[s.joinedStart:], "\r\n"), `\`)
	return ok && strings.TrimLeft(text, " \t\f") != ""
}

// endLine follows a newline, and reports whether that makes a token.
func (s *scanner) endLine(t *token, start int) bool {
	s.atLineStart = true
	if !s.blankLine && len(s.brackets) == 0 {
		s.finish(t, tNewline, start)
		t.end--
		return true
	}
	if s.lossless {
		s.finish(t, tBlankNewline, start)
	}
	return s.lossless
}

// scanComment passes a comment, and reports whether it or its line's end makes a token.
func (s *scanner) scanComment(t *token, start int) bool {
	s.pos = s.lineEnd
	if s.src[s.pos-1] == '\n' {
		s.pos--
	}
	if s.refill != nil {
		if n := strings.IndexByte(s.src[start:s.pos], '\r'); n >= 0 {
			s.pos = start + n
		}
	}
	if s.typeComments && s.scanTypeComment(t, start) {
		return true
	}
	if s.lossless {
		s.finish(t, tComment, start)
		return true
	}
	if rest := s.src[s.pos:s.lineEnd]; rest != "\n" && rest != "\r\n" {
		return false
	}
	s.pos = s.lineEnd
	return s.endLine(t, start)
}

func (s *scanner) scanTypeComment(t *token, start int) bool {
	text, ok := strings.CutPrefix(strings.TrimLeft(s.src[start+1:s.pos], " \t"), "type:")
	if !ok {
		return false
	}
	text = strings.TrimLeft(text, " \t")
	tag, ok := strings.CutPrefix(text, "ignore")
	if !ok || tag != "" && tag[0] != '_' && isWordByte(tag[0]) {
		s.finish(t, tTypeComment, s.pos-len(text))
		// A comment on a line of its own is followed by a newline token.
		s.blankLine = false
		return true
	}
	tagStart := s.pos - len(tag)
	if s.blankLine {
		s.pos, s.atLineStart = s.lineEnd, true
	}
	s.finish(t, tTypeIgnore, tagStart)
	return true
}

// scanWord reads a name, a keyword, or a string with a prefix.
func (s *scanner) scanWord(t *token, start int) {
	line, end := s.src[:s.lineEnd], start
	var allBits byte
	for end < len(line) && isWordByte(line[end]) {
		allBits |= line[end]
		end++
	}
	s.pos = end
	word := line[start:end]
	if c := s.at(end); (c == '"' || c == '\'') && s.scanPrefixedString(t, start, word) {
		return
	}
	if allBits >= utf8.RuneSelf && !s.lossless {
		s.checkName(start, word)
	}
	s.finish(t, wordKind(word), start)
}

func (s *scanner) checkName(start int, word string) {
	for i, r := range word {
		if r == '_' || i == 0 && ucd.IsXIDStart(r) || i > 0 && ucd.IsXIDContinue(r) {
			continue
		}
		_, size := utf8.DecodeRuneInString(word[i:])
		s.pos = start + i + size
		s.failCharacter(r)
	}
}

func (s *scanner) failCharacter(r rune) {
	if ucd.IsPrintable(r) {
		s.fail("invalid character '%c' (U+%04X)", r, r)
	}
	s.fail("invalid non-printable character U+%04X", r)
}

func (s *scanner) scanOperator(t *token, c byte) {
	start := s.pos - 1
	kinds := operatorKinds[c]
	k := kinds.alone
	switch next := s.at(s.pos); {
	case k == 0:
		s.failCharacter(rune(c))
	case c == ':' && len(s.fstrings) > 0 && s.fstrings[len(s.fstrings)-1].startFormatSpec():
		// The colon stands alone, even before "=".
	case next == '=' && kinds.withEqual != 0:
		k = kinds.withEqual
		s.pos++
	case next == c && kinds.doubled != 0:
		k = kinds.doubled
		if s.pos++; s.at(s.pos) == '=' {
			k = kinds.doubledWithEqual
			s.pos++
		}
	case next == '>' && c == '-':
		k = tArrow
		s.pos++
	case next == '>' && c == '<' && s.diamond:
		k = tNotEqual
		s.pos++
	}
	s.finish(t, k, start)
}

func (s *scanner) open(t *token, k kind, c byte) {
	if len(s.brackets) >= maxBrackets {
		s.fail("too many nested parentheses")
	}
	s.brackets = append(s.brackets, bracket{c, s.line, int32(s.pos - 1 - s.lineStart)})
	if n := len(s.fstrings); n > 0 {
		s.fstrings[n-1].brackets++
	}
	s.finish(t, k, s.pos-1)
}

func (s *scanner) close(t *token, k kind, opener, c byte) {
	var f *fstring
	if n := len(s.fstrings); n > 0 {
		if f = &s.fstrings[n-1]; f.brackets == 0 && c == '}' {
			s.fail("%c-string: single '}' is not allowed", f.letter)
		}
	}
	if n := len(s.brackets); n > 0 {
		b := s.brackets[n-1]
		s.brackets = s.brackets[:n-1]
		if b.char != opener && !s.lossless {
			s.failMismatch(f, b, c)
		}
	} else if !s.lossless {
		s.fail("unmatched '%c'", c)
	}
	if f != nil && !f.closeBracket(c) {
		s.fail("%c-string: unmatched '%c'", f.letter, c)
	}
	s.finish(t, k, s.pos-1)
}

func (s *scanner) failMismatch(f *fstring, b bracket, c byte) {
	const message = "closing parenthesis '%c' does not match opening parenthesis '%c'"
	if f != nil && b.char == '{' && f.brackets == f.fields {
		s.fail("%c-string: unmatched '%c'", f.letter, c)
	}
	if b.line != s.line {
		s.fail(message+" on line %d", c, b.char, b.line)
	}
	s.fail(message, c, b.char)
}

// errorHere returns an error that points at the last character read.
func (s *scanner) errorHere(format string, args ...any) *Error {
	text, _, _ := strings.Cut(s.src[s.lineStart:], "\n")
	text, _, _ = strings.Cut(text, "\x00")
	offset := utf8.RuneCountInString(s.src[s.lineStart:s.pos])
	return &Error{
		Msg: fmt.Sprintf(format, args...), Filename: s.filename, Text: text, HasText: true,
		Line: int(s.line), Offset: offset, EndLine: int(s.line), EndOffset: offset,
	}
}

func (s *scanner) fail(format string, args ...any) {
	panic(&failure{faultReported, s.errorHere(format, args...)})
}

// failBetween reports an error that covers the source from start to end, on the current line.
func (s *scanner) failBetween(start, end int, format string, args ...any) {
	err := s.errorHere(format, args...)
	err.Offset, err.EndOffset = start-s.lineStart+1, end-s.lineStart+1
	panic(&failure{faultReported, err})
}

// warningIsError issues a warning and reports whether the filters made an error of it.
func (s *scanner) warningIsError(w Warning) bool {
	if s.warn == nil {
		return false
	}
	w.Filename = s.filename
	err := s.warn(w)
	if err != nil && !errors.Is(err, ErrWarningIsError) {
		panic(&failure{faultReported, err})
	}
	return err != nil
}
