// Package sys is the module sys, and the hooks that it holds for auditing and for reporting exceptions.
package sys

//go:generate go run ../../gen/natives

import (
	"fmt"
	"maps"
	"math"
	"runtime"
	"slices"
	"strings"

	"github.com/taipan-py/taipan/internal/config"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/oscall"
	"github.com/taipan-py/taipan/internal/stdlib"
	"github.com/taipan-py/taipan/internal/structseq"
)

// Short names for what every signature mentions.
type (
	Value  = object.Value
	Thread = object.Thread
)

var module = object.DefineModule("sys", "The interpreter's settings, state and hooks.")

var (
	versionInfo = structseq.Define(structseq.Spec{
		Name: "sys.version_info", Doc: "The version of the language.", Sealed: true,
		Fields: "major minor micro releaselevel serial",
	})
	flagsInfo = structseq.Define(structseq.Spec{
		Name: "sys.flags", Doc: "The options that the interpreter started with.", Sealed: true,
		Fields: "debug inspect interactive optimize dont_write_bytecode no_user_site no_site ignore_environment verbose " +
			"bytes_warning quiet hash_randomization isolated dev_mode utf8_mode warn_default_encoding safe_path int_max_str_digits",
		Hidden: "gil thread_inherit_context context_aware_warnings",
	})
	floatInfo = structseq.Define(structseq.Spec{
		Name: "sys.float_info", Doc: "The range and precision of floats.",
		Fields: "max max_exp max_10_exp min min_exp min_10_exp dig mant_dig epsilon radix rounds",
	})
	intInfo = structseq.Define(structseq.Spec{
		Name: "sys.int_info", Doc: "How ints are stored and limited.",
		Fields: "bits_per_digit sizeof_digit default_max_str_digits str_digits_check_threshold",
	})
	hashInfo = structseq.Define(structseq.Spec{
		Name: "sys.hash_info", Doc: "The parameters of hash().",
		Fields: "width modulus inf nan imag algorithm hash_bits seed_bits cutoff",
	})
	threadInfo = structseq.Define(structseq.Spec{Name: "sys.thread_info", Doc: "How threads are made.", Fields: "name lock version"})
)

const minMaxStrDigits = 640

// Version is sys.version, in the shape that the platform module parses.
func Version() string {
	return fmt.Sprintf("%s (v%s, %s) [taipan %[2]s]", stdlib.Version, config.Release, strings.Map(keepInVersion, runtime.Version()))
}

func keepInVersion(r rune) rune {
	if r >= '0' && r <= '9' || r >= 'a' && r <= 'z' {
		return r
	}
	return '_'
}

// Get returns an attribute of sys, or zero.
func Get(t *Thread, name *object.Str) Value { return t.Interp.Sys.Dict.GetStr(name) }

// Require is Get for an attribute that a program must not delete.
func Require(t *Thread, name *object.Str) (Value, error) {
	if v := Get(t, name); !v.IsZero() {
		return v, nil
	}
	return Value{}, t.Raise(object.RuntimeError, "lost sys.%s", name)
}

func bit(b bool) Value {
	if b {
		return object.NewInt(1)
	}
	return object.NewInt(0)
}

func newFlags(t *Thread) Value {
	c, n := config.Of(t), object.NewInt
	return flagsInfo.New(t, n(c.Debug), n(c.Inspect), n(c.Interactive), n(c.Optimize), bit(c.DontWriteBytecode),
		bit(c.NoUserSite), bit(c.NoSite), bit(c.IgnoreEnvironment), n(c.Verbose), n(c.BytesWarning), n(c.Quiet),
		bit(!c.FixedHashSeed), bit(c.Isolated), object.NewBool(c.DevMode), bit(c.UTF8Mode), bit(c.WarnDefaultEncoding),
		object.NewBool(c.SafePath), n(int(t.Interp.MaxStrDigits.Load())), n(0), bit(c.ThreadInheritContext), bit(c.ContextAwareWarnings))
}

//taipan:exec module
func addDescription(t *Thread, m *object.Module) error {
	n, x, s := object.NewInt, object.NewFloat, object.NewStr
	version := versionInfo.New(t, n(stdlib.Major), n(stdlib.Minor), n(stdlib.Micro), s("final"), n(0))
	hexVersion := n(stdlib.Major<<24 | stdlib.Minor<<16 | stdlib.Micro<<8 | 0xf0)
	implementation := object.NewDict(t)
	implementation.SetName(t, "name", s("taipan"))
	implementation.SetName(t, "cache_tag", s(stdlib.CacheTag))
	implementation.SetName(t, "version", version)
	implementation.SetName(t, "hexversion", hexVersion)
	implementation.SetName(t, "_multiarch", s(stdlib.Multiarch()))
	implementation.SetName(t, "supports_isolated_interpreters", object.False)

	m.Add(t, "version", s(Version()))
	m.Add(t, "version_info", version)
	m.Add(t, "hexversion", hexVersion)
	m.Add(t, "implementation", object.NewNamespace(t, implementation))
	m.Add(t, "_git", object.NewTuple(s("taipan"), s(""), s("")).Value())
	m.Add(t, "_framework", s(""))
	m.Add(t, "api_version", n(1013))
	m.Add(t, "abiflags", s(""))
	m.Add(t, "copyright", s("Copyright (c) the taipan authors.\n\nThe standard library is Copyright (c) 2001 Python Software Foundation."))
	m.Add(t, "platform", s(runtime.GOOS))
	m.Add(t, "byteorder", s("little"))
	m.Add(t, "maxsize", n(math.MaxInt))
	m.Add(t, "maxunicode", n(0x10FFFF))
	m.Add(t, "float_repr_style", s("short"))
	m.Add(t, "float_info", floatInfo.New(t, x(math.MaxFloat64), n(1024), n(308), x(0x1p-1022), n(-1021), n(-307), n(15), n(53), x(0x1p-52), n(2), n(1)))
	// Programs use CPython's digit to pick sizes, and Go's is the machine's word.
	m.Add(t, "int_info", intInfo.New(t, n(30), n(4), n(config.DefaultMaxStrDigits), n(minMaxStrDigits)))
	m.Add(t, "hash_info", hashInfo.New(t, n(64), n(1<<61-1), n(314159), n(0), n(1000003), s("fold"), n(31), n(64), n(0)))
	m.Add(t, "thread_info", threadInfo.New(t))

	native := slices.DeleteFunc(slices.Sorted(maps.Keys(object.NativeModules)), func(name string) bool { return strings.Contains(name, ".") })
	m.Add(t, "builtin_module_names", oscall.DecodeAll(t, native).Snapshot(t).Value())
	all, err := t.Call(object.FrozenSetType.Value(), oscall.DecodeAll(t, append(stdlib.ModuleNames(), native...)).Value())
	if err == nil {
		m.Add(t, "stdlib_module_names", all)
	}
	return err
}

//taipan:exec module
func addSettings(t *Thread, m *object.Module) error {
	c := config.Of(t)
	t.Interp.MaxStrDigits.Store(int32(c.MaxStrDigits))
	m.Add(t, "flags", newFlags(t))
	m.Add(t, "modules", t.Interp.Modules.Value())
	m.Add(t, "argv", oscall.DecodeAll(t, c.Argv).Value())
	m.Add(t, "orig_argv", oscall.DecodeAll(t, c.OrigArgv).Value())
	m.Add(t, "warnoptions", oscall.DecodeAll(t, c.WarnOptions).Value())
	m.Add(t, "path", oscall.DecodeAll(t, c.Path()).Value())
	m.Add(t, "meta_path", object.NewList(t).Value())
	m.Add(t, "path_hooks", object.NewList(t).Value())
	m.Add(t, "path_importer_cache", object.NewDict(t).Value())
	m.Add(t, "dont_write_bytecode", object.NewBool(c.DontWriteBytecode))
	m.Add(t, "_home", object.None)
	m.Add(t, "pycache_prefix", object.None)
	if c.PycachePrefix != "" {
		m.Add(t, "pycache_prefix", oscall.Decode(c.PycachePrefix))
	}
	for _, path := range [...][2]string{
		{"executable", c.Executable}, {"_base_executable", c.BaseExecutable}, {"prefix", c.Prefix}, {"exec_prefix", c.Prefix},
		{"base_prefix", c.Installation.Prefix}, {"base_exec_prefix", c.Installation.Prefix},
		{"platlibdir", "lib"}, {"_stdlib_dir", c.Installation.LibraryDir()},
	} {
		m.Add(t, path[0], oscall.Decode(path[1]))
	}
	options := object.NewDict(t)
	for _, option := range c.XOptions {
		name, text, hasValue := strings.Cut(option, "=")
		value := object.True
		if hasValue {
			value = oscall.Decode(text)
		}
		options.SetStr(t, oscall.Decode(name).Str(), value)
	}
	m.Add(t, "_xoptions", options.Value())
	for _, hook := range [...]string{"displayhook", "excepthook", "breakpointhook", "unraisablehook"} {
		m.Add(t, "__"+hook+"__", m.Dict.GetStr(object.Intern(hook)))
	}
	for _, name := range [...]string{"_jit", "monitoring"} {
		if def := object.NativeModules["sys."+name]; def != nil {
			inner, err := def.New(t)
			if err != nil {
				return err
			}
			m.Add(t, name, inner.Value())
		}
	}
	return nil
}
