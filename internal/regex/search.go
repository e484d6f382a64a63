package regex

import "strings"

// A searchPlan says how to pass over the positions where no match can start.
type searchPlan struct {
	minWidth  int
	anchored  bool // a match can only start at the start of the subject
	lineStart bool // a match can only start at the start of a line

	// Every match holds literal, between minOffset and maxOffset bytes from its start.
	literal              string
	minOffset, maxOffset int

	starts   [256]bool
	onlyByte int // the one byte in starts, or -1

	// The pattern starts by repeating run without limit. If it fails at one character of such a run
	// it fails at the later ones, which reach no position that the first did not.
	run *charSet
}

func planSearch(tree *sequence, first byteSet) searchPlan {
	plan := searchPlan{minWidth: tree.minWidth, onlyByte: -1}
	for b := range plan.starts {
		plan.starts[b] = first.has(b)
	}
	if b := first.only(); b != endOfText {
		plan.onlyByte = b
	}
	minOffset, maxOffset, leading := 0, 0, true
	for _, n := range tree.nodes {
		switch {
		case n.kind == nodeMark:
			continue
		case n.kind == nodeLiteral && (plan.literal == "" || len(n.text) > len(plan.literal) && (maxOffset != unbounded || plan.maxOffset == unbounded)):
			plan.literal, plan.minOffset, plan.maxOffset = n.text, minOffset, maxOffset
		case n.kind == nodeAt && leading:
			plan.anchored = n.arg == atBeginning || n.arg == atBeginningString
			plan.lineStart = n.arg == atBeginningLine
		case n.kind == nodeRun && leading && n.max == unbounded && !tree.readsGroups:
			plan.run = n.set
		}
		minOffset, maxOffset, leading = addWidths(minOffset, n.minWidth), addWidths(maxOffset, n.maxWidth), false
	}
	return plan
}

// candidate returns the first position from pos on whose byte can start a match, or else len(text).
func (plan *searchPlan) candidate(text string, pos int) int {
	if plan.onlyByte >= 0 && pos < len(text) && !plan.starts[text[pos]] {
		if n := strings.IndexByte(text[pos:], byte(plan.onlyByte)); n >= 0 {
			return pos + n
		}
		return len(text)
	}
	for uint(pos) < uint(len(text)) && !plan.starts[text[pos]] {
		pos++
	}
	return pos
}

func (m *Matcher) search(pos int) (bool, error) {
	text, plan := m.text, &m.program.plan
	if plan.anchored {
		if pos > 0 {
			return false, nil
		}
		return m.attempt(0)
	}
	literalAt := -1
	for last := len(text) - plan.minWidth; pos <= last; pos++ {
		if from := pos + plan.minOffset; plan.literal != "" && literalAt < from {
			n := strings.Index(text[from:], plan.literal)
			if n < 0 {
				break
			}
			literalAt = from + n
			pos = max(pos, literalAt-plan.maxOffset)
		}
		if plan.lineStart && pos > 0 && text[pos-1] != '\n' {
			n := strings.IndexByte(text[pos:], '\n')
			if n < 0 {
				break
			}
			pos += n
			continue
		}
		if pos = plan.candidate(text, pos); pos > last {
			break
		}
		if found, err := m.attempt(pos); found || err != nil {
			return found, err
		}
		if plan.run != nil {
			pos = plan.run.skip(text, pos)
		}
	}
	return false, nil
}
