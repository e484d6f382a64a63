package jit

import (
	"slices"
	"unsafe"

	"github.com/taipan-py/taipan/internal/jit/uop"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/vm"
)

// Micro-ops on strs, bytes, tuples and lists, whose shapes have been checked.

// Larger displays are made by a call, from the frame.
const maxInlineDisplay = 16

func (b *builder) lengthVal(raw *uop.Value) *val { return b.intVal(raw, 0, object.MaxLength) }

func (b *builder) listStore(l *val) *uop.Value {
	return b.g.Load(uop.Ptr, uop.At(l.boxed, object.ListStoreOffset, classListStore))
}

func storeLength(store *uop.Value) uop.Mem { return uop.At(store, 0, classListLength).Sized(uop.U32) }

func storeItem(store, i *uop.Value) uop.Mem {
	return uop.Element(store, object.ListItemsOffset, i, classListItems)
}

func (b *builder) textSize(v *val) *uop.Value {
	if v.isConst && v.known.Str() != nil {
		return b.g.Int(int64(len(v.known.Str().String())))
	}
	return b.g.Load(uop.Int, uop.At(v.boxed, object.TextSizeOffset, uop.Immutable))
}

func (b *builder) lengthOf(v *val, kind object.Kind) *uop.Value {
	g := b.g
	switch v = b.latest(v); {
	case v.virtual:
		return g.Int(int64(len(v.fields)))
	case v.isConst && kind == object.KindTuple:
		return g.Int(int64(v.known.Tuple().Len()))
	case v.isConst && kind == object.KindStr:
		return g.Int(int64(v.known.Str().Len()))
	case kind == object.KindList:
		return g.Load(uop.Int, storeLength(b.listStore(v)))
	case kind == object.KindTuple:
		return g.Load(uop.Int, uop.At(v.boxed, object.TupleLengthOffset, uop.Immutable))
	case kind == object.KindStr:
		return g.Load(uop.Int, uop.At(v.boxed, object.StrLengthOffset, uop.Immutable).Sized(uop.U32))
	case kind == object.KindSet:
		return g.Load(uop.Int, uop.At(v.boxed, object.SetUsedOffset, classDict).Sized(uop.U32))
	case kind == object.KindDict:
		return g.Load(uop.Int, uop.At(v.boxed, object.DictUsedOffset, classDict).Sized(uop.U32))
	}
	return b.textSize(v)
}

func (b *builder) Length(v *val) *val   { return b.lengthVal(b.lengthOf(v, b.cache.Shape.Kind)) }
func (b *builder) NotEmpty(v *val) *val { return b.IntTruth(b.Length(v)) }

// index passes a subscript that is in range, and returns it counted from the start.
func (b *builder) index(i *val, length *uop.Value) *uop.Value {
	g, raw := b.g, b.raw(i)
	if i.hi < 0 {
		raw = g.Add(raw, length)
	} else if i.lo < 0 && b.cautious() {
		raw = g.Add(raw, g.And(g.Sar(raw, g.Int(63)), length))
	}
	b.guard(g.Compare(uop.Below, raw, length))
	return raw
}

func (b *builder) ListItem(l, i *val) *val {
	store := b.listStore(l)
	return b.listItemAt(store, b.index(i, b.g.Load(uop.Int, storeLength(store))))
}

// listItemAt reads an item that was in range. It is zero if another thread has since removed it.
func (b *builder) listItemAt(store, i *uop.Value) *val {
	return b.present(boxedVal(b.g.Load(uop.Ptr, storeItem(store, i))))
}

func (b *builder) TupleItem(tuple, i *val) *val {
	return b.tupleItemAt(tuple, b.index(i, b.lengthOf(tuple, object.KindTuple)))
}

func (b *builder) tupleItemAt(tuple *val, i *uop.Value) *val {
	tuple = b.latest(tuple)
	if n, ok := i.Const(); ok && tuple.virtual && uint64(n) < uint64(len(tuple.fields)) {
		return tuple.fields[n]
	} else if ok && tuple.isConst && uint64(n) < uint64(tuple.known.Tuple().Len()) {
		return b.Known(tuple.known.Tuple().Items()[n])
	}
	return boxedVal(b.g.Load(uop.Ptr, uop.Element(b.box(tuple), object.TupleItemsOffset, i, uop.Immutable)))
}

func (b *builder) byteAt(text *val, i *uop.Value) *val {
	data := b.g.Load(uop.Ptr, uop.At(text.boxed, object.TextDataOffset, uop.Immutable))
	return b.intVal(b.g.Load(uop.Int, uop.Mem{Base: data, Index: i, Class: uop.Immutable, Width: uop.U8}), 0, 255)
}

func (b *builder) BytesItem(text, i *val) *val { return b.byteAt(text, b.index(i, b.textSize(text))) }

func (b *builder) guardASCII(text *val) {
	b.guard(b.g.Compare(uop.Eq, b.lengthOf(text, object.KindStr), b.textSize(text)))
}

func (b *builder) asciiChar(code *val) *val {
	g := b.g
	offset := g.Mul(b.raw(code), g.Int(int64(unsafe.Sizeof(object.Str{}))))
	return objectVal(g.AsPtr(g.Add(b.pointer(object.ASCIIChar(0)), offset)), object.StrType)
}

func (b *builder) ASCIIItem(text, i *val) *val {
	b.guardASCII(text)
	return b.asciiChar(b.BytesItem(text, i))
}

// isOnlyCopy reports whether v is a constant str that no other exact str equals.
func isOnlyCopy(v *val) bool { return v.isConst && len(v.known.Str().String()) <= 1 }

func (b *builder) StrCompare(x, y *val) *val {
	g, mask := b.g, b.cache.Mask
	if mask != maskEqual && mask != maskNotEqual {
		return b.boolVal(g.CallGo(quiet(vm.CompareStrs), x.boxed, y.boxed, g.Int(int64(mask)))[0])
	}
	equal := g.Compare(uop.Eq, x.boxed, y.boxed)
	if !isOnlyCopy(x) && !isOnlyCopy(y) {
		undecided := g.And(g.Compare(uop.Ne, x.boxed, y.boxed), g.Compare(uop.Eq, b.textSize(x), b.textSize(y)))
		equal = g.CallIf(undecided, equal, quiet(vm.CompareStrs), x.boxed, y.boxed, g.Int(maskEqual))
	}
	return b.Sense(b.boolVal(equal), mask == maskEqual)
}

func (b *builder) HasItem(sequence, item *val) *val {
	g := b.g
	members, _ := b.itemsOf(sequence)
	if len(members) > 0 && !b.cautious() && !slices.ContainsFunc(members, func(v *val) bool { return v.kind != intKind }) {
		if item = b.Int(item); item == nil {
			return nil
		}
		found := g.Int(0)
		for _, member := range members {
			found = g.Or(found, g.Compare(uop.Eq, b.raw(item), b.raw(member)))
		}
		return b.boolVal(found)
	}
	results := g.CallGo(quiet(object.SequenceContainsPlain), b.box(sequence), b.box(item))
	b.guard(results[1])
	return b.boolVal(results[0])
}

// concat is ConcatStr for strs that are too short to run out of memory.
func concat(t *object.Thread, x, y *object.Str) object.Value {
	if len(x.String())+len(y.String()) > 1<<24 {
		return object.Value{}
	}
	v, _ := t.ConcatStr(x, y)
	return v
}

func (b *builder) Concat(x, y *val) *val {
	v := b.g.CallGo(quiet(concat), b.g.Thread(), x.boxed, y.boxed)[0]
	b.guard(v)
	return objectVal(v, object.StrType)
}

// lock takes a mutex if the thread owns it, and returns the condition that it does. While it owns
// it no other thread can have changed the object, so what was loaded before is still true.
func (b *builder) lock(owner *uop.Value, offset uintptr) *uop.Value {
	g := b.g
	g.Store(b.inThread(threadInside), g.Add(g.AsInt(owner), g.Int(int64(offset))))
	return g.Compare(uop.Eq, g.Load(uop.Int, uop.At(owner, offset, uop.Volatile).Sized(uop.U32)), b.threadID())
}

func (b *builder) threadID() *uop.Value {
	return b.g.Load(uop.Int, uop.At(b.g.Thread(), threadID, uop.Immutable).Sized(uop.U32))
}

func (b *builder) unlock() { b.g.Store(b.inThread(threadInside), b.g.Int(0)) }

const listMutex = unsafe.Offsetof(object.List{}.Mutex)

func (b *builder) listCapacity(l *val) *uop.Value {
	return b.g.Load(uop.Int, uop.At(l.boxed, object.ListCapacityOffset, classListStore).Sized(uop.S32))
}

// accepts is the condition that a list's storage can hold a value.
func (b *builder) accepts(l, v *val) *uop.Value {
	if v.tagged {
		return b.g.Int(1)
	}
	scanned := b.notNegative(b.listCapacity(l))
	if v.shape != nil && v.shape != &object.IntType.Root && v.shape != &object.FloatType.Root {
		return scanned
	}
	return b.g.Or(scanned, b.g.Shr(v.boxed, b.g.Int(48)))
}

func (b *builder) SetListItem(l, i, value *val) {
	g, v := b.g, b.boxForStore(value)
	store := b.listStore(l)
	at := b.index(i, g.Load(uop.Int, storeLength(store)))
	conds := []*uop.Value{b.accepts(l, v), b.lock(l.boxed, listMutex)}
	set := func() *uop.Value {
		g.StoreBarrier(storeItem(store, at), v.boxed)
		b.unlock()
		return nil
	}
	if !b.cautious() {
		b.guard(conds[0])
		b.guard(conds[1])
		set()
		return
	}
	b.either(conds, set, func() *uop.Value {
		done := g.CallGo(quiet((*object.List).Set), l.boxed, g.Thread(), at, v.boxed)[0]
		b.forget(classListStore, classListLength, classListItems)
		b.guard(done)
		return nil
	})
}

func (b *builder) Append(l, value *val) {
	g, v := b.g, b.boxForStore(value)
	l = b.solid(l)
	store := b.listStore(l)
	length := g.Load(uop.Int, storeLength(store))
	room := g.Compare(uop.Below, length, g.And(b.listCapacity(l), g.Int(object.NumbersOnlyBit-1)))
	b.either([]*uop.Value{room, b.accepts(l, v), b.lock(l.boxed, listMutex)},
		func() *uop.Value {
			g.Store(storeItem(store, length), v.boxed) // it overwrites zero, so it needs no barrier
			g.Store(storeLength(store), g.Add(length, g.Int(1)))
			b.unlock()
			return nil
		},
		func() *uop.Value {
			g.CallGo(quiet((*object.List).Append), l.boxed, g.Thread(), v.boxed)
			b.forget(classListStore, classListLength, classListItems)
			return nil
		})
}

func (b *builder) tupleOf(items ...*val) *val {
	if len(items) == 0 {
		return b.Known(object.EmptyTuple.Value())
	}
	return b.newVirtual(&object.TupleType.Root, slices.Clone(items))
}

func tupleFromFrame(f *object.Frame, first, count int) *object.Tuple {
	return object.NewTuple(f.Registers(first, count)...)
}

func listFromFrame(t *object.Thread, f *object.Frame, first, count int) *object.List {
	return object.NewList(t, f.Registers(first, count)...)
}

func (b *builder) NewTuple() *val {
	g, first, count := b.g, int(b.site.B), int(b.site.C)
	if count <= maxInlineDisplay {
		return b.tupleOf(b.window(b.site.B, count)...)
	}
	b.storeRange(first, count)
	return objectVal(g.CallGo(quiet(tupleFromFrame), b.frame(b.act), g.Int(int64(first)), g.Int(int64(count)))[0], object.TupleType)
}

func (b *builder) NewList() *val {
	g, first, count := b.g, int(b.site.B), int(b.site.C)
	if count <= maxInlineDisplay {
		return b.newVirtual(&object.ListType.Root, b.window(b.site.B, count))
	}
	b.storeRange(first, count)
	return objectVal(g.CallGo(quiet(listFromFrame), g.Thread(), b.frame(b.act), g.Int(int64(first)), g.Int(int64(count)))[0], object.ListType)
}

// newList allocates a list of the words.
func (b *builder) newList(words []*uop.Value) *val {
	g := b.g
	l := objectVal(g.CallGo(quiet(object.AllocList), g.Thread(), g.Int(int64(len(words))))[0], object.ListType)
	if len(words) > 0 {
		store := b.listStore(l)
		for i, word := range words {
			g.Store(storeItem(store, g.Int(int64(i))), word)
		}
		g.Store(storeLength(store), g.Int(int64(len(words))))
	}
	return l
}

// spread sets the outputs of an Unpack, once all are read.
func (b *builder) spread(length *uop.Value, item func(i *uop.Value) *val) {
	items := make([]*val, b.site.C)
	if n, ok := length.Const(); ok && int(n) != len(items) {
		b.miss()
		return
	}
	b.guard(b.g.Compare(uop.Eq, length, b.g.Int(int64(len(items)))))
	for i := range items {
		items[i] = item(b.g.Int(int64(i)))
	}
	for i, v := range items {
		b.set(b.site.A+uint16(i), v)
	}
}

func (b *builder) SpreadTuple(tuple *val) {
	b.spread(b.lengthOf(tuple, object.KindTuple), func(i *uop.Value) *val { return b.tupleItemAt(tuple, i) })
}

func (b *builder) SpreadList(l *val) {
	store := b.listStore(l)
	b.spread(b.g.Load(uop.Int, storeLength(store)), func(i *uop.Value) *val { return b.listItemAt(store, i) })
}
