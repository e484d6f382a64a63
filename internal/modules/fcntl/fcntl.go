// Package fcntl is the modules fcntl and termios: the control of files and terminals.
package fcntl

//go:generate go run ../../gen/natives

import (
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/oscall"
)

// Short names for what every signature mentions.
type (
	Value  = object.Value
	Thread = object.Thread
)

var module = object.DefineModule("fcntl", "The control and locking of open files.")

//taipan:exec module
func exec(t *Thread, m *object.Module) error {
	oscall.AddConstants(t, m, constants)
	return nil
}

const (
	maxArgumentSize = 1024
	// The request decides how much the kernel writes, and can name up to this much whatever the
	// argument's size. So it always gets a copy with this room.
	maxRequestSize = 1 << 14
)

func result(n, _ uintptr, errno syscall.Errno) (int, error) {
	if errno != 0 {
		return 0, errno
	}
	return int(n), nil
}

// controlMemory is fcntl or ioctl with a pointer. It returns what the kernel made of data.
func controlMemory(t *Thread, call uintptr, fd oscall.File, request int64, data []byte) (int, []byte, error) {
	room := make([]byte, len(data)+maxRequestSize)
	copy(room, data)
	n, err := oscall.Get(t, func() (int, error) {
		return result(unix.Syscall(call, uintptr(fd), uintptr(request), uintptr(unsafe.Pointer(&room[0]))))
	})
	return n, room[:len(data)], t.RaiseOS(err)
}

// control is fcntl or ioctl with an int, or with bytes that it returns a changed copy of.
func control(t *Thread, function string, call uintptr, fd oscall.File, request int64, argument Value) (Value, error) {
	if argument.HasIndex() {
		// An int of this size cannot be the address of anything on Go's heap.
		word, err := t.AsInt64(argument)
		if err != nil {
			return Value{}, err
		}
		n, err := oscall.Get(t, func() (int, error) {
			return result(unix.Syscall(call, uintptr(fd), uintptr(request), uintptr(int32(word))))
		})
		return object.NewInt(n), t.RaiseOS(err)
	}
	if s := argument.Str(); s != nil {
		argument = object.NewBytesFromString(s.String())
	}
	data, err := t.ReadBytes(argument)
	if err != nil {
		return Value{}, t.Raise(object.TypeError, "%s() argument 3 must be an integer, a bytes-like object, or a string, not %s", function, argument.TypeName())
	}
	if len(data) > maxArgumentSize {
		return Value{}, t.Raise(object.ValueError, "%s argument 3 is too long", function)
	}
	_, data, err = controlMemory(t, call, fd, request, data)
	return object.NewBytes(data), err
}

// Give a command to a descriptor. The result is an int, or the changed copy of an argument of bytes.
//
//taipan:def module.fcntl(fd, cmd, arg=0, /)
func fcntl(t *Thread, fd oscall.File, command int32, argument Value) (Value, error) {
	if err := object.Hooks.Audit(t, "fcntl.fcntl", object.NewInt(int(fd)), object.NewInt(int(command)), argument); err != nil {
		return Value{}, err
	}
	return control(t, "fcntl", unix.SYS_FCNTL, fd, int64(command), argument)
}

// Make a request of a device. It is like fcntl(), but changes a mutable buffer in place.
//
//taipan:def module.ioctl(fd, request, arg=0, mutate_flag=True, /)
func ioctl(t *Thread, fd oscall.File, request int64, argument Value, mutate bool) (Value, error) {
	if err := object.Hooks.Audit(t, "fcntl.ioctl", object.NewInt(int(fd)), object.NewInt64(request), argument); err != nil {
		return Value{}, err
	}
	if mutate && !argument.HasIndex() {
		if buffer, err := t.GetBuffer(argument, object.BufferWritable); err == nil {
			defer buffer.Release(t)
			n, data, err := controlMemory(t, unix.SYS_IOCTL, fd, request, buffer.Data)
			copy(buffer.Data, data)
			return object.NewInt(n), err
		}
	}
	return control(t, "ioctl", unix.SYS_IOCTL, fd, request, argument)
}

// Lock or unlock a whole file.
//
//taipan:def module.flock(fd, operation, /)
func flock(t *Thread, fd oscall.File, operation int32) error {
	if err := object.Hooks.Audit(t, "fcntl.flock", object.NewInt(int(fd)), object.NewInt(int(operation))); err != nil {
		return err
	}
	return t.RaiseOS(oscall.Do(t, func() error { return unix.Flock(int(fd), int(operation)) }))
}

// Lock or unlock part of a file.
//
//taipan:def module.lockf(fd, cmd, len=0, start=0, whence=0, /)
func lockf(t *Thread, fd oscall.File, operation int32, length, start int64, whence int32) error {
	lock, command := unix.Flock_t{Whence: int16(whence), Start: start, Len: length}, unix.F_SETLKW
	switch {
	case operation == unix.LOCK_UN:
		lock.Type = unix.F_UNLCK
	case operation&unix.LOCK_SH != 0:
		lock.Type = unix.F_RDLCK
	case operation&unix.LOCK_EX != 0:
		lock.Type = unix.F_WRLCK
	default:
		return t.Raise(object.ValueError, "unrecognized lockf argument")
	}
	if operation&unix.LOCK_NB != 0 {
		command = unix.F_SETLK
	}
	return t.RaiseOS(oscall.Do(t, func() error { return unix.FcntlFlock(uintptr(fd), command, &lock) }))
}
