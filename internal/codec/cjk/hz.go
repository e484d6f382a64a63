package cjk

import "unicode/utf8"

// hz (RFC 1843) writes GB 2312 without its high bits, between ~{ and ~}. State[0] is 1 in there.
type hz struct{}

const highBits = 0x8080

func (hz) start(bool) State      { return State{} }
func (hz) resetDecoder(s *State) { s[0] = 0 }

func (h hz) appendRune(out []byte, s *State, r rune) ([]byte, bool) {
	if r >= utf8.RuneSelf {
		return out, false
	}
	if out = append(h.appendReset(out, s), byte(r)); r == '~' {
		out = append(out, '~')
	}
	return out, true
}

func (hz) appendCode(out []byte, s *State, code uint64) []byte {
	if s[0] == 0 {
		out, s[0] = append(out, "~{"...), 1
	}
	code &^= highBits
	return append(out, byte(code>>8), byte(code))
}

func (hz) appendReset(out []byte, s *State) []byte {
	if s[0] != 0 {
		out, s[0] = append(out, "~}"...), 0
	}
	return out
}

func (hz) decode(t *tables, s *State, data string) (text uint64, size int) {
	inASCII := s[0] == 0
	switch {
	case data[0] >= utf8.RuneSelf:
		return 0, -1
	case data[0] != '~' && inASCII:
		return uint64(data[0]), 1
	case len(data) < 2:
		return 0, incomplete
	case data[0] != '~':
		if text, ok := t.decoding.get(codeOf(data[:2]) ^ highBits); ok {
			return text, 2
		}
	case data[1] == '~' && inASCII:
		return '~', 2
	case data[1] == '\n' && inASCII:
		return noText, 2
	case data[1] == '{' && inASCII:
		s[0] = 1
		return noText, 2
	case data[1] == '}' && !inASCII:
		s[0] = 0
		return noText, 2
	}
	return 0, -1
}
