package ssa

import (
	"slices"

	"github.com/taipan-py/taipan/internal/jit/machine"
	"github.com/taipan-py/taipan/internal/jit/uop"
)

// isBackEdge relies on the blocks being in reverse post-order.
func isBackEdge(from, to *uop.Block) bool { return from.ID >= to.ID }

func isHeader(b *uop.Block) bool {
	return slices.ContainsFunc(b.Preds, func(p *uop.Block) bool { return isBackEdge(p, b) })
}

// dominators is the dominator tree, by block ID, built one block at a time. A node's far
// pointer skips up the tree in the skew-binary pattern, so that queries are logarithmic.
type dominators []struct{ parent, far, depth int32 }

// add enters b, after its predecessors. Back edges do not matter in a reducible graph.
func (d dominators) add(b *uop.Block) {
	parent := int32(-1)
	for _, p := range b.Preds {
		switch {
		case isBackEdge(p, b):
		case parent < 0:
			parent = p.ID
		default:
			parent = d.common(parent, p.ID)
		}
	}
	if parent < 0 {
		return
	}
	node, far := &d[b.ID], d[parent].far
	node.parent, node.far, node.depth = parent, parent, d[parent].depth+1
	if d[parent].depth-d[far].depth == d[far].depth-d[d[far].far].depth {
		node.far = d[far].far
	}
}

func (d dominators) ancestor(b, depth int32) int32 {
	for d[b].depth > depth {
		if far := d[b].far; d[far].depth >= depth {
			b = far
		} else {
			b = d[b].parent
		}
	}
	return b
}

func (d dominators) common(a, b int32) int32 {
	a, b = d.ancestor(a, d[b].depth), d.ancestor(b, d[a].depth)
	for a != b {
		if d[a].far != d[b].far {
			a, b = d[a].far, d[b].far
		} else {
			a, b = d[a].parent, d[b].parent
		}
	}
	return a
}

func (d dominators) dominates(a, b int32) bool { return d.ancestor(b, d[a].depth) == a }

// loops holds the natural loops. Each is named by its header's ID, and 0 means none.
type loops struct {
	of   []int32 // by block: the innermost loop
	info []loop  // by header
	work []*uop.Block
}

type loop struct {
	outer    int32
	last     int32 // the last block with a back edge
	hasInner bool
}

func (l *loops) find(g *uop.Graph) {
	l.of, l.info = machine.Fit(l.of, len(g.Blocks)), machine.Fit(l.info, len(g.Blocks))
	for _, header := range slices.Backward(g.Blocks) {
		h, work := header.ID, l.work[:0]
		for _, p := range header.Preds {
			if isBackEdge(p, header) {
				l.of[h], l.info[h].last = h, max(l.info[h].last, p.ID)
				work = append(work, p)
			}
		}
		for len(work) > 0 {
			id := work[len(work)-1].ID
			work = work[:len(work)-1]
			if l.of[id] == 0 {
				l.of[id] = h
			} else {
				for id = l.of[id]; l.info[id].outer != 0; {
					id = l.info[id].outer
				}
				if id == h {
					continue
				}
				l.info[id].outer, l.info[h].hasInner = h, true
			}
			work = append(work, g.Blocks[id].Preds...)
		}
		l.work = work
	}
}

// removeEdges removes the edges from b to each successor but keep, with their phi inputs.
func removeEdges(b, keep *uop.Block) {
	for _, s := range b.Succs {
		if s == keep {
			continue
		}
		i := slices.Index(s.Preds, b)
		s.Preds = slices.Delete(s.Preds, i, i+1)
		for _, phi := range s.Phis {
			phi.Args = slices.Delete(phi.Args, i, i+1)
		}
	}
	if b.Succs = b.Succs[:0]; keep != nil {
		b.Succs = append(b.Succs, keep)
	}
}

// spreadCold marks the blocks that end in an exit, and those that only cold blocks enter,
// unless they start a loop.
func spreadCold(g *uop.Graph) {
	g.Blocks[0].Cold = false
	for _, b := range g.Blocks[1:] {
		warm := slices.ContainsFunc(b.Preds, func(p *uop.Block) bool { return !p.Cold || isBackEdge(p, b) })
		b.Cold = b.Cold || !warm || b.Last().Op == uop.OpExit
	}
}
