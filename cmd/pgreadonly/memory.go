package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// limitMemory has Go collect garbage early under load, rather than let the heap grow to twice what is in use. The
// limit is soft, starts at 48 MiB by default, and rises with the flags that need more.
func (s *settings) limitMemory() {
	const base, perConnection, copiesOfAResult = 16 << 20, 4 << 20, 16
	if os.Getenv("GOMEMLIMIT") == "" {
		connections, maxBytes := int64(max(s.service.Source.PoolSize, 8)), int64(s.service.Limits.MaxBytes)
		followLiveHeap(base + connections*max(perConnection, copiesOfAResult*maxBytes))
	}
}

// followLiveHeap sets the limit anew after each collection. A fixed one that large indexes came near would have the
// collector run without pause.
func followLiveHeap(minLimit int64) {
	const headroom = 28 << 20
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	live := int64(sample[0].Value.Uint64())
	debug.SetMemoryLimit(max(minLimit, live+max(headroom, live/4)))
	runtime.AddCleanup(new(*byte), followLiveHeap, minLimit)
}
