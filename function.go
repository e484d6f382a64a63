package taipan

import (
	"context"
	"reflect"
	"runtime"
	"strings"

	"github.com/taipan-py/taipan/internal/object"
)

type nativeCall = func(t *thread, args object.Args) (value, error)

// host runs the host's code, which may wait or panic, and raises its error.
func (in *Interpreter) host(t *thread, body func() error) error {
	var err error
	t.Blocking(func() {
		defer catchPanic(&err)
		err = body()
	})
	if err != nil {
		return in.raise(t, err)
	}
	return nil
}

// newFunction returns a Python function that calls a Go one. Common signatures avoid reflection.
func (in *Interpreter) newFunction(f reflect.Value) value {
	name := runtime.FuncForPC(f.Pointer()).Name()
	name = strings.TrimSuffix(name[strings.LastIndexByte(name, '.')+1:], "-fm")
	call := in.reflectedCall(name, f)
	switch f := f.Interface().(type) {
	case func(int) int:
		call = direct1(in, f, call)
	case func(int) bool:
		call = direct1(in, f, call)
	case func(int64) int64:
		call = direct1(in, f, call)
	case func(float64) float64:
		call = direct1(in, f, call)
	case func(string) string:
		call = direct1(in, f, call)
	case func(string) int:
		call = direct1(in, f, call)
	case func(string) bool:
		call = direct1(in, f, call)
	case func(int, int) int:
		call = direct2(in, f, call)
	case func(int64, int64) int64:
		call = direct2(in, f, call)
	case func(float64, float64) float64:
		call = direct2(in, f, call)
	case func(string, string) string:
		call = direct2(in, f, call)
	case func(string, string) bool:
		call = direct2(in, f, call)
	}
	return object.NewNativeFunction(name, call)
}

func direct1[A, R any](in *Interpreter, f func(A) R, general nativeCall) nativeCall {
	return func(t *thread, args object.Args) (value, error) {
		a, ok := plainAs[A](args.At(0))
		if !ok || args.Len() != 1 || args.HasKeywords() {
			return general(t, args)
		}
		var result R
		if err := in.host(t, func() error { result = f(a); return nil }); err != nil {
			return value{}, err
		}
		return scalarToPython(t, result)
	}
}

func direct2[A, R any](in *Interpreter, f func(A, A) R, general nativeCall) nativeCall {
	return func(t *thread, args object.Args) (value, error) {
		a, okA := plainAs[A](args.At(0))
		b, okB := plainAs[A](args.At(1))
		if !okA || !okB || args.Len() != 2 || args.HasKeywords() {
			return general(t, args)
		}
		var result R
		if err := in.host(t, func() error { result = f(a, b); return nil }); err != nil {
			return value{}, err
		}
		return scalarToPython(t, result)
	}
}

// scalarToPython converts the types that plainAs does, without boxing them.
func scalarToPython[T any](t *thread, x T) (value, error) {
	switch p := any(&x).(type) {
	case *int:
		return object.NewInt(*p), nil
	case *int64:
		return object.NewInt64(*p), nil
	case *float64:
		return object.NewFloat(*p), nil
	case *bool:
		return object.NewBool(*p), nil
	}
	return newCheckedStr(t, *any(&x).(*string))
}

// signature says which parameters and results of a function type have a special meaning.
type signature struct {
	first, end int // of the positional parameters, without a variadic one
	results    int // without the error

	hasContext, hasKwargs, hasError bool
}

func signatureOf(typ reflect.Type) signature {
	s := signature{end: typ.NumIn(), results: typ.NumOut()}
	if s.hasContext = s.end > 0 && typ.In(0) == contextType; s.hasContext {
		s.first++
	}
	if s.hasKwargs = s.end > 0 && typ.In(s.end-1) == kwargsType; s.hasKwargs || typ.IsVariadic() {
		s.end--
	}
	if s.hasError = s.results > 0 && typ.Out(s.results-1) == errorType; s.hasError {
		s.results--
	}
	return s
}

func (in *Interpreter) reflectedFunction(name string, f reflect.Value) value {
	return object.NewNativeFunction(name, in.reflectedCall(name, f))
}

func (in *Interpreter) reflectedCall(name string, f reflect.Value) nativeCall {
	typ := f.Type()
	s := signatureOf(typ)
	least, most := s.end-s.first, s.end-s.first
	if typ.IsVariadic() {
		most = object.MaxLength
	}
	return func(t *thread, args object.Args) (value, error) {
		if args.HasKeywords() && !s.hasKwargs {
			return value{}, t.Raise(object.TypeError, "%s() takes no keyword arguments", name)
		}
		if err := t.CheckCount(name, args.Len(), least, most); err != nil {
			return value{}, err
		}
		arguments := make([]reflect.Value, 0, 8)
		if s.hasContext {
			arguments = append(arguments, reflect.ValueOf(in.contextOf(t)))
		}
		for i, arg := range args.Positional() {
			parameter := typ.In(min(s.first+i, s.end))
			if i >= least {
				parameter = parameter.Elem()
			}
			converted := reflect.New(parameter).Elem()
			if err := in.toGo(t, arg, converted); err != nil {
				return value{}, err
			}
			arguments = append(arguments, converted)
		}
		if s.hasKwargs {
			keywords := reflect.New(kwargsType).Elem()
			if err := in.toMap(t, args.KeywordDict(t), keywords); err != nil {
				return value{}, err
			}
			arguments = append(arguments, keywords)
		}
		var results []reflect.Value
		err := in.host(t, func() (err error) {
			if results = f.Call(arguments); s.hasError {
				err, _ = reflect.TypeAssert[error](results[s.results])
			}
			return err
		})
		if err != nil {
			return value{}, err
		}
		return in.packResults(t, results[:s.results])
	}
}

// newCallback returns a Go function that calls a Python one.
func (in *Interpreter) newCallback(t *thread, callee value, typ reflect.Type) reflect.Value {
	s, scope := signatureOf(typ), in.scopeOf(t)
	return reflect.MakeFunc(typ, func(arguments []reflect.Value) []reflect.Value {
		ctx := scope.context()
		if s.hasContext && !arguments[0].IsNil() {
			ctx = arguments[0].Interface().(context.Context)
		}
		var args []any
		for i, argument := range arguments[s.first:] {
			if !typ.IsVariadic() || s.first+i < s.end {
				args = append(args, argument.Interface())
				continue
			}
			for _, extra := range argument.Seq2() {
				args = append(args, extra.Interface())
			}
		}
		results := newVariables(typ.NumOut(), typ.Out)
		err := in.do(ctx, func(t *thread) error {
			v, err := in.call(t, callee, args)
			if err != nil {
				return err
			}
			return in.unpackResults(t, v, results[:s.results])
		})
		if err != nil {
			if !s.hasError {
				panic(err)
			}
			results = newVariables(typ.NumOut(), typ.Out)
			results[s.results].Set(reflect.ValueOf(err))
		}
		return results
	})
}

func newVariables(n int, typeOf func(int) reflect.Type) []reflect.Value {
	variables := make([]reflect.Value, n)
	for i := range variables {
		variables[i] = reflect.New(typeOf(i)).Elem()
	}
	return variables
}

// unpackResults reverses packResults.
func (in *Interpreter) unpackResults(t *thread, v value, results []reflect.Value) error {
	switch len(results) {
	case 0:
		return nil
	case 1:
		return in.toGo(t, v, results[0])
	}
	if v.Tuple() == nil || v.Tuple().Len() != len(results) {
		return t.Raise(object.TypeError, "expected a tuple of %d items, not '%s' object", len(results), v.TypeName())
	}
	for i, item := range v.Tuple().Items() {
		if err := in.toGo(t, item, results[i]); err != nil {
			return err
		}
	}
	return nil
}
