package transport

import (
	"context"
	"sync"

	"golang.org/x/sync/semaphore"
)

// maxOpenRequests bounds the replies that can pile up behind a stream that is not read. A batch must fit.
const maxOpenRequests = maxBatch

// A conversation is one client whose replies share one stream, on stdio or SSE.
type conversation struct {
	open *semaphore.Weighted
	// client is nil on stdio, where there is no other client to make room for.
	client *holder
	// ctx ends when nobody is left to read the replies.
	ctx     context.Context
	abandon context.CancelFunc

	writing sync.Mutex
	send    func(*reply) error
}

// newConversation lasts until ctx ends or abandon is called.
func newConversation(ctx context.Context, send func(*reply) error) *conversation {
	c := &conversation{open: semaphore.NewWeighted(maxOpenRequests), send: send}
	c.ctx, c.abandon = context.WithCancel(ctx)
	return c
}

// start returns once a cancel notification right behind the exchange could not miss it, or false if wait ends first.
// answer must follow.
func (c *conversation) start(wait context.Context, x *exchange) bool {
	if c.open.Acquire(wait, int64(len(x.requests))) != nil {
		return false
	}
	x.start(c.ctx)
	return true
}

func (c *conversation) answer(x *exchange) {
	defer c.open.Release(int64(len(x.requests)))
	c.reply(x.answer(c.client))
}

func (c *conversation) reply(r *reply) {
	defer r.release()
	c.write(func() error { return c.send(r) })
}

// write runs one writer at a time, and none once the conversation is over.
func (c *conversation) write(writer func() error) {
	c.writing.Lock()
	defer c.writing.Unlock()
	if c.ctx.Err() == nil && writer() != nil {
		c.abandon()
	}
}

// finish waits for the requests under way, and ends the conversation.
func (c *conversation) finish() {
	_ = c.open.Acquire(context.Background(), maxOpenRequests)
	defer c.open.Release(maxOpenRequests)
	c.end()
}

// end abandons the requests under way. Once it returns, nothing more is written.
func (c *conversation) end() {
	c.writing.Lock()
	defer c.writing.Unlock()
	c.abandon()
}
