//go:build !(linux && amd64 && go1.26 && !go1.27 && !race && !msan && !asan)

package bridge

import (
	"errors"
	"unsafe"
)

// Supported reports whether this build can run machine code.
const Supported = false

var errUnsupported = errors.New("jit: not supported on this platform, Go release or build mode")

// Link returns what a CPU's stubs need, or why this machine cannot run them.
func Link() (Linkage, error) { return Linkage{}, errUnsupported }

func enter(*State, *Code, unsafe.Pointer, unsafe.Pointer, unsafe.Pointer) (unsafe.Pointer, error) {
	return nil, errUnsupported
}

func mapCode(int) (writable, executable []byte, err error) { return nil, nil, errUnsupported }

func mapStack(int) ([]byte, error) { return nil, errUnsupported }

func unmap([]byte) {}
