package taipan

import (
	"cmp"
	"context"
	"math/big"
	"reflect"
	"slices"
	"time"

	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/oscall"
)

// ValueOf converts a Go value to a Python object.
//
//	nil, a nil pointer or function      None
//	bool, integers, *big.Int            bool, int
//	floats, complex numbers             float, complex
//	string                              str; invalid UTF-8 is escaped as os.fsdecode does
//	[]byte                              bytes
//	slices, arrays, maps                a new list or dict
//	time.Time, time.Duration            an aware datetime, timedelta; both to the microsecond
//	struct, pointer to a struct         an object with its exported fields and methods
//	iter.Seq, iter.Seq2, channel        an iterator
//	function                            a function
//	Object                              itself
//
// A script's assignment to a field reaches a struct that was given by pointer. The tag
// `python:"name"` renames a field, and `python:"-"` hides it.
//
// A function's arguments are converted as by [As]. Its first parameter may be a [context.Context],
// which is that of the running call, and its last may be [Kwargs]. A last result of type error is
// raised, and several other results make a tuple.
func (in *Interpreter) ValueOf(x any) (Object, error) {
	return in.produce(context.Background(), func(t *thread) (value, error) { return in.toPython(t, x) })
}

func newStr(s string) value { return oscall.Decode(s) }

func identifier(name string) *object.Str { return newStr(name).Str().Intern() }

const whileConverting = " while converting between Go and Python"

func (in *Interpreter) toPython(t *thread, x any) (value, error) {
	switch x := x.(type) {
	case nil:
		return object.None, nil
	case int:
		return object.NewInt(x), nil
	case float64:
		return object.NewFloat(x), nil
	case bool:
		return object.NewBool(x), nil
	case Object:
		if x.in != in {
			return value{}, t.Raise(object.ValueError, "the Object does not belong to this interpreter")
		}
		return x.v, nil
	case *big.Int:
		if x == nil {
			return object.None, nil
		}
		return object.NewBigInt(new(big.Int).Set(x)), nil
	case time.Time:
		return newDatetime(t, x)
	case time.Duration:
		return newTimedelta(t, x)
	}
	return in.kindToPython(t, reflect.ValueOf(x))
}

func (in *Interpreter) reflectedToPython(t *thread, x reflect.Value) (value, error) {
	if typ := x.Type(); x.Kind() == reflect.Interface || typ == objectType || typ == bigIntType || typ == timeType || typ == durationType {
		return in.toPython(t, x.Interface())
	}
	return in.kindToPython(t, x)
}

func (in *Interpreter) kindToPython(t *thread, x reflect.Value) (value, error) {
	switch kind := x.Kind(); {
	case kind == reflect.Bool:
		return object.NewBool(x.Bool()), nil
	case x.CanInt():
		return object.NewInt64(x.Int()), nil
	case x.CanUint():
		return object.NewUint64(x.Uint()), nil
	case x.CanFloat():
		return object.NewFloat(x.Float()), nil
	case x.CanComplex():
		return object.NewComplex(x.Complex()), nil
	case kind == reflect.String:
		return newCheckedStr(t, x.String())
	case (kind == reflect.Pointer || kind == reflect.Func || kind == reflect.Chan) && x.IsNil():
		return object.None, nil
	case kind == reflect.Struct:
		if !x.CanAddr() {
			clone := reflect.New(x.Type()).Elem()
			clone.Set(x)
			x = clone
		}
		return in.newProxy(t, x.Addr()), nil
	case kind == reflect.Func && isSequence(x.Type()):
		return in.sequenceIterator(t, x), nil
	case kind == reflect.Func:
		return in.newFunction(x), nil
	case kind == reflect.Chan && x.Type().ChanDir()&reflect.RecvDir != 0:
		return in.channelIterator(t, x), nil
	}
	if err := t.Enter(whileConverting); err != nil {
		return value{}, err
	}
	defer t.Leave()
	switch x.Kind() {
	case reflect.Pointer:
		if isProxied(x.Type().Elem()) {
			return in.newProxy(t, x), nil
		}
		return in.reflectedToPython(t, x.Elem())
	case reflect.Slice, reflect.Array:
		return in.newList(t, x)
	case reflect.Map:
		return in.newDict(t, x)
	}
	return value{}, t.Raise(object.TypeError, "cannot convert Go %s to Python", x.Type())
}

func newCheckedStr(t *thread, s string) (value, error) {
	if err := t.CheckSize(len(s), 1); err != nil {
		return value{}, err
	}
	return newStr(s), nil
}

func (in *Interpreter) newList(t *thread, x reflect.Value) (value, error) {
	if x.Kind() == reflect.Slice && x.Type().Elem().Kind() == reflect.Uint8 {
		if err := t.CheckSize(x.Len(), 1); err != nil {
			return value{}, err
		}
		return object.NewBytes(x.Bytes()), nil
	}
	if err := t.CheckSize(x.Len(), 8); err != nil {
		return value{}, err
	}
	list := object.NewList(t)
	for i := range x.Len() {
		item, err := in.reflectedToPython(t, x.Index(i))
		if err != nil {
			return value{}, err
		}
		list.Append(t, item)
	}
	return list.Value(), nil
}

// newDict orders the keys, if they are strings or integers, so that a script's result repeats.
func (in *Interpreter) newDict(t *thread, x reflect.Value) (value, error) {
	entries := make([][2]reflect.Value, 0, x.Len())
	for key, item := range x.Seq2() {
		entries = append(entries, [2]reflect.Value{key, item})
	}
	slices.SortFunc(entries, func(a, b [2]reflect.Value) int {
		switch x, y := a[0], b[0]; {
		case x.Kind() == reflect.String:
			return cmp.Compare(x.String(), y.String())
		case x.CanInt():
			return cmp.Compare(x.Int(), y.Int())
		case x.CanUint():
			return cmp.Compare(x.Uint(), y.Uint())
		}
		return 0
	})
	dict := object.NewDictSized(t, len(entries))
	for _, entry := range entries {
		pair, err := in.newTuple(t, entry[:])
		if err == nil {
			err = dict.Set(t, pair.Items()[0], pair.Items()[1])
		}
		if err != nil {
			return value{}, err
		}
	}
	if dict.Len() != len(entries) {
		return value{}, t.Raise(object.ValueError, "distinct keys of Go %s are equal in Python", x.Type())
	}
	return dict.Value(), nil
}

func (in *Interpreter) newTuple(t *thread, items []reflect.Value) (_ *object.Tuple, err error) {
	tuple := object.AllocTuple(len(items))
	for i, item := range items {
		if tuple.Items()[i], err = in.reflectedToPython(t, item); err != nil {
			return nil, err
		}
	}
	return tuple, nil
}

// packResults returns None for no values, a value for one, and a tuple for more.
func (in *Interpreter) packResults(t *thread, results []reflect.Value) (value, error) {
	switch len(results) {
	case 0:
		return object.None, nil
	case 1:
		return in.reflectedToPython(t, results[0])
	}
	tuple, err := in.newTuple(t, results)
	return object.ValueOf(tuple), err
}
