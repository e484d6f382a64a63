// Package ssa is the optimising back end, tier 3. It removes redundant phis, numbers
// values, loads and conditions along the dominator tree, removes dead code, allocates
// registers in one forward scan, and lays out cold code last.
//
// Nothing moves: a loop-invariant value is found again in the iteration that the front
// end has peeled.
package ssa

import (
	"sync"

	"github.com/taipan-py/taipan/internal/jit/bridge"
	"github.com/taipan-py/taipan/internal/jit/machine"
	"github.com/taipan-py/taipan/internal/jit/uop"
)

// compiler holds the working memory of a compilation, for the next one to use again.
type compiler struct {
	optimiser
	allocator
}

var compilers = sync.Pool{New: func() any { return new(compiler) }}

// Compile optimises g, in place, and returns its code. The handler receives its exits.
func Compile(cpu machine.Target, g *uop.Graph, handler bridge.Handler) (*bridge.Code, error) {
	c := compilers.Get().(*compiler)
	c.optimise(g)
	code, err := c.compile(cpu, g, handler)
	compilers.Put(c)
	return code, err
}
