package posix

import (
	"encoding/binary"
	"os"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/taipan-py/taipan/internal/modules/signal"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/oscall"
	"github.com/taipan-py/taipan/internal/structseq"
)

// Exit at once, without running exit functions or flushing the standard streams.
//
//taipan:def module._exit(status)
func exitNow(t *Thread, status int32) {
	oscall.FlushWriters(t)
	syscall.Exit(int(status))
}

// End the process by SIGABRT.
//
//taipan:def module.abort()
func abort() {
	oscall.Die(unix.SIGABRT)
	syscall.Exit(128 + int(unix.SIGABRT))
}

// Send a signal to a process.
//
//taipan:def module.kill(pid, signal, /)
func kill(t *Thread, pid, number int32) error {
	if err := object.Hooks.Audit(t, "os.kill", ints(pid, number).Items()...); err != nil {
		return err
	}
	if int(pid) == os.Getpid() {
		return signal.Raise(t, number)
	}
	return t.RaiseOS(unix.Kill(int(pid), syscall.Signal(number)))
}

// Send a signal to a process group.
//
//taipan:def module.killpg(pgid, signal, /)
func killpg(t *Thread, group, number int32) error {
	if group < 0 {
		return t.RaiseOS(unix.EINVAL)
	}
	return audited(t, "os.killpg", ints(group, number).Items(), func() error { return unix.Kill(-int(group), syscall.Signal(number)) })
}

func waitFor(t *Thread, pid, options int32, usage *unix.Rusage) (child int, status unix.WaitStatus, err error) {
	child, err = get(t, func() (int, error) { return unix.Wait4(int(pid), &status, int(options), usage) })
	return child, status, err
}

// Wait for a child process, and return its identifier and status.
//
//taipan:def module.waitpid(pid, options, /)
func waitpid(t *Thread, pid, options int32) (*object.Tuple, error) {
	child, status, err := waitFor(t, pid, options, nil)
	return ints(child, int(status)), err
}

// Wait for any child process, and return its identifier and status.
//
//taipan:def module.wait()
func wait(t *Thread) (*object.Tuple, error) { return waitpid(t, -1, 0) }

// Do waitpid(), and return the child's use of resources too.
//
//taipan:def module.wait4(pid, options)
func wait4(t *Thread, pid, options int32) (*object.Tuple, error) {
	var usage unix.Rusage
	child, status, err := waitFor(t, pid, options, &usage)
	return object.NewTuple(object.NewInt(child), object.NewInt(int(status)), newUsage(t, &usage)), err
}

// Do wait4() for any child process.
//
//taipan:def module.wait3(options)
func wait3(t *Thread, options int32) (*object.Tuple, error) { return wait4(t, -1, options) }

var waitidResult = structseq.Define(structseq.Spec{
	Name: "posix.waitid_result", Doc: "What waitid() tells of a child.", Fields: "si_pid si_uid si_signo si_status si_code",
})

// Wait for a change in a child process. Return None if there is none and WNOHANG is given.
//
//taipan:def module.waitid(idtype, id, options, /)
func waitid(t *Thread, kind, id, options int32) (Value, error) {
	var info unix.Siginfo
	err := call(t, func() error { return unix.Waitid(int(kind), int(id), &info, int(options), nil) })
	// Siginfo does not name the fields that follow its first three.
	union := (*[unsafe.Sizeof(info)]byte)(unsafe.Pointer(&info))[16:]
	field := func(i int) int64 { return int64(binary.NativeEndian.Uint32(union[4*i:])) }
	if field(0) == 0 {
		return Value{}, err
	}
	return waitidResult.New(t, ints(field(0), field(1), int64(info.Signo), field(2), int64(info.Code)).Items()...), err
}

// Say whether the process exited by itself.
//
//taipan:def module.WIFEXITED(status)
func statusExited(status int32) bool { return unix.WaitStatus(status).Exited() }

// Say whether a signal ended the process.
//
//taipan:def module.WIFSIGNALED(status)
func statusSignaled(status int32) bool { return unix.WaitStatus(status).Signaled() }

// Say whether the process was stopped.
//
//taipan:def module.WIFSTOPPED(status)
func statusStopped(status int32) bool { return unix.WaitStatus(status).Stopped() }

// Say whether the process was continued.
//
//taipan:def module.WIFCONTINUED(status)
func statusContinued(status int32) bool { return unix.WaitStatus(status).Continued() }

// Say whether the process dumped core.
//
//taipan:def module.WCOREDUMP(status, /)
func statusDumped(status int32) bool { return status&0x80 != 0 }

// Return the exit status, or the signal that stopped the process.
//
//taipan:def module.WEXITSTATUS(status)
//taipan:def module.WSTOPSIG(status)
func statusCode(status int32) int { return int(status >> 8 & 0xff) }

// Return the signal that ended the process.
//
//taipan:def module.WTERMSIG(status)
func statusSignal(status int32) int { return int(status & 0x7f) }

// Return a process's exit status, or minus the signal that ended it.
//
//taipan:def module.waitstatus_to_exitcode(status)
func exitCode(t *Thread, status int32) (int, error) {
	switch {
	case statusExited(status):
		return statusCode(status), nil
	case statusSignaled(status):
		return -statusSignal(status), nil
	case statusStopped(status):
		return 0, t.Raise(object.ValueError, "process stopped by delivery of signal %d", statusCode(status))
	}
	return 0, t.Raise(object.ValueError, "unknown wait status: %d", status)
}
