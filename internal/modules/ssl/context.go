package ssl

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"encoding/asn1"
	"encoding/pem"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/taipan-py/taipan/internal/builtins"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/oscall"
)

var contextType = object.NewType(object.TypeSpec{Name: "_ssl._SSLContext", Flags: object.Subclassable})

type context struct {
	object.Header
	mutex                   sync.Mutex // orders changes of settings
	settings                object.Shared[settings]
	sniCallback, keyLogName Value
}

// settings is never changed once it is published. A handshake's goroutine holds it, so it has no Python objects.
type settings struct {
	*common
	protocol, verifyMode, level, tickets int
	minimum, maximum                     int // versions, or zero for no bound
	options, verifyFlags, hostFlags      uint64
	checkHostname, postHandshakeAuth     bool
	suites                               []suite
	curves                               []tls.CurveID
	applications                         []string
	identities                           []tls.Certificate
	keyLog                               *os.File
}

// common is what every connection of a context shares.
type common struct {
	trust                                        trustStore
	ticketKeys                                   tls.Config
	connects, connected, accepts, accepted, hits atomic.Int64
}

//taipan:new contextType(protocol, /)
func newContext(t *Thread, cls *object.Type, protocol int32) (*context, error) {
	s := &settings{
		common: new(common), protocol: int(protocol), level: 2, tickets: 2, minimum: tls.VersionTLS12, suites: suites12[:defaultSuites],
		options:     optionAll | optionNoSSL3 | optionNoCompression | optionServerPreference | optionMiddlebox,
		verifyFlags: verifyTrustedFirst, hostFlags: hostNoPartialWildcards,
	}
	var deprecated string
	switch {
	case protocol == protocolClient:
		s.checkHostname, s.verifyMode = true, certRequired
	case protocol == protocolServer:
	case protocol == protocolTLS:
		deprecated = "TLS"
	case protocol >= protocolTLS10 && protocol <= protocolTLS12:
		deprecated, s.minimum = [...]string{"TLSv1", "TLSv1_1", "TLSv1_2"}[protocol-protocolTLS10], 0
	default:
		return nil, t.Raise(object.ValueError, "invalid or unsupported protocol version %d", protocol)
	}
	if deprecated != "" {
		if err := t.Warn(object.DeprecationWarning, 2, "ssl.PROTOCOL_%s is deprecated", deprecated); err != nil {
			return nil, err
		}
	}
	c := object.New[context](t, cls)
	c.settings.Store(s)
	return c, nil
}

// change publishes an edited copy of the settings.
func (c *context) change(edit func(s *settings)) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	s := *c.settings.Load()
	edit(&s)
	c.settings.Store(&s)
}

func (s *settings) hasOneVersion() bool {
	return s.protocol >= protocolTLS10 && s.protocol <= protocolTLS12
}

// versions returns the range of versions to offer, which is empty if lowest is the greater.
func (s *settings) versions() (lowest, highest uint16) {
	lowest, highest = uint16(max(s.minimum, tls.VersionTLS10)), uint16(cmp.Or(s.maximum, tls.VersionTLS13))
	if s.hasOneVersion() {
		lowest = uint16(tls.VersionTLS10 + s.protocol - protocolTLS10)
		highest = lowest
	}
	disabled := func(version uint16) bool {
		return s.options&[...]uint64{optionNoTLS10, optionNoTLS11, optionNoTLS12, optionNoTLS13}[version-tls.VersionTLS10] != 0
	}
	for lowest <= highest && disabled(lowest) {
		lowest++
	}
	for version := lowest; version <= highest; version++ {
		if disabled(version) {
			highest = version - 1
		}
	}
	return lowest, highest
}

// config returns what clients and servers have in common. It leaves verification to the caller.
func (s *settings) config() *tls.Config {
	config := &tls.Config{
		Certificates: s.identities, NextProtos: s.applications, CurvePreferences: s.curves, DynamicRecordSizingDisabled: true,
		SessionTicketsDisabled: s.options&optionNoTicket != 0,
	}
	config.MinVersion, config.MaxVersion = s.versions()
	for _, suite := range s.suites {
		config.CipherSuites = append(config.CipherSuites, suite.id)
	}
	if s.keyLog != nil {
		config.KeyLogWriter = s.keyLog
	}
	return config
}

// Choose the cipher suites for TLS 1.2 and earlier, by an OpenSSL cipher list.
//
//taipan:def contextType.set_ciphers(cipherlist, /)
func (c *context) setCiphers(t *Thread, list string) error {
	chosen, level := parseCiphers(list)
	if len(chosen) == 0 {
		return t.Raise(sslError, "No cipher can be selected.")
	}
	c.change(func(s *settings) {
		if s.suites = chosen; level >= 0 {
			s.level = level
		}
	})
	return nil
}

// Return a dict for each cipher suite that is enabled.
//
//taipan:def contextType.get_ciphers()
func (c *context) getCiphers(t *Thread) *object.List {
	list := object.NewList(t)
	for _, suite := range slices.Concat(suites13, c.settings.Load().suites) {
		list.Append(t, suite.describe(t))
	}
	return list
}

// Set the application protocols to offer, each after a byte that gives its length.
//
//taipan:def contextType._set_alpn_protocols(protos, /)
func (c *context) setApplications(t *Thread, packed []byte) error {
	var names []string
	for rest := string(packed); rest != ""; {
		end := 1 + int(rest[0])
		if end == 1 || end > len(rest) {
			return t.Raise(object.ValueError, "malformed list of protocols")
		}
		names, rest = append(names, rest[1:end]), rest[end:]
	}
	c.change(func(s *settings) { s.applications = names })
	return nil
}

// Choose the one curve for key exchange.
//
//taipan:def contextType.set_ecdh_curve(name, /)
func (c *context) setCurve(t *Thread, name oscall.Name) error {
	curve, ok := map[oscall.Name]tls.CurveID{"prime256v1": tls.CurveP256, "secp384r1": tls.CurveP384, "secp521r1": tls.CurveP521, "X25519": tls.X25519}[name]
	if !ok {
		return t.Raise(object.ValueError, "unknown elliptic curve name %s", t.ReprText(oscall.Decode(string(name))))
	}
	c.change(func(s *settings) { s.curves = []tls.CurveID{curve} })
	return nil
}

// Check a file of Diffie-Hellman parameters. They have no use, as key exchange is by elliptic curves.
//
//taipan:def contextType.load_dh_params(path, /)
func (*context) loadDHParameters(t *Thread, path oscall.Name) error {
	text, err := readFile(t, string(path))
	if err == nil && !bytes.Contains(text, []byte("DH PARAMETERS-----")) {
		return raise(t, protocolFailure("PEM", "NO_START_LINE"))
	}
	return err
}

func toPath(t *Thread, parameter string, v Value) (string, error) {
	name, err := oscall.ToName(t, v)
	if object.IsError(err, object.TypeError) {
		err = t.Raise(object.TypeError, "%s should be a valid filesystem path", parameter)
	}
	return name, err
}

func readPath(t *Thread, parameter string, v Value) ([]byte, error) {
	name, err := toPath(t, parameter, v)
	if err != nil {
		return nil, err
	}
	return readFile(t, name)
}

func toPassword(t *Thread, v Value, complaint string) (password []byte, err error) {
	switch {
	case v.Str() != nil:
		if v, err = builtins.EncodeUTF8(t, v.Str(), "strict"); err != nil {
			return nil, err
		}
	case v.Bytes() == nil && !v.IsInstance(builtins.ByteArrayType):
		return nil, t.Raise(object.TypeError, "%s", complaint)
	}
	return t.ReadBytes(v)
}

// askPassword returns the password that load_cert_chain was given, or gets one.
func askPassword(t *Thread, given Value) (_ []byte, err error) {
	if given.IsNone() {
		prompt, err := t.ImportFrom("getpass", "getpass")
		if err != nil {
			return nil, err
		}
		given, err = t.Call(prompt, object.NewASCII("Enter PEM pass phrase:"))
		if err != nil {
			return nil, err
		}
	} else if given.IsCallable() {
		if given, err = t.Call(given); err != nil {
			return nil, err
		}
	}
	password, err := toPassword(t, given, "password callback must return a string")
	if len(password) > 1024 {
		return nil, t.Raise(object.ValueError, "password cannot be longer than 1024 bytes")
	}
	return password, err
}

// Load a certificate chain and its private key from PEM files.
//
//taipan:def contextType.load_cert_chain(certfile, keyfile=None, password=None)
func (c *context) loadIdentity(t *Thread, chainFile, keyFile, password Value) error {
	if !password.IsNone() && !password.IsCallable() {
		if _, err := toPassword(t, password, "password should be a string or callable"); err != nil {
			return err
		}
	}
	chain, err := readPath(t, "certfile", chainFile)
	keyText := chain
	if err == nil && !keyFile.IsNone() {
		keyText, err = readPath(t, "keyfile", keyFile)
	}
	if err != nil {
		return err
	}
	key := findKey(keyText)
	if key == nil {
		return raise(t, errPEM)
	}
	var secret []byte
	if isEncrypted(key) {
		if secret, err = askPassword(t, password); err != nil {
			return err
		}
	}
	var identity tls.Certificate
	t.Blocking(func() {
		if isEncrypted(key) {
			key = &pem.Block{Type: "PRIVATE KEY", Bytes: decryptKey(key, secret)}
		}
		identity, err = tls.X509KeyPair(chain, pem.EncodeToMemory(key))
	})
	if err != nil && strings.Contains(err.Error(), "does not match") {
		return raise(t, protocolFailure("X509", "KEY_VALUES_MISMATCH"))
	} else if err != nil {
		return raise(t, errPEM)
	}
	c.change(func(s *settings) { // a context has one identity for each kind of key
		others := slices.DeleteFunc(slices.Clone(s.identities), func(old tls.Certificate) bool {
			return old.Leaf.PublicKeyAlgorithm == identity.Leaf.PublicKeyAlgorithm
		})
		s.identities = append([]tls.Certificate{identity}, others...)
	})
	return nil
}

// withTrust runs work, which must not touch Python objects, with the trust store locked.
func (c *context) withTrust(t *Thread, work func(store *trustStore)) {
	store := &c.settings.Load().trust
	t.Blocking(func() {
		store.mutex.Lock()
		defer store.mutex.Unlock()
		work(store)
	})
}

func (c *context) trustData(t *Thread, v Value) (err error) {
	var data []byte
	const complaint = "cadata should be an ASCII string or a bytes-like object"
	if text := v.Str(); text != nil && text.IsASCII() {
		data = []byte(text.String())
	} else if data, err = t.ReadBytes(v); err != nil {
		return t.Raise(object.TypeError, complaint)
	}
	if len(data) == 0 {
		return t.Raise(object.ValueError, "Empty certificate data")
	}
	data, isPEM := bytes.Clone(data), v.Str() != nil
	c.withTrust(t, func(store *trustStore) {
		if isPEM {
			if !store.addPEM(data) {
				err = plainFailure("no start line: cadata does not contain a certificate")
			}
			return
		}
		for len(data) > 0 && err == nil {
			var item asn1.RawValue
			if data, err = asn1.Unmarshal(data, &item); err != nil || !store.add("CERTIFICATE", item.FullBytes) {
				err = plainFailure("not enough data: cadata does not contain a certificate")
			}
		}
	})
	return raise(t, err)
}

// Trust the certificates in a PEM file, a directory of them, or data.
//
//taipan:def contextType.load_verify_locations(cafile=None, capath=None, cadata=None)
func (c *context) loadTrust(t *Thread, file, directory, data Value) error {
	if file.IsNone() && directory.IsNone() && data.IsNone() {
		return t.Raise(object.TypeError, "cafile, capath and cadata cannot be all omitted")
	}
	if !data.IsNone() {
		if err := c.trustData(t, data); err != nil {
			return err
		}
	}
	if !file.IsNone() {
		text, err := readPath(t, "cafile", file)
		if err != nil {
			return err
		}
		var found bool
		if c.withTrust(t, func(store *trustStore) { found = store.addPEM(text) }); !found && bytes.Contains(text, []byte("-----BEGIN ")) {
			return raise(t, &failure{class: sslError, number: errorProtocol, library: "X509", text: "PEM lib"})
		} else if !found {
			return raise(t, protocolFailure("X509", "NO_CERTIFICATE_OR_CRL_FOUND"))
		}
	}
	if !directory.IsNone() {
		name, err := toPath(t, "capath", directory)
		if err != nil {
			return err
		}
		c.withTrust(t, func(store *trustStore) { store.directories = append(store.directories, name) })
	}
	return nil
}

// Trust the system's certificates, or those that SSL_CERT_FILE and SSL_CERT_DIR name.
//
//taipan:def contextType.set_default_verify_paths()
func (c *context) trustSystem(t *Thread) {
	oscall.FlushWriters(t)
	c.withTrust(t, func(store *trustStore) {
		if file, set := os.LookupEnv("SSL_CERT_FILE"); set {
			store.files = append(store.files, file)
			store.readFiles() // it may be temporary
		} else {
			store.files = append(store.files, systemBundle())
		}
		directories, set := os.LookupEnv("SSL_CERT_DIR")
		if !set {
			directories = systemDirectory()
		}
		store.directories = append(store.directories, filepath.SplitList(directories)...)
	})
}

// trusted returns the store's certificates, those of them that are authorities, and how many revocation lists it has.
func (c *context) trusted(t *Thread) (all, authorities []*x509.Certificate, revocations int) {
	c.withTrust(t, func(store *trustStore) {
		store.readFiles()
		all, revocations = store.certificates, len(store.revocations)
	})
	return all, slices.DeleteFunc(slices.Clone(all), func(c *x509.Certificate) bool { return !c.IsCA && (c.Version > 1 || !isSelfIssued(c)) }), revocations
}

// Count the certificates and revocation lists that are loaded.
//
//taipan:def contextType.cert_store_stats()
func (c *context) storeStatistics(t *Thread) *object.Dict {
	all, authorities, revocations := c.trusted(t)
	d := object.NewDict(t)
	d.SetName(t, "x509", object.NewInt(len(all)))
	d.SetName(t, "crl", object.NewInt(revocations))
	d.SetName(t, "x509_ca", object.NewInt(len(authorities)))
	return d
}

// Return the loaded certificates of authorities, as dicts or as DER.
//
//taipan:def contextType.get_ca_certs(binary_form=False)
func (c *context) authorities(t *Thread, binary bool) *object.List {
	_, authorities, _ := c.trusted(t)
	list := object.NewList(t)
	for _, authority := range authorities {
		if binary {
			list.Append(t, object.NewBytes(authority.Raw))
		} else {
			list.Append(t, describeCertificate(t, authority))
		}
	}
	return list
}

// Count handshakes. Sessions resume by tickets alone, so the figures for a session cache are zero.
//
//taipan:def contextType.session_stats()
func (c *context) sessionStatistics(t *Thread) *object.Dict {
	s, d := c.settings.Load(), object.NewDict(t)
	counts := [...]int64{0, s.connects.Load(), s.connected.Load(), 0, s.accepts.Load(), s.accepted.Load(), 0, s.hits.Load(), 0, 0, 0}
	for i, name := range strings.Fields("number connect connect_good connect_renegotiate accept accept_good accept_renegotiate hits misses timeouts cache_full") {
		d.SetName(t, name, object.NewInt64(counts[i]))
	}
	return d
}

// Raise NotImplementedError: pre-shared keys are not supported.
//
//taipan:def contextType.set_psk_client_callback(callback)
//taipan:def contextType.set_psk_server_callback(callback, identity_hint=None)
func (*context) setPreSharedKey(t *Thread, _ object.Args) error {
	return t.Raise(object.NotImplementedError, "TLS-PSK is not supported")
}
