package tests

import (
	"runtime"
	"testing"

	"github.com/taipan-py/taipan/internal/compile"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/syntax"
	"github.com/taipan-py/taipan/internal/vm"
)

const loops = `
class Counter:
    def __init__(self): self.total = 0
    def add(self, n): self.total += n

def twice(x, factor=2): return x * factor

def ints(n):
    total = 0
    for i in range(n): total = (total + i * 3 - (i >> 2)) % 1000003

def floats(n):
    x = 0.5
    for i in range(n): x = x * 0.999 + i / 7

def calls(n):
    for i in range(n): twice(twice(i), factor=3)

def methods(n, counter=Counter()):
    for i in range(n): counter.add(i & 1)

def handlers(n):
    for i in range(n):
        try: twice(i)
        except ValueError: pass
        finally: n = i

def keeps(n, kept=[None]):
    for i in range(n): kept[0] = (i, n)
`

// TestLoopsDoNotAllocate runs each loop for many turns, in each tier, and counts the bytes.
func TestLoopsDoNotAllocate(t *testing.T) {
	const turns = 300_000
	for name, mode := range map[string]object.JITMode{"off": object.JITOff, "baseline": object.JITBaseline, "on": object.JITOn} {
		thread, globals := define(t, mode, loops)
		// The least of several runs leaves out what warming up and compiling allocate.
		bytesPerTurn := func(function string) float64 {
			least := ^uint64(0)
			for range 6 {
				var before, after runtime.MemStats
				runtime.ReadMemStats(&before)
				if _, err := thread.Call(globals.GetStr(object.Intern(function)), object.NewInt(turns)); err != nil {
					t.Fatal(err)
				}
				runtime.ReadMemStats(&after)
				least = min(least, after.TotalAlloc-before.TotalAlloc)
			}
			return float64(least) / turns
		}
		for _, function := range []string{"ints", "floats", "calls", "methods", "handlers"} {
			if n := bytesPerTurn(function); n > 0.1 {
				t.Errorf("jit=%s: %s allocates %.2f bytes a turn", name, function, n)
			}
		}
		if n := bytesPerTurn("keeps"); n < 30 {
			t.Errorf("jit=%s: a loop that keeps a pair seems to allocate only %.2f bytes a turn", name, n)
		}
	}
}

// define runs source in an interpreter that has the built-ins and nothing else.
func define(t *testing.T, mode object.JITMode, source string) (*object.Thread, *object.Dict) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	interpreter := object.NewInterpreter()
	thread := interpreter.Main
	interpreter.JIT, interpreter.Builtins = mode, object.NewModule(thread, object.Intern("builtins"))
	check(object.NativeModules["builtins"].Fill(thread, interpreter.Builtins))
	tree, err := syntax.Parse(source, syntax.Options{})
	check(err)
	code, err := compile.Compile(tree, compile.Options{})
	check(err)
	globals := object.NewModule(thread, object.Intern("loops")).Dict
	_, err = vm.RunCode(thread, object.NewCode(code), globals, globals.Value(), nil)
	check(err)
	return thread, globals
}
