package timsort

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
)

type lessFunc func(a, b int) bool

func (less lessFunc) Less(a, b int) bool { return less(a, b) }

// sampleKeys returns runs of random lengths, directions and spreads.
func sampleKeys(random *rand.Rand) (keys []uint64) {
	for n, longest := random.IntN(3000), 1<<random.IntN(10); len(keys) < n; {
		run := make([]uint64, 1+random.IntN(longest))
		base, spread := random.Uint64N(1000), uint64(1)<<random.IntN(20)
		for i := range run {
			run[i] = base + random.Uint64N(spread)
		}
		if slices.Sort(run); random.IntN(2) == 0 {
			slices.Reverse(run)
		}
		keys = append(keys, run...)
	}
	return keys
}

func TestSortIsStable(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 300 {
		keys := sampleKeys(random)
		var ties TieBreaker = lessFunc(func(a, b int) bool { return keys[a] < keys[b] })
		hiddenBits := []int{0, 4, 64}[round%3]
		if hiddenBits == 0 {
			ties = nil
		}
		got := make([]Item, len(keys))
		for i, key := range keys {
			got[i] = Item{key >> hiddenBits, i}
		}
		want := slices.Clone(got)
		slices.SortStableFunc(want, func(a, b Item) int { return cmp.Compare(keys[a.Index], keys[b.Index]) })
		if Sort(got, ties); !slices.Equal(got, want) {
			t.Fatalf("round %d: %d keys are out of order", round, len(keys))
		}
	}
}

func TestInconsistentAnswersLoseNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for round := range 200 {
		items := make([]Item, random.IntN(1000))
		for i := range items {
			items[i].Index = i
		}
		want, bias := slices.Clone(items), random.Float64()
		Sort(items, lessFunc(func(int, int) bool { return random.Float64() < bias }))
		if slices.SortFunc(items, func(a, b Item) int { return a.Index - b.Index }); !slices.Equal(items, want) {
			t.Fatalf("round %d: the result is not a permutation", round)
		}
	}
}
