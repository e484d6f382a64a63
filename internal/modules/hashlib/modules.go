package hashlib

// _hashlib and _hmac, which choose their algorithms by name.

import (
	"crypto/hmac"
	"crypto/pbkdf2"
	"crypto/subtle"
	"math"

	"golang.org/x/crypto/scrypt"

	"github.com/taipan-py/taipan/internal/object"
)

var (
	module     = object.DefineModule("_hashlib", "Hash functions, keyed hashes and key derivation.")
	hmacModule = object.DefineModule("_hmac", "Keyed hashes.")

	unsupportedType = object.NewType(object.TypeSpec{Name: "_hashlib.UnsupportedDigestmodError", Base: object.ValueError, Flags: object.Subclassable, SharesLayout: true})
	unknownHashType = object.NewType(object.TypeSpec{Name: "_hmac.UnknownHashError", Base: object.ValueError, Flags: object.Subclassable, SharesLayout: true})
	plainMACType    = finalType("_hmac.HMAC", macType)
)

func finalType(name string, base *object.Type) *object.Type {
	return object.NewType(object.TypeSpec{Name: name, Base: base, SharesLayout: true})
}

// addTypes adds classes, and the size of input from which hashing counts as a blocking call.
func addTypes(t *Thread, m *object.Module, types ...*object.Type) error {
	for _, typ := range types {
		m.AddType(t, typ)
	}
	m.Add(t, "_GIL_MINSIZE", object.NewInt(object.QuickWork))
	return nil
}

// constructors maps the functions that stand for algorithms to their names.
type constructors struct{ object.Shared[object.Dict] }

//taipan:exec module
func fillHashlib(t *Thread, m *object.Module) error {
	names, byFunction := object.NewList(t), object.NewDict(t)
	for _, a := range algorithms {
		names.Append(t, object.NewASCII(a.name))
		if function := m.Dict.GetStr(object.Intern("openssl_" + a.name)); !function.IsZero() {
			if err := byFunction.Set(t, function, object.NewASCII(a.name)); err != nil {
				return err
			}
		}
	}
	object.State[constructors](t).Store(byFunction)
	proxyType, err := t.ImportFrom("types", "MappingProxyType")
	if err != nil {
		return err
	}
	proxy, err := t.Call(proxyType, byFunction.Value())
	if err != nil {
		return err
	}
	set, err := t.Call(object.FrozenSetType.Value(), names.Value())
	if err != nil {
		return err
	}
	m.Add(t, "_constructors", proxy)
	m.Add(t, "openssl_md_meth_names", set)
	return addTypes(t, m, hashType, xofType, macType, unsupportedType)
}

// choose returns the algorithm that a name or a constructor stands for.
func choose(t *Thread, digest Value, allowXOF bool) (*algorithm, error) {
	name := digest
	if name.Str() == nil {
		var err error
		if name, err = object.State[constructors](t).Load().Get(t, digest); err != nil {
			return nil, err
		}
		if name.IsZero() {
			return nil, t.Raise(unsupportedType, "Unsupported digestmod %s", t.ReprText(digest))
		}
	}
	a := find(name.Str().String())
	if a == nil || a.isXOF() && !allowXOF {
		return nil, t.Raise(unsupportedType, "unsupported hash type %s", name.Str())
	}
	return a, nil
}

// Start the hash function that has the given name.
//
//taipan:def module.new(name, data=?, *, usedforsecurity=True, string=?)
func newByName(t *Thread, name *object.Str, data Value, _ bool, oldName Value) (*hasher, error) {
	a, err := choose(t, name.Value(), true)
	if err != nil {
		return nil, err
	}
	if a.isXOF() {
		return start(t, xofType, a, a.new(), data, oldName)
	}
	return start(t, hashType, a, a.new(), data, oldName)
}

// Return 0: no algorithm is withheld for the sake of FIPS 140.
//
//taipan:def module.get_fips_mode()
func fipsMode() int { return 0 }

// Return a == b, in a time that does not depend on where they differ.
//
//taipan:def module.compare_digest(a, b, /)
func CompareDigest(t *Thread, a, b Value) (bool, error) {
	if x, y := a.Str(), b.Str(); x != nil && y != nil {
		if !x.IsASCII() || !y.IsASCII() {
			return false, t.Raise(object.TypeError, "comparing strings with non-ASCII characters is not supported")
		}
		return subtle.ConstantTimeCompare(object.ViewBytes(x.String()), object.ViewBytes(y.String())) == 1, nil
	}
	if a.Type().Buffer == nil && b.Type().Buffer == nil {
		return false, t.Raise(object.TypeError, "unsupported operand types(s) or combination of types: '%s' and '%s'", a.TypeName(), b.TypeName())
	}
	x, err := t.ReadBytes(a)
	if err != nil {
		return false, err
	}
	y, err := t.ReadBytes(b)
	return subtle.ConstantTimeCompare(x, y) == 1, err
}

func startMAC(t *Thread, cls *object.Type, a *algorithm, key []byte, message Value) (*hasher, error) {
	h := newHasher(t, cls, a, hmac.New(a.new, key))
	if message.IsNone() {
		return h, nil
	}
	return h, h.update(t, message)
}

func computeMAC(t *Thread, a *algorithm, key, message []byte) []byte {
	mac := hmac.New(a.new, key)
	t.Compute(nil, len(message), func() { mac.Write(message) })
	return mac.Sum(nil)
}

// Start a keyed hash.
//
//taipan:def module.hmac_new(key, msg=b'', digestmod=?)
func newMAC(t *Thread, key []byte, message, digest Value) (*hasher, error) {
	if digest.IsZero() {
		return nil, t.Raise(object.TypeError, "Missing required parameter 'digestmod'.")
	}
	a, err := choose(t, digest, false)
	if err != nil {
		return nil, err
	}
	return startMAC(t, macType, a, key, message)
}

// Return the keyed hash of a message.
//
//taipan:def module.hmac_digest(key, msg, digest)
func macDigest(t *Thread, key, message []byte, digest Value) ([]byte, error) {
	a, err := choose(t, digest, false)
	if err != nil {
		return nil, err
	}
	return computeMAC(t, a, key, message), nil
}

// Derive a key from a password by PBKDF2 (RFC 8018).
//
//taipan:def module.pbkdf2_hmac(hash_name, password, salt, iterations, dklen=None)
func derivePBKDF2(t *Thread, name *object.Str, password, salt []byte, iterations int64, lengthValue Value) (key []byte, err error) {
	a, err := choose(t, name.Value(), false)
	if err != nil {
		return nil, err
	}
	length := int64(a.new().Size())
	if lengthValue != object.None {
		length, err = t.AsInt64(lengthValue)
	}
	switch {
	case iterations < 1:
		return nil, t.Raise(object.ValueError, "iteration value must be greater than 0.")
	case iterations > math.MaxInt32:
		return nil, t.Raise(object.OverflowError, "iteration value is too great.")
	case err != nil:
		return nil, err
	case length < 1:
		return nil, t.Raise(object.ValueError, "key length must be greater than 0.")
	case length > math.MaxInt32:
		return nil, t.Raise(object.OverflowError, "key length is too great.")
	}
	t.Blocking(func() { key, err = pbkdf2.Key(a.new, string(password), salt, int(iterations), int(length)) })
	if err != nil {
		return nil, t.Raise(object.ValueError, "%v", err)
	}
	return key, nil
}

// cost is a parameter of scrypt.
type cost int64

func (c *cost) Convert(t *Thread, v Value, p object.Param) error {
	n, fits := v.Int64()
	if *c = cost(n); !v.HasIndex() {
		return p.Mismatch(t, "int", v)
	} else if !fits {
		return t.Raise(object.OverflowError, "Python int too large to convert to C unsigned long")
	} else if n < 0 {
		return t.Raise(object.ValueError, "Cannot convert negative int")
	}
	return nil
}

// Derive a key from a password by scrypt (RFC 7914), in at most maxmem bytes, or 32 MiB if that is 0.
//
//taipan:def module.scrypt(password, *, salt, n, r, p, maxmem=0, dklen=64)
func deriveScrypt(t *Thread, password, salt []byte, n, r, p cost, memory, length int64) (key []byte, err error) {
	if memory == 0 {
		memory = 32 << 20
	}
	switch {
	case n < 2 || n&(n-1) != 0:
		return nil, t.Raise(object.ValueError, "n must be a power of 2.")
	case memory < 0 || memory > math.MaxInt32:
		return nil, t.Raise(object.ValueError, "maxmem must be positive and smaller than %d", math.MaxInt32)
	case length <= 0 || length > math.MaxInt32:
		return nil, t.Raise(object.ValueError, "dklen must be greater than 0 and smaller than %d", math.MaxInt32)
	case r == 0 || p == 0 || r < 4 && n >= 1<<(16*r) || 128*float64(r)*(float64(n)+float64(p)+2) > float64(memory):
		return nil, t.Raise(object.ValueError, "Invalid parameter combination for n, r, p, maxmem.")
	}
	t.Blocking(func() { key, err = scrypt.Key(password, salt, int(n), int(r), int(p), int(length)) })
	if err != nil {
		return nil, t.Raise(object.ValueError, "%v", err)
	}
	return key, nil
}

//taipan:exec hmacModule
func fillHMAC(t *Thread, m *object.Module) error {
	return addTypes(t, m, plainMACType, unknownHashType)
}

func chooseByName(t *Thread, name Value) (*algorithm, error) {
	if s := name.Str(); s != nil {
		if a := find(s.String()); a != nil && !a.isXOF() {
			return a, nil
		}
	}
	return nil, t.Raise(unknownHashType, "unsupported hash type: %s", t.ReprText(name))
}

// Start a keyed hash.
//
//taipan:def hmacModule.new(key, msg=None, digestmod=?)
func newPlainMAC(t *Thread, key []byte, message, digest Value) (*hasher, error) {
	if digest.IsZero() {
		return nil, t.Raise(object.TypeError, "new() missing 1 required argument 'digestmod'")
	}
	a, err := chooseByName(t, digest)
	if err != nil {
		return nil, err
	}
	return startMAC(t, plainMACType, a, key, message)
}

// Return the keyed hash of a message.
//
//taipan:def hmacModule.compute_digest(key, msg, digest)
func plainMACDigest(t *Thread, key, message []byte, digest Value) ([]byte, error) {
	a, err := chooseByName(t, digest)
	if err != nil {
		return nil, err
	}
	return computeMAC(t, a, key, message), nil
}
