package compile

import (
	"slices"

	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/syntax"
)

// maxRegions is CPython's limit on the nesting of blocks. It also bounds how often the body of a
// finally can be copied.
const maxRegions = 21

type regionKind uint8

const (
	plainRegion      regionKind = iota // nothing is needed to leave it
	loopRegion                         // a while or an async for
	forRegion                          // register is the loop's state
	finallyRegion                      // body runs on the way out
	handlerRegion                      // register holds the exception that was being handled; name is unbound
	withRegion                         // register holds __exit__
	asyncWithRegion                    // register holds __aexit__
	exceptStarRegion                   // cannot be left by a jump
)

// region is a construct that return, break and continue have to leave in good order.
type region struct {
	kind      regionKind
	outer     context
	at        syntax.Range
	next, end label
	register  operand
	name      string
	body      []syntax.Stmt
}

func (r *region) isLoop() bool { return r.kind == loopRegion || r.kind == forRegion }

// pushRegion opens a region. Leaving it restores the context that is current now.
func (u *unit) pushRegion(at syntax.Range, r region) {
	limit := maxRegions
	if u.code.Flags&bytecode.Suspends != 0 {
		limit--
	}
	if len(u.regions) >= limit {
		u.fail(at, "too many statically nested blocks")
	}
	r.at, r.outer = at, u.context
	u.regions = append(u.regions, r)
}

func (u *unit) popRegion() region {
	r := u.regions[len(u.regions)-1]
	u.regions, u.context = u.regions[:len(u.regions)-1], r.outer
	return r
}

// leaveRegion pops a region and emits its way out. It returns the range for whatever comes next.
func (u *unit) leaveRegion(at syntax.Range) syntax.Range {
	switch r := u.popRegion(); r.kind {
	case forRegion:
		u.emit(at, bytecode.LeaveFor, 0, r.register, 0, 0)
	case finallyRegion:
		u.statements(r.body)
		return nowhere
	case handlerRegion:
		u.emit(at, bytecode.LeaveHandler, r.register, 0, 0, 0)
		u.unbindName(at, r.name)
	case withRegion, asyncWithRegion:
		u.exitContext(r.at, r.register, r.kind == asyncWithRegion)
		return nowhere
	case exceptStarRegion:
		u.fail(at, "'break', 'continue' and 'return' cannot appear in an except* block")
	}
	return at
}

// jumpOut leaves all but depth regions and calls jump. The statements that follow are still inside.
func (u *unit) jumpOut(at syntax.Range, depth int, jump func(at syntax.Range)) {
	regions, inner := u.regions, u.context
	if depth < len(regions) {
		u.regions = slices.Clone(regions)
	}
	statement := at
	for len(u.regions) > depth {
		if u.regions[len(u.regions)-1].kind == exceptStarRegion {
			at = statement
		}
		at = u.leaveRegion(at)
	}
	jump(at)
	u.regions, u.context = regions, inner
}

// innermostLoop returns the index of the region that break and continue refer to.
func (u *unit) innermostLoop(at syntax.Range, complaint string) int {
	for i := len(u.regions) - 1; i >= 0; i-- {
		if u.regions[i].isLoop() {
			return i
		}
	}
	// A jump out of except* is the first fault to report.
	u.jumpOut(at, 0, func(syntax.Range) {})
	u.fail(at, "%s", complaint)
	return 0
}

func (u *unit) breakStatement(n *syntax.Break) {
	u.touch(n.Range)
	depth := u.innermostLoop(n.Range, "'break' outside loop")
	end := u.regions[depth].end
	u.jumpOut(n.Range, depth, func(at syntax.Range) { u.jump(at, end) })
}

func (u *unit) continueStatement(n *syntax.Continue) {
	u.touch(n.Range)
	depth := u.innermostLoop(n.Range, "'continue' not properly in loop")
	next := u.regions[depth].next
	u.jumpOut(n.Range, depth+1, func(at syntax.Range) { u.jump(at, next) })
}

func (u *unit) returnStatement(n *syntax.Return) {
	if !u.block.FunctionLike() {
		u.fail(n.Range, "'return' outside function")
	}
	if n.Value != nil && u.code.Flags&bytecode.AsyncGenerator != 0 {
		u.fail(n.Range, "'return' with value in async generator")
	}
	at := n.Range
	var value operand
	if literal, ok := n.Value.(*syntax.Constant); ok {
		if value = u.constant(literal.Value); literal.Line == n.Line {
			at = literal.Range
		}
	} else {
		value = u.valueOrNone(n.Value)
	}
	u.touch(at)
	mayRebind := func(r region) bool { return r.kind == finallyRegion || r.name != "" }
	if value.isLocal() && slices.ContainsFunc(u.regions, mayRebind) {
		value = u.copied(at, value)
	}
	u.jumpOut(at, 0, func(at syntax.Range) { u.emit(at, bytecode.Return, value, 0, 0, 0) })
}
