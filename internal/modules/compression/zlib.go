package compression

import (
	"errors"
	"hash/crc32"
	"io"
	"slices"
	"sync"

	"github.com/taipan-py/taipan/internal/compress/deflate"
	"github.com/taipan-py/taipan/internal/modules/binascii"
	"github.com/taipan-py/taipan/internal/object"
)

var (
	zlibModule           = object.DefineModule("zlib", "The DEFLATE format, bare or wrapped as zlib or gzip, and its checksums.")
	zlibErrorType        = errorClass("zlib.error", "")
	deflaterType         = object.NewType(object.TypeSpec{Name: "zlib.Compress"})
	inflaterType         = object.NewType(object.TypeSpec{Name: "zlib.Decompress"})
	zlibDecompressorType = object.NewType(object.TypeSpec{Name: "zlib._ZlibDecompressor", Doc: "Decompress data a piece at a time."})
)

// The modes of flush.
const (
	noFlush = iota
	partialFlush
	syncFlush
	fullFlush
	finish
	blockFlush
)

// zlibVersion is the release of zlib whose interface this follows. The suffix says that it is not zlib.
const zlibVersion = "1.3.1.taipan"

//taipan:exec zlibModule
func fillZlib(t *Thread, m *object.Module) error {
	m.Add(t, "ZLIB_VERSION", object.NewASCII(zlibVersion))
	m.Add(t, "ZLIB_RUNTIME_VERSION", object.NewASCII(zlibVersion))
	m.Add(t, "__version__", object.NewASCII("1.0"))
	return addConstants(t, m, []constant{
		{"MAX_WBITS", 15}, {"DEFLATED", 8}, {"DEF_MEM_LEVEL", 8}, {"DEF_BUF_SIZE", 16384},
		{"Z_NO_COMPRESSION", 0}, {"Z_BEST_SPEED", 1}, {"Z_BEST_COMPRESSION", 9}, {"Z_DEFAULT_COMPRESSION", -1},
		{"Z_DEFAULT_STRATEGY", 0}, {"Z_FILTERED", 1}, {"Z_HUFFMAN_ONLY", 2}, {"Z_RLE", 3}, {"Z_FIXED", 4},
		{"Z_NO_FLUSH", noFlush}, {"Z_PARTIAL_FLUSH", partialFlush}, {"Z_SYNC_FLUSH", syncFlush}, {"Z_FULL_FLUSH", fullFlush},
		{"Z_FINISH", finish}, {"Z_BLOCK", blockFlush}, {"Z_TREES", 6},
	}, zlibErrorType, zlibDecompressorType)
}

var errTruncated = errors.New("incomplete or truncated stream")

// zlibError raises an error with the number that zlib gives it.
func zlibError(t *Thread, err error, doing string) error {
	number := -3
	switch err {
	case deflate.ErrNeedDictionary:
		return t.Raise(zlibErrorType, "Error 2 while %s", doing)
	case deflate.ErrWrongDictionary:
		doing = "setting zdict"
	case deflate.ErrParameter:
		number = -2
	case errTruncated:
		number = -5
	}
	return t.Raise(zlibErrorType, "Error %d while %s: %v", number, doing, err)
}

func inflateError(t *Thread, err error) error { return zlibError(t, err, "decompressing data") }

// Continue an Adler-32 checksum over data.
//
//taipan:def zlibModule.adler32(data, value=1, /)
func adler32(data []byte, sum checksum) int { return int(deflate.Adler32(uint32(sum.Checksum), data)) }

// Continue a CRC-32 over data.
//
//taipan:def zlibModule.crc32(data, value=0, /)
func crc(data []byte, sum checksum) int {
	return int(crc32.Update(uint32(sum.Checksum), crc32.IEEETable, data))
}

type checksum struct{ binascii.Checksum }

func (c *checksum) Convert(t *Thread, v Value, p object.Param) error {
	return c.Checksum.Convert(t, v, p)
}

// Return data compressed at a level from 0 to 9. wbits chooses the window and the wrapper.
//
//taipan:def zlibModule.compress(data, /, level=-1, wbits=15)
func zlibCompress(t *Thread, data []byte, level, windowBits int32) (out []byte, err error) {
	e, err := deflate.NewEncoder(int(level), int(windowBits), nil)
	if err != nil {
		return nil, t.Raise(zlibErrorType, "Bad compression level")
	}
	t.Compute(nil, len(data), func() { out = e.Finish(data) })
	return out, t.CheckSize(len(out), 1)
}

// Return data decompressed. wbits chooses the window and the wrapper.
//
//taipan:def zlibModule.decompress(data, /, wbits=15, bufsize=16384)
func zlibDecompress(t *Thread, data []byte, windowBits int32, sizeHint int) (Value, error) {
	if sizeHint < 0 {
		return Value{}, t.Raise(object.ValueError, "bufsize must be non-negative")
	}
	d, err := deflate.NewDecoder(int(windowBits), nil)
	if err != nil {
		return Value{}, zlibError(t, err, "preparing to decompress data")
	}
	var out []byte
	limit := outputLimit(t, -1)
	t.Compute(nil, len(data), func() { out, _, err = expand(d, data, limit) })
	switch {
	case err == io.EOF || len(out) == limit:
		return finished(t, out, -1)
	case err == nil:
		err = errTruncated
	}
	return Value{}, inflateError(t, err)
}

// deflater is what compressobj returns.
type deflater struct {
	object.Header
	lock    sync.Mutex
	encoder *deflate.Encoder // nil once finished
}

func newDeflater(t *Thread, e *deflate.Encoder) *deflater {
	d := object.New[deflater](t, deflaterType)
	d.encoder = e
	return d
}

// dictionary is an optional preset dictionary, which is nil only when it is absent.
type dictionary []byte

func (d *dictionary) Convert(t *Thread, v Value, _ object.Param) error {
	if v.Type().Buffer == nil {
		return t.Raise(object.TypeError, "zdict argument must support the buffer protocol")
	}
	data, err := t.ReadBytes(v)
	*d = append(dictionary{}, data...)
	return err
}

// Return an object that compresses data a piece at a time. memLevel and strategy have no effect.
//
//taipan:def zlibModule.compressobj(level=-1, method=8, wbits=15, memLevel=8, strategy=0, zdict=?)
func compressObject(t *Thread, level, method, windowBits, memory, strategy int32, zdict dictionary) (*deflater, error) {
	e, err := deflate.NewEncoder(int(level), int(windowBits), zdict)
	if err != nil || method != 8 || memory < 1 || memory > 9 || strategy < 0 || strategy > 4 {
		return nil, t.Raise(object.ValueError, "Invalid initialization option")
	}
	return newDeflater(t, e), nil
}

// with calls work unless the stream is finished, and reports whether it did.
func (d *deflater) with(t *Thread, size int, work func(e *deflate.Encoder)) (open bool) {
	t.Compute(&d.lock, size, func() {
		if open = d.encoder != nil; open {
			work(d.encoder)
		}
	})
	return open
}

// Take more input, and return the output that is ready.
//
//taipan:def deflaterType.compress(data, /)
func (d *deflater) compress(t *Thread, data []byte) (out []byte, err error) {
	if !d.with(t, len(data), func(e *deflate.Encoder) { out = e.Write(data) }) {
		return nil, zlibError(t, deflate.ErrParameter, "compressing data")
	}
	return out, t.CheckSize(len(out), 1)
}

// Return the output for all the input so far. By default, that ends the stream.
//
//taipan:def deflaterType.flush(mode=4, /)
func (d *deflater) flush(t *Thread, mode int32) (out []byte, err error) {
	if mode == noFlush {
		return nil, nil
	}
	if mode < 0 || mode > blockFlush || !d.with(t, 0, func(e *deflate.Encoder) {
		if mode == finish {
			out, d.encoder = e.Finish(nil), nil
		} else {
			out = e.Flush(mode == fullFlush)
		}
	}) {
		return nil, zlibError(t, deflate.ErrParameter, "flushing")
	}
	return out, nil
}

// Return a copy that goes on independently.
//
//taipan:def deflaterType.copy()
//taipan:def deflaterType.__copy__()
func (d *deflater) clone(t *Thread) (*deflater, error) {
	var clone *deflate.Encoder
	if !d.with(t, 0, func(e *deflate.Encoder) { clone = e.Clone() }) {
		return nil, t.Raise(object.ValueError, "Inconsistent stream state")
	}
	return newDeflater(t, clone), nil
}

// Return a copy that goes on independently.
//
//taipan:def deflaterType.__deepcopy__(memo, /)
func (d *deflater) deepCopy(t *Thread, _ Value) (*deflater, error) { return d.clone(t) }

// inflater is what decompressobj returns. It hands back the input that it has not used.
type inflater struct {
	object.Header
	lock sync.Mutex
	inflaterState
}

type inflaterState struct {
	decoder      *deflate.Decoder
	tail, unused []byte // never changed in place
	eof, closed  bool
}

func newInflate(t *Thread, windowBits int32, zdict dictionary) (*deflate.Decoder, error) {
	d, err := deflate.NewDecoder(int(windowBits), zdict)
	if err != nil {
		return nil, t.Raise(object.ValueError, "Invalid initialization option")
	}
	return d, nil
}

// Return an object that decompresses data a piece at a time.
//
//taipan:def zlibModule.decompressobj(wbits=15, zdict=?)
func decompressObject(t *Thread, windowBits int32, zdict dictionary) (d *inflater, err error) {
	d = object.New[inflater](t, inflaterType)
	d.decoder, err = newInflate(t, windowBits, zdict)
	return d, err
}

func (s *inflaterState) run(data []byte, limit int) ([]byte, error) {
	out, used, err := expand(s.decoder, data, limit)
	if s.eof = err == io.EOF; s.eof {
		s.tail, s.unused = nil, slices.Concat(s.unused, data[used:])
		return out, nil
	}
	s.tail = slices.Clone(data[used:])
	return out, err
}

// Take more input, and return the output that is ready, or at most max_length bytes of it.
// The input that is left over must be given again; it is in unconsumed_tail.
//
//taipan:def inflaterType.decompress(data, /, max_length=0)
func (d *inflater) decompress(t *Thread, data []byte, maxLength int) (Value, error) {
	if maxLength < 0 {
		return Value{}, t.Raise(object.ValueError, "max_length must be non-negative")
	}
	if maxLength == 0 {
		maxLength = -1
	}
	var out []byte
	var err error
	limit := outputLimit(t, maxLength)
	if t.Compute(&d.lock, len(data), func() { out, err = d.run(data, limit) }); err != nil {
		return Value{}, inflateError(t, err)
	}
	return finished(t, out, maxLength)
}

// Return the rest of the output for the input so far.
//
//taipan:def inflaterType.flush(length=16384, /)
func (d *inflater) flush(t *Thread, sizeHint int) (Value, error) {
	if sizeHint <= 0 {
		return Value{}, t.Raise(object.ValueError, "length must be greater than zero")
	}
	var out []byte
	limit := outputLimit(t, -1)
	t.Compute(&d.lock, limit, func() {
		out, _ = d.run(d.tail, limit) // As in CPython, bad data only ends the output here.
		d.closed = d.eof
	})
	return finished(t, out, -1)
}

func (d *inflater) snapshot(t *Thread) (s inflaterState) {
	t.Compute(&d.lock, 0, func() { s = d.inflaterState })
	return s
}

// Whether the end of the stream has been reached.
//
//taipan:member inflaterType.eof
func (d *inflater) atEOF(t *Thread) bool { return d.snapshot(t).eof }

// The input that came after the end of the stream.
//
//taipan:member inflaterType.unused_data
func (d *inflater) unusedData(t *Thread) []byte { return d.snapshot(t).unused }

// The input that the last call left because of max_length.
//
//taipan:member inflaterType.unconsumed_tail
func (d *inflater) unconsumedTail(t *Thread) []byte { return d.snapshot(t).tail }

// Return a copy that goes on independently.
//
//taipan:def inflaterType.copy()
//taipan:def inflaterType.__copy__()
func (d *inflater) clone(t *Thread) (*inflater, error) {
	clone := object.New[inflater](t, inflaterType)
	t.Compute(&d.lock, 0, func() {
		clone.inflaterState = d.inflaterState
		clone.decoder = d.decoder.Clone()
	})
	if clone.closed {
		return nil, t.Raise(object.ValueError, "Inconsistent stream state")
	}
	return clone, nil
}

// Return a copy that goes on independently.
//
//taipan:def inflaterType.__deepcopy__(memo, /)
func (d *inflater) deepCopy(t *Thread, _ Value) (*inflater, error) { return d.clone(t) }

var zlibFormat = format{atEnd: "End of stream already reached", raise: inflateError, drains: true}

//taipan:new zlibDecompressorType(wbits=15, zdict=?)
func newZlibDecompressor(t *Thread, cls *object.Type, windowBits int32, zdict dictionary) (*decompressor, error) {
	d, err := newInflate(t, windowBits, zdict)
	return newDecompressor(t, cls, &zlibFormat, d), err
}
