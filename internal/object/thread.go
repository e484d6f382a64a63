package object

import (
	"sync"
	"sync/atomic"

	"github.com/taipan-py/taipan/internal/heap"
	"github.com/taipan-py/taipan/internal/jit/bridge"
)

// Thread is a Python thread. One goroutine at a time uses it, and every function that may run
// Python code or raise takes it.
type Thread struct {
	// State comes first, for machine code. Its Interrupt is non-zero when the thread should call Poll.
	bridge.State

	Frame            *Frame  // the innermost
	Top, Base, Limit uintptr // of the frame stack's current chunk
	Scratch          uintptr // machine code writes here what nobody reads
	Inside           uintptr // the Mutex that it holds as owner
	ID               uint32  // unique among the process's live threads, and reused
	RecursionLimit   int
	LinkLimit        int   // the least Frame.Link that is past RecursionLimit
	Handled          Value // the exception being handled, or zero
	Interp           *Interpreter

	// Pools are where machine code allocates. It empties their slots without a barrier, as it does frames'.
	Pools [heap.NumSizes]heap.Pool

	spareList *List // for draining numbers

	Ident   uint64 // threading.get_ident()
	Context Value  // the current contextvars.Context, or zero
	// TraceFunc and ProfileFunc are zero when unset. Tracing is set while either is, and no hook is running.
	TraceFunc, ProfileFunc Value
	Tracing, InHook        bool
	// AsyncGenFirstIter and AsyncGenFinalizer are the hooks of sys.set_asyncgen_hooks, or zero.
	AsyncGenFirstIter, AsyncGenFinalizer Value
	OriginDepth                          int // how many frames a new coroutine records for cr_origin
	Nursery                              any // belongs to package lifetime
	// HookedFrame is the frame whose event a hook is handling, and JumpPermit belongs to package vm.
	HookedFrame *FrameObject
	JumpPermit  uint8
	// Wake, if the thread has set it, ends its current blocking call early.
	Wake atomic.Pointer[func()]

	chunk   *stackChunk
	nesting int
	intSlab intSlab
	blocked atomic.Bool
	inRepr  []Value
	state   sync.Map

	pendingLock sync.Mutex
	pending     []func(*Thread) error
}

// MaxNesting bounds calls that nest on Go's stack, whose overflow would kill the process. A call
// counts one. Native recursion counts more, so that it stops about where CPython's stack would.
const (
	MaxNesting      = 200_000
	recursionWeight = 10
)

// allThreads maps the ID in a Mutex to its owner.
var allThreads struct {
	sync.RWMutex
	byID []*Thread
	free []uint32
}

func threadByID(id uint32) *Thread {
	allThreads.RLock()
	defer allThreads.RUnlock()
	return allThreads.byID[id-firstThreadID]
}

// newDetachedThread returns a thread that can make objects but not run code.
func newDetachedThread() *Thread {
	t := new(Thread)
	allThreads.Lock()
	defer allThreads.Unlock()
	if n := len(allThreads.free); n > 0 {
		t.ID, allThreads.free = allThreads.free[n-1], allThreads.free[:n-1]
		allThreads.byID[t.ID-firstThreadID] = t
	} else {
		t.ID = uint32(firstThreadID + len(allThreads.byID))
		allThreads.byID = append(allThreads.byID, t)
	}
	return t
}

// release frees the ID. The next thread to get it inherits the objects that this one owned.
func (t *Thread) release() {
	allThreads.Lock()
	defer allThreads.Unlock()
	allThreads.byID[t.ID-firstThreadID] = nil
	allThreads.free = append(allThreads.free, t.ID)
}

// Post has the thread run action at its next safe point. Any goroutine may call it.
func (t *Thread) Post(action func(*Thread) error) {
	t.pendingLock.Lock()
	t.pending = append(t.pending, action)
	t.Interrupt.Store(1)
	t.pendingLock.Unlock()
	if wake := t.Wake.Load(); wake != nil {
		(*wake)()
	}
}

// Poll runs what has been posted: signal handlers, finalisers, cancellation. Native code calls it
// in any loop that could run for long.
func (t *Thread) Poll() error {
	if t.Interrupt.Load() == 0 {
		return nil
	}
	return t.runPending()
}

func (t *Thread) runPending() error {
	for {
		t.pendingLock.Lock()
		if len(t.pending) == 0 {
			t.pending = nil
			t.Interrupt.Store(0)
			t.pendingLock.Unlock()
			return nil
		}
		action := t.pending[0]
		t.pending = t.pending[1:]
		if len(t.pending) == 0 {
			t.Interrupt.Store(0)
		}
		t.pendingLock.Unlock()
		if err := action(t); err != nil {
			return err
		}
	}
}

// Blocking runs a call that may wait. It must not touch Python objects.
func (t *Thread) Blocking(call func()) {
	t.blocked.Store(true)
	call()
	t.blocked.Store(false)
	if t.Interp.stopping.Load() {
		t.Interp.waitForWorld(t)
	}
}

// Unblocked runs code that may touch Python objects, from a callback that may be inside Blocking.
func (t *Thread) Unblocked(call func()) {
	was := t.blocked.Swap(false)
	if was && t.Interp.stopping.Load() {
		t.Interp.waitForWorld(t)
	}
	call()
	t.blocked.Store(was)
}

// Enter counts one level of recursion in native code, and raises RecursionError past the limit.
// where completes the message, as in " in comparison". Call Leave unless it fails.
func (t *Thread) Enter(where string) error {
	if t.nesting >= MaxNesting {
		return t.tooDeep(where)
	}
	t.nesting += recursionWeight
	return nil
}

// Leave undoes Enter.
func (t *Thread) Leave() { t.nesting -= recursionWeight }

// Nesting returns how much of MaxNesting is in use.
func (t *Thread) Nesting() int { return t.nesting }

func (t *Thread) tooDeep(where string) error {
	return t.RaiseValue(RecursionError, NewStr("maximum recursion depth exceeded"+where))
}

// EnterRepr reports false if v's repr is already being made. Otherwise, call LeaveRepr.
func (t *Thread) EnterRepr(v Value) bool {
	for _, open := range t.inRepr {
		if open == v {
			return false
		}
	}
	t.inRepr = append(t.inRepr, v)
	return true
}

// LeaveRepr undoes the last EnterRepr.
func (t *Thread) LeaveRepr() {
	last := len(t.inRepr) - 1
	t.inRepr[last] = Value{}
	t.inRepr = t.inRepr[:last]
}

// Protect runs body and, as a last resort, turns a Go panic in it into SystemError.
func (t *Thread) Protect(body func() error) (err error) {
	frame, top, nesting, reprs := t.Frame, t.Top, t.nesting, len(t.inRepr)
	mark := t.Mark()
	defer func() {
		if cause := recover(); cause != nil {
			t.Rewind(mark)
			t.Frame, t.nesting, t.Inside, t.inRepr = frame, nesting, 0, t.inRepr[:reprs]
			t.Pop(top)
			err = t.InternalError(cause)
		}
	}()
	return body()
}
