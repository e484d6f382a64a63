// Package bisect is the _bisect module.
package bisect

import "github.com/taipan-py/taipan/internal/object"

//go:generate go run ../../gen/natives

type (
	// Value is any Python object.
	Value = object.Value
	// Thread is a Python thread.
	Thread = object.Thread
)

var (
	module = object.DefineModule("_bisect", "Binary search in sorted sequences.")

	nameInsert = object.Intern("insert")
)

// search returns where x belongs, to the right or the left of its equals.
func search(t *Thread, sequence, x Value, lo int, end, key Value, right bool) (_ int, err error) {
	hi := -1
	if end != object.None {
		if !end.HasIndex() {
			return 0, t.Raise(object.TypeError, "argument should be integer or None, not '%s'", end.TypeName())
		}
		if hi, err = t.AsIndex(end, object.OverflowError); err != nil {
			return 0, err
		}
	}
	if lo < 0 {
		return 0, t.Raise(object.ValueError, "lo must be non-negative")
	}
	if hi == -1 {
		if hi, err = t.Len(sequence); err != nil {
			return 0, err
		}
	}
	if !sequence.IsSequence() {
		return 0, t.Raise(object.TypeError, "'%s' object does not support indexing", sequence.TypeName())
	}
	isList := sequence.IsExactly(object.ListType)
	for lo < hi {
		mid := int(uint(lo+hi) >> 1)
		var item Value
		if isList {
			item = object.Cast[object.List](sequence).At(mid)
		}
		if item.IsZero() {
			item, err = t.GetItem(sequence, object.NewInt(mid))
		}
		if err == nil && key != object.None {
			item, err = t.Call(key, item)
		}
		a, b, less := item, x, false
		if right {
			a, b = x, item
		}
		if a.IsSmallInt() && b.IsSmallInt() {
			less = a.SmallInt() < b.SmallInt()
		} else if err == nil {
			less, err = t.Less(a, b)
		}
		if err != nil {
			return 0, err
		}
		if less == right {
			hi = mid
		} else {
			lo = mid + 1
		}
	}
	return lo, nil
}

func insert(t *Thread, sequence, x Value, lo int, hi, key Value, right bool) (err error) {
	sought := x
	if key != object.None {
		if sought, err = t.Call(key, x); err != nil {
			return err
		}
	}
	i, err := search(t, sequence, sought, lo, hi, key, right)
	if err == nil {
		_, err = t.CallMethod(sequence, nameInsert, object.NewInt(i), x)
	}
	return err
}

// Return the index at which x belongs in a, after any items that equal it.
//
//taipan:def module.bisect_right(a, x, lo=0, hi=None, *, key=None)
func bisectRight(t *Thread, a, x Value, lo int, hi, key Value) (int, error) {
	return search(t, a, x, lo, hi, key, true)
}

// Return the index at which x belongs in a, before any items that equal it.
//
//taipan:def module.bisect_left(a, x, lo=0, hi=None, *, key=None)
func bisectLeft(t *Thread, a, x Value, lo int, hi, key Value) (int, error) {
	return search(t, a, x, lo, hi, key, false)
}

// Insert x where it belongs in a, after any items that equal it.
//
//taipan:def module.insort_right(a, x, lo=0, hi=None, *, key=None)
func insortRight(t *Thread, a, x Value, lo int, hi, key Value) error {
	return insert(t, a, x, lo, hi, key, true)
}

// Insert x where it belongs in a, before any items that equal it.
//
//taipan:def module.insort_left(a, x, lo=0, hi=None, *, key=None)
func insortLeft(t *Thread, a, x Value, lo int, hi, key Value) error {
	return insert(t, a, x, lo, hi, key, false)
}
