package ssl

import (
	"bytes"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"slices"
	"sync/atomic"
	"time"
)

const (
	recordHeaderSize = 5
	maxPlaintext     = 16384
)

// engine is one TLS session as a state machine that never waits. crypto/tls cannot resume a handshake
// that has failed to read, so the handshake runs on a goroutine of its own, which takes turns with
// the caller. The engine refers to no Python object, so that an abandoned one can be stopped.
type engine struct {
	settings *settings
	server   bool
	host     string
	conn     *tls.Conn

	// incoming is received and not yet given to conn. Nothing is received beyond the current record,
	// so the socket's readiness tells whether there is more, and plain text can follow a shutdown.
	incoming     bytes.Buffer
	header       [recordHeaderSize]byte
	headerLength int
	bodyLeft     int
	outgoing     bytes.Buffer
	plain        []byte // decrypted and not yet read
	plainMemory  []byte

	// The goroutine sends on paused and then waits for resumed, which is closed to abandon it.
	paused  chan pause
	resumed chan struct{}
	phase   phase
	err     error // what ended the session
	// peerClosed and closed record each side's close_notify.
	peerClosed, closed bool

	// The server's answer to a hello: the settings to go on with, or an alert.
	chosen  *settings
	refusal uint8

	offered  []uint16
	verified []*x509.Certificate
	outcome  atomic.Pointer[outcome]
	ticket   atomic.Pointer[ticket]
}

type phase uint8

const (
	unstarted phase = iota
	wantsInput
	wantsAnswer // to a hello
	established
)

// pause is why the handshake's goroutine stopped.
type pause struct {
	phase      phase
	serverName string
	err        error
}

// outcome is what a handshake settled.
type outcome struct {
	tls.ConnectionState
	verified []*x509.Certificate
	shared   []suite // on a server
}

// ticket lets a client resume a session.
type ticket struct {
	state  *tls.ClientSessionState
	issued time.Time
	id     [32]byte // random, and kept when the session is resumed
}

// wire is the engine as crypto/tls sees it.
type wire struct{ *engine }

// wouldBlock is an error after which crypto/tls lets a read be tried again.
type wouldBlock struct{}

func (wouldBlock) Error() string   { return "would block" }
func (wouldBlock) Timeout() bool   { return true }
func (wouldBlock) Temporary() bool { return true }

func (w wire) Read(p []byte) (int, error) {
	for w.incoming.Len() == 0 {
		if w.phase == established {
			return 0, wouldBlock{}
		}
		if !w.yield(pause{phase: wantsInput}) {
			return 0, net.ErrClosed
		}
	}
	return w.incoming.Read(p)
}

func (w wire) Write(p []byte) (int, error)    { return w.outgoing.Write(p) }
func (wire) Close() error                     { return nil }
func (wire) LocalAddr() net.Addr              { return &net.UnixAddr{} }
func (wire) RemoteAddr() net.Addr             { return &net.UnixAddr{Name: "peer"} }
func (wire) SetDeadline(time.Time) error      { return nil }
func (wire) SetReadDeadline(time.Time) error  { return nil }
func (wire) SetWriteDeadline(time.Time) error { return nil }

// Get and Put make it a cache of the one session that the program chose.
func (w wire) Get(string) (*tls.ClientSessionState, bool) {
	if t := w.ticket.Load(); t != nil && t.state != nil {
		return t.state, true
	}
	return nil, false
}

func (w wire) Put(_ string, state *tls.ClientSessionState) {
	renewed := ticket{state: state, issued: time.Now()}
	if old := w.ticket.Load(); old != nil {
		renewed.id = old.id
	}
	w.ticket.Store(&renewed)
}

// yield gives the caller its turn, and reports false if it has abandoned the handshake.
func (e *engine) yield(p pause) bool {
	select {
	case e.paused <- p:
	default: // nobody took the last one
	}
	_, alive := <-e.resumed
	return alive
}

// verifier returns the check of the peer's certificates, against the given store.
func (e *engine) verifier(trust *trustStore) func(tls.ConnectionState) error {
	return func(state tls.ConnectionState) (err error) {
		s, usage := e.settings, x509.ExtKeyUsageServerAuth
		if e.server {
			usage = x509.ExtKeyUsageClientAuth
		}
		switch {
		case s.verifyMode == certNone, len(state.PeerCertificates) == 0 && e.server && s.verifyMode == certOptional:
			return nil
		case len(state.PeerCertificates) == 0:
			return protocolFailure("SSL", "PEER_DID_NOT_RETURN_A_CERTIFICATE")
		}
		if e.verified, err = trust.verify(state.PeerCertificates, usage, s.verifyFlags, s.level); err != nil || !s.checkHostname || e.host == "" {
			return err
		}
		return checkHost(e.verified, e.host, s.hostFlags&hostNeverCheckSubject == 0)
	}
}

func (e *engine) clientConfig() *tls.Config {
	config := e.settings.config()
	config.ServerName, config.ClientSessionCache = e.host, wire{e}
	// VerifyConnection does all the checking, for resumed sessions too.
	config.InsecureSkipVerify, config.VerifyConnection = true, e.verifier(&e.settings.trust)
	config.GetClientCertificate = func(request *tls.CertificateRequestInfo) (*tls.Certificate, error) {
		request.AcceptableCAs = nil // OpenSSL presents its certificate whoever signed it
		for i := range config.Certificates {
			if request.SupportsCertificate(&config.Certificates[i]) == nil {
				return &config.Certificates[i], nil
			}
		}
		return &tls.Certificate{}, nil
	}
	return config
}

var errRefused = errors.New("the server name callback refused")

func (e *engine) answerHello(hello *tls.ClientHelloInfo) (*tls.Config, error) {
	e.offered = hello.CipherSuites
	if !e.yield(pause{phase: wantsAnswer, serverName: hello.ServerName}) || e.chosen == nil {
		return nil, errRefused
	}
	config := e.settings.config()
	config.Certificates, config.NextProtos = e.chosen.identities, nil
	for _, name := range e.chosen.applications { // with none in common, go on without one
		if slices.Contains(hello.SupportedProtos, name) {
			config.NextProtos = append(config.NextProtos, name)
		}
	}
	config.ClientAuth = [...]tls.ClientAuthType{tls.NoClientCert, tls.RequestClientCert, tls.RequireAnyClientCert}[e.settings.verifyMode]
	config.VerifyConnection = e.verifier(&e.chosen.trust)
	config.SessionTicketsDisabled = config.SessionTicketsDisabled || e.settings.tickets == 0
	config.WrapSession, config.UnwrapSession = e.chosen.ticketKeys.EncryptTicket, e.chosen.ticketKeys.DecryptTicket
	return config, nil
}

// start begins the handshake's goroutine, which takes the first turn.
func (e *engine) start() {
	if e.server {
		e.settings.accepts.Add(1)
		e.conn = tls.Server(wire{e}, &tls.Config{GetConfigForClient: e.answerHello})
	} else {
		e.settings.connects.Add(1)
		e.conn = tls.Client(wire{e}, e.clientConfig())
	}
	go func() {
		last := pause{phase: established, err: e.conn.Handshake()}
		select {
		case e.paused <- last:
		default:
		}
	}()
}

// fill receives some of the current record.
func (e *engine) fill(via transport) error {
	want := e.bodyLeft
	if want == 0 {
		want = recordHeaderSize - e.headerLength
	}
	e.incoming.Grow(want)
	space := e.incoming.AvailableBuffer()[:want]
	n, err := via.receive(space)
	if err == io.EOF && e.settings.options&optionIgnoreEOF != 0 && e.phase == established {
		e.peerClosed = true
		return nil
	} else if err == io.EOF {
		return errEOF
	}
	if e.incoming.Write(space[:n]); e.bodyLeft > 0 {
		e.bodyLeft -= n
	} else if e.headerLength += copy(e.header[e.headerLength:], space[:n]); e.headerLength == recordHeaderSize {
		e.headerLength, e.bodyLeft = 0, int(binary.BigEndian.Uint16(e.header[3:]))
	}
	return err
}

func (e *engine) flush(via transport) error {
	for e.outgoing.Len() > 0 {
		n, err := via.send(e.outgoing.Bytes())
		if e.outgoing.Next(n); err != nil {
			if err != errWantWrite {
				e.outgoing.Reset()
			}
			return err
		}
	}
	return nil
}

// fail ends the session, and sends the alert if the transport will take it.
func (e *engine) fail(via transport, err error) error {
	if e.err = err; err == io.EOF {
		e.err = errZeroReturn
	}
	_ = e.flush(via)
	return e.err
}

// helloError asks the caller of handshake to set chosen or refusal, and to call it again.
type helloError struct{ serverName string }

func (helloError) Error() string { return "a hello needs an answer" }

// handshake takes the handshake as far as it can go.
func (e *engine) handshake(via transport) error {
	for e.err == nil && e.phase != established {
		switch e.phase {
		case unstarted:
			e.start()
		case wantsInput:
			if err := e.flush(via); err != nil {
				return err
			}
			if err := e.fill(via); err != nil {
				return err
			}
			e.resumed <- struct{}{}
		case wantsAnswer:
			if e.chosen == nil && e.refusal == 0 {
				return errWantRead // another thread is answering
			}
			e.resumed <- struct{}{}
		}
		p := <-e.paused
		switch e.phase = p.phase; {
		case p.err == errRefused: // crypto/tls has no way to choose the alert, which is still unencrypted
			e.outgoing.Reset()
			e.outgoing.Write([]byte{21, 3, 3, 0, 2, 2, e.refusal})
			return e.fail(via, protocolFailure("SSL", "CALLBACK_FAILED"))
		case p.err != nil && string(e.header[:4]) == "GET ":
			return e.fail(via, protocolFailure("SSL", "HTTP_REQUEST"))
		case p.err != nil:
			return e.fail(via, p.err)
		case p.phase == wantsAnswer:
			return helloError{p.serverName}
		case p.phase == established:
			e.conclude()
			// A peer that has what it needs may be gone before the session tickets are sent.
			if err := e.flush(via); err == errWantWrite || !e.server {
				return err
			}
		}
	}
	return e.err
}

func (e *engine) conclude() {
	o := &outcome{ConnectionState: e.conn.ConnectionState(), verified: e.verified}
	if e.server {
		e.settings.accepted.Add(1)
		o.shared = slices.DeleteFunc(slices.Concat(suites13, e.settings.suites), func(s suite) bool { return !slices.Contains(e.offered, s.id) })
	} else {
		e.settings.connected.Add(1)
		if !o.DidResume {
			fresh := ticket{issued: time.Now()}
			fresh.state, _ = wire{e}.Get("")
			rand.Read(fresh.id[:])
			e.ticket.Store(&fresh)
		}
	}
	if o.DidResume {
		e.settings.hits.Add(1)
	}
	e.outcome.Store(o)
}

// decrypt returns once there is plain text, or the peer has closed the session.
func (e *engine) decrypt(via transport) error {
	if e.plainMemory == nil {
		e.plainMemory = make([]byte, maxPlaintext)
	}
	for len(e.plain) == 0 && !e.peerClosed {
		if e.err != nil {
			return e.err
		}
		if err := e.fill(via); err != nil {
			return err
		}
		n, err := e.conn.Read(e.plainMemory)
		switch e.plain = e.plainMemory[:n]; err {
		case nil, wouldBlock{}:
			_ = e.flush(via) // a reply to a key update; the next write reports any failure
		case io.EOF:
			e.peerClosed = true
		default:
			_ = e.fail(via, err) // reported after any text that came first
		}
	}
	return nil
}

// read fills some of p, and none of it at the end.
func (e *engine) read(via transport, p []byte) (int, error) {
	if e.phase != established {
		if err := e.handshake(via); err != nil {
			return 0, err
		}
	}
	if err := e.decrypt(via); err != nil {
		return 0, err
	}
	if len(e.plain) == 0 && e.closed {
		return 0, errZeroReturn
	}
	n := copy(p, e.plain)
	e.plain = e.plain[n:]
	return n, nil
}

// write returns how much of p it has encrypted. That has all been sent too, unless there is an error.
func (e *engine) write(via transport, p []byte) (done int, err error) {
	if err := e.handshake(via); err != nil {
		return 0, err
	}
	for err = e.flush(via); err == nil && done < len(p); err = e.flush(via) {
		n, err := e.conn.Write(p[done:min(len(p), done+4*maxPlaintext)])
		if done += n; err != nil {
			return done, err
		}
	}
	return done, err
}

// shutdown sends close_notify and waits for the peer's.
func (e *engine) shutdown(via transport) error {
	if e.outcome.Load() == nil {
		return protocolFailure("SSL", "SHUTDOWN_WHILE_IN_INIT")
	}
	if !e.closed {
		if e.closed = true; e.err == nil {
			e.err = e.conn.CloseWrite()
		}
	}
	if err := e.flush(via); err != nil {
		return err
	}
	if err := e.decrypt(via); err != nil || e.peerClosed {
		return err
	}
	return protocolFailure("SSL", "APPLICATION_DATA_AFTER_CLOSE_NOTIFY")
}
