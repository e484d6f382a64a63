package arith

import (
	"math"
	"math/big"
	"math/bits"
	"strconv"

	"github.com/taipan-py/taipan/internal/libm"
)

// ModFloat returns a%b, which has the sign of b.
func ModFloat(a, b float64) float64 {
	r := libm.Fmod(a, b)
	if r == 0 {
		return math.Copysign(0, b)
	}
	if (r < 0) != (b < 0) {
		r += b
	}
	return r
}

// DivModFloat returns a//b and a%b.
func DivModFloat(a, b float64) (q, r float64) {
	r = libm.Fmod(a, b)
	q = (a - r) / b
	if r == 0 {
		r = math.Copysign(0, b)
	} else if (r < 0) != (b < 0) {
		q, r = q-1, r+b
	}
	if q == 0 {
		return math.Copysign(0, a/b), r
	}
	// The division was of an exact multiple, but may have been rounded to just below it.
	whole := math.Floor(q)
	if q-whole > 0.5 {
		whole++
	}
	return whole, r
}

// FloorDivFloat returns a//b.
func FloorDivFloat(a, b float64) float64 {
	q, _ := DivModFloat(a, b)
	return q
}

// FloatToBig returns the integer part of a finite f.
func FloatToBig(f float64) *big.Int {
	if math.Abs(f) < 0x1p63 {
		return big.NewInt(int64(f))
	}
	m, exp := Dyadic(f)
	z := big.NewInt(m)
	return z.Lsh(z, uint(exp))
}

// Dyadic returns m and exp such that a finite f is m * 2**exp, with m odd or both zero.
func Dyadic(f float64) (m int64, exp int) {
	if f == 0 {
		return 0, 0
	}
	u, exp := libm.Decompose(f)
	twos := bits.TrailingZeros64(u)
	m = int64(u >> twos)
	if f < 0 {
		m = -m
	}
	return m, exp + twos
}

// RoundFloat returns round(x, digits), and false if a finite x rounds to infinity.
// It rounds the exact binary value, with ties to even.
func RoundFloat(x float64, digits int) (float64, bool) {
	switch {
	case !libm.IsFinite(x) || digits > 323:
		return x, true
	case digits < -308:
		return math.Copysign(0, x), true
	case digits < 0:
		unit := Pow10(-digits)
		whole := FloatToBig(x)
		if x != math.Trunc(x) {
			// Ties are multiples of 5, so half a unit stands in for any fraction.
			whole.Lsh(whole, 1).Add(whole, big.NewInt(int64(math.Copysign(1, x))))
			whole = DivNearest(whole, new(big.Int).Lsh(unit, 1))
		} else {
			whole = DivNearest(whole, unit)
		}
		r, finite := BigToFloat(whole.Mul(whole, unit))
		return math.Copysign(r, x), finite
	}
	if n, ok := ScaleByPow10(x, digits); ok {
		return n / math.Pow10(digits), true
	}
	var room [64]byte
	r, err := strconv.ParseFloat(string(strconv.AppendFloat(room[:0], x, 'f', digits, 64)), 64)
	return r, err == nil
}

// ScaleByPow10 returns the integer nearest to the exact value of x * 10**digits, with ties to
// even. It reports false where floats cannot settle that. digits must not be negative.
func ScaleByPow10(x float64, digits int) (float64, bool) {
	if digits > 22 { // Larger powers of ten are not exact.
		return 0, false
	}
	scale := math.Pow10(digits)
	scaled := float64(x * scale)
	if !(math.Abs(scaled) < 1<<52) {
		return 0, false
	}
	n := math.RoundToEven(scaled)
	if math.Abs(n-scaled) == 0.5 {
		if lost := math.FMA(x, scale, -scaled); lost != 0 {
			n = math.Copysign(scaled+math.Copysign(0.5, lost), x)
		}
	}
	return n, true
}

// CompensatedSum adds floats by Neumaier's method, as the built-in sum does.
type CompensatedSum struct{ Total, lost float64 }

// Add adds x.
func (s *CompensatedSum) Add(x float64) {
	total := s.Total + x
	if math.Abs(s.Total) >= math.Abs(x) {
		s.lost += (s.Total - total) + x
	} else {
		s.lost += (x - total) + s.Total
	}
	s.Total = total
}

// Result returns the sum with its rounding errors put back.
func (s *CompensatedSum) Result() float64 {
	if s.lost != 0 && libm.IsFinite(s.lost) {
		return s.Total + s.lost
	}
	return s.Total
}
