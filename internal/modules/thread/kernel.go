package thread

import (
	"bytes"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/oscall"
	"github.com/taipan-py/taipan/internal/wait"
)

// Linux's limits.
const (
	maxNameSize = 15
	lastSignal  = 64
)

// Return the number by which the kernel knows the thread.
//
//taipan:def module.get_native_id()
func getNativeID(t *Thread) int64 {
	wait.Pin(t)
	return int64(wait.KernelID(t))
}

// Give the kernel a name for the thread.
//
//taipan:def module.set_name(name)
func setName(t *Thread, name *object.Str) error {
	text, err := oscall.Encode(t, name)
	if err != nil {
		replaced, err := t.CallMethod(name.Value(), object.Intern("encode"), object.NewStr("utf-8"), object.NewStr("replace"))
		if err != nil {
			return err
		}
		data, err := t.ReadBytes(replaced)
		if err != nil {
			return err
		}
		text = string(data)
	}
	var buffer [maxNameSize + 1]byte
	copy(buffer[:maxNameSize], text)
	return t.RaiseOS(controlName(t, unix.PR_SET_NAME, &buffer))
}

// Return the kernel's name for the thread.
//
//taipan:def module._get_name()
func getName(t *Thread) (Value, error) {
	var buffer [maxNameSize + 1]byte
	err := controlName(t, unix.PR_GET_NAME, &buffer)
	name, _, _ := bytes.Cut(buffer[:], []byte{0})
	return oscall.Decode(string(name)), t.RaiseOS(err)
}

func controlName(t *Thread, option uintptr, buffer *[maxNameSize + 1]byte) error {
	wait.Pin(t)
	if _, _, errno := unix.Syscall(unix.SYS_PRCTL, option, uintptr(unsafe.Pointer(buffer)), 0); errno != 0 {
		return errno
	}
	return nil
}
