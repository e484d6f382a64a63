package ucd

import (
	_ "embed"
	"fmt"
	"sort"
	"strconv"
	"strings"
)

// nameData is searched where it lies, so only the pages that a look-up touches are ever read.
// It has three parts, all big-endian:
//
//	nameBlockCount uint32s  the offset of each block among the entries
//	namedRuneCount uint16s  entry numbers, in code point order
//	entries, sorted by name bytes shared with the previous name (1), bytes that follow (1),
//	                        code (3), the rest of the name
//
// The first entry of a block shares nothing.
//
//go:embed names.bin
var nameData string

const (
	namesPerBlock = 16
	byCodeStart   = 4 * nameBlockCount
	entriesStart  = byCodeStart + 2*namedRuneCount
	entryHeader   = 5

	aliasCode    = 1 << 21 // the rest of the code is a code point
	sequenceCode = 1 << 22 // the rest of the code indexes namedSequences

	syllablePrefix  = "HANGUL SYLLABLE "
	ideographPrefix = "CJK UNIFIED IDEOGRAPH-"
	tangutPrefix    = "TANGUT IDEOGRAPH-" // Python 3.14 looks these names up but does not report them
)

// A nameEntries is nameData from the start of some entry.
type nameEntries string

func nameBlock(i int) nameEntries {
	return nameEntries(nameData[entriesStart+bigEndian(nameData[4*i:][:4]):])
}

func (e nameEntries) code() rune        { return rune(bigEndian(string(e[2:entryHeader]))) }
func (e nameEntries) suffix() string    { return string(e[entryHeader:][:e[1]]) }
func (e nameEntries) next() nameEntries { return e[entryHeader+int(e[1]):] }

// name turns the previous entry's name into this one's.
func (e nameEntries) name(previous []byte) []byte { return append(previous[:e[0]], e.suffix()...) }

func bigEndian(s string) (n int) {
	for i := range len(s) {
		n = n<<8 | int(s[i])
	}
	return n
}

func ideographNumbered(digits string, spans [][2]rune) (rune, bool) {
	n, err := strconv.ParseUint(digits, 16, 21)
	return rune(n), err == nil && digits[0] != '0' && within(spans, rune(n))
}

func within(spans [][2]rune, r rune) bool {
	for _, span := range spans {
		if span[0] <= r && r <= span[1] {
			return true
		}
	}
	return false
}

// Name returns the name of r, or "" if it has none.
func (v Version) Name(r rune) string {
	switch {
	case v.predates(r):
		return ""
	case isHangulSyllable(r):
		return syllablePrefix + syllableName(r)
	case within(unifiedIdeographs[:], r):
		return fmt.Sprintf("%s%X", ideographPrefix, r)
	}
	name := make([]byte, 0, 128)
	_, found := sort.Find(namedRuneCount, func(i int) int {
		n := bigEndian(nameData[byCodeStart+2*i:][:2])
		e := nameBlock(n / namesPerBlock)
		for name = e.name(name); n%namesPerBlock > 0; n-- {
			e = e.next()
			name = e.name(name)
		}
		return int(r - e.code())
	})
	if !found { // otherwise Find compared the match last, which left its name behind
		return ""
	}
	return string(name)
}

// Lookup returns the character that a \N{name} escape means: aliases count, named sequences do not.
// Case is ignored.
func Lookup(name string) (string, bool) {
	code, ok := findName(name)
	if !ok || code&sequenceCode != 0 {
		return "", false
	}
	return string(code &^ aliasCode), true
}

// Lookup returns the character or named sequence with the given name or alias. Case is ignored.
func (v Version) Lookup(name string) (string, bool) {
	code, ok := findName(name)
	switch {
	case !ok, v == V3_2 && code > maxRune:
		return "", false
	case code&sequenceCode != 0:
		return namedSequences[code&^sequenceCode], true
	}
	return string(code &^ aliasCode), true
}

func findName(name string) (code rune, ok bool) {
	name = strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' {
			return r - 'a' + 'A'
		}
		return r
	}, name)
	if jamo, ok := strings.CutPrefix(name, syllablePrefix); ok {
		return syllableNamed(jamo)
	}
	if digits, ok := strings.CutPrefix(name, ideographPrefix); ok {
		return ideographNumbered(digits, unifiedIdeographs[:])
	}
	if digits, ok := strings.CutPrefix(name, tangutPrefix); ok {
		return ideographNumbered(digits, [][2]rune{{0x17000, 0x187F7}, {0x18D00, 0x18D08}})
	}
	block := sort.Search(nameBlockCount, func(i int) bool { return nameBlock(i).suffix() > name }) - 1
	if block < 0 {
		return 0, false
	}
	candidate := make([]byte, 0, 128)
	for e, n := nameBlock(block), 0; e != "" && n < namesPerBlock; e, n = e.next(), n+1 {
		if candidate = e.name(candidate); string(candidate) == name {
			return e.code(), true
		}
	}
	return 0, false
}
