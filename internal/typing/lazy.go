package typing

import "github.com/taipan-py/taipan/internal/object"

// lazy is a bound, a default or the like. The type parameter syntax gives a function that computes it,
// and a constructor gives the value. With neither, it is absent.
type lazy struct {
	value, evaluate Value
}

func (l *lazy) get(t *Thread, absent Value) (Value, error) {
	if value := l.value.Load(); !value.IsZero() {
		return value, nil
	}
	if l.evaluate.IsZero() {
		return absent, nil
	}
	value, err := t.Call(l.evaluate)
	if err == nil {
		l.value.Store(value)
	}
	return value, err
}

// evaluator returns a function that takes an annotationlib.Format, or None.
func (l *lazy) evaluator(t *Thread) Value {
	if !l.evaluate.IsZero() || l.value.IsZero() {
		return l.evaluate.OrNone()
	}
	e := object.New[constEvaluator](t, constEvaluatorType)
	e.value = l.value
	return e.Value()
}

var constEvaluatorType = object.NewType(object.TypeSpec{Name: "_typing._ConstEvaluator", Doc: "Evaluates to a value that is already known."})

type constEvaluator struct {
	object.Header
	value Value
}

//taipan:slot constEvaluatorType.Repr
func constEvaluatorRepr(t *Thread, e *constEvaluator) (Value, error) {
	value, err := text(t.Repr(e.value))
	return strResult("<constevaluator "+value+">", err)
}

//taipan:slot constEvaluatorType.Call
func constEvaluatorCall(t *Thread, e *constEvaluator, args object.Args) (Value, error) {
	const formatString = 4
	if err := t.CheckPositional("constevaluator.__call__", args, 1, 1); err != nil {
		return Value{}, err
	}
	switch format, err := t.AsInt32(args.At(0)); {
	case err != nil:
		return Value{}, err
	case format != formatString:
		return e.value, nil
	case e.value.Tuple() != nil:
		items, err := joinTexts(t, e.value.Tuple().Items(), ", ", typeText)
		return strResult("("+items+")", err)
	}
	return strResult(typeText(t, e.value))
}

var (
	noDefaultType = object.NewType(object.TypeSpec{Name: "NoDefaultType", Doc: "The type of NoDefault."})
	noDefault     = object.New[object.Header](nil, noDefaultType).Value()
)

//taipan:new noDefaultType(*args, **kwargs)
func noDefaultNew(t *Thread, _ *object.Type, args object.Args) (Value, error) {
	if args.Len() > 0 || args.HasKeywords() {
		return Value{}, t.Raise(object.TypeError, "NoDefaultType takes no arguments")
	}
	return noDefault, nil
}

//taipan:slot noDefaultType.Repr
func noDefaultRepr(Value) Value { return object.NewStr("typing.NoDefault") }

//taipan:def noDefaultType.__reduce__()
func noDefaultReduce(Value) string { return "NoDefault" }
