package posix

import (
	"os"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/taipan-py/taipan/internal/config"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/oscall"
	"github.com/taipan-py/taipan/internal/structseq"
)

var (
	unameResult = structseq.Define(structseq.Spec{
		Name: "posix.uname_result", Doc: "What uname() tells of the system.", Fields: "sysname nodename release version machine",
	})
	timesResult = structseq.Define(structseq.Spec{
		Name: "posix.times_result", Doc: "The time that the process has used.", Fields: "user system children_user children_system elapsed",
	})
)

const clockTicks = 100

// Return the names of the system, the host and the machine.
//
//taipan:def module.uname()
func uname(t *Thread) (Value, error) {
	var u unix.Utsname
	err := unix.Uname(&u)
	text := func(field [65]byte) Value { return oscall.Decode(unix.ByteSliceToString(field[:])) }
	return unameResult.New(t, text(u.Sysname), text(u.Nodename), text(u.Release), text(u.Version), text(u.Machine)), t.RaiseOS(err)
}

// Return the seconds that the process and its children have used.
//
//taipan:def module.times()
func times(t *Thread) (Value, error) {
	var used unix.Tms
	elapsed, err := unix.Times(&used)
	seconds := func(ticks int64) Value { return object.NewFloat(float64(ticks) / clockTicks) }
	return timesResult.New(t, seconds(used.Utime), seconds(used.Stime), seconds(used.Cutime), seconds(used.Cstime), seconds(int64(elapsed))), t.RaiseOS(err)
}

func systemInfo() (info unix.Sysinfo_t) {
	_ = unix.Sysinfo(&info) // it fails only for a bad pointer
	return info
}

// Return the system's load over the last 1, 5 and 15 minutes.
//
//taipan:def module.getloadavg()
func getloadavg() *object.Tuple {
	loads := object.AllocTuple(3)
	for i, load := range systemInfo().Loads {
		loads.Items()[i] = object.NewFloat(float64(load) / (1 << unix.SI_LOAD_SHIFT))
	}
	return loads
}

// onlineCPUs counts the machine's processors, including those that the process may not use.
func onlineCPUs() int {
	data, _ := os.ReadFile("/proc/stat") // without it, the usable ones are the best guess
	return max(strings.Count(string(data), "\ncpu"), runtime.NumCPU())
}

// Return the number of processors.
//
//taipan:def module.cpu_count()
func cpuCount(t *Thread) int {
	if n := config.Of(t).CPUCount; n > 0 {
		return n
	}
	return onlineCPUs()
}

// Return the set of processors that a process may use.
//
//taipan:def module.sched_getaffinity(pid, /)
func getaffinity(t *Thread, pid int32) (Value, error) {
	var mask unix.CPUSet
	err := t.RaiseOS(unix.SchedGetaffinity(int(pid), &mask))
	cpus := object.NewSet(t)
	for cpu := 0; err == nil && cpu < 64*len(mask); cpu++ {
		if mask.IsSet(cpu) {
			err = cpus.Add(t, object.NewInt(cpu))
		}
	}
	return cpus.Value(), err
}

// Set the processors that a process may use.
//
//taipan:def module.sched_setaffinity(pid, mask, /)
func setaffinity(t *Thread, pid int32, cpus Value) error {
	var mask unix.CPUSet
	err := t.Each(cpus, func(v Value) error {
		if !v.IsInt() {
			return t.Raise(object.TypeError, "expected an iterator of ints, but iterator yielded %s", t.ReprText(v.Type().Value()))
		}
		cpu, err := t.AsInt32(v)
		if cpu < 0 {
			return t.Raise(object.ValueError, "negative CPU number")
		}
		mask.Set(int(cpu))
		return err
	})
	if err != nil {
		return err
	}
	return t.RaiseOS(forEachTask(int(pid), func(id int) error { return unix.SchedSetaffinity(id, &mask) }))
}

// Let other threads run.
//
//taipan:def module.sched_yield()
func schedYield() { runtime.Gosched() }

// Return random bytes that are fit for cryptography.
//
//taipan:def module.urandom(size, /)
func urandom(t *Thread, size int) ([]byte, error) {
	if size < 0 {
		return nil, t.Raise(object.ValueError, "negative argument not allowed")
	}
	if err := t.CheckSize(size, 1); err != nil {
		return nil, err
	}
	data := make([]byte, size)
	for filled := 0; filled < size; {
		n, err := get(t, func() (int, error) { return unix.Getrandom(data[filled:], 0) })
		if filled += n; err != nil {
			return nil, err
		}
	}
	return data, nil
}

// Return at most size random bytes.
//
//taipan:def module.getrandom(size, flags=0)
func getrandom(t *Thread, size int, flags int32) (Value, error) {
	return readBytes(t, size, func(p []byte) (int, error) { return unix.Getrandom(p, int(flags)) })
}

// setting is a value that sysconf(), pathconf() or confstr() reports, under the C library's number.
type setting struct {
	name   string
	number int
	value  func() Value // nil where it depends on the file
}

func fixed(n int) func() Value { return func() Value { return object.NewInt(n) } }

func limit(resource int, divisor uint64) func() Value {
	return func() Value {
		var limits syscall.Rlimit
		if syscall.Getrlimit(resource, &limits) != nil || limits.Cur == unix.RLIM_INFINITY {
			return object.NewInt(-1)
		}
		return object.NewUint64(limits.Cur / divisor)
	}
}

func pageSize() Value   { return object.NewInt(os.Getpagesize()) }
func processors() Value { return object.NewInt(onlineCPUs()) }

func pages(units uint64) Value {
	return object.NewUint64(units * uint64(systemInfo().Unit) / uint64(os.Getpagesize()))
}

var (
	systemSettings = []setting{
		{"SC_ARG_MAX", 0, limit(unix.RLIMIT_STACK, 4)}, {"SC_CHILD_MAX", 1, limit(unix.RLIMIT_NPROC, 1)},
		{"SC_CLK_TCK", 2, fixed(clockTicks)}, {"SC_NGROUPS_MAX", 3, fixed(65536)}, {"SC_OPEN_MAX", 4, limit(unix.RLIMIT_NOFILE, 1)},
		{"SC_PAGESIZE", 30, pageSize}, {"SC_PAGE_SIZE", 30, pageSize}, {"SC_SEM_NSEMS_MAX", 32, fixed(-1)},
		{"SC_SEM_VALUE_MAX", 33, fixed(1<<31 - 1)}, {"SC_IOV_MAX", 60, fixed(1024)},
		{"SC_NPROCESSORS_CONF", 83, processors}, {"SC_NPROCESSORS_ONLN", 84, processors},
		{"SC_PHYS_PAGES", 85, func() Value { return pages(systemInfo().Totalram) }},
		{"SC_AVPHYS_PAGES", 86, func() Value { return pages(systemInfo().Freeram) }},
	}
	pathSettings = []setting{
		{"PC_MAX_CANON", 1, fixed(255)}, {"PC_MAX_INPUT", 2, fixed(255)}, {"PC_NAME_MAX", 3, nil},
		{"PC_PATH_MAX", 4, fixed(unix.PathMax)}, {"PC_PIPE_BUF", 5, fixed(4096)}, {"PC_VDISABLE", 8, fixed(0)},
	}
	textSettings = []setting{{"CS_PATH", 0, func() Value { return object.NewStr("/bin:/usr/bin") }}}
)

func settingNames(t *Thread, settings []setting) Value {
	names := object.NewDict(t)
	for _, s := range settings {
		names.SetName(t, s.name, object.NewInt(s.number))
	}
	return names.Value()
}

// lookUp returns a setting's value, or zero if that depends on the file.
func lookUp(t *Thread, settings []setting, key Value) (Value, error) {
	i := slices.IndexFunc(settings, func(s setting) bool {
		return key == object.NewInt(s.number) || key.Str() != nil && key.Str().String() == s.name
	})
	switch {
	case i >= 0 && settings[i].value == nil:
		return Value{}, nil
	case i >= 0:
		return settings[i].value(), nil
	case key.Str() != nil:
		return Value{}, t.Raise(object.ValueError, "unrecognized configuration name")
	case key.HasIndex():
		return Value{}, t.RaiseOS(unix.EINVAL)
	}
	return Value{}, t.Raise(object.TypeError, "configuration names must be strings or integers")
}

// Return one of the system's limits or sizes.
//
//taipan:def module.sysconf(name, /)
func sysconf(t *Thread, name Value) (Value, error) { return lookUp(t, systemSettings, name) }

// Return one of the system's textual settings.
//
//taipan:def module.confstr(name, /)
func confstr(t *Thread, name Value) (Value, error) { return lookUp(t, textSettings, name) }

// Return one of the limits that apply to a file.
//
//taipan:def module.pathconf(path, name)
func pathconf(t *Thread, path oscall.PathOrFD, name Value) (Value, error) {
	value, err := lookUp(t, pathSettings, name)
	if err != nil {
		return Value{}, err
	}
	system, err := statfs(t, path)
	if value.IsZero() {
		value = object.NewInt64(system.Namelen)
	}
	return value, err
}

// Return one of the limits that apply to an open file.
//
//taipan:def module.fpathconf(fd, name, /)
func fpathconf(t *Thread, fd oscall.File, name Value) (Value, error) {
	return pathconf(t, descriptor(fd), name)
}
