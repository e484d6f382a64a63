package machine_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"unsafe"
	"weak"

	"github.com/taipan-py/taipan/internal/jit/amd64"
	"github.com/taipan-py/taipan/internal/jit/bridge"
	"github.com/taipan-py/taipan/internal/jit/machine"
	"github.com/taipan-py/taipan/internal/jit/ssa"
	"github.com/taipan-py/taipan/internal/jit/stencil"
	"github.com/taipan-py/taipan/internal/jit/uop"
)

type backEnd func(machine.Target, *uop.Graph, bridge.Handler) (*bridge.Code, error)

func eachBackEnd(t *testing.T, test func(*testing.T, backEnd)) {
	t.Run("stencil", func(t *testing.T) { test(t, stencil.Compile) })
	t.Run("ssa", func(t *testing.T) { test(t, ssa.Compile) })
}

func hostCPU(t testing.TB) machine.Target {
	if !bridge.Supported {
		t.Skip("this build cannot run machine code")
	}
	cpu, err := amd64.New()
	if err != nil {
		t.Fatal(err)
	}
	return cpu
}

func compile(t testing.TB, backEnd backEnd, g *uop.Graph, handler bridge.Handler) *bridge.Code {
	t.Helper()
	if err := ssa.Verify(g); err != nil {
		t.Fatalf("as built: %v\n%v", err, g)
	}
	code, err := backEnd(hostCPU(t), g, handler)
	if err = errors.Join(err, ssa.Verify(g)); err != nil {
		t.Fatalf("as compiled: %v\n%v", err, g)
	}
	return code
}

type thread struct {
	bridge.State
	limit  uintptr
	frames []unsafe.Pointer
}

const limitOffset = unsafe.Offsetof(thread{}.limit)

func newThread(words int) *thread {
	th := &thread{frames: make([]unsafe.Pointer, words+1)}
	th.limit = uintptr(unsafe.Pointer(&th.frames[words]))
	th.ShadeFrames = func(s *bridge.State) { s.Shade(th.frames) }
	return th
}

func (th *thread) area() unsafe.Pointer { return unsafe.Pointer(&th.frames[0]) }

func (th *thread) run(t testing.TB, code *bridge.Code, a, b unsafe.Pointer) unsafe.Pointer {
	result, err, ran := bridge.Run(&th.State, code, th.area(), a, b)
	if err != nil || !ran {
		t.Errorf("Run: error %v, ran %v", err, ran)
	}
	return result
}

func box(n int64) unsafe.Pointer { n += tag; return *(*unsafe.Pointer)(unsafe.Pointer(&n)) }

func unbox(p unsafe.Pointer) int64 { return int64(uintptr(p)) - tag }

func boxed(g *uop.Graph, n *uop.Value) *uop.Value   { return g.AsPtr(g.Add(n, g.Int(tag))) }
func unboxed(g *uop.Graph, p *uop.Value) *uop.Value { return g.Sub(p, g.Int(tag)) }

// returnData handles an exit by returning its Data, an error.
func returnData(x bridge.Exit) (unsafe.Pointer, error) { return nil, x.Data().(error) }

var (
	errNoRoom  = errors.New("no room")
	errInvalid = errors.New("invalid")
	errPolled  = errors.New("polled")
)

// passOnError returns from the function if a call has failed.
func passOnError(g *uop.Graph, results uop.Results) *uop.Value {
	failed, rest := g.NewBlock(), g.NewBlock()
	failed.Cold = true
	g.Branch(results[1], failed, rest)
	g.Start(failed)
	g.Return(results[:]...)
	g.Start(rest)
	return results[0]
}

func fibGraph() *uop.Graph {
	g := uop.New()
	g.GuardRoom(limitOffset, g.NewExit(errNoRoom))
	exit := g.NewExit(errPolled, g.Param(0))
	g.Poll(exit)
	g.Guard(g.Compare(uop.AboveEq, g.Param(0), g.Int(2*tag)), exit)
	n, small, large := unboxed(g, g.Param(0)), g.NewBlock(), g.NewBlock()
	g.Branch(g.Compare(uop.Lt, n, g.Int(2)), small, large)
	g.Start(small)
	g.Return(g.Param(0))
	g.Start(large)
	sum := g.Int(0)
	for _, less := range []int64{1, 2} {
		result := passOnError(g, g.CallNative(nil, g.AreaEnd(), boxed(g, g.Sub(n, g.Int(less)))))
		g.GuardValid(g.NewExit(errInvalid, result, n))
		sum = g.Add(sum, unboxed(g, result))
	}
	g.Return(boxed(g, sum))
	g.Finish(0, 0)
	return g
}

func TestRecursion(t *testing.T) {
	eachBackEnd(t, func(t *testing.T, backEnd backEnd) {
		code := compile(t, backEnd, fibGraph(), returnData)
		th := newThread(1000)
		defer th.Close()
		if got := unbox(th.run(t, code, box(20), nil)); got != 6765 {
			t.Errorf("fib(20) = %d", got)
		}
		for _, full := range []*thread{th, newThread(8 << 20)} { // the frame stack, then the native one
			if _, err, _ := bridge.Run(&full.State, code, full.area(), box(1<<40), nil); err != errNoRoom {
				t.Errorf("endless recursion gave %v", err)
			}
		}
		th.Interrupt.Store(1)
		if _, err, _ := bridge.Run(&th.State, code, th.area(), box(3), nil); err != errPolled {
			t.Errorf("an interrupted thread gave %v", err)
		}
		th.Interrupt.Store(0)
		code.Invalidate()
		if _, err, _ := bridge.Run(&th.State, code, th.area(), box(3), nil); err != errInvalid {
			t.Errorf("invalidated code gave %v", err)
		}
	})
}

func TestNoSlotIsWrittenWithoutRoom(t *testing.T) {
	eachBackEnd(t, func(t *testing.T, backEnd backEnd) {
		g := uop.New()
		g.GuardRoom(limitOffset, g.NewExit(nil, g.Param(1), g.AreaEnd()))
		g.CallGo(uop.NewFunc(func() {}, uop.Clobbers))
		g.Return(g.Param(0))
		g.Finish(0, 0)
		th := newThread(8)
		th.limit = uintptr(th.area())
		code := compile(t, backEnd, g, func(x bridge.Exit) (unsafe.Pointer, error) {
			if got, want := x.Int(1), int64(th.limit)+int64(x.Code.AreaBytes()); got != want {
				t.Errorf("AreaEnd is %#x, want %#x", got, want)
			}
			return x.Ptr(0), nil
		})
		if got := unbox(th.run(t, code, box(1), box(2))); got != 2 {
			t.Errorf("the exit saw %d", got)
		}
		for i, p := range th.frames {
			if p != nil {
				t.Errorf("word %d of the area was written", i)
			}
		}
	})
}

// Each level enters machine code again from Go, whose stack so grows and moves; one
// level recovers a panic from further in.
func TestReentryAndPanic(t *testing.T) {
	eachBackEnd(t, func(t *testing.T, backEnd backEnd) {
		const depth, catcher = 500, 200
		th := newThread(10 * depth)
		var code *bridge.Code
		descend := func(area unsafe.Pointer, n int64) (sum int64) {
			if n == 0 {
				panic("bottom")
			}
			if n == catcher {
				defer func(mark uintptr) { _ = recover(); th.Rewind(mark) }(th.Mark())
			}
			result, _, _ := bridge.Run(&th.State, code, area, box(n-1), nil)
			return unbox(result)
		}
		g := uop.New()
		g.GuardRoom(limitOffset, g.NewExit(errNoRoom))
		n := unboxed(g, g.Param(0))
		g.Return(boxed(g, g.Add(n, g.CallGo(uop.NewFunc(descend, uop.Clobbers), g.AreaEnd(), n)[0])))
		g.Finish(0, 8)
		code = compile(t, backEnd, g, returnData)
		for range 3 {
			if got, want := unbox(th.run(t, code, box(depth), nil)), int64((depth+catcher)*(depth-catcher+1)/2); got != want {
				t.Fatalf("got %d, want %d", got, want)
			}
		}
	})
}

func TestRunReportsAFullStack(t *testing.T) {
	th, refused := newThread(8), false
	var code *bridge.Code
	g := uop.New()
	g.Permanent = true
	g.GuardRoom(limitOffset, g.NewExit(nil))
	g.Return(g.CallNative(nil, g.Area())[0])
	g.Finish(0, 0)
	code = compile(t, ssa.Compile, g, func(x bridge.Exit) (unsafe.Pointer, error) {
		_, _, ran := bridge.Run(x.State, code, x.Area, nil, nil)
		refused = !ran
		return nil, nil
	})
	if th.run(t, code, nil, nil); !refused {
		t.Error("Run started on a full stack")
	}
}

// A loop with no calls lets the world stop, and leaves once its code is invalidated.
func TestPollYields(t *testing.T) {
	eachBackEnd(t, func(t *testing.T, backEnd backEnd) {
		for _, leave := range []bool{false, true} {
			started := new(atomic.Int64)
			g := uop.New()
			loop := g.NewBlock()
			g.Jump(loop)
			g.Start(loop)
			g.Store(uop.At(g.Param(0), 0, uop.Volatile), g.Int(1))
			if leave {
				g.PollAndLeave(g.NewExit(errPolled))
			} else {
				g.Poll(g.NewExit(errPolled))
			}
			g.Jump(loop)
			g.Finish(0, 0)
			code, th, done := compile(t, backEnd, g, returnData), newThread(8), make(chan error)
			go func() {
				_, err, _ := bridge.Run(&th.State, code, th.area(), unsafe.Pointer(started), nil)
				done <- err
			}()
			for started.Load() == 0 && !leave {
				runtime.Gosched()
			}
			runtime.GC()
			code.Invalidate()
			bridge.Handshake()
			if err := <-done; err != errPolled {
				t.Errorf("the loop gave %v", err)
			}
		}
	})
}

func TestRunningCodeKeepsItselfAlive(t *testing.T) {
	eachBackEnd(t, func(t *testing.T, backEnd backEnd) {
		var callee *bridge.Code
		g := uop.New()
		g.CallGo(uop.NewFunc(func() {
			callee = nil
			for range 3 {
				runtime.GC()
				for i := range 1000 {
					garbage.Store(newNode(int64(i), nil))
				}
			}
		}, uop.Clobbers))
		g.Return(g.Ptr(unsafe.Pointer(newNode(-42, nil))))
		g.Finish(0, 0)
		callee = compile(t, backEnd, g, nil)
		g.Reset()
		g.Return(g.CallNative(g.Int(int64(callee.Entry())), g.AreaEnd())[0])
		g.Finish(0, 0)
		if got := (*node)(newThread(8).run(t, compile(t, backEnd, g, nil), nil, nil)); got.id != -42 {
			t.Errorf("the constant became %d", got.id)
		}
	})
}

var garbage atomic.Pointer[node]

// shuffleGraph returns a function that, many times over, cuts the second node out of a ring,
// holds it in registers and slots alone for a while, and puts it back behind a new one. The
// nodes' ids and a float are summed on the way.
func shuffleGraph(rounds int64) *uop.Graph {
	g := uop.New()
	g.GuardRoom(limitOffset, g.NewExit(errNoRoom))
	next := func(n *uop.Value) uop.Mem { return uop.At(n, nextOffset, nextClass) }
	id := func(n *uop.Value) *uop.Value { return g.Load(uop.Int, uop.At(n, idOffset, uop.Immutable)) }
	allocate := uop.NewFunc(newNode, uop.Preserves)
	loop, done := g.NewBlock(), g.NewBlock()
	i, at, sum := g.Phi(loop, uop.Int, g.Int(0)), g.Phi(loop, uop.Ptr, g.Param(0)), g.Phi(loop, uop.Float, g.Float(0))
	var held []*uop.Value
	for range 14 {
		held = append(held, g.Phi(loop, uop.Ptr, g.CallGo(allocate, g.Int(1), g.Ptr(nil))[0]))
	}
	g.Jump(loop)
	g.Start(loop)
	g.Poll(g.NewExit(errPolled))
	cut := g.Load(uop.Ptr, next(at))
	rest := g.Load(uop.Ptr, next(cut))
	oldest := g.CallIf(g.IsZero(g.And(i, g.Int(3))), held[0], allocate, id(held[0]), g.Ptr(nil))
	total := g.FAdd(sum, g.IntToFloat(id(cut)))
	g.StoreBarrier(next(oldest), rest)
	g.StoreBarrier(next(at), oldest)
	g.StoreBarrier(next(cut), g.Ptr(nil))
	for j, v := range append(held[1:len(held):len(held)], cut) {
		held[j].AddInput(v)
	}
	again := g.Add(i, g.Int(1))
	i.AddInput(again)
	at.AddInput(rest)
	sum.AddInput(total)
	g.Branch(g.Compare(uop.Lt, again, g.Int(rounds)), loop, done)
	g.Start(done)
	g.Leave(g.NewExit(nil, total, cut))
	g.Finish(0, 0)
	return g
}

func TestCollectorStress(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(1))
	eachBackEnd(t, func(t *testing.T, backEnd backEnd) {
		const rounds = 20000
		code := compile(t, backEnd, shuffleGraph(rounds), func(x bridge.Exit) (unsafe.Pointer, error) {
			garbage.Store(new(node))
			return box(int64(x.Float(0)) * (*node)(x.Ptr(1)).id), nil
		})
		var workers sync.WaitGroup
		for range 3 {
			workers.Go(func() {
				th := newThread(100)
				for range 30 {
					if got := unbox(th.run(t, code, unsafe.Pointer(ringOf(5000)), nil)); got != rounds {
						t.Errorf("the ids add up to %d, want %d", got, rounds)
						return
					}
				}
			})
		}
		workers.Wait()
	})
}

// The only pointers to some objects move, with no barrier, between the two ends of a large
// frame stack, where a concurrent scan would miss them.
func TestCollectorSeesMovingFrameSlots(t *testing.T) {
	const words, objects = 1 << 16, 8
	g := uop.New()
	slot := func(i int) uop.Mem { return uop.At(g.Area(), 8*uintptr(i), uop.Volatile) }
	loop := g.NewBlock()
	g.Jump(loop)
	g.Start(loop)
	for i := range objects {
		low, high := g.Load(uop.Ptr, slot(i)), g.Load(uop.Ptr, slot(words-1-i))
		g.Store(slot(i), high)
		g.Store(slot(words-1-i), low)
	}
	g.Poll(g.NewExit(errPolled))
	g.Jump(loop)
	g.Finish(8*words, 0)
	code, th := compile(t, ssa.Compile, g, returnData), newThread(words+8)
	filler := unsafe.Pointer(new(node))
	for i := range words {
		th.frames[i] = filler
	}
	var watched []weak.Pointer[node]
	for i := range objects {
		n := new(node)
		th.frames[i], watched = unsafe.Pointer(n), append(watched, weak.Make(n))
	}
	var worker sync.WaitGroup
	worker.Go(func() { _, _, _ = bridge.Run(&th.State, code, th.area(), nil, nil) })
	for range 40 {
		runtime.GC()
	}
	for i, w := range watched {
		if w.Value() == nil {
			t.Errorf("object %d was collected", i)
		}
	}
	th.Interrupt.Store(1)
	worker.Wait()
}

func ringOf(n int) *node {
	ring := newNode(1, nil)
	ring.next = ring
	for range n {
		ring.next = newNode(1, ring.next)
	}
	return ring
}

// The runtime checks each collection against one made with the world stopped, and
// overwrites what it frees.
func TestUnderCheckedCollector(t *testing.T) {
	hostCPU(t)
	cmd := exec.Command(os.Args[0], "-test.run=CollectorStress|KeepsItselfAlive|Reentry|RandomPrograms", "-programs=40")
	cmd.Env = append(os.Environ(), "GODEBUG=gccheckmark=1,clobberfree=1", "GOGC=10")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestCodeIsNeverWritableAndExecutable(t *testing.T) {
	hostCPU(t)
	maps, err := os.ReadFile("/proc/self/maps")
	if err != nil {
		t.Skip(err)
	}
	if strings.Contains(string(maps), " rwx") || !strings.Contains(string(maps), " r-xs ") {
		t.Errorf("mappings:\n%s", maps)
	}
}

func TestFreedMemoryIsReused(t *testing.T) {
	seen := map[uintptr]bool{}
	for range 100 {
		code := compile(t, stencil.Compile, fibGraph(), nil)
		seen[code.Entry()] = true
		code.Free()
	}
	if len(seen) > 10 {
		t.Errorf("100 functions, freed in turn, took %d places", len(seen))
	}
}

func BenchmarkFib32(b *testing.B) {
	for name, backEnd := range map[string]backEnd{"stencil": stencil.Compile, "ssa": ssa.Compile} {
		b.Run(name, func(b *testing.B) {
			code, th := compile(b, backEnd, fibGraph(), returnData), newThread(1000)
			for b.Loop() {
				th.run(b, code, box(32), nil)
			}
		})
	}
}

func BenchmarkRun(b *testing.B) {
	for _, calls := range []int{0, 100} {
		b.Run(fmt.Sprint(calls, " calls of Go"), func(b *testing.B) {
			g := uop.New()
			for range calls {
				g.CallGo(uop.NewFunc(func() {}, uop.Clobbers))
			}
			g.Return()
			g.Finish(0, 0)
			code, th := compile(b, ssa.Compile, g, nil), newThread(8)
			for b.Loop() {
				th.run(b, code, nil, nil)
			}
		})
	}
}
