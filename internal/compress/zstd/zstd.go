// Package zstd decodes a Zstandard frame (RFC 8878) as its input arrives. It finds where blocks end,
// and gives the library's reader only whole ones, so that it never sees its input run dry.
package zstd

import (
	"bytes"
	"errors"
	"io"

	"github.com/klauspost/compress/zstd"

	"github.com/taipan-py/taipan/internal/compress"
)

// MaxBlockSize is the most that one block expands to.
const MaxBlockSize = 128 << 10

// block is the extent of one block.
type block struct {
	size        int // with its header, and the frame's checksum if it is last
	last, empty bool
}

// scanBlock measures the block that starts src, and reports whether all of it is there.
func scanBlock(src []byte, checksummed bool) (block, bool) {
	if len(src) < 3 {
		return block{}, false
	}
	const repeatedByte = 1
	header := int(src[0]) | int(src[1])<<8 | int(src[2])<<16
	b := block{size: 3 + header>>3, last: header&1 != 0, empty: header>>3 == 0}
	if header>>1&3 == repeatedByte {
		b.size = 4
	}
	if b.last && checksummed {
		b.size += 4
	}
	return b, b.size <= len(src)
}

// FrameSize returns the size of the frame that starts src, and whether all of it is there.
func FrameSize(src []byte) (int, bool) {
	var header zstd.Header
	if header.Decode(src) != nil {
		return 0, false
	}
	size := header.HeaderSize + int(header.SkippableSize)
	for done := header.Skippable; !done; {
		b, whole := scanBlock(src[size:], header.HasCheckSum)
		if !whole {
			return 0, false
		}
		size, done = size+b.size, b.last
	}
	return size, size <= len(src)
}

// Decoder is a compress.Decoder for one frame.
type Decoder struct {
	reader          *zstd.Decoder
	feed            bytes.Buffer
	header          zstd.Header
	started         bool
	output, pending []byte
	err             error
}

// NewDecoder returns a decoder with the library's options.
func NewDecoder(options ...zstd.DOption) (d *Decoder, err error) {
	d = new(Decoder)
	// Without the wrapper, the library would decode what a Buffer holds at once.
	d.reader, err = zstd.NewReader(struct{ io.Reader }{&d.feed}, append(options, zstd.WithDecoderConcurrency(1))...)
	return d, err
}

// Decode implements compress.Decoder.
func (d *Decoder) Decode(dst, src []byte, limit int) ([]byte, int, error) {
	for used := 0; ; {
		if dst = compress.Drain(dst, &d.pending, limit); len(d.pending) > 0 {
			return dst, used, nil
		}
		if d.err != nil {
			return dst, used, d.err
		}
		n := d.advance(src[used:])
		if used += n; n == 0 && d.err == nil {
			return dst, used, nil
		}
	}
}

// advance takes the header or a block, and returns its size, or 0 if src does not hold all of it.
func (d *Decoder) advance(src []byte) int {
	if !d.started {
		if err := d.header.Decode(src); err != nil {
			if !errors.Is(err, io.ErrUnexpectedEOF) {
				d.err = err
			}
			return 0
		}
		d.started = true
		d.feed.Write(src[:d.header.HeaderSize])
		return d.header.HeaderSize
	}
	if d.header.Skippable {
		n := min(len(src), int(d.header.SkippableSize))
		if d.header.SkippableSize -= uint32(n); d.header.SkippableSize == 0 {
			d.err = io.EOF
		}
		return n
	}
	b, whole := scanBlock(src, d.header.HasCheckSum)
	if !whole {
		return 0
	}
	if b.empty && !b.last {
		return b.size
	}
	d.feed.Write(src[:b.size])
	if d.output == nil {
		size := uint64(MaxBlockSize)
		if d.header.HasFCS {
			size = min(size, d.header.FrameContentSize)
		}
		d.output = make([]byte, size+1)
	}
	n, err := d.reader.Read(d.output)
	if d.pending, d.err = d.output[:n], err; b.last && err == nil {
		d.err = io.EOF
	}
	return b.size
}
