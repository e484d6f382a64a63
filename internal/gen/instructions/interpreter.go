package main

import (
	"bytes"
	_ "embed"
	"fmt"
	"slices"
	"strings"
)

// The interpreter's cases go in the middle of one function, so its other parts are a template.
//
//go:embed run.go.tmpl
var runTemplate string

func interpreter(table []instruction) []byte {
	var cases bytes.Buffer
	for _, in := range table {
		fmt.Fprintf(&cases, "case bytecode.%s:\n", in.Name)
		if in.Uops == "" {
			cases.WriteString(helperCase(in, table))
		} else {
			cases.WriteString(uopCase(in))
		}
	}
	return []byte(strings.Replace(runTemplate, "// CASES\n", cases.String(), 1))
}

// loadOperand declares a variable that holds an operand, and returns its name.
func loadOperand(out *strings.Builder, in instruction, word string) string {
	name := "in" + strings.ReplaceAll(word, "+", "")
	switch {
	case strings.Contains(out.String(), name+" "):
	case roleOf(in, word) == "value":
		fmt.Fprintf(out, "var %s Value; if s.%s < bytecode.ConstBit { %[1]s = *register(f, s.%[2]s) } else { %[1]s = constant(f, s.%[2]s) }\n", name, word)
	default:
		fmt.Fprintf(out, "%s := *register(f, s.%s)\n", name, word)
	}
	return name
}

func jumpTarget(in instruction) string {
	switch field := fieldOf(in, "jump"); len(field) {
	case 1:
		return "advance(s, 1+int(s." + field + "))"
	default:
		return "advance(s, 1+s." + field + "())"
	}
}

func uopCase(in instruction) string {
	var out strings.Builder
	for _, st := range statements(in) {
		args := slices.Clone(st.args)
		for i, arg := range args {
			if isOperand(arg) {
				args[i] = loadOperand(&out, in, arg)
			}
		}
		if st.uop == "" {
			fmt.Fprintf(&out, "*register(f, s.%s) = %s\n", st.results[0], args[0])
			continue
		}
		results := append(slices.Clone(st.results), "", "")
		for i, name := range results {
			if name == "_" {
				results[i] = "unused"
			}
		}
		pairs := []string{"$sense", sense(in), "$target", jumpTarget(in), "$0", results[0], "$r", results[1]}
		for i := range 4 {
			pairs = append(pairs, fmt.Sprintf("$%d", i+1), append(args, "Value{}", "Value{}", "Value{}", "Value{}")[i])
		}
		text := strings.NewReplacer(pairs...).Replace(uops[st.uop])
		text = strings.NewReplacer("ok = ok == true", "", "ok == false", "!ok").Replace(text)
		if text != "" {
			out.WriteString(text + "\n")
		}
	}
	return out.String()
}

// helperCase calls op<Name>, which takes the single input operands and returns the single output.
// For an instruction that jumps, it returns zero to jump.
func helperCase(in instruction, table []instruction) string {
	var out strings.Builder
	if adapts(in, table) {
		out.WriteString("if s.Wait--; s.Wait == 0 && adapt(t, f, s) { goto next }\n")
	}
	args := "t, f, s"
	for _, o := range operandsOf(in) {
		if o.passed() {
			args += ", " + loadOperand(&out, in, o.field)
		}
	}
	yields := ""
	if fieldOf(in, "saved") != "" {
		yields = "if err == ErrYielding { goto yield }; "
	}
	first := operandsOf(in)[0]
	jumps, stores := fieldOf(in, "jump") != "", first.role == "out" && !first.several
	result := "_"
	if jumps || stores || yields != "" {
		result = "result"
	}
	fmt.Fprintf(&out, "if %s, err = op%s(%s); err != nil { %sgoto raise }\n", result, in.Name, args, yields)
	if jumps {
		fmt.Fprintf(&out, "if result.IsZero() { s = %s; goto next }\n", jumpTarget(in))
	}
	if stores {
		out.WriteString("*register(f, s.A) = result\n")
	}
	return out.String()
}

// borrowed names the family whose specialised forms a generic instruction shares.
var borrowed = map[string]string{"CallMethod": "Call", "CallKw": "Call", "CallMethodKw": "Call", "LoadSpecial": "LoadMethod"}

func adapts(in instruction, table []instruction) bool {
	return in.Uops == "" && slices.ContainsFunc(table, func(other instruction) bool {
		return other.Family != "" && (other.Family == in.Name || other.Family == borrowed[in.Name])
	})
}

func helpers(table []instruction) []byte {
	var out bytes.Buffer
	out.WriteString("package vm\n\nimport \"github.com/taipan-py/taipan/internal/bytecode\"\n\n")
	out.WriteString("// Helper returns the Go function that runs a generic instruction, or nil if it is made of micro-ops.\nfunc Helper(op bytecode.Op) any {\nswitch op {\n")
	for _, in := range table {
		if in.Uops == "" {
			fmt.Fprintf(&out, "case bytecode.%s: return op%[1]s\n", in.Name)
		}
	}
	out.WriteString("}\nreturn nil\n}\n\n// Adapts reports whether a generic instruction has specialised forms.\nfunc Adapts(op bytecode.Op) bool {\nswitch op {\ncase ")
	var names []string
	for _, in := range table {
		if adapts(in, table) {
			names = append(names, "bytecode."+in.Name)
		}
	}
	out.WriteString(strings.Join(names, ",\n") + ":\nreturn true\n}\nreturn false\n}\n")
	return out.Bytes()
}
