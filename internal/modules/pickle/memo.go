package pickle

import (
	"math/bits"

	"github.com/taipan-py/taipan/internal/object"
)

// identityTable numbers objects by their addresses. One thread at a time adds to it, and it grows by
// being replaced, so others may read it.
type identityTable struct {
	slots []identitySlot
	count int
}

type identitySlot struct {
	key   Value
	index int
}

func newIdentityTable(size int) *identityTable {
	return &identityTable{slots: make([]identitySlot, size)}
}

// find returns the key's slot, or the empty one where it belongs.
func (table *identityTable) find(key Value) *identitySlot {
	i, _ := bits.Mul64(key.Bits()*0x9e3779b97f4a7c15, uint64(len(table.slots)))
	for ; ; i++ {
		if slot := &table.slots[i&uint64(len(table.slots)-1)]; slot.key == key || slot.key.IsZero() {
			return slot
		}
	}
}

// with returns the table, or a larger one, with the key set.
func (table *identityTable) with(key Value, index int) *identityTable {
	if 2*table.count >= len(table.slots) {
		table = table.resized(4 * len(table.slots))
	}
	slot := table.find(key)
	if slot.key.IsZero() {
		table.count++
	}
	*slot = identitySlot{key, index}
	return table
}

func (table *identityTable) resized(size int) *identityTable {
	fresh := newIdentityTable(size)
	for _, slot := range table.slots {
		if !slot.key.IsZero() {
			*fresh.find(slot.key) = slot
			fresh.count++
		}
	}
	return fresh
}

// indexTable is the unpickler's memo. Indexes come from the pickle, so those that would leave a gap
// go in a dict.
type indexTable struct {
	dense  *object.List
	sparse *object.Dict
}

func newIndexTable(t *Thread) *indexTable {
	return &indexTable{object.NewList(t), object.NewDict(t)}
}

func (table *indexTable) size() int { return table.dense.Len() + table.sparse.Len() }

func (table *indexTable) get(t *Thread, index int) (Value, error) {
	if v := table.dense.At(index); !v.IsZero() {
		return v, nil
	}
	return table.sparse.Get(t, object.NewInt(index))
}

func (table *indexTable) put(t *Thread, index int, v Value) error {
	if index == table.dense.Len() && table.sparse.Len() == 0 {
		table.dense.Append(t, v)
	} else if !table.dense.Set(t, index, v) {
		return table.sparse.Set(t, object.NewInt(index), v)
	}
	return nil
}

var (
	picklerMemoType   = object.NewType(object.TypeSpec{Name: "_pickle.PicklerMemoProxy"})
	unpicklerMemoType = object.NewType(object.TypeSpec{Name: "_pickle.UnpicklerMemoProxy"})
)

// memoProxy belongs to a pickler or to an unpickler.
type memoProxy struct {
	object.Header
	pickler   *pickler
	unpickler *unpickler
}

// Empty the memo.
//
//taipan:def picklerMemoType.clear()
//taipan:def unpicklerMemoType.clear()
func (proxy *memoProxy) clear(t *Thread) {
	if proxy.pickler != nil {
		proxy.pickler.clearMemo()
	} else {
		proxy.unpickler.memo.Store(newIndexTable(t))
	}
}

// Return the memo as a new dict.
//
//taipan:def picklerMemoType.copy()
//taipan:def unpicklerMemoType.copy()
func (proxy *memoProxy) contents(t *Thread) (*object.Dict, error) {
	result := object.NewDict(t)
	if proxy.pickler != nil {
		for _, slot := range proxy.pickler.table().slots {
			if !slot.key.IsZero() {
				if err := result.Set(t, object.NewUint64(slot.key.Bits()), object.NewPair(object.NewInt(slot.index), slot.key)); err != nil {
					return nil, err
				}
			}
		}
		return result, nil
	}
	table := proxy.unpickler.table(t)
	for i, v := range table.dense.Snapshot(t).Items() {
		result.SetPlain(t, object.NewInt(i), v)
	}
	_, err := result.Merge(t, table.sparse, true)
	return result, err
}

// Pickle the memo as a dict.
//
//taipan:def picklerMemoType.__reduce__()
//taipan:def unpicklerMemoType.__reduce__()
func (proxy *memoProxy) reduce(t *Thread) (Value, error) {
	contents, err := proxy.contents(t)
	return object.Reduction(object.DictType.Value(), Value{}, object.ValueOf(contents)), err
}

//taipan:get picklerType.memo
func (p *pickler) getMemo(t *Thread) *memoProxy {
	proxy := object.New[memoProxy](t, picklerMemoType)
	proxy.pickler = p
	return proxy
}

//taipan:get unpicklerType.memo
func (u *unpickler) getMemo(t *Thread) *memoProxy {
	proxy := object.New[memoProxy](t, unpicklerMemoType)
	proxy.unpickler = u
	return proxy
}

// memoContents returns what is being assigned to a memo attribute.
func memoContents(t *Thread, v Value, proxyType *object.Type, article string) (*object.Dict, error) {
	switch {
	case v.IsZero():
		return nil, t.Raise(object.TypeError, "attribute deletion is not supported")
	case v.IsExactly(proxyType):
		return object.Cast[memoProxy](v).contents(t)
	case v.Dict() == nil:
		return nil, t.Raise(object.TypeError, "'memo' attribute must be %s %s object or dict, not %s", article, proxyType.ShortName(), v.TypeName())
	}
	return v.Dict(), nil
}

//taipan:set picklerType.memo
func (p *pickler) setMemo(t *Thread, v Value) error {
	contents, err := memoContents(t, v, picklerMemoType, "a")
	if err != nil {
		return err
	}
	table := newIdentityTable(16)
	for _, value := range contents.All {
		pair := value.Tuple()
		if pair == nil || pair.Len() != 2 {
			return t.Raise(object.TypeError, "'memo' values must be 2-item tuples")
		}
		index, err := t.AsInt(pair.Items()[0])
		if err != nil {
			return err
		}
		table = table.with(pair.Items()[1], index)
	}
	p.memo.Store(table)
	return nil
}

//taipan:set unpicklerType.memo
func (u *unpickler) setMemo(t *Thread, v Value) error {
	contents, err := memoContents(t, v, unpicklerMemoType, "an")
	if err != nil {
		return err
	}
	table := newIndexTable(t)
	for key, value := range contents.All {
		if !key.IsInt() {
			return t.Raise(object.TypeError, "memo key must be integers")
		}
		index, err := t.AsInt(key)
		if err == nil && index < 0 {
			err = t.Raise(object.ValueError, "memo key must be positive integers.")
		}
		if err == nil {
			err = table.put(t, index, value)
		}
		if err != nil {
			return err
		}
	}
	u.memo.Store(table)
	return nil
}
