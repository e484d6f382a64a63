package io

import (
	"golang.org/x/sys/unix"

	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/oscall"
)

var (
	readerType = streamType("_io.BufferedReader", "A buffer for reading from a raw stream.", bufferedBaseType)
	writerType = streamType("_io.BufferedWriter", "A buffer for writing to a raw stream.", bufferedBaseType)
	randomType = streamType("_io.BufferedRandom", "A buffer for reading and writing a seekable raw stream.", bufferedBaseType)
)

// buffered is a BufferedReader, a BufferedWriter or a BufferedRandom.
type buffered struct {
	object.Header
	*buffer
}

// exactBuffered returns v if it is of one of the three types and not of a subclass, and otherwise nil.
func exactBuffered(v Value) *buffered {
	if v.IsExactly(writerType) || v.IsExactly(readerType) || v.IsExactly(randomType) {
		return object.Cast[buffered](v)
	}
	return nil
}

//taipan:new readerType(*args, **kwargs)
//taipan:new writerType(*args, **kwargs)
//taipan:new randomType(*args, **kwargs)
func newBuffered(t *Thread, cls *object.Type, _ object.Args) *buffered {
	s := object.New[buffered](t, cls)
	s.buffer = &buffer{readable: cls.Native != writerType, writable: cls.Native != readerType}
	return s
}

//taipan:init readerType(raw, buffer_size=131072)
//taipan:init writerType(raw, buffer_size=131072)
//taipan:init randomType(raw, buffer_size=131072)
func (s *buffered) init(t *Thread, raw Value, size int) (err error) {
	if err := s.enter(t); err != nil {
		return err
	}
	defer s.lock.release(t)
	s.raw.Store(Value{})
	s.file.Store(nil)
	s.release(t)
	s.detached = false
	if s.readable && s.writable {
		err = checkAble(t, raw, nameSeekable)
	}
	if err == nil && s.readable {
		err = checkAble(t, raw, nameReadable)
	}
	if err == nil && s.writable {
		err = checkAble(t, raw, nameWritable)
	}
	if err != nil {
		return err
	}
	if size <= 0 {
		return t.Raise(object.ValueError, "buffer size must be strictly positive")
	}
	if err := t.CheckSize(size, 1); err != nil {
		return err
	}
	s.size, s.position = size, -1
	if raw.IsExactly(fileType) {
		s.file.Store(object.Cast[file](raw))
	}
	s.raw.Store(raw)
	return nil
}

func (s *buffered) enter(t *Thread) error {
	if s.lock.heldBy(t) {
		return t.Raise(object.RuntimeError, "reentrant call inside %s", t.ReprText(s.Value()))
	}
	return s.lock.acquire(t)
}

// ready returns the raw stream.
func (s *buffered) ready(t *Thread) (Value, error) {
	raw := s.raw.Load()
	switch {
	case !raw.IsZero():
		return raw, nil
	case s.detached:
		return raw, t.Raise(object.ValueError, "raw stream has been detached")
	}
	return raw, errUninitialized(t)
}

func (s *buffered) isClosed(t *Thread) (bool, error) {
	if f := s.file.Load(); f != nil {
		return f.closed(), nil
	}
	raw, err := s.ready(t)
	if err != nil {
		return false, err
	}
	return attrTruth(t, raw, nameClosed)
}

// begin locks a stream that is open, or that still has input. The caller releases the lock.
func (s *buffered) begin(t *Thread, action string) error {
	if err := s.enter(t); err != nil {
		return err
	}
	closed, err := s.isClosed(t)
	if closed && len(s.unread()) == 0 {
		err = t.Raise(object.ValueError, "%s closed file", action)
	}
	if err != nil {
		s.lock.release(t)
	}
	return err
}

func (s *buffered) delegate(t *Thread, method *object.Str, args ...Value) (Value, error) {
	raw, err := s.ready(t)
	if err != nil {
		return Value{}, err
	}
	return t.CallMethod(raw, method, args...)
}

func (s *buffered) rawAttr(t *Thread, name *object.Str) (Value, error) {
	raw, err := s.ready(t)
	if err != nil {
		return Value{}, err
	}
	return t.GetAttr(raw, name)
}

//taipan:member readerType.raw
//taipan:member writerType.raw
//taipan:member randomType.raw
func (s *buffered) rawStream() Value { return s.raw.Load() }

//taipan:get readerType.closed
//taipan:get writerType.closed
//taipan:get randomType.closed
func (s *buffered) closed(t *Thread) (Value, error) { return s.rawAttr(t, nameClosed) }

//taipan:get readerType.name
//taipan:get writerType.name
//taipan:get randomType.name
func (s *buffered) name(t *Thread) (Value, error) { return s.rawAttr(t, nameName) }

//taipan:get readerType.mode
//taipan:get writerType.mode
//taipan:get randomType.mode
func (s *buffered) mode(t *Thread) (Value, error) { return s.rawAttr(t, nameMode) }

//taipan:member readerType._finalizing
//taipan:member writerType._finalizing
//taipan:member randomType._finalizing
func (s *buffered) isFinalizing() bool { return s.finalizing }

//taipan:set readerType._finalizing
//taipan:set writerType._finalizing
//taipan:set randomType._finalizing
func (s *buffered) setFinalizing(v Value) { s.finalizing = v == object.True }

// Say whether the stream allows random access.
//
//taipan:def readerType.seekable()
//taipan:def writerType.seekable()
//taipan:def randomType.seekable()
func (s *buffered) seekable(t *Thread) (Value, error) { return s.delegate(t, nameSeekable) }

// Say whether the stream can be read.
//
//taipan:def readerType.readable()
//taipan:def randomType.readable()
func (s *buffered) isReadable(t *Thread) (Value, error) { return s.delegate(t, nameReadable) }

// Say whether the stream can be written.
//
//taipan:def writerType.writable()
//taipan:def randomType.writable()
func (s *buffered) isWritable(t *Thread) (Value, error) { return s.delegate(t, nameWritable) }

// Return the raw stream's file descriptor.
//
//taipan:def readerType.fileno()
//taipan:def writerType.fileno()
//taipan:def randomType.fileno()
func (s *buffered) fileno(t *Thread) (Value, error) { return s.delegate(t, nameFileno) }

// Say whether the stream is a terminal.
//
//taipan:def readerType.isatty()
//taipan:def writerType.isatty()
//taipan:def randomType.isatty()
func (s *buffered) isatty(t *Thread) (Value, error) { return s.delegate(t, nameIsatty) }

// Flush the raw stream.
//
//taipan:def readerType.flush()
func (s *buffered) flushRaw(t *Thread) (Value, error) { return s.delegate(t, nameFlush) }

//taipan:def readerType.__sizeof__()
//taipan:def writerType.__sizeof__()
//taipan:def randomType.__sizeof__()
func (s *buffered) sizeOf(t *Thread) int {
	const fixed = 160
	if closed, err := s.isClosed(t); closed || err != nil {
		return fixed
	}
	return fixed + s.size
}

//taipan:slot readerType.Repr
//taipan:slot writerType.Repr
//taipan:slot randomType.Repr
func (s *buffered) repr(t *Thread) (Value, error) {
	text, err := describe(t, s.Value(), nameName)
	if err != nil {
		return Value{}, err
	}
	return object.NewStr(text + ">"), nil
}

//taipan:def readerType._dealloc_warn(source, /)
//taipan:def writerType._dealloc_warn(source, /)
//taipan:def randomType._dealloc_warn(source, /)
func (s *buffered) deallocWarn(t *Thread, source Value) {
	_, _ = s.delegate(t, nameDeallocWarn, source) // not every raw stream can warn
}

// Flush the buffer and close the raw stream.
//
//taipan:def readerType.close()
//taipan:def writerType.close()
//taipan:def randomType.close()
func (s *buffered) close(t *Thread) error {
	if closed, err := s.isClosed(t); closed || err != nil {
		return err
	}
	if s.finalizing {
		s.deallocWarn(t, s.Value())
	}
	flushErr := callVoid(t, s.Value(), nameFlush)
	if err := s.enter(t); err != nil {
		return err
	}
	defer s.lock.release(t)
	_, err := s.delegate(t, nameClose)
	s.release(t)
	return chain(t, flushErr, err)
}

// Flush the buffer, and give up the raw stream.
//
//taipan:def readerType.detach()
//taipan:def writerType.detach()
//taipan:def randomType.detach()
func (s *buffered) detach(t *Thread) (Value, error) {
	raw, err := s.ready(t)
	if err == nil {
		err = callVoid(t, s.Value(), nameFlush)
	}
	if err != nil {
		return Value{}, err
	}
	s.detached = true
	s.file.Store(nil)
	s.raw.Store(Value{})
	return raw, nil
}

// Write out what is buffered.
//
//taipan:def writerType.flush()
//taipan:def randomType.flush()
func (s *buffered) flush(t *Thread) error {
	if err := s.begin(t, "flush of"); err != nil {
		return err
	}
	defer s.lock.release(t)
	if err := s.flushOutput(t); err != nil {
		return err
	}
	return s.rewind(t)
}

// Write bytes, and return how many.
//
//taipan:def writerType.write(buffer, /)
//taipan:def randomType.write(buffer, /)
func (s *buffered) writeBytes(t *Thread, data []byte) (int, error) {
	if err := s.begin(t, "write to"); err != nil {
		return 0, err
	}
	defer s.lock.release(t)
	return len(data), s.write(t, data)
}

// Read size bytes, or fewer at the end of the stream, or everything if size is -1.
//
//taipan:def readerType.read(size=-1, /)
//taipan:def randomType.read(size=-1, /)
func (s *buffered) readBytes(t *Thread, size optionalSize) (Value, error) {
	if size < -1 {
		return Value{}, t.Raise(object.ValueError, "read length must be non-negative or -1")
	}
	if err := s.begin(t, "read of"); err != nil {
		return Value{}, err
	}
	defer s.lock.release(t)
	if size < 0 {
		return s.readAll(t)
	}
	return s.read(t, int(size))
}

// Read at most size bytes, with at most one read of the raw stream.
//
//taipan:def readerType.read1(size=-1, /)
//taipan:def randomType.read1(size=-1, /)
func (s *buffered) read1(t *Thread, size int) (Value, error) {
	if err := s.begin(t, "read of"); err != nil {
		return Value{}, err
	}
	defer s.lock.release(t)
	if size < 0 {
		size = s.size
	}
	if size == 0 || len(s.unread()) > 0 {
		return object.NewBytes(s.take(size)), nil
	}
	if err := s.flushOutput(t); err != nil {
		return Value{}, err
	}
	s.dropInput()
	if s.direct(nameReadinto) == nil {
		return s.readOnceFromPython(t, size)
	}
	return oscall.ReadBytes(t, size, func(p []byte) (int, error) {
		n, err := s.rawRead(t, p)
		return max(n, 0), err
	})
}

// readOnceFromPython reads into memory of its own, because the raw stream may keep a view of it.
func (s *buffered) readOnceFromPython(t *Thread, size int) (Value, error) {
	if err := t.CheckSize(size, 1); err != nil {
		return Value{}, err
	}
	data := make([]byte, size)
	n, err := s.rawRead(t, data)
	if err != nil {
		return Value{}, err
	}
	return object.NewBytes(data[:max(n, 0)]), nil
}

// Return some of the coming bytes, without consuming them.
//
//taipan:def readerType.peek(size=0, /)
//taipan:def randomType.peek(size=0, /)
func (s *buffered) peek(t *Thread, _ int) (Value, error) {
	if err := s.begin(t, "peek of"); err != nil {
		return Value{}, err
	}
	defer s.lock.release(t)
	err := s.flushOutput(t)
	if err == nil && len(s.unread()) == 0 {
		_, err = s.fill(t)
	}
	if err != nil {
		return Value{}, err
	}
	return object.NewBytes(s.unread()), nil
}

// Fill a buffer, and return the count.
//
//taipan:def readerType.readinto(buffer, /)
//taipan:def randomType.readinto(buffer, /)
func (s *buffered) readinto(t *Thread, target Value) (Value, error) {
	return s.fillTarget(t, target, false)
}

// Read into a buffer with at most one read of the raw stream, and return the count.
//
//taipan:def readerType.readinto1(buffer, /)
//taipan:def randomType.readinto1(buffer, /)
func (s *buffered) readinto1(t *Thread, target Value) (Value, error) {
	return s.fillTarget(t, target, true)
}

func (s *buffered) fillTarget(t *Thread, target Value, once bool) (Value, error) {
	memory, err := oscall.WritableBuffer(t, "readinto", target)
	if err != nil {
		return Value{}, err
	}
	defer memory.Release(t)
	if err := s.begin(t, "readinto of"); err != nil {
		return Value{}, err
	}
	defer s.lock.release(t)
	return countOrNone(s.readInto(t, memory.Data, once))
}

// Read one line, of at most size bytes.
//
//taipan:def readerType.readline(size=-1, /)
//taipan:def randomType.readline(size=-1, /)
func (s *buffered) readline(t *Thread, limit optionalSize) (Value, error) {
	if err := s.begin(t, "readline of"); err != nil {
		return Value{}, err
	}
	defer s.lock.release(t)
	return s.readLine(t, int(limit))
}

//taipan:slot readerType.Next
//taipan:slot randomType.Next
func (s *buffered) next(t *Thread) (Value, error) {
	if exactBuffered(s.Value()) == nil {
		return baseNext(t, s.Value())
	}
	if line := s.lineInBuffer(t); !line.IsZero() {
		return line, nil
	}
	line, err := s.readline(t, -1)
	if err != nil || line.Bytes().Len() == 0 {
		return Value{}, err
	}
	return line, nil
}

// lineInBuffer is the usual case of readline: a whole line has been read ahead. Otherwise it returns zero.
func (s *buffered) lineInBuffer(t *Thread) (line Value) {
	// Nothing here blocks, so the stream's lock need only be kept from being taken.
	t.Lock(&s.lock.mutex)
	if s.lock.owner.Load() == nil && !s.detached {
		if n, complete := lineSize(s.unread(), -1); complete {
			line = object.NewBytes(s.take(n))
		}
	}
	t.Unlock(&s.lock.mutex)
	return line
}

// Move to an offset from the start, the current position or the end, and return the new position.
//
//taipan:def readerType.seek(target, whence=0, /)
//taipan:def writerType.seek(target, whence=0, /)
//taipan:def randomType.seek(target, whence=0, /)
func (s *buffered) seekTo(t *Thread, target Value, whence int32) (int64, error) {
	if whence < seekStart || whence > unix.SEEK_HOLE {
		return 0, t.Raise(object.ValueError, "whence value %d unsupported", whence)
	}
	if err := s.begin(t, "seek of"); err != nil {
		return 0, err
	}
	defer s.lock.release(t)
	if err := checkAble(t, s.raw.Load().OrNone(), nameSeekable); err != nil {
		return 0, err
	}
	offset, err := t.AsIndex(target, object.ValueError)
	if err != nil {
		return 0, err
	}
	return s.seek(t, int64(offset), int(whence))
}

// Return the current position.
//
//taipan:def readerType.tell()
//taipan:def writerType.tell()
//taipan:def randomType.tell()
func (s *buffered) tell(t *Thread) (int64, error) {
	if _, err := s.ready(t); err != nil {
		return 0, err
	}
	if err := s.lock.acquire(t); err != nil {
		return 0, err
	}
	defer s.lock.release(t)
	position, err := s.rawMove(t, nameTell)
	return max(position-int64(len(s.unread())-len(s.output)), 0), err
}

// Cut the stream to a size, by default the current position.
//
//taipan:def readerType.truncate(pos=None, /)
//taipan:def writerType.truncate(pos=None, /)
//taipan:def randomType.truncate(pos=None, /)
func (s *buffered) truncate(t *Thread, size Value) (Value, error) {
	if err := s.begin(t, "truncate of"); err != nil {
		return Value{}, err
	}
	defer s.lock.release(t)
	if !s.writable {
		return Value{}, unsupported(t, "truncate")
	}
	if err := chain(t, s.flushOutput(t), s.rewind(t)); err != nil {
		return Value{}, err
	}
	s.position = -1
	return s.delegate(t, nameTruncate, size)
}
