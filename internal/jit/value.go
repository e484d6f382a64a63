package jit

import (
	"math"

	"github.com/taipan-py/taipan/internal/jit/uop"
	"github.com/taipan-py/taipan/internal/object"
)

// kind says whether a value is known to be an exact int, float or bool.
type kind uint8

const (
	anyKind kind = iota
	intKind      // one that fits 64 bits
	floatKind
	boolKind
)

// val is what the builder knows of one Python value. It is immutable: learning more makes a new
// val, which replaces the old one in every register.
type val struct {
	boxed *uop.Value // as a Value, or nil if it has not been needed so
	raw   *uop.Value // as a machine number, or nil
	kind  kind
	// tagged means that boxed is a number held in the word.
	tagged bool
	lo, hi int64 // the range of an int

	shape   *object.Shape // if known
	isConst bool
	known   object.Value

	// A virtual object has not been allocated, and may never be. Its fields are a tuple's items, an
	// instance's slots (nil while absent), a method's function and self, or a huge int's words. None is virtual itself.
	// A list, or a dict's constant str keys and values, stays virtual only on its way to being a call's arguments.
	virtual bool
	fields  []*val
}

func (v *val) isSmall() bool {
	return v.kind == intKind && v.lo >= object.MinSmallInt && v.hi <= object.MaxSmallInt
}

func (v *val) constInt() (int64, bool) { return v.lo, v.kind == intKind && v.lo == v.hi }

// isPending reports whether v is a virtual object of a type.
func (v *val) isPending(typ *object.Type) bool { return v.virtual && v.shape == &typ.Root }

func (v *val) isUnbound() bool { return v.isConst && v.known.IsZero() }

func boxedVal(boxed *uop.Value) *val { return &val{boxed: boxed} }

func objectVal(boxed *uop.Value, typ *object.Type) *val { return &val{boxed: boxed, shape: &typ.Root} }

func (b *builder) intVal(raw *uop.Value, lo, hi int64) *val {
	if n, ok := raw.Const(); ok {
		return b.intConst(n)
	}
	return &val{raw: raw, kind: intKind, lo: lo, hi: hi, shape: &object.IntType.Root}
}

func (b *builder) wideVal(raw *uop.Value) *val { return b.intVal(raw, math.MinInt64, math.MaxInt64) }

func (b *builder) intConst(n int64) *val { return b.Known(object.NewInt64(n)) }

func floatVal(raw *uop.Value) *val {
	return &val{raw: raw, kind: floatKind, shape: &object.FloatType.Root}
}

// boolVal makes a bool of a condition that is 0 or 1.
func (b *builder) boolVal(cond *uop.Value) *val {
	if n, ok := cond.Const(); ok {
		return b.Known(object.NewBool(n != 0))
	}
	return &val{raw: cond, kind: boolKind, shape: &object.BoolType.Root}
}

// Known is a constant.
func (b *builder) Known(known object.Value) *val {
	v := &val{boxed: b.g.Ptr(known.Pointer()), isConst: true, known: known}
	if known.IsZero() {
		return v
	}
	if known.Type().Static != nil { // any other object may change its shape
		v.shape = known.Shape()
	}
	v.tagged = !known.IsPointer()
	switch n, fits := known.Int64(); {
	case v.shape == &object.IntType.Root && fits:
		v.kind, v.raw, v.lo, v.hi = intKind, b.g.Int(n), n, n
	case v.shape == &object.BoolType.Root:
		v.kind, v.raw = boolKind, b.g.Int(n)
	case known.IsSmallFloat():
		v.kind, v.raw = floatKind, b.g.Float(known.SmallFloat())
	}
	return v
}

// Unbound is no value.
func (b *builder) Unbound() *val { return b.Known(object.Value{}) }

// Constant is the constant of a LoadConst.
func (b *builder) Constant() *val { return b.Known(b.act.unit.Code.Constants[b.site.BC()]) }

func (b *builder) word(bits uint64) *uop.Value { return b.g.Int(int64(bits)) }

// isPointer is the condition that a word is not a number.
func (b *builder) isPointer(boxed *uop.Value) *uop.Value {
	return b.g.IsZero(b.g.Shr(boxed, b.g.Int(48)))
}

func (b *builder) isSmallInt(boxed *uop.Value) *uop.Value {
	return b.g.Compare(uop.Eq, b.g.Sar(boxed, b.g.Int(51)), b.g.Int(-1))
}

// raw returns the machine number of an int, float or bool.
func (b *builder) raw(v *val) *uop.Value {
	switch {
	case v.raw != nil:
		return v.raw
	case v.kind == intKind:
		return b.g.Sub(v.boxed, b.word(object.IntBias))
	case v.kind == floatKind:
		return b.g.AsFloat(b.g.Sub(v.boxed, b.word(object.FloatBias)))
	}
	return b.g.Compare(uop.Eq, v.boxed, b.g.Ptr(object.True.Pointer()))
}

// box returns v as a Value, allocating it if need be.
func (b *builder) box(v *val) *uop.Value { return b.boxed(v, false).boxed }

// boxForStore is box where the instruction may still miss, and so need not prepare for a number
// that goes on the heap.
func (b *builder) boxForStore(v *val) *val { return b.boxed(v, !b.cautious()) }

func (b *builder) boxed(v *val, mayMiss bool) *val {
	if v = b.latest(v); v.boxed != nil {
		return v
	}
	if v.virtual {
		return b.materialise(v)
	}
	g, result := b.g, *v
	var bits *uop.Value
	var fits []*uop.Value
	var slow *uop.Func
	switch v.kind {
	case boolKind:
		result.boxed = g.Select(v.raw, g.Ptr(object.True.Pointer()), g.Ptr(object.False.Pointer()))
		return b.refine(v, &result)
	case intKind:
		if bits, slow = g.Add(v.raw, b.word(object.IntBias)), helpers().newInt; !v.isSmall() {
			fits = append(fits, b.isSmallInt(bits))
		}
	default:
		plain := g.AsInt(v.raw)
		bits, slow = g.Add(plain, b.word(object.FloatBias)), helpers().newFloat
		fits = append(fits, g.Compare(uop.FEq, v.raw, v.raw),
			g.Compare(uop.Ne, g.Extend(uop.S32, plain), g.Int(object.PoisonedHalf-1<<32)))
	}
	if mayMiss || len(fits) == 0 {
		for _, cond := range fits {
			b.guard(cond)
		}
		result.boxed, result.tagged = g.AsPtr(bits), true
		result.lo, result.hi = max(v.lo, object.MinSmallInt), min(v.hi, object.MaxSmallInt)
	} else {
		result.boxed = b.either(fits, func() *uop.Value { return g.AsPtr(bits) }, func() *uop.Value { return g.CallGo(slow, v.raw)[0] })
	}
	return b.refine(v, &result)
}

// either is what usual builds if all the conditions hold, and otherwise, out of line, what rare
// builds. Neither may change the state, and both may give nil.
func (b *builder) either(conds []*uop.Value, usual, rare func() *uop.Value) *uop.Value {
	g := b.g
	slow, done := g.NewBlock(), g.NewBlock()
	slow.Cold = true
	for _, cond := range conds {
		b.branchUnless(cond, slow)
	}
	first := usual()
	if len(slow.Preds) == 0 {
		return first
	}
	g.Jump(done)
	g.Start(slow)
	second := rare()
	g.Jump(done)
	g.Start(done)
	if first == nil {
		return nil
	}
	return g.Phi(done, first.Type, first, second)
}

func (b *builder) branchUnless(cond *uop.Value, otherwise *uop.Block) {
	if n, ok := cond.Const(); !ok || n == 0 {
		next := b.g.NewBlock()
		b.g.Branch(cond, next, otherwise)
		b.g.Start(next)
	}
}

// fieldOffset returns where an object of a shape that can be virtual keeps field i.
func fieldOffset(shape *object.Shape, i int) uintptr {
	if shape == &object.MethodType.Root {
		return 8 + 8*uintptr(i)
	}
	return 16 + 8*uintptr(i)
}

// sizeOf returns how many words such an object has.
func sizeOf(shape *object.Shape, fields int) int {
	if shape.Kind == object.KindTuple {
		return object.TupleWords(fields)
	}
	return int(fieldOffset(shape, fields) / 8)
}

func (b *builder) newVirtual(shape *object.Shape, fields []*val) *val {
	for i, field := range fields {
		if field != nil {
			fields[i] = b.solid(field)
		}
	}
	return &val{virtual: true, shape: shape, fields: fields}
}

// solid returns v, allocated if it was virtual.
func (b *builder) solid(v *val) *val {
	if v = b.latest(v); v.virtual {
		return b.materialise(v)
	}
	return v
}

// materialise allocates a virtual object. Its stores need no barrier: they overwrite nothing, and
// machine code holds only pointers that the collector is sure to find.
func (b *builder) materialise(v *val) *val {
	g := b.g
	if v.shape.Kind == object.KindInt {
		n := b.halves(v)
		return b.refine(v, objectVal(g.CallGo(quiet(newHuge), n.lo, n.hi)[0], object.IntType))
	}
	words := make([]*uop.Value, len(v.fields))
	for i, field := range v.fields {
		if field != nil {
			words[i] = b.box(field)
		}
	}
	switch v.shape.Kind {
	case object.KindList:
		return b.refine(v, b.newList(words))
	case object.KindDict:
		d := g.CallGo(quiet(object.NewDictSized), g.Thread(), g.Int(int64(len(words)/2)))[0]
		for i := 0; i < len(words); i += 2 {
			g.CallGo(quiet((*object.Dict).AddNew), d, words[i], words[i+1])
		}
		return b.refine(v, objectVal(d, object.DictType))
	}
	p := b.allocate(sizeOf(v.shape, len(v.fields)))
	g.Store(uop.At(p, 0, uop.Immutable), b.pointer(v.shape))
	if v.shape.Kind == object.KindTuple {
		g.Store(uop.At(p, object.TupleLengthOffset, uop.Immutable), g.Int(int64(len(words))))
	}
	for i, word := range words {
		offset, class := fieldOffset(v.shape, i), uop.Immutable
		if v.shape.Kind == object.KindInstance {
			class = slotClass(int32(offset))
		}
		if word != nil {
			g.Store(uop.At(p, offset, class), word)
		}
	}
	return b.refine(v, &val{boxed: p, shape: v.shape})
}
