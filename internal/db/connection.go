package db

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

const (
	// openingTimeout is how long a connection gets to answer BEGIN. A firewall may have dropped it while it lay idle.
	openingTimeout = 1500 * time.Millisecond
	// cancelGrace is how long a backend gets to act on a cancel request before its connection is dropped.
	cancelGrace = 500 * time.Millisecond
)

// errGaveWay is the cause with which the watcher interrupts a transaction.
var errGaveWay = errors.New("gave way")

// connection is a pooled connection for the length of one transaction.
type connection struct {
	pooled  *pgxpool.Conn
	pg      *pgconn.PgConn
	state   *connState
	session *Session
	// These are the limits in force.
	timeout, lockTimeout time.Duration

	// interrupt stops the running statement.
	interrupt context.CancelCauseFunc
	// done is closed when the transaction is interrupted or over.
	done <-chan struct{}
	// silence closes a connection that does not answer the opening, and slow has one watched that has answered.
	silence, slow *time.Timer
	// pid is the backend's, once it has answered the opening. A pooler announces another.
	pid uint32
	// mayRetry means that another connection can be tried, so this one gets only openingTimeout to answer.
	mayRetry bool
	// stale means that the connection proved unusable before any of the caller's SQL could start.
	stale bool
	// lost means that the connection broke or that the server ended it.
	lost bool
	// unstopped means that the backend did not answer a cancel request, and may still be running.
	unstopped bool
	gaveWay   bool
}

func (s *Session) newConnection(pooled *pgxpool.Conn) *connection {
	pg := pooled.Conn().PgConn()
	return &connection{pooled: pooled, pg: pg, state: stateOf(pg), session: s}
}

// run exchanges a whole transaction within its time, and gives the connection back.
func (c *connection) run(ctx context.Context, steps []step, closing int) (err error) {
	ctx, c.interrupt = context.WithCancelCause(ctx)
	defer c.interrupt(nil)
	c.done = ctx.Done()
	defer time.AfterFunc(c.timeout+answerGrace, func() { c.interrupt(nil) }).Stop()
	if c.mayRetry {
		c.silence = time.AfterFunc(openingTimeout, func() { _ = c.pg.Conn().Close() })
		defer c.silence.Stop()
	}
	clean := false
	wasCancelled := c.cancelWhenDone(ctx)
	defer func() {
		if c.slow != nil {
			c.slow.Stop()
		}
		cancelled := wasCancelled()
		_, answered := errors.AsType[*pgconn.PgError](err)
		c.lost = c.pg.IsClosed()
		c.unstopped = cancelled && c.lost && c.pid != 0 && !answered
		c.gaveWay = errors.Is(context.Cause(ctx), errGaveWay)
		// A cancel request may land late, so a connection that was sent one never serves another call.
		c.release(clean && !cancelled && !c.session.pool.retired.Load())
	}()
	clean, err = c.exchange(steps, closing)
	return err
}

// opened takes the answer to the opening. From now on the backend can be watched.
func (c *connection) opened(pid []byte) error {
	if c.silence != nil {
		c.silence.Stop()
	}
	number, err := strconv.ParseUint(string(pid), 10, 32)
	if c.pid = uint32(number); !c.session.unwatched {
		c.slow = time.AfterFunc(watchAfter, c.giveWayIfBlocking)
	}
	return err
}

func (c *connection) giveWayIfBlocking() {
	watcher := &c.session.pool.server.watcher
	w := &watch{pool: c.session.pool, pid: c.pid, then: func() { c.interrupt(errGaveWay) }}
	watcher.add(w)
	<-c.done
	watcher.take(func(candidate *watch) bool { return candidate == w })
}

func (c *connection) release(reusable bool) {
	if reusable {
		c.pooled.Release()
		return
	}
	c.pooled.Hijack()
	_ = c.pg.Close(context.Background())
	go func() {
		// If it broke, pgconn is sending a cancel request, which a pooler passes on only while the socket is open.
		select {
		case <-c.pg.CleanupDone():
		case <-time.After(cancelGrace):
			_ = c.pg.Conn().Close()
		}
	}()
}

// cancelWhenDone stops the backend when ctx ends. The function it returns ends the watch and tells whether it fired.
func (c *connection) cancelWhenDone(ctx context.Context) func() bool {
	sent := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		defer close(sent)
		_ = c.pg.Conn().SetDeadline(time.Now().Add(cancelGrace))
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cancelGrace)
		defer cancel()
		_ = c.pg.CancelRequest(ctx) // At the deadline pgconn sends another and closes the connection.
	})
	return func() bool {
		if stop() {
			return false
		}
		<-sent
		return true
	}
}
