package json

import (
	"strconv"
	"strings"

	"github.com/taipan-py/taipan/internal/object"
)

var scannerType = object.NewType(object.TypeSpec{Name: "_json.Scanner", Doc: "A function that decodes the JSON value at an index of a string."})

type scanner struct {
	object.Header
	strict                              bool
	objectHook, pairsHook               Value
	parseFloat, parseInt, parseConstant Value
}

//taipan:new scannerType(context)
func scannerNew(t *Thread, cls *object.Type, context Value) (Value, error) {
	s := object.New[scanner](t, cls)
	strict, err := t.GetAttr(context, object.Intern("strict"))
	if err == nil {
		s.strict, err = t.Truth(strict)
	}
	fields := [...]*Value{&s.objectHook, &s.pairsHook, &s.parseFloat, &s.parseInt, &s.parseConstant}
	for i, name := range [...]string{"object_hook", "object_pairs_hook", "parse_float", "parse_int", "parse_constant"} {
		if err == nil {
			*fields[i], err = t.GetAttr(context, object.Intern(name))
		}
	}
	if err != nil {
		return Value{}, err
	}
	return s.Value(), nil
}

//taipan:slot scannerType.Call
func scannerCall(t *Thread, s *scanner, args object.Args) (Value, error) {
	if err := t.CheckPositional("scan_once", args, 2, 2); err != nil {
		return Value{}, err
	}
	var source document
	index, err := t.AsInt(args.At(1))
	if err == nil {
		err = source.Convert(t, args.At(0), object.Param{})
	}
	switch {
	case err != nil:
		return Value{}, err
	case index < 0:
		return Value{}, t.Raise(object.ValueError, "idx cannot be negative")
	case index >= source.Len():
		return Value{}, t.RaiseValue(object.StopIteration, object.NewInt(index))
	}
	p := parser{scanner: s, t: t, source: source.Str, text: source.String(), pos: source.Offset(index)}
	return p.withEnd(p.value())
}

// A parser is one call of a scanner. Its positions are byte offsets.
type parser struct {
	*scanner
	t       *Thread
	source  *object.Str
	text    string
	pos     int
	scratch []byte
	items   []Value // of the arrays and objects that are open, so that each is allocated once
	keys    keySet
}

func (p *parser) index(offset int) Value {
	return object.NewInt(p.source.Position(max(offset, 0)) + min(offset, 0))
}

func (p *parser) withEnd(v Value, err error) (Value, error) {
	if err != nil {
		return Value{}, err
	}
	return object.NewPair(v, p.index(p.pos)), nil
}

func (p *parser) fail(message string, offset int) error {
	cls, err := p.t.ImportFrom("json.decoder", "JSONDecodeError")
	if err != nil {
		return err
	}
	if cls.Class() == nil {
		return p.t.Raise(object.TypeError, "json.decoder.JSONDecodeError is not a class")
	}
	return p.t.RaiseValue(cls.Class(), object.NewASCII(message), p.source.Value(), p.index(offset))
}

// peek returns the next byte, or 0 at the end.
func (p *parser) peek() byte {
	if p.pos < len(p.text) {
		return p.text[p.pos]
	}
	return 0
}

// next passes white space and peeks.
func (p *parser) next() byte {
	for ; ; p.pos++ {
		if b := p.peek(); b > ' ' || b != ' ' && b != '\n' && b != '\t' && b != '\r' {
			return b
		}
	}
}

func (p *parser) take(word string) bool {
	found := strings.HasPrefix(p.text[p.pos:], word)
	if found {
		p.pos += len(word)
	}
	return found
}

func (p *parser) value() (Value, error) {
	switch start, b := p.pos, p.peek(); {
	case b == '"':
		p.pos++
		return p.string()
	case b == '{':
		return p.container('}', " while decoding a JSON object from a unicode string")
	case b == '[':
		return p.container(']', " while decoding a JSON array from a unicode string")
	case b-'0' < 10:
	case p.take("null"):
		return object.None, nil
	case p.take("true"):
		return object.True, nil
	case p.take("false"):
		return object.False, nil
	case p.take("NaN"), p.take("Infinity"), p.take("-Infinity"):
		return p.t.Call(p.parseConstant, object.NewASCII(p.text[start:p.pos]))
	}
	return p.number()
}

func (p *parser) container(closing byte, where string) (Value, error) {
	if err := p.t.Enter(where); err != nil {
		return Value{}, err
	}
	base := len(p.items)
	err := p.members(closing)
	p.t.Leave()
	items := p.items[base:]
	switch p.items = p.items[:base]; {
	case err != nil:
		return Value{}, err
	case closing == ']':
		return object.NewList(p.t, items...).Value(), nil
	case p.pairsHook != object.None:
		pairs := object.NewList(p.t)
		for i := 0; i < len(items); i += 2 {
			pairs.Append(p.t, object.NewPair(items[i], items[i+1]))
		}
		return p.t.Call(p.pairsHook, pairs.Value())
	}
	d := object.NewDictSized(p.t, len(items)/2)
	for i := 0; i < len(items); i += 2 {
		d.SetStr(p.t, items[i].Str(), items[i+1])
	}
	if p.objectHook != object.None {
		return p.t.Call(p.objectHook, d.Value())
	}
	return d.Value(), nil
}

// members reads an array's values, or an object's keys and values, into p.items.
func (p *parser) members(closing byte) error {
	if p.pos++; p.next() == closing {
		p.pos++
		return nil
	}
	for {
		if closing == '}' {
			if err := p.key(); err != nil {
				return err
			}
		}
		v, err := p.value()
		if err != nil {
			return err
		}
		p.items = append(p.items, v)
		b, delimiter := p.next(), p.pos
		switch p.pos++; {
		case b == closing:
			return nil
		case b != ',':
			return p.fail("Expecting ',' delimiter", delimiter)
		case p.next() != closing:
		case closing == '}':
			return p.fail("Illegal trailing comma before end of object", delimiter)
		default:
			return p.fail("Illegal trailing comma before end of array", delimiter)
		}
	}
}

// key reads a key into p.items, and passes the colon after it.
func (p *parser) key() error {
	if p.peek() != '"' {
		return p.fail("Expecting property name enclosed in double quotes", p.pos)
	}
	p.pos++
	text, _, plain := p.plainString()
	if plain {
		p.pos += len(text) + 1
	} else if key, err := p.string(); err != nil {
		return err
	} else {
		text = key.Str().String()
	}
	p.items = append(p.items, p.keys.share(text).Value())
	if p.next() != ':' {
		return p.fail("Expecting ':' delimiter", p.pos)
	}
	p.pos++
	p.next()
	return nil
}

// digitsAt moves past the digits at pos, if there are any, and returns their value modulo 2**64.
func (p *parser) digitsAt(pos int) (n int64, found bool) {
	for ; pos < len(p.text) && p.text[pos]-'0' < 10; pos++ {
		n, found, p.pos = n*10+int64(p.text[pos]-'0'), true, pos+1
	}
	return n, found
}

func (p *parser) number() (Value, error) {
	const safeDigits = 18
	start, sign := p.pos, int64(1)
	if p.take("-") {
		sign = -1
	}
	n, found := int64(0), p.take("0")
	if !found {
		if n, found = p.digitsAt(p.pos); !found {
			return Value{}, p.t.RaiseValue(object.StopIteration, p.index(start))
		}
	}
	whole := p.pos
	if p.peek() == '.' {
		p.digitsAt(p.pos + 1)
	}
	if p.peek()|0x20 == 'e' {
		exponent := p.pos + 1
		if exponent < len(p.text) && (p.text[exponent] == '+' || p.text[exponent] == '-') {
			exponent++
		}
		p.digitsAt(exponent)
	}
	switch text := p.text[start:p.pos]; {
	case p.pos > whole && p.parseFloat == object.FloatType.Value():
		x, _ := strconv.ParseFloat(text, 64) // out of range gives an infinity, as float does
		return object.NewFloat(x), nil
	case p.pos > whole:
		return p.t.Call(p.parseFloat, object.NewASCII(text))
	case len(text) <= safeDigits && p.parseInt == object.IntType.Value():
		return object.NewInt64(sign * n), nil
	default:
		return p.t.Call(p.parseInt, object.NewASCII(text))
	}
}

// A keySet holds one str for each distinct key of a document. Unlike a dict, it can be asked about
// text that is not yet a str.
type keySet struct {
	slots []*object.Str // open addressing, at most half full
	count int
}

func (k *keySet) share(text string) *object.Str {
	if 2*k.count >= len(k.slots) {
		old := k.slots
		k.slots = make([]*object.Str, max(4*len(old), 16))
		for _, key := range old {
			if key != nil {
				*k.slot(key.String()) = key
			}
		}
	}
	slot := k.slot(text)
	if *slot == nil {
		*slot, k.count = object.NewStrFromBytes(object.ViewBytes(text)).Str(), k.count+1
	}
	return *slot
}

func (k *keySet) slot(text string) **object.Str {
	for i := int(object.HashText(text)); ; i++ {
		if slot := &k.slots[i&(len(k.slots)-1)]; *slot == nil || (*slot).String() == text {
			return slot
		}
	}
}
