package regex

import (
	"math"
	"math/bits"
	"strings"
	"unicode/utf8"

	"github.com/taipan-py/taipan/internal/ucd"
	"github.com/taipan-py/taipan/internal/wtf8"
)

// unbounded stands for no limit on a count or a width.
const unbounded = math.MaxInt

// endOfText is the "byte" that follows a subject.
const endOfText = 256

// A byteSet is a set of bytes and endOfText. Under Text it never holds a continuation byte, so
// a position whose byte is in a set is the start of a character.
type byteSet [5]uint64

func (s *byteSet) add(b int)      { s[b>>6] |= 1 << (b & 63) }
func (s *byteSet) has(b int) bool { return s[b>>6]>>(b&63)&1 != 0 }

// allows reports whether the set has what text holds at pos.
func (s *byteSet) allows(text string, pos int) bool {
	if uint(pos) < uint(len(text)) {
		b := text[pos]
		return s[b>>6]>>(b&63)&1 != 0
	}
	return s[endOfText>>6] != 0
}

func (s byteSet) union(t byteSet) byteSet {
	for i := range s {
		s[i] |= t[i]
	}
	return s
}

func (s byteSet) intersects(t byteSet) bool {
	for i := range s {
		if s[i]&t[i] != 0 {
			return true
		}
	}
	return false
}

// only returns the set's member if it has just one, and -1 otherwise.
func (s byteSet) only() int {
	count, member := 0, 0
	for i, word := range s {
		if word != 0 {
			count, member = count+bits.OnesCount64(word), i<<6+bits.TrailingZeros64(word)
		}
	}
	if count != 1 {
		return -1
	}
	return member
}

// anything returns the set that allows every character boundary.
func anything(encoding Encoding) byteSet {
	s := byteSet{math.MaxUint64, math.MaxUint64, math.MaxUint64, math.MaxUint64, 1}
	if encoding == Text {
		s[0x80>>6] = 0
	}
	return s
}

// What the first byte of a character says about its being in a charSet.
const (
	absent  = iota
	present // and the character is this one byte
	decode  // ask contains
)

// Values of charSet.stop that are not bytes.
const (
	stopNever   = -1
	stopVarious = -2
)

// A charSet is whatever matches exactly one character.
type charSet struct {
	table    [256]uint8
	contains func(r rune) bool
	first    byteSet
	stop     int  // the only character that is absent, if a byte search can find it
	wide     bool // some entry of the table is decode
}

// A reach says which characters beyond ASCII a set may hold.
type reach uint8

const (
	reachSome reach = iota
	reachNone
	reachAll
)

func newCharSet(contains func(rune) bool, beyondASCII reach, encoding Encoding) *charSet {
	s := &charSet{contains: contains, stop: stopNever, wide: encoding == Text && beyondASCII != reachNone}
	for b := range s.table {
		switch {
		case b >= utf8.RuneSelf && encoding == Text:
			if !s.wide || wtf8.IsContinuation(byte(b)) {
				continue
			}
			s.table[b] = decode
		case b >= utf8.RuneSelf && beyondASCII == reachAll, (b < utf8.RuneSelf || beyondASCII == reachSome) && contains(rune(b)):
			s.table[b] = present
		default:
			if s.stop == stopNever {
				s.stop = b
			} else {
				s.stop = stopVarious
			}
			continue
		}
		s.first.add(b)
	}
	if encoding == Text && beyondASCII != reachAll {
		s.stop = stopVarious
	}
	return s
}

// step returns the position after the character at pos, or -1 if that is not in the set.
func (s *charSet) step(text string, pos int) int {
	if uint(pos) < uint(len(text)) && s.table[text[pos]] == present {
		return pos + 1
	}
	return s.stepWide(text, pos)
}

func (s *charSet) stepWide(text string, pos int) int {
	if pos < len(text) && s.table[text[pos]] == decode {
		if r, size := wtf8.DecodeRune(text[pos:]); s.contains(r) {
			return pos + size
		}
	}
	return -1
}

// take passes at most limit characters of the set. It returns where it stopped and how many it passed.
func (s *charSet) take(text string, pos, limit int) (end, count int) {
	for ; count < limit; count++ {
		next := s.step(text, pos)
		if next < 0 {
			break
		}
		pos = next
	}
	return pos, count
}

// skip passes all characters of the set from pos on.
func (s *charSet) skip(text string, pos int) int {
	if s.stop != stopVarious {
		if s.stop != stopNever {
			if n := strings.IndexByte(text[pos:], byte(s.stop)); n >= 0 {
				return pos + n
			}
		}
		return len(text)
	}
	for {
		for uint(pos) < uint(len(text)) && s.table[text[pos]] == present {
			pos++
		}
		if !s.wide {
			return pos
		}
		next := s.stepWide(text, pos)
		if next < 0 {
			return pos
		}
		pos = next
	}
}

// Sizes, in code words, of the parts of sreCharset and sreBigCharset.
const (
	bitmapWords     = 256 / 32
	blockIndexWords = 256 / 4
)

// inSet runs validated set code.
func inSet(code []uint32, r rune) bool {
	c, member := uint32(r), true
	for {
		var found bool
		switch code[0] {
		case sreFailure:
			return !member
		case sreNegate:
			member, code = !member, code[1:]
		case sreLiteral:
			found, code = c == code[1], code[2:]
		case sreCategory:
			found, code = inCategory(code[1], r), code[2:]
		case sreRange:
			found, code = code[1] <= c && c <= code[2], code[3:]
		case sreRangeUniIgnore:
			upper := uint32(ucd.To(ucd.UpperCase, r))
			found, code = code[1] <= c && c <= code[2] || code[1] <= upper && upper <= code[2], code[3:]
		case sreCharset:
			found, code = c < 256 && inBitmap(code[1:], c), code[1+bitmapWords:]
		case sreBigCharset:
			blocks := code[2+blockIndexWords:]
			found = c < 0x10000 && inBitmap(blocks[blockNumber(code[2:], c>>8)*bitmapWords:], c&0xFF)
			code = blocks[code[1]*bitmapWords:]
		}
		if found {
			return member
		}
	}
}

func inBitmap(bitmap []uint32, c uint32) bool { return bitmap[c>>5]>>(c&31)&1 != 0 }

// blockNumber reads byte i of words, which were cast from bytes on a little-endian machine.
func blockNumber(words []uint32, i uint32) uint32 { return words[i>>2] >> (i & 3 * 8) & 0xFF }

func inCategory(category uint32, r rune) (found bool) {
	switch category &^ 1 {
	case categoryDigit:
		found = '0' <= r && r <= '9'
	case categorySpace:
		found = r == ' ' || '\t' <= r && r <= '\r'
	case categoryWord, categoryLocWord:
		found = r < utf8.RuneSelf && isWord(r)
	case categoryLineBreak:
		found = r == '\n'
	case categoryUniDigit:
		found = ucd.Is(ucd.Decimal, r)
	case categoryUniSpace:
		found = ucd.Is(ucd.Space, r)
	case categoryUniWord:
		found = isWord(r)
	case categoryUniLineBreak:
		found = ucd.Is(ucd.LineBreak, r)
	}
	return found != (category&1 != 0)
}

func isWord(r rune) bool { return r == '_' || ucd.Is(ucd.Alnum, r) }

// LowerASCII is the case folding of re.ASCII.
func LowerASCII(r rune) rune {
	if 'A' <= r && r <= 'Z' {
		return r + 'a' - 'A'
	}
	return r
}

// LowerUnicode is the case folding of re.UNICODE.
func LowerUnicode(r rune) rune { return ucd.To(ucd.LowerCase, r) }

func upperASCII(r rune) rune {
	if 'a' <= r && r <= 'z' {
		return r - 'a' + 'A'
	}
	return r
}
