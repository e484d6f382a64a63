//go:build !((amd64 || arm64) && go1.26 && !go1.27 && !race && !msan && !asan && goexperiment.greenteagc && !goexperiment.runtimefreegc)

package heap

import "unsafe"

const canClaim = false

func pin()                    {}
func unpin()                  {}
func (p *Pool) claim(*Layout) {}

// New returns a zeroed object.
func (layout *Layout) New() unsafe.Pointer { return layout.one() }

// SizeAt returns the size of the allocation that starts at p, or zero if that is not known.
func SizeAt(unsafe.Pointer) uintptr { return 0 }
