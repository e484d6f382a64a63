//go:build amd64 && !race

package object

import "unsafe"

// amd64 keeps stores in order, so a plain store publishes, and a lock can be biased to its owner.
const biasedLocks = true

func storePointer(slot *unsafe.Pointer, p unsafe.Pointer) { *slot = p }
func storeUint32(slot *uint32, n uint32)                  { *slot = n }
func storeInt64(slot *int64, n int64)                     { *slot = n }
