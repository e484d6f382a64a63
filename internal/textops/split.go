package textops

import (
	"math/bits"
	"strings"
	"unicode/utf8"

	"github.com/taipan-py/taipan/internal/ucd"
	"github.com/taipan-py/taipan/internal/wtf8"
)

// The functions here call emit with each piece. A negative limit on the number of splits is no limit.

// Fields splits s at runs of white space.
func (a Alphabet) Fields(s string, limit int, emit func(string)) {
	for ; ; limit-- {
		if s = s[a.spaceSize(s):]; s == "" {
			return
		}
		end := len(s)
		if limit != 0 {
			end = a.wordSize(s)
		}
		emit(s[:end])
		s = s[end:]
	}
}

// FieldsBackward is Fields from the right, last piece first.
func (a Alphabet) FieldsBackward(s string, limit int, emit func(string)) {
	for ; ; limit-- {
		if s = s[:a.spanBack(s, ucd.Space, true)]; s == "" {
			return
		}
		start := 0
		if limit != 0 {
			start = a.spanBack(s, ucd.Space, false)
		}
		emit(s[start:])
		s = s[:start]
	}
}

// Split splits s at sep, which is not empty.
func Split(s, sep string, limit int, emit func(string)) {
	for ; limit != 0; limit-- {
		i := strings.Index(s, sep)
		if i < 0 {
			break
		}
		emit(s[:i])
		s = s[i+len(sep):]
	}
	emit(s)
}

// SplitBackward is Split from the right, last piece first.
func SplitBackward(s, sep string, limit int, emit func(string)) {
	for ; limit != 0; limit-- {
		i := LastIndex(s, sep)
		if i < 0 {
			break
		}
		emit(s[i+len(sep):])
		s = s[:i]
	}
	emit(s)
}

// Lines splits s after each line break.
func (a Alphabet) Lines(s string, keepEnds bool, emit func(string)) {
	for s != "" {
		end := asciiFrom(s, ' ')
		if end < len(s) && s[end] != '\n' {
			end += a.span(s[end:], ucd.LineBreak, false)
		}
		next := end
		if strings.HasPrefix(s[end:], "\r\n") {
			next += 2
		} else if end < len(s) {
			_, size := a.first(s[end:])
			next += size
		}
		if keepEnds {
			end = next
		}
		emit(s[:end])
		s = s[next:]
	}
}

// ones has the value 1 in each byte of a word.
const ones = 0x0101010101010101

// asciiFrom returns the size of a prefix of s whose bytes are ASCII and at least low. It reads whole
// words, which saves a mispredicted branch on each string, so the prefix may stop short of the last seven bytes.
func asciiFrom(s string, low byte) (n int) {
	for ; len(s)-n >= 8; n += 8 {
		w := wtf8.Word(s[n:])
		if others := (w | (w - uint64(low)*ones)) & (0x80 * ones); others != 0 {
			return n + bits.TrailingZeros64(others)/8
		}
	}
	return n
}

// wordSize returns the number of bytes before the first white space.
func (a Alphabet) wordSize(s string) int {
	n := asciiFrom(s, '!')
	if n < len(s) && s[n] != ' ' && s[n] != '\n' {
		n += a.span(s[n:], ucd.Space, false)
	}
	return n
}

// spaceSize returns the number of bytes of white space that s starts with.
func (a Alphabet) spaceSize(s string) (n int) {
	for len(s)-n >= 8 {
		blanks := bits.TrailingZeros64(wtf8.Word(s[n:])^' '*ones) / 8
		if n += blanks; blanks == 8 {
			continue
		}
		if b := s[n]; '!' <= b && b < utf8.RuneSelf {
			return n
		} else if b != '\n' {
			break
		}
		n++
	}
	return n + a.span(s[n:], ucd.Space, true)
}
