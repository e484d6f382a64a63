package uop

import (
	"math"
	"math/bits"
)

// Holds reports whether the bits a and b are related by c, which is not Pending.
func (c Cond) Holds(a, b int64) bool {
	x, y := math.Float64frombits(uint64(a)), math.Float64frombits(uint64(b))
	var holds bool
	switch c &^ 1 {
	case Eq:
		holds = a == b
	case Lt:
		holds = a < b
	case Le:
		holds = a <= b
	case Below:
		holds = uint64(a) < uint64(b)
	case BelowEq:
		holds = uint64(a) <= uint64(b)
	case NoBits:
		holds = a&b == 0
	case FEq:
		holds = x == y
	case FLt:
		holds = x < y
	case FLe:
		holds = x <= y
	}
	return holds != (c&1 != 0)
}

// Compute applies an arithmetic op to the bits a and b. It fails on overflow in a
// checked op and on a division that would trap.
func Compute(op Op, a, b int64) (result int64, ok bool) {
	switch op {
	case OpAdd:
		return a + b, true
	case OpSub:
		return a - b, true
	case OpMul:
		return a * b, true
	case OpAddChecked:
		return a + b, (a+b > a) == (b > 0)
	case OpSubChecked:
		return a - b, (a-b < a) == (b > 0)
	case OpMulChecked:
		return a * b, mulHigh(a, b) == a*b>>63
	case OpMulHigh:
		return mulHigh(a, b), true
	case OpMulHighUnsigned:
		high, _ := bits.Mul64(uint64(a), uint64(b))
		return int64(high), true
	case OpDiv, OpRem:
		if b == 0 || a == math.MinInt64 && b == -1 {
			return 0, false
		}
		if op == OpDiv {
			return a / b, true
		}
		return a % b, true
	case OpAnd:
		return a & b, true
	case OpOr:
		return a | b, true
	case OpXor:
		return a ^ b, true
	case OpShl:
		return a << (b & 63), true
	case OpShr:
		return int64(uint64(a) >> (b & 63)), true
	case OpSar:
		return a >> (b & 63), true
	case OpNeg:
		return -a, true
	case OpNot:
		return ^a, true
	case OpCast:
		return a, true
	case OpFNeg:
		return a ^ math.MinInt64, true
	case OpFAbs:
		return a & math.MaxInt64, true
	}
	x, y := math.Float64frombits(uint64(a)), math.Float64frombits(uint64(b))
	switch op {
	case OpFAdd:
		x += y
	case OpFSub:
		x -= y
	case OpFMul:
		x *= y
	case OpFDiv:
		x /= y
	case OpFSqrt:
		x = math.Sqrt(x)
	case OpFFloor:
		x = math.Floor(x)
	case OpIntToFloat:
		x = float64(a)
	case OpFloatToInt:
		if x >= -0x1p63 && x < 0x1p63 {
			return int64(x), true
		}
		return math.MinInt64, true
	default:
		return 0, false
	}
	return int64(math.Float64bits(x)), true
}

func mulHigh(a, b int64) int64 {
	high, _ := bits.Mul64(uint64(a), uint64(b))
	return int64(high) - a>>63&b - b>>63&a
}

// isOffset reports whether n is small enough for a displacement, with room to add a
// frame's size. A larger constant is a tag and never makes an address of a pointer.
func isOffset(n int64) bool { return -1<<29 <= n && n <= 1<<29 }

// Simplify rewrites v in place to something cheaper and returns it, or returns an
// existing value that replaces it, or nil for a guard that always passes.
func (g *Graph) Simplify(v *Value) *Value {
	switch op := v.Op; {
	case op.HasCond():
		return g.simplifyConditional(v)
	case op == OpLoad || op.IsStore():
		g.simplifyAddress(v)
		return v
	case !op.IsPure() && !op.IsChecked():
		return v
	case op == OpCast:
		return g.simplifyCast(v)
	}
	for i, a := range v.Args {
		v.Args[i] = pointerOf(a)
	}
	a, b := v.Args[0], v.Args[len(v.Args)-1]
	if a.Op == OpConst && b.Op == OpConst {
		if v.Op == OpExtend {
			return g.Int(v.Width.Extend(a.Aux))
		}
		if n, ok := Compute(v.Op, a.Aux, b.Aux); ok {
			return g.float(OpConst, v.Type, n)
		}
		return v
	}
	if len(v.Args) == 1 {
		return g.simplifyUnary(v, a)
	}
	if a.Op == OpConst && v.Op.IsCommutative() {
		a, b = b, a
		v.setArgs(a, b)
	}
	switch {
	case b.Op == OpConst:
		return g.simplifyWithConstant(v, a, b.Aux)
	case a == b && (v.Op == OpSub || v.Op == OpXor):
		return g.Int(0)
	case a == b && (v.Op == OpAnd || v.Op == OpOr):
		return g.become(v, OpCast, a)
	}
	return v
}

// pointerOf undoes AsInt of a Ptr, which integer operations do not need.
func pointerOf(v *Value) *Value {
	if v.Op == OpCast && v.Type == Int && v.Args[0].Type == Ptr {
		return v.Args[0]
	}
	return v
}

// Bits looks through casts between Int and Ptr.
func (v *Value) Bits() *Value {
	if v.Op == OpCast && v.Type != Float && v.Args[0].Type != Float {
		return v.Args[0]
	}
	return v
}

// DerivesFromPointer reports whether v may be an address inside an object that one of
// its arguments keeps alive.
func (v *Value) DerivesFromPointer() bool {
	switch v.Op {
	case OpCast:
		return v.Type == Int && v.Args[0].Type == Ptr
	case OpAdd:
		a, b := v.Args[0], v.Args[1]
		return (a.Type == Ptr || b.Type == Ptr) && (b.Op != OpConst || b.Type == Ptr || isOffset(b.Aux))
	}
	return false
}

func (g *Graph) become(v *Value, op Op, args ...*Value) *Value {
	v.Op, v.Exit = op, nil
	v.setArgs(args...)
	return g.Simplify(v)
}

func (g *Graph) simplifyCast(v *Value) *Value {
	a := v.Args[0]
	switch {
	case a.Type == v.Type:
		return a
	case a.Op == OpConst:
		return g.float(OpConst, v.Type, a.Aux)
	case a.Op == OpCast:
		return g.become(v, OpCast, a.Args[0])
	case v.Type == Ptr && a.DerivesFromPointer():
		return g.become(v, OpAdd, a.Args[0], a.Args[1])
	}
	return v
}

func (g *Graph) simplifyUnary(v, a *Value) *Value {
	switch {
	case v.Op == OpExtend && (v.Width == W64 || (a.Op == OpLoad || a.Op == OpExtend) && a.Width == v.Width):
		return g.become(v, OpCast, a)
	case v.Op == a.Op && (v.Op == OpNeg || v.Op == OpNot || v.Op == OpFNeg):
		return g.become(v, OpCast, a.Args[0])
	}
	return v
}

func (g *Graph) simplifyWithConstant(v, a *Value, n int64) *Value {
	identity := false
	switch v.Op {
	case OpAdd:
		return g.simplifyOffset(v, a, n)
	case OpSub:
		return g.become(v, OpAdd, a, g.Int(-n))
	case OpMul:
		if n == 0 {
			return g.Int(0)
		}
		if n&(n-1) == 0 {
			return g.become(v, OpShl, a, g.Int(int64(bits.TrailingZeros64(uint64(n)))))
		}
	case OpAnd:
		if n == 0 {
			return g.Int(0)
		}
		if n == math.MaxUint32 {
			v.Width = U32
			return g.become(v, OpExtend, a)
		}
		identity = n == -1
	case OpOr, OpXor, OpAddChecked, OpSubChecked:
		identity = n == 0
	case OpShl, OpShr, OpSar:
		identity = n&63 == 0
		v.Args[1] = g.Int(n & 63)
	case OpDiv, OpMulChecked:
		identity = n == 1
	case OpFDiv:
		// The reciprocal of a power of two is exact.
		if exponent := n >> 52 & 0x7ff; n<<12 == 0 && exponent > 1 && exponent < 0x7fd {
			return g.become(v, OpFMul, a, g.Float(1/math.Float64frombits(uint64(n))))
		}
	}
	if identity {
		return g.become(v, OpCast, a)
	}
	return v
}

// simplifyOffset simplifies v = a + n.
func (g *Graph) simplifyOffset(v, a *Value, n int64) *Value {
	if n == 0 {
		return g.become(v, OpCast, a)
	}
	if a.Op.IsFloating() && v.Type == Int && isOffset(n) && isOffset(a.Aux+n) {
		return g.float(a.Op, Int, a.Aux+n)
	}
	if !isOffset(n) {
		a = a.Bits() // a tagged number: there is no object to keep alive
	}
	x, m, ok := constantSum(a)
	if !ok {
		return v
	}
	if isOffset(m+n) && (a.Type == Int || x.Type == Ptr) {
		return g.become(v, OpAdd, x, g.Int(m+n))
	}
	// Untagging, adding a little and tagging again is only adding.
	if y, k, ok := constantSum(x); ok && !isOffset(n) && isOffset(k+m+n) {
		return g.become(v, OpAdd, y, g.Int(k+m+n))
	}
	return v
}

// constantSum matches v = x + n.
func constantSum(v *Value) (x *Value, n int64, ok bool) {
	if v.Op != OpAdd || v.Args[1].Op != OpConst {
		return nil, 0, false
	}
	return v.Args[0], v.Args[1].Aux, true
}

func (g *Graph) simplifyAddress(v *Value) {
	base, index := v.Address()
	displace := func(n int64, scale uint8) bool {
		if !isOffset(n) || !isOffset(v.Aux+n<<scale) {
			return false
		}
		v.Aux += n << scale
		return true
	}
	for {
		base = pointerOf(base)
		if x, n, ok := constantSum(base); ok && (base.Type == Int || x.Type == Ptr) && displace(n, 0) {
			base = x
		} else if base.Op == OpAdd && index == nil && base.Type == Int {
			base, index = base.Args[0], base.Args[1]
		} else if base.Op.IsFloating() && base.Op != OpConst && base.Aux != 0 && displace(base.Aux, 0) {
			base = g.float(base.Op, Int, 0)
		} else if index == nil {
			break
		} else if index.Op == OpConst && displace(index.Aux, v.Scale) {
			index, v.Scale = nil, 0
		} else if x, n, ok := constantSum(index); ok && index.Type == Int && displace(n, v.Scale) {
			index = x
		} else if index.Op == OpShl && index.Args[1].Op == OpConst && index.Args[1].Aux <= int64(3-v.Scale) {
			index, v.Scale = index.Args[0], v.Scale+uint8(index.Args[1].Aux)
		} else {
			break
		}
	}
	v.Args = v.Args[:1]
	if v.Op == OpLoad {
		v.Args = v.Args[:0]
	}
	v.Args = append(v.Args, base)
	if index != nil {
		v.Args = append(v.Args, index)
	}
}

func (g *Graph) simplifyConditional(v *Value) *Value {
	a, b := v.Args[0], v.Args[1]
	for v.Cond < FEq {
		a, b = pointerOf(a), pointerOf(b)
		if a.Op == OpConst && b.Op != OpConst {
			a, b, v.Cond = b, a, v.Cond.Swapped()
		}
		if v.Cond > Ne || b.Op != OpConst || b.Aux != 0 {
			break
		}
		negate := v.Cond ^ Ne
		if a.Op == OpCompare {
			a, b, v.Cond = a.Args[0], a.Args[1], a.Cond^negate
		} else if a.Op == OpAnd {
			a, b, v.Cond = a.Args[0], a.Args[1], AnyBits^negate
		} else {
			break
		}
	}
	v.Args[0], v.Args[1] = a, b
	if holds, known := v.Decided(); known {
		return g.Decide(v, holds)
	}
	if v.Op == OpSelect && v.Args[2] == v.Args[3] {
		return v.Args[2]
	}
	return v
}

// Decided reports the outcome of v's condition, if its operands alone settle it.
func (v *Value) Decided() (holds, known bool) {
	a, b := v.Args[0], v.Args[1]
	switch {
	case v.Cond >= Pending:
	case a.Op == OpConst && b.Op == OpConst:
		return v.Cond.Holds(a.Aux, b.Aux), true
	case a == b && v.Cond < NoBits:
		return v.Cond.Holds(0, 0), true
	}
	return false, false
}

// Decide is Simplify for an op whose condition has a known outcome.
func (g *Graph) Decide(v *Value, holds bool) *Value {
	switch {
	case v.Op == OpCompare && holds:
		return g.Int(1)
	case v.Op == OpCompare:
		return g.Int(0)
	case v.Op == OpSelect && holds:
		return v.Args[2]
	case v.Op == OpSelect:
		return v.Args[3]
	case v.Op == OpGuard && holds:
		return nil
	}
	v.Cond = Ne
	if holds {
		v.Cond = Eq
	}
	v.setArgs(g.Int(0), g.Int(0))
	return v
}
