package main

import (
	"log/slog"
	"os"
	"strings"

	"github.com/pgreadonly/pgreadonly/internal/db"
	"github.com/pgreadonly/pgreadonly/internal/source"
	"github.com/pgreadonly/pgreadonly/internal/telemetry"
	"github.com/pgreadonly/pgreadonly/tools"
)

// app is what the commands that use a database share.
type app struct {
	*settings
	log   *slog.Logger
	pools *pools
	kit   tools.Kit
}

func newApp(s *settings) (*app, error) {
	if err := s.checkArguments(); err != nil {
		return nil, err
	}
	level, _ := s.level()
	var handler slog.Handler = slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: level})
	if strings.EqualFold(s.loggingFormat, "json") {
		handler = slog.NewJSONHandler(os.Stderr, &slog.HandlerOptions{Level: level})
	}
	a := &app{settings: s, log: slog.New(handler), pools: &pools{open: map[string]*source.Source{}, template: db.Config{
		PoolSize:       s.poolSize,
		Timeout:        s.timeout,
		AllowSuperuser: s.allowSuperuser,
		AllowFunctions: s.allowFunctions,
	}}}
	a.kit = tools.Kit{Limits: s.Limits, Recorder: telemetry.New(a.log, a.pools.usage)}
	return a, nil
}
