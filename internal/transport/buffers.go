package transport

import (
	"sync"
	"time"
)

const (
	// maxBuffered bounds the uploads and replies that are held for all HTTP clients together.
	maxBuffered = 32 << 20
	// connectionCost is about what a connection takes beside its message, in stacks and buffers.
	connectionCost = 32 << 10
)

// buffers bounds the memory whose release is up to clients. Nobody waits for it, since that would be waiting for
// somebody else's client. When it runs out, the client that has held the most for the longest is dropped.
type buffers struct {
	mutex   sync.Mutex
	total   int
	holders map[*holder]bool
}

// A holder is one connection's part of the buffers. On a nil holder, add, remove and progress do nothing.
type holder struct {
	buffers *buffers
	// interrupt must make the connection's reads or writes fail, without waiting.
	interrupt func()

	// The buffers' mutex guards the rest.
	size      int
	idleSince time.Time
	closed    bool
}

func (b *buffers) open(interrupt func()) *holder { return &holder{buffers: b, interrupt: interrupt} }

func (h *holder) add(size int) {
	if h == nil {
		return
	}
	b := h.buffers
	b.mutex.Lock()
	defer b.mutex.Unlock()
	h.resize(h.size + size)
	for b.total > maxBuffered {
		worst := b.worst()
		worst.resize(0)
		worst.closed = true
		worst.interrupt()
	}
}

// remove undoes an add of the same size.
func (h *holder) remove(size int) {
	if h != nil {
		h.buffers.mutex.Lock()
		defer h.buffers.mutex.Unlock()
		h.resize(h.size - size)
	}
}

// progress notes that the client has sent or taken something.
func (h *holder) progress() {
	if h != nil {
		h.buffers.mutex.Lock()
		defer h.buffers.mutex.Unlock()
		h.idleSince = time.Now()
	}
}

// close gives back all that is held, and reports whether the client had been dropped. No interrupt comes after it.
func (h *holder) close() (dropped bool) {
	h.buffers.mutex.Lock()
	defer h.buffers.mutex.Unlock()
	h.resize(0)
	dropped, h.closed = h.closed, true
	return dropped
}

func (h *holder) resize(size int) {
	b := h.buffers
	switch {
	case h.closed:
		return
	case h.size == 0 && size > 0:
		b.holders[h], h.idleSince = true, time.Now()
		b.total += connectionCost
	case h.size > 0 && size == 0:
		delete(b.holders, h)
		b.total -= connectionCost
	}
	b.total += size - h.size
	h.size = size
}

func (b *buffers) worst() (worst *holder) {
	now, highest := time.Now(), -1.0
	for h := range b.holders {
		if burden := float64(connectionCost+h.size) * now.Sub(h.idleSince).Seconds(); burden > highest {
			worst, highest = h, burden
		}
	}
	return worst
}
