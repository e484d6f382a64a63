package object

import "unsafe"

// Frame is the state of one call. Its registers follow it. Frames lie back to back in the thread's
// frame stack, except that a generator holds its own. Every tier uses this layout.
//
// The collector takes every word of the frame stack for a pointer, so each holds a Value, the
// address of something alive, or an integer below 2^32.
type Frame struct {
	Func   *Function // nil for a module body
	Unit   *Unit
	Back   *Frame
	Object *FrameObject // nil until something asks for it
	IP     uintptr      // the address of the running Site
	// Link is BottomLink, plus the depth of the call times DepthUnit, plus what package vm does with the result.
	Link int
}

// DepthUnit is one level of Frame.Link.
const DepthUnit = 16

// BottomLink keeps every Link above 4096. A stale one may be copied as if it were a Value, and Go
// kills the process when it finds a smaller pointer on a goroutine's stack.
const BottomLink = 4096

// MaxDepth bounds the depth of Python calls, whatever the recursion limit.
const MaxDepth = 10_000_000

// Depth counts the calls that are open, this one included.
func (f *Frame) Depth() int { return (f.Link - BottomLink) / DepthUnit }

// FrameWords is the size of a Frame without its registers.
const FrameWords = int(unsafe.Sizeof(Frame{}) / 8)

// Register returns register i.
func (f *Frame) Register(i int) *Value { return slotAt(unsafe.Pointer(f), FrameWords+i) }

// Registers returns n registers from first.
func (f *Frame) Registers(first, n int) []Value {
	return trailing(unsafe.Pointer(f), FrameWords+first, n)
}

// PC returns the index of the running instruction.
func (f *Frame) PC() int { return int((f.IP - f.Unit.Address(0)) / unsafe.Sizeof(Site{})) }

// Line returns the line that is running, or -1.
func (f *Frame) Line() int { return int(f.Unit.Code.Positions[f.PC()].Line) }

// FrameObject is a frame as Python sees it. When the call ends, it keeps a copy of the Frame.
type FrameObject struct {
	Header
	Frame  Shared[Frame]
	Unit   *Unit        // the Frame's, which another thread may read while the call ends
	Thread *Thread      // that runs or ran it
	Back   *FrameObject // set when the call ends
	// Namespace is the mapping that holds a module or class body's names. For a function it is zero.
	Namespace Value
	Extra     Value // a dict of names that f_locals was given and the code does not have, or zero
	Ended     bool

	Trace                      Value // f_trace, or zero
	NoTraceLines, TraceOpcodes bool
	TracedPC, TracedLine       int // where the last trace event was
	// NativeCall is the callee and first argument of a native call that sys.monitoring has seen start.
	NativeCall [2]Value
}

// FrameObject returns f's frame object, making it on first use.
func (t *Thread) FrameObject(f *Frame) *FrameObject {
	if f.Object == nil {
		f.Object = New[FrameObject](t, FrameType)
		f.Object.Unit, f.Object.Thread = f.Unit, t
		f.Object.Frame.Store(f)
	}
	return f.Object
}

// EndFrame gives the frame object of a call that is ending a copy of the frame's variables.
func (t *Thread) EndFrame(f *Frame) {
	n := len(f.Unit.Code.Variables)
	saved := (*Frame)(newWords(FrameWords + n))
	*saved = *f
	saved.Back, saved.Object = nil, nil
	copyValues(saved.Registers(0, n), f.Registers(0, n))
	if f.Back != nil {
		f.Object.Back = t.FrameObject(f.Back)
	}
	f.Object.Frame.Store(saved)
	f.Object.Ended = true
	f.Object = nil
}

// Site is an instruction as the interpreter runs it. Its cache says how it has specialised.
type Site struct {
	Wait    uint8 // executions until it next tries to specialise
	X       uint8
	A, B, C uint16
	Cache   Shared[struct{}] // belongs to package vm
}

// BC returns the 32-bit field.
func (s *Site) BC() int { return int(s.B) | int(s.C)<<16 }

// CX returns the 24-bit field.
func (s *Site) CX() int { return int(s.C) | int(s.X)<<16 }

// Unit is code together with the globals and built-ins that it runs against. It is the start of a
// larger struct that package vm owns, with the caches and machine code.
type Unit struct {
	Code     *Code
	Globals  *Dict
	Builtins Value  // a mapping, and nearly always a dict
	Sites    []Site // nil until the first call
	// Functions fires when a function of this unit is given other code or defaults.
	Functions Watch
	// Frames fires when something other than the code itself writes one of its frames' variables.
	Frames Watch
}

// Address returns the Frame.IP of instruction pc.
func (u *Unit) Address(pc int) uintptr { return uintptr(unsafe.Pointer(&u.Sites[pc])) }

// Generator is a generator, a coroutine or an async generator. Its frame's registers follow it.
type Generator struct {
	Header
	State          uint32 // changed by package vm: to running under the Mutex, and back without it
	Watched        uint32 // non-zero once package lifetime knows of it
	Mutex          Mutex
	_              uint32
	Entry          uintptr // package vm's record of where it resumes
	Origin         uintptr // the Site whose call made it
	Name, QualName Value   // zero for the function's
	Async          Value   // state that only some have, kept by package builtins
	Frame          Frame
}

// The states of a generator.
const (
	GeneratorCreated = iota
	GeneratorSuspended
	GeneratorRunning
	GeneratorFinished
)

// SetState publishes the generator's state.
func (g *Generator) SetState(state uint32) { storeUint32(&g.State, state) }

// GeneratorWords is the size of a generator with n registers.
func GeneratorWords(n int) int { return int(unsafe.Sizeof(Generator{})/8) + n }

// AllocGenerator returns a generator of class typ with room for n registers.
func AllocGenerator(typ *Type, n int) *Generator {
	g := (*Generator)(newWords(GeneratorWords(n)))
	g.shape = &typ.Root
	return g
}

// Generator returns v if it is a generator of any of the three kinds, and otherwise nil.
func (v Value) Generator() *Generator { return (*Generator)(v.as(KindGenerator)) }

// stackChunk is a piece of a thread's frame stack. Chunks never move.
type stackChunk struct {
	words      []Value
	prev, next *stackChunk
}

func (c *stackChunk) start() uintptr { return uintptr(unsafe.Pointer(&c.words[0])) }

// The last words are never handed out, so that a pointer just past a window stays inside the chunk.
func (c *stackChunk) limit() uintptr { return c.start() + 8*uintptr(len(c.words)-2) }

const (
	firstChunkWords = 1 << 10
	mainChunkWords  = 1 << 13
	maxChunkWords   = 1 << 18
)

// Push takes n words from the frame stack, holding stale values. Give Pop the Top from before.
func (t *Thread) Push(n int) unsafe.Pointer {
	if t.Top+8*uintptr(n) > t.Limit {
		t.nextChunk(n)
	}
	p := t.Top
	t.Top += 8 * uintptr(n)
	return *(*unsafe.Pointer)(unsafe.Pointer(&p))
}

// Pop returns the frame stack to an earlier Top.
func (t *Thread) Pop(top uintptr) {
	t.Top = top
	if top-t.Base > t.Limit-t.Base {
		t.findChunk()
	}
}

func (t *Thread) nextChunk(n int) {
	if next := t.chunk.next; next == nil || len(next.words) < n+2 {
		t.chunk.next = &stackChunk{words: make([]Value, max(min(4*len(t.chunk.words), maxChunkWords), n+2)), prev: t.chunk}
	}
	t.useChunk(t.chunk.next)
	t.Top = t.Base
}

func (t *Thread) findChunk() {
	for t.Top-t.Base > t.Limit-t.Base {
		t.chunk.next = nil // one spare chunk is enough
		t.useChunk(t.chunk.prev)
	}
}

func (t *Thread) useChunk(c *stackChunk) { t.chunk, t.Base, t.Limit = c, c.start(), c.limit() }

// EachStackChunk visits all the memory of the frame stack, in use or not.
func (t *Thread) EachStackChunk(visit func(words []Value)) {
	c := t.chunk
	if c.next != nil {
		c = c.next
	}
	for ; c != nil; c = c.prev {
		visit(c.words)
	}
}

// ClearAboveTop forgets the stale values beyond Top, which would keep garbage alive.
func (t *Thread) ClearAboveTop() {
	clear(t.chunk.words[(t.Top-t.Base)/8:])
	t.chunk.next = nil
}
