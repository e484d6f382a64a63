package decimal

import (
	"cmp"
	"math"
	"math/big"
	"math/bits"
	"strconv"
	"sync/atomic"

	"github.com/taipan-py/taipan/internal/arith"
)

// maxDigits bounds a coefficient. A context's precision may be far larger than any memory.
const maxDigits = 1 << 28

// tooLarge is the panic that abandons an operation whose result would pass maxDigits.
type tooLarge struct{}

// Catch, when deferred, ends an operation that needs too many digits by calling exhausted.
// Every call into this package must have one above it.
func Catch(exhausted func()) {
	if r := recover(); r == (tooLarge{}) {
		exhausted()
	} else if r != nil {
		panic(r)
	}
}

func checkDigits(n int64) {
	if n > maxDigits {
		panic(tooLarge{})
	}
}

// natural is an immutable integer that is not negative. It is small whenever that fits.
type natural struct {
	small uint64
	large *big.Int
}

var smallPowers = [...]uint64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19,
}

var largePowers [1024]atomic.Pointer[big.Int]

func pow10(n int64) natural {
	if n < int64(len(smallPowers)) {
		return natural{small: smallPowers[n]}
	}
	if n >= int64(len(largePowers)) {
		checkDigits(n)
		return natural{large: arith.Pow10(int(n))}
	}
	if largePowers[n].Load() == nil {
		largePowers[n].Store(arith.Pow10(int(n)))
	}
	return natural{large: largePowers[n].Load()}
}

func nat(n uint64) natural { return natural{small: n} }

func fromBig(z *big.Int) natural {
	if z.IsUint64() {
		return natural{small: z.Uint64()}
	}
	return natural{large: z}
}

// scratch lets a small natural pose as a big.Int without allocating.
type scratch struct {
	z    big.Int
	word [1]big.Word
}

func (a natural) in(s *scratch) *big.Int {
	if a.large != nil {
		return a.large
	}
	s.word[0] = big.Word(a.small)
	return s.z.SetBits(s.word[:])
}

func (a natural) big() *big.Int {
	if a.large != nil {
		return a.large
	}
	return new(big.Int).SetUint64(a.small)
}

func (a natural) isZero() bool { return a == natural{} }

func (a natural) isOdd() bool { return a.small&1 != 0 || a.large != nil && a.large.Bit(0) != 0 }

// digits counts decimal digits. Zero has one.
func (a natural) digits() int64 {
	if a.large == nil {
		n := bits.Len64(a.small) * 1233 >> 12
		if a.small|1 >= smallPowers[n] {
			n++
		}
		return int64(n)
	}
	// Comparing with a power of ten is needed only when the logarithm is too close to call.
	f, exp := arith.FrexpBig(a.large)
	log := math.Log10(f) + float64(exp)*(math.Ln2/math.Ln10)
	n := math.Round(log)
	if log < n-1e-6 || log < n+1e-6 && a.cmp(pow10(int64(n))) < 0 {
		return int64(n)
	}
	return int64(n) + 1
}

func (a natural) cmp(b natural) int {
	switch {
	case a.large == nil && b.large == nil:
		return cmp.Compare(a.small, b.small)
	case a.large == nil:
		return -1
	case b.large == nil:
		return 1
	}
	return a.large.Cmp(b.large)
}

func (a natural) add(b natural) natural {
	if sum, carry := bits.Add64(a.small, b.small, 0); carry == 0 && a.large == nil && b.large == nil {
		return nat(sum)
	}
	var s [2]scratch
	return natural{large: new(big.Int).Add(a.in(&s[0]), b.in(&s[1]))}
}

// sub returns a-b, given that a >= b.
func (a natural) sub(b natural) natural {
	if a.large == nil {
		return nat(a.small - b.small)
	}
	var s scratch
	return fromBig(new(big.Int).Sub(a.large, b.in(&s)))
}

func (a natural) mul(b natural) natural {
	if hi, lo := bits.Mul64(a.small, b.small); hi == 0 && a.large == nil && b.large == nil {
		return nat(lo)
	}
	var s [2]scratch
	x, y := a.in(&s[0]), b.in(&s[1])
	checkDigits(int64(x.BitLen()+y.BitLen()) / 4)
	return fromBig(new(big.Int).Mul(x, y))
}

func (a natural) divMod(b natural) (q, r natural) {
	switch {
	case a.large == nil && b.large == nil:
		return nat(a.small / b.small), nat(a.small % b.small)
	case a.large == nil:
		return natural{}, a
	}
	if words := a.large.Bits(); b.large == nil && len(words) == 2 && uint64(words[1]) < b.small {
		q, r := bits.Div64(uint64(words[1]), uint64(words[0]), b.small)
		return nat(q), nat(r)
	}
	var s scratch
	quotient, remainder := new(big.Int).QuoRem(a.large, b.in(&s), new(big.Int))
	return fromBig(quotient), fromBig(remainder)
}

// shifted returns a * 10**n.
func (a natural) shifted(n int64) natural {
	if n == 0 || a.isZero() {
		return a
	}
	return a.mul(pow10(n))
}

// split returns the digits of a before the last n, and the last n.
func (a natural) split(n int64) (high, low natural) {
	if n >= a.digits() {
		return natural{}, a
	}
	return a.divMod(pow10(n))
}

// trimmed removes at most limit trailing zeros from a nonzero a, and says how many.
func (a natural) trimmed(limit int64) (natural, int64) {
	var s scratch
	limit = min(limit, int64(a.in(&s).TrailingZeroBits()))
	removed := int64(0)
	for step := int64(1) << bits.Len64(uint64(max(limit, 0))); step > 0; step /= 2 {
		if removed+step <= limit {
			if high, low := a.split(step); low.isZero() {
				a, removed = high, removed+step
			}
		}
	}
	return a, removed
}

func (a natural) appendTo(dst []byte) []byte {
	if a.large != nil {
		return a.large.Append(dst, 10)
	}
	return strconv.AppendUint(dst, a.small, 10)
}
