package stdlib

import (
	"bytes"
	"encoding/binary"
	"hash/fnv"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
)

// BuildID identifies this executable, and so the compiler that cached bytecode must come from.
var BuildID = sync.OnceValue(func() uint64 {
	hash := fnv.New64a()
	if fd, err := syscall.Open("/proc/self/exe", syscall.O_RDONLY|syscall.O_CLOEXEC, 0); err == nil {
		defer syscall.Close(fd)
		// The linker puts a note with a digest of the whole program in the first page.
		page := make([]byte, 4096)
		n, _ := syscall.Read(fd, page)
		if _, note, found := bytes.Cut(page[:max(n, 0)], []byte("\x04\x00\x00\x00Go\x00\x00")); found {
			hash.Write(note)
			return hash.Sum64()
		}
	}
	if name, err := os.Executable(); err == nil {
		if info, err := os.Stat(name); err == nil {
			return uint64(info.ModTime().UnixNano() ^ info.Size())
		}
	}
	return uint64(os.Getpid())
})

// keptBuilds is how many executables' caches one installation holds.
const keptBuilds = 16

// An entry is the stamp of its source, and then the data, which carries its own checksum.
const entryHeader = 8

func (in Installation) cacheDir() string {
	return in.Prefix + "/cache/" + strconv.FormatUint(BuildID(), 16)
}

func (in Installation) entryPath(key string) string {
	return in.cacheDir() + "/" + strings.ReplaceAll(key, "/", "%")
}

// Cached returns what Cache stored under this key and stamp. It is nil if there is none.
func (in Installation) Cached(key string, stamp uint64) []byte {
	if !in.OnDisk {
		return nil
	}
	// Package os would also try to register the file with the poller, at five system calls a module.
	fd, err := syscall.Open(in.entryPath(key), syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	defer syscall.Close(fd)
	var stat syscall.Stat_t
	if syscall.Fstat(fd, &stat) != nil || stat.Size < entryHeader || stat.Size > 1<<28 {
		return nil
	}
	entry := make([]byte, stat.Size)
	if n, _ := syscall.Read(fd, entry); n != len(entry) || binary.LittleEndian.Uint64(entry) != stamp {
		return nil
	}
	return entry[entryHeader:]
}

// Cache stores data, atomically. A failure costs only time, so it is not reported.
func (in Installation) Cache(key string, stamp uint64, data []byte) {
	if !in.OnDisk {
		return
	}
	dir := in.cacheDir()
	if syscall.Access(dir, 0) != nil {
		pruneBuilds(filepath.Dir(dir))
		if os.MkdirAll(dir, 0o755) != nil {
			return
		}
	}
	file, err := os.CreateTemp(dir, ".new")
	if err != nil {
		return
	}
	entry := binary.LittleEndian.AppendUint64(nil, stamp)
	_, err = file.Write(append(entry, data...))
	if file.Close() != nil || err != nil || os.Chmod(file.Name(), 0o644) != nil || os.Rename(file.Name(), in.entryPath(key)) != nil {
		os.Remove(file.Name())
	}
}

func pruneBuilds(dir string) {
	entries, _ := os.ReadDir(dir)
	var builds []os.FileInfo
	for _, entry := range entries {
		// The home may be a directory that holds other things too.
		_, notOurs := strconv.ParseUint(entry.Name(), 16, 64)
		if info, err := entry.Info(); err == nil && notOurs == nil && len(entry.Name()) > 10 {
			builds = append(builds, info)
		}
	}
	slices.SortFunc(builds, func(a, b os.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, old := range builds[min(len(builds), keptBuilds-1):] {
		os.RemoveAll(filepath.Join(dir, old.Name()))
	}
}
