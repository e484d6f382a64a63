package socket

import (
	"encoding/binary"
	"math"

	"golang.org/x/sys/unix"

	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/oscall"
)

func (s *socket) sendSome(t *Thread, data []byte, flags int32, to address, deadline oscall.Deadline) (int, error) {
	return s.attempt(t, unix.POLLOUT, deadline, func(fd int) (int, error) { return sendTo(fd, data, flags, to) })
}

// Send bytes, and return how many were sent.
//
//taipan:def socketType.send(data, flags=0, /)
func (s *socket) send(t *Thread, data []byte, flags int32) (int, error) {
	return s.sendSome(t, data, flags, nil, s.deadline())
}

// Send all the bytes.
//
//taipan:def socketType.sendall(data, flags=0, /)
func (s *socket) sendall(t *Thread, data []byte, flags int32) error {
	for deadline := s.deadline(); ; {
		n, err := s.sendSome(t, data, flags, nil, deadline)
		if data = data[n:]; err != nil || len(data) == 0 {
			return err
		}
		if err := t.Poll(); err != nil {
			return err
		}
	}
}

// Send bytes to an address, which flags may precede, and return how many were sent.
//
//taipan:def socketType.sendto(*args)
func (s *socket) sendto(t *Thread, args []Value) (int, error) {
	if len(args) != 2 && len(args) != 3 {
		return 0, t.Raise(object.TypeError, "sendto() takes 2 or 3 arguments (%d given)", len(args))
	}
	var flags int32
	var to address
	data, err := t.ReadBytes(args[0])
	if err == nil && len(args) == 3 {
		flags, err = t.AsInt32(args[1])
	}
	if err == nil {
		to, err = s.auditedAddress(t, "sendto", "socket.sendto", args[len(args)-1])
	}
	if err != nil {
		return 0, err
	}
	return s.sendSome(t, data, flags, to, s.deadline())
}

func (s *socket) receive(t *Thread, p []byte, flags int32, from *address) (int, error) {
	if len(p) == 0 && from == nil {
		return 0, nil
	}
	return s.attempt(t, unix.POLLIN, s.deadline(), func(fd int) (int, error) { return receiveFrom(fd, p, flags, from) })
}

func (s *socket) receiveBytes(t *Thread, function string, size int, flags int32, from *address) (Value, error) {
	if size < 0 {
		return Value{}, t.Raise(object.ValueError, "negative buffersize in %s", function)
	}
	if s.kind == unix.SOCK_STREAM && flags == 0 {
		size = min(size, oscall.BlockSize) // a stream may always give less, and this size needs no allocation
	}
	return oscall.ReadBytes(t, size, func(p []byte) (int, error) { return s.receive(t, p, flags, from) })
}

func (s *socket) receiveInto(t *Thread, function string, target Value, size int, flags int32, from *address) (int, error) {
	buffer, err := oscall.WritableBuffer(t, function, target)
	if err != nil {
		return 0, err
	}
	defer buffer.Release(t)
	switch {
	case size < 0:
		return 0, t.Raise(object.ValueError, "negative buffersize in %s", function)
	case size > len(buffer.Data):
		return 0, t.Raise(object.ValueError, "buffer too small for requested bytes")
	case size == 0:
		size = len(buffer.Data)
	}
	return s.receive(t, buffer.Data[:size], flags, from)
}

// Receive at most some bytes. There are none once the other end has closed.
//
//taipan:def socketType.recv(buffersize, flags=0, /)
func (s *socket) recv(t *Thread, size int, flags int32) (Value, error) {
	return s.receiveBytes(t, "recv", size, flags, nil)
}

// Do recv(), and return the sender's address too.
//
//taipan:def socketType.recvfrom(buffersize, flags=0, /)
func (s *socket) recvfrom(t *Thread, size int, flags int32) (Value, error) {
	var from address
	data, err := s.receiveBytes(t, "recvfrom", size, flags, &from)
	return object.NewPair(data, from.value()), err
}

// Receive into a buffer, and return the count.
//
//taipan:def socketType.recv_into(buffer, nbytes=0, flags=0)
func (s *socket) recvInto(t *Thread, target Value, size int, flags int32) (int, error) {
	return s.receiveInto(t, "recv_into", target, size, flags, nil)
}

// Do recv_into(), and return the sender's address too.
//
//taipan:def socketType.recvfrom_into(buffer, nbytes=0, flags=0)
func (s *socket) recvfromInto(t *Thread, target Value, size int, flags int32) (Value, error) {
	var from address
	n, err := s.receiveInto(t, "recvfrom_into", target, size, flags, &from)
	return object.NewPair(object.NewInt(n), from.value()), err
}

func controlSize(t *Thread, function string, length int, size func(int) int) (int, error) {
	if length < 0 || length > math.MaxInt32 || size(length) > math.MaxInt32 {
		return 0, t.Raise(object.OverflowError, "%s() argument out of range", function)
	}
	return size(length), nil
}

// Return the size of an ancillary item with this much data.
//
//taipan:def module.CMSG_LEN(length, /)
func controlLength(t *Thread, length int) (int, error) {
	return controlSize(t, "CMSG_LEN", length, unix.CmsgLen)
}

// Return the room that an ancillary item with this much data takes, with its padding.
//
//taipan:def module.CMSG_SPACE(length, /)
func controlSpace(t *Thread, length int) (int, error) {
	return controlSize(t, "CMSG_SPACE", length, unix.CmsgSpace)
}

func appendControl(t *Thread, control []byte, item Value) ([]byte, error) {
	parts, err := t.ToTuple(item)
	if err != nil {
		return nil, err
	}
	if parts.Len() != 3 {
		return nil, t.Raise(object.TypeError, "[sendmsg ancillary data items]() argument must be sequence of length 3, not %d", parts.Len())
	}
	data, err := t.ReadBytes(parts.Items()[2])
	control = binary.NativeEndian.AppendUint64(control, uint64(unix.CmsgLen(len(data))))
	for i := 0; i < 2 && err == nil; i++ {
		var n int32
		n, err = t.AsInt32(parts.Items()[i])
		control = binary.NativeEndian.AppendUint32(control, uint32(n))
	}
	return append(append(control, data...), make([]byte, unix.CmsgSpace(len(data))-unix.CmsgLen(len(data)))...), err
}

// Send buffers and ancillary items as one message, and return how many bytes were sent.
//
//taipan:def socketType.sendmsg(buffers, ancdata=(), flags=0, address=None, /)
func (s *socket) sendmsg(t *Thread, buffers, ancillary Value, flags int32, to Value) (int, error) {
	vector, release, err := oscall.Vector(t, buffers, object.BufferSimple)
	defer release()
	m := message{vector: vector}
	if err == nil && to != object.None {
		m.address, err = s.auditedAddress(t, "sendmsg", "socket.sendmsg", to)
	}
	if err == nil {
		err = t.Each(ancillary, func(item Value) (err error) {
			m.control, err = appendControl(t, m.control, item)
			return err
		})
	}
	if err != nil {
		return 0, err
	}
	return s.attempt(t, unix.POLLOUT, s.deadline(), func(fd int) (int, error) { return m.transfer(unix.SYS_SENDMSG, fd, flags|unix.MSG_NOSIGNAL) })
}

// receiveMessage returns the count, and a result whose first item is left to the caller.
func (s *socket) receiveMessage(t *Thread, vector [][]byte, controlSize int, flags int32) (int, *object.Tuple, error) {
	if controlSize < 0 || controlSize > math.MaxInt32 {
		return 0, nil, t.Raise(object.ValueError, "invalid ancillary data buffer length")
	}
	m := message{address: make(address, maxAddressSize), vector: vector, control: make([]byte, min(controlSize, 1<<20))}
	n, err := s.attempt(t, unix.POLLIN, s.deadline(), func(fd int) (int, error) { return m.transfer(unix.SYS_RECVMSG, fd, flags) })
	if err != nil {
		return 0, nil, err
	}
	items := object.NewList(t)
	for rest := m.control; len(rest) >= unix.SizeofCmsghdr; {
		header, data, next, err := unix.ParseOneSocketControlMessage(rest)
		if rest = next; err != nil {
			break
		}
		items.Append(t, object.NewTuple(object.NewInt(int(header.Level)), object.NewInt(int(header.Type)), object.NewBytes(data)).Value())
	}
	return n, object.NewTuple(object.NewInt(n), items.Value(), object.NewInt(int(m.flags)), m.address.value()), nil
}

// Receive a message, and return its data, its ancillary items, its flags and the sender's address.
//
//taipan:def socketType.recvmsg(bufsize, ancbufsize=0, flags=0, /)
func (s *socket) recvmsg(t *Thread, size, controlSize int, flags int32) (result *object.Tuple, err error) {
	if size < 0 {
		return nil, t.Raise(object.ValueError, "negative buffer size in recvmsg()")
	}
	data, err := oscall.ReadBytes(t, size, func(p []byte) (n int, err error) {
		n, result, err = s.receiveMessage(t, [][]byte{p}, controlSize, flags)
		return n, err
	})
	if err == nil {
		result.Items()[0] = data
	}
	return result, err
}

// Do recvmsg() into buffers, and return the count in place of the data.
//
//taipan:def socketType.recvmsg_into(buffers, ancbufsize=0, flags=0, /)
func (s *socket) recvmsgInto(t *Thread, buffers Value, controlSize int, flags int32) (result *object.Tuple, err error) {
	vector, release, err := oscall.Vector(t, buffers, object.BufferWritable)
	defer release()
	if object.IsError(err, object.BufferError) {
		err = t.Raise(object.TypeError, "recvmsg_into() argument 1 must be an iterable of single-segment read-write buffers")
	}
	if err == nil {
		_, result, err = s.receiveMessage(t, vector, controlSize, flags)
	}
	return result, err
}
