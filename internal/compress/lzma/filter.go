package lzma

import (
	"encoding/binary"
	"io"
	"math"
	"math/bits"

	"github.com/taipan-py/taipan/internal/compress"
)

// Filter identifiers. Those from FilterX86 to FilterARM64 convert the branches of machine code.
const (
	FilterLZMA1    = 0x4000000000000001
	FilterLZMA2    = 0x21
	FilterDelta    = 3
	FilterX86      = 4
	FilterPowerPC  = 5
	FilterIA64     = 6
	FilterARM      = 7
	FilterARMThumb = 8
	FilterSPARC    = 9
	FilterARM64    = 10
)

const (
	// MaxFilters is the length of the longest chain.
	MaxFilters = 4
	// PresetExtreme, added to a preset, makes the encoder search harder.
	PresetExtreme = 1 << 31

	minDictSize = 4096
)

// Filter is one stage of a chain, whose last stage is LZMA1 or LZMA2.
type Filter struct {
	ID                                   uint64
	DictSize, LC, LP, PB, NiceLen, Depth uint32 // LZMA1 and LZMA2
	Distance                             uint32 // delta
	StartOffset                          uint32 // branch converters
}

// Preset returns the LZMA2 filter for a level from 0 to 9, with or without PresetExtreme.
func Preset(preset uint32) (Filter, bool) {
	level := preset &^ PresetExtreme
	if level > 9 {
		return Filter{}, false
	}
	f := Filter{ID: FilterLZMA2, LC: 3, PB: 2, NiceLen: 128}
	f.DictSize = 1 << [...]int{18, 20, 21, 22, 22, 23, 23, 24, 25, 26}[level]
	f.Depth = [...]uint32{4, 8, 16, 24, 32, 48, 64, 96, 128, 192}[level]
	if preset != level {
		f.NiceLen, f.Depth = maxMatch, 512
	}
	return f, true
}

func (f Filter) properties() properties { return properties{f.LC, f.LP, f.PB} }

// IsLZMA reports whether f is LZMA1 or LZMA2.
func (f Filter) IsLZMA() bool { return f.ID == FilterLZMA1 || f.ID == FilterLZMA2 }

// IsBranch reports whether f converts branches.
func (f Filter) IsBranch() bool { return f.ID >= FilterX86 && f.ID <= FilterARM64 }

func (f Filter) valid() bool {
	switch {
	case f.IsLZMA():
		return f.properties().valid()
	case f.IsBranch():
		return f.StartOffset%[...]uint32{1, 4, 16, 4, 2, 4, 4}[f.ID-FilterX86] == 0
	}
	return f.ID == FilterDelta && f.Distance >= 1 && f.Distance <= 256
}

func validChain(chain []Filter) bool {
	for i, f := range chain {
		if !f.valid() || f.IsLZMA() != (i == len(chain)-1) {
			return false
		}
	}
	return len(chain) > 0 && len(chain) <= MaxFilters
}

// packedDictSize returns the dictionary size that LZMA2 writes as the byte c, up to 40.
func packedDictSize(c byte) uint32 { return uint32(min(uint64(2|c&1)<<(c/2+11), math.MaxUint32)) }

// Options returns the bytes that describe f in a header.
func (f Filter) Options() ([]byte, error) {
	switch {
	case !f.valid():
		return nil, ErrOptions
	case f.ID == FilterLZMA1:
		return binary.LittleEndian.AppendUint32([]byte{f.properties().pack()}, f.DictSize), nil
	case f.ID == FilterLZMA2:
		c := byte(0)
		for packedDictSize(c) < f.DictSize {
			c++
		}
		return []byte{c}, nil
	case f.ID == FilterDelta:
		return []byte{byte(f.Distance - 1)}, nil
	case f.StartOffset == 0:
		return nil, nil
	}
	return binary.LittleEndian.AppendUint32(nil, f.StartOffset), nil
}

// ParseFilter is the inverse of Filter.Options.
func ParseFilter(id uint64, options []byte) (Filter, error) {
	f := Filter{ID: id}
	switch {
	case id == FilterLZMA1 && len(options) == 5 && unpackProperties(options[0]).valid():
		p := unpackProperties(options[0])
		f.LC, f.LP, f.PB, f.DictSize = p.lc, p.lp, p.pb, binary.LittleEndian.Uint32(options[1:])
	case id == FilterLZMA2 && len(options) == 1 && options[0] <= 40:
		f.DictSize = packedDictSize(options[0])
	case id == FilterDelta && len(options) == 1:
		f.Distance = uint32(options[0]) + 1
	case f.IsBranch() && len(options) == 4:
		f.StartOffset = binary.LittleEndian.Uint32(options)
	case !f.IsBranch() || len(options) != 0:
		return f, ErrOptions
	}
	return f, nil
}

// converter runs a delta or branch filter, which change bytes but not their number.
type converter struct {
	Filter
	encoding bool
	done     uint32 // bytes converted, modulo 2**32
	held     []byte // a possible instruction that is cut short
	earlier  [256]byte
	opcodes  uint32 // x86: which of the last bytes looked like a branch but were not converted
}

// convert takes more input, which is the last if final, and returns the output that is ready.
func (c *converter) convert(src []byte, final bool) []byte {
	p := append(c.held, src...)
	n := len(p)
	switch c.ID {
	case FilterDelta:
		c.delta(p)
	case FilterX86:
		n = c.x86(p)
	case FilterARMThumb:
		n = c.thumb(p)
	case FilterIA64:
		n = c.ia64(p)
	default:
		n &^= 3
		for i := 0; i < n; i += 4 {
			c.word(p[i:], i)
		}
	}
	if final {
		n = len(p)
	}
	c.done, c.held = c.done+uint32(n), append([]byte(nil), p[n:]...)
	return p[:n]
}

func (c *converter) delta(p []byte) {
	for i, plain := range p {
		at := c.done + uint32(i)
		if before := c.earlier[byte(at-c.Distance)]; c.encoding {
			p[i] -= before
		} else {
			plain += before
			p[i] = plain
		}
		c.earlier[byte(at)] = plain
	}
}

// adjust turns a relative target into an absolute one, or back. Both count units of 1<<shift bytes.
func (c *converter) adjust(target uint32, offset int, shift uint) uint32 {
	here := (c.StartOffset + c.done + uint32(offset)) >> shift
	if c.encoding {
		return target + here
	}
	return target - here
}

// word converts an instruction of a CPU whose instructions are all four bytes long.
func (c *converter) word(p []byte, offset int) {
	little, big := binary.LittleEndian.Uint32(p), binary.BigEndian.Uint32(p)
	switch {
	case c.ID == FilterPowerPC && big&0xfc000003 == 0x48000001:
		binary.BigEndian.PutUint32(p, 0x48000001|c.adjust(big, offset, 0)&0x03fffffc)
	case c.ID == FilterARM && p[3] == 0xeb:
		binary.LittleEndian.PutUint32(p, 0xeb000000|c.adjust(little, offset+8, 2)&0xffffff)
	case c.ID == FilterSPARC && (big>>22 == 0x100 || big>>22 == 0x1ff):
		binary.BigEndian.PutUint32(p, 0x40000000|uint32(int32(c.adjust(big, offset, 2))<<9>>9)&0x3fffffff)
	case c.ID == FilterARM64 && little>>26 == 0x25:
		binary.LittleEndian.PutUint32(p, 0x94000000|c.adjust(little, offset, 2)&0x03ffffff)
	case c.ID == FilterARM64 && little&0x9f000000 == 0x90000000:
		if page := little>>29&3 | little>>3&0x1ffffc; (page+0x20000)&0x1c0000 == 0 {
			page = uint32(int32(c.adjust(page, offset, 12)) << 14 >> 14)
			binary.LittleEndian.PutUint32(p, little&0x9000001f|page&3<<29|page&0x1ffffc<<3)
		}
	}
}

func (c *converter) thumb(p []byte) int {
	i := 0
	for ; i+4 <= len(p); i += 2 {
		if pair := binary.LittleEndian.Uint32(p[i:]); pair&0xf800f800 == 0xf800f000 {
			target := c.adjust(pair&0x7ff<<11|pair>>16&0x7ff, i+4, 1)
			binary.LittleEndian.PutUint32(p[i:], 0xf800f000|target>>11&0x7ff|target&0x7ff<<16)
			i += 2
		}
	}
	return i
}

func (c *converter) ia64(p []byte) int {
	i := 0
	for ; i+16 <= len(p); i += 16 {
		branchSlots := [16]byte{8: 4, 9: 6, 11: 7, 12: 4, 14: 4}[p[i]&31/2]
		for ; branchSlots != 0; branchSlots &= branchSlots - 1 {
			bit := 5 + 41*bits.TrailingZeros8(branchSlots)
			at := min(bit/8, 8)
			shift, window := bit-8*at, binary.LittleEndian.Uint64(p[i+at:])
			if slot := window >> shift; slot>>37&15 == 5 && slot>>9&7 == 0 {
				target := uint64(c.adjust(uint32(slot>>13&0xfffff|slot>>16&0x100000), i, 4))
				window = window&^(0x8fffff<<13<<shift) | (target&0xfffff<<13|target&0x100000<<16)<<shift
				binary.LittleEndian.PutUint64(p[i+at:], window)
			}
		}
	}
	return i
}

// x86 converts calls and jumps whose operand is near, judging by its top byte.
func (c *converter) x86(p []byte) int {
	near := func(top byte) bool { return top == 0 || top == 0xff }
	// Bits 1 to 3 of opcodes mark skipped opcodes that far back, and bits 5 to 7 those with a near operand.
	i := 0
	for ; i+5 <= len(p); i++ {
		c.opcodes = c.opcodes & 0x77 << 1
		if p[i]&0xfe != 0xe8 {
			continue
		}
		if !near(p[i+4]) || c.opcodes >= 16 || bits.OnesCount32(c.opcodes) > 1 {
			if c.opcodes |= 1; near(p[i+4]) {
				c.opcodes |= 0x10
			}
			continue
		}
		target := c.adjust(binary.LittleEndian.Uint32(p[i+1:]), i+5, 0)
		// The result must not make the skipped opcode's operand look near.
		if shift := 24 - 8*bits.TrailingZeros32(c.opcodes); c.opcodes != 0 && near(byte(target>>shift)) {
			target = c.adjust(target^(1<<(shift+8)-1), i+5, 0)
		}
		binary.LittleEndian.PutUint32(p[i+1:], uint32(int32(target)<<7>>7))
		i, c.opcodes = i+4, 0
	}
	return i
}

// convertingDecoder undoes a filter on the output of another decoder.
type convertingDecoder struct {
	inner   compress.Decoder
	filter  converter
	pending []byte
	err     error
}

func (d *convertingDecoder) Decode(dst, src []byte, limit int) ([]byte, int, error) {
	used := 0
	for starved := false; ; {
		if dst = compress.Drain(dst, &d.pending, limit); len(d.pending) > 0 {
			return dst, used, nil
		}
		if starved || d.err != nil {
			return dst, used, d.err
		}
		const batch = 1 << 14
		out, n, err := d.inner.Decode(nil, src[used:], batch)
		d.pending, d.err, used, starved = d.filter.convert(out, err == io.EOF), err, used+n, len(out) < batch
	}
}

// NewRawDecoder returns a decoder for a chain of filters with no container.
func NewRawDecoder(chain []Filter) (compress.Decoder, error) {
	if !validChain(chain) {
		return nil, ErrOptions
	}
	var d compress.Decoder = newRawDecoder(chain[len(chain)-1])
	for i := len(chain) - 2; i >= 0; i-- {
		d = &convertingDecoder{inner: d, filter: converter{Filter: chain[i]}}
	}
	return d, nil
}
