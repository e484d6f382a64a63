package oscall

import (
	"syscall"
	"unsafe"
)

// Action is the kernel's struct sigaction. Handler is DefaultHandler, IgnoreHandler, or what Go's
// runtime installed: Go code cannot be a handler.
type Action struct {
	Handler, Flags, Restorer, Mask uint64
}

// The handlers that are not functions.
const (
	DefaultHandler = 0
	IgnoreHandler  = 1
)

const actionRestart = 0x10000000

// SwapAction returns a signal's action, and replaces it unless action is nil.
func SwapAction(signal syscall.Signal, action *Action) (old Action) {
	// It fails only for signals that cannot be handled, whose action is the default.
	_, _, _ = syscall.RawSyscall6(syscall.SYS_RT_SIGACTION, uintptr(signal), uintptr(unsafe.Pointer(action)), uintptr(unsafe.Pointer(&old)), 8, 0, 0)
	return old
}

// Die ends the process by a signal's default action, if that is to end it.
func Die(signal syscall.Signal) {
	SwapAction(signal, &Action{Handler: DefaultHandler})
	_ = syscall.Tgkill(syscall.Getpid(), syscall.Gettid(), signal) // the caller has a fallback
}
