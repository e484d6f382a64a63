// Package monitoring is sys.monitoring. The interpreter finds the events while it traces
// (vm/monitor.go), and this package passes each to the tools that want it.
package monitoring

import (
	"math/bits"
	"strings"
	"sync"

	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/vm"
)

//go:generate go run ../../gen/natives

type (
	// Value is a Python value.
	Value = object.Value
	// Thread is a Python thread.
	Thread = object.Thread
)

var module = object.DefineModule("sys.monitoring", "Events in running code, for debuggers, profilers and coverage tools.")

// eventNames are in the order of vm.Event. BRANCH stands for both of the branch events.
const eventNames = `PY_START PY_RESUME PY_RETURN PY_YIELD CALL LINE INSTRUCTION JUMP BRANCH_LEFT BRANCH_RIGHT STOP_ITERATION
	RAISE EXCEPTION_HANDLED PY_UNWIND PY_THROW RERAISE C_RETURN C_RAISE BRANCH`

const (
	numTools = 6
	// ProfilerID is the identifier that profilers use.
	ProfilerID = 2

	eventBranch = vm.NumEvents

	allEvents    = 1<<(eventBranch+1) - 1
	localEvents  = 1<<(vm.EventStopIteration+1) - 1
	branchEvents = 1<<vm.EventBranchLeft | 1<<vm.EventBranchRight
	nativeEvents = 1<<vm.EventNativeReturn | 1<<vm.EventNativeRaise
)

type site struct {
	code  *object.Code
	pc    int
	event vm.Event
}

type tool struct {
	name      Value // zero if the identifier is free
	callbacks [vm.NumEvents]Value
	global    int32
	local     map[*object.Code]int32
	disabled  map[site]bool
}

type state struct {
	lock             sync.Mutex
	tools            [numTools]tool
	disable, missing Value
}

func init() { vm.Monitor = dispatch }

//taipan:exec module
func fillModule(t *Thread, m *object.Module) error {
	s := object.State[state](t)
	s.disable, s.missing = object.NewInstance(t, object.ObjectType), object.NewInstance(t, object.ObjectType)
	m.Add(t, "DISABLE", s.disable)
	m.Add(t, "MISSING", s.missing)
	for name, id := range map[string]int{"DEBUGGER_ID": 0, "COVERAGE_ID": 1, "PROFILER_ID": ProfilerID, "OPTIMIZER_ID": 5} {
		m.Add(t, name, object.NewInt(id))
	}
	events := object.NewDict(t)
	for bit, name := range strings.Fields(eventNames) {
		events.SetName(t, name, object.NewInt(1<<bit))
	}
	events.SetName(t, "NO_EVENTS", object.NewInt(0))
	m.Add(t, "events", object.NewNamespace(t, events))
	return nil
}

// callback returns what a tool wants called at a site, or zero.
func (s *state) callback(id int, at site) Value {
	s.lock.Lock()
	defer s.lock.Unlock()
	tool, event := &s.tools[id], at.event
	if 1<<event&nativeEvents != 0 {
		at.event = vm.EventCall
	}
	if (tool.global|tool.local[at.code])&(1<<at.event) == 0 || tool.disabled[at] {
		return Value{}
	}
	return tool.callbacks[event]
}

func dispatch(t *Thread, code *object.Code, pc int, event vm.Event, details ...Value) error {
	s, at := object.State[state](t), site{code, pc, event}
	for id := numTools - 1; id >= 0; id-- {
		callback := s.callback(id, at)
		if callback.IsZero() {
			continue
		}
		args := append(make([]Value, 0, 4), code.Value(), object.NewInt(2*pc))
		if event == vm.EventLine {
			args[1] = object.NewInt(int(code.Positions[pc].Line))
		}
		for _, detail := range details {
			if detail.IsZero() {
				detail = s.missing
			}
			args = append(args, detail)
		}
		result, err := t.Call(callback, args...)
		if err == nil && result == s.disable {
			err = s.disableSite(t, id, at)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *state) disableSite(t *Thread, id int, at site) error {
	s.lock.Lock()
	defer s.lock.Unlock()
	tool := &s.tools[id]
	if 1<<at.event&localEvents == 0 {
		tool.callbacks[at.event] = Value{}
		return t.Raise(object.ValueError, "Cannot disable %s events. Callback removed.", strings.Fields(eventNames)[at.event])
	}
	if tool.disabled == nil {
		tool.disabled = map[site]bool{}
	}
	tool.disabled[at] = true
	return nil
}

// withTool runs use under the lock, and then starts or stops the flow of events.
func withTool(t *Thread, id int32, use func(*tool) error) error {
	if id < 0 || id >= numTools {
		return t.Raise(object.ValueError, "invalid tool %d (must be between 0 and 5)", id)
	}
	s := object.State[state](t)
	s.lock.Lock()
	defer s.lock.Unlock()
	err := use(&s.tools[id])
	wanted := false
	for i := range s.tools {
		wanted = wanted || s.tools[i].global != 0 || len(s.tools[i].local) > 0
	}
	vm.SetMonitored(t, wanted)
	return err
}

// Attach claims an identifier for a native tool, which wants everywhere the events that it has callbacks for.
func Attach(t *Thread, id int32, name string, callbacks [vm.NumEvents]Value) error {
	if err := useToolID(t, id, object.NewStr(name)); err != nil {
		return err
	}
	return withTool(t, id, func(tool *tool) error {
		tool.callbacks = callbacks
		for event, callback := range callbacks {
			if !callback.IsZero() {
				tool.global |= 1 << event &^ nativeEvents
			}
		}
		return nil
	})
}

// Detach undoes Attach.
func Detach(t *Thread, id int32) error { return freeToolID(t, id) }

// Claim a tool identifier.
//
//taipan:def module.use_tool_id(tool_id, name, /)
func useToolID(t *Thread, id int32, name Value) error {
	return withTool(t, id, func(tool *tool) error {
		if name.Str() == nil {
			return t.Raise(object.ValueError, "tool name must be a str")
		} else if !tool.name.IsZero() {
			return t.Raise(object.ValueError, "tool %d is already in use", id)
		}
		tool.name = name
		return nil
	})
}

// Remove a tool's events and callbacks.
//
//taipan:def module.clear_tool_id(tool_id, /)
func clearToolID(t *Thread, id int32) error {
	return withTool(t, id, func(old *tool) error { *old = tool{name: old.name}; return nil })
}

// Clear a tool and give up its identifier.
//
//taipan:def module.free_tool_id(tool_id, /)
func freeToolID(t *Thread, id int32) error {
	return withTool(t, id, func(old *tool) error { *old = tool{}; return nil })
}

// Return the name of the tool that has an identifier, or None.
//
//taipan:def module.get_tool(tool_id, /)
func getTool(t *Thread, id int32) (name Value, err error) {
	err = withTool(t, id, func(tool *tool) error { name = tool.name; return nil })
	return name, err
}

// Set a tool's callback for one event, and return the old one.
//
//taipan:def module.register_callback(tool_id, event, func, /)
func registerCallback(t *Thread, id, events int32, callback Value) (old Value, err error) {
	if err := object.Hooks.Audit(t, "sys.monitoring.register_callback", callback); err != nil {
		return Value{}, err
	}
	if callback.IsNone() {
		callback = Value{}
	}
	err = withTool(t, id, func(tool *tool) error {
		switch event := vm.Event(bits.TrailingZeros32(uint32(events))); {
		case bits.OnesCount32(uint32(events)) != 1:
			return t.Raise(object.ValueError, "The callback can only be set for one event at a time")
		case event > eventBranch:
			return t.Raise(object.ValueError, "invalid event %d", events)
		case event == eventBranch:
			old = tool.callbacks[vm.EventBranchLeft]
			tool.callbacks[vm.EventBranchLeft], tool.callbacks[vm.EventBranchRight] = callback, callback
		default:
			old, tool.callbacks[event] = tool.callbacks[event], callback
		}
		return nil
	})
	return old, err
}

// normalize checks a set of events that a tool asks for, and drops the bits that others imply.
func (tool *tool) normalize(t *Thread, id, events, allowed int32, what string) (int32, error) {
	const withCall = nativeEvents | 1<<vm.EventCall
	if events&nativeEvents != 0 && events&withCall != withCall && events&^allEvents == 0 {
		return 0, t.Raise(object.ValueError, "cannot set C_RETURN or C_RAISE events independently")
	}
	if events &^= nativeEvents; events&(1<<eventBranch) != 0 {
		events = events&^(1<<eventBranch) | branchEvents
	}
	if events&^allowed != 0 {
		return 0, t.Raise(object.ValueError, "invalid %s set 0x%x", what, uint32(events))
	}
	if tool.name.IsZero() {
		return 0, t.Raise(object.ValueError, "tool %d is not in use", id)
	}
	return events, nil
}

// Return the events that a tool wants everywhere.
//
//taipan:def module.get_events(tool_id, /)
func getEvents(t *Thread, id int32) (events int, err error) {
	err = withTool(t, id, func(tool *tool) error { events = int(tool.global); return nil })
	return events, err
}

// Set the events that a tool wants everywhere.
//
//taipan:def module.set_events(tool_id, event_set, /)
func setEvents(t *Thread, id, events int32) error {
	return withTool(t, id, func(tool *tool) error {
		events, err := tool.normalize(t, id, events, allEvents, "event")
		if err == nil {
			tool.global = events
		}
		return err
	})
}

func withCode(t *Thread, id int32, v Value, use func(*tool, *object.Code) error) error {
	code := object.As[object.Code](v, object.CodeType)
	if code == nil {
		return t.Raise(object.TypeError, "code must be a code object")
	}
	return withTool(t, id, func(tool *tool) error { return use(tool, code) })
}

// Return the events that a tool wants in one code object.
//
//taipan:def module.get_local_events(tool_id, code, /)
func getLocalEvents(t *Thread, id int32, code Value) (events int, err error) {
	err = withCode(t, id, code, func(tool *tool, code *object.Code) error { events = int(tool.local[code]); return nil })
	return events, err
}

// Set the events that a tool wants in one code object.
//
//taipan:def module.set_local_events(tool_id, code, event_set, /)
func setLocalEvents(t *Thread, id int32, code Value, events int32) error {
	return withCode(t, id, code, func(tool *tool, code *object.Code) error {
		switch events, err := tool.normalize(t, id, events, localEvents, "local event"); {
		case err != nil:
			return err
		case events == 0:
			delete(tool.local, code)
		case tool.local == nil:
			tool.local = map[*object.Code]int32{code: events}
		default:
			tool.local[code] = events
		}
		return nil
	})
}

// Send again the events for which a callback has returned DISABLE.
//
//taipan:def module.restart_events()
func restartEvents(t *Thread) {
	s := object.State[state](t)
	s.lock.Lock()
	defer s.lock.Unlock()
	for i := range s.tools {
		s.tools[i].disabled = nil
	}
}

// Return, for each event that is wanted everywhere, a bit for each tool that wants it.
//
//taipan:def module._all_events()
func allWanted(t *Thread) *object.Dict {
	s, wanted := object.State[state](t), object.NewDict(t)
	s.lock.Lock()
	defer s.lock.Unlock()
	for event, name := range strings.Fields(eventNames) {
		tools := 0
		for id := range s.tools {
			tools |= int(s.tools[id].global>>event&1) << id
		}
		if tools != 0 {
			wanted.SetName(t, name, object.NewInt(tools))
		}
	}
	return wanted
}
