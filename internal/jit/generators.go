package jit

import (
	"unsafe"

	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/jit/uop"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/vm"
)

// Each place where a generator resumes is an entry of its own, whose code runs to the next yield.

const (
	generatorState  = unsafe.Offsetof(object.Generator{}.State)
	generatorMutex  = unsafe.Offsetof(object.Generator{}.Mutex)
	generatorEntry  = unsafe.Offsetof(object.Generator{}.Entry)
	generatorOrigin = unsafe.Offsetof(object.Generator{}.Origin)
	generatorFrame  = unsafe.Offsetof(object.Generator{}.Frame)
)

func stateOf(generator *uop.Value) uop.Mem {
	return uop.At(generator, generatorState, uop.Volatile).Sized(uop.U32)
}

// receive is vm.Receive. It returns where the frame carries on.
func (b *builder) receive(entry *vm.Entry) int {
	b.exchangeHandled()
	sent := boxedVal(b.g.Param(1))
	if entry.Drain != object.NoDrain {
		sent = b.Known(object.None)
	}
	if entry.Op == bytecode.Yield {
		b.set(b.site.A, sent)
		return entry.PC + 1
	}
	b.set(b.site.B+1, sent)
	return entry.PC
}

func (b *builder) exchangeHandled() {
	if saved := b.site.C; saved != bytecode.NoRegister {
		own, callers := b.get(saved), b.Handled()
		b.SetHandled(own)
		b.set(saved, callers)
	}
}

// Yield suspends, unless the consumer has said what else to do with the item.
func (b *builder) Yield(v *val) {
	g, drain := b.g, b.job.entry.Drain
	switch into := objectVal(g.Param(1), object.ListType); drain {
	case object.NoDrain:
		b.yield(b.box(v))
		return
	case object.DrainFalse, object.DrainTrue:
		b.yieldIf(g.IsZero(b.raw(b.Identical(v, b.Known(object.NewBool(drain == object.DrainTrue))))), v)
	case object.DrainNumbers:
		yields := g.Compare(uop.AboveEq, b.lengthOf(into, object.KindList), g.Int(object.DrainedNumbers))
		if v = b.boxForStore(v); !v.tagged {
			yields = g.Or(yields, b.isPointer(v.boxed))
		}
		b.yieldIf(yields, v)
		b.Append(into, v)
	default:
		const between = 1<<16 - 1 // checks on memory
		b.yieldIf(g.Compare(uop.Eq, g.And(b.lengthOf(into, object.KindList), g.Int(between)), g.Int(between)), v)
		b.Append(into, v)
	}
	b.set(b.site.A, b.Known(object.None))
}

func (b *builder) yield(word *uop.Value) {
	g, act := b.g, b.act
	b.exchangeHandled()
	b.writeFrames()
	for r := act.unit.NumVariables; r < act.unit.FrameWords-object.FrameWords; r++ {
		if act.info.live.Live(b.pc, r) && (r != int(b.site.B) || b.instr().Op != bytecode.Yield || act.info.live.Live(b.pc+1, r)) {
			b.store(act, r)
		}
	}
	generator := g.AsPtr(g.Sub(b.frame(act), g.Int(int64(generatorFrame))))
	if entry := act.unit.EntryAt(b.pc); entry != b.job.entry {
		g.Store(uop.At(generator, generatorEntry, uop.Volatile), b.pointer(entry))
	}
	if vm.SuspendedInHandler != nil && act.unit.Code.HandlerAt(b.pc) != nil {
		g.CallGo(quiet(vm.SuspendedInHandler), g.Thread(), generator)
	}
	g.Store(b.inFrame(act, frameBack), g.Int(0)) // no barrier: the frame below is alive anyway
	g.Store(stateOf(generator), g.Int(object.GeneratorSuspended))
	g.Return(word)
	b.state = nil
}

// finishGenerator is vm.FinishGenerator, for a frame that has no frame object.
func (b *builder) finishGenerator() {
	g, act := b.g, b.act
	registers := act.unit.FrameWords - object.FrameWords
	if registers > maxInlineDisplay {
		g.CallGo(quiet(vm.FinishGenerator), g.Thread(), b.frame(act))
		return
	}
	for r := range registers {
		g.StoreBarrier(b.inFrame(act, registerOffset(r)), g.Ptr(nil))
	}
	g.Store(b.inFrame(act, frameBack), g.Int(0))
	g.Store(stateOf(g.AsPtr(g.Sub(b.frame(act), g.Int(int64(generatorFrame))))), g.Int(object.GeneratorFinished))
}

// yieldIf suspends with v if cond holds.
func (b *builder) yieldIf(cond *uop.Value, v *val) {
	v = b.latest(v)
	yielding, otherwise := edge{b.g.NewBlock(), b.state.clone()}, edge{b.g.NewBlock(), b.state}
	b.g.Branch(cond, yielding.block, otherwise.block)
	yielding.block.Cold = b.job.entry.Drain != object.NoDrain
	b.follow(yielding)
	b.yield(b.box(v))
	b.follow(otherwise)
}

func (b *builder) Unstarted(generator *val) {
	b.guard(b.g.Compare(uop.Eq, b.g.Load(uop.Int, stateOf(generator.boxed)), b.g.Int(object.GeneratorCreated)))
}

// Resume claims a generator and calls the code of the place where it is suspended.
func (b *builder) Resume(link vm.Link, generator, sent *val) {
	g, p, word := b.g, generator.boxed, b.box(sent)
	// Only None can be sent to one that has not started.
	least := g.Compare(uop.Ne, word, g.Ptr(object.None.Pointer()))
	current := func() *uop.Value { return g.Load(uop.Int, stateOf(p)) }
	b.guard(g.Compare(uop.BelowEq, g.Sub(current(), least), g.Sub(g.Int(object.GeneratorSuspended), least)))
	b.guard(b.lock(p, generatorMutex))
	g.Store(stateOf(p), g.Int(object.GeneratorRunning))
	b.unlock()

	if link == vm.ToDelegation {
		b.storeRange(int(b.site.B), 1) // for gi_yieldfrom
	}
	b.writeFrames()
	frame := g.AsPtr(g.Add(p, g.Int(int64(generatorFrame))))
	b.writeLink(frame, b.act, vm.ToNative)
	results := b.callEntry(g.Load(uop.Int, uop.At(p, generatorEntry, uop.Volatile)), frame, word)

	if link == vm.ToDelegation {
		b.yieldIf(g.IsZero(results[1]), boxedVal(results[0]))
		b.raiseUnless(b.isSignal(results, vm.ErrReturned), results)
		b.set(b.site.A, boxedVal(results[0]))
		return
	}
	ended, yielded := edge{g.NewBlock(), b.state.clone()}, edge{g.NewBlock(), b.state}
	g.Branch(results[1], ended.block, yielded.block)
	b.follow(ended)
	b.raiseUnless(b.isSignal(results, vm.ErrReturned), results)
	b.jump(b.target())
	b.follow(yielded)
	b.set(b.site.A, boxedVal(results[0]))
}

// newGenerator is the call of a function that suspends, whose parameters are bound.
func (b *builder) newGenerator(fn *val, unit *vm.Unit, params []*val) *val {
	g, words := b.g, make([]*uop.Value, len(params))
	for i, param := range params {
		words[i] = b.box(param)
	}
	p := b.allocate(object.GeneratorWords(unit.FrameWords - object.FrameWords))
	for _, field := range []struct {
		offset uintptr
		word   *uop.Value
	}{
		{0, b.pointer(&unit.GeneratorType().Root)},
		{generatorMutex, b.threadID()},
		{generatorEntry, b.pointer(unit.Start)},
		{generatorOrigin, b.pointer(b.site)},
		{generatorFrame + frameFunc, fn.boxed},
		{generatorFrame + frameUnit, b.pointer(unit)},
		{generatorFrame + frameIP, b.pointer(&unit.Sites[0])},
	} {
		g.Store(uop.At(p, field.offset, uop.Volatile), field.word)
	}
	for i, word := range words {
		g.Store(uop.At(p, generatorFrame+registerOffset(i), uop.Volatile), word)
	}
	if unit.GeneratorType() == object.CoroutineType && !b.act.unit.AwaitsAtOnce(b.pc) {
		b.callOut(loud(startCoroutine), g.Thread(), p)
	} else if unit.HasCells() {
		g.CallGo(quiet(vm.MakeCells), g.AsPtr(g.Add(p, g.Int(int64(generatorFrame)))))
	}
	return objectVal(p, unit.GeneratorType())
}

func startCoroutine(t *object.Thread, g *object.Generator) { vm.StartGenerator(t, g, false) }
