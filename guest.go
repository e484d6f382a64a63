package taipan

import (
	_ "embed"
	"io"
	"io/fs"
	"reflect"
	"strings"
	"sync"

	"github.com/taipan-py/taipan/internal/modules/posix"
	"github.com/taipan-py/taipan/internal/object"
)

// adapters is the Python side of the host's streams and file systems.
//
//go:embed adapters.py
var adapters string

// apply fits a new interpreter to its host.
func (in *Interpreter) apply(t *thread, s *settings) error {
	if err := spareProcess(t, s.environment); err != nil {
		return err
	}
	for name, members := range s.modules {
		if !in.python.Modules.GetStr(identifier(name)).IsZero() {
			return t.Raise(object.ValueError, "the interpreter has its own module '%s'", name)
		}
		m := object.NewModule(t, identifier(name))
		if err := in.setAll(t, m.Dict, members); err != nil {
			return err
		}
		in.python.Modules.SetStr(t, identifier(name), m.Value())
		if s.allowed != nil {
			s.allowed[name] = true
		}
	}
	if s.stdin != nil || s.stdout != nil || s.stderr != nil || s.moduleFiles != nil {
		if err := in.installAdapters(t, s); err != nil {
			return err
		}
	}
	if s.allowed != nil {
		restrictImports(t, s.allowed)
	}
	if s.maxAllocation != 0 {
		in.python.MaxAllocation = s.maxAllocation
	}
	return nil
}

// spareProcess gives the interpreter its own environment, and replaces the functions that would end
// the host.
func spareProcess(t *thread, environment []string) error {
	m, err := t.Import("posix")
	if err != nil {
		return err
	}
	posix.UsePrivateEnvironment(t, m.Module(), environment)
	m.Module().Add(t, "_exit", object.NewNativeFunction("_exit", func(t *thread, args object.Args) (value, error) {
		return value{}, t.RaiseValue(object.SystemExit, args.Positional()...)
	}))
	for _, name := range [...]string{"abort", "execv", "execve"} {
		m.Module().Add(t, name, object.NewNativeFunction(name, func(t *thread, _ object.Args) (value, error) {
			return value{}, t.Raise(object.RuntimeError, "os.%s() would end the host program", name)
		}))
	}
	return nil
}

func restrictImports(t *thread, allowed map[string]bool) {
	isAllowed := func(name string) bool {
		for !allowed[name] {
			dot := strings.LastIndexByte(name, '.')
			if dot < 0 {
				return false
			}
			name = name[:dot]
		}
		return true
	}
	builtins := t.Interp.Builtins
	original := builtins.Dict.GetStr(object.Intern("__import__"))
	builtins.Add(t, "__import__", object.NewNativeFunction("__import__", func(t *thread, args object.Args) (value, error) {
		name, level := args.At(0), args.At(4)
		if name.IsZero() {
			name = args.KeywordDict(t).GetStr(object.Intern("name"))
		}
		inLibrary := t.Frame != nil && strings.HasPrefix(t.Frame.Unit.Code.Filename, "<frozen ")
		relative := level.IsSmallInt() && level.SmallInt() > 0
		if text := name.OrNone().Str(); text != nil && !inLibrary && !relative && !isAllowed(text.String()) {
			e := t.AsException(t.Raise(object.ImportError, "the host does not allow importing '%s'", text))
			e.SetField(object.FieldImportName, name)
			return value{}, e
		}
		return t.CallArgs(original, args)
	}))
}

func (in *Interpreter) installAdapters(t *thread, s *settings) error {
	code, err := compile(t, "<frozen taipan.adapters>", adapters, statements)
	if err != nil {
		return err
	}
	m := object.NewModule(t, object.Intern("taipan.adapters"))
	m.Add(t, "__builtins__", in.python.Builtins.Value())
	_, err = runCode(t, code, m.Dict)
	install := func(function string, args ...any) {
		if err == nil {
			_, err = in.call(t, m.Dict.GetStr(object.Intern(function)), args)
		}
	}
	if s.stdin != nil {
		install("set_input", Object{in, in.sequenceIterator(t, reflect.ValueOf(chunksOf(s.stdin)))})
	}
	lock := new(sync.Mutex) // one for both, since they may be the same writer
	for name, w := range map[string]io.Writer{"stdout": s.stdout, "stderr": s.stderr} {
		if w != nil {
			install("set_output", name, func(data []byte) (int, error) {
				lock.Lock()
				defer lock.Unlock()
				return w.Write(data)
			})
		}
	}
	for _, files := range s.moduleFiles {
		install("add_finder", func(path string) bool {
			info, err := fs.Stat(files, path)
			return err == nil && !info.IsDir()
		}, func(path string) ([]byte, error) { return fs.ReadFile(files, path) })
	}
	return err
}

// chunksOf is read as an iterator, whose goroutine lets a cancelled call leave a Read that blocks.
func chunksOf(r io.Reader) func(yield func([]byte, error) bool) {
	return func(yield func([]byte, error) bool) {
		for buffer := make([]byte, 8192); ; {
			n, err := r.Read(buffer)
			if n > 0 && !yield(buffer[:n], nil) || err == io.EOF || err != nil && !yield(nil, err) {
				return
			}
		}
	}
}
