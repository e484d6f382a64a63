package regex

import (
	"slices"
	"unicode/utf8"

	"github.com/taipan-py/taipan/internal/wtf8"
)

// A Mode says where a match may start and end.
type Mode uint8

// The modes of Matcher.Run.
const (
	Match     Mode = 0      // start at the given position
	Search    Mode = 1 << 0 // start there or later
	Full      Mode = 1 << 1 // end at the end of the subject
	MustMove  Mode = 1 << 2 // do not end at the given position
	unmatched      = -1
)

// An Interrupter is asked now and then whether a long match should go on.
type Interrupter interface {
	// Interrupted returns the error that ends the match, or nil.
	Interrupted() error
}

// A Matcher holds the memory that matching needs, for one match at a time. Its zero value is ready
// to use, and once it has grown it allocates nothing.
type Matcher struct {
	Interrupter Interrupter // may be nil

	program      *program
	text         string
	minEnd       int // a match that ends before this does not count
	registers    []int
	lastGroup    int
	stack        []frame
	stepsToPause int
}

const (
	pauseInterval = 1 << 14 // choices between calls of the Interrupter
	maxFrames     = 1 << 26
	keptFrames    = 1 << 12 // a larger stack is not kept for the next match
)

type frameKind uint8

// The choices come first, then the records of what to undo on the way back to one.
const (
	frameChoice frameKind = iota // go on at instruction id, position a
	frameGreedy                  // opGreedy id ended at a and may give back down to b
	frameLazy                    // opLazy id ended at a and may take b more
	frameOne                     // register id held a
	framePair                    // registers id and id+1 held a and b
	frameClose                   // register id held a, and lastGroup b
)

type frame struct {
	kind frameKind
	id   int32
	a, b int
}

// Run looks for a match of re in text, which ends where the match must end at the latest.
// Lookbehind and anchors see the text before pos, which must be the start of a character.
func (m *Matcher) Run(re *Regexp, text string, encoding Encoding, pos int, mode Mode) (found bool, err error) {
	p := re.program(encoding)
	if len(text)-pos < p.plan.minWidth || mode&Search == 0 && !p.entry.first.allows(text, pos) {
		return false, nil
	}
	m.program, m.text, m.lastGroup, m.minEnd = p, text, 0, 0
	if mode&Full != 0 {
		m.minEnd = len(text)
	}
	if mode&MustMove != 0 {
		m.minEnd = max(m.minEnd, pos+1)
	}
	m.registers = slices.Grow(m.registers[:0], p.registers)[:p.registers]
	for i := range m.registers[:p.marks] {
		m.registers[i] = unmatched
	}
	if mode&Search != 0 {
		found, err = m.search(pos)
	} else {
		found, err = m.attempt(pos)
	}
	if m.text = ""; cap(m.stack) > keptFrames {
		m.stack = nil
	}
	return found, err
}

// Span returns the byte offsets of a group in the last match, or -1 and -1 if it took no part.
func (m *Matcher) Span(group int) (start, end int) {
	start, end = m.registers[2*group], m.registers[2*group+1]
	if start == unmatched || end < start {
		return unmatched, unmatched
	}
	return start, end
}

// LastGroup returns the group that closed last in the last match, or 0.
func (m *Matcher) LastGroup() int { return m.lastGroup }

func (m *Matcher) pause(frames int) error {
	m.stepsToPause = pauseInterval
	if frames > maxFrames {
		return ErrMemory
	}
	if m.Interrupter == nil {
		return nil
	}
	return m.Interrupter.Interrupted()
}

// attempt runs the program from start. When it fails, the marks are as it found them.
func (m *Matcher) attempt(start int) (bool, error) {
	text, regs, stack := m.text, m.registers, m.stack[:0]
	in, pos := m.program.entry, start
	for {
		switch in.op {
		case opMatch:
			if pos < m.minEnd {
				goto fail
			}
			regs[regStart], regs[regEnd] = start, pos
			m.keep(stack)
			return true, nil
		case opFail:
			goto fail
		case opByte:
			if uint(pos) >= uint(len(text)) || text[pos] != byte(in.arg) {
				goto fail
			}
			pos++
		case opLiteral:
			end := pos + len(in.text)
			if end > len(text) || text[end-1] != in.text[len(in.text)-1] || text[pos:end] != in.text {
				goto fail
			}
			pos = end
		case opSet:
			if uint(pos) >= uint(len(text)) {
				goto fail
			}
			if entry := in.set.table[text[pos]]; entry == present {
				pos++
			} else if entry == absent {
				goto fail
			} else if pos = in.set.stepWide(text, pos); pos < 0 {
				goto fail
			}
		case opExactly:
			var count int
			if pos, count = in.set.take(text, pos, in.max); count < in.max {
				goto fail
			}
		case opSpan, opGreedy:
			least := pos
			if in.max == unbounded {
				pos = in.set.skip(text, pos)
			} else {
				pos, _ = in.set.take(text, pos, in.max)
			}
			m.stepsToPause -= (pos - least) >> 4
			if in.op == opGreedy {
				if pos = giveBack(text, pos, least, &in.next.first); pos > least {
					stack = append(stack, frame{frameGreedy, in.id, pos, least})
				} else if pos < least {
					goto fail
				}
			}
		case opLazy:
			var more int
			m.stepsToPause -= (len(text) - pos) >> 6 // it may scan that far
			if pos, more = in.takeUntilNext(text, pos, in.max); pos < 0 {
				goto fail
			}
			stack = append(stack, frame{frameLazy, in.id, pos, more})
		case opAt:
			if !m.at(in.arg, pos) {
				goto fail
			}
		case opOpen:
			stack = append(stack, frame{frameOne, int32(in.arg), regs[in.arg], 0})
			regs[in.arg] = pos
		case opClose:
			stack = append(stack, frame{frameClose, int32(in.arg), regs[in.arg], m.lastGroup})
			regs[in.arg], m.lastGroup = pos, in.arg>>1
		case opGroupRef:
			if pos = m.matchGroup(in, pos); pos < 0 {
				goto fail
			}
		case opCondition:
			if from, _ := m.Span(in.arg >> 1); from == unmatched {
				in = in.other
				continue
			}
		case opSplit:
			if !in.next.first.allows(text, pos) {
				if in = in.other; !in.first.allows(text, pos) {
					goto fail
				}
				continue
			}
			if in.other.first.allows(text, pos) {
				stack = append(stack, frame{frameChoice, in.other.id, pos, 0})
			}
			in = in.next
			goto step
		case opDispatch:
			b := endOfText
			if uint(pos) < uint(len(text)) {
				b = int(text[pos])
			}
			if !in.first.has(b) {
				goto fail
			}
			in = m.program.insts[in.targets[b]]
			continue
		case opLoopInit:
			stack = append(stack, frame{framePair, int32(in.arg), regs[in.arg], regs[in.arg+1]})
			regs[in.arg], regs[in.arg+1] = 0, unmatched
		case opLoop, opLazyLoop:
			body, exit, count := in.other, in.next, regs[in.arg]
			switch {
			case count < in.min:
				stack = append(stack, frame{frameOne, int32(in.arg), count, 0})
				regs[in.arg]++
				in = body.next
			case count >= in.max || pos == regs[in.arg+1] || !body.first.allows(text, pos):
				in = exit
			case !exit.first.allows(text, pos):
				in = body
			case in.op == opLoop:
				stack, in = append(stack, frame{frameChoice, exit.id, pos, 0}), body
			default:
				stack, in = append(stack, frame{frameChoice, body.id, pos, 0}), exit
			}
			goto step
		case opIterate:
			stack = append(stack, frame{framePair, int32(in.arg), regs[in.arg], regs[in.arg+1]})
			regs[in.arg], regs[in.arg+1] = regs[in.arg]+1, pos
		case opEnter: // nothing backtracks into a finished body, so these registers need no undoing
			regs[in.arg], regs[in.arg+1] = len(stack), pos
		case opCommit:
			stack = dropChoices(stack, regs[in.arg])
		case opRewind:
			stack, pos = dropChoices(stack, regs[in.arg]), regs[in.arg+1]
		case opReject:
			stack = dropChoices(stack, regs[in.arg])
			goto fail
		case opBack:
			if pos = m.back(pos, in.arg); pos < 0 {
				goto fail
			}
		}
		in = in.next
		continue

	fail:
		for {
			if len(stack) == 0 {
				m.keep(stack)
				if m.stepsToPause--; m.stepsToPause < 0 {
					return false, m.pause(0)
				}
				return false, nil
			}
			f := &stack[len(stack)-1]
			switch f.kind {
			case frameChoice:
				in, pos, stack = m.program.insts[f.id], f.a, stack[:len(stack)-1]
				goto step
			case frameGreedy:
				in = m.program.insts[f.id].next
				if pos = giveBack(text, f.a-1, f.b, &in.first); pos >= f.b {
					f.a = pos
					goto step
				}
			case frameLazy:
				in = m.program.insts[f.id]
				if pos = in.set.step(text, f.a); pos >= 0 && f.b > 0 {
					if pos, f.b = in.takeUntilNext(text, pos, f.b-1); pos >= 0 {
						f.a, in = pos, in.next
						goto step
					}
				}
			case frameOne:
				regs[f.id] = f.a
			case framePair:
				regs[f.id], regs[f.id+1] = f.a, f.b
			case frameClose:
				regs[f.id], m.lastGroup = f.a, f.b
			}
			stack = stack[:len(stack)-1]
		}

	step: // every cycle of the graph and every retry passes here
		if m.stepsToPause--; m.stepsToPause < 0 {
			if err := m.pause(len(stack)); err != nil {
				return false, err
			}
		}
	}
}

// keep saves a stack that has grown, for the next attempt.
func (m *Matcher) keep(stack []frame) {
	if cap(stack) != cap(m.stack) {
		m.stack = stack
	}
}

// dropChoices removes the choices above height and leaves the records of what to undo.
func dropChoices(stack []frame, height int) []frame {
	kept := stack[:height]
	for _, f := range stack[height:] {
		if f.kind >= frameOne {
			kept = append(kept, f)
		}
	}
	return kept
}

// giveBack returns the last position from pos down to least that follow allows, or least-1.
func giveBack(text string, pos, least int, follow *byteSet) int {
	for pos >= least && !follow.allows(text, pos) {
		pos--
	}
	return pos
}

// takeUntilNext passes up to limit characters of a lazy run, until what follows the run can start.
// It returns that position, or -1, and what is left of the limit.
func (in *inst) takeUntilNext(text string, pos, limit int) (end, left int) {
	for ; !in.next.first.allows(text, pos); limit-- {
		if pos = in.set.step(text, pos); pos < 0 || limit == 0 {
			return -1, 0
		}
	}
	return pos, limit
}

func (m *Matcher) at(position, pos int) bool {
	text := m.text
	switch position {
	case atBeginning, atBeginningString:
		return pos == 0
	case atBeginningLine:
		return pos == 0 || text[pos-1] == '\n'
	case atEnd:
		return pos == len(text) || pos == len(text)-1 && text[pos] == '\n'
	case atEndLine:
		return pos == len(text) || text[pos] == '\n'
	case atEndString:
		return pos == len(text)
	}
	var before, after rune
	if pos > 0 {
		before = rune(text[pos-1])
	}
	if pos < len(text) {
		after = rune(text[pos])
	}
	if before|after >= utf8.RuneSelf {
		if position < atUniBoundary {
			before, after = asciiOrZero(before), asciiOrZero(after)
		} else if m.program.encoding == Text {
			before, _ = wtf8.DecodeLastRune(text[:pos]) // at either end this is U+FFFD, which is no word
			after, _ = wtf8.DecodeRune(text[pos:])
		}
	}
	wanted := position == atBoundary || position == atLocBoundary || position == atUniBoundary
	return (isWord(before) != isWord(after)) == wanted
}

func asciiOrZero(r rune) rune {
	if r >= utf8.RuneSelf {
		return 0
	}
	return r
}

// back returns the position n characters before pos, or a negative number.
func (m *Matcher) back(pos, n int) int {
	if m.program.encoding == Bytes {
		return pos - n
	}
	for n > 0 {
		if pos--; pos < 0 {
			break
		}
		if !wtf8.IsContinuation(m.text[pos]) {
			n--
		}
	}
	return pos
}

// matchGroup returns the position after a second occurrence of a group's text at pos, or -1.
func (m *Matcher) matchGroup(in *inst, pos int) int {
	start, end := m.Span(in.arg >> 1)
	if start == unmatched {
		return -1
	}
	if in.fold == nil {
		if next := pos + end - start; next <= len(m.text) && m.text[pos:next] == m.text[start:end] {
			return next
		}
		return -1
	}
	for start < end {
		if pos == len(m.text) {
			return -1
		}
		var want, got rune
		want, start = m.character(start)
		if got, pos = m.character(pos); in.fold(got) != in.fold(want) {
			return -1
		}
	}
	return pos
}

func (m *Matcher) character(pos int) (r rune, next int) {
	if m.program.encoding == Bytes {
		return rune(m.text[pos]), pos + 1
	}
	r, size := wtf8.DecodeRune(m.text[pos:])
	return r, pos + size
}
