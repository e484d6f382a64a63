package syntax

// This file recognises common mistakes in statements, as diagnose_expr.go does in expressions.

// diagnoseTarget reports the part of e, if any, that cannot be a target.
func (p *parser) diagnoseTarget(e Expr, ctx ExprContext) {
	if e == nil {
		return
	}
	if bad := invalidTarget(e, ctx); bad != nil && ctx == Del {
		p.failAt(bad.Span(), "cannot delete %s", Describe(bad))
	} else if bad != nil {
		p.failAt(bad.Span(), "cannot assign to %s", Describe(bad))
	}
}

// diagnoseForTarget reads a loop's header as an expression, in which "in" is a comparison.
func (p *parser) diagnoseForTarget(start int) {
	p.pos = start
	var check func(Expr)
	check = func(e Expr) {
		var parts []Expr
		switch e := e.(type) {
		case *Tuple:
			parts = e.Elts
		case *List:
			parts = e.Elts
		case *Starred:
			check(e.Value)
		case *Compare:
			if e.Ops[0] == In {
				check(e.Left)
			}
		default:
			p.diagnoseTarget(e, Store)
		}
		for _, part := range parts {
			check(part)
		}
	}
	check(p.starExpressions())
}

func (p *parser) diagnoseWithTarget(as int) {
	p.try(as, func() {
		if e := p.after(kAs, (*parser).expression); e != nil && p.at(tComma, tRParen, tColon) {
			p.diagnoseTarget(e, Store)
		}
	})
}

func (p *parser) diagnoseAssignment(start int) {
	p.try(start, p.diagnoseAnnotatedTarget, p.diagnoseAssignedTarget, p.diagnoseAugmentedTarget)
}

func (p *parser) diagnoseAnnotatedTarget() {
	const several = "only single target (not %s) can be annotated"
	start := p.pos
	annotated := func() bool { return p.after(tColon, (*parser).expression) != nil }
	if p.at(tLParen, tLBracket) {
		switch e := p.atom(); e.(type) {
		case *List, *Tuple:
			if annotated() {
				p.failAt(e.Span(), several, Describe(e))
			}
		}
	}
	p.pos = start
	if first := p.starNamedExpression(); first != nil && p.accept(tComma) {
		for p.restOfList(p.starNamedExpression(), (*parser).starNamedExpression) != nil {
		}
		if annotated() {
			p.failAt(first.Span(), several, "tuple")
		}
	}
	p.pos = start
	if e := p.expression(); e != nil && annotated() {
		p.failAt(e.Span(), "illegal target for annotation")
	}
}

func (p *parser) diagnoseAssignedTarget() {
	for {
		isYield := p.peek() == kYield
		e := p.assignedValue()
		if e == nil || !p.accept(tEqual) {
			return
		}
		if isYield {
			p.failAt(e.Span(), "assignment to yield expression not possible")
		}
		p.diagnoseTarget(e, Store)
	}
}

func (p *parser) diagnoseAugmentedTarget() {
	e := p.starExpressions()
	if e == nil {
		return
	}
	if _, ok := augmentedOperator(p.peek()); ok && p.after(p.peek(), (*parser).assignedValue) != nil {
		p.failAt(e.Span(), "'%s' is an illegal expression for augmented assignment", Describe(e))
	}
}

// diagnoseImport examines an import statement whose keyword is at start.
func (p *parser) diagnoseImport(start int) {
	p.try(start+1, p.diagnoseNothingImported, func() {
		for p.dottedName() != "" {
			if p.accept(kFrom) && p.dottedName() != "" {
				p.failFrom(p.tokens[start].Range, "Did you mean to use 'from ... import ...' instead?")
			}
			if !p.accept(tComma) {
				return
			}
		}
	})
}

func (p *parser) diagnoseNothingImported() {
	if p.accept(tNewline) {
		p.failFrom(p.previous().Range, "Expected one or more names after 'import'")
	}
}

// diagnoseImportTarget is called after "as".
func (p *parser) diagnoseImportTarget() {
	start := p.pos
	if !p.accept(tName) || !p.at(tComma, tRParen, tSemicolon, tNewline) {
		p.pos = start
		if e := p.expression(); e != nil {
			p.failAt(e.Span(), "cannot use %s as import target", Describe(e))
		}
	}
	p.pos = start
}

// diagnoseMixedHandlers is called at an except clause that is not of the same kind as the first.
func (p *parser) diagnoseMixedHandlers(star bool) {
	start := p.pos
	if p.pos++; star {
		p.pos++
	}
	r, typeStart := p.from(start), p.pos
	e := p.expression()
	if e != nil && p.peek() == kAs && p.peekSecond() == tName {
		p.pos += 2
	}
	if (e != nil || !star) && p.accept(tColon) {
		p.failAt(r, "cannot have both 'except' and 'except*' on the same 'try'")
	}
	if !star {
		p.diagnoseHandler(typeStart, star)
	}
}

// diagnoseHandler examines the header of an except clause, from its type on.
func (p *parser) diagnoseHandler(typeStart int, star bool) {
	p.pos = typeStart
	if star && p.at(tNewline, tColon) {
		p.fail("expected one or more exception types")
	}
	first := p.expression()
	if first != nil && p.accept(tComma) {
		if p.expressions() != nil && p.accept(kAs) && p.accept(tName) && p.accept(tColon) {
			p.failFrom(first.Span(), "multiple exception types must be parenthesized when using 'as'")
		}
		return
	}
	as := p.pos
	if first != nil && p.peek() == kAs && p.peekSecond() == tName {
		p.pos += 2
	}
	if p.peek() == tNewline {
		p.fail("expected ':'")
	}
	if p.pos = as; first == nil {
		return
	}
	keyword := "except"
	if star {
		keyword = "except*"
	}
	if e := p.after(kAs, (*parser).expression); e != nil && p.accept(tColon) && p.block(typeStart, "'"+keyword+"' statement") != nil {
		p.failAt(e.Span(), "cannot use %s statement with %s", keyword, Describe(e))
	}
}
