package posix

import (
	"bytes"
	"encoding/binary"
	"strings"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/oscall"
)

// record is a directory's entry, as the kernel gives it.
type record struct {
	name  string
	inode uint64
	kind  byte // DT_UNKNOWN on file systems that do not say
}

// readDirectory returns all of a directory's entries, so that no descriptor waits on the collector.
func readDirectory(t *Thread, event string, dir *oscall.Path) (records []record, err error) {
	if err := object.Hooks.Audit(t, event, subject(dir)); err != nil {
		return nil, err
	}
	fd := dir.FD
	if dir.IsFD {
		defer unix.Seek(fd, 0, 0) // so that it can be listed again
	} else {
		err := oscall.Acquire(t, func() (err error) {
			fd, err = unix.Open(dir.Name, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
			return err
		})
		if err != nil {
			return nil, t.RaiseOS(err, dir.Object)
		}
		defer unix.Close(fd)
	}
	var block [16 << 10]byte
	for {
		n, err := oscall.Get(t, func() (int, error) { return unix.Getdents(fd, block[:]) })
		if err == unix.ENOENT { // the directory has been removed
			return records, nil
		}
		if n <= 0 {
			return records, t.RaiseOS(err, dir.Object)
		}
		const sizeOffset, kindOffset, nameOffset = 16, 18, 19
		for rest := block[:n]; len(rest) > 0; rest = rest[binary.NativeEndian.Uint16(rest[sizeOffset:]):] {
			name := rest[nameOffset:]
			if name = name[:bytes.IndexByte(name, 0)]; string(name) != "." && string(name) != ".." {
				records = append(records, record{string(name), binary.NativeEndian.Uint64(rest), rest[kindOffset]})
			}
		}
	}
}

// List the names in a directory.
//
//taipan:def module.listdir(path=None)
func listdir(t *Thread, dir oscall.OptionalPath) (*object.List, error) {
	records, err := readDirectory(t, "os.listdir", &dir.Path)
	names := object.AllocList(t, len(records))
	for _, r := range records {
		names.Append(t, dir.Result(r.name))
	}
	return names, err
}

var (
	scandirType  = object.NewType(object.TypeSpec{Name: "posix.ScandirIterator"})
	dirEntryType = object.NewType(object.TypeSpec{Name: "posix.DirEntry", Doc: "An entry that scandir() found."})
)

type scandirIterator struct {
	object.Header
	dir     oscall.Path
	records []record
	next    atomic.Int64
}

// Return an iterator over a directory's entries.
//
//taipan:def module.scandir(path=None)
func scandir(t *Thread, dir oscall.OptionalPath) (it *scandirIterator, err error) {
	it = object.New[scandirIterator](t, scandirType)
	it.dir = dir.Path
	it.records, err = readDirectory(t, "os.scandir", &dir.Path)
	return it, err
}

//taipan:iterator scandirType
func (it *scandirIterator) step(t *Thread) Value {
	i := it.next.Add(1) - 1
	if i >= int64(len(it.records)) {
		return Value{}
	}
	entry := object.New[dirEntry](t, dirEntryType)
	entry.record, entry.dir = it.records[i], unix.AT_FDCWD
	entry.nameObject = it.dir.Result(entry.name)
	if it.dir.IsFD {
		entry.dir, entry.path = dirFD(it.dir.FD), oscall.Path{Name: entry.name, Object: entry.nameObject}
	} else {
		entry.path.Name = strings.TrimSuffix(it.dir.Name, "/") + "/" + entry.name
		entry.path.Object = it.dir.Result(entry.path.Name)
	}
	return entry.Value()
}

// End the iteration.
//
//taipan:def scandirType.close()
func (it *scandirIterator) close() { it.next.Store(int64(len(it.records))) }

//taipan:def scandirType.__enter__()
func (it *scandirIterator) enter() Value { return it.Value() }

//taipan:def scandirType.__exit__(*args)
func (it *scandirIterator) exit([]Value) { it.close() }

type dirEntry struct {
	object.Header
	record
	nameObject           Value
	dir                  dirFD
	path                 oscall.Path
	status, targetStatus Value // once they are known
}

//taipan:member dirEntryType.name
func (e *dirEntry) getName() Value { return e.nameObject }

//taipan:member dirEntryType.path
//taipan:def dirEntryType.__fspath__()
func (e *dirEntry) getPath() Value { return e.path.Object }

// Return the entry's inode number.
//
//taipan:def dirEntryType.inode()
func (e *dirEntry) getInode() uint64 { return e.inode }

//taipan:slot dirEntryType.Repr
func (e *dirEntry) repr(t *Thread) Value {
	return object.NewStr("<DirEntry " + t.ReprText(e.nameObject) + ">")
}

//taipan:classmethod dirEntryType.__class_getitem__(item, /)
func dirEntryAlias(t *Thread, cls *object.Type, item Value) (Value, error) {
	return object.Hooks.NewGenericAlias(t, cls.Value(), item)
}

// Return the entry's status, which is fetched once.
//
//taipan:def dirEntryType.stat(*, follow_symlinks=True)
func (e *dirEntry) stat(t *Thread, follow bool) (Value, error) {
	cache := &e.status
	if follow && (e.kind == unix.DT_LNK || e.kind == unix.DT_UNKNOWN) {
		cache = &e.targetStatus
	}
	if cache.Load().IsZero() {
		status, err := stat(t, oscall.PathOrFD{Path: e.path}, e.dir, follow)
		if err != nil {
			return Value{}, err
		}
		cache.Store(status)
	}
	return cache.Load(), nil
}

func (e *dirEntry) is(t *Thread, kind byte, follow bool) (bool, error) {
	if e.kind != unix.DT_UNKNOWN && (e.kind != unix.DT_LNK || !follow) {
		return e.kind == kind, nil
	}
	status, err := e.stat(t, follow)
	if object.IsError(err, object.FileNotFoundError) {
		return false, nil
	}
	return err == nil && statResult.Field(status, 0).SmallInt()&unix.S_IFMT == int64(kind)<<12, err
}

// Say whether the entry is a directory.
//
//taipan:def dirEntryType.is_dir(*, follow_symlinks=True)
func (e *dirEntry) isDir(t *Thread, follow bool) (bool, error) { return e.is(t, unix.DT_DIR, follow) }

// Say whether the entry is a regular file.
//
//taipan:def dirEntryType.is_file(*, follow_symlinks=True)
func (e *dirEntry) isFile(t *Thread, follow bool) (bool, error) { return e.is(t, unix.DT_REG, follow) }

// Say whether the entry is a symbolic link.
//
//taipan:def dirEntryType.is_symlink()
func (e *dirEntry) isSymlink(t *Thread) (bool, error) { return e.is(t, unix.DT_LNK, false) }

// Return False: junctions belong to Windows.
//
//taipan:def dirEntryType.is_junction()
func (e *dirEntry) isJunction() bool { return false }
