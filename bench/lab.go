package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/pgreadonly/pgreadonly/internal/cluster"
	"github.com/pgreadonly/pgreadonly/setup"
)

const (
	loadTimeout = 20 * time.Minute
	// roundTimeout, for each round and the warm-up, bounds a scenario: past it the servers are killed, which ends every call.
	roundTimeout = 30 * time.Second
)

// lab is what the scenarios share. All that it writes is in the cluster's folder, so Remove leaves nothing.
type lab struct {
	options
	*cluster.Cluster
	readerPassword string
	loaded         map[string]error
	versions       map[string]string
	loadAtStart    string
}

func openLab(ctx context.Context, o options) (*lab, error) {
	binaries, err := cluster.Installed(os.Getenv("PG_BIN"))
	if err != nil {
		return nil, err
	}
	if binaries == "" {
		return nil, errors.New("PostgreSQL is not installed; install it, or set PG_BIN to its bin folder")
	}
	l := &lab{options: o, readerPassword: rand.Text(), loaded: map[string]error{}, versions: map[string]string{}, loadAtStart: loadAverage()}
	// These make loading quick and keep background work out of the timings. None changes how a query runs.
	l.Cluster, err = cluster.Launch(ctx, binaries, "autovacuum=off", "wal_level=minimal", "max_wal_senders=0", "full_page_writes=off",
		"max_locks_per_transaction=1024")
	if err != nil {
		return nil, err
	}
	if l.binary == "" {
		l.binary = filepath.Join(l.Folder, "pgreadonly")
		build := exec.CommandContext(ctx, "go", "build", "-ldflags=-s -w", "-o", l.binary, "github.com/pgreadonly/pgreadonly/cmd/pgreadonly")
		build.Env = append(os.Environ(), "CGO_ENABLED=0")
		if output, err := build.CombinedOutput(); err != nil {
			return nil, errors.Join(fmt.Errorf("building the binary: %w\n%s", err, output), l.Remove())
		}
	}
	return l, nil
}

// run measures one scenario on servers of its own, so that none inherits a heap or a cache from the one before.
func (l *lab) run(ctx context.Context, s scenario) result {
	if _, tried := l.loaded[s.data.name]; !tried {
		l.loaded[s.data.name] = l.load(ctx, s.data)
	}
	t := &trial{lab: l, result: result{scenario: s, figures: map[string]float64{}, err: l.loaded[s.data.name]}}
	if t.err != nil {
		return t.result
	}
	defer progress(s.name)()
	ctx, cancel := context.WithTimeout(ctx, time.Duration(l.rounds+1)*roundTimeout)
	defer cancel()
	defer t.cleanUp()
	err := t.startWriter(ctx)
	if err == nil {
		err = s.measure.take(t, ctx)
	}
	if err != nil {
		t.err = errors.Join(err, ctx.Err())
	}
	return t.result
}

func (l *lab) load(ctx context.Context, data dataset) error {
	defer progress("loading " + data.name)()
	ctx, cancel := context.WithTimeout(ctx, loadTimeout)
	defer cancel()
	psql, err := l.Binaries.Client(ctx, "psql", l.SuperuserURL("postgres"), "--no-psqlrc", "--quiet", "--set", "ON_ERROR_STOP=1")
	if err != nil {
		return err
	}
	psql.Stdin = strings.NewReader(fmt.Sprintf("%s\n\\set readonly_password %s\n%s\n%s\nVACUUM ANALYZE;\nCHECKPOINT;\n",
		data.script, l.readerPassword, setup.Script, data.afterSetup))
	if output, err := psql.CombinedOutput(); err != nil {
		return fmt.Errorf("loading %s: %w\n%s", data.name, err, tail(output))
	}
	return nil
}

// progress names a step on standard error, and returns the function that adds how long it took.
func progress(step string) func() {
	fmt.Fprintf(os.Stderr, "%-44s", step)
	start := time.Now()
	return func() { fmt.Fprintf(os.Stderr, "%5.1f s\n", time.Since(start).Seconds()) }
}

func tail(output []byte) []byte { return output[max(0, len(output)-1000):] }
