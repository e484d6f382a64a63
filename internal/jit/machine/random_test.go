package machine_test

import (
	"flag"
	"math"
	"math/rand/v2"
	"reflect"
	"testing"
	"unsafe"

	"github.com/taipan-py/taipan/internal/jit/bridge"
	"github.com/taipan-py/taipan/internal/jit/ssa"
	"github.com/taipan-py/taipan/internal/jit/stencil"
	"github.com/taipan-py/taipan/internal/jit/uop"
)

var programs = flag.Uint64("programs", 300, "how many random programs to try")

const (
	numTables  = 3
	tableBytes = 64
	frameWords = 3

	nextClass  = uop.FirstClass
	frameClass = uop.FirstClass + 1
	idOffset   = unsafe.Offsetof(node{}.id)
	nextOffset = unsafe.Offsetof(node{}.next)
)

// world is the memory that a program reads and writes.
type world struct{ tables [numTables * tableBytes]byte }

func (w *world) fill(seed uint64) *node {
	r := rand.New(rand.NewPCG(seed, 2))
	for i := 0; i < len(w.tables); i += 8 {
		word := [...]int64{r.Int64() - r.Int64(), r.Int64N(20) - 5, fromFloat(r.NormFloat64())}[r.IntN(3)]
		*(*int64)(unsafe.Pointer(&w.tables[i])) = word
	}
	root := &node{id: 1}
	root.next = root
	return root
}

type node struct {
	next *node
	id   int64
}

func newNode(id int64, next *node) *node { return &node{next, id} }

func combine(_ *thread, _ unsafe.Pointer, a, b *node) (*node, error) {
	return newNode(3*a.id+b.id, b), nil
}

func scribble(w *world, n int64) (int8, int64) {
	for i := range w.tables {
		w.tables[i] += byte(n)
	}
	return int8(n >> 3), n * 7
}

func blend(a, b int64, w float64, c, d int64, x float64, e, f int64, y float64, g, h int64, z float64) float64 {
	return float64((a+2*b+3*c+4*d+5*e+6*f+7*g+8*h)%1000) + w - x/2 + y/4 - z/8
}

// outcome is the exit that a program took, and what the exit's values were.
type outcome struct {
	exit   int
	values []int64
}

type exitData struct {
	number int
	types  []uop.Type
}

func (o *outcome) add(t uop.Type, bits int64, n *node) {
	switch {
	case t == uop.Ptr:
		o.values = append(o.values, n.id, n.next.id, n.next.next.id)
	case t == uop.Float && math.IsNaN(toFloat(bits)):
		o.values = append(o.values, -1)
	default:
		o.values = append(o.values, bits)
	}
}

func recordOutcome(x bridge.Exit) (unsafe.Pointer, error) {
	data := x.Data().(*exitData)
	o := &outcome{exit: data.number}
	for i, t := range data.types {
		if t == uop.Ptr {
			o.add(t, 0, (*node)(x.Ptr(i)))
		} else {
			o.add(t, x.Int(i), nil)
		}
	}
	return unsafe.Pointer(o), nil
}

// linked is what the graphs of programs refer to.
type linked struct {
	world                    *world
	newNode, scribble, blend *uop.Func
	combine                  *bridge.Code
}

func link(t testing.TB) *linked {
	return &linked{
		world:    new(world),
		newNode:  uop.NewFunc(newNode, uop.Preserves),
		scribble: uop.NewFunc(scribble, uop.Clobbers),
		blend:    uop.NewFunc(blend, uop.Preserves),
		combine:  compile(t, ssa.Compile, uop.GoEntry(uop.NewFunc(combine, uop.Clobbers)), nil),
	}
}

func (p *program) evaluate(w *world, root *node) outcome {
	e := &evaluator{world: w, bits: make([]int64, len(p.types)), frame: [...]*node{root, root, root}}
	for range p.types {
		e.nodes = append(e.nodes, root)
	}
	e.all(p.body)
	return e.outcome
}

func (p *program) graph(g *uop.Graph, l *linked) *uop.Graph {
	g.Reset()
	b := &builder{Graph: g, linked: l}
	g.GuardRoom(limitOffset, g.NewExit(&exitData{}))
	for _, t := range p.types {
		b.vars = append(b.vars, [...]*uop.Value{uop.Ptr: g.Param(1), uop.Int: g.Int(0), uop.Float: g.Float(0)}[t])
	}
	for i := range uintptr(frameWords) {
		g.Store(uop.At(g.Area(), 8*i, frameClass), g.Param(1))
	}
	b.all(p.body)
	g.Return()
	g.Finish(8*frameWords, 8)
	return g
}

func TestRandomPrograms(t *testing.T) {
	eachBackEnd(t, func(t *testing.T, backEnd backEnd) {
		l, g, th := link(t), uop.New(), newThread(1024)
		finished := uint64(0)
		for seed := range *programs {
			p := newProgram(seed)
			code := compile(t, backEnd, p.graph(g, l), recordOutcome)
			for input := range uint64(4) {
				var model world
				want := p.evaluate(&model, model.fill(input))
				got := (*outcome)(th.run(t, code, unsafe.Pointer(l.world), unsafe.Pointer(l.world.fill(input))))
				if got == nil || !reflect.DeepEqual(*got, want) || model != *l.world {
					t.Fatalf("seed %d, input %d, same memory %v\n got %x\nwant %x\n%v", seed, input, model == *l.world, got, want, g)
				}
				finished += uint64(truth(want.exit == p.exits))
			}
			code.Free()
		}
		if finished < *programs {
			t.Errorf("only %d runs of %d reached the end", finished, 4**programs)
		}
	})
}

// framedGraph builds what a front end makes of code that keeps its variables in the frame.
func framedGraph(g *uop.Graph, l *linked) {
	g.Reset()
	g.GuardRoom(limitOffset, g.NewExit(nil))
	variable := func(i uintptr) uop.Mem { return uop.At(g.Area(), i%16*8, frameClass) }
	for i := range uintptr(30) {
		exit, then, done := g.NewExit(nil), g.NewBlock(), g.NewBlock()
		object := g.Load(uop.Ptr, variable(i))
		g.Guard(g.Compare(uop.Below, object, g.Int(1<<48)), exit)
		g.Guard(g.Compare(uop.Eq, g.Load(uop.Ptr, uop.At(object, 0, nextClass)), g.Ptr(unsafe.Pointer(l.world))), exit)
		n := g.Load(uop.Ptr, uop.At(object, 16, nextClass))
		g.Guard(g.Compare(uop.AboveEq, n, g.Int(2*tag)), exit)
		g.Store(variable(i+5), n)
		g.Branch(g.Compare(uop.Lt, unboxed(g, n), g.Int(int64(i))), then, done)
		g.Start(then)
		g.Store(variable(i+1), g.CallGo(l.newNode, g.Int(1), g.Load(uop.Ptr, variable(i+2)))[0])
		g.GuardValid(g.NewExit(nil))
		g.Jump(done)
		g.Start(done)
	}
	g.Return()
	g.Finish(16*8, 0)
}

func BenchmarkCompile(b *testing.B) {
	for name, backEnd := range map[string]backEnd{"build": nil, "build+stencil": stencil.Compile, "build+ssa": ssa.Compile} {
		b.Run(name, func(b *testing.B) {
			l, g, cpu, ops := link(b), uop.New(), hostCPU(b), 0
			for b.Loop() {
				framedGraph(g, l)
				for _, block := range g.Blocks {
					ops += len(block.Values)
				}
				if backEnd != nil {
					code, err := backEnd(cpu, g, nil)
					if err != nil {
						b.Fatal(err)
					}
					code.Free()
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(ops), "ns/uop")
		})
	}
}
