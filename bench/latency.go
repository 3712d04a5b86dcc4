package main

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

var (
	latency = measure{"ms", func(t *trial, ctx context.Context) error {
		_, err := t.timeCalls(ctx)
		return err
	}}
	parallelLatency = measure{"ms", (*trial).timeParallelCalls}
	firstCall       = measure{"ms", (*trial).timeFirstCall}
	textBytes       = measure{"bytes", (*trial).weighReplies}
)

func (t *trial) timeCalls(ctx context.Context) ([]*server, error) {
	servers, err := t.startAll(ctx)
	if err != nil {
		return nil, err
	}
	each := map[string]int{}
	for _, s := range servers {
		if each[s.who], err = t.warmUp(s); err != nil {
			return nil, err
		}
	}
	times, rates := map[string][]float64{}, map[string][]float64{}
	err = alternate(t.rounds, servers, func(s *server) error {
		all, took, err := t.batch(s, each[s.who])
		for _, e := range all {
			times[s.who] = append(times[s.who], milliseconds(e.took))
		}
		rates[s.who] = append(rates[s.who], float64(len(all))/took.Seconds())
		return err
	})
	if err != nil {
		return nil, err
	}
	if t.record(times); t.clients > 1 {
		t.noteEach("calls a second", rates)
	}
	return servers, nil
}

// timeParallelCalls watches one more call from each, since EXPLAIN would not show the plan that the row cap leads to.
func (t *trial) timeParallelCalls(ctx context.Context) error {
	servers, err := t.timeCalls(ctx)
	if err != nil {
		return err
	}
	watcher, err := pgx.Connect(ctx, t.SuperuserURL("postgres"))
	if err != nil {
		return err
	}
	defer watcher.Close(ctx)
	workers := map[string][]float64{}
	for _, s := range servers {
		peak, err := t.countWorkers(ctx, watcher, s)
		if err != nil {
			return err
		}
		workers[s.who] = []float64{peak}
	}
	t.noteEach("parallel workers", workers)
	if workers[ours][0] < workers[psql][0] {
		t.misses = append(t.misses, "parallel plan")
	}
	return nil
}

func (t *trial) countWorkers(ctx context.Context, watcher *pgx.Conn, s *server) (peak float64, err error) {
	done := make(chan error)
	go func() {
		_, err := t.callOnce(s)
		done <- err
	}()
	for {
		select {
		case err := <-done:
			return peak, err
		case <-time.After(2 * time.Millisecond):
		}
		var now float64
		if err := watcher.QueryRow(ctx, "SELECT count(*) FROM pg_stat_activity WHERE backend_type = 'parallel worker'").Scan(&now); err != nil {
			<-done
			return 0, err
		}
		peak = max(peak, now)
	}
}

func (t *trial) weighReplies(ctx context.Context) error {
	servers, err := t.startAll(ctx)
	if err != nil {
		return err
	}
	wire := map[string][]float64{}
	for _, s := range servers {
		e, err := t.callOnce(s)
		if err != nil {
			return err
		}
		t.figures[s.who], wire[s.who] = float64(e.textBytes), []float64{float64(len(e.reply))}
	}
	t.noteEach("as JSON-RPC", wire)
	return nil
}

// timeFirstCall times what a server has nothing ready for.
func (t *trial) timeFirstCall(ctx context.Context) error {
	times := map[string][]float64{}
	for range min(t.rounds, maxTripRounds) {
		s, err := t.start(ctx, ours, t.Port)
		if err != nil {
			return err
		}
		e, err := t.callOnce(s)
		if err != nil {
			return err
		}
		times[ours] = append(times[ours], milliseconds(e.took))
	}
	t.record(times)
	return nil
}
