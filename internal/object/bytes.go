package object

import (
	"math/bits"
	"math/rand/v2"
	"os"
	"strconv"
	"sync/atomic"
	"unsafe"
)

// Bytes is a bytes object. It is laid out as an ASCII Str is.
type Bytes struct {
	Header
	s    string
	_    uint32
	hash uint32
}

var emptyBytes = Bytes{Header: Header{&bytesType.Root}}

// NewBytes returns a bytes that holds a copy of b.
func NewBytes(b []byte) Value {
	result, data := AllocBytes(len(b))
	copy(data, b)
	return result
}

// WrapBytes returns a bytes that takes over b, which nobody may change afterwards.
func WrapBytes(b []byte) Value { return NewBytesFromString(unsafe.String(unsafe.SliceData(b), len(b))) }

// NewBytesFromString returns a bytes that shares s's memory.
func NewBytesFromString(s string) Value {
	if s == "" {
		return emptyBytes.Value()
	}
	return (&Bytes{Header: Header{&bytesType.Root}, s: s}).Value()
}

// AllocBytes returns a bytes of n zeros, and its memory, which the caller fills before anyone sees it.
func AllocBytes(n int) (Value, []byte) {
	if n == 0 || n > maxShortStr {
		data := make([]byte, n)
		return WrapBytes(data), data
	}
	s, data := newShortStr(n, 0)
	(*rawStr)(unsafe.Pointer(s)).shape = uintptr(unsafe.Pointer(&bytesType.Root))
	return s.Value(), data
}

// NewBytesOf returns an instance of cls, a subclass of bytes, that shares s's memory.
func NewBytesOf(t *Thread, cls *Type, s string) Value {
	b := New[Bytes](t, cls)
	b.s = s
	return b.Value()
}

// String returns the contents.
func (b *Bytes) String() string { return b.s }

// Data returns the contents, which the caller must not change.
func (b *Bytes) Data() []byte { return ViewBytes(b.s) }

// Len returns the size.
func (b *Bytes) Len() int { return len(b.s) }

// Hash returns the hash of the contents.
func (b *Bytes) Hash() uint32 {
	hash := atomic.LoadUint32(&b.hash)
	if hash == 0 {
		hash = HashText(b.s)
		storeUint32(&b.hash, hash)
	}
	return hash
}

// ViewBytes returns s's memory, which the caller must not change.
func ViewBytes(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

// ViewString returns b's memory as a string, which changes if b does.
func ViewString(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// hashSeed is fixed before any name is interned, so it belongs to the process.
var hashSeed = func() uint64 {
	if seed, err := strconv.ParseUint(os.Getenv("PYTHONHASHSEED"), 10, 32); err == nil {
		return fold(seed^hashPrimeA, hashPrimeB)
	}
	return rand.Uint64()
}()

const (
	hashPrimeA = 0x9e3779b97f4a7c15
	hashPrimeB = 0xd6e8feb86659fd93
)

func fold(a, b uint64) uint64 {
	hi, lo := bits.Mul64(a, b)
	return hi ^ lo
}

// HashText is the 31-bit hash of a str or bytes. hash/maphash cannot be given PYTHONHASHSEED.
func HashText(s string) uint32 {
	p, n := unsafe.Pointer(unsafe.StringData(s)), len(s)
	state, key := hashSeed, bits.RotateLeft64(hashSeed, 29)^hashPrimeA
	var a, b uint64
	switch {
	case n == 0:
		return 0
	case n < 4:
		a = uint64(s[0]) | uint64(s[n/2])<<8 | uint64(s[n-1])<<16
	case n < 8:
		a, b = uint64(*(*uint32)(p)), uint64(*(*uint32)(unsafe.Add(p, n-4)))
	default:
		for i := 0; n-i > 16; i += 16 {
			state = fold(*(*uint64)(unsafe.Add(p, i))^key, *(*uint64)(unsafe.Add(p, i+8))^state)
		}
		a, b = *(*uint64)(unsafe.Add(p, max(n-16, 0))), *(*uint64)(unsafe.Add(p, n-8))
	}
	return max(uint32(fold(fold(a^key, b^state)^uint64(n), hashPrimeB)>>33), 1)
}
