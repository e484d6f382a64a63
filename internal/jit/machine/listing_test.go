package machine_test

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/arch/x86/x86asm"

	"github.com/taipan-py/taipan/internal/jit/ssa"
	"github.com/taipan-py/taipan/internal/jit/uop"
)

var update = flag.Bool("update", false, "rewrite the expected listings")

// numericGraph sums scaled floats from an array, with a bounds check, a poll and a rare call.
func numericGraph() *uop.Graph {
	g := uop.New()
	g.GuardRoom(limitOffset, g.NewExit(nil))
	array, n := g.Param(0), unboxed(g, g.Param(1))
	head, body, done := g.NewBlock(), g.NewBlock(), g.NewBlock()
	i, sum, hash := g.Phi(head, uop.Int, g.Int(0)), g.Phi(head, uop.Float, g.Float(0)), g.Phi(head, uop.Int, g.Int(1))
	g.Jump(head)
	g.Start(head)
	exit := g.NewExit(nil, array, n, i, sum, hash)
	g.Poll(exit)
	g.Branch(g.Compare(uop.Lt, i, n), body, done)
	g.Start(body)
	g.Guard(g.Compare(uop.Below, i, g.Load(uop.Int, uop.At(array, 8, uop.FirstClass))), exit)
	x := g.FMul(g.Load(uop.Float, uop.Element(array, 16, i, uop.FirstClass+1)), g.Float(1.5))
	x = g.CallIf(g.Compare(uop.FNe, x, x), x, uop.NewFunc(func(float64) float64 { return 0 }, uop.Preserves), x)
	sum.AddInput(g.FAdd(sum, x))
	hash.AddInput(g.FloorMod(g.Add(g.Mul(hash, g.Int(31)), i), g.Int(1000003)))
	i.AddInput(g.Add(i, g.Int(1)))
	g.Jump(head)
	g.Start(done)
	g.Return(boxed(g, g.Add(hash, g.FloatToInt(sum))))
	g.Finish(0, 0)
	return g
}

// varying matches addresses and distances, which differ from one run to the next.
var varying = regexp.MustCompile(`(mov r11|mov [er]dx), 0x[0-9a-f]{6,12}$| \.[+-]0x[0-9a-f]+$`)

// TestListings shows any change in the quality of the optimised code.
func TestListings(t *testing.T) {
	for name, g := range map[string]*uop.Graph{"fib": fibGraph(), "numeric": numericGraph()} {
		var listing strings.Builder
		text := compile(t, ssa.Compile, g, nil).Text()
		for at := 0; at < len(text); {
			in, err := x86asm.Decode(text[at:], 64)
			if err != nil {
				t.Fatal(err)
			}
			line := x86asm.IntelSyntax(in, 0, nil)
			if strings.HasPrefix(line, "test eax") {
				line = "guardvalid"
			}
			if !strings.HasPrefix(line, "nop") {
				fmt.Fprintln(&listing, varying.ReplaceAllString(line, "$1 ..."))
			}
			at += in.Len
		}
		file := "testdata/" + name + ".txt"
		if *update {
			if err := os.WriteFile(file, []byte(listing.String()), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		if want, err := os.ReadFile(file); err != nil || string(want) != listing.String() {
			t.Errorf("%s differs (%v); if it is better, run with -update:\n%s", file, err, &listing)
		}
	}
}
