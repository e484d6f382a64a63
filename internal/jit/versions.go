package jit

import (
	"slices"

	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/object"
)

// After a site has told several shapes apart, merging its paths would forget which was which, and the
// next site would have to ask again: a call does so just after its LoadMethod. So the paths stay
// apart for a few instructions, if one of those is such a site. It then builds one cache on each.

const (
	maxVersions  = 6
	maxLookAhead = 8
)

// stepApart builds the instruction at pc once for each edge that leads there, if that pays.
func (b *builder) stepApart(pc int) bool {
	act := b.act
	if b.job.tier != optimisedTier || len(act.pending[pc]) == 0 || act.info.targets[pc] || b.size > tinyBudget {
		return false
	}
	if b.state != nil {
		b.jump(pc)
	}
	edges := act.pending[pc]
	if len(edges) < 2 || len(edges) > maxVersions || !b.asksAgain(pc, edges) {
		return false
	}
	delete(act.pending, pc)
	for _, e := range edges {
		b.follow(e)
		if b.step(pc); b.state != nil {
			b.jump(pc + 1)
		}
	}
	return true
}

// asksAgain reports whether a site soon after start chooses its cache by something that the edges know.
func (b *builder) asksAgain(start int, edges []edge) bool {
	act := b.act
	var written []int
	for pc := start; pc < start+maxLookAhead && (pc == start || !act.info.targets[pc]); pc++ {
		in := act.unit.Code.Instrs[pc]
		if chain := act.unit.Chain(pc, nil); len(chain) > 2 {
			r := int(in.B)
			if in.Op == bytecode.JumpIf || in.Op == bytecode.JumpIfCompare {
				r = int(in.A)
			}
			return r < bytecode.ConstBit && r < act.unit.Code.NumRegisters && !slices.Contains(written, r) && differ(edges, act.first+r)
		}
		if _, jumps := in.Target(pc); jumps || in.Op.Info().Ends || isCall(in.Op) || in.Op == bytecode.Yield || in.Op == bytecode.YieldFrom {
			break
		}
		eachWritten(in, func(r int) { written = append(written, r) })
	}
	return false
}

// differ reports whether the edges know different things about what a register is.
func differ(edges []edge, register int) bool {
	type identity struct {
		shape *object.Shape
		known object.Value
	}
	var seen []identity
	for _, e := range edges {
		if v := e.state.registers[register].val; v != nil && (v.shape != nil || v.isConst) {
			each := identity{shape: v.shape}
			if v.isConst && v.kind == anyKind {
				each.known = v.known
			}
			if !slices.Contains(seen, each) {
				seen = append(seen, each)
			}
		}
	}
	return len(seen) > 1
}
