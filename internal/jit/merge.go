package jit

import (
	"math"

	"github.com/taipan-py/taipan/internal/jit/uop"
	"github.com/taipan-py/taipan/internal/object"
)

// edge is a jump that is waiting for its target to be built. Its block has not been started, so
// that conversions can still be put there.
type edge struct {
	block *uop.Block
	state *state
}

// leave ends the current block and returns the way on from it.
func (b *builder) leave() edge {
	e := edge{b.g.NewBlock(), b.state}
	b.g.Jump(e.block)
	b.state = nil
	return e
}

func (b *builder) follow(e edge) {
	b.g.Start(e.block)
	b.state, b.renamed = e.state, b.renamed[:0]
}

// jump sends control to a later instruction of the innermost frame.
func (b *builder) jump(target int) { b.act.pending[target] = append(b.act.pending[target], b.leave()) }

// jumpIf is jump, if cond holds.
func (b *builder) jumpIf(cond *uop.Value, target int) {
	if n, ok := cond.Const(); ok {
		if n != 0 {
			b.jump(target)
		}
		return
	}
	taken, next := b.g.NewBlock(), b.g.NewBlock()
	b.g.Branch(cond, taken, next)
	b.act.pending[target] = append(b.act.pending[target], edge{taken, b.state.clone()})
	b.g.Start(next)
}

// dropDead forgets the innermost frame's temporaries that nothing from pc on reads.
func (b *builder) dropDead(s *state, pc int) {
	act := b.act
	for r := act.unit.NumVariables; r < len(s.registers)-act.first; r++ {
		if !act.info.live.Live(pc, r) {
			s.registers[act.first+r] = register{}
		}
	}
}

// owner returns the activation that has a register of the state, and the register's number there.
func (b *builder) owner(i int) (*activation, int) {
	act := b.act
	for i < act.first {
		act = act.parent
	}
	return act, i - act.first
}

// join merges the edges that lead to pc with the path that falls into it.
func (b *builder) join(pc int) {
	edges := b.act.pending[pc]
	if len(edges) == 0 {
		return
	}
	delete(b.act.pending, pc)
	if b.state != nil {
		edges = append(edges, b.leave())
	}
	if len(edges) == 1 {
		b.follow(edges[0])
		return
	}
	for _, e := range edges {
		b.dropDead(e.state, pc)
	}
	for b.materialiseConflicts(edges) {
	}

	block, merged := b.g.NewBlock(), edges[0].state.clone()
	plans := make([]*plan, len(merged.registers))
	vals := make([]*val, len(edges))
	for i := range merged.registers {
		dirty, inFrame := false, false
		for j, e := range edges {
			slot := e.state.registers[i]
			vals[j], dirty, inFrame = slot.val, dirty || slot.dirty, inFrame || slot.val == nil
		}
		act, r := b.owner(i)
		switch {
		case inFrame && (!dirty || act == b.act && !act.info.live.Live(pc, r)):
			merged.registers[i], plans[i] = register{}, &plan{inFrame: true}
		default:
			plans[i] = b.unify(block, vals)
			merged.registers[i] = register{plans[i].val, dirty}
		}
	}
	for _, e := range edges {
		merged.absorb(e.state)
		b.follow(e)
		b.conformAll(plans)
		b.g.Jump(block)
	}
	b.follow(edge{block, merged})
}

// absorb weakens what is known beyond the registers to what also holds in other.
func (s *state) absorb(other *state) {
	for i := range s.frames {
		if frame := &s.frames[i]; *frame != other.frames[i] {
			*frame = frameState{frame.written && other.frames[i].written, -1}
		}
	}
	if s.current != other.current {
		s.current = nil
	}
	s.seen, s.unchecked = s.seen || other.seen, s.unchecked || other.unchecked
}

// materialiseConflicts allocates the virtual objects that cannot stay so across the merge. It
// reports whether there were any, since allocating one may put others in conflict.
func (b *builder) materialiseConflicts(edges []edge) (changed bool) {
	for i := range edges[0].state.registers {
		first := edges[0].state.registers[i].val
		same, alike := true, true
		for _, e := range edges {
			v := e.state.registers[i].val
			same = same && v == first
			alike = alike && sameLayout(first, v) && e.state.count(v) == 1
		}
		for j, e := range edges {
			if v := e.state.registers[i].val; !same && !alike && v != nil && v.virtual {
				b.follow(e)
				b.materialise(v)
				edges[j], changed = b.leave(), true
			}
		}
	}
	return changed
}

func (s *state) count(v *val) (n int) {
	for _, slot := range s.registers {
		if slot.val == v {
			n++
		}
	}
	return n
}

// sameLayout reports whether two vals are virtual objects that differ only in their fields' values.
func sameLayout(a, b *val) bool {
	if a == nil || b == nil || !a.virtual || !b.virtual || a.shape != b.shape || len(a.fields) != len(b.fields) {
		return false
	}
	for i := range a.fields {
		if (a.fields[i] == nil) != (b.fields[i] == nil) {
			return false
		}
	}
	return a.shape.Kind != object.KindDict // whose keys must stay constants
}

// plan says how a value crosses into a block that several edges lead to.
type plan struct {
	val     *val       // as the block has it
	inFrame bool       // instead, the block finds it in the frame
	phi     *uop.Value // of val.raw if there is one, and otherwise of val.boxed
	fields  []*plan    // of a virtual object
}

// unify plans for the vals of all the edges. A nil one is in the frame.
func (b *builder) unify(block *uop.Block, vals []*val) *plan {
	first, same := vals[0], true
	for _, v := range vals {
		if v == nil {
			return b.phiPlan(block, val{})
		}
		same = same && (v == first || v.isConst && first.isConst && v.known == first.known)
	}
	if same {
		return &plan{val: first}
	}
	if first.virtual {
		return b.virtualPlan(first, func(i int) *plan {
			fields := make([]*val, len(vals))
			for j, v := range vals {
				fields[j] = v.fields[i]
			}
			return b.unify(block, fields)
		})
	}

	common := val{boxed: first.boxed, raw: first.raw, kind: first.kind, tagged: first.tagged, lo: first.lo, hi: first.hi, shape: first.shape}
	for _, v := range vals[1:] {
		if v.boxed != common.boxed {
			common.boxed = nil
		}
		if v.raw != common.raw {
			common.raw = nil
		}
		if v.kind != common.kind {
			common.kind, common.raw = anyKind, nil
		}
		if v.shape != common.shape {
			common.shape = nil
		}
		common.tagged = common.tagged && v.tagged && common.kind != anyKind
		common.lo, common.hi = min(common.lo, v.lo), max(common.hi, v.hi)
	}
	if common.raw != nil || common.boxed != nil && (common.tagged || common.kind == anyKind || common.kind == boolKind) {
		common.tagged = common.tagged && common.boxed != nil
		return &plan{val: &common}
	}
	return b.phiPlan(block, common)
}

// phiPlan plans a phi for a value of which the kind, range and shape in facts are known.
func (b *builder) phiPlan(block *uop.Block, facts val) *plan {
	v := &val{kind: facts.kind, lo: facts.lo, hi: facts.hi, shape: facts.shape}
	switch v.kind {
	case anyKind:
		v.boxed = b.g.Phi(block, uop.Ptr)
		return &plan{val: v, phi: v.boxed}
	case floatKind:
		v.raw = b.g.Phi(block, uop.Float)
	default:
		v.raw = b.g.Phi(block, uop.Int)
	}
	return &plan{val: v, phi: v.raw}
}

func (b *builder) virtualPlan(like *val, field func(i int) *plan) *plan {
	p := &plan{val: &val{virtual: true, shape: like.shape, fields: make([]*val, len(like.fields))}, fields: make([]*plan, len(like.fields))}
	for i := range like.fields {
		if like.fields[i] != nil {
			p.fields[i] = field(i)
			p.val.fields[i] = p.fields[i].val
		}
	}
	return p
}

// conformAll converts the registers, on one edge, to what the plans expect.
func (b *builder) conformAll(plans []*plan) {
	for i, p := range plans {
		switch act, r := b.owner(i); {
		case p == nil:
		case p.inFrame:
			b.store(act, r)
		case p.phi != nil || p.fields != nil:
			b.conform(p, b.load(act, r))
		}
	}
}

func (b *builder) conform(p *plan, v *val) {
	for i, field := range p.fields {
		if field != nil {
			b.conform(field, v.fields[i])
		}
	}
	switch {
	case p.phi == nil:
	case p.val.raw != nil:
		p.phi.AddInput(b.raw(v))
	default:
		p.phi.AddInput(b.box(v))
	}
}

// The builder guesses that each variable keeps, all round a loop, the form that it has on the way
// in. A guess that fails leaves a hint, and the function is built again.
type hintKey struct {
	unit                  *object.Unit
	head, depth, register int
}

const (
	hintWide  = 1 // its ints may not be small
	hintBoxed = 2 // nothing is known of it
)

// header is the head of a loop that is being built.
type header struct {
	block *uop.Block
	plans []*plan
}

func (b *builder) hintKey(head, i int) hintKey {
	return hintKey{&b.act.unit.Unit, head, b.act.depth, i}
}

// enterLoop makes the block that a loop's back edges lead to.
func (b *builder) enterLoop(head int, loop *loopInfo) *header {
	act, s := b.act, b.state
	b.dropDead(s, head)
	b.renamed = b.renamed[:0]
	assigned := func(i int) bool { return i >= act.first && loop.assigns[i-act.first] }
	for i := range s.registers {
		v := s.registers[i].val
		if v != nil && v.virtual && (b.hints[b.hintKey(head, i)] >= hintBoxed || assigned(i) && (s.count(v) > 1 || !sameLayout(v, v))) {
			b.materialise(v)
		}
	}

	h := &header{block: b.g.NewBlock(), plans: make([]*plan, len(s.registers))}
	for i, slot := range s.registers {
		v, hint := slot.val, b.hints[b.hintKey(head, i)]
		switch owner, r := b.owner(i); {
		case !assigned(i):
			if v != nil && v.virtual {
				h.plans[i] = &plan{val: v}
			} else if loop.calls && r < owner.unit.NumVariables {
				b.store(owner, r) // once, rather than before each call
			}
		case r >= act.unit.NumVariables && !act.info.live.Live(head, r):
		case b.job.tier == baselineTier || !act.info.live.Live(head, r) && (v == nil || hint >= hintBoxed || v.kind == anyKind && !v.virtual):
			h.plans[i] = &plan{inFrame: true}
		case v == nil || hint >= hintBoxed:
			h.plans[i] = b.phiPlan(h.block, val{})
		default:
			h.plans[i] = b.guess(h.block, v, hint >= hintWide || loop.computes[r])
		}
	}
	b.conformAll(h.plans)
	b.g.Jump(h.block)
	for i, p := range h.plans {
		if assigned(i) {
			if s.registers[i] = (register{}); p != nil && !p.inFrame {
				s.registers[i] = register{p.val, true}
			}
		}
	}
	s.frames[act.depth].pc, s.current, s.seen = -1, nil, true
	b.follow(edge{h.block, s})
	return h
}

func (b *builder) guess(block *uop.Block, v *val, wide bool) *plan {
	if v.virtual {
		return b.virtualPlan(v, func(i int) *plan { return b.guess(block, v.fields[i], true) })
	}
	facts := val{kind: v.kind, shape: v.shape, lo: object.MinSmallInt, hi: object.MaxSmallInt}
	if wide || !v.isSmall() {
		facts.lo, facts.hi = math.MinInt64, math.MaxInt64
	}
	return b.phiPlan(block, facts)
}

// misfit returns the hint that a plan needs before it can take v, or zero.
func (p *plan) misfit(v *val) (hint uint8) {
	switch want := p.val; {
	case p.inFrame:
	case p.fields != nil:
		if !sameLayout(want, v) {
			return hintBoxed
		}
		for i, field := range p.fields {
			if field != nil {
				hint = max(hint, field.misfit(v.fields[i]))
			}
		}
	case p.phi == nil:
		if v != want {
			return hintBoxed // a virtual object from before the loop has changed or escaped
		}
	case v == nil:
		if want.kind != anyKind || want.shape != nil {
			return hintBoxed
		}
	case want.kind != anyKind && v.kind != want.kind || want.shape != nil && v.shape != want.shape:
		return hintBoxed
	case want.kind == intKind && (v.lo < want.lo || v.hi > want.hi):
		return hintWide
	}
	return hint
}

// closeLoop makes a back edge.
func (b *builder) closeLoop(head int, h *header) {
	s := b.state
	b.dropDead(s, head)
	for i, p := range h.plans {
		if v := s.registers[i].val; p != nil && p.fields == nil && (p.inFrame || p.phi != nil) && v != nil && v.virtual {
			b.materialise(v)
		}
	}
	for i, p := range h.plans {
		if p == nil {
			continue
		}
		v := s.registers[i].val
		hint := p.misfit(v)
		if p.fields != nil && s.count(v) > 1 {
			hint = hintBoxed
		}
		if key := b.hintKey(head, i); hint != 0 {
			b.hints[key], b.wrong = max(hint, b.hints[key]), true
		}
	}
	if b.wrong {
		b.g.Return() // the graph will be thrown away
	} else {
		b.conformAll(h.plans)
		b.g.Jump(h.block)
	}
	b.state = nil
}
