package amd64

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"golang.org/x/arch/x86/x86asm"

	"github.com/taipan-py/taipan/internal/jit/machine"
	"github.com/taipan-py/taipan/internal/jit/uop"
)

func decode(t *testing.T, text []byte) (all []x86asm.Inst) {
	t.Helper()
	for rest := text; len(rest) > 0; {
		inst, err := x86asm.Decode(rest, 64)
		if err != nil {
			t.Fatalf("% x: %v", text, err)
		}
		all, rest = append(all, inst), rest[inst.Len:]
	}
	return all
}

func named(r reg) x86asm.Reg {
	switch {
	case r == machine.NoReg:
		return 0
	case r.IsFloat():
		return x86asm.X0 + x86asm.Reg(r-x0)
	}
	return x86asm.RAX + x86asm.Reg(r)
}

func TestEveryAddressingMode(t *testing.T) {
	registers := []reg{machine.NoReg}
	for r := range x0 {
		registers = append(registers, r)
	}
	for _, base := range registers {
		for _, index := range registers {
			for i, offset := range []int64{0, 127, -128, 128, math.MinInt32} {
				if index == rsp {
					continue
				}
				to, scale := (base+3*index+reg(i))%(2*x0), uint8(i%4)
				e := encoder{new(machine.Buffer)}
				e.move(in(to), machine.At(base, offset).Indexed(index, scale))
				got := decode(t, e.Text)
				m, _ := got[0].Args[1].(x86asm.Mem)
				if len(got) != 1 || got[0].Args[0] != named(to) || m.Base != named(base) || m.Index != named(index) ||
					int32(m.Disp) != int32(offset) || index != machine.NoReg && m.Scale != 1<<scale {
					t.Fatalf("%v = [%v + %v<<%d + %d] is encoded as %v", named(to), named(base), named(index), scale, offset, got)
				}
			}
		}
	}
}

func TestInstructions(t *testing.T) {
	type I = machine.Instr
	imm, slot := machine.Imm, machine.At(r13, 0)
	for _, test := range []struct {
		instr      I
		text, code string
	}{
		{I{Op: machine.OpMove, Dst: in(r9), A: imm(0)}, "xor r9d, r9d", "4533c9"},
		{I{Op: machine.OpMove, Dst: in(rax), A: imm(math.MaxUint32)}, "mov eax, -0x1", "b8ffffffff"},
		{I{Op: machine.OpMove, Dst: in(rax), A: imm(-2)}, "mov rax, -0x2", "48c7c0feffffff"},
		{I{Op: machine.OpMove, Dst: slot, A: imm(1 << 40)}, "mov r11, 0x10000000000; mov qword ptr [r13], r11", "49bb00000000000100004d895d00"},
		{I{Op: machine.OpMove, Dst: in(x0 + 9), A: in(rsi)}, "movq xmm9, rsi", "664c0f6ece"},
		{I{Op: uop.OpStore, Width: uop.U8, A: machine.At(rax, 0), B: in(rsi)}, "mov byte ptr [rax], sil", "408830"},
		{I{Op: uop.OpStore, Width: uop.S16, A: machine.At(r12, 0), B: imm(5)}, "mov word ptr [r12], 0x5", "6641c704240500"},
		{I{Op: uop.OpExtend, Width: uop.U8, Dst: in(rax), A: in(rdi)}, "movzx eax, dil", "400fb6c7"},
		{I{Op: uop.OpAdd, Dst: in(rax), A: in(rbp), B: in(r12)}, "lea rax, ptr [rbp+r12]", "4a8d442500"},
		{I{Op: uop.OpSub, Dst: in(rax), A: in(rbx), B: in(rax)}, "mov r11, rbx; sub r11, rax; mov rax, r11", "4c8bdb4c2bd8498bc3"},
		{I{Op: uop.OpMul, Dst: in(rax), A: in(rbx), B: imm(9)}, "lea rax, ptr [rbx+8*rbx]", "488d04db"},
		{I{Op: uop.OpRem, Dst: in(rbx), A: in(rcx), B: in(rdx)}, "mov r11, rdx; mov rax, rcx; cqo; idiv r11; mov rbx, rdx", "4c8bda488bc1489949f7fb488bda"},
		{I{Op: uop.OpFFloor, Dst: in(x0 + 8), A: in(x0 + 8)}, "roundsd xmm8, xmm8, 0x9", "66450f3a0bc009"},
		{I{Op: uop.OpBranch, Cond: uop.FEq, A: in(x0), B: in(x0 + 1)}, "ucomisd xmm1, xmm0; jp .+0x6; jz .+0x0", "660f2ec87a060f8400000000"},
		{I{Op: uop.OpSelect, Cond: uop.Lt, Dst: in(rax), A: slot, B: imm(3), C: in(rax), D: in(r8)}, "cmp qword ptr [r13], 0x3; cmovnl rax, r8", "49837d0003490f4dc0"},
	} {
		var b machine.Buffer
		new(cpu).Emit(&b, &test.instr)
		var lines []string
		for _, inst := range decode(t, b.Text) {
			lines = append(lines, x86asm.IntelSyntax(inst, 0, nil))
		}
		if text, code := strings.Join(lines, "; "), fmt.Sprintf("%x", b.Text); text != test.text || code != test.code {
			t.Errorf("got %s (%s), want %s (%s)", text, code, test.text, test.code)
		}
	}
}

// In a position-independent executable the runtime's variables are beyond a 32-bit address.
func TestDistantAddress(t *testing.T) {
	e := encoder{new(machine.Buffer)}
	if got := e.absolute(1<<40, r12); got != machine.At(r12, 0) || decode(t, e.Text)[0].Args[1] != x86asm.Imm(1<<40) {
		t.Errorf("got %+v after % x", got, e.Text)
	}
}
