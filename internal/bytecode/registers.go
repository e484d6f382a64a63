package bytecode

import "math/bits"

// Registers returns the run of registers that an operand of the instruction covers. The run is empty
// if the operand is a constant or names no register.
func (in Instr) Registers(operand Operand) (first, count int) {
	first = in.Get(operand.Field)
	switch operand.Role {
	case RoleOut, RoleIn, RoleTmp:
		return first, int(operand.Fixed) + int(operand.PerC)*int(in.C) + int(operand.PerX)*int(in.X)
	case RoleCall:
		return first, 2 + int(in.X)
	case RoleParts:
		return first, bits.OnesCount8(in.X)
	case RoleValue:
		if first&ConstBit == 0 {
			return first, 1
		}
	case RoleSaved:
		if first != NoRegister {
			return first, 1
		}
	}
	return 0, 0
}
