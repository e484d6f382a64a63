package ssa

import (
	"slices"

	"github.com/taipan-py/taipan/internal/jit/machine"
	"github.com/taipan-py/taipan/internal/jit/uop"
)

type optimiser struct {
	graph        *uop.Graph
	replacements []*uop.Value // by value
	numbering
	needed, neededExits []bool
	work                []*uop.Value
}

func (o *optimiser) optimise(g *uop.Graph) {
	o.graph = g
	o.replacements = machine.Fit(o.replacements, len(g.Values))
	o.removeTrivialPhis() // first, so that a loop's invariants are seen to be so
	o.numberValues()
	o.removeTrivialPhis()
	o.removeDeadCode()
	spreadCold(g)
}

// resolve returns the value that stands for v now.
func (o *optimiser) resolve(v *uop.Value) *uop.Value {
	last := v
	for int(last.ID) < len(o.replacements) && o.replacements[last.ID] != nil {
		last = o.replacements[last.ID]
	}
	for v != last {
		v, o.replacements[v.ID] = o.replacements[v.ID], last
	}
	return last
}

func (o *optimiser) resolveAll(values []*uop.Value) {
	for i, v := range values {
		if int(v.ID) < len(o.replacements) && o.replacements[v.ID] != nil {
			values[i] = o.resolve(v)
		}
	}
}

// removeTrivialPhis removes the phis that merge one value with nothing but themselves. In
// a reducible graph that finds every redundant one.
func (o *optimiser) removeTrivialPhis() {
	for again := true; again; {
		again = false
		for _, b := range o.graph.Blocks {
			again = o.removeTrivialPhisOf(b) || again
		}
	}
}

func (o *optimiser) removeTrivialPhisOf(b *uop.Block) (removed bool) {
	before := len(b.Phis)
	if before == 0 {
		return false
	}
	b.Phis = slices.DeleteFunc(b.Phis, func(phi *uop.Value) bool {
		o.resolveAll(phi.Args)
		var only *uop.Value
		for _, a := range phi.Args {
			if a != phi && a != only {
				if only != nil {
					return false
				}
				only = a
			}
		}
		o.replacements[phi.ID] = only
		return true
	})
	return len(b.Phis) < before
}

// removeDeadCode keeps what has an effect and what that needs, and applies the replacements.
func (o *optimiser) removeDeadCode() {
	g := o.graph
	o.needed, o.neededExits = machine.Fit(o.needed, len(g.Values)), machine.Fit(o.neededExits, len(g.Exits))
	work := o.work[:0]
	need := func(values []*uop.Value) {
		o.resolveAll(values)
		for _, v := range values {
			if !o.needed[v.ID] && !v.Op.HasEffect() {
				o.needed[v.ID] = true
				work = append(work, v)
			}
		}
	}
	for _, b := range g.Blocks {
		for _, v := range b.Values {
			if !v.Op.HasEffect() {
				continue
			}
			o.needed[v.ID] = true
			need(v.Args)
			if e := v.Exit; e != nil && !o.neededExits[e.ID] {
				o.neededExits[e.ID] = true
				need(e.Values)
			}
		}
	}
	for len(work) > 0 {
		v := work[len(work)-1]
		work = work[:len(work)-1]
		need(v.Args)
	}
	o.work = work
	dead := func(v *uop.Value) bool { return !o.needed[v.ID] }
	for _, b := range g.Blocks {
		b.Phis, b.Values = slices.DeleteFunc(b.Phis, dead), slices.DeleteFunc(b.Values, dead)
	}
}
