package syntax

// parameters parses the parameters of a def, up to tRParen, or of a lambda, up to tColon.
// It leaves the closing token, and returns nil unless that comes next.
func (p *parser) parameters(closer kind) *Arguments {
	list := parameterList{parser: p, closer: closer, args: &Arguments{}}
	for p.peek() != closer {
		if !list.item() {
			return nil
		}
	}
	if list.awaitsKeyword() {
		list.failBareStar()
		return nil
	}
	return list.args
}

// parameterList is the state of a parameter list being parsed.
type parameterList struct {
	*parser
	closer kind
	args   *Arguments
	star   *Range // where the star is, once there has been one
}

// mistake reports a misplaced item when diagnosing, and otherwise returns false.
func (l *parameterList) mistake(r Range, message string) bool {
	if l.diagnosing {
		l.failAt(r, "%s", message)
	}
	return false
}

func (l *parameterList) awaitsKeyword() bool {
	return l.star != nil && l.args.Vararg == nil && l.args.Kwonlyargs == nil
}

func (l *parameterList) failBareStar() {
	const message = "named arguments must follow bare *"
	if l.diagnosing && l.closer == tColon {
		l.fail(message)
	}
	l.mistake(*l.star, message)
}

func (l *parameterList) item() bool {
	k, r := l.peek(), l.tokens[l.pos].Range
	if l.args.Kwarg != nil {
		if l.diagnosing && k == tName {
			r = l.parameter((*parser).expression).Range
		} else if k != tStar && k != tDoubleStar && k != tSlash {
			return false
		}
		return l.mistake(r, "arguments cannot follow var-keyword argument")
	}
	switch k {
	case tName:
		return l.named()
	case tSlash:
		return l.slash(r)
	case tStar:
		return l.varPositional(r)
	case tDoubleStar:
		if l.awaitsKeyword() {
			l.failBareStar()
			return false
		}
		l.pos++
		l.args.Kwarg = l.variadic("var-keyword", (*parser).expression)
		return l.args.Kwarg != nil
	case tLParen:
		if l.diagnosing && l.star == nil && l.args.Posonlyargs == nil && l.args.Defaults == nil {
			l.diagnoseParentheses()
		}
	case tTypeComment:
		if l.diagnosing && l.awaitsKeyword() {
			l.fail("bare * has associated type comment")
		}
	}
	return false
}

// parameter parses a name and, in a def, its annotation.
func (l *parameterList) parameter(annotation func(*parser) Expr) *Arg {
	start := l.pos
	name := l.identifier()
	if name == "" {
		return nil
	}
	arg := l.nodes.args.new()
	arg.Arg = name
	if l.closer == tRParen {
		arg.Annotation = l.after(tColon, annotation)
	}
	arg.Range = l.from(start)
	return arg
}

// endParameter parses the comma and type comment after arg, and reports whether the list goes on soundly.
func (l *parameterList) endParameter(arg *Arg) bool {
	comma := l.accept(tComma)
	if l.closer == tRParen {
		arg.TypeComment = l.typeComment()
	}
	return comma || l.peek() == l.closer
}

func (l *parameterList) named() bool {
	a, arg := l.args, l.parameter((*parser).expression)
	value := l.after(tEqual, (*parser).expression)
	if value == nil && l.diagnosing && l.accept(tEqual) {
		return l.at(tRParen, tComma) && l.mistake(l.previous().Range, "expected default value expression")
	}
	if !l.endParameter(arg) {
		return false
	}
	switch {
	case l.star != nil:
		a.Kwonlyargs, a.KwDefaults = append(a.Kwonlyargs, arg), append(a.KwDefaults, value)
		return true
	case value != nil:
		a.Defaults = append(a.Defaults, value)
	case a.Defaults != nil:
		return l.mistake(arg.Range, "parameter without a default follows parameter with a default")
	}
	a.Args = append(a.Args, arg)
	return true
}

func (l *parameterList) slash(r Range) bool {
	a := l.args
	l.pos++
	switch {
	case l.star != nil:
		return l.mistake(r, "/ must be ahead of *")
	case a.Posonlyargs != nil:
		return l.mistake(r, "/ may appear only once")
	case a.Args == nil:
		return l.diagnosing && l.peek() == tComma && l.mistake(r, "at least one argument must precede /")
	case l.peek() == tStar:
		return l.mistake(l.tokens[l.pos].Range, "expected comma between / and *")
	}
	a.Posonlyargs, a.Args = a.Args, nil
	l.needVersion(8, "Positional-only parameters are")
	return l.accept(tComma) || l.peek() == l.closer
}

func (l *parameterList) varPositional(r Range) bool {
	l.pos++
	if l.star != nil {
		if !l.diagnosing {
			return false
		}
		arg := l.parameter((*parser).expression)
		return (arg != nil && l.endParameter(arg) || l.peek() == tComma) && l.mistake(r, "* argument may appear only once")
	}
	l.star = &r
	if l.accept(tComma) || l.peek() == l.closer {
		return true
	}
	l.args.Vararg = l.variadic("var-positional", (*parser).starExpression)
	return l.args.Vararg != nil
}

// variadic parses the parameter after one or two stars.
func (l *parameterList) variadic(what string, annotation func(*parser) Expr) *Arg {
	arg := l.parameter(annotation)
	if arg == nil {
		return nil
	}
	if l.peek() == tEqual {
		l.mistake(l.tokens[l.pos].Range, what+" argument cannot have default value")
	}
	if !l.endParameter(arg) {
		return nil
	}
	return arg
}

// diagnoseParentheses recognises Python 2's tuple parameters.
func (l *parameterList) diagnoseParentheses() {
	start := l.pos
	l.pos++
	for l.parameter((*parser).expression) != nil {
		comma := l.accept(tComma)
		if l.accept(tRParen) {
			what := "Function"
			if l.closer == tColon {
				what = "Lambda expression"
			}
			l.failAt(l.from(start), "%s parameters cannot be parenthesized", what)
		}
		if !comma {
			return
		}
	}
}

// typeParams parses a bracketed list of type parameters, if a sound one comes next.
func (p *parser) typeParams() []TypeParam {
	start := p.pos
	if !p.accept(tLBracket) {
		return nil
	}
	if p.diagnosing && p.accept(tRBracket) {
		p.failFrom(p.previous().Range, "Type parameter list cannot be empty")
	}
	var params []TypeParam
	for more := true; more; more = p.accept(tComma) {
		param := p.typeParam()
		if param == nil {
			break
		}
		params = append(params, param)
	}
	if params == nil || !p.accept(tRBracket) {
		p.pos = start
		return nil
	}
	p.needVersion(12, "Type parameter lists are")
	return params
}

func (p *parser) typeParam() TypeParam {
	start, prefix := p.pos, p.peek()
	if prefix == tStar || prefix == tDoubleStar {
		p.pos++
	}
	name := p.identifier()
	if name == "" {
		p.pos = start
		return nil
	}
	switch prefix {
	case tStar:
		p.diagnoseBound("TypeVarTuple")
		value := p.typeParamDefault((*parser).starExpression)
		return &TypeVarTuple{Range: p.from(start), Name: name, DefaultValue: value}
	case tDoubleStar:
		p.diagnoseBound("ParamSpec")
		value := p.typeParamDefault((*parser).expression)
		return &ParamSpec{Range: p.from(start), Name: name, DefaultValue: value}
	}
	bound := p.after(tColon, (*parser).expression)
	value := p.typeParamDefault((*parser).expression)
	return &TypeVar{Range: p.from(start), Name: name, Bound: bound, DefaultValue: value}
}

func (p *parser) typeParamDefault(rule func(*parser) Expr) Expr {
	value := p.after(tEqual, rule)
	if value != nil {
		p.needVersion(13, "Type parameter defaults are")
	}
	return value
}

// diagnoseBound refuses a bound on a kind of type parameter that takes none.
func (p *parser) diagnoseBound(what string) {
	if !p.diagnosing {
		return
	}
	colon := p.pos
	switch p.after(tColon, (*parser).expression).(type) {
	case nil:
	case *Tuple:
		p.failFrom(p.tokens[colon].Range, "cannot use constraints with %s", what)
	default:
		p.failFrom(p.tokens[colon].Range, "cannot use bound with %s", what)
	}
}
