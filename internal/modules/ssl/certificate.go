package ssl

import (
	"bytes"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"encoding/binary"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"strings"

	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/oscall"
)

var certificateType = object.NewType(object.TypeSpec{Name: "_ssl.Certificate", Doc: "An X.509 certificate."})

type certificate struct {
	object.Header
	parsed *x509.Certificate
}

func certificateList(t *Thread, chain []*x509.Certificate) *object.List {
	if chain == nil {
		return nil
	}
	list := object.NewList(t)
	for _, parsed := range chain {
		c := object.New[certificate](t, certificateType)
		c.parsed = parsed
		list.Append(t, c.Value())
	}
	return list
}

// Return the certificate as PEM text or DER bytes.
//
//taipan:def certificateType.public_bytes(format=1)
func (c *certificate) publicBytes(t *Thread, format int32) (Value, error) {
	switch format {
	case encodingPEM:
		return object.NewStrFromBytes(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: c.parsed.Raw})), nil
	case encodingDER:
		return object.NewBytes(c.parsed.Raw), nil
	}
	return Value{}, t.Raise(object.ValueError, "Unsupported format")
}

// Return a dict of the certificate's fields.
//
//taipan:def certificateType.get_info()
func (c *certificate) info(t *Thread) Value { return describeCertificate(t, c.parsed) }

//taipan:slot certificateType.Repr
func (c *certificate) repr(t *Thread) Value {
	return object.NewStr("<_ssl.Certificate " + t.ReprText(oscall.Decode(c.parsed.Subject.String())) + ">")
}

//taipan:slot certificateType.Hash
func (c *certificate) hash() int64 { return int64(object.HashText(string(c.parsed.RawSubject))) }

//taipan:slot certificateType.Compare
func (c *certificate) compare(v Value, op bytecode.CompareOp) Value {
	other := object.As[certificate](v, certificateType)
	return equality(op, other != nil, other != nil && bytes.Equal(c.parsed.Raw, other.parsed.Raw))
}

func equality(op bytecode.CompareOp, comparable, equal bool) Value {
	if !comparable || op != bytecode.Eq && op != bytecode.Ne {
		return object.NotImplemented
	}
	return object.NewBool(equal == (op == bytecode.Eq))
}

// Return a dict of the fields of the certificate in a PEM file.
//
//taipan:def module._test_decode_cert(path, /)
func decodeCertificateFile(t *Thread, path oscall.Name) (Value, error) {
	text, err := readFile(t, string(path))
	if err != nil {
		return Value{}, t.Raise(sslError, "Can't open file")
	}
	var store trustStore
	if store.addPEM(text); len(store.certificates) == 0 {
		return Value{}, t.Raise(sslError, "Error decoding PEM-encoded file")
	}
	return describeCertificate(t, store.certificates[0]), nil
}

func readFile(t *Thread, name string) (text []byte, err error) {
	oscall.FlushWriters(t)
	t.Blocking(func() { text, err = os.ReadFile(name) })
	return text, t.RaiseOS(err)
}

// describeCertificate returns what SSLSocket.getpeercert does.
func describeCertificate(t *Thread, c *x509.Certificate) Value {
	const timeFormat = "Jan _2 15:04:05 2006 GMT"
	d := object.NewDict(t)
	d.SetName(t, "subject", describeName(c.RawSubject))
	d.SetName(t, "issuer", describeName(c.RawIssuer))
	d.SetName(t, "version", object.NewInt(c.Version))
	d.SetName(t, "serialNumber", object.NewASCII(fmt.Sprintf("%02X", c.SerialNumber.Bytes())))
	d.SetName(t, "notBefore", object.NewASCII(c.NotBefore.UTC().Format(timeFormat)))
	d.SetName(t, "notAfter", object.NewASCII(c.NotAfter.UTC().Format(timeFormat)))
	for _, extension := range c.Extensions {
		if extension.Id.String() == "2.5.29.17" {
			d.SetName(t, "subjectAltName", describeAlternativeNames(extension.Value))
		}
	}
	for i, locations := range [][]string{c.OCSPServer, c.IssuingCertificateURL, c.CRLDistributionPoints} {
		if len(locations) > 0 {
			d.SetName(t, [...]string{"OCSP", "caIssuers", "crlDistributionPoints"}[i], oscall.DecodeAll(t, locations).Snapshot(t).Value())
		}
	}
	return d.Value()
}

func describeName(der []byte) Value {
	var name pkix.RDNSequence
	if _, err := asn1.Unmarshal(der, &name); err != nil {
		return object.EmptyTuple.Value()
	}
	var sets []Value
	for _, set := range name {
		var pairs []Value
		for _, attribute := range set {
			label := attribute.Type.String()
			if id := findIdentifier(func(id *identifier) bool { return id.dotted == label }); id != nil {
				label = id.long
			}
			pairs = append(pairs, object.NewPair(object.NewASCII(label), oscall.Decode(fmt.Sprint(attribute.Value))))
		}
		sets = append(sets, object.NewTuple(pairs...).Value())
	}
	return object.NewTuple(sets...).Value()
}

// describeAlternativeNames keeps the names in their order, which x509.Certificate does not.
func describeAlternativeNames(der []byte) Value {
	var names []asn1.RawValue
	if _, err := asn1.Unmarshal(der, &names); err != nil {
		return object.EmptyTuple.Value()
	}
	kinds := [...]string{"othername", "email", "DNS", "X400Name", "DirName", "EdiPartyName", "URI", "IP Address", "Registered ID"}
	var pairs []Value
	for _, name := range names {
		if name.Tag >= len(kinds) {
			continue
		}
		kind, v := kinds[name.Tag], object.NewASCII("<unsupported>")
		switch kind {
		case "email", "DNS", "URI":
			v = oscall.Decode(string(name.Bytes))
		case "DirName":
			v = describeName(name.Bytes)
		case "IP Address":
			v = object.NewASCII(formatAddress(name.Bytes))
		case "Registered ID":
			var id x509.OID
			if id.UnmarshalBinary(name.Bytes) == nil {
				v = object.NewASCII(id.String())
			}
		}
		pairs = append(pairs, object.NewPair(object.NewASCII(kind), v))
	}
	return object.NewTuple(pairs...).Value()
}

func formatAddress(address []byte) string {
	switch len(address) {
	case net.IPv4len:
		return net.IP(address).String()
	case net.IPv6len:
		groups := make([]string, 8)
		for i := range groups {
			groups[i] = fmt.Sprintf("%X", binary.BigEndian.Uint16(address[2*i:]))
		}
		return strings.Join(groups, ":")
	}
	return "<invalid>"
}

// identifier is an ASN.1 object identifier, with OpenSSL's number and names for it.
type identifier struct {
	number              int
	short, long, dotted string
}

// identifiers are the attributes of names, and the uses of keys.
var identifiers = [...]identifier{
	{13, "CN", "commonName", "2.5.4.3"},
	{100, "SN", "surname", "2.5.4.4"},
	{105, "serialNumber", "serialNumber", "2.5.4.5"},
	{14, "C", "countryName", "2.5.4.6"},
	{15, "L", "localityName", "2.5.4.7"},
	{16, "ST", "stateOrProvinceName", "2.5.4.8"},
	{660, "street", "streetAddress", "2.5.4.9"},
	{17, "O", "organizationName", "2.5.4.10"},
	{18, "OU", "organizationalUnitName", "2.5.4.11"},
	{106, "title", "title", "2.5.4.12"},
	{107, "description", "description", "2.5.4.13"},
	{860, "businessCategory", "businessCategory", "2.5.4.15"},
	{661, "postalCode", "postalCode", "2.5.4.17"},
	{173, "name", "name", "2.5.4.41"},
	{99, "GN", "givenName", "2.5.4.42"},
	{101, "initials", "initials", "2.5.4.43"},
	{509, "generationQualifier", "generationQualifier", "2.5.4.44"},
	{174, "dnQualifier", "dnQualifier", "2.5.4.46"},
	{510, "pseudonym", "pseudonym", "2.5.4.65"},
	{1089, "organizationIdentifier", "organizationIdentifier", "2.5.4.97"},
	{48, "emailAddress", "emailAddress", "1.2.840.113549.1.9.1"},
	{49, "unstructuredName", "unstructuredName", "1.2.840.113549.1.9.2"},
	{458, "UID", "userId", "0.9.2342.19200300.100.1.1"},
	{391, "DC", "domainComponent", "0.9.2342.19200300.100.1.25"},
	{955, "jurisdictionL", "jurisdictionLocalityName", "1.3.6.1.4.1.311.60.2.1.1"},
	{956, "jurisdictionST", "jurisdictionStateOrProvinceName", "1.3.6.1.4.1.311.60.2.1.2"},
	{957, "jurisdictionC", "jurisdictionCountryName", "1.3.6.1.4.1.311.60.2.1.3"},
	{129, "serverAuth", "TLS Web Server Authentication", "1.3.6.1.5.5.7.3.1"},
	{130, "clientAuth", "TLS Web Client Authentication", "1.3.6.1.5.5.7.3.2"},
	{131, "codeSigning", "Code Signing", "1.3.6.1.5.5.7.3.3"},
	{132, "emailProtection", "E-mail Protection", "1.3.6.1.5.5.7.3.4"},
	{133, "timeStamping", "Time Stamping", "1.3.6.1.5.5.7.3.8"},
	{180, "OCSPSigning", "OCSP Signing", "1.3.6.1.5.5.7.3.9"},
}

func findIdentifier(matches func(*identifier) bool) *identifier {
	for i := range identifiers {
		if matches(&identifiers[i]) {
			return &identifiers[i]
		}
	}
	return nil
}

func (id *identifier) tuple() *object.Tuple {
	return object.NewTuple(object.NewInt(id.number), object.NewASCII(id.short), object.NewASCII(id.long), object.NewASCII(id.dotted))
}

// Look up an object identifier by its dotted form or, if name is true, by a name too.
//
//taipan:def module.txt2obj(txt, name=False)
func identifierByText(t *Thread, text string, byName bool) (*object.Tuple, error) {
	if id := findIdentifier(func(id *identifier) bool { return id.dotted == text || byName && (id.short == text || id.long == text) }); id != nil {
		return id.tuple(), nil
	}
	return nil, t.Raise(object.ValueError, "unknown object '%s'", text)
}

// Look up an object identifier by its number.
//
//taipan:def module.nid2obj(nid, /)
func identifierByNumber(t *Thread, number int) (*object.Tuple, error) {
	if number < 0 {
		return nil, t.Raise(object.ValueError, "NID must be positive.")
	}
	if id := findIdentifier(func(id *identifier) bool { return id.number == number }); id != nil {
		return id.tuple(), nil
	}
	return nil, t.Raise(object.ValueError, "unknown NID %d", number)
}
