package bridge

import (
	"math"
	"unsafe"
)

// Handler finishes the work of a function that took an exit. Its results are the function's.
type Handler func(Exit) (unsafe.Pointer, error)

// Exit is an exit that has been taken. Its values are numbered as in uop.Exit.Values.
// The handler reads them all, then calls Release, and only then runs machine code or
// writes past the front end's part of the area.
type Exit struct {
	State *State // and so the thread
	Area  unsafe.Pointer
	Code  *Code
	site  *Site
	saved *savedRegisters
}

// savedRegisters is what the exit stub leaves on the native stack, below the function's frame.
type savedRegisters struct {
	bits       [NumRegisters]uint64
	frameBytes uint64
}

// ExitTable tells where the values of a function's exits are.
type ExitTable struct {
	Sites     []Site
	Exits     []ExitValues
	Homes     []Home
	Residents []Resident
}

// Site is a place from which an exit is taken.
type Site struct {
	Exit       int32
	Start, End int32 // in Residents: the values that are in registers there and not at home
}

// ExitValues describes one exit.
type ExitValues struct {
	Data       any
	Start, End int32 // in Homes
}

// Home is where a value is when it is in no register.
type Home struct {
	Kind  HomeKind
	Value int32 // names the value in Residents
	N     int64
}

// HomeKind says what Home.N means.
type HomeKind uint8

const (
	Constant     HomeKind = iota // the bits
	InArea                       // an offset in the area
	InFrame                      // an offset in the native frame
	ThreadOffset                 // the value is the thread's address plus N
	AreaOffset                   // the value is the area's address plus N
)

// Resident is a value in a register.
type Resident struct {
	Value    int32
	Register uint8
}

// exited is called by the exit stub.
func exited(s *State, site int, code *Code, area unsafe.Pointer, saved *savedRegisters) (unsafe.Pointer, error) {
	x := Exit{State: s, Area: area, Code: code, site: &code.exits.Sites[site], saved: saved}
	result, err := code.handler(x)
	x.Release()
	return result, err
}

// Data returns what the front end attached to the exit.
func (x Exit) Data() any { return x.Code.exits.Exits[x.site.Exit].Data }

// Len returns the number of values.
func (x Exit) Len() int { return len(x.homes()) }

// Ptr returns value i, which has the type Ptr.
func (x Exit) Ptr(i int) unsafe.Pointer {
	home := &x.homes()[i]
	if r, ok := x.register(home); ok {
		return x.State.stack.pointers[r]
	}
	return *(*unsafe.Pointer)(x.address(home))
}

// Int returns the bits of value i.
func (x Exit) Int(i int) int64 {
	home := &x.homes()[i]
	if r, ok := x.register(home); ok {
		return int64(x.saved.bits[r])
	}
	switch home.Kind {
	case ThreadOffset:
		return int64(uintptr(unsafe.Pointer(x.State))) + home.N
	case AreaOffset:
		return int64(uintptr(x.Area)) + home.N
	}
	return *(*int64)(x.address(home))
}

// Float returns value i, which has the type Float.
func (x Exit) Float(i int) float64 { return math.Float64frombits(uint64(x.Int(i))) }

// Release drops the saved registers, which would otherwise keep objects alive until the
// handler returns. The spill slots in the area are the front end's to clear.
func (x Exit) Release() { clear(x.State.stack.pointers[:]) }

func (x Exit) homes() []Home {
	e := &x.Code.exits.Exits[x.site.Exit]
	return x.Code.exits.Homes[e.Start:e.End]
}

func (x Exit) register(home *Home) (uint8, bool) {
	for _, r := range x.Code.exits.Residents[x.site.Start:x.site.End] {
		if r.Value == home.Value {
			return r.Register, true
		}
	}
	return 0, false
}

func (x Exit) address(home *Home) unsafe.Pointer {
	switch home.Kind {
	case InArea:
		return unsafe.Add(x.Area, home.N)
	case InFrame:
		return unsafe.Add(unsafe.Pointer(x.saved), int64(unsafe.Sizeof(*x.saved))+home.N)
	}
	return unsafe.Pointer(&home.N)
}
