package cjk

import (
	"strings"
	"unicode/utf8"
)

// iso2022 switches between 7-bit character sets with escape sequences, which designate a set as G0,
// G1 or G2. A set is known by the last byte of its sequence, and a code is its set shifted by 16
// above its one or two bytes.
type iso2022 struct {
	shifts       bool // other sets go in G1, between shift-out and shift-in
	singleShifts bool // ESC N takes one character from G2; its code has ESC for a first byte
	revisions    bool // ESC & @ may announce the 1990 edition of JIS X 0208
}

// The bytes of a State.
const (
	g0 = iota
	g1
	g2
	_
	flags
)

const (
	flagShifted = 1 << iota
	flagPassing // inside an escape sequence that is not ours
)

const (
	esc      = 0x1B
	shiftOut = 0x0E
	shiftIn  = 0x0F

	doubleByte = 0x80
	setASCII   = 'B'
	setJIS0208 = 'B' | doubleByte

	longestEscape = 16
)

func (*iso2022) start(decoding bool) State {
	if decoding {
		return State{g0: setASCII, g1: setASCII, g2: setASCII}
	}
	return State{g0: setASCII, g1: setASCII}
}

func (*iso2022) resetDecoder(s *State) {
	s[g0] = setASCII
	s[flags] &^= flagShifted
}

func (c *iso2022) appendRune(out []byte, s *State, r rune) ([]byte, bool) {
	if r >= utf8.RuneSelf {
		return out, false
	}
	return append(c.appendReset(out, s), byte(r)), true
}

func (*iso2022) appendReset(out []byte, s *State) []byte {
	if s[flags]&flagShifted != 0 {
		out, s[flags] = append(out, shiftIn), s[flags]&^flagShifted
	}
	return appendDesignation(out, s, g0, setASCII)
}

func appendDesignation(out []byte, s *State, g int, set byte) []byte {
	if s[g] == set {
		return out
	}
	s[g] = set
	if out = append(out, esc); set&doubleByte != 0 {
		out = append(out, '$')
	}
	if set != setJIS0208 {
		out = append(out, "()"[g])
	}
	return append(out, set&^doubleByte)
}

func (c *iso2022) appendCode(out []byte, s *State, code uint64) []byte {
	set := byte(code >> 16)
	if !c.shifts {
		out = appendDesignation(out, s, g0, set)
	} else if out = appendDesignation(out, s, g1, set); s[flags]&flagShifted == 0 {
		out, s[flags] = append(out, shiftOut), s[flags]|flagShifted
	}
	if set&doubleByte != 0 {
		out = append(out, byte(code>>8))
	}
	return append(out, byte(code))
}

func endsEscape(b byte) bool { return '@' <= b && b <= 'Z' }

func (c *iso2022) decode(t *tables, s *State, data string) (text uint64, size int) {
	b, set := data[0], s[g0]
	if s[flags]&flagShifted != 0 {
		set = s[g1]
	}
	switch {
	case s[flags]&flagPassing != 0:
		if endsEscape(b) {
			s[flags] &^= flagPassing
		}
	case b == esc:
		return c.decodeEscape(t, s, data)
	case b == shiftIn && c.shifts:
		s[flags] &^= flagShifted
		return noText, 1
	case b == shiftOut && c.shifts:
		s[flags] |= flagShifted
		return noText, 1
	case b == '\n':
		s[flags] &^= flagShifted
	case b >= utf8.RuneSelf:
		return 0, -1
	case b >= ' ' && set != setASCII:
		if size = 1 + int(set/doubleByte); len(data) < size {
			return 0, incomplete
		}
		return decodeInSet(t, set, codeOf(data[:size]), size)
	}
	return uint64(b), 1
}

func decodeInSet(t *tables, set byte, code uint64, size int) (uint64, int) {
	if text, ok := t.decoding.get(uint64(set)<<16 | code); ok {
		return text, size
	}
	return 0, -size
}

func (c *iso2022) decodeEscape(t *tables, s *State, data string) (text uint64, size int) {
	singleShift := c.singleShifts && strings.HasPrefix(data, "\x1bN")
	switch {
	case len(data) < 2, singleShift && len(data) < 3:
		return 0, incomplete
	case singleShift:
		return decodeInSet(t, s[g2], esc<<8|uint64(data[2]), 3)
	case strings.IndexByte("()$.&", data[1]) < 0:
		s[flags] |= flagPassing
		return esc, 1
	}
	for size = 1; ; size++ {
		if size >= longestEscape {
			return 0, -1
		} else if size >= len(data) {
			return 0, incomplete
		} else if endsEscape(data[size]) {
			break
		} else if c.revisions && strings.HasPrefix(data[size:], "&@") {
			size += 2
		}
	}
	middle, set, g := data[1:size], data[size], g0
	size++
	switch {
	case middle == "(":
	case middle == ")":
		g = g1
	case middle == "." && c.singleShifts:
		g = g2
	case middle == "$", middle == "$(", c.revisions && len(middle) == 4 && middle[2:] == "\x1b$" && set == 'B':
		set |= doubleByte
	case middle == "$)":
		set, g = set|doubleByte, g1
	default:
		return 0, -size
	}
	if mark, _ := t.decoding.get(uint64(set) << 16); mark != markDesignation {
		return 0, -size
	}
	s[g] = set
	return noText, size
}
