// Package source joins the parser and the compiler to the interpreter: it takes source from Python
// objects, issues warnings, and raises faults as SyntaxError.
package source

import (
	"errors"
	"os"

	"github.com/taipan-py/taipan/internal/compile"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/oscall"
	"github.com/taipan-py/taipan/internal/syntax"
	"github.com/taipan-py/taipan/internal/wtf8"
)

// Text returns the source that a str or bytes-like object holds, and the flags to parse it with.
func Text(t *object.Thread, v object.Value, function string) (string, syntax.Flags, error) {
	if s := v.Str(); s != nil {
		if !s.IsASCII() && wtf8.IndexSurrogate(s.String()) >= 0 {
			_, err := t.CallMethod(s.Exact().Value(), object.Intern("encode"))
			return "", 0, err
		}
		return s.String(), syntax.IgnoreCookie, nil
	}
	if b := v.Bytes(); b != nil {
		return b.String(), 0, nil
	}
	data, err := t.ReadBytes(v)
	if err != nil {
		accepted := "string, bytes or code"
		switch function {
		case "compile":
			accepted = "string, bytes or AST"
		case "symtable":
			accepted = "string or bytes"
		}
		return "", 0, t.Raise(object.TypeError, "%s() arg 1 must be a %s object", function, accepted)
	}
	return string(data), 0, nil
}

// Parse is syntax.Parse with the interpreter's codecs, warnings and limits.
func Parse(t *object.Thread, text string, options syntax.Options) (syntax.Root, error) {
	options.MaxIntDigits, options.Warn = int(t.Interp.MaxStrDigits.Load()), Warn(t)
	options.Decode = decoder(t)
	tree, err := syntax.Parse(text, options)
	return tree, Error(t, err)
}

// decoder returns the function that decodes source with the interpreter's codecs.
func decoder(t *object.Thread) func(encoding, data string) (string, error) {
	return func(encoding, data string) (string, error) {
		decoded, err := t.CallMethod(object.NewBytesFromString(data), object.Intern("decode"), oscall.Decode(encoding))
		if err != nil {
			return "", errors.New(t.StrText(t.AsException(err).Value()))
		}
		return decoded.Str().String(), nil
	}
}

// CompileTree returns the code object for a tree.
func CompileTree(t *object.Thread, tree syntax.Root, options compile.Options) (*object.Code, error) {
	options.Warn = Warn(t)
	code, err := compile.Compile(tree, options)
	if err != nil {
		return nil, Error(t, err)
	}
	return object.NewCode(code), nil
}

// Compile returns the code object for source. The parser's flags are the compiler's too.
func Compile(t *object.Thread, text string, options syntax.Options, optimize int) (*object.Code, error) {
	tree, err := Parse(t, text, options)
	if err != nil {
		return nil, err
	}
	return CompileTree(t, tree, compile.Options{Filename: options.Filename, Flags: compile.Flags(options.Flags), Optimize: optimize})
}

// Warn returns the function that sends the parser's and the compiler's warnings through the filters.
func Warn(t *object.Thread) syntax.WarnFunc {
	return func(w syntax.Warning) error {
		category := object.SyntaxWarning
		if w.Deprecation {
			category = object.DeprecationWarning
		}
		warn, err := t.ImportFrom("_warnings", "warn_explicit")
		if err == nil {
			_, err = t.Call(warn, object.NewStr(w.Msg), category.Value(), object.NewStr(w.Filename), object.NewInt(int(w.Line)))
		}
		if object.IsError(err, category) {
			return syntax.ErrWarningIsError
		}
		return err
	}
}

// Error returns the exception for a *syntax.Error, and any other error as it is.
func Error(t *object.Thread, err error) error {
	fault, ok := errors.AsType[*syntax.Error](err)
	if !ok {
		return err
	}
	class := [...]*object.Type{
		syntax.SyntaxError: object.SyntaxError, syntax.IndentationError: object.IndentationError,
		syntax.TabError: object.TabError, syntax.IncompleteInputError: object.IncompleteInputError,
		syntax.MemoryError: object.MemoryError, syntax.RecursionError: object.RecursionError,
		syntax.ValueError: object.ValueError, syntax.TypeError: object.TypeError,
	}[fault.Class]
	message := object.NewStr(fault.Msg)
	if fault.NoLocation || fault.Class >= syntax.MemoryError {
		return t.RaiseValue(class, message)
	}
	text := oscall.Decode(fault.Text)
	if !fault.HasText {
		text = lineOfFile(t, fault.Filename, fault.Line)
	}
	details := []object.Value{object.NewStr(fault.Filename), object.NewInt(fault.Line), object.NewInt(fault.Offset), text}
	if !fault.NoEnd {
		details = append(details, object.NewInt(fault.EndLine), object.NewInt(fault.EndOffset))
	} else if fault.HasText {
		details = append(details, object.None, object.None)
	}
	raised := t.AsException(t.RaiseValue(class, message, object.NewTuple(details...).Value()))
	if fault.Source != "" && raised.Type() == class {
		metadata := object.NewTuple(object.NewInt(fault.StmtLine), object.NewInt(fault.StmtCol), oscall.Decode(fault.Source))
		raised.SetField(object.FieldMetadata, metadata.Value())
	}
	return raised
}

// lineOfFile returns a line of a regular file, or None.
func lineOfFile(t *object.Thread, name string, number int) object.Value {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() || info.Size() > 1<<28 {
		return object.None
	}
	data, _ := os.ReadFile(name) // a file that cannot be read has no lines
	if line, ok := syntax.SourceLine(string(data), number, syntax.Options{Decode: decoder(t)}); ok {
		return object.NewStr(line)
	}
	return object.None
}
