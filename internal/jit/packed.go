package jit

import (
	"math/bits"

	"github.com/taipan-py/taipan/internal/jit/uop"
	"github.com/taipan-py/taipan/internal/object"
)

// Micro-ops on arrays and bytearrays; see object.Packed.

var itemWidths = map[byte]uop.Width{'b': uop.S8, 'B': uop.U8, 'h': uop.S16, 'H': uop.U16, 'i': uop.S32, 'I': uop.U32}

func rangeOf(width uop.Width) (lo, hi int64) {
	if hi = width.Extend(-1); hi >= 0 {
		return 0, hi
	}
	lo = -1 << (8*width.Bytes() - 1)
	return lo, ^lo
}

// packedItem passes an index that is in range, and returns where the item is.
func (b *builder) packedItem(v, i *val) uop.Mem {
	g, layout, width := b.g, b.cache.Shape.Type.Static.Packed, itemWidths[b.cache.Mask]
	if layout.Code != 0 {
		b.guard(g.Compare(uop.Eq, g.Load(uop.Int, uop.At(v.boxed, layout.Code, uop.Immutable).Sized(uop.U8)), g.Int(int64(b.cache.Mask))))
	}
	data, size := g.Load(uop.Ptr, uop.At(v.boxed, layout.Data, classPacked)), g.Load(uop.Int, uop.At(v.boxed, layout.Data+8, classPacked))
	// If this thread still owns the object, no other can have changed those two between the loads.
	b.guard(g.Compare(uop.Eq, g.Load(uop.Int, uop.At(v.boxed, layout.Mutex, classPacked).Sized(uop.U32)), b.threadID()))
	scale := bits.TrailingZeros64(uint64(width.Bytes()))
	return uop.Mem{Base: data, Index: b.index(i, g.Shr(size, g.Int(int64(scale)))), Scale: uint8(scale), Width: width}
}

func (b *builder) PackedItem(v, i *val) *val {
	place := b.packedItem(v, i)
	if b.cache.Mask == 'd' {
		return floatVal(b.g.Load(uop.Float, place))
	}
	lo, hi := rangeOf(place.Width)
	return b.intVal(b.g.Load(uop.Int, place), lo, hi)
}

func (b *builder) SetPackedItem(v, i, value *val) {
	g, place := b.g, b.packedItem(v, i)
	var raw *uop.Value
	if shape := b.likely(value, 0); b.cache.Mask == 'd' && shape != &object.IntType.Root {
		if value = b.Float(value); value == nil {
			return
		}
		raw = b.raw(value)
	} else if value = b.Int(value); value == nil {
		return
	} else if raw = b.raw(value); b.cache.Mask == 'd' {
		raw = g.IntToFloat(raw)
	} else if lo, hi := rangeOf(place.Width); value.lo < lo || value.hi > hi {
		b.guard(g.Compare(uop.Eq, g.Extend(place.Width, raw), raw))
	}
	b.guard(b.lock(v.boxed, b.cache.Shape.Type.Static.Packed.Mutex))
	g.Store(place, raw)
	b.unlock()
}
