package libm

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestCommonPowersAgreeWithTheGeneralMethod(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300_000 {
		x := math.Ldexp(2*random.Float64()-1, random.IntN(60)-30)
		for _, y := range []float64{2, 3, 0.5} {
			if r, sure := commonPower(x, y); sure && r != generalPower(x, y) {
				t.Fatalf("%v ** %v is %v, not %v", x, y, generalPower(x, y), r)
			}
		}
	}
}
