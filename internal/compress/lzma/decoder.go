package lzma

import (
	"encoding/binary"
	"io"
	"math"
	"math/bits"
	"slices"

	"github.com/taipan-py/taipan/internal/compress"
)

// maxSymbolBytes bounds the input that one symbol takes.
const maxSymbolBytes = 24

// rangeDecoder reads bits. Past the end of src it reads zeros, and at says how far it went.
type rangeDecoder struct {
	src         []byte
	at          int
	width, code uint32
}

func (r *rangeDecoder) normalize() {
	if r.width < 1<<24 {
		r.width, r.code = r.width<<8, r.code<<8
		if uint(r.at) < uint(len(r.src)) {
			r.code |= uint32(r.src[r.at])
		}
		r.at++
	}
}

func (r *rangeDecoder) bit(c *chance) (bit uint32) {
	if bound := c.split(r.width); r.code < bound {
		r.width = bound
		c.sawZero()
	} else {
		r.width, r.code, bit = r.width-bound, r.code-bound, 1
		c.sawOne()
	}
	r.normalize()
	return bit
}

// tree finishes a number of n bits, highest first. node is a 1 followed by the bits so far.
func (r *rangeDecoder) tree(chances []chance, node uint32, n int) uint32 {
	for node < 1<<n {
		c := &chances[node]
		if bound := c.split(r.width); r.code < bound {
			r.width, node = bound, 2*node
			c.sawZero()
		} else {
			r.width, r.code, node = r.width-bound, r.code-bound, 2*node+1
			c.sawOne()
		}
		r.normalize()
	}
	return node - 1<<n
}

func (r *rangeDecoder) reversedTree(chances []chance, n int) uint32 {
	return bits.Reverse32(r.tree(chances, 1, n)) >> (32 - n)
}

func (r *rangeDecoder) direct(n int) (value uint32) {
	for range n {
		r.width, value = r.width/2, 2*value
		if r.code >= r.width {
			r.code, value = r.code-r.width, value+1
		}
		r.normalize()
	}
	return value
}

func (r *rangeDecoder) length(m *lengthModel, phase int64) int {
	switch {
	case r.bit(&m.notLow) == 0:
		return minMatch + int(r.tree(m.low[phase][:], 1, 3))
	case r.bit(&m.notMiddle) == 0:
		return minMatch + 8 + int(r.tree(m.middle[phase][:], 1, 3))
	}
	return minMatch + 16 + int(r.tree(m.high[:], 1, 8))
}

// core decodes LZMA's symbols into a history that grows only as output does.
type core struct {
	model
	in       rangeDecoder
	started  bool
	dictSize int
	history  []byte
	position int64
}

func (d *core) literal() {
	var previous byte
	if len(d.history) > 0 {
		previous = d.history[len(d.history)-1]
	}
	chances, node := d.literalChances(d.position, previous), uint32(1)
	if d.state >= matchState {
		// The byte that would have continued the match predicts this one, until they differ.
		for guess := uint32(d.history[len(d.history)-1-int(d.recent[0])]); node < 256; guess <<= 1 {
			expected := guess >> 7 & 1
			if node = 2*node + d.in.bit(&chances[(1+expected)<<8+node]); node&1 != expected {
				break
			}
		}
	}
	d.history = append(d.history, byte(d.in.tree(chances, node, 8)))
	d.position++
	d.afterLiteral()
}

func (d *core) distance(length int) uint32 {
	slot := d.in.tree(d.slot[min(length-minMatch, 3)][:], 1, 6)
	if slot < 4 {
		return slot
	}
	extra := int(slot/2 - 1)
	base := (2 | slot&1) << extra
	if slot < 14 {
		return base + d.in.reversedTree(d.near[base-slot:], extra)
	}
	return base + d.in.direct(extra-4)<<4 + d.in.reversedTree(d.align[:], 4)
}

// symbol decodes a literal or a match. It returns io.EOF for the end marker.
func (d *core) symbol() error {
	r, phase, length := &d.in, d.position&(1<<d.pb-1), 1
	switch {
	case r.bit(&d.isMatch[d.state][phase]) == 0:
		d.literal()
		return nil
	case r.bit(&d.isRecent[d.state]) == 0:
		length = r.length(&d.newLength, phase)
		d.promote(3, d.distance(length))
		if d.advance(7, 10); d.recent[0] == endMarker {
			return io.EOF
		}
	default:
		which := r.bit(&d.notFirst[d.state])
		if which == 0 && r.bit(&d.isLong[d.state][phase]) == 0 {
			d.advance(9, 11)
			break
		}
		if which != 0 && r.bit(&d.notSecond[d.state]) != 0 {
			which = 2 + r.bit(&d.notThird[d.state])
		}
		d.promote(int(which), d.recent[which])
		length = r.length(&d.recentLength, phase)
		d.advance(8, 11)
	}
	if int(d.recent[0]) >= min(len(d.history), d.dictSize) {
		return ErrData
	}
	d.history = compress.Repeat(d.history, int(d.recent[0])+1, length)
	d.position += int64(length)
	return nil
}

// run decodes until the position reaches target, and returns the input that it has used.
// It returns errPause if src, which is all the input there is if complete, runs out first.
func (d *core) run(src []byte, target int64, complete bool) (used int, err error) {
	d.in.src, d.in.at = src, 0
	defer func() { d.in.src = nil }()
	if !d.started {
		if len(src) > 0 && src[0] != 0 || len(src) < 5 && complete {
			return 0, ErrData
		}
		if len(src) < 5 {
			return 0, errPause
		}
		d.started, d.in.at, d.in.width, d.in.code = true, 5, math.MaxUint32, binary.BigEndian.Uint32(src[1:])
	}
	for err == nil && d.position < target && (complete || d.in.at+maxSymbolBytes <= len(src)) {
		if err = d.symbol(); d.in.at > len(src) {
			return len(src), ErrData
		}
	}
	if err != nil || d.position >= target {
		return d.in.at, err
	}
	// A symbol changes the model as it is read, so one that turns out to be cut short is undone
	// by going back to a copy and replaying those that came before it.
	saved := *d
	saved.literals = slices.Clone(d.literals)
	for whole := 0; err == nil && d.position < target; whole++ {
		if err = d.symbol(); d.in.at > len(src) {
			*d = saved
			for range whole {
				d.symbol()
			}
			err = errPause
		}
	}
	return d.in.at, err
}

// slide drops history that no match can reach.
func (d *core) slide() {
	if len(d.history) > d.dictSize+max(d.dictSize/2, 1<<16) {
		d.history = append(d.history[:0], d.history[len(d.history)-d.dictSize:]...)
	}
}

// rawDecoder is a compress.Decoder for LZMA1 or LZMA2.
type rawDecoder struct {
	core
	chunked bool   // LZMA2
	end     int64  // the position where the stream or chunk ends, or MaxInt64
	pending []byte // the end of history, where it has not been handed over
	err     error

	// LZMA2's current chunk.
	packedLeft                  int
	stored                      bool
	haveHistory, haveProperties bool
}

func newRawDecoder(f Filter) *rawDecoder {
	d := &rawDecoder{chunked: f.ID == FilterLZMA2}
	d.dictSize = max(int(f.DictSize), minDictSize)
	if !d.chunked {
		d.end = math.MaxInt64
		d.reset(f.properties())
	}
	return d
}

func (d *rawDecoder) Decode(dst, src []byte, limit int) ([]byte, int, error) {
	used := 0
	for paused := false; ; {
		if dst = compress.Drain(dst, &d.pending, limit); len(d.pending) > 0 {
			return dst, used, nil
		}
		if paused || d.err != nil {
			return dst, used, d.err
		}
		d.slide()
		// One byte past the limit is enough to notice a stream that ends exactly there.
		position, n := d.position, 0
		target := min(d.end, position+int64(min(limit-len(dst), 1<<16))+1)
		switch {
		case !d.chunked:
			n, d.err = d.decodePlain(src[used:], target)
		case position < d.end:
			n, d.err = d.decodeChunk(src[used:], target)
		default:
			n, d.err = d.chunkHeader(src[used:])
		}
		used += n
		d.pending = d.history[len(d.history)-int(max(d.position-position, 0)):]
		if paused = d.err == errPause; paused {
			d.err = nil
		}
	}
}

func (d *rawDecoder) decodePlain(src []byte, target int64) (int, error) {
	if d.started && d.position == d.end {
		if d.in.code == 0 {
			return 0, io.EOF
		}
		target++ // An end marker may follow even though the size was known.
	}
	n, err := d.run(src, target, false)
	if d.position > d.end || err == io.EOF && (d.in.code != 0 || d.end != math.MaxInt64 && d.position != d.end) {
		err = ErrData
	}
	return n, err
}

func (d *rawDecoder) decodeChunk(src []byte, target int64) (int, error) {
	if d.stored {
		n := min(len(src), int(target-d.position))
		if n == 0 {
			return 0, errPause
		}
		d.history, d.position = append(d.history, src[:n]...), d.position+int64(n)
		return n, nil
	}
	n, err := d.run(src[:min(len(src), d.packedLeft)], target, len(src) >= d.packedLeft)
	d.packedLeft -= n
	if err == io.EOF || d.position > d.end || d.position == d.end && (d.packedLeft != 0 || d.in.code != 0) {
		err = ErrData
	}
	return n, err
}

// The first byte of an LZMA2 chunk. Each compressed kind also does what those before it do.
const (
	chunkEnd           = 0x00
	chunkStoredFirst   = 0x01
	chunkStored        = 0x02
	chunkPacked        = 0x80
	chunkNewState      = 0xa0
	chunkNewProperties = 0xc0
	chunkFirst         = 0xe0
)

func (d *rawDecoder) chunkHeader(src []byte) (int, error) {
	if len(src) == 0 {
		return 0, errPause
	}
	kind, size := src[0], 3
	switch {
	case kind == chunkEnd:
		return 1, io.EOF
	case kind >= chunkNewProperties:
		size = 6
	case kind >= chunkPacked:
		size = 5
	case kind > chunkStored:
		return 0, ErrData
	}
	if len(src) < size {
		return 0, errPause
	}
	if kind == chunkStoredFirst || kind >= chunkFirst {
		d.history, d.position, d.haveHistory, d.haveProperties = d.history[:0], 0, true, false
	}
	if kind >= chunkNewProperties {
		d.properties = unpackProperties(src[5])
		d.haveProperties = d.valid()
	}
	d.stored, d.end = kind < chunkPacked, d.position+int64(binary.BigEndian.Uint16(src[1:]))+1
	if !d.haveHistory || !d.stored && !d.haveProperties {
		return 0, ErrData
	}
	if !d.stored {
		d.end += int64(kind&0x1f) << 16
		d.packedLeft, d.started = int(binary.BigEndian.Uint16(src[3:]))+1, false
	}
	if kind >= chunkNewState {
		d.reset(d.properties)
	}
	return size, nil
}
