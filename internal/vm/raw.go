package vm

// Everything in the package that reads memory unchecked. The verifier has made sure that operands
// name registers, constants and instructions that exist, and a guard on a shape precedes each use of
// an offset.

import (
	"unsafe"

	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/object"
)

// UnitOf returns the whole of a unit.
func UnitOf(u *object.Unit) *Unit { return (*Unit)(unsafe.Pointer(u)) }

func register(f *Frame, i uint16) *Value {
	return (*Value)(unsafe.Add(unsafe.Pointer(f), unsafe.Sizeof(Frame{})+8*uintptr(i)))
}

func constant(f *Frame, operand uint16) Value {
	return *(*Value)(unsafe.Add((*Unit)(unsafe.Pointer(f.Unit)).constants, 8*uintptr(operand-bytecode.ConstBit)))
}

func field(v Value, offset int32) *Value { return (*Value)(unsafe.Add(v.Pointer(), offset)) }

func advance(s *Site, n int) *Site {
	return (*Site)(unsafe.Add(unsafe.Pointer(s), n*int(unsafe.Sizeof(Site{}))))
}

func address(s *Site) uintptr { return uintptr(unsafe.Pointer(s)) }

func frameAddress(f *Frame) uintptr { return uintptr(unsafe.Pointer(f)) }

func siteOf(f *Frame) *Site { return *(**Site)(unsafe.Pointer(&f.IP)) }

func cacheOf(s *Site) *Cache { return (*Cache)(unsafe.Pointer(s.Cache.Load())) }

func setCache(s *Site, c *Cache) { s.Cache.Store((*struct{})(unsafe.Pointer(c))) }

// entryOf returns the Entry that ends the chain of an Enter, Loop, Yield or YieldFrom.
func entryOf(c *Cache) *Entry { return (*Entry)(unsafe.Pointer(c)) }

// GeneratorOf returns the generator that holds a frame whose unit suspends.
func GeneratorOf(f *Frame) *object.Generator {
	return (*object.Generator)(unsafe.Add(unsafe.Pointer(f), -int(unsafe.Offsetof(object.Generator{}.Frame))))
}

// A suspended generator's unit keeps its Entry alive.
func resumeEntry(f *Frame) *Entry { return *(**Entry)(unsafe.Pointer(&GeneratorOf(f).Entry)) }

func setResumeEntry(g *object.Generator, e *Entry) { g.Entry = uintptr(unsafe.Pointer(e)) }

func pushFrame(t *Thread, words int) *Frame { return (*Frame)(t.Push(words)) }
