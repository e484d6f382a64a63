package object

import (
	"math/bits"
	"sync/atomic"
	"unsafe"

	"github.com/taipan-py/taipan/internal/heap"
)

// Set is a set or a frozenset. Programs print sets of ints and expect CPython's order, so the sizes
// of the table, the probe sequence and the reuse of vacated entries all follow CPython's.
//
// Readers take no lock: they reach the entries through one pointer. A writer holds the lock, except
// while it calls __eq__.
type Set struct {
	Header
	table Shared[setTable] // never nil
	Mutex Mutex
	used  uint32
	// CachedHash is a frozenset's hash, or zero until it is known.
	CachedHash int64
}

// setEntry is unused while both fields are zero.
type setEntry struct {
	key  Value
	hash int64
}

// vacatedHash marks an entry whose key was removed. No object hashes to it.
const vacatedHash = -1

type setTable struct {
	entries *setEntry
	mask    uint32
	filled  uint32 // entries that are not unused
	reused  uint32 // how often a vacated entry was taken, which a paused search may have passed
	finger  uint32 // where Pop looks first
}

const (
	minSetSize = 8
	// linearProbes neighbours are tried before the probe sequence jumps.
	linearProbes = 9
)

var (
	emptySetEntries [minSetSize]setEntry
	emptySetTable   = setTable{entries: &emptySetEntries[0], mask: minSetSize - 1} // never written
)

func (table *setTable) entry(i uint64) *setEntry {
	return (*setEntry)(unsafe.Add(unsafe.Pointer(table.entries), 16*i))
}

func (table *setTable) all() []setEntry { return unsafe.Slice(table.entries, uint64(table.mask)+1) }

type smallSetTable struct {
	setTable
	array [minSetSize]setEntry
}

var smallSetLayout = heap.LayoutOf[smallSetTable]()

// newSetTable returns the smallest table that has more than n entries.
func newSetTable(n int) *setTable {
	if n < minSetSize {
		small := (*smallSetTable)(smallSetLayout.New())
		small.entries, small.mask = &small.array[0], minSetSize-1
		return &small.setTable
	}
	size := 2 * minSetSize
	for size <= n {
		size <<= 1
	}
	return &setTable{entries: &heap.Make[setEntry](size)[0], mask: uint32(size - 1)}
}

// setProbe walks the entries that may hold a key.
type setProbe struct{ at, start, last, perturb uint64 }

func (table *setTable) runFrom(start, perturb uint64) setProbe {
	start &= uint64(table.mask)
	if start+linearProbes <= uint64(table.mask) {
		return setProbe{start, start, start + linearProbes, perturb}
	}
	return setProbe{start, start, start, perturb}
}

func (table *setTable) firstProbe(hash int64) setProbe {
	return table.runFrom(uint64(hash), uint64(hash))
}

func (table *setTable) nextProbe(p setProbe) setProbe {
	if p.at++; p.at <= p.last {
		return p
	}
	return table.runFrom(5*p.start+1+p.perturb>>5, p.perturb>>5)
}

// addDistinct adds a key that is absent to a table that nobody else can see.
func (table *setTable) addDistinct(entry setEntry) {
	p := table.firstProbe(entry.hash)
	for !table.entry(p.at).key.IsZero() {
		p = table.nextProbe(p)
	}
	*table.entry(p.at) = entry
	table.filled++
}

func (table *setTable) addAllDistinct(from *setTable) {
	for _, entry := range from.all() {
		if !entry.key.IsZero() {
			table.addDistinct(entry)
		}
	}
}

func (table *setTable) usedAmongEight(first uint64) uint8 {
	entries := (*[8]setEntry)(unsafe.Pointer(table.entry(first)))
	bit := func(i int) (used uint8) {
		if !entries[i].key.Load().IsZero() {
			used = 1
		}
		return used << i
	}
	return bit(0) | bit(1) | bit(2) | bit(3) | bit(4) | bit(5) | bit(6) | bit(7)
}

// NewSet returns an empty set.
func NewSet(t *Thread) *Set {
	return NewSetOf(t, SetType)
}

// NewFrozenSet returns an empty frozenset, which the caller fills before anyone sees it.
func NewFrozenSet(t *Thread) *Set {
	s := NewSet(t)
	s.shape = &FrozenSetType.Root
	return s
}

// NewSetOf returns an empty instance of cls, which is set, frozenset or a subclass of either.
func NewSetOf(t *Thread, cls *Type) *Set {
	s := New[Set](t, cls)
	s.Mutex.Claim(t)
	s.table.Store(&emptySetTable)
	return s
}

func init() {
	Hooks.ConstantSet = func(t *Thread, items []Value) Value {
		s := NewFrozenSet(t)
		for _, item := range items {
			_ = s.Add(t, item) // constants hash and compare without fail
		}
		return s.Value()
	}
}

// Set returns v if it is a set or a frozenset, subclasses included, and otherwise nil.
func (v Value) Set() *Set { return (*Set)(v.as(KindSet)) }

// IsFrozen reports whether s is a frozenset.
func (s *Set) IsFrozen() bool { return s.Type().Native == FrozenSetType }

// Len returns the number of items.
func (s *Set) Len() int { return int(atomic.LoadUint32(&s.used)) }

// Contains reports whether key is in the set.
func (s *Set) Contains(t *Thread, key Value) (bool, error) {
	hash, err := t.HashKey(key, "set element")
	if err != nil {
		return false, err
	}
	return s.ContainsHashed(t, key, hash)
}

// ContainsHashed is Contains for a key whose hash is known.
func (s *Set) ContainsHashed(t *Thread, key Value, hash int64) (bool, error) {
	table := s.table.Load()
	for p := table.firstProbe(hash); ; {
		entry := table.entry(p.at)
		heldHash := atomic.LoadInt64(&entry.hash)
		held := entry.key.Load()
		switch {
		case held == key:
			return true, nil
		case held.IsZero():
			if heldHash == 0 && atomic.LoadInt64(&entry.hash) == 0 { // not vacated between the two loads
				return false, nil
			}
		case heldHash == hash:
			equal, err := t.Equal(held, key)
			if err != nil {
				return false, err
			}
			if current := s.table.Load(); current != table || entry.key.Load() != held {
				table, p = current, current.firstProbe(hash)
				continue
			}
			if equal {
				return true, nil
			}
		}
		p = table.nextProbe(p)
	}
}

// lockKey locks the set, unless it fails, and returns the key's entry or the one where it belongs.
func (s *Set) lockKey(t *Thread, key Value, hash int64) (entry *setEntry, found bool, err error) {
	t.Lock(&s.Mutex)
	var vacated *setEntry
	table := s.table.Load()
	for p := table.firstProbe(hash); ; {
		entry = table.entry(p.at)
		switch held := entry.key; {
		case held == key:
			return entry, true, nil
		case entry.hash == vacatedHash:
			vacated = entry
		case held.IsZero() && vacated != nil:
			return vacated, false, nil
		case held.IsZero():
			return entry, false, nil
		case entry.hash == hash:
			if equal, sure := plainEqual(held, key, maxPlainDepth); equal {
				return entry, true, nil
			} else if sure {
				break
			}
			reused := table.reused
			t.Unlock(&s.Mutex)
			if found, err = t.Equal(held, key); err != nil {
				return nil, false, err
			}
			t.Lock(&s.Mutex)
			if current := s.table.Load(); current != table || entry.key != held || !found && table.reused != reused {
				table, p, vacated = current, current.firstProbe(hash), nil
				continue
			}
			if found {
				return entry, true, nil
			}
		}
		p = table.nextProbe(p)
	}
}

// Add adds a key.
func (s *Set) Add(t *Thread, key Value) error {
	hash, err := t.HashKey(key, "set element")
	if err != nil {
		return err
	}
	return s.AddHashed(t, key, hash)
}

// AddHashed is Add for a key whose hash is known.
func (s *Set) AddHashed(t *Thread, key Value, hash int64) error {
	entry, found, err := s.lockKey(t, key, hash)
	if err != nil {
		return err
	}
	if found {
		t.Unlock(&s.Mutex)
		return nil
	}
	table := s.table.Load()
	switch {
	case table == &emptySetTable:
		table = newSetTable(0)
		table.addDistinct(setEntry{key, hash})
		s.table.Store(table)
	case entry.hash == vacatedHash:
		table.reused++
		entry.set(key, hash)
	default:
		table.filled++
		entry.set(key, hash)
	}
	used := int(s.used) + 1
	storeUint32(&s.used, uint32(used))
	if !table.isCrowdedBy(0) {
		t.Unlock(&s.Mutex)
		return nil
	}
	room := 4 * used
	if used > 50_000 {
		room = 2 * used
	}
	s.resize(room)
	t.Unlock(&s.Mutex)
	return t.CheckSize(4*room, 16) // fail while the next table is still affordable
}

// set fills an entry. A reader that meets it half done takes it for a vacated one.
func (entry *setEntry) set(key Value, hash int64) {
	storeInt64(&entry.hash, vacatedHash)
	entry.key.Store(key)
	storeInt64(&entry.hash, hash)
}

func (table *setTable) isCrowdedBy(more int) bool {
	return (int(table.filled)+more)*5 >= int(table.mask)*3
}

func (s *Set) resize(room int) {
	old, fresh := s.table.Load(), newSetTable(room)
	fresh.addAllDistinct(old)
	fresh.finger = old.finger
	s.table.Store(fresh)
}

// Reserve makes room for n more keys.
func (s *Set) Reserve(t *Thread, n int) {
	t.Lock(&s.Mutex)
	if s.table.Load().isCrowdedBy(n) {
		s.resize(2 * (int(s.used) + n))
	}
	t.Unlock(&s.Mutex)
}

// Compact drops the vacated entries if they are more than a quarter of the table.
func (s *Set) Compact(t *Thread) {
	t.Lock(&s.Mutex)
	if table, used := s.table.Load(), int(s.used); table.filled-s.used > table.mask/4 {
		if used > 50_000 {
			s.resize(2 * used)
		} else {
			s.resize(4 * used)
		}
	}
	t.Unlock(&s.Mutex)
}

// Discard removes a key, and reports whether it was there.
func (s *Set) Discard(t *Thread, key Value) (bool, error) {
	hash, err := t.HashKey(key, "set element")
	if err != nil {
		return false, err
	}
	return s.DiscardHashed(t, key, hash)
}

// DiscardHashed is Discard for a key whose hash is known.
func (s *Set) DiscardHashed(t *Thread, key Value, hash int64) (bool, error) {
	entry, found, err := s.lockKey(t, key, hash)
	if err != nil {
		return false, err
	}
	if found {
		s.vacate(entry)
	}
	t.Unlock(&s.Mutex)
	return found, nil
}

// vacate marks the entry first, so that a reader never takes it for the end of a probe sequence.
func (s *Set) vacate(entry *setEntry) {
	storeInt64(&entry.hash, vacatedHash)
	entry.key.Store(Value{})
	storeUint32(&s.used, s.used-1)
}

// Pop removes some key and returns it, or zero if there is none.
func (s *Set) Pop(t *Thread) (key Value) {
	t.Lock(&s.Mutex)
	if table := s.table.Load(); s.used > 0 {
		var entry *setEntry
		for ; key.IsZero(); table.finger++ {
			table.finger &= table.mask
			entry = table.entry(uint64(table.finger))
			key = entry.key
		}
		s.vacate(entry)
	}
	t.Unlock(&s.Mutex)
	return key
}

// Clear removes every key.
func (s *Set) Clear(t *Thread) {
	t.Lock(&s.Mutex)
	s.table.Store(&emptySetTable)
	storeUint32(&s.used, 0)
	t.Unlock(&s.Mutex)
}

// Adopt replaces the contents with those of from, which the caller made and no longer uses.
func (s *Set) Adopt(t *Thread, from *Set) {
	t.Lock(&s.Mutex)
	s.table.Store(from.table.Load())
	storeUint32(&s.used, from.used)
	t.Unlock(&s.Mutex)
}

// Next returns the first key at or after a position, which starts as 0, with its hash and the
// position after it. The key is zero at the end.
func (s *Set) Next(position int) (key Value, hash int64, next int) {
	table := s.table.Load()
	for i := uint64(position); i <= uint64(table.mask); i++ {
		// Which entries are in use cannot be predicted, so eight at a time are tested without a branch.
		used := table.usedAmongEight(i&^7) >> (i & 7)
		if used == 0 {
			i |= 7
			continue
		}
		i += uint64(bits.TrailingZeros8(used))
		entry := table.entry(i)
		if key = entry.key.Load(); !key.IsZero() {
			if hash = atomic.LoadInt64(&entry.hash); hash != vacatedHash && entry.key.Load() == key {
				return key, hash, int(i) + 1
			}
		}
	}
	return Value{}, 0, position
}

// All iterates over the keys and their hashes. It tolerates changes, and may then miss or repeat some.
func (s *Set) All(yield func(key Value, hash int64) bool) {
	for key, hash, next := s.Next(0); !key.IsZero() && yield(key, hash); {
		key, hash, next = s.Next(next)
	}
}

// Snapshot returns a tuple of the keys as they are at one moment.
func (s *Set) Snapshot(t *Thread) *Tuple {
	t.Lock(&s.Mutex)
	tuple := AllocTuple(int(s.used))
	keys := tuple.Items()[:0]
	for _, entry := range s.table.Load().all() {
		if !entry.key.IsZero() {
			keys = append(keys, entry.key)
		}
	}
	t.Unlock(&s.Mutex)
	return tuple
}

// copyTable returns the keys, as they are at one moment, in a new table.
func (s *Set) copyTable(t *Thread) *setTable {
	t.Lock(&s.Mutex)
	table, room := s.table.Load(), 0
	if emptySetTable.isCrowdedBy(int(s.used)) {
		room = 2 * int(s.used)
	}
	fresh := newSetTable(room)
	if fresh.mask == table.mask && table.filled == s.used {
		copy(fresh.all(), table.all())
		fresh.filled = table.filled
	} else {
		fresh.addAllDistinct(table)
	}
	t.Unlock(&s.Mutex)
	return fresh
}

// Merge adds the keys of another set, without hashing them again.
func (s *Set) Merge(t *Thread, other *Set) error {
	if s == other || other.Len() == 0 {
		return nil
	}
	if s.table.Load() == &emptySetTable {
		fresh := other.copyTable(t)
		t.Lock(&s.Mutex)
		stillEmpty := s.table.Load() == &emptySetTable
		if stillEmpty {
			s.table.Store(fresh)
			storeUint32(&s.used, fresh.filled)
		}
		t.Unlock(&s.Mutex)
		if stillEmpty {
			return nil
		}
	}
	s.Reserve(t, other.Len())
	return other.EachHashed(func(key Value, hash int64) error { return s.AddHashed(t, key, hash) })
}

// Update adds an iterable's items.
func (s *Set) Update(t *Thread, iterable Value) error {
	if other := iterable.Set(); other != nil {
		return s.Merge(t, other)
	}
	if iterable.IsExactly(&dictType) {
		d := Cast[Dict](iterable)
		s.Reserve(t, d.Len())
		return d.EachHashed(t, func(key Value, hash int64) error { return s.AddHashed(t, key, hash) })
	}
	return t.Each(iterable, func(key Value) error { return s.Add(t, key) })
}

// Footprint returns the size of the set's table in bytes.
func (s *Set) Footprint() int { return 16 * len(s.table.Load().all()) }

// EachHashed calls visit with each key and its hash, until it fails.
func (s *Set) EachHashed(visit func(key Value, hash int64) error) (err error) {
	for key, hash, next := s.Next(0); !key.IsZero(); key, hash, next = s.Next(next) {
		if err := visit(key, hash); err != nil {
			return err
		}
	}
	return nil
}
