package selects

import (
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/oscall"
)

var epollType = object.NewType(object.TypeSpec{Name: "select.epoll", Flags: object.HasFinalizer, Doc: "A set of descriptors that the kernel watches."})

type epoll struct {
	object.Header
	fd    atomic.Int32 // -1 when closed
	spare atomic.Pointer[[]unix.EpollEvent]
}

//taipan:new epollType(sizehint=-1, flags=0)
func newEpoll(t *Thread, cls *object.Type, sizeHint, flags int32) (*epoll, error) {
	if sizeHint != -1 && sizeHint <= 0 {
		return nil, t.Raise(object.ValueError, "negative sizehint")
	}
	if flags != 0 && flags != unix.EPOLL_CLOEXEC {
		return nil, t.Raise(object.OSError, "invalid flags")
	}
	var fd int
	err := oscall.Acquire(t, func() (err error) {
		fd, err = unix.EpollCreate1(unix.EPOLL_CLOEXEC)
		return err
	})
	return epollFromFD(t, cls, int32(fd)), t.RaiseOS(err)
}

// Return an epoll that owns an existing descriptor.
//
//taipan:classmethod epollType.fromfd(fd, /)
func epollFromFD(t *Thread, cls *object.Type, fd int32) *epoll {
	e := object.New[epoll](t, cls)
	e.fd.Store(fd)
	return e
}

// Close the descriptor.
//
//taipan:def epollType.close()
//taipan:slot epollType.Finalize
func (e *epoll) close() {
	if fd := e.fd.Swap(-1); fd >= 0 {
		unix.Close(int(fd))
	}
}

//taipan:get epollType.closed
func (e *epoll) closed() bool { return e.fd.Load() < 0 }

// Return the descriptor.
//
//taipan:def epollType.fileno()
func (e *epoll) fileno(t *Thread) (int, error) {
	if fd := e.fd.Load(); fd >= 0 {
		return int(fd), nil
	}
	return 0, t.Raise(object.ValueError, "I/O operation on closed epoll object")
}

//taipan:def epollType.__enter__()
func (e *epoll) enter(t *Thread) (*epoll, error) {
	_, err := e.fileno(t)
	return e, err
}

//taipan:def epollType.__exit__(exc_type=None, exc_value=None, exc_tb=None, /)
func (e *epoll) exit(_, _, _ Value) { e.close() }

func (e *epoll) control(t *Thread, operation int, fd oscall.File, events int64) error {
	own, err := e.fileno(t)
	if err != nil {
		return err
	}
	return t.RaiseOS(unix.EpollCtl(own, operation, int(fd), &unix.EpollEvent{Events: uint32(events), Fd: int32(fd)}))
}

// Watch a descriptor for events.
//
//taipan:def epollType.register(fd, eventmask=7)
func (e *epoll) register(t *Thread, fd oscall.File, events int64) error {
	return e.control(t, unix.EPOLL_CTL_ADD, fd, events)
}

// Change the events that a descriptor is watched for.
//
//taipan:def epollType.modify(fd, eventmask)
func (e *epoll) modify(t *Thread, fd oscall.File, events int64) error {
	return e.control(t, unix.EPOLL_CTL_MOD, fd, events)
}

// Stop watching a descriptor.
//
//taipan:def epollType.unregister(fd)
func (e *epoll) unregister(t *Thread, fd oscall.File) error {
	return e.control(t, unix.EPOLL_CTL_DEL, fd, 0)
}

// maxEvents bounds one call's results. The rest wait for the next.
const maxEvents = 1 << 16

// Wait at most some seconds, and return a list of descriptors with their events.
//
//taipan:def epollType.poll(timeout=None, maxevents=-1)
func (e *epoll) poll(t *Thread, timeout Value, limit int32) (*object.List, error) {
	fd, err := e.fileno(t)
	if err != nil {
		return nil, err
	}
	deadline, err := toDeadline(t, timeout, time.Second)
	if err != nil {
		return nil, err
	}
	if limit == -1 {
		limit = 1023
	} else if limit < 1 {
		return nil, t.Raise(object.ValueError, "maxevents must be greater than 0, got %d", limit)
	}
	limit = min(limit, maxEvents)
	room := e.spare.Swap(nil)
	if room == nil || len(*room) < int(limit) {
		room = new(make([]unix.EpollEvent, limit))
	}
	defer e.spare.Store(room)
	n, err := oscall.Get(t, func() (int, error) {
		milliseconds := -1
		if left := deadline.Left(); left >= 0 {
			milliseconds = int((left + time.Millisecond - 1) / time.Millisecond)
		}
		return unix.EpollWait(fd, (*room)[:limit], milliseconds)
	})
	if err != nil {
		return nil, t.RaiseOS(err)
	}
	ready := object.AllocList(t, n)
	for _, event := range (*room)[:n] {
		ready.Append(t, object.NewPair(object.NewInt(int(event.Fd)), object.NewInt(int(event.Events))))
	}
	return ready, nil
}
