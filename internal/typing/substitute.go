package typing

import (
	"slices"

	"github.com/taipan-py/taipan/internal/object"
)

var (
	nameSubstitute     = object.Intern("__typing_subst__")
	namePrepare        = object.Intern("__typing_prepare_subst__")
	nameUnpackedArgs   = object.Intern("__typing_unpacked_tuple_args__")
	nameIsStarredTuple = object.Intern("__typing_is_unpacked_typevartuple__")
)

// arguments are the types inside a generic alias or a union.
type arguments struct {
	args       *object.Tuple
	parameters Value // the tuple of type parameters in args, or zero until it is needed
}

func (a *arguments) typeParameters(t *Thread) (*object.Tuple, error) {
	if known := a.parameters.Load(); !known.IsZero() {
		return known.Tuple(), nil
	}
	found, err := appendParameters(t, nil, a.args.Items())
	if err != nil {
		return nil, err
	}
	result := object.NewTuple(found...)
	a.parameters.Store(result.Value())
	return result, nil
}

// nestedArgs returns the items of a list or tuple, as in Callable[[T], int].
func nestedArgs(t *Thread, v Value) ([]Value, bool) {
	if list := v.List(); list != nil {
		return list.Snapshot(t).Items(), true
	}
	if tuple := v.Tuple(); tuple != nil {
		return tuple.Items(), true
	}
	return nil, false
}

// asArgs returns the items of a subscript.
func asArgs(v Value) *object.Tuple {
	if tuple := v.Tuple(); tuple != nil {
		return tuple
	}
	return object.NewTuple(v)
}

func appendParameters(t *Thread, found, args []Value) ([]Value, error) {
	if err := t.Enter(" in __parameter__ calculation"); err != nil {
		return nil, err
	}
	defer t.Leave()
	for _, arg := range args {
		if arg.Class() != nil {
			continue // a bare class has the parameters only of its instances
		}
		inner := []Value{arg}
		substitute, err := t.OptionalAttr(arg, nameSubstitute)
		if substitute.IsZero() && err == nil {
			var declared Value
			inner = nil
			if declared, err = t.OptionalAttr(arg, nameParameters); declared.Tuple() != nil {
				inner = declared.Tuple().Items()
			} else if items, nested := nestedArgs(t, arg); nested && declared.IsZero() && err == nil {
				found, err = appendParameters(t, found, items)
			}
		}
		if err != nil {
			return nil, err
		}
		for _, p := range inner {
			if !slices.Contains(found, p) {
				found = append(found, p)
			}
		}
	}
	return found, nil
}

// substitute returns the arguments of owner[key].
func (a *arguments) substitute(t *Thread, owner, key Value) (*object.Tuple, error) {
	params, err := a.typeParameters(t)
	if err != nil {
		return nil, err
	}
	if params.Len() == 0 {
		return nil, t.Raise(object.TypeError, "%s is not a generic class", t.ReprText(owner))
	}
	given, err := spreadFixedTuples(t, asArgs(key).Items())
	if err != nil {
		return nil, err
	}
	for _, p := range params.Items() {
		prepare, err := t.OptionalAttr(p, namePrepare)
		if !prepare.IsNone() {
			var prepared Value
			if prepared, err = t.Call(prepare, owner, given.Value()); err == nil {
				given = asArgs(prepared)
			}
		}
		if err != nil {
			return nil, err
		}
	}
	if given.Len() != params.Len() {
		amount := "few"
		if given.Len() > params.Len() {
			amount = "many"
		}
		return nil, t.Raise(object.TypeError, "Too %s arguments for %s; actual %d, expected %d", amount, t.ReprText(owner), given.Len(), params.Len())
	}
	return substitution{params.Items(), given.Items()}.applyToAll(t, a.args.Items())
}

// spreadFixedTuples replaces *tuple[int, str] with int, str.
func spreadFixedTuples(t *Thread, args []Value) (*object.Tuple, error) {
	var spread []Value
	for _, arg := range args {
		if arg.Class() == nil {
			inner, err := t.OptionalAttr(arg, nameUnpackedArgs)
			if err != nil {
				return nil, err
			}
			if tuple := inner.Tuple(); tuple != nil && (tuple.Len() == 0 || tuple.Items()[tuple.Len()-1] != object.Ellipsis) {
				spread = append(spread, tuple.Items()...)
				continue
			}
		}
		spread = append(spread, arg)
	}
	return object.NewTuple(spread...), nil
}

// substitution pairs type parameters with their values.
type substitution struct{ params, values []Value }

func (s substitution) applyToAll(t *Thread, args []Value) (_ *object.Tuple, err error) {
	if err := t.Enter(" while substituting type parameters"); err != nil {
		return nil, err
	}
	defer t.Leave()
	var result []Value
	for _, arg := range args {
		if result, err = s.appendApplied(t, result, arg); err != nil {
			return nil, err
		}
	}
	return object.NewTuple(result...), nil
}

func (s substitution) appendApplied(t *Thread, result []Value, arg Value) ([]Value, error) {
	if arg.Class() != nil {
		return append(result, arg), nil
	}
	if items, nested := nestedArgs(t, arg); nested {
		inner, err := s.applyToAll(t, items)
		if err != nil {
			return nil, err
		} else if arg.List() != nil {
			return append(result, object.NewList(t, inner.Items()...).Value()), nil
		}
		return append(result, inner.Value()), nil
	}

	starred := false
	marker, err := t.OptionalAttr(arg, nameIsStarredTuple)
	if !marker.IsZero() {
		starred, err = t.Truth(marker)
	}
	if err != nil {
		return nil, err
	}
	switch applied, err := s.apply(t, arg); {
	case err != nil:
		return nil, err
	case !starred:
		return append(result, applied), nil
	case applied.Tuple() == nil:
		return nil, t.Raise(object.TypeError, "expected __typing_subst__ of %s objects to return a tuple, not %s",
			t.FullTypeName(arg.Type()), t.FullTypeName(applied.Type()))
	default:
		return append(result, applied.Tuple().Items()...), nil
	}
}

// apply substitutes for a type parameter, or within another generic type.
func (s substitution) apply(t *Thread, arg Value) (Value, error) {
	substitute, err := t.OptionalAttr(arg, nameSubstitute)
	if err != nil {
		return Value{}, err
	}
	if i := slices.Index(s.params, arg); i >= 0 && !substitute.IsZero() {
		return t.Call(substitute, s.values[i])
	}
	declared, err := t.OptionalAttr(arg, nameParameters)
	if err != nil {
		return Value{}, err
	} else if declared.Tuple() == nil || declared.Tuple().Len() == 0 {
		return arg, nil
	}
	var values []Value
	for _, p := range declared.Tuple().Items() {
		switch i := slices.Index(s.params, p); {
		case i < 0:
			values = append(values, p)
		case p.Type().Iter != nil && s.values[i].Tuple() != nil: // a TypeVarTuple
			values = append(values, s.values[i].Tuple().Items()...)
		default:
			values = append(values, s.values[i])
		}
	}
	return t.GetItem(arg, object.NewTuple(values...).Value())
}
