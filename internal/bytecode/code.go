package bytecode

// Code is a compiled body. It is immutable, and holds no Python objects, so interpreters can share it.
//
// Its registers are its variables, then temporaries. The variables are in CPython's order: the
// parameters (positional, keyword-only, *args, **kwargs), other locals, other cells, free variables.
// On entry the parameters are bound, other variables are unbound, and temporaries hold anything.
//
// Instructions lie in source order, handlers included. A loop is the run of instructions from the
// target of a Loop to the last Loop with that target. Loops nest, and are entered only at the top.
type Code struct {
	Name, QualName, Filename string
	FirstLine                int
	Flags                    Flags

	ArgCount, PosOnlyCount, KwOnlyCount int // ArgCount includes the positional-only parameters
	Variables                           []Variable
	NumRegisters                        int

	Instrs    []Instr
	Consts    []any // constant.Value or *Code; with HasDocstring, the first is the docstring
	Names     []string
	Handlers  []Handler  // in order, and disjoint
	Positions []Position // one for each instruction

	encoded *encodedBody // where Load finds the five fields above, if the code came from Decode
}

// Variable is a named register.
type Variable struct {
	Name string
	Kind VariableKind
}

// VariableKind is a set of properties of a variable.
type VariableKind uint8

// The properties of variables.
const (
	Local  VariableKind = 1 << iota // listed in co_varnames
	Cell                            // listed in co_cellvars; Enter puts its value in a new cell
	Free                            // listed in co_freevars; Enter copies its cell from the closure
	Hidden                          // belongs to a comprehension inlined in a module or class body
)

// Handler sends an exception raised in [Start, End) to Target, with the exception in Register.
type Handler struct {
	Start, End, Target uint32
	Register           uint16
}

// Position is a range of source. Columns count UTF-8 bytes, and -1 is unknown.
type Position struct {
	Line, EndLine, Col, EndCol int32
}

// Flags are the bits of co_flags.
type Flags uint32

// The flags, with CPython's values.
const (
	Optimized         Flags = 0x1
	NewLocals         Flags = 0x2
	VarArgs           Flags = 0x4
	VarKeywords       Flags = 0x8
	Nested            Flags = 0x10
	Generator         Flags = 0x20
	Coroutine         Flags = 0x80
	IterableCoroutine Flags = 0x100
	AsyncGenerator    Flags = 0x200
	FutureAnnotations Flags = 0x1000000
	HasDocstring      Flags = 0x4000000
	Method            Flags = 0x8000000

	// Suspends covers the code whose call makes a generator of some kind.
	Suspends = Generator | Coroutine | AsyncGenerator
)

// NumParams counts the parameters, *args and **kwargs included.
func (c *Code) NumParams() int {
	n := c.ArgCount + c.KwOnlyCount
	if c.Flags&VarArgs != 0 {
		n++
	}
	if c.Flags&VarKeywords != 0 {
		n++
	}
	return n
}

// HandlerAt returns the handler that covers pc, or nil.
func (c *Code) HandlerAt(pc int) *Handler {
	lo, hi := 0, len(c.Handlers)
	for lo < hi {
		mid := (lo + hi) / 2
		switch h := &c.Handlers[mid]; {
		case pc < int(h.Start):
			hi = mid
		case pc >= int(h.End):
			lo = mid + 1
		default:
			return h
		}
	}
	return nil
}
