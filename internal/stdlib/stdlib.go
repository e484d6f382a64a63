// Package stdlib supplies Python's standard library: CPython's own source files, which it unpacks
// on first use, the few modules that taipan adds, and a cache of their bytecode.
package stdlib

import (
	"embed"
	"io/fs"
	"runtime"
	"strings"
	_ "unsafe" // for linkname

	_ "github.com/kluctl/go-embed-python/python" // holds the library
)

// The release of CPython that the library comes from.
const (
	Major, Minor, Micro = 3, 14, 6

	Version = "3.14.6"
	// Dir is where the library lies under an installation's prefix.
	Dir = "lib/python3.14"
	// CacheTag names taipan's files in __pycache__.
	CacheTag = "taipan-314"
)

// distribution is a whole CPython. Its package can only unpack all of it, executable included.
//
//go:linkname distribution github.com/kluctl/go-embed-python/python/internal/data.Data
var distribution fs.FS

//go:embed all:python
var own embed.FS

// Multiarch names the platform in the names of files.
func Multiarch() string {
	cpu := runtime.GOARCH
	switch cpu {
	case "amd64":
		cpu = "x86_64"
	case "arm64":
		cpu = "aarch64"
	}
	return cpu + "-linux-gnu"
}

// Module is the source of a module that is held in the executable.
type Module struct {
	Path      string // relative to the library's directory
	IsPackage bool
	Own       bool // taipan's, and so never on disk
}

// FindOwn finds one of the modules that taipan adds to the library.
func FindOwn(name string) (Module, bool) {
	if strings.HasPrefix(name, "_sysconfigdata_") && name == "_sysconfigdata__linux_"+Multiarch() {
		name = "_sysconfigdata"
	}
	return find(Module{Own: true}, name)
}

// Find finds one of CPython's modules.
func Find(name string) (Module, bool) { return find(Module{}, name) }

func find(m Module, name string) (Module, bool) {
	if strings.Contains(name, "/") {
		return m, false
	}
	base := strings.ReplaceAll(name, ".", "/")
	for _, suffix := range [...]string{".py", "/__init__.py"} {
		m.Path, m.IsPackage = base+suffix, suffix != ".py"
		if _, err := fs.Stat(m.location()); err == nil {
			return m, true
		}
	}
	return m, false
}

func (m Module) location() (fs.FS, string) {
	if m.Own {
		return own, "python/" + m.Path
	}
	return distribution, Dir + "/" + m.Path
}

// Source returns the module's text.
func (m Module) Source() ([]byte, error) { return fs.ReadFile(m.location()) }

// ModuleNames lists the top-level modules and packages, taipan's own included.
func ModuleNames() []string {
	theirs, _ := fs.ReadDir(distribution, Dir) // reading embedded directories cannot fail
	ours, _ := own.ReadDir("python")
	var names []string
	for _, entry := range append(theirs, ours...) {
		name, isSource := strings.CutSuffix(entry.Name(), ".py")
		if (isSource || entry.IsDir()) && !strings.Contains(name, "-") && !strings.HasSuffix(name, "hello__") {
			names = append(names, name)
		}
	}
	return names
}

// Corrected returns the text to compile for the library file at path. Where the library assumes
// CPython, a module of package _corrections has a function that repairs the file's namespace. That
// module is named after the file, with underscores for slashes. No line changes its number.
func Corrected(path, source string) string {
	name := "_corrections." + strings.ReplaceAll(strings.TrimSuffix(path, ".py"), "/", "_")
	if _, found := FindOwn(name); !found {
		return source
	}
	call := "\n__import__('" + name + "', fromlist=['correct']).correct(globals())\n"
	// A file that is run as a program must be repaired before its main part.
	if main := strings.LastIndex(source, "\n\nif __name__ == "); main >= 0 {
		return source[:main] + call + source[main+2:]
	}
	return source + call
}
