package typing

import "github.com/taipan-py/taipan/internal/object"

var typeAliasType = object.NewType(object.TypeSpec{Name: "typing.TypeAliasType", Doc: "A name for a type, as the type statement makes."})

type typeAlias struct {
	object.Header
	name, module Value
	params       *object.Tuple
	value        lazy
}

// DeclareAlias returns the result of a type statement. Params may be nil.
func DeclareAlias(name Value, params *object.Tuple, evaluate Value) Value {
	if params == nil {
		params = object.EmptyTuple
	}
	a := object.New[typeAlias](nil, typeAliasType)
	a.name, a.params, a.value.evaluate, a.module = name, params, evaluate, evaluate.Function().Module.Load()
	return a.Value()
}

//taipan:new typeAliasType(name, value, *, type_params=())
func typeAliasNew(t *Thread, class *object.Type, name *object.Str, value, params Value) (*typeAlias, error) {
	if params.Tuple() == nil {
		return nil, t.Raise(object.TypeError, "type_params must be a tuple")
	}
	seenDefault := false
	for _, v := range params.Tuple().Items() {
		p := asParam(v)
		if p == nil {
			return nil, t.Raise(object.TypeError, "Expected a type param, got %s", t.ReprText(v))
		}
		if seenDefault && !p.hasDefault() {
			return nil, t.Raise(object.TypeError, "non-default type parameter '%s' follows default type parameter", t.ReprText(v))
		}
		seenDefault = p.hasDefault()
	}
	a := object.New[typeAlias](t, class)
	a.name, a.params, a.value.value, a.module = name.Value(), params.Tuple(), value, callerModule(t)
	return a, nil
}

//taipan:member typeAliasType.__name__
//taipan:def typeAliasType.__reduce__()
//taipan:slot typeAliasType.Repr
func typeAliasName(a *typeAlias) Value { return a.name }

//taipan:get typeAliasType.__module__
func typeAliasModule(a *typeAlias) Value { return a.module }

//taipan:get typeAliasType.__type_params__
func typeAliasTypeParams(a *typeAlias) *object.Tuple { return a.params }

//taipan:get typeAliasType.__parameters__
func typeAliasParameters(t *Thread, a *typeAlias) (Value, error) {
	return starTypeVarTuples(t, a.params)
}

//taipan:get typeAliasType.__value__
func typeAliasValue(t *Thread, a *typeAlias) (Value, error) { return a.value.get(t, object.None) }

//taipan:get typeAliasType.evaluate_value
func typeAliasEvaluateValue(t *Thread, a *typeAlias) Value { return a.value.evaluator(t) }

//taipan:slot typeAliasType.GetItem
func typeAliasGetItem(t *Thread, a *typeAlias, args Value) (Value, error) {
	if a.params.Len() == 0 {
		return Value{}, t.Raise(object.TypeError, "Only generic type aliases are subscriptable")
	}
	return newAlias(t, aliasType, a.Value(), args).Value(), nil
}
