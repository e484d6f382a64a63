package thread

import (
	"strconv"

	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/structseq"
)

var exceptHookArgs = structseq.Define(structseq.Spec{
	Name:   "_thread._ExceptHookArgs",
	Doc:    "The argument of threading.excepthook.",
	Fields: "exc_type exc_value exc_traceback thread",
})

// Print an exception that a thread did not catch.
//
//taipan:def module._excepthook(args, /)
func exceptHook(t *Thread, args Value) (err error) {
	if !args.IsExactly(exceptHookArgs.Type) {
		return t.Raise(object.TypeError, "_thread.excepthook argument type must be ExceptHookArgs")
	}
	fields := args.Tuple().Items()
	if class := fields[0].Class(); class != nil && class.IsSubtype(object.SystemExit) {
		return nil
	}
	file, thread := t.Interp.Sys.Dict.GetStr(object.Intern("stderr")), fields[3]
	if file.IsNone() && thread != object.None {
		file, err = t.GetAttr(thread, object.Intern("_stderr"))
	}
	if file.IsNone() {
		return err
	}
	name := strconv.FormatUint(t.Ident, 10)
	if thread != object.None {
		given, err := t.OptionalAttr(thread, object.Intern("name"))
		if err != nil {
			return err
		}
		if !given.IsZero() {
			name = t.StrText(given)
		}
	}
	if _, err := t.CallMethod(file, object.Intern("write"), object.NewStr("Exception in thread "+name+":\n")); err != nil {
		return err
	}
	printException, err := t.ImportFrom("traceback", "print_exception")
	if err != nil {
		return err
	}
	if _, err := t.Call(printException, fields[0], fields[1], fields[2], object.None, file); err != nil {
		return err
	}
	_, err = t.CallMethod(file, object.Intern("flush"))
	return err
}
