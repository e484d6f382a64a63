package ssl

import (
	"bytes"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"
)

// trustStore holds the certificates and revocation lists that a context trusts.
type trustStore struct {
	mutex        sync.Mutex
	certificates []*x509.Certificate
	revocations  []*x509.RevocationList
	known        map[string]bool // by their DER
	// These are read when they are first needed: many contexts are never used.
	files, directories []string
	// The certificates as pools, or nil since the last change.
	all, selfIssued *x509.CertPool
}

// add adds one certificate or revocation list, and reports whether it could be parsed. The caller holds the lock.
func (s *trustStore) add(kind string, der []byte) bool {
	if s.known[string(der)] {
		return true
	}
	switch kind {
	case "CERTIFICATE", "X509 CERTIFICATE":
		c, err := x509.ParseCertificate(der)
		if err != nil {
			return false
		}
		s.certificates, s.all = append(s.certificates, c), nil
	case "X509 CRL":
		list, err := x509.ParseRevocationList(der)
		if err != nil {
			return false
		}
		s.revocations = append(s.revocations, list)
	default:
		return false
	}
	if s.known == nil {
		s.known = map[string]bool{}
	}
	s.known[string(der)] = true
	return true
}

// addPEM reports whether it found anything. Bundles hold old certificates that Go cannot parse, so
// those are left out rather than refused.
func (s *trustStore) addPEM(text []byte) (found bool) {
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		found = s.add(block.Type, block.Bytes) || found
	}
	return found
}

func (s *trustStore) readFiles() {
	for _, name := range s.files {
		if text, err := os.ReadFile(name); err == nil {
			s.addPEM(text)
		}
	}
	s.files = nil
}

// readDirectories reads the files that are named by a hash, which are the only ones OpenSSL would find.
func (s *trustStore) readDirectories() {
	for _, directory := range s.directories {
		entries, _ := os.ReadDir(directory)
		for _, entry := range entries {
			const hex = "[0-9a-f]"
			if hashed, _ := filepath.Match(hex+hex+hex+hex+hex+hex+hex+hex+".[r0-9]*", entry.Name()); hashed {
				s.files = append(s.files, filepath.Join(directory, entry.Name()))
			}
		}
	}
	s.directories = nil
	s.readFiles()
}

func isSelfIssued(c *x509.Certificate) bool { return bytes.Equal(c.RawSubject, c.RawIssuer) }

// untrusted is a failed verification, with OpenSSL's number and words for it.
type untrusted struct {
	code int
	text string
}

func (u *untrusted) Error() string { return u.text }

// verify returns a chain from the first of the presented certificates to a trusted one.
func (s *trustStore) verify(presented []*x509.Certificate, usage x509.ExtKeyUsage, flags uint64, level int) ([]*x509.Certificate, error) {
	s.mutex.Lock()
	s.readFiles()
	more := len(s.directories) > 0
	s.mutex.Unlock()
	chain, err := s.verifyLoaded(presented, usage, flags, level)
	if err != nil && more {
		s.mutex.Lock()
		s.readDirectories()
		s.mutex.Unlock()
		return s.verifyLoaded(presented, usage, flags, level)
	}
	return chain, err
}

func (s *trustStore) verifyLoaded(presented []*x509.Certificate, usage x509.ExtKeyUsage, flags uint64, level int) ([]*x509.Certificate, error) {
	s.mutex.Lock()
	if s.all == nil {
		s.all, s.selfIssued = x509.NewCertPool(), x509.NewCertPool()
		for _, c := range s.certificates {
			if s.all.AddCert(c); isSelfIssued(c) {
				s.selfIssued.AddCert(c)
			}
		}
	}
	options := x509.VerifyOptions{Roots: s.selfIssued, Intermediates: x509.NewCertPool(), KeyUsages: []x509.ExtKeyUsage{usage}}
	if flags&verifyPartialChain != 0 {
		options.Roots = s.all
	}
	certificates, revocations := s.certificates, s.revocations
	s.mutex.Unlock()
	for _, c := range slices.Concat(presented[1:], certificates) {
		if !isSelfIssued(c) {
			options.Intermediates.AddCert(c)
		}
	}
	chains, err := presented[0].Verify(options)
	if err != nil {
		return nil, explain(err, presented)
	}
	for _, chain := range chains {
		if err = checkChain(chain, revocations, flags, level); err == nil {
			return chain, nil
		}
	}
	return nil, err
}

func explain(err error, presented []*x509.Certificate) *untrusted {
	if invalid, ok := errors.AsType[x509.CertificateInvalidError](err); ok {
		switch invalid.Reason {
		case x509.Expired:
			if time.Now().Before(invalid.Cert.NotBefore) {
				return &untrusted{9, "certificate is not yet valid"}
			}
			return &untrusted{10, "certificate has expired"}
		case x509.IncompatibleUsage:
			return &untrusted{26, "unsuitable certificate purpose"}
		case x509.TooManyIntermediates:
			return &untrusted{25, "path length constraint exceeded"}
		case x509.NotAuthorizedToSign:
			return &untrusted{79, "invalid CA certificate"}
		case x509.CANotAuthorizedForThisName:
			return &untrusted{47, "permitted subtree violation"}
		}
	}
	if _, ok := errors.AsType[x509.UnknownAuthorityError](err); !ok {
		return &untrusted{1, err.Error()}
	}
	switch {
	case isSelfIssued(presented[0]):
		return &untrusted{18, "self-signed certificate"}
	case isSelfIssued(presented[len(presented)-1]):
		return &untrusted{19, "self-signed certificate in certificate chain"}
	}
	return &untrusted{20, "unable to get local issuer certificate"}
}

// leastRSABits is the smallest key that each security level allows.
var leastRSABits = [...]int{0, 1024, 2048, 3072, 7680, 15360}

// checkChain makes the checks that crypto/x509 leaves out.
func checkChain(chain []*x509.Certificate, revocations []*x509.RevocationList, flags uint64, level int) error {
	for i, c := range chain {
		if key, ok := c.PublicKey.(*rsa.PublicKey); ok && key.N.BitLen() < leastRSABits[level] {
			if i == 0 {
				return &untrusted{66, "EE certificate key too weak"}
			}
			return &untrusted{67, "CA certificate key too weak"}
		}
		if flags&verifyStrict != 0 && len(chain) > 1 && c.Version >= 3 {
			switch {
			case i < len(chain)-1 && len(c.AuthorityKeyId) == 0:
				return &untrusted{85, "Missing Authority Key Identifier"}
			case c.IsCA && len(c.SubjectKeyId) == 0:
				return &untrusted{86, "Missing Subject Key Identifier"}
			case c.IsCA && c.KeyUsage == 0:
				return &untrusted{92, "CA cert does not include key usage extension"}
			}
		}
		if flags&verifyLeafCRL != 0 && (i == 0 || flags&verifyEveryCRL != 0) {
			if err := checkRevocation(c, chain[min(i+1, len(chain)-1)], revocations); err != nil {
				return err
			}
		}
	}
	return nil
}

func checkRevocation(c, issuer *x509.Certificate, revocations []*x509.RevocationList) error {
	var verdict error = &untrusted{3, "unable to get certificate CRL"}
	now := time.Now()
	for _, list := range revocations {
		if !bytes.Equal(list.RawIssuer, c.RawIssuer) || list.CheckSignatureFrom(issuer) != nil {
			continue
		}
		for _, entry := range list.RevokedCertificateEntries {
			if entry.SerialNumber.Cmp(c.SerialNumber) == 0 {
				return &untrusted{23, "certificate revoked"}
			}
		}
		switch {
		case verdict == nil:
		case now.Before(list.ThisUpdate):
			verdict = &untrusted{11, "CRL is not yet valid"}
		case !list.NextUpdate.IsZero() && now.After(list.NextUpdate):
			verdict = &untrusted{12, "CRL has expired"}
		default:
			verdict = nil
		}
	}
	return verdict
}

// checkHost reports whether a verified chain is for the host.
func checkHost(chain []*x509.Certificate, host string, useCommonName bool) error {
	leaf := chain[0]
	// Name constraints were checked against the alternative names alone, so they rule out the common name.
	constrained := slices.ContainsFunc(chain, func(c *x509.Certificate) bool {
		return len(c.PermittedDNSDomains)+len(c.ExcludedDNSDomains) > 0
	})
	if useCommonName && len(leaf.DNSNames) == 0 && !constrained {
		leaf = &x509.Certificate{DNSNames: []string{leaf.Subject.CommonName}, IPAddresses: leaf.IPAddresses}
	}
	switch {
	case leaf.VerifyHostname(host) == nil:
		return nil
	case net.ParseIP(host) != nil:
		return &untrusted{64, fmt.Sprintf("IP address mismatch, certificate is not valid for '%s'.", host)}
	}
	return &untrusted{62, fmt.Sprintf("Hostname mismatch, certificate is not valid for '%s'.", host)}
}
