package posix

import (
	"encoding/binary"
	"os"
	"strconv"

	"golang.org/x/sys/unix"

	"github.com/taipan-py/taipan/internal/config"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/oscall"
	"github.com/taipan-py/taipan/internal/structseq"
)

// Open a file, and return a descriptor that child processes do not inherit.
//
//taipan:def module.open(path, flags, mode=511, *, dir_fd=None)
func open(t *Thread, path oscall.Path, flags, mode int32, dir dirFD) (int, error) {
	if err := object.Hooks.Audit(t, "open", path.Object, object.None, object.NewInt(int(flags|unix.O_CLOEXEC))); err != nil {
		return 0, err
	}
	fd, err := oscall.Open(t, int(dir), path.Name, int(flags), uint32(mode))
	return fd, t.RaiseOS(err, path.Object)
}

// Close a descriptor.
//
//taipan:def module.close(fd)
func closeFD(t *Thread, fd int32) (err error) {
	if oscall.IsRuntimeDescriptor(int(fd)) {
		return t.RaiseOS(unix.EBADF) // the program did not open it
	}
	t.Blocking(func() { err = unix.Close(int(fd)) })
	return t.RaiseOS(err)
}

// openDescriptors lists the process's descriptors.
func openDescriptors() (fds []int, err error) {
	dir, err := unix.Open("/proc/self/fd", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	defer unix.Close(dir)
	for buffer := make([]byte, 8192); ; {
		n, err := unix.Getdents(dir, buffer)
		if n <= 0 {
			return fds, err
		}
		_, _, names := unix.ParseDirent(buffer[:n], -1, nil)
		for _, name := range names {
			if fd, err := strconv.Atoi(name); err == nil && fd != dir {
				fds = append(fds, fd)
			}
		}
	}
}

// Close the descriptors from fd_low up to fd_high, ignoring errors.
//
//taipan:def module.closerange(fd_low, fd_high, /)
func closerange(t *Thread, low, high int32) error {
	fds, err := openDescriptors()
	for _, fd := range fds {
		if fd >= int(low) && fd < int(high) && !oscall.IsRuntimeDescriptor(fd) {
			unix.Close(fd)
		}
	}
	return t.RaiseOS(err)
}

// acquire makes one descriptor.
func acquire(t *Thread, body func() (int, error)) (fd int, err error) {
	err = oscall.Acquire(t, func() (err error) {
		fd, err = body()
		return err
	})
	return fd, t.RaiseOS(err)
}

// Return a duplicate of a descriptor, which child processes do not inherit.
//
//taipan:def module.dup(fd, /)
func dup(t *Thread, fd int32) (int, error) {
	return acquire(t, func() (int, error) { return unix.FcntlInt(uintptr(fd), unix.F_DUPFD_CLOEXEC, 0) })
}

// Make fd2 a duplicate of fd, and return it.
//
//taipan:def module.dup2(fd, fd2, inheritable=True)
func dup2(t *Thread, fd, target int32, inheritable bool) (int, error) {
	return int(target), call(t, func() error {
		switch {
		case oscall.IsRuntimeDescriptor(int(target)):
			return unix.EBUSY
		case fd == target && inheritable:
			_, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0)
			return err
		case inheritable:
			return unix.Dup3(int(fd), int(target), 0)
		}
		return unix.Dup3(int(fd), int(target), unix.O_CLOEXEC)
	})
}

// Return the reading and writing ends of a new pipe.
//
//taipan:def module.pipe()
func pipe(t *Thread) (*object.Tuple, error) { return pipe2(t, unix.O_CLOEXEC) }

// Return the ends of a new pipe with the given flags.
//
//taipan:def module.pipe2(flags, /)
func pipe2(t *Thread, flags int32) (*object.Tuple, error) {
	var ends [2]int
	err := oscall.Acquire(t, func() error { return unix.Pipe2(ends[:], int(flags)) })
	return ints(ends[:]...), t.RaiseOS(err)
}

// Move a descriptor's position, and return the new one.
//
//taipan:def module.lseek(fd, position, whence, /)
func lseek(t *Thread, fd int32, offset int64, whence int32) (int64, error) {
	position, err := unix.Seek(int(fd), offset, int(whence))
	return position, t.RaiseOS(err)
}

func readBytes(t *Thread, size int, body func(p []byte) (int, error)) (Value, error) {
	if size < 0 {
		return Value{}, t.RaiseOS(unix.EINVAL)
	}
	return oscall.ReadBytes(t, size, func(p []byte) (int, error) {
		return get(t, func() (int, error) { return body(p) })
	})
}

// Read at most length bytes.
//
//taipan:def module.read(fd, length, /)
func read(t *Thread, fd int32, size int) (Value, error) {
	return readBytes(t, size, func(p []byte) (int, error) { return unix.Read(int(fd), p) })
}

// Read at most length bytes from an offset, leaving the position as it is.
//
//taipan:def module.pread(fd, length, offset, /)
func pread(t *Thread, fd int32, size int, offset int64) (Value, error) {
	return readBytes(t, size, func(p []byte) (int, error) { return unix.Pread(int(fd), p, offset) })
}

// Read into a buffer, and return the count.
//
//taipan:def module.readinto(fd, buffer, /)
func readinto(t *Thread, fd int32, target Value) (int, error) {
	buffer, err := oscall.WritableBuffer(t, "readinto", target)
	if err != nil {
		return 0, err
	}
	defer buffer.Release(t)
	return get(t, func() (int, error) { return unix.Read(int(fd), buffer.Data) })
}

// Write bytes, and return how many were written.
//
//taipan:def module.write(fd, data, /)
func write(t *Thread, fd int32, data []byte) (int, error) {
	n, err := oscall.Write(t, int(fd), data)
	if err == nil && n < len(data) {
		err = t.Poll() // a signal may have cut it short
	}
	return n, t.RaiseOS(err)
}

// Write bytes at an offset, leaving the position as it is.
//
//taipan:def module.pwrite(fd, data, offset, /)
func pwrite(t *Thread, fd int32, data []byte, offset int64) (int, error) {
	return get(t, func() (int, error) { return unix.Pwrite(int(fd), data, offset) })
}

func vectored(t *Thread, function string, buffers Value, flags int, body func(vector [][]byte) (int, error)) (int, error) {
	if !buffers.IsSequence() {
		return 0, t.Raise(object.TypeError, "%s() arg 2 must be a sequence", function)
	}
	vector, release, err := oscall.Vector(t, buffers, flags)
	defer release()
	if err != nil {
		return 0, err
	}
	return get(t, func() (int, error) { return body(vector) })
}

// Read into each of a sequence of buffers in turn, and return the total.
//
//taipan:def module.readv(fd, buffers, /)
func readv(t *Thread, fd int32, buffers Value) (int, error) {
	return vectored(t, "readv", buffers, object.BufferWritable, func(v [][]byte) (int, error) { return unix.Readv(int(fd), v) })
}

// Write each of a sequence of buffers in turn, and return the total.
//
//taipan:def module.writev(fd, buffers, /)
func writev(t *Thread, fd int32, buffers Value) (int, error) {
	return vectored(t, "writev", buffers, object.BufferSimple, func(v [][]byte) (int, error) { return unix.Writev(int(fd), v) })
}

// Do readv() at an offset.
//
//taipan:def module.preadv(fd, buffers, offset, flags=0, /)
func preadv(t *Thread, fd int32, buffers Value, offset int64, flags int32) (int, error) {
	return vectored(t, "preadv2", buffers, object.BufferWritable, func(v [][]byte) (int, error) { return unix.Preadv2(int(fd), v, offset, int(flags)) })
}

// Do writev() at an offset.
//
//taipan:def module.pwritev(fd, buffers, offset, flags=0, /)
func pwritev(t *Thread, fd int32, buffers Value, offset int64, flags int32) (int, error) {
	return vectored(t, "pwritev", buffers, object.BufferSimple, func(v [][]byte) (int, error) { return unix.Pwritev2(int(fd), v, offset, int(flags)) })
}

// optionalOffset is nil for None, which means the descriptor's own position.
type optionalOffset struct{ at *int64 }

func (o *optionalOffset) Convert(t *Thread, v Value, _ object.Param) error {
	if v.IsNone() {
		return nil
	}
	offset, err := t.AsInt64(v)
	o.at = &offset
	return err
}

// Copy bytes between descriptors within the kernel, and return how many.
//
//taipan:def module.sendfile(out_fd, in_fd, offset, count)
func sendfile(t *Thread, to, from int32, offset optionalOffset, count int) (int, error) {
	return get(t, func() (int, error) { return unix.Sendfile(int(to), int(from), offset.at, count) })
}

// Move bytes to or from a pipe within the kernel, and return how many.
//
//taipan:def module.splice(src, dst, count, offset_src=None, offset_dst=None, flags=0)
func splice(t *Thread, from, to int32, count int, fromOffset, toOffset optionalOffset, flags int32) (int64, error) {
	if count < 0 {
		return 0, t.Raise(object.ValueError, "negative value for 'count' parameter")
	}
	return get(t, func() (int64, error) {
		return unix.Splice(int(from), fromOffset.at, int(to), toOffset.at, count, int(flags))
	})
}

// Force a file's data and status to the disk.
//
//taipan:def module.fsync(fd)
func fsync(t *Thread, fd oscall.File) error {
	return call(t, func() error { return unix.Fsync(int(fd)) })
}

// Force a file's data to the disk.
//
//taipan:def module.fdatasync(fd)
func fdatasync(t *Thread, fd oscall.File) error {
	return call(t, func() error { return unix.Fdatasync(int(fd)) })
}

// Force everything to the disk.
//
//taipan:def module.sync()
func syncAll(t *Thread) { t.Blocking(unix.Sync) }

// Reserve disk space for part of a file.
//
//taipan:def module.posix_fallocate(fd, offset, length, /)
func fallocate(t *Thread, fd int32, offset, length int64) error {
	return call(t, func() error { return unix.Fallocate(int(fd), 0, offset, length) })
}

// Say how part of a file is going to be used.
//
//taipan:def module.posix_fadvise(fd, offset, length, advice, /)
func fadvise(t *Thread, fd int32, offset, length int64, advice int32) error {
	return call(t, func() error { return unix.Fadvise(int(fd), offset, length, int(advice)) })
}

// Lock, test or unlock part of a file, from the current position.
//
//taipan:def module.lockf(fd, command, length, /)
func lockf(t *Thread, fd, command int32, length int64) error {
	return audited(t, "os.lockf", ints(int64(fd), int64(command), length).Items(), func() error {
		lock := unix.Flock_t{Type: unix.F_WRLCK, Whence: unix.SEEK_CUR, Len: length}
		switch command {
		case unix.F_LOCK:
			return unix.FcntlFlock(uintptr(fd), unix.F_SETLKW, &lock)
		case unix.F_ULOCK:
			lock.Type = unix.F_UNLCK
			fallthrough
		case unix.F_TLOCK:
			return unix.FcntlFlock(uintptr(fd), unix.F_SETLK, &lock)
		case unix.F_TEST:
			if err := unix.FcntlFlock(uintptr(fd), unix.F_GETLK, &lock); err != nil || lock.Type == unix.F_UNLCK {
				return err
			}
			return unix.EACCES
		}
		return unix.EINVAL
	})
}

// Say whether child processes inherit a descriptor.
//
//taipan:def module.get_inheritable(fd, /)
func getInheritable(t *Thread, fd int32) (bool, error) {
	flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0)
	return flags&unix.FD_CLOEXEC == 0, t.RaiseOS(err)
}

// Set whether child processes inherit a descriptor.
//
//taipan:def module.set_inheritable(fd, inheritable, /)
func setInheritable(t *Thread, fd, inheritable int32) error {
	flags := unix.FD_CLOEXEC
	if inheritable != 0 {
		flags = 0
	}
	_, err := unix.FcntlInt(uintptr(fd), unix.F_SETFD, flags)
	return t.RaiseOS(err)
}

// Say whether calls on a descriptor wait.
//
//taipan:def module.get_blocking(fd, /)
func getBlocking(t *Thread, fd int32) (bool, error) {
	flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFL, 0)
	return flags&unix.O_NONBLOCK == 0, t.RaiseOS(err)
}

// Set whether calls on a descriptor wait.
//
//taipan:def module.set_blocking(fd, blocking, /)
func setBlocking(t *Thread, fd int32, blocking bool) error {
	return t.RaiseOS(unix.SetNonblock(int(fd), !blocking))
}

// Return a descriptor that holds a counter.
//
//taipan:def module.eventfd(initval, flags=524288)
func eventfd(t *Thread, initial int64, flags int32) (int, error) {
	if int64(uint32(initial)) != initial {
		return 0, t.Raise(object.OverflowError, "initval is out of range for a C unsigned int")
	}
	return acquire(t, func() (int, error) { return unix.Eventfd(uint(initial), int(flags)) })
}

// Return a descriptor for a file that lives only in memory.
//
//taipan:def module.memfd_create(name, flags=1)
func memfdCreate(t *Thread, name oscall.Name, flags int32) (int, error) {
	return acquire(t, func() (int, error) { return unix.MemfdCreate(string(name), int(flags)) })
}

// Return a descriptor that stands for a process.
//
//taipan:def module.pidfd_open(pid, flags=0)
func pidfdOpen(t *Thread, pid, flags int32) (int, error) {
	return acquire(t, func() (int, error) { return unix.PidfdOpen(int(pid), int(flags)) })
}

// Take the count from an eventfd.
//
//taipan:def module.eventfd_read(fd)
func eventfdRead(t *Thread, fd oscall.File) (uint64, error) {
	var count [8]byte
	_, err := oscall.Read(t, int(fd), count[:])
	return binary.NativeEndian.Uint64(count[:]), t.RaiseOS(err)
}

// Add to the count of an eventfd.
//
//taipan:def module.eventfd_write(fd, value)
func eventfdWrite(t *Thread, fd oscall.File, v Value) error {
	n, err := t.Index(v)
	if err != nil {
		return err
	}
	if !n.BigInt().IsUint64() {
		return t.Raise(object.OverflowError, "value is out of range for a C unsigned long long")
	}
	_, err = oscall.Write(t, int(fd), binary.NativeEndian.AppendUint64(nil, n.BigInt().Uint64()))
	return t.RaiseOS(err)
}

// Say whether a descriptor is a terminal.
//
//taipan:def module.isatty(fd, /)
func isatty(fd int32) bool { return oscall.IsTerminal(int(fd)) }

// Return a terminal's encoding, or None for any other descriptor.
//
//taipan:def module.device_encoding(fd)
func deviceEncoding(t *Thread, fd int32) Value {
	if !isatty(fd) {
		return object.None
	}
	return object.NewStr(config.Of(t).LocaleEncoding())
}

var terminalSize = structseq.Define(structseq.Spec{Name: "os.terminal_size", Doc: "A terminal's width and height.", Fields: "columns lines"})

// Return the size of a terminal's window.
//
//taipan:def module.get_terminal_size(fd=1, /)
func getTerminalSize(t *Thread, fd int32) (Value, error) {
	size, err := unix.IoctlGetWinsize(int(fd), unix.TIOCGWINSZ)
	if err != nil {
		return Value{}, t.RaiseOS(err)
	}
	return terminalSize.New(t, object.NewInt(int(size.Col)), object.NewInt(int(size.Row))), nil
}

// Return the path of a terminal.
//
//taipan:def module.ttyname(fd, /)
func ttyname(t *Thread, fd int32) (Value, error) {
	if _, err := unix.IoctlGetTermios(int(fd), unix.TCGETS); err != nil {
		return Value{}, t.RaiseOS(err)
	}
	name, err := os.Readlink("/proc/self/fd/" + strconv.Itoa(int(fd)))
	return oscall.Decode(name), t.RaiseOS(err)
}

// Return the path of the controlling terminal.
//
//taipan:def module.ctermid()
func ctermid() string { return "/dev/tty" }

// Open the master side of a new pseudo-terminal.
//
//taipan:def module.posix_openpt(oflag, /)
func openpt(t *Thread, flags int32) (int, error) {
	return acquire(t, func() (int, error) { return unix.Open("/dev/ptmx", int(flags)|unix.O_CLOEXEC, 0) })
}

// Return the path of a pseudo-terminal's other side.
//
//taipan:def module.ptsname(fd, /)
func ptsname(t *Thread, fd oscall.File) (string, error) {
	n, err := unix.IoctlGetUint32(int(fd), unix.TIOCGPTN)
	return "/dev/pts/" + strconv.Itoa(int(n)), t.RaiseOS(err)
}

// Check that fd is a pseudo-terminal's master. The kernel has already granted the other side.
//
//taipan:def module.grantpt(fd, /)
func grantpt(t *Thread, fd oscall.File) error {
	_, err := ptsname(t, fd)
	return err
}

// Allow a pseudo-terminal's other side to be opened.
//
//taipan:def module.unlockpt(fd, /)
func unlockpt(t *Thread, fd oscall.File) error {
	return t.RaiseOS(unix.IoctlSetPointerInt(int(fd), unix.TIOCSPTLCK, 0))
}

// Return both sides of a new pseudo-terminal.
//
//taipan:def module.openpty()
func openpty(t *Thread) (*object.Tuple, error) {
	master, err := openpt(t, unix.O_RDWR|unix.O_NOCTTY)
	if err != nil {
		return nil, err
	}
	var other int
	name, err := ptsname(t, oscall.File(master))
	if err == nil {
		err = unlockpt(t, oscall.File(master))
	}
	if err == nil {
		other, err = acquire(t, func() (int, error) { return unix.Open(name, unix.O_RDWR|unix.O_NOCTTY|unix.O_CLOEXEC, 0) })
	}
	if err != nil {
		unix.Close(master)
	}
	return ints(master, other), err
}

// Return a terminal's foreground process group.
//
//taipan:def module.tcgetpgrp(fd, /)
func tcgetpgrp(t *Thread, fd int32) (int, error) {
	group, err := unix.IoctlGetUint32(int(fd), unix.TIOCGPGRP)
	return int(group), t.RaiseOS(err)
}

// Set a terminal's foreground process group.
//
//taipan:def module.tcsetpgrp(fd, pgid, /)
func tcsetpgrp(t *Thread, fd, group int32) error {
	return t.RaiseOS(unix.IoctlSetPointerInt(int(fd), unix.TIOCSPGRP, int(group)))
}

// Return 0: no C library has an input hook.
//
//taipan:def module._inputhook()
func inputHook() int { return 0 }

// Return False: no C library has an input hook.
//
//taipan:def module._is_inputhook_installed()
func hasInputHook() bool { return false }
