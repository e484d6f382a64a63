package arith

import (
	"math"
	"math/big"
	"math/bits"

	"github.com/taipan-py/taipan/internal/libm"
)

// A rational number hashes to its value modulo a Mersenne prime. These are sys.hash_info.
const (
	HashBits    = 61
	HashModulus = 1<<HashBits - 1
	HashInf     = 314159
	HashImag    = 1000003
)

// signedHash gives a residue its sign. No hash is -1, which CPython keeps for errors.
func signedHash(residue uint64, negative bool) int64 {
	switch {
	case !negative:
		return int64(residue)
	case residue == 1:
		return -2
	}
	return -int64(residue)
}

// HashInt64 returns hash(n).
func HashInt64(n int64) int64 {
	if uint64(n) < HashModulus {
		return n
	}
	return signedHash(Abs(n)%HashModulus, n < 0)
}

// HashBig returns hash(n).
func HashBig(n *big.Int) int64 {
	var h uint64
	words := n.Bits()
	for i := len(words) - 1; i >= 0; i-- {
		h = (h<<(bits.UintSize-HashBits)%HashModulus + uint64(words[i])%HashModulus) % HashModulus
	}
	return signedHash(h, n.Sign() < 0)
}

// HashFloat returns hash(f). A NaN hashes by identity, so the caller deals with it.
func HashFloat(f float64) int64 {
	if math.IsInf(f, 0) {
		return signedHash(HashInf, f < 0)
	}
	// Multiplying by a power of two rotates the residue's 61 bits.
	m, exp := libm.Decompose(f)
	turn := uint(Mod(int64(exp), HashBits))
	return signedHash(m<<turn&HashModulus|m>>(HashBits-turn), f < 0)
}

// HashComplex returns hash(z). A NaN part contributes identity, the hash of the object's address.
func HashComplex(z complex128, identity int64) int64 {
	part := func(f float64) int64 {
		if f != f {
			return identity
		}
		return HashFloat(f)
	}
	if h := part(real(z)) + HashImag*part(imag(z)); h != -1 {
		return h
	}
	return -2
}
