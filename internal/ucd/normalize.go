package ucd

import (
	"slices"

	"github.com/taipan-py/taipan/internal/wtf8"
)

// A Form is a normalization form of Unicode Standard Annex 15.
type Form uint8

// The normalization forms.
const (
	NFC Form = iota
	NFD
	NFKC
	NFKD
)

// Normalize returns s in the given form, under the current version.
func Normalize(form Form, s string) string { return Current.Normalize(form, s) }

// Normalize returns s in the given form.
func (v Version) Normalize(form Form, s string) string {
	if wtf8.IsASCII(s) || v == Current && isSurelyNormal(form, s) {
		return s
	}
	runes := make([]rune, 0, len(s))
	for _, r := range wtf8.Runes(s) {
		runes = v.appendDecomposed(runes, r, form == NFKC || form == NFKD)
	}
	orderMarks(runes)
	if form == NFC || form == NFKC {
		runes = compose(runes)
	}
	b := make([]byte, 0, len(s))
	for _, r := range runes {
		b = wtf8.AppendRune(b, r)
	}
	return string(b)
}

// isSurelyNormal is the annex's quick check, with "maybe" counted as "no".
func isSurelyNormal(form Form, s string) bool {
	var previous uint8
	for _, r := range wtf8.Runes(s) {
		p := Current.Properties(r)
		if p.unstable>>form&1 != 0 || p.Combining != 0 && p.Combining < previous {
			return false
		}
		previous = p.Combining
	}
	return true
}

func (v Version) appendDecomposed(runes []rune, r rune, compatibility bool) []rune {
	if isHangulSyllable(r) {
		return appendJamo(runes, r)
	}
	if v == V3_2 {
		for _, corrected := range oldDecompositions {
			if corrected[0] == r {
				return append(runes, corrected[1])
			}
		}
	}
	tag, parts := v.decomposition(r)
	if parts == nil || tag != "" && !compatibility {
		return append(runes, r)
	}
	for _, part := range parts {
		runes = v.appendDecomposed(runes, part, compatibility)
	}
	return runes
}

func combining(r rune) int { return int(Current.Properties(r).Combining) }

// orderMarks sorts each run of combining marks by class.
func orderMarks(runes []rune) {
	for start := 0; start < len(runes); start++ {
		end := start
		for end < len(runes) && combining(runes[end]) != 0 {
			end++
		}
		if end-start > 1 {
			slices.SortStableFunc(runes[start:end], func(a, b rune) int { return combining(a) - combining(b) })
		}
		start = end
	}
}

// compose joins, in place, each code point to the last starter if no mark between them blocks it.
func compose(runes []rune) []rune {
	out := runes[:0]
	starter, previousClass := -1, 0
	for _, r := range runes {
		p := Current.Properties(r)
		class := int(p.Combining)
		if starter >= 0 && p.unstable>>NFC&1 != 0 && (starter == len(out)-1 || previousClass < class) {
			if joined, ok := composePair(out[starter], r); ok {
				out[starter] = joined
				continue
			}
		}
		if class == 0 {
			starter = len(out)
		}
		out, previousClass = append(out, r), class
	}
	return out
}

// composePair searches compositions, whose entries pack the pair and its result in 21 bits each.
func composePair(a, b rune) (rune, bool) {
	const runeBits = 21
	pair := uint64(a)<<runeBits | uint64(b)
	if i, _ := slices.BinarySearch(compositions[:], pair<<runeBits); i < len(compositions) && compositions[i]>>runeBits == pair {
		return rune(compositions[i] & (1<<runeBits - 1)), true
	}
	return composeHangul(a, b)
}
