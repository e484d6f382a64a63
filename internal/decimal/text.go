package decimal

import (
	"bytes"
	"math"
	"strconv"
	"strings"

	"github.com/taipan-py/taipan/internal/arith"
	"github.com/taipan-py/taipan/internal/numfmt"
)

func allDigits(s string) bool { return strings.TrimLeft(s, "0123456789") == "" }

func parseNatural(digits string) natural {
	small, large, _ := numfmt.ParseInt(digits, 10, 0)
	if large != nil {
		return fromBig(large)
	}
	return nat(uint64(small))
}

func cutSign(s string) (rest string, negative bool) {
	if rest, negative = strings.CutPrefix(s, "-"); negative {
		return rest, true
	}
	return strings.TrimPrefix(s, "+"), false
}

// Parse reads ASCII text exactly. An exponent beyond every context is brought nearer, but stays so.
func Parse(s string) (x Number, ok bool) {
	s, x.Negative = cutSign(s)
	if s != "" && s[0] > '9' {
		if s = strings.ToLower(s); s == "inf" || s == "infinity" {
			return infinity(x.Negative), true
		}
		s, signaling := strings.CutPrefix(s, "s")
		if x.Kind = QuietNaN; signaling {
			x.Kind = SignalingNaN
		}
		s, ok = strings.CutPrefix(s, "nan")
		x.coef = parseNatural(s)
		return x, ok && allDigits(s)
	}
	if mark := strings.IndexAny(s, "eE"); mark >= 0 {
		digits, negative := cutSign(s[mark+1:])
		if digits == "" || !allDigits(digits) {
			return x, false
		}
		exp, _ := strconv.ParseInt(digits, 10, 64)
		if x.Exp, s = min(exp, 1<<62), s[:mark]; negative {
			x.Exp = -x.Exp
		}
	}
	whole, fraction, _ := strings.Cut(s, ".")
	digits := whole + fraction
	x.coef, x.Exp = parseNatural(digits), x.Exp-int64(len(fraction))
	return x, digits != "" && allDigits(digits)
}

// Float returns the float nearest to x.
func (x Number) Float() float64 {
	if x.IsNaN() {
		x.coef = natural{}
	}
	if x.Kind == Finite && x.coef.isWord() && x.coef.lo < 1<<53 && -22 <= x.Exp && x.Exp <= 0 {
		if f := float64(x.coef.lo) / math.Pow10(int(-x.Exp)); !x.Negative {
			return f
		}
	}
	f, _ := numfmt.ParseFloat(x.Text('e', false))
	return f
}

// Text returns x in scientific or engineering notation, with mark before any exponent.
func (x Number) Text(mark byte, engineering bool) string {
	var room [48]byte
	text := room[:0]
	if x.Negative {
		text = append(text, '-')
	}
	shown := x.shownExponent()
	if engineering && (x.Exp > 0 || shown != 0) {
		if x.IsZero() {
			shown += arith.Mod(-shown, 3)
		} else {
			shown -= arith.Mod(shown, 3)
		}
	}
	return string(x.appendMagnitude(text, shown, mark, shown != 0))
}

// shownExponent returns the exponent that scientific notation writes, or 0 if it writes none.
func (x Number) shownExponent() int64 {
	if x.Exp <= 0 && x.Adjusted() >= -6 {
		return 0
	}
	return x.Adjusted()
}

// appendMagnitude appends |x| / 10**shown, and then that exponent if wanted.
func (x Number) appendMagnitude(dst []byte, shown int64, mark byte, wanted bool) []byte {
	if x.Kind != Finite {
		if dst = append(dst, [...]string{Infinite: "Infinity", SignalingNaN: "sNaN", QuietNaN: "NaN"}[x.Kind]...); x.coef.isZero() {
			return dst
		}
		return x.coef.appendTo(dst)
	}
	var room [40]byte
	digits := x.coef.appendTo(room[:0])
	whole := int64(len(digits)) + x.Exp - shown
	checkDigits(max(whole, -whole))
	if dst = numfmt.AppendWithPoint(dst, digits, int(whole)); !wanted {
		return dst
	}
	if dst = append(dst, mark); shown >= 0 {
		dst = append(dst, '+')
	}
	return strconv.AppendInt(dst, shown, 10)
}

// Format returns x under a specification whose type is one of "eEfFgG%".
func (x Number) Format(spec numfmt.Spec, mode Rounding) []byte {
	precision, mark := int64(spec.Precision), byte('e')
	if spec.Type == 'E' || spec.Type == 'G' {
		mark = 'E'
	}
	checkDigits(precision)
	significant := func(digits int64) {
		if x, _ = x.rescaled(x.Adjusted()+1-digits, mode); x.coef.digits() > digits {
			x, _ = x.rescaled(x.Exp+1, mode)
		}
	}
	shown, wanted := int64(0), false
	switch verb := spec.Type | 0x20; {
	case x.Kind != Finite:
		if spec.Fill == "0" && spec.Align == '=' {
			spec.Fill, spec.Align = " ", '>'
		}
	case verb == 'e':
		if shown, wanted = x.Adjusted(), true; precision >= 0 && x.IsZero() {
			shown += precision
		} else if precision >= 0 {
			significant(precision + 1)
			shown = x.Adjusted()
		}
	case verb == 'g':
		if precision >= 0 && x.coef.digits() > max(precision, 1) {
			significant(max(precision, 1))
		}
		shown = x.shownExponent()
		wanted = shown != 0
	default:
		if verb == '%' {
			x.Exp += 2
		}
		if precision >= 0 {
			x, _ = x.rescaled(-precision, mode)
		} else if x.IsZero() {
			x.Exp = min(x.Exp, 0)
		}
	}
	text := x.appendMagnitude(nil, shown, mark, wanted)
	if spec.Type == '%' {
		text = append(text, '%')
	}
	rest := bytes.TrimLeft(text, "0123456789")
	whole := text[:len(text)-len(rest)]
	if spec.Alt && x.Kind == Finite && !bytes.HasPrefix(rest, []byte(".")) {
		rest = append([]byte("."), rest...)
	}
	return spec.AppendNumber(nil, x.Negative && !(spec.NoNegZero && x.IsZero()), "", whole, rest)
}
