package io

import (
	"encoding/binary"
	"math/big"
	"strings"

	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/oscall"
	"github.com/taipan-py/taipan/internal/wtf8"
)

// textInput is the decoded chunk that a text stream is reading from.
type textInput struct {
	lock    streamLock
	started bool
	decoded string
	used    int // bytes of decoded that have been given out

	// A decoder with snapshotFlags that is fed snapshot gives decoded.
	hasSnapshot   bool
	snapshot      string
	snapshotFlags uint64
}

func (in *textInput) forget() {
	in.started, in.decoded, in.used, in.hasSnapshot, in.snapshot = false, "", 0, false, ""
}

func (in *textInput) unread() string { return in.decoded[in.used:] }

func (in *textInput) take(size int) string {
	in.used += size
	return in.decoded[in.used-size : in.used]
}

// beginRead locks the input of a stream that can be read. The caller releases the lock.
func (s *text) beginRead(t *Thread) (*textFormat, error) {
	f, err := s.openAndSent(t)
	if err != nil {
		return nil, err
	}
	if f.decoder == nil {
		return nil, unsupported(t, "not readable")
	}
	return f, s.input.lock.acquire(t)
}

func (f *textFormat) readBytes(t *Thread, method *object.Str, args ...Value) (string, error) {
	data, err := callRetrying(t, f.buffer, method, args...)
	switch {
	case err != nil:
		return "", err
	case data.Bytes() != nil:
		return data.Bytes().String(), nil
	case data == object.None && len(args) == 0:
		return "", t.Raise(object.BlockingIOError, "Read returned None.")
	}
	memory, err := t.ReadBytes(data)
	if err != nil {
		return "", t.Raise(object.TypeError, "underlying %s() should have returned a bytes-like object, not '%s'", method, data.TypeName())
	}
	return string(memory), nil
}

// readChunk replaces the chunk with the next, and reports false at the end of the stream.
func (s *text) readChunk(t *Thread, f *textFormat, sizeHint int) (more bool, err error) {
	var held string
	var flags uint64
	telling := s.telling
	if telling {
		if held, flags, err = f.decoder.state(t); err != nil {
			return false, err
		}
	}
	method := nameRead
	if f.hasRead1 {
		method = nameRead1
	}
	data, err := f.readBytes(t, method, object.NewInt(max(s.chunkSize, min(sizeHint, oscall.BlockSize))))
	if err != nil {
		return false, err
	}
	decoded, err := f.decoder.decode(t, data, data == "")
	if err != nil {
		return false, err
	}
	in := &s.input
	if in.started, in.decoded, in.used = true, decoded, 0; telling {
		in.hasSnapshot, in.snapshot, in.snapshotFlags = true, held+data, flags
	}
	return data != "" || decoded != "", t.Poll()
}

// Read at most size characters, or everything if size is negative.
//
//taipan:def textType.read(size=-1, /)
func (s *text) read(t *Thread, size optionalSize) (Value, error) {
	f, err := s.beginRead(t)
	if err != nil {
		return Value{}, err
	}
	in := &s.input
	defer in.lock.release(t)
	if size < 0 {
		data, err := f.readBytes(t, nameRead)
		if err == nil {
			data, err = f.decoder.decode(t, data, true)
		}
		if err == nil {
			err = t.CheckSize(len(data)+len(in.unread()), 1)
		}
		if err != nil {
			return Value{}, err
		}
		data = in.unread() + data
		in.forget()
		return object.NewStr(data), nil
	}
	var all []byte
	for remaining, more := int(size), true; ; {
		part := in.take(prefixSize(in.unread(), remaining))
		if remaining -= wtf8.RuneCount(part); remaining == 0 && all == nil {
			return newPart(part), nil
		}
		if all = append(all, part...); remaining == 0 || !more {
			return object.NewStr(object.ViewString(all)), nil
		}
		if more, err = s.readChunk(t, f, remaining); err == nil {
			err = t.CheckSize(len(all)+len(in.decoded), 1)
		}
		if err != nil {
			return Value{}, err
		}
	}
}

// Read one line, of at most size characters.
//
//taipan:def textType.readline(size=-1, /)
func (s *text) readline(t *Thread, limit int) (Value, error) {
	f, err := s.beginRead(t)
	if err != nil {
		return Value{}, err
	}
	in := &s.input
	defer in.lock.release(t)
	var line []byte
	for more := true; ; {
		part := in.unread()
		end := f.newline.lineEnd(part)
		if f.newline == newlineCRLF && strings.HasPrefix(part, "\n") && strings.HasSuffix(object.ViewString(line), "\r") {
			end = 1
		}
		if end >= 0 {
			part = part[:end]
		}
		if part = in.take(prefixSize(part, limit)); limit > 0 {
			limit -= wtf8.RuneCount(part)
		}
		complete := end >= 0 || limit == 0 || !more
		if complete && line == nil {
			return newPart(part), nil
		}
		if line = append(line, part...); complete {
			return object.NewStrFromBytes(line), nil
		}
		if more, err = s.readChunk(t, f, 0); err == nil {
			err = t.CheckSize(len(line)+len(in.decoded), 1)
		}
		if err != nil {
			return Value{}, err
		}
		if !more {
			in.forget()
		}
	}
}

//taipan:slot textType.Next
func (s *text) next(t *Thread) (line Value, err error) {
	s.telling = false
	if s.Value().IsExactly(textType) {
		if line := s.lineInChunk(t); !line.IsZero() {
			return line, nil
		}
		line, err = s.readline(t, -1)
	} else {
		line, err = readlineOfSubclass(t, s.Value())
	}
	if err != nil {
		return Value{}, err
	}
	if line.Str().Len() == 0 {
		s.telling = s.seekable
		return Value{}, nil
	}
	return line, nil
}

// lineInChunk is the usual case of readline: a whole line of a read-only file is already decoded.
// Otherwise it returns zero.
func (s *text) lineInChunk(t *Thread) (line Value) {
	f, in := s.format.Load(), &s.input
	if f == nil || f.writable || f.exact == nil {
		return Value{}
	}
	if raw := f.exact.file.Load(); raw == nil || raw.closed() {
		return Value{}
	}
	// Nothing here blocks, so the stream's lock need only be kept from being taken.
	t.Lock(&in.lock.mutex)
	if in.lock.owner.Load() == nil {
		if end := f.newline.lineEnd(in.unread()); end >= 0 {
			line = newPart(in.take(end))
		}
	}
	t.Unlock(&in.lock.mutex)
	return line
}

func readlineOfSubclass(t *Thread, self Value) (Value, error) {
	line, err := t.CallMethod(self, nameReadline)
	if err == nil && line.Str() == nil {
		return Value{}, t.Raise(object.OSError, "readline() should have returned a str object, not '%s'", line.TypeName())
	}
	return line, err
}

// cookie is a position in a text stream: a place in the buffer where the decoder holds no input,
// and how to decode from there. As an int, it is the place alone whenever that is enough.
type cookie struct {
	start, flags uint64
	feed, skip   uint64 // bytes to decode, and bytes of the result to pass over
	final        bool
}

const cookieSize = 1 + 4*8

func (c cookie) value() Value {
	packed := []byte{0}
	if c.final {
		packed[0] = 1
	}
	for _, field := range [...]uint64{c.skip, c.feed, c.flags, c.start} {
		packed = binary.BigEndian.AppendUint64(packed, field)
	}
	return object.NewBigInt(new(big.Int).SetBytes(packed))
}

func parseCookie(t *Thread, v Value) (cookie, error) {
	n, err := t.Index(v)
	switch {
	case err != nil:
		return cookie{}, err
	case n.BigInt().Sign() < 0:
		return cookie{}, t.Raise(object.ValueError, "negative seek position %s", t.ReprText(v))
	case n.BigInt().BitLen() > 8*cookieSize:
		return cookie{}, t.Raise(object.OverflowError, "int too big to convert")
	}
	packed := n.BigInt().FillBytes(make([]byte, cookieSize))
	field := func(i int) uint64 { return binary.BigEndian.Uint64(packed[1+8*i:]) }
	return cookie{final: packed[0] != 0, skip: field(0), feed: field(1), flags: field(2), start: field(3)}, nil
}

func (c cookie) restore(t *Thread, d decoder) error {
	if c.start == 0 && c.flags == 0 {
		return d.reset(t)
	}
	return d.setState(t, "", c.flags)
}

func (s *text) checkSeekable(t *Thread) (*textFormat, error) {
	f, err := s.open(t)
	if err == nil && !s.seekable {
		err = unsupported(t, "underlying stream is not seekable")
	}
	return f, err
}

// Return the current position, as a number that only seek() understands.
//
//taipan:def textType.tell()
func (s *text) tell(t *Thread) (Value, error) {
	f, err := s.checkSeekable(t)
	if err != nil {
		return Value{}, err
	}
	if !s.telling {
		return Value{}, t.Raise(object.OSError, "telling position disabled by 'next()' call")
	}
	if err := callVoid(t, s.Value(), nameFlush); err != nil {
		return Value{}, err
	}
	in := &s.input
	if err := in.lock.acquire(t); err != nil {
		return Value{}, err
	}
	defer in.lock.release(t)
	position, err := t.CallMethod(f.buffer, nameTell)
	if err != nil || f.decoder == nil || !in.hasSnapshot {
		return position, err
	}
	end, err := t.AsInt64(position)
	if err != nil {
		return Value{}, err
	}
	c := cookie{start: uint64(max(end-int64(len(in.snapshot)), 0)), flags: in.snapshotFlags}
	if in.used == 0 {
		return c.value(), nil
	}
	held, flags, err := f.decoder.state(t)
	if err != nil {
		return Value{}, err
	}
	err = c.advance(t, f.decoder, in.snapshot, in.used, in.used*len(in.snapshot)/len(in.decoded))
	return c.value(), chain(t, err, f.decoder.setState(t, held, flags))
}

// advance moves the cookie, which is at the start of input, to where that has given skip bytes of
// text. It first looks for a clean state near guess, and then feeds a byte at a time.
func (c *cookie) advance(t *Thread, d decoder, input string, skip, guess int) error {
	for step := 1; ; {
		if err := c.restore(t, d); err != nil {
			return err
		}
		if guess <= 0 {
			break
		}
		decoded, err := d.decode(t, input[:guess], false)
		if err != nil {
			return err
		}
		if len(decoded) > skip {
			guess, step = guess-step, 2*step
			continue
		}
		held, flags, err := d.state(t)
		if err != nil {
			return err
		}
		if held == "" {
			c.start, c.flags, skip, input = c.start+uint64(guess), flags, skip-len(decoded), input[guess:]
			break
		}
		guess, step = guess-len(held), 1
	}
	for produced := 0; produced < skip; {
		c.final = input == ""
		next := input[:min(1, len(input))]
		decoded, err := d.decode(t, next, c.final)
		if err != nil {
			return err
		}
		input, c.feed, produced = input[len(next):], c.feed+uint64(len(next)), produced+len(decoded)
		if c.final {
			if produced < skip {
				return t.Raise(object.OSError, "can't reconstruct logical file position")
			}
			break
		}
		held, flags, err := d.state(t)
		if err != nil {
			return err
		}
		if held == "" && produced <= skip {
			c.start, c.flags, c.feed, skip, produced = c.start+c.feed, flags, 0, skip-produced, 0
		}
	}
	c.skip = uint64(skip)
	return nil
}

// Move to a position that tell() gave, or to the start or the end.
//
//taipan:def textType.seek(cookie, whence=0, /)
func (s *text) seek(t *Thread, target Value, whence int32) (Value, error) {
	f, err := s.checkSeekable(t)
	if err != nil {
		return Value{}, err
	}
	if whence < seekStart || whence > seekEnd {
		return Value{}, t.Raise(object.ValueError, "invalid whence (%d, should be 0, 1 or 2)", whence)
	}
	if whence != seekStart {
		if isZero, err := t.Equal(target, object.NewInt(0)); err != nil {
			return Value{}, err
		} else if !isZero {
			return Value{}, unsupported(t, "can't do nonzero "+[...]string{seekCurrent: "cur", seekEnd: "end"}[whence]+"-relative seeks")
		}
	}
	if whence == seekCurrent {
		target, err = t.CallMethod(s.Value(), nameTell)
	}
	if err == nil {
		err = callVoid(t, s.Value(), nameFlush)
	}
	if err == nil {
		err = s.input.lock.acquire(t)
	}
	if err != nil {
		return Value{}, err
	}
	defer s.input.lock.release(t)
	if whence == seekEnd {
		return s.seekToEnd(t, f)
	}
	c, err := parseCookie(t, target)
	if err != nil {
		return Value{}, err
	}
	return target, s.seekTo(t, f, c)
}

func (s *text) seekToEnd(t *Thread, f *textFormat) (Value, error) {
	if s.input.forget(); f.decoder != nil {
		if err := f.decoder.reset(t); err != nil {
			return Value{}, err
		}
	}
	position, err := t.CallMethod(f.buffer, nameSeek, object.NewInt(0), object.NewInt(seekEnd))
	if err != nil {
		return Value{}, err
	}
	return position, f.resetEncoder(t, position == object.NewInt(0))
}

func (s *text) seekTo(t *Thread, f *textFormat, c cookie) error {
	if err := callVoid(t, f.buffer, nameSeek, object.NewUint64(c.start)); err != nil {
		return err
	}
	in := &s.input
	if in.forget(); f.decoder != nil {
		if err := c.restore(t, f.decoder); err != nil {
			return err
		}
		var data, decoded string
		if c.skip > 0 {
			var err error
			if data, err = f.readBytes(t, nameRead, object.NewUint64(c.feed)); err == nil {
				decoded, err = f.decoder.decode(t, data, c.final)
			}
			if err != nil {
				return err
			}
			if size := uint64(len(decoded)); c.skip > size || c.skip < size && wtf8.IsContinuation(decoded[c.skip]) {
				return t.Raise(object.OSError, "can't restore logical file position")
			}
		}
		in.started, in.decoded, in.used = c.skip > 0, decoded, int(c.skip)
		in.hasSnapshot, in.snapshot, in.snapshotFlags = true, data, c.flags
	}
	return f.resetEncoder(t, c.start == 0 && c.flags == 0)
}
