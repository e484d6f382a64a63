package io

import "github.com/taipan-py/taipan/internal/object"

var pairType = streamType("_io.BufferedRWPair", "Buffers for two raw streams, one read and one written.", bufferedBaseType)

type pair struct {
	object.Header
	reader, writer Value // zero until __init__
}

//taipan:new pairType(*args, **kwargs)
func newPair(t *Thread, cls *object.Type, _ object.Args) *pair { return object.New[pair](t, cls) }

//taipan:init pairType(reader, writer, buffer_size=131072, /)
func (p *pair) init(t *Thread, rawReader, rawWriter Value, size int) error {
	if err := checkAble(t, rawReader, nameReadable); err != nil {
		return err
	}
	if err := checkAble(t, rawWriter, nameWritable); err != nil {
		return err
	}
	reader, writer := newBuffered(t, readerType, object.Args{}), newBuffered(t, writerType, object.Args{})
	if err := reader.init(t, rawReader, size); err != nil {
		return err
	}
	if err := writer.init(t, rawWriter, size); err != nil {
		return err
	}
	p.reader.Store(reader.Value())
	p.writer.Store(writer.Value())
	return nil
}

func forward(t *Thread, side *Value, method string, args []Value) (Value, error) {
	stream := side.Load()
	if stream.IsZero() {
		return Value{}, errUninitialized(t)
	}
	return t.CallMethod(stream, object.Intern(method), args...)
}

// Call the reader's method.
//
//taipan:def pairType.read(*args)
func (p *pair) read(t *Thread, args []Value) (Value, error) {
	return forward(t, &p.reader, "read", args)
}

// Call the reader's method.
//
//taipan:def pairType.peek(*args)
func (p *pair) peek(t *Thread, args []Value) (Value, error) {
	return forward(t, &p.reader, "peek", args)
}

// Call the reader's method.
//
//taipan:def pairType.read1(*args)
func (p *pair) read1(t *Thread, args []Value) (Value, error) {
	return forward(t, &p.reader, "read1", args)
}

// Call the reader's method.
//
//taipan:def pairType.readinto(*args)
func (p *pair) readinto(t *Thread, args []Value) (Value, error) {
	return forward(t, &p.reader, "readinto", args)
}

// Call the reader's method.
//
//taipan:def pairType.readinto1(*args)
func (p *pair) readinto1(t *Thread, args []Value) (Value, error) {
	return forward(t, &p.reader, "readinto1", args)
}

// Call the reader's method.
//
//taipan:def pairType.readable(*args)
func (p *pair) readable(t *Thread, args []Value) (Value, error) {
	return forward(t, &p.reader, "readable", args)
}

// Call the writer's method.
//
//taipan:def pairType.write(*args)
func (p *pair) write(t *Thread, args []Value) (Value, error) {
	return forward(t, &p.writer, "write", args)
}

// Call the writer's method.
//
//taipan:def pairType.flush(*args)
func (p *pair) flush(t *Thread, args []Value) (Value, error) {
	return forward(t, &p.writer, "flush", args)
}

// Call the writer's method.
//
//taipan:def pairType.writable(*args)
func (p *pair) writable(t *Thread, args []Value) (Value, error) {
	return forward(t, &p.writer, "writable", args)
}

// Close both streams.
//
//taipan:def pairType.close()
func (p *pair) close(t *Thread) error {
	_, writerErr := forward(t, &p.writer, "close", nil)
	_, readerErr := forward(t, &p.reader, "close", nil)
	return chain(t, writerErr, readerErr)
}

// Say whether either stream is a terminal.
//
//taipan:def pairType.isatty()
func (p *pair) isatty(t *Thread) (Value, error) {
	if answer, err := forward(t, &p.writer, "isatty", nil); answer != object.False {
		return answer, err
	}
	return forward(t, &p.reader, "isatty", nil)
}

//taipan:get pairType.closed
func (p *pair) closed(t *Thread) (Value, error) {
	writer := p.writer.Load()
	if writer.IsZero() {
		return Value{}, t.Raise(object.RuntimeError, "the BufferedRWPair object is being garbage-collected")
	}
	return t.GetAttr(writer, nameClosed)
}
