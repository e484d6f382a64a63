// Package lsprof is _lsprof, the profiler under cProfile. It is a tool of sys.monitoring.
package lsprof

import (
	"sync"
	"time"

	"github.com/taipan-py/taipan/internal/modules/monitoring"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/structseq"
	"github.com/taipan-py/taipan/internal/vm"
)

//go:generate go run ../../gen/natives

type (
	// Value is a Python value.
	Value = object.Value
	// Thread is a Python thread.
	Thread = object.Thread
)

var (
	module = object.DefineModule("_lsprof", "The profiler under cProfile.")

	profilerType = object.NewType(object.TypeSpec{Name: "_lsprof.Profiler", Flags: object.Subclassable, Doc: "Count and time calls."})

	entryClass = structseq.Define(structseq.Spec{
		Name: "_lsprof.profiler_entry", Doc: "The calls of one function.", Fields: "code callcount reccallcount totaltime inlinetime calls",
	})
	subentryClass = structseq.Define(structseq.Spec{
		Name: "_lsprof.profiler_subentry", Doc: "The calls of one function from another.", Fields: "code callcount reccallcount totaltime inlinetime",
	})
)

//taipan:exec module
func fillModule(t *Thread, m *object.Module) error {
	m.Add(t, "Profiler", profilerType.Value())
	m.Add(t, "profiler_entry", entryClass.Type.Value())
	m.Add(t, "profiler_subentry", subentryClass.Type.Value())
	return nil
}

// tally sums the calls of a function, or those from one caller. Times are in the timer's units.
type tally struct {
	code             Value // or a native function's description
	calls, recursive int
	total, inline    float64
	callees          []*tally
}

// edge names a tally. The function is a code object or an *object.Def, and the caller may be nil.
type edge struct {
	caller   *tally
	function any
}

// call is one that has not ended.
type call struct {
	function, fromCaller *tally
	start, inCallees     float64
}

// stack is the open calls of a thread, with how many of them each tally has.
type stack struct {
	calls []call
	open  map[*tally]int
}

type profiler struct {
	object.Header
	lock               sync.Mutex
	timer              Value
	unit               float64 // of a timer that returns ints, or zero
	subcalls, builtins bool
	enabled            bool
	inTimer            *Thread
	tallies            map[edge]*tally
	functions          []*tally
	stacks             map[*Thread]*stack
}

//taipan:new profilerType(*args, **kwargs)
func newProfiler(t *Thread, cls *object.Type, _ object.Args) *profiler {
	return object.New[profiler](t, cls)
}

//taipan:init profilerType(timer=None, timeunit=0.0, subcalls=True, builtins=True)
func (p *profiler) configure(timer Value, unit float64, subcalls, builtins bool) {
	p.timer.Store(timer)
	p.unit, p.subcalls, p.builtins = unit, subcalls, builtins
}

var origin = time.Now()

// now reads the timer. One that fails is reported, and counts as zero.
func (p *profiler) now(t *Thread) float64 {
	timer := p.timer.Load()
	if timer.IsNone() {
		return time.Since(origin).Seconds()
	}
	p.inTimer = t
	reading, err := t.Call(timer)
	p.inTimer = nil
	var now float64
	if err == nil {
		now, err = t.AsFloat(reading)
	}
	if err != nil {
		object.Hooks.Unraisable(t, err, "Exception ignored while calling _lsprof timer "+t.ReprText(timer), Value{})
	}
	return now
}

func (p *profiler) tallyOf(key edge, code func() Value) *tally {
	found := p.tallies[key]
	if found != nil {
		return found
	}
	if p.tallies == nil {
		p.tallies = map[edge]*tally{}
	}
	found = &tally{code: code()}
	if p.tallies[key] = found; key.caller == nil {
		p.functions = append(p.functions, found)
	} else {
		key.caller.callees = append(key.caller.callees, found)
	}
	return found
}

// enter opens a call. code must not run Python code.
func (p *profiler) enter(t *Thread, function any, code func() Value) {
	c := call{start: p.now(t)}
	p.lock.Lock()
	defer p.lock.Unlock()
	if p.stacks == nil {
		p.stacks = map[*Thread]*stack{}
	}
	s := p.stacks[t]
	if s == nil {
		s = &stack{open: map[*tally]int{}}
		p.stacks[t] = s
	}
	c.function = p.tallyOf(edge{nil, function}, code)
	s.open[c.function]++
	if p.subcalls && len(s.calls) > 0 {
		c.fromCaller = p.tallyOf(edge{s.calls[len(s.calls)-1].function, function}, func() Value { return c.function.code })
		s.open[c.fromCaller]++
	}
	s.calls = append(s.calls, c)
}

func (p *profiler) leave(t *Thread) {
	now := p.now(t)
	p.lock.Lock()
	defer p.lock.Unlock()
	if s := p.stacks[t]; s != nil && len(s.calls) > 0 {
		s.pop(now)
	}
}

func (s *stack) pop(now float64) {
	last := len(s.calls) - 1
	c := s.calls[last]
	elapsed := now - c.start
	if s.calls = s.calls[:last]; last > 0 {
		s.calls[last-1].inCallees += elapsed
	}
	for _, sum := range [...]*tally{c.function, c.fromCaller} {
		if sum == nil {
			continue
		}
		sum.calls++
		sum.inline += elapsed - c.inCallees
		if s.open[sum]--; s.open[sum] == 0 {
			sum.total += elapsed
		} else {
			sum.recursive++
		}
	}
}

//taipan:def profilerType._pystart_callback(code, instruction_offset, /)
func (p *profiler) pythonStart(t *Thread, code, _ Value) {
	p.enter(t, code, func() Value { return code })
}

//taipan:def profilerType._pythrow_callback(code, instruction_offset, exception, /)
func (p *profiler) pythonThrow(t *Thread, code, offset, _ Value) { p.pythonStart(t, code, offset) }

//taipan:def profilerType._pyreturn_callback(code, instruction_offset, retval, /)
func (p *profiler) pythonReturn(t *Thread, _, _, _ Value) { p.leave(t) }

//taipan:def profilerType._ccall_callback(code, instruction_offset, callable, self_arg, /)
func (p *profiler) nativeCall(t *Thread, _, _, callee, first Value) {
	if native := vm.NativeCallee(callee, first); p.builtins && native != nil {
		p.enter(t, native.Def, func() Value { return object.NewStr(describe(native)) })
	}
}

//taipan:def profilerType._creturn_callback(code, instruction_offset, callable, self_arg, /)
func (p *profiler) nativeReturn(t *Thread, _, _, callee, first Value) {
	if p.builtins && vm.NativeCallee(callee, first) != nil {
		p.leave(t)
	}
}

func describe(native *object.Builtin) string {
	name := native.Def.Name
	if native.Class != nil && !native.Self.IsZero() && native.Self.IsInstance(native.Class) {
		return "<method '" + name + "' of '" + native.Class.Name() + "' objects>"
	}
	if module := native.Module.Load(); !module.IsZero() && module.Str() != nil {
		name = module.Str().String() + "." + name
	}
	return "<built-in method " + name + ">"
}

// callbacks names the method that takes each event.
var callbacks = [vm.NumEvents]string{
	vm.EventStart: "_pystart_callback", vm.EventResume: "_pystart_callback", vm.EventThrow: "_pythrow_callback",
	vm.EventReturn: "_pyreturn_callback", vm.EventYield: "_pyreturn_callback", vm.EventUnwind: "_pyreturn_callback",
	vm.EventCall: "_ccall_callback", vm.EventNativeReturn: "_creturn_callback", vm.EventNativeRaise: "_creturn_callback",
}

// Start to record calls.
//
//taipan:def profilerType.enable(subcalls=True, builtins=True)
func (p *profiler) enable(t *Thread, subcalls, builtins bool) error {
	var methods [vm.NumEvents]Value
	for event, name := range callbacks {
		if name == "" {
			continue
		}
		var err error
		if methods[event], err = t.GetAttr(p.Value(), object.Intern(name)); err != nil {
			return err
		}
	}
	if err := monitoring.Attach(t, monitoring.ProfilerID, "cProfile", methods); err != nil {
		return err
	}
	p.subcalls, p.builtins, p.enabled = subcalls, builtins, true
	return nil
}

// Stop recording, and count the calls that are open as ended.
//
//taipan:def profilerType.disable()
func (p *profiler) disable(t *Thread) error {
	if p.inTimer == t {
		return t.Raise(object.RuntimeError, "cannot disable profiler in external timer")
	}
	if !p.enabled {
		return nil
	}
	p.enabled = false
	if err := monitoring.Detach(t, monitoring.ProfilerID); err != nil {
		return err
	}
	now := p.now(t)
	p.lock.Lock()
	defer p.lock.Unlock()
	for _, s := range p.stacks {
		for len(s.calls) > 0 {
			s.pop(now)
		}
	}
	p.stacks = nil
	return nil
}

// Forget what has been recorded.
//
//taipan:def profilerType.clear()
func (p *profiler) clear(t *Thread) error {
	if p.inTimer == t {
		return t.Raise(object.RuntimeError, "cannot clear profiler in external timer")
	}
	p.lock.Lock()
	defer p.lock.Unlock()
	p.tallies, p.functions, p.stacks = nil, nil, nil
	return nil
}

// Return a profiler_entry for each function that has been called.
//
//taipan:def profilerType.getstats()
func (p *profiler) stats(t *Thread) *object.List {
	unit := 1.0
	if p.unit > 0 && !p.timer.Load().IsNone() {
		unit = p.unit
	}
	fields := func(sum *tally) []Value {
		return []Value{sum.code, object.NewInt(sum.calls), object.NewInt(sum.recursive), object.NewFloat(sum.total * unit), object.NewFloat(sum.inline * unit)}
	}
	p.lock.Lock()
	defer p.lock.Unlock()
	entries := object.NewList(t)
	for _, function := range p.functions {
		if function.calls == 0 {
			continue
		}
		var callees *object.List
		if len(function.callees) > 0 {
			callees = object.NewList(t)
		}
		for _, callee := range function.callees {
			callees.Append(t, subentryClass.New(t, fields(callee)...))
		}
		entries.Append(t, entryClass.New(t, append(fields(function), object.ValueOf(callees))...))
	}
	return entries
}
