package builtins

// Reading and writing through a memoryview. Converting an index or a value can run Python code
// that releases the view, so that is checked again before memory is touched.

import (
	"bytes"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/packing"
)

func (l *memoryLayout) checkFormat(t *Thread) error {
	if l.scalar.Kind != 0 {
		return nil
	}
	if code := strings.TrimPrefix(l.format, "@"); len(code) == 1 {
		return t.Raise(object.NotImplementedError, "memoryview: format %s not supported", code)
	}
	return t.Raise(object.NotImplementedError, "memoryview: unsupported format %s", l.format)
}

//taipan:slot MemoryViewType.Len
func memoryViewLen(t *Thread, m *memoryView) (int, error) {
	l, err := m.open(t)
	if err != nil {
		return 0, err
	}
	if len(l.shape) == 0 {
		return 0, t.Raise(object.TypeError, "0-dim memory has no length")
	}
	return l.shape[0], nil
}

// locate returns the offset of the item that key, an index or a tuple of them, names.
func (l *memoryLayout) locate(t *Thread, key Value) (int, error) {
	indexes, tuple := []Value{key}, key.Tuple()
	if tuple != nil {
		indexes = tuple.Items()
	}
	isSlice := func(v Value) bool { return v.Slice() != nil }
	switch {
	case len(l.shape) == 0 && len(indexes) > 0:
		return 0, t.Raise(object.TypeError, "invalid indexing of 0-dim memory")
	case len(indexes) > 0 && !slices.ContainsFunc(indexes, func(v Value) bool { return !isSlice(v) }):
		return 0, t.Raise(object.NotImplementedError, "multi-dimensional slicing is not implemented")
	case slices.ContainsFunc(indexes, func(v Value) bool { return !v.HasIndex() }):
		return 0, t.Raise(object.TypeError, "memoryview: invalid slice key")
	case len(indexes) < len(l.shape) && tuple == nil:
		return 0, t.Raise(object.NotImplementedError, "multi-dimensional sub-views are not implemented")
	case len(indexes) < len(l.shape):
		return 0, t.Raise(object.NotImplementedError, "sub-views are not implemented")
	case len(indexes) > len(l.shape):
		return 0, t.Raise(object.TypeError, "cannot index %d-dimension view with %d-element tuple", len(l.shape), len(indexes))
	}
	offset := l.offset
	for dim, index := range indexes {
		i, err := t.AsIndex(index, object.IndexError)
		if err != nil {
			return 0, err
		}
		if i < 0 {
			i += l.shape[dim]
		}
		if uint(i) >= uint(l.shape[dim]) {
			return 0, t.Raise(object.IndexError, "index out of bounds on dimension %d", dim+1)
		}
		offset += i * l.strides[dim]
	}
	return offset, l.checkFormat(t)
}

// locateQuickly is locate for the usual case.
func (l *memoryLayout) locateQuickly(key Value) (int, bool) {
	if !key.IsSmallInt() || len(l.shape) != 1 || l.scalar.Kind == 0 || uint(key.SmallInt()) >= uint(l.shape[0]) {
		return 0, false
	}
	return l.offset + int(key.SmallInt())*l.strides[0], true
}

// sliced narrows the first dimension.
func (l *memoryLayout) sliced(t *Thread, s *object.Slice) (*memoryLayout, error) {
	bounds, count, err := s.Resolve(t, l.shape[0])
	if err != nil {
		return nil, err
	}
	part := *l
	if count > 0 {
		part.offset += bounds.Start * l.strides[0]
	}
	if part.setFlat(count, bounds.Step*l.strides[0]); len(l.shape) > 1 {
		part.shape, part.strides = slices.Concat(part.shape, l.shape[1:]), slices.Concat(part.strides, l.strides[1:])
	}
	return &part, nil
}

//taipan:slot MemoryViewType.GetItem
func memoryViewGetItem(t *Thread, m *memoryView, key Value) (Value, error) {
	l, err := m.open(t)
	if err != nil {
		return Value{}, err
	}
	if offset, ok := l.locateQuickly(key); ok {
		return l.scalar.Unpack(l.data[offset:]), nil
	}
	if len(l.shape) == 0 && key == object.Ellipsis {
		return m.Value(), nil
	}
	if s := key.Slice(); s != nil && len(l.shape) > 0 {
		// The new view exists first, so that it survives an __index__ that releases this one.
		view, err := m.derive(t, l)
		if err != nil {
			return Value{}, err
		}
		if l, err = l.sliced(t, s); err != nil {
			ReleaseMemoryView(t, view)
			return Value{}, err
		}
		object.Cast[memoryView](view).layout.Store(l)
		return view, nil
	}
	offset, err := l.locate(t, key)
	if err == nil {
		_, err = m.open(t)
	}
	if err != nil {
		return Value{}, err
	}
	return l.scalar.Unpack(l.data[offset:]), nil
}

//taipan:slot MemoryViewType.SetItem
func memoryViewSetItem(t *Thread, m *memoryView, key, value Value) error {
	l, err := m.open(t)
	if err == nil {
		err = l.checkFormat(t)
	}
	switch {
	case err != nil:
		return err
	case l.readOnly:
		return t.Raise(object.TypeError, "cannot modify read-only memory")
	case value.IsZero():
		return t.Raise(object.TypeError, "cannot delete memory")
	case key.Slice() != nil && len(l.shape) == 1:
		return m.assignSlice(t, l, key.Slice(), value)
	case key == object.Ellipsis && len(l.shape) == 0:
		key = object.EmptyTuple.Value()
	}
	offset, ok := l.locateQuickly(key)
	if !ok {
		if offset, err = l.locate(t, key); err != nil {
			return err
		}
	}
	word, err := l.encode(t, value)
	if err == nil {
		_, err = m.open(t)
	}
	if err == nil {
		l.scalar.Store(l.data[offset:], word)
	}
	return err
}

// encode returns the bits of an item.
func (l *memoryLayout) encode(t *Thread, v Value) (word uint64, err error) {
	ok := false
	switch l.scalar.Kind {
	case packing.Bool:
		if ok, err = t.Truth(v); ok {
			word = 1
		}
		return word, err
	case packing.Char:
		if b := v.Bytes(); b == nil {
			err = t.RaiseValue(object.TypeError)
		} else if ok = b.Len() == 1; ok {
			word = uint64(b.Data()[0])
		}
	case packing.Float:
		var x float64
		if x, err = t.AsFloat(v); err == nil {
			word, ok = l.scalar.FloatBits(x)
			ok = ok || l.itemSize == 4
		}
	default:
		if v, err = t.Index(v); err == nil {
			word, ok = l.scalar.IntBits(v)
		}
	}
	switch code := strings.TrimPrefix(l.format, "@"); {
	case ok:
		return word, nil
	case object.IsError(err, object.TypeError):
		return 0, t.Raise(object.TypeError, "memoryview: invalid type for format '%s'", code)
	case err == nil || object.IsError(err, object.OverflowError) || object.IsError(err, object.ValueError):
		return 0, t.Raise(object.ValueError, "memoryview: invalid value for format '%s'", code)
	}
	return 0, err
}

func (m *memoryView) assignSlice(t *Thread, l *memoryLayout, s *object.Slice, value Value) error {
	b, err := t.GetBuffer(value, object.BufferFullRead)
	if err != nil {
		return err
	}
	defer b.Release(t)
	if l, err = l.sliced(t, s); err != nil {
		return err
	}
	if _, err := m.open(t); err != nil {
		return err
	}
	from := memoryLayoutOf(b)
	if strings.TrimPrefix(from.format, "@") != strings.TrimPrefix(l.format, "@") || from.itemSize != l.itemSize || !slices.Equal(from.shape, l.shape) {
		return t.Raise(object.ValueError, "memoryview assignment: lvalue and rvalue have different structures")
	}
	if l.contiguous(false) {
		copy(l.bytes(), from.bytes())
		return nil
	}
	items := slices.Clone(from.bytes()) // They may overlap.
	for i := range l.shape[0] {
		copy(l.data[l.offset+i*l.strides[0]:], items[i*l.itemSize:][:l.itemSize])
	}
	return nil
}

// Return a copy of the items as bytes, in the order 'C', 'F' (Fortran) or 'A' (as in memory).
//
//taipan:def MemoryViewType.tobytes(order='C')
func memoryViewToBytes(t *Thread, m *memoryView, orderValue Value) (Value, error) {
	order := "C"
	if s := orderValue.Str(); s != nil {
		order = s.String()
	} else if orderValue != object.None {
		return Value{}, t.Raise(object.TypeError, "tobytes() argument 'order' must be str or None, not %s", orderValue.TypeName())
	}
	l, err := m.open(t)
	if err != nil {
		return Value{}, err
	}
	if order != "C" && order != "F" && order != "A" {
		return Value{}, t.Raise(object.ValueError, "order must be 'C', 'F' or 'A'")
	}
	if order == "F" || order == "A" && l.contiguous(true) {
		transposed := *l
		transposed.shape, transposed.strides = slices.Clone(l.shape), slices.Clone(l.strides)
		slices.Reverse(transposed.shape)
		slices.Reverse(transposed.strides)
		l = &transposed
	}
	if err := t.CheckSize(l.size(), 1); err != nil {
		return Value{}, err
	}
	return object.NewBytes(l.bytes()), nil
}

var memoryNameHex = object.Intern("hex")

// Return the bytes as hexadecimal digits, as bytes.hex does.
//
//taipan:def MemoryViewType.hex(sep=?, bytes_per_sep=1)
func memoryViewHex(t *Thread, m *memoryView, sep, group Value) (Value, error) {
	l, unpin, err := m.pin(t)
	if err != nil {
		return Value{}, err
	}
	defer unpin(t)
	if sep.IsZero() {
		return t.CallMethod(object.NewBytes(l.bytes()), memoryNameHex)
	}
	return t.CallMethod(object.NewBytes(l.bytes()), memoryNameHex, sep, group)
}

// Return the items as a list, nested as deep as there are dimensions.
//
//taipan:def MemoryViewType.tolist()
func memoryViewToList(t *Thread, m *memoryView) (Value, error) {
	l, err := m.open(t)
	if err == nil {
		err = l.checkFormat(t)
	}
	if err == nil {
		err = t.CheckSize(l.size()/l.itemSize, 8*max(len(l.shape), 1))
	}
	if err != nil {
		return Value{}, err
	}
	return l.list(t, 0, l.offset), nil
}

func (l *memoryLayout) list(t *Thread, dim, offset int) Value {
	if dim == len(l.shape) {
		return l.scalar.Unpack(l.data[offset:])
	}
	list := object.AllocList(t, l.shape[dim])
	for i := range l.shape[dim] {
		list.Append(t, l.list(t, dim+1, offset+i*l.strides[dim]))
	}
	return list.Value()
}

// find returns the index of the first item in [start, stop) that equals v, or -1.
func (m *memoryView) find(t *Thread, v Value, start, stop int) (int, error) {
	for i := start; i < stop; i++ {
		item, err := memoryViewGetItem(t, m, object.NewInt(i))
		if err != nil {
			return -1, err
		}
		if equal, err := t.Equal(item, v); equal || err != nil {
			return i, err
		}
	}
	return -1, nil
}

// Count the items that equal value.
//
//taipan:def MemoryViewType.count(value, /)
func memoryViewCount(t *Thread, m *memoryView, v Value) (count int, err error) {
	length, err := memoryViewLen(t, m)
	for i := 0; err == nil; i, count = i+1, count+1 {
		if i, err = m.find(t, v, i, length); i < 0 {
			break
		}
	}
	return count, err
}

// Return the index of the first item that equals value, or raise ValueError.
//
//taipan:def MemoryViewType.index(value, start=0, stop=sys.maxsize, /)
func memoryViewIndex(t *Thread, m *memoryView, v Value, start, stop object.ClampedInt) (int, error) {
	length, err := memoryViewLen(t, m)
	if err != nil {
		return 0, err
	}
	bounds := object.Bounds{Start: int(start), Stop: int(stop), Step: 1}
	bounds.Adjust(length)
	i, err := m.find(t, v, bounds.Start, bounds.Stop)
	if i < 0 && err == nil {
		err = t.Raise(object.ValueError, "memoryview.index(x): x not found")
	}
	return i, err
}

//taipan:slot MemoryViewType.Hash
func memoryViewHash(t *Thread, m *memoryView) (int64, error) {
	if hash := m.hash.Load(); hash != 0 {
		return hash, nil
	}
	l, unpin, err := m.pin(t)
	if err != nil {
		return 0, err
	}
	defer unpin(t)
	if !l.readOnly {
		return 0, t.Raise(object.ValueError, "cannot hash writable memoryview object")
	}
	if !l.holdsBytes() {
		return 0, t.Raise(object.ValueError, "memoryview: hashing is restricted to formats 'B', 'b' or 'c'")
	}
	if _, err := t.Hash(m.owner(t).OrNone()); err != nil {
		return 0, err
	}
	m.hash.Store(int64(object.HashText(object.ViewString(l.bytes()))))
	return m.hash.Load(), nil
}

//taipan:slot MemoryViewType.Compare
func memoryViewCompare(t *Thread, m *memoryView, other Value, op bytecode.CompareOp) (Value, error) {
	if op != bytecode.Eq && op != bytecode.Ne {
		return object.NotImplemented, nil
	}
	equal := m.Value() == other // all that a released view can say
	l := m.layout.Load()
	if view := object.As[memoryView](other, MemoryViewType); l != nil && (view == nil || view.layout.Load() != nil) {
		b, err := t.GetBuffer(other, object.BufferFullRead)
		if err != nil {
			return object.NotImplemented, nil
		}
		defer b.Release(t)
		if equal, err = l.equal(t, memoryLayoutOf(b)); err != nil {
			return Value{}, err
		}
	}
	return object.NewBool(equal == (op == bytecode.Eq)), nil
}

func (l *memoryLayout) equal(t *Thread, other *memoryLayout) (bool, error) {
	if !slices.Equal(l.shape, other.shape) {
		return false, nil
	}
	a, b := l.bytes(), other.bytes()
	if kind := l.scalar.Kind; l.scalar == other.scalar && kind != 0 && kind != packing.Float && kind != packing.Bool {
		return bytes.Equal(a, b), nil
	}
	for ; len(a) > 0; a, b = a[l.itemSize:], b[other.itemSize:] {
		x, y := l.unpackAny(t, a), other.unpackAny(t, b)
		if x.IsZero() || y.IsZero() {
			return false, nil
		}
		if equal, err := t.CompareBool(bytecode.Eq, x, y); !equal {
			return false, err
		}
	}
	return true, nil
}

// unpackAny reads an item in any format that the struct module knows, and otherwise returns zero.
func (l *memoryLayout) unpackAny(t *Thread, p []byte) Value {
	if l.scalar.Kind != 0 {
		return l.scalar.Unpack(p)
	}
	unpack, err := t.ImportFrom("_struct", "unpack")
	if err != nil {
		return Value{}
	}
	fields, _ := t.Call(unpack, object.NewStr(l.format), object.NewBytes(p[:l.itemSize]))
	if tuple := fields.Tuple(); tuple != nil && tuple.Len() == 1 {
		return tuple.Items()[0]
	}
	return fields
}

var memoryIteratorType = object.NewType(object.TypeSpec{Name: "memory_iterator"})

type memoryIterator struct {
	object.Header
	view   *memoryView
	length int64
	next   atomic.Int64
}

//taipan:slot MemoryViewType.Iter
func memoryViewIter(t *Thread, m *memoryView) (Value, error) {
	l, err := m.open(t)
	if err != nil {
		return Value{}, err
	}
	if len(l.shape) != 1 {
		_, err := l.locate(t, object.NewInt(0))
		return Value{}, err
	}
	it := object.New[memoryIterator](t, memoryIteratorType)
	it.view, it.length = m, int64(l.shape[0])
	return it.Value(), nil
}

//taipan:iterator memoryIteratorType
func memoryIteratorNext(t *Thread, it *memoryIterator) (Value, error) {
	if i := it.next.Add(1) - 1; i < it.length {
		return memoryViewGetItem(t, it.view, object.NewInt64(i))
	}
	return Value{}, nil
}
