package ucd

import (
	"slices"

	"github.com/taipan-py/taipan/internal/wtf8"
)

// A Case selects a case mapping.
type Case uint8

// The case mappings.
const (
	LowerCase Case = iota
	UpperCase
	TitleCase
	FoldedCase
)

const (
	capitalSigma = 'Σ'
	finalSigma   = 'ς'
)

type caseExpansion struct {
	r  rune
	to [4]string // by Case
}

// To returns the first code point of the full mapping of r, which is what re compares.
func To(c Case, r rune) rune {
	return r + classRecords[classTrie.get(r)].delta[c]
}

// AppendCase appends the full mapping of the code point at offset i of s, and returns the offset of
// the next one. The rest of s decides which form a lowered sigma takes.
func AppendCase(b []byte, c Case, s string, i int) (_ []byte, next int) {
	r, size := wtf8.DecodeRune(s[i:])
	next = i + size
	record := &classRecords[classTrie.get(r)]
	if record.class&expands != 0 {
		n, _ := slices.BinarySearchFunc(caseExpansions[:], r, func(e caseExpansion, r rune) int { return int(e.r - r) })
		return append(b, caseExpansions[n].to[c]...), next
	}
	if r == capitalSigma && c == LowerCase && endsCased(s[:i]) && !startsCased(s[next:]) {
		return wtf8.AppendRune(b, finalSigma), next
	}
	return wtf8.AppendRune(b, r+record.delta[c]), next
}

func startsCased(s string) bool {
	for _, r := range wtf8.Runes(s) {
		if !Is(caseIgnorable, r) {
			return Is(Cased, r)
		}
	}
	return false
}

func endsCased(s string) bool {
	for s != "" {
		r, size := wtf8.DecodeLastRune(s)
		if !Is(caseIgnorable, r) {
			return Is(Cased, r)
		}
		s = s[:len(s)-size]
	}
	return false
}
