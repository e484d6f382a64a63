// Package taipan embeds Python 3.14, with its standard library, in a Go program. It needs no cgo.
//
// [New] starts an [Interpreter]. [Interpreter.Exec] and [Interpreter.Eval] run source, and
// [Interpreter.Set] gives it Go values and functions. Python's values come back as an [Object],
// which [Object.Call] calls and [As] converts. An exception comes back as an [*Error].
//
// Any number of goroutines may use one interpreter at once, and they run in parallel. A call stops
// when its context ends, whatever the script catches.
//
// The limits that options set are no security sandbox: a script can do whatever its host can.
// docs/embedding.md is the guide.
package taipan

//go:generate go run ./internal/gen/natives

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/taipan-py/taipan/internal/interp"
	"github.com/taipan-py/taipan/internal/object"
)

// Short names for what every signature mentions.
type (
	value  = object.Value
	thread = object.Thread
)

// ErrClosed is the error of a call that [Interpreter.Close] stopped, or that came after it.
var ErrClosed = errors.New("taipan: the interpreter is closed")

// Interpreter is one Python, with its own modules and global variables.
// It is safe for concurrent use.
type Interpreter struct {
	python  *object.Interpreter
	globals *object.Dict // of __main__

	workers  atomic.Pointer[[]*worker] // replaced under growing; the first has the main thread
	growing  sync.Mutex
	byThread sync.Map // *thread to *worker

	// fields keeps scripts that race on a Go struct from tearing its strings and slices.
	fields sync.RWMutex

	closed   atomic.Bool
	open     context.Context // ends when Close starts
	endOpen  context.CancelFunc
	closing  sync.Once
	closeErr error
}

// New starts an interpreter. Call [Interpreter.Close] to free it.
func New(options ...Option) (*Interpreter, error) {
	s := defaultSettings()
	for _, option := range options {
		if err := option(s); err != nil {
			return nil, fmt.Errorf("taipan: %w", err)
		}
	}
	t, err := interp.Start(s.config)
	if err != nil {
		return nil, fmt.Errorf("taipan: the interpreter could not start: %w", err)
	}
	in := &Interpreter{python: t.Interp, globals: t.Interp.Modules.GetStr(object.Intern("__main__")).Module().Dict}
	in.open, in.endOpen = context.WithCancel(context.Background())
	in.workers.Store(&[]*worker{in.newWorker(t)})
	if err := in.do(context.Background(), func(t *thread) error { return in.apply(t, s) }); err != nil {
		return nil, errors.Join(err, in.Close())
	}
	return in, nil
}

// Exec runs statements in the module __main__.
func (in *Interpreter) Exec(ctx context.Context, source string) error {
	_, err := in.runSource(ctx, source, statements)
	return err
}

// Eval returns the value of an expression in the module __main__.
func (in *Interpreter) Eval(ctx context.Context, expression string) (Object, error) {
	return in.runSource(ctx, expression, oneExpression)
}

// Set converts a Go value as [Interpreter.ValueOf] does, and makes it a variable of __main__.
func (in *Interpreter) Set(name string, value any) error {
	return in.do(context.Background(), func(t *thread) error {
		v, err := in.toPython(t, value)
		if err == nil {
			in.globals.SetStr(t, identifier(name), v)
		}
		return err
	})
}

// Get returns a variable of __main__. If there is none, the error is a NameError.
func (in *Interpreter) Get(name string) (Object, error) {
	return in.produce(context.Background(), func(t *thread) (value, error) {
		if v := in.globals.GetStr(identifier(name)); !v.IsZero() {
			return v, nil
		}
		return value{}, t.Raise(object.NameError, "name '%s' is not defined", identifier(name))
	})
}

// Import imports a module by its full name, whatever [WithAllowedModules] says.
func (in *Interpreter) Import(ctx context.Context, name string) (Object, error) {
	return in.produce(ctx, func(t *thread) (value, error) { return t.Import(identifier(name).String()) })
}

// closePatience bounds Close's wait for the script's threads, exit functions and finalisers.
const closePatience = 5 * time.Second

// Close stops the calls in progress and the threads that scripts have started. It then runs exit
// functions and finalisers, which close the scripts' files, and gives those five seconds.
//
// Close waits for host functions to return, so a host function must not call it.
// Calling it again returns the same result.
func (in *Interpreter) Close() error {
	in.closing.Do(func() { in.closeErr = in.shutDown() })
	return in.closeErr
}

func (in *Interpreter) shutDown() error {
	workers := in.retireWorkers()
	ctx, cancel := context.WithTimeout(context.Background(), closePatience)
	defer cancel()
	main, flushed := workers[0], false
	main.closing = true
	err := in.stopScriptThreads(ctx)
	err = errors.Join(err, main.run(ctx, func(t *thread) error {
		flushed = interp.Shutdown(t)
		return nil
	}))
	if err == nil {
		err = in.stopScriptThreads(ctx) // exit functions may have started more
	}
	for _, w := range workers {
		w.unwatch()
		w.thread.Close()
	}
	if err == nil && !flushed {
		return errors.New("taipan: the standard streams could not be flushed")
	}
	return err
}

// stopScriptThreads raises SystemExit in the threads that scripts have started, until they end.
func (in *Interpreter) stopScriptThreads(ctx context.Context) error {
	for told := map[*thread]bool{}; ; time.Sleep(closePollInterval) {
		running := 0
		for _, t := range in.python.Threads() {
			if in.workerOf(t) != nil {
				continue
			}
			if running++; !told[t] {
				told[t] = true
				t.Post(exitThread)
			}
		}
		if running == 0 {
			return nil
		}
		if ctx.Err() != nil {
			return fmt.Errorf("taipan: %d Python threads did not stop", running)
		}
	}
}

func exitThread(t *thread) error {
	t.Post(exitThread)
	return t.RaiseValue(object.SystemExit)
}
