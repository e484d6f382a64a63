package amd64

import (
	"encoding/binary"

	"github.com/taipan-py/taipan/internal/jit/machine"
)

type (
	reg     = machine.Reg
	operand = machine.Operand
)

const (
	rax reg = iota
	rcx
	rdx
	rbx
	rsp
	rbp
	rsi
	rdi
	r8
	r9
	r10
	r11
	r12
	r13
	r14
	r15
	x0
)

// The registers with a fixed job.
const (
	scratch      = r11
	area         = r13
	goroutine    = r14 // as in Go
	thread       = r15
	floatScratch = x0 + 14
	floatZero    = x0 + 15 // as in Go
)

// opcode holds, from the top: flags, a mandatory prefix, and up to three opcode bytes.
type opcode uint64

const (
	wide     opcode = 1 << 32 // REX.W
	byteReg  opcode = 1 << 33 // the reg field names a byte register
	byteRM   opcode = 1 << 34 // the r/m field does
	prefix66 opcode = 0x66 << 24
	prefixF2 opcode = 0xf2 << 24
)

const (
	movLoad   = wide | 0x8b
	movStore  = wide | 0x89
	movImm    = wide | 0xc7
	mov32     = opcode(0x8b)
	movzxByte = byteRM | 0x0fb6
	lea       = wide | 0x8d
	test      = wide | 0x85
	imul      = wide | 0x0faf
	cmov      = wide | 0x0f40 // plus a condition
	setcc     = byteRM | 0x0f90
	unary     = wide | 0xf7 // with one of the extensions below
	indirect  = opcode(0xff)

	movaps      = opcode(0x0f28)
	andps       = opcode(0x0f54)
	xorps       = opcode(0x0f57)
	movsdLoad   = prefixF2 | 0x0f10
	movsdStore  = prefixF2 | 0x0f11
	movqToFloat = wide | prefix66 | 0x0f6e
	movqToInt   = wide | prefix66 | 0x0f7e
	ucomisd     = prefix66 | 0x0f2e
	sqrtsd      = prefixF2 | 0x0f51
	addsd       = prefixF2 | 0x0f58
	mulsd       = prefixF2 | 0x0f59
	subsd       = prefixF2 | 0x0f5c
	divsd       = prefixF2 | 0x0f5e
	roundsd     = prefix66 | 0x0f3a0b
	cvtsi2sd    = wide | prefixF2 | 0x0f2a
	cvttsd2si   = wide | prefixF2 | 0x0f2c
)

// Opcode extensions, which take the place of a register.
const (
	add, or, and, sub, xor, cmp           reg = 0, 1, 4, 5, 6, 7
	shl, shr, sar                         reg = 4, 5, 7
	testImm, not, neg, mul, imulWide, div reg = 0, 2, 3, 4, 5, 7
	callRM, jumpRM, pushRM                reg = 2, 4, 6
)

// Instructions without a ModRM byte.
const (
	callRel = 0xe8
	jumpRel = 0xe9
	ret     = 0xc3
	retPop  = 0xc2
	testAL  = 0xa8
	testEAX = 0xa9
)

// condition is the low four bits of a conditional opcode. Flipping the lowest negates it.
type condition uint8

const (
	overflow  condition = 0x0
	below     condition = 0x2
	aboveEq   condition = 0x3
	equal     condition = 0x4
	notEqual  condition = 0x5
	belowEq   condition = 0x6
	above     condition = 0x7
	parity    condition = 0xa
	less      condition = 0xc
	greaterEq condition = 0xd
	lessEq    condition = 0xe
	greater   condition = 0xf
	always    condition = 0x10
)

// encoder appends instructions to a buffer.
type encoder struct{ *machine.Buffer }

func in(r reg) operand { return machine.InReg(r) }

func fits8(n int64) bool  { return n == int64(int8(n)) }
func fits32(n int64) bool { return n == int64(int32(n)) }

func (e encoder) bytes(b ...byte) { e.Text = append(e.Text, b...) }

func (e encoder) here() int { return len(e.Text) }

// number appends the low bytes of o.N.
func (e encoder) number(o operand, size int) {
	at := len(e.Text)
	if o.Hole != 0 {
		e.Holes = append(e.Holes, machine.Hole{At: int32(at), Size: uint8(size), Operand: o.Hole})
	}
	e.Text = binary.LittleEndian.AppendUint64(e.Text, uint64(o.N))[:at+size]
}

// hole appends zeros to be filled in when the code is linked.
func (e encoder) hole(kind machine.HoleKind, size int, l machine.Label) {
	e.Holes = append(e.Holes, machine.Hole{At: int32(len(e.Text)), Kind: kind, Size: uint8(size), Label: l})
	e.number(operand{}, size)
}

// op appends an instruction with a ModRM byte, but for its immediate.
func (e encoder) op(code opcode, r reg, rm operand) {
	text := e.Text
	if prefix := byte(code >> 24); prefix != 0 {
		text = append(text, prefix)
	}
	// NoReg has its bit 3 clear.
	rex := byte(code>>32&1)<<3 | byte(r&8)>>1 | byte(rm.Index&8)>>2 | byte(rm.Reg&8)>>3
	if rex != 0 || code&byteReg != 0 && r >= rsp || code&byteRM != 0 && rm.Kind == machine.Register && rm.Reg >= rsp {
		text = append(text, 0x40|rex)
	}
	if code&0xff0000 != 0 {
		text = append(text, byte(code>>16))
	}
	if code&0xffff00 != 0 {
		text = append(text, byte(code>>8))
	}
	field, base := byte(r&7)<<3, byte(rm.Reg&7)
	if rm.Kind == machine.Register {
		e.Text = append(text, byte(code), 0xc0|field|base)
		return
	}
	size := 4
	switch {
	case rm.Reg == machine.NoReg:
		base = byte(rbp)
	case rm.N == 0 && base != byte(rbp):
		size = 0
	case fits8(rm.N):
		field, size = field|0x40, 1
	default:
		field |= 0x80
	}
	switch {
	case rm.Index != machine.NoReg:
		e.Text = append(text, byte(code), field|4, rm.Scale<<6|byte(rm.Index&7)<<3|base)
	case rm.Reg == machine.NoReg || base == byte(rsp):
		e.Text = append(text, byte(code), field|4, 0x20|base)
	default:
		e.Text = append(text, byte(code), field|base)
	}
	if size > 0 {
		e.number(rm, size)
	}
}

// short appends an instruction that has its register in the opcode.
func (e encoder) short(code opcode, r reg) {
	if rex := byte(code>>32&1)<<3 | byte(r>>3); rex != 0 {
		e.bytes(0x40 | rex)
	}
	e.bytes(byte(code) | byte(r&7))
}

func (e encoder) pop(r reg) { e.short(0x58, r) }

func (e encoder) push(o operand) {
	switch o.Kind {
	case machine.Register:
		e.short(0x50, o.Reg)
	case machine.Immediate:
		e.bytes(0x68)
		e.number(o, 4)
	default:
		e.op(indirect, pushRM, o)
	}
}

// arith appends one of add, or, and, sub, xor and cmp. At most one operand is in memory.
func (e encoder) arith(which reg, to, from operand) {
	switch {
	case from.Kind == machine.Immediate && fits8(from.N):
		e.op(wide|0x83, which, to)
		e.number(from, 1)
	case from.Kind == machine.Immediate:
		e.op(wide|0x81, which, to)
		e.number(from, 4)
	case to.Kind == machine.Register:
		e.op(wide|opcode(which<<3|3), to.Reg, from)
	default:
		e.op(wide|opcode(which<<3|1), from.Reg, to)
	}
}

// move copies a word between any two operands. Only a move of zero changes the flags.
func (e encoder) move(to, from operand) {
	switch {
	case to.Kind == machine.Register && to.Reg.IsFloat():
		e.moveToFloat(to.Reg, from)
	case to.Kind == machine.Register:
		e.moveToInt(to.Reg, from)
	case from.Kind == machine.Register && from.Reg.IsFloat():
		e.op(movsdStore, from.Reg, to)
	case from.Kind == machine.Register:
		e.op(movStore, from.Reg, to)
	case from.Kind == machine.Immediate && fits32(from.N):
		e.op(movImm, 0, to)
		e.number(from, 4)
	default:
		e.moveToInt(scratch, from)
		e.op(movStore, scratch, to)
	}
}

func (e encoder) moveToInt(to reg, from operand) {
	switch {
	case from.Is(to):
	case from.Kind == machine.Register && from.Reg.IsFloat():
		e.op(movqToInt, from.Reg, in(to))
	case from.Kind == machine.Address && from.N == 0:
		e.op(movLoad, to, in(from.Reg))
	case from.Kind == machine.Address:
		e.op(lea, to, from)
	case from.Kind != machine.Immediate:
		e.op(movLoad, to, from)
	case from.N == 0:
		e.op(opcode(xor<<3|3), to, in(to))
	case from.N == int64(uint32(from.N)):
		e.short(0xb8, to)
		e.number(from, 4)
	case fits32(from.N):
		e.op(movImm, 0, in(to))
		e.number(from, 4)
	default:
		e.short(wide|0xb8, to)
		e.number(from, 8)
	}
}

func (e encoder) moveToFloat(to reg, from operand) {
	switch {
	case from.Is(to):
	case from.Kind == machine.Register && from.Reg.IsFloat():
		e.op(movaps, to, from)
	case from.Kind == machine.Memory:
		e.op(movsdLoad, to, from)
	case from.Kind == machine.Immediate && from.N == 0:
		e.op(xorps, to, in(to))
	default:
		e.op(movqToFloat, to, in(e.intRegister(from)))
	}
}

// intRegister returns o's register, after loading it into the scratch one if need be.
func (e encoder) intRegister(o operand) reg {
	if o.Kind == machine.Register {
		return o.Reg
	}
	e.moveToInt(scratch, o)
	return scratch
}

// absolute returns the operand for an address, which may take the register spare.
func (e encoder) absolute(address uintptr, spare reg) operand {
	if fits32(int64(address)) {
		return machine.At(machine.NoReg, int64(address))
	}
	e.moveToInt(spare, machine.Imm(int64(address)))
	return machine.At(spare, 0)
}

func (e encoder) jumpOpcode(c condition) {
	if c == always {
		e.bytes(jumpRel)
	} else {
		e.bytes(0x0f, 0x80|byte(c))
	}
}

func (e encoder) jump(c condition, l machine.Label) {
	e.jumpOpcode(c)
	e.hole(machine.BranchHole, 4, l)
}

func (e encoder) call(l machine.Label) {
	e.bytes(callRel)
	e.hole(machine.BranchHole, 4, l)
}

// skip starts a short forward jump, which land completes.
func (e encoder) skip(c condition) (from int) {
	if c == always {
		e.bytes(0xeb, 0)
	} else {
		e.bytes(0x70|byte(c), 0)
	}
	return e.here()
}

func (e encoder) land(from int) {
	distance := e.here() - from
	if !fits8(int64(distance)) {
		panic("amd64: a short jump is too long")
	}
	e.Text[from-1] = byte(distance)
}

var nops = [...]string{
	"", "\x90", "\x66\x90", "\x0f\x1f\x00", "\x0f\x1f\x40\x00", "\x0f\x1f\x44\x00\x00", "\x66\x0f\x1f\x44\x00\x00",
	"\x0f\x1f\x80\x00\x00\x00\x00", "\x0f\x1f\x84\x00\x00\x00\x00\x00",
}

func (e encoder) align(boundary int) {
	for e.here()%boundary != 0 {
		e.Text = append(e.Text, nops[min(boundary-e.here()%boundary, len(nops)-1)]...)
	}
}
