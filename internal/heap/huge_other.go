//go:build !linux

package heap

import "unsafe"

// UseHugePages does nothing on this system.
func UseHugePages() {}

// Reach does nothing on this system.
func Reach(unsafe.Pointer, uintptr) {}
