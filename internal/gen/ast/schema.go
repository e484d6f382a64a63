package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"strings"
	"unicode"
)

// schema is the tree's declaration, in source order.
type schema struct {
	nodes []*node
	enums []*enum
}

type node struct {
	goName, pyName string
	base           string // the Python base class
	located        bool
	fields         []field
}

type enum struct {
	goName, pyName string
	values         []string
}

type field struct {
	goName, pyName string
	goType         string // of one element, for a list
	list           bool
	optional       bool // of the elements, for a list
	text           bool // free text, as opposed to an identifier
}

// interfaces maps the Python base classes that are Go interfaces to their Go names.
var interfaces = map[string]string{
	"mod": "Root", "stmt": "Stmt", "expr": "Expr", "pattern": "Pattern", "type_param": "TypeParam",
}

// isNode reports whether the field holds nodes.
func (f field) isNode() bool {
	return interfaces[snakeCase(f.goType)] != "" || f.goType[0] == '*' && f.goType != "*string"
}

func readSchema(path string) (*schema, error) {
	file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments)
	if err != nil {
		return nil, err
	}
	s := &schema{}
	for _, decl := range file.Decls {
		d, ok := decl.(*ast.GenDecl)
		if !ok || d.Doc == nil {
			continue
		}
		if d.Tok == token.CONST {
			e := s.enums[len(s.enums)-1]
			for _, spec := range d.Specs {
				e.values = append(e.values, spec.(*ast.ValueSpec).Names[0].Name)
			}
			continue
		}
		directive, ok := strings.CutPrefix(d.Doc.List[len(d.Doc.List)-1].Text, "//taipan:ast ")
		if !ok {
			continue
		}
		spec, words := d.Specs[0].(*ast.TypeSpec), strings.Fields(directive)
		if st, ok := spec.Type.(*ast.StructType); ok {
			n := &node{goName: spec.Name.Name, base: words[0], pyName: words[1]}
			n.readFields(st)
			s.nodes = append(s.nodes, n)
		} else {
			s.enums = append(s.enums, &enum{goName: spec.Name.Name, pyName: words[0]})
		}
	}
	return s, nil
}

func (n *node) readFields(st *ast.StructType) {
	for _, decl := range st.Fields.List {
		if len(decl.Names) == 0 {
			n.located = true
			continue
		}
		f := field{goName: decl.Names[0].Name, pyName: snakeCase(decl.Names[0].Name)}
		f.goType, f.list = strings.CutPrefix(types.ExprString(decl.Type), "[]")
		if decl.Tag != nil {
			f.optional = strings.Contains(decl.Tag.Value, "optional")
			f.text = strings.Contains(decl.Tag.Value, "text")
		}
		n.fields = append(n.fields, f)
	}
}

func snakeCase(name string) string {
	var b strings.Builder
	for i, r := range name {
		if i > 0 && unicode.IsUpper(r) && unicode.IsLower(rune(name[i-1])) {
			b.WriteByte('_')
		}
		b.WriteRune(unicode.ToLower(r))
	}
	return b.String()
}
