package syntax

import "github.com/taipan-py/taipan/internal/constant"

// commaSeparated parses one item, or several as a tuple without parentheses.
func (p *parser) commaSeparated(item func(*parser) Expr, ctx ExprContext) Expr {
	start := p.pos
	first := item(p)
	if first == nil || p.peek() != tComma {
		return first
	}
	elts := p.restOfList(first, item)
	return &Tuple{Range: p.from(start), Elts: elts, Ctx: ctx}
}

// restOfList parses the items that follow first, and any trailing comma.
func (p *parser) restOfList(first Expr, item func(*parser) Expr) []Expr {
	mark := p.exprs.mark()
	for e := first; e != nil; e = item(p) {
		p.exprs.push(e)
		if !p.accept(tComma) {
			break
		}
	}
	return p.exprs.take(mark)
}

func (p *parser) expressions() Expr { return p.commaSeparated((*parser).expression, Load) }

func (p *parser) starExpressions() Expr { return p.commaSeparated((*parser).starExpression, Load) }

// assignedValue parses what may stand to the right of "=".
func (p *parser) assignedValue() Expr {
	if p.peek() == kYield {
		return p.yield()
	}
	return p.starExpressions()
}

func (p *parser) starExpression() Expr {
	if p.peek() == tStar {
		return p.starred((*parser).bitwiseOr)
	}
	return p.expression()
}

func (p *parser) starNamedExpression() Expr {
	if p.peek() == tStar {
		return p.starred((*parser).bitwiseOr)
	}
	return p.namedExpression()
}

// starred parses the current token, a star, and its operand.
func (p *parser) starred(operand func(*parser) Expr) Expr {
	start := p.pos
	p.pos++
	value := operand(p)
	if value == nil {
		return p.noExpr(start)
	}
	return &Starred{Range: p.from(start), Value: value}
}

// unpacking parses *expression, as calls and subscripts allow it.
func (p *parser) unpacking() Expr {
	if p.peek() != tStar {
		return nil
	}
	if p.diagnosing {
		p.diagnoseAssignedUnpacking("iterable")
	}
	e := p.starred((*parser).expression)
	if e == nil && p.diagnosing {
		p.fail("Invalid star expression")
	}
	return e
}

// after parses a token of kind k and then a rule, or neither.
func (p *parser) after(k kind, rule func(*parser) Expr) Expr {
	if !p.accept(k) {
		return nil
	}
	e := rule(p)
	if e == nil {
		p.pos--
	}
	return e
}

func (p *parser) yield() Expr {
	start := p.pos
	p.pos++
	if value := p.after(kFrom, (*parser).expression); value != nil {
		return &YieldFrom{Range: p.from(start), Value: value}
	}
	value := p.starExpressions()
	return &Yield{Range: p.from(start), Value: value}
}

func (p *parser) namedExpression() Expr {
	if p.diagnosing {
		return p.memoised(memoNamedExpression, (*parser).diagnoseNamedExpression)
	}
	return p.plainNamedExpression()
}

// plainNamedExpression is namedExpression for places where a following "=" is no mistake.
func (p *parser) plainNamedExpression() Expr {
	if e := p.assignmentExpression(); e != nil {
		return e
	}
	start := p.pos
	e := p.expression()
	if e != nil && p.peek() == tWalrus {
		return p.noExpr(start)
	}
	return e
}

func (p *parser) assignmentExpression() Expr {
	if p.peek() != tName || p.peekSecond() != tWalrus {
		return nil
	}
	start := p.pos
	target := p.name(Store)
	value := p.after(tWalrus, (*parser).expression)
	if value == nil {
		return p.noExpr(start)
	}
	p.needVersion(8, "Assignment expressions are")
	return &NamedExpr{Range: p.from(start), Target: target, Value: value}
}

func (p *parser) expression() Expr {
	if p.memo != nil {
		return p.memoised(memoExpression, (*parser).diagnoseExpression)
	}
	return p.conditional()
}

func (p *parser) conditional() Expr {
	if p.peek() == kLambda {
		return p.lambda()
	}
	start := p.pos
	body := p.disjunction()
	if body == nil || p.peek() != kIf {
		return body
	}
	bodyEnd := p.pos
	if test := p.after(kIf, (*parser).disjunction); test != nil {
		p.descend()
		orelse := p.after(kElse, (*parser).expression)
		p.depth--
		if orelse != nil {
			return &IfExp{Range: p.from(start), Test: test, Body: body, Orelse: orelse}
		}
	}
	p.pos = bodyEnd
	return body
}

func (p *parser) lambda() Expr {
	start := p.pos
	p.pos++
	p.descend()
	var body Expr
	args := p.parameters(tColon)
	if args != nil {
		if p.diagnosing {
			p.diagnoseLambdaInField(start)
		}
		body = p.after(tColon, (*parser).expression)
	}
	p.depth--
	if body == nil {
		return p.noExpr(start)
	}
	return &Lambda{Range: p.from(start), Args: args, Body: body}
}

// precedence orders the operators, from the loosest.
type precedence uint8

const (
	precNone precedence = iota
	precTuple
	precTest
	precOr
	precAnd
	precNot
	precCompare
	precBitOr
	precBitXor
	precBitAnd
	precShift
	precSum
	precTerm
	precFactor
	precPower
	precAwait
	precAtom
)

// infixOperators describes the tokens that can follow an operand, other than "**".
var infixOperators = [256]struct {
	precedence precedence
	op         Operator
}{
	kOr: {precedence: precOr}, kAnd: {precedence: precAnd},

	tEqualEqual: {precedence: precCompare}, tNotEqual: {precedence: precCompare},
	tLess: {precedence: precCompare}, tLessEqual: {precedence: precCompare},
	tGreater: {precedence: precCompare}, tGreaterEqual: {precedence: precCompare},
	kIn: {precedence: precCompare}, kNot: {precedence: precCompare}, kIs: {precedence: precCompare},

	tBar: {precBitOr, BitOr}, tCaret: {precBitXor, BitXor}, tAmpersand: {precBitAnd, BitAnd},
	tLeftShift: {precShift, LShift}, tRightShift: {precShift, RShift},
	tPlus: {precSum, Add}, tMinus: {precSum, Sub},
	tStar: {precTerm, Mult}, tSlash: {precTerm, Div}, tDoubleSlash: {precTerm, FloorDiv},
	tPercent: {precTerm, Mod}, tAt: {precTerm, MatMult},
}

func (p *parser) disjunction() Expr {
	if p.memo != nil {
		return p.memoised(memoDisjunction, func(p *parser) Expr { return p.operation(precOr) })
	}
	return p.operation(precOr)
}

func (p *parser) bitwiseOr() Expr { return p.operation(precBitOr) }

// operation parses operands joined by operators that bind at least as tightly as loosest.
func (p *parser) operation(loosest precedence) Expr {
	start := p.pos
	// An operator tighter than this is left over from an operand that did not parse.
	// Trying it again at each level would take exponential time.
	tightest := precTerm
	var left Expr
	if loosest <= precNot && p.peek() == kNot {
		left, tightest = p.unary(Not, precNot), precAnd
	} else {
		left = p.factor()
	}
	for left != nil {
		infix := infixOperators[p.peek()]
		if infix.precedence < loosest || infix.precedence > tightest {
			break
		}
		// A run of and, of or, or of comparisons is one node, and is taken whole.
		tightest = infix.precedence - 1
		switch infix.precedence {
		case precOr:
			left = p.boolOperation(start, left, kOr, Or)
		case precAnd:
			left = p.boolOperation(start, left, kAnd, And)
		case precCompare:
			left = p.comparison(start, left)
		default:
			tightest = infix.precedence
			p.pos++
			if p.diagnosing && infix.precedence >= precSum {
				p.diagnoseNotAfterOperator()
			}
			right := p.operation(infix.precedence + 1)
			if right == nil {
				p.pos--
				return left
			}
			if infix.op == MatMult {
				p.needVersion(5, "The '@' operator is")
			}
			left = &BinOp{Range: p.from(start), Left: left, Op: infix.op, Right: right}
		}
	}
	return left
}

func (p *parser) boolOperation(start int, first Expr, k kind, op BoolOperator) Expr {
	mark := p.exprs.mark()
	p.exprs.push(first)
	for p.accept(k) {
		next := p.operation(infixOperators[k].precedence + 1)
		if next == nil {
			p.pos--
			break
		}
		p.exprs.push(next)
	}
	values := p.exprs.take(mark)
	if len(values) == 1 {
		return first
	}
	return &BoolOp{Range: p.from(start), Op: op, Values: values}
}

func (p *parser) comparison(start int, left Expr) Expr {
	// Nearly every comparison has one operator, which shares the node's allocation.
	c := &struct {
		Compare
		firstOp [1]CmpOperator
	}{}
	c.Left, c.Ops = left, c.firstOp[:0]
	mark := p.exprs.mark()
	for {
		leftEnd := p.pos
		var right Expr
		op, ok := p.comparisonOperator()
		if ok {
			right = p.bitwiseOr()
		}
		if right == nil {
			p.pos = leftEnd
			break
		}
		c.Ops = append(c.Ops, op)
		p.exprs.push(right)
	}
	if len(c.Ops) == 0 {
		return left
	}
	c.Range, c.Comparators = p.from(start), p.exprs.take(mark)
	return &c.Compare
}

func (p *parser) comparisonOperator() (op CmpOperator, ok bool) {
	k := p.peek()
	p.pos++
	switch k {
	case tEqualEqual:
		return Eq, true
	case tNotEqual:
		if p.scanner.diamond && p.text(p.previous()) == "!=" && p.memo == nil {
			p.fail("with Barry as BDFL, use '<>' instead of '!='")
		}
		return NotEq, true
	case tLess:
		if p.diagnosing && p.peek() == tGreater && p.tokens[p.pos].start == p.previous().end {
			p.failAt(between(p.previous().Range, p.tokens[p.pos].Range), "invalid syntax.  Maybe you meant '!=' instead of '<>'?")
		}
		return Lt, true
	case tLessEqual:
		return LtE, true
	case tGreater:
		return Gt, true
	case tGreaterEqual:
		return GtE, true
	case kIn:
		return In, true
	case kNot:
		return NotIn, p.accept(kIn)
	case kIs:
		if p.accept(kNot) {
			return IsNot, true
		}
		return Is, true
	}
	return 0, false
}

// unary parses the current token, a prefix operator, and its operand.
func (p *parser) unary(op UnaryOperator, level precedence) Expr {
	start := p.pos
	p.pos++
	if p.diagnosing && op != Not {
		p.diagnoseNotAfterOperator()
	}
	p.descend()
	operand := p.operation(level)
	p.depth--
	if operand == nil {
		return p.noExpr(start)
	}
	return &UnaryOp{Range: p.from(start), Op: op, Operand: operand}
}

func (p *parser) factor() Expr {
	start := p.pos
	var base Expr
	switch p.peek() {
	case tPlus:
		return p.unary(UAdd, precFactor)
	case tMinus:
		return p.unary(USub, precFactor)
	case tTilde:
		return p.unary(Invert, precFactor)
	case kAwait:
		if value := p.after(kAwait, (*parser).primary); value != nil {
			p.needVersion(5, "Await expressions are")
			base = &Await{Range: p.from(start), Value: value}
		}
	default:
		base = p.primary()
	}
	if base == nil || p.peek() != tDoubleStar {
		return base
	}
	p.descend()
	exponent := p.after(tDoubleStar, (*parser).factor)
	p.depth--
	if exponent == nil {
		return base
	}
	return &BinOp{Range: p.from(start), Left: base, Op: Pow, Right: exponent}
}

func (p *parser) primary() Expr {
	if p.memo != nil {
		return p.memoised(memoPrimary, (*parser).atomWithTrailers)
	}
	return p.atomWithTrailers()
}

func (p *parser) atomWithTrailers() Expr {
	start := p.pos
	e := p.atom()
	for e != nil {
		end := p.pos
		var longer Expr
		switch p.peek() {
		case tDot:
			longer = p.attribute(start, e)
		case tLParen:
			longer = p.call(start, e)
		case tLBracket:
			longer = p.subscript(start, e)
		}
		if longer == nil {
			p.pos = end
			break
		}
		e = longer
	}
	return e
}

// attribute parses the current token, a dot, and a name.
func (p *parser) attribute(start int, value Expr) Expr {
	p.pos++
	attr := p.identifier()
	if attr == "" {
		return p.noExpr(p.pos - 1)
	}
	a := p.attributes.new()
	a.Range, a.Value, a.Attr = p.from(start), value, attr
	return a
}

func (p *parser) subscript(start int, value Expr) Expr {
	p.pos++
	index := p.commaSeparated((*parser).slice, Load)
	if index == nil || !p.accept(tRBracket) {
		return nil
	}
	if s, ok := index.(*Starred); ok {
		index = &Tuple{Range: s.Range, Elts: p.exprs.single(s)}
	}
	return &Subscript{Range: p.from(start), Value: value, Slice: index}
}

func (p *parser) slice() Expr {
	start := p.pos
	var lower Expr
	switch p.peek() {
	case tStar:
		return p.unpacking()
	case tColon:
	default:
		if e := p.assignmentExpression(); e != nil {
			return e
		}
		if lower = p.expression(); lower == nil {
			return nil
		}
	}
	if !p.accept(tColon) {
		if p.diagnosing {
			p.pos = start
			return p.namedExpression()
		}
		return lower
	}
	s := &Slice{Lower: lower, Upper: p.expression()}
	if p.accept(tColon) {
		s.Step = p.expression()
	}
	s.Range = p.from(start)
	return s
}

// name parses the current token, a name.
func (p *parser) name(ctx ExprContext) *Name {
	n := p.names.new()
	n.ID, n.Ctx = p.identifier(), ctx
	n.Range = p.previous().Range
	if len(n.ID) != int(n.EndCol-n.Col) && (n.ID == "None" || n.ID == "True" || n.ID == "False") {
		// Normalising made a keyword of it.
		panic(&failure{err: &Error{Class: ValueError, Msg: "identifier field can't represent '" + n.ID + "' constant"}})
	}
	return n
}

func (p *parser) newConstant(r Range, value constant.Value) *Constant {
	c := p.constants.new()
	c.Range, c.Value = r, value
	return c
}

// literal passes the current token, which stands for value.
func (p *parser) literal(value constant.Value) *Constant {
	p.pos++
	return p.newConstant(p.previous().Range, value)
}

func (p *parser) atom() Expr {
	switch p.peek() {
	case tName:
		return p.name(Load)
	case tNumber:
		return p.number()
	case tString, tFStringStart, tTStringStart:
		return p.strings()
	case kNone:
		return p.literal(constant.None{})
	case kTrue:
		return p.literal(true)
	case kFalse:
		return p.literal(false)
	case tEllipsis:
		return p.literal(constant.Ellipsis{})
	case tLParen:
		return p.display((*parser).parenthesized)
	case tLBracket:
		return p.display((*parser).listDisplay)
	case tLBrace:
		return p.display((*parser).braceDisplay)
	}
	return nil
}
