package deflate

import (
	"math/bits"
	"sync"
)

const (
	maxCodeBits = 15
	quickBits   = 10
	badSymbol   = 0xfff
)

// code is a canonical Huffman code. Short codes are looked up, and the rare long ones counted out.
type code struct {
	quick   [1 << quickBits]uint16 // symbol<<4 | length, or 0
	count   [maxCodeBits + 1]uint16
	symbols [288]uint16 // in the order of their codes
}

// build makes the code with the given lengths, and reports whether they form one.
// Only a code of at most one symbol may leave gaps.
func (c *code) build(lengths []byte) bool {
	c.count, c.quick = [maxCodeBits + 1]uint16{}, [1 << quickBits]uint16{}
	for _, n := range lengths {
		c.count[n]++
	}
	var next, place [maxCodeBits + 2]int
	free := 1
	for n := 1; n <= maxCodeBits; n++ {
		if free = 2*free - int(c.count[n]); free < 0 {
			return false
		}
		next[n+1] = 2 * (next[n] + int(c.count[n]))
		place[n+1] = place[n] + int(c.count[n])
	}
	if free > 0 && place[maxCodeBits+1] != int(c.count[1]) {
		return false
	}
	for symbol, n := range lengths {
		if n == 0 {
			continue
		}
		if n <= quickBits {
			for i := int(bits.Reverse16(uint16(next[n])) >> (16 - n)); i < len(c.quick); i += 1 << n {
				c.quick[i] = uint16(symbol<<4) | uint16(n)
			}
		}
		c.symbols[place[n]] = uint16(symbol)
		next[n]++
		place[n]++
	}
	return true
}

// decode returns the symbol at the bottom of hold as symbol<<4 | length.
func (c *code) decode(hold uint64) uint16 {
	if entry := c.quick[hold%(1<<quickBits)]; entry != 0 {
		return entry
	}
	return c.decodeLong(hold)
}

func (c *code) decodeLong(hold uint64) uint16 {
	rank, place := 0, 0
	for n := 1; n <= maxCodeBits; n++ {
		rank, hold = 2*rank+int(hold&1), hold>>1
		count := int(c.count[n])
		if rank < count {
			return c.symbols[place+rank]<<4 | uint16(n)
		}
		rank, place = rank-count, place+count
	}
	return badSymbol<<4 | 1
}

// codes is the pair of codes of one block.
type codes struct{ literals, distances code }

var fixedCodes = sync.OnceValue(func() *codes {
	var lengths []byte
	for _, run := range [...]struct{ end, bits int }{{144, 8}, {256, 9}, {280, 7}, {288, 8}, {320, 5}} {
		for len(lengths) < run.end {
			lengths = append(lengths, byte(run.bits))
		}
	}
	c := new(codes)
	c.literals.build(lengths[:288])
	c.distances.build(lengths[288:])
	return c
})
