// Package bzip2 decodes bzip2 streams as their input arrives.
package bzip2

import (
	"encoding/binary"
	"errors"
	"io"
	"sync"
)

var (
	// ErrData means that the input is not a valid stream.
	ErrData = errors.New("invalid bzip2 stream")

	errPause = errors.New("paused")
)

const (
	blockMagic  = 0x314159265359
	endMagic    = 0x177245385090
	maxCodeBits = 20
	quickBits   = 10
	groupSize   = 50 // symbols between changes of code
)

var crcTable = sync.OnceValue(func() *[256]uint32 {
	table := new([256]uint32)
	for i := range table {
		crc := uint32(i) << 24
		for range 8 {
			crc = crc<<1 ^ crc>>31*0x04c11db7
		}
		table[i] = crc
	}
	return table
})

// bitReader reads from the top of each byte. Past the end it reads zeros, and short says so.
type bitReader struct {
	src []byte
	at  int
}

func (r *bitReader) peek() uint64 {
	i := r.at / 8
	if i+8 <= len(r.src) {
		return binary.BigEndian.Uint64(r.src[i:]) << (r.at & 7)
	}
	var tail [8]byte
	copy(tail[:], r.src[min(i, len(r.src)):])
	return binary.BigEndian.Uint64(tail[:]) << (r.at & 7)
}

func (r *bitReader) read(n int) int {
	value := r.peek() >> (64 - n)
	r.at += n
	return int(value)
}

func (r *bitReader) short() bool { return r.at > 8*len(r.src) }

// code is a canonical Huffman code.
type code struct {
	quick   [1 << quickBits]uint16 // symbol<<5 | length, or 0
	count   [maxCodeBits + 1]int
	symbols []uint16
}

func (c *code) build(lengths []byte) {
	next := 0
	for n := 1; n <= maxCodeBits; n++ {
		for symbol, length := range lengths {
			if int(length) != n {
				continue
			}
			c.count[n]++
			c.symbols = append(c.symbols, uint16(symbol))
			for span := 1 << quickBits >> n; span > 0 && next < len(c.quick); span, next = span-1, next+1 {
				c.quick[next] = uint16(symbol<<5 | n)
			}
		}
	}
}

// decode returns the next symbol, or -1 if the bits are not a code.
func (c *code) decode(r *bitReader) int {
	ahead := r.peek()
	if entry := c.quick[ahead>>(64-quickBits)]; entry != 0 {
		r.at += int(entry & 31)
		return int(entry >> 5)
	}
	rank, place := 0, 0
	for _, count := range c.count[1:] {
		rank, ahead = 2*rank+int(ahead>>63), ahead<<1
		if r.at++; rank < count {
			return int(c.symbols[place+rank])
		}
		rank, place = rank-count, place+count
	}
	return -1
}

// Decoder is a compress.Decoder. The zero value is ready for a stream.
type Decoder struct {
	in        bitReader
	err       error
	phase     phase
	blockSize int
	streamCRC uint32

	// The block being read. Each element of block has a byte, then a link above it.
	wantCRC, crc   uint32
	origin         int
	recent         []byte // the move-to-front list
	selectors      []byte
	codes          []code
	symbolsRead    int
	run, runWeight int
	block          []uint32

	// The block being written. Four equal bytes are followed by a count of more.
	link                uint32
	left, same, repeats int
	last                byte
}

type phase uint8

const (
	atStart phase = iota
	atBlock
	inSymbols
	inOutput
)

// Decode implements compress.Decoder.
func (d *Decoder) Decode(dst, src []byte, limit int) ([]byte, int, error) {
	d.in.src = src
	for d.err == nil {
		switch d.phase {
		case atStart:
			d.err = d.streamHeader()
		case atBlock:
			// A header is small, so one that is cut short is read again from its start.
			start := d.in.at
			if d.err = d.blockHeader(); d.in.short() {
				d.in.at, d.err = start, errPause
			}
		case inSymbols:
			d.err = d.symbols()
		case inOutput:
			dst, d.err = d.output(dst, limit)
		}
	}
	if d.err == errPause {
		d.err = nil
	}
	used := d.in.at / 8
	d.in = bitReader{at: d.in.at % 8}
	return dst, used, d.err
}

func (d *Decoder) streamHeader() error {
	for i, c := range d.in.src[:min(len(d.in.src), 4)] {
		if c < "BZh1"[i] || c > "BZh9"[i] {
			return ErrData
		}
	}
	if len(d.in.src) < 4 {
		return errPause
	}
	d.blockSize, d.in.at, d.phase = int(d.in.src[3]-'0')*100000, 32, atBlock
	return nil
}

func (d *Decoder) blockHeader() error {
	r := &d.in
	magic := r.read(48)
	if magic != blockMagic && magic != endMagic {
		return ErrData
	}
	if d.wantCRC = uint32(r.read(32)); magic == endMagic && d.wantCRC == d.streamCRC {
		r.at += -r.at & 7
		return io.EOF
	}
	// Randomised blocks have not been written since bzip2 0.9.5.
	if magic == endMagic || r.read(1) != 0 {
		return ErrData
	}
	d.origin, d.recent = r.read(24), d.recent[:0]
	for row, rows := 0, r.read(16); row < 16; row++ {
		for column := 0; column < 16 && rows<<row&0x8000 != 0; column++ {
			if r.read(1) != 0 {
				d.recent = append(d.recent, byte(16*row+column))
			}
		}
	}
	d.codes, d.selectors = make([]code, r.read(3)), make([]byte, r.read(15))
	if len(d.recent) == 0 || len(d.codes) < 2 || len(d.codes) > 6 {
		return ErrData
	}
	order := []byte{0, 1, 2, 3, 4, 5}
	for i := range d.selectors {
		rank := 0
		for r.read(1) != 0 {
			if rank++; rank >= len(d.codes) {
				return ErrData
			}
		}
		d.selectors[i] = moveToFront(order, rank)
	}
	lengths := make([]byte, len(d.recent)+2)
	for i := range d.codes {
		length := r.read(5)
		for symbol := range lengths {
			for length >= 1 && length <= maxCodeBits && r.read(1) != 0 {
				length += 1 - 2*r.read(1)
			}
			if length < 1 || length > maxCodeBits {
				return ErrData
			}
			lengths[symbol] = byte(length)
		}
		d.codes[i].build(lengths)
	}
	if !r.short() {
		d.block, d.symbolsRead, d.run, d.runWeight, d.phase = d.block[:0], 0, 0, 1, inSymbols
	}
	return nil
}

func moveToFront(list []byte, i int) byte {
	c := list[i]
	copy(list[1:], list[:i])
	list[0] = c
	return c
}

func (d *Decoder) symbols() error {
	for ; d.symbolsRead/groupSize < len(d.selectors); d.symbolsRead++ {
		start := d.in.at
		symbol := d.codes[d.selectors[d.symbolsRead/groupSize]].decode(&d.in)
		if d.in.short() {
			d.in.at = start
			return errPause
		}
		if symbol < 0 || len(d.block)+d.run > d.blockSize {
			break
		}
		if symbol < 2 { // A digit of the length of a run, in bijective base 2.
			d.run, d.runWeight = d.run+d.runWeight<<symbol, 2*d.runWeight
			continue
		}
		for d.runWeight = 1; d.run > 0; d.run-- {
			d.block = append(d.block, uint32(d.recent[0]))
		}
		if symbol > len(d.recent) {
			return d.invert()
		}
		d.block = append(d.block, uint32(moveToFront(d.recent, symbol-1)))
	}
	return ErrData
}

// invert undoes the Burrows-Wheeler transform, by linking each byte to the one that follows it.
func (d *Decoder) invert() error {
	if d.origin >= len(d.block) {
		return ErrData
	}
	var first [257]uint32
	for _, c := range d.block {
		first[c+1]++
	}
	for c := range 256 {
		first[c+1] += first[c]
	}
	for i, c := range d.block {
		d.block[first[byte(c)]] |= uint32(i) << 8
		first[byte(c)]++
	}
	d.link, d.left, d.same, d.crc, d.phase = d.block[d.origin], len(d.block), 0, ^uint32(0), inOutput
	return nil
}

func (d *Decoder) output(dst []byte, limit int) ([]byte, error) {
	table := crcTable()
	for d.left > 0 || d.repeats > 0 {
		if len(dst) >= limit {
			return dst, errPause
		}
		if d.repeats > 0 {
			d.repeats--
		} else {
			d.link, d.left = d.block[d.link>>8], d.left-1
			if d.same == 4 {
				d.same, d.repeats = 0, int(byte(d.link))
				continue
			}
			if d.same++; byte(d.link) != d.last {
				d.same, d.last = 1, byte(d.link)
			}
		}
		dst = append(dst, d.last)
		d.crc = d.crc<<8 ^ table[byte(d.crc>>24)^d.last]
	}
	if ^d.crc != d.wantCRC {
		return dst, ErrData
	}
	d.streamCRC, d.phase = (d.streamCRC<<1|d.streamCRC>>31)^d.wantCRC, atBlock
	return dst, nil
}
