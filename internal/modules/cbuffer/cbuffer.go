// Package cbuffer is the module _cbuffer: the one thing that _ctypes needs and Python code cannot do.
package cbuffer

import (
	"slices"
	"strings"

	"github.com/taipan-py/taipan/internal/builtins"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/packing"
)

//go:generate go run ../../gen/natives

type (
	// Value is any Python object.
	Value = object.Value
	// Thread is a Python thread.
	Thread = object.Thread
)

var module = object.DefineModule("_cbuffer", "Memory views of any format.")

// Return a view of contiguous memory as an array of items of any format.
//
//taipan:def module.reinterpret(data, format, itemsize, shape, /)
func reinterpret(t *Thread, data Value, format string, itemSize int, shape *object.Tuple) (Value, error) {
	const maxDimensions = 64
	lengths, strides, size := make([]int, shape.Len()), make([]int, shape.Len()), itemSize
	for i, v := range slices.Backward(shape.Items()) {
		n, err := t.AsInt(v)
		if err != nil {
			return Value{}, err
		}
		if n < 0 || n > 0 && size > object.MaxLength/n {
			return Value{}, t.Raise(object.ValueError, "invalid shape")
		}
		lengths[i], strides[i], size = n, size, size*n
	}
	b, err := t.GetBuffer(data, object.BufferSimple)
	if err != nil {
		return Value{}, err
	}
	least := 1 // a memoryview reads items of a native format by that format's size
	if code := strings.TrimPrefix(format, "@"); len(code) == 1 {
		least = max(least, int(packing.Native(code[0]).Size))
	}
	if itemSize < least || size != len(b.Data) || len(lengths) > maxDimensions {
		b.Release(t)
		return Value{}, t.Raise(object.ValueError, "the format and shape do not fit the data")
	}
	b.Format, b.ItemSize, b.Shape, b.Strides = format, itemSize, lengths, strides
	return builtins.NewMemoryViewOfBuffer(t, b), nil
}
