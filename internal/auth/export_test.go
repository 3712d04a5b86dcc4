package auth

import (
	"sync/atomic"
	"time"
)

const (
	FetchBurst    = fetchBurst
	FetchInterval = fetchInterval
	KeysMaxAge    = keysMaxAge
)

// FreezeClock stops the clock that ages the bearer service's keys, and returns a function that moves it on.
func (a *Authenticator) FreezeClock() (advance func(time.Duration)) {
	start := time.Now()
	var passed atomic.Int64
	a.bearer.issuer.now = func() time.Time { return start.Add(time.Duration(passed.Load())) }
	return func(d time.Duration) { passed.Add(int64(d)) }
}

func (a *Authenticator) SetFetchTimeout(d time.Duration) { a.bearer.issuer.timeout = d }
