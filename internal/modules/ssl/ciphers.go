package ssl

import (
	"cmp"
	"crypto/tls"
	"fmt"
	"slices"
	"strings"

	"github.com/taipan-py/taipan/internal/object"
)

const defaultCiphers = "ECDH+AESGCM:ECDH+CHACHA20"

// suite is a cipher suite that crypto/tls has, under OpenSSL's name.
type suite struct {
	id   uint16
	name string
}

var suites13 = []suite{
	{tls.TLS_AES_256_GCM_SHA384, "TLS_AES_256_GCM_SHA384"},
	{tls.TLS_CHACHA20_POLY1305_SHA256, "TLS_CHACHA20_POLY1305_SHA256"},
	{tls.TLS_AES_128_GCM_SHA256, "TLS_AES_128_GCM_SHA256"},
}

// suites12 are those for TLS 1.2 and earlier. The first defaultSuites are what defaultCiphers selects.
var suites12 = []suite{
	{tls.TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384, "ECDHE-ECDSA-AES256-GCM-SHA384"},
	{tls.TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384, "ECDHE-RSA-AES256-GCM-SHA384"},
	{tls.TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256, "ECDHE-ECDSA-AES128-GCM-SHA256"},
	{tls.TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256, "ECDHE-RSA-AES128-GCM-SHA256"},
	{tls.TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256, "ECDHE-ECDSA-CHACHA20-POLY1305"},
	{tls.TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256, "ECDHE-RSA-CHACHA20-POLY1305"},
	{tls.TLS_ECDHE_ECDSA_WITH_AES_128_CBC_SHA256, "ECDHE-ECDSA-AES128-SHA256"},
	{tls.TLS_ECDHE_RSA_WITH_AES_128_CBC_SHA256, "ECDHE-RSA-AES128-SHA256"},
	{tls.TLS_ECDHE_ECDSA_WITH_AES_256_CBC_SHA, "ECDHE-ECDSA-AES256-SHA"},
	{tls.TLS_ECDHE_RSA_WITH_AES_256_CBC_SHA, "ECDHE-RSA-AES256-SHA"},
	{tls.TLS_ECDHE_ECDSA_WITH_AES_128_CBC_SHA, "ECDHE-ECDSA-AES128-SHA"},
	{tls.TLS_ECDHE_RSA_WITH_AES_128_CBC_SHA, "ECDHE-RSA-AES128-SHA"},
	{tls.TLS_RSA_WITH_AES_256_GCM_SHA384, "AES256-GCM-SHA384"},
	{tls.TLS_RSA_WITH_AES_128_GCM_SHA256, "AES128-GCM-SHA256"},
	{tls.TLS_RSA_WITH_AES_128_CBC_SHA256, "AES128-SHA256"},
	{tls.TLS_RSA_WITH_AES_256_CBC_SHA, "AES256-SHA"},
	{tls.TLS_RSA_WITH_AES_128_CBC_SHA, "AES128-SHA"},
}

const defaultSuites = 6

func (s suite) has(part string) bool { return strings.Contains(s.name, part) }
func (s suite) isAEAD() bool         { return s.has("GCM") || s.has("POLY1305") }
func (s suite) usesSHA1() bool       { return strings.HasSuffix(s.name, "-SHA") }

func (s suite) bits() int {
	if s.has("128") {
		return 128
	}
	return 256
}

func (s suite) protocol() string {
	switch {
	case s.has("TLS_"):
		return "TLSv1.3"
	case !s.usesSHA1():
		return "TLSv1.2"
	case s.has("ECDHE"):
		return "TLSv1.0"
	}
	return "SSLv3"
}

// matches reports whether one word of a cipher list selects the suite.
func (s suite) matches(word string) bool {
	switch word {
	case "ALL", "DEFAULT", "HIGH":
		return true
	case "ECDH", "ECDHE", "EECDH", "kECDHE", "kEECDH":
		return s.has("ECDHE")
	case "RSA", "kRSA":
		return !s.has("ECDHE")
	case "aRSA":
		return !s.has("ECDSA")
	case "ECDSA", "aECDSA":
		return s.has("ECDSA")
	case "AESGCM":
		return s.has("GCM")
	case "AES", "AES128", "AES256", "CHACHA20":
		return s.has(word)
	case "CBC":
		return !s.isAEAD()
	case "SHA", "SHA1":
		return s.usesSHA1()
	case "SHA256", "SHA384":
		return s.has(word) && !s.isAEAD()
	case "TLSv1":
		word = "TLSv1.0"
	}
	return word == s.name || word == s.protocol()
}

// parseCiphers applies OpenSSL's cipher list syntax. level is -1 unless the list sets a security level.
func parseCiphers(list string) (chosen []suite, level int) {
	level = -1
	var banned []suite
	for _, rule := range strings.FieldsFunc(list, func(r rune) bool { return strings.ContainsRune(":, ;", r) }) {
		if digit, ok := strings.CutPrefix(rule, "@SECLEVEL="); ok && len(digit) == 1 && digit >= "0" && digit <= "5" {
			level = int(digit[0] - '0')
		} else if rule == "@STRENGTH" {
			slices.SortStableFunc(chosen, func(a, b suite) int { return cmp.Compare(b.bits(), a.bits()) })
		}
		words := strings.Split(strings.TrimLeft(rule, "!-+"), "+")
		for _, s := range suites12 {
			if slices.ContainsFunc(words, func(word string) bool { return !s.matches(word) }) || slices.Contains(banned, s) {
				continue
			}
			switch i := slices.Index(chosen, s); {
			case rule[0] == '!' || rule[0] == '-':
				if i >= 0 {
					chosen = slices.Delete(chosen, i, i+1)
				}
				if rule[0] == '!' {
					banned = append(banned, s)
				}
			case rule[0] == '+' && i >= 0:
				chosen = append(slices.Delete(chosen, i, i+1), s)
			case rule[0] != '+' && i < 0:
				chosen = append(chosen, s)
			}
		}
	}
	return chosen, level
}

// summary returns the name, protocol and key size, as SSLSocket.cipher does.
func (s suite) summary() Value {
	return object.NewTuple(object.NewASCII(s.name), object.NewASCII(s.protocol()), object.NewInt(s.bits())).Value()
}

// describe returns an item of SSLContext.get_ciphers.
func (s suite) describe(t *Thread) Value {
	exchange, kx, authentication := "rsa", "RSA", "RSA"
	switch {
	case s.has("TLS_"):
		exchange, kx, authentication = "any", "any", "any"
	case s.has("ECDHE"):
		exchange, kx, authentication = "ecdhe", "ECDH", strings.Split(s.name, "-")[1]
	}
	symmetric, encryption, mac, digest := fmt.Sprintf("aes-%d-gcm", s.bits()), "AESGCM", "AEAD", ""
	if s.has("CHACHA20") {
		symmetric, encryption = "chacha20-poly1305", "CHACHA20/POLY1305"
	} else if !s.isAEAD() {
		symmetric, encryption, mac = fmt.Sprintf("aes-%d-cbc", s.bits()), "AES", "SHA256"
		if s.usesSHA1() {
			mac = "SHA1"
		}
		digest = strings.ToLower(mac)
	}
	d := object.NewDict(t)
	d.SetName(t, "id", object.NewInt(0x3000000|int(s.id)))
	d.SetName(t, "name", object.NewASCII(s.name))
	d.SetName(t, "protocol", object.NewASCII(s.protocol()))
	d.SetName(t, "description", object.NewASCII(fmt.Sprintf("%-30s %-7s Kx=%-8s Au=%-5s Enc=%-22s Mac=%s",
		s.name, s.protocol(), kx, authentication, fmt.Sprintf("%s(%d)", encryption, s.bits()), mac)))
	d.SetName(t, "strength_bits", object.NewInt(s.bits()))
	d.SetName(t, "alg_bits", object.NewInt(s.bits()))
	d.SetName(t, "aead", object.NewBool(s.isAEAD()))
	d.SetName(t, "symmetric", object.NewASCII(symmetric))
	d.SetName(t, "digest", textOrNone(digest))
	d.SetName(t, "kea", object.NewASCII("kx-"+exchange))
	d.SetName(t, "auth", object.NewASCII("auth-"+strings.ToLower(authentication)))
	return d.Value()
}
