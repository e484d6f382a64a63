package ssl

import (
	"crypto/tls"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/oscall"
)

var (
	socketType  = object.NewType(object.TypeSpec{Name: "_ssl._SSLSocket"})
	sessionType = object.NewType(object.TypeSpec{Name: "_ssl.SSLSession", Doc: "A session that a client can resume."})

	nameGetTimeout = object.Intern("gettimeout")
)

// socket is a TLS session over a socket or a pair of buffers. The mutex is not held while a thread
// waits, so one thread may read while another writes.
type socket struct {
	object.Header
	context    object.Shared[context]
	raw, owner Value // weak references, or zero
	buffers    *bioPair
	mutex      sync.Mutex
	engine     *engine
	// written is how much of an interrupted write was taken. The program must repeat that write.
	written atomic.Int64
}

// hostName is an optional server_hostname.
type hostName string

func (h *hostName) Convert(t *Thread, v Value, p object.Param) error {
	switch {
	case v.IsNone():
		return nil
	case v.Str() != nil:
		*h = hostName(v.Str().String())
	case v.Bytes() != nil:
		*h = hostName(v.Bytes().String())
	default:
		return p.Mismatch(t, "str, bytes or None", v)
	}
	if strings.ContainsFunc(string(*h), func(r rune) bool { return r == 0 || r > 127 }) {
		return t.Raise(object.TypeError, "server_hostname must be ASCII without null characters")
	}
	if *h == "" || (*h)[0] == '.' {
		return t.Raise(object.ValueError, "server_hostname cannot be an empty string or start with a leading dot.")
	}
	return nil
}

func (c *context) wrap(t *Thread, server bool, host hostName, owner, session Value) (*socket, error) {
	settings := c.settings.Load()
	if server && settings.protocol == protocolClient {
		return nil, raise(t, plainFailure("Cannot create a server socket with a PROTOCOL_TLS_CLIENT context"))
	}
	if !server && settings.protocol == protocolServer {
		return nil, raise(t, plainFailure("Cannot create a client socket with a PROTOCOL_TLS_SERVER context"))
	}
	s := object.New[socket](t, socketType)
	s.context.Store(c)
	s.engine = &engine{settings: settings, server: server, host: string(host), paused: make(chan pause, 1), resumed: make(chan struct{})}
	runtime.AddCleanup(s, func(resumed chan struct{}) { close(resumed) }, s.engine.resumed)
	if !owner.IsNone() {
		if err := s.setOwner(t, owner); err != nil {
			return nil, err
		}
	}
	if !session.IsNone() {
		return s, s.setSession(t, session)
	}
	return s, nil
}

// Start a session over a socket.
//
//taipan:def contextType._wrap_socket(sock, server_side, server_hostname=None, *, owner=None, session=None)
func (c *context) wrapSocket(t *Thread, raw Value, server bool, host hostName, owner, session Value) (*socket, error) {
	s, err := c.wrap(t, server, host, owner, session)
	if err == nil {
		s.raw, err = object.Hooks.NewWeakRef(t, raw, Value{})
	}
	return s, err
}

// Start a session over two MemoryBIOs.
//
//taipan:def contextType._wrap_bio(incoming, outgoing, server_side, server_hostname=None, *, owner=None, session=None)
func (c *context) wrapBuffers(t *Thread, incoming, outgoing Value, server bool, host hostName, owner, session Value) (*socket, error) {
	pair := &bioPair{object.As[memoryBIO](incoming, bioType), object.As[memoryBIO](outgoing, bioType)}
	if pair.incoming == nil || pair.outgoing == nil {
		return nil, t.Raise(object.TypeError, "_wrap_bio() arguments 'incoming' and 'outgoing' must be _ssl.MemoryBIO")
	}
	s, err := c.wrap(t, server, host, owner, session)
	if err == nil {
		s.buffers = pair
	}
	return s, err
}

// follow returns what a weak reference, which may be zero, refers to, or None.
func follow(t *Thread, reference Value) (Value, error) {
	if reference.IsZero() {
		return object.None, nil
	}
	return t.Call(reference)
}

// transport returns what carries the records, and how long to wait for it, which is for ever if negative.
func (s *socket) transport(t *Thread) (transport, time.Duration, error) {
	if s.buffers != nil {
		return s.buffers, 0, nil
	}
	raw, err := follow(t, s.raw)
	if err != nil {
		return nil, 0, err
	}
	if raw.IsNone() {
		return nil, 0, raise(t, &failure{class: sslError, number: 9, text: "Underlying socket connection gone"})
	}
	fd, err := oscall.Fileno(t, raw)
	if err != nil {
		return nil, 0, t.Raise(sslError, "Underlying socket has been closed.")
	}
	seconds, err := t.CallMethod(raw, nameGetTimeout)
	if err != nil || seconds.IsNone() {
		return descriptor(fd), -1, err
	}
	timeout, err := oscall.ToDuration(t, seconds, time.Second)
	return descriptor(fd), timeout, err
}

// drive repeats an operation of the engine until it needs no more of the transport.
func (s *socket) drive(t *Thread, name string, operation func(via transport) error) error {
	defer runtime.KeepAlive(s) // its cleanup would abandon the handshake
	via, timeout, err := s.transport(t)
	if err != nil {
		return err
	}
	var deadline time.Time
	if timeout > 0 {
		deadline = time.Now().Add(timeout)
	}
	for {
		s.locked(t, func() { err = operation(via) })
		if hello, ok := err.(helloError); ok {
			s.answer(t, hello.serverName)
			continue
		}
		if timeout == 0 || err != errWantRead && err != errWantWrite {
			return raise(t, err)
		}
		if ready, err := via.(descriptor).await(t, err, deadline); err != nil {
			return err
		} else if !ready {
			return t.Raise(object.TimeoutError, "The %s operation timed out", name)
		}
		if via, _, err = s.transport(t); err != nil { // another thread may have closed the socket
			return err
		}
	}
}

func (s *socket) locked(t *Thread, work func()) {
	t.Blocking(func() {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		work()
	})
}

// answer lets the context's sni_callback see a client's hello.
func (s *socket) answer(t *Thread, serverName string) {
	const handshakeFailure, internalError = 40, 80
	c := s.context.Load()
	var refusal uint8
	if callback := c.sniCallback.Load(); !callback.IsNone() {
		result, err := s.getOwner(t)
		if err == nil && result.IsNone() {
			result = object.NewInt(internalError)
		} else if err == nil {
			result, err = t.Call(callback, result, textOrNone(serverName), c.Value())
		}
		if err != nil {
			refusal = handshakeFailure
		} else if !result.IsNone() {
			var alert int
			if alert, err = t.AsInt(result); alert < 1 || alert > 255 {
				alert = internalError
			}
			refusal = uint8(alert)
		}
		if err != nil {
			object.Hooks.Unraisable(t, err, "Exception ignored in ssl servername callback while calling set SNI callback "+t.ReprText(callback), Value{})
		}
	}
	chosen := s.context.Load().settings.Load()
	s.locked(t, func() {
		if s.engine.refusal = refusal; refusal == 0 {
			s.engine.chosen = chosen
		}
	})
}

// Perform the handshake.
//
//taipan:def socketType.do_handshake()
func (s *socket) handshake(t *Thread) error {
	return s.drive(t, "handshake", func(via transport) error {
		if err := s.engine.handshake(via); err != nil {
			return err
		}
		return s.engine.flush(via)
	})
}

// Send all of b, and return its length.
//
//taipan:def socketType.write(b, /)
func (s *socket) write(t *Thread, data []byte) (int, error) {
	done := int(s.written.Swap(0))
	if done > len(data) {
		s.written.Store(int64(done))
		return 0, raise(t, protocolFailure("SSL", "BAD_LENGTH"))
	}
	err := s.drive(t, "write", func(via transport) error {
		n, err := s.engine.write(via, data[done:])
		done += n
		return err
	})
	if err != nil {
		s.written.Store(int64(done))
	}
	return done, err
}

// Return at most size bytes. Given a buffer, fill that instead and return how many.
//
//taipan:def socketType.read(size, buffer=?, /)
func (s *socket) read(t *Thread, size int, into Value) (Value, error) {
	receive := func(p []byte) (n int, err error) {
		if len(p) > 0 {
			err = s.drive(t, "read", func(via transport) (err error) {
				n, err = s.engine.read(via, p)
				return err
			})
		}
		return n, err
	}
	if into.IsZero() {
		if size < 0 {
			return Value{}, t.Raise(object.ValueError, "size should not be negative")
		}
		return oscall.ReadBytes(t, min(size, maxPlaintext), receive)
	}
	buffer, err := oscall.WritableBuffer(t, "read", into)
	if err != nil {
		return Value{}, err
	}
	defer buffer.Release(t)
	if size <= 0 || size > len(buffer.Data) {
		size = len(buffer.Data)
	}
	n, err := receive(buffer.Data[:size])
	if err != nil {
		return Value{}, err
	}
	return object.NewInt(n), nil
}

// Return how many bytes are decrypted and waiting.
//
//taipan:def socketType.pending()
func (s *socket) pending(t *Thread) (n int) {
	s.locked(t, func() { n = len(s.engine.plain) })
	return n
}

// End the session, and return the socket.
//
//taipan:def socketType.shutdown()
func (s *socket) shutdown(t *Thread) (Value, error) {
	if err := s.drive(t, "read", s.engine.shutdown); err != nil {
		return Value{}, err
	}
	return follow(t, s.raw)
}

// Return the peer's certificate as DER, or as a dict, which is empty unless it was verified.
//
//taipan:def socketType.getpeercert(der=False, /)
func (s *socket) peerCertificate(t *Thread, binary bool) (Value, error) {
	switch o := s.engine.outcome.Load(); {
	case o == nil:
		return Value{}, t.Raise(object.ValueError, "handshake not done yet")
	case len(o.PeerCertificates) == 0:
		return object.None, nil
	case binary:
		return object.NewBytes(o.PeerCertificates[0].Raw), nil
	case o.verified == nil:
		return object.NewDict(t).Value(), nil
	default:
		return describeCertificate(t, o.PeerCertificates[0]), nil
	}
}

// settled returns the handshake's outcome, which is empty until it is over.
func (s *socket) settled() *outcome {
	if o := s.engine.outcome.Load(); o != nil {
		return o
	}
	return new(outcome)
}

// Return the certificates that the peer sent.
//
//taipan:def socketType.get_unverified_chain()
func (s *socket) unverifiedChain(t *Thread) *object.List {
	return certificateList(t, s.settled().PeerCertificates)
}

// Return the chain from the peer's certificate to a trusted one.
//
//taipan:def socketType.get_verified_chain()
func (s *socket) verifiedChain(t *Thread) *object.List {
	return certificateList(t, s.settled().verified)
}

// Return the cipher suite's name, protocol and key size.
//
//taipan:def socketType.cipher()
func (s *socket) cipher() Value {
	for _, suite := range slices.Concat(suites13, suites12) {
		if suite.id == s.settled().CipherSuite {
			return suite.summary()
		}
	}
	return object.None
}

// On a server, return the cipher suites that both sides have.
//
//taipan:def socketType.shared_ciphers()
func (s *socket) sharedCiphers(t *Thread) *object.List {
	shared := s.settled().shared
	if shared == nil {
		return nil
	}
	list := object.NewList(t)
	for _, suite := range shared {
		list.Append(t, suite.summary())
	}
	return list
}

// Return the version of the protocol.
//
//taipan:def socketType.version()
func (s *socket) version() Value {
	if version := s.settled().Version; version != 0 {
		return object.NewASCII([...]string{"TLSv1", "TLSv1.1", "TLSv1.2", "TLSv1.3"}[version-tls.VersionTLS10])
	}
	return object.None
}

// Return the application protocol that was agreed.
//
//taipan:def socketType.selected_alpn_protocol()
func (s *socket) application() Value { return textOrNone(s.settled().NegotiatedProtocol) }

// Return None: records are never compressed.
//
//taipan:def socketType.compression()
func (*socket) compression() {}

// Return the tls-unique channel binding, which TLS 1.3 does not have.
//
//taipan:def socketType.get_channel_binding(cb_type='tls-unique')
func (s *socket) channelBinding(t *Thread, kind string) (Value, error) {
	if kind != "tls-unique" {
		return Value{}, t.Raise(object.ValueError, "'%s' channel binding type not implemented", kind)
	}
	if unique := s.settled().TLSUnique; unique != nil {
		return object.NewBytes(unique), nil
	}
	return object.None, nil
}

// Raise NotImplementedError: a certificate can be asked for only during the handshake.
//
//taipan:def socketType.verify_client_post_handshake()
func (*socket) verifyClient(t *Thread) error {
	return t.Raise(object.NotImplementedError, "Post-handshake auth is not supported")
}

//taipan:get socketType.context
func (s *socket) getContext() *context { return s.context.Load() }

//taipan:set socketType.context
func (s *socket) setContext(t *Thread, v Value) error {
	c := object.As[context](v.OrNone(), contextType)
	if c == nil {
		return t.Raise(object.TypeError, "The value must be a SSLContext")
	}
	s.context.Store(c)
	return nil
}

//taipan:get socketType.server_side
func (s *socket) serverSide() bool { return s.engine.server }

//taipan:get socketType.server_hostname
func (s *socket) serverHostname() Value { return textOrNone(s.engine.host) }

//taipan:get socketType.owner
func (s *socket) getOwner(t *Thread) (Value, error) { return follow(t, s.owner.Load()) }

//taipan:set socketType.owner
func (s *socket) setOwner(t *Thread, v Value) error {
	reference, err := object.Hooks.NewWeakRef(t, v.OrNone(), Value{})
	if err == nil {
		s.owner.Store(reference)
	}
	return err
}

//taipan:get socketType.session_reused
func (s *socket) sessionReused() bool { return s.settled().DidResume }

type session struct {
	object.Header
	context *context
	ticket  *ticket
}

//taipan:get socketType.session
func (s *socket) getSession(t *Thread) *session {
	ticket := s.engine.ticket.Load()
	if ticket == nil {
		return nil
	}
	saved := object.New[session](t, sessionType)
	saved.context, saved.ticket = s.context.Load(), ticket
	return saved
}

//taipan:set socketType.session
func (s *socket) setSession(t *Thread, v Value) error {
	switch saved := object.As[session](v.OrNone(), sessionType); {
	case saved == nil:
		return t.Raise(object.TypeError, "Value is not a SSLSession.")
	case saved.context != s.context.Load():
		return t.Raise(object.ValueError, "Session refers to a different SSLContext.")
	case s.engine.server:
		return t.Raise(object.ValueError, "Cannot set session for server-side SSLSocket.")
	case s.engine.outcome.Load() != nil:
		return t.Raise(object.ValueError, "Cannot set session after handshake.")
	default:
		s.engine.ticket.Store(saved.ticket)
		return nil
	}
}

//taipan:slot sessionType.Compare
func (s *session) compare(v Value, op bytecode.CompareOp) Value {
	other := object.As[session](v, sessionType)
	return equality(op, other != nil, other != nil && s.ticket.id == other.ticket.id)
}

//taipan:get sessionType.has_ticket
func (s *session) hasTicket() bool { return s.ticket.state != nil }

//taipan:get sessionType.id
func (s *session) id() []byte {
	return s.ticket.id[:]
}

//taipan:get sessionType.time
func (s *session) time() int64 { return s.ticket.issued.Unix() }

// The longest that a ticket is used, in seconds. A server may set a shorter life, which is honoured.
//
//taipan:get sessionType.timeout
//taipan:get sessionType.ticket_lifetime_hint
func (*session) timeout() int { return 7 * 24 * 60 * 60 }
