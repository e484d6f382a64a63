package bytecode

import (
	"errors"
	"math/bits"
)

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

// Renumber moves each register r of the instructions and handlers to moved[r], in place. It fails if
// one that is in use has a negative entry or none, or if a run of registers would be broken up.
func (c *Code) Renumber(moved []int) error {
	errMissing := errors.New("the instructions use a variable that is missing")
	for pc := range c.Instrs {
		in := &c.Instrs[pc]
		if int(in.Op) >= len(infos) {
			return ErrDamaged
		}
		for _, operand := range in.Op.Info().Operands {
			first, count := in.Registers(operand)
			for i := range count {
				if first+i >= len(moved) || moved[first] < 0 || moved[first+i] != moved[first]+i {
					return errMissing
				}
			}
			if count > 0 {
				in.Set(operand.Field, moved[first])
			}
		}
	}
	for i := range c.Handlers {
		h := &c.Handlers[i]
		if int(h.Register) >= len(moved) || moved[h.Register] < 0 {
			return errMissing
		}
		h.Register = uint16(moved[h.Register])
	}
	return nil
}
