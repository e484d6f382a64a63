package arith

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

func TestAgainstExactArithmetic(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		a, b := int64(random.Uint64())>>random.IntN(64), int64(random.Uint64())>>random.IntN(64)|1
		x, y := big.NewInt(a), big.NewInt(b)
		exact := new(big.Int).Mul(x, y)
		if p, ok := Mul(a, b); ok != exact.IsInt64() || ok && p != exact.Int64() {
			t.Fatalf("Mul(%d, %d) = %d, %v", a, b, p, ok)
		}
		if q, r := DivMod(a, b); q != FloorDivBig(x, y).Int64() || r != ModBig(x, y).Int64() || r != 0 && r^b < 0 {
			t.Fatalf("DivMod(%d, %d) = %d, %d", a, b, q, r)
		}
		if want, _ := new(big.Rat).SetFrac(x, y).Float64(); TrueDiv(a, b) != want {
			t.Fatalf("TrueDiv(%d, %d) = %v, want %v", a, b, TrueDiv(a, b), want)
		}
		if got := CompareIntFloat(a, float64(a)); got != x.Cmp(FloatToBig(float64(a))) {
			t.Fatalf("CompareIntFloat(%d) = %d", a, got)
		}
		if HashInt64(a) != HashBig(x) {
			t.Fatalf("hashes of %d differ", a)
		}
		x.Lsh(exact, random.UintN(1100)).Add(x, y)
		y.Lsh(y, random.UintN(1200))
		want, _ := new(big.Rat).SetFrac(x, y).Float64()
		if got, ok := TrueDivBig(x, y); ok == math.IsInf(want, 0) || ok && got != want {
			t.Fatalf("TrueDivBig(%v, %v) = %v, want %v", x, y, got, want)
		}
		want, _ = x.Float64()
		if got, ok := BigToFloat(x); got != want || ok && HashFloat(got) != HashBig(FloatToBig(got)) {
			t.Fatalf("BigToFloat(%v) = %v, want %v with the same hash", x, got, want)
		}
	}
}

func TestRoundFloat(t *testing.T) {
	for _, c := range []struct {
		x      float64
		digits int
		want   float64
	}{
		{2.675, 2, 2.67}, {0.125, 2, 0.12}, {2.5, 0, 2}, {0.15, 1, 0.1}, {0.45, 1, 0.5},
		{25, -1, 20}, {25.5, -1, 30}, {-35, -1, -40}, {1.26e-30, 31, 1.3e-30},
	} {
		if got, _ := RoundFloat(c.x, c.digits); got != c.want {
			t.Errorf("round(%v, %d) = %v, want %v", c.x, c.digits, got, c.want)
		}
	}
}

func TestKnownHashes(t *testing.T) {
	got := [...]int64{HashInt64(-1), HashInt64(math.MinInt64), HashFloat(0.5), HashComplex(1+2i, 0)}
	if want := [...]int64{-2, -4, 1 << 60, 2000007}; got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}
