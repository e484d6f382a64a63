// Package scope finds the block that each name belongs to. Its results are those of Python's
// symtable module, whose numbering it keeps.
//
// One walk over the tree (collect.go) records how each block uses each name, and one walk over the
// blocks (resolve.go) decides where the names live.
package scope

import (
	"strings"

	"github.com/taipan-py/taipan/internal/syntax"
)

// Kind says what made a block.
type Kind uint8

// The kinds of block.
const (
	FunctionBlock Kind = iota // a def, a lambda or a comprehension
	ClassBlock
	ModuleBlock
	AnnotationBlock
	TypeAliasBlock
	TypeParametersBlock
	TypeVariableBlock // a bound, constraints or a default
)

// Flags record how a block uses a name.
type Flags uint16

// The uses of a name.
const (
	DefGlobal    Flags = 1 << 0
	DefLocal     Flags = 1 << 1
	DefParam     Flags = 1 << 2
	DefNonlocal  Flags = 1 << 3
	Use          Flags = 1 << 4
	DefFreeClass Flags = 1 << 6 // a class passes it from an outer function to its methods
	DefImport    Flags = 1 << 7
	DefAnnot     Flags = 1 << 8
	DefCompIter  Flags = 1 << 9
	DefTypeParam Flags = 1 << 10
	DefCompCell  Flags = 1 << 11 // a cell of an inlined comprehension

	DefBound = DefLocal | DefParam | DefImport
)

// Scope says where a name lives.
type Scope uint8

// The scopes.
const (
	Local Scope = iota + 1
	GlobalExplicit
	GlobalImplicit
	Free
	Cell
)

// The names that the compiler makes up.
const (
	ClassCell              = "__class__"
	ClassDictCell          = "__classdict__"
	ConditionalAnnotations = "__conditional_annotations__"
	TypeParams             = ".type_params"
	GenericBase            = ".generic_base"
	Defaults               = ".defaults"
	KwDefaults             = ".kwdefaults"
	FormatParam            = ".format"
	IteratorParam          = ".0"
)

// IsClassCell reports whether name is one of the cells that a class gives to the blocks within it.
func IsClassCell(name string) bool {
	return name == ClassCell || name == ClassDictCell || name == ConditionalAnnotations
}

// Symbol is one name in one block.
type Symbol struct {
	Name  string // mangled
	Index int32  // in the block's Symbols
	Flags Flags
	Scope Scope

	Binds        bool // the block itself binds it, and not just a comprehension inlined there
	BoundInlined bool // an inlined comprehension binds it
	Walrus       bool // := assigns it, so it can change in the middle of an expression
}

// Annotation is an annotated name in a module or class body.
type Annotation struct {
	Stmt        *syntax.AnnAssign
	Conditional bool // the statement may not run
}

// Block is a body with names of its own.
type Block struct {
	Name string
	Kind Kind
	syntax.Range

	Symbols  []*Symbol // in order of appearance
	Params   []string
	Children []*Block // those of an inlined comprehension stand in its place

	Nested               bool // some function encloses it
	Method               bool // a function directly within a class
	Generator, Coroutine bool
	VarArgs, VarKeywords bool
	Inlined              bool // a comprehension that runs in its parent's frame
	SeesClass            bool // it looks names up in the enclosing class first

	NeedsClassCell, NeedsClassDict bool
	HasConditionalAnnotations      bool
	UsesAnnotations                bool
	Annotations                    []Annotation
	AnnotationBlock                *Block // where Annotations are evaluated

	parent     *Block
	index      map[string]*Symbol // made when Symbols is too long to search
	private    string             // the class that names are mangled for
	mangleOnly map[string]bool    // if not nil, no other name is mangled
	directives map[string]syntax.Range

	description string // of a comprehension or a TypeVariableBlock, for messages
	inTarget    bool   // the walk is in a comprehension's target
	inIterable  bool   // or in its iterable
	conditional bool   // or in a compound statement
	unevaluated bool   // or in the annotation of a local variable
}

// maxSearched is how many symbols are quicker to search than to hash.
const maxSearched = 12

// Lookup returns the symbol with a mangled name, or nil.
func (b *Block) Lookup(name string) *Symbol {
	if b.index != nil {
		return b.index[name]
	}
	for _, symbol := range b.Symbols {
		if symbol.Name == name {
			return symbol
		}
	}
	return nil
}

func (b *Block) flags(name string) Flags {
	if symbol := b.Lookup(name); symbol != nil {
		return symbol.Flags
	}
	return 0
}

// FunctionLike reports whether the block keeps its variables in a frame, not in a namespace.
func (b *Block) FunctionLike() bool { return b.Kind != ClassBlock && b.Kind != ModuleBlock }

func (b *Block) isComprehension() bool { return b.Kind == FunctionBlock && b.description != "" }

// Mangle returns what a private name means in the block.
func (b *Block) Mangle(name string) string {
	if b.private == "" || !strings.HasPrefix(name, "__") || strings.HasSuffix(name, "__") {
		return name
	}
	class := strings.TrimLeft(b.private, "_")
	if class == "" || strings.Contains(name, ".") || b.mangleOnly != nil && !b.mangleOnly[name] {
		return name
	}
	return "_" + class + name
}

// Part tells apart the blocks that one node makes.
type Part uint8

// The parts of a node.
const (
	Body       Part = iota // also the value of an alias, and the bound of a type variable
	Signature              // the annotations of a function
	Parameters             // type parameters
	Default                // of a type parameter
)

type blockKey struct {
	node syntax.Node
	part Part
}

// Table holds the blocks of a tree.
type Table struct {
	Top    *Block
	blocks map[blockKey]*Block
	spare  []Symbol
}

// Block returns the block that a part of a node makes.
func (t *Table) Block(node syntax.Node, part Part) *Block { return t.blocks[blockKey{node, part}] }

// symbol returns a block's symbol, adding it if it is new.
func (t *Table) symbol(b *Block, name string) *Symbol {
	if symbol := b.Lookup(name); symbol != nil {
		return symbol
	}
	if len(t.spare) == 0 {
		t.spare = make([]Symbol, 32)
	}
	symbol := &t.spare[0]
	t.spare = t.spare[1:]
	symbol.Name, symbol.Index = name, int32(len(b.Symbols))
	if b.Symbols == nil {
		b.Symbols = make([]*Symbol, 0, 4)
	}
	b.Symbols = append(b.Symbols, symbol)
	if b.index != nil {
		b.index[name] = symbol
	} else if len(b.Symbols) > maxSearched {
		b.index = make(map[string]*Symbol, 2*maxSearched)
		for _, s := range b.Symbols {
			b.index[s.Name] = s
		}
	}
	return symbol
}

// Options configure the analysis.
type Options struct {
	Filename          string
	FutureAnnotations bool
	TopLevelAwait     bool

	// LastFuture is the last of the future statements that open the module.
	LastFuture syntax.Range
}

// MaxDepth bounds the depth of a tree, so that walking it cannot overflow the stack.
const MaxDepth = 20000

// TooDeep returns the error for a tree that is deeper than MaxDepth.
func TooDeep() *syntax.Error {
	return &syntax.Error{Class: syntax.RecursionError, Msg: "maximum recursion depth exceeded during compilation"}
}

// Analyze builds the table of a tree. A fault in the source is a *syntax.Error.
func Analyze(tree syntax.Root, options Options) (table *Table, err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case *syntax.Error:
			table, err = nil, r
		default:
			panic(r)
		}
	}()
	a := &analyzer{Options: options, Table: &Table{blocks: map[blockKey]*Block{}}}
	a.visitChild = a.visit
	a.Top = &Block{Name: "top", Kind: ModuleBlock}
	a.block = a.Top
	syntax.EachChild(tree, a.visitChild)
	a.resolve(a.Top, nil)
	return a.Table, nil
}

// analyzer reports a fault by panicking with a *syntax.Error.
type analyzer struct {
	Options
	*Table
	block      *Block
	depth      int
	visitChild func(syntax.Node) // visit, bound once
}

func (a *analyzer) fail(at syntax.Range, format string, args ...any) {
	panic(syntax.ErrorAt(a.Filename, at, format, args...))
}
