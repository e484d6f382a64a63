package lzma

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// rangeEncoder writes bits. A carry is added into the bytes already in out.
type rangeEncoder struct {
	out   []byte
	low   uint64
	width uint32
}

func (r *rangeEncoder) start() { r.out, r.low, r.width = append(r.out[:0], 0), 0, math.MaxUint32 }

func (r *rangeEncoder) shift() {
	for i, carry := len(r.out)-1, r.low >= 1<<32; carry; i-- {
		r.out[i]++
		carry = r.out[i] == 0
	}
	r.out = append(r.out, byte(r.low>>24))
	r.low, r.width = r.low&0xffffff<<8, r.width<<8
}

func (r *rangeEncoder) finish() {
	for range 4 {
		r.shift()
	}
}

// takeSettled moves to dst the output that no carry can reach.
func (r *rangeEncoder) takeSettled(dst []byte) []byte {
	n := len(r.out) - 1
	for n > 0 && r.out[n] == 0xff {
		n--
	}
	dst = append(dst, r.out[:n]...)
	r.out = append(r.out[:0], r.out[n:]...)
	return dst
}

// flag writes one bit and returns it.
func (r *rangeEncoder) flag(c *chance, set bool) bool {
	if bound := c.split(r.width); set {
		r.low, r.width = r.low+uint64(bound), r.width-bound
		c.sawOne()
	} else {
		r.width = bound
		c.sawZero()
	}
	if r.width < 1<<24 {
		r.shift()
	}
	return set
}

// tree writes the low n bits of value, highest first.
func (r *rangeEncoder) tree(chances []chance, value uint32, n int) {
	for value |= 1 << n; n > 0; n-- {
		r.flag(&chances[value>>n], value>>(n-1)&1 != 0)
	}
}

func (r *rangeEncoder) reversedTree(chances []chance, value uint32, n int) {
	r.tree(chances, bits.Reverse32(value)>>(32-n), n)
}

func (r *rangeEncoder) direct(value uint32, n int) {
	for ; n > 0; n-- {
		r.width /= 2
		if r.low += uint64(value >> (n - 1) & 1 * r.width); r.width < 1<<24 {
			r.shift()
		}
	}
}

func (r *rangeEncoder) length(m *lengthModel, length int, phase int64) {
	switch n := uint32(length - minMatch); {
	case !r.flag(&m.notLow, n >= 8):
		r.tree(m.low[phase][:], n, 3)
	case !r.flag(&m.notMiddle, n >= 16):
		r.tree(m.middle[phase][:], n-8, 3)
	default:
		r.tree(m.high[:], n-16, 8)
	}
}

// match is a candidate. Its distance is less one, as in the stream.
type match struct {
	length   int
	distance uint32
}

// gain estimates the bits that a match at a new distance saves, in units of about one.
func (m match) gain() int { return 5*m.length - bits.Len32(m.distance) - 8 }

// finder finds earlier occurrences of text, through chains of positions with the same hash.
type finder struct {
	text            []byte
	dictSize, depth int
	enough          int      // a match this long ends the search
	heads           []uint32 // by hash: the latest position, plus one
	links           []uint32 // by position: the one before with the same hash, plus one
}

func commonPrefix(a, b []byte) int {
	n := 0
	for ; n+8 <= len(b); n += 8 {
		if diff := binary.LittleEndian.Uint64(a[n:]) ^ binary.LittleEndian.Uint64(b[n:]); diff != 0 {
			return n + bits.TrailingZeros64(diff)/8
		}
	}
	for n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

func (f *finder) ahead(at int) []byte { return f.text[at:min(at+maxMatch, len(f.text))] }

// find returns the best match for the text at a position, or a zero one.
func (f *finder) find(at int) (best match) {
	want := f.ahead(at)
	if len(want) < 4 {
		return best
	}
	if size := min(len(f.text), f.dictSize, 1<<20); len(f.heads) < size/2 {
		f.heads, f.links = make([]uint32, 1<<bits.Len(uint(size))), f.links[:0]
	}
	for i := len(f.links); i <= at; i++ {
		head := &f.heads[uint64(binary.LittleEndian.Uint32(f.text[i:])*2654435761)*uint64(len(f.heads))>>32]
		f.links, *head = append(f.links, *head), uint32(i+1)
	}
	for link, tries := int(f.links[at]), f.depth; link > 0 && at-link < f.dictSize && tries > 0; tries-- {
		if old := f.text[link-1:]; old[best.length] == want[best.length] {
			if m := (match{commonPrefix(old, want), uint32(at - link)}); m.length > best.length && m.gain() > best.gain() {
				if best = m; m.length >= min(f.enough, len(want)) {
					break
				}
			}
		}
		link = int(f.links[link-1])
	}
	return best
}

// slide drops the first n bytes of text.
func (f *finder) slide(n int) {
	f.text = append(f.text[:0], f.text[n:]...)
	f.links = append(f.links[:0], f.links[min(n, len(f.links)):]...)
	for _, table := range [...][]uint32{f.heads, f.links} {
		for i, link := range table {
			table[i] = link - min(link, uint32(n))
		}
	}
}

const (
	maxChunkPacked = 1 << 16
	maxChunkSize   = 1 << 21
)

// rawEncoder writes LZMA1 or LZMA2.
type rawEncoder struct {
	model
	finder
	coder    rangeEncoder
	at       int // in text
	position int64
	next     match // found while looking ahead
	haveNext bool

	chunked   bool // LZMA2
	chunkSize int  // input in the current chunk
	chunkKind byte // what the next compressed chunk must reset
}

func newRawEncoder(f Filter) *rawEncoder {
	e := &rawEncoder{chunked: f.ID == FilterLZMA2, chunkKind: chunkFirst}
	e.finder = finder{dictSize: int(f.DictSize), enough: int(f.NiceLen), depth: int(f.Depth)}
	if f.Depth == 0 {
		e.depth = 16 + e.enough/2
	}
	e.reset(f.properties())
	e.coder.start()
	return e
}

// encode takes more input, which is the last if final, and appends what output is ready.
func (e *rawEncoder) encode(dst, src []byte, final bool) []byte {
	for more := true; more; {
		if excess := e.at - e.dictSize - maxChunkPacked; excess > max(e.dictSize/2, 1<<20) {
			e.slide(excess)
			e.at -= excess
		}
		n := min(len(src), 1<<20)
		e.text, src = append(e.text, src[:n]...), src[n:]
		end := len(e.text)
		if more = len(src) > 0; more || !final {
			end -= maxMatch + 1
		}
		for e.at < end {
			n := e.symbol()
			e.at, e.position, e.chunkSize = e.at+n, e.position+int64(n), e.chunkSize+n
			if e.chunked && (len(e.coder.out) > maxChunkPacked-2*maxSymbolBytes || e.chunkSize > maxChunkSize-maxMatch) {
				dst = e.endChunk(dst)
			}
		}
	}
	switch {
	case final && e.chunked:
		return append(e.endChunk(dst), chunkEnd)
	case final:
		e.newMatch(match{minMatch, endMarker})
		e.coder.finish()
		return append(dst, e.coder.out...)
	case e.chunked:
		return dst
	}
	return e.coder.takeSettled(dst)
}

func (e *rawEncoder) endChunk(dst []byte) []byte {
	if e.chunkSize == 0 {
		return dst
	}
	e.coder.finish()
	if size := e.chunkSize - 1; len(e.coder.out) <= size {
		dst = binary.BigEndian.AppendUint16(append(dst, e.chunkKind|byte(size>>16)), uint16(size))
		dst = binary.BigEndian.AppendUint16(dst, uint16(len(e.coder.out)-1))
		if e.chunkKind >= chunkNewProperties {
			dst = append(dst, e.pack())
		}
		dst, e.chunkKind = append(dst, e.coder.out...), chunkPacked
	} else {
		kind := byte(chunkStored)
		if e.chunkKind == chunkFirst {
			kind, e.chunkKind = chunkStoredFirst, chunkNewProperties
		}
		dst = binary.BigEndian.AppendUint16(append(dst, kind), uint16(size))
		dst, e.chunkKind = append(dst, e.text[e.at-e.chunkSize:e.at]...), max(e.chunkKind, chunkNewState)
		e.reset(e.properties)
	}
	e.coder.start()
	e.chunkSize = 0
	return dst
}

// bestRecent returns the longest match at one of the recent distances, and which that is.
func (e *rawEncoder) bestRecent(at int) (length, which int) {
	want := e.ahead(at)
	for i, distance := range e.recent {
		if from := at - 1 - int(distance); from >= 0 {
			if n := commonPrefix(e.text[from:], want); n > length && n >= minMatch {
				length, which = n, i
			}
		}
	}
	return length, which
}

// symbol writes a literal or a match, and returns the input that it covers.
func (e *rawEncoder) symbol() int {
	best := e.next
	if !e.haveNext {
		best = e.find(e.at)
	}
	e.haveNext = false
	if length, which := e.bestRecent(e.at); length > 0 && 5*length-4 >= best.gain() {
		e.recentMatch(length, which)
		return length
	}
	if best.gain() <= 0 {
		e.literal()
		return 1
	}
	if best.length < e.enough {
		e.next = e.find(e.at + 1)
		if length, _ := e.bestRecent(e.at + 1); max(e.next.gain(), 5*length-4) > best.gain()+1 {
			e.haveNext = true
			e.literal()
			return 1
		}
	}
	e.newMatch(best)
	return best.length
}

func (e *rawEncoder) phase() int64 { return e.position & (1<<e.pb - 1) }

func (e *rawEncoder) literal() {
	e.coder.flag(&e.isMatch[e.state][e.phase()], false)
	var previous byte
	if e.at > 0 {
		previous = e.text[e.at-1]
	}
	chances, c := e.literalChances(e.position, previous), uint32(e.text[e.at])|256
	guess, guessing := uint32(0), e.state >= matchState
	if guessing {
		guess = uint32(e.text[e.at-1-int(e.recent[0])])
	}
	for i := 7; i >= 0; i-- {
		node, bit := c>>(i+1), c>>i&1
		if expected := guess >> i & 1; guessing {
			node, guessing = node+(1+expected)<<8, bit == expected
		}
		e.coder.flag(&chances[node], bit != 0)
	}
	e.afterLiteral()
}

func (e *rawEncoder) newMatch(m match) {
	r := &e.coder
	r.flag(&e.isMatch[e.state][e.phase()], true)
	r.flag(&e.isRecent[e.state], false)
	r.length(&e.newLength, m.length, e.phase())
	slot, extra := m.distance, bits.Len32(m.distance)-2
	if extra > 0 {
		slot = uint32(2*extra) + m.distance>>extra
	}
	r.tree(e.slot[min(m.length-minMatch, 3)][:], slot, 6)
	if slot >= 14 {
		r.direct(m.distance>>4, extra-4)
		r.reversedTree(e.align[:], m.distance, 4)
	} else if slot >= 4 {
		r.reversedTree(e.near[m.distance>>extra<<extra-slot:], m.distance, extra)
	}
	e.promote(3, m.distance)
	e.advance(7, 10)
}

func (e *rawEncoder) recentMatch(length, which int) {
	r := &e.coder
	r.flag(&e.isMatch[e.state][e.phase()], true)
	r.flag(&e.isRecent[e.state], true)
	if !r.flag(&e.notFirst[e.state], which > 0) {
		r.flag(&e.isLong[e.state][e.phase()], true)
	} else if r.flag(&e.notSecond[e.state], which > 1) {
		r.flag(&e.notThird[e.state], which > 2)
	}
	r.length(&e.recentLength, length, e.phase())
	e.promote(which, e.recent[which])
	e.advance(8, 11)
}
