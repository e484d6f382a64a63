package ucd

import (
	"fmt"
	"strings"
)

// A Version is an edition of the database.
type Version uint8

// The versions that unicodedata offers.
const (
	Current Version = iota
	V3_2
)

func (v Version) String() string {
	if v == V3_2 {
		return "3.2.0"
	}
	return currentVersion
}

// Properties are what unicodedata reports about a code point.
type Properties struct {
	Category       string
	Bidirectional  string
	EastAsianWidth string
	Numeric        float64
	IsNumeric      bool
	Mirrored       bool
	Combining      uint8
	Decimal        int8  // -1 if there is no such value
	Digit          int8  // likewise
	unstable       uint8 // a bit for each Form that may change the code point, or join it to another
}

// Properties returns the record for r, which is shared and must not be changed.
func (v Version) Properties(r rune) *Properties {
	if v == V3_2 {
		return &propertyRecords[oldPropertyTrie.get(r)]
	}
	return &propertyRecords[propertyTrie.get(r)]
}

// predates reports whether v is an old version in which r was not assigned.
func (v Version) predates(r rune) bool {
	return v == V3_2 && v.Properties(r).Category == "Cn"
}

// Decomposition returns the decomposition of r as UnicodeData.txt spells it.
func (v Version) Decomposition(r rune) string {
	tag, parts := v.decomposition(r)
	if isHangulSyllable(r) {
		parts = appendJamo(nil, r)
	}
	var fields []string
	if tag != "" {
		fields = append(fields, tag)
	}
	for _, part := range parts {
		fields = append(fields, fmt.Sprintf("%04X", part))
	}
	return strings.Join(fields, " ")
}

// decomposition returns one step of the decomposition of r. A canonical one has no tag.
func (v Version) decomposition(r rune) (tag string, parts []rune) {
	i := int(decompositionTrie.get(r))
	if i == 0 || v.predates(r) {
		return "", nil
	}
	header := decompositions[i]
	return decompositionTags[header>>8], decompositions[i+1:][:header&0xFF]
}
