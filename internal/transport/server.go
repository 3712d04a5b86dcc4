// Package transport serves toolsets over stdio, Streamable HTTP and SSE, and decides which HTTP requests get that far.
//
// Each transport turns its input into an exchange and writes that exchange's reply. Tool calls are decoded and encoded
// here, once. mcp-go answers the other methods.
package transport

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/pgreadonly/pgreadonly/internal/auth"
	"github.com/pgreadonly/pgreadonly/internal/telemetry"
)

const serverName = "postgres-readonly"

// Options are fixed for a server's life.
type Options struct {
	Version  string
	Recorder *telemetry.Recorder
	// CallTimeout bounds a tool call, from its arrival.
	CallTimeout time.Duration
	// Ready tells whether the databases answer.
	Ready func(context.Context) error

	AllowedHosts, AllowedOrigins []string
	SSE                          bool
}

// Toolset is what one endpoint serves.
type Toolset struct {
	Instructions string
	// Tools get their arguments in RawArguments, and answer with text blocks.
	Tools []server.ServerTool
	// Scopes holds, by a tool's name, the OAuth scopes that a call of it needs.
	Scopes map[string][]string
}

// Server serves toolsets by name. The name "" stands for every tool.
type Server struct {
	Options
	config atomic.Pointer[config]

	running      runningCalls
	buffers      buffers
	longMessages longMessages
	// streams maps each open SSE stream's key to the stream.
	streams sync.Map
}

// config is what a reload replaces.
type config struct {
	endpoints     map[string]*endpoint
	authenticator *auth.Authenticator
}

// An endpoint is a toolset that is ready to be served.
type endpoint struct {
	name     string
	handlers map[string]server.ToolHandlerFunc
	scopes   map[string][]string
	mcp      *server.MCPServer
}

// New returns a server that needs an Update before it can serve.
func New(options Options) *Server {
	return &Server{
		Options:      options,
		buffers:      buffers{holders: map[*holder]bool{}},
		longMessages: longMessages{byCaller: map[string]int{}, released: make(chan struct{})},
	}
}

// Update replaces what is served and who may call it. Calls under way finish as they began.
func (s *Server) Update(toolsets map[string]Toolset, authenticator *auth.Authenticator) {
	next := &config{endpoints: map[string]*endpoint{}, authenticator: authenticator}
	for name, toolset := range toolsets {
		next.endpoints[name] = s.newEndpoint(name, toolset)
	}
	s.config.Store(next)
}

func (s *Server) authenticator() *auth.Authenticator { return s.config.Load().authenticator }

// endpoint returns nil for a name that is not served.
func (s *Server) endpoint(name string) *endpoint { return s.config.Load().endpoints[name] }

func (s *Server) newEndpoint(name string, toolset Toolset) *endpoint {
	var hooks server.Hooks
	hooks.AddAfterInitialize(func(_ context.Context, _ any, request *mcp.InitializeRequest, result *mcp.InitializeResult) {
		client := request.Params.ClientInfo
		s.Recorder.Log.Debug("initialized", "client", shorten(client.Name+" "+client.Version), "protocol", result.ProtocolVersion)
	})
	e := &endpoint{name: name, handlers: map[string]server.ToolHandlerFunc{}, scopes: map[string][]string{}}
	e.mcp = server.NewMCPServer(serverName, s.Version,
		server.WithToolCapabilities(false), server.WithInstructions(toolset.Instructions), server.WithHooks(&hooks))
	e.mcp.SetTools(toolset.Tools...)
	for _, tool := range toolset.Tools {
		e.handlers[tool.Tool.Name], e.scopes[tool.Tool.Name] = tool.Handler, toolset.Scopes[tool.Tool.Name]
	}
	return e
}
