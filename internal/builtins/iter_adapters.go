package builtins

import (
	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/object"
)

// enumerate, zip, map and filter.

var (
	mapType    = object.NewType(object.TypeSpec{Name: "map", Flags: object.Subclassable, Doc: "Yield a function's results for one item from each iterable, until any runs out."})
	filterType = object.NewType(object.TypeSpec{Name: "filter", Flags: object.Subclassable, Doc: "Yield the items for which a function is true, or that are true if it is None."})
)

func init() {
	// These have no __init__, so calling the class is calling __new__.
	for _, typ := range [...]*object.Type{object.EnumerateType, object.ZipType, object.SliceType, mapType, filterType} {
		typ.Static.Own.Construct = func(t *Thread, _ Value, args object.Args) (Value, error) { return typ.New(t, typ, args) }
	}
}

//taipan:new object.EnumerateType(iterable, start=0)
func enumerateNew(t *Thread, cls *object.Type, iterable, start Value) (_ Value, err error) {
	e := object.New[object.Enumerate](t, cls)
	if e.Count, err = t.Index(start); err != nil {
		return Value{}, err
	}
	if e.Iterator, err = t.Iter(iterable); err != nil {
		return Value{}, err
	}
	return e.Value(), nil
}

//taipan:iterator object.EnumerateType
func enumerateNext(t *Thread, e *object.Enumerate) (Value, error) {
	item, err := t.Pull(e.Iterator)
	if item.IsZero() {
		return Value{}, err
	}
	count := e.Count.Load()
	if count.IsSmallInt() {
		e.Count.Store(object.NewInt64(count.SmallInt() + 1))
	} else {
		next, _ := t.Binary(bytecode.Add, count, object.NewInt(1)) // ints add without fail
		e.Count.Store(next)
	}
	return object.NewPair(count, item), nil
}

// Return the state for pickling.
//
//taipan:def object.EnumerateType.__reduce__()
func enumerateReduce(e *object.Enumerate) Value {
	return object.Reduction(e.Type().Value(), Value{}, e.Iterator, e.Count.Load())
}

//taipan:new object.ZipType(*iterables, strict=False)
func zipNew(t *Thread, cls *object.Type, iterables []Value, strict bool) (Value, error) {
	iterators, err := t.IterEach(iterables)
	if err != nil {
		return Value{}, err
	}
	z := object.New[object.Zip](t, cls)
	z.Iterators, z.Strict = iterators, strict
	return z.Value(), nil
}

// zipPull fills row with one item from each iterator, and reports false if it could not.
func zipPull(t *Thread, z *object.Zip, name string, row []Value) (bool, error) {
	for i, iterator := range z.Iterators.Items() {
		item, err := t.Pull(iterator)
		if item.IsZero() {
			if z.Strict && (err == nil || object.IsError(err, object.StopIteration)) {
				err = zipCheckEnded(t, z.Iterators.Items(), i, name)
			}
			return false, err
		}
		row[i] = item
	}
	return len(row) > 0, nil
}

// zipCheckEnded fails unless all the iterators end with the one at index ended.
func zipCheckEnded(t *Thread, iterators []Value, ended int, name string) error {
	mismatch := func(i int, how string) error {
		if i == 1 {
			return t.Raise(object.ValueError, "%s() argument 2 is %s than argument 1", name, how)
		}
		return t.Raise(object.ValueError, "%s() argument %d is %s than arguments 1-%d", name, i+1, how, i)
	}
	if ended > 0 {
		return mismatch(ended, "shorter")
	}
	for i := 1; i < len(iterators); i++ {
		if item, err := t.PullOrEnd(iterators[i]); err != nil {
			return err
		} else if !item.IsZero() {
			return mismatch(i, "longer")
		}
	}
	return nil
}

//taipan:iterator object.ZipType
func zipNext(t *Thread, z *object.Zip) (Value, error) {
	row := object.AllocTuple(z.Iterators.Len())
	if ok, err := zipPull(t, z, "zip", row.Items()); !ok {
		return Value{}, err
	}
	return row.Value(), nil
}

func zipState(z *object.Zip) Value {
	if z.Strict {
		return object.True
	}
	return Value{}
}

// Return the state for pickling.
//
//taipan:def object.ZipType.__reduce__()
func zipReduce(z *object.Zip) Value {
	return object.Reduction(z.Type().Value(), zipState(z), z.Iterators.Items()...)
}

// Restore the state after unpickling.
//
//taipan:def object.ZipType.__setstate__(state, /)
//taipan:def mapType.__setstate__(state, /)
func zipSetState(z *object.Zip, strict bool) { z.Strict = strict }

type mapIterator struct {
	object.Zip
	function Value
}

//taipan:new mapType(function, *iterables, strict=False)
func mapNew(t *Thread, cls *object.Type, function Value, iterables []Value, strict bool) (Value, error) {
	if len(iterables) == 0 {
		return Value{}, t.Raise(object.TypeError, "map() must have at least two arguments.")
	}
	iterators, err := t.IterEach(iterables)
	if err != nil {
		return Value{}, err
	}
	m := object.New[mapIterator](t, cls)
	m.function, m.Iterators, m.Strict = function, iterators, strict
	return m.Value(), nil
}

//taipan:iterator mapType
func mapNext(t *Thread, m *mapIterator) (Value, error) {
	if iterators := m.Iterators.Items(); len(iterators) == 1 {
		item, err := t.Pull(iterators[0])
		if item.IsZero() {
			return Value{}, err
		}
		return t.Call1(m.function, item)
	}
	var few [4]Value
	row := few[:]
	if n := m.Iterators.Len(); n <= len(few) {
		row = row[:n]
	} else {
		row = make([]Value, n)
	}
	if ok, err := zipPull(t, &m.Zip, "map", row); !ok {
		return Value{}, err
	}
	return t.Call(m.function, row...)
}

// Return the state for pickling.
//
//taipan:def mapType.__reduce__()
func mapReduce(m *mapIterator) Value {
	return object.Reduction(m.Type().Value(), zipState(&m.Zip), append([]Value{m.function}, m.Iterators.Items()...)...)
}

type filterIterator struct {
	object.Header
	function, iterator Value
}

//taipan:new filterType(function, iterable, /)
func filterNew(t *Thread, cls *object.Type, function, iterable Value) (Value, error) {
	iterator, err := t.Iter(iterable)
	if err != nil {
		return Value{}, err
	}
	f := object.New[filterIterator](t, cls)
	f.function, f.iterator = function, iterator
	return f.Value(), nil
}

//taipan:iterator filterType
func filterNext(t *Thread, f *filterIterator) (Value, error) {
	return t.PullMatching(f.iterator, f.function, true)
}

// Return the state for pickling.
//
//taipan:def filterType.__reduce__()
func filterReduce(f *filterIterator) Value {
	return object.Reduction(f.Type().Value(), Value{}, f.function, f.iterator)
}
