package interp

import (
	"strings"

	"github.com/taipan-py/taipan/internal/modules/sys"
	"github.com/taipan-py/taipan/internal/object"
)

func separator(t *Thread, name string, v Value, fallback byte) (Value, error) {
	switch {
	case v == object.None:
		return object.ASCIIChar(fallback).Value(), nil
	case v.Str() == nil:
		return Value{}, t.Raise(object.TypeError, "%s must be None or a string, not %s", name, v.TypeName())
	}
	return v, nil
}

// Write values to a stream, by default sys.stdout, with sep between them and end after them.
//
//taipan:def builtinsModule.print(*args, sep=' ', end='\n', file=None, flush=False)
func builtinPrint(t *Thread, args []Value, sep, end, stream Value, flush bool) (err error) {
	if stream == object.None {
		if stream, err = sys.Require(t, nameStdout); stream.IsNone() {
			return err
		}
	}
	if sep, err = separator(t, "sep", sep, ' '); err != nil {
		return err
	}
	if end, err = separator(t, "end", end, '\n'); err != nil {
		return err
	}
	write, self, err := t.GetMethod(stream, nameWrite)
	emit := func(v Value) {
		var text *object.Str
		if err == nil {
			text, err = t.Str(v)
		}
		if err == nil {
			_, err = t.CallBound(write, self, text.Value())
		}
	}
	for i, v := range args {
		if i > 0 {
			emit(sep)
		}
		emit(v)
	}
	if emit(end); flush && err == nil {
		_, err = t.CallMethod(stream, nameFlush)
	}
	return err
}

// Write a prompt, and return a line of standard input without its ending.
//
//taipan:def builtinsModule.input(prompt='', /)
func builtinInput(t *Thread, prompt Value) (Value, error) {
	for _, name := range [...]*object.Str{nameStdin, nameStdout, nameStderr} {
		if sys.Get(t, name).IsNone() {
			return Value{}, t.Raise(object.RuntimeError, "lost sys.%s", name)
		}
	}
	if err := sys.Audit(t, "builtins.input", prompt); err != nil {
		return Value{}, err
	}
	flushQuietly(t, nameStderr)
	if prompt != object.EmptyStr {
		text, err := t.Str(prompt)
		if err == nil {
			_, err = t.CallMethod(sys.Get(t, nameStdout).OrNone(), nameWrite, text.Value())
		}
		if err != nil {
			return Value{}, err
		}
	}
	flushQuietly(t, nameStdout)
	line, err := t.CallMethod(sys.Get(t, nameStdin).OrNone(), object.Intern("readline"))
	switch {
	case err != nil:
		return Value{}, err
	case line.Str() != nil && line.Str().Len() > 0:
		return line.Str().Part(strings.TrimSuffix(line.Str().String(), "\n")).Value(), nil
	case line.Bytes() != nil && line.Bytes().Len() > 0:
		return object.NewBytesFromString(strings.TrimSuffix(line.Bytes().String(), "\n")), nil
	case line.Str() == nil && line.Bytes() == nil:
		return Value{}, t.Raise(object.TypeError, "object.readline() returned non-string")
	}
	return Value{}, t.Raise(object.EOFError, "EOF when reading a line")
}

// Call sys.breakpointhook(), which by default enters the debugger.
//
//taipan:def builtinsModule.breakpoint(*args, **kws)
func builtinBreakpoint(t *Thread, args object.Args) (Value, error) {
	hook, err := sys.Require(t, object.Intern("breakpointhook"))
	if err == nil {
		err = sys.Audit(t, "builtins.breakpoint", hook)
	}
	if err != nil {
		return Value{}, err
	}
	return t.CallArgs(hook, args)
}
