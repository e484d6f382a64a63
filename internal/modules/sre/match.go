package sre

import (
	"fmt"

	"github.com/taipan-py/taipan/internal/object"
)

var matchType = object.NewType(object.TypeSpec{Name: "re.Match", Doc: "The result of a successful match."})

// A match keeps byte offsets, and turns them into indexes only when asked.
type match struct {
	object.Header
	pattern    *pattern
	subject    Value
	spans      []int32 // each group's start and end, or -1 and -1
	start, end int32   // of the search
	lastGroup  int32
	room       [5]int32 // fills the size class, and holds the spans of a pattern with one group at most
}

// A roomyMatch holds the spans of up to seven groups in its own allocation.
type roomyMatch struct {
	match
	room [16]int32
}

func newMatch(e *engine, p *pattern, s *subject) (m *match) {
	switch n := 2 * (p.groups + 1); {
	case n <= len(m.room):
		m = object.New[match](e.t, matchType)
		m.spans = m.room[:n]
	case n <= len(roomyMatch{}.room):
		roomy := object.New[roomyMatch](e.t, matchType)
		m, roomy.spans = &roomy.match, roomy.room[:n]
	default:
		m = object.New[match](e.t, matchType)
		m.spans = make([]int32, n)
	}
	m.pattern, m.subject = p, s.value
	m.start, m.end, m.lastGroup = int32(s.start), int32(s.end), int32(e.LastGroup())
	for group := range p.groups + 1 {
		start, end := e.Span(group)
		m.spans[2*group], m.spans[2*group+1] = int32(start), int32(end)
	}
	return m
}

func (m *match) span(group int) (start, end int) {
	return int(m.spans[2*group]), int(m.spans[2*group+1])
}

// index turns a byte offset, or -1, into an index of the subject.
func (m *match) index(offset int) int {
	if s := m.subject.Str(); s != nil && offset > 0 {
		return s.Position(offset)
	}
	return offset
}

// groupNumber converts a group's name or number. No value means the whole match.
func (m *match) groupNumber(t *Thread, key Value) (group int, err error) {
	switch {
	case key.IsZero():
	case key.IsSmallInt():
		group = int(key.SmallInt())
	case key.HasIndex():
		group, err = t.AsClampedInt(key)
	default:
		var number Value
		if group = -1; m.pattern.byName.Len() > 0 {
			number, err = m.pattern.byName.Get(t, key)
		}
		if n, ok := number.OrNone().Int64(); ok {
			group = int(n)
		}
	}
	if err == nil && uint(group) > uint(m.pattern.groups) {
		err = t.Raise(object.IndexError, "no such group")
	}
	return group, err
}

// text returns the subject's contents now. Those of a buffer may have shrunk since the match.
func (m *match) text(t *Thread) (string, error) {
	if s := m.subject.Str(); s != nil {
		return s.String(), nil
	}
	data, err := t.ReadBytes(m.subject)
	return object.ViewString(data), err
}

func (m *match) group(t *Thread, group int, absent Value) (Value, error) {
	start, end := m.span(group)
	if start < 0 {
		return absent, nil
	}
	text, err := m.text(t)
	if err != nil {
		return Value{}, err
	}
	return part(m.subject, text[min(start, len(text)):min(end, len(text))]), nil
}

//taipan:slot matchType.GetItem
func matchGetItem(t *Thread, m *match, key Value) (Value, error) {
	group, err := m.groupNumber(t, key)
	if err != nil {
		return Value{}, err
	}
	return m.group(t, group, object.None)
}

// Return the text of a group, or a tuple for several. The default is the whole match.
//
//taipan:def matchType.group(*args)
func matchGroup(t *Thread, m *match, keys []Value) (_ Value, err error) {
	switch len(keys) {
	case 0:
		return m.group(t, 0, object.None)
	case 1:
		return matchGetItem(t, m, keys[0])
	}
	result := object.AllocTuple(len(keys))
	for i, key := range keys {
		if result.Items()[i], err = matchGetItem(t, m, key); err != nil {
			return Value{}, err
		}
	}
	return result.Value(), nil
}

// Return the text of every group, with default for those that took no part.
//
//taipan:def matchType.groups(default=None)
func matchGroups(t *Thread, m *match, absent Value) (_ *object.Tuple, err error) {
	result := object.AllocTuple(m.pattern.groups)
	for i := range result.Items() {
		if result.Items()[i], err = m.group(t, i+1, absent); err != nil {
			return nil, err
		}
	}
	return result, nil
}

// Return the text of every named group, with default for those that took no part.
//
//taipan:def matchType.groupdict(default=None)
func matchGroupDict(t *Thread, m *match, absent Value) (*object.Dict, error) {
	result := object.NewDictSized(t, m.pattern.byName.Len())
	for name, number := range m.pattern.byName.All {
		group, err := m.groupNumber(t, number)
		if err != nil {
			return nil, err
		}
		text, err := m.group(t, group, absent)
		if err == nil {
			err = result.Set(t, name, text)
		}
		if err != nil {
			return nil, err
		}
	}
	return result, nil
}

// Return the index where a group starts, or -1.
//
//taipan:def matchType.start(group=0, /)
func matchStart(t *Thread, m *match, key Value) (int, error) {
	group, err := m.groupNumber(t, key)
	if err != nil {
		return 0, err
	}
	return m.index(int(m.spans[2*group])), nil
}

// Return the index where a group ends, or -1.
//
//taipan:def matchType.end(group=0, /)
func matchEnd(t *Thread, m *match, key Value) (int, error) {
	group, err := m.groupNumber(t, key)
	if err != nil {
		return 0, err
	}
	return m.index(int(m.spans[2*group+1])), nil
}

func (m *match) spanPair(group int) Value {
	start, end := m.span(group)
	return object.NewPair(object.NewInt(m.index(start)), object.NewInt(m.index(end)))
}

// Return the start and end of a group.
//
//taipan:def matchType.span(group=0, /)
func matchSpan(t *Thread, m *match, key Value) (Value, error) {
	group, err := m.groupNumber(t, key)
	if err != nil {
		return Value{}, err
	}
	return m.spanPair(group), nil
}

// The spans of all groups.
//
//taipan:get matchType.regs
func matchRegs(m *match) *object.Tuple {
	spans := object.AllocTuple(m.pattern.groups + 1)
	for group := range spans.Items() {
		spans.Items()[group] = m.spanPair(group)
	}
	return spans
}

// The number of the group that closed last, or None.
//
//taipan:get matchType.lastindex
func matchLastIndex(m *match) Value {
	if m.lastGroup == 0 {
		return object.None
	}
	return object.NewInt(int(m.lastGroup))
}

// The name of the group that closed last, or None.
//
//taipan:get matchType.lastgroup
func matchLastGroup(m *match) Value {
	if m.lastGroup == 0 || int(m.lastGroup) >= m.pattern.names.Len() {
		return object.None
	}
	return m.pattern.names.Items()[m.lastGroup]
}

// The text that was searched.
//
//taipan:member matchType.string
func matchString(m *match) Value { return m.subject }

// The Pattern that matched.
//
//taipan:member matchType.re
func matchPattern(m *match) *pattern { return m.pattern }

// The index where the search started.
//
//taipan:member matchType.pos
func matchPos(m *match) int { return m.index(int(m.start)) }

// The index that the search could not pass.
//
//taipan:member matchType.endpos
func matchEndPos(m *match) int { return m.index(int(m.end)) }

//taipan:slot matchType.Repr
func matchRepr(t *Thread, m *match) (Value, error) {
	whole, err := m.group(t, 0, object.None)
	if err != nil {
		return Value{}, err
	}
	shown, err := t.Repr(whole)
	if err != nil {
		return Value{}, err
	}
	start, end := m.span(0)
	return object.NewStr(fmt.Sprintf("<re.Match object; span=(%d, %d), match=%s>", m.index(start), m.index(end), truncated(shown, 50))), nil
}
