package mmap

import (
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// region is a mapping and its own descriptor, which is -1 if it has none. It is never changed.
type region struct {
	data []byte
	fd   int
}

func mapRegion(fd int, offset int64, length, protection, flags int) ([]byte, error) {
	p, err := unix.MmapPtr(fd, offset, nil, uintptr(length), protection, flags)
	if err != nil {
		return nil, err
	}
	return unsafe.Slice((*byte)(p), length), nil
}

// retired holds the addresses of closed mappings. Another thread may be in the middle of a call that
// reads one, so it is first replaced by zeros, which cost no memory, and is unmapped much later.
var retired struct {
	sync.Mutex
	ranges [][]byte
	size   int
}

const maxRetired, maxRetiredSize = 1024, 1 << 40

func retire(data []byte) {
	// If this fails the old pages stay, which is as safe.
	_, _ = unix.MmapPtr(-1, 0, unsafe.Pointer(&data[0]), uintptr(len(data)), unix.PROT_READ|unix.PROT_WRITE,
		unix.MAP_FIXED|unix.MAP_PRIVATE|unix.MAP_ANONYMOUS|unix.MAP_NORESERVE)
	retired.Lock()
	defer retired.Unlock()
	for len(retired.ranges) >= maxRetired || retired.size > maxRetiredSize {
		oldest := retired.ranges[0]
		retired.ranges, retired.size = retired.ranges[1:], retired.size-len(oldest)
		_ = unix.MunmapPtr(unsafe.Pointer(&oldest[0]), uintptr(len(oldest)))
	}
	retired.ranges, retired.size = append(retired.ranges, data), retired.size+len(data)
}

func (r region) release() {
	retire(r.data)
	if r.fd >= 0 {
		unix.Close(r.fd)
	}
}
