// Package xml is a push parser for XML 1.0 with namespaces, which reports what Expat does. It does not
// validate, and it reads no external entity itself.
//
// Input is turned into UTF-8 and consumed a token at a time. A token is reported only when it is
// complete, so one that the input cuts short is simply scanned again when there is more.
package xml

import (
	"errors"
	"maps"
	"strings"
)

// Event is a kind of report.
type Event uint8

// The events. Those after Text go through Listener.Emit, with the arguments that Expat gives them.
const (
	StartElement Event = iota
	EndElement
	Text
	ProcessingInstruction
	UnparsedEntityDecl
	NotationDecl
	StartNamespace
	EndNamespace
	Comment
	StartCDATA
	EndCDATA
	Default
	NotStandalone
	ExternalEntityRef
	StartDoctype
	EndDoctype
	EntityDecl
	XMLDecl
	ElementDecl
	AttlistDecl
	SkippedEntity
	NumEvents
)

// Name is an argument that is likely to recur.
type Name string

// Attribute is one of an element's attributes.
type Attribute struct {
	Name, Value string
	offset      int
}

// Listener receives the events. Strings may be part of a large input, and should be copied if kept.
// An error ends the parse.
type Listener interface {
	Wants(Event) bool
	// StartElement is given the attributes that the tag specified, and then those that have defaults.
	StartElement(name string, attributes []Attribute, specified int) error
	EndElement(name string) error
	Text(text string) error
	// Emit's arguments are each nil, a string, a Name, an int or a *Model. For NotStandalone and
	// ExternalEntityRef, it reports whether to go on.
	Emit(event Event, args ...any) (bool, error)
	// Charset returns the characters of a one-byte encoding, with U+FFFD for those it lacks.
	Charset(name string) (*[256]rune, error)
	// Poll is called now and then, as entities can make much work from little input.
	Poll() error
}

// ErrTooDeep is returned for a content model whose nesting is absurd.
var ErrTooDeep = errors.New("content model is nested too deeply")

const maxDepth = 10_000

// Limit bounds a quantity to a multiple of the size of the input, once it reaches a threshold.
type Limit struct {
	Threshold uint64
	Factor    float64
}

func (l Limit) allows(amount, input int) bool {
	return uint64(amount) < l.Threshold || float64(amount) <= l.Factor*float64(max(input, 1))
}

// Document is what a parser shares with those of its external entities.
type Document struct {
	// Expansion limits the text that is parsed, entities included, and Memory what is stored.
	Expansion, Memory        Limit
	direct, indirect, stored int

	entities, parameters map[string]*entity
	attributes           map[string]*attributeList // by element

	standalone bool
	// incomplete means that there may be declarations which have not been read.
	incomplete bool
	// ignoring means that declarations no longer count, as they follow some that were not read.
	ignoring bool
	// externalRead is set when a parser for an external part of the DTD starts.
	externalRead bool
}

// ParameterParsing says when parameter entities and the external subset are read.
type ParameterParsing int

// The choices.
const (
	Never ParameterParsing = iota
	UnlessStandalone
	Always
)

// Options may be changed between events.
type Options struct {
	// Namespaces turns a qualified name into its URI, Separator and local part, and with Prefixes,
	// Separator and its prefix too.
	Namespaces, Prefixes bool
	Separator            string
	Encoding             string // overrides the document's own
	Base                 any    // a Name, or nil
	Parameters           ParameterParsing
	ForeignDTD           bool // ask for an external subset even if the document names none
	KeepEntities         bool // report references to internal entities rather than expand them
	// Eager scans an incomplete token again after each piece of input, which can take quadratic time.
	Eager bool
}

type phase uint8

const (
	inDeclaration phase = iota
	inProlog
	inSubset
	inContent
	inCDATA
	inEpilog
)

type role uint8

const (
	wholeDocument role = iota
	externalContent
	externalSubset
)

// source is text that is being parsed: the input, or an entity's replacement.
type source struct {
	text   string
	at     int
	final  bool
	entity *entity
	depth  int // how many elements were open when it started
}

// Parser parses one document or external entity.
type Parser struct {
	Options
	*Document
	listener Listener
	role     role
	phase    phase

	decoder
	pending []byte // decoded, and not yet parsed
	stalled int    // how much was pending when an attempt last consumed nothing
	source
	outer []source // the input first
	event int      // where in the input the current event or error is

	position Position // of the input at counted
	counted  int
	afterCR  bool

	started, finished bool
	err               error

	sawDoctype bool
	subset     externalID
	sections   int // open INCLUDE sections
	open       []element
	prefixes   map[string]string
	bindings   []binding
	scratch    []Attribute
}

// New returns a parser for a document.
func New(listener Listener, options Options) *Parser {
	return &Parser{
		Options: options, listener: listener, position: Position{Line: 1}, prefixes: map[string]string{"xml": xmlNamespace},
		Document: &Document{
			Expansion: Limit{8 << 20, 100}, Memory: Limit{64 << 20, 100},
			entities: map[string]*entity{}, parameters: map[string]*entity{}, attributes: map[string]*attributeList{},
		},
	}
}

// Child returns a parser for an external entity, which is content or else part of the DTD.
func (p *Parser) Child(listener Listener, content bool, encoding string) *Parser {
	child := &Parser{Options: p.Options, Document: p.Document, listener: listener, role: externalSubset, position: Position{Line: 1}, prefixes: maps.Clone(p.prefixes)}
	child.Encoding, child.Base, child.ForeignDTD = encoding, nil, false
	if content {
		child.role = externalContent
	}
	return child
}

// IsChild reports whether Child made the parser.
func (p *Parser) IsChild() bool { return p.role != wholeDocument }

// Started reports whether the parser has had input and expects more.
func (p *Parser) Started() bool { return p.started && !p.finished }

// Err returns what stopped the parser, or nil.
func (p *Parser) Err() error { return p.err }

// Scanning gives up by panicking with one of these, which Parse recovers.
type (
	stop      struct{ error }
	needsMore struct{}
)

// Parse takes more input. The error is an Error, ErrTooDeep, or the listener's.
func (p *Parser) Parse(data []byte, final bool) error {
	if p.finished {
		p.err = ErrFinished
	}
	if p.err != nil {
		return p.err
	}
	p.started = true
	p.attempt(data, final)
	p.finished = final && p.err == nil
	return p.err
}

func (p *Parser) attempt(data []byte, final bool) {
	var start int // of the token in the input
	scanning := false
	defer func() {
		switch cause := recover().(type) {
		case stop:
			p.err = cause.error
			return
		case nil, needsMore:
		default:
			panic(cause)
		}
		if scanning {
			if p.stalled = 0; start == 0 {
				p.stalled = len(p.text)
			}
			p.event = start
			p.Position()
			p.pending = append(p.pending[:0], p.text[start:]...)
			p.source, p.event, p.counted = source{}, 0, 0
		}
	}()
	if p.IsChild() {
		p.externalRead = p.externalRead || p.role == externalSubset
		p.expand(len(data))
	} else {
		p.direct += len(data)
	}
	if p.decode(data, final); !final && !p.Eager && len(p.pending) < 2*p.stalled {
		return
	}
	p.source, scanning = source{text: string(p.pending), final: final}, true
	for tokens := 1; ; tokens++ {
		if len(p.outer) == 0 {
			if start, p.event = p.at, p.at; p.at == len(p.text) {
				break
			}
		} else if p.at == len(p.text) {
			p.leaveEntity()
			continue
		}
		if tokens%1024 == 0 {
			p.check(p.listener.Poll())
		}
		switch p.phase {
		case inDeclaration:
			p.declaration()
		case inContent:
			p.content()
		case inCDATA:
			p.cdata()
		default:
			p.markup()
		}
	}
	if final {
		p.finish()
	}
}

func (p *Parser) finish() {
	switch {
	case p.phase == inCDATA:
		p.fail(ErrUnclosedCDATASection)
	case p.role == wholeDocument && p.phase != inEpilog:
		p.fail(ErrNoElements)
	case len(p.open) > 0:
		p.fail(ErrAsyncEntity)
	case p.sections > 0:
		p.fail(ErrIncompletePE)
	}
}

func (p *Parser) check(err error) {
	if err != nil {
		panic(stop{err})
	}
}

func (p *Parser) fail(err Error) { panic(stop{err}) }

func (p *Parser) failAt(offset int, err Error) {
	p.mark(offset)
	p.fail(err)
}

// mark places the current event, unless it comes from an entity, whose reference gives the place.
func (p *Parser) mark(offset int) {
	if len(p.outer) == 0 {
		p.event = offset
	}
}

// starve is called when the text ends inside a token.
func (p *Parser) starve(err Error) {
	if p.final {
		p.fail(err)
	}
	panic(needsMore{})
}

// emit reports an event if it is wanted, and reports whether it was.
func (p *Parser) emit(event Event, args ...any) bool {
	if !p.listener.Wants(event) {
		return false
	}
	proceed, err := p.listener.Emit(event, args...)
	switch p.check(err); {
	case !proceed && event == NotStandalone:
		p.fail(ErrNotStandalone)
	case !proceed && event == ExternalEntityRef:
		p.fail(ErrExternalEntityHandling)
	}
	return true
}

// consume moves past a token, and gives it to the default handler unless another took it.
func (p *Parser) consume(end int, handled bool) {
	if !handled && p.listener.Wants(Default) {
		p.emit(Default, p.text[p.at:end])
	}
	p.at = end
}

// expand accounts for text that does not come straight from the document.
func (p *Parser) expand(size int) {
	if p.indirect += size; !p.Expansion.allows(p.direct+p.indirect, p.direct) {
		p.fail(ErrAmplificationLimitBreach)
	}
}

// reserve checks that there is room for more than is stored.
func (p *Parser) reserve(size int) {
	if size > 1<<30 || !p.Memory.allows(p.stored+size, p.direct) {
		p.fail(ErrNoMemory)
	}
}

// keep accounts for a declaration's text, and returns a copy that does not pin the input.
func (p *Parser) keep(text string) string {
	const overhead = 64
	p.reserve(len(text) + overhead)
	p.stored += len(text) + overhead
	return strings.Clone(text)
}

func (p *Parser) openEntity(e *entity) {
	if e.open {
		p.fail(ErrRecursiveEntityRef)
	}
	p.expand(len(e.text))
	e.open = true
}

func (p *Parser) enterEntity(e *entity) {
	p.openEntity(e)
	p.outer = append(p.outer, p.source)
	p.source = source{text: e.text, final: true, entity: e, depth: len(p.open)}
}

func (p *Parser) leaveEntity() {
	if p.phase == inCDATA {
		p.fail(ErrUnclosedCDATASection)
	} else if len(p.open) != p.depth {
		p.fail(ErrAsyncEntity)
	}
	p.entity.open = false
	p.source, p.outer = p.outer[len(p.outer)-1], p.outer[:len(p.outer)-1]
}

func (p *Parser) input() string {
	if len(p.outer) > 0 {
		return p.outer[0].text
	}
	return p.text
}

// Context returns the input from the current event on, in UTF-8.
func (p *Parser) Context() string { return p.input()[p.event:] }

// Position is a place in the input. Lines count from one, and the rest from zero.
type Position struct{ Line, Column, Byte int }

// Position returns where the current event or the error is.
func (p *Parser) Position() Position {
	if !p.started {
		return Position{1, 0, -1}
	}
	for text := p.input(); p.counted < p.event; p.counted++ {
		c := text[p.counted]
		p.position.Byte += p.width(c)
		switch {
		case c == '\n' && p.afterCR:
		case c == '\n' || c == '\r':
			p.position.Line, p.position.Column = p.position.Line+1, 0
		case c&0xC0 != 0x80:
			p.position.Column++
		}
		p.afterCR = c == '\r'
	}
	return p.position
}
