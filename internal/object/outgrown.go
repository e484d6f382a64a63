package object

import (
	"unsafe"

	"github.com/taipan-py/taipan/internal/heap"
)

// ClearOutgrown empties the storage that a small list or dict was allocated with, once it has moved
// to other storage. It cannot do so as it moves, since a reader that takes no lock may still be
// there, so the world must be stopped. Until then, its first few items stay alive.
func (v Value) ClearOutgrown() {
	switch v.Shape() {
	case &listType.Root:
		store := Cast[List](v).store.Load()
		if store != &lentListStore && outgrown[smallList](v, unsafe.Pointer(store)) {
			clear(Cast[smallList](v).items[:])
		}
	case &dictType.Root:
		if outgrown[smallDict](v, unsafe.Pointer(Cast[Dict](v).table.Load())) {
			small := &Cast[smallDict](v).small
			small.owner, small.entryArray = nil, [4]dictEntry{}
		}
	}
}

// outgrown reports whether v was allocated as a Small, and storage lies outside it.
func outgrown[Small any](v Value, storage unsafe.Pointer) bool {
	size := unsafe.Sizeof(*new(Small))
	return uintptr(storage)-uintptr(v.p) >= size && heap.SizeAt(v.p) >= size
}
