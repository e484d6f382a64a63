package builtins

import (
	"fmt"
	"reflect"
	"sync/atomic"

	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/lifetime"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/vm"
)

// coroutineWrapperType is what a coroutine's __await__ returns.
var coroutineWrapperType = object.NewType(object.TypeSpec{Name: "coroutine_wrapper", Doc: "An iterator that drives a coroutine."})

type coroutineWrapper struct {
	object.Header
	coroutine *object.Generator
}

func init() {
	vm.SuspendedInHandler = lifetime.WatchGenerator
	vm.CoroutineCreated = func(t *Thread, g *object.Generator) {
		if lifetime.WatchGenerator(t, g); t.OriginDepth > 0 {
			g.Async = coroutineOrigin(t)
		}
	}
}

func coroutineOrigin(t *Thread) Value {
	var places []Value
	for f := t.Frame; f != nil && len(places) < t.OriginDepth; f = f.Back {
		places = append(places, object.NewTuple(object.NewStr(f.Unit.Code.Filename), object.NewInt(f.Line()), object.NewStr(f.Unit.Code.Name)).Value())
	}
	return object.NewTuple(places...).Value()
}

func generatorState(g *object.Generator) uint32 { return atomic.LoadUint32(&g.State) }

// GeneratorOutcome converts the outcome of a Send slot to that of a send method.
func GeneratorOutcome(t *Thread, result Value, done bool, err error) (Value, error) {
	switch {
	case !done || err != nil:
		return result, err
	case result == object.None:
		return Value{}, t.RaiseValue(object.StopIteration)
	}
	return Value{}, t.RaiseValue(object.StopIteration, result)
}

// Resume it with a value, and return what it yields next.
//
//taipan:def object.GeneratorType.send(value, /)
//taipan:def object.CoroutineType.send(arg, /)
func generatorSend(t *Thread, g *object.Generator, value Value) (Value, error) {
	result, done, err := vm.Resume(t, g, value)
	return GeneratorOutcome(t, result, done, err)
}

// Raise an exception where it is suspended, and return what it yields next.
//
//taipan:def object.GeneratorType.throw(*args)
//taipan:def object.CoroutineType.throw(*args)
func generatorThrow(t *Thread, g *object.Generator, args []Value) (Value, error) {
	if err := generatorCheckThrow(t, "throw", args); err != nil {
		return Value{}, err
	}
	result, done, err := generatorRaiseIn(t, g, true, args)
	return GeneratorOutcome(t, result, done, err)
}

func generatorCheckThrow(t *Thread, method string, args []Value) error {
	if err := t.CheckCount(method, len(args), 1, 3); err != nil || len(args) == 1 {
		return err
	}
	return t.Warn(object.DeprecationWarning, 1, "the (type, exc, tb) signature of %s() is deprecated, use the single-arg signature instead.", method)
}

func generatorRaiseIn(t *Thread, g *object.Generator, closeOnExit bool, args []Value) (Value, bool, error) {
	e, err := ExceptionFromTriple(t, args)
	if err != nil {
		return Value{}, false, err
	}
	return vm.ThrowArgs(t, g, e, closeOnExit, args...)
}

// ExceptionFromTriple returns the exception that the one to three arguments of throw() stand for.
func ExceptionFromTriple(t *Thread, args []Value) (*object.Exception, error) {
	var triple [3]Value
	copy(triple[:], args)
	e, cls, value, traceback := triple[0].Exception(), triple[0].Class(), triple[1], triple[2]
	switch {
	case !traceback.IsNone() && !traceback.IsExactly(object.TracebackType):
		return nil, t.Raise(object.TypeError, "throw() third argument must be a traceback object")
	case e != nil && !value.IsNone():
		return nil, t.Raise(object.TypeError, "instance exception may not have a separate value")
	case e != nil:
	case cls == nil || !cls.IsSubtype(object.BaseException):
		return nil, t.Raise(object.TypeError, "exceptions must be classes or instances deriving from BaseException, not %s", triple[0].TypeName())
	case value.Exception() != nil && value.IsInstance(cls):
		e = value.Exception()
	default:
		values := []Value{value}
		if value.IsNone() {
			values = nil
		} else if value.Tuple() != nil {
			values = value.Tuple().Items()
		}
		var err error
		if e, err = t.NewException(cls, values...); err != nil {
			e = t.AsException(err) // the failure is thrown instead
		}
	}
	if !traceback.IsNone() {
		e.Traceback.Store(traceback)
	}
	return e, nil
}

// Raise GeneratorExit where it is suspended.
//
//taipan:def object.GeneratorType.close()
//taipan:def object.CoroutineType.close()
func generatorClose(t *Thread, g *object.Generator) (Value, error) { return vm.Close(t, g) }

//taipan:slot object.GeneratorType.Finalize
//taipan:slot object.CoroutineType.Finalize
//taipan:slot object.AsyncGeneratorType.Finalize
func generatorFinalize(t *Thread, g *object.Generator) {
	state := generatorState(g)
	if state == object.GeneratorFinished || state == object.GeneratorRunning {
		return
	}
	var err error
	if async := object.As[asyncState](g.Async.Load(), asyncStateType); async != nil && !async.finalizer.IsZero() && !async.closed {
		_, err = t.Call(async.finalizer, g.Value())
	} else if state == object.GeneratorCreated && g.Type() == object.CoroutineType {
		err = coroutineWarnUnawaited(t, g)
	} else {
		vm.CloseAbandoned(t, g)
	}
	if err != nil {
		kind := "generator "
		if g.Type() == object.CoroutineType {
			kind = "coroutine "
		}
		object.Hooks.Unraisable(t, err, "Exception ignored while finalizing "+kind+generatorRepr(g), Value{})
	}
}

func coroutineWarnUnawaited(t *Thread, g *object.Generator) error {
	if warn, err := t.ImportFrom("warnings", "_warn_unawaited_coroutine"); err == nil {
		if _, err = t.Call(warn, g.Value()); err == nil || object.IsError(err, object.RuntimeWarning) {
			return err
		}
		object.Hooks.Unraisable(t, err, "Exception ignored while finalizing coroutine "+generatorRepr(g), Value{})
	}
	return t.Warn(object.RuntimeWarning, 1, "coroutine '%s' was never awaited", generatorQualName(g).Str())
}

//taipan:slot object.GeneratorType.Repr
//taipan:slot object.CoroutineType.Repr
//taipan:slot object.AsyncGeneratorType.Repr
func generatorRepr(g *object.Generator) string {
	return fmt.Sprintf("<%s object %s at %#x>", g.Type().Name(), generatorQualName(g).Str(), g.Value().Bits())
}

//taipan:get object.GeneratorType.__name__
//taipan:get object.CoroutineType.__name__
//taipan:get object.AsyncGeneratorType.__name__
func generatorName(g *object.Generator) Value {
	if f := g.Frame.Func; f != nil {
		g.Name.CompareAndSwap(Value{}, f.Name.Load())
	}
	return functionLazyText(&g.Name, g.Frame.Unit.Code.Name)
}

//taipan:set object.GeneratorType.__name__
//taipan:set object.CoroutineType.__name__
//taipan:set object.AsyncGeneratorType.__name__
func generatorSetName(t *Thread, g *object.Generator, v Value) error {
	return functionSetText(t, &g.Name, "__name__", v)
}

//taipan:get object.GeneratorType.__qualname__
//taipan:get object.CoroutineType.__qualname__
//taipan:get object.AsyncGeneratorType.__qualname__
func generatorQualName(g *object.Generator) Value {
	if f := g.Frame.Func; f != nil {
		g.QualName.CompareAndSwap(Value{}, f.QualName.Load())
	}
	return functionLazyText(&g.QualName, g.Frame.Unit.Code.QualName)
}

//taipan:set object.GeneratorType.__qualname__
//taipan:set object.CoroutineType.__qualname__
//taipan:set object.AsyncGeneratorType.__qualname__
func generatorSetQualName(t *Thread, g *object.Generator, v Value) error {
	return functionSetText(t, &g.QualName, "__qualname__", v)
}

//taipan:get object.GeneratorType.gi_running
//taipan:get object.CoroutineType.cr_running
func generatorRunning(g *object.Generator) bool { return generatorState(g) == object.GeneratorRunning }

//taipan:get object.GeneratorType.gi_suspended
//taipan:get object.CoroutineType.cr_suspended
//taipan:get object.AsyncGeneratorType.ag_suspended
func generatorSuspended(g *object.Generator) bool {
	return generatorState(g) == object.GeneratorSuspended
}

// What it is yielding from or awaiting, or None.
//
//taipan:get object.GeneratorType.gi_yieldfrom
//taipan:get object.CoroutineType.cr_await
//taipan:get object.AsyncGeneratorType.ag_await
func generatorDelegate(g *object.Generator) Value { return vm.Delegate(g) }

func generatorAudit(t *Thread, g *object.Generator, attribute string) error {
	prefix := "gi_"
	if flags := g.Frame.Unit.Code.Flags; flags&bytecode.Coroutine != 0 {
		prefix = "cr_"
	} else if flags&bytecode.AsyncGenerator != 0 {
		prefix = "ag_"
	}
	return object.Hooks.Audit(t, "object.__getattr__", g.Value(), object.NewStr(prefix+attribute))
}

//taipan:get object.GeneratorType.gi_frame
//taipan:get object.CoroutineType.cr_frame
//taipan:get object.AsyncGeneratorType.ag_frame
func generatorFrame(t *Thread, g *object.Generator) (*object.FrameObject, error) {
	if err := generatorAudit(t, g, "frame"); err != nil || generatorState(g) == object.GeneratorFinished {
		return nil, err
	}
	return t.FrameObject(&g.Frame), nil
}

//taipan:get object.GeneratorType.gi_code
//taipan:get object.CoroutineType.cr_code
//taipan:get object.AsyncGeneratorType.ag_code
func generatorCode(t *Thread, g *object.Generator) (*object.Code, error) {
	return g.Frame.Unit.Code, generatorAudit(t, g, "code")
}

// Return the size of the object and its frame, in bytes.
//
//taipan:def object.GeneratorType.__sizeof__()
//taipan:def object.CoroutineType.__sizeof__()
//taipan:def object.AsyncGeneratorType.__sizeof__()
func generatorSizeOf(g *object.Generator) int {
	return int(reflect.TypeFor[object.Generator]().Size()) + 8*g.Frame.Unit.Code.NumRegisters
}

//taipan:member object.CoroutineType.cr_origin
func coroutineOriginOf(g *object.Generator) Value { return g.Async.Load() }

//taipan:slot object.CoroutineType.Await
func coroutineAwait(t *Thread, g *object.Generator) *coroutineWrapper {
	w := object.New[coroutineWrapper](t, coroutineWrapperType)
	w.coroutine = g
	return w
}

//taipan:slot coroutineWrapperType.Send
func (w *coroutineWrapper) resume(t *Thread, value Value) (Value, bool, error) {
	return vm.Resume(t, w.coroutine, value)
}

//taipan:iterator coroutineWrapperType
func (w *coroutineWrapper) next(t *Thread) (Value, error) { return w.send(t, object.None) }

// Resume the coroutine with a value.
//
//taipan:def coroutineWrapperType.send(arg, /)
func (w *coroutineWrapper) send(t *Thread, value Value) (Value, error) {
	return generatorSend(t, w.coroutine, value)
}

// Raise an exception in the coroutine.
//
//taipan:def coroutineWrapperType.throw(*args)
func (w *coroutineWrapper) throw(t *Thread, args []Value) (Value, error) {
	return generatorThrow(t, w.coroutine, args)
}

// Raise GeneratorExit in the coroutine.
//
//taipan:def coroutineWrapperType.close()
func (w *coroutineWrapper) close(t *Thread) (Value, error) { return vm.Close(t, w.coroutine) }
