// Package amd64 is the JIT's x86-64 CPU: an encoder, the instructions for each micro-op,
// and the stubs that pass control between machine code and Go. It needs SSE4.1.
package amd64

import (
	"encoding/binary"
	"sync"

	"github.com/taipan-py/taipan/internal/jit/bridge"
	"github.com/taipan-py/taipan/internal/jit/machine"
	"github.com/taipan-py/taipan/internal/jit/uop"
)

type cpu struct {
	link  bridge.Linkage
	stubs *bridge.Code
	at    [numStubs]int // offsets in stubs
}

var host struct {
	sync.Once
	cpu machine.Target
	err error
}

// New returns the CPU, or why machine code cannot run here. The first call installs the stubs.
func New() (machine.Target, error) {
	host.Do(func() {
		c := new(cpu)
		if c.link, host.err = bridge.Link(); host.err != nil {
			return
		}
		if host.err = c.installStubs(); host.err == nil {
			host.cpu = c
		}
	})
	return host.cpu, host.err
}

// The argument registers are those of Go's internal convention.
var convention = machine.Convention{
	Ints:         0xffff &^ (1<<rsp | 1<<scratch | 1<<area | 1<<goroutine | 1<<thread),
	Floats:       1<<floatScratch - 1<<x0,
	Thread:       thread,
	Area:         area,
	Stack:        rsp,
	Scratch:      scratch,
	FloatScratch: floatScratch,
	IntArgs:      []reg{rax, rbx, rcx, rdi, rsi, r8, r9, r10},
	FloatArgs:    []reg{x0, x0 + 1, x0 + 2, x0 + 3},
	Closure:      rdx,
	NewArea:      rsi,
	Patch:        jumpRel,
}

func (*cpu) Convention() *machine.Convention { return &convention }

func (*cpu) Immediate(op uop.Op, n int64) bool { return fits32(n) && !usesPair(op) }

func (*cpu) Memory(op uop.Op) bool { return op.IsPure() || op.IsChecked() || op.HasCond() }

// usesPair reports whether op works on RDX:RAX.
func usesPair(op uop.Op) bool { return op >= uop.OpMulHigh && op <= uop.OpRem }

func (*cpu) Clobbers(v *uop.Value) machine.RegSet {
	switch {
	case usesPair(v.Op):
		return rax.Set() | rdx.Set()
	case v.Op >= uop.OpShl && v.Op <= uop.OpSar && v.Args[1].Op != uop.OpConst:
		return rcx.Set()
	}
	return 0
}

func (*cpu) Fill(text []byte, h machine.Hole, n int64) {
	if h.Kind == machine.BranchHole {
		n -= int64(h.Size) // a branch counts from its end
	}
	switch text = text[h.At:]; h.Size {
	case 1:
		text[0] = byte(n)
	case 2:
		binary.LittleEndian.PutUint16(text, uint16(n))
	case 4:
		binary.LittleEndian.PutUint32(text, uint32(n))
	default:
		binary.LittleEndian.PutUint64(text, uint64(n))
	}
}

func (c *cpu) Stub(l machine.Label) uintptr { return c.stubs.Entry() + uintptr(c.at[^l]) }
