package uop

import (
	"reflect"
	"sync"
	"unsafe"

	"github.com/taipan-py/taipan/internal/jit/bridge"
)

// The most registers that a Go function's arguments may take.
const (
	MaxIntArgs   = 8
	MaxFloatArgs = 4
)

// Effect says what a call may do to memory that the graph loads.
type Effect bool

const (
	Preserves Effect = false // loads may be reused across the call
	Clobbers  Effect = true  // only Immutable loads may
)

// Func is a Go function that machine code can call. Structs, strings, slices and
// interfaces count as their words, in order: (Value, error) is three Ptr results.
// There are at most three integer results, or one float.
type Func struct {
	closure unsafe.Pointer
	effect  Effect
	params  []word
	results []word
}

// word is one register of a Go signature.
type word struct {
	typ   Type
	width Width
}

// NewFunc describes fn, which may be a closure. It reflects, so keep the result.
func NewFunc(fn any, effect Effect) *Func {
	f := &Func{closure: bridge.Closure(fn), effect: effect}
	t := reflect.TypeOf(fn)
	for in := range t.Ins() {
		f.params = appendWords(f.params, in)
	}
	for out := range t.Outs() {
		f.results = appendWords(f.results, out)
	}
	floats := countFloats(f.params)
	require(floats <= MaxFloatArgs && len(f.params)-floats <= MaxIntArgs, "too many arguments in "+t.String())
	require(len(f.results) <= 1 || len(f.results) <= len(Results{}) && countFloats(f.results) == 0,
		"too many results in "+t.String())
	return f
}

func countFloats(words []word) (n int) {
	for _, w := range words {
		if w.typ == Float {
			n++
		}
	}
	return n
}

func appendWords(words []word, t reflect.Type) []word {
	pointer, integer := word{typ: Ptr}, word{typ: Int}
	switch t.Kind() {
	case reflect.Pointer, reflect.UnsafePointer, reflect.Func, reflect.Map, reflect.Chan:
		return append(words, pointer)
	case reflect.Interface:
		return append(words, pointer, pointer)
	case reflect.String:
		return append(words, pointer, integer)
	case reflect.Slice:
		return append(words, pointer, integer, integer)
	case reflect.Float64:
		return append(words, word{typ: Float})
	case reflect.Int, reflect.Int64, reflect.Uint, reflect.Uint64, reflect.Uintptr:
		return append(words, integer)
	case reflect.Bool, reflect.Uint8:
		return append(words, word{Int, U8})
	case reflect.Int8:
		return append(words, word{Int, S8})
	case reflect.Uint16:
		return append(words, word{Int, U16})
	case reflect.Int16:
		return append(words, word{Int, S16})
	case reflect.Uint32:
		return append(words, word{Int, U32})
	case reflect.Int32:
		return append(words, word{Int, S32})
	case reflect.Struct:
		for i := range t.NumField() {
			words = appendWords(words, t.Field(i).Type)
		}
		return words
	case reflect.Array:
		if t.Len() == 0 {
			return words
		}
	}
	panic("uop: cannot pass " + t.String() + " in registers")
}

var yield = sync.OnceValue(func() *Func { return NewFunc(bridge.Yield, Preserves) })

// Results are the words that a call returns; those that it lacks are nil.
type Results [3]*Value

// CallGo calls fn with one argument for each word of its parameters. An Int may stand
// for a pointer to something that is alive anyway, such as the thread.
func (g *Graph) CallGo(fn *Func, args ...*Value) Results {
	return g.CallClosure(fn, g.Ptr(fn.closure), args...)
}

// CallClosure calls a Go func value, loaded as a Ptr, with the signature and effect of like.
func (g *Graph) CallClosure(like *Func, closure *Value, args ...*Value) Results {
	require(len(args) == len(like.params), "a call has the wrong number of arguments")
	for i, a := range args {
		require((a.Type == Float) == (like.params[i].typ == Float), "a call has an argument of the wrong type")
	}
	var all [1 + MaxIntArgs + MaxFloatArgs]*Value
	call := g.place(g.value(OpCallGo, Void, append(append(all[:0], closure), args...)...))
	call.Clobbers = bool(like.effect)
	var results Results
	for i, w := range like.results {
		results[i] = g.result(w.typ, i)
		if w.typ == Ptr {
			call.Aux |= 1 << i
		}
	}
	for i, w := range like.results {
		if w.width != W64 {
			results[i] = g.Extend(w.width, results[i])
		}
	}
	return results
}

func (g *Graph) result(t Type, i int) *Value {
	v := g.place(g.value(OpResult, t))
	v.Aux = int64(i)
	return v
}

// CallIf is the first result of fn(args...) if cond holds, and else otherwise. The call
// is out of line and does not disturb the registers of the other path. If otherwise
// is nil, so is the result.
func (g *Graph) CallIf(cond, otherwise *Value, fn *Func, args ...*Value) *Value {
	slow, done := g.NewBlock(), g.NewBlock()
	slow.Cold = true
	g.Branch(cond, slow, done)
	g.Start(slow)
	result := g.CallGo(fn, args...)[0]
	g.Jump(done)
	g.Start(done)
	if otherwise == nil {
		return nil
	}
	return g.Phi(done, otherwise.Type, otherwise, result)
}

// CallNative calls compiled code with its own area, cheapest as AreaEnd plus a constant,
// and up to two arguments; a Param that is not passed must not be used. It clobbers memory
// and gives three Ptr results.
//
// The address is a [bridge.Code.Entry], or nil for the function being built. Load it as
// Volatile, after any other call, from an object that also points to that Code.
func (g *Graph) CallNative(address, area *Value, args ...*Value) Results {
	require(len(args) <= len(g.params), "a call has the wrong number of arguments")
	if address == nil {
		address = g.Int(0)
	}
	var all [4]*Value
	g.place(g.value(OpCallNative, Void, append(append(all[:0], address, area), args...)...)).Clobbers = true
	return Results{g.result(Ptr, 0), g.result(Ptr, 1), g.result(Ptr, 2)}
}

// GoEntry returns the graph of a function that only calls fn(thread, area, a, b) and
// returns its results. It writes nothing to the area; keep its code for good.
func GoEntry(fn *Func) *Graph {
	g := New()
	g.Permanent = true
	results := g.CallGo(fn, g.Thread(), g.Area(), g.Param(0), g.Param(1))
	g.Return(results[:len(fn.results)]...)
	g.Finish(0, 0)
	return g
}
