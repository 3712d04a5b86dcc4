package main

import (
	"runtime"
	"runtime/debug"
	"testing"
	"time"
)

func TestTheMemoryLimitLeavesRoomAboveALargeIndexAndComesDownAgain(t *testing.T) {
	const minLimit, indexSize = 48 << 20, 40 << 20
	await := func(what string, holds func(limit int64) bool) {
		for deadline := time.Now().Add(time.Minute); !holds(debug.SetMemoryLimit(-1)); runtime.GC() {
			if time.Now().After(deadline) {
				t.Fatalf("the limit is %d, not %s", debug.SetMemoryLimit(-1), what)
			}
		}
	}
	followLiveHeap(minLimit)
	index := make([]byte, indexSize)
	await("well above the index", func(limit int64) bool { return indexSize+20<<20 < limit && limit < 80<<20 })
	runtime.KeepAlive(index)
	await("the least", func(limit int64) bool { return limit == minLimit })
}
