// Package errno is the errno module.
package errno

import (
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/taipan-py/taipan/internal/object"
)

//go:generate go run ../../gen/natives

var module = object.DefineModule("errno", "The system's error numbers. errorcode maps each to its name.")

//taipan:exec module
func exec(t *object.Thread, m *object.Module) error {
	names := object.NewDict(t)
	m.Add(t, "errorcode", names.Value())
	add := func(name string, errno syscall.Errno) {
		number := object.NewInt(int(errno))
		m.Add(t, name, number)
		names.SetPlain(t, number, object.Intern(name).Value())
	}
	// Of two names for one number, errorcode has the later.
	add("EWOULDBLOCK", unix.EWOULDBLOCK)
	add("EOPNOTSUPP", unix.EOPNOTSUPP)
	for errno := syscall.Errno(1); errno < 256; errno++ {
		if name := unix.ErrnoName(errno); name != "" {
			add(name, errno)
		}
	}
	add("EUCLEAN", unix.EUCLEAN)
	add("EDEADLOCK", unix.EDEADLOCK)
	add("ENOTSUP", unix.ENOTSUP)
	return nil
}
