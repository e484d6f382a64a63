package jit

import (
	"math"
	"math/bits"
	"slices"

	"github.com/taipan-py/taipan/internal/arith"
	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/jit/uop"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/vm"
)

// Hashes and random number generators multiply 64-bit numbers and mask the result. An int from 0 to
// 2**128 - 1 is thus a virtual object whose fields are its low and high words. Whatever is done to
// the high word and then masked off is dead code.

type huge struct{ lo, hi *uop.Value }

func newHuge(lo, hi uint64) object.Value { return object.NewWideInt(arith.Wide{Lo: lo, Hi: hi}) }

// preferHuge drops the other caches for ints where a huge one does their work too. Choosing among
// them would be a branch that cannot be predicted.
func preferHuge(chain []*vm.Cache) []*vm.Cache {
	if !slices.ContainsFunc(chain, func(c *vm.Cache) bool { return c.Op == bytecode.BinaryHugeInt }) {
		return chain
	}
	return slices.DeleteFunc(chain, func(c *vm.Cache) bool {
		return c.Op == bytecode.BinaryWideInt || c.Op >= bytecode.AddInt && c.Op <= bytecode.XorInt
	})
}

func (b *builder) hugeVal(n huge) *val {
	return &val{virtual: true, shape: &object.IntType.Root, fields: []*val{b.wideVal(n.lo), b.wideVal(n.hi)}}
}

func (b *builder) halves(v *val) huge { return huge{b.raw(v.fields[0]), b.raw(v.fields[1])} }

// narrow passes a huge int that is below 2**63.
func (b *builder) narrow(v *val) *val {
	n := b.halves(v)
	b.guard(b.g.IsZero(b.g.Or(n.hi, b.g.Shr(n.lo, b.g.Int(63)))))
	return b.refine(v, b.intVal(n.lo, 0, math.MaxInt64))
}

// HugeInt passes an exact int from 0 to 2**128 - 1. Only HugeOperator sees the result.
func (b *builder) HugeInt(v *val) *val {
	g := b.g
	switch v = b.latest(v); {
	case v.isPending(object.IntType):
		return v
	case v.kind == intKind:
		if v.lo < 0 {
			b.guard(b.notNegative(b.raw(v)))
		}
		return b.hugeVal(huge{b.raw(v), g.Int(0)})
	case v.isConst:
		if lo, hi, fits := vm.HugeInt(v.known); fits {
			return b.hugeVal(huge{b.word(lo), b.word(hi)})
		}
		return b.miss()
	case !v.mayBe(&object.IntType.Root):
		return b.miss()
	}
	other, done := g.NewBlock(), g.NewBlock()
	small := g.Sub(v.boxed, b.word(object.IntBias))
	b.branchUnless(g.Compare(uop.BelowEq, small, g.Int(object.MaxSmallInt)), other)
	g.Jump(done)
	g.Start(other)
	results := g.CallGo(quiet(vm.HugeInt), v.boxed)
	b.guard(results[2])
	g.Jump(done)
	g.Start(done)
	return b.hugeVal(huge{g.Phi(done, uop.Int, small, results[0]), g.Phi(done, uop.Int, g.Int(0), results[1])})
}

func isZero(v *uop.Value) bool {
	n, ok := v.Const()
	return ok && n == 0
}

// HugeOperator is the site's operator, where the result is in range too.
func (b *builder) HugeOperator(left, right *val) *val {
	g, x, y := b.g, b.halves(left), b.halves(right)
	var r huge
	switch b.operator() {
	case bytecode.Add:
		r.lo = g.Add(x.lo, y.lo)
		high := g.Add(x.hi, y.hi)
		r.hi = g.Add(high, g.Compare(uop.Below, r.lo, x.lo))
		b.guard(g.Compare(uop.AboveEq, high, y.hi))
		b.guard(g.Compare(uop.Ne, high, g.Int(-1)))
	case bytecode.Sub:
		borrow, high := g.Compare(uop.Below, x.lo, y.lo), g.Sub(x.hi, y.hi)
		r = huge{g.Sub(x.lo, y.lo), g.Sub(high, borrow)}
		b.guard(g.Compare(uop.AboveEq, x.hi, y.hi))
		b.guard(g.Compare(uop.AboveEq, high, borrow))
	case bytecode.Mul:
		b.guard(g.IsZero(g.Or(x.hi, y.hi)))
		r = huge{g.Mul(x.lo, y.lo), g.MulHighUnsigned(x.lo, y.lo)}
	case bytecode.And:
		r = huge{g.And(x.lo, y.lo), g.And(x.hi, y.hi)}
		if mask, ok := y.lo.Const(); ok && mask >= 0 && isZero(y.hi) {
			return b.intVal(r.lo, 0, mask)
		}
	case bytecode.Or:
		r = huge{g.Or(x.lo, y.lo), g.Or(x.hi, y.hi)}
	case bytecode.Xor:
		r = huge{g.Xor(x.lo, y.lo), g.Xor(x.hi, y.hi)}
	case bytecode.Mod:
		return b.hugeRemainder(x, y)
	default:
		return b.hugeShift(x, y)
	}
	return b.hugeVal(r)
}

func (b *builder) hugeRemainder(x, y huge) *val {
	g := b.g
	modulus, known := y.lo.Const()
	if high, ok := y.hi.Const(); ok && high == 1 && isZero(y.lo) {
		return b.hugeVal(huge{x.lo, g.Int(0)})
	}
	b.guard(g.IsZero(y.hi))
	b.guard(y.lo)
	if known && modulus > 0 && modulus&(modulus-1) == 0 {
		return b.intVal(g.And(x.lo, g.Int(modulus-1)), 0, modulus-1)
	}
	remainder := g.CallGo(quiet(bits.Rem64), x.hi, x.lo, y.lo)[0]
	if known && modulus > 0 {
		return b.intVal(remainder, 0, modulus-1)
	}
	return b.hugeVal(huge{remainder, g.Int(0)})
}

func (b *builder) hugeShift(x, y huge) *val {
	g, count := b.g, y.lo
	b.guard(g.IsZero(y.hi))
	n, known := count.Const()
	if known && n == 64 && b.operator() == bytecode.RShift {
		return b.hugeVal(huge{x.hi, g.Int(0)})
	}
	b.guard(g.Compare(uop.Below, count, g.Int(64)))
	rest := g.Sub(g.Int(63), count) // a shift by 64 - count is made in two steps, since count may be 0
	if b.operator() == bytecode.LShift {
		b.guard(g.IsZero(x.hi))
		return b.hugeVal(huge{g.Shl(x.lo, count), g.Shr(g.Shr(x.lo, g.Int(1)), rest)})
	}
	if known && n > 0 && n < 64 && isZero(x.hi) {
		return b.intVal(g.Shr(x.lo, count), 0, int64(uint64(math.MaxUint64)>>n))
	}
	return b.hugeVal(huge{g.Or(g.Shr(x.lo, count), g.Shl(g.Shl(x.hi, g.Int(1)), rest)), g.Shr(x.hi, count)})
}
