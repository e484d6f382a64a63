package textops

import (
	"encoding/binary"
	"unicode/utf8"

	"github.com/taipan-py/taipan/internal/ucd"
	"github.com/taipan-py/taipan/internal/wtf8"
)

// A Casing is a way of changing the case of a string, named after its method.
type Casing uint8

// The casings.
const (
	Lower Casing = iota
	Upper
	CaseFold
	Capitalize
	Title
	SwapCase
)

// AppendCased appends s in the given casing. Only under Unicode can its size change.
func (a Alphabet) AppendCased(out []byte, s string, casing Casing) []byte {
	if casing <= CaseFold {
		return a.appendUniform(out, s, casing)
	}
	var previous ucd.Class
	for i := 0; i < len(s); {
		class, size := a.first(s[i:])
		to := ucd.LowerCase
		switch {
		case casing == SwapCase && class&ucd.Lower != 0:
			to = ucd.UpperCase
		case casing == Capitalize && i == 0, casing == Title && previous&ucd.Cased == 0:
			to = ucd.TitleCase
		}
		switch b := s[i]; {
		case size == 1 && class&ucd.Cased == 0:
			out = append(out, b)
		case class&ucd.Cased == 0, casing == SwapCase && class&ucd.Title != 0:
			out = append(out, s[i:i+size]...)
		case b >= utf8.RuneSelf:
			out, _ = ucd.AppendCase(out, to, s, i)
		case to == ucd.UpperCase || to == ucd.TitleCase:
			out = append(out, b&^caseBit)
		default:
			out = append(out, b|caseBit)
		}
		previous, i = class, i+size
	}
	return out
}

// caseBit is all that tells a small ASCII letter from its capital.
const caseBit = 0x20

// appendUniform is AppendCased for the casings that treat every character alike.
func (a Alphabet) appendUniform(out []byte, s string, casing Casing) []byte {
	to, from := [...]ucd.Case{Lower: ucd.LowerCase, Upper: ucd.UpperCase, CaseFold: ucd.FoldedCase}[casing], byte('A')
	if casing == Upper {
		from = 'a'
	}
	if a != Unicode {
		return appendFlipped(out, s, from)
	}
	for i := 0; i < len(s); {
		if s[i] >= utf8.RuneSelf {
			out, i = ucd.AppendCase(out, to, s, i)
			continue
		}
		end := i + wtf8.ASCIIPrefix(s[i:])
		out, i = appendFlipped(out, s[i:end], from), end
	}
	return out
}

// appendFlipped appends s with the case of the 26 letters that start at from changed, eight bytes at a time.
func appendFlipped(out []byte, s string, from byte) []byte {
	const high = 0x80 * ones
	atLeast, beyond := uint64(0x80-from)*ones, uint64(0x80-from-26)*ones // each carries into a byte's top bit
	for ; len(s) >= 8; s = s[8:] {
		w := wtf8.Word(s)
		letters := (w&^high + atLeast) &^ (w&^high + beyond) &^ w & high
		out = binary.LittleEndian.AppendUint64(out, w^letters>>2)
	}
	for _, b := range []byte(s) {
		if b-from < 26 {
			b ^= caseBit
		}
		out = append(out, b)
	}
	return out
}

// IsOnlyCase reports whether s has cased characters and all of them are in class.
func (a Alphabet) IsOnlyCase(s string, class ucd.Class) bool {
	first := a.span(s, ucd.Cased, false)
	return first < len(s) && first+a.span(s[first:], ucd.Cased&^class, false) == len(s)
}

// IsTitle reports whether s has cased characters, and capitals exactly where runs of them start.
func (a Alphabet) IsTitle(s string) bool {
	inWord, found := false, false
	for s != "" {
		class, size := a.first(s)
		cased := class&ucd.Cased != 0
		if cased && (class&ucd.Lower != 0) != inWord {
			return false
		}
		inWord, found, s = cased, found || cased, s[size:]
	}
	return found
}
