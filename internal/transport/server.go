// Package transport serves toolsets over stdio, Streamable HTTP and SSE, and guards the HTTP door.
package transport

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
	"golang.org/x/sync/semaphore"

	"github.com/pgreadonly/pgreadonly/internal/auth"
	"github.com/pgreadonly/pgreadonly/internal/telemetry"
)

// maxMessage bounds an HTTP body and a stdio line.
const maxMessage = 4 << 20

// Options are fixed for a server's life.
type Options struct {
	Version  string
	Recorder *telemetry.Recorder
	// CallTimeout is the longest that a tool call takes.
	CallTimeout time.Duration
	// CallsAtOnce is how many tool calls may be under way, those that wait for a connection included.
	CallsAtOnce int
	// Ready tells whether the databases answer.
	Ready func(context.Context) error

	AllowedHosts, AllowedOrigins []string
	SSE                          bool
}

// Toolset is what one endpoint serves.
type Toolset struct {
	Instructions string
	Tools        []server.ServerTool
	// Scopes holds, by a tool's name, the OAuth scopes that a call of it needs.
	Scopes map[string][]string
}

// Server serves toolsets by name. The name "" stands for every tool.
type Server struct {
	Options
	door  atomic.Pointer[auth.Authenticator]
	calls *semaphore.Weighted
	// streams maps each open SSE stream's key to its conversation.
	streams sync.Map

	mutex     sync.RWMutex
	endpoints map[string]*endpoint
}

// endpoint outlasts reloads, and so do its open stdio and SSE sessions.
type endpoint struct {
	mcp        *server.MCPServer
	streamable http.Handler
	// Both change with a reload, under the server's mutex.
	instructions string
	retired      bool
}

// New returns a server that serves nothing until Update.
func New(options Options) *Server {
	return &Server{Options: options, calls: semaphore.NewWeighted(int64(options.CallsAtOnce)), endpoints: map[string]*endpoint{}}
}

// Update replaces what is served and who may call it. Calls under way finish as they began.
func (s *Server) Update(toolsets map[string]Toolset, door *auth.Authenticator) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.door.Store(door)
	for name := range toolsets {
		if s.endpoints[name] == nil {
			s.endpoints[name] = s.newEndpoint()
		}
	}
	for name, e := range s.endpoints {
		toolset, served := toolsets[name]
		e.mcp.SetTools(toolset.Tools...)
		e.instructions, e.retired = toolset.Instructions, !served
	}
}

// endpoint returns nil for a name that is not served.
func (s *Server) endpoint(name string) *endpoint {
	s.mutex.RLock()
	defer s.mutex.RUnlock()
	if e := s.endpoints[name]; e != nil && !e.retired {
		return e
	}
	return nil
}

func (s *Server) newEndpoint() *endpoint {
	e := &endpoint{}
	instructions := func() string {
		s.mutex.RLock()
		defer s.mutex.RUnlock()
		return e.instructions
	}
	var hooks server.Hooks
	hooks.AddAfterInitialize(func(_ context.Context, _ any, _ *mcp.InitializeRequest, result *mcp.InitializeResult) {
		result.Instructions = instructions()
	})
	hooks.AddAfterDiscover(func(_ context.Context, _ any, _ *mcp.DiscoverRequest, result *mcp.DiscoverResult) {
		result.Instructions = instructions()
	})
	hooks.AddOnRequestInitialization(announceRegistered)
	hooks.AddOnError(s.recordUnknownTool)
	e.mcp = server.NewMCPServer("postgres-readonly", s.Version,
		server.WithToolCapabilities(false),
		server.WithHooks(&hooks),
		server.WithToolHandlerMiddleware(s.limitCall),
	)
	// The door has checked Host and Origin, on every address and not only on loopback.
	e.streamable = server.NewStreamableHTTPServer(e.mcp,
		server.WithStateLess(true),
		server.WithDisableStreaming(true),
		server.WithDisableLocalhostProtection(true),
		server.WithStreamableHTTPLogger(slog.New(slog.DiscardHandler)),
		server.WithHTTPContextFunc(func(ctx context.Context, r *http.Request) context.Context {
			return e.mcp.WithContext(ctx, sessionOf(ctx, r.Header.Get(server.HeaderKeySessionID)))
		}),
	)
	return e
}

func (s *Server) recordUnknownTool(ctx context.Context, _ any, _ mcp.MCPMethod, _ any, err error) {
	if errors.Is(err, server.ErrToolNotFound) {
		s.Recorder.Call(ctx, telemetry.Call{Caller: auth.CallerFrom(ctx).Name, Tool: "(unknown)", Outcome: telemetry.Refused})
	}
}
