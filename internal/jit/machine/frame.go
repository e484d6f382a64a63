package machine

import (
	"errors"

	"github.com/taipan-py/taipan/internal/jit/bridge"
	"github.com/taipan-py/taipan/internal/jit/uop"
)

// Life is what is known of one value. Positions number the values in the order of the
// blocks, by twos: an op reads its arguments at its own position, and its exit's values, or
// its successors' phi inputs, at the next.
type Life struct {
	// Last is the position of the last use, or 0 if there is none. A value that a loop
	// uses may be live up to that loop's end.
	Last int32
	// Adjacent says that the only use is as an argument of the next op that is not dead.
	Adjacent bool
	// Spilled is set by a back end, to ask for a slot.
	Spilled bool
	shared  bool
	placed  bool
	offset  int32 // of the slot
	expires int32 // links the values whose slots become free together, as ID + 1
}

// Extent is the range of positions of a block, from that of its phis to that of its edges.
type Extent struct {
	Start, End int32
	// The innermost loop whose positions include the block's, as its header's ID, or 0. For
	// a header, the next such loop, and where its own ends.
	loop, outer, loopEnd int32
}

// Position returns the position of the block's value number i.
func (e *Extent) Position(i int) int32 { return e.Start + 2 + 2*int32(i) }

// IsDead reports whether v can be left out.
func (f *Function) IsDead(v *uop.Value) bool { return f.Lives[v.ID].Last == 0 && !v.Op.HasEffect() }

// measure sets Extents and Lives, in one sweep from the end.
func (f *Function) measure() {
	g := f.Graph
	f.Extents, f.Lives = Fit(f.Extents, len(g.Blocks)), Fit(f.Lives, len(g.Values))
	f.exitIndex = Fit(f.exitIndex, len(g.Exits))
	f.HasCalls = false
	position := int32(0)
	for i, b := range g.Blocks {
		f.Extents[i] = Extent{Start: position, End: position + 2*int32(len(b.Values)) + 1}
		position = f.Extents[i].End + 1
	}
	lives := f.Lives
	share := func(v *uop.Value, at int32) {
		life := &lives[v.ID]
		life.Last, life.shared = max(life.Last, at), true
	}
	for _, b := range g.Blocks {
		for _, phi := range b.Phis {
			for i, a := range phi.Args {
				share(a, f.Extents[b.Preds[i].ID].End)
			}
		}
	}
	for i := len(g.Blocks) - 1; i >= 0; i-- {
		b, next := g.Blocks[i], int32(0)
		for j := len(b.Values) - 1; j >= 0; j-- {
			v, at := b.Values[j], f.Extents[i].Position(j)
			life := &lives[v.ID]
			if life.Last == 0 && !v.Op.HasEffect() {
				continue
			}
			life.Adjacent, next = !life.shared && life.Last == next, at
			for _, a := range v.Args {
				if life := &lives[a.ID]; life.Last == 0 {
					life.Last = at
				} else {
					share(a, at)
				}
			}
			if e := v.Exit; e != nil && f.exitIndex[e.ID] == 0 {
				f.exits = append(f.exits, e)
				f.exitIndex[e.ID] = int32(len(f.exits))
				for _, a := range e.Values {
					share(a, at+1)
				}
			}
			f.HasCalls = f.HasCalls || v.Op.IsCall()
		}
	}
}

// nestLoops treats each loop as the range of positions from its header to its last back
// edge, widened until the ranges nest.
func (f *Function) nestLoops() {
	extents := f.Extents
	open := int32(0)
	for i, b := range f.Graph.Blocks {
		e := &extents[i]
		for open != 0 && extents[open].loopEnd < e.Start {
			open = extents[open].outer
		}
		for _, p := range b.Preds {
			if p.ID >= b.ID {
				e.loopEnd = max(e.loopEnd, extents[p.ID].End)
			}
		}
		if e.loopEnd != 0 {
			for l := open; l != 0 && extents[l].loopEnd < e.loopEnd; l = extents[l].outer {
				extents[l].loopEnd = e.loopEnd
			}
			e.outer, open = open, b.ID
		}
		e.loop = open
	}
}

// lastLive returns a position after which v's slot is neither read nor written.
func (f *Function) lastLive(v *uop.Value) int32 {
	last := f.Lives[v.ID].Last
	if v.Op == uop.OpPhi {
		for _, p := range v.Block.Preds {
			last = max(last, f.Extents[p.ID].End)
		}
	}
	low, high := int(v.Block.ID), len(f.Extents)-1
	if last <= f.Extents[low].End {
		return last
	}
	for low < high {
		if middle := (low + high) / 2; f.Extents[middle].End < last {
			low = middle + 1
		} else {
			high = middle
		}
	}
	for l := f.Extents[low].loop; l > v.Block.ID; l = f.Extents[l].outer {
		last = f.Extents[l].loopEnd
	}
	return last
}

// ErrTooLarge reports a function with too many values live at once.
var ErrTooLarge = errors.New("jit: the function is too large")

// slots is the spill space for Ptr values, or that for the others.
type slots struct {
	end  int32
	free []int32
}

func (s *slots) take() (offset int32) {
	if n := len(s.free); n > 0 {
		offset, s.free = s.free[n-1], s.free[:n-1]
		return offset
	}
	s.end += 8
	return s.end - 8
}

func (f *Function) slotsFor(v *uop.Value) *slots {
	if v.Type == uop.Ptr {
		return &f.area
	}
	return &f.frame
}

// AssignSlots gives a slot to each value that is Spilled. Values share one if they are
// never live together.
func (f *Function) AssignSlots() error {
	g := f.Graph
	f.nestLoops()
	f.area, f.frame = slots{g.FrameBytes, f.area.free[:0]}, slots{0, f.frame.free[:0]}
	if f.HasCalls && !g.Permanent {
		f.area.take()
	}
	f.expiring = Fit(f.expiring, int(f.Extents[len(f.Extents)-1].End/2+1))
	place := func(v *uop.Value, at int32) {
		life := &f.Lives[v.ID]
		life.placed, life.offset = true, f.slotsFor(v).take()
		list := &f.expiring[max(f.lastLive(v), at)/2]
		life.expires, *list = *list, v.ID+1
	}
	for i, b := range g.Blocks {
		f.expire(f.Extents[i].Start)
		for j, v := range b.Values {
			at := f.Extents[i].Position(j)
			if f.Lives[v.ID].Spilled {
				place(v, at)
			}
			if j == len(b.Values)-1 {
				for _, s := range b.Succs {
					for _, phi := range s.Phis {
						if life := &f.Lives[phi.ID]; life.Spilled && !life.placed {
							place(phi, at)
						}
					}
				}
			}
			f.expire(at)
		}
	}
	if f.frame.end > bridge.MaxFrame {
		return ErrTooLarge
	}
	return nil
}

func (f *Function) expire(at int32) {
	for next := f.expiring[at/2]; next != 0; next = f.Lives[next-1].expires {
		s := f.slotsFor(f.Graph.Values[next-1])
		s.free = append(s.free, f.Lives[next-1].offset)
	}
}

// ClearSlots zeroes the area's spill slots, if the graph asks for that.
func (f *Function) ClearSlots() {
	if !f.Graph.ClearsSlots {
		return
	}
	const anchor = 8
	for _, span := range [...][2]int32{f.Graph.AlsoClears, {f.Graph.FrameBytes + anchor, f.area.end}} {
		for offset := span[0]; offset < span[1]; offset += 8 {
			f.Emit(&Instr{Op: uop.OpStore, A: At(f.Area, int64(offset)), B: Imm(0)})
		}
	}
}

// Resolve completes an operand once the slots are assigned.
func (f *Function) Resolve(o *Operand) {
	switch o.Late {
	case SlotOf:
		*o = f.SlotOf(f.Graph.Values[o.N])
	case PastSlots:
		o.N, o.Late = o.N+int64(f.area.end), Known
	case AnchorOfCode:
		*o = At(f.Area, int64(f.Graph.FrameBytes))
	}
}

// SlotOf returns the slot that has been assigned to v.
func (f *Function) SlotOf(v *uop.Value) Operand {
	if v.Type == uop.Ptr {
		return At(f.Area, int64(f.Lives[v.ID].offset))
	}
	return At(f.Stack, int64(f.Lives[v.ID].offset))
}
