package bytecode

import "slices"

// LiveSets says which registers hold a value that an instruction may yet read. It takes no account
// of locals() and frame objects, which can read any variable at any time.
type LiveSets struct {
	words int      // in each set
	bits  []uint64 // the set on entry to each instruction
}

// Live reports whether a register is live on entry to the instruction at pc.
func (l *LiveSets) Live(pc, register int) bool {
	return l.bits[pc*l.words+register/64]>>(register%64)&1 != 0
}

// At returns the registers that are live on entry to the instruction at pc, 64 to a word.
func (l *LiveSets) At(pc int) []uint64 { return l.bits[pc*l.words : (pc+1)*l.words] }

// Liveness analyses code that has been loaded. What a handler reads is live in all that it covers.
func Liveness(code *Code) *LiveSets {
	l := &LiveSets{words: (code.NumRegisters + 63) / 64}
	l.bits = make([]uint64, l.words*len(code.Instrs))
	hasLoop := slices.ContainsFunc(code.Instrs, func(in Instr) bool { return in.Op == Loop })
	live := make(registerSet, l.words)
	for l.sweep(code, live) && hasLoop {
	}
	return l
}

type registerSet []uint64

func (s registerSet) add(register int)    { s[register/64] |= 1 << (register % 64) }
func (s registerSet) remove(register int) { s[register/64] &^= 1 << (register % 64) }

func (s registerSet) addAll(other []uint64) {
	for i, word := range other {
		s[i] |= word
	}
}

// sweep goes once from the last instruction to the first, and reports whether any set grew.
func (l *LiveSets) sweep(code *Code, live registerSet) (changed bool) {
	for pc, in := range slices.Backward(code.Instrs) {
		info := in.Op.Info()
		clear(live)
		if !info.Ends {
			copy(live, l.At(pc+1))
		}
		for _, operand := range info.Operands {
			if operand.Role == RoleOut {
				first, count := in.Registers(operand)
				for r := first; r < first+count; r++ {
					live.remove(r)
				}
			}
		}
		// An instruction that jumps or raises has written nothing.
		if target, jumps := in.Target(pc); jumps {
			live.addAll(l.At(target))
		}
		if h := code.HandlerAt(pc); h != nil {
			word, bit := h.Register/64, uint64(1)<<(h.Register%64)
			before := live[word] & bit
			live.addAll(l.At(int(h.Target)))
			live[word] = live[word]&^bit | before
		}
		for _, operand := range info.Operands {
			first, count := in.Registers(operand)
			for r := first; r < first+count && operand.Role != RoleOut; r++ {
				if operand.Role != RoleCall || r != first+1 {
					live.add(r)
				}
			}
		}
		if in.Op == Enter {
			enterReads(code, live)
		}
		if set := l.At(pc); !slices.Equal(set, live) {
			copy(set, live)
			changed = true
		}
	}
	return changed
}

// enterReads accounts for Enter, which reads the parameters that it puts in cells.
func enterReads(code *Code, live registerSet) {
	for r, v := range code.Variables {
		if v.Kind&Cell != 0 && r < code.NumParams() {
			live.add(r)
		} else if v.Kind&(Cell|Free) != 0 {
			live.remove(r)
		}
	}
}
