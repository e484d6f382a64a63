package jit

import (
	"unsafe"

	"github.com/taipan-py/taipan/internal/jit/uop"
	"github.com/taipan-py/taipan/internal/object"
)

// Micro-ops on dicts and sets. Tier 3 searches a dict inline for an int or a str, and calls Go
// unless it finds the very same key or is sure that there is none.

// search is the three ways out of an inline search. The code goes on at the hit.
type search struct {
	absent, unsure *uop.Block
	entry          *uop.Value // its key, and then its value
}

func (b *builder) searchesInline(key *val) *object.Shape {
	shape := key.shape
	if shape == nil {
		shape = b.cache.Seen[0]
	}
	if b.job.tier != optimisedTier || shape != &object.IntType.Root && shape != &object.StrType.Root {
		return nil
	}
	return shape
}

func (b *builder) inlineHash(key *val, shape *object.Shape, unsure *uop.Block) (hash *uop.Value) {
	g := b.g
	if shape == &object.IntType.Root {
		n := key.raw
		if key.kind != intKind {
			n = g.Sub(key.boxed, b.word(object.IntBias))
		} else if n == nil {
			n = b.raw(key)
		}
		b.branchUnless(g.IsZero(g.Shr(n, g.Int(32))), unsure) // such an int is its own hash
		return n
	}
	if key.isConst {
		return g.Int(int64(key.known.Str().Hash()))
	}
	if key.shape == nil {
		b.branchUnless(b.isPointer(key.boxed), unsure)
		b.branchUnless(g.Compare(uop.Eq, g.Load(uop.Ptr, uop.At(key.boxed, 0, uop.Immutable)), b.pointer(shape)), unsure)
	}
	hash = g.And(g.Load(uop.Int, uop.At(key.boxed, object.StrHashOffset, uop.Volatile).Sized(uop.U32)), g.Int(object.StrHashMask))
	b.branchUnless(hash, unsure)
	return hash
}

// searchDict follows object's dictTable.candidate.
func (b *builder) searchDict(d, key *val, shape *object.Shape) search {
	g := b.g
	s := search{absent: g.NewBlock(), unsure: g.NewBlock()}
	s.unsure.Cold = true
	hash := b.inlineHash(key, shape, s.unsure)
	table := g.Load(uop.Ptr, uop.At(d.boxed, object.DictTableOffset, classDict))
	b.branchUnless(table, s.absent)
	field := func(offset uintptr, width uop.Width, class uop.Class) *uop.Value {
		return g.Load(uop.Int, uop.At(table, offset, class).Sized(width))
	}
	b.branchUnless(g.IsZero(field(object.TableKindOffset, uop.U8, uop.Immutable)), s.unsure)
	hashes, mask := g.Load(uop.Ptr, uop.At(table, object.TableHashesOffset, uop.Immutable)), field(object.TableMaskOffset, uop.U32, uop.Immutable)
	word := func(i *uop.Value) *uop.Value {
		return g.Load(uop.Int, uop.Mem{Base: hashes, Index: i, Scale: 2, Width: uop.U32})
	}
	found, small, large := g.NewBlock(), g.NewBlock(), g.NewBlock()
	position := g.Phi(found, uop.Int)
	// try ends a turn of a loop: at the entry if it may be the one, and otherwise at the loop's head.
	try := func(matches, at *uop.Value, head *uop.Block, advance func()) {
		other := g.NewBlock()
		position.AddInput(at)
		g.Branch(matches, found, other)
		g.Start(other)
		advance()
		g.Jump(head)
	}
	g.Branch(mask, large, small)

	g.Start(small)
	filled, head := field(object.TableFilledOffset, uop.U32, classDict), g.NewBlock()
	g.Jump(head)
	g.Start(head)
	i := g.Phi(head, uop.Int, g.Int(0))
	b.branchUnless(g.Compare(uop.Below, i, filled), s.absent)
	try(g.Compare(uop.Eq, word(i), hash), i, head, func() { i.AddInput(g.Add(i, g.Int(1))) })

	g.Start(large)
	capacity, head := field(object.TableCapacityOffset, uop.U32, uop.Immutable), g.NewBlock()
	g.Jump(head)
	g.Start(head)
	next, perturb := g.Phi(head, uop.Int, hash), g.Phi(head, uop.Int, hash)
	slot := word(g.Add(capacity, g.And(next, mask)))
	b.branchUnless(slot, s.absent)
	try(g.Compare(uop.BelowEq, g.Xor(slot, hash), mask), g.Sub(g.And(slot, mask), g.Int(1)), head, func() {
		shifted := g.Shr(perturb, g.Int(5))
		next.AddInput(g.Add(g.Add(g.Mul(next, g.Int(5)), shifted), g.Int(1)))
		perturb.AddInput(shifted)
	})

	g.Start(found)
	s.entry = g.AsPtr(g.Add(g.Load(uop.Ptr, uop.At(table, object.TableEntriesOffset, uop.Immutable)), g.Shl(position, g.Int(4))))
	b.holdsKey(s, key)
	return s
}

func (b *builder) holdsKey(s search, key *val) {
	b.branchUnless(b.g.Compare(uop.Eq, b.g.Load(uop.Ptr, uop.At(s.entry, 0, uop.Volatile)), key.boxed), s.unsure)
}

// dictValue returns the value for a key, which is zero if there is none.
func (b *builder) dictValue(d, key *val) *uop.Value {
	g := b.g
	key = b.boxForStore(key)
	call := func() *uop.Value {
		results := g.CallGo(quiet((*object.Dict).GetPlain), d.boxed, key.boxed)
		b.guard(results[1])
		return results[0]
	}
	shape := b.searchesInline(key)
	if shape == nil {
		return call()
	}
	s, done := b.searchDict(d, key, shape), g.NewBlock()
	value := g.Load(uop.Ptr, uop.At(s.entry, 8, uop.Volatile))
	b.holdsKey(s, key) // another thread may have reused the entry
	g.Jump(done)
	g.Start(s.absent)
	g.Jump(done)
	g.Start(s.unsure)
	called := call()
	g.Jump(done)
	g.Start(done)
	return g.Phi(done, uop.Ptr, value, g.Ptr(nil), called)
}

func (b *builder) DictItem(d, key *val) *val { return b.present(boxedVal(b.dictValue(d, key))) }

func (b *builder) dictGet(d, key, fallback *val) *val {
	otherwise := b.box(fallback)
	value := b.dictValue(d, key)
	return boxedVal(b.g.Select(value, value, otherwise))
}

func (b *builder) SetDictItem(d, key, value *val) {
	g := b.g
	key, value = b.boxForStore(key), b.boxForStore(value)
	done := g.NewBlock()
	if shape := b.searchesInline(key); shape != nil {
		s := b.searchDict(d, key, shape)
		b.branchUnless(b.lock(d.boxed, unsafe.Offsetof(object.Dict{}.Mutex)), s.unsure)
		g.StoreBarrier(uop.At(s.entry, 8, uop.Volatile), value.boxed)
		b.unlock()
		g.Jump(done)
		g.Start(s.absent)
		g.Jump(s.unsure)
		g.Start(s.unsure)
	}
	stored := g.CallGo(quiet((*object.Dict).SetPlain), d.boxed, g.Thread(), key.boxed, value.boxed)[0]
	b.forget(classDict)
	b.guard(stored)
	g.Jump(done)
	g.Start(done)
}

func (b *builder) HasKey(table, key *val) *val {
	g := b.g
	if b.cache.Shape.Kind == object.KindDict {
		return b.boolVal(g.Compare(uop.Ne, b.dictValue(table, key), g.Int(0)))
	}
	results := g.CallGo(quiet((*object.Set).ContainsPlain), table.boxed, b.box(key))
	b.guard(results[1])
	return b.boolVal(results[0])
}
