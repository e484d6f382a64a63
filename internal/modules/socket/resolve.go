package socket

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/oscall"
)

// The flags of getaddrinfo and getnameinfo.
const (
	flagPassive, flagCanonicalName, flagNumericHost, flagMapped, flagNumericService = 1, 2, 4, 8, 0x400

	nameNumericHost, nameNumericService, nameRequired, nameDatagram = 1, 2, 8, 16
)

// lookupFailure is an EAI_ code.
type lookupFailure int

const (
	noName, tryAgain, badFamily, badSocketType, badService, wrongFamily lookupFailure = -2, -3, -6, -7, -8, -9
)

func (f lookupFailure) raise(t *Thread) error {
	return t.RaiseValue(addressError, object.NewInt(int(f)), object.NewStr(map[lookupFailure]string{
		noName: "Name or service not known", tryAgain: "Temporary failure in name resolution", badFamily: "ai_family not supported",
		badSocketType: "ai_socktype not supported", badService: "Servname not supported for ai_socktype",
		wrongFamily: "Address family for hostname not supported",
	}[f]))
}

func familyOf(address netip.Addr) int32 {
	if address.Is4() {
		return unix.AF_INET
	}
	return unix.AF_INET6
}

// hostName converts a host's name to what the resolver takes.
func hostName(t *Thread, v Value) (name string, err error) {
	if s := v.Str(); s != nil && s.IsASCII() && s.Len() < 64 {
		name = s.String()
	} else {
		if s != nil {
			if v, err = t.CallMethod(s.Exact().Value(), object.Intern("encode"), object.NewStr("idna")); err != nil {
				return "", err
			}
		}
		data, err := t.ReadBytes(v)
		if err != nil {
			return "", t.Raise(object.TypeError, "str, bytes or bytearray expected, not %s", v.TypeName())
		}
		name = string(data)
	}
	if strings.IndexByte(name, 0) >= 0 {
		return "", t.Raise(object.TypeError, "host name must not contain null character")
	}
	return name, nil
}

// ask runs a query of the resolver, which ends early for a signal's handler and then starts again.
func ask[T any](t *Thread, query func(context.Context) (T, error)) (result T, failure, err error) {
	for {
		ctx, cancel := context.WithCancel(context.Background())
		wake := func() { cancel() }
		t.Wake.Store(&wake)
		if err = t.Poll(); err == nil {
			t.Blocking(func() { result, failure = query(ctx) })
		}
		t.Wake.Store(nil)
		interrupted := failure != nil && ctx.Err() != nil
		if cancel(); err != nil || !interrupted {
			return result, failure, err
		}
	}
}

// resolve returns a host's addresses of a family, of which there is at least one.
func resolve(t *Thread, host string, family, flags int32) ([]netip.Addr, error) {
	literal, err := netip.ParseAddr(host)
	if err != nil {
		literal, _ = parseLooseIPv4(host)
	}
	addresses, mismatch := []netip.Addr{literal}, wrongFamily
	if !literal.IsValid() {
		if mismatch = noName; flags&flagNumericHost != 0 {
			return nil, noName.raise(t)
		}
		var failure error
		addresses, failure, err = ask(t, func(ctx context.Context) ([]netip.Addr, error) {
			return net.DefaultResolver.LookupNetIP(ctx, "ip", host)
		})
		if err != nil {
			return nil, err
		}
		if dns, ok := errors.AsType[*net.DNSError](failure); ok && !dns.IsNotFound {
			return nil, tryAgain.raise(t)
		}
		for i := range addresses {
			addresses[i] = addresses[i].Unmap()
		}
	}
	var matching []netip.Addr
	for _, address := range addresses {
		if family == unix.AF_INET6 && flags&flagMapped != 0 && address.Is4() {
			address = netip.AddrFrom16(address.As16())
		}
		if family == unix.AF_UNSPEC || family == familyOf(address) {
			matching = append(matching, address)
		}
	}
	if len(matching) == 0 {
		return nil, mismatch.raise(t)
	}
	return matching, nil
}

// resolveForSocket is resolve with the two names that only Python has.
func resolveForSocket(t *Thread, v Value, family int32) ([]netip.Addr, error) {
	switch host, err := hostName(t, v); {
	case err != nil:
		return nil, err
	case host == "" && family == unix.AF_INET6:
		return []netip.Addr{netip.IPv6Unspecified()}, nil
	case host == "":
		return []netip.Addr{netip.IPv4Unspecified()}, nil
	case host == "<broadcast>":
		return resolve(t, "255.255.255.255", family, 0)
	default:
		return resolve(t, host, family, 0)
	}
}

// findRow returns the first row of a file like /etc/services that matches, or nil.
func findRow(file string, matches func(fields []string) bool) []string {
	data, _ := os.ReadFile(file) // a missing file has no rows
	for line := range strings.Lines(string(data)) {
		line, _, _ = strings.Cut(line, "#")
		if fields := strings.Fields(line); len(fields) >= 2 && matches(fields) {
			return fields
		}
	}
	return nil
}

func servicePort(name, protocol string) (port int, found bool) {
	row := findRow("/etc/services", func(fields []string) bool {
		return slices.Contains(fields, name) && (protocol == "" || strings.HasSuffix(fields[1], "/"+protocol))
	})
	if row == nil {
		return 0, false
	}
	number, _, _ := strings.Cut(row[1], "/")
	port, err := strconv.Atoi(number)
	return port, err == nil
}

func serviceName(port int, protocol string) (name string, found bool) {
	row := findRow("/etc/services", func(fields []string) bool {
		number, listed, _ := strings.Cut(fields[1], "/")
		return number == strconv.Itoa(port) && (protocol == "" || protocol == listed)
	})
	if row == nil {
		return "", false
	}
	return row[0], true
}

// Return the port of a named service.
//
//taipan:def module.getservbyname(servicename, protocolname=?, /)
func getservbyname(t *Thread, name, protocol string) (int, error) {
	if port, found := servicePort(name, protocol); found {
		return port, nil
	}
	return 0, t.Raise(object.OSError, "service/proto not found")
}

// Return the name of the service on a port.
//
//taipan:def module.getservbyport(port, protocolname=?, /)
func getservbyport(t *Thread, port int32, protocol string) (Value, error) {
	if port < 0 || port > 0xffff {
		return Value{}, t.Raise(object.OverflowError, "getservbyport: port must be 0-65535.")
	}
	if name, found := serviceName(int(port), protocol); found {
		return oscall.Decode(name), nil
	}
	return Value{}, t.Raise(object.OSError, "port/proto not found")
}

// Return the number of a named protocol.
//
//taipan:def module.getprotobyname(name, /)
func getprotobyname(t *Thread, name string) (int, error) {
	if row := findRow("/etc/protocols", func(fields []string) bool { return slices.Contains(fields, name) }); row != nil {
		if number, err := strconv.Atoi(row[1]); err == nil {
			return number, nil
		}
	}
	return 0, t.Raise(object.OSError, "protocol not found")
}

// transport is a kind of socket with its usual protocol.
type transport struct {
	kind, protocol int32
	name           string
	port           int
}

func findTransports(t *Thread, service string, kind, protocol, flags int32) ([]transport, error) {
	var found []transport
	failure := badSocketType
	for _, each := range [...]transport{{unix.SOCK_STREAM, unix.IPPROTO_TCP, "tcp", 0}, {unix.SOCK_DGRAM, unix.IPPROTO_UDP, "udp", 0}, {unix.SOCK_RAW, protocol, "raw", 0}} {
		if kind != 0 && kind != each.kind || protocol != 0 && (protocol != each.protocol || len(found) > 0) {
			continue
		}
		port, err := strconv.ParseUint(service, 10, 32)
		known := err == nil || service == ""
		if each.port = int(uint16(port)); !known && flags&flagNumericService != 0 {
			return nil, noName.raise(t)
		} else if !known {
			each.port, known = servicePort(service, each.name)
		}
		if failure = badService; known {
			found = append(found, each)
		}
	}
	if found == nil {
		return nil, failure.raise(t)
	}
	return found, nil
}

func optionalText(t *Thread, v Value) (string, error) {
	switch {
	case v == object.None:
		return "", nil
	case v.Bytes() != nil:
		return v.Bytes().String(), nil
	case v.Str() != nil:
		return v.Str().String(), nil
	case v.HasIndex():
		n, err := t.Index(v)
		if err != nil {
			return "", err
		}
		return n.BigInt().String(), nil
	}
	return "", t.Raise(object.OSError, "Int or String expected")
}

// List the family, type, protocol, canonical name and address of each way to reach a service.
//
//taipan:def module.getaddrinfo(host, port, family=0, type=0, proto=0, flags=0)
func getaddrinfo(t *Thread, host, port Value, family, kind, protocol, flags int32) (*object.List, error) {
	if host != object.None && host.Str() == nil && host.Bytes() == nil {
		return nil, t.Raise(object.TypeError, "getaddrinfo() argument 1 must be string or None")
	}
	n := func(i int32) Value { return object.NewInt(int(i)) }
	service, err := optionalText(t, port)
	if err == nil {
		err = object.Hooks.Audit(t, "socket.getaddrinfo", host, port, n(family), n(kind), n(protocol))
	}
	switch {
	case err != nil:
		return nil, err
	case host == object.None && port == object.None:
		return nil, noName.raise(t)
	case family != unix.AF_UNSPEC && family != unix.AF_INET && family != unix.AF_INET6:
		return nil, badFamily.raise(t)
	}
	transports, err := findTransports(t, service, kind, protocol, flags)
	if err != nil {
		return nil, err
	}
	var name string
	addresses := []netip.Addr{netip.IPv6Loopback(), netip.AddrFrom4([4]byte{127, 0, 0, 1})}
	if host != object.None {
		if name, err = hostName(t, host); err == nil {
			addresses, err = resolve(t, name, family, flags)
		}
	} else if flags&flagPassive != 0 {
		addresses = []netip.Addr{netip.IPv4Unspecified(), netip.IPv6Unspecified()}
	}
	if flags&flagCanonicalName == 0 {
		name = ""
	}
	results := object.NewList(t)
	for _, address := range addresses {
		for _, each := range transports {
			if family == unix.AF_UNSPEC || family == familyOf(address) {
				results.Append(t, object.NewTuple(n(familyOf(address)), n(each.kind), n(each.protocol), oscall.Decode(name), packIP(address, each.port, 0, scopeOf(address)).value()).Value())
				name = ""
			}
		}
	}
	return results, err
}

func scopeOf(address netip.Addr) uint32 {
	if address.Zone() == "" {
		return 0
	}
	if found, err := net.InterfaceByName(address.Zone()); err == nil {
		return uint32(found.Index)
	}
	scope, _ := strconv.ParseUint(address.Zone(), 10, 32)
	return uint32(scope)
}

// Return a host's IPv4 address.
//
//taipan:def module.gethostbyname(host, /)
func gethostbyname(t *Thread, host Value) (Value, error) {
	entry, err := gethostbynameEx(t, host)
	if err != nil {
		return Value{}, err
	}
	return entry.Items()[2].List().At(0), nil
}

func hostEntry(t *Thread, names []string, addresses []netip.Addr) *object.Tuple {
	texts := object.NewList(t)
	for _, address := range addresses {
		texts.Append(t, object.NewStr(address.String()))
	}
	return object.NewTuple(oscall.Decode(names[0]), oscall.DecodeAll(t, names[1:]).Value(), texts.Value())
}

// Return a host's name, its aliases and its IPv4 addresses.
//
//taipan:def module.gethostbyname_ex(host, /)
func gethostbynameEx(t *Thread, host Value) (*object.Tuple, error) {
	name, err := hostName(t, host)
	if err == nil {
		err = object.Hooks.Audit(t, "socket.gethostbyname", host)
	}
	if err != nil {
		return nil, err
	}
	addresses, err := resolveForSocket(t, host, unix.AF_INET)
	return hostEntry(t, []string{name}, addresses), err
}

func namesOf(t *Thread, address netip.Addr) ([]string, error) {
	names, _, err := ask(t, func(ctx context.Context) ([]string, error) {
		return net.DefaultResolver.LookupAddr(ctx, address.String())
	})
	for i := range names {
		names[i] = strings.TrimSuffix(names[i], ".")
	}
	return names, err
}

// Return the name, the aliases and the address of the host that has an address.
//
//taipan:def module.gethostbyaddr(host, /)
func gethostbyaddr(t *Thread, host Value) (*object.Tuple, error) {
	if err := object.Hooks.Audit(t, "socket.gethostbyaddr", host); err != nil {
		return nil, err
	}
	addresses, err := resolveForSocket(t, host, unix.AF_UNSPEC)
	if err != nil {
		return nil, err
	}
	names, err := namesOf(t, addresses[0])
	if err != nil {
		return nil, err
	}
	if len(names) == 0 {
		return nil, t.RaiseValue(hostError, object.NewInt(1), object.NewStr("Unknown host"))
	}
	return hostEntry(t, names, addresses[:1]), nil
}

// Return the names of a socket address's host and service.
//
//taipan:def module.getnameinfo(sockaddr, flags, /)
func getnameinfo(t *Thread, v Value, flags int32) (Value, error) {
	parts := v.Tuple()
	if parts == nil {
		return Value{}, t.Raise(object.TypeError, "getnameinfo() argument 1 must be a tuple")
	}
	if parts.Len() < 2 || parts.Items()[0].Str() == nil {
		return Value{}, t.Raise(object.TypeError, "getnameinfo(): illegal sockaddr argument")
	}
	addresses, err := resolve(t, parts.Items()[0].Str().String(), unix.AF_UNSPEC, flagNumericHost)
	if err != nil {
		return Value{}, err
	}
	if addresses[0].Is4() && parts.Len() != 2 {
		return Value{}, t.Raise(object.OSError, "IPv4 sockaddr must be 2 tuple")
	}
	address, err := toIPAddress(t, "getnameinfo", familyOf(addresses[0]), v)
	var names []string
	if err == nil && flags&nameNumericHost == 0 {
		names, err = namesOf(t, addresses[0])
	}
	if err != nil {
		return Value{}, err
	}
	if len(names) == 0 && flags&nameRequired != 0 {
		return Value{}, noName.raise(t)
	}
	protocol := "tcp"
	if flags&nameDatagram != 0 {
		protocol = "udp"
	}
	service, named := serviceName(address.port(), protocol)
	if !named || flags&nameNumericService != 0 {
		service = strconv.Itoa(address.port())
	}
	return object.NewPair(oscall.Decode(append(names, addresses[0].String())[0]), oscall.Decode(service)), nil
}
