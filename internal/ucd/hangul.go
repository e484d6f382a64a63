package ucd

import "strings"

// Hangul syllables are in no table: each is a leading consonant, a vowel and an optional trailing
// consonant, and its code point and name follow from those (Unicode, section 3.12).
const (
	syllableBase = 0xAC00
	leadBase     = 0x1100
	vowelBase    = 0x1161
	trailBase    = 0x11A7 // index 0 means no trailing consonant

	leadCount  = rune(len(leadNames))
	vowelCount = rune(len(vowelNames))
	trailCount = rune(len(trailNames))
)

var (
	leadNames  = [...]string{"G", "GG", "N", "D", "DD", "R", "M", "B", "BB", "S", "SS", "", "J", "JJ", "C", "K", "T", "P", "H"}
	vowelNames = [...]string{"A", "AE", "YA", "YAE", "EO", "E", "YEO", "YE", "O", "WA", "WAE", "OE", "YO", "U", "WEO", "WE",
		"WI", "YU", "EU", "YI", "I"}
	trailNames = [...]string{"", "G", "GG", "GS", "N", "NJ", "NH", "D", "L", "LG", "LM", "LB", "LS", "LT", "LP", "LH", "M",
		"B", "BS", "S", "SS", "NG", "J", "C", "K", "T", "P", "H"}
)

func isHangulSyllable(r rune) bool {
	return syllableBase <= r && r < syllableBase+leadCount*vowelCount*trailCount
}

func splitSyllable(r rune) (lead, vowel, trail rune) {
	r -= syllableBase
	return r / trailCount / vowelCount, r / trailCount % vowelCount, r % trailCount
}

func joinSyllable(lead, vowel, trail rune) rune {
	return syllableBase + (lead*vowelCount+vowel)*trailCount + trail
}

func appendJamo(runes []rune, syllable rune) []rune {
	lead, vowel, trail := splitSyllable(syllable)
	runes = append(runes, leadBase+lead, vowelBase+vowel)
	if trail != 0 {
		runes = append(runes, trailBase+trail)
	}
	return runes
}

func composeHangul(a, b rune) (rune, bool) {
	switch {
	case leadBase <= a && a < leadBase+leadCount && vowelBase <= b && b < vowelBase+vowelCount:
		return joinSyllable(a-leadBase, b-vowelBase, 0), true
	case isHangulSyllable(a) && (a-syllableBase)%trailCount == 0 && trailBase < b && b < trailBase+trailCount:
		return a + b - trailBase, true
	}
	return 0, false
}

func syllableName(r rune) string {
	lead, vowel, trail := splitSyllable(r)
	return leadNames[lead] + vowelNames[vowel] + trailNames[trail]
}

func syllableNamed(name string) (rune, bool) {
	var index [3]rune
	for i, names := range [...][]string{leadNames[:], vowelNames[:], trailNames[:]} {
		longest := -1
		for j, jamo := range names {
			if len(jamo) > longest && strings.HasPrefix(name, jamo) {
				index[i], longest = rune(j), len(jamo)
			}
		}
		if longest < 0 {
			return 0, false
		}
		name = name[longest:]
	}
	return joinSyllable(index[0], index[1], index[2]), name == ""
}
