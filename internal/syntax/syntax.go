// Package syntax scans and parses Python 3.14 source into the tree of Python's
// ast module, and reports faults with CPython's messages and ranges.
package syntax

// Mode selects what the source must be.
type Mode uint8

// The modes, as compile() names them.
const (
	ModeExec     Mode = iota // gives a *Module
	ModeEval                 // gives an *Expression
	ModeSingle               // gives an *Interactive
	ModeFuncType             // gives a *FunctionType
)

// Flags adjust the parser. The values are those of compile()'s flags, and
// bits that mean nothing to the parser are ignored.
type Flags uint32

// The parser's flags.
const (
	DontImplyDedent      Flags = 0x200    // the end of the source does not close a block
	IgnoreCookie         Flags = 0x800    // the source is a str: a coding line means nothing
	TypeComments         Flags = 0x1000   // keep "# type:" comments
	AllowIncompleteInput Flags = 0x4000   // report IncompleteInputError when the source stops short
	BarryAsBDFL          Flags = 0x400000 // inequality is spelled <>
)

// Options configure one parse. The zero value parses a module.
type Options struct {
	Filename string
	Mode     Mode
	Flags    Flags

	// Script says that the source is the file that the command line runs, for which
	// a few errors are worded differently.
	Script bool

	// FeatureVersion is the minor version whose grammar to accept, or zero for the newest.
	FeatureVersion int

	// MaxIntDigits limits the length of a decimal literal, or is zero for no limit.
	MaxIntDigits int

	// Decode converts source to UTF-8 when a coding line names another encoding. The
	// text of its error becomes the message of a SyntaxError. Without it, only UTF-8
	// and Latin-1 are known.
	Decode func(encoding, source string) (string, error)

	// Warn receives warnings. Without it, they are dropped.
	Warn WarnFunc
}
