package config

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"github.com/taipan-py/taipan/internal/stdlib"
)

// Locate finds the library, the executable, and the virtual environment that it was run from.
func (c *Config) Locate() {
	c.Installation = stdlib.Install(c.Home)
	c.Prefix = c.Installation.Prefix
	if len(c.OrigArgv) == 0 {
		return // the executable is a host program, which cannot be run as Python
	}
	// Links are not followed: a virtual environment's python is one.
	name, err := exec.LookPath(c.OrigArgv[0])
	if err == nil {
		name, err = filepath.Abs(name)
	}
	if err != nil {
		name, _ = os.Executable()
	}
	c.Executable, c.BaseExecutable = name, name
	bin := filepath.Dir(name)
	for _, dir := range [...]string{filepath.Dir(bin), bin} {
		if syscall.Access(filepath.Join(dir, "pyvenv.cfg"), 0) == nil {
			c.Prefix = dir
			if base, err := os.Executable(); err == nil {
				c.BaseExecutable = base
			}
			return
		}
	}
}

// Path returns what sys.path starts as.
func (c *Config) Path() []string {
	var path []string
	for _, dir := range c.SearchPath {
		if absolute, err := filepath.Abs(dir); err == nil {
			dir = absolute
		}
		path = append(path, dir)
	}
	return append(path, c.Installation.LibraryDir())
}
