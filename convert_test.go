package taipan_test

import (
	"iter"
	"maps"
	"math"
	"math/big"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/taipan-py/taipan"
)

type point struct{ X, Y int }

type shape struct {
	Name   string `python:"name"`
	Secret string `python:"-"`
	Origin point
	Next   *shape
}

func (s *shape) Move(dx int) int { s.Origin.X += dx; return s.Origin.X }

func roundTrip[T any](t *testing.T, in *taipan.Interpreter, x T, python string) {
	t.Helper()
	check(t, in.Set("x", x))
	exec(t, in, "assert x == "+python+", x")
	got, err := taipan.As[T](eval(t, in, python))
	if check(t, err); !reflect.DeepEqual(got, x) {
		t.Errorf("%s became %#v, want %#v", python, got, x)
	}
}

func TestRoundTrips(t *testing.T) {
	in := start(t)
	exec(t, in, "from datetime import *")
	roundTrip(t, in, true, "True")
	roundTrip(t, in, int8(-128), "-128")
	roundTrip(t, in, math.MinInt64, "-2**63")
	roundTrip(t, in, uint64(math.MaxUint64), "2**64 - 1")
	roundTrip(t, in, new(big.Int).Lsh(big.NewInt(1), 200), "2**200")
	roundTrip(t, in, float32(0.5), "0.5")
	roundTrip(t, in, 3.0, "3")
	roundTrip(t, in, 1+2i, "1+2j")
	roundTrip(t, in, "é\xff", `"é\udcff"`)
	roundTrip(t, in, []byte{0, 255}, `bytearray(b"\0\xff")`)
	roundTrip(t, in, [2]string{"a", "b"}, `["a", "b"]`)
	roundTrip(t, in, map[int][]bool{1: {true}}, "{1: [True]}")
	roundTrip(t, in, (*int)(nil), "None")
	roundTrip(t, in, new(5), "5")
	roundTrip[any](t, in, map[string]any{"a": []any{1, 2.5, nil, "s", false}}, `{"a": [1, 2.5, None, "s", False]}`)
	roundTrip(t, in, -1500*time.Millisecond, "timedelta(seconds=-1.5)")
	roundTrip(t, in, time.Date(2024, 2, 29, 1, 2, 3, 4000, time.FixedZone("", 3600)), "datetime(2024, 2, 29, 1, 2, 3, 4, timezone(timedelta(hours=1)))")
}

func refuses[T any](t *testing.T, in *taipan.Interpreter, python, class string) {
	t.Helper()
	_, err := taipan.As[T](eval(t, in, python))
	wantClass(t, err, class)
}

func TestRefusals(t *testing.T) {
	in := start(t)
	exec(t, in, "import datetime; cycle = []; cycle.append(cycle)")
	refuses[int8](t, in, "128", "OverflowError")
	refuses[uint](t, in, "-1", "OverflowError")
	refuses[int](t, in, "2**63", "OverflowError")
	refuses[float64](t, in, "2**53 + 1", "OverflowError")
	refuses[float32](t, in, "1e300", "OverflowError")
	refuses[time.Duration](t, in, "datetime.timedelta(days=110000)", "OverflowError")
	refuses[time.Duration](t, in, "datetime.timedelta.max", "OverflowError")
	refuses[int](t, in, "1.0", "TypeError")
	refuses[int](t, in, "None", "TypeError")
	refuses[bool](t, in, "1", "TypeError")
	refuses[string](t, in, "b''", "TypeError")
	refuses[[]string](t, in, "'abc'", "TypeError")
	refuses[[2]int](t, in, "[1, 2, 3]", "ValueError")
	refuses[point](t, in, "{'Z': 1}", "TypeError")
	refuses[point](t, in, "3", "TypeError")
	refuses[any](t, in, "{(1, 2): 3}", "TypeError")
	refuses[any](t, in, "cycle", "RecursionError")
	cycle := map[string]any{}
	cycle["self"] = cycle
	wantClass(t, in.Set("x", cycle), "RecursionError")
	wantClass(t, in.Set("x", make(chan<- int)), "TypeError")
}

func TestStructs(t *testing.T) {
	in, s := start(t), &shape{Name: "a", Secret: "s"}
	check(t, in.Set("s", s))
	exec(t, in, `
import gc, types
assert dir(s) == ["Move", "Next", "Origin", "name"] and not hasattr(s, "Secret")
s.name += "b"
s.Origin.Y = 2
assert s.Move(5) == 5 and s.Next is None
s.Next = s
assert s.Next == s and s.Origin != s
gc.collect()`)
	if *s != (shape{"ab", "s", point{5, 2}, s}) {
		t.Errorf("got %+v", *s)
	}
	wantClass(t, in.Exec(t.Context(), "s.name = 1"), "TypeError")
	wantClass(t, in.Exec(t.Context(), "s.Secret = ''"), "AttributeError")
	for _, python := range []string{"s.Origin", "{'X': 5, 'Y': 2}", "types.SimpleNamespace(X=5, Y=2)"} {
		if got, err := taipan.As[point](eval(t, in, python)); got != s.Origin {
			t.Errorf("%s became %v, %v", python, got, err)
		}
	}
}

func TestFunctionsAndIterators(t *testing.T) {
	in, channel := start(t), make(chan int, 1)
	channel <- 9
	close(channel)
	for name, x := range map[string]any{
		"count":   func(prefix string, rest ...int) (string, int) { return prefix, len(rest) },
		"options": func(k taipan.Kwargs) any { return k["depth"] },
		"collect": func(items iter.Seq[int]) []int { return slices.Collect(items) },
		"values":  slices.Values([]int{1, 2, 3}),
		"pairs":   maps.All(map[string]int{"a": 1}),
		"failing": iter.Seq[int](func(func(int) bool) { panic("no") }),
		"channel": channel,
	} {
		check(t, in.Set(name, x))
	}
	exec(t, in, `
assert count("n") == ("n", 0) and count("n", 1, 2) == ("n", 2) and options(depth=3) == 3
assert collect(x * x for x in values) == [1, 4, 9] and list(values) == []
assert dict(pairs) == {"a": 1} and list(channel) == [9]`)
	wantClass(t, in.Exec(t.Context(), "list(failing)"), "RuntimeError")
	divmod, err := taipan.As[func(...int) (int, int, error)](eval(t, in, "divmod"))
	check(t, err)
	if q, r, err := divmod(7, 2); q != 3 || r != 1 || err != nil {
		t.Errorf("got %d, %d, %v", q, r, err)
	}
	_, _, err = divmod(1, 0)
	wantClass(t, err, "ZeroDivisionError")
}

func TestDroppedIteratorStopsItsSequence(t *testing.T) {
	in, stopped := start(t), make(chan bool)
	check(t, in.Set("endless", func() iter.Seq[int] {
		return func(yield func(int) bool) {
			defer close(stopped)
			for yield(1) {
			}
		}
	}))
	exec(t, in, "import gc\nassert next(endless()) == 1")
	exec(t, in, "gc.collect()")
	<-stopped
}
