package expat

import (
	"github.com/taipan-py/taipan/internal/builtins"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/wtf8"
	"github.com/taipan-py/taipan/internal/xml"
)

// listener passes a parser's events to its handlers, on the thread that is parsing.
type listener struct{ *parser }

func (l listener) Wants(event xml.Event) bool { return !l.handlers[event].IsNone() }
func (l listener) Poll() error                { return l.thread.Poll() }

func copyText(text string) Value { return object.NewStrFromBytes(object.ViewBytes(text)) }

func (p *parser) intern(t *Thread, text string) Value {
	if p.names == nil {
		return copyText(text)
	}
	if p.recent == nil {
		p.recent = new([64]*object.Str)
	}
	slot := &p.recent[object.HashText(text)%uint32(len(p.recent))]
	if *slot == nil || (*slot).String() != text {
		*slot = copyText(text).Str()
	}
	known := p.names.GetStr(*slot)
	if known.IsZero() {
		known = (*slot).Value()
		p.names.SetStr(t, *slot, known)
	}
	return known
}

// flush gives the text that has been gathered to its handler.
func (p *parser) flush(t *Thread) (err error) {
	if len(p.buffer) > 0 {
		text := object.NewStrFromBytes(p.buffer)
		p.buffer = p.buffer[:0]
		_, err = p.call(t, xml.Text, text)
	}
	return err
}

// call returns zero if the handler has been removed.
func (p *parser) call(t *Thread, event xml.Event, args ...Value) (Value, error) {
	if err := p.flush(t); err != nil || p.handlers[event].IsNone() {
		return Value{}, err
	}
	return t.Call(p.handlers[event], args...)
}

func (l listener) Text(text string) (err error) {
	if l.buffering && len(l.buffer)+len(text) > l.bufferSize {
		err = l.flush(l.thread)
	}
	if l.buffering && len(text) <= l.bufferSize {
		l.buffer = append(l.buffer, text...)
	} else if err == nil {
		_, err = l.call(l.thread, xml.Text, copyText(text))
	}
	return err
}

func (l listener) StartElement(name string, attributes []xml.Attribute, specified int) error {
	t := l.thread
	if l.specifiedOnly {
		attributes = attributes[:specified]
	}
	var container Value
	if l.ordered {
		list := object.AllocList(t, 2*len(attributes))
		for _, a := range attributes {
			list.Append(t, l.intern(t, a.Name))
			list.Append(t, copyText(a.Value))
		}
		container = list.Value()
	} else {
		dict := object.NewDictSized(t, len(attributes))
		for _, a := range attributes {
			if err := dict.Set(t, l.intern(t, a.Name), copyText(a.Value)); err != nil {
				return err
			}
		}
		container = dict.Value()
	}
	_, err := l.call(t, xml.StartElement, l.intern(t, name), container)
	return err
}

func (l listener) EndElement(name string) error {
	_, err := l.call(l.thread, xml.EndElement, l.intern(l.thread, name))
	return err
}

func (l listener) Emit(event xml.Event, args ...any) (bool, error) {
	t, values := l.thread, make([]Value, len(args))
	for i, arg := range args {
		switch arg := arg.(type) {
		case string:
			values[i] = copyText(arg)
		case xml.Name:
			values[i] = l.intern(t, string(arg))
		case int:
			values[i] = object.NewInt(arg)
		case *xml.Model:
			values[i] = describeModel(arg)
		default:
			values[i] = object.None
		}
	}
	result, err := l.call(t, event, values...)
	if err != nil || result.IsZero() || event != xml.NotStandalone && event != xml.ExternalEntityRef {
		return true, err
	}
	n, err := t.AsInt64(result)
	return n != 0, err
}

func describeModel(m *xml.Model) Value {
	name, children := object.None, object.AllocTuple(len(m.Children))
	if m.Name != "" {
		name = copyText(m.Name)
	}
	for i, child := range m.Children {
		children.Items()[i] = describeModel(child)
	}
	return object.NewTuple(object.NewInt(m.Type), object.NewInt(m.Quantifier), name, children.Value()).Value()
}

func (l listener) Charset(name string) (*[256]rune, error) {
	every, data := object.AllocBytes(256)
	for i := range data {
		data[i] = byte(i)
	}
	text, err := builtins.Decode(l.thread, every, name, "replace")
	if err != nil {
		return nil, err
	}
	if text.Str().Len() != len(data) {
		return nil, l.thread.Raise(object.ValueError, "multi-byte encodings are not supported")
	}
	charset, rest := new([256]rune), text.Str().String()
	for i := range charset {
		r, size := wtf8.DecodeRune(rest)
		charset[i], rest = r, rest[size:]
	}
	return charset, nil
}
