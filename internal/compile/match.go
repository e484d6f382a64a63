package compile

import (
	"math"
	"math/big"
	"slices"

	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/constant"
	"github.com/taipan-py/taipan/internal/syntax"
)

// matcher compiles the pattern of one case. Captures wait in temporaries, because no name is bound
// unless the whole pattern matches.
type matcher struct {
	*unit
	slots    map[string]operand
	captured []string        // in order
	taken    map[string]bool // the same names
}

func (u *unit) match(n *syntax.Match) {
	subject, end := u.push(n.Subject), u.newLabel()
	for i, clause := range n.Cases {
		m := &matcher{unit: u, slots: map[string]operand{}, taken: map[string]bool{}}
		at, next := clause.Pattern.Span(), u.newLabel()
		m.reserveSlots(clause.Pattern)
		u.touch(at)
		m.pattern(clause.Pattern, subject, next, clause.Guard != nil || i == len(n.Cases)-1)
		for _, name := range m.captured {
			u.storeName(at, name, m.slots[name])
		}
		u.top = subject + 1
		if clause.Guard != nil {
			u.jumpIf(clause.Guard, false, next)
		}
		u.statements(clause.Body)
		u.jump(nowhere, end)
		u.place(next)
	}
	u.place(end)
}

func (m *matcher) reserveSlots(node syntax.Node) {
	name := ""
	switch p := node.(type) {
	case *syntax.MatchAs:
		name = p.Name
	case *syntax.MatchStar:
		name = p.Name
	case *syntax.MatchMapping:
		name = p.Rest
	}
	if _, reserved := m.slots[name]; name != "" && !reserved {
		m.slots[name] = m.temp()
	}
	syntax.EachChild(node, m.reserveSlots)
}

func (m *matcher) note(at syntax.Range, name string) {
	if m.taken[name] {
		m.fail(at, "multiple assignments to name '%s' in pattern", name)
	}
	m.taken[name], m.captured = true, append(m.captured, name)
}

func (m *matcher) capture(at syntax.Range, name string, value operand) {
	if name == "" {
		m.touch(at)
		return
	}
	m.note(at, name)
	m.move(at, m.slots[name], value)
}

// pattern jumps to mismatch unless the subject matches. A pattern that cannot fail is an error
// unless it comes last.
func (m *matcher) pattern(pattern syntax.Pattern, subject operand, mismatch label, last bool) {
	top := m.top
	switch p := pattern.(type) {
	case *syntax.MatchValue:
		if !isPatternValue(p.Value) {
			m.fail(p.Range, "patterns may only match literals and attribute lookups")
		}
		m.jumpIfComparison(p.Range, subject, syntax.Eq, m.value(p.Value), false, mismatch)
	case *syntax.MatchSingleton:
		m.jumpIfComparison(p.Range, subject, syntax.Is, m.constant(p.Value), false, mismatch)
	case *syntax.MatchStar:
		m.capture(p.Range, p.Name, subject)
	case *syntax.MatchAs:
		switch {
		case p.Pattern != nil:
			m.pattern(p.Pattern, subject, mismatch, last)
		case !last && p.Name != "":
			m.fail(p.Range, "name capture '%s' makes remaining patterns unreachable", p.Name)
		case !last:
			m.fail(p.Range, "wildcard makes remaining patterns unreachable")
		}
		m.capture(p.Range, p.Name, subject)
	case *syntax.MatchOr:
		m.alternatives(p, subject, mismatch, last)
	case *syntax.MatchSequence:
		m.sequencePattern(p, subject, mismatch)
	case *syntax.MatchMapping:
		m.mappingPattern(p, subject, mismatch)
	case *syntax.MatchClass:
		m.classPattern(p, subject, mismatch)
	}
	m.top = top
}

func isPatternValue(e syntax.Expr) bool {
	switch e.(type) {
	case *syntax.Constant, *syntax.Attribute:
		return true
	}
	return false
}

func isWildcard(pattern syntax.Pattern) bool {
	switch p := pattern.(type) {
	case *syntax.MatchAs:
		return p.Name == "" && p.Pattern == nil
	case *syntax.MatchStar:
		return p.Name == ""
	}
	return false
}

func (m *matcher) alternatives(p *syntax.MatchOr, subject operand, mismatch label, last bool) {
	matched := m.newLabel()
	var first *matcher
	for i, alternative := range p.Patterns {
		final, next := i == len(p.Patterns)-1, mismatch
		if !final {
			next = m.newLabel()
		}
		branch := &matcher{unit: m.unit, slots: m.slots, taken: map[string]bool{}}
		branch.pattern(alternative, subject, next, last && final)
		if first == nil {
			first = branch
		} else if len(branch.captured) != len(first.captured) ||
			slices.ContainsFunc(branch.captured, func(name string) bool { return !first.taken[name] }) {
			m.fail(p.Range, "alternative patterns bind different names")
		}
		if !final {
			m.jump(alternative.Span(), matched)
			m.place(next)
		}
	}
	m.place(matched)
	for _, name := range first.captured {
		m.note(p.Range, name)
	}
}

// require jumps to mismatch unless an intrinsic finds the subject to be of its kind.
func (m *matcher) require(at syntax.Range, kind bytecode.IntrinsicID, subject operand, mismatch label) {
	verdict := m.callIntrinsic(at, kind, subject)
	m.jumpIfValue(at, verdict, false, mismatch)
	m.top = verdict
}

func (m *matcher) requireLength(at syntax.Range, subject operand, op syntax.CmpOperator, n int, mismatch label) {
	length := m.callIntrinsic(at, bytecode.IntrinsicLen, subject)
	m.jumpIfComparison(at, length, op, m.constant(int64(n)), false, mismatch)
	m.top = length
}

func (m *matcher) sequencePattern(p *syntax.MatchSequence, subject operand, mismatch label) {
	n, star, wildcards := len(p.Patterns), -1, 0
	for i, item := range p.Patterns {
		if _, starred := item.(*syntax.MatchStar); starred {
			if star >= 0 {
				m.fail(p.Range, "multiple starred names in sequence pattern")
			}
			star = i
		}
		if isWildcard(item) {
			wildcards++
		}
	}
	m.require(p.Range, bytecode.IntrinsicIsSequence, subject, mismatch)
	if star < 0 {
		m.requireLength(p.Range, subject, syntax.Eq, n, mismatch)
	} else if n > 1 {
		m.requireLength(p.Range, subject, syntax.GtE, n-1, mismatch)
	}
	switch {
	case wildcards == n:
	case star >= 0 && isWildcard(p.Patterns[star]):
		// Indexing spares the list that nobody wants.
		for i, item := range p.Patterns {
			if isWildcard(item) {
				continue
			}
			value := m.temp()
			if i < star {
				m.emit(p.Range, bytecode.GetItem, value, subject, m.constant(int64(i)), 0)
			} else {
				m.intrinsic(p.Range, bytecode.IntrinsicLen, value, subject)
				m.emit(p.Range, bytecode.Binary, value, value, m.constant(int64(n-i)), uint8(bytecode.Sub))
				m.emit(p.Range, bytecode.GetItem, value, subject, value, 0)
			}
			m.pattern(item, value, mismatch, true)
			m.top = value
		}
	case star > math.MaxUint8:
		m.fail(p.Range, "too many expressions in star-unpacking sequence pattern")
	default:
		m.subpatterns(p.Range, p.Patterns, star, subject, mismatch)
	}
}

func (m *matcher) subpatterns(at syntax.Range, patterns []syntax.Pattern, star int, items operand, mismatch label) {
	if len(patterns) > 0 {
		m.unpackEach(at, items, len(patterns), star, func(i int, item operand) { m.pattern(patterns[i], item, mismatch, true) })
	}
}

func (m *matcher) mappingPattern(p *syntax.MatchMapping, subject operand, mismatch label) {
	m.require(p.Range, bytecode.IntrinsicIsMapping, subject, mismatch)
	if len(p.Keys) == 0 && p.Rest == "" {
		return
	}
	if len(p.Keys) > 0 {
		m.requireLength(p.Range, subject, syntax.GtE, len(p.Keys), mismatch)
	}
	m.checkKeys(p)
	first := m.copied(p.Range, subject)
	keys := m.pushTupleOf(p.Range, p.Keys)
	values := m.temp()
	m.intrinsic(p.Range, bytecode.IntrinsicMatchKeys, values, first)
	m.jumpIfNone(p.Range, values, mismatch)
	m.subpatterns(p.Range, p.Patterns, -1, values, mismatch)
	if p.Rest == "" {
		return
	}
	rest := m.collapse(p.Range, bytecode.BuildDict, m.top)
	m.emit(p.Range, bytecode.DictUpdate, rest, subject, 0, 0)
	m.unpackEach(p.Range, keys, len(p.Keys), -1, func(_ int, key operand) { m.emit(p.Range, bytecode.DeleteItem, 0, rest, key, 0) })
	m.capture(p.Range, p.Rest, rest)
}

func (m *matcher) checkKeys(p *syntax.MatchMapping) {
	seen := map[any]bool{}
	for _, key := range p.Keys {
		if !isPatternValue(key) {
			m.fail(p.Range, "mapping pattern keys may only match literals and attribute lookups")
		}
		if literal, ok := key.(*syntax.Constant); ok {
			identity := equalityKey(literal.Value)
			if seen[identity] {
				m.fail(p.Range, "mapping pattern checks duplicate key (%s)", bytecode.FormatConstant(literal.Value))
			}
			seen[identity] = true
		}
	}
}

// equalityKey returns a key that is the same for the literals that Python finds equal.
func equalityKey(value constant.Value) any {
	if z, ok := value.(complex128); ok {
		if imag(z) != 0 {
			return z
		}
		value = real(z)
	}
	if f, ok := value.(float64); ok {
		if f != math.Trunc(f) || math.IsInf(f, 0) {
			return f
		}
		value, _ = big.NewFloat(f).Int(nil)
	}
	if n, ok := asInteger(value); ok {
		value = normalize(n)
	}
	return compoundKey(bytecode.AppendConstant(nil, value))
}

func (m *matcher) classPattern(p *syntax.MatchClass, subject operand, mismatch label) {
	names, seen := make(constant.Tuple, len(p.KwdAttrs)), map[string]bool{}
	for i, name := range p.KwdAttrs {
		if seen[name] {
			m.fail(p.KwdPatterns[i].Span(), "attribute name repeated in class pattern: %s", name)
		}
		names[i], seen[name] = name, true
	}
	attributes := m.copied(p.Range, subject)
	m.push(p.Cls)
	m.pushConstant(p.Range, int64(len(p.Patterns)))
	m.pushConstant(p.Range, names)
	m.intrinsic(p.Range, bytecode.IntrinsicMatchClass, attributes, attributes)
	m.top = attributes + 1
	m.jumpIfNone(p.Range, attributes, mismatch)
	m.subpatterns(p.Range, slices.Concat(p.Patterns, p.KwdPatterns), -1, attributes, mismatch)
}
