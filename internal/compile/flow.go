package compile

import (
	"slices"

	"github.com/taipan-py/taipan/internal/bytecode"
)

// flow runs the passes over a unit's instructions. Every jump but Loop goes forward, and so does
// every handler, so one sweep in order sees each instruction after all that lead to it.
type flow struct {
	*buffers
	labels  []labelInfo
	scratch []instr
}

type labelInfo struct {
	pc      int32 // of the first instruction after the label
	uses    int32
	source  int32 // the instruction that jumps here, if there is one use; or -1
	unbound uint64
}

func (f *flow) optimize(b *buffers, params int) {
	f.buffers = b
	f.dropUnreachable()
	f.inheritRanges()
	f.threadJumps()
	f.copyTails()
	f.dropUnreachable()
	f.inheritRanges()
	f.dropBoundChecks(params)
	f.dropNops()
}

func (in *instr) ends() bool     { return in.op != opLabel && in.op.Info().Ends }
func (in *instr) jumps() bool    { return in.target != 0 && in.op != opLabel }
func (in *instr) hasRange() bool { return in.at.Line >= 0 }

// resized returns a zeroed slice of length n, in the memory of s if it fits.
func resized[T any](s []T, n int) []T {
	s = slices.Grow(s[:0], n)[:n]
	clear(s)
	return s
}

// dropUnreachable removes dead code and unused labels, and counts the uses of the rest.
func (f *flow) dropUnreachable() {
	f.labels = resized(f.labels, len(f.caught))
	// The head of a loop is met before its use, and stays even if that turns out to be dead.
	for i := range f.instrs {
		if in := &f.instrs[i]; in.op == bytecode.Loop {
			f.labels[in.target].source = -1
		}
	}
	kept, reachable := 0, true
	for i := range f.instrs {
		in := &f.instrs[i]
		if in.op == opLabel {
			l := &f.labels[in.target]
			if reachable = reachable || l.uses > 0; !reachable || l.uses == 0 && l.source == 0 {
				continue
			}
		} else if !reachable {
			continue
		} else {
			if in.target != 0 {
				l := &f.labels[in.target]
				l.uses++
				l.source = int32(kept)
			}
			if in.handler != 0 {
				f.labels[in.handler].uses += 2
			}
			reachable = !in.ends()
		}
		f.instrs[kept] = *in
		kept++
	}
	f.instrs = f.instrs[:kept]
}

// inheritRanges gives an instruction without a range that of its predecessor, if it has just one.
func (f *flow) inheritRanges() {
	at, fallsThrough := nowhere, true
	for i := range f.instrs {
		in := &f.instrs[i]
		if in.op == opLabel {
			l := &f.labels[in.target]
			if at = nowhere; l.uses == 1 && !fallsThrough && int(l.source) < i {
				at = f.instrs[l.source].at
			}
			fallsThrough = true
			continue
		}
		if !in.hasRange() {
			in.at = at
		}
		at, fallsThrough = in.at, !in.ends()
	}
}

// threadJumps sends a jump past the jumps that it leads to, unless a tracer would miss a line.
func (f *flow) threadJumps() {
	next := int32(len(f.instrs))
	for i := len(f.instrs) - 1; i >= 0; i-- {
		in := &f.instrs[i]
		if in.op == opLabel {
			f.labels[in.target].pc = next
			continue
		}
		next = int32(i)
		if in.target == 0 || in.op == bytecode.Loop {
			continue
		}
		to := &f.instrs[f.labels[in.target].pc]
		if to.op == bytecode.Jump && (!to.hasRange() || to.at.Line == in.at.Line) {
			in.target = to.target
			to = &f.instrs[f.labels[in.target].pc]
		}
		// A Loop is not copied into an inner loop, which would then overlap its own.
		final := to.op == bytecode.Jump || to.op == bytecode.Return || to.op == bytecode.Loop && to.loops == in.loops
		if in.op == bytecode.Jump && final && (!in.hasRange() || !to.hasRange() || to.at.Line == in.at.Line) {
			at, loops := in.at, in.loops
			if *in = *to; !to.hasRange() {
				in.at = at
			}
			in.loops = loops
		}
	}
}

// tailEnd returns the end of the short run of instructions from pc, if they have no range and
// finish with a Return or a Loop. Otherwise it returns zero.
func (f *flow) tailEnd(pc int) int {
	const longest = 10
	for i := pc; i < min(pc+longest, len(f.instrs)); i++ {
		switch in := &f.instrs[i]; {
		case in.hasRange():
			return 0
		case in.op == bytecode.Return || in.op == bytecode.Loop:
			return i + 1
		case in.jumps() || in.ends():
			return 0
		}
	}
	return 0
}

// copyTails gives each line that jumps to an implicit return, or to the end of a loop, its own copy
// of that. A frame then leaves, or is interrupted, on the line that ran last.
func (f *flow) copyTails() {
	type tail struct {
		start, end int
		label      label
		from       int
	}
	var tails []tail
	for i := range f.instrs {
		in := &f.instrs[i]
		if !in.jumps() || in.op == bytecode.Loop || !in.hasRange() {
			continue
		}
		start := int(f.labels[in.target].pc)
		end := f.tailEnd(start)
		if end == 0 {
			continue
		}
		if n := len(tails); n == 0 || tails[n-1].start != start || f.instrs[tails[n-1].from].at.Line != in.at.Line {
			f.caught = append(f.caught, 0)
			tails = append(tails, tail{start, end, label(len(f.caught) - 1), i})
		}
		in.target = tails[len(tails)-1].label
	}
	if len(tails) == 0 {
		return
	}
	slices.SortStableFunc(tails, func(a, b tail) int { return a.end - b.end })
	out, done := f.scratch[:0], 0
	for _, t := range tails {
		out, done = append(out, f.instrs[done:t.end]...), t.end
		out = append(out, instr{op: opLabel, target: t.label, at: nowhere})
		for _, in := range f.instrs[t.start:t.end] {
			if in.op != opLabel {
				in.at = f.instrs[t.from].at
				out = append(out, in)
			}
		}
	}
	f.instrs, f.scratch = append(out, f.instrs[done:]...), f.instrs
}

// dropBoundChecks turns each CheckBound that cannot fail into a Nop.
func (f *flow) dropBoundChecks(params int) {
	// One analysis follows 64 variables. The limit keeps the time linear.
	const maxAnalyzed = 1024
	for base := 0; base < min(len(f.locals), maxAnalyzed); base += 64 {
		for i := range f.labels {
			f.labels[i].unbound = 0
		}
		entry := ^registerBits(0, params, base)
		for f.spreadUnbound(entry, base, false) {
		}
		f.spreadUnbound(entry, base, true)
	}
}

// registerBits returns the bits of count registers from first, in a word that starts at base.
func registerBits(first, count, base int) uint64 {
	low, high := max(first-base, 0), min(first+count-base, 64)
	if low >= high {
		return 0
	}
	return (1<<(high-low) - 1) << low
}

// spreadUnbound carries the set of variables that may be unbound through the code, and reports
// whether a loop added to it. With apply, it also removes the checks of the others.
func (f *flow) spreadUnbound(unbound uint64, base int, apply bool) (changed bool) {
	for i := range f.instrs {
		in := &f.instrs[i]
		if in.op == opLabel {
			l := &f.labels[in.target]
			l.unbound |= unbound
			unbound = l.unbound
			continue
		}
		f.labels[in.handler].unbound |= unbound
		if in.target != 0 {
			l := &f.labels[in.target]
			changed = changed || in.op == bytecode.Loop && unbound&^l.unbound != 0
			l.unbound |= unbound
		}
		info := in.op.Info()
		if info.Ends {
			unbound = 0
		}
		if !in.a.isLocal() {
			continue
		}
		switch bit := registerBits(int(in.a), 1, base); {
		case in.op == bytecode.CheckBound:
			if apply && bit != 0 && unbound&bit == 0 {
				in.op, in.a = bytecode.Nop, 0
			}
			unbound &^= bit
		case in.op == bytecode.Clear, in.op == bytecode.Move && in.x == restoring:
			unbound |= bit
		case in.op == bytecode.Unpack:
			unbound &^= registerBits(int(in.a), int(in.c), base)
		case len(info.Operands) > 0 && info.Operands[0].Role == bytecode.RoleOut:
			unbound &^= bit
		}
	}
	return changed
}

// dropNops removes jumps to the next instruction, and each Nop whose line a neighbour shows anyway.
func (f *flow) dropNops() {
	// Backward: a Nop is covered by what follows it.
	kept := len(f.instrs)
	var next *instr
	for i := len(f.instrs) - 1; i >= 0; i-- {
		in := &f.instrs[i]
		if in.op == opLabel {
			f.labels[in.target].pc = int32(kept)
		} else {
			if in.op == bytecode.Jump && f.onlyLabels(kept, int(f.labels[in.target].pc)) {
				in.op, in.target = bytecode.Nop, 0
			}
			if in.op == bytecode.Nop && (!in.hasRange() || next != nil && next.at.Line == in.at.Line) {
				continue
			}
		}
		kept--
		if f.instrs[kept] = *in; in.op != opLabel {
			next = &f.instrs[kept]
		}
	}
	// Forward: or by what precedes it, if nothing jumps in between.
	out := f.instrs[:0]
	for _, in := range f.instrs[kept:] {
		if n := len(out); in.op != bytecode.Nop || out[n-1].at.Line != in.at.Line || n == 1 {
			out = append(out, in)
		}
	}
	f.instrs = out
}

func (f *flow) onlyLabels(start, end int) bool {
	return !slices.ContainsFunc(f.instrs[start:end], func(in instr) bool { return in.op != opLabel })
}
