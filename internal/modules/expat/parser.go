package expat

import (
	"fmt"
	"math"
	"strings"

	"github.com/taipan-py/taipan/internal/builtins"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/wait"
	"github.com/taipan-py/taipan/internal/xml"
)

var parserType = object.NewType(object.TypeSpec{Name: "pyexpat.xmlparser", Doc: "An XML parser."})

type parser struct {
	object.Header
	names *object.Dict // the intern attribute, or nil
	// lock guards the rest. It is shared with the parsers of external entities, as the DTD is, and is
	// held while handlers run.
	lock   *wait.RecursiveLock
	xml    *xml.Parser
	thread *Thread // that is parsing, or nil

	handlers [xml.NumEvents]Value
	// defaults are DefaultHandler and DefaultHandlerExpand. The one that was set last is in handlers.
	defaults                          [2]Value
	ordered, specifiedOnly, buffering bool
	buffer                            []byte
	bufferSize                        int
	recent                            *[64]*object.Str // names, so that looking one up allocates nothing
}

// with runs body under the lock.
func (p *parser) with(t *Thread, body func() (Value, error)) (Value, error) {
	if _, err := p.lock.Acquire(t, wait.Forever); err != nil {
		return Value{}, err
	}
	defer p.lock.Release(t)
	v, err := body()
	if err != nil {
		return Value{}, err
	}
	return v.OrNone(), nil
}

// do is with for a body that has no result.
func (p *parser) do(t *Thread, body func() error) error {
	_, err := p.with(t, func() (Value, error) { return Value{}, body() })
	return err
}

func (p *parser) raise(t *Thread, code xml.Error, message string) error {
	position := p.xml.Position()
	if message == "" {
		message = fmt.Sprintf("%s: line %d, column %d", code, position.Line, position.Column)
	}
	e, err := t.NewException(expatError, object.NewStr(message))
	if err != nil {
		return err
	}
	attributes := t.InstanceDict(e.Value())
	attributes.SetName(t, "code", object.NewInt(int(code)))
	attributes.SetName(t, "offset", object.NewInt(position.Column))
	attributes.SetName(t, "lineno", object.NewInt(position.Line))
	return t.Throw(e)
}

// errorCode returns the number of what stopped the parser, or zero.
func (p *parser) errorCode() xml.Error {
	code, ok := p.xml.Err().(xml.Error)
	if !ok && p.xml.Err() != nil {
		return xml.ErrAborted
	}
	return code
}

func (p *parser) feed(t *Thread, data []byte, final bool) error {
	if p.thread != nil {
		return t.Raise(object.RuntimeError, "cannot call Parse() from within a handler")
	}
	p.thread = t
	defer func() { p.thread = nil }()
	stopped := p.xml.Err() != nil
	switch err := p.xml.Parse(data, final); err.(type) {
	case nil:
		return p.flush(t)
	case xml.Error:
	case *object.Exception:
		if !stopped {
			return err
		}
	default:
		return t.Raise(object.RecursionError, "%v", err)
	}
	return p.raise(t, p.errorCode(), "")
}

// Parse more of the document. isfinal marks its end.
//
//taipan:def parserType.Parse(data, isfinal=False, /)
func (p *parser) parse(t *Thread, v Value, final bool) (_ int, err error) {
	text := v.Str()
	if text != nil {
		if v, err = builtins.EncodeUTF8(t, text, "strict"); err != nil {
			return 0, err
		}
	}
	data, err := t.ReadBytes(v)
	if err != nil {
		return 0, err
	}
	return 1, p.do(t, func() error {
		if text != nil && !p.xml.Started() {
			p.xml.Encoding = "utf-8"
		}
		return p.feed(t, data, final)
	})
}

var nameRead = object.Intern("read")

// Parse a binary file.
//
//taipan:def parserType.ParseFile(file, /)
func (p *parser) parseFile(t *Thread, file Value) (int, error) {
	read, err := t.OptionalAttr(file, nameRead)
	if err == nil && read.IsZero() {
		err = t.Raise(object.TypeError, "argument must have 'read' attribute")
	}
	const size = 2048
	for err == nil {
		var piece Value
		if piece, err = t.Call(read, object.NewInt(size)); err != nil {
			break
		}
		if piece.Bytes() == nil && !piece.IsInstance(builtins.ByteArrayType) {
			return 0, t.Raise(object.TypeError, "read() did not return a bytes object (type=%s)", piece.TypeName())
		}
		var data []byte
		if data, err = t.ReadBytes(piece); err != nil {
			break
		}
		if len(data) > size {
			return 0, t.Raise(object.ValueError, "read() returned too much data: %d bytes requested, %d returned", size, len(data))
		}
		if err = p.do(t, func() error { return p.feed(t, data, len(data) == 0) }); len(data) == 0 {
			break
		}
	}
	return 1, err
}

// Set the base against which system identifiers are to be resolved.
//
//taipan:def parserType.SetBase(base, /)
func (p *parser) setBase(t *Thread, base string) error {
	return p.do(t, func() error { p.xml.Base = xml.Name(base); return nil })
}

// Return the base, or None.
//
//taipan:def parserType.GetBase()
func (p *parser) getBase(t *Thread) (Value, error) {
	return p.with(t, func() (Value, error) {
		if base, set := p.xml.Base.(xml.Name); set {
			return object.NewStr(string(base)), nil
		}
		return object.None, nil
	})
}

// In a handler, return the input from the current event on, in UTF-8.
//
//taipan:def parserType.GetInputContext()
func (p *parser) inputContext(t *Thread) (Value, error) {
	return p.with(t, func() (Value, error) {
		if p.thread == nil {
			return object.None, nil
		}
		return object.NewBytesFromString(p.xml.Context()), nil
	})
}

// Return a parser for an external entity, with the same handlers.
//
//taipan:def parserType.ExternalEntityParserCreate(context, encoding=?, /)
func (p *parser) createChild(t *Thread, context optionalText, encoding string) (*parser, error) {
	child := object.New[parser](t, parserType)
	return child, p.do(t, func() error {
		child.names, child.lock, child.handlers, child.defaults = p.names, p.lock, p.handlers, p.defaults
		child.ordered, child.specifiedOnly, child.buffering, child.bufferSize = p.ordered, p.specifiedOnly, p.buffering, p.bufferSize
		child.xml = p.xml.Child(listener{child}, context.given, encoding)
		return nil
	})
}

// Choose when parameter entities are read. Return 0 if parsing has begun, which is too late.
//
//taipan:def parserType.SetParamEntityParsing(flag, /)
func (p *parser) setParameterParsing(t *Thread, when int32) (changed int, err error) {
	err = p.do(t, func() error {
		if !p.xml.Started() {
			p.xml.Parameters, changed = xml.ParameterParsing(when), 1
		}
		return nil
	})
	return changed, err
}

// Ask ExternalEntityRefHandler for a DTD even if the document names none.
//
//taipan:def parserType.UseForeignDTD(flag=True, /)
func (p *parser) useForeignDTD(t *Thread, on bool) error {
	return p.do(t, func() error {
		if p.xml.Started() {
			return p.raise(t, xml.ErrCantChangeFeatureOnceParsing, "")
		}
		p.xml.ForeignDTD = on
		return nil
	})
}

// Choose whether an incomplete token waits for a good deal more input before it is scanned again.
//
//taipan:def parserType.SetReparseDeferralEnabled(flag, /)
func (p *parser) setDeferral(t *Thread, on bool) error {
	return p.do(t, func() error { p.xml.Eager = !on; return nil })
}

// Report what SetReparseDeferralEnabled chose.
//
//taipan:def parserType.GetReparseDeferralEnabled()
func (p *parser) getDeferral(t *Thread) (Value, error) {
	return p.with(t, func() (Value, error) { return object.NewBool(!p.xml.Eager), nil })
}

func (p *parser) changeLimit(t *Thread, valid bool, change func()) error {
	return p.do(t, func() error {
		if !valid {
			return p.raise(t, xml.ErrInvalidArgument, "'max_factor' must be at least 1.0")
		}
		if p.xml.IsChild() {
			return p.raise(t, xml.ErrInvalidArgument, "parser must be a root parser")
		}
		change()
		return nil
	})
}

type threshold uint64

func (h *threshold) Convert(t *Thread, v Value, _ object.Param) error {
	v, err := t.Index(v)
	switch {
	case err != nil:
		return err
	case v.IntSign() < 0:
		return t.Raise(object.ValueError, "Cannot convert negative int")
	case !v.BigInt().IsUint64():
		return t.Raise(object.OverflowError, "int too big to convert")
	}
	*h = threshold(v.BigInt().Uint64())
	return nil
}

// Set how many bytes may be parsed, entities included, before their amplification is limited.
//
//taipan:def parserType.SetBillionLaughsAttackProtectionActivationThreshold(threshold, /)
func (p *parser) setExpansionThreshold(t *Thread, size threshold) error {
	return p.changeLimit(t, true, func() { p.xml.Expansion.Threshold = uint64(size) })
}

// Set how many times longer entities may make the input.
//
//taipan:def parserType.SetBillionLaughsAttackProtectionMaximumAmplification(max_factor, /)
func (p *parser) setExpansionFactor(t *Thread, factor float64) error {
	return p.changeLimit(t, factor >= 1, func() { p.xml.Expansion.Factor = factor })
}

// Set how many bytes may be stored before that is limited by the size of the input.
//
//taipan:def parserType.SetAllocTrackerActivationThreshold(threshold, /)
func (p *parser) setMemoryThreshold(t *Thread, size threshold) error {
	return p.changeLimit(t, true, func() { p.xml.Memory.Threshold = uint64(size) })
}

// Set how many times the size of the input may be stored.
//
//taipan:def parserType.SetAllocTrackerMaximumAmplification(max_factor, /)
func (p *parser) setMemoryFactor(t *Thread, factor float64) error {
	return p.changeLimit(t, factor >= 1, func() { p.xml.Memory.Factor = factor })
}

//taipan:member parserType.intern
func (p *parser) getNames() *object.Dict { return p.names }

// attribute declares an attribute that is used under the lock. set may be nil.
func attribute(name string, get func(p *parser) Value, set func(t *Thread, p *parser, v Value) error) object.Def {
	def := object.Def{Name: name, Kind: object.DefGetSet, Get: func(t *Thread, self Value) (Value, error) {
		p := object.Cast[parser](self)
		return p.with(t, func() (Value, error) { return get(p), nil })
	}}
	if set != nil {
		def.Set = func(t *Thread, self, v Value) error {
			if v.IsZero() {
				return t.Raise(object.RuntimeError, "Cannot delete attribute")
			}
			p := object.Cast[parser](self)
			return p.do(t, func() error { return set(t, p, v) })
		}
	}
	return def
}

func flag(name string, field func(p *parser) *bool) object.Def {
	return attribute(name, func(p *parser) Value { return object.NewBool(*field(p)) }, func(t *Thread, p *parser, v Value) error {
		on, err := t.Truth(v)
		if err == nil && !on && field(p) == &p.buffering {
			err = p.flush(t)
		}
		if err == nil {
			*field(p) = on
		}
		return err
	})
}

func setBufferSize(t *Thread, p *parser, v Value) error {
	if !v.IsInt() {
		return t.Raise(object.TypeError, "buffer_size must be an integer")
	}
	size, err := t.AsInt64(v)
	switch {
	case err != nil || int(size) == p.bufferSize:
		return err
	case size <= 0:
		return t.Raise(object.ValueError, "buffer_size must be greater than zero")
	case size > math.MaxInt32:
		return t.Raise(object.ValueError, "buffer_size must not be greater than %d", math.MaxInt32)
	}
	p.bufferSize, p.buffering = int(size), true
	return p.flush(t)
}

// handlerNames are in the order of the events.
const handlerNames = "StartElementHandler EndElementHandler CharacterDataHandler ProcessingInstructionHandler UnparsedEntityDeclHandler " +
	"NotationDeclHandler StartNamespaceDeclHandler EndNamespaceDeclHandler CommentHandler StartCdataSectionHandler EndCdataSectionHandler " +
	"DefaultHandler NotStandaloneHandler ExternalEntityRefHandler StartDoctypeDeclHandler EndDoctypeDeclHandler EntityDeclHandler " +
	"XmlDeclHandler ElementDeclHandler AttlistDeclHandler SkippedEntityHandler"

func handler(name string, event xml.Event) object.Def {
	return attribute(name, func(p *parser) Value { return p.handlers[event] }, func(t *Thread, p *parser, v Value) (err error) {
		if event == xml.Text {
			err = p.flush(t)
		}
		p.handlers[event] = v
		return err
	})
}

func defaultHandler(name string, i int) object.Def {
	return attribute(name, func(p *parser) Value { return p.defaults[i] }, func(_ *Thread, p *parser, v Value) error {
		p.defaults[i], p.handlers[xml.Default], p.xml.KeepEntities = v, v, i == 0
		return nil
	})
}

func init() {
	defs := append(make([]object.Def, 0, 36),
		flag("buffer_text", func(p *parser) *bool { return &p.buffering }),
		flag("ordered_attributes", func(p *parser) *bool { return &p.ordered }),
		flag("specified_attributes", func(p *parser) *bool { return &p.specifiedOnly }),
		flag("namespace_prefixes", func(p *parser) *bool { return &p.xml.Prefixes }),
		attribute("buffer_size", func(p *parser) Value { return object.NewInt(p.bufferSize) }, setBufferSize),
		attribute("buffer_used", func(p *parser) Value { return object.NewInt(len(p.buffer)) }, nil),
		attribute("ErrorCode", func(p *parser) Value { return object.NewInt(int(p.errorCode())) }, nil),
		defaultHandler("DefaultHandler", 0), defaultHandler("DefaultHandlerExpand", 1),
	)
	for _, prefix := range []string{"Error", "Current"} {
		defs = append(defs,
			attribute(prefix+"LineNumber", func(p *parser) Value { return object.NewInt(p.xml.Position().Line) }, nil),
			attribute(prefix+"ColumnNumber", func(p *parser) Value { return object.NewInt(p.xml.Position().Column) }, nil),
			attribute(prefix+"ByteIndex", func(p *parser) Value { return object.NewInt(p.xml.Position().Byte) }, nil))
	}
	for event, name := range strings.Fields(handlerNames) {
		if xml.Event(event) != xml.Default {
			defs = append(defs, handler(name, xml.Event(event)))
		}
	}
	parserType.AddDefs(defs)
}
