package posix

import (
	"strings"

	"golang.org/x/sys/unix"

	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/oscall"
)

// onAttributes calls one of a system call's three forms: for a descriptor, a file, or a symbolic link.
func onAttributes(t *Thread, function string, path *oscall.Path, follow bool, args []Value, onFD, onFile, onLink func() error) error {
	if _, err := linkFlags(t, function, path, unix.AT_FDCWD, follow); err != nil {
		return err
	}
	if path.IsFD {
		onFile = onFD
	} else if !follow {
		onFile = onLink
	}
	return audited(t, "os."+function, append([]Value{subject(path)}, args...), onFile, path.Object)
}

// Return one of a file's extended attributes.
//
//taipan:def module.getxattr(path, attribute, *, follow_symlinks=True)
func getxattr(t *Thread, path oscall.PathOrFD, name oscall.Path, follow bool) (Value, error) {
	return oscall.ReadBytes(t, 1<<16, func(p []byte) (n int, err error) {
		err = onAttributes(t, "getxattr", &path.Path, follow, []Value{name.Object},
			func() (err error) { n, err = unix.Fgetxattr(path.FD, name.Name, p); return err },
			func() (err error) { n, err = unix.Getxattr(path.Name, name.Name, p); return err },
			func() (err error) { n, err = unix.Lgetxattr(path.Name, name.Name, p); return err })
		return n, err
	})
}

// Set one of a file's extended attributes.
//
//taipan:def module.setxattr(path, attribute, value, flags=0, *, follow_symlinks=True)
func setxattr(t *Thread, path oscall.PathOrFD, name oscall.Path, value []byte, flags int32, follow bool) error {
	return onAttributes(t, "setxattr", &path.Path, follow, []Value{name.Object, object.NewBytes(value), object.NewInt(int(flags))},
		func() error { return unix.Fsetxattr(path.FD, name.Name, value, int(flags)) },
		func() error { return unix.Setxattr(path.Name, name.Name, value, int(flags)) },
		func() error { return unix.Lsetxattr(path.Name, name.Name, value, int(flags)) })
}

// Remove one of a file's extended attributes.
//
//taipan:def module.removexattr(path, attribute, *, follow_symlinks=True)
func removexattr(t *Thread, path oscall.PathOrFD, name oscall.Path, follow bool) error {
	return onAttributes(t, "removexattr", &path.Path, follow, []Value{name.Object},
		func() error { return unix.Fremovexattr(path.FD, name.Name) },
		func() error { return unix.Removexattr(path.Name, name.Name) },
		func() error { return unix.Lremovexattr(path.Name, name.Name) })
}

// List the names of a file's extended attributes.
//
//taipan:def module.listxattr(path=None, *, follow_symlinks=True)
func listxattr(t *Thread, path oscall.OptionalPath, follow bool) (*object.List, error) {
	block := oscall.NewBlock()
	defer block.Release()
	p, n := block[:1<<16], 0
	err := onAttributes(t, "listxattr", &path.Path, follow, nil,
		func() (err error) { n, err = unix.Flistxattr(path.FD, p); return err },
		func() (err error) { n, err = unix.Listxattr(path.Name, p); return err },
		func() (err error) { n, err = unix.Llistxattr(path.Name, p); return err })
	if err != nil {
		return nil, err
	}
	names := strings.Split(string(p[:n]), "\x00")
	return oscall.DecodeAll(t, names[:len(names)-1]), nil
}
