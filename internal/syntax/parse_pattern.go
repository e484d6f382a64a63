package syntax

// This file parses the match statement.

func (p *parser) matchStatement() Stmt {
	start := p.pos
	p.pos++
	s := &Match{Subject: p.commaSeparated((*parser).starNamedExpression, Load)}
	if s.Subject == nil || isStarred(s.Subject) || !p.colon() || !p.indent(start, "'match' statement") {
		return nil
	}
	for s.Cases == nil || !p.accept(tDedent) {
		c := p.matchCase()
		if c == nil {
			return nil
		}
		s.Cases = append(s.Cases, c)
	}
	p.needVersion(10, "Pattern matching is")
	s.Range = p.blockFrom(start)
	return s
}

func (p *parser) matchCase() *MatchCase {
	start := p.pos
	if !p.atWord("case") {
		return nil
	}
	p.pos++
	c := &MatchCase{}
	if patterns, isSequence := p.patternList(); isSequence {
		c.Pattern = &MatchSequence{Range: p.from(start + 1), Patterns: patterns}
	} else if c.Pattern = lonePattern(patterns); c.Pattern == nil {
		return nil
	}
	if c.Guard = p.after(kIf, (*parser).namedExpression); !p.colon() {
		return nil
	}
	if c.Body = p.block(start, "'case' statement"); c.Body == nil {
		return nil
	}
	return c
}

// patternList parses the items of a sequence pattern, and reports whether there was a comma.
func (p *parser) patternList() (patterns []Pattern, hasComma bool) {
	for {
		item := p.starPattern()
		if item == nil {
			return patterns, hasComma
		}
		if patterns = append(patterns, item); !p.accept(tComma) {
			return patterns, hasComma
		}
		hasComma = true
	}
}

// lonePattern returns the pattern of a list without a comma, if that can stand outside a sequence.
func lonePattern(patterns []Pattern) Pattern {
	if patterns == nil {
		return nil
	}
	if _, isStar := patterns[0].(*MatchStar); isStar {
		return nil
	}
	return patterns[0]
}

func (p *parser) noPattern(start int) Pattern {
	p.pos = start
	return nil
}

func (p *parser) starPattern() Pattern {
	start := p.pos
	if !p.accept(tStar) {
		return p.pattern()
	}
	if p.atWord("_") {
		p.pos++
		return &MatchStar{Range: p.from(start)}
	}
	name := p.captureName()
	if name == "" {
		return p.noPattern(start)
	}
	return &MatchStar{Range: p.from(start), Name: name}
}

// captureName parses a name that a pattern binds, or returns "".
func (p *parser) captureName() string {
	if p.peek() != tName || p.atWord("_") {
		return ""
	}
	if next := p.peekSecond(); next == tDot || next == tLParen || next == tEqual {
		return ""
	}
	return p.identifier()
}

func (p *parser) pattern() Pattern {
	start := p.pos
	pattern := p.orPattern()
	end := p.pos
	if pattern == nil || !p.accept(kAs) {
		return pattern
	}
	if name := p.captureName(); name != "" {
		return &MatchAs{Range: p.from(start), Pattern: pattern, Name: name}
	}
	if p.diagnosing {
		if p.atWord("_") {
			p.failHere("cannot use '_' as a target")
		}
		if e := p.expression(); e != nil {
			p.failAt(e.Span(), "cannot use %s as pattern target", Describe(e))
		}
	}
	p.pos = end
	return pattern
}

func (p *parser) orPattern() Pattern {
	start := p.pos
	first := p.closedPattern()
	if first == nil || p.peek() != tBar {
		return first
	}
	alternatives := []Pattern{first}
	for p.accept(tBar) {
		next := p.closedPattern()
		if next == nil {
			p.pos--
			break
		}
		alternatives = append(alternatives, next)
	}
	return &MatchOr{Range: p.from(start), Patterns: alternatives}
}

func (p *parser) closedPattern() Pattern {
	start := p.pos
	var pattern Pattern
	switch p.peek() {
	case tName:
		pattern = p.namePattern()
	case kNone, kTrue, kFalse:
		c := p.atom().(*Constant)
		pattern = &MatchSingleton{Range: c.Range, Value: c.Value}
	case tLParen:
		p.pos++
		if patterns, hasComma := p.patternList(); p.accept(tRParen) {
			if pattern = lonePattern(patterns); hasComma || patterns == nil {
				pattern = &MatchSequence{Range: p.from(start), Patterns: patterns}
			}
		}
	case tLBracket:
		p.pos++
		if patterns, _ := p.patternList(); p.accept(tRBracket) {
			pattern = &MatchSequence{Range: p.from(start), Patterns: patterns}
		}
	case tLBrace:
		pattern = p.mappingPattern()
	default:
		if value := p.patternLiteral(); value != nil {
			pattern = &MatchValue{Range: p.from(start), Value: value}
		}
	}
	if pattern == nil {
		p.pos = start
	}
	return pattern
}

// patternLiteral parses strings, a signed number, or a complex number written as a sum.
func (p *parser) patternLiteral() Expr {
	if p.at(tString, tFStringStart, tTStringStart) {
		return p.strings()
	}
	start := p.pos
	negative := p.accept(tMinus)
	if p.peek() != tNumber {
		return p.noExpr(start)
	}
	number := p.number()
	var left Expr = number
	if negative {
		left = &UnaryOp{Range: p.from(start), Op: USub, Operand: number}
	}
	if !p.at(tPlus, tMinus) {
		return left
	}
	if isImaginary(number) {
		p.failAt(number.Range, "real number required in complex literal")
	}
	if p.peekSecond() != tNumber {
		return left
	}
	op := infixOperators[p.peek()].op
	p.pos++
	right := p.number()
	if !isImaginary(right) {
		p.failAt(right.Range, "imaginary number required in complex literal")
	}
	return &BinOp{Range: p.from(start), Left: left, Op: op, Right: right}
}

// dottedValue parses the current token, a name, and the attributes that follow it.
func (p *parser) dottedValue() Expr {
	start := p.pos
	var e Expr = p.name(Load)
	for p.peek() == tDot {
		longer := p.attribute(start, e)
		if longer == nil {
			break
		}
		e = longer
	}
	return e
}

// namePattern parses a wildcard, a capture, a dotted value or a class pattern.
func (p *parser) namePattern() Pattern {
	start := p.pos
	if p.atWord("_") {
		p.pos++
		return &MatchAs{Range: p.from(start)}
	}
	if name := p.captureName(); name != "" {
		return &MatchAs{Range: p.from(start), Name: name}
	}
	value := p.dottedValue()
	if p.accept(tLParen) {
		return p.classPattern(start, value)
	}
	if p.at(tDot, tEqual) {
		return nil
	}
	return &MatchValue{Range: p.from(start), Value: value}
}

func (p *parser) classPattern(start int, class Expr) Pattern {
	c := &MatchClass{Cls: class}
	for p.peek() != tRParen {
		if p.peek() == tName && p.peekSecond() == tEqual {
			c.KwdAttrs = append(c.KwdAttrs, p.identifier())
			p.pos++
			value := p.pattern()
			if value == nil {
				return nil
			}
			c.KwdPatterns = append(c.KwdPatterns, value)
		} else if c.KwdAttrs != nil {
			if p.diagnosing {
				p.diagnoseLatePositionalPatterns()
			}
			return nil
		} else if item := p.pattern(); item != nil {
			c.Patterns = append(c.Patterns, item)
		} else {
			return nil
		}
		if !p.accept(tComma) {
			break
		}
	}
	if !p.accept(tRParen) {
		return nil
	}
	c.Range = p.from(start)
	return c
}

func (p *parser) diagnoseLatePositionalPatterns() {
	first := p.pattern()
	if first == nil {
		return
	}
	last := first
	for p.accept(tComma) {
		next := p.pattern()
		if next == nil {
			break
		}
		last = next
	}
	p.failAt(between(first.Span(), last.Span()), "positional patterns follow keyword patterns")
}

func (p *parser) mappingPattern() Pattern {
	start := p.pos
	p.pos++
	m := &MatchMapping{}
	for m.Rest == "" && p.peek() != tRBrace {
		if p.accept(tDoubleStar) {
			if m.Rest = p.captureName(); m.Rest == "" {
				return nil
			}
		} else {
			key := p.mappingKey()
			if key == nil || !p.accept(tColon) {
				return nil
			}
			value := p.pattern()
			if value == nil {
				return nil
			}
			m.Keys, m.Patterns = append(m.Keys, key), append(m.Patterns, value)
		}
		if !p.accept(tComma) {
			break
		}
	}
	if !p.accept(tRBrace) {
		return nil
	}
	m.Range = p.from(start)
	return m
}

func (p *parser) mappingKey() Expr {
	switch p.peek() {
	case kNone, kTrue, kFalse:
		return p.atom()
	case tName:
		if key, ok := p.dottedValue().(*Attribute); ok {
			return key
		}
		return nil
	}
	return p.patternLiteral()
}
