package wtf8

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestRandomText(t *testing.T) {
	alphabet := []rune{0, 'a', 'b', 0x7F, 0x80, 0x7FF, 0x800, 0xD7FF, 0xD800, 0xDC00, 0xDFFF, 0xFFFF, 0x10000, 0x10FFFF}
	rng := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		var runes []rune
		var offsets []int
		var b []byte
		letters, ascii, surrogate := 1+rng.IntN(len(alphabet)), 0, -1
		for range rng.IntN(70) {
			r := alphabet[rng.IntN(letters)]
			if r < 0x80 && ascii == len(b) {
				ascii++
			}
			if IsSurrogate(r) && surrogate < 0 {
				surrogate = len(b)
			}
			runes, offsets, b = append(runes, r), append(offsets, len(b)), AppendRune(b, r)
		}
		s := string(b)
		if RuneCount(s) != len(runes) || ASCIIPrefix(s) != ascii || IndexSurrogate(s) != surrogate {
			t.Fatalf("%q: count %d, ASCII prefix %d, surrogate at %d", s, RuneCount(s), ASCIIPrefix(s), IndexSurrogate(s))
		}
		var decoded []rune
		for _, r := range Runes(s) {
			decoded = append(decoded, r)
		}
		if !slices.Equal(decoded, runes) {
			t.Fatalf("%q decodes to %x, want %x", s, decoded, runes)
		}
		for i, offset := range append(offsets, len(s)) {
			if got := Offset(s, i); got != offset {
				t.Fatalf("Offset(%q, %d) = %d, want %d", s, i, got, offset)
			}
			if r, size := DecodeLastRune(s[:offset]); i > 0 && (r != runes[i-1] || offset-size != offsets[i-1]) {
				t.Fatalf("DecodeLastRune(%q) = %x, %d", s[:offset], r, size)
			}
		}
	}
}
