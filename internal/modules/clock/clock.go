// Package clock is the time module.
package clock

import (
	"sync"
	"time"

	"golang.org/x/sys/unix"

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

var module = object.DefineModule("time", "Clocks, and conversions between seconds since 1970, calendar fields and text.")

//taipan:exec module
func exec(t *Thread, m *object.Module) error {
	m.AddType(t, structTime.Type)
	oscall.AddConstants(t, m, []oscall.Constant{
		{Name: "CLOCK_REALTIME", Value: unix.CLOCK_REALTIME},
		{Name: "CLOCK_MONOTONIC", Value: unix.CLOCK_MONOTONIC},
		{Name: "CLOCK_MONOTONIC_RAW", Value: unix.CLOCK_MONOTONIC_RAW},
		{Name: "CLOCK_PROCESS_CPUTIME_ID", Value: unix.CLOCK_PROCESS_CPUTIME_ID},
		{Name: "CLOCK_THREAD_CPUTIME_ID", Value: unix.CLOCK_THREAD_CPUTIME_ID},
		{Name: "CLOCK_BOOTTIME", Value: unix.CLOCK_BOOTTIME},
		{Name: "CLOCK_TAI", Value: unix.CLOCK_TAI},
		{Name: "_STRUCT_TM_ITEMS", Value: 11},
	})
	describeZone(t, m)
	return nil
}

func seconds(nanoseconds int64) float64 { return float64(nanoseconds) / 1e9 }

// Return the seconds since 1970 began in UTC.
//
//taipan:def module.time()
func now() float64 { return seconds(nowNanoseconds()) }

// Return time() in nanoseconds.
//
//taipan:def module.time_ns()
func nowNanoseconds() int64 { return time.Now().UnixNano() }

// monotonicOrigin ties Go's reading of the clock, which needs no system call, to the kernel's.
var monotonicOrigin = sync.OnceValues(func() (time.Time, int64) {
	var reading unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &reading) // this clock always exists
	return time.Now(), reading.Nano()
})

// Return the seconds on a clock that never goes back.
//
//taipan:def module.monotonic()
//taipan:def module.perf_counter()
func monotonic() float64 { return seconds(monotonicNanoseconds()) }

// Return the nanoseconds on a clock that never goes back.
//
//taipan:def module.monotonic_ns()
//taipan:def module.perf_counter_ns()
func monotonicNanoseconds() int64 {
	start, reading := monotonicOrigin()
	return reading + int64(time.Since(start))
}

// Return the seconds of CPU time that the process has used.
//
//taipan:def module.process_time()
func processTime(t *Thread) (float64, error) { return getTime(t, unix.CLOCK_PROCESS_CPUTIME_ID) }

// Return process_time() in nanoseconds.
//
//taipan:def module.process_time_ns()
func processNanoseconds(t *Thread) (int64, error) {
	return getNanoseconds(t, unix.CLOCK_PROCESS_CPUTIME_ID)
}

// Return the seconds of CPU time that the thread has used.
//
//taipan:def module.thread_time()
func threadTime(t *Thread) (float64, error) { return getTime(t, unix.CLOCK_THREAD_CPUTIME_ID) }

// Return thread_time() in nanoseconds.
//
//taipan:def module.thread_time_ns()
func threadNanoseconds(t *Thread) (int64, error) {
	return getNanoseconds(t, unix.CLOCK_THREAD_CPUTIME_ID)
}

// Return a clock's time in seconds.
//
//taipan:def module.clock_gettime(clk_id, /)
func getTime(t *Thread, clock int32) (float64, error) {
	nanoseconds, err := getNanoseconds(t, clock)
	return seconds(nanoseconds), err
}

// Return a clock's time in nanoseconds.
//
//taipan:def module.clock_gettime_ns(clk_id, /)
func getNanoseconds(t *Thread, clock int32) (int64, error) {
	if clock == unix.CLOCK_THREAD_CPUTIME_ID {
		wait.Pin(t)
	}
	var reading unix.Timespec
	err := unix.ClockGettime(clock, &reading)
	return reading.Nano(), t.RaiseOS(err)
}

// Return the clock of a thread's CPU time.
//
//taipan:def module.pthread_getcpuclockid(thread_id, /)
func threadClock(t *Thread, ident int64) (int64, error) {
	const perThreadScheduled = 6 // Linux puts the kind of clock below the inverted number of its thread
	wait.Pin(t)
	for _, other := range t.Interp.Threads() {
		if id := wait.KernelID(other); other.Ident == uint64(ident) && id != 0 {
			return int64(^id<<3 | perThreadScheduled), nil
		}
	}
	return 0, t.RaiseOS(unix.ESRCH)
}

// Set a clock, in seconds.
//
//taipan:def module.clock_settime(clk_id, time, /)
func setTime(t *Thread, clock int32, when Value) error {
	since, err := oscall.ToDuration(t, when, time.Second)
	if err != nil {
		return err
	}
	return setNanoseconds(t, clock, int64(since))
}

// Set a clock, in nanoseconds.
//
//taipan:def module.clock_settime_ns(clk_id, time, /)
func setNanoseconds(t *Thread, clock int32, nanoseconds int64) error {
	when := unix.NsecToTimespec(nanoseconds)
	return t.RaiseOS(unix.ClockSettime(clock, &when))
}

// Return a clock's resolution in seconds.
//
//taipan:def module.clock_getres(clk_id, /)
func resolution(t *Thread, clock int32) (float64, error) {
	var step unix.Timespec
	err := unix.ClockGetres(clock, &step)
	return seconds(step.Nano()), t.RaiseOS(err)
}

// Describe the clock behind one of this module's functions.
//
//taipan:def module.get_clock_info(name, /)
func clockInfo(t *Thread, name string) (Value, error) {
	var clock int32
	var clockName string
	switch name {
	case "time":
		clock, clockName = unix.CLOCK_REALTIME, "REALTIME"
	case "monotonic", "perf_counter":
		clock, clockName = unix.CLOCK_MONOTONIC, "MONOTONIC"
	case "process_time":
		clock, clockName = unix.CLOCK_PROCESS_CPUTIME_ID, "PROCESS_CPUTIME_ID"
	case "thread_time":
		clock, clockName = unix.CLOCK_THREAD_CPUTIME_ID, "THREAD_CPUTIME_ID"
	default:
		return Value{}, t.Raise(object.ValueError, "unknown clock")
	}
	step, err := resolution(t, clock)
	info := object.NewDict(t)
	info.SetName(t, "implementation", object.NewStr("clock_gettime(CLOCK_"+clockName+")"))
	info.SetName(t, "monotonic", object.NewBool(clock != unix.CLOCK_REALTIME))
	info.SetName(t, "adjustable", object.NewBool(clock == unix.CLOCK_REALTIME))
	info.SetName(t, "resolution", object.NewFloat(step))
	return object.NewNamespace(t, info), err
}

// timerSlack is how late Go's timers can be. The kernel times the end of a sleep.
const timerSlack = 1500 * time.Microsecond

// Wait for a number of seconds.
//
//taipan:def module.sleep(object, /)
func sleep(t *Thread, length Value) error {
	if err := object.Hooks.Audit(t, "time.sleep", length); err != nil {
		return err
	}
	if _, isFloat := length.Float64(); !isFloat && !length.HasIndex() {
		return t.Raise(object.TypeError, "'%s' object cannot be interpreted as an integer or float", t.FullTypeName(length.Type()))
	}
	duration, err := oscall.ToDuration(t, length, time.Second)
	if err != nil {
		return err
	}
	if duration < 0 {
		return t.Raise(object.ValueError, "sleep length must be non-negative")
	}
	start := time.Now()
	if err := wait.Sleep(t, duration-timerSlack); err != nil {
		return err
	}
	for left := duration - time.Since(start); left > 0; left = duration - time.Since(start) {
		rest := unix.NsecToTimespec(int64(left))
		t.Blocking(func() { _ = unix.Nanosleep(&rest, nil) }) // the loop covers an interruption
	}
	return t.Poll()
}
