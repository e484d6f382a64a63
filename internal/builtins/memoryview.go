package builtins

// memoryview: its life cycle, its layout and its attributes. memoryview_items.go reads and writes.

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/packing"
)

// MemoryViewType is memoryview.
var MemoryViewType = object.NewType(object.TypeSpec{
	Name: "memoryview", Flags: object.Weakrefable | object.MatchSequence,
	Doc: "A window on the memory of an object that supports the buffer protocol.",
})

// The parts of a request for a buffer, besides object.BufferWritable.
const (
	bufferFormat        = 0x04
	bufferShape         = 0x08
	bufferStrides       = 0x10
	bufferCContiguous   = 0x20
	bufferFContiguous   = 0x40
	bufferAnyContiguous = 0x80
)

const memoryMaxDimensions = 64

// memoryLayout says where items are. It never changes, so that no race can lead outside data.
type memoryLayout struct {
	data           []byte
	offset         int // of the first item
	shape, strides []int
	format         string
	itemSize       int
	scalar         packing.Scalar // zero unless the format is one native item
	readOnly       bool
	flat           [2]int // room for the shape and stride of one dimension
}

// memorySource is a buffer that views share. The last to be released releases it.
type memorySource struct {
	buffer *object.Buffer
	views  atomic.Int32
}

type memoryView struct {
	object.Header
	layout  object.Shared[memoryLayout] // nil once released
	mutex   object.Mutex
	source  *memorySource
	exports object.Exports
	hash    atomic.Int64 // 0 until known
}

func (l *memoryLayout) setFormat(format string, itemSize int) {
	l.format, l.itemSize, l.scalar = format, itemSize, packing.Scalar{}
	if code := strings.TrimPrefix(format, "@"); len(code) == 1 && int(packing.Native(code[0]).Size) == itemSize {
		l.scalar = packing.Native(code[0])
	}
}

func (l *memoryLayout) setFlat(count, stride int) {
	l.flat = [2]int{count, stride}
	l.shape, l.strides = l.flat[:1], l.flat[1:]
}

// setDense gives the layout a shape whose last index varies fastest.
func (l *memoryLayout) setDense(shape []int) {
	l.shape, l.strides = shape, make([]int, len(shape))
	for i, stride := len(shape)-1, l.itemSize; i >= 0; i-- {
		l.strides[i], stride = stride, stride*shape[i]
	}
}

func memoryLayoutOf(b *object.Buffer) *memoryLayout {
	l := &memoryLayout{data: b.Data, offset: b.Offset, shape: b.Shape, strides: b.Strides, readOnly: b.ReadOnly}
	if l.setFormat(b.Format, max(b.ItemSize, 1)); b.Format == "" {
		l.setFormat("B", l.itemSize)
	}
	if b.Shape == nil {
		l.setFlat(len(b.Data)/l.itemSize, l.itemSize)
	} else if b.Strides == nil {
		l.setDense(b.Shape)
	}
	return l
}

func (l *memoryLayout) size() int {
	size := l.itemSize
	for _, n := range l.shape {
		size *= n
	}
	return size
}

// contiguous reports whether there are no gaps, with the last index varying fastest or, in Fortran's order, the first.
func (l *memoryLayout) contiguous(fortran bool) bool {
	stride := l.itemSize
	for i := range l.shape {
		if !fortran {
			i = len(l.shape) - 1 - i
		}
		if l.shape[i] != 1 && l.strides[i] != stride {
			return false
		}
		stride *= l.shape[i]
	}
	return true
}

// each visits the offsets of the items in order, from dimension dim on, until visit returns false.
func (l *memoryLayout) each(dim, offset int, visit func(offset int) bool) bool {
	if dim == len(l.shape) {
		return visit(offset)
	}
	for i := range l.shape[dim] {
		if !l.each(dim+1, offset+i*l.strides[dim], visit) {
			return false
		}
	}
	return true
}

// bytes returns the items in order. It copies them only if it must.
func (l *memoryLayout) bytes() []byte {
	if l.contiguous(false) {
		return l.data[l.offset:][:l.size():l.size()]
	}
	gathered := make([]byte, 0, l.size())
	l.each(0, l.offset, func(offset int) bool {
		gathered = append(gathered, l.data[offset:][:l.itemSize]...)
		return true
	})
	return gathered
}

// ContiguousBytes returns the items of any buffer in order. It copies them only if it must.
func ContiguousBytes(b *object.Buffer) []byte {
	if b.Shape == nil {
		return b.Data
	}
	return memoryLayoutOf(b).bytes()
}

func (m *memoryView) open(t *Thread) (*memoryLayout, error) {
	if l := m.layout.Load(); l != nil {
		return l, nil
	}
	return nil, t.Raise(object.ValueError, "operation forbidden on released memoryview object")
}

func memoryViewOver(t *Thread, source *memorySource, l *memoryLayout) *memoryView {
	m := object.New[memoryView](t, MemoryViewType)
	m.mutex.Claim(t)
	m.source = source
	m.layout.Store(l)
	return m
}

// derive returns another view of the same source.
func (m *memoryView) derive(t *Thread, l *memoryLayout) (Value, error) {
	t.Lock(&m.mutex)
	source := m.source
	if source != nil {
		source.views.Add(1)
	}
	t.Unlock(&m.mutex)
	if source == nil {
		_, err := m.open(t)
		return Value{}, err
	}
	return memoryViewOver(t, source, l).Value(), nil
}

// NewMemoryViewOfBuffer returns a memoryview that takes over the duty of releasing b.
func NewMemoryViewOfBuffer(t *Thread, b *object.Buffer) Value {
	source := &memorySource{buffer: b}
	source.views.Store(1)
	return memoryViewOver(t, source, memoryLayoutOf(b)).Value()
}

// NewMemoryViewOfBytes returns a memoryview of memory that belongs to no object.
func NewMemoryViewOfBytes(t *Thread, data []byte, readOnly bool) Value {
	return NewMemoryViewOfBuffer(t, &object.Buffer{Data: data, ReadOnly: readOnly})
}

// NewMemoryView returns memoryview(v).
func NewMemoryView(t *Thread, v Value) (Value, error) {
	return memoryViewFromFlags(t, MemoryViewType, v, object.BufferFullRead)
}

//taipan:new MemoryViewType(object)
func memoryViewNew(t *Thread, _ *object.Type, v Value) (Value, error) { return NewMemoryView(t, v) }

// Make a memoryview, asking the object for its buffer with the given flags.
//
//taipan:classmethod MemoryViewType._from_flags(object, flags)
func memoryViewFromFlags(t *Thread, _ *object.Type, v Value, flags int32) (Value, error) {
	if m := object.As[memoryView](v, MemoryViewType); m != nil {
		l, err := m.open(t)
		if err != nil {
			return Value{}, err
		}
		return m.derive(t, l)
	}
	if v.Type().Buffer == nil {
		return Value{}, t.Raise(object.TypeError, "memoryview: a bytes-like object is required, not '%s'", v.TypeName())
	}
	b, err := t.GetBuffer(v, int(flags))
	if err != nil {
		return Value{}, err
	}
	return NewMemoryViewOfBuffer(t, b), nil
}

// ReleaseMemoryView calls release() on v, which is a memoryview.
func ReleaseMemoryView(t *Thread, v Value) error {
	return memoryViewRelease(t, object.Cast[memoryView](v))
}

// Let go of the underlying buffer. The view cannot be used afterwards.
//
//taipan:def MemoryViewType.release()
func memoryViewRelease(t *Thread, m *memoryView) error {
	if !t.LockUnexported(&m.mutex, &m.exports) {
		count := m.exports.Count()
		t.Unlock(&m.mutex)
		return t.Raise(object.BufferError, "memoryview has %d exported buffer%s", count, "s"[:min(max(count-1, 0), 1)])
	}
	source := m.source
	m.source = nil
	m.layout.Store(nil)
	t.Unlock(&m.mutex)
	if source != nil && source.views.Add(-1) == 0 {
		source.buffer.Release(t)
	}
	return nil
}

//taipan:def MemoryViewType.__enter__()
func memoryViewEnter(t *Thread, m *memoryView) (Value, error) {
	_, err := m.open(t)
	return m.Value(), err
}

// Release the view.
//
//taipan:def MemoryViewType.__exit__(*exc_info)
func memoryViewExit(t *Thread, m *memoryView, _ []Value) error { return memoryViewRelease(t, m) }

// pin keeps the view from being released until the caller calls unpin.
func (m *memoryView) pin(t *Thread) (l *memoryLayout, unpin func(*Thread), err error) {
	t.Lock(&m.mutex)
	if l = m.layout.Load(); l != nil {
		unpin = m.exports.Add()
	}
	t.Unlock(&m.mutex)
	if l == nil {
		_, err = m.open(t)
	}
	return l, unpin, err
}

// refusal says why the layout cannot be exported with the given flags, or "".
func (l *memoryLayout) refusal(flags int) string {
	switch c := l.contiguous(false); {
	case flags&object.BufferWritable != 0 && l.readOnly:
		return "underlying buffer is not writable"
	case !c && (flags&bufferCContiguous != 0 || flags&bufferStrides == 0):
		return "underlying buffer is not C-contiguous"
	case flags&bufferFContiguous != 0 && !l.contiguous(true):
		return "underlying buffer is not Fortran contiguous"
	case flags&bufferAnyContiguous != 0 && !c && !l.contiguous(true):
		return "underlying buffer is not contiguous"
	case flags&bufferShape == 0 && flags&bufferFormat != 0:
		return "cannot cast to unsigned bytes if the format flag is present"
	}
	return ""
}

//taipan:slot MemoryViewType.Buffer
func memoryViewBuffer(t *Thread, m *memoryView, flags int) (*object.Buffer, error) {
	l, unpin, err := m.pin(t)
	if err != nil {
		return nil, err
	}
	if reason := l.refusal(flags); reason != "" {
		unpin(t)
		return nil, t.Raise(object.BufferError, "memoryview: %s", reason)
	}
	b := &object.Buffer{Owner: m.Value(), ReadOnly: l.readOnly, Format: l.format, ItemSize: l.itemSize, OnRelease: unpin}
	if l.contiguous(false) {
		if b.Data = l.bytes(); len(l.shape) == 1 || flags&bufferShape == 0 {
			return b, nil
		}
	} else {
		b.Data, b.Offset = l.data, l.offset
	}
	b.Shape, b.Strides = l.shape, l.strides
	return b, nil
}

// Return a view of the same memory that cannot change it.
//
//taipan:def MemoryViewType.toreadonly()
func memoryViewToReadOnly(t *Thread, m *memoryView) (Value, error) {
	l, err := m.open(t)
	if err != nil {
		return Value{}, err
	}
	changed := *l
	changed.readOnly = true
	return m.derive(t, &changed)
}

func (l *memoryLayout) holdsBytes() bool {
	return l.itemSize == 1 && l.scalar.Kind != 0 && l.scalar.Kind != packing.Bool
}

// Return a view of the same memory with another format or shape.
//
//taipan:def MemoryViewType.cast(format, shape=?)
func memoryViewCast(t *Thread, m *memoryView, format string, shape Value) (Value, error) {
	l, err := m.open(t)
	if err != nil {
		return Value{}, err
	}
	refuse := func(typ *object.Type, reason string) (Value, error) {
		return Value{}, t.Raise(typ, "memoryview: %s", reason)
	}
	if !l.contiguous(false) {
		return refuse(object.TypeError, "casts are restricted to C-contiguous views")
	}
	if (!shape.IsZero() || len(l.shape) != 1) && slices.Contains(l.shape, 0) {
		return refuse(object.TypeError, "cannot cast view with zeros in shape or strides")
	}
	var extents *object.Tuple
	if !shape.IsZero() {
		if shape.Tuple() == nil && shape.List() == nil {
			return Value{}, t.Raise(object.TypeError, "shape must be a list or a tuple")
		}
		if extents, err = t.ToTuple(shape); err != nil {
			return Value{}, err
		}
		if extents.Len() > memoryMaxDimensions {
			return refuse(object.ValueError, fmt.Sprint("number of dimensions must not exceed ", memoryMaxDimensions))
		}
		if len(l.shape) != 1 && extents.Len() != 1 {
			return refuse(object.TypeError, "cast must be 1D -> ND or ND -> 1D")
		}
	}
	cast := &memoryLayout{data: l.bytes(), readOnly: l.readOnly}
	if code := strings.TrimPrefix(format, "@"); len(code) == 1 {
		cast.setFormat(format, int(packing.Native(code[0]).Size))
	}
	switch {
	case cast.scalar.Kind == 0:
		return refuse(object.ValueError, "destination format must be a native single character format prefixed with an optional '@'")
	case !l.holdsBytes() && !cast.holdsBytes():
		return refuse(object.TypeError, "cannot cast between two non-byte formats")
	case len(cast.data)%cast.itemSize != 0:
		return refuse(object.TypeError, "length is not a multiple of itemsize")
	}
	if cast.setFlat(len(cast.data)/cast.itemSize, cast.itemSize); extents != nil {
		if err := cast.reshape(t, extents.Items()); err != nil {
			return Value{}, err
		}
	}
	return m.derive(t, cast)
}

func (l *memoryLayout) reshape(t *Thread, extents []Value) error {
	shape, size := make([]int, len(extents)), l.itemSize
	for i, extent := range extents {
		if !extent.IsInt() {
			return t.Raise(object.TypeError, "memoryview.cast(): elements of shape must be integers")
		}
		n, err := t.AsInt(extent)
		switch {
		case err != nil:
			return err
		case n <= 0:
			return t.Raise(object.ValueError, "memoryview.cast(): elements of shape must be integers > 0")
		case n > (1<<63-1)/size:
			return t.Raise(object.ValueError, "memoryview.cast(): product(shape) > SSIZE_MAX")
		}
		shape[i], size = n, size*n
	}
	if size != len(l.data) {
		return t.Raise(object.TypeError, "memoryview: product(shape) * itemsize != buffer size")
	}
	l.setDense(shape)
	return nil
}

//taipan:slot MemoryViewType.Repr
func memoryViewRepr(_ *Thread, m *memoryView) (Value, error) {
	if m.layout.Load() == nil {
		return object.NewASCII(fmt.Sprintf("<released memory at %p>", m)), nil
	}
	return object.NewASCII(fmt.Sprintf("<memory at %p>", m)), nil
}

func (m *memoryView) owner(t *Thread) Value {
	t.Lock(&m.mutex)
	defer t.Unlock(&m.mutex)
	if m.source == nil {
		return Value{}
	}
	return m.source.buffer.Owner
}

func (m *memoryView) attribute(t *Thread, get func(l *memoryLayout) Value) (Value, error) {
	l, err := m.open(t)
	if err != nil {
		return Value{}, err
	}
	return get(l), nil
}

func memoryTuple(sizes []int) Value {
	tuple := object.AllocTuple(len(sizes))
	for i, n := range sizes {
		tuple.Items()[i] = object.NewInt(n)
	}
	return tuple.Value()
}

// See PEP 585.
//
//taipan:classmethod MemoryViewType.__class_getitem__(object, /)
func memoryViewClassGetItem(t *Thread, cls *object.Type, item Value) (Value, error) {
	return object.Hooks.NewGenericAlias(t, cls.Value(), item)
}

// The object whose memory this is.
//
//taipan:get MemoryViewType.obj
func memoryViewObj(t *Thread, m *memoryView) (Value, error) {
	return m.attribute(t, func(*memoryLayout) Value { return m.owner(t) })
}

// The size of all the items, in bytes.
//
//taipan:get MemoryViewType.nbytes
func memoryViewSize(t *Thread, m *memoryView) (Value, error) {
	return m.attribute(t, func(l *memoryLayout) Value { return object.NewInt(l.size()) })
}

// Whether writing is refused.
//
//taipan:get MemoryViewType.readonly
func memoryViewReadOnly(t *Thread, m *memoryView) (Value, error) {
	return m.attribute(t, func(l *memoryLayout) Value { return object.NewBool(l.readOnly) })
}

// The size of one item, in bytes.
//
//taipan:get MemoryViewType.itemsize
func memoryViewItemSize(t *Thread, m *memoryView) (Value, error) {
	return m.attribute(t, func(l *memoryLayout) Value { return object.NewInt(l.itemSize) })
}

// The format of one item, as the struct module writes it.
//
//taipan:get MemoryViewType.format
func memoryViewFormat(t *Thread, m *memoryView) (Value, error) {
	return m.attribute(t, func(l *memoryLayout) Value { return object.NewStr(l.format) })
}

// The number of dimensions.
//
//taipan:get MemoryViewType.ndim
func memoryViewDimensions(t *Thread, m *memoryView) (Value, error) {
	return m.attribute(t, func(l *memoryLayout) Value { return object.NewInt(len(l.shape)) })
}

// The length of each dimension.
//
//taipan:get MemoryViewType.shape
func memoryViewShape(t *Thread, m *memoryView) (Value, error) {
	return m.attribute(t, func(l *memoryLayout) Value { return memoryTuple(l.shape) })
}

// The bytes from one item to the next, in each dimension.
//
//taipan:get MemoryViewType.strides
func memoryViewStrides(t *Thread, m *memoryView) (Value, error) {
	return m.attribute(t, func(l *memoryLayout) Value { return memoryTuple(l.strides) })
}

// Empty, because no dimension holds pointers.
//
//taipan:get MemoryViewType.suboffsets
func memoryViewSuboffsets(t *Thread, m *memoryView) (Value, error) {
	return m.attribute(t, func(*memoryLayout) Value { return memoryTuple(nil) })
}

// Whether the items are packed with the last index varying fastest.
//
//taipan:get MemoryViewType.c_contiguous
func memoryViewCContiguous(t *Thread, m *memoryView) (Value, error) {
	return m.attribute(t, func(l *memoryLayout) Value { return object.NewBool(l.contiguous(false)) })
}

// Whether the items are packed with the first index varying fastest.
//
//taipan:get MemoryViewType.f_contiguous
func memoryViewFContiguous(t *Thread, m *memoryView) (Value, error) {
	return m.attribute(t, func(l *memoryLayout) Value { return object.NewBool(l.contiguous(true)) })
}

// Whether the items are packed in either order.
//
//taipan:get MemoryViewType.contiguous
func memoryViewContiguous(t *Thread, m *memoryView) (Value, error) {
	return m.attribute(t, func(l *memoryLayout) Value { return object.NewBool(l.contiguous(false) || l.contiguous(true)) })
}
