// Package bytecode defines taipan's register bytecode: instructions, the code format, and the
// verifier and disassembler. The instructions are declared in internal/gen/instructions.
package bytecode

//go:generate go run ../gen/instructions

// Op is an opcode.
type Op uint8

// Instr is one three-address instruction.
type Instr struct {
	Op      Op
	X       uint8
	A, B, C uint16
}

const (
	// ConstBit marks a value operand as an index into the constants. Without it, it is a register.
	ConstBit = 0x8000
	// NoRegister fills a RoleSaved operand that names no register.
	NoRegister = 0x7FFF
	// MaxRegisters bounds a frame.
	MaxRegisters = NoRegister
)

// BC returns the 32-bit field.
func (in Instr) BC() int { return int(in.B) | int(in.C)<<16 }

// CX returns the 24-bit field.
func (in Instr) CX() int { return int(in.C) | int(in.X)<<16 }

// Field names a part of an instruction.
type Field uint8

// The fields.
const (
	FieldA Field = iota
	FieldB
	FieldC
	FieldX
	FieldBC
	FieldCX
)

// Get returns a field of the instruction.
func (in Instr) Get(field Field) int {
	switch field {
	case FieldA:
		return int(in.A)
	case FieldB:
		return int(in.B)
	case FieldC:
		return int(in.C)
	case FieldX:
		return int(in.X)
	case FieldBC:
		return in.BC()
	}
	return in.CX()
}

// Set changes a field of the instruction.
func (in *Instr) Set(field Field, n int) {
	switch field {
	case FieldA:
		in.A = uint16(n)
	case FieldB:
		in.B = uint16(n)
	case FieldC:
		in.C = uint16(n)
	case FieldX:
		in.X = uint8(n)
	case FieldBC:
		in.B, in.C = uint16(n), uint16(n>>16)
	case FieldCX:
		in.C, in.X = uint16(n), uint8(n>>16)
	}
}

// Role says what an operand means.
type Role uint8

// The roles.
const (
	RoleOut       Role = iota // registers that are written
	RoleIn                    // registers that are read
	RoleTmp                   // registers that are read and may be overwritten
	RoleValue                 // a register or, with ConstBit, a constant
	RoleCall                  // the callee, a spare register that may be overwritten, and X arguments
	RoleParts                 // one register for each bit set in X
	RoleSaved                 // RoleTmp, or NoRegister
	RoleConst                 // an index into Consts
	RoleName                  // an index into Names
	RoleJump                  // a distance forward
	RoleLoop                  // a distance backward
	RoleNumber                // a count or a flag
	RoleSense                 // 1 for true, 0 for false
	RoleBinary                // a BinaryOp
	RoleUnary                 // a UnaryOp
	RoleCompare               // a CompareOp
	RoleIntrinsic             // an IntrinsicID
)

// Operand describes one operand. It spans Fixed + PerC*C + PerX*X registers.
type Operand struct {
	Field             Field
	Role              Role
	Fixed, PerC, PerX uint8
}

// Info describes an opcode.
type Info struct {
	Name     string
	Family   Op   // the generic instruction that this one specialises, or itself
	Pure     bool // it never raises or runs Python code
	Ends     bool // it never falls through
	Operands []Operand
}

// Info describes the opcode.
func (op Op) Info() *Info { return &infos[op] }

func (op Op) String() string { return infos[op].Name }

// Target returns where the instruction at pc may jump to.
func (in Instr) Target(pc int) (target int, jumps bool) {
	for _, operand := range in.Op.Info().Operands {
		switch operand.Role {
		case RoleJump:
			return pc + 1 + in.Get(operand.Field), true
		case RoleLoop:
			return pc + 1 - in.Get(operand.Field), true
		}
	}
	return 0, false
}
