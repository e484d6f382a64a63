// Package packing converts between Python numbers and the C scalars that struct, array and
// memoryview keep in memory. Each of those words its own errors.
//
// A conversion goes through the scalar's bits, so that memory can be read or written under a lock
// and the Python value dealt with outside it. Every supported CPU is little-endian.
package packing

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/taipan-py/taipan/internal/object"
)

// Kind says what a scalar's bits mean.
type Kind uint8

// The kinds. The zero Kind is none.
const (
	Signed Kind = iota + 1
	Unsigned
	Float
	Bool
	Char
)

// Scalar is a C type of 1, 2, 4 or 8 bytes.
type Scalar struct {
	Kind      Kind
	Size      uint8
	BigEndian bool
}

// Native returns the scalar of a format character, or the zero Scalar.
func Native(code byte) Scalar { return natives[code] }

var natives = [256]Scalar{
	'b': {Kind: Signed, Size: 1}, 'B': {Kind: Unsigned, Size: 1},
	'h': {Kind: Signed, Size: 2}, 'H': {Kind: Unsigned, Size: 2},
	'i': {Kind: Signed, Size: 4}, 'I': {Kind: Unsigned, Size: 4},
	'l': {Kind: Signed, Size: 8}, 'L': {Kind: Unsigned, Size: 8},
	'q': {Kind: Signed, Size: 8}, 'Q': {Kind: Unsigned, Size: 8},
	'n': {Kind: Signed, Size: 8}, 'N': {Kind: Unsigned, Size: 8}, 'P': {Kind: Unsigned, Size: 8},
	'e': {Kind: Float, Size: 2}, 'f': {Kind: Float, Size: 4}, 'd': {Kind: Float, Size: 8},
	'?': {Kind: Bool, Size: 1}, 'c': {Kind: Char, Size: 1},
}

func (s Scalar) spareBits() uint { return (64 - 8*uint(s.Size)) & 63 }

// Load reads the bits at the start of p.
func (s Scalar) Load(p []byte) (word uint64) {
	switch s.Size {
	case 1:
		return uint64(p[0])
	case 2:
		word = uint64(binary.LittleEndian.Uint16(p))
	case 4:
		word = uint64(binary.LittleEndian.Uint32(p))
	default:
		word = binary.LittleEndian.Uint64(p)
	}
	if s.BigEndian {
		return bits.ReverseBytes64(word) >> s.spareBits()
	}
	return word
}

// Store writes the low bits of word at the start of p.
func (s Scalar) Store(p []byte, word uint64) {
	if s.BigEndian {
		word = bits.ReverseBytes64(word) >> s.spareBits()
	}
	switch s.Size {
	case 1:
		p[0] = byte(word)
	case 2:
		binary.LittleEndian.PutUint16(p, uint16(word))
	case 4:
		binary.LittleEndian.PutUint32(p, uint32(word))
	default:
		binary.LittleEndian.PutUint64(p, word)
	}
}

// Value returns what loaded bits stand for.
func (s Scalar) Value(word uint64) object.Value {
	switch s.Kind {
	case Signed:
		return object.NewInt64(int64(word<<s.spareBits()) >> s.spareBits())
	case Unsigned:
		if word <= math.MaxInt64 {
			return object.NewInt64(int64(word))
		}
		return object.NewUint64(word)
	case Float:
		return object.NewFloat(s.Float(word))
	case Bool:
		return object.NewBool(word != 0)
	}
	return object.NewBytes([]byte{byte(word)})
}

// Unpack returns the value at the start of p.
func (s Scalar) Unpack(p []byte) object.Value { return s.Value(s.Load(p)) }

// Range returns the limits of an integer scalar.
func (s Scalar) Range() (lowest int64, highest uint64) {
	if s.Kind == Signed {
		return math.MinInt64 >> s.spareBits(), math.MaxInt64 >> s.spareBits()
	}
	return 0, math.MaxUint64 >> s.spareBits()
}

// IntBits returns the bits for v, and false unless it is an int in range.
func (s Scalar) IntBits(v object.Value) (uint64, bool) {
	lowest, highest := s.Range()
	if n, ok := v.Int64(); ok {
		return uint64(n), n >= lowest && (n < 0 || uint64(n) <= highest)
	}
	n, ok := v.Wide()
	return n.Lo, ok && !n.Negative && n.Hi == 0 && n.Lo <= highest
}

// fractionBits is the width of the fraction field of a float narrower than 8 bytes.
func (s Scalar) fractionBits() uint {
	if s.Size == 2 {
		return 10
	}
	return 23
}

// Float returns the value of a float's bits. A NaN keeps its payload, and stays signalling.
func (s Scalar) Float(word uint64) float64 {
	if s.Size == 8 {
		return math.Float64frombits(word)
	}
	width, sign := s.fractionBits(), word<<s.spareBits()&(1<<63)
	fraction := word & (1<<width - 1)
	if x := math.Float32frombits(uint32(word)); s.Size == 4 && x == x {
		return float64(x)
	}
	switch exp := word >> 10 & 31; {
	case s.Size == 4 || exp == 31:
		return math.Float64frombits(sign | 0x7ff<<52 | fraction<<(52-width))
	case exp == 0:
		return math.Float64frombits(sign | math.Float64bits(float64(fraction)*0x1p-24))
	default:
		return math.Float64frombits(sign | (exp-15+1023)<<52 | fraction<<42)
	}
}

// FloatBits returns the bits nearest to x, and false if a finite x became infinite.
func (s Scalar) FloatBits(x float64) (uint64, bool) {
	if s.Size == 8 {
		return math.Float64bits(x), true
	}
	width, sign := s.fractionBits(), math.Float64bits(x)&(1<<63)>>s.spareBits()
	infinity := uint64(math.MaxInt64) >> s.spareBits() >> width << width
	size := math.Abs(x)
	var word uint64
	switch {
	case x != x:
		payload := math.Float64bits(x) << 12 >> (64 - width)
		if payload == 0 {
			payload = 1 << (width - 1)
		}
		word = infinity | payload
	case s.Size == 4:
		word = uint64(math.Float32bits(float32(size)))
	case size >= 65520:
		word = infinity
	default:
		// Rounding up carries from the fraction into the exponent.
		_, exp := math.Frexp(max(size, 0x1p-14))
		word = uint64(exp+13)<<10 + uint64(math.RoundToEven(math.Ldexp(size, 11-exp)))
	}
	return sign | word, word != infinity || math.IsInf(x, 0)
}
