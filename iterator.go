package taipan

import (
	"context"
	"reflect"
	"runtime"
	"slices"
	"sync"

	"github.com/taipan-py/taipan/internal/object"
)

var iteratorType = object.NewType(object.TypeSpec{Name: "taipan.GoIterator", Doc: "An iterator of the host program."})

type iterator struct {
	object.Header
	step func(t *thread) (value, error)
}

//taipan:iterator iteratorType
func (it *iterator) next(t *object.Thread) (object.Value, error) { return it.step(t) }

// isSequence goes by name, since a function that takes a predicate has the same shape.
func isSequence(typ reflect.Type) bool { return typ.PkgPath() == "iter" }

// receive waits for an item of a channel, for as long as the running call may last.
func (in *Interpreter) receive(t *thread, channel reflect.Value) (item reflect.Value, ok bool, err error) {
	ctx := in.contextOf(t)
	err = in.host(t, func() error {
		var chosen int
		chosen, item, ok = reflect.Select([]reflect.SelectCase{
			{Dir: reflect.SelectRecv, Chan: channel},
			{Dir: reflect.SelectRecv, Chan: reflect.ValueOf(ctx.Done())},
			{Dir: reflect.SelectRecv, Chan: reflect.ValueOf(in.open.Done())},
		})
		switch {
		case chosen == 1:
			return ctx.Err()
		case chosen == 2 || !ok && in.closed.Load():
			return ErrClosed
		}
		return nil
	})
	return item, ok && err == nil, err
}

func (in *Interpreter) channelIterator(t *thread, channel reflect.Value) value {
	it := object.New[iterator](t, iteratorType)
	it.step = func(t *thread) (value, error) {
		item, ok, err := in.receive(t, channel)
		if !ok {
			return value{}, err
		}
		return in.reflectedToPython(t, item)
	}
	return it.Value()
}

// producer runs a Go sequence on a goroutine, one step for each demand. iter.Pull cannot serve:
// resuming it from a goroutine that is locked to another kernel thread is fatal.
type producer struct {
	start  sync.Once
	turn   chan struct{} // holds a token while no thread is stepping
	demand chan struct{}
	asked  bool // a demand is unanswered, because the call that made it was cancelled
	steps  chan step
}

type step struct {
	items []reflect.Value
	err   error
}

func (p *producer) run(ctx context.Context, sequence reflect.Value) {
	defer close(p.steps)
	// A step has room in the channel, because it answers the one demand.
	awaitDemand := func() bool {
		select {
		case <-p.demand:
			return true
		case <-ctx.Done():
			return false
		}
	}
	yieldType, wanted := sequence.Type().In(0), awaitDemand()
	yield := reflect.MakeFunc(yieldType, func(items []reflect.Value) []reflect.Value {
		next := step{items: slices.Clone(items)}
		if len(items) == 2 && yieldType.In(1) == errorType {
			next.items = next.items[:1]
			next.err, _ = reflect.TypeAssert[error](items[1])
		}
		if wanted {
			p.steps <- next
			wanted = awaitDemand()
		}
		return []reflect.Value{reflect.ValueOf(wanted)}
	})
	var err error
	if wanted {
		func() {
			defer catchPanic(&err)
			sequence.Call([]reflect.Value{yield})
		}()
	}
	if err != nil && wanted {
		p.steps <- step{err: err}
	}
}

// sequenceIterator stops the sequence when Python drops the iterator, or the interpreter closes.
func (in *Interpreter) sequenceIterator(t *thread, sequence reflect.Value) value {
	p := &producer{turn: make(chan struct{}, 1), demand: make(chan struct{}, 1), steps: make(chan step, 1)}
	p.turn <- struct{}{}
	ctx, stop := context.WithCancel(in.open)
	alive := new(*byte) // only the step function refers to it
	runtime.AddCleanup(alive, func(stop context.CancelFunc) { stop() }, stop)
	it := object.New[iterator](t, iteratorType)
	it.step = func(t *thread) (value, error) {
		defer runtime.KeepAlive(alive)
		if _, ok, err := in.receive(t, reflect.ValueOf(p.turn)); !ok {
			return value{}, err
		}
		defer func() { p.turn <- struct{}{} }()
		p.start.Do(func() { go p.run(ctx, sequence) })
		if !p.asked {
			p.asked = true
			p.demand <- struct{}{}
		}
		received, ok, err := in.receive(t, reflect.ValueOf(p.steps))
		if !ok {
			return value{}, err
		}
		p.asked = false
		next := received.Interface().(step)
		if next.err != nil {
			return value{}, in.raise(t, next.err)
		}
		return in.packResults(t, next.items)
	}
	return it.Value()
}

// newSequence returns an iter.Seq or iter.Seq2 over a Python iterable.
func (in *Interpreter) newSequence(t *thread, iterable value, typ reflect.Type) reflect.Value {
	scope, yieldType := in.scopeOf(t), typ.In(0)
	count := yieldType.NumIn()
	yieldsErrors := count == 2 && yieldType.In(1) == errorType
	if yieldsErrors {
		count--
	}
	return reflect.MakeFunc(typ, func(arguments []reflect.Value) []reflect.Value {
		ctx := scope.context()
		for item, err := range (Object{in, iterable}).Iter(ctx) {
			items := newVariables(yieldType.NumIn(), yieldType.In)
			if err == nil {
				err = in.do(ctx, func(t *thread) error { return in.unpackResults(t, item.v, items[:count]) })
			}
			if err != nil {
				if !yieldsErrors {
					panic(err)
				}
				items[0].SetZero()
				items[1].Set(reflect.ValueOf(err))
			}
			if !arguments[0].Call(items)[0].Bool() || err != nil {
				break
			}
		}
		return nil
	})
}
