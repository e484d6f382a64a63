package object

import "math"

// Bounds are a slice's indexes as machine integers. Step is never zero.
type Bounds struct{ Start, Stop, Step int }

// Unpack converts the slice's indexes. That may run Python code, so a mutable sequence reads its
// length only afterwards, and then calls Adjust.
func (s *Slice) Unpack(t *Thread) (b Bounds, err error) {
	if b.Step, err = t.SliceIndex(s.Step, 1); err != nil {
		return b, err
	}
	if b.Step == 0 {
		return b, t.Raise(ValueError, "slice step cannot be zero")
	}
	b.Step = max(b.Step, -math.MaxInt) // so that it can be negated
	start, stop := 0, math.MaxInt
	if b.Step < 0 {
		start, stop = math.MaxInt, math.MinInt
	}
	if b.Start, err = t.SliceIndex(s.Start, start); err != nil {
		return b, err
	}
	b.Stop, err = t.SliceIndex(s.Stop, stop)
	return b, err
}

// SliceIndex converts one bound of a slice, or of a method such as str.find. It returns omitted for
// None or no value, and the nearest int for one that does not fit.
func (t *Thread) SliceIndex(v Value, omitted int) (int, error) {
	switch {
	case v.IsSmallInt():
		return int(v.SmallInt()), nil
	case v.IsNone():
		return omitted, nil
	case !v.HasIndex():
		return 0, t.Raise(TypeError, "slice indices must be integers or None or have an __index__ method")
	}
	return t.AsClampedInt(v)
}

// Adjust clips the bounds to a sequence's length, and returns how many items they select: those at
// Start, Start+Step and so on.
func (b *Bounds) Adjust(length int) (count int) {
	lowest, highest := 0, length
	if b.Step < 0 {
		lowest, highest = -1, length-1
	}
	clip := func(i int) int {
		if i < 0 {
			return max(i+length, lowest)
		}
		return min(i, highest)
	}
	b.Start, b.Stop = clip(b.Start), clip(b.Stop)
	switch {
	case b.Step == 1:
		return max(b.Stop-b.Start, 0)
	case b.Step > 0 && b.Start < b.Stop:
		return (b.Stop-b.Start-1)/b.Step + 1
	case b.Step < 0 && b.Start > b.Stop:
		return (b.Start-b.Stop-1)/-b.Step + 1
	}
	return 0
}

// Resolve is Unpack and Adjust, for a sequence whose length cannot change.
func (s *Slice) Resolve(t *Thread, length int) (b Bounds, count int, err error) {
	if b, err = s.Unpack(t); err == nil {
		count = b.Adjust(length)
	}
	return b, count, err
}

// Gather copies the len(to) items that adjusted bounds select.
func Gather[T any](to, from []T, b Bounds) {
	for i := range to {
		to[i] = from[b.Start+i*b.Step]
	}
}

// DeleteSelected closes up the count items that adjusted bounds select, and returns what is left.
func DeleteSelected[T any](items []T, b Bounds, count int) []T {
	if count == 0 {
		return items
	}
	if b.Step < 0 {
		b.Start, b.Step = b.Start+(count-1)*b.Step, -b.Step
	}
	kept := b.Start
	for i := 1; i < count && b.Step > 1; i++ {
		next := b.Start + i*b.Step
		kept += copy(items[kept:], items[next-b.Step+1:next])
	}
	kept += copy(items[kept:], items[b.Start+(count-1)*b.Step+1:])
	return items[:kept]
}
