package syntax

import (
	"io"
	"math"
	"strings"
	"unicode/utf8"
)

// Token is a token as Python's tokenize module reports it.
type Token struct {
	Type int // a constant of the token module
	Text string

	// Columns count characters, and are -1 for a token without a place.
	Line, Col, EndLine, EndCol int

	// Source holds the lines that the token lies on.
	Source string
}

// Tokenizer is the scanner as the tokenize module uses it, fed a line at a time.
type Tokenizer struct {
	scanner
	readLine func() (string, error)
	text     strings.Builder // backs scanner.src

	addedNewline bool // the last line came without one
	done         bool
	lastLine     int32 // where the last token ended

	// counted is an offset whose column is known, so that a long line is counted once.
	counted, countedColumn int
}

// NewTokenizer returns a Tokenizer that calls readLine for UTF-8 text until that returns
// an empty line. If lossless is set, comments and blank lines are tokens too.
func NewTokenizer(readLine func() (string, error), lossless bool, warn WarnFunc) *Tokenizer {
	z := &Tokenizer{readLine: readLine}
	z.scanner = scanner{atLineStart: true, filename: "<string>", lossless: lossless, warn: warn, refill: z.appendLine}
	return z
}

func (z *Tokenizer) appendLine() bool {
	line, err := z.readLine()
	if err == nil && len(z.src)+len(line) >= math.MaxInt32 {
		err = errSourceTooLarge()
	}
	if err != nil {
		panic(&failure{faultReported, err})
	}
	if line == "" {
		return false
	}
	z.text.WriteString(line)
	if z.addedNewline = !strings.HasSuffix(line, "\n"); z.addedNewline {
		z.text.WriteByte('\n')
	}
	z.src = z.text.String()
	return true
}

// Next returns the next token. After the end marker or an error, it returns io.EOF.
func (z *Tokenizer) Next() (Token, error) {
	if z.done {
		return Token{}, io.EOF
	}
	var t token
	if f := catch(func() { z.scan(&t) }); f != nil {
		z.done = true
		return Token{}, z.explain(f)
	}
	z.done = t.kind == tEnd
	if z.lossless && (t.kind == tEnd || t.kind == tDedent && z.exhausted) {
		return Token{Type: int(t.kind), Line: int(z.line) + 1, EndLine: int(z.line) + 1}, nil
	}
	if z.exhausted && z.line != z.lastLine {
		return Token{Type: int(t.kind), Line: int(z.line), Col: noColumn, EndLine: int(z.line), EndCol: noColumn}, nil
	}
	if z.lossless && t.Col == noColumn {
		start := z.pos
		if t.kind == tIndent {
			start = z.lineStart
		}
		z.finish(&t, t.kind, start)
	}
	z.lastLine = z.line
	return z.export(t), nil
}

func (z *Tokenizer) export(t token) Token {
	out := Token{
		Type: int(t.kind), Text: z.src[t.start:t.end],
		Line: int(t.Line), Col: noColumn, EndLine: int(t.EndLine), EndCol: noColumn,
	}
	firstLineStart := z.lineStart
	if t.Col != noColumn {
		firstLineStart = int(t.start - t.Col)
		out.Col = z.column(firstLineStart, int(t.start))
		out.EndCol = z.column(z.lineStart, int(t.end))
	}
	out.Source = z.src[firstLineStart:z.lineEnd]
	madeUp := z.addedNewline && z.lineEnd == len(z.src)
	if madeUp {
		out.Source = strings.TrimSuffix(out.Source, "\n")
	}
	switch {
	case t.kind > tError:
		out.Type = int(tName)
	case !z.lossless:
	case t.kind > tDedent && t.kind < tOperator:
		out.Type = int(tOperator)
	case t.kind == tNewline:
		out.Text = z.src[t.start : t.end+1]
		out.EndCol++
		if madeUp {
			out.Text = strings.TrimSuffix(out.Text, "\n")
		}
	case t.kind == tBlankNewline && madeUp:
		out.Text = ""
	}
	return out
}

// column counts the characters from lineStart to pos.
func (z *Tokenizer) column(lineStart, pos int) int {
	if z.counted <= lineStart || z.counted > pos {
		z.counted, z.countedColumn = lineStart, 0
	}
	z.countedColumn += utf8.RuneCountInString(z.src[z.counted:pos])
	z.counted = pos
	return z.countedColumn
}

func (z *Tokenizer) explain(f *failure) error {
	if f.err != nil {
		return f.err
	}
	text := z.src[z.joinedStart:z.lineEnd]
	err := &Error{Filename: z.filename, Line: int(z.line), NoEnd: true}
	if f.fault == faultEOF {
		err.Msg = "unexpected EOF in multi-line statement"
		if len(z.fstrings) > 0 {
			err.Offset = z.lineEnd - z.fstrings[0].start.lineStart
		} else if z.endsWithinLine() {
			err.Offset = len(text)
		}
		return err
	}
	err.Class, err.Msg = f.fault.describe()
	err.Text, err.HasText, err.Offset = text[:len(text)-1], true, utf8.RuneCountInString(text)
	return err
}
