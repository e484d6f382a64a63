package vm

import (
	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/object"
)

// ClearDeadTemporaries forgets the values that a stopped frame will not read again, which would
// otherwise outlive a collection that the program can observe. callee is the frame above, or nil.
func ClearDeadTemporaries(f, callee *Frame, live *bytecode.LiveSets) {
	code, pc := f.Unit.Code, f.PC()
	in := code.Instrs[pc]
	plainCall := callee != nil && linkOf(callee) == ToRegister || UnitOf(f.Unit).callsOnlyFunctions(pc)
	for r := len(code.Variables); r < code.NumRegisters; r++ {
		if !live.Live(pc, r) && (plainCall || !mayHaveWritten(in, r)) {
			*f.Register(r) = Value{}
		}
	}
}

// ClearYielded forgets the temporary that a suspended generator has just yielded.
func ClearYielded(f *Frame, live *bytecode.LiveSets) {
	code, pc := f.Unit.Code, f.PC()
	in := code.Instrs[pc]
	if r := int(in.B); in.Op == bytecode.Yield && r >= len(code.Variables) && r < code.NumRegisters && (in.B == in.A || !live.Live(pc+1, r)) {
		*f.Register(r) = Value{}
	}
}

// callsOnlyFunctions reports whether instruction pc has specialised to calls that leave its spare register alone.
func (u *Unit) callsOnlyFunctions(pc int) bool {
	chain := u.Chain(pc, nil)
	for _, c := range chain[:len(chain)-1] {
		if c.Bound || c.Op != bytecode.CallNative && c.Op != bytecode.CallPython && c.Op != bytecode.CallPythonBinding {
			return false
		}
	}
	return len(chain) > 1 && !chain[len(chain)-1].Tried
}

// mayHaveWritten reports whether an instruction that has not finished may have put something in register r.
func mayHaveWritten(in bytecode.Instr, r int) bool {
	for _, operand := range in.Op.Info().Operands {
		first, count := in.Registers(operand)
		if first <= r && r < first+count && (operand.Role != bytecode.RoleOut || count > 1) {
			return true
		}
	}
	return false
}

// DropCaches removes the specialisations that hold an object which seems to be otherwise unreachable.
func (u *Unit) DropCaches(unreachable func(Value) bool) {
	dropped := false
	defer func() {
		if dropped {
			u.Frames.Fire() // machine code holds what the caches did
		}
	}()
	u.lock.Lock()
	defer u.lock.Unlock()
	for pc := range u.Sites {
		s := &u.Sites[pc]
		var previous *Cache
		for c := cacheOf(s); !c.IsGeneric(); c = c.Next.Load() {
			switch {
			case !c.holds(unreachable):
				previous = c
				continue
			case previous == nil:
				setCache(s, c.Next.Load())
			default:
				previous.Next.Store(c.Next.Load())
			}
			dropped = true
		}
	}
}

func (c *Cache) holds(test func(Value) bool) bool {
	for _, shape := range [...]*object.Shape{c.Shape, c.Other, c.Seen[0], c.Seen[1]} {
		if shape != nil && test(shape.Type.Value()) {
			return true
		}
	}
	return test(c.Expect) || test(c.ExpectSecond) || test(c.Value) || test(c.Result) || c.Unit != nil && test(c.Unit.Globals.Value())
}
