package transport

import (
	"context"
	"sync"
	"time"

	"github.com/pgreadonly/pgreadonly/internal/auth"
)

const (
	// maxShortMessage is more than ordinary calls take. They never wait in the transport.
	maxShortMessage = 8 << 10
	// maxLongBytesPerCaller is small because SQL takes a hundred times its size while it is checked.
	maxLongBytesPerCaller = 256 << 10
	maxLongBytes          = 2 * maxLongBytesPerCaller
	maxLongMessageWait    = 8 * time.Second
)

// longMessages bounds the long input that is being handled. It has all arrived, so no client can hold it up. There is
// no queue: whatever fits goes ahead, and one caller can take only half.
type longMessages struct {
	mutex    sync.Mutex
	total    int
	byCaller map[string]int
	// released is closed and replaced at each release.
	released chan struct{}
}

// weight is capped, so that a caller has room for one of the largest messages, and for the longest SQL beside it.
func weight(size int) int { return min(size, maxLongBytesPerCaller/2+1) }

func (l *longMessages) acquire(ctx context.Context, caller auth.Caller, size int) bool {
	if size <= maxShortMessage {
		return true
	}
	ctx, cancel := context.WithTimeout(ctx, maxLongMessageWait)
	defer cancel()
	for {
		released, acquired := l.tryAcquire(caller.ID(), weight(size))
		if acquired {
			return true
		}
		select {
		case <-released:
		case <-ctx.Done():
			return false
		}
	}
}

func (l *longMessages) tryAcquire(caller string, weight int) (released <-chan struct{}, acquired bool) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.total+weight > maxLongBytes || l.byCaller[caller]+weight > maxLongBytesPerCaller {
		return l.released, false
	}
	l.total += weight
	l.byCaller[caller] += weight
	return nil, true
}

func (l *longMessages) release(caller auth.Caller, size int) {
	if size <= maxShortMessage {
		return
	}
	id := caller.ID()
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.total -= weight(size)
	if l.byCaller[id] -= weight(size); l.byCaller[id] == 0 {
		delete(l.byCaller, id)
	}
	close(l.released)
	l.released = make(chan struct{})
}
