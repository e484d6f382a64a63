package typing

import (
	"slices"

	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/object"
)

const paramFlags = object.HasDict | object.Weakrefable

var (
	typeVarType      = object.NewType(object.TypeSpec{Name: "typing.TypeVar", Flags: paramFlags, Doc: "A variable that stands for one type."})
	paramSpecType    = object.NewType(object.TypeSpec{Name: "typing.ParamSpec", Flags: paramFlags, Doc: "A variable that stands for the parameters of a callable."})
	typeVarTupleType = object.NewType(object.TypeSpec{Name: "typing.TypeVarTuple", Flags: paramFlags, Doc: "A variable that stands for any number of types."})

	paramSpecArgsType   = object.NewType(object.TypeSpec{Name: "typing.ParamSpecArgs", Flags: object.Weakrefable, Doc: "The positional part of a ParamSpec."})
	paramSpecKwargsType = object.NewType(object.TypeSpec{Name: "typing.ParamSpecKwargs", Flags: object.Weakrefable, Doc: "The keyword part of a ParamSpec."})
)

// param is a type parameter of any of the three kinds.
type param struct {
	object.Header
	name                          Value
	bound, constraints, byDefault lazy
	variance
}

type variance struct{ covariant, contravariant, inferred bool }

func asParam(v Value) *param {
	if v.IsExactly(typeVarType) || v.IsExactly(paramSpecType) || v.IsExactly(typeVarTupleType) {
		return object.Cast[param](v)
	}
	return nil
}

func declareParam(t *Thread, class *object.Type, name Value) *param {
	p := object.New[param](t, class)
	p.name, p.inferred = name, true
	return p
}

// DeclareTypeVar returns the T of def f[T]. The functions that evaluate its bound and its
// constraints may be zero.
func DeclareTypeVar(t *Thread, name, bound, constraints Value) Value {
	p := declareParam(t, typeVarType, name)
	p.bound.evaluate, p.constraints.evaluate = bound, constraints
	return p.Value()
}

// DeclareParamSpec returns the P of def f[**P].
func DeclareParamSpec(t *Thread, name Value) Value {
	return declareParam(t, paramSpecType, name).Value()
}

// DeclareTypeVarTuple returns the Ts of def f[*Ts].
func DeclareTypeVarTuple(t *Thread, name Value) Value {
	return declareParam(t, typeVarTupleType, name).Value()
}

// DeclareDefault gives a new type parameter the function that evaluates its default, and returns it.
func DeclareDefault(t *Thread, v, evaluate Value) (Value, error) {
	p := asParam(v)
	if p == nil {
		return Value{}, t.Raise(object.TypeError, "Expected a type param, got %s", t.ReprText(v))
	}
	p.byDefault.evaluate = evaluate
	return v, nil
}

// constructParam makes a type parameter for a call of its class. The bound and default may be zero.
func constructParam(t *Thread, class *object.Type, name *object.Str, bound, byDefault Value, v variance) (_ *param, err error) {
	if v.covariant && v.contravariant {
		return nil, t.Raise(object.ValueError, "Bivariant types are not supported.")
	}
	if v.inferred && (v.covariant || v.contravariant) {
		return nil, t.Raise(object.ValueError, "Variance cannot be specified with infer_variance.")
	}
	if !bound.IsZero() {
		if bound, err = checkType(t, bound, "Bound must be a type."); err != nil {
			return nil, err
		}
	}
	if byDefault.IsZero() {
		byDefault = noDefault
	}
	p := object.New[param](t, class)
	p.name, p.bound.value, p.byDefault.value, p.variance = name.Value(), bound, byDefault, v
	t.SetOwnAttribute(p.Value(), nameModule, callerModule(t))
	return p, nil
}

//taipan:new typeVarType(name, *constraints, bound=None, default=?, covariant=False, contravariant=False, infer_variance=False)
func typeVarNew(t *Thread, class *object.Type, name *object.Str, constraints []Value, bound, byDefault Value, covariant, contravariant, inferred bool) (*param, error) {
	if bound.IsNone() {
		bound = Value{}
	}
	p, err := constructParam(t, class, name, bound, byDefault, variance{covariant, contravariant, inferred})
	switch {
	case err != nil || len(constraints) == 0:
		return p, err
	case len(constraints) == 1:
		return nil, t.Raise(object.TypeError, "A single constraint is not allowed")
	case !bound.IsZero():
		return nil, t.Raise(object.TypeError, "Constraints cannot be combined with bound=...")
	}
	p.constraints.value = object.NewTuple(constraints...).Value()
	return p, nil
}

//taipan:new paramSpecType(name, *, bound=?, default=?, covariant=False, contravariant=False, infer_variance=False)
func paramSpecNew(t *Thread, class *object.Type, name *object.Str, bound, byDefault Value, covariant, contravariant, inferred bool) (*param, error) {
	return constructParam(t, class, name, bound, byDefault, variance{covariant, contravariant, inferred})
}

//taipan:new typeVarTupleType(name, *, default=?)
func typeVarTupleNew(t *Thread, class *object.Type, name *object.Str, byDefault Value) (*param, error) {
	return constructParam(t, class, name, Value{}, byDefault, variance{})
}

//taipan:member typeVarType.__name__
//taipan:member paramSpecType.__name__
//taipan:member typeVarTupleType.__name__
//taipan:def typeVarType.__reduce__()
//taipan:def paramSpecType.__reduce__()
//taipan:def typeVarTupleType.__reduce__()
//taipan:slot typeVarTupleType.Repr
func paramName(p *param) Value { return p.name }

//taipan:slot typeVarType.Repr
//taipan:slot paramSpecType.Repr
func paramRepr(p *param) Value {
	sign := "~"
	switch {
	case p.inferred:
		return p.name
	case p.covariant:
		sign = "+"
	case p.contravariant:
		sign = "-"
	}
	return object.NewStr(sign + p.name.Str().String())
}

//taipan:member typeVarType.__covariant__
//taipan:member paramSpecType.__covariant__
func paramCovariant(p *param) bool { return p.covariant }

//taipan:member typeVarType.__contravariant__
//taipan:member paramSpecType.__contravariant__
func paramContravariant(p *param) bool { return p.contravariant }

//taipan:member typeVarType.__infer_variance__
//taipan:member paramSpecType.__infer_variance__
func paramInfersVariance(p *param) bool { return p.inferred }

//taipan:get typeVarType.__bound__
//taipan:member paramSpecType.__bound__
func paramBound(t *Thread, p *param) (Value, error) { return p.bound.get(t, object.None) }

//taipan:get typeVarType.__constraints__
func paramConstraints(t *Thread, p *param) (Value, error) {
	return p.constraints.get(t, object.EmptyTuple.Value())
}

//taipan:get typeVarType.__default__
//taipan:get paramSpecType.__default__
//taipan:get typeVarTupleType.__default__
func paramDefault(t *Thread, p *param) (Value, error) { return p.byDefault.get(t, noDefault) }

//taipan:get typeVarType.evaluate_bound
func paramEvaluateBound(t *Thread, p *param) Value { return p.bound.evaluator(t) }

//taipan:get typeVarType.evaluate_constraints
func paramEvaluateConstraints(t *Thread, p *param) Value { return p.constraints.evaluator(t) }

//taipan:get typeVarType.evaluate_default
//taipan:get paramSpecType.evaluate_default
//taipan:get typeVarTupleType.evaluate_default
func paramEvaluateDefault(t *Thread, p *param) Value { return p.byDefault.evaluator(t) }

// Return whether the type parameter has a default.
//
//taipan:def typeVarType.has_default()
//taipan:def paramSpecType.has_default()
//taipan:def typeVarTupleType.has_default()
func (p *param) hasDefault() bool {
	return !p.byDefault.evaluate.IsZero() || !p.byDefault.value.IsZero() && p.byDefault.value != noDefault
}

//taipan:def typeVarType.__mro_entries__(bases, /)
//taipan:def paramSpecType.__mro_entries__(bases, /)
//taipan:def typeVarTupleType.__mro_entries__(bases, /)
//taipan:def paramSpecArgsType.__mro_entries__(bases, /)
//taipan:def paramSpecKwargsType.__mro_entries__(bases, /)
func refuseAsBase(t *Thread, self, _ Value) error {
	return t.Raise(object.TypeError, "Cannot subclass an instance of %s", self.Type().ShortName())
}

//taipan:def typeVarType.__typing_subst__(arg, /)
func typeVarSubstitute(t *Thread, self, arg Value) (Value, error) {
	return callLibrary(t, "_typevar_subst", self, arg)
}

//taipan:def paramSpecType.__typing_subst__(arg, /)
func paramSpecSubstitute(t *Thread, self, arg Value) (Value, error) {
	return callLibrary(t, "_paramspec_subst", self, arg)
}

//taipan:def typeVarTupleType.__typing_subst__(arg, /)
func typeVarTupleSubstitute(t *Thread, _, _ Value) error {
	return t.Raise(object.TypeError, "Substitution of bare TypeVarTuple is not supported")
}

// Return the arguments of an alias, with this parameter's default added if its turn has come.
//
//taipan:def typeVarType.__typing_prepare_subst__(alias, args, /)
func typeVarPrepare(t *Thread, p *param, alias, args Value) (Value, error) {
	declared, err := t.GetAttr(alias, nameParameters)
	if err != nil {
		return Value{}, err
	}
	params, err := t.ToTuple(declared)
	if err != nil {
		return Value{}, err
	}
	position := slices.Index(params.Items(), p.Value())
	if position < 0 {
		return Value{}, t.Raise(object.ValueError, "sequence.index(x): x not in sequence")
	}
	switch given, err := t.Len(args); {
	case err != nil:
		return Value{}, err
	case position < given:
		return args, nil
	case position > given || !p.hasDefault():
		return Value{}, t.Raise(object.TypeError, "Too few arguments for %s; actual %d, expected at least %d", t.StrText(alias), given, position+1)
	}
	byDefault, err := paramDefault(t, p)
	if err != nil {
		return Value{}, err
	}
	return t.Binary(bytecode.Add, args, object.NewTuple(byDefault).Value())
}

//taipan:def paramSpecType.__typing_prepare_subst__(alias, args, /)
func paramSpecPrepare(t *Thread, self, alias, args Value) (Value, error) {
	return callLibrary(t, "_paramspec_prepare_subst", self, alias, args)
}

//taipan:def typeVarTupleType.__typing_prepare_subst__(alias, args, /)
func typeVarTuplePrepare(t *Thread, self, alias, args Value) (Value, error) {
	return callLibrary(t, "_typevartuple_prepare_subst", self, alias, args)
}

// paramSpecPart is P.args or P.kwargs.
type paramSpecPart struct {
	object.Header
	origin Value
}

//taipan:new paramSpecArgsType(origin)
//taipan:new paramSpecKwargsType(origin)
func partNew(t *Thread, class *object.Type, origin Value) *paramSpecPart {
	part := object.New[paramSpecPart](t, class)
	part.origin = origin
	return part
}

// The annotation for *args.
//
//taipan:get paramSpecType.args
func paramSpecArgs(t *Thread, self Value) *paramSpecPart { return partNew(t, paramSpecArgsType, self) }

// The annotation for **kwargs.
//
//taipan:get paramSpecType.kwargs
func paramSpecKwargs(t *Thread, self Value) *paramSpecPart {
	return partNew(t, paramSpecKwargsType, self)
}

//taipan:member paramSpecArgsType.__origin__
//taipan:member paramSpecKwargsType.__origin__
func partOrigin(part *paramSpecPart) Value { return part.origin }

//taipan:slot paramSpecArgsType.Repr
//taipan:slot paramSpecKwargsType.Repr
func partRepr(t *Thread, part *paramSpecPart) (Value, error) {
	suffix := ".args"
	if part.Type() == paramSpecKwargsType {
		suffix = ".kwargs"
	}
	if part.origin.IsExactly(paramSpecType) {
		return object.NewStr(asParam(part.origin).name.Str().String() + suffix), nil
	}
	origin, err := text(t.Repr(part.origin))
	return strResult(origin+suffix, err)
}

//taipan:slot paramSpecArgsType.Compare
//taipan:slot paramSpecKwargsType.Compare
func partCompare(t *Thread, part *paramSpecPart, other Value, op bytecode.CompareOp) (Value, error) {
	if other.Type() != part.Type() || !isEquality(op) {
		return object.NotImplemented, nil
	}
	return t.Compare(op, part.origin, object.Cast[paramSpecPart](other).origin)
}

func isEquality(op bytecode.CompareOp) bool { return op == bytecode.Eq || op == bytecode.Ne }

// equalityResult turns the outcome of == into the result of a Compare slot.
func equalityResult(op bytecode.CompareOp, equal bool, err error) (Value, error) {
	if err != nil {
		return Value{}, err
	}
	return object.NewBool(equal == (op == bytecode.Eq)), nil
}
