package syntax

import "strings"

// This file parses the statements that hold no block.

// statement parses a compound statement or a line of simple ones, and pushes them on p.stmts.
func (p *parser) statement() bool {
	if s := p.compoundStatement(); s != nil {
		p.stmts.push(s)
		return true
	}
	return p.simpleStatements()
}

func (p *parser) simpleStatements() bool {
	start, mark := p.pos, p.stmts.mark()
	for s := p.simpleStatement(); s != nil; s = p.simpleStatement() {
		p.stmts.push(s)
		semicolon := p.accept(tSemicolon)
		if p.accept(tNewline) {
			return true
		}
		if !semicolon {
			break
		}
	}
	p.pos = start
	p.stmts.drop(mark)
	return false
}

// simpleStatement may leave the position anywhere when it returns nil, as may the rules that it calls.
func (p *parser) simpleStatement() Stmt {
	start, k := p.pos, p.peek()
	if p.diagnosing && (k == kPass || k == kBreak || k == kContinue) {
		p.expression()
	}
	p.pos++
	switch k {
	case kPass:
		return &Pass{p.from(start)}
	case kBreak:
		return &Break{p.from(start)}
	case kContinue:
		return &Continue{p.from(start)}
	case kReturn:
		value := p.starExpressions()
		return &Return{Range: p.from(start), Value: value}
	case kRaise:
		s := &Raise{Exc: p.expression()}
		if s.Exc != nil {
			s.Cause = p.after(kFrom, (*parser).expression)
		}
		s.Range = p.from(start)
		return s
	case kAssert:
		test := p.expression()
		if test == nil {
			return nil
		}
		msg := p.after(tComma, (*parser).expression)
		return &Assert{Range: p.from(start), Test: test, Msg: msg}
	case kGlobal, kNonlocal:
		return p.declaration(start, k)
	case kDel:
		return p.delete(start)
	case kImport:
		return p.importNames(start)
	case kFrom:
		return p.importFrom(start)
	}
	p.pos = start
	if p.atWord("type") && p.peekSecond() == tName {
		if s := p.typeAlias(); s != nil {
			return s
		}
		p.pos = start
	}
	return p.expressionStatement()
}

func (p *parser) expressionStatement() Stmt {
	start := p.pos
	first := p.assignedValue()
	end := p.pos
	if first != nil {
		if s := p.assignment(start, first); s != nil {
			return s
		}
	}
	if p.diagnosing {
		p.diagnoseAssignment(start)
	}
	if p.pos = end; first == nil {
		return nil
	}
	s := p.exprStmts.new()
	s.Range, s.Value = p.from(start), first
	return s
}

// assignment parses the rest of any kind of assignment to first.
func (p *parser) assignment(start int, first Expr) Stmt {
	k := p.peek()
	if k == tEqual {
		return p.plainAssignment(start, first)
	}
	if k == tNewline || !isSingleTarget(first) {
		return nil
	}
	if k == tColon {
		return p.annotatedAssignment(start, first)
	}
	op, ok := augmentedOperator(k)
	if !ok {
		return nil
	}
	value := p.after(k, (*parser).assignedValue)
	if value == nil {
		return nil
	}
	if op == MatMult {
		p.needVersion(5, "The '@' operator is")
	}
	setContext(first, Store)
	return &AugAssign{Range: p.from(start), Target: first, Op: op, Value: value}
}

func augmentedOperator(k kind) (Operator, bool) {
	switch k {
	case tPlusEqual:
		return Add, true
	case tMinusEqual:
		return Sub, true
	case tStarEqual:
		return Mult, true
	case tAtEqual:
		return MatMult, true
	case tSlashEqual:
		return Div, true
	case tPercentEqual:
		return Mod, true
	case tDoubleStarEqual:
		return Pow, true
	case tLeftShiftEqual:
		return LShift, true
	case tRightShiftEqual:
		return RShift, true
	case tBarEqual:
		return BitOr, true
	case tCaretEqual:
		return BitXor, true
	case tAmpersandEqual:
		return BitAnd, true
	case tDoubleSlashEqual:
		return FloorDiv, true
	}
	return 0, false
}

func (p *parser) plainAssignment(start int, last Expr) Stmt {
	mark := p.exprs.mark()
	for p.peek() == tEqual {
		p.exprs.push(last)
		if makeTarget(last, Store) {
			if last = p.after(tEqual, (*parser).assignedValue); last != nil {
				continue
			}
		}
		p.exprs.drop(mark)
		return nil
	}
	s := p.assigns.new()
	s.Targets, s.Value, s.TypeComment = p.exprs.take(mark), last, p.typeComment()
	s.Range = p.from(start)
	return s
}

func (p *parser) annotatedAssignment(start int, target Expr) Stmt {
	_, isName := target.(*Name)
	s := &AnnAssign{Target: target, Simple: isName && p.pos == start+1}
	if s.Annotation = p.after(tColon, (*parser).expression); s.Annotation == nil {
		return nil
	}
	s.Value = p.after(tEqual, (*parser).assignedValue)
	if s.Simple {
		p.needVersion(6, "Variable annotation syntax is")
	} else {
		p.needVersion(6, "Variable annotations syntax is")
	}
	setContext(target, Store)
	s.Range = p.from(start)
	return s
}

func (p *parser) typeAlias() Stmt {
	start := p.pos
	p.pos++
	s := &TypeAlias{Name: p.name(Store), TypeParams: p.typeParams()}
	if s.Value = p.after(tEqual, (*parser).expression); s.Value == nil {
		return nil
	}
	p.needVersion(12, "Type statement is")
	s.Range = p.from(start)
	return s
}

func (p *parser) declaration(start int, k kind) Stmt {
	var names []string
	for more := true; more; more = p.accept(tComma) {
		name := p.identifier()
		if name == "" {
			return nil
		}
		names = append(names, name)
	}
	if k == kGlobal {
		return &Global{Range: p.from(start), Names: names}
	}
	return &Nonlocal{Range: p.from(start), Names: names}
}

func (p *parser) delete(start int) Stmt {
	targets := p.restOfList(p.deleteTarget(), (*parser).deleteTarget)
	if targets != nil && p.at(tSemicolon, tNewline) {
		return &Delete{Range: p.from(start), Targets: targets}
	}
	if p.diagnosing {
		p.pos = start + 1
		p.diagnoseTarget(p.starExpressions(), Del)
	}
	return nil
}

func (p *parser) importNames(start int) Stmt {
	if p.diagnosing {
		p.diagnoseImport(start)
	}
	var names []*Alias
	for more := true; more; more = p.accept(tComma) {
		alias := p.alias((*parser).dottedName)
		if alias == nil {
			return nil
		}
		names = append(names, alias)
	}
	return &Import{Range: p.from(start), Names: names}
}

func (p *parser) dottedName() string {
	name := p.identifier()
	if name == "" || p.peek() != tDot {
		return name
	}
	parts := append(make([]string, 0, 4), name)
	for p.peek() == tDot && p.peekSecond() == tName {
		p.pos++
		parts = append(parts, p.identifier())
	}
	return strings.Join(parts, ".")
}

func (p *parser) alias(name func(*parser) string) *Alias {
	start := p.pos
	a := &Alias{Name: name(p)}
	if a.Name == "" {
		return nil
	}
	if p.accept(kAs) {
		if p.diagnosing {
			p.diagnoseImportTarget()
		}
		if a.Asname = p.identifier(); a.Asname == "" {
			p.pos--
		}
	}
	a.Range = p.from(start)
	return a
}

func (p *parser) importFrom(start int) Stmt {
	s := &ImportFrom{}
	for p.accept(tDot) || p.accept(tEllipsis) {
		s.Level += len(p.text(p.previous()))
	}
	if s.Module = p.dottedName(); s.Module == "" && s.Level == 0 || !p.accept(kImport) {
		return nil
	}
	if s.Names = p.importedNames(); s.Names == nil {
		return nil
	}
	if s.Level == 0 && s.Module == "__future__" {
		for _, alias := range s.Names {
			if alias.Name == "barry_as_FLUFL" {
				p.scanner.diamond = true
			}
		}
	}
	s.Range = p.from(start)
	return s
}

func (p *parser) importedNames() []*Alias {
	if p.accept(tStar) {
		return []*Alias{{Range: p.previous().Range, Name: "*"}}
	}
	if p.diagnosing {
		p.diagnoseNothingImported()
	}
	parenthesized := p.accept(tLParen)
	var names []*Alias
	for more := true; more; more = p.accept(tComma) {
		if alias := p.alias((*parser).identifier); alias != nil {
			names = append(names, alias)
			continue
		}
		if parenthesized && names != nil {
			break
		}
		if p.diagnosing && p.peek() == tNewline {
			p.fail("trailing comma not allowed without surrounding parentheses")
		}
		return nil
	}
	if parenthesized && !p.accept(tRParen) {
		return nil
	}
	return names
}
