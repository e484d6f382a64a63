package compile

import (
	"math"
	"slices"

	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/syntax"
)

// assemble numbers the registers, keeps the constants and names that are still used, and packs the
// instructions into the unit's code.
func (u *unit) assemble() {
	code := u.code
	code.Variables = slices.Concat(u.locals, u.cells)
	code.NumRegisters = len(code.Variables) + u.maxTop.index()
	if code.NumRegisters > bytecode.MaxRegisters {
		u.tooLarge("variables")
	}
	length := u.locateLabels()
	if length > math.MaxUint16 {
		u.widenBranches()
		length = u.locateLabels()
	}
	constants, names := u.compactPools()
	number := func(o operand) int {
		switch index := o.index(); o & tagMask {
		case tagTemp:
			return len(code.Variables) + index
		case tagCell:
			return len(u.locals) + index
		case tagConst:
			return bytecode.ConstBit | int(constants[index])
		case tagConstIndex:
			return int(constants[index])
		case tagName:
			return int(names[index])
		}
		return int(o)
	}

	code.Instrs, code.Positions = make([]bytecode.Instr, length), make([]bytecode.Position, length)
	pc := 0
	for i := range u.instrs {
		in := &u.instrs[i]
		if in.op == opLabel {
			continue
		}
		b, c, x := number(in.b), number(in.c), int(in.x)
		if in.op == bytecode.Move {
			x = 0
		}
		operands := in.op.Info().Operands
		for _, o := range operands {
			distance := 0
			switch o.Role {
			case bytecode.RoleJump:
				distance = int(u.flow.labels[in.target].pc) - (pc + 1)
			case bytecode.RoleLoop:
				distance = pc + 1 - int(u.flow.labels[in.target].pc)
			}
			switch o.Field {
			case bytecode.FieldBC:
				b += distance
				b, c = b&math.MaxUint16, b>>16
			case bytecode.FieldCX:
				c += distance
				c, x = c&math.MaxUint16, c>>16
			case bytecode.FieldC:
				c += distance
			}
		}
		if c > math.MaxUint16 || x > math.MaxUint8 {
			u.tooLarge("names, constants or instructions")
		}
		code.Instrs[pc] = bytecode.Instr{Op: in.op, X: uint8(x), A: uint16(number(in.a)), B: uint16(b), C: uint16(c)}
		code.Positions[pc] = bytecode.Position{Line: in.at.Line, EndLine: in.at.EndLine, Col: in.at.Col, EndCol: in.at.EndCol}
		if in.handler != 0 {
			u.cover(uint32(pc), uint32(u.flow.labels[in.handler].pc), uint16(number(u.caught[in.handler])))
		}
		pc++
	}
}

func (u *unit) tooLarge(what string) {
	line := int32(u.code.FirstLine)
	u.fail(syntax.Range{Line: line, EndLine: line}, "too many %s in '%s'", what, u.code.Name)
}

// cover adds one instruction to the table of handlers.
func (u *unit) cover(pc, target uint32, register uint16) {
	handlers := u.code.Handlers
	if n := len(handlers); n > 0 && handlers[n-1].End == pc && handlers[n-1].Target == target && handlers[n-1].Register == register {
		handlers[n-1].End++
		return
	}
	u.code.Handlers = append(handlers, bytecode.Handler{Start: pc, End: pc + 1, Target: target, Register: register})
}

// locateLabels finds each label's place in the final code, and returns the length of that.
func (u *unit) locateLabels() int {
	u.flow.labels = resized(u.flow.labels, len(u.caught))
	pc := 0
	for i := range u.instrs {
		if in := &u.instrs[i]; in.op == opLabel {
			u.flow.labels[in.target].pc = int32(pc)
		} else {
			pc++
		}
	}
	return pc
}

// widenBranches turns a fused branch that may not reach into the opposite branch over a Jump.
func (u *unit) widenBranches() {
	var out []instr
	pc := int32(0)
	for _, in := range u.instrs {
		if in.op != opLabel {
			pc++
		}
		fused := in.op == bytecode.JumpIfCompare || in.op == bytecode.JumpIfIs || in.op == bytecode.JumpIfIn
		// Widening can at most double a distance.
		if !fused || u.flow.labels[in.target].pc-pc <= math.MaxUint16/2 {
			out = append(out, in)
			continue
		}
		far := instr{op: bytecode.Jump, target: in.target, handler: in.handler, at: in.at}
		if in.target = u.newLabel(); in.op == bytecode.JumpIfCompare {
			in.x ^= uint8(bytecode.WhenTrue)
		} else {
			in.x ^= 1
		}
		out = append(out, in, far, instr{op: opLabel, target: in.target})
	}
	u.instrs = out
}

// compactPools fills the code's constants and names, and returns the new index of each.
func (u *unit) compactPools() (constants, names []int32) {
	indexes := make([]int32, len(u.consts)+len(u.names))
	constants, names = indexes[:len(u.consts)], indexes[len(u.consts):]
	if u.code.Flags&bytecode.HasDocstring != 0 {
		constants[0] = 1
	}
	for i := range u.instrs {
		in := &u.instrs[i]
		for _, o := range [...]operand{in.a, in.b, in.c} {
			switch o & tagMask {
			case tagConst, tagConstIndex:
				constants[o.index()] = 1
			case tagName:
				names[o.index()] = 1
			}
		}
	}
	u.code.Consts, u.code.Names = compact(u.consts, constants), compact(u.names, names)
	return constants, names
}

// compact returns the items that are marked, and replaces each mark with the item's new index.
func compact[T any](items []T, marks []int32) []T {
	kept := make([]T, 0, len(items))
	for i, item := range items {
		if marks[i] != 0 {
			marks[i] = int32(len(kept))
			kept = append(kept, item)
		}
	}
	return kept
}
