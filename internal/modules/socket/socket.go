package socket

import (
	"fmt"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/taipan-py/taipan/internal/modules/warnings"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/oscall"
)

var socketType = object.NewType(object.TypeSpec{Name: "_socket.socket", Flags: object.Subclassable | object.HasFinalizer, Doc: "One end of a connection."})

// socket's descriptor is non-blocking whenever it has a timeout, and poll does the waiting.
type socket struct {
	object.Header
	fd                     atomic.Int32 // -1 when closed
	family, kind, protocol int32
	timeout                timeout
}

//taipan:new socketType(*args, **kwargs)
func newSocket(t *Thread, cls *object.Type, _ object.Args) *socket {
	s := object.New[socket](t, cls)
	s.fd.Store(-1)
	return s
}

//taipan:init socketType(family=-1, type=-1, proto=-1, fileno=None)
func (s *socket) init(t *Thread, family, kind, protocol int32, existing Value) error {
	if err := object.Hooks.Audit(t, "socket.__new__", s.Value(), object.NewInt(int(family)), object.NewInt(int(kind)), object.NewInt(int(protocol))); err != nil {
		return err
	}
	if existing != object.None {
		return s.initFrom(t, existing, family, kind, protocol)
	}
	if family == -1 {
		family = unix.AF_INET
	}
	if kind == -1 {
		kind = unix.SOCK_STREAM
	}
	var fd int
	err := oscall.Acquire(t, func() (err error) {
		fd, err = unix.Socket(int(family), int(kind)|unix.SOCK_CLOEXEC, int(max(protocol, 0)))
		return err
	})
	if err != nil {
		return t.RaiseOS(err)
	}
	return s.adopt(t, fd, family, kind, max(protocol, 0))
}

func (s *socket) initFrom(t *Thread, existing Value, family, kind, protocol int32) error {
	fd, err := t.AsInt32(existing)
	if err != nil {
		return err
	}
	if fd < 0 {
		return t.Raise(object.ValueError, "negative file descriptor")
	}
	for i, given := range [...]*int32{&family, &kind, &protocol} {
		if *given != -1 && i > 0 {
			continue // the first query also shows that it is a socket
		}
		actual, err := unix.GetsockoptInt(int(fd), unix.SOL_SOCKET, [...]int{unix.SO_DOMAIN, unix.SO_TYPE, unix.SO_PROTOCOL}[i])
		if err != nil {
			return t.RaiseOS(err)
		}
		if *given == -1 {
			*given = int32(actual)
		}
	}
	return s.adopt(t, int(fd), family, kind, protocol)
}

func (s *socket) adopt(t *Thread, fd int, family, kind, protocol int32) error {
	s.fd.Store(int32(fd))
	s.family, s.kind, s.protocol = family, kind&^(unix.SOCK_NONBLOCK|unix.SOCK_CLOEXEC), protocol
	wait := object.State[state](t).defaultTimeout.get()
	if kind&unix.SOCK_NONBLOCK != 0 {
		wait = 0
	}
	if s.timeout.set(wait); wait < 0 {
		return nil
	}
	return s.waitAtMost(t, wait)
}

func (s *socket) waitAtMost(t *Thread, wait time.Duration) error {
	s.timeout.set(wait)
	return t.RaiseOS(unix.SetNonblock(s.fileno(), wait >= 0))
}

//taipan:slot socketType.Finalize
func (s *socket) finalize(t *Thread) error {
	if s.fileno() < 0 {
		return nil
	}
	err := warnings.Resource(t, s.Value(), "unclosed "+t.ReprText(s.Value()))
	if closeErr := s.close(t); err == nil {
		return closeErr
	}
	return err
}

//taipan:slot socketType.Repr
func (s *socket) repr() Value {
	return object.NewStr(fmt.Sprintf("<socket object, fd=%d, family=%d, type=%d, proto=%d>", s.fileno(), s.family, s.kind, s.protocol))
}

//taipan:member socketType.family
func (s *socket) getFamily() int { return int(s.family) }

//taipan:member socketType.type
func (s *socket) getKind() int { return int(s.kind) }

//taipan:member socketType.proto
func (s *socket) getProtocol() int { return int(s.protocol) }

// Return the descriptor, or -1 once the socket is closed.
//
//taipan:def socketType.fileno()
func (s *socket) fileno() int { return int(s.fd.Load()) }

// Give up the descriptor without closing it, and return it.
//
//taipan:def socketType.detach()
func (s *socket) detach() int { return int(s.fd.Swap(-1)) }

// Close the socket.
//
//taipan:def socketType.close()
func (s *socket) close(t *Thread) error {
	if fd := s.fd.Swap(-1); fd >= 0 {
		return closeDescriptor(t, fd)
	}
	return nil
}

// Return how many seconds a call may wait, or None for no limit.
//
//taipan:def socketType.gettimeout()
//taipan:get socketType.timeout
func (s *socket) gettimeout() Value { return s.timeout.value() }

// Set how many seconds a call may wait, or None for no limit.
//
//taipan:def socketType.settimeout(timeout, /)
func (s *socket) settimeout(t *Thread, v Value) error {
	wait, err := toTimeout(t, v)
	if err != nil {
		return err
	}
	return s.waitAtMost(t, wait)
}

// Say whether calls wait.
//
//taipan:def socketType.getblocking()
func (s *socket) getblocking() bool { return s.timeout.get() != 0 }

// Make calls wait without limit, or not at all.
//
//taipan:def socketType.setblocking(flag, /)
func (s *socket) setblocking(t *Thread, blocking bool) error {
	if blocking {
		return s.waitAtMost(t, -1)
	}
	return s.waitAtMost(t, 0)
}

// Return an option as an int or, given a size, as bytes.
//
//taipan:def socketType.getsockopt(level, option, buffersize=0, /)
func (s *socket) getsockopt(t *Thread, level, name, size int32) (Value, error) {
	if size == 0 {
		n, err := unix.GetsockoptInt(s.fileno(), int(level), int(name))
		return object.NewInt(n), t.RaiseOS(err)
	}
	if size < 0 || size > 1024 {
		return Value{}, t.Raise(object.OSError, "getsockopt buflen out of range")
	}
	data, err := getOption(s.fileno(), level, name, make([]byte, size))
	return object.NewBytes(data), t.RaiseOS(err)
}

// Set an option to an int or to bytes.
//
//taipan:def socketType.setsockopt(level, option, value, /)
func (s *socket) setsockopt(t *Thread, level, name int32, v Value) error {
	if v.HasIndex() {
		n, err := t.AsInt32(v)
		if err != nil {
			return err
		}
		return t.RaiseOS(unix.SetsockoptInt(s.fileno(), int(level), int(name), int(n)))
	}
	data, err := t.ReadBytes(v)
	if err != nil {
		return err
	}
	return t.RaiseOS(unix.SetsockoptString(s.fileno(), int(level), int(name), string(data)))
}

// await waits for events until the deadline.
func (s *socket) await(t *Thread, events int16, deadline oscall.Deadline) error {
	n, err := oscall.Poll(t, []unix.PollFd{{Fd: s.fd.Load(), Events: events}}, deadline)
	if n == 0 && err == nil {
		return t.Raise(object.TimeoutError, "timed out")
	}
	return t.RaiseOS(err)
}

// deadline is when a call that starts now must end.
func (s *socket) deadline() oscall.Deadline {
	if wait := s.timeout.get(); wait > 0 {
		return oscall.After(wait)
	}
	return oscall.Deadline{}
}

// attempt makes a call, and on a socket with a timeout waits for events and repeats it until it succeeds.
func (s *socket) attempt(t *Thread, events int16, deadline oscall.Deadline, call func(fd int) (int, error)) (int, error) {
	for {
		n, err := oscall.Get(t, func() (int, error) { return call(s.fileno()) })
		if err != unix.EAGAIN || deadline == (oscall.Deadline{}) {
			return n, t.RaiseOS(err)
		}
		if err := s.await(t, events, deadline); err != nil {
			return 0, err
		}
	}
}

func (s *socket) auditedAddress(t *Thread, function, event string, v Value) (address, error) {
	a, err := toAddress(t, function, s.family, v)
	if err == nil {
		err = object.Hooks.Audit(t, event, s.Value(), v)
	}
	return a, err
}

// Give the socket a local address.
//
//taipan:def socketType.bind(address, /)
func (s *socket) bind(t *Thread, v Value) error {
	a, err := s.auditedAddress(t, "bind", "socket.bind", v)
	if err == nil {
		_, err = giveAddress(unix.SYS_BIND, s.fileno(), a)
	}
	return t.RaiseOS(err)
}

// Start to accept connections.
//
//taipan:def socketType.listen(backlog=128, /)
func (s *socket) listen(t *Thread, backlog int32) error {
	return t.RaiseOS(unix.Listen(s.fileno(), int(max(backlog, 0))))
}

// Wait for a connection, and return its descriptor and its peer's address.
//
//taipan:def socketType._accept()
func (s *socket) accept(t *Thread) (Value, error) {
	var peer address
	accept := func(listener int) (fd int, err error) {
		fd, peer, err = takeAddress(unix.SYS_ACCEPT4, listener, unix.SOCK_CLOEXEC)
		return fd, err
	}
	fd, err := s.attempt(t, unix.POLLIN, s.deadline(), accept)
	if object.IsError(err, object.OSError) && t.AsException(err).Field(object.FieldErrno) == object.NewInt(int(unix.EMFILE)) {
		object.Hooks.Collect(t)
		fd, err = s.attempt(t, unix.POLLIN, s.deadline(), accept)
	}
	return object.NewPair(object.NewInt(fd), peer.value()), err
}

// establish connects. A failure of the system call is left as an Errno.
func (s *socket) establish(t *Thread, function string, v Value) error {
	a, err := s.auditedAddress(t, function, "socket.connect", v)
	if err != nil {
		return err
	}
	deadline := s.deadline()
	_, err = oscall.Get(t, func() (int, error) { return giveAddress(unix.SYS_CONNECT, s.fileno(), a) })
	if err != unix.EINPROGRESS || deadline == (oscall.Deadline{}) {
		return err
	}
	if err := s.await(t, unix.POLLOUT, deadline); err != nil {
		return err
	}
	errno, err := unix.GetsockoptInt(s.fileno(), unix.SOL_SOCKET, unix.SO_ERROR)
	if errno != 0 && err == nil {
		return syscall.Errno(errno)
	}
	return err
}

// Connect to an address.
//
//taipan:def socketType.connect(address, /)
func (s *socket) connect(t *Thread, v Value) error { return t.RaiseOS(s.establish(t, "connect", v)) }

// Connect to an address, and return the error's number, or 0, in place of raising it.
//
//taipan:def socketType.connect_ex(address, /)
func (s *socket) connectEx(t *Thread, v Value) (int, error) {
	err := s.establish(t, "connect_ex", v)
	if errno, ok := err.(syscall.Errno); ok {
		return int(errno), nil
	}
	if object.IsError(err, object.TimeoutError) {
		return int(unix.EAGAIN), nil
	}
	return 0, err
}

// Return the socket's own address.
//
//taipan:def socketType.getsockname()
func (s *socket) getsockname(t *Thread) (Value, error) {
	_, a, err := takeAddress(unix.SYS_GETSOCKNAME, s.fileno(), 0)
	return a.value(), t.RaiseOS(err)
}

// Return the address of the other end.
//
//taipan:def socketType.getpeername()
func (s *socket) getpeername(t *Thread) (Value, error) {
	_, a, err := takeAddress(unix.SYS_GETPEERNAME, s.fileno(), 0)
	return a.value(), t.RaiseOS(err)
}

// End reading, writing or both.
//
//taipan:def socketType.shutdown(flag, /)
func (s *socket) shutdown(t *Thread, how int32) error {
	return t.RaiseOS(unix.Shutdown(s.fileno(), int(how)))
}
