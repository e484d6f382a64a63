package object

import (
	"fmt"
	"os"
	"reflect"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"
)

// Interpreter is one Python. A process can hold many, and they share nothing mutable.
type Interpreter struct {
	Modules       *Dict // sys.modules
	Sys, Builtins *Module
	Main          *Thread
	JIT           JITMode
	// MaxAllocation is the largest single allocation, in bytes, that CheckSize allows.
	MaxAllocation int
	Finalizing    atomic.Bool
	// MaxStrDigits limits the decimal digits of an int converted to or from text; 0 is no limit.
	MaxStrDigits atomic.Int32
	// BytesWarning and DevMode are the options -b and -X dev.
	BytesWarning, DevMode bool
	// ScriptDirectory is what start-up put first in sys.path, or nil.
	ScriptDirectory Shared[string]
	// Monitored is set while a tool of sys.monitoring wants events.
	Monitored atomic.Bool
	// Untraced fires when any thread starts tracing or profiling.
	Untraced Watch
	// Alone fires once, when a second thread starts.
	Alone Watch

	lock           sync.Mutex
	threads        []*Thread
	recursionLimit int
	subclasses     sync.Map // static *Type to *SubclassList
	state          sync.Map

	world    sync.RWMutex // held for writing while the world is stopped
	stopping atomic.Bool
}

// JITMode says which tiers run.
type JITMode uint8

// The modes of -X jit.
const (
	JITOn JITMode = iota
	JITOff
	JITBaseline
	JITEager
)

// Hooks are the few calls from this package up to those that import it. Each is set by an init function.
var Hooks struct {
	// FillStaticType fills a static type's dict from its Defs and its own slots.
	FillStaticType func(t *Thread, typ *Type, dict *Dict)
	// NewUnit returns the unit of code for these globals.
	NewUnit func(t *Thread, code *Code, globals *Dict) *Unit
	// Import imports a module by its absolute name, and returns that module.
	Import func(t *Thread, name *Str) (Value, error)
	Warn   func(t *Thread, category *Type, message string, stackLevel int) error
	// Unraisable reports an exception that has nowhere to go. message starts "Exception ignored",
	// and culprit may be zero.
	Unraisable func(t *Thread, err error, message string, culprit Value)
	// Audit raises an audit event.
	Audit func(t *Thread, event string, args ...Value) error
	// TrackFinalizer arranges for the Finalize slot of v, whose allocation starts at base, to run.
	TrackFinalizer func(t *Thread, v Value, base unsafe.Pointer)
	// NewWeakRef returns weakref.ref(v, callback). The callback may be zero.
	NewWeakRef func(t *Thread, v, callback Value) (Value, error)
	// WeakRefs returns the live weak references and proxies to v.
	WeakRefs func(t *Thread, v Value) []Value
	// Drain resumes a generator, and returns the first item that it does not drain, or zero at its end.
	Drain             func(t *Thread, g *Generator, drain Drain, into *List) (Value, error)
	NoModuleAttribute func(t *Thread, m *Module, name *Str) error
	ConstantSet       func(t *Thread, items []Value) Value
	// NewSequenceIterator iterates over an object that has only __getitem__.
	NewSequenceIterator func(t *Thread, sequence Value) Value
	NewGenericAlias     func(t *Thread, origin, args Value) (Value, error)
	// InMachineCode reports whether the innermost frame is running machine code. It is nil without a JIT.
	InMachineCode func(t *Thread) bool
	// Collect is gc.collect().
	Collect func(t *Thread)
	// NewUnion returns a | b for types, or NotImplemented.
	NewUnion func(t *Thread, a, b Value) (Value, error)
}

// NewInterpreter returns an interpreter with a main thread and no modules.
func NewInterpreter() *Interpreter {
	readyStaticTypes()
	in := &Interpreter{recursionLimit: 1000, MaxAllocation: 8 << 30}
	in.MaxStrDigits.Store(DefaultMaxStrDigits)
	in.Untraced.Patient = true
	in.Main = in.newThread(mainChunkWords)
	in.Modules = NewDict(in.Main)
	return in
}

var lastThreadIdent atomic.Uint64

// NewThread returns a thread for one goroutine to use until it calls Close.
func (in *Interpreter) NewThread() *Thread {
	if in.Alone.Changes() == 0 {
		in.Alone.Fire()
	}
	return in.newThread(firstChunkWords)
}

func (in *Interpreter) newThread(stackWords int) *Thread {
	t := newDetachedThread()
	t.Interp, t.Ident = in, lastThreadIdent.Add(1)
	t.useChunk(&stackChunk{words: make([]Value, stackWords)})
	t.Top = t.Base
	in.lock.Lock()
	defer in.lock.Unlock()
	t.setRecursionLimit(in.recursionLimit)
	t.Tracing = in.Monitored.Load()
	in.threads = append(in.threads, t)
	return t
}

// Close ends a thread.
func (t *Thread) Close() {
	t.blocked.Store(true)
	t.State.Close()
	in := t.Interp
	in.lock.Lock()
	in.threads = slices.DeleteFunc(in.threads, func(other *Thread) bool { return other == t })
	in.lock.Unlock()
	t.release()
}

// Threads returns the live threads.
func (in *Interpreter) Threads() []*Thread {
	in.lock.Lock()
	defer in.lock.Unlock()
	return slices.Clone(in.threads)
}

// SetRecursionLimit sets every thread's limit on the depth of Python calls.
func (in *Interpreter) SetRecursionLimit(limit int) {
	in.lock.Lock()
	defer in.lock.Unlock()
	in.recursionLimit = limit
	for _, t := range in.threads {
		t.setRecursionLimit(limit)
	}
}

func (t *Thread) setRecursionLimit(limit int) {
	t.RecursionLimit, t.LinkLimit = limit, BottomLink+(min(limit, MaxDepth)+1)*DepthUnit
}

// StopTheWorld runs body while every other thread is at a safe point or blocking, so that body may
// read their frames. It must not run Python code.
func (t *Thread) StopTheWorld(body func()) {
	in := t.Interp
	t.blocked.Store(true)
	in.world.Lock()
	t.blocked.Store(false)
	in.stopping.Store(true)
	defer in.world.Unlock()
	defer in.stopping.Store(false)
	for _, other := range in.Threads() {
		if other == t || other.blocked.Load() {
			continue
		}
		other.Post(func(other *Thread) error { in.waitForWorld(other); return nil })
		for tries := 0; !other.blocked.Load(); tries++ {
			backOff(tries)
		}
	}
	body()
}

func (in *Interpreter) waitForWorld(t *Thread) {
	t.blocked.Store(true)
	in.world.RLock()
	t.blocked.Store(false)
	in.world.RUnlock()
}

// State returns the interpreter's one T, which starts as its zero value. Modules keep their state so.
func State[T any](t *Thread) *T { return stateIn[T](&t.Interp.state) }

// ThreadState returns the thread's one T.
func ThreadState[T any](t *Thread) *T { return stateIn[T](&t.state) }

func stateIn[T any](table *sync.Map) *T {
	key := reflect.TypeFor[T]()
	state, ok := table.Load(key)
	if !ok {
		state, _ = table.LoadOrStore(key, new(T))
	}
	return state.(*T)
}

// Import imports a module by its absolute name.
func (t *Thread) Import(name string) (Value, error) { return Hooks.Import(t, Intern(name)) }

// ImportFrom returns an attribute of a module, which it imports.
func (t *Thread) ImportFrom(module, name string) (Value, error) {
	m, err := t.Import(module)
	if err != nil {
		return Value{}, err
	}
	return t.GetAttr(m, Intern(name))
}

// InternalError returns the SystemError for a recovered Go panic. TAIPAN_DEBUG=panic prints its stack.
func (t *Thread) InternalError(cause any) error {
	if os.Getenv("TAIPAN_DEBUG") == "panic" {
		fmt.Fprintf(os.Stderr, "%v\n%s\n", cause, debug.Stack())
	}
	return t.Raise(SystemError, "internal error in taipan: %v", cause)
}

// EachState visits the pointers that State has returned.
func (in *Interpreter) EachState(visit func(state any)) { eachState(&in.state, visit) }

// EachState visits the pointers that ThreadState has returned.
func (t *Thread) EachState(visit func(state any)) { eachState(&t.state, visit) }

func eachState(table *sync.Map, visit func(state any)) {
	table.Range(func(_, state any) bool { visit(state); return true })
}
