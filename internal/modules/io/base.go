package io

import (
	"bytes"

	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/oscall"
)

var (
	baseType = object.NewType(object.TypeSpec{
		Name: "_io._IOBase", Doc: "The base of all streams.",
		Flags: object.Subclassable | object.HasDict | object.Weakrefable | object.HasFinalizer,
	})
	rawBaseType      = abstractType("_io._RawIOBase", "The base of unbuffered binary streams.")
	bufferedBaseType = abstractType("_io._BufferedIOBase", "The base of buffered binary streams.")
	textBaseType     = abstractType("_io._TextIOBase", "The base of text streams.")
)

func abstractType(name, doc string) *object.Type {
	return object.NewType(object.TypeSpec{Name: name, Doc: doc, Base: baseType, Flags: object.Subclassable, SharesLayout: true})
}

func streamType(name, doc string, base *object.Type) *object.Type {
	return object.NewType(object.TypeSpec{Name: name, Doc: doc, Base: base, Flags: object.Subclassable})
}

// memoryStreamType is streamType for a stream that holds no resource, and so needs no finaliser.
func memoryStreamType(name, doc string, base *object.Type) *object.Type {
	typ := streamType(name, doc, base)
	typ.Flags &^= object.HasFinalizer
	return typ
}

var nameBaseClosed = object.Intern("__IOBase_closed")

//taipan:new baseType(*args, **kwargs)
func newBase(t *Thread, cls *object.Type, _ object.Args) Value {
	return object.New[object.Header](t, cls).Value()
}

//taipan:slot baseType.Finalize
func finalize(t *Thread, self Value) error {
	// A stream that cannot say whether it is closed was never fully made.
	if closed, err := attrTruth(t, self, nameClosed); closed || err != nil {
		return nil
	}
	_ = t.SetAttr(self, nameFinalizing, object.True) // only a hint for close
	if err := callVoid(t, self, nameClose); err != nil {
		object.Hooks.Unraisable(t, err, "Exception ignored while finalizing file "+t.ReprText(self), Value{})
	}
	return nil
}

//taipan:get baseType.closed
func baseClosed(self Value) bool { return !self.OwnAttribute(nameBaseClosed).IsZero() }

// Flush and close the stream. Closing it again does nothing.
//
//taipan:def baseType.close()
func baseClose(t *Thread, self Value) error {
	if baseClosed(self) {
		return nil
	}
	err := callVoid(t, self, nameFlush)
	t.SetOwnAttribute(self, nameBaseClosed, object.True)
	return err
}

// Write out what is buffered.
//
//taipan:def baseType.flush()
func baseFlush(t *Thread, self Value) error {
	if baseClosed(self) {
		return errClosed(t)
	}
	return nil
}

//taipan:def baseType._checkClosed()
func checkClosed(t *Thread, self Value) error {
	closed, err := t.OptionalAttr(self, nameClosed)
	if closed.IsZero() {
		return err
	}
	if isClosed, err := t.Truth(closed); !isClosed {
		return err
	}
	return errClosed(t)
}

func checkAble(t *Thread, stream Value, ability *object.Str) error {
	if able, err := t.CallMethod(stream, ability); able == object.True || err != nil {
		return err
	}
	return unsupported(t, "File or stream is not "+ability.String()+".")
}

//taipan:def baseType._checkSeekable()
func checkSeekable(t *Thread, self Value) (bool, error) {
	return true, checkAble(t, self, nameSeekable)
}

//taipan:def baseType._checkReadable()
func checkReadable(t *Thread, self Value) (bool, error) {
	return true, checkAble(t, self, nameReadable)
}

//taipan:def baseType._checkWritable()
func checkWritable(t *Thread, self Value) (bool, error) {
	return true, checkAble(t, self, nameWritable)
}

// Say whether the stream can do this.
//
//taipan:def baseType.seekable()
//taipan:def baseType.readable()
//taipan:def baseType.writable()
func baseUnable(Value) bool { return false }

// Say whether the stream is a terminal.
//
//taipan:def baseType.isatty()
func baseIsatty(t *Thread, self Value) (bool, error) { return false, checkClosed(t, self) }

// Return the stream's file descriptor.
//
//taipan:def baseType.fileno()
func baseFileno(t *Thread, _ Value) object.Raised { return unsupported(t, "fileno") }

// Move to an offset from the start, the current position or the end, and return the new position.
//
//taipan:def baseType.seek(offset, whence=0, /)
func baseSeek(t *Thread, _, _ Value, _ int32) object.Raised { return unsupported(t, "seek") }

// Return the current position.
//
//taipan:def baseType.tell()
func baseTell(t *Thread, self Value) (Value, error) {
	return t.CallMethod(self, nameSeek, object.NewInt(0), object.NewInt(seekCurrent))
}

// Cut the stream to a size, by default the current position.
//
//taipan:def baseType.truncate(size=None, /)
func baseTruncate(t *Thread, _, _ Value) object.Raised { return unsupported(t, "truncate") }

//taipan:def baseType.__enter__()
//taipan:slot baseType.Iter
func baseEnter(t *Thread, self Value) (Value, error) {
	if err := checkClosed(t, self); err != nil {
		return Value{}, err
	}
	return self, nil
}

//taipan:def baseType.__exit__(*args)
func baseExit(t *Thread, self Value, _ []Value) (Value, error) { return t.CallMethod(self, nameClose) }

//taipan:slot baseType.Next
func baseNext(t *Thread, self Value) (Value, error) {
	line, err := t.CallMethod(self, nameReadline)
	if err != nil {
		return Value{}, err
	}
	if n, err := t.Len(line); n == 0 {
		return Value{}, err
	}
	return line, nil
}

// Read one line, of at most size bytes.
//
//taipan:def baseType.readline(size=-1, /)
func baseReadline(t *Thread, self Value, limit optionalSize) ([]byte, error) {
	peek, err := t.OptionalAttr(self, namePeek)
	if err != nil {
		return nil, err
	}
	readWith := func(method *object.Str, n int) ([]byte, error) {
		data, err := callRetrying(t, self, method, object.NewInt(n))
		if err != nil {
			return nil, err
		}
		if data.Bytes() == nil {
			return nil, t.Raise(object.OSError, "%s() should have returned a bytes object, not '%s'", method, data.TypeName())
		}
		return data.Bytes().Data(), t.Poll()
	}
	var line []byte
	for limit < 0 || len(line) < int(limit) {
		n := 1
		if !peek.IsZero() {
			ahead, err := readWith(namePeek, 1)
			if err != nil {
				return nil, err
			}
			n, _ = lineSize(ahead, int(limit)-len(line))
		}
		data, err := readWith(nameRead, max(n, 1))
		if err == nil {
			err = t.CheckSize(len(line)+len(data), 1)
		}
		if err != nil {
			return nil, err
		}
		if line = append(line, data...); len(data) == 0 || line[len(line)-1] == '\n' {
			break
		}
	}
	return line, nil
}

// lineSize returns how much of data belongs to its first line, given a limit unless that is
// negative, and whether the line ends there.
func lineSize(data []byte, limit int) (n int, complete bool) {
	if complete = limit >= 0 && limit <= len(data); complete {
		data = data[:limit]
	}
	if i := bytes.IndexByte(data, '\n'); i >= 0 {
		return i + 1, true
	}
	return len(data), complete
}

// Return a list of the lines, stopping once their size passes hint.
//
//taipan:def baseType.readlines(hint=-1, /)
func baseReadlines(t *Thread, self Value, hint optionalSize) (*object.List, error) {
	if hint <= 0 {
		return t.ToList(self)
	}
	lines := object.NewList(t)
	iterator, err := t.Iter(self)
	for remaining := int(hint); err == nil && remaining >= 0; {
		var line Value
		if line, err = t.Next(iterator); line.IsZero() {
			break
		}
		lines.Append(t, line)
		var n int
		n, err = t.Len(line)
		remaining -= n
	}
	return lines, err
}

// Write each of the lines, adding no separators.
//
//taipan:def baseType.writelines(lines, /)
func baseWritelines(t *Thread, self, lines Value) error {
	if err := checkClosed(t, self); err != nil {
		return err
	}
	return t.Each(lines, func(line Value) error {
		_, err := callRetrying(t, self, nameWrite, line)
		return err
	})
}

//taipan:def fileType.__getstate__()
//taipan:def readerType.__getstate__()
//taipan:def writerType.__getstate__()
//taipan:def randomType.__getstate__()
//taipan:def textType.__getstate__()
func cannotPickle(t *Thread, self Value) error {
	return t.Raise(object.TypeError, "cannot pickle '%s' instances", self.Type().ShortName())
}

//taipan:def readerType.__reduce_ex__(protocol, /)
//taipan:def writerType.__reduce_ex__(protocol, /)
//taipan:def randomType.__reduce_ex__(protocol, /)
//taipan:def textType.__reduce_ex__(protocol, /)
func reduceSubclass(t *Thread, self Value, protocol int) (Value, error) {
	// The older protocols would copy the native base, which a subclass's own state replaces.
	return t.Call(object.ObjectType.Lookup(object.Intern("__reduce_ex__")), self, object.NewInt(max(protocol, 2)))
}

// Read at most size bytes, with one call of readinto().
//
//taipan:def rawBaseType.read(size=-1, /)
func rawRead(t *Thread, self Value, size int) (Value, error) {
	if size < 0 {
		return t.CallMethod(self, nameReadall)
	}
	buffer, err := t.Call(t.Interp.Builtins.Dict.GetStr(object.Intern("bytearray")).OrNone(), object.NewInt(size))
	if err != nil {
		return Value{}, err
	}
	result, err := t.CallMethod(self, nameReadinto, buffer)
	if result.IsNone() {
		return result, err
	}
	n, err := t.AsIndex(result, object.ValueError)
	if err != nil {
		return Value{}, err
	}
	data, err := t.ReadBytes(buffer)
	if err != nil {
		return Value{}, err
	}
	if n < 0 || n > len(data) {
		return Value{}, t.Raise(object.ValueError, "readinto returned %d outside buffer size %d", n, len(data))
	}
	return object.NewBytes(data[:n]), nil
}

// Read to the end of the stream.
//
//taipan:def rawBaseType.readall()
func rawReadall(t *Thread, self Value) (Value, error) {
	return readToEnd(t, self, nil, object.NewInt(oscall.BlockSize))
}

// readToEnd appends what stream.read(*args) gives until it has no more. It returns None if the
// stream would block and there is nothing at all.
func readToEnd(t *Thread, stream Value, all []byte, args ...Value) (Value, error) {
	for {
		data, err := callRetrying(t, stream, nameRead, args...)
		switch {
		case err != nil:
			return Value{}, err
		case data == object.None && len(all) == 0:
			return data, nil
		case data != object.None && data.Bytes() == nil:
			return Value{}, t.Raise(object.TypeError, "read() should return bytes")
		case data == object.None || data.Bytes().Len() == 0:
			return oscall.KeepBytes(all), nil
		}
		if err := t.CheckSize(len(all)+data.Bytes().Len(), 1); err != nil {
			return Value{}, err
		}
		all = append(all, data.Bytes().Data()...)
	}
}

//taipan:def rawBaseType.readinto(*args)
//taipan:def rawBaseType.write(*args)
func rawAbstract(t *Thread, _ Value, _ []Value) object.Raised {
	return t.RaiseValue(object.NotImplementedError)
}

// Separate the stream from the one below it, and return that.
//
//taipan:def bufferedBaseType.detach()
//taipan:def textBaseType.detach()
func abstractDetach(t *Thread, _ Value) object.Raised { return unsupported(t, "detach") }

// Read at most size items, or everything if size is negative.
//
//taipan:def bufferedBaseType.read(size=-1, /)
//taipan:def textBaseType.read(size=-1, /)
func abstractRead(t *Thread, _ Value, _ int32) object.Raised { return unsupported(t, "read") }

// Read at most size bytes, with at most one read of the stream below.
//
//taipan:def bufferedBaseType.read1(size=-1, /)
func abstractRead1(t *Thread, _ Value, _ int32) object.Raised { return unsupported(t, "read1") }

// Write bytes, and return how many.
//
//taipan:def bufferedBaseType.write(b, /)
func abstractWrite(t *Thread, _ Value, _ []byte) object.Raised { return unsupported(t, "write") }

//taipan:def bufferedBaseType.readinto(buffer, /)
func abstractReadinto(t *Thread, self, target Value) (int, error) {
	return readintoWith(t, self, nameRead, target)
}

//taipan:def bufferedBaseType.readinto1(buffer, /)
func abstractReadinto1(t *Thread, self, target Value) (int, error) {
	return readintoWith(t, self, nameRead1, target)
}

func readintoWith(t *Thread, self Value, method *object.Str, target Value) (int, error) {
	buffer, err := oscall.WritableBuffer(t, "readinto", target)
	if err != nil {
		return 0, err
	}
	defer buffer.Release(t)
	data, err := t.CallMethod(self, method, object.NewInt(len(buffer.Data)))
	switch {
	case err != nil:
		return 0, err
	case data.Bytes() == nil:
		return 0, t.Raise(object.TypeError, "read() should return bytes")
	case data.Bytes().Len() > len(buffer.Data):
		return 0, t.Raise(object.ValueError, "read() returned too much data: %d bytes requested, %d returned", len(buffer.Data), data.Bytes().Len())
	}
	return copy(buffer.Data, data.Bytes().Data()), nil
}

// Read one line, of at most size characters.
//
//taipan:def textBaseType.readline(size=-1, /)
func abstractReadline(t *Thread, _ Value, _ int32) object.Raised { return unsupported(t, "readline") }

// Write text, and return its length.
//
//taipan:def textBaseType.write(s, /)
func abstractWriteText(t *Thread, _ Value, _ string) object.Raised { return unsupported(t, "write") }

//taipan:get textBaseType.encoding
//taipan:get textBaseType.newlines
//taipan:get textBaseType.errors
func abstractNone(Value) Value { return object.None }

// describe returns a stream's repr: its class, and those of the attributes that it has.
func describe(t *Thread, self Value, attributes ...*object.Str) (string, error) {
	if !t.EnterRepr(self) {
		return "", t.Raise(object.RuntimeError, "reentrant call inside %s.__repr__", self.TypeName())
	}
	defer t.LeaveRepr()
	text := "<" + self.TypeName()
	for _, name := range attributes {
		value, err := t.OptionalAttr(self, name)
		if err != nil && !object.IsError(err, object.ValueError) { // which a detached stream raises
			return "", err
		}
		if !value.IsZero() {
			repr, err := t.Repr(value)
			if err != nil {
				return "", err
			}
			text += " " + name.String() + "=" + repr.String()
		}
	}
	return text, nil
}
