package multibyte

import (
	"encoding/binary"
	"slices"

	"github.com/taipan-py/taipan/internal/builtins"
	"github.com/taipan-py/taipan/internal/codec/cjk"
	"github.com/taipan-py/taipan/internal/object"
)

var (
	encoderType = object.NewType(object.TypeSpec{Name: "_multibytecodec.MultibyteIncrementalEncoder", Flags: object.Subclassable})
	decoderType = object.NewType(object.TypeSpec{Name: "_multibytecodec.MultibyteIncrementalDecoder", Flags: object.Subclassable})
	readerType  = object.NewType(object.TypeSpec{Name: "_multibytecodec.MultibyteStreamReader", Flags: object.Subclassable})
	writerType  = object.NewType(object.TypeSpec{Name: "_multibytecodec.MultibyteStreamWriter", Flags: object.Subclassable})
)

// A converter is an instance of any of the four classes. Error handlers run Python code, so a call
// works on a copy of the progress, which it then puts back.
type converter struct {
	object.Header
	stream   Value
	progress object.Shared[progress]
}

func (c *converter) update(change func(p *progress) (Value, error)) (Value, error) {
	p := *c.progress.Load()
	defer c.progress.Store(&p)
	return change(&p)
}

//taipan:new readerType(stream, errors=?)
//taipan:new writerType(stream, errors=?)
func streamNew(t *Thread, cls *object.Type, stream Value, errors *object.Str) (Value, error) {
	attribute, err := t.GetAttr(cls.Value(), object.Intern("codec"))
	if err != nil {
		return Value{}, err
	}
	owner := object.As[codecObject](attribute, codecType)
	if owner == nil {
		return Value{}, t.Raise(object.TypeError, "codec is unexpected type")
	}
	c, p := object.New[converter](t, cls), start(owner.codec, errors, cls.Native == readerType || cls.Native == decoderType)
	c.stream = stream
	c.progress.Store(&p)
	return c.Value(), nil
}

//taipan:new encoderType(errors=?)
//taipan:new decoderType(errors=?)
func incrementalNew(t *Thread, cls *object.Type, errors *object.Str) (Value, error) {
	return streamNew(t, cls, Value{}, errors)
}

// converterInit hides the __init__ of the classes in codecs that a subclass also derives from.
//
//taipan:slot encoderType.Init
//taipan:slot decoderType.Init
//taipan:slot readerType.Init
//taipan:slot writerType.Init
func converterInit(*Thread, Value, object.Args) error { return nil }

// The name of the error handler.
//
//taipan:get encoderType.errors
//taipan:get decoderType.errors
//taipan:get readerType.errors
//taipan:get writerType.errors
func converterErrors(c *converter) string { return c.progress.Load().errors }

//taipan:set encoderType.errors
//taipan:set decoderType.errors
//taipan:set readerType.errors
//taipan:set writerType.errors
func converterSetErrors(t *Thread, c *converter, name Value) error {
	if name.IsZero() {
		return t.Raise(object.AttributeError, "cannot delete attribute")
	} else if name.Str() == nil {
		return t.Raise(object.TypeError, "errors must be a string")
	}
	p := *c.progress.Load()
	p.errors = name.Str().String()
	c.progress.Store(&p)
	return nil
}

//taipan:member readerType.stream
//taipan:member writerType.stream
func converterStream(c *converter) Value { return c.stream }

// Encode the next piece of text.
//
//taipan:def encoderType.encode(input, final=False)
func encoderEncode(t *Thread, c *converter, input Value, final bool) (Value, error) {
	s, err := text(t, input)
	if err != nil {
		return Value{}, err
	}
	return c.update(func(p *progress) (Value, error) { return p.encode(t, s.String(), final) })
}

// Decode the next piece of data.
//
//taipan:def decoderType.decode(input, final=False)
func decoderDecode(t *Thread, c *converter, input []byte, final bool) (Value, error) {
	return c.update(func(p *progress) (Value, error) { return p.decode(t, string(input), final) })
}

// Forget pending input, and return to the initial state.
//
//taipan:def encoderType.reset()
//taipan:def decoderType.reset()
//taipan:def readerType.reset()
func converterReset(c *converter) {
	p := *c.progress.Load()
	if p.pending = ""; c.Type().Native == encoderType {
		p.codec.AppendReset(nil, &p.state)
	} else {
		p.codec.ResetDecoder(&p.state)
	}
	c.progress.Store(&p)
}

// Return the state as an int, whose bytes are the size of the pending text, that text and the codec's state.
//
//taipan:def encoderType.getstate()
func encoderGetState(c *converter) Value {
	p := c.progress.Load()
	return builtins.IntFromBytes(slices.Concat([]byte{byte(len(p.pending))}, []byte(p.pending), p.state[:]), true, false)
}

func littleEndian(t *Thread, n Value, size int) ([]byte, error) {
	switch {
	case !n.IsInt():
		return nil, t.Raise(object.TypeError, "setstate() argument must be int, not %s", n.TypeName())
	case n.IntSign() < 0:
		return nil, t.Raise(object.OverflowError, "can't convert negative int to unsigned")
	case n.BigInt().BitLen() > 8*size:
		return nil, t.Raise(object.OverflowError, "int too big to convert")
	}
	data := n.BigInt().FillBytes(make([]byte, size))
	slices.Reverse(data)
	return data, nil
}

// Restore what getstate returned.
//
//taipan:def encoderType.setstate(state, /)
func encoderSetState(t *Thread, c *converter, state Value) error {
	p := *c.progress.Load()
	data, err := littleEndian(t, state, 1+maxPending+len(p.state))
	if err != nil {
		return err
	}
	size := int(data[0])
	if size > maxPending {
		return p.failure(t, object.UnicodeEncodeError, object.EmptyStr, len(data), "pending buffer too large")
	}
	pending, err := builtins.DecodeUTF8(t, string(data[1:][:size]), "strict")
	if err == nil {
		p.pending, p.state = pending.Str().String(), cjk.State(data[1+size:])
		c.progress.Store(&p)
	}
	return err
}

// Return the pending data, and the codec's state as an int.
//
//taipan:def decoderType.getstate()
func decoderGetState(c *converter) Value {
	p := c.progress.Load()
	return object.NewPair(object.NewBytesFromString(p.pending), object.NewUint64(binary.LittleEndian.Uint64(p.state[:])))
}

// Restore what getstate returned.
//
//taipan:def decoderType.setstate(state, /)
func decoderSetState(t *Thread, c *converter, state *object.Tuple) error {
	items, p := state.Items(), *c.progress.Load()
	if len(items) != 2 || items[0].Bytes() == nil || !items[1].IsInt() {
		return t.Raise(object.TypeError, "setstate(): illegal state argument")
	}
	data, err := littleEndian(t, items[1], len(p.state))
	if err != nil {
		return err
	}
	if p.pending, p.state = items[0].Bytes().String(), cjk.State(data); len(p.pending) > maxPending {
		return p.failure(t, object.UnicodeDecodeError, items[0], len(p.pending), "pending buffer too large")
	}
	c.progress.Store(&p)
	return nil
}

// read decodes what a method of the stream returns, and reads on while that gives no text.
func (c *converter) read(t *Thread, method string, sizeArg Value) (_ Value, err error) {
	size := -1
	if sizeArg.IsInt() {
		size, err = t.AsInt(sizeArg)
	} else if !sizeArg.IsNone() {
		err = t.Raise(object.TypeError, "arg 1 must be an integer")
	}
	for ; err == nil && size != 0; size = 1 {
		var args []Value
		if size > 0 {
			args = append(args, object.NewInt(size))
		}
		data, err := t.CallMethod(c.stream, object.Intern(method), args...)
		if err != nil {
			return Value{}, err
		}
		if data.Bytes() == nil {
			return Value{}, t.Raise(object.TypeError, "stream function returned a non-bytes object (%s)", data.TypeName())
		}
		final := size < 0 || data.Bytes().Len() == 0
		s, err := c.update(func(p *progress) (Value, error) { return p.decode(t, data.Bytes().String(), final) })
		if err != nil || final || s.Str().Len() > 0 {
			return s, err
		}
	}
	if err != nil {
		return Value{}, err
	}
	return object.EmptyStr, nil
}

// Read about size bytes, or all, and return their text.
//
//taipan:def readerType.read(sizeobj=None, /)
func readerRead(t *Thread, c *converter, size Value) (Value, error) { return c.read(t, "read", size) }

// Read a line.
//
//taipan:def readerType.readline(sizeobj=None, /)
func readerReadLine(t *Thread, c *converter, size Value) (Value, error) {
	return c.read(t, "readline", size)
}

// Read as read does, and return a list of lines.
//
//taipan:def readerType.readlines(sizehintobj=None, /)
func readerReadLines(t *Thread, c *converter, size Value) (Value, error) {
	s, err := c.read(t, "read", size)
	if err != nil {
		return Value{}, err
	}
	return t.CallMethod(s, object.Intern("splitlines"), object.True)
}

func (c *converter) write(t *Thread, input Value, final bool) error {
	data, err := encoderEncode(t, c, input, final)
	if err == nil {
		_, err = t.CallMethod(c.stream, object.Intern("write"), data)
	}
	return err
}

// Encode text and write it.
//
//taipan:def writerType.write(strobj, /)
func writerWrite(t *Thread, c *converter, input Value) error { return c.write(t, input, false) }

// Write each item of a sequence.
//
//taipan:def writerType.writelines(lines, /)
func writerWriteLines(t *Thread, c *converter, lines Value) error {
	if !lines.IsSequence() {
		return t.Raise(object.TypeError, "arg must be a sequence object")
	}
	return t.Each(lines, func(line Value) error { return c.write(t, line, false) })
}

// Write any pending text.
//
//taipan:def writerType.reset()
func writerReset(t *Thread, c *converter) error {
	if c.progress.Load().pending == "" {
		return nil
	}
	return c.write(t, object.EmptyStr, true)
}
