package stencil

import (
	"sync/atomic"

	"github.com/taipan-py/taipan/internal/jit/machine"
)

// stencil is the code of every instruction of one shape, with holes for the numbers.
type stencil struct {
	shape shape
	machine.Buffer
	next *stencil
}

// shape is all of an instruction but its label and its operands' numbers, of which it has
// only the magnitudes.
type shape [2]uint64

// library holds the stencils made so far. They are immutable, and a process has one CPU.
var library [1 << libraryBits]atomic.Pointer[stencil]

const libraryBits = 10

// magnitude tells apart the numbers that a CPU may encode differently.
type magnitude uint64

const (
	zero magnitude = iota // needs no hole
	bits8
	bits32
	bits64
)

// samples stand for their magnitudes in a stencil. They are negative, so that the CPU picks
// an encoding that extends the sign.
var samples = [...]int64{bits8: -1 << 6, bits32: -1 << 30, bits64: -1 << 62}

func magnitudeOf(n int64) magnitude {
	switch {
	case n == 0:
		return zero
	case n == int64(int8(n)):
		return bits8
	case n == int64(int32(n)):
		return bits32
	}
	return bits64
}

const operandBits = 20

func operandShape(o *machine.Operand) uint64 {
	return uint64(o.Kind) | uint64(o.Reg)<<3 | uint64(o.Index)<<9 | uint64(o.Scale)<<15 | uint64(magnitudeOf(o.N))<<17
}

// shapeOf relies on C and D being registers.
func shapeOf(in *machine.Instr) shape {
	return shape{
		uint64(in.Op) | uint64(in.Cond)<<8 | uint64(in.Width)<<16 | uint64(in.Flags)<<24 | uint64(in.C.Reg)<<32 | uint64(in.D.Reg)<<40,
		operandShape(&in.Dst) | operandShape(&in.A)<<operandBits | operandShape(&in.B)<<(2*operandBits),
	}
}

// numbered lists the operands that may have a number, in the order of their holes, from 1.
func numbered(in *machine.Instr) [3]*machine.Operand {
	return [...]*machine.Operand{&in.Dst, &in.A, &in.B}
}

// copier emits instructions by copying and patching stencils.
type copier struct{ cpu machine.Target }

func (c *copier) stencilFor(in *machine.Instr) *stencil {
	const golden = 0x9e3779b97f4a7c15
	shape := shapeOf(in)
	bucket := &library[(shape[0]*golden+shape[1])*golden>>(64-libraryBits)]
	first := bucket.Load()
	for s := first; s != nil; s = s.next {
		if s.shape[0] == shape[0] && s.shape[1] == shape[1] {
			return s
		}
	}
	model := *in
	model.Label = 0
	for i, o := range numbered(&model) {
		if o.N != 0 {
			o.Hole, o.N = uint8(i+1), samples[magnitudeOf(o.N)]
		}
	}
	s := &stencil{shape: shape, next: first}
	c.cpu.Emit(&s.Buffer, &model)
	bucket.CompareAndSwap(first, s) // after a lost race it is made again when next needed
	return s
}

// Emit is machine.Emitter.
func (c *copier) Emit(b *machine.Buffer, in *machine.Instr) {
	s, start := c.stencilFor(in), int32(len(b.Text))
	b.Text = append(b.Text, s.Text...)
	for _, h := range s.Holes {
		h.At += start
		if h.Kind == machine.OperandHole {
			c.cpu.Fill(b.Text, h, numbered(in)[h.Operand-1].N)
			continue
		}
		if h.Label == 0 {
			h.Label = in.Label
		}
		b.Holes = append(b.Holes, h)
	}
}
