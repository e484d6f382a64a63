package sre

import (
	"sync/atomic"

	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/regex"
)

var (
	scannerType = object.NewType(object.TypeSpec{Name: "_sre.SRE_Scanner"})
	// CPython's finditer returns iter(scanner.search, None). This is the same without the calls.
	iteratorType = object.NewType(object.TypeSpec{Name: "callable_iterator"})
)

type scanner struct {
	object.Header
	pattern *pattern
	busy    atomic.Bool // guards the rest
	done    bool
	subject subject
	cursor  cursor
}

func newScanner(t *Thread, typ *object.Type, p *pattern, text Value, pos, endpos int) (*scanner, error) {
	s := object.New[scanner](t, typ)
	err := s.subject.open(t, p, text, pos, endpos)
	s.pattern, s.cursor.pos = p, s.subject.start
	return s, err
}

// Return an object whose match and search methods each go on from the last match.
//
//taipan:def patternType.scanner(string, pos=0, endpos=sys.maxsize)
func patternScanner(t *Thread, p *pattern, text Value, pos, endpos int) (*scanner, error) {
	return newScanner(t, scannerType, p, text, pos, endpos)
}

// Return an iterator over the matches that do not overlap.
//
//taipan:def patternType.finditer(string, pos=0, endpos=sys.maxsize)
func patternFindIter(t *Thread, p *pattern, text Value, pos, endpos int) (*scanner, error) {
	return newScanner(t, iteratorType, p, text, pos, endpos)
}

func (s *scanner) next(t *Thread, mode regex.Mode) (*match, error) {
	if !s.busy.CompareAndSwap(false, true) {
		return nil, t.Raise(object.ValueError, "regular expression scanner already executing")
	}
	defer s.busy.Store(false)
	if s.done {
		return nil, nil
	}
	e := borrowEngine(t)
	defer e.giveBack()
	found, err := s.cursor.advance(e, s.pattern, &s.subject, mode)
	if found {
		return newMatch(e, s.pattern, &s.subject), nil
	}
	if s.done = err == nil; s.done {
		s.subject.release(t)
	}
	return nil, err
}

// Return the match that starts where the last one ended, or None.
//
//taipan:def scannerType.match()
func scannerMatch(t *Thread, s *scanner) (*match, error) { return s.next(t, regex.Match) }

// Return the next match, or None.
//
//taipan:def scannerType.search()
func scannerSearch(t *Thread, s *scanner) (*match, error) { return s.next(t, regex.Search) }

// The Pattern that is being matched.
//
//taipan:member scannerType.pattern
func scannerPattern(s *scanner) *pattern { return s.pattern }

//taipan:iterator iteratorType
func iteratorNext(t *Thread, s *scanner) (Value, error) {
	m, err := s.next(t, regex.Search)
	if m == nil {
		return Value{}, err
	}
	return m.Value(), nil
}
