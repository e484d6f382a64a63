// Package jit turns specialised bytecode into machine code.
//
// The builder interprets a unit abstractly, from one entry, and writes micro-ops. It keeps Python's
// registers as SSA values with what is known of them, so that it repeats no guard, boxes no number
// and allocates no tuple or instance until something needs it, and writes a frame only before a
// call that could look. A guard that fails leaves through an exit, which rebuilds the frames for
// the interpreter. The methods named as in internal/gen/instructions are its micro-ops.
//
// Tier 2 gives that graph to the stencil back end. Tier 3 also inlines calls and peels loops, and
// gives it to the optimising back end. docs/jit.md has the whole story.
package jit

import (
	"slices"
	"unsafe"

	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/jit/uop"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/vm"
)

// Limits on what is compiled, in instructions.
const (
	maxUnitSize      = 20_000
	maxUnitRegisters = 1000
	maxPeeledLoop    = 200
	peelingBudget    = 1500
)

// instruction is the builder's place in the innermost frame.
type instruction struct {
	pc    int
	site  *object.Site
	cache *vm.Cache
	// A guard that fails goes to the next cache's block, or, if that is nil, to the exit.
	next     *uop.Block
	exit     *uop.Exit
	failures uint8
}

type builder struct {
	g         *uop.Graph
	job       *compiled
	root, act *activation
	state     *state // nil where control cannot reach
	instruction
	renamed [][2]*val
	// Memory that each exit is built in.
	exitSpace   exitBuilder
	sourceSpace []source

	size        int // instructions so far
	frameBytes  int
	headroom    int
	assumptions map[*object.Watch]uint32
	hints       map[hintKey]uint8
	wrong       bool // a hint has changed
}

// build writes the graph of a job, and returns what the code assumes.
func build(g *uop.Graph, job *compiled) map[*object.Watch]uint32 {
	hints := map[hintKey]uint8{}
	for {
		g.Reset()
		b := &builder{g: g, job: job, hints: hints, assumptions: map[*object.Watch]uint32{}}
		b.function()
		if !b.wrong {
			g.Finish(b.frameBytes, b.headroom)
			return b.assumptions
		}
	}
}

// assume makes the code depend on a watch, and reports whether it can. Call it before reading what
// the watch covers.
func (b *builder) assume(w *object.Watch) bool {
	if _, ok := b.assumptions[w]; ok {
		return true
	}
	changes := w.Changes()
	if w.Volatile() {
		return false
	}
	b.assumptions[w] = changes
	return true
}

func (b *builder) activate(unit *vm.Unit, offset int) *activation {
	act := &activation{unit: unit, info: infoOf(unit), parent: b.act, first: len(b.state.registers), offset: offset,
		end: offset + 8*unit.FrameWords, pending: map[int][]edge{}, loops: map[int]*header{}}
	if b.act != nil {
		act.depth = b.act.depth + 1
	}
	b.state.registers = append(b.state.registers, make([]register, unit.FrameWords-object.FrameWords)...)
	b.state.frames = append(b.state.frames, frameState{written: b.act == nil, pc: -1})
	b.assume(&unit.Frames)
	b.act = act
	return act
}

func (b *builder) function() {
	g, entry := b.g, b.job.entry
	b.state = &state{seen: !entry.InFrame()}
	b.root = b.activate(entry.Unit, 0)
	if !entry.InFrame() {
		b.root.end = 0
	}
	b.frameBytes = b.root.end
	b.instruction = instruction{pc: entry.PC, site: &entry.Unit.Sites[entry.PC]}
	b.assume(&b.job.interp.Untraced)

	decline := b.newExit(exitDecline, g.Param(1))
	g.GuardRoom(threadLimit, decline)
	g.GuardValid(decline)
	deepest := g.Add(g.Load(uop.Int, b.inFrame(b.root, frameLink)), g.Int(int64(b.job.maxDepth()*object.DepthUnit)))
	g.Guard(g.Compare(uop.Lt, deepest, g.Load(uop.Int, b.inThread(threadLinkLimit))), decline)
	if entry.Op != bytecode.Loop {
		if b.root.info.calls {
			g.Poll(decline)
		}
		b.count()
	}

	start := entry.PC
	switch entry.Op {
	case bytecode.Enter:
		if entry.InFrame() {
			b.unbindLocals()
			g.AlsoClears = [2]int32{int32(registerOffset(entry.Unit.NumVariables)), int32(b.root.end)} // the temporaries
		}
	case bytecode.Yield, bytecode.YieldFrom:
		start = b.receive(entry)
	}
	b.walkFrom(start)
}

func (b *builder) unbindLocals() {
	unbound := b.Unbound()
	for r := b.act.unit.NumParams; r < b.act.unit.NumVariables; r++ {
		b.set(uint16(r), unbound)
	}
}

// count has tier 2 ask for tier 3 once it has run enough.
func (b *builder) count() {
	if !b.job.counts() {
		return
	}
	g, job := b.g, b.pointer(b.job)
	heat := uop.At(job, unsafe.Offsetof(b.job.heat), uop.Volatile)
	left := g.Sub(g.Load(uop.Int, heat), g.Int(1))
	g.Store(heat, left)
	g.CallIf(g.IsZero(left), nil, helpers().promote, job)
}

// walkFrom builds the innermost frame from any instruction on. The rest of the current turn of each
// loop around that instruction is built once as straight code, so that loops are entered at the top.
func (b *builder) walkFrom(pc int) {
	var around []int
	for head, loop := range b.act.info.loops {
		if head < pc && pc < loop.end {
			around = append(around, head)
		}
	}
	slices.Sort(around)
	for _, head := range slices.Backward(around) {
		end := b.act.info.loops[head].end
		b.walk(pc, end, -1)
		b.loop(head)
		pc = end
	}
	b.walk(pc, len(b.act.unit.Sites), -1)
}

// walk builds the instructions in [pc, end), inside the loop whose head is within, if any.
func (b *builder) walk(pc, end, within int) {
	for pc < end {
		if loop := b.act.info.loops[pc]; loop != nil && pc != within {
			b.loop(pc)
			pc = loop.end
			continue
		}
		if pc != within && !b.stepApart(pc) {
			b.join(pc)
		}
		if b.state != nil {
			b.step(pc)
		}
		pc++
	}
}

func (b *builder) loop(head int) {
	loop := b.act.info.loops[head]
	b.join(head)
	// A first turn built apart shows what forms the variables take, and leaves the loop's invariants
	// computed, for value numbering to find.
	if b.state != nil && b.job.tier == optimisedTier && loop.innermost && (!loop.yields || b.job.entry.Drain != object.NoDrain) && loop.end-head <= maxPeeledLoop && b.size < peelingBudget {
		b.walk(head, loop.end, head)
		b.join(head)
	}
	if b.state == nil {
		return
	}
	b.instruction = instruction{pc: head}
	b.checkValid()
	b.act.loops[head] = b.enterLoop(head, loop)
	b.walk(head, loop.end, head)
	delete(b.act.loops, head)
}

// checkValid leaves if Python code that has run has undone an assumption, or has kept an inlined frame.
func (b *builder) checkValid() {
	if !b.state.unchecked {
		return
	}
	b.state.unchecked = false
	b.g.GuardValid(b.newExit(exitPlain))
	var kept *uop.Value
	for act := b.act; act.parent != nil; act = act.parent {
		if b.state.frames[act.depth].written {
			frame := b.g.Load(uop.Int, b.inFrame(act, frameObject))
			if kept != nil {
				frame = b.g.Or(kept, frame)
			}
			kept = frame
		}
	}
	if kept != nil {
		b.g.Guard(b.g.IsZero(kept), b.newExit(exitObserved))
	}
}

// After this many failures, an instruction falls back on its generic form rather than leave.
const hopeless = 3

// cautious reports whether to speculate on nothing but the caches, because code has failed here before.
func (b *builder) cautious() bool { return b.failures > 0 || b.job.cautious }

// step builds one instruction: each of its caches in turn, and the generic form if it has been needed.
func (b *builder) step(pc int) {
	act := b.act
	b.size++
	b.instruction = instruction{pc: pc, site: &act.unit.Sites[pc]}
	b.renamed = b.renamed[:0]
	b.checkValid()

	if act.unit.Collects(pc) {
		b.g.Leave(b.newExit(exitPlain))
		b.state = nil
		return
	}
	if b.leaveByChance(); b.foresee() {
		return
	}

	var buffer [8]*vm.Cache
	chain := slices.DeleteFunc(act.unit.Chain(pc, buffer[:0]), func(c *vm.Cache) bool { return !c.IsGeneric() && c.Stale() })
	failures, generic := act.info.failuresAt(pc), chain[len(chain)-1]
	if vm.Adapts(generic.Op) && !generic.Tried && failures < hopeless && !b.job.cautious {
		chain = chain[:len(chain)-1]
	}
	if failures < 2 {
		chain = preferHuge(chain)
	}
	if len(chain) == 0 {
		b.miss() // it has never run
		return
	}
	for i, c := range chain {
		b.instruction = instruction{pc: pc, site: &act.unit.Sites[pc], cache: c, failures: failures}
		var rest edge
		if i < len(chain)-1 {
			rest = edge{b.g.NewBlock(), b.state.clone()}
			rest.block.Cold = chain[i+1].IsGeneric()
			b.next = rest.block
		}
		b.translate(b.site, c)
		if rest.block == nil || len(rest.block.Preds) == 0 {
			return
		}
		if b.state != nil {
			b.jump(pc + 1)
		}
		b.follow(rest)
	}
}

// missExit may be first asked for in a side branch, since it names only values from before that.
func (b *builder) missExit() *uop.Exit {
	if b.exit == nil {
		b.exit = b.newExit(exitMiss)
	}
	return b.exit
}

// guard misses unless cond holds.
func (b *builder) guard(cond *uop.Value) {
	if n, ok := cond.Const(); ok && n != 0 {
		return
	}
	if b.next != nil {
		b.branchUnless(cond, b.next)
	} else {
		b.g.Guard(cond, b.missExit())
	}
}

// miss is a guard that is known to fail.
func (b *builder) miss() *val {
	if b.next != nil {
		b.g.Jump(b.next)
	} else {
		b.g.Leave(b.missExit())
	}
	b.state = nil
	return nil
}

func (b *builder) instr() bytecode.Instr { return b.act.unit.Code.Instrs[b.pc] }

func (b *builder) target() int {
	target, _ := b.instr().Target(b.pc)
	return target
}
