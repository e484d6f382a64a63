package ssl

import (
	"bytes"
	"io"
	"sync"
	"time"

	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/oscall"
	"golang.org/x/sys/unix"
)

// transport carries records without ever waiting: it fails with errWantRead or errWantWrite instead,
// and with io.EOF at the end of its input.
type transport interface {
	receive(p []byte) (int, error)
	send(p []byte) (int, error)
}

// descriptor is a connected socket.
type descriptor int

func (fd descriptor) receive(p []byte) (int, error) {
	n, _, err := unix.Recvfrom(int(fd), p, unix.MSG_DONTWAIT)
	switch {
	case err == unix.EAGAIN || err == unix.EINTR:
		return 0, errWantRead
	case err == nil && n == 0:
		return 0, io.EOF
	}
	return max(n, 0), err
}

func (fd descriptor) send(p []byte) (int, error) {
	n, err := unix.SendmsgN(int(fd), p, nil, nil, unix.MSG_DONTWAIT|unix.MSG_NOSIGNAL)
	if err == unix.EAGAIN || err == unix.EINTR {
		return 0, errWantWrite
	}
	return max(n, 0), err
}

// await waits until the socket can do what is wanted, and reports false if the deadline, which may be
// zero, comes first.
func (fd descriptor) await(t *Thread, want error, deadline time.Time) (bool, error) {
	request := []unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}
	if want == errWantWrite {
		request[0].Events = unix.POLLOUT
	}
	ready, err := oscall.Get(t, func() (int, error) {
		if deadline.IsZero() {
			return unix.Ppoll(request, nil, nil)
		}
		left := unix.NsecToTimespec(int64(max(0, time.Until(deadline))))
		return unix.Ppoll(request, &left, nil)
	})
	return ready > 0, t.RaiseOS(err)
}

var bioType = object.NewType(object.TypeSpec{Name: "_ssl.MemoryBIO", Doc: "A buffer between TLS and a transport of the program's own."})

type memoryBIO struct {
	object.Header
	mutex  sync.Mutex
	buffer bytes.Buffer
	ended  bool
}

// bioPair is a transport of two buffers.
type bioPair struct{ incoming, outgoing *memoryBIO }

func (pair *bioPair) receive(p []byte) (int, error) {
	b := pair.incoming
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.buffer.Len() == 0 && !b.ended {
		return 0, errWantRead
	}
	return b.buffer.Read(p)
}

func (pair *bioPair) send(p []byte) (int, error) {
	b := pair.outgoing
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return b.buffer.Write(p)
}

//taipan:new bioType()
func newBIO(t *Thread, cls *object.Type) *memoryBIO { return object.New[memoryBIO](t, cls) }

// Remove and return at most size bytes, or all if size is negative.
//
//taipan:def bioType.read(size=-1, /)
func (b *memoryBIO) read(size int32) Value {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return object.NewBytes(b.buffer.Next(int(min(uint(size), object.MaxLength))))
}

// Add bytes, and return how many.
//
//taipan:def bioType.write(b, /)
func (b *memoryBIO) write(t *Thread, data []byte) (int, error) {
	if err := t.CheckSize(b.pending()+len(data), 1); err != nil {
		return 0, err
	}
	b.mutex.Lock()
	ended := b.ended
	if !ended {
		b.buffer.Write(data)
	}
	b.mutex.Unlock()
	if ended {
		return 0, t.Raise(sslError, "cannot write() after write_eof()")
	}
	return len(data), nil
}

// Mark the end of the data.
//
//taipan:def bioType.write_eof()
func (b *memoryBIO) writeEOF() {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.ended = true
}

// How many bytes there are to read.
//
//taipan:get bioType.pending
func (b *memoryBIO) pending() int {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return b.buffer.Len()
}

// Whether the end is marked, and everything before it read.
//
//taipan:get bioType.eof
func (b *memoryBIO) eof() bool {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return b.ended && b.buffer.Len() == 0
}
