package object

import (
	"unsafe"

	"github.com/taipan-py/taipan/internal/bytecode"
)

// The signatures of slots.
type (
	// UnaryFunc takes the object alone.
	UnaryFunc func(t *Thread, self Value) (Value, error)
	// BinaryFunc takes the object and one more.
	BinaryFunc func(t *Thread, self, other Value) (Value, error)
	// CallFunc takes the object and a call's arguments.
	CallFunc func(t *Thread, self Value, args Args) (Value, error)
)

// Slots are a class's special methods as Go functions. A nil slot is an operation that the class
// lacks. Each is given an instance of the class as self. Every field is a func.
type Slots struct {
	// Call on a class is its metaclass's. Construct, which is not inherited, is a static type's
	// short cut for calling exactly that type.
	Call      CallFunc
	Construct CallFunc
	New       func(t *Thread, cls *Type, args Args) (Value, error)
	Init      func(t *Thread, self Value, args Args) error
	Finalize  func(t *Thread, self Value) error // __del__

	// GetAttr is __getattribute__, and nil means GenericGetAttr. It may return zero for an absent
	// attribute, which is cheaper than raising AttributeError. So may MissingAttr, which is __getattr__.
	GetAttr     func(t *Thread, self Value, name *Str) (Value, error)
	MissingAttr func(t *Thread, self Value, name *Str) (Value, error)
	// SetAttr is nil for GenericSetAttr. Like Set and SetItem, it deletes when value is zero.
	SetAttr func(t *Thread, self Value, name *Str, value Value) error
	// Get is __get__. The instance is zero for access through the class.
	Get func(t *Thread, self, instance, owner Value) (Value, error)
	Set func(t *Thread, self, instance, value Value) error

	Repr, Str UnaryFunc
	// Hash is inherited only together with Compare, so a type that compares but has no Hash is unhashable.
	Hash    func(t *Thread, self Value) (int64, error)
	Compare func(t *Thread, self, other Value, op bytecode.CompareOp) (Value, error)
	Bool    func(t *Thread, self Value) (bool, error)

	Len      func(t *Thread, self Value) (int, error)
	GetItem  BinaryFunc
	SetItem  func(t *Thread, self, key, value Value) error
	Contains func(t *Thread, self, item Value) (bool, error)

	// Next returns zero at the end. It may raise StopIteration instead, as Python code does.
	Iter, Next          UnaryFunc
	Await, AIter, ANext UnaryFunc
	// Send resumes a generator-like iterator. When done, result is what it returned.
	Send func(t *Thread, self, value Value) (result Value, done bool, err error)

	// Operators return NotImplemented to give the other operand its turn. In Reflected, self is the
	// right operand.
	Binary, Reflected, InPlace [bytecode.NumBinaryOps]BinaryFunc
	Unary                      [bytecode.NumUnaryOps]UnaryFunc
	Index, Int, Float          UnaryFunc
	// A sequence's + and * come after the operators above, and raise rather than decline.
	Concat, InPlaceConcat BinaryFunc
	Repeat, InPlaceRepeat func(t *Thread, self Value, count int) (Value, error)

	// Buffer exports the object's memory; flags are PyBUF_*.
	Buffer func(t *Thread, self Value, flags int) (*Buffer, error)
}

// inherit fills the nil slots from base.
func (s *Slots) inherit(base *Slots) {
	hash, compare, construct := s.Hash, s.Compare, s.Construct
	type words = [unsafe.Sizeof(Slots{}) / 8]unsafe.Pointer
	own := (*words)(unsafe.Pointer(s))
	for i, slot := range (*words)(unsafe.Pointer(base)) {
		if own[i] == nil && slot != nil {
			own[i] = slot
		}
	}
	s.Construct = construct
	if compare != nil {
		s.Hash = hash
	}
}

// Buffer is exported memory. The exporter keeps it in place until Release.
type Buffer struct {
	Data     []byte // all of it, if it is contiguous
	Owner    Value
	ReadOnly bool
	Format   string // "" means "B"
	ItemSize int    // 0 means 1
	// Shape and Strides are nil for a plain run of items. Otherwise the first item is at Offset.
	Shape, Strides []int
	Offset         int
	OnRelease      func(t *Thread)
}

// Release ends the export.
func (b *Buffer) Release(t *Thread) {
	if release := b.OnRelease; release != nil {
		b.OnRelease = nil
		release(t)
	}
}

// The buffer flags that taipan's own code asks with.
const (
	BufferSimple   = 0
	BufferWritable = 1
	BufferFullRead = 0x11c
)

// GetBuffer asks v for its memory. Unless the flags allow strides, Data is contiguous.
func (t *Thread) GetBuffer(v Value, flags int) (*Buffer, error) {
	if export := v.Type().Buffer; export != nil {
		return export(t, v, flags)
	}
	return nil, t.Raise(TypeError, "a bytes-like object is required, not '%s'", v.TypeName())
}

// ReadBytes returns the contents of a bytes-like object, for reading at once. They stay valid
// memory, but Python code or another thread may change them.
func (t *Thread) ReadBytes(v Value) ([]byte, error) {
	if b := v.Bytes(); b != nil {
		return b.Data(), nil
	}
	buffer, err := t.GetBuffer(v, BufferSimple)
	if err != nil {
		return nil, err
	}
	buffer.Release(t)
	return buffer.Data, nil
}

// SlotID names one field of Slots, for code that treats them all alike.
type SlotID uint8

// IDOf returns the ID of a field of s.
func IDOf[F any](s *Slots, field *F) SlotID {
	return SlotID((uintptr(unsafe.Pointer(field)) - uintptr(unsafe.Pointer(s))) / 8)
}

func (s *Slots) word(id SlotID) *unsafe.Pointer {
	return &(*[unsafe.Sizeof(Slots{}) / 8]unsafe.Pointer)(unsafe.Pointer(s))[id]
}

// HasSlot reports whether a slot is set.
func (s *Slots) HasSlot(id SlotID) bool { return *s.word(id) != nil }

// SameSlot reports whether a slot holds the same function in both.
func (s *Slots) SameSlot(id SlotID, other *Slots) bool { return *s.word(id) == *other.word(id) }

// CopySlot sets a slot to what it is in from.
func (s *Slots) CopySlot(id SlotID, from *Slots) { storePointer(s.word(id), *from.word(id)) }
