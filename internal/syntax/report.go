package syntax

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

// This file chooses and places the error of a source that does not parse.

// explain returns the error for a first pass that failed, or that matched nothing if failed is nil.
func (p *parser) explain(failed *failure) error {
	if p.opts.Flags&AllowIncompleteInput != 0 && p.ranOutOfInput(failed) {
		return p.errorAtToken(IncompleteInputError, p.furthest(), "incomplete input")
	}
	if p.lastCompound = (Range{}); failed == nil {
		p.lastCompound = p.droppedCompound
		failed = p.diagnose()
	}
	err := p.errorOf(failed)
	var e *Error
	if !errors.As(err, &e) || e.Class >= MemoryError {
		return err
	}
	if failed.fault == faultNone && !p.scanner.exhausted {
		if later := p.laterScannerError(); later != nil && !errors.As(later, &e) {
			return later
		}
	}
	e.Source, e.StmtLine, e.StmtCol = p.scanner.src, int(p.lastCompound.Line), int(p.lastCompound.Col)
	return e
}

func (p *parser) ranOutOfInput(failed *failure) bool {
	if failed == nil || failed.fault == faultNone {
		return p.sawEnd()
	}
	return failed.fault == faultEOF || failed.fault == faultOpenString
}

// sawEnd reports whether the scanner met the end of the source, if only to see where a token stops.
func (p *parser) sawEnd() bool {
	rest := p.scanner.src[p.scanner.pos:]
	switch p.furthest().kind {
	case tDot:
		return rest == "" || rest == "."
	case tNewline, tString, tFStringEnd, tTStringEnd, tEllipsis,
		tLeftShiftEqual, tRightShiftEqual, tDoubleStarEqual, tDoubleSlashEqual:
		return p.scanner.exhausted
	}
	return p.scanner.exhausted || rest == ""
}

// diagnose makes the second pass.
func (p *parser) diagnose() *failure {
	last := *p.furthest()
	p.pos, p.diagnosing, p.memo = 0, true, map[memoKey]memoEntry{}
	if failed := catch(func() { p.root() }); failed != nil {
		return failed
	}
	switch last.kind {
	case tIndent:
		return &failure{faultReported, p.errorAtToken(IndentationError, p.furthest(), "unexpected indent")}
	case tDedent:
		return &failure{faultReported, p.errorAtToken(IndentationError, p.furthest(), "unexpected unindent")}
	}
	return &failure{err: p.errorAt(SyntaxError, last.Range, "invalid syntax")}
}

// errorOf words a failure that came without an error.
func (p *parser) errorOf(failed *failure) error {
	s := &p.scanner
	if failed.err != nil {
		return failed.err
	}
	if failed.fault == faultEOF {
		if len(s.brackets) > 0 {
			return p.unclosedBracket()
		}
		err := p.errorAtToken(SyntaxError, p.furthest(), "unexpected EOF while parsing")
		if p.opts.Script && !s.endsWithinLine() {
			err.Offset = 0
		}
		return err
	}
	class, message := failed.fault.describe()
	r := Range{s.line, 0, s.line, noColumn}
	switch failed.fault {
	case faultDedent:
		return p.errorAtToken(class, p.furthest(), message)
	case faultContinuation:
		r.Col = int32(s.pos - s.joinedStart - 1)
	}
	return p.errorAt(class, r, message)
}

func (p *parser) unclosedBracket() *Error {
	b := p.scanner.brackets[len(p.scanner.brackets)-1]
	return p.errorAt(SyntaxError, Range{b.line, b.col, b.line, noColumn}, fmt.Sprintf("'%c' was never closed", b.char))
}

// laterScannerError scans the rest of the source for a fault that explains the
// parser's error better, such as a bracket that is never closed.
func (p *parser) laterScannerError() error {
	s, errorLine := &p.scanner, p.furthest().Line
	failed := catch(func() {
		var t token
		for s.scan(&t); t.kind != tEnd; {
			s.scan(&t)
		}
	})
	switch {
	case failed == nil || len(s.fstrings) > 0:
		return nil
	case failed.err != nil:
		return failed.err
	case len(s.brackets) > 0 && s.brackets[len(s.brackets)-1].line < errorLine:
		return p.unclosedBracket()
	}
	return nil
}

// furthest returns the last token read. If the scanner failed on it, it has no columns.
func (p *parser) furthest() *token {
	t := &p.tokens[len(p.tokens)-1]
	if t.kind == tError {
		p.scanner.finishEmpty(t, tError)
	}
	return t
}

// errorAtToken points at a token or, if that has no text, at the scanner's position.
func (p *parser) errorAtToken(class ErrorClass, t *token, message string) *Error {
	r := t.Range
	if r.Col == noColumn {
		r.Col, r.EndCol = int32(p.scanner.pos-p.scanner.lineStart-1), noColumn-1
	}
	return p.errorAt(class, r, message)
}

func (p *parser) errorAt(class ErrorClass, r Range, message string) *Error {
	text := p.lineText(r.Line)
	return &Error{
		Class: class, Msg: message, Filename: p.opts.Filename, Text: text, HasText: true,
		Line: int(r.Line), Offset: characterOffset(text, int(r.Col)+1),
		EndLine: int(r.EndLine), EndOffset: characterOffset(text, int(r.EndCol)+1),
	}
}

// lineText returns a line of the source. As in CPython, it keeps its newline if it is the
// line being scanned, or comes from a file.
func (p *parser) lineText(number int32) string {
	s := &p.scanner
	if number >= s.line {
		return s.src[s.lineStart:s.lineEnd]
	}
	for line := range strings.Lines(s.src) {
		if number--; number > 0 {
			continue
		}
		if name := p.opts.Filename; p.opts.Script || p.opts.Mode == ModeExec && strings.HasSuffix(name, ".py") {
			return line
		}
		return strings.TrimSuffix(line, "\n")
	}
	return ""
}

// characterOffset converts an offset in bytes, counted from one, to one in characters.
func characterOffset(line string, offset int) int {
	if offset <= 0 {
		return offset
	}
	if offset > len(line) {
		return utf8.RuneCountInString(line) + 1
	}
	for offset < len(line) && !utf8.RuneStart(line[offset]) {
		offset++
	}
	return utf8.RuneCountInString(line[:offset])
}

// fail reports an error at the furthest token read.
func (p *parser) fail(format string, args ...any) {
	panic(&failure{err: p.errorAtToken(SyntaxError, p.furthest(), fmt.Sprintf(format, args...))})
}

// failHere reports an error at the current token.
func (p *parser) failHere(format string, args ...any) {
	p.peek()
	panic(&failure{err: p.errorAtToken(SyntaxError, &p.tokens[p.pos], fmt.Sprintf(format, args...))})
}

func (p *parser) failAt(r Range, format string, args ...any) {
	panic(&failure{err: p.errorAt(SyntaxError, r, fmt.Sprintf(format, args...))})
}

// failFrom reports an error that runs from the start of r to the scanner's position.
func (p *parser) failFrom(r Range, format string, args ...any) {
	r.EndLine, r.EndCol = p.scanner.line, int32(p.scanner.pos-p.scanner.lineStart-1)
	p.failAt(r, format, args...)
}

// require passes a token that nothing else could replace.
func (p *parser) require(k kind, text string) {
	if !p.accept(k) {
		p.failAt(p.tokens[p.pos].Range, "expected '%s'", text)
	}
}
