package object

import (
	"slices"
	"sync"
)

// A class remembers what each name resolves to in a Binding. Changing a class's attribute updates
// the bindings of that name, here and in the subclasses, and disturbs nothing else. A change that
// alters how the name is found at all retires the binding instead: its value becomes Retired, which
// no cache expects, and the next look-up makes a new one.

// bindingTable is an open-addressed table that is read without a lock.
type bindingTable struct {
	slots []Shared[Binding]
	count int
}

// classLock serialises changes to every class's bindings and keys.
var classLock sync.Mutex

// maxAbsentBindings stops a program that probes endless made-up names from filling a table.
const maxAbsentBindings = 1024

// Lookup finds a name along the MRO. It returns zero if the name is absent, and runs no Python code.
func (typ *Type) Lookup(name *Str) Value {
	v, _ := typ.lookup(name)
	return v
}

// lookup also returns the instances' slot for the name, or -1.
func (typ *Type) lookup(name *Str) (Value, int) {
	for {
		b := typ.findBinding(name)
		if b == nil {
			if b = typ.bind(name, false); b == nil {
				return Value{}, -1
			}
		}
		if v := b.Value.Load(); v != Retired {
			return v, b.Slot
		}
	}
}

// Binding returns the binding of a name, present or not.
func (typ *Type) Binding(name *Str) *Binding {
	if b := typ.findBinding(name); b != nil {
		return b
	}
	return typ.bind(name, true)
}

func (typ *Type) findBinding(name *Str) *Binding {
	if table := typ.bindings.Load(); table != nil {
		return table.find(name).Load()
	}
	return nil
}

// find returns the slot that holds name's binding, or the empty one where it belongs.
func (table *bindingTable) find(name *Str) *Shared[Binding] {
	hash := name.Hash()
	for i := int(hash); ; i++ {
		slot := &table.slots[i&(len(table.slots)-1)]
		if b := slot.Load(); b == nil || b.Name == name || b.Name.Hash() == hash && b.Name.s == name.s {
			return slot
		}
	}
}

func (typ *Type) bind(name *Str, evenIfAbsent bool) *Binding {
	for _, base := range typ.MRO() {
		base.Dict() // filling a static type may look names up, so it cannot wait until the lock is held
	}
	classLock.Lock()
	defer classLock.Unlock()
	if b := typ.findBinding(name); b != nil {
		return b
	}
	b := &Binding{Value: typ.resolve(name), Name: name.Exact(), Slot: typ.slotOf(name), Frozen: typ.Static != nil}
	table := typ.bindings.Load()
	if !evenIfAbsent && b.Value.IsZero() && b.Slot < 0 && table != nil && table.count > maxAbsentBindings {
		return nil
	}
	if table == nil || 2*table.count >= len(table.slots) {
		table = table.grown()
		typ.bindings.Store(table)
	}
	table.find(name).Store(b)
	table.count++
	return b
}

func (table *bindingTable) grown() *bindingTable {
	if table == nil {
		return &bindingTable{slots: make([]Shared[Binding], 16)}
	}
	bigger := &bindingTable{slots: make([]Shared[Binding], 2*len(table.slots)), count: table.count}
	for i := range table.slots {
		if b := table.slots[i].Load(); b != nil {
			bigger.find(b.Name).Store(b)
		}
	}
	return bigger
}

func (typ *Type) resolve(name *Str) Value {
	for _, base := range typ.MRO() {
		if v := base.Dict().GetStr(name); !v.IsZero() {
			return v
		}
	}
	return Value{}
}

// SuperBinding returns a binding that is None for as long as no class in the MRO changes the name.
func (typ *Type) SuperBinding(name *Str) *Binding {
	b := typ.Binding(name)
	classLock.Lock()
	defer classLock.Unlock()
	if b.Value == Retired {
		return b
	}
	if b.super == nil {
		b.super = &Binding{Value: None}
	}
	return b.super
}

func (b *Binding) retireSuper() {
	if b.super != nil {
		b.super.Set(Retired)
		b.super = nil
	}
}

// Rebind follows a change to name in a heap type's Dict. It covers the subclasses.
func (typ *Type) Rebind(name *Str) {
	classLock.Lock()
	if b := typ.findBinding(name); b != nil {
		b.Set(typ.resolve(name))
		b.retireSuper()
	}
	classLock.Unlock()
	for _, sub := range typ.Heap.Subclasses.All() {
		sub.Rebind(name)
	}
}

// RetireBindings discards every cache and assumption about this class alone. Call it after changing
// its flags or any of its slots.
func (typ *Type) RetireBindings() {
	classLock.Lock()
	defer classLock.Unlock()
	if table := typ.bindings.Load(); table != nil {
		typ.bindings.Store(nil)
		for i := range table.slots {
			if b := table.slots[i].Load(); b != nil {
				b.Set(Retired)
				b.retireSuper()
			}
		}
		typ.Changed.Fire() // code can depend only on a class that has been looked at
	}
}

// maxKeys bounds the attribute names that a class gives slots to.
const maxKeys = 62

// Keys returns the names of the instances' slots, which follow the members.
func (typ *Type) Keys() []*Str {
	if keys := typ.keys.Load(); keys != nil {
		return *keys
	}
	return nil
}

func (typ *Type) slotOf(name *Str) int {
	for i, key := range typ.Keys() {
		if key.s == name.s {
			return int(typ.NumMembers) + i
		}
	}
	return -1
}

// AddKey gives a name a slot in the class's instances, and returns it, or -1 if there is no room.
func (typ *Type) AddKey(name *Str) int {
	classLock.Lock()
	defer classLock.Unlock()
	keys := typ.Keys()
	if slot := typ.slotOf(name); slot >= 0 || len(keys) >= maxKeys {
		return slot
	}
	keys = append(slices.Clip(keys), name.Exact())
	typ.keys.Store(&keys)
	slot := int(typ.NumMembers) + len(keys) - 1
	if old := typ.findBinding(name); old != nil {
		typ.bindings.Load().find(name).Store(&Binding{Value: old.Value, Name: old.Name, Slot: slot})
		old.Set(Retired)
		old.retireSuper()
	}
	if shape := typ.shape.Load(); shape != nil && slot >= int(shape.Inline) {
		typ.shape.Store(nil)
	}
	return slot
}
