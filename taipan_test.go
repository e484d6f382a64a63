package taipan_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/taipan-py/taipan"
)

func start(t testing.TB, options ...taipan.Option) *taipan.Interpreter {
	t.Helper()
	in, err := taipan.New(options...)
	check(t, err)
	t.Cleanup(func() { check(t, in.Close()) })
	return in
}

func check(t testing.TB, err error) {
	t.Helper()
	if e, ok := errors.AsType[*taipan.Error](err); ok {
		t.Fatalf("%v\n%s", err, e.Traceback)
	} else if err != nil {
		t.Fatal(err)
	}
}

func exec(t testing.TB, in *taipan.Interpreter, source string) {
	t.Helper()
	check(t, in.Exec(t.Context(), source))
}

func eval(t testing.TB, in *taipan.Interpreter, expression string) taipan.Object {
	t.Helper()
	o, err := in.Eval(t.Context(), expression)
	check(t, err)
	return o
}

func wantClass(t *testing.T, err error, class string) *taipan.Error {
	t.Helper()
	e, ok := errors.AsType[*taipan.Error](err)
	if !ok || e.Type != class {
		t.Fatalf("got %v, want %s", err, class)
	}
	return e
}

func TestExceptions(t *testing.T) {
	in := start(t)
	e := wantClass(t, in.Exec(t.Context(), "def f():\n    return {}['k']\nf()"), "KeyError")
	if e.Message != "'k'" || !e.IsInstance("LookupError") || e.IsInstance("OSError") || !strings.Contains(e.Traceback, "line 2, in f") {
		t.Errorf("got %+v", *e)
	}
	for source, class := range map[string]string{
		"1 +": "SyntaxError", "'\xff'": "SyntaxError", "import json; json.loads('')": "json.decoder.JSONDecodeError",
		"raise SystemExit(3)": "SystemExit", "import os; os._exit(3)": "SystemExit", "def f(): f()\nf()": "RecursionError",
	} {
		wantClass(t, in.Exec(t.Context(), source), class)
	}
	_, err := in.Get("absent")
	wantClass(t, err, "NameError")
	if _, err := (taipan.Object{}).Call(t.Context()); err == nil {
		t.Error("the zero Object was called")
	}
	if _, err := taipan.As[string](taipan.Object{}); err == nil {
		t.Error("the zero Object was converted")
	}
	wantClass(t, start(t).Set("foreign", eval(t, in, "[]")), "ValueError")
}

func TestHostFailures(t *testing.T) {
	in, broken := start(t), errors.New("broken")
	check(t, in.Set("fail", func() error { return broken }))
	check(t, in.Set("missing", func() error { return fs.ErrNotExist }))
	check(t, in.Set("lookup", func(key string) error { return taipan.Raise("KeyError", "%s", key) }))
	check(t, in.Set("divide", func(a, b int) int { return a / b }))
	check(t, in.Set("apply", func(f func()) { f() }))
	if e := wantClass(t, in.Exec(t.Context(), "fail()"), "RuntimeError"); !errors.Is(e, broken) {
		t.Error("the Go error was lost")
	}
	if _, ok := errors.AsType[*taipan.PanicError](in.Exec(t.Context(), "divide(1, 0)")); !ok {
		t.Error("the panic was lost")
	}
	for source, class := range map[string]string{
		"missing()": "FileNotFoundError", "lookup('k')": "KeyError", "apply(lambda: 1 / 0)": "ZeroDivisionError",
		"divide(1)": "TypeError", "divide(1, b=2)": "TypeError", "divide(1.5, 1)": "TypeError", "divide(2**64, 1)": "OverflowError",
		"def f(): apply(f)\nf()": "RecursionError",
	} {
		wantClass(t, in.Exec(t.Context(), source), class)
	}
}

func TestCallsOverlap(t *testing.T) {
	const goroutines, rounds = 8, 500
	in := start(t)
	exec(t, in, `
import gc, threading
barrier, seen = threading.Barrier(8), []
def work(n):
    if n == 0 and barrier.wait() == 0:
        gc.collect()
    seen.append(n)
    return n * 2`)
	work := eval(t, in, "work")
	var group sync.WaitGroup
	for range goroutines {
		group.Go(func() {
			for n := range rounds {
				result, err := work.Call(t.Context(), n)
				if got, _ := taipan.As[int](result); err != nil || got != 2*n {
					t.Errorf("work(%d) = %d, %v", n, got, err)
					return
				}
			}
		})
	}
	group.Wait()
	exec(t, in, "gc.collect(); assert len(seen) == 4000")
}

func TestCancellation(t *testing.T) {
	silent, unused := io.Pipe()
	defer unused.Close()
	in := start(t, taipan.WithStdin(silent))
	check(t, in.Set("wait", func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() }))
	check(t, in.Set("apply", func(f func()) { f() }))
	check(t, in.Set("never", make(chan int)))
	exec(t, in, "import itertools, os, re, threading, time\nr, w = os.pipe()\ndef spin():\n    while True: pass")
	for name, source := range map[string]string{
		"loop":     "spin()",
		"native":   "sum(itertools.count())",
		"regex":    "re.match(r'(a*)*\\1b', 'a' * 200)",
		"sleep":    "time.sleep(1000)",
		"lock":     "threading.Event().wait()",
		"pipe":     "os.read(r, 1)",
		"stdin":    "input()",
		"host":     "wait()",
		"callback": "apply(spin)",
		"channel":  "next(never)",
		"caught":   "try: spin()\nexcept BaseException: pass",
		"retried":  "while True:\n    try:\n        while True: pass\n    except BaseException: pass",
		"compiled": "def f():\n    while True:\n        try:\n            for i in range(9): time.sleep(0)\n        except BaseException: pass\nf()",
		"for":      "for _ in itertools.count():\n    try: wait()\n    except BaseException: continue",
		"finally":  "def f():\n    try: spin()\n    finally: f()\nf()",
		"message":  "class E(Exception):\n    def __str__(self): spin()\nraise E",
	} {
		t.Run(name, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
			defer cancel()
			if err := in.Exec(ctx, source); !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("got %v", err)
			}
			exec(t, in, "assert sum(i for i in range(100)) == 4950")
		})
	}
	exec(t, in, "os.close(r); os.close(w)")
}

func TestCloseStopsEverything(t *testing.T) {
	in, path := start(t), filepath.Join(t.TempDir(), "log")
	running, result := make(chan bool), make(chan error)
	check(t, in.Set("path", path))
	check(t, in.Set("ready", func() { close(running) }))
	go func() {
		result <- in.Exec(context.Background(), `
import atexit, threading, time
log = open(path, "w")
atexit.register(log.write, "done")
threading.Thread(target=time.sleep, args=(1000,)).start()
ready()
while True: pass`)
	}()
	<-running
	check(t, in.Close())
	if err := <-result; !errors.Is(err, taipan.ErrClosed) {
		t.Errorf("the running call gave %v", err)
	}
	if err := in.Exec(t.Context(), "1"); !errors.Is(err, taipan.ErrClosed) {
		t.Errorf("a later call gave %v", err)
	}
	if data, _ := os.ReadFile(path); string(data) != "done" {
		t.Errorf("the file holds %q", data)
	}
}

func TestOptions(t *testing.T) {
	var out, errs bytes.Buffer
	in := start(t, taipan.WithStdin(strings.NewReader("one\ntwo")), taipan.WithStdout(&out), taipan.WithStderr(&errs),
		taipan.WithArgs("job", "-v"), taipan.WithEnv("MODE=test"), taipan.WithMaxAllocation(32<<20),
		taipan.WithModule("host", map[string]any{"version": 7}), taipan.WithAllowedModules("sys", "os", "json", "app"),
		taipan.WithModuleFS(fstest.MapFS{
			"app/__init__.py": {Data: []byte("from .part import answer")},
			"app/part.py":     {Data: []byte("answer = 42")},
			"app/bad.py":      {Data: []byte("import socket")},
		}))
	exec(t, in, `
import app, host, json, os.path, sys
print(input(), list(sys.stdin), sys.argv, json.dumps(dict(os.environ)), host.version, app.answer)
print("é", file=sys.stderr)
os.environ["TAIPAN_GUEST"] = "1"`)
	if want := "one ['two'] ['job', '-v'] {\"MODE\": \"test\"} 7 42\n"; out.String() != want || errs.String() != "é\n" {
		t.Errorf("got %q and %q", &out, &errs)
	}
	if os.Getenv("TAIPAN_GUEST") != "" {
		t.Error("the script changed the host's environment")
	}
	for source, class := range map[string]string{
		"import re": "ImportError", "import app.bad": "ImportError", "import app.absent": "ModuleNotFoundError", "'x' * (64 << 20)": "MemoryError",
	} {
		wantClass(t, in.Exec(t.Context(), source), class)
	}
	for i, option := range []taipan.Option{taipan.WithEnv("A"), taipan.WithMaxAllocation(1), taipan.WithModule("sys", nil), taipan.WithModuleFS(nil)} {
		if _, err := taipan.New(option); err == nil {
			t.Errorf("bad option %d was accepted", i)
		}
	}
}

func TestInterpretersAreSeparateAndWriteNothing(t *testing.T) {
	home := t.TempDir()
	t.Setenv("TAIPANHOME", home)
	check(t, os.WriteFile(filepath.Join(home, "local.py"), nil, 0o600))
	exec(t, start(t, taipan.WithSearchPath(home)), "import json, local; json.mark = x = 1")
	exec(t, start(t), "import json; assert not hasattr(json, 'mark') and 'x' not in globals()")
	if entries, _ := os.ReadDir(home); len(entries) != 1 {
		t.Errorf("the directory holds %v", entries)
	}
}

func TestLibraryRunsFromMemory(t *testing.T) {
	exec(t, start(t, taipan.WithEnv("A=1")), `
import asyncio, dataclasses, decimal, logging, subprocess
@dataclasses.dataclass
class P:
    x: int
assert asyncio.run(asyncio.sleep(0, P(1))) == P(1)
assert "é".encode("cp1252") == b"\xe9"
assert subprocess.check_output(["/bin/sh", "-c", "echo $A"]) == b"1\n"`)
}

type usage struct{ heap, goroutines, descriptors int }

func currentUsage() usage {
	var stats runtime.MemStats
	for range 4 { // finalisers and cleanups release more for the next round
		runtime.GC()
		time.Sleep(5 * time.Millisecond)
	}
	runtime.ReadMemStats(&stats)
	descriptors, _ := os.ReadDir("/proc/self/fd")
	return usage{int(stats.HeapAlloc), runtime.NumGoroutine(), len(descriptors)}
}

func useOnce(t testing.TB) {
	in, err := taipan.New()
	check(t, err)
	exec(t, in, "f = open('/dev/null')\nclass C: pass\nfor i in range(5000): C()")
	check(t, in.Close())
}

func TestCloseFreesResources(t *testing.T) {
	useOnce(t)
	before := currentUsage()
	for range 50 {
		useOnce(t)
	}
	if after := currentUsage(); after.heap > before.heap+1<<20 || after.goroutines > before.goroutines+2 || after.descriptors > before.descriptors {
		t.Errorf("usage went from %+v to %+v", before, after)
	}
}
