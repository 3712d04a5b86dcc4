package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/pgreadonly/pgreadonly/internal/auth"
	"github.com/pgreadonly/pgreadonly/internal/db"
	"github.com/pgreadonly/pgreadonly/internal/transport"
)

// stdioGreetingDelay lets a client's first call go ahead. Connecting beside that call would slow it, and the greeting
// can use its connection.
const stdioGreetingDelay = 50 * time.Millisecond

// service is a running server.
type service struct {
	*app
	server *transport.Server
	keys   []auth.Key
	// currentDoor is nil until something is served.
	currentDoor *auth.Authenticator
}

func runServe(ctx context.Context, s *settings) error {
	return serve(ctx, s, func(string) {})
}

// serve runs until ctx ends. It calls listening with the server's base URL once requests can arrive.
func serve(ctx context.Context, s *settings, listening func(base string)) error {
	a, err := newApp(s)
	if err != nil {
		return err
	}
	defer a.pools.close()
	svc := &service{app: a, server: transport.New(transport.Options{
		Version:        version(),
		Recorder:       a.kit.Recorder,
		CallTimeout:    db.CallTimeout(s.timeout),
		CallsAtOnce:    max(64, 2*s.poolSize),
		Ready:          a.pools.ready,
		AllowedHosts:   s.allowedHosts,
		AllowedOrigins: s.allowedOrigins,
		SSE:            s.sse,
	})}
	if svc.keys, err = s.accessKeys(); err != nil {
		return err
	}
	config, err := a.readConfig()
	if err != nil {
		return err
	}
	if err := svc.apply(config); err != nil {
		return err
	}

	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	if s.config != "" && !s.disableReload {
		go svc.watch(ctx, config)
	}
	greet := func() {
		if err := svc.greetDatabases(ctx); err != nil {
			stop(err)
		}
	}
	if s.stdio {
		a.log.Info("serving", "endpoint", "stdio", "version", version())
		defer time.AfterFunc(stdioGreetingDelay, greet).Stop()
		err = svc.server.ServeStdio(ctx, s.toolset, os.Stdin, os.Stdout)
	} else {
		listener, base, listenErr := s.listen()
		if listenErr != nil {
			return listenErr
		}
		a.log.Info("serving", "endpoint", base+"/mcp", "version", version())
		listening(base)
		go greet()
		err = svc.server.Serve(ctx, listener)
	}
	if cause := context.Cause(ctx); failedAs(cause, db.Privileged) {
		return cause
	}
	return err
}

// apply serves one version of the config file, or changes nothing.
func (s *service) apply(config []byte) error {
	o, err := s.offer(config)
	if err != nil {
		return err
	}
	if _, exists := o.toolsets[s.toolset]; !exists {
		names := slices.Sorted(maps.Keys(o.toolsets))[1:]
		return fmt.Errorf("--toolset %s is not one of: %s", s.toolset, strings.Join(names, ", "))
	}
	door, err := s.door(o.file.AuthServices)
	if err != nil {
		return err
	}
	s.server.Update(o.toolsets, door)
	s.currentDoor = door
	s.pools.serve(o.sources)
	return nil
}

// greetDatabases logs each database and role, or why it is out of reach for now. Only a privileged role is an error.
func (s *service) greetDatabases(ctx context.Context) error {
	var refusals []error
	for name, pool := range s.pools.current() {
		log := s.log
		if name != "" {
			log = log.With("source", name)
		}
		switch connection, err := pool.AsRole("").DB.Describe(ctx); {
		case err == nil:
			log.Info("connected", "database", connection.Database, "role", connection.Role,
				"address", connection.Address, "postgresql", connection.Version, "tls", connection.TLS)
		case failedAs(err, db.Privileged):
			refusals = append(refusals, err)
		case ctx.Err() == nil:
			log.Error("not connected; each call tries again", "reason", err)
		}
	}
	return errors.Join(refusals...)
}
