package compile

import (
	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/compile/scope"
	"github.com/taipan-py/taipan/internal/syntax"
)

// comprehension is a comprehension of any kind, or a generator expression.
type comprehension struct {
	node       syntax.Expr
	name       string
	clauses    []*syntax.Comprehension
	build      bytecode.Op // makes the empty result, or is Yield
	key, value syntax.Expr
}

func (u *unit) comprehension(n *comprehension, dst operand) {
	block, at, first := u.scopes.Block(n.node, scope.Body), n.node.Span(), n.clauses[0]
	if block.Inlined {
		u.inlineComprehension(n, block, dst)
		return
	}

	inner := u.newUnit(u, n.name, block, at.Line)
	var result, state operand
	if n.build != bytecode.Yield {
		result = inner.collapse(at, n.build, inner.top)
	}
	if first.IsAsync {
		state = inner.copied(at, 0)
	} else {
		state = inner.temps(3)
		inner.emit(at, bytecode.BeginFor, state, 0, 0, 1)
	}
	inner.place(inner.comprehensionLoops(n, state, result))
	if n.build != bytecode.Yield {
		inner.emit(at, bytecode.Return, result, 0, 0, 0)
	}

	window := u.top
	u.makeFunction(at, window, inner.finish(), window, 0)
	u.temps(2)
	iterator, id := u.push(first.Iter), bytecode.IntrinsicIter
	if first.IsAsync {
		id = bytecode.IntrinsicAsyncIter
	}
	u.intrinsic(first.Iter.Span(), id, iterator, iterator)
	if block.Coroutine && !block.Generator {
		u.emit(at, bytecode.Call, window, window, 0, 1)
		u.await(at, dst, window, 0)
	} else {
		u.emit(at, bytecode.Call, dst, window, 0, 1)
	}
}

// inlineComprehension runs a comprehension in the current frame. Its variables borrow the registers
// of the same names, which get their values back afterwards, even if it raises.
func (u *unit) inlineComprehension(n *comprehension, block *scope.Block, dst operand) {
	at, first := n.node.Span(), n.clauses[0]
	result := u.temp()
	state := u.beginIteration(first.Iter, first.IsAsync)

	type borrowed struct{ register, saved operand }
	var variables []borrowed
	for _, inner := range block.Symbols {
		if !inner.Binds || inner.Flags&scope.DefParam != 0 {
			continue
		}
		symbol := u.block.Lookup(inner.Name)
		v := borrowed{u.ownRegister(symbol), unassigned}
		if isCell(symbol) || symbol.Binds && u.block.FunctionLike() || u.boundByComprehensions(inner.Name) {
			v.saved = u.temp()
			u.emit(at, bytecode.Move, v.saved, v.register, 0, 0)
			u.emit(at, bytecode.Clear, v.register, 0, 0, 0)
		}
		if isCell(symbol) {
			u.emit(at, bytecode.MakeCell, v.register, 0, 0, 0)
		}
		variables = append(variables, v)
	}
	restore := func(at syntax.Range) {
		for _, v := range variables {
			if v.saved == unassigned {
				u.emit(at, bytecode.Clear, v.register, 0, 0, 0)
			} else {
				u.emit(at, bytecode.Move, v.register, v.saved, 0, restoring)
			}
		}
	}

	outer, failed := u.handler, u.newHandler(result)
	u.handler = failed
	u.comprehensions = append(u.comprehensions, block)
	u.emit(at, n.build, result, 0, 0, 0)
	exhausted := u.comprehensionLoops(n, state, result)
	u.comprehensions = u.comprehensions[:len(u.comprehensions)-1]
	u.handler = outer

	u.place(failed)
	restore(nowhere)
	u.emit(nowhere, bytecode.Reraise, result, 0, 0, 0)
	u.place(exhausted)
	restore(at)
	u.deliver(dst, result)
}

func (u *unit) boundByComprehensions(name string) bool {
	for _, block := range u.comprehensions {
		if symbol := block.Lookup(name); symbol != nil && symbol.Binds {
			return true
		}
	}
	return false
}

// comprehensionLoops emits the loops, given the state of the outermost. It returns the label that
// they jump to when they end, for the caller to place.
func (u *unit) comprehensionLoops(n *comprehension, state, result operand) label {
	type open struct {
		loop
		iterable syntax.Range
	}
	var loops []open
	for i, clause := range n.clauses {
		if items := itemsOf(clause.Iter); i > 0 && !clause.IsAsync && len(items) == 1 && !isStarred(items[0]) {
			// "for y in [f(x)]" is how a comprehension spells assignment.
			top := u.top
			u.store(clause.Target, u.held(items[0], clause.Target))
			u.top = top
		} else {
			if i > 0 {
				state = u.beginIteration(clause.Iter, clause.IsAsync)
			}
			at := clause.Iter.Span()
			if clause.IsAsync {
				at = n.node.Span()
			}
			loops = append(loops, open{u.openFor(at, state, clause.Target, clause.IsAsync), at})
		}
		for _, condition := range clause.Ifs {
			u.jumpIf(condition, false, loops[len(loops)-1].next)
		}
	}

	at := u.addElement(n, result)
	for i := len(loops) - 1; ; i-- {
		l := loops[i]
		if l.async {
			u.top = u.caught[l.stopped]
		}
		if u.closeLoop(l.loop, at, l.iterable); i == 0 {
			return l.exhausted
		}
		u.place(l.exhausted)
	}
}

// addElement adds to the result or yields, and returns the range of the element.
func (u *unit) addElement(n *comprehension, result operand) syntax.Range {
	at := n.value.Span()
	switch n.build {
	case bytecode.BuildList:
		u.emit(at, bytecode.ListAppend, result, u.value(n.value), 0, 0)
	case bytecode.BuildSet:
		u.emit(at, bytecode.SetAdd, result, u.value(n.value), 0, 0)
	case bytecode.BuildDict:
		at.Line, at.Col = n.key.Span().Line, n.key.Span().Col
		key := u.held(n.key, n.value)
		u.emit(at, bytecode.DictAdd, result, key, u.value(n.value), 0)
	default:
		sent := u.top
		value := u.value(n.value)
		u.top = sent
		u.emit(at, bytecode.Yield, u.temp(), value, u.saved, 0)
	}
	return at
}
