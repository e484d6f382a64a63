// Package textops holds the algorithms that str, bytes and bytearray have in common.
//
// All of them work on Go strings and byte offsets. Where the types differ, in what is a character,
// a space or a letter, an Alphabet says which is meant.
package textops

import (
	"strings"
	"unicode/utf8"

	"github.com/taipan-py/taipan/internal/ucd"
	"github.com/taipan-py/taipan/internal/wtf8"
)

// An Alphabet says what the bytes of a string stand for.
type Alphabet uint8

// The alphabets.
const (
	Bytes   Alphabet = iota // bytes, of which only ASCII has classes and cases
	ASCII                   // text that is known to be ASCII
	Unicode                 // any text
)

// Len returns the number of characters in s.
func (a Alphabet) Len(s string) int {
	if a == Unicode {
		return wtf8.RuneCount(s)
	}
	return len(s)
}

// wide is the class of a byte that starts a character of several.
const wide ucd.Class = 1 << 15

// byteClasses holds the classes of each byte, first as one of Bytes and then as one of text.
var byteClasses = func() (tables [2][256]ucd.Class) {
	for b := range rune(utf8.RuneSelf) {
		tables[0][b], tables[1][b], tables[1][utf8.RuneSelf+b] = ucd.ClassOf(b), ucd.ClassOf(b), wide
	}
	tables[0]['\v'], tables[0]['\f'] = ucd.Space, ucd.Space
	clear(tables[0][0x1C:' ']) // the separators of files, groups, records and units
	return tables
}()

func (a Alphabet) classes() *[256]ucd.Class { return &byteClasses[min(a, 1)] }

// first returns the classes and size of the first character of s, which is not empty.
func (a Alphabet) first(s string) (ucd.Class, int) {
	if class := a.classes()[s[0]]; class != wide {
		return class, 1
	}
	return firstWide(s)
}

func firstWide(s string) (ucd.Class, int) {
	r, size := wtf8.DecodeRune(s)
	return ucd.ClassOf(r), size
}

// lastSize returns the size of the last character of s, which is not empty.
func (a Alphabet) lastSize(s string) int {
	size := 1
	for a == Unicode && wtf8.IsContinuation(s[len(s)-size]) {
		size++
	}
	return size
}

// span returns the size of the longest prefix of s whose characters all are, or all are not, in class.
func (a Alphabet) span(s string, class ucd.Class, in bool) int {
	classes := a.classes()
	for i := 0; ; {
		if in {
			for uint(i) < uint(len(s)) && classes[s[i]]&class != 0 {
				i++
			}
		} else {
			for uint(i) < uint(len(s)) && classes[s[i]]&(class|wide) == 0 {
				i++
			}
		}
		if i == len(s) || classes[s[i]] != wide {
			return i
		}
		c, size := firstWide(s[i:])
		if (c&class != 0) != in {
			return i
		}
		i += size
	}
}

// spanBack returns where the longest such suffix starts.
func (a Alphabet) spanBack(s string, class ucd.Class, in bool) int {
	for classes := a.classes(); s != ""; {
		c, size := classes[s[len(s)-1]], 1
		if c == wide {
			c, size = firstWide(s[len(s)-a.lastSize(s):])
		}
		if (c&class != 0) != in {
			break
		}
		s = s[:len(s)-size]
	}
	return len(s)
}

// All reports whether every character of s is in one of the classes.
func (a Alphabet) All(s string, class ucd.Class) bool { return a.span(s, class, true) == len(s) }

// Sides selects the ends of a string.
type Sides uint8

// The sides.
const (
	Left Sides = 1 << iota
	Right
	Both = Left | Right
)

// TrimSpace returns s without the white space at the given ends.
func (a Alphabet) TrimSpace(s string, sides Sides) string {
	if sides&Left != 0 {
		s = s[a.spaceSize(s):]
	}
	if sides&Right != 0 {
		s = s[:a.spanBack(s, ucd.Space, true)]
	}
	return s
}

// Trim returns s without the characters of chars at the given ends.
func (a Alphabet) Trim(s, chars string, sides Sides) string {
	for sides&Left != 0 && s != "" {
		size := 1
		if a == Unicode {
			_, size = wtf8.DecodeRune(s)
		}
		if !hasChar(chars, s[:size]) {
			break
		}
		s = s[size:]
	}
	for sides&Right != 0 && s != "" {
		start := len(s) - a.lastSize(s)
		if !hasChar(chars, s[start:]) {
			break
		}
		s = s[:start]
	}
	return s
}

func hasChar(chars, char string) bool {
	if len(chars) == 1 {
		return chars[0] == char[0]
	}
	return strings.Contains(chars, char)
}

// Count returns the number of occurrences of sub in s that do not overlap.
func (a Alphabet) Count(s, sub string) int {
	if sub == "" {
		return a.Len(s) + 1
	}
	return strings.Count(s, sub)
}

// LastIndex is strings.LastIndex, faster for the short strings that are usually sought.
func LastIndex(s, sub string) int {
	if len(sub) < 2 {
		return strings.LastIndex(s, sub)
	}
	// Comparing at each occurrence of the first byte is quadratic at worst, so false starts are rationed.
	falseStarts := 0
	for i := len(s) - len(sub); i >= 0; i-- {
		if s[i] != sub[0] || s[i+len(sub)-1] != sub[len(sub)-1] {
			continue
		}
		if s[i:i+len(sub)] == sub {
			return i
		}
		if falseStarts++; falseStarts*len(sub) > 256+4*(len(s)-i) {
			return strings.LastIndex(s[:i+len(sub)], sub)
		}
	}
	return -1
}

// AppendReplaced appends s with its first n occurrences of old, n being positive, replaced by new.
func (a Alphabet) AppendReplaced(out []byte, s, old, new string, n int) []byte {
	if len(old) == 1 && len(new) <= 4 && n >= len(s)/16 { // too dense for searching to pay
		for i, b := range []byte(s) {
			if b != old[0] {
				out = append(out, b)
				continue
			}
			for j := range len(new) { // so few bytes are not worth a call to copy them
				out = append(out, new[j])
			}
			if n--; n == 0 {
				return append(out, s[i+1:]...)
			}
		}
		return out
	}
	for i := range n {
		at := 0
		if old != "" {
			if at = strings.Index(s, old); at < 0 {
				break
			}
		} else if i > 0 {
			_, at = a.first(s)
		}
		out, s = append(append(out, s[:at]...), new...), s[at+len(old):]
	}
	return append(out, s...)
}

// ExpandTabs calls emit with each stretch of s between tabs and the number of spaces that follow it.
func (a Alphabet) ExpandTabs(s string, tabSize int, emit func(text string, spaces int)) {
	for {
		text, rest, found := strings.Cut(s, "\t")
		spaces := 0
		if found && tabSize > 0 {
			line := text[max(strings.LastIndexByte(text, '\n'), strings.LastIndexByte(text, '\r'))+1:]
			spaces = tabSize - a.Len(line)%tabSize
		}
		if emit(text, spaces); !found {
			return
		}
		s = rest
	}
}

// IsIdentifier reports whether text is a Python name or keyword.
func IsIdentifier(text string) bool {
	r, size := wtf8.DecodeRune(text)
	return size > 0 && (r == '_' || ucd.IsXIDStart(r)) && Unicode.All(text[size:], ucd.XIDContinue)
}
