package xml

import (
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	xmlNamespace   = "http://www.w3.org/XML/1998/namespace"
	xmlnsNamespace = "http://www.w3.org/2000/xmlns/"
)

// element is an open element.
type element struct {
	tag, name string // as written, and as reported
	bindings  int    // how many there were before it
}

// binding records what a namespace declaration hides.
type binding struct{ prefix, hidden string }

func (p *Parser) content() {
	switch p.text[p.at] {
	case '&':
		p.contentReference()
	case '<':
		switch p.byteAt(p.at + 1) {
		case '/':
			p.endTag()
		case '?':
			p.instruction()
		case '!':
			if p.byteAt(p.at+2) != '[' {
				p.comment()
				return
			}
			end := p.at + 3
			for _, c := range []byte("CDATA[") {
				end = p.expect(end, c)
			}
			p.consume(end, p.emit(StartCDATA))
			p.phase = inCDATA
		default:
			p.startTag()
		}
	default:
		p.characters()
	}
}

func (p *Parser) cdata() {
	if p.startsWith(p.at, "]]>") {
		p.consume(p.at+3, p.emit(EndCDATA))
		p.phase = inContent
	} else {
		p.characters()
	}
}

func (p *Parser) reportText(text string, end int) {
	wanted := p.listener.Wants(Text)
	if wanted {
		p.check(p.listener.Text(text))
	}
	p.consume(end, wanted)
}

// characters reports one line break, or text up to the next.
func (p *Parser) characters() {
	text, i := p.text, p.at
	if c := text[i]; c == '\n' || c == '\r' {
		if p.startsWith(i, "\r\n") {
			i++
		}
		p.reportText("\n", i+1)
		return
	}
	if p.startsWith(i, "]]>") {
		p.failAt(i+2, ErrInvalidToken)
	}
	limit := len(text)
	if p.charset != nil || p.order != nil {
		limit = min(limit, i+1024) // as Expat's buffer for converted text does
	}
	// Only the first character may fail or wait, so that the text before it is reported.
	for _, i = p.character(i); i < limit; {
		c := text[i]
		if classes[c]&plain != 0 || p.phase == inCDATA && (c == '<' || c == '&') ||
			c == ']' && !strings.HasPrefix("]]>", text[i:min(i+3, len(text))]) {
			i++
		} else if r, size := utf8.DecodeRuneInString(text[i:]); size > 1 && isCharacter(r) {
			i += size
		} else {
			break
		}
	}
	p.reportText(text[p.at:i], i)
}

func (p *Parser) comment() {
	start := p.expect(p.expect(p.at+2, '-'), '-')
	end := p.find(start, "--")
	p.consume(p.expect(end+2, '>'), p.emit(Comment, normalizeLines(p.text[start:end])))
}

func (p *Parser) instruction() {
	afterTarget := p.name(p.at + 2)
	target, start := p.text[p.at+2:afterTarget], p.skipSpace(afterTarget)
	if start == afterTarget {
		p.expect(p.expect(start, '?'), '>')
	}
	end := p.find(start, "?>")
	switch {
	case target == "xml" && p.phase == inEpilog:
		p.fail(ErrJunkAfterDocElement)
	case target == "xml":
		p.fail(ErrMisplacedXMLPI)
	case strings.EqualFold(target, "xml"):
		p.failAt(afterTarget, ErrInvalidToken)
	}
	p.consume(end+2, p.emit(ProcessingInstruction, Name(target), normalizeLines(p.text[start:end])))
}

// general returns a general entity, or nil if its declaration may be among those that were not read.
func (p *Parser) general(name string) *entity {
	e := p.entities[name]
	switch {
	case e == nil && (!p.incomplete || p.standalone):
		p.fail(ErrUndefinedEntity)
	case e != nil && e.unparsed:
		p.fail(ErrBinaryEntityRef)
	}
	return e
}

func (p *Parser) contentReference() {
	end := p.reference(p.at)
	name := p.text[p.at+1 : end-1]
	if text := p.literal(name); text != "" {
		p.reportText(text, end)
		return
	}
	switch e := p.general(name); {
	case e == nil, !e.isExternal() && p.KeepEntities:
		p.consume(end, p.emit(SkippedEntity, Name(name), 0))
	case e.isExternal():
		p.consume(end, p.askFor(e, name))
	default:
		p.at = end
		p.enterEntity(e)
	}
}

// askFor has the listener parse an external entity. The context is nil for a part of the DTD.
func (p *Parser) askFor(e *entity, context any) bool {
	p.openEntity(e)
	defer func() { e.open = false }()
	return p.emit(ExternalEntityRef, context, e.base, e.system, e.public)
}

// quoted checks the attribute value that starts at i, and returns its end.
func (p *Parser) quoted(i int) int {
	quote := p.byteAt(i)
	if !isQuote(quote) {
		p.failAt(i, ErrInvalidToken)
	}
	for i++; ; {
		switch c := p.byteAt(i); {
		case c == quote:
			return i + 1
		case c == '<':
			p.failAt(i, ErrInvalidToken)
		case c == '&':
			i = p.reference(i)
		case classes[c]&legal != 0:
			i++
		default:
			_, i = p.character(i)
		}
	}
}

// attributeValue replaces references, and turns white space into spaces.
func (p *Parser) attributeValue(text string) string {
	if !strings.ContainsAny(text, "&<\t\n\r") {
		return text
	}
	return string(p.appendValue(nil, strings.ReplaceAll(text, "\r\n", " ")))
}

func (p *Parser) appendValue(value []byte, text string) []byte {
	p.reserve(len(value) + len(text))
	p.within(text, func() {
		for i := 0; i < len(text); i++ {
			switch c := text[i]; {
			case c == '<':
				p.fail(ErrInvalidToken)
			case classes[c]&space != 0:
				value = append(value, ' ')
			case c != '&':
				value = append(value, c)
			default:
				end := p.reference(i) - 1
				name := text[i+1 : end]
				if i = end; p.literal(name) != "" {
					value = append(value, p.literal(name)...)
				} else if e := p.general(name); e != nil && e.isExternal() {
					p.fail(ErrAttributeExternalEntityRef)
				} else if e != nil {
					p.openEntity(e)
					value, e.open = p.appendValue(value, e.text), false
				}
			}
		}
	})
	return value
}

func (p *Parser) startTag() {
	i := p.name(p.at + 1)
	tag, attributes := p.text[p.at+1:i], p.scratch[:0]
	for {
		start := p.skipSpace(i)
		if c := p.byteAt(start); c == '>' || c == '/' {
			i = start
			break
		} else if start == i {
			p.failAt(i, ErrInvalidToken)
		}
		afterName := p.name(start)
		value := p.skipSpace(p.expect(p.skipSpace(afterName), '='))
		i = p.quoted(value)
		attributes = append(attributes, Attribute{p.text[start:afterName], p.text[value+1 : i-1], start})
	}
	empty := p.text[i] == '/'
	if empty {
		i++
	}
	end := p.expect(i, '>')

	if repeated := firstRepeated(attributes); repeated != nil {
		p.failAt(repeated.offset, ErrDuplicateAttribute)
	}
	for i := range attributes {
		attributes[i].Value = p.attributeValue(attributes[i].Value)
	}
	specified, opened := len(attributes), element{tag, tag, len(p.bindings)}
	if declared := p.attributes[tag]; declared != nil {
		attributes = declared.apply(attributes)
	}
	if p.scratch = attributes; p.Namespaces {
		attributes, specified = p.resolveAttributes(attributes, specified)
		opened.name = p.resolve(tag, true)
	}
	p.open = append(p.open, opened)
	handled := p.listener.Wants(StartElement)
	if handled {
		p.check(p.listener.StartElement(opened.name, attributes, specified))
	}
	if !empty {
		p.consume(end, handled)
		return
	}
	if handled {
		p.mark(end)
	}
	p.closeElement(end, handled)
}

func firstRepeated(attributes []Attribute) *Attribute {
	var seen map[string]bool
	if len(attributes) > 16 {
		seen = make(map[string]bool, len(attributes))
	}
	for i, a := range attributes {
		if seen[a.Name] || seen == nil && slices.ContainsFunc(attributes[:i], func(b Attribute) bool { return a.Name == b.Name }) {
			return &attributes[i]
		}
		if seen != nil {
			seen[a.Name] = true
		}
	}
	return nil
}

// resolveAttributes acts on the namespace declarations, and returns the other attributes with full names.
func (p *Parser) resolveAttributes(all []Attribute, specified int) (rest []Attribute, stillSpecified int) {
	rest = all[:0]
	for i, a := range all {
		if prefix, ok := strings.CutPrefix(a.Name, "xmlns:"); ok {
			p.bind(prefix, a.Value)
		} else if a.Name == "xmlns" {
			p.bind("", a.Value)
		} else if rest = append(rest, a); i < specified {
			stillSpecified++
		}
	}
	var qualified []Attribute
	for i, a := range rest {
		if prefix, local, ok := strings.Cut(a.Name, ":"); ok {
			if rest[i].Name = p.resolve(a.Name, false); len(rest) > 1 {
				qualified = append(qualified, Attribute{Name: p.prefixes[prefix] + "\x00" + local})
			}
		}
	}
	if firstRepeated(qualified) != nil {
		p.fail(ErrDuplicateAttribute)
	}
	return rest, stillSpecified
}

func nameOrNil(name string) any {
	if name == "" {
		return nil
	}
	return Name(name)
}

// uriCharacters are those of RFC 3986 other than letters and digits.
const uriCharacters = "%-._~:/?#[]@!$&'()*+,;="

func (p *Parser) bind(prefix, uri string) {
	switch separator := p.Separator; {
	case prefix != "" && uri == "":
		p.fail(ErrUndeclaringPrefix)
	case prefix == "xmlns":
		p.fail(ErrReservedPrefixXMLNS)
	case prefix == "xml" && uri != xmlNamespace:
		p.fail(ErrReservedPrefixXML)
	case prefix != "xml" && uri == xmlNamespace, uri == xmlnsNamespace:
		p.fail(ErrReservedNamespaceURI)
	case separator != "" && strings.Contains(uri, separator) && classes[separator[0]]&nameRest == 0 && !strings.Contains(uriCharacters, separator):
		p.fail(ErrSyntax) // the name could not be split again
	}
	p.bindings = append(p.bindings, binding{prefix, p.prefixes[prefix]})
	p.prefixes[prefix] = uri
	p.emit(StartNamespace, nameOrNil(prefix), nameOrNil(uri))
}

func (p *Parser) resolve(name string, useDefault bool) string {
	prefix, local, qualified := strings.Cut(name, ":")
	if !qualified {
		if uri := p.prefixes[""]; useDefault && uri != "" {
			return uri + p.Separator + name
		}
		return name
	}
	uri := p.prefixes[prefix]
	if uri == "" {
		p.fail(ErrUnboundPrefix)
	}
	if p.Prefixes {
		return uri + p.Separator + local + p.Separator + prefix
	}
	return uri + p.Separator + local
}

func (p *Parser) endTag() {
	afterName := p.name(p.at + 2)
	end := p.expect(p.skipSpace(afterName), '>')
	if len(p.open) == p.depth {
		p.fail(ErrAsyncEntity)
	}
	if p.open[len(p.open)-1].tag != p.text[p.at+2:afterName] {
		p.failAt(p.at+2, ErrTagMismatch)
	}
	p.closeElement(end, false)
}

func (p *Parser) closeElement(end int, handled bool) {
	closed := p.open[len(p.open)-1]
	p.open = p.open[:len(p.open)-1]
	if p.listener.Wants(EndElement) {
		handled = true
		p.check(p.listener.EndElement(closed.name))
	}
	p.consume(end, handled)
	for _, b := range slices.Backward(p.bindings[closed.bindings:]) {
		if p.prefixes[b.prefix] = b.hidden; b.hidden == "" {
			delete(p.prefixes, b.prefix)
		}
		p.emit(EndNamespace, nameOrNil(b.prefix))
	}
	if p.bindings = p.bindings[:closed.bindings]; len(p.open) == 0 && p.role == wholeDocument {
		p.phase = inEpilog
	}
}
