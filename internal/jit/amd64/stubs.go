package amd64

import (
	"github.com/taipan-py/taipan/internal/jit/bridge"
	"github.com/taipan-py/taipan/internal/jit/machine"
	"github.com/taipan-py/taipan/internal/jit/uop"
)

// The stubs. The label of each is its complement.
const (
	callGoStub machine.Label = iota
	barrierStub
	barrierSavingFloatsStub
	exitStub
	enterStub
	resumeStub
	checkStub
	settleStub
	numStubs
)

// A call of callGoStub or checkStub is followed by a TEST of AL whose operand has a bit for
// each of RAX, RBX and RCX that holds a pointer. It is read only while the collector marks.
const (
	threePointers = 7
	unchecked     = 0x80 // the caller sees to the collector itself
)

func (c *cpu) installStubs() (err error) {
	e := encoder{new(machine.Buffer)}
	for stub, write := range [numStubs]func(encoder){
		callGoStub: c.callGo, barrierStub: c.barrier, barrierSavingFloatsStub: c.barrierSavingFloats,
		exitStub: c.exit, enterStub: c.enter, resumeStub: c.resume, checkStub: c.check, settleStub: c.settle,
	} {
		e.align(loopAlignment)
		c.at[stub] = e.here()
		write(e)
	}
	for _, h := range e.Holes {
		c.Fill(e.Text, h, int64(c.at[^h.Label])-int64(h.At))
	}
	if c.stubs, err = bridge.NewCode(len(e.Text)); err != nil {
		return err
	}
	c.stubs.Install(&bridge.Image{Text: e.Text})
	bridge.EnterStub, bridge.ResumeStub = c.Stub(^enterStub), c.Stub(^resumeStub)
	return nil
}

func onStack(words int) operand { return machine.At(rsp, 8*int64(words)) }

func (e encoder) popWords(n int) { e.arith(add, in(rsp), machine.Imm(8*int64(n))) }

func (e encoder) testBit(r reg, bit int) {
	e.op(unary, testImm, in(r))
	e.number(machine.Imm(1<<bit), 4)
}

// loadIfBit loads a word if a bit of mask is set, and else zero.
func (e encoder) loadIfBit(to reg, from operand, mask reg, bit int) {
	e.moveToInt(to, machine.Imm(0))
	e.testBit(mask, bit)
	e.op(cmov|opcode(notEqual), to, from)
}

// loadMark loads into R12 the operand of the TEST at a return address.
func (e encoder) loadMark(returnAddress operand) {
	e.moveToInt(r12, returnAddress)
	e.op(movzxByte, r12, machine.At(r12, 1))
}

func (e encoder) callFunc(closure uintptr, mark byte) {
	e.moveToInt(rdx, machine.Imm(int64(closure)))
	e.call(^callGoStub)
	e.bytes(testAL, mark)
}

func (e encoder) toNativeStack() {
	e.move(field(bridge.GoSPOffset), in(rsp)) // anew each time, for Go moves its stacks
	e.move(in(rsp), field(bridge.SPOffset))
}

func (e encoder) toGo(address uintptr) {
	e.move(in(rsp), field(bridge.GoSPOffset))
	e.moveToInt(r12, machine.Imm(int64(address)))
	e.op(indirect, jumpRM, in(r12))
}

// enter starts the bridge.Code in RCX, with its arguments in RAX and RBX.
func (c *cpu) enter(e encoder) {
	e.toNativeStack()
	e.moveToFloat(floatZero, machine.Imm(0))
	e.call(^checkStub)
	e.bytes(testAL, threePointers)
	e.op(indirect, callRM, machine.At(rcx, int64(bridge.EntryOffset)))
	e.toGo(c.link.Return)
}

// callGo calls the func value in RDX. Beyond what that changes, it destroys only R12 and RBP.
func (c *cpu) callGo(e encoder) {
	e.push(in(area))
	e.move(field(bridge.SPOffset), in(rsp))
	e.toGo(c.link.CallGo)
}

// resume is the second half of callGo.
func (c *cpu) resume(e encoder) {
	e.toNativeStack()
	e.pop(area)
	c.check(e)
}

// check returns once the thread may run machine code: at once, unless the collector marks.
func (c *cpu) check(e encoder) {
	c.testMarking(e, r12)
	marking := e.skip(notEqual)
	e.bytes(ret)
	e.land(marking)
	e.loadMark(onStack(0))
	e.arith(cmp, in(r12), machine.Imm(unchecked))
	done := e.skip(equal)
	e.op(test, r12, in(r12))
	e.jump(notEqual, ^settleStub)
	c.compareCycle(e)
	e.jump(notEqual, ^settleStub)
	e.land(done)
	e.bytes(ret)
}

func (c *cpu) compareCycle(e encoder) {
	e.moveToInt(r12, e.absolute(c.link.Canary, r12))
	e.arith(cmp, in(r12), field(bridge.CycleOffset))
}

// settle calls the bridge's function of that name until no new cycle has begun meanwhile.
func (c *cpu) settle(e encoder) {
	saved := []reg{rax, rbx, rcx, x0}
	e.popWords(-len(saved))
	for i, r := range saved {
		e.move(onStack(i), in(r))
	}
	e.loadMark(onStack(len(saved)))
	for i, r := range convention.IntArgs[1:4] {
		e.loadIfBit(r, onStack(i), r12, i)
	}
	e.move(in(rax), in(thread))
	e.callFunc(c.link.Settle, unchecked)
	for i, r := range saved {
		e.move(in(r), onStack(i))
	}
	e.popWords(len(saved))
	c.testMarking(e, r12)
	done := e.skip(equal)
	c.compareCycle(e)
	e.jump(notEqual, ^settleStub)
	e.land(done)
	e.bytes(ret)
}

// barrier shades the word that R11 points to and the one that its caller pushed, which it
// pops. It preserves the other integer registers. The runtime's routine, which is no safe
// point, returns in R11 where to put the two.
func (c *cpu) barrier(e encoder) {
	for _, r := range []reg{r12, rbp, rdx, scratch} {
		e.push(in(r))
	}
	e.callFunc(c.link.BarrierBuffer, unchecked)
	e.pop(rdx)
	for i, word := range []operand{machine.At(rdx, 0), onStack(4)} {
		e.moveToInt(rdx, word)
		e.move(machine.At(r11, 8*int64(i)), in(rdx))
	}
	for _, r := range []reg{rdx, rbp, r12} {
		e.pop(r)
	}
	e.bytes(retPop, 8, 0)
}

// barrierSavingFloats is barrier for when float registers are live: flushing the runtime's buffer may destroy them.
func (c *cpu) barrierSavingFloats(e encoder) {
	n := convention.Floats.Len()
	e.popWords(-n)
	for i := range n {
		e.move(onStack(i), in(x0+reg(i)))
	}
	e.push(onStack(n + 1))
	e.call(^barrierStub)
	for i := range n {
		e.move(in(x0+reg(i)), onStack(i))
	}
	e.popWords(n)
	e.bytes(retPop, 8, 0)
}

// exit saves the registers, calls the handler and returns its results from the function,
// whose bridge.Code is in R11. The function has pushed its frame's size and then the site's
// word, which takes the place of the last register.
func (c *cpu) exit(e encoder) {
	const last = bridge.NumRegisters - 1
	e.popWords(-last)
	for r := range (convention.Ints | convention.Floats).All {
		e.move(onStack(int(r)), in(r))
	}
	e.moveToInt(rbx, onStack(last))
	e.moveToInt(rsi, field(bridge.PointersOffset))
	for r := range convention.Ints.All {
		e.loadIfBit(rdx, onStack(int(r)), rbx, int(r))
		e.move(machine.At(rsi, 8*int64(r)), in(rdx))
	}
	e.moveToInt(rax, in(thread))
	e.shift(&machine.Instr{Op: uop.OpShr, Dst: in(rbx), A: in(rbx), B: machine.Imm(int64(machine.FirstFloat))})
	e.moveToInt(rcx, in(scratch))
	e.moveToInt(rdi, in(area))
	e.moveToInt(rsi, in(rsp))
	e.callFunc(c.link.Exited, threePointers)
	e.popWords(bridge.NumRegisters)
	e.pop(scratch)
	e.arith(add, in(rsp), in(scratch))
	e.bytes(ret)
}
