package taipan_test

import (
	"context"
	"syscall"
	"testing"

	"github.com/taipan-py/taipan"
)

func BenchmarkGoCallsPython(b *testing.B) {
	add := eval(b, start(b), "lambda a, b: a + b")
	for name, ctx := range map[string]context.Context{"background": context.Background(), "cancellable": b.Context()} {
		b.Run(name, func(b *testing.B) {
			defer reportCPU(b)()
			for i := 0; b.Loop(); i++ {
				result, err := add.Call(ctx, i, 1)
				if sum, _ := taipan.As[int](result); sum != i+1 {
					b.Fatal(sum, err)
				}
			}
		})
	}
}

func BenchmarkPythonCallsGo(b *testing.B) {
	in := start(b)
	exec(b, in, "def repeat(add, n):\n    total = 0\n    for _ in range(n):\n        total = add(total, 1)\n    assert total == n")
	repeat := eval(b, in, "repeat")
	for name, add := range map[string]any{
		"direct":    func(a, b int) int { return a + b },
		"reflected": func(a, b int) (int, error) { return a + b, nil },
	} {
		b.Run(name, func(b *testing.B) {
			defer reportCPU(b)()
			_, err := repeat.Call(b.Context(), add, b.N)
			check(b, err)
		})
	}
}

func BenchmarkNewAndClose(b *testing.B) {
	start(b) // the first in a process compiles importlib
	before := currentUsage()
	report := reportCPU(b)
	for b.Loop() {
		in, err := taipan.New()
		check(b, err)
		check(b, in.Close())
	}
	report()
	b.Logf("usage went from %+v to %+v", before, currentUsage())
}

// reportCPU measures the process's processor time, which other load distorts less than elapsed time.
func reportCPU(b *testing.B) (report func()) {
	now := func() int64 {
		var used syscall.Rusage
		check(b, syscall.Getrusage(syscall.RUSAGE_SELF, &used))
		return used.Utime.Nano() + used.Stime.Nano()
	}
	begin := now()
	return func() { b.ReportMetric(float64(now()-begin)/float64(b.N), "cpu-ns/op") }
}
