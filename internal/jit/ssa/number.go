package ssa

import (
	"math/bits"
	"slices"

	"github.com/taipan-py/taipan/internal/jit/machine"
	"github.com/taipan-py/taipan/internal/jit/uop"
)

// numbering is the state of the pass that visits the blocks in order and replaces each value,
// load and condition by one that dominates it. One table holds them all. It is never
// unwound: an entry counts only if its block dominates the current one.
type numbering struct {
	block   *uop.Block
	tree    dominators
	buckets []int32 // index in entries + 1
	entries []entry
	memory
}

type key struct {
	op         uop.Op
	typ        uop.Type
	variant    uint8 // a Cond, or a Width and a Scale
	class      uop.Class
	a, b, c, d int32
	aux        int64
}

type entry struct {
	key
	value int32 // an ID, or whether a condition holds
	block int32
	next  int32
}

// maxProbes bounds the search when many blocks that do not dominate have the same key.
const maxProbes = 16

func (n *numbering) bucket(k *key) *int32 {
	const golden = 0x9e3779b97f4a7c15
	h := (uint64(k.a)<<32 | uint64(k.b)<<8 | uint64(k.op)) * golden
	h = (h ^ h>>32 + uint64(k.c)<<32 + uint64(k.aux) + uint64(k.class)<<24) * golden
	return &n.buckets[h>>32&uint64(len(n.buckets)-1)]
}

func (n *numbering) find(k *key) (value int32, ok bool) {
	next := *n.bucket(k)
	for probes := 0; next != 0 && probes < maxProbes; probes++ {
		e := &n.entries[next-1]
		if e.key == *k && n.tree.dominates(e.block, n.block.ID) {
			return e.value, true
		}
		next = e.next
	}
	return 0, false
}

func (n *numbering) record(k *key, value int32) {
	bucket := n.bucket(k)
	n.entries = append(n.entries, entry{*k, value, n.block.ID, *bucket})
	*bucket = int32(len(n.entries))
}

func (o *optimiser) numberValues() {
	g := o.graph
	o.tree = machine.Fit(o.tree, len(g.Blocks))
	o.buckets, o.entries = machine.Fit(o.buckets, 1<<bits.Len(uint(len(g.Values)))), o.entries[:0]
	o.memory.begin(g)
	for _, b := range g.Blocks {
		if b.ID != 0 && !slices.ContainsFunc(b.Preds, func(p *uop.Block) bool { return !isBackEdge(p, b) }) {
			removeEdges(b, nil)
			b.Values = b.Values[:0]
			continue
		}
		o.numberBlock(b)
	}
	g.Blocks = slices.DeleteFunc(g.Blocks, func(b *uop.Block) bool { return len(b.Values) == 0 })
	for i, b := range g.Blocks {
		b.ID = int32(i)
	}
}

func (o *optimiser) numberBlock(b *uop.Block) {
	o.block = b
	o.tree.add(b)
	o.memory.enter(b)
	o.removeTrivialPhisOf(b)
	if len(b.Preds) == 1 {
		if branch := b.Preds[0].Last(); branch.Op == uop.OpBranch {
			o.assume(branch, b.Preds[0].Succs[0] == b)
		}
	}
	kept := b.Values[:0]
	for _, v := range b.Values {
		o.resolveAll(v.Args)
		if w := o.number(v); w != v {
			o.replacements[v.ID] = w
			continue
		}
		kept = append(kept, v)
		if v.Op == uop.OpExit {
			break
		}
	}
	b.Values = kept
}

// number returns v if it stays, and else its replacement, which is nil if it has no value.
func (o *optimiser) number(v *uop.Value) *uop.Value {
	if w := o.graph.Simplify(v); w != v {
		return w
	}
	if v.Op.HasCond() {
		if holds, known := o.outcome(v); known {
			return o.decide(v, holds)
		}
	}
	switch op := v.Op; {
	case op == uop.OpGuard:
		o.assume(v, true)
	case op == uop.OpLoad || op.IsStore():
		return o.numberAccess(v)
	case op.IsCall():
		o.memory.call(v)
	case op == uop.OpGuardValid:
		if o.current.valid {
			return nil
		}
		o.current.valid = true
	case v.Type == uop.Int && v.DerivesFromPointer():
		// Using an earlier one could let its object die in a call between the two.
	case op.IsPure() || op.IsChecked():
		k := key{op: op, typ: v.Type, variant: uint8(v.Cond) | uint8(v.Width)}
		for i, id := range [...]*int32{&k.a, &k.b, &k.c, &k.d} {
			if i < len(v.Args) {
				*id = v.Args[i].ID
			}
		}
		if op.IsCommutative() && k.a > k.b {
			k.a, k.b = k.b, k.a
		}
		if id, ok := o.find(&k); ok {
			return o.graph.Values[id]
		}
		o.record(&k, v.ID)
	}
	return v
}

func (o *optimiser) decide(v *uop.Value, holds bool) *uop.Value {
	switch {
	case v.Op == uop.OpBranch:
		taken := o.block.Succs[1]
		if holds {
			taken = o.block.Succs[0]
		}
		removeEdges(o.block, taken)
		v.Op = uop.OpJump
	case v.Op == uop.OpGuard && !holds:
		removeEdges(o.block, nil)
		v.Op = uop.OpExit
	default:
		return o.graph.Decide(v, holds)
	}
	v.Args, v.Cond = nil, 0
	return v
}

// conditionKey returns one key for all the ways to write v's condition and its negation.
func conditionKey(v *uop.Value) (k key, negated bool) {
	a, b := v.Args[0].Bits(), v.Args[1].Bits()
	cond, negated := v.Cond&^1, v.Cond&1 != 0
	switch {
	case cond == uop.Le || cond == uop.BelowEq:
		a, b, cond, negated = b, a, cond.Swapped().Not(), !negated
	case (cond == uop.Eq || cond == uop.NoBits || cond == uop.FEq) && a.ID > b.ID:
		a, b = b, a
	}
	return key{op: uop.OpGuard, variant: uint8(cond), a: a.ID, b: b.ID}, negated
}

// constantKey is that of the constant which a value is known to equal.
func constantKey(v *uop.Value) key { return key{op: uop.OpConst, a: v.Bits().ID} }

func (o *optimiser) assume(v *uop.Value, holds bool) {
	if v.Cond >= uop.Pending {
		return
	}
	k, negated := conditionKey(v)
	if holds == negated {
		o.record(&k, 0)
		return
	}
	o.record(&k, 1)
	if v.Cond <= uop.Ne && v.Args[1].Op == uop.OpConst {
		k = constantKey(v.Args[0])
		o.record(&k, v.Args[1].ID)
	}
}

func (o *optimiser) outcome(v *uop.Value) (holds, known bool) {
	if holds, known = v.Decided(); known || v.Cond >= uop.Pending {
		return holds, known
	}
	k, negated := conditionKey(v)
	if value, ok := o.find(&k); ok {
		return (value != 0) != negated, true
	}
	if n, ok := v.Args[1].Const(); ok {
		k = constantKey(v.Args[0])
		if id, ok := o.find(&k); ok {
			return v.Cond.Holds(o.graph.Values[id].Aux, n), true
		}
	}
	return false, false
}
