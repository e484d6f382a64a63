package main

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
)

// translation writes the JIT's view of the table: each micro-op is a method of its builder.
func translation(table []instruction) []byte {
	var out bytes.Buffer
	out.WriteString(`package jit

import (
	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/vm"
)

// translate builds the micro-ops of one cache. It stops when control cannot go on.
func (b *builder) translate(s *object.Site, c *vm.Cache) {
	switch c.Op {
`)
	for _, in := range table {
		if in.Uops == "" || in.Name == "Trace" {
			continue
		}
		fmt.Fprintf(&out, "case bytecode.%s:\n", in.Name)
		list := statements(in)
		for i, st := range list {
			out.WriteString(translateStatement(in, st) + "\n")
			if i < len(list)-1 && strings.Contains(uops[st.uop], "goto") {
				out.WriteString("if b.state == nil { return }\n")
			}
		}
	}
	out.WriteString("default:\nb.callHelper(c.Op)\n}\n}\n")
	return out.Bytes()
}

func translateStatement(in instruction, st statement) string {
	args := slices.Clone(st.args)
	for i, arg := range args {
		switch {
		case isOperand(arg) && roleOf(in, arg) == "value":
			args[i] = "b.operand(s." + arg + ")"
		case isOperand(arg):
			args[i] = "b.get(s." + arg + ")"
		case strings.HasSuffix(arg, "Type"):
			args[i] = "object." + arg
		case strings.HasPrefix(arg, "To"):
			args[i] = "vm." + arg
		}
	}
	switch call := fmt.Sprintf("b.%s(%s)", st.uop, strings.Join(args, ", ")); {
	case st.uop == "":
		return fmt.Sprintf("b.set(s.%s, %s)", st.results[0], args[0])
	case st.uop == "Sense":
		return fmt.Sprintf("%s = b.Sense(%s, %s)", st.results[0], args[0], sense(in))
	case len(st.results) > 0 && st.results[0] != "_":
		return strings.Join(st.results, ", ") + " := " + call
	default:
		return call
	}
}
