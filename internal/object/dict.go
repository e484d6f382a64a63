package object

import (
	"math/bits"
	"sync/atomic"
	"unsafe"

	"github.com/taipan-py/taipan/internal/heap"
)

// Dict is an insertion-ordered hash table. Readers take no lock: they reach everything through one
// pointer, and a table's entries never move. A writer searches without the lock, since __eq__ may
// run Python code, then locks, and starts again if the table has changed meanwhile.
type Dict struct {
	Header
	table Shared[dictTable] // nil while empty
	Mutex Mutex
	used  uint32
}

// dictKind says what the value word of a table's entries is.
type dictKind uint8

const (
	dictPlain    dictKind = iota // the value
	dictInstance                 // a pointer to the value: an instance's slot, or a word of its own
	dictBindings                 // a pointer to a Binding
)

type dictEntry struct{ key, value Value } // the key is zero once deleted

type dictTable struct {
	entries *dictEntry
	// hashes has one word for each entry. In a large table the index follows it: there, each word
	// is zero, or an entry's number plus one under the high bits of its hash.
	hashes   *uint32
	owner    *dictOwner // for the kinds other than plain
	filled   uint32     // entries in use, deleted ones included
	capacity uint32
	mask     uint32 // of the index; zero in a small table, which is searched in order
	inserted uint32 // insertions ever, which bounds the load of the index and reveals a change
	first    uint32 // no entry before this one is in use
	kind     dictKind
	vacated  bool // some entry has been deleted
	moved    bool // some entry has been moved; see afterVacancy
}

func (table *dictTable) entry(i uint32) *dictEntry {
	return (*dictEntry)(unsafe.Add(unsafe.Pointer(table.entries), 16*uintptr(i)))
}

func (table *dictTable) hash(i uint32) *uint32 {
	return (*uint32)(unsafe.Add(unsafe.Pointer(table.hashes), 4*uintptr(i)))
}

func (table *dictTable) index(i uint32) *uint32 { return table.hash(table.capacity + i&table.mask) }

// value returns the value of an entry that had the key, or zero if it has since been deleted.
func (table *dictTable) value(entry *dictEntry, key Value) Value {
	v := entry.value.Load()
	if table.kind != dictPlain && !v.IsZero() {
		v = Cast[Value](v).Load()
	}
	if entry.key.Load() != key {
		return Value{}
	}
	return v
}

type table4 struct {
	dictTable
	entryArray [4]dictEntry
	hashArray  [4]uint32
}

type table8 struct {
	dictTable
	entryArray [8]dictEntry
	hashArray  [8]uint32
}

// smallDict is a dict and its first table, in one allocation.
type smallDict struct {
	Dict
	small table4
}

var (
	dictLayout, smallDictLayout = heap.LayoutOf[Dict](), heap.LayoutOf[smallDict]()
	table4Layout, table8Layout  = heap.LayoutOf[table4](), heap.LayoutOf[table8]()
)

func (small *table4) init() *dictTable {
	small.entries, small.hashes, small.capacity = &small.entryArray[0], &small.hashArray[0], 4
	return &small.dictTable
}

func newDictTable(n int) *dictTable {
	switch {
	case n <= 4:
		return (*table4)(table4Layout.New()).init()
	case n <= 8:
		small := (*table8)(table8Layout.New())
		small.entries, small.hashes, small.capacity = &small.entryArray[0], &small.hashArray[0], 8
		return &small.dictTable
	}
	size := 1 << bits.Len(uint(n+n/2))
	capacity := size * 2 / 3
	return &dictTable{
		entries:  &heap.Make[dictEntry](capacity)[0],
		hashes:   &heap.Make[uint32](capacity + size)[0],
		capacity: uint32(capacity),
		mask:     uint32(size - 1),
	}
}

// NewDict returns an empty dict.
func NewDict(t *Thread) *Dict {
	d := (*Dict)(dictLayout.New())
	d.shape, d.Mutex = &dictType.Root, Mutex{t.ID}
	return d
}

// NewDictSized returns an empty dict with room for n items.
func NewDictSized(t *Thread, n int) *Dict {
	if n == 0 || n > 4 {
		d := NewDict(t)
		if n > 0 {
			d.table.Store(newDictTable(n))
		}
		return d
	}
	both := (*smallDict)(smallDictLayout.New())
	both.shape, both.Mutex = &dictType.Root, Mutex{t.ID}
	both.table.Store(both.small.init())
	return &both.Dict
}

// Len returns the number of items.
func (d *Dict) Len() int { return int(atomic.LoadUint32(&d.used)) }

// foldedBit marks a folded hash that has lost bits. The hashes of strs and most ints lose none.
const foldedBit = 1 << 31

// foldHash keeps the low bits, so that consecutive ints fall in consecutive places.
func foldHash(hash int64) uint32 {
	if uint64(hash) < foldedBit {
		return uint32(hash)
	}
	return uint32(hash) ^ uint32(hash>>32) | foldedBit
}

// probe visits the entries that may hold a key with some hash.
type probe struct{ next, perturb uint32 }

func (table *dictTable) startProbe(hash uint32) probe {
	if table.mask == 0 {
		return probe{}
	}
	return probe{hash, hash}
}

func (p probe) step() probe { return probe{5*p.next + p.perturb>>5 + 1, p.perturb >> 5} }

// candidate returns the next entry whose hash may match, or nil.
func (table *dictTable) candidate(hash uint32, p probe) (*dictEntry, probe) {
	if table.mask == 0 {
		for i, n := p.next, atomic.LoadUint32(&table.filled); i < n; i++ {
			if atomic.LoadUint32(table.hash(i)) == hash {
				return table.entry(i), probe{next: i + 1}
			}
		}
		return nil, p
	}
	for ; ; p = p.step() {
		word := atomic.LoadUint32(table.index(p.next))
		if word == 0 {
			return nil, p
		}
		if (word^hash)&^table.mask == 0 {
			return table.entry(word&table.mask - 1), p.step()
		}
	}
}

// afterVacancy returns how a search goes on from a deleted entry. If its key was moved just now, the
// index word that led here has been rewritten, so the search starts again. seen starts as zero.
func (table *dictTable) afterVacancy(hash uint32, p probe, seen *uint32) probe {
	if inserted := atomic.LoadUint32(&table.inserted); table.moved && inserted != *seen {
		*seen = inserted
		return table.startProbe(hash)
	}
	return p
}

// findStr finds a key that is a str with this text. It runs no Python code.
func (table *dictTable) findStr(name *Str) (*dictEntry, Value) {
	hash, seen := name.Hash(), uint32(0)
	for entry, p := table.candidate(hash, table.startProbe(hash)); entry != nil; entry, p = table.candidate(hash, p) {
		key := entry.key.Load()
		if key == name.Value() {
			return entry, key
		}
		if s := key.Str(); s != nil && s.s == name.s {
			return entry, key
		}
		if key.IsZero() {
			p = table.afterVacancy(hash, p, &seen)
		}
	}
	return nil, Value{}
}

// find returns the entry of a key, and the key as the entry has it. The result is stale if
// comparing keys changed the table.
func (table *dictTable) find(t *Thread, key Value, hash uint32) (*dictEntry, Value, error) {
	var seen uint32
	for entry, p := table.candidate(hash, table.startProbe(hash)); entry != nil; entry, p = table.candidate(hash, p) {
		held := entry.key.Load()
		if held == key {
			return entry, held, nil
		}
		if held.IsZero() {
			p = table.afterVacancy(hash, p, &seen)
			continue
		}
		if equal, sure := plainEqual(held, key, maxPlainDepth); equal {
			return entry, held, nil
		} else if sure || *table.hash(table.position(entry)) != hash {
			continue
		}
		if equal, err := t.Equal(held, key); equal || err != nil {
			return entry, held, err
		}
	}
	return nil, Value{}, nil
}

func (table *dictTable) position(entry *dictEntry) uint32 {
	return uint32((uintptr(unsafe.Pointer(entry)) - uintptr(unsafe.Pointer(table.entries))) / 16)
}

// GetStr returns the value for a name, or zero. It compares text alone, and runs no Python code.
func (d *Dict) GetStr(name *Str) Value {
	if table := d.table.Load(); table != nil {
		if entry, key := table.findStr(name); entry != nil {
			return table.value(entry, key)
		}
	}
	return Value{}
}

// Get returns the value for a key, or zero.
func (d *Dict) Get(t *Thread, key Value) (Value, error) {
	if v, sure := d.GetPlain(key); sure {
		return v, nil
	}
	hash, err := t.HashKey(key, "dict key")
	if err != nil {
		return Value{}, err
	}
	return d.GetHashed(t, key, hash)
}

// GetHashed is Get for a key whose hash is known.
func (d *Dict) GetHashed(t *Thread, key Value, hash int64) (Value, error) {
	for {
		table := d.table.Load()
		if table == nil {
			return Value{}, nil
		}
		entry, held, err := table.find(t, key, foldHash(hash))
		if err != nil {
			return Value{}, err
		}
		if d.table.Load() != table {
			continue
		}
		if entry == nil {
			return Value{}, nil
		}
		if v := table.value(entry, held); !v.IsZero() || entry.key.Load() == held {
			return v, nil
		}
	}
}

// lockKey locks the dict and returns the key's entry in its current table, or nil.
func (d *Dict) lockKey(t *Thread, key Value, hash uint32) (entry *dictEntry, err error) {
	t.Lock(&d.Mutex)
	if table := d.table.Load(); table == nil {
		return nil, nil
	} else if entry, _, sure := table.findPlain(key, hash); sure {
		return entry, nil
	}
	t.Unlock(&d.Mutex)
	for {
		var held Value
		var inserted uint32
		table := d.table.Load()
		if entry = nil; table != nil {
			inserted = atomic.LoadUint32(&table.inserted)
			if entry, held, err = table.find(t, key, hash); err != nil {
				return nil, err
			}
		}
		t.Lock(&d.Mutex)
		if d.table.Load() == table && (table == nil || entry == nil && table.inserted == inserted || entry != nil && entry.key == held) {
			return entry, nil
		}
		t.Unlock(&d.Mutex)
	}
}

// Set stores a value for a key.
func (d *Dict) Set(t *Thread, key, value Value) error {
	if d.SetPlain(t, key, value) {
		return nil
	}
	hash, err := t.HashKey(key, "dict key")
	if err == nil {
		_, err = d.Put(t, key, hash, value, true)
	}
	return err
}

// SetDefault stores a value unless the key has one, and returns the key's value.
func (d *Dict) SetDefault(t *Thread, key, value Value) (Value, error) {
	hash, err := t.HashKey(key, "dict key")
	if err != nil {
		return Value{}, err
	}
	old, err := d.Put(t, key, hash, value, false)
	if old.IsZero() && err == nil {
		return value, nil
	}
	return old, err
}

// Put stores a value for a key whose hash is known, unless it has one and replace is false. It
// returns the old value, or zero.
func (d *Dict) Put(t *Thread, key Value, hash int64, value Value, replace bool) (Value, error) {
	entry, err := d.lockKey(t, key, foldHash(hash))
	if err != nil {
		return Value{}, err
	}
	return d.putAndUnlock(t, entry, key, foldHash(hash), value, replace), nil
}

// SetStr stores a value for a name. Like GetStr, it runs no Python code.
func (d *Dict) SetStr(t *Thread, name *Str, value Value) {
	d.putAndUnlock(t, d.lockStr(t, name), name.Value(), name.Hash(), value, true)
}

// AddNew adds a str key that is absent to an ordinary dict that no other thread can reach.
func (d *Dict) AddNew(name *Str, value Value) { d.insert(name.Value(), name.Hash(), value) }

// SetName is SetStr for Go text, which it interns.
func (d *Dict) SetName(t *Thread, name string, value Value) { d.SetStr(t, Intern(name), value) }

func (d *Dict) lockStr(t *Thread, name *Str) (entry *dictEntry) {
	t.Lock(&d.Mutex)
	if table := d.table.Load(); table != nil {
		entry, _ = table.findStr(name)
	}
	return entry
}

func (d *Dict) putAndUnlock(t *Thread, entry *dictEntry, key Value, hash uint32, value Value, replace bool) (old Value) {
	table := d.table.Load()
	if table != nil && table.kind != dictPlain {
		return d.putIndirectAndUnlock(t, entry, key, hash, value, replace)
	}
	if entry == nil {
		d.insert(key, hash, value)
	} else if old = entry.value; replace {
		entry.value.Store(value)
	}
	t.Unlock(&d.Mutex)
	return old
}

// insert adds an entry for a key that is absent. word is what the table's kind keeps for the value.
func (d *Dict) insert(key Value, hash uint32, word Value) {
	table := d.table.Load()
	if table == nil || table.inserted == table.capacity {
		table = table.rebuilt(max(2*int(d.used), 1))
		d.table.Store(table)
	}
	table.add(key, hash, word)
	storeUint32(&d.used, d.used+1)
}

func (table *dictTable) add(key Value, hash uint32, word Value) {
	table.fill(table.filled, key, hash, word)
	if table.mask != 0 {
		p := table.startProbe(hash)
		for !table.isFree(*table.index(p.next), hash) {
			p = p.step()
		}
		table.point(p, hash, table.filled)
	}
	storeUint32(&table.filled, table.filled+1)
	storeUint32(&table.inserted, table.inserted+1)
}

// isFree reports whether an index word can be given to a new key. Taking over that of a deleted key
// with a like hash keeps the probes short when one key is deleted and added again and again.
func (table *dictTable) isFree(word, hash uint32) bool {
	return word == 0 || table.vacated && (word^hash)&^table.mask == 0 && table.entry(word&table.mask-1).key.IsZero()
}

// point makes an index word lead to entry i.
func (table *dictTable) point(p probe, hash, i uint32) {
	storeUint32(table.index(p.next), hash&^table.mask|(i+1))
}

func (table *dictTable) fill(i uint32, key Value, hash uint32, word Value) {
	entry := table.entry(i)
	storeUint32(table.hash(i), hash)
	entry.value.Store(word)
	entry.key.Store(key)
}

// rebuilt returns a table of the same kind and entries, with room for n.
func (table *dictTable) rebuilt(n int) *dictTable {
	fresh := newDictTable(n)
	if table != nil {
		fresh.kind, fresh.owner = table.kind, table.owner
		for i := table.first; i < table.filled; i++ {
			if entry := table.entry(i); !entry.key.IsZero() {
				fresh.add(entry.key, *table.hash(i), entry.value)
			}
		}
	}
	return fresh
}

// Pop removes a key and returns its value, or zero.
func (d *Dict) Pop(t *Thread, key Value) (Value, error) {
	hash, err := t.HashKey(key, "dict key")
	if err != nil {
		return Value{}, err
	}
	return d.PopHashed(t, key, hash, Value{})
}

// PopHashed is Pop for a key whose hash is known. Unless only is zero, it removes only that value.
func (d *Dict) PopHashed(t *Thread, key Value, hash int64, only Value) (Value, error) {
	entry, err := d.lockKey(t, key, foldHash(hash))
	if err != nil {
		return Value{}, err
	}
	if entry != nil && !only.IsZero() && d.table.Load().value(entry, entry.key) != only {
		entry = nil
	}
	return d.removeAndUnlock(t, entry), nil
}

// PopStr is Pop for a name. It runs no Python code.
func (d *Dict) PopStr(t *Thread, name *Str) Value { return d.removeAndUnlock(t, d.lockStr(t, name)) }

// PopEnd removes the last item, or the first, and returns it. The key is zero if there is none.
func (d *Dict) PopEnd(t *Thread, last bool) (key, value Value) {
	var entry *dictEntry
	t.Lock(&d.Mutex)
	if table := d.table.Load(); d.used > 0 {
		if entry = table.entry(table.first); last {
			for table.entry(table.filled - 1).key.IsZero() {
				storeUint32(&table.filled, table.filled-1)
			}
			entry = table.entry(table.filled - 1)
		}
		key = entry.key
	}
	return key, d.removeAndUnlock(t, entry)
}

func (d *Dict) removeAndUnlock(t *Thread, entry *dictEntry) (old Value) {
	var changed *Binding
	if entry != nil {
		table := d.table.Load()
		old = table.value(entry, entry.key)
		changed, table.vacated = table.release(entry), true
		entry.key.Store(Value{})
		entry.value.Store(Value{})
		storeUint32(&d.used, d.used-1)
		table.trim()
	}
	t.Unlock(&d.Mutex)
	if changed != nil {
		changed.Watch.Fire()
	}
	return old
}

// trim moves first past deleted entries. Those at the end stay, as in CPython, so that an iterator
// notices a key that is deleted and added again.
func (table *dictTable) trim() {
	first := table.first
	for first < table.filled && table.entry(first).key.IsZero() {
		first++
	}
	storeUint32(&table.first, first)
}

// Clear removes every item.
func (d *Dict) Clear(t *Thread) {
	t.Lock(&d.Mutex)
	table := d.table.Load()
	plain := table == nil || table.kind == dictPlain
	if plain {
		d.table.Store(nil)
		storeUint32(&d.used, 0)
	}
	t.Unlock(&d.Mutex)
	for n := d.Len(); !plain && n > 0; n-- {
		d.PopEnd(t, true)
	}
}

// Next returns the first item at or after a position, which starts as 0, and the position after
// it. The key is zero at the end.
func (d *Dict) Next(position int) (key, value Value, next int) {
	if table := d.table.Load(); table != nil {
		for i := max(uint32(position), atomic.LoadUint32(&table.first)); i < atomic.LoadUint32(&table.filled); i++ {
			entry := table.entry(i)
			if key = entry.key.Load(); !key.IsZero() {
				if value = table.value(entry, key); !value.IsZero() {
					return key, value, int(i) + 1
				}
			}
		}
	}
	return Value{}, Value{}, position
}

// Previous is Next in reverse: the last item before a position, which starts as MaxLength.
func (d *Dict) Previous(position int) (key, value Value, next int) {
	if table := d.table.Load(); table != nil && (position == MaxLength || position <= int(table.capacity)) {
		for i := min(position, int(atomic.LoadUint32(&table.filled))) - 1; i >= 0; i-- {
			entry := table.entry(uint32(i))
			if key = entry.key.Load(); !key.IsZero() {
				if value = table.value(entry, key); !value.IsZero() {
					return key, value, i
				}
			}
		}
	}
	return Value{}, Value{}, 0
}

// All iterates over the items. It tolerates changes, and may then miss or repeat some.
func (d *Dict) All(yield func(key, value Value) bool) {
	for key, value, next := d.Next(0); !key.IsZero() && yield(key, value); {
		key, value, next = d.Next(next)
	}
}

// Copy returns an exact dict with the items as they are at one moment.
func (d *Dict) Copy(t *Thread) *Dict {
	t.Lock(&d.Mutex)
	result := NewDictSized(t, int(d.used))
	if table := d.table.Load(); d.used > 0 {
		fresh := result.table.Load()
		if table.kind == dictPlain && table.inserted == d.used && table.capacity == fresh.capacity {
			table.copyWholeTo(fresh)
		} else {
			table.copyValuesTo(fresh)
		}
		result.used = fresh.filled
	}
	t.Unlock(&d.Mutex)
	return result
}

// copyWholeTo copies a table that has never lost an entry to one of the same size.
func (table *dictTable) copyWholeTo(fresh *dictTable) {
	words := table.filled
	if table.mask != 0 {
		words = table.capacity + table.mask + 1
	}
	copy(unsafe.Slice(fresh.entries, table.filled), unsafe.Slice(table.entries, table.filled))
	copy(unsafe.Slice(fresh.hashes, words), unsafe.Slice(table.hashes, words))
	fresh.filled, fresh.inserted = table.filled, table.filled
}

func (table *dictTable) copyValuesTo(plain *dictTable) {
	for i := table.first; i < table.filled; i++ {
		if entry := table.entry(i); !entry.key.IsZero() {
			if v := table.value(entry, entry.key); !v.IsZero() {
				plain.add(entry.key, *table.hash(i), v)
			}
		}
	}
}

// Merge stores other's items without hashing their keys again. If replace is false it keeps the
// values that d has, and returns the first key that both have.
func (d *Dict) Merge(t *Thread, other *Dict, replace bool) (repeated Value, err error) {
	if other.Len() == 0 || d.adoptCopy(t, other) {
		return Value{}, nil
	}
	version := other.Version()
	table := version.table
	for i := uint32(0); table != nil && i < atomic.LoadUint32(&table.filled); i++ {
		entry := table.entry(i)
		key, hash := entry.key.Load(), atomic.LoadUint32(table.hash(i))
		if value := table.value(entry, key); !key.IsZero() && !value.IsZero() {
			old, err := d.Put(t, key, int64(hash), value, replace)
			if err != nil {
				return Value{}, err
			}
			if !old.IsZero() && repeated.IsZero() {
				repeated = key
			}
			if key.IsPointer() && !key.IsExactly(&strType) && other.Version() != version && atomic.LoadUint32(&other.Mutex.state) == t.ID {
				return Value{}, t.Raise(RuntimeError, "dict mutated during update") // by the key's __eq__
			}
		}
	}
	return repeated, nil
}
