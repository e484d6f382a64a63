package compile

import (
	"strings"

	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/constant"
	"github.com/taipan-py/taipan/internal/syntax"
)

func (u *unit) statements(list []syntax.Stmt) {
	for _, s := range list {
		u.statement(s)
	}
}

func (u *unit) statement(s syntax.Stmt) {
	top := u.top
	switch n := s.(type) {
	case *syntax.ExprStmt:
		if u.interactive && u.parent == nil {
			u.callIntrinsic(n.Range, bytecode.IntrinsicPrint, u.value(n.Value))
		} else if _, literal := n.Value.(*syntax.Constant); literal {
			u.touch(n.Range)
		} else if result := u.value(n.Value); entersDebugger(n.Value) {
			// The debugger stops at the next instruction, which should be on this line.
			u.emit(nowhere, bytecode.Clear, result, 0, 0, 0)
		}
	case *syntax.Assign:
		u.assign(n)
	case *syntax.AugAssign:
		u.augmentedAssign(n)
	case *syntax.AnnAssign:
		u.annotatedAssign(n)
	case *syntax.Delete:
		for _, target := range n.Targets {
			u.delete(target)
		}
	case *syntax.Pass:
		u.touch(n.Range)
	case *syntax.If:
		u.ifStatement(n)
	case *syntax.While:
		u.while(n)
	case *syntax.For:
		u.forStatement(n, false)
	case *syntax.AsyncFor:
		u.forStatement((*syntax.For)(n), true)
	case *syntax.Return:
		u.returnStatement(n)
	case *syntax.Break:
		u.breakStatement(n)
	case *syntax.Continue:
		u.continueStatement(n)
	case *syntax.Raise:
		u.raise(n)
	case *syntax.Assert:
		u.assert(n)
	case *syntax.Try:
		u.try(n, u.exceptClauses)
	case *syntax.TryStar:
		u.try((*syntax.Try)(n), u.exceptStarClauses)
	case *syntax.With:
		u.with(n.Items, n.Body, false)
	case *syntax.AsyncWith:
		u.with(n.Items, n.Body, true)
	case *syntax.Match:
		u.match(n)
	case *syntax.Import:
		u.importStatement(n)
	case *syntax.ImportFrom:
		u.importFrom(n)
	case *syntax.FunctionDef:
		u.functionDef(n, n)
	case *syntax.AsyncFunctionDef:
		u.functionDef(n, (*syntax.FunctionDef)(n))
	case *syntax.ClassDef:
		u.classDef(n)
	case *syntax.TypeAlias:
		u.typeAlias(n)
	}
	u.top = top
}

// entersDebugger reports whether e looks like breakpoint() or pdb.set_trace().
func entersDebugger(e syntax.Expr) bool {
	if call, ok := e.(*syntax.Call); ok {
		switch callee := call.Func.(type) {
		case *syntax.Name:
			return callee.ID == "breakpoint" || callee.ID == "set_trace"
		case *syntax.Attribute:
			return callee.Attr == "set_trace"
		}
	}
	return false
}

func (u *unit) ifStatement(n *syntax.If) {
	orelse := u.newLabel()
	u.jumpIf(n.Test, false, orelse)
	u.statements(n.Body)
	if len(n.Orelse) == 0 {
		u.place(orelse)
		return
	}
	end := u.newLabel()
	u.jump(nowhere, end)
	u.place(orelse)
	u.statements(n.Orelse)
	u.place(end)
}

// loop is a loop under construction. Its one backward jump follows next, which keeps loops properly
// nested whatever jumps there.
type loop struct {
	head, next, exhausted label
	state                 operand // of a for loop
	async                 bool
	stopped               label // the handler of an async for
}

func (u *unit) openLoop() loop {
	l := loop{head: u.newLabel(), next: u.newLabel(), exhausted: u.newLabel()}
	u.place(l.head)
	u.loops++
	return l
}

// closeLoop jumps back to the head. The caller places l.exhausted.
func (u *unit) closeLoop(l loop, at, iterable syntax.Range) {
	u.place(l.next)
	u.branch(at, bytecode.Loop, 0, 0, 0, l.head)
	u.loops--
	if !l.async {
		return
	}
	top := u.top
	u.place(l.stopped)
	exception := u.temp()
	stop := u.callIntrinsic(iterable, bytecode.IntrinsicStopAsyncIteration)
	u.emit(iterable, bytecode.MatchException, stop, exception, stop, 0)
	u.jumpIfValue(iterable, stop, true, l.exhausted)
	u.emit(iterable, bytecode.Reraise, exception, 0, 0, 0)
	u.top = top
}

// beginIteration evaluates an iterable to the state of a loop, in new temporaries.
func (u *unit) beginIteration(iterable syntax.Expr, async bool) operand {
	if async {
		state := u.push(iterable)
		u.intrinsic(iterable.Span(), bytecode.IntrinsicAsyncIter, state, state)
		return state
	}
	state := u.top
	u.emit(iterable.Span(), bytecode.BeginFor, state, u.container(iterable), 0, 0)
	u.top = state
	return u.temps(3)
}

// openFor starts a loop, and assigns its next item to target.
func (u *unit) openFor(at syntax.Range, state operand, target syntax.Expr, async bool) loop {
	l := u.openLoop()
	l.state, l.async = state, async
	item := u.top
	if async {
		outer := u.handler
		l.stopped = u.newHandler(item)
		u.handler = l.stopped
		u.delegate(at, item, u.callIntrinsic(at, bytecode.IntrinsicAsyncNext, state), true)
		u.handler = outer
	} else if register, local := u.localRegister(target); local {
		item = register
		u.branch(at, bytecode.ForNext, item, state, 0, l.exhausted)
	} else {
		u.branch(at, bytecode.ForNext, u.temp(), state, 0, l.exhausted)
	}
	u.touch(target.Span())
	u.store(target, item)
	if item.isTemp() {
		u.top = item
	}
	return l
}

func (u *unit) while(n *syntax.While) {
	l, end := u.openLoop(), u.newLabel()
	u.pushRegion(n.Range, region{kind: loopRegion, next: l.next, end: end})
	u.jumpIf(n.Test, false, l.exhausted)
	u.statements(n.Body)
	u.popRegion()
	u.closeLoop(l, nowhere, nowhere)
	u.place(l.exhausted)
	u.statements(n.Orelse)
	u.place(end)
}

func (u *unit) forStatement(n *syntax.For, async bool) {
	at, kind := n.Iter.Span(), forRegion
	if async {
		at, kind = n.Range, loopRegion
	}
	l, end := u.openFor(at, u.beginIteration(n.Iter, async), n.Target, async), u.newLabel()
	u.pushRegion(n.Range, region{kind: kind, next: l.next, end: end, register: l.state})
	u.statements(n.Body)
	u.popRegion()
	u.closeLoop(l, nowhere, n.Iter.Span())
	u.place(l.exhausted)
	u.top = l.state
	u.statements(n.Orelse)
	u.place(end)
}

func (u *unit) raise(n *syntax.Raise) {
	if n.Exc == nil {
		u.emit(n.Range, bytecode.Raise, u.none(), u.none(), 0, 0)
		return
	}
	exception := u.held(n.Exc, n.Cause)
	u.emit(n.Range, bytecode.Raise, exception, u.valueOrNone(n.Cause), 0, 1+flag(n.Cause != nil))
}

func (u *unit) assert(n *syntax.Assert) {
	u.checkAssertion(n)
	if u.Optimize > 0 {
		return
	}
	end := u.newLabel()
	u.jumpIf(n.Test, true, end)
	exception := u.callIntrinsic(n.Range, bytecode.IntrinsicAssertionError)
	if n.Msg != nil {
		u.temp()
		u.push(n.Msg)
		u.emit(n.Range, bytecode.Call, exception, exception, 0, 1)
	}
	u.emit(n.Test.Span(), bytecode.Raise, exception, u.none(), 0, 1)
	u.place(end)
}

// pushModule imports a module into a new temporary.
func (u *unit) pushModule(at syntax.Range, name string, fromList constant.Value, level int) operand {
	module := u.pushConstant(at, u.block.Mangle(name))
	u.pushConstant(at, fromList)
	u.pushConstant(at, int64(level))
	u.intrinsic(at, bytecode.IntrinsicImportName, module, module)
	u.top = module + 1
	return module
}

// importAttribute imports a name from the module in the top temporary.
func (u *unit) importAttribute(at syntax.Range, dst, module operand, name string) {
	u.pushConstant(at, u.block.Mangle(name))
	u.intrinsic(at, bytecode.IntrinsicImportFrom, dst, module)
	u.top = module + 1
}

func (u *unit) importStatement(n *syntax.Import) {
	for _, alias := range n.Names {
		module := u.pushModule(n.Range, alias.Name, constant.None{}, 0)
		name, submodules, dotted := strings.Cut(alias.Name, ".")
		if alias.Asname != "" {
			name = alias.Asname
			if dotted {
				for submodule := range strings.SplitSeq(submodules, ".") {
					u.importAttribute(n.Range, module, module, submodule)
				}
			}
		}
		u.storeName(n.Range, name, module)
		u.top = module
	}
}

func (u *unit) importFrom(n *syntax.ImportFrom) {
	fromList := make(constant.Tuple, len(n.Names))
	for i, alias := range n.Names {
		fromList[i] = alias.Name
	}
	module := u.pushModule(n.Range, n.Module, fromList, n.Level)
	for _, alias := range n.Names {
		if alias.Name == "*" {
			u.intrinsic(n.Range, bytecode.IntrinsicImportStar, module, module)
			return
		}
		name := alias.Name
		if alias.Asname != "" {
			name = alias.Asname
		}
		u.importAttribute(n.Range, module+1, module, alias.Name)
		u.storeName(n.Range, name, module+1)
	}
}
