package syntax

import (
	"errors"
	"fmt"
)

// ErrorClass names the Python exception that an Error becomes.
type ErrorClass uint8

// The classes of Error. Those from MemoryError on carry only a message.
const (
	SyntaxError ErrorClass = iota
	IndentationError
	TabError
	IncompleteInputError // more input could complete the source
	MemoryError          // the source nests too deeply to parse
	RecursionError       // the tree nests too deeply to compile
	ValueError           // a tree built by a program is malformed
	TypeError            // likewise
)

// String returns the name of the Python exception.
func (c ErrorClass) String() string {
	return [...]string{"SyntaxError", "IndentationError", "TabError", "_IncompleteInputError",
		"MemoryError", "RecursionError", "ValueError", "TypeError"}[c]
}

// Error is a fault in the source, found by the parser or the compiler. Its
// fields are the attributes of Python's SyntaxError, ready to use.
type Error struct {
	Class    ErrorClass
	Msg      string
	Filename string

	// Offsets count from one. The parser counts characters; the compiler counts
	// bytes, as CPython's does.
	Line, Offset, EndLine, EndOffset int

	// Text is the offending line, if HasText is set. The compiler has no source
	// and leaves it to whoever raises the exception to read the line from the file.
	Text    string
	HasText bool

	// Source is the whole text that the parser refused, and StmtLine and StmtCol are where
	// its last sound compound statement starts. They are the exception's _metadata, in
	// which the traceback module looks for misspelt keywords.
	Source            string
	StmtLine, StmtCol int

	// NoEnd says that end_lineno and end_offset are None.
	NoEnd bool
	// NoLocation says that the exception has a message and nothing else.
	NoLocation bool
}

// ErrorAt returns the SyntaxError that the compiler reports for a node's range.
func ErrorAt(filename string, r Range, format string, args ...any) *Error {
	return &Error{
		Msg: fmt.Sprintf(format, args...), Filename: filename,
		Line: int(r.Line), Offset: int(r.Col) + 1, EndLine: int(r.EndLine), EndOffset: int(r.EndCol) + 1,
	}
}

func (e *Error) Error() string {
	if e.NoLocation || e.Class >= MemoryError {
		return fmt.Sprintf("%s: %s", e.Class, e.Msg)
	}
	return fmt.Sprintf("%s:%d:%d: %s: %s", e.Filename, e.Line, e.Offset, e.Class, e.Msg)
}

// Warning is a SyntaxWarning from the parser or the compiler.
type Warning struct {
	Msg      string
	Filename string
	Range

	// Deprecation makes it a DeprecationWarning, which an old feature version asks for.
	Deprecation bool
}

// WarnFunc issues a warning. If the warning filters turn it into an exception,
// it returns ErrWarningIsError, and the caller reports a SyntaxError in its
// place. Any other error stops the caller and is passed on as it is.
type WarnFunc func(Warning) error

// ErrWarningIsError is how a WarnFunc says that the warning was raised.
var ErrWarningIsError = errors.New("warning raised as an error")
