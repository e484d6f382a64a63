package posix

import (
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/taipan-py/taipan/internal/object"
)

// variables is an interpreter's environment: the process's, unless it has been given its own.
type variables struct {
	private bool // set before any program runs
	lock    sync.Mutex
	entries []string
}

// UsePrivateEnvironment gives a new interpreter, whose posix module is m, an environment of its
// own. It keeps entries.
func UsePrivateEnvironment(t *Thread, m *object.Module, entries []string) {
	v := object.State[variables](t)
	v.private, v.entries = true, entries
	m.Add(t, "environ", environment(t).Value())
}

func currentEnvironment(t *Thread) []string {
	v := object.State[variables](t)
	if !v.private {
		return syscall.Environ()
	}
	v.lock.Lock()
	defer v.lock.Unlock()
	return append([]string{}, v.entries...)
}

func (v *variables) set(name, value string) error {
	if !v.private {
		return syscall.Setenv(name, value)
	} else if name == "" {
		return syscall.EINVAL
	}
	v.replace(name, name+"="+value)
	return nil
}

func (v *variables) unset(name string) error {
	if !v.private {
		return syscall.Unsetenv(name)
	}
	v.replace(name)
	return nil
}

func (v *variables) replace(name string, with ...string) {
	v.lock.Lock()
	defer v.lock.Unlock()
	v.entries = append(slices.DeleteFunc(v.entries, func(entry string) bool { return strings.HasPrefix(entry, name+"=") }), with...)
}
