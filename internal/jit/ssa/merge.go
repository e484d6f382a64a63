package ssa

import (
	"cmp"
	"slices"

	"github.com/taipan-py/taipan/internal/jit/machine"
	"github.com/taipan-py/taipan/internal/jit/uop"
)

// chooseFirstState decides what the registers hold at the start of b.
func (a *allocator) chooseFirstState(b *uop.Block) {
	if b.ID == 0 {
		a.registers = registers{}
		return
	}
	// Follow the predecessor that is hot and has the most in registers.
	live := a.set(b, liveIn)
	model, best, anchored := 0, -1, true
	var inherited machine.RegSet
	for i, p := range b.Preds {
		if isBackEdge(p, b) {
			continue
		}
		last := &a.states[p.ID].last
		anchored = anchored && last.anchored
		var kept machine.RegSet
		for r := range last.used.All {
			if a.has(live, last.values[r]) {
				kept |= r.Set()
			}
		}
		score := kept.Len()
		if !p.Cold {
			score += len(last.values)
		}
		if score >= best {
			model, best, inherited = i, score, kept
		}
	}
	last := &a.states[b.Preds[model].ID].last
	a.registers = *last
	a.anchored = anchored
	if a.nest.of[b.ID] == b.ID {
		a.drop(a.used)
		a.startLoop(b, model)
		return
	}
	a.drop(a.used &^ inherited &^ a.floating)
	for i, p := range b.Preds {
		if i != model && (!p.Cold || b.Cold) {
			a.agreeWith(&a.states[p.ID].last)
		}
	}
	a.candidates = a.candidates[:0]
	for _, phi := range b.Phis {
		// One that is never computed with stays in memory, unless its input is in a register.
		if a.useFrom(phi, 0) != never || last.find(phi.Args[model]) != machine.NoReg {
			a.candidates = append(a.candidates, candidate{phi, 0})
		}
	}
	a.seat(b, model)
}

// agreeWith weakens the state so that the edge from another needs no stores and makes no constants.
func (a *allocator) agreeWith(other *registers) {
	for r := range a.used.All {
		there := other.find(a.Graph.Values[a.values[r]])
		if other.dirty.Has(there) {
			a.dirty |= r.Set()
		} else if there != r && a.floating.Has(r) {
			a.drop(r.Set())
		}
	}
}

// candidate is a value that would like a register at the start of a block.
type candidate struct {
	value *uop.Value
	use   int32 // the position of its first use
}

// seat gives the candidates registers while there are any: first the one in which the model
// predecessor has the value, then the hint, then another. Only phis arrive dirty.
func (a *allocator) seat(b *uop.Block, model int) {
	last := &a.states[b.Preds[model].ID].last
	for round := range 4 {
		for i := range a.candidates {
			v := a.candidates[i].value
			if v == nil {
				continue
			}
			isPhi := v.Op == uop.OpPhi && v.Block == b
			choice := a.spare(a.For(v.Type))
			switch {
			case round == 0 && !isPhi:
				choice &= last.find(v).Set()
			case round == 1 && isPhi:
				choice &= last.find(v.Args[model]).Set()
			case round < 2:
				continue
			case round == 2:
				choice &= a.places[v.ID].hint
			case choice&^a.used != 0:
				choice &^= a.used
			}
			if choice != 0 {
				a.put(choice.First(), v, isPhi)
				a.candidates[i].value = nil
			}
		}
	}
}

// How many registers of a class a loop's header leaves for the body's temporaries, when it
// seats values that the loop computes with, and when it seats the rest.
const (
	leftByUsed   = 2
	leftByUnused = 4
)

// startLoop seats the values that the loop uses soonest, then its constants and the values
// that it only carries. An invariant is stored before the loop, so evicting it is free.
func (a *allocator) startLoop(b *uop.Block, model int) {
	start, horizon := a.Extents[b.ID].Start, a.loopEnd(b.ID)
	calls := a.firstCall[b.ID] != 0
	if calls {
		horizon = a.firstCall[b.ID]
	}
	last := &a.states[b.Preds[model].ID].last
	all := a.candidates[:0]
	for _, phi := range b.Phis {
		all = append(all, candidate{phi, min(a.useFrom(phi, start), horizon+1)})
	}
	a.each(a.set(b, liveIn), func(v *uop.Value) {
		if use := a.useFrom(v, start); use <= horizon {
			all = append(all, candidate{v, use})
		} else if use != never && last.find(v) != machine.NoReg {
			all = append(all, candidate{v, never})
		}
	})
	if !calls && !a.nest.info[b.ID].hasInner {
		all = a.appendConstants(all, b, horizon+2)
	}
	slices.SortStableFunc(all, func(x, y candidate) int { return cmp.Compare(x.use, y.use) })
	ints, floats := a.Ints.Len(), a.Floats.Len()
	a.candidates = all[:0]
	for _, c := range all {
		left := &ints
		if c.value.Type == uop.Float {
			left = &floats
		}
		if c.use <= horizon && *left > leftByUsed || !calls && *left > leftByUnused {
			*left--
			a.candidates = append(a.candidates, c)
		}
	}
	a.seat(b, model)
	for r := range a.used.All {
		a.places[a.values[r]].hint = r.Set()
	}
	for r := range a.dirty.All {
		for i, input := range a.Graph.Values[a.values[r]].Args {
			if isBackEdge(b.Preds[i], b) {
				a.suggest(input, r, maxHintDepth)
			}
		}
	}
}

// appendConstants appends the constants that the hot part of a loop needs in registers.
func (a *allocator) appendConstants(list []candidate, header *uop.Block, rank int32) []candidate {
	const enough = 16
	first := len(list)
	for _, b := range a.Graph.Blocks[header.ID : a.nest.info[header.ID].last+1] {
		if b.Cold || a.nest.of[b.ID] != header.ID {
			continue
		}
		for _, v := range b.Values {
			for _, arg := range v.Args {
				if arg.Op == uop.OpConst && (arg.Type == uop.Float || !a.CPU.Immediate(v.Op, arg.Aux)) &&
					len(list) < first+enough && !slices.Contains(list[first:], candidate{arg, rank}) {
					list = append(list, candidate{arg, rank})
				}
			}
		}
	}
	return list
}

// reconcile appends the moves on the edge from a block to another.
func (a *allocator) reconcile(from, to *uop.Block) {
	have, want := &a.states[from.ID].last, &a.states[to.ID].first
	locate := func(v *uop.Value) machine.Operand {
		if r := have.find(v); r != machine.NoReg {
			return machine.InReg(r)
		}
		return a.home(v)
	}
	live := a.set(to, liveIn)
	for r := range have.dirty.All {
		if id := have.values[r]; a.has(live, id) && (!want.dirty.Has(r) || want.values[r] != id) {
			if v := a.Graph.Values[id]; !want.dirty.Has(want.find(v)) {
				a.AddMove(a.home(v), machine.InReg(r))
			}
		}
	}
	for r := range want.used.All {
		if id := want.values[r]; !have.used.Has(r) || have.values[r] != id {
			if v := a.Graph.Values[id]; v.Op != uop.OpPhi || v.Block != to {
				a.AddMove(machine.InReg(r), locate(v))
			}
		}
	}
	edge := slices.Index(to.Preds, from)
	for _, phi := range to.Phis {
		if r := want.find(phi); r != machine.NoReg {
			a.AddMove(machine.InReg(r), locate(phi.Args[edge]))
		} else {
			a.AddMove(a.home(phi), locate(phi.Args[edge]))
		}
	}
	a.code = a.FlushMoves(a.code)
}
