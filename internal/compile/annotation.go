package compile

import (
	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/compile/scope"
	"github.com/taipan-py/taipan/internal/constant"
	"github.com/taipan-py/taipan/internal/syntax"
)

// The members of annotationlib.Format that compiled code knows.
const (
	formatValue       int64 = 1
	formatFakeGlobals int64 = 2
)

// newLazyUnit starts a function that evaluates annotations or a type on demand, in the format that
// its one parameter asks for.
func (u *unit) newLazyUnit(at syntax.Range, name string, block *scope.Block) *unit {
	lazy := u.newUnit(u, name, block, at.Line)
	lazy.code.PosOnlyCount = 1
	if block.Kind == scope.AnnotationBlock {
		lazy.locals[0].Name = "format"
	}
	supported := lazy.newLabel()
	lazy.jumpIfComparison(at, 0, syntax.Gt, lazy.constant(formatFakeGlobals), false, supported)
	lazy.emit(at, bytecode.Raise, lazy.callIntrinsic(at, bytecode.IntrinsicNotImplementedError), lazy.none(), 0, 1)
	lazy.top = tagTemp
	lazy.place(supported)
	return lazy
}

// pushType evaluates an expression into a new temporary. For *Ts, that is the one item of Ts.
func (u *unit) pushType(at syntax.Range, e syntax.Expr) operand {
	starred, ok := e.(*syntax.Starred)
	if !ok {
		return u.push(e)
	}
	value := u.push(starred.Value)
	u.emit(at, bytecode.Unpack, value, value, 1, 0)
	return value
}

func (u *unit) pushSignatureAnnotate(n *syntax.FunctionDef, block *scope.Block, owner string) {
	var entries []entry
	args := n.Args
	for _, group := range [...][]*syntax.Arg{args.Args, args.Posonlyargs, {args.Vararg}, args.Kwonlyargs, {args.Kwarg}} {
		for _, arg := range group {
			if arg != nil && arg.Annotation != nil {
				entries = append(entries, entry{u.block.Mangle(arg.Arg), arg.Annotation})
			}
		}
	}
	if n.Returns != nil {
		entries = append(entries, entry{"return", n.Returns})
	}
	lazy := u.newLazyUnit(n.Range, "__annotate__", block)
	lazy.code.QualName = owner + ".__annotate__"
	annotations := lazy.pushEntries(n.Range, entries, func(e syntax.Expr) operand {
		if u.Flags&FutureAnnotations != 0 {
			return lazy.pushConstant(e.Span(), syntax.Unparse(e))
		}
		return lazy.pushType(n.Range, e)
	})
	lazy.emit(n.Range, bytecode.Return, annotations, 0, 0, 0)
	u.pushFunction(n.Range, lazy.finish(), u.top, 0)
}

// numberAnnotations gives each conditional annotation the number that records that it has run.
func (u *unit) numberAnnotations() {
	if !u.block.HasConditionalAnnotations {
		return
	}
	u.annotationIndex = map[*syntax.AnnAssign]int64{}
	for _, annotation := range u.block.Annotations {
		if annotation.Conditional {
			u.annotationIndex[annotation.Stmt] = int64(len(u.annotationIndex))
		}
	}
}

// defineAnnotate binds name to the function that evaluates the annotations of a module or class.
func (u *unit) defineAnnotate(at syntax.Range, name string) {
	if len(u.block.Annotations) == 0 || u.Flags&FutureAnnotations != 0 {
		return
	}
	lazy := u.newLazyUnit(at, "__annotate__", u.block.AnnotationBlock)
	annotations := lazy.collapse(at, bytecode.BuildDict, lazy.top)
	for _, annotation := range u.block.Annotations {
		n, skip := annotation.Stmt, lazy.newLabel()
		if annotation.Conditional {
			executed := lazy.temp()
			if u.block.Kind == scope.ClassBlock {
				lazy.emit(n.Range, bytecode.LoadCell, executed, lazy.capturedCell(scope.ConditionalAnnotations), 0, 0)
			} else {
				lazy.emit(n.Range, bytecode.LoadGlobal, executed, lazy.name(scope.ConditionalAnnotations), 0, 0)
			}
			lazy.jumpIfComparison(n.Range, lazy.constant(u.annotationIndex[n]), syntax.In, executed, false, skip)
			lazy.top = executed
		}
		value := lazy.value(n.Annotation)
		lazy.emit(n.Range, bytecode.DictAdd, annotations, lazy.constant(u.block.Mangle(n.Target.(*syntax.Name).ID)), value, 0)
		lazy.top = annotations + 1
		lazy.place(skip)
	}
	lazy.emit(at, bytecode.Return, annotations, 0, 0, 0)
	function := u.pushFunction(at, lazy.finish(), u.top, 0)
	u.storeName(at, name, function)
	u.top = function
}

func (u *unit) annotatedAssign(n *syntax.AnnAssign) {
	if n.Value != nil {
		u.assignValue(n.Target, n.Value)
	}
	switch target := n.Target.(type) {
	case *syntax.Name:
		if n.Simple && !u.block.FunctionLike() {
			u.recordAnnotation(n, target.ID)
		}
	case *syntax.Attribute:
		if n.Value == nil {
			u.discard(target.Value)
		}
	case *syntax.Subscript:
		if n.Value == nil {
			u.discard(target.Value)
			u.discardKey(target.Slice)
		}
	}
}

func (u *unit) recordAnnotation(n *syntax.AnnAssign, name string) {
	collection := u.temp()
	if u.Flags&FutureAnnotations != 0 {
		text := u.literal(n.Annotation.Span(), syntax.Unparse(n.Annotation))
		u.emit(n.Range, bytecode.LoadName, collection, u.name("__annotations__"), 0, 0)
		u.emit(n.Range, bytecode.SetItem, text, collection, u.constant(u.block.Mangle(name)), 0)
		return
	}
	index, conditional := u.annotationIndex[n]
	if !conditional {
		return
	}
	if u.block.Kind == scope.ClassBlock {
		u.emit(n.Range, bytecode.LoadCell, collection, u.classCells[scope.ConditionalAnnotations], 0, 0)
	} else {
		u.emit(n.Range, bytecode.LoadName, collection, u.name(scope.ConditionalAnnotations), 0, 0)
	}
	// A program can rebind the set, so SetAdd, which trusts its operand, will not do.
	u.temp()
	u.emit(n.Range, bytecode.LoadMethod, collection, collection, u.name("add"), 0)
	u.pushConstant(n.Range, index)
	u.emit(n.Range, bytecode.CallMethod, collection, collection, 0, 1)
}

// discardKey evaluates the parts of a subscript that is annotated but not assigned.
func (u *unit) discardKey(key syntax.Expr) {
	switch n := key.(type) {
	case nil:
	case *syntax.Slice:
		u.discardKey(n.Lower)
		u.discardKey(n.Upper)
		u.discardKey(n.Step)
	case *syntax.Tuple:
		for _, item := range n.Elts {
			u.discardKey(item)
		}
	default:
		u.discard(key)
	}
}

// newGenericUnit starts the function in which a definition's type parameters are variables.
func (u *unit) newGenericUnit(node syntax.Node, name string, line int32) *unit {
	return u.newUnit(u, "<generic parameters of "+name+">", u.scopes.Block(node, scope.Parameters), line)
}

// callGeneric makes a unit from newGenericUnit return result, and calls it. The arguments are
// already in the window, whose first temporary receives what it returns.
func (u *unit) callGeneric(at syntax.Range, generic *unit, result, window operand) {
	generic.emit(at, bytecode.Return, result, 0, 0, 0)
	u.makeFunction(at, window, generic.finish(), u.top, 0)
	u.emit(at, bytecode.Call, window, window, 0, uint8(u.top-window-2))
	u.top = window + 1
}

// pushEvaluator adds a function that evaluates a bound, a default or an alias to the temporaries.
func (u *unit) pushEvaluator(at syntax.Range, name string, block *scope.Block, e syntax.Expr, allowStar bool) {
	defaults := u.pushConstant(at, constant.Tuple{formatValue})
	lazy := u.newLazyUnit(at, name, block)
	if allowStar {
		lazy.emit(at, bytecode.Return, lazy.pushType(at, e), 0, 0, 0)
	} else {
		lazy.emit(at, bytecode.Return, lazy.value(e), 0, 0, 0)
	}
	u.pushFunction(at, lazy.finish(), defaults, bytecode.PartDefaults)
}

// pushTypeParams creates and binds type parameters, and puts a tuple of them in a new temporary.
func (u *unit) pushTypeParams(params []syntax.TypeParam) operand {
	seenDefault := false
	return u.pushTuple(params[0].Span(), len(params), func(i int) {
		param, at := params[i], params[i].Span()
		name, bound, byDefault := scope.TypeParamParts(param)
		value, create := u.pushConstant(at, name), bytecode.IntrinsicTypeVar
		switch param.(type) {
		case *syntax.ParamSpec:
			create = bytecode.IntrinsicParamSpec
		case *syntax.TypeVarTuple:
			create = bytecode.IntrinsicTypeVarTuple
		}
		if bound != nil {
			u.pushEvaluator(bound.Span(), name, u.scopes.Block(param, scope.Body), bound, false)
			create = bytecode.IntrinsicTypeVarWithBound
			if _, constrained := bound.(*syntax.Tuple); constrained {
				create = bytecode.IntrinsicTypeVarWithConstraints
			}
		}
		u.intrinsic(at, create, value, value)
		u.top = value + 1
		if byDefault != nil {
			seenDefault = true
			u.pushEvaluator(byDefault.Span(), name, u.scopes.Block(param, scope.Default), byDefault, create == bytecode.IntrinsicTypeVarTuple)
			u.intrinsic(at, bytecode.IntrinsicSetTypeParamDefault, value, value)
			u.top = value + 1
		} else if seenDefault {
			u.fail(at, "non-default type parameter '%s' follows default type parameter", name)
		}
		u.storeName(at, name, value)
	})
}

func (u *unit) typeAlias(n *syntax.TypeAlias) {
	name := n.Name.(*syntax.Name).ID
	pushAlias := func(u *unit) operand {
		alias := u.pushConstant(n.Range, name)
		if len(n.TypeParams) > 0 {
			u.pushTypeParams(n.TypeParams)
		} else {
			u.pushConstant(n.Range, constant.None{})
		}
		u.pushEvaluator(n.Range, name, u.scopes.Block(n, scope.Body), n.Value, false)
		u.intrinsic(n.Range, bytecode.IntrinsicTypeAlias, alias, alias)
		return alias
	}
	if len(n.TypeParams) == 0 {
		u.storeName(n.Range, name, pushAlias(u))
		return
	}
	window := u.temps(2)
	generic := u.newGenericUnit(n, name, n.Line)
	u.callGeneric(n.Range, generic, pushAlias(generic), window)
	u.storeName(n.Range, name, window)
}
