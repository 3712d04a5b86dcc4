package auth

import (
	"errors"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/pgreadonly/pgreadonly/internal/auth/authconfig"
)

// within reports whether path is parent or lies below it.
func within(path, parent string) bool {
	return strings.HasPrefix(path+"/", parent+"/")
}

// A site is the server's address as clients see it. A proxy removes prefix before it passes a request on.
type site struct{ origin, host, prefix string }

// PublicAddress returns PublicURL's host name, and the path prefix that a proxy removes. Either may be empty.
func (a *Authenticator) PublicAddress() (host, prefix string) { return a.site.host, a.site.prefix }

func parseSite(publicURL string) (site, error) {
	if publicURL == "" {
		return site{}, nil
	}
	u, err := authconfig.ParseBaseURL(publicURL)
	if err != nil {
		return site{}, err
	}
	prefix, endsInMCP := strings.CutSuffix(strings.TrimRight(u.EscapedPath(), "/"), mcpPath)
	if !endsInMCP && strings.Contains(prefix, mcpPath+"/") {
		return site{}, errors.New("it must end with the server's /mcp, with no toolset name after it")
	}
	return site{origin: u.Scheme + "://" + u.Host, host: u.Hostname(), prefix: prefix}, nil
}

func (s site) base(r *http.Request) string {
	if s.origin != "" {
		return s.origin + s.prefix
	}
	base := url.URL{Scheme: "http", Host: r.Host}
	// A client that forges the header changes only its own answer, which is never cached.
	if r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https" {
		base.Scheme = "https"
	}
	return base.String()
}

// endpointPath is the MCP endpoint that r is sent to. /metrics counts as part of /mcp.
func endpointPath(r *http.Request) string {
	if path := r.URL.EscapedPath(); within(path, mcpPath) {
		return path
	}
	return mcpPath
}

// metadataURL stays below the prefix, where the proxy is known to reach this server.
func (s site) metadataURL(r *http.Request) string { return s.base(r) + MetadataPath + endpointPath(r) }

// trustedEndpoint returns the URL that r was sent to, or "" if only r itself says that this server is at that address.
// Otherwise a token for any other server would pass here, with that server's name as the Host.
func (s site) trustedEndpoint(r *http.Request, audience string) string {
	if base := s.base(r); s.origin != "" || within(audience, base) || namesOwnLoopbackPort(r) {
		return base + endpointPath(r)
	}
	return ""
}

func namesOwnLoopbackPort(r *http.Request) bool {
	host, port, err := net.SplitHostPort(r.Host)
	local, isTCP := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	return err == nil && isTCP && authconfig.IsLoopback(host) && local.IP.IsLoopback() && port == strconv.Itoa(local.Port)
}

// describedEndpoint returns the URL of the MCP endpoint whose metadata r asks for.
func (s site) describedEndpoint(r *http.Request) (string, bool) {
	path, ok := strings.CutPrefix(r.URL.EscapedPath(), MetadataPath)
	// A client that builds the address by itself puts the prefix after the well-known part.
	if within(path, s.prefix+mcpPath) {
		path = strings.TrimPrefix(path, s.prefix)
	}
	if path == "" || path == "/" {
		path = mcpPath
	}
	return s.base(r) + path, ok && within(path, mcpPath)
}
