package jit

import (
	"slices"
	"unsafe"

	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/jit/uop"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/vm"
)

// activation is a frame as the builder sees it: the one that the code was entered with, or an inlined call's.
type activation struct {
	unit   *vm.Unit
	info   *unitInfo
	parent *activation
	depth  int
	first  int // its registers' place in state.registers
	// An inlined frame has a place in the area, though it is written only when something may look.
	offset, end int
	fn          *val
	link        vm.Link
	caller      instruction

	pending map[int][]edge  // jumps forward, by target
	loops   map[int]*header // loops that are being built, by head
}

// register is one register's state. With no val, its value is in the frame, or it is dead.
type register struct {
	val   *val
	dirty bool // the frame does not have the value
}

// frameState is what has been written of one frame's header.
type frameState struct {
	written bool
	pc      int // that IP holds, or -1
}

// state is all that is known at one point in the code.
type state struct {
	registers []register
	frames    []frameState
	current   *activation // that t.Frame and t.Top are set for, if any
	// seen means that Python code may have run, and so have made a frame object for the first frame.
	seen bool
	// unchecked means that it has run since the code last checked that it is still valid.
	unchecked bool
}

func (s *state) clone() *state {
	copied := *s
	copied.registers, copied.frames = slices.Clone(s.registers), slices.Clone(s.frames)
	return &copied
}

// Alias classes. Slots take those from classSlots on, by offset.
const (
	classShape = uop.FirstClass + iota
	classListStore
	classListLength
	classListItems
	classDict
	classPacked
	classCell
	classBinding
	classFunction
	classSlots
)

func slotClass(offset int32) uop.Class {
	return classSlots + uop.Class(uint32(offset/8)%uint32(uop.NumClasses-classSlots))
}

const (
	frameFunc   = unsafe.Offsetof(object.Frame{}.Func)
	frameUnit   = unsafe.Offsetof(object.Frame{}.Unit)
	frameBack   = unsafe.Offsetof(object.Frame{}.Back)
	frameObject = unsafe.Offsetof(object.Frame{}.Object)
	frameIP     = unsafe.Offsetof(object.Frame{}.IP)
	frameLink   = unsafe.Offsetof(object.Frame{}.Link)

	threadFrame     = unsafe.Offsetof(object.Thread{}.Frame)
	threadTop       = unsafe.Offsetof(object.Thread{}.Top)
	threadLimit     = unsafe.Offsetof(object.Thread{}.Limit)
	threadInside    = unsafe.Offsetof(object.Thread{}.Inside)
	threadScratch   = unsafe.Offsetof(object.Thread{}.Scratch)
	threadID        = unsafe.Offsetof(object.Thread{}.ID)
	threadLinkLimit = unsafe.Offsetof(object.Thread{}.LinkLimit)
	threadHandled   = unsafe.Offsetof(object.Thread{}.Handled)
)

func registerOffset(r int) uintptr { return 8 * uintptr(object.FrameWords+r) }

func (b *builder) pointer(p any) *uop.Value {
	return b.g.Ptr((*[2]unsafe.Pointer)(unsafe.Pointer(&p))[1])
}

func (b *builder) inThread(offset uintptr) uop.Mem { return uop.At(b.g.Thread(), offset, uop.Volatile) }

// forget makes later loads of the classes read memory again, after a call that changes only those.
func (b *builder) forget(classes ...uop.Class) {
	for _, class := range classes {
		b.g.Store(uop.At(b.g.Thread(), threadScratch, class), b.g.Int(0))
	}
}

// frame returns the address of an activation's frame.
func (b *builder) frame(act *activation) *uop.Value {
	if act.parent == nil && !b.job.entry.InFrame() {
		return b.g.Param(0)
	}
	return b.g.Add(b.g.Area(), b.g.Int(int64(act.offset)))
}

func (b *builder) inFrame(act *activation, offset uintptr) uop.Mem {
	return uop.At(b.frame(act), offset, uop.Volatile)
}

// get returns register r of the innermost frame.
func (b *builder) get(r uint16) *val { return b.load(b.act, int(r)) }

func (b *builder) load(act *activation, r int) *val {
	slot := &b.state.registers[act.first+r]
	if slot.val == nil {
		slot.val = boxedVal(b.g.Load(uop.Ptr, b.inFrame(act, registerOffset(r))))
	}
	return slot.val
}

// operand returns a register or a constant.
func (b *builder) operand(field uint16) *val {
	if field >= bytecode.ConstBit {
		return b.Known(b.act.unit.Code.Constants[field-bytecode.ConstBit])
	}
	return b.get(field)
}

func (b *builder) window(first uint16, count int) []*val {
	vals := make([]*val, count)
	for i := range vals {
		vals[i] = b.get(first + uint16(i))
	}
	return vals
}

func (b *builder) set(r uint16, v *val) {
	b.state.registers[b.act.first+int(r)] = register{b.latest(v), true}
}

// drop notes that a register is dead, or that its value is now the one in the frame.
func (b *builder) drop(r int) { b.state.registers[b.act.first+r] = register{} }

// refine replaces old with a val for the same Python value, everywhere.
func (b *builder) refine(old, refined *val) *val {
	for i := range b.state.registers {
		if slot := &b.state.registers[i]; slot.val == old {
			slot.val = refined
		}
	}
	b.renamed = append(b.renamed, [2]*val{old, refined})
	return refined
}

// latest follows the refinements that the current instruction has made.
func (b *builder) latest(v *val) *val {
	for _, pair := range b.renamed {
		if pair[0] == v {
			v = pair[1]
		}
	}
	return v
}

// store writes a register to its frame, unless it is there.
func (b *builder) store(act *activation, r int) {
	slot := &b.state.registers[act.first+r]
	if !slot.dirty {
		return
	}
	word := b.box(slot.val)
	if place := b.inFrame(act, registerOffset(r)); act.unit.Suspends {
		b.g.StoreBarrier(place, word) // a generator's frame is on the heap
	} else {
		b.g.Store(place, word)
	}
	slot.dirty = false
}

// writeFrames brings every frame up to date as far as Python code could see: headers and variables.
func (b *builder) writeFrames() { b.writeFrame(b.act, b.pc) }

func (b *builder) writeFrame(act *activation, pc int) {
	if act.parent != nil {
		b.writeFrame(act.parent, act.caller.pc)
	}
	frame := &b.state.frames[act.depth]
	if !frame.written {
		frame.written = true
		b.writeHeader(b.frame(act), act.parent, act.fn, b.pointer(act.unit), act.link)
	}
	if frame.pc != pc {
		frame.pc = pc
		b.g.Store(b.inFrame(act, frameIP), b.g.Int(int64(act.unit.Address(pc))))
	}
	for r := range act.unit.NumVariables {
		b.store(act, r)
	}
}

// writeHeader starts a frame on the stack, above back's.
func (b *builder) writeHeader(frame *uop.Value, back *activation, fn *val, unit *uop.Value, link vm.Link) {
	g := b.g
	g.Store(uop.At(frame, frameFunc, uop.Volatile), fn.boxed)
	g.Store(uop.At(frame, frameUnit, uop.Volatile), unit)
	g.Store(uop.At(frame, frameObject, uop.Volatile), g.Int(0))
	b.writeLink(frame, back, link)
}

func (b *builder) writeLink(frame *uop.Value, back *activation, link vm.Link) {
	g := b.g
	g.Store(uop.At(frame, frameBack, uop.Volatile), b.frame(back))
	depth := g.And(g.Load(uop.Int, b.inFrame(b.root, frameLink)), g.Int(-object.DepthUnit))
	g.Store(uop.At(frame, frameLink, uop.Volatile), g.Add(depth, g.Int(int64((back.depth+1)*object.DepthUnit+int(link)))))
}

// callOut calls a Go function that may raise or run Python code, and so look at the frames.
func (b *builder) callOut(fn *uop.Func, args ...*uop.Value) uop.Results {
	b.prepareCallOut()
	return b.g.CallGo(fn, args...)
}

func (b *builder) prepareCallOut() {
	b.g.ClearsSlots = true // the call may wait to see what is dead
	b.writeFrames()
	if b.state.current != b.act {
		b.g.Store(b.inThread(threadFrame), b.frame(b.act))
		if b.state.current == nil {
			b.g.Store(b.inThread(threadTop), b.g.AreaEnd())
		}
		b.state.current = b.act
	}
	b.state.seen, b.state.unchecked = true, true
}

// result returns the value of a call that has not raised.
func (b *builder) result(results uop.Results) *val {
	b.raiseUnless(b.g.IsZero(results[1]), results)
	return boxedVal(results[0])
}
