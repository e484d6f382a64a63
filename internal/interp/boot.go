// Package interp starts an interpreter, runs a program in it, and shuts it down. It also holds the
// built-in functions that compile and run code or use the standard streams.
package interp

//go:generate go run ../gen/natives

import (
	"errors"
	"strings"

	"github.com/taipan-py/taipan/internal/config"
	_ "github.com/taipan-py/taipan/internal/jit" // installs itself in vm
	"github.com/taipan-py/taipan/internal/lifetime"
	_ "github.com/taipan-py/taipan/internal/modules" // links in every native module
	"github.com/taipan-py/taipan/internal/modules/atexit"
	"github.com/taipan-py/taipan/internal/modules/imp"
	"github.com/taipan-py/taipan/internal/modules/io"
	"github.com/taipan-py/taipan/internal/modules/signal"
	"github.com/taipan-py/taipan/internal/modules/sys"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/oscall"
)

// Short names for what every signature mentions.
type (
	Value  = object.Value
	Thread = object.Thread
)

var builtinsModule = object.NativeModules["builtins"]

var (
	nameBuiltins = object.Intern("__builtins__")
	nameFlush    = object.Intern("flush")
	nameMain     = object.Intern("__main__")
	nameStderr   = object.Intern("stderr")
	nameStdin    = object.Intern("stdin")
	nameStdout   = object.Intern("stdout")
	nameWrite    = object.Intern("write")
)

// Start returns the main thread of a new interpreter, with an empty module __main__.
func Start(options *config.Config) (*Thread, error) {
	in := object.NewInterpreter()
	t, c := in.Main, config.Of(in.Main)
	*c = *options
	if c.Installation.Prefix == "" {
		c.Locate()
	}
	in.JIT, in.BytesWarning, in.DevMode = c.JIT, c.BytesWarning > 0, c.DevMode
	if err := t.Protect(func() error { return boot(t, c) }); err != nil {
		defer t.Close()
		report := err.Error()
		// So little may be working that even the report fails, and then the plain message serves.
		_ = t.Protect(func() error { report = sys.Describe(t, t.AsException(err)); return nil })
		return nil, errors.New(strings.TrimSpace(report))
	}
	return t, nil
}

func boot(t *Thread, c *config.Config) error {
	in := t.Interp
	in.Sys, in.Builtins = object.NewModule(t, object.Intern("sys")), object.NewModule(t, object.Intern("builtins"))
	in.Modules.SetName(t, "sys", in.Sys.Value())
	in.Modules.SetName(t, "builtins", in.Builtins.Value())
	if err := builtinsModule.Fill(t, in.Builtins); err != nil {
		return err
	}
	in.Builtins.Add(t, "__debug__", object.NewBool(c.Optimize == 0))
	if err := object.NativeModules["sys"].Fill(t, in.Sys); err != nil {
		return err
	}
	if c.Verbose > 0 { // importlib reports on itself, before any codec can be imported
		stderr, err := io.OpenStandard(t, 2, "utf-8")
		if err != nil {
			return err
		}
		in.Sys.Add(t, "stderr", stderr)
	}
	if err := imp.Bootstrap(t); err != nil {
		return err
	}
	if c.OwnsProcess {
		if err := signal.Install(t); err != nil {
			return err
		}
	}
	if err := openStreams(t); err != nil {
		return err
	}
	if err := addMain(t); err != nil {
		return err
	}
	if c.FaultHandler {
		if _, err := callFrom(t, "faulthandler", "enable"); err != nil {
			return err
		}
	}
	if len(c.WarnOptions) > 0 {
		if _, err := t.Import("warnings"); err != nil {
			return err
		}
	}
	if c.NoSite {
		return nil
	}
	return setUpSite(t, c)
}

func callFrom(t *Thread, module, name string, args ...Value) (Value, error) {
	function, err := t.ImportFrom(module, name)
	if err != nil {
		return Value{}, err
	}
	return t.Call(function, args...)
}

func openStreams(t *Thread) error {
	open, err := t.ImportFrom("_io", "open")
	if err != nil {
		return err
	}
	t.Interp.Builtins.Add(t, "open", open)
	for fd, name := range [...]string{"stdin", "stdout", "stderr"} {
		stream, err := io.OpenStandard(t, fd, config.Of(t).StdioEncoding)
		if err != nil {
			return err
		}
		t.Interp.Sys.Add(t, "__"+name+"__", stream)
		t.Interp.Sys.Add(t, name, stream)
	}
	return nil
}

func addMain(t *Thread) error {
	loader, err := t.ImportFrom("_frozen_importlib", "BuiltinImporter")
	if err != nil {
		return err
	}
	main := object.NewModule(t, nameMain)
	main.Add(t, "__loader__", loader)
	main.Dict.SetStr(t, nameBuiltins, t.Interp.Builtins.Value())
	t.Interp.Modules.SetStr(t, nameMain, main.Value())
	return nil
}

// Shutdown waits for the program's threads, runs its exit functions and finalisers, and flushes its
// streams. It reports whether the standard streams took all their data.
func Shutdown(t *Thread) (flushed bool) {
	step := func(what string, body func() error) {
		if err := t.Protect(body); err != nil {
			_ = t.Protect(func() error { object.Hooks.Unraisable(t, err, "Exception ignored "+what, Value{}); return nil })
		}
	}
	step("on threading shutdown", func() (err error) {
		if threading := t.Interp.Modules.GetStr(object.Intern("threading")); !threading.IsNone() {
			_, err = t.CallMethod(threading, object.Intern("_shutdown"))
		}
		return err
	})
	step("in exit functions", func() error { atexit.Run(t); return nil })
	t.Interp.Finalizing.Store(true)
	flush := func() error { flushed = flushStandard(t); return nil }
	step("on flushing", flush)
	step("in finalizers", func() error {
		lifetime.Shutdown(t)
		oscall.FlushWriters(t)
		return nil
	})
	if flushed {
		step("on flushing", flush)
	}
	return flushed
}

// flushStandard flushes sys.stdout and sys.stderr, and the streams that they started as.
func flushStandard(t *Thread) (flushed bool) {
	flushed = true
	for _, name := range [...]string{"stdout", "stderr", "__stdout__", "__stderr__"} {
		stream := sys.Get(t, object.Intern(name))
		if stream.IsNone() {
			continue
		}
		if closed, _ := t.OptionalAttr(stream, object.Intern("closed")); closed == object.True {
			continue
		}
		if _, err := t.CallMethod(stream, nameFlush); err != nil && name[0] != '_' {
			if flushed = false; name == "stdout" {
				object.Hooks.Unraisable(t, err, "Exception ignored while flushing sys.stdout", Value{})
			}
		}
	}
	return flushed
}
