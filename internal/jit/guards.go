package jit

import (
	"math"
	"unsafe"

	"github.com/taipan-py/taipan/internal/jit/uop"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/vm"
)

// Micro-ops that check what a value is. Each returns the value with what has been learnt.

// mayBe reports whether what is known of v allows it to have a shape.
func (v *val) mayBe(shape *object.Shape) bool {
	if v.shape == nil && v.isConst {
		return !v.known.IsZero() && v.known.Type().Static == nil && shape.Type.Static == nil
	}
	return v.shape == nil || v.shape == shape
}

// Int passes an int that is held in the word, or any that is already unboxed.
func (b *builder) Int(v *val) *val {
	if v = b.latest(v); v.kind == intKind {
		return v
	}
	if v.isPending(object.IntType) {
		return b.narrow(v)
	}
	if !v.mayBe(&object.IntType.Root) || v.isConst {
		return b.miss()
	}
	b.guard(b.isSmallInt(v.boxed))
	return b.trustInt(v, object.MinSmallInt, object.MaxSmallInt)
}

// trustInt takes v for a small int in a range, with no check.
func (b *builder) trustInt(v *val, lo, hi int64) *val {
	if v = b.latest(v); v.isConst && v.kind == intKind {
		return v
	}
	refined := &val{boxed: v.boxed, kind: intKind, tagged: v.boxed != nil, lo: lo, hi: hi, shape: &object.IntType.Root}
	if v.kind == intKind {
		refined.raw, refined.lo, refined.hi = v.raw, max(lo, v.lo), min(hi, v.hi)
	}
	refined.raw = b.raw(refined)
	return b.refine(v, refined)
}

// WideInt passes an exact int that fits 64 bits.
func (b *builder) WideInt(v *val) *val {
	if v = b.latest(v); v.kind == intKind {
		return v
	}
	if v.isPending(object.IntType) {
		return b.narrow(v)
	}
	if !v.mayBe(&object.IntType.Root) || v.isConst {
		return b.miss()
	}
	g := b.g
	raw := b.either([]*uop.Value{b.isSmallInt(v.boxed)},
		func() *uop.Value { return g.Sub(v.boxed, b.word(object.IntBias)) },
		func() *uop.Value {
			b.guard(b.isPointer(v.boxed))
			b.guard(g.Compare(uop.Eq, g.Load(uop.Ptr, uop.At(v.boxed, 0, uop.Immutable)), b.pointer(&object.IntType.Root)))
			b.guard(g.IsZero(g.Load(uop.Ptr, uop.At(v.boxed, object.IntBigOffset, uop.Immutable))))
			return g.Load(uop.Int, uop.At(v.boxed, object.IntSmallOffset, uop.Immutable))
		})
	return b.refine(v, &val{boxed: v.boxed, raw: raw, kind: intKind, lo: math.MinInt64, hi: math.MaxInt64, shape: &object.IntType.Root})
}

// Float passes a float that is held in the word, or any that is already unboxed.
func (b *builder) Float(v *val) *val {
	if v = b.latest(v); v.kind == floatKind {
		return v
	}
	if !v.mayBe(&object.FloatType.Root) || v.isConst {
		return b.miss()
	}
	bits := b.g.Sub(v.boxed, b.word(object.FloatBias))
	b.guard(b.g.Compare(uop.Below, bits, b.word(object.IntMin-object.FloatBias)))
	return b.refine(v, &val{boxed: v.boxed, raw: b.g.AsFloat(bits), kind: floatKind, tagged: true, shape: &object.FloatType.Root})
}

// Bool passes True and False.
func (b *builder) Bool(v *val) *val {
	if v = b.latest(v); v.kind == boolKind {
		return v
	}
	if !v.mayBe(&object.BoolType.Root) {
		return b.miss()
	}
	if v.shape == nil {
		b.guard(b.isBool(v.boxed))
	}
	return b.refine(v, &val{boxed: v.boxed, kind: boolKind, shape: &object.BoolType.Root})
}

func (b *builder) isBool(boxed *uop.Value) *uop.Value {
	g := b.g
	return g.Or(g.Compare(uop.Eq, boxed, g.Ptr(object.True.Pointer())), g.Compare(uop.Eq, boxed, g.Ptr(object.False.Pointer())))
}

// Exact passes an instance of just that static type.
func (b *builder) Exact(v *val, typ *object.Type) *val { return b.Shape(v, &typ.Root) }

// Shape passes a value of that shape.
func (b *builder) Shape(v *val, shape *object.Shape) *val {
	switch v = b.latest(v); {
	case v.shape == shape && (shape.Kind == object.KindList || shape.Kind == object.KindDict):
		return b.solid(v)
	case v.shape == shape:
		return v
	case !v.mayBe(shape):
		return b.miss()
	case shape == &object.NoneType.Root:
		b.Same(v, object.None)
		return b.latest(v)
	}
	g, refined := b.g, *v
	refined.shape = shape
	if shape == &object.IntType.Root || shape == &object.FloatType.Root {
		b.guard(g.Compare(uop.Eq, b.shapeOf(v), b.pointer(shape)))
		return b.refine(v, &refined)
	}
	lasting := shape.Type.Static != nil && shape.Kind != object.KindModule || b.assume(&shape.Type.Reshaped)
	if v.isConst && lasting {
		if v.known.Shape() != shape {
			return b.miss()
		}
		return b.refine(v, &refined)
	}
	class := uop.Immutable
	if !lasting {
		class = classShape
	}
	b.guard(b.isPointer(v.boxed))
	b.guard(g.Compare(uop.Eq, g.Load(uop.Ptr, uop.At(v.boxed, 0, class)), b.pointer(shape)))
	if !lasting {
		return v
	}
	return b.refine(v, &refined)
}

// shapeOf loads the shape of any value.
func (b *builder) shapeOf(v *val) *uop.Value {
	if v.shape != nil {
		return b.pointer(v.shape)
	}
	g := b.g
	return b.either([]*uop.Value{b.isPointer(v.boxed)},
		func() *uop.Value { return g.Load(uop.Ptr, uop.At(v.boxed, 0, classShape)) },
		func() *uop.Value {
			return g.Select(b.isSmallInt(v.boxed), b.pointer(&object.IntType.Root), b.pointer(&object.FloatType.Root))
		})
}

// Same passes one object.
func (b *builder) Same(v *val, want object.Value) {
	switch v = b.latest(v); {
	case v.isConst && v.known == want:
	case v.isConst || v.virtual || v.shape != nil && (want.IsZero() || v.shape.Type.Static != nil && v.shape != want.Shape()):
		b.miss()
	default:
		b.guard(b.g.Compare(uop.Eq, b.box(v), b.g.Ptr(want.Pointer())))
		b.refine(b.latest(v), b.Known(want))
	}
}

// bindingValue returns what a binding holds, which may be zero, as a constant if it can.
func (b *builder) bindingValue(binding *object.Binding) *val {
	if binding.Frozen || b.assume(&binding.Watch) {
		return b.Known(binding.Value.Load())
	}
	return boxedVal(b.g.Load(uop.Ptr, uop.At(b.pointer(binding), 0, classBinding)))
}

// Unchanged passes while a binding holds what it did.
func (b *builder) Unchanged(binding *object.Binding, expect object.Value) {
	b.Same(b.bindingValue(binding), expect)
}

// Absent passes while a binding holds nothing.
func (b *builder) Absent(binding *object.Binding) { b.Unchanged(binding, object.Value{}) }

// NativeSlots passes while the cached classes still have the special methods that they had.
func (b *builder) NativeSlots() {
	if c := b.cache; c.Binding != nil {
		b.Unchanged(c.Binding, c.Expect)
	}
	if c := b.cache; c.Second != nil && b.state != nil {
		b.guard(b.g.Compare(uop.Ne, b.bindingValue(c.Second).boxed, b.g.Ptr(object.Retired.Pointer())))
	}
}

// present passes any value but the zero one.
func (b *builder) present(v *val) *val {
	switch {
	case v == nil || v.isUnbound():
		return b.miss()
	case v.shape == nil && !v.isConst:
		b.guard(v.boxed)
	}
	return v
}

// Binding is the value of a binding that has one.
func (b *builder) Binding(binding *object.Binding) *val { return b.present(b.bindingValue(binding)) }

// PlainBinding is a class attribute that is not a descriptor.
func (b *builder) PlainBinding(binding *object.Binding) *val {
	v, g := b.bindingValue(binding), b.g
	if v.isConst {
		if !vm.IsPlainData(v.known) {
			return b.miss()
		}
		if typ := v.known.Type(); typ.Static == nil && !b.assume(&typ.Changed) {
			b.guard(g.CallGo(quiet(vm.IsPlainData), v.boxed)[0])
		}
		return v
	}
	b.either([]*uop.Value{g.Shr(v.boxed, g.Int(48))}, func() *uop.Value { return nil }, func() *uop.Value {
		b.guard(g.CallGo(quiet(vm.IsPlainData), v.boxed)[0])
		return nil
	})
	return v
}

// Rebind stores a global.
func (b *builder) Rebind(binding *object.Binding, v *val) {
	g, place := b.g, uop.At(b.pointer(binding), 0, classBinding)
	word := b.boxForStore(v).boxed
	if !binding.Watch.Volatile() {
		b.guard(g.Compare(uop.Eq, g.Load(uop.Ptr, place), word)) // a change must fire the watch
		return
	}
	b.guard(g.Load(uop.Ptr, place))
	g.StoreBarrier(place, word)
}

// AtModuleLevel passes if the frame's namespace is its globals.
func (b *builder) AtModuleLevel() {
	g := b.g
	frame := g.Load(uop.Ptr, uop.At(b.frame(b.root), frameObject, uop.Immutable))
	namespace := g.Load(uop.Ptr, uop.At(frame, unsafe.Offsetof(object.FrameObject{}.Namespace), uop.Immutable))
	b.guard(g.Compare(uop.Eq, namespace, b.pointer(b.act.unit.Globals)))
}

// mustBeBound leaves, for the interpreter to raise the error, if a value is zero.
func (b *builder) mustBeBound(v *val) {
	if v.shape == nil {
		b.g.Guard(v.boxed, b.newExit(exitPlain))
	}
}

// CheckBound passes a variable that has a value.
func (b *builder) CheckBound(v *val) { b.mustBeBound(v) }
