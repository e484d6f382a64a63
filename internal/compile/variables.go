package compile

import (
	"slices"
	"strings"

	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/compile/scope"
	"github.com/taipan-py/taipan/internal/syntax"
)

// variableRegisters are the registers of one symbol. It has both if it is free in the block and
// bound by an inlined comprehension.
type variableRegisters struct {
	own, free operand
}

const unassigned operand = -1

func isCell(symbol *scope.Symbol) bool {
	return symbol.Scope == scope.Cell || symbol.Flags&scope.DefCompCell != 0
}

func isFree(symbol *scope.Symbol) bool {
	return symbol.Scope == scope.Free || symbol.Flags&scope.DefFreeClass != 0
}

// declareVariables gives registers to the parameters, cells and free variables. Other locals get
// theirs on first use, which is the order of co_varnames.
func (u *unit) declareVariables() {
	b := u.block
	u.registers = u.registers[:0]
	for range b.Symbols {
		u.registers = append(u.registers, variableRegisters{unassigned, unassigned})
	}
	for _, name := range b.Params {
		u.ownRegister(b.Lookup(name))
	}
	u.code.ArgCount = len(b.Params)

	var cells, free []*scope.Symbol
	for _, symbol := range b.Symbols {
		if isCell(symbol) && symbol.Flags&scope.DefParam == 0 && !symbol.BoundInlined {
			cells = append(cells, symbol)
		}
		if isFree(symbol) {
			free = append(free, symbol)
		}
	}
	add := func(name string, kind bytecode.VariableKind) operand {
		u.cells = append(u.cells, bytecode.Variable{Name: name, Kind: kind})
		return tagCell | operand(len(u.cells)-1)
	}
	byName := func(a, b *scope.Symbol) int { return strings.Compare(a.Name, b.Name) }
	slices.SortFunc(cells, byName)
	for _, symbol := range cells {
		u.registers[symbol.Index].own = add(symbol.Name, bytecode.Cell)
	}
	if b.Kind == scope.ClassBlock {
		u.classCells = map[string]operand{}
		for i, needed := range [...]bool{b.NeedsClassCell, b.NeedsClassDict, b.HasConditionalAnnotations} {
			if name := [...]string{scope.ClassCell, scope.ClassDictCell, scope.ConditionalAnnotations}[i]; needed {
				u.classCells[name] = add(name, bytecode.Cell)
			}
		}
	}
	slices.SortFunc(free, byName)
	for _, symbol := range free {
		u.registers[symbol.Index].free = add(symbol.Name, bytecode.Free)
	}
}

// ownRegister returns the register of a variable that the block or its comprehensions bind.
func (u *unit) ownRegister(symbol *scope.Symbol) operand {
	register := &u.registers[symbol.Index].own
	if *register == unassigned {
		kind := bytecode.Local
		if isCell(symbol) {
			kind |= bytecode.Cell
		}
		if !u.block.FunctionLike() {
			kind |= bytecode.Hidden
		}
		*register = operand(len(u.locals))
		u.locals = append(u.locals, bytecode.Variable{Name: symbol.Name, Kind: kind})
	}
	return *register
}

// storage says how a name is reached.
type storage uint8

const (
	inRegister storage = iota
	inCell
	inGlobals
	inNamespace
)

// variable is a name, resolved at some point in a unit.
type variable struct {
	name     string
	storage  storage
	register operand
	explicit bool // declared global
}

func (u *unit) ownVariable(symbol *scope.Symbol) variable {
	v := variable{name: symbol.Name, register: u.ownRegister(symbol)}
	if isCell(symbol) {
		v.storage = inCell
	}
	return v
}

func (u *unit) resolve(name string) variable {
	b := u.block
	name = b.Mangle(name)
	symbol := b.Lookup(name)
	where := scope.GlobalImplicit
	if symbol != nil {
		where = symbol.Scope
	}
	if len(u.comprehensions) > 0 && symbol != nil {
		switch inner := u.scopeInComprehensions(name); {
		case inner == scope.Local || inner == scope.Cell:
			return u.ownVariable(symbol)
		case inner != scope.Free:
			where = inner
		case b.Kind == scope.ClassBlock:
			where = scope.Free
		}
	}
	switch {
	case where == scope.Free:
		return variable{name: name, storage: inCell, register: u.registers[symbol.Index].free}
	case where == scope.GlobalExplicit:
		return variable{name: name, storage: inGlobals, explicit: true}
	case b.Kind == scope.ModuleBlock || b.Kind == scope.ClassBlock && len(u.comprehensions) == 0:
		return variable{name: name, storage: inNamespace}
	case where == scope.GlobalImplicit:
		return variable{name: name, storage: inGlobals}
	}
	return u.ownVariable(symbol)
}

// scopeInComprehensions returns the scope that the comprehensions being inlined give to a name,
// which is Free if they leave it to the block.
func (u *unit) scopeInComprehensions(name string) scope.Scope {
	for _, comprehension := range slices.Backward(u.comprehensions) {
		if symbol := comprehension.Lookup(name); symbol != nil && symbol.Scope != scope.Free {
			return symbol.Scope
		}
	}
	return scope.Free
}

// capturedCell returns the register of the cell that a nested body takes for a free variable.
func (u *unit) capturedCell(name string) operand {
	symbol := u.block.Lookup(name)
	if inner := u.scopeInComprehensions(name); inner == scope.Cell {
		return u.ownRegister(symbol)
	}
	if register, ok := u.classCells[name]; ok {
		return register
	}
	if free := u.registers[symbol.Index].free; free != unassigned {
		return free
	}
	return u.ownRegister(symbol)
}

// localRegister returns the register of e if it names a variable that lives in one.
func (u *unit) localRegister(e syntax.Expr) (operand, bool) {
	if name, ok := e.(*syntax.Name); ok && (u.block.FunctionLike() || len(u.comprehensions) > 0) {
		v := u.resolve(name.ID)
		return v.register, v.storage == inRegister
	}
	return 0, false
}

// isLocalName is localRegister's test alone: it gives out no register before the variable's turn.
func (u *unit) isLocalName(e syntax.Expr) bool {
	name, ok := e.(*syntax.Name)
	if !ok || !u.block.FunctionLike() || len(u.comprehensions) > 0 {
		return false
	}
	symbol := u.block.Lookup(u.block.Mangle(name.ID))
	return symbol != nil && symbol.Scope == scope.Local && !isCell(symbol)
}

// read returns a variable's own register, or else loads it into dst.
func (u *unit) read(at syntax.Range, v variable, dst operand) operand {
	b := u.block
	switch {
	case v.storage == inRegister:
		u.emit(at, bytecode.CheckBound, v.register, 0, 0, 0)
		return v.register
	case v.storage == inNamespace:
		u.emit(at, bytecode.LoadName, dst, u.name(v.name), 0, 0)
	case b.SeesClass && !v.explicit, b.Kind == scope.ClassBlock && v.storage == inCell && len(u.comprehensions) == 0:
		namespace := u.temp()
		if b.SeesClass {
			u.emit(at, bytecode.LoadCell, namespace, u.capturedCell(scope.ClassDictCell), 0, 0)
		} else {
			u.emit(at, bytecode.LoadLocals, namespace, 0, 0, 0)
		}
		if v.storage == inCell {
			u.emit(at, bytecode.LoadFromDictOrCell, dst, namespace, v.register, 0)
		} else {
			u.emit(at, bytecode.LoadFromDictOrGlobal, dst, namespace, u.name(v.name), 0)
		}
		u.top = namespace
	case v.storage == inCell:
		u.emit(at, bytecode.LoadCell, dst, v.register, 0, 0)
	default:
		u.emit(at, bytecode.LoadGlobal, dst, u.name(v.name), 0, 0)
	}
	return dst
}

func (u *unit) loadName(at syntax.Range, name string, dst operand) {
	if src := u.read(at, u.resolve(name), dst); src != dst {
		u.move(at, dst, src)
	}
}

// pushName loads a variable into a new temporary.
func (u *unit) pushName(at syntax.Range, name string) operand {
	dst := u.temp()
	u.loadName(at, name, dst)
	return dst
}

func (u *unit) storeName(at syntax.Range, name string, src operand) {
	switch v := u.resolve(name); v.storage {
	case inRegister:
		u.move(at, v.register, src)
	case inCell:
		u.emit(at, bytecode.StoreCell, src, v.register, 0, 0)
	case inGlobals:
		u.emit(at, bytecode.StoreGlobal, src, u.name(v.name), 0, 0)
	case inNamespace:
		u.emit(at, bytecode.StoreName, src, u.name(v.name), 0, 0)
	}
}

func (u *unit) deleteName(at syntax.Range, name string) {
	switch v := u.resolve(name); v.storage {
	case inRegister:
		u.emit(at, bytecode.CheckBound, v.register, 0, 0, 0)
		u.emit(at, bytecode.Clear, v.register, 0, 0, 0)
	case inCell:
		u.emit(at, bytecode.DeleteCell, 0, v.register, 0, 0)
	case inGlobals:
		u.emit(at, bytecode.DeleteGlobal, 0, u.name(v.name), 0, 0)
	case inNamespace:
		u.emit(at, bytecode.DeleteName, 0, u.name(v.name), 0, 0)
	}
}

// unbindName deletes a variable whether or not it is bound. It does nothing for an empty name.
func (u *unit) unbindName(at syntax.Range, name string) {
	if name == "" {
		return
	}
	if v := u.resolve(name); v.storage == inRegister {
		u.emit(at, bytecode.Clear, v.register, 0, 0, 0)
		return
	}
	u.storeName(at, name, u.none())
	u.deleteName(at, name)
}
