package ssa

import (
	"slices"

	"github.com/taipan-py/taipan/internal/jit/bridge"
	"github.com/taipan-py/taipan/internal/jit/machine"
	"github.com/taipan-py/taipan/internal/jit/uop"
)

// allocator assigns registers in one scan of the blocks, in order. At any point a live value
// is in at most one register, and in its slot unless that register is dirty. A value is
// stored only when it must leave its register, at a call or because it is the one wanted
// furthest ahead; so its life is split wherever that pays, and a cold path spills for itself.
// Each block chooses its first state from its hot predecessors', and moves on the edges
// reconcile the rest.
type allocator struct {
	liveness
	registers // at the current position
	block     *uop.Block
	position  int32
	liveOut   valueSet
	until     [bridge.NumRegisters]int32 // the position of the last use of each register's value
	locked    machine.RegSet             // read by the instruction being built
	reserved  machine.RegSet             // wanted back by the current loop's header
	fused     *uop.Value                 // a load left for its user to perform
	exit      *uop.Exit                  // the one whose values are marked

	places     []place      // by value
	states     []blockState // by block
	code       []machine.Instr
	instr      machine.Instr
	residents  []bridge.Resident
	candidates []candidate
	layout
}

// registers is what the registers hold.
type registers struct {
	values [bridge.NumRegisters]int32
	used   machine.RegSet
	dirty  machine.RegSet
	// floating is the part of used that holds constants, which give way to anything else.
	floating machine.RegSet
	anchored bool // machine.Anchor has run
}

func (s *registers) find(v *uop.Value) machine.Reg {
	for set := s.used; set != 0; set &= set - 1 {
		if r := set.First(); s.values[r] == v.ID {
			return r
		}
	}
	return machine.NoReg
}

func (s *registers) put(r machine.Reg, v *uop.Value, dirty bool) {
	s.drop(r.Set())
	s.values[r] = v.ID
	s.used |= r.Set()
	if v.Op.IsFloating() {
		s.floating |= r.Set()
	} else if dirty {
		s.dirty |= r.Set()
	}
}

func (s *registers) drop(set machine.RegSet) {
	s.used &^= set
	s.dirty &^= set
	s.floating &^= set
}

type blockState struct{ first, last registers }

type place struct {
	register machine.Reg    // where the value was last put; it may have left
	hint     machine.RegSet // one register that would save a move, or none
	lastUse  int32          // in the current block, or earlier
	exit     int32          // the ID + 1 of the last marked exit that has the value
}

func (a *allocator) compile(cpu machine.Target, g *uop.Graph, handler bridge.Handler) (*bridge.Code, error) {
	a.Begin(cpu, cpu, g)
	a.nest.find(g)
	if err := a.findLiveSets(); err != nil {
		return nil, err
	}
	a.findUses()
	a.places, a.states = machine.Fit(a.places, len(g.Values)), machine.Fit(a.states, len(g.Blocks))
	a.pieces, a.code, a.exit = machine.Fit(a.pieces, len(g.Blocks)), a.code[:0], nil
	for _, b := range g.Blocks {
		a.allocateBlock(b)
	}
	a.connectBlocks()
	if err := a.AssignSlots(); err != nil {
		return nil, err
	}
	a.emitPieces()
	return a.Link(handler)
}

func (a *allocator) allocateBlock(b *uop.Block) {
	a.block, a.liveOut = b, a.set(b, liveOut)
	a.findLastUses(b)
	a.chooseFirstState(b)
	a.states[b.ID].first = a.registers
	for r := range a.used.All {
		a.track(r)
	}
	a.reserved = a.states[a.nest.of[b.ID]].first.used
	start := len(a.code)
	for i, v := range b.Values {
		a.position = a.Extents[b.ID].Position(i)
		if a.fused == nil {
			a.expire(a.position - 1)
		}
		if v.Op == uop.OpLoad && a.canFuse(v, b.Values[i+1]) {
			a.fused = v
			continue
		}
		a.allocate(v)
		a.locked, a.fused = 0, nil
	}
	a.pieces[b.ID] = piece{start: start, end: len(a.code), cold: b.Cold}
	a.states[b.ID].last = a.registers
	if !b.Cold {
		eachPhiInput(b, func(phi, input *uop.Value) { a.suggest(phi, a.registerOf(input), maxHintDepth) })
	}
}

// findLastUses also suggests registers for the arguments of calls.
func (a *allocator) findLastUses(b *uop.Block) {
	extent := &a.Extents[b.ID]
	use := func(values []*uop.Value, at int32) {
		for _, v := range values {
			p := &a.places[v.ID]
			p.lastUse = max(p.lastUse, at)
		}
	}
	eachPhiInput(b, func(_, input *uop.Value) { a.places[input.ID].lastUse = extent.End })
	a.stamp++
	for i, v := range slices.Backward(b.Values) {
		use(v.Args, extent.Position(i))
		if a.firstVisit(v) {
			use(v.Exit.Values, extent.Position(i)+1)
		}
		if v.Op.IsCall() || v.Op == uop.OpReturn {
			a.EachArgument(v, func(arg *uop.Value, r machine.Reg) {
				if arg.Block == b {
					a.suggest(arg, r, 0)
				}
			})
		}
	}
}

const maxHintDepth = 6

// suggest asks that v be computed in r, and so too the values that it is made from in place.
func (a *allocator) suggest(v *uop.Value, r machine.Reg, depth int) {
	p := &a.places[v.ID]
	if p.hint != 0 || v.Op.IsFloating() || !a.For(v.Type).Has(r) {
		return
	}
	p.hint = r.Set()
	switch {
	case depth == 0:
	case v.Op == uop.OpPhi:
		for _, input := range v.Args {
			a.suggest(input, r, depth-1)
		}
	case (v.Op.IsPure() || v.Op.IsChecked()) && !v.Op.HasCond() && v.Args[0].Block == v.Block:
		a.suggest(v.Args[0], r, depth-1)
	}
}

func (a *allocator) canFuse(load, next *uop.Value) bool {
	return a.Lives[load.ID].Adjacent && load.Width == uop.W64 && a.CPU.Memory(next.Op) &&
		slices.Index(next.Args, load) < 2
}

func (a *allocator) allocate(v *uop.Value) {
	switch v.Op {
	case uop.OpParam, uop.OpResult:
		a.assign(a.Result(v), v, true)
		return
	case uop.OpKeepAlive, uop.OpJump:
		return
	case uop.OpCallGo, uop.OpCallNative:
		a.call(v)
		return
	case uop.OpReturn:
		a.code = a.Transfer(a.code, a, v)
		return
	}
	in := &a.instr
	a.Lower(a, v, in)
	if v.Op == uop.OpStoreBarrier && a.used&a.Floats != 0 {
		in.Flags = 1
	}
	if v.Type != uop.Void {
		a.vacate(a.CPU.Clobbers(v))
		a.expire(a.position)
		in.Dst = machine.InReg(a.pickResult(v, in))
	}
	if v.Exit != nil {
		in.Label = a.site(v.Exit)
	}
	if v.Type != uop.Void {
		a.assign(in.Dst.Reg, v, true)
	}
	if in.Op != machine.OpMove || in.Dst != in.A {
		a.code = append(a.code, *in)
	}
}

func (a *allocator) call(v *uop.Value) {
	for r := range a.dirty.All {
		if a.until[r] > a.position {
			a.store(r)
		}
	}
	if !a.anchored && !a.Graph.Permanent {
		a.code, a.anchored = append(a.code, machine.Anchor()), true
	}
	a.code = a.Transfer(a.code, a, v)
	a.drop(a.used)
}

// site returns the label that takes an exit from the current state.
func (a *allocator) site(e *uop.Exit) machine.Label {
	if a.exit != e {
		a.exit = e
		for _, v := range e.Values {
			a.places[v.ID].exit = e.ID + 1
		}
	}
	a.residents = a.residents[:0]
	for r := range a.dirty.All {
		if id := a.values[r]; a.places[id].exit == e.ID+1 {
			a.residents = append(a.residents, bridge.Resident{Value: id, Register: uint8(r)})
		}
	}
	return a.Site(e, a.residents)
}

func (a *allocator) registerOf(v *uop.Value) machine.Reg {
	if r := a.places[v.ID].register; a.used.Has(r) && a.values[r] == v.ID {
		return r
	}
	return machine.NoReg
}

func (a *allocator) assign(r machine.Reg, v *uop.Value, dirty bool) {
	a.put(r, v, dirty)
	a.track(r)
}

func (a *allocator) track(r machine.Reg) {
	id := a.values[r]
	a.places[id].register, a.until[r] = r, a.endOfLife(id)
	if a.floating.Has(r) {
		a.until[r] = never
	}
}

func (a *allocator) endOfLife(id int32) int32 {
	if a.has(a.liveOut, id) {
		return never
	}
	return a.places[id].lastUse
}

// expire frees the registers whose values are not used after a position.
func (a *allocator) expire(at int32) {
	var dead machine.RegSet
	for set := a.used; set != 0; set &= set - 1 {
		if a.until[set.First()%bridge.NumRegisters] <= at {
			dead |= set & -set
		}
	}
	a.drop(dead)
}

// home returns where v is when it is in no register.
func (a *allocator) home(v *uop.Value) machine.Operand {
	if v.Op.IsFloating() {
		return a.Floating(v)
	}
	a.Lives[v.ID].Spilled = true
	return machine.Slot(v)
}

// Locate is part of machine.Placer.
func (a *allocator) Locate(v *uop.Value) machine.Operand {
	if r := a.registerOf(v); r != machine.NoReg {
		return machine.InReg(r)
	}
	return a.home(v)
}

// Use is part of machine.Placer.
func (a *allocator) Use(v *uop.Value, memory bool) machine.Operand {
	if v == a.fused {
		return a.Address(a, v)
	}
	r := a.registerOf(v)
	if r == machine.NoReg {
		class := a.For(v.Type)
		if memory && !v.Op.IsFloating() && (a.spare(class) == 0 || a.endOfLife(v.ID) <= a.position+1) {
			return a.home(v)
		}
		r = a.pick(class&^a.locked, a.places[v.ID].hint)
		a.move(machine.InReg(r), a.home(v))
		a.assign(r, v, false)
	}
	a.locked |= r.Set()
	return machine.InReg(r)
}

func (a *allocator) move(to, from machine.Operand) {
	a.code = append(a.code, machine.Instr{Op: machine.OpMove, Dst: to, A: from})
}

func (a *allocator) store(r machine.Reg) {
	if a.dirty.Has(r) {
		a.move(a.home(a.Graph.Values[a.values[r]]), machine.InReg(r))
		a.dirty &^= r.Set()
	}
}

// spare returns the registers among some that can be had without a spill.
func (a *allocator) spare(among machine.RegSet) machine.RegSet {
	return among &^ a.locked &^ (a.used &^ a.floating)
}

// pick empties one of some registers: the hint if that costs nothing, else the cheapest.
func (a *allocator) pick(among, hint machine.RegSet) machine.Reg {
	free, constants := among&^a.used, among&a.floating
	for _, set := range [...]machine.RegSet{
		hint & (free | constants), free &^ a.reserved &^ a.locked, constants &^ a.reserved &^ a.locked,
		free &^ a.locked, free, constants,
	} {
		if set != 0 {
			a.drop(set & -set)
			return set.First()
		}
	}
	victim, furthest := machine.NoReg, int64(-1)
	for r := range among.All {
		distance := 2 * a.distance(a.Graph.Values[a.values[r]], a.block, a.position)
		if !a.dirty.Has(r) {
			distance++
		}
		if distance > furthest {
			victim, furthest = r, distance
		}
	}
	a.store(victim)
	a.drop(victim.Set())
	return victim
}

func (a *allocator) pickResult(v *uop.Value, in *machine.Instr) machine.Reg {
	class := a.For(v.Type)
	available := class &^ (a.used &^ a.floating)
	hint := a.places[v.ID].hint & available
	// Otherwise overwrite an operand that dies here, as the instruction would like to.
	dying := func(o machine.Operand) {
		if hint == 0 && o.Kind == machine.Register {
			hint = o.Reg.Set() & class &^ a.used
		}
	}
	if v.Op == uop.OpSelect {
		dying(in.D)
		dying(in.C)
	}
	dying(in.A)
	if v.Op.IsCommutative() {
		dying(in.B)
	}
	return a.pick(class, hint)
}

// vacate moves the values that outlive the current op out of the registers that it destroys.
func (a *allocator) vacate(clobbered machine.RegSet) {
	for r := range (clobbered & a.used &^ a.floating).All {
		if a.until[r] <= a.position {
			continue
		}
		v := a.Graph.Values[a.values[r]]
		if spare := a.spare(a.For(v.Type) &^ clobbered); spare != 0 {
			to := a.pick(spare, a.places[v.ID].hint)
			a.move(machine.InReg(to), machine.InReg(r))
			a.assign(to, v, a.dirty.Has(r))
		} else {
			a.store(r)
		}
	}
	a.drop(clobbered)
}
