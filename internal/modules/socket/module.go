// Package socket is the module _socket, on the kernel's own descriptors. Names are resolved by Go's
// resolver.
package socket

//go:generate go run ../../gen/natives

import (
	"math"
	"math/bits"
	"net"
	"net/netip"
	"os"
	"strconv"
	"strings"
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

var module = object.DefineModule("_socket", "The system calls behind the socket module.")

var (
	hostError    = object.NewType(object.TypeSpec{Name: "socket.herror", Base: object.OSError, Flags: object.Subclassable, SharesLayout: true})
	addressError = object.NewType(object.TypeSpec{Name: "socket.gaierror", Base: object.OSError, Flags: object.Subclassable, SharesLayout: true})
)

// timeout is how long a call may wait. It is stored plus one, so that zero means for ever.
type timeout struct{ biased atomic.Int64 }

func (d *timeout) get() time.Duration     { return time.Duration(d.biased.Load() - 1) }
func (d *timeout) set(wait time.Duration) { d.biased.Store(int64(wait) + 1) }

func (d *timeout) value() Value {
	if wait := d.get(); wait >= 0 {
		return object.NewFloat(wait.Seconds())
	}
	return object.None
}

func toTimeout(t *Thread, v Value) (time.Duration, error) {
	if v == object.None {
		return -1, nil
	}
	wait, err := oscall.ToDuration(t, v, time.Second)
	if wait < 0 {
		err = t.Raise(object.ValueError, "Timeout value out of range")
	}
	return wait, err
}

type state struct{ defaultTimeout timeout }

//taipan:exec module
func exec(t *Thread, m *object.Module) error {
	oscall.AddConstants(t, m, constants)
	m.AddType(t, hostError)
	m.AddType(t, addressError)
	m.AddType(t, socketType)
	m.Add(t, "SocketType", socketType.Value())
	m.Add(t, "error", object.OSError.Value())
	m.Add(t, "timeout", object.TimeoutError.Value())
	m.Add(t, "has_ipv6", object.True)
	return nil
}

// Return the timeout that new sockets start with.
//
//taipan:def module.getdefaulttimeout()
func getDefaultTimeout(t *Thread) Value { return object.State[state](t).defaultTimeout.value() }

// Set the timeout that new sockets start with.
//
//taipan:def module.setdefaulttimeout(timeout, /)
func setDefaultTimeout(t *Thread, v Value) error {
	wait, err := toTimeout(t, v)
	if err == nil {
		object.State[state](t).defaultTimeout.set(wait)
	}
	return err
}

// Close a socket's descriptor.
//
//taipan:def module.close(integer, /)
func closeDescriptor(t *Thread, fd int32) (err error) {
	if t.Blocking(func() { err = unix.Close(int(fd)) }); err == unix.ECONNRESET {
		return nil
	}
	return t.RaiseOS(err)
}

// Return a duplicate of a socket's descriptor.
//
//taipan:def module.dup(integer, /)
func dup(t *Thread, fd int32) (int, error) {
	duplicate, err := unix.FcntlInt(uintptr(fd), unix.F_DUPFD_CLOEXEC, 0)
	return duplicate, t.RaiseOS(err)
}

// Return two sockets that are connected to each other.
//
//taipan:def module.socketpair(family=1, type=1, proto=0, /)
func socketpair(t *Thread, family, kind, protocol int32) (*object.Tuple, error) {
	var fds [2]int
	err := oscall.Acquire(t, func() (err error) {
		fds, err = unix.Socketpair(int(family), int(kind)|unix.SOCK_CLOEXEC, int(protocol))
		return err
	})
	pair := object.AllocTuple(2)
	for i := 0; i < 2 && err == nil; i++ {
		s := newSocket(t, socketType, object.Args{})
		pair.Items()[i], err = s.Value(), s.adopt(t, fds[i], family, kind, protocol)
	}
	return pair, t.RaiseOS(err)
}

// Return the machine's name.
//
//taipan:def module.gethostname()
func gethostname(t *Thread) (Value, error) {
	if err := object.Hooks.Audit(t, "socket.gethostname"); err != nil {
		return Value{}, err
	}
	name, err := os.Hostname()
	return oscall.Decode(name), t.RaiseOS(err)
}

func checkUnsigned(t *Thread, n int, limit int, name string) error {
	switch {
	case n < 0:
		return t.Raise(object.ValueError, "Cannot convert negative int")
	case n > limit:
		return t.Raise(object.OverflowError, "Python int too large for C %s", name)
	}
	return nil
}

// Convert a 16-bit number between the host's byte order and the network's.
//
//taipan:def module.htons(integer, /)
//taipan:def module.ntohs(integer, /)
func swap16(t *Thread, n object.ClampedInt) (int, error) {
	return int(bits.ReverseBytes16(uint16(n))), checkUnsigned(t, int(n), math.MaxUint16, "uint16_t")
}

// Convert a 32-bit number between the host's byte order and the network's.
//
//taipan:def module.htonl(integer, /)
//taipan:def module.ntohl(integer, /)
func swap32(t *Thread, n object.ClampedInt) (int, error) {
	return int(bits.ReverseBytes32(uint32(n))), checkUnsigned(t, int(n), math.MaxUint32, "uint32_t")
}

// parseLooseIPv4 accepts the old forms too: octal, hexadecimal, and a last part that fills the rest.
func parseLooseIPv4(text string) (netip.Addr, bool) {
	parts := strings.Split(text, ".")
	var address uint64
	for i, part := range parts {
		size := 8
		if i == len(parts)-1 {
			size = 32 - 8*i
		}
		n, err := strconv.ParseUint(part, 0, max(size, 1))
		if err != nil || i > 3 || strings.ContainsAny(part, "_oO") || strings.HasPrefix(strings.ToLower(part), "0b") {
			return netip.Addr{}, false
		}
		address = address<<size | n
	}
	return netip.AddrFrom4([4]byte{byte(address >> 24), byte(address >> 16), byte(address >> 8), byte(address)}), true
}

// Return the four bytes of an IPv4 address.
//
//taipan:def module.inet_aton(ip_addr, /)
func inetAton(t *Thread, text string) ([]byte, error) {
	text, _, _ = strings.Cut(text, " ")
	if address, ok := parseLooseIPv4(text); ok {
		return address.AsSlice(), nil
	}
	return nil, t.Raise(object.OSError, "illegal IP address string passed to inet_aton")
}

// Return the text of a packed IPv4 address.
//
//taipan:def module.inet_ntoa(packed_ip, /)
func inetNtoa(t *Thread, packed []byte) (string, error) {
	if len(packed) != 4 {
		return "", t.Raise(object.OSError, "packed IP wrong length")
	}
	return netip.AddrFrom4([4]byte(packed)).String(), nil
}

// Return the bytes of an address of a family.
//
//taipan:def module.inet_pton(af, ip, /)
func inetPton(t *Thread, family int32, text string) ([]byte, error) {
	if family != unix.AF_INET && family != unix.AF_INET6 {
		return nil, t.RaiseOS(unix.EAFNOSUPPORT)
	}
	address, err := netip.ParseAddr(text)
	if err != nil || familyOf(address) != family || address.Zone() != "" {
		return nil, t.Raise(object.OSError, "illegal IP address string passed to inet_pton")
	}
	return address.AsSlice(), nil
}

// Return the text of a packed address of a family.
//
//taipan:def module.inet_ntop(af, packed_ip, /)
func inetNtop(t *Thread, family int32, packed []byte) (string, error) {
	if family != unix.AF_INET && family != unix.AF_INET6 {
		return "", t.Raise(object.ValueError, "unknown address family %d", family)
	}
	address, ok := netip.AddrFromSlice(packed)
	if !ok || familyOf(address) != family {
		return "", t.Raise(object.ValueError, "invalid length of packed IP address string")
	}
	return address.String(), nil
}

// List the index and name of each network interface.
//
//taipan:def module.if_nameindex()
func interfaces(t *Thread) (*object.List, error) {
	all, err := net.Interfaces()
	list := object.NewList(t)
	for _, each := range all {
		list.Append(t, object.NewPair(object.NewInt(each.Index), oscall.Decode(each.Name)))
	}
	return list, t.RaiseOS(err)
}

// Return a network interface's index.
//
//taipan:def module.if_nametoindex(oname, /)
func interfaceIndex(t *Thread, name oscall.Name) (int, error) {
	found, err := net.InterfaceByName(string(name))
	if err != nil {
		return 0, t.RaiseOS(unix.ENODEV)
	}
	return found.Index, nil
}

// Return a network interface's name.
//
//taipan:def module.if_indextoname(if_index, /)
func interfaceName(t *Thread, index object.ClampedInt) (Value, error) {
	if err := checkUnsigned(t, int(index), math.MaxUint32, "unsigned int"); err != nil {
		return Value{}, err
	}
	found, err := net.InterfaceByIndex(int(index))
	if err != nil {
		return Value{}, t.RaiseOS(unix.ENXIO)
	}
	return oscall.Decode(found.Name), nil
}
