package xml

import "strings"

// markup reads one item of the prolog, the DTD or the epilog.
func (p *Parser) markup() {
	switch c := p.text[p.at]; {
	case classes[c]&space != 0:
		p.consume(p.skipSpace(p.at), false)
	case c == '<' && p.byteAt(p.at+1) == '?':
		p.instruction()
	case p.startsWith(p.at, "<!-"):
		p.comment()
	case p.phase == inEpilog:
		p.stray(ErrJunkAfterDocElement)
	case p.phase == inSubset:
		p.subsetItem()
	case p.startsWith(p.at, "<!DOCTYPE") && !p.sawDoctype:
		p.doctype()
	case c == '<' && p.byteAt(p.at+1) != '!':
		p.name(p.at + 1)
		if !p.sawDoctype {
			p.readExternalSubset()
		}
		p.phase = inContent
	default:
		p.stray(ErrSyntax)
	}
}

// stray refuses what is at the current place: as err if it could be a token of a DTD, or else as invalid.
func (p *Parser) stray(err Error) {
	text := p.text[p.at:]
	switch _, _ = p.character(p.at); {
	case text[0] == '<':
		if p.byteAt(p.at+1) != '!' {
			p.name(p.at + 1)
		}
	case !strings.Contains(`"'[](),|>%#`, text[:1]):
		if p.final {
			p.text += " " // the end of the input ends a word
		}
		if end := p.word(p.at); end == p.at || !p.is(end, space) && !strings.Contains(">),[|%+*?", p.text[end:end+1]) {
			p.failAt(end, ErrInvalidToken)
		}
	}
	p.fail(err)
}

func (p *Parser) doctype() {
	d := p.tokenize()
	d.expect("<!DOCTYPE")
	name := d.name()
	if next := d.peek(); next != "[" && next != ">" {
		p.subset, p.incomplete = d.externalID(false), true
		if p.Parameters == Never && !p.standalone {
			p.emit(NotStandalone)
		}
	}
	hasSubset := 0
	if d.accept("[") {
		hasSubset = 1
	} else {
		d.expect(">")
	}
	p.sawDoctype = true
	p.mark(d.end - 1)
	d.finish(p.emit(StartDoctype, Name(name), p.subset.system, p.subset.public, hasSubset))
	if p.phase = inSubset; hasSubset == 0 {
		p.endDoctype()
	}
}

func (p *Parser) endDoctype() bool {
	p.readExternalSubset()
	p.phase = inProlog
	return p.emit(EndDoctype)
}

func (p *Parser) readExternalSubset() {
	if p.subset.system == nil && !p.ForeignDTD {
		return
	}
	before := p.incomplete
	p.incomplete, p.externalRead = true, false
	if p.Parameters == Never || !p.askFor(&entity{externalID: p.subset, base: p.Base}, nil) {
		return
	}
	if p.externalRead && !p.standalone {
		p.emit(NotStandalone)
	} else if !p.externalRead && p.subset.system == nil {
		p.incomplete = before
	}
}

func (p *Parser) subsetItem() {
	switch c := p.text[p.at]; {
	case c == '%':
		p.parameterReference()
	case p.sections > 0 && p.startsWith(p.at, "]]>"):
		p.sections--
		p.consume(p.at+3, false)
	case c == ']' && !p.IsChild() && len(p.outer) == 0:
		last := p.skipSpace(p.at + 1)
		if p.byteAt(last) != '>' {
			p.failAt(last, ErrSyntax)
		}
		p.consume(p.at+1, p.listener.Wants(StartDoctype))
		p.mark(last)
		p.at = last
		p.consume(last+1, p.endDoctype())
	case p.IsChild() && p.startsWith(p.at, "<!["):
		p.conditionalSection()
	case p.startsWith(p.at, "<!"):
		p.markupDeclaration(p.tokenize())
	default:
		p.stray(ErrSyntax)
	}
}

func (p *Parser) conditionalSection() {
	end := p.find(p.at+3, "[") + 1
	keyword := strings.TrimSpace(p.text[p.at+3 : end-1])
	if e := p.parameters[strings.Trim(keyword, "%;")]; e != nil && keyword[0] == '%' {
		keyword = strings.TrimSpace(e.text)
	}
	switch keyword {
	case "INCLUDE":
		p.sections++
	case "IGNORE":
		for depth := 1; depth > 0; {
			if p.startsWith(end, "<![") {
				depth, end = depth+1, end+3
			} else if p.startsWith(end, "]]>") {
				depth, end = depth-1, end+3
			} else {
				_, end = p.character(end)
			}
		}
	default:
		p.fail(ErrSyntax)
	}
	p.consume(end, false)
}

// parameterReference reads a reference that comes between declarations.
func (p *Parser) parameterReference() {
	end := p.reference(p.at)
	name := p.text[p.at+1 : end-1]
	e, handled := p.parameters[name], false
	p.incomplete, p.externalRead = true, false
	switch {
	case p.Parameters == Never:
		if p.ignoring = !p.standalone; !p.standalone {
			p.emit(NotStandalone)
		}
	case e == nil && p.standalone && !p.IsChild() && len(p.outer) == 0:
		p.fail(ErrUndefinedEntity)
	case e == nil:
		p.ignoring, handled = !p.standalone, p.emit(SkippedEntity, Name(name), 1)
	case !e.isExternal():
		p.at = end
		p.enterEntity(e)
		return
	default:
		if handled = p.askFor(e, nil); !p.externalRead {
			p.ignoring = !p.standalone
		} else if !p.standalone {
			p.emit(NotStandalone)
		}
	}
	p.consume(end, handled)
}
