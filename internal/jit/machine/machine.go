// Package machine is what the two back ends share: instructions whose operands have
// been given places, the interface of a CPU that encodes them, spill slots, exit
// tables and linking.
package machine

import (
	"math/bits"

	"github.com/taipan-py/taipan/internal/jit/bridge"
	"github.com/taipan-py/taipan/internal/jit/uop"
)

// Target is a CPU. A process has one, and it is safe for concurrent use.
type Target interface {
	Convention() *Convention
	// Immediate reports whether op takes n as its last operand, or stores it, without a register.
	Immediate(op uop.Op, n int64) bool
	// Memory reports whether op's first two operands may be in memory.
	Memory(op uop.Op) bool
	// Clobbers returns the registers that v destroys, if it is no call. Its operands
	// and its result may be among them.
	Clobbers(v *uop.Value) RegSet
	// Emit appends the encoding of an instruction. The result may share a register
	// with any operand.
	Emit(b *Buffer, in *Instr)
	// Fill puts a number in a hole. For a branch it is the distance from the hole to the target.
	Fill(text []byte, h Hole, n int64)
	// Stub returns the address that a negative label stands for.
	Stub(l Label) uintptr
}

// Convention says what a CPU's registers are for.
type Convention struct {
	Ints, Floats RegSet // free to allocate; calls preserve none
	Thread, Area Reg
	Stack        Reg
	// A move uses Scratch only between two operands neither of which is a register, or for a
	// float constant, and never uses FloatScratch.
	Scratch, FloatScratch Reg

	// Go functions and compiled ones take their arguments, and return their results, in these.
	IntArgs, FloatArgs []Reg
	Closure            Reg // the func value of a Go call, or the address of a native one
	NewArea            Reg // the area of a native call, unless it is at a fixed offset

	Patch byte // what turns a GuardValid into a jump
}

// Reg is a register. The float registers follow the integer ones.
type Reg uint8

const (
	FirstFloat Reg = bridge.NumRegisters / 2
	NoReg      Reg = bridge.NumRegisters
)

// IsFloat reports whether the register r holds floats.
func (r Reg) IsFloat() bool { return r >= FirstFloat }

// Set returns the set of r alone, which is empty for NoReg.
func (r Reg) Set() RegSet { return RegSet(1) << r }

// RegSet is a set of registers.
type RegSet uint32

// Has reports whether r is in s.
func (s RegSet) Has(r Reg) bool { return s&r.Set() != 0 }

// First returns the lowest register of s, or NoReg.
func (s RegSet) First() Reg { return Reg(bits.TrailingZeros32(uint32(s))) }

// Len returns the number of registers in s.
func (s RegSet) Len() int { return bits.OnesCount32(uint32(s)) }

// All iterates over s.
func (s RegSet) All(yield func(Reg) bool) {
	for ; s != 0 && yield(s.First()); s &= s - 1 {
	}
}

// For returns the registers that can hold a value of type t.
func (c *Convention) For(t uop.Type) RegSet {
	if t == uop.Float {
		return c.Floats
	}
	return c.Ints
}

// Result returns the register in which a Param or a Result arrives.
func (c *Convention) Result(v *uop.Value) Reg {
	if v.Type == uop.Float {
		return c.FloatArgs[v.Aux]
	}
	return c.IntArgs[v.Aux]
}

// Kind is the form of an operand.
type Kind uint8

const (
	None      Kind = iota
	Register       // Reg
	Immediate      // N
	Memory         // the word at Reg + Index<<Scale + N
	Address        // Reg + N
)

// Late marks an operand that depends on the layout of the frame. See Function.Resolve.
type Late uint8

const (
	Known        Late = iota
	SlotOf            // the spill slot of the value whose ID is N
	PastSlots         // N counts from AreaEnd
	AnchorOfCode      // the slot that keeps the code alive
)

// Operand is a place or a number.
type Operand struct {
	Kind Kind
	Reg  Reg
	detail
	N int64
}

// detail is apart because Go keeps in registers only structs of up to four fields.
type detail struct {
	Index Reg
	Scale uint8
	Late  Late
	// Hole, unless zero, asks the CPU to record under this number where it encodes N, which
	// then only stands for any number that needs as many bits.
	Hole uint8
}

// InReg returns the operand for a register.
func InReg(r Reg) Operand { return Operand{Register, r, detail{Index: NoReg}, 0} }

// Imm returns the operand for a number.
func Imm(n int64) Operand { return Operand{Immediate, NoReg, detail{Index: NoReg}, n} }

// At returns the operand for the word at base + offset; base may be NoReg.
func At(base Reg, offset int64) Operand {
	return Operand{Memory, base, detail{Index: NoReg}, offset}
}

// Indexed returns the memory operand o with index<<scale added to its address.
func (o Operand) Indexed(index Reg, scale uint8) Operand {
	o.Index, o.Scale = index, scale
	return o
}

// Slot returns the operand for v's spill slot.
func Slot(v *uop.Value) Operand {
	return Operand{Memory, NoReg, detail{Index: NoReg, Late: SlotOf}, int64(v.ID)}
}

// Is reports whether o is the register r.
func (o Operand) Is(r Reg) bool { return o.Kind == Register && o.Reg == r }

// Regs returns the registers that reading o needs.
func (o Operand) Regs() RegSet {
	if o.Kind == None {
		return 0
	}
	return o.Reg.Set() | o.Index.Set()
}

// Label names a place in a function's code. Negative labels are the CPU's stubs.
type Label int32

// Instr is an instruction. Micro-ops keep their meaning, with their arguments in A to D,
// but for these:
//
//	Load        Dst = A
//	Store       A = B
//	Cast        Dst = A, between any two operands: the only move
//	Branch      go to Label if Cond holds of A and B
//	Jump, GuardValid, the checked ops
//	            go to Label
//	GuardRoom   go to Label if the native stack is full or the address A is above the word B
//	CallGo      call Convention.Closure; Flags has a bit for each Ptr result
//	CallNative  call A, or else Label, with the area B
//	Return      pop a frame of A bytes and return
type Instr struct {
	Op              uop.Op
	Cond            uop.Cond
	Width           uop.Width
	Flags           uint8
	Label           Label
	Dst, A, B, C, D Operand
}

// Instructions that are no micro-ops.
const (
	OpMove = uop.OpCast

	OpEnter     = uop.NumOps + iota // push a frame of A bytes
	OpAlign                         // pad to the start of a loop
	OpAnchor                        // store the address of the bridge.Code in Dst
	OpIfMarking                     // go to Label if the collector is marking
	OpShade                         // shade the word at A, and B; Flags is 1 if a float register is live
	OpExitSite                      // note A, an exit site's number << 16 | its Ptr registers, and go to Label
	OpExitTail                      // finish an exit from a frame of A bytes
)

// Buffer is machine code with holes.
type Buffer struct {
	Text  []byte
	Holes []Hole
}

// Hole is a place in the code that is filled in later.
type Hole struct {
	At      int32
	Kind    HoleKind
	Size    uint8 // in bytes
	Operand uint8 // the Operand.Hole of an OperandHole
	Label   Label // of a BranchHole
}

// HoleKind says what goes in a hole.
type HoleKind uint8

const (
	OperandHole HoleKind = iota // an operand's N
	BranchHole                  // the way to a label
	CodeHole                    // the address of the bridge.Code
	PatchHole                   // Convention.Patch, when the code is invalidated
)

// Fit returns s with length n and every element zero, in the same memory if it can.
func Fit[T any](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, n, n+n/2)
	}
	s = s[:n]
	clear(s)
	return s
}
