package bytecode

// BinaryOp is an arithmetic or bitwise operator.
type BinaryOp uint8

// The binary operators. DivMod has no syntax.
const (
	Add BinaryOp = iota
	Sub
	Mul
	MatMul
	TrueDiv
	FloorDiv
	Mod
	Pow
	LShift
	RShift
	And
	Or
	Xor
	DivMod
	NumBinaryOps

	// InPlace is added to the operator of an augmented assignment.
	InPlace BinaryOp = 16
)

func (op BinaryOp) String() string {
	symbol := [...]string{"+", "-", "*", "@", "/", "//", "%", "**", "<<", ">>", "&", "|", "^", "divmod()"}[op&^InPlace]
	if op&InPlace != 0 {
		return symbol + "="
	}
	return symbol
}

// UnaryOp is an operator with one operand.
type UnaryOp uint8

// The unary operators. Abs has no syntax.
const (
	Neg UnaryOp = iota
	Pos
	Invert
	Abs
	NumUnaryOps
)

func (op UnaryOp) String() string { return [...]string{"-", "+", "~", "abs()"}[op] }

// CompareOp is a rich comparison.
type CompareOp uint8

// The comparisons.
const (
	Lt CompareOp = iota
	Le
	Eq
	Ne
	Gt
	Ge
	NumCompareOps

	// WhenTrue is added to the operator of a JumpIfCompare that jumps when the comparison holds.
	WhenTrue CompareOp = 8
)

func (op CompareOp) String() string {
	return [...]string{"<", "<=", "==", "!=", ">", ">="}[op&^WhenTrue]
}

// Swapped returns the comparison that gives the same answer with its operands exchanged.
func (op CompareOp) Swapped() CompareOp { return [...]CompareOp{Gt, Ge, Eq, Ne, Lt, Le}[op] }

// Holds reports whether the comparison is true of operands whose order is negative, zero or positive.
func (op CompareOp) Holds(order int) bool {
	bit := 1
	if order < 0 {
		bit = 0
	} else if order > 0 {
		bit = 2
	}
	// Three bits for each operator: less, equal, greater.
	return 0b110_100_101_010_011_001>>(3*int(op)+bit)&1 != 0
}

// The Specials that LoadSpecial finds.
const (
	SpecialEnter = iota
	SpecialExit
	SpecialAsyncEnter
	SpecialAsyncExit
)

// The FunctionParts that MakeFunction takes.
const (
	PartDefaults   = 1 << iota // a tuple
	PartKwDefaults             // a dict
	PartAnnotate               // a function
	PartClosure                // a tuple of cells
)
