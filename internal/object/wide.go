package object

import (
	"math"
	"math/big"
	"unsafe"

	"github.com/taipan-py/taipan/internal/arith"
)

// DefaultMaxStrDigits is the first value of sys.get_int_max_str_digits().
const DefaultMaxStrDigits = 4300

// wideInt is an int of up to 128 bits that does not fit in an int64. Its small holds the low half
// of the magnitude, and its big points to one of wideSigns.
type wideInt struct {
	Int
	high uint64
}

// wideSigns are markers: positive, and then negative.
var wideSigns [2]big.Int

func (n *Int) isWide() bool { return n.big == &wideSigns[0] || n.big == &wideSigns[1] }

func (n *Int) wide() arith.Wide {
	return arith.Wide{Hi: (*wideInt)(unsafe.Pointer(n)).high, Lo: uint64(n.small), Negative: n.big == &wideSigns[1]}
}

// wideWords is the memory of a wideInt. It points only to static data, so the collector need not look inside.
type wideWords [4]uintptr

// set makes w the int n, which does not fit in a Value.
func (w *wideWords) set(n arith.Wide) Value {
	*w = wideWords{uintptr(unsafe.Pointer(&intType.Root)), uintptr(n.Lo), 0, uintptr(n.Hi)}
	switch {
	case !n.Negative && (n.Hi != 0 || n.Lo > math.MaxInt64):
		w[2] = uintptr(unsafe.Pointer(&wideSigns[0]))
	case n.Negative && (n.Hi != 0 || n.Lo > 1<<63):
		w[2] = uintptr(unsafe.Pointer(&wideSigns[1]))
	case n.Negative:
		w[1] = -w[1]
	}
	return Value{unsafe.Pointer(w)}
}

func isSmall(n arith.Wide) bool {
	return n.Hi == 0 && (n.Lo <= MaxSmallInt || n.Negative && n.Lo == -MinSmallInt)
}

func smallFromWide(n arith.Wide) Value {
	if n.Negative {
		return FromBits(IntBias - n.Lo)
	}
	return FromBits(IntBias + n.Lo)
}

// NewWideInt returns n as an int.
func NewWideInt(n arith.Wide) Value {
	if isSmall(n) {
		return smallFromWide(n)
	}
	return new(wideWords).set(n)
}

// intSlab is memory for a thread's next few wide ints. One that lives on keeps its dead neighbours'
// memory, which is why there are so few.
type intSlab struct {
	ints *[8]wideWords
	left uint
}

// NewWideInt is the function of that name, for the results of operators, which mostly die young.
func (t *Thread) NewWideInt(n arith.Wide) Value {
	if isSmall(n) {
		return smallFromWide(n)
	}
	slab := &t.intSlab
	if slab.left == 0 {
		slab.ints, slab.left = new([8]wideWords), 8
	}
	slab.left--
	return slab.ints[slab.left%8].set(n)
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
	if n.isWide() {
		return n.wide(), true
	}
	words := n.big.Bits()
	w := arith.Wide{Lo: uint64(words[0]), Negative: n.big.Sign() < 0}
	if len(words) > 1 {
		w.Hi = uint64(words[1])
	}
	return w, len(words) <= 2
}

// intPrefix is the number of words that an Int and its big.Int take.
const intPrefix = (unsafe.Sizeof(Int{}) + unsafe.Sizeof(big.Int{})) / 8

// IntRoom is memory in which the result of an operation on big.Ints becomes an int where it lies,
// in one allocation that the collector need not look inside.
type IntRoom []big.Word

// NewIntRoom gives z, which is zero, room for a result of the given number of words.
func NewIntRoom(z *big.Int, words int) IntRoom {
	room := make(IntRoom, int(intPrefix)+max(words, 1))
	z.SetBits(room[intPrefix:intPrefix])
	return room
}

// Finish returns z as an int. Nobody may change z afterwards.
func (room IntRoom) Finish(z *big.Int) Value {
	words := z.Bits()
	if len(words) <= 2 {
		var low [2]big.Word
		copy(low[:], words)
		return NewWideInt(arith.Wide{Hi: uint64(low[1]), Lo: uint64(low[0]), Negative: z.Sign() < 0})
	}
	if &words[0] != &room[intPrefix] || len(room) > 2*len(words)+32 {
		// The result outgrew its room, or would keep far too much of it alive.
		room = make(IntRoom, int(intPrefix)+len(words))
		copy(room[intPrefix:], words)
	}
	w := (*struct {
		Int
		z big.Int
	})(unsafe.Pointer(&room[0]))
	w.shape, w.big = &intType.Root, &w.z
	if w.z.SetBits(room[intPrefix:][:len(words):len(words)]); z.Sign() < 0 {
		w.z.Neg(&w.z)
	}
	return w.Value()
}

// IntScratch lets a small int pose as a big.Int from the stack.
type IntScratch [2]big.Word

// View returns the value of v, for which IsInt holds, in a form that the caller must not change.
func (s *IntScratch) View(v Value) (z big.Int) {
	n, fits := v.Wide()
	if !fits {
		return *Cast[Int](v).big
	}
	*s = IntScratch{big.Word(n.Lo), big.Word(n.Hi)}
	if z.SetBits(s[:]); n.Negative {
		z.Neg(&z)
	}
	return z
}

// IntSign returns -1, 0 or 1 for a v for which IsInt holds.
func (v Value) IntSign() int {
	if n, ok := v.Int64(); ok {
		return int(n>>63 | int64(uint64(-n)>>63))
	}
	switch z := Cast[Int](v).big; z {
	case &wideSigns[0]:
		return 1
	case &wideSigns[1]:
		return -1
	default:
		return z.Sign()
	}
}
