// Package signal is the module _signal. Handlers run on the main thread, at its next safe point.
package signal

//go:generate go run ../../gen/natives

import (
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/oscall"
)

// Short names for what every signature mentions.
type (
	Value  = object.Value
	Thread = object.Thread
)

var module = object.DefineModule("_signal", "The handling of signals.")

var timerError = object.NewType(object.TypeSpec{Name: "signal.ItimerError", Base: object.OSError, Flags: object.Subclassable, SharesLayout: true})

//taipan:exec module
func exec(t *Thread, m *object.Module) error {
	oscall.AddConstants(t, m, constants)
	m.Add(t, "NSIG", object.NewInt(limit))
	m.AddType(t, timerError)
	return nil
}

func checkNumber(t *Thread, number int32) error {
	if number < 1 || number >= limit {
		return t.Raise(object.ValueError, "signal number out of range")
	}
	return nil
}

func checkMainThread(t *Thread, function string) error {
	process.Lock()
	isMain := process.main == t
	process.Unlock()
	if !isMain {
		return t.Raise(object.ValueError, "%s only works in main thread of the main interpreter", function)
	}
	return nil
}

// Raise KeyboardInterrupt. It is the handler that SIGINT starts with.
//
//taipan:def module.default_int_handler(signalnum, frame, /)
func defaultIntHandler(t *Thread, _ int32, _ Value) object.Raised {
	return t.RaiseValue(object.KeyboardInterrupt)
}

// Set a signal's handler, and return the previous one.
//
//taipan:def module.signal(signalnum, handler, /)
func setHandler(t *Thread, number int32, handler Value) (Value, error) {
	if err := checkMainThread(t, "signal"); err != nil {
		return Value{}, err
	}
	if err := checkNumber(t, number); err != nil {
		return Value{}, err
	}
	if handler != byDefault && handler != ignored && !handler.IsCallable() {
		return Value{}, t.Raise(object.TypeError, "signal handler must be signal.SIG_IGN, signal.SIG_DFL, or a callable object")
	}
	if unblockable&bit(number) != 0 {
		return Value{}, t.RaiseOS(unix.EINVAL)
	}
	if err := t.Poll(); err != nil {
		return Value{}, err
	}
	process.Lock()
	defer process.Unlock()
	old := process.handlers[number]
	process.handlers[number] = handler
	apply(number)
	return old, nil
}

// Return a signal's handler, or None if it is not Python's.
//
//taipan:def module.getsignal(signalnum, /)
func getHandler(t *Thread, number int32) (Value, error) {
	if err := checkNumber(t, number); err != nil {
		return Value{}, err
	}
	process.Lock()
	defer process.Unlock()
	if process.main != t.Interp.Main {
		return object.None, nil
	}
	return process.handlers[number], nil
}

// Describe a signal.
//
//taipan:def module.strsignal(signalnum, /)
func strsignal(t *Thread, number int32) (Value, error) {
	const firstRealTime = 34
	switch err := checkNumber(t, number); {
	case err != nil:
		return Value{}, err
	case number >= firstRealTime:
		return object.NewStr("Real-time signal " + strconv.Itoa(int(number-firstRealTime))), nil
	case number > 31:
		return object.None, nil
	}
	text := syscall.Signal(number).String()
	return object.NewStr(strings.ToUpper(text[:1]) + text[1:]), nil
}

// Check the signal's number. A signal with a handler always interrupts the main thread's system call.
//
//taipan:def module.siginterrupt(signalnum, flag, /)
func siginterrupt(t *Thread, number, _ int32) error { return checkNumber(t, number) }

// Have each signal's number written to a non-blocking descriptor, and return the previous one.
//
//taipan:def module.set_wakeup_fd(fd, /, *, warn_on_full_buffer=True)
func setWakeupFD(t *Thread, fd int32, warnOnFull bool) (int, error) {
	if err := checkMainThread(t, "set_wakeup_fd"); err != nil {
		return 0, err
	}
	if fd != -1 {
		flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFL, 0)
		if err != nil {
			return 0, t.RaiseOS(err)
		}
		if flags&unix.O_NONBLOCK == 0 {
			return 0, t.Raise(object.ValueError, "the fd %d must be in non-blocking mode", fd)
		}
	}
	process.Lock()
	defer process.Unlock()
	old := process.wakeupFD
	process.wakeupFD, process.warnOnFull = int(fd), warnOnFull
	return old, nil
}

// Wait until a signal's handler has run.
//
//taipan:def module.pause()
func pause(t *Thread) error {
	for signalled := false; !signalled; {
		wakeups := make(chan struct{})
		if err := sleep(t, wakeups, func() {
			process.Lock()
			defer process.Unlock()
			signalled = process.tripped != 0
		}); err != nil {
			return err
		}
	}
	return nil
}

// sleep waits until done is closed or something is posted to the thread. It then calls woken, and
// runs what was posted.
func sleep(t *Thread, done <-chan struct{}, woken func()) error {
	posted := make(chan struct{}, 1)
	wake := func() {
		select {
		case posted <- struct{}{}:
		default:
		}
	}
	if t.Wake.Store(&wake); t.Interrupt.Load() == 0 {
		t.Blocking(func() {
			select {
			case <-posted:
			case <-done:
			}
		})
	}
	t.Wake.Store(nil)
	woken()
	return t.Poll()
}

func timerValue(timer unix.Itimerval) *object.Tuple {
	seconds := func(tv unix.Timeval) Value { return object.NewFloat(float64(tv.Sec) + float64(tv.Usec)/1e6) }
	return object.NewTuple(seconds(timer.Value), seconds(timer.Interval))
}

// Start or stop an interval timer, and return its previous delay and interval.
//
//taipan:def module.setitimer(which, seconds, interval=0.0, /)
func setitimer(t *Thread, which int32, seconds, interval Value) (*object.Tuple, error) {
	delay, err := oscall.ToDuration(t, seconds, time.Second)
	if err != nil {
		return nil, err
	}
	period, err := oscall.ToDuration(t, interval, time.Second)
	if err != nil {
		return nil, err
	}
	old, err := swapTimer(which, &unix.Itimerval{Value: unix.NsecToTimeval(int64(delay)), Interval: unix.NsecToTimeval(int64(period))})
	return timerValue(old), t.RaiseOSAs(timerError, err)
}

// Return an interval timer's delay and interval.
//
//taipan:def module.getitimer(which, /)
func getitimer(t *Thread, which int32) (*object.Tuple, error) {
	timer, err := swapTimer(which, nil)
	return timerValue(timer), t.RaiseOSAs(timerError, err)
}

// Have SIGALRM sent after some seconds, and return what was left of the previous alarm.
//
//taipan:def module.alarm(seconds, /)
func alarm(t *Thread, seconds int32) (int64, error) {
	old, err := unix.Setitimer(unix.ItimerReal, unix.Itimerval{Value: unix.Timeval{Sec: int64(uint32(seconds))}})
	if old.Value.Usec >= 500_000 || old.Value.Sec == 0 && old.Value.Usec > 0 {
		old.Value.Sec++
	}
	return old.Value.Sec, t.RaiseOS(err)
}

// Send a signal to the process, for which any of its threads stands.
//
//taipan:def module.pthread_kill(thread_id, signalnum, /)
func pthreadKill(t *Thread, thread Value, number int32) error {
	if !thread.IsInt() {
		return t.Raise(object.TypeError, "pthread_kill() argument 1 must be int, not %s", thread.TypeName())
	}
	if err := object.Hooks.Audit(t, "signal.pthread_kill", thread, object.NewInt(int(number))); err != nil {
		return err
	}
	return Raise(t, number)
}

const (
	reserved    set = 1<<(32-1) | 1<<(33-1) // by the C library
	unblockable     = reserved | 1<<(unix.SIGKILL-1) | 1<<(unix.SIGSTOP-1)
)

func (s *set) Convert(t *Thread, v Value, _ object.Param) error {
	return t.Each(v, func(item Value) error {
		number, err := t.AsClampedInt(item)
		if err != nil {
			return err
		}
		if number < 1 || number >= limit {
			return t.Raise(object.ValueError, "signal number %d out of range [1; %d]", number, limit-1)
		}
		*s |= bit(int32(number))
		return nil
	})
}

func (s set) all(yield func(int32) bool) {
	for ; s != 0 && yield(s.first()); s &= s - 1 {
	}
}

func (s set) value(t *Thread) Value {
	numbers := object.NewSet(t)
	for number := range s.all {
		_ = numbers.Add(t, object.NewInt(int(number))) // ints always hash
	}
	return numbers.Value()
}

// Return the set of signal numbers.
//
//taipan:def module.valid_signals()
func validSignals(t *Thread) Value { return (^reserved).value(t) }

// Return the set of signals that have arrived while blocked.
//
//taipan:def module.sigpending()
func sigpending(t *Thread) Value {
	process.Lock()
	defer process.Unlock()
	return process.pending.value(t)
}

// release reapplies some signals, and delivers those that are pending and no longer held.
func release(signals set) {
	for number := range signals.all {
		if apply(number); process.pending&bit(number) != 0 && !isHeld(number) {
			process.pending &^= bit(number)
			deliver(number)
		}
	}
}

// Change the set of blocked signals, and return the previous one. Only the main thread's has an effect.
//
//taipan:def module.pthread_sigmask(how, mask, /)
func sigmask(t *Thread, how int32, signals set) (Value, error) {
	if how < unix.SIG_BLOCK || how > unix.SIG_SETMASK {
		return Value{}, t.RaiseOS(unix.EINVAL)
	}
	mask := object.ThreadState[set](t)
	old := *mask
	*mask = [...]set{unix.SIG_BLOCK: old | signals, unix.SIG_UNBLOCK: old &^ signals, unix.SIG_SETMASK: signals}[how] &^ unblockable
	process.Lock()
	if process.main == t {
		process.blocked = *mask
		release(old ^ *mask)
	}
	process.Unlock()
	return old.value(t), t.Poll()
}

// Wait for one of a set of signals, and return its number in place of running its handler.
//
//taipan:def module.sigwait(sigset, /)
func sigwait(t *Thread, signals set) (number int, err error) {
	if process.main != t.Interp.Main {
		return 0, checkMainThread(t, "sigwait")
	}
	signals &^= unblockable
	await := func(change int) {
		for number := range signals.all {
			process.awaited[number] += change
		}
		release(signals)
	}
	process.Lock()
	defer process.Unlock()
	await(1)
	defer await(-1)
	for process.pending&signals == 0 && err == nil {
		if process.changed == nil {
			process.changed = make(chan struct{})
		}
		changed := process.changed
		process.Unlock()
		err = sleep(t, changed, func() {})
		process.Lock()
	}
	if err != nil {
		return 0, err
	}
	first := (process.pending & signals).first()
	process.pending &^= bit(first)
	return int(first), nil
}
