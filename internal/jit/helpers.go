package jit

import (
	"sync"
	"unsafe"

	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/heap"
	"github.com/taipan-py/taipan/internal/jit/bridge"
	"github.com/taipan-py/taipan/internal/jit/ssa"
	"github.com/taipan-py/taipan/internal/jit/uop"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/vm"
)

// helperTable holds the Go functions that the builder calls in many places.
type helperTable struct {
	newInt, newFloat, promote *uop.Func
	// interpret stands in for an entry that has no code.
	interpret *bridge.Code
}

var (
	helpersOnce  sync.Once
	knownHelpers helperTable
)

func helpers() *helperTable {
	helpersOnce.Do(func() {
		cpu, _ := target()
		interpret, err := ssa.Compile(cpu, uop.GoEntry(loud(vm.Interpret)), nil)
		if err != nil {
			panic(err)
		}
		knownHelpers = helperTable{quiet(object.NewInt64), quiet(object.NewFloat), quiet(promote), interpret}
	})
	return &knownHelpers
}

var described sync.Map // a func value's pointer to its *uop.Func

func describe(fn any, effect uop.Effect) *uop.Func {
	key := bridge.Closure(fn)
	found, ok := described.Load(key)
	if !ok {
		found, _ = described.LoadOrStore(key, uop.NewFunc(fn, effect))
	}
	return found.(*uop.Func)
}

// quiet describes a function that neither raises nor runs Python code, and changes nothing that
// the builder has loaded. It needs no frame. fn must not be a closure over variables.
func quiet(fn any) *uop.Func { return describe(fn, uop.Preserves) }

// loud describes any other function, for callOut.
func loud(fn any) *uop.Func { return describe(fn, uop.Clobbers) }

func helperFor(op bytecode.Op) *uop.Func { return loud(vm.Helper(op)) }

// allocate returns zeroed words that the collector scans.
func (b *builder) allocate(words int) *uop.Value {
	g := b.g
	if words > heap.MaxWords {
		return g.CallGo(quiet(object.AllocWords), g.Int(int64(words)))[0]
	}
	pool := unsafe.Offsetof(object.Thread{}.Pools) + uintptr(heap.SizeOf(words))*unsafe.Sizeof(heap.Pool{})
	next := b.inThread(pool + unsafe.Offsetof(heap.Pool{}.Next))
	slot := g.Load(uop.Int, next)
	p := g.Load(uop.Ptr, uop.At(slot, 0, uop.Volatile))
	return b.either([]*uop.Value{p},
		func() *uop.Value {
			g.Store(uop.At(slot, 0, uop.Volatile), g.Int(0))
			g.Store(next, g.Add(slot, g.Int(8)))
			return p
		},
		func() *uop.Value {
			return g.CallGo(quiet((*heap.Pool).Refill), g.Add(g.Thread(), g.Int(int64(pool))), b.pointer(heap.Words(words)))[0]
		})
}

// isSignal is the condition that a call's error is one of package vm's signals.
func (b *builder) isSignal(results uop.Results, signal error) *uop.Value {
	return b.g.Compare(uop.Eq, results[2], b.errorWords(signal)[1])
}

func (b *builder) errorWords(err error) [2]*uop.Value {
	words := (*[2]unsafe.Pointer)(unsafe.Pointer(&err))
	return [2]*uop.Value{b.g.Ptr(words[0]), b.g.Ptr(words[1])}
}
