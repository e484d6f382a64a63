package uop

// Type says where a value may be kept.
type Type uint8

const (
	Void Type = iota
	// Ptr is a word that the collector must see: an object pointer, an interior
	// pointer or a tagged number. Integer operations accept it and give an Int.
	Ptr
	// Int is 64 raw bits. An address typed Int keeps nothing alive.
	Int
	Float
)

func (t Type) String() string { return [...]string{"void", "ptr", "int", "float"}[t] }

// Width is the size of an integer in memory, and how it extends to 64 bits.
type Width uint8

const (
	W64 Width = iota
	U8
	S8
	U16
	S16
	U32
	S32
)

func (w Width) String() string {
	return [...]string{"w64", "u8", "s8", "u16", "s16", "u32", "s32"}[w]
}

// Bytes returns the size in memory.
func (w Width) Bytes() int64 { return [...]int64{8, 1, 1, 2, 2, 4, 4}[w] }

// Extend returns the low bits of n, extended to 64.
func (w Width) Extend(n int64) int64 {
	unused := 64 - 8*w.Bytes()
	if w == S8 || w == S16 || w == S32 {
		return n << unused >> unused
	}
	return int64(uint64(n) << unused >> unused)
}

// Class is an alias class: a store changes only what loads of its own class read.
// The front end numbers its classes from FirstClass to NumClasses-1.
type Class uint8

const (
	// Volatile accesses are all performed. A Volatile store changes no other class.
	Volatile Class = iota
	// Immutable memory does not change once it has been initialised, not even in a call.
	Immutable
	FirstClass
	NumClasses = 64
)

// Cond is a relation between two values. Flipping the low bit negates it.
type Cond uint8

const (
	Eq Cond = iota
	Ne
	Lt // signed
	Ge
	Le
	Gt
	Below // unsigned
	AboveEq
	BelowEq
	Above
	NoBits // a&b == 0
	AnyBits
	FEq // FEq, FLt and FLe are false of a NaN, and their negations true; swap operands for > and >=
	FNe
	FLt
	FNotLt
	FLe
	FNotLe
	Pending // Go wants the thread or the interrupt word is set; ignores its operands
	NotPending
)

func (c Cond) String() string {
	return [...]string{"eq", "ne", "lt", "ge", "le", "gt", "below", "aboveeq", "beloweq", "above", "nobits", "anybits",
		"feq", "fne", "flt", "fnotlt", "fle", "fnotle", "pending", "notpending"}[c]
}

// Not returns the opposite relation.
func (c Cond) Not() Cond { return c ^ 1 }

// IsFloat reports whether c compares floats.
func (c Cond) IsFloat() bool { return c >= FEq && c <= FNotLe }

// Swapped returns the integer relation that holds with the operands exchanged.
func (c Cond) Swapped() Cond {
	return [...]Cond{Eq, Ne, Gt, Le, Ge, Lt, Above, BelowEq, AboveEq, Below, NoBits, AnyBits}[c]
}

// Op is a micro-op. The comments give Args, and the fields of Value that matter.
type Op uint8

const (
	OpInvalid Op = iota

	// Floating values belong to no block, and are made again wherever they are used.
	OpConst   // Aux is the bits
	OpThread  // the thread's address + Aux
	OpArea    // the area's address + Aux
	OpAreaEnd // the address past the spill slots + Aux

	OpParam  // argument number Aux
	OpResult // result number Aux of the call that it follows
	OpPhi    // one for each predecessor

	OpAdd
	OpSub
	OpMul
	OpMulHigh
	OpMulHighUnsigned
	OpDiv
	OpRem
	OpAnd
	OpOr
	OpXor
	OpShl
	OpShr
	OpSar
	OpNeg
	OpNot
	OpExtend // x; Width
	OpCast   // x: the same bits under another type
	OpFAdd
	OpFSub
	OpFMul
	OpFDiv
	OpFSqrt
	OpFNeg
	OpFAbs
	OpFFloor
	OpIntToFloat
	OpFloatToInt
	OpCompare // a b; Cond
	OpSelect  // a b yes no; Cond

	OpLoad // base [index]; Scale, Aux, Width, Class

	// From here on an op has an effect, and stays even if its value is unused.
	OpAddChecked // a b; Exit
	OpSubChecked
	OpMulChecked
	OpStore // value base [index]; Scale, Aux, Width, Class
	OpStoreBarrier
	OpCallGo     // closure args...; Clobbers, Aux has a bit for each Ptr result
	OpCallNative // address area args...; Clobbers
	OpGuard      // a b; Cond, Exit
	OpGuardValid // Exit
	OpGuardRoom  // Exit; Aux is the offset of the limit in the thread
	OpKeepAlive  // x

	// Each block ends in one of these.
	OpJump
	OpBranch // a b; Cond; the first successor is taken if it holds
	OpReturn // three results
	OpExit   // Exit

	NumOps
)

var opNames = [NumOps]string{
	"invalid", "const", "thread", "area", "areaend", "param", "result", "phi",
	"add", "sub", "mul", "mulhigh", "mulhighunsigned", "div", "rem", "and", "or", "xor", "shl", "shr", "sar",
	"neg", "not", "extend", "cast", "fadd", "fsub", "fmul", "fdiv", "fsqrt", "fneg", "fabs", "ffloor",
	"inttofloat", "floattoint", "compare", "select", "load", "addchecked", "subchecked", "mulchecked",
	"store", "storebarrier", "callgo", "callnative", "guard", "guardvalid", "guardroom", "keepalive",
	"jump", "branch", "return", "exit",
}

func (op Op) String() string { return opNames[op] }

// IsFloating reports whether op is a constant or a fixed address.
func (op Op) IsFloating() bool { return op <= OpAreaEnd }

// IsPure reports whether op computes a function of its arguments alone.
func (op Op) IsPure() bool { return op >= OpAdd && op <= OpSelect }

// HasEffect reports whether op must run even if its value is unused.
func (op Op) HasEffect() bool { return op >= OpAddChecked }

// IsChecked reports whether op is arithmetic that exits on overflow.
func (op Op) IsChecked() bool { return op >= OpAddChecked && op <= OpMulChecked }

// IsStore reports whether op writes one location.
func (op Op) IsStore() bool { return op == OpStore || op == OpStoreBarrier }

// IsCall reports whether op destroys every register and lets the collector run.
func (op Op) IsCall() bool { return op == OpCallGo || op == OpCallNative }

// IsTerminator reports whether op ends a block.
func (op Op) IsTerminator() bool { return op >= OpJump && op <= OpExit }

// HasCond reports whether op compares its first two arguments.
func (op Op) HasCond() bool {
	return op == OpCompare || op == OpSelect || op == OpGuard || op == OpBranch
}

// IsCommutative reports whether op's two arguments may be exchanged.
func (op Op) IsCommutative() bool {
	const set = 1<<OpAdd | 1<<OpMul | 1<<OpMulHigh | 1<<OpMulHighUnsigned | 1<<OpAnd | 1<<OpOr | 1<<OpXor |
		1<<OpFAdd | 1<<OpFMul | 1<<OpAddChecked | 1<<OpMulChecked
	return uint64(set)>>op&1 != 0
}
