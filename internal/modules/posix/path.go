package posix

import (
	"path"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/oscall"
)

// Return the current directory.
//
//taipan:def module.getcwd()
func getcwd(t *Thread) (Value, error) {
	dir, err := syscall.Getwd()
	return oscall.Decode(dir), t.RaiseOS(err)
}

// Return the current directory as bytes.
//
//taipan:def module.getcwdb()
func getcwdb(t *Thread) ([]byte, error) {
	dir, err := syscall.Getwd()
	return []byte(dir), t.RaiseOS(err)
}

// Change the current directory.
//
//taipan:def module.chdir(path)
func chdir(t *Thread, dir oscall.PathOrFD) error {
	return audited(t, "os.chdir", []Value{subject(&dir.Path)}, func() error {
		if dir.IsFD {
			return unix.Fchdir(dir.FD)
		}
		return unix.Chdir(dir.Name)
	}, dir.Object)
}

// Change the current directory to an open one.
//
//taipan:def module.fchdir(fd)
func fchdir(t *Thread, fd oscall.File) error { return chdir(t, descriptor(fd)) }

// Change the root directory.
//
//taipan:def module.chroot(path)
func chroot(t *Thread, dir oscall.Path) error {
	return call(t, func() error { return unix.Chroot(dir.Name) }, dir.Object)
}

// Make a directory.
//
//taipan:def module.mkdir(path, mode=511, *, dir_fd=None)
func mkdir(t *Thread, name oscall.Path, mode int32, dir dirFD) error {
	return audited(t, "os.mkdir", []Value{name.Object, object.NewInt(int(mode)), dir.value()},
		func() error { return unix.Mkdirat(int(dir), name.Name, uint32(mode)) }, name.Object)
}

// Remove an empty directory.
//
//taipan:def module.rmdir(path, *, dir_fd=None)
func rmdir(t *Thread, name oscall.Path, dir dirFD) error {
	return audited(t, "os.rmdir", []Value{name.Object, dir.value()},
		func() error { return unix.Unlinkat(int(dir), name.Name, unix.AT_REMOVEDIR) }, name.Object)
}

// Remove a file.
//
//taipan:def module.unlink(path, *, dir_fd=None)
//taipan:def module.remove(path, *, dir_fd=None)
func unlink(t *Thread, name oscall.Path, dir dirFD) error {
	return audited(t, "os.remove", []Value{name.Object, dir.value()},
		func() error { return unix.Unlinkat(int(dir), name.Name, 0) }, name.Object)
}

// Rename a file or directory, replacing any file that has the new name.
//
//taipan:def module.rename(src, dst, *, src_dir_fd=None, dst_dir_fd=None)
//taipan:def module.replace(src, dst, *, src_dir_fd=None, dst_dir_fd=None)
func rename(t *Thread, from, to oscall.Path, fromDir, toDir dirFD) error {
	oscall.FlushWriters(t)
	return audited(t, "os.rename", []Value{from.Object, to.Object, fromDir.value(), toDir.value()},
		func() error { return unix.Renameat(int(fromDir), from.Name, int(toDir), to.Name) }, from.Object, to.Object)
}

// Give a file another name.
//
//taipan:def module.link(src, dst, *, src_dir_fd=None, dst_dir_fd=None, follow_symlinks=True)
func link(t *Thread, from, to oscall.Path, fromDir, toDir dirFD, follow bool) error {
	flags := 0
	if follow {
		flags = unix.AT_SYMLINK_FOLLOW
	}
	return audited(t, "os.link", []Value{from.Object, to.Object, fromDir.value(), toDir.value()},
		func() error { return unix.Linkat(int(fromDir), from.Name, int(toDir), to.Name, flags) }, from.Object, to.Object)
}

// Make a symbolic link named dst that points to src.
//
//taipan:def module.symlink(src, dst, target_is_directory=False, *, dir_fd=None)
func symlink(t *Thread, target, name oscall.Path, _ bool, dir dirFD) error {
	return audited(t, "os.symlink", []Value{target.Object, name.Object, dir.value()},
		func() error { return unix.Symlinkat(target.Name, int(dir), name.Name) }, target.Object, name.Object)
}

// Return where a symbolic link points.
//
//taipan:def module.readlink(path, *, dir_fd=None)
func readlink(t *Thread, name oscall.Path, dir dirFD) (Value, error) {
	var target [unix.PathMax]byte
	n, err := get(t, func() (int, error) { return unix.Readlinkat(int(dir), name.Name, target[:]) }, name.Object)
	return name.Result(string(target[:max(n, 0)])), err
}

// Make a named pipe.
//
//taipan:def module.mkfifo(path, mode=438, *, dir_fd=None)
func mkfifo(t *Thread, name oscall.Path, mode int32, dir dirFD) error {
	return mknod(t, name, mode|unix.S_IFIFO, 0, dir)
}

// Make a file, a device or a named pipe.
//
//taipan:def module.mknod(path, mode=384, device=0, *, dir_fd=None)
func mknod(t *Thread, name oscall.Path, mode int32, number device, dir dirFD) error {
	return call(t, func() error { return unix.Mknodat(int(dir), name.Name, uint32(mode), int(number)) })
}

// Cut or extend a file to a length.
//
//taipan:def module.truncate(path, length)
func truncate(t *Thread, file oscall.PathOrFD, length int64) error {
	if !file.IsFD {
		oscall.FlushWriters(t)
	}
	return audited(t, "os.truncate", []Value{subject(&file.Path), object.NewInt64(length)}, func() error {
		if file.IsFD {
			return unix.Ftruncate(file.FD, length)
		}
		return unix.Truncate(file.Name, length)
	}, file.Object)
}

// Cut or extend an open file to a length.
//
//taipan:def module.ftruncate(fd, length, /)
func ftruncate(t *Thread, fd int32, length int64) error { return truncate(t, descriptor(fd), length) }

// Set the permissions that new files do not get, and return the previous ones.
//
//taipan:def module.umask(mask, /)
func umask(mask int32) int { return unix.Umask(int(mask)) }

// rawPath returns a path's text or bytes as they are, and how to make another of the same type.
func rawPath(t *Thread, v Value) (text string, wrap func(string) Value, err error) {
	if v, err = oscall.FSPath(t, v); err != nil {
		return "", nil, err
	}
	if b := v.Bytes(); b != nil {
		return b.String(), object.NewBytesFromString, nil
	}
	return v.Str().String(), object.NewStr, nil
}

// rootSize counts the leading slashes that matter. POSIX gives exactly two a meaning of their own.
func rootSize(name string) int {
	slashes := len(name) - len(strings.TrimLeft(name, "/"))
	if slashes > 2 {
		return 1
	}
	return slashes
}

// Remove doubled slashes, "." and ".." from a path.
//
//taipan:def module._path_normpath(path)
func normpath(t *Thread, v Value) (Value, error) {
	name, wrap, err := rawPath(t, v)
	if err != nil {
		return Value{}, err
	}
	if rootSize(name) == 2 {
		return wrap("/" + path.Clean(name)), nil
	}
	return wrap(path.Clean(name)), nil
}

// Split a path into its drive, which is empty, its root and the rest.
//
//taipan:def module._path_splitroot_ex(p)
func splitroot(t *Thread, v Value) (*object.Tuple, error) {
	name, wrap, err := rawPath(t, v)
	if err != nil {
		return nil, err
	}
	root := rootSize(name)
	return object.NewTuple(wrap(""), wrap(name[:root]), wrap(name[root:])), nil
}
