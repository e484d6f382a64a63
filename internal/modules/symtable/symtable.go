// Package symtable is the _symtable module, which shows the compiler's scope analysis.
package symtable

import (
	"fmt"

	"github.com/taipan-py/taipan/internal/compile"
	"github.com/taipan-py/taipan/internal/compile/scope"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/oscall"
	"github.com/taipan-py/taipan/internal/source"
	"github.com/taipan-py/taipan/internal/syntax"
)

//go:generate go run ../../gen/natives

var module = object.DefineModule("_symtable", "The compiler's symbol tables.")

var entryType = object.NewType(object.TypeSpec{Name: "symtable entry"})

// A symbol's scope lies above its flags, in one integer.
const (
	scopeShift = 12
	scopeMask  = 15
)

// entry is one block. Its fields are set once.
type entry struct {
	object.Header
	name                        string
	kind                        scope.Kind
	line                        int
	nested                      bool
	symbols, varnames, children object.Value
}

//taipan:exec module
func execModule(t *object.Thread, m *object.Module) error {
	for _, c := range []struct {
		name  string
		value int
	}{
		{"USE", int(scope.Use)},
		{"DEF_GLOBAL", int(scope.DefGlobal)},
		{"DEF_NONLOCAL", int(scope.DefNonlocal)},
		{"DEF_LOCAL", int(scope.DefLocal)},
		{"DEF_PARAM", int(scope.DefParam)},
		{"DEF_TYPE_PARAM", int(scope.DefTypeParam)},
		{"DEF_FREE_CLASS", int(scope.DefFreeClass)},
		{"DEF_IMPORT", int(scope.DefImport)},
		{"DEF_BOUND", int(scope.DefBound)},
		{"DEF_ANNOT", int(scope.DefAnnot)},
		{"DEF_COMP_ITER", int(scope.DefCompIter)},
		{"DEF_COMP_CELL", int(scope.DefCompCell)},
		{"TYPE_FUNCTION", int(scope.FunctionBlock)},
		{"TYPE_CLASS", int(scope.ClassBlock)},
		{"TYPE_MODULE", int(scope.ModuleBlock)},
		{"TYPE_ANNOTATION", int(scope.AnnotationBlock)},
		{"TYPE_TYPE_ALIAS", int(scope.TypeAliasBlock)},
		{"TYPE_TYPE_PARAMETERS", int(scope.TypeParametersBlock)},
		{"TYPE_TYPE_VARIABLE", int(scope.TypeVariableBlock)},
		{"LOCAL", int(scope.Local)},
		{"GLOBAL_EXPLICIT", int(scope.GlobalExplicit)},
		{"GLOBAL_IMPLICIT", int(scope.GlobalImplicit)},
		{"FREE", int(scope.Free)},
		{"CELL", int(scope.Cell)},
		{"SCOPE_OFF", scopeShift},
		{"SCOPE_MASK", scopeMask},
	} {
		m.Add(t, c.name, object.NewInt(c.value))
	}
	return nil
}

// Return the symbol table of the source's outermost block.
//
//taipan:def module.symtable(source, filename, startstr, /)
func symtable(t *object.Thread, code, path object.Value, start string) (*entry, error) {
	name, err := oscall.ToName(t, path)
	if err != nil {
		return nil, err
	}
	filename := oscall.Decode(name).Str().String()
	text, flags, err := source.Text(t, code, "symtable")
	if err != nil {
		return nil, err
	}
	mode, ok := map[string]syntax.Mode{"exec": syntax.ModeExec, "eval": syntax.ModeEval, "single": syntax.ModeSingle}[start]
	if !ok {
		return nil, t.Raise(object.ValueError, "symtable() arg 3 must be 'exec' or 'eval' or 'single'")
	}
	tree, err := source.Parse(t, text, syntax.Options{Filename: filename, Mode: mode, Flags: flags})
	if err != nil {
		return nil, err
	}
	table, err := compile.Scopes(tree, compile.Options{Filename: filename})
	if err != nil {
		return nil, source.Error(t, err)
	}
	return newEntry(t, table.Top), nil
}

func newEntry(t *object.Thread, b *scope.Block) *entry {
	symbols, varnames, children := object.NewDict(t), object.NewList(t), object.NewList(t)
	for _, s := range b.Symbols {
		symbols.SetName(t, s.Name, object.NewInt(int(s.Flags)|int(s.Scope)<<scopeShift))
	}
	for _, name := range b.Params {
		varnames.Append(t, object.Intern(name).Value())
	}
	for _, child := range b.Children {
		children.Append(t, newEntry(t, child).Value())
	}
	e := object.New[entry](t, entryType)
	e.name, e.kind, e.line, e.nested = b.Name, b.Kind, int(b.Line), b.Nested
	e.symbols, e.varnames, e.children = symbols.Value(), varnames.Value(), children.Value()
	return e
}

//taipan:slot entryType.Repr
func entryRepr(e *entry) object.Value {
	return object.NewStr(fmt.Sprintf("<symtable entry %s(%d), line %d>", e.name, entryID(e), e.line))
}

//taipan:member entryType.id
func entryID(e *entry) uint64 { return e.Value().Bits() }

//taipan:member entryType.name
func entryName(e *entry) string { return e.name }

//taipan:member entryType.symbols
func entrySymbols(e *entry) object.Value { return e.symbols }

//taipan:member entryType.varnames
func entryVarnames(e *entry) object.Value { return e.varnames }

//taipan:member entryType.children
func entryChildren(e *entry) object.Value { return e.children }

//taipan:member entryType.nested
func entryNested(e *entry) int {
	if e.nested {
		return 1
	}
	return 0
}

//taipan:member entryType.type
func entryKind(e *entry) int { return int(e.kind) }

//taipan:member entryType.lineno
func entryLine(e *entry) int { return e.line }
