// Package uop is the graph of micro-ops, in SSA form, that the JIT's front end
// builds and its back ends compile. It knows nothing of Python.
//
//	g := uop.New()                  // or g.Reset(), which reuses the memory
//	g.GuardRoom(limitOffset, g.NewExit(data))
//	x := g.Load(uop.Ptr, uop.At(g.Area(), 8, locals))
//	g.Guard(g.Compare(uop.AboveEq, x, g.Int(tag)), g.NewExit(data, x))
//	g.Return(x)
//	g.Finish(frameBytes, 0)
//	cpu, err := amd64.New()
//	code, err := ssa.Compile(cpu, g, handler) // or stencil.Compile
//	result, err, ran := bridge.Run(&thread.State, code, area, a, b)
//
// A function receives a thread, which begins with a [bridge.State], an area and
// two Ptr arguments, and returns three words: a Ptr and the two words of an error.
// The area points into the thread's frame stack, which the collector scans. The
// function owns the words from there to AreaEnd: first the front end's frames, then
// the slots in which the back end keeps every Ptr that is live across a call. So
// nothing that the function calls may write below AreaEnd, but for those frames.
//
// Operations are never reordered. They are folded as they are built, so a method
// may return a constant or an earlier value. Misuse of the builder panics.
package uop

import (
	"math"
	"unsafe"
)

// Value is one micro-op and its result. Only back ends look inside.
type Value struct {
	Op       Op
	Type     Type
	Cond     Cond
	Width    Width
	Scale    uint8
	Class    Class
	Clobbers bool
	ID       int32 // index in Graph.Values
	Aux      int64
	Args     []*Value
	Exit     *Exit
	Block    *Block // nil if floating
	inline   [3]*Value
}

// Const returns the bits of v if it is a constant.
func (v *Value) Const() (bits int64, ok bool) { return v.Aux, v.Op == OpConst }

// Address returns the base and index (or nil) of a load or store.
func (v *Value) Address() (base, index *Value) {
	args := v.Args
	if v.Op != OpLoad {
		args = args[1:]
	}
	if len(args) == 2 {
		index = args[1]
	}
	return args[0], index
}

// Block is a basic block.
type Block struct {
	// Cold moves the block out of line and makes it bear the cost of spilling. It
	// spreads to blocks that only cold blocks reach.
	Cold   bool
	ID     int32 // index in Graph.Blocks, or -1 before Start
	Phis   []*Value
	Values []*Value // the last is the terminator
	Preds  []*Block
	Succs  []*Block
}

// Last returns the block's terminator.
func (b *Block) Last() *Value { return b.Values[len(b.Values)-1] }

// Exit describes a way out of the function, which any number of guards may share.
// Taking it calls the function's [bridge.Handler], which can read Values and Data,
// and whose results the function returns.
type Exit struct {
	Values []*Value
	Data   any
	ID     int32 // index in Graph.Exits
}

// Graph is one function, and its builder.
type Graph struct {
	Blocks   []*Block // in the order of Start
	Values   []*Value
	Exits    []*Exit
	Pointers []unsafe.Pointer // what the code must keep alive

	FrameBytes, Headroom int32 // see Finish
	// Permanent promises that the code is never freed, so that a call need not
	// store the reference that keeps it alive in a spill slot.
	Permanent bool
	// ClearsSlots zeroes the spill slots on entry, so that what earlier calls left
	// there keeps nothing alive.
	ClearsSlots bool
	// AlsoClears is a range of offsets in the area that is zeroed with them.
	AlsoClears [2]int32

	current  *Block
	params   [2]*Value
	floating [floatingKinds]map[int64]*Value // by Aux
	blocks   arena[Block]
	values   arena[Value]
	exits    arena[Exit]
	lists    []*Value // backs the longer argument lists
}

// floatingKinds counts the constants of each type, and then the fixed addresses.
const floatingKinds = int(Float) + int(OpAreaEnd-OpConst)

// arena hands out objects that stay where they are and are used again after reset.
type arena[T any] struct {
	chunks []*[arenaChunk]T
	used   int
}

const arenaChunk = 64

// next returns an object that may still hold what its previous user left.
func (a *arena[T]) next() *T {
	if a.used == len(a.chunks)*arenaChunk {
		a.chunks = append(a.chunks, new([arenaChunk]T))
	}
	p := &a.chunks[a.used/arenaChunk][a.used%arenaChunk]
	a.used++
	return p
}

// New returns an empty graph whose entry block is started.
func New() *Graph {
	g := new(Graph)
	for kind := range g.floating {
		g.floating[kind] = map[int64]*Value{}
	}
	g.Reset()
	return g
}

// Reset empties g for another function. Code compiled from it is not affected.
func (g *Graph) Reset() {
	for _, e := range g.Exits {
		e.Data = nil
	}
	clear(g.Pointers)
	for _, values := range g.floating {
		clear(values)
	}
	g.Blocks, g.Values, g.Exits, g.Pointers, g.lists = g.Blocks[:0], g.Values[:0], g.Exits[:0], g.Pointers[:0], g.lists[:0]
	g.blocks.used, g.values.used, g.exits.used = 0, 0, 0
	g.FrameBytes, g.Headroom, g.Permanent, g.ClearsSlots, g.current = 0, 0, false, false, nil
	g.AlsoClears = [2]int32{}
	g.Start(g.NewBlock())
	for i := range g.params {
		g.params[i] = g.place(g.value(OpParam, Ptr))
		g.params[i].Aux = int64(i)
	}
}

// Finish completes the graph. The front end's part of the area is frameBytes long,
// and GuardRoom asks for headroom more bytes past AreaEnd.
func (g *Graph) Finish(frameBytes, headroom int) {
	require(g.current == nil, "the last block has no terminator")
	require(frameBytes%8 == 0, "the frame is not a whole number of words")
	g.FrameBytes, g.Headroom = int32(frameBytes), int32(headroom)
}

// NewBlock returns a block that edges may lead to before it is started.
func (g *Graph) NewBlock() *Block {
	b := g.blocks.next()
	*b = Block{ID: -1, Phis: b.Phis[:0], Values: b.Values[:0], Preds: b.Preds[:0], Succs: b.Succs[:0]}
	return b
}

// Start makes b the block that receives operations. Blocks are started in reverse
// post-order: every edge into b is made first, but for a loop's back edges, which come
// from blocks that b dominates. A block without edges need not be started.
func (g *Graph) Start(b *Block) {
	require(g.current == nil, "the previous block has no terminator")
	require(b.ID < 0, "the block is started twice")
	require(len(b.Preds) > 0 || len(g.Blocks) == 0, "the block is unreachable")
	b.ID = int32(len(g.Blocks))
	g.Blocks = append(g.Blocks, b)
	g.current = b
}

// Current returns the block being built, or nil after a terminator. Poll and CallIf
// start blocks of their own.
func (g *Graph) Current() *Block { return g.current }

// Phi adds a phi to b, at any time. Its inputs, given here or by AddInput, have its
// type and follow the order in which the edges into b are made.
func (g *Graph) Phi(b *Block, t Type, inputs ...*Value) *Value {
	v := g.value(OpPhi, t)
	v.Block = b
	b.Phis = append(b.Phis, v)
	for _, x := range inputs {
		v.AddInput(x)
	}
	return v
}

// AddInput gives a phi its value on the next edge.
func (v *Value) AddInput(x *Value) {
	require(v.Op == OpPhi && x.Type == v.Type, "a phi's input has another type")
	v.Args = append(v.Args, x)
}

// NewExit returns an exit with a copy of values, none of which is nil.
func (g *Graph) NewExit(data any, values ...*Value) *Exit {
	e := g.exits.next()
	*e = Exit{Values: g.list(values), Data: data, ID: int32(len(g.Exits))}
	g.Exits = append(g.Exits, e)
	return e
}

// Param returns argument 0 or 1, a Ptr.
func (g *Graph) Param(i int) *Value { return g.params[i] }

// Thread returns the thread's address, an Int.
func (g *Graph) Thread() *Value { return g.float(OpThread, Int, 0) }

// Area returns the area's address, an Int. Adding a constant to it, to Thread or
// to AreaEnd costs nothing.
func (g *Graph) Area() *Value { return g.float(OpArea, Int, 0) }

// AreaEnd returns the address just past the function's spill slots, an Int.
func (g *Graph) AreaEnd() *Value { return g.float(OpAreaEnd, Int, 0) }

// Int returns an Int constant. Equal constants are one Value, valid in every block.
func (g *Graph) Int(n int64) *Value { return g.float(OpConst, Int, n) }

// Float returns a Float constant.
func (g *Graph) Float(f float64) *Value { return g.float(OpConst, Float, int64(math.Float64bits(f))) }

// Ptr returns a Ptr constant, which the code keeps alive.
func (g *Graph) Ptr(p unsafe.Pointer) *Value {
	if n := len(g.Pointers); p != nil && (n == 0 || g.Pointers[n-1] != p) {
		g.Pointers = append(g.Pointers, p)
	}
	return g.float(OpConst, Ptr, int64(uintptr(p)))
}

func (g *Graph) float(op Op, t Type, aux int64) *Value {
	kind := int(t - Ptr)
	if op != OpConst {
		kind = int(Float) + int(op-OpThread)
	}
	v := g.floating[kind][aux]
	if v == nil {
		v = g.value(op, t)
		v.Aux = aux
		g.floating[kind][aux] = v
	}
	return v
}

// value makes a value that is in no block yet.
func (g *Graph) value(op Op, t Type, args ...*Value) *Value {
	v := g.values.next()
	*v = Value{Op: op, Type: t, ID: int32(len(g.Values))}
	g.Values = append(g.Values, v)
	if len(args) > len(v.inline) {
		v.Args = g.list(args)
	} else {
		v.setArgs(args...)
	}
	return v
}

func (v *Value) setArgs(args ...*Value) {
	v.Args = v.inline[:len(args)]
	copy(v.Args, args)
}

func (g *Graph) list(values []*Value) []*Value {
	if cap(g.lists)-len(g.lists) < len(values) {
		g.lists = make([]*Value, 0, max(2*cap(g.lists), len(values), 256))
	}
	start := len(g.lists)
	g.lists = append(g.lists, values...)
	return g.lists[start:len(g.lists):len(g.lists)]
}

func (g *Graph) place(v *Value) *Value {
	require(g.current != nil, "no block is started")
	v.Block = g.current
	g.current.Values = append(g.current.Values, v)
	return v
}

// emit places v, unless it folds to a value that exists.
func (g *Graph) emit(v *Value) *Value {
	if w := g.Simplify(v); w != v {
		return w
	}
	return g.place(v)
}

func require(ok bool, otherwise string) {
	if !ok {
		panic("uop: " + otherwise)
	}
}
