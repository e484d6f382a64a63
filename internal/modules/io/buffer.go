package io

import (
	"slices"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/taipan-py/taipan/internal/builtins"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/oscall"
)

// buffer is the state of a buffered stream, apart from its Python object so that the list of
// unflushed writers does not keep that alive. It holds input that was read ahead or output that is
// not yet written, never both. Its slices and positions are used under its lock.
type buffer struct {
	lock     streamLock
	raw      Value               // zero unless the stream is ready
	file     object.Shared[file] // raw, if it is exactly a FileIO
	tracking oscall.Tracking

	readable, writable, detached, finalizing bool

	size     int
	position int64  // of raw, or -1 if unknown
	input    []byte // from raw; the first consumed bytes have been given out
	consumed int
	output   []byte
	block    *oscall.Block // that input borrows, if any
}

func (b *buffer) unread() []byte { return b.input[b.consumed:] }

func (b *buffer) dropInput() { b.input, b.consumed = b.input[:0], 0 }

func (b *buffer) release(t *Thread) {
	if b.block != nil {
		b.block.Release()
	}
	b.input, b.consumed, b.output, b.block = nil, 0, nil, nil
	b.tracking.Untrack(t)
}

// direct returns the file whose Go method may stand in for raw's Python one, or nil.
func (b *buffer) direct(method *object.Str) *file {
	if f := b.file.Load(); f != nil && f.Value().OwnAttribute(method).IsZero() {
		return f
	}
	return nil
}

// onDisk reports whether output goes to a regular file that the stream owns.
func (b *buffer) onDisk() bool {
	f := b.file.Load()
	return f != nil && f.kind == unix.S_IFREG && f.closeFD
}

// WriteOut implements oscall.Writer.
func (b *buffer) WriteOut(t *Thread) {
	if !b.lock.try(t) {
		b.tracking.Track(t, b)
		return
	}
	defer b.lock.release(t)
	_ = b.flushOutput(t) // the data stays, so the owner's next flush fails too
}

// transfer calls raw.readinto or raw.write, and checks the count.
func (b *buffer) transfer(t *Thread, method *object.Str, p []byte) (int, error) {
	view := builtins.NewMemoryViewOfBytes(t, p, method == nameWrite)
	result, err := callRetrying(t, b.raw.Load().OrNone(), method, view)
	if result.IsNone() {
		return wouldBlock, err
	}
	n, err := t.AsIndex(result, object.ValueError)
	if err != nil {
		return 0, t.RaiseFrom(err, object.OSError, "raw %s() failed", method)
	}
	if n < 0 || n > len(p) {
		return 0, t.Raise(object.OSError, "raw %s() returned invalid length %d (should have been between 0 and %d)", method, n, len(p))
	}
	return n, nil
}

func (b *buffer) rawRead(t *Thread, p []byte) (n int, err error) {
	if f := b.direct(nameReadinto); f != nil {
		n, err = f.readSome(t, p)
	} else {
		b.block = nil // Python code may keep the view, so the memory cannot be lent again
		n, err = b.transfer(t, nameReadinto, p)
	}
	if n > 0 && b.position >= 0 {
		b.position += int64(n)
	}
	return n, err
}

func (b *buffer) rawWrite(t *Thread, p []byte) (int, error) {
	b.position = -1 // a file may append wherever it was
	if f := b.direct(nameWrite); f != nil {
		return f.writeSome(t, p)
	}
	return b.transfer(t, nameWrite, p)
}

func (b *buffer) rawMove(t *Thread, method *object.Str, args ...Value) (int64, error) {
	result, err := t.CallMethod(b.raw.Load().OrNone(), method, args...)
	if err != nil {
		return 0, err
	}
	position, err := t.AsIndex(result, object.ValueError)
	if err != nil {
		return 0, err
	}
	if position < 0 {
		return 0, t.Raise(object.OSError, "Raw stream returned invalid position %d", position)
	}
	b.position = int64(position)
	return b.position, nil
}

func (b *buffer) rawSeek(t *Thread, offset int64, whence int) (int64, error) {
	return b.rawMove(t, nameSeek, object.NewInt64(offset), object.NewInt(whence))
}

// fill replaces the input, all of which has been consumed, with one read of raw.
func (b *buffer) fill(t *Thread) (int, error) {
	if b.input == nil {
		if b.size == oscall.BlockSize {
			b.block = oscall.NewBlock()
			b.input = b.block[:]
		} else {
			b.input = make([]byte, b.size)
		}
	}
	b.dropInput()
	n, err := b.rawRead(t, b.input[:b.size])
	b.input = b.input[:max(n, 0)]
	return n, err
}

func errWouldBlock(t *Thread, written int) error {
	return t.RaiseValue(object.BlockingIOError, object.NewInt(int(syscall.EAGAIN)),
		object.NewStr("write could not complete without blocking"), object.NewInt(written))
}

func (b *buffer) flushOutput(t *Thread) (err error) {
	written := 0
	for written < len(b.output) && err == nil {
		var n int
		if n, err = b.rawWrite(t, b.output[written:]); n == wouldBlock && err == nil {
			err = errWouldBlock(t, 0)
		}
		// A signal can cut a write short, and its handler must run before the next one blocks.
		if written += max(n, 0); err == nil && written < len(b.output) {
			err = t.Poll()
		}
	}
	if written > 0 {
		b.output = b.output[:copy(b.output, b.output[written:])]
	}
	return err
}

// rewind gives back to raw what was read ahead.
func (b *buffer) rewind(t *Thread) (err error) {
	if n := len(b.unread()); n > 0 {
		_, err = b.rawSeek(t, -int64(n), seekCurrent)
	}
	b.dropInput()
	return err
}

func (b *buffer) hold(t *Thread, data []byte) {
	if b.output = append(b.output, data...); b.onDisk() {
		b.tracking.Track(t, b)
	}
}

func (b *buffer) write(t *Thread, data []byte) error {
	if err := b.rewind(t); err != nil {
		return err
	}
	if len(data) < b.size && len(b.output)+len(data) <= b.size {
		b.hold(t, data)
		return nil
	}
	err := b.flushOutput(t)
	blocked := object.IsError(err, object.BlockingIOError)
	if err != nil && !blocked {
		return err
	}
	written := 0
	for !blocked && len(data)-written >= b.size {
		n, err := b.rawWrite(t, data[written:])
		if err == nil && n < len(data)-written {
			err = t.Poll()
		}
		if err != nil {
			return err
		}
		blocked, written = n == wouldBlock, written+max(n, 0)
	}
	taken := min(len(data)-written, b.size-len(b.output))
	if b.hold(t, data[written:written+taken]); written+taken < len(data) {
		return errWouldBlock(t, written+taken)
	}
	return nil
}

// take gives out up to n bytes of the input. They are valid until the next fill.
func (b *buffer) take(n int) []byte {
	data := b.unread()
	data = data[:min(n, len(data))]
	b.consumed += len(data)
	return data
}

// readInto fills p as far as it can, or with once, as far as one read of raw does.
func (b *buffer) readInto(t *Thread, p []byte, once bool) (int, error) {
	filled := copy(p, b.take(len(p)))
	for filled < len(p) {
		err := b.flushOutput(t)
		if err != nil {
			return 0, err
		}
		var n int
		switch rest := p[filled:]; {
		case len(rest) > b.size:
			b.dropInput()
			n, err = b.rawRead(t, rest)
		case once && filled > 0:
		default:
			if n, err = b.fill(t); n > 0 {
				n = copy(rest, b.take(len(rest)))
			}
		}
		if err != nil || n == wouldBlock && filled == 0 {
			return n, err
		}
		if filled += max(n, 0); n <= 0 || once {
			break
		}
	}
	return filled, nil
}

func (b *buffer) read(t *Thread, size int) (Value, error) {
	if size <= len(b.unread()) {
		return object.NewBytes(b.take(size)), nil
	}
	// A size is often just a generous bound, so a large one is met in steps.
	data := make([]byte, 0, min(size, 1<<20))
	for {
		room := data[len(data):min(cap(data), size)]
		n, err := b.readInto(t, room, false)
		if err != nil {
			return Value{}, err
		}
		if n == wouldBlock && len(data) == 0 {
			return object.None, nil
		}
		if data = data[:len(data)+max(n, 0)]; n < len(room) || len(data) == size {
			return oscall.KeepBytes(data), nil
		}
		more := min(size-len(data), 3*len(data))
		if err := t.CheckSize(len(data)+more, 1); err != nil {
			return Value{}, err
		}
		data = slices.Grow(data, more)
	}
}

func (b *buffer) readAll(t *Thread) (Value, error) {
	if err := b.flushOutput(t); err != nil {
		return Value{}, err
	}
	data, raw := slices.Clone(b.unread()), b.raw.Load().OrNone()
	b.dropInput()
	b.position = -1
	readall, err := t.OptionalAttr(raw, nameReadall)
	if err != nil {
		return Value{}, err
	}
	if readall.IsZero() {
		return readToEnd(t, raw, data)
	}
	rest, err := t.Call(readall)
	switch {
	case err != nil:
		return Value{}, err
	case rest != object.None && rest.Bytes() == nil:
		return Value{}, t.Raise(object.TypeError, "readall() should return bytes")
	case len(data) == 0:
		return rest, nil
	case rest != object.None:
		if err := t.CheckSize(len(data)+rest.Bytes().Len(), 1); err != nil {
			return Value{}, err
		}
		data = append(data, rest.Bytes().Data()...)
	}
	return oscall.KeepBytes(data), nil
}

func (b *buffer) readLine(t *Thread, limit int) (Value, error) {
	var line []byte
	for {
		n, complete := lineSize(b.unread(), limit-len(line))
		if complete && line == nil {
			return object.NewBytes(b.take(n)), nil
		}
		err := t.CheckSize(len(line)+n, 1)
		if err != nil {
			return Value{}, err
		}
		if line = append(line, b.take(n)...); !complete {
			if err = b.flushOutput(t); err == nil {
				n, err = b.fill(t)
			}
			if err != nil {
				return Value{}, err
			}
		}
		if complete || n <= 0 {
			return oscall.KeepBytes(line), nil
		}
	}
}

func (b *buffer) seek(t *Thread, offset int64, whence int) (int64, error) {
	unread := int64(len(b.unread()))
	if unread > 0 && whence <= seekCurrent {
		if b.position < 0 {
			if _, err := b.rawMove(t, nameTell); err != nil {
				return 0, err
			}
		}
		step := offset
		if whence == seekStart {
			step -= b.position - unread
		}
		if step >= -int64(b.consumed) && step <= unread {
			b.consumed += int(step)
			return max(b.position-unread+step, 0), nil
		}
	}
	if err := b.flushOutput(t); err != nil {
		return 0, err
	}
	if whence == seekCurrent {
		offset -= unread
	}
	position, err := b.rawSeek(t, offset, whence)
	if err == nil {
		b.dropInput()
	}
	return position, err
}
