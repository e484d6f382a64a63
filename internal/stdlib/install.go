package stdlib

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// Installation is where the library lies on disk, so that inspect, pip and venv see real files.
type Installation struct {
	Prefix string
	// OnDisk is false if there was nowhere to write. Modules then come from the executable.
	OnDisk bool
}

// LibraryDir returns the directory of the library's modules.
func (in Installation) LibraryDir() string { return in.Prefix + "/" + Dir }

// Install finds the library, and unpacks it if this is the first run. An empty home means
// TAIPANHOME, or else the user's data directory, or else a private temporary one.
func Install(home string) Installation {
	if home == "" {
		home = os.Getenv("TAIPANHOME")
	}
	if home != "" {
		if absolute, err := filepath.Abs(home); err == nil {
			home = absolute
		}
		return installAt(home)
	}
	data := os.Getenv("XDG_DATA_HOME")
	if !filepath.IsAbs(data) {
		data = filepath.Join(os.Getenv("HOME"), ".local/share")
	}
	if filepath.IsAbs(data) {
		if in := installAt(filepath.Join(data, "taipan", Version)); in.OnDisk {
			return in
		}
	}
	temporary := filepath.Join(os.TempDir(), "taipan-"+strconv.Itoa(os.Geteuid()))
	if !makePrivate(temporary) {
		return Installation{Prefix: "/nonexistent"}
	}
	return installAt(filepath.Join(temporary, Version))
}

// makePrivate reports whether dir, which it creates, is one where no other user can plant code.
func makePrivate(dir string) bool {
	_ = os.Mkdir(dir, 0o700) // it may exist, and is examined either way
	var stat syscall.Stat_t
	return syscall.Lstat(dir, &stat) == nil && stat.Mode&(syscall.S_IFMT|0o077) == syscall.S_IFDIR && int(stat.Uid) == os.Geteuid()
}

func installAt(prefix string) Installation {
	in := Installation{Prefix: prefix}
	complete := func() bool { return syscall.Access(in.LibraryDir()+"/os.py", 0) == nil }
	// Unpacking also fails when another process wins the race.
	in.OnDisk = complete() || unpack(in.LibraryDir()) == nil || complete()
	return in
}

func unpack(dir string) error {
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return err
	}
	staging, err := os.MkdirTemp(filepath.Dir(dir), ".unpack")
	if err != nil {
		return err
	}
	defer os.RemoveAll(staging)
	err = fs.WalkDir(distribution, Dir, func(name string, entry fs.DirEntry, err error) error {
		target := staging + strings.TrimPrefix(name, Dir)
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (entry.Name() == "lib-dynload" || strings.HasPrefix(entry.Name(), "config-")):
			return fs.SkipDir
		case entry.IsDir():
			return os.MkdirAll(target, 0o755)
		case !belongsInLibrary(name):
			return nil
		}
		data, err := fs.ReadFile(distribution, name)
		if err != nil {
			return err
		}
		return os.WriteFile(target, data, 0o644)
	})
	if err := errors.Join(err, os.Mkdir(staging+"/site-packages", 0o755), os.Chmod(staging, 0o755)); err != nil {
		return err
	}
	return os.Rename(staging, dir)
}

// belongsInLibrary leaves out what describes CPython's own build.
func belongsInLibrary(name string) bool {
	base := path.Base(name)
	return path.Ext(base) == ".py" && !strings.HasPrefix(base, "_sysconfigdata") ||
		base == "LICENSE.txt" || strings.Contains(name, "/venv/scripts/")
}
