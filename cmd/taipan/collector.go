package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"

	"github.com/taipan-py/taipan/internal/heap"
)

const (
	// headroom is the least that a program may allocate between two collections.
	headroom = 32 << 20
	// minimumGoal is the heap at which Go first collects, at 100 percent. It scales with the percentage.
	minimumGoal = 4 << 20
)

// paceCollector lets the heap grow by the headroom, or by its live size if that is more. Go's
// default collects a small heap so often that allocation costs twice as much. GOGC overrides this,
// and GOMEMLIMIT holds in any case.
func paceCollector() {
	heap.UseHugePages()
	if os.Getenv("GOGC") != "" {
		return
	}
	debug.SetGCPercent(100 * headroom / minimumGoal)
	afterCollection(adjustPace)
}

func afterCollection(action func()) {
	runtime.AddCleanup(new(*byte), func(action func()) { action() }, action)
}

func adjustPace() {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	live := max(int(sample[0].Value.Uint64()), minimumGoal)
	debug.SetGCPercent(max(100, 100*headroom/live))
	afterCollection(adjustPace)
}
