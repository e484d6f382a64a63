package syntax

import (
	"fmt"
	"math/big"
	"slices"

	"github.com/taipan-py/taipan/internal/constant"
)

// Validate checks a tree that a program built, so that the compiler can rely
// on it as it does on the parser's. The tree must have its required fields, but
// its lists of statements, expressions and patterns may hold nil. An error is an
// *Error of class ValueError or TypeError. Validate recurses as deep as the tree is.
func Validate(root Root) error {
	failed := catch(func() {
		switch root := root.(type) {
		case *Module:
			validateStmts(root.Body)
		case *Interactive:
			validateStmts(root.Body)
		default:
			EachChild(root, validateChild)
		}
	})
	if failed != nil {
		return failed.err
	}
	return nil
}

// demand rejects the tree with a ValueError unless ok.
func demand(ok bool, format string, args ...any) {
	if !ok {
		panic(&failure{err: &Error{Class: ValueError, Msg: fmt.Sprintf(format, args...)}})
	}
}

// demandName rejects the tree with a TypeError unless e is a Name.
func demandName(e Expr, message string) {
	if _, ok := e.(*Name); !ok {
		panic(&failure{err: &Error{Class: TypeError, Msg: message}})
	}
}

func validateRange(r Range) {
	if r.Line >= 0 && r.Col >= 0 && (r.Line < r.EndLine || r.Line == r.EndLine && r.Col <= r.EndCol) {
		return
	}
	demand(r.Line <= r.EndLine, "AST node line range (%d, %d) is not valid", r.Line, r.EndLine)
	demand((r.Line >= 0 || r.Line == r.EndLine) && (r.Col >= 0 || r.Col == r.EndCol),
		"AST node column range (%d, %d) for line range (%d, %d) is not valid", r.Col, r.EndCol, r.Line, r.EndLine)
	demand(r.Line != r.EndLine || r.Col <= r.EndCol, "line %d, column %d-%d is not a valid range", r.Line, r.Col, r.EndCol)
}

func validateName(name string) {
	if name == "None" || name == "True" || name == "False" {
		demand(false, "identifier field can't represent '%s' constant", name)
	}
}

// validateChild checks a node that is neither a statement nor a pattern. An expression must be one that is read.
func validateChild(n Node) {
	switch n := n.(type) {
	case nil:
		validateExpr(nil, Load)
	case Expr:
		validateExpr(n, Load)
	case *Comprehension:
		validateExpr(n.Target, Store)
		validateExpr(n.Iter, Load)
		validateExprs(n.Ifs, Load)
	case *Arguments:
		for _, arg := range slices.Concat(n.Posonlyargs, n.Args, []*Arg{n.Vararg}, n.Kwonlyargs, []*Arg{n.Kwarg}) {
			if arg != nil {
				validateRange(arg.Range)
				validateOptional(arg.Annotation, Load)
			}
		}
		demand(len(n.Defaults) <= len(n.Posonlyargs)+len(n.Args), "more positional defaults than args on arguments")
		demand(len(n.KwDefaults) == len(n.Kwonlyargs), "length of kwonlyargs is not the same as kw_defaults on arguments")
		validateExprs(n.Defaults, Load)
		for _, value := range n.KwDefaults {
			validateOptional(value, Load)
		}
	default:
		EachChild(n, validateChild)
	}
}

func validateOptional(e Expr, ctx ExprContext) {
	if e != nil {
		validateExpr(e, ctx)
	}
}

func validateExprs(list []Expr, ctx ExprContext) {
	for _, e := range list {
		validateExpr(e, ctx)
	}
}

func validateContext(e Expr, want ExprContext) {
	have, assignable := Load, true
	switch e := e.(type) {
	case *Name:
		validateName(e.ID)
		have = e.Ctx
	case *Attribute:
		have = e.Ctx
	case *Subscript:
		have = e.Ctx
	case *Starred:
		have = e.Ctx
	case *List:
		have = e.Ctx
	case *Tuple:
		have = e.Ctx
	default:
		assignable = false
	}
	if have != want {
		names := [...]string{Load: "Load", Store: "Store", Del: "Del"}
		demand(assignable, "expression which can't be assigned to in %s context", names[want])
		demand(false, "expression must have %s context but has %s instead", names[want], names[have])
	}
}

func validateExpr(e Expr, ctx ExprContext) {
	demand(e != nil, "None disallowed in expression list")
	validateRange(e.Span())
	validateContext(e, ctx)
	switch e := e.(type) {
	case *Starred:
		validateExpr(e.Value, ctx)
		return
	case *List:
		validateExprs(e.Elts, ctx)
		return
	case *Tuple:
		validateExprs(e.Elts, ctx)
		return
	case *NamedExpr:
		demandName(e.Target, "NamedExpr target isn't a Name")
		validateExpr(e.Value, Load)
		return
	case *BoolOp:
		demand(len(e.Values) >= 2, "BoolOp with less than 2 values")
	case *Dict:
		demand(len(e.Keys) == len(e.Values), "Dict doesn't have the same number of keys as values")
	case *Compare:
		demand(len(e.Comparators) > 0, "Compare with no comparators")
		demand(len(e.Comparators) == len(e.Ops), "Compare has a different number of comparators and operands")
	case *ListComp:
		validateComprehension(e.Generators, e.Elt)
		return
	case *SetComp:
		validateComprehension(e.Generators, e.Elt)
		return
	case *GeneratorExp:
		validateComprehension(e.Generators, e.Elt)
		return
	case *DictComp:
		validateComprehension(e.Generators, e.Key, e.Value)
		return
	}
	EachChild(e, validateChild)
}

func validateComprehension(clauses []*Comprehension, elements ...Expr) {
	demand(len(clauses) > 0, "comprehension with no generators")
	for _, c := range clauses {
		validateChild(c)
	}
	validateExprs(elements, Load)
}

func validateStmts(list []Stmt) {
	for _, s := range list {
		demand(s != nil, "None disallowed in statement list")
		validateStmt(s)
	}
}

func demandSome[T any](list []T, field, owner string) {
	if len(list) == 0 {
		demand(false, "empty %s on %s", field, owner)
	}
}

func validateBody(body []Stmt, owner string) {
	demandSome(body, "body", owner)
	validateStmts(body)
}

func validateStmt(s Stmt) {
	validateRange(s.Span())
	switch s := s.(type) {
	case *FunctionDef:
		validateFunction(s, "FunctionDef")
	case *AsyncFunctionDef:
		validateFunction((*FunctionDef)(s), "AsyncFunctionDef")
	case *ClassDef:
		validateBody(s.Body, "ClassDef")
		validateTypeParams(s.TypeParams)
		validateExprs(s.Bases, Load)
		for _, k := range s.Keywords {
			validateChild(k)
		}
		validateExprs(s.DecoratorList, Load)
	case *Delete:
		demandSome(s.Targets, "targets", "Delete")
		validateExprs(s.Targets, Del)
	case *Assign:
		demandSome(s.Targets, "targets", "Assign")
		validateExprs(s.Targets, Store)
		validateExpr(s.Value, Load)
	case *AugAssign:
		validateExpr(s.Target, Store)
		validateExpr(s.Value, Load)
	case *AnnAssign:
		if s.Simple {
			demandName(s.Target, "AnnAssign with simple non-Name target")
		}
		validateExpr(s.Target, Store)
		validateOptional(s.Value, Load)
		validateExpr(s.Annotation, Load)
	case *TypeAlias:
		demandName(s.Name, "TypeAlias with non-Name name")
		validateExpr(s.Name, Store)
		validateTypeParams(s.TypeParams)
		validateExpr(s.Value, Load)
	case *For:
		validateExpr(s.Target, Store)
		validateBranches(s.Iter, s.Body, s.Orelse, "For")
	case *AsyncFor:
		validateExpr(s.Target, Store)
		validateBranches(s.Iter, s.Body, s.Orelse, "AsyncFor")
	case *While:
		validateBranches(s.Test, s.Body, s.Orelse, "While")
	case *If:
		validateBranches(s.Test, s.Body, s.Orelse, "If")
	case *With:
		validateWith(s, "With")
	case *AsyncWith:
		validateWith((*With)(s), "AsyncWith")
	case *Match:
		validateExpr(s.Subject, Load)
		demandSome(s.Cases, "cases", "Match")
		for _, c := range s.Cases {
			validatePattern(c.Pattern, false)
			validateOptional(c.Guard, Load)
			validateBody(c.Body, "match_case")
		}
	case *Try:
		validateTry(s, "Try")
	case *TryStar:
		validateTry((*Try)(s), "TryStar")
	case *Raise:
		demand(s.Exc != nil || s.Cause == nil, "Raise with cause but no exception")
		EachChild(s, validateChild)
	case *Import:
		demandSome(s.Names, "names", "Import")
	case *ImportFrom:
		demand(s.Level >= 0, "Negative ImportFrom level")
		demandSome(s.Names, "names", "ImportFrom")
	case *Global:
		demandSome(s.Names, "names", "Global")
	case *Nonlocal:
		demandSome(s.Names, "names", "Nonlocal")
	default:
		EachChild(s, validateChild)
	}
}

func validateFunction(s *FunctionDef, owner string) {
	validateBody(s.Body, owner)
	validateTypeParams(s.TypeParams)
	validateChild(s.Args)
	validateExprs(s.DecoratorList, Load)
	validateOptional(s.Returns, Load)
}

func validateTypeParams(params []TypeParam) {
	for _, param := range params {
		demand(param != nil, "None disallowed in type parameter list")
		validateRange(param.Span())
		switch param := param.(type) {
		case *TypeVar:
			validateName(param.Name)
		case *ParamSpec:
			validateName(param.Name)
		case *TypeVarTuple:
			validateName(param.Name)
		}
		EachChild(param, validateChild)
	}
}

func validateBranches(subject Expr, body, orelse []Stmt, owner string) {
	validateExpr(subject, Load)
	validateBody(body, owner)
	validateStmts(orelse)
}

func validateWith(s *With, owner string) {
	demandSome(s.Items, "items", owner)
	for _, item := range s.Items {
		validateExpr(item.ContextExpr, Load)
		validateOptional(item.OptionalVars, Store)
	}
	validateBody(s.Body, owner)
}

func validateTry(s *Try, owner string) {
	validateBody(s.Body, owner)
	demand(len(s.Handlers)+len(s.Finalbody) > 0, "%s has neither except handlers nor finalbody", owner)
	demand(len(s.Handlers) > 0 || len(s.Orelse) == 0, "%s has orelse but no except handlers", owner)
	for _, h := range s.Handlers {
		demand(h != nil, "None disallowed in exception handler list")
		validateRange(h.Range)
		validateOptional(h.Type, Load)
		validateBody(h.Body, "ExceptHandler")
	}
	validateStmts(s.Finalbody)
	validateStmts(s.Orelse)
}

func validatePatterns(list []Pattern, starAllowed bool) {
	for _, pattern := range list {
		validatePattern(pattern, starAllowed)
	}
}

func validateCapture(name string) {
	demand(name != "_", "can't capture name '_' in patterns")
	validateName(name)
}

func isSingleton(value constant.Value) bool {
	switch value.(type) {
	case constant.None, bool:
		return true
	}
	return false
}

func validatePattern(pattern Pattern, starAllowed bool) {
	demand(pattern != nil, "None disallowed in pattern list")
	validateRange(pattern.Span())
	switch p := pattern.(type) {
	case *MatchValue:
		validateMatchValue(p.Value)
	case *MatchSingleton:
		demand(isSingleton(p.Value), "MatchSingleton can only contain True, False and None")
	case *MatchSequence:
		validatePatterns(p.Patterns, true)
	case *MatchMapping:
		demand(len(p.Keys) == len(p.Patterns), "MatchMapping doesn't have the same number of keys as patterns")
		validateCapture(p.Rest)
		for _, key := range p.Keys {
			if c, ok := key.(*Constant); !ok || !isSingleton(c.Value) {
				validateMatchValue(key)
			}
		}
		validatePatterns(p.Patterns, false)
	case *MatchClass:
		validateClassPattern(p)
	case *MatchStar:
		demand(starAllowed, "can't use MatchStar here")
		validateCapture(p.Name)
	case *MatchAs:
		if validateCapture(p.Name); p.Pattern != nil {
			demand(p.Name != "", "MatchAs must specify a target name if a pattern is given")
			validatePattern(p.Pattern, false)
		}
	case *MatchOr:
		demand(len(p.Patterns) >= 2, "MatchOr requires at least 2 patterns")
		validatePatterns(p.Patterns, false)
	}
}

func validateClassPattern(p *MatchClass) {
	demand(len(p.KwdAttrs) == len(p.KwdPatterns), "MatchClass doesn't have the same number of keyword attributes as patterns")
	validateExpr(p.Cls, Load)
	class := p.Cls
	for a, ok := class.(*Attribute); ok; a, ok = class.(*Attribute) {
		class = a.Value
	}
	_, isName := class.(*Name)
	demand(isName, "MatchClass cls field can only contain Name or Attribute nodes.")
	for _, name := range p.KwdAttrs {
		validateName(name)
	}
	validatePatterns(p.Patterns, false)
	validatePatterns(p.KwdPatterns, false)
}

func validateMatchValue(e Expr) {
	validateExpr(e, Load)
	ok := false
	switch e := e.(type) {
	case *Constant:
		switch e.Value.(type) {
		case int64, *big.Int, float64, complex128, string, constant.Bytes:
			return
		}
		demand(false, "unexpected constant inside of a literal pattern")
	case *Attribute, *JoinedStr, *TemplateStr:
		ok = true // The compiler refuses formatted strings, with a SyntaxError.
	case *UnaryOp:
		ok = e.Op == USub && (isReal(e.Operand) || isImaginary(e.Operand))
	case *BinOp:
		left := e.Left
		if negated, isUnary := left.(*UnaryOp); isUnary && negated.Op == USub {
			left = negated.Operand
		}
		ok = (e.Op == Add || e.Op == Sub) && isReal(left) && isImaginary(e.Right)
	}
	demand(ok, "patterns may only match literals and attribute lookups")
}

func holds[T any](e Expr) bool {
	c, ok := e.(*Constant)
	if ok {
		_, ok = c.Value.(T)
	}
	return ok
}

func isReal(e Expr) bool { return holds[int64](e) || holds[*big.Int](e) || holds[float64](e) }

func isImaginary(e Expr) bool { return holds[complex128](e) }
