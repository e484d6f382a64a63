// Package compression is the modules zlib, _bz2, _lzma and _zstd.
package compression

import (
	"io"
	"slices"
	"sync"

	"github.com/taipan-py/taipan/internal/compress"
	"github.com/taipan-py/taipan/internal/object"
)

//go:generate go run ../../gen/natives

type (
	// Value is any Python object.
	Value = object.Value
	// Thread is a Python thread.
	Thread = object.Thread
)

func errorClass(name, doc string) *object.Type {
	return object.NewType(object.TypeSpec{Name: name, Doc: doc, Base: object.ExceptionType, Flags: object.Subclassable, SharesLayout: true})
}

type constant struct {
	name  string
	value int
}

func addConstants(t *Thread, m *object.Module, constants []constant, types ...*object.Type) error {
	for _, c := range constants {
		m.Add(t, c.name, object.NewInt(c.value))
	}
	for _, typ := range types {
		m.AddType(t, typ)
	}
	return nil
}

// outputLimit returns the most that one call may produce. A negative maxLength asks for no limit,
// and then output that reaches this one is too large.
func outputLimit(t *Thread, maxLength int) int {
	return int(min(uint(maxLength), uint(min(object.MaxLength, t.Interp.MaxAllocation))))
}

// expand is Decode into a new slice, which it grows in few steps.
func expand(d compress.Decoder, src []byte, limit int) (out []byte, used int, err error) {
	for room := 4*len(src) + 256; ; room = len(out) {
		goal := min(len(out)+room, limit)
		var n int
		out, n, err = d.Decode(slices.Grow(out, goal-len(out)), src[used:], goal)
		if used += n; err != nil || len(out) < goal || goal == limit {
			return out, used, err
		}
	}
}

// finished returns output as a bytes, unless it was cut short for want of memory.
func finished(t *Thread, out []byte, maxLength int) (Value, error) {
	if len(out) != maxLength && len(out) >= outputLimit(t, -1) {
		return Value{}, t.NoMemory()
	}
	if len(out) < cap(out)/2 {
		return object.NewBytes(out), nil
	}
	return object.WrapBytes(out), nil
}

// format is what differs between decompressors.
type format struct {
	atEnd, broken string // the messages for input after the end, and after an error
	raise         func(t *Thread, err error) error
	// drains means that a decompressor that has used its input needs more, even if it has output left.
	drains bool
}

// decompressor is the layout of every decompressor that keeps the input that it has not used.
type decompressor struct {
	object.Header
	format *format

	lock          sync.Mutex
	decoder       compress.Decoder
	input, unused []byte
	eof, failed   bool
	needsInput    bool
}

func newDecompressor(t *Thread, cls *object.Type, f *format, decoder compress.Decoder) *decompressor {
	d := object.New[decompressor](t, cls)
	d.format, d.decoder, d.needsInput = f, decoder, true
	return d
}

// Take more input, and return the output that is ready, or at most max_length bytes of it.
//
//taipan:def zlibDecompressorType.decompress(data, max_length=-1)
//taipan:def bz2DecompressorType.decompress(data, max_length=-1)
//taipan:def lzmaDecompressorType.decompress(data, max_length=-1)
//taipan:def zstdDecompressorType.decompress(data, max_length=-1)
func (d *decompressor) decompress(t *Thread, data []byte, maxLength int) (Value, error) {
	var out []byte
	var err error
	var atEnd, broken bool
	limit := outputLimit(t, maxLength)
	t.Compute(&d.lock, limit, func() {
		if atEnd, broken = d.eof, d.failed && d.format.broken != ""; atEnd || broken {
			return
		}
		owned := len(d.input) > 0
		if owned {
			data = append(d.input, data...)
		}
		var used int
		out, used, err = expand(d.decoder, data, limit)
		if d.input = data[used:]; !owned || len(d.input) == 0 {
			d.input = append([]byte(nil), d.input...)
		}
		if d.eof = err == io.EOF; d.eof {
			d.unused, err = d.input, nil
		}
		d.failed = err != nil
		d.needsInput = !d.eof && !d.failed && (len(out) < limit || d.format.drains && len(d.input) == 0)
	})
	switch {
	case atEnd:
		return Value{}, t.Raise(object.EOFError, "%s", d.format.atEnd)
	case broken:
		return Value{}, t.Raise(object.ValueError, "%s", d.format.broken)
	case err != nil:
		return Value{}, d.format.raise(t, err)
	}
	return finished(t, out, maxLength)
}

// Whether the end of the stream has been reached.
//
//taipan:member zlibDecompressorType.eof
//taipan:member bz2DecompressorType.eof
//taipan:member lzmaDecompressorType.eof
//taipan:member zstdDecompressorType.eof
func (d *decompressor) atEOF(t *Thread) (eof bool) {
	t.Compute(&d.lock, 0, func() { eof = d.eof })
	return eof
}

// Whether there can be no more output until there is more input.
//
//taipan:member zlibDecompressorType.needs_input
//taipan:member bz2DecompressorType.needs_input
//taipan:member lzmaDecompressorType.needs_input
//taipan:member zstdDecompressorType.needs_input
func (d *decompressor) isStarved(t *Thread) (starved bool) {
	t.Compute(&d.lock, 0, func() { starved = d.needsInput })
	return starved
}

// The input that came after the end of the stream.
//
//taipan:member zlibDecompressorType.unused_data
//taipan:member bz2DecompressorType.unused_data
//taipan:member lzmaDecompressorType.unused_data
//taipan:member zstdDecompressorType.unused_data
func (d *decompressor) unusedData(t *Thread) (data []byte) {
	t.Compute(&d.lock, 0, func() { data = d.unused })
	return data
}

// compressor is the layout of the compressors that can be flushed only once, at the end.
type compressor struct {
	object.Header
	lock   sync.Mutex
	encode func(src []byte, final bool) []byte // nil once flushed
}

func newCompressor(t *Thread, cls *object.Type, encode func(src []byte, final bool) []byte) *compressor {
	c := object.New[compressor](t, cls)
	c.encode = encode
	return c
}

func (c *compressor) run(t *Thread, data []byte, final bool, whenFlushed string) (out []byte, err error) {
	flushed := false
	t.Compute(&c.lock, object.QuickWork, func() {
		if flushed = c.encode == nil; !flushed {
			if out = c.encode(data, final); final {
				c.encode = nil
			}
		}
	})
	if flushed {
		return nil, t.Raise(object.ValueError, "%s", whenFlushed)
	}
	return out, t.CheckSize(len(out), 1)
}

// Take more input, and return the output that is ready.
//
//taipan:def bz2CompressorType.compress(data, /)
//taipan:def lzmaCompressorType.compress(data, /)
func (c *compressor) compress(t *Thread, data []byte) ([]byte, error) {
	return c.run(t, data, false, "Compressor has been flushed")
}

// End the stream, and return the rest of it.
//
//taipan:def bz2CompressorType.flush()
//taipan:def lzmaCompressorType.flush()
func (c *compressor) flush(t *Thread) ([]byte, error) {
	return c.run(t, nil, true, "Repeated call to flush()")
}
