package compile

import (
	"maps"
	"math/bits"
	"slices"

	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/compile/scope"
	"github.com/taipan-py/taipan/internal/constant"
	"github.com/taipan-py/taipan/internal/syntax"
)

func (u *unit) moduleBody(body []syntax.Stmt) {
	at := syntax.Range{Line: 1, EndLine: 1}
	if len(body) > 0 {
		at = body[0].Span()
	}
	u.numberAnnotations()
	u.defineAnnotate(at, "__annotate__")
	if u.block.HasConditionalAnnotations {
		u.storeName(at, scope.ConditionalAnnotations, u.collapse(at, bytecode.BuildSet, u.top))
		u.top = tagTemp
	}
	u.namespaceBody(at, body)
}

// namespaceBody compiles the statements of a module or a class.
func (u *unit) namespaceBody(at syntax.Range, body []syntax.Stmt) {
	if u.Flags&FutureAnnotations != 0 && u.block.UsesAnnotations {
		u.top = u.callIntrinsic(at, bytecode.IntrinsicSetupAnnotations)
	}
	if doc := docstringOf(body); doc != nil && (u.parent != nil || !u.interactive) {
		u.storeName(doc.Range, "__doc__", u.constant(cleanDocstring(doc.Value.(string))))
		u.top = tagTemp
		body = body[1:]
	}
	u.statements(body)
}

// makeFunction makes a function of code, whose other parts are in the temporaries from first, and
// frees those.
func (u *unit) makeFunction(at syntax.Range, dst operand, code *bytecode.Code, first operand, parts uint8) {
	free := code.Variables
	if i := slices.IndexFunc(free, func(v bytecode.Variable) bool { return v.Kind&bytecode.Free != 0 }); i >= 0 {
		free = free[i:]
		parts |= bytecode.PartClosure
		closure := u.top
		for _, v := range free {
			u.copied(at, u.capturedCell(v.Name))
		}
		u.collapse(at, bytecode.BuildTuple, closure)
	}
	source := first
	if parts == 0 {
		source = 0
	}
	u.emit(at, bytecode.MakeFunction, dst, source, u.constant(code), parts)
	u.top = first
}

// pushFunction is makeFunction, with the result in place of the first temporary.
func (u *unit) pushFunction(at syntax.Range, code *bytecode.Code, first operand, parts uint8) operand {
	u.makeFunction(at, first, code, first, parts)
	return u.temp()
}

// pushDefaults adds the defaults of the parameters to the temporaries, and says which kinds exist.
func (u *unit) pushDefaults(at syntax.Range, args *syntax.Arguments) (parts uint8) {
	if len(args.Defaults) > 0 {
		u.pushTupleOf(at, args.Defaults)
		parts |= bytecode.PartDefaults
	}
	var entries []entry
	for i, e := range args.KwDefaults {
		if e != nil {
			entries = append(entries, entry{u.block.Mangle(args.Kwonlyargs[i].Arg), e})
		}
	}
	if len(entries) > 0 {
		u.pushEntries(at, entries, u.push)
		parts |= bytecode.PartKwDefaults
	}
	return parts
}

func (u *unit) newFunctionUnit(node syntax.Node, name string, args *syntax.Arguments, line int32) *unit {
	inner := u.newUnit(u, name, u.scopes.Block(node, scope.Body), line)
	code := inner.code
	code.PosOnlyCount, code.KwOnlyCount = len(args.Posonlyargs), len(args.Kwonlyargs)
	code.ArgCount = code.PosOnlyCount + len(args.Args)
	return inner
}

func (u *unit) lambda(n *syntax.Lambda, dst operand) {
	first := u.top
	parts := u.pushDefaults(n.Range, n.Args)
	inner := u.newFunctionUnit(n, "<lambda>", n.Args, n.Line)
	inner.emit(n.Body.Span(), bytecode.Return, inner.value(n.Body), 0, 0, 0)
	u.makeFunction(n.Range, dst, inner.finish(), first, parts)
}

// decorated defines a name. Push adds the undecorated value to the temporaries, given the line on
// which the definition starts.
func (u *unit) decorated(at syntax.Range, name string, decorators []syntax.Expr, push func(line int32)) {
	// Each call's window ends with the first register of the next.
	for _, decorator := range decorators {
		u.push(decorator)
		u.temp()
	}
	value, line := u.top, at.Line
	if len(decorators) > 0 {
		line = decorators[0].Span().Line
	}
	push(line)
	for _, decorator := range slices.Backward(decorators) {
		value -= 2
		u.emit(decorator.Span(), bytecode.Call, value, value, 0, 1)
	}
	u.storeName(at, name, value)
}

func (u *unit) functionDef(node syntax.Node, n *syntax.FunctionDef) {
	u.decorated(n.Range, n.Name, n.DecoratorList, func(line int32) {
		first := u.top
		if len(n.TypeParams) == 0 {
			u.pushDefinedFunction(node, n, line, first, u.pushDefaults(n.Range, n.Args))
			return
		}
		// The defaults cannot see the type parameters, so they are passed to the scope that has those.
		u.temps(2)
		parts := u.pushDefaults(n.Range, n.Args)
		generic := u.newGenericUnit(node, n.Name, line)
		generic.code.ArgCount = bits.OnesCount8(parts)
		function := generic.temp()
		generic.pushTypeParams(n.TypeParams)
		rest := generic.top
		for i := range generic.code.ArgCount {
			generic.copied(n.Range, operand(i))
		}
		generic.move(n.Range, function, generic.pushDefinedFunction(node, n, line, rest, parts))
		generic.intrinsic(n.Range, bytecode.IntrinsicSetFunctionTypeParams, function, function)
		u.callGeneric(n.Range, generic, function, first)
	})
}

func (u *unit) pushDefinedFunction(node syntax.Node, n *syntax.FunctionDef, line int32, first operand, parts uint8) operand {
	inner, body := u.newFunctionUnit(node, n.Name, n.Args, line), n.Body
	if signature := u.scopes.Block(node, scope.Signature); signature.UsesAnnotations {
		u.pushSignatureAnnotate(n, signature, inner.code.QualName)
		parts |= bytecode.PartAnnotate
	}
	if doc := docstringOf(body); doc != nil {
		inner.constantIndex(cleanDocstring(doc.Value.(string)))
		inner.code.Flags |= bytecode.HasDocstring
		body = body[1:]
	}
	inner.statements(body)
	return u.pushFunction(n.Range, inner.finish(), first, parts)
}

func (u *unit) classDef(n *syntax.ClassDef) {
	u.decorated(n.Range, n.Name, n.DecoratorList, func(line int32) {
		if len(n.TypeParams) == 0 {
			u.pushClass(n, line)
			return
		}
		window := u.temps(2)
		generic := u.newGenericUnit(n, n.Name, line)
		generic.storeName(n.Range, scope.TypeParams, generic.pushTypeParams(n.TypeParams))
		u.callGeneric(n.Range, generic, generic.pushClass(n, line), window)
	})
}

func (u *unit) pushClass(n *syntax.ClassDef, line int32) operand {
	code := u.classBody(n, line)
	window := u.callIntrinsic(n.Range, bytecode.IntrinsicBuildClass)
	u.temp()
	u.pushFunction(n.Range, code, u.top, 0)
	u.pushConstant(n.Range, n.Name)
	bases := n.Bases
	if len(n.TypeParams) > 0 {
		base := u.pushName(n.Range, scope.TypeParams)
		u.intrinsic(n.Range, bytecode.IntrinsicSubscriptGeneric, base, base)
		u.storeName(n.Range, scope.GenericBase, base)
		u.top = base
		bases = append(slices.Clip(bases), &syntax.Name{Range: n.Range, ID: scope.GenericBase})
	}
	u.checkKeywords(n.Keywords)
	u.finishCall(n.Range, window, window, bases, n.Keywords)
	u.top = window + 1
	return window
}

func (u *unit) classBody(n *syntax.ClassDef, line int32) *bytecode.Code {
	body := u.newUnit(u, n.Name, u.scopes.Block(n, scope.Body), line)
	body.staticAttributes = map[string]bool{}
	at := syntax.Range{Line: line, EndLine: line}
	scratch := body.temp()
	body.emit(at, bytecode.LoadName, scratch, body.name("__name__"), 0, 0)
	body.storeName(at, "__module__", scratch)
	body.storeName(at, "__qualname__", body.constant(body.code.QualName))
	body.storeName(at, "__firstlineno__", body.constant(int64(line)))
	if len(n.TypeParams) > 0 {
		body.loadName(at, scope.TypeParams, scratch)
		body.storeName(at, "__type_params__", scratch)
	}
	if cell, ok := body.classCells[scope.ClassDictCell]; ok {
		body.emit(at, bytecode.LoadLocals, scratch, 0, 0, 0)
		body.emit(at, bytecode.StoreCell, scratch, cell, 0, 0)
	}
	if cell, ok := body.classCells[scope.ConditionalAnnotations]; ok {
		body.emit(at, bytecode.BuildSet, scratch, 0, 0, 0)
		body.emit(at, bytecode.StoreCell, scratch, cell, 0, 0)
	}
	body.top = scratch

	body.numberAnnotations()
	body.namespaceBody(at, n.Body)
	body.defineAnnotate(at, "__annotate_func__")

	attributes := constant.Tuple{}
	for _, name := range slices.Sorted(maps.Keys(body.staticAttributes)) {
		attributes = append(attributes, name)
	}
	body.storeName(nowhere, "__static_attributes__", body.constant(attributes))
	if cell, ok := body.classCells[scope.ClassDictCell]; ok {
		body.storeName(nowhere, "__classdictcell__", cell)
	}
	if cell, ok := body.classCells[scope.ClassCell]; ok {
		body.storeName(nowhere, "__classcell__", cell)
		body.emit(nowhere, bytecode.Return, cell, 0, 0, 0)
	}
	return body.finish()
}
