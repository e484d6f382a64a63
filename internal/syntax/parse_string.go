package syntax

import (
	"strings"

	"github.com/taipan-py/taipan/internal/constant"
)

// This file parses runs of adjacent strings, f-strings and t-strings.

const noConversion = -1

func (p *parser) atString() bool {
	k := p.peek()
	return k == tString || k == tFStringStart || k == tTStringStart
}

func (p *parser) stringPiece() Expr {
	if p.peek() == tString {
		return p.plainString()
	}
	return p.formattedString()
}

func (p *parser) strings() Expr {
	start, isTemplate := p.pos, p.peek() == tTStringStart
	first := p.stringPiece()
	if first == nil || !p.atString() && p.tokens[start].kind == tString {
		return first
	}
	pieces := append(make([]Expr, 0, 8), first)
	for p.atString() {
		if (p.peek() == tTStringStart) != isTemplate {
			if end := p.pos; p.diagnosing {
				if other := p.stringPiece(); other != nil {
					p.failAt(between(pieces[len(pieces)-1].Span(), other.Span()),
						"cannot mix t-string literals with string or bytes literals")
				}
				p.pos = end
			}
			break
		}
		next := p.stringPiece()
		if next == nil {
			break
		}
		pieces = append(pieces, next)
	}
	return p.concatenate(p.from(start), pieces)
}

func (p *parser) concatenate(r Range, pieces []Expr) Expr {
	parts := make([]Expr, 0, len(pieces))
	bytes, formatted := 0, false
	for _, piece := range pieces {
		switch piece := piece.(type) {
		case *JoinedStr:
			parts, formatted = append(parts, piece.Values...), true
		case *TemplateStr:
			parts = append(parts, piece.Values...)
		case *Constant:
			parts = append(parts, piece)
			if holds[constant.Bytes](piece) {
				bytes++
			}
		}
	}
	if bytes > 0 && bytes < len(pieces) {
		p.fail("cannot mix bytes and nonbytes literals")
	}
	if _, ok := pieces[0].(*TemplateStr); ok {
		return &TemplateStr{Range: r, Values: mergeText(parts)}
	}
	if formatted {
		return &JoinedStr{Range: r, Values: mergeText(parts)}
	}
	return joinConstants(parts)
}

// joinConstants extends the first of a run of constants, all str or all bytes, to hold them all.
func joinConstants(run []Expr) *Constant {
	first := run[0].(*Constant)
	if len(run) == 1 {
		return first
	}
	var text strings.Builder
	for _, e := range run {
		switch value := e.(*Constant).Value.(type) {
		case string:
			text.WriteString(value)
		case constant.Bytes:
			text.WriteString(string(value))
		}
	}
	first.Range = between(first.Range, run[len(run)-1].Span())
	if _, ok := first.Value.(constant.Bytes); ok {
		first.Value = constant.Bytes(text.String())
	} else {
		first.Value = text.String()
	}
	return first
}

// mergeText joins adjacent constants among parts, in place, and drops the empty ones.
func mergeText(parts []Expr) []Expr {
	merged := parts[:0]
	for i := 0; i < len(parts); {
		end := i
		for ; end < len(parts); end++ {
			if _, ok := parts[end].(*Constant); !ok {
				break
			}
		}
		if end == i {
			merged = append(merged, parts[i])
			end++
		} else if c := joinConstants(parts[i:end]); c.Value != "" {
			merged = append(merged, c)
		}
		i = end
	}
	return merged
}

// stringStyle is what the prefix of an f-string or a t-string says.
type stringStyle struct {
	letter byte // 'f' or 't'
	raw    bool
	inSpec bool // the fields of a format specification are formatted, even in a t-string
}

func (p *parser) formattedString() Expr {
	start := p.pos
	opening := p.tokens[start]
	style := stringStyle{letter: 'f', raw: strings.ContainsAny(p.text(&opening), "rR")}
	closing := tFStringEnd
	if opening.kind == tTStringStart {
		style.letter, closing = 't', tTStringEnd
	}
	p.pos++
	parts, problem := p.stringParts(style)
	if !p.accept(closing) {
		return p.noExpr(start)
	}
	if problem != "" {
		p.fail("%s", problem)
	}
	if style.letter == 't' {
		p.needVersion(14, "t-strings are")
		return &TemplateStr{Range: p.from(start), Values: parts}
	}
	return &JoinedStr{Range: p.from(start), Values: parts}
}

// stringParts parses text and replacement fields for as long as they are sound. The first
// malformed escape outside a format specification is left for the caller to report.
func (p *parser) stringParts(style stringStyle) (parts []Expr, problem string) {
	mark := p.exprs.mark()
	for {
		switch p.peek() {
		case tFStringMiddle, tTStringMiddle:
			t := p.tokens[p.pos]
			text := p.text(&t)
			p.checkEncoding(text)
			if !style.raw && problem == "" {
				if text, problem = p.unescape(text, false, &t); problem != "" && style.inSpec {
					p.fail("%s", problem)
				}
			}
			if c := p.literal(text); text != "" {
				p.exprs.push(c)
			}
			continue
		case tLBrace:
			start := p.pos
			if p.field(style) {
				continue
			}
			p.pos = start
		}
		return p.exprs.take(mark), problem
	}
}

// field parses a replacement field and pushes it on p.exprs, after its text if it ends with "=".
func (p *parser) field(style stringStyle) bool {
	start := p.pos
	p.pos++
	if p.diagnosing && p.at(tEqual, tExclamation, tColon, tRBrace) {
		p.failHere("%c-string: valid expression required before '%s'", style.letter, p.text(&p.tokens[p.pos]))
	}
	value := p.assignedValue()
	if value == nil {
		return p.fieldMistake(style, "expecting a valid expression after '{'")
	}
	valueEnd := p.pos
	debug := p.accept(tEqual)
	if !p.at(tExclamation, tColon, tRBrace) {
		if debug {
			return p.fieldMistake(style, "expecting '!', or ':', or '}'")
		}
		return p.fieldMistake(style, "expecting '=', or '!', or ':', or '}'")
	}
	textEnd := p.pos
	letter, ok := p.conversion(style)
	if !ok {
		return false
	}
	var spec Expr
	if colon := p.pos; p.accept(tColon) {
		inner := style
		inner.inSpec = true
		parts, _ := p.stringParts(inner)
		spec = &JoinedStr{Range: p.from(colon), Values: mergeText(parts)}
	}
	if !p.accept(tRBrace) {
		return p.fieldMistake(style, "expecting '}', or format specs")
	}

	conversion := noConversion
	if letter != nil {
		if letter.ID != "s" && letter.ID != "r" && letter.ID != "a" {
			p.failAt(letter.Range, "%c-string: invalid conversion character '%s': expected 's', 'r', or 'a'", style.letter, letter.ID)
		}
		conversion = int(letter.ID[0])
	} else if debug && spec == nil {
		conversion = 'r'
	}
	if debug {
		open, end := p.tokens[start], p.tokens[textEnd]
		p.exprs.push(p.newConstant(Range{open.Line, open.EndCol, end.Line, end.Col}, p.sourceBetween(start, textEnd)))
	}
	if style.letter == 't' && !style.inSpec {
		text := p.sourceBetween(start, valueEnd)
		p.exprs.push(&Interpolation{Range: p.from(start), Value: value, Str: text, Conversion: conversion, FormatSpec: spec})
	} else {
		p.exprs.push(&FormattedValue{Range: p.from(start), Value: value, Conversion: conversion, FormatSpec: spec})
	}
	return true
}

// conversion parses "!r" and its like, if one comes next, and reports whether the field goes on soundly.
func (p *parser) conversion(style stringStyle) (letter *Name, ok bool) {
	if !p.accept(tExclamation) {
		return nil, true
	}
	mark := p.previous().Range
	if p.at(tColon, tRBrace) {
		return nil, p.fieldMistake(style, "missing conversion character")
	}
	if p.peek() != tName {
		return nil, p.fieldMistake(style, "invalid conversion character")
	}
	if letter = p.name(Load); letter.Line != mark.Line || letter.Col != mark.EndCol {
		p.failAt(between(mark, letter.Range), "%c-string: conversion type must come right after the exclamation mark", style.letter)
	}
	return letter, p.at(tColon, tRBrace) || p.fieldMistake(style, "expecting ':' or '}'")
}

// fieldMistake reports the current token when diagnosing, and otherwise returns false.
func (p *parser) fieldMistake(style stringStyle, message string) bool {
	if p.diagnosing {
		p.failHere("%c-string: %s", style.letter, message)
	}
	return false
}

// sourceBetween returns the source strictly between two tokens, without its comments.
func (p *parser) sourceBetween(first, last int) string {
	src := p.scanner.src
	if whole := src[p.tokens[first].end:p.tokens[last].start]; !strings.Contains(whole, "#") {
		return whole
	}
	var text strings.Builder
	for i := first + 1; i <= last; i++ {
		for line := range strings.Lines(src[p.tokens[i-1].end:p.tokens[i].start]) {
			code, _, hasComment := strings.Cut(line, "#")
			if text.WriteString(code); hasComment {
				text.WriteByte('\n')
			}
		}
		if i < last {
			text.WriteString(p.text(&p.tokens[i]))
		}
	}
	return text.String()
}
