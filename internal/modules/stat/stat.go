// Package stat is the module _stat. The stat module has the constants, and takes these functions in
// place of its own.
package stat

//go:generate go run ../../gen/natives

import (
	"math"

	"golang.org/x/sys/unix"

	"github.com/taipan-py/taipan/internal/object"
)

var module = object.DefineModule("_stat", "Tests of the mode that stat() gives.")

type mode uint32

func (m *mode) Convert(t *object.Thread, v object.Value, _ object.Param) error {
	n, err := t.AsClampedInt(v)
	if *m = mode(n); n < 0 || n > math.MaxUint32 {
		return t.Raise(object.OverflowError, "mode out of range")
	}
	return err
}

// Say whether a mode is that of a directory.
//
//taipan:def module.S_ISDIR(mode, /)
func isDir(m mode) bool { return m&unix.S_IFMT == unix.S_IFDIR }

// Say whether a mode is that of a character device.
//
//taipan:def module.S_ISCHR(mode, /)
func isChr(m mode) bool { return m&unix.S_IFMT == unix.S_IFCHR }

// Say whether a mode is that of a block device.
//
//taipan:def module.S_ISBLK(mode, /)
func isBlk(m mode) bool { return m&unix.S_IFMT == unix.S_IFBLK }

// Say whether a mode is that of a regular file.
//
//taipan:def module.S_ISREG(mode, /)
func isReg(m mode) bool { return m&unix.S_IFMT == unix.S_IFREG }

// Say whether a mode is that of a named pipe.
//
//taipan:def module.S_ISFIFO(mode, /)
func isFifo(m mode) bool { return m&unix.S_IFMT == unix.S_IFIFO }

// Say whether a mode is that of a symbolic link.
//
//taipan:def module.S_ISLNK(mode, /)
func isLnk(m mode) bool { return m&unix.S_IFMT == unix.S_IFLNK }

// Say whether a mode is that of a socket.
//
//taipan:def module.S_ISSOCK(mode, /)
func isSock(m mode) bool { return m&unix.S_IFMT == unix.S_IFSOCK }

// Return a mode's permission bits.
//
//taipan:def module.S_IMODE(mode, /)
func permissions(m mode) int { return int(m & 0o7777) }

// Return the bits of a mode that give the kind of file.
//
//taipan:def module.S_IFMT(mode, /)
func kind(m mode) int { return int(m & unix.S_IFMT) }

// Return a mode as ls shows it.
//
//taipan:def module.filemode(mode, /)
func filemode(m mode) string {
	text := []byte("?rwxrwxrwx")
	text[0] = "?pc?d?b?-?l?s???"[kind(m)>>12]
	for i := range 9 {
		if m&(0o400>>i) == 0 {
			text[1+i] = '-'
		}
	}
	for i, letters := range [...]string{"Ss", "Ss", "Tt"} {
		if m&(unix.S_ISUID>>i) != 0 {
			text[3+3*i] = letters[m>>(6-3*i)&1]
		}
	}
	return string(text)
}
