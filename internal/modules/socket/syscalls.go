package socket

import (
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// These are the calls that take raw addresses and options. Each pointer is converted in the
// argument list of the call itself, as package unsafe requires, and comes with its slice's length.

func result(n, _ uintptr, errno syscall.Errno) (int, error) {
	if errno != 0 {
		return 0, errno
	}
	return int(n), nil
}

func start(p []byte) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(p)) }

// giveAddress is bind or connect.
func giveAddress(call uintptr, fd int, a address) (int, error) {
	return result(unix.Syscall(call, uintptr(fd), uintptr(start(a)), uintptr(len(a))))
}

// takeAddress is getsockname, getpeername or accept4.
func takeAddress(call uintptr, fd, flags int) (int, address, error) {
	a, size := make(address, maxAddressSize), uint32(maxAddressSize)
	n, err := result(unix.Syscall6(call, uintptr(fd), uintptr(start(a)), uintptr(unsafe.Pointer(&size)), uintptr(flags), 0, 0))
	return n, a[:min(size, maxAddressSize)], err
}

func sendTo(fd int, p []byte, flags int32, a address) (int, error) {
	return result(unix.Syscall6(unix.SYS_SENDTO, uintptr(fd), uintptr(start(p)), uintptr(len(p)), uintptr(flags|unix.MSG_NOSIGNAL), uintptr(start(a)), uintptr(len(a))))
}

// receiveFrom fills from, unless it is nil, with the sender's address.
func receiveFrom(fd int, p []byte, flags int32, from *address) (int, error) {
	if from == nil {
		return result(unix.Syscall6(unix.SYS_RECVFROM, uintptr(fd), uintptr(start(p)), uintptr(len(p)), uintptr(flags), 0, 0))
	}
	a, size := make(address, maxAddressSize), uint32(maxAddressSize)
	n, err := result(unix.Syscall6(unix.SYS_RECVFROM, uintptr(fd), uintptr(start(p)), uintptr(len(p)), uintptr(flags), uintptr(start(a)), uintptr(unsafe.Pointer(&size))))
	*from = a[:min(size, maxAddressSize)]
	return n, err
}

func getOption(fd int, level, name int32, p []byte) ([]byte, error) {
	size := uint32(len(p))
	_, err := result(unix.Syscall6(unix.SYS_GETSOCKOPT, uintptr(fd), uintptr(level), uintptr(name), uintptr(start(p)), uintptr(unsafe.Pointer(&size)), 0))
	return p[:min(int(size), len(p))], err
}

// message is what sendmsg and recvmsg take. recvmsg trims its address and control, and sets its flags.
type message struct {
	address address
	vector  [][]byte
	control []byte
	flags   int32
}

func (m *message) transfer(call uintptr, fd int, flags int32) (int, error) {
	vector := make([]unix.Iovec, len(m.vector))
	for i, p := range m.vector {
		vector[i].Base = unsafe.SliceData(p)
		vector[i].SetLen(len(p))
	}
	header := unix.Msghdr{Name: unsafe.SliceData(m.address), Namelen: uint32(len(m.address)), Iov: unsafe.SliceData(vector), Control: unsafe.SliceData(m.control)}
	header.SetIovlen(len(vector))
	header.SetControllen(len(m.control))
	n, err := result(unix.Syscall(call, uintptr(fd), uintptr(unsafe.Pointer(&header)), uintptr(flags)))
	if err == nil {
		m.address, m.control, m.flags = m.address[:min(int(header.Namelen), len(m.address))], m.control[:header.Controllen], header.Flags
	}
	return n, err
}
