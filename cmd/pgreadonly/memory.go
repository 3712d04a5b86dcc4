package main

import (
	"os"
	"runtime/debug"
)

// limitMemory has Go collect garbage early under load, rather than let the heap grow to twice what is in use. The
// limit is soft, is 48 MiB by default, and rises with the flags that need more.
func (s *settings) limitMemory() {
	const base, perConnection, copiesOfAResult = 16 << 20, 4 << 20, 16
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(base + int64(max(s.service.Source.PoolSize, 8))*max(perConnection, copiesOfAResult*int64(s.service.Limits.MaxBytes)))
	}
}
