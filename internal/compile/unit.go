package compile

import (
	"math"
	"math/big"
	"strings"

	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/compile/scope"
	"github.com/taipan-py/taipan/internal/constant"
	"github.com/taipan-py/taipan/internal/syntax"
)

// operand is a field of an instruction before assembly. Without a tag it is final: a number, or
// the register of a local variable. Other registers are numbered once the locals are counted.
type operand int32

const (
	tagShift         = 28
	tagMask  operand = 7 << tagShift

	tagTemp       operand = 1 << tagShift
	tagCell       operand = 2 << tagShift // an index into unit.cells
	tagConst      operand = 3 << tagShift // a constant, as a value operand
	tagConstIndex operand = 4 << tagShift // a constant, as a bare index
	tagName       operand = 5 << tagShift
	tagPending    operand = 6 << tagShift // a variable that is about to be numbered
)

func (o operand) index() int    { return int(o &^ tagMask) }
func (o operand) isLocal() bool { return o&tagMask == 0 }
func (o operand) isTemp() bool  { return o&tagMask == tagTemp }
func (o operand) isConst() bool { return o&tagMask == tagConst }

// label names a place in the instructions. Zero is no place.
type label int32

// opLabel is the pseudo-instruction that puts its target in place.
const opLabel bytecode.Op = 255

// restoring marks, in x, a Move whose source may be unbound.
const restoring = 1

// instr is an instruction before assembly. A wide field is held whole in its first part.
type instr struct {
	op      bytecode.Op
	x       uint8
	loops   uint16 // how many loops lie around it
	a, b, c operand
	target  label
	handler label
	at      syntax.Range
}

// nowhere is the range of an instruction that takes the range of the one before it.
var nowhere = syntax.Range{Line: -1, Col: -1, EndLine: -1, EndCol: -1}

// buffers is the memory that one unit hands on to the next.
type buffers struct {
	instrs     []instr
	caught     []operand // by label: the register in which a handler receives its exception
	consts     []any
	constIndex map[any]operand
	names      []string
	nameIndex  map[string]operand
	registers  []variableRegisters // by the index of the block's symbol
	locals     []bytecode.Variable
}

// unit generates the code of one body.
//
// Temporaries form a stack. A function that returns one leaves it allocated, and the caller frees
// it by resetting top.
type unit struct {
	*compiler
	*buffers
	parent *unit
	block  *scope.Block
	code   *bytecode.Code

	cells          []bytecode.Variable // the cells that are not among the locals, then the free variables
	classCells     map[string]operand
	comprehensions []*scope.Block // those being inlined, innermost last

	top, maxTop operand
	context
	regions []region
	loops   uint16

	staticAttributes map[string]bool
	annotationIndex  map[*syntax.AnnAssign]int64
}

// context is how the current instruction stands with respect to exceptions.
type context struct {
	handler label
	saved   operand // written by the outermost EnterHandler in force, or NoRegister
}

func (c *compiler) newUnit(parent *unit, name string, block *scope.Block, line int32) *unit {
	u := &unit{
		compiler: c, parent: parent, block: block,
		code: &bytecode.Code{Name: name, Filename: c.Filename, FirstLine: int(line)},
		top:  tagTemp, maxTop: tagTemp, context: context{saved: bytecode.NoRegister},
	}
	if n := len(c.idle); n > 0 {
		u.buffers, c.idle = c.idle[n-1], c.idle[:n-1]
	} else {
		u.buffers = &buffers{constIndex: map[any]operand{}, nameIndex: map[string]operand{}}
	}
	u.newLabel()
	u.code.QualName, u.code.Flags = u.qualifiedName(), u.flags()
	u.declareVariables()
	u.emit(syntax.Range{Line: line, EndLine: line}, bytecode.Enter, 0, 0, 0, 0)
	return u
}

// finish ends the body with an implicit return, and assembles it.
func (u *unit) finish() *bytecode.Code {
	u.emit(nowhere, bytecode.Return, u.none(), 0, 0, 0)
	u.flow.optimize(u.buffers, u.code.NumParams())
	u.assemble()

	b := u.buffers
	// Clearing a map costs its capacity, which one huge body must not charge to all the rest.
	if len(b.consts)+len(b.names) < 256 {
		clear(b.constIndex)
		clear(b.nameIndex)
	} else {
		b.constIndex, b.nameIndex = map[any]operand{}, map[string]operand{}
	}
	b.instrs, b.caught, b.consts, b.names, b.locals = b.instrs[:0], b.caught[:0], b.consts[:0], b.names[:0], b.locals[:0]
	u.idle = append(u.idle, b)
	return u.code
}

func (u *unit) qualifiedName() string {
	name, parent := u.code.Name, u.parent
	if parent != nil && parent.block.Kind >= scope.AnnotationBlock {
		parent = parent.parent
	}
	if parent == nil || parent.block.Kind == scope.ModuleBlock {
		return name
	}
	if symbol := parent.block.Lookup(parent.block.Mangle(name)); symbol != nil &&
		symbol.Scope == scope.GlobalExplicit && u.block.Kind < scope.AnnotationBlock {
		return name
	}
	isComprehension := strings.HasPrefix(parent.code.Name, "<") && parent.code.Name != "<lambda>"
	if parent.block.Kind == scope.FunctionBlock && !isComprehension {
		return parent.code.QualName + ".<locals>." + name
	}
	return parent.code.QualName + "." + name
}

func (u *unit) flags() bytecode.Flags {
	b, flags := u.block, bytecode.Flags(u.Flags&FutureFlags)
	set := func(flag bytecode.Flags, condition bool) {
		if condition {
			flags |= flag
		}
	}
	set(bytecode.Coroutine, b.Coroutine && !b.Generator)
	if b.FunctionLike() {
		flags |= bytecode.Optimized | bytecode.NewLocals
		set(bytecode.Nested, b.Nested)
		set(bytecode.Generator, b.Generator && !b.Coroutine)
		set(bytecode.AsyncGenerator, b.Generator && b.Coroutine)
		set(bytecode.VarArgs, b.VarArgs)
		set(bytecode.VarKeywords, b.VarKeywords)
		set(bytecode.Method, b.Method)
	}
	return flags
}

func (u *unit) emit(at syntax.Range, op bytecode.Op, a, b, c operand, x uint8) {
	u.instrs = append(u.instrs, instr{op: op, x: x, loops: u.loops, a: a, b: b, c: c, handler: u.handler, at: at})
}

// branch emits an instruction that may jump to target.
func (u *unit) branch(at syntax.Range, op bytecode.Op, a, b operand, x uint8, target label) {
	u.emit(at, op, a, b, 0, x)
	u.instrs[len(u.instrs)-1].target = target
}

func (u *unit) jump(at syntax.Range, target label) { u.branch(at, bytecode.Jump, 0, 0, 0, target) }

func (u *unit) move(at syntax.Range, dst, src operand) {
	if dst != src {
		u.emit(at, bytecode.Move, dst, src, 0, 0)
	} else {
		u.touch(at)
	}
}

// touch makes sure that a tracer sees the line of a step that needs no instruction.
func (u *unit) touch(at syntax.Range) {
	last := &u.instrs[len(u.instrs)-1]
	if at.Line >= 0 && (last.at.Line != at.Line || last.op == bytecode.Enter) {
		u.emit(at, bytecode.Nop, 0, 0, 0, 0)
	}
}

// intrinsic emits a call whose arguments are in consecutive registers from first.
func (u *unit) intrinsic(at syntax.Range, id bytecode.IntrinsicID, dst, first operand) {
	u.emit(at, bytecode.Intrinsic, dst, first, operand(id.Arity()), uint8(id))
}

// callIntrinsic returns a new temporary that holds the result of an intrinsic.
func (u *unit) callIntrinsic(at syntax.Range, id bytecode.IntrinsicID, args ...operand) operand {
	result := u.top
	first := result
	if len(args) == 1 && !args[0].isConst() {
		first = args[0]
	} else {
		for _, arg := range args {
			u.move(at, u.temp(), arg)
		}
	}
	u.top = result
	u.intrinsic(at, id, u.temp(), first)
	return result
}

func (u *unit) newLabel() label {
	u.caught = append(u.caught, 0)
	return label(len(u.caught) - 1)
}

// newHandler returns the label of a handler that receives its exception in a register.
func (u *unit) newHandler(register operand) label {
	l := u.newLabel()
	u.caught[l] = register
	return l
}

func (u *unit) place(l label) {
	u.instrs = append(u.instrs, instr{op: opLabel, target: l, at: nowhere})
}

func (u *unit) temp() operand { return u.temps(1) }

// temps allocates consecutive temporaries, and returns the first.
func (u *unit) temps(n int) operand {
	first := u.top
	u.top += operand(n)
	u.maxTop = max(u.maxTop, u.top)
	return first
}

// Keys for the constants that Go's equality would merge or cannot compare.
type (
	floatKey    uint64
	compoundKey string
)

// constantIndex adds a constant or code to the pool.
func (u *unit) constantIndex(value any) operand {
	key := value
	switch v := value.(type) {
	case float64:
		key = floatKey(math.Float64bits(v))
	case complex128, *big.Int, constant.Tuple, constant.FrozenSet:
		key = compoundKey(bytecode.AppendConstant(nil, v))
	}
	index, ok := u.constIndex[key]
	if !ok {
		index = tagConstIndex | operand(len(u.consts))
		u.consts = append(u.consts, value)
		u.constIndex[key] = index
	}
	return index
}

// constant returns a value operand, which is a temporary once the pool outgrows the operand's reach.
func (u *unit) constant(value any) operand {
	index := u.constantIndex(value)
	if index.index() < bytecode.ConstBit {
		return index&^tagMask | tagConst
	}
	dst := u.temp()
	u.emit(nowhere, bytecode.LoadConst, dst, index, 0, 0)
	return dst
}

func (u *unit) none() operand { return u.constant(constant.None{}) }

func (u *unit) loadConstant(at syntax.Range, dst operand, value any) {
	if index := u.constantIndex(value); index.index() < bytecode.ConstBit {
		u.emit(at, bytecode.Move, dst, index&^tagMask|tagConst, 0, 0)
	} else {
		u.emit(at, bytecode.LoadConst, dst, index, 0, 0)
	}
}

// pushConstant puts a constant in a new temporary.
func (u *unit) pushConstant(at syntax.Range, value any) operand {
	dst := u.temp()
	u.loadConstant(at, dst, value)
	return dst
}

// name adds a name, already mangled, to the pool.
func (u *unit) name(name string) operand {
	index, ok := u.nameIndex[name]
	if !ok {
		index = tagName | operand(len(u.names))
		u.names = append(u.names, name)
		u.nameIndex[name] = index
	}
	return index
}

func (u *unit) attributeName(name string) operand { return u.name(u.block.Mangle(name)) }

func flag(condition bool) uint8 {
	if condition {
		return 1
	}
	return 0
}
