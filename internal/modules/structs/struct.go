// Package structs is the _struct module.
package structs

import (
	"maps"
	"reflect"
	"sync/atomic"

	"github.com/taipan-py/taipan/internal/object"
)

//go:generate go run ../../gen/natives

type (
	// Value is any Python object.
	Value = object.Value
	// Thread is a Python thread.
	Thread = object.Thread
)

var module = object.DefineModule("_struct", "Convert between Python values and C structs held in bytes.\n\n"+
	"A format is an optional byte order, one of @=<>!, and then codes from xcbB?hHiIlLqQnNefdFDspP,\neach after an optional count.")

var (
	errorType    = object.NewType(object.TypeSpec{Name: "struct.error", Base: object.ExceptionType, Flags: object.Subclassable, SharesLayout: true})
	structType   = object.NewType(object.TypeSpec{Name: "_struct.Struct", Flags: object.Subclassable | object.Weakrefable, Doc: "A compiled format."})
	iteratorType = object.NewType(object.TypeSpec{Name: "_struct.unpack_iterator"})
)

//taipan:exec module
func addTypes(t *Thread, m *object.Module) error {
	m.AddType(t, structType)
	m.AddType(t, errorType)
	return nil
}

// cache holds the layouts of recent formats. It is copied to add one, so reading takes no lock.
var cache atomic.Pointer[map[string]*layout]

const cacheSize = 128

var nameEncode = object.Intern("encode")

// format is an argument compiled to a layout.
type format struct{ *layout }

func (f *format) Convert(t *Thread, v Value, _ object.Param) (err error) {
	var text string
	if s := v.Str(); s != nil && !s.IsASCII() {
		_, err = t.CallMethod(s.Exact().Value(), nameEncode, object.NewASCII("ascii"))
		return err
	} else if s != nil {
		text = s.String()
	} else if b := v.Bytes(); b != nil {
		text = b.String()
	} else {
		return t.Raise(object.TypeError, "Struct() argument 1 must be a str or bytes object, not %s", v.TypeName())
	}
	known := cache.Load()
	if known != nil {
		if f.layout = (*known)[text]; f.layout != nil {
			return nil
		}
	}
	if f.layout, err = compile(t, text); err == nil && len(text) < 1024 {
		more := map[string]*layout{text: f.layout}
		if known != nil && len(*known) < cacheSize {
			maps.Copy(more, *known)
		}
		cache.Store(&more)
	}
	return err
}

// Forget the compiled formats.
//
//taipan:def module._clearcache()
func clearCache() { cache.Store(nil) }

// Return the size in bytes of the struct that format describes.
//
//taipan:def module.calcsize(format, /)
func calcsize(f format) int { return f.size }

// Return the values packed as bytes.
//
//taipan:def module.pack(format, /, *values)
func pack(t *Thread, f format, values []Value) (Value, error) {
	if len(values) != f.values {
		return Value{}, raise(t, "pack expected %d items for packing (got %d)", f.values, len(values))
	}
	if err := t.CheckSize(f.size, 1); err != nil {
		return Value{}, err
	}
	result, data := object.AllocBytes(f.size)
	return result, f.pack(t, data, values)
}

// Write the packed values into a buffer at an offset, which come first among the arguments.
//
//taipan:def module.pack_into(format, /, *args)
func packInto(t *Thread, f format, args []Value) error {
	switch {
	case len(args) == 0:
		return raise(t, "pack_into expected buffer argument")
	case len(args) == 1:
		return raise(t, "pack_into expected offset argument")
	case len(args)-2 != f.values:
		return raise(t, "pack_into expected %d items for packing (got %d)", f.values, len(args)-2)
	}
	buffer, err := t.GetBuffer(args[0], object.BufferWritable)
	if err != nil {
		return t.Raise(object.TypeError, "argument must be read-write bytes-like object, not %s", args[0].TypeName())
	}
	defer buffer.Release(t)
	offset, err := t.AsIndex(args[1], object.IndexError)
	if err != nil {
		return err
	}
	data, err := f.place(t, buffer.Data, offset, "no space to pack", "pack")
	if err != nil {
		return err
	}
	clear(data)
	return f.pack(t, data, args[2:])
}

// place returns the part of data that a struct at offset takes.
func (l *layout) place(t *Thread, data []byte, offset int, shortage, verb string) ([]byte, error) {
	if offset < 0 {
		if offset+l.size > 0 {
			return nil, raise(t, "%s %d bytes at offset %d", shortage, l.size, offset)
		}
		if offset+len(data) < 0 {
			return nil, raise(t, "offset %d out of range for %d-byte buffer", offset, len(data))
		}
		offset += len(data)
	}
	if len(data)-offset < l.size {
		function := "unpack_from"
		if verb == "pack" {
			function = "pack_into"
		}
		return nil, raise(t, "%s requires a buffer of at least %d bytes for %sing %d bytes at offset %d (actual buffer size is %d)",
			function, uint(l.size)+uint(offset), verb, l.size, offset, len(data))
	}
	return data[offset:][:l.size], nil
}

// Return the values in a buffer of exactly the struct's size.
//
//taipan:def module.unpack(format, buffer, /)
func unpack(t *Thread, f format, data []byte) (*object.Tuple, error) {
	if len(data) != f.size {
		return nil, raise(t, "unpack requires a buffer of %d bytes", f.size)
	}
	return f.unpack(t, data)
}

// Return the values in a buffer at an offset.
//
//taipan:def module.unpack_from(format, /, buffer, offset=0)
func unpackFrom(t *Thread, f format, data []byte, offset int) (*object.Tuple, error) {
	data, err := f.place(t, data, offset, "not enough data to unpack", "unpack")
	if err != nil {
		return nil, err
	}
	return f.unpack(t, data)
}

type iterator struct {
	object.Header
	layout *layout
	buffer atomic.Pointer[object.Buffer] // nil at the end
	offset atomic.Int64
}

// Iterate over the structs that fill a buffer.
//
//taipan:def module.iter_unpack(format, buffer, /)
func iterUnpack(t *Thread, f format, source Value) (*iterator, error) {
	if f.size == 0 {
		return nil, raise(t, "cannot iteratively unpack with a struct of length 0")
	}
	buffer, err := t.GetBuffer(source, object.BufferSimple)
	if err != nil {
		return nil, err
	}
	if len(buffer.Data)%f.size != 0 {
		buffer.Release(t)
		return nil, raise(t, "iterative unpacking requires a buffer of a multiple of %d bytes", f.size)
	}
	it := object.New[iterator](t, iteratorType)
	it.layout = f.layout
	it.buffer.Store(buffer)
	return it, nil
}

//taipan:iterator iteratorType
func (it *iterator) next(t *Thread) (Value, error) {
	buffer := it.buffer.Load()
	if buffer == nil {
		return Value{}, nil
	}
	if end := int(it.offset.Add(int64(it.layout.size))); end <= len(buffer.Data) {
		tuple, err := it.layout.unpack(t, buffer.Data[end-it.layout.size:])
		return object.ValueOf(tuple), err
	}
	if it.buffer.CompareAndSwap(buffer, nil) {
		buffer.Release(t)
	}
	return Value{}, nil
}

// Count the structs that are left.
//
//taipan:def iteratorType.__length_hint__()
func (it *iterator) lengthHint() int {
	if buffer := it.buffer.Load(); buffer != nil {
		return max(len(buffer.Data)-int(it.offset.Load()), 0) / it.layout.size
	}
	return 0
}

// compiled is a Struct.
type compiled struct {
	object.Header
	layout object.Shared[layout] // nil before __init__
}

//taipan:slot structType.New
func newStruct(t *Thread, cls *object.Type, _ object.Args) (Value, error) {
	return object.New[compiled](t, cls).Value(), nil
}

//taipan:init structType(format)
func (s *compiled) initialize(f format) { s.layout.Store(f.layout) }

func (s *compiled) ready(t *Thread) (format, error) {
	if l := s.layout.Load(); l != nil {
		return format{l}, nil
	}
	return format{}, t.Raise(object.RuntimeError, "Struct object is not initialized")
}

// The format that was compiled.
//
//taipan:get structType.format
func (s *compiled) formatText(t *Thread) (string, error) {
	f, err := s.ready(t)
	if err != nil {
		return "", err
	}
	return f.format, nil
}

// Return the size in memory, in bytes.
//
//taipan:def structType.__sizeof__()
func (s *compiled) sizeOf(t *Thread) (int, error) {
	f, err := s.ready(t)
	if err != nil {
		return 0, err
	}
	return int(reflect.TypeFor[compiled]().Size()+reflect.TypeFor[layout]().Size()) + cap(f.fields)*int(reflect.TypeFor[field]().Size()), nil
}

// The size of the struct in bytes.
//
//taipan:get structType.size
func (s *compiled) size() int {
	if l := s.layout.Load(); l != nil {
		return l.size
	}
	return -1
}

//taipan:slot structType.Repr
func (s *compiled) repr(t *Thread) (Value, error) {
	f, err := s.ready(t)
	if err != nil {
		return Value{}, err
	}
	return object.NewStr(s.Type().ShortName() + "(" + t.ReprText(object.NewStr(f.format)) + ")"), nil
}

// Return the values packed as bytes.
//
//taipan:def structType.pack(*values)
func (s *compiled) pack(t *Thread, values []Value) (Value, error) {
	f, err := s.ready(t)
	if err != nil {
		return Value{}, err
	}
	return pack(t, f, values)
}

// Write the packed values into a buffer at an offset, which come first among the arguments.
//
//taipan:def structType.pack_into(*args)
func (s *compiled) packInto(t *Thread, args []Value) error {
	f, err := s.ready(t)
	if err != nil {
		return err
	}
	return packInto(t, f, args)
}

// Return the values in a buffer of exactly the struct's size.
//
//taipan:def structType.unpack(buffer, /)
func (s *compiled) unpack(t *Thread, data []byte) (*object.Tuple, error) {
	f, err := s.ready(t)
	if err != nil {
		return nil, err
	}
	return unpack(t, f, data)
}

// Return the values in a buffer at an offset.
//
//taipan:def structType.unpack_from(buffer, offset=0)
func (s *compiled) unpackFrom(t *Thread, data []byte, offset int) (*object.Tuple, error) {
	f, err := s.ready(t)
	if err != nil {
		return nil, err
	}
	return unpackFrom(t, f, data, offset)
}

// Iterate over the structs that fill a buffer.
//
//taipan:def structType.iter_unpack(buffer, /)
func (s *compiled) iterUnpack(t *Thread, source Value) (*iterator, error) {
	f, err := s.ready(t)
	if err != nil {
		return nil, err
	}
	return iterUnpack(t, f, source)
}
