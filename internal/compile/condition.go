package compile

import (
	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/constant"
	"github.com/taipan-py/taipan/internal/syntax"
)

// comparisons gives the instruction that computes each comparison, and the one that branches on it.
var comparisons = [...]struct {
	compute, branch bytecode.Op
	x               uint8
}{
	syntax.Eq:    {bytecode.Compare, bytecode.JumpIfCompare, uint8(bytecode.Eq)},
	syntax.NotEq: {bytecode.Compare, bytecode.JumpIfCompare, uint8(bytecode.Ne)},
	syntax.Lt:    {bytecode.Compare, bytecode.JumpIfCompare, uint8(bytecode.Lt)},
	syntax.LtE:   {bytecode.Compare, bytecode.JumpIfCompare, uint8(bytecode.Le)},
	syntax.Gt:    {bytecode.Compare, bytecode.JumpIfCompare, uint8(bytecode.Gt)},
	syntax.GtE:   {bytecode.Compare, bytecode.JumpIfCompare, uint8(bytecode.Ge)},
	syntax.Is:    {bytecode.Is, bytecode.JumpIfIs, 1},
	syntax.IsNot: {bytecode.Is, bytecode.JumpIfIs, 0},
	syntax.In:    {bytecode.In, bytecode.JumpIfIn, 1},
	syntax.NotIn: {bytecode.In, bytecode.JumpIfIn, 0},
}

// jumpIf jumps to target if the truth of e is sense.
func (u *unit) jumpIf(e syntax.Expr, sense bool, target label) {
	top := u.top
	switch n := e.(type) {
	case *syntax.BoolOp:
		decisive, decided := n.Op == syntax.Or, target
		if decisive != sense {
			decided = u.newLabel()
		}
		last := len(n.Values) - 1
		for _, value := range n.Values[:last] {
			u.jumpIf(value, decisive, decided)
		}
		u.jumpIf(n.Values[last], sense, target)
		if decided != target {
			u.place(decided)
		}
	case *syntax.IfExp:
		orelse, end := u.newLabel(), u.newLabel()
		u.jumpIf(n.Test, false, orelse)
		u.jumpIf(n.Body, sense, target)
		u.jump(nowhere, end)
		u.place(orelse)
		u.jumpIf(n.Orelse, sense, target)
		u.place(end)
	case *syntax.Compare:
		u.jumpIfChain(n, sense, target)
	default:
		if not, ok := e.(*syntax.UnaryOp); ok && not.Op == syntax.Not {
			u.jumpIf(not.Operand, !sense, target)
		} else if value, ok := u.fold(e); !ok {
			u.jumpIfValue(e.Span(), u.value(e), sense, target)
		} else if truth(value) == sense {
			u.jump(e.Span(), target)
		} else {
			u.touch(e.Span())
		}
	}
	u.top = top
}

func (u *unit) jumpIfValue(at syntax.Range, value operand, sense bool, target label) {
	u.branch(at, bytecode.JumpIf, value, 0, flag(sense), target)
}

func (u *unit) jumpIfComparison(at syntax.Range, left operand, op syntax.CmpOperator, right operand, sense bool, target label) {
	kind := comparisons[op]
	if kind.branch != bytecode.JumpIfCompare {
		kind.x ^= flag(!sense)
	} else if sense {
		kind.x |= uint8(bytecode.WhenTrue)
	}
	u.branch(at, kind.branch, left, right, kind.x, target)
}

func (u *unit) jumpIfNone(at syntax.Range, value operand, target label) {
	u.jumpIfComparison(at, value, syntax.Is, u.none(), true, target)
}

// chain evaluates the operands of a comparison, and calls link with each neighbouring pair.
func (u *unit) chain(n *syntax.Compare, link func(left operand, op syntax.CmpOperator, right operand, last bool)) {
	u.checkIdentityTests(n)
	left := u.held(n.Left, n.Comparators[0])
	spare := u.top
	for i, op := range n.Ops {
		e := n.Comparators[i]
		if i == len(n.Ops)-1 {
			if op == syntax.In || op == syntax.NotIn {
				link(left, op, u.container(e), true)
			} else {
				link(left, op, u.value(e), true)
			}
			return
		}
		right := u.held(e, n.Comparators[i+1])
		link(left, op, right, false)
		// Reuse one temporary, however long the chain is.
		if u.top = spare; right.isTemp() {
			right = u.copied(n.Range, right)
		}
		left = right
	}
}

func (u *unit) jumpIfChain(n *syntax.Compare, sense bool, target label) {
	broken := target
	if sense && len(n.Ops) > 1 {
		broken = u.newLabel()
	}
	u.chain(n, func(left operand, op syntax.CmpOperator, right operand, last bool) {
		if last {
			u.jumpIfComparison(n.Range, left, op, right, sense, target)
		} else {
			u.jumpIfComparison(n.Range, left, op, right, false, broken)
		}
	})
	if broken != target {
		u.place(broken)
	}
}

func (u *unit) compare(n *syntax.Compare, dst operand) {
	result, end := dst, label(0)
	if len(n.Ops) > 1 {
		result, end = u.temp(), u.newLabel()
	}
	u.chain(n, func(left operand, op syntax.CmpOperator, right operand, last bool) {
		u.emit(n.Range, comparisons[op].compute, result, left, right, comparisons[op].x)
		if !last {
			u.jumpIfValue(n.Range, result, false, end)
		}
	})
	if end != 0 {
		u.place(end)
		u.deliver(dst, result)
	}
}

// shortCircuit evaluates e into the temporary result. Where and or or has already found the value
// false or true, it jumps to the label for that, so that no value is tested twice.
func (u *unit) shortCircuit(e syntax.Expr, result operand, onFalse, onTrue label) {
	n, ok := e.(*syntax.BoolOp)
	if !ok {
		u.into(e, result)
		return
	}
	last := len(n.Values) - 1
	for _, value := range n.Values[:last] {
		next := u.newLabel()
		if n.Op == syntax.Or {
			u.shortCircuit(value, result, next, onTrue)
			u.jumpIfValue(n.Range, result, true, onTrue)
		} else {
			u.shortCircuit(value, result, onFalse, next)
			u.jumpIfValue(n.Range, result, false, onFalse)
		}
		u.place(next)
	}
	u.shortCircuit(n.Values[last], result, onFalse, onTrue)
}

// container evaluates something that is only searched or iterated, so it need not be mutable.
func (u *unit) container(e syntax.Expr) operand {
	switch n := e.(type) {
	case *syntax.List:
		if !hasStarred(n.Elts) {
			return u.value(&syntax.Tuple{Range: n.Range, Elts: n.Elts})
		}
	case *syntax.Set:
		if items, ok := u.foldAll(n.Elts, 0); ok {
			return u.literal(n.Range, constant.FrozenSet(items))
		}
	}
	return u.value(e)
}
