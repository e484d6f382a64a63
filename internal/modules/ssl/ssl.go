// Package ssl is the module _ssl, over crypto/tls. It keeps OpenSSL's names for options, ciphers and
// errors, since programs use them.
package ssl

import (
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"os"
	"runtime"
	"strings"
	"syscall"

	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/oscall"
)

//go:generate go run ../../gen/natives

type (
	// Value is any Python object.
	Value = object.Value
	// Thread is a Python thread.
	Thread = object.Thread
)

var (
	module = object.DefineModule("_ssl", "Transport Layer Security.")

	sslError          = errorClass("SSLError", "TLS failed.", object.OSError)
	zeroReturnError   = errorClass("SSLZeroReturnError", "The peer has closed the TLS session.", sslError)
	wantReadError     = errorClass("SSLWantReadError", "More must be received before the operation can finish.", sslError)
	wantWriteError    = errorClass("SSLWantWriteError", "More must be sent before the operation can finish.", sslError)
	syscallError      = errorClass("SSLSyscallError", "The transport failed.", sslError)
	eofError          = errorClass("SSLEOFError", "The transport ended in the middle of a TLS session.", sslError)
	verificationError = object.NewType(object.TypeSpec{Name: "ssl.SSLCertVerificationError", Doc: "A certificate is not trusted.",
		Base: sslError, Bases: []*object.Type{sslError, object.ValueError}, Flags: object.Subclassable, SharesLayout: true})
)

func errorClass(name, doc string, base *object.Type) *object.Type {
	return object.NewType(object.TypeSpec{Name: "ssl." + name, Doc: doc, Base: base, Flags: object.Subclassable, SharesLayout: true})
}

//taipan:slot sslError.Str
func errorText(t *Thread, e *object.Exception) (Value, error) {
	text := e.Field(object.FieldStrerror)
	if text.IsZero() || text.Str() == nil {
		text = e.Args.Load()
	}
	s, err := t.Str(text)
	return object.ValueOf(s), err
}

// The errno of an SSLError.
const (
	errorProtocol   = 1
	errorWantRead   = 2
	errorWantWrite  = 3
	errorZeroReturn = 6
	errorEOF        = 8
)

const (
	protocolTLS    = 2
	protocolTLS10  = 3
	protocolTLS12  = 5
	protocolClient = 16
	protocolServer = 17

	certNone     = 0
	certOptional = 1
	certRequired = 2

	verifyLeafCRL      = 4
	verifyEveryCRL     = 8
	verifyStrict       = 32
	verifyTrustedFirst = 0x8000
	verifyPartialChain = 0x80000

	optionAll              = 0x80000050
	optionIgnoreEOF        = 0x80
	optionNoTicket         = 0x4000
	optionNoCompression    = 0x20000
	optionMiddlebox        = 0x100000
	optionServerPreference = 0x400000
	optionNoSSL3           = 0x2000000
	optionNoTLS10          = 0x4000000
	optionNoTLS12          = 0x8000000
	optionNoTLS11          = 0x10000000
	optionNoTLS13          = 0x20000000

	hostNoPartialWildcards = 4
	hostNeverCheckSubject  = 32

	lowestVersion  = -2
	highestVersion = -1
	versionSSL3    = 0x300

	encodingPEM = 1
	encodingDER = 2
)

// alerts are the names of TLS alerts. The first is Python's, and the second ends OpenSSL's reason.
var alerts = [...]struct {
	number       uint8
	name, reason string
}{
	{0, "CLOSE_NOTIFY", ""}, {10, "UNEXPECTED_MESSAGE", "SSLV3_ALERT_"}, {20, "BAD_RECORD_MAC", "SSLV3_ALERT_"},
	{22, "RECORD_OVERFLOW", "TLSV1_ALERT_"}, {30, "DECOMPRESSION_FAILURE", "SSLV3_ALERT_"}, {40, "HANDSHAKE_FAILURE", "SSLV3_ALERT_"},
	{42, "BAD_CERTIFICATE", "SSLV3_ALERT_"}, {43, "UNSUPPORTED_CERTIFICATE", "SSLV3_ALERT_"}, {44, "CERTIFICATE_REVOKED", "SSLV3_ALERT_"},
	{45, "CERTIFICATE_EXPIRED", "SSLV3_ALERT_"}, {46, "CERTIFICATE_UNKNOWN", "SSLV3_ALERT_"}, {47, "ILLEGAL_PARAMETER", "SSLV3_ALERT_"},
	{48, "UNKNOWN_CA", "TLSV1_ALERT_"}, {49, "ACCESS_DENIED", "TLSV1_ALERT_"}, {50, "DECODE_ERROR", "TLSV1_ALERT_"},
	{51, "DECRYPT_ERROR", "TLSV1_ALERT_"}, {70, "PROTOCOL_VERSION", "TLSV1_ALERT_"}, {71, "INSUFFICIENT_SECURITY", "TLSV1_ALERT_"},
	{80, "INTERNAL_ERROR", "TLSV1_ALERT_"}, {90, "USER_CANCELLED", "TLSV1_ALERT_"}, {100, "NO_RENEGOTIATION", "TLSV1_ALERT_"},
	{110, "UNSUPPORTED_EXTENSION", "TLSV1_"}, {111, "CERTIFICATE_UNOBTAINABLE", "TLSV1_"}, {112, "UNRECOGNIZED_NAME", "TLSV1_"},
	{113, "BAD_CERTIFICATE_STATUS_RESPONSE", "TLSV1_"}, {114, "BAD_CERTIFICATE_HASH_VALUE", "TLSV1_"},
	{115, "UNKNOWN_PSK_IDENTITY", "TLSV1_ALERT_"}, {116, "CERTIFICATE_REQUIRED", "TLSV13_ALERT_"},
}

//taipan:exec module
func fill(t *Thread, m *object.Module) error {
	for _, typ := range []*object.Type{contextType, socketType, bioType, sessionType, certificateType,
		sslError, zeroReturnError, wantReadError, wantWriteError, syscallError, eofError, verificationError} {
		m.AddType(t, typ)
	}
	for _, c := range []struct {
		name  string
		value int
	}{
		{"SSL_ERROR_SSL", errorProtocol}, {"SSL_ERROR_WANT_READ", errorWantRead}, {"SSL_ERROR_WANT_WRITE", errorWantWrite},
		{"SSL_ERROR_WANT_X509_LOOKUP", 4}, {"SSL_ERROR_SYSCALL", 5}, {"SSL_ERROR_ZERO_RETURN", errorZeroReturn},
		{"SSL_ERROR_WANT_CONNECT", 7}, {"SSL_ERROR_EOF", errorEOF}, {"SSL_ERROR_INVALID_ERROR_CODE", 10},
		{"CERT_NONE", certNone}, {"CERT_OPTIONAL", certOptional}, {"CERT_REQUIRED", certRequired},
		{"VERIFY_DEFAULT", 0}, {"VERIFY_CRL_CHECK_LEAF", verifyLeafCRL}, {"VERIFY_CRL_CHECK_CHAIN", verifyLeafCRL | verifyEveryCRL},
		{"VERIFY_X509_STRICT", verifyStrict}, {"VERIFY_ALLOW_PROXY_CERTS", 64}, {"VERIFY_X509_TRUSTED_FIRST", verifyTrustedFirst},
		{"VERIFY_X509_PARTIAL_CHAIN", verifyPartialChain},
		{"PROTOCOL_SSLv23", protocolTLS}, {"PROTOCOL_TLS", protocolTLS}, {"PROTOCOL_TLS_CLIENT", protocolClient}, {"PROTOCOL_TLS_SERVER", protocolServer},
		{"PROTOCOL_TLSv1", protocolTLS10}, {"PROTOCOL_TLSv1_1", protocolTLS10 + 1}, {"PROTOCOL_TLSv1_2", protocolTLS12},
		{"OP_ALL", optionAll}, {"OP_NO_SSLv2", 0}, {"OP_NO_SSLv3", optionNoSSL3}, {"OP_NO_TLSv1", optionNoTLS10}, {"OP_NO_TLSv1_1", optionNoTLS11},
		{"OP_NO_TLSv1_2", optionNoTLS12}, {"OP_NO_TLSv1_3", optionNoTLS13}, {"OP_CIPHER_SERVER_PREFERENCE", optionServerPreference},
		{"OP_SINGLE_DH_USE", 0}, {"OP_SINGLE_ECDH_USE", 0}, {"OP_NO_TICKET", optionNoTicket}, {"OP_LEGACY_SERVER_CONNECT", 4},
		{"OP_NO_COMPRESSION", optionNoCompression}, {"OP_ENABLE_MIDDLEBOX_COMPAT", optionMiddlebox}, {"OP_NO_RENEGOTIATION", 0x40000000},
		{"OP_IGNORE_UNEXPECTED_EOF", optionIgnoreEOF},
		{"HOSTFLAG_NO_PARTIAL_WILDCARDS", hostNoPartialWildcards}, {"HOSTFLAG_NEVER_CHECK_SUBJECT", hostNeverCheckSubject},
		{"ENCODING_PEM", encodingPEM}, {"ENCODING_DER", encodingDER},
		{"PROTO_MINIMUM_SUPPORTED", lowestVersion}, {"PROTO_MAXIMUM_SUPPORTED", highestVersion}, {"PROTO_SSLv3", versionSSL3},
		{"PROTO_TLSv1", tls.VersionTLS10}, {"PROTO_TLSv1_1", tls.VersionTLS11}, {"PROTO_TLSv1_2", tls.VersionTLS12}, {"PROTO_TLSv1_3", tls.VersionTLS13},
		{"OPENSSL_VERSION_NUMBER", 0x30000000},
	} {
		m.Add(t, c.name, object.NewInt(c.value))
	}
	for _, alert := range alerts[:len(alerts)-1] { // Python has no name for the last
		m.Add(t, "ALERT_DESCRIPTION_"+alert.name, object.NewInt(int(alert.number)))
	}
	for name := range strings.FieldsSeq("SNI TLS_UNIQUE ECDH ALPN TLSv1 TLSv1_1 TLSv1_2 TLSv1_3") {
		m.Add(t, "HAS_"+name, object.True)
	}
	for name := range strings.FieldsSeq("NPN SSLv2 SSLv3 PSK PHA") {
		m.Add(t, "HAS_"+name, object.False)
	}
	// Programs test this version to learn which interface they have.
	zero := object.NewInt(0)
	version := object.NewTuple(object.NewInt(3), zero, zero, zero, zero).Value()
	m.Add(t, "OPENSSL_VERSION", object.NewStr("OpenSSL 3.0.0 compatible (crypto/tls, "+runtime.Version()+")"))
	m.Add(t, "OPENSSL_VERSION_INFO", version)
	m.Add(t, "_OPENSSL_API_VERSION", version)
	m.Add(t, "_DEFAULT_CIPHERS", object.NewASCII(defaultCiphers))
	return nil
}

// failure is a Go error that becomes an SSLError. Its library and reason are OpenSSL's, or empty.
type failure struct {
	class                 *object.Type
	number                int
	library, reason, text string
}

func (f *failure) Error() string { return f.text }

func protocolFailure(library, reason string) *failure {
	return &failure{sslError, errorProtocol, library, reason, strings.ToLower(strings.ReplaceAll(reason, "_", " "))}
}

func plainFailure(text string) *failure { return &failure{class: sslError, text: text} }

var (
	errWantRead   = &failure{class: wantReadError, number: errorWantRead, text: "The operation did not complete (read)"}
	errWantWrite  = &failure{class: wantWriteError, number: errorWantWrite, text: "The operation did not complete (write)"}
	errZeroReturn = &failure{class: zeroReturnError, number: errorZeroReturn, text: "TLS/SSL connection has been closed (EOF)"}
	errEOF        = &failure{eofError, errorEOF, "SSL", "UNEXPECTED_EOF_WHILE_READING", "EOF occurred in violation of protocol"}
	errPEM        = &failure{class: sslError, number: errorProtocol, library: "SSL", text: "PEM lib"}
)

// reasons pairs what crypto/tls says with what OpenSSL would.
var reasons = [...][2]string{
	{"no cipher suite supported", "NO_SHARED_CIPHER"}, {"no certificates configured", "NO_SHARED_CIPHER"},
	{"no key exchanges supported", "NO_SUITABLE_KEY_SHARE"},
	{"unsupported versions", "UNSUPPORTED_PROTOCOL"}, {"unsupported protocol version", "UNSUPPORTED_PROTOCOL"},
	{"no supported versions", "NO_PROTOCOLS_AVAILABLE"},
	{"didn't provide a certificate", "PEER_DID_NOT_RETURN_A_CERTIFICATE"},
	{"bad record MAC", "DECRYPTION_FAILED_OR_BAD_RECORD_MAC"}, {"unexpected message", "UNEXPECTED_MESSAGE"},
	{"protocol is shutdown", "PROTOCOL_IS_SHUTDOWN"},
}

// translate returns the failure for an error of crypto/tls.
func translate(err error) *failure {
	if f, ok := errors.AsType[*failure](err); ok {
		return f
	}
	if _, ok := errors.AsType[tls.RecordHeaderError](err); ok {
		return protocolFailure("SSL", "WRONG_VERSION_NUMBER")
	}
	if remote, ok := errors.AsType[*net.OpError](err); ok && remote.Op == "remote error" {
		for _, alert := range alerts {
			if tls.AlertError(alert.number).Error() == remote.Err.Error() {
				return protocolFailure("SSL", alert.reason+alert.name)
			}
		}
	}
	for _, pair := range reasons {
		if strings.Contains(err.Error(), pair[0]) {
			return protocolFailure("SSL", pair[1])
		}
	}
	return &failure{class: sslError, number: errorProtocol, library: "SSL", text: err.Error()}
}

// raise turns any error of this package into an exception.
func raise(t *Thread, err error) error {
	if err == nil || isSystemError(err) {
		return t.RaiseOS(err)
	}
	var f *failure
	distrust, _ := errors.AsType[*untrusted](err)
	if distrust != nil {
		f = &failure{verificationError, errorProtocol, "SSL", "CERTIFICATE_VERIFY_FAILED", "certificate verify failed: " + distrust.text}
	} else {
		f = translate(err)
	}
	text := f.text
	if f.reason != "" {
		text = fmt.Sprintf("[%s: %s] %s", f.library, f.reason, text)
	} else if f.library != "" {
		text = fmt.Sprintf("[%s] %s", f.library, text)
	}
	e, err := t.NewException(f.class, object.NewInt(f.number), oscall.Decode(text))
	if err != nil {
		return err
	}
	attributes := t.InstanceDict(e.Value())
	attributes.SetName(t, "reason", textOrNone(f.reason))
	attributes.SetName(t, "library", textOrNone(f.library))
	if distrust != nil {
		attributes.SetName(t, "verify_message", oscall.Decode(distrust.text))
		attributes.SetName(t, "verify_code", object.NewInt(distrust.code))
	}
	return t.Throw(e)
}

// isSystemError reports whether err is an exception already, or comes from the kernel.
func isSystemError(err error) bool {
	switch err.(type) {
	case *object.Exception, *os.PathError, syscall.Errno:
		return true
	}
	return false
}

func textOrNone(text string) Value {
	if text == "" {
		return object.None
	}
	return oscall.Decode(text)
}

// Return n cryptographically strong random bytes.
//
//taipan:def module.RAND_bytes(n, /)
func randomBytes(t *Thread, n int32) (Value, error) {
	if n < 0 {
		return Value{}, t.Raise(object.ValueError, "num must be positive")
	}
	if err := t.CheckSize(int(n), 1); err != nil {
		return Value{}, err
	}
	v, data := object.AllocBytes(int(n))
	rand.Read(data)
	return v, nil
}

// Do nothing: random bytes come from the kernel, which needs no seed.
//
//taipan:def module.RAND_add(string, entropy, /)
func addEntropy(_ Value, _ float64) {}

// Return True: the kernel's generator is always seeded.
//
//taipan:def module.RAND_status()
func randomStatus() bool { return true }

// firstPresent returns the first of the paths that exists, or else the first.
func firstPresent(paths ...string) string {
	for _, path := range paths {
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}
	return paths[0]
}

func systemBundle() string {
	return firstPresent("/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem")
}

func systemDirectory() string { return firstPresent("/etc/ssl/certs", "/etc/pki/tls/certs") }

// Return the variables and the paths that locate the system's trusted certificates.
//
//taipan:def module.get_default_verify_paths()
func defaultVerifyPaths() *object.Tuple {
	return object.NewTuple(object.NewASCII("SSL_CERT_FILE"), object.NewStr(systemBundle()), object.NewASCII("SSL_CERT_DIR"), object.NewStr(systemDirectory()))
}
