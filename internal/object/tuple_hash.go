package object

import "math/bits"

// tupleHasher mixes items' hashes with xxHash's round, as CPython does: sets of tuples must come
// out in the same order.
type tupleHasher uint64

const (
	tuplePrime1 = 11400714785074694791
	tuplePrime2 = 14029467366897019727
	tuplePrime5 = 2870177450012600261
)

func newTupleHasher() tupleHasher { return tuplePrime5 }

func (h tupleHasher) add(hash int64) tupleHasher {
	return tupleHasher(bits.RotateLeft64(uint64(h)+uint64(hash)*tuplePrime2, 31) * tuplePrime1)
}

func (h tupleHasher) finish(count int) int64 {
	return h.finishWith(uint64(count) ^ tuplePrime5 ^ 3527539)
}

func (h tupleHasher) finishWith(tail uint64) int64 {
	if hash := int64(uint64(h) + tail); hash != -1 {
		return hash
	}
	return 1546275796
}

// HashTuple returns the hash of a tuple of the items.
func (t *Thread) HashTuple(items []Value) (int64, error) {
	hasher, err := t.hashItems(items)
	return hasher.finish(len(items)), err
}

// HashSlice returns hash(s).
func (t *Thread) HashSlice(s *Slice) (int64, error) {
	hasher, err := t.hashItems([]Value{s.Start, s.Stop, s.Step})
	return hasher.finishWith(0), err
}

func (t *Thread) hashItems(items []Value) (hasher tupleHasher, err error) {
	if err := t.Enter(" while hashing"); err != nil {
		return 0, err
	}
	hasher = newTupleHasher()
	for i := 0; i < len(items) && err == nil; i++ {
		hash := items[i].SmallInt()
		if !items[i].IsSmallInt() || hash == -1 {
			hash, err = t.Hash(items[i])
		}
		hasher = hasher.add(hash)
	}
	t.Leave()
	return hasher, err
}
