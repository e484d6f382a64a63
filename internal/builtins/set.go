package builtins

import (
	"sync/atomic"

	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/object"
)

// Which operand an operation walks, and which it copies, decides the order of its result. These
// choose as CPython does.

var setNameGetState = object.Intern("__getstate__")

func setIsExact(v Value) bool {
	return v.IsExactly(object.SetType) || v.IsExactly(object.FrozenSetType)
}

func setResult(s *object.Set, err error) (Value, error) {
	if err != nil {
		return Value{}, err
	}
	return s.Value(), nil
}

func setFrom(t *Thread, cls *object.Type, iterable Value) (*object.Set, error) {
	s := object.NewSetOf(t, cls)
	if !iterable.IsExactly(object.GeneratorType) {
		return s, s.Update(t, iterable)
	}
	cursor, err := t.Cursor(iterable)
	for cursor.Draining(object.DrainNumbers); err == nil; {
		var key Value
		if key, err = cursor.Next(t); key.IsZero() {
			break
		}
		if key.IsPointer() && !key.IsPlainKey() {
			cursor.Draining(object.NoDrain) // comparing a number with it may run Python code
		}
		err = s.Add(t, key)
	}
	return s, err
}

// setOf returns an iterable itself if it is a set of either kind, and otherwise a set of its items.
func setOf(t *Thread, iterable Value) (*object.Set, error) {
	if s := iterable.Set(); s != nil {
		return s, nil
	}
	return setFrom(t, object.SetType, iterable)
}

//taipan:slot object.SetType.New
func setNew(t *Thread, cls *object.Type, _ object.Args) (Value, error) {
	return object.NewSetOf(t, cls).Value(), nil
}

//taipan:slot object.SetType.Init
func setInit(t *Thread, s *object.Set, args object.Args) error {
	if args.HasKeywords() {
		return t.Raise(object.TypeError, "set() takes no keyword arguments")
	}
	if err := t.CheckCount(s.Type().Name(), args.Len(), 0, 1); err != nil {
		return err
	}
	if s.Clear(t); args.Len() == 0 {
		return nil
	}
	return s.Update(t, args.At(0))
}

//taipan:slot object.SetType.Construct
//taipan:slot object.FrozenSetType.Construct
func setConstruct(t *Thread, self Value, args object.Args) (Value, error) {
	cls := self.Class()
	if err := t.CheckPositional(cls.Name(), args, 0, 1); err != nil {
		return Value{}, err
	}
	if args.Len() == 0 {
		return object.NewSetOf(t, cls).Value(), nil
	}
	return setNewFrozen(t, cls, args.At(0))
}

//taipan:new object.FrozenSetType(iterable=(), /)
func setNewFrozen(t *Thread, cls *object.Type, iterable Value) (Value, error) {
	if cls == object.FrozenSetType && iterable.IsExactly(cls) {
		return iterable, nil
	}
	return setResult(setFrom(t, cls, iterable))
}

//taipan:slot object.SetType.Len
//taipan:slot object.FrozenSetType.Len
func setLen(s *object.Set) int { return s.Len() }

//taipan:slot object.SetType.Repr
//taipan:slot object.FrozenSetType.Repr
func setRepr(t *Thread, s *object.Set) (Value, error) {
	name := s.Type().Name()
	if s.Len() == 0 {
		return object.NewStr(name + "()"), nil
	}
	if !t.EnterRepr(s.Value()) {
		return object.NewStr(name + "(...)"), nil
	}
	defer t.LeaveRepr()
	if s.Type() == object.SetType {
		return t.ReprItems("{", s.Snapshot(t).Items(), "}")
	}
	return t.ReprItems(name+"({", s.Snapshot(t).Items(), "})")
}

//taipan:slot object.FrozenSetType.Hash
func setHashFrozen(_ *Thread, s *object.Set) (int64, error) {
	hash := atomic.LoadInt64(&s.CachedHash)
	if hash == 0 {
		hash = setHashContents(s)
		atomic.StoreInt64(&s.CachedHash, hash)
	}
	return hash, nil
}

// setHashContents is CPython's hash of a frozenset, which collections.abc.Set._hash repeats.
func setHashContents(s *object.Set) int64 {
	var mixed uint64
	for _, hash := range s.All {
		mixed ^= (uint64(hash) ^ 89869747 ^ uint64(hash)<<16) * 3644798167
	}
	mixed ^= uint64(s.Len()+1) * 1927868237
	mixed ^= mixed>>11 ^ mixed>>25
	if hash := int64(mixed*69069 + 907133923); hash != -1 {
		return hash
	}
	return 590923713
}

// setHashQuery hashes a key that is looked for or removed, for which a set stands for its frozenset.
func setHashQuery(t *Thread, key Value) (int64, error) {
	hash, err := t.HashKey(key, "set element")
	if err != nil && key.IsInstance(object.SetType) && object.IsError(err, object.TypeError) {
		return setHashContents(key.Set()), nil
	}
	return hash, err
}

// Report whether the set has the item.
//
//taipan:def object.SetType.__contains__(object, /)
//taipan:def object.FrozenSetType.__contains__(object, /)
//taipan:slot object.SetType.Contains
//taipan:slot object.FrozenSetType.Contains
func setContains(t *Thread, s *object.Set, key Value) (bool, error) {
	hash, err := setHashQuery(t, key)
	if err != nil {
		return false, err
	}
	return s.ContainsHashed(t, key, hash)
}

// setAll reports whether each of s's items is in other, or, if want is false, none is.
func setAll(t *Thread, s, other *object.Set, want bool) (bool, error) {
	for key, hash, next := s.Next(0); !key.IsZero(); key, hash, next = s.Next(next) {
		if found, err := other.ContainsHashed(t, key, hash); found != want || err != nil {
			return false, err
		}
	}
	return true, nil
}

//taipan:slot object.SetType.Compare
//taipan:slot object.FrozenSetType.Compare
func setCompare(t *Thread, s *object.Set, operand Value, op bytecode.CompareOp) (_ Value, err error) {
	other, negated := operand.Set(), op == bytecode.Ne
	switch {
	case other == nil:
		return object.NotImplemented, nil
	case negated:
		op = bytecode.Eq
	case op == bytecode.Gt || op == bytecode.Ge:
		s, other, op = other, s, op.Swapped()
	}
	holds := op.Holds(s.Len() - other.Len())
	if holds {
		if holds, err = setAll(t, s, other, true); err != nil {
			return Value{}, err
		}
	}
	return object.NewBool(holds != negated), nil
}

// Report whether every item is in other.
//
//taipan:def object.SetType.issubset(other, /)
//taipan:def object.FrozenSetType.issubset(other, /)
func setIsSubset(t *Thread, s *object.Set, iterable Value) (bool, error) {
	other := iterable.Set()
	if other == nil {
		common, err := setCommon(t, s, iterable)
		return err == nil && common.Len() == s.Len(), err
	}
	if s.Len() > other.Len() {
		return false, nil
	}
	return setAll(t, s, other, true)
}

// Report whether the set has every item of other.
//
//taipan:def object.SetType.issuperset(other, /)
//taipan:def object.FrozenSetType.issuperset(other, /)
func setIsSuperset(t *Thread, s *object.Set, iterable Value) (bool, error) {
	if other := iterable.Set(); other != nil {
		return setIsSubset(t, other, s.Value())
	}
	return setHasAll(t, s, iterable, true)
}

// Report whether the set and other have no item in common.
//
//taipan:def object.SetType.isdisjoint(other, /)
//taipan:def object.FrozenSetType.isdisjoint(other, /)
func setIsDisjoint(t *Thread, s *object.Set, iterable Value) (bool, error) {
	if !setIsExact(iterable) {
		return setHasAll(t, s, iterable, false)
	}
	if other := iterable.Set(); other.Len() <= s.Len() {
		return setAll(t, other, s, false)
	}
	return setAll(t, s, iterable.Set(), false)
}

// setHasAll reports whether s has each of an iterable's items, or, if want is false, none.
func setHasAll(t *Thread, s *object.Set, iterable Value, want bool) (bool, error) {
	cursor, err := t.Cursor(iterable)
	for found := want; err == nil && found == want; {
		var item Value
		if item, err = cursor.Next(t); item.IsZero() {
			return err == nil, err
		}
		found, err = s.Contains(t, item)
	}
	return false, err
}

// setSelect returns, as an instance of cls, the items of s that are in other, or, if want is false, are not.
func setSelect(t *Thread, cls *object.Type, s, other *object.Set, want bool) (*object.Set, error) {
	result := object.NewSetOf(t, cls)
	return result, s.EachHashed(func(key Value, hash int64) error {
		if found, err := other.ContainsHashed(t, key, hash); found != want || err != nil {
			return err
		}
		return result.AddHashed(t, key, hash)
	})
}

// setCommon returns the intersection.
func setCommon(t *Thread, s *object.Set, iterable Value) (*object.Set, error) {
	cls := s.Type().Native
	switch other := iterable.Set(); {
	case other == s:
		return setFrom(t, cls, iterable)
	case other != nil && other.Len() > s.Len():
		return setSelect(t, cls, s, other, true)
	case other != nil:
		return setSelect(t, cls, other, s, true)
	}
	result := object.NewSetOf(t, cls)
	cursor, err := t.Cursor(iterable)
	for err == nil {
		var item Value
		if item, err = cursor.Next(t); item.IsZero() {
			break
		}
		var hash int64
		var found bool
		if hash, err = t.Hash(item); err == nil {
			found, err = s.ContainsHashed(t, item, hash)
		}
		if found {
			if err = result.AddHashed(t, item, hash); result.Len() >= s.Len() {
				break
			}
		}
	}
	return result, err
}

// setWithout returns the difference.
func setWithout(t *Thread, s *object.Set, iterable Value) (*object.Set, error) {
	cls := s.Type().Native
	if other := iterable.Set(); other != nil && s.Len()/4 <= other.Len() {
		return setSelect(t, cls, s, other, false)
	}
	if iterable.IsExactly(object.DictType) && s.Len()/4 <= iterable.Dict().Len() {
		result := object.NewSetOf(t, cls)
		return result, s.EachHashed(func(key Value, hash int64) error {
			if value, err := iterable.Dict().GetHashed(t, key, hash); !value.IsZero() || err != nil {
				return err
			}
			return result.AddHashed(t, key, hash)
		})
	}
	result, _ := setFrom(t, cls, s.Value()) // copying a set cannot fail
	return result, setRemoveAll(t, result, iterable)
}

func setAddAll(t *Thread, s *object.Set, iterable Value) error { return s.Update(t, iterable) }

func setRemoveAll(t *Thread, s *object.Set, iterable Value) (err error) {
	switch other := iterable.Set(); {
	case other == s:
		s.Clear(t)
	case other != nil:
		if other.Len()/8 > s.Len() {
			if other, err = setCommon(t, s, iterable); err != nil {
				return err
			}
		}
		err = other.EachHashed(func(key Value, hash int64) error {
			_, err := s.DiscardHashed(t, key, hash)
			return err
		})
	default:
		err = t.Each(iterable, func(key Value) error {
			_, err := s.Discard(t, key)
			return err
		})
	}
	s.Compact(t)
	return err
}

func setToggleAll(t *Thread, s *object.Set, iterable Value) error {
	toggle := func(key Value, hash int64) error {
		if found, err := s.DiscardHashed(t, key, hash); found || err != nil {
			return err
		}
		return s.AddHashed(t, key, hash)
	}
	if iterable == s.Value() {
		s.Clear(t)
		return nil
	}
	if iterable.IsExactly(object.DictType) {
		return iterable.Dict().EachHashed(t, toggle)
	}
	other, err := setOf(t, iterable)
	if err != nil {
		return err
	}
	return other.EachHashed(toggle)
}

// Return a set of the items that are here or in any of the others.
//
//taipan:def object.SetType.union(*others)
//taipan:def object.FrozenSetType.union(*others)
func setUnion(t *Thread, s *object.Set, others []Value) (Value, error) {
	result, err := setFrom(t, s.Type().Native, s.Value())
	for i := 0; i < len(others) && err == nil; i++ {
		if others[i] != s.Value() {
			err = result.Update(t, others[i])
		}
	}
	return setResult(result, err)
}

// Return a set of the items that are here and in all the others.
//
//taipan:def object.SetType.intersection(*others)
//taipan:def object.FrozenSetType.intersection(*others)
func setIntersection(t *Thread, s *object.Set, others []Value) (_ Value, err error) {
	if len(others) == 0 {
		return setUnion(t, s, nil)
	}
	for i := 0; i < len(others) && err == nil; i++ {
		s, err = setCommon(t, s, others[i])
	}
	return setResult(s, err)
}

// Return a set of the items that are here and in none of the others.
//
//taipan:def object.SetType.difference(*others)
//taipan:def object.FrozenSetType.difference(*others)
func setDifference(t *Thread, s *object.Set, others []Value) (Value, error) {
	if len(others) == 0 {
		return setUnion(t, s, nil)
	}
	result, err := setWithout(t, s, others[0])
	if err == nil {
		err = setDifferenceUpdate(t, result, others[1:])
	}
	return setResult(result, err)
}

// Return a set of the items that are here or in other, but not in both.
//
//taipan:def object.SetType.symmetric_difference(other, /)
//taipan:def object.FrozenSetType.symmetric_difference(other, /)
func setSymmetricDifference(t *Thread, s *object.Set, other Value) (Value, error) {
	result, err := setFrom(t, s.Type().Native, other)
	if err == nil {
		err = setToggleAll(t, result, s.Value())
	}
	return setResult(result, err)
}

// Add the items of the others.
//
//taipan:def object.SetType.update(*others)
func setUpdate(t *Thread, s *object.Set, others []Value) (err error) {
	for i := 0; i < len(others) && err == nil; i++ {
		err = s.Update(t, others[i])
	}
	return err
}

// Keep only the items that are in all the others.
//
//taipan:def object.SetType.intersection_update(*others)
func setIntersectionUpdate(t *Thread, s *object.Set, others []Value) error {
	common, err := setIntersection(t, s, others)
	if err == nil {
		s.Adopt(t, common.Set())
	}
	return err
}

// Remove the items of the others.
//
//taipan:def object.SetType.difference_update(*others)
func setDifferenceUpdate(t *Thread, s *object.Set, others []Value) (err error) {
	for i := 0; i < len(others) && err == nil; i++ {
		err = setRemoveAll(t, s, others[i])
	}
	return err
}

// Remove the items of other that are here, and add those that are not.
//
//taipan:def object.SetType.symmetric_difference_update(other, /)
func setSymmetricDifferenceUpdate(t *Thread, s *object.Set, other Value) error {
	return setToggleAll(t, s, other)
}

func setOperate(t *Thread, op bytecode.BinaryOp, left, right Value) (Value, error) {
	s := left.Set()
	if s == nil || right.Set() == nil {
		return object.NotImplemented, nil
	}
	switch op {
	case bytecode.Or:
		return setUnion(t, s, []Value{right})
	case bytecode.And:
		return setResult(setCommon(t, s, right))
	case bytecode.Sub:
		return setResult(setWithout(t, s, right))
	case bytecode.Xor:
		return setSymmetricDifference(t, s, right)
	case bytecode.Or | bytecode.InPlace:
		return setResult(s, s.Update(t, right))
	case bytecode.And | bytecode.InPlace:
		return setResult(s, setIntersectionUpdate(t, s, []Value{right}))
	case bytecode.Sub | bytecode.InPlace:
		return setResult(s, setRemoveAll(t, s, right))
	}
	return setResult(s, setToggleAll(t, s, right))
}

func init() {
	set, frozen := &object.SetType.Static.Own, &object.FrozenSetType.Static.Own
	for _, op := range [...]bytecode.BinaryOp{bytecode.Or, bytecode.And, bytecode.Sub, bytecode.Xor} {
		set.Binary[op] = func(t *Thread, s, other Value) (Value, error) { return setOperate(t, op, s, other) }
		set.Reflected[op] = func(t *Thread, s, other Value) (Value, error) { return setOperate(t, op, other, s) }
		set.InPlace[op] = func(t *Thread, s, other Value) (Value, error) { return setOperate(t, op|bytecode.InPlace, s, other) }
		frozen.Binary[op], frozen.Reflected[op] = set.Binary[op], set.Reflected[op]
	}
}

// Add an item.
//
//taipan:def object.SetType.add(object, /)
func setAdd(t *Thread, s *object.Set, key Value) error { return s.Add(t, key) }

func setTake(t *Thread, s *object.Set, key Value) (bool, error) {
	hash, err := setHashQuery(t, key)
	if err != nil {
		return false, err
	}
	return s.DiscardHashed(t, key, hash)
}

// Remove an item if it is there.
//
//taipan:def object.SetType.discard(object, /)
func setDiscard(t *Thread, s *object.Set, key Value) error {
	_, err := setTake(t, s, key)
	return err
}

// Remove an item, or raise KeyError.
//
//taipan:def object.SetType.remove(object, /)
func setRemove(t *Thread, s *object.Set, key Value) error {
	found, err := setTake(t, s, key)
	if !found && err == nil {
		return t.RaiseKeyError(key)
	}
	return err
}

// Remove some item and return it, or raise KeyError.
//
//taipan:def object.SetType.pop()
func setPop(t *Thread, s *object.Set) (Value, error) {
	if key := s.Pop(t); !key.IsZero() {
		return key, nil
	}
	return Value{}, t.Raise(object.KeyError, "pop from an empty set")
}

// Remove every item.
//
//taipan:def object.SetType.clear()
func setClear(t *Thread, s *object.Set) { s.Clear(t) }

// Return a shallow copy.
//
//taipan:def object.SetType.copy()
//taipan:def object.FrozenSetType.copy()
func setCopy(t *Thread, s *object.Set) (Value, error) {
	return setNewFrozen(t, s.Type().Native, s.Value())
}

// Return the state for pickling.
//
//taipan:def object.SetType.__reduce__()
//taipan:def object.FrozenSetType.__reduce__()
func setReduce(t *Thread, s Value) (Value, error) {
	items, err := t.ToList(s)
	if err != nil {
		return Value{}, err
	}
	state, err := t.CallMethod(s, setNameGetState)
	if err != nil {
		return Value{}, err
	}
	return object.Reduction(s.Type().Value(), state, items.Value()), nil
}

// Return the size in bytes.
//
//taipan:def object.SetType.__sizeof__()
//taipan:def object.FrozenSetType.__sizeof__()
func setSizeOf(s *object.Set) int { return 56 + s.Footprint() }

//taipan:slot object.SetType.Iter
//taipan:slot object.FrozenSetType.Iter
func setIter(s *object.Set) Value { return object.NewSetIterator(s).Value() }

//taipan:iterator object.SetIteratorType
func setIteratorNext(t *Thread, it *object.SetIterator) (Value, error) { return it.Step(t) }

// Return how many items are left.
//
//taipan:def object.SetIteratorType.__length_hint__()
func setIteratorHint(it *object.SetIterator) int {
	if s := it.Set; s != nil && s.Len() == it.Size {
		return max(it.Remaining, 0)
	}
	return 0
}

// Return the state for pickling.
//
//taipan:def object.SetIteratorType.__reduce__()
func setIteratorReduce(t *Thread, it *object.SetIterator) (Value, error) {
	copied := *it
	return t.ReduceToRest(copied.Value())
}
