package interp

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/taipan-py/taipan/internal/config"
	"github.com/taipan-py/taipan/internal/modules/imp"
	"github.com/taipan-py/taipan/internal/modules/sys"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/oscall"
	"github.com/taipan-py/taipan/internal/source"
	"github.com/taipan-py/taipan/internal/syntax"
	"github.com/taipan-py/taipan/internal/vm"
)

// The exit statuses that are not the program's own.
const (
	StatusFailed      = 1
	StatusUsage       = 2
	StatusUnflushed   = 120
	StatusInterrupted = -1 // the process should end by SIGINT, so that its shell sees why
)

// unreadableScript is a program's file that could not be read.
type unreadableScript struct{ *fs.PathError }

// RunMain runs the program that the options name, reports how it failed, and returns the exit status.
func RunMain(t *Thread) (status int) {
	c := config.Of(t)
	interactive := c.Interactive > 0 || oscall.IsTerminal(0)
	if c.Program.Kind != config.Stdin || !interactive {
		err := t.Protect(func() error { return runProgram(t, c) })
		inspect := interactive && (c.Inspect > 0 || c.Getenv("PYTHONINSPECT") != "")
		if status = conclude(t, err, c.Inspect > 0); !inspect {
			return status
		}
	}
	return conclude(t, t.Protect(func() error { return runPrompt(t, c) }), false)
}

// conclude reports the error that ended a program, and returns the exit status.
func conclude(t *Thread, err error, showExit bool) (status int) {
	if script, ok := err.(unreadableScript); ok {
		errno, _ := errors.AsType[syscall.Errno](script.Err)
		fmt.Fprintf(os.Stderr, "%s: can't open file %s: [Errno %d] %s\n", config.Of(t).OrigArgv[0], t.ReprText(oscall.Decode(script.Path)), errno, object.Strerror(errno))
		return StatusUsage
	}
	if err == nil {
		return 0
	}
	failure := t.Protect(func() error {
		flushQuietly(t, nameStderr, nameStdout)
		status = report(t, t.AsException(err), showExit)
		return nil
	})
	if failure != nil {
		fmt.Fprintln(os.Stderr, err)
		return StatusFailed
	}
	return status
}

// flushQuietly flushes streams of sys. A failure shows again when they are flushed at exit.
func flushQuietly(t *Thread, names ...*object.Str) {
	for _, name := range names {
		if stream := sys.Get(t, name); !stream.IsNone() {
			_, _ = t.CallMethod(stream, nameFlush)
		}
	}
}

func report(t *Thread, e *object.Exception, showExit bool) (status int) {
	if e.Type().IsSubtype(object.SystemExit) && !showExit {
		return exitStatus(t, e)
	}
	info := sys.ExceptionInfo(e.Value()).Items()
	for i, name := range [...]string{"last_type", "last_value", "last_traceback"} {
		t.Interp.Sys.Add(t, name, info[i])
	}
	t.Interp.Sys.Add(t, "last_exc", e.Value())
	hook := sys.Get(t, object.Intern("excepthook"))
	if err := sys.Audit(t, "sys.excepthook", hook.OrNone(), info[0], info[1], info[2]); object.IsError(err, object.RuntimeError) {
		return StatusFailed
	} else if err != nil {
		object.Hooks.Unraisable(t, err, "Exception ignored in audit hook", Value{})
	}
	if hook.IsZero() {
		sys.WriteError(t, "sys.excepthook is missing\n")
		sys.Display(t, e.Value())
	} else if _, err := t.Call(hook, info...); object.IsError(err, object.SystemExit) {
		return exitStatus(t, t.AsException(err))
	} else if err != nil {
		sys.WriteError(t, "Error in sys.excepthook:\n")
		sys.Display(t, t.AsException(err).Value())
		sys.WriteError(t, "\nOriginal exception was:\n")
		sys.Display(t, e.Value())
	}
	if e.Type() == object.KeyboardInterrupt {
		return StatusInterrupted
	}
	return StatusFailed
}

func exitStatus(t *Thread, e *object.Exception) int {
	code, err := t.GetAttr(e.Value(), object.Intern("code"))
	if err != nil {
		code = e.Value()
	}
	if code == object.None {
		return 0
	}
	if n, fits := code.Int64(); fits {
		return int(uint8(n))
	} else if code.IsInt() {
		return 0xff
	}
	sys.WriteError(t, t.StrText(code)+"\n")
	return StatusFailed
}

// prependPath puts the program's directory first in sys.path.
func prependPath(t *Thread, dir string) error {
	t.Interp.ScriptDirectory.Store(&dir)
	path, err := sys.Require(t, object.Intern("path"))
	if err == nil {
		_, err = t.CallMethod(path, object.Intern("insert"), object.NewInt(0), oscall.Decode(dir))
	}
	return err
}

func runProgram(t *Thread, c *config.Config) error {
	if c.Program.Kind == config.File {
		return runPath(t, c)
	}
	if !c.SafePath {
		var dir string
		if c.Program.Kind == config.Module {
			dir, _ = syscall.Getwd() // if that is gone, "" finds nothing either
		}
		if err := prependPath(t, dir); err != nil {
			return err
		}
	}
	switch c.Program.Kind {
	case config.Command:
		return runCommand(t, oscall.Decode(c.Program.Text+"\n"))
	case config.Module:
		return runModule(t, oscall.Decode(c.Program.Text), true)
	}
	var data []byte
	var err error
	if t.Blocking(func() { data, err = io.ReadAll(os.Stdin) }); err != nil {
		return t.RaiseOS(err)
	}
	if err := sys.Audit(t, "cpython.run_stdin"); err != nil {
		return err
	}
	return runScript(t, object.NewStr("<stdin>"), string(data), "")
}

func mainGlobals(t *Thread) *object.Dict {
	main := t.Interp.Modules.GetStr(nameMain).Module()
	if main == nil {
		main = object.NewModule(t, nameMain)
		t.Interp.Modules.SetStr(t, nameMain, main.Value())
	}
	return main.Dict
}

func runInMain(t *Thread, code *object.Code) error {
	globals := mainGlobals(t)
	err := sys.Audit(t, "exec", code.Value())
	if err == nil {
		_, err = vm.RunCode(t, code, globals, globals.Value(), nil)
	}
	return err
}

func runCommand(t *Thread, command Value) error {
	if err := sys.Audit(t, "cpython.run_command", command); err != nil {
		return err
	}
	text, flags, err := source.Text(t, command, "exec")
	if err != nil {
		sys.WriteError(t, "Unable to decode the command from the command line:\n")
		return err
	}
	text = dedent(text)
	code, err := source.Compile(t, text, syntax.Options{Filename: "<string>", Flags: flags}, config.Of(t).Optimize)
	if err != nil {
		return err
	}
	// This lets tracebacks show the command's lines.
	err = imp.OnImport(t, "linecache", func(t *Thread, linecache Value) error {
		register, err := t.OptionalAttr(linecache, object.Intern("_register_code"))
		if !register.IsZero() {
			_, err = t.Call(register, code.Value(), object.NewStr(text), object.NewStr(code.Filename))
		}
		return err
	})
	if err != nil {
		return err
	}
	return runInMain(t, code)
}

// dedent removes the indentation that all of text's lines share.
func dedent(text string) string {
	margin, first := "", true
	for line := range strings.Lines(text) {
		body := strings.TrimLeft(line, " \t")
		if body == "\n" {
			continue
		}
		if first {
			margin, first = line[:len(line)-len(body)], false
		}
		for !strings.HasPrefix(line, margin) {
			margin = margin[:len(margin)-1]
		}
	}
	if margin == "" {
		return text
	}
	var out strings.Builder
	for line := range strings.Lines(text) {
		if strings.TrimLeft(line, " \t") == "\n" {
			line = "\n"
		}
		out.WriteString(strings.TrimPrefix(line, margin))
	}
	return out.String()
}

func runModule(t *Thread, name Value, setArgv bool) error {
	err := sys.Audit(t, "cpython.run_module", name)
	if err == nil {
		_, err = callFrom(t, "runpy", "_run_module_as_main", name, object.NewBool(setArgv))
	}
	return err
}

// runPath runs a script, or the __main__ of a directory or a zip archive.
func runPath(t *Thread, c *config.Config) error {
	path := c.Program.Text
	if dir, err := syscall.Getwd(); err == nil && !filepath.IsAbs(path) {
		if path == "" || path == "." {
			path = dir
		} else {
			path = strings.TrimSuffix(dir, "/") + "/" + path
		}
	}
	name := oscall.Decode(path)
	if info, err := os.Stat(path); err != nil || info.IsDir() || info.Mode().IsRegular() && !strings.HasSuffix(path, ".py") {
		finder, err := t.ImportFrom("_frozen_importlib_external", "PathFinder")
		if err == nil {
			finder, err = t.CallMethod(finder, object.Intern("_path_importer_cache"), name)
		}
		if err != nil {
			return err
		}
		if finder != object.None {
			if err := prependPath(t, path); err != nil {
				return err
			}
			return runModule(t, nameMain.Value(), false)
		}
	}
	data, err := os.ReadFile(path)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return unreadableScript{failure}
	}
	if !c.SafePath {
		if real, err := filepath.EvalSymlinks(path); err == nil {
			path = real
		}
		if err := prependPath(t, filepath.Dir(path)); err != nil {
			return err
		}
	}
	if err := sys.Audit(t, "cpython.run_file", name); err != nil {
		return err
	}
	text := string(data)
	if c.Program.SkipFirstLine {
		_, rest, _ := strings.Cut(text, "\n")
		text = "\n" + rest
	}
	if strings.HasSuffix(c.Program.Text, ".pyc") || len(text) > 16 && text[2:8] == "\r\n\x00\x00\x00\x00" {
		return runScript(t, name, "", sourcelessLoader)
	}
	return runScript(t, name, text, "SourceFileLoader")
}

const sourcelessLoader = "SourcelessFileLoader"

// runScript runs a file as __main__. loaderClass, one of importlib's, may be empty.
func runScript(t *Thread, name Value, text, loaderClass string) (err error) {
	globals := mainGlobals(t)
	globals.SetName(t, "__file__", name)
	globals.SetName(t, "__cached__", object.None)
	var loader Value
	if loaderClass != "" {
		if loader, err = callFrom(t, "_frozen_importlib_external", loaderClass, nameMain.Value(), name); err != nil {
			return err
		}
		globals.SetName(t, "__loader__", loader)
	}
	var code *object.Code
	if loaderClass == sourcelessLoader {
		var loaded Value
		loaded, err = t.CallMethod(loader, object.Intern("get_code"), nameMain.Value())
		if code = object.As[object.Code](loaded, object.CodeType); code == nil {
			return t.RaiseFrom(err, object.RuntimeError, "Bad magic number in .pyc file")
		}
	} else if code, err = source.Compile(t, text, syntax.Options{Filename: name.Str().String(), Script: true}, config.Of(t).Optimize); err != nil {
		return err
	}
	err = runInMain(t, code)
	flushQuietly(t, nameStderr, nameStdout)
	return err
}

// runPrompt runs the interactive prompt.
func runPrompt(t *Thread, c *config.Config) error {
	fresh := c.Program.Kind == config.Stdin
	if fresh && !c.SafePath {
		if err := prependPath(t, ""); err != nil {
			return err
		}
	}
	if fresh && c.Quiet == 0 {
		sys.WriteError(t, "Python "+sys.Version()+" on linux\n")
		if !c.NoSite {
			sys.WriteError(t, `Type "help", "copyright", "credits" or "license" for more information.`+"\n")
		}
	}
	var startup string
	if fresh {
		startup = c.Getenv("PYTHONSTARTUP")
	}
	_, err := callFrom(t, "_basic_repl", "start", oscall.Decode(startup), object.NewBool(c.Getenv("PYTHON_BASIC_REPL") != ""))
	return err
}
