package compile_test

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/compile"
	"github.com/taipan-py/taipan/internal/stdlib"
	"github.com/taipan-py/taipan/internal/syntax"
)

var update = flag.Bool("update", false, "rewrite the golden listings")

func compileSource(source string, options compile.Options) (*bytecode.Code, error) {
	tree, err := syntax.Parse(source, syntax.Options{Filename: options.Filename})
	if err != nil {
		return nil, err
	}
	code, err := compile.Compile(tree, options)
	if err != nil {
		return nil, err
	}
	return code, bytecode.Verify(code)
}

func TestListings(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.py")
	if len(paths) == 0 {
		t.Fatal("no sources")
	}
	for _, path := range paths {
		source, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		code, err := compileSource(string(source), compile.Options{Filename: path})
		if err != nil {
			t.Fatal(err)
		}
		got, golden := bytecode.Disassemble(code), strings.TrimSuffix(path, ".py")+".golden"
		if *update {
			if err := os.WriteFile(golden, []byte(got), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if want, _ := os.ReadFile(golden); got != string(want) {
			t.Errorf("%s differs from %s; run with -update and review the change", path, golden)
		}
	}
}

func TestLibrary(t *testing.T) {
	compiled := 0
	for _, name := range stdlib.ModuleNames() {
		module, ok := stdlib.Find(name)
		if !ok {
			continue
		}
		source, err := module.Source()
		if err == nil {
			_, err = compileSource(string(source), compile.Options{Filename: module.Path})
		}
		if compiled++; err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	if compiled < 150 {
		t.Errorf("found only %d modules", compiled)
	}
}

func TestErrors(t *testing.T) {
	for _, c := range []struct{ source, want string }{
		{"return", "1:1: 'return' outside function"},
		{"def f():\n  break", "2:3: 'break' outside loop"},
		{"def f(a, a): pass", "1:10: duplicate argument 'a' in function definition"},
		{"def f():\n  nonlocal x", "2:3: no binding for nonlocal 'x' found"},
		{"def f(x):\n  global x", "2:3: name 'x' is parameter and global"},
		{"def f[T]():\n  nonlocal T", "2:3: nonlocal binding not allowed for type parameter 'T'"},
		{"[i := 0 for i in x]", "1:2: assignment expression cannot rebind comprehension iteration variable 'i'"},
		{"def f():\n  [x async for x in y]", "2:3: asynchronous comprehension outside of an asynchronous function"},
		{"x: (yield)", "1:5: yield expression cannot be used within an annotation"},
		{"f(a=1, a=2)", "1:8: keyword argument repeated: a"},
		{"*a, *b = c", "1:1: multiple starred expressions in assignment"},
		{"x.__debug__ = 1", "1:1: cannot assign to __debug__"},
		{"x = 1\nfrom __future__ import annotations", "2:1: from __future__ imports must occur at the beginning of the file"},
		{"for x in y:\n try: pass\n except* E: break", "3:13: 'break', 'continue' and 'return' cannot appear in an except* block"},
		{"match x:\n case a: pass\n case b: pass", "2:7: name capture 'a' makes remaining patterns unreachable"},
		{"match x:\n case [a] | [b]: pass", "2:7: alternative patterns bind different names"},
		{"match x:\n case {1: a, 1.0: b}: pass", "2:7: mapping pattern checks duplicate key (1.0)"},
	} {
		_, err := compileSource(c.source, compile.Options{})
		var fault *syntax.Error
		if !errors.As(err, &fault) {
			t.Errorf("%q: got %v", c.source, err)
		} else if got := fmt.Sprintf("%d:%d: %s", fault.Line, fault.Offset, fault.Msg); got != c.want {
			t.Errorf("%q: got %s, want %s", c.source, got, c.want)
		}
	}
}

func TestWarnings(t *testing.T) {
	const source = "def f():\n try: assert (1, 2)\n finally: return x is 1, 1(), [1]['a']"
	var got []string
	_, err := compileSource(source, compile.Options{Warn: func(w syntax.Warning) error {
		got = append(got, w.Msg)
		return nil
	}})
	want := []string{
		"'return' in a 'finally' block",
		"assertion is always true, perhaps remove parentheses?",
		`"is" with 'int' literal. Did you mean "=="?`,
		"'int' object is not callable; perhaps you missed a comma?",
		"list indices must be integers or slices, not str; perhaps you missed a comma?",
	}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}

	_, err = compileSource(source, compile.Options{Warn: func(syntax.Warning) error { return syntax.ErrWarningIsError }})
	if fault := (*syntax.Error)(nil); !errors.As(err, &fault) || fault.Msg != want[0] {
		t.Errorf("a warning raised as an error gave %v", err)
	}
}

func numbered(format string, n int) string {
	var out strings.Builder
	for i := range n {
		fmt.Fprintf(&out, format, i)
	}
	return out.String()
}

// Each source outgrows some field of an instruction.
func TestLargeSources(t *testing.T) {
	const n = 70_000
	for name, source := range map[string]string{
		"constants":  numbered("x = f(%d.5)\n", n) + "f(k=1)\ndef g(a=1):\n  pass\nclass C(*b, k=1):\n  pass\nimport a.b as c",
		"keywords":   numbered("f(k%d=1)\n", n),
		"display":    "[" + numbered("a%d, ", n) + "]",
		"dict":       "{" + numbered("%d: a, ", n) + "}",
		"arguments":  "f(" + numbered("a%d, ", n/2) + numbered("k%d=a, ", n/2) + ")",
		"targets":    numbered("a%d, ", n) + "= x",
		"f-string":   "f'" + numbered("{a%d}", n) + "'",
		"branch":     "def f(a):\n while a < 1:\n" + numbered("  a.b%d = a\n", n),
		"locals":     "def f(a):\n" + numbered(" if a: v%[1]d = a\n a = v%[1]d\n", 3000),
		"comparison": "a" + strings.Repeat(" < a", n),
		"sum":        "a" + strings.Repeat(" + 1", 10_000),
	} {
		if _, err := compileSource(source, compile.Options{}); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}

	_, err := compileSource("a"+strings.Repeat(".b", n), compile.Options{})
	if fault := (*syntax.Error)(nil); !errors.As(err, &fault) || fault.Class != syntax.RecursionError {
		t.Errorf("a tree that is too deep gave %v", err)
	}
}
