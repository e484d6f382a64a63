package compile

import (
	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/constant"
	"github.com/taipan-py/taipan/internal/syntax"
)

// handling is a handler under construction.
type handling struct {
	exception, saved operand
	cleanup          label // restores saved if the handler raises
	outer            context
}

// protect opens a region whose exceptions go to the label that it returns. The handler receives
// them in the temporary that is next free now.
func (u *unit) protect(at syntax.Range, r region) label {
	u.pushRegion(at, r)
	u.handler = u.newHandler(u.top)
	return u.handler
}

// beginHandling places a handler from protect, and makes its exception the one being handled.
func (u *unit) beginHandling(at syntax.Range, handler label) handling {
	u.top = u.caught[handler]
	h := handling{exception: u.temp(), saved: u.temp(), outer: u.context}
	h.cleanup = u.newHandler(h.exception)
	u.place(handler)
	u.emit(at, bytecode.EnterHandler, h.saved, h.exception, 0, 0)
	return h
}

// inside makes the handler's context current.
func (u *unit) inside(h handling) {
	u.context = h.outer
	u.handler = h.cleanup
	if u.saved == bytecode.NoRegister {
		u.saved = h.saved
	}
}

// endHandling raises the exception again if control gets here, and adds the handler's cleanup.
func (u *unit) endHandling(h handling) {
	u.context = h.outer
	reraise := func() {
		u.emit(nowhere, bytecode.LeaveHandler, h.saved, 0, 0, 0)
		u.emit(nowhere, bytecode.Reraise, h.exception, 0, 0, 0)
	}
	reraise()
	u.place(h.cleanup)
	reraise()
	u.top = h.exception
}

// try compiles a try statement whose except or except* clauses are compiled by clauses.
func (u *unit) try(n *syntax.Try, clauses func(n *syntax.Try, h handling, end label)) {
	u.touch(n.Range)
	var final label
	if len(n.Finalbody) > 0 {
		final = u.protect(n.Range, region{kind: finallyRegion, body: n.Finalbody})
	}
	if len(n.Handlers) == 0 {
		u.statements(n.Body)
	} else {
		handler, end := u.protect(n.Range, region{}), u.newLabel()
		u.statements(n.Body)
		u.popRegion()
		u.statements(n.Orelse)
		u.jump(nowhere, end)
		clauses(n, u.beginHandling(nowhere, handler), end)
		u.place(end)
	}
	if final == 0 {
		return
	}
	end := u.newLabel()
	u.leaveRegion(nowhere)
	u.jump(nowhere, end)

	h := u.beginHandling(nowhere, final)
	u.pushRegion(n.Range, region{kind: handlerRegion, register: h.saved})
	u.inside(h)
	u.muted++
	u.statements(n.Finalbody)
	u.muted--
	u.popRegion()
	u.endHandling(h)
	u.place(end)
}

func (u *unit) exceptClauses(n *syntax.Try, h handling, end label) {
	u.pushRegion(n.Range, region{})
	for i, clause := range n.Handlers {
		next := u.newLabel()
		u.inside(h)
		if clause.Type != nil {
			matches := u.push(clause.Type)
			u.emit(clause.Range, bytecode.MatchException, matches, h.exception, matches, 0)
			u.jumpIfValue(clause.Range, matches, false, next)
			u.top = matches
		} else if i < len(n.Handlers)-1 {
			u.fail(clause.Range, "default 'except:' must be last")
		}
		u.touch(clause.Range)

		unbind := h.cleanup
		if clause.Name != "" {
			u.storeName(clause.Range, clause.Name, h.exception)
			unbind = u.newHandler(h.exception)
		}
		u.context = h.outer
		u.pushRegion(clause.Range, region{kind: handlerRegion, register: h.saved, name: clause.Name})
		u.inside(h)
		u.handler = unbind
		u.statements(clause.Body)
		u.leaveRegion(nowhere)
		u.jump(nowhere, end)
		if clause.Name != "" {
			u.place(unbind)
			u.inside(h)
			u.unbindName(nowhere, clause.Name)
			u.jump(nowhere, h.cleanup)
		}
		u.place(next)
	}
	u.popRegion()
	u.endHandling(h)
}

func (u *unit) exceptStarClauses(n *syntax.Try, h handling, end label) {
	u.pushRegion(n.Range, region{kind: exceptStarRegion})
	u.inside(h)
	first := n.Handlers[0].Range
	raised := u.collapse(first, bytecode.BuildList, u.top)
	rest := u.copied(first, h.exception)
	for _, clause := range n.Handlers {
		if clause.Type == nil {
			u.fail(clause.Range, "expected one or more exception types")
		}
		next := u.newLabel()
		match := u.push(clause.Type)
		u.intrinsic(clause.Range, bytecode.IntrinsicSplitGroup, match, rest)
		u.emit(clause.Range, bytecode.Unpack, rest, match, 2, 0)
		u.jumpIfNone(clause.Range, match, next)
		if clause.Name != "" {
			u.storeName(clause.Range, clause.Name, match)
		}
		u.top = match

		failed := u.protect(clause.Range, region{})
		u.statements(clause.Body)
		u.popRegion()
		u.unbindName(nowhere, clause.Name)
		u.jump(nowhere, next)

		u.place(failed)
		u.temp()
		u.unbindName(nowhere, clause.Name)
		u.emit(nowhere, bytecode.ListAppend, raised, match, 0, 0)
		u.top = match
		u.place(next)
	}
	u.emit(nowhere, bytecode.ListAppend, raised, rest, 0, 0)
	u.move(nowhere, h.exception, u.callIntrinsic(nowhere, bytecode.IntrinsicMergeGroup, h.exception, raised))
	u.popRegion()
	unhandled := u.newLabel()
	u.jumpIfComparison(nowhere, h.exception, syntax.Is, u.none(), false, unhandled)
	u.emit(nowhere, bytecode.LeaveHandler, h.saved, 0, 0, 0)
	u.jump(nowhere, end)
	u.place(unhandled)
	u.endHandling(h)
}

func (u *unit) with(items []*syntax.WithItem, body []syntax.Stmt, async bool) {
	item, at := items[0], items[0].ContextExpr.Span()
	kind, enterMethod, exitMethod := withRegion, uint8(bytecode.SpecialEnter), uint8(bytecode.SpecialExit)
	if async {
		kind, enterMethod, exitMethod = asyncWithRegion, bytecode.SpecialAsyncEnter, bytecode.SpecialAsyncExit
	}
	exit := u.temps(2)
	manager := u.value(item.ContextExpr)
	u.emit(at, bytecode.LoadSpecial, exit, manager, 0, exitMethod)
	u.top = exit + 2
	entered := u.temps(2)
	u.emit(at, bytecode.LoadSpecial, entered, manager, 0, enterMethod)
	u.emit(at, bytecode.CallMethod, entered, entered, 0, 0)
	if async {
		u.await(at, entered, entered, afterAsyncEnter)
	}

	u.top = entered
	handler, end := u.protect(at, region{kind: kind, register: exit}), u.newLabel()
	if item.OptionalVars != nil {
		u.store(item.OptionalVars, u.temp())
		u.top = entered
	}
	if len(items) > 1 {
		u.with(items[1:], body, async)
	} else {
		u.statements(body)
	}
	u.leaveRegion(nowhere)
	u.jump(at, end)

	// The exception arrives just after __exit__ and its self, as the intrinsic wants them.
	h := u.beginHandling(at, handler)
	u.inside(h)
	suppress := u.temp()
	u.intrinsic(at, bytecode.IntrinsicExitWithException, suppress, exit)
	if async {
		u.await(at, suppress, suppress, afterAsyncExit)
	}
	u.jumpIfValue(at, suppress, false, h.cleanup)
	u.context = h.outer
	u.emit(at, bytecode.LeaveHandler, h.saved, 0, 0, 0)
	u.jump(at, end)
	u.endHandling(h)
	u.place(end)
	u.top = exit
}

// exitContext calls __exit__ or __aexit__ with three Nones.
func (u *unit) exitContext(at syntax.Range, exit operand, async bool) {
	top, window := u.top, exit
	if top != exit+2 {
		window = u.copied(at, exit)
		u.copied(at, exit+1)
	}
	for range 3 {
		u.pushConstant(at, constant.None{})
	}
	u.emit(at, bytecode.CallMethod, top, window, 0, 3)
	if u.top = top; async {
		u.await(at, top, top, afterAsyncExit)
	}
}
