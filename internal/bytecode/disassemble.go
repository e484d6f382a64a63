package bytecode

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/taipan-py/taipan/internal/constant"
	"github.com/taipan-py/taipan/internal/numfmt"
	"github.com/taipan-py/taipan/internal/textops"
)

// Disassemble lists code and the code within it. Each line has the source line, where that changes,
// the index of the instruction, and the instruction. Temporaries are written %0, %1 and so on.
func Disassemble(code *Code) string {
	var out strings.Builder
	disassemble(&out, code)
	return out.String()
}

func disassemble(out *strings.Builder, code *Code) {
	fmt.Fprintf(out, "%s (%d registers)\n", code.QualName, code.NumRegisters)
	if err := code.Load(); err != nil {
		fmt.Fprintf(out, "  %v\n", err)
		return
	}
	for pc, at := range code.Positions {
		line := ""
		if pc == 0 || at.Line != code.Positions[pc-1].Line {
			if line = strconv.Itoa(int(at.Line)); at.Line < 0 {
				line = "--"
			}
		}
		fmt.Fprintf(out, "%4s %5d  %s\n", line, pc, code.Describe(pc, code.Instrs[pc]))
	}
	for _, h := range code.Handlers {
		fmt.Fprintf(out, "  on exception in %d..%d, go to %d with it in %s\n", h.Start, h.End-1, h.Target, code.registerName(int(h.Register)))
	}
	for _, c := range code.Consts {
		if inner, ok := c.(*Code); ok {
			out.WriteByte('\n')
			disassemble(out, inner)
		}
	}
}

// Describe returns the text of an instruction that stands at pc, perhaps in a specialised form.
func (c *Code) Describe(pc int, in Instr) string {
	var operands []string
	for _, operand := range in.Op.Info().Operands {
		if text := c.describeOperand(pc, in, operand); text != "" {
			operands = append(operands, text)
		}
	}
	return strings.TrimSpace(fmt.Sprintf("%-14s %s", in.Op, strings.Join(operands, ", ")))
}

func (c *Code) describeOperand(pc int, in Instr, operand Operand) string {
	switch first, count := in.Registers(operand); {
	case count == 1:
		return c.registerName(first)
	case count > 1:
		return c.registerName(first) + ".." + c.registerName(first+count-1)
	}
	switch n := in.Get(operand.Field); operand.Role {
	case RoleValue:
		return FormatConstant(c.Consts[n&^ConstBit])
	case RoleConst:
		return FormatConstant(c.Consts[n])
	case RoleName:
		return "@" + c.Names[n]
	case RoleJump, RoleLoop:
		target, _ := in.Target(pc)
		return "to " + strconv.Itoa(target)
	case RoleNumber:
		return "#" + strconv.Itoa(n)
	case RoleSense:
		return strconv.FormatBool(n != 0)
	case RoleBinary:
		return BinaryOp(n).String()
	case RoleUnary:
		return UnaryOp(n).String()
	case RoleCompare:
		if in.Op.Info().Family != Compare {
			return CompareOp(n).String() + ", " + strconv.FormatBool(CompareOp(n)&WhenTrue != 0)
		}
		return CompareOp(n).String()
	case RoleIntrinsic:
		return IntrinsicID(n).String()
	}
	return ""
}

func (c *Code) registerName(r int) string {
	if r < len(c.Variables) {
		return c.Variables[r].Name
	}
	return "%" + strconv.Itoa(r-len(c.Variables))
}

// FormatConstant returns a constant as Python's repr writes it.
func FormatConstant(value any) string {
	list := func(items []constant.Value) string {
		texts := make([]string, len(items))
		for i, item := range items {
			texts[i] = FormatConstant(item)
		}
		return strings.Join(texts, ", ")
	}
	switch v := value.(type) {
	case constant.None:
		return "None"
	case constant.Ellipsis:
		return "Ellipsis"
	case bool:
		if v {
			return "True"
		}
		return "False"
	case float64:
		return numfmt.Repr(v)
	case complex128:
		return string(numfmt.AppendComplexRepr(nil, v))
	case string:
		return string(textops.Unicode.AppendQuoted(nil, v))
	case constant.Bytes:
		return string(textops.Bytes.AppendQuoted([]byte("b"), string(v)))
	case constant.Tuple:
		if len(v) == 1 {
			return "(" + list(v) + ",)"
		}
		return "(" + list(v) + ")"
	case constant.FrozenSet:
		return "frozenset({" + list(v) + "})"
	case *Code:
		return "<code " + v.QualName + ">"
	}
	return fmt.Sprint(value)
}
