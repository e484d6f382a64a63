package taipan

import (
	"bytes"
	"context"
	"math/big"
	"reflect"
	"time"

	"github.com/taipan-py/taipan/internal/builtins"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/oscall"
)

var (
	objectType   = reflect.TypeFor[Object]()
	bigIntType   = reflect.TypeFor[*big.Int]()
	timeType     = reflect.TypeFor[time.Time]()
	durationType = reflect.TypeFor[time.Duration]()
	contextType  = reflect.TypeFor[context.Context]()
	errorType    = reflect.TypeFor[error]()
	kwargsType   = reflect.TypeFor[Kwargs]()
)

// As converts a Python object to a Go value, reversing [Interpreter.ValueOf]. A value that does not
// fit is an OverflowError, and one of the wrong type is a TypeError.
//
// A slice or array takes a list, tuple or set. A struct takes a dict whose keys are all fields, or
// an object that has every field as an attribute. A pointer, slice, map or function takes None as nil.
//
// A function takes any callable. Its first parameter may be a [context.Context]. If its last result
// is not an error, it panics when the callable raises, and so does an [iter.Seq].
//
// The type any takes nil, bool, int, *big.Int, float64, complex128, string, []byte, []any,
// map[string]any, map[any]any or a pointer to the Go struct that was given, and an Object otherwise.
func As[T any](o Object) (T, error) {
	if result, ok := plainAs[T](o.v); ok {
		return result, nil
	}
	return AsContext[T](context.Background(), o)
}

// AsContext is [As] with a context, which stops the properties that converting a struct may run.
func AsContext[T any](ctx context.Context, o Object) (T, error) {
	var result, zero T
	err := o.in.do(ctx, func(t *thread) error { return o.in.toGo(t, o.v, reflect.ValueOf(&result).Elem()) })
	if err != nil {
		return zero, err
	}
	return result, nil
}

// plainAs makes the commonest conversions, which need no thread and no reflection.
func plainAs[T any](v value) (result T, ok bool) {
	switch p := any(&result).(type) {
	case *int:
		*p, ok = int(v.SmallInt()), v.IsSmallInt()
	case *int64:
		*p, ok = v.SmallInt(), v.IsSmallInt()
	case *float64:
		*p, ok = v.SmallFloat(), v.IsSmallFloat()
	case *bool:
		*p, ok = v == object.True, v == object.True || v == object.False
	case *string:
		if s := v.OrNone().Str(); s != nil && s.IsASCII() {
			*p, ok = s.String(), true
		}
	}
	return result, ok
}

func mismatch(t *thread, v value, typ reflect.Type) error {
	return t.Raise(object.TypeError, "cannot convert '%s' object to Go %s", v.TypeName(), typ)
}

func overflow(t *thread, v value, typ reflect.Type) error {
	return t.Raise(object.OverflowError, "%s does not fit in Go %s", v.TypeName(), typ)
}

// toGo stores v in out, which is addressable and holds its zero value.
func (in *Interpreter) toGo(t *thread, v value, out reflect.Value) error {
	typ := out.Type()
	switch typ {
	case objectType:
		out.Set(reflect.ValueOf(Object{in, v}))
		return nil
	case timeType:
		return toTime(t, v, out)
	case durationType:
		return toDuration(t, v, out)
	}
	if p := asProxy(v); p != nil && p.target().storeIn(out) {
		return nil
	}
	switch kind := typ.Kind(); {
	case kind == reflect.Bool && (v == object.True || v == object.False):
		out.SetBool(v == object.True)
	case kind == reflect.String && v.Str() != nil:
		s, err := oscall.Encode(t, v.Str())
		out.SetString(s)
		return err
	case out.CanInt(), out.CanUint(), out.CanFloat(), out.CanComplex():
		return toNumber(t, v, out)
	case v == object.None && (kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Map || kind == reflect.Func || kind == reflect.Interface):
	case typ == bigIntType:
		if !v.IsInt() {
			return mismatch(t, v, typ)
		}
		out.Set(reflect.ValueOf(new(big.Int).Set(v.BigInt())))
	default:
		return in.toComposite(t, v, out)
	}
	return nil
}

func toNumber(t *thread, v value, out reflect.Value) error {
	x, isFloat := v.Float64()
	switch {
	case v.IsInt() && out.CanInt():
		n, fits := v.Int64()
		if !fits || out.OverflowInt(n) {
			return overflow(t, v, out.Type())
		}
		out.SetInt(n)
	case v.IsInt() && out.CanUint():
		n := v.BigInt()
		if !n.IsUint64() || out.OverflowUint(n.Uint64()) {
			return overflow(t, v, out.Type())
		}
		out.SetUint(n.Uint64())
	case v.IsInt() && out.CanFloat():
		x, accuracy := v.BigInt().Float64()
		if out.SetFloat(x); accuracy != big.Exact || out.Float() != x {
			return overflow(t, v, out.Type())
		}
	case isFloat && out.CanFloat():
		if out.OverflowFloat(x) {
			return overflow(t, v, out.Type())
		}
		out.SetFloat(x)
	case out.CanComplex() && (isFloat || v.IsInt() || v.IsInstance(object.ComplexType)):
		c, err := builtins.AsComplex(t, v)
		if err == nil && out.OverflowComplex(c) {
			return overflow(t, v, out.Type())
		}
		out.SetComplex(c)
		return err
	default:
		return mismatch(t, v, out.Type())
	}
	return nil
}

func (in *Interpreter) toComposite(t *thread, v value, out reflect.Value) error {
	if err := t.Enter(whileConverting); err != nil {
		return err
	}
	defer t.Leave()
	if err := t.Poll(); err != nil {
		return err
	}
	switch typ, kind := out.Type(), out.Kind(); {
	case kind == reflect.Interface && typ.NumMethod() == 0:
		natural := reflect.New(naturalType(v)).Elem()
		err := in.toGo(t, v, natural)
		out.Set(natural)
		return err
	case kind == reflect.Pointer:
		out.Set(reflect.New(typ.Elem()))
		return in.toGo(t, v, out.Elem())
	case kind == reflect.Slice && typ.Elem().Kind() == reflect.Uint8 && v.Type().Buffer != nil:
		data, err := t.ReadBytes(v)
		out.SetBytes(bytes.Clone(data))
		return err
	case (kind == reflect.Slice || kind == reflect.Array) && (v.List() != nil || v.Tuple() != nil || v.Set() != nil):
		return in.toSlice(t, v, out)
	case kind == reflect.Map && v.Dict() != nil:
		return in.toMap(t, v.Dict(), out)
	case kind == reflect.Struct:
		return in.toStruct(t, v, out)
	case kind == reflect.Func && isSequence(typ) && v.IsIterable():
		out.Set(in.newSequence(t, v, typ))
	case kind == reflect.Func && !isSequence(typ) && v.IsCallable():
		out.Set(in.newCallback(t, v, typ))
	default:
		return mismatch(t, v, typ)
	}
	return nil
}

// naturalType returns the Go type that v has in an empty interface.
func naturalType(v value) reflect.Type {
	switch v.Kind() {
	case object.KindInt:
		if v.IsExactly(object.BoolType) {
			return reflect.TypeFor[bool]()
		} else if _, fits := v.Int64(); fits {
			return reflect.TypeFor[int]()
		}
		return bigIntType
	case object.KindFloat:
		return reflect.TypeFor[float64]()
	case object.KindStr:
		return reflect.TypeFor[string]()
	case object.KindBytes:
		return reflect.TypeFor[[]byte]()
	case object.KindList, object.KindTuple:
		return reflect.TypeFor[[]any]()
	case object.KindDict:
		for key := range v.Dict().All {
			if key.Str() == nil {
				return reflect.TypeFor[map[any]any]()
			}
		}
		return reflect.TypeFor[map[string]any]()
	}
	if v.IsExactly(object.ComplexType) {
		return reflect.TypeFor[complex128]()
	}
	return objectType
}

func (in *Interpreter) toSlice(t *thread, v value, out reflect.Value) error {
	items, err := t.ToTuple(v)
	if err != nil {
		return err
	}
	if n := items.Len(); out.Kind() == reflect.Slice {
		if err := t.CheckSize(n, int(out.Type().Elem().Size())); err != nil {
			return err
		}
		out.Set(reflect.MakeSlice(out.Type(), n, n))
	} else if n != out.Len() {
		return t.Raise(object.ValueError, "cannot convert %d items to Go %s", n, out.Type())
	}
	for i, item := range items.Items() {
		if err := in.toGo(t, item, out.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

func (in *Interpreter) toMap(t *thread, dict *object.Dict, out reflect.Value) error {
	typ := out.Type()
	out.Set(reflect.MakeMapWithSize(typ, dict.Len()))
	for k, v := range dict.Copy(t).All {
		key, item := reflect.New(typ.Key()).Elem(), reflect.New(typ.Elem()).Elem()
		if err := in.toGo(t, k, key); err != nil {
			return err
		}
		if !key.Comparable() {
			return t.Raise(object.TypeError, "cannot convert '%s' object to a key of Go %s", k.TypeName(), typ)
		}
		if out.MapIndex(key).IsValid() {
			return t.Raise(object.ValueError, "distinct keys are equal in Go %s", typ)
		}
		if err := in.toGo(t, v, item); err != nil {
			return err
		}
		out.SetMapIndex(key, item)
	}
	return nil
}

func (in *Interpreter) toStruct(t *thread, v value, out reflect.Value) error {
	members := membersOf(reflect.PointerTo(out.Type()))
	set := func(name string, item value) error {
		index, found := members.fields[name]
		if !found {
			return t.Raise(object.TypeError, "Go %s has no field '%s'", out.Type(), name)
		}
		field, err := out.FieldByIndexErr(index)
		if err != nil {
			return t.Raise(object.TypeError, "field '%s' of Go %s is behind a nil pointer", name, out.Type())
		}
		field.SetZero()
		return in.toGo(t, item, field)
	}
	if dict := v.Dict(); dict != nil {
		for key, item := range dict.Copy(t).All {
			if key.Str() == nil {
				return t.Raise(object.TypeError, "the keys for Go %s must be str, not %s", out.Type(), key.TypeName())
			}
			if err := set(key.Str().String(), item); err != nil {
				return err
			}
		}
		return nil
	}
	if len(members.fieldNames) == 0 {
		return mismatch(t, v, out.Type())
	}
	for _, name := range members.fieldNames {
		item, err := t.OptionalAttr(v, identifier(name))
		if err == nil && item.IsZero() {
			err = t.Raise(object.TypeError, "cannot convert '%s' object to Go %s: it has no attribute '%s'", v.TypeName(), out.Type(), name)
		} else if err == nil {
			err = set(name, item)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
