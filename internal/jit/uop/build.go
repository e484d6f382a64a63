package uop

import (
	"math/bits"

	"github.com/taipan-py/taipan/internal/jit/bridge"
)

func (g *Graph) integer(op Op, args ...*Value) *Value {
	for _, a := range args {
		require(a.Type == Int || a.Type == Ptr, "an integer operation has another operand")
	}
	return g.emit(g.value(op, Int, args...))
}

func (g *Graph) real(op Op, t Type, args ...*Value) *Value {
	for _, a := range args {
		require(a.Type == Float, "a float operation has another operand")
	}
	return g.emit(g.value(op, t, args...))
}

// Integer arithmetic wraps around. Shifts take their count modulo 64; Shr is
// logical and Sar arithmetic. Not inverts every bit.

func (g *Graph) Add(a, b *Value) *Value             { return g.integer(OpAdd, a, b) }
func (g *Graph) Sub(a, b *Value) *Value             { return g.integer(OpSub, a, b) }
func (g *Graph) Mul(a, b *Value) *Value             { return g.integer(OpMul, a, b) }
func (g *Graph) MulHigh(a, b *Value) *Value         { return g.integer(OpMulHigh, a, b) }
func (g *Graph) MulHighUnsigned(a, b *Value) *Value { return g.integer(OpMulHighUnsigned, a, b) }
func (g *Graph) And(a, b *Value) *Value             { return g.integer(OpAnd, a, b) }
func (g *Graph) Or(a, b *Value) *Value              { return g.integer(OpOr, a, b) }
func (g *Graph) Xor(a, b *Value) *Value             { return g.integer(OpXor, a, b) }
func (g *Graph) Shl(a, b *Value) *Value             { return g.integer(OpShl, a, b) }
func (g *Graph) Shr(a, b *Value) *Value             { return g.integer(OpShr, a, b) }
func (g *Graph) Sar(a, b *Value) *Value             { return g.integer(OpSar, a, b) }
func (g *Graph) Neg(a *Value) *Value                { return g.integer(OpNeg, a) }
func (g *Graph) Not(a *Value) *Value                { return g.integer(OpNot, a) }

// Checked arithmetic takes the exit if the signed result does not fit 64 bits.

func (g *Graph) AddChecked(a, b *Value, e *Exit) *Value { return g.checked(OpAddChecked, a, b, e) }
func (g *Graph) SubChecked(a, b *Value, e *Exit) *Value { return g.checked(OpSubChecked, a, b, e) }
func (g *Graph) MulChecked(a, b *Value, e *Exit) *Value { return g.checked(OpMulChecked, a, b, e) }

func (g *Graph) checked(op Op, a, b *Value, e *Exit) *Value {
	require(a.Type != Float && b.Type != Float, "an integer operation has another operand")
	v := g.value(op, Int, a, b)
	v.Exit = e
	return g.emit(v)
}

// Div divides, rounding towards zero. In all four divisions the caller has ruled out
// a zero divisor and MinInt64 / -1, either of which kills the process.
func (g *Graph) Div(a, b *Value) *Value {
	if d, ok := b.Const(); ok && d > 1 {
		sign := g.Sar(a, g.Int(63))
		magnitude := g.Sub(g.Xor(a, sign), sign)
		return g.Sub(g.Xor(g.divideMagnitude(magnitude, uint64(d)), sign), sign)
	}
	return g.integer(OpDiv, a, b)
}

// Rem is the remainder of Div, with the sign of a.
func (g *Graph) Rem(a, b *Value) *Value {
	if d, ok := b.Const(); ok && d > 0 {
		return g.Sub(a, g.Mul(g.Div(a, b), b))
	}
	return g.integer(OpRem, a, b)
}

// FloorDiv divides, rounding down.
func (g *Graph) FloorDiv(a, b *Value) *Value {
	if d, ok := b.Const(); ok && d > 0 {
		if d&(d-1) == 0 {
			return g.Sar(a, g.Int(int64(bits.TrailingZeros64(uint64(d)))))
		}
		sign := g.Sar(a, g.Int(63))
		return g.Xor(g.divideMagnitude(g.Xor(a, sign), uint64(d)), sign)
	}
	q := g.Div(a, b)
	return g.Add(q, g.roundedUp(g.Sub(a, g.Mul(q, b)), b))
}

// FloorMod is the remainder of FloorDiv, with the sign of b.
func (g *Graph) FloorMod(a, b *Value) *Value {
	if d, ok := b.Const(); ok && d > 0 {
		if d&(d-1) == 0 {
			return g.And(a, g.Int(d-1))
		}
		return g.Sub(a, g.Mul(g.FloorDiv(a, b), b))
	}
	r := g.Rem(a, b)
	return g.Add(r, g.And(g.roundedUp(r, b), b))
}

// roundedUp is -1 if a division by b that left the remainder r rounded up, else 0.
func (g *Graph) roundedUp(r, b *Value) *Value {
	return g.Select(r, g.Sar(g.Xor(r, b), g.Int(63)), g.AsInt(r))
}

// divideMagnitude divides n, at most 2^63, by multiplying with d's reciprocal, rounded up.
func (g *Graph) divideMagnitude(n *Value, d uint64) *Value {
	log := bits.Len64(d - 1)
	if d&(d-1) == 0 {
		return g.Shr(n, g.Int(int64(log)))
	}
	reciprocal, _ := bits.Div64(1<<(log-1), 0, d)
	return g.Shr(g.MulHighUnsigned(n, g.Int(int64(reciprocal+1))), g.Int(int64(log-1)))
}

// Extend extends the low bits of a to 64.
func (g *Graph) Extend(w Width, a *Value) *Value {
	v := g.value(OpExtend, Int, a)
	v.Width = w
	return g.emit(v)
}

func (g *Graph) FAdd(a, b *Value) *Value { return g.real(OpFAdd, Float, a, b) }
func (g *Graph) FSub(a, b *Value) *Value { return g.real(OpFSub, Float, a, b) }
func (g *Graph) FMul(a, b *Value) *Value { return g.real(OpFMul, Float, a, b) }
func (g *Graph) FDiv(a, b *Value) *Value { return g.real(OpFDiv, Float, a, b) }
func (g *Graph) FSqrt(a *Value) *Value   { return g.real(OpFSqrt, Float, a) }
func (g *Graph) FNeg(a *Value) *Value    { return g.real(OpFNeg, Float, a) }
func (g *Graph) FAbs(a *Value) *Value    { return g.real(OpFAbs, Float, a) }
func (g *Graph) FFloor(a *Value) *Value  { return g.real(OpFFloor, Float, a) }

// FloatToInt truncates. A NaN or a float out of range gives MinInt64.
func (g *Graph) FloatToInt(a *Value) *Value { return g.real(OpFloatToInt, Int, a) }

// IntToFloat rounds a signed integer to the nearest float.
func (g *Graph) IntToFloat(a *Value) *Value {
	require(a.Type != Float, "an integer operation has another operand")
	return g.emit(g.value(OpIntToFloat, Float, a))
}

// AsInt, AsPtr and AsFloat give the same bits another type. AsPtr comes after the
// guard that makes the word fit for the collector to see. AsPtr(Add(p, n)) is an
// interior pointer, which keeps p's object alive.

func (g *Graph) AsInt(a *Value) *Value   { return g.cast(Int, a) }
func (g *Graph) AsPtr(a *Value) *Value   { return g.cast(Ptr, a) }
func (g *Graph) AsFloat(a *Value) *Value { return g.cast(Float, a) }

func (g *Graph) cast(t Type, a *Value) *Value {
	if a.Type == t {
		return a
	}
	return g.emit(g.value(OpCast, t, a))
}

// Compare is the Int 1 if a and b are related by c, else 0. Wherever a condition is
// asked for, any Int or Ptr will do and means "not zero", and a Compare costs nothing extra.
func (g *Graph) Compare(c Cond, a, b *Value) *Value {
	require((a.Type == Float) == c.IsFloat() && (b.Type == Float) == c.IsFloat(), "a comparison has the wrong operands")
	v := g.value(OpCompare, Int, a, b)
	v.Cond = c
	return g.emit(v)
}

// IsZero negates a condition.
func (g *Graph) IsZero(cond *Value) *Value { return g.Compare(Eq, cond, g.Int(0)) }

// conditional makes an op that tests cond. Simplify fuses a comparison into it.
func (g *Graph) conditional(op Op, t Type, cond *Value) *Value {
	require(cond.Type != Float, "a condition is a float")
	v := g.value(op, t, cond, g.Int(0))
	v.Cond = Ne
	return v
}

// Select is yes if cond holds, else no.
func (g *Graph) Select(cond, yes, no *Value) *Value {
	require(yes.Type == no.Type && cond.Type != Float, "a select has the wrong operands")
	v := g.value(OpSelect, yes.Type, cond, g.Int(0), yes, no)
	v.Cond = Ne
	return g.emit(v)
}

// Mem is the location Base + Index<<Scale + Offset.
type Mem struct {
	Base, Index *Value // Index may be nil
	Scale       uint8  // 0 to 3
	Offset      int32
	Class       Class
	Width       Width // other than W64 for Int only
}

// At is the word at base + offset.
func At(base *Value, offset uintptr, c Class) Mem {
	return Mem{Base: base, Offset: int32(offset), Class: c}
}

// Element is the word at base + offset + 8*index.
func Element(base *Value, offset uintptr, index *Value, c Class) Mem {
	return Mem{Base: base, Index: index, Scale: 3, Offset: int32(offset), Class: c}
}

// Sized returns m with another width.
func (m Mem) Sized(w Width) Mem {
	m.Width = w
	return m
}

// Load reads m. An unused load is dropped.
func (g *Graph) Load(t Type, m Mem) *Value {
	require(m.Width == W64 || t == Int, "a narrow load is not an Int")
	return g.access(g.value(OpLoad, t), m)
}

// Store writes x with no write barrier: to memory without pointers, or to this
// thread's frame stack.
func (g *Graph) Store(m Mem, x *Value) {
	require(m.Width == W64 || x.Type != Float, "a narrow store of a float")
	g.access(g.value(OpStore, Void, x), m)
}

// StoreBarrier writes x to any other word that the collector scans. It is not a call.
func (g *Graph) StoreBarrier(m Mem, x *Value) {
	require(m.Width == W64 && x.Type != Float, "a barrier on what is no pointer")
	g.access(g.value(OpStoreBarrier, Void, x), m)
}

func (g *Graph) access(v *Value, m Mem) *Value {
	require(m.Scale <= 3 && m.Class < NumClasses, "a bad scale or class")
	v.Args = append(v.Args, m.Base)
	if m.Index != nil {
		v.Args, v.Scale = append(v.Args, m.Index), m.Scale
	}
	v.Aux, v.Class, v.Width = int64(m.Offset), m.Class, m.Width
	return g.emit(v)
}

// KeepAlive keeps the Ptr x visible to the collector up to this point.
func (g *Graph) KeepAlive(x *Value) { g.place(g.value(OpKeepAlive, Void, x)) }

// Guard takes the exit unless cond holds.
func (g *Graph) Guard(cond *Value, e *Exit) {
	v := g.conditional(OpGuard, Void, cond)
	v.Exit = e
	g.emit(v)
}

// GuardValid does nothing until [bridge.Code.Invalidate], and then takes the exit.
func (g *Graph) GuardValid(e *Exit) { g.place(g.value(OpGuardValid, Void)).Exit = e }

// GuardRoom takes the exit if the native stack is nearly full, or if AreaEnd plus the
// headroom is above the address stored at limitOffset in the thread. It is a function's
// first operation, for any other may write to a spill slot.
func (g *Graph) GuardRoom(limitOffset uintptr, e *Exit) {
	require(len(g.Blocks) == 1 && len(g.current.Values) == len(g.params), "GuardRoom is not first")
	v := g.place(g.value(OpGuardRoom, Void))
	v.Aux, v.Exit = int64(limitOffset), e
}

// Poll belongs in every loop and every recursion. It takes the exit if the thread's
// interrupt word is set. If Go wants the thread, it yields, out of line, and then acts
// as GuardValid. Loads may be reused across it.
func (g *Graph) Poll(e *Exit) {
	slow, done := g.NewBlock(), g.NewBlock()
	slow.Cold = true
	g.terminate(g.pending(OpBranch, Pending), slow, done)
	g.Start(slow)
	g.Guard(g.IsZero(g.Load(Int, At(g.Thread(), bridge.InterruptOffset, Volatile).Sized(U32))), e)
	g.CallGo(yield())
	g.GuardValid(e)
	g.Jump(done)
	g.Start(done)
}

// PollAndLeave is Poll for a loop that may be waiting for another thread's store: it
// takes the exit when Go wants the thread too, which is at least every 10 to 20 ms.
func (g *Graph) PollAndLeave(e *Exit) { g.place(g.pending(OpGuard, NotPending)).Exit = e }

func (g *Graph) pending(op Op, c Cond) *Value {
	v := g.value(op, Void, g.Int(0), g.Int(0))
	v.Cond = c
	return v
}

// Jump ends the block with an edge to another.
func (g *Graph) Jump(to *Block) { g.terminate(g.value(OpJump, Void), to) }

// Branch ends the block with edges to two different blocks, even if cond is constant.
func (g *Graph) Branch(cond *Value, yes, no *Block) {
	require(yes != no, "a branch has one target twice")
	g.terminate(g.Simplify(g.conditional(OpBranch, Void, cond)), yes, no)
}

// Return ends the block by returning up to three words; the rest are zero.
func (g *Graph) Return(results ...*Value) {
	zero := g.Ptr(nil)
	v := g.value(OpReturn, Void, zero, zero, zero)
	for i, r := range results {
		require(r.Type != Float, "a float is returned")
		v.Args[i] = r
	}
	g.terminate(v)
}

// Leave ends the block by taking an exit.
func (g *Graph) Leave(e *Exit) {
	v := g.value(OpExit, Void)
	v.Exit = e
	g.terminate(v)
}

func (g *Graph) terminate(v *Value, succs ...*Block) {
	b := g.place(v).Block
	for _, s := range succs {
		require(s.ID != 0, "an edge leads to the entry block")
		b.Succs, s.Preds = append(b.Succs, s), append(s.Preds, b)
	}
	g.current = nil
}
