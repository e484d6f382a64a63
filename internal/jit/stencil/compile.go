// Package stencil is the quick back end, tier 2. It runs no passes and allocates no
// registers: every value lives in a slot, but that the latest result also stays in its
// register. For each instruction it copies a stencil and patches the holes. A stencil is
// what the CPU's emitter writes when given holes for operands; each is made on first use.
package stencil

import (
	"slices"
	"sync"

	"github.com/taipan-py/taipan/internal/jit/bridge"
	"github.com/taipan-py/taipan/internal/jit/machine"
	"github.com/taipan-py/taipan/internal/jit/uop"
)

type compiler struct {
	machine.Function
	copier     copier
	firstLabel machine.Label // of the entry block; the other blocks' follow
	order      []*uop.Block

	latest      *uop.Value // the latest result, if it is still in its register
	latestIn    machine.Reg
	temporaries machine.RegSet // for operands: all but the registers in which results arrive
	unused      machine.RegSet // the temporaries that the current instruction has not taken

	instr, load machine.Instr
	batch       []machine.Instr
	residents   []bridge.Resident
}

var compilers = sync.Pool{New: func() any { return new(compiler) }}

// Compile returns the code for g, which it does not change. The handler receives its exits.
func Compile(cpu machine.Target, g *uop.Graph, handler bridge.Handler) (*bridge.Code, error) {
	c := compilers.Get().(*compiler)
	code, err := c.compile(cpu, g, handler)
	compilers.Put(c)
	return code, err
}

func (c *compiler) compile(cpu machine.Target, g *uop.Graph, handler bridge.Handler) (*bridge.Code, error) {
	c.copier.cpu = cpu
	c.Begin(cpu, &c.copier, g)
	for i := range c.Lives {
		life := &c.Lives[i]
		life.Spilled = life.Last != 0 && !life.Adjacent
	}
	for i := range 2 {
		life := &c.Lives[g.Param(i).ID]
		life.Spilled = life.Last != 0
	}
	if err := c.AssignSlots(); err != nil {
		return nil, err
	}
	c.temporaries = (c.Ints | c.Floats) &^ c.FloatArgs[0].Set()
	for _, r := range c.IntArgs[:len(uop.Results{})] {
		c.temporaries &^= r.Set()
	}
	c.firstLabel = c.NewLabels(len(g.Blocks))
	c.order = c.order[:0]
	for _, cold := range [...]bool{false, true} {
		for _, b := range g.Blocks {
			if (b.Cold && b.ID != 0) == cold {
				c.order = append(c.order, b)
			}
		}
	}
	c.order = append(c.order, nil)
	for i, b := range c.order[:len(g.Blocks)] {
		values := b.Values
		if i == 0 {
			values = c.enter(values)
		}
		c.Bind(c.label(b))
		c.latest = nil
		for _, v := range values {
			if !c.IsDead(v) {
				c.unused = c.temporaries
				c.value(v, c.order[i+1])
			}
		}
	}
	return c.Link(handler)
}

func (c *compiler) label(b *uop.Block) machine.Label { return c.firstLabel + machine.Label(b.ID) }

// enter emits the start of the function and returns the rest of its first block. The
// parameters stay in their registers until GuardRoom has found room for the slots.
func (c *compiler) enter(values []*uop.Value) []*uop.Value {
	c.Prologue()
	c.residents = c.residents[:0]
	for ; values[0].Op == uop.OpParam; values = values[1:] {
		if v := values[0]; !c.IsDead(v) {
			c.residents = append(c.residents, bridge.Resident{Value: v.ID, Register: uint8(c.Result(v))})
		}
	}
	if v := values[0]; v.Op == uop.OpGuardRoom {
		c.Lower(c, v, &c.instr)
		c.instr.Label = c.Site(v.Exit, c.residents)
		c.Emit(&c.instr)
		c.ClearSlots()
		values = values[1:]
	}
	for _, r := range c.residents {
		c.move(c.SlotOf(c.Graph.Values[r.Value]), machine.InReg(machine.Reg(r.Register)))
	}
	if c.HasCalls && !c.Graph.Permanent {
		c.instr = machine.Anchor()
		c.Emit(&c.instr)
	}
	return values
}

// value emits v. The block next follows v's in the code.
func (c *compiler) value(v *uop.Value, next *uop.Block) {
	in := &c.instr
	switch v.Op {
	case uop.OpKeepAlive:
	case uop.OpResult:
		c.define(v, c.Result(v))
	case uop.OpCallGo, uop.OpCallNative, uop.OpReturn:
		c.emitBatch(c.Transfer(c.batch, c, v))
		c.latest = nil
	case uop.OpJump:
		c.edge(v.Block, v.Block.Succs[0], next)
	case uop.OpBranch:
		c.branch(v, next)
	default:
		c.Lower(c, v, in)
		if v.Exit != nil {
			in.Label = c.Site(v.Exit, nil)
		}
		switch {
		case v.Type == uop.Float:
			in.Dst = machine.InReg(c.FloatArgs[0])
		case v.Type != uop.Void:
			in.Dst = machine.InReg(c.IntArgs[0])
		case v.Op == uop.OpStoreBarrier && c.latest != nil && c.latestIn.IsFloat():
			c.latest = nil // the barrier may destroy it
		}
		c.Emit(in)
		if v.Type != uop.Void {
			c.define(v, in.Dst.Reg)
		}
	}
}

func (c *compiler) define(v *uop.Value, r machine.Reg) {
	c.latest, c.latestIn = v, r
	if c.Lives[v.ID].Spilled {
		c.move(c.SlotOf(v), machine.InReg(r))
	}
}

func (c *compiler) branch(v *uop.Value, next *uop.Block) {
	in, b := &c.instr, v.Block
	c.Lower(c, v, in)
	// Jump to a successor that needs no moves, and if both will do, fall through.
	taken, other := b.Succs[0], b.Succs[1]
	if len(other.Phis) == 0 && (len(taken.Phis) > 0 || taken == next) {
		in.Cond, taken, other = in.Cond.Not(), other, taken
	}
	if len(taken.Phis) == 0 {
		in.Label = c.label(taken)
		c.Emit(in)
		c.edge(b, other, next)
		return
	}
	in.Label = c.NewLabels(1)
	c.Emit(in)
	c.edge(b, other, nil)
	c.Bind(in.Label)
	c.edge(b, taken, next)
}

func (c *compiler) edge(from, to, next *uop.Block) {
	if len(to.Phis) > 0 {
		i := slices.Index(to.Preds, from)
		for _, phi := range to.Phis {
			if !c.IsDead(phi) && phi.Args[i] != phi {
				c.AddMove(c.SlotOf(phi), c.Locate(phi.Args[i]))
			}
		}
		c.emitBatch(c.FlushMoves(c.batch))
	}
	if to != next {
		c.Jump(c.label(to))
	}
}

func (c *compiler) emitBatch(batch []machine.Instr) {
	for i := range batch {
		c.Emit(&batch[i])
	}
	c.batch = batch[:0]
}

func (c *compiler) move(to, from machine.Operand) {
	c.load.Op, c.load.Dst, c.load.A = machine.OpMove, to, from
	c.Emit(&c.load)
}

// Locate is part of machine.Placer.
func (c *compiler) Locate(v *uop.Value) machine.Operand {
	switch {
	case v == c.latest:
		return machine.InReg(c.latestIn)
	case v.Op.IsFloating():
		return c.Floating(v)
	}
	return c.SlotOf(v)
}

// Use is part of machine.Placer.
func (c *compiler) Use(v *uop.Value, memory bool) machine.Operand {
	o := c.Locate(v)
	if o.Kind == machine.Register || memory && o.Kind == machine.Memory {
		return o
	}
	r := (c.unused & c.For(v.Type)).First()
	c.unused &^= r.Set()
	c.move(machine.InReg(r), o)
	return machine.InReg(r)
}
