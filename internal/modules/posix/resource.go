package posix

import (
	"os"

	"golang.org/x/sys/unix"

	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/oscall"
	"github.com/taipan-py/taipan/internal/structseq"
)

var resourceModule = object.DefineModule("resource", "The process's use of resources, and its limits.")

var usageResult = structseq.Define(structseq.Spec{
	Name: "resource.struct_rusage", Doc: "What a process has used.",
	Fields: "ru_utime ru_stime ru_maxrss ru_ixrss ru_idrss ru_isrss ru_minflt ru_majflt ru_nswap ru_inblock ru_oublock " +
		"ru_msgsnd ru_msgrcv ru_nsignals ru_nvcsw ru_nivcsw",
})

var resourceConstants = []oscall.Constant{
	{"RLIMIT_AS", unix.RLIMIT_AS}, {"RLIMIT_CORE", unix.RLIMIT_CORE}, {"RLIMIT_CPU", unix.RLIMIT_CPU},
	{"RLIMIT_DATA", unix.RLIMIT_DATA}, {"RLIMIT_FSIZE", unix.RLIMIT_FSIZE}, {"RLIMIT_MEMLOCK", unix.RLIMIT_MEMLOCK},
	{"RLIMIT_MSGQUEUE", unix.RLIMIT_MSGQUEUE}, {"RLIMIT_NICE", unix.RLIMIT_NICE}, {"RLIMIT_NOFILE", unix.RLIMIT_NOFILE},
	{"RLIMIT_NPROC", unix.RLIMIT_NPROC}, {"RLIMIT_OFILE", unix.RLIMIT_NOFILE}, {"RLIMIT_RSS", unix.RLIMIT_RSS},
	{"RLIMIT_RTPRIO", unix.RLIMIT_RTPRIO}, {"RLIMIT_RTTIME", unix.RLIMIT_RTTIME}, {"RLIMIT_SIGPENDING", unix.RLIMIT_SIGPENDING},
	{"RLIMIT_STACK", unix.RLIMIT_STACK}, {"RLIM_INFINITY", -1}, {"RUSAGE_CHILDREN", unix.RUSAGE_CHILDREN},
	{"RUSAGE_SELF", unix.RUSAGE_SELF}, {"RUSAGE_THREAD", unix.RUSAGE_THREAD},
}

const resourceCount = 16

//taipan:exec resourceModule
func execResource(t *Thread, m *object.Module) error {
	oscall.AddConstants(t, m, resourceConstants)
	m.AddType(t, usageResult.Type)
	m.Add(t, "error", object.OSError.Value())
	return nil
}

func newUsage(t *Thread, u *unix.Rusage) Value {
	seconds := func(tv unix.Timeval) Value { return object.NewFloat(float64(tv.Sec) + float64(tv.Usec)/1e6) }
	counts := ints(u.Maxrss, u.Ixrss, u.Idrss, u.Isrss, u.Minflt, u.Majflt, u.Nswap, u.Inblock, u.Oublock, u.Msgsnd, u.Msgrcv, u.Nsignals, u.Nvcsw, u.Nivcsw)
	return usageResult.New(t, append([]Value{seconds(u.Utime), seconds(u.Stime)}, counts.Items()...)...)
}

// Return what the process, or its children, have used.
//
//taipan:def resourceModule.getrusage(who, /)
func getrusage(t *Thread, who int32) (Value, error) {
	var usage unix.Rusage
	if unix.Getrusage(int(who), &usage) != nil {
		return Value{}, t.Raise(object.ValueError, "invalid who parameter")
	}
	return newUsage(t, &usage), nil
}

// Return a process's soft and hard limits on a resource, and replace them if limits is given.
//
//taipan:def resourceModule.prlimit(pid, resource, limits=None, /)
func prlimit(t *Thread, pid, resource int32, limits Value) (*object.Tuple, error) {
	if resource < 0 || resource >= resourceCount {
		return nil, t.Raise(object.ValueError, "invalid resource specified")
	}
	var wanted *unix.Rlimit
	if limits != object.None {
		pair, err := t.ToTuple(limits)
		if err != nil {
			return nil, err
		}
		if pair.Len() != 2 {
			return nil, t.Raise(object.ValueError, "expected a tuple of 2 integers")
		}
		wanted = new(unix.Rlimit)
		for i, field := range [...]*uint64{&wanted.Cur, &wanted.Max} {
			n, err := t.AsInt64(pair.Items()[i])
			if *field = uint64(n); err != nil {
				return nil, err
			}
		}
	}
	var old unix.Rlimit
	err := unix.Prlimit(int(pid), int(resource), wanted, &old)
	if err == unix.EINVAL {
		return nil, t.Raise(object.ValueError, "current limit exceeds maximum limit")
	}
	return ints(int64(old.Cur), int64(old.Max)), t.RaiseOS(err)
}

// Return the soft and hard limits on a resource.
//
//taipan:def resourceModule.getrlimit(resource, /)
func getrlimit(t *Thread, resource int32) (*object.Tuple, error) {
	return prlimit(t, 0, resource, object.None)
}

// Set the soft and hard limits on a resource.
//
//taipan:def resourceModule.setrlimit(resource, limits, /)
func setrlimit(t *Thread, resource int32, limits Value) error {
	pair, err := t.ToTuple(limits)
	if err == nil {
		err = object.Hooks.Audit(t, "resource.setrlimit", object.NewInt(int(resource)), limits)
	}
	if err == nil {
		_, err = prlimit(t, 0, resource, pair.Value())
	}
	if object.IsError(err, object.PermissionError) {
		return t.Raise(object.ValueError, "not allowed to raise maximum limit")
	}
	return err
}

// Return the size of a page of memory.
//
//taipan:def resourceModule.getpagesize()
func getpagesize() int { return os.Getpagesize() }
