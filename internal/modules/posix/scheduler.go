package posix

import (
	"golang.org/x/sys/unix"

	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/oscall"
	"github.com/taipan-py/taipan/internal/structseq"
)

var schedulingParameters = structseq.Define(structseq.Spec{Name: "posix.sched_param", Doc: "A scheduling priority.", Fields: "sched_priority", Sealed: true})

//taipan:exec module
func addScheduler(t *Thread, m *object.Module) error {
	m.AddType(t, schedulingParameters.Type)
	oscall.AddConstants(t, m, []oscall.Constant{
		{"SCHED_OTHER", unix.SCHED_NORMAL}, {"SCHED_NORMAL", unix.SCHED_NORMAL}, {"SCHED_FIFO", unix.SCHED_FIFO}, {"SCHED_RR", unix.SCHED_RR},
		{"SCHED_BATCH", unix.SCHED_BATCH}, {"SCHED_IDLE", unix.SCHED_IDLE}, {"SCHED_DEADLINE", unix.SCHED_DEADLINE},
	})
	return nil
}

func init() { schedulingParameters.Type.Static.NoInstances = false }

//taipan:new schedulingParameters.Type(sched_priority)
func newSchedulingParameters(t *Thread, _ *object.Type, priority Value) Value {
	return schedulingParameters.New(t, priority)
}

//taipan:def schedulingParameters.Type.__reduce__()
func reduceSchedulingParameters(self Value) Value {
	return object.NewPair(self.Type().Value(), object.NewTuple(self.Tuple().Items()...).Value())
}

func scheduling(t *Thread, pid int32) (unix.SchedAttr, error) {
	attributes, err := unix.SchedGetAttr(int(pid), 0)
	if err != nil {
		return unix.SchedAttr{}, t.RaiseOS(err)
	}
	return *attributes, nil
}

// Return a process's scheduling policy.
//
//taipan:def module.sched_getscheduler(pid, /)
func getscheduler(t *Thread, pid int32) (int, error) {
	attributes, err := scheduling(t, pid)
	return int(attributes.Policy), err
}

// Return a process's scheduling priority.
//
//taipan:def module.sched_getparam(pid, /)
func getparam(t *Thread, pid int32) (Value, error) {
	attributes, err := scheduling(t, pid)
	return schedulingParameters.New(t, object.NewInt(int(attributes.Priority))), err
}

// Set a process's scheduling policy and priority.
//
//taipan:def module.sched_setscheduler(pid, policy, param, /)
func setscheduler(t *Thread, pid, policy int32, parameters Value) error {
	if !parameters.IsExactly(schedulingParameters.Type) {
		return t.Raise(object.TypeError, "must have a sched_param object")
	}
	priority, err := t.AsInt32(schedulingParameters.Field(parameters, 0))
	if err != nil {
		return err
	}
	attributes, err := scheduling(t, pid)
	if err != nil {
		return err
	}
	attributes.Policy, attributes.Priority = uint32(policy), uint32(priority)
	return t.RaiseOS(forEachTask(int(pid), func(id int) error { return unix.SchedSetAttr(id, &attributes, 0) }))
}

// Set a process's scheduling priority.
//
//taipan:def module.sched_setparam(pid, param, /)
func setparam(t *Thread, pid int32, parameters Value) error {
	policy, err := getscheduler(t, pid)
	if err != nil {
		return err
	}
	return setscheduler(t, pid, int32(policy), parameters)
}

func priorityBound(t *Thread, call uintptr, policy int32) (int, error) {
	bound, _, errno := unix.Syscall(call, uintptr(policy), 0, 0)
	if errno != 0 {
		return 0, t.RaiseOS(errno)
	}
	return int(bound), nil
}

// Return a scheduling policy's lowest priority.
//
//taipan:def module.sched_get_priority_min(policy)
func lowestPriority(t *Thread, policy int32) (int, error) {
	return priorityBound(t, unix.SYS_SCHED_GET_PRIORITY_MIN, policy)
}

// Return a scheduling policy's highest priority.
//
//taipan:def module.sched_get_priority_max(policy)
func highestPriority(t *Thread, policy int32) (int, error) {
	return priorityBound(t, unix.SYS_SCHED_GET_PRIORITY_MAX, policy)
}
