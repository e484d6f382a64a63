package jit

import (
	"unsafe"

	"github.com/taipan-py/taipan/internal/jit/uop"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/vm"
)

// Micro-ops on the states of loops, which vm/iterate.go describes.

func (b *builder) beginLoop(at uint16, first, second, third *val) {
	b.set(at, first)
	b.set(at+1, second)
	b.set(at+2, third)
}

func (b *builder) BeginSequence(v *val) { b.beginLoop(b.site.A, v, b.intConst(0), b.Known(vm.Forward)) }

func (b *builder) BeginRange(r *val) {
	var bounds [3]*val
	for i := range bounds {
		bounds[i] = boxedVal(b.g.Load(uop.Ptr, uop.At(r.boxed, 8+8*uintptr(i), uop.Immutable)))
	}
	b.beginRange(b.site.A, bounds[:])
}

// beginRange takes start, stop and step.
func (b *builder) beginRange(at uint16, bounds []*val) {
	g := b.g
	for i, v := range bounds {
		if v = b.Int(v); v == nil {
			return
		}
		if v.lo < -vm.MaxRangeBound || v.hi >= vm.MaxRangeBound {
			b.guard(g.Compare(uop.Below, g.Add(b.raw(v), g.Int(vm.MaxRangeBound)), g.Int(2*vm.MaxRangeBound)))
			v = b.intVal(b.raw(v), max(v.lo, -vm.MaxRangeBound), min(v.hi, vm.MaxRangeBound))
		}
		bounds[i] = v
	}
	b.guard(b.raw(bounds[2]))
	b.beginLoop(at, bounds[2], bounds[0], bounds[1])
}

// BeginCalledLoop starts the loop of the BeginFor that follows, and skips that instruction.
func (b *builder) BeginCalledLoop() {
	if b.beginCalledLoop(b.act.unit.Sites[b.pc+1].A); b.state != nil {
		b.jump(b.pc + 2)
	}
}

func (b *builder) beginCalledLoop(at uint16) {
	c, zero, one := b.cache, b.intConst(0), b.intConst(1)
	_, self := b.Callee()
	if b.state == nil {
		return
	}
	args, walk := b.arguments(), b.intConst(int64(c.Mask))
	switch {
	case c.HasSelf:
		if d := b.Shape(self, c.Shape); d != nil {
			size := b.lengthVal(b.lengthOf(d, object.KindDict))
			b.beginLoop(at, d, zero, b.IntAdd(b.IntMul(size, b.intConst(4)), walk))
		}
		return
	case c.Shape == nil && len(args) == 1:
		b.beginRange(at, []*val{zero, args[0], one})
		return
	case c.Shape == nil:
		b.beginRange(at, append(args, one)[:3])
		return
	}
	if vm.Walk(c.Mask) == vm.WalkEnumerate && len(args) == 2 {
		first := b.Int(args[1])
		if first == nil {
			return
		}
		b.guard(b.g.Compare(uop.BelowEq, b.raw(first), b.g.Int(object.MaxLength)))
		args, walk = args[:1], b.IntAdd(b.IntMul(b.lengthVal(b.raw(first)), b.intConst(4)), walk)
	}
	for i, shape := range []*object.Shape{c.Shape, c.Other}[:len(args)] {
		if args[i] = b.Shape(args[i], shape); args[i] == nil {
			return
		}
		if shape.Kind == object.KindStr {
			b.guardASCII(args[i])
		}
	}
	switch vm.Walk(c.Mask) {
	case vm.WalkZip:
		b.beginLoop(at, args[0], zero, args[1])
	case vm.WalkReversed:
		b.beginLoop(at, args[0], b.IntSub(b.lengthVal(b.lengthOf(args[0], c.Shape.Kind)), one), walk)
	default:
		b.beginLoop(at, args[0], zero, walk)
	}
}

func (b *builder) NextInRange() *val {
	const limit = 2 * vm.MaxRangeBound
	g, at := b.g, b.site.B
	step := b.Int(b.get(at))
	if step == nil {
		return nil
	}
	next, stop := b.trustInt(b.get(at+1), -limit, limit), b.trustInt(b.get(at+2), -limit, limit)
	// Inverting both sides reverses their order, for a step that is negative.
	flip := g.Sar(b.raw(step), g.Int(63))
	if b.jumpIf(g.Compare(uop.Ge, g.Xor(b.raw(next), flip), g.Xor(b.raw(stop), flip)), b.target()); b.state == nil {
		return nil
	}
	b.set(at+1, b.intVal(g.Add(b.raw(next), b.raw(step)), -limit, limit))
	return next
}

func (b *builder) NextInList(l *val) *val {
	return b.nextInSequence(l, object.KindList, vm.WalkForward)
}

func (b *builder) NextInSequence(v *val) *val {
	return b.nextInSequence(v, b.cache.Shape.Kind, vm.Walk(b.cache.Mask))
}

func (b *builder) nextInSequence(sequence *val, kind object.Kind, walk vm.Walk) *val {
	at := b.site.B
	var second *val // zip's other sequence, or the register that holds enumerate's first count
	switch walk {
	case vm.WalkZip:
		second = b.Shape(b.get(at+2), b.cache.Other)
	case vm.WalkEnumerate:
		if second = b.Int(b.get(at + 2)); second != nil {
			b.guard(b.g.Compare(uop.Eq, b.g.And(b.raw(second), b.g.Int(3)), b.g.Int(int64(walk))))
		}
	default:
		b.Same(b.get(at+2), object.NewInt(int(walk)))
	}
	if b.state == nil {
		return nil
	}
	if kind == object.KindStr {
		b.guardASCII(sequence)
	}
	i := b.trustInt(b.get(at+1), -1, object.MaxLength)
	item, step := b.itemOrEnd(sequence, kind, i), int64(1)
	switch {
	case item == nil:
		return nil
	case walk == vm.WalkZip:
		if second = b.itemOrEnd(second, b.cache.Other.Kind, i); second == nil {
			return nil
		}
		item = b.tupleOf(item, second)
	case walk == vm.WalkEnumerate:
		item = b.tupleOf(b.IntAdd(i, b.lengthVal(b.g.Sar(b.raw(second), b.g.Int(2)))), item)
	case walk == vm.WalkReversed:
		step = -1
	}
	b.set(at+1, b.intVal(b.g.Add(b.raw(i), b.g.Int(step)), -1, object.MaxLength))
	return item
}

// itemOrEnd returns item i of a sequence, and ends the loop if there is none.
func (b *builder) itemOrEnd(sequence *val, kind object.Kind, i *val) *val {
	g, at := b.g, b.raw(i)
	var store, length *uop.Value
	if kind == object.KindList {
		store = b.listStore(sequence)
		length = g.Load(uop.Int, storeLength(store))
	} else {
		length = b.lengthOf(sequence, kind)
	}
	switch b.jumpIf(g.Compare(uop.AboveEq, at, length), b.target()); {
	case b.state == nil:
		return nil
	case kind == object.KindList:
		return b.listItemAt(store, at)
	case kind == object.KindTuple:
		return b.tupleItemAt(sequence, at)
	case kind == object.KindStr:
		return b.asciiChar(b.byteAt(sequence, at))
	}
	return b.byteAt(sequence, at)
}

func nextInSet(t *object.Thread, it *object.SetIterator) (key object.Value, sure bool) {
	if it.Set != nil && it.Set.Len() != it.Size {
		return key, false
	}
	key, _ = it.Step(t)
	return key, true
}

// NextInIterator steps the commonest iterators inline, and calls the Next slot of the others.
func (b *builder) NextInIterator(it *val) *val {
	g := b.g
	field := func(offset uintptr) uop.Mem { return uop.At(it.boxed, offset, slotClass(int32(offset))) }
	switch typ := b.cache.Shape.Type; typ {
	case object.RangeIteratorType:
		left, next := field(unsafe.Offsetof(object.RangeIterator{}.Remaining)), field(unsafe.Offsetof(object.RangeIterator{}.Next))
		remaining, n := g.Load(uop.Int, left), g.Load(uop.Int, next)
		b.jumpIf(g.Compare(uop.Le, remaining, g.Int(0)), b.target())
		g.Store(left, g.Sub(remaining, g.Int(1)))
		g.Store(next, g.Add(n, g.Load(uop.Int, field(unsafe.Offsetof(object.RangeIterator{}.Stride)))))
		return b.wideVal(n)
	case object.ListIteratorType, object.TupleIteratorType: // which have one layout
		source, index := field(unsafe.Offsetof(object.ListIterator{}.List)), field(unsafe.Offsetof(object.ListIterator{}.Index))
		sequence, i, kind := boxedVal(g.Load(uop.Ptr, source)), g.Load(uop.Int, index), object.KindList
		if typ == object.TupleIteratorType {
			kind = object.KindTuple
		}
		b.jumpIf(g.IsZero(sequence.boxed), b.target())
		ended := edge{g.NewBlock(), b.state.clone()}
		b.branchUnless(g.Compare(uop.Below, i, b.lengthOf(sequence, kind)), ended.block)
		more := b.leave()
		b.follow(ended)
		g.StoreBarrier(source, g.Ptr(nil))
		b.jump(b.target())
		b.follow(more)
		item := b.itemOrEnd(sequence, kind, b.wideVal(i))
		g.Store(index, g.Add(i, g.Int(1)))
		return item
	case object.SetIteratorType:
		results := g.CallGo(quiet(nextInSet), g.Thread(), it.boxed)
		b.guard(results[1])
		b.jumpIf(g.IsZero(results[0]), b.target())
		return boxedVal(results[0])
	}
	item := b.result(b.callOut(loud((*object.Thread).Next), g.Thread(), it.boxed))
	b.jumpIf(g.IsZero(item.boxed), b.target())
	return item
}

func (b *builder) NextInDict(d *val) *val {
	g, at, walk := b.g, b.site.B, vm.Walk(b.cache.Mask)
	position, third := b.trustInt(b.get(at+1), 0, object.MaxSmallInt), b.trustInt(b.get(at+2), 0, object.MaxSmallInt)
	b.guard(g.Compare(uop.Eq, g.Add(g.Shl(b.lengthOf(d, object.KindDict), g.Int(2)), g.Int(int64(walk))), b.raw(third)))
	results := g.CallGo(quiet(vm.StepDict), d.boxed, b.raw(position))
	b.guard(b.notNegative(results[2]))
	b.jumpIf(g.IsZero(results[0]), b.target())
	b.set(at+1, b.intVal(results[2], 0, object.MaxSmallInt))
	if walk == vm.WalkItems {
		return b.tupleOf(boxedVal(results[0]), boxedVal(results[1]))
	}
	return boxedVal(results[walk])
}
