package pickle

import (
	"github.com/taipan-py/taipan/internal/builtins"
	"github.com/taipan-py/taipan/internal/object"
)

var bufferType = object.NewType(object.TypeSpec{Name: "pickle.PickleBuffer", Flags: object.Weakrefable, Doc: "A buffer that may be pickled out of band."})

type pickleBuffer struct {
	object.Header
	owner, view Value // the second is a memoryview, which holds the export, or zero once released
}

//taipan:new bufferType(buffer, /)
func newBuffer(t *Thread, cls *object.Type, owner Value) (b *pickleBuffer, err error) {
	export, err := t.GetBuffer(owner, object.BufferFullRead)
	if err != nil {
		return nil, err
	}
	b = object.New[pickleBuffer](t, cls)
	b.owner, b.view = owner, builtins.NewMemoryViewOfBuffer(t, export)
	return b, nil
}

func releasedError(t *Thread) error {
	return t.Raise(object.ValueError, "operation forbidden on released PickleBuffer object")
}

//taipan:slot bufferType.Buffer
func (b *pickleBuffer) export(t *Thread, flags int) (*object.Buffer, error) {
	owner := b.owner.Load()
	if owner.IsZero() {
		return nil, releasedError(t)
	}
	return t.GetBuffer(owner, flags)
}

// contiguous exports the memory as plain bytes. It returns nil if they are not in one piece.
func (b *pickleBuffer) contiguous(t *Thread) (*object.Buffer, error) {
	const anyContiguous = 0x98
	export, err := b.export(t, anyContiguous)
	if object.IsError(err, object.BufferError) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return &object.Buffer{Data: export.Data, Owner: export.Owner, ReadOnly: export.ReadOnly, OnRelease: export.Release}, nil
}

// Return a memoryview of the underlying bytes, which must be contiguous.
//
//taipan:def bufferType.raw()
func (b *pickleBuffer) raw(t *Thread) (Value, error) {
	export, err := b.contiguous(t)
	if export == nil {
		if err == nil {
			err = t.Raise(object.BufferError, "cannot extract raw buffer from non-contiguous buffer")
		}
		return Value{}, err
	}
	return builtins.NewMemoryViewOfBuffer(t, export), nil
}

// Release the underlying buffer.
//
//taipan:def bufferType.release()
func (b *pickleBuffer) release(t *Thread) error {
	b.owner.Store(Value{})
	if view := b.view.Load(); !view.IsZero() && b.view.CompareAndSwap(view, Value{}) {
		return builtins.ReleaseMemoryView(t, view)
	}
	return nil
}
