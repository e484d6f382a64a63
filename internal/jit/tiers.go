package jit

import (
	"fmt"
	"math"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"weak"

	"github.com/taipan-py/taipan/internal/jit/amd64"
	"github.com/taipan-py/taipan/internal/jit/bridge"
	"github.com/taipan-py/taipan/internal/jit/ssa"
	"github.com/taipan-py/taipan/internal/jit/stencil"
	"github.com/taipan-py/taipan/internal/jit/uop"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/vm"
)

const (
	baselineTier  = 2
	optimisedTier = 3
)

// thresholds count arrivals at an entry, and turns of loops.
type thresholds struct {
	baseline  int32 // in the interpreter, before tier 2
	optimised int64 // in tier 2, before tier 3
	failures  int32 // at one exit, before the code is thrown away
}

func thresholdsOf(in *object.Interpreter) thresholds {
	if in.JIT == object.JITEager {
		return thresholds{1, 2, 2}
	}
	return thresholds{800, 4000, 12}
}

// After this many compilations, an entry gets code that leaves only when it must.
const maxAttempts = 24

// history is the JIT's record of an entry.
type history struct {
	current  *compiled
	attempts int
}

// compiled is one compilation of an entry.
type compiled struct {
	heat     int64 // counted down by tier 2's code
	entry    *vm.Entry
	interp   *object.Interpreter
	tier     int
	cautious bool
	replaces *compiled
	code     *bridge.Code
	invalid  atomic.Bool
}

// entryLock guards every history, and the installing and removing of code.
var entryLock sync.Mutex

var target = sync.OnceValues(amd64.New)

func init() {
	if bridge.Supported {
		vm.Hot, object.Hooks.InMachineCode = hot, inMachineCode
	}
}

// inMachineCode asks Go's stack which came last, so that nothing need be recorded.
func inMachineCode(*object.Thread) bool {
	var callers [32]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(0, callers[:])])
	for more := true; more; {
		var frame runtime.Frame
		if frame, more = frames.Next(); strings.HasSuffix(frame.Function, "/vm.run") {
			return false
		} else if strings.HasSuffix(frame.Function, "/bridge.enter") {
			return true
		}
	}
	return false
}

func (c *compiled) counts() bool { return c.tier == baselineTier && c.interp.JIT != object.JITBaseline }

func (c *compiled) maxDepth() int {
	if c.tier == optimisedTier {
		return maxInlineDepth
	}
	return 0
}

// hot is called when an entry's heat runs out: first when it starts to specialise, and then when it
// has earned code.
func hot(t *object.Thread, e *vm.Entry) {
	limits := thresholdsOf(t.Interp)
	if code := e.Unit.Code; len(code.Instrs) > maxUnitSize || code.NumRegisters > maxUnitRegisters {
		return
	}
	entryLock.Lock()
	h, known := e.Compiler.(*history)
	if !known {
		e.Compiler, e.Heat = new(history), limits.baseline
	}
	if !known || h.current != nil {
		entryLock.Unlock()
		return
	}
	h.attempts++
	c := &compiled{entry: e, interp: t.Interp, tier: baselineTier, heat: limits.optimised, cautious: h.attempts > maxAttempts}
	entryLock.Unlock()
	c.submit()
}

// The queue holds what is waiting to be compiled. A goroutine works on it while it is not empty.
var queue struct {
	sync.Mutex
	jobs    []*compiled
	working bool
}

// promote is called by tier 2's code when it has run enough.
func promote(old *compiled) {
	(&compiled{entry: old.entry, interp: old.interp, tier: optimisedTier, cautious: old.cautious, replaces: old}).submit()
}

// submit compiles in the background, if there is a core to do it on.
func (c *compiled) submit() {
	if c.interp.JIT == object.JITEager || runtime.GOMAXPROCS(0) == 1 {
		c.compile()
		return
	}
	queue.Lock()
	defer queue.Unlock()
	if queue.jobs = append(queue.jobs, c); !queue.working {
		queue.working = true
		go work()
	}
}

func work() {
	for {
		queue.Lock()
		if queue.working = len(queue.jobs) > 0; !queue.working {
			queue.jobs = nil
			queue.Unlock()
			return
		}
		c := queue.jobs[0]
		queue.jobs = queue.jobs[1:]
		queue.Unlock()
		if c.replaces == nil || !c.replaces.invalid.Load() {
			c.compile()
		}
	}
}

var graphs = sync.Pool{New: func() any { return uop.New() }}

func (c *compiled) compile() {
	// A bug in the compiler costs speed, never the process.
	defer func() {
		if cause := recover(); cause != nil {
			c.log("failed: %v\n%s", cause, debug.Stack())
			if debugging().strict {
				panic(cause)
			}
		}
	}()
	cpu, err := target()
	if err != nil {
		return
	}
	start := time.Now()
	g := graphs.Get().(*uop.Graph)
	assumptions := build(g, c)
	built, size := time.Since(start), len(g.Values)
	if debugging().strict {
		if err := ssa.Verify(g); err != nil {
			panic(fmt.Sprintf("%s: %v\n%s", c, err, g))
		}
	}
	if c.tier == baselineTier {
		c.code, err = stencil.Compile(cpu, g, c.leave)
	} else {
		c.code, err = ssa.Compile(cpu, g, c.leave)
	}
	if debugging().dump == c.entry.Unit.Code.Name {
		c.log("graph\n%s", g)
	}
	g.Reset()
	graphs.Put(g)
	if err != nil {
		c.log("failed: %v", err)
		return
	}
	c.log("compiled: %d micro-ops, built in %v, done in %v", size, built, time.Since(start))
	c.install(assumptions)
}

func (c *compiled) install(assumptions map[*object.Watch]uint32) {
	self := dependent{weak.Make(c)}
	for watch, changes := range assumptions {
		if !watch.Depend(self, changes) {
			c.invalid.Store(true)
		}
	}
	entryLock.Lock()
	defer entryLock.Unlock()
	e, h, old := c.entry, c.entry.Compiler.(*history), c.replaces
	switch c.replaces = nil; {
	case h.current != old:
	case c.invalid.Load() && old != nil:
		atomic.StoreInt64(&old.heat, thresholdsOf(c.interp).optimised)
	case c.invalid.Load():
		c.cool(h)
	default:
		h.current = c
		e.Code.Store(c.code)
		atomic.StoreUintptr(&e.Address, c.code.Entry())
		if old != nil {
			old.retire()
		}
	}
}

// retire sends whatever is running the code back to the interpreter.
func (c *compiled) retire() {
	c.invalid.Store(true)
	c.code.Invalidate()
}

// discard takes the code out of use. The entry warms up again, for longer each time.
func (c *compiled) discard() {
	entryLock.Lock()
	defer entryLock.Unlock()
	if h := c.entry.Compiler.(*history); h.current == c {
		h.current = nil
		atomic.StoreUintptr(&c.entry.Address, 0)
		c.entry.Code.Store(nil)
		c.cool(h)
	}
	c.retire()
}

func (c *compiled) cool(h *history) {
	c.entry.Heat = int32(min(int64(thresholdsOf(c.interp).baseline)<<min(h.attempts/4, 24)/4+1, math.MaxInt32))
}

// failed counts an exit that the code is to blame for.
func (c *compiled) failed(e *exit) {
	if e.taken.Add(1) != thresholdsOf(c.interp).failures || c.invalid.Load() {
		return
	}
	last := &e.frames[len(e.frames)-1]
	c.log("left often at %s:%d, %s", last.unit.Code.Name, last.unit.Code.Positions[last.pc].Line, last.unit.Code.Instrs[last.pc].Op)
	switch {
	case e.kind == exitMiss:
		infoOf(last.unit).noteFailure(last.pc, 1)
	case len(e.frames) > 1:
		// A frame that a traceback or anything else keeps is better not inlined.
		for _, caller := range e.frames[:len(e.frames)-1] {
			infoOf(caller.unit).noteFailure(caller.pc, hopeless)
		}
	case last.unit.Code.HandlerAt(last.pc) == nil || !infoOf(last.unit).noteRaises(last.pc):
		return
	}
	c.discard()
}

// dependent is how a watch holds code, without keeping it alive.
type dependent struct{ code weak.Pointer[compiled] }

func (d dependent) Dead() bool {
	c := d.code.Value()
	return c == nil || c.invalid.Load()
}

func (d dependent) Invalidate() {
	if c := d.code.Value(); c != nil && !c.invalid.Load() {
		c.log("invalidated")
		if c.discard(); c.interp.Alone.Changes() > 0 {
			bridge.Handshake()
		}
	}
}

func (c *compiled) String() string {
	code := c.entry.Unit.Code
	return fmt.Sprintf("tier %d of %s at line %d (%s)", c.tier, code.QualName, code.Positions[c.entry.PC].Line, c.entry.Op)
}
