package amd64

import (
	"math"

	"github.com/taipan-py/taipan/internal/jit/bridge"
	"github.com/taipan-py/taipan/internal/jit/machine"
	"github.com/taipan-py/taipan/internal/jit/uop"
)

const (
	loopAlignment = 32
	// preemptOffset is that of the top byte of g.stackguard0, which is zero unless Go wants the thread.
	preemptOffset = 16 + 7
)

var (
	extensions = [uop.NumOps]reg{
		uop.OpAdd: add, uop.OpAddChecked: add, uop.OpSub: sub, uop.OpSubChecked: sub,
		uop.OpAnd: and, uop.OpOr: or, uop.OpXor: xor, uop.OpShl: shl, uop.OpShr: shr, uop.OpSar: sar,
		uop.OpNeg: neg, uop.OpNot: not,
		uop.OpMulHigh: imulWide, uop.OpMulHighUnsigned: mul, uop.OpDiv: div, uop.OpRem: div,
	}
	floatOpcodes = [...]opcode{uop.OpFAdd: addsd, uop.OpFSub: subsd, uop.OpFMul: mulsd, uop.OpFDiv: divsd}
	loadOpcodes  = [...]opcode{
		uop.U8: movzxByte, uop.S8: wide | 0x0fbe, uop.U16: 0x0fb7, uop.S16: wide | 0x0fbf, uop.U32: mov32, uop.S32: wide | 0x63,
	}
	// Floats are compared with their operands exchanged, so that a NaN, which sets every flag, is not "above".
	conditions = [...]condition{
		uop.Eq: equal, uop.Ne: notEqual, uop.Lt: less, uop.Ge: greaterEq, uop.Le: lessEq, uop.Gt: greater,
		uop.Below: below, uop.AboveEq: aboveEq, uop.BelowEq: belowEq, uop.Above: above,
		uop.NoBits: equal, uop.AnyBits: notEqual,
		uop.FEq: equal, uop.FNe: notEqual, uop.FLt: above, uop.FNotLt: belowEq, uop.FLe: aboveEq, uop.FNotLe: below,
		uop.Pending: notEqual, uop.NotPending: equal,
	}
)

func (c *cpu) Emit(b *machine.Buffer, i *machine.Instr) {
	e := encoder{b}
	switch i.Op {
	case machine.OpMove:
		e.move(i.Dst, i.A)
	case uop.OpLoad, uop.OpExtend:
		if i.Width == uop.W64 {
			e.move(i.Dst, i.A)
		} else {
			e.op(loadOpcodes[i.Width], i.Dst.Reg, i.A)
		}
	case uop.OpStore:
		e.store(i)
	case uop.OpAdd, uop.OpSub, uop.OpMul, uop.OpAnd, uop.OpOr, uop.OpXor,
		uop.OpFAdd, uop.OpFSub, uop.OpFMul, uop.OpFDiv:
		e.binary(i)
	case uop.OpAddChecked, uop.OpSubChecked, uop.OpMulChecked:
		e.binary(i)
		e.jump(overflow, i.Label)
	case uop.OpMulHigh, uop.OpMulHighUnsigned, uop.OpDiv, uop.OpRem:
		e.pair(i)
	case uop.OpShl, uop.OpShr, uop.OpSar:
		e.shift(i)
	case uop.OpNeg, uop.OpNot:
		e.move(i.Dst, i.A)
		e.op(unary, extensions[i.Op], i.Dst)
	case uop.OpFSqrt, uop.OpFFloor, uop.OpFNeg, uop.OpFAbs:
		e.floatUnary(i)
	case uop.OpIntToFloat:
		e.op(xorps, i.Dst.Reg, i.Dst) // the conversion would wait for the old value
		e.op(cvtsi2sd, i.Dst.Reg, i.A)
	case uop.OpFloatToInt:
		e.op(cvttsd2si, i.Dst.Reg, i.A)
	case uop.OpCompare:
		e.compareToValue(i)
	case uop.OpSelect:
		e.choose(i)
	case uop.OpBranch:
		e.branch(i)
	case uop.OpJump:
		e.jump(always, i.Label)
	default:
		c.emitControl(e, i)
	}
}

// emitControl emits what concerns frames, calls, exits and the collector.
func (c *cpu) emitControl(e encoder, i *machine.Instr) {
	switch i.Op {
	case machine.OpEnter:
		if i.A.N != 0 {
			e.arith(sub, in(rsp), i.A)
		}
	case uop.OpReturn:
		if i.A.N != 0 {
			e.arith(add, in(rsp), i.A)
		}
		e.bytes(ret)
	case machine.OpAlign:
		e.align(loopAlignment)
	case uop.OpCallGo:
		e.call(^callGoStub)
		e.bytes(testAL, i.Flags)
	case uop.OpCallNative:
		e.callNative(i)
	case machine.OpAnchor:
		e.loadCode()
		e.move(i.Dst, in(scratch))
	case uop.OpGuardValid:
		// As a test, its operand is harmless; when the opcode becomes a jump, it is the distance.
		e.Holes = append(e.Holes, machine.Hole{At: int32(e.here()), Kind: machine.PatchHole})
		e.bytes(testEAX)
		e.hole(machine.BranchHole, 4, i.Label)
	case uop.OpGuardRoom:
		e.arith(cmp, in(rsp), field(bridge.LimitOffset))
		e.jump(belowEq, i.Label)
		e.move(in(scratch), i.A)
		e.arith(cmp, in(scratch), i.B)
		e.jump(above, i.Label)
	case machine.OpIfMarking:
		c.testMarking(e, scratch)
		e.jump(notEqual, i.Label)
	case machine.OpShade:
		e.op(lea, scratch, i.A)
		e.push(i.B)
		e.call(^(barrierStub + machine.Label(i.Flags)))
	case machine.OpExitSite:
		e.move(in(scratch), i.A)
		e.jump(always, i.Label)
	case machine.OpExitTail:
		e.push(i.A)
		e.push(in(scratch))
		e.loadCode()
		e.jump(always, ^exitStub)
	default:
		panic("amd64: no instruction for " + i.Op.String())
	}
}

// field returns a word of the thread's bridge.State.
func field(offset uintptr) operand { return machine.At(thread, int64(offset)) }

func (c *cpu) testMarking(e encoder, spare reg) {
	e.op(0x80, cmp, e.absolute(c.link.WriteBarrier, spare))
	e.bytes(0)
}

func (e encoder) loadCode() {
	e.short(wide|0xb8, scratch)
	e.hole(machine.CodeHole, 8, 0)
}

func (e encoder) callNative(i *machine.Instr) {
	fixed, distance := i.B.Kind == machine.Address, i.B
	distance.Kind = machine.Immediate
	if fixed {
		e.arith(add, in(area), distance)
	} else {
		e.push(in(area))
		e.move(in(area), i.B)
	}
	if i.A.Kind == machine.None {
		e.call(i.Label)
	} else {
		e.op(indirect, callRM, i.A)
	}
	if fixed {
		e.arith(sub, in(area), distance)
	} else {
		e.pop(area)
	}
}

func (e encoder) store(i *machine.Instr) {
	var fromRegister, fromImmediate opcode
	size := int(i.Width.Bytes())
	switch size {
	case 1:
		fromRegister, fromImmediate = byteReg|0x88, 0xc6
	case 2:
		fromRegister, fromImmediate = prefix66|0x89, prefix66|0xc7
	case 4:
		fromRegister, fromImmediate = 0x89, 0xc7
	default:
		e.move(i.A, i.B)
		return
	}
	if i.B.Kind == machine.Register {
		e.op(fromRegister, i.B.Reg, i.A)
	} else {
		e.op(fromImmediate, 0, i.A)
		e.number(i.B, size)
	}
}

// binary emits an op whose instruction overwrites its first operand.
func (e encoder) binary(i *machine.Instr) {
	dst, a, b := i.Dst.Reg, i.A, i.B
	if i.Op.IsCommutative() && !a.Is(dst) && b.Regs().Has(dst) {
		a, b = b, a
	}
	multiply := i.Op == uop.OpMul || i.Op == uop.OpMulChecked
	switch {
	case i.Op == uop.OpAdd && a.Kind == machine.Register && a.Reg != dst && b.Kind != machine.Memory:
		// A register's N is zero and an immediate has no register, so this is a + b either way.
		sum := machine.At(a.Reg, b.N).Indexed(b.Reg, 0)
		sum.Hole = b.Hole
		e.op(lea, dst, sum)
		return
	case i.Op == uop.OpMul && a.Kind == machine.Register && b.Kind == machine.Immediate && (b.N == 3 || b.N == 5 || b.N == 9):
		e.op(lea, dst, machine.At(a.Reg, 0).Indexed(a.Reg, uint8(b.N/4+1)))
		return
	case multiply && b.Kind == machine.Immediate:
		e.op(wide|0x69, dst, a)
		e.number(b, 4)
		return
	}
	work := i.Dst
	if !a.Is(dst) && b.Regs().Has(dst) {
		if work = in(scratch); dst.IsFloat() {
			work = in(floatScratch)
		}
	}
	e.move(work, a)
	switch {
	case dst.IsFloat():
		e.op(floatOpcodes[i.Op], work.Reg, b)
	case multiply:
		e.op(imul, work.Reg, b)
	default:
		e.arith(extensions[i.Op], work, b)
	}
	e.move(i.Dst, work)
}

// pair emits a division or a widening multiplication.
func (e encoder) pair(i *machine.Instr) {
	a, b := i.A, i.B
	divides := i.Op == uop.OpDiv || i.Op == uop.OpRem
	if !divides && b.Is(rax) {
		a, b = b, a
	}
	if b.Regs().Has(rax) || divides && b.Regs().Has(rdx) {
		e.move(in(scratch), b)
		b = in(scratch)
	}
	e.move(in(rax), a)
	if divides {
		e.bytes(0x48, 0x99) // cqo
	}
	e.op(unary, extensions[i.Op], b)
	if i.Op == uop.OpDiv {
		e.move(i.Dst, in(rax))
	} else {
		e.move(i.Dst, in(rdx))
	}
}

func (e encoder) shift(i *machine.Instr) {
	if i.B.Kind == machine.Immediate {
		e.move(i.Dst, i.A)
		e.op(wide|0xc1, extensions[i.Op], i.Dst)
		e.number(i.B, 1)
		return
	}
	work := i.Dst
	if work.Reg == rcx || i.B.Regs().Has(work.Reg) {
		work = in(scratch)
	}
	e.move(work, i.A)
	e.move(in(rcx), i.B)
	e.op(wide|0xd3, extensions[i.Op], work)
	e.move(i.Dst, work)
}

func (e encoder) floatUnary(i *machine.Instr) {
	const downwardsQuietly = 9
	dst := i.Dst.Reg
	e.move(i.Dst, i.A)
	switch i.Op {
	case uop.OpFSqrt:
		e.op(sqrtsd, dst, i.Dst)
	case uop.OpFFloor:
		e.op(roundsd, dst, i.Dst)
		e.bytes(downwardsQuietly)
	case uop.OpFNeg:
		e.moveToFloat(floatScratch, machine.Imm(math.MinInt64))
		e.op(xorps, dst, in(floatScratch))
	default:
		e.moveToFloat(floatScratch, machine.Imm(math.MaxInt64))
		e.op(andps, dst, in(floatScratch))
	}
}

// compare sets the flags for i's condition. FEq and FNe need the parity flag as well.
func (e encoder) compare(i *machine.Instr) condition {
	a, b := i.A, i.B
	switch {
	case i.Cond >= uop.Pending:
		e.op(movzxByte, scratch, machine.At(goroutine, preemptOffset))
		e.op(opcode(or<<3|3), scratch, field(bridge.InterruptOffset))
	case i.Cond.IsFloat():
		if b.Kind != machine.Register {
			e.moveToFloat(floatScratch, b)
			b = in(floatScratch)
		}
		e.op(ucomisd, b.Reg, a)
	case i.Cond >= uop.NoBits && b.Kind == machine.Immediate:
		e.op(unary, testImm, a)
		e.number(b, 4)
	case i.Cond >= uop.NoBits:
		e.op(test, e.intRegister(b), a)
	case a.Kind == machine.Register && b.Kind == machine.Immediate && b.N == 0:
		e.op(test, a.Reg, a)
	case b.Kind == machine.Memory:
		e.arith(cmp, in(e.intRegister(a)), b)
	default:
		e.arith(cmp, a, b)
	}
	return conditions[i.Cond]
}

func (e encoder) branch(i *machine.Instr) {
	c := e.compare(i)
	switch i.Cond {
	case uop.FEq:
		unordered := e.skip(parity)
		e.jump(c, i.Label)
		e.land(unordered)
	case uop.FNe:
		e.jump(c, i.Label)
		e.jump(parity, i.Label)
	default:
		e.jump(c, i.Label)
	}
}

func (e encoder) compareToValue(i *machine.Instr) {
	e.op(setcc|opcode(e.compare(i)), 0, in(scratch))
	switch i.Cond {
	case uop.FEq:
		e.op(setcc|opcode(parity^1), 0, i.Dst)
		e.arith(and, in(scratch), i.Dst)
	case uop.FNe:
		e.op(setcc|opcode(parity), 0, i.Dst)
		e.arith(or, in(scratch), i.Dst)
	}
	e.op(movzxByte, i.Dst.Reg, in(scratch))
}

func (e encoder) choose(i *machine.Instr) {
	c, yes, no := e.compare(i), i.C, i.D
	if !i.Dst.Reg.IsFloat() && i.Cond&^1 != uop.FEq {
		if yes.Is(i.Dst.Reg) {
			c, yes, no = c^1, no, yes
		}
		e.move(i.Dst, no)
		e.op(cmov|opcode(c), i.Dst.Reg, yes)
		return
	}
	if i.Cond == uop.FEq {
		c, yes, no = c^1, no, yes
	}
	holds := e.skip(c)
	unordered := holds
	if i.Cond&^1 == uop.FEq {
		unordered = e.skip(parity)
	}
	e.move(i.Dst, no)
	done := e.skip(always)
	e.land(holds)
	e.land(unordered)
	e.move(i.Dst, yes)
	e.land(done)
}
