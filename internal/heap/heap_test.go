package heap

import (
	"math/rand/v2"
	"runtime"
	"sync"
	"testing"
	"unsafe"
	"weak"
)

type node struct {
	stamp       uint64
	left, right *node
	check       uint64
	_           [1]uint64
}

var nodeLayout, rawLayout = LayoutOf[node](), LayoutOf[[6]uint64]()

// Objects come zeroed and distinct, and their pointers keep what they point to through collections.
func TestObjectsSurviveCollections(t *testing.T) {
	var workers sync.WaitGroup
	for seed := range uint64(3) {
		workers.Go(func() {
			random := rand.New(rand.NewPCG(seed, 1))
			var roots [2000]*[3]*node
			for i := range 400_000 {
				fresh := func() *node {
					n := (*node)(nodeLayout.New())
					if *n != (node{}) {
						t.Error("an object is not zeroed")
					}
					n.stamp = random.Uint64()
					n.check = ^n.stamp
					return n
				}
				holder, parent := (*[3]*node)(Words(3).New()), fresh()
				holder[2], parent.left, parent.right = parent, fresh(), fresh()
				*(*[6]uint64)(rawLayout.New()) = [6]uint64{5: 0xdeaddeaddeaddead}
				at := random.IntN(len(roots))
				if old := roots[at]; old != nil {
					for _, n := range []*node{old[2], old[2].left, old[2].right} {
						if n.check != ^n.stamp {
							t.Error("a live object was overwritten")
							return
						}
					}
				}
				if roots[at] = holder; i%50_000 == 0 {
					runtime.GC()
				}
			}
		})
	}
	workers.Wait()
}

func TestNeighboursDieApart(t *testing.T) {
	var kept []*node
	var dropped []weak.Pointer[node]
	for range 2000 {
		kept = append(kept, (*node)(nodeLayout.New()))
		dropped = append(dropped, weak.Make((*node)(nodeLayout.New())))
	}
	runtime.GC()
	for _, p := range dropped {
		if p.Value() != nil {
			t.Fatal("a dead object outlived a collection")
		}
	}
	runtime.KeepAlive(kept)
}

func TestRefillClaimsASpan(t *testing.T) {
	if !canClaim {
		t.Skip("this build allocates with new")
	}
	var pool Pool
	pool.Reset()
	refills := 0
	for range 100_000 {
		if pool.Take() == nil {
			pool.Refill(Words(4))
			refills++
		}
	}
	if runtime.GC(); refills > 50_000 {
		t.Errorf("%d of 100000 objects needed a refill", refills)
	}
}

var (
	sink    unsafe.Pointer
	ballast []byte
)

func BenchmarkNew(b *testing.B) {
	ballast = make([]byte, 32<<20)
	b.Run("pool", func(b *testing.B) {
		for b.Loop() {
			sink = Words(4).New()
		}
	})
	b.Run("new", func(b *testing.B) {
		for b.Loop() {
			sink = unsafe.Pointer(new([4]*byte))
		}
	})
}
