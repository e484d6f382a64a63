package scope

import (
	"slices"
	"strings"

	"github.com/taipan-py/taipan/internal/syntax"
)

func (a *analyzer) enter(name string, kind Kind, node syntax.Node, part Part, at syntax.Range) *Block {
	parent := a.block
	b := &Block{
		Name: name, Kind: kind, Range: at, parent: parent,
		Nested:  parent.Nested || parent.FunctionLike(),
		Method:  parent.Kind == ClassBlock && kind == FunctionBlock,
		private: parent.private, mangleOnly: parent.mangleOnly, inIterable: parent.inIterable,
	}
	a.blocks[blockKey{node, part}] = b
	// Annotations that become strings have no bearing on other blocks.
	if kind != AnnotationBlock || !a.FutureAnnotations {
		parent.Children = append(parent.Children, b)
	}
	a.block = b
	if kind == AnnotationBlock || kind == TypeAliasBlock || kind == TypeVariableBlock {
		a.define(FormatParam, DefParam|Use, at)
	}
	if kind >= AnnotationBlock && (parent.Kind == ClassBlock || parent.SeesClass) {
		b.SeesClass = true
		a.define(ClassDictCell, Use, at)
	}
	return b
}

func (a *analyzer) leave() { a.block = a.block.parent }

func (a *analyzer) checkAssignable(name string, at syntax.Range, ctx syntax.ExprContext) {
	if name != "__debug__" {
		return
	}
	switch ctx {
	case syntax.Store:
		a.fail(at, "cannot assign to __debug__")
	case syntax.Del:
		a.fail(at, "cannot delete __debug__")
	}
}

// define records a use of a name in the current block.
func (a *analyzer) define(name string, flags Flags, at syntax.Range) *Symbol {
	if flags&DefBound != 0 {
		a.checkAssignable(name, at, syntax.Store)
	}
	return a.defineIn(a.block, name, flags, at)
}

func (a *analyzer) defineIn(b *Block, name string, flags Flags, at syntax.Range) *Symbol {
	symbol := a.symbol(b, a.block.Mangle(name))
	switch repeated := symbol.Flags & flags; {
	case repeated&DefParam != 0:
		a.fail(at, "duplicate argument '%s' in function definition", name)
	case repeated&DefTypeParam != 0:
		a.fail(at, "duplicate type parameter '%s'", name)
	}
	symbol.Flags |= flags
	if b.inTarget {
		if symbol.Flags&(DefGlobal|DefNonlocal) != 0 {
			a.fail(at, "comprehension inner loop cannot rebind assignment expression target '%s'", name)
		}
		symbol.Flags |= DefCompIter
	}
	if flags&DefParam != 0 {
		b.Params = append(b.Params, symbol.Name)
	} else if flags&DefGlobal != 0 {
		a.symbol(a.Top, symbol.Name).Flags |= flags
	}
	return symbol
}

// direct records a global or nonlocal declaration, and where it was first made.
func (a *analyzer) direct(name string, flag Flags, at syntax.Range) {
	b, symbol := a.block, a.define(name, flag, at)
	if b.directives == nil {
		b.directives = map[string]syntax.Range{}
	}
	if _, seen := b.directives[symbol.Name]; !seen {
		b.directives[symbol.Name] = at
	}
}

func (a *analyzer) expressions(list ...syntax.Expr) {
	for _, e := range list {
		if e != nil {
			a.visit(e)
		}
	}
}

func (a *analyzer) statements(list []syntax.Stmt) {
	for _, s := range list {
		a.visit(s)
	}
}

func (a *analyzer) children(n syntax.Node) { syntax.EachChild(n, a.visitChild) }

func (a *analyzer) visit(node syntax.Node) {
	if a.depth++; a.depth > MaxDepth {
		panic(TooDeep())
	}
	b := a.block
	switch n := node.(type) {
	case *syntax.Constant:
	case *syntax.Name:
		a.name(n)
	case *syntax.Attribute:
		a.checkAssignable(n.Attr, n.Range, n.Ctx)
		a.visit(n.Value)
	case *syntax.Keyword:
		a.checkAssignable(n.Arg, n.Range, syntax.Store)
		a.visit(n.Value)
	case *syntax.NamedExpr:
		a.namedExpr(n)
	case *syntax.Lambda:
		a.expressions(n.Args.Defaults...)
		a.expressions(n.Args.KwDefaults...)
		a.enter("lambda", FunctionBlock, n, Body, n.Range)
		a.parameters(n.Args)
		a.visit(n.Body)
		a.leave()
	case *syntax.GeneratorExp:
		a.comprehension(n, "genexpr", "generator expression", n.Generators, n.Elt)
	case *syntax.ListComp:
		a.comprehension(n, "listcomp", "list comprehension", n.Generators, n.Elt)
	case *syntax.SetComp:
		a.comprehension(n, "setcomp", "set comprehension", n.Generators, n.Elt)
	case *syntax.DictComp:
		a.comprehension(n, "dictcomp", "dict comprehension", n.Generators, n.Value, n.Key)
	case *syntax.Yield:
		a.yield(n.Value, n.Range)
	case *syntax.YieldFrom:
		a.yield(n.Value, n.Range)
	case *syntax.Await:
		a.await(n)

	case *syntax.FunctionDef:
		a.function(n, n, false)
	case *syntax.AsyncFunctionDef:
		a.function(n, (*syntax.FunctionDef)(n), true)
	case *syntax.ClassDef:
		a.class(n)
	case *syntax.TypeAlias:
		a.typeAlias(n)
	case *syntax.AnnAssign:
		a.annotatedAssignment(n)
	case *syntax.Global:
		a.declare(n.Names, DefGlobal, "global", n.Range)
	case *syntax.Nonlocal:
		a.declare(n.Names, DefNonlocal, "nonlocal", n.Range)
	case *syntax.Alias:
		a.alias(n)
	case *syntax.ImportFrom:
		a.children(n)
		last := a.LastFuture
		if n.Level == 0 && n.Module == "__future__" && (n.Line > last.Line || n.Line == last.EndLine && n.Col > last.EndCol) {
			a.fail(n.Range, "from __future__ imports must occur at the beginning of the file")
		}
	case *syntax.AsyncFor:
		a.asyncStatement(n, "async for")
	case *syntax.AsyncWith:
		a.asyncStatement(n, "async with")
	case *syntax.If, *syntax.For, *syntax.While, *syntax.With, *syntax.Try, *syntax.TryStar, *syntax.Match:
		a.compound(n)
	case *syntax.ExceptHandler:
		a.expressions(n.Type)
		a.capture(n.Name, n.Range)
		a.statements(n.Body)

	case *syntax.MatchStar:
		a.capture(n.Name, n.Range)
	case *syntax.MatchAs:
		a.children(n)
		a.capture(n.Name, n.Range)
	case *syntax.MatchMapping:
		a.children(n)
		a.capture(n.Rest, n.Range)
	case *syntax.MatchClass:
		for i, name := range n.KwdAttrs {
			a.checkAssignable(name, n.KwdPatterns[i].Span(), syntax.Store)
		}
		a.children(n)
	default:
		a.children(n)
	}
	a.block = b
	a.depth--
}

func (a *analyzer) name(n *syntax.Name) {
	switch b := a.block; {
	case b.unevaluated:
	case n.Ctx != syntax.Load:
		a.checkAssignable(n.ID, n.Range, n.Ctx)
		a.defineIn(b, n.ID, DefLocal, n.Range)
	default:
		a.defineIn(b, n.ID, Use, n.Range)
		if n.ID == "super" && b.FunctionLike() {
			a.defineIn(b, ClassCell, Use, n.Range)
		}
	}
}

func (a *analyzer) capture(name string, at syntax.Range) {
	if name != "" {
		a.define(name, DefLocal, at)
	}
}

func (a *analyzer) compound(n syntax.Node) {
	b, outer := a.block, a.block.conditional
	b.conditional = true
	a.children(n)
	b.conditional = outer
}

func (a *analyzer) allowsTopLevelAwait() bool { return a.TopLevelAwait && a.block == a.Top }

// mayAwait reports whether the current block can suspend, or leaves the question to its parent.
func (a *analyzer) mayAwait() bool {
	b := a.block
	return b.Kind == FunctionBlock && b.Coroutine || b.isComprehension() || a.allowsTopLevelAwait()
}

func (a *analyzer) asyncStatement(n syntax.Stmt, keywords string) {
	if !a.mayAwait() {
		a.fail(n.Span(), "'%s' outside async function", keywords)
	}
	a.block.Coroutine = true
	a.compound(n)
}

func (a *analyzer) await(n *syntax.Await) {
	a.forbidInAnnotation("await expression", n.Range)
	if !a.mayAwait() {
		if !a.block.FunctionLike() {
			a.fail(n.Range, "'await' outside function")
		}
		a.fail(n.Range, "'await' outside async function")
	}
	a.visit(n.Value)
	a.block.Coroutine = true
}

func (a *analyzer) yield(value syntax.Expr, at syntax.Range) {
	a.forbidInAnnotation("yield expression", at)
	a.expressions(value)
	a.block.Generator = true
	if a.block.isComprehension() {
		a.fail(at, "'yield' inside %s", a.block.description)
	}
}

func (a *analyzer) forbidInAnnotation(what string, at syntax.Range) {
	switch a.block.Kind {
	case AnnotationBlock:
		a.fail(at, "%s cannot be used within an annotation", what)
	case TypeVariableBlock:
		a.fail(at, "%s cannot be used within %s", what, a.block.description)
	case TypeAliasBlock:
		a.fail(at, "%s cannot be used within a type alias", what)
	case TypeParametersBlock:
		a.fail(at, "%s cannot be used within the definition of a generic", what)
	}
}

func (a *analyzer) namedExpr(n *syntax.NamedExpr) {
	a.forbidInAnnotation("named expression", n.Range)
	if a.block.inIterable {
		a.fail(n.Range, "assignment expression cannot be used in a comprehension iterable expression")
	}
	target := n.Target.(*syntax.Name)
	if a.block.isComprehension() {
		a.bindOutsideComprehension(target.ID, target.Range)
	}
	a.visit(n.Value)
	a.define(target.ID, DefLocal, target.Range).Walrus = true
}

// bindOutsideComprehension gives the target of := to the nearest block that is no comprehension.
func (a *analyzer) bindOutsideComprehension(name string, at syntax.Range) {
	const prefix = "assignment expression within a comprehension cannot be used "
	for b := a.block; ; b = b.parent {
		flags := b.flags(a.block.Mangle(name))
		if b.isComprehension() {
			if flags&DefCompIter != 0 && flags&DefLocal != 0 {
				a.fail(at, "assignment expression cannot rebind comprehension iteration variable '%s'", name)
			}
			continue
		}
		switch b.Kind {
		case FunctionBlock:
			if flags&DefGlobal != 0 {
				a.direct(name, DefGlobal, at)
			} else {
				a.direct(name, DefNonlocal, at)
			}
			a.defineIn(b, name, DefLocal, at).Walrus = true
			return
		case ModuleBlock:
			a.direct(name, DefGlobal, at)
			return
		case ClassBlock:
			a.fail(at, prefix+"in a class body")
		case TypeParametersBlock:
			a.fail(at, prefix+"within the definition of a generic")
		case TypeAliasBlock:
			a.fail(at, prefix+"in a type alias")
		case TypeVariableBlock:
			a.fail(at, prefix+"in a TypeVar bound")
		}
	}
}

func (a *analyzer) iterable(e syntax.Expr) {
	b, outer := a.block, a.block.inIterable
	b.inIterable = true
	a.visit(e)
	b.inIterable = outer
}

func (a *analyzer) comprehension(n syntax.Expr, name, description string, clauses []*syntax.Comprehension, results ...syntax.Expr) {
	a.iterable(clauses[0].Iter)
	b := a.enter(name, FunctionBlock, n, Body, n.Span())
	b.description = description
	a.define(IteratorParam, DefParam, b.Range)
	for i, clause := range clauses {
		b.inTarget = true
		a.visit(clause.Target)
		b.inTarget = false
		if i > 0 {
			a.iterable(clause.Iter)
		}
		a.expressions(clause.Ifs...)
		b.Coroutine = b.Coroutine || clause.IsAsync
	}
	a.expressions(results...)
	_, b.Generator = n.(*syntax.GeneratorExp)
	a.leave()
	if b.Coroutine && !b.Generator {
		if !a.mayAwait() {
			a.fail(b.Range, "asynchronous comprehension outside of an asynchronous function")
		}
		a.block.Coroutine = true
	}
}

func (a *analyzer) declare(names []string, flag Flags, keyword string, at syntax.Range) {
	for _, name := range names {
		switch flags := a.block.flags(a.block.Mangle(name)); {
		case flags&DefParam != 0:
			a.fail(at, "name '%s' is parameter and %s", name, keyword)
		case flags&Use != 0:
			a.fail(at, "name '%s' is used prior to %s declaration", name, keyword)
		case flags&DefAnnot != 0:
			a.fail(at, "annotated name '%s' can't be %s", name, keyword)
		case flags&DefLocal != 0:
			a.fail(at, "name '%s' is assigned to before %s declaration", name, keyword)
		}
		a.direct(name, flag, at)
	}
}

func (a *analyzer) alias(n *syntax.Alias) {
	name := n.Asname
	if name == "" {
		name, _, _ = strings.Cut(n.Name, ".")
	}
	if name != "*" {
		a.define(name, DefImport, n.Range)
	} else if a.block != a.Top {
		a.fail(n.Range, "import * only allowed at module level")
	}
}

func (a *analyzer) parameters(args *syntax.Arguments) {
	for _, group := range [...][]*syntax.Arg{args.Posonlyargs, args.Args, args.Kwonlyargs, {args.Vararg, args.Kwarg}} {
		for _, arg := range group {
			if arg != nil {
				a.define(arg.Arg, DefParam, arg.Range)
			}
		}
	}
	a.block.VarArgs, a.block.VarKeywords = args.Vararg != nil, args.Kwarg != nil
}

func (a *analyzer) function(node syntax.Node, n *syntax.FunctionDef, async bool) {
	a.define(n.Name, DefLocal, n.Range)
	args := n.Args
	a.expressions(args.Defaults...)
	a.expressions(args.KwDefaults...)
	a.expressions(n.DecoratorList...)
	if len(n.TypeParams) > 0 {
		a.enter(n.Name, TypeParametersBlock, node, Parameters, n.Range)
		a.define(Defaults, DefParam, n.Range)
		if slices.ContainsFunc(args.KwDefaults, func(e syntax.Expr) bool { return e != nil }) {
			a.define(KwDefaults, DefParam, n.Range)
		}
		a.typeParameters(n.TypeParams)
	}

	signature := a.enter("__annotate__", AnnotationBlock, node, Signature, n.Range)
	for _, group := range [...][]*syntax.Arg{args.Posonlyargs, args.Args, {args.Vararg, args.Kwarg}, args.Kwonlyargs} {
		for _, arg := range group {
			if arg != nil && arg.Annotation != nil {
				signature.UsesAnnotations = true
				a.visit(arg.Annotation)
			}
		}
	}
	if n.Returns != nil {
		signature.UsesAnnotations = true
		a.visit(n.Returns)
	}
	a.leave()

	a.enter(n.Name, FunctionBlock, node, Body, n.Range).Coroutine = async
	a.parameters(args)
	a.statements(n.Body)
}

func (a *analyzer) class(n *syntax.ClassDef) {
	a.define(n.Name, DefLocal, n.Range)
	a.expressions(n.DecoratorList...)
	generic := len(n.TypeParams) > 0
	if generic {
		b := a.enter(n.Name, TypeParametersBlock, n, Parameters, n.Range)
		b.private, b.mangleOnly = n.Name, map[string]bool{}
		for _, param := range n.TypeParams {
			name, _, _ := TypeParamParts(param)
			b.mangleOnly[name] = true
		}
		a.define(TypeParams, DefLocal|Use, n.Range)
		a.define(GenericBase, DefLocal|Use, n.Range)
		a.typeParameters(n.TypeParams)
	}
	a.expressions(n.Bases...)
	for _, keyword := range n.Keywords {
		a.visit(keyword)
	}
	b := a.enter(n.Name, ClassBlock, n, Body, n.Range)
	b.private, b.mangleOnly = n.Name, nil
	if generic {
		a.define("__type_params__", DefLocal, n.Range)
		a.define(TypeParams, Use, n.Range)
	}
	a.statements(n.Body)
}

func (a *analyzer) typeAlias(n *syntax.TypeAlias) {
	a.visit(n.Name)
	name := n.Name.(*syntax.Name).ID
	if len(n.TypeParams) > 0 {
		a.enter(name, TypeParametersBlock, n, Parameters, n.Range)
		a.typeParameters(n.TypeParams)
	}
	a.enter(name, TypeAliasBlock, n, Body, n.Range)
	a.visit(n.Value)
}

// TypeParamParts returns the fields of a type parameter of any kind.
func TypeParamParts(param syntax.TypeParam) (name string, bound, byDefault syntax.Expr) {
	switch p := param.(type) {
	case *syntax.ParamSpec:
		return p.Name, nil, p.DefaultValue
	case *syntax.TypeVarTuple:
		return p.Name, nil, p.DefaultValue
	}
	p := param.(*syntax.TypeVar)
	return p.Name, p.Bound, p.DefaultValue
}

func (a *analyzer) typeParameters(params []syntax.TypeParam) {
	for _, param := range params {
		name, bound, byDefault := TypeParamParts(param)
		if name == ClassDictCell {
			a.fail(param.Span(), "reserved name '%s' cannot be used for type parameter", name)
		}
		a.define(name, DefTypeParam|DefLocal, param.Span())
		lazily := func(e syntax.Expr, part Part, description string) {
			if e != nil {
				a.enter(name, TypeVariableBlock, param, part, e.Span()).description = description
				a.visit(e)
				a.leave()
			}
		}
		if _, constrained := bound.(*syntax.Tuple); constrained {
			lazily(bound, Body, "a TypeVar constraint")
		} else {
			lazily(bound, Body, "a TypeVar bound")
		}
		switch param.(type) {
		case *syntax.ParamSpec:
			lazily(byDefault, Default, "a ParamSpec default")
		case *syntax.TypeVarTuple:
			lazily(byDefault, Default, "a TypeVarTuple default")
		default:
			lazily(byDefault, Default, "a TypeVar default")
		}
	}
}

func (a *analyzer) annotatedAssignment(n *syntax.AnnAssign) {
	b := a.block
	b.UsesAnnotations = true
	// A module's annotations can be read before it has finished running.
	conditional := b == a.Top || b.Kind == ClassBlock && b.conditional
	if target, ok := n.Target.(*syntax.Name); !ok {
		a.visit(n.Target)
	} else if n.Simple {
		if flags := b.flags(b.Mangle(target.ID)); b != a.Top && flags&DefGlobal != 0 {
			a.fail(n.Range, "annotated name '%s' can't be global", target.ID)
		} else if b != a.Top && flags&DefNonlocal != 0 {
			a.fail(n.Range, "annotated name '%s' can't be nonlocal", target.ID)
		}
		a.define(target.ID, DefAnnot|DefLocal, target.Range)
		if !b.FunctionLike() {
			b.Annotations = append(b.Annotations, Annotation{n, conditional})
		}
	} else if n.Value != nil {
		a.define(target.ID, DefLocal, target.Range)
	}

	at := n.Annotation.Span()
	if conditional {
		b.HasConditionalAnnotations = true
		a.define(ConditionalAnnotations, Use, at)
	}
	if b.AnnotationBlock == nil {
		b.AnnotationBlock = a.enter("__annotate__", AnnotationBlock, n, Body, at)
		b.AnnotationBlock.unevaluated = b.Kind == FunctionBlock
	}
	a.block = b.AnnotationBlock
	if conditional && b.Kind == ClassBlock {
		a.define(ConditionalAnnotations, Use, at)
	}
	a.visit(n.Annotation)
	a.leave()
	a.expressions(n.Value)
}
