package object

import (
	"strings"
	"sync/atomic"
	"unsafe"

	"github.com/taipan-py/taipan/internal/arith"
)

// Most keys can be hashed and compared without running Python code or raising: ints, strs, bytes,
// objects that go by identity, and tuples of those. The operations here handle just such keys and
// say when they cannot, so that compiled code can call them without first storing its frame.

const maxPlainDepth = 6

// IsPlainKey reports whether v hashes without running Python code.
func (v Value) IsPlainKey() bool {
	_, ok := plainHash(v, maxPlainDepth)
	return ok
}

func sameFunc[F any](a, b *F) bool {
	return *(*unsafe.Pointer)(unsafe.Pointer(a)) == *(*unsafe.Pointer)(unsafe.Pointer(b))
}

func plainHash(v Value, depth int) (int64, bool) {
	if v.IsSmallInt() {
		return arith.HashInt64(v.SmallInt()), true
	}
	if !v.IsPointer() {
		return arith.HashFloat(v.SmallFloat()), true
	}
	switch shape := v.HeapShape(); {
	case shape == &strType.Root:
		return int64(Cast[Str](v).Hash()), true
	case shape.Kind == KindTuple && depth > 0 && sameFunc(&shape.Type.Hash, &tupleType.Hash):
		return Cast[Tuple](v).plainHash(depth - 1)
	case shape == &bytesType.Root:
		return int64(Cast[Bytes](v).Hash()), true
	case shape == &boolType.Root:
		return Cast[Int](v).small, true
	case sameFunc(&shape.Type.Hash, &objectType.Hash):
		return HashIdentity(v), true
	}
	return 0, false
}

func (tuple *Tuple) plainHash(depth int) (int64, bool) {
	if hash := tuple.knownHash(); hash != 0 {
		return hash, true
	}
	hasher := newTupleHasher()
	for _, item := range tuple.Items() {
		hash, ok := item.SmallInt(), true
		if !item.IsSmallInt() || hash == -1 {
			if hash, ok = plainHash(item, depth); !ok {
				return 0, false
			}
		}
		hasher = hasher.add(hash)
	}
	return tuple.remember(hasher.finish(tuple.length)), true
}

// plainEqual compares two keys that have the same hash, if it can be sure without Python code.
func plainEqual(a, b Value, depth int) (equal, sure bool) {
	if a == b {
		return true, true
	}
	switch shape := a.Shape(); {
	case shape != b.Shape():
	case a.IsSmallInt():
		return false, true
	case shape == &strType.Root:
		return Cast[Str](a).s == Cast[Str](b).s, true
	case shape == &bytesType.Root:
		return Cast[Bytes](a).s == Cast[Bytes](b).s, true
	case shape.Kind == KindTuple && depth > 0 && sameFunc(&shape.Type.Compare, &tupleType.Compare):
		x, y := Cast[Tuple](a).Items(), Cast[Tuple](b).Items()
		for i := 0; i < len(x) && i < len(y); i++ {
			if x[i] != y[i] {
				if equal, sure = plainEqual(x[i], y[i], depth-1); !equal {
					return false, sure
				}
			}
		}
		return len(x) == len(y), true
	}
	return false, false
}

func (table *dictTable) findPlain(key Value, hash uint32) (entry *dictEntry, held Value, sure bool) {
	var seen uint32
	for entry, p := table.candidate(hash, table.startProbe(hash)); entry != nil; entry, p = table.candidate(hash, p) {
		if held = entry.key.Load(); held == key {
			return entry, held, true
		}
		if held.IsZero() {
			p = table.afterVacancy(hash, p, &seen)
		} else {
			// The whole hash is in another cache line, so it is read only if the keys cannot settle the matter.
			if equal, sure := plainEqual(held, key, maxPlainDepth); equal || !sure && *table.hash(table.position(entry)) == hash {
				return entry, held, sure
			}
		}
	}
	return nil, Value{}, true
}

// GetPlain is Get, if it can be sure of the answer.
func (d *Dict) GetPlain(key Value) (v Value, sure bool) {
	hash, ok := plainHash(key, maxPlainDepth)
	table := d.table.Load()
	if !ok || table == nil {
		return Value{}, ok
	}
	entry, held, sure := table.findPlain(key, foldHash(hash))
	if entry == nil || !sure {
		return Value{}, sure
	}
	v = table.value(entry, held)
	return v, !v.IsZero() // the entry may have just been moved
}

// SetPlain is Set, and reports whether it could be done. It leaves alone the dicts whose values
// compiled code may have read by another route.
func (d *Dict) SetPlain(t *Thread, key, value Value) bool {
	hash, done := plainHash(key, maxPlainDepth)
	if !done {
		return false
	}
	var entry *dictEntry
	t.Lock(&d.Mutex)
	if table := d.table.Load(); table != nil {
		entry, _, done = table.findPlain(key, foldHash(hash))
		done = done && table.kind == dictPlain
	}
	switch {
	case !done:
	case entry != nil:
		entry.value.Store(value)
	default:
		d.insert(key, foldHash(hash), value)
	}
	t.Unlock(&d.Mutex)
	return done
}

// CountPlain adds one to a key's count, which starts at zero, and reports whether it could be done.
func (d *Dict) CountPlain(t *Thread, key Value) bool {
	hash, done := plainHash(key, maxPlainDepth)
	if !done {
		return false
	}
	var entry *dictEntry
	t.Lock(&d.Mutex)
	if table := d.table.Load(); table != nil {
		entry, _, done = table.findPlain(key, foldHash(hash))
		done = done && table.kind == dictPlain && (entry == nil || entry.value.IsSmallInt())
	}
	switch {
	case !done:
	case entry != nil:
		entry.value.Store(NewInt64(entry.value.SmallInt() + 1))
	default:
		d.insert(key, foldHash(hash), NewInt(1))
	}
	t.Unlock(&d.Mutex)
	return done
}

// ContainsPlain is Contains, if it can be sure of the answer.
func (s *Set) ContainsPlain(key Value) (found, sure bool) {
	hash, ok := plainHash(key, maxPlainDepth)
	if !ok {
		return false, false
	}
	table := s.table.Load()
	for p := table.firstProbe(hash); ; p = table.nextProbe(p) {
		entry := table.entry(p.at)
		heldHash := atomic.LoadInt64(&entry.hash)
		if held := entry.key.Load(); held.IsZero() {
			if heldHash == 0 && atomic.LoadInt64(&entry.hash) == 0 {
				return false, true
			}
		} else if heldHash == hash {
			if equal, sure := plainEqual(held, key, maxPlainDepth); equal || !sure {
				return equal, sure
			}
		}
	}
}

// SequenceContainsPlain is item in v, for an exact list, tuple or str, if it can be sure of the answer.
func SequenceContainsPlain(v, item Value) (found, sure bool) {
	var items []Value
	switch v.HeapShape().Kind {
	case KindList:
		items = Cast[List](v).View()
	case KindTuple:
		items = Cast[Tuple](v).Items()
	case KindStr:
		if part := item.Str(); part != nil {
			return strings.Contains(Cast[Str](v).s, part.s), true
		}
		fallthrough
	default:
		return false, false
	}
	isInt, loner := item.IsSmallInt(), equalsOnlyItsKind(item)
	for i := range items {
		switch each := items[i].Load(); {
		case each == item:
			return true, true
		case isInt && each.IsSmallInt():
		case each.IsZero():
			return false, false
		case each.Shape() == item.Shape() && !comparesByIdentity(item):
			if equal, sure := plainEqual(each, item, maxPlainDepth); equal || !sure {
				return equal, sure
			}
		case !(loner && (!each.IsPointer() || equalsOnlyItsKind(each)) || isInt && equalsOnlyItsKind(each)):
			return false, false
		}
	}
	return false, true
}

func comparesByIdentity(v Value) bool {
	return v == None || sameFunc(&v.Type().Compare, &objectType.Compare)
}

// equalsOnlyItsKind reports whether v leaves it to the other side to say that they are equal, unless they have one shape.
func equalsOnlyItsKind(v Value) bool { return v.IsExactly(&strType) || comparesByIdentity(v) }
