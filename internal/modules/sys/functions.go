package sys

import (
	"math"
	"sync/atomic"

	"github.com/taipan-py/taipan/internal/config"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/vm"
)

type state struct {
	auditHooks     Value // a tuple, or zero
	switchInterval atomic.Uint64
}

// Exit by raising SystemExit.
//
//taipan:def module.exit(status=?, /)
func exit(t *Thread, status Value) object.Raised {
	if status.IsNone() {
		return t.RaiseValue(object.SystemExit)
	}
	if args := status.Tuple(); args != nil {
		return t.RaiseValue(object.SystemExit, args.Items()...)
	}
	return t.RaiseValue(object.SystemExit, status)
}

// ExceptionInfo returns the class, the value and the traceback of an exception, which may be zero.
func ExceptionInfo(exception Value) *object.Tuple {
	e := exception.Exception()
	if e == nil {
		return object.NewTuple(object.None, object.None, object.None)
	}
	return object.NewTuple(e.Type().Value(), exception, e.Traceback.Load().OrNone())
}

// Return the class, value and traceback of the exception being handled.
//
//taipan:def module.exc_info()
func excInfo(t *Thread) *object.Tuple { return ExceptionInfo(t.Handled) }

// Return the exception being handled, or None.
//
//taipan:def module.exception()
func exception(t *Thread) Value { return t.Handled }

// Return the name of the encoding.
//
//taipan:def module.getdefaultencoding()
//taipan:def module.getfilesystemencoding()
func encodingName() string { return "utf-8" }

// Return the error handler for file names.
//
//taipan:def module.getfilesystemencodeerrors()
func fileSystemErrors() string { return "surrogateescape" }

// Return the one str that stands for all those equal to this one.
//
//taipan:def module.intern(string, /)
func intern(t *Thread, s *object.Str) (*object.Str, error) {
	if !s.Value().IsExactly(object.StrType) {
		return nil, t.Raise(object.TypeError, "can't intern subclass %s", s.Type().Name())
	}
	return s.Intern(), nil
}

// Say whether a str is the one that intern() returns.
//
//taipan:def module._is_interned(string, /)
func isInterned(s *object.Str) bool { return s.IsInterned() }

// Say whether the interpreter is shutting down.
//
//taipan:def module.is_finalizing()
func isFinalizing(t *Thread) bool { return t.Interp.Finalizing.Load() }

// Return False: taipan does not have this.
//
//taipan:def module._is_gil_enabled()
//taipan:def module.is_remote_debug_enabled()
//taipan:def module.is_stack_trampoline_active()
func absentFeature() bool { return false }

// Return a large number. Objects have no reference counts, so none is ever known to be unshared.
//
//taipan:def module.getrefcount(object, /)
func getrefcount(Value) int { return math.MaxInt32 }

// Return 0, which means that the count of blocks is unknown.
//
//taipan:def module.getallocatedblocks()
func getallocatedblocks() int { return 0 }

// Do nothing: no cache of taipan's keeps an object alive that would otherwise be collected.
//
//taipan:def module._clear_internal_caches()
//taipan:def module._clear_type_cache()
func clearCaches() {}

// Remove the descriptors __dict__ and __weakref__ from a class.
//
//taipan:def module._clear_type_descriptors(type, /)
func clearTypeDescriptors(t *Thread, class *object.Type) error {
	if class.Flags&object.Immutable != 0 {
		return t.Raise(object.TypeError, "argument is immutable")
	}
	for _, name := range [...]*object.Str{object.Intern("__dict__"), object.Intern("__weakref__")} {
		class.Dict().PopStr(t, name)
		class.Rebind(name)
	}
	return nil
}

// Return the size that an object reports, in bytes.
//
//taipan:def module.getsizeof(object, default=?)
func getsizeof(t *Thread, v, fallback Value) (Value, error) {
	size, err := t.CallSpecial(v, object.Intern("__sizeof__"))
	if err == nil && !size.IsInt() {
		err = t.Raise(object.TypeError, "an integer is required")
	}
	if object.IsError(err, object.TypeError) && !fallback.IsZero() {
		return fallback, nil
	}
	if err != nil {
		return Value{}, err
	}
	n, err := t.AsInt(size)
	if n < 0 {
		err = t.Raise(object.ValueError, "__sizeof__() should return >= 0")
	}
	return object.NewInt(n), err
}

// Return the limit on the depth of calls.
//
//taipan:def module.getrecursionlimit()
func getrecursionlimit(t *Thread) int { return t.RecursionLimit }

// Set the limit on the depth of calls.
//
//taipan:def module.setrecursionlimit(limit, /)
func setrecursionlimit(t *Thread, limit int32) error {
	if limit < 1 {
		return t.Raise(object.ValueError, "recursion limit must be greater or equal than 1")
	}
	if t.Frame != nil && t.Frame.Depth() >= int(limit) {
		return t.Raise(object.RecursionError, "cannot set the recursion limit to %d at the recursion depth %d: the limit is too low", limit, t.Frame.Depth())
	}
	t.Interp.SetRecursionLimit(int(limit))
	return nil
}

// Return what setswitchinterval() was last given.
//
//taipan:def module.getswitchinterval()
func getswitchinterval(t *Thread) float64 {
	if bits := object.State[state](t).switchInterval.Load(); bits != 0 {
		return math.Float64frombits(bits)
	}
	return 0.005
}

// Record an interval. It has no effect, because threads run in parallel.
//
//taipan:def module.setswitchinterval(interval, /)
func setswitchinterval(t *Thread, interval float64) error {
	if interval <= 0 {
		return t.Raise(object.ValueError, "switch interval must be strictly positive")
	}
	object.State[state](t).switchInterval.Store(math.Float64bits(interval))
	return nil
}

// Return the most digits that an int may have when converted to or from decimal text.
//
//taipan:def module.get_int_max_str_digits()
func getMaxStrDigits(t *Thread) int { return int(t.Interp.MaxStrDigits.Load()) }

// Set the most digits that an int may have when converted to or from decimal text.
//
//taipan:def module.set_int_max_str_digits(maxdigits)
func setMaxStrDigits(t *Thread, digits int32) error {
	if digits != 0 && digits < minMaxStrDigits {
		return t.Raise(object.ValueError, "maxdigits must be >= %d or 0", minMaxStrDigits)
	}
	t.Interp.MaxStrDigits.Store(digits)
	t.Interp.Sys.Add(t, "flags", newFlags(t))
	return nil
}

// Return the count that -X cpu_count gave, or -1.
//
//taipan:def module._get_cpu_count_config()
func cpuCountSetting(t *Thread) int { return config.Of(t).CPUCount }

// Run the plain interactive prompt.
//
//taipan:def module._baserepl()
func baseREPL(t *Thread) (Value, error) {
	interact, err := t.ImportFrom("_basic_repl", "interact")
	if err != nil {
		return Value{}, err
	}
	return t.Call(interact)
}

func frameAt(t *Thread, depth int32) *object.Frame {
	f := t.Frame
	for ; f != nil && depth > 0; depth-- {
		f = f.Back
	}
	return f
}

// Return the frame that is depth calls below the caller's.
//
//taipan:def module._getframe(depth=0, /)
func getframe(t *Thread, depth int32) (Value, error) {
	f := frameAt(t, depth)
	if f == nil {
		return Value{}, t.Raise(object.ValueError, "call stack is not deep enough")
	}
	frame := t.FrameObject(f).Value()
	return frame, Audit(t, "sys._getframe", frame)
}

var nameName = object.Intern("__name__")

// Return the name of the module whose code is depth calls below the caller, or None.
//
//taipan:def module._getframemodulename(depth=0)
func getframemodulename(t *Thread, depth int32) (Value, error) {
	err := Audit(t, "sys._getframemodulename", object.NewInt(int(depth)))
	f := frameAt(t, depth)
	switch {
	case f == nil || err != nil:
		return Value{}, err
	case f.Func != nil:
		return f.Func.Module.Load(), nil
	}
	return f.Unit.Globals.GetStr(nameName), nil
}

// byThread returns a dict, by thread identifier, of what describe gives that is not zero.
func byThread(t *Thread, event string, describe func(other *Thread) Value) (*object.Dict, error) {
	err := Audit(t, event)
	var pairs [][2]Value
	t.StopTheWorld(func() {
		for _, other := range t.Interp.Threads() {
			pairs = append(pairs, [2]Value{object.NewUint64(other.Ident), describe(other)})
		}
	})
	result := object.NewDict(t)
	for _, pair := range pairs {
		if err == nil && !pair[1].IsZero() {
			err = result.Set(t, pair[0], pair[1])
		}
	}
	return result, err
}

// Return a dict of each thread's innermost frame.
//
//taipan:def module._current_frames()
func currentFrames(t *Thread) (*object.Dict, error) {
	return byThread(t, "sys._current_frames", func(other *Thread) Value {
		if other.Frame == nil {
			return Value{}
		}
		return other.FrameObject(other.Frame).Value()
	})
}

// Return a dict of the exception that each thread is handling.
//
//taipan:def module._current_exceptions()
func currentExceptions(t *Thread) (*object.Dict, error) {
	return byThread(t, "sys._current_exceptions", func(other *Thread) Value { return other.Handled.OrNone() })
}

func zeroIfNone(v Value) Value {
	if v == object.None {
		return Value{}
	}
	return v
}

// Set the function that is told of this thread's calls, lines, returns and exceptions.
//
//taipan:def module.settrace(function, /)
func settrace(t *Thread, function Value) error {
	err := Audit(t, "sys.settrace")
	if err == nil {
		vm.SetHooks(t, zeroIfNone(function), t.ProfileFunc)
	}
	return err
}

// Set the function that is told of this thread's calls and returns.
//
//taipan:def module.setprofile(function, /)
func setprofile(t *Thread, function Value) error {
	err := Audit(t, "sys.setprofile")
	if err == nil {
		vm.SetHooks(t, t.TraceFunc, zeroIfNone(function))
	}
	return err
}

// Return what settrace() set.
//
//taipan:def module.gettrace()
func gettrace(t *Thread) Value { return t.TraceFunc }

// Return what setprofile() set.
//
//taipan:def module.getprofile()
func getprofile(t *Thread) Value { return t.ProfileFunc }

func inAllThreads(t *Thread, set func(*Thread, Value) error, function Value) error {
	if err := set(t, function); err != nil {
		return err
	}
	for _, other := range t.Interp.Threads() {
		if other != t {
			other.Post(func(other *Thread) error { return set(other, function) })
		}
	}
	return nil
}

// Call settrace() in every thread.
//
//taipan:def module._settraceallthreads(function, /)
func settraceAll(t *Thread, function Value) error { return inAllThreads(t, settrace, function) }

// Call setprofile() in every thread.
//
//taipan:def module._setprofileallthreads(function, /)
func setprofileAll(t *Thread, function Value) error { return inAllThreads(t, setprofile, function) }

// Call func(*args) from a trace function, with tracing on.
//
//taipan:def module.call_tracing(func, args, /)
func callTracing(t *Thread, function Value, args *object.Tuple) (Value, error) {
	setInHook := func(inHook bool) {
		t.InHook = inHook
		vm.SetHooks(t, t.TraceFunc, t.ProfileFunc)
	}
	defer setInHook(t.InHook)
	setInHook(false)
	return t.Call(function, args.Items()...)
}
