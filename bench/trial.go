package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/pgreadonly/pgreadonly/internal/cluster"
	"github.com/pgreadonly/pgreadonly/internal/demo"
)

//go:embed tools.yaml
var toolsFile []byte

// result is what one scenario found.
type result struct {
	scenario
	figures map[string]float64
	// largest is the longest result text from our server.
	largest int
	notes   []string
	// misses holds what fell short that the figures do not show.
	misses []string
	err    error
}

// trial is one scenario under way.
type trial struct {
	*lab
	result
	cleanups []func()
	// beforeCall runs while no clock does.
	beforeCall func() error
}

func (t *trial) atEnd(cleanup func()) { t.cleanups = append(t.cleanups, cleanup) }

func (t *trial) cleanUp() {
	for _, cleanup := range slices.Backward(t.cleanups) {
		cleanup()
	}
}

func (t *trial) startWriter(ctx context.Context) error {
	if t.beforeCall = func() error { return nil }; !t.written {
		return nil
	}
	writer, err := pgx.Connect(ctx, t.SuperuserURL("postgres"))
	if err != nil {
		return err
	}
	t.atEnd(func() { _ = writer.Close(ctx) })
	t.beforeCall = func() error {
		_, err := writer.Exec(ctx, "SELECT pg_current_xact_id()")
		return err
	}
	return nil
}

func (t *trial) entrants() []string {
	return slices.DeleteFunc([]string{ours, toolbox, dbhub, psql, unlocked}, func(who string) bool {
		return t.asks[who] == nil || isPeer(who) && t.peers == ""
	})
}

func isPeer(who string) bool { return who == toolbox || who == dbhub }

func (t *trial) startAll(ctx context.Context) ([]*server, error) {
	var servers []*server
	for _, who := range t.entrants() {
		s, err := t.start(ctx, who, t.Port)
		if err != nil {
			return nil, err
		}
		servers = append(servers, s)
	}
	return servers, nil
}

// start runs a server that reaches the database at the given port, until the trial ends.
func (t *trial) start(ctx context.Context, who string, databasePort int) (s *server, err error) {
	s = &server{who: who, ask: t.asks[who]}
	if !t.stdio && who != psql {
		if s.port, err = cluster.FreePort(); err != nil {
			return nil, err
		}
	}
	switch who {
	case psql:
		s.cmd, err = t.Binaries.Client(ctx, "psql", t.readerURL(databasePort), "--no-psqlrc", "--quiet", "--csv", "--set", "ON_ERROR_STOP=1")
	case toolbox, dbhub:
		listen := "stdio"
		if !t.stdio {
			listen = strconv.Itoa(s.port)
		}
		s.cmd = exec.CommandContext(ctx, t.peers, strings.ToLower(who), listen, strconv.Itoa(databasePort), t.data.name, demo.Role, t.readerPassword)
	default:
		err = t.prepareOurs(ctx, s, databasePort)
	}
	if err != nil {
		return nil, err
	}
	if err := s.launch(ctx, t.Folder); err != nil {
		return nil, err
	}
	t.atEnd(s.stop)
	if who != unlocked && who != psql {
		t.versions[who] = s.version
	}
	if s.bearer != "" {
		if stranger, _, err := dial(s.port, ""); err == nil {
			stranger.Close()
			return nil, errors.New("the server let in a client with no credential")
		}
	}
	return s, nil
}

func (t *trial) readerURL(port int) string {
	seen := cluster.Cluster{Port: port}
	return seen.URL(demo.Role, t.readerPassword, t.data.name)
}

// prepareOurs passes on none of the environment, so that every setting keeps its default.
func (t *trial) prepareOurs(ctx context.Context, s *server, databasePort int) error {
	s.cmd = exec.CommandContext(ctx, t.binary, "--stdio")
	if !t.stdio {
		s.cmd = exec.CommandContext(ctx, t.binary, "--port", strconv.Itoa(s.port))
	}
	s.cmd.Env = []string{"READONLY_POSTGRES_URL=" + t.readerURL(databasePort)}
	if t.named {
		path, err := t.WriteFile("tools.yaml", toolsFile)
		if err != nil {
			return err
		}
		s.cmd.Env = []string{"PGREADONLY_CONFIG=" + path, fmt.Sprint("BENCH_PORT=", databasePort), "BENCH_PASSWORD=" + t.readerPassword}
	}
	s.cmd.Env = append(s.cmd.Env, t.env...)
	if t.credential == nil || s.who == unlocked {
		return nil
	}
	bearer, env, err := t.credential(t)
	s.bearer, s.cmd.Env = bearer, append(s.cmd.Env, env...)
	return err
}

// noteEach adds a note that gives one more figure for each server.
func (t *trial) noteEach(what string, samples map[string][]float64) {
	var parts []string
	for _, who := range t.entrants() {
		parts = append(parts, who+" "+number(median(samples[who])))
	}
	t.notes = append(t.notes, what+": "+strings.Join(parts, ", "))
}

func (t *trial) record(samples map[string][]float64) {
	for who, values := range samples {
		t.figures[who] = median(values)
	}
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
