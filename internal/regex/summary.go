package regex

import "unicode/utf8"

// A summary is what is known of a part of a pattern without running it.
type summary struct {
	first              byteSet // what the subject must hold where the part starts...
	transparent        bool    // ...unless the part can match without looking at that
	minWidth, maxWidth int     // in bytes
	readsGroups        bool
}

// followedBy returns what can stand at the start of the part, if follow must stand at its end.
func (s *summary) followedBy(follow byteSet) byteSet {
	if s.transparent {
		return s.first.union(follow)
	}
	return s.first
}

func addWidths(a, b int) int { return a + min(b, unbounded-a) }

func multiplyWidths(a, b int) int {
	if a != 0 && b > unbounded/a {
		return unbounded
	}
	return a * b
}

func newSequence(nodes ...*node) *sequence {
	s := &sequence{nodes: nodes, summary: summary{transparent: true}}
	for _, n := range nodes {
		s.first, s.transparent = s.followedBy(n.first), s.transparent && n.transparent
		s.minWidth, s.maxWidth = addWidths(s.minWidth, n.minWidth), addWidths(s.maxWidth, n.maxWidth)
		s.readsGroups = s.readsGroups || n.readsGroups
	}
	return s
}

func (s *charSet) summary() summary {
	if s.wide {
		return summary{first: s.first, minWidth: 1, maxWidth: utf8.UTFMax}
	}
	return summary{first: s.first, minWidth: 1, maxWidth: 1}
}

func (s summary) repeated(min, max int) summary {
	s.transparent = s.transparent || min == 0
	s.minWidth, s.maxWidth = multiplyWidths(s.minWidth, min), multiplyWidths(s.maxWidth, max)
	return s
}

func summarize(n *node, encoding Encoding) (s summary) {
	switch n.kind {
	case nodeLiteral:
		s.first.add(int(n.text[0]))
		s.minWidth, s.maxWidth = len(n.text), len(n.text)
	case nodeSet:
		s = n.set.summary()
	case nodeRun:
		s = n.set.summary().repeated(n.min, n.max)
	case nodeRepeat:
		s = n.bodies[0].repeated(n.min, n.max)
	case nodeAtomic:
		s = n.bodies[0].summary
	case nodeMark:
		s.transparent = true
	case nodeAt:
		switch n.arg {
		case atEnd, atEndLine:
			s.first.add('\n')
			s.first.add(endOfText)
		case atEndString:
			s.first.add(endOfText)
		default:
			s.transparent = true
		}
	case nodeGroupRef:
		s = summary{first: anything(encoding), maxWidth: unbounded, readsGroups: true}
	case nodeBranch, nodeCondition:
		s.minWidth, s.readsGroups = unbounded, n.kind == nodeCondition
		for _, body := range n.bodies {
			s.first, s.transparent = s.first.union(body.first), s.transparent || body.transparent
			s.minWidth, s.maxWidth = min(s.minWidth, body.minWidth), max(s.maxWidth, body.maxWidth)
			s.readsGroups = s.readsGroups || body.readsGroups
		}
	case nodeAssert, nodeAssertNot:
		body := n.bodies[0]
		s.readsGroups = body.readsGroups
		if s.transparent = n.kind == nodeAssertNot || n.arg != 0 || body.transparent; !s.transparent {
			s.first = body.first
		}
	}
	return s
}
