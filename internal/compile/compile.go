// Package compile turns a syntax tree into register bytecode.
//
// The tree is simplified (preprocess.go) and its names are resolved (package scope). Each body then
// becomes a unit, which generates instructions in source order with symbolic labels and registers.
// A few linear passes tidy those (flow.go), and assemble.go packs them into a bytecode.Code.
//
// Every instruction carries the source range that CPython gives to the same step, and a Nop stands
// in where CPython would visit a line to load an operand, so tracebacks and tracing agree with it.
package compile

import (
	"errors"
	"fmt"

	"github.com/taipan-py/taipan/internal/bytecode"
	"github.com/taipan-py/taipan/internal/compile/scope"
	"github.com/taipan-py/taipan/internal/syntax"
)

// Flags adjust the compiler. The values are those of compile()'s flags, and bits that mean
// nothing to the compiler are ignored.
type Flags uint32

// The compiler's flags.
const (
	AllowTopLevelAwait Flags = 0x2000
	FutureBarryAsBDFL  Flags = 0x400000
	FutureAnnotations  Flags = 0x1000000

	// FutureFlags covers the flags of all future features. Code carries them in its own flags.
	FutureFlags Flags = 0x1FE0000
)

// Options configure one compilation.
type Options struct {
	Filename string
	Flags    Flags

	// Optimize is 1 to drop assertions, and 2 to drop docstrings too.
	Optimize int

	// Warn receives warnings. Without it, they are dropped.
	Warn syntax.WarnFunc
}

// Compile compiles a Module, Interactive or Expression, and may rewrite the tree as it does.
// A fault in the source is a *syntax.Error.
func Compile(tree syntax.Root, options Options) (code *bytecode.Code, err error) {
	defer catch(&err)
	c := &compiler{Options: options}
	c.readFutures(tree)
	c.preprocess(tree, true)
	c.analyze(tree)
	return c.root(tree), nil
}

// Preprocess checks the future statements of a tree and, if simplify is set, makes the rewrites
// that ast.parse shows when it is asked to optimise.
func Preprocess(tree syntax.Root, options Options, simplify bool) (err error) {
	defer catch(&err)
	options.Warn = nil
	c := &compiler{Options: options}
	c.readFutures(tree)
	c.preprocess(tree, simplify)
	return nil
}

// Scopes returns the symbol table of a tree.
func Scopes(tree syntax.Root, options Options) (table *scope.Table, err error) {
	defer catch(&err)
	c := &compiler{Options: options}
	c.readFutures(tree)
	c.analyze(tree)
	return c.scopes, nil
}

// compiler holds what the units of one compilation share.
type compiler struct {
	Options
	lastFuture  syntax.Range
	scopes      *scope.Table
	interactive bool
	muted       int // positive while compiling statements whose warnings were already issued

	unfoldable map[syntax.Expr]bool
	idle       []*buffers
	flow       flow
}

// failure is the panic that unwinds a compilation.
type failure struct{ err error }

func catch(err *error) {
	switch r := recover().(type) {
	case nil:
	case failure:
		*err = r.err
	default:
		panic(r)
	}
}

func (c *compiler) fail(at syntax.Range, format string, args ...any) {
	panic(failure{syntax.ErrorAt(c.Filename, at, format, args...)})
}

func (c *compiler) warn(at syntax.Range, format string, args ...any) {
	if c.Warn == nil || c.muted > 0 {
		return
	}
	err := c.Warn(syntax.Warning{Msg: fmt.Sprintf(format, args...), Filename: c.Filename, Range: at})
	if errors.Is(err, syntax.ErrWarningIsError) {
		c.fail(at, format, args...)
	} else if err != nil {
		panic(failure{err})
	}
}

func (c *compiler) analyze(tree syntax.Root) {
	var err error
	c.scopes, err = scope.Analyze(tree, scope.Options{
		Filename:          c.Filename,
		FutureAnnotations: c.Flags&FutureAnnotations != 0,
		TopLevelAwait:     c.Flags&AllowTopLevelAwait != 0,
		LastFuture:        c.lastFuture,
	})
	if err != nil {
		panic(failure{err})
	}
}

func (c *compiler) root(tree syntax.Root) *bytecode.Code {
	u := c.newUnit(nil, "<module>", c.scopes.Top, 1)
	u.instrs[0].at = syntax.Range{EndLine: 1}
	switch tree := tree.(type) {
	case *syntax.Module:
		u.moduleBody(tree.Body)
	case *syntax.Interactive:
		c.interactive = true
		u.moduleBody(tree.Body)
	case *syntax.Expression:
		u.emit(nowhere, bytecode.Return, u.value(tree.Body), 0, 0, 0)
	default:
		panic(failure{&syntax.Error{Class: syntax.ValueError, Msg: "a function type cannot be compiled"}})
	}
	return u.finish()
}
