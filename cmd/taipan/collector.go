package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"

	"github.com/taipan-py/taipan/internal/heap"
)

const (
	// The headroom is the least that a program may allocate between two collections. It starts small,
	// since touching fresh memory costs more than a few collections do, and grows with each one.
	firstHeadroom, headroomStep, lastHeadroom = 20 << 20, 2 << 20, 48 << 20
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
	debug.SetGCPercent(100 * firstHeadroom / minimumGoal)
	afterCollection(firstHeadroom)
}

func afterCollection(headroom int) { runtime.AddCleanup(new(*byte), adjustPace, headroom) }

func adjustPace(headroom int) {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	live := max(int(sample[0].Value.Uint64()), minimumGoal)
	debug.SetGCPercent(max(100, 100*headroom/live))
	afterCollection(min(headroom+headroomStep, lastHeadroom))
}
