package vm

import (
	"sync/atomic"

	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/object"
)

var (
	nameSend  = object.Intern("send")
	nameThrow = object.Intern("throw")
	nameClose = object.Intern("close")
)

// Hooks into the life of generators, set by package builtins. Each may be nil.
var (
	// CoroutineCreated is called for each new coroutine.
	CoroutineCreated func(t *Thread, g *object.Generator)
	// SuspendedInHandler is called whenever a generator suspends where closing it would run code.
	SuspendedInHandler func(t *Thread, g *object.Generator)
)

func init() {
	send := func(t *Thread, self, value Value) (Value, bool, error) { return Resume(t, self.Generator(), value) }
	generator := &object.GeneratorType.Static.Own
	generator.Iter, generator.Send, object.CoroutineType.Static.Own.Send = object.SelfIter, send, send
	object.Hooks.Drain = drain
	generator.Next = func(t *Thread, self Value) (Value, error) {
		result, done, err := Resume(t, object.Cast[object.Generator](self), object.None)
		switch {
		case !done || err != nil:
			return result, err
		case result != object.None:
			return Value{}, t.RaiseValue(object.StopIteration, result)
		}
		return Value{}, nil
	}
}

// GeneratorType returns the class of what calling a unit that suspends gives.
func (u *Unit) GeneratorType() *object.Type {
	switch {
	case u.Code.Flags&bytecode.Coroutine != 0:
		return object.CoroutineType
	case u.Code.Flags&bytecode.AsyncGenerator != 0:
		return object.AsyncGeneratorType
	}
	return object.GeneratorType
}

// NewGenerator returns a generator whose parameters the caller binds before StartGenerator.
func NewGenerator(t *Thread, fn *object.Function, u *Unit) *object.Generator {
	g := object.AllocGenerator(u.GeneratorType(), u.FrameWords-object.FrameWords)
	g.Mutex.Claim(t)
	g.Frame.Func, g.Frame.Unit, g.Frame.IP = fn, &u.Unit, u.Address(0)
	setResumeEntry(g, u.Start)
	return g
}

// AwaitsAtOnce reports whether the call at pc is the operand of an await, so that a coroutine from it cannot be forgotten.
func (u *Unit) AwaitsAtOnce(pc int) bool {
	call, next := u.Code.Instrs[pc], u.Code.Instrs[pc+1]
	return next.Op == bytecode.GetAwaitable && next.B == call.A
}

// StartGenerator completes a new generator.
func StartGenerator(t *Thread, g *object.Generator, awaited bool) {
	if UnitOf(g.Frame.Unit).hasCells {
		MakeCells(&g.Frame)
	}
	if CoroutineCreated != nil && (!awaited || t.OriginDepth > 0) && g.Type() == object.CoroutineType {
		CoroutineCreated(t, g)
	}
}

// claim marks a generator as running, if it can be sent this value.
func claim(t *Thread, g *object.Generator, sent Value) bool {
	t.Lock(&g.Mutex)
	state := atomic.LoadUint32(&g.State)
	free := state == object.GeneratorSuspended || state == object.GeneratorCreated && sent == object.None
	if free {
		g.SetState(object.GeneratorRunning)
	}
	t.Unlock(&g.Mutex)
	return free
}

// link puts a claimed generator's frame above back.
func link(back *Frame, g *object.Generator, kind Link) *Frame {
	g.Frame.Back, g.Frame.Link = back, LinkAbove(back, kind)
	return &g.Frame
}

// Receive readies a linked generator's frame to carry on with a value.
func Receive(t *Thread, f *Frame, sent Value) error {
	s := siteOf(f)
	switch resumeEntry(f).Op {
	case bytecode.Enter:
		return nil
	case bytecode.Yield:
		ExchangeHandled(t, f, s)
		if err := checkResumption(t, f); err != nil {
			return err
		}
		*register(f, s.A), f.IP = sent, address(advance(s, 1))
		return nil
	}
	ExchangeHandled(t, f, s)
	*register(f, s.B+1) = sent
	return checkResumption(t, f)
}

func checkResumption(t *Thread, f *Frame) error {
	if overflows(t, f) {
		return errOverflow
	}
	if t.Tracing {
		return traceCall(t, f, nil)
	}
	return nil
}

// ExchangeHandled swaps the exception that the generator is handling with its caller's.
func ExchangeHandled(t *Thread, f *Frame, s *Site) {
	if s.C != bytecode.NoRegister {
		saved := register(f, s.C)
		*saved, t.Handled = t.Handled.OrNone(), object.ValueOf(saved.Exception())
	}
}

func suspend(t *Thread, f *Frame, s *Site) {
	g := GeneratorOf(f)
	ExchangeHandled(t, f, s)
	setResumeEntry(g, entryAt(s))
	if SuspendedInHandler != nil && len(f.Unit.Code.Handlers) > 0 && f.Unit.Code.HandlerAt(f.PC()) != nil {
		SuspendedInHandler(t, g)
	}
	f.Back = nil
	g.SetState(object.GeneratorSuspended)
}

// FinishGenerator ends a generator's frame for good.
func FinishGenerator(t *Thread, f *Frame) {
	if f.Back = nil; f.Object != nil {
		t.EndFrame(f)
	}
	for i := range uint16(UnitOf(f.Unit).FrameWords - object.FrameWords) {
		if r := register(f, i); r.IsPointer() { // for so few, clear's call costs more than the stores
			*r = Value{}
		}
	}
	GeneratorOf(f).SetState(object.GeneratorFinished)
}

func kindName(g *object.Generator) string {
	if g.Type() == object.AsyncGeneratorType {
		return "async generator"
	}
	return g.Type().Name()
}

// escaping turns an exception that would pass for the generator's end into RuntimeError.
func escaping(t *Thread, g *object.Generator, err error) error {
	switch {
	case err == nil:
	case object.IsError(err, object.StopIteration):
		return t.RaiseFrom(err, object.RuntimeError, "%s raised StopIteration", kindName(g))
	case g.Type() == object.AsyncGeneratorType && object.IsError(err, object.StopAsyncIteration):
		return t.RaiseFrom(err, object.RuntimeError, "async generator raised StopAsyncIteration")
	}
	return err
}

// Resume sends a value to a generator. When done, result is what it returned.
func Resume(t *Thread, g *object.Generator, sent Value) (result Value, done bool, err error) {
	if claim(t, g, sent) {
		top, f := t.Top, link(t.Frame, g, ToGo)
		result, err = enter(t, f, resumeEntry(f), resuming, sent)
		t.Pop(top)
		return resumed(result, err)
	}
	if atomic.LoadUint32(&g.State) == object.GeneratorCreated {
		return Value{}, false, t.Raise(object.TypeError, "can't send non-None value to a just-started %s", kindName(g))
	}
	if err := refusal(t, g); err != nil {
		return Value{}, false, err
	}
	return object.None, true, nil
}

func drain(t *Thread, g *object.Generator, how object.Drain, into *object.List) (Value, error) {
	if !claim(t, g, object.None) {
		return Value{}, refusal(t, g)
	}
	top, f := t.Top, link(t.Frame, g, ToGo)
	entry, sent := resumeEntry(f), object.None
	if twin := entry.draining(t, how); twin.Address != 0 || twin.warm(t) {
		entry, sent = twin, object.ValueOf(into)
	}
	item, err := enter(t, f, entry, resuming, sent)
	if t.Pop(top); err == ErrReturned {
		return Value{}, nil
	}
	return item, err
}

// refusal explains why a generator could not be claimed. It is nil for one that has simply ended.
func refusal(t *Thread, g *object.Generator) error {
	switch {
	case atomic.LoadUint32(&g.State) != object.GeneratorFinished:
		return t.Raise(object.ValueError, "%s already executing", kindName(g))
	case g.Type() == object.CoroutineType:
		return t.Raise(object.RuntimeError, "cannot reuse already awaited coroutine")
	}
	return nil
}

// resumed converts what run gives for a generator's frame to what Resume gives.
func resumed(result Value, err error) (Value, bool, error) {
	if err == ErrReturned {
		return result, true, nil
	}
	return result, err != nil, err
}

// Delegate returns what a suspended generator is awaiting or yielding from, or zero.
func Delegate(g *object.Generator) Value {
	if atomic.LoadUint32(&g.State) != object.GeneratorSuspended {
		return Value{}
	}
	return delegateOf(g)
}

func delegateOf(g *object.Generator) Value {
	if entry := resumeEntry(&g.Frame); entry.Op == bytecode.YieldFrom {
		return register(&g.Frame, entry.Unit.Sites[entry.PC].B).Load()
	}
	return Value{}
}

// Throw raises an exception where a generator is suspended, or in what it has delegated to.
func Throw(t *Thread, g *object.Generator, e *object.Exception) (result Value, done bool, err error) {
	return ThrowArgs(t, g, e, true, e.Value())
}

// ThrowArgs is Throw, with the arguments for a delegate's throw method. Unless closeOnExit is set,
// GeneratorExit too is thrown into the delegate.
func ThrowArgs(t *Thread, g *object.Generator, e *object.Exception, closeOnExit bool, args ...Value) (result Value, done bool, err error) {
	if !claim(t, g, object.None) {
		if err := refusal(t, g); err != nil {
			return Value{}, false, err
		}
		return Value{}, true, e
	}
	f, raised := &g.Frame, error(e)
	if delegate := delegateOf(g); !delegate.IsZero() {
		caller := t.Frame
		t.Frame = link(caller, g, ToGo)
		if closeOnExit && e.Type().IsSubtype(object.GeneratorExit) {
			done, err = true, closeDelegate(t, delegate)
		} else {
			result, done, err = throwIntoDelegate(t, delegate, e, closeOnExit, args)
		}
		t.Frame = caller
		switch {
		case err != nil:
			raised = err
		case !done:
			f.Back = nil
			g.SetState(object.GeneratorSuspended)
			return result, false, nil
		case !result.IsZero():
			raised = nil
		}
	}
	if s := siteOf(f); resumeEntry(f).Op != bytecode.Enter {
		ExchangeHandled(t, f, s)
		if raised == nil {
			*register(f, s.A), f.IP = result, address(advance(s, 1))
		} else if s.C != bytecode.NoRegister {
			raised = object.Chain(raised, t.Handled)
		}
	}
	top := t.Top
	if t.Frame = link(t.Frame, g, ToGo); t.Tracing {
		if err := traceCall(t, f, raised); err != nil {
			raised = err
		}
	}
	result, err = run(t, f, proceeding, Value{}, raised)
	t.Pop(top)
	return resumed(result, err)
}

func throwIntoDelegate(t *Thread, delegate Value, e *object.Exception, closeOnExit bool, args []Value) (Value, bool, error) {
	if inner := delegate.Generator(); inner != nil && inner.Type() != object.AsyncGeneratorType {
		if err := t.Enter(""); err != nil {
			return Value{}, true, err
		}
		defer t.Leave()
		return ThrowArgs(t, inner, e, closeOnExit, args...)
	}
	throw, err := t.OptionalAttr(delegate, nameThrow)
	if throw.IsZero() {
		return Value{}, true, err
	}
	return outcome(t.Call(throw, args...))
}

// outcome converts the result of an iterator's send, throw or __next__ to that of Resume.
func outcome(result Value, err error) (Value, bool, error) {
	switch {
	case object.IsError(err, object.StopIteration):
		return err.(*object.Exception).Field(object.FieldValue).OrNone(), true, nil
	case result.IsZero() && err == nil:
		return object.None, true, nil
	}
	return result, err != nil, err
}

func closeDelegate(t *Thread, delegate Value) error {
	if inner := delegate.Generator(); inner != nil && inner.Type() != object.AsyncGeneratorType {
		if err := t.Enter(""); err != nil {
			return err
		}
		defer t.Leave()
		_, err := Close(t, inner)
		return err
	}
	method, err := t.OptionalAttr(delegate, nameClose)
	if err != nil {
		object.Hooks.Unraisable(t, err, "Exception ignored while closing generator "+t.ReprText(delegate), Value{})
	} else if !method.IsZero() {
		_, err = t.Call(method)
		return err
	}
	return nil
}

// Close is a generator's close method.
func Close(t *Thread, g *object.Generator) (Value, error) {
	f := &g.Frame
	t.Lock(&g.Mutex)
	state := atomic.LoadUint32(&g.State)
	// With no handler and no delegate, nothing could notice GeneratorExit.
	idle := state == object.GeneratorCreated ||
		state == object.GeneratorSuspended && delegateOf(g).IsZero() && f.Unit.Code.HandlerAt(f.PC()) == nil
	if idle {
		g.SetState(object.GeneratorRunning)
	}
	t.Unlock(&g.Mutex)
	if idle {
		FinishGenerator(t, f)
	}
	if idle || state == object.GeneratorFinished {
		return object.None, nil
	}
	result, done, err := Throw(t, g, t.AsException(t.RaiseValue(object.GeneratorExit)))
	switch {
	case object.IsError(err, object.GeneratorExit):
		return object.None, nil
	case err == nil && !done:
		return Value{}, t.Raise(object.RuntimeError, "%s ignored GeneratorExit", kindName(g))
	}
	return result, err
}

func opYieldFrom(t *Thread, f *Frame, s *Site) (result Value, err error) {
	delegate, sent := *register(f, s.B), *register(f, s.B+1)
	var done bool
	switch typ := delegate.Type(); {
	case typ.Send != nil:
		if err = t.Enter(""); err != nil {
			return Value{}, err
		}
		result, done, err = typ.Send(t, delegate, sent)
		t.Leave()
	case sent == object.None && typ.Next != nil:
		result, done, err = outcome(typ.Next(t, delegate))
	default:
		result, done, err = outcome(t.CallMethod(delegate, nameSend, sent))
	}
	if err == nil && !done {
		err = ErrYielding
	}
	return result, err
}

func isCoroutine(v Value) bool {
	return v.IsExactly(object.CoroutineType) ||
		v.IsExactly(object.GeneratorType) && v.Generator().Frame.Unit.Code.Flags&bytecode.IterableCoroutine != 0
}

// GetAwaitable returns the iterator of await v.
func GetAwaitable(t *Thread, v Value) (Value, error) {
	if isCoroutine(v) {
		return v, nil
	}
	await := v.Type().Await
	if await == nil {
		return Value{}, t.Raise(object.TypeError, "'%s' object can't be awaited", v.TypeName())
	}
	iterator, err := await(t, v)
	switch {
	case err != nil:
		return Value{}, err
	case isCoroutine(iterator):
		return Value{}, t.Raise(object.TypeError, "__await__() returned a coroutine")
	case iterator.Type().Next == nil:
		return Value{}, t.Raise(object.TypeError, "__await__() returned non-iterator of type '%s'", iterator.TypeName())
	}
	return iterator, nil
}

func opGetAwaitable(t *Thread, _ *Frame, s *Site, v Value) (Value, error) {
	if s.X != 0 && !isCoroutine(v) && v.Type().Await == nil {
		method := [...]string{"", "__aenter__", "__aexit__"}[min(s.X, 2)]
		return Value{}, t.Raise(object.TypeError, "'async with' received an object from %s that does not implement __await__: %s", method, v.TypeName())
	}
	if v.IsExactly(object.CoroutineType) && !Delegate(v.Generator()).IsZero() {
		return Value{}, t.Raise(object.RuntimeError, "coroutine is being awaited already")
	}
	return GetAwaitable(t, v)
}
