package uop

import (
	"fmt"
	"math"
	"strings"
)

// String returns the name by which other values refer to v.
func (v *Value) String() string {
	switch {
	case v.Op == OpConst && v.Type == Float:
		return fmt.Sprintf("%#g", math.Float64frombits(uint64(v.Aux)))
	case v.Op == OpConst && isOffset(v.Aux):
		return fmt.Sprint(v.Aux)
	case v.Op == OpConst:
		return fmt.Sprintf("%#x", uint64(v.Aux))
	case v.Op.IsFloating() && v.Aux == 0:
		return v.Op.String()
	case v.Op.IsFloating():
		return fmt.Sprintf("%v%+d", v.Op, v.Aux)
	}
	return fmt.Sprintf("v%d", v.ID)
}

func (b *Block) String() string { return fmt.Sprintf("b%d", b.ID) }

// String lists the graph, one line for each value.
func (g *Graph) String() string {
	var s strings.Builder
	for _, b := range g.Blocks {
		fmt.Fprintf(&s, "%v:", b)
		if len(b.Preds) > 0 {
			fmt.Fprintf(&s, " from %v", b.Preds)
		}
		if b.Cold {
			s.WriteString(" cold")
		}
		s.WriteByte('\n')
		for _, v := range b.Phis {
			v.print(&s)
		}
		for _, v := range b.Values {
			v.print(&s)
		}
	}
	return s.String()
}

func (v *Value) print(s *strings.Builder) {
	s.WriteString("  ")
	if v.Type != Void {
		fmt.Fprintf(s, "%v %v = ", v, v.Type)
	}
	s.WriteString(v.Op.String())
	if v.Op.HasCond() {
		fmt.Fprintf(s, ".%v", v.Cond)
	}
	if v.Width != W64 {
		fmt.Fprintf(s, ".%v", v.Width)
	}
	for _, a := range v.Args {
		fmt.Fprintf(s, " %v", a)
	}
	if v.Scale != 0 {
		fmt.Fprintf(s, "<<%d", v.Scale)
	}
	switch {
	case v.Op == OpLoad || v.Op.IsStore():
		fmt.Fprintf(s, " %+d class %d", v.Aux, v.Class)
	case v.Op == OpParam || v.Op == OpResult:
		fmt.Fprintf(s, " %d", v.Aux)
	case v.Op == OpJump || v.Op == OpBranch:
		fmt.Fprintf(s, " to %v", v.Block.Succs)
	}
	if v.Exit != nil {
		fmt.Fprintf(s, " exit%d%v", v.Exit.ID, v.Exit.Values)
	}
	s.WriteByte('\n')
}
