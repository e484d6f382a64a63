package hashlib

// The functions and classes that each stand for one algorithm.

import (
	"strings"

	"github.com/taipan-py/taipan/internal/object"
)

var (
	md5Module  = object.DefineModule("_md5", "The MD5 hash function.")
	sha1Module = object.DefineModule("_sha1", "The SHA-1 hash function.")
	sha2Module = object.DefineModule("_sha2", "The SHA-2 hash functions.")
	sha3Module = object.DefineModule("_sha3", "The SHA-3 and SHAKE hash functions.")

	md5Type      = finalType("_md5.md5", hashType)
	sha1Type     = finalType("_sha1.sha1", hashType)
	sha224Type   = finalType("_sha2.SHA224Type", hashType)
	sha256Type   = finalType("_sha2.SHA256Type", hashType)
	sha384Type   = finalType("_sha2.SHA384Type", hashType)
	sha512Type   = finalType("_sha2.SHA512Type", hashType)
	sha3x224Type = finalType("_sha3.sha3_224", hashType)
	sha3x256Type = finalType("_sha3.sha3_256", hashType)
	sha3x384Type = finalType("_sha3.sha3_384", hashType)
	sha3x512Type = finalType("_sha3.sha3_512", hashType)
	shake128Type = finalType("_sha3.shake_128", xofType)
	shake256Type = finalType("_sha3.shake_256", xofType)
)

//taipan:exec md5Module
func fillMD5(t *Thread, m *object.Module) error {
	m.Add(t, "MD5Type", md5Type.Value())
	return addTypes(t, m)
}

//taipan:exec sha1Module
func fillSHA1(t *Thread, m *object.Module) error {
	m.Add(t, "SHA1Type", sha1Type.Value())
	return addTypes(t, m)
}

//taipan:exec sha2Module
func fillSHA2(t *Thread, m *object.Module) error {
	return addTypes(t, m, sha224Type, sha256Type, sha384Type, sha512Type)
}

//taipan:exec sha3Module
func fillSHA3(t *Thread, m *object.Module) error {
	return addTypes(t, m, sha3x224Type, sha3x256Type, sha3x384Type, sha3x512Type, shake128Type, shake256Type)
}

//taipan:new sha3x224Type(data=?, *, usedforsecurity=True, string=?)
//taipan:new sha3x256Type(data=?, *, usedforsecurity=True, string=?)
//taipan:new sha3x384Type(data=?, *, usedforsecurity=True, string=?)
//taipan:new sha3x512Type(data=?, *, usedforsecurity=True, string=?)
//taipan:new shake128Type(data=?, *, usedforsecurity=True, string=?)
//taipan:new shake256Type(data=?, *, usedforsecurity=True, string=?)
func newSHA3(t *Thread, cls *object.Type, data Value, _ bool, oldName Value) (*hasher, error) {
	return startNamed(t, cls, cls.ShortName(), data, oldName)
}

// The bits of Keccak's state that take input.
//
//taipan:get hashType._rate_bits
func (h *hasher) rateBits(t *Thread) (int, error) {
	_, err := h.suffix(t)
	return 8 * h.blockSize(), err
}

// The bits of Keccak's state that do not take input.
//
//taipan:get hashType._capacity_bits
func (h *hasher) capacityBits(t *Thread) (int, error) {
	rate, err := h.rateBits(t)
	return 1600 - rate, err
}

// The byte that ends Keccak's input.
//
//taipan:get hashType._suffix
func (h *hasher) suffix(t *Thread) ([]byte, error) {
	switch {
	case h.algorithm.isXOF():
		return []byte{0x1f}, nil
	case strings.HasPrefix(h.algorithm.name, "sha3_"):
		return []byte{0x06}, nil
	}
	return nil, t.Raise(object.AttributeError, "%s is not built on Keccak", h.algorithm.name)
}

// Start an md5 hash.
//
//taipan:def module.openssl_md5(data=?, *, usedforsecurity=True, string=?)
func startMD5(t *Thread, data Value, _ bool, oldName Value) (*hasher, error) {
	return startNamed(t, hashType, "md5", data, oldName)
}

// Start a sha1 hash.
//
//taipan:def module.openssl_sha1(data=?, *, usedforsecurity=True, string=?)
func startSHA1(t *Thread, data Value, _ bool, oldName Value) (*hasher, error) {
	return startNamed(t, hashType, "sha1", data, oldName)
}

// Start a sha224 hash.
//
//taipan:def module.openssl_sha224(data=?, *, usedforsecurity=True, string=?)
func startSHA224(t *Thread, data Value, _ bool, oldName Value) (*hasher, error) {
	return startNamed(t, hashType, "sha224", data, oldName)
}

// Start a sha256 hash.
//
//taipan:def module.openssl_sha256(data=?, *, usedforsecurity=True, string=?)
func startSHA256(t *Thread, data Value, _ bool, oldName Value) (*hasher, error) {
	return startNamed(t, hashType, "sha256", data, oldName)
}

// Start a sha384 hash.
//
//taipan:def module.openssl_sha384(data=?, *, usedforsecurity=True, string=?)
func startSHA384(t *Thread, data Value, _ bool, oldName Value) (*hasher, error) {
	return startNamed(t, hashType, "sha384", data, oldName)
}

// Start a sha512 hash.
//
//taipan:def module.openssl_sha512(data=?, *, usedforsecurity=True, string=?)
func startSHA512(t *Thread, data Value, _ bool, oldName Value) (*hasher, error) {
	return startNamed(t, hashType, "sha512", data, oldName)
}

// Start a sha3_224 hash.
//
//taipan:def module.openssl_sha3_224(data=?, *, usedforsecurity=True, string=?)
func startSHA3x224(t *Thread, data Value, _ bool, oldName Value) (*hasher, error) {
	return startNamed(t, hashType, "sha3_224", data, oldName)
}

// Start a sha3_256 hash.
//
//taipan:def module.openssl_sha3_256(data=?, *, usedforsecurity=True, string=?)
func startSHA3x256(t *Thread, data Value, _ bool, oldName Value) (*hasher, error) {
	return startNamed(t, hashType, "sha3_256", data, oldName)
}

// Start a sha3_384 hash.
//
//taipan:def module.openssl_sha3_384(data=?, *, usedforsecurity=True, string=?)
func startSHA3x384(t *Thread, data Value, _ bool, oldName Value) (*hasher, error) {
	return startNamed(t, hashType, "sha3_384", data, oldName)
}

// Start a sha3_512 hash.
//
//taipan:def module.openssl_sha3_512(data=?, *, usedforsecurity=True, string=?)
func startSHA3x512(t *Thread, data Value, _ bool, oldName Value) (*hasher, error) {
	return startNamed(t, hashType, "sha3_512", data, oldName)
}

// Start a shake_128 hash.
//
//taipan:def module.openssl_shake_128(data=?, *, usedforsecurity=True, string=?)
func startSHAKE128(t *Thread, data Value, _ bool, oldName Value) (*hasher, error) {
	return startNamed(t, xofType, "shake_128", data, oldName)
}

// Start a shake_256 hash.
//
//taipan:def module.openssl_shake_256(data=?, *, usedforsecurity=True, string=?)
func startSHAKE256(t *Thread, data Value, _ bool, oldName Value) (*hasher, error) {
	return startNamed(t, xofType, "shake_256", data, oldName)
}

// Start an md5 hash.
//
//taipan:def md5Module.md5(data=?, *, usedforsecurity=True, string=?)
func startPlainMD5(t *Thread, data Value, _ bool, oldName Value) (*hasher, error) {
	return startNamed(t, md5Type, "md5", data, oldName)
}

// Start a sha1 hash.
//
//taipan:def sha1Module.sha1(data=?, *, usedforsecurity=True, string=?)
func startPlainSHA1(t *Thread, data Value, _ bool, oldName Value) (*hasher, error) {
	return startNamed(t, sha1Type, "sha1", data, oldName)
}

// Start a sha224 hash.
//
//taipan:def sha2Module.sha224(data=?, *, usedforsecurity=True, string=?)
func startPlainSHA224(t *Thread, data Value, _ bool, oldName Value) (*hasher, error) {
	return startNamed(t, sha224Type, "sha224", data, oldName)
}

// Start a sha256 hash.
//
//taipan:def sha2Module.sha256(data=?, *, usedforsecurity=True, string=?)
func startPlainSHA256(t *Thread, data Value, _ bool, oldName Value) (*hasher, error) {
	return startNamed(t, sha256Type, "sha256", data, oldName)
}

// Start a sha384 hash.
//
//taipan:def sha2Module.sha384(data=?, *, usedforsecurity=True, string=?)
func startPlainSHA384(t *Thread, data Value, _ bool, oldName Value) (*hasher, error) {
	return startNamed(t, sha384Type, "sha384", data, oldName)
}

// Start a sha512 hash.
//
//taipan:def sha2Module.sha512(data=?, *, usedforsecurity=True, string=?)
func startPlainSHA512(t *Thread, data Value, _ bool, oldName Value) (*hasher, error) {
	return startNamed(t, sha512Type, "sha512", data, oldName)
}

// Return the hmac-md5 of a message.
//
//taipan:def hmacModule.compute_md5(key, msg, /)
func computeMD5(t *Thread, key, message []byte) []byte {
	return computeMAC(t, find("md5"), key, message)
}

// Return the hmac-sha1 of a message.
//
//taipan:def hmacModule.compute_sha1(key, msg, /)
func computeSHA1(t *Thread, key, message []byte) []byte {
	return computeMAC(t, find("sha1"), key, message)
}

// Return the hmac-sha224 of a message.
//
//taipan:def hmacModule.compute_sha224(key, msg, /)
func computeSHA224(t *Thread, key, message []byte) []byte {
	return computeMAC(t, find("sha224"), key, message)
}

// Return the hmac-sha256 of a message.
//
//taipan:def hmacModule.compute_sha256(key, msg, /)
func computeSHA256(t *Thread, key, message []byte) []byte {
	return computeMAC(t, find("sha256"), key, message)
}

// Return the hmac-sha384 of a message.
//
//taipan:def hmacModule.compute_sha384(key, msg, /)
func computeSHA384(t *Thread, key, message []byte) []byte {
	return computeMAC(t, find("sha384"), key, message)
}

// Return the hmac-sha512 of a message.
//
//taipan:def hmacModule.compute_sha512(key, msg, /)
func computeSHA512(t *Thread, key, message []byte) []byte {
	return computeMAC(t, find("sha512"), key, message)
}

// Return the hmac-sha3_224 of a message.
//
//taipan:def hmacModule.compute_sha3_224(key, msg, /)
func computeSHA3x224(t *Thread, key, message []byte) []byte {
	return computeMAC(t, find("sha3_224"), key, message)
}

// Return the hmac-sha3_256 of a message.
//
//taipan:def hmacModule.compute_sha3_256(key, msg, /)
func computeSHA3x256(t *Thread, key, message []byte) []byte {
	return computeMAC(t, find("sha3_256"), key, message)
}

// Return the hmac-sha3_384 of a message.
//
//taipan:def hmacModule.compute_sha3_384(key, msg, /)
func computeSHA3x384(t *Thread, key, message []byte) []byte {
	return computeMAC(t, find("sha3_384"), key, message)
}

// Return the hmac-sha3_512 of a message.
//
//taipan:def hmacModule.compute_sha3_512(key, msg, /)
func computeSHA3x512(t *Thread, key, message []byte) []byte {
	return computeMAC(t, find("sha3_512"), key, message)
}

// Return the hmac-blake2s of a message.
//
//taipan:def hmacModule.compute_blake2s_32(key, msg, /)
func computeBLAKE2S(t *Thread, key, message []byte) []byte {
	return computeMAC(t, find("blake2s"), key, message)
}

// Return the hmac-blake2b of a message.
//
//taipan:def hmacModule.compute_blake2b_32(key, msg, /)
func computeBLAKE2B(t *Thread, key, message []byte) []byte {
	return computeMAC(t, find("blake2b"), key, message)
}
