// Package thread is the _thread module. A Python thread is a goroutine; docs/threads.md says what
// programs may rely on.
package thread

import (
	"fmt"
	"math"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/taipan-py/taipan/internal/modules/signal"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/oscall"
	"github.com/taipan-py/taipan/internal/wait"
)

//go:generate go run ../../gen/natives

type (
	// Value is any Python object.
	Value = object.Value
	// Thread is a Python thread.
	Thread = object.Thread
)

var (
	module     = object.DefineModule("_thread", "The primitives under the threading module.")
	handleType = object.NewType(object.TypeSpec{Name: "_thread._ThreadHandle"})
)

// maxThreads keeps clear of the 10,000 kernel threads at which Go ends the process.
const maxThreads = 9000

var threadsInProcess atomic.Int32

type moduleState struct {
	running   atomic.Int64
	stackSize atomic.Int64

	mutex    sync.Mutex
	joinable map[*handle]struct{} // the threads that shutdown waits for
}

func (state *moduleState) setJoinable(h *handle, joinable bool) {
	state.mutex.Lock()
	defer state.mutex.Unlock()
	if state.joinable == nil {
		state.joinable = map[*handle]struct{}{}
	}
	if joinable {
		state.joinable[h] = struct{}{}
	} else {
		delete(state.joinable, h)
	}
}

func (state *moduleState) anyJoinable(except uint64) *handle {
	state.mutex.Lock()
	defer state.mutex.Unlock()
	for h := range state.joinable {
		if h.ident.Load() != except {
			return h
		}
	}
	return nil
}

//taipan:exec module
func exec(t *Thread, m *object.Module) error {
	for _, typ := range [...]*object.Type{handleType, lockType, recursiveLockType, localType, exceptHookArgs.Type} {
		m.AddType(t, typ)
	}
	m.Add(t, "LockType", lockType.Value())
	m.Add(t, "error", object.RuntimeError.Value())
	m.Add(t, "TIMEOUT_MAX", object.NewFloat(math.Floor(time.Duration(math.MaxInt64).Seconds())))
	m.Add(t, "_NAME_MAXLEN", object.NewInt(maxNameSize))
	return nil
}

// The stages of a handle's life.
const (
	unstarted = iota
	starting
	running
	done
)

type handle struct {
	object.Header
	stage   atomic.Int32
	ident   atomic.Uint64
	joiners wait.Queue
}

//taipan:slot handleType.New
func newHandle(t *Thread, cls *object.Type, _ object.Args) (Value, error) {
	return object.New[handle](t, cls).Value(), nil
}

//taipan:slot handleType.Repr
func (h *handle) repr() Value {
	return object.NewStr(fmt.Sprintf("<%s object: ident=%d>", handleType.Name(), h.ident.Load()))
}

//taipan:get handleType.ident
func (h *handle) identifier() uint64 { return h.ident.Load() }

// Report whether the thread has ended.
//
//taipan:def handleType.is_done()
func (h *handle) isDone() bool { return h.stage.Load() == done }

// Mark the thread as ended.
//
//taipan:def handleType._set_done()
func (h *handle) setDone(t *Thread) error {
	if h.stage.Load() < running {
		return t.Raise(object.RuntimeError, "thread not started")
	}
	h.finish(t)
	return nil
}

func (h *handle) finish(t *Thread) {
	object.State[moduleState](t).setJoinable(h, false)
	h.stage.Store(done)
	h.joiners.WakeAll()
}

// Wait for the thread to end, for at most timeout seconds.
//
//taipan:def handleType.join(timeout=None, /)
func (h *handle) join(t *Thread, seconds Value) (err error) {
	timeout := wait.Forever
	if !seconds.IsNone() {
		if timeout, err = oscall.ToDuration(t, seconds, time.Second); err != nil {
			return err
		}
	}
	switch stage := h.stage.Load(); {
	case stage < running:
		return t.Raise(object.RuntimeError, "thread not started")
	case stage == done:
		return nil
	case h.ident.Load() == t.Ident:
		return t.Raise(object.RuntimeError, "Cannot join current thread")
	case t.Interp.Finalizing.Load():
		return t.Raise(object.PythonFinalizationError, "cannot join thread at interpreter shutdown")
	}
	_, err = h.joiners.Until(t, timeout, h.isDone)
	return err
}

// start runs function(*args, **kwargs) in a new thread.
func (h *handle) start(t *Thread, daemon bool, function Value, args *object.Tuple, kwargs *object.Dict) error {
	if t.Interp.Finalizing.Load() {
		return t.Raise(object.PythonFinalizationError, "can't create new thread at interpreter shutdown")
	}
	if !h.stage.CompareAndSwap(unstarted, starting) {
		return t.Raise(object.RuntimeError, "thread already started")
	}
	if threadsInProcess.Add(1) > maxThreads {
		threadsInProcess.Add(-1)
		h.finish(t)
		return t.Raise(object.RuntimeError, "can't start new thread")
	}
	state, child := object.State[moduleState](t), t.Interp.NewThread()
	h.ident.Store(child.Ident)
	h.stage.Store(running)
	state.setJoinable(h, !daemon)
	state.running.Add(1)
	go func() {
		child.Blocking(func() {}) // another thread may have stopped the world without knowing of this one
		err := child.Protect(func() error {
			_, err := child.CallStar(function, args.Items(), kwargs)
			return err
		})
		if err != nil && !object.IsError(err, object.SystemExit) {
			_ = child.Protect(func() error { // there is nowhere left to report a failure
				object.Hooks.Unraisable(child, err, "Exception ignored in thread started by "+child.ReprText(function), Value{})
				return nil
			})
		}
		dropLocals(child)
		child.Close()
		threadsInProcess.Add(-1)
		state.running.Add(-1)
		h.finish(child)
	}()
	return nil
}

// Call function(*args, **kwargs) in a new thread, and return its identifier.
//
//taipan:def module.start_new_thread(function, args, kwargs=?, /)
//taipan:def module.start_new(function, args, kwargs=?, /)
func startNewThread(t *Thread, function, args, kwargs Value) (uint64, error) {
	switch {
	case !function.IsCallable():
		return 0, t.Raise(object.TypeError, "first arg must be callable")
	case args.Tuple() == nil:
		return 0, t.Raise(object.TypeError, "2nd arg must be a tuple")
	case !kwargs.IsZero() && kwargs.Dict() == nil:
		return 0, t.Raise(object.TypeError, "optional 3rd arg must be a dictionary")
	}
	if err := object.Hooks.Audit(t, "_thread.start_new_thread", function, args, kwargs.OrNone()); err != nil {
		return 0, err
	}
	h := object.New[handle](t, handleType)
	err := h.start(t, true, function, args.Tuple(), kwargs.Dict())
	return h.ident.Load(), err
}

// Call a function in a new thread, and return a handle on it.
//
//taipan:def module.start_joinable_thread(function, handle=None, daemon=True)
func startJoinableThread(t *Thread, function, given Value, daemon bool) (*handle, error) {
	if !function.IsCallable() {
		return nil, t.Raise(object.TypeError, "thread function must be callable")
	}
	h := object.As[handle](given, handleType)
	if given == object.None {
		h = object.New[handle](t, handleType)
	} else if h == nil {
		return nil, t.Raise(object.TypeError, "'handle' must be a _ThreadHandle")
	}
	daemonFlag := 0
	if daemon {
		daemonFlag = 1
	}
	if err := object.Hooks.Audit(t, "_thread.start_joinable_thread", function, object.NewInt(daemonFlag), given); err != nil {
		return nil, err
	}
	return h, h.start(t, daemon, function, object.EmptyTuple, nil)
}

// Return a handle on a thread that this module did not start.
//
//taipan:def module._make_thread_handle(ident, /)
func makeThreadHandle(t *Thread, ident Value) (*handle, error) {
	if !ident.IsInt() {
		return nil, t.Raise(object.TypeError, "ident must be an integer")
	}
	n, err := t.AsInt64(ident)
	h := object.New[handle](t, handleType)
	h.ident.Store(uint64(n))
	h.stage.Store(running)
	return h, err
}

// Wait for every other thread that is not a daemon.
//
//taipan:def module._shutdown()
func shutdown(t *Thread) {
	state := object.State[moduleState](t)
	for h := state.anyJoinable(t.Ident); h != nil; h = state.anyJoinable(t.Ident) {
		if _, err := h.joiners.Until(t, wait.Forever, h.isDone); err != nil {
			object.Hooks.Unraisable(t, err, "Exception ignored while joining a thread in _thread._shutdown()", Value{})
			return
		}
	}
}

// End the thread by raising SystemExit.
//
//taipan:def module.exit()
//taipan:def module.exit_thread()
func exit(t *Thread) object.Raised { return t.RaiseValue(object.SystemExit) }

// Return a number that identifies the thread.
//
//taipan:def module.get_ident()
func getIdent(t *Thread) uint64 { return t.Ident }

// Return the main thread's identifier.
//
//taipan:def module._get_main_thread_ident()
func getMainThreadIdent(t *Thread) uint64 { return t.Interp.Main.Ident }

// Return True: no interpreter is subordinate to another.
//
//taipan:def module._is_main_interpreter()
//taipan:def module.daemon_threads_allowed()
func unrestricted() bool { return true }

// Count the threads that this module started and that have not ended.
//
//taipan:def module._count()
func count(t *Thread) int64 { return object.State[moduleState](t).running.Load() }

// Record a stack size for new threads, and return the last one. Stacks grow as needed regardless.
//
//taipan:def module.stack_size(size=0, /)
func stackSize(t *Thread, size int) (int64, error) {
	if size < 0 {
		return 0, t.Raise(object.ValueError, "size must be 0 or a positive value")
	}
	if size != 0 && size < 32<<10 {
		return 0, t.Raise(object.ValueError, "size not valid: %d bytes", size)
	}
	return object.State[moduleState](t).stackSize.Swap(int64(size)), nil
}

// Have the main thread run a signal's Python handler, as if the signal had arrived.
//
//taipan:def module.interrupt_main(signum=2, /)
func interruptMain(t *Thread, signum int32) error {
	if signum < 1 || signum > lastSignal {
		return t.Raise(object.ValueError, "signal number out of range")
	}
	if !signal.Simulate(t, signum) && signum == int32(syscall.SIGINT) { // the host has the signals
		t.Interp.Main.Post(func(main *Thread) error { return main.RaiseValue(object.KeyboardInterrupt) })
	}
	return t.Poll()
}
