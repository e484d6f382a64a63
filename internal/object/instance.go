package object

import "unsafe"

// A class gives each attribute name that its instances use a fixed slot: its keys. An instance
// holds the slots that its shape has room for, and an absent attribute is a zero slot. Setting an
// attribute thus never changes the shape, so threads can race on it without a lock.
//
// The instance's extra word says what the slots alone cannot:
//
//	zero          the attributes are a prefix of the keys, and were set in that order
//	a small int   they were set in another order: four bits for each, holding its key's index + 1
//	a dict        __dict__, which has the order; the entries of keys point at the instance's slots
//
// An instance gets a dict when asked for one, or when an attribute has no slot. If it gets an
// attribute that is not among the keys, or is given a dict, its shape stops being Keyed.

const maxLoggedAttributes = 12

// SlotOffset returns how far, in bytes, slot i is from the object's first word.
func (s *Shape) SlotOffset(i int) int {
	if s.Kind == KindInstance {
		return 16 + 8*i
	}
	return -16 - 8*i
}

// ExtraOffset returns how far, in bytes, the extra word is from the object's first word.
func (s *Shape) ExtraOffset() int {
	if s.Kind == KindInstance {
		return 8
	}
	return -8
}

// Slot returns the instance's slot i, which is a member of __slots__ if i < NumMembers.
func (v Value) Slot(i int) *Value { return (*Value)(unsafe.Add(v.p, v.HeapShape().SlotOffset(i))) }

func (v Value) extra() *Value { return (*Value)(unsafe.Add(v.p, v.HeapShape().ExtraOffset())) }

// ExistingDict returns the instance's dict if it has made one. Its class must have HasDict.
func (v Value) ExistingDict() *Dict { return v.extra().Load().Dict() }

// ownAttribute returns an attribute of the instance itself, or zero. slot is its key's, or -1.
func (v Value) ownAttribute(shape *Shape, name *Str, slot int) Value {
	if shape.Keyed {
		if slot < 0 {
			return Value{}
		}
		if slot < int(shape.Inline) {
			return v.Slot(slot).Load()
		}
	} else if shape.Type.Flags&HasDict == 0 {
		return Value{}
	}
	if dict := v.ExistingDict(); dict != nil {
		return dict.GetStr(name)
	}
	return Value{}
}

// OwnAttribute returns what v's __dict__ holds for name, or zero, without making the dict.
func (v Value) OwnAttribute(name *Str) Value {
	shape := v.Shape()
	_, slot := shape.Type.lookup(name)
	return v.ownAttribute(shape, name, slot)
}

// SetOwnAttribute stores in v's __dict__, without making the dict if it can. The class must have HasDict.
func (t *Thread) SetOwnAttribute(v Value, name *Str, value Value) {
	_, slot := v.Type().lookup(name)
	t.setOwnAttribute(v, name, slot, value)
}

func (t *Thread) setOwnAttribute(v Value, name *Str, slot int, value Value) {
	if shape := v.HeapShape(); shape.Keyed {
		if slot < 0 {
			slot = shape.Type.AddKey(name)
		}
		if slot >= 0 && slot < int(shape.Inline) && v.setSlot(shape, slot, value) {
			return
		}
	}
	t.InstanceDict(v).SetStr(t, name, value)
}

// setSlot stores an attribute in its slot, and reports false if only a dict could record its order.
func (v Value) setSlot(shape *Shape, slot int, value Value) bool {
	first := int(shape.Type.NumMembers)
	for p := v.Slot(slot); ; {
		extra := v.extra().Load()
		if !p.Load().IsZero() || extra.IsZero() && (slot == first || !v.Slot(slot-1).Load().IsZero()) {
			p.Store(value)
			return true
		}
		if extra.Dict() != nil || slot-first >= 15 {
			return false
		}
		var log, count int64
		for _, key := range v.attributeOrder(shape, extra, make([]int, 0, 16)) {
			if key >= 15 || count == maxLoggedAttributes-1 {
				return false
			}
			log |= int64(key+1) << (4 * count)
			count++
		}
		if v.extra().CompareAndSwap(extra, NewInt64(log|int64(slot-first+1)<<(4*count))) {
			p.Store(value)
			return v.ExistingDict() == nil // a dict made meanwhile may have missed the attribute
		}
	}
}

// attributeOrder appends the indexes of the keys that v has, in the order in which it got them.
func (v Value) attributeOrder(shape *Shape, extra Value, order []int) []int {
	first := int(shape.Type.NumMembers)
	var logged uint64
	if extra.IsSmallInt() {
		for log := extra.SmallInt(); log != 0; log >>= 4 {
			if key := int(log&15) - 1; logged&(1<<key) == 0 && !v.Slot(first+key).Load().IsZero() {
				logged |= 1 << key
				order = append(order, key)
			}
		}
	}
	for key := range int(shape.Inline) - first {
		if logged&(1<<key) == 0 && !v.Slot(first+key).Load().IsZero() {
			order = append(order, key)
		}
	}
	return order
}

// InstanceDict returns v's __dict__, making it on first use. The class must have HasDict.
func (t *Thread) InstanceDict(v Value) *Dict {
	for {
		extra := v.extra().Load()
		if dict := extra.Dict(); dict != nil {
			return dict
		}
		var dict *Dict
		if shape := v.HeapShape(); shape.Keyed {
			dict = newInstanceView(t, v, shape, v.attributeOrder(shape, extra, make([]int, 0, 16)))
		} else {
			dict = NewDict(t)
		}
		if v.extra().CompareAndSwap(extra, dict.Value()) {
			return dict
		}
	}
}

// SetInstanceDict replaces v's __dict__. The old dict keeps its contents.
func (t *Thread) SetInstanceDict(v Value, dict *Dict) {
	if v.HeapShape().Keyed {
		t.InstanceDict(v).detach(t)
	}
	v.extra().Store(dict.Value())
}

// SetClass changes v's class to one that the caller has found to have the same layout.
func (t *Thread) SetClass(v Value, cls *Type) {
	if v.HeapShape().Keyed {
		t.InstanceDict(v).detach(t)
	}
	v.setShape(&cls.Root)
}

func (v Value) setShape(shape *Shape) {
	old := v.HeapShape()
	storePointer((*unsafe.Pointer)(v.p), unsafe.Pointer(shape))
	old.Type.Reshaped.Fire()
}

// EachAttribute visits the values of the instance's slots, and its dict if it has made one.
func (v Value) EachAttribute(visit func(Value)) {
	shape := v.HeapShape()
	if !shape.Type.hasPrefix() {
		return
	}
	for i := range int(shape.Inline) {
		visit(v.Slot(i).Load())
	}
	visit(ValueOf(v.ExistingDict()))
}
