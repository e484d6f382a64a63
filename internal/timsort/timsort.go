// Package timsort is the stable sort behind list.sort: Tim Peters's adaptive merge sort, with the
// merge order of Munro and Wild's powersort.
//
// It sorts ranks, not objects. The caller sums up each key in 64 bits that order as the keys do, as
// far as they go, and is asked only about equal ranks. Most comparisons are then one instruction,
// and nothing that moves is a pointer. With all ranks equal, it asks the questions that CPython asks,
// which shows when the keys have no total order.
package timsort

import "slices"

// Item stands for one key.
type Item struct {
	Rank  uint64
	Index int
}

// TieBreaker reports whether the key at index a is less than that at b, which has the same rank.
// However it answers, the result is a permutation.
type TieBreaker interface{ Less(a, b int) bool }

const (
	// minGallop wins in a row make a merge start to search rather than step.
	minGallop = 7
	// Below minRadix items, counting digits costs more than it saves.
	minRadix = 512
)

type sorter struct {
	ties      TieBreaker
	minGallop int
}

func (s *sorter) less(a, b Item) bool {
	if a.Rank != b.Rank {
		return a.Rank < b.Rank
	}
	return s.breakTie(a.Index, b.Index)
}

//go:noinline
func (s *sorter) breakTie(a, b int) bool { return s.ties != nil && s.ties.Less(a, b) }

type run struct{ start, power int }

// Sort sorts the items. ties is nil if equal ranks mean equal keys.
func Sort(items []Item, ties TieBreaker) {
	if len(items) < minRadix || !isShuffled(items) {
		mergeSort(items, ties)
		return
	}
	radixSort(items)
	for start, end := 0, 0; ties != nil && start < len(items); start = end {
		for end = start + 1; end < len(items) && items[end].Rank == items[start].Rank; {
			end++
		}
		if end-start > 1 {
			mergeSort(items[start:end], ties)
		}
	}
}

// isShuffled reports whether the ranks go up and down too often for long runs to exist.
func isShuffled(items []Item) bool {
	ups, downs := 0, 0
	for i := 1; i < len(items); i++ {
		if items[i-1].Rank < items[i].Rank {
			ups++
		}
		if items[i-1].Rank > items[i].Rank {
			downs++
		}
	}
	return min(ups, downs) > len(items)/16
}

// radixSort sorts by rank alone, a byte at a time, skipping the bytes in which no two ranks differ.
func radixSort(items []Item) {
	lowest, varying := items[0].Rank, uint64(0)
	for _, item := range items {
		lowest = min(lowest, item.Rank)
	}
	for _, item := range items {
		varying |= item.Rank - lowest
	}
	from, to := items, make([]Item, len(items))
	for shift := 0; shift < 64; shift += 8 {
		if byte(varying>>shift) == 0 {
			continue
		}
		var places [256]int
		for _, item := range from {
			places[byte((item.Rank-lowest)>>shift)]++
		}
		total := 0
		for digit, count := range places {
			places[digit], total = total, total+count
		}
		for _, item := range from {
			place := &places[byte((item.Rank-lowest)>>shift)]
			to[*place] = item
			*place++
		}
		from, to = to, from
	}
	if &from[0] != &items[0] {
		copy(items, from)
	}
}

func mergeSort(items []Item, ties TieBreaker) {
	s := sorter{ties, minGallop}
	n := len(items)
	minRun, odd := n, 0
	for ; minRun >= 64; minRun >>= 1 {
		odd |= minRun & 1
	}
	minRun += odd

	var spare []Item
	pending := make([]run, 0, 40)
	for start := 0; start < n; {
		length := s.findRun(items[start:])
		if forced := min(minRun, n-start); length < forced {
			s.insertionSort(items[start:start+forced], length)
			length = forced
		}
		if top := len(pending) - 1; top >= 0 {
			power := boundaryPower(pending[top].start, start, start+length, n)
			for ; top > 0 && pending[top-1].power > power; top-- {
				spare = s.merge(items[pending[top-1].start:start], pending[top].start-pending[top-1].start, spare)
			}
			pending = pending[:top+1]
			pending[top].power = power
		}
		pending = append(pending, run{start: start})
		start += length
	}
	for len(pending) > 1 {
		i, end := len(pending)-2, n
		if last := pending[i+1].start; i > 0 && pending[i].start-pending[i-1].start < n-last {
			i, end = i-1, last
		}
		spare = s.merge(items[pending[i].start:end], pending[i+1].start-pending[i].start, spare)
		pending = slices.Delete(pending, i+1, i+2)
	}
}

// boundaryPower returns the depth, in a perfect merge tree over n items, of the boundary between the
// runs [start, middle) and [middle, end): the first bit in which their midpoints, as fractions, differ.
func boundaryPower(start, middle, end, n int) int {
	a, b := start+middle, middle+end
	for power := 1; ; power++ {
		if a >= n {
			a, b = a-n, b-n
		} else if b >= n {
			return power
		}
		a, b = 2*a, 2*b
	}
}

// findRun returns the length of the run that starts the items, which it leaves ascending.
func (s *sorter) findRun(items []Item) int {
	n := s.ascend(items, 1)
	if n == len(items) {
		return n
	}
	if n > 1 {
		if s.less(items[0], items[n-1]) {
			return n
		}
		slices.Reverse(items[:n])
	}
	// The run descends. Each stretch of equal items is reversed twice, and so keeps its order.
	equalFrom := n
	for n++; n < len(items); n++ {
		if s.less(items[n], items[n-1]) {
			slices.Reverse(items[equalFrom:n])
			equalFrom = n
		} else if s.less(items[n-1], items[n]) {
			break
		}
	}
	slices.Reverse(items[equalFrom:n])
	slices.Reverse(items[:n])
	return s.ascend(items, n)
}

func (s *sorter) ascend(items []Item, n int) int {
	for n < len(items) && !s.less(items[n], items[n-1]) {
		n++
	}
	return n
}

// insertionSort sorts items, of which the first sorted already are.
func (s *sorter) insertionSort(items []Item, sorted int) {
	for ; sorted < len(items); sorted++ {
		item, lo := items[sorted], 0
		if s.ties == nil { // stepping mispredicts one branch, and bisecting several
			for lo = sorted; lo > 0 && item.Rank < items[lo-1].Rank; lo-- {
				items[lo] = items[lo-1]
			}
		} else {
			for hi := sorted; lo < hi; {
				if mid := (lo + hi) >> 1; s.less(item, items[mid]) {
					hi = mid
				} else {
					lo = mid + 1
				}
			}
			copy(items[lo+1:sorted+1], items[lo:sorted])
		}
		items[lo] = item
	}
}

// The sides of a stretch of equal items.
const (
	before = false
	after  = true
)

// gallop returns where key belongs in a sorted run, on the given side of its equals. It searches
// outward from hint in growing steps, then bisects.
func (s *sorter) gallop(key Item, sorted []Item, hint int, afterEquals bool) int {
	precedes := func(i int) bool {
		if afterEquals {
			return !s.less(key, sorted[i])
		}
		return s.less(sorted[i], key)
	}
	var lo, hi int
	near, far := 0, 1
	if precedes(hint) {
		for hint+far < len(sorted) && precedes(hint+far) {
			near, far = far, 2*far+1
		}
		lo, hi = hint+near+1, min(hint+far, len(sorted))
	} else {
		for far <= hint && !precedes(hint-far) {
			near, far = far, 2*far+1
		}
		lo, hi = max(hint-far+1, 0), hint-near
	}
	for lo < hi {
		if mid := (lo + hi) >> 1; precedes(mid) {
			lo = mid + 1
		} else {
			hi = mid
		}
	}
	return hi
}

// merge joins the sorted runs on either side of middle. It returns spare, which it may have grown.
func (s *sorter) merge(items []Item, middle int, spare []Item) []Item {
	placed := s.gallop(items[middle], items[:middle], 0, after)
	if items, middle = items[placed:], middle-placed; middle == 0 {
		return spare
	}
	right := s.gallop(items[middle-1], items[middle:], len(items)-middle-1, before)
	switch items = items[:middle+right]; {
	case right == 0:
	case middle <= right:
		spare = append(spare[:0], items[:middle]...)
		s.mergeUpward(items, spare)
	default:
		spare = append(spare[:0], items[middle:]...)
		s.mergeDownward(items, spare)
	}
	return spare
}

// mergeUpward merges left, a copy of the start of items, with the rest of them. The first of the rest
// is known to come first, and the last of left to come last.
func (s *sorter) mergeUpward(items, left []Item) {
	items[0] = items[len(left)]
	to, a, b := 1, 0, len(left)+1
	open := func() bool { return a < len(left)-1 && b < len(items) }
	for open() {
		for leftWins, rightWins := 0, 0; open() && leftWins+rightWins < s.minGallop; to++ {
			if s.less(items[b], left[a]) {
				items[to], b, leftWins, rightWins = items[b], b+1, 0, rightWins+1
			} else {
				items[to], a, leftWins, rightWins = left[a], a+1, leftWins+1, 0
			}
		}
		if !open() {
			break
		}
		for s.minGallop++; open(); {
			s.minGallop = max(s.minGallop-1, 1)
			fromLeft := s.gallop(items[b], left[a:], 0, after)
			to += copy(items[to:], left[a:a+fromLeft])
			if a += fromLeft; !open() {
				break
			}
			if items[to], to, b = items[b], to+1, b+1; !open() {
				break
			}
			fromRight := s.gallop(left[a], items[b:], 0, before)
			to += copy(items[to:], items[b:b+fromRight])
			if b += fromRight; !open() {
				break
			}
			if items[to], to, a = left[a], to+1, a+1; open() && max(fromLeft, fromRight) < minGallop {
				s.minGallop++
				break
			}
		}
	}
	copy(items[to+copy(items[to:], items[b:]):], left[a:])
}

// mergeDownward is the mirror image of mergeUpward: right is a copy of the end of items.
func (s *sorter) mergeDownward(items, right []Item) {
	a, b := len(items)-len(right)-1, len(right) // how many of each are left
	items[a+b] = items[a]
	open := func() bool { return a > 0 && b > 1 }
	for open() {
		for leftWins, rightWins := 0, 0; open() && leftWins+rightWins < s.minGallop; {
			if s.less(right[b-1], items[a-1]) {
				items[a+b-1], a, leftWins, rightWins = items[a-1], a-1, leftWins+1, 0
			} else {
				items[a+b-1], b, leftWins, rightWins = right[b-1], b-1, 0, rightWins+1
			}
		}
		if !open() {
			break
		}
		for s.minGallop++; open(); {
			s.minGallop = max(s.minGallop-1, 1)
			kept := s.gallop(right[b-1], items[:a], a-1, after)
			fromLeft := copy(items[kept+b:], items[kept:a])
			if a = kept; !open() {
				break
			}
			if items[a+b-1], b = right[b-1], b-1; !open() {
				break
			}
			kept = s.gallop(items[a-1], right[:b], b-1, before)
			fromRight := copy(items[a+kept:], right[kept:b])
			if b = kept; !open() {
				break
			}
			if items[a+b-1], a = items[a-1], a-1; open() && max(fromLeft, fromRight) < minGallop {
				s.minGallop++
				break
			}
		}
	}
	copy(items[b:], items[:a])
	copy(items, right[:b])
}
