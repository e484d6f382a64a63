package machine

import (
	"slices"
	"unsafe"

	"github.com/taipan-py/taipan/internal/jit/bridge"
	"github.com/taipan-py/taipan/internal/jit/uop"
)

// Emitter appends instructions to a buffer.
type Emitter interface {
	Emit(b *Buffer, in *Instr)
}

// Function is a graph on its way to machine code. A back end calls Begin, decides what is
// Spilled, calls AssignSlots, Prologue, then Bind and Emit for the body, and Link. It
// keeps the Function for the next graph, to use its memory again.
type Function struct {
	*Convention
	CPU      Target
	Graph    *uop.Graph
	Lives    []Life   // by value
	Extents  []Extent // by block
	HasCalls bool

	area, frame slots
	expiring    []int32 // by position / 2: a list through Life.expires
	moves       []move

	emitter   Emitter
	buffer    Buffer
	labels    []int32
	barriers  []barrier
	exits     []*uop.Exit
	exitIndex []int32 // by exit: its index in exits + 1
	sites     []site
	residents []bridge.Resident
	work      Instr // what is passed to the emitter escapes
}

// barrier is the slow path of a StoreBarrier.
type barrier struct {
	shade      Instr
	slow, back Label
}

type site struct {
	bridge.Site
	label    Label
	pointers RegSet
}

const entry Label = 0

// Begin starts on a graph, whose instructions the emitter will write.
func (f *Function) Begin(cpu Target, emitter Emitter, g *uop.Graph) {
	f.CPU, f.Convention, f.emitter, f.Graph = cpu, cpu.Convention(), emitter, g
	f.buffer = Buffer{f.buffer.Text[:0], f.buffer.Holes[:0]}
	f.labels, f.barriers = append(f.labels[:0], 0), f.barriers[:0]
	f.exits, f.sites, f.residents = f.exits[:0], f.sites[:0], f.residents[:0]
	f.measure()
}

// NewLabels returns the first of n consecutive new labels.
func (f *Function) NewLabels(n int) Label {
	f.labels = append(f.labels, make([]int32, n)...)
	return Label(len(f.labels) - n)
}

// Bind places a label at the next instruction.
func (f *Function) Bind(l Label) { f.labels[l] = int32(len(f.buffer.Text)) }

// Site returns the label that takes an exit when the residents are in registers and
// its other values in their slots.
func (f *Function) Site(e *uop.Exit, residents []bridge.Resident) Label {
	index := f.exitIndex[e.ID] - 1
	if n := len(f.sites); n > 0 {
		if last := &f.sites[n-1]; last.Exit == index && slices.Equal(f.residents[last.Start:last.End], residents) {
			return last.label
		}
	}
	s := site{Site: bridge.Site{Exit: index, Start: int32(len(f.residents))}, label: f.NewLabels(1)}
	for _, r := range residents {
		if f.Graph.Values[r.Value].Type == uop.Ptr {
			s.pointers |= Reg(r.Register).Set()
		}
	}
	f.residents = append(f.residents, residents...)
	s.End = int32(len(f.residents))
	f.sites = append(f.sites, s)
	return s.label
}

// Prologue emits the function's first instruction.
func (f *Function) Prologue() { f.emit(OpEnter, 0, int64(f.frame.end)) }

// Jump emits a jump.
func (f *Function) Jump(l Label) { f.emit(uop.OpJump, l, 0) }

// Align emits the padding before a loop.
func (f *Function) Align() { f.emit(OpAlign, 0, 0) }

func (f *Function) emit(op uop.Op, l Label, a int64) {
	f.work = Instr{Op: op, Label: l, A: Imm(a)}
	f.emitter.Emit(&f.buffer, &f.work)
}

// Emit emits an instruction of the body, and may change it.
func (f *Function) Emit(in *Instr) {
	if in.Dst.Late|in.A.Late|in.B.Late != Known {
		f.Resolve(&in.Dst)
		f.Resolve(&in.A)
		f.Resolve(&in.B)
	}
	switch in.Op {
	case uop.OpReturn:
		in.A = Imm(int64(f.frame.end))
	case uop.OpStoreBarrier:
		slow := f.NewLabels(2)
		f.barriers = append(f.barriers, barrier{Instr{Op: OpShade, Flags: in.Flags, A: in.A, B: in.B}, slow, slow + 1})
		f.emit(OpIfMarking, slow, 0)
		f.Bind(slow + 1)
		in.Op, in.Flags = uop.OpStore, 0
	}
	f.emitter.Emit(&f.buffer, in)
}

// Link emits the slow paths and the exits, and installs the code.
func (f *Function) Link(handler bridge.Handler) (*bridge.Code, error) {
	for i := range f.barriers {
		b := &f.barriers[i]
		f.Bind(b.slow)
		f.emitter.Emit(&f.buffer, &b.shade)
		f.Jump(b.back)
	}
	if len(f.sites) > 0 {
		tail := f.NewLabels(1)
		for i, s := range f.sites {
			f.Bind(s.label)
			f.emit(OpExitSite, tail, int64(i)<<FirstFloat|int64(s.pointers))
		}
		f.Bind(tail)
		f.emit(OpExitTail, 0, int64(f.frame.end))
	}
	text := f.buffer.Text
	code, err := bridge.NewCode(len(text))
	if err != nil {
		return nil, err
	}
	image := bridge.Image{
		Text: text, AreaBytes: int(f.area.end), Pointers: slices.Clone(f.Graph.Pointers),
		Patch: f.Patch, Exits: f.exitTable(), Handler: handler,
	}
	for _, h := range f.buffer.Holes {
		switch {
		case h.Kind == PatchHole:
			image.Patches = append(image.Patches, h.At)
		case h.Kind == CodeHole:
			f.CPU.Fill(text, h, int64(uintptr(unsafe.Pointer(code))))
		case h.Label < 0:
			f.CPU.Fill(text, h, int64(f.CPU.Stub(h.Label)-code.Entry())-int64(h.At))
		default:
			f.CPU.Fill(text, h, int64(f.labels[h.Label]-h.At))
		}
	}
	code.Install(&image)
	return code, nil
}

func (f *Function) exitTable() bridge.ExitTable {
	values := 0
	for _, e := range f.exits {
		values += len(e.Values)
	}
	table := bridge.ExitTable{
		Sites:     make([]bridge.Site, len(f.sites)),
		Exits:     make([]bridge.ExitValues, len(f.exits)),
		Homes:     make([]bridge.Home, 0, values),
		Residents: slices.Clone(f.residents),
	}
	for i, s := range f.sites {
		table.Sites[i] = s.Site
	}
	for i, e := range f.exits {
		start := len(table.Homes)
		for _, v := range e.Values {
			table.Homes = append(table.Homes, f.home(v))
		}
		table.Exits[i] = bridge.ExitValues{Data: e.Data, Start: int32(start), End: int32(len(table.Homes))}
	}
	return table
}

func (f *Function) home(v *uop.Value) bridge.Home {
	home := bridge.Home{Value: v.ID, N: v.Aux}
	switch {
	case v.Op == uop.OpConst:
		home.Kind = bridge.Constant
	case v.Op == uop.OpThread:
		home.Kind = bridge.ThreadOffset
	case v.Op == uop.OpArea:
		home.Kind = bridge.AreaOffset
	case v.Op == uop.OpAreaEnd:
		home.Kind, home.N = bridge.AreaOffset, v.Aux+int64(f.area.end)
	case v.Type == uop.Ptr:
		home.Kind, home.N = bridge.InArea, int64(f.Lives[v.ID].offset)
	default:
		home.Kind, home.N = bridge.InFrame, int64(f.Lives[v.ID].offset)
	}
	return home
}
