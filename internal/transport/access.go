package transport

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/rs/cors"

	"github.com/pgreadonly/pgreadonly/internal/auth"
	"github.com/pgreadonly/pgreadonly/internal/auth/authconfig"
	"github.com/pgreadonly/pgreadonly/internal/telemetry"
)

func listed(list []string, values ...string) bool {
	return slices.ContainsFunc(list, func(entry string) bool {
		return entry == "*" || slices.ContainsFunc(values, func(value string) bool { return strings.EqualFold(entry, value) })
	})
}

// allowsHost always accepts loopback, since no page elsewhere can make a browser send that.
func (s *Server) allowsHost(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	public, _ := s.authenticator().PublicAddress()
	return authconfig.IsLoopback(name) || public != "" && strings.EqualFold(name, public) || listed(s.AllowedHosts, host, name)
}

var defaultPorts = map[string]string{"http": ":80", "https": ":443"}

func (s *Server) allowsOrigin(origin string) bool {
	address, err := url.Parse(origin)
	if len(s.AllowedOrigins) == 0 {
		return err == nil && authconfig.IsLoopback(address.Hostname())
	}
	// Browsers leave out the default port and the slash, either of which an operator may write.
	withPort := origin
	if err == nil && address.Port() == "" {
		withPort += defaultPorts[address.Scheme]
	}
	return listed(s.AllowedOrigins, origin, origin+"/", withPort, withPort+"/")
}

// checkSite stops DNS rebinding and other sites' pages, and gives allowed pages CORS.
func (s *Server) checkSite(next http.Handler) http.Handler {
	next = cors.New(cors.Options{
		AllowOriginFunc: s.allowsOrigin,
		AllowedMethods:  []string{http.MethodGet, http.MethodPost, http.MethodDelete},
		AllowedHeaders:  []string{"*"},
		ExposedHeaders:  []string{mcp.HeaderSessionID, "WWW-Authenticate"},
		MaxAge:          600,
	}).Handler(next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		forbid := func(header, value string) {
			reason := fmt.Sprintf("%s %.100q is not allowed; see --allowed-%ss", header, value, header)
			s.Recorder.Refusal(r, header, reason)
			http.Error(w, reason, http.StatusForbidden)
		}
		switch origin := r.Header.Get("Origin"); {
		case !s.allowsHost(r.Host):
			forbid(telemetry.Host, r.Host)
		case origin != "" && !s.allowsOrigin(origin):
			forbid(telemetry.Origin, origin)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// authenticate returns who sent r, or refuses it.
func (s *Server) authenticate(w http.ResponseWriter, r *http.Request) (_ auth.Caller, ok bool) {
	caller, refusal := s.authenticator().Identify(r)
	if refusal != nil {
		s.Recorder.Refusal(r, telemetry.Credential, refusal.Reason)
		refusal.Write(w)
	}
	return caller, refusal == nil
}

// hasScopes refuses the whole exchange if the bearer token lacks a scope of any tool that it calls.
func (s *Server) hasScopes(x *exchange, w http.ResponseWriter, r *http.Request) bool {
	var scopes []string
	for _, request := range x.requests {
		if request.isCall() {
			scopes = append(scopes, x.endpoint.scopes[request.tool]...)
		}
	}
	refusal := s.authenticator().RequireScopes(r, x.caller, scopes)
	if refusal == nil {
		return true
	}
	for _, request := range x.requests {
		if request.isCall() {
			x.recordUnserved(&request, telemetry.Unauthorized)
		}
	}
	refusal.Write(w)
	return false
}
