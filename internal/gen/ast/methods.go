package main

import (
	"slices"
	"strings"
)

// writeMethods writes the marker methods and the walkers of package syntax.
func writeMethods(o *output, s *schema) {
	o.line("package syntax\n")
	for _, n := range s.nodes {
		o.line("func (*%s) node() {}", n.goName)
		if name := interfaces[n.base]; name != "" {
			o.line("func (*%s) %s() {}", n.goName, strings.ToLower(name[:1])+name[1:])
		}
	}

	o.line("\n// EachChild calls visit for each node directly within n, in the order of n's fields.")
	o.line("func EachChild(n Node, visit func(Node)) {")
	writeChildSwitch(o, s, func(place string, _ field) { o.line("visit(%s)", place) })
	o.line("}")

	o.line("\n// RewriteChildren is like EachChild, but hands each child that is an expression to")
	o.line("// rewrite instead of visit, and puts the result in its place.")
	o.line("func RewriteChildren(n Node, rewrite func(Expr) Expr, visit func(Node)) {")
	writeChildSwitch(o, s, func(place string, f field) {
		if f.goType == "Expr" {
			o.line("%s = rewrite(%[1]s)", place)
		} else {
			o.line("visit(%s)", place)
		}
	})
	o.line("}")
}

// writeChildSwitch writes a type switch that runs action's code for each child that is present.
func writeChildSwitch(o *output, s *schema, action func(place string, f field)) {
	o.line("switch n := n.(type) {")
	for _, n := range s.nodes {
		if !slices.ContainsFunc(n.fields, field.isNode) {
			continue
		}
		o.line("case *%s:", n.goName)
		for _, f := range n.fields {
			if !f.isNode() {
				continue
			}
			place, closers := "n."+f.goName, ""
			if f.list {
				o.line("for i := range %s {", place)
				place, closers = place+"[i]", "}\n"
			}
			if f.optional {
				o.line("if %s != nil {", place)
				closers += "}\n"
			}
			action(place, f)
			o.WriteString(closers)
		}
	}
	o.line("}")
}
