package object

import (
	"math"
	"math/big"
	"unsafe"

	"github.com/taipan-py/taipan/internal/arith"
)

// DefaultMaxStrDigits is the first value of sys.get_int_max_str_digits().
const DefaultMaxStrDigits = 4300

// wideInt is an int of one or two words, all in one piece.
type wideInt struct {
	Int
	z     big.Int
	words [2]big.Word
}

// NewWideInt returns n as an int.
func NewWideInt(n arith.Wide) Value {
	if n.Hi == 0 && n.Lo <= math.MaxInt64 && !n.Negative {
		return NewInt64(int64(n.Lo))
	}
	if n.Hi == 0 && n.Lo <= 1<<63 && n.Negative {
		return NewInt64(-int64(n.Lo))
	}
	// It points only to a static shape and to itself, so the collector need not look inside.
	w := (*wideInt)(unsafe.Pointer(new([unsafe.Sizeof(wideInt{}) / 8]uintptr)))
	w.shape, w.big, w.words = &intType.Root, &w.z, [2]big.Word{big.Word(n.Lo), big.Word(n.Hi)}
	if w.z.SetBits(w.words[:]); n.Negative {
		w.z.Neg(&w.z)
	}
	return w.Value()
}

// Wide returns v if it is an int, subclasses included, of at most 128 bits.
func (v Value) Wide() (arith.Wide, bool) {
	if v.IsSmallInt() {
		return arith.Widen(v.SmallInt()), true
	}
	n := (*Int)(v.as(KindInt))
	if n == nil {
		return arith.Wide{}, false
	}
	if n.big == nil {
		return arith.Widen(n.small), true
	}
	words := n.big.Bits()
	w := arith.Wide{Lo: uint64(words[0]), Negative: n.big.Sign() < 0}
	if len(words) > 1 {
		w.Hi = uint64(words[1])
	}
	return w, len(words) <= 2
}

// BigResult saves an allocation over NewBigInt: compute Z, and then call Finish.
type BigResult struct {
	result Int
	Z      big.Int
}

// Finish returns Z as an int.
func (r *BigResult) Finish() Value {
	if r.Z.IsInt64() {
		return NewInt64(r.Z.Int64())
	}
	if words := r.Z.Bits(); cap(words) > 2*len(words)+8 {
		// A small remainder must not keep alive the room that its division needed.
		return NewBigInt(new(big.Int).Set(&r.Z))
	}
	r.result = Int{Header: Header{&intType.Root}, big: &r.Z}
	return r.result.Value()
}

// IntSign returns -1, 0 or 1 for a v for which IsInt holds.
func (v Value) IntSign() int {
	if n, ok := v.Int64(); ok {
		return int(n>>63 | int64(uint64(-n)>>63))
	}
	return Cast[Int](v).big.Sign()
}
