package taipan

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/taipan-py/taipan/internal/config"
	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/stdlib"
)

// Option is a setting for [New].
type Option func(*settings) error

type settings struct {
	config         *config.Config
	stdin          io.Reader
	stdout, stderr io.Writer
	environment    []string
	modules        map[string]map[string]any
	moduleFiles    []fs.FS
	allowed        map[string]bool // nil allows all
	maxAllocation  int
}

func defaultSettings() *settings {
	c := config.Default()
	c.IgnoreEnvironment, c.NoSite, c.NoUserSite, c.SafePath = true, true, true, true
	c.DontWriteBytecode, c.Unbuffered, c.UTF8Mode = true, true, true
	c.Installation = stdlib.Installation{Prefix: "/nonexistent"} // the library comes from the executable
	c.Prefix = c.Installation.Prefix
	return &settings{config: c, environment: os.Environ(), modules: map[string]map[string]any{}}
}

func setting(set func(*settings)) Option {
	return func(s *settings) error { set(s); return nil }
}

// WithStdin makes sys.stdin read from r, in place of the process's standard input.
func WithStdin(r io.Reader) Option { return setting(func(s *settings) { s.stdin = r }) }

// WithStdout makes sys.stdout write to w, in place of the process's standard output. Nothing is
// buffered, and one interpreter makes one Write at a time.
func WithStdout(w io.Writer) Option { return setting(func(s *settings) { s.stdout = w }) }

// WithStderr is [WithStdout] for sys.stderr.
func WithStderr(w io.Writer) Option { return setting(func(s *settings) { s.stderr = w }) }

// WithArgs sets sys.argv.
func WithArgs(args ...string) Option {
	return setting(func(s *settings) { s.config.Argv = slices.Clone(args) })
}

// WithEnv sets the whole of os.environ, as "NAME=value" entries. The default is a copy of the
// process's environment. A script's changes reach its child processes, and never the host.
func WithEnv(entries ...string) Option {
	return func(s *settings) error {
		for _, entry := range entries {
			if !strings.Contains(entry, "=") || strings.Contains(entry, "\x00") {
				return fmt.Errorf("the environment entry %q is not NAME=value", entry)
			}
		}
		s.environment = slices.Clone(entries)
		return nil
	}
}

// WithModule adds a top-level module that scripts can import. Its members are converted as by
// [Interpreter.ValueOf].
func WithModule(name string, members map[string]any) Option {
	return func(s *settings) error {
		if name == "" || strings.Contains(name, ".") {
			return fmt.Errorf("%q is not the name of a top-level module", name)
		}
		s.modules[name] = members
		return nil
	}
}

// WithModuleFS lets scripts import the .py files and packages at the root of files. The standard
// library is searched first.
func WithModuleFS(files fs.FS) Option {
	return func(s *settings) error {
		if files == nil {
			return errors.New("the file system of modules is nil")
		}
		s.moduleFiles = append(s.moduleFiles, files)
		return nil
	}
}

// WithSearchPath adds directories to sys.path.
func WithSearchPath(dirs ...string) Option {
	return setting(func(s *settings) { s.config.SearchPath = append(s.config.SearchPath, dirs...) })
}

// WithAllowedModules limits scripts' import statements to these modules, their submodules, and
// those of [WithModule]. The standard library still imports what it needs.
//
// This catches mistakes. It is no security sandbox: a script can reach any module by other ways.
func WithAllowedModules(names ...string) Option {
	return setting(func(s *settings) {
		if s.allowed == nil {
			s.allowed = map[string]bool{"__future__": true}
		}
		for _, name := range names {
			s.allowed[name] = true
		}
	})
}

// MinMaxAllocation is the least limit that [WithMaxAllocation] takes.
const MinMaxAllocation = 16 << 20

// WithMaxAllocation makes a single request for more than this many bytes, such as "x" * n, raise
// MemoryError. The default is 8 GiB. It does not limit the total, and is no security sandbox.
func WithMaxAllocation(bytes int) Option {
	return func(s *settings) error {
		if bytes < MinMaxAllocation {
			return fmt.Errorf("the largest allocation must be at least %d bytes", MinMaxAllocation)
		}
		s.maxAllocation = bytes
		return nil
	}
}

// WithoutJIT keeps the interpreter from making machine code.
func WithoutJIT() Option { return setting(func(s *settings) { s.config.JIT = object.JITOff }) }
