package vm

import (
	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/object"
)

// Cache is one specialisation of a site. Once published, only Next changes. Which fields matter is
// said by the micro-ops of Op.
type Cache struct {
	Op bytecode.Op
	// Tried is set on a generic cache when it has had to run for something that no cache covers.
	Tried bool
	// For a call: whether register B+1 may hold a self, whether the callee is a bound method to be
	// taken apart, and whether there is a self in the end.
	Method, Bound, HasSelf bool
	// InDict means that the instance's dict may hide the class's attribute.
	InDict bool
	// Mask is, for a comparison, a bit for each order that satisfies it. For a loop it is a Walk,
	// and for a packed sequence its type code.
	Mask uint8

	// Direct means that a native call can use Def.Fast. Order then gives each parameter its argument's number, from 1.
	Direct bool
	Order  [3]uint8

	// Offsets in the instance, or zero: of the attribute's slot, and, to add the attribute in order,
	// of the slot before it and of the extra word.
	Offset, Before, Extra int32

	Next         object.Shared[Cache]
	Shape, Other *object.Shape
	// Binding must still hold Expect, and Second ExpectSecond.
	Binding, Second      *object.Binding
	Expect, ExpectSecond Value
	Value, Result        Value
	Unit                 *Unit // of the Python function that is called
	Def                  *object.Def
	Names                *object.Tuple // of a call's keywords
	// Seen holds the shapes that a key, or a native call's first arguments, had. Nothing checks them here.
	Seen [2]*object.Shape
}

// The caches that end chains. Enter, Loop, Yield and YieldFrom end in an Entry instead.
var genericCaches, triedCaches [bytecode.NumGeneric]Cache

func init() {
	for op := range genericCaches {
		genericCaches[op].Op = bytecode.Op(op)
		triedCaches[op].Op, triedCaches[op].Tried = bytecode.Op(op), true
	}
}

// IsGeneric reports whether the cache ends its chain.
func (c *Cache) IsGeneric() bool { return c.Op < bytecode.NumGeneric }

// Stale reports whether a change to a class or a function means that the cache no longer hits.
func (c *Cache) Stale() bool {
	switch c.Op {
	case bytecode.LoadAttrClass, bytecode.LoadMethodClass, bytecode.LoadAttrOfClass, bytecode.LoadMethodOfClass:
		if v := c.Binding.Value.Load(); v != c.Expect && !IsPlainData(v) {
			return true
		}
	case bytecode.LoadGlobalModule, bytecode.LoadNameModule, bytecode.StoreGlobalModule, bytecode.StoreNameModule,
		bytecode.LoadGlobalBuiltin, bytecode.LoadNameBuiltin, bytecode.LoadAttrModule, bytecode.LoadMethodModule:
		return false
	default:
		if c.Binding != nil && c.Binding.Value.Load() != c.Expect {
			return true
		}
	}
	if fn := c.Result.Function(); fn != nil && c.Unit != nil && fn.Unit.Load() != &c.Unit.Unit {
		return true
	}
	return c.Second != nil && c.Second.Value.Load() == object.Retired
}

// Chain appends the caches of instruction pc, the generic one last.
func (u *Unit) Chain(pc int, chain []*Cache) []*Cache {
	for c := cacheOf(&u.Sites[pc]); ; c = c.Next.Load() {
		if c.Op != bytecode.Trace {
			chain = append(chain, c)
		}
		if c.IsGeneric() {
			return chain
		}
	}
}

// EntryAt returns the Entry of an Enter, Loop, Yield or YieldFrom.
func (u *Unit) EntryAt(pc int) *Entry { return entryAt(&u.Sites[pc]) }

func entryAt(s *Site) *Entry {
	c := cacheOf(s)
	for !c.IsGeneric() {
		c = c.Next.Load()
	}
	return entryOf(c)
}

const (
	maxChain = 6
	// A site that could not specialise waits this long to try again.
	backOff = 255
)

// adapt is called by a generic instruction. It reports whether it has added a cache.
//
//go:norace
func adapt(t *Thread, f *Frame, s *Site) bool {
	u := UnitOf(f.Unit)
	if s.Wait = 1; !u.warm.Load() || t.Tracing {
		return false
	}
	pc := f.PC()
	op := u.Code.Instrs[pc].Op
	var buffer [maxChain + 2]*Cache
	chain := u.Chain(pc, buffer[:0])
	fresh := (&specialiser{t: t, f: f, s: s, u: u, pc: pc, chain: chain}).specialise(op)

	u.lock.Lock()
	defer u.lock.Unlock()
	chain = u.Chain(pc, buffer[:0])
	last, kept := chain[len(chain)-1], chain[:0]
	for _, c := range chain[:len(chain)-1] {
		if fresh != nil && c.sameAs(fresh) {
			fresh = nil // it missed for a reason that a cache cannot record
		}
		if !c.Stale() && (fresh == nil || !fresh.covers(c)) {
			kept = append(kept, c)
		}
	}
	added := fresh != nil && len(kept) < maxChain
	if added {
		kept = append(kept, fresh)
	} else if s.Wait = backOff; op != bytecode.YieldFrom {
		last = &triedCaches[op]
	} else {
		last.Tried = true
	}
	for i := len(kept) - 1; i >= 0; i-- {
		kept[i].Next.Store(last)
		last = kept[i]
	}
	if head := cacheOf(s); head.Op == bytecode.Trace {
		head.Next.Store(last)
		return false
	}
	setCache(s, last)
	return added
}

func (c *Cache) sameAs(other *Cache) bool {
	return c.Op == other.Op && c.Shape == other.Shape && c.Other == other.Other && c.Binding == other.Binding &&
		c.Second == other.Second && c.Unit == other.Unit && c.Def == other.Def && c.Mask == other.Mask &&
		c.Bound == other.Bound && c.HasSelf == other.HasSelf && c.Expect == other.Expect && c.Value == other.Value &&
		c.Result == other.Result
}

// covers reports whether the cache hits whenever other does.
func (c *Cache) covers(other *Cache) bool {
	switch c.Op {
	case bytecode.CallPythonAny:
		return (other.Op == bytecode.CallPython || other.Op == bytecode.CallPythonBinding) && c.Bound == other.Bound && c.HasSelf == other.HasSelf
	case bytecode.BinaryWideInt:
		return other.Op >= bytecode.AddInt && other.Op <= bytecode.XorInt
	case bytecode.CompareWideInt, bytecode.JumpIfCompareWideInt:
		return other.Op == bytecode.CompareInt || other.Op == bytecode.JumpIfCompareInt
	}
	return false
}
