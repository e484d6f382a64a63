package sys

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/taipan-py/taipan/internal/config"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/oscall"
	"github.com/taipan-py/taipan/internal/structseq"
)

func init() {
	object.Hooks.Audit = Audit
	object.Hooks.Unraisable = unraisable
}

var (
	nameFlush  = object.Intern("flush")
	nameWrite  = object.Intern("write")
	nameStdout = object.Intern("stdout")
	nameStderr = object.Intern("stderr")
)

// Audit tells the audit hooks of an event. One that raises forbids it.
func Audit(t *Thread, event string, args ...Value) error {
	hooks := object.State[state](t).auditHooks.Load().Tuple()
	if hooks == nil {
		return nil
	}
	name, details := object.NewStr(event), object.NewTuple(args...).Value()
	for _, hook := range hooks.Items() {
		if _, err := t.Call(hook, name, details); err != nil {
			return err
		}
	}
	return nil
}

// Tell the audit hooks of an event.
//
//taipan:def module.audit(event, /, *args)
func audit(t *Thread, event string, args []Value) error { return Audit(t, event, args...) }

// Add a function to call with each audit event and its arguments.
//
//taipan:def module.addaudithook(hook)
func addaudithook(t *Thread, hook Value) error {
	if err := Audit(t, "sys.addaudithook"); object.IsError(err, object.ExceptionType) {
		return nil
	} else if err != nil {
		return err
	}
	for slot := &object.State[state](t).auditHooks; ; {
		old, hooks := slot.Load(), []Value{hook}
		if !old.IsZero() {
			hooks = slices.Concat(old.Tuple().Items(), hooks)
		}
		if slot.CompareAndSwap(old, object.NewTuple(hooks...).Value()) {
			return nil
		}
	}
}

// Print a value's repr, unless it is None, and keep the value in builtins._.
//
//taipan:def module.displayhook(object, /)
func displayhook(t *Thread, v Value) error {
	if v == object.None {
		return nil
	}
	t.Interp.Builtins.Add(t, "_", object.None)
	stdout := Get(t, nameStdout)
	if stdout.IsNone() {
		return t.Raise(object.RuntimeError, "lost sys.stdout")
	}
	repr, err := t.Repr(v)
	if err != nil {
		return err
	}
	if _, err = t.CallMethod(stdout, nameWrite, repr.Value()); object.IsError(err, object.UnicodeEncodeError) {
		err = writeEscaped(t, stdout, repr.Value())
	}
	if err == nil {
		_, err = t.CallMethod(stdout, nameWrite, object.NewStr("\n"))
	}
	if err == nil {
		t.Interp.Builtins.Add(t, "_", v)
	}
	return err
}

// writeEscaped writes text with escapes for what the stream cannot encode.
func writeEscaped(t *Thread, stream, text Value) error {
	encoding, err := t.GetAttr(stream, object.Intern("encoding"))
	if err == nil {
		text, err = t.CallMethod(text, object.Intern("encode"), encoding, object.NewStr("backslashreplace"))
	}
	if err == nil {
		text, err = t.CallMethod(text, object.Intern("decode"), encoding)
	}
	if err == nil {
		_, err = t.CallMethod(stream, nameWrite, text)
	}
	return err
}

// Enter the debugger that PYTHONBREAKPOINT names, by default pdb.
//
//taipan:def module.breakpointhook(*args, **kwargs)
func breakpointhook(t *Thread, args object.Args) (Value, error) {
	target := config.Of(t).Getenv("PYTHONBREAKPOINT")
	if target == "0" {
		return object.None, nil
	}
	moduleName, name := "pdb", "set_trace"
	if dot := strings.LastIndexByte(target, '.'); dot > 0 {
		moduleName, name = target[:dot], target[dot+1:]
	} else if target != "" {
		moduleName, name = "builtins", target
	}
	hook, err := t.ImportFrom(oscall.Decode(moduleName).Str().String(), oscall.Decode(name).Str().String())
	if object.IsError(err, object.ImportError) || object.IsError(err, object.AttributeError) {
		return object.None, t.Warn(object.RuntimeWarning, 0, `Ignoring unimportable $PYTHONBREAKPOINT: "%s"`, oscall.Decode(target).Str())
	}
	if err != nil {
		return Value{}, err
	}
	return t.CallArgs(hook, args)
}

// WriteError writes text to sys.stderr, or straight to the process's if that fails.
func WriteError(t *Thread, text string) {
	stderr := Get(t, nameStderr)
	if !stderr.IsNone() {
		if _, err := t.CallMethod(stderr, nameWrite, object.NewStr(text)); err == nil {
			_, _ = t.CallMethod(stderr, nameFlush) // there is nowhere left to report to
			return
		}
	}
	fmt.Fprint(os.Stderr, text)
}

// Print an exception and its traceback to sys.stderr.
//
//taipan:def module.excepthook(exctype, value, traceback, /)
func excepthook(t *Thread, _, value, traceback Value) {
	if e := value.Exception(); e != nil && e.Traceback.Load().IsZero() && traceback.IsExactly(object.TracebackType) {
		e.Traceback.Store(traceback)
	}
	Display(t, value)
}

// Display prints an exception as the traceback module does, or plainly if that cannot run.
func Display(t *Thread, value Value) {
	stderr := Get(t, nameStderr)
	switch {
	case stderr == object.None:
		return
	case value.Exception() == nil && value != object.None:
		WriteError(t, "TypeError: print_exception(): Exception expected for value, "+value.TypeName()+" found\n")
		return
	case !stderr.IsZero():
		err := t.Protect(func() error {
			print, err := t.ImportFrom("traceback", "_print_exception_bltin")
			if err == nil {
				_, err = t.Call(print, value)
			}
			return err
		})
		if err == nil {
			_, _ = t.CallMethod(stderr, nameFlush) // there is nowhere left to report to
			return
		}
	}
	if e := value.Exception(); e != nil {
		WriteError(t, Describe(t, e))
	}
}

// Describe returns an exception's report, with its causes, without importing anything.
func Describe(t *Thread, e *object.Exception) string {
	var text string
	for seen := map[*object.Exception]bool{}; ; {
		seen[e] = true
		text = describeTraceback(t, e.Traceback.Load()) + describeValue(t, e.Type(), e.Value()) + text
		next, link := e.Cause.Load().Exception(), "The above exception was the direct cause of the following exception:"
		if next == nil && !e.SuppressContext {
			next, link = e.Context.Load().Exception(), "During handling of the above exception, another exception occurred:"
		}
		if next == nil || seen[next] || len(seen) > maxTracebackEntries {
			return text
		}
		e, text = next, "\n"+link+"\n\n"+text
	}
}

const maxTracebackEntries = 1000

func describeTraceback(t *Thread, traceback Value) string {
	var entries []string
	files := map[string][]string{}
	for tb := object.As[object.Traceback](traceback, object.TracebackType); tb != nil; tb = object.As[object.Traceback](tb.Next.Load(), object.TracebackType) {
		code := tb.Frame.Frame.Load().Unit.Code
		number, _ := t.OptionalAttr(tb.Value(), object.Intern("tb_lineno"))
		line, _ := number.Int64()
		entry := fmt.Sprintf("  File \"%s\", line %d, in %s\n", code.Filename, line, code.Name)
		if files[code.Filename] == nil && strings.HasSuffix(code.Filename, ".py") {
			data, _ := os.ReadFile(code.Filename) // the entry can do without its source
			files[code.Filename] = strings.Split(string(data), "\n")
		}
		if lines := files[code.Filename]; line > 0 && int(line) <= len(lines) {
			entry += "    " + strings.ToValidUTF8(strings.TrimSpace(lines[line-1]), "\uFFFD") + "\n"
		}
		entries = append(entries, entry)
	}
	limit, isSet := Get(t, object.Intern("tracebacklimit")).Int64()
	if !isSet {
		limit = maxTracebackEntries
	}
	if len(entries) == 0 || limit <= 0 {
		return ""
	}
	return "Traceback (most recent call last):\n" + strings.Join(entries[max(len(entries)-int(limit), 0):], "")
}

func describeValue(t *Thread, class *object.Type, value Value) string {
	message := "<exception str() failed>"
	if value == object.None {
		message = ""
	} else if s, err := t.Str(value); err == nil {
		message = s.String()
	}
	if message != "" {
		message = ": " + message
	}
	return t.FullTypeName(class) + message + "\n"
}

var unraisableArgs = structseq.Define(structseq.Spec{
	Name: "UnraisableHookArgs", Doc: "What sys.unraisablehook is given.",
	Fields: "exc_type exc_value exc_traceback err_msg object",
})

func newUnraisableArgs(t *Thread, err error, message string, culprit Value) Value {
	e := t.AsException(err)
	if f := t.Frame; e.Traceback.Load().IsZero() && f != nil {
		tb := object.New[object.Traceback](t, object.TracebackType)
		tb.Frame, tb.Lasti, tb.Line = t.FrameObject(f), 2*f.PC(), -1
		e.Traceback.Store(tb.Value())
	}
	text := object.None
	if message != "" && message != "Exception ignored in" {
		text = object.NewStr(message)
	}
	return unraisableArgs.New(t, e.Type().Value(), e.Value(), e.Traceback.Load(), text, culprit)
}

func unraisable(t *Thread, err error, message string, culprit Value) {
	args := newUnraisableArgs(t, err, message, culprit)
	if hook := Get(t, object.Intern("unraisablehook")); !hook.IsNone() {
		if err = Audit(t, "sys.unraisablehook", hook, args); err != nil {
			args = newUnraisableArgs(t, err, "Exception ignored in audit hook", Value{})
		} else if _, err = t.Call(hook, args); err != nil {
			args = newUnraisableArgs(t, err, "Exception ignored in sys.unraisablehook", hook)
		} else {
			return
		}
	}
	_ = unraisablehook(t, args) // the arguments are sound
}

// Report an exception that could not be raised, such as one from __del__.
//
//taipan:def module.unraisablehook(unraisable, /)
func unraisablehook(t *Thread, args Value) error {
	if !args.IsExactly(unraisableArgs.Type) {
		return t.Raise(object.TypeError, "sys.unraisablehook argument type must be UnraisableHookArgs")
	}
	if Get(t, nameStderr).IsNone() {
		return nil
	}
	fields := args.Tuple().Items()
	class, value, traceback, message, culprit := fields[0].Class(), fields[1], fields[2], fields[3], fields[4]
	var text string
	if message != object.None {
		text = t.StrText(message) + ":"
	} else if culprit != object.None {
		text = "Exception ignored in:"
	}
	if culprit != object.None {
		if repr, err := t.Repr(culprit); err == nil {
			text += " " + repr.String()
		} else {
			text += " <object repr() failed>"
		}
	}
	if text != "" {
		text += "\n"
	}
	if text += describeTraceback(t, traceback); class != nil {
		text += describeValue(t, class, value)
	}
	WriteError(t, text)
	return nil
}
