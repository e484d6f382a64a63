package builtins

import (
	"sync/atomic"

	"github.com/taipan-py/taipan/internal/lifetime"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/vm"
)

var (
	asyncStateType = object.NewType(object.TypeSpec{Name: "async_generator_state"})
	asyncSendType  = object.NewType(object.TypeSpec{Name: "async_generator_asend"})
	asyncThrowType = object.NewType(object.TypeSpec{Name: "async_generator_athrow"})
)

// asyncState is an async generator's Generator.Async, from when it is first asked for an item.
type asyncState struct {
	object.Header
	finalizer Value
	closed    bool
	running   bool // an asyncStep has started and not finished
}

// asyncStep is the awaitable that runs an async generator to its next yield.
type asyncStep struct {
	object.Header
	generator     *object.Generator
	operand       Value // the value to send, or the tuple of arguments to throw; zero for aclose
	started, over bool
	awaited       uint32 // object.GeneratorFinished once it has run to its end
}

func asyncNewStep(t *Thread, g *object.Generator, kind *object.Type, operand Value) (*asyncStep, error) {
	if g.Async.Load().IsZero() {
		state := object.New[asyncState](t, asyncStateType)
		if state.finalizer = t.AsyncGenFinalizer; !state.finalizer.IsZero() {
			lifetime.WatchGenerator(t, g)
		}
		if g.Async.CompareAndSwap(Value{}, state.Value()) && !t.AsyncGenFirstIter.IsZero() {
			if _, err := t.Call(t.AsyncGenFirstIter, g.Value()); err != nil {
				return nil, err
			}
		}
	}
	step := object.New[asyncStep](t, kind)
	step.generator, step.operand = g, operand
	return step, nil
}

// asyncWatchedStep is asyncNewStep for a method, whose caller may forget to await the result.
func asyncWatchedStep(t *Thread, g *object.Generator, kind *object.Type, operand Value) (*asyncStep, error) {
	step, err := asyncNewStep(t, g, kind, operand)
	if err == nil {
		lifetime.Watch(t, step.Value(), &step.awaited)
	}
	return step, err
}

//taipan:slot asyncSendType.Finalize
//taipan:slot asyncThrowType.Finalize
func (s *asyncStep) finalize(t *Thread) error {
	method := "athrow"
	switch {
	case s.started || s.over:
		return nil
	case s.Type() == asyncSendType:
		method = "asend"
	case s.operand.IsZero():
		method = "aclose"
	}
	return t.Warn(object.RuntimeWarning, 1, "coroutine method '%s' of %s was never awaited", method, t.ReprText(generatorQualName(s.generator)))
}

//taipan:slot object.AsyncGeneratorType.AIter
//taipan:slot asyncSendType.Await
//taipan:slot asyncThrowType.Await
func asyncItself(self Value) Value { return self }

//taipan:slot object.AsyncGeneratorType.ANext
func asyncNext(t *Thread, g *object.Generator) (*asyncStep, error) {
	return asyncNewStep(t, g, asyncSendType, object.None)
}

// Return an awaitable that resumes the generator with a value.
//
//taipan:def object.AsyncGeneratorType.asend(object, /)
func asyncSend(t *Thread, g *object.Generator, value Value) (*asyncStep, error) {
	return asyncWatchedStep(t, g, asyncSendType, value)
}

// Return an awaitable that raises an exception in the generator.
//
//taipan:def object.AsyncGeneratorType.athrow(*args)
func asyncThrow(t *Thread, g *object.Generator, args []Value) (*asyncStep, error) {
	if err := generatorCheckThrow(t, "athrow", args); err != nil {
		return nil, err
	}
	return asyncWatchedStep(t, g, asyncThrowType, object.NewTuple(args...).Value())
}

// Return an awaitable that raises GeneratorExit in the generator.
//
//taipan:def object.AsyncGeneratorType.aclose()
func asyncClose(t *Thread, g *object.Generator) (*asyncStep, error) {
	return asyncWatchedStep(t, g, asyncThrowType, Value{})
}

//taipan:member object.AsyncGeneratorType.ag_running
func asyncRunning(g *object.Generator) bool {
	state := object.Cast[asyncState](g.Async.Load())
	return state != nil && state.running
}

func (s *asyncStep) state() *asyncState { return object.Cast[asyncState](s.generator.Async.Load()) }

// begin checks that the step may go on, and reports whether it is just starting.
func (s *asyncStep) begin(t *Thread) (first bool, err error) {
	methods, prefix := "__anext__()/asend()", "anext(): "
	if s.Type() == asyncThrowType {
		if methods, prefix = "aclose()/athrow()", "athrow(): "; s.operand.IsZero() {
			prefix = "aclose(): "
		}
	}
	switch state := s.state(); {
	case s.over:
		return false, t.Raise(object.RuntimeError, "cannot reuse already awaited %s", methods)
	case s.started:
		return false, nil
	case state.running:
		s.over = true
		return false, t.Raise(object.RuntimeError, "%sasynchronous generator is already running", prefix)
	default:
		s.started, state.running = true, true
		return true, nil
	}
}

// settle turns what the generator did into what the step does: an await passes through, and a
// yield completes the step.
func (s *asyncStep) settle(t *Thread, result Value, done bool, err error) (Value, bool, error) {
	if err == nil && !done && !vm.Delegate(s.generator).IsZero() {
		return result, false, nil
	}
	state, closing := s.state(), s.operand.IsZero()
	s.over, state.running = true, false
	atomic.StoreUint32(&s.awaited, object.GeneratorFinished)
	switch {
	case err == nil && !done && closing:
		return Value{}, true, t.Raise(object.RuntimeError, "async generator ignored GeneratorExit")
	case err == nil && !done:
		return result, true, nil
	case err != nil && !object.IsError(err, object.GeneratorExit) && !object.IsError(err, object.StopAsyncIteration):
		return Value{}, true, err
	}
	if state.closed = true; closing {
		return object.None, true, nil
	} else if err == nil {
		err = t.RaiseValue(object.StopAsyncIteration)
	}
	return Value{}, true, err
}

//taipan:slot asyncSendType.Send
func (s *asyncStep) resume(t *Thread, value Value) (Value, bool, error) {
	first, err := s.begin(t)
	if err != nil {
		return Value{}, true, err
	}
	if first && value == object.None {
		value = s.operand
	}
	result, done, err := vm.Resume(t, s.generator, value)
	return s.settle(t, result, done, err)
}

//taipan:slot asyncThrowType.Send
func (s *asyncStep) resumeThrowing(t *Thread, value Value) (Value, bool, error) {
	state := s.state()
	switch fresh := !s.started && !s.over && !state.running; {
	case !s.over && generatorState(s.generator) == object.GeneratorFinished:
		s.over = true
		return object.None, true, nil
	case !fresh:
		return s.resume(t, value)
	case state.closed:
		s.over = true
		return Value{}, true, t.RaiseValue(object.StopAsyncIteration)
	case value != object.None:
		return Value{}, true, t.Raise(object.RuntimeError, "can't send non-None value to a just-started coroutine")
	}
	s.started, state.running = true, true
	args := []Value{object.GeneratorExit.Value()}
	if state.closed = s.operand.IsZero(); !state.closed {
		args = s.operand.Tuple().Items()
	}
	result, done, err := generatorRaiseIn(t, s.generator, false, args)
	return s.settle(t, result, done, err)
}

// Resume the awaitable with a value.
//
//taipan:def asyncSendType.send(object, /)
//taipan:def asyncThrowType.send(object, /)
func (s *asyncStep) send(t *Thread, value Value) (Value, error) {
	result, done, err := s.Type().Send(t, s.Value(), value)
	return GeneratorOutcome(t, result, done, err)
}

//taipan:iterator asyncSendType
//taipan:iterator asyncThrowType
func (s *asyncStep) next(t *Thread) (Value, error) { return s.send(t, object.None) }

// Raise an exception in the generator.
//
//taipan:def asyncSendType.throw(*args)
//taipan:def asyncThrowType.throw(*args)
func (s *asyncStep) throw(t *Thread, args []Value) (Value, error) {
	if _, err := s.begin(t); err != nil {
		return Value{}, err
	}
	result, done, err := Value{}, true, generatorCheckThrow(t, "throw", args)
	if err == nil {
		result, done, err = generatorRaiseIn(t, s.generator, true, args)
	}
	result, done, err = s.settle(t, result, done, err)
	return GeneratorOutcome(t, result, done, err)
}

// Raise GeneratorExit in the generator, unless the awaitable has finished.
//
//taipan:def asyncSendType.close()
//taipan:def asyncThrowType.close()
func (s *asyncStep) close(t *Thread) error {
	if s.over {
		return nil
	}
	_, err := s.throw(t, []Value{object.GeneratorExit.Value()})
	switch {
	case err == nil:
		return t.Raise(object.RuntimeError, "coroutine ignored GeneratorExit")
	case object.IsError(err, object.StopIteration), object.IsError(err, object.StopAsyncIteration), object.IsError(err, object.GeneratorExit):
		return nil
	}
	return err
}
