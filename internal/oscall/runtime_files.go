package oscall

import (
	"os"
	"strconv"
	"strings"
	"sync"
)

// runtimeDescriptors are those of Go's poller, which kills the process if they are closed. Go does
// not tell which they are, but they are the only epoll and event files until a program makes its own.
var runtimeDescriptors = sync.OnceValue(func() map[int]bool {
	found := map[int]bool{}
	entries, _ := os.ReadDir("/proc/self/fd") // opening a file starts the poller
	for _, entry := range entries {
		if target, _ := os.Readlink("/proc/self/fd/" + entry.Name()); strings.HasPrefix(target, "anon_inode:[event") {
			fd, _ := strconv.Atoi(entry.Name())
			found[fd] = true
		}
	}
	return found
})

// IsRuntimeDescriptor reports whether fd may belong to Go's runtime, and so must stay open.
func IsRuntimeDescriptor(fd int) bool { return runtimeDescriptors()[fd] }
