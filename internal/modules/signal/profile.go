package signal

import (
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Go's runtime keeps every SIGPROF for its own profiler. So ITIMER_PROF is a timer on the process's
// CPU clock that sends profileSignal, which is delivered as SIGPROF.
const profileSignal = 61

var profileTimer = sync.OnceValues(func() (uintptr, error) {
	event := [16]int32{2: profileSignal} // a struct sigevent, with SIGEV_SIGNAL
	var id int32
	if _, _, errno := unix.Syscall(unix.SYS_TIMER_CREATE, unix.CLOCK_PROCESS_CPUTIME_ID, uintptr(unsafe.Pointer(&event)), uintptr(unsafe.Pointer(&id))); errno != 0 {
		return 0, errno
	}
	process.Lock()
	defer process.Unlock()
	subscribe(syscall.Signal(profileSignal))
	return uintptr(id), nil
})

// swapTimer returns an interval timer's setting, and replaces it unless setting is nil.
func swapTimer(which int32, setting *unix.Itimerval) (unix.Itimerval, error) {
	switch {
	case which == unix.ITIMER_PROF && process.main != nil:
	case setting == nil:
		return unix.Getitimer(unix.ItimerWhich(which))
	default:
		return unix.Setitimer(unix.ItimerWhich(which), *setting)
	}
	id, err := profileTimer()
	if err != nil {
		return unix.Itimerval{}, err
	}
	var old unix.ItimerSpec
	_, _, errno := unix.Syscall(unix.SYS_TIMER_GETTIME, id, uintptr(unsafe.Pointer(&old)), 0)
	if setting != nil {
		wanted := unix.ItimerSpec{Value: unix.NsecToTimespec(setting.Value.Nano()), Interval: unix.NsecToTimespec(setting.Interval.Nano())}
		_, _, errno = unix.Syscall6(unix.SYS_TIMER_SETTIME, id, 0, uintptr(unsafe.Pointer(&wanted)), 0, 0, 0)
	}
	if errno != 0 {
		return unix.Itimerval{}, errno
	}
	return unix.Itimerval{Value: unix.NsecToTimeval(old.Value.Nano()), Interval: unix.NsecToTimeval(old.Interval.Nano())}, nil
}
