package jit

import (
	"slices"
	"unsafe"

	"github.com/taipan-py/taipan/internal/jit/uop"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/vm"
)

// Micro-ops on attributes and cells. An offset is the cache's, for the shape that has been checked.

func slotOf(v *val, offset int32) uop.Mem {
	return uop.Mem{Base: v.boxed, Offset: offset, Class: slotClass(offset)}
}

func fieldIndex(offset int32) int { return int(offset-16) / 8 }

// Slot is an attribute that the instance has.
func (b *builder) Slot(v *val) *val {
	if v = b.latest(v); v.virtual {
		return b.present(v.fields[fieldIndex(b.cache.Offset)])
	}
	return b.present(boxedVal(b.g.Load(uop.Ptr, slotOf(v, b.cache.Offset))))
}

// NotOwn passes if the instance does not hide its class's attribute.
func (b *builder) NotOwn(v *val) {
	c, g := b.cache, b.g
	switch v = b.latest(v); {
	case v.virtual:
		if c.Offset != 0 && v.fields[fieldIndex(c.Offset)] != nil {
			b.miss()
		}
	case c.Offset != 0:
		b.guard(g.IsZero(g.Load(uop.Ptr, slotOf(v, c.Offset))))
	case c.InDict:
		extra := g.Load(uop.Ptr, slotOf(v, int32(c.Shape.ExtraOffset())))
		b.guard(g.IsZero(g.CallIf(extra, g.Int(0), quiet(vm.HasOwnInDict), v.boxed, b.pointer(c.Binding.Name))))
	}
}

// OwnAttribute is an attribute in the instance's dict.
func (b *builder) OwnAttribute(v *val) *val {
	return b.present(boxedVal(b.g.CallGo(quiet(vm.OwnInDict), b.box(v), b.pointer(b.cache.Binding.Name))[0]))
}

// SetSlot stores an attribute that the instance has, or that is next in order.
func (b *builder) SetSlot(v, value *val) {
	c, g := b.cache, b.g
	value = b.solid(value)
	if v = b.latest(v); v.virtual {
		i := fieldIndex(c.Offset)
		if c.Before == 0 || v.fields[i] != nil || v.fields[i-1] != nil {
			changed := *v
			changed.fields = slices.Clone(v.fields)
			changed.fields[i] = value
			b.refine(v, &changed)
			return
		}
		b.miss()
		return
	}
	word := b.boxForStore(value).boxed
	if c.Extra != 0 {
		adding, done := g.NewBlock(), g.NewBlock()
		g.Branch(g.Load(uop.Ptr, slotOf(v, c.Offset)), done, adding)
		g.Start(adding)
		b.guard(g.IsZero(g.Load(uop.Ptr, slotOf(v, c.Extra))))
		if c.Before != 0 {
			b.guard(g.Load(uop.Ptr, slotOf(v, c.Before)))
		}
		g.Jump(done)
		g.Start(done)
	}
	g.StoreBarrier(slotOf(v, c.Offset), word)
}

// TupleField is a field of a named tuple.
func (b *builder) TupleField(v *val) *val { return b.TupleItem(v, b.intConst(int64(b.cache.Offset))) }

// Describe applies a native descriptor.
func (b *builder) Describe(v *val) *val {
	if c := b.cache; c.Expect.IsExactly(object.FunctionType) {
		return b.newVirtual(&object.MethodType.Root, []*val{b.Known(c.Expect), v})
	} else if c.Def != nil && c.Def.Name == "__class__" && c.Expect == object.ObjectType.Lookup(c.Binding.Name) {
		return b.Known(c.Shape.Type.Value())
	}
	return b.result(b.callOut(loud(vm.Describe), b.g.Thread(), b.pointer(b.cache), b.box(v)))
}

func cellContents(cell *val) uop.Mem {
	return uop.At(cell.boxed, unsafe.Offsetof(object.Cell{}.Contents), classCell)
}

// CellContents is what a cell holds.
func (b *builder) CellContents(cell *val) *val {
	v := boxedVal(b.g.Load(uop.Ptr, cellContents(cell)))
	// A function or class in a known cell is rarely replaced, and is worth knowing.
	if cell.isConst && !b.cautious() {
		if now := object.Cast[object.Cell](cell.known).Contents.Load(); !now.IsZero() && now.IsCallable() {
			b.Same(v, now)
			return b.latest(v)
		}
	}
	b.mustBeBound(v)
	return v
}

// FillCell stores in a cell.
func (b *builder) FillCell(cell, v *val) { b.g.StoreBarrier(cellContents(cell), b.box(v)) }

func (b *builder) newCell(contents *val) *val {
	word := b.box(contents)
	cell := objectVal(b.allocate(2), object.CellType)
	b.g.Store(uop.At(cell.boxed, 0, uop.Immutable), b.pointer(cell.shape))
	b.g.Store(cellContents(cell), word)
	return cell
}
