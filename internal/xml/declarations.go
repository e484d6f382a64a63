package xml

import (
	"slices"
	"strings"
)

// externalID holds two Names, either of which may be nil.
type externalID struct{ system, public any }

type entity struct {
	externalID
	base           any
	text           string
	unparsed, open bool
}

func (e *entity) isExternal() bool { return e.system != nil }

// attributeList is what the DTD says of one element's attributes.
type attributeList struct {
	tokenized map[string]bool // has every declared attribute
	defaults  []Attribute
}

// apply normalises the attributes that are not CDATA, and adds the defaults.
func (l *attributeList) apply(attributes []Attribute) []Attribute {
	given := make(map[string]bool, len(attributes))
	for i, a := range attributes {
		if given[a.Name] = true; l.tokenized[a.Name] {
			attributes[i].Value = collapseSpaces(a.Value)
		}
	}
	for _, a := range l.defaults {
		if !given[a.Name] {
			attributes = append(attributes, a)
		}
	}
	return attributes
}

// Model is an element's content model.
type Model struct {
	Type, Quantifier int
	Name             string
	Children         []*Model
}

// The types of Model.
const (
	ModelEmpty = iota + 1
	ModelAny
	ModelMixed
	ModelName
	ModelChoice
	ModelSequence
)

type token struct {
	text   string
	offset int
}

// tokens are those of one declaration, white space included.
type tokens struct {
	p         *Parser
	list      []token
	next, end int
}

// tokenize scans a declaration as far as its ">", or the "[" of a DOCTYPE.
func (p *Parser) tokenize() *tokens {
	d := &tokens{p: p}
	i := p.word(p.at + 2)
	d.list = append(d.list, token{p.text[p.at:i], p.at})
	for d.end == 0 {
		start := i
		if i = d.scan(i, i); p.text[start] == '>' || p.text[start] == '[' {
			d.end = i
		}
	}
	return d
}

// scan adds the token at i, or those of the parameter entity that it refers to, and returns its end.
func (d *tokens) scan(i, offset int) (end int) {
	p := d.p
	switch c := p.byteAt(i); {
	case classes[c]&space != 0:
		end = p.skipSpace(i)
	case isQuote(c):
		end = p.find(i+1, string(c)) + 1
	case c == '#':
		end = p.name(i + 1)
	case c == '%' && !p.is(i+1, space):
		if end = p.reference(i); !p.IsChild() {
			p.failAt(i, ErrParamEntityRef)
		}
		d.include(p.parameters[p.text[i+1:end-1]], offset)
		return end
	case strings.IndexByte("%()|,?*+>[", c) >= 0:
		end = i + 1
	default:
		if end = p.word(i); end == i {
			p.failAt(i, ErrInvalidToken)
		}
	}
	d.list = append(d.list, token{p.text[i:end], offset})
	return end
}

func (d *tokens) include(e *entity, offset int) {
	p := d.p
	if e == nil || e.isExternal() {
		p.ignoring = !p.standalone
		return
	}
	p.openEntity(e)
	defer func() { e.open = false }()
	p.reserve(24 * len(d.list))
	p.within(" "+e.text+" ", func() {
		for i := 0; i < len(p.text); {
			i = d.scan(i, offset)
		}
	})
}

func (d *tokens) peek() string {
	for d.next < len(d.list) && classes[d.list[d.next].text[0]]&space != 0 {
		d.next++
	}
	if d.next == len(d.list) {
		d.p.fail(ErrSyntax)
	}
	return d.list[d.next].text
}

// take returns the next token, which must be acceptable.
func (d *tokens) take(acceptable func(string) bool) string {
	text := d.peek()
	if !acceptable(text) {
		d.p.failAt(d.list[d.next].offset, ErrSyntax)
	}
	d.next++
	return text
}

func (d *tokens) expect(choices ...string) string {
	return d.take(func(text string) bool { return slices.Contains(choices, text) })
}

func (d *tokens) accept(text string) bool {
	found := d.peek() == text
	if found {
		d.next++
	}
	return found
}

func (d *tokens) name() string { return d.take(isName) }

func (d *tokens) literal() string {
	text := d.take(func(text string) bool { return isQuote(text[0]) })
	return text[1 : len(text)-1]
}

func (d *tokens) externalID(publicSuffices bool) (id externalID) {
	if d.expect("SYSTEM", "PUBLIC") == "PUBLIC" {
		public := d.literal()
		for i := range len(public) {
			if c := public[i]; classes[c]&nameRest == 0 && !strings.Contains(" \r\n'()+,/=?;!*#@$%", public[i:i+1]) {
				d.p.failAt(min(d.list[d.next-1].offset+1+i, d.end), ErrPublicID)
			}
		}
		if id.public = Name(d.p.keep(strings.Join(strings.Fields(public), " "))); publicSuffices && d.peek() == ">" {
			return id
		}
	}
	id.system = Name(d.p.keep(d.literal()))
	return id
}

// finish moves past the declaration, and gives its tokens to the default handler unless another took it.
func (d *tokens) finish(handled bool) {
	if !handled {
		for _, t := range d.list {
			d.p.emit(Default, t.text)
		}
	}
	d.p.at = d.end
}

func (p *Parser) markupDeclaration(d *tokens) {
	keyword, handled := d.expect("<!ELEMENT", "<!ATTLIST", "<!ENTITY", "<!NOTATION"), false
	switch {
	case p.ignoring && p.IsChild(): // it may lack the text of an entity that was not read
	case keyword == "<!ELEMENT":
		name, model := d.name(), d.contentModel()
		d.expect(">")
		handled = p.emit(ElementDecl, Name(name), model)
	case keyword == "<!ATTLIST":
		for element := d.name(); !d.accept(">"); {
			handled = p.declareAttribute(d, element)
		}
	case keyword == "<!ENTITY":
		handled = p.declareEntity(d)
	default:
		name, id := d.name(), d.externalID(true)
		d.expect(">")
		handled = p.emit(NotationDecl, Name(name), p.Base, id.system, id.public)
	}
	d.finish(handled)
}

func (d *tokens) contentModel() *Model {
	switch d.expect("EMPTY", "ANY", "(") {
	case "EMPTY":
		return &Model{Type: ModelEmpty}
	case "ANY":
		return &Model{Type: ModelAny}
	}
	if !d.accept("#PCDATA") {
		return d.group(0)
	}
	mixed := &Model{Type: ModelMixed}
	for d.expect("|", ")") == "|" {
		mixed.Children = append(mixed.Children, &Model{Type: ModelName, Name: d.name()})
	}
	if d.peek() == "*" || mixed.Children != nil {
		mixed.Quantifier = quantifier(d.expect("*"))
	}
	return mixed
}

func quantifier(text string) int { return 1 + slices.Index([]string{"?", "*", "+"}, text) }

func (d *tokens) quantified(m *Model) *Model {
	if m.Quantifier = quantifier(d.peek()); m.Quantifier != 0 {
		d.next++
	}
	return m
}

// group reads a choice or a sequence, after its "(".
func (d *tokens) group(depth int) *Model {
	if depth > maxDepth {
		d.p.check(ErrTooDeep)
	}
	m, allowed := &Model{Type: ModelSequence}, []string{")", ",", "|"}
	for {
		if d.accept("(") {
			m.Children = append(m.Children, d.group(depth+1))
		} else {
			m.Children = append(m.Children, d.quantified(&Model{Type: ModelName, Name: d.name()}))
		}
		separator := d.expect(allowed...)
		if separator == ")" {
			return d.quantified(m)
		}
		if allowed = []string{")", separator}; separator == "|" {
			m.Type = ModelChoice
		}
	}
}

func (d *tokens) attributeType() string {
	kind := d.expect("CDATA", "ID", "IDREF", "IDREFS", "ENTITY", "ENTITIES", "NMTOKEN", "NMTOKENS", "NOTATION", "(")
	if kind == "NOTATION" {
		kind += d.expect("(")
	}
	parts := []string{kind}
	for last := kind; strings.HasSuffix(kind, "(") && last != ")"; parts = append(parts, last) {
		parts = append(parts, d.take(func(text string) bool { return classes[text[0]]&(nameRest|legal) != legal }))
		last = d.expect("|", ")")
	}
	return strings.Join(parts, "")
}

func (p *Parser) declareAttribute(d *tokens, element string) (handled bool) {
	name, kind := d.name(), d.attributeType()
	var value any
	required, keyword := 0, d.peek()
	if d.accept("#REQUIRED") || d.accept("#FIXED") {
		required = 1
	}
	if keyword != "#REQUIRED" && (keyword == "#FIXED" || !d.accept("#IMPLIED")) {
		value = d.literal()
	}
	if p.ignoring {
		return false
	}
	list := p.attributes[element]
	if list == nil {
		list = &attributeList{tokenized: map[string]bool{}}
		p.attributes[p.keep(element)] = list
	}
	text, hasDefault := value.(string)
	if hasDefault {
		if text = p.attributeValue(text); kind != "CDATA" {
			text = collapseSpaces(text)
		}
		value = text
	}
	if _, repeated := list.tokenized[name]; !repeated {
		name = p.keep(name)
		if list.tokenized[name] = kind != "CDATA"; hasDefault {
			list.defaults = append(list.defaults, Attribute{Name: name, Value: p.keep(text)})
		}
	}
	return p.emit(AttlistDecl, Name(element), Name(name), kind, value, required)
}

func (p *Parser) declareEntity(d *tokens) (handled bool) {
	table, isParameter := p.entities, 0
	if d.accept("%") {
		table, isParameter = p.parameters, 1
	}
	name, e := d.name(), &entity{base: p.Base}
	var value, notation any
	if !isQuote(d.peek()[0]) {
		if e.externalID = d.externalID(false); isParameter == 0 && d.accept("NDATA") {
			notation, e.unparsed = Name(d.name()), true
		}
	} else if text := d.literal(); !p.ignoring {
		e.text = p.keep(string(p.appendReplacement(nil, normalizeLines(text))))
		value = e.text
	}
	d.expect(">")
	if p.ignoring || table[name] != nil || isParameter == 0 && p.literal(name) != "" {
		return false
	}
	table[p.keep(name)] = e
	return e.unparsed && p.emit(UnparsedEntityDecl, Name(name), p.Base, e.system, e.public, notation) ||
		p.emit(EntityDecl, Name(name), isParameter, value, p.Base, e.system, e.public, notation)
}

// appendReplacement appends an entity's value, with its character and parameter references replaced.
func (p *Parser) appendReplacement(value []byte, text string) []byte {
	p.reserve(len(value) + len(text))
	p.within(text, func() {
		for i, end := 0, 0; i < len(text); i = end {
			if end = i + 1; text[i] == '&' || text[i] == '%' {
				end = p.reference(i)
			}
			switch {
			case strings.HasPrefix(text[i:], "&#"):
				value = append(value, p.literal(text[i+1:end-1])...)
			case text[i] != '%':
				value = append(value, text[i:end]...)
			case !p.IsChild() && len(p.outer) == 1:
				p.fail(ErrParamEntityRef)
			default:
				if e := p.parameters[text[i+1:end-1]]; e == nil || e.isExternal() {
					p.ignoring = !p.standalone
				} else {
					p.openEntity(e)
					value, e.open = p.appendReplacement(value, e.text), false
				}
			}
		}
	})
	return value
}
