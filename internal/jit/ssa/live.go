package ssa

import (
	"math"
	"math/bits"
	"slices"

	"github.com/taipan-py/taipan/internal/jit/machine"
	"github.com/taipan-py/taipan/internal/jit/uop"
)

// never is a position past every other.
const never = math.MaxInt32

// liveness says which values are live where, and when they are next wanted in a register.
type liveness struct {
	machine.Function
	nest loops

	// Only values that outlive their block have a bit in the sets.
	bit      []int32 // by value: its bit + 1
	globals  []*uop.Value
	words    int
	sets     []uint64 // by block: live in, live out, defined
	exitSeen []int32  // by exit: the stamp of the last visit
	stamp    int32

	// The positions at which hot code computes with each value, in order.
	firstUse []int32 // by value: index in uses
	uses     []int32
	// firstCall has the position of each loop's first call in hot code, or 0.
	firstCall []int32
}

type valueSet []uint64

const (
	liveIn = iota
	liveOut
	defined
	setsPerBlock
)

func (l *liveness) set(b *uop.Block, which int) valueSet {
	return l.sets[(int(b.ID)*setsPerBlock+which)*l.words:][:l.words]
}

func (l *liveness) has(s valueSet, id int32) bool {
	bit := l.bit[id] - 1
	return bit >= 0 && s[bit>>6]>>(bit&63)&1 != 0
}

func (l *liveness) insert(s valueSet, values ...*uop.Value) {
	for _, v := range values {
		if bit := l.bit[v.ID] - 1; bit >= 0 {
			s[bit>>6] |= 1 << (bit & 63)
		}
	}
}

func (l *liveness) each(s valueSet, visit func(*uop.Value)) {
	for i, word := range s {
		for ; word != 0; word &= word - 1 {
			visit(l.globals[i<<6+bits.TrailingZeros64(word)])
		}
	}
}

// eachPhiInput visits what the phis of b's successors take from it.
func eachPhiInput(b *uop.Block, visit func(phi, input *uop.Value)) {
	for _, s := range b.Succs {
		if len(s.Phis) > 0 {
			i := slices.Index(s.Preds, b)
			for _, phi := range s.Phis {
				visit(phi, phi.Args[i])
			}
		}
	}
}

// firstVisit reports whether v has an exit that has not been seen since the stamp changed.
func (l *liveness) firstVisit(v *uop.Value) bool {
	if v.Exit == nil || l.exitSeen[v.Exit.ID] == l.stamp {
		return false
	}
	l.exitSeen[v.Exit.ID] = l.stamp
	return true
}

// maxSetWords bounds the one thing that grows faster than the graph.
const maxSetWords = 4 << 20

func (l *liveness) findLiveSets() error {
	g := l.Graph
	l.bit, l.globals = machine.Fit(l.bit, len(g.Values)), l.globals[:0]
	l.exitSeen, l.stamp = machine.Fit(l.exitSeen, len(g.Exits)), 0
	for _, b := range g.Blocks {
		for _, values := range [...][]*uop.Value{b.Phis, b.Values} {
			for _, v := range values {
				if l.Lives[v.ID].Last > l.Extents[b.ID].End {
					l.globals = append(l.globals, v)
					l.bit[v.ID] = int32(len(l.globals))
				}
			}
		}
	}
	l.words = (len(l.globals) + 63) / 64
	size := len(g.Blocks) * setsPerBlock * l.words
	if size > maxSetWords {
		return machine.ErrTooLarge
	}
	l.sets = machine.Fit(l.sets, size)
	for _, b := range g.Blocks {
		in, defs := l.set(b, liveIn), l.set(b, defined)
		l.stamp++
		l.insert(defs, b.Phis...)
		l.insert(defs, b.Values...)
		for _, v := range b.Values {
			l.insert(in, v.Args...)
			if l.firstVisit(v) {
				l.insert(in, v.Exit.Values...)
			}
		}
		eachPhiInput(b, func(_, input *uop.Value) { l.insert(in, input) })
		for i := range in {
			in[i] &^= defs[i]
		}
	}
	for again := true; again; {
		again = false
		for _, b := range slices.Backward(g.Blocks) {
			in, out, defs := l.set(b, liveIn), l.set(b, liveOut), l.set(b, defined)
			for _, s := range b.Succs {
				for i, word := range l.set(s, liveIn) {
					out[i] |= word
				}
			}
			// A header's set was needed earlier in this round, by its back edges.
			header := l.nest.of[b.ID] == b.ID && b.ID != 0
			for i, word := range out {
				if more := word &^ defs[i] &^ in[i]; more != 0 {
					in[i] |= more
					again = again || header
				}
			}
		}
	}
	return nil
}

// findUses lists the uses in hot code. Those in cold code and in exits give a value
// no claim to a register.
func (l *liveness) findUses() {
	g := l.Graph
	first := machine.Fit(l.firstUse, len(g.Values)+2)
	l.firstCall = machine.Fit(l.firstCall, len(g.Blocks))
	for _, b := range g.Blocks {
		if b.Cold {
			continue
		}
		for i, v := range b.Values {
			for _, a := range v.Args {
				first[a.ID+2]++
			}
			if v.Op.IsCall() {
				for loop := l.nest.of[b.ID]; loop != 0 && l.firstCall[loop] == 0; loop = l.nest.info[loop].outer {
					l.firstCall[loop] = l.Extents[b.ID].Position(i)
				}
			}
		}
		eachPhiInput(b, func(_, input *uop.Value) { first[input.ID+2]++ })
	}
	for i := 1; i < len(first); i++ {
		first[i] += first[i-1]
	}
	// Filling in a value's uses moves its cursor to where the next value's begin.
	l.uses = machine.Fit(l.uses, int(first[len(first)-1]))
	use := func(v *uop.Value, at int32) {
		l.uses[first[v.ID+1]] = at
		first[v.ID+1]++
	}
	for _, b := range g.Blocks {
		if b.Cold {
			continue
		}
		extent := &l.Extents[b.ID]
		for i, v := range b.Values {
			for _, a := range v.Args {
				use(a, extent.Position(i))
			}
		}
		eachPhiInput(b, func(_, input *uop.Value) { use(input, extent.End) })
	}
	l.firstUse = first
}

// useFrom returns the position of the first use of v from a position on, or never.
func (l *liveness) useFrom(v *uop.Value, at int32) int32 {
	uses := l.uses[l.firstUse[v.ID]:l.firstUse[v.ID+1]]
	if i, _ := slices.BinarySearch(uses, at); i < len(uses) {
		return uses[i]
	}
	return never
}

func (l *liveness) loopEnd(loop int32) int32 { return l.Extents[l.nest.info[loop].last].End }

// distance estimates how long it is from a position in b to the next use of v. A use in
// the next iteration of a loop is nearer than any after the loop.
func (l *liveness) distance(v *uop.Value, b *uop.Block, at int32) int64 {
	const leavingLoop = 1 << 32
	next, penalty := l.useFrom(v, at), int64(0)
	for loop := l.nest.of[b.ID]; loop != 0 && next > l.loopEnd(loop); loop = l.nest.info[loop].outer {
		start := l.Extents[loop].Start
		if again := l.useFrom(v, start); v.Block.ID < loop && again < at {
			return penalty + int64(l.loopEnd(loop)-at) + int64(again-start)
		}
		penalty += leavingLoop
	}
	return penalty + int64(next-at)
}
