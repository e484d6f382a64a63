package main

import (
	"fmt"
	"strings"
)

// This file writes the part of the _ast module that follows from the declarations:
// the table of classes, and the conversions between their instances and the Go tree.

// sum is a Python base class and its subclasses.
type sum struct {
	pyName, goType string
	nodes          []*node
}

// sums groups the nodes that have a base class other than AST.
func (s *schema) sums() []*sum {
	var sums []*sum
	for _, n := range s.nodes {
		if n.base == "AST" {
			continue
		}
		if len(sums) == 0 || sums[len(sums)-1].pyName != n.base {
			goType := "*syntax." + n.goName
			if name := interfaces[n.base]; name != "" {
				goType = "syntax." + name
			}
			sums = append(sums, &sum{pyName: n.base, goType: goType})
		}
		last := sums[len(sums)-1]
		last.nodes = append(last.nodes, n)
	}
	return sums
}

// pyType returns the name of a field's type in Python's grammar of the tree.
func (s *schema) pyType(f field) string {
	switch {
	case f.text:
		return "string"
	case f.goType == "string":
		return "identifier"
	case f.goType == "int" || f.goType == "bool":
		return "int"
	case f.goType == "constant.Value":
		return "constant"
	}
	for _, e := range s.enums {
		if e.goName == f.goType {
			return e.pyName
		}
	}
	for _, n := range s.nodes {
		if f.goType == "*"+n.goName && n.base == "AST" {
			return n.pyName
		} else if f.goType == "*"+n.goName || f.goType == interfaces[n.base] {
			return n.base
		}
	}
	panic("no Python type for " + f.goType)
}

// converter returns the name of the encoder's and the decoder's method for one element of a field.
func (s *schema) converter(f field) string {
	switch f.goType {
	case "bool":
		return "flag"
	case "*string":
		return "comment"
	}
	return method(s.pyType(f))
}

func camelCase(name string) string {
	words := strings.Split(name, "_")
	for i, word := range words {
		words[i] = strings.ToUpper(word[:1]) + word[1:]
	}
	return strings.Join(words, "")
}

func method(pyType string) string { return pyType[:1] + camelCase(pyType)[1:] }

// classID names a class's constant. Python has both expr and Expr, so the prefix keeps the case apart.
func classID(pyName string) string {
	if pyName[0] >= 'a' {
		return "type" + camelCase(pyName)
	}
	return "class" + pyName
}

type class struct {
	pyName, base string
	node         *node // nil for an abstract class or an operator
	located      bool
}

func (s *schema) classes() []class {
	var classes []class
	for _, sum := range s.sums() {
		classes = append(classes, class{sum.pyName, "AST", nil, sum.nodes[0].located})
	}
	for _, n := range s.nodes {
		classes = append(classes, class{n.pyName, n.base, n, n.located})
	}
	for _, e := range s.enums {
		classes = append(classes, class{pyName: e.pyName, base: "AST"})
		for _, value := range e.values {
			classes = append(classes, class{pyName: value, base: e.pyName})
		}
	}
	return classes
}

func writeClasses(o *output, s *schema) {
	o.line("package ast\n")
	o.line("const (\nclassAST classID = iota")
	for _, c := range s.classes() {
		o.line("%s", classID(c.pyName))
	}
	o.line("numClasses\n)\n")
	o.line("var classSpecs = [numClasses]classSpec{\nclassAST: {name: \"AST\"},")
	for _, c := range s.classes() {
		spec := fmt.Sprintf("name: %q, base: %s", c.pyName, classID(c.base))
		if c.located {
			spec += ", located: true"
		}
		if c.node != nil && c.node.fields != nil {
			spec += ", fields: []fieldSpec{\n"
			for _, f := range c.node.fields {
				spec += fmt.Sprintf("{%q, %s, %t, %t},\n", f.pyName, classID(s.pyType(f)), f.optional, f.list)
			}
			spec += "}"
		}
		o.line("%s: {%s},", classID(c.pyName), spec)
	}
	o.line("}")
}

const conversionHeader = `package ast

import (
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/syntax"
)
`

func writeEncoder(o *output, s *schema) {
	o.line(conversionHeader)
	for _, e := range s.enums {
		o.line("func (e *encoder) %s(op syntax.%s) object.Value {", method(e.pyName), e.goName)
		o.line("return e.operators[%s+classID(op)]\n}\n", classID(e.values[0]))
	}
	writeFunction := func(pyName, goType string, nodes []*node) {
		o.line("func (e *encoder) %s(n %s) (v object.Value) {", method(pyName), goType)
		o.line("if n == nil || !e.enter() {\nreturn object.None\n}")
		if len(nodes) == 1 {
			o.line("v = %s", s.encoding(nodes[0]))
		} else {
			o.line("switch n := n.(type) {")
			for _, n := range nodes {
				o.line("case *syntax.%s:\nv = %s", n.goName, s.encoding(n))
			}
			o.line("}")
		}
		o.line("e.t.Leave()\nreturn v\n}\n")
	}
	s.eachNodeType(writeFunction)
}

// eachNodeType calls f for each type that a field can have, with the nodes that are of that type.
func (s *schema) eachNodeType(f func(pyName, goType string, nodes []*node)) {
	for _, sum := range s.sums() {
		f(sum.pyName, sum.goType, sum.nodes)
	}
	for _, n := range s.nodes {
		if n.base == "AST" {
			f(n.pyName, "*syntax."+n.goName, []*node{n})
		}
	}
}

// encoding returns the expression that makes the Python object for n.
func (s *schema) encoding(n *node) string {
	args := []string{classID(n.pyName), "nil"}
	if n.located {
		args[1] = "&n.Range"
	}
	for _, f := range n.fields {
		switch convert := s.converter(f); {
		case f.list:
			args = append(args, fmt.Sprintf("encodeList(e, n.%s, (*encoder).%s)", f.goName, convert))
		case f.optional && f.goType == "string":
			args = append(args, fmt.Sprintf("e.optionalName(n.%s)", f.goName))
		default:
			args = append(args, fmt.Sprintf("e.%s(n.%s)", convert, f.goName))
		}
	}
	return "e.node(" + strings.Join(args, ", ") + ")"
}

func writeDecoder(o *output, s *schema) {
	o.line(conversionHeader)
	for _, e := range s.enums {
		o.line("func (d *decoder) %s(v object.Value) syntax.%s {", method(e.pyName), e.goName)
		o.line("return syntax.%s(d.ordinal(v, %s))\n}\n", e.goName, classID(e.pyName))
	}
	s.eachNodeType(func(pyName, goType string, nodes []*node) {
		o.line("func (d *decoder) %s(v object.Value) %s {", method(pyName), goType)
		if nodes[0].base == "AST" {
			o.line("in := source{v, %s}", classID(pyName))
			literal := s.decoding(nodes[0])
			if nodes[0].located {
				literal += fmt.Sprintf("Range: d.span(v, %s),\n", classID(pyName))
			}
			o.line("return %s}\n}\n", literal)
			return
		}
		o.line("if v.IsNone() {\nreturn nil\n}")
		if nodes[0].located {
			o.line("span := d.span(v, %s)", classID(pyName))
		}
		o.line("switch in := d.classify(v, %s); in.class {", classID(pyName))
		for _, n := range nodes {
			literal := s.decoding(n)
			if n.located {
				literal += "Range: span,\n"
			}
			o.line("case %s:\nreturn %s}", classID(n.pyName), literal)
		}
		o.line("}\nreturn nil\n}\n")
	})
}

// decoding returns the literal that makes the Go node for n, less its range and its closing brace.
func (s *schema) decoding(n *node) string {
	literal := "&syntax." + n.goName + "{\n"
	for i, f := range n.fields {
		function := "decodeField"
		if f.list {
			function = "decodeList"
		}
		literal += fmt.Sprintf("%s: %s(d, in, %d, (*decoder).%s),\n", f.goName, function, i, s.converter(f))
	}
	return literal
}
