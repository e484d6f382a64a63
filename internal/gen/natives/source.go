package main

import (
	"bytes"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const directivePrefix = "//taipan:"

type sourceFile struct {
	path, pkg   string
	constraints []string          // build constraints, from the text and the file's name
	imports     map[string]string // the name that the file uses, to the path
	natives     []*native
}

// native is one directive, with the Go function that carries it.
type native struct {
	position          token.Position
	verb, owner, name string
	doc               string
	signature         signature
	setter            *native

	id          string // unique in the package
	goName      string
	isMethod    bool // self is the receiver
	takesThread bool
	params      []string // the Go types of self, if there is one, and the parameters
	result      string   // the Go type, or ""
	fails       bool     // an error follows the result
	alwaysFails bool     // it returns only an object.Raised
}

func (n *native) errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %s", n.position, fmt.Sprintf(format, args...))
}

func (n *native) ownedByModule() bool {
	return n.owner == "module" || strings.HasSuffix(n.owner, "Module")
}

var platformSuffix = regexp.MustCompile(`(?:_(linux|darwin|windows|freebsd))?(?:_(amd64|arm64))?\.go$`)

func readSource(filename string) (*sourceFile, error) {
	text, err := os.ReadFile(filename)
	if err != nil || !bytes.Contains(text, []byte("\n"+directivePrefix)) {
		return &sourceFile{}, err
	}
	positions := token.NewFileSet()
	tree, err := parser.ParseFile(positions, filename, text, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	file := &sourceFile{path: filename, pkg: tree.Name.Name, imports: map[string]string{}}
	for _, word := range platformSuffix.FindStringSubmatch(filepath.Base(filename))[1:] {
		if word != "" {
			file.constraints = append(file.constraints, word)
		}
	}
	for line := range strings.Lines(string(text[:positions.Position(tree.Package).Offset])) {
		if constraint, ok := strings.CutPrefix(line, "//go:build "); ok {
			file.constraints = append(file.constraints, "("+strings.TrimSpace(constraint)+")")
		}
	}
	for _, spec := range tree.Imports {
		target, _ := strconv.Unquote(spec.Path.Value)
		name := path.Base(target)
		if spec.Name != nil {
			name = spec.Name.Name
		}
		file.imports[name] = target
	}
	var failure error
	for _, decl := range tree.Decls {
		function, ok := decl.(*ast.FuncDecl)
		if !ok || function.Doc == nil {
			continue
		}
		count := 0
		for _, comment := range function.Doc.List {
			directive, ok := strings.CutPrefix(comment.Text, directivePrefix)
			if !ok {
				continue
			}
			n := describe(function)
			n.position = positions.Position(comment.Pos())
			if count++; count > 1 {
				n.id += "_" + strconv.Itoa(count)
			}
			failure = errors.Join(failure, n.parseDirective(directive))
			file.natives = append(file.natives, n)
		}
	}
	return file, failure
}

func describe(function *ast.FuncDecl) *native {
	n := &native{goName: function.Name.Name, id: function.Name.Name, doc: strings.TrimSpace(function.Doc.Text())}
	n.params = fieldTypes(function.Type.Params)
	if n.takesThread = len(n.params) > 0 && bare(n.params[0]) == "*Thread"; n.takesThread {
		n.params = n.params[1:]
	}
	if n.isMethod = function.Recv != nil; n.isMethod {
		n.params = slices.Concat(fieldTypes(function.Recv), n.params)
		n.id = strings.TrimPrefix(n.params[0], "*") + "_" + n.id
	}
	results := fieldTypes(function.Type.Results)
	n.alwaysFails = len(results) == 1 && bare(results[0]) == "Raised"
	if n.fails = n.alwaysFails || len(results) > 0 && results[len(results)-1] == "error"; n.fails {
		results = results[:len(results)-1]
	}
	if len(results) > 0 {
		n.result = results[0]
	}
	return n
}

func fieldTypes(fields *ast.FieldList) (list []string) {
	if fields != nil {
		for _, field := range fields.List {
			for range max(len(field.Names), 1) {
				list = append(list, types.ExprString(field.Type))
			}
		}
	}
	return list
}

// bare drops the qualifier of package object, for which most packages have aliases.
func bare(goType string) string { return strings.Replace(goType, "object.", "", 1) }

func (n *native) parseDirective(directive string) error {
	verb, target, _ := strings.Cut(strings.TrimSpace(directive), " ")
	n.verb, target = verb, strings.TrimSpace(target)
	if slices.Contains([]string{"def", "classmethod", "staticmethod", "new", "init"}, verb) {
		var list string
		var found bool
		if target, list, found = strings.Cut(target, "("); !found || !strings.HasSuffix(list, ")") {
			return n.errorf("expected a signature in parentheses")
		}
		n.signature = parseSignature(strings.TrimSuffix(list, ")"))
	}
	switch verb {
	case "new", "init", "exec", "iterator":
		n.owner = target
	case "def", "classmethod", "staticmethod", "get", "member", "set", "slot":
		head, _, _ := strings.Cut(target, "[")
		dot := strings.LastIndexByte(head, '.')
		if dot < 0 {
			return n.errorf("expected owner.name")
		}
		n.owner, n.name = target[:dot], target[dot+1:]
	default:
		return n.errorf("unknown directive %q", verb)
	}
	return nil
}

// signature is a Python parameter list.
type signature struct {
	text                       string
	params                     []parameter // those that have a name of their own
	positionalOnly, positional int
	varArgs, varKeywords       bool
}

type parameter struct{ name, fallback string }

func parseSignature(text string) signature {
	var s signature
	var shown []string
	keywordOnly := false
	for _, item := range splitParameters(text) {
		name, fallback, _ := strings.Cut(item, "=")
		if fallback == "?" {
			item = name + "=<unrepresentable>"
		}
		shown = append(shown, item)
		switch {
		case name == "/":
			s.positionalOnly = len(s.params)
		case strings.HasPrefix(name, "**"):
			s.varKeywords = true
		case strings.HasPrefix(name, "*"):
			keywordOnly, s.varArgs = true, name != "*"
		default:
			s.params = append(s.params, parameter{strings.TrimSpace(name), strings.TrimSpace(fallback)})
			if !keywordOnly {
				s.positional++
			}
		}
	}
	s.text = strings.Join(shown, ", ")
	return s
}

// splitParameters splits at the commas that are outside quotes and parentheses.
func splitParameters(text string) (items []string) {
	var quote byte
	start, depth := 0, 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case quote != 0 && c == '\\':
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '\'' || c == '"':
			quote = c
		case c == '(':
			depth++
		case c == ')':
			depth--
		case c == ',' && depth == 0:
			items, start = append(items, strings.TrimSpace(text[start:i])), i+1
		}
	}
	if last := strings.TrimSpace(text[start:]); last != "" {
		items = append(items, last)
	}
	return items
}

// required returns a bit for each parameter that has no default, and how many of those are positional.
func (s *signature) required() (mask uint64, positional int) {
	for i, p := range s.params {
		if p.fallback == "" {
			mask |= 1 << i
			if i < s.positional {
				positional = i + 1
			}
		}
	}
	return mask, positional
}

// display returns __text_signature__. self is "$self" or the like, or "".
func (s *signature) display(self string) string {
	parts := []string{self, "/", s.text}
	if self == "" {
		parts = parts[2:]
	} else if s.positionalOnly > 0 || strings.HasPrefix(s.text, "/") {
		parts = []string{self, s.text}
	}
	return "(" + strings.TrimSuffix(strings.Join(parts, ", "), ", ") + ")"
}
