package jit

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"sync"
)

// debugOptions come from TAIPAN_JIT_DEBUG, a list such as "log,strict,dump=name".
type debugOptions struct {
	log    bool   // report each compilation and each discard on standard error
	strict bool   // verify each graph, and let a bug in the compiler panic
	leave  bool   // leave for the interpreter at random, before any instruction
	dump   string // print the graphs of the functions with this name
}

var debugging = sync.OnceValue(func() (options debugOptions) {
	for word := range strings.SplitSeq(os.Getenv("TAIPAN_JIT_DEBUG"), ",") {
		if name, ok := strings.CutPrefix(word, "dump="); ok {
			options.dump = name
		}
		options.log = options.log || word == "log" || options.dump != ""
		options.leave = options.leave || word == "leave"
		options.strict = options.strict || word == "strict"
	}
	return options
})

func (c *compiled) log(format string, args ...any) {
	if debugging().log {
		fmt.Fprintf(os.Stderr, "jit: %s: %s\n", c, fmt.Sprintf(format, args...))
	}
}

func staysByChance() bool { return rand.IntN(64) != 0 }

// leaveByChance exercises the exits, which real programs take rarely.
func (b *builder) leaveByChance() {
	if debugging().leave {
		b.g.Guard(b.g.CallGo(quiet(staysByChance))[0], b.newExit(exitPlain))
	}
}
