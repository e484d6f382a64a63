// Package deflate reads and writes DEFLATE streams (RFC 1951), bare or wrapped as zlib (RFC 1950)
// or gzip (RFC 1952). Its parameters and error messages are zlib's.
package deflate

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"math/bits"
	"slices"

	"github.com/taipan-py/taipan/internal/compress"
)

var (
	// ErrParameter means that a level or a window size is out of range.
	ErrParameter = errors.New("inconsistent stream state")
	// ErrNeedDictionary means that the stream was made with a dictionary, and none was given.
	ErrNeedDictionary = errors.New("a dictionary is needed")
	// ErrWrongDictionary means that the stream was made with another dictionary.
	ErrWrongDictionary = errors.New("invalid input data")

	// errPause stops decoding until there is more input, or room for more output.
	errPause = errors.New("paused")
)

const maxWindow = 1 << 15

// wrapper is what surrounds the compressed blocks. A decoder may accept either kind.
type wrapper uint8

const (
	zlibWrapper wrapper = 1 << iota
	gzipWrapper
)

// checksum is the running check of the uncompressed data.
type checksum struct {
	wrapper wrapper
	sum     uint32
	size    uint32
}

func (c *checksum) update(p []byte) {
	c.size += uint32(len(p))
	switch c.wrapper {
	case zlibWrapper:
		c.sum = Adler32(c.sum, p)
	case gzipWrapper:
		c.sum = crc32.Update(c.sum, crc32.IEEETable, p)
	}
}

// Adler32 continues an Adler-32 checksum, which package hash/adler32 has no way to do.
func Adler32(sum uint32, p []byte) uint32 {
	const modulus = 65521
	a, b := uint64(sum&0xffff), uint64(sum>>16)
	for {
		part := p[:min(len(p), 1<<20)]
		p = p[len(part):]
		for ; len(part) >= 8; part = part[8:] {
			// One product sums four bytes, with their weights, in its top 16 bits.
			word := binary.LittleEndian.Uint64(part)
			even, odd := word&0x00ff00ff00ff00ff, word>>8&0x00ff00ff00ff00ff
			b += 8*a + (even*0x0008000600040002+odd*0x0007000500030001)>>48
			a += (even + odd) * 0x0001000100010001 >> 48
		}
		for _, c := range part {
			a += uint64(c)
			b += a
		}
		if a, b = a%modulus, b%modulus; len(p) == 0 {
			return uint32(b<<16 | a)
		}
	}
}

// remember appends p to history, keeping at least the last maxWindow bytes.
func remember(history, p []byte) []byte {
	if len(p) >= maxWindow {
		return append(history[:0], p[len(p)-maxWindow:]...)
	}
	if len(history)+len(p) > 2*maxWindow {
		history = append(history[:0], history[len(history)-maxWindow:]...)
	}
	return append(history, p...)
}

// Decoder is a compress.Decoder that uses all of its input unless the output reaches its limit.
type Decoder struct {
	step       func(*Decoder) error // does the next thing, or nothing if it returns errPause
	err        error
	check      checksum
	windowBits int
	dictionary []byte
	history    []byte // the output of earlier calls

	// Valid during a call of Decode. dst[start:] is its output, checked as far as checked.
	src, dst              []byte
	start, checked, limit int

	hold uint64 // bits read ahead, the next one lowest
	held uint

	gzipFlags byte
	headerSum uint32

	final            bool
	length, distance int // what is left of a match, a stored block or a gzip field
	fixed            bool
	dynamic          codes

	// A dynamic block's header, while it is read.
	literalCount, distanceCount, lengthCount, filled int
	lengths                                          [320]byte
}

// NewDecoder returns a decoder for zlib's windowBits. A nil dictionary means none.
func NewDecoder(windowBits int, dictionary []byte) (*Decoder, error) {
	d := &Decoder{step: (*Decoder).header, windowBits: windowBits & 15, dictionary: dictionary}
	if windowBits < 0 {
		d.step, d.windowBits, d.history = (*Decoder).blockHeader, -windowBits, remember(nil, dictionary)
	} else {
		d.check.wrapper = wrapper(windowBits>>4 + 1)
	}
	if windowBits >= 48 || d.windowBits != 0 && (d.windowBits < 8 || d.windowBits > 15) {
		return nil, ErrParameter
	}
	return d, nil
}

// Clone returns a decoder that continues independently from the same point.
func (d *Decoder) Clone() *Decoder {
	clone := *d
	clone.history = slices.Clone(d.history)
	return &clone
}

// Decode implements compress.Decoder.
func (d *Decoder) Decode(dst, src []byte, limit int) ([]byte, int, error) {
	d.src, d.dst, d.start, d.checked, d.limit = src, dst, len(dst), len(dst), limit
	for d.err == nil {
		d.err = d.step(d)
	}
	used := len(src) - len(d.src)
	if d.err == io.EOF || len(d.dst) >= limit {
		spare := min(int(d.held/8), used)
		used, d.held = used-spare, d.held-8*uint(spare)
		d.hold &= 1<<d.held - 1
	}
	if d.err == errPause {
		d.err = nil
		d.check.update(d.dst[d.checked:])
		d.history = remember(d.history, d.dst[d.start:])
	}
	dst, d.src, d.dst = d.dst, nil, nil
	return dst, used, d.err
}

// have reads ahead, and reports whether n bits are there. n is at most 56.
func (d *Decoder) have(n uint) bool {
	for d.held < n && len(d.src) > 0 {
		d.hold |= uint64(d.src[0]) << d.held
		d.src, d.held = d.src[1:], d.held+8
	}
	return d.held >= n
}

func (d *Decoder) take(n uint) int {
	value := d.hold & (1<<n - 1)
	d.hold, d.held = d.hold>>n, d.held-n
	return int(value)
}

func (d *Decoder) header() error {
	if !d.have(16) {
		return errPause
	}
	if d.check.wrapper&gzipWrapper != 0 && uint16(d.hold) == 0x8b1f {
		d.check.wrapper, d.step = gzipWrapper, (*Decoder).gzipHeader
		return nil
	}
	method, flags := d.take(8), d.take(8)
	switch size := method>>4 + 8; {
	case d.check.wrapper&zlibWrapper == 0 || (method<<8|flags)%31 != 0:
		return errors.New("incorrect header check")
	case method&15 != 8:
		return errors.New("unknown compression method")
	case size > 15 || d.windowBits != 0 && size > d.windowBits:
		return errors.New("invalid window size")
	}
	d.check, d.step = checksum{wrapper: zlibWrapper, sum: 1}, (*Decoder).blockHeader
	if flags&0x20 != 0 {
		d.step = (*Decoder).dictionaryID
	}
	return nil
}

func (d *Decoder) dictionaryID() error {
	switch {
	case !d.have(32):
		return errPause
	case d.dictionary == nil:
		return ErrNeedDictionary
	case bits.ReverseBytes32(uint32(d.take(32))) != Adler32(1, d.dictionary):
		return ErrWrongDictionary
	}
	d.history, d.step = remember(nil, d.dictionary), (*Decoder).blockHeader
	return nil
}

// The optional fields of a gzip header.
const (
	gzipHeaderSum = 2 << iota
	gzipExtra
	gzipName
	gzipComment
)

func (d *Decoder) takeHeaderByte() byte {
	c := byte(d.take(8))
	d.headerSum = crc32.Update(d.headerSum, crc32.IEEETable, []byte{c})
	return c
}

func (d *Decoder) gzipHeader() error {
	switch {
	case !d.have(32):
		return errPause
	case byte(d.hold>>16) != 8:
		return errors.New("unknown compression method")
	case byte(d.hold>>24) >= 0x20:
		return errors.New("unknown header flags set")
	}
	d.gzipFlags, d.length, d.step = byte(d.hold>>24), 10, (*Decoder).gzipField
	return nil
}

func (d *Decoder) gzipField() error {
	text := d.gzipFlags & (gzipName | gzipComment)
	switch {
	case d.length == 0 && d.gzipFlags < gzipHeaderSum:
		d.step = (*Decoder).blockHeader
	case !d.have(16):
		return errPause
	case d.length > 0:
		d.takeHeaderByte()
		d.length--
	case d.gzipFlags&gzipExtra != 0:
		d.length = int(d.takeHeaderByte()) | int(d.takeHeaderByte())<<8
		d.gzipFlags &^= gzipExtra
	case text != 0:
		if d.takeHeaderByte() == 0 {
			d.gzipFlags &^= text & -text
		}
	case uint16(d.take(16)) != uint16(d.headerSum):
		return errors.New("header crc mismatch")
	default:
		d.gzipFlags = 0
	}
	return nil
}

func (d *Decoder) trailer() error {
	d.check.update(d.dst[d.checked:])
	d.checked = len(d.dst)
	d.take(d.held % 8)
	if d.check.wrapper == 0 {
		return io.EOF
	}
	if !d.have(32) {
		return errPause
	}
	switch sum := uint32(d.take(32)); {
	case d.check.wrapper == zlibWrapper && bits.ReverseBytes32(sum) == d.check.sum:
		return io.EOF
	case d.check.wrapper == gzipWrapper && sum == d.check.sum:
		d.step = (*Decoder).gzipSize
		return nil
	}
	return errors.New("incorrect data check")
}

func (d *Decoder) gzipSize() error {
	if !d.have(32) {
		return errPause
	}
	if uint32(d.take(32)) != d.check.size {
		return errors.New("incorrect length check")
	}
	return io.EOF
}

func (d *Decoder) blockHeader() error {
	if d.final {
		return d.trailer()
	}
	if !d.have(3) {
		return errPause
	}
	d.final = d.take(1) != 0
	switch d.take(2) {
	case 0:
		d.take(d.held % 8)
		d.step = (*Decoder).storedHeader
	case 1:
		d.fixed, d.step = true, (*Decoder).symbols
	case 2:
		d.fixed, d.step = false, (*Decoder).tableSizes
	default:
		return errors.New("invalid block type")
	}
	return nil
}

func (d *Decoder) storedHeader() error {
	if !d.have(32) {
		return errPause
	}
	if d.length = d.take(16); d.take(16) != d.length^0xffff {
		return errors.New("invalid stored block lengths")
	}
	d.step = (*Decoder).stored
	return nil
}

func (d *Decoder) stored() error {
	for ; d.length > 0 && d.held > 0 && len(d.dst) < d.limit; d.length-- {
		d.dst = append(d.dst, byte(d.take(8)))
	}
	n := min(d.length, len(d.src), d.limit-len(d.dst))
	d.dst, d.src = append(d.dst, d.src[:n]...), d.src[n:]
	if d.length -= n; d.length > 0 {
		return errPause
	}
	d.step = (*Decoder).blockHeader
	return nil
}

func (d *Decoder) tableSizes() error {
	if !d.have(14) {
		return errPause
	}
	d.literalCount, d.distanceCount, d.lengthCount = 257+d.take(5), 1+d.take(5), 4+d.take(4)
	if d.literalCount > 286 || d.distanceCount > 30 {
		return errors.New("too many length or distance symbols")
	}
	d.filled, d.lengths, d.step = 0, [320]byte{}, (*Decoder).lengthCode
	return nil
}

// lengthCode reads the code in which the lengths of the other two are written.
func (d *Decoder) lengthCode() error {
	order := [...]byte{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}
	for ; d.filled < d.lengthCount; d.filled++ {
		if !d.have(3) {
			return errPause
		}
		d.lengths[order[d.filled]] = byte(d.take(3))
	}
	if c := &d.dynamic.distances; !c.build(d.lengths[:len(order)]) || int(c.count[0]) >= len(order)-1 {
		return errors.New("invalid code lengths set")
	}
	d.filled, d.step = 0, (*Decoder).codeLengths
	return nil
}

func (d *Decoder) codeLengths() error {
	total := d.literalCount + d.distanceCount
	for d.filled < total {
		d.have(14)
		entry := d.dynamic.distances.decode(d.hold)
		length, count, extra := byte(entry>>4), 1, uint(0)
		switch length {
		case 16:
			length, count, extra = d.lengths[max(d.filled-1, 0)], 3, 2
		case 17:
			length, count, extra = 0, 3, 3
		case 18:
			length, count, extra = 0, 11, 7
		}
		if uint(entry&15)+extra > d.held {
			return errPause
		}
		d.take(uint(entry & 15))
		if count += d.take(extra); d.filled+count > total || entry>>4 == 16 && d.filled == 0 {
			return errors.New("invalid bit length repeat")
		}
		for range count {
			d.lengths[d.filled] = length
			d.filled++
		}
	}
	switch {
	case d.lengths[256] == 0:
		return errors.New("invalid code -- missing end-of-block")
	case !d.dynamic.literals.build(d.lengths[:d.literalCount]):
		return errors.New("invalid literal/lengths set")
	case !d.dynamic.distances.build(d.lengths[d.literalCount:total]):
		return errors.New("invalid distances set")
	}
	d.step = (*Decoder).symbols
	return nil
}

// A match's length or distance is a base, chosen by its symbol, plus some extra bits.
var (
	lengthBase    = [32]uint16{3, 4, 5, 6, 7, 8, 9, 10, 11, 13, 15, 17, 19, 23, 27, 31, 35, 43, 51, 59, 67, 83, 99, 115, 131, 163, 195, 227, 258}
	lengthExtra   = [32]uint8{0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3, 4, 4, 4, 4, 5, 5, 5, 5, 0}
	distanceBase  = [32]uint16{1, 2, 3, 4, 5, 7, 9, 13, 17, 25, 33, 49, 65, 97, 129, 193, 257, 385, 513, 769, 1025, 1537, 2049, 3073, 4097, 6145, 8193, 12289, 16385, 24577}
	distanceExtra = [32]uint8{0, 0, 0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7, 8, 8, 9, 9, 10, 10, 11, 11, 12, 12, 13, 13}
)

// symbols decodes a block's body. A literal or a whole match is consumed only once all of its
// bits are there, so there is no state to keep in between.
func (d *Decoder) symbols() (err error) {
	c := &d.dynamic
	if d.fixed {
		c = fixedCodes()
	}
	hold, held, src := d.hold, d.held, d.src
	out, n := d.dst[:min(cap(d.dst), d.limit)], len(d.dst)
	for {
		if len(src) >= 8 {
			hold |= binary.LittleEndian.Uint64(src) << (held & 63)
			src, held = src[(63-held)>>3&7:], held|56
		} else {
			for ; held < 56 && len(src) > 0; src, held = src[1:], held+8 {
				hold |= uint64(src[0]) << held
			}
		}
		entry := c.literals.decode(hold)
		symbol, size := entry>>4, uint(entry&15)
		if size > held {
			err = errPause
			break
		}
		if symbol < 256 {
			if n >= len(out) {
				if n >= d.limit {
					err = errPause
					break
				}
				out = slices.Grow(out[:n], min(max(n, 256), d.limit-n))
				out = out[:min(cap(out), d.limit)]
			}
			out[n] = byte(symbol)
			n, hold, held = n+1, hold>>size, held-size
			continue
		}
		if symbol == 256 {
			hold, held, d.step = hold>>size, held-size, (*Decoder).blockHeader
			break
		}
		if symbol > 285 {
			err = errors.New("invalid literal/length code")
			break
		}
		extra := uint(lengthExtra[(symbol-257)%32]) & 63
		length := int(lengthBase[(symbol-257)%32]) + int(hold>>size&(1<<extra-1))
		size += extra
		entry = c.distances.decode(hold >> (size & 63))
		symbol, size = entry>>4, size+uint(entry&15)
		extra = uint(distanceExtra[symbol%32]) & 63
		distance := int(distanceBase[symbol%32]) + int(hold>>(size&63)&(1<<extra-1))
		if size += extra; size > held || n >= d.limit {
			err = errPause
			break
		}
		if symbol > 29 {
			err = errors.New("invalid distance code")
			break
		}
		hold, held = hold>>(size&63), held-size
		if distance > n-d.start || n+length+8 > len(out) {
			d.length, d.distance, d.step = length, distance, (*Decoder).match
			break
		}
		if distance < 8 {
			compress.Repeat(out[:n], distance, length)
		} else {
			for i := n; i < n+length; i += 8 {
				binary.LittleEndian.PutUint64(out[i:], binary.LittleEndian.Uint64(out[i-distance:]))
			}
		}
		n += length
	}
	d.hold, d.held, d.src, d.dst = hold&(1<<held-1), held, src, out[:n]
	return err
}

// match copies a match that starts in an earlier call's output or ends near the limit.
func (d *Decoder) match() error {
	n := min(d.length, d.limit-len(d.dst))
	d.length -= n
	if back := d.distance - (len(d.dst) - d.start); back > len(d.history) {
		return errors.New("invalid distance too far back")
	} else if back > 0 {
		old := d.history[len(d.history)-back:][:min(back, n)]
		d.dst, n = append(d.dst, old...), n-len(old)
	}
	if d.dst = compress.Repeat(d.dst, d.distance, n); d.length > 0 {
		return errPause
	}
	d.step = (*Decoder).symbols
	return nil
}
