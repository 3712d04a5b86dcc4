package main

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/pgreadonly/pgreadonly/internal/service"
)

// validate checks all that can be checked without reading a file.
func (s *settings) validate() error {
	source, limits, listener := s.service.Source, s.service.Limits, s.server.Listener
	_, levelErr := s.level()
	return errors.Join(
		within("timeout", source.Timeout, time.Millisecond, time.Hour),
		within("lock-timeout", source.LockTimeout, time.Millisecond, time.Hour),
		within("max-rows", limits.MaxRows, 1, 1_000_000),
		within("max-bytes", limits.MaxBytes, 1000, 1<<30),
		within("pool-size", source.PoolSize, 1, 1000),
		within("port", listener.Port, 0, 65535),
		require(s.prebuilt == "" || s.prebuilt == "postgres", "--prebuilt takes only postgres"),
		require(levelErr == nil, "--log-level must be debug, info, warn or error"),
		require(slices.Contains([]string{"standard", "json"}, strings.ToLower(s.loggingFormat)), "--logging-format must be standard or json"),
		require(s.server.Toolset == "" || s.server.Stdio, "--toolset is for --stdio; over HTTP each toolset is at /mcp/NAME"),
		require((listener.TLSCert == "") == (listener.TLSKey == ""), "--tls-cert and --tls-key go together"),
		require(s.service.PasswordFile == "" || s.service.PasswordCommand == "", "give --password-file or --password-command, not both"),
		require(len(s.service.Databases) < 2 || !slices.Contains(s.service.Databases, service.AllDatabases), "--databases takes names or '*', not both"),
		s.completeAccess(),
	)
}

func require(condition bool, problem string) error {
	if condition {
		return nil
	}
	return errors.New(problem)
}

func within[T cmp.Ordered](flag string, value, lowest, highest T) error {
	return require(lowest <= value && value <= highest, fmt.Sprintf("--%s must be from %v to %v, not %v", flag, lowest, highest, value))
}

// level is info for a server. The other commands print their own results, and log only what goes wrong.
func (s *settings) level() (level slog.Level, err error) {
	if s.logLevel == "" && s.command != "serve" && s.command != "demo" {
		return slog.LevelWarn, nil
	}
	err = level.UnmarshalText([]byte(cmp.Or(s.logLevel, "info")))
	return level, err
}
