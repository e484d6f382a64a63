// Package selects is the module select: waiting for descriptors to be ready.
package selects

//go:generate go run ../../gen/natives

import (
	"math"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/oscall"
)

// Short names for what every signature mentions.
type (
	Value  = object.Value
	Thread = object.Thread
)

var module = object.DefineModule("select", "Waiting for descriptors to be ready.")

//taipan:exec module
func exec(t *Thread, m *object.Module) error {
	oscall.AddConstants(t, m, constants)
	m.Add(t, "error", object.OSError.Value())
	m.AddType(t, epollType)
	return nil
}

// toTimeout converts a count of units. None gives -1.
func toTimeout(t *Thread, v Value, unit time.Duration, expected string) (time.Duration, error) {
	if v.IsNone() {
		return -1, nil
	}
	timeout, err := oscall.ToDuration(t, v, unit)
	if object.IsError(err, object.TypeError) {
		err = t.Raise(object.TypeError, "timeout must be %s or None", expected)
	}
	return timeout, err
}

// Wait until some descriptors are ready to read, ready to write, or exceptional, and return three
// lists of those that are.
//
//taipan:def module.select(rlist, wlist, xlist, timeout=None, /)
func selectReady(t *Thread, readers, writers, others, seconds Value) (*object.Tuple, error) {
	timeout, err := toTimeout(t, seconds, time.Second, "a float")
	if err != nil {
		return nil, err
	}
	if timeout < 0 && seconds != object.None {
		return nil, t.Raise(object.ValueError, "timeout must be non-negative")
	}
	// This uses poll, which has no limit on the descriptors' numbers, and select's reading of its events.
	asked := [3]int16{unix.POLLIN, unix.POLLOUT, unix.POLLPRI}
	answers := [3]int16{unix.POLLIN | unix.POLLHUP | unix.POLLERR, unix.POLLOUT | unix.POLLERR, unix.POLLPRI}
	var files []Value
	var fds []unix.PollFd
	for i, list := range [...]Value{readers, writers, others} {
		if !list.IsIterable() {
			return nil, t.Raise(object.TypeError, "arguments 1-3 must be sequences")
		}
		err := t.Each(list, func(file Value) error {
			fd, err := oscall.Fileno(t, file)
			if files, fds = append(files, file), append(fds, unix.PollFd{Fd: int32(fd), Events: asked[i]}); len(fds) > 1<<20 {
				return t.Raise(object.ValueError, "too many file descriptors in select()")
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	ready := [3]*object.List{object.NewList(t), object.NewList(t), object.NewList(t)}
	for deadline, done := oscall.After(timeout), false; !done; {
		n, err := oscall.Poll(t, fds, deadline)
		if done = n == 0; err != nil {
			return nil, t.RaiseOS(err)
		}
		for i, fd := range fds {
			switch list := slices.Index(asked[:], fd.Events); {
			case fd.Revents&unix.POLLNVAL != 0:
				return nil, t.RaiseOS(unix.EBADF)
			case fd.Revents&answers[list] != 0:
				ready[list].Append(t, files[i])
				done = true
			case fd.Revents != 0:
				fds[i].Fd = -1 // a hang-up that select ignores, and poll would report for ever
			}
		}
	}
	return object.NewTuple(ready[0].Value(), ready[1].Value(), ready[2].Value()), nil
}

var pollType = object.NewType(object.TypeSpec{Name: "select.poll"})

type poller struct {
	object.Header
	events  *object.Dict // by descriptor
	polling atomic.Bool
}

// Return an object that waits for events on the descriptors registered with it.
//
//taipan:def module.poll()
func newPoller(t *Thread) *poller {
	p := object.New[poller](t, pollType)
	p.events = object.NewDict(t)
	return p
}

// Watch a descriptor for events.
//
//taipan:def pollType.register(fd, eventmask=7, /)
func (p *poller) register(t *Thread, fd oscall.File, events int) error {
	switch {
	case events < 0:
		return t.Raise(object.ValueError, "value must be positive")
	case events > math.MaxUint16:
		return t.Raise(object.OverflowError, "Python int too large for C unsigned short")
	}
	return p.events.Set(t, object.NewInt(int(fd)), object.NewInt(events))
}

// Change the events that a descriptor is watched for.
//
//taipan:def pollType.modify(fd, eventmask, /)
func (p *poller) modify(t *Thread, fd oscall.File, events int) error {
	if old, _ := p.events.Get(t, object.NewInt(int(fd))); old.IsZero() {
		return t.RaiseOS(unix.ENOENT)
	}
	return p.register(t, fd, events)
}

// Stop watching a descriptor.
//
//taipan:def pollType.unregister(fd, /)
func (p *poller) unregister(t *Thread, fd oscall.File) error {
	if old, _ := p.events.Pop(t, object.NewInt(int(fd))); old.IsZero() {
		return t.RaiseValue(object.KeyError, object.NewInt(int(fd)))
	}
	return nil
}

func toDeadline(t *Thread, v Value, unit time.Duration) (oscall.Deadline, error) {
	timeout, err := toTimeout(t, v, unit, "an integer")
	if timeout.Abs() > math.MaxInt32*time.Millisecond {
		err = t.Raise(object.OverflowError, "timeout is too large")
	}
	return oscall.After(timeout), err
}

// Wait at most some milliseconds, and return a list of descriptors with their events.
//
//taipan:def pollType.poll(timeout=None, /)
func (p *poller) poll(t *Thread, timeout Value) (*object.List, error) {
	deadline, err := toDeadline(t, timeout, time.Millisecond)
	if err != nil {
		return nil, err
	}
	if !p.polling.CompareAndSwap(false, true) {
		return nil, t.Raise(object.RuntimeError, "concurrent poll() invocation")
	}
	defer p.polling.Store(false)
	fds := make([]unix.PollFd, 0, p.events.Len())
	for fd, events := range p.events.All {
		fds = append(fds, unix.PollFd{Fd: int32(fd.SmallInt()), Events: int16(events.SmallInt())})
	}
	_, err = oscall.Poll(t, fds, deadline)
	ready := object.NewList(t)
	for _, fd := range fds {
		if fd.Revents != 0 {
			ready.Append(t, object.NewPair(object.NewInt(int(fd.Fd)), object.NewInt(int(uint16(fd.Revents)))))
		}
	}
	return ready, t.RaiseOS(err)
}
