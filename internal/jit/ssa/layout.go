package ssa

import (
	"github.com/taipan-py/taipan/internal/jit/machine"
	"github.com/taipan-py/taipan/internal/jit/uop"
)

// layout orders the code: the hot pieces as their blocks are ordered, then the cold ones.
type layout struct {
	pieces []piece // the blocks, by ID, and then the edges that have moves
	order  []int
}

// piece is a run of instructions with one entry.
type piece struct {
	start, end int // in allocator.code
	cold       bool
	header     bool
	// succs are the pieces that follow. If there are two, the last instruction is a branch to the first.
	succs   [2]int
	numSucc int
}

// connectBlocks makes a piece of the moves on each edge, and orders all the pieces.
func (a *allocator) connectBlocks() {
	blocks := a.Graph.Blocks
	for _, b := range blocks {
		a.pieces[b.ID].numSucc, a.pieces[b.ID].header = len(b.Succs), isHeader(b)
		for i, s := range b.Succs {
			start, to := len(a.code), int(s.ID)
			if a.reconcile(b, s); len(a.code) > start {
				a.pieces = append(a.pieces, piece{start: start, end: len(a.code), cold: b.Cold || s.Cold, succs: [2]int{to}, numSucc: 1})
				to = len(a.pieces) - 1
			}
			a.pieces[b.ID].succs[i] = to
		}
	}
	a.order = a.order[:0]
	for _, cold := range [...]bool{false, true} {
		add := func(i int) {
			if a.pieces[i].cold == cold && !a.isEmpty(i) {
				a.order = append(a.order, i)
			}
		}
		for _, b := range blocks {
			add(int(b.ID))
			// The edge to the nearer successor comes last, so that it may fall through.
			p := &a.pieces[b.ID]
			succs := p.succs
			if len(b.Succs) == 2 && b.Succs[0].ID == b.ID+1 {
				succs[0], succs[1] = succs[1], succs[0]
			}
			for _, i := range succs[:p.numSucc] {
				if i >= len(blocks) {
					add(i)
				}
			}
		}
	}
}

// isEmpty reports whether a piece only leads to another, so that jumps can go straight there.
func (l *layout) isEmpty(i int) bool {
	p := &l.pieces[i]
	return p.start == p.end && !p.header && i != 0
}

func (l *layout) destination(i int) int {
	end := i
	for l.isEmpty(end) {
		end = l.pieces[end].succs[0]
	}
	for i != end {
		i, l.pieces[i].succs[0] = l.pieces[i].succs[0], end
	}
	return end
}

func (a *allocator) emitPieces() {
	first := a.NewLabels(len(a.pieces))
	a.Prologue()
	for n, i := range a.order {
		p, next := &a.pieces[i], -1
		if n+1 < len(a.order) {
			next = a.order[n+1]
		}
		if p.header && !p.cold && !a.nest.info[i].hasInner {
			a.Align()
		}
		a.Bind(first + machine.Label(i))
		otherwise := next
		if p.numSucc > 0 {
			otherwise = a.destination(p.succs[p.numSucc-1])
		}
		if p.numSucc == 2 {
			branch, taken := &a.code[p.end-1], a.destination(p.succs[0])
			// Of two jumps, the hotter or the one back to a header should be the first.
			if taken == next || otherwise != next && (a.pieces[taken].cold || otherwise <= i && !p.cold) {
				branch.Cond, taken, otherwise = branch.Cond.Not(), otherwise, taken
			}
			branch.Label = first + machine.Label(taken)
		}
		for j := p.start; j < p.end; j++ {
			if a.Emit(&a.code[j]); a.code[j].Op == uop.OpGuardRoom {
				a.ClearSlots()
			}
		}
		if otherwise != next {
			a.Jump(first + machine.Label(otherwise))
		}
	}
}
