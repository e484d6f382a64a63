// Package expat is the module pyexpat, over package xml.
package expat

import (
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/wait"
	"github.com/taipan-py/taipan/internal/xml"
)

//go:generate go run ../../gen/natives

type (
	// Value is any Python object.
	Value = object.Value
	// Thread is a Python thread.
	Thread = object.Thread
)

var (
	module     = object.DefineModule("pyexpat", "An XML parser with the interface of Expat.")
	expatError = object.NewType(object.TypeSpec{Name: "xml.parsers.expat.ExpatError", Base: object.ExceptionType, Flags: object.Subclassable, SharesLayout: true})
)

//taipan:exec module
func fill(t *Thread, m *object.Module) error {
	m.Add(t, "error", expatError.Value())
	m.AddType(t, expatError)
	m.Add(t, "XMLParserType", parserType.Value())
	// This is the release of Expat whose interface is followed.
	m.Add(t, "EXPAT_VERSION", object.NewASCII("expat_2.7.3"))
	m.Add(t, "version_info", object.NewTuple(object.NewInt(2), object.NewInt(7), object.NewInt(3)).Value())
	m.Add(t, "native_encoding", object.NewASCII("UTF-8"))
	features, limits := object.NewList(t), xml.New(nil, xml.Options{})
	for _, feature := range []struct {
		name  string
		value int
	}{
		{"sizeof(XML_Char)", 1}, {"sizeof(XML_LChar)", 1}, {"XML_DTD", 0}, {"XML_NS", 0},
		{"XML_BLAP_MAX_AMP", int(limits.Expansion.Factor)}, {"XML_BLAP_ACT_THRES", int(limits.Expansion.Threshold)}, {"XML_GE", 0},
		{"XML_AT_MAX_AMP", int(limits.Memory.Factor)}, {"XML_AT_ACT_THRES", int(limits.Memory.Threshold)},
	} {
		features.Append(t, object.NewPair(object.NewASCII(feature.name), object.NewInt(feature.value)))
	}
	m.Add(t, "features", features.Value())
	enumerate := func(m *object.Module, prefix string, first int, names ...string) {
		for i, name := range names {
			m.Add(t, prefix+name, object.NewInt(first+i))
		}
	}
	enumerate(m, "XML_PARAM_ENTITY_PARSING_", int(xml.Never), "NEVER", "UNLESS_STANDALONE", "ALWAYS")

	submodule := func(name string) *object.Module {
		sub := object.NewModule(t, object.Intern("pyexpat."+name))
		m.Add(t, name, sub.Value())
		t.Interp.Modules.SetName(t, "pyexpat."+name, sub.Value())
		return sub
	}
	model := submodule("model")
	enumerate(model, "XML_CTYPE_", xml.ModelEmpty, "EMPTY", "ANY", "MIXED", "NAME", "CHOICE", "SEQ")
	enumerate(model, "XML_CQUANT_", 0, "NONE", "OPT", "REP", "PLUS")

	errors, codes, messages := submodule("errors"), object.NewDict(t), object.NewDict(t)
	errors.Add(t, "codes", codes.Value())
	errors.Add(t, "messages", messages.Value())
	for i, e := range xml.Errors[1:] {
		code, message := object.NewInt(i+1), object.NewASCII(e.Message)
		errors.Add(t, "XML_ERROR_"+e.Name, message)
		codes.SetStr(t, message.Str(), code)
		if err := messages.Set(t, code, message); err != nil {
			return err
		}
	}
	return nil
}

// Return the message for an error's number.
//
//taipan:def module.ErrorString(code, /)
func errorString(code int) Value {
	if code < 1 || code >= len(xml.Errors) {
		return object.None
	}
	return object.NewASCII(xml.Errors[code].Message)
}

// optionalText is a str or None.
type optionalText struct {
	text  string
	given bool
}

func (o *optionalText) Convert(t *Thread, v Value, p object.Param) error {
	if o.given = !v.IsNone(); !o.given {
		return nil
	}
	if v.Str() == nil {
		return p.Mismatch(t, "str or None", v)
	}
	o.text = v.Str().String()
	return nil
}

// Return a new parser. Given a separator, it joins each name to its namespace with that.
//
//taipan:def module.ParserCreate(encoding=None, namespace_separator=None, intern=?)
func createParser(t *Thread, encoding, separator optionalText, names Value) (*parser, error) {
	if len(separator.text) > 1 {
		return nil, t.Raise(object.ValueError, "namespace_separator must be at most one character, omitted, or None")
	}
	if names.IsZero() {
		names = object.NewDict(t).Value()
	} else if !names.IsNone() && names.Dict() == nil {
		return nil, t.Raise(object.TypeError, "intern must be a dictionary")
	}
	p := object.New[parser](t, parserType)
	p.lock, p.names, p.bufferSize = new(wait.RecursiveLock), names.Dict(), 8192
	p.xml = xml.New(listener{p}, xml.Options{Encoding: encoding.text, Namespaces: separator.given, Separator: separator.text})
	return p, nil
}
