package ssl

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/des"
	"crypto/pbkdf2"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"encoding/pem"
	"hash"
	"strings"
)

// findKey returns the first private key in PEM text, or nil.
func findKey(text []byte) *pem.Block {
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		if strings.HasSuffix(block.Type, "PRIVATE KEY") {
			return block
		}
	}
	return nil
}

func isEncrypted(key *pem.Block) bool {
	return key.Type == "ENCRYPTED PRIVATE KEY" || key.Headers["DEK-Info"] != ""
}

// decryptKey returns a key's DER. A wrong password gives nil or nonsense.
func decryptKey(key *pem.Block, password []byte) []byte {
	if key.Type == "ENCRYPTED PRIVATE KEY" {
		return decryptPKCS8(key.Bytes, password)
	}
	//lint:ignore SA1019 Such keys exist, and this is a local file that offers no padding oracle.
	der, _ := x509.DecryptPEMBlock(key, password)
	return der
}

// decryptPKCS8 undoes PBES2 with PBKDF2 and a block cipher in CBC mode (RFC 8018).
func decryptPKCS8(der, password []byte) []byte {
	var info struct {
		Scheme pkix.AlgorithmIdentifier
		Data   []byte
	}
	var scheme struct{ Derivation, Encryption pkix.AlgorithmIdentifier }
	var derivation struct {
		Salt       []byte
		Iterations int
		Length     int                      `asn1:"optional"`
		Function   pkix.AlgorithmIdentifier `asn1:"optional"`
	}
	var iv []byte
	parse := func(der []byte, into any) bool {
		_, err := asn1.Unmarshal(der, into)
		return err == nil
	}
	if !parse(der, &info) || !parse(info.Scheme.Parameters.FullBytes, &scheme) ||
		!parse(scheme.Derivation.Parameters.FullBytes, &derivation) || !parse(scheme.Encryption.Parameters.FullBytes, &iv) {
		return nil
	}
	digest := map[string]func() hash.Hash{
		"": sha1.New, "1.2.840.113549.2.7": sha1.New, "1.2.840.113549.2.8": sha256.New224, "1.2.840.113549.2.9": sha256.New,
		"1.2.840.113549.2.10": sha512.New384, "1.2.840.113549.2.11": sha512.New,
	}[derivation.Function.Algorithm.String()]
	encryption := map[string]struct {
		keySize int
		new     func([]byte) (cipher.Block, error)
	}{
		"2.16.840.1.101.3.4.1.2": {16, aes.NewCipher}, "2.16.840.1.101.3.4.1.22": {24, aes.NewCipher},
		"2.16.840.1.101.3.4.1.42": {32, aes.NewCipher}, "1.2.840.113549.3.7": {24, des.NewTripleDESCipher},
	}[scheme.Encryption.Algorithm.String()]
	if digest == nil || encryption.new == nil {
		return nil
	}
	key, err := pbkdf2.Key(digest, string(password), derivation.Salt, derivation.Iterations, encryption.keySize)
	if err != nil {
		return nil
	}
	block, err := encryption.new(key)
	data := info.Data
	if err != nil || len(iv) != block.BlockSize() || len(data) == 0 || len(data)%len(iv) != 0 {
		return nil
	}
	cipher.NewCBCDecrypter(block, iv).CryptBlocks(data, data)
	return data[:max(0, len(data)-int(data[len(data)-1]))]
}
