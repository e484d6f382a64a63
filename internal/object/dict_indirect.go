package object

import "unsafe"

// Two kinds of dict keep their values elsewhere, where code reaches them without hashing: an
// instance's __dict__ in the instance's slots, and a dict of globals in Bindings.

type dictOwner struct {
	instance Value
	shape    *Shape // the instance's Keyed shape
	// absent holds the bindings of names that are not in the dict, so that a name always has the
	// same binding.
	absent map[string]*Binding
}

func pointerWord[T any](p *T) Value { return Value{unsafe.Pointer(p)} }

func newInstanceView(t *Thread, instance Value, shape *Shape, order []int) *Dict {
	d := NewDictSized(t, max(len(order), 1))
	table := d.table.Load()
	table.kind, table.owner = dictInstance, (*dictOwner)(newWords(3))
	table.owner.instance, table.owner.shape = instance, shape
	keys := shape.Type.Keys()
	for _, i := range order {
		table.add(keys[i].Value(), keys[i].Hash(), pointerWord(instance.Slot(int(shape.Type.NumMembers)+i)))
	}
	d.used = table.filled
	return d
}

// detach makes an instance's dict an ordinary one, and the only place for its attributes.
func (d *Dict) detach(t *Thread) {
	t.Lock(&d.Mutex)
	d.detachLocked()
	t.Unlock(&d.Mutex)
}

func (d *Dict) detachLocked() {
	table := d.table.Load()
	if table == nil || table.kind != dictInstance {
		return
	}
	plain := newDictTable(int(d.used) + 1)
	table.copyValuesTo(plain)
	d.table.Store(plain)
	storeUint32(&d.used, plain.filled)
	table.owner.instance.setShape(&table.owner.shape.Type.Root)
}

func (d *Dict) putIndirectAndUnlock(t *Thread, entry *dictEntry, key Value, hash uint32, value Value, replace bool) (old Value) {
	table := d.table.Load()
	var home *Value
	switch {
	case entry != nil:
		home = Cast[Value](entry.value)
		old = home.Load()
	case table.kind == dictBindings:
		home = &table.owner.takeBinding(key).Value
	default:
		if home = table.owner.slotFor(key); home == nil {
			d.detachLocked()
			return d.putAndUnlock(t, nil, key, hash, value, replace)
		}
	}
	changed := old != value && (replace || old.IsZero())
	if changed {
		home.Store(value)
	}
	if entry == nil {
		d.insert(key, hash, pointerWord(home))
	}
	t.Unlock(&d.Mutex)
	if changed && table.kind == dictBindings {
		(*Binding)(unsafe.Pointer(home)).Watch.Fire()
	}
	return old
}

// slotFor returns where the instance keeps a new attribute, or nil if its class has no key for it.
func (owner *dictOwner) slotFor(key Value) *Value {
	if !key.IsExactly(&strType) {
		return nil
	}
	var slot int
	if b := owner.shape.Type.findBinding(key.Str()); b != nil && b.Slot >= 0 {
		slot = b.Slot
	} else if slot = owner.shape.Type.AddKey(key.Str()); slot < 0 {
		return nil
	}
	if slot < int(owner.shape.Inline) {
		return owner.instance.Slot(slot)
	}
	return new(Value)
}

func (owner *dictOwner) takeBinding(key Value) *Binding {
	if name := key.Str(); name != nil {
		if b := owner.absent[name.s]; b != nil {
			delete(owner.absent, name.s)
			return b
		}
	}
	return new(Binding)
}

// release empties the home of an entry that is being removed. The caller fires the Binding, if any.
func (table *dictTable) release(entry *dictEntry) *Binding {
	if table.kind == dictPlain {
		return nil
	}
	Cast[Value](entry.value).Store(Value{})
	if table.kind == dictInstance {
		return nil
	}
	b := Cast[Binding](entry.value)
	if b.Name != nil { // code holds it
		table.owner.absent[b.Name.s] = b
	}
	return b
}

// Binding returns the lasting home of a name, present or not, in a dict that serves as globals.
func (d *Dict) Binding(t *Thread, name *Str) *Binding {
	t.Lock(&d.Mutex)
	defer t.Unlock(&d.Mutex)
	table := d.table.Load()
	if table == nil || table.kind != dictBindings {
		d.detachLocked()
		table = d.table.Load().rebuilt(int(d.used) + int(d.used)/2 + 1)
		table.kind, table.owner = dictBindings, &dictOwner{absent: map[string]*Binding{}}
		bindings := make([]Binding, table.filled)
		for i := range bindings {
			entry := table.entry(uint32(i))
			bindings[i].Value, entry.value = entry.value, pointerWord(&bindings[i])
		}
		d.table.Store(table)
	}
	var b *Binding
	if entry, _ := table.findStr(name); entry != nil {
		b = Cast[Binding](entry.value)
	} else if b = table.owner.absent[name.s]; b == nil {
		b = new(Binding)
		table.owner.absent[name.s] = b
	}
	b.Name = name
	return b
}

// Instance returns the object whose slots hold the dict's values, and that the dict thus keeps alive, or zero.
func (d *Dict) Instance() Value {
	if table := d.table.Load(); table != nil && table.kind == dictInstance {
		return table.owner.instance
	}
	return Value{}
}
