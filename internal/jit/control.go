package jit

import (
	"unsafe"

	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/jit/uop"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/vm"
)

// Micro-ops that move control within a frame, or out of it.

func (b *builder) Nop()          {}
func (b *builder) Jump()         { b.jump(b.target()) }
func (b *builder) Branch(v *val) { b.jumpIf(b.raw(v), b.target()) }

// Enter makes the frame's cells. A generator's were made with it.
func (b *builder) Enter() {
	act, g := b.act, b.g
	if !act.unit.HasCells() || act.unit.Suspends {
		return
	}
	fn, free := act.fn, 0
	if fn == nil {
		fn = boxedVal(g.Load(uop.Ptr, b.inFrame(act, frameFunc)))
	}
	for r, variable := range act.unit.Code.Variables {
		switch {
		case variable.Kind&bytecode.Free != 0:
			var closure *val
			if fn.isConst {
				closure = b.Known(fn.known.Function().Closure.Value())
			} else {
				closure = boxedVal(g.Load(uop.Ptr, uop.At(fn.boxed, unsafe.Offsetof(object.Function{}.Closure), uop.Immutable)))
			}
			b.set(uint16(r), b.tupleItemAt(closure, g.Int(int64(free))))
			free++
		case variable.Kind&bytecode.Cell != 0:
			b.set(uint16(r), b.newCell(b.get(uint16(r))))
		}
	}
}

func (b *builder) Loop() {
	head := b.target()
	h := b.act.loops[head]
	if h == nil {
		b.jump(head) // the end of a turn that was built apart
		return
	}
	b.count()
	// Loads are kept in registers round the loop. If another thread may store to them, the loop
	// starts afresh whenever Go wants the thread, and so sees the store within a time slice.
	if alone := &b.job.interp.Alone; b.job.tier == baselineTier || b.assume(alone) && alone.Changes() == 0 {
		b.g.Poll(b.newExit(exitPlain))
	} else {
		b.g.PollAndLeave(b.newExit(exitPlain))
	}
	b.closeLoop(head, h)
}

func (b *builder) Return(v *val) {
	g, act := b.g, b.act
	if act.parent != nil {
		b.returnToCaller(v)
		return
	}
	word := b.box(v)
	if b.state.seen {
		// A frame object outlives the call, with the variables as they are now.
		kept, plain := g.NewBlock(), g.NewBlock()
		kept.Cold = true
		g.Branch(g.Load(uop.Ptr, b.inFrame(act, frameObject)), kept, plain)
		after := b.state.clone()
		b.follow(edge{kept, b.state})
		b.writeFrames()
		g.CallGo(quiet((*object.Thread).EndFrame), g.Thread(), b.frame(act))
		g.Jump(plain)
		b.follow(edge{plain, after})
	}
	if act.unit.Suspends {
		b.finishGenerator()
		returned := b.errorWords(vm.ErrReturned)
		g.Return(word, returned[0], returned[1])
	} else {
		g.Return(word)
	}
	b.state = nil
}

// catcher returns the innermost frame's handler, if exceptions have been common at this instruction.
// Rare ones are left to the interpreter.
func (b *builder) catcher() *bytecode.Handler {
	if !b.act.info.raisesAt(b.pc) {
		return nil
	}
	if handler := b.act.unit.Code.HandlerAt(b.pc); handler != nil && int(handler.Target) > b.pc {
		return handler
	}
	return nil
}

// raiseUnless raises the error among a call's results, unless cond holds.
func (b *builder) raiseUnless(cond *uop.Value, results uop.Results) {
	if b.catcher() == nil {
		b.g.Guard(cond, b.newExit(exitRaise, results[:]...))
		return
	}
	fine, raised := edge{b.g.NewBlock(), b.state}, edge{b.g.NewBlock(), b.state.clone()}
	raised.block.Cold = true
	b.g.Branch(cond, fine.block, raised.block)
	b.follow(raised)
	b.raise(results)
	b.follow(fine)
}

func (b *builder) raise(results uop.Results) {
	handler := b.catcher()
	if handler == nil {
		b.g.Leave(b.newExit(exitRaise, results[:]...))
		b.state = nil
		return
	}
	exception := b.callOut(loud(vm.Catch), b.g.Thread(), b.frame(b.act), results[1], results[2])[0]
	b.handle(handler, boxedVal(exception))
}

func (b *builder) handle(handler *bytecode.Handler, exception *val) {
	b.set(handler.Register, exception)
	b.jump(int(handler.Target))
}

func (b *builder) Reraise(exception *val) {
	if handler := b.act.unit.Code.HandlerAt(b.pc); handler != nil && int(handler.Target) > b.pc {
		b.handle(handler, exception)
		return
	}
	b.g.Leave(b.newExit(exitPlain))
	b.state = nil
}

func (b *builder) Handled() *val {
	handled := b.g.Load(uop.Ptr, b.inThread(threadHandled))
	return boxedVal(b.g.Select(handled, handled, b.g.Ptr(object.None.Pointer())))
}

func (b *builder) SetHandled(v *val) {
	g, word := b.g, b.box(v)
	g.StoreBarrier(b.inThread(threadHandled), g.Select(g.Compare(uop.Eq, word, g.Ptr(object.None.Pointer())), g.Ptr(nil), word))
}
