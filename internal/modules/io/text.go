package io

import (
	"strings"

	"github.com/taipan-py/taipan/internal/config"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/oscall"
	"github.com/taipan-py/taipan/internal/wtf8"
)

var textType = streamType("_io.TextIOWrapper", "Text, encoded in a buffered binary stream.", textBaseType)

const defaultChunkSize = 8192

// text is a TextIOWrapper. Input and output have a lock each, so that one thread can write to a
// socket while another waits to read from it.
type text struct {
	object.Header
	format object.Shared[textFormat] // nil unless the stream is ready
	output *textOutput
	input  textInput

	chunkSize            int
	detached, finalizing bool
	// While the stream is iterated over it takes no snapshots, and so cannot tell its position.
	seekable, telling bool
}

// textFormat is what __init__ and reconfigure() settle. It is replaced whole.
type textFormat struct {
	buffer Value
	exact  *buffered // buffer, if it is exactly of a native type

	encoding, errors *object.Str
	plain            string  // the plainEncoding, if it is one
	encoder          Value   // zero for a plain encoding
	decoder          decoder // nil unless readable; used under the input's lock
	newline          newlineMode

	writable, hasRead1, lineBuffering, writeThrough bool
}

// textOutput is encoded text that has not reached the buffer. It is apart from its Python object
// so that the list of unflushed writers does not keep that alive.
type textOutput struct {
	mutex   object.Mutex // guards pending and target
	pending []byte
	target  *textFormat

	sending  streamLock // keeps what is taken from pending in order, and guards spare
	spare    []byte
	tracking oscall.Tracking
}

//taipan:new textType(*args, **kwargs)
func newText(t *Thread, cls *object.Type, _ object.Args) *text {
	s := object.New[text](t, cls)
	s.output, s.chunkSize = new(textOutput), defaultChunkSize
	return s
}

func checkNoNull(t *Thread, names ...*object.Str) error {
	for _, name := range names {
		if name == nil {
			continue
		}
		if strings.IndexByte(name.String(), 0) >= 0 {
			return t.Raise(object.ValueError, "embedded null character")
		}
		if wtf8.IndexSurrogate(name.String()) >= 0 {
			return callVoid(t, name.Exact().Value(), nameEncode)
		}
	}
	return nil
}

func checkNewline(t *Thread, newline *object.Str) (newlineMode, error) {
	mode, valid := parseNewline(newline)
	if !valid {
		if err := checkNoNull(t, newline); err != nil {
			return 0, err
		}
		return 0, t.Raise(object.ValueError, "illegal newline value: %s", newline)
	}
	return mode, nil
}

var nameStrict = object.Intern("strict")

//taipan:init textType(buffer, encoding=None, errors=None, newline=None, line_buffering=False, write_through=False)
func (s *text) init(t *Thread, buffer Value, encoding, errors, newline *object.Str, lineBuffering, writeThrough bool) (err error) {
	s.format.Store(nil)
	s.detached = false
	if err := checkNoNull(t, encoding, errors); err != nil {
		return err
	}
	options := config.Of(t)
	if encoding == nil {
		if encoding = object.Intern(options.LocaleEncoding()); options.WarnDefaultEncoding {
			err = t.Warn(object.EncodingWarning, 1, "'encoding' argument not specified")
		}
	}
	if errors == nil {
		errors = nameStrict
	} else if options.DevMode && err == nil {
		_, err = callFrom(t, "_codecs", "lookup_error", errors.Value())
	}
	if err != nil {
		return err
	}
	f := &textFormat{buffer: buffer, exact: exactBuffered(buffer), encoding: encoding, errors: errors, lineBuffering: lineBuffering, writeThrough: writeThrough}
	if f.newline, err = checkNewline(t, newline); err != nil {
		return err
	}
	if err := f.findCodec(t); err != nil {
		return err
	}
	if s.seekable, err = callTruth(t, buffer, nameSeekable); err != nil {
		return err
	}
	read1, err := t.OptionalAttr(buffer, nameRead1)
	if err != nil {
		return err
	}
	s.telling, f.hasRead1 = s.seekable, !read1.IsZero()
	t.Lock(&s.output.mutex)
	s.output.pending = nil
	t.Unlock(&s.output.mutex)
	if s.input.lock.try(t) {
		s.input.forget()
		s.input.lock.release(t)
	}
	return s.install(t, f)
}

// install starts to use a format, whose encoder must not write a byte order mark in mid-stream.
func (s *text) install(t *Thread, f *textFormat) error {
	if s.seekable && !f.encoder.IsZero() {
		position, err := t.CallMethod(f.buffer, nameTell)
		if err == nil && position != object.NewInt(0) {
			err = f.resetEncoder(t, false)
		}
		if err != nil {
			return err
		}
	}
	s.format.Store(f)
	return nil
}

func (f *textFormat) resetEncoder(t *Thread, atStart bool) error {
	switch {
	case f.encoder.IsZero():
		return nil
	case atStart:
		return callVoid(t, f.encoder, nameReset)
	}
	return callVoid(t, f.encoder, nameSetstate, object.NewInt(0))
}

func callFrom(t *Thread, module, name string, args ...Value) (Value, error) {
	function, err := t.ImportFrom(module, name)
	if err != nil {
		return Value{}, err
	}
	return t.Call(function, args...)
}

// findCodec gives the format a new encoder and decoder.
func (f *textFormat) findCodec(t *Thread) (err error) {
	if f.encoding.String() == "locale" {
		f.encoding = object.Intern("UTF-8")
	}
	var info Value
	if f.plain = plainEncoding(f.encoding.String()); f.plain == "" {
		if info, err = lookupTextCodec(t, f.encoding); err != nil {
			return err
		}
	}
	readable, err := callTruth(t, f.buffer, nameReadable)
	if err != nil {
		return err
	}
	f.decoder, f.encoder = nil, Value{}
	if readable {
		f.decoder = &plainDecoder{encoding: f.plain, errors: f.errors.Value()}
		if f.plain == "" {
			instance, err := t.CallMethod(info, object.Intern("incrementaldecoder"), f.errors.Value())
			if err != nil {
				return err
			}
			f.decoder = pythonDecoder{instance}
		}
		if f.newline.isUniversal() {
			f.decoder = &newlineFilter{inner: f.decoder, translate: f.newline == newlineTranslated}
		}
	}
	if f.writable, err = callTruth(t, f.buffer, nameWritable); f.writable && f.plain == "" {
		f.encoder, err = t.CallMethod(info, object.Intern("incrementalencoder"), f.errors.Value())
	}
	return err
}

func lookupTextCodec(t *Thread, encoding *object.Str) (Value, error) {
	info, err := callFrom(t, "_codecs", "lookup", encoding.Value())
	if err != nil {
		return Value{}, err
	}
	isText, err := t.OptionalAttr(info, object.Intern("_is_text_encoding"))
	if isText == object.False {
		err = t.Raise(object.LookupError, "'%s' is not a text encoding", encoding)
	}
	return info, err
}

// Change the stream's settings, after flushing it.
//
//taipan:def textType.reconfigure(*, encoding=None, errors=None, newline=?, line_buffering=None, write_through=None)
func (s *text) reconfigure(t *Thread, encoding, errors *object.Str, newline, lineBuffering, writeThrough Value) error {
	old, err := s.ready(t)
	if err != nil {
		return err
	}
	f := *old
	if !newline.IsNone() && newline.Str() == nil {
		return t.Raise(object.TypeError, "reconfigure() argument 'newline' must be str or None, not %s", newline.TypeName())
	}
	recode := encoding != nil || errors != nil || !newline.IsZero()
	if recode && s.input.started {
		return unsupported(t, "It is not possible to set the encoding or newline of stream after the first read")
	}
	if !newline.IsZero() {
		if f.newline, err = checkNewline(t, newline.Str()); err != nil {
			return err
		}
	}
	for flag, given := range map[*bool]Value{&f.lineBuffering: lineBuffering, &f.writeThrough: writeThrough} {
		if !given.IsNone() {
			n, err := t.AsInt64(given)
			if *flag = n > 0; err != nil {
				return err
			}
		}
	}
	if err := callVoid(t, s.Value(), nameFlush); err != nil {
		return err
	}
	if !recode {
		s.format.Store(&f)
		return nil
	}
	if encoding != nil {
		f.encoding, f.errors = encoding, nameStrict
	}
	if errors != nil {
		f.errors = errors
	}
	if err := checkNoNull(t, encoding, errors); err != nil {
		return err
	}
	if err := f.findCodec(t); err != nil {
		return err
	}
	return s.install(t, &f)
}

func (s *text) ready(t *Thread) (*textFormat, error) {
	f := s.format.Load()
	switch {
	case f == nil:
		return nil, errUninitialized(t)
	case s.detached:
		return nil, t.Raise(object.ValueError, "underlying buffer has been detached")
	}
	return f, nil
}

// open is ready for a stream that must not be closed.
func (s *text) open(t *Thread) (*textFormat, error) {
	f, err := s.ready(t)
	var closed bool
	switch {
	case err != nil:
	case !s.Value().IsExactly(textType):
		err = checkClosed(t, s.Value())
	case f.exact != nil:
		closed, err = f.exact.isClosed(t)
	default:
		closed, err = attrTruth(t, f.buffer, nameClosed)
	}
	if closed {
		err = errClosed(t)
	}
	return f, err
}

func (f *textFormat) encode(t *Thread, s *object.Str) (string, error) {
	source := f.newline.forWriting(s.String())
	if f.plain != "" && (s.IsASCII() || f.plain == "utf-8" && wtf8.IndexSurrogate(source) < 0) {
		return source, nil
	}
	var data Value
	var err error
	if f.plain != "" {
		data, err = t.CallMethod(object.NewStr(source), nameEncode, object.NewStr(f.plain), f.errors.Value())
	} else {
		data, err = t.CallMethod(f.encoder, nameEncode, object.NewStr(source))
	}
	if err != nil {
		return "", err
	}
	if data.Bytes() == nil {
		return "", t.Raise(object.TypeError, "encoder should return a bytes object, not '%s'", data.TypeName())
	}
	return data.Bytes().String(), nil
}

// Write text, and return its length.
//
//taipan:def textType.write(text, /)
func (s *text) write(t *Thread, str *object.Str) (int, error) {
	f, err := s.open(t)
	if err != nil {
		return 0, err
	}
	if !f.writable {
		return 0, unsupported(t, "not writable")
	}
	data, err := f.encode(t, str)
	if err != nil {
		return 0, err
	}
	endsLine := f.lineBuffering && strings.ContainsAny(str.String(), "\n\r")
	if len(data) >= s.chunkSize {
		err = s.output.send(t, data, f)
	} else if held := s.output.hold(t, data, f); held >= s.chunkSize || endsLine || f.writeThrough {
		err = s.output.send(t, "", f)
	} else if f.exact != nil && f.exact.onDisk() {
		s.output.tracking.Track(t, s.output)
	}
	if err == nil && endsLine {
		err = callVoid(t, f.buffer, nameFlush)
	}
	if in := &s.input; err == nil && f.decoder != nil && in.lock.try(t) {
		defer in.lock.release(t)
		if in.hasSnapshot { // otherwise the stream has no position, and what was read ahead still counts
			in.forget()
		}
		err = f.decoder.reset(t)
	}
	return str.Len(), err
}

// hold adds to the pending output, and returns its size.
func (o *textOutput) hold(t *Thread, data string, f *textFormat) int {
	t.Lock(&o.mutex)
	o.pending, o.target = append(o.pending, data...), f
	held := len(o.pending)
	t.Unlock(&o.mutex)
	return held
}

// send writes the pending output to the buffer, and then more.
func (o *textOutput) send(t *Thread, more string, f *textFormat) error {
	if err := o.sending.acquire(t); err != nil {
		return err
	}
	defer o.sending.release(t)
	t.Lock(&o.mutex)
	data := o.pending
	o.pending, o.spare = o.spare[:0], nil
	t.Unlock(&o.mutex)
	err := f.writeBytes(t, data)
	if o.spare = data; err != nil || more == "" {
		return err
	}
	if o.hold(t, "", f) > 0 && o.sending.depth == 0 { // the buffer's write() wrote to this stream
		return o.send(t, more, f)
	}
	return f.writeBytes(t, object.ViewBytes(more))
}

func (f *textFormat) writeBytes(t *Thread, data []byte) (err error) {
	switch {
	case len(data) == 0:
	case f.exact != nil && f.exact.writable && f.buffer.OwnAttribute(nameWrite).IsZero():
		_, err = f.exact.writeBytes(t, data)
	default:
		_, err = callRetrying(t, f.buffer, nameWrite, object.NewBytes(data))
	}
	return err
}

// WriteOut implements oscall.Writer.
func (o *textOutput) WriteOut(t *Thread) {
	t.Lock(&o.mutex)
	f := o.target
	t.Unlock(&o.mutex)
	if f.exact == nil {
		return
	}
	if !o.sending.try(t) {
		o.tracking.Track(t, o)
		return
	}
	defer o.sending.release(t)
	if b := f.exact.buffer; b.lock.try(t) {
		defer b.lock.release(t)
		if b.rewind(t) != nil {
			return
		}
		t.Lock(&o.mutex)
		b.output, o.pending = append(b.output, o.pending...), o.pending[:0]
		t.Unlock(&o.mutex)
		_ = b.flushOutput(t) // the data stays, so the owner's next flush fails too
	} else {
		o.tracking.Track(t, o)
	}
}

// openAndSent is open, after which the buffer has been given all the output.
func (s *text) openAndSent(t *Thread) (*textFormat, error) {
	f, err := s.open(t)
	if err == nil && f.writable {
		err = s.output.send(t, "", f)
	}
	return f, err
}

// Write out what is buffered.
//
//taipan:def textType.flush()
func (s *text) flush(t *Thread) (Value, error) {
	f, err := s.openAndSent(t)
	if err != nil {
		return Value{}, err
	}
	s.telling = s.seekable
	return t.CallMethod(f.buffer, nameFlush)
}

// Flush and close the stream.
//
//taipan:def textType.close()
func (s *text) close(t *Thread) error {
	f, err := s.ready(t)
	if err != nil {
		return err
	}
	if closed, err := attrTruth(t, f.buffer, nameClosed); closed || err != nil {
		return err
	}
	if s.finalizing {
		_ = callVoid(t, f.buffer, nameDeallocWarn, s.Value()) // not every buffer can warn
	}
	err = callVoid(t, s.Value(), nameFlush)
	s.output.tracking.Untrack(t)
	return chain(t, err, callVoid(t, f.buffer, nameClose))
}

// Flush the stream, and give up its buffer.
//
//taipan:def textType.detach()
func (s *text) detach(t *Thread) (Value, error) {
	f, err := s.ready(t)
	if err == nil {
		err = callVoid(t, s.Value(), nameFlush)
	}
	if err == nil {
		_, err = s.ready(t) // flush() may itself have detached it
	}
	if err != nil {
		return Value{}, err
	}
	rest := *f
	rest.buffer, rest.exact = object.None, nil
	s.detached = true
	s.format.Store(&rest)
	s.output.hold(t, "", &rest)
	return f.buffer, nil
}

func (s *text) delegate(t *Thread, method *object.Str, args ...Value) (Value, error) {
	f, err := s.ready(t)
	if err != nil {
		return Value{}, err
	}
	return t.CallMethod(f.buffer, method, args...)
}

func (s *text) bufferAttr(t *Thread, name *object.Str) (Value, error) {
	f, err := s.ready(t)
	if err != nil {
		return Value{}, err
	}
	return t.GetAttr(f.buffer, name)
}

// Cut the stream to a size, by default the current position.
//
//taipan:def textType.truncate(pos=None, /)
func (s *text) truncate(t *Thread, size Value) (Value, error) {
	if err := callVoid(t, s.Value(), nameFlush); err != nil {
		return Value{}, err
	}
	return s.delegate(t, nameTruncate, size)
}

// Return the buffer's file descriptor.
//
//taipan:def textType.fileno()
func (s *text) fileno(t *Thread) (Value, error) { return s.delegate(t, nameFileno) }

// Say whether the stream allows random access.
//
//taipan:def textType.seekable()
func (s *text) isSeekable(t *Thread) (Value, error) { return s.delegate(t, nameSeekable) }

// Say whether the stream can be read.
//
//taipan:def textType.readable()
func (s *text) isReadable(t *Thread) (Value, error) { return s.delegate(t, nameReadable) }

// Say whether the stream can be written.
//
//taipan:def textType.writable()
func (s *text) isWritable(t *Thread) (Value, error) { return s.delegate(t, nameWritable) }

// Say whether the stream is a terminal.
//
//taipan:def textType.isatty()
func (s *text) isatty(t *Thread) (Value, error) { return s.delegate(t, nameIsatty) }

//taipan:get textType.name
func (s *text) name(t *Thread) (Value, error) { return s.bufferAttr(t, nameName) }

//taipan:get textType.closed
func (s *text) closed(t *Thread) (Value, error) { return s.bufferAttr(t, nameClosed) }

var noFormat textFormat

// settings returns the format, or an empty one before __init__.
func (s *text) settings() *textFormat {
	if f := s.format.Load(); f != nil {
		return f
	}
	return &noFormat
}

//taipan:member textType.buffer
func (s *text) bufferStream() Value { return s.settings().buffer }

//taipan:member textType.encoding
func (s *text) encoding() *object.Str { return s.settings().encoding }

//taipan:get textType.errors
func (s *text) errors() *object.Str { return s.settings().errors }

//taipan:member textType.line_buffering
func (s *text) lineBuffering() bool { return s.settings().lineBuffering }

//taipan:member textType.write_through
func (s *text) writeThrough() bool { return s.settings().writeThrough }

//taipan:get textType.newlines
func (s *text) newlines(t *Thread) (Value, error) {
	switch d := s.settings().decoder.(type) {
	case *newlineFilter:
		return d.seen.value(), nil
	case pythonDecoder:
		return t.OptionalAttr(d.object, nameNewlines)
	}
	return object.None, nil
}

//taipan:member textType._finalizing
func (s *text) isFinalizing() bool { return s.finalizing }

//taipan:set textType._finalizing
func (s *text) setFinalizing(v Value) { s.finalizing = v == object.True }

//taipan:get textType._CHUNK_SIZE
func (s *text) getChunkSize(t *Thread) (int, error) {
	_, err := s.ready(t)
	return s.chunkSize, err
}

//taipan:set textType._CHUNK_SIZE
func (s *text) setChunkSize(t *Thread, v Value) error {
	if v.IsZero() {
		return t.Raise(object.AttributeError, "cannot delete attribute")
	}
	size, err := t.AsIndex(v, object.ValueError)
	if err != nil {
		return err
	}
	if size <= 0 {
		return t.Raise(object.ValueError, "a strictly positive integer is required")
	}
	s.chunkSize = size
	return nil
}

//taipan:slot textType.Repr
func (s *text) repr(t *Thread) (Value, error) {
	f := s.format.Load()
	if f == nil {
		return Value{}, errUninitialized(t)
	}
	description, err := describe(t, s.Value(), nameName, nameMode)
	if err != nil {
		return Value{}, err
	}
	return object.NewStr(description + " encoding=" + t.ReprText(f.encoding.Value()) + ">"), nil
}
