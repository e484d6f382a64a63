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

// The kinds of block whose size is not that of compressed data.
const (
	rawBlock = iota
	repeatedByte
)

const blockHeaderSize, checksumSize = 3, 4

// block is a block's header.
type block struct {
	size, kind int
	last       bool
}

func parseBlock(src []byte) block {
	header := int(src[0]) | int(src[1])<<8 | int(src[2])<<16
	return block{size: header >> 3, kind: header >> 1 & 3, last: header&1 != 0}
}

func (b block) bytes() []byte {
	header := b.size<<3 | b.kind<<1
	if b.last {
		header++
	}
	return []byte{byte(header), byte(header >> 8), byte(header >> 16)}
}

// bodySize is the number of bytes after the header.
func (b block) bodySize() int {
	if b.kind == repeatedByte {
		return 1
	}
	return b.size
}

func trailerSize(header *zstd.Header) int {
	if header.HasCheckSum {
		return checksumSize
	}
	return 0
}

// FrameSize returns the size of the frame that starts src, and whether all of it is there.
func FrameSize(src []byte) (int, bool) {
	var header zstd.Header
	if header.Decode(src) != nil {
		return 0, false
	}
	size := header.HeaderSize + int(header.SkippableSize)
	for done := header.Skippable; !done; {
		if size+blockHeaderSize > len(src) {
			return 0, false
		}
		b := parseBlock(src[size:])
		size, done = size+blockHeaderSize+b.bodySize(), b.last
	}
	size += trailerSize(&header)
	return size, size <= len(src)
}

// Decoder is a compress.Decoder for one frame.
type Decoder struct {
	reader          *zstd.Decoder
	feed            bytes.Buffer
	header          zstd.Header
	started         bool
	block           block // what is left of the current block
	inBlock         bool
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

// advance takes a header, a block or the trailer, and returns its size, or 0 if src does not hold all of it.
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
	switch {
	case d.inBlock:
		return d.body(src)
	case d.block.last:
		n := trailerSize(&d.header)
		if len(src) < n {
			return 0
		}
		if d.expand(block{last: true}, src[:n]); d.err == nil {
			d.err = io.EOF
		}
		return n
	case len(src) < blockHeaderSize:
		return 0
	}
	d.block = parseBlock(src)
	d.inBlock = d.block.bodySize() > 0
	return blockHeaderSize
}

// body passes on a block, or as much of a raw one as there is. None is marked as the last, so that
// its output does not wait for the checksum: an empty block ends the frame instead.
func (d *Decoder) body(src []byte) int {
	part := block{size: d.block.size, kind: d.block.kind}
	if part.kind == rawBlock {
		part.size = min(part.size, len(src))
	}
	n := part.bodySize()
	if n == 0 || n > len(src) {
		return 0
	}
	d.block.size -= part.size
	if d.inBlock = d.block.size > 0; part.size > 0 {
		if d.expand(part, src[:n]); d.err == io.EOF {
			d.err = io.ErrUnexpectedEOF
		}
	}
	return n
}

func (d *Decoder) expand(b block, body []byte) {
	d.feed.Write(b.bytes())
	d.feed.Write(body)
	if d.output == nil {
		size := uint64(MaxBlockSize)
		if d.header.HasFCS {
			size = min(size, d.header.FrameContentSize)
		}
		d.output = make([]byte, size+1)
	}
	n, err := d.reader.Read(d.output)
	d.pending, d.err = d.output[:n], err
}
