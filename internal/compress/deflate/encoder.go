package deflate

import (
	"encoding/binary"
	"slices"
	"sync"

	"github.com/klauspost/compress/flate"

	"github.com/taipan-py/taipan/internal/compress"
)

// idleWriters keeps full-window writers by level, because each is about a megabyte.
var idleWriters [flate.BestCompression + 1]sync.Pool

// Encoder writes one stream. Its bytes are not zlib's, but any reader accepts them.
// Its writer cannot fail, because the output is memory.
type Encoder struct {
	writer     *flate.Writer
	level      int
	windowBits int
	check      checksum
	history    []byte // what a clone may refer back to
	out        compress.Output
}

// NewEncoder returns an encoder for zlib's level and windowBits. A nil dictionary means none.
func NewEncoder(level, windowBits int, dictionary []byte) (*Encoder, error) {
	if level == -1 {
		level = 6
	}
	e := &Encoder{level: level, windowBits: windowBits, history: remember(nil, dictionary)}
	switch {
	case windowBits < 0:
		e.windowBits = -windowBits
	case windowBits > 15:
		e.windowBits, e.check.wrapper = windowBits-16, gzipWrapper
	default:
		e.check = checksum{wrapper: zlibWrapper, sum: 1}
		if windowBits == 8 {
			e.windowBits = 9
		}
	}
	if level < 0 || level > 9 || e.windowBits < 9 || e.windowBits > 15 || dictionary != nil && e.check.wrapper == gzipWrapper {
		return nil, ErrParameter
	}
	e.writeHeader(dictionary)
	e.start()
	return e, nil
}

func (e *Encoder) writeHeader(dictionary []byte) {
	switch e.check.wrapper {
	case gzipWrapper:
		const unix = 3
		effort := [10]byte{0: 4, 1: 4, 9: 2}[e.level]
		e.out = append(e.out, 0x1f, 0x8b, 8, 0, 0, 0, 0, 0, effort, unix)
	case zlibWrapper:
		effort := [10]uint16{0, 0, 1, 1, 1, 1, 2, 3, 3, 3}[e.level]
		header := uint16(e.windowBits-8)<<12 | 8<<8 | effort<<6
		if len(dictionary) > 0 {
			header |= 0x20
		}
		e.out = binary.BigEndian.AppendUint16(e.out, header+31-header%31)
		if len(dictionary) > 0 {
			e.out = binary.BigEndian.AppendUint32(e.out, Adler32(1, dictionary))
		}
	}
}

func (e *Encoder) pooled() bool { return e.windowBits == 15 || e.level == 0 }

// start gives e a writer that knows its history.
func (e *Encoder) start() {
	if !e.pooled() {
		e.writer, _ = flate.NewWriterWindow(nil, 1<<e.windowBits)
	} else if e.writer, _ = idleWriters[e.level].Get().(*flate.Writer); e.writer == nil {
		e.writer, _ = flate.NewWriter(nil, e.level)
	}
	e.writer.ResetDict(&e.out, e.history)
}

// Write compresses p and returns whatever output is ready.
func (e *Encoder) Write(p []byte) []byte {
	e.check.update(p)
	e.history = remember(e.history, p)
	e.writer.Write(p)
	return e.out.Take()
}

// Flush returns enough output to decode all the input so far.
// If full, later output does not depend on earlier input.
func (e *Encoder) Flush(full bool) []byte {
	e.writer.Flush()
	if full {
		e.history = e.history[:0]
		e.writer.ResetDict(&e.out, nil)
	}
	return e.out.Take()
}

// Finish compresses p, ends the stream and returns the rest of it. e cannot be used again.
func (e *Encoder) Finish(p []byte) []byte {
	e.check.update(p)
	e.writer.Write(p)
	e.writer.Close()
	if e.pooled() {
		idleWriters[e.level].Put(e.writer)
	}
	e.writer, e.history = nil, nil
	switch e.check.wrapper {
	case zlibWrapper:
		e.out = binary.BigEndian.AppendUint32(e.out, e.check.sum)
	case gzipWrapper:
		e.out = binary.LittleEndian.AppendUint64(e.out, uint64(e.check.size)<<32|uint64(e.check.sum))
	}
	return e.out.Take()
}

// Clone returns an encoder that continues independently from the same point.
// A writer's state cannot be copied, so the current block ends here in both.
func (e *Encoder) Clone() *Encoder {
	e.writer.Flush()
	clone := *e
	clone.history, clone.out = slices.Clone(e.history), slices.Clone(e.out)
	clone.start()
	return &clone
}
