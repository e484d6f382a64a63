package intrinsics

import (
	"slices"

	"github.com/taipan-py/taipan/internal/object"
)

var (
	nameSplit    = object.Intern("split")
	nameSubgroup = object.Intern("subgroup")
)

func exitWithException(t *Thread, args []Value) (Value, error) {
	e := args[2].Exception()
	return t.CallBound(args[0], args[1], e.Type().Value(), e.Value(), e.Traceback.Load().OrNone())
}

func isGroup(v Value) bool { return v.IsInstance(object.BaseExceptionGroup) }

func newGroup(t *Thread, members Value) (Value, error) {
	return t.Call(object.BaseExceptionGroup.Value(), object.NewStr(""), members)
}

func splitGroup(t *Thread, args []Value) (Value, error) {
	exception, classes := args[0], args[1:2]
	if tuple := args[1].Tuple(); tuple != nil {
		classes = tuple.Items()
	}
	if slices.ContainsFunc(classes, func(v Value) bool { return v.Class() == nil || !v.Class().IsSubtype(object.BaseException) }) {
		return Value{}, t.Raise(object.TypeError, "catching classes that do not inherit from BaseException is not allowed")
	}
	if slices.ContainsFunc(classes, func(v Value) bool { return v.Class().IsSubtype(object.BaseExceptionGroup) }) {
		return Value{}, t.Raise(object.TypeError, "catching ExceptionGroups with except* is not allowed. Use except instead.")
	}

	match, rest := object.None, exception
	switch whole := slices.ContainsFunc(classes, func(v Value) bool { return exception.IsInstance(v.Class()) }); {
	case whole && isGroup(exception):
		match, rest = exception, object.None
	case whole:
		group, err := newGroup(t, object.NewTuple(exception).Value())
		if err != nil {
			return Value{}, err
		}
		here := object.New[object.Traceback](t, object.TracebackType)
		here.Frame, here.Lasti, here.Line = t.FrameObject(t.Frame), 2*t.Frame.PC(), -1
		group.Exception().Traceback.Store(here.Value())
		match, rest = group, object.None
	case isGroup(exception):
		result, err := t.CallMethod(exception, nameSplit, args[1])
		if err != nil {
			return Value{}, err
		}
		if !result.IsExactly(object.TupleType) {
			return Value{}, t.Raise(object.TypeError, "%s.split must return a tuple, not %s", exception.TypeName(), result.TypeName())
		}
		pair := result.Tuple().Items()
		if len(pair) < 2 {
			return Value{}, t.Raise(object.TypeError, "%s.split must return a 2-tuple, got tuple of size %d", exception.TypeName(), len(pair))
		}
		match, rest = pair[0], pair[1]
		for _, part := range pair[:2] {
			if !part.IsNone() && part.Exception() == nil {
				return Value{}, t.Raise(object.TypeError, "%s.split must return exceptions or None, not %s", exception.TypeName(), part.TypeName())
			}
		}
	}
	if !match.IsNone() {
		t.Handled = match
	}
	return object.NewPair(rest, match), nil
}

// mergeGroup puts what the clauses raised again, or left unhandled, back in the shape of the original
// group, and puts any new exceptions beside that.
func mergeGroup(t *Thread, args []Value) (Value, error) {
	original, outcomes := args[0].Exception(), args[1].List().Snapshot(t).Items()
	if !isGroup(args[0]) {
		// At most one clause has run, and the last outcome is what no clause took.
		return outcomes[0], nil
	}
	var raised []Value
	kept := map[Value]bool{}
	for _, outcome := range outcomes {
		if e := outcome.Exception(); e == nil {
			continue
		} else if e.Traceback.Load() != original.Traceback.Load() || e.Cause.Load() != original.Cause.Load() || e.Context.Load() != original.Context.Load() {
			raised = append(raised, outcome)
		} else if err := collectLeaves(t, e, kept); err != nil {
			return Value{}, err
		}
	}
	isKept := object.NewNativeFunction("is_kept", func(_ *Thread, args object.Args) (Value, error) {
		return object.NewBool(kept[args.At(0)]), nil
	})
	remainder, err := t.Call(object.BaseExceptionGroup.Lookup(nameSubgroup), args[0], isKept)
	if err != nil || len(raised) == 0 {
		return remainder, err
	}
	if !remainder.IsNone() {
		raised = append(raised, remainder)
	}
	if len(raised) == 1 {
		return raised[0], nil
	}
	return newGroup(t, object.NewList(t, raised...).Value())
}

func collectLeaves(t *Thread, e *object.Exception, leaves map[Value]bool) error {
	if !isGroup(e.Value()) {
		leaves[e.Value()] = true
		return nil
	}
	if err := t.Enter(" in collect_exception_group_leaf_ids"); err != nil {
		return err
	}
	defer t.Leave()
	for _, member := range e.Field(object.FieldExceptions).Tuple().Items() {
		if err := collectLeaves(t, member.Exception(), leaves); err != nil {
			return err
		}
	}
	return nil
}
