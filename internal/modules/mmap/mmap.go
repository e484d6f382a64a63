// Package mmap is the module mmap.
package mmap

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/oscall"
	"golang.org/x/sys/unix"
)

//go:generate go run ../../gen/natives

type (
	// Value is any Python object.
	Value = object.Value
	// Thread is a Python thread.
	Thread = object.Thread
)

var (
	module  = object.DefineModule("mmap", "Files and anonymous memory, mapped into the process.")
	mapType = object.NewType(object.TypeSpec{Name: "mmap.mmap", Flags: object.Subclassable | object.Weakrefable, Doc: "Mapped memory, which is both a mutable sequence of bytes and a file."})
)

const (
	accessDefault = iota
	accessRead
	accessWrite
	accessCopy
)

var accessNames = [...]string{"ACCESS_DEFAULT", "ACCESS_READ", "ACCESS_WRITE", "ACCESS_COPY"}

//taipan:exec module
func fill(t *Thread, m *object.Module) error {
	m.AddType(t, mapType)
	m.Add(t, "error", object.OSError.Value())
	for access, name := range accessNames {
		m.Add(t, name, object.NewInt(access))
	}
	m.Add(t, "PAGESIZE", object.NewInt(os.Getpagesize()))
	m.Add(t, "ALLOCATIONGRANULARITY", object.NewInt(os.Getpagesize()))
	oscall.AddConstants(t, m, []oscall.Constant{
		{Name: "PROT_EXEC", Value: unix.PROT_EXEC},
		{Name: "PROT_READ", Value: unix.PROT_READ},
		{Name: "PROT_WRITE", Value: unix.PROT_WRITE},
		{Name: "MAP_SHARED", Value: unix.MAP_SHARED},
		{Name: "MAP_PRIVATE", Value: unix.MAP_PRIVATE},
		{Name: "MAP_DENYWRITE", Value: unix.MAP_DENYWRITE},
		{Name: "MAP_EXECUTABLE", Value: unix.MAP_EXECUTABLE},
		{Name: "MAP_ANON", Value: unix.MAP_ANON},
		{Name: "MAP_ANONYMOUS", Value: unix.MAP_ANONYMOUS},
		{Name: "MAP_POPULATE", Value: unix.MAP_POPULATE},
		{Name: "MAP_STACK", Value: unix.MAP_STACK},
		{Name: "MAP_NORESERVE", Value: unix.MAP_NORESERVE},
		{Name: "MADV_NORMAL", Value: unix.MADV_NORMAL},
		{Name: "MADV_RANDOM", Value: unix.MADV_RANDOM},
		{Name: "MADV_SEQUENTIAL", Value: unix.MADV_SEQUENTIAL},
		{Name: "MADV_WILLNEED", Value: unix.MADV_WILLNEED},
		{Name: "MADV_DONTNEED", Value: unix.MADV_DONTNEED},
		{Name: "MADV_FREE", Value: unix.MADV_FREE},
		{Name: "MADV_REMOVE", Value: unix.MADV_REMOVE},
		{Name: "MADV_DONTFORK", Value: unix.MADV_DONTFORK},
		{Name: "MADV_DOFORK", Value: unix.MADV_DOFORK},
		{Name: "MADV_HWPOISON", Value: unix.MADV_HWPOISON},
		{Name: "MADV_MERGEABLE", Value: unix.MADV_MERGEABLE},
		{Name: "MADV_UNMERGEABLE", Value: unix.MADV_UNMERGEABLE},
		{Name: "MADV_HUGEPAGE", Value: unix.MADV_HUGEPAGE},
		{Name: "MADV_NOHUGEPAGE", Value: unix.MADV_NOHUGEPAGE},
		{Name: "MADV_DONTDUMP", Value: unix.MADV_DONTDUMP},
		{Name: "MADV_DODUMP", Value: unix.MADV_DODUMP},
	})
	return nil
}

type mapping struct {
	object.Header
	offset                    int64
	access, protection, flags int
	tracksFile                bool

	mutex    object.Mutex
	region   // whose data is nil once closed
	cleanup  runtime.Cleanup
	position int
	exports  object.Exports
}

//taipan:new mapType(fileno, length, flags=1, prot=3, access=0, offset=0, *, trackfd=True)
func newMapping(t *Thread, cls *object.Type, fileno int32, length int, flags, protection, access int32, offset int64, track bool) (*mapping, error) {
	const readWrite = unix.PROT_READ | unix.PROT_WRITE
	switch {
	case length < 0:
		return nil, t.Raise(object.OverflowError, "memory mapped length must be positive")
	case offset < 0:
		return nil, t.Raise(object.OverflowError, "memory mapped offset must be positive")
	case access != accessDefault && (flags != unix.MAP_SHARED || protection != readWrite):
		return nil, t.Raise(object.ValueError, "mmap can't specify both access and flags, prot.")
	case access < accessDefault || access > accessCopy:
		return nil, t.Raise(object.ValueError, "mmap invalid access parameter.")
	case access == accessRead:
		protection = unix.PROT_READ
	case access == accessCopy:
		flags = unix.MAP_PRIVATE
	case protection&unix.PROT_WRITE == 0:
		access = accessRead
	case protection&unix.PROT_READ == 0:
		access = accessWrite
	}
	err := object.Hooks.Audit(t, "mmap.__new__", object.NewInt(int(fileno)), object.NewInt(length), object.NewInt(int(access)), object.NewInt64(offset))
	if err != nil {
		return nil, err
	}
	oscall.FlushWriters(t)
	var status unix.Stat_t
	if fileno == -1 {
		flags |= unix.MAP_ANONYMOUS
	} else if unix.Fstat(int(fileno), &status) == nil && status.Mode&unix.S_IFMT == unix.S_IFREG {
		switch {
		case length == 0 && status.Size == 0:
			return nil, t.Raise(object.ValueError, "cannot mmap an empty file")
		case length == 0 && offset >= status.Size:
			return nil, t.Raise(object.ValueError, "mmap offset is greater than file size")
		case length == 0:
			length = int(status.Size - offset)
		case status.Size-offset < int64(length):
			return nil, t.Raise(object.ValueError, "mmap length is greater than file size")
		}
	}
	r := region{fd: -1}
	t.Blocking(func() { r.data, err = mapRegion(int(fileno), offset, length, int(protection), int(flags)) })
	if err == nil && fileno != -1 && track {
		err = oscall.Acquire(t, func() (err error) {
			r.fd, err = unix.FcntlInt(uintptr(fileno), unix.F_DUPFD_CLOEXEC, 0)
			return err
		})
		if err != nil {
			retire(r.data)
		}
	}
	if err != nil {
		return nil, t.RaiseOS(err)
	}
	m := object.New[mapping](t, cls)
	m.offset, m.access, m.protection, m.flags, m.tracksFile = offset, int(access), int(protection), int(flags), track
	m.adopt(r)
	return m, nil
}

func (m *mapping) adopt(r region) {
	m.region, m.cleanup = r, runtime.AddCleanup(m, region.release, r)
}

func raiseClosed(t *Thread) error { return t.Raise(object.ValueError, "mmap closed or invalid") }

// current returns the region and the position, unless it is closed.
func (m *mapping) current(t *Thread) (region, int, error) {
	t.Lock(&m.mutex)
	r, position := m.region, m.position
	t.Unlock(&m.mutex)
	if r.data == nil {
		return r, 0, raiseClosed(t)
	}
	return r, position, nil
}

// touch runs body, which reads or writes the memory, without the lock. A page that has gone, as when
// the file has shrunk, raises an error.
func (m *mapping) touch(t *Thread, write bool, body func(data []byte, position int) error) (err error) {
	r, position, err := m.current(t)
	if err != nil {
		return err
	}
	if write && m.access == accessRead {
		return t.Raise(object.TypeError, "mmap can't modify a readonly memory map.")
	}
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		cause := recover()
		if _, isFault := cause.(interface{ Addr() uintptr }); isFault {
			err = t.RaiseOS(unix.EFAULT)
		} else if cause != nil {
			panic(cause)
		}
		runtime.KeepAlive(m)
	}()
	return body(r.data, position)
}

// stream is touch for the bytes at the position. measure says how many, and the position moves past
// them before they are used, so that no two threads get the same.
func (m *mapping) stream(t *Thread, write bool, measure func(rest []byte) (int, error), use func(span []byte)) (err error) {
	for moved := false; !moved && err == nil; {
		err = m.touch(t, write, func(data []byte, position int) error {
			rest := data[min(position, len(data)):]
			n, err := measure(rest)
			if err != nil {
				return err
			}
			t.Lock(&m.mutex)
			if moved = m.position == position; moved {
				m.position += n
			}
			t.Unlock(&m.mutex)
			if moved {
				use(rest[:n])
			}
			return nil
		})
	}
	return err
}

func checkLength(t *Thread, n int) error {
	if n > object.MaxLength {
		return t.NoMemory()
	}
	return t.CheckSize(n, 1)
}

// Unmap the memory.
//
//taipan:def mapType.close()
func (m *mapping) close(t *Thread) error {
	if !t.LockUnexported(&m.mutex, &m.exports) {
		t.Unlock(&m.mutex)
		return t.Raise(object.BufferError, "cannot close exported pointers exist")
	}
	r, cleanup := m.region, m.cleanup
	m.region = region{fd: -1}
	t.Unlock(&m.mutex)
	if r.data != nil {
		cleanup.Stop()
		t.Blocking(r.release)
	}
	return nil
}

//taipan:get mapType.closed
func (m *mapping) closed(t *Thread) bool {
	t.Lock(&m.mutex)
	defer t.Unlock(&m.mutex)
	return m.data == nil
}

// Return the map.
//
//taipan:def mapType.__enter__()
func (m *mapping) enter(t *Thread) (*mapping, error) {
	_, _, err := m.current(t)
	return m, err
}

// Close the map.
//
//taipan:def mapType.__exit__(exc_type, exc_value, traceback, /)
func (m *mapping) exit(t *Thread, _, _, _ Value) error { return m.close(t) }

// Read at most n bytes, or all the rest.
//
//taipan:def mapType.read(n=None, /)
func (m *mapping) read(t *Thread, limit Value) (v Value, err error) {
	most := -1
	if !limit.IsNone() {
		if !limit.HasIndex() {
			return Value{}, t.Raise(object.TypeError, "argument should be integer or None, not '%s'", limit.TypeName())
		}
		if most, err = t.AsIndex(limit, object.OverflowError); err != nil {
			return Value{}, err
		}
	}
	err = m.stream(t, false, func(rest []byte) (int, error) {
		n := int(min(uint(most), uint(len(rest))))
		return n, checkLength(t, n)
	}, func(span []byte) { v = object.NewBytes(span) })
	return v, err
}

// Read up to and including the next newline.
//
//taipan:def mapType.readline()
func (m *mapping) readLine(t *Thread) (v Value, err error) {
	err = m.stream(t, false, func(rest []byte) (int, error) {
		n := bytes.IndexByte(rest, '\n') + 1
		if n == 0 {
			n = len(rest)
		}
		return n, checkLength(t, n)
	}, func(span []byte) { v = object.NewBytes(span) })
	return v, err
}

// exactly measures a span that must be n bytes long.
func exactly(t *Thread, n int, complaint string) func([]byte) (int, error) {
	return func(rest []byte) (int, error) {
		if len(rest) < n {
			return 0, t.Raise(object.ValueError, "%s out of range", complaint)
		}
		return n, nil
	}
}

// Read one byte.
//
//taipan:def mapType.read_byte()
func (m *mapping) readByte(t *Thread) (c int, err error) {
	err = m.stream(t, false, exactly(t, 1, "read byte"), func(span []byte) { c = int(span[0]) })
	return c, err
}

// Write bytes, which must fit, and return how many.
//
//taipan:def mapType.write(bytes, /)
func (m *mapping) write(t *Thread, data []byte) (int, error) {
	return len(data), m.stream(t, true, exactly(t, len(data), "data"), func(span []byte) { copy(span, data) })
}

// Write one byte.
//
//taipan:def mapType.write_byte(byte, /)
func (m *mapping) writeByte(t *Thread, c int) error {
	if c < 0 {
		return t.Raise(object.OverflowError, "unsigned byte integer is less than minimum")
	} else if c > math.MaxUint8 {
		return t.Raise(object.OverflowError, "unsigned byte integer is greater than maximum")
	}
	return m.stream(t, true, exactly(t, 1, "write byte"), func(span []byte) { span[0] = byte(c) })
}

func (m *mapping) search(t *Thread, wanted []byte, from, to Value, index func(data, wanted []byte) int) (found int, err error) {
	start, err := t.SliceIndex(from, 0)
	if err != nil {
		return 0, err
	}
	end, err := t.SliceIndex(to, math.MaxInt)
	if err != nil {
		return 0, err
	}
	err = m.touch(t, false, func(data []byte, position int) error {
		bounds := object.Bounds{Start: start, Stop: end, Step: 1}
		if from.IsNone() {
			bounds.Start = position
		}
		if bounds.Adjust(len(data)); bounds.Start > bounds.Stop {
			found = -1
		} else if found = index(data[bounds.Start:bounds.Stop], wanted); found >= 0 {
			found += bounds.Start
		}
		return nil
	})
	return found, err
}

// Return the lowest index of some bytes, or -1. The search starts at the position by default.
//
//taipan:def mapType.find(view, start=None, end=None, /)
func (m *mapping) find(t *Thread, wanted []byte, from, to Value) (int, error) {
	return m.search(t, wanted, from, to, bytes.Index)
}

// Return the highest index of some bytes, or -1.
//
//taipan:def mapType.rfind(view, start=None, end=None, /)
func (m *mapping) findLast(t *Thread, wanted []byte, from, to Value) (int, error) {
	return m.search(t, wanted, from, to, bytes.LastIndex)
}

// Write changes back to the file.
//
//taipan:def mapType.flush(offset=0, size=None, /)
func (m *mapping) flush(t *Thread, offset int, sizeOrNone Value) error {
	size, err := t.SliceIndex(sizeOrNone, -1)
	if err != nil {
		return err
	}
	return m.touch(t, false, func(data []byte, _ int) error {
		if sizeOrNone.IsNone() {
			size = len(data)
		}
		if size < 0 || offset < 0 || len(data)-offset < size {
			return t.Raise(object.ValueError, "flush values out of range")
		}
		if m.access == accessRead || m.access == accessCopy {
			return nil
		}
		return t.RaiseOS(oscall.Do(t, func() error { return unix.Msync(data[offset:offset+size], unix.MS_SYNC) }))
	})
}

// Tell the kernel how the memory will be used.
//
//taipan:def mapType.madvise(option, start=0, length=None, /)
func (m *mapping) advise(t *Thread, option int32, start int, lengthOrNone Value) (err error) {
	var length int
	if !lengthOrNone.IsNone() {
		if length, err = t.AsInt(lengthOrNone); err != nil {
			return err
		}
	}
	return m.touch(t, false, func(data []byte, _ int) error {
		switch {
		case start < 0 || start >= len(data):
			return t.Raise(object.ValueError, "madvise start out of bounds")
		case length < 0:
			return t.Raise(object.ValueError, "madvise length invalid")
		case length > math.MaxInt-start:
			return t.Raise(object.OverflowError, "madvise length too large")
		case lengthOrNone.IsNone():
			length = len(data)
		}
		return t.RaiseOS(oscall.Do(t, func() error { return unix.Madvise(data[start:min(start+length, len(data))], int(option)) }))
	})
}

// Copy count bytes from src to dest.
//
//taipan:def mapType.move(dest, src, count, /)
func (m *mapping) move(t *Thread, to, from, count int) error {
	return m.touch(t, true, func(data []byte, _ int) error {
		if min(to, from, count) < 0 || len(data)-max(to, from) < count {
			return t.Raise(object.ValueError, "source, destination, or count out of range")
		}
		copy(data[to:], data[from:from+count])
		return nil
	})
}

// Change the size of the map, and of its file.
//
//taipan:def mapType.resize(newsize, /)
func (m *mapping) resize(t *Thread, size int) error {
	exported := func() error {
		return t.Raise(object.BufferError, "mmap can't resize with extant buffers exported.")
	}
	free := t.LockUnexported(&m.mutex, &m.exports)
	t.Unlock(&m.mutex)
	old, _, err := m.current(t)
	switch {
	case err != nil:
		return err
	case !free:
		return exported()
	case !m.tracksFile:
		return t.Raise(object.ValueError, "mmap can't resize with trackfd=False.")
	case m.access != accessWrite && m.access != accessDefault:
		return t.Raise(object.TypeError, "mmap can't resize a readonly or copy-on-write memory map.")
	case size < 0 || math.MaxInt64-int64(size) < m.offset:
		return t.Raise(object.ValueError, "new size out of range")
	case old.fd == -1 && m.flags&unix.MAP_PRIVATE == 0 && size > len(old.data):
		return t.Raise(object.ValueError, "mmap: can't expand a shared anonymous mapping on Linux")
	}
	// The new size gets a new mapping, since moving the old would pull it from under its readers.
	var data []byte
	t.Blocking(func() {
		if data, err = mapRegion(old.fd, m.offset, size, m.protection, m.flags); err == nil && old.fd != -1 {
			err = unix.Ftruncate(old.fd, m.offset+int64(size))
		}
	})
	if err = t.RaiseOS(err); err == nil && (old.fd == -1 || m.flags&unix.MAP_PRIVATE != 0) {
		err = m.touch(t, false, func(contents []byte, _ int) error { copy(data, contents); return nil })
	}
	if err == nil {
		t.Lock(&m.mutex)
		if free = !m.exports.Busy() && m.data != nil; free {
			m.cleanup.Stop()
			previous := m.data
			m.adopt(region{data, m.fd})
			data = previous
		}
		if t.Unlock(&m.mutex); !free {
			err = exported()
		}
	}
	if data != nil {
		retire(data)
	}
	return err
}

// Move to an offset from the start, the position or the end, and return the new position.
//
//taipan:def mapType.seek(pos, whence=0, /)
func (m *mapping) seek(t *Thread, distance int, whence int32) (int, error) {
	r, position, err := m.current(t)
	if err != nil {
		return 0, err
	}
	if whence < io.SeekStart || whence > io.SeekEnd {
		return 0, t.Raise(object.ValueError, "unknown seek type")
	}
	if position = [...]int{0, position, len(r.data)}[whence] + distance; position < 0 || position > len(r.data) {
		return 0, t.Raise(object.ValueError, "seek out of range")
	}
	t.Lock(&m.mutex)
	m.position = position
	t.Unlock(&m.mutex)
	return position, nil
}

// Return True.
//
//taipan:def mapType.seekable()
func (*mapping) seekable() bool { return true }

// Return the position.
//
//taipan:def mapType.tell()
func (m *mapping) tell(t *Thread) (int, error) {
	_, position, err := m.current(t)
	return position, err
}

// Return the size of the file.
//
//taipan:def mapType.size()
func (m *mapping) size(t *Thread) (int64, error) {
	var status unix.Stat_t
	r, _, err := m.current(t)
	if err == nil {
		oscall.FlushWriters(t)
		err = t.RaiseOS(unix.Fstat(r.fd, &status))
	}
	return status.Size, err
}

//taipan:slot mapType.Len
func (m *mapping) length(t *Thread) (int, error) {
	r, _, err := m.current(t)
	return len(r.data), err
}

//taipan:slot mapType.Repr
func (m *mapping) repr(t *Thread) Value {
	r, position, err := m.current(t)
	if err != nil {
		return object.NewStr(fmt.Sprintf("<%s closed=True>", m.Type().Name()))
	}
	return object.NewStr(fmt.Sprintf("<%s closed=False, access=%s, length=%d, pos=%d, offset=%d>", m.Type().Name(), accessNames[m.access], len(r.data), position, m.offset))
}

//taipan:slot mapType.Buffer
func (m *mapping) buffer(t *Thread, flags int) (*object.Buffer, error) {
	if flags&object.BufferWritable != 0 && m.access == accessRead {
		return nil, t.Raise(object.BufferError, "Object is not writable.")
	}
	debug.SetPanicOnFault(true) // so that a file that shrinks under the buffer does not kill the process
	b := &object.Buffer{Owner: m.Value(), ReadOnly: m.access == accessRead}
	t.Lock(&m.mutex)
	if b.Data = m.data; b.Data != nil {
		b.OnRelease = m.exports.Add()
	}
	if t.Unlock(&m.mutex); b.Data == nil {
		return nil, raiseClosed(t)
	}
	return b, nil
}

// subscript is an index or a slice whose Python code has run, so that the map's size can be trusted.
type subscript struct {
	object.Bounds
	single bool
}

func toSubscript(t *Thread, key Value) (s subscript, err error) {
	if s.single = key.HasIndex(); s.single {
		s.Start, err = t.AsIndex(key, object.IndexError)
	} else if slice := key.Slice(); slice != nil {
		s.Bounds, err = slice.Unpack(t)
	} else {
		err = t.Raise(object.TypeError, "mmap indices must be integers")
	}
	return s, err
}

func (s *subscript) resolve(t *Thread, length int) (count int, err error) {
	if !s.single {
		return s.Adjust(length), nil
	}
	if s.Start < 0 {
		s.Start += length
	}
	if s.Start < 0 || s.Start >= length {
		return 0, t.Raise(object.IndexError, "mmap index out of range")
	}
	return 1, nil
}

//taipan:slot mapType.GetItem
func (m *mapping) item(t *Thread, key Value) (Value, error) {
	s, err := toSubscript(t, key)
	if err != nil {
		return Value{}, err
	}
	var result Value
	err = m.touch(t, false, func(data []byte, _ int) error {
		count, err := s.resolve(t, len(data))
		if err == nil && s.single {
			result = object.NewInt(int(data[s.Start]))
		} else if err == nil {
			if err = checkLength(t, count); err == nil {
				v, selected := object.AllocBytes(count)
				object.Gather(selected, data, s.Bounds)
				result = v
			}
		}
		return err
	})
	return result, err
}

// Iterating gives each byte as a bytes, where indexing gives an int.
//
//taipan:slot mapType.Iter
func (m *mapping) iter(t *Thread) (Value, error) {
	it := object.New[iterator](t, iteratorType)
	it.mapping = m
	return it.Value(), nil
}

var iteratorType = object.NewType(object.TypeSpec{Name: "mmap.iterator"})

type iterator struct {
	object.Header
	mapping *mapping
	next    int
}

//taipan:iterator iteratorType
func (it *iterator) step(t *Thread) (v Value, err error) {
	err = it.mapping.touch(t, false, func(data []byte, _ int) error {
		if i := it.next; i < len(data) {
			v, it.next = object.NewBytes(data[i:i+1]), i+1
		}
		return nil
	})
	return v, err
}

//taipan:slot mapType.SetItem
func (m *mapping) setItem(t *Thread, key, v Value) error {
	s, err := toSubscript(t, key)
	if err != nil {
		return err
	}
	length, err := m.length(t)
	if probe := s; err == nil { // a bad index is reported before a bad value
		_, err = probe.resolve(t, length)
	}
	var source []byte
	switch {
	case err != nil:
	case v.IsZero() && s.single:
		err = t.Raise(object.TypeError, "mmap doesn't support item deletion")
	case v.IsZero():
		err = t.Raise(object.TypeError, "mmap object doesn't support slice deletion")
	case !s.single:
		source, err = t.ReadBytes(v)
	case !v.HasIndex():
		err = t.Raise(object.TypeError, "mmap item value must be an int")
	default:
		var c int
		if c, err = t.AsIndex(v, object.TypeError); err == nil && (c < 0 || c > math.MaxUint8) {
			err = t.Raise(object.ValueError, "mmap item value must be in range(0, 256)")
		}
		source = []byte{byte(c)}
	}
	if err != nil {
		return err
	}
	return m.touch(t, true, func(data []byte, _ int) error {
		count, err := s.resolve(t, len(data))
		switch {
		case err != nil:
			return err
		case count != len(source):
			return t.Raise(object.IndexError, "mmap slice assignment is wrong size")
		case s.Step == 1:
			copy(data[s.Start:], source)
		default:
			for i, c := range source {
				data[s.Start+i*s.Step] = c
			}
		}
		return nil
	})
}
