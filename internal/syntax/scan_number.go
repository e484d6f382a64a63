package syntax

import (
	"strings"
	"unicode/utf8"
)

func (s *scanner) scanNumber(t *token, start int) {
	s.pos = start
	radix := byte(0)
	if s.src[start] == '0' {
		radix = s.at(start+1) | 0x20
	}
	switch radix {
	case 'x':
		s.scanRadixDigits("hexadecimal", isHexDigit)
	case 'o':
		s.scanRadixDigits("octal", func(c byte) bool { return c-'0' < 8 })
	case 'b':
		s.scanRadixDigits("binary", func(c byte) bool { return c-'0' < 2 })
	default:
		s.scanDecimal(start)
	}
	s.finish(t, tNumber, start)
}

func (s *scanner) scanRadixDigits(name string, valid func(byte) bool) {
	s.pos += 2
	for more := true; more; more = s.at(s.pos) == '_' {
		if s.at(s.pos) == '_' {
			s.pos++
		}
		first := s.pos
		for valid(s.at(s.pos)) {
			s.pos++
		}
		if c := s.at(s.pos); isDigit(c) {
			s.pos++
			s.fail("invalid digit '%c' in %s literal", c, name)
		}
		if s.pos == first {
			s.fail("invalid %s literal", name)
		}
	}
	s.checkNumberEnd(name)
}

func (s *scanner) scanDecimal(start int) {
	s.scanDigits()
	integerEnd := s.pos
	if s.at(s.pos) == '.' {
		s.pos++
		s.scanDigits()
	}
	hasE := s.at(s.pos)|0x20 == 'e'
	if hasE {
		if sign := s.at(s.pos + 1); sign == '+' || sign == '-' {
			if s.pos += 2; !isDigit(s.at(s.pos)) {
				s.fail("invalid decimal literal")
			}
		} else if isDigit(sign) {
			s.pos++
		}
		s.scanDigits()
	}
	if s.at(s.pos)|0x20 == 'j' {
		s.pos++
		s.checkNumberEnd("imaginary")
		return
	}
	if s.src[start] == '0' && s.pos == integerEnd && !hasE && !s.lossless {
		if rest := strings.TrimLeft(s.src[start:s.pos], "0_"); rest != "" {
			s.failBetween(start, s.pos-len(rest),
				"leading zeros in decimal integer literals are not permitted; use an 0o prefix for octal integers")
		}
	}
	s.checkNumberEnd("decimal")
}

// scanDigits reads any decimal digits, with single underscores between them.
func (s *scanner) scanDigits() {
	for isDigit(s.at(s.pos)) {
		if s.pos++; s.at(s.pos) == '_' {
			if s.pos++; !isDigit(s.at(s.pos)) {
				s.fail("invalid decimal literal")
			}
		}
	}
}

// checkNumberEnd refuses a name that touches a number. The keywords that can
// follow a number in valid code, as in "1if x else 2", only draw a warning.
func (s *scanner) checkNumberEnd(name string) {
	if c := s.at(s.pos); !isWordByte(c) || c >= utf8.RuneSelf || s.lossless {
		return
	}
	end := s.pos
	for isWordByte(s.at(end)) {
		end++
	}
	word := s.src[s.pos:end]
	if word[0] == 'i' {
		word = word[:min(2, len(word))]
	}
	message := "invalid " + name + " literal"
	switch wordKind(word) {
	case kAnd, kElse, kFor, kIf, kIn, kIs, kOr, kNot:
		if !s.warningIsError(Warning{Msg: message, Range: Range{Line: s.line, EndLine: s.line}}) {
			return
		}
	}
	s.fail("%s", message)
}
