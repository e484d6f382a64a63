package signal

import (
	"math/bits"
	"os"
	ossignal "os/signal"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/oscall"
)

// limit is one more than the highest signal.
const limit = 65

// set holds signal n in bit n-1.
type set uint64

func bit(number int32) set { return 1 << (number - 1) }

func (s set) first() int32 { return int32(bits.TrailingZeros64(uint64(s))) + 1 }

// process is the state of signals, which belong to one interpreter. Go's runtime takes a signal on
// any thread and cannot have it blocked, so the main thread's mask is kept here.
var process struct {
	sync.Mutex
	main     *Thread
	handlers [limit]Value // a callable, or the int SIG_DFL or SIG_IGN
	goAction oscall.Action
	arrivals chan os.Signal

	tripped          set // waiting for their handlers to run
	blocked, pending set
	awaited          [limit]int    // by calls of sigwait()
	changed          chan struct{} // closed when a signal becomes pending

	wakeupFD   int
	warnOnFull bool
}

var (
	byDefault = object.NewInt(oscall.DefaultHandler)
	ignored   = object.NewInt(oscall.IgnoreHandler)
)

// isRuntimes reports whether Go, or taipan, needs its own handler to stay on a signal.
func isRuntimes(number int32) bool {
	switch syscall.Signal(number) {
	case unix.SIGSEGV, unix.SIGBUS, unix.SIGFPE, unix.SIGURG, unix.SIGPROF, 32, 33, profileSignal, oscall.WakeSignal:
		return true
	}
	return false
}

// Install gives the process's signals to t's interpreter, with the actions that CPython starts with.
func Install(t *Thread) error {
	m, err := t.Import(module.Name)
	if err != nil {
		return err
	}
	process.Lock()
	defer process.Unlock()
	process.main, process.wakeupFD = t, -1
	process.goAction = oscall.SwapAction(unix.SIGSEGV, nil)
	for number := int32(1); number < limit; number++ {
		process.handlers[number] = byDefault
		if number > 31 || isRuntimes(number) {
			continue
		}
		// Go would print its goroutines on some of these, and ignore others.
		action := oscall.Action{Handler: oscall.DefaultHandler}
		if n := syscall.Signal(number); n == unix.SIGPIPE || n == unix.SIGXFSZ || ossignal.Ignored(n) {
			action.Handler, process.handlers[number] = oscall.IgnoreHandler, ignored
		}
		oscall.SwapAction(syscall.Signal(number), &action)
	}
	if interrupt := int32(unix.SIGINT); process.handlers[interrupt] == byDefault {
		process.handlers[interrupt] = m.Module().Dict.GetStr(object.Intern("default_int_handler"))
		go func() { // subscribing starts two threads, which start-up need not wait for
			process.Lock()
			defer process.Unlock()
			apply(interrupt)
		}()
	}
	return nil
}

func isHeld(number int32) bool {
	return process.blocked&bit(number) != 0 || process.awaited[number] > 0
}

func isCaught(number int32) bool { return isHeld(number) || !process.handlers[number].IsSmallInt() }

// apply makes the kernel's action for a signal agree with the state. The caller holds the lock.
func apply(number int32) {
	signal := syscall.Signal(number)
	switch {
	case isCaught(number):
		subscribe(signal)
		if !isRuntimes(number) {
			oscall.SwapAction(signal, &process.goAction)
		}
	case isRuntimes(number):
	case process.handlers[number] == ignored:
		ossignal.Ignore(signal) // which also lets child processes inherit that
	default:
		oscall.SwapAction(signal, &oscall.Action{Handler: oscall.DefaultHandler})
	}
}

func subscribe(signal syscall.Signal) {
	if process.arrivals == nil {
		process.arrivals = make(chan os.Signal, 2*limit)
		go receive()
	}
	ossignal.Notify(process.arrivals, signal)
}

func receive() {
	for signal := range process.arrivals {
		process.Lock()
		if number := int32(signal.(syscall.Signal)); number == profileSignal {
			deliver(int32(unix.SIGPROF))
		} else if isCaught(number) || !isRuntimes(number) {
			deliver(number)
		}
		process.Unlock()
	}
}

// deliver acts on a signal that has arrived. The caller holds the lock.
func deliver(number int32) {
	switch handler := process.handlers[number]; {
	case isHeld(number):
		if process.pending |= bit(number); process.changed != nil {
			close(process.changed)
			process.changed = nil
		}
	case handler == byDefault:
		if number != int32(unix.SIGURG) {
			oscall.Die(syscall.Signal(number))
		}
	case handler != ignored:
		process.tripped |= bit(number)
		process.main.Post(runHandlers)
		if process.wakeupFD < 0 {
			return
		}
		if _, err := unix.Write(process.wakeupFD, []byte{byte(number)}); err != nil && (err != unix.EAGAIN || process.warnOnFull) {
			process.main.Post(func(t *Thread) error {
				object.Hooks.Unraisable(t, t.RaiseOS(err), "Exception ignored while trying to write to the signal wakeup fd", Value{})
				return nil
			})
		}
	}
}

// runHandlers runs the handler of one tripped signal. Each arrival posts it once.
func runHandlers(t *Thread) error {
	process.Lock()
	var number int32
	handler := ignored
	if process.tripped != 0 {
		number = process.tripped.first()
		process.tripped &^= bit(number)
		handler = process.handlers[number]
	}
	process.Unlock()
	if handler.IsSmallInt() {
		return nil
	}
	frame := object.None
	if t.Frame != nil {
		frame = t.FrameObject(t.Frame).Value()
	}
	_, err := t.Call(handler, object.NewInt(int(number)), frame)
	return err
}

// Raise sends a signal to this process. In the main thread, its handler has run when Raise returns.
//
//taipan:def module.raise_signal(signalnum, /)
func Raise(t *Thread, number int32) error {
	process.Lock()
	direct := process.main != nil && number > 0 && number < limit && (isCaught(number) || isRuntimes(number) || number > 31)
	if direct {
		deliver(number)
	}
	process.Unlock()
	if !direct {
		return t.RaiseOS(unix.Kill(os.Getpid(), syscall.Signal(number)))
	}
	return t.Poll()
}

// Simulate runs a signal's Python handler, if it has one, as though the signal had arrived. It
// reports false if the interpreter does not own the process's signals.
func Simulate(t *Thread, number int32) bool {
	process.Lock()
	defer process.Unlock()
	if process.main != t.Interp.Main {
		return false
	}
	if !process.handlers[number].IsSmallInt() {
		deliver(number)
	}
	return true
}
