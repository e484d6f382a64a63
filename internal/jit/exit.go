package jit

import (
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/taipan-py/taipan/internal/jit/bridge"
	"github.com/taipan-py/taipan/internal/jit/uop"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/vm"
)

// exitKind says why code leaves, and so what happens once the frames are rebuilt.
type exitKind uint8

const (
	exitMiss     exitKind = iota // a guard failed; the interpreter runs the instruction
	exitPlain                    // the same, through no fault of the code
	exitObserved                 // an inlined frame has got a frame object
	exitDecline                  // the code cannot start; its one extra value is what was sent
	exitRaise                    // the extra values are a call's three results
	exitComplete                 // the extra value is a callee's result, for vm.Complete
)

// exit describes the interpreter's state in terms of the machine's values. The first of those is
// the first frame's address, and the extra ones follow.
type exit struct {
	kind    exitKind
	link    vm.Link // for exitComplete
	frames  []exitFrame
	sources []source
	taken   atomic.Int32
}

type exitFrame struct {
	unit      *vm.Unit
	pc        int
	offset    int
	end       int
	link      vm.Link
	fn        int // the source of its function, or -1 if its header is written
	registers []exitRegister
}

type exitRegister struct{ register, source int32 }

// source makes one Python value.
type source struct {
	kind  kind
	index int32 // of the machine's value; or -1 for a constant or a virtual object
	known object.Value
	*recipe
}

// recipe makes a virtual object. Each field is an earlier source, or -1.
type recipe struct {
	shape  *object.Shape
	fields []int
}

// exitBuilder gives each val one source, so that identity survives.
type exitBuilder struct {
	*exit
	vals   []*val
	values []*uop.Value
}

func (e *exitBuilder) source(v *val) int {
	for i, seen := range e.vals {
		if seen == v {
			return i
		}
	}
	s := source{index: -1, known: v.known}
	switch {
	case v.isConst:
	case v.virtual:
		s.recipe = &recipe{v.shape, make([]int, len(v.fields))}
		for i, field := range v.fields {
			if s.fields[i] = -1; field != nil {
				s.fields[i] = e.source(field)
			}
		}
	case v.raw != nil && (v.boxed == nil || v.tagged): // the raw form is the likelier to be in use anyway
		s.kind, s.index = v.kind, int32(len(e.values))
		e.values = append(e.values, v.raw)
	default:
		s.index = int32(len(e.values))
		e.values = append(e.values, v.boxed)
	}
	e.vals, e.sources = append(e.vals, v), append(e.sources, s)
	return len(e.sources) - 1
}

// newExit describes the state before the current instruction.
func (b *builder) newExit(why exitKind, extra ...*uop.Value) *uop.Exit {
	e := b.exitSpace
	e.exit = &exit{kind: why, frames: make([]exitFrame, b.act.depth+1), sources: b.sourceSpace[:0]}
	e.values = append(append(e.values, b.frame(b.root)), extra...)
	for act, pc := b.act, b.pc; act != nil; act, pc = act.parent, act.caller.pc {
		frame := &e.frames[act.depth]
		*frame = exitFrame{unit: act.unit, pc: pc, offset: act.offset, end: act.end, link: act.link, fn: -1}
		if !b.state.frames[act.depth].written {
			frame.fn = e.source(act.fn)
		}
		for r, slot := range b.state.registers[act.first:][:act.unit.FrameWords-object.FrameWords] {
			if slot.dirty && (act != b.act || why == exitComplete || r < act.unit.NumVariables || act.info.live.Live(pc, r)) {
				frame.registers = append(frame.registers, exitRegister{int32(r), int32(e.source(slot.val))})
			}
		}
	}
	b.sourceSpace, e.sources = e.sources, slices.Clone(e.sources) // to its exact size, since it lasts as long as the code
	b.exitSpace = exitBuilder{vals: e.vals[:0], values: e.values[:0]}
	return b.g.NewExit(e.exit, e.values...)
}

func (s *source) make(t *object.Thread, x bridge.Exit, earlier []object.Value) object.Value {
	switch {
	case s.recipe != nil && s.shape.Kind == object.KindInt:
		lo, _ := earlier[s.fields[0]].Int64()
		hi, _ := earlier[s.fields[1]].Int64()
		return newHuge(uint64(lo), uint64(hi))
	case s.recipe != nil && s.shape.Kind == object.KindList:
		l := object.AllocList(t, len(s.fields))
		for _, field := range s.fields {
			l.Append(t, earlier[field])
		}
		return l.Value()
	case s.recipe != nil && s.shape.Kind == object.KindDict:
		d := object.NewDict(t)
		for i := 0; i < len(s.fields); i += 2 {
			d.SetStr(t, earlier[s.fields[i]].Str(), earlier[s.fields[i+1]])
		}
		return d.Value()
	case s.recipe != nil:
		p := object.AllocWords(sizeOf(s.shape, len(s.fields)))
		*(**object.Shape)(p) = s.shape
		if s.shape.Kind == object.KindTuple {
			*(*int)(unsafe.Add(p, object.TupleLengthOffset)) = len(s.fields)
		}
		for i, field := range s.fields {
			if field >= 0 {
				*(*object.Value)(unsafe.Add(p, fieldOffset(s.shape, i))) = earlier[field]
			}
		}
		return object.FromPointer(p)
	case s.index < 0:
		return s.known
	case s.kind == intKind:
		return object.NewInt64(x.Int(int(s.index)))
	case s.kind == floatKind:
		return object.NewFloat(x.Float(int(s.index)))
	case s.kind == boolKind:
		return object.NewBool(x.Int(int(s.index)) != 0)
	}
	return object.FromPointer(x.Ptr(int(s.index)))
}

// rebuild writes the frames, and makes the innermost the thread's.
func (e *exit) rebuild(t *object.Thread, x bridge.Exit, root *object.Frame) {
	values := make([]object.Value, 0, 32)
	for i := range e.sources {
		values = append(values, e.sources[i].make(t, x, values))
	}
	f := root
	for i := range e.frames {
		frame := &e.frames[i]
		if back := f; i > 0 {
			if f = (*object.Frame)(unsafe.Add(x.Area, frame.offset)); frame.fn >= 0 {
				*f = object.Frame{Func: values[frame.fn].Function(), Unit: &frame.unit.Unit, Back: back, Link: vm.LinkAbove(back, frame.link)}
			}
		}
		f.IP = frame.unit.Address(frame.pc)
		for _, r := range frame.registers {
			*f.Register(int(r.register)) = values[r.source]
		}
		t.Frame, t.Top = f, uintptr(x.Area)+uintptr(frame.end)
	}
}

// leave is the code's exit handler.
func (c *compiled) leave(x bridge.Exit) (unsafe.Pointer, error) {
	t, e := (*object.Thread)(unsafe.Pointer(x.State)), x.Data().(*exit)
	t.Inside = 0 // it may have found that it does not own a mutex
	root := (*object.Frame)(x.Area)
	if !c.entry.InFrame() {
		root = (*object.Frame)(x.Ptr(0))
	}
	var extra object.Value
	err := vm.ErrExited
	if e.kind >= exitDecline {
		extra = object.FromPointer(x.Ptr(1))
	}
	if e.kind == exitRaise {
		words := [2]unsafe.Pointer{x.Ptr(2), x.Ptr(3)}
		err = *(*error)(unsafe.Pointer(&words))
	}
	e.rebuild(t, x, root)
	x.Release()

	switch e.kind {
	case exitMiss, exitObserved, exitRaise:
		c.failed(e)
	case exitDecline:
		if u := c.entry.Unit; c.entry.InFrame() {
			clear(root.Registers(u.NumParams, u.NumVariables-u.NumParams))
		}
		err = c.entry.Decline(t, root, extra)
	case exitComplete:
		if _, failure := vm.Complete(t, t.Frame, e.link, extra, nil); failure != nil {
			err = failure
		}
	}
	if vm.CalledFromNative(root) {
		extra, err = vm.Continue(t, uintptr(x.Area), root, extra, err)
	}
	return extra.Pointer(), err
}
