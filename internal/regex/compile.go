package regex

import "slices"

type opcode uint8

// The instructions. Each goes on to next unless it fails or says otherwise.
const (
	opMatch     opcode = iota
	opFail             // always fail
	opByte             // match the byte arg
	opLiteral          // match text
	opSet              // match one of set
	opExactly          // match max of set
	opSpan             // match up to max of set and never give any back
	opGreedy           // match up to max of set, then fewer
	opLazy             // match none of set, then more, up to max
	opAt               // test the position arg
	opOpen             // set register arg, the start of a group
	opClose            // set register arg, the end of a group
	opGroupRef         // match the group at register arg again, under fold
	opCondition        // go to other unless the group at register arg has matched
	opSplit            // try next, then other
	opDispatch         // go to the first of targets that can start with the next byte
	opLoopInit         // reset the loop at registers arg and arg+1: its count, and where it last began
	opLoop             // try the body at other, then next
	opLazyLoop         // try next, then the body at other
	opIterate          // begin an optional iteration of the loop at register arg
	opEnter            // note the stack's height and the position in registers arg and arg+1
	opCommit           // drop the choices made since opEnter
	opRewind           // as opCommit, and go back to its position
	opReject           // undo all since opEnter, and fail
	opBack             // go back arg characters
)

type inst struct {
	op          opcode
	id          int32 // index in program.insts, which keeps pointers out of the backtracking stack
	next, other *inst
	arg         int
	set         *charSet
	first       byteSet // what the subject must hold for a match to go on from here
	min, max    int
	text        string
	fold        func(rune) rune
	targets     *[endOfText + 1]int32
}

// The first registers. The marks of the groups follow, then those of loops and assertions.
const (
	regStart = iota
	regEnd
	regFirstMark
)

type program struct {
	insts     []*inst
	entry     *inst
	encoding  Encoding
	marks     int // the number of registers that delimit groups, group 0 included
	registers int
	plan      searchPlan
}

// dispatchThreshold is the number of alternatives from which a table beats trying them in turn.
const dispatchThreshold = 4

func compile(tree *sequence, groups int, encoding Encoding) *program {
	marks := regFirstMark + 2*groups
	p := &program{encoding: encoding, marks: marks, registers: marks}
	p.entry = p.sequence(tree, p.emit(inst{op: opMatch, first: anything(encoding)}))
	p.plan = planSearch(tree, p.entry.first)
	return p
}

func (p *program) emit(in inst) *inst {
	in.id = int32(len(p.insts))
	p.insts = append(p.insts, &in)
	return &in
}

func (p *program) registerPair() int {
	p.registers += 2
	return p.registers - 2
}

// sequence compiles s so that it goes on to next, and returns its entry. So do the functions below.
// Working backwards means that each instruction is made knowing what can follow it.
func (p *program) sequence(s *sequence, next *inst) *inst {
	for _, n := range slices.Backward(s.nodes) {
		next = p.node(n, next)
	}
	return next
}

func (p *program) node(n *node, next *inst) *inst {
	in := inst{next: next, arg: n.arg, first: n.followedBy(next.first)}
	switch n.kind {
	case nodeLiteral:
		if in.op, in.text = opLiteral, n.text; len(n.text) == 1 {
			in.op, in.arg = opByte, int(n.text[0])
		}
	case nodeSet:
		in.op, in.set = opSet, n.set
	case nodeAt:
		in.op = opAt
	case nodeMark:
		in.op, in.arg = opOpen+opcode(n.arg&1), regFirstMark+n.arg
	case nodeGroupRef:
		in.op, in.arg, in.fold = opGroupRef, regFirstMark+n.arg, n.fold
	case nodeCondition:
		in.op, in.arg = opCondition, regFirstMark+n.arg
		in.next, in.other = p.sequence(n.bodies[0], next), p.sequence(n.bodies[1], next)
	case nodeBranch:
		return p.branch(n.bodies, next)
	case nodeRun:
		return p.run(n, next)
	case nodeRepeat:
		return p.repeat(n, next)
	case nodeAtomic, nodeAssert, nodeAssertNot:
		in.op, in.arg = opEnter, p.registerPair()
		in.next = p.enclosed(n, in.arg, next)
	}
	return p.emit(in)
}

// enclosed compiles a body whose first way of matching is final. Its end allows anything: were a way
// dismissed because of what follows, the next way would be tried.
func (p *program) enclosed(n *node, register int, next *inst) *inst {
	end := p.emit(inst{op: opCommit, arg: register, next: next, first: anything(p.encoding)})
	entry := p.sequence(n.bodies[0], end)
	if n.arg != 0 {
		entry = p.emit(inst{op: opBack, arg: n.arg, next: entry, first: end.first})
	}
	switch n.kind {
	case nodeAssert:
		end.op = opRewind
	case nodeAssertNot:
		end.op = opReject
		entry = p.split(entry, next, greedy)
	}
	return entry
}

func (p *program) split(body, next *inst, greed greed) *inst {
	in := p.emit(inst{op: opSplit, first: body.first.union(next.first)})
	in.order(body, next, greed)
	return in
}

func (in *inst) order(body, next *inst, greed greed) {
	if in.next, in.other = body, next; greed == lazy {
		in.next, in.other = next, body
	}
}

func (p *program) branch(alternatives []*sequence, next *inst) *inst {
	if len(alternatives) == 0 {
		return p.emit(inst{op: opFail})
	}
	bodies := make([]*inst, len(alternatives))
	entries := make([]*inst, len(alternatives)) // each tries its alternative and then the later ones
	for i, alternative := range slices.Backward(alternatives) {
		bodies[i] = p.sequence(alternative, next)
		if entries[i] = bodies[i]; i+1 < len(entries) {
			entries[i] = p.split(bodies[i], entries[i+1], greedy)
		}
	}
	if len(alternatives) < dispatchThreshold {
		return entries[0]
	}
	targets := new([endOfText + 1]int32)
	for b := range targets {
		if entries[0].first.has(b) {
			targets[b] = entries[slices.IndexFunc(bodies, func(body *inst) bool { return body.first.has(b) })].id
		}
	}
	return p.emit(inst{op: opDispatch, targets: targets, first: entries[0].first})
}

func (p *program) run(n *node, next *inst) *inst {
	if n.max > n.min {
		in := inst{op: opGreedy, set: n.set, max: n.max, next: next, first: n.set.first.union(next.first)}
		if n.max != unbounded {
			in.max -= n.min
		}
		if n.greed == possessive || !n.set.first.intersects(next.first) {
			in.op = opSpan
		} else if n.greed == lazy {
			in.op = opLazy
		}
		next = p.emit(in)
	}
	switch n.min {
	case 0:
		return next
	case 1:
		return p.emit(inst{op: opSet, set: n.set, next: next, first: n.set.first})
	}
	return p.emit(inst{op: opExactly, set: n.set, max: n.min, next: next, first: n.set.first})
}

func (p *program) repeat(n *node, next *inst) *inst {
	body := n.bodies[0]
	if n.min == 0 && n.max == 1 {
		return p.split(p.sequence(body, next), next, n.greed)
	}
	head := p.emit(inst{first: body.first.union(next.first), min: n.min, max: n.max})
	entry := p.sequence(body, head)
	if n.min <= 1 && n.max == unbounded && body.minWidth > 0 { // nothing to count, and no empty iteration to stop
		head.op = opSplit
		head.order(entry, next, n.greed)
		if n.min == 1 {
			return entry
		}
		return head
	}
	head.op, head.arg, head.next = opLoop, p.registerPair(), next
	if n.greed == lazy {
		head.op = opLazyLoop
	}
	head.other = p.emit(inst{op: opIterate, arg: head.arg, next: entry, first: entry.first})
	return p.emit(inst{op: opLoopInit, arg: head.arg, next: head, first: n.followedBy(next.first)})
}
