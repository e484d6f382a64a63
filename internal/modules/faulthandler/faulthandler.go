// Package faulthandler is the module faulthandler: Python's stacks on request, on a signal or after
// a delay. A fatal error is reported by Go's runtime, so enable() sends a copy of that report to the file.
package faulthandler

//go:generate go run ../../gen/natives

import (
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/oscall"
)

// Short names for what every signature mentions.
type (
	Value  = object.Value
	Thread = object.Thread
)

var module = object.DefineModule("faulthandler", "Python's stacks, for finding hangs and crashes.")

type state struct {
	sync.Mutex
	enabled  bool
	cancel   chan struct{}   // of the pending dump, or nil
	previous map[int32]Value // the handlers that register() replaced
}

// output is a file's descriptor, and the object that keeps it open.
type output struct {
	fd    int
	owner Value
}

func (o *output) Convert(t *Thread, v Value, _ object.Param) (err error) {
	if v.IsNone() {
		if v = t.Interp.Sys.Dict.GetStr(object.Intern("stderr")); v.IsNone() {
			return t.Raise(object.RuntimeError, "sys.stderr is None")
		}
	}
	o.owner = v
	if o.fd, err = oscall.Fileno(t, v); err == nil && !v.IsInt() {
		_, _ = t.CallMethod(v, object.Intern("flush")) // the dump matters more than what precedes it
	}
	return err
}

func (o output) write(text string) { _, _ = syscall.Write(o.fd, []byte(text)) } // there is nowhere to report a failure

const maxFrames = 100

func describeStack(out *strings.Builder, t *Thread) {
	if t.Frame == nil {
		out.WriteString("  <no Python frame>\n")
	}
	for f, depth := t.Frame, 0; f != nil; f, depth = f.Back, depth+1 {
		if depth == maxFrames {
			out.WriteString("  ...\n")
			return
		}
		fmt.Fprintf(out, "  File \"%s\", line %d in %s\n", f.Unit.Code.Filename, f.Line(), f.Unit.Code.Name)
	}
}

// describeThreads describes every thread, the observer only if it runs Python code.
func describeThreads(observer *Thread) string {
	var out strings.Builder
	observer.StopTheWorld(func() {
		for _, t := range slices.Backward(observer.Interp.Threads()) {
			label := "Thread"
			if t == observer {
				if label = "Current thread"; t.Frame == nil {
					continue
				}
			}
			if out.Len() > 0 {
				out.WriteByte('\n')
			}
			fmt.Fprintf(&out, "%s 0x%016x (most recent call first):\n", label, t.Ident)
			describeStack(&out, t)
		}
	})
	return out.String()
}

// Write the stack of every thread, or of this one, to a file.
//
//taipan:def module.dump_traceback(file=None, all_threads=True)
func dump(t *Thread, file output, allThreads bool) {
	if allThreads {
		file.write(describeThreads(t))
		return
	}
	var out strings.Builder
	describeStack(&out, t)
	file.write("Stack (most recent call first):\n" + out.String())
}

// Write every thread's stack after some seconds, unless that is cancelled.
//
//taipan:def module.dump_traceback_later(timeout, repeat=False, file=None, exit=False)
func dumpLater(t *Thread, seconds Value, repeat bool, file output, exit bool) error {
	delay, err := oscall.ToDuration(t, seconds, time.Second)
	if err != nil {
		return err
	}
	if delay <= 0 {
		return t.Raise(object.ValueError, "timeout must be greater than 0")
	}
	clock := fmt.Sprintf("%d:%02d:%02d", delay/time.Hour, delay/time.Minute%60, delay/time.Second%60)
	if fraction := delay % time.Second; fraction != 0 {
		clock += fmt.Sprintf(".%06d", fraction.Microseconds())
	}
	cancelled := make(chan struct{})
	replacePending(t, cancelled)
	go func(in *object.Interpreter) {
		for again := true; again; again = repeat {
			select {
			case <-cancelled:
				return
			case <-time.After(delay):
			}
			observer := in.NewThread()
			file.write("Timeout (" + clock + ")!\n" + describeThreads(observer))
			if observer.Close(); exit {
				syscall.Exit(1)
			}
		}
	}(t.Interp)
	return nil
}

func replacePending(t *Thread, cancel chan struct{}) {
	s := object.State[state](t)
	s.Lock()
	defer s.Unlock()
	if s.cancel != nil {
		close(s.cancel)
	}
	s.cancel = cancel
}

// Cancel dump_traceback_later().
//
//taipan:def module.cancel_dump_traceback_later()
func cancelDump(t *Thread) { replacePending(t, nil) }

func setEnabled(t *Thread, enabled bool, copyTo *os.File) (was bool, err error) {
	s := object.State[state](t)
	s.Lock()
	defer s.Unlock()
	was, s.enabled = s.enabled, enabled
	return was, debug.SetCrashOutput(copyTo, debug.CrashOptions{})
}

// Have the report of a fatal error written to a file too.
//
//taipan:def module.enable(file=None, all_threads=True, c_stack=True)
func enable(t *Thread, file output, _, _ bool) error {
	var copyTo *os.File
	if file.fd != 2 {
		fd, err := syscall.Dup(file.fd)
		if err != nil {
			return t.RaiseOS(err)
		}
		copyTo = os.NewFile(uintptr(fd), "crash output")
		defer copyTo.Close()
	}
	_, err := setEnabled(t, true, copyTo)
	return t.RaiseOS(err)
}

// Undo enable(), and say whether it had been called.
//
//taipan:def module.disable()
func disable(t *Thread) (bool, error) {
	was, err := setEnabled(t, false, nil)
	return was, t.RaiseOS(err)
}

// Say whether enable() is in effect.
//
//taipan:def module.is_enabled()
func isEnabled(t *Thread) bool { return object.State[state](t).enabled }

func swapHandler(t *Thread, number int32, handler Value) (Value, error) {
	set, err := t.ImportFrom("_signal", "signal")
	if err != nil {
		return Value{}, err
	}
	return t.Call(set, object.NewInt(int(number)), handler)
}

// Have a signal write the stacks to a file. With chain, its previous Python handler then runs.
//
//taipan:def module.register(signum, file=None, all_threads=True, chain=False)
func register(t *Thread, number int32, file output, allThreads, chain bool) error {
	_, err := unregister(t, number)
	if err != nil {
		return err
	}
	var previous Value
	previous, err = swapHandler(t, number, object.NewNativeFunction("dump_traceback", func(t *Thread, args object.Args) (Value, error) {
		if dump(t, file, allThreads); chain && previous.OrNone().IsCallable() {
			return t.CallArgs(previous, args)
		}
		return object.None, nil
	}))
	s := object.State[state](t)
	s.Lock()
	defer s.Unlock()
	if s.previous == nil {
		s.previous = map[int32]Value{}
	}
	s.previous[number] = previous
	return err
}

// Undo register(), and say whether it had been called for the signal.
//
//taipan:def module.unregister(signum, /)
func unregister(t *Thread, number int32) (bool, error) {
	s := object.State[state](t)
	s.Lock()
	previous := s.previous[number]
	delete(s.previous, number)
	s.Unlock()
	if previous.IsZero() {
		return false, nil
	}
	_, err := swapHandler(t, number, previous)
	return true, err
}
