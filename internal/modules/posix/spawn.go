package posix

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/oscall"
)

var subprocessModule = object.DefineModule("_posixsubprocess", "How the subprocess module starts a program.")

// closedFD in a descriptor table closes that descriptor in the child.
const closedFD = ^uintptr(0)

// maxDescriptor is the highest that Linux allows by default.
const maxDescriptor = 1 << 20

// descriptorTable gives, for each of a child's descriptors, the parent's that it is a copy of.
type descriptorTable []uintptr

func (d *descriptorTable) set(child int, parent uintptr) {
	for len(*d) <= child {
		*d = append(*d, closedFD)
	}
	(*d)[child] = parent
}

// inheritedDescriptors returns the table of a plain exec or, with closeOthers, of one that keeps
// only the standard three.
func inheritedDescriptors(closeOthers bool) descriptorTable {
	fds, err := openDescriptors()
	if err != nil {
		fds = []int{0, 1, 2}
	}
	var table descriptorTable
	for _, fd := range fds {
		if flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0); err != nil || flags&unix.FD_CLOEXEC != 0 {
			continue
		}
		if table.set(fd, uintptr(fd)); closeOthers && fd > 2 {
			table[fd] = closedFD
		}
	}
	return table
}

// spawnLock is held while the process's umask is a child's.
var spawnLock sync.Mutex

// spawn starts the first of the paths that can be run. A negative mask leaves the umask alone.
func spawn(t *Thread, paths, argv []string, attributes *syscall.ProcAttr, mask int) (pid int, err error) {
	oscall.FlushWriters(t)
	t.Blocking(func() {
		spawnLock.Lock()
		defer spawnLock.Unlock()
		if mask >= 0 {
			defer unix.Umask(unix.Umask(mask))
		}
		err = unix.ENOENT
		for _, path := range paths {
			// Looking first spares a process for each directory of PATH that lacks the program.
			failure := error(unix.ENOENT)
			if !filepath.IsAbs(path) || unix.Access(path, unix.F_OK) != unix.ENOENT {
				pid, failure = syscall.ForkExec(path, argv, attributes)
			}
			if failure == nil || err == unix.ENOENT || err == unix.ENOTDIR {
				err = failure
			}
			if err == nil {
				return
			}
		}
	})
	return pid, err
}

func toNames(t *Thread, v Value) (names []string, err error) {
	err = t.Each(v, func(item Value) error {
		name, err := oscall.ToName(t, item)
		names = append(names, name)
		return err
	})
	return names, err
}

func toArgv(t *Thread, function string, v Value) ([]string, error) {
	if v.List() == nil && v.Tuple() == nil {
		return nil, t.Raise(object.TypeError, "%s: argv must be a tuple or list", function)
	}
	argv, err := toNames(t, v)
	switch {
	case err != nil:
	case len(argv) == 0:
		err = t.Raise(object.ValueError, "%s: argv must not be empty", function)
	case argv[0] == "":
		err = t.Raise(object.ValueError, "%s: argv first element cannot be empty", function)
	}
	return argv, err
}

// toEnvironment converts a mapping, or None for the process's own.
func toEnvironment(t *Thread, function string, v Value) ([]string, error) {
	if v == object.None {
		return currentEnvironment(t), nil
	}
	if v.Type().GetItem == nil {
		return nil, t.Raise(object.TypeError, "%s: environment must be a mapping object", function)
	}
	variables := object.NewDict(t)
	if _, err := variables.MergeMapping(t, v, true); err != nil {
		return nil, err
	}
	var entries []string
	for name, value := range variables.All {
		pair, err := toNames(t, object.NewPair(name, value))
		if err != nil {
			return nil, err
		}
		if pair[0] == "" || strings.Contains(pair[0][1:], "=") {
			return nil, t.Raise(object.ValueError, "illegal environment variable name")
		}
		entries = append(entries, pair[0]+"="+pair[1])
	}
	return entries, nil
}

// Replace this process with a program.
//
//taipan:def module.execv(path, argv, /)
func execv(t *Thread, path oscall.Path, argv Value) error { return execve(t, path, argv, object.None) }

// Replace this process with a program that has the given environment.
//
//taipan:def module.execve(path, argv, env)
func execve(t *Thread, path oscall.Path, arguments, variables Value) error {
	argv, err := toArgv(t, "execve", arguments)
	if err != nil {
		return err
	}
	environ, err := toEnvironment(t, "execve", variables)
	if err != nil {
		return err
	}
	oscall.FlushWriters(t)
	return audited(t, "os.exec", []Value{path.Object, arguments, variables}, func() error { return syscall.Exec(path.Name, argv, environ) }, path.Object)
}

// Run a command in a shell, and return its wait status.
//
//taipan:def module.system(command)
func system(t *Thread, command oscall.Name) (int, error) {
	if err := object.Hooks.Audit(t, "os.system", object.NewBytesFromString(string(command))); err != nil {
		return 0, err
	}
	attributes := &syscall.ProcAttr{Env: currentEnvironment(t), Files: inheritedDescriptors(false)}
	pid, err := spawn(t, []string{"/bin/sh"}, []string{"sh", "-c", string(command)}, attributes, -1)
	if err != nil {
		return -1, nil
	}
	_, status, err := waitFor(t, int32(pid), 0, nil)
	return int(status), err
}

// Start a program, and return its process's identifier. A failure to run it is written to errpipe_write.
//
//taipan:def subprocessModule.fork_exec(args, executable_list, close_fds, pass_fds, cwd, env, p2cread, p2cwrite, c2pread, c2pwrite, errread, errwrite, errpipe_read, errpipe_write, restore_signals, call_setsid, pgid_to_set, gid, extra_groups, uid, child_umask, preexec_fn, /)
func forkExec(t *Thread, arguments, executables Value, closeOthers bool, kept *object.Tuple, dir, variables Value,
	stdin, _, _, stdout, _, stderr, _, report int32, _, newSession bool, group int32, gid, groups, uid Value, mask int32, preexec Value,
) (pid int, err error) {
	if preexec != object.None {
		return 0, t.Raise(object.RuntimeError, "preexec_fn is not supported: taipan cannot run Python code between fork and exec")
	}
	files := inheritedDescriptors(closeOthers)
	for _, v := range kept.Items() {
		fd, isInt := v.Int64()
		if !isInt || fd < 0 || fd > maxDescriptor {
			return 0, t.Raise(object.ValueError, "bad value(s) in fds_to_keep")
		}
		if fd != int64(report) {
			files.set(int(fd), uintptr(fd))
		}
	}
	for child, parent := range [...]int32{stdin, stdout, stderr} {
		if parent >= 0 {
			files.set(child, uintptr(parent))
		}
	}
	attributes := &syscall.ProcAttr{Files: files, Env: currentEnvironment(t), Sys: &syscall.SysProcAttr{Setsid: newSession, Setpgid: group >= 0, Pgid: int(group)}}
	var argv []string
	paths, err := toNames(t, executables)
	if err == nil && arguments != object.None {
		argv, err = toNames(t, arguments)
	}
	if err == nil && variables != object.None {
		attributes.Env, err = toNames(t, variables)
	}
	if err == nil && dir != object.None {
		attributes.Dir, err = oscall.ToName(t, dir)
	}
	if err == nil {
		attributes.Sys.Credential, err = toCredential(t, uid, gid, groups)
	}
	if err != nil {
		return 0, err
	}
	stage := "noexec:chdir"
	if dir != object.None {
		err = unix.Access(attributes.Dir+"/.", unix.X_OK)
	}
	if err == nil {
		stage = ""
		if pid, err = spawn(t, paths, argv, attributes, int(mask)); err == unix.EPERM || err == unix.EBADF {
			stage = "noexec"
		}
	}
	if errno, failed := err.(syscall.Errno); failed {
		// The subprocess module reads this as it would a forked child's last words, and finds nobody to reap.
		_, err = unix.Write(int(report), fmt.Appendf(nil, "OSError:%x:%s", int(errno), stage))
		pid = noSuchChild
	}
	return pid, t.RaiseOS(err)
}

// noSuchChild is above any identifier that Linux gives a process.
const noSuchChild = 1<<22 + 1

func toCredential(t *Thread, uid, gid, groups Value) (*syscall.Credential, error) {
	if uid == object.None && gid == object.None && groups == object.None {
		return nil, nil
	}
	user, group := ID(os.Getuid()), ID(os.Getgid())
	var extra []int
	var err error
	if uid != object.None {
		user, err = ToID(t, uid, "uid")
	}
	if err == nil && gid != object.None {
		group, err = ToID(t, gid, "gid")
	}
	if err == nil && groups != object.None {
		if extra, err = toGroups(t, groups); object.IsError(err, object.OverflowError) {
			err = t.Raise(object.ValueError, "invalid group id")
		}
	}
	credential := &syscall.Credential{Uid: uint32(user), Gid: uint32(group), NoSetGroups: groups == object.None}
	for _, id := range extra {
		credential.Groups = append(credential.Groups, uint32(id))
	}
	return credential, err
}
