package bytecode

import (
	"errors"
	"fmt"
	"slices"

	"github.com/taipan-py/taipan/internal/constant"
)

// Verify checks that code, and the code within it, is as Code describes: operands are in range,
// jumps and handlers lead forward, loops nest, and no temporary is read before it is written.
func Verify(code *Code) error {
	if err := code.Load(); err != nil {
		return err
	}
	if err := code.CheckOperands(); err != nil {
		return err
	}
	if err := checkLoops(code); err != nil {
		return fmt.Errorf("%s: %w", code.QualName, err)
	}
	live := Liveness(code)
	for r := len(code.Variables); r < code.NumRegisters; r++ {
		if live.Live(0, r) {
			return fmt.Errorf("%s: register %d may be read before it is written", code.QualName, r)
		}
	}
	for _, c := range code.Consts {
		if inner, ok := c.(*Code); ok {
			if err := Verify(inner); err != nil {
				return err
			}
		}
	}
	return nil
}

// CheckOperands is the quick part of Verify: every index and distance in this one body is in range.
func (c *Code) CheckOperands() error {
	if err := c.checkTables(); err != nil {
		return fmt.Errorf("%s: %w", c.QualName, err)
	}
	for pc, in := range c.Instrs {
		if !c.validInstruction(pc, in) {
			return fmt.Errorf("%s: malformed instruction at %d", c.QualName, pc)
		}
	}
	return nil
}

func (c *Code) checkHeader() error {
	if c.PosOnlyCount < 0 || c.KwOnlyCount < 0 || c.PosOnlyCount > c.ArgCount || c.NumParams() > len(c.Variables) {
		return errors.New("the parameters do not fit the variables")
	}
	if len(c.Variables) > c.NumRegisters || c.NumRegisters > MaxRegisters {
		return errors.New("wrong number of registers")
	}
	free := false
	for r, v := range c.Variables {
		if free && v.Kind != Free || v.Kind&Free != 0 && (v.Kind != Free || r < c.NumParams()) {
			return errors.New("the free variables are not last")
		}
		free = v.Kind == Free
	}
	return nil
}

func (c *Code) checkTables() error {
	if err := c.checkHeader(); err != nil {
		return err
	}
	n := len(c.Instrs)
	if n == 0 || c.Instrs[0].Op != Enter || int(c.Instrs[n-1].Op) >= len(infos) || !c.Instrs[n-1].Op.Info().Ends {
		return errors.New("the instructions do not start or end properly")
	}
	if len(c.Positions) != n {
		return errors.New("wrong number of positions")
	}
	end := uint32(0)
	for _, h := range c.Handlers {
		if h.Start < end || h.End <= h.Start || h.Target < h.End || int(h.Target) >= n || int(h.Register) >= c.NumRegisters {
			return fmt.Errorf("malformed handler at %d", h.Start)
		}
		end = h.End
	}
	return nil
}

func (c *Code) validInstruction(pc int, in Instr) bool {
	if int(in.Op) >= len(infos) || in.Op.Info().Family != in.Op {
		return false
	}
	for _, operand := range in.Op.Info().Operands {
		if !c.validOperand(pc, in, operand) {
			return false
		}
	}
	is := func(register uint16, kind VariableKind) bool {
		return int(register) < len(c.Variables) && c.Variables[register].Kind&kind != 0
	}
	switch in.Op {
	case Enter:
		return pc == 0
	case CheckBound:
		return is(in.A, Local)
	case LoadCell, StoreCell, DeleteCell:
		return is(in.B, Cell|Free)
	case LoadFromDictOrCell:
		return is(in.C, Cell|Free)
	case LoadSpecial:
		return in.X <= SpecialAsyncExit
	case Yield, YieldFrom:
		return c.Flags&Suspends != 0
	case CallKw, CallMethodKw:
		names, ok := c.Consts[in.C].(constant.Tuple)
		return ok && len(names) <= int(in.X) && !slices.ContainsFunc(names, func(name any) bool {
			_, isString := name.(string)
			return !isString
		})
	case Intrinsic:
		return IntrinsicID(in.X).Arity() == int(in.C)
	}
	return true
}

func (c *Code) validOperand(pc int, in Instr, operand Operand) bool {
	switch n := in.Get(operand.Field); operand.Role {
	case RoleValue:
		return n < c.NumRegisters || n&ConstBit != 0 && n&^ConstBit < len(c.Consts)
	case RoleConst:
		return n < len(c.Consts)
	case RoleName:
		return n < len(c.Names)
	case RoleJump:
		return pc+1+n < len(c.Instrs)
	case RoleLoop:
		return 0 < n && n <= pc
	case RoleNumber:
		return true
	case RoleSense:
		return n <= 1
	case RoleBinary:
		return BinaryOp(n)&^InPlace < DivMod
	case RoleUnary:
		return UnaryOp(n) < Abs
	case RoleCompare:
		return CompareOp(n)&^WhenTrue < NumCompareOps
	case RoleIntrinsic:
		return IntrinsicID(n) < NumIntrinsics
	}
	first, count := in.Registers(operand)
	return count == 0 || first+count <= c.NumRegisters
}

// checkLoops checks that loops nest, and that control enters them only at the top.
func checkLoops(code *Code) error {
	last := map[int]int{} // by the head of each loop
	for pc, in := range code.Instrs {
		if in.Op == Loop {
			head, _ := in.Target(pc)
			last[head] = pc
		}
	}
	// A jump may not pass over the head of a loop that contains its target and starts before that.
	enclosing := make([]int, len(code.Instrs))
	open := []int{-1}
	last[-1] = len(code.Instrs)
	for pc := range code.Instrs {
		for last[open[len(open)-1]] < pc {
			open = open[:len(open)-1]
		}
		enclosing[pc] = open[len(open)-1]
		if end, isHead := last[pc]; isHead {
			if end > last[enclosing[pc]] {
				return fmt.Errorf("the loop at %d overlaps another", pc)
			}
			open = append(open, pc)
		}
	}
	for pc, in := range code.Instrs {
		if target, jumps := in.Target(pc); jumps && enclosing[target] > pc {
			return fmt.Errorf("the jump at %d enters a loop", pc)
		}
	}
	for _, h := range code.Handlers {
		if enclosing[h.Target] > int(h.Start) {
			return fmt.Errorf("the handler at %d enters a loop", h.Target)
		}
	}
	return nil
}
