package cjk

import (
	"math/bits"
	"unicode/utf8"
)

// stateless writes each code as its bytes.
type stateless struct{}

func (stateless) start(bool) State                                       { return State{} }
func (stateless) appendRune(out []byte, _ *State, _ rune) ([]byte, bool) { return out, false }
func (stateless) appendReset(out []byte, _ *State) []byte                { return out }
func (stateless) resetDecoder(*State)                                    {}

func (stateless) appendCode(out []byte, _ *State, code uint64) []byte {
	for shift := (bits.Len64(code|1) - 1) &^ 7; shift >= 0; shift -= 8 {
		out = append(out, byte(code>>shift))
	}
	return out
}

func (stateless) decode(t *tables, _ *State, data string) (text uint64, size int) {
	for size = 1; size <= len(data); size = int(text &^ markMask) {
		var ok bool
		switch text, ok = t.decoding.get(codeOf(data[:size])); {
		case !ok:
			return 0, -1
		case text&markMask == 0:
			return text, size
		case text&markMask == markIllegal:
			return 0, -int(text &^ markMask)
		}
	}
	return 0, incomplete
}

func codeOf(data string) (code uint64) {
	for i := range len(data) {
		code = code<<8 | uint64(data[i])
	}
	return code
}

// gb18030 numbers the planes beyond the first in four bytes, which count in bases 126, 10, 126 and 10.
type gb18030 struct{ stateless }

const firstSupplementary = 0x10000

func (gb18030) appendRune(out []byte, _ *State, r rune) ([]byte, bool) {
	if r -= firstSupplementary; r < 0 {
		return out, false
	}
	return append(out, byte(0x90+r/12600), byte('0'+r/1260%10), byte(0x81+r/10%126), byte('0'+r%10)), true
}

func (g gb18030) decode(t *tables, s *State, data string) (text uint64, size int) {
	if len(data) >= 4 && data[0] >= 0x90 && data[1]-'0' < 10 && data[2]-0x81 < 126 && data[3]-'0' < 10 {
		n := ((uint64(data[0]-0x90)*10+uint64(data[1]-'0'))*126+uint64(data[2]-0x81))*10 + uint64(data[3]-'0')
		if firstSupplementary+n <= utf8.MaxRune {
			return firstSupplementary + n, 4
		}
	}
	return g.stateless.decode(t, s, data)
}
