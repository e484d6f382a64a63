package taipan

import (
	"context"
	"errors"
	"iter"
	"maps"
	"slices"

	"github.com/taipan-py/taipan/internal/object"
)

// Object is a Python object, which it keeps alive. It belongs to one interpreter, and needs no
// releasing. The zero Object is no object, and using it is an error.
type Object struct {
	in *Interpreter
	v  value
}

var errZeroObject = errors.New("taipan: use of the zero Object")

// Kwargs are keyword arguments, as the last argument of [Object.Call] or the last parameter of a
// host function.
type Kwargs map[string]any

// Call calls the object. The arguments are converted as by [Interpreter.ValueOf].
func (o Object) Call(ctx context.Context, args ...any) (Object, error) {
	return o.in.produce(ctx, func(t *thread) (value, error) { return o.in.call(t, o.v, args) })
}

// CallMethod calls one of the object's attributes.
func (o Object) CallMethod(ctx context.Context, name string, args ...any) (Object, error) {
	return o.in.produce(ctx, func(t *thread) (value, error) {
		method, err := t.GetAttr(o.v, identifier(name))
		if err != nil {
			return value{}, err
		}
		return o.in.call(t, method, args)
	})
}

func (in *Interpreter) call(t *thread, callee value, args []any) (value, error) {
	var keywords Kwargs
	if n := len(args); n > 0 {
		if last, ok := args[n-1].(Kwargs); ok {
			keywords, args = last, args[:n-1]
		}
	}
	values := make([]value, 0, 8)
	for _, arg := range args {
		v, err := in.toPython(t, arg)
		if err != nil {
			return value{}, err
		}
		values = append(values, v)
	}
	if len(keywords) == 0 {
		return t.Call(callee, values...)
	}
	named := object.NewDictSized(t, len(keywords))
	if err := in.setAll(t, named, keywords); err != nil {
		return value{}, err
	}
	return t.CallStar(callee, values, named)
}

// setAll converts Go values, and stores them in a dict in the order of their names.
func (in *Interpreter) setAll(t *thread, dict *object.Dict, values map[string]any) error {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		v, err := in.toPython(t, values[name])
		if err != nil {
			return err
		}
		dict.SetStr(t, newStr(name).Str(), v)
	}
	return nil
}

// Attr returns an attribute.
func (o Object) Attr(ctx context.Context, name string) (Object, error) {
	return o.in.produce(ctx, func(t *thread) (value, error) { return t.GetAttr(o.v, identifier(name)) })
}

// SetAttr sets an attribute.
func (o Object) SetAttr(ctx context.Context, name string, value any) error {
	return o.in.do(ctx, func(t *thread) error {
		v, err := o.in.toPython(t, value)
		if err != nil {
			return err
		}
		return t.SetAttr(o.v, identifier(name), v)
	})
}

// Item returns o[key].
func (o Object) Item(ctx context.Context, key any) (Object, error) {
	return o.in.produce(ctx, func(t *thread) (value, error) {
		k, err := o.in.toPython(t, key)
		if err != nil {
			return value{}, err
		}
		return t.GetItem(o.v, k)
	})
}

// Iter yields the items of an iterable as they are made. An error is the last thing that it yields.
func (o Object) Iter(ctx context.Context) iter.Seq2[Object, error] {
	return func(yield func(Object, error) bool) {
		iterator, err := o.in.produce(ctx, func(t *thread) (value, error) { return t.Iter(o.v) })
		for err == nil {
			var item Object
			item, err = o.in.produce(ctx, func(t *thread) (value, error) { return t.Next(iterator.v) })
			if err == nil && (item.v.IsZero() || !yield(item, nil)) {
				return
			}
		}
		yield(Object{}, err)
	}
}

// IsNone reports whether the object is None.
func (o Object) IsNone() bool { return o.v == object.None }

// TypeName returns the name of the object's class, or "" for the zero Object.
func (o Object) TypeName() string {
	if o.in == nil {
		return ""
	}
	return o.v.TypeName()
}

// String returns str(o), or else the error in angle brackets. Only Close can interrupt it.
func (o Object) String() string {
	var text string
	err := o.in.do(context.Background(), func(t *thread) error {
		s, err := t.Str(o.v)
		if err == nil {
			text = s.String()
		}
		return err
	})
	if err != nil {
		return "<" + err.Error() + ">"
	}
	return text
}
