package posix

import (
	"math"
	"math/big"

	"golang.org/x/sys/unix"

	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/oscall"
	"github.com/taipan-py/taipan/internal/structseq"
)

var (
	statResult = structseq.Define(structseq.Spec{
		Name: "os.stat_result", Doc: "What stat() tells of a file.",
		Fields: "st_mode st_ino st_dev st_nlink st_uid st_gid st_size _ _ _",
		Hidden: "st_atime st_mtime st_ctime st_atime_ns st_mtime_ns st_ctime_ns st_blksize st_blocks st_rdev",
		Adjust: func(items []Value) {
			for i := 7; i < 10; i++ { // the times default to their whole seconds
				if items[i+3].IsNone() {
					items[i+3] = items[i]
				}
			}
		},
	})
	statvfsResult = structseq.Define(structseq.Spec{
		Name: "os.statvfs_result", Doc: "What statvfs() tells of a file system.", Hidden: "f_fsid",
		Fields: "f_bsize f_frsize f_blocks f_bfree f_bavail f_files f_ffree f_favail f_flag f_namemax",
	})
)

const nanosecondsPerSecond = 1_000_000_000

func newStatResult(t *Thread, s *unix.Stat_t) Value {
	n, u := object.NewInt64, object.NewUint64
	seconds := func(ts unix.Timespec) Value { return object.NewFloat(float64(ts.Sec) + float64(1e-9*float64(ts.Nsec))) }
	nanoseconds := func(ts unix.Timespec) Value {
		if ts.Sec > -1<<33 && ts.Sec < 1<<33 {
			return n(ts.Nano())
		}
		total := new(big.Int).Mul(big.NewInt(ts.Sec), big.NewInt(nanosecondsPerSecond))
		return object.NewBigInt(total.Add(total, big.NewInt(ts.Nsec)))
	}
	return statResult.New(t, u(uint64(s.Mode)), u(s.Ino), u(s.Dev), u(uint64(s.Nlink)), u(uint64(s.Uid)), u(uint64(s.Gid)), n(s.Size),
		n(s.Atim.Sec), n(s.Mtim.Sec), n(s.Ctim.Sec), seconds(s.Atim), seconds(s.Mtim), seconds(s.Ctim),
		nanoseconds(s.Atim), nanoseconds(s.Mtim), nanoseconds(s.Ctim), n(int64(s.Blksize)), n(s.Blocks), u(s.Rdev))
}

// Return the status of a file.
//
//taipan:def module.stat(path, *, dir_fd=None, follow_symlinks=True)
func stat(t *Thread, path oscall.PathOrFD, dir dirFD, follow bool) (Value, error) {
	flags, err := linkFlags(t, "stat", &path.Path, dir, follow)
	if err != nil {
		return Value{}, err
	}
	if !path.IsFD {
		oscall.FlushWriters(t)
	}
	var s unix.Stat_t
	err = oscall.Brief(t, func() error {
		if path.IsFD {
			return unix.Fstat(path.FD, &s)
		}
		return unix.Fstatat(int(dir), path.Name, &s, flags)
	})
	if err != nil {
		return Value{}, t.RaiseOS(err, path.Object)
	}
	return newStatResult(t, &s), nil
}

// Return the status of a file, or of a symbolic link itself.
//
//taipan:def module.lstat(path, *, dir_fd=None)
func lstat(t *Thread, path oscall.Path, dir dirFD) (Value, error) {
	return stat(t, oscall.PathOrFD{Path: path}, dir, false)
}

func descriptor[T int32 | oscall.File](fd T) oscall.PathOrFD {
	return oscall.PathOrFD{Path: oscall.Path{IsFD: true, FD: int(fd)}}
}

// Return the status of an open file.
//
//taipan:def module.fstat(fd)
func fstat(t *Thread, fd int32) (Value, error) { return stat(t, descriptor(fd), unix.AT_FDCWD, true) }

func statfs(t *Thread, path oscall.PathOrFD) (s unix.Statfs_t, err error) {
	err = call(t, func() error {
		if path.IsFD {
			return unix.Fstatfs(path.FD, &s)
		}
		return unix.Statfs(path.Name, &s)
	}, path.Object)
	return s, err
}

// Return the status of a file's file system.
//
//taipan:def module.statvfs(path)
func statvfs(t *Thread, path oscall.PathOrFD) (Value, error) {
	const flagsAreValid = 0x20
	s, err := statfs(t, path)
	n, u := object.NewInt64, object.NewUint64
	return statvfsResult.New(t, n(s.Bsize), n(s.Frsize), u(s.Blocks), u(s.Bfree), u(s.Bavail), u(s.Files), u(s.Ffree), u(s.Ffree),
		n(s.Flags&^flagsAreValid), n(s.Namelen), u(uint64(uint32(s.Fsid.Val[0]))|uint64(s.Fsid.Val[1])<<32)), err
}

// Return the status of an open file's file system.
//
//taipan:def module.fstatvfs(fd, /)
func fstatvfs(t *Thread, fd int32) (Value, error) { return statvfs(t, descriptor(fd)) }

// Say whether the process may use a file in the given ways.
//
//taipan:def module.access(path, mode, *, dir_fd=None, effective_ids=False, follow_symlinks=True)
func access(t *Thread, path oscall.Path, mode int32, dir dirFD, effective, follow bool) (allowed bool) {
	flags, _ := linkFlags(t, "access", &path, dir, follow) // only a descriptor can disagree
	if effective {
		flags |= unix.AT_EACCESS
	}
	t.Blocking(func() { allowed = unix.Faccessat(int(dir), path.Name, uint32(mode), flags) == nil })
	return allowed
}

func subject(path *oscall.Path) Value {
	if path.IsFD {
		return object.NewInt(path.FD)
	}
	return path.Object.OrNone()
}

// Change a file's permissions.
//
//taipan:def module.chmod(path, mode, *, dir_fd=None, follow_symlinks=True)
func chmod(t *Thread, path oscall.PathOrFD, mode int32, dir dirFD, follow bool) error {
	flags, _ := linkFlags(t, "chmod", &path.Path, dir, follow) // CPython lets a descriptor override the rest
	var unsupported bool
	err := audited(t, "os.chmod", []Value{subject(&path.Path), object.NewInt(int(mode)), dir.value()}, func() error {
		if path.IsFD {
			return unix.Fchmod(path.FD, uint32(mode))
		}
		err := unix.Fchmodat(int(dir), path.Name, uint32(mode), flags)
		unsupported = err == unix.EOPNOTSUPP && !follow
		return err
	}, path.Object)
	if unsupported {
		return t.Raise(object.NotImplementedError, "chmod: follow_symlinks unavailable on this platform")
	}
	return err
}

// Change an open file's permissions.
//
//taipan:def module.fchmod(fd, mode)
func fchmod(t *Thread, fd, mode int32) error {
	return chmod(t, descriptor(fd), mode, unix.AT_FDCWD, true)
}

// Change a file's owner and group. -1 leaves either as it is.
//
//taipan:def module.chown(path, uid, gid, *, dir_fd=None, follow_symlinks=True)
func chown(t *Thread, path oscall.PathOrFD, uid, gid ID, dir dirFD, follow bool) error {
	flags, err := linkFlags(t, "chown", &path.Path, dir, follow)
	if err != nil {
		return err
	}
	return audited(t, "os.chown", []Value{subject(&path.Path), object.NewInt(int(uid)), object.NewInt(int(gid)), dir.value()}, func() error {
		if path.IsFD {
			return unix.Fchown(path.FD, int(uid), int(gid))
		}
		return unix.Fchownat(int(dir), path.Name, int(uid), int(gid), flags)
	}, path.Object)
}

// Change an open file's owner and group.
//
//taipan:def module.fchown(fd, uid, gid)
func fchown(t *Thread, fd int32, uid, gid ID) error {
	return chown(t, descriptor(fd), uid, gid, unix.AT_FDCWD, true)
}

// Change the owner and group of a file, or of a symbolic link itself.
//
//taipan:def module.lchown(path, uid, gid)
func lchown(t *Thread, path oscall.Path, uid, gid ID) error {
	return chown(t, oscall.PathOrFD{Path: path}, uid, gid, unix.AT_FDCWD, false)
}

func errTimeRange(t *Thread) error {
	return t.Raise(object.OverflowError, "timestamp out of range for platform time_t")
}

func secondsToTimespec(t *Thread, v Value) (unix.Timespec, error) {
	x, isFloat := v.Float64()
	switch {
	case !isFloat:
		seconds, err := t.AsInt64(v)
		if object.IsError(err, object.OverflowError) {
			err = errTimeRange(t)
		}
		return unix.Timespec{Sec: seconds}, err
	case math.IsNaN(x):
		return unix.Timespec{}, t.Raise(object.ValueError, "Invalid value NaN (not a number)")
	case math.Abs(x) >= math.MaxInt64:
		return unix.Timespec{}, errTimeRange(t)
	}
	whole := math.Floor(x)
	return unix.Timespec{Sec: int64(whole), Nsec: min(int64((x-whole)*nanosecondsPerSecond), nanosecondsPerSecond-1)}, nil
}

func nanosecondsToTimespec(t *Thread, v Value) (unix.Timespec, error) {
	n, err := t.Index(v)
	if err != nil {
		return unix.Timespec{}, err
	}
	seconds, rest := new(big.Int).DivMod(n.BigInt(), big.NewInt(nanosecondsPerSecond), new(big.Int))
	if !seconds.IsInt64() {
		return unix.Timespec{}, errTimeRange(t)
	}
	return unix.Timespec{Sec: seconds.Int64(), Nsec: rest.Int64()}, nil
}

// Set a file's access and modification times, in seconds or in nanoseconds, by default to now.
//
//taipan:def module.utime(path, times=None, *, ns=?, dir_fd=None, follow_symlinks=True)
func utime(t *Thread, path oscall.PathOrFD, times, ns Value, dir dirFD, follow bool) error {
	given, convert, complaint := times, secondsToTimespec, "utime: 'times' must be either a tuple of two ints or None"
	if !ns.IsZero() {
		if times != object.None {
			return t.Raise(object.ValueError, "utime: you may specify either 'times' or 'ns' but not both")
		}
		given, convert, complaint = ns, nanosecondsToTimespec, "utime: 'ns' must be a tuple of two ints"
	}
	stamps := [2]unix.Timespec{{Nsec: unix.UTIME_NOW}, {Nsec: unix.UTIME_NOW}}
	flags, err := linkFlags(t, "utime", &path.Path, dir, follow)
	if times != object.None || !ns.IsZero() {
		if !given.IsExactly(object.TupleType) || given.Tuple().Len() != 2 {
			return t.Raise(object.TypeError, "%s", complaint)
		}
		for i := 0; i < 2 && err == nil; i++ {
			stamps[i], err = convert(t, given.Tuple().Items()[i])
		}
	}
	if err != nil {
		return err
	}
	oscall.FlushWriters(t)
	return audited(t, "os.utime", []Value{subject(&path.Path), times, ns.OrNone(), dir.value()}, func() error {
		if path.IsFD {
			return unix.UtimesNanoAt(path.FD, "", stamps[:], unix.AT_EMPTY_PATH)
		}
		return unix.UtimesNanoAt(int(dir), path.Name, stamps[:], flags)
	}, path.Object)
}

// device is a device number, or one of its halves.
type device uint64

const noDevice = math.MaxUint64

func (d *device) Convert(t *Thread, v Value, _ object.Param) error {
	n, err := t.Index(v)
	switch {
	case err != nil:
	case n == object.NewInt(-1):
		*d = noDevice
	case n.BigInt().IsUint64():
		*d = device(n.BigInt().Uint64())
	default:
		err = t.Raise(object.OverflowError, "Python int too large to convert to C dev_t")
	}
	return err
}

func devicePart(d device, part func(uint64) uint32) int {
	if d == noDevice {
		return -1
	}
	return int(part(uint64(d)))
}

// Return the major half of a device number.
//
//taipan:def module.major(device, /)
func major(d device) int { return devicePart(d, unix.Major) }

// Return the minor half of a device number.
//
//taipan:def module.minor(device, /)
func minor(d device) int { return devicePart(d, unix.Minor) }

// Return the device number with these halves.
//
//taipan:def module.makedev(major, minor, /)
func makedev(t *Thread, major, minor device) (Value, error) {
	if major > math.MaxUint32 && major != noDevice || minor > math.MaxUint32 && minor != noDevice {
		return Value{}, t.Raise(object.OverflowError, "Python int too large to convert to C unsigned int")
	}
	if d := unix.Mkdev(uint32(major), uint32(minor)); d != noDevice {
		return object.NewUint64(d), nil
	}
	return object.NewInt(-1), nil
}
