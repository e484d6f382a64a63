// Package arith is Python's arithmetic on Go's numbers: division that rounds down, conversions
// that round correctly, exact comparison, and the hashes that make equal numbers hash alike.
//
// Callers rule out zero divisors first. No function changes a *big.Int that it is given.
package arith

import (
	"cmp"
	"math"
	"math/big"
	"math/bits"
)

// Add returns a+b and whether it fits.
func Add(a, b int64) (int64, bool) {
	s := a + b
	return s, (s^a)&(s^b) >= 0
}

// Sub returns a-b and whether it fits.
func Sub(a, b int64) (int64, bool) {
	d := a - b
	return d, (a^b)&(a^d) >= 0
}

// Mul returns a*b and whether it fits.
func Mul(a, b int64) (int64, bool) {
	hi, lo := bits.Mul64(uint64(a), uint64(b))
	return int64(lo), int64(hi)-a>>63&b-b>>63&a == int64(lo)>>63
}

// Lsh returns a<<n and whether it fits.
func Lsh(a int64, n uint64) (int64, bool) {
	r := a << n
	return r, r>>n == a
}

// Pow returns base**exp and whether it fits.
func Pow(base int64, exp uint64) (int64, bool) {
	result, ok := int64(1), true
	for {
		if exp&1 != 0 {
			if result, ok = Mul(result, base); !ok {
				return 0, false
			}
		}
		if exp >>= 1; exp == 0 {
			return result, true
		}
		if base, ok = Mul(base, base); !ok {
			return 0, false
		}
	}
}

// PowMod returns base**exp modulo m.
func PowMod(base, exp, m uint64) uint64 {
	result := 1 % m
	for base %= m; exp != 0; exp >>= 1 {
		if exp&1 != 0 {
			result = MulMod(result, base, m)
		}
		base = MulMod(base, base, m)
	}
	return result
}

// MulMod returns a*b modulo m, given that a and b are below m.
func MulMod(a, b, m uint64) uint64 {
	hi, lo := bits.Mul64(a, b)
	_, r := bits.Div64(hi, lo, m)
	return r
}

// Abs returns the magnitude of a, which is right for math.MinInt64 too.
func Abs(a int64) uint64 { return uint64(a ^ a>>63 - a>>63) }

// GCD returns the greatest common divisor of a and b, by Stein's binary method.
func GCD(a, b uint64) uint64 {
	if a == 0 || b == 0 {
		return a | b
	}
	twos := bits.TrailingZeros64(a | b)
	a >>= bits.TrailingZeros64(a)
	for b != 0 {
		b >>= bits.TrailingZeros64(b)
		a, b = min(a, b), max(a, b)-min(a, b)
	}
	return a << twos
}

// DivMod returns a//b and a%b. The quotient of math.MinInt64 and -1 wraps round.
func DivMod(a, b int64) (q, r int64) {
	q, r = a/b, a%b
	if r != 0 && r^b < 0 {
		return q - 1, r + b
	}
	return q, r
}

// FloorDiv returns a//b. The quotient of math.MinInt64 and -1 wraps round.
func FloorDiv(a, b int64) int64 {
	q, _ := DivMod(a, b)
	return q
}

// Mod returns a%b, which has the sign of b.
func Mod(a, b int64) int64 {
	r := a % b
	if r != 0 && r^b < 0 {
		r += b
	}
	return r
}

// DivModBig sets q to a//b and r to a%b. Neither may be the same Int as b.
func DivModBig(q, r, a, b *big.Int) {
	q.QuoRem(a, b, r)
	if r.Sign()*b.Sign() < 0 {
		q.Sub(q, big.NewInt(1))
		r.Add(r, b)
	}
}

// FloorDivBig returns a//b.
func FloorDivBig(a, b *big.Int) *big.Int {
	q := new(big.Int)
	DivModBig(q, new(big.Int), a, b)
	return q
}

// ModBig returns a%b, which has the sign of b.
func ModBig(a, b *big.Int) *big.Int {
	r := new(big.Int).Rem(a, b)
	if r.Sign()*b.Sign() < 0 {
		r.Add(r, b)
	}
	return r
}

// DivNearest returns the integer nearest to a/b, or the even one in a tie. b must be positive.
func DivNearest(a, b *big.Int) *big.Int {
	q, r := new(big.Int), new(big.Int)
	DivModBig(q, r, a, b)
	if c := r.Lsh(r, 1).Cmp(b); c > 0 || c == 0 && q.Bit(0) != 0 {
		q.Add(q, big.NewInt(1))
	}
	return q
}

// Pow10 returns 10**n.
func Pow10(n int) *big.Int { return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil) }

// RoundBig returns round(a, digits).
func RoundBig(a *big.Int, digits int) *big.Int {
	if digits >= 0 {
		return a
	}
	if digits < -(a.BitLen()/3 + 1) {
		return new(big.Int)
	}
	unit := Pow10(-digits)
	q := DivNearest(a, unit)
	return q.Mul(q, unit)
}

// TrueDiv returns a/b, correctly rounded.
func TrueDiv(a, b int64) float64 {
	if Abs(a) <= 1<<53 && Abs(b) <= 1<<53 || a == 0 {
		return float64(a) / float64(b)
	}
	// Line the operands up so that the quotient has 62 or 63 bits.
	aShift, bShift := bits.LeadingZeros64(Abs(a)), bits.LeadingZeros64(Abs(b))
	top := Abs(a) << aShift
	q, r := bits.Div64(top>>2, top<<62, Abs(b)<<bShift)
	if r != 0 {
		q |= 1
	}
	scale := math.Float64frombits(uint64(1023+bShift-aShift-62) << 52)
	return math.Copysign(float64(int64(q))*scale, float64(a^b))
}

// TrueDivBig returns a/b, correctly rounded, and whether it is finite.
func TrueDivBig(a, b *big.Int) (float64, bool) {
	sign := 1.0
	if (a.Sign() < 0) != (b.Sign() < 0) {
		sign = -1
	}
	magnitude := a.BitLen() - b.BitLen()
	if a.Sign() == 0 || magnitude < -1080 {
		return math.Copysign(0, sign), true
	}
	if magnitude > 1025 {
		return 0, false
	}
	shift := magnitude - 62
	var q, r big.Int
	if shift < 0 {
		a = q.Lsh(a, uint(-shift))
	} else {
		b = new(big.Int).Lsh(b, uint(shift))
	}
	q.QuoRem(a, b, &r)
	f := Compose(q.Abs(&q).Uint64(), r.Sign() != 0, shift)
	return sign * f, !math.IsInf(f, 0)
}

// Compose returns the float nearest to m * 2**exp. If sticky, nonzero bits were dropped from the
// end of m, which must then have more than 54 bits.
func Compose(m uint64, sticky bool, exp int) float64 {
	if drop := max(bits.Len64(m)-53, -1074-exp); drop > 64 {
		return 0
	} else if drop > 0 {
		rest := m << (64 - drop)
		m, exp = m>>drop, exp+drop
		if rest > 1<<63 || rest == 1<<63 && (sticky || m&1 != 0) {
			m++
		}
	}
	return math.Ldexp(float64(m), exp)
}

// FrexpBig returns f and exp such that f * 2**exp is a, rounded to 53 bits, and 0.5 <= |f| < 1.
func FrexpBig(a *big.Int) (f float64, exp int) {
	words := a.Bits()
	n := len(words)
	if n == 0 {
		return 0, 0
	}
	shift := bits.LeadingZeros64(uint64(words[n-1]))
	top := uint64(words[n-1]) << shift
	if n > 1 {
		top |= uint64(words[n-2]) >> (64 - shift)
		if int(a.TrailingZeroBits()) < a.BitLen()-64 {
			top |= 1
		}
	}
	f, exp = math.Frexp(float64(top))
	return f * float64(a.Sign()), exp + a.BitLen() - 64
}

// BigToFloat returns the float nearest to a, and whether it is finite.
func BigToFloat(a *big.Int) (float64, bool) {
	f, exp := FrexpBig(a)
	return math.Ldexp(f, exp), exp <= 1024
}

// CompareIntFloat returns -1, 0 or 1 as a is below, at or above f, which must not be NaN.
func CompareIntFloat(a int64, f float64) int {
	if c := cmp.Compare(float64(a), f); c != 0 {
		return c
	}
	if f == 0x1p63 {
		return -1
	}
	return cmp.Compare(a, int64(f))
}

// CompareBigFloat returns -1, 0 or 1 as a is below, at or above f, which must not be NaN.
func CompareBigFloat(a *big.Int, f float64) int {
	if math.IsInf(f, 0) {
		return cmp.Compare(0, f)
	}
	rounded, _ := BigToFloat(a)
	if c := cmp.Compare(rounded, f); c != 0 {
		return c
	}
	return a.Cmp(FloatToBig(f))
}
