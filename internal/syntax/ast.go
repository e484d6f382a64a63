package syntax

import "github.com/taipan-py/taipan/internal/constant"

//go:generate go run ../gen/ast

// This file is the one declaration of the tree. The generator in
// internal/gen/ast derives the marker methods, the walker and the _ast module
// from it, so names and order follow Python's ast module. The directive
// "taipan:ast KIND NAME" gives a node's base class and Python name. A field
// tagged optional may be nil or, for a name, empty.

// Range is where a node lies in the source. Lines count from one. Columns count
// UTF-8 bytes from zero, and EndCol is just past the last byte.
type Range struct {
	Line, Col, EndLine, EndCol int32
}

// Span returns the range itself, which gives the method to every node that embeds one.
func (r Range) Span() Range { return r }

// Node is a pointer to any node of the tree.
type Node interface{ node() }

// Root is the root of a tree.
type Root interface {
	Node
	root()
}

// Stmt is a statement.
type Stmt interface {
	Node
	Span() Range
	stmt()
}

// Expr is an expression.
type Expr interface {
	Node
	Span() Range
	expr()
}

// Pattern is a pattern of a match statement.
type Pattern interface {
	Node
	Span() Range
	pattern()
}

// TypeParam is a type parameter of a function, class or alias.
type TypeParam interface {
	Node
	Span() Range
	typeParam()
}

// Module is a file, or the source given to exec.
//
//taipan:ast mod Module
type Module struct {
	Body        []Stmt
	TypeIgnores []*TypeIgnore
}

// Interactive is one statement typed at the prompt.
//
//taipan:ast mod Interactive
type Interactive struct {
	Body []Stmt
}

// Expression is the source given to eval.
//
//taipan:ast mod Expression
type Expression struct {
	Body Expr
}

// FunctionType is a signature in a type comment: (int, str) -> bool.
//
//taipan:ast mod FunctionType
type FunctionType struct {
	Argtypes []Expr
	Returns  Expr
}

// FunctionDef is a def statement. Its range starts at the keyword, after any decorators.
//
//taipan:ast stmt FunctionDef
type FunctionDef struct {
	Range
	Name          string
	Args          *Arguments
	Body          []Stmt
	DecoratorList []Expr
	Returns       Expr    `ast:"optional"`
	TypeComment   *string `ast:"optional,text"`
	TypeParams    []TypeParam
}

// AsyncFunctionDef is an async def statement. It converts to and from FunctionDef.
//
//taipan:ast stmt AsyncFunctionDef
type AsyncFunctionDef struct {
	Range
	Name          string
	Args          *Arguments
	Body          []Stmt
	DecoratorList []Expr
	Returns       Expr    `ast:"optional"`
	TypeComment   *string `ast:"optional,text"`
	TypeParams    []TypeParam
}

// ClassDef is a class statement.
//
//taipan:ast stmt ClassDef
type ClassDef struct {
	Range
	Name          string
	Bases         []Expr
	Keywords      []*Keyword
	Body          []Stmt
	DecoratorList []Expr
	TypeParams    []TypeParam
}

// Return is a return statement.
//
//taipan:ast stmt Return
type Return struct {
	Range
	Value Expr `ast:"optional"`
}

// Delete is a del statement.
//
//taipan:ast stmt Delete
type Delete struct {
	Range
	Targets []Expr
}

// Assign is a = b = value.
//
//taipan:ast stmt Assign
type Assign struct {
	Range
	Targets     []Expr
	Value       Expr
	TypeComment *string `ast:"optional,text"`
}

// TypeAlias is type name[params] = value.
//
//taipan:ast stmt TypeAlias
type TypeAlias struct {
	Range
	Name       Expr
	TypeParams []TypeParam
	Value      Expr
}

// AugAssign is target op= value.
//
//taipan:ast stmt AugAssign
type AugAssign struct {
	Range
	Target Expr
	Op     Operator
	Value  Expr
}

// AnnAssign is target: annotation = value. Simple is true for a name without parentheses.
//
//taipan:ast stmt AnnAssign
type AnnAssign struct {
	Range
	Target     Expr
	Annotation Expr
	Value      Expr `ast:"optional"`
	Simple     bool
}

// For is a for statement.
//
//taipan:ast stmt For
type For struct {
	Range
	Target      Expr
	Iter        Expr
	Body        []Stmt
	Orelse      []Stmt
	TypeComment *string `ast:"optional,text"`
}

// AsyncFor is an async for statement. It converts to and from For.
//
//taipan:ast stmt AsyncFor
type AsyncFor struct {
	Range
	Target      Expr
	Iter        Expr
	Body        []Stmt
	Orelse      []Stmt
	TypeComment *string `ast:"optional,text"`
}

// While is a while statement.
//
//taipan:ast stmt While
type While struct {
	Range
	Test   Expr
	Body   []Stmt
	Orelse []Stmt
}

// If is an if statement. An elif is an If alone in Orelse.
//
//taipan:ast stmt If
type If struct {
	Range
	Test   Expr
	Body   []Stmt
	Orelse []Stmt
}

// With is a with statement.
//
//taipan:ast stmt With
type With struct {
	Range
	Items       []*WithItem
	Body        []Stmt
	TypeComment *string `ast:"optional,text"`
}

// AsyncWith is an async with statement. It converts to and from With.
//
//taipan:ast stmt AsyncWith
type AsyncWith struct {
	Range
	Items       []*WithItem
	Body        []Stmt
	TypeComment *string `ast:"optional,text"`
}

// Match is a match statement.
//
//taipan:ast stmt Match
type Match struct {
	Range
	Subject Expr
	Cases   []*MatchCase
}

// Raise is raise exc from cause.
//
//taipan:ast stmt Raise
type Raise struct {
	Range
	Exc   Expr `ast:"optional"`
	Cause Expr `ast:"optional"`
}

// Try is a try statement.
//
//taipan:ast stmt Try
type Try struct {
	Range
	Body      []Stmt
	Handlers  []*ExceptHandler
	Orelse    []Stmt
	Finalbody []Stmt
}

// TryStar is a try statement with except* clauses. It converts to and from Try.
//
//taipan:ast stmt TryStar
type TryStar struct {
	Range
	Body      []Stmt
	Handlers  []*ExceptHandler
	Orelse    []Stmt
	Finalbody []Stmt
}

// Assert is assert test, msg.
//
//taipan:ast stmt Assert
type Assert struct {
	Range
	Test Expr
	Msg  Expr `ast:"optional"`
}

// Import is an import statement.
//
//taipan:ast stmt Import
type Import struct {
	Range
	Names []*Alias
}

// ImportFrom is from module import names. Level counts the leading dots.
//
//taipan:ast stmt ImportFrom
type ImportFrom struct {
	Range
	Module string `ast:"optional"`
	Names  []*Alias
	Level  int `ast:"optional"`
}

// Global is a global statement.
//
//taipan:ast stmt Global
type Global struct {
	Range
	Names []string
}

// Nonlocal is a nonlocal statement.
//
//taipan:ast stmt Nonlocal
type Nonlocal struct {
	Range
	Names []string
}

// ExprStmt is an expression used as a statement.
//
//taipan:ast stmt Expr
type ExprStmt struct {
	Range
	Value Expr
}

// Pass is a pass statement.
//
//taipan:ast stmt Pass
type Pass struct {
	Range
}

// Break is a break statement.
//
//taipan:ast stmt Break
type Break struct {
	Range
}

// Continue is a continue statement.
//
//taipan:ast stmt Continue
type Continue struct {
	Range
}

// BoolOp is a run of and, or of or.
//
//taipan:ast expr BoolOp
type BoolOp struct {
	Range
	Op     BoolOperator
	Values []Expr
}

// NamedExpr is target := value.
//
//taipan:ast expr NamedExpr
type NamedExpr struct {
	Range
	Target Expr
	Value  Expr
}

// BinOp is left op right.
//
//taipan:ast expr BinOp
type BinOp struct {
	Range
	Left  Expr
	Op    Operator
	Right Expr
}

// UnaryOp is op operand.
//
//taipan:ast expr UnaryOp
type UnaryOp struct {
	Range
	Op      UnaryOperator
	Operand Expr
}

// Lambda is lambda args: body.
//
//taipan:ast expr Lambda
type Lambda struct {
	Range
	Args *Arguments
	Body Expr
}

// IfExp is body if test else orelse.
//
//taipan:ast expr IfExp
type IfExp struct {
	Range
	Test   Expr
	Body   Expr
	Orelse Expr
}

// Dict is a dict display. A nil key stands for **value.
//
//taipan:ast expr Dict
type Dict struct {
	Range
	Keys   []Expr `ast:"optional"`
	Values []Expr
}

// Set is a set display.
//
//taipan:ast expr Set
type Set struct {
	Range
	Elts []Expr
}

// ListComp is a list comprehension.
//
//taipan:ast expr ListComp
type ListComp struct {
	Range
	Elt        Expr
	Generators []*Comprehension
}

// SetComp is a set comprehension.
//
//taipan:ast expr SetComp
type SetComp struct {
	Range
	Elt        Expr
	Generators []*Comprehension
}

// DictComp is a dict comprehension.
//
//taipan:ast expr DictComp
type DictComp struct {
	Range
	Key        Expr
	Value      Expr
	Generators []*Comprehension
}

// GeneratorExp is a generator expression.
//
//taipan:ast expr GeneratorExp
type GeneratorExp struct {
	Range
	Elt        Expr
	Generators []*Comprehension
}

// Await is await value.
//
//taipan:ast expr Await
type Await struct {
	Range
	Value Expr
}

// Yield is yield value.
//
//taipan:ast expr Yield
type Yield struct {
	Range
	Value Expr `ast:"optional"`
}

// YieldFrom is yield from value.
//
//taipan:ast expr YieldFrom
type YieldFrom struct {
	Range
	Value Expr
}

// Compare is a chain of comparisons.
//
//taipan:ast expr Compare
type Compare struct {
	Range
	Left        Expr
	Ops         []CmpOperator
	Comparators []Expr
}

// Call is a call.
//
//taipan:ast expr Call
type Call struct {
	Range
	Func     Expr
	Args     []Expr
	Keywords []*Keyword
}

// FormattedValue is a field of an f-string. Conversion is -1, 's', 'r' or 'a'.
//
//taipan:ast expr FormattedValue
type FormattedValue struct {
	Range
	Value      Expr
	Conversion int
	FormatSpec Expr `ast:"optional"`
}

// Interpolation is a field of a t-string. Str is the source text of Value.
//
//taipan:ast expr Interpolation
type Interpolation struct {
	Range
	Value      Expr
	Str        constant.Value
	Conversion int
	FormatSpec Expr `ast:"optional"`
}

// JoinedStr is an f-string, or a format specification.
//
//taipan:ast expr JoinedStr
type JoinedStr struct {
	Range
	Values []Expr
}

// TemplateStr is a t-string.
//
//taipan:ast expr TemplateStr
type TemplateStr struct {
	Range
	Values []Expr
}

// Constant is a literal. Kind is "u" for a string with that prefix.
//
//taipan:ast expr Constant
type Constant struct {
	Range
	Value constant.Value
	Kind  string `ast:"optional,text"`
}

// Attribute is value.attr.
//
//taipan:ast expr Attribute
type Attribute struct {
	Range
	Value Expr
	Attr  string
	Ctx   ExprContext
}

// Subscript is value[slice].
//
//taipan:ast expr Subscript
type Subscript struct {
	Range
	Value Expr
	Slice Expr
	Ctx   ExprContext
}

// Starred is *value.
//
//taipan:ast expr Starred
type Starred struct {
	Range
	Value Expr
	Ctx   ExprContext
}

// Name is a variable.
//
//taipan:ast expr Name
type Name struct {
	Range
	ID  string
	Ctx ExprContext
}

// List is a list display or target.
//
//taipan:ast expr List
type List struct {
	Range
	Elts []Expr
	Ctx  ExprContext
}

// Tuple is a tuple display or target.
//
//taipan:ast expr Tuple
type Tuple struct {
	Range
	Elts []Expr
	Ctx  ExprContext
}

// Slice is lower:upper:step, within a subscript.
//
//taipan:ast expr Slice
type Slice struct {
	Range
	Lower Expr `ast:"optional"`
	Upper Expr `ast:"optional"`
	Step  Expr `ast:"optional"`
}

// ExprContext says whether an expression is read, assigned or deleted.
//
//taipan:ast expr_context
type ExprContext uint8

// The values of ExprContext.
const (
	Load ExprContext = iota
	Store
	Del
)

// BoolOperator is a short-circuit operator.
//
//taipan:ast boolop
type BoolOperator uint8

// The values of BoolOperator.
const (
	And BoolOperator = iota
	Or
)

// Operator is a binary operator.
//
//taipan:ast operator
type Operator uint8

// The values of Operator.
const (
	Add Operator = iota
	Sub
	Mult
	MatMult
	Div
	Mod
	Pow
	LShift
	RShift
	BitOr
	BitXor
	BitAnd
	FloorDiv
)

// UnaryOperator is a unary operator.
//
//taipan:ast unaryop
type UnaryOperator uint8

// The values of UnaryOperator.
const (
	Invert UnaryOperator = iota
	Not
	UAdd
	USub
)

// CmpOperator is a comparison operator.
//
//taipan:ast cmpop
type CmpOperator uint8

// The values of CmpOperator.
const (
	Eq CmpOperator = iota
	NotEq
	Lt
	LtE
	Gt
	GtE
	Is
	IsNot
	In
	NotIn
)

// Comprehension is one for clause with its conditions.
//
//taipan:ast AST comprehension
type Comprehension struct {
	Target  Expr
	Iter    Expr
	Ifs     []Expr
	IsAsync bool
}

// ExceptHandler is except type as name.
//
//taipan:ast excepthandler ExceptHandler
type ExceptHandler struct {
	Range
	Type Expr   `ast:"optional"`
	Name string `ast:"optional"`
	Body []Stmt
}

// Arguments is a parameter list. KwDefaults holds nil for a parameter without a default.
//
//taipan:ast AST arguments
type Arguments struct {
	Posonlyargs []*Arg
	Args        []*Arg
	Vararg      *Arg `ast:"optional"`
	Kwonlyargs  []*Arg
	KwDefaults  []Expr `ast:"optional"`
	Kwarg       *Arg   `ast:"optional"`
	Defaults    []Expr
}

// Arg is one parameter.
//
//taipan:ast AST arg
type Arg struct {
	Range
	Arg         string
	Annotation  Expr    `ast:"optional"`
	TypeComment *string `ast:"optional,text"`
}

// Keyword is a keyword argument. Arg is empty for **value.
//
//taipan:ast AST keyword
type Keyword struct {
	Range
	Arg   string `ast:"optional"`
	Value Expr
}

// Alias is name as asname, in an import.
//
//taipan:ast AST alias
type Alias struct {
	Range
	Name   string
	Asname string `ast:"optional"`
}

// WithItem is context_expr as optional_vars.
//
//taipan:ast AST withitem
type WithItem struct {
	ContextExpr  Expr
	OptionalVars Expr `ast:"optional"`
}

// MatchCase is one case clause.
//
//taipan:ast AST match_case
type MatchCase struct {
	Pattern Pattern
	Guard   Expr `ast:"optional"`
	Body    []Stmt
}

// MatchValue is a pattern that compares by equality.
//
//taipan:ast pattern MatchValue
type MatchValue struct {
	Range
	Value Expr
}

// MatchSingleton is the pattern None, True or False.
//
//taipan:ast pattern MatchSingleton
type MatchSingleton struct {
	Range
	Value constant.Value
}

// MatchSequence is a sequence pattern.
//
//taipan:ast pattern MatchSequence
type MatchSequence struct {
	Range
	Patterns []Pattern
}

// MatchMapping is a mapping pattern. Rest names the ** capture.
//
//taipan:ast pattern MatchMapping
type MatchMapping struct {
	Range
	Keys     []Expr
	Patterns []Pattern
	Rest     string `ast:"optional"`
}

// MatchClass is a class pattern.
//
//taipan:ast pattern MatchClass
type MatchClass struct {
	Range
	Cls         Expr
	Patterns    []Pattern
	KwdAttrs    []string
	KwdPatterns []Pattern
}

// MatchStar is *name in a sequence pattern. Name is empty for *_.
//
//taipan:ast pattern MatchStar
type MatchStar struct {
	Range
	Name string `ast:"optional"`
}

// MatchAs is a capture, pattern as name, or with neither the wildcard.
//
//taipan:ast pattern MatchAs
type MatchAs struct {
	Range
	Pattern Pattern `ast:"optional"`
	Name    string  `ast:"optional"`
}

// MatchOr is a run of alternatives.
//
//taipan:ast pattern MatchOr
type MatchOr struct {
	Range
	Patterns []Pattern
}

// TypeIgnore is a "# type: ignore" comment.
//
//taipan:ast type_ignore TypeIgnore
type TypeIgnore struct {
	Lineno int
	Tag    string `ast:"text"`
}

// TypeVar is the type parameter name: bound = default.
//
//taipan:ast type_param TypeVar
type TypeVar struct {
	Range
	Name         string
	Bound        Expr `ast:"optional"`
	DefaultValue Expr `ast:"optional"`
}

// ParamSpec is the type parameter **name.
//
//taipan:ast type_param ParamSpec
type ParamSpec struct {
	Range
	Name         string
	DefaultValue Expr `ast:"optional"`
}

// TypeVarTuple is the type parameter *name.
//
//taipan:ast type_param TypeVarTuple
type TypeVarTuple struct {
	Range
	Name         string
	DefaultValue Expr `ast:"optional"`
}
