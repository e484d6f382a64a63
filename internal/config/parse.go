package config

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/taipan-py/taipan/internal/object"
)

// SettingError is a bad value for a known setting, on which CPython exits with status 1 rather than 2.
type SettingError string

func (e SettingError) Error() string { return string(e) }

// Parse reads a command line, whose first word is the executable, and the environment. Python's
// grammar (clustered letters, -c and -m ending the options) is beyond package flag.
func Parse(args []string) (*Config, error) {
	c := Default()
	c.OrigArgv = args
	rest, err := c.parseOptions(args[min(1, len(args)):])
	if err != nil {
		return nil, err
	}
	switch {
	case c.Program.Kind == Command:
		c.Argv = append([]string{"-c"}, rest...)
	case c.Program.Kind == Module:
		c.Argv = append([]string{"-m"}, rest...)
	case c.Program.Kind != Stdin:
		return c, nil
	case len(rest) > 0:
		if c.Argv = rest; rest[0] != "-" {
			c.Program.Kind, c.Program.Text = File, rest[0]
		}
	}
	if c.Isolated {
		c.IgnoreEnvironment, c.NoUserSite, c.SafePath = true, true, true
	}
	c.readEnvironment()
	if err := c.readSettings(); err != nil {
		return nil, err
	}
	c.readLocale()
	c.orderWarnOptions()
	return c, nil
}

func (c *Config) parseOptions(args []string) (rest []string, err error) {
	for len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' {
		word := args[0]
		args = args[1:]
		switch word {
		case "--":
			return args, nil
		case "--help", "--help-all", "--help-env", "--help-xoptions":
			word = "-h"
		case "--version":
			word = "-V"
		case "--check-hash-based-pycs":
			if len(args) == 0 || !slices.Contains([]string{"default", "always", "never"}, args[0]) {
				return nil, fmt.Errorf("%s must be one of 'default', 'always', or 'never'", word)
			}
			c.CheckHashPycs, args = args[0], args[1:]
			continue
		}
		if word[1] == '-' {
			return nil, fmt.Errorf("%s: %s", unknownOption, word)
		}
		for letters := word[1:]; letters != ""; {
			letter, value := letters[0], letters[1:]
			if !strings.Contains("cmWX", letters[:1]) {
				if letters = value; !c.setFlag(letter) {
					return nil, fmt.Errorf("%s: -%c", unknownOption, letter)
				}
				continue
			}
			if letters = ""; value == "" {
				if len(args) == 0 {
					return nil, fmt.Errorf("%s for the -%c option", "Argument expected", letter)
				}
				value, args = args[0], args[1:]
			}
			switch {
			case letter == 'W':
				c.WarnOptions = append(c.WarnOptions, value)
			case letter == 'X':
				c.XOptions = append(c.XOptions, value)
			case c.Program.Kind != Stdin:
				return args, nil
			case letter == 'c':
				c.Program.Kind, c.Program.Text = Command, value
				return args, nil
			default:
				c.Program.Kind, c.Program.Text = Module, value
				return args, nil
			}
		}
	}
	return args, nil
}

const unknownOption = "Unknown option"

func (c *Config) setFlag(letter byte) (known bool) {
	switch letter {
	case 'b':
		c.BytesWarning++
	case 'B':
		c.DontWriteBytecode = true
	case 'd':
		c.Debug = 1
	case 'E':
		c.IgnoreEnvironment = true
	case 'h', '?':
		c.Program.Kind = Help
	case 'i':
		c.Inspect, c.Interactive = 1, 1
	case 'I':
		c.Isolated = true
	case 'O':
		c.Optimize++
	case 'P':
		c.SafePath = true
	case 'q':
		c.Quiet = 1
	case 'R', 't': // accepted by CPython, and long without effect
	case 's':
		c.NoUserSite = true
	case 'S':
		c.NoSite = true
	case 'u':
		c.Unbuffered = true
	case 'v':
		c.Verbose++
	case 'V':
		if c.Program.Kind >= Version {
			c.Program.Kind = LongVersion
		} else {
			c.Program.Kind = Version
		}
	case 'x':
		c.Program.SkipFirstLine = true
	default:
		return false
	}
	return true
}

// Getenv returns a variable that -E hides.
func (c *Config) Getenv(name string) string {
	if c.IgnoreEnvironment {
		return ""
	}
	return os.Getenv(name)
}

// level reads a variable that stands for a repeated option. Anything but a count means once.
func (c *Config) level(name string) int {
	value := c.Getenv(name)
	if n, err := strconv.Atoi(cmp.Or(value, "0")); err == nil && n >= 0 {
		return n
	}
	return 1
}

// switchedOn reads a setting that is on if it is given at all.
func (c *Config) switchedOn(option, variable string) bool {
	_, given := c.XOption(option)
	return given || c.Getenv(variable) != ""
}

func (c *Config) readEnvironment() {
	c.Debug = max(c.Debug, min(c.level("PYTHONDEBUG"), 1))
	c.Inspect = max(c.Inspect, min(c.level("PYTHONINSPECT"), 1))
	c.Optimize = max(c.Optimize, c.level("PYTHONOPTIMIZE"))
	c.Verbose = max(c.Verbose, c.level("PYTHONVERBOSE"))
	c.DontWriteBytecode = c.DontWriteBytecode || c.level("PYTHONDONTWRITEBYTECODE") > 0
	c.NoUserSite = c.NoUserSite || c.level("PYTHONNOUSERSITE") > 0
	c.Unbuffered = c.Unbuffered || c.level("PYTHONUNBUFFERED") > 0
	c.SafePath = c.SafePath || c.Getenv("PYTHONSAFEPATH") != ""
	c.FixedHashSeed = c.Getenv("PYTHONHASHSEED") == "0"
	c.DevMode = c.switchedOn("dev", "PYTHONDEVMODE")
	c.FaultHandler = c.DevMode || c.switchedOn("faulthandler", "PYTHONFAULTHANDLER")
	c.ImportTime = c.switchedOn("importtime", "PYTHONPROFILEIMPORTTIME")
	c.NoDebugRanges = c.switchedOn("no_debug_ranges", "PYTHONNODEBUGRANGES")
	c.WarnDefaultEncoding = c.switchedOn("warn_default_encoding", "PYTHONWARNDEFAULTENCODING")
	if path := c.Getenv("PYTHONPATH"); path != "" {
		c.SearchPath = strings.Split(path, ":")
	}
}

// setting is an -X option with a value, and the variable that it overrides.
type setting struct {
	option, variable, expected string
	set                        func(value string) (valid bool)
}

func (c *Config) settings() []setting {
	zeroOrOne := func(flag *bool) func(string) bool {
		return func(value string) bool { *flag = value == "1"; return value == "0" || value == "1" }
	}
	return []setting{
		{"jit", "TAIPAN_JIT", "must be off, baseline, on or eager", func(value string) (valid bool) {
			c.JIT, valid = map[string]object.JITMode{
				"off": object.JITOff, "baseline": object.JITBaseline, "on": object.JITOn, "eager": object.JITEager,
			}[value]
			return valid
		}},
		{"int_max_str_digits", "PYTHONINTMAXSTRDIGITS", "invalid limit; must be >= 640 or 0 for unlimited.", func(value string) bool {
			n, err := strconv.ParseInt(value, 10, 32)
			c.MaxStrDigits = int(n)
			return err == nil && (n == 0 || n >= 640)
		}},
		{"cpu_count", "PYTHON_CPU_COUNT", "must be 'default' or a number greater than 0", func(value string) bool {
			n, err := strconv.ParseInt(value, 10, 32)
			if err == nil {
				c.CPUCount = int(n)
			}
			return value == "default" || err == nil && n > 0
		}},
		{"frozen_modules", "PYTHON_FROZEN_MODULES", `bad value (expected "on" or "off")`, func(value string) bool {
			c.NoFrozenModules = value == "off"
			return value == "" || value == "on" || value == "off"
		}},
		{"utf8", "PYTHONUTF8", "must be 0 or 1", func(value string) bool { return zeroOrOne(&c.UTF8Mode)(cmp.Or(value, "1")) }},
		{"pycache_prefix", "PYTHONPYCACHEPREFIX", "", func(value string) bool { c.PycachePrefix = value; return true }},
		{"thread_inherit_context", "PYTHON_THREAD_INHERIT_CONTEXT", "must be 0 or 1", zeroOrOne(&c.ThreadInheritContext)},
		{"context_aware_warnings", "PYTHON_CONTEXT_AWARE_WARNINGS", "must be 0 or 1", zeroOrOne(&c.ContextAwareWarnings)},
	}
}

func (c *Config) readSettings() error {
	c.UTF8Mode = isPlainLocale(localeName())
	for _, s := range c.settings() {
		if value, given := c.XOption(s.option); given {
			if !s.set(value) {
				return SettingError("-X " + s.option + ": " + s.expected)
			}
		} else if value := c.Getenv(s.variable); value != "" && !s.set(value) {
			return SettingError(s.variable + ": " + s.expected)
		}
	}
	if seed := c.Getenv("PYTHONHASHSEED"); seed != "" && seed != "random" {
		if _, err := strconv.ParseUint(seed, 10, 32); err != nil {
			return SettingError(`PYTHONHASHSEED must be "random" or an integer in range [0; 4294967295]`)
		}
	}
	return nil
}

func localeName() string {
	return cmp.Or(os.Getenv("LC_ALL"), os.Getenv("LC_CTYPE"), os.Getenv("LANG"), "C")
}

func isPlainLocale(name string) bool { return name == "C" || name == "POSIX" }

func (c *Config) readLocale() {
	if name := localeName(); c.UTF8Mode || isPlainLocale(name) || name == "C.UTF-8" || name == "C.utf8" {
		c.StdioErrors = "surrogateescape"
	}
	encoding, errors, _ := strings.Cut(c.Getenv("PYTHONIOENCODING"), ":")
	if encoding != "" {
		c.StdioEncoding, c.StdioErrors = encoding, "strict"
	}
	c.StdioErrors = cmp.Or(errors, c.StdioErrors)
}

// orderWarnOptions gathers the warning filters, from the weakest to the strongest.
func (c *Config) orderWarnOptions() {
	var all []string
	if c.DevMode {
		all = append(all, "default")
	}
	all = append(append(all, strings.Split(c.Getenv("PYTHONWARNINGS"), ",")...), c.WarnOptions...)
	if c.BytesWarning == 1 {
		all = append(all, "default::BytesWarning")
	} else if c.BytesWarning > 1 {
		all = append(all, "error::BytesWarning")
	}
	c.WarnOptions = nil
	for _, option := range all {
		if option != "" && !slices.Contains(c.WarnOptions, option) {
			c.WarnOptions = append(c.WarnOptions, option)
		}
	}
}
