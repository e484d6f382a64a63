package socket

import (
	"bytes"
	"encoding/binary"
	"net/netip"

	"golang.org/x/sys/unix"

	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/oscall"
)

// address is a struct sockaddr. Package unix's own types cannot carry all that Python's can.
type address []byte

const (
	maxAddressSize = 128
	maxPathSize    = 108
)

func newAddress(family int32) address {
	return binary.NativeEndian.AppendUint16(make(address, 0, unix.SizeofSockaddrInet6), uint16(family))
}

func packIP(ip netip.Addr, port int, flow, scope uint32) address {
	a := binary.BigEndian.AppendUint16(newAddress(familyOf(ip)), uint16(port))
	if ip.Is4() {
		return append(a, ip.AsSlice()...)[:unix.SizeofSockaddrInet4]
	}
	return binary.NativeEndian.AppendUint32(append(binary.BigEndian.AppendUint32(a, flow), ip.AsSlice()...), scope)
}

func (a address) port() int { return int(binary.BigEndian.Uint16(a[2:])) }

// value returns the address as Python writes it.
func (a address) value() Value {
	if len(a) < 2 {
		return object.None
	}
	word := func(order binary.ByteOrder, at int) Value { return object.NewInt(int(order.Uint32(a[at:]))) }
	switch family := binary.NativeEndian.Uint16(a); {
	case family == unix.AF_INET && len(a) >= unix.SizeofSockaddrInet4:
		return object.NewPair(object.NewStr(netip.AddrFrom4([4]byte(a[4:])).String()), object.NewInt(a.port()))
	case family == unix.AF_INET6 && len(a) >= unix.SizeofSockaddrInet6:
		host := object.NewStr(netip.AddrFrom16([16]byte(a[8:])).String())
		return object.NewTuple(host, object.NewInt(a.port()), word(binary.BigEndian, 4), word(binary.NativeEndian, 24)).Value()
	case family == unix.AF_NETLINK && len(a) >= unix.SizeofSockaddrNetlink:
		return object.NewPair(word(binary.NativeEndian, 4), word(binary.NativeEndian, 8))
	case family == unix.AF_UNIX && len(a) > 2 && a[2] == 0: // in Linux's abstract namespace
		return object.NewBytes(a[2:])
	case family == unix.AF_UNIX:
		path, _, _ := bytes.Cut(a[2:], []byte{0})
		return oscall.Decode(string(path))
	default:
		return object.NewPair(object.NewInt(int(family)), object.NewBytes(a[2:]))
	}
}

func toAddress(t *Thread, function string, family int32, v Value) (address, error) {
	switch family {
	case unix.AF_INET, unix.AF_INET6:
		return toIPAddress(t, function, family, v)
	case unix.AF_UNIX:
		return toUnixAddress(t, v)
	case unix.AF_NETLINK:
		if v.Tuple() == nil || v.Tuple().Len() != 2 {
			return nil, t.Raise(object.TypeError, "%s(): AF_NETLINK address must be a pair (pid, groups)", function)
		}
		a := append(newAddress(family), 0, 0)
		for _, item := range v.Tuple().Items() {
			n, err := t.AsInt64(item)
			if a = binary.NativeEndian.AppendUint32(a, uint32(n)); err != nil {
				return nil, err
			}
		}
		return a, nil
	}
	return nil, t.Raise(object.OSError, "%s(): bad family", function)
}

func toUnixAddress(t *Thread, v Value) (address, error) {
	if s := v.Str(); s != nil {
		name, err := oscall.Encode(t, s)
		if err != nil {
			return nil, err
		}
		v = object.NewBytesFromString(name)
	}
	path, err := t.ReadBytes(v)
	if len(path) > 0 && path[0] != 0 {
		path = append(path[:len(path):len(path)], 0)
	}
	if len(path) > maxPathSize {
		err = t.Raise(object.OSError, "AF_UNIX path too long")
	}
	return append(newAddress(unix.AF_UNIX), path...), err
}

func toIPAddress(t *Thread, function string, family int32, v Value) (address, error) {
	name, shape, most := "AF_INET", "pair (host, port)", 2
	if family == unix.AF_INET6 {
		name, shape, most = "AF_INET6", "tuple (host, port[, flowinfo[, scopeid]])", 4
	}
	parts := v.Tuple()
	if parts == nil {
		return nil, t.Raise(object.TypeError, "%s(): %s address must be tuple, not %s", function, name, v.TypeName())
	}
	if parts.Len() < 2 || parts.Len() > most {
		return nil, t.Raise(object.TypeError, "%s address must be a %s", name, shape)
	}
	var numbers [3]int // the port, the flow and the scope
	for i, item := range parts.Items()[1:] {
		var err error
		if numbers[i], err = t.AsClampedInt(item); err != nil {
			return nil, err
		}
	}
	if uint(numbers[0]) > 0xffff {
		return nil, t.Raise(object.OverflowError, "%s(): port must be 0-65535.", function)
	}
	if uint(numbers[1]) > 0xfffff {
		return nil, t.Raise(object.OverflowError, "%s(): flowinfo must be 0-1048575.", function)
	}
	hosts, err := resolveForSocket(t, parts.Items()[0], family)
	if err != nil {
		return nil, err
	}
	return packIP(hosts[0], numbers[0], uint32(numbers[1]), uint32(numbers[2])), nil
}
