package object

import "sync/atomic"

// EachHashed calls visit with each key and its hash, which it computes again only if it must.
func (d *Dict) EachHashed(t *Thread, visit func(key Value, hash int64) error) (err error) {
	table := d.table.Load()
	for i := uint32(0); table != nil && i < atomic.LoadUint32(&table.filled) && err == nil; i++ {
		entry := table.entry(i)
		key, hash := entry.key.Load(), int64(atomic.LoadUint32(table.hash(i)))
		if key.IsZero() || table.value(entry, key).IsZero() {
			continue
		}
		if hash&foldedBit != 0 {
			hash, err = t.Hash(key)
		}
		if err == nil {
			err = visit(key, hash)
		}
	}
	return err
}

// DictPart selects what a view or an iterator shows of each item.
type DictPart uint8

// The parts.
const (
	DictKeys DictPart = iota
	DictValues
	DictItems
)

// Of returns the part of an item.
func (part DictPart) Of(key, value Value) Value {
	switch part {
	case DictKeys:
		return key
	case DictValues:
		return value
	}
	return NewPair(key, value)
}

// Snapshot returns a tuple of the keys, values or items as they are at one moment.
func (d *Dict) Snapshot(t *Thread, part DictPart) *Tuple {
	t.Lock(&d.Mutex)
	tuple := AllocTuple(int(d.used))
	items, n := tuple.Items(), 0
	if table := d.table.Load(); table != nil {
		for i := table.first; i < table.filled && n < len(items); i++ {
			entry := table.entry(i)
			switch value := table.value(entry, entry.key); {
			case value.IsZero():
				continue
			case part == DictKeys:
				items[n] = entry.key
			default:
				items[n] = part.Of(entry.key, value)
			}
			n++
		}
	}
	t.Unlock(&d.Mutex)
	if n < len(items) {
		return NewTuple(items[:n]...)
	}
	return tuple
}

// DictVersion changes whenever a dict's keys or their order do.
type DictVersion struct {
	table          *dictTable
	inserted, used uint32
}

// Version returns the current version.
func (d *Dict) Version() DictVersion {
	version := DictVersion{table: d.table.Load(), used: atomic.LoadUint32(&d.used)}
	if version.table != nil {
		version.inserted = atomic.LoadUint32(&version.table.inserted)
	}
	return version
}

// End returns the position after every item.
func (d *Dict) End() int {
	if table := d.table.Load(); table != nil {
		return int(atomic.LoadUint32(&table.filled))
	}
	return 0
}

// Footprint returns the size of the dict's table in bytes.
func (d *Dict) Footprint() int {
	if table := d.table.Load(); table != nil {
		return 48 + 20*int(table.capacity) + 4*int(table.mask)
	}
	return 0
}

// MoveToEnd makes a key the last or the first, and returns its value, or zero.
func (d *Dict) MoveToEnd(t *Thread, key Value, hash int64, last bool) (value Value, err error) {
	entry, err := d.lockKey(t, key, foldHash(hash))
	if err != nil {
		return Value{}, err
	}
	if entry != nil {
		table := d.table.Load()
		switch value = table.value(entry, entry.key); {
		case last && entry == table.entry(table.filled-1), !last && entry == table.entry(table.first):
		case table.inserted == table.capacity || !last && table.first == 0:
			d.table.Store(table.rebuiltMoving(entry, int(d.used), last))
		default:
			table.move(entry, last)
		}
	}
	t.Unlock(&d.Mutex)
	return value, nil
}

// KeepLast removes the first item if there are more than n.
func (d *Dict) KeepLast(t *Thread, n int) {
	var entry *dictEntry
	t.Lock(&d.Mutex)
	if table := d.table.Load(); int(d.used) > n {
		entry = table.entry(table.first)
	}
	d.removeAndUnlock(t, entry)
}

// move adds the new entry before it deletes the old one, so that a reader always finds one.
func (table *dictTable) move(entry *dictEntry, last bool) {
	from, to := table.position(entry), table.filled
	if !last {
		to = table.first - 1
	}
	hash := *table.hash(from)
	table.fill(to, entry.key, hash, entry.value)
	if table.mask != 0 {
		p := table.startProbe(hash)
		for *table.index(p.next) != hash&^table.mask|(from+1) {
			p = p.step()
		}
		table.point(p, hash, to)
	}
	table.moved = true
	storeUint32(&table.first, min(table.first, to))
	storeUint32(&table.filled, max(table.filled, to+1))
	storeUint32(&table.inserted, table.inserted+1)
	entry.key.Store(Value{})
	entry.value.Store(Value{})
	table.trim()
}

// rebuiltMoving is rebuilt with one entry moved. Room in front makes further moves there cheap.
func (table *dictTable) rebuiltMoving(moved *dictEntry, used int, last bool) *dictTable {
	fresh := newDictTable(2 * used)
	fresh.kind, fresh.owner = table.kind, table.owner
	hash := *table.hash(table.position(moved))
	if !last {
		gap := uint32(used / 2)
		fresh.first, fresh.filled, fresh.inserted = gap, gap, gap
		fresh.add(moved.key, hash, moved.value)
	}
	for i := table.first; i < table.filled; i++ {
		if entry := table.entry(i); entry != moved && !entry.key.IsZero() {
			fresh.add(entry.key, *table.hash(i), entry.value)
		}
	}
	if last {
		fresh.add(moved.key, hash, moved.value)
	}
	return fresh
}

// Equal reports whether two dicts have the same items.
func (d *Dict) Equal(t *Thread, other *Dict) (bool, error) {
	equal := d.Len() == other.Len()
	for key, value, next := d.Next(0); equal && !key.IsZero(); key, value, next = d.Next(next) {
		table := d.table.Load()
		if table == nil || next > int(table.capacity) {
			return false, nil // another thread is changing it
		}
		theirs, err := other.GetHashed(t, key, int64(atomic.LoadUint32(table.hash(uint32(next-1)))))
		if theirs.IsZero() {
			return false, err
		}
		if equal, err = t.Equal(value, theirs); err != nil {
			return false, err
		}
	}
	return equal, nil
}

// adoptCopy gives a dict that has never had a table a copy of other's items, and reports whether it did.
func (d *Dict) adoptCopy(t *Thread, other *Dict) bool {
	if d.table.Load() != nil {
		return false
	}
	copied := other.Copy(t)
	t.Lock(&d.Mutex)
	empty := d.table.Load() == nil
	if empty {
		d.table.Store(copied.table.Load())
		storeUint32(&d.used, copied.used)
	}
	t.Unlock(&d.Mutex)
	return empty
}

// Presize gives a dict that has never had an item room for n.
func (d *Dict) Presize(t *Thread, n int) {
	t.Lock(&d.Mutex)
	if d.table.Load() == nil {
		d.table.Store(newDictTable(n))
	}
	t.Unlock(&d.Mutex)
}
