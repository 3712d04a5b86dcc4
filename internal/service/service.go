// Package service turns settings and a tools.yaml into running sources and toolsets, serves them, and keeps them current.
package service

import (
	"fmt"
	"log/slog"
	"os"
	"sync/atomic"

	"github.com/pgreadonly/pgreadonly/internal/source"
	"github.com/pgreadonly/pgreadonly/internal/telemetry"
	"github.com/pgreadonly/pgreadonly/internal/toolfile"
	"github.com/pgreadonly/pgreadonly/tools"
)

// Settings say what to serve, and under what limits.
type Settings struct {
	// ConfigFile is the path of a tools.yaml, if there is one. LookupEnv gives its variables.
	ConfigFile string
	LookupEnv  func(string) (string, bool)
	// Prebuilt adds the built-in tools to those of the file.
	Prebuilt bool
	// Diagnostics makes diagnose one of the built-in tools.
	Diagnostics bool

	// Database finds the connection string of the built-in tools, when no file gives a source.
	Database func() (string, error)
	// Databases, unless empty, are the databases of that server to serve.
	Databases []string
	// DatabaseGiven means that the user named a database, which a file's sources must not silently replace.
	DatabaseGiven bool
	// Password applies when that connection string gives none.
	Password string
	// PasswordFile or PasswordCommand replaces that password, and supplies any that the file's sources lack.
	PasswordFile, PasswordCommand string

	// Source is what all sources have in common.
	Source source.Config
	Limits tools.Limits
	Log    *slog.Logger
}

func (s Settings) hasBuiltins() bool { return s.ConfigFile == "" || s.Prebuilt }

// service is what outlasts a reload.
type service struct {
	Settings
	kit tools.Kit
	// current is what is being served.
	current atomic.Pointer[Config]
}

func newService(settings Settings) *service {
	s := &service{Settings: settings}
	s.current.Store(&Config{})
	usage := func() (open, busy, limit int) { return s.serving().usage(s.Source.PoolSize) }
	s.kit = tools.Kit{Limits: settings.Limits, Diagnostics: settings.Diagnostics, Recorder: telemetry.New(settings.Log, usage)}
	return s
}

func (s *service) serving() groups { return s.current.Load().groups }

// Load returns the config for a command that does not serve, and so never reloads. It makes no connection.
func Load(settings Settings) (_ *Config, closeSources func(), _ error) {
	s := newService(settings)
	content, err := s.readFile()
	if err != nil {
		return nil, nil, err
	}
	file, err := s.parseFile(content)
	if err != nil {
		return nil, nil, err
	}
	config, err := s.configure(file, s.Source)
	if err != nil {
		return nil, nil, err
	}
	s.warnOfSkipped(file)
	return config, config.groups.close, nil
}

// readFile returns nil when there is no config file.
func (s *service) readFile() ([]byte, error) {
	if s.ConfigFile == "" {
		return nil, nil
	}
	content, err := os.ReadFile(s.ConfigFile)
	if err != nil {
		return nil, fmt.Errorf("--config: %w", err)
	}
	return content, nil
}

func (s *service) parseFile(content []byte) (*toolfile.File, error) {
	if s.ConfigFile == "" {
		return &toolfile.File{}, nil
	}
	return toolfile.Parse(s.ConfigFile, content, s.LookupEnv)
}

func (s *service) warnOfSkipped(file *toolfile.File) {
	for _, skipped := range file.Skipped {
		s.Log.Warn("skipped: only PostgreSQL sources are served", "kind", skipped.Kind, "name", skipped.Name, "type", skipped.Type, "line", skipped.Line)
	}
}
