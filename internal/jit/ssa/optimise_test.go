package ssa

import (
	"strings"
	"testing"

	"github.com/taipan-py/taipan/internal/jit/uop"
)

const (
	shapes = uop.FirstClass + iota
	slots
	tag = -1 << 50
)

func loadSlot(g *uop.Graph, offset uintptr) *uop.Value {
	return g.Load(uop.Ptr, uop.At(g.Param(0), offset, slots))
}

func guardShape(g *uop.Graph) {
	g.Guard(g.Compare(uop.Eq, g.Load(uop.Int, uop.At(g.Param(0), 0, shapes)), g.Int(64)), g.NewExit(nil))
}

func call(g *uop.Graph, effect uop.Effect) { g.CallGo(uop.NewFunc(func() {}, effect)) }

// peeledLoop builds body once before a loop and once in it.
func peeledLoop(g *uop.Graph, body func()) {
	body()
	head := g.NewBlock()
	g.Jump(head)
	g.Start(head)
	body()
	g.Jump(head)
}

func TestOptimise(t *testing.T) {
	for _, test := range []struct {
		name  string
		build func(g *uop.Graph)
		want  string // the ops that remain, but for parameters
	}{
		{"repeated guard", func(g *uop.Graph) {
			guardShape(g)
			g.Store(uop.At(g.Param(1), 8, slots), g.Param(0))
			call(g, uop.Preserves)
			guardShape(g)
			call(g, uop.Clobbers)
			guardShape(g)
			g.Return()
		}, "load guard store callgo callgo load guard return"},
		{"boxing through memory", func(g *uop.Graph) {
			n := g.Mul(g.Param(1), g.Param(1))
			g.Store(uop.At(g.Param(0), 8, slots), g.AsPtr(g.Add(n, g.Int(tag))))
			g.Store(uop.At(g.Param(0), 16, slots), g.Param(1))
			g.Return(g.Sub(g.Sub(loadSlot(g, 8), g.Int(tag)), n))
		}, "mul add cast store store return"},
		{"a store through another base", func(g *uop.Graph) {
			before := loadSlot(g, 8)
			g.Store(uop.At(g.Param(1), 8, slots), g.Param(1))
			g.Return(before, loadSlot(g, 8))
		}, "load store load return"},
		{"increment of a tagged number", func(g *uop.Graph) {
			g.Return(g.AsPtr(g.Add(g.Add(g.Sub(g.Param(0), g.Int(tag)), g.Int(1)), g.Int(tag))))
		}, "add return"},
		{"a branch that a guard decides", func(g *uop.Graph) {
			g.Guard(g.Compare(uop.Lt, g.Param(0), g.Param(1)), g.NewExit(nil))
			yes, no := g.NewBlock(), g.NewBlock()
			g.Branch(g.Compare(uop.Le, g.Param(1), g.Param(0)), yes, no)
			g.Start(yes)
			call(g, uop.Clobbers)
			g.Jump(no)
			g.Start(no)
			g.Return(g.Phi(no, uop.Int, g.Int(1), g.Int(2)))
		}, "guard jump | return"},
		{"invariants", func(g *uop.Graph) {
			peeledLoop(g, func() {
				guardShape(g)
				g.Store(uop.At(g.Param(1), 8, slots), g.Neg(loadSlot(g, 8)))
			})
		}, "load guard load neg store jump | load neg store jump"},
		{"an address is not reused across a call", func(g *uop.Graph) {
			first := g.Add(g.Param(0), g.Int(16))
			call(g, uop.Preserves)
			g.Return(first, g.Add(g.Param(0), g.Int(16)))
		}, "add callgo add return"},
		{"validity", func(g *uop.Graph) {
			g.GuardValid(g.NewExit(nil))
			g.GuardValid(g.NewExit(nil))
			call(g, uop.Preserves)
			g.GuardValid(g.NewExit(nil))
			g.Return()
		}, "guardvalid callgo guardvalid return"},
	} {
		g := uop.New()
		test.build(g)
		g.Finish(0, 0)
		new(optimiser).optimise(g)
		var ops []string
		for _, b := range g.Blocks {
			ops = append(ops, "|")
			for _, v := range append(b.Phis[:len(b.Phis):len(b.Phis)], b.Values...) {
				if v.Op != uop.OpParam {
					ops = append(ops, v.Op.String())
				}
			}
		}
		if got, err := strings.Join(ops[1:], " "), Verify(g); got != test.want || err != nil {
			t.Errorf("%s: got %q (%v), want %q\n%v", test.name, got, err, test.want, g)
		}
	}
}

func TestVerifyRejects(t *testing.T) {
	for want, finish := range map[string]func(g *uop.Graph, side, join *uop.Block, inSide *uop.Value){
		"does not dominate its use": func(g *uop.Graph, _, _ *uop.Block, inSide *uop.Value) { g.Leave(g.NewExit(nil, inSide)) },
		"has 1 inputs":              func(g *uop.Graph, _, join *uop.Block, _ *uop.Value) { g.Return(g.Phi(join, uop.Int, g.Int(1))) },
		"goes back":                 func(g *uop.Graph, side, _ *uop.Block, _ *uop.Value) { g.Jump(side) },
		"was not started":           func(g *uop.Graph, _, _ *uop.Block, _ *uop.Value) { g.Jump(g.NewBlock()) },
	} {
		g := uop.New()
		side, join := g.NewBlock(), g.NewBlock()
		g.Branch(g.Param(0), side, join)
		g.Start(side)
		inSide := g.Neg(g.Param(1))
		g.Jump(join)
		g.Start(join)
		finish(g, side, join, inSide)
		if err := Verify(g); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
