// Package posix is the module posix, on which os stands, and _posixsubprocess. Go cannot fork and
// carry on, so there is no fork(); processes start by spawning.
package posix

//go:generate go run ../../gen/natives

import (
	"math"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/oscall"
)

// Short names for what every signature mentions.
type (
	Value  = object.Value
	Thread = object.Thread
)

var module = object.DefineModule("posix", "The system calls behind the os module.")

// capabilities tells os which functions take descriptors, directories and follow_symlinks.
const capabilities = "HAVE_EVENTFD HAVE_FACCESSAT HAVE_FCHDIR HAVE_FCHMOD HAVE_FCHMODAT HAVE_FCHOWN HAVE_FCHOWNAT " +
	"HAVE_FDOPENDIR HAVE_FPATHCONF HAVE_FSTATAT HAVE_FSTATVFS HAVE_FTRUNCATE HAVE_FUTIMENS HAVE_LINKAT HAVE_LCHOWN HAVE_LSTAT " +
	"HAVE_LUTIMES HAVE_MKDIRAT HAVE_MKFIFOAT HAVE_MKNODAT HAVE_OPENAT HAVE_READLINKAT HAVE_RENAMEAT HAVE_SYMLINKAT " +
	"HAVE_UNLINKAT HAVE_UTIMENSAT"

//taipan:exec module
func exec(t *Thread, m *object.Module) error {
	oscall.AddConstants(t, m, constants)
	for _, class := range []*object.Type{
		statResult.Type, statvfsResult.Type, terminalSize.Type, timesResult.Type, unameResult.Type, waitidResult.Type, dirEntryType,
	} {
		m.AddType(t, class)
	}
	m.Add(t, "error", object.OSError.Value())
	m.Add(t, "environ", environment(t).Value())
	m.Add(t, "_have_functions", oscall.DecodeAll(t, strings.Fields(capabilities)).Value())
	m.Add(t, "sysconf_names", settingNames(t, systemSettings))
	m.Add(t, "pathconf_names", settingNames(t, pathSettings))
	m.Add(t, "confstr_names", settingNames(t, textSettings))
	return nil
}

// call makes a system call that may wait, and raises OSError about up to two files.
func call(t *Thread, body func() error, filenames ...Value) error {
	return t.RaiseOS(oscall.Do(t, body), filenames...)
}

// get is call for one with a result.
func get[T any](t *Thread, body func() (T, error), filenames ...Value) (T, error) {
	result, err := oscall.Get(t, body)
	return result, t.RaiseOS(err, filenames...)
}

// audited is call, after an audit event.
func audited(t *Thread, event string, args []Value, body func() error, filenames ...Value) error {
	if err := object.Hooks.Audit(t, event, args...); err != nil {
		return err
	}
	return call(t, body, filenames...)
}

func ints[T int | int32 | int64 | uint32](numbers ...T) *object.Tuple {
	tuple := object.AllocTuple(len(numbers))
	for i, n := range numbers {
		tuple.Items()[i] = object.NewInt64(int64(n))
	}
	return tuple
}

// dirFD is the directory that a relative path starts from. None is the current one.
type dirFD int

func (d *dirFD) Convert(t *Thread, v Value, _ object.Param) error {
	if *d = unix.AT_FDCWD; v.IsNone() {
		return nil
	}
	if !v.HasIndex() {
		return t.Raise(object.TypeError, "argument should be integer or None, not %s", v.TypeName())
	}
	fd, err := oscall.ToFD(t, v)
	*d = dirFD(fd)
	return err
}

// value is the descriptor as audit events give it.
func (d dirFD) value() Value {
	if d == unix.AT_FDCWD {
		return object.NewInt(-1)
	}
	return object.NewInt(int(d))
}

// linkFlags checks that a call's ways of naming its file agree, and returns its AT_ flags.
func linkFlags(t *Thread, function string, path *oscall.Path, dir dirFD, follow bool) (int, error) {
	switch {
	case path.IsFD && dir != unix.AT_FDCWD:
		return 0, t.Raise(object.ValueError, "%s: can't specify both dir_fd and fd", function)
	case path.IsFD && !follow:
		return 0, t.Raise(object.ValueError, "%s: cannot use fd and follow_symlinks together", function)
	case follow:
		return 0, nil
	}
	return unix.AT_SYMLINK_NOFOLLOW, nil
}

// ID is a parameter that is a user's or a group's number, or -1.
type ID int

// Convert implements the natives' converter.
func (id *ID) Convert(t *Thread, v Value, p object.Param) (err error) {
	kind := "uid"
	if strings.Contains(p.Name(), "g") {
		kind = "gid"
	}
	*id, err = ToID(t, v, kind)
	return err
}

// ToID converts a "uid" or a "gid".
func ToID(t *Thread, v Value, kind string) (ID, error) {
	if !v.HasIndex() {
		return 0, t.Raise(object.TypeError, "%s should be integer, not %s", kind, v.TypeName())
	}
	n, err := t.AsClampedInt(v)
	switch {
	case n < -1:
		err = t.Raise(object.OverflowError, "%s is less than minimum", kind)
	case n >= math.MaxUint32:
		err = t.Raise(object.OverflowError, "%s is greater than maximum", kind)
	}
	return ID(n), err
}

// Return a new dict of the process's environment.
//
//taipan:def module._create_environ()
func environment(t *Thread) *object.Dict {
	entries := currentEnvironment(t)
	dict := object.NewDictSized(t, len(entries))
	for _, entry := range entries {
		if name, value, found := strings.Cut(entry, "="); found {
			_, _ = dict.SetDefault(t, object.NewBytesFromString(name), object.NewBytesFromString(value)) // bytes always hash
		}
	}
	return dict
}

// Set an environment variable.
//
//taipan:def module.putenv(name, value, /)
func putenv(t *Thread, name, value oscall.Name) error {
	if strings.Contains(string(name), "=") {
		return t.Raise(object.ValueError, "illegal environment variable name")
	}
	args := []Value{object.NewBytesFromString(string(name)), object.NewBytesFromString(string(value))}
	return audited(t, "os.putenv", args, func() error { return object.State[variables](t).set(string(name), string(value)) })
}

// Remove an environment variable.
//
//taipan:def module.unsetenv(name, /)
func unsetenv(t *Thread, name oscall.Name) error {
	if name == "" || strings.Contains(string(name), "=") {
		return t.RaiseOS(unix.EINVAL)
	}
	return audited(t, "os.unsetenv", []Value{object.NewBytesFromString(string(name))}, func() error { return object.State[variables](t).unset(string(name)) })
}

// Return the str or bytes that a path-like object stands for.
//
//taipan:def module.fspath(path)
func fspath(t *Thread, v Value) (Value, error) { return oscall.FSPath(t, v) }

// Describe an error number.
//
//taipan:def module.strerror(code, /)
func strerror(code int32) string { return object.Strerror(syscall.Errno(code)) }
