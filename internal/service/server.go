package service

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/pgreadonly/pgreadonly/internal/db"
	"github.com/pgreadonly/pgreadonly/internal/transport"
)

// stdioCheckDelay lets a client's first call go ahead. Connecting beside that call would slow it, and the check can
// use its connection.
const stdioCheckDelay = 50 * time.Millisecond

// ServerSettings say how clients reach the tools.
type ServerSettings struct {
	Stdio bool
	// Toolset, unless empty, is the only one that stdio serves.
	Toolset       string
	DisableReload bool

	Listener       Listener
	Authentication Authentication
	// Transport lacks the options that follow from other settings.
	Transport transport.Options
	// Listening, if set, is called with the server's base URL once requests can arrive.
	Listening func(base string)
}

// runningServer is a service that has clients.
type runningServer struct {
	*service
	ServerSettings
	transport     *transport.Server
	authenticator *authenticators
}

// Serve runs until ctx ends, or stdio's client leaves.
func Serve(ctx context.Context, settings Settings, serverSettings ServerSettings) (err error) {
	s := &runningServer{service: newService(settings), ServerSettings: serverSettings}
	defer func() { s.serving().close() }()
	s.transport = transport.New(s.transportOptions())
	if s.authenticator, err = s.newAuthenticators(); err != nil {
		return err
	}
	for _, key := range s.authenticator.keys {
		s.Source.Roles.KeyNames = append(s.Source.Roles.KeyNames, key.Name)
	}
	content, err := s.readFile()
	if err != nil {
		return err
	}
	if err := s.apply(content); err != nil {
		return err
	}
	s.warnOfKeysWithoutRole()

	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	if s.ConfigFile != "" && !s.DisableReload {
		go s.watch(ctx, content)
	}
	err = s.run(ctx, func() {
		if err := s.checkConnections(ctx, s.serving()); err != nil {
			stop(err)
		}
	})
	if cause := context.Cause(ctx); db.Privileged.Is(cause) {
		return cause
	}
	return err
}

func (s *runningServer) transportOptions() transport.Options {
	options := s.Transport
	options.Recorder = s.kit.Recorder
	options.CallTimeout = db.CallTimeout(s.Source.Timeout)
	options.Ready = func(ctx context.Context) error { return s.serving().ready(ctx) }
	return options
}

// run answers clients, with check running beside them.
func (s *runningServer) run(ctx context.Context, check func()) error {
	if s.Stdio {
		s.Log.Info("serving", "endpoint", "stdio", "version", s.Transport.Version)
		defer time.AfterFunc(stdioCheckDelay, check).Stop()
		return s.transport.ServeStdio(ctx, s.Toolset, os.Stdin, os.Stdout)
	}
	listener, base, err := s.Listener.listen()
	if err != nil {
		return err
	}
	s.Log.Info("serving", "endpoint", base+"/mcp", "version", s.Transport.Version)
	if s.Listening != nil {
		s.Listening(base)
	}
	go check()
	return s.transport.Serve(ctx, listener)
}

// apply serves one version of the config file, or changes nothing.
func (s *runningServer) apply(content []byte) error {
	file, err := s.parseFile(content)
	if err != nil {
		return err
	}
	authenticator, err := s.authenticator.next(file.AuthServices)
	if err != nil {
		return err
	}
	if err := s.checkRoles(authenticator, file); err != nil {
		return err
	}
	forCallers := s.Source
	forCallers.RefuseActivity = authenticator.Required() || s.Authentication.AllowUnauthenticated
	forCallers.SeveralCallers = len(s.authenticator.keys) > 1 || s.takesTokens(file) || len(file.AuthServices) > 0
	config, err := s.configure(file, forCallers)
	if err != nil {
		return err
	}
	if _, exists := config.toolsets[s.Toolset]; s.Toolset != "" && !exists {
		s.discard(config)
		return fmt.Errorf("--toolset %s is not one of: %s", s.Toolset, strings.Join(slices.Sorted(maps.Keys(config.toolsets)), ", "))
	}
	endpoints := map[string]transport.Toolset{"": config.All}
	maps.Copy(endpoints, config.toolsets)
	s.transport.Update(endpoints, authenticator)
	s.authenticator.current = authenticator
	s.current.Swap(config).groups.without(config.groups).retire()
	s.warnOfSkipped(file)
	return nil
}
