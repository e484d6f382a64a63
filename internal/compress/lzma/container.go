package lzma

// The .xz and .lzma containers.

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"hash"
	"hash/crc32"
	"hash/crc64"
	"io"
	"math"
	"math/bits"
	"slices"

	"github.com/taipan-py/taipan/internal/compress"
)

// Format is a container.
type Format int

// The formats. FormatAuto, for decoding only, accepts FormatXZ and FormatAlone.
const (
	FormatAuto Format = iota
	FormatXZ
	FormatAlone
	FormatRaw
)

// Check is a kind of integrity check.
type Check int

// The checks. CheckUnknown stands in until a stream's header has been read.
const (
	CheckNone    Check = 0
	CheckCRC32   Check = 1
	CheckCRC64   Check = 4
	CheckSHA256  Check = 10
	CheckUnknown Check = 16
)

// Supported reports whether c can be computed.
func (c Check) Supported() bool {
	return c == CheckNone || c == CheckCRC32 || c == CheckCRC64 || c == CheckSHA256
}

// blockCheck computes the check of one block.
type blockCheck struct {
	hash hash.Hash // nil for CheckNone
	size uint64
}

func (c Check) start() blockCheck {
	switch c {
	case CheckCRC32:
		return blockCheck{hash: crc32.NewIEEE()}
	case CheckCRC64:
		return blockCheck{hash: crc64.New(crc64.MakeTable(crc64.ECMA))}
	case CheckSHA256:
		return blockCheck{hash: sha256.New()}
	}
	return blockCheck{}
}

func (b *blockCheck) update(p []byte) {
	if b.size += uint64(len(p)); b.hash != nil {
		b.hash.Write(p)
	}
}

// end returns what follows a block of packedSize bytes, and adds the block to an index's records.
func (b *blockCheck) end(packedSize uint64, records []byte) (trailer, longer []byte) {
	var sum []byte
	if b.hash != nil {
		if sum = b.hash.Sum(nil); len(sum) < sha256.Size {
			slices.Reverse(sum) // The CRCs are little-endian.
		}
	}
	records = binary.AppendUvarint(binary.AppendUvarint(records, packedSize+uint64(len(sum))), b.size)
	return append(make([]byte, -packedSize&3), sum...), records
}

const xzMagic = "\xfd7zXZ\x00"

// seal pads p to a multiple of four bytes and appends its CRC.
func seal(p []byte) []byte {
	p = append(p, make([]byte, -len(p)&3)...)
	return binary.LittleEndian.AppendUint32(p, crc32.ChecksumIEEE(p))
}

func sealed(p []byte) bool {
	return crc32.ChecksumIEEE(p[:len(p)-4]) == binary.LittleEndian.Uint32(p[len(p)-4:])
}

// streamEnd returns the index and footer of a stream.
func streamEnd(check Check, blocks uint64, records []byte) []byte {
	index := seal(append(binary.AppendUvarint([]byte{0}, blocks), records...))
	footer := append(binary.LittleEndian.AppendUint32(nil, uint32(len(index)/4-1)), 0, byte(check))
	return slices.Concat(binary.LittleEndian.AppendUint32(index, crc32.ChecksumIEEE(footer)), footer, []byte("YZ"))
}

// Encoder writes one stream, of at most one block.
type Encoder struct {
	format     Format
	check      Check
	converters []converter
	raw        *rawEncoder
	header     []byte // not yet written
	block      blockCheck
	packedSize uint64
	blockStart []byte // written before the first input
}

// NewEncoder returns an encoder. Only FormatXZ has a check.
func NewEncoder(format Format, check Check, chain []Filter) (*Encoder, error) {
	if !validChain(chain) {
		return nil, ErrOptions
	}
	last := chain[len(chain)-1]
	if last.DictSize < minDictSize || last.DictSize > 3<<29 || last.NiceLen < minMatch || last.NiceLen > maxMatch ||
		format == FormatXZ && last.ID != FilterLZMA2 {
		return nil, ErrOptions
	}
	if !check.Supported() {
		return nil, ErrCheck
	}
	e := &Encoder{format: format, check: check, raw: newRawEncoder(last), block: check.start()}
	for _, f := range chain[:len(chain)-1] {
		e.converters = append(e.converters, converter{Filter: f, encoding: true})
	}
	switch format {
	case FormatAlone:
		// Readers that guess the format expect one of the sizes that LZMA2 can express.
		size, _ := Filter{ID: FilterLZMA2, DictSize: last.DictSize}.Options()
		last.DictSize = packedDictSize(size[0])
		options, _ := last.Options()
		e.header = binary.LittleEndian.AppendUint64(options, math.MaxUint64)
	case FormatXZ:
		flags := []byte{0, byte(check)}
		e.header = binary.LittleEndian.AppendUint32(append([]byte(xzMagic), flags...), crc32.ChecksumIEEE(flags))
		header := []byte{0, byte(len(chain) - 1)}
		for _, f := range chain {
			options, _ := f.Options()
			header = append(append(header, byte(f.ID), byte(len(options))), options...)
		}
		header[0] = byte((len(header) + 3) / 4)
		e.blockStart = seal(header)
	}
	return e, nil
}

// Encode takes more input, which is the last if final, and returns the output that is ready.
func (e *Encoder) Encode(src []byte, final bool) []byte {
	dst := e.header
	e.header = nil
	if e.block.update(src); e.format == FormatXZ && e.block.size == 0 {
		if final {
			dst = append(dst, streamEnd(e.check, 0, nil)...)
		}
		return dst
	}
	for i := range e.converters {
		src = e.converters[i].convert(src, final)
	}
	start := len(dst)
	dst, e.blockStart = e.raw.encode(append(dst, e.blockStart...), src, final), nil
	if e.packedSize += uint64(len(dst) - start); final && e.format == FormatXZ {
		trailer, records := e.block.end(e.packedSize, nil)
		dst = append(append(dst, trailer...), streamEnd(e.check, 1, records)...)
	}
	return dst
}

// Decoder is a compress.Decoder for the formats that have a header.
type Decoder struct {
	// Check is the stream's integrity check.
	Check Check

	format      Format
	memoryLimit uint64
	err         error
	body        compress.Decoder // nil between blocks
	block       blockCheck
	packedSize  uint64
	declared    [2]uint64 // the block's packed and full sizes, or MaxUint64
	blocks      uint64
	records     []byte
	expected    []byte // what must come next, such as a check
	last        bool   // the stream ends after expected
}

// NewDecoder returns a decoder that refuses a dictionary of more than memoryLimit bytes.
func NewDecoder(format Format, memoryLimit uint64) *Decoder {
	d := &Decoder{format: format, memoryLimit: memoryLimit, Check: CheckUnknown}
	if format == FormatAlone {
		d.Check = CheckNone
	}
	return d
}

// Decode implements compress.Decoder.
func (d *Decoder) Decode(dst, src []byte, limit int) ([]byte, int, error) {
	used := 0
	for d.err == nil {
		n := 0
		switch rest := src[used:]; {
		case d.body != nil:
			dst, n, d.err = d.decodeBody(dst, rest, limit)
		case len(d.expected) > 0:
			if n = min(len(rest), len(d.expected)); n == 0 {
				d.err = errPause
			} else if !bytes.Equal(rest[:n], d.expected[:n]) {
				d.err = ErrData
			}
			d.expected = d.expected[n:]
		case d.last:
			d.err = io.EOF
		case len(rest) == 0:
			d.err = errPause
		case d.format == FormatAlone || d.format == FormatAuto && rest[0] != xzMagic[0]:
			n, d.err = d.aloneHeader(rest)
		case d.Check == CheckUnknown:
			n, d.err = d.streamHeader(rest)
		case rest[0] == 0:
			d.expected, d.last = streamEnd(d.Check, d.blocks, d.records), true
		default:
			n, d.err = d.blockHeader(rest)
		}
		used += n
	}
	if d.err == errPause {
		d.err = nil
	}
	return dst, used, d.err
}

func (d *Decoder) decodeBody(dst, src []byte, limit int) ([]byte, int, error) {
	out, n, err := d.body.Decode(dst, src, limit)
	d.block.update(out[len(dst):])
	d.packedSize += uint64(n)
	if err == nil {
		return out, n, errPause
	}
	if err != io.EOF || d.format == FormatAlone {
		return out, n, err
	}
	for i, size := range [...]uint64{d.packedSize, d.block.size} {
		if d.declared[i] != math.MaxUint64 && d.declared[i] != size {
			return out, n, ErrData
		}
	}
	d.body, d.blocks = nil, d.blocks+1
	d.expected, d.records = d.block.end(d.packedSize, d.records)
	return out, n, nil
}

func (d *Decoder) aloneHeader(src []byte) (int, error) {
	const size = 13
	if d.Check = CheckNone; !unpackProperties(src[0]).valid() {
		return 0, ErrFormat
	}
	if len(src) < size {
		return 0, errPause
	}
	f, _ := ParseFilter(FilterLZMA1, src[:5])
	length := binary.LittleEndian.Uint64(src[5:])
	// The format has no magic number, so guessing it takes plausible sizes.
	roundSize := f.DictSize == math.MaxUint32 || f.DictSize>>bits.TrailingZeros32(f.DictSize) <= 3
	if d.format == FormatAuto && (!roundSize || length != math.MaxUint64 && length >= 1<<38) {
		return 0, ErrFormat
	}
	if uint64(f.DictSize) > d.memoryLimit {
		return 0, ErrMemory
	}
	raw := newRawDecoder(f)
	raw.end = int64(min(length, math.MaxInt64))
	d.format, d.body = FormatAlone, raw
	return size, nil
}

func (d *Decoder) streamHeader(src []byte) (int, error) {
	const size = 12
	switch {
	case len(src) < size:
		return 0, errPause
	case string(src[:len(xzMagic)]) != xzMagic:
		return 0, ErrFormat
	case !sealed(src[len(xzMagic):size]):
		return 0, ErrData
	case src[6] != 0 || src[7] >= byte(CheckUnknown):
		return 0, ErrOptions
	}
	if d.format, d.Check = FormatXZ, Check(src[7]); !d.Check.Supported() {
		return 0, ErrCheck
	}
	return size, nil
}

func (d *Decoder) blockHeader(src []byte) (int, error) {
	size := 4 * (int(src[0]) + 1)
	switch {
	case len(src) < size:
		return 0, errPause
	case !sealed(src[:size]):
		return 0, ErrData
	case src[1]&0x3c != 0:
		return 0, ErrOptions
	}
	fields := bytes.NewBuffer(src[2 : size-4])
	for i := range d.declared {
		if d.declared[i] = math.MaxUint64; src[1]&(0x40<<i) != 0 {
			n, err := binary.ReadUvarint(fields)
			if err != nil {
				return 0, ErrData
			}
			if d.declared[i] = n; i == 0 {
				d.declared[i] += uint64(size)
			}
		}
	}
	chain := make([]Filter, src[1]&3+1)
	for i := range chain {
		id, _ := binary.ReadUvarint(fields)
		n, err := binary.ReadUvarint(fields)
		if err != nil || n > uint64(fields.Len()) || id == FilterLZMA1 {
			return 0, ErrData
		}
		if chain[i], err = ParseFilter(id, fields.Next(int(n))); err != nil {
			return 0, err
		}
		if uint64(chain[i].DictSize) > d.memoryLimit {
			return 0, ErrMemory
		}
	}
	if len(bytes.TrimLeft(fields.Bytes(), "\x00")) > 0 {
		return 0, ErrOptions
	}
	var err error
	d.body, err = NewRawDecoder(chain)
	d.block, d.packedSize = d.Check.start(), uint64(size)
	return size, err
}
