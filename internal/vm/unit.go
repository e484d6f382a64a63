// Package vm runs bytecode: the interpreter, its specialisation, calls, generators and unwinding.
//
// Each instruction is a Site with a chain of caches. A cache names a specialised instruction and
// holds what that one checks; if its guards miss, the next cache runs. The chain ends in the generic
// instruction, which now and then tries to add a cache. The JIT compiles the same chains.
//
// The interpreter's loop, in run_gen.go, is generated from internal/gen/instructions.
package vm

import (
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/object"
)

// Short names for what every function here uses.
type (
	Value  = object.Value
	Thread = object.Thread
	Frame  = object.Frame
	Site   = object.Site
)

// Unit is what the interpreter and the JIT know about one code object under one set of globals.
type Unit struct {
	object.Unit
	constants unsafe.Pointer // Code.Constants, for the operands
	// Start is where calls enter, once the unit is Ready.
	Start *Entry

	FrameWords   int
	NumParams    int
	NumVariables int
	// Arity is the number of parameters if all are positional and a call runs the body, or else -1.
	Arity    int
	Suspends bool
	hasCells bool

	ready atomic.Bool
	warm  atomic.Bool // it has run enough to be worth specialising
	lock  sync.Mutex  // for changes to the sites' chains
	// traced means that each chain starts with a Trace.
	traced bool
	// collects holds the instructions during which the program has asked for a collection.
	collects map[int]bool

	// ModuleName is the binding of __name__ in the globals, once the unit is warm and has made a function.
	ModuleName object.Shared[object.Binding]

	// Compiler is the JIT's own record.
	Compiler atomic.Pointer[any]
}

var nameBuiltins = object.Intern("__builtins__")

func init() { object.Hooks.NewUnit = newUnit }

// BuiltinsOf returns the built-ins of code that runs in globals.
func BuiltinsOf(t *Thread, globals *object.Dict) Value {
	builtins := globals.GetStr(nameBuiltins)
	switch module := builtins.Module(); {
	case module != nil:
		return module.Dict.Value()
	case !builtins.IsZero():
		return builtins
	case t.Frame != nil:
		return t.Frame.Unit.Builtins
	}
	return t.Interp.Builtins.Dict.Value()
}

func newUnit(t *Thread, code *object.Code, globals *object.Dict) *object.Unit {
	builtins := BuiltinsOf(t, globals)
	if last := code.LastUnit.Load(); last != nil && last.Globals == globals && last.Builtins == builtins {
		return last
	}
	u := &Unit{Unit: object.Unit{Code: code, Globals: globals, Builtins: builtins}, Arity: -1}
	u.Frames.Patient = true
	code.LastUnit.Store(&u.Unit)
	return &u.Unit
}

// Warm reports whether the unit's sites have begun to specialise.
func (u *Unit) Warm() bool { return u.warm.Load() }

// HasCells reports whether any variable is a cell or free.
func (u *Unit) HasCells() bool { return u.hasCells }

// Ready reports whether the unit has its sites, which it gets at its first call.
func (u *Unit) Ready() bool { return u.ready.Load() }

func (u *Unit) prepare(t *Thread) error {
	code := u.Code
	if err := code.Prepare(t); err != nil {
		return err
	}
	u.lock.Lock()
	defer u.lock.Unlock()
	if u.Ready() {
		return nil
	}
	u.constants = unsafe.Pointer(unsafe.SliceData(code.Constants))
	u.FrameWords = object.FrameWords + code.NumRegisters
	u.NumParams, u.NumVariables = code.NumParams(), len(code.Variables)
	u.Suspends = code.Flags&bytecode.Suspends != 0
	for _, variable := range code.Variables {
		u.hasCells = u.hasCells || variable.Kind&(bytecode.Cell|bytecode.Free) != 0
	}
	u.Sites = make([]Site, len(code.Instrs))
	var loops map[int]*Entry
	for pc, in := range code.Instrs {
		s := &u.Sites[pc]
		s.Wait, s.X, s.A, s.B, s.C = 1, in.X, in.A, in.B, in.C
		c := &genericCaches[in.Op]
		switch in.Op {
		case bytecode.Enter:
			u.Start = new(Entry).init(t, u, in.Op, pc)
			c = &u.Start.Cache
		case bytecode.Loop:
			head, _ := in.Target(pc)
			if loops == nil {
				loops = map[int]*Entry{}
			}
			if loops[head] == nil {
				loops[head] = new(Entry).init(t, u, in.Op, head)
			}
			c = &loops[head].Cache
		case bytecode.Yield, bytecode.YieldFrom:
			c = &new(Entry).init(t, u, in.Op, pc).Cache
		}
		setCache(s, c)
	}
	if t.Interp.JIT == object.JITEager {
		u.warm.Store(true)
	}
	// Machine code takes Arity for a sign that the rest is ready.
	if !u.Suspends && u.NumParams == code.ArgCount {
		u.Arity = u.NumParams
	}
	u.ready.Store(true)
	return nil
}

// NoteCollection marks the instructions that are running while the program waits to see what is dead.
// Machine code leaves those to the interpreter, since its spill slots could keep dead objects alive.
func NoteCollection(t *Thread) {
	for f := t.Frame; f != nil; f = f.Back {
		// The first instruction starts the machine code, so leaving at it would go round for ever.
		if u := UnitOf(f.Unit); f.PC() > 0 && !u.Collects(f.PC()) {
			u.lock.Lock()
			if u.collects == nil {
				u.collects = map[int]bool{}
			}
			u.collects[f.PC()] = true
			u.lock.Unlock()
			u.Frames.Fire()
		}
	}
}

// Collects reports whether NoteCollection has marked an instruction.
func (u *Unit) Collects(pc int) bool {
	u.lock.Lock()
	defer u.lock.Unlock()
	return u.collects[pc]
}

// RunCode runs a module or class body, or code given to exec or eval.
func RunCode(t *Thread, code *object.Code, globals *object.Dict, namespace Value, closure *object.Tuple) (Value, error) {
	fn := object.NewFunction(newUnit(t, code, globals))
	fn.Closure = closure
	if namespace.IsZero() && code.Flags&bytecode.Optimized == 0 {
		namespace = globals.Value()
	}
	top := t.Top
	f, generator, err := newFrame(t, fn, Value{}, object.Args{}, ToGo)
	if err != nil {
		return Value{}, err
	}
	if !namespace.IsZero() {
		t.FrameObject(f).Namespace = namespace
	}
	if generator != nil {
		return generator.Value(), nil
	}
	if err := t.Enter(""); err != nil {
		t.Pop(top)
		return Value{}, err
	}
	result, err := run(t, f, starting, Value{}, nil)
	t.Leave()
	t.Pop(top)
	return result, err
}
