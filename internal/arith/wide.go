package arith

import (
	"cmp"
	"math/bits"
)

// Wide is an integer of up to 128 bits and a sign. Hashes and generators written in Python multiply
// 64-bit numbers and mask the product, and this spares them math/big. Zero may have either sign.
//
// An operation reports false if it does not cover its operands, or the result does not fit.
type Wide struct {
	Hi, Lo   uint64
	Negative bool
}

// Widen converts n.
func Widen(n int64) Wide { return Wide{Lo: Abs(n), Negative: n < 0} }

// Add returns a+b.
func (a Wide) Add(b Wide) (Wide, bool) {
	if a.Negative == b.Negative {
		lo, carry := bits.Add64(a.Lo, b.Lo, 0)
		hi, carry := bits.Add64(a.Hi, b.Hi, carry)
		return Wide{hi, lo, a.Negative}, carry == 0
	}
	lo, borrow := bits.Sub64(a.Lo, b.Lo, 0)
	hi, borrow := bits.Sub64(a.Hi, b.Hi, borrow)
	d := Wide{hi, lo, borrow != 0}.complemented()
	d.Negative = d.Negative != a.Negative
	return d, true
}

// Sub returns a-b.
func (a Wide) Sub(b Wide) (Wide, bool) { return a.Add(Wide{b.Hi, b.Lo, !b.Negative}) }

// Mul returns a*b.
func (a Wide) Mul(b Wide) (Wide, bool) {
	hi, lo := bits.Mul64(a.Lo, b.Lo)
	if a.Hi|b.Hi == 0 {
		return Wide{hi, lo, a.Negative != b.Negative}, true
	}
	if a.Hi == 0 {
		a, b = b, a
	}
	over, cross := bits.Mul64(a.Hi, b.Lo)
	hi, carry := bits.Add64(hi, cross, 0)
	return Wide{hi, lo, a.Negative != b.Negative}, b.Hi|over|carry == 0
}

// DivMod returns a//b and a%b, for a positive a and b.
func (a Wide) DivMod(b Wide) (q, r Wide, ok bool) {
	switch {
	case a.Negative || b.Negative || b.Hi|b.Lo == 0:
		return q, r, false
	case b.Hi == 1 && b.Lo == 0:
		return Wide{Lo: a.Hi}, Wide{Lo: a.Lo}, true
	case b.Hi != 0:
		// Dividing by the top 64 bits of b gives a quotient that is right or one too large.
		n := bits.LeadingZeros64(b.Hi)
		q.Lo, _ = bits.Div64(a.Hi>>1, a.Hi<<63|a.Lo>>1, b.Hi<<n|b.Lo>>(64-n))
		q.Lo = max(q.Lo>>(63-n), 1) - 1
		taken, _ := q.Mul(b)
		if r, _ = a.Sub(taken); r.Cmp(b) >= 0 {
			r, _ = r.Sub(b)
			q.Lo++
		}
		return q, r, true
	case a.Hi >= b.Lo:
		q.Hi, a.Hi = a.Hi/b.Lo, a.Hi%b.Lo
	}
	q.Lo, r.Lo = bits.Div64(a.Hi, a.Lo, b.Lo)
	return q, r, true
}

// complemented converts to two's complement, with Negative as all the higher bits, or back.
func (a Wide) complemented() Wide {
	if a.Negative {
		lo, borrow := bits.Sub64(0, a.Lo, 0)
		a.Hi, a.Lo = -a.Hi-borrow, lo
	}
	return a
}

// Bitwise returns a&b if both is all ones, a^b if either is, and a|b if both are.
func (a Wide) Bitwise(b Wide, both, either uint64) (Wide, bool) {
	a, b = a.complemented(), b.complemented()
	r := Wide{Hi: a.Hi&b.Hi&both | (a.Hi^b.Hi)&either, Lo: a.Lo&b.Lo&both | (a.Lo^b.Lo)&either}
	r.Negative = a.Negative && b.Negative && both != 0 || a.Negative != b.Negative && either != 0
	return r.complemented(), !r.Negative || r.Hi|r.Lo != 0
}

// Cmp returns -1, 0 or 1 as a is below, at or above b. Neither is a negative zero.
func (a Wide) Cmp(b Wide) int {
	order := 1
	if a.Negative == b.Negative {
		if order = cmp.Compare(a.Hi, b.Hi); order == 0 {
			order = cmp.Compare(a.Lo, b.Lo)
		}
	}
	if a.Negative {
		return -order
	}
	return order
}

// Lsh returns a<<n.
func (a Wide) Lsh(n uint64) (Wide, bool) {
	room := uint64(bits.LeadingZeros64(a.Hi))
	if a.Hi == 0 {
		room += uint64(bits.LeadingZeros64(a.Lo))
	}
	return Wide{a.Hi<<n | a.Lo>>(64-n) | a.Lo<<(n-64), a.Lo << n, a.Negative}, n <= room
}

// Rsh returns a>>n, for a positive a.
func (a Wide) Rsh(n uint64) (Wide, bool) {
	return Wide{Hi: a.Hi >> n, Lo: a.Lo>>n | a.Hi<<(64-n) | a.Hi>>(n-64)}, !a.Negative
}
