package builtins

import (
	"math"
	"slices"

	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/object"
)

// codeProjection is co_code and co_names. It describes code in CPython's terms, and is never run.
//
// It has two parts. First comes one word for each instruction, so that f_lasti indexes it and
// co_positions lines up with it. Then comes a full CPython instruction for each use of a global, an
// attribute or a module. Those cannot stand in the first part, because they take several words.
type codeProjection struct {
	words     []byte
	names     []string // the code's own, and then those that it imports
	nameIndex map[string]int
}

// CPython's opcodes.
const (
	cpythonNop          = 27
	cpythonReturnValue  = 35
	cpythonDeleteAttr   = 61
	cpythonDeleteGlobal = 64
	cpythonDeleteName   = 65
	cpythonExtendedArg  = 69
	cpythonImportFrom   = 72
	cpythonImportName   = 73
	cpythonLoadAttr     = 80
	cpythonLoadConst    = 82
	cpythonDictOrGlobal = 91
	cpythonLoadGlobal   = 92
	cpythonLoadName     = 93
	cpythonRaiseVarargs = 104
	cpythonReraise      = 105
	cpythonStoreAttr    = 110
	cpythonStoreGlobal  = 115
	cpythonStoreName    = 116
	cpythonYieldValue   = 120
	cpythonResume       = 128
)

// codeWordOpcodes gives the opcodes of the first part. The rest are NOP.
var codeWordOpcodes = [bytecode.NumGeneric]byte{
	bytecode.Enter: cpythonResume, bytecode.Return: cpythonReturnValue,
	bytecode.Yield: cpythonYieldValue, bytecode.YieldFrom: cpythonYieldValue,
	bytecode.Raise: cpythonRaiseVarargs, bytecode.Reraise: cpythonReraise,
}

// codeNameUses gives the instructions of the second part: the opcode, how far its name's index is
// shifted, and how many cache words follow it.
var codeNameUses = [bytecode.NumGeneric]struct{ opcode, shift, caches byte }{
	bytecode.LoadGlobal: {cpythonLoadGlobal, 1, 4}, bytecode.StoreGlobal: {cpythonStoreGlobal, 0, 0}, bytecode.DeleteGlobal: {cpythonDeleteGlobal, 0, 0},
	bytecode.LoadName: {cpythonLoadName, 0, 0}, bytecode.StoreName: {cpythonStoreName, 0, 0}, bytecode.DeleteName: {cpythonDeleteName, 0, 0},
	bytecode.LoadAttr: {cpythonLoadAttr, 1, 9}, bytecode.StoreAttr: {cpythonStoreAttr, 0, 4}, bytecode.DeleteAttr: {cpythonDeleteAttr, 0, 0},
	bytecode.LoadMethod: {cpythonLoadAttr, 1, 9}, bytecode.LoadFromDictOrGlobal: {cpythonDictOrGlobal, 0, 0},
}

// codeProject takes code that is prepared.
func codeProject(c *object.Code) *codeProjection {
	p := &codeProjection{names: slices.Clip(c.Names)}
	for _, in := range c.Instrs {
		if opcode := codeWordOpcodes[in.Op]; opcode != 0 {
			p.add(opcode, 0)
		} else {
			p.add(cpythonNop, 0)
		}
	}
	for pc, in := range c.Instrs {
		if use := codeNameUses[in.Op]; use.opcode != 0 {
			operands := in.Op.Info().Operands
			p.add(use.opcode, in.Get(operands[len(operands)-1].Field)<<use.shift)
			p.words = append(p.words, make([]byte, 2*use.caches)...)
		} else if in.Op == bytecode.Intrinsic {
			p.addImport(c, pc, bytecode.IntrinsicID(in.X))
		}
	}
	return p
}

func (p *codeProjection) add(opcode byte, arg int) {
	if arg > math.MaxUint8 {
		p.add(cpythonExtendedArg, arg>>8)
	}
	p.words = append(p.words, opcode, byte(arg))
}

// addImport describes an import, whose arguments the instructions just before pc load from constants.
func (p *codeProjection) addImport(c *object.Code, pc int, id bytecode.IntrinsicID) {
	constantBefore := func(distance int) int {
		switch in := c.Instrs[max(pc-distance, 0)]; {
		case in.Op == bytecode.LoadConst:
			return in.BC()
		case in.Op == bytecode.Move && in.B&bytecode.ConstBit != 0:
			return int(in.B &^ bytecode.ConstBit)
		}
		return -1
	}
	isName := func(index int) bool { return index >= 0 && c.Constants[index].Str() != nil }
	switch first, second, last := constantBefore(3), constantBefore(2), constantBefore(1); {
	case id == bytecode.IntrinsicImportName && isName(first) && second >= 0 && last >= 0:
		p.add(cpythonLoadConst, last)
		p.add(cpythonLoadConst, second)
		p.add(cpythonImportName, p.name(c.Constants[first].Str().String()))
	case id == bytecode.IntrinsicImportFrom && isName(last):
		p.add(cpythonImportFrom, p.name(c.Constants[last].Str().String()))
	}
}

func (p *codeProjection) name(name string) int {
	if p.nameIndex == nil {
		p.nameIndex = make(map[string]int, len(p.names))
		for i, known := range p.names {
			p.nameIndex[known] = i
		}
	}
	if _, known := p.nameIndex[name]; !known {
		p.nameIndex[name], p.names = len(p.names), append(p.names, name)
	}
	return p.nameIndex[name]
}
