package object

import (
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/taipan-py/taipan/internal/heap"
	"github.com/taipan-py/taipan/internal/wtf8"
)

// Str is text, as UTF-8 extended to lone surrogates (see package wtf8). It is ASCII exactly when
// its length is its size.
type Str struct {
	Header
	s      string
	length uint32
	hash   uint32 // zero until computed; see growableBit
}

// longStr is the layout of every Str that is long and not ASCII, is growable, or belongs to a subclass.
type longStr struct {
	Str
	index Shared[[]uint32] // the offset of every indexStride-th code point
	room  *spareRoom
}

// spareRoom is a buffer that strings share as a prefix. Only the one that ends at used may extend it.
type spareRoom struct {
	buffer []byte
	used   atomic.Int64
}

const (
	growableBit = 1 << 31 // in Str.hash
	indexStride = 32
	// A short string's text follows its struct in one allocation. Its only pointers are to a static
	// shape and to itself, so the collector need not scan it.
	maxShortStr = 96
	// Below this size, copying on each concatenation is cheaper than keeping spare room.
	minGrowableStr = 256
)

var (
	emptyStr   = Str{Header: Header{&strType.Root}}
	asciiChars [128]Str

	// EmptyStr is "".
	EmptyStr = emptyStr.Value()
)

func init() {
	text := make([]byte, len(asciiChars))
	for i := range asciiChars {
		text[i] = byte(i)
		asciiChars[i] = Str{Header: Header{&strType.Root}, s: unsafe.String(&text[i], 1), length: 1}
	}
}

// ASCIIChar returns the string of the one character c, which is below 128.
func ASCIIChar(c byte) *Str { return &asciiChars[c&127] }

// NewStr returns s, which must be valid WTF-8, as a str. A short s is copied and a long one is kept.
func NewStr(s string) Value { return MakeStr(s, wtf8.RuneCount(s)).Value() }

// NewASCII is NewStr for text known to be ASCII.
func NewASCII(s string) Value { return MakeStr(s, len(s)).Value() }

// NewStrFromBytes is NewStr of a copy of b.
func NewStrFromBytes(b []byte) Value {
	switch {
	case len(b) == 0:
		return EmptyStr
	case len(b) == 1:
		return ASCIIChar(b[0]).Value()
	}
	// b is not passed on, so that a caller's buffer can stay on its stack.
	result, text := AllocStr(len(b), wtf8.RuneCount(ViewString(b)))
	copy(text, b)
	return result.Value()
}

// NewChar returns the string of one code point.
func NewChar(r rune) Value {
	if r < 128 {
		return asciiChars[r].Value()
	}
	s, text := newShortStr(len(wtf8.AppendRune(make([]byte, 0, 4), r)), 1)
	wtf8.AppendRune(text[:0], r)
	return s.Value()
}

// MakeStr is NewStr for text whose length in code points is known.
func MakeStr(s string, length int) *Str {
	switch {
	case len(s) == 0:
		return &emptyStr
	case len(s) == 1:
		return ASCIIChar(s[0])
	case len(s) <= maxShortStr:
		result, text := newShortStr(len(s), length)
		copy(text, s)
		return result
	case length == len(s):
		return &Str{Header: Header{&strType.Root}, s: s, length: uint32(length)}
	}
	return &(&longStr{Str: Str{Header: Header{&strType.Root}, s: s, length: uint32(length)}}).Str
}

// rawStr is Str for memory that the collector does not scan, where stores need no barrier.
type rawStr struct {
	shape, data  uintptr
	size         int
	length, hash uint32
}

// shortStrLayouts have room for 16 bytes of text, 32, and so on.
var shortStrLayouts = [maxShortStr / 16]*heap.Layout{
	heap.LayoutOf[[6]uint64](), heap.LayoutOf[[8]uint64](), heap.LayoutOf[[10]uint64](),
	heap.LayoutOf[[12]uint64](), heap.LayoutOf[[14]uint64](), heap.LayoutOf[[16]uint64](),
}

func newShortStr(size, length int) (*Str, []byte) {
	p := shortStrLayouts[(size-1)/16].New()
	text := unsafe.Add(p, unsafe.Sizeof(Str{}))
	*(*rawStr)(p) = rawStr{uintptr(unsafe.Pointer(&strType.Root)), uintptr(text), size, uint32(length), 0}
	return (*Str)(p), unsafe.Slice((*byte)(text), size)
}

// AllocStr returns a string of size bytes (two or more) and length code points, and the memory in
// which the caller writes its text before anyone sees it.
func AllocStr(size, length int) (*Str, []byte) {
	if size <= maxShortStr {
		return newShortStr(size, length)
	}
	text := heap.Make[byte](size)
	return MakeStr(unsafe.String(&text[0], size), length), text
}

// NewStrOf returns an instance of cls, a subclass of str, with the text of s.
func NewStrOf(t *Thread, cls *Type, s *Str) Value {
	if cls == &strType {
		return s.Exact().Value()
	}
	result := New[longStr](t, cls)
	result.s, result.length = s.s, s.length
	return result.Value()
}

// Exact returns s as an exact str.
func (s *Str) Exact() *Str {
	if s.shape == &strType.Root {
		return s
	}
	return MakeStr(s.s, s.Len())
}

// String returns the text.
func (s *Str) String() string { return s.s }

// Len returns the number of code points.
func (s *Str) Len() int { return int(s.length) }

// IsASCII reports whether the text is ASCII.
func (s *Str) IsASCII() bool { return int(s.length) == len(s.s) }

// Hash returns the hash of the text.
func (s *Str) Hash() uint32 {
	if hash := atomic.LoadUint32(&s.hash) &^ growableBit; hash != 0 {
		return hash
	}
	return s.computeHash()
}

func (s *Str) computeHash() uint32 {
	hash := HashText(s.s)
	storeUint32(&s.hash, atomic.LoadUint32(&s.hash)&growableBit|hash)
	return hash
}

// Offset returns the byte offset of code point i, for 0 <= i <= Len, in constant time.
func (s *Str) Offset(i int) int {
	switch {
	case s.IsASCII():
		return i
	case i == s.Len():
		return len(s.s)
	case len(s.s) <= maxShortStr || i < indexStride:
		return wtf8.Offset(s.s, i)
	}
	start := int(s.offsets()[i/indexStride])
	return start + wtf8.Offset(s.s[start:], i%indexStride)
}

// Position is the inverse of Offset.
func (s *Str) Position(offset int) int {
	if s.IsASCII() {
		return offset
	}
	if offset <= maxShortStr {
		return wtf8.RuneCount(s.s[:offset])
	}
	index := s.offsets()
	lo, hi := 0, len(index)
	for hi-lo > 1 {
		if mid := (lo + hi) / 2; int(index[mid]) <= offset {
			lo = mid
		} else {
			hi = mid
		}
	}
	return lo*indexStride + wtf8.RuneCount(s.s[index[lo]:offset])
}

func (s *Str) offsets() []uint32 {
	long := (*longStr)(unsafe.Pointer(s))
	if index := long.index.Load(); index != nil {
		return *index
	}
	index := make([]uint32, (s.Len()+indexStride-1)/indexStride)
	for i, offset := 1, 0; i < len(index); i++ {
		offset += wtf8.Offset(s.s[offset:], indexStride)
		index[i] = uint32(offset)
	}
	long.index.Store(&index)
	return index
}

// At returns the string of code point i, which is in range.
func (s *Str) At(i int) Value {
	if s.IsASCII() {
		return ASCIIChar(s.s[i]).Value()
	}
	r, _ := wtf8.DecodeRune(s.s[s.Offset(i):])
	return NewChar(r)
}

// Sub returns code points [start, end) as an exact str.
func (s *Str) Sub(start, end int) *Str { return s.part(s.s[s.Offset(start):s.Offset(end)], end-start) }

// Part returns text, which is a substring of s, as an exact str.
func (s *Str) Part(text string) *Str {
	if s.IsASCII() {
		return s.part(text, len(text))
	}
	return s.part(text, wtf8.RuneCount(text))
}

func (s *Str) part(text string, length int) *Str {
	if len(text) == len(s.s) {
		return s.Exact()
	}
	// A small part must not keep a large buffer alive. Copying whenever the size drops past a power
	// of two bounds the waste, however many times a string is trimmed.
	if len(text) > maxShortStr && len(text)^len(s.s) >= len(text) {
		text = strings.Clone(text)
	}
	return MakeStr(text, length)
}

// ConcatStr returns a + b as an exact str. Appending to a string again and again takes linear time.
func (t *Thread) ConcatStr(a, b *Str) (Value, error) {
	size, length := len(a.s)+len(b.s), a.Len()+b.Len()
	switch {
	case len(b.s) == 0:
		return a.Exact().Value(), nil
	case len(a.s) == 0:
		return b.Exact().Value(), nil
	case size < minGrowableStr:
		result, text := AllocStr(size, length)
		copy(text[copy(text, a.s):], b.s)
		return result.Value(), nil
	}
	var room *spareRoom
	capacity := size
	if atomic.LoadUint32(&a.hash)&growableBit != 0 {
		room = (*longStr)(unsafe.Pointer(a)).room
		if size > len(room.buffer) || !room.used.CompareAndSwap(int64(len(a.s)), int64(size)) {
			if room.used.Load() == int64(len(a.s)) {
				capacity = max(min(size+size/2, MaxLength), size) // a was itself made by appending, so expect more
			}
			room = nil
		}
	}
	if room == nil {
		if err := t.CheckSize(capacity, 1); err != nil {
			return Value{}, err
		}
		room = &spareRoom{buffer: heap.Make[byte](capacity)}
		room.used.Store(int64(size))
		copy(room.buffer, a.s)
	}
	copy(room.buffer[len(a.s):], b.s)
	text := unsafe.String(&room.buffer[0], size)
	return (&longStr{Str: Str{Header{&strType.Root}, text, uint32(length), growableBit}, room: room}).Value(), nil
}

var interned struct {
	sync.Mutex
	table map[string]*Str
}

// Intern returns the one Str, shared by the whole process, that has this text. It is never freed.
func Intern(text string) *Str { return intern(text, nil) }

// Intern returns the interned Str with s's text, which is s if there was none. s must be exact.
func (s *Str) Intern() *Str { return intern(s.s, s) }

// IsInterned reports whether s is the interned Str with its text.
func (s *Str) IsInterned() bool {
	interned.Lock()
	defer interned.Unlock()
	return len(s.s) <= 1 || interned.table[s.s] == s
}

func intern(text string, s *Str) *Str {
	if len(text) <= 1 {
		return MakeStr(text, len(text))
	}
	interned.Lock()
	defer interned.Unlock()
	if found := interned.table[text]; found != nil {
		return found
	}
	if interned.table == nil {
		interned.table = make(map[string]*Str, 2048)
	}
	if s == nil {
		s = MakeStr(text, wtf8.RuneCount(text))
	}
	interned.table[s.s] = s
	return s
}
