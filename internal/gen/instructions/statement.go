package main

import (
	"fmt"
	"log"
	"strings"
)

// A statement is one micro-op of an instruction, or, with no uop, the writing of an operand.
type statement struct {
	results []string
	uop     string
	args    []string
}

func statements(in instruction) []statement {
	var list []statement
	for text := range strings.SplitSeq(in.Uops, ";") {
		left, right, assigns := strings.Cut(text, "=")
		if !assigns {
			left, right = "", text
		}
		results, words := strings.Fields(left), strings.Fields(right)
		if len(results) == 1 && isOperand(results[0]) {
			list = append(list, statement{results: results, args: words})
			continue
		}
		if _, ok := uops[words[0]]; !ok {
			log.Fatalf("%s: no micro-op %s", in.Name, words[0])
		}
		list = append(list, statement{results, words[0], words[1:]})
	}
	return list
}

func isOperand(word string) bool {
	return strings.Contains("ABC", word[:1]) && (len(word) == 1 || word[1] == '+')
}

// An operand is one entry of an instruction's Args.
type operand struct {
	field, role string
	several     bool
}

func operandsOf(in instruction) []operand {
	var list []operand
	for arg := range strings.FieldsSeq(familyOf(in).Args) {
		field, rest, _ := strings.Cut(arg, ":")
		role, _, several := strings.Cut(rest, "*")
		list = append(list, operand{field, role, several})
	}
	return list
}

// passed reports whether a helper gets the operand's value as an argument.
func (o operand) passed() bool { return o.role == "value" || o.role == "in" && !o.several }

func roleOf(in instruction, field string) string {
	for _, o := range operandsOf(in) {
		if o.field == field {
			return o.role
		}
	}
	return ""
}

// fieldOf returns the field that has a role, or "".
func fieldOf(in instruction, role string) string {
	for _, o := range operandsOf(in) {
		if o.role == role {
			return o.field
		}
	}
	return ""
}

// sense is the Go expression for what an instruction wants its condition to be.
func sense(in instruction) string {
	switch family := familyOf(in).Name; {
	case fieldOf(in, "sense") != "":
		return "(s.X != 0)"
	case family == "JumpIfCompare":
		return "(bytecode.CompareOp(s.X)&bytecode.WhenTrue != 0)"
	default:
		return fmt.Sprint(family != "Not")
	}
}
