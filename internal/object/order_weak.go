//go:build !amd64 || race

package object

import (
	"sync/atomic"
	"unsafe"
)

// Other CPUs reorder stores, and the race detector understands only atomic operations.
const biasedLocks = false

func storePointer(slot *unsafe.Pointer, p unsafe.Pointer) { atomic.StorePointer(slot, p) }
func storeUint32(slot *uint32, n uint32)                  { atomic.StoreUint32(slot, n) }
func storeInt64(slot *int64, n int64)                     { atomic.StoreInt64(slot, n) }
