package taipan

import (
	"context"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"github.com/taipan-py/taipan/internal/object"
)

// worker is a Python thread that goroutines borrow, one call at a time. Between calls it counts as
// blocking, so that stopping the world does not wait for it.
type worker struct {
	busy   atomic.Bool
	in     *Interpreter
	thread *thread
	check  func(*thread) error // interruptIfDue, bound once

	// The rest belongs to the goroutine that set busy.
	ctx     context.Context
	scope   *callScope  // made when a callback needs it
	stopped error       // why the call was interrupted, or nil
	grace   *time.Timer // runs from the first interruption
	since   time.Time   // when that was
	closing bool        // Close itself is using the worker

	// The watch on a context outlasts the call, because a loop of calls usually shares one.
	watched   <-chan struct{}
	stopWatch func() bool
}

const (
	// cancelGrace is how long finally blocks and __exit__ methods may run after an interruption.
	cancelGrace       = 50 * time.Millisecond
	closePollInterval = 200 * time.Microsecond
	// maxGoFrames bounds recursion that passes through the host, where each level has a thread of
	// its own and so escapes Python's limit.
	maxGoFrames = 8_000
	// depthCheckInterval is how many workers are made between two such checks, which are slow.
	depthCheckInterval = 64
)

func (in *Interpreter) newWorker(t *thread) *worker {
	w := &worker{in: in, thread: t}
	w.check = w.interruptIfDue
	in.byThread.Store(t, w)
	leaveBlocking(t)
	return w
}

// leaveBlocking enters Thread.Blocking and never completes it. Thread.Unblocked then runs each call.
func leaveBlocking(t *thread) {
	defer func() { _ = recover() }()
	t.Blocking(func() { panic(t) })
}

// workerOf returns nil for a thread that a script started.
func (in *Interpreter) workerOf(t *thread) *worker {
	found, _ := in.byThread.Load(t)
	w, _ := found.(*worker)
	return w
}

// acquire prefers the main thread: it runs the finalisers, and a host with one goroutine then never
// has a second thread, which keeps locks and compiled loops at their cheapest.
func (in *Interpreter) acquire() (*worker, error) {
	if in.closed.Load() {
		return nil, ErrClosed
	}
	for _, w := range *in.workers.Load() {
		if !w.busy.Load() && w.busy.CompareAndSwap(false, true) {
			return w, nil
		}
	}
	if len(*in.workers.Load())%depthCheckInterval == 0 && runtime.Callers(maxGoFrames, make([]uintptr, 1)) > 0 {
		return nil, Raise("RecursionError", "maximum recursion depth exceeded in calls between Go and Python")
	}
	in.growing.Lock()
	defer in.growing.Unlock()
	if in.closed.Load() {
		return nil, ErrClosed
	}
	w := in.newWorker(in.python.NewThread())
	w.busy.Store(true)
	in.workers.Store(new(append(*in.workers.Load(), w)))
	return w, nil
}

// retireWorkers interrupts every call, and takes every worker for good.
func (in *Interpreter) retireWorkers() []*worker {
	in.growing.Lock()
	in.closed.Store(true)
	workers := slices.Clone(*in.workers.Load())
	in.growing.Unlock()
	in.endOpen()
	for _, w := range workers {
		w.interrupt()
	}
	for _, w := range workers {
		for !w.busy.CompareAndSwap(false, true) {
			time.Sleep(closePollInterval)
		}
	}
	return workers
}

// do runs body on a Python thread, and turns its exception into an *Error.
func (in *Interpreter) do(ctx context.Context, body func(*thread) error) error {
	if in == nil {
		return errZeroObject
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	w, err := in.acquire()
	if err != nil {
		return err
	}
	err = w.run(ctx, body)
	w.busy.Store(false)
	return err
}

// produce is do for a body that has a result.
func (in *Interpreter) produce(ctx context.Context, body func(*thread) (value, error)) (Object, error) {
	var result value
	err := in.do(ctx, func(t *thread) (err error) {
		result, err = body(t)
		return err
	})
	if err != nil {
		return Object{}, err
	}
	return Object{in, result}, nil
}

func (w *worker) run(ctx context.Context, body func(*thread) error) (err error) {
	w.ctx = ctx
	if done := ctx.Done(); done != nil && done != w.watched {
		w.unwatch()
		w.watched, w.stopWatch = done, context.AfterFunc(ctx, w.interrupt)
	}
	t := w.thread
	t.Unblocked(func() {
		if err = t.Protect(func() error { return body(t) }); err != nil || w.stopped != nil {
			err = w.failure(err)
		}
	})
	w.ctx = nil
	if w.scope != nil {
		w.scope.over.Store(true)
		w.scope = nil
	}
	return err
}

// failure returns the error of a call that raised or was interrupted, and forgets the interruption.
func (w *worker) failure(raised error) error {
	var described *Error
	if raised != nil {
		described = w.in.describe(w.thread, raised)
	}
	stopped := w.stopped
	if stopped == nil {
		return described
	}
	w.grace.Stop()
	w.stopped, w.grace = nil, nil
	if described == nil {
		return stopped // the script swallowed the exception
	}
	described.cause = stopped
	return described
}

func (w *worker) unwatch() {
	if w.stopWatch != nil {
		w.stopWatch()
	}
}

// interrupt may come late, during another call, so the thread decides for itself whether to stop.
func (w *worker) interrupt() { w.thread.Post(w.check) }

// interruptIfDue raises KeyboardInterrupt if the call should stop: once, so that the script can
// clean up, and after cancelGrace at every safe point, so that no handler can loop, call or wait.
func (w *worker) interruptIfDue(t *thread) error {
	reason := w.ctx.Err()
	if reason == nil && w.in.closed.Load() && !w.closing {
		reason = ErrClosed
	}
	switch {
	case reason == nil:
		return nil
	case w.stopped == nil:
		w.stopped, w.since = reason, time.Now()
		w.grace = time.AfterFunc(cancelGrace, w.interrupt)
	case time.Since(w.since) < cancelGrace:
		return nil
	default:
		w.interrupt()
	}
	return t.Raise(object.KeyboardInterrupt, "%v", reason)
}

// contextOf returns the context of the call that t is running.
func (in *Interpreter) contextOf(t *thread) context.Context {
	if w := in.workerOf(t); w != nil {
		return w.ctx
	}
	return in.open
}

// callScope lends a call's context to the callbacks made during it, for as long as the call lasts.
type callScope struct {
	ctx  context.Context
	over atomic.Bool
}

func (in *Interpreter) scopeOf(t *thread) *callScope {
	w := in.workerOf(t)
	if w == nil {
		return &callScope{ctx: in.open}
	}
	if w.scope == nil {
		w.scope = &callScope{ctx: w.ctx}
	}
	return w.scope
}

func (s *callScope) context() context.Context {
	if s.over.Load() {
		return context.Background()
	}
	return s.ctx
}
