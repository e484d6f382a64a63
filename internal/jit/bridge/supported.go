//go:build linux && amd64 && go1.26 && !go1.27 && !race && !msan && !asan

package bridge

import (
	"fmt"
	"os"
	"syscall"
	"unsafe"
)

// Supported reports whether this build can run machine code.
const Supported = true

//go:linkname writeBarrier runtime.writeBarrier
var writeBarrier struct {
	enabled bool
	_       [3]byte
	_       uint64
}

// gcWriteBarrier2 has a calling convention of its own, and is called by a stub only.
//
//go:linkname gcWriteBarrier2 runtime.gcWriteBarrier2
func gcWriteBarrier2()

//go:linkname registerCache crypto/internal/boring/bcache.registerCache
func registerCache(unsafe.Pointer)

// The runtime's list has no lock, so it may grow only during initialisation.
func init() { registerCache(unsafe.Pointer(&canary)) }

// enter runs code. With a nil State it only stores its labels in enterLabels.
func enter(s *State, code *Code, area, a, b unsafe.Pointer) (result unsafe.Pointer, err error)

var enterLabels struct{ callGo, leave uintptr }

// cpuFeatures returns ECX of CPUID leaf 1.
func cpuFeatures() uint32

// Link returns what a CPU's stubs need, or why this machine cannot run them.
func Link() (Linkage, error) {
	const sse41 = 1 << 19
	if cpuFeatures()&sse41 == 0 {
		return Linkage{}, fmt.Errorf("jit: the processor lacks SSE4.1")
	}
	if _, err := enter(nil, nil, nil, nil, nil); err != nil {
		return Linkage{}, err
	}
	return Linkage{
		CallGo:        enterLabels.callGo,
		Return:        enterLabels.leave,
		WriteBarrier:  uintptr(unsafe.Pointer(&writeBarrier.enabled)),
		Canary:        uintptr(unsafe.Pointer(&canary)),
		BarrierBuffer: uintptr(Closure(gcWriteBarrier2)),
		Settle:        uintptr(Closure(settle)),
		Exited:        uintptr(Closure(exited)),
	}, nil
}

const readWrite = syscall.PROT_READ | syscall.PROT_WRITE

// mapCode maps the same pages twice. They belong to no file, and no child process inherits them.
func mapCode(size int) (writable, executable []byte, err error) {
	writable, err = syscall.Mmap(-1, 0, size, readWrite, syscall.MAP_SHARED|syscall.MAP_ANON|syscall.MAP_NORESERVE)
	if err != nil {
		return nil, nil, fmt.Errorf("jit: mapping code memory: %w", err)
	}
	if executable, err = mapAgain(writable); err != nil {
		unmap(writable)
		return nil, nil, fmt.Errorf("jit: mapping code memory: %w", err)
	}
	return writable, executable, nil
}

func mapAgain(shared []byte) ([]byte, error) {
	if err := syscall.Madvise(shared, syscall.MADV_DONTFORK); err != nil {
		return nil, err
	}
	// Remapping no bytes of a shared mapping duplicates it.
	const mayMove = 1
	size := uintptr(len(shared))
	address, _, errno := syscall.Syscall6(syscall.SYS_MREMAP, uintptr(unsafe.Pointer(&shared[0])), 0, size, mayMove, 0, 0)
	if errno != 0 {
		return nil, errno
	}
	view := unsafe.Slice(*(**byte)(unsafe.Pointer(&address)), size)
	if err := syscall.Mprotect(view, syscall.PROT_READ|syscall.PROT_EXEC); err != nil {
		_, _, _ = syscall.Syscall(syscall.SYS_MUNMAP, address, size, 0) // the first error is the one to report
		return nil, err
	}
	return view, nil
}

// mapStack maps a stack whose lowest page faults.
func mapStack(size int) ([]byte, error) {
	const flags = syscall.MAP_PRIVATE | syscall.MAP_ANON | syscall.MAP_NORESERVE | syscall.MAP_STACK
	stack, err := syscall.Mmap(-1, 0, size, readWrite, flags)
	if err != nil {
		return nil, err
	}
	if err := syscall.Mprotect(stack[:os.Getpagesize()], syscall.PROT_NONE); err != nil {
		unmap(stack)
		return nil, err
	}
	return stack, nil
}

func unmap(memory []byte) {
	_ = syscall.Munmap(memory) // fails only for what is not a mapping
}
