package jit

import (
	"math"
	"unsafe"

	"github.com/taipan-py/taipan/internal/jit/uop"
	"github.com/taipan-py/taipan/internal/libm"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/vm"
)

// inlineNative builds the common case of a native function that hot code calls, and misses on the
// rest. It reports false, having built nothing that matters, if it has no such case.
func (b *builder) inlineNative(name string, self *val) (result *val, done bool) {
	if b.cache.Names != nil || b.failures >= 2 || b.job.cautious {
		return nil, false
	}
	args := b.arguments()
	switch n := len(args); {
	case n >= 2 && (name == "builtins.min" || name == "builtins.max"):
		result = b.extreme(args, name == "builtins.max")
	case n == 0:
		if name == "list.pop" {
			result = b.popLast(self)
		}
	case n == 1:
		result = b.nativeOfOne(name, self, args[0])
	case n == 2:
		result = b.nativeOfTwo(name, self, args[0], args[1])
	}
	if result == nil && b.state != nil {
		result = b.reflection(name, args)
	}
	return result, result != nil || b.state == nil
}

// likely returns the shape that argument i is known, or was seen, to have.
func (b *builder) likely(v *val, i int) *object.Shape {
	if v.shape != nil || b.cautious() {
		return v.shape
	}
	return b.cache.Seen[i]
}

// number passes argument i as the int or float that it is likely to be. It returns nil if it is neither.
func (b *builder) number(v *val, i int) *val {
	switch b.likely(v, i) {
	case &object.IntType.Root:
		return b.Int(v)
	case &object.FloatType.Root:
		return b.Float(v)
	}
	return nil
}

func (b *builder) real(v *val) *uop.Value {
	if v.kind == intKind {
		return b.g.IntToFloat(b.raw(v))
	}
	return b.raw(v)
}

// Where these give a finite result from a finite argument, the math module gives the same.
var mathFunctions = map[string]func(float64) float64{
	"math.sin": libm.Sin, "math.cos": libm.Cos, "math.exp": libm.Exp, "math.log": libm.Log,
}

func (b *builder) nativeOfOne(name string, self, x *val) *val {
	g := b.g
	switch name {
	case "type":
		if x.shape != nil {
			return b.Known(x.shape.Type.Value())
		}
		return boxedVal(g.Load(uop.Ptr, uop.At(b.shapeOf(x), unsafe.Offsetof(object.Shape{}.Type), uop.Immutable)))
	case "builtins.ord":
		if b.likely(x, 0) != &object.StrType.Root || b.cautious() {
			return nil
		}
		if x = b.Exact(x, object.StrType); x == nil {
			return nil
		}
		b.guard(g.Compare(uop.Eq, b.textSize(x), g.Int(1)))
		return b.byteAt(x, g.Int(0))
	case "list.append":
		b.Append(self, x)
		return b.Known(object.None)
	case "str":
		if shape := b.likely(x, 0); shape != &object.IntType.Root && shape != &object.StrType.Root || b.cautious() {
			return nil
		}
		text := g.CallGo(quiet(vm.PlainText), b.box(x))[0]
		b.guard(text)
		return objectVal(text, object.StrType)
	case "dict.get":
		return b.dictGet(self, x, b.Known(object.None))
	case "builtins.abs", "builtins.chr", "int", "float", "math.sqrt", "math.fabs", "math.floor", "math.sin", "math.cos", "math.exp", "math.log":
		if x = b.number(x, 0); x != nil {
			return b.numeric(name, x)
		}
	}
	return nil
}

func (b *builder) numeric(name string, x *val) *val {
	g, isInt := b.g, x.kind == intKind
	switch {
	case name == "builtins.abs" && isInt:
		negated := b.IntNeg(x)
		return b.intVal(g.Select(b.notNegative(b.raw(x)), b.raw(x), b.raw(negated)), 0, max(x.hi, negated.hi))
	case name == "builtins.abs" || name == "math.fabs":
		return floatVal(g.FAbs(b.real(x)))
	case name == "builtins.chr":
		if !isInt || b.cautious() {
			return nil
		}
		b.guard(g.Compare(uop.Below, b.raw(x), g.Int(128)))
		return b.asciiChar(x)
	case (name == "int" || name == "math.floor") && isInt, name == "float" && !isInt:
		return x
	case name == "float":
		return floatVal(b.real(x))
	case name == "int" || name == "math.floor":
		whole := b.raw(x)
		if name == "math.floor" {
			whole = g.FFloor(whole)
		}
		n := g.FloatToInt(whole)
		b.guard(g.Compare(uop.Ne, n, g.Int(math.MinInt64)))
		return b.wideVal(n)
	case name == "math.sqrt":
		b.guard(g.Compare(uop.FLe, g.Float(0), b.real(x)))
		return floatVal(g.FSqrt(b.real(x)))
	}
	r := g.CallGo(quiet(mathFunctions[name]), b.real(x))[0]
	b.guard(g.Compare(uop.FLe, g.FAbs(r), g.Float(math.MaxFloat64)))
	return floatVal(r)
}

func (b *builder) nativeOfTwo(name string, self, x, y *val) *val {
	if name == "dict.get" {
		return b.dictGet(self, x, y)
	}
	if name != "builtins.divmod" || b.likely(x, 0) != &object.IntType.Root || b.likely(y, 1) != &object.IntType.Root {
		return nil
	}
	if x = b.Int(x); x == nil {
		return nil
	}
	if y = b.Int(y); y == nil {
		return nil
	}
	if quotient := b.IntFloorDiv(x, y); quotient != nil {
		return b.tupleOf(quotient, b.IntMod(x, y))
	}
	return nil
}

// extreme is min or max of several numbers of one kind.
func (b *builder) extreme(args []*val, greatest bool) (best *val) {
	g := b.g
	for i, arg := range args {
		if b.likely(arg, min(i, 1)) != b.likely(args[0], 0) {
			return nil
		}
	}
	for i, arg := range args {
		if arg = b.number(arg, min(i, 1)); arg == nil {
			return nil
		}
		if best == nil {
			best = arg
			continue
		}
		// A later one wins only if it is strictly better.
		lesser, greater := b.raw(arg), b.raw(best)
		if greatest {
			lesser, greater = greater, lesser
		}
		if arg.kind == floatKind {
			best = floatVal(g.Select(g.Compare(uop.FLt, lesser, greater), b.raw(arg), b.raw(best)))
		} else {
			best = b.intVal(g.Select(g.Compare(uop.Lt, lesser, greater), b.raw(arg), b.raw(best)), min(best.lo, arg.lo), max(best.hi, arg.hi))
		}
	}
	return best
}

// popLast is list.pop(). It leaves the storage as large as it is.
func (b *builder) popLast(l *val) *val {
	if b.cautious() {
		return nil
	}
	g, store := b.g, b.listStore(l)
	last := b.index(b.intConst(-1), g.Load(uop.Int, storeLength(store)))
	b.guard(b.lock(l.boxed, listMutex))
	item := g.Load(uop.Ptr, storeItem(store, last))
	g.Store(storeLength(store), last)
	g.StoreBarrier(storeItem(store, last), g.Ptr(nil))
	b.unlock()
	return boxedVal(item)
}
