package sre

import (
	"sync"

	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/regex"
)

// A subject is a str or a bytes-like object that is being searched. Positions in it are byte offsets.
type subject struct {
	value      Value
	text       string
	buffer     *object.Buffer // if it is neither str nor bytes
	start, end int
	encoding   regex.Encoding
}

func notText(t *Thread, v Value) error {
	return t.Raise(object.TypeError, "expected string or bytes-like object, got '%s'", v.TypeName())
}

// open reads v, between the indexes pos and endpos. The caller releases it.
func (s *subject) open(t *Thread, p *pattern, v Value, pos, endpos int) error {
	if str := v.Str(); str != nil {
		if p.source != object.None && p.source.Str() == nil {
			return t.Raise(object.TypeError, "cannot use a bytes pattern on a string-like object")
		}
		s.value, s.text = v, str.String()
		if s.start, s.end = min(max(pos, 0), str.Len()), min(max(endpos, 0), str.Len()); !str.IsASCII() {
			s.start, s.end, s.encoding = str.Offset(s.start), str.Offset(s.end), regex.Text
		}
		return nil
	}
	if b := v.Bytes(); b != nil {
		s.text = b.String()
	} else if buffer, err := t.GetBuffer(v, object.BufferSimple); err == nil {
		s.text, s.buffer = object.ViewString(buffer.Data), buffer
	} else {
		return notText(t, v)
	}
	s.value, s.start, s.end = v, min(max(pos, 0), len(s.text)), min(max(endpos, 0), len(s.text))
	if p.source.Str() != nil {
		s.release(t)
		return t.Raise(object.TypeError, "cannot use a string pattern on a bytes-like object")
	}
	if len(s.text) > object.MaxLength {
		s.release(t)
		return t.NoMemory()
	}
	return nil
}

func (s *subject) release(t *Thread) {
	if s.buffer != nil {
		s.buffer.Release(t)
	}
}

// part returns text, a piece of the subject v, as a str or bytes.
func part(v Value, text string) Value {
	if s := v.Str(); s != nil {
		return s.Part(text).Value()
	}
	if v.IsExactly(object.BytesType) && len(text) == v.Bytes().Len() {
		return v
	}
	return object.NewBytes(object.ViewBytes(text))
}

// An engine is a matcher that a thread has borrowed.
type engine struct {
	regex.Matcher
	t *Thread
}

var engines = sync.Pool{New: func() any {
	e := new(engine)
	e.Interrupter = e
	return e
}}

func borrowEngine(t *Thread) *engine {
	e := engines.Get().(*engine)
	e.t = t
	return e
}

func (e *engine) giveBack() {
	e.t = nil
	engines.Put(e)
}

func (e *engine) Interrupted() error { return e.t.Poll() }

func (e *engine) run(p *pattern, s *subject, pos int, mode regex.Mode) (bool, error) {
	found, err := e.Run(p.re, s.text[:s.end], s.encoding, pos, mode)
	if err == regex.ErrMemory {
		err = e.t.NoMemory()
	}
	return found, err
}

// A cursor is where the next of a series of matches is looked for.
type cursor struct {
	pos      int
	mustMove regex.Mode // after an empty match
}

func (c *cursor) advance(e *engine, p *pattern, s *subject, mode regex.Mode) (bool, error) {
	found, err := e.run(p, s, c.pos, mode|c.mustMove)
	if found {
		start, end := e.Span(0)
		if c.pos, c.mustMove = end, 0; start == end {
			c.mustMove = regex.MustMove
		}
	}
	return found, err
}

// group returns a group of the last match, or absent if it took no part.
func (e *engine) group(s *subject, group int, absent Value) Value {
	if start, end := e.Span(group); start >= 0 {
		return part(s.value, s.text[start:end])
	}
	return absent
}

// each calls visit after each match in the subject, at most limit times unless that is 0.
func (p *pattern) each(t *Thread, s *subject, limit int, visit func(e *engine) error) (count int, err error) {
	e, c := borrowEngine(t), cursor{pos: s.start}
	defer e.giveBack()
	for ; limit == 0 || count < limit; count++ {
		if found, err := c.advance(e, p, s, regex.Search); !found {
			return count, err
		}
		if err := visit(e); err != nil {
			return count, err
		}
	}
	return count, nil
}
