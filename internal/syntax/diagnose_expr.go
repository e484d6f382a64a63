package syntax

import "github.com/taipan-py/taipan/internal/constant"

// This file recognises common mistakes in expressions, in the second pass. Each
// method reports the mistake or returns. The order of the checks decides which
// of several messages is given, and follows CPython.

const maybeComparison = "invalid syntax. Maybe you meant '==' or ':=' instead of '='?"

// Describe returns what error messages call an expression of this kind.
func Describe(e Expr) string {
	switch e := e.(type) {
	case *Attribute:
		return "attribute"
	case *Subscript:
		return "subscript"
	case *Starred:
		return "starred"
	case *Name:
		return "name"
	case *List:
		return "list"
	case *Tuple:
		return "tuple"
	case *Lambda:
		return "lambda"
	case *Call:
		return "function call"
	case *GeneratorExp:
		return "generator expression"
	case *Yield, *YieldFrom:
		return "yield expression"
	case *Await:
		return "await expression"
	case *ListComp:
		return "list comprehension"
	case *SetComp:
		return "set comprehension"
	case *DictComp:
		return "dict comprehension"
	case *Dict:
		return "dict literal"
	case *Set:
		return "set display"
	case *JoinedStr, *FormattedValue:
		return "f-string expression"
	case *TemplateStr, *Interpolation:
		return "t-string expression"
	case *Compare:
		return "comparison"
	case *IfExp:
		return "conditional expression"
	case *NamedExpr:
		return "named expression"
	case *Constant:
		switch e.Value.(type) {
		case constant.None, bool:
			return Unparse(e)
		case constant.Ellipsis:
			return "ellipsis"
		}
		return "literal"
	}
	return "expression"
}

// try runs checks from start, and then restores the position.
func (p *parser) try(start int, checks ...func()) {
	saved := p.pos
	for _, check := range checks {
		p.pos = start
		check()
	}
	p.pos = saved
}

// quietExpression parses an expression without looking for mistakes in it.
func (p *parser) quietExpression() Expr {
	diagnosing := p.diagnosing
	p.diagnosing = false
	e := p.conditional()
	p.diagnosing = diagnosing
	return e
}

// diagnoseExpression is the second pass's rule for an expression.
func (p *parser) diagnoseExpression() Expr {
	if p.diagnosing {
		p.descend()
		p.try(p.pos, p.diagnoseStrayQuotes, p.diagnoseMissingComma, p.diagnoseConditional,
			p.diagnoseStatementBeforeIf, p.diagnosePrintStatement)
		p.depth--
	}
	return p.conditional()
}

// diagnoseStrayQuotes recognises "a "quoted" word".
func (p *parser) diagnoseStrayQuotes() {
	if !p.accept(tString) {
		return
	}
	var first, last Expr
	for p.peek() != tString {
		if last = p.quietExpression(); last == nil {
			return
		}
		if first == nil {
			first = last
		}
	}
	if first != nil {
		p.failAt(between(first.Span(), last.Span()), "invalid syntax. Is this intended to be part of the string?")
	}
}

// wasStatement reports whether e names a function that was a statement in Python 2.
func wasStatement(e Expr) bool {
	n, ok := e.(*Name)
	return ok && (n.ID == "print" || n.ID == "exec")
}

func (p *parser) diagnoseMissingComma() {
	if p.peek() == tName && p.peekSecond() == tString ||
		p.atWord("_") || p.atWord("case") || p.atWord("match") || p.atWord("type") {
		return
	}
	first := p.disjunction()
	if first == nil {
		return
	}
	if second := p.quietExpression(); second != nil && !wasStatement(first) && p.previous().depth > 0 {
		p.failAt(between(first.Span(), second.Span()), "invalid syntax. Perhaps you forgot a comma?")
	}
}

func (p *parser) diagnoseConditional() {
	body := p.disjunction()
	if body == nil {
		return
	}
	test := p.after(kIf, (*parser).disjunction)
	if test == nil || p.peek() == tColon {
		return
	}
	if !p.accept(kElse) {
		p.failAt(between(body.Span(), test.Span()), "expected 'else' after 'if' expression")
	}
	if p.expression() == nil {
		p.failHere("expected expression after 'else', but statement is given")
	}
}

func (p *parser) diagnoseStatementBeforeIf() {
	if !p.at(kPass, kBreak, kContinue) {
		return
	}
	r := p.tokens[p.pos].Range
	p.pos++
	if p.after(kIf, (*parser).disjunction) != nil && p.accept(kElse) && p.simpleStatement() != nil {
		p.failAt(r, "expected expression before 'if', but statement is given")
	}
}

func (p *parser) diagnosePrintStatement() {
	if p.peek() != tName || p.peekSecond() == tLParen {
		return
	}
	name := p.name(Load)
	if operand := p.starExpressions(); operand != nil && wasStatement(name) {
		p.failAt(between(name.Range, operand.Span()), "Missing parentheses in call to '%s'. Did you mean %[1]s(...)?", name.ID)
	}
}

// diagnoseLambdaInField is called at a lambda's colon, which in an f-string starts the format specification.
func (p *parser) diagnoseLambdaInField(start int) {
	r := between(p.tokens[start].Range, p.tokens[p.pos].Range)
	switch p.peekSecond() {
	case tFStringMiddle:
		p.failAt(r, "f-string: lambda expressions are not allowed without parentheses")
	case tTStringMiddle:
		p.failAt(r, "t-string: lambda expressions are not allowed without parentheses")
	}
}

// diagnoseNamedExpression is the second pass's rule for a named expression.
func (p *parser) diagnoseNamedExpression() Expr {
	if e := p.assignmentExpression(); e != nil {
		return e
	}
	start := p.pos
	if e := p.expression(); e != nil && p.after(tWalrus, (*parser).expression) != nil {
		p.failAt(e.Span(), "cannot use assignment expressions with %s", Describe(e))
	}
	p.try(start, p.diagnoseEqualForComparison)
	p.pos = start
	return p.plainNamedExpression()
}

func (p *parser) diagnoseEqualForComparison() {
	start := p.pos
	if p.at(kTrue, kFalse, kNone) || p.atSequenceDisplay() {
		return
	}
	left := p.bitwiseOr()
	if left == nil {
		return
	}
	isName := p.pos == start+1 && p.tokens[start].kind == tName
	right := p.after(tEqual, (*parser).bitwiseOr)
	if right == nil || p.at(tEqual, tWalrus) {
		return
	}
	if isName {
		p.failAt(between(left.Span(), right.Span()), maybeComparison)
	}
	p.failAt(left.Span(), "cannot assign to %s here. Maybe you meant '==' instead of '='?", Describe(left))
}

// atSequenceDisplay reports whether a list, a tuple or a generator expression starts here.
func (p *parser) atSequenceDisplay() bool {
	if !p.at(tLParen, tLBracket) {
		return false
	}
	start := p.pos
	e := p.atom()
	p.pos = start
	switch e.(type) {
	case *List, *Tuple, *GeneratorExp:
		r, open := e.Span(), p.tokens[start]
		return r.Line == open.Line && r.Col == open.Col
	}
	return false
}

func (p *parser) diagnoseNotAfterOperator() {
	if start := p.pos; p.peek() == kNot {
		if e := p.operation(precNot); e != nil {
			p.failAt(between(p.tokens[start].Range, e.(*UnaryOp).Operand.Span()), "'not' after an operator must be parenthesized")
		}
	}
}

// diagnoseDisplay examines the bracket at open, whose contents did not parse.
func (p *parser) diagnoseDisplay(open int) {
	p.try(open+1, func() {
		k := p.tokens[open].kind
		if k == tLParen {
			if e := p.unpacking(); e != nil && p.accept(tRParen) {
				p.failAt(e.Span(), "cannot use starred expression here")
			}
			p.pos = open + 1
			if p.after(tDoubleStar, (*parser).expression) != nil && p.accept(tRParen) {
				p.failAt(p.tokens[open+1].Range, "cannot use double starred expression here")
			}
		} else if k == tLBrace && p.after(tDoubleStar, (*parser).bitwiseOr) != nil && p.forClauses() != nil && p.accept(tRBrace) {
			p.failAt(p.tokens[open+1].Range, "dict unpacking cannot be used in dict comprehension")
		}
	})
	p.diagnoseComprehension(open)
}

func (p *parser) diagnoseComprehension(open int) {
	p.try(open+1, func() {
		if e := p.unpacking(); e != nil && p.forClauses() != nil {
			p.failAt(e.Span(), "iterable unpacking cannot be used in comprehension")
		}
	}, func() {
		if p.tokens[open].kind == tLParen {
			return
		}
		first := p.starNamedExpression()
		if first == nil || p.peek() != tComma {
			return
		}
		end := p.tokens[p.pos].Range
		if elts := p.restOfList(first, (*parser).starNamedExpression); len(elts) > 1 {
			end = elts[len(elts)-1].Span()
		}
		if p.forClauses() != nil {
			p.failAt(between(first.Span(), end), "did you forget parentheses around the comprehension target?")
		}
	})
}

// diagnoseDictValue is called after a key that has no sound value.
func (p *parser) diagnoseDictValue(key Expr) {
	if !p.accept(tColon) {
		r := key.Span()
		p.failAt(Range{r.Line, r.EndCol - 1, r.EndLine, noColumn}, "':' expected after dictionary key")
	}
	if star := p.pos; p.after(tStar, (*parser).bitwiseOr) != nil {
		p.failFrom(p.tokens[star].Range, "cannot use a starred expression in a dictionary value")
	}
	if p.at(tRBrace, tComma) {
		p.failAt(p.previous().Range, "expression expected after dictionary key and ':'")
	}
}

func (p *parser) diagnoseForClause(targetStart int) {
	p.pos = targetStart
	if p.commaSeparated((*parser).bitwiseOr, Load) != nil && p.peek() != kIn {
		p.fail("'in' expected after for-loop variables")
	}
	p.diagnoseForTarget(targetStart)
}

// diagnoseAssignedUnpacking recognises *a=b and **a=b, at the stars.
func (p *parser) diagnoseAssignedUnpacking(what string) {
	start := p.pos
	p.try(start+1, func() {
		if p.expression() == nil {
			return
		}
		if value := p.after(tEqual, (*parser).expression); value != nil {
			p.failAt(between(p.tokens[start].Range, value.Span()), "cannot assign to %s argument unpacking", what)
		}
	})
}

func (p *parser) diagnoseKeywordArgument() {
	start, k := p.pos, p.peek()
	p.try(start, func() {
		switch {
		case k == tDoubleStar:
			p.diagnoseAssignedUnpacking("keyword")
		case k == tName && p.peekSecond() == tEqual:
			p.pos += 2
			r := p.from(start)
			if p.at(tComma, tRParen) {
				p.failAt(r, "expected argument value expression")
			}
			if p.expression() != nil && p.forClauses() != nil {
				p.failAt(r, maybeComparison)
			}
		case p.at(kTrue, kFalse, kNone) && p.peekSecond() == tEqual:
			p.pos += 2
			p.failAt(p.from(start), "cannot assign to %s", p.text(&p.tokens[start]))
		default:
			if e := p.expression(); e != nil && p.accept(tEqual) {
				p.failAt(between(e.Span(), p.previous().Range), `expression cannot contain assignment, perhaps you meant "=="?`)
			}
		}
	})
}

// diagnoseArguments examines the arguments from start, which did not parse.
func (p *parser) diagnoseArguments(start int) {
	p.pos = start
	args := p.arguments()
	if args.empty() {
		return
	}
	end := p.pos
	if clauses := p.forClauses(); clauses != nil {
		n := len(args.positional)
		if n == 1 && args.keywords == nil && p.accept(tComma) {
			p.arguments() // A mistake among the rest comes first.
			p.failBareGenerator(args.positional[0], clauses)
		} else if n > 1 {
			p.failBareGenerator(args.positional[n-1], clauses)
		}
		return
	}
	if !p.accept(tComma) {
		return
	}
	if args.keywords != nil && p.unpacking() != nil && p.peek() != tEqual {
		for p.after(tComma, (*parser).unpacking) != nil {
		}
		p.failFrom(p.tokens[end].Range, "iterable argument unpacking follows keyword argument unpacking")
	}
	p.pos = end + 1
	if e := p.expression(); e != nil {
		if clauses := p.forClauses(); clauses != nil {
			p.failBareGenerator(e, clauses)
		}
	}
	if p.pos = end + 1; p.arguments().empty() {
		return
	}
	if args.unpacksMap {
		p.fail("positional argument follows keyword argument unpacking")
	}
	p.fail("positional argument follows keyword argument")
}

func (p *parser) failBareGenerator(element Expr, clauses []*Comprehension) {
	clause := clauses[len(clauses)-1]
	last := clause.Iter
	if n := len(clause.Ifs); n > 0 {
		last = clause.Ifs[n-1]
	}
	p.failAt(between(element.Span(), last.Span()), "Generator expression must be parenthesized")
}
