package telemetry

import (
	"io"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// maxQueuedLog bounds the bytes that wait to be written.
	maxQueuedLog = 2 << 20
	// logPause follows each write, so that under load one system call takes many lines.
	logPause = 2 * time.Millisecond
	// maxFlushWait is how long a log that nobody reads can hold up the exit.
	maxFlushWait = time.Second
)

// droppedLines counts for the whole process, which has one standard error.
var droppedLines atomic.Uint64

// NewLog returns a logger that never waits for out. Lines that out does not take in time are dropped, and a later
// line says how many. Call flush before the process exits or writes to out in another way.
func NewLog(out io.Writer, level slog.Level, asJSON bool) (log *slog.Logger, flush func()) {
	loggerTo := func(w io.Writer, level slog.Level) *slog.Logger {
		if asJSON {
			return slog.New(slog.NewJSONHandler(w, &slog.HandlerOptions{Level: level}))
		}
		return slog.New(slog.NewTextHandler(w, &slog.HandlerOptions{Level: level}))
	}
	queue := &logQueue{out: out, direct: loggerTo(out, slog.LevelWarn)}
	return loggerTo(queue, level), queue.flush
}

// A logQueue takes whole lines, and writes them from a goroutine that runs while there are any.
type logQueue struct {
	out    io.Writer
	direct *slog.Logger

	mutex   sync.Mutex
	lines   []byte
	dropped int
	// drained is closed when the goroutine ends, and is nil while there is none.
	drained chan struct{}
}

func (q *logQueue) Write(line []byte) (int, error) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	if len(q.lines) >= maxQueuedLog {
		q.dropped++
		droppedLines.Add(1)
		return len(line), nil
	}
	q.lines = append(q.lines, line...)
	if q.drained == nil {
		q.drained = make(chan struct{})
		go q.drain()
	}
	return len(line), nil
}

func (q *logQueue) drain() {
	var lines []byte
	for {
		var dropped int
		if lines, dropped = q.take(lines[:0]); len(lines) == 0 {
			return
		}
		_, _ = q.out.Write(lines) // There is nowhere to report a failure.
		if dropped > 0 {
			q.direct.Warn("log lines dropped, because standard error was not read in time", "count", dropped)
		}
		time.Sleep(logPause)
	}
}

// take swaps the queued lines for an empty buffer. If there are none, its caller must end.
func (q *logQueue) take(empty []byte) (lines []byte, dropped int) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	lines, dropped = q.lines, q.dropped
	q.lines, q.dropped = empty, 0
	if len(lines) == 0 {
		close(q.drained)
		q.drained = nil
	}
	return lines, dropped
}

func (q *logQueue) flush() {
	q.mutex.Lock()
	drained := q.drained
	q.mutex.Unlock()
	if drained != nil {
		select {
		case <-drained:
		case <-time.After(maxFlushWait):
		}
	}
}
