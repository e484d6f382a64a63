package taipan_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"strings"
	"time"

	"github.com/taipan-py/taipan"
)

// must keeps the examples short.
func must[T any](result T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return result
}

func Example() {
	ctx := context.Background()
	py := must(taipan.New())
	defer py.Close()

	if err := py.Set("shout", strings.ToUpper); err != nil {
		log.Fatal(err)
	}
	if err := py.Exec(ctx, "def greet(name, times=1): return [shout(name)] * times"); err != nil {
		log.Fatal(err)
	}
	greet := must(py.Get("greet"))
	result := must(greet.Call(ctx, "go", taipan.Kwargs{"times": 2}))
	fmt.Println(taipan.As[[]string](result))
	// Output: [GO GO] <nil>
}

func ExampleProgram_Run() {
	py := must(taipan.New())
	defer py.Close()

	rule := must(py.CompileExpression("rule", "sum(p for p in prices if p > least)"))
	for _, least := range []int{0, 10} {
		fmt.Println(must(rule.Run(context.Background(), map[string]any{"prices": []int{5, 20}, "least": least})))
	}
	// Output:
	// 25
	// 20
}

func ExampleError() {
	py := must(taipan.New())
	defer py.Close()

	err := py.Exec(context.Background(), "int('x')")
	if e, ok := errors.AsType[*taipan.Error](err); ok {
		fmt.Print(e.Traceback)
	}
	// Output:
	// Traceback (most recent call last):
	//   File "<string>", line 1, in <module>
	// ValueError: invalid literal for int() with base 10: 'x'
}

func ExampleInterpreter_Exec_timeout() {
	py := must(taipan.New())
	defer py.Close()

	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Millisecond)
	defer cancel()
	err := py.Exec(ctx, "while True: pass")
	fmt.Println(errors.Is(err, context.DeadlineExceeded))
	// Output: true
}

func ExampleWithModule() {
	py := must(taipan.New(
		taipan.WithStdout(os.Stdout),
		taipan.WithModule("text", map[string]any{"fields": strings.Fields}),
	))
	defer py.Close()

	if err := py.Exec(context.Background(), "import text; print(text.fields('a b'))"); err != nil {
		log.Fatal(err)
	}
	// Output: ['a', 'b']
}

func ExampleObject_Iter() {
	ctx := context.Background()
	py := must(taipan.New())
	defer py.Close()

	for square, err := range must(py.Eval(ctx, "(n * n for n in (2, 3))")).Iter(ctx) {
		fmt.Println(must(square, err))
	}
	// Output:
	// 4
	// 9
}
