package array

import (
	"reflect"
	"slices"
	"strings"

	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/packing"
	"github.com/taipan-py/taipan/internal/wtf8"
)

var nameRead, nameWrite, nameDict = object.Intern("read"), object.Intern("write"), object.Intern("__dict__")

// The character that names the type of the items.
//
//taipan:get arrayType.typecode
func (a *array) typeCode() *object.Str { return object.ASCIIChar(a.element.code) }

// The size of one item, in bytes.
//
//taipan:get arrayType.itemsize
func (a *array) itemSize() int { return a.element.size() }

// Add v at the end.
//
//taipan:def arrayType.append(v, /)
func (a *array) append(t *Thread, v Value) error {
	word, err := a.element.encode(t, v)
	if err != nil {
		return err
	}
	var item [8]byte
	a.element.Store(item[:], word)
	return a.appendBytes(t, item[:a.element.Size])
}

// Put v before item i.
//
//taipan:def arrayType.insert(i, v, /)
func (a *array) insert(t *Thread, i int, v Value) error {
	word, err := a.element.encode(t, v)
	if err != nil {
		return err
	}
	bounds := object.Bounds{Start: i, Step: 1}
	bounds.Adjust(a.count(t))
	var item [8]byte
	a.element.Store(item[:], word)
	return a.splice(t, bounds.Start, bounds.Start, item[:a.element.Size])
}

// Add the items of an iterable at the end.
//
//taipan:def arrayType.extend(bb, /)
func (a *array) extend(t *Thread, iterable Value) error {
	other := object.As[array](iterable, arrayType)
	if other == nil {
		return t.Each(iterable, func(item Value) error { return a.append(t, item) })
	}
	if other.element != a.element {
		return t.Raise(object.TypeError, "can only extend with array of same kind")
	}
	return a.appendBytes(t, other.contents(t))
}

// Remove item i, by default the last, and return it.
//
//taipan:def arrayType.pop(i=-1, /)
func (a *array) pop(t *Thread, i int) (Value, error) {
	var word uint64
	found, size := false, a.element.size()
	if a.count(t) == 0 {
		return Value{}, t.Raise(object.IndexError, "pop from empty array")
	}
	if err := a.resize(t, 0, func(data []byte) []byte {
		if i < 0 {
			i += len(data) / size
		}
		if found = uint(i) < uint(len(data)/size); !found {
			return data
		}
		word = a.element.Load(data[i*size:])
		return slices.Delete(data, i*size, (i+1)*size)
	}); err != nil {
		return Value{}, err
	}
	if !found {
		return Value{}, t.Raise(object.IndexError, "pop index out of range")
	}
	return a.element.decode(t, word)
}

// Remove the first item that equals v.
//
//taipan:def arrayType.remove(v, /)
func (a *array) remove(t *Thread, v Value) error {
	i, err := a.find(t, v, 0, object.MaxLength)
	if err != nil {
		return err
	}
	if i < 0 {
		return t.Raise(object.ValueError, "array.remove(x): x not in array")
	}
	return a.deleteAt(t, i)
}

// Remove every item.
//
//taipan:def arrayType.clear()
func (a *array) clear(t *Thread) error {
	if a.count(t) == 0 {
		return nil
	}
	return a.resize(t, 0, func([]byte) []byte { return nil })
}

// Return the index of the first item that equals v, or raise ValueError.
//
//taipan:def arrayType.index(v, start=0, stop=sys.maxsize, /)
func (a *array) indexOf(t *Thread, v Value, start, stop object.ClampedInt) (int, error) {
	bounds := object.Bounds{Start: int(start), Stop: int(stop), Step: 1}
	bounds.Adjust(a.count(t))
	i, err := a.find(t, v, bounds.Start, bounds.Stop)
	if i < 0 && err == nil {
		err = t.Raise(object.ValueError, "array.index(x): x not in array")
	}
	return i, err
}

// Count the items that equal v.
//
//taipan:def arrayType.count(v, /)
func (a *array) countOf(t *Thread, v Value) (count int, err error) {
	for i := 0; err == nil; i, count = i+1, count+1 {
		if i, err = a.find(t, v, i, object.MaxLength); i < 0 {
			break
		}
	}
	return count, err
}

// Reverse the order of the bytes within each item.
//
//taipan:def arrayType.byteswap()
func (a *array) swapBytes(t *Thread) {
	for item := range slices.Chunk(a.contents(t), a.element.size()) {
		slices.Reverse(item)
	}
}

// Reverse the order of the items.
//
//taipan:def arrayType.reverse()
func (a *array) reverse(t *Thread) {
	slices.Reverse(a.contents(t))
	a.swapBytes(t)
}

// Return the address of the items, and their number.
//
//taipan:def arrayType.buffer_info()
func (a *array) bufferInfo(t *Thread) *object.Tuple {
	return object.NewTuple(object.NewUint64(uint64(reflect.ValueOf(a.contents(t)).Pointer())), object.NewInt(a.count(t)))
}

// Return the size in memory, in bytes.
//
//taipan:def arrayType.__sizeof__()
func (a *array) sizeOf(t *Thread) int {
	return int(reflect.TypeFor[array]().Size()) + cap(a.contents(t))
}

// Return a copy.
//
//taipan:def arrayType.__copy__()
func (a *array) clone(t *Thread) *array {
	return newArray(t, arrayType, a.element, slices.Clone(a.contents(t)))
}

// Return a copy.
//
//taipan:def arrayType.__deepcopy__(unused, /)
func (a *array) deepCopy(t *Thread, _ Value) *array { return a.clone(t) }

// See PEP 585.
//
//taipan:classmethod arrayType.__class_getitem__(object, /)
func classGetItem(t *Thread, cls *object.Type, item Value) (Value, error) {
	return object.Hooks.NewGenericAlias(t, cls.Value(), item)
}

// Add the items of a list at the end, or none if any is unsuitable.
//
//taipan:def arrayType.fromlist(list, /)
func (a *array) fromList(t *Thread, v Value) error {
	list := v.List()
	if list == nil {
		return t.Raise(object.TypeError, "arg must be list")
	}
	n := list.Len()
	items := make([]byte, n*a.element.size())
	for i := range n {
		word, err := a.element.encode(t, list.At(i).OrNone())
		if err != nil {
			return err
		}
		if list.Len() != n {
			return t.Raise(object.RuntimeError, "list changed size during iteration")
		}
		a.element.Store(items[i*a.element.size():], word)
	}
	return a.appendBytes(t, items)
}

// Return the items as a list.
//
//taipan:def arrayType.tolist()
func (a *array) toList(t *Thread) (Value, error) {
	data := a.contents(t)
	if err := t.CheckSize(len(data)/a.element.size(), 8); err != nil {
		return Value{}, err
	}
	list := object.AllocList(t, len(data)/a.element.size())
	for ; len(data) > 0; data = data[a.element.Size:] {
		item, err := a.element.decode(t, a.element.Load(data))
		if err != nil {
			return Value{}, err
		}
		list.Append(t, item)
	}
	return list.Value(), nil
}

// Add items at the end from their bytes.
//
//taipan:def arrayType.frombytes(buffer, /)
func (a *array) fromBytes(t *Thread, v Value) error {
	b, err := t.GetBuffer(v, object.BufferSimple)
	if err != nil {
		return err
	}
	defer b.Release(t)
	if b.ItemSize > 1 {
		return t.Raise(object.TypeError, "a bytes-like object is required")
	}
	if len(b.Data)%a.element.size() != 0 {
		return t.Raise(object.ValueError, "bytes length not a multiple of item size")
	}
	return a.appendBytes(t, b.Data)
}

// Return the bytes of the items.
//
//taipan:def arrayType.tobytes()
func (a *array) toBytes(t *Thread) (Value, error) {
	data := a.contents(t)
	if err := t.CheckSize(len(data), 1); err != nil {
		return Value{}, err
	}
	return object.NewBytes(data), nil
}

// Add n items read from a binary file.
//
//taipan:def arrayType.fromfile(f, n, /)
func (a *array) fromFile(t *Thread, file Value, n int) error {
	if n < 0 {
		return t.Raise(object.ValueError, "negative count")
	}
	if n > 1<<59 {
		return t.NoMemory()
	}
	data, err := t.CallMethod(file, nameRead, object.NewInt(n*a.element.size()))
	if err != nil {
		return err
	}
	if data.Bytes() == nil {
		return t.Raise(object.TypeError, "read() didn't return bytes")
	}
	if err = a.fromBytes(t, data); err == nil && data.Bytes().Len() != n*a.element.size() {
		err = t.Raise(object.EOFError, "read() didn't return enough bytes")
	}
	return err
}

// Write the bytes of the items to a binary file.
//
//taipan:def arrayType.tofile(f, /)
func (a *array) toFile(t *Thread, file Value) error {
	const block = 1 << 16
	for at, end := 0, len(a.contents(t)); ; at += block {
		data := a.contents(t)
		if end = min(end, len(data)); at >= end {
			return nil
		}
		if _, err := t.CallMethod(file, nameWrite, object.NewBytes(data[at:min(at+block, end)])); err != nil {
			return err
		}
	}
}

// Add the characters of a str to an array of characters.
//
//taipan:def arrayType.fromunicode(ustr, /)
func (a *array) fromUnicode(t *Thread, text string) error {
	if !a.element.isText() {
		return t.Raise(object.ValueError, "fromunicode() may only be called on unicode type arrays ('u' or 'w')")
	}
	var items []byte
	for _, r := range wtf8.Runes(text) {
		items = append(items, byte(r), byte(r>>8), byte(r>>16), 0)
	}
	return a.appendBytes(t, items)
}

// Return an array of characters as a str.
//
//taipan:def arrayType.tounicode()
func (a *array) toUnicode(t *Thread) (Value, error) {
	if !a.element.isText() {
		return Value{}, t.Raise(object.ValueError, "tounicode() may only be called on unicode type arrays ('u' or 'w')")
	}
	var text []byte
	for item := range slices.Chunk(a.contents(t), a.element.size()) {
		char, err := a.element.decode(t, a.element.Load(item))
		if err != nil {
			return Value{}, err
		}
		text = append(text, char.Str().String()...)
	}
	return object.NewStrFromBytes(text), nil
}

// A pickle names its items' layout by an index into machineFormats. From 2 on, odd ones are
// big-endian. The last four are UTF-16 and UTF-32.
const (
	machineFormats = "BbHHhhIIiiQQqqffdduuww"
	machineUTF16   = 18
	machineUTF32   = 20
)

func (e element) machineFormat() int {
	if e.isText() {
		return machineUTF32
	}
	return strings.IndexFunc(machineFormats, func(code rune) bool { return packing.Native(byte(code)) == e.Scalar })
}

// Return what pickle needs to rebuild the array.
//
//taipan:def arrayType.__reduce_ex__(value, /)
func (a *array) reduce(t *Thread, protocolValue Value) (*object.Tuple, error) {
	if !protocolValue.IsInt() {
		return nil, t.Raise(object.TypeError, "__reduce_ex__ argument should be an integer")
	}
	protocol, _ := t.AsClampedInt(protocolValue)
	dict, err := t.OptionalAttr(a.Value(), nameDict)
	if err != nil {
		return nil, err
	}
	cls, code := a.Type().Value(), a.typeCode().Value()
	if protocol < 3 {
		items, err := a.toList(t)
		return object.NewTuple(cls, object.NewTuple(code, items).Value(), dict.OrNone()), err
	}
	rebuild, err := t.ImportFrom("array", "_array_reconstructor")
	if err != nil {
		return nil, err
	}
	items, err := a.toBytes(t)
	return object.NewTuple(rebuild, object.NewTuple(cls, code, object.NewInt(a.element.machineFormat()), items).Value(), dict.OrNone()), err
}

// Rebuild a pickled array, which may have been made on another kind of machine.
//
//taipan:def module._array_reconstructor(arraytype, typecode, mformat_code, items, /)
func reconstruct(t *Thread, class Value, code typeCode, format int32, items Value) (*array, error) {
	cls := class.Class()
	switch {
	case cls == nil:
		return nil, t.Raise(object.TypeError, "first argument must be a type object, not %s", class.TypeName())
	case !cls.IsSubtype(arrayType):
		return nil, t.Raise(object.TypeError, "%s is not a subtype of %s", cls.Name(), arrayType.Name())
	case !strings.ContainsRune(typeCodes, rune(code)):
		return nil, t.Raise(object.ValueError, "second argument must be a valid type code")
	case format < 0 || int(format) >= len(machineFormats):
		return nil, t.Raise(object.ValueError, "third argument must be a valid machine format code.")
	case items.Bytes() == nil:
		return nil, t.Raise(object.TypeError, "fourth argument should be bytes, not %s", items.TypeName())
	case int(format) == elementOf(byte(code)).machineFormat():
		return construct(t, cls, code, items)
	}
	stored := elementOf(machineFormats[format])
	if stored.BigEndian = format >= 2 && format%2 == 1; stored.isText() {
		encoding := [...]string{"utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"}[format-machineUTF16]
		text, err := t.Call(object.StrType.Value(), items, object.NewASCII(encoding), object.NewASCII("surrogatepass"))
		if err != nil {
			return nil, err
		}
		return construct(t, cls, code, text)
	}
	if items.Bytes().Len()%stored.size() != 0 {
		return nil, t.Raise(object.ValueError, "invalid data length")
	}
	if stored.Kind != packing.Float {
		code = typeCode(stored.code)
	}
	list, err := newArray(t, arrayType, stored, items.Bytes().Data()).toList(t)
	if err != nil {
		return nil, err
	}
	return construct(t, cls, code, list)
}
