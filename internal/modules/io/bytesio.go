package io

import (
	"math"
	"slices"

	"github.com/taipan-py/taipan/internal/builtins"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/oscall"
)

var (
	bytesIOType = memoryStreamType("_io.BytesIO", "A binary stream in memory.", bufferedBaseType)
	exportType  = object.NewType(object.TypeSpec{Name: "_io._BytesIOBuffer"})
)

type bytesIO struct {
	object.Header
	mutex    object.Mutex
	data     []byte
	position int
	exports  object.Exports
	shared   bool // data belongs to a bytes too, so a write must copy it first
	isClosed bool
}

//taipan:new bytesIOType(*args, **kwargs)
func newBytesIO(t *Thread, cls *object.Type, _ object.Args) *bytesIO {
	s := object.New[bytesIO](t, cls)
	s.mutex.Claim(t)
	return s
}

// begin locks a stream that is open. The caller unlocks it.
func (s *bytesIO) begin(t *Thread) error {
	if t.Lock(&s.mutex); s.isClosed {
		t.Unlock(&s.mutex)
		return errClosed(t)
	}
	return nil
}

// beginResize is begin for a change that needs the memory not to be exported.
func (s *bytesIO) beginResize(t *Thread) error {
	resizable := t.LockResizable(&s.mutex, &s.exports)
	if resizable && !s.isClosed {
		return nil
	}
	if t.Unlock(&s.mutex); resizable {
		return errClosed(t)
	}
	return t.Raise(object.BufferError, "Existing exports of data: object cannot be re-sized")
}

//taipan:init bytesIOType(initial_bytes=b'')
func (s *bytesIO) init(t *Thread, initial Value) (err error) {
	var data []byte
	if initial != object.None {
		if data, err = t.ReadBytes(initial); err != nil {
			return err
		}
	}
	if initial.Bytes() == nil {
		data = slices.Clone(data)
	}
	s.isClosed = false
	if err := s.beginResize(t); err != nil {
		return err
	}
	s.data, s.position, s.shared = data, 0, initial.Bytes() != nil
	t.Unlock(&s.mutex)
	return nil
}

// Free the contents.
//
//taipan:def bytesIOType.close()
func (s *bytesIO) close(t *Thread) error {
	if s.isClosed {
		return nil
	}
	if err := s.beginResize(t); err != nil {
		return err
	}
	s.data, s.isClosed = nil, true
	t.Unlock(&s.mutex)
	return nil
}

//taipan:get bytesIOType.closed
func (s *bytesIO) closed() bool { return s.isClosed }

// Do nothing, if the stream is open.
//
//taipan:def bytesIOType.flush()
func (s *bytesIO) checkOpen(t *Thread) error {
	if s.isClosed {
		return errClosed(t)
	}
	return nil
}

// Return True.
//
//taipan:def bytesIOType.readable()
//taipan:def bytesIOType.writable()
//taipan:def bytesIOType.seekable()
func (s *bytesIO) able(t *Thread) (bool, error) { return true, s.checkOpen(t) }

// Return the current position.
//
//taipan:def bytesIOType.tell()
func (s *bytesIO) tell(t *Thread) (int, error) { return s.position, s.checkOpen(t) }

// Return the whole contents.
//
//taipan:def bytesIOType.getvalue()
func (s *bytesIO) getvalue(t *Thread) (Value, error) {
	if err := s.begin(t); err != nil {
		return Value{}, err
	}
	defer t.Unlock(&s.mutex)
	if s.exports.Busy() || len(s.data) < 256 || len(s.data) < cap(s.data)/2 {
		return object.NewBytes(s.data), nil
	}
	s.shared = true
	return object.WrapBytes(s.data), nil
}

func (s *bytesIO) unread() []byte { return s.data[min(s.position, len(s.data)):] }

func (s *bytesIO) take(size int) []byte {
	data := s.unread()
	if size >= 0 && size < len(data) {
		data = data[:size]
	}
	s.position += len(data)
	return data
}

// Read at most size bytes, or everything if size is negative.
//
//taipan:def bytesIOType.read(size=-1, /)
//taipan:def bytesIOType.read1(size=-1, /)
func (s *bytesIO) read(t *Thread, size optionalSize) (Value, error) {
	if err := s.begin(t); err != nil {
		return Value{}, err
	}
	defer t.Unlock(&s.mutex)
	data := s.take(int(size))
	if s.shared && len(data) == len(s.data) {
		return object.WrapBytes(data), nil
	}
	return object.NewBytes(data), nil
}

// Read one line, of at most size bytes.
//
//taipan:def bytesIOType.readline(size=-1, /)
func (s *bytesIO) readline(t *Thread, limit optionalSize) (Value, error) {
	if err := s.begin(t); err != nil {
		return Value{}, err
	}
	defer t.Unlock(&s.mutex)
	size, _ := lineSize(s.unread(), int(limit))
	return object.NewBytes(s.take(size)), nil
}

//taipan:slot bytesIOType.Next
func (s *bytesIO) next(t *Thread) (Value, error) {
	line, err := s.readline(t, -1)
	if err != nil || line.Bytes().Len() == 0 {
		return Value{}, err
	}
	return line, nil
}

// Return a list of the lines, stopping once their size reaches size.
//
//taipan:def bytesIOType.readlines(size=None, /)
func (s *bytesIO) readlines(t *Thread, hint optionalSize) (*object.List, error) {
	lines := object.NewList(t)
	for total := 0; hint <= 0 || total < int(hint); {
		line, err := s.next(t)
		if line.IsZero() {
			return lines, err
		}
		lines.Append(t, line)
		total += line.Bytes().Len()
	}
	return lines, nil
}

// Read into a buffer, and return the count.
//
//taipan:def bytesIOType.readinto(buffer, /)
func (s *bytesIO) readinto(t *Thread, target Value) (int, error) {
	memory, err := oscall.WritableBuffer(t, "readinto", target)
	if err != nil {
		return 0, err
	}
	defer memory.Release(t)
	if err := s.begin(t); err != nil {
		return 0, err
	}
	defer t.Unlock(&s.mutex)
	return copy(memory.Data, s.take(len(memory.Data))), nil
}

func (s *bytesIO) unshare() {
	if s.shared {
		s.data, s.shared = slices.Clone(s.data), false
	}
}

// growBy makes room for n more bytes, at least doubling the capacity when it must copy.
func growBy(data []byte, n int) []byte {
	if n <= cap(data)-len(data) {
		return data
	}
	return slices.Grow(data, max(n, len(data), 64))
}

// fitsInMemory reports whether n bytes can be written at a position. It raises nothing, so it is
// safe under a lock.
func fitsInMemory(t *Thread, position, n int) bool {
	return position <= min(object.MaxLength, t.Interp.MaxAllocation)-n
}

// Write bytes, and return how many.
//
//taipan:def bytesIOType.write(b, /)
func (s *bytesIO) write(t *Thread, data []byte) (int, error) {
	if err := s.beginResize(t); err != nil {
		return 0, err
	}
	if len(data) > 0 {
		if !fitsInMemory(t, s.position, len(data)) {
			t.Unlock(&s.mutex)
			return 0, t.NoMemory()
		}
		s.unshare()
		if size, end := len(s.data), s.position+len(data); end > size {
			s.data = growBy(s.data, end-size)[:end]
			clear(s.data[min(size, s.position):s.position])
		}
		s.position += copy(s.data[s.position:], data)
	}
	t.Unlock(&s.mutex)
	return len(data), nil
}

// Write each of the lines, adding no separators.
//
//taipan:def bytesIOType.writelines(lines, /)
func (s *bytesIO) writelines(t *Thread, lines Value) error {
	if err := s.checkOpen(t); err != nil {
		return err
	}
	return t.Each(lines, func(line Value) error {
		data, err := t.ReadBytes(line)
		if err == nil {
			_, err = s.write(t, data)
		}
		return err
	})
}

// Move to an offset from the start, the current position or the end, and return the new position.
//
//taipan:def bytesIOType.seek(pos, whence=0, /)
func (s *bytesIO) seek(t *Thread, offset int, whence int32) (int, error) {
	if err := s.begin(t); err != nil {
		return 0, err
	}
	origins := [...]int{seekCurrent: s.position, seekEnd: len(s.data)}
	t.Unlock(&s.mutex)
	switch {
	case whence < seekStart || whence > seekEnd:
		return 0, t.Raise(object.ValueError, "invalid whence (%d, should be 0, 1 or 2)", whence)
	case whence == seekStart && offset < 0:
		return 0, t.Raise(object.ValueError, "negative seek value %d", offset)
	case offset > math.MaxInt-origins[whence]:
		return 0, t.Raise(object.OverflowError, "new position too large")
	}
	position := max(origins[whence]+offset, 0)
	t.Lock(&s.mutex)
	s.position = position
	t.Unlock(&s.mutex)
	return position, nil
}

// truncationSize converts the argument of a memory stream's truncate(), which is left negative.
func truncationSize(t *Thread, v Value, position int) (int, error) {
	if v.IsNone() {
		return position, nil
	}
	var size optionalSize
	err := size.Convert(t, v, object.Param{})
	return int(size), err
}

// Cut the stream to a size, by default the current position.
//
//taipan:def bytesIOType.truncate(size=None, /)
func (s *bytesIO) truncate(t *Thread, v Value) (int, error) {
	size, err := truncationSize(t, v, s.position)
	if err == nil && size < 0 {
		err = t.Raise(object.ValueError, "negative size value %d", size)
	}
	if err == nil {
		err = s.beginResize(t)
	}
	if err != nil {
		return 0, err
	}
	if s.data = s.data[:min(size, len(s.data))]; len(s.data) < cap(s.data)/4 {
		s.data, s.shared = append([]byte(nil), s.data...), false
	}
	t.Unlock(&s.mutex)
	return size, nil
}

type bytesIOExport struct {
	object.Header
	source *bytesIO
}

// Return a writable view of the contents.
//
//taipan:def bytesIOType.getbuffer()
func (s *bytesIO) getbuffer(t *Thread) (Value, error) {
	export := object.New[bytesIOExport](t, exportType)
	export.source = s
	return builtins.NewMemoryView(t, export.Value())
}

//taipan:slot exportType.Buffer
func (e *bytesIOExport) export(t *Thread, _ int) (*object.Buffer, error) {
	s := e.source
	if err := s.begin(t); err != nil {
		return nil, err
	}
	defer t.Unlock(&s.mutex)
	s.unshare()
	return &object.Buffer{Data: s.data, Owner: e.Value(), OnRelease: s.exports.Add()}, nil
}

//taipan:def bytesIOType.__getstate__()
func (s *bytesIO) getstate(t *Thread) (*object.Tuple, error) {
	contents, err := s.getvalue(t)
	if err != nil {
		return nil, err
	}
	return object.NewTuple(contents, object.NewInt(s.position), copyAttributes(t, s.Value())), nil
}

//taipan:def bytesIOType.__setstate__(state, /)
func (s *bytesIO) setstate(t *Thread, state Value) error {
	items, err := stateItems(t, s.Value(), state, 3)
	if err != nil {
		return err
	}
	data, err := t.ReadBytes(items[0])
	if err == nil {
		err = s.checkOpen(t)
	}
	if err == nil {
		err = s.init(t, object.NewBytes(data))
	}
	if err != nil {
		return err
	}
	position, err := restoreState(t, s.Value(), items[1], items[2])
	if err == nil {
		_, err = s.seek(t, position, seekStart)
	}
	return err
}

func copyAttributes(t *Thread, stream Value) Value {
	if dict := stream.ExistingDict(); dict != nil {
		return dict.Copy(t).Value()
	}
	return object.None
}

func stateItems(t *Thread, stream, state Value, count int) ([]Value, error) {
	if tuple := state.Tuple(); tuple != nil && tuple.Len() >= count {
		return tuple.Items(), nil
	}
	return nil, t.Raise(object.TypeError, "%s.__setstate__ argument should be %d-tuple, got %s", stream.TypeName(), count, state.TypeName())
}

// restoreState gives a memory stream its pickled attributes, and checks its pickled position.
func restoreState(t *Thread, stream, position, attributes Value) (int, error) {
	if !position.IsInt() {
		return 0, t.Raise(object.TypeError, "position in state must be an integer, not %s", position.TypeName())
	}
	n, err := t.AsInt(position)
	switch {
	case err != nil:
	case n < 0:
		err = t.Raise(object.ValueError, "position value cannot be negative")
	case attributes.Dict() != nil:
		_, err = t.InstanceDict(stream).Merge(t, attributes.Dict(), true)
	case attributes != object.None:
		err = t.Raise(object.TypeError, "last item of state should be a dict, got a %s", attributes.TypeName())
	}
	return n, err
}
