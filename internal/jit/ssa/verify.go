package ssa

import (
	"fmt"
	"slices"

	"github.com/taipan-py/taipan/internal/jit/uop"
)

// Verify checks what the builder cannot check as it goes: that every edge leads to a block
// that was started, that loops have one entry, that phis have an input for each edge, and that
// definitions dominate their uses. Compiling a graph that fails is undefined.
func Verify(g *uop.Graph) error {
	tree := make(dominators, len(g.Blocks))
	order := make([]int, len(g.Values)) // by value: 1 for a phi, more for the rest, 0 if in no block
	for _, b := range g.Blocks {
		if len(b.Values) == 0 || !b.Last().Op.IsTerminator() {
			return fmt.Errorf("%v has no terminator", b)
		}
		if slices.ContainsFunc(b.Succs, func(s *uop.Block) bool { return s.ID < 0 }) {
			return fmt.Errorf("%v leads to a block that was not started", b)
		}
		tree.add(b)
		for _, phi := range b.Phis {
			order[phi.ID] = 1
		}
		for i, v := range b.Values {
			order[v.ID] = i + 2
		}
	}
	available := func(user, v *uop.Value, b *uop.Block, before int) error {
		switch {
		case v == nil || int(v.ID) >= len(g.Values) || g.Values[v.ID] != v || v.Type == uop.Void:
			return fmt.Errorf("%v (%v) uses what is no value of the graph", user, user.Op)
		case v.Op.IsFloating():
		case order[v.ID] == 0 || !tree.dominates(v.Block.ID, b.ID) || v.Block == b && order[v.ID] >= before:
			return fmt.Errorf("%v does not dominate its use by %v (%v) in %v", v, user, user.Op, b)
		}
		return nil
	}
	for _, b := range g.Blocks {
		for _, p := range b.Preds {
			if isBackEdge(p, b) && !tree.dominates(b.ID, p.ID) {
				return fmt.Errorf("the edge from %v goes back to %v, which does not dominate it", p, b)
			}
		}
		for _, phi := range b.Phis {
			if len(phi.Args) != len(b.Preds) {
				return fmt.Errorf("phi %v has %d inputs for the %d edges into %v", phi, len(phi.Args), len(b.Preds), b)
			}
			for i, a := range phi.Args {
				if err := available(phi, a, b.Preds[i], len(g.Values)+2); err != nil {
					return err
				}
			}
		}
		for _, v := range b.Values {
			uses := v.Args
			if v.Exit != nil {
				uses = slices.Concat(uses, v.Exit.Values)
			}
			for _, a := range uses {
				if err := available(v, a, b, order[v.ID]); err != nil {
					return err
				}
			}
		}
	}
	return nil
}
