package textops

import (
	"unicode/utf8"

	"github.com/taipan-py/taipan/internal/ucd"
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
	if a != Unicode && casing <= CaseFold {
		from := byte('A')
		if casing == Upper {
			from = 'a'
		}
		out = append(out, s...)
		flipLetters(out[len(out)-len(s):], from)
		return out
	}
	var previous ucd.Class
	for i := 0; i < len(s); {
		class, size := a.first(s[i:])
		to := ucd.LowerCase
		switch {
		case casing == Upper, casing == SwapCase && class&ucd.Lower != 0:
			to = ucd.UpperCase
		case casing == CaseFold:
			to = ucd.FoldedCase
		case casing == Capitalize && i == 0, casing == Title && previous&ucd.Cased == 0:
			to = ucd.TitleCase
		}
		switch b := s[i]; {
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

// flipLetters changes the case of the 26 letters that start at from.
func flipLetters(b []byte, from byte) {
	for i, c := range b {
		var flip byte
		if c-from < 26 {
			flip = caseBit
		}
		b[i] = c ^ flip
	}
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
