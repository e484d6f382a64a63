package jit

import (
	"sync"

	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/vm"
)

// unitInfo is the JIT's record of a unit.
type unitInfo struct {
	live    *bytecode.LiveSets
	loops   map[int]*loopInfo // by head
	targets []bool            // by instruction: something jumps there
	calls   bool

	lock sync.Mutex
	// failures counts, for each instruction, the code that was thrown away because it left there.
	failures []uint8
	raises   []bool // exceptions have been common there
}

// loopInfo describes the instructions from a loop's head to end.
type loopInfo struct {
	end               int
	assigns, computes []bool // by register: written at all, and written by an operator
	calls, yields     bool
	innermost         bool
}

func infoOf(u *vm.Unit) *unitInfo {
	if u.Compiler.Load() == nil {
		var info any = analyse(u.Code.Code)
		u.Compiler.CompareAndSwap(nil, &info)
	}
	return (*u.Compiler.Load()).(*unitInfo)
}

func isCall(op bytecode.Op) bool { return op >= bytecode.Call && op <= bytecode.CallStar }

func analyse(code *bytecode.Code) *unitInfo {
	info := &unitInfo{live: bytecode.Liveness(code), loops: map[int]*loopInfo{}, failures: make([]uint8, len(code.Instrs)), raises: make([]bool, len(code.Instrs))}
	info.targets = make([]bool, len(code.Instrs))
	for _, handler := range code.Handlers {
		info.targets[handler.Target] = true
	}
	for pc, in := range code.Instrs {
		if target, jumps := in.Target(pc); jumps {
			info.targets[target] = true
		}
		info.calls = info.calls || isCall(in.Op)
		if in.Op == bytecode.Loop {
			head, _ := in.Target(pc)
			info.loops[head] = &loopInfo{end: pc + 1}
		}
	}
	for head, loop := range info.loops {
		loop.assigns, loop.computes, loop.innermost = make([]bool, code.NumRegisters), make([]bool, code.NumRegisters), true
		for pc := head; pc < loop.end; pc++ {
			in := code.Instrs[pc]
			loop.calls = loop.calls || isCall(in.Op)
			loop.yields = loop.yields || in.Op == bytecode.Yield || in.Op == bytecode.YieldFrom
			loop.innermost = loop.innermost && (pc == head || info.loops[pc] == nil)
			eachWritten(in, func(r int) {
				loop.assigns[r] = true
				loop.computes[r] = loop.computes[r] || in.Op == bytecode.Binary
			})
		}
	}
	return info
}

// eachWritten visits the registers that an instruction may write.
func eachWritten(in bytecode.Instr, visit func(r int)) {
	for _, operand := range in.Op.Info().Operands {
		first, count := in.Registers(operand)
		switch {
		case operand.Role == bytecode.RoleTmp && in.Op == bytecode.LeaveFor:
		case operand.Role == bytecode.RoleTmp && count > 1:
			visit(first + 1) // a loop's position, or what is sent to a delegate
		case operand.Role == bytecode.RoleOut || operand.Role == bytecode.RoleTmp || operand.Role == bytecode.RoleSaved:
			for r := first; r < first+count; r++ {
				visit(r)
			}
		}
	}
}

func (info *unitInfo) failuresAt(pc int) uint8 {
	info.lock.Lock()
	defer info.lock.Unlock()
	return info.failures[pc]
}

func (info *unitInfo) raisesAt(pc int) bool {
	info.lock.Lock()
	defer info.lock.Unlock()
	return info.raises[pc]
}

// noteRaises reports whether that is news.
func (info *unitInfo) noteRaises(pc int) bool {
	info.lock.Lock()
	defer info.lock.Unlock()
	known := info.raises[pc]
	info.raises[pc] = true
	return !known
}

func (info *unitInfo) noteFailure(pc int, weight uint8) {
	info.lock.Lock()
	defer info.lock.Unlock()
	info.failures[pc] = min(info.failures[pc]+weight, hopeless)
}
