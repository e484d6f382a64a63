package syntax

// Targets are parsed as expressions and then checked and given their context.

// invalidTarget returns the first part of e that cannot be assigned to, or deleted if ctx is Del.
func invalidTarget(e Expr, ctx ExprContext) Expr {
	var parts []Expr
	switch e := e.(type) {
	case *Name, *Attribute, *Subscript:
	case *Tuple:
		parts = e.Elts
	case *List:
		parts = e.Elts
	case *Starred:
		if ctx == Del {
			return e
		}
		return invalidTarget(e.Value, ctx)
	default:
		return e
	}
	for _, part := range parts {
		if bad := invalidTarget(part, ctx); bad != nil {
			return bad
		}
	}
	return nil
}

// makeTarget gives e the context ctx, and reports whether it is a valid target.
func makeTarget(e Expr, ctx ExprContext) bool {
	if invalidTarget(e, ctx) != nil {
		return false
	}
	setContext(e, ctx)
	return true
}

func setContext(e Expr, ctx ExprContext) {
	var parts []Expr
	switch e := e.(type) {
	case *Name:
		e.Ctx = ctx
	case *Attribute:
		e.Ctx = ctx
	case *Subscript:
		e.Ctx = ctx
	case *Tuple:
		e.Ctx, parts = ctx, e.Elts
	case *List:
		e.Ctx, parts = ctx, e.Elts
	case *Starred:
		e.Ctx = ctx
		setContext(e.Value, ctx)
	}
	for _, part := range parts {
		setContext(part, ctx)
	}
}

// isSingleTarget reports whether e can be annotated, or updated in place.
func isSingleTarget(e Expr) bool {
	switch e.(type) {
	case *Name, *Attribute, *Subscript:
		return true
	}
	return false
}

func (p *parser) targets() Expr { return p.commaSeparated((*parser).target, Store) }

func (p *parser) target() Expr {
	start := p.pos
	var e Expr
	if p.peek() == tStar {
		e = p.starred((*parser).primary)
	} else {
		e = p.primary()
	}
	if e == nil || !makeTarget(e, Store) {
		return p.noExpr(start)
	}
	return e
}

func (p *parser) deleteTarget() Expr {
	start := p.pos
	e := p.primary()
	if e == nil || !makeTarget(e, Del) {
		return p.noExpr(start)
	}
	return e
}
