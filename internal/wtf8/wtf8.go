// Package wtf8 reads and writes the encoding of taipan's text: UTF-8 extended to the surrogates.
//
// Each of U+D800 to U+DFFF takes three bytes like its neighbours, and a high surrogate followed by
// a low one stays two code points. Byte order is therefore code point order, and joining two
// strings never changes either. Ranging over such a string in Go misreads surrogates: use Runes.
package wtf8

import (
	"iter"
	"math/bits"
	"strings"
	"unicode/utf8"
)

// highBits selects the top bit of each byte of a word.
const highBits = 0x8080808080808080

// IsSurrogate reports whether r is in U+D800 to U+DFFF.
func IsSurrogate(r rune) bool { return r&^0x7FF == 0xD800 }

// IsContinuation reports whether b is a byte of a code point other than its first.
func IsContinuation(b byte) bool { return b&0xC0 == 0x80 }

// DecodeRune returns the first code point of s and its size in bytes. Like utf8.DecodeRuneInString,
// it returns (utf8.RuneError, 0) for an empty string and (utf8.RuneError, 1) for a malformed one.
func DecodeRune(s string) (r rune, size int) {
	if s != "" && s[0] < utf8.RuneSelf {
		return rune(s[0]), 1
	}
	return decodeWide(s)
}

func decodeWide(s string) (rune, int) {
	if len(s) >= 3 && s[0] == 0xED && IsContinuation(s[1]) && IsContinuation(s[2]) {
		return 0xD000 | rune(s[1]&0x3F)<<6 | rune(s[2]&0x3F), 3
	}
	return utf8.DecodeRuneInString(s)
}

// DecodeLastRune is DecodeRune for the last code point of s.
func DecodeLastRune(s string) (r rune, size int) {
	if s == "" {
		return utf8.RuneError, 0
	}
	start := len(s) - 1
	for start > 0 && len(s)-start < utf8.UTFMax && IsContinuation(s[start]) {
		start--
	}
	if r, size = DecodeRune(s[start:]); start+size != len(s) {
		return utf8.RuneError, 1
	}
	return r, size
}

// AppendRune appends the encoding of r to b.
func AppendRune(b []byte, r rune) []byte {
	if uint32(r) < utf8.RuneSelf {
		return append(b, byte(r))
	}
	return appendWide(b, r)
}

func appendWide(b []byte, r rune) []byte {
	if IsSurrogate(r) {
		return append(b, 0xED, 0x80|byte(r>>6)&0x3F, 0x80|byte(r)&0x3F)
	}
	return utf8.AppendRune(b, r)
}

// RuneCount returns the number of code points in s, which must be well formed.
func RuneCount(s string) int {
	n := len(s)
	if n < 8 {
		for _, b := range []byte(s) {
			n -= int(b &^ (b << 1) >> 7)
		}
		return n
	}
	last := Word(s[n-8:]) >> (8 * uint(-n&7)) // the bytes that the loop leaves, without those that it counts
	for ; len(s) > 8; s = s[8:] {
		if w := Word(s); w&highBits != 0 {
			n -= continuations(w)
		}
	}
	return n - continuations(last)
}

// continuations counts the continuation bytes in a word.
func continuations(w uint64) int { return bits.OnesCount64(w &^ (w << 1) & highBits) }

// Offset returns the byte offset of code point n of s, or len(s) if s is shorter.
func Offset(s string, n int) int {
	i := 0
	for ; n >= 8 && len(s)-i >= 8; i += 8 {
		n -= 8 - continuations(Word(s[i:]))
	}
	for ; i < len(s); i++ {
		if !IsContinuation(s[i]) {
			if n == 0 {
				break
			}
			n--
		}
	}
	return i
}

// IsASCII reports whether every byte of s is below 0x80.
func IsASCII(s string) bool { return ASCIIPrefix(s) == len(s) }

// ASCIIPrefix returns the number of ASCII bytes that s starts with.
func ASCIIPrefix(s string) int {
	rest := s
	for len(rest) >= 32 && (Word(rest)|Word(rest[8:])|Word(rest[16:])|Word(rest[24:]))&highBits == 0 {
		rest = rest[32:]
	}
	for len(rest) >= 8 && Word(rest)&highBits == 0 {
		rest = rest[8:]
	}
	i := len(s) - len(rest)
	for i < len(s) && s[i] < utf8.RuneSelf {
		i++
	}
	return i
}

// IndexSurrogate returns the byte offset of the first surrogate in s, or -1 if s is plain UTF-8.
func IndexSurrogate(s string) int {
	for i := 0; ; i++ {
		n := strings.IndexByte(s[i:], 0xED)
		if n < 0 {
			return -1
		}
		if i += n; i+1 < len(s) && s[i+1] >= 0xA0 {
			return i
		}
	}
}

// Runes yields the byte offset and value of each code point of s.
func Runes(s string) iter.Seq2[int, rune] {
	return func(yield func(int, rune) bool) {
		for i := 0; i < len(s); {
			r, size := DecodeRune(s[i:])
			if !yield(i, r) {
				return
			}
			i += size
		}
	}
}

// Word returns the first eight bytes of s, in little-endian order. The compiler makes it one load.
func Word(s string) uint64 {
	_ = s[7]
	return uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
		uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
}
