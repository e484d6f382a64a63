package regex

import (
	"unicode/utf8"

	"github.com/taipan-py/taipan/internal/wtf8"
)

type nodeKind uint8

const (
	nodeLiteral   nodeKind = iota // text
	nodeSet                       // set
	nodeAt                        // arg is the position
	nodeMark                      // arg is the mark
	nodeGroupRef                  // arg is the group's first mark; fold
	nodeCondition                 // arg is the group's first mark; the bodies are for matched and not
	nodeBranch                    // the bodies are the alternatives
	nodeRun                       // set, min to max times
	nodeRepeat                    // the body, min to max times
	nodeAtomic
	nodeAssert    // arg is how many characters to look back
	nodeAssertNot // likewise
)

type greed uint8

const (
	greedy greed = iota
	lazy
	possessive
)

type node struct {
	kind     nodeKind
	greed    greed
	arg      int
	min, max int
	text     string
	set      *charSet
	fold     func(rune) rune // nil if case matters
	bodies   []*sequence
	summary
}

type sequence struct {
	nodes []*node
	summary
}

// maxDepth bounds the recursion over a tree, far above what re's own parser can nest.
const maxDepth = 20000

// A parser reads code front to back. It unwinds from a malformed program by panicking with ErrInvalid.
type parser struct {
	groups   int
	encoding Encoding
	depth    int
	sets     map[[2]uint32]*charSet // those that an operator and one operand define
}

// A reader is the code that remains of some construct.
type reader []uint32

func require(ok bool) {
	if !ok {
		panic(ErrInvalid)
	}
}

func (r *reader) take(n int) reader {
	require(0 <= n && n <= len(*r))
	taken := (*r)[:n]
	*r = (*r)[n:]
	return taken
}

func (r *reader) word() uint32 { return r.take(1)[0] }

// block reads a length, which counts itself, and the code that it covers.
func (r *reader) block() reader { return r.take(int(r.word()) - 1) }

// before returns r without its last word, which must be op.
func (r reader) before(op uint32) reader {
	require(len(r) > 0 && r[len(r)-1] == op)
	return r[:len(r)-1]
}

func parse(code []uint32, groups int, encoding Encoding) (tree *sequence, err error) {
	defer func() {
		if problem := recover(); problem == ErrInvalid {
			err = ErrInvalid
		} else if problem != nil {
			panic(problem)
		}
	}()
	p := parser{groups: groups, encoding: encoding, sets: map[[2]uint32]*charSet{}}
	return p.sequence(reader(code).before(sreSuccess)), nil
}

func (p *parser) sequence(r reader) *sequence {
	s, rest := p.sequenceUntilJump(r)
	require(len(rest) == 0)
	return s
}

func (p *parser) sequenceUntilJump(r reader) (_ *sequence, rest reader) {
	p.depth++
	require(p.depth < maxDepth)
	var nodes []*node
	for len(r) > 0 && r[0] != sreJump {
		if r[0] == sreInfo { // the summaries know more than this block does
			r.word()
			r.block()
			continue
		}
		nodes = append(nodes, p.node(&r))
	}
	p.depth--
	return newSequence(nodes...), r
}

func (p *parser) node(r *reader) *node {
	if text := p.literals(r); text != "" {
		return p.finish(&node{kind: nodeLiteral, text: text})
	}
	n := new(node)
	start := *r
	switch op := r.word(); op {
	case sreFailure:
		n.kind = nodeBranch
	case sreAt:
		n.kind, n.arg = nodeAt, int(r.word())
		require(n.arg < atCount)
	case sreMark:
		n.kind, n.arg = nodeMark, int(r.word())
		require(n.arg < 2*p.groups)
	case sreGroupRef:
		n.kind, n.arg = nodeGroupRef, p.group(r)
	case sreGroupRefIgnore, sreGroupRefLocIgnore:
		n.kind, n.arg, n.fold = nodeGroupRef, p.group(r), LowerASCII
	case sreGroupRefUniIgnore:
		n.kind, n.arg, n.fold = nodeGroupRef, p.group(r), LowerUnicode
	case sreGroupRefExists:
		n.kind, n.arg = nodeCondition, p.group(r)
		yes, jump := p.sequenceUntilJump(r.take(int(r.word()) - 2))
		var no reader
		if len(jump) > 0 {
			require(len(jump) == 2)
			no = r.take(int(jump[1]) - 1)
		}
		n.bodies = []*sequence{yes, p.sequence(no)}
	case sreBranch:
		n.kind, n.bodies = nodeBranch, p.alternatives(r)
	case sreRepeatOne, sreMinRepeatOne, srePossessiveRepeatOne:
		body := r.block()
		n.kind, n.greed = nodeRun, greedOf(op)
		n.min, n.max = body.counts()
		n.set = p.charSet(&body)
		require(len(body.before(sreSuccess)) == 0)
	case sreRepeat, srePossessiveRepeat:
		body, until := r.block(), r.word()
		require(op == sreRepeat && (until == sreMaxUntil || until == sreMinUntil) || op != sreRepeat && until == sreSuccess)
		n.kind, n.greed = nodeRepeat, greedOf(until)
		n.min, n.max = body.counts()
		n.bodies = []*sequence{p.sequence(body)}
		if n.greed == possessive { // neither an iteration nor their number is ever reconsidered
			n.greed, n.bodies[0] = greedy, newSequence(p.atomic(n.bodies[0]))
			return p.atomic(newSequence(p.finish(n)))
		}
	case sreAtomicGroup:
		return p.atomic(p.sequence(r.block().before(sreSuccess)))
	case sreAssert, sreAssertNot:
		body := r.block()
		n.kind, n.arg = nodeAssert, int(body.word())
		if op == sreAssertNot {
			n.kind = nodeAssertNot
		}
		n.bodies = []*sequence{p.sequence(body.before(sreSuccess))}
	default:
		*r = start
		n.kind, n.set = nodeSet, p.charSet(r)
	}
	return p.finish(n)
}

func (p *parser) finish(n *node) *node {
	n.summary = summarize(n, p.encoding)
	return n
}

func (p *parser) atomic(body *sequence) *node {
	return p.finish(&node{kind: nodeAtomic, bodies: []*sequence{body}})
}

// literals reads consecutive literals for as long as the encoding can spell them.
func (p *parser) literals(r *reader) string {
	var text []byte
	for len(*r) >= 2 && (*r)[0] == sreLiteral {
		switch c := (*r)[1]; {
		case p.encoding == Bytes && c <= 0xFF:
			text = append(text, byte(c))
		case p.encoding == Text && c <= utf8.MaxRune:
			text = wtf8.AppendRune(text, rune(c))
		default:
			return string(text)
		}
		r.take(2)
	}
	return string(text)
}

func (p *parser) group(r *reader) (firstMark int) {
	group := int(r.word())
	require(group < p.groups)
	return 2 * group
}

func (p *parser) alternatives(r *reader) (bodies []*sequence) {
	remaining := -1 // the code left where every alternative jumps to
	for len(*r) > 0 && (*r)[0] != sreFailure {
		body, jump := p.sequenceUntilJump(r.block())
		require(len(jump) == 2)
		target := len(*r) + 1 - int(jump[1])
		require(bodies == nil || target == remaining)
		bodies, remaining = append(bodies, body), target
	}
	r.word()
	require(bodies == nil || len(*r) == remaining)
	return bodies
}

func (r *reader) counts() (min, max int) {
	min, max = int(r.word()), int(r.word())
	require(min <= max)
	if max == MaxRepeat {
		max = unbounded
	}
	return min, max
}

func greedOf(op uint32) greed {
	switch op {
	case sreRepeatOne, sreMaxUntil:
		return greedy
	case sreMinRepeatOne, sreMinUntil:
		return lazy
	}
	return possessive
}

// charSet reads an operator that matches one character.
func (p *parser) charSet(r *reader) *charSet {
	var operand uint32
	op := r.word()
	switch op {
	case sreIn, sreInIgnore, sreInUniIgnore, sreInLocIgnore:
		code := r.block()
		return p.folded(op, func(r rune) bool { return inSet(code, r) }, checkSet(code), false)
	case sreAny:
		op, operand = sreNotLiteral, '\n'
	case sreAnyAll, sreFailure:
	default:
		operand = r.word()
	}
	key := [2]uint32{op, operand}
	if p.sets[key] == nil {
		p.sets[key] = p.simpleSet(op, operand)
	}
	return p.sets[key]
}

func (p *parser) simpleSet(op, operand uint32) *charSet {
	equal := func(r rune) bool { return uint32(r) == operand }
	beyond := reachSome
	if operand < utf8.RuneSelf {
		beyond = reachNone
	}
	switch op {
	case sreFailure, sreAnyAll:
		return p.folded(op, func(rune) bool { return false }, reachNone, op == sreAnyAll)
	case sreCategory:
		require(operand < categoryCount)
		return p.folded(op, func(r rune) bool { return inCategory(operand, r) }, reachSome, false)
	case sreLiteral, sreLiteralIgnore, sreLiteralUniIgnore, sreLiteralLocIgnore:
		return p.folded(op, equal, beyond, false)
	}
	require(op == sreNotLiteral || op == sreNotLiteralIgnore || op == sreNotLiteralUniIgnore || op == sreNotLiteralLocIgnore)
	return p.folded(op, equal, beyond, true)
}

// folded makes the set of characters that pass test, or fail it, after the case folding of op.
func (p *parser) folded(op uint32, test func(rune) bool, beyond reach, negate bool) *charSet {
	contains := test
	switch op {
	case sreInIgnore, sreLiteralIgnore, sreNotLiteralIgnore:
		contains = func(r rune) bool { return test(LowerASCII(r)) }
	case sreInUniIgnore, sreLiteralUniIgnore, sreNotLiteralUniIgnore:
		contains = func(r rune) bool { return test(LowerUnicode(r)) }
		beyond = reachSome // the Kelvin sign folds to k
	case sreInLocIgnore, sreLiteralLocIgnore, sreNotLiteralLocIgnore:
		contains = func(r rune) bool { return test(LowerASCII(r)) || test(upperASCII(r)) }
	}
	if negate {
		return newCharSet(func(r rune) bool { return !contains(r) }, beyond.negated(), p.encoding)
	}
	return newCharSet(contains, beyond, p.encoding)
}

func (r reach) negated() reach {
	switch r {
	case reachNone:
		return reachAll
	case reachAll:
		return reachNone
	}
	return reachSome
}

// checkSet validates set code and returns its reach.
func checkSet(code reader) reach {
	result, asciiOnly := reachNone, true
	for r := code.before(sreFailure); len(r) > 0; {
		switch op := r.word(); op {
		case sreNegate:
			result = result.negated()
		case sreLiteral:
			asciiOnly = r.word() < utf8.RuneSelf && asciiOnly
		case sreRange, sreRangeUniIgnore:
			asciiOnly = r.take(2)[1] < utf8.RuneSelf && op == sreRange && asciiOnly
		case sreCategory:
			category := r.word()
			require(category < categoryCount)
			asciiOnly = category < categoryUniDigit && category&1 == 0 && asciiOnly
		case sreCharset:
			asciiOnly = [4]uint32(r.take(bitmapWords)[4:]) == [4]uint32{} && asciiOnly
		case sreBigCharset:
			blocks, index := r.word(), r.take(blockIndexWords)
			for i := range uint32(256) {
				require(blockNumber(index, i) < blocks)
			}
			r.take(int(blocks) * bitmapWords)
			asciiOnly = false
		default:
			require(false)
		}
	}
	if !asciiOnly {
		return reachSome
	}
	return result
}
