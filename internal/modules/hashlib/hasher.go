// Package hashlib is _hashlib, and the modules that back it up: _md5, _sha1, _sha2, _sha3, _blake2
// and _hmac. They share one implementation, so their classes derive from those of _hashlib.
package hashlib

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha3"
	"crypto/sha512"
	"encoding/hex"
	"fmt"
	"hash"
	"strings"
	"sync"

	"github.com/taipan-py/taipan/internal/blake2"
	"github.com/taipan-py/taipan/internal/object"
)

//go:generate go run ../../gen/natives

type (
	// Value is any Python object.
	Value = object.Value
	// Thread is a Python thread.
	Thread = object.Thread
)

var (
	hashType = object.NewType(object.TypeSpec{Name: "_hashlib.HASH", Flags: object.Subclassable, Doc: "The state of a hash function."})
	xofType  = object.NewType(object.TypeSpec{
		Name: "_hashlib.HASHXOF", Base: hashType, SharesLayout: true, Flags: object.Subclassable,
		Doc: "The state of a hash function whose digest can have any length.",
	})
	macType = object.NewType(object.TypeSpec{Name: "_hashlib.HMAC", Doc: "The state of a keyed hash."})
)

// algorithm is a hash function. All of them give a hash.Cloner.
type algorithm struct {
	name string
	new  func() hash.Hash
}

var algorithms = [...]algorithm{
	{"md5", md5.New}, {"sha1", sha1.New},
	{"sha224", sha256.New224}, {"sha256", sha256.New}, {"sha384", sha512.New384}, {"sha512", sha512.New},
	{"sha512_224", sha512.New512_224}, {"sha512_256", sha512.New512_256},
	{"sha3_224", func() hash.Hash { return opaque{sha3.New224()} }}, {"sha3_256", func() hash.Hash { return opaque{sha3.New256()} }},
	{"sha3_384", func() hash.Hash { return opaque{sha3.New384()} }}, {"sha3_512", func() hash.Hash { return opaque{sha3.New512()} }},
	{"shake_128", func() hash.Hash { return shake{sha3.NewSHAKE128()} }},
	{"shake_256", func() hash.Hash { return shake{sha3.NewSHAKE256()} }},
	{"blake2b", func() hash.Hash { return blake2.B.New(blake2.Params{Size: 64, Fanout: 1, Depth: 1}) }},
	{"blake2s", func() hash.Hash { return blake2.S.New(blake2.Params{Size: 32, Fanout: 1, Depth: 1}) }},
}

func (a *algorithm) isXOF() bool { return strings.HasPrefix(a.name, "shake") }

// find returns the algorithm that has a name in Python or in OpenSSL, or nil.
func find(name string) *algorithm {
	for range 2 {
		for i := range algorithms {
			if algorithms[i].name == name {
				return &algorithms[i]
			}
		}
		name = strings.NewReplacer("sha2-", "sha", "sha-", "sha", "shake-", "shake_", "shake1", "shake_1", "shake2", "shake_2",
			"2b512", "2b", "2b-512", "2b", "2s256", "2s", "2s-256", "2s", "-", "_", "/", "_").Replace(strings.ToLower(name))
	}
	return nil
}

// opaque hides a SHA-3 state from crypto/hmac, which would unwrap it to one that cannot be cloned.
type opaque struct{ hash.Cloner }

// shake makes a SHAKE a hash.Cloner, whose fixed digest is empty.
type shake struct{ *sha3.SHAKE }

func (shake) Size() int             { return 0 }
func (shake) Sum(dst []byte) []byte { return dst }

func (s shake) Clone() (hash.Cloner, error) {
	clone := *s.SHAKE
	return shake{&clone}, nil
}

// hasher is the layout of every class here.
type hasher struct {
	object.Header
	algorithm *algorithm
	lock      sync.Mutex
	state     hash.Hash
}

func newHasher(t *Thread, cls *object.Type, a *algorithm, state hash.Hash) *hasher {
	h := object.New[hasher](t, cls)
	h.algorithm, h.state = a, state
	return h
}

// start returns a hasher that has been given data, which has two names and may be absent.
func start(t *Thread, cls *object.Type, a *algorithm, state hash.Hash, data, oldName Value) (*hasher, error) {
	if !data.IsZero() && !oldName.IsZero() {
		return nil, t.Raise(object.TypeError, "'data' and 'string' are mutually exclusive and support for 'string' "+
			"keyword parameter is slated for removal in a future version.")
	}
	h := newHasher(t, cls, a, state)
	if data.IsZero() {
		if data = oldName; data.IsZero() {
			return h, nil
		}
	}
	return h, h.update(t, data)
}

func startNamed(t *Thread, cls *object.Type, name string, data, oldName Value) (*hasher, error) {
	a := find(name)
	return start(t, cls, a, a.new(), data, oldName)
}

// Hash more bytes.
//
//taipan:def hashType.update(obj, /)
//taipan:def macType.update(msg)
func (h *hasher) update(t *Thread, v Value) error {
	if v.Str() != nil {
		return t.Raise(object.TypeError, "Strings must be encoded before hashing")
	}
	if v.Type().Buffer == nil {
		return t.Raise(object.TypeError, "object supporting the buffer API required")
	}
	data, err := t.ReadBytes(v)
	t.Compute(&h.lock, len(data), func() { h.state.Write(data) })
	return err
}

// Return the digest of the bytes so far.
//
//taipan:def hashType.digest()
//taipan:def macType.digest()
func (h *hasher) digest(t *Thread) (sum []byte) {
	t.Compute(&h.lock, 0, func() { sum = h.state.Sum(nil) })
	return sum
}

// Return the digest of the bytes so far, in hexadecimal.
//
//taipan:def hashType.hexdigest()
//taipan:def macType.hexdigest()
func (h *hasher) hexDigest(t *Thread) string { return hex.EncodeToString(h.digest(t)) }

// Return length bytes of the digest of the bytes so far.
//
//taipan:def xofType.digest(length)
func (h *hasher) digestOfLength(t *Thread, length int) ([]byte, error) {
	if length < 0 {
		return nil, t.Raise(object.ValueError, "negative digest length")
	}
	if length >= 1<<29 {
		return nil, t.Raise(object.OverflowError, "digest length is too large")
	}
	sum, state := make([]byte, length), h.clone(t).state.(shake)
	t.Compute(nil, length, func() { state.Read(sum) })
	return sum, nil
}

// Return length bytes of the digest of the bytes so far, in hexadecimal.
//
//taipan:def xofType.hexdigest(length)
func (h *hasher) hexDigestOfLength(t *Thread, length int) (string, error) {
	sum, err := h.digestOfLength(t, length)
	return hex.EncodeToString(sum), err
}

// Return a copy that goes on independently.
//
//taipan:def hashType.copy()
//taipan:def macType.copy()
func (h *hasher) clone(t *Thread) *hasher {
	var state hash.Hash
	t.Compute(&h.lock, 0, func() { state, _ = h.state.(hash.Cloner).Clone() })
	return newHasher(t, h.Type(), h.algorithm, state)
}

// The size of the digest, in bytes.
//
//taipan:get hashType.digest_size
//taipan:get macType.digest_size
func (h *hasher) digestSize() int { return h.state.Size() }

// The size of the blocks that the function works on, in bytes.
//
//taipan:get hashType.block_size
//taipan:get macType.block_size
func (h *hasher) blockSize() int { return h.state.BlockSize() }

// The name of the function.
//
//taipan:get hashType.name
func (h *hasher) name() string { return h.algorithm.name }

// The name of the function.
//
//taipan:get macType.name
func (h *hasher) macName() string { return "hmac-" + h.algorithm.name }

//taipan:slot hashType.Repr
func (h *hasher) repr(_ *Thread) (Value, error) {
	return object.NewASCII(fmt.Sprintf("<%s %s object @ %p>", h.algorithm.name, h.Type().Name(), h)), nil
}

//taipan:slot macType.Repr
func (h *hasher) macRepr(_ *Thread) (Value, error) {
	return object.NewASCII(fmt.Sprintf("<%s HMAC object @ %p>", h.algorithm.name, h)), nil
}
