package jit

import (
	"slices"
	"unsafe"

	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/jit/uop"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/vm"
)

// A site's caches describe all its callers together. Once it is inlined, the builder often knows
// better: which function a decorator's wrapper calls, and with what arguments.

// foresee builds the instruction from what is known of its operands alone, if it can.
func (b *builder) foresee() bool {
	s, op := b.site, b.instr().Op
	if b.job.tier != optimisedTier {
		return false
	}
	if b.failures = b.act.info.failuresAt(b.pc); b.cautious() {
		return false
	}
	switch op {
	case bytecode.Call, bytecode.CallKw:
		var names *object.Tuple
		if op == bytecode.CallKw {
			names = b.act.unit.Code.Constants[s.C].Tuple()
		}
		if b.act.parent != nil && b.hasRun() {
			return b.callKnown(b.get(s.B), b.arguments(), names)
		}
	case bytecode.CallStar:
		args, kwargs := b.get(s.B+1), b.get(s.B+2)
		if !args.isPending(object.TupleType) && !args.isPending(object.ListType) && args.known != object.EmptyTuple.Value() ||
			!kwargs.isPending(object.DictType) && kwargs.known != object.None {
			return false
		}
		values := slices.Clone(args.fields)
		var keywords []object.Value
		for i := 0; i < len(kwargs.fields); i += 2 {
			keywords, values = append(keywords, kwargs.fields[i].known), append(values, kwargs.fields[i+1])
		}
		var names *object.Tuple
		if len(keywords) > 0 {
			names = object.NewTuple(keywords...)
		}
		return b.callKnown(b.get(s.B), values, names)
	case bytecode.BuildDict:
		items := b.window(s.B, min(2*int(s.C), 2*maxInlineDisplay))
		if int(s.C) > maxInlineDisplay || !distinctNames(items) {
			return false
		}
		b.set(s.A, b.newVirtual(&object.DictType.Root, items))
		return true
	case bytecode.DictMerge:
		into, from := b.get(s.A), b.operand(s.B)
		if !into.isPending(object.DictType) || !from.isPending(object.DictType) || !distinctNames(slices.Concat(into.fields, from.fields)) {
			return false
		}
		b.refine(into, b.newVirtual(into.shape, slices.Concat(into.fields, from.fields)))
		return true
	case bytecode.ListExtend:
		into := b.get(s.A)
		items, known := b.itemsOf(b.operand(s.B))
		if !into.isPending(object.ListType) || !known || len(into.fields)+len(items) > maxInlineDisplay {
			return false
		}
		b.refine(into, b.newVirtual(into.shape, slices.Concat(into.fields, items)))
		return true
	}
	return false
}

// itemsOf returns the items of a short tuple that is virtual or constant.
func (b *builder) itemsOf(v *val) (items []*val, known bool) {
	if v.isPending(object.TupleType) {
		return v.fields, true
	}
	if !v.isConst || v.shape != &object.TupleType.Root || v.known.Tuple().Len() > maxInlineDisplay {
		return nil, false
	}
	for _, item := range v.known.Tuple().Items() {
		items = append(items, b.Known(item))
	}
	return items, true
}

func (b *builder) hasRun() bool {
	first := b.act.unit.Chain(b.pc, nil)[0]
	return !first.IsGeneric() || first.Tried
}

// distinctNames reports whether the keys among keys and values are different constant strs.
func distinctNames(items []*val) bool {
	for i := 0; i < len(items); i += 2 {
		if !items[i].isConst || items[i].shape != &object.StrType.Root {
			return false
		}
		for j := 0; j < i; j += 2 {
			if items[j].known.Str().String() == items[i].known.Str().String() {
				return false
			}
		}
	}
	return true
}

func (b *builder) callKnown(fn *val, args []*val, names *object.Tuple) bool {
	if !fn.isConst || fn.known.Function() == nil {
		return false
	}
	unit := vm.UnitOf(fn.known.Function().Unit.Load())
	if unit.Ready() {
		b.callBinding(fn, unit, args, names)
	}
	return unit.Ready()
}

// makeFunction allocates a function inline, if its code has been run with these globals.
func (b *builder) makeFunction() bool {
	g, s := b.g, b.site
	unit := object.Cast[object.Code](b.operand(s.C).known).LastUnit.Load()
	if unit == nil || unit.Globals != b.act.unit.Globals || b.act.unit.ModuleName.Load() == nil {
		return false
	}
	words := map[uintptr]*uop.Value{}
	next := s.B
	for part, offset := range [...]uintptr{
		unsafe.Offsetof(object.Function{}.Defaults), unsafe.Offsetof(object.Function{}.KwDefaults),
		unsafe.Offsetof(object.Function{}.Annotate), unsafe.Offsetof(object.Function{}.Closure),
	} {
		if s.X&(1<<part) != 0 {
			words[offset] = b.box(b.get(next))
			next++
		}
	}
	words[unsafe.Offsetof(object.Function{}.Unit)] = b.pointer(unit)
	words[unsafe.Offsetof(object.Function{}.Module)] = b.bindingValue(b.act.unit.ModuleName.Load()).boxed
	const size = unsafe.Sizeof(object.Function{})
	fn := objectVal(g.AsPtr(g.Add(b.allocate(1+int(size/8)), g.Int(8))), object.FunctionType) // after its extra word
	g.Store(uop.At(fn.boxed, 0, uop.Immutable), b.pointer(fn.shape))
	for offset := uintptr(8); offset < size; offset += 8 {
		place := functionField(fn, offset)
		if offset == unsafe.Offsetof(object.Function{}.Closure) {
			place.Class = uop.Immutable
		}
		if word := words[offset]; word != nil {
			g.Store(place, word)
		}
	}
	b.set(s.A, fn)
	return true
}
