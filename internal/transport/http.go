package transport

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/pgreadonly/pgreadonly/internal/auth"
)

const (
	headerTimeout = 5 * time.Second
	// transferTimeout is how long a client gets to send a request, and again to take its answer.
	transferTimeout = 20 * time.Second
	idleTimeout     = 75 * time.Second
	maxHeaderBytes  = 64 << 10
	readyTimeout    = 3 * time.Second
)

// Serve answers HTTP on the listener until ctx ends, and then lets the calls under way finish.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	web := &http.Server{
		Handler:           s.checkSite(s.routes()),
		ReadHeaderTimeout: headerTimeout,
		ReadTimeout:       transferTimeout,
		WriteTimeout:      s.CallTimeout + transferTimeout,
		IdleTimeout:       idleTimeout,
		MaxHeaderBytes:    maxHeaderBytes,
		ErrorLog:          slog.NewLogLogger(s.Recorder.Log.Handler(), slog.LevelWarn),
		// Otherwise "OPTIONS *" would be answered before its Host is checked.
		DisableGeneralOptionsHandler: true,
	}
	web.RegisterOnShutdown(s.endStreamsAfterCalls)
	failed := make(chan error, 1)
	go func() { failed <- web.Serve(listener) }()
	select {
	case err := <-failed:
		return fmt.Errorf("serving HTTP: %w", err)
	case <-ctx.Done():
	}
	draining, cancel := context.WithTimeout(context.WithoutCancel(ctx), s.CallTimeout+time.Second)
	defer cancel()
	if err := web.Shutdown(draining); errors.Is(err, context.DeadlineExceeded) {
		return web.Close()
	}
	return nil
}

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", plainText("pgreadonly serves MCP at /mcp"))
	mux.HandleFunc("GET /healthz", plainText("ok"))
	mux.HandleFunc("GET /readyz", s.readiness())
	mux.HandleFunc("GET /metrics", func(w http.ResponseWriter, r *http.Request) {
		if _, ok := s.authenticate(w, r); ok {
			s.Recorder.ServeHTTP(w, r)
		}
	})
	metadata := func(w http.ResponseWriter, r *http.Request) { s.authenticator().Metadata().ServeHTTP(w, r) }
	mux.HandleFunc(auth.MetadataPath, metadata)
	mux.HandleFunc(auth.MetadataPath+"/", metadata)

	for _, pattern := range []string{"/mcp", "/mcp/{$}", "/mcp/{toolset}", "/mcp/{toolset}/{$}"} {
		mux.Handle(pattern, s.inToolset(s.serveStreamable))
	}
	for _, pattern := range []string{"/mcp/sse", "/mcp/{toolset}/sse"} {
		mux.Handle(pattern, s.inToolset(s.serveSSE))
	}
	return mux
}

func plainText(text string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, text) }
}

// inToolset authenticates first, so that strangers cannot tell which toolsets exist.
func (s *Server) inToolset(serve func(sender, http.ResponseWriter, *http.Request)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		caller, ok := s.authenticate(w, r)
		if !ok {
			return
		}
		if e := s.endpoint(r.PathValue("toolset")); e != nil {
			serve(sender{endpoint: e, caller: caller}, w, r)
		} else {
			http.Error(w, "no such toolset", http.StatusNotFound)
		}
	}
}

// readiness needs no credential, so it tells no cause, and probes that arrive together share one check.
func (s *Server) readiness() http.HandlerFunc {
	var checks singleflight.Group
	return func(w http.ResponseWriter, r *http.Request) {
		_, err, _ := checks.Do("", func() (any, error) {
			ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), readyTimeout)
			defer cancel()
			return nil, s.Ready(ctx)
		})
		if err != nil {
			s.Recorder.Log.Warn("not ready", "reason", err)
			http.Error(w, "the database is unavailable", http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ok")
	}
}
