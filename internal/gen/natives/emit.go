package main

import (
	"errors"
	"fmt"
	"go/format"
	"go/scanner"
	"go/token"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

const (
	internalPath = "github.com/taipan-py/taipan/internal/"
	valueType    = "object.Value"
	zeroValue    = "object.Value{}"
	valueResults = "(object.Value, error)"
	fastParams   = 3 // how many arguments Def.Fast takes
)

// emitter writes one generated file.
type emitter struct {
	body, setUp strings.Builder
	owners      []string            // in order of first use
	defs        map[string][]string // each owner's Def literals
	literals    []string            // declarations of the strs that are defaults
}

func (e *emitter) printf(format string, args ...any) { fmt.Fprintf(&e.body, format+"\n", args...) }

func (e *emitter) atInit(format string, args ...any) { fmt.Fprintf(&e.setUp, format+"\n", args...) }

func (e *emitter) addDef(n *native, fields string) {
	if e.defs[n.owner] == nil {
		e.owners = append(e.owners, n.owner)
	}
	e.defs[n.owner] = append(e.defs[n.owner], fmt.Sprintf("{Name: %q, Doc: %q, %s},\n", n.name, n.doc, fields))
}

func emitFile(file *sourceFile) ([]byte, error) {
	e := &emitter{defs: map[string][]string{}}
	var failure error
	for _, n := range file.natives {
		failure = errors.Join(failure, e.emit(n))
	}
	if failure != nil {
		return nil, failure
	}
	stem := strings.NewReplacer("-", "_", ".", "_").Replace(strings.TrimSuffix(filepath.Base(file.path), ".go"))
	for _, owner := range e.owners {
		table := "defs_" + stem + "_" + strings.Map(identifierRune, owner)
		e.printf("var %s = [...]object.Def{\n%s}\n", table, strings.Join(e.defs[owner], ""))
		e.atInit("%s.AddDefs(%s[:])", owner, table)
	}
	e.printf("%s", strings.Join(e.literals, "\n"))
	if e.setUp.Len() > 0 {
		e.printf("func init() {\n%s}", e.setUp.String())
	}

	text := header + "\n"
	if len(file.constraints) > 0 {
		text += "//go:build " + strings.Join(file.constraints, " && ") + "\n\n"
	}
	text += "package " + file.pkg + "\n\n" + importsFor(e.body.String(), file) + e.body.String()
	formatted, err := format.Source([]byte(text))
	if err != nil {
		return nil, fmt.Errorf("%s: a directive makes invalid Go: %w", file.path, err)
	}
	return formatted, nil
}

func identifierRune(r rune) rune {
	if token.IsIdentifier("x" + string(r)) {
		return r
	}
	return '_'
}

// importsFor returns the import declaration for the packages that code mentions.
func importsFor(code string, file *sourceFile) string {
	known := maps.Clone(file.imports)
	known["object"], known["bytecode"] = internalPath+"object", internalPath+"bytecode"
	used := map[string]bool{}
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(code)), []byte(code), nil, 0)
	for previous := ""; ; {
		_, kind, text := s.Scan()
		if kind == token.EOF {
			break
		}
		if target := known[previous]; kind == token.PERIOD && target != "" {
			if path.Base(target) == previous {
				previous = ""
			}
			used[fmt.Sprintf("%s %q\n", previous, target)] = true
		}
		previous = text
	}
	if len(used) == 0 {
		return ""
	}
	return "import (\n" + strings.Join(slices.Sorted(maps.Keys(used)), "") + ")\n\n"
}

func (e *emitter) emit(n *native) error {
	switch n.verb {
	case "exec":
		e.atInit("%s.AddExec(%s)", n.owner, n.goName)
	case "get", "member":
		if len(n.params) != 1 {
			return n.errorf("a getter takes only self")
		}
		e.printf("func get_%s(t *object.Thread, self object.Value) %s {", n.id, valueResults)
		if err := e.emitReturn(n, n.call(castSelf(n.params[0])), true); err != nil {
			return err
		}
		fields := map[string]string{"get": "Kind: object.DefGetSet", "member": "Kind: object.DefMember"}[n.verb] + ", Get: get_" + n.id
		if n.setter != nil {
			fields += ", Set: set_" + n.setter.id
		}
		e.addDef(n, fields)
	case "set":
		if len(n.params) != 2 || bare(n.params[1]) != "Value" {
			return n.errorf("a setter takes self and a Value")
		}
		e.printf("func set_%s(t *object.Thread, self, value object.Value) error {", n.id)
		e.emitPlainReturn(n, n.call(castSelf(n.params[0]), "value"))
	case "iterator":
		e.atInit("%s.Static.Own.Iter = object.SelfIter", n.owner)
		n.name = "Next"
		return e.emitSlot(n)
	case "slot":
		return e.emitSlot(n)
	default:
		return e.emitFunction(n)
	}
	return nil
}

func castSelf(goType string) string {
	if target, ok := strings.CutPrefix(goType, "*"); ok {
		return "object.Cast[" + target + "](self)"
	}
	return "self"
}

// call returns the expression that calls the Go function.
func (n *native) call(args ...string) string {
	callee := n.goName
	if n.isMethod {
		callee, args = args[0]+"."+callee, args[1:]
	}
	if n.takesThread {
		args = slices.Concat([]string{"t"}, args)
	}
	return callee + "(" + strings.Join(args, ", ") + ")"
}

var wrappers = map[string]string{
	"bool": "object.NewBool(r)", "int": "object.NewInt(r)", "int64": "object.NewInt64(r)", "uint64": "object.NewUint64(r)",
	"int32": "object.NewInt(int(r))", "uint32": "object.NewInt(int(r))", "float64": "object.NewFloat(r)",
	"complex128": "object.NewComplex(r)", "string": "object.NewStr(r)", "[]byte": "object.WrapBytes(r)", "Value": "r",
}

// emitReturn ends a function that returns a Value and an error.
func (e *emitter) emitReturn(n *native, call string, zeroIsNone bool) error {
	if n.alwaysFails {
		e.printf("return %s, %s\n}\n", zeroValue, call)
		return nil
	}
	wrapped := wrappers[bare(n.result)]
	if strings.HasPrefix(n.result, "*") {
		wrapped = "object.ValueOf(r)"
	}
	if zeroIsNone && (wrapped == "r" || wrapped == "object.ValueOf(r)") {
		wrapped += ".OrNone()"
	}
	var targets []string
	if n.result == "" {
		wrapped = "object.None"
	} else if targets = append(targets, "r"); wrapped == "" {
		return n.errorf("cannot return %s", n.result)
	}
	if n.fails {
		targets = append(targets, "failure")
	}
	if len(targets) > 0 {
		call = strings.Join(targets, ", ") + " := " + call
	}
	e.printf("%s", call)
	if n.fails {
		e.printf("if failure != nil {\nreturn %s, failure\n}", zeroValue)
	}
	e.printf("return %s, nil\n}\n", wrapped)
	return nil
}

// emitPlainReturn ends a function that returns what the Go function does, and an error if that does not.
func (e *emitter) emitPlainReturn(n *native, call string) {
	switch {
	case n.fails:
		e.printf("return %s\n}\n", call)
	case n.result == "":
		e.printf("%s\nreturn nil\n}\n", call)
	default:
		e.printf("return %s, nil\n}\n", call)
	}
}

// slotType is a slot's signature after t and self.
type slotType struct {
	params  []string
	results string
}

var slotTypes = func() map[string]slotType {
	table := map[string]slotType{}
	add := func(names, results string, params ...string) {
		for name := range strings.FieldsSeq(names) {
			table[name] = slotType{params, results}
		}
	}
	add("Call Construct", valueResults, "object.Args")
	add("Init", "error", "object.Args")
	add("Finalize", "error")
	add("GetAttr MissingAttr", valueResults, "*object.Str")
	add("SetAttr", "error", "*object.Str", valueType)
	add("Get", valueResults, valueType, valueType)
	add("Set SetItem", "error", valueType, valueType)
	add("Repr Str Iter Next Await AIter ANext Unary Index Int Float", valueResults)
	add("Hash", "(int64, error)")
	add("Compare", valueResults, valueType, "bytecode.CompareOp")
	add("Bool", "(bool, error)")
	add("Len", "(int, error)")
	add("GetItem Binary Reflected InPlace Concat InPlaceConcat", valueResults, valueType)
	add("Contains", "(bool, error)", valueType)
	add("Send", "(object.Value, bool, error)", valueType)
	add("Repeat InPlaceRepeat", valueResults, "int")
	add("Buffer", "(*object.Buffer, error)", "int")
	return table
}()

func (e *emitter) emitSlot(n *native) error {
	field, index, indexed := strings.Cut(n.name, "[")
	target := n.owner + ".Static.Own." + field
	if indexed {
		target += "[bytecode." + strings.TrimPrefix(index, "bytecode.")
	}
	slot, known := slotTypes[field]
	returnsValue := slot.results == valueResults
	if !known || n.takesThread && n.fails && len(n.params) > 0 && bare(n.params[0]) == "Value" && (!returnsValue || bare(n.result) == "Value") {
		e.atInit("%s = %s", target, n.goName)
		return nil
	}
	if len(n.params) != 1+len(slot.params) {
		return n.errorf("slot %s takes self and (%s)", field, strings.Join(slot.params, ", "))
	}
	declared, args := "", []string{castSelf(n.params[0])}
	for i, goType := range slot.params {
		declared += fmt.Sprintf(", a%d %s", i, goType)
		args = append(args, fmt.Sprintf("a%d", i))
	}
	e.atInit("%s = slot_%s", target, n.id)
	e.printf("func slot_%s(t *object.Thread, self object.Value%s) %s {", n.id, declared, slot.results)
	if returnsValue && (bare(n.result) != "Value" || !n.fails) {
		return e.emitReturn(n, n.call(args...), false)
	}
	e.emitPlainReturn(n, n.call(args...))
	return nil
}
