package sre

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/taipan-py/taipan/internal/builtins"
	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/regex"
)

var patternType = object.NewType(object.TypeSpec{Name: "re.Pattern", Flags: object.Weakrefable, Doc: "A compiled regular expression."})

type pattern struct {
	object.Header
	re            *regex.Regexp
	source        Value
	flags, groups int
	byName        *object.Dict  // of group numbers
	names         *object.Tuple // by group number
	lastTemplate  object.Shared[cachedTemplate]
}

// The text that the pattern was compiled from.
//
//taipan:member patternType.pattern
func patternSource(p *pattern) Value { return p.source }

// The flags in force.
//
//taipan:member patternType.flags
func patternFlags(p *pattern) int { return p.flags }

// The number of capturing groups.
//
//taipan:member patternType.groups
func patternGroups(p *pattern) int { return p.groups }

// The numbers of the named groups.
//
//taipan:get patternType.groupindex
func patternGroupIndex(t *Thread, p *pattern) Value {
	if p.byName.Len() == 0 {
		return object.NewDict(t).Value()
	}
	return builtins.NewMappingProxy(t, p.byName.Value())
}

//taipan:slot patternType.Repr
func patternRepr(t *Thread, p *pattern) (Value, error) {
	const locale, unicode, ascii = 4, 32, 256
	source, err := t.Repr(p.source)
	if err != nil {
		return Value{}, err
	}
	flags, parts := p.flags, []string(nil)
	if p.source.Str() != nil && flags&(locale|unicode|ascii) == unicode {
		flags &^= unicode
	}
	for i, name := range []string{"IGNORECASE", "LOCALE", "MULTILINE", "DOTALL", "UNICODE", "VERBOSE", "DEBUG", "ASCII"} {
		if flags&(2<<i) != 0 {
			flags, parts = flags&^(2<<i), append(parts, "re."+name)
		}
	}
	if flags != 0 {
		parts = append(parts, fmt.Sprintf("%#x", uint32(flags)))
	}
	text := "re.compile(" + truncated(source, 200)
	if parts != nil {
		text += ", " + strings.Join(parts, "|")
	}
	return object.NewStr(text + ")"), nil
}

func truncated(s *object.Str, length int) string { return s.String()[:s.Offset(min(length, s.Len()))] }

//taipan:slot patternType.Hash
func patternHash(t *Thread, p *pattern) (int64, error) {
	hash, err := t.Hash(p.source)
	return (hash ^ int64(p.flags)) & math.MaxInt64, err
}

//taipan:slot patternType.Compare
func patternCompare(t *Thread, p *pattern, other Value, op bytecode.CompareOp) (_ Value, err error) {
	q := object.As[pattern](other, patternType)
	if q == nil || op != bytecode.Eq && op != bytecode.Ne {
		return object.NotImplemented, nil
	}
	equal := p.flags == q.flags && (p.source.Str() == nil) == (q.source.Str() == nil) && slices.Equal(p.re.Code(), q.re.Code())
	if equal {
		if equal, err = t.Equal(p.source, q.source); err != nil {
			return Value{}, err
		}
	}
	return object.NewBool(equal == (op == bytecode.Eq)), nil
}

func (p *pattern) once(t *Thread, text Value, pos, endpos int, mode regex.Mode) (m *match, err error) {
	var s subject
	if err := s.open(t, p, text, pos, endpos); err != nil {
		return nil, err
	}
	e := borrowEngine(t)
	found, err := e.run(p, &s, s.start, mode)
	if found {
		m = newMatch(e, p, &s)
	}
	e.giveBack()
	s.release(t)
	return m, err
}

// Return the match at the start of string, or None.
//
//taipan:def patternType.match(string, pos=0, endpos=sys.maxsize)
func patternMatch(t *Thread, p *pattern, text Value, pos, endpos int) (*match, error) {
	return p.once(t, text, pos, endpos, regex.Match)
}

// Return the match of the whole of string, or None.
//
//taipan:def patternType.fullmatch(string, pos=0, endpos=sys.maxsize)
func patternFullMatch(t *Thread, p *pattern, text Value, pos, endpos int) (*match, error) {
	return p.once(t, text, pos, endpos, regex.Full)
}

// Return the first match anywhere in string, or None.
//
//taipan:def patternType.search(string, pos=0, endpos=sys.maxsize)
func patternSearch(t *Thread, p *pattern, text Value, pos, endpos int) (*match, error) {
	return p.once(t, text, pos, endpos, regex.Search)
}

// Return a list of the matches that do not overlap: of their text, their one group or their groups.
//
//taipan:def patternType.findall(string, pos=0, endpos=sys.maxsize)
func patternFindAll(t *Thread, p *pattern, text Value, pos, endpos int) (*object.List, error) {
	var s subject
	if err := s.open(t, p, text, pos, endpos); err != nil {
		return nil, err
	}
	defer s.release(t)
	found, empty := object.NewList(t), part(text, "")
	_, err := p.each(t, &s, 0, func(e *engine) error {
		if p.groups <= 1 {
			found.Append(t, e.group(&s, p.groups, empty))
			return nil
		}
		row := object.AllocTuple(p.groups)
		for i := range row.Items() {
			row.Items()[i] = e.group(&s, i+1, empty)
		}
		found.Append(t, row.Value())
		return nil
	})
	return found, err
}

// Return the pieces of string between matches, and the matches' groups.
//
//taipan:def patternType.split(string, maxsplit=0)
func patternSplit(t *Thread, p *pattern, text Value, limit int) (*object.List, error) {
	var s subject
	if err := s.open(t, p, text, 0, math.MaxInt); err != nil {
		return nil, err
	}
	defer s.release(t)
	pieces, last := make([]Value, 0, 32), 0
	_, err := p.each(t, &s, limit, func(e *engine) error {
		start, end := e.Span(0)
		pieces, last = append(pieces, part(text, s.text[last:start])), end
		for group := range p.groups {
			pieces = append(pieces, e.group(&s, group+1, object.None))
		}
		return nil
	})
	return object.NewList(t, append(pieces, part(text, s.text[last:]))...), err
}
