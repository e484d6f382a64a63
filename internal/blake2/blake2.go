// Package blake2 implements BLAKE2b and BLAKE2s (RFC 7693) with the salt, personalisation and tree
// parameters of the BLAKE2 paper, which golang.org/x/crypto does not offer.
package blake2

import (
	"encoding/binary"
	"hash"
)

// Variant is the size of a word in bytes, from which every other size follows.
type Variant int

// The two variants.
const (
	B Variant = 8
	S Variant = 4
)

// MaxSize is the size of the longest digest or key.
func (v Variant) MaxSize() int { return 8 * int(v) }

// SaltSize is the size of the longest salt or personalisation.
func (v Variant) SaltSize() int { return 2 * int(v) }

// Params select a hash function. The caller checks them against the variant's sizes.
type Params struct {
	Size                                byte
	Key, Salt, Person                   []byte
	Fanout, Depth, NodeDepth, InnerSize byte
	LeafSize                            uint32
	NodeOffset                          uint64 // 48 bits for BLAKE2s
	LastNode                            bool
}

// The initial state of BLAKE2b. That of BLAKE2s is the top half of each word.
var iv = [8]uint64{
	0x6a09e667f3bcc908, 0xbb67ae8584caa73b, 0x3c6ef372fe94f82b, 0xa54ff53a5f1d36f1,
	0x510e527fade682d1, 0x9b05688c2b3e6c1f, 0x1f83d9abfb41bd6b, 0x5be0cd19137e2179,
}

var schedule = [10][16]byte{
	{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15},
	{14, 10, 4, 8, 9, 15, 13, 6, 1, 12, 0, 2, 11, 7, 5, 3},
	{11, 8, 12, 0, 5, 2, 15, 13, 10, 14, 3, 6, 7, 1, 9, 4},
	{7, 9, 3, 1, 13, 12, 11, 14, 2, 6, 5, 10, 4, 0, 15, 8},
	{9, 0, 5, 7, 2, 4, 10, 15, 14, 1, 11, 12, 6, 8, 3, 13},
	{2, 12, 6, 10, 0, 11, 8, 3, 4, 13, 7, 5, 15, 14, 1, 9},
	{12, 5, 1, 15, 14, 13, 4, 10, 0, 7, 6, 3, 9, 2, 8, 11},
	{13, 11, 7, 14, 12, 1, 3, 9, 5, 0, 15, 4, 8, 6, 2, 10},
	{6, 15, 14, 9, 11, 3, 0, 8, 12, 2, 13, 7, 1, 4, 10, 5},
	{10, 2, 8, 4, 7, 6, 1, 5, 15, 11, 9, 14, 3, 12, 13, 0},
}

type word interface{ uint32 | uint64 }

// pick chooses by the size of W, at compile time.
func pick[W word](forB, forS int) int {
	if uint64(^W(0))>>32 != 0 {
		return forB
	}
	return forS
}

func load[W word](p []byte, i int) W {
	if pick[W](8, 4) == 8 {
		return W(binary.LittleEndian.Uint64(p[8*i:]))
	}
	return W(binary.LittleEndian.Uint32(p[4*i:]))
}

type state[W word] struct {
	h      [8]W
	count  uint64
	block  [128]byte
	filled int
}

type digest[W word] struct {
	state[W]
	initial  state[W]
	size     int
	lastNode bool
}

// New returns a hash, which is also a hash.Cloner.
func (v Variant) New(p Params) hash.Hash {
	block := make([]byte, 0, v.MaxSize())
	block = binary.LittleEndian.AppendUint32(append(block, p.Size, byte(len(p.Key)), p.Fanout, p.Depth), p.LeafSize)
	block = binary.LittleEndian.AppendUint64(block, p.NodeOffset)
	if v == S {
		block = block[:14]
	}
	block = append(block, p.NodeDepth, p.InnerSize)[:v.MaxSize()]
	copy(block[4*v:], p.Salt)
	copy(block[6*v:], p.Person)
	if v == S {
		return newDigest[uint32](p, block)
	}
	return newDigest[uint64](p, block)
}

func newDigest[W word](p Params, block []byte) *digest[W] {
	d := &digest[W]{size: int(p.Size), lastNode: p.LastNode}
	for i := range d.h {
		d.h[i] = W(iv[i]>>pick[W](0, 32)) ^ load[W](block, i)
	}
	if copy(d.block[:], p.Key) > 0 {
		d.filled = d.BlockSize()
	}
	d.initial = d.state
	return d
}

func (d *digest[W]) Size() int      { return d.size }
func (d *digest[W]) BlockSize() int { return pick[W](128, 64) }
func (d *digest[W]) Reset()         { d.state = d.initial }

func (d *digest[W]) Clone() (hash.Cloner, error) {
	clone := *d
	return &clone, nil
}

func (d *digest[W]) Write(p []byte) (int, error) {
	// A full block waits for more input, because the last one is treated differently.
	for rest := p; len(rest) > 0; {
		if d.filled == d.BlockSize() {
			d.compress(0, 0)
		}
		n := copy(d.block[d.filled:d.BlockSize()], rest)
		d.filled, rest = d.filled+n, rest[n:]
	}
	return len(p), nil
}

func (d *digest[W]) Sum(dst []byte) []byte {
	s := d.state
	clear(s.block[s.filled:])
	var lastNode W
	if d.lastNode {
		lastNode = ^lastNode
	}
	s.compress(^W(0), lastNode)
	for i := range d.size {
		dst = append(dst, byte(s.h[i/pick[W](8, 4)]>>(i%pick[W](8, 4)*8)))
	}
	return dst
}

// mix is half of the function G, for words of the given width, with rotations by r and s.
func mix[W word](a, b, c, d, m W, width, r, s int) (W, W, W, W) {
	a += b + m
	d ^= a
	d = d>>r | d<<(width-r)
	c += d
	b ^= c
	return a, b>>s | b<<(width-s), c, d
}

func (s *state[W]) compress(lastBlock, lastNode W) {
	s.count, s.filled = s.count+uint64(s.filled), 0
	var m [16]W
	for i := range m {
		m[i] = load[W](s.block[:], i)
	}
	n, r1, r2, r3, r4 := pick[W](64, 32), pick[W](32, 16), pick[W](24, 12), pick[W](16, 8), pick[W](63, 7)
	h, shift := &s.h, 64-n
	v0, v1, v2, v3, v4, v5, v6, v7 := h[0], h[1], h[2], h[3], h[4], h[5], h[6], h[7]
	v8, v9, v10, v11 := W(iv[0]>>shift), W(iv[1]>>shift), W(iv[2]>>shift), W(iv[3]>>shift)
	v12, v13 := W(iv[4]>>shift)^W(s.count), W(iv[5]>>shift)^W(s.count>>n)
	v14, v15 := W(iv[6]>>shift)^lastBlock, W(iv[7]>>shift)^lastNode
	for round := range pick[W](12, 10) {
		order := &schedule[round%10]
		v0, v4, v8, v12 = mix(v0, v4, v8, v12, m[order[0]%16], n, r1, r2)
		v0, v4, v8, v12 = mix(v0, v4, v8, v12, m[order[1]%16], n, r3, r4)
		v1, v5, v9, v13 = mix(v1, v5, v9, v13, m[order[2]%16], n, r1, r2)
		v1, v5, v9, v13 = mix(v1, v5, v9, v13, m[order[3]%16], n, r3, r4)
		v2, v6, v10, v14 = mix(v2, v6, v10, v14, m[order[4]%16], n, r1, r2)
		v2, v6, v10, v14 = mix(v2, v6, v10, v14, m[order[5]%16], n, r3, r4)
		v3, v7, v11, v15 = mix(v3, v7, v11, v15, m[order[6]%16], n, r1, r2)
		v3, v7, v11, v15 = mix(v3, v7, v11, v15, m[order[7]%16], n, r3, r4)
		v0, v5, v10, v15 = mix(v0, v5, v10, v15, m[order[8]%16], n, r1, r2)
		v0, v5, v10, v15 = mix(v0, v5, v10, v15, m[order[9]%16], n, r3, r4)
		v1, v6, v11, v12 = mix(v1, v6, v11, v12, m[order[10]%16], n, r1, r2)
		v1, v6, v11, v12 = mix(v1, v6, v11, v12, m[order[11]%16], n, r3, r4)
		v2, v7, v8, v13 = mix(v2, v7, v8, v13, m[order[12]%16], n, r1, r2)
		v2, v7, v8, v13 = mix(v2, v7, v8, v13, m[order[13]%16], n, r3, r4)
		v3, v4, v9, v14 = mix(v3, v4, v9, v14, m[order[14]%16], n, r1, r2)
		v3, v4, v9, v14 = mix(v3, v4, v9, v14, m[order[15]%16], n, r3, r4)
	}
	for i, v := range [...]W{v0 ^ v8, v1 ^ v9, v2 ^ v10, v3 ^ v11, v4 ^ v12, v5 ^ v13, v6 ^ v14, v7 ^ v15} {
		h[i] ^= v
	}
}
