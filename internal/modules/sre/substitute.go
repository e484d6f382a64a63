package sre

import (
	"math"
	"strings"

	"github.com/taipan-py/taipan/internal/builtins"
	"github.com/taipan-py/taipan/internal/object"
)

var templateType = object.NewType(object.TypeSpec{Name: "_sre.SRE_Template"})

// A template is a replacement with references to groups.
type template struct {
	object.Header
	literals []Value // one more than there are groups, which go between them
	groups   []int
}

// A cachedTemplate saves a pattern from asking re about the same replacement again.
type cachedTemplate struct {
	source   Value
	template *template
}

// Make a replacement from a list in which literals and group numbers alternate.
//
//taipan:def module.template(pattern, items, /)
func newTemplate(t *Thread, _ Value, list *object.List) (*template, error) {
	items, result := list.Snapshot(t).Items(), object.New[template](t, templateType)
	valid := len(items)%2 == 1
	for i := 0; valid && i < len(items); i++ {
		if i%2 == 0 {
			result.literals = append(result.literals, items[i])
			continue
		}
		if !items[i].IsInt() {
			return nil, t.Raise(object.TypeError, "an integer is required")
		}
		group, ok := items[i].Int64()
		result.groups, valid = append(result.groups, int(group)), ok && group >= 0
	}
	if !valid {
		return nil, t.Raise(object.TypeError, "invalid template")
	}
	return result, nil
}

func (p *pattern) template(t *Thread, source Value) (*template, error) {
	if cached := p.lastTemplate.Load(); cached != nil && cached.source == source {
		return cached.template, nil
	}
	if s := source.Str(); s != nil {
		source = s.Exact().Value()
	} else if source.Type().Buffer != nil { // the parser's cache needs it hashable
		data, err := builtins.FrozenBytes(t, source)
		if err != nil {
			return nil, err
		}
		if !source.IsExactly(object.BytesType) {
			source = object.NewBytesFromString(data)
		}
	}
	parse, err := t.ImportFrom("re", "_compile_template")
	if err != nil {
		return nil, err
	}
	parsed, err := t.Call(parse, p.Value(), source)
	if err != nil {
		return nil, err
	}
	result := object.As[template](parsed, templateType)
	if result == nil {
		return nil, t.Raise(object.RuntimeError, "the result of compiling a replacement string is %s", parsed.TypeName())
	}
	p.lastTemplate.Store(&cachedTemplate{source, result})
	return result, nil
}

// An output joins the pieces of a result, which are all str or all bytes-like.
type output struct {
	text   []byte
	isStr  bool
	pieces int // for error messages
}

func (o *output) write(s string) {
	if s != "" {
		o.text, o.pieces = append(o.text, s...), o.pieces+1
	}
}

func (o *output) writeValue(t *Thread, v Value) error {
	if s := v.Str(); s != nil && o.isStr {
		o.write(s.String())
	} else if o.isStr {
		return t.Raise(object.TypeError, "sequence item %d: expected str instance, %s found", o.pieces, v.TypeName())
	} else if data, err := t.ReadBytes(v); err == nil {
		o.write(object.ViewString(data))
	} else {
		return t.Raise(object.TypeError, "sequence item %d: expected a bytes-like object, %s found", o.pieces, v.TypeName())
	}
	return t.CheckSize(len(o.text), 1)
}

func (o *output) expand(t *Thread, from *template, p *pattern, text string, span func(group int) (start, end int)) error {
	for i, group := range from.groups {
		if group > p.groups {
			return t.Raise(object.IndexError, "no such group")
		}
		if err := o.writeValue(t, from.literals[i]); err != nil {
			return err
		}
		if start, end := span(group); start >= 0 {
			o.write(text[min(start, len(text)):min(end, len(text))])
		}
	}
	return o.writeValue(t, from.literals[len(from.groups)])
}

func (o *output) finish(t *Thread) (Value, error) {
	switch err := t.CheckSize(len(o.text), 1); {
	case err != nil:
		return Value{}, err
	case o.isStr:
		return object.NewStrFromBytes(o.text), nil
	}
	return object.NewBytes(o.text), nil
}

// Return template with its group references and escapes replaced, as sub does.
//
//taipan:def matchType.expand(template)
func matchExpand(t *Thread, m *match, source Value) (Value, error) {
	from, err := m.pattern.template(t, source)
	if err != nil {
		return Value{}, err
	}
	if len(from.groups) == 0 {
		return from.literals[0], nil
	}
	out := output{isStr: m.subject.Str() != nil}
	text, err := m.text(t)
	if err == nil {
		err = out.expand(t, from, m.pattern, text, m.span)
	}
	if err != nil {
		return Value{}, err
	}
	return out.finish(t)
}

// isLiteral reports whether a replacement is text without escapes.
func isLiteral(t *Thread, replacement Value) bool {
	if s := replacement.Str(); s != nil {
		return strings.IndexByte(s.String(), '\\') < 0
	}
	data, err := t.ReadBytes(replacement)
	return err == nil && strings.IndexByte(object.ViewString(data), '\\') < 0
}

func (p *pattern) substitute(t *Thread, replacement, text Value, limit int) (result Value, count int, err error) {
	var from *template
	callable := replacement.IsCallable()
	if !callable && !isLiteral(t, replacement) {
		if from, err = p.template(t, replacement); err != nil {
			return Value{}, 0, err
		}
	}
	var s subject
	if err := s.open(t, p, text, 0, math.MaxInt); err != nil {
		return Value{}, 0, err
	}
	defer s.release(t)
	out, last := output{isStr: text.Str() != nil}, 0
	count, err = p.each(t, &s, limit, func(e *engine) error {
		if out.text == nil {
			out.text = make([]byte, 0, len(s.text)+len(s.text)/8+16)
		}
		start, end := e.Span(0)
		out.write(s.text[last:start])
		switch last = end; {
		case from != nil:
			return out.expand(t, from, p, s.text, e.Span)
		case !callable:
			return out.writeValue(t, replacement)
		}
		piece, err := t.Call(replacement, newMatch(e, p, &s).Value())
		if err != nil || piece == object.None {
			return err
		}
		return out.writeValue(t, piece)
	})
	switch {
	case err != nil:
		return Value{}, 0, err
	case count == 0:
		return part(text, s.text), 0, nil
	}
	out.write(s.text[last:])
	result, err = out.finish(t)
	return result, count, err
}

// Return string with matches replaced by repl, a template or a function of the match. A count of 0 means all.
//
//taipan:def patternType.sub(repl, string, count=0)
func patternSub(t *Thread, p *pattern, replacement, text Value, limit int) (Value, error) {
	result, _, err := p.substitute(t, replacement, text, limit)
	return result, err
}

// Return what sub does, and the number of replacements.
//
//taipan:def patternType.subn(repl, string, count=0)
func patternSubN(t *Thread, p *pattern, replacement, text Value, limit int) (Value, error) {
	result, count, err := p.substitute(t, replacement, text, limit)
	if err != nil {
		return Value{}, err
	}
	return object.NewPair(result, object.NewInt(count)), nil
}
