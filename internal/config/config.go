// Package config holds the options that an interpreter starts with, and reads them from a command
// line and the environment as CPython does.
package config

import (
	"slices"
	"strings"

	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/stdlib"
)

// Release is taipan's own version.
const Release = "0.1.0"

// DefaultMaxStrDigits limits conversions between int and decimal text.
const DefaultMaxStrDigits = 4300

// Config is how an interpreter starts. It does not change afterwards.
type Config struct {
	Program  Program
	Argv     []string
	OrigArgv []string
	JIT      object.JITMode

	// These are the fields of sys.flags.
	Debug, Inspect, Interactive, Optimize, Verbose, BytesWarning, Quiet int
	DontWriteBytecode, NoUserSite, NoSite, IgnoreEnvironment, Isolated  bool
	FixedHashSeed, DevMode, UTF8Mode, WarnDefaultEncoding, SafePath     bool
	ThreadInheritContext, ContextAwareWarnings                          bool
	MaxStrDigits                                                        int

	WarnOptions, XOptions      []string
	NoDebugRanges              bool // co_positions gives lines alone
	CheckHashPycs              string
	PycachePrefix              string
	CPUCount                   int // or -1 for the machine's
	FaultHandler, ImportTime   bool
	NoFrozenModules            bool
	Unbuffered                 bool
	StdioEncoding, StdioErrors string

	// OwnsProcess lets the interpreter handle signals.
	OwnsProcess bool
	// SearchPath goes before the library in sys.path.
	SearchPath []string
	// Home is where to keep the library. Empty means the usual place.
	Home string

	// Locate sets the rest.
	Installation               stdlib.Installation
	Executable, BaseExecutable string
	Prefix                     string // a virtual environment's, or the installation's
}

// ProgramKind says where a program comes from, or what to print in place of running one.
type ProgramKind uint8

// The kinds of Program.
const (
	Stdin ProgramKind = iota
	File
	Command
	Module
	Help
	Version
	LongVersion
)

// Program is what the command line asks to run.
type Program struct {
	Kind          ProgramKind
	Text          string // the file's name, the command, or the module's name
	SkipFirstLine bool
}

// Default returns the options of a plain run that takes nothing from the environment.
func Default() *Config {
	return &Config{
		Argv: []string{""}, MaxStrDigits: DefaultMaxStrDigits, CheckHashPycs: "default", CPUCount: -1,
		StdioEncoding: "utf-8", StdioErrors: "strict",
	}
}

// Of returns the options of t's interpreter.
func Of(t *object.Thread) *Config { return object.State[Config](t) }

// XOption returns the value of the last -X name or -X name=value.
func (c *Config) XOption(name string) (value string, given bool) {
	for _, option := range slices.Backward(c.XOptions) {
		if key, value, _ := strings.Cut(option, "="); key == name {
			return value, true
		}
	}
	return "", false
}

// LocaleEncoding returns the name of the encoding that text files have by default.
func (c *Config) LocaleEncoding() string {
	if c.UTF8Mode {
		return "utf-8"
	}
	return "UTF-8"
}
