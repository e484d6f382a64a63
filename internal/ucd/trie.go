// Package ucd is the Unicode Character Database as Python 3.14 sees it: version 16.0, and version
// 3.2 for stringprep. Go's own tables follow another version, so Python semantics never use them.
//
// All tables are static data, written by internal/gen/ucd/generate.py. Strings are in the encoding
// of package wtf8, and every rune passed in must be in 0 to U+10FFFF unless the function only
// tests its class.
package ucd

const (
	maxRune = 0x10FFFF

	leafBits   = 3
	branchBits = 5
)

// A trie maps code points to small numbers in three steps. Equal blocks are stored once.
type trie struct {
	roots    *[(maxRune + 1) >> (branchBits + leafBits)]uint8
	branches []uint16
	leaves   []uint16
}

func (t *trie) get(r rune) uint16 {
	branch := int(t.roots[r>>(branchBits+leafBits)])<<branchBits | int(r>>leafBits)&(1<<branchBits-1)
	return t.leaves[int(t.branches[branch])<<leafBits|int(r)&(1<<leafBits-1)]
}
