// Package compile turns a syntax tree into register bytecode.
package compile

import (
	"errors"

	"github.com/taipan-py/taipan/internal/bytecode"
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
func Compile(tree syntax.Root, options Options) (*bytecode.Code, error) {
	return nil, errors.New("compile: no code generator")
}
