package sqlite

// SQLite is C translated to Go, and takes addresses as integers. This file is the only one that
// turns them into pointers or back. SQLite's own memory is outside Go's heap, and it is given Go
// memory only to copy from or to during one call.

import (
	"runtime"
	"unsafe"

	"modernc.org/libc"
	lib "modernc.org/sqlite/lib"
)

// transient tells SQLite to copy a string or blob.
const transient = ^uintptr(0)

func at[T any](address uintptr) *T { return *(**T)(unsafe.Pointer(&address)) }

// view returns SQLite's memory, which is valid until the next call on its owner.
func view(address uintptr, size int) []byte {
	if address == 0 {
		return nil
	}
	return unsafe.Slice(at[byte](address), size)
}

// lend calls use with the address of data, which is never null. The data belongs to a Python
// object, and so is not on a stack, which could move.
func lend(data []byte, use func(address uintptr) int32) int32 {
	if len(data) == 0 {
		return use(uintptr(unsafe.Pointer(&nothing)))
	}
	code := use(uintptr(unsafe.Pointer(&data[0])))
	runtime.KeepAlive(data)
	return code
}

var nothing byte

// function returns a top-level function, never a closure, as a C function pointer.
func function[F any](f F) uintptr { return *(*uintptr)(unsafe.Pointer(&f)) }

// databaseOf returns the database that made the call that SQLite is calling back from.
func databaseOf(tls *libc.TLS) *database { return (*database)(unsafe.Pointer(tls)) }

// cString copies text, with a terminator, to memory that the caller frees.
func (d *database) cString(text string) uintptr {
	address := libc.Xmalloc(&d.TLS, uint64(len(text)+1))
	if address == 0 {
		panic("sqlite: out of memory")
	}
	memory := view(address, len(text)+1)
	memory[copy(memory, text)] = 0
	return address
}

func (d *database) free(address uintptr) { libc.Xfree(&d.TLS, address) }

// withResults calls f with the addresses of two words, and returns what it leaves in them.
func (d *database) withResults(f func(first, second uintptr) int32) (first, second uintptr, code int32) {
	address := d.Alloc(16)
	defer d.Free(16)
	words := at[[2]uintptr](address)
	*words = [2]uintptr{}
	code = f(address, address+8)
	return words[0], words[1], code
}

// snapshotIsStale reports whether the main database is in WAL mode, is being read, and has since been
// changed by another connection. SQLite's interface has no way to ask.
func (d *database) snapshotIsStale() bool {
	tree := at[lib.TBtree](at[lib.TDb](d.state().FaDb).FpBt)
	if tree.Fsharable != 0 { // other connections may be changing what follows
		return false
	}
	log := at[lib.TWal](at[lib.TPager](at[lib.TBtShared](tree.FpBt).FpPager).FpWal)
	if log == nil || log.FreadLock < 0 || log.FnWiData == 0 {
		return false
	}
	shared := at[lib.TWalIndexHdr](*at[uintptr](log.FapWiData))
	return shared != nil && shared.FiChange != log.Fhdr.FiChange
}

// state is SQLite's record of the open database.
func (d *database) state() *lib.Tsqlite3 { return at[lib.Tsqlite3](d.handle) }
