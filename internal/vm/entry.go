package vm

import (
	"errors"
	"math"
	"sync/atomic"
	"unsafe"

	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/jit/bridge"
	"github.com/taipan-py/taipan/internal/object"
)

// Entry is a place where machine code can take over a frame: the start of a function, the head of a
// loop, or the resumption of a generator. It is also the generic cache of the instruction there.
//
// The code is given the frame and what was sent. If InFrame, its area starts at the frame, which is
// the last on the stack; otherwise it is new space.
type Entry struct {
	Cache
	// Address is Code's entry point, or zero while there is no code.
	Address uintptr
	Code    atomic.Pointer[bridge.Code]
	// Heat counts down to the next call of Hot. Threads may lose each other's counts.
	Heat int32
	PC   int
	// A generator's entry has a twin for each way of draining it. A twin's code is given the list to
	// drain into, in place of what is sent, which is None.
	Drain object.Drain
	twins object.Shared[[object.NumDrains]Entry]
	// Compiler is the JIT's own record.
	Compiler any
}

// Hot is set by the JIT, which it tells that an entry's Heat has run out.
var Hot func(t *Thread, e *Entry)

// Signals that pass for errors between the interpreter, helpers and machine code.
var (
	// ErrReturned accompanies the value that a generator's frame returns.
	ErrReturned = errors.New("the generator returned")
	// ErrYielding accompanies a value that a YieldFrom passes on.
	ErrYielding = errors.New("the delegate yielded")
	// ErrExited is what machine code returns when the interpreter is to carry on from t.Frame.
	ErrExited = errors.New("machine code exited")
)

// Code specialises on its second call or its first turn round a loop, so code that runs once pays nothing.
const warmUp = 2

func (e *Entry) init(t *Thread, u *Unit, op bytecode.Op, pc int) *Entry {
	e.Op, e.Unit, e.PC, e.Heat = op, u, pc, 1
	if op == bytecode.Enter && t.Interp.JIT != object.JITEager {
		e.Heat = warmUp
	}
	return e
}

func (e *Entry) draining(t *Thread, how object.Drain) *Entry {
	twins := e.twins.Load()
	if twins == nil {
		twins = new([object.NumDrains]Entry)
		for i := range twins {
			twins[i].init(t, e.Unit, e.Op, e.PC).Drain = object.Drain(i)
		}
		e.twins.Store(twins)
	}
	return &twins[how]
}

// received returns what was sent to the generator.
func (e *Entry) received(sent Value) Value {
	if e.Drain != object.NoDrain {
		return object.None
	}
	return sent
}

// InFrame reports whether the code's area starts at its frame.
func (e *Entry) InFrame() bool { return e.Op == bytecode.Enter && !e.Unit.Suspends }

// warm counts an arrival, and reports whether there is now code to run.
//
//go:norace
func (e *Entry) warm(t *Thread) bool {
	if e.Heat--; e.Heat > 0 {
		return false
	}
	e.Unit.warm.Store(true)
	e.Heat = math.MaxInt32
	if Hot != nil && t.Interp.JIT != object.JITOff {
		Hot(t, e)
	}
	return e.Address != 0
}

// AreaHeadroom is how many words, for a callee's frame, code may want beyond its own area.
const AreaHeadroom = 128

// runCompiled runs an entry's code. Unless that gives ErrExited or an exception, which are for
// t.Frame, the frame has returned or yielded.
func runCompiled(t *Thread, f *Frame, e *Entry, sent Value) (Value, error) {
	code, top, area := e.Code.Load(), t.Top, frameAddress(f)
	if code == nil {
		return Value{}, e.Decline(t, f, sent)
	}
	if t.ShadeFrames == nil {
		prepareThread(t)
	}
	if !e.InFrame() {
		area = top
		if words := code.AreaBytes()/8 + AreaHeadroom; top+8*uintptr(words) > t.Limit {
			area = uintptr(t.Push(words))
			t.Top = area
		}
	}
	result, err, ran := bridge.Run(&t.State, code, *(*unsafe.Pointer)(unsafe.Pointer(&area)), unsafe.Pointer(f), sent.Pointer())
	switch {
	case !ran:
		t.Pop(top)
		return Value{}, e.Decline(t, f, sent)
	case err != nil && err != ErrReturned:
	case e.Unit.Suspends:
		t.Pop(top)
	default:
		t.Pop(frameAddress(f))
	}
	return object.FromPointer(result), err
}

func prepareThread(t *Thread) {
	t.ShadeFrames = shadeFrames
	for i := range t.Pools {
		t.Pools[i].Reset()
	}
}

// enter is run, for a frame linked ToGo, by way of the entry's code if it has any.
func enter(t *Thread, f *Frame, e *Entry, how startMode, sent Value) (Value, error) {
	if e.Address == 0 || t.Tracing {
		return run(t, f, how, e.received(sent), nil)
	}
	back := f.Back
	result, err := runCompiled(t, f, e, sent)
	if err == nil || err == ErrReturned {
		t.Frame = back
		return result, err
	}
	if err == ErrExited {
		err = t.Poll()
	}
	return run(t, f, proceeding, result, err)
}

// Decline does what the entry's code would have done first, so that the interpreter can carry on.
func (e *Entry) Decline(t *Thread, f *Frame, sent Value) (err error) {
	switch t.Frame = f; e.Op {
	case bytecode.Enter:
		f.IP = e.Unit.Address(0)
		if err = Prologue(t, f); err == nil {
			f.IP = e.Unit.Address(1)
		}
	case bytecode.Loop:
		f.IP = e.Unit.Address(e.PC)
	default:
		err = Receive(t, f, e.received(sent))
	}
	if err == nil {
		err = ErrExited
	}
	return err
}

func shadeFrames(state *bridge.State) {
	t := (*Thread)(unsafe.Pointer(state))
	for i := range t.Pools {
		state.Shade(t.Pools[i].Held())
	}
	t.EachStackChunk(func(words []Value) {
		state.Shade(unsafe.Slice((*unsafe.Pointer)(unsafe.Pointer(&words[0])), len(words)))
	})
}

// Interpret runs a frame that machine code has pushed or linked for an entry that has no code. Its
// parameters are bound; its other variables may hold anything.
func Interpret(t *Thread, area uintptr, f *Frame, sent Value) (Value, error) {
	u, how := UnitOf(f.Unit), resuming
	if t.Top = area; !u.Suspends {
		clear(f.Registers(u.NumParams, u.NumVariables-u.NumParams))
		t.Top, how = area+8*uintptr(u.FrameWords), starting
	}
	return finishForNative(t, area, f, how, sent, nil)
}

// Continue finishes, for machine code that called it, a call whose own code has exited with err.
func Continue(t *Thread, area uintptr, f *Frame, result Value, err error) (Value, error) {
	if err == ErrExited {
		err = t.Poll()
	}
	return finishForNative(t, area, f, proceeding, result, err)
}

func finishForNative(t *Thread, area uintptr, f *Frame, how startMode, sent Value, err error) (Value, error) {
	f.Link += int(ToGo - ToNative)
	result, err := run(t, f, how, sent, err)
	t.Pop(area)
	return result, err
}
