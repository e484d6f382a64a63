package builtins

import (
	"encoding/binary"
	"errors"
	"slices"
	"strings"

	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/constant"
	"github.com/taipan-py/taipan/internal/object"
)

// A code object can be taken apart into its attributes and put together again, as picklers and
// replace do. The instructions travel in co_linetable, which is opaque to Python programs: a
// signature, the numbers of registers and variables, the kind of each variable, and the program.
const codeProgramSignature = "taipan\x00"

var errForeignCode = errors.New("taipan runs only the instructions that its own compiler made")

func codePackProgram(c *bytecode.Code) []byte {
	b := binary.LittleEndian.AppendUint16([]byte(codeProgramSignature), uint16(c.NumRegisters))
	b = binary.LittleEndian.AppendUint16(b, uint16(len(c.Variables)))
	for _, v := range c.Variables {
		b = append(b, byte(v.Kind))
	}
	return c.AppendProgram(b)
}

// codeUnpackProgram gives code its program and its variables, which may differ in number from those
// that the program was compiled with.
func codeUnpackProgram(c *bytecode.Code, packed string, locals, cells, free []string, temporaries int) error {
	packed, ok := strings.CutPrefix(packed, codeProgramSignature)
	if !ok || len(packed) < 4 {
		return errForeignCode
	}
	registers, variables := int(binary.LittleEndian.Uint16([]byte(packed[:2]))), int(binary.LittleEndian.Uint16([]byte(packed[2:4])))
	if variables > registers || 4+variables > len(packed) {
		return errForeignCode
	}
	kinds := packed[4 : 4+variables]
	if err := c.SetProgram(packed[4+variables:]); err != nil {
		return err
	}

	localIndex := make(map[string]int, len(locals))
	for i, name := range locals {
		c.Variables, localIndex[name] = append(c.Variables, bytecode.Variable{Name: name, Kind: bytecode.Local}), i
	}
	for _, name := range cells {
		if i, ok := localIndex[name]; ok {
			c.Variables[i].Kind |= bytecode.Cell
		} else {
			c.Variables = append(c.Variables, bytecode.Variable{Name: name, Kind: bytecode.Cell})
		}
	}
	firstFree := len(c.Variables)
	for _, name := range free {
		c.Variables = append(c.Variables, bytecode.Variable{Name: name, Kind: bytecode.Free})
	}

	// Each variable keeps its place among those of its sort: locals, other cells, or free variables.
	next, end := [...]int{0, len(locals), firstFree}, [...]int{len(locals), firstFree, len(c.Variables)}
	moved := make([]int, registers)
	for r := range moved {
		if r >= variables {
			moved[r] = len(c.Variables) + r - variables
			continue
		}
		kind, sort := bytecode.VariableKind(kinds[r]), 0
		if kind&bytecode.Free != 0 {
			sort = 2
		} else if kind&bytecode.Local == 0 {
			sort = 1
		}
		if moved[r] = -1; next[sort] < end[sort] && kind&bytecode.Cell&^c.Variables[next[sort]].Kind == 0 {
			moved[r] = next[sort]
			c.Variables[moved[r]].Kind |= kind & bytecode.Hidden
			next[sort]++
		}
	}
	if c.NumRegisters = len(c.Variables) + registers - variables; temporaries > 1 {
		c.NumRegisters = max(c.NumRegisters, len(c.Variables)+temporaries)
	}
	if c.NumRegisters > bytecode.MaxRegisters {
		return errors.New("too many variables")
	}
	return c.Renumber(moved)
}

func codeNameList(t *Thread, tuple *object.Tuple) ([]string, error) {
	names := make([]string, tuple.Len())
	for i, item := range tuple.Items() {
		if item.Str() == nil {
			return nil, t.Raise(object.TypeError, "name tuples must contain only strings, not '%s'", item.TypeName())
		}
		names[i] = item.Str().String()
	}
	return names, nil
}

// codeConstant returns v as an entry of Consts. The verifier has to see the names of keywords, so a
// tuple of strings takes the compiler's form.
func codeConstant(v Value) any {
	if v.IsExactly(object.StrType) {
		return v.Str().String()
	}
	if !v.IsExactly(object.TupleType) || slices.ContainsFunc(v.Tuple().Items(), func(item Value) bool { return !item.IsExactly(object.StrType) }) {
		return v
	}
	names := constant.Tuple{}
	for _, item := range v.Tuple().Items() {
		names = append(names, item.Str().String())
	}
	return names
}

// codeCheckFunctions checks what MakeFunction takes on trust: that its constant is code, with as many
// free variables as the closure that was built just before has cells.
func codeCheckFunctions(c *bytecode.Code, constants []Value) error {
	for pc, in := range c.Instrs {
		if in.Op != bytecode.MakeFunction {
			continue
		}
		index, cells := int(in.C&^bytecode.ConstBit), 0
		if in.C&bytecode.ConstBit == 0 {
			if pc--; c.Instrs[pc].Op != bytecode.LoadConst {
				return errForeignCode
			}
			index = c.Instrs[pc].BC()
		}
		if in.X&bytecode.PartClosure != 0 {
			cells = int(c.Instrs[pc-1].C)
		}
		if inner := object.As[object.Code](constants[index], object.CodeType); inner == nil || codeFreeVars(inner).Len() != cells {
			return errors.New("a function's constant is not code with the right free variables")
		}
	}
	return nil
}

//taipan:new object.CodeType(argcount, posonlyargcount, kwonlyargcount, nlocals, stacksize, flags, codestring, constants, names, varnames, filename, name, qualname, firstlineno, linetable, exceptiontable, freevars=(), cellvars=(), /)
func codeNew(t *Thread, _ *object.Type, argCount, posOnlyCount, kwOnlyCount, localCount, stackSize, flags int32,
	words *object.Bytes, constants, names, varNames *object.Tuple, filename, name, qualName string, firstLine int32,
	lineTable, exceptionTable *object.Bytes, freeVars, cellVars *object.Tuple) (*object.Code, error) {
	audited := []Value{words.Value(), object.NewStr(filename), object.NewStr(name)}
	for _, n := range [...]int32{argCount, posOnlyCount, kwOnlyCount, localCount, stackSize, flags} {
		audited = append(audited, object.NewInt(int(n)))
	}
	if err := object.Hooks.Audit(t, "code.__new__", audited...); err != nil {
		return nil, err
	}
	for i, n := range [...]int32{argCount, posOnlyCount, kwOnlyCount, localCount} {
		if n < 0 {
			return nil, t.Raise(object.ValueError, "code: %s must not be negative", [...]string{"argcount", "posonlyargcount", "kwonlyargcount", "nlocals"}[i])
		}
	}
	var lists [4][]string
	for i, tuple := range [...]*object.Tuple{names, varNames, cellVars, freeVars} {
		var err error
		if lists[i], err = codeNameList(t, tuple); err != nil {
			return nil, err
		}
	}
	c := &bytecode.Code{
		Name: name, QualName: qualName, Filename: filename, FirstLine: int(firstLine), Flags: bytecode.Flags(flags),
		ArgCount: int(argCount), PosOnlyCount: int(posOnlyCount), KwOnlyCount: int(kwOnlyCount), Names: lists[0],
	}
	if int(localCount) != varNames.Len() {
		return nil, t.Raise(object.ValueError, "code: co_nlocals != len(co_varnames)")
	}
	if c.NumParams() > varNames.Len() {
		return nil, t.Raise(object.ValueError, "code: co_varnames is too small")
	}
	for _, v := range constants.Items() {
		c.Consts = append(c.Consts, codeConstant(v))
	}
	err := codeUnpackProgram(c, lineTable.String(), lists[1], lists[2], lists[3], int(stackSize))
	if err == nil {
		err = bytecode.Verify(c)
	}
	if err == nil {
		err = codeCheckFunctions(c, constants.Items())
	}
	if err != nil {
		return nil, t.Raise(object.ValueError, "code: %v", err)
	}
	code := object.NewCode(c)
	projection, err := codeWords(t, code)
	if err != nil {
		return nil, err
	}
	// The second part of the projection depends on the constants, which may rightly have changed.
	if !strings.HasPrefix(words.String(), projection.Bytes().String()[:2*len(c.Instrs)]) || exceptionTable.Len() > 0 {
		return nil, t.Raise(object.ValueError, "code: %v", errForeignCode)
	}
	return code, nil
}

// codeFields names the attribute behind each parameter of the constructor.
var codeFields = [...]string{
	"co_argcount", "co_posonlyargcount", "co_kwonlyargcount", "co_nlocals", "co_stacksize", "co_flags", "co_code", "co_consts", "co_names",
	"co_varnames", "co_filename", "co_name", "co_qualname", "co_firstlineno", "co_linetable", "co_exceptiontable", "co_freevars", "co_cellvars",
}

// Return a copy of the code with new values for some of its attributes.
//
//taipan:def object.CodeType.replace(**changes)
//taipan:def object.CodeType.__replace__(**changes)
func codeReplace(t *Thread, self Value, changes *object.Dict) (_ Value, err error) {
	var fields [len(codeFields)]Value
	for i, name := range codeFields {
		if fields[i], err = t.GetAttr(self, object.Intern(name)); err != nil {
			return Value{}, err
		}
	}
	if changes == nil {
		changes = object.NewDict(t)
	}
	for name, value := range changes.All {
		i := slices.Index(codeFields[:], name.Str().String())
		switch {
		case i < 0:
			return Value{}, t.Raise(object.TypeError, "replace() got an unexpected keyword argument '%s'", name.Str())
		case !fields[i].IsInt() && !value.IsInstance(fields[i].Type()):
			return Value{}, t.Raise(object.TypeError, "replace() argument '%s' must be %s, not %s", name.Str(), fields[i].TypeName(), value.TypeName())
		case value.IsInt() && value.IntSign() < 0:
			return Value{}, t.Raise(object.ValueError, "%s must be a positive integer", name.Str())
		}
		fields[i] = value
	}
	return t.Call(object.CodeType.Value(), fields[:]...)
}
