package numfmt

// The parsers take ASCII. For a str, the caller first turns Unicode digits and spaces into ASCII.

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/taipan-py/taipan/internal/arith"
	"github.com/taipan-py/taipan/internal/libm"
)

var (
	// ErrSyntax means that text is not a number. The caller words the error, with a repr of it.
	ErrSyntax = errors.New("invalid number")
	// ErrUnderscore means that an underscore is not between two digits.
	ErrUnderscore = errors.New("misplaced underscore")
	// ErrHexOverflow stands for an OverflowError.
	ErrHexOverflow = errors.New("hexadecimal value too large to represent as a float")

	errHexSyntax = errors.New("invalid hexadecimal floating-point string")
)

func isSpace(c byte) bool { return c == ' ' || '\t' <= c && c <= '\r' }

func trimSpace(s string) string {
	for s != "" && isSpace(s[0]) {
		s = s[1:]
	}
	for s != "" && isSpace(s[len(s)-1]) {
		s = s[:len(s)-1]
	}
	return s
}

func cutSign(s string) (rest string, sign float64) {
	if s != "" && s[0] == '-' {
		return s[1:], -1
	}
	return strings.TrimPrefix(s, "+"), 1
}

// digitValue returns the value of a digit in base 36, or 36 for any other byte.
func digitValue(c byte) int {
	if isDigit(c) {
		return int(c - '0')
	}
	if letter := c | 0x20 - 'a'; letter < 26 {
		return int(letter) + 10
	}
	return 36
}

// dropUnderscores removes underscores, each of which must be between two digits of the base.
func dropUnderscores(s string, base int) (string, bool) {
	if strings.IndexByte(s, '_') < 0 {
		return s, true
	}
	for i := range len(s) {
		if s[i] == '_' && (i == 0 || i == len(s)-1 || digitValue(s[i-1]) >= base || digitValue(s[i+1]) >= base) {
			return "", false
		}
	}
	return strings.ReplaceAll(s, "_", ""), true
}

// ParseInt reads s as int(s, base) does, where base is 0 or from 2 to 36. The result is small if
// large is nil. A positive maxDigits limits the digits in a base that is not a power of two.
func ParseInt(s string, base, maxDigits int) (small int64, large *big.Int, err error) {
	s, sign := cutSign(trimSpace(s))
	if len(s) > 1 && s[0] == '0' {
		if prefixed, prefix := radix(rune(s[1] | 0x20)); prefix != "" && (base == 0 || base == prefixed) {
			s, base = strings.TrimPrefix(s[2:], "_"), prefixed
		}
	}
	if base == 0 {
		if base = 10; strings.HasPrefix(s, "0") && strings.Trim(s, "0_") != "" {
			return 0, nil, ErrSyntax
		}
	}
	s, ok := dropUnderscores(s, base)
	if !ok || s == "" {
		return 0, nil, ErrSyntax
	}
	fits := true
	for i := range len(s) {
		digit := digitValue(s[i])
		if digit >= base {
			return 0, nil, ErrSyntax
		}
		if fits {
			if small, fits = arith.Mul(small, int64(base)); fits {
				small, fits = arith.Add(small, int64(digit))
			}
		}
	}
	if maxDigits > 0 && len(s) > maxDigits && base&(base-1) != 0 {
		return 0, nil, errorf("Exceeds the limit (%d digits) for integer string conversion: value has %d digits; "+
			"use sys.set_int_max_str_digits() to increase the limit", maxDigits, len(s))
	}
	if fits {
		return small * int64(sign), nil, nil
	}
	large = parseDigits(s, base, map[int]*big.Int{})
	if sign < 0 {
		large.Neg(large)
	}
	return 0, large, nil
}

// parseDigits converts valid digits by halves, because SetString takes quadratic time.
// powers remembers the powers of the base, by exponent.
func parseDigits(digits string, base int, powers map[int]*big.Int) *big.Int {
	if len(digits) <= 2000 || base == 2 || base == 16 {
		z, _ := new(big.Int).SetString(digits, base)
		return z
	}
	low := len(digits) / 2
	if powers[low] == nil {
		powers[low] = new(big.Int).Exp(big.NewInt(int64(base)), big.NewInt(int64(low)), nil)
	}
	z := parseDigits(digits[:len(digits)-low], base, powers)
	z.Mul(z, powers[low])
	return z.Add(z, parseDigits(digits[len(digits)-low:], base, powers))
}

// CheckDigits returns an error if n has more than maxDigits decimal digits. 0 means no limit.
func CheckDigits(n *big.Int, maxDigits int) error {
	const bitsPerDigit = math.Ln10 / math.Ln2
	excess := float64(n.BitLen()) - float64(maxDigits)*bitsPerDigit
	if maxDigits == 0 || excess < -1 || excess < 2 && n.CmpAbs(arith.Pow10(maxDigits)) < 0 {
		return nil
	}
	return errorf("Exceeds the limit (%d digits) for integer string conversion; "+
		"use sys.set_int_max_str_digits() to increase the limit", maxDigits)
}

// scanWord reads an unsigned infinity or NaN from the start of s. n is 0 if there is none.
func scanWord(s string) (f float64, n int) {
	for _, word := range [...]string{"infinity", "inf", "nan"} {
		if len(s) >= len(word) && strings.EqualFold(s[:len(word)], word) {
			if word == "nan" {
				return libm.NaN(), len(word)
			}
			return math.Inf(1), len(word)
		}
	}
	return 0, 0
}

// scanExponent reads a signed decimal exponent, clamped so that arithmetic on it cannot overflow.
func scanExponent(s string) (exp, n int) {
	digits, sign := cutSign(s)
	count := digitRun(digits)
	if count == 0 {
		return 0, 0
	}
	for i := range count {
		exp = min(exp*10+int(digits[i]-'0'), 1<<50)
	}
	return exp * int(sign), len(s) - len(digits) + count
}

// scanFloat reads the longest float that starts text. rest is all of text if there is none.
func scanFloat(text string) (f float64, rest string) {
	s, sign := cutSign(text)
	whole, fraction := s[:digitRun(s)], ""
	end := len(whole)
	if end < len(s) && s[end] == '.' {
		fraction = s[end+1:][:digitRun(s[end+1:])]
		end += 1 + len(fraction)
	}
	if whole == "" && fraction == "" {
		if f, n := scanWord(s); n > 0 {
			return math.Copysign(f, sign), s[n:]
		}
		return 0, text
	}
	exp := 0
	if end < len(s) && s[end]|0x20 == 'e' {
		var n int
		if exp, n = scanExponent(s[end+1:]); n > 0 {
			end += 1 + n
		}
	}
	number := s[:end]
	if end > 700 {
		// strconv stops counting both integer digits and the exponent, so they must not offset each other.
		digits := strings.TrimLeft(whole+fraction, "0")
		number = fmt.Sprintf("0.%se%d", digits, exp+len(digits)-len(fraction))
	}
	f, _ = strconv.ParseFloat(number, 64) // Out of range, it gives the infinity that Python wants.
	return math.Copysign(f, sign), s[end:]
}

// ParseFloat reads s as float(s) does.
func ParseFloat(s string) (float64, bool) {
	s, ok := dropUnderscores(trimSpace(s), 10)
	f, rest := scanFloat(s)
	return f, ok && s != "" && rest == ""
}

// ParseComplex reads s as complex(s) does. The error is ErrSyntax or ErrUnderscore.
func ParseComplex(s string) (complex128, error) {
	s, ok := dropUnderscores(trimSpace(s), 10)
	if !ok {
		return 0, ErrUnderscore
	}
	if len(s) >= 2 && s[0] == '(' && s[len(s)-1] == ')' {
		s = trimSpace(s[1 : len(s)-1])
	}
	var re float64
	if f, rest := scanFloat(s); rest != s {
		if rest == "" {
			return complex(f, 0), nil
		}
		if rest[0] == '+' || rest[0] == '-' {
			re, s = f, rest
		}
	}
	im, rest := scanFloat(s)
	if rest == s {
		rest, im = cutSign(s)
	}
	if rest != "j" && rest != "J" {
		return 0, ErrSyntax
	}
	return complex(re, im), nil
}

// ParseHex reads s as float.fromhex(s) does.
func ParseHex(s string) (float64, error) {
	s, sign := cutSign(trimSpace(s))
	if f, n := scanWord(s); n > 0 && n == len(s) {
		return math.Copysign(f, sign), nil
	}
	if len(s) > 1 && s[0] == '0' && s[1]|0x20 == 'x' {
		s = s[2:]
	}
	exp := 0
	if mark := strings.IndexAny(s, "pP"); mark >= 0 {
		var n int
		if exp, n = scanExponent(s[mark+1:]); n == 0 || mark+1+n != len(s) {
			return 0, errHexSyntax
		}
		s = s[:mark]
	}
	whole, fraction, _ := strings.Cut(s, ".")
	digits := whole + fraction
	if digits == "" {
		return 0, errHexSyntax
	}
	var m uint64
	sticky := false
	for i := range len(digits) {
		switch digit := digitValue(digits[i]); {
		case digit >= 16:
			return 0, errHexSyntax
		case m < 1<<60:
			m = m<<4 | uint64(digit)
		default:
			sticky = sticky || digit != 0
			exp += 4
		}
	}
	f := arith.Compose(m, sticky, exp-4*len(fraction))
	if math.IsInf(f, 0) {
		return 0, ErrHexOverflow
	}
	return math.Copysign(f, sign), nil
}
