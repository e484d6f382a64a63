package jit

import (
	"math"
	"math/bits"

	"github.com/taipan-py/taipan/internal/arith"
	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/jit/uop"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/vm"
)

// Micro-ops on numbers. An unboxed int has 64 bits, and a range that often shows that it cannot overflow.

// Numbers are boxed only when something needs it.

func (b *builder) BoxInt(v *val) *val     { return v }
func (b *builder) BoxWideInt(v *val) *val { return v }
func (b *builder) BoxFloat(v *val) *val   { return v }
func (b *builder) BoxBool(v *val) *val    { return v }

// span returns the range of op over the corners of two ranges, and whether all of them fit.
func span(x, y *val, op func(a, b int64) (int64, bool)) (lo, hi int64, fits bool) {
	lo, hi = math.MaxInt64, math.MinInt64
	for _, a := range [2]int64{x.lo, x.hi} {
		for _, b := range [2]int64{y.lo, y.hi} {
			n, ok := op(a, b)
			if !ok {
				return math.MinInt64, math.MaxInt64, false
			}
			lo, hi = min(lo, n), max(hi, n)
		}
	}
	return lo, hi, true
}

// checked builds an operation that may overflow. intact is the condition that its wrapped result is right.
func (b *builder) checked(x, y *val, op func(a, b int64) (int64, bool), wrapping func(a, b *uop.Value) *uop.Value,
	exiting func(a, b *uop.Value, e *uop.Exit) *uop.Value, intact func(a, b, r *uop.Value) *uop.Value) *val {
	lo, hi, fits := span(x, y, op)
	p, q := b.raw(x), b.raw(y)
	if !fits && b.next == nil {
		return b.intVal(exiting(p, q, b.missExit()), lo, hi)
	}
	r := wrapping(p, q)
	if !fits {
		b.guard(intact(p, q, r))
	}
	return b.intVal(r, lo, hi)
}

func (b *builder) notNegative(x *uop.Value) *uop.Value { return b.g.Compare(uop.Ge, x, b.g.Int(0)) }

func (b *builder) IntAdd(x, y *val) *val {
	g := b.g
	return b.checked(x, y, arith.Add, g.Add, g.AddChecked, func(p, q, r *uop.Value) *uop.Value {
		return b.notNegative(g.And(g.Xor(p, r), g.Xor(q, r)))
	})
}

func (b *builder) IntSub(x, y *val) *val {
	g := b.g
	return b.checked(x, y, arith.Sub, g.Sub, g.SubChecked, func(p, q, r *uop.Value) *uop.Value {
		return b.notNegative(g.And(g.Xor(p, q), g.Xor(p, r)))
	})
}

func (b *builder) IntMul(x, y *val) *val {
	g := b.g
	return b.checked(x, y, arith.Mul, g.Mul, g.MulChecked, func(p, q, r *uop.Value) *uop.Value {
		return g.Compare(uop.Eq, g.MulHigh(p, q), g.Sar(r, g.Int(63)))
	})
}

// guardDivisor rules out the two divisions that trap.
func (b *builder) guardDivisor(x, y *val) {
	g := b.g
	if y.lo <= 0 && y.hi >= 0 {
		b.guard(b.raw(y))
	}
	if x.lo == math.MinInt64 && y.lo <= -1 && y.hi >= -1 {
		b.guard(g.Compare(uop.Ne, b.raw(x), g.Int(math.MinInt64)))
	}
}

func (b *builder) IntFloorDiv(x, y *val) *val {
	if n, ok := y.constInt(); ok && n == 0 {
		return b.miss()
	}
	b.guardDivisor(x, y)
	lo, hi := min(x.lo, 0), max(x.hi, 0)
	if y.lo < 0 {
		hi = max(hi, -max(lo, -math.MaxInt64))
		lo = -hi - 1
	} else if n, ok := y.constInt(); ok {
		lo, hi = arith.FloorDiv(x.lo, n), arith.FloorDiv(x.hi, n)
	}
	return b.intVal(b.g.FloorDiv(b.raw(x), b.raw(y)), lo, hi)
}

func (b *builder) IntMod(x, y *val) *val {
	if n, ok := y.constInt(); ok && n == 0 {
		return b.miss()
	}
	b.guardDivisor(x, y)
	return b.intVal(b.g.FloorMod(b.raw(x), b.raw(y)), min(y.lo, -1)+1, max(y.hi, 1)-1)
}

// shiftCount passes a count from 0 to limit.
func (b *builder) shiftCount(y *val, limit int64) *val {
	if y.lo > limit || y.hi < 0 {
		return b.miss()
	}
	if y.lo < 0 || y.hi > limit {
		b.guard(b.g.Compare(uop.BelowEq, b.raw(y), b.g.Int(limit)))
	}
	return b.intVal(b.raw(y), max(y.lo, 0), min(y.hi, limit))
}

func (b *builder) IntLShift(x, y *val) *val {
	if y = b.shiftCount(y, 62); y == nil {
		return nil
	}
	g := b.g
	lo, hi, fits := span(x, y, func(a, n int64) (int64, bool) { return arith.Lsh(a, uint64(n)) })
	r := g.Shl(b.raw(x), b.raw(y))
	if !fits {
		b.guard(g.Compare(uop.Eq, g.Sar(r, b.raw(y)), b.raw(x)))
	}
	return b.intVal(r, lo, hi)
}

func (b *builder) IntRShift(x, y *val) *val {
	g := b.g
	if y.hi > 63 && (y.lo > 63 || b.cautious()) {
		count := b.raw(y)
		y = b.intVal(g.Select(g.Compare(uop.Gt, count, g.Int(63)), g.Int(63), count), min(y.lo, 63), 63)
	}
	if y = b.shiftCount(y, 63); y == nil {
		return nil
	}
	lo, hi, _ := span(x, y, func(a, n int64) (int64, bool) { return a >> n, true })
	return b.intVal(g.Sar(b.raw(x), b.raw(y)), lo, hi)
}

// bitSpan is the range of any bitwise combination.
func bitSpan(x, y *val) (lo, hi int64) {
	hi = int64(uint64(1)<<bits.Len64(uint64(max(x.hi, y.hi, ^x.lo, ^y.lo, 0))) - 1)
	if x.lo < 0 || y.lo < 0 {
		lo = ^hi
	}
	return lo, hi
}

func (b *builder) IntAnd(x, y *val) *val {
	lo, hi := bitSpan(x, y)
	for _, mask := range [2]*val{x, y} {
		if mask.lo >= 0 {
			lo, hi = 0, min(hi, mask.hi)
		}
	}
	return b.intVal(b.g.And(b.raw(x), b.raw(y)), lo, hi)
}

func (b *builder) IntOr(x, y *val) *val {
	lo, hi := bitSpan(x, y)
	return b.intVal(b.g.Or(b.raw(x), b.raw(y)), lo, hi)
}

func (b *builder) IntXor(x, y *val) *val {
	lo, hi := bitSpan(x, y)
	return b.intVal(b.g.Xor(b.raw(x), b.raw(y)), lo, hi)
}

func (b *builder) IntNeg(x *val) *val    { return b.IntSub(b.intConst(0), x) }
func (b *builder) IntInvert(x *val) *val { return b.intVal(b.g.Not(b.raw(x)), ^x.hi, ^x.lo) }

func (b *builder) operator() bytecode.BinaryOp {
	return bytecode.BinaryOp(b.site.X) &^ bytecode.InPlace
}

// IntOperator is the site's operator on ints.
func (b *builder) IntOperator(x, y *val) *val {
	switch b.operator() {
	case bytecode.Add:
		return b.IntAdd(x, y)
	case bytecode.Sub:
		return b.IntSub(x, y)
	case bytecode.Mul:
		return b.IntMul(x, y)
	case bytecode.FloorDiv:
		return b.IntFloorDiv(x, y)
	case bytecode.Mod:
		return b.IntMod(x, y)
	case bytecode.LShift:
		return b.IntLShift(x, y)
	case bytecode.RShift:
		return b.IntRShift(x, y)
	case bytecode.And:
		return b.IntAnd(x, y)
	case bytecode.Or:
		return b.IntOr(x, y)
	case bytecode.Xor:
		return b.IntXor(x, y)
	}
	if n, ok := y.constInt(); ok && n >= 1 && n <= 4 {
		power := x
		for range n - 1 {
			power = b.IntMul(power, x)
		}
		return power
	}
	results := b.g.CallGo(quiet(vm.IntOperator), b.g.Int(int64(b.operator())), b.raw(x), b.raw(y))
	b.guard(results[1])
	return b.wideVal(results[0])
}

func (b *builder) BoolToInt(v *val) *val { return b.intVal(b.raw(v), 0, 1) }

// ToFloat passes an int that a float holds exactly.
func (b *builder) ToFloat(x *val) *val {
	const exact = 1 << 53
	g := b.g
	if x.lo < -exact || x.hi > exact {
		b.guard(g.Compare(uop.BelowEq, g.Add(b.raw(x), g.Int(exact)), g.Int(2*exact)))
	}
	return floatVal(g.IntToFloat(b.raw(x)))
}

func (b *builder) FloatAdd(x, y *val) *val { return floatVal(b.g.FAdd(b.raw(x), b.raw(y))) }
func (b *builder) FloatSub(x, y *val) *val { return floatVal(b.g.FSub(b.raw(x), b.raw(y))) }
func (b *builder) FloatMul(x, y *val) *val { return floatVal(b.g.FMul(b.raw(x), b.raw(y))) }
func (b *builder) FloatNeg(x *val) *val    { return floatVal(b.g.FNeg(b.raw(x))) }

func (b *builder) FloatTrueDiv(x, y *val) *val {
	b.guard(b.g.Compare(uop.FNe, b.raw(y), b.g.Float(0)))
	return floatVal(b.g.FDiv(b.raw(x), b.raw(y)))
}

// FloatOperator is the site's operator on floats.
func (b *builder) FloatOperator(x, y *val) *val {
	switch b.operator() {
	case bytecode.Add:
		return b.FloatAdd(x, y)
	case bytecode.Sub:
		return b.FloatSub(x, y)
	case bytecode.Mul:
		return b.FloatMul(x, y)
	case bytecode.TrueDiv:
		return b.FloatTrueDiv(x, y)
	}
	r := b.g.CallGo(quiet(vm.FloatOperator), b.g.Int(int64(b.operator())), b.raw(x), b.raw(y))[0]
	b.guard(b.g.Compare(uop.FEq, r, r))
	return floatVal(r)
}

// The cache's mask has a bit for each of less, equal and greater.
const (
	maskEqual    = 2
	maskNotEqual = 5
)

func (b *builder) IntCompare(x, y *val) *val {
	cond := [...]uop.Cond{1: uop.Lt, 2: uop.Eq, 3: uop.Le, 4: uop.Gt, 5: uop.Ne, 6: uop.Ge}[b.cache.Mask]
	return b.boolVal(b.g.Compare(cond, b.raw(x), b.raw(y)))
}

func (b *builder) FloatCompare(x, y *val) *val {
	mask := b.cache.Mask
	if mask == 4 || mask == 6 {
		x, y = y, x
	}
	cond := [...]uop.Cond{1: uop.FLt, 2: uop.FEq, 3: uop.FLe, 4: uop.FLt, 5: uop.FNe, 6: uop.FLe}[mask]
	return b.boolVal(b.g.Compare(cond, b.raw(x), b.raw(y)))
}

func (b *builder) IdentityCompare(x, y *val) *val {
	return b.Sense(b.Identical(x, y), b.cache.Mask == maskEqual)
}

// Identical is x is y.
func (b *builder) Identical(x, y *val) *val {
	if x, y = b.latest(x), b.latest(y); x.shape == &object.IntType.Root && y.mayBe(x.shape) || y.shape == &object.IntType.Root && x.mayBe(y.shape) {
		x, y = b.solid(x), b.solid(y) // a huge int may turn out to be a small one
	}
	if x == y || x.virtual || y.virtual || x.shape != nil && y.shape != nil && x.shape != y.shape {
		return b.Known(object.NewBool(x == y))
	}
	if x.kind == boolKind && y.kind == boolKind {
		return b.boolVal(b.g.Compare(uop.Eq, b.raw(x), b.raw(y)))
	}
	return b.boolVal(b.g.Compare(uop.Eq, b.box(x), b.box(y)))
}

func (b *builder) IntTruth(x *val) *val { return b.boolVal(b.g.Compare(uop.Ne, b.raw(x), b.g.Int(0))) }

func (b *builder) FloatTruth(x *val) *val {
	return b.boolVal(b.g.Compare(uop.FNe, b.raw(x), b.g.Float(0)))
}

func (b *builder) FixedTruth(*val) *val {
	return b.Known(object.NewBool(b.cache.Shape != &object.NoneType.Root))
}

// Sense is whether a bool is the one wanted.
func (b *builder) Sense(v *val, want bool) *val {
	if want {
		return v
	}
	return b.boolVal(b.g.IsZero(b.raw(v)))
}
