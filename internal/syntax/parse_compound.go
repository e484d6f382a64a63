package syntax

import "fmt"

// This file parses the statements that hold blocks. Apart from compoundStatement
// itself, its rules may leave the position anywhere when they do not match.

func (p *parser) compoundStatement() Stmt {
	start := p.pos
	var s Stmt
	switch p.peek() {
	case kDef, kClass, tAt:
		s = p.definition()
	case kIf:
		s = p.ifStatement("'if' statement")
	case kWhile:
		s = p.whileStatement()
	case kFor:
		s = p.forStatement()
	case kTry:
		s = p.tryStatement()
	case kWith:
		s = p.withStatement()
	case kAsync:
		switch p.peekSecond() {
		case kDef:
			s = p.definition()
		case kFor:
			s = p.forStatement()
		case kWith:
			s = p.withStatement()
		}
	case tName:
		if p.atWord("match") {
			s = p.matchStatement()
		}
	}
	switch s.(type) {
	case nil:
		p.pos = start
	case *FunctionDef, *AsyncFunctionDef: // CPython does not note these.
	default:
		if r := s.Span(); r.Line >= p.lastCompound.Line {
			p.lastCompound = r
		}
	}
	return s
}

// colon passes the colon that ends a clause's header.
func (p *parser) colon() bool {
	if p.diagnosing && p.peek() == tNewline {
		p.fail("expected ':'")
	}
	return p.accept(tColon)
}

// indent passes the start of an indented block, which belongs to the keyword at owner.
func (p *parser) indent(owner int, what string) bool {
	if !p.accept(tNewline) {
		return false
	}
	if p.accept(tIndent) {
		return true
	}
	if p.diagnosing {
		message := "expected an indented block"
		if p.tokens[p.pos-2].kind == tColon {
			message = fmt.Sprintf("%s after %s on line %d", message, what, p.tokens[owner].Line)
		}
		panic(&failure{err: p.errorAtToken(IndentationError, p.furthest(), message)})
	}
	return false
}

// block parses the statements after a colon. The arguments are those of indent.
func (p *parser) block(owner int, what string) []Stmt {
	mark := p.stmts.mark()
	if p.peek() != tNewline {
		p.simpleStatements()
		return p.stmts.take(mark)
	}
	if !p.indent(owner, what) {
		return nil
	}
	for p.statement() {
		if p.accept(tDedent) {
			return p.stmts.take(mark)
		}
	}
	p.stmts.drop(mark)
	return nil
}

// bareClause parses the current token, a keyword that takes no expression, and its block.
func (p *parser) bareClause(what string) []Stmt {
	start := p.pos
	p.pos++
	p.require(tColon, ":")
	body := p.block(start, what)
	if body == nil {
		p.pos = start
	}
	return body
}

// elseClause parses an else clause, if a sound one comes next.
func (p *parser) elseClause() []Stmt {
	if p.peek() != kElse {
		return nil
	}
	body := p.bareClause("'else' statement")
	if body != nil && p.diagnosing && p.peek() == kElif {
		p.fail("'elif' block follows an 'else' block")
	}
	return body
}

// conditionClause parses the current token, a keyword, with its condition and its block.
func (p *parser) conditionClause(what string) (Expr, []Stmt) {
	start := p.pos
	p.pos++
	test := p.namedExpression()
	if test == nil || !p.colon() {
		return nil, nil
	}
	return test, p.block(start, what)
}

func (p *parser) ifStatement(what string) Stmt {
	start := p.pos
	test, body := p.conditionClause(what)
	if body == nil {
		return nil
	}
	s := &If{Test: test, Body: body}
	if end := p.pos; p.peek() == kElif {
		p.descend()
		if elif := p.ifStatement("'elif' statement"); elif != nil {
			s.Orelse = p.stmts.single(elif)
		} else {
			p.pos = end
		}
		p.depth--
	} else {
		s.Orelse = p.elseClause()
	}
	s.Range = p.blockFrom(start)
	return s
}

func (p *parser) whileStatement() Stmt {
	start := p.pos
	test, body := p.conditionClause("'while' statement")
	if body == nil {
		return nil
	}
	orelse := p.elseClause()
	return &While{Range: p.blockFrom(start), Test: test, Body: body, Orelse: orelse}
}

func (p *parser) forStatement() Stmt {
	start := p.pos
	isAsync := p.accept(kAsync)
	keyword := p.pos
	p.pos++
	s := &For{Target: p.targets()}
	if s.Target == nil || !p.accept(kIn) {
		if p.diagnosing {
			p.diagnoseForTarget(keyword + 1)
		}
		return nil
	}
	if s.Iter = p.starExpressions(); s.Iter == nil || !p.colon() {
		return nil
	}
	s.TypeComment = p.typeComment()
	if s.Body = p.block(keyword, "'for' statement"); s.Body == nil {
		return nil
	}
	s.Orelse = p.elseClause()
	s.Range = p.blockFrom(start)
	if isAsync {
		p.needVersion(5, "Async for loops are")
		return (*AsyncFor)(s)
	}
	return s
}

func (p *parser) withStatement() Stmt {
	start := p.pos
	isAsync := p.accept(kAsync)
	keyword := p.pos
	p.pos++
	s := &With{}
	if p.accept(tLParen) {
		if s.Items = p.withItems(); s.Items != nil {
			p.accept(tComma)
		}
		if !p.accept(tRParen) || s.Items == nil || !p.colon() {
			s.Items, p.pos = nil, keyword+1
		}
	}
	if s.Items == nil {
		if s.Items = p.withItems(); s.Items == nil || !p.colon() {
			return nil
		}
	}
	s.TypeComment = p.typeComment()
	if s.Body = p.block(keyword, "'with' statement"); s.Body == nil {
		return nil
	}
	s.Range = p.blockFrom(start)
	if isAsync {
		p.needVersion(5, "Async with statements are")
		return (*AsyncWith)(s)
	}
	return s
}

// withItems leaves a trailing comma.
func (p *parser) withItems() []*WithItem {
	var items []*WithItem
	end := p.pos
	for more := true; more; more = p.accept(tComma) {
		item := &WithItem{ContextExpr: p.expression()}
		if item.ContextExpr == nil {
			break
		}
		as := p.pos
		item.OptionalVars = p.after(kAs, (*parser).target)
		if p.diagnosing && !p.at(tComma, tRParen, tColon, tNewline) {
			p.diagnoseWithTarget(as)
		}
		items, end = append(items, item), p.pos
	}
	p.pos = end
	return items
}

func (p *parser) tryStatement() Stmt {
	start := p.pos
	s := &Try{Body: p.bareClause("'try' statement")}
	if s.Body == nil {
		return nil
	}
	if p.diagnosing && !p.at(kExcept, kFinally) {
		p.fail("expected 'except' or 'finally' block")
	}
	star := p.peek() == kExcept && p.peekSecond() == tStar
	for p.peek() == kExcept {
		clause := p.pos
		if star != (p.peekSecond() == tStar) {
			if p.diagnosing {
				p.try(clause, func() { p.diagnoseMixedHandlers(!star) })
			}
			break
		}
		handler := p.handler(star)
		if handler == nil {
			p.pos = clause
			break
		}
		s.Handlers = append(s.Handlers, handler)
	}
	if s.Handlers != nil {
		s.Orelse = p.elseClause()
	}
	if p.peek() == kFinally {
		s.Finalbody = p.bareClause("'finally' statement")
	}
	if s.Handlers == nil && s.Finalbody == nil {
		return nil
	}
	s.Range = p.blockFrom(start)
	if star {
		p.needVersion(11, "Except* expressions are")
		return (*TryStar)(s)
	}
	return s
}

func (p *parser) handler(star bool) *ExceptHandler {
	start, what := p.pos, "'except' statement"
	if p.pos++; star {
		p.pos++
		what = "'except*' statement"
	}
	typeStart := p.pos
	h := &ExceptHandler{Type: p.expression()}
	several := h.Type != nil && p.peek() == tComma
	if several {
		elts := p.restOfList(h.Type, (*parser).expression)
		h.Type = &Tuple{Range: p.from(typeStart), Elts: elts}
	} else if h.Type != nil && p.peek() == kAs && p.peekSecond() == tName {
		p.pos++
		h.Name = p.identifier()
	}
	if star && h.Type == nil || !p.accept(tColon) {
		if p.diagnosing {
			p.diagnoseHandler(typeStart, star)
		}
		return nil
	}
	if h.Body = p.block(start, what); h.Body == nil {
		return nil
	}
	if several {
		p.needVersion(14, "except expressions without parentheses are")
	}
	h.Range = p.blockFrom(start)
	return h
}

// definition parses a function or a class, with its decorators.
func (p *parser) definition() Stmt {
	var decorators []Expr
	for p.accept(tAt) {
		e := p.namedExpression()
		if e == nil || !p.accept(tNewline) {
			return nil
		}
		decorators = append(decorators, e)
	}
	if p.peek() == kClass {
		return p.class(decorators)
	}
	return p.function(decorators)
}

func (p *parser) function(decorators []Expr) Stmt {
	start := p.pos
	isAsync := p.accept(kAsync)
	keyword := p.pos
	if !p.accept(kDef) {
		return nil
	}
	s := &FunctionDef{Name: p.identifier(), DecoratorList: decorators}
	if s.Name == "" {
		return nil
	}
	if s.TypeParams = p.typeParams(); !p.expect(tLParen, "(") {
		return nil
	}
	if s.Args = p.parameters(tRParen); s.Args == nil {
		return nil
	}
	p.pos++
	if s.Returns = p.after(tArrow, (*parser).expression); !p.expect(tColon, ":") {
		return nil
	}
	if p.scanner.typeComments {
		s.TypeComment = p.functionTypeComment()
	}
	if s.Body = p.block(keyword, "function definition"); s.Body == nil {
		return nil
	}
	s.Range = p.blockFrom(start)
	if isAsync {
		p.needVersion(5, "Async functions are")
		return (*AsyncFunctionDef)(s)
	}
	return s
}

// expect is accept in the first pass, and require in the second.
func (p *parser) expect(k kind, text string) bool {
	if p.diagnosing {
		p.require(k, text)
		return true
	}
	return p.accept(k)
}

// functionTypeComment parses a signature's comment, on the line of the def or the next.
func (p *parser) functionTypeComment() *string {
	sameLine := p.typeComment()
	start := p.pos
	if p.accept(tNewline) {
		if nextLine := p.typeComment(); nextLine != nil && p.peek() == tNewline && p.peekSecond() == tIndent {
			if sameLine == nil {
				return nextLine
			}
			if p.diagnosing {
				p.fail("Cannot have two type comments on def")
			}
		}
	}
	p.pos = start
	return sameLine
}

func (p *parser) class(decorators []Expr) Stmt {
	start := p.pos
	p.pos++
	s := &ClassDef{Name: p.identifier(), DecoratorList: decorators}
	if s.Name == "" {
		return nil
	}
	s.TypeParams = p.typeParams()
	if open := p.pos; p.accept(tLParen) {
		args := p.arguments()
		if !p.closeArguments(args) {
			p.failedCall(open)
			return nil
		}
		s.Bases, s.Keywords = args.positional, args.keywords
	}
	if !p.colon() {
		return nil
	}
	if s.Body = p.block(start, "class definition"); s.Body == nil {
		return nil
	}
	s.Range = p.blockFrom(start)
	return s
}
