package numfmt

import (
	"bytes"
	"math"
	"slices"
	"strconv"

	"github.com/taipan-py/taipan/internal/arith"
	"github.com/taipan-py/taipan/internal/libm"
)

// Repr returns repr(f).
func Repr(f float64) string {
	var room [32]byte
	return string(AppendRepr(room[:0], f))
}

// AppendRepr appends repr(f): the shortest text that reads back as f.
func AppendRepr(dst []byte, f float64) []byte {
	if isNegative(f) {
		dst = append(dst, '-')
	}
	return floatStyle{verb: 'r', pointZero: true}.appendMagnitude(dst, f)
}

// AppendComplexRepr appends repr(z).
func AppendComplexRepr(dst []byte, z complex128) []byte {
	return (&Spec{Precision: -1}).appendComplex(dst, z)
}

func isNegative(f float64) bool { return math.Signbit(f) && f == f }

// floatStyle says how to write the digits of a float.
type floatStyle struct {
	verb      byte // 'e', 'f', 'g', or 'r' for the shortest digits
	precision int
	upper     bool
	alt       bool // always write a point, and keep the trailing zeros of 'g'
	pointZero bool // never look like an integer
}

// appendMagnitude appends f without its sign.
func (s floatStyle) appendMagnitude(dst []byte, f float64) []byte {
	start := len(dst)
	f = math.Abs(f)
	switch {
	case f != f:
		dst = append(dst, "nan"...)
	case f > math.MaxFloat64:
		dst = append(dst, "inf"...)
	default:
		dst = s.appendFinite(dst, f)
		if (s.alt || s.pointZero) && bytes.IndexByte(dst[start:], '.') < 0 {
			end := start + digitRun(dst[start:])
			if s.pointZero && end == len(dst) {
				dst = append(dst, ".0"...)
			} else if s.alt {
				dst = slices.Insert(dst, end, '.')
			}
		}
	}
	if s.upper {
		upperInPlace(dst[start:])
	}
	return dst
}

func (s floatStyle) appendFinite(dst []byte, f float64) []byte {
	switch {
	case s.verb == 'f':
		return appendFixed(dst, f, s.precision)
	case s.verb == 'e':
		return strconv.AppendFloat(dst, f, 'e', s.precision, 64)
	case s.verb == 'g':
		return s.appendGeneral(dst, f)
	case f == 0 || 1e-4 <= f && f < 1e16:
		return strconv.AppendFloat(dst, f, 'f', -1, 64)
	}
	return strconv.AppendFloat(dst, f, 'e', -1, 64)
}

// appendFixed appends f with the given number of decimals. It avoids strconv where it can,
// because that falls back on multiprecision arithmetic for this format.
func appendFixed(dst []byte, f float64, decimals int) []byte {
	scaled, ok := arith.ScaleByPow10(f, decimals)
	if !ok {
		return strconv.AppendFloat(dst, f, 'f', decimals, 64)
	}
	var room [20]byte
	digits := strconv.AppendInt(room[:0], int64(scaled), 10)
	return AppendWithPoint(dst, digits, len(digits)-decimals)
}

// AppendWithPoint appends digits with a decimal point after the first whole of them, adding
// zeros if whole is out of range. It leaves out a point that would come last.
func AppendWithPoint(dst, digits []byte, whole int) []byte {
	switch {
	case whole <= 0:
		return append(appendRepeated(append(dst, "0."...), "0", -whole), digits...)
	case whole >= len(digits):
		return appendRepeated(append(dst, digits...), "0", whole-len(digits))
	}
	return append(append(append(dst, digits[:whole]...), '.'), digits[whole:]...)
}

func (s floatStyle) appendGeneral(dst []byte, f float64) []byte {
	const mostDigits = 800 // No float has more that are not zero.
	precision := max(s.precision, 1)
	if !s.alt {
		precision = min(precision, mostDigits)
	}
	var room [40]byte
	text := strconv.AppendFloat(room[:0], f, 'e', precision-1, 64)
	mark := bytes.LastIndexByte(text, 'e')
	digits, suffix := text[:mark], text[mark:]
	if len(digits) > 1 {
		digits[1] = digits[0]
		digits = digits[1:]
	}
	for !s.alt && len(digits) > 1 && digits[len(digits)-1] == '0' {
		digits = digits[:len(digits)-1]
	}
	exp, _ := strconv.Atoi(string(suffix[1:]))
	if exp < -4 || exp >= precision || s.pointZero && exp == precision-1 {
		return append(AppendWithPoint(dst, digits, 1), suffix...)
	}
	return AppendWithPoint(dst, digits, exp+1)
}

// AppendHex appends f.hex().
func AppendHex(dst []byte, f float64) []byte {
	if !libm.IsFinite(f) {
		return AppendRepr(dst, f)
	}
	if math.Signbit(f) {
		dst = append(dst, '-')
	}
	if f == 0 {
		return append(dst, "0x0.0p+0"...)
	}
	m, exp := libm.Decompose(f)
	dst = append(dst, '0', 'x', '0'+byte(m>>52))
	point := len(dst)
	dst = append(strconv.AppendUint(dst, m|1<<52, 16), 'p')
	dst[point] = '.'
	if exp+52 >= 0 {
		dst = append(dst, '+')
	}
	return strconv.AppendInt(dst, int64(exp+52), 10)
}
