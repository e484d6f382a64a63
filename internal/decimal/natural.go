package decimal

import (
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

// natural is an immutable integer that is not negative. It is hi and lo whenever that fits, which
// covers the default precision.
type natural struct {
	hi, lo uint64
	large  *big.Int
}

var smallPowers = [...]uint64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19,
}

var largePowers [1024]atomic.Pointer[big.Int]

func pow10(n int64) natural {
	if n < int64(len(smallPowers)) {
		return nat(smallPowers[n])
	}
	if n <= 38 {
		hi, lo := bits.Mul64(1e19, smallPowers[n-19])
		return natural{hi: hi, lo: lo}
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

func nat(n uint64) natural { return natural{lo: n} }

func fromWide(w arith.Wide) natural { return natural{hi: w.Hi, lo: w.Lo} }

func fromBig(z *big.Int) natural {
	var low [2]big.Word
	if copy(low[:], z.Bits()) < len(z.Bits()) {
		return natural{large: z}
	}
	return natural{hi: uint64(low[1]), lo: uint64(low[0])}
}

func (a natural) wide() arith.Wide { return arith.Wide{Hi: a.hi, Lo: a.lo} }

func (a natural) big() *big.Int {
	if a.large != nil {
		return a.large
	}
	return new(big.Int).SetBits([]big.Word{big.Word(a.lo), big.Word(a.hi)})
}

func (a natural) isWord() bool { return a.hi == 0 && a.large == nil }

func (a natural) isZero() bool { return a == natural{} }

func (a natural) isOdd() bool { return a.lo&1 != 0 || a.large != nil && a.large.Bit(0) != 0 }

// digits counts decimal digits. Zero has one.
func (a natural) digits() int64 {
	const log10Of2 = 1233 // over 4096
	if a.isWord() {
		n := bits.Len64(a.lo) * log10Of2 >> 12
		if a.lo|1 >= smallPowers[n] {
			n++
		}
		return int64(n)
	}
	n := int64((64 + bits.Len64(a.hi)) * log10Of2 >> 12)
	if a.large != nil {
		// Comparing with a power of ten is needed only when the logarithm is too close to call.
		f, exp := arith.FrexpBig(a.large)
		log := math.Log10(f) + float64(exp)*(math.Ln2/math.Ln10)
		if n = int64(math.Round(log)); math.Abs(log-float64(n)) > 1e-6 {
			return int64(log) + 1
		}
	}
	if a.cmp(pow10(n)) < 0 {
		return n
	}
	return n + 1
}

func (a natural) cmp(b natural) int {
	switch {
	case a.large == nil && b.large == nil:
		return a.wide().Cmp(b.wide())
	case a.large == nil:
		return -1
	case b.large == nil:
		return 1
	}
	return a.large.Cmp(b.large)
}

func (a natural) add(b natural) natural {
	if sum, ok := a.wide().Add(b.wide()); ok && a.large == nil && b.large == nil {
		return fromWide(sum)
	}
	return natural{large: new(big.Int).Add(a.big(), b.big())}
}

// sub returns a-b, given that a >= b.
func (a natural) sub(b natural) natural {
	if a.large == nil {
		difference, _ := a.wide().Sub(b.wide())
		return fromWide(difference)
	}
	return fromBig(new(big.Int).Sub(a.large, b.big()))
}

func (a natural) mul(b natural) natural {
	if product, ok := a.wide().Mul(b.wide()); ok && a.large == nil && b.large == nil {
		return fromWide(product)
	}
	x, y := a.big(), b.big()
	checkDigits(int64(x.BitLen()+y.BitLen()) / 4)
	return fromBig(new(big.Int).Mul(x, y))
}

func (a natural) divMod(b natural) (q, r natural) {
	switch {
	case a.large != nil:
		quotient, remainder := new(big.Int).QuoRem(a.large, b.big(), new(big.Int))
		return fromBig(quotient), fromBig(remainder)
	case b.large != nil:
		return natural{}, a
	}
	quotient, remainder, _ := a.wide().DivMod(b.wide())
	return fromWide(quotient), fromWide(remainder)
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
	if a.lo != 0 {
		limit = min(limit, int64(bits.TrailingZeros64(a.lo)))
	} else {
		limit = min(limit, int64(a.big().TrailingZeroBits()))
	}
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
	if !a.isWord() {
		return append(dst, a.big().Append(nil, 10)...)
	}
	return strconv.AppendUint(dst, a.lo, 10)
}
