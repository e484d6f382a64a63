package imp

import (
	"sync"

	"github.com/taipan-py/taipan/internal/stdlib"
)

// inMemory holds the encoded bytecode of modules that come from the executable when there is no
// installation on disk, so that a process compiles each once. Their source cannot change.
var inMemory sync.Map

func cached(library stdlib.Installation, key string, stamp uint64) []byte {
	if library.OnDisk || stamp != 0 {
		return library.Cached(key, stamp)
	}
	found, _ := inMemory.Load(key)
	data, _ := found.([]byte)
	return data
}

func cache(library stdlib.Installation, key string, stamp uint64, data []byte) {
	if library.OnDisk || stamp != 0 {
		library.Cache(key, stamp, data)
	} else {
		inMemory.Store(key, data)
	}
}
