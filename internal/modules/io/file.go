package io

import (
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"github.com/taipan-py/taipan/internal/modules/warnings"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/oscall"
)

var fileType = streamType("_io.FileIO", "An unbuffered file.", rawBaseType)

// file is a FileIO. Only __init__ changes more than one word of it.
type file struct {
	object.Header
	fd atomic.Int32 // -1 when closed
	fileMode
	closeFD, finalizing bool
	seekability         int8   // 1 or -1, once it is known
	kind                uint32 // S_IFMT bits at opening, or zero
	blockSize           int
	size                int64 // at opening; a hint
}

type fileMode struct{ created, readable, writable, appending bool }

//taipan:new fileType(*args, **kwargs)
func newFile(t *Thread, cls *object.Type, _ object.Args) *file {
	f := object.New[file](t, cls)
	f.fd.Store(-1)
	f.closeFD = true
	return f
}

func parseFileMode(t *Thread, text string) (mode fileMode, flags int, err error) {
	kinds, pluses := 0, 0
	for i := range len(text) {
		switch text[i] {
		case 'x':
			kinds, mode.created, mode.writable, flags = kinds+1, true, true, unix.O_EXCL|unix.O_CREAT
		case 'r':
			kinds, mode.readable = kinds+1, true
		case 'w':
			kinds, mode.writable, flags = kinds+1, true, unix.O_CREAT|unix.O_TRUNC
		case 'a':
			kinds, mode.appending, mode.writable, flags = kinds+1, true, true, unix.O_APPEND|unix.O_CREAT
		case '+':
			pluses, mode.readable, mode.writable = pluses+1, true, true
		case 'b':
		default:
			return mode, 0, t.Raise(object.ValueError, "invalid mode: %s", text)
		}
	}
	switch {
	case kinds != 1 || pluses > 1:
		err = t.Raise(object.ValueError, "Must have exactly one of create/read/write/append mode and at most one plus")
	case mode.readable && mode.writable:
		flags |= unix.O_RDWR
	case mode.writable:
		flags |= unix.O_WRONLY
	}
	return mode, flags | unix.O_CLOEXEC, err
}

//taipan:init fileType(file, mode='r', closefd=True, opener=None)
func (f *file) init(t *Thread, name Value, modeText string, closeFD bool, opener Value) (err error) {
	if err := f.closeDescriptor(t); err != nil {
		return err
	}
	fd, path := -1, ""
	if err := oscall.WarnIfBool(t, name); err != nil {
		return err
	}
	if name.HasIndex() {
		if n, err := t.AsInt32(name); err == nil {
			if fd = int(n); fd < 0 {
				return t.Raise(object.ValueError, "negative file descriptor")
			}
		}
	}
	if fd < 0 {
		if path, err = oscall.ToName(t, name); err != nil {
			return err
		}
	}
	mode, flags, err := parseFileMode(t, modeText)
	if err != nil {
		return err
	}
	if err := object.Hooks.Audit(t, "open", name, object.NewStr(modeText), object.NewInt(flags)); err != nil {
		return err
	}
	if fd < 0 {
		if !closeFD {
			return t.Raise(object.ValueError, "Cannot use closefd=False with file name")
		}
		if fd, err = openDescriptor(t, name, path, flags, opener); err != nil {
			return err
		}
		defer func() {
			if err != nil {
				unix.Close(fd)
			}
		}()
	}
	var stat unix.Stat_t
	if err := unix.Fstat(fd, &stat); err == unix.EBADF {
		return t.RaiseOS(err)
	}
	if stat.Mode&unix.S_IFMT == unix.S_IFDIR {
		return t.RaiseOS(unix.EISDIR, name)
	}
	f.fileMode, f.closeFD, f.seekability = mode, closeFD, 0
	f.kind, f.blockSize, f.size = stat.Mode&unix.S_IFMT, int(stat.Blksize), stat.Size
	if err := t.SetAttr(f.Value(), nameName, name); err != nil {
		return err
	}
	if mode.appending {
		if _, err := unix.Seek(fd, 0, seekEnd); err != nil && err != unix.ESPIPE {
			return t.RaiseOS(err)
		}
	}
	f.fd.Store(int32(fd))
	return nil
}

func openDescriptor(t *Thread, name Value, path string, flags int, opener Value) (int, error) {
	if opener.IsNone() {
		fd, err := oscall.Open(t, unix.AT_FDCWD, path, flags, 0o666)
		return fd, t.RaiseOS(err, name)
	}
	result, err := t.Call(opener, name, object.NewInt(flags))
	if err != nil {
		return 0, err
	}
	if !result.IsInt() {
		return 0, t.Raise(object.TypeError, "expected integer from opener")
	}
	fd, err := t.AsInt32(result)
	if err != nil {
		return 0, err
	}
	if fd < 0 {
		return 0, t.Raise(object.ValueError, "opener returned %d", fd)
	}
	unix.CloseOnExec(int(fd))
	return int(fd), nil
}

func (f *file) closeDescriptor(t *Thread) (err error) {
	if fd := f.fd.Swap(-1); fd >= 0 && f.closeFD {
		t.Blocking(func() { err = unix.Close(int(fd)) })
	}
	return t.RaiseOS(err)
}

// Close the file. Closing it again does nothing.
//
//taipan:def fileType.close()
func (f *file) close(t *Thread) error {
	err := baseClose(t, f.Value())
	if f.finalizing {
		f.deallocWarn(t, f.Value())
	}
	return chain(t, err, f.closeDescriptor(t))
}

//taipan:def fileType._dealloc_warn(source, /)
func (f *file) deallocWarn(t *Thread, source Value) {
	if f.closed() || !f.closeFD {
		return
	}
	if err := warnings.Resource(t, source, "unclosed file "+t.ReprText(source)); object.IsError(err, object.Warning) {
		object.Hooks.Unraisable(t, err, "Exception ignored while finalizing file "+t.ReprText(f.Value()), Value{})
	}
}

//taipan:get fileType.closed
func (f *file) closed() bool { return f.fd.Load() < 0 }

//taipan:get fileType.closefd
func (f *file) ownsDescriptor() bool { return f.closeFD }

//taipan:get fileType._blksize
func (f *file) preferredBlockSize() int {
	if f.blockSize > 1 {
		return f.blockSize
	}
	return oscall.BlockSize
}

//taipan:member fileType._finalizing
func (f *file) isFinalizing() bool { return f.finalizing }

//taipan:set fileType._finalizing
func (f *file) setFinalizing(v Value) { f.finalizing = v == object.True }

//taipan:get fileType.mode
func (f *file) mode() string {
	mode := "wb"
	switch {
	case f.created:
		mode = "xb"
	case f.appending:
		mode = "ab"
	case f.readable:
		mode = "rb"
	}
	if f.readable && f.writable {
		return mode + "+"
	}
	return mode
}

//taipan:slot fileType.Repr
func (f *file) repr(t *Thread) (Value, error) {
	if f.closed() {
		return object.NewStr("<" + f.Type().Name() + " [closed]>"), nil
	}
	text, err := describe(t, f.Value(), nameName)
	if err != nil {
		return Value{}, err
	}
	if !strings.Contains(text, " name=") {
		text += " fd=" + strconv.Itoa(int(f.fd.Load()))
	}
	return object.NewStr(text + " mode='" + f.mode() + "' closefd=" + t.ReprText(object.NewBool(f.closeFD)) + ">"), nil
}

// Return the file descriptor.
//
//taipan:def fileType.fileno()
func (f *file) fileno(t *Thread) (int, error) {
	fd := int(f.fd.Load())
	if fd < 0 {
		return 0, t.Raise(object.ValueError, "I/O operation on closed file")
	}
	return fd, nil
}

func (f *file) descriptorFor(t *Thread, allowed bool, action string) (int, error) {
	fd, err := f.fileno(t)
	if err == nil && !allowed {
		err = unsupported(t, "File not open for "+action)
	}
	return fd, err
}

// Say whether the file is open for reading.
//
//taipan:def fileType.readable()
func (f *file) isReadable(t *Thread) (bool, error) {
	_, err := f.fileno(t)
	return f.readable, err
}

// Say whether the file is open for writing.
//
//taipan:def fileType.writable()
func (f *file) isWritable(t *Thread) (bool, error) {
	_, err := f.fileno(t)
	return f.writable, err
}

// Say whether the file allows random access.
//
//taipan:def fileType.seekable()
func (f *file) seekable(t *Thread) (bool, error) {
	fd, err := f.fileno(t)
	if err == nil && f.seekability == 0 {
		f.seekability = 1
		if _, err := unix.Seek(fd, 0, seekCurrent); err != nil {
			f.seekability = -1
		}
	}
	return f.seekability > 0, err
}

// Say whether the file is a terminal.
//
//taipan:def fileType.isatty()
//taipan:def fileType._isatty_open_only()
func (f *file) isatty(t *Thread) (bool, error) {
	fd, err := f.fileno(t)
	return err == nil && f.kind != unix.S_IFREG && oscall.IsTerminal(fd), err
}

// wouldBlock is the count of a read or write that a non-blocking stream could not start.
const wouldBlock = -1

func countOrNone(n int, err error) (Value, error) {
	switch {
	case err != nil:
		return Value{}, err
	case n == wouldBlock:
		return object.None, nil
	}
	return object.NewInt(n), nil
}

func (f *file) readSome(t *Thread, p []byte) (int, error) {
	return f.transfer(t, f.readable, "reading", unix.Read, p)
}

func (f *file) writeSome(t *Thread, p []byte) (int, error) {
	return f.transfer(t, f.writable, "writing", unix.Write, p)
}

func (f *file) transfer(t *Thread, allowed bool, action string, call func(int, []byte) (int, error), p []byte) (int, error) {
	fd, err := f.descriptorFor(t, allowed, action)
	if err != nil {
		return 0, err
	}
	var n int
	attempt := func() (err error) {
		n, err = call(fd, p)
		return err
	}
	// Files that seem empty, as those in /proc do, may wait. So may what replaces a borrowed descriptor.
	if f.kind == unix.S_IFREG && f.closeFD && f.size > 0 {
		err = oscall.Brief(t, attempt)
	} else {
		err = oscall.Do(t, attempt)
	}
	if err == unix.EAGAIN {
		return wouldBlock, nil
	}
	return max(n, 0), t.RaiseOS(err)
}

// Read into a buffer with one system call, and return the count, or None if that would block.
//
//taipan:def fileType.readinto(buffer, /)
func (f *file) readinto(t *Thread, target Value) (Value, error) {
	buffer, err := oscall.WritableBuffer(t, "readinto", target)
	if err != nil {
		return Value{}, err
	}
	defer buffer.Release(t)
	return countOrNone(f.readSome(t, buffer.Data))
}

// Read at most size bytes with one system call. Return None if that would block.
//
//taipan:def fileType.read(size=-1, /)
func (f *file) read(t *Thread, size optionalSize) (Value, error) {
	fd, err := f.descriptorFor(t, f.readable, "reading")
	if err != nil {
		return Value{}, err
	}
	if size < 0 {
		return f.readall(t)
	}
	data, err := oscall.ReadBytes(t, int(size), func(p []byte) (int, error) { return oscall.Read(t, fd, p) })
	if err == unix.EAGAIN {
		return object.None, nil
	}
	return data, t.RaiseOS(err)
}

// Read to the end of the file. Return None if that would block before any data.
//
//taipan:def fileType.readall()
func (f *file) readall(t *Thread) (Value, error) {
	expected := f.size
	if expected > 1<<16 {
		position, _ := unix.Seek(int(f.fd.Load()), 0, seekCurrent)
		expected -= min(max(position, 0), expected)
	}
	// One spare byte lets the read that finds the end do without more room.
	room := int(expected) + 1
	var data []byte
	for {
		if len(data) == cap(data) {
			if err := t.CheckSize(len(data)+room, 1); err != nil {
				return Value{}, err
			}
			if data == nil && room > 1 {
				data = make([]byte, 0, room)
			} else {
				data = slices.Grow(data, max(room, 4096))
			}
			room = cap(data) / 2
		}
		n, err := f.readSome(t, data[len(data):cap(data)])
		switch {
		case err != nil:
			return Value{}, err
		case n == wouldBlock && len(data) == 0:
			return object.None, nil
		case n <= 0:
			return oscall.KeepBytes(data), nil
		}
		data = data[:len(data)+n]
	}
}

// Write with one system call, and return the count, or None if that would block.
//
//taipan:def fileType.write(b, /)
func (f *file) write(t *Thread, data []byte) (Value, error) {
	n, err := f.writeSome(t, data)
	if err == nil && n < len(data) {
		err = t.Poll() // a signal may have cut it short
	}
	return countOrNone(n, err)
}

// Move to an offset from the start, the current position or the end, and return the new position.
//
//taipan:def fileType.seek(pos, whence=0, /)
func (f *file) seek(t *Thread, offset int64, whence int32) (int64, error) {
	fd, err := f.fileno(t)
	if err != nil {
		return 0, err
	}
	position, err := unix.Seek(fd, offset, int(whence))
	if err == nil {
		f.seekability = 1
	} else if err == unix.ESPIPE {
		f.seekability = -1
	}
	return position, t.RaiseOS(err)
}

// Return the current position.
//
//taipan:def fileType.tell()
func (f *file) tell(t *Thread) (int64, error) { return f.seek(t, 0, seekCurrent) }

// Cut or extend the file to a size, by default the current position.
//
//taipan:def fileType.truncate(size=None, /)
func (f *file) truncate(t *Thread, size Value) (length int64, err error) {
	fd, err := f.descriptorFor(t, f.writable, "writing")
	switch {
	case err != nil:
	case size.IsNone():
		length, err = f.tell(t)
	default:
		length, err = t.AsInt64(size)
	}
	if err != nil {
		return 0, err
	}
	f.size = 0
	return length, t.RaiseOS(oscall.Do(t, func() error { return unix.Ftruncate(fd, length) }))
}
