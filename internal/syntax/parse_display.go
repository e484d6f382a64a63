package syntax

// This file parses what brackets enclose: displays, comprehensions and the arguments of calls.

// display parses the current token, an opening bracket, and leaves the rest to contents.
func (p *parser) display(contents func(p *parser, start int) Expr) Expr {
	start := p.pos
	p.pos++
	e := contents(p, start)
	if e == nil {
		if p.diagnosing {
			p.diagnoseDisplay(start)
		}
		p.pos = start
	}
	return e
}

func isStarred(e Expr) bool {
	_, ok := e.(*Starred)
	return ok
}

// atComprehension reports whether a for clause follows, and element can be its subject.
func (p *parser) atComprehension(element Expr) bool {
	k := p.peek()
	return (k == kFor || k == kAsync) && !isStarred(element)
}

func (p *parser) parenthesized(start int) Expr {
	if p.accept(tRParen) {
		return &Tuple{Range: p.from(start)}
	}
	if p.peek() == kYield {
		if e := p.yield(); p.accept(tRParen) {
			return e
		}
		return nil
	}
	switch first := p.starNamedExpression(); {
	case first == nil:
	case p.peek() == tComma:
		if elts := p.restOfList(first, (*parser).starNamedExpression); p.accept(tRParen) {
			return &Tuple{Range: p.from(start), Elts: elts}
		}
	case p.atComprehension(first):
		return p.generator(start, first)
	case !isStarred(first) && p.accept(tRParen):
		return first
	}
	return nil
}

// generator parses a generator expression from its first for clause on.
func (p *parser) generator(start int, element Expr) Expr {
	if clauses := p.forClauses(); clauses != nil && p.accept(tRParen) {
		return &GeneratorExp{Range: p.from(start), Elt: element, Generators: clauses}
	}
	return nil
}

func (p *parser) listDisplay(start int) Expr {
	first := p.starNamedExpression()
	if first != nil && p.atComprehension(first) {
		if clauses := p.forClauses(); clauses != nil && p.accept(tRBracket) {
			return &ListComp{Range: p.from(start), Elt: first, Generators: clauses}
		}
	} else if elts := p.restOfList(first, (*parser).starNamedExpression); p.accept(tRBracket) {
		return &List{Range: p.from(start), Elts: elts}
	}
	return nil
}

func (p *parser) braceDisplay(start int) Expr {
	if p.at(tRBrace, tDoubleStar) {
		return p.dictDisplay(start, nil)
	}
	first := p.assignmentExpression()
	if first == nil {
		if first = p.starExpression(); first == nil {
			return nil
		}
		if p.peek() == tColon && !isStarred(first) {
			return p.dictDisplay(start, first)
		}
		if p.diagnosing {
			p.pos = start + 1
			if first = p.starNamedExpression(); first == nil {
				return nil
			}
		}
	}
	if p.atComprehension(first) {
		if clauses := p.forClauses(); clauses != nil && p.accept(tRBrace) {
			return &SetComp{Range: p.from(start), Elt: first, Generators: clauses}
		}
	} else if elts := p.restOfList(first, (*parser).starNamedExpression); p.accept(tRBrace) {
		return &Set{Range: p.from(start), Elts: elts}
	}
	return nil
}

// dictDisplay parses a dict or its comprehension. The first key, if there is one, has been parsed.
func (p *parser) dictDisplay(start int, key Expr) Expr {
	var keys, values []Expr
	for key != nil || p.peek() != tRBrace {
		var value Expr
		if key == nil && p.peek() == tDoubleStar {
			value = p.after(tDoubleStar, (*parser).bitwiseOr)
		} else {
			if key == nil {
				if key = p.quietExpression(); key == nil {
					return nil
				}
			}
			if value = p.after(tColon, (*parser).expression); value == nil && p.diagnosing {
				p.diagnoseDictValue(key)
			}
		}
		if value == nil {
			return nil
		}
		if keys == nil && key != nil && p.atComprehension(key) {
			if clauses := p.forClauses(); clauses != nil && p.accept(tRBrace) {
				return &DictComp{Range: p.from(start), Key: key, Value: value, Generators: clauses}
			}
			return nil
		}
		keys, values, key = append(keys, key), append(values, value), nil
		if !p.accept(tComma) {
			break
		}
	}
	if !p.accept(tRBrace) {
		return nil
	}
	return &Dict{Range: p.from(start), Keys: keys, Values: values}
}

func (p *parser) forClauses() []*Comprehension {
	var clauses []*Comprehension
	for {
		start := p.pos
		c := p.forClause()
		if c == nil {
			p.pos = start
			return clauses
		}
		clauses = append(clauses, c)
	}
}

func (p *parser) forClause() *Comprehension {
	isAsync := p.accept(kAsync)
	if !p.accept(kFor) {
		return nil
	}
	targetStart := p.pos
	target := p.targets()
	if target == nil || !p.accept(kIn) {
		if p.diagnosing {
			p.diagnoseForClause(targetStart)
		}
		return nil
	}
	c := &Comprehension{Target: target, Iter: p.disjunction(), IsAsync: isAsync}
	if c.Iter == nil {
		return nil
	}
	for {
		condition := p.after(kIf, (*parser).disjunction)
		if condition == nil {
			break
		}
		c.Ifs = append(c.Ifs, condition)
	}
	if isAsync {
		p.needVersion(6, "Async comprehensions are")
	}
	return c
}

// call parses the parenthesised arguments that follow fn.
func (p *parser) call(start int, fn Expr) Expr {
	open := p.pos
	if p.diagnosing {
		p.diagnoseComprehension(open)
	}
	p.pos = open + 1
	args := p.arguments()
	if len(args.positional) == 1 && args.keywords == nil && p.atComprehension(args.positional[0]) {
		if args.positional[0] = p.generator(open, args.positional[0]); args.positional[0] == nil {
			return p.failedCall(open)
		}
	} else if !p.closeArguments(args) {
		return p.failedCall(open)
	}
	c := p.calls.new()
	c.Range, c.Func, c.Args, c.Keywords = p.from(start), fn, args.positional, args.keywords
	return c
}

func (p *parser) failedCall(open int) Expr {
	if p.diagnosing {
		p.diagnoseArguments(open + 1)
	}
	return nil
}

type argumentList struct {
	positional []Expr
	keywords   []*Keyword
	unpacksMap bool
}

func (a argumentList) empty() bool { return a.positional == nil && a.keywords == nil }

// closeArguments parses what may follow the last argument.
func (p *parser) closeArguments(args argumentList) bool {
	if !args.empty() {
		p.accept(tComma)
	}
	return p.accept(tRParen)
}

// arguments parses as many arguments as come in a valid order. It leaves a trailing comma.
func (p *parser) arguments() argumentList {
	var args argumentList
	mark, end := p.exprs.mark(), p.pos
	for p.peek() != tRParen && p.argument(&args) {
		if end = p.pos; !p.accept(tComma) {
			break
		}
	}
	p.pos = end
	args.positional = p.exprs.take(mark)
	return args
}

// argument adds a keyword argument to args, or pushes a positional one on p.exprs.
func (p *parser) argument(args *argumentList) bool {
	start, k := p.pos, p.peek()
	isKeyword := k == tDoubleStar || k == tName && p.peekSecond() == tEqual
	if !isKeyword && !args.unpacksMap && (args.keywords == nil || k == tStar) {
		var e Expr
		if k == tStar {
			e = p.unpacking()
		} else {
			e = p.plainNamedExpression()
		}
		if e != nil && p.peek() != tEqual {
			p.exprs.push(e)
			return true
		}
		p.pos = start
	}
	if p.diagnosing {
		p.diagnoseKeywordArgument()
	}
	if !isKeyword {
		return false
	}
	name := p.identifier()
	p.pos++
	value := p.expression()
	if value == nil {
		return false
	}
	args.keywords = append(args.keywords, &Keyword{Range: p.from(start), Arg: name, Value: value})
	args.unpacksMap = args.unpacksMap || k == tDoubleStar
	return true
}
