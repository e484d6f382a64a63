package syntax

import (
	"strings"
	"unicode/utf8"

	"github.com/taipan-py/taipan/internal/ucd"
)

// The parser descends recursively, and its rules behave as those of Python's
// PEG grammar do: a rule takes the longest prefix that it can, or else returns
// nil and leaves the position where it was. On sound source it almost never
// goes back.
//
// When a top-level statement does not parse, it is parsed again with diagnosing
// set. The rules then also try the patterns of common mistakes (the diagnose
// methods), which do go back, so results are memoised. If no pattern matches,
// the error is "invalid syntax" at the furthest token that the first pass read.
// Tokens are therefore read only when a rule looks at them.

// maxDepth bounds the parser's recursion, apart from what brackets and blocks bound.
const maxDepth = 6000

const newestVersion = 14

type parser struct {
	scanner scanner
	opts    Options

	tokens []token // those of the last top-level statement and the current one
	pos    int
	depth  int

	diagnosing bool
	memo       map[memoKey]memoEntry // nil in the first pass

	midStatement bool  // in ModeSingle, a token has been read since the last implied newline
	warnedUpTo   int32 // escapes before this offset have had their warnings
	typeIgnores  []*TypeIgnore

	// The last compound statement parsed, and the last whose tokens have been dropped.
	lastCompound, droppedCompound Range

	nodes
}

// Parse parses source, which is the bytes of a file or, with IgnoreCookie, valid UTF-8.
// An error is an *Error, unless it comes from opts.Warn. Strings in the tree share
// memory with src.
func Parse(src string, opts Options) (Root, error) {
	src, err := prepare(src, &opts)
	if err != nil {
		return nil, err
	}
	if opts.FeatureVersion <= 0 {
		opts.FeatureVersion = newestVersion
	}
	p := &parser{opts: opts, tokens: make([]token, 0, min(len(src)/2+4, 512))}
	p.scanner = scanner{
		src: src, atLineStart: true,
		filename: opts.Filename, warn: opts.Warn, typeComments: opts.Flags&TypeComments != 0,
		diamond: opts.Flags&BarryAsBDFL != 0,
	}
	var root Root
	failed := catch(func() { root = p.root() })
	if root == nil {
		return nil, p.explain(failed)
	}
	if opts.Mode == ModeSingle && hasCode(src[p.scanner.pos:]) {
		return nil, p.errorAtToken(SyntaxError, p.furthest(), "multiple statements found while compiling a single statement")
	}
	return root, nil
}

// hasCode reports whether text holds more than space and comments.
func hasCode(text string) bool {
	for line := range strings.Lines(text) {
		if line = strings.TrimLeft(line, " \t\f\n"); line != "" && line[0] != '#' {
			return true
		}
	}
	return false
}

func (p *parser) root() Root {
	switch p.opts.Mode {
	case ModeEval:
		if body := p.expressions(); body != nil && p.atEndAfterNewlines() {
			return &Expression{Body: body}
		}
	case ModeSingle:
		return p.interactive()
	case ModeFuncType:
		return p.functionType()
	default:
		for p.peek() != tEnd {
			start, before := p.pos, p.lastCompound
			if !p.statement() {
				return nil
			}
			// The second pass starts one statement back, which may have been cut short at a faulty clause.
			if start > 0 && !p.diagnosing {
				p.tokens = p.tokens[:copy(p.tokens, p.tokens[start:])]
				p.pos -= start
				p.droppedCompound = before
			}
		}
		return &Module{Body: p.stmts.take(0), TypeIgnores: p.typeIgnores}
	}
	return nil
}

func (p *parser) atEndAfterNewlines() bool {
	for p.accept(tNewline) {
	}
	return p.accept(tEnd)
}

func (p *parser) interactive() Root {
	if s := p.compoundStatement(); s != nil {
		if p.accept(tNewline) {
			return &Interactive{Body: []Stmt{s}}
		}
		return nil
	}
	if p.simpleStatements() {
		return &Interactive{Body: p.stmts.take(0)}
	}
	if p.accept(tNewline) {
		return &Interactive{Body: []Stmt{&Pass{p.tokens[0].Range}}}
	}
	return nil
}

func (p *parser) functionType() Root {
	if !p.accept(tLParen) {
		return nil
	}
	f := &FunctionType{}
	for stars, more := 0, p.peek() != tRParen; more; more = stars < 2 && p.accept(tComma) {
		switch {
		case stars == 0 && p.accept(tStar):
			stars = 1
		case p.accept(tDoubleStar):
			stars = 2
		case stars > 0:
			return nil
		}
		e := p.expression()
		if e == nil {
			return nil
		}
		f.Argtypes = append(f.Argtypes, e)
	}
	if p.accept(tRParen) && p.accept(tArrow) {
		if f.Returns = p.expression(); f.Returns != nil && p.atEndAfterNewlines() {
			return f
		}
	}
	return nil
}

// read appends the next token to p.tokens.
func (p *parser) read() {
	p.tokens = append(p.tokens, token{kind: tError})
	t := &p.tokens[len(p.tokens)-1]
	for p.scanner.scan(t); t.kind == tTypeIgnore; p.scanner.scan(t) {
		p.typeIgnores = append(p.typeIgnores, &TypeIgnore{Lineno: int(t.Line), Tag: p.text(t)})
		t.kind = tError
	}
	if p.opts.Mode != ModeSingle {
		return
	}
	// At the prompt, the end of the source also ends the statement and its blocks.
	if t.kind != tEnd || !p.midStatement {
		p.midStatement = true
		return
	}
	t.kind, p.midStatement = tNewline, false
	if s := &p.scanner; p.opts.Flags&DontImplyDedent == 0 {
		s.pendingIndents, s.indents = -len(s.indents), nil
	}
}

// peek returns the kind of the current token.
func (p *parser) peek() kind {
	if p.pos == len(p.tokens) {
		p.read()
	}
	return p.tokens[p.pos].kind
}

// peekSecond returns the kind of the token after the current one, which has been read.
func (p *parser) peekSecond() kind {
	if p.pos+1 == len(p.tokens) {
		p.read()
	}
	return p.tokens[p.pos+1].kind
}

// accept passes the current token if it is of kind k.
func (p *parser) accept(k kind) bool {
	if p.peek() != k {
		return false
	}
	p.pos++
	return true
}

// at reports whether the current token is of one of the kinds.
func (p *parser) at(kinds ...kind) bool {
	current := p.peek()
	for _, k := range kinds {
		if k == current {
			return true
		}
	}
	return false
}

// atWord reports whether the current token is the given soft keyword.
func (p *parser) atWord(word string) bool {
	return p.peek() == tName && p.text(&p.tokens[p.pos]) == word
}

func (p *parser) text(t *token) string { return p.scanner.src[t.start:t.end] }

// previous returns the token just passed.
func (p *parser) previous() *token { return &p.tokens[p.pos-1] }

// identifier passes a name and returns it in its normal form, or returns "".
func (p *parser) identifier() string {
	if !p.accept(tName) {
		return ""
	}
	name := p.text(p.previous())
	for i := range len(name) {
		if name[i] >= utf8.RuneSelf {
			return ucd.Normalize(ucd.NFKC, name)
		}
	}
	return name
}

// from returns the range from the token at start to the one just passed.
func (p *parser) from(start int) Range {
	return between(p.tokens[start].Range, p.tokens[p.pos-1].Range)
}

// blockFrom is from for a construct that ends with a block, whose closing layout is left out.
func (p *parser) blockFrom(start int) Range {
	last := p.pos - 1
	for k := p.tokens[last].kind; k == tNewline || k == tDedent; k = p.tokens[last].kind {
		last--
	}
	return between(p.tokens[start].Range, p.tokens[last].Range)
}

func between(first, last Range) Range {
	return Range{first.Line, first.Col, last.EndLine, last.EndCol}
}

// noExpr goes back to start and returns the result of a rule that does not match.
func (p *parser) noExpr(start int) Expr {
	p.pos = start
	return nil
}

// descend counts a level of recursion. The caller decrements p.depth.
func (p *parser) descend() {
	if p.depth++; p.depth > maxDepth {
		p.failTooComplex()
	}
}

func (p *parser) failTooComplex() {
	panic(&failure{err: &Error{Class: MemoryError, Msg: "Parser stack overflowed - Python source too complex to parse"}})
}

// needVersion refuses a feature that is newer than the grammar asked for. The subject ends with its verb.
func (p *parser) needVersion(minor int, subject string) {
	if p.opts.FeatureVersion < minor {
		p.fail("%s only supported in Python 3.%d and greater", subject, minor)
	}
}

// typeComment passes a type comment and returns its text, or returns nil.
func (p *parser) typeComment() *string {
	if !p.accept(tTypeComment) {
		return nil
	}
	text := p.text(p.previous())
	return &text
}

type memoRule uint8

const (
	memoExpression memoRule = iota
	memoDisjunction
	memoPrimary
	memoNamedExpression
)

type memoKey struct {
	rule memoRule
	pos  int
}

type memoEntry struct {
	result Expr
	end    int
}

// memoised runs a rule at most once at each position.
func (p *parser) memoised(rule memoRule, parse func(*parser) Expr) Expr {
	key := memoKey{rule, p.pos}
	entry, ok := p.memo[key]
	if !ok {
		entry.result = parse(p)
		entry.end = p.pos
		p.memo[key] = entry
	}
	p.pos = entry.end
	return entry.result
}
