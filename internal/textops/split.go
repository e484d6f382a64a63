package textops

import (
	"strings"

	"github.com/taipan-py/taipan/internal/ucd"
	"github.com/taipan-py/taipan/internal/wtf8"
)

// The functions here call emit with each piece. A negative limit on the number of splits is no limit.

// Fields splits s at runs of white space.
func (a Alphabet) Fields(s string, limit int, emit func(string)) {
	for ; ; limit-- {
		if s = s[a.span(s, ucd.Space, true):]; s == "" {
			return
		}
		end := len(s)
		if limit != 0 {
			end = a.span(s, ucd.Space, false)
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
		end := 0
		for len(s)-end >= 8 && isPrintableASCII(wtf8.Word(s[end:])) {
			end += 8
		}
		end += a.span(s[end:], ucd.LineBreak, false)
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

// isPrintableASCII reports whether all eight bytes of w are from 0x20 to 0x7F.
func isPrintableASCII(w uint64) bool { return (w|(w-' '*ones))&(0x80*ones) == 0 }
