package vm

import (
	"math"

	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/object"
)

// A debugger may move a frame to another line if every temporary that is live there already holds
// the right sort of thing. Code is in source order and temporaries form a stack, so what a temporary
// holds is told by the nearest instruction above that writes it.

// The values of Thread.JumpPermit, by the event that a hook is handling.
const (
	jumpFromOther uint8 = iota
	jumpFromLine
	jumpFromCall
)

// holding is what a temporary holds: one of the constants, or else the result of the instruction
// with that index.
type holding int

const (
	holdsLoop holding = -1 - iota
	holdsAsyncLoop
	holdsExit
	holdsException
	holdsSavedException
)

// eachHolding visits each instruction with what the registers hold on entry to it.
func eachHolding(code *bytecode.Code, visit func(pc int, holdings []holding)) {
	caught := map[int]uint16{}
	for _, h := range code.Handlers {
		caught[int(h.Target)] = h.Register
	}
	holdings := make([]holding, code.NumRegisters)
	for pc, in := range code.Instrs {
		if r, ok := caught[pc]; ok {
			holdings[r] = holdsException
		}
		visit(pc, holdings)
		result := holding(pc)
		switch {
		case in.Op == bytecode.BeginFor:
			result = holdsLoop
		case in.Op == bytecode.Intrinsic && bytecode.IntrinsicID(in.X) == bytecode.IntrinsicAsyncIter:
			result = holdsAsyncLoop
		case in.Op == bytecode.LoadSpecial:
			result = holdsExit
		case in.Op == bytecode.EnterHandler:
			result = holdsSavedException
		}
		if operands := in.Op.Info().Operands; len(operands) > 0 && operands[0].Role == bytecode.RoleOut {
			first, count := in.Registers(operands[0])
			for r := first; r < first+count; r++ {
				holdings[r] = result
			}
		}
	}
}

// JumpToLine moves the frame whose line event is being handled to the first line from line on that
// has code.
func JumpToLine(t *Thread, frame *object.FrameObject, line int) error {
	f := frame.Frame.Load()
	switch {
	case !t.InHook || t.HookedFrame != frame:
		return t.Raise(object.ValueError, "f_lineno can only be set in a trace function")
	case t.JumpPermit == jumpFromCall:
		return t.Raise(object.ValueError, "can't jump from the 'call' trace event of a new frame")
	case t.JumpPermit != jumpFromLine:
		return t.Raise(object.ValueError, "can only jump from a 'line' trace event")
	case line < f.Unit.Code.FirstLine:
		return t.Raise(object.ValueError, "line %d comes before the current code block", line)
	}
	code, found := f.Unit.Code.Code, math.MaxInt
	for _, at := range code.Positions[1:] {
		if int(at.Line) >= line {
			found = min(found, int(at.Line))
		}
	}
	if found == math.MaxInt {
		return t.Raise(object.ValueError, "line %d comes after the current code block", line)
	}

	live, from := bytecode.Liveness(code), f.PC()
	var have []holding
	eachHolding(code, func(pc int, holdings []holding) {
		if pc == from {
			have = append(have, holdings...)
		}
	})
	target, complaint := bestTarget(code, live, from, have, found)
	if target < 0 {
		return t.Raise(object.ValueError, "%s", complaint)
	}
	if err := bindUnbound(t, f, live, target); err != nil {
		return err
	}
	for r := len(code.Variables); r < code.NumRegisters; r++ {
		if have[r] == holdsSavedException && live.Live(from, r) && !live.Live(target, r) {
			// The outermost handler that is left knows what was being handled before.
			if t.Handled = *f.Register(r); t.Handled == object.None {
				t.Handled = Value{}
			}
			break
		}
	}
	f.IP, frame.TracedPC, frame.TracedLine = f.Unit.Address(target), target, found
	return nil
}

// bestTarget returns the start of a line that keeps the most of the frame's temporaries, or else -1
// and the reason.
func bestTarget(code *bytecode.Code, live *bytecode.LiveSets, from int, have []holding, line int) (target int, complaint string) {
	target, most, lastLine := -1, -1, -1
	eachHolding(code, func(pc int, want []holding) {
		here, previous := int(code.Positions[pc].Line), lastLine
		if here >= 0 && pc > 0 {
			lastLine = here
		}
		if here != line || previous == line || pc == 0 {
			return
		}
		kept := 0
		for r := len(code.Variables); r < code.NumRegisters; r++ {
			if !live.Live(pc, r) {
				continue
			}
			if kept++; live.Live(from, r) && have[r] == want[r] {
				continue
			}
			switch {
			case complaint != "":
			case want[r] == holdsLoop || want[r] == holdsAsyncLoop:
				complaint = "can't jump into the body of a for loop"
			case want[r] == holdsException || want[r] == holdsSavedException:
				complaint = "can't jump into an 'except' block as there's no exception"
			default:
				complaint = "incompatible stacks"
			}
			return
		}
		if kept > most {
			target, most = pc, kept
		}
	})
	return target, complaint
}

// bindUnbound gives None to the unbound variables, because the code at the target may have been
// compiled in the knowledge that they are bound.
func bindUnbound(t *Thread, f *Frame, live *bytecode.LiveSets, target int) error {
	var unbound []*Value
	for r, v := range f.Unit.Code.Variables {
		if f.Register(r).IsZero() && (v.Kind&bytecode.Hidden == 0 || live.Live(target, r)) {
			unbound = append(unbound, f.Register(r))
		}
	}
	if len(unbound) == 0 {
		return nil
	}
	plural := "s"
	if len(unbound) == 1 {
		plural = ""
	}
	if err := t.Warn(object.RuntimeWarning, 0, "assigning None to %d unbound local%s", len(unbound), plural); err != nil {
		return err
	}
	for _, register := range unbound {
		*register = object.None
	}
	return nil
}
