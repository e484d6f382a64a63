package machine

import "github.com/taipan-py/taipan/internal/jit/uop"

// Placer is a back end's way of finding a value.
type Placer interface {
	// Use returns a register that holds v until the instruction is complete, or, if
	// memory is true, perhaps a word in memory.
	Use(v *uop.Value, memory bool) Operand
	// Locate returns wherever v is, and moves nothing.
	Locate(v *uop.Value) Operand
}

// Floating returns the operand for a constant or a fixed address.
func (f *Function) Floating(v *uop.Value) Operand {
	o := Operand{Address, f.Area, detail{Index: NoReg}, v.Aux}
	switch v.Op {
	case uop.OpConst:
		return Imm(v.Aux)
	case uop.OpThread:
		o.Reg = f.Thread
	case uop.OpAreaEnd:
		o.Late = PastSlots
	}
	return o
}

func (f *Function) use(p Placer, v *uop.Value, memory bool) Operand {
	if (v.Op == uop.OpThread || v.Op == uop.OpArea) && v.Aux == 0 {
		return InReg(f.Floating(v).Reg)
	}
	return p.Use(v, memory)
}

func (f *Function) useOrImmediate(p Placer, op uop.Op, v *uop.Value, memory bool) Operand {
	if v.Op == uop.OpConst && (v.Type != uop.Float || op.IsStore()) && f.CPU.Immediate(op, v.Aux) {
		return Imm(v.Aux)
	}
	return f.use(p, v, memory)
}

// Address returns the memory operand of a load or a store.
func (f *Function) Address(p Placer, v *uop.Value) Operand {
	base, index := v.Address()
	o := At(NoReg, v.Aux)
	switch {
	case base.Op == uop.OpConst && f.CPU.Immediate(uop.OpLoad, base.Aux+v.Aux):
		o.N += base.Aux
	case base.Op == uop.OpAreaEnd && base.Aux == 0:
		o.Reg, o.Late = f.Area, PastSlots
	default:
		o.Reg = f.use(p, base, false).Reg
	}
	if index != nil {
		return o.Indexed(f.use(p, index, false).Reg, v.Scale)
	}
	return o
}

// Lower sets in to the instruction for v, but for its Dst and Label. A guard becomes
// a branch to its exit. Calls and returns are for Transfer.
func (f *Function) Lower(p Placer, v *uop.Value, in *Instr) {
	*in = Instr{Op: v.Op, Cond: v.Cond, Width: v.Width}
	switch v.Op {
	case uop.OpLoad:
		in.A = f.Address(p, v)
		return
	case uop.OpStore, uop.OpStoreBarrier:
		in.B = f.useOrImmediate(p, v.Op, v.Args[0], false)
		in.A = f.Address(p, v)
		return
	case uop.OpGuardRoom:
		in.A = Operand{Address, f.Area, detail{Index: NoReg, Late: PastSlots}, int64(f.Graph.Headroom)}
		in.B = At(f.Thread, v.Aux)
		return
	case uop.OpGuardValid:
		return
	case uop.OpExit:
		in.Op = uop.OpJump
		return
	case uop.OpGuard:
		in.Op, in.Cond = uop.OpBranch, v.Cond.Not()
	}
	if v.Cond >= uop.Pending {
		return
	}
	memory := f.CPU.Memory(v.Op)
	in.A = f.use(p, v.Args[0], memory)
	if len(v.Args) > 1 {
		in.B = f.useOrImmediate(p, v.Op, v.Args[1], memory)
	}
	if v.Op == uop.OpSelect {
		in.C, in.D = f.use(p, v.Args[2], false), f.use(p, v.Args[3], false)
	}
}

// EachArgument calls visit with each operand of a call or a return that travels in a register.
func (c *Convention) EachArgument(v *uop.Value, visit func(arg *uop.Value, r Reg)) {
	args := v.Args
	switch v.Op {
	case uop.OpCallGo:
		visit(args[0], c.Closure)
		args = args[1:]
	case uop.OpCallNative:
		if !callsItself(v) {
			visit(args[0], c.Closure)
		}
		if !hasFixedArea(v) {
			visit(args[1], c.NewArea)
		}
		args = args[2:]
	}
	ints, floats := c.IntArgs, c.FloatArgs
	for _, a := range args {
		if a.Type == uop.Float {
			visit(a, floats[0])
			floats = floats[1:]
		} else {
			visit(a, ints[0])
			ints = ints[1:]
		}
	}
}

func callsItself(call *uop.Value) bool {
	return call.Args[0].Op == uop.OpConst && call.Args[0].Aux == 0
}

func hasFixedArea(call *uop.Value) bool {
	return call.Args[1].Op == uop.OpArea || call.Args[1].Op == uop.OpAreaEnd
}

// Transfer appends to code a call or a return, after the moves that pass its arguments.
func (f *Function) Transfer(code []Instr, p Placer, v *uop.Value) []Instr {
	f.EachArgument(v, func(arg *uop.Value, r Reg) { f.AddMove(InReg(r), p.Locate(arg)) })
	in := Instr{Op: v.Op, Flags: uint8(v.Aux), Label: entry}
	if v.Op == uop.OpCallNative {
		if !callsItself(v) {
			in.A = InReg(f.Closure)
		}
		if in.B = InReg(f.NewArea); hasFixedArea(v) {
			in.B = f.Floating(v.Args[1])
		}
	}
	return append(f.FlushMoves(code), in)
}

// Anchor returns the instruction that must have run before any call, unless the graph is Permanent.
func Anchor() Instr { return Instr{Op: OpAnchor, Dst: Operand{detail: detail{Late: AnchorOfCode}}} }

type move struct{ to, from Operand }

// AddMove adds to a set of moves that take place at once. Their memory operands are slots.
func (f *Function) AddMove(to, from Operand) {
	if to != from {
		f.moves = append(f.moves, move{to, from})
	}
}

// FlushMoves appends the moves to code, in an order in which none destroys another's source.
func (f *Function) FlushMoves(code []Instr) []Instr {
	moves := f.moves
	for len(moves) > 0 {
		before := len(moves)
		for i := len(moves) - 1; i >= 0; i-- {
			if m := moves[i]; !isRead(moves, m.to) {
				code = append(code, Instr{Op: OpMove, Dst: m.to, A: m.from})
				moves[i] = moves[len(moves)-1]
				moves = moves[:len(moves)-1]
			}
		}
		if len(moves) == before {
			// Only cycles are left, so each place is read once. Setting one aside opens its cycle.
			aside := InReg(f.Scratch)
			for _, m := range moves {
				if m.to.Kind == Memory || m.to.Reg.IsFloat() {
					aside = InReg(f.FloatScratch)
				}
			}
			code = append(code, Instr{Op: OpMove, Dst: aside, A: moves[0].from})
			moves[0].from = aside
		}
	}
	f.moves = moves
	return code
}

func isRead(moves []move, o Operand) bool {
	for i := range moves {
		if from := &moves[i].from; from.N == o.N && from.Reg == o.Reg && from.Kind == o.Kind {
			return true
		}
	}
	return false
}
