package compile

import (
	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/compile/scope"
	"github.com/taipan-py/taipan/internal/constant"
	"github.com/taipan-py/taipan/internal/syntax"
)

var binaryOps = [...]bytecode.BinaryOp{
	syntax.Add: bytecode.Add, syntax.Sub: bytecode.Sub, syntax.Mult: bytecode.Mul, syntax.MatMult: bytecode.MatMul,
	syntax.Div: bytecode.TrueDiv, syntax.Mod: bytecode.Mod, syntax.Pow: bytecode.Pow, syntax.LShift: bytecode.LShift,
	syntax.RShift: bytecode.RShift, syntax.BitOr: bytecode.Or, syntax.BitXor: bytecode.Xor, syntax.BitAnd: bytecode.And,
	syntax.FloorDiv: bytecode.FloorDiv,
}

var unaryOps = [...]bytecode.UnaryOp{syntax.Invert: bytecode.Invert, syntax.UAdd: bytecode.Pos, syntax.USub: bytecode.Neg}

// value evaluates e to a constant, a local variable or a new temporary. A variable is not copied,
// so an operand that waits while more is evaluated comes from held.
func (u *unit) value(e syntax.Expr) operand {
	switch n := e.(type) {
	case *syntax.Name:
		v := u.resolve(n.ID)
		if v.storage == inRegister {
			return u.read(n.Range, v, 0)
		}
		return u.read(n.Range, v, u.temp())
	case *syntax.NamedExpr:
		return u.assignValue(n.Target, n.Value)
	}
	if value, ok := u.fold(e); ok {
		return u.literal(e.Span(), value)
	}
	dst := u.temp()
	u.compute(e, dst)
	return dst
}

func (u *unit) literal(at syntax.Range, value constant.Value) operand {
	u.touch(at)
	return u.constant(value)
}

// held evaluates e to an operand that keeps its value while later is evaluated.
func (u *unit) held(e syntax.Expr, later ...syntax.Expr) operand {
	return u.hold(e.Span(), u.value(e), later...)
}

func (u *unit) hold(at syntax.Range, o operand, later ...syntax.Expr) operand {
	if !o.isLocal() || !u.block.Lookup(u.locals[o].Name).Walrus {
		return o
	}
	for _, e := range later {
		switch e.(type) {
		case nil, *syntax.Name, *syntax.Constant:
		default:
			return u.copied(at, o)
		}
	}
	return o
}

// copied puts an operand in a new temporary.
func (u *unit) copied(at syntax.Range, o operand) operand {
	dst := u.temp()
	u.move(at, dst, o)
	return dst
}

// push evaluates e into a new temporary.
func (u *unit) push(e syntax.Expr) operand {
	dst := u.temp()
	u.into(e, dst)
	return dst
}

// into evaluates e into dst, which is not written before the value is complete if it is a variable.
func (u *unit) into(e syntax.Expr, dst operand) {
	if value, ok := u.fold(e); ok {
		u.loadConstant(e.Span(), dst, value)
	} else {
		u.compute(e, dst)
	}
}

// compute is into, for an expression that is not constant.
func (u *unit) compute(e syntax.Expr, dst operand) {
	top := u.top
	if dst == top-1 && dst.isTemp() {
		// Until it is written, dst can hold an operand. A value that is built in steps takes the
		// first free temporary, so it is then built in place.
		u.top = dst
	}
	switch n := e.(type) {
	case *syntax.Name:
		u.loadName(n.Range, n.ID, dst)
	case *syntax.Attribute:
		u.attribute(n, dst, bytecode.LoadAttr, bytecode.LoadSuperAttr)
	case *syntax.Call:
		u.call(n, dst)
	case *syntax.Subscript:
		u.checkSubscript(n)
		u.loadPlace(u.subscriptPlace(n, nil), dst)
	case *syntax.BinOp:
		left := u.held(n.Left, n.Right)
		u.emit(n.Range, bytecode.Binary, dst, left, u.value(n.Right), uint8(binaryOps[n.Op]))
	case *syntax.UnaryOp:
		u.unary(n, dst)
	case *syntax.Compare:
		u.compare(n, dst)
	case *syntax.BoolOp:
		result, end := u.temp(), u.newLabel()
		u.shortCircuit(n, result, end, end)
		u.place(end)
		u.deliver(dst, result)
	case *syntax.IfExp:
		orelse, end := u.newLabel(), u.newLabel()
		u.jumpIf(n.Test, false, orelse)
		u.top = top
		u.into(n.Body, dst)
		u.jump(nowhere, end)
		u.place(orelse)
		u.into(n.Orelse, dst)
		u.place(end)
	case *syntax.NamedExpr:
		u.deliver(dst, u.assignValue(n.Target, n.Value))
	case *syntax.Tuple:
		u.tuple(n.Range, n.Elts, dst)
	case *syntax.List:
		u.sequence(n.Range, n.Elts, &listOps, dst)
	case *syntax.Set:
		u.sequence(n.Range, n.Elts, &setOps, dst)
	case *syntax.Dict:
		u.dict(n, dst)
	case *syntax.Slice:
		u.emit(n.Range, bytecode.BuildSlice, dst, u.sliceBounds(n), 0, 0)
	case *syntax.JoinedStr:
		u.joinedString(n, dst)
	case *syntax.FormattedValue:
		u.formattedValue(n, dst)
	case *syntax.TemplateStr:
		u.template(n, dst)
	case *syntax.Interpolation:
		u.interpolation(n, dst)
	case *syntax.Lambda:
		u.lambda(n, dst)
	case *syntax.ListComp:
		u.comprehension(&comprehension{n, "<listcomp>", n.Generators, bytecode.BuildList, nil, n.Elt}, dst)
	case *syntax.SetComp:
		u.comprehension(&comprehension{n, "<setcomp>", n.Generators, bytecode.BuildSet, nil, n.Elt}, dst)
	case *syntax.DictComp:
		u.comprehension(&comprehension{n, "<dictcomp>", n.Generators, bytecode.BuildDict, n.Key, n.Value}, dst)
	case *syntax.GeneratorExp:
		u.comprehension(&comprehension{n, "<genexpr>", n.Generators, bytecode.Yield, nil, n.Elt}, dst)
	case *syntax.Yield:
		if !u.block.FunctionLike() {
			u.fail(n.Range, "'yield' outside function")
		}
		u.emit(n.Range, bytecode.Yield, dst, u.valueOrNone(n.Value), u.saved, 0)
	case *syntax.YieldFrom:
		u.yieldFrom(n, dst)
	case *syntax.Await:
		u.await(n.Range, dst, u.value(n.Value), 0)
	case *syntax.Starred:
		u.fail(n.Range, "can't use starred expression here")
	}
	u.top = top
	u.maxTop = max(u.maxTop, top)
}

// deliver moves a value that was built elsewhere to its destination.
func (u *unit) deliver(dst, result operand) { u.move(nowhere, dst, result) }

func (u *unit) valueOrNone(e syntax.Expr) operand {
	if e == nil {
		return u.none()
	}
	return u.value(e)
}

// discard evaluates e for its effects.
func (u *unit) discard(e syntax.Expr) {
	top := u.top
	u.value(e)
	u.top = top
}

func (u *unit) unary(n *syntax.UnaryOp, dst operand) {
	if n.Op != syntax.Not {
		u.emit(n.Range, bytecode.Unary, dst, u.value(n.Operand), 0, uint8(unaryOps[n.Op]))
		return
	}
	if test, ok := n.Operand.(*syntax.Compare); ok && len(test.Ops) == 1 && test.Ops[0] >= syntax.Is {
		// Identity and membership give a bool, so the opposite test does the work of not.
		u.compare(test, dst)
		u.instrs[len(u.instrs)-1].x ^= 1
		return
	}
	u.emit(n.Range, bytecode.Not, dst, u.value(n.Operand), 0, 0)
}

// attribute loads an attribute or a method, by way of superOp if it is one of super().
func (u *unit) attribute(n *syntax.Attribute, dst operand, op, superOp bytecode.Op) {
	at := atAttributeName(n.Range, n)
	if call := u.superCall(n); call != nil {
		first := u.push(call.Func)
		if len(call.Args) == 2 {
			u.push(call.Args[0])
			u.push(call.Args[1])
		} else {
			u.pushName(call.Range, scope.ClassCell)
			u.pushName(call.Range, u.block.Params[0])
		}
		u.emit(n.Range, superOp, dst, first, u.attributeName(n.Attr), flag(len(call.Args) == 2))
		u.touch(at)
		return
	}
	object := u.value(n.Value)
	u.emit(at, op, dst, object, u.attributeName(n.Attr), 0)
}

// superCall returns the call in super().name, if the lookup can be made without a super object.
func (u *unit) superCall(n *syntax.Attribute) *syntax.Call {
	call, ok := n.Value.(*syntax.Call)
	if !ok || len(call.Keywords) > 0 || n.Attr == "__class__" || len(u.names) > bytecode.ConstBit {
		return nil
	}
	if callee, ok := call.Func.(*syntax.Name); !ok || callee.ID != "super" || u.scopes.Top.Lookup("super") != nil {
		return nil
	}
	if symbol := u.block.Lookup("super"); symbol == nil || symbol.Scope != scope.GlobalImplicit {
		return nil
	}
	if len(call.Args) == 2 && !hasStarred(call.Args) {
		return call
	}
	if class := u.block.Lookup(scope.ClassCell); len(call.Args) == 0 && u.code.ArgCount > 0 && class != nil && class.Scope == scope.Free {
		return call
	}
	return nil
}

// sliceBounds evaluates the three parts of a slice into new temporaries.
func (u *unit) sliceBounds(n *syntax.Slice) operand {
	first := u.top
	for _, bound := range [...]syntax.Expr{n.Lower, n.Upper, n.Step} {
		if bound == nil {
			u.pushConstant(n.Range, constant.None{})
		} else {
			u.push(bound)
		}
	}
	return first
}

func (u *unit) yieldFrom(n *syntax.YieldFrom, dst operand) {
	if !u.block.FunctionLike() {
		u.fail(n.Range, "'yield from' outside function")
	}
	if u.block.Coroutine {
		u.fail(n.Range, "'yield from' inside async function")
	}
	iterator := u.push(n.Value)
	u.intrinsic(n.Range, bytecode.IntrinsicYieldFromIter, iterator, iterator)
	u.delegate(n.Range, dst, iterator, false)
}

// delegate runs the iterator in the top temporary to its end.
func (u *unit) delegate(at syntax.Range, dst, iterator operand, awaiting bool) {
	u.pushConstant(at, constant.None{})
	u.emit(at, bytecode.YieldFrom, dst, iterator, u.saved, flag(awaiting))
	u.top = iterator + 1
}

// The methods whose result an await waits for, as GetAwaitable numbers them.
const (
	afterAsyncEnter = 1
	afterAsyncExit  = 2
)

func (u *unit) await(at syntax.Range, dst, awaitable operand, after uint8) {
	iterator := u.temp()
	u.emit(at, bytecode.GetAwaitable, iterator, awaitable, 0, after)
	u.delegate(at, dst, iterator, true)
	u.top = iterator
}
