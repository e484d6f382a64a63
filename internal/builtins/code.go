package builtins

import (
	"fmt"
	"math"
	"slices"

	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/config"
	"github.com/taipan-py/taipan/internal/object"
)

//taipan:member object.CodeType.co_argcount
func codeArgCount(c *object.Code) int { return c.ArgCount }

//taipan:member object.CodeType.co_posonlyargcount
func codePosOnlyCount(c *object.Code) int { return c.PosOnlyCount }

//taipan:member object.CodeType.co_kwonlyargcount
func codeKwOnlyCount(c *object.Code) int { return c.KwOnlyCount }

// The number of temporaries.
//
//taipan:member object.CodeType.co_stacksize
func codeStackSize(c *object.Code) int { return max(c.NumRegisters-len(c.Variables), 1) }

//taipan:member object.CodeType.co_flags
func codeFlags(c *object.Code) int { return int(c.Flags) }

//taipan:member object.CodeType.co_filename
func codeFilename(c *object.Code) string { return c.Filename }

//taipan:member object.CodeType.co_name
func codeName(c *object.Code) string { return c.Name }

//taipan:member object.CodeType.co_qualname
func codeQualName(c *object.Code) string { return c.QualName }

//taipan:member object.CodeType.co_firstlineno
func codeFirstLine(c *object.Code) int { return c.FirstLine }

func codeVariables(c *object.Code, kind bytecode.VariableKind) (names []string) {
	for _, v := range c.Variables {
		if v.Kind&kind != 0 {
			names = append(names, v.Name)
		}
	}
	return names
}

func codeNameTuple(names []string) *object.Tuple {
	tuple := object.AllocTuple(len(names))
	for i, name := range names {
		tuple.Items()[i] = object.Intern(name).Value()
	}
	return tuple
}

//taipan:member object.CodeType.co_nlocals
func codeLocalCount(c *object.Code) int { return len(codeVariables(c, bytecode.Local)) }

//taipan:get object.CodeType.co_varnames
func codeVarNames(c *object.Code) *object.Tuple {
	return codeNameTuple(codeVariables(c, bytecode.Local))
}

//taipan:get object.CodeType.co_cellvars
func codeCellVars(c *object.Code) *object.Tuple {
	return codeNameTuple(codeVariables(c, bytecode.Cell))
}

//taipan:get object.CodeType.co_freevars
func codeFreeVars(c *object.Code) *object.Tuple {
	return codeNameTuple(codeVariables(c, bytecode.Free))
}

// Return the name of the variable with an index.
//
//taipan:def object.CodeType._varname_from_oparg(oparg)
func codeVariableName(t *Thread, c *object.Code, index int32) (string, error) {
	if index < 0 || int(index) >= len(c.Variables) {
		return "", t.Raise(object.IndexError, "tuple index out of range")
	}
	return c.Variables[index].Name, nil
}

//taipan:member object.CodeType.co_consts
func codeConstants(t *Thread, c *object.Code) (*object.Tuple, error) {
	if err := c.Prepare(t); err != nil {
		return nil, err
	}
	return object.NewTuple(c.Constants...), nil
}

//taipan:member object.CodeType.co_names
func codeNames(t *Thread, c *object.Code) (*object.Tuple, error) {
	if err := c.Prepare(t); err != nil {
		return nil, err
	}
	return codeNameTuple(codeProject(c).names), nil
}

// The instructions as tools that scan for CPython's expect them.
//
//taipan:get object.CodeType.co_code
//taipan:get object.CodeType._co_code_adaptive
func codeWords(t *Thread, c *object.Code) (Value, error) {
	if err := c.Prepare(t); err != nil {
		return Value{}, err
	}
	if c.Projection.Load().IsZero() {
		c.Projection.Store(object.WrapBytes(codeProject(c).words))
	}
	return c.Projection.Load(), nil
}

// The real instructions, with their handlers and positions.
//
//taipan:member object.CodeType.co_linetable
func codeLineTable(t *Thread, c *object.Code) ([]byte, error) {
	if err := c.Prepare(t); err != nil {
		return nil, err
	}
	return codePackProgram(c.Code), nil
}

// Empty: the handlers are in co_linetable.
//
//taipan:member object.CodeType.co_exceptiontable
func codeExceptionTable(*object.Code) Value { return object.NewBytes(nil) }

func codeCoordinate(n int32) Value {
	if n < 0 {
		return object.None
	}
	return object.NewInt(int(n))
}

// codeIterate returns an iterator over the rows that rows adds to a list.
func codeIterate(t *Thread, c *object.Code, rows func(add func(...Value))) (Value, error) {
	if err := c.Prepare(t); err != nil {
		return Value{}, err
	}
	list := object.NewList(t)
	rows(func(row ...Value) { list.Append(t, object.NewTuple(row...).Value()) })
	return t.Iter(list.Value())
}

// Iterate over each instruction's line, end line, column and end column.
//
//taipan:def object.CodeType.co_positions()
func codePositions(t *Thread, c *object.Code) (Value, error) {
	linesOnly := config.Of(t).NoDebugRanges
	return codeIterate(t, c, func(add func(...Value)) {
		for _, at := range c.Positions {
			if linesOnly {
				at.EndLine, at.Col, at.EndCol = at.Line, -1, -1
			}
			add(codeCoordinate(at.Line), codeCoordinate(at.EndLine), codeCoordinate(at.Col), codeCoordinate(at.EndCol))
		}
	})
}

// Iterate over the start, end and line of each run of instructions on one line.
//
//taipan:def object.CodeType.co_lines()
func codeLines(t *Thread, c *object.Code) (Value, error) {
	return codeIterate(t, c, func(add func(...Value)) {
		start := 0
		for pc, at := range c.Positions {
			if pc+1 == len(c.Positions) || c.Positions[pc+1].Line != at.Line {
				add(object.NewInt(2*start), object.NewInt(2*(pc+1)), codeCoordinate(at.Line))
				start = pc + 1
			}
		}
	})
}

// Iterate over the offset of each branch and the two offsets that it may lead to.
//
//taipan:def object.CodeType.co_branches()
func codeBranches(t *Thread, c *object.Code) (Value, error) {
	return codeIterate(t, c, func(add func(...Value)) {
		for pc, in := range c.Instrs {
			if target, jumps := in.Target(pc); jumps && !in.Op.Info().Ends {
				add(object.NewInt(2*pc), object.NewInt(2*(pc+1)), object.NewInt(2*target))
			}
		}
	})
}

// Pairs of bytes, each a step in offset and a step in line.
//
//taipan:get object.CodeType.co_lnotab
func codeLineSteps(t *Thread, c *object.Code) (Value, error) {
	if err := t.Warn(object.DeprecationWarning, 1, "co_lnotab is deprecated, use co_lines instead."); err != nil {
		return Value{}, err
	}
	if err := c.Prepare(t); err != nil {
		return Value{}, err
	}
	var steps []byte
	offset, line := 0, c.FirstLine
	for pc, at := range c.Positions {
		for at.Line >= 0 && line != int(at.Line) {
			forward, down := min(2*pc-offset, math.MaxUint8), 0
			if offset += forward; offset == 2*pc {
				down = max(min(int(at.Line)-line, math.MaxInt8), math.MinInt8)
			}
			steps, line = append(steps, byte(forward), byte(down)), line+down
		}
	}
	return object.WrapBytes(steps), nil
}

//taipan:slot object.CodeType.Repr
func codeRepr(c *object.Code) Value {
	line := c.FirstLine
	if line == 0 {
		line = -1
	}
	return object.NewStr(fmt.Sprintf(`<code object %s at %p, file "%s", line %d>`, c.Name, c, c.Filename, line))
}

//taipan:slot object.CodeType.Hash
func codeHash(c *object.Code) int64 {
	hash := int64(object.HashText(c.Name))
	for _, n := range [...]int{c.FirstLine, int(c.Flags), c.ArgCount, c.PosOnlyCount, c.KwOnlyCount, c.NumRegisters} {
		hash = (hash*1000003 + int64(n)) & math.MaxInt64
	}
	return hash
}

//taipan:slot object.CodeType.Compare
func codeCompare(t *Thread, a *object.Code, other Value, op bytecode.CompareOp) (Value, error) {
	b := object.As[object.Code](other, object.CodeType)
	if b == nil || op != bytecode.Eq && op != bytecode.Ne {
		return object.NotImplemented, nil
	}
	for _, c := range [...]*object.Code{a, b} {
		if err := c.Prepare(t); err != nil {
			return Value{}, err
		}
	}
	equal := a.Name == b.Name && a.FirstLine == b.FirstLine && a.Flags == b.Flags && a.NumRegisters == b.NumRegisters &&
		a.ArgCount == b.ArgCount && a.PosOnlyCount == b.PosOnlyCount && a.KwOnlyCount == b.KwOnlyCount &&
		slices.Equal(a.Instrs, b.Instrs) && slices.Equal(a.Positions, b.Positions) && slices.Equal(a.Handlers, b.Handlers) &&
		slices.Equal(a.Variables, b.Variables) && slices.Equal(codeProject(a).names, codeProject(b).names)
	if equal {
		var err error
		if equal, err = codeSameConstants(t, a.Constants, b.Constants); err != nil {
			return Value{}, err
		}
	}
	return object.NewBool(equal == (op == bytecode.Eq)), nil
}

// codeSameConstants is stricter than ==: it tells 1 from 1.0, and 0.0 from -0.0.
func codeSameConstants(t *Thread, as, bs []Value) (same bool, err error) {
	if err := t.Enter(" in comparison"); err != nil {
		return false, err
	}
	defer t.Leave()
	same = len(as) == len(bs)
	for i := 0; same && i < len(as); i++ {
		switch a, b := as[i], bs[i]; {
		case a.Type() != b.Type():
			same = false
		case a.IsExactly(object.TupleType):
			same, err = codeSameConstants(t, a.Tuple().Items(), b.Tuple().Items())
		case a.IsExactly(object.FrozenSetType):
			if same, err = t.Equal(a, b); same {
				same, err = codeSameConstants(t, a.Set().Snapshot(t).Items(), b.Set().Snapshot(t).Items())
			}
		case a.IsExactly(object.FloatType) || a.IsExactly(object.ComplexType):
			same = t.ReprText(a) == t.ReprText(b)
		default:
			same, err = t.Equal(a, b)
		}
	}
	return same, err
}
