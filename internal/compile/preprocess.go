package compile

import (
	"strings"
	"unicode/utf8"

	"github.com/taipan-py/taipan/internal/compile/scope"
	"github.com/taipan-py/taipan/internal/syntax"
	"github.com/taipan-py/taipan/internal/wtf8"
)

// readFutures adds the features that the tree's opening future statements ask for to the flags.
func (c *compiler) readFutures(tree syntax.Root) {
	var body []syntax.Stmt
	switch tree := tree.(type) {
	case *syntax.Module:
		body = tree.Body
	case *syntax.Interactive:
		body = tree.Body
	}
	if docstringOf(body) != nil {
		body = body[1:]
	}
	c.lastFuture = nowhere
	for _, s := range body {
		from, ok := s.(*syntax.ImportFrom)
		if !ok || from.Level != 0 || from.Module != "__future__" {
			return
		}
		for _, feature := range from.Names {
			switch feature.Name {
			case "nested_scopes", "generators", "division", "absolute_import", "with_statement",
				"print_function", "unicode_literals", "generator_stop":
			case "barry_as_FLUFL":
				c.Flags |= FutureBarryAsBDFL
			case "annotations":
				c.Flags |= FutureAnnotations
			case "braces":
				c.fail(feature.Range, "not a chance")
			default:
				c.fail(feature.Range, "future feature %.100s is not defined", feature.Name)
			}
		}
		c.lastFuture = from.Range
	}
}

// docstringOf returns the string that opens a body, or nil.
func docstringOf(body []syntax.Stmt) *syntax.Constant {
	if len(body) == 0 {
		return nil
	}
	if s, ok := body[0].(*syntax.ExprStmt); ok {
		if literal, ok := s.Value.(*syntax.Constant); ok {
			if _, ok := literal.Value.(string); ok {
				return literal
			}
		}
	}
	return nil
}

// cleanDocstring expands tabs and removes the indentation that the lines after the first share.
func cleanDocstring(doc string) string {
	if strings.Contains(doc, "\t") {
		doc = expandTabs(doc)
	}
	firstEnd := strings.IndexByte(doc, '\n') + 1
	if firstEnd == 0 {
		return strings.TrimLeft(doc, " ")
	}
	margin := -1
	for line := range strings.Lines(doc[firstEnd:]) {
		if text := strings.TrimLeft(line, " "); text != "\n" && (margin < 0 || len(line)-len(text) < margin) {
			margin = len(line) - len(text)
		}
	}
	var clean strings.Builder
	clean.Grow(len(doc))
	clean.WriteString(strings.TrimLeft(doc[:firstEnd], " "))
	for line := range strings.Lines(doc[firstEnd:]) {
		clean.WriteString(line[min(max(margin, 0), len(line)-len(strings.TrimLeft(line, " "))):])
	}
	return clean.String()
}

func expandTabs(text string) string {
	var expanded []byte
	column := 0
	for i := range len(text) {
		switch b := text[i]; {
		case b == '\t':
			expanded = append(expanded, "        "[column%8:]...)
			column = 0
			continue
		case b == '\n' || b == '\r':
			column = 0
		case utf8.RuneStart(b):
			column++
		}
		expanded = append(expanded, text[i])
	}
	return string(expanded)
}

// preprocessor bounds the depth of the tree, warns of jumps out of finally blocks, drops
// docstrings, and rewrites the expressions that have a simpler form.
type preprocessor struct {
	*compiler
	simplify bool
	depth    int

	// A return, or a break or continue, would leave a finally block.
	returnLeaves, breakLeaves bool

	visitChild   func(syntax.Node)
	rewriteChild func(syntax.Expr) syntax.Expr
}

func (c *compiler) preprocess(tree syntax.Root, simplify bool) {
	p := &preprocessor{compiler: c, simplify: simplify}
	p.visitChild, p.rewriteChild = p.visit, p.rewrite
	p.visit(tree)
}

func (p *preprocessor) children(n syntax.Node) {
	if p.depth++; p.depth > scope.MaxDepth {
		panic(failure{scope.TooDeep()})
	}
	syntax.RewriteChildren(n, p.rewriteChild, p.visitChild)
	p.depth--
}

func (p *preprocessor) statements(body []syntax.Stmt, returnLeaves, breakLeaves bool) {
	if p.depth++; p.depth > scope.MaxDepth {
		panic(failure{scope.TooDeep()})
	}
	outerReturn, outerBreak := p.returnLeaves, p.breakLeaves
	p.returnLeaves, p.breakLeaves = returnLeaves, breakLeaves
	for _, s := range body {
		p.visit(s)
	}
	p.returnLeaves, p.breakLeaves = outerReturn, outerBreak
	p.depth--
}

func (p *preprocessor) visit(node syntax.Node) {
	switch n := node.(type) {
	case *syntax.Module:
		p.dropDocstring(&n.Body)
	case *syntax.ClassDef:
		p.dropDocstring(&n.Body)
	case *syntax.FunctionDef:
		p.function(n)
		return
	case *syntax.AsyncFunctionDef:
		p.function((*syntax.FunctionDef)(n))
		return
	case *syntax.Arg:
		n.Annotation = p.annotation(n.Annotation)
		return
	case *syntax.AnnAssign:
		n.Target, n.Annotation, n.Value = p.rewrite(n.Target), p.annotation(n.Annotation), p.rewrite(n.Value)
		return
	case *syntax.For:
		n.Target, n.Iter = p.rewrite(n.Target), p.rewrite(n.Iter)
		p.loop(n.Body, n.Orelse)
		return
	case *syntax.AsyncFor:
		p.visit((*syntax.For)(n))
		return
	case *syntax.While:
		n.Test = p.rewrite(n.Test)
		p.loop(n.Body, n.Orelse)
		return
	case *syntax.Try:
		p.statements(n.Body, p.returnLeaves, p.breakLeaves)
		for _, handler := range n.Handlers {
			p.children(handler)
		}
		p.statements(n.Orelse, p.returnLeaves, p.breakLeaves)
		p.statements(n.Finalbody, true, true)
		return
	case *syntax.TryStar:
		p.visit((*syntax.Try)(n))
		return
	case *syntax.Return:
		p.warnIf(p.returnLeaves, "return", n.Range)
	case *syntax.Break:
		p.warnIf(p.breakLeaves, "break", n.Range)
	case *syntax.Continue:
		p.warnIf(p.breakLeaves, "continue", n.Range)
	case *syntax.MatchValue:
		p.foldPatternValue(&n.Value)
	case *syntax.MatchMapping:
		for i := range n.Keys {
			p.foldPatternValue(&n.Keys[i])
		}
	}
	p.children(node)
}

func (p *preprocessor) warnIf(leaves bool, keyword string, at syntax.Range) {
	if leaves {
		p.warn(at, "'%s' in a 'finally' block", keyword)
	}
}

func (p *preprocessor) loop(body, orelse []syntax.Stmt) {
	p.statements(body, false, false)
	p.statements(orelse, p.returnLeaves, p.breakLeaves)
}

func (p *preprocessor) function(n *syntax.FunctionDef) {
	p.dropDocstring(&n.Body)
	p.children(n.Args)
	p.statements(n.Body, false, false)
	for i, decorator := range n.DecoratorList {
		n.DecoratorList[i] = p.rewrite(decorator)
	}
	n.Returns = p.annotation(n.Returns)
	for _, param := range n.TypeParams {
		p.children(param)
	}
}

// annotation leaves alone an annotation that will be turned back into text.
func (p *preprocessor) annotation(e syntax.Expr) syntax.Expr {
	if p.Flags&FutureAnnotations != 0 {
		return e
	}
	return p.rewrite(e)
}

func (p *preprocessor) dropDocstring(body *[]syntax.Stmt) {
	doc := docstringOf(*body)
	if p.Optimize < 2 || doc == nil {
		return
	}
	if len(*body) == 1 {
		at := (*body)[0].Span()
		at.EndLine, at.EndCol = at.Line, at.Col+int32(len("pass"))
		(*body)[0] = &syntax.Pass{Range: at}
		return
	}
	*body = (*body)[1:]
	// A string that follows must not become the docstring.
	if next := docstringOf(*body); next != nil {
		(*body)[0].(*syntax.ExprStmt).Value = &syntax.JoinedStr{Range: next.Range, Values: []syntax.Expr{next}}
	}
}

func (p *preprocessor) foldPatternValue(e *syntax.Expr) {
	switch (*e).(type) {
	case *syntax.UnaryOp, *syntax.BinOp:
		if value, ok := p.fold(*e); ok && p.simplify {
			*e = &syntax.Constant{Range: (*e).Span(), Value: value}
		}
	}
}

func (p *preprocessor) rewrite(e syntax.Expr) syntax.Expr {
	switch n := e.(type) {
	case nil, *syntax.Constant:
	case *syntax.Name:
		if n.ID == "__debug__" && n.Ctx == syntax.Load && p.simplify {
			return &syntax.Constant{Range: n.Range, Value: p.Optimize == 0}
		}
	case *syntax.BinOp:
		p.children(n)
		if n.Op == syntax.Mod && p.simplify {
			if joined := percentToJoined(n); joined != nil {
				return joined
			}
		}
	default:
		p.children(e)
	}
	return e
}

// percentToJoined returns the f-string that does the work of "text" % (a, b), or nil unless every
// conversion is %s, %r or %a.
func percentToJoined(n *syntax.BinOp) *syntax.JoinedStr {
	literal, isLiteral := n.Left.(*syntax.Constant)
	tuple, isTuple := n.Right.(*syntax.Tuple)
	if !isLiteral || !isTuple || hasStarred(tuple.Elts) {
		return nil
	}
	format, ok := literal.Value.(string)
	if !ok {
		return nil
	}
	joined, args := &syntax.JoinedStr{Range: n.Range}, tuple.Elts
	for {
		end := 0
		for end < len(format) && (format[end] != '%' || strings.HasPrefix(format[end:], "%%")) {
			if format[end] == '%' {
				end++
			}
			end++
		}
		if end > 0 {
			joined.Values = append(joined.Values, &syntax.Constant{Range: nowhere, Value: strings.ReplaceAll(format[:end], "%%", "%")})
		}
		if end == len(format) {
			break
		}
		if len(args) == 0 {
			return nil
		}
		field := &syntax.FormattedValue{Range: args[0].Span(), Value: args[0]}
		if format, ok = parseConversion(format[end+1:], field); !ok {
			return nil
		}
		joined.Values, args = append(joined.Values, field), args[1:]
	}
	if len(args) > 0 {
		return nil
	}
	return joined
}

// parseConversion reads what follows a % into field, and returns the rest of the format.
func parseConversion(format string, field *syntax.FormattedValue) (rest string, ok bool) {
	take := func(set string) string {
		rest := strings.TrimLeft(format, set)
		taken := format[:len(format)-len(rest)]
		format = rest
		return taken
	}
	const digits, maxDigits = "0123456789", 3
	flags, width, precision := take("-+ #0"), take(digits), ""
	if strings.HasPrefix(format, ".") {
		format = format[1:]
		if precision = "." + take(digits); precision == "." {
			precision = ".0"
		}
	}
	if format == "" || !strings.Contains("sra", format[:1]) || len(width) > maxDigits || len(precision) > 1+maxDigits {
		return "", false
	}
	field.Conversion = int(format[0])
	if width != "" && !strings.Contains(flags, "-") {
		width = ">" + width
	}
	if spec := width + precision; spec != "" {
		field.FormatSpec = &syntax.Constant{Range: nowhere, Value: spec}
	}
	return format[1:], true
}

// atAttributeName moves the start of a range that spans lines to the name of its attribute, so that
// each step of a chain of calls reports its own line.
func atAttributeName(at syntax.Range, attribute *syntax.Attribute) syntax.Range {
	if at.Line == attribute.EndLine {
		return at
	}
	at.Line, at.Col = attribute.EndLine, attribute.EndCol-int32(wtf8.RuneCount(attribute.Attr))
	if at.Col < 0 {
		at.Col, at.EndCol = -1, -1
	}
	if at.EndLine = max(at.Line, at.EndLine); at.Line == at.EndLine {
		at.EndCol = max(at.Col, at.EndCol)
	}
	return at
}
